// A mesh's mass and balls at any scale, from sums that are taken once.
//
// A closed mesh has one set of moments, which scale exactly. A shell is harder, because an uneven
// scale stretches each triangle by a factor that depends on its normal. A small shell is summed
// anew each time. A large one keeps moments for groups of triangles that face nearly alike: exact
// for an even scale, and wherever the triangles of a group do face alike.
#include "shape/mesh_build.h"

enum { MOST_TRIANGLES_SUMMED = 256, FACING_STEPS = 8 };

static phys_wide3 reference_point(const phys_mesh *mesh) {
    return wide3_from(aabb_centre(mesh->bounds));
}

// Adds a uniform simplex with `corner_count` corners: the triangle's, and the origin if it has 4.
static void add_simplex(phys_mesh_moments *sums, const phys_wide_triangle *triangle, double amount,
                        int corner_count) {
    const double a[3] = {triangle->a.x, triangle->a.y, triangle->a.z};
    const double b[3] = {triangle->b.x, triangle->b.y, triangle->b.z};
    const double c[3] = {triangle->c.x, triangle->c.y, triangle->c.z};
    const double total[3] = {a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2]};
    double first = amount / corner_count, second = first / (corner_count + 1);
    sums->amount += amount;
    for (int i = 0; i < 3; i++) {
        sums->first[i] += first * total[i];
        for (int j = 0; j < 3; j++) {
            sums->second[i][j] +=
                second * (a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + total[i] * total[j]);
        }
    }
}

static void add_shell_triangle(phys_mesh_moments *sums, const phys_wide_triangle *triangle) {
    phys_wide3 normal = wide_triangle_normal(triangle);
    double length = wide3_length(normal), weight = 0.5 / length;
    add_simplex(sums, triangle, length / 2, 3);
    sums->facing[0] += normal.x * normal.x * weight;
    sums->facing[1] += normal.y * normal.y * weight;
    sums->facing[2] += normal.z * normal.z * weight;
}

static uint32_t facing_group(const phys_wide_triangle *triangle) {
    phys_wide3 normal = wide3_abs(wide_triangle_normal(triangle));
    double steps = (FACING_STEPS - 1) / (normal.x + normal.y + normal.z);
    return (uint32_t)(normal.x * steps + 0.5) * FACING_STEPS + (uint32_t)(normal.z * steps + 0.5);
}

static bool sum_moments(phys_mesh *mesh) {
    if (!mesh->is_closed && mesh->triangle_count <= MOST_TRIANGLES_SUMMED) {
        return true;
    }
    uint32_t count = mesh->is_closed ? 1 : FACING_STEPS * FACING_STEPS;
    if (!ARRAY_RESET(&mesh->heap, mesh->moments, count)) {
        return false;
    }
    phys_mesh_moments *sums = mesh->moments.items;
    memset(sums, 0, count * sizeof *sums);
    phys_wide3 reference = reference_point(mesh);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        phys_wide_triangle triangle = mesh_wide_triangle(mesh, i, reference);
        if (mesh->is_closed) {
            add_simplex(sums, &triangle, wide_triangle_volume(&triangle), 4);
        } else {
            add_shell_triangle(&sums[facing_group(&triangle)], &triangle);
        }
    }
    return true;
}

// Adds a part of a shell, weighted by how much the scale grows its area.
static void add_stretched(phys_mesh_moments *sums, const phys_mesh_moments *part,
                          const double scale[3]) {
    if (part->amount == 0) {
        return;
    }
    double squared = 0;
    for (int i = 0; i < 3; i++) {
        double across = scale[(i + 1) % 3] * scale[(i + 2) % 3];
        squared += across * across * part->facing[i];
    }
    double growth = sqrt(squared / part->amount);
    sums->amount += growth * part->amount;
    for (int i = 0; i < 3; i++) {
        sums->first[i] += growth * part->first[i];
        for (int j = 0; j < 3; j++) {
            sums->second[i][j] += growth * part->second[i][j];
        }
    }
}

// The area is scaled, but the positions are not yet.
static phys_mesh_moments shell_moments(const phys_mesh *mesh, const double scale[3]) {
    phys_mesh_moments sums = {0};
    for (uint32_t i = 0; i < mesh->moments.count; i++) {
        add_stretched(&sums, &mesh->moments.items[i], scale);
    }
    for (uint32_t i = 0; mesh->moments.count == 0 && i < mesh->triangle_count; i++) {
        phys_wide_triangle triangle = mesh_wide_triangle(mesh, i, reference_point(mesh));
        phys_mesh_moments own = {0};
        add_shell_triangle(&own, &triangle);
        add_stretched(&sums, &own, scale);
    }
    return sums;
}

