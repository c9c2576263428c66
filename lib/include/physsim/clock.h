/// @file
/// A fixed-timestep accumulator, which turns uneven frame times into whole steps.
#ifndef PHYSSIM_CLOCK_H
#define PHYSSIM_CLOCK_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// Time that has passed but has not been simulated yet. Begin from all zeros.
typedef struct phys_clock {
    double pending;   ///< Less than one step after each advance (s).
    double dropped;   ///< In all, the time given up because of the cap on steps (s).
    float fraction;   ///< `pending` as a part of a step: the factor for phys_pose_interpolate().
    uint32_t stepped; ///< How many steps the last advance took.
} phys_clock;

/// Adds `seconds` to the clock and steps the world as often as fits, at most `max_steps` times.
/// Whole steps beyond that cap are dropped, so that a slow frame cannot cause a slower one.
/// Listeners hear every step; phys_world_events() holds only the last.
/// @return PHYS_ERROR_INVALID if `seconds` is negative or not finite or `max_steps` is 0, or the
///         status of the first step that fails.
PHYS_API phys_status phys_world_advance(phys_world *world, phys_clock *clock, double seconds,
                                        uint32_t max_steps);

PHYS_END_DECLS

#endif
