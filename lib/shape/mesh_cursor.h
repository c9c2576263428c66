// A walk over the triangles of a mesh that are near a turned box. It gives them a batch at a time,
// and may be narrowed between batches.
#ifndef PHYS_SHAPE_MESH_CURSOR_H
#define PHYS_SHAPE_MESH_CURSOR_H

#include "math/lanes.h"
#include "shape/mesh.h"

enum { PHYS_MESH_BATCH = 32, PHYS_MESH_CUTS = 16 };

typedef struct phys_turned_box {
    phys_vec3 centre, half;
    phys_mat3 axes;
} phys_turned_box;

// The points x of the unscaled mesh with dot(normal, x) <= offset.
typedef struct phys_mesh_cut {
    phys_vec3 normal;
    float offset;
} phys_mesh_cut;

typedef struct phys_mesh_cursor {
    const phys_mesh_shape *shape;
    phys_turned_box box;
    uint32_t cut_count;
    phys_mesh_cut cuts[PHYS_MESH_CUTS];
    uint32_t count, triangles[PHYS_MESH_BATCH + PHYS_TREE_WIDTH];
    uint32_t pending_count, pending[PHYS_TREE_MAX_DEPTH * PHYS_TREE_WIDTH]; // Nodes yet to open.
} phys_mesh_cursor;

static inline void mesh_cursor_start(phys_mesh_cursor *cursor, const phys_mesh_shape *shape,
                                     const phys_turned_box *box) {
    cursor->shape = shape;
    cursor->box = *box;
    cursor->cut_count = 0;
    cursor->pending[0] = 0;
    cursor->pending_count = shape->data->tree.count > 0;
}

// Cuts off what of the box is further along a unit normal than `offset`, both in the shape's frame.
static inline void mesh_cursor_cut(phys_mesh_cursor *cursor, phys_vec3 normal, float offset) {
    cursor->cuts[cursor->cut_count++] =
        (phys_mesh_cut){vec3_mul(normal, cursor->shape->scale), offset};
}

void phys_mesh_cursor_fill_x4(phys_mesh_cursor *cursor, float reach);
void phys_mesh_cursor_fill_x8(phys_mesh_cursor *cursor, float reach);

// Finds the next triangles that may be within `reach` (m) of the box. False if none is left.
static inline bool mesh_cursor_next(phys_mesh_cursor *cursor, float reach) {
    if (cursor->pending_count == 0) {
        return false;
    }
    LANE_FASTEST(phys_mesh_cursor_fill)(cursor, reach);
    return cursor->count > 0;
}

#endif
