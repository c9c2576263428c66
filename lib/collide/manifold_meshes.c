// The manifolds between two meshes.
//
// Two surfaces have no inside, so once they cross, no single pair of triangles can say which way is
// out. They are therefore kept a skin apart, where nearest points give every normal. When they do
// cross, a search finds the shortest shift that parts them, and the contacts are measured there.
//
// A flat mesh can sink right through another, and then nothing crosses. So the pair remembers which
// side b is on: where one point of it was when the two were last parted, and the axis that parted
// them. A shift parts them only if it also takes b back to that side.
#include "collide/manifold_mesh.h"
#include "collide/ray.h"

enum { MAX_AXES = 16, HALVINGS = 12 };

// A load may press resting meshes this far (m) into each other.
#define SHALLOW (16 * PHYS_MESH_SKIN)

// Two directions whose cosine is under minus this are opposite.
#define OPPOSITE_COSINE 0.9f

// What the pair's cache holds, in a's frame.
typedef struct side {
    uint32_t axis;    // Packed; NO_AXIS if nothing touched, and 0 if nothing is known.
    phys_vec3 marker; // Where b's marker was.
} side;

enum { NO_AXIS = 1 << 30 };

_Static_assert(sizeof(side) == sizeof(phys_manifold_cache), "a side fills the cache");

// How far (radians) a normal may lean past those that its vertex or edge really has: enough to keep
// the far edges of a face that is coming down flat, and so little that they share its manifold.
#define LEAN 0.02f

// The working frame has a's axes, and its origin at b's centre. Each mesh's origin is that same
// point.
typedef struct mesh_pair {
    phys_local_mesh a, b;
    phys_quat rotation; // From b's axes to a's.
    phys_mat3 turn;     // The same.
    phys_vec3 shift;    // By which b has been moved, to part the two.
    float margin;
    bool is_crossed;

    phys_vec3 marker; // b's, in a's frame and with no shift.
    side last;
    phys_vec3 last_axis; // Unpacked, or zero.
    float sunk;          // How far the marker has since moved against that axis.
    float least_lift;    // A shift along that axis of less than this leaves b on the wrong side.

    uint32_t axis_count;
    phys_vec3 axes[MAX_AXES]; // Candidate separating axes, from a to b.
    phys_contact_groups groups;

    // Corners that are over a face but are not the nearest part to it. They give no normal of their
    // own, but join a manifold on that face, where they may be about to come down.
    phys_contact_groups followers;
} mesh_pair;

// A triangle of either mesh: in that mesh's own axes, and in the working frame.
typedef struct placed_facet {
    const phys_local_mesh *mesh;
    phys_mat3 turn;
    phys_vec3 shift;
    phys_local_facet own, placed;
    float sign; // 1 for a, whose normals point to b; otherwise -1.
} placed_facet;

static void place_facets(const mesh_pair *pair, uint32_t of_a, uint32_t of_b, placed_facet *a,
                         placed_facet *b) {
    *a = (placed_facet){.mesh = &pair->a, .turn = mat3_diagonal(vec3_splat(1)), .sign = 1};
    local_mesh_facet(&pair->a, of_a, &a->own);
    a->placed = a->own;
    *b = (placed_facet){.mesh = &pair->b, .turn = pair->turn, .shift = pair->shift, .sign = -1};
    local_mesh_facet(&pair->b, of_b, &b->own);
    b->placed = b->own;
    b->placed.normal = mat3_apply(pair->turn, b->own.normal);
    for (int i = 0; i < 3; i++) {
        b->placed.points[i] = vec3_add(mat3_apply(pair->turn, b->own.points[i]), pair->shift);
    }
}

// The heights of one facet's corners over the plane of another.
static phys_vec3 heights_over(const phys_local_facet *facet, const phys_local_facet *plane) {
    return vec3_make(vec3_dot(plane->normal, vec3_sub(facet->points[0], plane->points[0])),
                     vec3_dot(plane->normal, vec3_sub(facet->points[1], plane->points[0])),
                     vec3_dot(plane->normal, vec3_sub(facet->points[2], plane->points[0])));
}

static bool is_clear(phys_vec3 heights, float margin) {
    return vec3_smallest(heights) > margin || vec3_largest(heights) < -margin;
}

// Whether an edge of one facet passes through, or all but touches, the other.
static bool pierces(const phys_local_facet *facet, phys_vec3 heights, const phys_local_facet *other,
                    float slack) {
    for (int i = 0; i < 3; i++) {
        float from = vec3_at(heights, i), to = vec3_at(heights, (i + 1) % 3);
        phys_vec3 point = facet->points[i];
        if (fabsf(from) > slack) {
            if ((from < 0) == (to < 0)) {
                continue;
            }
            point = vec3_lerp(point, facet->points[(i + 1) % 3], from / (from - to));
        }
        if (facet_covers(other, point, slack)) {
            return true;
        }
    }
    return false;
}

