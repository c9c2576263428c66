#include "collide/gjk.h"

void phys_convex_place(phys_convex *proxy, const phys_shape *shape, const phys_pose *pose) {
    proxy->kind = convex_kind_of(shape);
    proxy->radius = convex_is_round(proxy) ? shape->round.radius : 0;
    proxy->hull = shape->type == PHYS_SHAPE_HULL ? shape->hull : NULL;
    if (shape->type == PHYS_SHAPE_SPHERE) {
        proxy->frame = FRAME_IDENTITY;
        proxy->frame.origin = wide3_from(pose->position);
    } else {
        proxy->frame = frame_from_pose(*pose);
    }
    const phys_round_shape *round = &shape->round;
    switch (proxy->kind) {
    case PHYS_CONVEX_SEGMENT: proxy->half = wide3_make(0, round->half_height, 0); break;
    case PHYS_CONVEX_BOX: proxy->half = wide3_from(shape->half_extents); break;
    case PHYS_CONVEX_CYLINDER:
        proxy->half = wide3_make(round->radius, round->half_height, round->radius);
        break;
    case PHYS_CONVEX_FRUSTUM:
    case PHYS_CONVEX_TEARDROP:
        proxy->radius = taper_rounding(shape);
        proxy->half = wide3_make(round->radius - proxy->radius, round->half_height,
                                 round->radius_top - proxy->radius);
        break;
    default: proxy->half = WIDE3_ZERO; break;
    }
}

phys_convex phys_convex_seen_from(const phys_convex *proxy, const phys_frame *frame) {
    phys_convex seen = *proxy;
    if (proxy->kind == PHYS_CONVEX_TRIANGLE) {
        for (int i = 0; i < 3; i++) {
            seen.corners[i] = frame_unapply(frame, proxy->corners[i]);
        }
    } else {
        seen.frame = frame_relative(frame, &proxy->frame);
    }
    return seen;
}

phys_wide3 phys_convex_support(const phys_convex *proxy, phys_wide3 direction) {
    uint32_t index;
    return convex_support(proxy, direction, &index);
}

phys_aabb phys_convex_core_bounds(const phys_convex *proxy) {
    const phys_frame *frame = &proxy->frame;
    phys_wide3 low = WIDE3_ZERO, high = WIDE3_ZERO;
    if (proxy->kind <= PHYS_CONVEX_BOX) {
        phys_frame spread = {WIDE3_ZERO, wide3_abs(frame->x), wide3_abs(frame->y),
                             wide3_abs(frame->z)};
        phys_wide3 half = frame_rotate(&spread, proxy->half);
        low = wide3_sub(frame->origin, half);
        high = wide3_add(frame->origin, half);
    } else {
        for (int axis = 0; axis < 3; axis++) {
            phys_wide3 up = wide3_along(axis, 1);
            high = wide3_add_scaled(high, up, convex_height(proxy, up));
            low = wide3_add_scaled(low, up, -convex_height(proxy, wide3_negate(up)));
        }
    }
    return (phys_aabb){wide3_narrow(wide3_add_scaled(low, wide3_abs(low), -FLT_EPSILON)),
                       wide3_narrow(wide3_add_scaled(high, wide3_abs(high), FLT_EPSILON))};
}

// Most triangles near a shape are ruled out by their plane alone.
static bool plane_separates(const phys_convex *triangle, const phys_convex *other, double reach,
                            phys_separation *out) {
    phys_wide3 normal = wide3_normalize_or(triangle_normal(triangle->corners), wide3_make(0, 1, 0));
    if (wide3_dot(normal, wide3_sub(convex_middle(other), triangle->corners[0])) < 0) {
        normal = wide3_negate(normal);
    }
    out->normal = normal;
    out->distance = -convex_height(other, wide3_negate(normal)) - convex_height(triangle, normal);
    return out->distance > reach;
}

// For an `a` whose kind is no earlier than b's.
static inline bool ordered_separation(const phys_convex *a, const phys_convex *b, double reach,
                                      phys_warm_start *warm, phys_separation *out) {
    bool found = phys_closed_form_separation(a, b, out);
    if (!found && !warm && a->kind == PHYS_CONVEX_TRIANGLE && plane_separates(a, b, reach, out)) {
        return false;
    }
    found = found || phys_gjk(a, b, reach + (a->radius + b->radius), warm, out);
    separation_grow(out, a, b);
    return found;
}

bool phys_convex_separation_from(const phys_convex *a, const phys_convex *b, double reach,
                                 phys_warm_start *warm, phys_separation *out) {
    if (a->kind >= b->kind) {
        return ordered_separation(a, b, reach, warm, out);
    }
    if (warm) {
        warm->normal = wide3_negate(warm->normal);
        warm->between = wide3_negate(warm->between);
    }
    phys_separation swapped = {0};
    bool found = ordered_separation(b, a, reach, warm, &swapped);
    *out = separation_swap(&swapped);
    return found;
}
