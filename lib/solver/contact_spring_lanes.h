// How stiff a contact is, and how finely it is solved. For *_lanes.c files.
#ifndef PHYS_SOLVER_CONTACT_SPRING_LANES_H
#define PHYS_SOLVER_CONTACT_SPRING_LANES_H

#include "solver/contact_lanes.h"

// How many of the points are level with the nearest.
LANE_INLINE lane level_points(const contact_lanes *c, unsigned points) {
    lane nearest = c->points[0].start, count = LANE_ZERO;
    POINT_EACH(i, points) { nearest = lane_min(nearest, c->points[i].start); }
    POINT_EACH(i, points) {
        count += lane_keep(c->points[i].start < nearest + LEVEL_HEIGHT, lane_splat(1));
    }
    return count;
}

// Which of some faces lie on something immovable, or across the acceleration that loads them.
LANE_INLINE lane_mask is_stacked(const phys_workspace *space, const contact_lanes *c,
                                 lane_mask faces) {
    lane_mask loose = faces & (c->a.inverse_mass > 0);
    if (!lane_bits(loose)) {
        return faces;
    }
    lane_records states = side_states(space, &c->b);
    lane3 pull = lane_gather(&states, offsetof(phys_motion_state, acceleration)).v;
    lane3 across = lane3_cross(pull, c->normal);
    return faces &
           ~(loose & (lane3_dot(across, across) > STACK_LEAN * STACK_LEAN * lane3_dot(pull, pull)));
}

// Which of the contacts are faces that touch and are at rest, as in an arch or a leaning column.
LANE_INLINE lane_mask is_bedded(const contact_lanes *c, unsigned points, lane3 slip) {
    lane touching = LANE_ZERO;
    POINT_EACH(i, points) {
        touching += lane_keep(c->points[i].start < LEVEL_HEIGHT, lane_splat(1));
    }
    return (touching > 2) & (lane3_dot(slip, slip) < BEDDED_SPEED * BEDDED_SPEED);
}

// The velocity of a's centre relative to b's, if any lane is `wanted`.
LANE_INLINE lane3 slip_of(const phys_workspace *space, const contact_lanes *c, lane_mask wanted) {
    if (!lane_bits(wanted)) {
        return LANE3_ZERO;
    }
    lane_records a = records_at(space->velocities, sizeof(phys_spatial), c->a.bodies);
    lane_records b = records_at(space->velocities, sizeof(phys_spatial), c->b.bodies);
    return lane3_sub(lane_gather(&a, 0).v, lane_gather(&b, 0).v);
}

// See RAM_RATIO.
LANE_INLINE lane foreseen_load(const phys_workspace *space, const lane_side *side, lane burden) {
    return lane_keep(burden * side->inverse_mass > RAM_RATIO,
                     burden * (RAM_SHARE * BURDEN_ACCELERATION * space->settings.substep));
}

// The share of the usual tolerance that keeps a side's joints whole. A residual on a light body
// under a heavy one stands for a far greater error, and one on a small body for a fast spin.
LANE_INLINE lane jointed_share(const phys_workspace *space, const lane_side *side, lane burden,
                               lane3 arm, lane mass) {
    lane spin = lane3_length(lane_sym3_apply(&side->inverse_inertia, arm)) * mass;
    const phys_trees *trees = &space->plan->trees;
    lane lever = LANE_ZERO;
    LANE_EACH(i) {
        uint32_t state = state_of(space, side->bodies[i]);
        if (state < trees->bodies.count && trees->bodies.items[state].jointed) {
            lever[i] = float_max(trees->bodies.items[state].lever, JOINT_ARM);
        }
    }
    lane excess = lane_max(burden * side->inverse_mass * (1 / TEARING_RATIO), spin * lever);
    return 1 / lane_max(lane_keep(lever > 0, excess), lane_splat(1));
}

