// The nearest points of segments and triangles, any of which may have collapsed.
#ifndef PHYS_MATH_NEAREST_H
#define PHYS_MATH_NEAREST_H

#include "math/wide.h"

// The points start + s * span, for s from 0 to 1.
typedef struct phys_segment {
    phys_wide3 start, span;
} phys_segment;

typedef struct phys_point_pair {
    phys_wide3 on_a, on_b;
} phys_point_pair;

static inline phys_segment segment_between(phys_wide3 from, phys_wide3 to) {
    return (phys_segment){from, wide3_sub(to, from)};
}

static inline phys_wide3 segment_at(const phys_segment *segment, double fraction) {
    return wide3_add_scaled(segment->start, segment->span, fraction);
}

// A quotient clamped to [0, 1]. The denominator is not negative, and may be zero.
static inline double unit_quotient(double numerator, double denominator) {
    return numerator <= 0 ? 0 : numerator >= denominator ? 1 : numerator / denominator;
}

static inline phys_wide3 nearest_on_segment(const phys_segment *segment, phys_wide3 point) {
    double along = wide3_dot(wide3_sub(point, segment->start), segment->span);
    return segment_at(segment, unit_quotient(along, wide3_length_squared(segment->span)));
}

static inline phys_point_pair nearest_of_segments(const phys_segment *a, const phys_segment *b) {
    phys_wide3 offset = wide3_sub(b->start, a->start);
    double aa = wide3_length_squared(a->span), bb = wide3_length_squared(b->span);
    double ab = wide3_dot(a->span, b->span);
    double along_a = wide3_dot(a->span, offset), along_b = wide3_dot(b->span, offset);
    // From the lines' nearest point, or any if they are parallel, project across and back.
    double on_a = unit_quotient(along_a * bb - along_b * ab, aa * bb - ab * ab);
    double on_b = unit_quotient(on_a * ab - along_b, bb);
    on_a = unit_quotient(on_b * ab + along_a, aa);
    return (phys_point_pair){segment_at(a, on_a), segment_at(b, on_b)};
}

// Twice the triangle's area, along the side from which it winds anticlockwise.
static inline phys_wide3 triangle_normal(const phys_wide3 corners[3]) {
    return wide3_cross(wide3_sub(corners[1], corners[0]), wide3_sub(corners[2], corners[0]));
}

// The barycentric weights of a point's projection, times the square of `normal`. A negative weight
// puts it beyond the edge that faces that corner.
static inline phys_wide3 triangle_weights(const phys_wide3 corners[3], phys_wide3 normal,
                                          phys_wide3 point) {
    phys_wide3 across = wide3_cross(wide3_sub(point, corners[0]), normal);
    double second = -wide3_dot(across, wide3_sub(corners[2], corners[0]));
    double third = wide3_dot(across, wide3_sub(corners[1], corners[0]));
    return (phys_wide3){wide3_length_squared(normal) - second - third, second, third};
}

static inline bool weights_are_inside(phys_wide3 weights) {
    return (weights.x >= 0) & (weights.y >= 0) & (weights.z >= 0);
}

// The edge that faces a corner.
static inline phys_segment triangle_edge(const phys_wide3 corners[3], int corner) {
    return segment_between(corners[corner == 2 ? 0 : corner + 1],
                           corners[corner == 0 ? 2 : corner - 1]);
}

phys_wide3 phys_nearest_on_triangle(const phys_wide3 corners[3], phys_wide3 point);

#endif
