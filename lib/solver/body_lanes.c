// Integration, one vector of bodies at a time.
#include "solver/seats.h"

typedef struct body_lanes {
    lane_motion gain;     // From forces, in one sub-step.
    lane_motion unforced; // The velocity of this sub-step before any constraint acted.
    lane_motion displacement;
    lane linear_retention, angular_retention, max_speed;
    lane4 rotation;
    lane first_energy, work, inverse_mass; // See phys_outcome for the unit.
    lane_mask tumbles;
    lane4 first_rotation;
    lane_sym3 inertia;         // In the body's frame.
    lane_sym3 inverse_inertia; // The same; set only if some lane tumbles.
} body_lanes;

static uint32_t first_seat(uint32_t group) { return PHYS_FIRST_SEAT + group * PHYS_LANES; }

LANE_INLINE lane_records consecutive(void *first, size_t size) {
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)first + i * size; }
    return records;
}

LANE_INLINE lane_records group_rows(phys_seat *rows, uint32_t group) {
    return consecutive(&rows[first_seat(group)], sizeof *rows);
}

LANE_INLINE void publish_pose(phys_workspace *space, const body_lanes *bodies, uint32_t group) {
    lane_records displacements = group_rows(space->displacements, group);
    lane_records rotations = consecutive(&space->rotations[first_seat(group)], sizeof(phys_quat));
    motion_scatter(&displacements, bodies->displacement, LANE_ZERO);
    lane_scatter(&rotations, 0, bodies->rotation);
}

// A lock holds a spin steady as the body turns, so only a tumbling body's inertia turns with it.
LANE_INLINE lane energy_of(const body_lanes *bodies, lane_motion motion) {
    lane4 now = bodies->rotation, first = bodies->first_rotation;
    lane4 rotation = {lane3_select(bodies->tumbles, now.v, first.v),
                      lane_select(bodies->tumbles, now.w, first.w)};
    lane3 spin = lane_quat_unrotate(rotation, motion.angular);
    return lane3_dot(motion.linear, motion.linear) +
           lane3_dot(spin, lane_sym3_apply(&bodies->inertia, spin)) * bodies->inverse_mass;
}

static void load(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    uint32_t members = space->batch->state_count + space->batch->ghost_count;
    lane_records states;
    LANE_EACH(i) {
        uint32_t member = group * PHYS_LANES + i;
        uint32_t state = member < members ? space->members[member] : PHYS_STATIC_STATE;
        states.at[i] = (char *)&space->graph->states.items[state];
    }
    lane4 linear = lane_gather(&states, offsetof(phys_motion_state, velocity));
    lane4 angular = lane_gather(&states, offsetof(phys_motion_state, angular_velocity));
    lane4 acceleration = lane_gather(&states, offsetof(phys_motion_state, acceleration));
    lane4 spin_up = lane_gather(&states, offsetof(phys_motion_state, angular_acceleration));
    lane substep = lane_splat(space->settings.substep), after[2];

    bodies->gain.linear = lane3_scale(acceleration.v, substep);
    bodies->gain.angular = lane3_scale(spin_up.v, substep);
    bodies->unforced = (lane_motion){linear.v, angular.v};
    bodies->displacement = (lane_motion){LANE3_ZERO, LANE3_ZERO};
    bodies->linear_retention = 1 / (1 + substep * linear.w);
    bodies->angular_retention = 1 / (1 + substep * angular.w);
    sym3_gather(&states, offsetof(phys_motion_state, inverse_inertia), after);
    bodies->inverse_mass = after[0];
    bodies->max_speed = after[1];
    bodies->rotation = bodies->first_rotation =
        lane_gather(&states, offsetof(phys_motion_state, rotation));
    bodies->tumbles = acceleration.w > 0;
    bodies->inertia = sym3_gather(&states, offsetof(phys_motion_state, local_inertia), after);
    bodies->first_energy = energy_of(bodies, bodies->unforced);
    bodies->work = LANE_ZERO;
    if (lane_bits(bodies->tumbles)) {
        bodies->inverse_inertia =
            sym3_gather(&states, offsetof(phys_motion_state, local_inverse_inertia), after);
    }
    lane_records velocities = group_rows(space->velocities, group);
    motion_scatter(&velocities, bodies->unforced, LANE_ZERO);
    publish_pose(space, bodies, group);
}

LANE_INLINE lane3 limit_length(lane3 v, lane limit) {
    lane squared = lane3_dot(v, v);
    lane_mask over = squared > limit * limit;
    return lane_bits(over) ? lane3_select(over, lane3_scale(v, limit / lane_sqrt(squared)), v) : v;
}

// Euler's equations for a free spin, by the midpoint rule. Rescaling to the old energy keeps a spin
// that is too fast for the sub-step from growing.
LANE_INLINE lane3 tumble(const body_lanes *bodies, lane3 spin, float substep) {
    lane3 start = lane_quat_unrotate(bodies->rotation, spin);
    lane3 momentum = lane_sym3_apply(&bodies->inertia, start);
    lane3 rate = lane_sym3_apply(&bodies->inverse_inertia, lane3_cross(momentum, start));
    lane3 middle = lane3_add_scaled(start, rate, lane_splat(0.5f * substep));
    rate = lane_sym3_apply(&bodies->inverse_inertia,
                           lane3_cross(lane_sym3_apply(&bodies->inertia, middle), middle));
    lane3 change = lane3_scale(rate, lane_splat(substep)), end = lane3_add(start, change);

    lane energy = lane3_dot(start, momentum);
    lane new_energy = lane3_dot(end, lane_sym3_apply(&bodies->inertia, end));
    lane3 tumbled = lane3_add(spin, lane_quat_rotate(bodies->rotation, change));
    lane_mask sound =
        bodies->tumbles & (energy > 1e-20f) & (new_energy > 1e-20f) & (new_energy < FLT_MAX);
    return lane3_select(sound, lane3_scale(tumbled, lane_sqrt(energy / new_energy)), spin);
}

