#include "step/roller.h"

bool phys_is_roller(const phys_pair *pair, const phys_sides *sides) {
    const phys_collider *b = sides->b;
    if (b->shape.type != PHYS_SHAPE_CYLINDER || pair->rocks > 1 || !pair->anchored ||
        sides->delta_a->angle > 0 || shape_is_curved(&sides->a->shape)) {
        return false;
    }
    phys_vec3 turn = sides->delta_b->turn, axis = collider_axis(b);
    float swing = vec3_length(vec3_cross(turn, axis)) * b->swing;
    return 0.5f * sides->delta_b->angle * swing <= TRACKED_SLACKS * sides_slack(sides);
}

phys_roller phys_roller_of(const phys_collider *collider, phys_vec3 turn) {
    return (phys_roller){collider->arm, collider_axis(collider), collider->shape.round.radius,
                         collider->shape.round.half_height, turn};
}

phys_roller phys_roller_after(const phys_roller *roller, float share) {
    phys_quat turn = phys_quat_from_turn(vec3_scale(roller->turn, share));
    phys_roller later = *roller;
    later.middle = quat_rotate(turn, roller->middle);
    later.axis = quat_rotate(turn, roller->axis);
    return later;
}

bool phys_roller_carry(const phys_roller *roller, phys_contact *contact) {
    phys_vec3 axis = roller->axis, normal = contact->normal;
    phys_vec3 down = vec3_sub(vec3_scale(axis, vec3_dot(normal, axis)), normal);
    float sine = vec3_length(down), tilt = vec3_length(vec3_cross(roller->turn, axis));
    if (!(tilt < MOST_RIM_TRAVEL * sine)) {
        return false;
    }
    phys_vec3 lowest = vec3_scale(down, roller->radius / sine);
    float length = roller->half_height + vec3_length(roller->middle);
    float reach = CARRIED_SUBSTEPS * tilt * (roller->radius / sine + length) + LEAST_SLACK;
    // The triangles that share a manifold each have a lowest line of their own.
    float spread = sine > SIDE_LEAN ? 2 * SAME_MANIFOLD_ANGLE * roller->radius : 0;
    uint32_t aside = 0, nearest = PHYS_NONE;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        phys_vec3 arm = vec3_sub(contact->anchors[i], roller->middle);
        float along = vec3_dot(arm, axis);
        phys_vec3 across = vec3_add_scaled(arm, axis, -along);
        bool is_at_end = fabsf(along) >= roller->half_height - reach;
        float off = vec3_distance(across, lowest);
        if (off <= reach + spread) {
            across = off <= reach ? lowest : across;
            if (nearest == PHYS_NONE || contact->separations[i] < contact->separations[nearest]) {
                nearest = i;
            }
        } else if (contact->impulses[i] > 0) {
            return false;
        } else {
            aside |= 1u << i;
            across =
                vec3_scale(across, roller->radius / float_max(vec3_length(across), roller->radius));
        }
        along = is_at_end ? copysignf(roller->half_height, along) : along;
        contact->anchors[i] = vec3_add_scaled(vec3_add(roller->middle, across), axis, along);
    }
    if (nearest == PHYS_NONE) {
        return false;
    }
    // The solver takes the other points for material ones, which the spin brings down.
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (aside >> i & 1) {
            contact->separations[i] =
                contact->separations[nearest] +
                vec3_dot(normal, vec3_sub(contact->anchors[i], contact->anchors[nearest]));
        }
    }
    return true;
}
