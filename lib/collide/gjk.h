// The three ways to the separation of two proxies' cores: closed forms, GJK and EPA. Radii play no
// part here.
#ifndef PHYS_COLLIDE_GJK_H
#define PHYS_COLLIDE_GJK_H

#include "collide/convex.h"
#include "math/nearest.h"

// Points that are closer than this (m) do not give a direction that can be trusted.
#define SHORTEST_DIRECTION 1e-7

// The signed distance from a tapered core to a point, and the unit `normal` along which it grows.
// Both are in the core's own frame.
double phys_taper_distance(const phys_convex *taper, phys_wide3 point, phys_wide3 *normal);

// The separation of two cores, if the first is a teardrop and its ball alone decides that.
bool phys_teardrop_depth(const phys_convex *teardrop, const phys_convex *other,
                         phys_separation *out);

// For an `a` whose kind is no earlier than b's. False if no closed form fits the pair as it lies.
bool phys_closed_form_separation(const phys_convex *a, const phys_convex *b, phys_separation *out);

// The same for two cylinders, where a rim of one is nearest to the other.
bool phys_cylinders_separation(const phys_convex *a, const phys_convex *b, phys_separation *out);

// The same for a cylinder's rim and a segment. If it fails, `on_b` is still on the segment's line.
bool phys_rim_segment_separation(const phys_convex *a, const phys_convex *b, phys_separation *out);

// The same for a cylinder and a box or a hull, if the vertex or edge in a simplex's keys is
// nearest.
bool phys_keyed_separation(const phys_convex *a, const phys_convex *b, const uint32_t keys[3],
                           phys_separation *out);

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

// For a b that moves without turning: goes on from the simplex of the last search, since which b
// has moved by `shift`. The first has a `count` of 0. `looseness` is as in phys_warm_start.
void phys_gjk_onward(const phys_convex *a, const phys_convex *b, phys_wide3 shift, double reach,
                     double looseness, phys_simplex *simplex, phys_separation *out);

// From the simplex of a search that found the cores apart: whether they would meet if b moved by
// `shift`.
bool phys_gjk_would_meet(const phys_convex *a, const phys_convex *b, phys_wide3 shift,
                         const phys_simplex *simplex);

// The depth of cores that meet, from a simplex that holds the origin. As soon as they are found to
// be at least `enough` deep, it stops and leaves `out` as it is.
void phys_epa(const phys_convex *a, const phys_convex *b, phys_simplex *simplex, double enough,
              phys_separation *out);

#endif
