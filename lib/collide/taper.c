// The cores of tapered shapes, in their own frames. Each is the convex hull of two ends on the y
// axis: discs for a frustum, and a ball and a point for a teardrop.
#include "collide/gjk.h"
#include "shape/round.h"

phys_wide3 phys_taper_support(const phys_convex *taper, phys_wide3 direction) {
    double bottom = taper->half.x, half = taper->half.y, top = taper->half.z;
    phys_wide3 across = direction;
    across.y = taper->kind == PHYS_CONVEX_FRUSTUM ? 0 : across.y;
    phys_wide3 out = wide3_normalize_or(across, wide3_along(0, 1));
    bool is_top = 2 * half * direction.y + (top - bottom) * wide3_dot(out, across) >= 0;
    return wide3_add_scaled(wide3_along(1, is_top ? half : -half), out, is_top ? top : bottom);
}

// These two work in the half plane through the axis and the point, with x as the radius.
static double frustum_distance(phys_wide3 size, phys_wide3 point, phys_wide3 *normal) {
    const phys_wide3 outline[4] = {
        {0, -size.y, 0}, {size.x, -size.y, 0}, {size.z, size.y, 0}, {0, size.y, 0}};
    double highest = -DBL_MAX;
    phys_wide3 beyond = {FLT_MAX, 0, 0};
    for (int i = 0; i < 3; i++) {
        phys_segment edge = segment_between(outline[i], outline[i + 1]);
        phys_wide3 out =
            wide3_normalize_or(wide3_make(edge.span.y, -edge.span.x, 0), wide3_along(1, i - 1));
        double height = wide3_dot(wide3_sub(point, edge.start), out);
        if (height > highest) {
            highest = height;
            *normal = out;
        }
        phys_wide3 offset = wide3_sub(point, nearest_on_segment(&edge, point));
        beyond = wide3_length_squared(offset) < wide3_length_squared(beyond) ? offset : beyond;
    }
    double distance = wide3_length(beyond);
    if (highest <= 0 || distance < SHORTEST_DIRECTION) {
        return highest;
    }
    *normal = wide3_scale(beyond, 1 / distance);
    return distance;
}

static double teardrop_distance(phys_wide3 size, phys_wide3 point, phys_wide3 *normal) {
    double sine = capsule_side_sine(size.x, size.z, size.y), cosine = sqrt(1 - sine * sine);
    phys_wide3 side = {cosine, sine, 0}, arm = {point.x, point.y + size.y, 0};
    double along = cosine * arm.y - sine * arm.x;
    bool has_side = cosine > 0;
    if (has_side && along >= 0 && along <= 2 * size.y * cosine) {
        *normal = side;
        return wide3_dot(arm, side) - size.x;
    }
    bool is_top = has_side ? along > 0 : sine < 0;
    arm.y = is_top ? point.y - size.y : arm.y;
    *normal = wide3_normalize_or(arm, side);
    return wide3_length(arm) - (is_top ? size.z : size.x);
}

double phys_taper_distance(const phys_convex *taper, phys_wide3 point, phys_wide3 *normal) {
    phys_wide3 outward = wide3_normalize_or(wide3_make(point.x, 0, point.z), wide3_along(0, 1));
    phys_wide3 flat = {wide3_dot(point, outward), point.y, 0}, found = WIDE3_ZERO;
    double distance = taper->kind == PHYS_CONVEX_FRUSTUM
                          ? frustum_distance(taper->half, flat, &found)
                          : teardrop_distance(taper->half, flat, &found);
    *normal = wide3_make(outward.x * found.x, found.y, outward.z * found.x);
    return distance;
}

// No move that is shorter than its ball's frees a teardrop. So that move is the answer if the ball
// is the last part to come out.
bool phys_teardrop_depth(const phys_convex *teardrop, const phys_convex *other,
                         phys_separation *out) {
    phys_wide3 size = teardrop->half;
    phys_wide3 to_ball = wide3_scale(teardrop->frame.y, size.z > size.x ? size.y : -size.y);
    phys_convex ball = {.kind = PHYS_CONVEX_POINT, .radius = double_max(size.x, size.z)};
    ball.frame = FRAME_IDENTITY;
    ball.frame.origin = wide3_add(teardrop->frame.origin, to_ball);
    phys_convex core = *other;
    core.radius = 0;
    convex_separation(&ball, &core, DBL_MAX, out);
    return 2 * wide3_dot(to_ball, out->normal) + ball.radius >= 0;
}
