// A body with many colliders is one item of the broad phase, and that shows in nothing but speed.
#include "parts.h"
#include "support/allocator.h"
#include "support/busy_world.h"
#include "world/world.h"

enum { PARTS = LEAST_COMPOUND_PARTS + 1, MOST_HITS = 2 * PARTS };

static busy_data data;

static void make_data(void) { data = busy_data_create(); }
static void release_data(void) { busy_data_release(&data); }

TestSuite(compounds, .init = make_data, .fini = release_data);

// A row of touching cubes along x, centred on the body.
static phys_body_id add_bar(phys_world *world, phys_body_def def, float side) {
    phys_collider_def parts[PARTS];
    for (uint32_t i = 0; i < PARTS; i++) {
        parts[i] = part_box(vec3_splat(side / 2));
        parts[i].offset.x = side * ((float)i - 0.5f * (PARTS - 1));
    }
    return part_create(world, def, parts, PARTS);
}

Test(compounds, one_in_flight_is_one_item_and_moves_none_of_its_parts) {
    phys_world *world = rig_world(0);
    phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
    def.velocity.z = 10;
    def.angular_velocity.y = 1.5707964f;
    phys_body_id bar = add_bar(world, def, 0.25f);
    rig_run(world, 60);
    cr_assert_eq(world->moving_tree.item_count, 1);
    cr_assert_eq(world->compounds.items[0].placed_count, 0);

    phys_pose end; // A quarter turn takes -x to +z.
    OK(phys_collider_get_pose(world, stage_collider(world, bar), &end));
    NEAR_VECTOR(end.position, vec3_make(0, 0, 10 + 0.125f * (PARTS - 1)), 0.01f);
    rig_finish(world);
}

Test(compounds, random_edits_leave_the_trees_and_pairs_as_brute_force_finds_them) {
    for (uint64_t seed = 1; seed <= TEST_SEEDS(6); seed++) {
        phys_world_def def = phys_world_def_default();
        phys_world *world = busy_world_create(&def, &data, seed, 4);
        test_random random = {seed};
        for (uint64_t frame = 0; frame < 90; frame++) {
            if (frame % 20 == 0) {
                busy_add_compound(world, &random, 1.5f);
            }
            busy_edit(world, &data, 1000 * seed + frame);
            rig_check(world);
            OK(phys_world_step(world));
            rig_check(world);
        }
        cr_assert_gt(world->compounds.count, 0);
        phys_world_destroy(world);
    }
}

// ---- Queries

// The same colliders where they are now, on a static body.
static phys_world *frozen_copy(const phys_world *world, phys_body_id body) {
    phys_collider_id ids[PARTS];
    phys_collider_def parts[PARTS];
    cr_assert_eq(phys_body_colliders(world, body, ids, PARTS), PARTS);
    for (uint32_t i = 0; i < PARTS; i++) {
        parts[i] = part_collider_def(world, ids[i]);
    }
    phys_body_def def = part_body_def(world, body);
    def.type = PHYS_BODY_STATIC;
    phys_world *copy = rig_world(0);
    part_create(copy, def, parts, PARTS);
    return copy;
}

static uint32_t ask(phys_world *world, phys_query_kind kind, phys_ray ray, phys_hit *hits) {
    uint32_t count = 0;
    phys_batch_def batch = phys_batch_def_default();
    batch.kind = kind;
    batch.rays = &ray;
    batch.count = 1;
    batch.shape = phys_shape_sphere(0.2f);
    batch.hits_each = MOST_HITS;
    batch.hits = hits;
    batch.hit_counts = &count;
    OK(phys_world_query_batch(world, &batch));
    return count;
}

static uint32_t compare_answers(phys_world *world, phys_world *frozen, phys_query_kind kind,
                                phys_ray ray) {
    phys_hit found[MOST_HITS], wanted[MOST_HITS];
    uint32_t count = ask(frozen, kind, ray, wanted);
    cr_assert_eq(ask(world, kind, ray, found), count, "query %d", kind);
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_eq(found[i].collider_user, wanted[i].collider_user);
        NEAR(found[i].distance, wanted[i].distance, 1e-3f);
    }
    return count;
}

Test(compounds, queries_find_the_parts_where_they_are_now) {
    phys_world *world = rig_world(0);
    test_random random = {3};
    phys_body_id ring = busy_add_compound(world, &random, 1);
    phys_collider_id ids[PARTS];
    phys_body_colliders(world, ring, ids, PARTS);
    uint32_t hits[PHYS_QUERY_POINT + 1] = {0};
    for (int round = 0; round < 20; round++) {
        rig_run(world, 3);
        phys_world *frozen = frozen_copy(world, ring);
        for (uint32_t i = 0; i < 60; i++) {
            phys_query_kind kind = (phys_query_kind)(i % (PHYS_QUERY_POINT + 1));
            phys_pose aim;
            OK(phys_collider_get_pose(world, ids[random_below(&random, PARTS)], &aim));
            phys_vec3 way = random_direction(&random);
            bool moves = kind != PHYS_QUERY_OVERLAP && kind != PHYS_QUERY_POINT;
            phys_vec3 from = vec3_sub(aim.position, vec3_scale(way, moves ? 4 : 0.02f));
            hits[kind] += compare_answers(world, frozen, kind, (phys_ray){from, way, 8});
        }
        phys_world_destroy(frozen);
    }
    for (int kind = 0; kind <= PHYS_QUERY_POINT; kind++) {
        cr_assert_geq(hits[kind], 200);
    }
    rig_finish(world);
}

