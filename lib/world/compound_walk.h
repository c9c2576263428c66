// Walks that go down into compounds. What they visit may be stowed: see compound.h. They change
// nothing, and so are safe from many threads.
#ifndef PHYS_WORLD_COMPOUND_WALK_H
#define PHYS_WORLD_COMPOUND_WALK_H

#include "tree/walk.h"
#include "world/compound.h"

// For an item of the moving tree: visits it, or if it is a compound, the parts whose boxes overlap
// `box`. The second does that for every item that does.
void phys_query_item(const phys_world *world, uint32_t item, phys_aabb box, phys_tree_visit *visit,
                     void *context);
void phys_query_moving(const phys_world *world, phys_aabb box, phys_tree_visit *visit,
                       void *context);

// The arguments of a tree's `sweep`.
typedef struct phys_box_sweep {
    const phys_world *world;
    const phys_tree_walks *walks;
    phys_aabb box;
    phys_vec3 motion;
    phys_tree_narrow *visit;
    void *context;
} phys_box_sweep;

// The same two for a sweep, which meets parts where they are now. They return the last limit.
float phys_sweep_item(const phys_box_sweep *sweep, uint32_t item, float limit);
float phys_sweep_moving(phys_box_sweep sweep, float limit);

// Visits the parts of a compound to which an envelope gives a box that overlaps a static
// collider's; or with `moving_too`, any other body's.
void phys_query_exposed(const phys_world *world, const phys_body *body,
                        const phys_envelope *envelope, bool moving_too, phys_tree_visit *visit,
                        void *context);

#endif
