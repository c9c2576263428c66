// What must never change a result: threads, lanes, the host's arithmetic, and other bodies or
// worlds.
#include "base/float_mode.h"
#include "parts.h"
#include "support/busy_world.h"
#include "support/caller.h"
#include "support/scheduler.h"
#include "world/world.h"

#include <pthread.h>

enum { HEAP = 320, FRAMES = 30 }; // Enough bodies for threads to be used.

static void check_thread(phys_world *world, const phys_event *event, void *context) {
    (void)world, (void)event;
    cr_assert(pthread_equal(pthread_self(), *(const pthread_t *)context));
}

static uint64_t hash_of_heap(phys_world_def def) {
    phys_world *world = stage_world(def);
    phys_body_id bodies[HEAP];
    stage_heap(world, HEAP, bodies);
    pthread_t self = pthread_self();
    OK(phys_listener_create(world, bodies[0], PHYS_EVENT_ALL, check_thread, &self, NULL));
    test_caller caller = {.world = world, .random = {5}};
    for (int frame = 0; frame < FRAMES; frame++) {
        OK(caller_play_frame(&caller));
    }
    uint64_t hash = phys_world_hash(world);
    rig_finish(world);
    return hash;
}

Test(same_bits, for_any_threads_and_lanes) {
    phys_world_def def = phys_world_def_default();
    uint64_t wanted = hash_of_heap(def);
    const uint32_t threads[] = {1, 2, 5};
    for (uint32_t i = 1; i < 6; i++) {
        def.threads = threads[i % 3];
        def.simd = i < 3 ? PHYS_SIMD_AUTO : PHYS_SIMD_BASELINE;
        cr_assert_eq(hash_of_heap(def), wanted, "%u threads, simd %d", def.threads, def.simd);
    }
}

// Only large worlds are given the widest kernels, and those seldom hold every kind of constraint.
Test(same_bits, for_the_widest_kernels_on_some_of_everything) {
    busy_data data = busy_data_create();
    for (uint64_t seed = 1; seed <= 4; seed++) {
        phys_world_def def = phys_world_def_default();
        phys_world *wide = busy_world_create(&def, &data, seed, 40);
        wide->solver.narrow_kernels = wide->solver.wide_kernels;
        def.simd = PHYS_SIMD_BASELINE;
        phys_world *narrow = busy_world_create(&def, &data, seed, 40);
        for (uint64_t frame = 0; frame < FRAMES; frame++) {
            busy_edit(wide, &data, 100 * seed + frame);
            busy_edit(narrow, &data, 100 * seed + frame);
            cr_assert_eq(phys_world_step(wide), PHYS_OK);
            cr_assert_eq(phys_world_step(narrow), PHYS_OK);
            cr_assert_eq(phys_world_hash(wide), phys_world_hash(narrow), "seed %d", (int)seed);
        }
        phys_world_destroy(wide);
        phys_world_destroy(narrow);
    }
    busy_data_release(&data);
}

// A strong motor drives a row of boxes, of which some bounce, into a wall.
static phys_body_id add_ram(phys_world *world, uint32_t place) {
    test_random random = {place};
    float z = 3 * (float)place, x = 0;
    phys_vec3 half = {0.2f, 0.2f, 0.2f};
    phys_body_id ram = stage_box(world, PHYS_BODY_DYNAMIC, vec3_make(0, 0, z), half);
    phys_joint_def rail =
        rig_def(PHYS_JOINT_SLIDER, ram, (phys_body_id){0}, vec3_make(0, 0, z), vec3_make(1, 0, 0));
    rail.motor = (phys_joint_motor){true, random_float(&random, 2, 9), 1e9f};
    rig_join(world, rail);
    for (int i = 0; i < 4; i++) {
        x += random_float(&random, 0.4f, 0.45f);
        phys_collider_def box = part_box(half);
        box.restitution = random_below(&random, 2) == 0 ? 0.5f : 0;
        phys_body_def def = part_body(i < 3 ? PHYS_BODY_DYNAMIC : PHYS_BODY_KINEMATIC,
                                      vec3_make(x, random_float(&random, -0.1f, 0.1f), z));
        def.velocity.x = i < 3 ? 0 : -random_float(&random, 0, 3);
        part_create(world, def, &box, 1);
    }
    return ram;
}

