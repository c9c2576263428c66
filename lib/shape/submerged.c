#include "shape/submerged.h"

#include "math/nearest.h"
#include "math/trig.h"
#include "shape/hull.h"
#include "shape/mesh.h"
#include "shape/round.h"

// The plane, and the sums over what is under it.
typedef struct bath {
    phys_wide3 up;
    double level;
    double volume;
    phys_wide3 moment;
} bath;

static double depth_of(const bath *sums, phys_wide3 point) {
    return sums->level - wide3_dot(sums->up, point);
}

static void add_volume(bath *sums, double volume, phys_wide3 centre) {
    sums->volume += volume;
    sums->moment = wide3_add_scaled(sums->moment, centre, volume);
}

// A closed surface is summed as tetrahedra from one apex to its faces. With the apex in the plane,
// the face that the plane cuts adds nothing, and need not be found.
static phys_wide3 apex_near(const bath *sums, phys_wide3 point) {
    return wide3_add_scaled(point, sums->up, depth_of(sums, point));
}

// Adds the wet part of a triangle that is wound anticlockwise from outside.
static void add_face(bath *sums, phys_wide3 apex, phys_wide3 a, phys_wide3 b, phys_wide3 c) {
    const phys_wide3 corners[4] = {a, b, c, a};
    phys_wide3 wet[6];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        phys_segment edge = segment_between(corners[i], corners[i + 1]);
        double from = depth_of(sums, corners[i]), to = depth_of(sums, corners[i + 1]);
        if (from > 0) {
            wet[count++] = corners[i];
        }
        if ((from > 0) != (to > 0)) {
            wet[count++] = segment_at(&edge, from / (from - to));
        }
    }
    for (int i = 2; i < count; i++) {
        const phys_wide3 base[3] = {wet[0], wet[i - 1], wet[i]};
        phys_wide3 total = wide3_add(wide3_add(base[0], base[1]), wide3_add(base[2], apex));
        add_volume(sums, wide3_dot(triangle_normal(base), wide3_sub(base[0], apex)) / 6,
                   wide3_scale(total, 0.25));
    }
}

// Adds what a flat polygon sweeps from -rise to rise, which is the side it winds anticlockwise
// from.
static void add_prism(bath *sums, const phys_wide3 *corners, int count, phys_wide3 rise) {
    phys_wide3 apex = apex_near(sums, corners[0]);
    phys_wide3 first_low = wide3_sub(corners[0], rise), first_high = wide3_add(corners[0], rise);
    for (int i = 0; i < count; i++) {
        phys_wide3 from = corners[i], to = corners[(i + 1) % count];
        phys_wide3 from_low = wide3_sub(from, rise), from_high = wide3_add(from, rise);
        phys_wide3 to_low = wide3_sub(to, rise), to_high = wide3_add(to, rise);
        add_face(sums, apex, from_low, to_low, to_high);
        add_face(sums, apex, from_low, to_high, from_high);
        if (i > 0 && i + 1 < count) {
            add_face(sums, apex, first_high, from_high, to_high);
            add_face(sums, apex, first_low, to_low, from_low);
        }
    }
}

static void add_box(bath *sums, phys_wide3 half) {
    const phys_wide3 corners[4] = {
        {half.x, half.y, 0}, {-half.x, half.y, 0}, {-half.x, -half.y, 0}, {half.x, -half.y, 0}};
    add_prism(sums, corners, 4, wide3_make(0, 0, half.z));
}

static void add_hull(bath *sums, const phys_hull *hull) {
    phys_wide3 apex = apex_near(sums, wide3_from(hull->balls.centre));
    for (size_t i = 0; i < hull->triangle_count; i++) {
        const uint32_t *at = &hull->triangles[3 * i];
        add_face(sums, apex, wide3_from(hull->vertices[at[0]]), wide3_from(hull->vertices[at[1]]),
                 wide3_from(hull->vertices[at[2]]));
    }
}

// The sheet has its thickness, so that a level raft sinks into the fluid smoothly.
static void add_sheet(bath *sums, const phys_wide3 corners[3]) {
    const double half = SHELL_THICKNESS / 2;
    phys_wide3 depths = {depth_of(sums, corners[0]), depth_of(sums, corners[1]),
                         depth_of(sums, corners[2])};
    if (wide3_largest(depths) <= -half) {
        return;
    }
    phys_wide3 normal = triangle_normal(corners);
    if (wide3_largest(wide3_negate(depths)) <= -half) {
        phys_wide3 total = wide3_add(wide3_add(corners[0], corners[1]), corners[2]);
        add_volume(sums, wide3_length(normal) * half, wide3_scale(total, 1.0 / 3));
    } else {
        add_prism(sums, corners, 3, wide3_scale(wide3_normalize_or(normal, WIDE3_ZERO), half));
    }
}

static void add_mesh(bath *sums, const phys_mesh_shape *mesh) {
    bool is_mirrored = (mesh->scale.x < 0) ^ (mesh->scale.y < 0) ^ (mesh->scale.z < 0);
    phys_wide3 apex = apex_near(sums, wide3_from(aabb_centre(mesh_bounds(mesh))));
    for (uint32_t i = 0; i < mesh_triangle_count(mesh->data); i++) {
        phys_mesh_triangle triangle = mesh_triangle(mesh, i);
        const phys_wide3 corners[3] = {wide3_from(triangle.points[0]),
                                       wide3_from(triangle.points[is_mirrored ? 2 : 1]),
                                       wide3_from(triangle.points[is_mirrored ? 1 : 2])};
        if (mesh->data->is_closed) {
            add_face(sums, apex, corners[0], corners[1], corners[2]);
        } else {
            add_sheet(sums, corners);
        }
    }
}

