// A wide contact constraint, and the arithmetic that its passes share. For *_lanes.c files.
//
// A contact is linearised when it is loaded, so a separation follows from the bodies' summed
// velocities. That is exact for a rolling ball or wheel, where turning the anchors would not be.
// The points of a manifold are solved against each other through their coupling, so the bodies'
// velocities are read and changed once for all four.
#ifndef PHYS_SOLVER_CONTACT_LANES_H
#define PHYS_SOLVER_CONTACT_LANES_H

#include "solver/sides_lanes.h"

typedef struct point_lanes {
    lane3 arm; // The angular part of b's Jacobian: the anchor crossed with the normal.
    lane mass;
    lane separation;
    lane impulse;
    lane start;     // What the separation would be with no displacement.
    lane twist_arm; // From the centre of friction, as that was first placed.
    // How an impulse at each earlier point changes this one's speed.
    lane coupling[PHYS_CONTACT_POINTS - 1];
} point_lanes;

typedef struct friction_lanes {
    lane coefficient;
    lane3 impulse;
    lane twist_impulse;
    lane3 centre;    // From b's centre.
    lane3 offset;    // From a's centre to b's, at the start of the sub-step,
    lane3 midway;    // and half way along its move.
    lane_sym3 mass;  // From slip to the impulse that stops it; nothing along the normal.
    lane least_mass; // Of that, in any direction.
    lane3 twist_axis;
    lane twist_mass;
    lane3 slip_from_twist;
} friction_lanes;

// What the usual passes do not read. It follows the last point.
typedef struct contact_extras {
    lane restitution;
    lane kick;          // What free fall adds to the normal speed in a sub-step.
    lane resting_speed; // With no load.
    lane3 surface_velocity, rolling_impulse;
    lane rolling;
    lane_mask flat; // It is a face in a stack, or lands on several points.
} contact_extras;

// While it takes part in an impact. These are kept apart, since most batches never touch them.
typedef struct impact_lanes {
    lane time, bias, tolerance;
    lane masses[PHYS_CONTACT_POINTS]; // 0 for a point that is left as it is.
    lane warm_impulses[PHYS_CONTACT_POINTS];
    lane4 warm_friction;
    lane3 warm_centre;
} impact_lanes;

// This follows the extras, if the contacts are tracked: see phys_lead.
typedef struct lead_lanes {
    lane3 now, after;
} lead_lanes;

typedef struct contact_lanes {
    bool anchored;       // Whether side a is static in every lane.
    bool elastic;        // Whether any lane is.
    bool conveys, rolls; // Whether any has a surface velocity, or rolling resistance.
    bool leads;          // Whether any has a lead.
    bool lies_flat;      // Whether any is `flat`.
    lane_side a, b;
    lane3 normal;
    lane3 offset_arm; // What a's arms have more than b's.

    lane3 loaded_offset;
    lane_softness softness;
    lane tolerance; // (m/s)
    lane push, step_impulse;
    friction_lanes friction;
    point_lanes points[];
} contact_lanes;

#define POINT_EACH(i, count) _Pragma("GCC unroll 4") for (unsigned(i) = 0; (i) < (count); (i)++)

// Calls an inlined function with a constant count of points.
#define BY_POINTS(points, function, ...)                                                           \
    ((points) == 1   ? function(1, __VA_ARGS__)                                                    \
     : (points) == 2 ? function(2, __VA_ARGS__)                                                    \
     : (points) == 3 ? function(3, __VA_ARGS__)                                                    \
                     : function(4, __VA_ARGS__))

LANE_INLINE unsigned points_of(const phys_wide *wide) {
    return wide->kind < PHYS_CONTACT_POINTS ? wide->kind : PHYS_CONTACT_POINTS;
}

LANE_INLINE contact_extras *extras_of(contact_lanes *c, unsigned points) {
    return (contact_extras *)&c->points[points];
}

