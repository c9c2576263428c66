// Projected Gauss-Seidel on a wide contact. Each solve is written once, and inlined for every count
// of points, for a static or a moving side a, and for every lane or a chosen few.
#include "solver/contact_block_lanes.h"

// What is known when a solve is inlined.
typedef struct variant {
    unsigned points;
    bool anchored;
    bool iterating; // If so, only `lanes` change, by `relaxation` times the usual.
    lane_mask lanes;
    lane relaxation;
} variant;

LANE_INLINE void write_back(phys_workspace *space, const contact_lanes *c, variant is,
                            lane_both v) {
    write_both(space, c, is.anchored, is.iterating ? lane_bits(is.lanes) : PHYS_ALL_LANES, v);
}

// Coulomb friction on the manifold's limit surface, an ellipsoid in force and twist (Howe and
// Cutkosky 1996): |force|^2 + (twist / arm)^2 <= (coefficient * load)^2. Returns how much the force
// changed, squared.
LANE_INLINE lane solve_friction(contact_lanes *c, variant is, lane_both *v, lane load) {
    friction_lanes *f = &c->friction;
    lane3 spin = is.anchored ? v->b.angular : lane3_sub(v->b.angular, v->a.angular);
    lane3 slip = lane3_add(v->b.linear, lane3_cross(spin, f->centre));
    if (!is.anchored) {
        slip = lane3_sub(slip, lane3_add(v->a.linear, lane3_cross(v->a.angular, f->midway)));
    }
    if (c->conveys) {
        slip = lane3_sub(slip, extras_of(c, is.points)->surface_velocity);
    }
    if (any_leads(c, is.points)) {
        slip = lane3_add(slip, leads_of(c)->now);
    }
    lane limit = f->coefficient * load, arm = LANE_ZERO, per_arm = LANE_ZERO;
    lane twist = LANE_ZERO, twisting = LANE_ZERO;
    lane3 left = slip;
    if (is.points > 1) {
        POINT_EACH(i, is.points) { arm += c->points[i].impulse * c->points[i].twist_arm; }
        per_arm = lane_keep(arm > 1e-6f * load, load / arm);
        twisting = lane3_dot(spin, f->twist_axis);
        twist = lane_keep(per_arm > 0, f->twist_impulse - f->twist_mass * twisting * is.relaxation);
        left = lane3_add_scaled(slip, f->slip_from_twist, twist - f->twist_impulse);
    }
    lane3 impulse = lane3_sub_scaled(f->impulse, lane_sym3_apply(&f->mass, left), is.relaxation);
    lane scaled = twist * per_arm;
    lane_mask slides = lane3_dot(impulse, impulse) + scaled * scaled > limit * limit;
    if (lane_bits(slides)) {
        // Friction must oppose the slip, so it takes a step of one length in every direction.
        lane step = f->least_mass;
        if (is.points > 1) {
            arm = lane_inverse_or_zero(per_arm);
            step = lane_select((per_arm > 0) & (f->twist_mass > 0),
                               lane_min(step, f->twist_mass * per_arm * per_arm), step);
            scaled = f->twist_impulse * per_arm - step * arm * twisting;
        }
        slip = lane3_sub_scaled(slip, c->normal, lane3_dot(slip, c->normal));
        lane3 sliding = lane3_sub_scaled(f->impulse, slip, step);
        lane length = lane_sqrt(lane3_dot(sliding, sliding) + scaled * scaled);
        lane share = lane_min(limit / lane_max(length, lane_splat(1e-20f)), lane_splat(1));
        impulse = lane3_select(slides, lane3_scale(sliding, share), impulse);
        twist = lane_select(slides, scaled * share * arm, twist);
    }
    if (is.iterating) {
        impulse = lane3_select(is.lanes, impulse, f->impulse);
        twist = lane_select(is.lanes, twist, f->twist_impulse);
    }
    lane3 change = lane3_sub(impulse, f->impulse);
    apply_friction(c, is.points, is.anchored, v, change, twist - f->twist_impulse);
    f->impulse = impulse;
    f->twist_impulse = twist;
    slides &= is.iterating ? is.lanes & (load > 0) : load > 0;
    if (is.points > 1 && c->lies_flat && lane_bits(slides)) {
        apply_couple(c, v, LANE_NAME(phys_contacts_follow_pressure)(c, is.points, slides));
    }
    return lane3_dot(change, change);
}

