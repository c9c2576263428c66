// Where a line passes through each convex shape.
#include "collide/ray.h"
#include "shape/hull.h"
#include "shape/round.h"

#define WHOLE_LINE ((phys_chord){-INFINITY, INFINITY, {0, 0, 0}, 0})

// A ball about the origin, for a direction of any length but zero. Working from the line's closest
// point avoids the difference of two squared distances, which a far origin would make huge.
static bool ball_chord(phys_wide3 origin, phys_wide3 direction, double radius, phys_chord *chord) {
    double per_speed = 1 / wide3_length_squared(direction);
    double middle = -wide3_dot(origin, direction) * per_speed;
    phys_wide3 closest = wide3_add_scaled(origin, direction, middle);
    double room = radius * radius - wide3_length_squared(closest);
    if (room < 0) {
        return false;
    }
    double half = sqrt(room * per_speed);
    *chord =
        (phys_chord){middle - half, middle + half, wide3_add_scaled(closest, direction, -half), 0};
    return true;
}

// An endless cylinder about the y axis.
static bool tube_chord(const phys_line *line, double radius, phys_chord *chord) {
    phys_wide3 origin = {line->origin.x, 0, line->origin.z};
    phys_wide3 direction = {line->direction.x, 0, line->direction.z};
    if (wide3_length_squared(direction) > 1e-200) {
        return ball_chord(origin, direction, radius, chord);
    }
    *chord = WHOLE_LINE;
    return wide3_length_squared(origin) <= radius * radius;
}

// Cuts a chord down to what lies within `half` of the origin on one axis.
static inline bool clip_to_slab(const phys_line *line, int axis, double half, phys_chord *chord) {
    double origin = wide3_at(line->origin, axis), direction = wide3_at(line->direction, axis);
    if (direction == 0) {
        return fabs(origin) <= half;
    }
    double face = direction > 0 ? -half : half;
    double entry = (face - origin) / direction, exit = (-face - origin) / direction;
    if (entry > chord->entry) {
        chord->entry = entry;
        chord->normal = wide3_along(axis, face);
    }
    chord->exit = double_min(exit, chord->exit);
    return chord->entry <= chord->exit;
}

static bool box_chord(const phys_line *line, phys_vec3 half, phys_chord *chord) {
    *chord = WHOLE_LINE;
    return clip_to_slab(line, 0, half.x, chord) && clip_to_slab(line, 1, half.y, chord) &&
           clip_to_slab(line, 2, half.z, chord);
}

// A line that enters the tube beyond one end can reach the capsule only through that end's ball.
static bool capsule_chord(const phys_line *line, phys_round_shape round, phys_chord *chord) {
    if (!tube_chord(line, round.radius, chord)) {
        return false;
    }
    double height = line->origin.y + line->direction.y * chord->entry;
    if (fabs(height) <= round.half_height) {
        return true;
    }
    phys_wide3 origin = line->origin;
    origin.y -= height > 0 ? round.half_height : -round.half_height;
    return ball_chord(origin, line->direction, round.radius, chord);
}

// The side of a cone about the y axis, whose radius is `radius + slope * y` wherever that is not
// negative. On the line, x^2 + z^2 - r^2 = a t^2 + 2 b t + c, with t from its closest point as
// above.
static bool cone_chord(const phys_line *line, double radius, double slope, phys_chord *chord) {
    phys_wide3 d = line->direction;
    double middle = -wide3_dot(line->origin, d);
    phys_wide3 p = wide3_add_scaled(line->origin, d, middle);
    double r = radius + slope * p.y, growth = slope * d.y;
    double a = d.x * d.x + d.z * d.z - growth * growth, b = p.x * d.x + p.z * d.z - r * growth;
    double c = p.x * p.x + p.z * p.z - r * r, discriminant = b * b - a * c;
    if (a > 0 && discriminant < 0) {
        return false;
    }
    // A line that is no flatter than the side stays in it, and its other root is on the mirror
    // cone.
    bool stays = a <= 0;
    a = a == 0 ? -1e-200 : a;
    double root = sqrt(double_max(discriminant, 0));
    *chord = WHOLE_LINE;
    if (!stays || growth > 0) {
        double entry = b < 0 ? c / (root - b) : -(b + root) / a;
        phys_wide3 at = wide3_add_scaled(p, d, entry);
        chord->entry = middle + entry;
        chord->normal = wide3_normalize_or(wide3_make(at.x, 0, at.z), WIDE3_ZERO);
        chord->normal.y = -slope;
    }
    if (!stays || growth < 0) {
        chord->exit = middle + (b > 0 ? -c / (b + root) : (root - b) / a);
    }
    chord->exit = double_max(chord->exit, chord->entry);
    return true;
}

