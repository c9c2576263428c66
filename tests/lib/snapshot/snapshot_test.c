#include "shape/shape.h"
#include "snapshot/stream.h"
#include "support/allocator.h"
#include "support/busy_world.h"
#include "world/traits.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

// Where the header has them.
enum { VERSION_AT = 8, FIRST_TABLE_AT = 20 };

typedef struct snapshot {
    uint8_t *bytes;
    size_t size;
} snapshot;

static busy_data data;

static void make_data(void) { data = busy_data_create(); }
static void release_data(void) { busy_data_release(&data); }

TestSuite(snapshots, .init = make_data, .fini = release_data);

static snapshot take(const phys_world *world) {
    snapshot taken = {0};
    cr_assert_eq(phys_world_save(world, NULL, 0, &taken.size), PHYS_ERROR_CAPACITY);
    taken.bytes = malloc(taken.size);
    cr_assert_eq(phys_world_save(world, taken.bytes, taken.size, &taken.size), PHYS_OK);
    return taken;
}

static phys_world *copy_of(const phys_world *world, const phys_world_def *def) {
    snapshot taken = take(world);
    phys_world *copy = NULL;
    const char *fault = NULL;
    phys_world_validate(world, &fault);
    cr_assert_eq(phys_world_restore(def, taken.bytes, taken.size, &copy), PHYS_OK, "%s",
                 fault ? fault : "refused");
    free(taken.bytes);
    return copy;
}

static bool are_alike(const phys_world *a, const phys_world *b) {
    snapshot of_a = take(a), of_b = take(b);
    bool alike = of_a.size == of_b.size && memcmp(of_a.bytes, of_b.bytes, of_a.size) == 0;
    free(of_a.bytes);
    free(of_b.bytes);
    return alike && phys_world_hash(a) == phys_world_hash(b);
}

static phys_world *settled_world(uint64_t seed, uint32_t bodies) {
    phys_world_def def = phys_world_def_default();
    phys_world *world = busy_world_create(&def, &data, seed, bodies);
    for (uint64_t frame = 0; frame < 30; frame++) {
        cr_assert_eq(phys_world_step(world), PHYS_OK);
        busy_edit(world, &data, 100 * seed + frame);
    }
    return world;
}

// One world runs on undisturbed. The other is replaced by its own snapshot, between every step and
// edit. The edits pause for long enough that bodies fall asleep.
static void run_side_by_side(uint64_t seed, uint32_t bodies, uint64_t frames, uint32_t threads) {
    phys_world_def def = phys_world_def_default();
    def.substeps = 1 + (uint32_t)(seed + 3) % 4;
    phys_world *plain = busy_world_create(&def, &data, seed, bodies);
    def.threads = threads;
    def.simd = PHYS_SIMD_BASELINE;
    phys_world *restored = copy_of(plain, &def);
    for (uint64_t frame = 0; frame < frames; frame++) {
        if (frame % 150 < 40) {
            busy_edit(plain, &data, 1000 * seed + frame);
            busy_edit(restored, &data, 1000 * seed + frame);
        }
        phys_world *next = copy_of(restored, &def);
        phys_world_destroy(restored);
        restored = next;
        cr_assert_eq(phys_world_step(plain), phys_world_step(restored));
        cr_assert_eq(phys_world_hash(plain), phys_world_hash(restored), "seed %d, frame %d",
                     (int)seed, (int)frame);
    }
    phys_world_stats a = phys_world_get_stats(plain), b = phys_world_get_stats(restored);
    cr_assert(a.steps == b.steps && a.events == b.events && a.pairs == b.pairs &&
              a.contacts == b.contacts && a.awake_bodies == b.awake_bodies && a.joints == b.joints);
    phys_world_destroy(plain);
    phys_world_destroy(restored);
}

Test(snapshots, the_rest_of_a_run_has_the_same_bits) {
    for (uint64_t seed = 1; seed <= TEST_SEEDS(8); seed++) {
        run_side_by_side(seed, 12, 190, 1);
    }
    run_side_by_side(9, 150, 20, 3);
}

// A member that is missing from the tables, but not from the step, shows up here or above.
Test(snapshots, a_restored_world_stays_like_the_original) {
    for (uint64_t seed = 1; seed <= 12; seed++) {
        phys_world *world = settled_world(seed, 14), *copy = copy_of(world, NULL);
        cr_assert(are_alike(world, copy));
        for (int frame = 0; frame < 20; frame++) {
            phys_world_step(world);
            phys_world_step(copy);
        }
        cr_assert(are_alike(world, copy), "seed %d", (int)seed);
        phys_world_destroy(world);
        phys_world_destroy(copy);
    }
}