// Nearer than this, rounding hides which side of one facet the other is on.
static float crossing_slack(const phys_local_facet *a, const phys_local_facet *b) {
    return 1e-5f + float_min(a->rounding + b->rounding, PHYS_MESH_SKIN / 2);
}

static bool facets_cross(const phys_local_facet *a, const phys_local_facet *b) {
    float slack = crossing_slack(a, b);
    phys_vec3 a_over_b = heights_over(a, b), b_over_a = heights_over(b, a);
    return !is_clear(a_over_b, slack) && !is_clear(b_over_a, slack) &&
           (pierces(a, a_over_b, b, slack) || pierces(b, b_over_a, a, slack));
}

// `normal` and `point` are in the working frame.
static bool is_exposed(const placed_facet *facet, const phys_active_edge *active, phys_vec3 point,
                       phys_vec3 normal) {
    return phys_active_edge_admits(
        facet->mesh, active, mat3_apply_transposed(facet->turn, vec3_sub(point, facet->shift)),
        mat3_apply_transposed(facet->turn, normal), LEAN);
}

static void add_contact(const mesh_pair *pair, phys_contact_groups *groups, phys_vec3 normal,
                        phys_manifold_point point, float bias) {
    point = point_moved_back(point, normal, pair->shift);
    if (point.separation <= pair->margin) {
        phys_groups_add(groups, normal, point.separation + bias, &point, 1);
    }
}

// The active edges of a facet. Edge i starts at corner i.
typedef struct facet_edges {
    phys_active_edge items[3];
    bool exists[3];
} facet_edges;

static void touch_corners(mesh_pair *pair, const placed_facet *facet, const facet_edges *edges,
                          const placed_facet *face, float reach) {
    phys_vec3 heights = heights_over(&facet->placed, &face->placed);
    for (int i = 0; i < 3; i++) {
        float height = vec3_at(heights, i);
        phys_vec3 corner = facet->placed.points[i];
        int edge = edges->exists[i] ? i : (i + 2) % 3;
        if (fabsf(height) > reach || !edges->exists[edge] ||
            !facet_covers(&face->placed, corner, face->own.rounding + FLAT_BEND * reach)) {
            continue;
        }
        phys_vec3 to_face = vec3_scale(face->placed.normal, height < 0 ? 1.0f : -1.0f);
        float lowest = height < 0 ? -vec3_largest(heights) : vec3_smallest(heights);
        bool leads = fabsf(height) - lowest <= LEAN * edges->items[edge].length &&
                     is_exposed(facet, &edges->items[edge], corner, to_face);
        phys_vec3 on_b = vec3_add_scaled(corner, to_face, facet->sign > 0 ? fabsf(height) : 0);
        add_contact(pair, leads ? &pair->groups : &pair->followers,
                    vec3_scale(to_face, facet->sign), (phys_manifold_point){on_b, fabsf(height)},
                    0);
    }
}

static phys_active_edge placed_edge(const placed_facet *facet, const phys_active_edge *own) {
    phys_active_edge active = *own;
    active.start = vec3_add(mat3_apply(facet->turn, own->start), facet->shift);
    active.along = mat3_apply(facet->turn, own->along);
    return active;
}

static void touch_edges(mesh_pair *pair, const placed_facet *a, const phys_active_edge *of_a,
                        const placed_facet *b, const phys_active_edge *of_b, float reach) {
    // The longer is cut down to the neighbourhood of the shorter, to keep its precision.
    phys_active_edge placed = placed_edge(b, of_b);
    const phys_active_edge *shorter = of_a->length < placed.length ? of_a : &placed;
    phys_vec3 middle = vec3_add_scaled(shorter->start, shorter->along, shorter->length / 2);
    float radius = shorter->length / 2 + reach;
    phys_solid edge_a, edge_b;
    if (!phys_active_edge_trim(of_a, middle, radius, &edge_a) ||
        !phys_active_edge_trim(&placed, middle, radius, &edge_b)) {
        return;
    }
    phys_nearest nearest;
    phys_solids_nearest(&edge_a, &edge_b, reach, &(phys_manifold_cache){{0}}, &nearest);
    phys_vec3 on_a = vec3_add_scaled(nearest.on_b, nearest.normal, -nearest.distance);
    if (nearest.distance <= reach && is_exposed(a, of_a, on_a, nearest.normal) &&
        is_exposed(b, of_b, nearest.on_b, vec3_negate(nearest.normal))) {
        add_contact(pair, &pair->groups, nearest.normal,
                    (phys_manifold_point){nearest.on_b, nearest.distance}, 2 * MANIFOLD_TOLERANCE);
    }
}

