#include "platform/posix/quota.h"
#include "platform/shell.h"
#include "util/file.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

static char *folder;

static void enter(void) {
    folder = shell_enter();
    cr_assert(folder && chdir(folder) == 0);
}

static void leave(void) { shell_leave(folder); }

TestSuite(quota, .init = enter, .fini = leave);

static void put(const char *path, const char *content) {
    cr_assert_eq(file_make_parents(path), 0);
    cr_assert_eq(file_write(path, content, strlen(content)), 0);
}

static uint32_t cores(void) { return quota_cores("memberships", "groups"); }

Test(quota, there_is_none_without_groups_or_limits) {
    cr_assert_eq(cores(), UINT32_MAX);
    put("memberships", "nonsense\n0::/\n1:cpu:/\n");
    put("groups/cpu.max", "max 100000\n");
    put("groups/cpu/cpu.cfs_quota_us", "-1\n");
    put("groups/cpu/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(cores(), UINT32_MAX);
}

Test(quota, part_of_a_core_counts_as_a_whole_one) {
    put("memberships", "0::/\n");
    put("groups/cpu.max", "5000 100000\n");
    cr_assert_eq(cores(), 1);
    put("groups/cpu.max", "200000 100000\n");
    cr_assert_eq(cores(), 2);
    put("groups/cpu.max", "250000 100000\n");
    cr_assert_eq(cores(), 3);
}

Test(quota, the_tightest_of_a_group_and_those_above_it_holds) {
    put("memberships", "0::/pod/job\n");
    put("groups/pod/job/cpu.max", "800000 100000\n");
    put("groups/other/cpu.max", "100000 100000\n");
    cr_assert_eq(cores(), 8);
    put("groups/pod/cpu.max", "400000 100000\n");
    cr_assert_eq(cores(), 4);
}

Test(quota, version_1_is_found_where_a_container_mounts_it) {
    put("memberships", "3:cpuset:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
    put("groups/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
    put("groups/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    put("groups/cpuset/cpu.cfs_quota_us", "50000\n");
    put("groups/cpuset/cpu.cfs_period_us", "50000\n");
    cr_assert_eq(cores(), 3);
}