Test(snapshots, the_bytes_do_not_depend_on_threads_or_lanes) {
    phys_world_def def = phys_world_def_default();
    phys_world *one = busy_world_create(&def, &data, 5, 200);
    def.threads = 4;
    def.simd = PHYS_SIMD_BASELINE;
    phys_world *many = busy_world_create(&def, &data, 5, 200);
    for (uint64_t frame = 0; frame < 24; frame++) {
        busy_edit(one, &data, frame);
        busy_edit(many, &data, frame);
        phys_world_step(one);
        phys_world_step(many);
        cr_assert(frame % 4 != 3 || are_alike(one, many), "frame %d", (int)frame);
    }
    phys_world_destroy(one);
    phys_world_destroy(many);
}

static phys_body_id add_body(phys_world *world, phys_shape shape, float height) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    phys_body_def def = phys_body_def_default();
    def.type = PHYS_BODY_DYNAMIC;
    def.position = (phys_vec3){-5, height, -5};
    def.colliders = &collider;
    def.collider_count = 1;
    def.user = 77;
    phys_body_id id;
    cr_assert_eq(phys_body_create(world, &def, &id), PHYS_OK);
    return id;
}

static phys_shape shape_of(const phys_world *world, phys_body_id body) {
    phys_collider_id collider;
    phys_collider_def def = phys_collider_def_default();
    phys_body_colliders(world, body, &collider, 1);
    cr_assert_eq(phys_collider_get_def(world, collider, &def), PHYS_OK);
    return def.shape;
}

Test(snapshots, handles_sharing_sleep_and_events_carry_over) {
    phys_world *world = settled_world(1, 0);
    phys_body_id gone = add_body(world, phys_shape_sphere(0.3f), 9);
    phys_body_id sleeper = add_body(world, phys_shape_hull(data.hull), 0.2f);
    for (int frame = 0; frame < 60; frame++) {
        phys_world_step(world);
    }
    phys_body_id twin = add_body(world, phys_shape_hull(data.hull), 20);
    phys_body_remove(world, gone, false);
    phys_world_list_stays(world, true);
    phys_world_step(world);

    phys_world *copy = copy_of(world, NULL);
    phys_body_state state;
    phys_body_def def = phys_body_def_default();
    cr_assert(phys_body_get_state(copy, sleeper, &state) == PHYS_OK && state.asleep &&
              state.grounded);
    cr_assert(phys_body_get_def(copy, sleeper, &def) == PHYS_OK && def.user == 77);
    cr_assert_not(phys_body_exists(copy, gone));
    cr_assert_eq(shape_of(copy, sleeper).hull, shape_of(copy, twin).hull);
    cr_assert_neq(shape_of(copy, sleeper).hull, data.hull);

    size_t count = 0, copied = 0;
    const phys_event *events = phys_world_events(world, &count);
    const phys_event *copies = phys_world_events(copy, &copied);
    cr_assert(count > 0 && copied == count && copies[0].stays == events[0].stays);

    phys_body_id here = add_body(world, phys_shape_sphere(1), 5);
    phys_body_id there = add_body(copy, phys_shape_sphere(1), 5);
    cr_assert(here.index == there.index && here.generation == there.generation);
    phys_world_destroy(world);
    phys_world_destroy(copy);
}

// Retuning the first moves it in the world's own lists, which a snapshot does not keep.
Test(snapshots, joints_that_break_together_free_the_same_handles) {
    phys_world *world = settled_world(1, 0);
    phys_joint_id joints[4];
    for (int i = 0; i < 4; i++) {
        phys_joint_def def = phys_joint_def_default();
        def.a = add_body(world, phys_shape_sphere(0.1f), 5 + (float)i);
        def.anchor = (phys_vec3){-5, 5 + (float)i, -5};
        def.break_force = 1;
        cr_assert_eq(phys_joint_create(world, &def, &joints[i]), PHYS_OK);
    }
    phys_joint_set_spring(world, joints[0], (phys_joint_spring){true, 20, 1});
    phys_world *copy = copy_of(world, NULL);
    phys_world_step(world);
    phys_world_step(copy);
    cr_assert(!phys_joint_exists(world, joints[0]) && !phys_joint_exists(world, joints[3]));
    cr_assert(are_alike(world, copy));
    phys_world_destroy(world);
    phys_world_destroy(copy);
}

