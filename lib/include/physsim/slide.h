/// @file
/// Collide and slide: moving a kinematic body over floors, up steps and along walls.
#ifndef PHYSSIM_SLIDE_H
#define PHYSSIM_SLIDE_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// One step's worth of motion. Begin from phys_slide_def_default().
typedef struct phys_slide_def {
    phys_vec3 velocity; ///< Wanted (m/s). No gravity is added: give it a downward part.
    float step_height;  ///< The highest ledge that it climbs. Default: 0.3 m.
    float max_slope;    ///< The steepest slope that it climbs, 0 to pi/2. Default: pi/4.
} phys_slide_def;

/// No motion, steps of 0.3 m and slopes of 45 degrees.
static inline phys_slide_def phys_slide_def_default(void) {
    phys_slide_def def;
    memset(&def, 0, sizeof def);
    def.step_height = 0.3f;
    def.max_slope = 0.785398163f;
    return def;
}

/// How a move ended.
typedef struct phys_slide_result {
    phys_vec3 moved;          ///< How far the body went (m).
    phys_collider_id support; ///< What it stands on, or none.
    phys_vec3 support_normal; ///< Zero without a support.
    bool blocked;             ///< Whether something too steep to climb was in the way.
} phys_slide_result;

/// Moves a kinematic body at once by `velocity`/hz, plus the last step's motion of what it stands
/// on. Every solid that its convex solid colliders meet blocks it, with a gap of at most 0.01 m.
/// What blocked or supports it counts in the next step as having pushed it, and its path crosses
/// triggers. Its own velocity is left alone. `out` may be null. Allowed in a callback.
/// @return PHYS_ERROR_INVALID (also if the body is not kinematic), _STALE or _MEMORY.
PHYS_API phys_status phys_body_slide(phys_world *world, phys_body_id body,
                                     const phys_slide_def *def, phys_slide_result *out);

PHYS_END_DECLS

#endif
