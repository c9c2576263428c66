// What the audit allows a right engine: one that has soft contacts and joints, takes sub-steps of
// first order, and works in single precision. docs/debugging.md lists these too.
#ifndef AUDIT_TOLERANCES_H
#define AUDIT_TOLERANCES_H

// How far a soft contact or joint yields under an ordinary load (m).
#define SOFT_DEPTH 0.005

// A body that bears only its own weight sinks less than this (m), plus a few steps of free fall.
#define RESTING_DEPTH 0.01

// What yielded springs back within some ten steps, so this share of the past counts a step later.
#define MEMORY 0.9

// An unconverged solve may add this share of an island's kinetic energy, and this speed (m/s).
#define ENERGY_SHARE 0.05
#define ENERGY_SPEED 0.1

// Impulses come in opposite pairs, so linear momentum only rounds: by 6e-8 for each of up to ten
// thousand sums in a step.
#define LINEAR_SHARE 1e-3

// Angular momentum also depends on levers, which a step holds fixed.
#define ANGULAR_SHARE 0.02

// A change of velocity too small to matter to anything (m/s).
#define TRIFLING_SPEED 1e-4

// Friction that is limited along each of two tangents reaches sqrt(2) times the cone.
#define FRICTION_MARGIN 1.5

// How far a soft stop yields under load (m and rad).
#define LIMIT_LENGTH 0.01
#define LIMIT_ANGLE 0.05

// A centre of mass is worked out from a pose, and so rounds even where it does not move (m).
#define LOCK_LENGTH 1e-4

// A shove of 1 cm near a hinge may turn a body as one of this many would at its far end.
#define LEVERAGE 10

// Nothing slows a free body, so one that is faster than this is going somewhere (m/s).
#define DRIFT_SPEED 1e-3

#endif
