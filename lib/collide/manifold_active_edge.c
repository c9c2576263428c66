// Which edges and vertices of a mesh are real, and in which directions they push.
#include "collide/manifold_mesh.h"

// Triangles closer than this (m) are joined, whatever their indices say.
#define WELD_WIDTH 1e-4f

static phys_vec3 wing_toward(const phys_active_edge *active, phys_vec3 tip) {
    phys_vec3 arm = vec3_sub(tip, active->start);
    return vec3_normalize_or(vec3_add_scaled(arm, active->along, -vec3_dot(arm, active->along)),
                             VEC3_ZERO);
}

bool phys_local_mesh_active_edge(const phys_local_mesh *mesh, const phys_local_facet *facet,
                                 int edge, phys_active_edge *out) {
    const phys_mesh *data = mesh->shape->data;
    phys_vec3 along = vec3_sub(facet->points[(edge + 1) % 3], facet->points[edge]);
    out->start = facet->points[edge];
    out->length = vec3_length(along);
    if (!(out->length > 0)) {
        return false;
    }
    out->along = vec3_scale(along, 1 / out->length);
    out->wings[0] = out->wings[1] = vec3_cross(facet->normal, out->along);
    out->tips[0] = out->tips[1] = facet->points[(edge + 2) % 3];
    uint32_t opposite = mesh_opposite_vertex(data, facet->index, edge);
    if (opposite == PHYS_NONE) {
        return true;
    }
    out->tips[1] = local_mesh_vertex(mesh, opposite);
    out->wings[1] = wing_toward(out, out->tips[1]);
    return fabsf(vec3_dot(out->wings[1], facet->normal)) > FLAT_BEND ||
           vec3_dot(out->wings[0], out->wings[1]) > 0;
}

bool phys_active_edge_trim(const phys_active_edge *active, phys_vec3 centre, float radius,
                           phys_solid *out) {
    phys_vec3 arm = vec3_sub(centre, active->start);
    float middle = vec3_dot(arm, active->along);
    float aside = vec3_length_squared(vec3_add_scaled(arm, active->along, -middle));
    float from = float_max(middle - radius, 0), to = float_min(middle + radius, active->length);
    if (aside > radius * radius || from >= to) {
        return false;
    }
    *out = solid_of_segment(vec3_add_scaled(active->start, active->along, (from + to) / 2),
                            active->along, (to - from) / 2);
    return true;
}

typedef struct exposure {
    const phys_local_mesh *mesh;
    phys_vec3 point, normal;
    float slope, width;
    bool is_covered;
} exposure;

static bool rises_to(const exposure *e, phys_vec3 corner, float rounding) {
    phys_vec3 arm = vec3_sub(corner, e->point);
    return vec3_dot(arm, e->normal) > e->slope * vec3_length(arm) + rounding;
}

static void check_cover(void *context, uint32_t triangle) {
    exposure *e = context;
    if (e->is_covered) {
        return;
    }
    phys_local_facet facet;
    local_mesh_facet(e->mesh, triangle, &facet);
    float width = e->width + facet.rounding;
    bool rises = false;
    for (int i = 0; i < 3; i++) {
        rises |= rises_to(e, facet.points[i], facet.rounding);
    }
    e->is_covered = rises &&
                    fabsf(vec3_dot(facet.normal, vec3_sub(e->point, facet.points[0]))) <= width &&
                    facet_covers(&facet, e->point, width);
}

bool phys_active_edge_admits(const phys_local_mesh *mesh, const phys_active_edge *active,
                             phys_vec3 point, phys_vec3 normal, float slope) {
    float rise = float_max(vec3_dot(active->wings[0], normal), vec3_dot(active->wings[1], normal));
    bool at_vertex = fabsf(vec3_dot(active->along, normal)) > slope;
    if (!at_vertex && rise > slope) {
        return false;
    }
    // Along a gentle ridge the normal is close to that of anything which might cover it.
    if (!at_vertex && vec3_dot(active->wings[0], active->wings[1]) < -0.9f) {
        return true;
    }
    exposure e = {mesh, point, normal, slope, WELD_WIDTH, false};
    phys_vec3 place = vec3_add(point, mesh->origin);
    for (int i = 0; i < 2; i++) { // Its own triangles often save the walk.
        float size =
            vec3_largest(vec3_abs(place)) + active->length + vec3_distance(active->tips[i], point);
        if (rises_to(&e, active->tips[i], FACET_ROUNDING(size))) {
            return false;
        }
    }
    float reach = WELD_WIDTH + 4e-7f * (vec3_largest(vec3_abs(place)) + active->length);
    phys_mesh_walk_box(mesh->shape, aabb_around(place, vec3_splat(reach)), check_cover, &e);
    return !e.is_covered;
}