static bool frustum_chord(const phys_line *line, double bottom, double top, double half,
                          phys_chord *chord) {
    return cone_chord(line, (bottom + top) / 2, (top - bottom) / (2 * half), chord) &&
           clip_to_slab(line, 1, half, chord);
}

static phys_line line_lowered(const phys_line *line, double height) {
    return (phys_line){wide3_sub(line->origin, wide3_along(1, height)), line->direction};
}

static void join_chord(phys_chord *whole, const phys_chord *part) {
    if (part->entry < whole->entry) {
        whole->entry = part->entry;
        whole->normal = part->normal;
    }
    whole->exit = double_max(whole->exit, part->exit);
}

// The union of two balls, and the frustum that is tangent to both.
static bool tapered_capsule_chord(const phys_line *line, phys_round_shape round,
                                  phys_chord *chord) {
    double bottom = round.radius, top = round.radius_top, half = round.half_height;
    phys_chord part;
    *chord = (phys_chord){.entry = INFINITY, .exit = -INFINITY};
    for (int end = -1; end <= 1; end += 2) {
        phys_wide3 origin = line_lowered(line, end * half).origin;
        if (ball_chord(origin, line->direction, end < 0 ? bottom : top, &part)) {
            join_chord(chord, &part);
        }
    }
    double sine = capsule_side_sine(bottom, top, half), cosine = sqrt(1 - sine * sine);
    phys_line lowered = line_lowered(line, sine * (bottom + top) / 2);
    if (cosine > 0 &&
        frustum_chord(&lowered, bottom * cosine, top * cosine, half * cosine * cosine, &part)) {
        join_chord(chord, &part);
    }
    return chord->entry <= chord->exit;
}

static bool hull_chord(const phys_line *line, const phys_hull *hull, phys_chord *chord) {
    *chord = WHOLE_LINE;
    for (uint32_t i = 0; i < hull->face_count && chord->entry <= chord->exit; i++) {
        phys_wide3 normal = wide3_from(hull->faces[i].normal);
        double height = wide3_dot(normal, line->origin) - hull->faces[i].offset;
        double descent = -wide3_dot(normal, line->direction);
        if (descent == 0) {
            if (height > 0) {
                return false;
            }
        } else if (descent < 0) {
            chord->exit = double_min(height / descent, chord->exit);
        } else if (height / descent > chord->entry) {
            chord->entry = height / descent;
            chord->normal = normal;
        }
    }
    return chord->entry <= chord->exit;
}

bool phys_convex_chord(const phys_line *line, const phys_shape *shape, phys_chord *chord) {
    if (shape_is_tapered(shape)) {
        phys_round_shape round = shape->round;
        return shape->type == PHYS_SHAPE_CAPSULE
                   ? tapered_capsule_chord(line, round, chord)
                   : frustum_chord(line, round.radius, round.radius_top, round.half_height, chord);
    }
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
        return ball_chord(line->origin, line->direction, shape->round.radius, chord);
    case PHYS_SHAPE_CAPSULE: return capsule_chord(line, shape->round, chord);
    case PHYS_SHAPE_BOX: return box_chord(line, shape->half_extents, chord);
    case PHYS_SHAPE_CYLINDER:
        return tube_chord(line, shape->round.radius, chord) &&
               clip_to_slab(line, 1, shape->round.half_height, chord);
    default: return hull_chord(line, shape->hull, chord);
    }
}
