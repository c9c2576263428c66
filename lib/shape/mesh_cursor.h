// A walk over the triangles of a mesh that are near a turned box. It gives them a batch at a time,
// and may be narrowed between batches.
#ifndef PHYS_SHAPE_MESH_CURSOR_H
#define PHYS_SHAPE_MESH_CURSOR_H

#include "math/lanes.h"
#include "shape/mesh.h"

enum { PHYS_MESH_BATCH = 32 };

typedef struct phys_turned_box {
    phys_vec3 centre, half;
    phys_mat3 axes;
} phys_turned_box;

typedef struct phys_mesh_cursor {
    const phys_mesh_shape *shape;
    phys_turned_box box;
    uint32_t count, triangles[PHYS_MESH_BATCH + PHYS_TREE_WIDTH];
    uint32_t pending_count, pending[PHYS_TREE_MAX_DEPTH * PHYS_TREE_WIDTH]; // Nodes yet to open.
} phys_mesh_cursor;

static inline void mesh_cursor_start(phys_mesh_cursor *cursor, const phys_mesh_shape *shape,
                                     const phys_turned_box *box) {
    cursor->shape = shape;
    cursor->box = *box;
    cursor->pending[0] = 0;
    cursor->pending_count = shape->data->tree.count > 0;
}

void phys_mesh_cursor_fill_x4(phys_mesh_cursor *cursor, float reach);
void phys_mesh_cursor_fill_x8(phys_mesh_cursor *cursor, float reach);

// Finds the next triangles that may be within `reach` (m) of the box. False if none is left.
static inline bool mesh_cursor_next(phys_mesh_cursor *cursor, float reach) {
    if (cursor->pending_count == 0) {
        return false;
    }
#if PHYS_HAS_EIGHT_LANES
    (lanes_eight_supported() ? phys_mesh_cursor_fill_x8 : phys_mesh_cursor_fill_x4)(cursor, reach);
#else
    phys_mesh_cursor_fill_x4(cursor, reach);
#endif
    return cursor->count > 0;
}

#endif