// A cap of height h has the volume pi h^2 (3r - h) / 3, centred 3 (2r - h)^2 / (4 (3r - h)) out.
static void add_sphere(bath *sums, double radius) {
    double height = double_clamp(radius + sums->level, 0, 2 * radius);
    double dry = 2 * radius - height, rest = 3 * radius - height;
    add_volume(sums, PHYS_PI * height * height * rest / 3,
               wide3_scale(sums->up, -0.75 * dry * dry / rest));
}

// The area of a disc on the low side of a chord, which is at `offset` and `half_chord` long each
// way: r^2 (angle - sin cos). For a thin segment those cancel, and the series is used.
static double segment_area(double squared_radius, double offset, double half_chord) {
    double s = half_chord * half_chord / squared_radius; // The squared sine of the angle.
    if (offset < 0 && s < 0.04) {
        return half_chord * half_chord * sqrt(s) *
               (2.0 / 3 + s * (0.2 + s * (3.0 / 28 + s / 14.4)));
    }
    return squared_radius * phys_atan2((float)half_chord, (float)-offset) + offset * half_chord;
}

// Adds the wet part of the disc at height y, times a thickness.
static void add_disc(bath *sums, double y, double squared_radius, double thickness) {
    phys_wide3 centre = {0, y, 0}, across = {sums->up.x, 0, sums->up.z};
    double depth = depth_of(sums, centre), squared_tilt = wide3_length_squared(across);
    if (depth * depth >= squared_tilt * squared_radius) {
        add_volume(sums, depth > 0 ? PHYS_PI * squared_radius * thickness : 0, centre);
        return;
    }
    double tilt = sqrt(squared_tilt), offset = depth / tilt;
    double half_chord = sqrt(double_max(squared_radius - offset * offset, 0));
    add_volume(sums, segment_area(squared_radius, offset, half_chord) * thickness, centre);
    double moment = 2 * half_chord * half_chord * half_chord / 3;
    sums->moment = wide3_add_scaled(sums->moment, across, -moment * thickness / tilt);
}

// Gauss-Legendre quadrature, after a change of variable, t = (3x - x^3) / 2. That takes the square
// root out of the ends, where the plane leaves the discs, and is still exact for whole discs.
static void add_discs(bath *sums, const phys_zone *zone, double low, double high) {
    static const double nodes[4] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                    0.9602898564975363};
    static const double weights[4] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                      0.1012285362903763};
    double half = (high - low) / 2;
    for (int i = 0; half > 0 && i < 8; i++) {
        double x = i < 4 ? -nodes[i] : nodes[i - 4], t = low + half * (1 + x * (3 - x * x) / 2);
        add_disc(sums, zone->origin + t, zone_squared_radius(zone, t),
                 half * weights[i % 4] * 1.5 * (1 - x * x));
    }
}

// The plane cuts the disc at t where tilt^2 r(t)^2 - depth(t)^2 > 0. That is a quadratic in t, so
// its roots part the zone into stretches that are each dry, cut or wet throughout.
static void add_zone(bath *sums, const phys_zone *zone) {
    double rise = sums->up.y, squared_tilt = sums->up.x * sums->up.x + sums->up.z * sums->up.z;
    double depth = depth_of(sums, wide3_make(0, zone->origin, 0));
    double a = squared_tilt * zone->a - rise * rise, b = squared_tilt * zone->b + 2 * depth * rise;
    double c = squared_tilt * zone->c - depth * depth;
    double root = sqrt(double_max(b * b - 4 * a * c, 0)), q = -(b + (b < 0 ? -root : root)) / 2;
    double first = double_clamp(a == 0 ? zone->low : q / a, zone->low, zone->high);
    double second = double_clamp(q == 0 ? first : c / q, zone->low, zone->high);
    add_discs(sums, zone, zone->low, double_min(first, second));
    add_discs(sums, zone, double_min(first, second), double_max(first, second));
    add_discs(sums, zone, double_max(first, second), zone->high);
}

static void add_round(bath *sums, const phys_shape *shape) {
    phys_zone zones[PHYS_MOST_ZONES];
    uint32_t count = phys_round_zones(shape, zones);
    for (uint32_t i = 0; i < count; i++) {
        add_zone(sums, &zones[i]);
    }
}

phys_submerged phys_shape_submerged(const phys_shape *shape, phys_vec3 up, float level) {
    float skin = shape_is_convex(shape) ? 0 : SHELL_THICKNESS / 2;
    if (level <= -phys_shape_height(shape, vec3_negate(up)) - skin) {
        return (phys_submerged){0};
    }
    if (level >= phys_shape_height(shape, up) + skin) {
        phys_shape_mass whole = phys_shape_mass_of(shape);
        return (phys_submerged){whole.volume + whole.area * SHELL_THICKNESS, whole.centre};
    }
    bath sums = {.up = wide3_from(up), .level = level};
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE: add_sphere(&sums, shape->round.radius); break;
    case PHYS_SHAPE_CAPSULE:
    case PHYS_SHAPE_CYLINDER: add_round(&sums, shape); break;
    case PHYS_SHAPE_BOX: add_box(&sums, wide3_from(shape->half_extents)); break;
    case PHYS_SHAPE_HULL: add_hull(&sums, shape->hull); break;
    default: add_mesh(&sums, &shape->mesh); break;
    }
    if (!((float)sums.volume > 0)) {
        return (phys_submerged){0};
    }
    return (phys_submerged){(float)sums.volume,
                            wide3_narrow(wide3_scale(sums.moment, 1 / sums.volume))};
}
