// Shape casts. Along a line, the signed distance between convex proxies is a convex function. So
// following its tangents finds the first root and cannot step over it, and once it stops falling it
// never will. With separation d, normal n and direction r, a step of Newton's method
// (van den Bergen 2004) is
//
//     distance += d / -(n . r)
//
// That is safe for the separation along any axis, so until the end a rough one serves, and GJK
// keeps its simplex from step to step.
#include "collide/cast.h"

#include "collide/gjk.h"
#include "shape/hull.h"

enum { MOST_STEPS = 64, ROUGH_STEPS = 24 };

// The share of the distance by which a rough axis may fall short.
#define ROUGHNESS 0.25

// A path that closes the separation by less than this a metre is parallel, to within a float's
// rounding.
#define LEAST_CLOSING 1e-6

// Sharp proxies stop this far apart (m), where their nearest points still give a normal.
#define SKIN 1e-6

// Where along its path the probe has got to.
typedef struct progress {
    phys_convex probe;
    double distance;
    phys_separation separation;
    double closing; // How fast the separation falls there.
    phys_simplex simplex;
} progress;

static inline bool find_closed_form(const phys_convex *target, progress *at) {
    if (target->kind >= at->probe.kind) {
        return phys_closed_form_separation(target, &at->probe, &at->separation);
    }
    phys_separation swapped = {0};
    bool found = phys_closed_form_separation(&at->probe, target, &swapped);
    at->separation = separation_swap(&swapped);
    return found;
}

// False if the separation no longer falls. Beyond `exact`, that may be a rough one.
static inline bool advance(const phys_cast *cast, const phys_convex *target, double distance,
                           double exact, progress *at) {
    phys_wide3 shift = wide3_scale(cast->direction, distance - at->distance);
    at->distance = distance;
    if (cast->probe->kind == PHYS_CONVEX_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            at->probe.corners[i] =
                wide3_add_scaled(cast->probe->corners[i], cast->direction, distance);
        }
    } else {
        at->probe.frame.origin =
            wide3_add_scaled(cast->probe->frame.origin, cast->direction, distance);
    }
    double radii = target->radius + at->probe.radius;
    if (find_closed_form(target, at)) {
        at->simplex.count = 0;
    } else {
        phys_gjk_onward(target, &at->probe, shift, exact + radii, ROUGHNESS, &at->simplex,
                        &at->separation);
    }
    separation_grow(&at->separation, target, &at->probe);
    at->closing = -wide3_dot(at->separation.normal, cast->direction);
    return at->closing > LEAST_CLOSING;
}

// Whether merely passing the nearest point of the target's core takes a round probe deep enough.
static bool surely_sinks(const phys_cast *cast, double core_distance, double closing) {
    return core_distance * closing * closing > 2 * cast->graze;
}

// The same for a probe that holds a ball. If the target still meets it a little further on, with
// both shrunk toward that ball and the point of contact, they overlap by as much as the ball has
// shrunk. To move the probe away along the line between those tests the same.
static bool sinks_when_shrunk(const phys_cast *cast, const phys_convex *target,
                              const progress *at) {
    const phys_convex *probe = &at->probe;
    bool is_hull = probe->kind == PHYS_CONVEX_HULL;
    if (!is_hull && probe->kind != PHYS_CONVEX_BOX && probe->kind != PHYS_CONVEX_CYLINDER) {
        return false;
    }
    phys_wide3 centre = is_hull ? frame_apply(&probe->frame, wide3_from(probe->hull->balls.centre))
                                : probe->frame.origin;
    double radius = is_hull ? probe->hull->balls.inner : -wide3_largest(wide3_negate(probe->half));
    if (at->separation.distance < 0 || radius < 2 * cast->graze) {
        return false;
    }
    double share = cast->graze / (radius - cast->graze);
    phys_wide3 arm = wide3_sub(centre, at->separation.on_a);
    double further =
        2 * (at->separation.distance + share * wide3_dot(arm, at->separation.normal)) / at->closing;
    phys_wide3 onward = wide3_scale(cast->direction, further);
    return phys_gjk_would_meet(
        target, probe, wide3_add_scaled(onward, wide3_add(arm, onward), share), &at->simplex);
}

static bool goes_deeper(const phys_cast *cast, const phys_convex *target, progress *at) {
    double radii = target->radius + at->probe.radius;
    if (surely_sinks(cast, at->separation.distance + radii, at->closing) ||
        (at->simplex.count > 0 && sinks_when_shrunk(cast, target, at))) {
        return true;
    }
    double level = double_min(at->separation.distance, 0) - cast->graze;
    for (int step = 0; step < MOST_STEPS; step++) {
        double further = (at->separation.distance - level + cast->graze) / at->closing;
        bool is_falling = advance(cast, target, at->distance + further, DBL_MAX, at);
        if (at->separation.distance <= level || !is_falling) {
            break;
        }
    }
    return at->separation.distance <= level;
}

