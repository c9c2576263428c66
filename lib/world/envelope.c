#include "world/envelope.h"

#include "math/lane_vector.h"
#include "tree/node.h"
#include "world/compound.h"
#include "world/padding.h"

static float rounding_of(const phys_compound *compound, phys_pose pose) {
    phys_vec3 reach = vec3_max(vec3_abs(compound->bounds.min), vec3_abs(compound->bounds.max));
    return 4 * ROUNDING_SHARE * (vec3_largest(vec3_abs(pose.position)) + vec3_largest(reach));
}

// A point mostly moves along its tangent: |R v - v - turn x v| <= angle^2 |v| / 2.
static phys_envelope envelope_of(const phys_world *world, const phys_body *body,
                                 const phys_delta_pose *last, const phys_delta_pose *next,
                                 phys_vec3 detour) {
    phys_aabb shifts = aabb_include((phys_aabb){0}, next->translation);
    shifts = aabb_include(aabb_include(shifts, vec3_negate(last->translation)), detour);
    float margin = world->margin + rounding_of(compound_of(world, body), body->pose);
    phys_envelope envelope = {.pose = body->pose,
                              .shifts = aabb_grow(shifts, margin),
                              .pivot = state_at(world, body->state)->centre};
    float angle = float_max(last->angle, next->angle);
    if (angle >= FAITHFUL_TURN) {
        envelope.sway = float_min(angle, 2);
        return envelope;
    }
    envelope.turns[0] = vec3_negate(last->turn);
    envelope.turns[1] = next->turn;
    envelope.spin = angle;
    envelope.sway = 0.5f * angle * angle;
    return envelope;
}

phys_envelope phys_envelope_ahead(const phys_world *world, const phys_body *body,
                                  const phys_delta_pose *delta) {
    return envelope_of(world, body, &(phys_delta_pose){0}, delta, VEC3_ZERO);
}

// The most that an envelope's turning moves any point.
static float swing_of(const phys_compound *compound, const phys_envelope *envelope) {
    phys_vec3 middle = pose_apply(envelope->pose, aabb_centre(compound->bounds));
    return (envelope->spin + envelope->sway) * (vec3_distance(middle, envelope->pivot) +
                                                vec3_length(aabb_half_extents(compound->bounds)));
}

// The shifts with which a compound's envelope would hold all that another does.
static phys_aabb shifts_to_hold(const phys_compound *compound, const phys_envelope *other) {
    phys_pose from = compound->envelope.pose, to = other->pose;
    phys_vec3 middle = aabb_centre(compound->bounds);
    phys_vec3 moved = vec3_sub(pose_apply(to, middle), pose_apply(from, middle));
    float chord =
        2 * vec3_length(quat_vector(quat_mul(to.rotation, quat_conjugate(from.rotation))));
    phys_aabb shifts = {vec3_add(other->shifts.min, moved), vec3_add(other->shifts.max, moved)};
    return aabb_grow(shifts, chord * vec3_length(aabb_half_extents(compound->bounds)) +
                                 swing_of(compound, other));
}

static float girth_of(const phys_compound *compound, const phys_envelope *envelope) {
    phys_vec3 size = vec3_sub(envelope->shifts.max, envelope->shifts.min);
    return size.x + size.y + size.z + swing_of(compound, envelope);
}

bool phys_envelope_refit(const phys_world *world, phys_compound *compound,
                         const phys_delta_pose *delta, phys_vec3 detour) {
    const phys_body *body = body_at(world, compound->body);
    const phys_delta_pose *next = &world->predictions.items[body->state];
    phys_envelope needed = envelope_of(world, body, delta, next, detour), roomy = needed;
    phys_vec3 most = vec3_splat(compound->grain);
    phys_vec3 further = vec3_scale(next->translation, STEPS_AHEAD);
    further = vec3_max(vec3_min(further, most), vec3_negate(most));
    roomy.shifts = aabb_grow(aabb_sweep(needed.shifts, further), padding_for(compound->grain));
    if (aabb_contains(compound->envelope.shifts, shifts_to_hold(compound, &needed)) &&
        girth_of(compound, &compound->envelope) <= girth_of(compound, &roomy) + compound->grain) {
        return false;
    }
    compound->envelope = roomy;
    return true;
}

