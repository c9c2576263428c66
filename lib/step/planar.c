#include "step/planar.h"

#include "math/trig.h"
#include "step/contacts.h"

// The way out is the best of this many directions, and is then refined this often.
enum { DIRECTIONS = 16, REFINEMENTS = 3 };

static unsigned locks_of(const phys_world *world, const phys_collider *collider) {
    return collider->type == PHYS_BODY_DYNAMIC ? body_at(world, collider->body)->position_locks
                                               : PHYS_AXIS_ALL;
}

static float depth_along(const phys_meeting *meeting, phys_vec3 way) {
    return meeting_height(meeting, 0, way) + meeting_height(meeting, 1, vec3_negate(way));
}

// Of the shape that is the narrower along a direction.
static float width_along(const phys_meeting *meeting, phys_vec3 way) {
    phys_vec3 back = vec3_negate(way);
    return float_min(meeting_height(meeting, 0, way) + meeting_height(meeting, 0, back),
                     meeting_height(meeting, 1, way) + meeting_height(meeting, 1, back));
}

static phys_vec3 shallowest_way(const phys_meeting *meeting, unsigned locks) {
    phys_vec3 best = VEC3_ZERO;
    float least = FLT_MAX;
    for (int i = 0; i < DIRECTIONS; i++) {
        phys_sin_cos turn = phys_sin_cos_of((float)i * (2 * PHYS_PI / DIRECTIONS));
        phys_vec3 way = locks & PHYS_AXIS_X   ? vec3_make(0, turn.sin, turn.cos)
                        : locks & PHYS_AXIS_Y ? vec3_make(turn.cos, 0, turn.sin)
                                              : vec3_make(turn.cos, turn.sin, 0);
        way = vec3_normalize_or(vec3_unlocked(locks, way), VEC3_ZERO);
        float depth = vec3_is_zero(way) ? FLT_MAX : depth_along(meeting, way);
        best = depth < least ? way : best;
        least = float_min(depth, least);
    }
    return best;
}

// The manifold that the shapes would have with b drawn out by `shift`, put back where b is.
static bool find_from_outside(const phys_meeting *meeting, phys_vec3 shift, phys_manifold *out) {
    phys_pose drawn = {vec3_add(meeting->poses[1].position, shift), meeting->poses[1].rotation};
    phys_manifolds found;
    phys_find_manifolds(&meeting->colliders[0]->shape, meeting->poses[0],
                        &meeting->colliders[1]->shape, drawn, vec3_length(shift),
                        &(phys_manifold_cache){0}, &found);
    if (found.count == 0) {
        return false;
    }
    *out = found.items[0];
    for (uint32_t i = 0; i < out->point_count; i++) {
        out->points[i] = point_moved_back(out->points[i], out->normal, shift);
    }
    return true;
}

void phys_find_unlocked_manifold(const phys_world *world, const phys_meeting *meeting,
                                 phys_manifolds *manifolds) {
    unsigned locks =
        locks_of(world, meeting->colliders[0]) & locks_of(world, meeting->colliders[1]);
    phys_manifold *manifold = &manifolds->items[0];
    if (locks == PHYS_AXIS_ALL ||
        vec3_length_squared(vec3_unlocked(locks, manifold->normal)) > 0.5f ||
        -manifolds->gap < THROUGH_SHARE * width_along(meeting, manifold->normal)) {
        return;
    }
    phys_vec3 way = shallowest_way(meeting, locks);
    float depth = depth_along(meeting, way);
    // One that lies well within the other's outline is on a backdrop, not in an obstacle.
    if (depth > width_along(meeting, way) + world->margin) {
        return;
    }
    phys_manifold outer;
    for (int i = 0; i < REFINEMENTS &&
                    find_from_outside(meeting, vec3_scale(way, depth + SWEEP_TOLERANCE), &outer);
         i++) {
        *manifold = outer;
        manifolds->gap = manifold_separation(manifold);
        way = vec3_normalize_or(vec3_unlocked(locks, outer.normal), way);
        depth = depth_along(meeting, way);
    }
}
