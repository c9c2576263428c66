// The record of a compound: see compound.h.
#ifndef PHYS_WORLD_COMPOUND_RECORD_H
#define PHYS_WORLD_COMPOUND_RECORD_H

#include "math/vector.h"

// A bound on the motion of a whole body, from which the box of any part follows. A point may be
// where `pose` has it, moved by any of the shifts and along the tangent of either turn.
typedef struct phys_envelope {
    phys_pose pose;
    phys_aabb shifts;
    phys_vec3 pivot, turns[2];
    float spin; // And by this share of its distance from the middle of its part,
    float sway; // and by this share of its distance from the pivot.
} phys_envelope;

typedef struct phys_compound {
    uint32_t body;
    phys_envelope envelope;
    phys_aabb box;                   // Of all its parts, as the tree has it.
    phys_aabb bounds;                // Of its parts, in the body's frame.
    float grain;                     // Their mean half size.
    uint32_t first_node, node_count; // Of its tree, among the world's `part_nodes`.
    uint32_t first_part, part_count; // Its room in the world's `placed_parts`,
    uint32_t placed_count;           // and how much of that is in use.
    bool moved;                      // It has yet to be searched around.
} phys_compound;

#endif
