// A flat side that lies on a rounded part of a mesh rests on few points, and as it tips, those next
// to them take over. The outermost points would not show that: the solid would sink at one that was
// left out, be pushed up again, and so rock for ever.
#ifndef PHYS_COLLIDE_MANIFOLD_TIPPING_H
#define PHYS_COLLIDE_MANIFOLD_TIPPING_H

#include "collide/manifold.h"

// How b may turn on a before its manifolds are found again.
typedef struct phys_tipping {
    phys_vec3 turn; // That which is expected.
    float play;     // And any way from there (rad).
} phys_tipping;

// Sets `is_kept` for the deepest of some points, and for up to 24 that a tip would make so.
void phys_mark_supports(const phys_manifold_point *points, uint32_t count, phys_vec3 normal,
                        bool *is_kept);

// For a manifold that spans some points: takes in those that a tip would bring down first, in place
// of any that matter less. The first stays.
void phys_manifold_brace(phys_manifold *manifold, const phys_manifold_point *points, uint32_t count,
                         const phys_tipping *tipping);

#endif
