#include "shape/round.h"

// Between two sines of latitude.
static phys_zone ball_zone(double centre, double radius, double low, double high) {
    return (phys_zone){centre, low * radius, high * radius, -1, 0, radius * radius};
}

static phys_zone cone_zone(double low, double high, double bottom, double top) {
    double half = (high - low) / 2, middle = (bottom + top) / 2;
    double slope = half > 0 ? (top - bottom) / (2 * half) : 0;
    return (phys_zone){low + half, -half, half, slope * slope, 2 * slope * middle, middle * middle};
}

uint32_t phys_round_zones(const phys_shape *shape, phys_zone zones[PHYS_MOST_ZONES]) {
    double bottom = shape->round.radius, top = phys_shape_radius_top(shape);
    double half = shape->round.half_height;
    if (shape->type == PHYS_SHAPE_CYLINDER) {
        zones[0] = cone_zone(-half, half, bottom, top);
        return 1;
    }
    double sine = shape->type == PHYS_SHAPE_SPHERE ? 1 : capsule_side_sine(bottom, top, half);
    if (fabs(sine) == 1) {
        zones[0] = ball_zone(-sine * half, double_max(bottom, top), -1, 1);
        return 1;
    }
    double cosine = sqrt(1 - sine * sine);
    zones[0] = ball_zone(-half, bottom, -1, sine);
    zones[1] = cone_zone(bottom * sine - half, top * sine + half, bottom * cosine, top * cosine);
    zones[2] = ball_zone(half, top, sine, 1);
    return 3;
}

// Integrals along y, over pi, of r^2, y r^2, y^2 r^2 and r^4.
typedef struct disc_sums {
    double volume, first, second, axial;
} disc_sums;

// Three-point Gauss-Legendre quadrature is exact for these, whose degree is at most 4.
static disc_sums sum_discs(const phys_shape *shape) {
    static const double nodes[3] = {-0.7745966692414834, 0, 0.7745966692414834};
    static const double weights[3] = {5.0 / 9, 8.0 / 9, 5.0 / 9};
    phys_zone zones[PHYS_MOST_ZONES];
    uint32_t count = phys_round_zones(shape, zones);
    disc_sums sums = {0};
    for (const phys_zone *zone = zones; zone < zones + count; zone++) {
        double half = (zone->high - zone->low) / 2;
        for (int i = 0; i < 3; i++) {
            double t = zone->low + half * (1 + nodes[i]), y = zone->origin + t;
            double squared = zone_squared_radius(zone, t), amount = squared * half * weights[i];
            sums.volume += amount;
            sums.first += amount * y;
            sums.second += amount * y * y;
            sums.axial += amount * squared;
        }
    }
    return sums;
}

// A disc's moment is r^2 / 2 about its axis, and r^2 / 4 about a diameter.
phys_shape_mass phys_tapered_mass(const phys_shape *shape) {
    disc_sums sums = sum_discs(shape);
    double centre = sums.first / sums.volume, axial = sums.axial / (2 * sums.volume);
    float across = (float)(axial / 2 + sums.second / sums.volume - centre * centre);
    return (phys_shape_mass){.volume = (float)(sums.volume * PHYS_PI),
                             .centre = {0, (float)centre, 0},
                             .inertia = mat3_diagonal(vec3_make(across, (float)axial, across))};
}

phys_shape_balls phys_tapered_balls(const phys_shape *shape) {
    disc_sums sums = sum_discs(shape);
    float centre = (float)(sums.first / sums.volume);
    double bottom = shape->round.radius, top = shape->round.radius_top;
    double half = shape->round.half_height, below = half + centre, above = half - centre;
    double between = (bottom * above + top * below) / (2 * half), inner, outer;
    if (shape->type == PHYS_SHAPE_CAPSULE) {
        inner = fabs(bottom - top) < 2 * half ? between : double_max(bottom, top);
        outer = double_max(fabs(below) + bottom, fabs(above) + top);
    } else {
        double slope = (top - bottom) / (2 * half);
        inner = double_min(between / sqrt(1 + slope * slope), double_min(below, above));
        outer = sqrt(double_max(below * below + bottom * bottom, above * above + top * top));
    }
    return (phys_shape_balls){{0, centre, 0}, (float)inner, (float)outer};
}
