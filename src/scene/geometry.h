// The store that keeps one of each hull, mesh and heightfield for a scene and its copies.
#ifndef SCENE_GEOMETRY_H
#define SCENE_GEOMETRY_H

#include "scene/scene.h"

typedef struct geometry_store geometry_store;

// Takes over the heap arrays of `data`, and returns the scene's geometry with such data. A new one
// is not built yet, so that limits can be checked first. Null if there is no memory.
scene_geometry *geometry_intern(scene *in, scene_geometry *data, bool *is_new);

// The same, for data that stays the caller's.
scene_geometry *geometry_intern_copy(scene *in, const scene_geometry *data);

// Builds the hull or mesh, unless that is done.
phys_status geometry_build(scene_geometry *geometry);

void geometry_free_arrays(scene_geometry *geometry);

// Each accepts null.
geometry_store *geometry_store_retain(geometry_store *store);
void geometry_store_release(geometry_store *store);

#endif
