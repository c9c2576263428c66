// The ways in which the gap between two pieces' cores is found. Radii play no part here.
#ifndef PHYS_COLLIDE_CORE_GAP_H
#define PHYS_COLLIDE_CORE_GAP_H

#include "collide/piece.h"
#include "math/nearest.h"

// The core of a sphere or a capsule.
static inline phys_segment piece_segment(const phys_piece *piece) {
    phys_wide3 half = wide3_scale(piece->frame.y, piece->half.y);
    return (phys_segment){wide3_sub(piece->frame.origin, half), wide3_add(half, half)};
}

// Closed forms, for a round `b` whose kind is no later than a's. False if the pair has none, or if
// the cores are too close for it to give a direction.
bool phys_round_gap(const phys_piece *a, const phys_piece *b, phys_gap *out);

// A point of b's core less a point of a's. The cores meet if such differences surround the origin.
typedef struct phys_difference {
    phys_wide3 point, on_a;
} phys_difference;

static inline phys_difference difference_support(const phys_piece *a, const phys_piece *b,
                                                 phys_wide3 direction) {
    phys_wide3 on_a = phys_piece_support(a, wide3_negate(direction));
    return (phys_difference){wide3_sub(phys_piece_support(b, direction), on_a), on_a};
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

// The search of Gilbert, Johnson and Keerthi, for any pair. It has phys_piece_gap()'s contract.
bool phys_search_gap(const phys_piece *a, const phys_piece *b, double reach, phys_gap *out);

// The depth of cores that meet, from a simplex that holds the origin, by expanding a polytope.
void phys_expand_gap(const phys_piece *a, const phys_piece *b, phys_simplex *simplex,
                     phys_gap *out);

#endif
