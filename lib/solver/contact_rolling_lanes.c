// Rolling resistance: a torque that opposes the relative spin, of at most `rolling` times the load.
#include "solver/contact_lanes.h"

// On a line or a face, friction already resists the spin about the normal.
LANE_INLINE lane3 resisted_part(const contact_lanes *c, unsigned points, lane3 spin) {
    lane_mask twists = points > 1 ? c->points[1].start < PHYS_MAX_LENGTH : (lane_mask){0};
    return lane3_sub_scaled(spin, c->normal, lane_keep(twists, lane3_dot(spin, c->normal)));
}

// The multiple of a torque that leaves the least energy.
LANE_INLINE lane best_share(const contact_lanes *c, lane3 torque, lane3 spin) {
    lane3 response = lane3_add(lane_sym3_apply(&c->a.inverse_inertia, torque),
                               lane_sym3_apply(&c->b.inverse_inertia, torque));
    return -lane3_dot(torque, spin) * lane_inverse_or_zero(lane3_dot(torque, response));
}

LANE_INLINE lane3 within(lane3 torque, lane limit) {
    lane length = lane3_length(torque);
    return lane3_select(length > limit, lane3_scale(torque, limit / length), torque);
}

void LANE_NAME(phys_contacts_roll)(phys_workspace *space, const phys_wide *wide, lane_mask lanes) {
    contact_lanes *c = wide_data(space, wide);
    unsigned points = points_of(wide);
    contact_extras *extras = extras_of(c, points);
    lane_both v = read_both(space->velocities, c, false);
    lane limit = extras->rolling * contact_load(c, points);
    lane3 old = extras->rolling_impulse;
    lanes &= extras->rolling > 0;

    // First what the load no longer allows, and then a projected step with a line search.
    lane3 held = lane3_select(lanes, within(old, limit), old);
    apply_couple(c, &v, lane3_sub(held, old));
    lane3 spin = resisted_part(c, points, lane3_sub(v.b.angular, v.a.angular));
    lane3 wanted = within(lane3_add_scaled(held, spin, best_share(c, spin, spin)), limit);
    lane3 change = lane3_sub(wanted, held);
    lane share = lane_clamp(best_share(c, change, spin), LANE_ZERO, lane_splat(1));
    change = lane3_keep(lanes, lane3_scale(change, share));
    apply_couple(c, &v, change);
    extras->rolling_impulse = lane3_add(held, change);
    write_both(space, c, false, lane_bits(lanes), v);
}
