// A world's memory: none is asked for in a steady step, and any request may be refused.
#include "stage.h"
#include "support/allocator.h"
#include "support/caller.h"

static phys_world_def def_with(test_memory *memory) {
    phys_world_def def = phys_world_def_default();
    def.allocator = test_allocator(memory);
    return def;
}

Test(allocation, a_steady_step_makes_none) {
    test_memory memory = {0};
    phys_world_def def = def_with(&memory);
    def.sleep = false;
    phys_world *world = stage_world(def);
    phys_world_list_stays(world, true);
    stage_zone(world);
    stage_heap(world, 100, NULL);
    phys_body_id pushed = stage_crate(world, -5, 0);
    size_t requests = 0;
    for (int frame = 0; frame < 360; frame++) {
        requests = frame == 240 ? memory.requests : requests;
        OK(phys_body_apply_force(world, pushed, vec3_make(0, 0, 1), NULL));
        rig_run(world, 1);
    }
    cr_assert_eq(memory.requests, requests);
    cr_assert_eq(phys_world_get_stats(world).bytes, memory.bytes);
    phys_world_destroy(world);
    cr_assert_eq(memory.blocks, 0);
}

Test(allocation, a_steady_step_on_many_threads_makes_none) {
    test_memory memory = {0};
    phys_world_def def = def_with(&memory);
    def.sleep = false;
    def.threads = 4;
    phys_world *world = stage_world(def);
    stage_floor(world);
    for (uint32_t i = 0; i < 240; i++) {
        uint32_t layer = i / 80;
        stage_crate(world, 1.2f * (float)(i % 80) - 48, (float)layer);
    }
    rig_run(world, 60);
    size_t requests = memory.requests;
    rig_run(world, 60);
    cr_assert_eq(memory.requests, requests);
    rig_finish(world);
}

Test(allocation, a_refused_inertia_or_goal_leaves_the_body_as_it_was) {
    test_memory memory = {0};
    phys_world *world = stage_world(def_with(&memory));
    phys_body_id lift = stage_box(world, PHYS_BODY_KINEMATIC, VEC3_ZERO, vec3_splat(1));
    phys_pose goal = {vec3_make(0, 2, 0), QUAT_IDENTITY};
    phys_body_def def, kept;
    OK(phys_body_get_def(world, lift, &def));
    def.mass = 7;
    def.inertia = vec3_make(2, 3, 4);
    memory.fail_at = memory.requests + 1;
    memory.keep_failing = true;
    cr_assert_eq(phys_body_update(world, lift, &def), PHYS_ERROR_MEMORY);
    cr_assert_eq(phys_body_move_to(world, lift, goal, 10), PHYS_ERROR_MEMORY);
    memory.keep_failing = false;
    OK(phys_body_get_def(world, lift, &kept));
    cr_assert(kept.mass == 1 && vec3_is_zero(kept.inertia));
    cr_assert(vec3_is_zero(rig_state(world, lift).velocity));

    OK(phys_body_move_to(world, lift, goal, 10));
    OK(phys_body_update(world, lift, &def));
    rig_run(world, 10);
    OK(phys_body_get_def(world, lift, &kept));
    cr_assert(kept.inertia.z == 4 && kept.position.y == 2);
    rig_finish(world);
}

// The pairs that have entered and not exited, as a program would keep them.
typedef struct ledger {
    phys_collider_id pairs[1024][2];
    size_t count;
} ledger;

static void enter_events(ledger *book, const phys_world *world, size_t trial) {
    size_t count = 0;
    const phys_event *events = phys_world_events(world, &count);
    for (const phys_event *event = events; count > 0; count--, event++) {
        const phys_collider_id pair[2] = {event->self.collider, event->other.collider};
        size_t at = 0;
        while (at < book->count && memcmp(book->pairs[at], pair, sizeof pair) != 0) {
            at++;
        }
        if (event->kind == PHYS_EVENT_COLLISION_ENTER || event->kind == PHYS_EVENT_TRIGGER_ENTER) {
            cr_assert(at == book->count && at < 1024, "a second enter in trial %zu", trial);
            memcpy(book->pairs[book->count++], pair, sizeof pair);
        } else if (event->kind != PHYS_EVENT_JOINT_BREAK) {
            cr_assert_lt(at, book->count, "no enter in trial %zu", trial);
        }
        if (event->kind == PHYS_EVENT_COLLISION_EXIT || event->kind == PHYS_EVENT_TRIGGER_EXIT) {
            memmove(book->pairs[at], book->pairs[--book->count], sizeof pair);
        }
    }
}

