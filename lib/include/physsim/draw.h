/// @file
/// Debug drawing: shapes, contacts and joints as lines, for any renderer. It changes nothing and
/// allocates nothing, and may run whenever a query may.
#ifndef PHYSSIM_DRAW_H
#define PHYSSIM_DRAW_H

#include "physsim/shape.h"

PHYS_BEGIN_DECLS

/// What a line belongs to, by which to choose its colour. Each is one bit.
typedef enum phys_draw_kind {
    PHYS_DRAW_STATIC = 1,    ///< A solid collider of a static body,
    PHYS_DRAW_KINEMATIC = 2, ///< of a kinematic one,
    PHYS_DRAW_AWAKE = 4,     ///< of a dynamic one that is awake,
    PHYS_DRAW_ASLEEP = 8,    ///< or of one that sleeps.
    PHYS_DRAW_TRIGGER = 16,
    PHYS_DRAW_CONTACT = 32, ///< From a contact point, along its normal.
    PHYS_DRAW_JOINT = 64,   ///< From each body's origin to its anchor, between those, and the axis.
} phys_draw_kind;

/// Takes one line, in world space. It runs on the calling thread, in the IEEE default
/// floating-point mode. It may read the world, but must not change it.
typedef void phys_draw_line(void *context, phys_vec3 from, phys_vec3 to, phys_draw_kind kind);

/// What to draw, and with what. Begin from phys_draw_def_default().
typedef struct phys_draw_def {
    phys_draw_line *line;
    void *context;
    uint32_t kinds;    ///< The phys_draw_kind bits that are wanted. Default: all.
    phys_aabb region;  ///< Lines whose bounds miss it are left out. Default: everywhere.
    float mark_length; ///< Of a contact's normal and a joint's axis (m). Default: 0.2.
} phys_draw_def;

/// Draws everything, with no function yet.
static inline phys_draw_def phys_draw_def_default(void) {
    phys_draw_def def;
    memset(&def, 0, sizeof def);
    def.kinds = UINT32_MAX;
    def.region.min.x = def.region.min.y = def.region.min.z = -1e30f;
    def.region.max.x = def.region.max.y = def.region.max.z = 1e30f;
    def.mark_length = 0.2f;
    return def;
}

/// Draws a world, in no stated order. Disabled bodies and their joints are left out.
/// @return PHYS_ERROR_INVALID.
PHYS_API phys_status phys_world_draw(const phys_world *world, const phys_draw_def *def);

/// Draws one shape, such as a query's, as lines of the given kind.
/// @return PHYS_ERROR_INVALID.
PHYS_API phys_status phys_shape_draw(const phys_shape *shape, phys_pose pose, phys_draw_kind kind,
                                     const phys_draw_def *def);

PHYS_END_DECLS

#endif
