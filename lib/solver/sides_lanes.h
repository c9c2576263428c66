// How kernels reach the bodies of a wide constraint. For *_lanes.c files.
#ifndef PHYS_SOLVER_SIDES_LANES_H
#define PHYS_SOLVER_SIDES_LANES_H

#include "math/lane_vector.h"
#include "solver/kernels.h"

typedef struct lane_spatial {
    lane3 linear, angular;
} lane_spatial;

#define LANE_SPATIAL_ZERO ((lane_spatial){LANE3_ZERO, LANE3_ZERO})

// Something of each of a constraint's two bodies.
typedef struct lane_both {
    lane_spatial a, b;
} lane_both;

// One side of a wide constraint. Idle lanes use the static body.
typedef struct lane_side {
    uint32_t bodies[PHYS_LANES];
    lane inverse_mass;
    lane_sym3 inverse_inertia;
} lane_side;

// A soft constraint (Catto 2011): impulse = (1 - leak) * (impulse - mass * (J v + rate * C)).
typedef struct lane_softness {
    lane rate, leak;
} lane_softness;

LANE_INLINE lane_softness softness_of(lane hz, lane damping_ratio, float substep) {
    lane omega = 2 * PHYS_PI * hz, resistance = 2 * damping_ratio + substep * omega;
    return (lane_softness){omega * lane_inverse_or_zero(resistance),
                           1 / (1 + substep * omega * resistance)};
}

// The leak of a constraint that is `hardness` times as stiff.
LANE_INLINE lane hardened(lane leak, lane hardness) {
    return lane_select(hardness > 1, leak / (leak + hardness * (1 - leak)), leak);
}

LANE_INLINE lane trace_of(const lane_sym3 *m) { return m->xx + m->yy + m->zz; }

LANE_INLINE lane_spatial spatial_add(lane_spatial a, lane_spatial b) {
    return (lane_spatial){lane3_add(a.linear, b.linear), lane3_add(a.angular, b.angular)};
}

LANE_INLINE lane_spatial spatial_sub(lane_spatial a, lane_spatial b) {
    return (lane_spatial){lane3_sub(a.linear, b.linear), lane3_sub(a.angular, b.angular)};
}

LANE_INLINE lane_spatial spatial_add_scaled(lane_spatial a, lane_spatial b, lane s) {
    return (lane_spatial){lane3_add_scaled(a.linear, b.linear, s),
                          lane3_add_scaled(a.angular, b.angular, s)};
}

LANE_INLINE lane spatial_dot(lane_spatial a, lane_spatial b) {
    return lane3_dot(a.linear, b.linear) + lane3_dot(a.angular, b.angular);
}

LANE_INLINE lane_spatial spatial_select(lane_mask mask, lane_spatial yes, lane_spatial no) {
    return (lane_spatial){lane3_select(mask, yes.linear, no.linear),
                          lane3_select(mask, yes.angular, no.angular)};
}

LANE_INLINE lane_spatial spatial_keep(lane_mask mask, lane_spatial v) {
    return (lane_spatial){lane3_keep(mask, v.linear), lane3_keep(mask, v.angular)};
}

// The records of some solver bodies in an array.
LANE_INLINE lane_records records_at(const void *array, size_t size, const uint32_t *bodies) {
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)array + bodies[i] * size; }
    return records;
}

// The records that lie one after another from `first`.
LANE_INLINE lane_records consecutive(void *first, size_t size) {
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)first + i * size; }
    return records;
}

// The lanes whose body is static, or a kinematic one that sleeps.
LANE_INLINE lane_mask are_still(const uint32_t *bodies) {
    lane_mask each;
    memcpy(&each, bodies, sizeof each);
    return each == PHYS_STATIC_BODY;
}

