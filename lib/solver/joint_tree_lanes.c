// Solves J M^-1 J^T impulses = -speeds for a tree of joints, in linear time (Baraff 1996).
//
// A body's mobility is its inverse inertia with all the joints below it in force. Eliminating a
// row lowers its parent's by G G^T / response, where G is the parent's motion for a unit of that
// row's impulse. A joint on a loop is a tree of its own.
//
// A free row counts as locked while a stop or its motor holds it. If that proves wrong, the tree is
// unsettled, and is factored and solved again.
#include "solver/joint_law_lanes.h"

enum { MOBILITY_GROUPS = 6 };

// The lower triangle, row by row.
typedef union mobility_lanes {
    lane at[4 * MOBILITY_GROUPS];
    lane4 groups[MOBILITY_GROUPS];
} mobility_lanes;

typedef union six_lanes {
    lane_spatial spatial;
    lane at[PHYS_FREEDOMS];
} six_lanes;

#define SIX_EACH(i, count) _Pragma("GCC unroll 6") for (unsigned(i) = 0; (i) < (count); (i)++)

LANE_INLINE unsigned place_of(unsigned i, unsigned j) {
    return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
}

// `first` is the first freedom in which the wrench is not zero.
LANE_INLINE lane_spatial mobility_apply(const mobility_lanes *m, lane_spatial wrench,
                                        unsigned first) {
    six_lanes in = {wrench}, out;
    SIX_EACH(i, PHYS_FREEDOMS) {
        out.at[i] = m->at[place_of(i, first)] * in.at[first];
        SIX_EACH(j, PHYS_FREEDOMS - 1 - first) {
            out.at[i] += m->at[place_of(i, first + 1 + j)] * in.at[first + 1 + j];
        }
    }
    return out.spatial;
}

static void load_mobility(const phys_workspace *space, const lane_side *side, lane_mask first,
                          mobility_lanes *m) {
    const lane_sym3 *inertia = &side->inverse_inertia;
    SIX_EACH(i, MOBILITY_GROUPS) { m->groups[i] = (lane4){LANE3_ZERO, LANE_ZERO}; }
    SIX_EACH(i, 3) { m->at[place_of(i, i)] = side->inverse_mass; }
    if (has_position_locks(space)) {
        six_lanes free = {{side_freedom(space, side), LANE3_ZERO}};
        SIX_EACH(i, 3) { m->at[place_of(i, i)] *= free.at[i]; }
    }
    m->at[place_of(3, 3)] = inertia->xx;
    m->at[place_of(4, 4)] = inertia->yy;
    m->at[place_of(5, 5)] = inertia->zz;
    m->at[place_of(3, 4)] = inertia->xy;
    m->at[place_of(3, 5)] = inertia->xz;
    m->at[place_of(4, 5)] = inertia->yz;
    lane_mask below = ~(first | are_still(side->bodies));
    if (lane_bits(below)) {
        lane_records records = records_at(space->mobilities, sizeof(phys_mobility), side->bodies);
        SIX_EACH(i, MOBILITY_GROUPS / 2) {
            lane8 two = lane_gather8(&records, i * sizeof(float[8]));
            m->groups[2 * i] = lane4_select(below, two.first, m->groups[2 * i]);
            m->groups[2 * i + 1] = lane4_select(below, two.second, m->groups[2 * i + 1]);
        }
    }
}

typedef struct family {
    uint32_t parents[PHYS_LANES], children[PHYS_LANES];
} family;

LANE_INLINE family family_of(const joint_lanes *joint) {
    family bodies;
    lane_mask a, b;
    memcpy(&a, joint->ends.a.bodies, sizeof a);
    memcpy(&b, joint->ends.b.bodies, sizeof b);
    lane_mask parents = (joint->parent_is_a & a) | (~joint->parent_is_a & b);
    lane_mask children = a ^ b ^ parents;
    memcpy(bodies.parents, &parents, sizeof parents);
    memcpy(bodies.children, &children, sizeof children);
    return bodies;
}

