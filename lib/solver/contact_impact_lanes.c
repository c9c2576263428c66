// A wide contact's part in an elastic impact: see impact.h.
#include "solver/contact_lanes.h"

// Where the points would be at the start of the sub-step, and how far they move in it, on the paths
// that the bodies have had since their last impacts.
typedef struct approach {
    lane separations[PHYS_CONTACT_POINTS], speeds[PHYS_CONTACT_POINTS];
    lane since; // The time of the later of those impacts.
} approach;

static approach approach_of(const phys_workspace *space, contact_lanes *c, unsigned points) {
    lane_record a = read_record(space->displacements, c->a.bodies);
    lane_record b = read_record(space->displacements, c->b.bodies);
    const contact_extras *extras = extras_of(c, points);
    lane kick = c->elastic ? lane_keep(extras->restitution > 0, extras->kick) : LANE_ZERO;
    approach at = {.since = lane_max(a.after_angular, b.after_angular)};
    contact_openings(c, points, false, (lane_both){a.v, b.v}, at.separations);
    contact_openings(c, points, false, read_both(space->velocities, c, false), at.speeds);
    for (unsigned i = 0; i < points; i++) {
        at.separations[i] += c->points[i].start;
        at.speeds[i] += kick;
    }
    return at;
}

static lane_mask find(phys_workspace *space, const phys_wide *wide, lane_mask lanes) {
    contact_lanes *c = wide_data(space, wide);
    unsigned points = points_of(wide);
    approach at = approach_of(space, c, points);
    for (unsigned i = 0; i < points; i++) {
        // Overlap that only the new path's past would have had is not to be pushed out.
        lane old = c->points[i].separation;
        c->points[i].separation = lane_select(
            lanes & (at.since > 0), lane_max(at.separations[i], lane_min(old, LANE_ZERO)), old);
    }
    if (!c->elastic) {
        return (lane_mask){0};
    }
    const contact_extras *extras = extras_of(c, points);
    impact_lanes *impact = impact_of(space, wide);
    lane resting = contact_resting_speed(space, c, points), time = lane_splat(1);
    for (unsigned i = 0; i < points; i++) {
        lane arrival = at.separations[i] / (-space->settings.substep * at.speeds[i]);
        time = lane_select(at.speeds[i] < -resting, lane_min(arrival, time), time);
    }
    lanes &= (extras->restitution > 0) & (time < 1);
    impact->time = lane_select(lanes, lane_max(time, at.since), impact->time);
    memcpy(space->impact_times, &impact->time, sizeof(lane));
    return lanes;
}

// The impulses of an impact start from nothing, and the warm start is put aside meanwhile.
static void swap_impulses(contact_lanes *c, impact_lanes *impact, unsigned points, lane_mask lanes,
                          bool beginning) {
    lane4 now = {c->friction.impulse, c->friction.twist_impulse};
    lane4 next = lane4_select(lanes, beginning ? (lane4){0} : impact->warm_friction, now);
    impact->warm_friction = lane4_select(lanes, now, impact->warm_friction);
    c->friction.impulse = next.v;
    c->friction.twist_impulse = next.w;
    if (beginning) {
        impact->warm_centre = lane3_select(lanes, c->friction.centre, impact->warm_centre);
    } else {
        c->friction.centre = lane3_select(lanes, impact->warm_centre, c->friction.centre);
    }
    for (unsigned i = 0; i < points; i++) {
        lane impulse = c->points[i].impulse, *warm = &impact->warm_impulses[i];
        c->points[i].impulse = lane_select(lanes, beginning ? LANE_ZERO : *warm, impulse);
        *warm = lane_select(lanes, impulse, *warm);
    }
}

// An elastic contact that is only reached stays out: it has an impact of its own in a later round.
static lane_mask begin(phys_workspace *space, const phys_wide *wide, lane_mask lanes, bool struck) {
    contact_lanes *c = wide_data(space, wide);
    unsigned points = points_of(wide);
    const contact_extras *extras = extras_of(c, points);
    impact_lanes *impact = impact_of(space, wide);
    approach at = approach_of(space, c, points);
    lane time = struck ? impact->time : at.since, speed = LANE_ZERO;
    lane_mask close[PHYS_CONTACT_POINTS], any = {0};
    for (unsigned i = 0; i < points; i++) {
        lane closed = struck ? at.speeds[i] * time * space->settings.substep : LANE_ZERO;
        close[i] = at.separations[i] + closed <= IMPACT_REACH;
        speed = lane_max(speed, lane_keep(close[i], -at.speeds[i]));
        any |= close[i];
    }
    lanes &= struck ? lanes : any & (extras->restitution == 0);
    if (!lane_bits(lanes)) {
        return lanes;
    }
    LANE_NAME(phys_contacts_reweigh)(space, wide, lanes);
    swap_impulses(c, impact, points, lanes, true);
    for (unsigned i = 0; i < points; i++) {
        impact->masses[i] =
            lane_select(lanes, lane_keep(close[i], c->points[i].mass), impact->masses[i]);
    }
    // Semi-implicit Euler's velocity is the true one of half a sub-step before its position.
    lane bias = struck ? extras->kick * (time + 0.5f) : LANE_ZERO;
    lane tolerance = struck ? speed * IMPACT_TOLERANCE_SHARE : lane_splat(SHOCK_TOLERANCE);
    impact->bias = lane_select(lanes, bias, impact->bias);
    impact->tolerance = lane_select(lanes, tolerance, impact->tolerance);
    return lanes;
}

static void restitute(phys_workspace *space, const phys_wide *wide, lane_mask lanes) {
    contact_lanes *c = wide_data(space, wide);
    unsigned points = points_of(wide);
    const contact_extras *extras = extras_of(c, points);
    impact_lanes *impact = impact_of(space, wide);
    lane expansion[PHYS_CONTACT_POINTS] = {0};
    for (unsigned i = 0; i < points; i++) {
        expansion[i] = lane_keep(lanes, extras->restitution * c->points[i].impulse);
        c->points[i].impulse += expansion[i];
        impact->masses[i] = lane_keep(~lanes, impact->masses[i]);
    }
    lane_both v = read_both(space->velocities, c, false);
    apply_normal(c, points, false, &v, expansion);
    write_both(space, c, false, lane_bits(lanes), v);
}

uint32_t LANE_NAME(phys_contacts_impact)(phys_workspace *space, phys_pass pass,
                                         const phys_wide *wide, lane_mask lanes) {
    contact_lanes *c = wide_data(space, wide);
    unsigned points = points_of(wide);
    switch (pass) {
    case PHYS_FIND_IMPACTS: return lane_bits(find(space, wide, lanes));
    case PHYS_BEGIN_IMPACT: return lane_bits(begin(space, wide, lanes, true));
    case PHYS_JOIN_IMPACT: return lane_bits(begin(space, wide, lanes, false));
    case PHYS_RESTITUTE: restitute(space, wide, lanes); break;
    default:
        c->step_impulse += lane_keep(lanes, contact_load(c, points));
        swap_impulses(c, impact_of(space, wide), points, lanes, false);
        if (c->lies_flat) { // Its friction may have moved back.
            LANE_NAME(phys_contacts_reweigh)(space, wide, (lane_mask){0});
        }
        break;
    }
    return lane_bits(lanes);
}
