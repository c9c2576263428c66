// Moving contacts into a bundle at the start of a step, and their results back out at its end.
#include "solver/contact_lanes.h"

#define DAMPING_RATIO 2.5f

// A point this much further away than the nearest has no say in where friction acts (m).
#define FRICTION_REACH 0.002f

#define TEMPER_GROWTH 1.04f // A step.

// Idle lanes use `idle`.
LANE_INLINE lane_records contact_records(const phys_workspace *space, const phys_bundle *bundle,
                                         const phys_contact *idle) {
    const phys_entry *entries = &space->entries[bundle->first_entry];
    const phys_contact *contacts = space->graph->contacts.items;
    lane_records records;
    LANE_EACH(i) {
        records.at[i] = (char *)(i < bundle->count ? &contacts[entries[i].item] : idle);
    }
    return records;
}

LANE_INLINE void unpack(lane4 values, lane *out) {
    out[0] = values.v.x;
    out[1] = values.v.y;
    out[2] = values.v.z;
    out[3] = values.w;
}

LANE_INLINE lane4 pack(const lane *values) {
    return lane4_settle((lane4){{values[0], values[1], values[2]}, values[3]});
}

LANE_INLINE void prepare_points(contact_lanes *c, unsigned points, const lane_records *records,
                                const lane3 *anchors, lane allowance, float scale) {
    lane separations[PHYS_CONTACT_POINTS], impulses[PHYS_CONTACT_POINTS];
    unpack(lane_gather(records, offsetof(phys_contact, separations)), separations);
    unpack(lane_gather(records, offsetof(phys_contact, impulses)), impulses);
    lane linear = c->a.inverse_mass + c->b.inverse_mass;
    lane3 arms_a[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        point->arm = lane3_cross(anchors[i], c->normal);
        arms_a[i] = lane3_add(point->arm, c->offset_arm);
        lane3 spin_a = lane_sym3_apply(&c->a.inverse_inertia, arms_a[i]);
        lane3 spin_b = lane_sym3_apply(&c->b.inverse_inertia, point->arm);
        point->mass = lane_inverse_or_zero(linear + lane3_dot(spin_a, arms_a[i]) +
                                           lane3_dot(spin_b, point->arm));
        POINT_EACH(j, i) {
            point->coupling[j] =
                linear + lane3_dot(spin_a, arms_a[j]) + lane3_dot(spin_b, c->points[j].arm);
        }
        point->start = separations[i] + lane_clamp(-separations[i], LANE_ZERO, allowance);
        point->separation = point->start;
        point->impulse = impulses[i] * scale;
    }
}

// Friction acts at the mean of the points that are near enough to bear load.
LANE_INLINE void place_friction(contact_lanes *c, unsigned points, const lane3 *anchors) {
    if (points == 1) {
        c->friction.centre = anchors[0];
        c->points[0].twist_lever = LANE_ZERO;
        return;
    }
    lane nearest = c->points[0].start, total = LANE_ZERO;
    POINT_EACH(i, points) { nearest = lane_min(nearest, c->points[i].start); }
    nearest = lane_max(nearest, LANE_ZERO);
    lane3 sum = LANE3_ZERO;
    POINT_EACH(i, points) {
        lane weight = 1 - (c->points[i].start - nearest) * (1 / FRICTION_REACH);
        weight = lane_clamp(weight, LANE_ZERO, lane_splat(1));
        sum = lane3_add_scaled(sum, anchors[i], weight);
        total += weight;
    }
    c->friction.centre = lane3_scale(sum, lane_inverse_or_zero(total));
    POINT_EACH(i, points) {
        c->points[i].twist_lever = lane3_length(lane3_sub(anchors[i], c->friction.centre));
    }
}

