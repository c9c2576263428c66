#include "platform/memory.h"
#include "platform/thread.h"

#include <malloc.h>
#include <process.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { STACK_SIZE = 8 << 20 }; // As on Linux. It is only reserved.

void *phys_system_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void *phys_system_grow(void *block, size_t used, size_t size, size_t alignment) {
    (void)used;
    return _aligned_realloc(block, size, alignment);
}

void phys_system_release(void *block) { _aligned_free(block); }

static unsigned WINAPI enter(void *argument) {
    const phys_thread *thread = argument;
    thread->main(thread->argument);
    return 0;
}

bool phys_thread_start(phys_thread *thread) {
    uintptr_t handle =
        _beginthreadex(NULL, STACK_SIZE, enter, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    thread->handle = (HANDLE)handle; // NOLINT(performance-no-int-to-ptr)
    return handle != 0;
}

void phys_thread_join(phys_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void phys_thread_yield(void) { SwitchToThread(); }

uint64_t phys_process_id(void) { return GetCurrentProcessId(); }

static SRWLOCK *mutex_of(phys_monitor *monitor) { return (SRWLOCK *)&monitor->mutex; }

static CONDITION_VARIABLE *condition_of(phys_monitor *monitor) {
    return (CONDITION_VARIABLE *)&monitor->condition;
}

void phys_monitor_init(phys_monitor *monitor) {
    InitializeSRWLock(mutex_of(monitor));
    InitializeConditionVariable(condition_of(monitor));
}

void phys_monitor_destroy(phys_monitor *monitor) { (void)monitor; }

void phys_monitor_lock(phys_monitor *monitor) { AcquireSRWLockExclusive(mutex_of(monitor)); }

void phys_monitor_unlock(phys_monitor *monitor) { ReleaseSRWLockExclusive(mutex_of(monitor)); }

void phys_monitor_wait(phys_monitor *monitor) {
    SleepConditionVariableSRW(condition_of(monitor), mutex_of(monitor), INFINITE, 0);
}

void phys_monitor_wake_all(phys_monitor *monitor) {
    WakeAllConditionVariable(condition_of(monitor));
}