static void find_edges(const placed_facet *facet, facet_edges *out) {
    for (int i = 0; i < 3; i++) {
        out->exists[i] = phys_local_mesh_active_edge(facet->mesh, &facet->own, i, &out->items[i]);
    }
}

static float touch_facets(void *context, uint32_t of_a, uint32_t of_b, float reach) {
    mesh_pair *pair = context;
    placed_facet a, b;
    place_facets(pair, of_a, of_b, &a, &b);
    if (is_clear(heights_over(&b.placed, &a.placed), reach) ||
        is_clear(heights_over(&a.placed, &b.placed), reach)) {
        return reach;
    }
    if (facets_cross(&a.placed, &b.placed)) {
        pair->is_crossed = true;
        return -1;
    }
    facet_edges edges_a, edges_b;
    find_edges(&a, &edges_a);
    find_edges(&b, &edges_b);
    touch_corners(pair, &b, &edges_b, &a, reach);
    touch_corners(pair, &a, &edges_a, &b, reach);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3 && edges_a.exists[i]; j++) {
            if (edges_b.exists[j]) {
                touch_edges(pair, &a, &edges_a.items[i], &b, &edges_b.items[j], reach);
            }
        }
    }
    return reach;
}

static float stop_at_crossing(void *context, uint32_t of_a, uint32_t of_b, float limit) {
    mesh_pair *pair = context;
    placed_facet a, b;
    place_facets(pair, of_a, of_b, &a, &b);
    pair->is_crossed = facets_cross(&a.placed, &b.placed);
    return pair->is_crossed ? -1 : limit;
}

// Walks the pairs of triangles with b moved by `shift`. Returns whether it met a crossing.
static bool walk_shifted(mesh_pair *pair, phys_vec3 shift, float limit,
                         phys_tree_narrow_pair *visit) {
    phys_pose pose = {vec3_add(vec3_add(pair->a.origin, shift),
                               vec3_negate(mat3_apply(pair->turn, pair->b.origin))),
                      pair->rotation};
    pair->shift = shift;
    pair->is_crossed = false;
    phys_mesh_walk_pairs(pair->a.shape, pair->b.shape, pose, limit, visit, pair);
    return pair->is_crossed;
}

// Whether a's surface lies between the marker, moved by `shift`, and where it last was. If so,
// `recovery` is the surface's normal there, as long as the marker is deep.
static bool marker_has_passed(const mesh_pair *pair, phys_vec3 shift, phys_vec3 *recovery) {
    phys_wide3 from = wide3_from(pair->last.marker);
    phys_wide3 path = wide3_sub(wide3_from(vec3_add(pair->marker, shift)), from);
    double length = wide3_length(path);
    if (!pair->last.axis || length == 0) {
        return false;
    }
    phys_line line = {from, wide3_scale(path, 1 / length)};
    phys_chord chord;
    if (!phys_mesh_chord(&line, pair->a.shape, (float)length, tree_walks_fastest(), &chord)) {
        return false;
    }
    phys_wide3 normal = wide3_normalize_or(chord.normal, WIDE3_ZERO);
    double depth = (chord.entry - length) * wide3_dot(normal, line.direction);
    *recovery = wide3_narrow(wide3_scale(normal, depth));
    return true;
}

// The marker may be over a hole. Then b has still passed through if it has sunk by more than its
// distance from a face that now pushes the opposite way, and nothing pushes the old way. Returns
// that distance, or -FLT_MAX.
static float depth_past_face(const mesh_pair *pair) {
    float depth = -FLT_MAX;
    for (uint32_t i = 0; i < pair->groups.count; i++) {
        const phys_contact_group *group = &pair->groups.items[i];
        float cosine = vec3_dot(group->normal, pair->last_axis);
        if (cosine > OPPOSITE_COSINE) {
            return -FLT_MAX;
        }
        if (cosine < -OPPOSITE_COSINE && group->rank < pair->sunk) {
            depth = float_max(depth, group->rank);
        }
    }
    return depth;
}

static bool is_on_wrong_side(const mesh_pair *pair, phys_vec3 shift) {
    return vec3_dot(shift, pair->last_axis) < pair->least_lift ||
           marker_has_passed(pair, shift, &(phys_vec3){0});
}

