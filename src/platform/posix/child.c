#include "platform/posix/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

pid_t child_fork(int farewell) {
    signal(SIGCHLD, SIG_DFL); // If it were ignored, there would be no status to wait for.
    fflush(NULL);             // Or the child would write what is buffered a second time.
    pid_t parent = getpid(), id = fork();
#ifdef __linux__
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, farewell);
    }
#else
    (void)farewell;
#endif
    if (id == 0 && getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    return id;
}

int child_wait(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}
