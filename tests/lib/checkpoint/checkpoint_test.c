#include "../world/stage.h"
#include "support/allocator.h"
#include "support/busy_world.h"

#include <stdlib.h>

typedef struct snapshot {
    uint8_t *bytes;
    size_t size;
} snapshot;

static busy_data data;

static void make_data(void) { data = busy_data_create(); }
static void release_data(void) { busy_data_release(&data); }

TestSuite(checkpoints, .init = make_data, .fini = release_data);

static snapshot take(const phys_world *world) {
    snapshot taken = {0};
    cr_assert_eq(phys_world_save(world, NULL, 0, &taken.size), PHYS_ERROR_CAPACITY);
    taken.bytes = malloc(taken.size);
    OK(phys_world_save(world, taken.bytes, taken.size, &taken.size));
    return taken;
}

static bool are_alike(const phys_world *world, const phys_world *twin) {
    rig_check(world);
    snapshot a = take(world), b = take(twin);
    bool alike = a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
    free(a.bytes);
    free(b.bytes);
    return alike && phys_world_hash(world) == phys_world_hash(twin);
}

static phys_checkpoint *checkpoint_of(phys_world *world) {
    phys_checkpoint *checkpoint = NULL;
    OK(phys_checkpoint_create(world, &checkpoint));
    return checkpoint;
}

// A third of the bodies become static, so that the edits fall on those too.
static phys_world *mixed_world(const phys_world_def *def, uint64_t seed, uint32_t bodies) {
    phys_world *world = busy_world_create(def, &data, seed, bodies);
    test_random random = {seed};
    for (uint32_t i = 0; i < bodies / 3; i++) {
        phys_body_set_type(world, busy_pick(world, &random), PHYS_BODY_STATIC);
    }
    return world;
}

// The ground is one static body of many parts, which change one by one.
static void edit_ground(phys_world *world, uint64_t seed) {
    test_random random = {seed};
    phys_body_id ground = {0};
    phys_collider_id parts[16];
    phys_world_bodies(world, &ground, 1);
    uint32_t count = phys_body_colliders(world, ground, parts, 16);
    phys_collider_id part = {0};
    if (count > 1 && count <= 16) {
        part = parts[1 + random_below(&random, count - 1)];
    }
    phys_collider_def def = busy_collider(&data, &random);
    def.offset = random_vec3(&random, -1, 1);
    def.group = random_below(&random, 2);
    switch (random_below(&random, 6)) {
    case 0:
    case 1: phys_collider_create(world, ground, &def, NULL); break;
    case 2: phys_collider_remove(world, part, true); break;
    case 3: phys_collider_update(world, part, &def); break;
    default: phys_body_set_enabled(world, busy_pick(world, &random), random_below(&random, 3) > 0);
    }
}

// Some edits, with or without a step. The edits pause for long enough that bodies fall asleep.
static void play(phys_world *world, uint64_t seed) {
    for (uint64_t i = 0; i < seed % 4; i++) {
        busy_edit(world, &data, 4 * seed + i);
        edit_ground(world, 4 * seed + i);
    }
    for (uint64_t i = 0; i < (seed % 23 == 0 ? 45 : seed % 3); i++) {
        phys_world_step(world);
    }
}

enum { MOST_TURNS = 60 };

// The turns that led to a state.
typedef struct timeline {
    uint64_t seeds[MOST_TURNS];
    uint32_t count;
} timeline;

static phys_world *play_anew(uint64_t seed, uint32_t bodies, const timeline *turns) {
    phys_world_def def = phys_world_def_default();
    phys_world *world = mixed_world(&def, seed, bodies);
    for (uint32_t i = 0; i < turns->count; i++) {
        play(world, turns->seeds[i]);
    }
    return world;
}

// Saves and restores in any order: backward, forward, and across to what was abandoned. A twin that
// has played only the turns that count must keep in step.
static void wander(uint64_t seed, uint32_t bodies, uint32_t turns, uint32_t threads) {
    enum { KEPT = 5 };
    phys_world_def def = phys_world_def_default();
    def.threads = threads;
    timeline now = {0}, timelines[KEPT] = {0};
    phys_world *world = mixed_world(&def, seed, bodies), *twin = play_anew(seed, bodies, &now);
    phys_checkpoint *checkpoints[KEPT];
    for (uint32_t i = 0; i < KEPT; i++) {
        checkpoints[i] = checkpoint_of(world);
    }
    test_random random = {seed};
    for (uint32_t turn = 0; turn < turns; turn++) {
        uint64_t moves = now.seeds[now.count++] = random_below(&random, 1000000);
        play(world, moves);
        play(twin, moves);
        uint32_t i = random_below(&random, KEPT), choice = random_below(&random, 6);
        if (choice < 2) {
            OK(phys_checkpoint_save(world, checkpoints[i]));
            timelines[i] = now;
        } else if (choice == 2) {
            OK(phys_checkpoint_restore(world, checkpoints[i]));
            now = timelines[i];
            phys_world_destroy(twin);
            twin = play_anew(seed, bodies, &now);
        }
        cr_assert(are_alike(world, twin), "seed %d, turn %u", (int)seed, turn);
    }
    phys_world_destroy(twin);
    phys_world_destroy(world);
    for (uint32_t i = 0; i < KEPT; i++) {
        phys_checkpoint_destroy(checkpoints[i]);
    }
}

