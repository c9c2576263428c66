// Plain ball joints, of which chains, nets and cloth are made: three rows along the world's axes.
//
// The passes are inlined twice. Where every inertia is `even`, as a sphere's or a cube's is, they
// leave out the terms that are zero, which changes no bit.
#include "solver/joint_lanes.h"

typedef struct ball_lanes {
    bool even;
    lane3 bias;
    lane gap_squared;
    lane3 impulse;
    // The response of the points to an impulse, as L D L^T: the inverse of D, and the rest of L.
    lane3 masses;
    lane yx, zx, zy;
    joint_ends ends;
} ball_lanes;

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

LANE_INLINE void aim(const phys_workspace *space, ball_lanes *ball, lane4 a, lane4 b, bool even) {
    joint_ends *ends = &ball->ends;
    lane3 gap = joint_follow(space, ends, a, b);
    float substep = space->settings.substep;
    ball->gap_squared = lane3_dot(gap, gap);
    ball->bias =
        (lane3){joint_bias(gap.x, substep), joint_bias(gap.y, substep), joint_bias(gap.z, substep)};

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

LANE_INLINE void apply(const joint_ends *ends, joint_motion *v, lane3 impulse, bool even) {
    v->a.linear = lane3_add_scaled(v->a.linear, impulse, ends->a.inverse_mass);
    v->b.linear = lane3_sub_scaled(v->b.linear, impulse, ends->b.inverse_mass);
    v->a.angular = lane3_add(v->a.angular, spin_from(&ends->a, ends->arm_a, impulse, even));
    v->b.angular = lane3_sub(v->b.angular, spin_from(&ends->b, ends->arm_b, impulse, even));
}

LANE_INLINE void look_ahead(ball_lanes *ball, const joint_motion *v, float substep) {
    ball->bias = lane3_add_scaled(ball->bias, joint_curve(&ball->ends, v, substep),
                                  joint_lead(&ball->ends, substep));
}

// Joints lie far apart in memory, so those of the next bundle are fetched during this one.
LANE_INLINE void prefetch_next(const phys_workspace *space, const phys_bundle *bundle) {
    const phys_bundle *next = bundle + 1;
    if (next < space->bundles + space->batch->bundle_count && next->kind == bundle->kind) {
        for (uint32_t i = 0; i < next->count; i++) {
            __builtin_prefetch(
                &space->graph->joints.items[space->entries[next->first_entry + i].item]);
        }
    }
}

static void prepare(phys_workspace *space, const phys_bundle *bundle, ball_lanes *ball) {
    static const phys_joint idle = {.edge = PHYS_NONE};
    prefetch_next(space, bundle);
    lane_records joints = joint_records(space, bundle, &idle);
    joint_load_ends(space, bundle, &joints, &ball->ends);
    ball->impulse = lane3_scale(lane_gather(&joints, offsetof(phys_joint, memory.warm_linear)).v,
                                joint_from_stored(space));
    const joint_ends *ends = &ball->ends;
    ball->even = !lane_bits(is_uneven(&ends->a.inverse_inertia) | ends->inertia_a.tumbles |
                            is_uneven(&ends->b.inverse_inertia) | ends->inertia_b.tumbles);
    aim(space, ball, side_rotation(space, &ends->a), side_rotation(space, &ends->b), false);
    joint_motion v = joint_read(space, &ball->ends);
    look_ahead(ball, &v, space->settings.substep);
}

static void warm_start(phys_workspace *space, const ball_lanes *ball) {
    joint_motion v = joint_read(space, &ball->ends);
    apply(&ball->ends, &v, ball->impulse, ball->even);
    joint_write(space, &ball->ends, &v);
}

LANE_INLINE void push(phys_workspace *space, ball_lanes *ball, bool even) {
    const joint_ends *ends = &ball->ends;
    joint_motion v = joint_read(space, ends);
    joint_pay(ends, &v);
    lane3 slip = lane3_add(joint_slip(ends, &v), ball->bias);
    lane3 impulse =
        lane3_scale(lane3_add(ball->impulse, stopping(ball, slip)), lane_splat(1 - JOINT_LEAK));
    apply(ends, &v, lane3_sub(impulse, ball->impulse), even);
    ball->impulse = impulse;
    joint_write(space, ends, &v);
}

LANE_INLINE void relax(phys_workspace *space, ball_lanes *ball, bool even) {
    joint_ends *ends = &ball->ends;
    lane3 old_a = ends->arm_a, old_b = ends->arm_b, turned_a = LANE3_ZERO, turned_b = LANE3_ZERO;
    lane4 a = side_rotation(space, &ends->a), b = side_rotation(space, &ends->b);
    if (!even) {
        turned_a =
            side_turn_inertia(&ends->a, &ends->inertia_a, a, lane3_cross(old_a, ball->impulse));
        turned_b =
            side_turn_inertia(&ends->b, &ends->inertia_b, b, lane3_cross(old_b, ball->impulse));
    }
    aim(space, ball, a, b, even);
    lane3 owed_a = spin_from(&ends->a, lane3_sub(ends->arm_a, old_a), ball->impulse, even);
    lane3 owed_b = spin_from(&ends->b, lane3_sub(ends->arm_b, old_b), ball->impulse, even);
    ends->owed_a = even ? owed_a : lane3_add(owed_a, turned_a);
    ends->owed_b = even ? owed_b : lane3_add(owed_b, turned_b);
    joint_motion v = joint_read(space, ends);
    lane3 change = stopping(ball, joint_slip(ends, &v));
    apply(ends, &v, change, even);
    ball->impulse = lane3_add(ball->impulse, change);
    ends->step_linear = lane3_add(ends->step_linear, ball->impulse);
    look_ahead(ball, &v, space->settings.substep);
    joint_write(space, ends, &v);
}

static void bounce(phys_workspace *space, ball_lanes *ball) {
    joint_ends *ends = &ball->ends;
    lane_mask jolted = joint_jolted(space, ends);
    if (lane_bits(jolted)) {
        joint_motion v = joint_read(space, ends);
        lane3 impulse = stopping(ball, joint_slip(ends, &v));
        apply(ends, &v, impulse, false);
        ends->step_linear = lane3_add(ends->step_linear, lane3_keep(jolted, impulse));
        side_write_jolted(space, &ends->a, v.a, jolted);
        side_write_jolted(space, &ends->b, v.b, jolted);
    }
}

static void store(phys_workspace *space, const phys_bundle *bundle, const ball_lanes *ball) {
    joint_report(space, &ball->ends, lane_sqrt(ball->gap_squared) * (1 / JOINT_SLOP));
    phys_joint sink;
    lane_records joints = joint_records(space, bundle, &sink);
    lane_scatter(
        &joints, offsetof(phys_joint, memory.warm_linear),
        lane4_settle((lane4){lane3_scale(ball->impulse, joint_to_stored(space)), LANE_ZERO}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_linear),
                 lane4_settle((lane4){ball->ends.step_linear, LANE_ZERO}));
}

uint32_t LANE_NAME(phys_ball_vectors)(void) { return sizeof(ball_lanes) / sizeof(lane); }

void LANE_NAME(phys_run_balls)(phys_workspace *space, phys_bundle_pass pass,
                               const phys_bundle *bundle) {
    ball_lanes *ball = bundle_data(space, bundle);
    switch (pass) {
    case PHYS_BUNDLES_PREPARE: prepare(space, bundle, ball); break;
    case PHYS_BUNDLES_WARM_START: warm_start(space, ball); break;
    case PHYS_BUNDLES_PUSH: ball->even ? push(space, ball, true) : push(space, ball, false); break;
    case PHYS_BUNDLES_RELAX:
        ball->even ? relax(space, ball, true) : relax(space, ball, false);
        break;
    case PHYS_BUNDLES_BOUNCE: bounce(space, ball); break;
    case PHYS_BUNDLES_STORE: store(space, bundle, ball); break;
    }
}
