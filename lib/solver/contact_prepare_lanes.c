// Moving contacts into a wide constraint, and their results back out.
#include "solver/contact_friction_lanes.h"
#include "solver/contact_spring_lanes.h"

// Idle lanes use `idle`.
LANE_INLINE lane_records contact_records(const phys_workspace *space, const phys_wide *wide,
                                         const phys_contact *idle) {
    const phys_entry *entries = entries_of(space, wide);
    const phys_contact *contacts = space->graph->contacts.items;
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)(i < wide->count ? &contacts[entries[i].item] : idle); }
    return records;
}

// Contacts lie far apart in memory, so those of the next wide constraint are fetched during this
// one.
PREFETCH_INLINE void prefetch_next(const phys_workspace *space, const phys_wide *wide,
                                   size_t bytes) {
    const phys_wide *next = wide + 1;
    if (next < space->wides + space->batch->wide_count && next->kind < PHYS_EDGE_JOINT) {
        for (uint32_t i = 0; i < next->count; i++) {
            prefetch_record(&space->graph->contacts.items[entries_of(space, next)[i].item], bytes);
        }
    }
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

LANE_INLINE void gather_anchors(const lane_records *records, unsigned points, lane3 *anchors) {
    size_t at = offsetof(phys_contact, anchors);
    if (points == 1) {
        anchors[0] = lane_gather(records, at).v;
        return;
    }
    lane8 front = lane_gather8(records, at);
    anchors[0] = front.first.v;
    anchors[1] = (lane3){front.first.w, front.second.v.x, front.second.v.y};
    if (points > 2) {
        lane4 back = lane_gather(records, at + sizeof(float[8]));
        anchors[2] = (lane3){front.second.v.z, front.second.w, back.v.x};
        anchors[3] = (lane3){back.v.y, back.v.z, back.w};
    }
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
    c->leads = false;
    if (c->conveys || c->rolls || wide->kind == PHYS_EDGE_TRACKED) {
        extras->surface_velocity = belt;
        extras->rolling = rolling;
        extras->rolling_impulse = lane3_keep(
            rolling > 0, lane_gather(records, offsetof(phys_contact, rolling_impulse)).v);
    }
}

// Those that bear on one point, which is known afresh in each sub-step, as a leaning coin does.
LANE_INLINE lane_mask pivoting_lanes(const phys_wide *wide, const lane_records *records) {
    uint32_t lanes = 0;
    for (unsigned i = 0; wide->kind == PHYS_EDGE_TRACKED && i < wide->count; i++) {
        const phys_contact *contact = (const phys_contact *)records->at[i];
        lanes |= (uint32_t)(contact->mode >= CONTACT_TRACKED && contact_loaded_points(contact) == 1)
                 << i;
    }
    return lanes_of(lanes);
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
    lane8 placed = lane_gather8(&records, offsetof(phys_contact, normal));
    lane4 normal = placed.first, offset = placed.second;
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
    lane8 last = lane_gather8(&records, offsetof(phys_contact, separations));
    unpack(last.first, separations);
    unpack(last.second, impulses);
    gather_anchors(&records, points, anchors);
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        point->arm = lane3_cross(anchors[i], c->normal);
        point->start = separations[i] + lane_clamp(-separations[i], LANE_ZERO, spring.v.y);
        point->separation = point->start;
        point->impulse = impulses[i];
    }
    place_friction(c, points, anchors, pivoting_lanes(wide, &records));
    weigh_points(space, c, points);
    weigh_friction(c, points);
    lane_mask flat = prepare_spring(space, c, points, spring,
                                    lane_keep(wanted, lane_max(burden_a, burden_b)), foreseen);
    c->lies_flat = lane_bits(flat) != 0;
    if (c->lies_flat || wide->kind == PHYS_EDGE_TRACKED) {
        extras->flat = flat;
    }
    if (space->batch->tree_wides > 0) {
        contact_report_crush(space, c, points, wanted);
    }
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
    prefetch_next(space, wide, sizeof(phys_contact));
    prepare_into(space, wide, wide_data(space, wide), PHYS_ALL_LANES);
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
    if (!c->anchored) { // What was near for a stiffened body may be far for the same one set free.
        friction_lanes *f = &c->friction;
        lane_mask far = lanes & (friction_is_far_from(c, c->loaded_offset, INERTIA_DRIFT) |
                                 friction_is_far_from(c, f->offset, MOST_LEAD));
        f->midway = lane3_select(far, f->offset, f->midway);
        c->loaded_offset = lane3_select(far, f->offset, c->loaded_offset);
    }
    weigh_points(space, c, points);
    weigh_friction(c, points);
    amend_warm_start(space, c, points, before);
}

void LANE_NAME(phys_contacts_reweigh)(phys_workspace *space, const phys_wide *wide,
                                      lane_mask lanes) {
    BY_POINTS(points_of(wide), reweigh, space, wide_data(space, wide), lanes);
}

lane3 LANE_NAME(phys_contacts_follow_pressure)(contact_lanes *c, unsigned points, lane_mask lanes) {
    friction_lanes *f = &c->friction;
    lane load = LANE_ZERO;
    lane3 moment = LANE3_ZERO;
    for (const point_lanes *point = c->points; point < c->points + points; point++) {
        moment = lane3_add_scaled(moment, point->arm, point->impulse);
        load += point->impulse;
    }
    lane per_load = lane_inverse_or_zero(load);
    lanes &= extras_of(c, points)->flat & (per_load > 0);
    if (!lane_bits(lanes)) {
        return LANE3_ZERO;
    }
    lane3 gained = lane3_sub(lane3_scale(moment, per_load), lane3_cross(f->centre, c->normal));
    lane3 shift = lane3_keep(lanes, lane3_cross(c->normal, gained));
    f->centre = lane3_add(f->centre, shift);
    weigh_friction(c, points);
    return lane3_cross(shift, f->impulse);
}

static void set_lane(lane3 *lanes, unsigned i, phys_vec3 value) {
    lanes->x[i] = value.x;
    lanes->y[i] = value.y;
    lanes->z[i] = value.z;
}

static void load_leads(const phys_workspace *space, const phys_wide *wide) {
    contact_lanes *c = wide_data(space, wide);
    lead_lanes *lead = leads_of(c);
    *lead = (lead_lanes){LANE3_ZERO, LANE3_ZERO};
    for (unsigned i = 0; i < wide->count; i++) {
        set_lane(&lead->now, i, space->leads[wide->first_entry + i].before);
        set_lane(&lead->after, i, space->leads[wide->first_entry + i].after);
    }
    c->leads = lane_bits(has_lead(lead)) != 0;
}

static void load_refound(phys_workspace *space, const phys_wide *wide) {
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
    c->lies_flat |= fresh->lies_flat;
    amend_warm_start(space, c, POINTS, before);
}

void LANE_NAME(phys_contacts_reload)(phys_workspace *space, const phys_wide *wide) {
    load_refound(space, wide);
    load_leads(space, wide);
}

void LANE_NAME(phys_contacts_store)(phys_workspace *space, const phys_wide *wide) {
    contact_lanes *c = wide_data(space, wide);
    prefetch_next(space, wide, sizeof(phys_contact_results));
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
    lane_scatter8(&records, offsetof(phys_contact, separations),
                  (lane8){pack(separations), pack(impulses)});
    lane_scatter8(&records, offsetof(phys_contact, friction_impulse),
                  (lane8){lane4_settle(grip), lane4_settle(totals)});
    LANE_EACH(i) { ((phys_contact *)records.at[i])->rolling_impulse.z = lane_settle(rolling.z)[i]; }
}