Test(checkpoints, any_order_of_saves_and_restores_gives_the_bits_of_a_plain_run) {
    for (uint64_t seed = 1; seed <= TEST_SEEDS(5); seed++) {
        wander(seed, 10, 60, 1);
    }
    wander(6, 120, 8, 2);
}

static void count_event(phys_world *world, const phys_event *event, void *context) {
    (void)world;
    (void)event;
    ++*(int *)context;
}

static phys_listener_id count_enters(phys_world *world, phys_body_id body, int *count) {
    phys_listener_id listener = {0};
    OK(phys_listener_create(world, body, PHYS_EVENT_BIT(PHYS_EVENT_COLLISION_ENTER), count_event,
                            count, &listener));
    return listener;
}

static void run(phys_world *world, int steps) {
    for (int i = 0; i < steps; i++) {
        OK(phys_world_step(world));
    }
}

Test(checkpoints, what_was_removed_returns_with_its_listeners_and_what_was_made_goes) {
    phys_world *world = stage_world(phys_world_def_default());
    phys_body_id floor = stage_floor(world), crate = stage_crate(world, 0, 0.5f);
    int by_floor = 0, by_crate = 0, by_late = 0;
    phys_listener_id early = count_enters(world, floor, &by_floor);
    count_enters(world, crate, &by_crate);
    run(world, 1);
    phys_checkpoint *checkpoint = checkpoint_of(world);

    OK(phys_listener_remove(world, early));
    phys_listener_id late = count_enters(world, floor, &by_late);
    OK(phys_body_remove(world, crate, true));
    phys_body_id made = stage_crate(world, 3, 0);
    OK(phys_checkpoint_restore(world, checkpoint));
    cr_assert(phys_body_exists(world, crate) && !phys_body_exists(world, made));
    cr_assert_eq(phys_listener_remove(world, late), PHYS_ERROR_STALE);
    STEP_RAISES(world, "");
    run(world, 40);
    cr_assert(by_floor == 1 && by_crate == 1 && by_late == 0);

    OK(phys_checkpoint_restore(world, checkpoint));
    OK(phys_body_remove(world, crate, true));
    cr_assert(same_body(stage_crate(world, 3, 0), made));
    OK(phys_listener_remove(world, early));
    phys_checkpoint_destroy(checkpoint);
    phys_world_destroy(world);
}

Test(checkpoints, a_removed_mesh_lasts_while_a_checkpoint_has_it) {
    test_memory memory = {0};
    phys_heightfield_def field = phys_heightfield_def_default();
    field.heights = (const float[]){0, 0, 0, 0};
    field.rows = field.columns = 2;
    field.allocator = test_allocator(&memory);
    for (phys_body_type type = PHYS_BODY_STATIC; type <= PHYS_BODY_KINEMATIC; type++) {
        phys_world *world = stage_world(phys_world_def_default());
        phys_mesh *mesh = NULL;
        OK(phys_heightfield_create(&field, &mesh));
        phys_body_id ground = rig_body(world, type, phys_shape_mesh(mesh, vec3_splat(4)),
                                       (phys_pose){{-2, 0, -2}, QUAT_IDENTITY}, 1);
        phys_mesh_release(mesh);
        phys_body_id crate = stage_crate(world, 0, 0);
        phys_checkpoint *checkpoint = checkpoint_of(world);
        OK(phys_body_remove(world, ground, false));
        run(world, 30);
        cr_assert_lt(rig_state(world, crate).position.y, 0);
        OK(phys_checkpoint_restore(world, checkpoint));
        phys_checkpoint_destroy(checkpoint);
        run(world, 30);
        cr_assert(rig_state(world, crate).grounded);
        phys_world_destroy(world);
        cr_assert_eq(memory.blocks, 0);
    }
}

static void try_inside(phys_world *world, const phys_event *event, void *context) {
    (void)event;
    phys_checkpoint **checkpoint = context, *another = NULL;
    cr_assert_eq(phys_checkpoint_create(world, &another), PHYS_ERROR_BUSY);
    cr_assert_eq(phys_checkpoint_save(world, *checkpoint), PHYS_ERROR_BUSY);
    cr_assert_eq(phys_checkpoint_restore(world, *checkpoint), PHYS_ERROR_BUSY);
    phys_checkpoint_destroy(*checkpoint);
    *checkpoint = NULL;
}

