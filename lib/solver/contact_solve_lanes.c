// The passes over a bundle of contacts that change velocities. Each is written once, and inlined
// for every count of points and for a static or a moving side a.
#include "solver/contact_lanes.h"

// The fastest that overlap is pushed out (m/s).
#define MAX_PUSH_SPEED 3.0f

// A point that ends a step this close took part in its contact's impact (m).
#define IMPACT_REACH 0.0005f

// A pass that changes speeds by more than this is dealing with an impact (m/s).
#define IMPACT_SPEED 0.5f

enum { IMPACT_SWEEPS = 4, BOUNCE_SWEEPS = 4 };

typedef struct velocities {
    lane_motion a, b;
} velocities;

LANE_INLINE velocities read_both(const phys_seat *rows, const contact_lanes *c, bool anchored) {
    lane_motion still = {LANE3_ZERO, LANE3_ZERO};
    return (velocities){anchored ? still : side_read(rows, &c->a), side_read(rows, &c->b)};
}

LANE_INLINE void write_both(phys_seat *rows, const contact_lanes *c, bool anchored, velocities v) {
    if (!anchored) {
        side_write(rows, &c->a, v.a);
    }
    side_write(rows, &c->b, v.b);
}

LANE_INLINE void apply_normal(const contact_lanes *c, unsigned points, bool anchored, velocities *v,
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
                                velocities *v, lane3 linear, lane twist) {
    lane3 moment = lane3_cross(c->friction.centre, linear);
    if (points > 1) {
        moment = lane3_add_scaled(moment, c->normal, twist);
    }
    side_gain(&c->b, &v->b, linear, moment);
    if (!anchored) {
        side_lose(&c->a, &v->a, linear, lane3_add(moment, lane3_cross(c->friction.offset, linear)));
    }
}

// Solves friction in the `chosen` lanes, given the sum of the normal impulses.
LANE_INLINE void solve_friction(contact_lanes *c, unsigned points, bool anchored, velocities *v,
                                lane load, const lane_mask *chosen) {
    friction_lanes *f = &c->friction;
    lane3 spin = anchored ? v->b.angular : lane3_sub(v->b.angular, v->a.angular);
    lane3 slip = lane3_add(v->b.linear, lane3_cross(spin, f->centre));
    if (!anchored) {
        slip = lane3_sub(slip, lane3_add(v->a.linear, lane3_cross(v->a.angular, f->offset)));
    }
    lane twist_change = LANE_ZERO;
    if (points > 1) {
        lane limit = LANE_ZERO;
        POINT_EACH(i, points) { limit += c->points[i].impulse * c->points[i].twist_lever; }
        limit *= f->coefficient;
        lane twist = f->twist_impulse - f->twist_mass * lane3_dot(spin, c->normal);
        twist = lane_clamp(twist, -limit, limit);
        twist = chosen ? lane_select(*chosen, twist, f->twist_impulse) : twist;
        twist_change = twist - f->twist_impulse;
        f->twist_impulse = twist;
        slip = lane3_add_scaled(slip, f->slip_from_twist, twist_change);
    }
    lane limit = f->coefficient * load;
    lane3 impulse = lane3_sub(f->impulse, lane_sym3_apply(&f->mass, slip));
    lane_mask slides = lane3_dot(impulse, impulse) > limit * limit;
    if (lane_bits(slides)) {
        // Scaling that impulse down would not oppose the slip, where the mass differs by direction.
        slip = lane3_sub_scaled(slip, c->normal, lane3_dot(slip, c->normal));
        lane3 sliding = lane3_sub_scaled(f->impulse, slip, f->sliding_mass);
        lane length = lane_max(lane3_length(sliding), lane_splat(1e-20f));
        sliding = lane3_scale(sliding, lane_min(limit / length, lane_splat(1)));
        impulse = lane3_select(slides, sliding, impulse);
    }
    impulse = chosen ? lane3_select(*chosen, impulse, f->impulse) : impulse;
    apply_friction(c, points, anchored, v, lane3_sub(impulse, f->impulse), twist_change);
    f->impulse = impulse;
}

// One pass over a contact's points. Each wants its speed at zero or above, and takes the impulse
// `kept * its last - mass * speed`, or none if that would pull.
typedef struct point_pass {
    lane speeds[PHYS_CONTACT_POINTS]; // With their biases, before any of the changes.
    lane masses[PHYS_CONTACT_POINTS], kept[PHYS_CONTACT_POINTS];
    lane changes[PHYS_CONTACT_POINTS];
} point_pass;

LANE_INLINE lane coupling_of(const contact_lanes *c, unsigned i, unsigned j) {
    if (i == j) {
        return lane_inverse_or_zero(c->points[i].mass);
    }
    return i > j ? c->points[i].coupling[j] : c->points[j].coupling[i];
}

