// A mesh's tree holds unscaled triangles, so each walk takes the scale out of its query.
#ifndef PHYS_SHAPE_MESH_UNSCALE_H
#define PHYS_SHAPE_MESH_UNSCALE_H

#include "shape/mesh.h"
#include "tree/node.h"

static inline phys_vec3 mesh_unscale(phys_vec3 v, phys_vec3 scale) {
    return vec3_make(v.x / scale.x, v.y / scale.y, v.z / scale.z);
}

// Grown by more than the rounding of this, and of the vertices as they are scaled.
static inline phys_aabb mesh_unscale_box(phys_aabb box, phys_vec3 scale) {
    phys_vec3 a = mesh_unscale(box.min, scale), b = mesh_unscale(box.max, scale);
    phys_vec3 low = vec3_min(a, b), high = vec3_max(a, b);
    return (phys_aabb){vec3_add_scaled(low, vec3_abs(low), -TREE_SLACK),
                       vec3_add_scaled(high, vec3_abs(high), TREE_SLACK)};
}

#endif
