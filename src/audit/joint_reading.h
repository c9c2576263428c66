// A joint over one step: how far it is from what it asks for, and what it moves.
#ifndef AUDIT_JOINT_READING_H
#define AUDIT_JOINT_READING_H

#include "audit/auditor.h"

#define HALF_TURN 3.14159265358979323846

// A joint at one moment. Lengths are in metres, and angles in radians.
typedef struct reading {
    double position;              // Along its one free axis, as its limits count it.
    double axes[PHYS_JOINT_AXES]; // Likewise, of a generic joint.
    double overrun, overturn;     // How far it is past its linear limits, and its angular ones.
    double swing, past_cone;
    double gap, skew;            // Its error in the directions that it locks.
    double turn;                 // At most, from its zero.
    double off_target;           // The turn that a ball joint's drive has yet to make.
    dvec3 offset, directions[2]; // Of `a`'s anchor, and of its frame's x and y, in `b`'s frame.
} reading;

// What a joint moves, from its dynamic sides.
typedef struct load {
    double mass, inertia; // Reduced; the inertia about the anchor, at most.
    double arm;           // From the anchor to the farthest point.
    double least_reach;   // Of the smaller body.
    double sweep;         // How far an anchor goes about its centre of mass in the step.
    double mobility;      // How much more readily an anchor moves than its centre of mass, at most.
    double spin_ease;     // The most relative spin that a unit of angular impulse gives.
    bool locked;
} load;

typedef struct joint_step {
    const sample_joint *joint, *ended; // The same; null if it broke.
    reading before, after;
    load moved;
} joint_step;

joint_step joint_follow(const auditor *audit, const sample_joint *joint);

static inline bool joint_is_angular(const phys_joint_def *def) {
    return def->type == PHYS_JOINT_HINGE || def->type == PHYS_JOINT_BALL;
}

// Whether its limits, motor and drive count.
static inline bool joint_has_one_axis(const phys_joint_def *def) {
    return def->type >= PHYS_JOINT_BALL && def->type <= PHYS_JOINT_DISTANCE;
}

static inline double linear_error(const reading *at) { return at->gap + at->overrun; }

static inline double angular_error(const reading *at) {
    return at->skew + at->past_cone + at->overturn;
}

// As a distance, at the end of the arm.
static inline double joint_error(const joint_step *step, const reading *at) {
    return linear_error(at) + angular_error(at) * step->moved.arm;
}

#endif
