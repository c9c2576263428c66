// The nearest points of pairs that have a sphere or a capsule, in closed form.
#include "collide/manifold_solid.h"

// Cores closer than this (m) give no reliable direction by subtraction.
#define CORES_MEET 1e-4f

static float sign_of(float x) { return x < 0 ? -1.0f : 1.0f; }

static void set_nearest(phys_nearest *out, phys_vec3 normal, float core_distance, phys_vec3 core_b,
                        const phys_solid *a, const phys_solid *b) {
    out->normal = normal;
    out->distance = core_distance - (a->radius + b->radius);
    out->on_b = vec3_add_scaled(core_b, normal, -b->radius);
}

// The way out when the cores of two round shapes meet: across both.
static phys_vec3 across_cores(const phys_solid *a, const phys_solid *b) {
    if (a->type == PHYS_SHAPE_SPHERE) {
        return vec3_make(0, 1, 0);
    }
    phys_vec3 across = vec3_cross(a->axes.y, b->axes.y);
    if (b->type == PHYS_SHAPE_SPHERE || vec3_length_squared(across) < 1e-10f) {
        return vec3_perpendicular(a->axes.y);
    }
    return vec3_scale(across, 1 / vec3_length(across));
}

void phys_rounds_nearest(const phys_solid *a, const phys_solid *b, phys_nearest *out) {
    phys_vec3 offset = vec3_sub(b->position, a->position), core_b = b->position;
    if (b->type == PHYS_SHAPE_CAPSULE) {
        // Through cross products, which keep their precision as the axes become parallel.
        phys_vec3 across = vec3_cross(a->axes.y, b->axes.y);
        float sine_squared = float_max(vec3_length_squared(across), 1e-12f);
        float on_a = vec3_dot(vec3_cross(offset, b->axes.y), across) / sine_squared;
        on_a = float_clamp(on_a, -a->half.y, a->half.y);
        float on_b = on_a * vec3_dot(a->axes.y, b->axes.y) - vec3_dot(offset, b->axes.y);
        phys_vec3 along = vec3_scale(b->axes.y, float_clamp(on_b, -b->half.y, b->half.y));
        offset = vec3_add(offset, along);
        core_b = vec3_add(core_b, along);
    }
    if (a->type == PHYS_SHAPE_CAPSULE) {
        float on_a = float_clamp(vec3_dot(offset, a->axes.y), -a->half.y, a->half.y);
        offset = vec3_add_scaled(offset, a->axes.y, -on_a);
    }
    float distance = vec3_length(offset);
    bool has_direction = distance > 1e-5f * (a->half.y + b->half.y) + 1e-9f;
    phys_vec3 normal = has_direction ? vec3_scale(offset, 1 / distance) : across_cores(a, b);
    set_nearest(out, normal, distance, core_b, a, b);
}

// From the nearest point of a box to `point`.
static phys_vec3 beyond_box(phys_vec3 half, phys_vec3 point) {
    return vec3_sub(point, vec3_min(vec3_max(point, vec3_negate(half)), half));
}

// The normal, on the side of `point`, of the pair of faces whose entry in `separations` is largest.
static phys_vec3 widest_face(phys_vec3 separations, phys_vec3 point) {
    if (separations.y >= separations.x && separations.y >= separations.z) {
        return vec3_make(0, sign_of(point.y), 0);
    }
    return separations.x >= separations.z ? vec3_make(sign_of(point.x), 0, 0)
                                          : vec3_make(0, 0, sign_of(point.z));
}

// The signed distance of a point from a box, and the direction in which it grows.
static float box_point_distance(phys_vec3 half, phys_vec3 point, phys_vec3 *normal) {
    phys_vec3 beyond = beyond_box(half, point);
    float distance = vec3_length(beyond);
    if (distance > 1e-12f) {
        *normal = vec3_scale(beyond, 1 / distance);
        return distance;
    }
    phys_vec3 separations = vec3_sub(vec3_abs(point), half);
    *normal = widest_face(separations, point);
    return vec3_largest(separations);
}

void phys_box_sphere_nearest(const phys_solid *a, const phys_solid *b, phys_nearest *out) {
    phys_vec3 normal;
    float distance = box_point_distance(a->half, solid_unapply(a, b->position), &normal);
    set_nearest(out, mat3_apply(a->axes, normal), distance, b->position, a, b);
}

// A cylinder is a rectangle in the plane through its axis and the sphere's centre.
void phys_cylinder_sphere_nearest(const phys_solid *a, const phys_solid *b, phys_nearest *out) {
    phys_vec3 centre = solid_unapply(a, b->position), flat;
    phys_vec3 outward = vec3_normalize_or(vec3_make(centre.x, 0, centre.z), vec3_make(1, 0, 0));
    float distance = box_point_distance(vec3_make(a->half.x, a->half.y, FLT_MAX),
                                        vec3_make(vec3_dot(centre, outward), centre.y, 0), &flat);
    phys_vec3 normal = vec3_make(outward.x * flat.x, flat.y, outward.z * flat.x);
    set_nearest(out, mat3_apply(a->axes, normal), distance, b->position, a, b);
}

