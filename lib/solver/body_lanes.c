// Integration, one vector of bodies at a time: semi-implicit Euler, as a kick and then a drift.
#include "solver/sides_lanes.h"

// What a body of uneven inertia needs. Set only if some lane tumbles.
typedef struct tumbling_lanes {
    lane4 axes; // Principal, in the body's frame.
    lane3 moments, inverse_moments;
    lane3 torque;    // The angular impulse of one sub-step.
    lane drift;      // How much its inertia may have changed since contacts last read it.
    lane unevenness; // How much that is for each radian of turn.
} tumbling_lanes;

typedef struct body_lanes {
    lane_spatial kick; // From forces, in one sub-step.
    lane linear_retention, angular_retention, max_speed;
    lane4 rotation;
    lane_sym3 inverse_inertia; // In world axes, without `stiffening`.
    lane inverse_mass, burden, stiffening;
    lane_mask tumbles;
    tumbling_lanes tumbling;
} body_lanes;

#define GROUP(array, group)                                                                        \
    consecutive(&(array)[PHYS_FIRST_BODY + (group)*PHYS_LANES], sizeof *(array))

LANE_INLINE void publish_mass(phys_workspace *space, const body_lanes *bodies, uint32_t group) {
    const lane_sym3 *m = &bodies->inverse_inertia;
    lane_records masses = GROUP(space->masses, group);
    lane s = 1 / (1 + bodies->stiffening);
    lane_scatter8(&masses, 0,
                  (lane8){{{m->xx * s, m->yy * s, m->zz * s}, m->xy * s},
                          {{m->xz * s, m->yz * s, bodies->inverse_mass}, bodies->burden}});
}

static void load_tumbling(body_lanes *bodies, const lane_records *states, lane heavier) {
    tumbling_lanes *t = &bodies->tumbling;
    lane one = lane_splat(1);
    t->axes = lane_gather(states, offsetof(phys_motion_state, principal_axes));
    t->moments = lane3_select(
        bodies->tumbles,
        lane3_scale(lane_gather(states, offsetof(phys_motion_state, moments)).v, heavier),
        (lane3){one, one, one});
    t->inverse_moments = (lane3){1 / t->moments.x, 1 / t->moments.y, 1 / t->moments.z};
    lane4 frame = lane_quat_mul(bodies->rotation, t->axes);
    t->torque = lane_quat_rotate(
        frame, lane3_times(t->moments, lane_quat_unrotate(frame, bodies->kick.angular)));
    t->drift = LANE_ZERO;
    t->unevenness = lane_abs(t->moments.x - t->moments.z) *
                    lane_sqrt(t->inverse_moments.x * t->inverse_moments.z);
}

LANE_INLINE const phys_motion_state *member_state(const phys_workspace *space, uint32_t member) {
    bool real = member < space->batch->state_count + space->batch->copy_count;
    return &space->graph->states.items[real ? space->members[member] : PHYS_STATIC_STATE];
}

// Lets the hook change the copies of kinematic bodies.
static void stand_in(const phys_workspace *space, uint32_t group, lane_records *states,
                     phys_motion_state *copies) {
    const phys_batch *batch = space->batch;
    for (uint32_t i = 0, member = group * PHYS_LANES; i < PHYS_LANES; i++, member++) {
        if (member >= batch->state_count && member < batch->state_count + batch->copy_count &&
            space->copied_for[member] != PHYS_NONE) {
            copies[i] = *member_state(space, member);
            space->hooks.stand_in(space->hooks.context, space->copied_for[member],
                                  space->settings.substep, &copies[i]);
            states->at[i] = (char *)&copies[i];
        }
    }
}

// Returns the lanes that are afloat.
LANE_INLINE lane_mask load_flags(phys_workspace *space, uint32_t group,
                                 const lane_records *states) {
    uint32_t first = PHYS_FIRST_BODY + group * PHYS_LANES, afloat = 0, locked = 0;
    uint8_t *locks = &space->position_locks[first];
    _Atomic uint32_t *burdens = &space->next_burdens[first];
    LANE_EACH(i) {
        const phys_motion_state *state = (const phys_motion_state *)states->at[i];
        atomic_init(&burdens[i], 0);
        afloat |= (uint32_t)state->afloat << i;
        locked |= locks[i] = state->position_locks;
    }
    if (locked) {
        atomic_store_explicit(&space->locked, true, memory_order_relaxed);
    }
    return lanes_of(afloat);
}