// ---- Motion

static phys_body_state tumble(bool in_a_trigger) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    phys_body_id ring = busy_add_compound(world, &(test_random){5}, 1);
    if (in_a_trigger) {
        stage_zone(world);
    }
    rig_run(world, 90);
    phys_body_state state = rig_state(world, ring);
    rig_finish(world);
    return state;
}

// The trigger has a pair with every part, so that none is ever stowed.
Test(compounds, which_parts_are_placed_changes_no_bit_of_the_motion) {
    phys_body_state alone = tumble(false), watched = tumble(true);
    cr_assert_lt(alone.position.y, 1.2f);
    cr_assert_eq(vec3_distance(alone.position, watched.position), 0);
    cr_assert_eq(vec3_distance(alone.angular_velocity, watched.angular_velocity), 0);
}

Test(compounds, a_fast_one_stops_at_a_thin_wall) {
    for (int speed = 10; speed <= 810; speed *= 3) {
        phys_world *world = rig_world(0);
        stage_box(world, PHYS_BODY_STATIC, vec3_make(0, 0, 5), vec3_make(50, 50, 0.01f));
        phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
        def.velocity.z = (float)speed;
        phys_body_id bar = add_bar(world, def, 0.05f);
        for (int frame = 0; frame < 40; frame++) {
            rig_run(world, 1);
            cr_assert_lt(rig_state(world, bar).position.z, 4.975f, "at %d m/s", speed);
        }
        cr_assert_lt(rig_state(world, bar).velocity.z, 0.01f);
        rig_finish(world);
    }
}

// Its tip moves 0.67 m in a step, and the ball is 0.2 m wide.
Test(compounds, the_tip_of_a_spinning_one_strikes_a_small_ball) {
    phys_world *world = rig_world(0);
    phys_body_def def = part_body(PHYS_BODY_KINEMATIC, VEC3_ZERO);
    def.angular_velocity.y = 5;
    add_bar(world, def, 16.5f / PARTS);
    phys_body_id ball = rig_ball(world, vec3_make(0, 0, 8), 1);
    rig_run(world, 25);
    NEAR(rig_state(world, ball).velocity.x, 5 * 8, 2);
    rig_finish(world);
}

Test(compounds, a_bullet_meets_a_part_that_was_stowed) {
    phys_world *world = rig_world(0);
    phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
    def.mass = 3;
    phys_body_id bar = add_bar(world, def, 0.05f), ball = rig_ball(world, vec3_make(0, 0, -20), 1);
    rig_run(world, 2);
    OK(phys_body_set_velocity(world, ball, vec3_make(0, 0, 200), VEC3_ZERO));
    rig_run(world, 10);
    NEAR(rig_state(world, bar).velocity.z, 50, 0.5f);
    NEAR(rig_state(world, ball).velocity.z, 50, 0.5f);
    rig_finish(world);
}

// ---- Memory

static void edit_and_step(phys_world *world, phys_body_id body, int turn) {
    phys_collider_def part = part_box(vec3_splat(0.1f));
    phys_collider_id first = {0};
    phys_body_colliders(world, body, &first, 1);
    switch (turn) {
    case 1: phys_collider_create(world, body, &part, NULL); break;
    case 2: phys_collider_update(world, first, &part); break;
    case 3: phys_collider_remove(world, first, true); break;
    case 4: phys_body_set_type(world, body, PHYS_BODY_STATIC); break;
    case 5: phys_body_set_type(world, body, PHYS_BODY_DYNAMIC); break;
    case 6: phys_body_set_enabled(world, body, false); break;
    case 7: phys_body_set_enabled(world, body, true); break;
    default: break;
    }
    phys_world_step(world);
}

Test(compounds, each_allocation_may_fail_and_the_world_goes_on) {
    test_memory memory = {.failures = 1};
    for (size_t later = 1; memory.failures > 0; later++) {
        memory = (test_memory){0};
        phys_world_def def = phys_world_def_default();
        def.allocator = test_allocator(&memory);
        phys_world *world = stage_world(def);
        stage_crate(world, 0, -1.05f);
        phys_body_id bar = add_bar(world, part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO), 0.1f);
        memory.fail_at = memory.requests + later;
        for (int turn = 0; turn < 8 && memory.failures == 0; turn++) {
            edit_and_step(world, bar, turn);
        }
        memory.fail_at = 0;
        rig_check(world);
        rig_run(world, 1);
        rig_finish(world);
        cr_assert_eq(memory.blocks, 0);
    }
}