LANE_INLINE void prepare_friction_mass(contact_lanes *c) {
    friction_lanes *f = &c->friction;
    const lane_sym3 *inertia_a = &c->a.inverse_inertia, *inertia_b = &c->b.inverse_inertia;
    lane3 s = lane3_perpendicular(c->normal), t = lane3_cross(c->normal, s);
    lane3 centre_a = lane3_add(f->centre, f->offset);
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
    lane inverse = scale / lane_max(determinant, lane_splat(1e-6f));
    lane3 by_s = lane3_sub_scaled(lane3_scale(s, tt * inverse), t, st * inverse);
    lane3 by_t = lane3_sub_scaled(lane3_scale(t, ss * inverse), s, st * inverse);
    f->mass = (lane_sym3){by_s.x * s.x + by_t.x * t.x, by_s.y * s.y + by_t.y * t.y,
                          by_s.z * s.z + by_t.z * t.z, by_s.x * s.y + by_t.x * t.y,
                          by_s.x * s.z + by_t.x * t.z, by_s.y * s.z + by_t.y * t.z};
    f->sliding_mass = scale / (0.5f + lane_sqrt(lane_max(0.25f - determinant, LANE_ZERO)));
}

LANE_INLINE void prepare_twist(contact_lanes *c) {
    friction_lanes *f = &c->friction;
    lane3 spin_a = lane_sym3_apply(&c->a.inverse_inertia, c->normal);
    lane3 spin_b = lane_sym3_apply(&c->b.inverse_inertia, c->normal);
    f->twist_mass = lane_inverse_or_zero(lane3_dot(lane3_add(spin_a, spin_b), c->normal));
    f->slip_from_twist = lane3_add(lane3_cross(spin_b, f->centre),
                                   lane3_cross(spin_a, lane3_add(f->centre, f->offset)));
}

// The speed of an impact is that at the start, changed by falling or rising through the gap.
static void prepare_bounce(phys_workspace *space, contact_lanes *c, unsigned points,
                           lane restitution) {
    lane_records states_a = side_states(space, &c->a), states_b = side_states(space, &c->b);
    lane pull = lane3_dot(
        c->normal, lane3_sub(lane_gather(&states_a, offsetof(phys_motion_state, acceleration)).v,
                             lane_gather(&states_b, offsetof(phys_motion_state, acceleration)).v));
    lane openings[PHYS_CONTACT_POINTS];
    contact_openings(c, points, false, side_read(space->velocities, &c->a),
                     side_read(space->velocities, &c->b), openings);
    bounce_lanes *bounce = contact_bounce(c, points);
    *bounce = (bounce_lanes){.restitution = restitution};
    for (unsigned i = 0; i < points; i++) {
        lane gap = lane_max(c->points[i].start, LANE_ZERO);
        lane squared = openings[i] * openings[i] + 2 * pull * gap;
        lane_mask fast = (restitution > 0) & (openings[i] < 0) & (gap < PHYS_MAX_LENGTH) &
                         (squared >= PHYS_BOUNCE_THRESHOLD * PHYS_BOUNCE_THRESHOLD);
        bounce->impact_speeds[i] = lane_keep(fast, lane_sqrt(lane_abs(squared)));
        c->bounces |= lane_bits(fast) != 0;
    }
    if (c->bounces) {
        atomic_store_explicit(&space->bounces, true, memory_order_relaxed);
    }
}

// Finer sub-steps allow a stiffer spring. One that is already compressed gets there gradually, or
// it would throw its load off.
LANE_INLINE lane next_temper(const phys_workspace *space, const lane_records *records) {
    lane most = lane_splat(space->settings.refinement_factor);
    if (space->settings.refinement_factor == 1) {
        return most;
    }
    lane last = lane_gather(records, offsetof(phys_contact, step_impulse)).v.z;
    return lane_select(last > 0, lane_min(last * TEMPER_GROWTH, most), most);
}