Test(checkpoints, misuse_is_refused) {
    phys_world *world = stage_world(phys_world_def_default());
    phys_world *other = stage_world(phys_world_def_default());
    phys_checkpoint *checkpoint = checkpoint_of(world), *orphan = checkpoint_of(other);
    cr_assert_eq(phys_checkpoint_create(NULL, &orphan), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_checkpoint_create(world, NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_checkpoint_save(world, NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_checkpoint_save(other, checkpoint), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_checkpoint_restore(other, checkpoint), PHYS_ERROR_INVALID);
    phys_world_destroy(other);
    cr_assert_eq(phys_checkpoint_restore(NULL, orphan), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_checkpoint_restore(world, orphan), PHYS_ERROR_INVALID);
    phys_checkpoint_destroy(orphan);
    phys_checkpoint_destroy(NULL);

    stage_floor(world);
    OK(phys_listener_create(world, stage_crate(world, 0, -0.01f), PHYS_EVENT_ALL, try_inside,
                            (void *)&checkpoint, NULL));
    STEP_RAISES(world, "+");
    cr_assert_null(checkpoint);
    phys_world_destroy(world);
}

// A row of static blocks, of which every other one has been removed, and a crate on the first. They
// are bodies of their own, or all parts of one.
static phys_world *level(test_memory *memory, uint32_t blocks, bool joined,
                         phys_collider_id *middle) {
    phys_world_def def = phys_world_def_default();
    def.allocator = test_allocator(memory);
    phys_world *world = stage_world(def);
    phys_collider_id *made = calloc(blocks, sizeof *made);
    stage_crate(world, 0, 0.5f);
    phys_body_def empty = phys_body_def_default();
    phys_collider_def block = phys_collider_def_default();
    phys_body_id body = {0};
    for (uint32_t i = 0; i < blocks; i++) {
        if (i == 0 || !joined) {
            OK(phys_body_create(world, &empty, &body));
        }
        block.offset.x = 2 * (float)i;
        OK(phys_collider_create(world, body, &block, &made[i]));
    }
    for (uint32_t i = 1; i < blocks; i += 2) {
        OK(phys_collider_remove(world, made[i], false));
    }
    *middle = made[blocks / 2];
    free(made);
    run(world, 2);
    return world;
}

static size_t bytes_of_second_checkpoint(uint32_t blocks, bool joined) {
    test_memory memory = {0};
    phys_collider_id block;
    phys_world *world = level(&memory, blocks, joined, &block);
    phys_checkpoint *first = checkpoint_of(world);
    OK(phys_collider_remove(world, block, false));
    size_t before = memory.bytes;
    phys_checkpoint *second = checkpoint_of(world);
    size_t bytes = memory.bytes - before, requests = memory.requests;

    OK(phys_checkpoint_save(world, second));
    OK(phys_checkpoint_restore(world, second));
    cr_assert_eq(memory.requests, requests);
    phys_checkpoint_destroy(first);
    phys_checkpoint_destroy(second);
    phys_world_destroy(world);
    cr_assert_eq(memory.blocks, 0);
    return bytes;
}

// The colliders that a removal changes may share fewer of a larger map's nodes.
Test(checkpoints, a_later_one_does_not_grow_with_the_level_even_after_an_edit_to_it) {
    for (int joined = 0; joined < 2; joined++) {
        cr_assert_leq(bytes_of_second_checkpoint(4000, joined),
                      bytes_of_second_checkpoint(20, joined) + 1024);
    }
}

// Whether the allocation that was to fail was reached. Steps that are cut short are undone too.
static bool survives_failure(size_t nth, bool keep_failing) {
    test_memory memory = {0};
    phys_world_def def = phys_world_def_default();
    def.allocator = test_allocator(&memory);
    phys_world *world = mixed_world(&def, 3, 12);
    run(world, 2);
    phys_checkpoint *first = checkpoint_of(world), *second = NULL;

    memory.fail_at = memory.requests + nth;
    memory.keep_failing = keep_failing;
    for (uint64_t seed = 1; seed < 12; seed++) {
        play(world, seed);
    }
    phys_body_id bodies[BUSY_MOST_BODIES];
    phys_world_bodies(world, bodies, BUSY_MOST_BODIES);
    phys_body_remove(world, bodies[0], true);
    phys_checkpoint_create(world, &second);
    uint64_t hash = phys_world_hash(world);
    bool restored = phys_checkpoint_restore(world, first) == PHYS_OK;
    memory.fail_at = 0;
    memory.keep_failing = false;

    rig_check(world);
    cr_assert(restored || phys_world_hash(world) == hash);
    if (second) {
        OK(phys_checkpoint_restore(world, second));
        rig_check(world);
        cr_assert_eq(phys_world_hash(world), hash);
    }
    OK(phys_checkpoint_restore(world, first));
    phys_world *twin = play_anew(3, 12, &(timeline){0});
    run(world, 2);
    run(twin, 4);
    cr_assert(are_alike(world, twin), "allocation %zu", nth);

    phys_world_destroy(twin);
    phys_world_destroy(world);
    phys_checkpoint_destroy(first);
    phys_checkpoint_destroy(second);
    cr_assert_eq(memory.blocks, 0);
    return memory.failures > 0;
}

Test(checkpoints, any_allocation_may_fail) {
    size_t nth = 1;
    while (survives_failure(nth, nth % 2 == 0)) {
        nth++;
    }
    cr_assert_gt(nth, 20);
}
