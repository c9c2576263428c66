// The CPU time that Linux's control groups allow a process, as `docker run --cpus` sets it.
#ifndef PLATFORM_POSIX_QUOTA_H
#define PLATFORM_POSIX_QUOTA_H

#include <stdint.h>

// The tightest quota of a process's groups and those above them, in cores, rounded up; UINT32_MAX
// if there is none. `memberships` is as /proc/self/cgroup, and `mount` as /sys/fs/cgroup.
uint32_t quota_cores(const char *memberships, const char *mount);

#endif
