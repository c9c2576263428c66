// The manifold between two convex shapes: first their nearest points, by the quickest test that is
// exact for the pair, then the points of the features that meet there.
#include "collide/gjk.h"
#include "collide/manifold_clip.h"

// Two curved sides touch along a line only if the cosine between them is over this.
#define SIDE_BY_SIDE_COSINE 0.99f

static inline void convex_of_solid(phys_convex *proxy, const phys_solid *solid) {
    proxy->kind = solid->kind;
    proxy->radius = solid->radius;
    proxy->frame = (phys_frame){wide3_from(solid->position), wide3_from(solid->axes.x),
                                wide3_from(solid->axes.y), wide3_from(solid->axes.z)};
    proxy->half = wide3_from(solid->half);
    proxy->hull = solid->hull;
    if (kind_is_tapered(solid->kind)) {
        proxy->half =
            wide3_make(solid->taper.ends[0], solid->taper.half_height, solid->taper.ends[1]);
    }
}

// Of the core.
static float inner_radius(const phys_solid *solid) {
    const phys_shape_balls *balls = solid_balls(solid);
    return balls ? balls->inner - solid->radius : vec3_smallest(solid->half);
}

// The cache holds the last normal, in a's frame, and the last simplex.
static void recall(const phys_solid *a, const phys_solid *b, const phys_manifold_cache *cache,
                   phys_warm_start *warm) {
    float size = float_min(solid_outer_radius(a), solid_outer_radius(b));
    // On a curve, a normal is only as good as the square root of its distance's error.
    bool is_curved = kind_is_curved(a->kind) || kind_is_curved(b->kind);
    *warm = (phys_warm_start){
        .keys = {PHYS_NO_KEY},
        .precision = float_clamp((is_curved ? 2e-8f : 4e-6f) * size, 1e-9f, MANIFOLD_TOLERANCE / 2),
        .looseness = DBL_MAX,
        .clearance = 2e-3f * size + 1e-6f,
        .trusted_depth = TRUSTED_DEPTH};
    phys_vec3 normal = vec3_sub(solid_centre(b), solid_centre(a));
    warm->between = wide3_from(normal);
    if (cache->words[0]) {
        warm->followed_depth = 0.05f * (inner_radius(a) + inner_radius(b));
        normal = mat3_apply(a->axes, direction_unpack(cache->words[0]));
        memcpy(warm->keys, &cache->words[1], sizeof warm->keys);
    }
    warm->normal = wide3_normalize_or(wide3_from(normal), wide3_along(1, 1));
}

void phys_solids_nearest(const phys_solid *a, const phys_solid *b, float margin,
                         phys_manifold_cache *cache, phys_nearest *out) {
    if (a->hull && b->kind == PHYS_CONVEX_SEGMENT && phys_hull_segment_nearest(a, b, margin, out)) {
        return;
    }
    phys_convex proxy_a, proxy_b;
    convex_of_solid(&proxy_a, a);
    convex_of_solid(&proxy_b, b);
    phys_separation found;
    if (!phys_closed_form_separation(&proxy_a, &proxy_b, &found) &&
        !(cache->words[0] && phys_keyed_separation(&proxy_a, &proxy_b, &cache->words[1], &found))) {
        phys_warm_start warm;
        recall(a, b, cache, &warm);
        phys_gjk(&proxy_a, &proxy_b, (double)margin + a->radius + b->radius, &warm, &found);
        cache->words[0] =
            direction_pack(mat3_apply_transposed(a->axes, wide3_narrow(found.normal)));
        memcpy(&cache->words[1], warm.keys, sizeof warm.keys);
    }
    *out =
        (phys_nearest){wide3_narrow(found.normal), (float)(found.distance - a->radius - b->radius),
                       wide3_narrow(wide3_add_scaled(found.on_b, found.normal, -b->radius))};
}

// The radius of a solid's side, at some fraction of the way from its bottom to its top.
static float side_radius(const phys_solid *solid, float along) {
    if (!kind_is_tapered(solid->kind)) {
        return solid->radius + solid->half.x;
    }
    const float *ends = solid->taper.ends;
    return solid->radius + ends[0] + (ends[1] - ends[0]) * along;
}

// Two curved sides that lie along each other touch at both ends of the stretch that they share.
static void clip_sides(const phys_solid *solid_a, const phys_feature *a, const phys_solid *solid_b,
                       const phys_feature *b, phys_vec3 normal, float margin, phys_clipped *out) {
    phys_vec3 start_a = feature_point(a, 0), along_a = vec3_sub(feature_point(a, 1), start_a);
    phys_vec3 start_b = feature_point(b, 0), along_b = vec3_sub(feature_point(b, 1), start_b);
    float squared_a = vec3_length_squared(along_a), squared_b = vec3_length_squared(along_b);
    float shared = vec3_dot(along_a, along_b);
    out->count = 0;
    if (shared * shared <= SIDE_BY_SIDE_COSINE * SIDE_BY_SIDE_COSINE * squared_a * squared_b) {
        return;
    }
    // The stretch is that which they share when seen along the normal.
    phys_vec3 level = vec3_add_scaled(along_a, normal, -vec3_dot(along_a, normal));
    float length_a = vec3_dot(along_a, level), length_b = vec3_dot(along_b, level);
    for (uint32_t end = 0; end < 2 && length_a > 0.25f * squared_a; end++) {
        phys_vec3 end_a = feature_point(a, end);
        float t = float_clamp(vec3_dot(vec3_sub(end_a, start_b), level) / length_b, 0, 1);
        phys_vec3 on_b = vec3_add_scaled(start_b, along_b, t), offset = vec3_sub(on_b, start_a);
        float s = float_clamp(vec3_dot(offset, level) / length_a, 0, 1);
        float curve = side_radius(solid_a, s) + side_radius(solid_b, t);
        offset = vec3_add_scaled(offset, along_a, -s);
        float height = vec3_dot(offset, normal);
        float aside = vec3_length_squared(vec3_add_scaled(offset, normal, -height));
        float separation = height - (a->radius + b->radius) + aside / (2 * curve);
        if (!(aside < 0.04f * curve * curve && separation <= margin)) {
            continue;
        }
        on_b = vec3_add_scaled(on_b, normal, -b->radius);
        if (kind_is_tapered(solid_a->kind)) {
            // The sides are nearest between their lines, by the sharper, which may be a point.
            float share = side_radius(solid_b, t) / curve;
            on_b = vec3_add_scaled(on_b, vec3_add_scaled(offset, normal, -height), -share);
            on_b = vec3_add_scaled(on_b, normal, share * aside / (2 * curve));
        }
        out->points[out->count++] = (phys_manifold_point){on_b, separation};
    }
}

