#include "collide/distance.h"

#include "collide/mesh_convex.h"

// The nearest or deepest pair of proxies so far. Of equals, the first triangles win, so that the
// order of a walk does not show.
typedef struct search {
    const phys_mesh_shape *mesh, *other_mesh;
    phys_convex other;  // In the mesh's frame,
    phys_frame inverse; // which is this, as seen from the other mesh's.
    float padding;
    phys_separation best; // Until something is found, its distance is the reach.
    uint64_t best_index;
} search;

#define NOTHING_FOUND UINT64_MAX

// How far from the other's core a triangle may be, and still be the best.
static float walk_limit(const search *state) {
    double limit = double_max(state->best.distance + state->other.radius, 0);
    return (float)double_min(limit * (1 + 4 * FLT_EPSILON) + state->padding, FLT_MAX);
}

static float consider(search *state, uint32_t triangle, uint64_t index, float limit) {
    phys_convex proxy = convex_of_mesh(state->mesh, triangle);
    phys_separation separation;
    if (!convex_separation(&proxy, &state->other, state->best.distance, &separation) ||
        separation.distance > state->best.distance ||
        (separation.distance == state->best.distance && index > state->best_index)) {
        return limit;
    }
    state->best = separation;
    state->best_index = index;
    return float_min(limit, walk_limit(state));
}

static float visit_triangle(void *context, uint32_t triangle, float limit) {
    return consider(context, triangle, triangle, limit);
}

static float visit_pair(void *context, uint32_t triangle, uint32_t other_triangle, float limit) {
    search *state = context;
    phys_convex other = convex_of_mesh(state->other_mesh, other_triangle);
    state->other = phys_convex_seen_from(&other, &state->inverse);
    return consider(state, triangle, (uint64_t)triangle << 32 | other_triangle, limit);
}

static bool finish(const search *state, const phys_frame *frame, phys_separation *out) {
    if (state->best_index == NOTHING_FOUND) {
        out->distance = state->best.distance;
        return false;
    }
    *out = separation_place(&state->best, frame);
    return true;
}

static bool mesh_to_mesh(const phys_mesh_shape *a, phys_pose pose_a, const phys_mesh_shape *b,
                         phys_pose pose_b, double reach, phys_separation *out) {
    phys_frame frame_a = frame_from_pose(pose_a), frame_b = frame_from_pose(pose_b);
    phys_pose b_in_a = pose_relative(pose_a, pose_b);
    search state = {.mesh = a,
                    .other_mesh = b,
                    .inverse = frame_relative(&frame_b, &frame_a),
                    .padding = 4 * mesh_walk_padding(a, aabb_posed(mesh_bounds(b), b_in_a)),
                    .best.distance = reach,
                    .best_index = NOTHING_FOUND};
    phys_mesh_walk_pairs(a, b, b_in_a, walk_limit(&state), visit_pair, &state);
    return finish(&state, &frame_a, out);
}

bool phys_mesh_convex_separation(const phys_mesh_shape *mesh, const phys_pose *pose,
                                 const phys_convex *proxy, double reach, phys_separation *out,
                                 uint32_t *triangle) {
    phys_frame frame = frame_from_pose(*pose);
    search state;
    state.mesh = mesh;
    state.other = phys_convex_seen_from(proxy, &frame);
    state.best.distance = reach;
    state.best_index = NOTHING_FOUND;
    phys_aabb core = phys_convex_core_bounds(&state.other);
    state.padding = mesh_walk_padding(mesh, core);
    phys_mesh_walk_near(mesh, core, walk_limit(&state), visit_triangle, &state);
    *triangle = (uint32_t)state.best_index;
    return finish(&state, &frame, out);
}

bool phys_shape_convex_separation(const phys_shape *shape, const phys_pose *pose,
                                  const phys_convex *proxy, double reach, phys_separation *out) {
    if (!shape_is_convex(shape)) {
        uint32_t triangle;
        return phys_mesh_convex_separation(&shape->mesh, pose, proxy, reach, out, &triangle);
    }
    phys_convex own;
    phys_convex_place(&own, shape, pose);
    return convex_separation(&own, proxy, reach, out);
}

bool phys_find_closest(const phys_shape *a, phys_pose pose_a, const phys_shape *b, phys_pose pose_b,
                       float reach, phys_closest_points *out) {
    // A walk tells only that nothing is within its limit. Looking a little further than asked
    // makes that a bound which is over `reach`.
    double further = (double)reach + (fabsf(reach) < FLT_MAX ? fabsf(reach) / 1024 : 0) + 1e-6;
    phys_separation separation = {0};
    bool found;
    if (shape_is_convex(b)) {
        phys_convex proxy = convex_of_shape(b, pose_b);
        found = phys_shape_convex_separation(a, &pose_a, &proxy, further, &separation);
    } else if (shape_is_convex(a)) {
        phys_convex proxy = convex_of_shape(a, pose_a);
        uint32_t triangle;
        found =
            phys_mesh_convex_separation(&b->mesh, &pose_b, &proxy, further, &separation, &triangle);
        separation = separation_swap(&separation);
    } else {
        found = mesh_to_mesh(&a->mesh, pose_a, &b->mesh, pose_b, further, &separation);
    }
    *out = separation_narrow(&separation);
    return found;
}
