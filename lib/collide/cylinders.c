// The separation of two cylinders, on which GJK converges slowly. A rim meets a cap, a side or
// another rim, and each case gives an axis and a point. The separation along any axis is a lower
// bound on the signed distance, and that of any point of one from the other is an upper bound: so
// an answer is taken only where the two agree.
#include "collide/gjk.h"

enum { MOST_STEPS = 12 };

// The share of the cylinders' size to which the bounds must agree.
#define RELATIVE_ERROR 1e-9

typedef struct cylinder {
    phys_wide3 centre, axis;
    double radius, half_height;
} cylinder;

static inline cylinder cylinder_of(const phys_convex *proxy) {
    // A frame that was made in single precision has axes of only roughly unit length.
    phys_wide3 axis = proxy->frame.y;
    return (cylinder){proxy->frame.origin, wide3_scale(axis, 1.5 - 0.5 * wide3_dot(axis, axis)),
                      proxy->half.x, proxy->half.y};
}

static inline double sign_of(double x) { return x < 0 ? -1 : 1; }

// The part of a vector that is square to the axis.
static inline phys_wide3 radial_part(const cylinder *c, phys_wide3 v) {
    return wide3_add_scaled(v, c->axis, -wide3_dot(v, c->axis));
}

static inline phys_wide3 cap_centre(const cylinder *c, phys_wide3 toward) {
    return wide3_add_scaled(c->centre, c->axis,
                            sign_of(wide3_dot(toward, c->axis)) * c->half_height);
}

static inline double half_width(const cylinder *c, phys_wide3 unit) {
    return c->half_height * fabs(wide3_dot(unit, c->axis)) +
           c->radius * wide3_length(radial_part(c, unit));
}

static inline double separation_along(const cylinder *a, const cylinder *b, phys_wide3 normal) {
    return wide3_dot(wide3_sub(b->centre, a->centre), normal) - half_width(a, normal) -
           half_width(b, normal);
}

// A lower bound, and the point of the second cylinder's rim that goes with it.
typedef struct candidate {
    phys_wide3 normal, point;
    double distance;
} candidate;

// Each of these two returns whether its candidate is the answer.
static bool cap_to_rim(const cylinder *a, const cylinder *b, candidate *out) {
    phys_wide3 offset = wide3_sub(b->centre, a->centre);
    out->normal = wide3_scale(a->axis, sign_of(wide3_dot(offset, a->axis)));
    phys_wide3 down = wide3_negate(out->normal), lead = radial_part(b, down);
    // Of a rim that lies flat any point will do, and the nearest to a's axis is the most use.
    if (wide3_length_squared(lead) < RELATIVE_ERROR * RELATIVE_ERROR) {
        lead = radial_part(b, wide3_negate(offset));
    }
    double length = wide3_length(lead);
    lead =
        length > RELATIVE_ERROR / 2 ? wide3_scale(lead, 1 / length) : wide3_perpendicular(b->axis);
    out->point = wide3_add_scaled(cap_centre(b, down), radial_part(b, lead), b->radius);
    phys_wide3 arm = wide3_sub(out->point, a->centre);
    out->distance = wide3_dot(arm, out->normal) - a->half_height;
    double room = a->radius + double_min(out->distance, 0);
    return out->distance > -a->half_height && room > 0 &&
           wide3_length_squared(radial_part(a, arm)) <= room * room;
}

// The point (cosine, minor * sine) of an ellipse with half axes 1 and `minor` that is nearest to
// (x, y), all being positive. It has cosine = x / (m + 1 - minor^2) and sine = minor y / m for some
// m (Eberly 2013). Newton's method on 1 / |(cosine, sine)| = 1 rises steadily to that.
static void nearest_on_ellipse(double minor, double x, double y, double *cosine, double *sine) {
    double focus = 1 - minor * minor, rise = double_max(minor * y, 1e-30);
    double m = double_max(rise, x - focus);
    for (int step = 0;; step++) {
        double over_x = 1 / (m + focus), over_y = 1 / m, c = x * over_x, s = rise * over_y;
        double squared = c * c + s * s, length = sqrt(squared);
        if (length - 1 < 1e-10 || step == MOST_STEPS) {
            *cosine = c / length;
            *sine = s / length;
            return;
        }
        m += (length - 1) * squared / (c * c * over_x + s * s * over_y);
    }
}