LANE_INLINE lane loose_tolerance(const phys_workspace *space, const contact_lanes *c, lane burden) {
    if (space->plan->trees.bodies.count == 0) {
        return lane_splat(LOOSE_TOLERANCE);
    }
    const point_lanes *first = &c->points[0];
    lane3 arm_a = lane3_add(first->arm, c->offset_arm);
    return LOOSE_TOLERANCE * lane_min(jointed_share(space, &c->a, burden, arm_a, first->mass),
                                      jointed_share(space, &c->b, burden, first->arm, first->mass));
}

// Sets the spring and the tolerance for the load that the contact has had. Returns the lanes that
// are `flat`: see contact_extras.
LANE_INLINE lane_mask prepare_spring(phys_workspace *space, contact_lanes *c, unsigned points,
                                     lane4 spring, lane burden, lane foreseen) {
    c->softness = softness_of(spring.v.x * space->settings.contact_hz,
                              CONTACT_DAMPING_RATIO / spring.v.x, space->settings.substep);
    lane whole = contact_load(c, points), mass = LANE_ZERO, level = level_points(c, points);
    lane load = lane_max(bear_load(space, &c->a, &c->b, burden, whole), foreseen);
    c->tolerance = loose_tolerance(space, c, burden);
    lane_mask stacked = {0}, lands = {0};
    if (points > 2) {
        lane_mask in_line =
            lane3_dot(c->offset_arm, c->offset_arm) <
            COLUMN_LEAN * COLUMN_LEAN * lane3_dot(c->loaded_offset, c->loaded_offset);
        stacked = is_stacked(space, c, level > 2);
        lane_mask rings = stacked | ((level > 2) & in_line);
        lane grip = GRIP_SHARE * c->friction.coefficient * whole;
        lane_mask loose = rings & (c->a.inverse_mass > 0) &
                          (lane3_dot(c->friction.impulse, c->friction.impulse) > grip * grip);
        lane_mask propped = in_line & ~stacked & (whole > load);
        lane3 slip = slip_of(space, c, loose | propped);
        lane_mask bedded = propped & is_bedded(c, points, slip);
        load = lane_select((stacked & in_line) | bedded, lane_max(whole, load), load);
        lane borne = whole * (c->a.inverse_mass + c->b.inverse_mass);
        lane sliding = lane_keep(loose, lane3_length(lane3_cross(slip, c->normal)));
        lane tolerance =
            FACE_TOLERANCE + FACE_TOLERANCE_SHARE * borne + SLIDING_TOLERANCE_SHARE * sliding;
        c->tolerance = lane_select(rings, lane_min(tolerance, c->tolerance), c->tolerance);
    }
    if (points > 1) {
        lands = (level > 1) & (whole == 0);
        c->tolerance = lane_select(lands & (c->a.inverse_mass == 0), lane_splat(LANDING_TOLERANCE),
                                   c->tolerance);
    }

    // At rest, impulse * leak / (1 - leak) = mass * rate * sag, summed over the points.
    POINT_EACH(i, points) {
        mass += lane_keep(c->points[i].start < PHYS_MAX_LENGTH, c->points[i].mass);
    }
    lane leak = c->softness.leak, held = (1 - leak) * mass * c->softness.rate * spring.v.z;
    lane_mask broad = points > 2 ? c->points[2].start < PHYS_MAX_LENGTH : (lane_mask){0};
    held = lane_select(broad, held, POINT_SAG_FACTOR * held);
    lane_mask sags = (load * leak > held) & (held > 0);
    if (lane_bits(sags)) {
        c->softness.leak = hardened(leak, lane_keep(sags, load * leak / held));
        lane_mask heavy = burden * lane_max(c->a.inverse_mass, c->b.inverse_mass) >= TEARING_RATIO;
        lane_mask face = broad & ((level > 2) | heavy | (c->a.inverse_mass == 0));
        lane eased = lane_keep(~heavy, held / (load * leak));
        lane of_point = lane_max(c->tolerance * eased * eased, lane_splat(POINT_TOLERANCE));
        c->tolerance = lane_select(sags, lane_select(face, lane_splat(TIGHT_TOLERANCE), of_point),
                                   c->tolerance);
    }
    return lands | stacked;
}

#endif