static float squared_edge(const phys_feature *feature) {
    uint32_t far = feature->count / 2;
    return vec3_length_squared(vec3_sub(feature_point(feature, far), feature_point(feature, 0)));
}

// Whether `face` should be the reference face, against which `other` is clipped. A much larger one
// is, since its far corners are the less precise. Otherwise a disc is, since it then cuts exactly.
static bool is_better_reference(const phys_feature *face, const phys_feature *other) {
    if (face->count < 3 || other->count < 3) {
        return other->count < 3;
    }
    bool is_only_disc = face->disc_radius > 0 && other->disc_radius == 0;
    return squared_edge(face) > (is_only_disc ? 0.25f : 4) * squared_edge(other);
}

// The points, on b, at which the features that face each other along `normal` are within `margin`.
static void clip_solids(const phys_solid *a, const phys_solid *b, phys_vec3 normal, float margin,
                        phys_clipped *out) {
    phys_feature of_a, of_b;
    phys_vec3 back = vec3_negate(normal);
    phys_solid_feature(a, normal, &of_a);
    phys_solid_feature(b, back, &of_b);
    if (of_a.count < 3 && of_b.count < 3) {
        clip_sides(a, &of_a, b, &of_b, normal, margin, out);
    } else if (is_better_reference(&of_b, &of_a)) {
        phys_feature_clip(&of_a, &of_b, back, margin, out);
        swap_sides(out->points, out->count, back);
    } else {
        phys_feature_clip(&of_b, &of_a, normal, margin, out);
    }
}

// A capsule has only one point near anything unless it lies nearly flat, and along another capsule.
static bool touches_at_one_point(const phys_solid *a, const phys_solid *b, phys_vec3 normal) {
    if (b->kind != PHYS_CONVEX_SEGMENT) {
        return b->kind == PHYS_CONVEX_POINT;
    }
    if (a->kind == PHYS_CONVEX_SEGMENT) {
        return fabsf(vec3_dot(a->axes.y, b->axes.y)) < SIDE_BY_SIDE_COSINE;
    }
    return fabsf(vec3_dot(b->axes.y, normal)) > 0.35f;
}

void phys_solids_manifold(const phys_solid *a, const phys_solid *b, const phys_nearest *nearest,
                          float margin, phys_manifold *out) {
    phys_manifold_point deepest = {nearest->on_b, nearest->distance};
    out->normal = nearest->normal;
    if (touches_at_one_point(a, b, nearest->normal)) {
        out->point_count = 1;
        out->points[0] = deepest;
        return;
    }
    phys_clipped clipped;
    clip_solids(a, b, nearest->normal, margin, &clipped);
    if (least_separation(clipped.points, clipped.count) > nearest->distance + MANIFOLD_TOLERANCE) {
        clipped.points[clipped.count++] = deepest;
    }
    phys_manifold_reduce(out, clipped.points, clipped.count,
                         kind_has_rim(a->kind) || kind_has_rim(b->kind));
}

// The best axis of two boxes gives their distance if some clipped point is no farther off than it.
static bool confirm_axis(const phys_solid *a, const phys_solid *b, const phys_nearest *axis,
                         float margin, phys_manifold *out) {
    phys_clipped clipped;
    clip_solids(a, b, axis->normal, margin, &clipped);
    if (least_separation(clipped.points, clipped.count) > axis->distance + 2 * MANIFOLD_TOLERANCE) {
        return false;
    }
    out->normal = axis->normal;
    phys_manifold_reduce(out, clipped.points, clipped.count, false);
    return true;
}

void phys_solids_find_manifolds(const phys_solid *a, const phys_solid *b, float margin,
                                phys_manifold_cache *cache, phys_manifolds *out) {
    phys_nearest nearest;
    phys_manifold *manifold = &out->items[0];
    bool is_settled = false;
    if (a->kind == PHYS_CONVEX_BOX && b->kind == PHYS_CONVEX_BOX) {
        phys_box_sat(a, b, margin, &nearest);
        is_settled = nearest.distance > margin || confirm_axis(a, b, &nearest, margin, manifold);
        if (!is_settled) {
            *cache = (phys_manifold_cache){
                {direction_pack(mat3_apply_transposed(a->axes, nearest.normal)), PHYS_NO_KEY}};
        }
    }
    if (!is_settled) {
        phys_solids_nearest(a, b, margin, cache, &nearest);
        if (nearest.distance <= margin) {
            phys_solids_manifold(a, b, &nearest, margin, manifold);
        }
    }
    out->gap = nearest.distance;
    out->count = nearest.distance <= margin;
    out->axis = out->count ? VEC3_ZERO : nearest.normal;
}