// Seen along a's axis, that axis is a point and b's nearer rim is an ellipse.
static bool side_to_rim(const cylinder *a, const cylinder *b, double error, candidate *out) {
    phys_wide3 across = wide3_cross(a->axis, b->axis), offset = wide3_sub(a->centre, b->centre);
    double lean = wide3_length(across), upright = wide3_dot(a->axis, b->axis);
    phys_wide3 major = lean > 1e-7 ? wide3_scale(across, 1 / lean) : wide3_perpendicular(b->axis);
    double x = wide3_dot(offset, major), y = wide3_dot(offset, wide3_cross(major, a->axis));
    double cosine, sine, scale = 1 / b->radius;
    nearest_on_ellipse(double_min(fabs(upright), 1), fabs(x) * scale,
                       double_max(fabs(y) - b->half_height * lean, 0) * scale, &cosine, &sine);
    phys_wide3 lead =
        wide3_add_scaled(wide3_scale(major, sign_of(x) * cosine), wide3_cross(major, b->axis),
                         sign_of(y) * sign_of(upright) * sine);
    out->point = wide3_add_scaled(wide3_add_scaled(b->centre, b->axis, sign_of(y) * b->half_height),
                                  lead, b->radius);
    phys_wide3 arm = wide3_sub(out->point, a->centre), outward = radial_part(a, arm);
    double length = wide3_length(outward);
    if (length < SHORTEST_DIRECTION) {
        out->distance = -DBL_MAX;
        return false;
    }
    out->normal = wide3_scale(outward, 1 / length);
    out->distance = separation_along(a, b, out->normal);
    return length - a->radius <= out->distance + error &&
           fabs(wide3_dot(arm, a->axis)) <= a->half_height + double_min(out->distance, 0);
}

// Moves a candidate's point round b's rim to where that is nearest to one of a's, by Newton's
// method on the square of their distance: beyond^2 + height^2.
static bool rim_to_rim(const cylinder *a, const cylinder *b, double error, candidate *best) {
    phys_wide3 centre_a = cap_centre(a, wide3_sub(best->point, a->centre));
    phys_wide3 centre_b = cap_centre(b, wide3_sub(best->point, b->centre));
    phys_wide3 spoke = wide3_sub(best->point, centre_b), offset = wide3_sub(centre_b, centre_a);
    phys_wide3 outward, velocity;
    double beyond, height, turn = 1;
    for (int step = 0;; step++) {
        phys_wide3 arm = wide3_add(offset, spoke);
        height = wide3_dot(arm, a->axis);
        outward = wide3_add_scaled(arm, a->axis, -height);
        double length = wide3_length(outward);
        if (length < SHORTEST_DIRECTION || step == MOST_STEPS) {
            return false;
        }
        outward = wide3_scale(outward, 1 / length);
        beyond = length - a->radius;
        velocity = wide3_cross(b->axis, spoke);
        if (fabs(turn) < 1e-6) {
            break;
        }
        double out = wide3_dot(velocity, outward), up = wide3_dot(velocity, a->axis);
        double straight = out * out + up * up, round = b->radius * b->radius - straight;
        double curvature = straight + beyond * (round / length - wide3_dot(spoke, outward)) -
                           height * wide3_dot(spoke, a->axis);
        turn = -(beyond * out + height * up) / double_max(curvature, 0.25 * straight + 1e-30);
        turn = double_clamp(turn, -0.5, 0.5);
        spoke = wide3_scale(wide3_add_scaled(spoke, velocity, turn), 1 / sqrt(1 + turn * turn));
    }
    phys_wide3 between = wide3_add_scaled(wide3_scale(outward, beyond), a->axis, height);
    phys_wide3 middle = wide3_add_scaled(wide3_sub(centre_a, a->centre), outward, a->half_height);
    double distance = sign_of(wide3_dot(between, middle)) * wide3_length(between);
    if (fabs(distance) < SHORTEST_DIRECTION) {
        return false;
    }
    *best = (candidate){wide3_scale(between, 1 / distance), wide3_add(centre_b, spoke), distance};

    // A way out at an angle t to the normal is at least depth cos t + bend sin^2 t / 2 long. So
    // none is shorter, unless the rims overlap deeply or run nearly the same way.
    double parallel = fabs(wide3_dot(velocity, wide3_cross(a->axis, outward))) / b->radius;
    double bend = double_min(a->radius, b->radius) * (1 - parallel);
    return -4 * distance < double_min(bend, double_min(a->half_height, b->half_height)) &&
           distance <= separation_along(a, b, best->normal) + error;
}

bool phys_cylinders_separation(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    const cylinder both[2] = {cylinder_of(a), cylinder_of(b)};
    double error = RELATIVE_ERROR * (a->half.x + a->half.y + b->half.x + b->half.y);
    candidate best = {.distance = -DBL_MAX};
    int first = 0;
    bool found = false;
    for (int i = 0; i < 4 && !found; i++) {
        const cylinder *one = &both[i % 2], *other = &both[1 - i % 2];
        candidate next;
        found = i < 2 ? cap_to_rim(one, other, &next) : side_to_rim(one, other, error, &next);
        if (found || next.distance > best.distance) {
            best = next;
            first = i % 2;
        }
    }
    if (!found && !rim_to_rim(&both[first], &both[1 - first], error, &best)) {
        return false;
    }
    *out = (phys_separation){wide3_add_scaled(best.point, best.normal, -best.distance), best.point,
                             best.normal, best.distance};
    *out = first == 0 ? *out : separation_swap(out);
    return true;
}
