// Moving contacts into a wide constraint, and their results back out.
#include "solver/contact_lanes.h"

// Idle lanes use `idle`.
LANE_INLINE lane_records contact_records(const phys_workspace *space, const phys_wide *wide,
                                         const phys_contact *idle) {
    const phys_entry *entries = entries_of(space, wide);
    const phys_contact *contacts = space->graph->contacts.items;
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)(i < wide->count ? &contacts[entries[i].item] : idle); }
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

// K = J M^-1 J^T among the points.
LANE_INLINE void weigh_points(const phys_workspace *space, contact_lanes *c, unsigned points) {
    lane linear = c->a.inverse_mass + c->b.inverse_mass;
    if (has_position_locks(space)) {
        linear =
            side_ease_along(space, &c->a, c->normal) + side_ease_along(space, &c->b, c->normal);
    }
    lane3 arms_a[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        arms_a[i] = lane3_add(point->arm, c->offset_arm);
        lane3 spin_a = lane_sym3_apply(&c->a.inverse_inertia, arms_a[i]);
        lane3 spin_b = lane_sym3_apply(&c->b.inverse_inertia, point->arm);
        point->mass = lane_inverse_or_zero(linear + lane3_dot(spin_a, arms_a[i]) +
                                           lane3_dot(spin_b, point->arm));
        POINT_EACH(j, i) {
            point->coupling[j] =
                linear + lane3_dot(spin_a, arms_a[j]) + lane3_dot(spin_b, c->points[j].arm);
        }
    }
}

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
LANE_INLINE lane3 centre_of_pressure(const contact_lanes *c, unsigned points, const lane3 *anchors,
                                     lane3 otherwise) {
    lane3 middle = LANE3_ZERO, moment = LANE3_ZERO;
    lane count = LANE_ZERO, load = contact_load(c, points);
    POINT_EACH(i, points) {
        lane used = lane_keep(c->points[i].start < PHYS_MAX_LENGTH, lane_splat(1));
        middle = lane3_add_scaled(middle, anchors[i], used);
        moment = lane3_add_scaled(moment, anchors[i], c->points[i].impulse);
        count += used;
    }
    middle = lane3_scale(middle, lane_inverse_or_zero(count));
    lane aside = squared_across(middle, c->normal);
    lane of_a = squared_across(lane3_add(middle, c->loaded_offset), c->normal);
    aside = lane_select(c->a.inverse_mass > 0, lane_min(aside, of_a), aside);
    lane3 rim = lane3_sub(anchors[0], middle);
    lane_mask uneven =
        (count > 1) & (load > 0) & (aside > ASIDE_SHARE * ASIDE_SHARE * lane3_dot(rim, rim));
    return lane3_select(uneven, lane3_scale(moment, 1 / load), otherwise);
}

// Friction acts at the mean of the points that are near enough to bear load.
LANE_INLINE void place_friction(contact_lanes *c, unsigned points, const lane3 *anchors) {
    if (points == 1) {
        c->friction.centre = anchors[0];
        return;
    }
    c->friction.twist_axis = twist_axis_of(c, points, anchors);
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
    c->friction.centre =
        centre_of_pressure(c, points, anchors, lane3_scale(sum, lane_inverse_or_zero(total)));
    POINT_EACH(i, points) {
        c->points[i].twist_arm =
            TWIST_ARM_SHARE * lane3_length(lane3_sub(anchors[i], c->friction.centre));
    }
}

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

// Which of some contacts are faces that touch and are at rest, as in an arch or a leaning column.
LANE_INLINE lane_mask is_bedded(const phys_workspace *space, const contact_lanes *c,
                                unsigned points, lane_mask among) {
    lane touching = LANE_ZERO;
    POINT_EACH(i, points) {
        touching += lane_keep(c->points[i].start < LEVEL_HEIGHT, lane_splat(1));
    }
    among &= touching > 2;
    if (!lane_bits(among)) {
        return among;
    }
    lane3 slip = lane3_sub(side_read(space->velocities, &c->a).linear,
                           side_read(space->velocities, &c->b).linear);
    return among & (lane3_dot(slip, slip) < BEDDED_SPEED * BEDDED_SPEED);
}