static void load(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    lane_records states;
    phys_motion_state copies[PHYS_LANES];
    LANE_EACH(i) {
        states.at[i] = (char *)member_state(space, group * PHYS_LANES + i);
        prefetch_record(member_state(space, (group + 1) * PHYS_LANES + i), sizeof *copies);
    }
    if (space->hooks.stand_in && (group + 1) * PHYS_LANES > space->batch->state_count) {
        stand_in(space, group, &states, copies);
    }
    lane_mask afloat = load_flags(space, group, &states);
    lane heavier = 1 + lane_gather(&states, offsetof(phys_motion_state, ballast)).v.x;
    lane8 motion = lane_gather8(&states, offsetof(phys_motion_state, velocity));
    lane8 forcing = lane_gather8(&states, offsetof(phys_motion_state, acceleration));
    lane8 place = lane_gather8(&states, offsetof(phys_motion_state, rotation));
    lane4 linear = motion.first, angular = motion.second;
    lane4 acceleration = forcing.first, spin_up = forcing.second;
    lane substep = lane_splat(space->settings.substep), after[2];
    if (lane_bits(afloat)) { // The damping is applied again below, sub-step by sub-step.
        lane step = substep * (float)space->settings.substeps;
        lane3 undamped =
            lane3_add_scaled(lane3_scale(acceleration.v, 1 + linear.w * step), linear.v, linear.w);
        acceleration.v = lane3_select(afloat, undamped, acceleration.v);
    }

    bodies->kick =
        (lane_spatial){lane3_scale(acceleration.v, substep), lane3_scale(spin_up.v, substep)};
    bodies->linear_retention = 1 / (1 + substep * linear.w);
    bodies->angular_retention = 1 / (1 + substep * angular.w);
    bodies->inverse_inertia =
        sym3_gather(&states, offsetof(phys_motion_state, inverse_inertia), after);
    bodies->inverse_mass = after[0];
    if (lane_bits(heavier > 1)) {
        lane_sym3 *m = &bodies->inverse_inertia;
        *m = (lane_sym3){m->xx / heavier, m->yy / heavier, m->zz / heavier,
                         m->xy / heavier, m->xz / heavier, m->yz / heavier};
        bodies->inverse_mass /= heavier;
    }
    bodies->max_speed = after[1];
    bodies->burden = lane_max(place.second.w, lane_inverse_or_zero(bodies->inverse_mass));
    bodies->stiffening = lane_gather(&states, offsetof(phys_motion_state, moments)).w;
    bodies->rotation = place.first;
    bodies->tumbles = acceleration.w > 0;
    if (lane_bits(bodies->tumbles)) {
        load_tumbling(bodies, &states, heavier);
    }
    lane_records velocities = GROUP(space->velocities, group);
    lane_records coasting = GROUP(space->coasting, group);
    lane_records displacements = GROUP(space->displacements, group);
    lane_records rotations = GROUP(space->rotations, group);
    record_scatter(&velocities, (lane_spatial){linear.v, angular.v}, LANE_ZERO);
    record_scatter(&coasting, (lane_spatial){linear.v, angular.v},
                   lane_keep(bodies->stiffening > 0, lane_splat(MOST_PULL)));
    record_scatter(&displacements, LANE_SPATIAL_ZERO, LANE_ZERO);
    lane_scatter(&rotations, 0, bodies->rotation);
    publish_mass(space, bodies, group);
}

LANE_INLINE lane3 limit_length(lane3 v, lane limit) {
    lane squared = lane3_dot(v, v);
    lane_mask over = squared > limit * limit;
    return lane_bits(over) ? lane3_select(over, lane3_scale(v, limit / lane_sqrt(squared)), v) : v;
}

