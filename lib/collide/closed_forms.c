// Closed forms for the separation of two cores: those of spheres and capsules against most others,
// and any core against a flat face or the side of a cylinder. See Ericson 2005, chapter 5.
#include "collide/gjk.h"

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

// The core of a sphere or a capsule, or the axis of a cylinder.
static inline phys_segment axis_of(const phys_convex *proxy) {
    phys_wide3 half = wide3_scale(proxy->frame.y, proxy->half.y);
    return (phys_segment){wide3_sub(proxy->frame.origin, half), wide3_add(half, half)};
}

static inline int largest_axis(phys_wide3 v) {
    return v.y >= double_max(v.x, v.z) ? 1 : v.x >= v.z ? 0 : 2;
}

static phys_wide3 clamp_to_box(phys_wide3 point, phys_wide3 half) {
    return wide3_min(wide3_max(point, wide3_negate(half)), half);
}

// The signed distance of a point from a solid, and the unit direction in which it grows.
typedef struct gradient {
    phys_wide3 normal;
    double height;
} gradient;

static inline gradient box_to_point(phys_wide3 half, phys_wide3 point) {
    phys_wide3 beyond = wide3_sub(point, clamp_to_box(point, half));
    double distance = wide3_length(beyond);
    if (distance >= SHORTEST_DIRECTION) {
        return (gradient){wide3_scale(beyond, 1 / distance), distance};
    }
    phys_wide3 heights = wide3_sub(wide3_abs(point), half);
    int axis = largest_axis(heights);
    return (gradient){wide3_along(axis, wide3_at(point, axis) < 0 ? -1 : 1),
                      wide3_at(heights, axis)};
}