// See RAM_RATIO.
LANE_INLINE lane foreseen_load(const phys_workspace *space, const lane_side *side, lane burden) {
    return lane_keep(burden * side->inverse_mass > RAM_RATIO,
                     burden * (RAM_SHARE * BURDEN_ACCELERATION * space->settings.substep));
}

// Sets the spring and the tolerance for the load that the contact has had.
LANE_INLINE void prepare_spring(phys_workspace *space, contact_lanes *c, unsigned points,
                                lane4 spring, lane burden, lane foreseen) {
    c->softness = softness_of(spring.v.x * space->settings.contact_hz,
                              CONTACT_DAMPING_RATIO / spring.v.x, space->settings.substep);
    lane whole = contact_load(c, points), mass = LANE_ZERO, level = level_points(c, points);
    lane load = lane_max(bear_load(space, &c->a, &c->b, burden, whole), foreseen);
    c->tolerance = lane_splat(LOOSE_TOLERANCE);
    if (points > 2) {
        lane borne = whole * (c->a.inverse_mass + c->b.inverse_mass);
        lane tolerance = lane_min(FACE_TOLERANCE + FACE_TOLERANCE_SHARE * borne, c->tolerance);
        lane_mask in_line =
            lane3_dot(c->offset_arm, c->offset_arm) <
            COLUMN_LEAN * COLUMN_LEAN * lane3_dot(c->loaded_offset, c->loaded_offset);
        lane_mask stacked = is_stacked(space, c, level > 2);
        lane_mask bedded = is_bedded(space, c, points, in_line & ~stacked & (whole > load));
        load = lane_select((stacked & in_line) | bedded, lane_max(whole, load), load);
        c->tolerance = lane_select(stacked | ((level > 2) & in_line), tolerance, c->tolerance);
    }
    if (points > 1) {
        lane_mask lands = (level > 1) & (whole == 0) & (c->a.inverse_mass == 0);
        c->tolerance = lane_select(lands, lane_splat(LANDING_TOLERANCE), c->tolerance);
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
        lane tight = lane_select(broad, lane_splat(TIGHT_TOLERANCE), lane_splat(POINT_TOLERANCE));
        c->tolerance = lane_select(sags, tight, c->tolerance);
    }
}

static void prepare_elastic(phys_workspace *space, contact_lanes *c, contact_extras *extras) {
    lane pressing = LANE_ZERO, kick = LANE_ZERO;
    for (unsigned side = 0; side < 2; side++) {
        lane_records states = side_states(space, side ? &c->b : &c->a);
        lane along =
            lane3_dot(c->normal, lane_gather(&states, offsetof(phys_motion_state, acceleration)).v);
        lane falls = lane_gather(&states, offsetof(phys_motion_state, angular_acceleration)).w;
        pressing = lane_max(pressing, lane_abs(along));
        kick = along * falls - kick;
    }
    float step = space->settings.substep * (float)space->settings.substeps;
    extras->kick = kick * space->settings.substep;
    extras->resting_speed = lane_max(pressing * (RESTING_STEPS * step) + RESTING_SPEED,
                                     lane_splat(space->settings.bounce_speed));
    atomic_store_explicit(&space->elastic, true, memory_order_relaxed);
}

// A tracked contact may gain either within the step, so its wide constraint always has them.
LANE_INLINE void prepare_surfaces(const phys_wide *wide, contact_lanes *c, contact_extras *extras,
                                  const lane_records *records, lane rolling) {
    lane3 belt = lane_gather(records, offsetof(phys_contact, surface_velocity)).v;
    c->conveys = lane_bits(lane3_dot(belt, belt) > 0) != 0;
    c->rolls = lane_bits(rolling > 0) != 0;
    if (c->conveys || c->rolls || wide->kind == PHYS_EDGE_TRACKED) {
        extras->surface_velocity = belt;
        extras->rolling = rolling;
        extras->rolling_impulse = lane3_keep(
            rolling > 0, lane_gather(records, offsetof(phys_contact, rolling_impulse)).v);
    }
}

