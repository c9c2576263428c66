// Where a contact's friction acts, and with what masses. For *_lanes.c files.
#ifndef PHYS_SOLVER_CONTACT_FRICTION_LANES_H
#define PHYS_SOLVER_CONTACT_FRICTION_LANES_H

#include "solver/contact_lanes.h"

LANE_INLINE void weigh_friction(contact_lanes *c, unsigned points) {
    friction_lanes *f = &c->friction;
    const lane_sym3 *inertia_a = &c->a.inverse_inertia, *inertia_b = &c->b.inverse_inertia;
    lane3 s = lane3_perpendicular(c->normal), t = lane3_cross(c->normal, s);
    lane3 centre_a = lane3_add(f->centre, c->loaded_offset);
    lane3 sa = lane3_cross(centre_a, s), sb = lane3_cross(f->centre, s);
    lane3 ta = lane3_cross(centre_a, t), tb = lane3_cross(f->centre, t);
    lane3 spin_sa = lane_sym3_apply(inertia_a, sa), spin_sb = lane_sym3_apply(inertia_b, sb);

    // The 2x2 response in the tangent plane, scaled to a trace of 1 so that no product overflows.
    lane linear = c->a.inverse_mass + c->b.inverse_mass;
    lane ss = linear + lane3_dot(spin_sa, sa) + lane3_dot(spin_sb, sb);
    lane tt = linear + lane3_dot(lane_sym3_apply(inertia_a, ta), ta) +
              lane3_dot(lane_sym3_apply(inertia_b, tb), tb);
    lane scale = lane_inverse_or_zero(ss + tt);
    lane st = (lane3_dot(spin_sa, ta) + lane3_dot(spin_sb, tb)) * scale;
    ss *= scale;
    tt *= scale;
    lane determinant = ss * tt - st * st;
    lane inverse = scale / lane_max(determinant, lane_splat(LEAST_PIVOT));
    lane3 by_s = lane3_sub_scaled(lane3_scale(s, tt * inverse), t, st * inverse);
    lane3 by_t = lane3_sub_scaled(lane3_scale(t, ss * inverse), s, st * inverse);
    f->mass = (lane_sym3){by_s.x * s.x + by_t.x * t.x, by_s.y * s.y + by_t.y * t.y,
                          by_s.z * s.z + by_t.z * t.z, by_s.x * s.y + by_t.x * t.y,
                          by_s.x * s.z + by_t.x * t.z, by_s.y * s.z + by_t.y * t.z};
    f->least_mass = scale / (0.5f + lane_sqrt(lane_max(0.25f - determinant, LANE_ZERO)));
    if (points > 1) {
        lane3 spin_a = lane_sym3_apply(inertia_a, f->twist_axis);
        lane3 spin_b = lane_sym3_apply(inertia_b, f->twist_axis);
        f->twist_mass = lane_inverse_or_zero(lane3_dot(lane3_add(spin_a, spin_b), f->twist_axis));
        f->slip_from_twist =
            lane3_add(lane3_cross(spin_b, f->centre), lane3_cross(spin_a, centre_a));
    }
}

// A wheel that sags more at one end leans, and its spin then has a part along the normal. That is
// no twist, and to stop it would steer the wheel. So on a line, twist is at right angles to the
// line.
LANE_INLINE lane3 twist_axis_of(const contact_lanes *c, unsigned points, const lane3 *anchors) {
    lane_mask on_line = c->points[1].start < PHYS_MAX_LENGTH;
    if (points > 2) {
        on_line &= c->points[2].start > PHYS_MAX_LENGTH;
    }
    lane3 line = lane3_sub(anchors[1], anchors[0]);
    lane on_b = lane3_dot(line, c->normal), on_a = on_b - (c->points[1].start - c->points[0].start);
    lane rise = lane_select(lane_abs(on_a) > lane_abs(on_b), on_a, on_b);
    on_line &= lane_abs(rise) < FRICTION_REACH;
    return lane3_sub_scaled(c->normal, line,
                            lane_keep(on_line, rise * lane_inverse_or_zero(lane3_dot(line, line))));
}

LANE_INLINE lane squared_across(lane3 v, lane3 normal) {
    lane along = lane3_dot(v, normal);
    return lane3_dot(v, v) - along * along;
}

// A manifold that lies under neither centre of mass may be one of several, as on either side of a
// seam, and is then pressed unevenly. Elsewhere, to follow the last step's load would feed a
// wobble.
LANE_INLINE lane_mask is_pressed_unevenly(const contact_lanes *c, unsigned points,
                                          const lane3 *anchors) {
    lane3 middle = LANE3_ZERO;
    lane count = LANE_ZERO, load = contact_load(c, points);
    POINT_EACH(i, points) {
        lane used = lane_keep(c->points[i].start < PHYS_MAX_LENGTH, lane_splat(1));
        middle = lane3_add_scaled(middle, anchors[i], used);

        count += used;
    }
    middle = lane3_scale(middle, lane_inverse_or_zero(count));
    lane aside = squared_across(middle, c->normal);
    lane of_a = squared_across(lane3_add(middle, c->loaded_offset), c->normal);
    aside = lane_select(c->a.inverse_mass > 0, lane_min(aside, of_a), aside);
    lane3 rim = lane3_sub(anchors[0], middle);
    return (count > 1) & (load > 0) & (aside > ASIDE_SHARE * ASIDE_SHARE * lane3_dot(rim, rim));
}

// Friction acts at the mean of the points that are near enough to bear load; or if they are pressed
// unevenly, or it `pivots` on one, at the centre of pressure.
LANE_INLINE void place_friction(contact_lanes *c, unsigned points, const lane3 *anchors,
                                lane_mask pivots) {
    if (points == 1) {
        c->friction.centre = anchors[0];
        return;
    }
    c->friction.twist_axis = twist_axis_of(c, points, anchors);
    lane nearest = c->points[0].start, total = LANE_ZERO;
    POINT_EACH(i, points) { nearest = lane_min(nearest, c->points[i].start); }
    nearest = lane_max(nearest, LANE_ZERO);
    lane3 sum = LANE3_ZERO, moment = LANE3_ZERO;
    lane weights[PHYS_CONTACT_POINTS], reach = LANE_ZERO;
    POINT_EACH(i, points) {
        weights[i] = lane_clamp(1 - (c->points[i].start - nearest) * (1 / FRICTION_REACH),
                                LANE_ZERO, lane_splat(1));
        sum = lane3_add_scaled(sum, anchors[i], weights[i]);
        moment = lane3_add_scaled(moment, anchors[i], c->points[i].impulse);
        total += weights[i];
    }
    lane_mask uneven = is_pressed_unevenly(c, points, anchors) & ~pivots, by_load = uneven | pivots;
    c->friction.centre =
        lane3_scale(lane3_select(by_load, moment, sum),
                    lane_inverse_or_zero(lane_select(by_load, contact_load(c, points), total)));
    POINT_EACH(i, points) {
        c->points[i].twist_arm =
            TWIST_ARM_SHARE * lane3_length(lane3_sub(anchors[i], c->friction.centre));
        reach = lane_max(reach, weights[i] * c->points[i].twist_arm);
    }
    // Such a load gathers on the points nearest to the centre of mass, which a real one would not.
    POINT_EACH(i, points) {
        c->points[i].twist_arm = lane_select(uneven, reach, c->points[i].twist_arm);
    }
}

#endif
