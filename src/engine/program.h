// An engine's program, which answers each request with a line.
#ifndef ENGINE_PROGRAM_H
#define ENGINE_PROGRAM_H

#include "platform/process.h"
#include "util/text.h"

// It must stay in place while it runs.
typedef struct child_program {
    process *running; // Null once it has ended.
    text unread;
} child_program;

// Each of these three is false, with the reason, on failure. The program has then been ended.
bool program_start(child_program *out, const char *path, text *fault);

// Sends bytes, and replaces `line` with the next one that comes back, within `seconds` in all.
bool program_exchange(child_program *child, const text *request, text *line, double seconds,
                      text *fault);

// Closes its input, and gives it a moment to exit with status 0. Nothing if it has ended.
bool program_stop(child_program *child, text *fault);

#endif
