// Rays against shapes, in double precision, so that neither a far origin nor a huge shape blurs
// the answer. None of this allocates.
#ifndef PHYS_COLLIDE_RAY_H
#define PHYS_COLLIDE_RAY_H

#include "math/wide.h"
#include "physsim/geometry.h"
#include "shape/shape.h"
#include "tree/walk.h"

// Whether a caller's ray is finite and in range. A zero direction is valid.
static inline bool ray_is_valid(const phys_ray *ray) {
    return vec3_is_within(ray->origin, PHYS_MAX_LENGTH) && vec3_is_finite(ray->direction) &&
           ray->max_distance >= 0;
}

// A line with a direction of unit length.
typedef struct phys_line {
    phys_wide3 origin, direction;
} phys_line;

// For a valid ray whose direction is not zero.
static inline phys_line line_of_ray(const phys_ray *ray) {
    phys_wide3 direction = wide3_from(ray->direction);
    return (phys_line){wide3_from(ray->origin),
                       wide3_scale(direction, 1 / wide3_length(direction))};
}

// As phys_shape_raycast(), for checked input. A hit at exactly `limit` counts, and the hit found
// does not otherwise depend on the limit.
bool phys_line_cast(const phys_line *line, float limit, const phys_shape *target,
                    const phys_pose *pose, const phys_tree_walks *walks, phys_shape_hit *hit);

// phys_line_cast() at a mesh for those of PHYS_VOLLEY_SIZE lines that have their bit in `members`.
// It is quicker if they run close together. Returns the bits of those that hit.
uint32_t phys_lines_cast(const phys_line *lines, const float *limits, uint32_t members,
                         const phys_mesh_shape *target, const phys_pose *pose,
                         const phys_tree_walks *walks, phys_shape_hit *hits);

// Where a line, given in a shape's own frame, passes through the shape.
typedef struct phys_chord {
    double entry, exit; // Distances along the line, of either sign.
    phys_wide3 normal;  // At the entry; outward, and of any length.
    uint32_t triangle;  // Of a mesh.
} phys_chord;

// For a capsule the exit is that from the side or the ball that was entered.
bool phys_convex_chord(const phys_line *line, const phys_shape *shape, phys_chord *chord);

// The first triangle from 0 to `limit`; of several at one distance, the lowest. The normal faces
// the origin, and the exit is the entry.
bool phys_mesh_chord(const phys_line *line, const phys_mesh_shape *shape, float limit,
                     const phys_tree_walks *walks, phys_chord *chord);

// The same for some of many lines; see phys_lines_cast().
uint32_t phys_mesh_chords(const phys_line *lines, const float *limits, uint32_t members,
                          const phys_mesh_shape *shape, const phys_tree_walks *walks,
                          phys_chord *chords);

#endif
