// What every kind of child process begins and ends with.
#ifndef PLATFORM_POSIX_CHILD_H
#define PLATFORM_POSIX_CHILD_H

#include <sys/types.h>

// As fork(). On Linux the child gets the signal `farewell` when its parent ends, however it does.
pid_t child_fork(int farewell);

// Returns the status, as waitpid() gives it.
int child_wait(pid_t id);

#endif
