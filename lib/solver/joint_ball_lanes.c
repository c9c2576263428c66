// Plain ball joints on loops, of which nets and cloth are made: three rows along the world's axes.
//
// The passes are inlined twice. Where every inertia is `even`, as a sphere's or a cube's is, they
// leave out the terms that are zero, which changes no bit.
#include "solver/joint_lanes.h"

LANE_INLINE lane_mask is_uneven(const lane_sym3 *m) {
    return (m->xx != m->yy) | (m->xx != m->zz) | (m->xy != 0) | (m->xz != 0) | (m->yz != 0);
}

LANE_INLINE lane3 spin_from(const lane_side *side, lane3 arm, lane3 impulse, bool even) {
    lane3 moment = lane3_cross(arm, impulse);
    return even ? lane3_scale(moment, side->inverse_inertia.xx)
                : lane_sym3_apply(&side->inverse_inertia, moment);
}

// Adds how an impulse at the end of an arm moves that point by turning its body.
LANE_INLINE void add_leverage(lane_sym3 *response, const lane_sym3 *inverse_inertia, lane3 r,
                              bool even) {
    const lane_sym3 *m = inverse_inertia;
    if (even) {
        lane3 s = lane3_scale(r, m->xx);
        response->xx += s.z * r.z + s.y * r.y;
        response->xy -= s.x * r.y;
        response->yy += s.x * r.x + s.z * r.z;
        response->xz -= s.x * r.z;
        response->yz -= s.y * r.z;
        response->zz += s.y * r.y + s.x * r.x;
        return;
    }
    lane x_y = m->yy * r.z - m->yz * r.y, x_z = m->yz * r.z - m->zz * r.y;
    lane3 y = {m->xz * r.x - m->xx * r.z, m->yz * r.x - m->xy * r.z, m->zz * r.x - m->xz * r.z};
    lane3 z = {m->xx * r.y - m->xy * r.x, m->xy * r.y - m->yy * r.x, m->xz * r.y - m->yz * r.x};
    response->xx += x_y * r.z - x_z * r.y;
    response->xy += y.y * r.z - y.z * r.y;
    response->yy += y.z * r.x - y.x * r.z;
    response->xz += z.y * r.z - z.z * r.y;
    response->yz += z.z * r.x - z.x * r.z;
    response->zz += z.x * r.y - z.y * r.x;
}

LANE_INLINE void factor(ball_lanes *ball, bool even) {
    const joint_ends *ends = &ball->ends;
    lane linear = ends->a.inverse_mass + ends->b.inverse_mass;
    lane_sym3 k = {.xx = linear, .yy = linear, .zz = linear};
    add_leverage(&k, &ends->a.inverse_inertia, ends->arm_a, even);
    add_leverage(&k, &ends->b.inverse_inertia, ends->arm_b, even);
    lane least = LEAST_PIVOT * (k.xx + k.yy + k.zz);
    ball->masses.x = lane_inverse_or_zero(lane_max(k.xx, least));
    ball->yx = k.xy * ball->masses.x;
    ball->zx = k.xz * ball->masses.x;
    ball->masses.y = lane_inverse_or_zero(lane_max(k.yy - ball->yx * k.xy, least));
    lane zy = k.yz - ball->zx * k.xy;
    ball->zy = zy * ball->masses.y;
    ball->masses.z = lane_inverse_or_zero(lane_max(k.zz - ball->zx * k.xz - ball->zy * zy, least));
}

// The impulse that stops a slip.
LANE_INLINE lane3 stopping(const ball_lanes *ball, lane3 slip) {
    lane y = slip.y - ball->yx * slip.x;
    lane3 impulse;
    impulse.z = (ball->zx * slip.x + ball->zy * y - slip.z) * ball->masses.z;
    impulse.y = -y * ball->masses.y - ball->zy * impulse.z;
    impulse.x = -slip.x * ball->masses.x - ball->yx * impulse.y - ball->zx * impulse.z;
    return impulse;
}

LANE_INLINE void apply(const joint_ends *ends, lane_both *v, lane3 impulse, bool even) {
    v->a.linear = lane3_add_scaled(v->a.linear, impulse, ends->a.inverse_mass);
    v->b.linear = lane3_sub_scaled(v->b.linear, impulse, ends->b.inverse_mass);
    v->a.angular = lane3_add(v->a.angular, spin_from(&ends->a, ends->arm_a, impulse, even));
    v->b.angular = lane3_sub(v->b.angular, spin_from(&ends->b, ends->arm_b, impulse, even));
}

