// What there is to draw, each thing once: surfaces, shapes, and models, which are lists of
// colliders.
#ifndef VIEW_CATALOGUE_H
#define VIEW_CATALOGUE_H

#include "physsim/physsim.h"
#include "util/array.h"
#include "view/bits.h"
#include "view/table.h"

// All zeros is an empty one.
typedef struct catalogue {
    table surfaces, shapes, models;
    table addresses;              // Of hulls and meshes. It is never written.
    ARRAY(uint32_t) surfaces_met; // For each address, the surface that it was last seen to hold.
    bit_stream triangles;
    ARRAY(phys_collider_id) colliders;
    text shape_row, model_row;
} catalogue;

// Each gives a place in its table. A hull or a mesh must outlast the catalogue, unless it came
// by catalogue_change().
uint32_t catalogue_shape(catalogue *all, const phys_shape *shape);
uint32_t catalogue_model(catalogue *all, const phys_world *world, phys_body_id body);

// Notes that a collider's shape was replaced. An edited heightfield is new, and may lie at the
// address of one that has gone.
void catalogue_change(catalogue *all, const phys_shape *before, const phys_shape *after);

void catalogue_write(catalogue *all, text *json);
void catalogue_free(catalogue *all);

#endif
