// Convex shapes in single precision, for the SIMD code that clips them and culls triangles: a
// placed core, grown by a radius.
#ifndef PHYS_COLLIDE_MANIFOLD_SOLID_H
#define PHYS_COLLIDE_MANIFOLD_SOLID_H

#include "collide/convex.h"
#include "collide/manifold.h"
#include "collide/manifold_quad.h"
#include "shape/hull.h"

// Separations that differ by less than this (m) count as equal.
#define MANIFOLD_TOLERANCE 3e-5f

// Up to this depth (m), any nearby way out of an overlap is as good as the shortest.
#define TRUSTED_DEPTH (5 * MANIFOLD_TOLERANCE)

typedef struct phys_solid {
    phys_convex_kind kind;
    float radius;   // Of a sphere or a capsule; otherwise 0.
    phys_vec3 half; // Of the box around the core.
    phys_vec3 position;
    phys_mat3 axes;
    const phys_hull *hull;
    struct {
        float half_height, ends[2]; // The radii of the core's bottom and top.
        phys_shape_balls balls;
    } taper; // Set only if it is tapered.
} phys_solid;

static inline void solid_set_taper(phys_solid *solid, const phys_shape *shape) {
    solid->radius = taper_rounding(shape);
    solid->taper.half_height = shape->round.half_height;
    solid->taper.ends[0] = shape->round.radius - solid->radius;
    solid->taper.ends[1] = shape->round.radius_top - solid->radius;
    solid->taper.balls = phys_shape_balls_of(shape);
    solid->half = vec3_splat(float_max(solid->taper.ends[0], solid->taper.ends[1]));
    solid->half.y = shape->round.half_height + (kind_has_rim(solid->kind) ? 0 : solid->half.x);
}

static inline void solid_place(phys_solid *solid, const phys_shape *shape, phys_pose pose) {
    solid->kind = convex_kind_of(shape);
    solid->radius = 0;
    solid->half = VEC3_ZERO;
    solid->position = pose.position;
    solid->hull = NULL;
    solid->axes = shape->type == PHYS_SHAPE_SPHERE ? mat3_diagonal(vec3_splat(1))
                                                   : mat3_from_quat(pose.rotation);
    if (kind_is_tapered(solid->kind)) {
        solid_set_taper(solid, shape);
    } else if (shape->type <= PHYS_SHAPE_CAPSULE) {
        solid->radius = shape->round.radius;
        solid->half.y = shape->type == PHYS_SHAPE_CAPSULE ? shape->round.half_height : 0;
    } else if (shape->type == PHYS_SHAPE_BOX) {
        solid->half = shape->half_extents;
    } else if (shape->type == PHYS_SHAPE_CYLINDER) {
        solid->half = vec3_make(shape->round.radius, shape->round.half_height, shape->round.radius);
    } else {
        solid->hull = shape->hull;
        solid->half = aabb_half_extents(shape->hull->bounds);
    }
}

// A capsule of no radius, of whose axes only y is set.
static inline phys_solid solid_of_segment(phys_vec3 middle, phys_vec3 along, float half_length) {
    return (phys_solid){.kind = PHYS_CONVEX_SEGMENT,
                        .half = {0, half_length, 0},
                        .position = middle,
                        .axes = {.y = along}};
}

static inline phys_vec3 solid_apply(const phys_solid *solid, phys_vec3 point) {
    return vec3_add(mat3_apply(solid->axes, point), solid->position);
}

static inline phys_vec3 solid_unapply(const phys_solid *solid, phys_vec3 point) {
    return mat3_apply_transposed(solid->axes, vec3_sub(point, solid->position));
}

// Null for a solid that is symmetric about its position.
static inline const phys_shape_balls *solid_balls(const phys_solid *solid) {
    return solid->hull                    ? &solid->hull->balls
           : kind_is_tapered(solid->kind) ? &solid->taper.balls
                                          : NULL;
}

static inline phys_vec3 solid_centre(const phys_solid *solid) {
    const phys_shape_balls *balls = solid_balls(solid);
    return balls ? solid_apply(solid, balls->centre) : solid->position;
}

static inline phys_vec3 solid_box_centre(const phys_solid *solid) {
    return solid->hull ? solid_apply(solid, aabb_centre(solid->hull->bounds)) : solid->position;
}

// The radius of a ball about the centre that holds the solid.
static inline float solid_outer_radius(const phys_solid *solid) {
    const phys_shape_balls *balls = solid_balls(solid);
    return balls ? balls->outer : vec3_length(solid->half) + solid->radius;
}