// Whether any of some lanes has a joint. Like trees lie side by side, so a step along them that one
// lane has no need of is usually needed by none.
LANE_INLINE bool any_joint(const joint_lanes *joint, lane_mask lanes) {
    return lane_bits(lanes & ~(are_still(joint->ends.a.bodies) & are_still(joint->ends.b.bodies)));
}

// What an array has for some bodies, in the lanes that are `wanted`; zero in the rest.
LANE_INLINE lane_record read_wanted(const phys_spatial *array, const uint32_t *bodies,
                                    lane_mask wanted) {
    if (!lane_bits(wanted & ~are_still(bodies))) {
        return (lane_record){LANE_SPATIAL_ZERO, LANE_ZERO, LANE_ZERO};
    }
    lane_record record = read_record(array, bodies);
    return (lane_record){spatial_keep(wanted, record.v), lane_keep(wanted, record.after_linear),
                         LANE_ZERO};
}

static void eliminate_into_parent(phys_workspace *space, const joint_lanes *joint, unsigned count,
                                  const mobility_lanes sides[2]) {
    mobility_lanes m;
    SIX_EACH(i, MOBILITY_GROUPS) {
        m.groups[i] = lane4_select(joint->parent_is_a, sides[0].groups[i], sides[1].groups[i]);
    }
    for (const joint_row *row = joint->rows; row < joint->rows + count; row++) {
        six_lanes g = {row->parent_response};
        SIX_EACH(i, PHYS_FREEDOMS) {
            lane scaled = g.at[i] * row->answer;
            SIX_EACH(j, i + 1) { m.at[place_of(i, j)] -= scaled * g.at[j]; }
        }
    }
    family bodies = family_of(joint);
    SIX_EACH(i, MOBILITY_GROUPS / 2) {
        scatter_to((char *)space->mobilities + i * sizeof(float[8]), sizeof(phys_mobility),
                   bodies.parents, PHYS_ALL_LANES, (lane8){m.groups[2 * i], m.groups[2 * i + 1]});
    }
}

// The response that it is a share of is that of the body held at its anchor, not of the free one:
// a small bob on a long arm is far easier to turn than the pendulum is.
LANE_INLINE lane side_compliance(const lane_side *side, lane ease, lane3 arm, lane_spatial wrench,
                                 row_layout layout, unsigned row, lane share) {
    bool turns = row_turns(layout, row);
    lane own = side->inverse_mass;
    if (turns) {
        lane free = ease * lane3_dot(wrench.angular, wrench.angular);
        own *= free * lane_inverse_or_zero(own + free * lane3_dot(arm, arm));
    }
    lane lever = lane3_dot(wrench.angular, wrench.angular);
    if (layout.across >> row & 1) { // It must not depend on a direction that is arbitrary,
        lever = lane3_dot(arm, arm);
    } else if (!turns) { // nor on that of a row which may be redundant.
        lever = lane_select(share >= TREE_COMPLIANCE, lane3_dot(arm, arm), lever);
    }
    return share * own + ROUNDING_COMPLIANCE * trace_of(&side->inverse_inertia) * lever;
}

// See YIELD_GAP.
LANE_INLINE lane compliance_share(const phys_workspace *space, const joint_lanes *joint,
                                  row_layout layout) {
    if (!lane_bits(joint->redundant)) {
        return lane_splat(LEAST_PIVOT);
    }
    lane squared = LANE_ZERO;
    for (unsigned k = 0; k < layout.locked; k++) {
        lane error = joint->rows[k].position * (row_turns(layout, k) ? JOINT_ARM : 1);
        squared += error * error;
    }
    lane excess =
        lane_clamp(lane_sqrt(squared) * (1 / YIELD_GAP) - 1, LANE_ZERO, lane_splat(MOST_YIELD));
    // In shorter sub-steps, the same compliance would press harder.
    lane yield = (1 + excess) * batch_parts(space->batch);
    return lane_select(joint->redundant, TREE_COMPLIANCE * yield, lane_splat(LEAST_PIVOT));
}