Test(same_bits, for_a_motor_that_stalls_alone_or_beside_others) {
    enum { RAMS = 12 };
    phys_world *crowd = rig_world(0);
    phys_body_id rams[RAMS];
    for (uint32_t i = 0; i < RAMS; i++) {
        rams[i] = add_ram(crowd, i);
    }
    rig_run(crowd, 10);
    for (uint32_t i = 0; i < RAMS; i++) {
        phys_world *world = rig_world(0);
        phys_body_id ram = add_ram(world, i);
        rig_run(world, 10);
        cr_expect_eq(rig_state(world, ram).position.x, rig_state(crowd, rams[i]).position.x,
                     "ram %u", i);
        rig_finish(world);
    }
    rig_finish(crowd);
}

Test(same_bits, for_a_hosts_scheduler) {
    phys_world_def def = phys_world_def_default();
    uint64_t wanted = hash_of_heap(def);
    def.threads = 3;
    for (int parallel = 0; parallel < 2; parallel++) {
        uint32_t calls = 0;
        def.scheduler = (phys_scheduler){parallel ? run_elsewhere : run_backwards, &calls};
        cr_assert_eq(hash_of_heap(def), wanted);
        cr_assert_eq(calls, FRAMES);
    }
}

// ---- The host's floating-point mode

#ifdef __x86_64__
// Rounds upward, flushes denormals both ways, and traps on invalid operations and division by zero.
#define ODD_MODE ((FLOAT_MODE_DEFAULT | 0xC040u) & ~0x280u)
#else
#define ODD_MODE 0x1400000u
#endif

static phys_float_mode mode_now(void) {
    return float_mode_get() & ~(phys_float_mode)FLOAT_MODE_STICKY_FLAGS;
}

static void note_mode(phys_world *world, const phys_event *event, void *context) {
    (void)world, (void)event;
    *(phys_float_mode *)context = mode_now();
}

// The values come from the other world's bodies, so that the test itself computes nothing.
static uint64_t hash_in_mode(const phys_world *model, phys_float_mode mode) {
    phys_body_id bodies[HEAP + 1];
    uint32_t count = phys_world_bodies(model, bodies, HEAP + 1);
    phys_float_mode heard = 0;
    float_mode_set(mode);
    phys_world_def settings = phys_world_def_default();
    settings.threads = 2;
    phys_world *world = stage_world(settings);
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def collider = phys_collider_def_default();
        phys_body_def def = phys_body_def_default();
        OK(phys_collider_get_def(model, stage_collider(model, bodies[i]), &collider));
        OK(phys_body_get_def(model, bodies[i], &def));
        def.colliders = &collider;
        def.rotation.w = 2;
        def.velocity.x = 1e-40f;
        def.rotation = i == 0 ? QUAT_IDENTITY : def.rotation;
        OK(phys_body_create(world, &def, &bodies[i]));
        OK(phys_body_apply_impulse(world, bodies[i], (phys_vec3){0, 0.3f, 0.1f}, &def.velocity));
    }
    OK(phys_listener_create(world, bodies[0], PHYS_EVENT_ALL, note_mode, &heard, NULL));
    rig_join(world, rig_def(PHYS_JOINT_HINGE, bodies[1], bodies[2], (phys_vec3){0.3f, 0.7f, 0},
                            (phys_vec3){1, 2, 3}));
    phys_clock clock = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        OK(phys_world_advance(world, &clock, 0.017, 4));
    }
    uint64_t hash = phys_world_hash(world);
    rig_finish(world);
    phys_float_mode left = mode_now();
    float_mode_set(FLOAT_MODE_DEFAULT);
    cr_assert(left == mode && heard == mode);
    return hash;
}