LANE_INLINE lane3 centripetal(lane3 spin, lane3 arm, float substep) {
    return lane3_keep(is_followed(spin, substep), lane3_cross(spin, lane3_cross(spin, arm)));
}

// Half a sub-step of the anchors' arcs would be exact, but where one pass cannot settle the
// joints, that adds energy.
LANE_INLINE void look_ahead(ball_lanes *ball, lane3 gap, const lane_both *v, float substep) {
    lane3 bias = lane3_scale(gap, joint_bias_part(lane_splat(1), lane3_dot(gap, gap), substep));
    lane3 curve = lane3_sub(centripetal(v->a.angular, ball->ends.arm_a, substep),
                            centripetal(v->b.angular, ball->ends.arm_b, substep));
    ball->bias = lane3_add_scaled(bias, curve, lane_splat(0.25f * substep));
}

// Joints lie far apart in memory, so those of the next wide constraint are fetched during this one.
LANE_INLINE void prefetch_next(const phys_workspace *space, const phys_wide *wide) {
    const phys_wide *next = wide + 1;
    if (next < space->wides + space->batch->wide_count && next->kind == wide->kind) {
        for (uint32_t i = 0; i < next->count; i++) {
            __builtin_prefetch(&space->graph->joints.items[entries_of(space, next)[i].item]);
        }
    }
}

static void prepare(phys_workspace *space, const phys_wide *wide, ball_lanes *ball) {
    static const phys_joint idle = {.edge = PHYS_NONE};
    prefetch_next(space, wide);
    joint_ends *ends = &ball->ends;
    lane_records joints = joint_records(space, wide, &idle);
    lane burden = joint_load_ends(space, wide, &joints, ends);
    ball->impulse = lane_gather(&joints, offsetof(phys_joint, memory.warm_linear)).v;
    ball->uneven = is_uneven(&ends->a.inverse_inertia) | is_uneven(&ends->b.inverse_inertia);
    lane3 gap = joint_follow(space, ends, side_rotation(space, &ends->a),
                             side_rotation(space, &ends->b), NULL);
    factor(ball, false);
    joint_bear_load(space, ends, burden, ball->impulse, LANE_ZERO);
    lane_both v = joint_read(space->velocities, ends);
    look_ahead(ball, gap, &v, space->settings.substep);
}

static void warm_start(phys_workspace *space, const ball_lanes *ball) {
    lane_both v = joint_read(space->velocities, &ball->ends);
    apply(&ball->ends, &v, ball->impulse, false);
    joint_write(space, &ball->ends, PHYS_ALL_LANES, &v);
}

LANE_INLINE uint32_t change_by(phys_workspace *space, ball_lanes *ball, lane_both *v, lane3 change,
                               lane tolerance, bool even) {
    apply(&ball->ends, v, change, even);
    joint_write(space, &ball->ends, PHYS_ALL_LANES, v);
    lane ease = ball->ends.a.inverse_mass + ball->ends.b.inverse_mass;
    return lane_bits(lane3_dot(change, change) * ease * ease > tolerance * tolerance);
}

LANE_INLINE uint32_t solve_biased(phys_workspace *space, ball_lanes *ball, const joint_turn *turn,
                                  bool even) {
    lane_both v = joint_read(space->velocities, &ball->ends);
    lane3 rigid = stopping(ball, lane3_add(joint_slip(&ball->ends, &v), ball->bias));
    lane3 change = lane3_sub_scaled(rigid, lane3_add(ball->impulse, rigid), ball->ends.leak);
    change = turn->iterating
                 ? lane3_keep(turn->lanes, lane3_scale(change, lane_splat(turn->relaxation)))
                 : change;
    ball->impulse = lane3_add(ball->impulse, change);
    return change_by(space, ball, &v, change, ball->ends.tolerance, even);
}