Test(snapshots, a_world_that_has_diverged_can_be_saved) {
    phys_world *world = settled_world(2, 8);
    phys_body_id body = add_body(world, phys_shape_box((phys_vec3){1, 1, 1}), 1);
    phys_world_step(world);
    phys_body_set_velocity(world, body, (phys_vec3){0, -1, 0}, (phys_vec3){1e38f, 1e38f, 1e38f});
    phys_world_destroy(copy_of(world, NULL));
    cr_assert_eq(phys_world_step(world), PHYS_ERROR_DIVERGED);
    phys_world_destroy(copy_of(world, NULL));
    phys_world_destroy(world);
}

// The overflow spreads through contacts, joints and wheels, and must not stay in them.
Test(snapshots, a_divergence_in_a_heap_leaves_nothing_behind) {
    int diverged = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        phys_world *world = settled_world(seed, 12);
        phys_body_set_velocity(world, busy_pick(world, &(test_random){seed}), (phys_vec3){0, -1, 0},
                               (phys_vec3){1e38f, 1e38f, 0});
        diverged += phys_world_step(world) == PHYS_ERROR_DIVERGED;
        phys_world *copy = copy_of(world, NULL);
        cr_assert(phys_world_step(world) == PHYS_OK && phys_world_step(copy) == PHYS_OK, "seed %d",
                  (int)seed);
        cr_assert(are_alike(world, copy), "seed %d", (int)seed);
        phys_world_destroy(world);
        phys_world_destroy(copy);
    }
    cr_assert_gt(diverged, 4);
}

static phys_status restore_status(const uint8_t *bytes, size_t size) {
    test_memory memory = {0};
    phys_world_def def = phys_world_def_default();
    def.allocator = test_allocator(&memory);
    phys_world *world = NULL;
    phys_status status = phys_world_restore(&def, bytes, size, &world);
    cr_assert_eq(world != NULL, status == PHYS_OK);
    cr_assert_lt(phys_world_get_stats(world).peak_bytes, 65536 + 64 * size);
    phys_world_step(world);
    phys_world_destroy(world);
    cr_assert_eq(memory.blocks, 0);
    return status;
}

Test(snapshots, damage_is_refused) {
    phys_world *world = settled_world(3, 4);
    snapshot taken = take(world);
    for (size_t at = 0; at < taken.size; at++) {
        cr_assert_eq(restore_status(taken.bytes, at), PHYS_ERROR_CORRUPT);
        taken.bytes[at] ^= (uint8_t)(1u << at % 8);
        cr_assert_eq(restore_status(taken.bytes, taken.size), PHYS_ERROR_CORRUPT);
        taken.bytes[at] ^= (uint8_t)(1u << at % 8);
    }
    free(taken.bytes);
    phys_world_destroy(world);
}

Test(snapshots, damage_under_a_right_checksum_is_refused_or_harmless) {
    phys_world *world = settled_world(4, 4);
    snapshot taken = take(world);
    uint8_t *bytes = malloc(taken.size);
    size_t refused = 0;
    for (size_t at = PHYS_CHECKSUM_SIZE; at < taken.size; at += 3) {
        memcpy(bytes, taken.bytes, taken.size);
        bytes[at] = at % 2 ? 0x7F : (uint8_t)(bytes[at] + 1);
        phys_snapshot_seal(bytes, taken.size);
        refused += restore_status(bytes, taken.size) != PHYS_OK;
        phys_snapshot_seal(bytes, at);
        cr_assert_eq(restore_status(bytes, at), PHYS_ERROR_CORRUPT);
    }
    cr_assert_gt(refused, 0);
    free(bytes);
    free(taken.bytes);
    phys_world_destroy(world);
}

Test(snapshots, a_later_format_is_told_from_damage) {
    phys_world *world = settled_world(1, 0);
    const size_t places[] = {VERSION_AT, FIRST_TABLE_AT - 4, FIRST_TABLE_AT};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snapshot taken = take(world);
        taken.bytes[places[i]]++;
        phys_snapshot_seal(taken.bytes, taken.size);
        cr_assert_eq(restore_status(taken.bytes, taken.size), PHYS_ERROR_VERSION);
        free(taken.bytes);
    }
    phys_world_destroy(world);
}

