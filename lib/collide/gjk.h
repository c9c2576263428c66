// The three ways to the separation of two proxies' cores: closed forms, GJK and EPA. Radii play no
// part here.
#ifndef PHYS_COLLIDE_GJK_H
#define PHYS_COLLIDE_GJK_H

#include "collide/convex.h"
#include "math/nearest.h"

// For an `a` whose kind is no earlier than b's. False if no closed form fits the pair as it lies.
bool phys_closed_form_separation(const phys_convex *a, const phys_convex *b, phys_separation *out);

// A point of the Minkowski difference b - a, which holds the origin if the cores meet.
typedef struct phys_difference {
    phys_wide3 point, on_a;
    uint32_t key; // The index of its vertex of a, and 16 bits above that of its vertex of b.
} phys_difference;

phys_difference phys_difference_support(const phys_convex *a, const phys_convex *b,
                                        phys_wide3 direction);

typedef struct phys_simplex {
    phys_difference corners[4];
    int count;
    phys_wide3 nearest; // Its nearest point to the origin.
    double noise;       // Lengths below this are lost in rounding (m).
} phys_simplex;

// Cuts a simplex down to the corners that hold its nearest point, and finds that point.
void phys_simplex_reduce(phys_simplex *simplex);

// The point of a's core that goes with the nearest point of a reduced simplex.
phys_wide3 phys_simplex_on_a(const phys_simplex *simplex);

// For any pair. It has the contract of phys_convex_separation_from().
bool phys_gjk(const phys_convex *a, const phys_convex *b, double reach, phys_warm_start *warm,
              phys_separation *out);

// The depth of cores that meet, from a simplex that holds the origin.
void phys_epa(const phys_convex *a, const phys_convex *b, phys_simplex *simplex,
              phys_separation *out);

#endif