// Returns how much the impulses changed.
LANE_INLINE lane solve_points(contact_lanes *c, variant is, lane_both *v, const point_rule *rule) {
    lane changes[PHYS_CONTACT_POINTS], solved[PHYS_CONTACT_POINTS], residual = LANE_ZERO;
    if (is.iterating) {
        solve_block(c, is.points, rule, is.relaxation, is.lanes, solved);
    }
    POINT_EACH(i, is.points) {
        point_lanes *point = &c->points[i];
        lane speed = rule->speeds[i];
        POINT_EACH(j, i) { speed += point->coupling[j] * changes[j]; }
        lane impulse =
            is.iterating
                ? solved[i]
                : lane_max(point->impulse * rule->kept[i] - rule->masses[i] * speed, LANE_ZERO);
        changes[i] = impulse - point->impulse;
        point->impulse = impulse;
        residual += lane_abs(changes[i]);
    }
    apply_normal(c, is.points, is.anchored, v, changes);
    return residual;
}

// Friction must see what the normal impulse really did. Otherwise each would answer the other too
// late, and over-relaxation would diverge.
LANE_INLINE void hold_both(const phys_workspace *space, const contact_lanes *c, lane_both *v) {
    if (has_position_locks(space)) {
        v->a.linear = lane3_times(v->a.linear, side_freedom(space, &c->a));
        v->b.linear = lane3_times(v->b.linear, side_freedom(space, &c->b));
    }
}

LANE_INLINE lane_mask solve_with_friction(const phys_workspace *space, contact_lanes *c, variant is,
                                          lane_both *v, const point_rule *rule, lane tolerance) {
    lane residual = solve_points(c, is, v, rule), allowed = tolerance * c->friction.least_mass;
    hold_both(space, c, v);
    if (is.iterating) {
        is.relaxation = lane_min(is.relaxation, lane_splat(MOST_FRICTION_RELAXATION));
    }
    lane slipped = solve_friction(c, is, v, contact_load(c, is.points));
    return (residual > tolerance * c->points[0].mass) | (slipped > allowed * allowed);
}

// Whether an iteration would change nothing. Most that are due only neighbour a load.
LANE_INLINE bool is_idle(const contact_lanes *c, variant is, const point_rule *rule) {
    if (!is.iterating) {
        return false;
    }
    lane_mask busy = contact_load(c, is.points) > 0;
    POINT_EACH(i, is.points) { busy |= rule->speeds[i] < 0; }
    const friction_lanes *f = &c->friction;
    busy |=
        (f->impulse.x != 0) | (f->impulse.y != 0) | (f->impulse.z != 0) | (f->twist_impulse != 0);
    return !lane_bits(busy & is.lanes);
}

// What a solve gives: see PHYS_FLAGGED.
LANE_INLINE uint32_t verdict(const contact_lanes *c, unsigned points, lane_mask unsettled) {
    uint32_t bits = lane_bits(unsettled);
    if (bits == 0) {
        return 0;
    }
    lane_mask supports = c->a.inverse_mass == 0;
    if (points > 2) {
        supports |= (c->points[2].start < PHYS_MAX_LENGTH) & (c->tolerance < LOOSE_TOLERANCE);
    }
    return bits | (bits & lane_bits(supports)) << PHYS_FLAGGED;
}

// Friction acts where the bodies are, which keeps their angular momentum. Velocities are those of
// the move, so it is half way along that their surfaces are to agree.
LANE_INLINE void carry_friction(phys_workspace *space, const phys_wide *wide, variant is,
                                lane_both *v) {
    contact_lanes *c = wide_data(space, wide);
    friction_lanes *f = &c->friction;
    lane3 moved = lane3_scale(lane3_sub(f->midway, f->offset), lane_splat(2));
    v->a.angular = lane3_sub(
        v->a.angular, lane_sym3_apply(&c->a.inverse_inertia, lane3_cross(moved, f->impulse)));
    f->offset = lane3_add(f->offset, moved);
    f->midway = lane3_add_scaled(f->offset, lane3_sub(v->b.linear, v->a.linear),
                                 lane_splat(0.5f * space->settings.substep));

    // Its masses are those of the offset as loaded. Far from that, they are found again if it
    // grips, or a load would creep off a turntable. Otherwise it stays behind.
    lane_mask far = friction_is_far_from(c, c->loaded_offset, INERTIA_DRIFT);
    if (lane_bits(far)) {
        lane grip = GRIP_SHARE * f->coefficient * contact_load(c, is.points);
        lane_mask grips = far & (lane3_dot(f->impulse, f->impulse) < grip * grip) &
                          ~friction_is_far_from(c, f->offset, MOST_LEAD);
        f->midway = lane3_select(far & ~grips, f->offset, f->midway);
        c->loaded_offset = lane3_select(grips, f->midway, c->loaded_offset);
        if (lane_bits(grips)) {
            LANE_NAME(phys_contacts_reweigh)(space, wide, grips);
        }
    }
}