enum { PROBES = 300, KINDS = PHYS_QUERY_OVERLAP + 1, CORNERS = 12 };

typedef struct survey {
    phys_ray rays[PROBES];
    phys_vec3 corners[CORNERS];
    phys_hit batched[KINDS][PROBES], single[KINDS][PROBES];
    phys_shape_hit direct[3][PROBES];
    phys_closest_points closest[PROBES];
    phys_vec3 slid[PROBES];
    uint32_t counts[KINDS][PROBES];
} survey;

static void probe(phys_world *world, phys_body_id walker, const phys_shape *hull, survey *s,
                  uint32_t i) {
    const phys_ray ray = s->rays[i];
    const phys_pose pose = {ray.origin, {0.1f, 0.2f, 0.3f, 2}};
    phys_hits hits[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        hits[kind] = (phys_hits){.items = &s->single[kind][i], .capacity = 1};
    }
    OK(phys_world_raycast(world, ray, NULL, &hits[0]));
    OK(phys_world_raycast_all(world, ray, NULL, &hits[1]));
    OK(phys_world_sweep(world, hull, pose.rotation, ray, NULL, &hits[2]));
    OK(phys_world_overlap(world, hull, pose, NULL, &hits[3]));

    const phys_shape drum = phys_shape_cylinder(2.1f, 1.3f);
    const phys_pose middle = {{2.5f, 1.1f, 2.5f}, pose.rotation};
    phys_shape_raycast(&drum, middle, ray, &s->direct[0][i]);
    phys_shape_sweep(&drum, middle, hull, pose.rotation, ray, &s->direct[1][i]);
    phys_shape_overlap(&drum, middle, hull, pose, &s->direct[2][i]);
    OK(phys_shape_closest_points(&drum, middle, hull, pose, &s->closest[i]));

    phys_slide_def slide = phys_slide_def_default();
    slide.velocity = ray.direction;
    phys_slide_result result;
    OK(phys_body_slide(world, walker, &slide, &result));
    s->slid[i] = result.moved;
}

static void survey_in_mode(survey *s, phys_float_mode mode) {
    phys_world_def settings = phys_world_def_default();
    settings.threads = 2;
    phys_world *world = stage_world(settings);
    stage_heap(world, HEAP, NULL);
    phys_body_id walker =
        stage_box(world, PHYS_BODY_KINEMATIC, vec3_make(-2, 0.51f, 0), vec3_splat(0.5f));
    float_mode_set(mode);
    phys_hull_def def = phys_hull_def_default();
    def.points = s->corners;
    def.point_count = CORNERS;
    def.scale.x = 0.7f;
    phys_hull *hull;
    OK(phys_hull_create(&def, &hull));
    phys_batch_def batch = phys_batch_def_default();
    batch.shape = phys_shape_hull(hull);
    batch.rays = s->rays;
    batch.count = PROBES;
    batch.hits_each = 1;
    for (int kind = 0; kind < KINDS; kind++) {
        batch.kind = (phys_query_kind)kind;
        batch.hits = s->batched[kind];
        batch.hit_counts = s->counts[kind];
        OK(phys_world_query_batch(world, &batch));
    }
    for (uint32_t i = 0; i < PROBES; i++) {
        probe(world, walker, &batch.shape, s, i);
    }
    phys_float_mode left = mode_now();
    float_mode_set(FLOAT_MODE_DEFAULT);
    cr_assert_eq(left, mode);
    phys_hull_release(hull);
    rig_finish(world);
}