// Writes eight floats of the record of each body in `lanes`, but for the static one, which is
// shared.
LANE_INLINE void scatter_to(void *array, size_t size, const uint32_t *bodies, uint32_t lanes,
                            lane8 values) {
    lanes &= lane_bits(~are_still(bodies));
    if (lanes == (1u << PHYS_LANES) - 1) {
        lane_records records = records_at(array, size, bodies);
        lane_scatter8(&records, 0, values);
        return;
    }
    if (lanes == 0) {
        return;
    }
    alignas(lane) float rows[PHYS_LANES][8];
    lane_records records = consecutive(rows, sizeof *rows);
    lane_scatter8(&records, 0, values);
    FOR_LANES(i, lanes) { memcpy((char *)array + bodies[i] * size, rows[i], sizeof *rows); }
}

// A phys_spatial, with the float that follows each vector.
typedef struct lane_record {
    lane_spatial v;
    lane after_linear, after_angular;
} lane_record;

LANE_INLINE lane_record record_gather(const lane_records *records) {
    lane8 both = lane_gather8(records, 0);
    return (lane_record){{both.first.v, both.second.v}, both.first.w, both.second.w};
}

LANE_INLINE lane8 record_of(lane_spatial v, lane after_linear) {
    return (lane8){{v.linear, after_linear}, {v.angular, LANE_ZERO}};
}

LANE_INLINE void record_scatter(const lane_records *records, lane_spatial v, lane after_linear) {
    lane_scatter8(records, 0, record_of(v, after_linear));
}

LANE_INLINE lane_record read_record(const phys_spatial *array, const uint32_t *bodies) {
    lane_records records = records_at(array, sizeof *array, bodies);
    return record_gather(&records);
}

LANE_INLINE void write_record(phys_spatial *array, const uint32_t *bodies, lane_spatial v,
                              lane after_linear) {
    scatter_to(array, sizeof *array, bodies, PHYS_ALL_LANES, record_of(v, after_linear));
}

LANE_INLINE lane_spatial side_read(const phys_spatial *array, const lane_side *side) {
    return read_record(array, side->bodies).v;
}

// The other lanes are to have changed nothing.
LANE_INLINE void side_write(phys_workspace *space, const lane_side *side, uint32_t lanes,
                            lane_spatial v) {
    scatter_to(space->velocities, sizeof(phys_spatial), side->bodies, lanes,
               record_of(v, LANE_ZERO));
}

LANE_INLINE void side_gain(const lane_side *side, lane_spatial *velocity, lane3 linear_impulse,
                           lane3 angular_impulse) {
    velocity->linear = lane3_add_scaled(velocity->linear, linear_impulse, side->inverse_mass);
    velocity->angular =
        lane3_add(velocity->angular, lane_sym3_apply(&side->inverse_inertia, angular_impulse));
}

LANE_INLINE void side_lose(const lane_side *side, lane_spatial *velocity, lane3 linear_impulse,
                           lane3 angular_impulse) {
    velocity->linear = lane3_sub_scaled(velocity->linear, linear_impulse, side->inverse_mass);
    velocity->angular =
        lane3_sub(velocity->angular, lane_sym3_apply(&side->inverse_inertia, angular_impulse));
}

// After a constraint's Jacobian or masses have changed, its warm start does more by `change`.
LANE_INLINE void side_amend_warm_start(phys_workspace *space, const lane_side *side,
                                       lane_spatial change, lane pull) {
    lane_record coasting = read_record(space->coasting, side->bodies);
    write_record(space->coasting, side->bodies, spatial_sub(coasting.v, change),
                 coasting.after_linear + pull);
}

LANE_INLINE lane_records side_states(const phys_workspace *space, const lane_side *side) {
    lane_records records;
    LANE_EACH(i) {
        records.at[i] = (char *)&space->graph->states.items[state_of(space, side->bodies[i])];
    }
    return records;
}

// Reads a phys_sym3 and the two floats after it.
LANE_INLINE lane_sym3 sym3_gather(const lane_records *records, size_t offset, lane after[2]) {
    lane8 both = lane_gather8(records, offset);
    lane4 first = both.first, second = both.second;
    after[0] = second.v.z;
    after[1] = second.w;
    return (lane_sym3){first.v.x, first.v.y, first.v.z, first.w, second.v.x, second.v.y};
}

