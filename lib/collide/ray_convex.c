// Where a line passes through each convex shape.
#include "collide/ray.h"
#include "shape/hull.h"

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