LANE_INLINE void prepare(unsigned points, phys_workspace *space, const phys_wide *wide,
                         contact_lanes *c, lane_mask wanted) {
    static const phys_contact idle = {
        .separations = {PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT},
        .stiffness = 1};
    const phys_entry *entries = entries_of(space, wide);
    lane_records records = contact_records(space, wide, &idle);
    uint32_t any_body = PHYS_STATIC_BODY;
    LANE_EACH(i) {
        c->a.bodies[i] = i < wide->count ? entries[i].a : PHYS_STATIC_BODY;
        c->b.bodies[i] = i < wide->count ? entries[i].b : PHYS_STATIC_BODY;
        any_body |= c->a.bodies[i];
    }
    lane burden_a = side_load_mass(space, &c->a), burden_b = side_load_mass(space, &c->b);
    lane foreseen =
        lane_max(foreseen_load(space, &c->a, burden_a), foreseen_load(space, &c->b, burden_b));
    lane4 normal = lane_gather(&records, offsetof(phys_contact, normal));
    lane4 offset = lane_gather(&records, offsetof(phys_contact, offset));
    lane4 spring = lane_gather(&records, offsetof(phys_contact, stiffness));
    lane4 grip = lane_gather(&records, offsetof(phys_contact, friction_impulse));
    contact_extras *extras = extras_of(c, points);
    c->anchored = any_body == PHYS_STATIC_BODY;
    c->elastic = lane_bits(offset.w > 0) != 0;
    c->normal = normal.v;
    c->offset_arm = lane3_cross(offset.v, normal.v);
    c->friction.midway = c->friction.offset = c->loaded_offset = offset.v;
    c->push = c->step_impulse = LANE_ZERO;
    c->friction.coefficient = normal.w;
    c->friction.impulse = lane3_sub_scaled(grip.v, normal.v, lane3_dot(grip.v, normal.v));
    c->friction.twist_impulse = grip.w;
    extras->restitution = offset.w;
    prepare_surfaces(wide, c, extras, &records, spring.w);

    lane separations[PHYS_CONTACT_POINTS], impulses[PHYS_CONTACT_POINTS];
    lane3 anchors[PHYS_CONTACT_POINTS];
    unpack(lane_gather(&records, offsetof(phys_contact, separations)), separations);
    unpack(lane_gather(&records, offsetof(phys_contact, impulses)), impulses);
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        anchors[i] =
            lane_gather(&records, offsetof(phys_contact, anchors) + i * sizeof(phys_vec3)).v;
        point->arm = lane3_cross(anchors[i], c->normal);
        point->start = separations[i] + lane_clamp(-separations[i], LANE_ZERO, spring.v.y);
        point->separation = point->start;
        point->impulse = impulses[i];
    }
    place_friction(c, points, anchors);
    weigh_points(space, c, points);
    weigh_friction(c, points);
    prepare_spring(space, c, points, spring, lane_keep(wanted, lane_max(burden_a, burden_b)),
                   foreseen);
    if (c->elastic) {
        prepare_elastic(space, c, extras);
    }
}

// Only the lanes that are wanted pass their burdens on.
static void prepare_into(phys_workspace *space, const phys_wide *wide, contact_lanes *c,
                         uint32_t wanted) {
    BY_POINTS(points_of(wide), prepare, space, wide, c, lanes_of(wanted));
}

void LANE_NAME(phys_contacts_prepare)(phys_workspace *space, const phys_wide *wide) {
    prepare_into(space, wide, wide_data(space, wide), UINT8_MAX);
}

LANE_INLINE lane_both warm_start_of(contact_lanes *c, unsigned points) {
    lane_both v = {LANE_SPATIAL_ZERO, LANE_SPATIAL_ZERO};
    apply_impulses(c, points, false, &v);
    return v;
}

LANE_INLINE void amend_warm_start(phys_workspace *space, contact_lanes *c, unsigned points,
                                  lane_both before) {
    lane_both after = warm_start_of(c, points);
    if (!c->anchored) {
        side_amend_warm_start(space, &c->a, spatial_sub(after.a, before.a), LANE_ZERO);
    }
    side_amend_warm_start(space, &c->b, spatial_sub(after.b, before.b), LANE_ZERO);
}

