// How kernels reach the bodies of a bundle. For *_lanes.c files.
#ifndef PHYS_SOLVER_SEATS_H
#define PHYS_SOLVER_SEATS_H

#include "math/lane_vector.h"
#include "solver/kernels.h"

typedef struct lane_motion {
    lane3 linear, angular;
} lane_motion;

// One side of a bundle of constraints. Idle lanes use the static seat.
typedef struct lane_side {
    uint32_t seats[PHYS_LANES];
    lane inverse_mass;
    lane_sym3 inverse_inertia;
} lane_side;

// The coefficients of a spring that is integrated implicitly over one sub-step.
typedef struct lane_softness {
    lane rate;          // The velocity wanted for each unit of error.
    lane mass_scale;    // On the constraint's effective mass.
    lane impulse_scale; // The part of the impulse so far that leaks away.
} lane_softness;

LANE_INLINE lane_softness softness_of(lane hz, lane damping_ratio, float substep) {
    lane omega = 2 * PHYS_PI * hz, resistance = 2 * damping_ratio + substep * omega;
    lane impulse_scale = 1 / (1 + substep * omega * resistance);
    return (lane_softness){omega * lane_inverse_or_zero(resistance), 1 - impulse_scale,
                           impulse_scale};
}

LANE_INLINE lane_records seat_records(const phys_seat *rows, const uint32_t *seats) {
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)&rows[seats[i]]; }
    return records;
}

// The same, for writing: the static seat is shared, so what is meant for it goes to `sink`.
LANE_INLINE lane_records seat_targets(phys_seat *rows, const uint32_t *seats, phys_seat *sink) {
    lane_records records;
    LANE_EACH(i) {
        records.at[i] = (char *)(seats[i] == PHYS_STATIC_SEAT ? sink : &rows[seats[i]]);
    }
    return records;
}

LANE_INLINE lane_motion motion_gather(const lane_records *records) {
    return (lane_motion){lane_gather(records, offsetof(phys_seat, linear)).v,
                         lane_gather(records, offsetof(phys_seat, angular)).v};
}

LANE_INLINE void motion_scatter(const lane_records *records, lane_motion motion, lane jolted) {
    lane_scatter(records, offsetof(phys_seat, linear), (lane4){motion.linear, jolted});
    lane_scatter(records, offsetof(phys_seat, angular), (lane4){motion.angular, LANE_ZERO});
}

LANE_INLINE lane_motion side_read(const phys_seat *rows, const lane_side *side) {
    lane_records records = seat_records(rows, side->seats);
    return motion_gather(&records);
}

LANE_INLINE void side_write(phys_seat *rows, const lane_side *side, lane_motion motion) {
    phys_seat sink;
    lane_records records = seat_targets(rows, side->seats, &sink);
    motion_scatter(&records, motion, LANE_ZERO);
}

LANE_INLINE void side_gain(const lane_side *side, lane_motion *velocity, lane3 linear_impulse,
                           lane3 angular_impulse) {
    velocity->linear = lane3_add_scaled(velocity->linear, linear_impulse, side->inverse_mass);
    velocity->angular =
        lane3_add(velocity->angular, lane_sym3_apply(&side->inverse_inertia, angular_impulse));
}

LANE_INLINE void side_lose(const lane_side *side, lane_motion *velocity, lane3 linear_impulse,
                           lane3 angular_impulse) {
    velocity->linear = lane3_sub_scaled(velocity->linear, linear_impulse, side->inverse_mass);
    velocity->angular =
        lane3_sub(velocity->angular, lane_sym3_apply(&side->inverse_inertia, angular_impulse));
}

LANE_INLINE lane_records side_states(const phys_workspace *space, const lane_side *side) {
    lane_records records;
    LANE_EACH(i) {
        uint32_t seat = side->seats[i];
        uint32_t state =
            seat == PHYS_STATIC_SEAT ? PHYS_STATIC_STATE : space->members[seat - PHYS_FIRST_SEAT];
        records.at[i] = (char *)&space->graph->states.items[state];
    }
    return records;
}

// Reads a phys_sym3 and the two floats after it.
LANE_INLINE lane_sym3 sym3_gather(const lane_records *records, size_t offset, lane after[2]) {
    lane4 first = lane_gather(records, offset);
    lane4 second = lane_gather(records, offset + 4 * sizeof(float));
    after[0] = second.v.z;
    after[1] = second.w;
    return (lane_sym3){first.v.x, first.v.y, first.v.z, first.w, second.v.x, second.v.y};
}

LANE_INLINE void side_load_mass(const phys_workspace *space, lane_side *side) {
    lane_records states = side_states(space, side);
    lane after[2];
    side->inverse_inertia =
        sym3_gather(&states, offsetof(phys_motion_state, inverse_inertia), after);
    side->inverse_mass = after[0];
}

// Fills in both sides of a bundle.
LANE_INLINE void sides_prepare(const phys_workspace *space, const phys_bundle *bundle, lane_side *a,
                               lane_side *b) {
    const phys_entry *entries = &space->entries[bundle->first_entry];
    LANE_EACH(i) {
        a->seats[i] = i < bundle->count ? entries[i].a : PHYS_STATIC_SEAT;
        b->seats[i] = i < bundle->count ? entries[i].b : PHYS_STATIC_SEAT;
    }
    side_load_mass(space, a);
    side_load_mass(space, b);
}

LANE_INLINE void *bundle_data(const phys_workspace *space, const phys_bundle *bundle) {
    return (lane *)space->bundle_data + bundle->offset;
}

uint32_t LANE_NAME(phys_body_vectors)(void);
void LANE_NAME(phys_run_bodies)(phys_workspace *space, phys_body_pass pass, uint32_t begin,
                                uint32_t end);

#endif