static bool cast_from(const phys_cast *cast, const phys_convex *target, double start, float limit,
                      phys_cast_hit *hit) {
    progress at;
    at.probe = *cast->probe;
    at.distance = start;
    at.simplex.count = 0;
    double skin = double_min(SKIN, cast->graze), distance = start;
    double aim = target->radius + at.probe.radius > skin ? 0 : skin;
    double far = (double)limit * (1 + FLT_EPSILON) + 4 * skin;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!advance(cast, target, distance, step < ROUGH_STEPS ? 2 * skin : DBL_MAX, &at)) {
            return false;
        }
        if (at.separation.distance <= 2 * skin) {
            break;
        }
        distance += (at.separation.distance - aim) / at.closing;
        if (distance > far) {
            return false;
        }
    }
    distance = at.distance + double_max(at.separation.distance, 0) / at.closing;
    phys_cast_hit found = {at.separation.on_a, at.separation.normal, (float)distance};
    if (found.distance > limit || !goes_deeper(cast, target, &at)) {
        return false;
    }
    *hit = found;
    return true;
}

// Whether the probe stays behind the target along `across`, which is square to the path and may
// have any length.
static inline bool passes_by(const phys_cast *cast, const phys_convex *target, phys_wide3 across) {
    double apart =
        -convex_core_height(cast->probe, across) - convex_core_height(target, wide3_negate(across));
    double radii = cast->probe->radius + target->radius + SKIN;
    return apart * fabs(apart) > radii * radii * wide3_length_squared(across) + 1e-24;
}

// Seen along the path, a probe that misses a triangle is nearly always outside one of its edges,
// or has the triangle to one side of its own axis.
static bool misses_silhouette(const phys_cast *cast, const phys_convex *target, bool faces_probe) {
    phys_wide3 onward = faces_probe ? cast->direction : wide3_negate(cast->direction);
    for (int corner = 0; corner < 3; corner++) {
        if (passes_by(cast, target,
                      wide3_cross(triangle_edge(target->corners, corner).span, onward))) {
            return true;
        }
    }
    phys_wide3 beside = wide3_cross(cast->probe->frame.y, onward);
    return passes_by(cast, target, beside) || passes_by(cast, target, wide3_negate(beside));
}

// The plane rules most triangles out, and settles most hits by spheres and capsules.
static bool cast_triangle(const phys_cast *cast, const phys_convex *target, float limit,
                          phys_cast_hit *hit) {
    const phys_convex *probe = cast->probe;
    phys_wide3 area = triangle_normal(target->corners);
    if (misses_silhouette(cast, target, wide3_dot(area, cast->direction) < 0)) {
        return false;
    }
    phys_wide3 normal = wide3_normalize_or(area, WIDE3_ZERO);
    double closing = -wide3_dot(normal, cast->direction);
    normal = closing < 0 ? wide3_negate(normal) : normal;
    closing = fabs(closing);
    if (closing <= LEAST_CLOSING) {
        return cast_from(cast, target, 0, limit, hit);
    }
    phys_wide3 lowest =
        wide3_add_scaled(phys_convex_support(probe, wide3_negate(normal)), normal, -probe->radius);
    double height = wide3_dot(wide3_sub(lowest, target->corners[0]), normal);
    double distance = double_max(height, 0) / closing;
    if ((float)distance > limit) {
        return false;
    }
    if (height >= 0 && surely_sinks(cast, probe->radius, closing)) {
        phys_wide3 point = wide3_add_scaled(lowest, cast->direction, distance);
        if (weights_are_inside(triangle_weights(target->corners, area, point))) {
            *hit = (phys_cast_hit){point, normal, (float)distance};
            return true;
        }
    }
    if (!cast_from(cast, target, double_max(height - SKIN, 0) / closing, limit, hit)) {
        return false;
    }
    // A tip that lands right on an edge has many normals. The face's is the one that shows no seam.
    if (wide3_dot(hit->normal, normal) < 0.9999 && fabs(height - hit->distance * closing) <= SKIN) {
        hit->normal = normal;
    }
    return true;
}

// Two planes along the path rule out most misses, and one across it skips the empty way.
static bool cast_solid(const phys_cast *cast, const phys_convex *target, float limit,
                       phys_cast_hit *hit) {
    const phys_convex *probe = cast->probe;
    phys_wide3 direction = cast->direction;
    phys_wide3 offset = wide3_sub(target->frame.origin, probe->frame.origin);
    phys_wide3 beside = wide3_cross(probe->frame.y, direction);
    if (passes_by(cast, target, wide3_cross(wide3_cross(direction, offset), direction)) ||
        passes_by(cast, target, wide3_scale(beside, wide3_dot(beside, offset) < 0 ? -1 : 1))) {
        return false;
    }
    // The direction is of unit length only to a float's precision.
    double clear =
        -convex_height(target, wide3_negate(direction)) - convex_height(probe, direction);
    double start = double_max(clear * (1 - 4 * FLT_EPSILON) - 2 * SKIN, 0);
    return (float)start <= limit && cast_from(cast, target, start, limit, hit);
}

bool phys_cast_convex(const phys_cast *cast, const phys_convex *target, float limit,
                      phys_cast_hit *hit) {
    if (cast->probe->kind == PHYS_CONVEX_TRIANGLE) { // The shortcuts need a probe with a frame.
        return cast_from(cast, target, 0, limit, hit);
    }
    return target->kind == PHYS_CONVEX_TRIANGLE ? cast_triangle(cast, target, limit, hit)
                                                : cast_solid(cast, target, limit, hit);
}
