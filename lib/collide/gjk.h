// The ways in which the separation between two proxies' cores is found. Radii play no part here.
#ifndef PHYS_COLLIDE_GJK_H
#define PHYS_COLLIDE_GJK_H

#include "collide/convex.h"
#include "math/nearest.h"

// The core of a sphere or a capsule.
static inline phys_segment convex_segment(const phys_convex *proxy) {
    phys_wide3 half = wide3_scale(proxy->frame.y, proxy->half.y);
    return (phys_segment){wide3_sub(proxy->frame.origin, half), wide3_add(half, half)};
}

// Closed forms, for a round `b` whose kind is no later than a's. False if the pair has none, or if
// the cores are too close for it to give a direction.
bool phys_closed_form_separation(const phys_convex *a, const phys_convex *b, phys_separation *out);

// A point of b's core less a point of a's. The cores meet if such differences surround the origin.
typedef struct phys_difference {
    phys_wide3 point, on_a;
} phys_difference;

static inline phys_difference difference_support(const phys_convex *a, const phys_convex *b,
                                                 phys_wide3 direction) {
    phys_wide3 on_a = phys_convex_support(a, wide3_negate(direction));
    return (phys_difference){wide3_sub(phys_convex_support(b, direction), on_a), on_a};
}

typedef struct phys_simplex {
    phys_difference corners[4];
    int count;
    double weights[4];  // Of the corners, in the point nearest the origin,
    phys_wide3 nearest; // which is this.
    double noise;       // Lengths below this are lost in rounding (m).
} phys_simplex;

// Cuts a simplex down to the corners that hold its nearest point, and finds that point.
void phys_simplex_reduce(phys_simplex *simplex);

// The point of a's core that goes with the nearest point.
phys_wide3 phys_simplex_on_a(const phys_simplex *simplex);

// The search of Gilbert, Johnson and Keerthi, for any pair. It has phys_convex_separation()'s
// contract.
bool phys_gjk(const phys_convex *a, const phys_convex *b, double reach, phys_separation *out);

// The depth of cores that meet, from a simplex that holds the origin, by expanding a polytope.
void phys_epa(const phys_convex *a, const phys_convex *b, phys_simplex *simplex,
              phys_separation *out);

#endif
