// The inside of an audit, shared by the files of this folder.
#ifndef AUDIT_AUDITOR_H
#define AUDIT_AUDITOR_H

#include "audit/audit.h"
#include "audit/sample.h"

// A pair that touches, and what the next step owes it.
typedef struct tracked_pair {
    phys_event pair; // As a stay.
    bool removed;    // One side is gone,
    bool exit_due;   // and an exit was asked for.
    bool exited;
} tracked_pair;

typedef ARRAY(tracked_pair) pair_list;

// What is remembered of a body from one step to the next.
typedef struct history {
    // Since the last step.
    bool placed; // It was made or moved, or what it meets has changed.
    bool pushed; // By a force, or as a walker.

    bool strained;      // Its joints may have been asked for a pose that they cannot reach.
    uint32_t unsettled; // For how many more steps it may give back what drove it.
    double credit;      // Energy that it has lately lost (J).
    uint32_t stuck_for; // For how many steps it has been inside a solid, with room to leave.
    double stuck_depth; // How deep it was when they began (m).
} history;

// Dynamic bodies that touch or are joined in this step. Each body has one, but only that of the
// island's first body counts; see island_of().
typedef struct island {
    uint32_t parent;
    uint32_t size;
    bool jointed;
    bool overlapped; // It began the step with overlap to remove.
    bool intruded;   // And an edit made that overlap.
    bool driven;     // By something whose work is not known: see islands.c.
    bool strained;
    bool anchored; // Of this body alone: it touches a body that is not dynamic.

    double mass, energy_before, energy_after, credit;
    double gravity_work, motor_work;
    double pull; // The sum of mass times squared acceleration by gravity.
    double slack;
} island;

struct auditor {
    runner *run;
    phys_world *world;
    const char *path;
    diagnostics *faults;
    phys_world_def settings; // As of the step.

    sample before, after;
    bool edited;                 // Whether the world has changed since `after` was taken.
    bool resumed;                // Whether the audit began in mid-run, and has not yet seen a step.
    pair_list touching, touched; // After the step and before it, in the order of handles.
    ARRAY(phys_event) stays;
    uint64_t events_raised;
    ARRAY(history) histories; // These two by the index in a body's handle.
    ARRAY(island) islands;

    outcome result;
    invariant broken;
    text names[2];
};

// ---- audit.c. Each records the first failure, and returns false.

bool audit_fail(auditor *audit, invariant which, const char *format, ...) PRINTF_LIKE(3, 4);
bool audit_out_of_memory(auditor *audit);

// Names for a message. `side` is 0 or 1, and each name lasts until the next of its side.
const char *audit_body_name(auditor *audit, int side, const sample_body *body);
const char *audit_collider_name(auditor *audit, int side, uint64_t body, uint64_t collider);

// ---- The checks, in their order. Each is false once the audit has failed.

// events.c
bool events_begin(auditor *audit);
void events_note_removal(auditor *audit, const phys_edit *edit);
bool events_check(auditor *audit);
bool touch_check(auditor *audit);

// islands.c
bool islands_find(auditor *audit);
island *island_of(auditor *audit, size_t slot);

// solids.c
bool tunnel_check(auditor *audit);
bool inside_check(auditor *audit);

// energy.c
bool energy_check(auditor *audit);

#endif
