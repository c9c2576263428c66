// Motions that need a pair to be tracked though it turns slowly.
#ifndef PHYS_STEP_ROCKING_H
#define PHYS_STEP_ROCKING_H

#include "step/phases.h"

// The lowest point of a cap runs round its rim faster than the cap turns, the flatter that lies.
static inline float rim_gearing(const phys_pair *pair, const phys_sides *sides,
                                const phys_contact *contact) {
    if (!pair->anchored || contact->point_count < PHYS_CONTACT_POINTS ||
        sides->b->shape.type != PHYS_SHAPE_CYLINDER) {
        return 1;
    }
    phys_vec3 axis = collider_axis(sides->b);
    return 1 / float_max(vec3_length(vec3_cross(axis, contact->normal)), 1 / MOST_RIM_GEARING);
}

// Whether a pair rocks on a curve. A contact that lagged behind would feed the rocking, however
// slow that is.
static inline bool pair_is_rocking(const phys_world *world, const phys_pair *pair,
                                   const phys_sides *sides) {
    if (!pair->rocks || !pair->touching) {
        return false;
    }
    // Two of a cap's four points are a chord of its rim, over which it would tip too soon.
    const phys_contact *contact = contact_at(world, pair->first_contact);
    uint32_t loaded = contact_loaded_points(contact);
    if (loaded == 0 || loaded > (contact->point_count == PHYS_CONTACT_POINTS ? 2 : pair->rocks)) {
        return false;
    }
    float angle_a = pair->swings[0] > 0 ? sides->delta_a->angle : 0;
    float angle_b = pair->swings[1] > 0 ? sides->delta_b->angle : 0;
    return angle_a * pair->swings[0] + angle_b * pair->swings[1] >= ROCKING_SPEED * world->dt ||
           angle_a + angle_b * rim_gearing(pair, sides, contact) >= ROCKING_SPIN * world->dt;
}

// Whether a side tips so fast about a contact with a mesh that it may come down on other triangles.
// A sweep finds only the first of those, and only along the path that was foreseen.
static inline bool pair_tips_on_mesh(const phys_world *world, const phys_pair *pair,
                                     const phys_sides *sides, const phys_contact *contact) {
    float most = TIPPING_MARGINS * world->margin;
    if (!pair->concave || sides_swing(sides, pair) <= most) {
        return false;
    }
    const phys_shape *shape = &sides->b->shape;
    phys_vec3 turn = shape_surface_turn(shape, collider_axis(sides->b),
                                        vec3_sub(sides->delta_b->turn, sides->delta_a->turn));
    float size = phys_shape_swing(shape, phys_shape_balls_of(shape));
    return vec3_length(vec3_cross(turn, contact->normal)) * size > most;
}

#endif