static void accelerate(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    lane_records velocities = GROUP(space->velocities, group);
    lane_records coasting = GROUP(space->coasting, group);
    lane_record last = record_gather(&coasting);
    lane_spatial now = record_gather(&velocities).v, warm_start = spatial_sub(now, last.v);
    now = spatial_add(now, bodies->kick);
    now.linear = limit_length(lane3_scale(now.linear, bodies->linear_retention), bodies->max_speed);
    now.angular = lane3_scale(now.angular, bodies->angular_retention);
    record_scatter(&coasting, now, last.after_linear);
    record_scatter(&velocities, spatial_add(now, warm_start), LANE_ZERO);
}

// tan(angle / 2) / angle, as a Padé form that is good to a float for a radian or so. Beyond that,
// a turn levels off short of half a revolution.
LANE_INLINE lane half_tangent_share(lane angle_squared) {
    lane x = lane_min(angle_squared, lane_splat(9));
    return 0.5f * (1 - x * (1.0f / 36 - x * (1.0f / 15120))) /
           (1 - x * (1.0f / 9 - x * (1.0f / 1008)));
}

// Of any length: (tan(angle / 2) * axis, 1).
LANE_INLINE lane4 quat_of_turn(lane3 turn) {
    return (lane4){lane3_scale(turn, half_tangent_share(lane3_dot(turn, turn))), lane_splat(1)};
}

LANE_INLINE lane4 normalized(lane4 q) {
    lane scale = 1 / lane_sqrt(lane3_dot(q.v, q.v) + q.w * q.w);
    return (lane4){lane3_scale(q.v, scale), q.w * scale};
}

// Turns a frame about one of its own axes, which comes first in each triple, and gives what the
// momentum then is in that frame.
LANE_INLINE void turn_about(lane angle, lane *w, lane *q[3], lane *momentum[3]) {
    lane t = angle * half_tangent_share(angle * angle), inverse = 1 / (1 + t * t);
    lane sine = 2 * t * inverse, versine = t * sine, y = *momentum[1], z = *momentum[2];
    *momentum[1] = y + (sine * z - versine * y);
    *momentum[2] = z - (sine * y + versine * z);
    lane old_w = *w, old_y = *q[1];
    *w -= t * *q[0];
    *q[0] += t * old_w;
    *q[1] += t * *q[2];
    *q[2] -= t * old_y;
}

// A free spin for `time`, which keeps the angular momentum L. The energy is split into
//     |L|^2 / 2 Iy + Lx^2 (1 / Ix - 1 / Iy) / 2 + Lz^2 (1 / Iz - 1 / Iy) / 2,
// each of which alone gives a steady turn (McLachlan 1993). That is symplectic, and exact for a
// body with an axis of symmetry. Returns the turn in the principal frame, and updates L there.
LANE_INLINE lane4 spin_freely(lane3 inverse_moments, lane3 *l, lane time) {
    lane4 q = quat_of_turn(lane3_scale(*l, inverse_moments.y * time));
    lane x_rate = (inverse_moments.x - inverse_moments.y) * time;
    lane z_rate = (inverse_moments.z - inverse_moments.y) * (0.5f * time);
    lane *q_x[3] = {&q.v.x, &q.v.y, &q.v.z}, *l_x[3] = {&l->x, &l->y, &l->z};
    lane *q_z[3] = {&q.v.z, &q.v.x, &q.v.y}, *l_z[3] = {&l->z, &l->x, &l->y};
    turn_about(z_rate * l->z, &q.w, q_z, l_z);
    turn_about(x_rate * l->x, &q.w, q_x, l_x);
    turn_about(z_rate * l->z, &q.w, q_z, l_z);
    return q;
}