LANE_INLINE void prepare(phys_workspace *space, const phys_bundle *bundle, unsigned points) {
    static const phys_contact idle = {
        .separations = {PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT},
        .stiffness = 1};
    contact_lanes *c = bundle_data(space, bundle);
    lane_records records = contact_records(space, bundle, &idle);
    sides_prepare(space, bundle, &c->a, &c->b);
    uint32_t any_seat = 0;
    LANE_EACH(i) { any_seat |= c->a.seats[i]; }
    c->anchored = any_seat == PHYS_STATIC_SEAT;
    c->bounces = false;

    lane4 normal = lane_gather(&records, offsetof(phys_contact, normal));
    lane4 offset = lane_gather(&records, offsetof(phys_contact, offset));
    lane4 spring = lane_gather(&records, offsetof(phys_contact, stiffness));
    lane4 grip = lane_gather(&records, offsetof(phys_contact, friction_impulse));
    lane3 anchors[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) {
        anchors[i] =
            lane_gather(&records, offsetof(phys_contact, anchors) + i * sizeof(phys_vec3)).v;
    }
    c->normal = normal.v;
    c->offset_arm = lane3_cross(offset.v, normal.v);
    c->temper = next_temper(space, &records);
    c->softness = softness_of(spring.v.x * c->temper * space->settings.contact_hz,
                              DAMPING_RATIO / spring.v.x, space->settings.substep);
    c->push = c->step_impulse = LANE_ZERO;
    c->friction.coefficient = normal.w;
    c->friction.offset = offset.v;
    float scale = 1 / space->settings.refinement_factor;
    grip.v = lane3_scale(grip.v, lane_splat(scale));
    c->friction.impulse = lane3_sub_scaled(grip.v, normal.v, lane3_dot(grip.v, normal.v));
    c->friction.twist_impulse = grip.w * scale;

    prepare_points(c, points, &records, anchors, spring.v.y, scale);
    place_friction(c, points, anchors);
    prepare_friction_mass(c);
    if (points > 1) {
        prepare_twist(c);
    }
    if (lane_bits(offset.w > 0)) {
        prepare_bounce(space, c, points, offset.w);
    }
}

void LANE_NAME(phys_contacts_prepare)(phys_workspace *space, const phys_bundle *bundle) {
    switch (bundle->kind) {
    case 1: prepare(space, bundle, 1); break;
    case 2: prepare(space, bundle, 2); break;
    case 3: prepare(space, bundle, 3); break;
    default: prepare(space, bundle, 4); break;
    }
}

void LANE_NAME(phys_contacts_store)(phys_workspace *space, const phys_bundle *bundle) {
    contact_lanes *c = bundle_data(space, bundle);
    phys_contact sink;
    lane_records records = contact_records(space, bundle, &sink);

    lane step_impulse = c->step_impulse;
    lane_mask bounced = {0};
    if (c->bounces) {
        const bounce_lanes *bounce = contact_bounce(c, bundle->kind);
        for (unsigned i = 0; i < bundle->kind; i++) {
            step_impulse += bounce->impulses[i];
            bounced |= (bounce->impulses[i] > 0) & (bounce->impact_speeds[i] > 0);
        }
    }
    // What has bounced is leaving: its impulses are no guide to the next step.
    lane kept = lane_keep(~bounced, lane_splat(space->settings.refinement_factor));
    lane separations[PHYS_CONTACT_POINTS], impulses[PHYS_CONTACT_POINTS];
    POINT_EACH(i, PHYS_CONTACT_POINTS) {
        bool used = i < bundle->kind;
        separations[i] = used ? c->points[i].separation : lane_splat(PHYS_UNUSED_POINT);
        impulses[i] = used ? c->points[i].impulse * kept : LANE_ZERO;
    }
    lane4 grip = {lane3_scale(c->friction.impulse, kept), c->friction.twist_impulse * kept};
    lane4 totals = {{step_impulse, c->push + step_impulse, c->temper}, LANE_ZERO};
    lane_scatter(&records, offsetof(phys_contact, separations), pack(separations));
    lane_scatter(&records, offsetof(phys_contact, impulses), pack(impulses));
    lane_scatter(&records, offsetof(phys_contact, friction_impulse), lane4_settle(grip));
    lane_scatter(&records, offsetof(phys_contact, step_impulse), lane4_settle(totals));
}