// Adds to each point's opening what the lead does in `time`.
LANE_INLINE void add_lead(contact_lanes *c, unsigned points, float time, lane *openings) {
    if (any_leads(c, points)) {
        lane along = lane3_dot(c->normal, leads_of(c)->now) * time;
        POINT_EACH(i, points) { openings[i] += along; }
    }
}

// A point that is apart may close just that separation: it is speculative. One in overlap is pushed
// out by a damped spring.
LANE_INLINE uint32_t solve_biased(phys_workspace *space, const phys_wide *wide, variant is) {
    contact_lanes *c = wide_data(space, wide);
    lane_both v = read_both(space->velocities, c, is.anchored);
    if (!is.iterating && !is.anchored) {
        carry_friction(space, wide, is, &v);
    }
    if (is.iterating && space->unbiasing) { // The push that it gave in the move may now be undone.
        c->push += lane_keep(is.lanes, contact_load(c, is.points));
    }
    point_rule rule;
    contact_openings(c, is.points, is.anchored, v, rule.speeds);
    add_lead(c, is.points, 1, rule.speeds);
    lane rate = lane_splat(1 / space->settings.substep);
    POINT_EACH(i, is.points) {
        const point_lanes *point = &c->points[i];
        lane_mask overlaps = point->separation <= SOFT_REACH;
        lane bias = point->separation * lane_select(overlaps, c->softness.rate, rate);
        rule.speeds[i] += lane_max(bias, lane_splat(-MAX_PUSH_SPEED));
        rule.kept[i] = 1 - lane_keep(overlaps, c->softness.leak);
        rule.masses[i] = point->mass * rule.kept[i];
    }
    if (is_idle(c, is, &rule)) {
        return 0;
    }
    lane_mask unsettled;
    if (is.iterating) {
        unsettled = solve_with_friction(space, c, is, &v, &rule, c->tolerance);
    } else {
        // Friction waits for the relaxed solve, unless the load behind its warm start has gone, or
        // it rolls to a new point.
        unsettled = solve_points(c, is, &v, &rule) > c->tolerance * c->points[0].mass;
        lane load = contact_load(c, is.points), generous = 2 * c->friction.coefficient * load;
        variant early = is;
        early.iterating = true;
        early.lanes = lane3_dot(c->friction.impulse, c->friction.impulse) > generous * generous;
        if (any_leads(c, is.points)) {
            early.lanes |= has_lead(leads_of(c));
        }
        if (lane_bits(early.lanes)) {
            hold_both(space, c, &v);
            solve_friction(c, early, &v, load);
        }
    }
    write_back(space, c, is, v);
    return verdict(c, is.points, unsettled);
}

// Takes in the move that the bodies have just made.
LANE_INLINE void follow(phys_workspace *space, const phys_wide *wide, variant is) {
    contact_lanes *c = wide_data(space, wide);
    lane_record a = {0}, b = read_record(space->displacements, c->b.bodies);
    if (!is.anchored) {
        a = read_record(space->displacements, c->a.bodies);
    }
    lane_mask turned = a.after_linear + b.after_linear > 0;
    if (lane_bits(turned)) {
        LANE_NAME(phys_contacts_reweigh)(space, wide, turned);
    }
    lane opened[PHYS_CONTACT_POINTS];
    contact_openings(c, is.points, is.anchored, (lane_both){a.v, b.v}, opened);
    add_lead(c, is.points, space->settings.substep, opened);
    POINT_EACH(i, is.points) { c->points[i].separation = c->points[i].start + opened[i]; }
    if (any_leads(c, is.points)) {
        leads_of(c)->now = leads_of(c)->after;
    }
}