void LANE_NAME(phys_joints_factor)(phys_workspace *space, joint_lanes *joint, row_layout layout,
                                   bool in_tree) {
    const joint_ends *ends = &joint->ends;
    lane_mask alone = in_tree ? (lane_mask){0} : ~(lane_mask){0};
    mobility_lanes sides[2];
    load_mobility(space, &ends->a, joint->first_of_a | alone, &sides[0]);
    load_mobility(space, &ends->b, joint->first_of_b | alone, &sides[1]);
    lane share = compliance_share(space, joint, layout);
    lane_both responses[JOINT_ROWS];
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        bool turns = row_turns(layout, k);
        lane_both j = joint_wrenches(ends, turns ? (lane_spatial){LANE3_ZERO, row->direction}
                                                 : (lane_spatial){row->direction, LANE3_ZERO});
        lane_both g =
            turns
                ? (lane_both){mobility_apply(&sides[0], j.a, 3), mobility_apply(&sides[1], j.b, 3)}
                : (lane_both){mobility_apply(&sides[0], j.a, 0), mobility_apply(&sides[1], j.b, 0)};
        for (unsigned i = 0; i < k; i++) {
            lane coupling = spatial_dot(j.a, responses[i].a) + spatial_dot(j.b, responses[i].b);
            joint->couplings[row_coupling(k) + i] = coupling;
            lane answered = -coupling * joint->rows[i].answer;
            g.a = spatial_add_scaled(g.a, responses[i].a, answered);
            g.b = spatial_add_scaled(g.b, responses[i].b, answered);
        }
        responses[k] = g;
        row->parent_response = spatial_select(joint->parent_is_a, g.a, g.b);
        row->compliance =
            side_compliance(&ends->a, joint->eases[0], ends->arm_a, j.a, layout, k, share) +
            side_compliance(&ends->b, joint->eases[1], ends->arm_b, j.b, layout, k, share);
        row->response =
            lane_max(spatial_dot(j.a, g.a) + spatial_dot(j.b, g.b), LANE_ZERO) + row->compliance;
        row->answer = row->mass = lane_inverse_or_zero(row->response);
        if (k >= layout.locked) {
            free_axis *axis = &joint->axes[k - layout.locked];
            lane drag = lane_keep(~joint->impact, axis->drag);
            axis->assumed_hold = axis->hold;
            row->answer = lane_select(axis->hold == UNHELD, drag / (1 + drag * row->response),
                                      lane_keep(is_held(axis->hold), row->mass));
        }
    }
    if (in_tree && any_joint(joint, ~joint->last_of_parent)) {
        eliminate_into_parent(space, joint, layout.count, sides);
    }
}

// The change that keeps a free row held as its `answer` assumes.
LANE_INLINE lane keep_held(const joint_row *row, const free_axis *axis, lane speed) {
    lane held = lane_select(axis->assumed_hold == AT_MOTOR_SPEED,
                            lane_clamp(axis->target, axis->slowest, axis->fastest),
                            lane_select(axis->assumed_hold > 0, axis->slowest, axis->fastest));
    return (held - speed) * row->mass;
}

// A locked row on a loop lets a share of its impulse leak away. What only answers the rows after it
// is exempt: over a long lever, that leak would feed back into them and grow.
LANE_INLINE lane leak_of(const joint_lanes *joint, unsigned k, unsigned count) {
    lane answering = LANE_ZERO;
    for (unsigned i = k + 1; i < count; i++) {
        answering += joint->couplings[row_coupling(i) + k] * joint->rows[i].impulse;
    }
    const joint_row *row = &joint->rows[k];
    return lane_keep(joint->biased, joint->ends.leak) *
           (row->impulse + row->change + answering * row->mass);
}

