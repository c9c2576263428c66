#include "any_shape.h"
#include "any_taper.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { CLOUD = 40, SOUP = 4, GRID = 4 };

static phys_shape any_hull(test_random *random, phys_vec3 half) {
    phys_vec3 points[CLOUD];
    phys_hull_def def = phys_hull_def_default();
    def.points = points;
    def.point_count = 8 + random_below(random, CLOUD - 8);
    def.scale = half;
    for (uint32_t i = 0; i < def.point_count; i++) {
        points[i] = random_direction(random);
    }
    phys_hull *hull = NULL;
    if (phys_hull_create(&def, &hull) != PHYS_OK) {
        cr_assert_fail("no hull");
    }
    return phys_shape_hull(hull);
}

static phys_shape shape_of_mesh(const phys_mesh_def *def, phys_vec3 scale) {
    phys_mesh *mesh = NULL;
    if (phys_mesh_create(def, &mesh) != PHYS_OK) {
        cr_assert_fail("no mesh");
    }
    return phys_shape_mesh(mesh, scale);
}

static phys_shape any_soup(test_random *random, phys_vec3 half) {
    phys_vec3 vertices[3 * SOUP];
    uint32_t indices[3 * SOUP];
    for (uint32_t i = 0; i < 3 * SOUP; i++) {
        vertices[i] = random_vec3(random, -1, 1);
        indices[i] = i;
    }
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = vertices;
    def.vertex_count = 3 * SOUP;
    def.indices = indices;
    def.triangle_count = SOUP;
    return shape_of_mesh(&def, vec3_make(-half.x, half.y, half.z));
}

static phys_shape any_heightfield(test_random *random, phys_vec3 half) {
    float heights[GRID * GRID];
    for (int i = 0; i < GRID * GRID; i++) {
        heights[i] = random_float(random, -half.y, half.y) / 2;
    }
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = heights;
    def.rows = def.columns = GRID;
    def.cell_x = half.x / 2;
    def.cell_z = half.z / 2;
    phys_mesh *mesh = NULL;
    if (phys_heightfield_create(&def, &mesh) != PHYS_OK) {
        cr_assert_fail("no heightfield");
    }
    return phys_shape_mesh(mesh, vec3_splat(1));
}

phys_shape any_shape(test_random *random, int type, float size) {
    phys_vec3 half = vec3_scale(random_vec3(random, 0.1f, 1), size);
    float choice = (half.z / size - 0.1f) / 0.9f;
    switch (type) {
    case PHYS_SHAPE_SPHERE: return phys_shape_sphere(half.x);
    case PHYS_SHAPE_CAPSULE: return any_taper(phys_shape_capsule(half.x, half.y), choice);
    case PHYS_SHAPE_BOX: return phys_shape_box(half);
    case PHYS_SHAPE_CYLINDER: return any_taper(phys_shape_cylinder(half.x, half.y), choice);
    case PHYS_SHAPE_HULL: return any_hull(random, half);
    case PHYS_SHAPE_MESH: return any_soup(random, half);
    default: return any_heightfield(random, half);
    }
}

phys_pose any_pose(test_random *random, float spread) {
    phys_pose pose;
    pose.position = random_vec3(random, -1, 1);
    pose.rotation = random_rotation(random);
    if (random_below(random, 4) == 0) {
        static const phys_quat square[] = {{0, 0, 0, 1}, {1, 0, 0, 1}, {1, 1, 1, 1}};
        pose.position = vec3_make(roundf(pose.position.x), roundf(4 * pose.position.y) / 4,
                                  roundf(pose.position.z));
        pose.rotation = quat_normalize(square[random_below(random, 3)]);
    }
    pose.position = vec3_scale(pose.position, spread);
    return pose;
}

phys_shape level_sheet(uint32_t cells, float cell_size) {
    uint32_t side = cells + 1;
    phys_vec3 *vertices = calloc((size_t)side * side, sizeof *vertices);
    uint32_t *indices = calloc((size_t)6 * cells * cells, sizeof *indices), *next = indices;
    if (!vertices || !indices) {
        abort();
    }
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        vertices[i] = vec3_make((float)column - (float)cells / 2, 0, (float)row - (float)cells / 2);
        if (row < cells && column < cells) {
            memcpy(next, (uint32_t[6]){i, i + side, i + side + 1, i, i + side + 1, i + 1},
                   6 * sizeof *next);
            next += 6;
        }
    }
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = vertices;
    def.vertex_count = side * side;
    def.indices = indices;
    def.triangle_count = 2 * cells * cells;
    phys_shape sheet = shape_of_mesh(&def, vec3_splat(cell_size));
    free(vertices);
    free(indices);
    return sheet;
}

phys_pose pose_at(float x, float y, float z) { return (phys_pose){{x, y, z}, QUAT_IDENTITY}; }

phys_closest_points closest_of(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                               phys_pose pose_b) {
    phys_closest_points closest;
    if (phys_shape_closest_points(a, pose_a, b, pose_b, &closest) != PHYS_OK) {
        cr_assert_fail("refused");
    }
    return closest;
}

float distance_to_point(const phys_shape *shape, phys_pose pose, phys_vec3 point) {
    phys_shape ball = phys_shape_sphere(1);
    return closest_of(shape, pose, &ball, (phys_pose){point, QUAT_IDENTITY}).distance + 1;
}
