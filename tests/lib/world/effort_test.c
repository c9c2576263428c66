// What a world spares itself: threads while it is small, and all work for what sleeps.
#include "stage.h"
#include "support/scheduler.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static uint32_t threads_in_this_process(void) {
    DIR *tasks = opendir("/proc/self/task");
    cr_assert_not_null(tasks);
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        count += entry->d_name[0] != '.';
    }
    closedir(tasks);
    return count;
}

static void cast_rays(phys_world *world, uint32_t count) {
    static const phys_ray rays[256];
    uint32_t hit_counts[256];
    phys_batch_def batch = phys_batch_def_default();
    batch.rays = rays;
    batch.count = count;
    batch.hit_counts = hit_counts;
    OK(phys_world_query_batch(world, &batch));
}

Test(effort, a_pool_starts_only_when_the_world_has_grown) {
    uint32_t before = threads_in_this_process();
    phys_world_def def = phys_world_def_default();
    def.threads = 4;
    phys_world *world = stage_world(def);
    stage_heap(world, 20, NULL);
    rig_run(world, 60);
    cr_assert_eq(threads_in_this_process(), before);
    for (uint32_t i = 20; i < 400; i++) {
        stage_heap_body(world, vec3_make(20, 0, 0), i);
    }
    rig_run(world, 2);
    cr_assert_eq(threads_in_this_process(), before + 3);
    rig_finish(world);
}

Test(effort, a_scheduler_is_spared_small_steps_and_small_batches) {
    uint32_t calls = 0, before = threads_in_this_process();
    phys_world_def def = phys_world_def_default();
    def.threads = 4;
    def.scheduler = (phys_scheduler){run_backwards, &calls};
    phys_world *world = stage_world(def);
    stage_heap(world, 20, NULL);
    rig_run(world, 60);
    cast_rays(world, 255);
    cr_assert_eq(calls, 0);
    cast_rays(world, 256);
    cr_assert_eq(calls, 1);
    cr_assert_eq(threads_in_this_process(), before);
    rig_finish(world);
}

// ---- Work is counted in the pages of memory that steps touch, which no load on the machine
// alters.

enum { ARENA_BYTES = 1 << 27 };

static struct {
    char *memory;
    size_t used, page;
    _Atomic size_t touched;
} arena;

static void *take(void *context, size_t size, size_t alignment) {
    (void)context;
    size_t start = (arena.used + alignment - 1) / alignment * alignment;
    arena.used = start + size;
    return arena.used <= ARENA_BYTES ? arena.memory + start : NULL;
}

static void keep(void *context, void *block, size_t size) {
    (void)context, (void)block, (void)size;
}

static void open_page(int number, siginfo_t *fault, void *context) {
    (void)number, (void)context;
    size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)arena.memory;
    if (offset >= ARENA_BYTES || mprotect(arena.memory + offset / arena.page * arena.page,
                                          arena.page, PROT_READ | PROT_WRITE) != 0) {
        abort();
    }
    arena.touched++;
}

static size_t pages_touched(phys_world *world, int steps) {
    struct sigaction counting = {.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, usual;
    arena.touched = 0;
    cr_assert_eq(sigaction(SIGSEGV, &counting, &usual), 0);
    cr_assert_eq(mprotect(arena.memory, ARENA_BYTES, PROT_NONE), 0);
    rig_run(world, steps);
    cr_assert_eq(mprotect(arena.memory, ARENA_BYTES, PROT_READ | PROT_WRITE), 0);
    cr_assert_eq(sigaction(SIGSEGV, &usual, NULL), 0);
    return arena.touched;
}

// One crate falls, lands and goes to sleep, beside a field of others that are joined in twos.
static size_t pages_beside_sleepers(uint32_t sleepers) {
    arena.page = (size_t)sysconf(_SC_PAGESIZE);
    arena.memory = aligned_alloc(arena.page, ARENA_BYTES);
    arena.used = 0;
    phys_world_def def = phys_world_def_default();
    def.allocator = (phys_allocator){.allocate = take, .release = keep};
    phys_world *world = stage_world(def);
    stage_box(world, PHYS_BODY_STATIC, vec3_make(0, -1, 0), vec3_make(300, 1, 300));
    phys_body_id faller = stage_crate(world, -10, 0), last = {0};
    for (uint32_t i = 0; i < sleepers; i++) {
        uint32_t row = i / 100;
        phys_vec3 place = {2 * (float)(i % 100), 0.5f, 2 * (float)row};
        phys_body_id body = stage_box(world, PHYS_BODY_DYNAMIC, place, vec3_splat(0.5f));
        if (i % 2 == 1) {
            rig_join(world, rig_def(PHYS_JOINT_BALL, body, last, place, vec3_make(0, 1, 0)));
        }
        last = body;
    }
    rig_run(world, 40);
    cr_assert_eq(phys_world_get_stats(world).awake_bodies, 0);

    stage_move(world, faller, vec3_make(-10, 2, 0));
    cr_assert_eq(phys_world_get_stats(world).awake_bodies, 1);
    size_t pages = pages_touched(world, 90);
    cr_assert_eq(phys_world_get_stats(world).awake_bodies, 0);
    NEAR(rig_state(world, faller).position.y, 0.5f, 0.01f);
    phys_world_destroy(world);
    free(arena.memory);
    return pages;
}

// Deeper trees, and arrays that no longer share a page, may cost a few more.
Test(effort, steps_do_not_visit_what_sleeps) {
    size_t few = pages_beside_sleepers(1000), many = pages_beside_sleepers(10000);
    cr_assert(few > 0 && many <= few + 12, "%zu pages, against %zu", many, few);
}
