// Reading, writing and testing the eight boxes of a node.
#ifndef PHYS_TREE_NODE_H
#define PHYS_TREE_NODE_H

#include "math/lanes.h"
#include "math/vector.h"
#include "tree/tree.h"

// Covers the rounding of a few float operations, as a fraction of their size.
#define TREE_SLACK (8 * FLT_EPSILON)

static inline bool tree_is_item(uint32_t child) { return (child & PHYS_TREE_ITEM) != 0; }
static inline uint32_t tree_item(uint32_t child) { return child & ~PHYS_TREE_ITEM; }

// Half the surface, which is in proportion to the chance that a ray meets the box.
static inline float aabb_half_area(phys_aabb box) {
    phys_vec3 size = vec3_sub(box.max, box.min);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline phys_aabb node_box(const phys_tree_node *node, uint32_t slot) {
    return (phys_aabb){{node->planes[0][slot], node->planes[1][slot], node->planes[2][slot]},
                       {node->planes[3][slot], node->planes[4][slot], node->planes[5][slot]}};
}

static inline void node_set_box(phys_tree_node *node, uint32_t slot, phys_aabb box) {
    node->planes[0][slot] = box.min.x;
    node->planes[1][slot] = box.min.y;
    node->planes[2][slot] = box.min.z;
    node->planes[3][slot] = box.max.x;
    node->planes[4][slot] = box.max.y;
    node->planes[5][slot] = box.max.z;
}

static inline void node_reset(phys_tree_node *node, uint32_t place) {
    for (uint32_t slot = 0; slot < PHYS_TREE_WIDTH; slot++) {
        node_set_box(node, slot, AABB_EMPTY);
        node->children[slot] = PHYS_NONE;
    }
    node->count = node->stale = 0;
    node->place = place;
}

// A set of slots has a bit for each. The tests below return those that pass.
LANE_INLINE uint32_t node_used_slots(const phys_tree_node *node) { return (1u << node->count) - 1; }

typedef struct box_lanes {
    lane low[3], high[3];
} box_lanes;

LANE_INLINE box_lanes box_lanes_splat(phys_aabb box) {
    return (box_lanes){{lane_splat(box.min.x), lane_splat(box.min.y), lane_splat(box.min.z)},
                       {lane_splat(box.max.x), lane_splat(box.max.y), lane_splat(box.max.z)}};
}

LANE_INLINE lane node_planes(const phys_tree_node *node, int side, int first) {
    return lane_load(&node->planes[side][first]);
}

LANE_INLINE lane lane_extreme(lane a, lane b, bool greatest) {
    return greatest ? lane_max(a, b) : lane_min(a, b);
}

#if PHYS_LANES == 4
// The least low, or the greatest high, plane of each axis: half a transposition does all three.
LANE_INLINE phys_vec3 node_extremes(const phys_tree_node *node, bool greatest) {
    int side = greatest ? 3 : 0;
    lane x = lane_extreme(node_planes(node, side, 0), node_planes(node, side, 4), greatest);
    lane y = lane_extreme(node_planes(node, side + 1, 0), node_planes(node, side + 1, 4), greatest);
    lane z = lane_extreme(node_planes(node, side + 2, 0), node_planes(node, side + 2, 4), greatest);
    lane xy =
        lane_extreme((lane){x[0], y[0], x[1], y[1]}, (lane){x[2], y[2], x[3], y[3]}, greatest);
    lane zz = lane_extreme(z, (lane){z[2], z[3], z[2], z[3]}, greatest);
    lane all = lane_extreme((lane){xy[0], xy[1], zz[0], zz[0]}, (lane){xy[2], xy[3], zz[1], zz[1]},
                            greatest);
    return vec3_make(all[0], all[1], all[2]);
}

LANE_INLINE phys_aabb node_bounds(const phys_tree_node *node) {
    return (phys_aabb){node_extremes(node, false), node_extremes(node, true)};
}
#endif

LANE_INLINE lane_mask node_overlaps_on(const phys_tree_node *node, int first, const box_lanes *box,
                                       int axis) {
    return (node_planes(node, axis, first) <= box->high[axis]) &
           (node_planes(node, axis + 3, first) >= box->low[axis]);
}

LANE_INLINE uint32_t node_test_box(const phys_tree_node *node, const box_lanes *box) {
    uint32_t slots = 0;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        slots |=
            lane_bits(node_overlaps_on(node, first, box, 0) &
                      node_overlaps_on(node, first, box, 1) & node_overlaps_on(node, first, box, 2))
            << first;
    }
    return slots & node_used_slots(node);
}

LANE_INLINE lane node_squared_gap_on(const phys_tree_node *node, int first, const box_lanes *box,
                                     int axis, float stretch) {
    lane gap = lane_max(node_planes(node, axis, first) - box->high[axis],
                        box->low[axis] - node_planes(node, axis + 3, first));
    gap = lane_max(gap, lane_splat(0)) * stretch;
    return gap * gap;
}

// Which boxes are within `limit` of `box`, once each axis is stretched. No gap is overstated.
LANE_INLINE uint32_t node_test_near(const phys_tree_node *node, const box_lanes *box,
                                    phys_vec3 stretch, float limit, float gaps[PHYS_TREE_WIDTH]) {
    uint32_t slots = 0;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        lane gap = lane_sqrt(node_squared_gap_on(node, first, box, 0, stretch.x) +
                             node_squared_gap_on(node, first, box, 1, stretch.y) +
                             node_squared_gap_on(node, first, box, 2, stretch.z)) *
                   (1 - TREE_SLACK);
        memcpy(&gaps[first], &gap, sizeof gap);
        slots |= lane_bits(gap <= limit) << first;
    }
    return slots & node_used_slots(node);
}

// Something that a walk has yet to visit: the bits of a key that is not negative, which sort as the
// key does, over 32 bits of the walk's own.
typedef uint64_t tree_pending;

LANE_INLINE tree_pending pending_make(float key, uint32_t payload) {
    uint32_t bits;
    memcpy(&bits, &key, sizeof bits);
    return (uint64_t)bits << 32 | payload;
}

LANE_INLINE float pending_key(tree_pending pending) {
    uint32_t bits = (uint32_t)(pending >> 32);
    float key;
    memcpy(&key, &bits, sizeof key);
    return key;
}

// Adds one to a run of `count` that is sorted with the least key last.
LANE_INLINE void pending_insert(tree_pending *run, uint32_t count, tree_pending pending) {
    for (uint32_t i = 0; i < count; i++) {
        tree_pending other = run[i];
        run[i] = other > pending ? other : pending;
        pending = other > pending ? pending : other;
    }
    run[count] = pending;
}

// Takes the lowest slot out of a set that is not empty.
LANE_INLINE uint32_t slots_pop(uint32_t *slots) {
    uint32_t slot = (uint32_t)__builtin_ctz(*slots);
    *slots &= *slots - 1;
    return slot;
}

#endif