LANE_INLINE uint32_t solve_relaxed(phys_workspace *space, const phys_wide *wide, variant is) {
    contact_lanes *c = wide_data(space, wide);
    lane_both v = read_both(space->velocities, c, is.anchored);
    lane before = contact_load(c, is.points);
    if (!is.iterating) {
        follow(space, wide, is);
        c->push += before;
    }
    point_rule rule;
    contact_openings(c, is.points, is.anchored, v, rule.speeds);
    add_lead(c, is.points, 1, rule.speeds);
    lane rate = lane_splat(1 / space->settings.substep), fastest = lane_splat(-FLT_MAX);
    if (c->elastic) { // What is faster is an impact, for the next sub-step.
        fastest = lane_select(extras_of(c, is.points)->restitution > 0,
                              -contact_resting_speed(space, c, is.points), fastest);
    }
    // A contact that has not arrived must not brake now for a sub-step that may be in the next
    // step: that would raise its event a step early. It arrives as a whole, or rounding would
    // decide which corners of a square hit take the blow.
    lane_mask arrived = before > 0;
    POINT_EACH(i, is.points) { arrived |= c->points[i].separation <= 0; }
    POINT_EACH(i, is.points) {
        const point_lanes *point = &c->points[i];
        rule.masses[i] = lane_keep(arrived & (rule.speeds[i] >= fastest), point->mass);
        rule.speeds[i] += lane_max(point->separation, LANE_ZERO) * rate;
        rule.kept[i] = lane_splat(1);
    }
    if (is_idle(c, is, &rule)) {
        return 0;
    }
    lane_mask unsettled = solve_with_friction(space, c, is, &v, &rule, c->tolerance);
    c->step_impulse += contact_load(c, is.points) - (is.iterating ? before : LANE_ZERO);
    write_back(space, c, is, v);
    if (c->rolls) {
        LANE_NAME(phys_contacts_roll)(space, wide, is.iterating ? is.lanes : ~(lane_mask){0});
    }
    return verdict(c, is.points, unsettled);
}

LANE_INLINE uint32_t solve_impact(phys_workspace *space, const phys_wide *wide, variant is) {
    contact_lanes *c = wide_data(space, wide);
    const impact_lanes *impact = impact_of(space, wide);
    lane_both v = read_both(space->velocities, c, false);
    point_rule rule;
    contact_openings(c, is.points, false, v, rule.speeds);
    POINT_EACH(i, is.points) {
        rule.speeds[i] += impact->bias;
        rule.masses[i] = impact->masses[i];
        rule.kept[i] = lane_splat(1);
    }
    // Over-relaxed friction may not converge, and what is left of a compression would be repaid.
    is.relaxation =
        lane_select(extras_of(c, is.points)->restitution > 0, lane_splat(1), is.relaxation);
    lane_mask unsettled = solve_with_friction(space, c, is, &v, &rule, impact->tolerance);
    write_back(space, c, is, v);
    return verdict(c, is.points, unsettled);
}

LANE_INLINE uint32_t warm_start(phys_workspace *space, const phys_wide *wide, variant is) {
    contact_lanes *c = wide_data(space, wide);
    lane_both v = read_both(space->velocities, c, is.anchored);
    apply_impulses(c, is.points, is.anchored, &v);
    write_back(space, c, is, v);
    return 0;
}

#define EVERY_LANE(count, solve, space, wide)                                                      \
    (((const contact_lanes *)wide_data(space, wide))->anchored                                     \
         ? solve(space, wide,                                                                      \
                 (variant){.points = (count), .anchored = true, .relaxation = lane_splat(1)})      \
         : solve(space, wide, (variant){.points = (count), .relaxation = lane_splat(1)}))

uint32_t LANE_NAME(phys_contacts_warm_start)(phys_workspace *space, const phys_wide *wide) {
    return BY_POINTS(points_of(wide), EVERY_LANE, warm_start, space, wide);
}

uint32_t LANE_NAME(phys_contacts_solve_biased)(phys_workspace *space, const phys_wide *wide) {
    return BY_POINTS(points_of(wide), EVERY_LANE, solve_biased, space, wide);
}

uint32_t LANE_NAME(phys_contacts_solve_relaxed)(phys_workspace *space, const phys_wide *wide) {
    return BY_POINTS(points_of(wide), EVERY_LANE, solve_relaxed, space, wide);
}

LANE_INLINE uint32_t iterate(unsigned points, phys_workspace *space, phys_pass pass,
                             const phys_wide *wide, lane_mask lanes) {
    variant is = {points, false, true, lanes, lane_splat(space->relaxation)};
    if (space->batch->tree_wides > 0 && pass != PHYS_SOLVE_IMPACT) {
        contact_report_crush(space, wide_data(space, wide), points, lanes);
    }
    return pass == PHYS_SOLVE_BIASED    ? solve_biased(space, wide, is)
           : pass == PHYS_SOLVE_RELAXED ? solve_relaxed(space, wide, is)
                                        : solve_impact(space, wide, is);
}

uint32_t LANE_NAME(phys_contacts_iterate)(phys_workspace *space, phys_pass pass,
                                          const phys_wide *wide, lane_mask lanes) {
    return BY_POINTS(points_of(wide), iterate, space, pass, wide, lanes);
}