void LANE_NAME(phys_joints_ascend)(phys_workspace *space, joint_lanes *joint, row_layout layout,
                                   bool in_tree) {
    const joint_ends *ends = &joint->ends;
    lane_both v = joint_read(space->velocities, ends), below = {0};
    if (in_tree) {
        below.a = read_wanted(space->from_below, ends->a.bodies, ~joint->first_of_a).v;
        below.b = read_wanted(space->from_below, ends->b.bodies, ~joint->first_of_b).v;
        v = (lane_both){spatial_add(v.a, below.a), spatial_add(v.b, below.b)};
    }
    lane_spatial relative = joint_relative(ends, &v);
    lane_spatial parent = spatial_select(joint->parent_is_a, below.a, below.b);
    lane squares[2] = {LANE_ZERO, LANE_ZERO};
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane bias = k < layout.locked ? row->bias + row->compliance * row->impulse : row->bias;
        row->speed = row_part(joint, layout, k, &relative) + lane_keep(joint->biased, bias);
        squares[row_turns(layout, k)] += k < layout.locked ? row->speed * row->speed : LANE_ZERO;
        for (unsigned i = 0; i < k; i++) {
            row->speed += joint->couplings[row_coupling(k) + i] * joint->rows[i].change;
        }
        if (k < layout.locked) {
            row->change = -row->speed * row->mass;
        } else {
            const free_axis *axis = &joint->axes[k - layout.locked];
            // In a tree this speed is not yet the true one, so it says nothing of caps and stops.
            lane hold, lawful = drive(joint, k - layout.locked, row, row->speed, in_tree, &hold);
            lawful = in_tree ? lawful : stop(row, axis, row->speed, lawful, &hold);
            row->change =
                lane_select(is_held(axis->assumed_hold), keep_held(row, axis, row->speed), lawful);
        }
        for (unsigned i = 0; !in_tree && k + 1 == layout.locked && i <= k; i++) {
            joint->rows[i].change -= leak_of(joint, i, layout.count);
        }
        parent = spatial_add_scaled(parent, row->parent_response, row->change);
    }
    if (in_tree) {
        joint->residual = residual_of(squares);
    }
    if (in_tree && any_joint(joint, ~joint->last_of_parent)) {
        write_record(space->from_below, family_of(joint).parents, parent, LANE_ZERO);
    }
}

// Tells the joints that are yet to descend what this one's impulse does to its bodies.
LANE_INLINE void pass_down(phys_workspace *space, const joint_lanes *joint, lane_mask lanes,
                           lane_spatial above, lane_spatial impulse, lane_mask doubtful) {
    family bodies = family_of(joint);
    lane_mask is_a = joint->parent_is_a, either = joint->first_of_a ^ joint->first_of_b;
    lane_mask has_siblings = ~(joint->first_of_b ^ (is_a & either));
    lane_both wrenches = joint_wrenches(&joint->ends, impulse);
    lane doubt = lane_keep(doubtful, lane_splat(1));
    if (any_joint(joint, lanes & has_siblings)) {
        write_record(space->from_above, bodies.parents,
                     spatial_add(above, spatial_select(is_a, wrenches.a, wrenches.b)), doubt);
    }
    if (any_joint(joint, lanes & (has_siblings ^ either))) {
        write_record(space->from_above, bodies.children,
                     spatial_select(is_a, wrenches.b, wrenches.a), doubt);
    }
}