static phys_status restore_stored(const char *name, phys_world **out) {
    char path[4096];
    static uint8_t bytes[65536];
    snprintf(path, sizeof path, "%s/tests/fuzz/snapshot/%s", PHYSSIM_SOURCE_DIR, name);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return phys_world_restore(NULL, bytes, size, out);
}

static void expect_default_colliders(const phys_world *world, phys_body_id body) {
    phys_collider_id colliders[8];
    uint32_t count = phys_body_colliders(world, body, colliders, 8);
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def def;
        cr_assert_eq(phys_collider_get_def(world, colliders[i], &def), PHYS_OK);
        phys_traits traits = phys_traits_from_def(&def);
        cr_expect(phys_traits_are_equal(&traits, &(phys_traits){0}));
        cr_expect(!shape_is_tapered(&def.shape));
        cr_expect(shape_is_convex(&def.shape) ||
                  phys_mesh_source(def.shape.mesh.data).material_count == 0);
    }
}

static void expect_later_settings_at_their_defaults(const phys_world *world) {
    phys_world_def settings = phys_world_get_def(world), usual = phys_world_def_default();
    cr_expect(settings.sleep_speed == usual.sleep_speed &&
              settings.sleep_time == usual.sleep_time && settings.bounce_speed == 0 &&
              settings.hit_speed == 0);
    phys_body_id bodies[BUSY_MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, BUSY_MOST_BODIES);
    cr_assert_gt(count, 1);
    for (uint32_t i = 0; i < count; i++) {
        phys_body_def def;
        cr_assert_eq(phys_body_get_def(world, bodies[i], &def), PHYS_OK);
        cr_expect(def.enabled && !def.fixed_mass && !def.has_centre_of_mass &&
                  def.lock_position == 0 && def.inertia.x == 0 && def.inertia_rotation.w == 1);
        expect_default_colliders(world, bodies[i]);
    }
    size_t event_count = 0;
    const phys_event *events = phys_world_events(world, &event_count);
    for (size_t i = 0; i < event_count; i++) {
        cr_expect(events[i].triangle == PHYS_NO_INDEX && events[i].material == PHYS_NO_INDEX);
    }
}

// The first release wrote these, and every later one must open them.
Test(snapshots, stored_snapshots_still_open) {
    const char *names[] = {"format-1-1", "format-1-2", "format-1-3", "format-1-4"};
    for (uint64_t i = 0; i < sizeof names / sizeof *names; i++) {
        phys_world *world = NULL;
        cr_assert_eq(restore_stored(names[i], &world), PHYS_OK, "%s", names[i]);
        cr_assert_eq(phys_world_get_stats(world).steps, 20 * (i + 1));
        expect_later_settings_at_their_defaults(world);
        phys_world *copy = copy_of(world, NULL);
        cr_assert(phys_world_step(world) == PHYS_OK && phys_world_step(copy) == PHYS_OK);
        cr_assert_eq(phys_world_validate(world, NULL), PHYS_OK);
        cr_assert(are_alike(world, copy));
        phys_world_destroy(world);
        phys_world_destroy(copy);
    }
}

Test(snapshots, shapes_keep_their_tapers_grids_and_materials) {
    phys_world *world = settled_world(1, 0);
    phys_body_id cone = add_body(world, phys_shape_tapered_cylinder(0.5f, 0.125f, 1), 5);
    phys_body_id rock = add_body(world, phys_shape_mesh(data.mesh, (phys_vec3){1, 1, 1}), 9);
    phys_body_id hill = add_body(world, phys_shape_sphere(1), 20);
    phys_collider_id collider;
    phys_collider_def def = phys_collider_def_default();
    def.shape = phys_shape_mesh(data.terrain, (phys_vec3){1, 1, 1});
    phys_body_set_type(world, hill, PHYS_BODY_STATIC);
    phys_body_colliders(world, hill, &collider, 1);
    cr_assert_eq(phys_collider_update(world, collider, &def), PHYS_OK);

    phys_world *copy = copy_of(world, NULL);
    phys_shape shape = shape_of(copy, cone);
    cr_expect_eq(phys_shape_radius_top(&shape), 0.125f);
    phys_mesh_def mesh = phys_mesh_source(shape_of(copy, rock).mesh.data);
    cr_assert(mesh.material_count == 2 && mesh.triangle_materials[2] == 1);
    cr_expect(mesh.materials[1].friction == 0.9f && mesh.materials[1].surface_velocity.x == 0.2f);
    phys_heightfield_def grid = phys_heightfield_source(shape_of(copy, hill).mesh.data);
    cr_assert(grid.rows == 3 && grid.columns == 4 && grid.triangle_materials[9] == 1);
    cr_expect(isnan(grid.heights[3]) && grid.heights[10] == 0.5f);
    phys_world_destroy(world);
    phys_world_destroy(copy);
}

