// The outlines of shapes, as lines.
#ifndef PHYS_DRAW_OUTLINE_H
#define PHYS_DRAW_OUTLINE_H

#include "physsim/draw.h"
#include "shape/shape.h"

static inline void draw_line(const phys_draw_def *def, phys_vec3 from, phys_vec3 to,
                             phys_draw_kind kind) {
    if (aabb_overlaps(def->region, (phys_aabb){vec3_min(from, to), vec3_max(from, to)})) {
        def->line(def->context, from, to, kind);
    }
}

// For a checked shape, pose and definition.
void phys_draw_outline(const phys_draw_def *def, const phys_shape *shape, phys_pose pose,
                       phys_draw_kind kind);

#endif
