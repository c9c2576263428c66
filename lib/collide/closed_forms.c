// Closed forms for the cores of spheres and capsules.
#include "collide/gjk.h"

// Points that are closer than this (m) do not give a direction that can be trusted.
#define SHORTEST_DIRECTION 1e-7

static inline bool separation_between(phys_wide3 on_a, phys_wide3 on_b, phys_separation *out) {
    phys_wide3 offset = wide3_sub(on_b, on_a);
    double distance = wide3_length(offset);
    if (distance < SHORTEST_DIRECTION) {
        return false;
    }
    *out = (phys_separation){on_a, on_b, wide3_scale(offset, 1 / distance), distance};
    return true;
}

static phys_separation separation_below_surface(phys_wide3 point, phys_wide3 normal,
                                                double height) {
    return (phys_separation){wide3_add_scaled(point, normal, -height), point, normal, height};
}

static phys_wide3 clamp_to_box(phys_wide3 point, phys_wide3 half) {
    return wide3_min(wide3_max(point, wide3_negate(half)), half);
}

static phys_separation box_to_point(phys_wide3 half, phys_wide3 point) {
    phys_separation separation;
    if (separation_between(clamp_to_box(point, half), point, &separation)) {
        return separation;
    }
    phys_wide3 heights = wide3_sub(wide3_abs(point), half);
    int axis = heights.y >= double_max(heights.x, heights.z) ? 1 : heights.x >= heights.z ? 0 : 2;
    phys_wide3 normal = wide3_along(axis, wide3_at(point, axis) < 0 ? -1 : 1);
    return separation_below_surface(point, normal, wide3_at(heights, axis));
}

static phys_separation cylinder_to_point(phys_wide3 half, phys_wide3 point) {
    phys_wide3 level = {point.x, 0, point.z};
    phys_wide3 outward = wide3_normalize_or(level, wide3_make(1, 0, 0));
    double from_axis = wide3_dot(outward, level);
    phys_wide3 nearest = wide3_scale(outward, double_min(from_axis, half.x));
    nearest.y = double_clamp(point.y, -half.y, half.y);
    double over_side = from_axis - half.x, over_cap = fabs(point.y) - half.y;
    phys_separation separation;
    if (over_side > 0 && over_cap > 0 && separation_between(nearest, point, &separation)) {
        return separation;
    }
    return over_side > over_cap
               ? separation_below_surface(point, outward, over_side)
               : separation_below_surface(point, wide3_along(1, point.y < 0 ? -1 : 1), over_cap);
}

// Half the rate at which the squared distance from the box grows along the segment.
static inline double slope_from_box(phys_wide3 half, const phys_segment *segment, double at) {
    phys_wide3 point = segment_at(segment, at);
    return wide3_dot(wide3_sub(point, clamp_to_box(point, half)), segment->span);
}

// That slope only rises, and is linear between the places where the segment crosses a face's plane.
static double nearest_to_box(phys_wide3 half, const phys_segment *segment) {
    double low = 0, low_slope = slope_from_box(half, segment, 0);
    double high = 1, high_slope = slope_from_box(half, segment, 1);
    if (low_slope >= 0 || high_slope <= 0) {
        return low_slope >= 0 ? 0 : 1;
    }
    for (int axis = 0; axis < 3; axis++) {
        double span = wide3_at(segment->span, axis), start = wide3_at(segment->start, axis);
        double inverse = span == 0 ? 0 : 1 / span;
        for (int side = -1; side <= 1; side += 2) {
            double at = (side * wide3_at(half, axis) - start) * inverse;
            if (at <= low || at >= high) {
                continue;
            }
            double slope = slope_from_box(half, segment, at);
            if (slope < 0) {
                low = at;
                low_slope = slope;
            } else {
                high = at;
                high_slope = slope;
            }
        }
    }
    return low + (high - low) * low_slope / (low_slope - high_slope);
}

static bool solid_separation(const phys_convex *solid, const phys_convex *round,
                             phys_separation *out) {
    phys_separation local;
    if (round->kind == PHYS_CONVEX_POINT) {
        phys_wide3 point = frame_unapply(&solid->frame, round->frame.origin);
        local = solid->kind == PHYS_CONVEX_BOX ? box_to_point(solid->half, point)
                                               : cylinder_to_point(solid->half, point);
    } else {
        phys_segment segment = convex_segment(round);
        segment.start = frame_unapply(&solid->frame, segment.start);
        segment.span = frame_unrotate(&solid->frame, segment.span);
        phys_wide3 point = segment_at(&segment, nearest_to_box(solid->half, &segment));
        if (!separation_between(clamp_to_box(point, solid->half), point, &local)) {
            return false;
        }
    }
    *out = separation_place(&local, &solid->frame);
    return true;
}

static bool triangle_to_segment(const phys_wide3 corners[3], const phys_segment *segment,
                                phys_separation *out) {
    phys_wide3 normal = triangle_normal(corners);
    double start = wide3_dot(normal, wide3_sub(segment->start, corners[0]));
    double end = start + wide3_dot(normal, segment->span);
    bool crosses = (start < 0) != (end < 0);
    // The segment's nearest point to the plane is its nearest to the face, if it lies over that.
    phys_wide3 low = segment_at(segment, crosses ? start / (start - end) : fabs(end) < fabs(start));
    phys_wide3 weights = triangle_weights(corners, normal, low);
    if (weights_are_inside(weights)) {
        return !crosses && separation_between(phys_nearest_on_triangle(corners, low), low, out);
    }
    // Otherwise the nearest edge is one that this point is beyond.
    phys_point_pair best = {corners[0], corners[0]};
    double least = DBL_MAX;
    for (int corner = 0; corner < 3; corner++) {
        if (wide3_at(weights, corner) >= 0) {
            continue;
        }
        phys_segment edge = triangle_edge(corners, corner);
        phys_point_pair pair = nearest_of_segments(&edge, segment);
        double squared = wide3_length_squared(wide3_sub(pair.on_a, pair.on_b));
        if (squared < least) {
            least = squared;
            best = pair;
        }
    }
    return separation_between(best.on_a, best.on_b, out);
}

bool phys_closed_form_separation(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    bool is_point = b->kind == PHYS_CONVEX_POINT;
    phys_wide3 centre = b->frame.origin;
    switch (a->kind) {
    case PHYS_CONVEX_POINT: return separation_between(a->frame.origin, centre, out);
    case PHYS_CONVEX_SEGMENT: {
        phys_segment first = convex_segment(a);
        if (is_point) {
            return separation_between(nearest_on_segment(&first, centre), centre, out);
        }
        phys_segment second = convex_segment(b);
        phys_point_pair pair = nearest_of_segments(&first, &second);
        return separation_between(pair.on_a, pair.on_b, out);
    }
    case PHYS_CONVEX_BOX: return solid_separation(a, b, out);
    case PHYS_CONVEX_CYLINDER: return is_point && solid_separation(a, b, out);
    case PHYS_CONVEX_TRIANGLE: {
        if (is_point) {
            return separation_between(phys_nearest_on_triangle(a->corners, centre), centre, out);
        }
        phys_segment segment = convex_segment(b);
        return triangle_to_segment(a->corners, &segment, out);
    }
    default: return false;
    }
}