static void try_to_save(phys_world *world, const phys_event *event, void *context) {
    (void)event;
    *(phys_status *)context = phys_world_save(world, NULL, 0, &(size_t){0});
}

Test(snapshots, a_listener_from_before_is_stale_for_ever) {
    phys_world *world = settled_world(1, 0);
    phys_body_id ball = add_body(world, phys_shape_sphere(1), 5);
    phys_listener_id before, after;
    cr_assert_eq(phys_listener_create(world, ball, 0, try_to_save, NULL, &before), PHYS_OK);
    phys_world *copy = copy_of(world, NULL);
    cr_assert(are_alike(world, copy));
    cr_assert_eq(phys_listener_create(copy, ball, 0, try_to_save, NULL, &after), PHYS_OK);
    cr_assert_eq(phys_listener_remove(copy, before), PHYS_ERROR_STALE);
    cr_assert_eq(phys_listener_remove(copy, after), PHYS_OK);
    phys_world_destroy(world);
    phys_world_destroy(copy);
}

Test(snapshots, bad_calls_are_refused) {
    phys_world *world = settled_world(1, 0), *out = NULL;
    uint8_t small[16] = {0};
    size_t size = 0;
    cr_assert_eq(phys_world_save(world, small, sizeof small, &size), PHYS_ERROR_CAPACITY);
    cr_assert(size > sizeof small && small[0] == 0);
    cr_assert_eq(phys_world_save(world, NULL, size, &size), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_save(world, NULL, 0, NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_save(NULL, NULL, 0, &size), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_restore(NULL, NULL, 1, &out), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_restore(NULL, small, sizeof small, NULL), PHYS_ERROR_INVALID);
    phys_world_def def = phys_world_def_default();
    def.threads = 0;
    cr_assert_eq(phys_world_restore(&def, small, sizeof small, &out), PHYS_ERROR_INVALID);

    phys_status status = PHYS_OK;
    phys_body_id ball = add_body(world, phys_shape_sphere(1), 0.9f);
    phys_listener_create(world, ball, PHYS_EVENT_ALL, try_to_save, &status, NULL);
    phys_world_step(world);
    cr_assert_eq(status, PHYS_ERROR_BUSY);
    phys_world_destroy(world);
}

Test(snapshots, each_allocation_may_fail) {
    phys_world *world = settled_world(6, 12);
    snapshot taken = take(world);
    test_memory memory = {.failures = 1};
    for (size_t request = 1; memory.failures > 0; request++) {
        memory = (test_memory){.fail_at = request};
        phys_world_def def = phys_world_def_default();
        def.allocator = test_allocator(&memory);
        phys_world *copy = NULL;
        phys_status status = phys_world_restore(&def, taken.bytes, taken.size, &copy);
        if (status == PHYS_OK) {
            status = phys_world_save(copy, taken.bytes, taken.size, &taken.size);
        }
        cr_assert(status == PHYS_OK || (status == PHYS_ERROR_MEMORY && memory.failures > 0));
        memory.fail_at = 0;
        cr_assert(!copy || are_alike(world, copy));
        phys_world_destroy(copy);
        cr_assert_eq(memory.blocks, 0);
    }
    free(taken.bytes);
    phys_world_destroy(world);
}

Test(snapshots, a_step_that_was_cut_short_can_be_saved) {
    test_memory memory = {.failures = 1};
    for (size_t request = 1; memory.failures > 0; request++) {
        memory = (test_memory){0};
        phys_world_def def = phys_world_def_default();
        def.allocator = test_allocator(&memory);
        phys_world *world = busy_world_create(&def, &data, 7, 12);
        memory.fail_at = memory.requests + request;
        for (int frame = 0; frame < 4 && memory.failures == 0; frame++) {
            phys_world_step(world);
        }
        memory.fail_at = 0;
        phys_world *copy = copy_of(world, NULL);
        for (int frame = 0; frame < 3; frame++) {
            cr_assert(phys_world_step(world) == PHYS_OK && phys_world_step(copy) == PHYS_OK);
        }
        cr_assert(are_alike(world, copy), "request %zu", request);
        phys_world_destroy(world);
        phys_world_destroy(copy);
    }
}
