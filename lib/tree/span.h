// A box in two four-lane vectors, with x, y and z in the first three lanes.
#ifndef PHYS_TREE_SPAN_H
#define PHYS_TREE_SPAN_H

#include "math/lanes.h"
#include "math/vector.h"

typedef struct span {
    lane low, high;
} span;

LANE_INLINE lane lane_of_vec3(phys_vec3 v) { return (lane){v.x, v.y, v.z, 0}; }
LANE_INLINE phys_vec3 vec3_of_lane(lane v) { return vec3_make(v[0], v[1], v[2]); }

LANE_INLINE span span_of(phys_aabb box) {
    return (span){lane_of_vec3(box.min), lane_of_vec3(box.max)};
}

LANE_INLINE phys_aabb span_box(span box) {
    return (phys_aabb){vec3_of_lane(box.low), vec3_of_lane(box.high)};
}

LANE_INLINE span span_empty(void) { return (span){lane_splat(FLT_MAX), lane_splat(-FLT_MAX)}; }

LANE_INLINE span span_union(span a, span b) {
    return (span){lane_min(a.low, b.low), lane_max(a.high, b.high)};
}

LANE_INLINE span span_intersection(span a, span b) {
    return (span){lane_max(a.low, b.low), lane_min(a.high, b.high)};
}

LANE_INLINE span span_grow(span box, float by) { return (span){box.low - by, box.high + by}; }

// All that it covers as it moves.
LANE_INLINE span span_sweep(span box, lane shift) {
    return span_union(box, (span){box.low + shift, box.high + shift});
}

LANE_INLINE bool span_contains(span outer, span inner) {
    return (lane_bits((outer.low <= inner.low) & (outer.high >= inner.high)) & 7) == 7;
}

#endif
