// The user's numbers and materials of triangles, and heightfields' holes and edits.
#include "shape/material.h"
#include "support/allocator.h"

#include <criterion/criterion.h>

static const phys_vec3 UP = {0, 1, 0};
static const phys_material SURFACES[3] = {{.friction = 0}, {.friction = 1}, {.restitution = 1}};

// A floor of two triangles and a wall at x = 1, among some that have no area.
static phys_mesh_def corner_def(void) {
    static const phys_vec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1},
                                         {1, 0, 0}, {1, 1, 0}, {2, 0, 0}};
    static const uint32_t indices[] = {1, 4, 2, 0, 1, 6, 0, 1, 2, 3, 3, 3, 0, 2, 3, 4, 5, 2};
    static const uint32_t materials[] = {0, 0, 2, 0, 1, 0};
    return (phys_mesh_def){.vertices = vertices,
                           .vertex_count = 7,
                           .indices = indices,
                           .triangle_count = 6,
                           .materials = SURFACES,
                           .material_count = 3,
                           .triangle_materials = materials};
}

static phys_shape made_from(phys_mesh_def def) {
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_OK);
    return phys_shape_mesh(mesh, vec3_splat(1));
}

// Its triangle is PHYS_NO_INDEX for a miss.
static phys_shape_hit hit_under(const phys_shape *shape, float x, float z) {
    phys_shape_hit hit = {.triangle = PHYS_NO_INDEX};
    phys_shape_raycast(shape, POSE_IDENTITY, (phys_ray){{x, 9, z}, {0, -1, 0}, 99}, &hit);
    return hit;
}

Test(material, hits_name_the_listed_triangle_even_in_a_copy) {
    phys_shape shapes[2] = {made_from(corner_def())}, ball = phys_shape_sphere(0.05f);
    shapes[1] = made_from(phys_mesh_source(shapes[0].mesh.data));
    for (int i = 0; i < 2; i++) {
        phys_shape_hit hit = hit_under(&shapes[i], 0.8f, 0.2f);
        cr_assert(hit.triangle == 2 && hit.material == 2);
        phys_ray path = {{0.2f, 1, 0.8f}, {0, -1, 0}, 9};
        cr_assert(phys_shape_sweep(&shapes[i], POSE_IDENTITY, &ball, QUAT_IDENTITY, path, &hit));
        cr_assert(hit.triangle == 4 && hit.material == 1);
        phys_pose on_wall = {{1, 0.3f, 0.3f}, QUAT_IDENTITY};
        cr_assert(phys_shape_overlap(&shapes[i], POSE_IDENTITY, &ball, on_wall, &hit));
        cr_assert(hit.triangle == 5 && hit.material == 0);
        cr_assert_eq(phys_shape_materials(&shapes[i])[1].friction, 1);
        phys_shape_release(&shapes[i]);
    }
    phys_shape_hit hit = hit_under(&ball, 0, 0);
    cr_assert(hit.distance > 0 && hit.triangle == PHYS_NO_INDEX && hit.material == PHYS_NO_INDEX);
}

Test(material, numbers_survive_the_dropping_of_a_repeated_triangle) {
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = (const phys_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
    def.vertex_count = 4;
    def.indices = (const uint32_t[]){0, 1, 2, 0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3};
    def.triangle_count = 5;
    phys_shape shape = made_from(def);
    cr_assert(phys_mesh_is_closed(shape.mesh.data));
    phys_shape_hit hit = hit_under(&shape, 0.2f, 0.2f);
    cr_assert(hit.triangle == 4 && hit.material == PHYS_NO_INDEX);
    cr_assert_null(phys_shape_materials(&shape));
    phys_shape_release(&shape);
}

Test(material, the_normal_chooses_between_triangles_that_are_as_near) {
    phys_shape shape = made_from(corner_def());
    phys_vec3 crease = {1, 0, 0.5f}, west = {-1, 0, 0};
    cr_assert_eq(phys_shape_facet_at(&shape, crease, UP).triangle, 2);
    cr_assert_eq(phys_shape_facet_at(&shape, crease, west).triangle, 5);
    phys_facet far = phys_shape_facet_at(&shape, vec3_make(-5, 3, 0.9f), west);
    cr_assert(far.triangle == 4 && far.material == 1);
    phys_shape_release(&shape);
}

Test(material, bad_ones_are_refused) {
    phys_mesh_def defs[4] = {corner_def(), corner_def(), corner_def(), corner_def()};
    defs[0].material_count = 2;
    defs[1].materials = NULL;
    defs[2].materials = (const phys_material[3]){{.restitution = 2}};
    defs[3].materials = (const phys_material[3]){{.surface_velocity = {0, NAN, 0}}};
    for (int i = 0; i < 4; i++) {
        phys_mesh *mesh = NULL;
        cr_assert_eq(phys_mesh_create(&defs[i], &mesh), PHYS_ERROR_INVALID, "case %d", i);
    }
}

enum { ROWS = 4, COLUMNS = 5 };

// Level, with a hole at row 1 and column 1.
static phys_heightfield_def holed_def(void) {
    static const float heights[ROWS * COLUMNS] = {[COLUMNS + 1] = NAN};
    static const uint32_t materials[2 * (ROWS - 1) * (COLUMNS - 1)] = {[23] = 2};
    return (phys_heightfield_def){.heights = heights,
                                  .rows = ROWS,
                                  .columns = COLUMNS,
                                  .cell_x = 1,
                                  .cell_z = 1,
                                  .materials = SURFACES,
                                  .material_count = 3,
                                  .triangle_materials = materials};
}

static phys_shape holed_field(void) {
    phys_heightfield_def def = holed_def();
    phys_mesh *field = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &field), PHYS_OK);
    return phys_shape_mesh(field, vec3_splat(1));
}