LANE_INLINE impact_lanes *impact_of(const phys_workspace *space, const phys_wide *wide) {
    return (impact_lanes *)space->impact_data + (wide - space->wides);
}

// Only tracked contacts may, and they have all their points.
LANE_INLINE bool any_leads(const contact_lanes *c, unsigned points) {
    return points == PHYS_CONTACT_POINTS && c->leads;
}

LANE_INLINE lead_lanes *leads_of(contact_lanes *c) {
    return (lead_lanes *)(extras_of(c, PHYS_CONTACT_POINTS) + 1);
}

LANE_INLINE lane_mask has_lead(const lead_lanes *lead) {
    return lane3_dot(lead->now, lead->now) + lane3_dot(lead->after, lead->after) > 0;
}

LANE_INLINE lane_both read_both(const phys_spatial *array, const contact_lanes *c, bool anchored) {
    return (lane_both){anchored ? LANE_SPATIAL_ZERO : side_read(array, &c->a),
                       side_read(array, &c->b)};
}

LANE_INLINE void write_both(phys_workspace *space, const contact_lanes *c, bool anchored,
                            uint32_t lanes, lane_both v) {
    if (!anchored) {
        side_write(space, &c->a, lanes, v.a);
    }
    side_write(space, &c->b, lanes, v.b);
}

// J v for each point: how fast, or how far, it opens.
LANE_INLINE void contact_openings(const contact_lanes *c, unsigned points, bool anchored,
                                  lane_both v, lane *out) {
    lane_spatial relative = anchored ? v.b : spatial_sub(v.b, v.a);
    lane common = lane3_dot(c->normal, relative.linear);
    if (!anchored) {
        common -= lane3_dot(c->offset_arm, v.a.angular);
    }
    POINT_EACH(i, points) { out[i] = common + lane3_dot(c->points[i].arm, relative.angular); }
}

LANE_INLINE lane contact_load(const contact_lanes *c, unsigned points) {
    lane load = c->points[0].impulse;
    POINT_EACH(i, points - 1) { load += c->points[i + 1].impulse; }
    return load;
}

// Tells the motors of its island if it bears more than they may put on it.
LANE_INLINE void contact_report_crush(const phys_workspace *space, const contact_lanes *c,
                                      unsigned points, lane_mask lanes) {
    float most = STALL_WEIGHTS * BURDEN_ACCELERATION * space->settings.substep;
    lane ease = lane_max(c->a.inverse_mass, c->b.inverse_mass) * (1 / MOST_THRUST_RATIO);
    ease = lane_select(c->a.inverse_mass > 0,
                       lane_min(ease, lane_min(c->a.inverse_mass, c->b.inverse_mass)), ease);
    lane crush = usual_mean(space, contact_load(c, points), c->step_impulse) * ease * (1 / most);
    for (uint32_t bits = lane_bits(lanes & (crush > 1)); bits; bits &= bits - 1) {
        int i = __builtin_ctz(bits);
        raise_burden(crush_of(space, c->b.bodies[i]), crush[i]);
    }
}

// The approach below which an elastic contact rests, given the impulse that it bears.
LANE_INLINE lane contact_resting_speed(const phys_workspace *space, contact_lanes *c,
                                       unsigned points) {
    lane pressed = contact_load(c, points) * (c->a.inverse_mass + c->b.inverse_mass);
    return lane_max(extras_of(c, points)->resting_speed,
                    pressed * (RESTING_STEPS * (float)space->settings.substeps));
}

LANE_INLINE void apply_normal(const contact_lanes *c, unsigned points, bool anchored, lane_both *v,
                              const lane *impulses) {
    lane total = impulses[0];
    lane3 moment = lane3_scale(c->points[0].arm, impulses[0]);
    POINT_EACH(i, points - 1) {
        total += impulses[i + 1];
        moment = lane3_add_scaled(moment, c->points[i + 1].arm, impulses[i + 1]);
    }
    lane3 linear = lane3_scale(c->normal, total);
    side_gain(&c->b, &v->b, linear, moment);
    if (!anchored) {
        side_lose(&c->a, &v->a, linear, lane3_add_scaled(moment, c->offset_arm, total));
    }
}

