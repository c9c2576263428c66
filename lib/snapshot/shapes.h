// Shapes in a snapshot. A hull or mesh is stored with the first collider that uses it, as the data
// that it is made from; later colliders name that one.
#ifndef PHYS_SNAPSHOT_SHAPES_H
#define PHYS_SNAPSHOT_SHAPES_H

#include "snapshot/stream.h"

// Null for a shape that is all in its value.
static inline const void *shape_data(const phys_shape *shape) {
    return shape->type == PHYS_SHAPE_HULL ? (const void *)shape->hull
           : shape_is_convex(shape)       ? NULL
                                          : shape->mesh.data;
}

// `lender` is the slot of the earlier collider that has the same data, or PHYS_NONE.
void phys_write_shape(phys_writer *writer, const phys_shape *shape, uint32_t lender);

// The shape is to be released, even after a failure.
phys_shape phys_read_shape(phys_reader *reader, phys_world *world);

#endif
