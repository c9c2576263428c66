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
    table addresses; // Of the hulls and meshes behind `surfaces`, in step with it. Never written.
    bit_stream triangles;
    ARRAY(phys_collider_id) colliders;
    text shape_row, model_row;
} catalogue;

// Each gives a place in its table. A hull or a mesh must outlast the catalogue.
uint32_t catalogue_shape(catalogue *all, const phys_shape *shape);
uint32_t catalogue_model(catalogue *all, const phys_world *world, phys_body_id body);

void catalogue_write(catalogue *all, text *json);
void catalogue_free(catalogue *all);

#endif
