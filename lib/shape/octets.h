// Lists of vectors that are laid out for the lanes, and scans of them along a direction.
#ifndef PHYS_SHAPE_OCTETS_H
#define PHYS_SHAPE_OCTETS_H

#include "math/lanes.h"
#include "math/rotation.h"

#include <stdalign.h>

enum { PHYS_OCTET = 8, PHYS_MOST_MARKED = 64 };

// The last of a list is filled up with the list's first vector.
typedef struct phys_octet {
    alignas(32) float x[PHYS_OCTET], y[PHYS_OCTET], z[PHYS_OCTET];
} phys_octet;

static inline uint32_t octets_for(uint32_t count) { return (count + PHYS_OCTET - 1) / PHYS_OCTET; }

// The greatest dot product of any of `count` vectors with the direction.
float phys_octets_height_x4(const phys_octet *octets, uint32_t count, phys_vec3 direction);
float phys_octets_height_x8(const phys_octet *octets, uint32_t count, phys_vec3 direction);

// These take the direction in parts, since a struct would reach the lanes by way of memory.
uint64_t phys_octets_highest_x4(const phys_octet *octets, uint32_t count, float x, float y, float z,
                                float slack, float *height);
uint64_t phys_octets_highest_x8(const phys_octet *octets, uint32_t count, float x, float y, float z,
                                float slack, float *height);

// A bit for each vector that comes within `slack` of the greatest `height`, the filling included.
// There are at most PHYS_MOST_MARKED.
static inline uint64_t octets_highest(const phys_octet *octets, uint32_t count, phys_vec3 direction,
                                      float slack, float *height) {
    return LANE_FASTEST(phys_octets_highest)(octets, count, direction.x, direction.y, direction.z,
                                             slack, height);
}

// Their box, once they are turned.
phys_aabb phys_octets_bounds_x4(const phys_octet *octets, uint32_t count, const phys_mat3 *turn);
phys_aabb phys_octets_bounds_x8(const phys_octet *octets, uint32_t count, const phys_mat3 *turn);

#endif
