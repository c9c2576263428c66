// Threads, and a place where they sleep.
#ifndef PHYS_PLATFORM_THREAD_H
#define PHYS_PLATFORM_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *phys_thread_handle;

// A mutex with a condition variable: an SRWLOCK and a CONDITION_VARIABLE, each one pointer.
typedef struct phys_monitor {
    void *mutex, *condition;
} phys_monitor;
#else
#include <pthread.h>

typedef pthread_t phys_thread_handle;

// A mutex with a condition variable.
typedef struct phys_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} phys_monitor;
#endif

// It must stay in place from its start until it is joined.
typedef struct phys_thread {
    void (*main)(void *argument);
    void *argument;
    phys_thread_handle handle;
} phys_thread;

// False if the system gives no thread, as in WebAssembly that was built without them.
bool phys_thread_start(phys_thread *thread);
void phys_thread_join(phys_thread *thread);

// Gives the core to whoever has work.
void phys_thread_yield(void);

// Tells the processor that this thread is spinning.
static inline void phys_thread_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// It changes in the child of a fork(), where the parent's other threads do not exist.
uint64_t phys_process_id(void);

void phys_monitor_init(phys_monitor *monitor);
void phys_monitor_destroy(phys_monitor *monitor);
void phys_monitor_lock(phys_monitor *monitor);
void phys_monitor_unlock(phys_monitor *monitor);

// Both need the lock. A wait may end for no reason.
void phys_monitor_wait(phys_monitor *monitor);
void phys_monitor_wake_all(phys_monitor *monitor);

#endif
