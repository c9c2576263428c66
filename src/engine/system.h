// All that engines need of the operating system: shared objects, and programs behind pipes.
#ifndef ENGINE_SYSTEM_H
#define ENGINE_SYSTEM_H

#include "util/text.h"

// The ending of a shared object's name.
#define SYSTEM_LIBRARY_SUFFIX ".so"

// The mark between the folders of a search path.
#define SYSTEM_PATH_MARK ":"

// A symbol of a shared object, which stays loaded for good. Null, with the reason, on failure.
const void *system_load(const char *path, const char *symbol, text *fault);

// Appends the folder of this program; false if it is unknown.
bool system_own_folder(text *out);

bool system_is_file(const char *path);

// A program whose standard input and output are ours. It shares our standard error.
typedef struct child_program {
    long process; // 0 once it has ended.
    int input, output;
    text unread;
} child_program;

// Each of these three is false, with the reason, on failure. The program has then been ended.
bool system_start(child_program *out, const char *path, text *fault);

// Sends bytes, and replaces `line` with the next one that comes back, within `seconds` in all.
bool system_exchange(child_program *child, const text *request, text *line, double seconds,
                     text *fault);

// Closes its input, and gives it a moment to exit with status 0. Nothing if it has ended.
bool system_stop(child_program *child, text *fault);

// Does the rest of this program's work in a child process, in which it returns true. Here it
// returns false once the child has ended, with its exit status; or, if it crashed, -1 and the
// cause.
bool system_continue_in_child(int *status, text *cause);

#endif