bool phys_envelope_extend(const phys_world *world, phys_compound *compound) {
    const phys_body *body = body_at(world, compound->body);
    phys_envelope needed = phys_envelope_ahead(world, body, &world->predictions.items[body->state]);
    phys_aabb old = compound->envelope.shifts, shifts = shifts_to_hold(compound, &needed);
    compound->envelope.shifts = aabb_union(old, shifts);
    return !aabb_contains(old, shifts);
}

LANE_INLINE lane3 each_lane(phys_vec3 v) {
    return (lane3){lane_splat(v.x), lane_splat(v.y), lane_splat(v.z)};
}

LANE_INLINE lane3 turned(phys_mat3 m, lane3 v) {
    lane3 sum = lane3_add_scaled(lane3_scale(each_lane(m.x), v.x), each_lane(m.y), v.y);
    return lane3_add_scaled(sum, each_lane(m.z), v.z);
}

// A part of a node may have its middle at the node's rim, so the node counts as twice as wide. That
// also covers the rounding in which the two differ.
LANE_INLINE box_lanes enclose(const phys_envelope *envelope, phys_mat3 turn, const box_lanes *local,
                              lane_mask is_node) {
    lane3 low = {local->low[0], local->low[1], local->low[2]};
    lane3 high = {local->high[0], local->high[1], local->high[2]};
    lane3 half = lane3_scale(lane3_sub(high, low), lane_splat(0.5f));
    lane3 lever = lane3_add(turned(turn, lane3_add(low, half)),
                            each_lane(vec3_sub(envelope->pose.position, envelope->pivot)));
    lane radius = lane3_length(half), reach = lane3_length(lever);
    radius += lane_keep(is_node, radius);
    float far = vec3_largest(vec3_abs(envelope->pivot)) + vec3_length(envelope->shifts.min) +
                vec3_length(envelope->shifts.max);
    lane growth = envelope->spin * radius + envelope->sway * (reach + radius) +
                  lane_keep(is_node, 4 * ROUNDING_SHARE * (far + reach + radius));

    lane3 extent = turned(mat3_abs(turn), half);
    lane3 first = lane3_cross(each_lane(envelope->turns[0]), lever);
    lane3 second = lane3_cross(each_lane(envelope->turns[1]), lever);
    const lane by_axis[3][4] = {{lever.x, extent.x, first.x, second.x},
                                {lever.y, extent.y, first.y, second.y},
                                {lever.z, extent.z, first.z, second.z}};
    box_lanes box;
    for (int axis = 0; axis < 3; axis++) {
        const lane *of = by_axis[axis];
        lane middle = of[0] + vec3_at(envelope->pivot, axis), around = of[1] + growth;
        box.low[axis] = middle + (vec3_at(envelope->shifts.min, axis) - around +
                                  lane_min(lane_min(of[2], of[3]), LANE_ZERO));
        box.high[axis] = middle + (vec3_at(envelope->shifts.max, axis) + around +
                                   lane_max(lane_max(of[2], of[3]), LANE_ZERO));
    }
    return box;
}

phys_aabb phys_envelope_box(const phys_envelope *envelope, phys_aabb part) {
    box_lanes local = box_lanes_splat(part);
    box_lanes box =
        enclose(envelope, mat3_from_quat(envelope->pose.rotation), &local, (lane_mask){0});
    return (phys_aabb){{box.low[0][0], box.low[1][0], box.low[2][0]},
                       {box.high[0][0], box.high[1][0], box.high[2][0]}};
}

void phys_envelope_node(const phys_envelope *envelope, const phys_tree_node *node,
                        phys_tree_node *out) {
    phys_mat3 turn = mat3_from_quat(envelope->pose.rotation);
    out->count = node->count;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        lane_mask children;
        memcpy(&children, &node->children[first], sizeof children);
        box_lanes local;
        for (int axis = 0; axis < 3; axis++) {
            local.low[axis] = node_planes(node, axis, first);
            local.high[axis] = node_planes(node, axis + 3, first);
        }
        box_lanes box = enclose(envelope, turn, &local, children >= 0);
        for (int axis = 0; axis < 3; axis++) { // An empty slot stays as it is.
            lane low = lane_select(children == -1, local.low[axis], box.low[axis]);
            lane high = lane_select(children == -1, local.high[axis], box.high[axis]);
            memcpy(&out->planes[axis][first], &low, sizeof low);
            memcpy(&out->planes[axis + 3][first], &high, sizeof high);
        }
    }
}
