// The inside of an audit, shared by the files of this folder.
#ifndef AUDIT_AUDITOR_H
#define AUDIT_AUDITOR_H

#include "audit/audit.h"
#include "audit/mechanics.h"
#include "audit/tolerances.h"

// A pair that touches, and what the next step owes it.
typedef struct tracked_pair {
    phys_event pair; // As a stay.
    bool removed;    // One side is gone,
    bool exit_due;   // and an exit was asked for.
    bool exited;
} tracked_pair;

typedef ARRAY(tracked_pair) pair_list;

// What was done to a body since the last step.
typedef struct inputs {
    bool edited;
    bool placed;  // It was made or moved, or what it meets has changed.
    bool retyped; // So a force may or may not have been kept.
    dvec3 force, torque;
    double walk_speed;
    double walk_force; // Its strength and its weight (N).
} inputs;

// What is remembered of a body from one step to the next.
typedef struct history {
    inputs given;
    double excess, tolerance; // Its share of its island's: see energy.c (J).
    dvec3 drift;              // Of its angular momentum, since its free flight began,
    double drift_allowed;     // and what damping and rounding explain of that (N m s).
    double flight_scale;      // The tolerance beyond that, from its greatest momentum since.
    bool lulled;              // It was put to sleep, wherever it was, and has not woken.
    double walked;            // Its speed as a walker in the step before (m/s).
    uint32_t stuck_for;       // For how many steps it has been inside a solid, with room to leave.
    double stuck_depth;       // How deep it was when they began (m).
} history;

// What is remembered of a joint.
typedef struct joint_history {
    double error;        // After the last step (m).
    double forced;       // How much of that was forced on it: see limits.c (m).
    double give;         // How far recent speeds may press it past a stop (m),
    double angular_give; // or turn it past one (rad).
} joint_history;

// A point of a collider, which may be behind a static surface: see sheets.c.
typedef struct marker {
    phys_collider_id sheet; // None while it is behind nothing.
    phys_vec3 normal;       // Toward the side that it came from.
    float depth;
} marker;

enum { MOST_MARKERS = 8 };

typedef struct collider_history {
    phys_collider_id id;
    bool sided; // It has been clear of all solids since an edit last put it in one.
    marker markers[MOST_MARKERS];
} collider_history;

// Something that may have acted between a dynamic body and another in this step: a joint, a wheel,
// or a pair that touched before the step or after it.
typedef struct constraint {
    uint32_t body;      // The slot of one that is dynamic.
    phys_body_id other; // None for the world.
    bool support;       // The other is not dynamic.
    const sample_joint *joint;
    const sample_wheel *wheel;               // Of `body`, after the step.
    const phys_event *contact, *old_contact; // Either may be null.
} constraint;

// Dynamic bodies that constraints connect. Each body has one, but only that of the island's first
// body counts; see island_of().
typedef struct island {
    uint32_t parent;
    uint32_t next;             // The next body of the island; 0 after the last.
    uint32_t first_constraint; // Into `constraints`, which are sorted by island.
    uint32_t constraint_count;
    uint32_t size, supports;
    bool jointed, geared;
    uint32_t locks;  // The PHYS_AXIS_* bits along which some body of it cannot move.
    bool overlapped; // It began the step with overlap to remove.
    bool intruded;   // And an edit made that overlap.
    bool driven;     // By a force, a fluid, a conveyor, or a support that moves.

    // Of this body alone.
    uint32_t own_constraints, own_supports;
    uint32_t own_constraint; // One of them.
    bool held;               // See sleep.c.
    double buoyancy;         // The most that fluids bear it up with (N),
    double fluid_drag;       // their damping (1/s),
    double flow;             // and their greatest speed (m/s).

    double mass, energy_before, energy_after;
    dvec3 impulse;        // The sum of constraint_impulse(): what supports and drag gave it (N s).
    double impulses;      // The sum of their lengths.
    double moments;       // Likewise of angular impulses, about the first body's centre (N m s).
    double load;          // The sum of the lengths of applied_force() (N).
    double top_speed;     // Of any point of it (m/s).
    double turn;          // The most that a body of it turns in a sub-step (rad).
    double support_speed; // Of any point of a support, where it may meet the island (m/s).
    double overlap;       // How far removing it may shift a body (m),
    double intrusion;     // and how far beyond what soft contacts yield.

    // From joints.c.
    double joint_error;  // The sum, before the step or after it (m).
    double joint_twist;  // Likewise, of the angles alone (rad).
    double joint_couple; // The most angular impulse that they make on levers that are off (N m s).
    double misfit;       // The sum of the errors that were forced on joints (m).
    double held_energy;  // The most that yielding joints, springs and contacts may let go (J).
    double spring_phase; // The most that a spring's phase advances in a sub-step (rad).

    double inner_work; // The most that motors, drives, conveyors, wheels and the like did (J).
    double drag;       // The most momentum that damping, max_speed and fluids took or gave (N s).
} island;

// How the surfaces of a pair act on each other, at most.
typedef struct surface {
    double friction, rolling_resistance;
    double speed; // At which they convey each other (m/s).
} surface;

struct auditor {
    runner *run;
    const simulation *sim;
    phys_world *world;
    const char *path;
    diagnostics *faults;
    phys_world_def settings; // As of the step.
    double dt, substep;

