// For sched_getaffinity(), and on macOS for the count of processors.
#define _GNU_SOURCE      // NOLINT(bugprone-reserved-identifier)
#define _DARWIN_C_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <sched.h>
#include <unistd.h>

#include "platform/posix/quota.h"
#include "platform/system.h"

static uint32_t count_allowed_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

uint32_t platform_count_cores(void) {
    uint32_t allowed = count_allowed_cores();
    uint32_t quota = quota_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < allowed ? quota : allowed;
}
