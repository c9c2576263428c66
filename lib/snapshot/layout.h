// Which members of each record a snapshot holds. Saving and restoring both go by these tables.
#ifndef PHYS_SNAPSHOT_LAYOUT_H
#define PHYS_SNAPSHOT_LAYOUT_H

#include "world/world.h"

// Snapshots list these by number, so a new kind goes at the end.
typedef enum phys_record_kind {
    RECORD_SETTINGS,
    RECORD_WORLD,
    RECORD_BODY,
    RECORD_STATE,
    RECORD_ACTIVITY,
    RECORD_DELTA,
    RECORD_STRIDE,
    RECORD_COLLIDER,
    RECORD_PAIR,
    RECORD_CONTACT,
    RECORD_JOINT,
    RECORD_SOLVER_JOINT,
    RECORD_NOTE,
    RECORD_EVENT,
    RECORD_TRAITS,
    RECORD_CHANGE,
    RECORD_LISTENER,
    RECORD_TAPER,
    RECORD_GRID,
    RECORD_MATERIAL,
    RECORD_AXIS,
    RECORD_AXES,
    RECORD_VEHICLE,
    RECORD_WHEEL,
    RECORD_COMPOUND,
    RECORD_COURSE,
    RECORD_KINDS,
} phys_record_kind;

typedef enum phys_scalar {
    SCALAR_BOOL,
    SCALAR_U8,
    SCALAR_U16,
    SCALAR_U32,
    SCALAR_U64,
    SCALAR_FLOAT,
} phys_scalar;

// The offset of a row that has no member: it is written as zeros, and skipped when it is read.
#define PHYS_RETIRED_FIELD UINT32_MAX

// A member that is made of scalars of one kind.
typedef struct phys_field {
    uint32_t offset, size;
    phys_scalar scalar;
} phys_field;

typedef struct phys_layout {
    const phys_field *fields;
    uint32_t count;
} phys_layout;

extern const phys_layout phys_layouts[RECORD_KINDS];

typedef struct phys_stored_body {
    phys_body body;
    phys_body_extras extras;
} phys_stored_body;

// A snapshot has either the state's principal axes and moments, or this inertia in the body's
// frame.
typedef struct phys_stored_state {
    phys_motion_state state;
    phys_sym3 inertia;
} phys_stored_state;

// A pair, with its states as the bits of one word.
typedef struct phys_stored_pair {
    phys_pair pair;
    phys_pair_turns turns;
    uint16_t flags;
} phys_stored_pair;

phys_stored_pair phys_pair_to_stored(const phys_pair *pair);
phys_pair phys_pair_from_stored(const phys_stored_pair *stored);

// Of a joint that has axes. A drive needs only the first.
static inline uint32_t stored_axis_count(const phys_joint_record *record) {
    return record->type == PHYS_JOINT_GENERIC ? PHYS_JOINT_AXES : 1;
}

static inline uint32_t scalar_size(phys_scalar scalar) {
    return scalar <= SCALAR_U8 ? 1 : scalar == SCALAR_U16 ? 2 : scalar == SCALAR_U64 ? 8 : 4;
}

#endif