    sample before, after;
    bool edited;                 // Whether the world has changed since `after` was taken.
    bool resumed;                // Whether the audit began in mid-run, and has not yet seen a step.
    double blasts;               // The sum of the radial impulses since the last step (N s).
    bool lulling;                // Whether a body has been put to sleep since then.
    bool jammed;                 // See audit_saw_jam().
    surface modified;            // The most that the host's callback has set in this step.
    pair_list touching, touched; // After the step and before it, in the order of handles.
    ARRAY(phys_event) stays;
    uint64_t events_raised;
    ARRAY(constraint) constraints, unsorted;

    // By the index in a handle.
    ARRAY(history) histories;
    ARRAY(island) islands;
    ARRAY(joint_history) joints;
    ARRAY(collider_history) colliders;

    outcome result;
    invariant broken;
    text names[2];
};

// ---- audit.c

// Each records the first failure, and returns false.
bool audit_fail(auditor *audit, invariant which, const char *format, ...) PRINTF_LIKE(3, 4);
bool audit_out_of_memory(auditor *audit);

// Names for a message. `side` is 0 or 1, and each name lasts until the next of its side.
const char *audit_body_name(auditor *audit, int side, const sample_body *body);
const char *audit_collider_name(auditor *audit, int side, uint64_t body, uint64_t collider);

// Names the first few bodies, on side 1.
const char *audit_island_name(auditor *audit, const island *whole);

// ---- edits.c

void edits_note(auditor *audit, const phys_edit *edit);
bool edits_reserve(auditor *audit, size_t bodies);
void edits_follow_walkers(auditor *audit); // Once `after` is taken.
void edits_forget(auditor *audit);         // Once the step is judged.

// ---- islands.c

bool islands_find(auditor *audit);
island *island_of(auditor *audit, size_t slot);

// Makes one island of the bodies that a gear ties, and returns it; null if none is dynamic.
island *island_of_gear(auditor *audit, const sample_joint *gear);

// NOLINTBEGIN(bugprone-macro-parentheses): each declares its first argument.
#define FOR_ISLANDS(whole, audit)                                                                  \
    for (island *whole = (audit)->islands.items;                                                   \
         whole < (audit)->islands.items + (audit)->islands.count; whole++)                         \
        if (whole->size > 0)

#define FOR_MEMBERS(slot, audit, whole)                                                            \
    for (uint32_t slot = (whole)->parent, left_ = (whole)->size; left_ > 0;                        \
         slot = (audit)->islands.items[slot].next, left_--)

#define FOR_CONSTRAINTS(link, audit, whole)                                                        \
    for (const constraint *link = (audit)->constraints.items + (whole)->first_constraint,          \
                          *end_ = link + (whole)->constraint_count;                                \
         link < end_; link++)
// NOLINTEND(bugprone-macro-parentheses)

// Gravity and the forces that were applied (N).
dvec3 applied_force(const auditor *audit, size_t slot);

// The part of a body's change of momentum that applied_force() does not explain.
dvec3 constraint_impulse(const auditor *audit, size_t slot);

// The most that a support moves, anywhere that it could meet the constraint's body (m/s).
double support_speed(const auditor *audit, const constraint *link);

// Whether all of an island's supports move as one without turning, and if so how fast. A lock on a
// position is a support at rest.
bool supports_translate(const auditor *audit, const island *whole, dvec3 *velocity);

// Whether all of its supports are contacts with parallel, level faces of boxes. If so, it gives
// their normal and their greatest friction.
bool supports_are_plane(const auditor *audit, const island *whole, dvec3 *normal, double *friction);

// ---- surfaces.c

// Of a contact or a wheel.
surface surface_of(const auditor *audit, const constraint *link);

// The most impulse that it gave along its normal, and along its surface (N s).
double normal_impulse(const auditor *audit, const constraint *link);
double friction_impulse(const auditor *audit, const constraint *link);

// ---- Budgets, in their order

bool joints_reserve(auditor *audit, size_t joints);
void joints_measure(auditor *audit);
void surfaces_measure(auditor *audit);
void wheels_measure(auditor *audit);
bool fluids_measure(auditor *audit);
void drag_measure(auditor *audit);

// The most linear and angular impulse that a body got from neither constraints nor applied forces.
double drag_on(const auditor *audit, const island *whole, size_t slot);
double angular_drag_on(const auditor *audit, const island *whole, size_t slot);
double wheel_moments(const auditor *audit, const island *whole, size_t slot); // Part of that.

// ---- The checks, in their order. Each is false once the audit has failed.

// edits.c: before the step, with `after` still that of the step before.
bool edits_check(auditor *audit);

// events.c
bool events_begin(auditor *audit);
void events_note_removal(auditor *audit, const phys_edit *edit);
const tracked_pair *events_find(const pair_list *pairs, const phys_event *pair);
bool events_touch(const pair_list *pairs, phys_collider_id a, phys_collider_id b);
bool events_check(auditor *audit);
bool touch_check(auditor *audit);

// solids.c and sheets.c
dvec3 marker_position(const sample_collider *collider, uint32_t index);
uint32_t marker_count(const phys_shape *shape);
double separation(const sample_collider *solid, const phys_shape *shape, phys_pose pose);
bool tunnel_check(auditor *audit);
bool sheet_check(auditor *audit);
bool inside_check(auditor *audit);

// limits.c, sleep.c, energy.c and momentum.c
bool limit_check(auditor *audit);
bool sleep_check(auditor *audit);
bool energy_check(auditor *audit);
bool momentum_check(auditor *audit);

#endif