// The first point that an impact meets takes too much of it, and one sweep would leave a flat
// landing spinning. So the `struck` lanes go on until their points agree.
LANE_INLINE void settle_points(contact_lanes *c, unsigned points, point_pass *pass,
                               lane_mask struck) {
    lane own[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) { own[i] = coupling_of(c, i, i); }
    for (unsigned sweep = 0; sweep < IMPACT_SWEEPS; sweep++) {
        POINT_EACH(i, points) {
            lane speed = pass->speeds[i], last = c->points[i].impulse;
            POINT_EACH(j, points) {
                speed += (i == j ? own[i] : coupling_of(c, i, j)) * pass->changes[j];
            }
            lane impulse = lane_max(last * pass->kept[i] - pass->masses[i] * speed, LANE_ZERO);
            c->points[i].impulse = lane_select(struck, impulse, last);
            pass->changes[i] += c->points[i].impulse - last;
        }
    }
}

// Returns the sum of the points' impulses.
LANE_INLINE lane solve_points(contact_lanes *c, unsigned points, bool anchored, velocities *v,
                              point_pass *pass) {
    lane upset = LANE_ZERO, load = LANE_ZERO;
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        lane speed = pass->speeds[i];
        POINT_EACH(j, i) { speed += point->coupling[j] * pass->changes[j]; }
        lane impulse =
            lane_max(point->impulse * pass->kept[i] - pass->masses[i] * speed, LANE_ZERO);
        pass->changes[i] = impulse - point->impulse;
        point->impulse = impulse;
        upset += lane_abs(pass->changes[i]);
    }
    if (points > 1) {
        lane_mask struck =
            (upset > IMPACT_SPEED * c->points[0].mass) & (c->points[1].start < PHYS_MAX_LENGTH);
        if (lane_bits(struck)) {
            settle_points(c, points, pass, struck);
        }
    }
    apply_normal(c, points, anchored, v, pass->changes);
    POINT_EACH(i, points) { load += c->points[i].impulse; }
    return load;
}

LANE_INLINE void warm_start(phys_workspace *space, contact_lanes *c, unsigned points,
                            bool anchored) {
    velocities v = read_both(space->velocities, c, anchored);
    lane impulses[PHYS_CONTACT_POINTS];
    POINT_EACH(i, points) { impulses[i] = c->points[i].impulse; }
    apply_normal(c, points, anchored, &v, impulses);
    apply_friction(c, points, anchored, &v, c->friction.impulse, c->friction.twist_impulse);
    write_both(space->velocities, c, anchored, v);
}

// A point with a gap may close just that gap. One in overlap is pushed out by a damped spring.
LANE_INLINE void push(phys_workspace *space, contact_lanes *c, unsigned points, bool anchored) {
    velocities v = read_both(space->velocities, c, anchored);
    point_pass pass;
    contact_openings(c, points, anchored, v.a, v.b, pass.speeds);
    lane rate = lane_splat(1 / space->settings.substep);
    POINT_EACH(i, points) {
        const point_lanes *point = &c->points[i];
        lane_mask overlaps = point->separation <= 0;
        lane bias = point->separation * lane_select(overlaps, c->softness.rate, rate);
        pass.speeds[i] += lane_max(bias, lane_splat(-MAX_PUSH_SPEED));
        pass.kept[i] = 1 - lane_keep(overlaps, c->softness.impulse_scale);
        pass.masses[i] = point->mass * pass.kept[i];
    }
    lane load = solve_points(c, points, anchored, &v, &pass);
    c->push += load;
    if (c->bounces) {
        POINT_EACH(i, points) { contact_bounce(c, points)->pushed[i] |= c->points[i].impulse > 0; }
    }

    // Friction is solved when relaxing. But what was carried over from an impact has just lost the
    // load behind it, and must go before it moves the bodies.
    lane generous = 2 * c->friction.coefficient * load;
    lane_mask stale = lane3_dot(c->friction.impulse, c->friction.impulse) > generous * generous;
    if (lane_bits(stale)) {
        solve_friction(c, points, anchored, &v, load, &stale);
    }
    write_both(space->velocities, c, anchored, v);
}

LANE_INLINE void relax(phys_workspace *space, contact_lanes *c, unsigned points, bool anchored) {
    velocities moved = read_both(space->displacements, c, anchored);
    lane opened[PHYS_CONTACT_POINTS];
    contact_openings(c, points, anchored, moved.a, moved.b, opened);
    velocities v = read_both(space->velocities, c, anchored);
    point_pass pass;
    contact_openings(c, points, anchored, v.a, v.b, pass.speeds);
    lane rate = lane_splat(1 / space->settings.substep);
    POINT_EACH(i, points) {
        point_lanes *point = &c->points[i];
        point->separation = point->start + opened[i];
        // A point that has not arrived must not brake now for a sub-step that may be in the next
        // step: that would raise its event, and bounce it, a step early.
        lane_mask arrived = (point->separation <= 0) | (point->impulse > 0);
        pass.speeds[i] += lane_max(point->separation, LANE_ZERO) * rate;
        pass.kept[i] = lane_splat(1);
        pass.masses[i] = lane_keep(arrived, point->mass);
    }
    lane load = solve_points(c, points, anchored, &v, &pass);
    if (!space->rehearsing) {
        c->step_impulse += load;
    }
    solve_friction(c, points, anchored, &v, load, NULL);
    write_both(space->velocities, c, anchored, v);
}

