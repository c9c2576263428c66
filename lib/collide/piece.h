// Convex pieces: whole convex shapes, and the triangles of meshes. A piece is a core grown by a
// radius. All is in double precision, so no frame is too far away and no triangle too large.
#ifndef PHYS_COLLIDE_PIECE_H
#define PHYS_COLLIDE_PIECE_H

#include "math/wide.h"
#include "physsim/geometry.h"
#include "shape/shape.h"

// The core of a piece. The first five are numbered as the shapes that they come from.
typedef enum phys_piece_kind {
    PHYS_PIECE_POINT,
    PHYS_PIECE_SEGMENT,
    PHYS_PIECE_BOX,
    PHYS_PIECE_CYLINDER,
    PHYS_PIECE_HULL,
    PHYS_PIECE_TRIANGLE,
} phys_piece_kind;

typedef struct phys_piece {
    phys_piece_kind kind;
    double radius; // Of a sphere or a capsule. A slide adds a skin to any shape.
    union {
        struct {
            phys_frame frame;
            phys_wide3 half; // The core's half extents in that frame; unused for a hull.
            const phys_hull *hull;
        };
        phys_wide3 corners[3]; // Of a triangle.
    };
} phys_piece;

// Makes the piece of a convex shape.
void phys_piece_place(phys_piece *piece, const phys_shape *shape, phys_pose pose);

static inline phys_piece piece_of_shape(const phys_shape *shape, phys_pose pose) {
    phys_piece piece;
    phys_piece_place(&piece, shape, pose);
    return piece;
}

static inline phys_piece piece_of_triangle(phys_vec3 a, phys_vec3 b, phys_vec3 c) {
    phys_piece piece;
    piece.kind = PHYS_PIECE_TRIANGLE;
    piece.radius = 0;
    piece.corners[0] = wide3_from(a);
    piece.corners[1] = wide3_from(b);
    piece.corners[2] = wide3_from(c);
    return piece;
}

// A point of the core that lies farthest along `direction`, which may have any length.
phys_wide3 phys_piece_support(const phys_piece *piece, phys_wide3 direction);

// The dot product of that point with the direction.
static inline double piece_core_height(const phys_piece *piece, phys_wide3 direction) {
    if (piece->kind == PHYS_PIECE_TRIANGLE) {
        return double_max(wide3_dot(piece->corners[0], direction),
                          double_max(wide3_dot(piece->corners[1], direction),
                                     wide3_dot(piece->corners[2], direction)));
    }
    if (piece->kind > PHYS_PIECE_BOX) {
        return wide3_dot(phys_piece_support(piece, direction), direction);
    }
    double middle = wide3_dot(piece->frame.origin, direction);
    if (piece->kind == PHYS_PIECE_BOX) {
        return middle + wide3_dot(wide3_abs(frame_unrotate(&piece->frame, direction)), piece->half);
    }
    return middle + fabs(wide3_dot(piece->frame.y, direction)) * piece->half.y;
}

// The largest dot product of a unit `direction` with a point of the piece, radius included.
static inline double piece_height(const phys_piece *piece, phys_wide3 direction) {
    return piece_core_height(piece, direction) + piece->radius;
}

static inline bool piece_is_round(const phys_piece *piece) {
    return piece->kind <= PHYS_PIECE_SEGMENT;
}

// The piece as seen from a frame.
phys_piece phys_piece_seen_from(const phys_piece *piece, const phys_frame *frame);

// A box around the core, rounded outward.
phys_aabb phys_piece_core_bounds(const phys_piece *piece);

// phys_closest_points in double precision.
typedef struct phys_gap {
    phys_wide3 on_a, on_b;
    phys_wide3 normal;
    double distance;
} phys_gap;

static inline phys_closest_points gap_narrow(const phys_gap *gap) {
    return (phys_closest_points){wide3_narrow(gap->on_a), wide3_narrow(gap->on_b),
                                 wide3_narrow(gap->normal), (float)gap->distance};
}

// The same gap, with a and b exchanged.
static inline phys_gap gap_swap(const phys_gap *gap) {
    return (phys_gap){gap->on_b, gap->on_a, wide3_negate(gap->normal), gap->distance};
}

// Takes a gap out of the frame in which it was found.
static inline phys_gap gap_place(const phys_gap *gap, const phys_frame *frame) {
    return (phys_gap){frame_apply(frame, gap->on_a), frame_apply(frame, gap->on_b),
                      frame_rotate(frame, gap->normal), gap->distance};
}

// The signed distance between two pieces, with the closest (or deepest) points on their surfaces.
// If they are more than `reach` apart it may return false and set only `distance` and `normal`: a
// lower bound that is over `reach`, and a direction from a to b along which they are that far
// apart. `reach` may be negative, to ask only for overlaps that deep. It allocates nothing.
bool phys_piece_gap(const phys_piece *a, const phys_piece *b, double reach, phys_gap *out);

#endif
