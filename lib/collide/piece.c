#include "collide/core_gap.h"
#include "shape/hull.h"

void phys_piece_place(phys_piece *piece, const phys_shape *shape, phys_pose pose) {
    piece->kind = (phys_piece_kind)shape->type;
    piece->radius = piece_is_round(piece) ? shape->round.radius : 0;
    piece->hull = shape->type == PHYS_SHAPE_HULL ? shape->hull : NULL;
    if (shape->type == PHYS_SHAPE_SPHERE) {
        piece->frame = FRAME_IDENTITY;
        piece->frame.origin = wide3_from(pose.position);
    } else {
        piece->frame = frame_from_pose(pose);
    }
    const phys_round_shape *round = &shape->round;
    switch (shape->type) {
    case PHYS_SHAPE_CAPSULE: piece->half = wide3_make(0, round->half_height, 0); break;
    case PHYS_SHAPE_BOX: piece->half = wide3_from(shape->half_extents); break;
    case PHYS_SHAPE_CYLINDER:
        piece->half = wide3_make(round->radius, round->half_height, round->radius);
        break;
    default: piece->half = WIDE3_ZERO; break;
    }
}

phys_piece phys_piece_seen_from(const phys_piece *piece, const phys_frame *frame) {
    phys_piece seen = *piece;
    if (piece->kind == PHYS_PIECE_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            seen.corners[i] = frame_unapply(frame, piece->corners[i]);
        }
    } else {
        seen.frame = frame_relative(frame, &piece->frame);
    }
    return seen;
}

static double toward(double direction, double half) { return direction < 0 ? -half : half; }

static phys_wide3 local_support(const phys_piece *piece, phys_wide3 direction) {
    phys_wide3 half = piece->half;
    if (piece->kind == PHYS_PIECE_BOX) {
        return wide3_make(toward(direction.x, half.x), toward(direction.y, half.y),
                          toward(direction.z, half.z));
    }
    if (piece->kind == PHYS_PIECE_HULL) {
        return wide3_from(piece->hull->vertices[phys_hull_support_wide(piece->hull, direction)]);
    }
    phys_wide3 outward =
        wide3_normalize_or(wide3_make(direction.x, 0, direction.z), wide3_make(1, 0, 0));
    return wide3_make(outward.x * half.x, toward(direction.y, half.y), outward.z * half.x);
}

phys_wide3 phys_piece_support(const phys_piece *piece, phys_wide3 direction) {
    const phys_frame *frame = &piece->frame;
    switch (piece->kind) {
    case PHYS_PIECE_POINT: return frame->origin;
    case PHYS_PIECE_SEGMENT:
        return wide3_add_scaled(frame->origin, frame->y,
                                toward(wide3_dot(frame->y, direction), piece->half.y));
    case PHYS_PIECE_TRIANGLE: {
        double first = wide3_dot(piece->corners[0], direction);
        double second = wide3_dot(piece->corners[1], direction);
        double third = wide3_dot(piece->corners[2], direction);
        return piece->corners[third > double_max(first, second) ? 2 : second > first];
    }
    default: return frame_apply(frame, local_support(piece, frame_unrotate(frame, direction)));
    }
}

phys_aabb phys_piece_core_bounds(const phys_piece *piece) {
    const phys_frame *frame = &piece->frame;
    phys_wide3 low = WIDE3_ZERO, high = WIDE3_ZERO;
    if (piece->kind <= PHYS_PIECE_BOX) {
        phys_frame spread = {WIDE3_ZERO, wide3_abs(frame->x), wide3_abs(frame->y),
                             wide3_abs(frame->z)};
        phys_wide3 half = frame_rotate(&spread, piece->half);
        low = wide3_sub(frame->origin, half);
        high = wide3_add(frame->origin, half);
    } else {
        for (int axis = 0; axis < 3; axis++) {
            phys_wide3 up = wide3_along(axis, 1);
            high = wide3_add_scaled(high, up, piece_height(piece, up));
            low = wide3_add_scaled(low, up, -piece_height(piece, wide3_negate(up)));
        }
    }
    return (phys_aabb){wide3_narrow(wide3_add_scaled(low, wide3_abs(low), -FLT_EPSILON)),
                       wide3_narrow(wide3_add_scaled(high, wide3_abs(high), FLT_EPSILON))};
}

// Most triangles near a shape are ruled out by their plane alone.
static bool plane_separates(const phys_piece *triangle, const phys_piece *other, double reach,
                            phys_gap *out) {
    phys_wide3 normal = wide3_normalize_or(triangle_normal(triangle->corners), wide3_make(0, 1, 0));
    phys_wide3 inside =
        other->kind == PHYS_PIECE_TRIANGLE ? other->corners[0] : other->frame.origin;
    if (wide3_dot(normal, wide3_sub(inside, triangle->corners[0])) < 0) {
        normal = wide3_negate(normal);
    }
    out->normal = normal;
    out->distance = -piece_height(other, wide3_negate(normal)) - piece_height(triangle, normal);
    return out->distance > reach;
}

// For an `a` whose kind is no earlier than b's.
static bool ordered_gap(const phys_piece *a, const phys_piece *b, double reach, phys_gap *out) {
    double radii = a->radius + b->radius;
    if (!(piece_is_round(b) && phys_round_gap(a, b, out))) {
        if (a->kind == PHYS_PIECE_TRIANGLE && plane_separates(a, b, reach, out)) {
            return false;
        }
        if (!phys_search_gap(a, b, reach + radii, out)) {
            out->distance -= radii;
            return false;
        }
    }
    out->on_a = wide3_add_scaled(out->on_a, out->normal, a->radius);
    out->on_b = wide3_add_scaled(out->on_b, out->normal, -b->radius);
    out->distance -= radii;
    return true;
}

bool phys_piece_gap(const phys_piece *a, const phys_piece *b, double reach, phys_gap *out) {
    if (a->kind >= b->kind) {
        return ordered_gap(a, b, reach, out);
    }
    phys_gap swapped = {0};
    bool found = ordered_gap(b, a, reach, &swapped);
    *out = gap_swap(&swapped);
    return found;
}
