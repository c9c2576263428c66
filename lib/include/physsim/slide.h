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
    float mass;         ///< What it weighs, and what shoves must move. Positive. Default: 80 kg.
    float push_force;   ///< The hardest that it pushes or resists. Not negative. Default: 1,000 N.
} phys_slide_def;

/// No motion, steps of 0.3 m, slopes of 45 degrees, and a person's mass and strength.
static inline phys_slide_def phys_slide_def_default(void) {
    phys_slide_def def;
    memset(&def, 0, sizeof def);
    def.step_height = 0.3f;
    def.max_slope = 0.785398163f;
    def.mass = 80;
    def.push_force = 1000;
    return def;
}

/// A solid that blocked the body or supports it.
typedef struct phys_slide_hit {
    phys_collider_id collider; ///< The solid.
    phys_collider_id own;      ///< The body's collider that met it.
    phys_vec3 point;           ///< On the solid.
    phys_vec3 normal;          ///< From the solid to the body.
} phys_slide_hit;

/// How many hits a result has room for.
#define PHYS_MAX_SLIDE_HITS 16

/// How a move ended.
typedef struct phys_slide_result {
    phys_vec3 moved;          ///< How far this call moved the body (m).
    phys_collider_id support; ///< What it stands on, or none.
    phys_vec3 support_normal; ///< Zero without a support.
    bool blocked;             ///< Whether something too steep to climb was in the way.
    bool crushed;             ///< Whether it is caught between solids with no way out.
    /// Of the support's surface under it, a conveyor's included (m/s). Add it to a jump.
    phys_vec3 ground_velocity;
    phys_vec3 shove;    ///< The velocity that blows have given it, and it has yet to lose (m/s).
    uint32_t hit_count; ///< How many of `hits` are filled.
    uint32_t hits_left_out; ///< How many more there were.
    /// Oldest solid first. A pair of colliders has at most one each as floor, wall and ceiling.
    phys_slide_hit hits[PHYS_MAX_SLIDE_HITS];
} phys_slide_result;

/// Moves a kinematic body at once by `velocity`/hz. Every solid that it meets blocks it, with a gap
/// of at most 0.01 m. What blocked or supports it counts in the next step as having pushed it, and
/// its path crosses triggers. Its own velocity is left alone.
///
/// In the next step it is a walker: it weighs on its support and is carried by it, pushes what
/// blocked it, and is shoved by what hits it. If it was no walker in the last step, this call first
/// moves it as its support then moved. `out` may be null. Allowed in a callback.
/// @return PHYS_ERROR_INVALID (also if the body is not kinematic), _STALE or _MEMORY.
PHYS_API phys_status phys_body_slide(phys_world *world, phys_body_id body,
                                     const phys_slide_def *def, phys_slide_result *out);

PHYS_END_DECLS

#endif
