#include "shape/octets.h"

// Of the vectors from `first` on.
LANE_INLINE lane heights_of(const phys_octet *octet, unsigned first, phys_vec3 direction) {
    return lane_load(&octet->x[first]) * direction.x + lane_load(&octet->y[first]) * direction.y +
           lane_load(&octet->z[first]) * direction.z;
}

// In every lane. The sum drops the sign of a zero, which would depend on the width.
LANE_INLINE lane largest_of(lane x) {
#if PHYS_LANES == 8
    x = lane_max(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
    x = lane_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
    return lane_max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6)) + 0.0f;
#else
    x = lane_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
    return lane_max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2)) + 0.0f;
#endif
}

float LANE_NAME(phys_octets_height)(const phys_octet *octets, uint32_t count, phys_vec3 direction) {
    lane most = lane_splat(-FLT_MAX);
    for (uint32_t i = 0; i < octets_for(count); i++) {
        for (unsigned first = 0; first < PHYS_OCTET; first += PHYS_LANES) {
            most = lane_max(heights_of(&octets[i], first, direction), most);
        }
    }
    return largest_of(most)[0];
}

uint64_t LANE_NAME(phys_octets_highest)(const phys_octet *octets, uint32_t count, float x, float y,
                                        float z, float slack, float *height) {
    lane heights[PHYS_MOST_MARKED / PHYS_LANES], most = lane_splat(-FLT_MAX);
    size_t used = 0;
    for (uint32_t i = 0; i < octets_for(count); i++) {
        for (unsigned first = 0; first < PHYS_OCTET; first += PHYS_LANES) {
            heights[used] = heights_of(&octets[i], first, vec3_make(x, y, z));
            most = lane_max(heights[used++], most);
        }
    }
    most = largest_of(most);
    *height = most[0];
    uint64_t marks = 0;
    while (used-- > 0) {
        marks = marks << PHYS_LANES | lane_bits(heights[used] >= most - slack);
    }
    return marks;
}

phys_aabb LANE_NAME(phys_octets_bounds)(const phys_octet *octets, uint32_t count,
                                        const phys_mat3 *turn) {
    phys_mat3 rows = mat3_transpose(*turn);
    const phys_vec3 axes[3] = {rows.x, rows.y, rows.z};
    lane low[3], high[3];
    for (int k = 0; k < 3; k++) {
        low[k] = lane_splat(FLT_MAX);
        high[k] = -low[k];
    }
    for (uint32_t i = 0; i < octets_for(count); i++) {
        for (unsigned first = 0; first < PHYS_OCTET; first += PHYS_LANES) {
            for (int k = 0; k < 3; k++) {
                lane heights = heights_of(&octets[i], first, axes[k]);
                low[k] = lane_min(heights, low[k]);
                high[k] = lane_max(heights, high[k]);
            }
        }
    }
    return (phys_aabb){{-largest_of(-low[0])[0], -largest_of(-low[1])[0], -largest_of(-low[2])[0]},
                       {largest_of(high[0])[0], largest_of(high[1])[0], largest_of(high[2])[0]}};
}