// Returns the side's burden.
LANE_INLINE lane side_load_mass(const phys_workspace *space, lane_side *side) {
    lane_records records = records_at(space->masses, sizeof *space->masses, side->bodies);
    lane after[2];
    side->inverse_inertia = sym3_gather(&records, 0, after);
    side->inverse_mass = after[0];
    return after[1];
}

// 1 along each axis on which the side's position is free, and 0 along the rest.
LANE_INLINE lane3 side_freedom(const phys_workspace *space, const lane_side *side) {
    lane_mask locks = {0};
    LANE_EACH(i) { locks[i] = space->position_locks[side->bodies[i]]; }
    lane one = lane_splat(1);
    return (lane3){lane_keep((locks & 1) == 0, one), lane_keep((locks & 2) == 0, one),
                   lane_keep((locks & 4) == 0, one)};
}

// The side's inverse mass along a unit direction.
LANE_INLINE lane side_ease_along(const phys_workspace *space, const lane_side *side, lane3 way) {
    lane3 free = side_freedom(space, side);
    lane held =
        (1 - free.x) * way.x * way.x + (1 - free.y) * way.y * way.y + (1 - free.z) * way.z * way.z;
    return side->inverse_mass * lane_max(1 - held, lane_splat(LEAST_FREEDOM));
}

// `body` is dynamic.
LANE_INLINE _Atomic uint32_t *crush_of(const phys_workspace *space, uint32_t body) {
    const phys_islands *islands = space->islands;
    return &islands->list.items[islands->of_state.items[state_of(space, body)]].crush;
}

// Gives both bodies a burden in the next step, if it is notable.
LANE_INLINE void raise_burdens(phys_workspace *space, const lane_side *a, const lane_side *b,
                               lane burden) {
    lane ease = lane_max(a->inverse_mass, b->inverse_mass);
    for (uint32_t bits = lane_bits(burden * ease > LEAST_BURDEN_RATIO); bits; bits &= bits - 1) {
        int i = __builtin_ctz(bits);
        raise_burden(&space->next_burdens[a->bodies[i]], burden[i]);
        raise_burden(&space->next_burdens[b->bodies[i]], burden[i]);
    }
}

// Given a constraint's warm impulse, passes the greater of its bodies' burdens on to the other for
// the next step. Returns as much of that impulse as the constraint is to be hardened for.
LANE_INLINE lane bear_load(phys_workspace *space, const lane_side *a, const lane_side *b,
                           lane burden, lane impulse) {
    float weight = BURDEN_ACCELERATION * space->settings.substep;
    raise_burdens(space, a, b, lane_min(BURDEN_KEPT * burden, impulse * (2 / weight)));
    return lane_min(impulse, weight * burden);
}

// The mean of an impulse over a sub-step of the usual length, given the sum of the step's earlier
// ones. In a refined sub-step alone, one blow would pass for a huge force.
LANE_INLINE lane usual_mean(const phys_workspace *space, lane impulse, lane earlier) {
    if (space->batch->halvings == 0) {
        return impulse;
    }
    float parts = batch_parts(space->batch), done = space->time / space->settings.substep;
    return (impulse + earlier * ((parts - 1) / float_max(done, parts - 1))) / parts;
}

LANE_INLINE void *wide_data(const phys_workspace *space, const phys_wide *wide) {
    return (lane *)space->wide_data + wide->offset;
}

LANE_INLINE lane_mask lanes_of(uint32_t bits) {
    lane_mask each;
    LANE_EACH(i) { each[i] = 1 << i; }
    return (each & (int32_t)bits) != 0;
}

// Copies some lanes of a run of vectors.
LANE_INLINE void copy_lanes(void *to, const void *from, size_t bytes, lane_mask mask) {
    for (size_t at = 0; at < bytes; at += sizeof(lane)) {
        lane chosen = lane_select(mask, lane_load((const float *)((const char *)from + at)),
                                  lane_load((const float *)((char *)to + at)));
        memcpy((char *)to + at, &chosen, sizeof chosen);
    }
}

uint32_t LANE_NAME(phys_body_vectors)(void);
void LANE_NAME(phys_run_bodies)(phys_workspace *space, phys_body_pass pass, uint32_t begin,
                                uint32_t end);

#endif