// From a cylinder's axis to the point of its rim that leads along the unit `local`. A cap that is
// square to that, within the tolerance, has no such point, and rounding must not choose one. Any
// would do, so it takes the one of lowest y, over which a cylinder on a slope most often tips.
static inline phys_vec3 cylinder_lead(const phys_solid *cylinder, phys_vec3 local) {
    float sine = sqrtf(local.x * local.x + local.z * local.z), radius = cylinder->half.x;
    if (2 * radius * sine <= MANIFOLD_TOLERANCE / 2) {
        local = vec3_make(-cylinder->axes.x.y, 0, -cylinder->axes.z.y);
        sine = vec3_length(local);
        if (sine < 0.01f) {
            return vec3_make(radius, 0, 0);
        }
    }
    return vec3_scale(vec3_make(local.x, 0, local.z), radius / sine);
}

// The point of each end of a tapered core, bottom first, that leads along the unit `local`.
static inline void taper_leads(const phys_solid *solid, phys_vec3 local, phys_vec3 leads[2]) {
    phys_vec3 out = local;
    if (solid->kind == PHYS_CONVEX_FRUSTUM) {
        out = vec3_scale(cylinder_lead(solid, local), 1 / solid->half.x);
    }
    for (int end = 0; end < 2; end++) {
        leads[end] = vec3_scale(out, solid->taper.ends[end]);
        leads[end].y += end ? solid->taper.half_height : -solid->taper.half_height;
    }
}

// A point of the surface that lies farthest along a unit direction.
static inline phys_vec3 solid_top(const phys_solid *solid, phys_vec3 direction) {
    if (solid->kind == PHYS_CONVEX_POINT) {
        return vec3_add_scaled(solid->position, direction, solid->radius);
    }
    phys_vec3 local = mat3_apply_transposed(solid->axes, direction), top;
    if (solid->kind == PHYS_CONVEX_CYLINDER) {
        top = cylinder_lead(solid, local);
        top.y = local.y < 0 ? -solid->half.y : solid->half.y;
    } else if (kind_is_tapered(solid->kind)) {
        phys_vec3 leads[2];
        taper_leads(solid, local, leads);
        top = leads[vec3_dot(vec3_sub(leads[1], leads[0]), local) >= 0];
    } else if (solid->hull) {
        top = solid->hull->vertices[phys_hull_support(solid->hull, local)];
    } else {
        lane corner = lane_flip(lane_of_vec3(solid->half), lane_of_vec3(local));
        top = vec3_make(corner[0], corner[1], corner[2]);
    }
    return vec3_add_scaled(solid_apply(solid, top), direction, solid->radius);
}

// Where two solids are closest, or overlap most.
typedef struct phys_nearest {
    phys_vec3 normal; // From a to b.
    float distance;   // Negative in overlap.
    phys_vec3 on_b;
} phys_nearest;

// Each function below takes a.kind >= b.kind. Past `margin`, `on_b` may be left unset, with
// `distance` only the separation along `normal`.

// Any two solids, by closed forms or by GJK, which starts from where it last left the cache.
void phys_solids_nearest(const phys_solid *a, const phys_solid *b, float margin,
                         phys_manifold_cache *cache, phys_nearest *out);

// The same for a hull and a segment or a capsule, if an end is nearest to a face, or the side to an
// edge. Otherwise it is false.
bool phys_hull_segment_nearest(const phys_solid *a, const phys_solid *b, float margin,
                               phys_nearest *out);

// The separating-axis test (SAT): the axis along which two boxes are farthest apart, among their
// faces and pairs of edges. It never sets `on_b`. In overlap this is the depth; otherwise it may
// fall short of the distance.
void phys_box_sat(const phys_solid *a, const phys_solid *b, float margin, phys_nearest *out);

// A rough unit direction in one word of a cache. No direction packs to 0.
static inline uint32_t direction_pack(phys_vec3 unit) {
    lane steps = lane_clamp(lane_of_vec3(unit), lane_splat(-1), lane_splat(1)) * 510 + 512.5f;
    return (uint32_t)steps[0] | (uint32_t)steps[1] << 10 | (uint32_t)steps[2] << 20;
}

static inline phys_vec3 direction_unpack(uint32_t word) {
    phys_vec3 raw = {(float)(word & 1023), (float)(word >> 10 & 1023), (float)(word >> 20 & 1023)};
    return vec3_normalize_or(vec3_sub(raw, vec3_splat(512)), vec3_make(0, 1, 0));
}

#endif