// A segment in a box's frame: middle + t * along, for t from -reach to reach.
typedef struct segment {
    phys_vec3 middle, along;
    float reach;
} segment;

// Half the slope of the squared distance from the box, at four values of t.
LANE_INLINE lane distance_slopes(phys_vec3 half, const segment *line, lane t) {
    lane slope = lane_splat(0);
    for (int axis = 0; axis < 3; axis++) {
        lane along = lane_splat(vec3_at(line->along, axis));
        lane limit = lane_splat(vec3_at(half, axis));
        lane at = lane_splat(vec3_at(line->middle, axis)) + t * along;
        slope += (at - lane_clamp(at, -limit, limit)) * along;
    }
    return slope;
}

// The t at which a segment is nearest to a box. The slope of the squared distance rises, and is
// linear between the places where the segment crosses the box's planes: so this brackets its zero
// between two of those, or the ends, and interpolates.
static float nearest_along(phys_vec3 half, const segment *line) {
    lane along = {line->along.x, line->along.y, line->along.z, 1};
    lane middle = {line->middle.x, line->middle.y, line->middle.z, 0};
    lane limit = {half.x, half.y, half.z, line->reach}, reach = lane_splat(line->reach);
    lane inverse = 1 / lane_select(lane_abs(along) > 1e-20f, along, lane_splat(1));
    lane first = lane_clamp((-limit - middle) * inverse, -reach, reach);
    lane second = lane_clamp((limit - middle) * inverse, -reach, reach);
    lane first_slope = distance_slopes(half, line, first);
    lane second_slope = distance_slopes(half, line, second);

    lane far = lane_splat(FLT_MAX);
    lane_mask first_falls = first_slope < 0, second_falls = second_slope < 0;
    float low = lane_largest(lane_max(lane_select(first_falls, first, -reach),
                                      lane_select(second_falls, second, -reach)));
    float high = lane_smallest(
        lane_min(lane_select(first_falls, reach, first), lane_select(second_falls, reach, second)));
    float fall = lane_smallest(lane_min(lane_select(first_falls, -first_slope, far),
                                        lane_select(second_falls, -second_slope, far)));
    float rise = lane_smallest(lane_min(lane_select(first_falls, far, first_slope),
                                        lane_select(second_falls, far, second_slope)));
    return low + (high - low) * (fall / (fall + rise));
}

// The best of the six axes that can part a segment from a box, and the separation along it.
static float best_segment_axis(phys_vec3 half, const segment *line, phys_vec3 *normal) {
    phys_vec3 d = line->along;
    phys_vec3 separations =
        vec3_sub(vec3_abs(line->middle), vec3_add_scaled(half, vec3_abs(d), line->reach));
    float best = vec3_largest(separations);
    *normal = widest_face(separations, line->middle);
    const phys_vec3 crossings[3] = {{0, -d.z, d.y}, {d.z, 0, -d.x}, {-d.y, d.x, 0}};
    for (int i = 0; i < 3; i++) {
        float length = vec3_length(crossings[i]), offset = vec3_dot(line->middle, crossings[i]);
        float scaled_separation = fabsf(offset) - vec3_dot(half, vec3_abs(crossings[i]));
        if (length > 1e-5f && scaled_separation > (best + 1e-6f) * length) {
            best = scaled_separation / length;
            *normal = vec3_scale(crossings[i], sign_of(offset) / length);
        }
    }
    return best;
}

void phys_box_capsule_nearest(const phys_solid *a, const phys_solid *b, phys_nearest *out) {
    segment line = {solid_unapply(a, b->position), mat3_apply_transposed(a->axes, b->axes.y),
                    b->half.y};
    float t = nearest_along(a->half, &line);
    phys_vec3 beyond = beyond_box(a->half, vec3_add_scaled(line.middle, line.along, t)), normal;
    float distance = vec3_length(beyond);
    if (distance > CORES_MEET) {
        normal = vec3_scale(beyond, 1 / distance);
        if (fabsf(t) < line.reach && distance < 0.01f * line.reach) {
            // Rounding in t leans so short a vector along the segment.
            phys_vec3 lean = vec3_scale(line.along, vec3_dot(normal, line.along));
            normal = vec3_normalize_or(vec3_sub(normal, lean), normal);
        }
    } else {
        distance = best_segment_axis(a->half, &line, &normal);
        line.middle = vec3_add_scaled(line.middle, normal, CORES_MEET - distance);
        t = nearest_along(a->half, &line);
    }
    set_nearest(out, mat3_apply(a->axes, normal), distance,
                vec3_add_scaled(b->position, b->axes.y, t), a, b);
}
