#include "scene/form.h"
#include "scene/scene.h"

#include <criterion/criterion.h>
#include <math.h>

static scene first, second;
static diagnostics faults;

static void clear(void) {
    scene_free(&first);
    scene_free(&second);
    diagnostics_free(&faults);
}

TestSuite(scene, .fini = clear);

Test(scene, a_copy_outlives_its_original) {
    text before = {0};
    text after = {0};
    cr_assert_eq(
        scene_read(&first, PHYSSIM_SOURCE_DIR "/tests/fuzz/scene/everything.json", NULL, &faults),
        OUTCOME_OK);
    scene_write(&first, &before);
    cr_assert(scene_copy(&second, &first));
    first.bodies.items[2].colliders[0].friction = 9;
    scene_drop_sources(&first);
    scene_free(&first);
    scene_write(&second, &after);
    cr_expect_str_eq(after.data, before.data);
    text_free(&before);
    text_free(&after);
}

Test(scene, a_copy_owns_its_wheels_axes_and_patches) {
    text before = {0};
    text after = {0};
    cr_assert_eq(
        scene_read(&first, PHYSSIM_SOURCE_DIR "/tests/fuzz/scene/game.json", NULL, &faults),
        OUTCOME_OK);
    scene_write(&first, &before);
    cr_assert(scene_copy(&second, &first));
    first.bodies.items[4].vehicle->wheels.items[1].radius = 9;
    first.joints.items[4].linear.items[0].free = false;
    first.script.items[4].set.patch->first_row = 0;
    scene_free(&first);
    scene_write(&second, &after);
    cr_expect_str_eq(after.data, before.data);
    text_free(&before);
    text_free(&after);
}

Test(scene, equal_data_is_built_once_whether_inline_or_from_a_file) {
    static const char json[] =
        "{\"bodies\": [{\"colliders\": ["
        "{\"shape\": \"hull\", \"file\": \"stl/corner.stl\"},"
        "{\"shape\": \"hull\", \"points\": [[0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]]},"
        "{\"shape\": \"hull\", \"file\": \"stl/corner.stl\", \"scale\": 2},"
        "{\"shape\": \"mesh\", \"file\": \"stl/corner.stl\"},"
        "{\"shape\": \"mesh\", \"file\": \"stl/corner_binary.stl\", \"scale\": 2}]}]}";
    cr_assert_eq(scene_parse(&first, PHYSSIM_SOURCE_DIR "/tests/fuzz/any.json", json,
                             sizeof json - 1, NULL, &faults),
                 OUTCOME_OK);
    const scene_collider *colliders = first.bodies.items[0].colliders;
    cr_expect_eq(colliders[0].shape.geometry, colliders[1].shape.geometry);
    cr_expect_neq(colliders[0].shape.geometry, colliders[2].shape.geometry);
    cr_expect_eq(colliders[3].shape.geometry, colliders[4].shape.geometry);
    cr_expect_eq(scene_shape_build(&colliders[4].shape).mesh.scale.y, 2);
}

Test(scene, one_made_in_memory_reads_back_to_the_same_bits) {
    static const phys_vec3 points[] = {{0, 0, 0}, {1.0f / 3, 0, 0}, {0, 1, -0.0f}, {0, 0, 1}};
    scene_geometry data = {PHYS_SHAPE_HULL, points, 4, .scale = {1, -2, 1}};
    scene_collider collider = scene_collider_default();
    scene_body body = scene_body_default("a \"b\"");
    first = scene_default();
    cr_assert_eq(scene_add_geometry(&first, &data, &collider.shape.geometry), PHYS_OK);
    collider.shape.type = PHYS_SHAPE_HULL;
    body.position = (phys_vec3){-0.0f, 1e-42f, 999999.94f};
    body.colliders = &collider;
    body.collider_count = 1;
    cr_assert(ARRAY_PUSH(first.bodies, body));

    cr_assert_eq(scene_reload(&second, &first, &faults), OUTCOME_OK);
    const scene_body *back = second.bodies.items;
    cr_expect_str_eq(back->name, body.name);
    cr_expect_arr_eq(&back->position, &body.position, sizeof body.position);
    cr_expect_arr_eq(back->colliders->shape.geometry->points, points, sizeof points);
    cr_expect_eq(back->colliders->shape.geometry->scale.y, -2);
}

Test(scene, every_angle_survives_degrees) {
    size_t wrong = 0;
    for (int i = -20000; i < 20000; i++) {
        float angle = ldexpf((float)i / 20011, i % 40 / 2);
        wrong += scene_radians(scene_degrees(angle)) != angle;
    }
    cr_expect_eq(wrong, 0);
    cr_expect_eq(scene_degrees(3.14159265f),
                 180); // The float is over pi, yet within a cone's range.
}

Test(scene, a_grid_runs_along_x_then_y_then_z) {
    scene_grid grid = {{2, 3, 4}, {1, 10, 100}};
    phys_vec3 point = scene_grid_point(&grid, (phys_vec3){0.5f, 0, 0}, 1 + 2 * 2 + 6 * 3);
    cr_expect(scene_grid_size(&grid) == 24 && point.x == 1.5f && point.y == 20 && point.z == 300);
}

Test(scene, every_vector_says_what_an_includes_pose_does_to_it) {
    const form *const placed[] = {&body_form, &collider_form, &joint_form, &action_form};
    for (size_t i = 0; i < COUNT_OF(placed); i++) {
        for (size_t k = 0; k < placed[i]->key_count; k++) {
            const form_key *key = &placed[i]->keys[k];
            bool spatial =
                key->kind == KEY_ROTATION || key->kind == KEY_AXES || key->kind == KEY_VECTOR;
            cr_expect(!spatial || key->space != SPACE_UNSTATED, "%s.%s needs a .space",
                      placed[i]->name, key->name);
        }
    }
}