LANE_INLINE void reweigh(unsigned points, phys_workspace *space, contact_lanes *c,
                         lane_mask lanes) {
    lane_both before = warm_start_of(c, points);
    for (unsigned index = c->anchored; index < 2; index++) {
        lane_side *side = index ? &c->b : &c->a;
        lane_sym3 old = side->inverse_inertia;
        side_load_mass(space, side);
        side->inverse_inertia = lane_sym3_select(lanes, &side->inverse_inertia, &old);
    }
    weigh_points(space, c, points);
    weigh_friction(c, points);
    amend_warm_start(space, c, points, before);
}

void LANE_NAME(phys_contacts_reweigh)(phys_workspace *space, const phys_wide *wide,
                                      lane_mask lanes) {
    BY_POINTS(points_of(wide), reweigh, space, wide_data(space, wide), lanes);
}

void LANE_NAME(phys_contacts_reload)(phys_workspace *space, const phys_wide *wide) {
    enum {
        POINTS = PHYS_CONTACT_POINTS,
        BYTES = sizeof(contact_lanes) + POINTS * sizeof(point_lanes) + sizeof(contact_extras)
    };
    const phys_entry *entries = entries_of(space, wide);
    uint32_t lanes = 0;
    for (unsigned i = 0; i < wide->count; i++) {
        phys_contact *contact = &space->graph->contacts.items[entries[i].item];
        if (contact->mode == CONTACT_REFOUND) {
            contact->mode = CONTACT_TRACKED;
            lanes |= 1u << i;
        }
    }
    if (lanes == 0) {
        return;
    }
    lane memory[BYTES / sizeof(lane)];
    contact_lanes *c = wide_data(space, wide), *fresh = (contact_lanes *)memory;
    memcpy(fresh, c, BYTES);
    prepare_into(space, wide, fresh, lanes);
    lane_both moved = read_both(space->displacements, c, false);
    lane opened[POINTS];
    contact_openings(fresh, POINTS, false, moved, opened);
    POINT_EACH(i, POINTS) { fresh->points[i].start -= opened[i]; }

    fresh->push = c->push;
    fresh->step_impulse = c->step_impulse;
    lane_both before = warm_start_of(c, POINTS);
    copy_lanes(&c->a, &fresh->a, BYTES - offsetof(contact_lanes, a), lanes_of(lanes));
    c->elastic |= fresh->elastic;
    c->conveys |= fresh->conveys;
    c->rolls |= fresh->rolls;
    amend_warm_start(space, c, POINTS, before);
}

void LANE_NAME(phys_contacts_store)(phys_workspace *space, const phys_wide *wide) {
    contact_lanes *c = wide_data(space, wide);
    phys_contact sink;
    lane_records records = contact_records(space, wide, &sink);
    lane separations[PHYS_CONTACT_POINTS], impulses[PHYS_CONTACT_POINTS];
    POINT_EACH(i, PHYS_CONTACT_POINTS) {
        bool used = i < wide->kind;
        separations[i] = used ? c->points[i].separation : lane_splat(PHYS_UNUSED_POINT);
        impulses[i] = used ? c->points[i].impulse : LANE_ZERO;
    }
    lane4 grip = {c->friction.impulse, c->friction.twist_impulse};
    lane3 rolling = c->rolls ? extras_of(c, points_of(wide))->rolling_impulse : LANE3_ZERO;
    lane4 totals = {{c->step_impulse, c->push + c->step_impulse, rolling.x}, rolling.y};
    lane_scatter(&records, offsetof(phys_contact, separations), pack(separations));
    lane_scatter(&records, offsetof(phys_contact, impulses), pack(impulses));
    lane_scatter(&records, offsetof(phys_contact, friction_impulse), lane4_settle(grip));
    lane_scatter(&records, offsetof(phys_contact, step_impulse), lane4_settle(totals));
    LANE_EACH(i) { ((phys_contact *)records.at[i])->rolling_impulse.z = lane_settle(rolling.z)[i]; }
}