Test(same_bits, of_queries_hulls_and_slides_in_another_floating_point_mode) {
    static survey plain, odd;
    test_random random = {4};
    for (uint32_t i = 0; i < PROBES; i++) {
        odd.rays[i].origin = random_vec3(&random, 0, 5);
        odd.rays[i].direction = random_vec3(&random, -3, 3);
        odd.rays[i].max_distance = i % 2 ? INFINITY : 3;
        odd.corners[i % CORNERS] = random_vec3(&random, -0.3f, 0.3f);
    }
    plain = odd;
    survey_in_mode(&plain, FLOAT_MODE_DEFAULT);
    survey_in_mode(&odd, ODD_MODE);
    cr_assert_eq(memcmp(&plain, &odd, sizeof plain), 0);
    for (int kind = 0; kind < KINDS; kind++) {
        uint32_t found = 0;
        for (uint32_t i = 0; i < PROBES; i++) {
            found += plain.counts[kind][i] > 0;
        }
        cr_assert_gt(found, PROBES / 4);
    }
}

Test(same_bits, in_another_floating_point_mode_which_is_kept) {
    phys_world *model = rig_world(GRAVITY);
    stage_heap(model, HEAP, NULL);
    cr_assert_eq(hash_in_mode(model, ODD_MODE), hash_in_mode(model, FLOAT_MODE_DEFAULT));
    phys_world_destroy(model);
}

// ---- Other bodies and worlds

Test(same_bits, whatever_happens_far_away) {
    enum { NEAR_BY = 100 };
    const phys_vec3 far = {0, 0, 500};
    phys_world *alone = rig_world(GRAVITY), *crowded = rig_world(GRAVITY);
    phys_body_id ours[NEAR_BY], theirs[NEAR_BY], others[HEAP];
    stage_box(crowded, PHYS_BODY_STATIC, vec3_make(0, -1, far.z), vec3_make(50, 1, 50));
    for (uint32_t i = 0; i < HEAP; i++) {
        others[i] = stage_heap_body(crowded, far, i);
    }
    rig_run(crowded, 5);
    for (uint32_t i = 0; i < HEAP;
         i += 3) { // So that the near bodies get their slots out of order.
        OK(phys_body_remove(crowded, others[i * 7 % HEAP], true));
    }
    stage_heap(alone, NEAR_BY, ours);
    stage_heap(crowded, NEAR_BY, theirs);
    for (uint32_t frame = 0; frame < 120; frame++) {
        phys_body_remove(crowded, others[frame], false);
        rig_run(alone, 1);
        rig_run(crowded, 1);
        for (uint32_t i = 0; i < NEAR_BY; i++) {
            phys_body_state a = rig_state(alone, ours[i]), b = rig_state(crowded, theirs[i]);
            cr_assert(memcmp(&a, &b, offsetof(phys_body_state, grounded)) == 0 &&
                          a.asleep == b.asleep,
                      "body %u in frame %u", i, frame);
        }
    }
    rig_finish(alone);
    rig_finish(crowded);
}

typedef struct errand {
    const phys_hull *shared;
    uint64_t hash;
} errand;

static void *play_own_world(void *argument) {
    errand *self = argument;
    phys_world_def def = phys_world_def_default();
    test_caller caller = {.random = {2}};
    phys_world_create(&def, &caller.world);
    caller_populate(&caller);
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_hull(self->shared);
    for (uint32_t frame = 0; frame < 60; frame++) {
        phys_collider_create(caller.world, caller.bodies[frame % CALLER_HANDLES], &collider, NULL);
        caller_play_frame(&caller);
    }
    self->hash = phys_world_hash(caller.world);
    phys_world_destroy(caller.world);
    return NULL;
}

Test(same_bits, for_two_worlds_on_two_threads_that_share_a_hull) {
    phys_hull_def def = phys_hull_def_default();
    def.points = (const phys_vec3[]){{0, 0, 0}, {0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0.5f}};
    def.point_count = 4;
    phys_hull *hull;
    OK(phys_hull_create(&def, &hull));
    errand alone = {.shared = hull}, first = alone, second = alone;
    play_own_world(&alone);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, play_own_world, &first), 0);
    play_own_world(&second);
    pthread_join(thread, NULL);
    cr_assert(alone.hash != 0 && first.hash == alone.hash && second.hash == alone.hash);
    phys_hull_release(hull);
}
