// Spheres, capsules and cylinders, tapered or not, as solids of revolution about the y axis.
#ifndef PHYS_SHAPE_ROUND_H
#define PHYS_SHAPE_ROUND_H

#include "math/wide.h"
#include "shape/shape.h"

// A slab of a ball or a cone. For t from `low` to `high`, its section at y = origin + t is a disc
// whose squared radius is a t^2 + b t + c.
typedef struct phys_zone {
    double origin, low, high;
    double a, b, c;
} phys_zone;

enum { PHYS_MOST_ZONES = 3 };

// Cuts a round shape into zones, from the bottom up, and returns how many.
uint32_t phys_round_zones(const phys_shape *shape, phys_zone zones[PHYS_MOST_ZONES]);

static inline double zone_squared_radius(const phys_zone *zone, double t) {
    return double_max((zone->a * t + zone->b) * t + zone->c, 0);
}

// The y of the unit normal of a capsule's side. At 1 or -1 one ball holds the other, and there is
// no side.
static inline double capsule_side_sine(double bottom, double top, double half_height) {
    return double_clamp((bottom - top) / (2 * half_height), -1, 1);
}

// As phys_shape_mass_of() and phys_shape_balls_of(). The balls are about the centre of mass.
phys_shape_mass phys_tapered_mass(const phys_shape *shape);
phys_shape_balls phys_tapered_balls(const phys_shape *shape);

#endif
