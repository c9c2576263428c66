// The separation of a cylinder from another or from a segment, on which GJK converges slowly. A rim
// meets a cap, a side or another rim, and each case gives an axis and a point. The separation along
// any axis is a lower bound on the signed distance, and that of any point of one from the other is
// an upper bound: so an answer is taken only where the two agree.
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

// The point (cosine, minor * sine) of an ellipse with half axes 1 and `minor`.
typedef struct ellipse_point {
    double cosine, sine;
    double slope; // The normal there is along (cosine, slope).
} ellipse_point;

// The nearest to (x, y), all being positive. It has cosine = x / (m + 1 - minor^2) and
// sine = minor y / m for some m (Eberly 2013). Newton's method on 1 / |(cosine, sine)| = 1 rises
// steadily to that.
static ellipse_point nearest_on_ellipse(double minor, double x, double y) {
    double focus = 1 - minor * minor, rise = double_max(minor * y, 1e-30);
    double both = x * x + rise * rise; // Jensen's inequality gives a close lower bound.
    double m = double_max(rise, sqrt(both) - focus * x * x / both);
    for (int step = 0;; step++) {
        double over_x = 1 / (m + focus), over_y = 1 / m, c = x * over_x, s = rise * over_y;
        double squared = c * c + s * s, length = sqrt(squared);
        if (length - 1 < 1e-10 || step == MOST_STEPS) {
            return (ellipse_point){c / length, s / length, y * over_y};
        }
        m += (length - 1) * squared / (c * c * over_x + s * s * over_y);
    }
}

// Seen along a's axis, that axis is a point and b's nearer rim is an ellipse.
static bool side_to_rim(const cylinder *a, const cylinder *b, double error, candidate *out) {
    phys_wide3 across = wide3_cross(a->axis, b->axis), offset = wide3_sub(a->centre, b->centre);
    double lean = wide3_length(across), upright = wide3_dot(a->axis, b->axis);
    phys_wide3 major = lean > 1e-7 ? wide3_scale(across, 1 / lean) : wide3_perpendicular(b->axis);
    phys_wide3 minor = wide3_cross(major, a->axis);
    double x = wide3_dot(offset, major), y = wide3_dot(offset, minor), scale = 1 / b->radius;
    ellipse_point near = nearest_on_ellipse(double_min(fabs(upright), 1), fabs(x) * scale,
                                            double_max(fabs(y) - b->half_height * lean, 0) * scale);
    phys_wide3 along = wide3_scale(major, sign_of(x) * near.cosine);
    phys_wide3 lead = wide3_add_scaled(along, wide3_cross(major, b->axis),
                                       sign_of(y) * sign_of(upright) * near.sine);
    out->point = wide3_add_scaled(wide3_add_scaled(b->centre, b->axis, sign_of(y) * b->half_height),
                                  lead, b->radius);
    out->normal = wide3_negate(
        wide3_normalize_or(wide3_add_scaled(along, minor, sign_of(y) * near.slope), major));
    out->distance = separation_along(a, b, out->normal);
    phys_wide3 arm = wide3_sub(out->point, a->centre);
    phys_wide3 aside =
        wide3_add_scaled(radial_part(a, arm), out->normal, -out->distance - a->radius);
    return wide3_length_squared(aside) <= error * error &&
           fabs(wide3_dot(arm, a->axis)) <= a->half_height + double_min(out->distance, 0);
}

// Whether no way out is shorter than that between two edges which overlap where they cross. At an
// angle t to it, one is at least depth cos t + bend sin^2 t / 2 long, with
// bend = size (1 - |cosine between the edges|). `size` bounds their radii and the solids behind.
static bool crossing_is_shortest(double distance, double size, double cosine) {
    return distance >= 0 || -4 * distance < size * (1 - fabs(cosine));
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
    double size =
        double_min(double_min(a->radius, b->radius), double_min(a->half_height, b->half_height));
    double cosine = wide3_dot(velocity, wide3_cross(a->axis, outward)) / b->radius;
    return crossing_is_shortest(distance, size, cosine) &&
           distance <= separation_along(a, b, best->normal) + error;
}

static phys_separation separation_of(const candidate *c) {
    return (phys_separation){wide3_add_scaled(c->point, c->normal, -c->distance), c->point,
                             c->normal, c->distance};
}

// A segment is a cylinder of no radius.
bool phys_rim_segment_separation(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    cylinder solid = cylinder_of(a), segment = cylinder_of(b);
    candidate found;
    bool agrees =
        side_to_rim(&segment, &solid, RELATIVE_ERROR * (solid.radius + solid.half_height), &found);
    phys_separation swapped = separation_of(&found);
    *out = separation_swap(&swapped);
    phys_wide3 velocity = wide3_cross(solid.axis, wide3_sub(found.point, solid.centre));
    double room =
        segment.half_height - fabs(wide3_dot(wide3_sub(found.point, segment.centre), segment.axis));
    return agrees &&
           crossing_is_shortest(found.distance,
                                double_min(double_min(solid.radius, solid.half_height), room),
                                wide3_dot(velocity, segment.axis) / solid.radius);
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
        found = i < 2 ? cap_to_rim(one, other, &next)
                      : side_to_rim(one, other, error, &next) && next.distance > -one->radius;
        if (found || next.distance > best.distance) {
            best = next;
            first = i % 2;
        }
    }
    if (!found && !rim_to_rim(&both[first], &both[1 - first], error, &best)) {
        return false;
    }
    *out = separation_of(&best);
    *out = first == 0 ? *out : separation_swap(out);
    return true;
}
