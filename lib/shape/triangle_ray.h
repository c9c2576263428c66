// Where a line crosses a triangle, with no gap between triangles that share an edge or a corner.
//
// Each corner is projected along the line onto a plane, by arithmetic that depends on that corner
// alone. Which side of an edge the line passes is then the sign of a difference of two products,
// which rounding can make zero but never reverse. Zero counts as inside.
#ifndef PHYS_SHAPE_TRIANGLE_RAY_H
#define PHYS_SHAPE_TRIANGLE_RAY_H

#include "math/wide.h"

// A line, with its axes renamed so that it runs mostly along the third.
typedef struct phys_sheared_ray {
    size_t axes[3];
    double origin[3];
    double slope[2]; // Of the first two coordinates against the third.
    double rate;     // Of the line's parameter against the third.
} phys_sheared_ray;

// `direction` is not zero. Its length is the unit of the parameter.
static inline phys_sheared_ray sheared_ray_make(phys_wide3 origin, phys_wide3 direction) {
    const double from[3] = {origin.x, origin.y, origin.z};
    const double along[3] = {direction.x, direction.y, direction.z};
    size_t w = fabs(along[1]) > fabs(along[0]);
    w = fabs(along[2]) > fabs(along[w]) ? 2 : w;
    size_t u = w == 2 ? 0 : w + 1, v = 3 - w - u;
    double rate = 1 / along[w];
    return (phys_sheared_ray){
        {u, v, w}, {from[u], from[v], from[w]}, {along[u] / along[w], along[v] / along[w]}, rate};
}

// By its address, since choosing among the members would take branches.
static inline double sheared_ray_offset(const phys_sheared_ray *ray, const phys_vec3 *corner,
                                        int i) {
    float coordinate;
    memcpy(&coordinate, (const char *)corner + ray->axes[i] * sizeof coordinate, sizeof coordinate);
    return coordinate - ray->origin[i];
}

static inline phys_wide3 sheared_ray_project(const phys_sheared_ray *ray, const phys_vec3 *corner) {
    double depth = sheared_ray_offset(ray, corner, 2);
    return (phys_wide3){sheared_ray_offset(ray, corner, 0) - ray->slope[0] * depth,
                        sheared_ray_offset(ray, corner, 1) - ray->slope[1] * depth, depth};
}

static inline bool straddles_zero(double a, double b, double c) {
    return double_min(a, double_min(b, c)) <= 0 && double_max(a, double_max(b, c)) >= 0;
}

// Finds the parameter of the crossing, of either sign. A line in the triangle's plane has none.
static inline bool sheared_ray_cross(const phys_sheared_ray *ray, const phys_vec3 *vertices,
                                     const uint32_t indices[3], double *parameter) {
    phys_wide3 a = sheared_ray_project(ray, &vertices[indices[0]]);
    phys_wide3 b = sheared_ray_project(ray, &vertices[indices[1]]);
    phys_wide3 c = sheared_ray_project(ray, &vertices[indices[2]]);
    double weight_a = b.x * c.y - b.y * c.x;
    double weight_b = c.x * a.y - c.y * a.x;
    double weight_c = a.x * b.y - a.y * b.x;
    double least = double_min(weight_a, double_min(weight_b, weight_c));
    double most = double_max(weight_a, double_max(weight_b, weight_c));
    if (least * most < 0) {
        return false;
    }
    // Seen edge on, a triangle may have weights that round to zero though the line is far from it.
    if (least * most == 0 &&
        (least == most || !straddles_zero(a.x, b.x, c.x) || !straddles_zero(a.y, b.y, c.y))) {
        return false;
    }
    double total = weight_a + weight_b + weight_c;
    *parameter = (weight_a * a.z + weight_b * b.z + weight_c * c.z) / total * ray->rate;
    return true;
}

#endif