// Turns the lanes that tumble, with their inertia, and returns the change in their spins.
static lane3 tumble(body_lanes *bodies, lane_mask moves, lane3 spin, float substep) {
    tumbling_lanes *t = &bodies->tumbling;
    lane angle = lane3_length(spin) * substep;
    lane pieces = lane_min(lane_round(angle * (1 / FREE_TURN) + 0.5f), lane_splat(MOST_FREE_TURNS));
    pieces = lane_max(lane_keep(moves, pieces), lane_splat(1));
    lane4 frame = lane_quat_mul(bodies->rotation, t->axes), own = {LANE3_ZERO, lane_splat(1)};
    lane3 before = lane_quat_unrotate(frame, spin), momentum = lane3_times(t->moments, before);
    lane time = substep / pieces;
    for (lane left = pieces; lane_bits(left > 0); left -= 1) {
        lane3 next = momentum;
        lane4 turn = normalized(lane_quat_mul(own, spin_freely(t->inverse_moments, &next, time)));
        own = lane4_select(left > 0, turn, own);
        momentum = lane3_select(left > 0, next, momentum);
    }
    lane3 after = lane_quat_rotate(own, lane3_times(t->inverse_moments, momentum));
    lane3 change = lane3_keep(moves, lane_quat_rotate(frame, lane3_sub(after, before)));

    own.v = lane_quat_rotate(t->axes, own.v);
    lane4 rotation = normalized(lane_quat_mul(bodies->rotation, own));
    lane_sym3 inverse = {
        .xx = t->inverse_moments.x, .yy = t->inverse_moments.y, .zz = t->inverse_moments.z};
    inverse = lane_sym3_turn(&inverse, lane_quat_mul(rotation, t->axes));
    bodies->rotation = lane4_select(moves, rotation, bodies->rotation);
    bodies->inverse_inertia = lane_sym3_select(moves, &inverse, &bodies->inverse_inertia);
    bodies->kick.angular =
        lane3_select(moves, lane_sym3_apply(&inverse, t->torque), bodies->kick.angular);
    t->drift += lane_keep(moves, angle * t->unevenness);
    return change;
}

// The change that keeps the angular momentum of a spin which had no part in the bodies' last turn.
static lane3 carry_spin(const body_lanes *bodies, lane4 from, lane3 spin) {
    const tumbling_lanes *t = &bodies->tumbling;
    lane4 frame = lane_quat_mul(from, t->axes);
    lane3 momentum =
        lane_quat_rotate(frame, lane3_times(t->moments, lane_quat_unrotate(frame, spin)));
    return lane3_sub(lane_sym3_apply(&bodies->inverse_inertia, momentum), spin);
}

// Geometric stiffness (Tournier 2015), on the diagonal (Andrews 2017). A light link under a heavy
// load would swing faster than sub-steps can follow, so its inertia is raised for the next solve.
// Of a fast spin that its constraints `jerk` about, the angular momentum stays, which damps it. A
// slow or steady one is part of the whole swing, and is kept.
LANE_INLINE lane_mask stiffen(body_lanes *bodies, lane pull, lane3 spin, lane3 jerk, float substep,
                              lane3 *change) {
    lane before = bodies->stiffening;
    bodies->stiffening =
        lane_clamp(pull * (1 + before) * (1 / MOST_PULL) - 1, LANE_ZERO, lane_splat(1e9f));
    lane fast =
        lane_min(lane3_dot(spin, spin), FLUTTER_JERK * FLUTTER_JERK * lane3_dot(jerk, jerk)) *
        (substep * substep / (FLUTTER * FLUTTER));
    lane excess = lane_max(bodies->stiffening - CALM_STIFFENING, LANE_ZERO);
    lane kept = lane_min((1 + before) / (1 + bodies->stiffening),
                         1 / (1 + excess * lane_min(fast * fast, lane_splat(1))));
    lane3 slowed = lane3_scale(lane3_add(spin, *change), kept);
    *change = lane3_select(kept < 1, lane3_sub(slowed, spin), *change);
    return bodies->stiffening != before;
}

