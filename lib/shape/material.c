#include "shape/material.h"

#include "math/nearest.h"

// Triangles whose distances differ by less than this (m), and the point's rounding, are as near.
#define AS_NEAR 1e-4f

typedef struct facet_search {
    const phys_mesh_shape *mesh;
    phys_wide3 point, normal;
    double slack;
    double least;      // The distance of the nearest triangle,
    double next_least; // and of the next.
    uint32_t best;
    double best_facing, best_distance;
} facet_search;

static double distance_to(const facet_search *search, uint32_t triangle, phys_wide3 corners[3]) {
    phys_mesh_triangle found = mesh_triangle(search->mesh, triangle);
    for (int i = 0; i < 3; i++) {
        corners[i] = wide3_from(found.points[i]);
    }
    return wide3_length(wide3_sub(phys_nearest_on_triangle(corners, search->point), search->point));
}

static float walk_limit(const facet_search *search) {
    return (float)((search->least + 2 * search->slack) * (1 + 4 * FLT_EPSILON));
}

static float find_nearest(void *context, uint32_t triangle, float limit) {
    facet_search *search = context;
    phys_wide3 corners[3];
    double distance = distance_to(search, triangle, corners);
    search->next_least = double_min(search->next_least, double_max(distance, search->least));
    if (distance < search->least) {
        search->least = distance;
        search->best = triangle;
    }
    return float_min(limit, walk_limit(search));
}

// Of those that face alike the nearer wins, and then the first, so the walk's order does not show.
static float find_most_facing(void *context, uint32_t triangle, float limit) {
    facet_search *search = context;
    phys_wide3 corners[3];
    double distance = distance_to(search, triangle, corners);
    phys_wide3 normal = wide3_normalize_or(triangle_normal(corners), WIDE3_ZERO);
    double facing = (float)fabs(wide3_dot(normal, search->normal));
    bool is_better = facing != search->best_facing       ? facing > search->best_facing
                     : distance != search->best_distance ? distance < search->best_distance
                                                         : triangle < search->best;
    if (distance <= search->least + search->slack && is_better) {
        search->best = triangle;
        search->best_facing = facing;
        search->best_distance = distance;
    }
    return limit;
}

phys_facet phys_shape_facet_at(const phys_shape *shape, phys_vec3 point, phys_vec3 normal) {
    if (shape_is_convex(shape)) {
        return (phys_facet){PHYS_NO_INDEX, PHYS_NO_INDEX};
    }
    facet_search search = {.mesh = &shape->mesh,
                           .point = wide3_from(point),
                           .normal = wide3_from(normal),
                           .slack = AS_NEAR + 4 * FLT_EPSILON * vec3_largest(vec3_abs(point)),
                           .least = INFINITY,
                           .next_least = INFINITY,
                           .best_facing = -1};
    const phys_aabb box = {point, point};
    phys_mesh_walk_near(search.mesh, box, FLT_MAX, find_nearest, &search);
    if (search.next_least <= search.least + search.slack) {
        phys_mesh_walk_near(search.mesh, box, walk_limit(&search), find_most_facing, &search);
    }
    return mesh_facet(shape->mesh.data, search.best);
}