// A cylinder is a rectangle in the plane through its axis and the point.
static gradient cylinder_to_point(phys_wide3 half, phys_wide3 point) {
    phys_wide3 outward = wide3_normalize_or(wide3_make(point.x, 0, point.z), wide3_along(0, 1));
    gradient flat = box_to_point(wide3_make(half.x, half.y, DBL_MAX),
                                 wide3_make(wide3_dot(point, outward), point.y, 0));
    flat.normal = wide3_make(outward.x * flat.normal.x, flat.normal.y, outward.z * flat.normal.x);
    return flat;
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

// The separating-axis test (SAT) of a segment that enters a box. The ways out are along the box's
// three axes, and their cross products with the segment.
static gradient box_around_segment(phys_wide3 half, const phys_segment *segment) {
    phys_wide3 middle = segment_at(segment, 0.5), span = segment->span;
    phys_wide3 heights = wide3_sub(wide3_abs(middle), wide3_add_scaled(half, wide3_abs(span), 0.5));
    int face = largest_axis(heights);
    double best = wide3_at(heights, face), least_squared = 1e-16 * wide3_length_squared(span);
    phys_wide3 normal = wide3_along(face, wide3_at(middle, face) < 0 ? -1 : 1);
    for (int axis = 0; axis < 3; axis++) {
        phys_wide3 across = wide3_cross(wide3_along(axis, 1), span);
        double length = wide3_length(across), offset = wide3_dot(middle, across);
        double height = fabs(offset) - wide3_dot(half, wide3_abs(across));
        if (length * length > least_squared && height > (best + SHORTEST_DIRECTION) * length) {
            best = height / length;
            normal = wide3_scale(across, (offset < 0 ? -1 : 1) / length);
        }
    }
    return (gradient){normal, best};
}

static phys_separation box_to_segment(const phys_convex *box, const phys_segment *segment) {
    phys_segment local = {frame_unapply(&box->frame, segment->start),
                          frame_unrotate(&box->frame, segment->span)};
    double at = nearest_to_box(box->half, &local);
    gradient found = box_to_point(box->half, segment_at(&local, at));
    if (found.height < SHORTEST_DIRECTION) {
        // Its deepest point is its nearest once it is just outside.
        found = box_around_segment(box->half, &local);
        local.start =
            wide3_add_scaled(local.start, found.normal, SHORTEST_DIRECTION - found.height);
        at = nearest_to_box(box->half, &local);
    }
    return separation_below_surface(segment_at(segment, at),
                                    frame_rotate(&box->frame, found.normal), found.height);
}

// How far a point is beyond the sides that bound the faces on one axis of a box or a cylinder.
static inline double beside_face(const phys_convex *solid, int axis, phys_wide3 point) {
    if (solid->kind == PHYS_CONVEX_CYLINDER) {
        return sqrt(point.x * point.x + point.z * point.z) - solid->half.x;
    }
    phys_wide3 heights = wide3_sub(wide3_abs(point), solid->half);
    return double_max(wide3_at(heights, (axis + 1) % 3), wide3_at(heights, (axis + 2) % 3));
}

// Any core against a face of a box or a cap of a cylinder, well inside its edges, as nearly
// everything meets a floor or a wall. If no other face is nearer to the deepest point, no shorter
// move gets that point out.
static bool face_to_any(const phys_convex *solid, const phys_convex *other, phys_separation *out) {
    const phys_frame *frame = &solid->frame;
    phys_wide3 centre = frame_unapply(frame, convex_middle(other));
    phys_wide3 heights = wide3_sub(wide3_abs(centre), solid->half);
    int axis = solid->kind == PHYS_CONVEX_CYLINDER ? 1 : largest_axis(heights);
    if (solid->kind == PHYS_CONVEX_BOX ? beside_face(solid, axis, centre) > 0 : heights.y < 0) {
        return false;
    }
    double side = wide3_at(centre, axis) < 0 ? -1 : 1, half = wide3_at(solid->half, axis);
    phys_wide3 normal = wide3_scale(axis == 0 ? frame->x : axis == 1 ? frame->y : frame->z, side);
    phys_wide3 deepest = phys_convex_support(other, wide3_negate(normal));
    phys_wide3 local = frame_unapply(frame, deepest);
    double height = side * wide3_at(local, axis) - half;
    *out = separation_below_surface(deepest, normal, height);
    return height > -half && beside_face(solid, axis, local) <= double_min(height, 0);
}

static bool any_to_face(const phys_convex *other, const phys_convex *solid, phys_separation *out) {
    if (!face_to_any(solid, other, out)) {
        return false;
    }
    *out = separation_swap(out);
    return true;
}

// The radius of a ball in a cylinder that touches its side, level with a point of its axis.
static double ball_under_side(const phys_convex *cylinder, phys_wide3 point) {
    double along = wide3_dot(wide3_sub(point, cylinder->frame.origin), cylinder->frame.y);
    return double_min(cylinder->half.y - fabs(along), cylinder->half.x);
}

// Away from its caps a cylinder is a capsule, down to the depth of such a ball.
static bool side_to_axis(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    phys_segment first = axis_of(a), second = axis_of(b);
    phys_point_pair pair = nearest_of_segments(&first, &second);
    double ball = ball_under_side(a, pair.on_a);
    if (b->kind == PHYS_CONVEX_CYLINDER) {
        ball = double_min(ball, ball_under_side(b, pair.on_b));
    }
    if (ball <= 1e-5 * (a->half.y + b->half.y) || !separation_between(pair.on_a, pair.on_b, out)) {
        return false;
    }
    out->on_a = wide3_add_scaled(out->on_a, out->normal, a->half.x);
    out->on_b = wide3_add_scaled(out->on_b, out->normal, -b->half.x);
    out->distance -= a->half.x + b->half.x;
    return out->distance > -ball;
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

static inline bool any_to_point(const phys_convex *a, phys_wide3 point, phys_separation *out) {
    switch (a->kind) {
    case PHYS_CONVEX_POINT: return separation_between(a->frame.origin, point, out);
    case PHYS_CONVEX_SEGMENT: {
        phys_segment segment = axis_of(a);
        return separation_between(nearest_on_segment(&segment, point), point, out);
    }
    case PHYS_CONVEX_TRIANGLE:
        return separation_between(phys_nearest_on_triangle(a->corners, point), point, out);
    case PHYS_CONVEX_HULL: return false;
    default: break;
    }
    phys_wide3 local = frame_unapply(&a->frame, point);
    gradient found;
    if (a->kind == PHYS_CONVEX_BOX) {
        found = box_to_point(a->half, local);
    } else if (a->kind == PHYS_CONVEX_CYLINDER) {
        found = cylinder_to_point(a->half, local);
    } else {
        found.height = phys_taper_distance(a, local, &found.normal);
    }
    *out = separation_below_surface(point, frame_rotate(&a->frame, found.normal), found.height);
    return true;
}

static bool cylinder_to_segment(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    if (side_to_axis(a, b, out) || face_to_any(a, b, out) ||
        phys_rim_segment_separation(a, b, out)) {
        return true;
    }
    // That leaves the end toward which its line passes nearest, if it leads away from there.
    double along = wide3_dot(wide3_sub(out->on_b, b->frame.origin), b->frame.y);
    phys_wide3 arm = wide3_scale(b->frame.y, along < 0 ? -b->half.y : b->half.y);
    return any_to_point(a, wide3_add(b->frame.origin, arm), out) &&
           wide3_dot(arm, out->normal) <= 0;
}

static bool any_to_segment(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    phys_segment segment = axis_of(b);
    switch (a->kind) {
    case PHYS_CONVEX_SEGMENT: {
        phys_segment first = axis_of(a);
        phys_point_pair pair = nearest_of_segments(&first, &segment);
        return separation_between(pair.on_a, pair.on_b, out);
    }
    case PHYS_CONVEX_BOX: *out = box_to_segment(a, &segment); return true;
    case PHYS_CONVEX_CYLINDER: return cylinder_to_segment(a, b, out);
    case PHYS_CONVEX_TRIANGLE: return triangle_to_segment(a->corners, &segment, out);
    default: return false;
    }
}

bool phys_closed_form_separation(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    if (b->kind == PHYS_CONVEX_POINT) {
        return any_to_point(a, b->frame.origin, out);
    }
    if (b->kind == PHYS_CONVEX_SEGMENT) {
        return any_to_segment(a, b, out);
    }
    if (a->kind == PHYS_CONVEX_TRIANGLE || b->kind >= PHYS_CONVEX_HULL) {
        return false;
    }
    if (a->kind == PHYS_CONVEX_CYLINDER && b->kind == a->kind) {
        return side_to_axis(a, b, out) || phys_cylinders_separation(a, b, out);
    }
    return any_to_face(a, b, out) || (a->kind < PHYS_CONVEX_HULL && face_to_any(a, b, out));
}

// The ends of the edge that some keys name, or the same vertex twice. False for a face, or none.
static bool keyed_edge(const phys_convex *solid, const uint32_t keys[3], int shift,
                       phys_wide3 ends[2]) {
    uint32_t first = keys[0] >> shift & 0xFFFF, second = first;
    for (int i = 1; i < 3 && keys[i] != PHYS_NO_KEY; i++) {
        uint32_t index = keys[i] >> shift & 0xFFFF;
        if (index != first && index != second && second != first) {
            return false;
        }
        second = index == first ? second : index;
    }
    if (first >= convex_vertex_count(solid) || second >= convex_vertex_count(solid)) {
        return false;
    }
    ends[0] = convex_vertex(solid, first);
    ends[1] = convex_vertex(solid, second);
    return true;
}

// A solid is no farther off than its edge, and no nearer than it is along the edge's normal.
bool phys_keyed_separation(const phys_convex *a, const phys_convex *b, const uint32_t keys[3],
                           phys_separation *out) {
    bool is_first = a->kind == PHYS_CONVEX_CYLINDER;
    const phys_convex *cylinder = is_first ? a : b, *solid = is_first ? b : a;
    phys_wide3 ends[2];
    if (cylinder->kind != PHYS_CONVEX_CYLINDER ||
        (solid->kind != PHYS_CONVEX_BOX && solid->kind != PHYS_CONVEX_HULL) ||
        !keyed_edge(solid, keys, is_first ? 16 : 0, ends)) {
        return false;
    }
    phys_wide3 half = wide3_scale(wide3_sub(ends[1], ends[0]), 0.5);
    double length = wide3_length(half);
    phys_convex edge = {
        .kind = length > 0 ? PHYS_CONVEX_SEGMENT : PHYS_CONVEX_POINT,
        .frame = {wide3_add(ends[0], half), .y = wide3_scale(half, length > 0 ? 1 / length : 0)},
        .half = {0, length, 0}};
    if (!phys_closed_form_separation(cylinder, &edge, out)) {
        return false;
    }
    double beyond =
        convex_core_height(solid, wide3_negate(out->normal)) + wide3_dot(out->on_b, out->normal);
    *out = is_first ? *out : separation_swap(out);
    return beyond <= SHORTEST_DIRECTION;
}
