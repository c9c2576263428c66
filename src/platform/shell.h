// Running a user's command on a temporary file.
#ifndef PLATFORM_SHELL_H
#define PLATFORM_SHELL_H

#include <stdbool.h>

// How a script names its argument, which characters quote, and which one escapes the next.
#ifdef _WIN32
#define SHELL_ARGUMENT "%PHYSSIM_SCENE%"
#define SHELL_QUOTES "\""
#define SHELL_ESCAPE '^'
#else
#define SHELL_ARGUMENT "$1"
#define SHELL_QUOTES "\"'"
#define SHELL_ESCAPE '\\'
#endif

// Makes an empty folder, and holds interrupts back until shell_leave(). Null sets errno.
char *shell_enter(void);

// Removes and frees that folder. An interrupt that came meanwhile now takes effect.
void shell_leave(char *folder);

// Runs a script with no input or output, and gives its exit status. Returns 0 or an errno value:
// ENOEXEC if the shell cannot find or run a command; ETIMEDOUT after `seconds` (0 for no limit) or
// an interrupt, once all that the script started has been ended.
int shell_run(const char *script, const char *argument, double seconds, int *status);

#endif