Test(heightfield, a_hole_takes_four_cells_and_the_rest_keep_their_numbers) {
    phys_shape field = holed_field();
    for (uint32_t number = 0; number < 24; number++) {
        uint32_t row = number / 2 / (COLUMNS - 1), column = number / 2 % (COLUMNS - 1);
        float along = number % 2 ? 0.7f : 0.3f;
        phys_shape_hit hit = hit_under(&field, (float)column + along, (float)row + 0.5f);
        cr_assert_eq(hit.triangle, row < 2 && column < 2 ? PHYS_NO_INDEX : number);
        cr_assert_eq(hit.material, number == 23 ? 2 : 0);
    }
    phys_shape_release(&field);
}

Test(heightfield, an_edit_makes_a_new_one_and_leaves_the_old) {
    phys_shape old = holed_field();
    phys_height_patch patch = {(const float[]){2, 2, 2, 2, 2, NAN}, 1, 1, 2, 3};
    phys_mesh *field = NULL;
    cr_assert_eq(phys_heightfield_edit(old.mesh.data, &patch, &field), PHYS_OK);
    phys_shape edited = phys_shape_mesh(field, vec3_splat(1));
    cr_assert_eq(edited.type, PHYS_SHAPE_HEIGHTFIELD);
    cr_assert_float_eq(hit_under(&edited, 1.5f, 1.2f).point.y, 2, 1e-6);
    cr_assert_eq(hit_under(&edited, 3.5f, 2.2f).triangle, PHYS_NO_INDEX);
    cr_assert_eq(hit_under(&old, 1.5f, 1.2f).triangle, PHYS_NO_INDEX);
    phys_heightfield_def source = phys_heightfield_source(field);
    cr_assert(source.heights[COLUMNS + 3] == 2 && source.triangle_materials[23] == 2);
    phys_shape_release(&old);
    phys_shape_release(&edited);
}

Test(heightfield, a_bad_edit_is_refused) {
    phys_shape field = holed_field(), mesh = made_from(corner_def());
    const float level[2] = {0}, endless = INFINITY;
    const phys_height_patch patches[] = {{level, 3, 0, 2, 1},    {level, 0, 5, 1, 1},
                                         {level, 0, 0, 0, 1},    {NULL, 0, 0, 1, 1},
                                         {&endless, 0, 0, 1, 1}, {level, 1, 1, 1, UINT32_MAX}};
    phys_mesh *made = NULL;
    for (int i = 0; i < 6; i++) {
        cr_assert_eq(phys_heightfield_edit(field.mesh.data, &patches[i], &made),
                     PHYS_ERROR_INVALID);
    }
    phys_height_patch good = {level, 0, 0, 1, 1};
    cr_assert_eq(phys_heightfield_edit(mesh.mesh.data, &good, &made), PHYS_ERROR_INVALID);
    phys_height_patch all_holes = {(const float[]){NAN, 0, NAN, NAN, 0, NAN}, 1, 1, 2, 3};
    cr_assert_eq(phys_heightfield_edit(field.mesh.data, &all_holes, &made), PHYS_ERROR_DEGENERATE);
    cr_assert_null(made);
    phys_shape_release(&field);
    phys_shape_release(&mesh);
}

Test(heightfield, survives_each_failed_allocation) {
    for (size_t fail_at = 1;; fail_at++) {
        test_memory memory = {.fail_at = fail_at};
        phys_heightfield_def def = holed_def();
        def.allocator = test_allocator(&memory);
        phys_height_patch patch = {(const float[]){1}, 3, 3, 1, 1};
        phys_mesh *field = NULL, *edited = NULL;
        phys_status status = phys_heightfield_create(&def, &field);
        status = status == PHYS_OK ? phys_heightfield_edit(field, &patch, &edited) : status;
        phys_mesh_release(field);
        phys_mesh_release(edited);
        cr_assert_eq(status, memory.failures > 0 ? PHYS_ERROR_MEMORY : PHYS_OK);
        cr_assert_eq(memory.blocks, 0);
        if (memory.failures == 0) {
            break;
        }
    }
}
