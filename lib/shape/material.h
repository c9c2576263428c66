// The triangles of a mesh as its user numbers them, and their materials.
#ifndef PHYS_SHAPE_MATERIAL_H
#define PHYS_SHAPE_MATERIAL_H

#include "physsim/geometry.h"
#include "shape/mesh.h"

// Indices into the user's own lists. Either may be PHYS_NO_INDEX.
typedef struct phys_facet {
    uint32_t triangle, material;
} phys_facet;

static inline phys_facet mesh_facet(const phys_mesh *mesh, uint32_t triangle) {
    uint32_t number = mesh->numbers.count > 0 ? mesh->numbers.items[triangle] : triangle;
    if (mesh->triangle_materials.count > 0) {
        return (phys_facet){number, mesh->triangle_materials.items[number]};
    }
    return (phys_facet){number, mesh->materials.count > 0 ? 0 : PHYS_NO_INDEX};
}

static inline void hit_set_triangle(phys_shape_hit *hit, const phys_mesh *mesh, uint32_t triangle) {
    phys_facet facet = mesh_facet(mesh, triangle);
    hit->triangle = facet.triangle;
    hit->material = facet.material;
}

// The triangle nearest to a point, in the shape's frame; of several as near, the one that faces
// most along `normal`, with either side. A convex shape has none. It allocates nothing.
phys_facet phys_shape_facet_at(const phys_shape *shape, phys_vec3 point, phys_vec3 normal);

// What a facet's material is an index into. Null if the shape has none.
static inline const phys_material *phys_shape_materials(const phys_shape *shape) {
    return shape_is_convex(shape) ? NULL : shape->mesh.data->materials.items;
}

#endif
