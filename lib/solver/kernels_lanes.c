// Hands each wide constraint to the kernel for its kind.
#include "solver/contact_lanes.h"
#include "solver/joint_rows_lanes.h"

// A batch of more bytes than this comes from memory again in each pass.
enum { CACHED_BYTES = 2 << 20 };

static size_t usual_bytes(unsigned points) {
    return sizeof(contact_lanes) + points * sizeof(point_lanes);
}

LANE_INLINE bool is_looped_ball(const phys_wide *wide) {
    return wide->kind == PHYS_EDGE_JOINT + PHYS_FORM_BALL && !wide->in_tree;
}

// A kernel reads its data in no order that the processor could foresee.
LANE_INLINE void prefetch(const phys_workspace *space, const phys_wide *wide) {
    const char *data = wide_data(space, wide);
    size_t size = wide->kind < PHYS_EDGE_JOINT ? usual_bytes(points_of(wide))
                  : is_looped_ball(wide)       ? sizeof(ball_lanes)
                                               : 0;
    prefetch_record(data, size);
}

LANE_INLINE uint32_t run_contacts(phys_workspace *space, phys_pass pass, const phys_wide *wide) {
    switch (pass) {
    case PHYS_WARM_START: return LANE_NAME(phys_contacts_warm_start)(space, wide);
    case PHYS_SOLVE_BIASED: return LANE_NAME(phys_contacts_solve_biased)(space, wide);
    case PHYS_SOLVE_RELAXED: return LANE_NAME(phys_contacts_solve_relaxed)(space, wide);
    case PHYS_PREPARE: LANE_NAME(phys_contacts_prepare)(space, wide); return 0;
    case PHYS_STORE: LANE_NAME(phys_contacts_store)(space, wide); return 0;
    case PHYS_TAUTEN:
    case PHYS_SNAP: return 0;
    case PHYS_RELOAD:
        if (wide->kind == PHYS_EDGE_TRACKED) {
            LANE_NAME(phys_contacts_reload)(space, wide);
        }
        return 0;
    default:
        return ((const contact_lanes *)wide_data(space, wide))->elastic
                   ? LANE_NAME(phys_contacts_impact)(space, pass, wide, lanes_of(PHYS_ALL_LANES))
                   : 0;
    }
}

LANE_INLINE uint32_t run_joints(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                const joint_turn *turn) {
    void *data = wide_data(space, wide);
    return is_looped_ball(wide) ? LANE_NAME(phys_run_balls)(space, pass, wide, data, turn)
                                : LANE_NAME(phys_run_joints)(space, pass, wide, data, turn);
}

static void hold_locked(phys_workspace *space, phys_pass pass, const phys_wide *wide) {
    // These move nothing, and run beside other wide constraints of the same bodies.
    bool reads = pass == PHYS_STORE || pass == PHYS_FIND_IMPACTS;
    for (uint32_t i = 0; !reads && i < wide->count; i++) {
        hold_body(space, entries_of(space, wide)[i].a);
        hold_body(space, entries_of(space, wide)[i].b);
    }
}

LANE_INLINE bool outgrows_cache(const phys_workspace *space) {
    return space->batch->vectors * sizeof(lane) > CACHED_BYTES;
}

static void run_wides(phys_workspace *space, phys_pass pass, uint32_t begin, uint32_t end) {
    bool streams = outgrows_cache(space) && pass < PHYS_RELOAD;
    for (uint32_t i = begin; i < end; i++) {
        const phys_wide *wide = &space->wides[i];
        if (streams && i + 2 < end) {
            prefetch(space, wide + 2);
        }
        space->unsettled[i] =
            (wide->kind < PHYS_EDGE_JOINT
                 ? run_contacts(space, pass, wide)
                 : run_joints(space, pass, wide,
                              &(joint_turn){lanes_of(PHYS_ALL_LANES), 1, false, false}));
        if (has_position_locks(space)) {
            hold_locked(space, pass, wide);
        }
    }
    lanes_leave();
}

static uint32_t run_lanes(phys_workspace *space, phys_pass pass, uint32_t index, uint32_t lanes) {
    const phys_wide *wide = &space->wides[index];
    joint_turn turn = {lanes_of(lanes), space->relaxation, true, space->careful};
    uint32_t result = wide->kind >= PHYS_EDGE_JOINT ? run_joints(space, pass, wide, &turn)
                      : pass <= PHYS_SOLVE_IMPACT
                          ? LANE_NAME(phys_contacts_iterate)(space, pass, wide, turn.lanes)
                          : LANE_NAME(phys_contacts_impact)(space, pass, wide, turn.lanes);
    if (has_position_locks(space)) {
        hold_locked(space, pass, wide);
    }
    lanes_leave();
    return result & (lanes | lanes << PHYS_FLAGGED);
}

static void run_turns(phys_workspace *space, phys_pass pass, phys_turn *turns, uint32_t count) {
    bool streams = outgrows_cache(space);
    for (uint32_t i = 0; i < count; i++) {
        if (streams && i + 1 < count) {
            prefetch(space, &space->wides[turns[i + 1].wide]);
        }
        turns[i].lanes = run_lanes(space, pass, turns[i].wide, turns[i].lanes);
    }
}

phys_kernels LANE_NAME(phys_kernels)(void) {
    phys_kernels kernels = {
        .format = {.lanes = PHYS_LANES, .tree_vectors = sizeof(joint_lanes) / sizeof(lane)},
        .body_vectors = LANE_NAME(phys_body_vectors)(),
        .impact_vectors = sizeof(impact_lanes) / sizeof(lane),
        .run_bodies = LANE_NAME(phys_run_bodies),
        .run_wides = run_wides,
        .run_lanes = run_lanes,
        .run_turns = run_turns};
    for (unsigned kind = 1; kind < PHYS_EDGE_KINDS; kind++) {
        phys_wide wide = {.kind = (uint8_t)kind};
        size_t bytes = kind < PHYS_EDGE_JOINT
                           ? usual_bytes(points_of(&wide)) + sizeof(contact_extras)
                       : is_looped_ball(&wide) ? sizeof(ball_lanes)
                                               : sizeof(joint_lanes);
        bytes += kind == PHYS_EDGE_TRACKED ? sizeof(lead_lanes) : 0;
        kernels.format.vectors[kind] = (uint32_t)(bytes / sizeof(lane));
    }
    return kernels;
}
