#include "collide/distance.h"

#include "collide/mesh_piece.h"

// The nearest or deepest pair of pieces so far. Of equals, the first triangles win, so that the
// order of a walk does not show.
typedef struct search {
    const phys_mesh_shape *mesh, *other_mesh;
    phys_piece other;   // In the mesh's frame,
    phys_frame inverse; // which is this, as seen from the other mesh's.
    float padding;
    phys_gap best; // Until something is found, its distance is the reach.
    uint64_t best_index;
} search;

#define NOTHING_FOUND UINT64_MAX

// How far from the other's core a triangle may be, and still be the best.
static float walk_limit(const search *state) {
    double limit = double_max(state->best.distance + state->other.radius, 0);
    return (float)double_min(limit * (1 + 4 * FLT_EPSILON) + state->padding, FLT_MAX);
}

static float consider(search *state, uint32_t triangle, uint64_t index, float limit) {
    phys_piece piece = piece_of_mesh(state->mesh, triangle);
    phys_gap gap;
    if (!phys_piece_gap(&piece, &state->other, state->best.distance, &gap) ||
        gap.distance > state->best.distance ||
        (gap.distance == state->best.distance && index > state->best_index)) {
        return limit;
    }
    state->best = gap;
    state->best_index = index;
    return float_min(limit, walk_limit(state));
}

static float visit_triangle(void *context, uint32_t triangle, float limit) {
    return consider(context, triangle, triangle, limit);
}

static float visit_pair(void *context, uint32_t triangle, uint32_t other_triangle, float limit) {
    search *state = context;
    phys_piece other = piece_of_mesh(state->other_mesh, other_triangle);
    state->other = phys_piece_seen_from(&other, &state->inverse);
    return consider(state, triangle, (uint64_t)triangle << 32 | other_triangle, limit);
}

static bool finish(const search *state, const phys_frame *frame, phys_gap *out) {
    if (state->best_index == NOTHING_FOUND) {
        out->distance = state->best.distance;
        return false;
    }
    *out = gap_place(&state->best, frame);
    return true;
}

static bool mesh_to_mesh(const phys_mesh_shape *a, phys_pose pose_a, const phys_mesh_shape *b,
                         phys_pose pose_b, double reach, phys_gap *out) {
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

static bool mesh_to_piece(const phys_mesh_shape *mesh, phys_pose pose, const phys_piece *piece,
                          double reach, phys_gap *out) {
    phys_frame frame = frame_from_pose(pose);
    search state;
    state.mesh = mesh;
    state.other = phys_piece_seen_from(piece, &frame);
    state.best.distance = reach;
    state.best_index = NOTHING_FOUND;
    phys_aabb core = phys_piece_core_bounds(&state.other);
    state.padding = mesh_walk_padding(mesh, core);
    phys_mesh_walk_near(mesh, core, walk_limit(&state), visit_triangle, &state);
    return finish(&state, &frame, out);
}

bool phys_shape_piece_gap(const phys_shape *shape, phys_pose pose, const phys_piece *piece,
                          double reach, phys_gap *out) {
    if (!shape_is_convex(shape)) {
        return mesh_to_piece(&shape->mesh, pose, piece, reach, out);
    }
    phys_piece own;
    phys_piece_place(&own, shape, pose);
    return phys_piece_gap(&own, piece, reach, out);
}

bool phys_find_closest(const phys_shape *a, phys_pose pose_a, const phys_shape *b, phys_pose pose_b,
                       float reach, phys_closest_points *out) {
    // A walk tells only that nothing is within its limit. Looking a little further than asked
    // makes that a bound which is over `reach`.
    double further = (double)reach + (fabsf(reach) < FLT_MAX ? fabsf(reach) / 1024 : 0) + 1e-6;
    phys_gap gap = {0};
    bool found;
    if (shape_is_convex(b)) {
        phys_piece piece = piece_of_shape(b, pose_b);
        found = phys_shape_piece_gap(a, pose_a, &piece, further, &gap);
    } else if (shape_is_convex(a)) {
        phys_piece piece = piece_of_shape(a, pose_a);
        found = mesh_to_piece(&b->mesh, pose_b, &piece, further, &gap);
        gap = gap_swap(&gap);
    } else {
        found = mesh_to_mesh(&a->mesh, pose_a, &b->mesh, pose_b, further, &gap);
    }
    *out = gap_narrow(&gap);
    return found;
}