LANE_INLINE void apply_friction(const contact_lanes *c, unsigned points, bool anchored,
                                lane_both *v, lane3 linear, lane twist) {
    lane3 moment = lane3_cross(c->friction.centre, linear);
    if (points > 1) {
        moment = lane3_add_scaled(moment, c->friction.twist_axis, twist);
    }
    side_gain(&c->b, &v->b, linear, moment);
    if (!anchored) {
        side_lose(&c->a, &v->a, linear, lane3_add(moment, lane3_cross(c->friction.offset, linear)));
    }
}

// Whether friction's response at an offset may differ by `share` from that where slip is measured.
LANE_INLINE lane_mask friction_is_far_from(const contact_lanes *c, lane3 offset, float share) {
    lane3 lever = lane3_sub(c->friction.midway, offset);
    return lane3_dot(lever, lever) * trace_of(&c->a.inverse_inertia) >
           share * (c->a.inverse_mass + c->b.inverse_mass);
}

LANE_INLINE void apply_couple(const contact_lanes *c, lane_both *v, lane3 torque) {
    v->a.angular = lane3_sub(v->a.angular, lane_sym3_apply(&c->a.inverse_inertia, torque));
    v->b.angular = lane3_add(v->b.angular, lane_sym3_apply(&c->b.inverse_inertia, torque));
}

LANE_INLINE void apply_impulses(contact_lanes *c, unsigned points, bool anchored, lane_both *v) {
    lane impulses[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) { impulses[i] = c->points[i].impulse; }
    apply_normal(c, points, anchored, v, impulses);
    apply_friction(c, points, anchored, v, c->friction.impulse, c->friction.twist_impulse);
    if (c->rolls) {
        apply_couple(c, v, extras_of(c, points)->rolling_impulse);
    }
}

// Reads the inertia of the sides in `lanes` again, or the whole record of those found again.
void LANE_NAME(phys_contacts_reweigh)(phys_workspace *space, const phys_wide *wide,
                                      lane_mask lanes);
void LANE_NAME(phys_contacts_reload)(phys_workspace *space, const phys_wide *wide);

// Moves the friction of those that are `flat` to the centre of pressure, for lanes that slide. Two
// that share a load unevenly would otherwise turn their body. Gives the couple that moves the
// impulse so far.
lane3 LANE_NAME(phys_contacts_follow_pressure)(contact_lanes *c, unsigned points, lane_mask lanes);

void LANE_NAME(phys_contacts_prepare)(phys_workspace *space, const phys_wide *wide);
void LANE_NAME(phys_contacts_store)(phys_workspace *space, const phys_wide *wide);

// These give the lanes that are left unsettled. The last serves for any of the three solves.
uint32_t LANE_NAME(phys_contacts_warm_start)(phys_workspace *space, const phys_wide *wide);
uint32_t LANE_NAME(phys_contacts_solve_biased)(phys_workspace *space, const phys_wide *wide);
uint32_t LANE_NAME(phys_contacts_solve_relaxed)(phys_workspace *space, const phys_wide *wide);
uint32_t LANE_NAME(phys_contacts_iterate)(phys_workspace *space, phys_pass pass,
                                          const phys_wide *wide, lane_mask lanes);

// Follows a relaxed solve, if any lane `rolls`.
void LANE_NAME(phys_contacts_roll)(phys_workspace *space, const phys_wide *wide, lane_mask lanes);

// The other passes of an impact.
uint32_t LANE_NAME(phys_contacts_impact)(phys_workspace *space, phys_pass pass,
                                         const phys_wide *wide, lane_mask lanes);

#endif