// The check's own allocations are neither counted nor refused.
static void check_aside(const phys_world *world, test_memory *memory) {
    test_memory before = *memory;
    memory->fail_at = 0;
    memory->keep_failing = false;
    const char *fault = NULL;
    cr_assert_eq(phys_world_validate(world, &fault), PHYS_OK, "%s, after request %zu failed", fault,
                 before.fail_at);
    *memory = before;
}

// Plays at random. A refusal lasts for one request or, if `lasting`, to the end of the next frame.
// Returns whether there was one.
static bool survives(uint64_t seed, size_t request, bool lasting) {
    test_memory memory = {.fail_at = request, .keep_failing = lasting};
    phys_world_def def = def_with(&memory);
    test_caller caller = {.random = {seed}, .allocator = def.allocator};
    phys_status made = phys_world_create(&def, &caller.world);
    cr_assert_eq(made, memory.failures > 0 ? PHYS_ERROR_MEMORY : PHYS_OK);
    if (made == PHYS_OK) {
        ledger book = {.count = 0};
        caller_populate(&caller);
        for (int frame = 0, since = 0; frame < 30 && since < 5; frame++) {
            phys_status status = caller_play_frame(&caller);
            cr_assert(status != PHYS_ERROR_MEMORY || since < 2);
            enter_events(&book, caller.world, request);
            if (memory.failures > 0) {
                check_aside(caller.world, &memory);
                memory.keep_failing &= ++since < 2;
            }
        }
    }
    phys_world_destroy(caller.world);
    cr_assert_eq(memory.blocks, 0, "a leak after request %zu failed", request);
    return memory.failures > 0;
}

Test(allocation, each_may_fail_and_the_world_goes_on) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        size_t request = 1;
        while (survives(seed, request, seed % 2)) {
            request++;
        }
        cr_assert_gt(request, 100);
    }
}

// Makes a call again if it found no memory.
#define INSIST(call)                                                                               \
    do {                                                                                           \
        if ((call) == PHYS_ERROR_MEMORY) {                                                         \
            cr_assert_eq(call, PHYS_OK, "%s", #call);                                              \
        }                                                                                          \
    } while (0)

static uint64_t hash_after_edits(test_memory *memory) {
    phys_world_def settings = def_with(memory);
    phys_world *world = NULL;
    INSIST(phys_world_create(&settings, &world));
    phys_collider_def parts[3] = {phys_collider_def_default(), phys_collider_def_default(),
                                  phys_collider_def_default()};
    phys_body_def def = phys_body_def_default();
    def.colliders = parts;
    def.collider_count = 3;
    phys_body_id body = {0}, last = {0};
    for (uint32_t i = 0; i < 40; i++, last = body) {
        def.type = (phys_body_type)(i % 3);
        def.position.x = parts[1].offset.y = 0.7f * (float)i;
        INSIST(phys_body_create(world, &def, &body));
        INSIST(phys_collider_create(world, body, parts, NULL));
        INSIST(phys_body_set_type(world, body, (phys_body_type)(i / 3 % 3)));
        phys_joint_def joint = rig_def(PHYS_JOINT_BALL, body, last, def.position, vec3_splat(1));
        INSIST(phys_joint_create(world, &joint, NULL));
        phys_slide_def slide = phys_slide_def_default();
        slide.velocity.x = -5;
        INSIST(phys_body_slide(world, body, &slide, NULL));
    }
    memory->fail_at = 0;
    rig_run(world, 3);
    uint64_t hash = phys_world_hash(world);
    rig_finish(world);
    return hash;
}

Test(allocation, an_edit_that_fails_changes_nothing) {
    uint64_t wanted = hash_after_edits(&(test_memory){0});
    test_memory memory = {.failures = 1};
    for (size_t request = 1; memory.failures > 0; request++) {
        memory = (test_memory){.fail_at = request};
        cr_assert_eq(hash_after_edits(&memory), wanted, "request %zu", request);
        cr_assert_eq(memory.blocks, 0);
    }
}

Test(allocation, each_may_fail_on_many_threads) {
    test_memory memory = {.failures = 1};
    for (size_t later = 1; memory.failures > 0; later++) {
        memory = (test_memory){0};
        phys_world_def def = def_with(&memory);
        def.threads = 2;
        phys_world *world = stage_world(def);
        stage_heap(world, 320, NULL);
        memory.fail_at = memory.requests + later;
        for (int frame = 0; frame < 2 && memory.failures == 0; frame++) {
            phys_status status = phys_world_step(world);
            cr_assert(status == PHYS_OK || status == PHYS_ERROR_MEMORY);
        }
        memory.fail_at = 0;
        rig_check(world);
        rig_run(world, 1);
        rig_finish(world);
        cr_assert_eq(memory.blocks, 0);
    }
}