// Finds the contacts with b moved by `shift`, unless the meshes cross there.
static bool touch_at(mesh_pair *pair, phys_vec3 shift, float reach) {
    pair->groups.count = pair->followers.count = 0;
    if (walk_shifted(pair, shift, reach, touch_facets)) {
        return false;
    }
    for (uint32_t i = 0; i < pair->followers.count; i++) {
        phys_groups_join(&pair->groups, &pair->followers.items[i]);
    }
    return true;
}

static bool crosses_at(mesh_pair *pair, phys_vec3 axis, float distance) {
    phys_vec3 shift = vec3_scale(axis, distance);
    return is_on_wrong_side(pair, shift) ||
           walk_shifted(pair, shift, PHYS_MESH_SKIN, stop_at_crossing);
}

// Adds a direction and its opposite, unless they are known or there is no room.
static void add_axis(mesh_pair *pair, phys_vec3 axis, float alike) {
    bool is_new = pair->axis_count + 2 <= MAX_AXES && !vec3_is_zero(axis);
    for (uint32_t i = 0; i < pair->axis_count && is_new; i++) {
        is_new = vec3_dot(pair->axes[i], axis) < alike;
    }
    if (is_new) {
        pair->axes[pair->axis_count++] = axis;
        pair->axes[pair->axis_count++] = vec3_negate(axis);
    }
}

static float collect_axes(void *context, uint32_t of_a, uint32_t of_b, float limit) {
    mesh_pair *pair = context;
    placed_facet a, b;
    place_facets(pair, of_a, of_b, &a, &b);
    if (facets_cross(&a.placed, &b.placed)) {
        add_axis(pair, a.placed.normal, SAME_MANIFOLD_COSINE);
        add_axis(pair, b.placed.normal, 0.9f);
    }
    return pair->axis_count < MAX_AXES ? limit : -1;
}

// The least distance up to `clear`, at which the meshes are known to be apart, that parts them.
static float shorten(mesh_pair *pair, phys_vec3 axis, float clear) {
    float crossed = 0;
    for (int i = 0; i < HALVINGS && clear - crossed > PHYS_MESH_SKIN / 2; i++) {
        float middle = (crossed + clear) / 2;
        *(crosses_at(pair, axis, middle) ? &crossed : &clear) = middle;
    }
    return clear;
}

// Tries every axis at doubling distances, then shortens the best. Earlier axes win ties.
static phys_vec3 least_translation(mesh_pair *pair, float farthest) {
    float best = PHYS_MESH_SKIN;
    while (best < 2 * farthest) {
        uint32_t best_axis = MAX_AXES;
        for (uint32_t i = 0; i < pair->axis_count; i++) {
            float to_beat = best_axis == MAX_AXES ? best : best - PHYS_MESH_SKIN;
            if (to_beat > 0 && !crosses_at(pair, pair->axes[i], to_beat)) {
                best = shorten(pair, pair->axes[i], to_beat);
                best_axis = i;
            }
        }
        if (best_axis < MAX_AXES) {
            return vec3_scale(pair->axes[best_axis], best);
        }
        best *= 2;
    }
    return vec3_scale(pair->axes[0], best);
}

// Finds the contacts from just beyond a shift that parts the meshes. A little farther out the
// normals are more precise, if there is room.
static bool touch_beyond(mesh_pair *pair, phys_vec3 shift) {
    phys_vec3 farther = vec3_add_scaled(shift, vec3_normalize_or(shift, VEC3_ZERO), PHYS_MESH_SKIN);
    float reach = pair->margin + PHYS_MESH_SKIN;
    return (!is_on_wrong_side(pair, farther) && touch_at(pair, farther, reach)) ||
           touch_at(pair, shift, reach);
}

// Meshes that have been pressed into each other part along their last normals.
static bool touch_from_last_axis(mesh_pair *pair) {
    phys_vec3 axis = pair->last_axis;
    for (int skins = 2; !vec3_is_zero(axis); skins *= 2) {
        float lift = PHYS_MESH_SKIN * (float)(skins - 1);
        if (lift > SHALLOW + 2 * float_max(pair->sunk, 0)) {
            break;
        }
        if (!crosses_at(pair, axis, lift)) {
            return touch_beyond(
                pair, vec3_scale(axis, lift > SHALLOW ? shorten(pair, axis, lift) : lift));
        }
    }
    return false;
}

