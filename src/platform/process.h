// Child processes, and the pipes to them. On Linux and Windows none outlives its parent.
#ifndef PLATFORM_PROCESS_H
#define PLATFORM_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

// Each function that returns an int gives 0, or an errno value: ENOSYS if this system cannot do
// such a thing at all.

enum { PROCESS_MAX_LISTENED = 256 };

typedef struct process process;

typedef enum process_channel { PROCESS_ANSWER, PROCESS_OUTPUT, PROCESS_CHANNELS } process_channel;

// Who is given what a child writes, during process_listen().
typedef struct process_reader {
    void (*take)(void *context, process_channel from, const char *bytes, size_t size);
    void *context;
} process_reader;

typedef struct process_ending {
    bool killed;    // By process_end(), since it had not ended in time.
    int status;     // With which it exited; -1 if it did not.
    char crash[64]; // Empty, or a cause such as "Segmentation fault".
} process_ending;

// ---- Starting

// A program that reads what is sent to it and answers on its standard output. It shares our
// standard error.
int process_start_program(process **out, const char *path, process_reader reader);

// Workers are copies of this program. Their standard output and error are PROCESS_OUTPUT.

// In the worker, this returns with a null `out`. The caller must have no other threads.
int process_fork_worker(process **out, process_reader reader);

// For a system without fork(). The worker starts at main(), and knows only what it is sent.
int process_start_worker(process **out, process_reader reader);

typedef enum process_role { PROCESS_PARENT, PROCESS_CHILD, PROCESS_ALONE } process_role;

// Does the rest of this program's work in a child. In the parent it returns once the child has
// ended. PROCESS_ALONE means that none could be started. Without fork() the child starts anew, so
// call it before any input or output.
process_role process_continue_in_child(process_ending *out);

// ---- Talking

// Begins to send bytes, which must last until they are sent or the child is ended.
void process_send(process *child, const char *bytes, size_t size);
size_t process_unsent(const process *child);

// Waits until one of the children has written, read or closed something, but for no more than
// `seconds`. Nulls are passed over.
void process_listen(process *const *children, size_t count, double seconds);

// Whether the child has closed every channel, or the input that was being sent to it.
bool process_has_hung_up(const process *child);

// Whether listening would at once give more of its answer, or the end of a channel.
bool process_has_news(process *child);

// Closes its input, gives it `seconds` to end (which may be INFINITY), kills it if it has not, and
// frees it.
process_ending process_end(process *child, double seconds);

// ---- In a worker

// Whether process_start_worker() began this process. If so, the next two talk to the parent.
bool process_is_worker(int argc, char **argv);
bool process_receive(void *bytes, size_t size);
bool process_answer(const void *bytes, size_t size);

#endif