#define SPECIALISED(pass, space, bundle)                                                           \
    contact_lanes *c = bundle_data(space, bundle);                                                 \
    switch (2 * (bundle)->kind + c->anchored) {                                                    \
    case 2: pass(space, c, 1, false); break;                                                       \
    case 3: pass(space, c, 1, true); break;                                                        \
    case 4: pass(space, c, 2, false); break;                                                       \
    case 5: pass(space, c, 2, true); break;                                                        \
    case 6: pass(space, c, 3, false); break;                                                       \
    case 7: pass(space, c, 3, true); break;                                                        \
    case 8: pass(space, c, 4, false); break;                                                       \
    default: pass(space, c, 4, true); break;                                                       \
    }

void LANE_NAME(phys_contacts_warm_start)(phys_workspace *space, const phys_bundle *bundle) {
    SPECIALISED(warm_start, space, bundle)
}

void LANE_NAME(phys_contacts_push)(phys_workspace *space, const phys_bundle *bundle) {
    SPECIALISED(push, space, bundle)
}

void LANE_NAME(phys_contacts_relax)(phys_workspace *space, const phys_bundle *bundle) {
    SPECIALISED(relax, space, bundle)
}

// Sweeps over the points until they agree, so that a flat landing does not leave spinning. A bounce
// never takes more impulse than restitution allows of what stopped the bodies: it adds no energy.
static lane_mask solve_bounce(contact_lanes *c, unsigned points, velocities *v, lane_mask jolted) {
    bounce_lanes *bounce = contact_bounce(c, points);
    lane speeds[PHYS_CONTACT_POINTS], changes[PHYS_CONTACT_POINTS] = {0};
    lane_mask active[PHYS_CONTACT_POINTS], bounces = {0}, acted = {0};
    lane room = bounce->restitution * c->step_impulse;
    contact_openings(c, points, false, v->a, v->b, speeds);
    for (unsigned i = 0; i < points; i++) {
        lane_mask near = (c->points[i].separation < IMPACT_REACH) | (c->points[i].impulse > 0);
        lane_mask struck =
            (near | bounce->pushed[i]) & (c->step_impulse > 0) & (bounce->impact_speeds[i] > 0);
        speeds[i] -= lane_keep(struck, bounce->restitution * bounce->impact_speeds[i]);
        active[i] = struck | (near & jolted);
        bounces |= struck;
        room -= bounce->impulses[i];
    }
    room = lane_select(bounces, room, lane_splat(FLT_MAX));
    for (unsigned step = 0; step < BOUNCE_SWEEPS * points; step++) {
        unsigned i = step % points;
        lane change = lane_clamp(-c->points[i].mass * speeds[i], -bounce->impulses[i], room);
        change = lane_keep(active[i], change);
        for (unsigned j = 0; j < points; j++) {
            speeds[j] += coupling_of(c, i, j) * change;
        }
        bounce->impulses[i] += change;
        changes[i] += change;
        room -= change;
        acted |= change > 0;
    }
    // Spelled out for the compiler, which cannot see that there are at most four.
    switch (points) {
    case 1: apply_normal(c, 1, false, v, changes); break;
    case 2: apply_normal(c, 2, false, v, changes); break;
    case 3: apply_normal(c, 3, false, v, changes); break;
    default: apply_normal(c, 4, false, v, changes); break;
    }
    return acted;
}

// Contacts that do not bounce still hold the bodies that a bounce has jolted, so that a ball
// rebounds from a crate on the floor as it would from the floor.
void LANE_NAME(phys_contacts_bounce)(phys_workspace *space, const phys_bundle *bundle) {
    contact_lanes *c = bundle_data(space, bundle);
    lane_records a = seat_records(space->velocities, c->a.seats);
    lane_records b = seat_records(space->velocities, c->b.seats);
    lane_mask jolted_a = lane_gather(&a, offsetof(phys_seat, linear)).w > 0;
    lane_mask jolted_b = lane_gather(&b, offsetof(phys_seat, linear)).w > 0;
    if (!c->bounces) {
        if (!lane_bits(jolted_a | jolted_b)) {
            return;
        }
        *contact_bounce(c, bundle->kind) = (bounce_lanes){0};
        c->bounces = true;
    }
    velocities v = {motion_gather(&a), motion_gather(&b)};
    lane_mask acted = solve_bounce(c, bundle->kind, &v, jolted_a | jolted_b);

    phys_seat sink;
    a = seat_targets(space->velocities, c->a.seats, &sink);
    b = seat_targets(space->velocities, c->b.seats, &sink);
    motion_scatter(&a, v.a, lane_keep(jolted_a | acted, lane_splat(1)));
    motion_scatter(&b, v.b, lane_keep(jolted_b | acted, lane_splat(1)));
}