// Searches for the minimum translation. The guesses need not be of unit length, and may be zero.
static bool touch_from_any_axis(mesh_pair *pair, phys_vec3 recovery, phys_vec3 apart,
                                float farthest) {
    pair->axis_count = 0;
    add_axis(pair, vec3_normalize_or(recovery, VEC3_ZERO), SAME_MANIFOLD_COSINE);
    add_axis(pair, pair->last_axis, SAME_MANIFOLD_COSINE);
    add_axis(pair, vec3_normalize_or(apart, vec3_make(0, 1, 0)), SAME_MANIFOLD_COSINE);
    walk_shifted(pair, VEC3_ZERO, PHYS_MESH_SKIN, collect_axes);
    return touch_beyond(pair, least_translation(pair, farthest));
}

// A direction that leads away from all of the nearest contacts.
static phys_vec3 common_axis(const phys_contact_groups *groups, float separation) {
    phys_vec3 sum = VEC3_ZERO;
    for (uint32_t i = 0; i < groups->count; i++) {
        if (groups->items[i].rank <= float_max(separation, 0) + 2 * PHYS_MESH_SKIN) {
            sum = vec3_add(sum, groups->items[i].normal);
        }
    }
    return vec3_normalize_or(sum, groups->items[0].normal);
}

// Takes up what the cache knows, and returns the marker's way back if it has passed through a.
// What is deeper than `deepest` is out of the pair's reach, and is let go.
static phys_vec3 recall_side(mesh_pair *pair, const phys_manifold_cache *cache, float deepest) {
    memcpy(&pair->last, cache, sizeof pair->last);
    phys_vec3 recovery = VEC3_ZERO;
    if (!vec3_is_within(pair->last.marker, 4 * PHYS_MAX_LENGTH) ||
        (marker_has_passed(pair, VEC3_ZERO, &recovery) && vec3_length(recovery) > deepest)) {
        pair->last = (side){0};
        recovery = VEC3_ZERO;
    }
    pair->last_axis = pair->last.axis % NO_AXIS ? direction_unpack(pair->last.axis) : VEC3_ZERO;
    pair->sunk =
        float_min(vec3_dot(vec3_sub(pair->last.marker, pair->marker), pair->last_axis), deepest);
    return recovery;
}

void phys_mesh_mesh_manifolds(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                              phys_pose pose_b, float margin, const phys_outlook *ahead,
                              phys_manifold_cache *cache, phys_manifolds *out) {
    mesh_pair pair;
    phys_shape_balls balls_a = phys_mesh_balls(&a->mesh), balls_b = phys_mesh_balls(&b->mesh);
    phys_pose b_in_a = pose_relative(pose_a, pose_b);
    pair.a = (phys_local_mesh){&a->mesh, pose_apply(b_in_a, balls_b.centre)};
    pair.b = (phys_local_mesh){&b->mesh, balls_b.centre};
    pair.groups.has_rim = false;
    pair.rotation = b_in_a.rotation;
    pair.turn = mat3_from_quat(b_in_a.rotation);
    pair.margin = margin + ahead->reach + PHYS_MESH_SKIN;
    pair.marker = pose_apply(b_in_a, vec3_mul(b->mesh.data->marker, b->mesh.scale));
    phys_vec3 recovery = recall_side(&pair, cache, 2 * balls_b.outer + pair.margin);

    bool is_uncrossed = touch_at(&pair, VEC3_ZERO, pair.margin);
    float distance = float_min(groups_separation(&pair.groups), pair.margin);
    pair.least_lift = is_uncrossed ? depth_past_face(&pair) : -FLT_MAX;
    bool is_parted = (is_uncrossed && pair.least_lift < 0 && vec3_is_zero(recovery)) ||
                     touch_from_last_axis(&pair) ||
                     touch_from_any_axis(&pair, recovery, vec3_sub(pair.a.origin, balls_a.centre),
                                         2 * (balls_a.outer + balls_b.outer));
    phys_pose frame = {pose_apply(pose_b, balls_b.centre), pose_a.rotation};
    phys_tipping tipping = {quat_unrotate(pose_a.rotation, ahead->turn),
                            ahead->slack / balls_b.outer};
    phys_groups_finish(&pair.groups, frame, pair.margin, &tipping, out);
    if (is_parted) {
        side now = {out->count > 0 ? direction_pack(common_axis(&pair.groups, out->gap)) : NO_AXIS,
                    vec3_add(pair.marker, pair.shift)};
        memcpy(cache, &now, sizeof now);
    }
    out->gap = is_uncrossed ? distance : out->gap - (out->gap < 0 ? PHYS_MESH_SKIN : 0);
    for (uint32_t i = 0; i < out->count; i++) {
        for (uint32_t j = 0; j < out->items[i].point_count; j++) {
            out->items[i].points[j].separation -= PHYS_MESH_SKIN;
        }
    }
}
