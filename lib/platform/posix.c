#include "platform/memory.h"
#include "platform/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *phys_system_allocate(size_t size, size_t alignment) {
    size_t whole = (size + alignment - 1) / alignment * alignment;
    return whole >= size ? aligned_alloc(alignment, whole) : NULL;
}

// On Linux, realloc() moves a large block's pages, which keeps its alignment. Should it lose that,
// the block goes to a spare.
void *phys_system_grow(void *block, size_t used, size_t size, size_t alignment) {
#ifndef __linux__
    (void)block, (void)used, (void)size, (void)alignment;
    return NULL;
#else
    void *spare = phys_system_allocate(size, alignment);
    void *grown = spare ? realloc(block, size) : NULL;
    if ((uintptr_t)grown % alignment == 0) {
        free(spare);
        return grown;
    }
    memcpy(spare, grown, used);
    free(grown);
    return spare;
#endif
}

void phys_system_release(void *block) { free(block); }

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
bool phys_thread_start(phys_thread *thread) {
    (void)thread;
    return false;
}
#else
static void *enter(void *argument) {
    const phys_thread *thread = argument;
    thread->main(thread->argument);
    return NULL;
}

// The host's signals are for its own threads. Its crash handler and profiler still see ours.
bool phys_thread_start(phys_thread *thread) {
    sigset_t blocked, host;
    sigfillset(&blocked);
    static const int kept[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        sigdelset(&blocked, kept[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &host);
    bool started = pthread_create(&thread->handle, NULL, enter, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &host, NULL);
    return started;
}
#endif

void phys_thread_join(phys_thread *thread) { pthread_join(thread->handle, NULL); }

void phys_thread_yield(void) { sched_yield(); }

uint64_t phys_process_id(void) { return (uint64_t)getpid(); }

void phys_monitor_init(phys_monitor *monitor) {
    *monitor = (phys_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void phys_monitor_destroy(phys_monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
}

void phys_monitor_lock(phys_monitor *monitor) { pthread_mutex_lock(&monitor->mutex); }

void phys_monitor_unlock(phys_monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }

void phys_monitor_wait(phys_monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void phys_monitor_wake_all(phys_monitor *monitor) { pthread_cond_broadcast(&monitor->condition); }