LANE_INLINE void side_follow(phys_workspace *space, const lane_side *side, lane3 arm, lane3 impulse,
                             lane3 old_spin, bool even) {
    lane_spatial change = {LANE3_ZERO, lane3_sub(spin_from(side, arm, impulse, even), old_spin)};
    lane across = trace_of(&side->inverse_inertia) * (2.0f / 3);
    lane pull =
        even ? lane_abs(lane3_dot(impulse, arm)) * across * space->settings.substep
             : lane_select(is_uneven(&side->inverse_inertia),
                           side_pull(side, arm, impulse, LANE_ZERO, space->settings.substep),
                           lane_abs(lane3_dot(impulse, arm)) * across * space->settings.substep);
    side_amend_warm_start(space, side, change, pull);
}

// Takes in the move that the bodies have just made, and returns the gap between the anchors.
LANE_INLINE lane3 follow(phys_workspace *space, ball_lanes *ball, bool even) {
    joint_ends *ends = &ball->ends;
    lane3 on_b = lane3_sub(LANE3_ZERO, ball->impulse);
    lane3 old_a = spin_from(&ends->a, ends->arm_a, ball->impulse, even);
    lane3 old_b = spin_from(&ends->b, ends->arm_b, on_b, even);
    lane_mask reweighed;
    lane3 gap = joint_follow(space, ends, side_rotation(space, &ends->a),
                             side_rotation(space, &ends->b), &reweighed);
    if (!even || lane_bits(reweighed)) {
        side_load_mass(space, &ends->a);
        side_load_mass(space, &ends->b);
    }
    factor(ball, even);
    side_follow(space, &ends->a, ends->arm_a, ball->impulse, old_a, even);
    side_follow(space, &ends->b, ends->arm_b, on_b, old_b, even);
    return gap;
}

LANE_INLINE uint32_t solve_relaxed(phys_workspace *space, ball_lanes *ball, bool even) {
    lane3 gap = follow(space, ball, even);
    lane_both v = joint_read(space->velocities, &ball->ends);
    lane3 change = stopping(ball, joint_slip(&ball->ends, &v));
    ball->impulse = lane3_add(ball->impulse, change);
    ball->ends.step_linear = lane3_add(ball->ends.step_linear, ball->impulse);
    uint32_t unsettled = change_by(space, ball, &v, change, ball->ends.tolerance, even);
    look_ahead(ball, gap, &v, space->settings.substep);
    return unsettled;
}

// An impact's impulses are no part of the warm start.
static uint32_t stop_again(phys_workspace *space, ball_lanes *ball, const joint_turn *turn,
                           bool impact) {
    lane_both v = joint_read(space->velocities, &ball->ends);
    lane3 change = lane3_keep(turn->lanes, lane3_scale(stopping(ball, joint_slip(&ball->ends, &v)),
                                                       lane_splat(turn->relaxation)));
    ball->impulse = impact ? ball->impulse : lane3_add(ball->impulse, change);
    ball->ends.step_linear = lane3_add(ball->ends.step_linear, change);
    return change_by(space, ball, &v, change,
                     impact ? lane_splat(SHOCK_TOLERANCE) : ball->ends.tolerance, false);
}

static void store(phys_workspace *space, const phys_wide *wide, const ball_lanes *ball) {
    phys_joint sink;
    lane_records joints = joint_records(space, wide, &sink);
    lane_scatter(&joints, offsetof(phys_joint, memory.warm_linear),
                 lane4_settle((lane4){ball->impulse, LANE_ZERO}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_linear),
                 lane4_settle((lane4){ball->ends.step_linear, LANE_ZERO}));
}

uint32_t LANE_NAME(phys_run_balls)(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                   ball_lanes *ball, const joint_turn *turn) {
    bool even = pass != PHYS_PREPARE && !lane_bits(ball->uneven);
    switch (pass) {
    case PHYS_PREPARE: prepare(space, wide, ball); return 0;
    case PHYS_WARM_START: warm_start(space, ball); return 0;
    case PHYS_SOLVE_BIASED:
        return even && !turn->iterating
                   ? solve_biased(space, ball, &(joint_turn){.iterating = false}, true)
                   : solve_biased(space, ball, turn, false);
    case PHYS_SOLVE_RELAXED:
        return turn->iterating ? stop_again(space, ball, turn, false)
               : even          ? solve_relaxed(space, ball, true)
                               : solve_relaxed(space, ball, false);
    case PHYS_SOLVE_IMPACT: return stop_again(space, ball, turn, true);
    case PHYS_STORE: store(space, wide, ball); return 0;
    case PHYS_JOIN_IMPACT: return PHYS_ALL_LANES;
    default: return 0;
    }
}