// This also warm starts every sub-step but the first. The impulses that constraints have built up
// are just what they did to each body in the sub-step before, so they need no pass of their own.
static void accelerate(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    lane_records velocities = group_rows(space->velocities, group);
    lane_motion now = motion_gather(&velocities);
    lane_motion carried = {lane3_sub(now.linear, bodies->unforced.linear),
                           lane3_sub(now.angular, bodies->unforced.angular)};
    if (lane_bits(bodies->tumbles)) {
        now.angular = tumble(bodies, now.angular, space->settings.substep);
    }
    lane3 forced = lane3_add(now.linear, bodies->gain.linear);
    bodies->work += lane3_dot(bodies->gain.linear, lane3_add(now.linear, forced));
    now.linear = lane3_scale(forced, bodies->linear_retention);
    now.angular =
        lane3_scale(lane3_add(now.angular, bodies->gain.angular), bodies->angular_retention);
    now.linear = limit_length(now.linear, bodies->max_speed);
    bodies->unforced = now;
    now.linear = lane3_add(now.linear, carried.linear);
    now.angular = lane3_add(now.angular, carried.angular);
    motion_scatter(&velocities, now, LANE_ZERO);
}

// The turn is (tan(angle / 2) * axis, 1), normalised. The tangent is a Padé form, good to a float
// for a radian or so; beyond that the turn levels off short of half a revolution.
LANE_INLINE lane4 turned(lane4 rotation, lane3 turn) {
    lane squared = lane3_dot(turn, turn), capped = lane_min(squared, lane_splat(9));
    lane factor = 0.5f * (1 - capped * (1.0f / 36 - capped * (1.0f / 15120))) /
                  (1 - capped * (1.0f / 9 - capped * (1.0f / 1008)));
    lane4 q = lane_quat_mul((lane4){lane3_scale(turn, factor), lane_splat(1)}, rotation);
    lane scale = 1 / lane_sqrt(lane3_dot(q.v, q.v) + q.w * q.w);
    lane_mask turns = squared > 0; // A body that does not turn keeps its very bits.
    return (lane4){lane3_select(turns, lane3_scale(q.v, scale), rotation.v),
                   lane_select(turns, q.w * scale, rotation.w)};
}

static void advance(phys_workspace *space, body_lanes *bodies, uint32_t group) {
    lane_records velocities = group_rows(space->velocities, group);
    lane_motion now = motion_gather(&velocities);
    lane substep = lane_splat(space->settings.substep);
    lane3 turn = lane3_scale(now.angular, substep);
    bodies->displacement.linear =
        lane3_add_scaled(bodies->displacement.linear, now.linear, substep);
    bodies->displacement.angular = lane3_add(bodies->displacement.angular, turn);
    bodies->rotation = turned(bodies->rotation, turn);
    publish_pose(space, bodies, group);
}

// Work by speed is too much where an impact cuts a sub-step's delta short. Work by distance is too
// little where a body is lifted out of overlap, so it only serves as a ceiling.
LANE_INLINE lane allowed_energy(const body_lanes *bodies, float substep) {
    lane by_distance = lane3_dot(bodies->gain.linear, bodies->displacement.linear) * (2 / substep);
    return bodies->first_energy + lane_min(bodies->work, lane_max(by_distance, LANE_ZERO));
}

static void store(phys_workspace *space, const body_lanes *bodies, uint32_t group) {
    phys_delta_pose no_delta;
    phys_outcome no_outcome;
    lane_records deltas, outcomes, velocities = group_rows(space->velocities, group);
    LANE_EACH(i) {
        uint32_t member = group * PHYS_LANES + i;
        bool real = member < space->batch->state_count;
        deltas.at[i] = (char *)(real ? &space->deltas[space->members[member]] : &no_delta);
        outcomes.at[i] = (char *)(real ? &space->outcomes[space->members[member]] : &no_outcome);
    }
    lane_motion now = motion_gather(&velocities), moved = bodies->displacement;
    now.linear = limit_length(now.linear, bodies->max_speed);
    lane_records displacements = group_rows(space->displacements, group);
    lane pull = lane_gather(&velocities, offsetof(phys_seat, angular)).w;
    lane stretch = lane_gather(&displacements, offsetof(phys_seat, angular)).w;
    lane_scatter(&outcomes, offsetof(phys_outcome, velocity),
                 lane4_settle((lane4){now.linear, stretch}));
    lane_scatter(&outcomes, offsetof(phys_outcome, angular_velocity),
                 lane4_settle((lane4){now.angular, pull}));
    lane_scatter(&outcomes, offsetof(phys_outcome, rotation), lane4_settle(bodies->rotation));
    lane_scatter(&outcomes, offsetof(phys_outcome, energy),
                 (lane4){{energy_of(bodies, now), allowed_energy(bodies, space->settings.substep),
                          LANE_ZERO},
                         LANE_ZERO});
    lane_scatter(&deltas, offsetof(phys_delta_pose, translation),
                 lane4_settle((lane4){moved.linear, LANE_ZERO}));
    lane_scatter(&deltas, offsetof(phys_delta_pose, turn),
                 lane4_settle((lane4){moved.angular, lane3_length(moved.angular)}));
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