phys_shape_mass phys_mesh_mass(const phys_mesh_shape *shape) {
    const phys_mesh *mesh = shape->data;
    const double scale[3] = {shape->scale.x, shape->scale.y, shape->scale.z};
    phys_mesh_moments sums = mesh->is_closed ? mesh->moments.items[0] : shell_moments(mesh, scale);
    double mean[3], spread[3][3];
    float centre[3];
    for (int i = 0; i < 3; i++) {
        mean[i] = sums.first[i] / sums.amount;
        centre[i] = (float)((mean[i] + wide3_at(reference_point(mesh), i)) * scale[i]);
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            spread[i][j] =
                (sums.second[i][j] / sums.amount - mean[i] * mean[j]) * (scale[i] * scale[j]);
        }
    }
    float xy = (float)-spread[0][1], xz = (float)-spread[0][2], yz = (float)-spread[1][2];
    double volume = sums.amount * fabs(scale[0] * scale[1] * scale[2]);
    return (phys_shape_mass){.volume = mesh->is_closed ? (float)volume : 0,
                             .area = mesh->is_closed ? 0 : (float)sums.amount,
                             .centre = vec3_from_raw(centre),
                             .inertia = {{(float)(spread[1][1] + spread[2][2]), xy, xz},
                                         {xy, (float)(spread[0][0] + spread[2][2]), yz},
                                         {xz, yz, (float)(spread[0][0] + spread[1][1])}}};
}

// From the origin.
static double squared_distance(const phys_wide_triangle *triangle) {
    const phys_wide3 corners[4] = {triangle->a, triangle->b, triangle->c, triangle->a};
    phys_wide3 normal = wide_triangle_normal(triangle);
    bool is_over_face = true;
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        phys_wide3 from = corners[i], edge = wide3_sub(corners[i + 1], from);
        double along = double_clamp(-wide3_dot(from, edge) / wide3_length_squared(edge), 0, 1);
        least = double_min(least, wide3_length_squared(wide3_add_scaled(from, edge, along)));
        is_over_face = is_over_face && wide3_dot(wide3_cross(from, edge), normal) > 0;
    }
    double height = wide3_dot(triangle->a, normal);
    return is_over_face ? height * height / wide3_length_squared(normal) : least;
}

static phys_shape_balls find_balls(const phys_mesh *mesh) {
    phys_vec3 centre = mesh->is_closed ? phys_mesh_mass(&(phys_mesh_shape){mesh, {1, 1, 1}}).centre
                                       : aabb_centre(mesh->bounds);
    bool is_enclosed = mesh->is_closed && phys_mesh_encloses(mesh, centre, NULL, 0);
    double inner = is_enclosed ? INFINITY : 0, outer = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        phys_wide_triangle triangle = mesh_wide_triangle(mesh, i, wide3_from(centre));
        outer = double_max(outer, wide3_largest(wide3_make(wide3_length_squared(triangle.a),
                                                           wide3_length_squared(triangle.b),
                                                           wide3_length_squared(triangle.c))));
        inner = is_enclosed ? double_min(inner, squared_distance(&triangle)) : 0;
    }
    return (phys_shape_balls){centre, (float)sqrt(inner), (float)sqrt(outer)};
}

// The triangle's centroid that is nearest to the balls' centre.
static phys_vec3 find_marker(const phys_mesh *mesh) {
    phys_wide3 centre = wide3_from(mesh->balls.centre), nearest = WIDE3_ZERO;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        phys_wide_triangle triangle = mesh_wide_triangle(mesh, i, centre);
        phys_wide3 sum = wide3_add(wide3_add(triangle.a, triangle.b), triangle.c);
        if (i == 0 || wide3_length_squared(sum) < wide3_length_squared(nearest)) {
            nearest = sum;
        }
    }
    return wide3_narrow(wide3_add_scaled(centre, nearest, 1.0 / 3));
}

bool phys_mesh_measure(phys_mesh *mesh) {
    if (!sum_moments(mesh)) {
        return false;
    }
    mesh->balls = find_balls(mesh);
    mesh->marker = find_marker(mesh);
    return true;
}

phys_shape_balls phys_mesh_balls(const phys_mesh_shape *shape) {
    phys_shape_balls balls = shape->data->balls;
    phys_vec3 stretch = vec3_abs(shape->scale), centre = vec3_mul(balls.centre, shape->scale);
    phys_aabb bounds = mesh_bounds(shape);
    phys_vec3 corner = vec3_max(vec3_sub(bounds.max, centre), vec3_sub(centre, bounds.min));
    return (phys_shape_balls){centre, balls.inner * vec3_smallest(stretch),
                              float_min(balls.outer * vec3_largest(stretch), vec3_length(corner))};
}