static void advance(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    lane_records velocities = GROUP(space->velocities, group);
    lane_records displacements = GROUP(space->displacements, group);
    lane_records rotations = GROUP(space->rotations, group);
    lane_records coasting = GROUP(space->coasting, group);
    lane_records moves = GROUP(space->moves, group);
    bool split = space->moves != space->velocities;
    lane_spatial now = record_gather(&moves).v;
    lane substep = lane_splat(space->settings.substep);
    lane_spatial moved = spatial_add_scaled(record_gather(&displacements).v, now, substep);
    bodies->rotation = lane_gather(&rotations, 0);

    // A body that does not turn keeps its very bits.
    lane_mask turns = lane3_dot(now.angular, now.angular) > 0, changed = {0};
    lane_mask tumbles = turns & bodies->tumbles;
    lane3 change = LANE3_ZERO;
    lane4 from = bodies->rotation;
    if (lane_bits(turns & ~tumbles)) {
        lane4 turn = quat_of_turn(lane3_scale(now.angular, substep));
        bodies->rotation = lane4_select(
            turns & ~tumbles, normalized(lane_quat_mul(turn, bodies->rotation)), bodies->rotation);
    }
    if (lane_bits(tumbles)) {
        change = tumble(bodies, tumbles, now.angular, space->settings.substep);
        changed = bodies->tumbling.drift > INERTIA_DRIFT;
        bodies->tumbling.drift = lane_keep(~changed, bodies->tumbling.drift);
    }
    lane pull = lane_gather(&coasting, offsetof(phys_spatial, linear)).w;
    if (lane_bits(tumbles | (pull > 0) | (bodies->stiffening > 0))) {
        lane_spatial kept = split ? record_gather(&velocities).v : now;
        if (split && lane_bits(tumbles)) {
            lane3 rest = lane3_sub(kept.angular, now.angular);
            change = lane3_add(change, lane3_keep(tumbles, carry_spin(bodies, from, rest)));
        }
        lane3 jerk = lane3_sub(kept.angular, record_gather(&coasting).v.angular);
        changed |= stiffen(bodies, pull, kept.angular, jerk, space->settings.substep, &change);
        lane_spatial spun = {LANE3_ZERO, change};
        record_scatter(&velocities, spatial_add(kept, spun), LANE_ZERO);
        if (split) {
            record_scatter(&moves, spatial_add(now, spun), LANE_ZERO);
        }
        record_scatter(&coasting, spatial_add(record_gather(&coasting).v, spun), LANE_ZERO);
        publish_mass(space, bodies, group);
    }
    record_scatter(&displacements, moved, lane_keep(changed, lane_splat(1)));
    lane_scatter(&rotations, 0, bodies->rotation);
}

static void store(phys_workspace *space, const body_lanes *bodies, uint32_t group) {
    phys_delta_pose no_delta;
    phys_outcome no_outcome;
    lane_records deltas, outcomes, velocities = GROUP(space->velocities, group);
    lane_records displacements = GROUP(space->displacements, group);
    lane_mask burden = {0};
    LANE_EACH(i) {
        uint32_t member = group * PHYS_LANES + i;
        bool real = member < space->batch->state_count;
        deltas.at[i] = (char *)(real ? &space->deltas[space->members[member]] : &no_delta);
        outcomes.at[i] = (char *)(real ? &space->outcomes[space->members[member]] : &no_outcome);
        burden[i] = (int32_t)atomic_load_explicit(&space->next_burdens[PHYS_FIRST_BODY + member],
                                                  memory_order_relaxed);
    }
    lane_spatial now = record_gather(&velocities).v, moved = record_gather(&displacements).v;
    lane_scatter8(
        &outcomes, offsetof(phys_outcome, velocity),
        (lane8){lane4_settle((lane4){limit_length(now.linear, bodies->max_speed), (lane)burden}),
                lane4_settle((lane4){now.angular, bodies->stiffening})});
    lane_scatter(&outcomes, offsetof(phys_outcome, rotation), lane4_settle(bodies->rotation));
    lane_scatter8(&deltas, 0,
                  (lane8){lane4_settle((lane4){moved.linear, LANE_ZERO}),
                          lane4_settle((lane4){moved.angular, lane3_length(moved.angular)})});
}

uint32_t LANE_NAME(phys_body_vectors)(void) { return sizeof(body_lanes) / sizeof(lane); }

void LANE_NAME(phys_run_bodies)(phys_workspace *space, phys_body_pass pass, uint32_t begin,
                                uint32_t end) {
    body_lanes *groups = space->body_data;
    for (uint32_t group = begin; group < end; group++) {
        switch (pass) {
        case PHYS_BODIES_LOAD: load(space, &groups[group], group); break;
        case PHYS_BODIES_ACCELERATE: accelerate(space, &groups[group], group); break;
        case PHYS_BODIES_ADVANCE: advance(space, &groups[group], group); break;
        case PHYS_BODIES_STORE: store(space, &groups[group], group); break;
        }
    }
}