uint32_t LANE_NAME(phys_joints_descend)(phys_workspace *space, joint_lanes *joint,
                                        row_layout layout, bool in_tree, const joint_turn *turn) {
    family bodies = family_of(joint);
    lane_spatial above = LANE_SPATIAL_ZERO, sum = LANE_SPATIAL_ZERO;
    lane_mask unsettled = {0}, misjudged = {0}, doubtful = {0};
    if (in_tree) {
        lane_record record = read_wanted(space->from_above, bodies.parents, ~joint->last_of_parent);
        above = record.v;
        doubtful = record.after_linear > 0;
    }
    lane relaxation = lane_select(joint->guessing, lane_splat(1), lane_splat(turn->relaxation));
    joint->guessing &= ~turn->lanes;
    lane tolerance = tolerance_of(joint);
    // A tree is solved before what else acts on its bodies, which then need no telling.
    if (in_tree && turn->iterating) {
        unsettled = joint->residual > tolerance * tolerance;
    }

    for (unsigned k = layout.count; k-- > 0;) {
        joint_row *row = &joint->rows[k];
        lane induced = spatial_dot(row->parent_response, above);
        for (unsigned i = k + 1; i < layout.count; i++) {
            induced += joint->couplings[row_coupling(i) + k] * joint->rows[i].change;
        }
        lane scale = row_turns(layout, k) ? row->response * JOINT_ARM : row->response;
        if (k >= layout.locked && (turn->iterating || !in_tree)) {
            unsettled |= lane_abs(row->change) * scale > tolerance;
        }
        row->change -= row->answer * induced;
        if (k >= layout.locked) {
            free_axis *axis = &joint->axes[k - layout.locked];
            lane hold,
                driven = drive(joint, k - layout.locked, row, row->speed + induced, false, &hold);
            lane driven_hold = hold;
            lane lawful = stop(row, axis, row->speed + induced, driven, &hold);
            // A motor that is too weak for its speed falls short of it, and not back onto a stop.
            lane_mask falls_short = (axis->assumed_hold == AT_MOTOR_SPEED) &
                                    (axis->target > axis->slowest) & (axis->target < axis->fastest);
            // So does a drive that meets its cap: the row alone cannot tell how fast it would go.
            falls_short |= (axis->assumed_hold == UNHELD) & (lane_abs(driven_hold) == AT_CAP);
            falls_short &= in_tree ? EVERY_LANE : (lane_mask){0};
            lawful = lane_select(falls_short, driven, lawful);
            hold = lane_select(falls_short, driven_hold, hold);
            // A row that lets go is not taken straight to a far stop, or the guesses would cycle.
            lane_mask crosses = hold * axis->assumed_hold == AT_LOWER_STOP * AT_UPPER_STOP;
            crosses &= axis->max - axis->min > STOP_REACH;
            crosses |= hold * axis->assumed_hold == -AT_CAP * AT_CAP;
            hold = lane_keep(~crosses, hold);
            // Nor do they if only the first wrong one is changed (Murty 1974), but that is slower.
            axis->hold =
                lane_select(turn->careful ? turn->lanes & ~(doubtful | misjudged) : turn->lanes,
                            hold, axis->hold);
            lane_mask wrong = lane_abs(lawful - row->change) * scale >
                              lane_min(tolerance, lane_splat(HOLD_TOLERANCE));
            misjudged |= wrong;
            // To stop one row alone would mislead those below it.
            lawful = in_tree ? lane_select(wrong, driven, lawful) : lawful;
            // The joints above have leant on a drive that gives way, and would throw its bodies.
            lane_mask gives = wrong & ((lane_abs(axis->assumed_hold) == AT_CAP) |
                                       (lane_abs(driven_hold) == AT_CAP));
            lane_mask kept = is_held(axis->assumed_hold) | (in_tree ? gives : (lane_mask){0});
            row->change = lane_select(kept, row->change, lawful);
        }
        row->change = lane_keep(turn->lanes, row->change);
        row->impulse += row->change * relaxation;
        add_row_impulse(&sum, joint, layout, k, row->change);
    }
    if (in_tree) {
        pass_down(space, joint, turn->lanes, above, sum, doubtful | misjudged);
    } else {
        unsettled |= is_unsettled_by(joint, layout, layout.locked, sum);
    }
    sum = (lane_spatial){lane3_scale(sum.linear, relaxation), lane3_scale(sum.angular, relaxation)};
    joint_push(space, joint, turn->lanes, sum);
    return lane_bits(unsettled | misjudged) | lane_bits(misjudged) << PHYS_FLAGGED;
}
