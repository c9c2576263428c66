// Convex proxies: whole convex shapes, and the triangles of meshes. A proxy is a core grown by a
// radius. All is in double precision, so no frame is too far away and no triangle too large.
#ifndef PHYS_COLLIDE_CONVEX_H
#define PHYS_COLLIDE_CONVEX_H

#include "math/wide.h"
#include "physsim/geometry.h"
#include "shape/hull.h"

// The core of a proxy. The first five are numbered as the shapes that they come from.
typedef enum phys_convex_kind {
    PHYS_CONVEX_POINT,
    PHYS_CONVEX_SEGMENT,
    PHYS_CONVEX_BOX,
    PHYS_CONVEX_CYLINDER,
    PHYS_CONVEX_HULL,
    PHYS_CONVEX_FRUSTUM,  // A tapered cylinder or a cone.
    PHYS_CONVEX_TEARDROP, // A tapered capsule, less its smaller radius.
    PHYS_CONVEX_TRIANGLE,
} phys_convex_kind;

static inline phys_convex_kind convex_kind_of(const phys_shape *shape) {
    if (shape_is_tapered(shape)) {
        return shape->type == PHYS_SHAPE_CYLINDER ? PHYS_CONVEX_FRUSTUM : PHYS_CONVEX_TEARDROP;
    }
    return (phys_convex_kind)shape->type;
}

static inline bool kind_is_tapered(phys_convex_kind kind) {
    return kind == PHYS_CONVEX_FRUSTUM || kind == PHYS_CONVEX_TEARDROP;
}

static inline bool kind_has_rim(phys_convex_kind kind) {
    return kind == PHYS_CONVEX_CYLINDER || kind == PHYS_CONVEX_FRUSTUM;
}

static inline bool kind_is_curved(phys_convex_kind kind) {
    return kind == PHYS_CONVEX_CYLINDER || kind_is_tapered(kind);
}

// By how much a tapered shape's core is grown (m).
static inline float taper_rounding(const phys_shape *shape) {
    const phys_round_shape *round = &shape->round;
    return shape->type == PHYS_SHAPE_CAPSULE ? float_min(round->radius, round->radius_top) : 0;
}

typedef struct phys_convex {
    phys_convex_kind kind;
    double radius; // Of a sphere or a capsule. A slide adds a skin to any shape.
    union {
        struct {
            phys_frame frame;
            // The core's half extents in that frame; unused for a hull. If it is tapered, x is
            // the radius of its bottom, and z that of its top.
            phys_wide3 half;
            const phys_hull *hull;
        };
        phys_wide3 corners[3]; // Of a triangle.
    };
} phys_convex;

// Makes the proxy of a convex shape.
void phys_convex_place(phys_convex *proxy, const phys_shape *shape, const phys_pose *pose);

static inline phys_convex convex_of_shape(const phys_shape *shape, phys_pose pose) {
    phys_convex proxy;
    phys_convex_place(&proxy, shape, &pose);
    return proxy;
}

static inline phys_convex convex_of_triangle(phys_vec3 a, phys_vec3 b, phys_vec3 c) {
    phys_convex proxy;
    proxy.kind = PHYS_CONVEX_TRIANGLE;
    proxy.radius = 0;
    proxy.corners[0] = wide3_from(a);
    proxy.corners[1] = wide3_from(b);
    proxy.corners[2] = wide3_from(c);
    return proxy;
}

// A point of the core: the origin of its frame, or a triangle's first corner.
static inline phys_wide3 convex_middle(const phys_convex *proxy) {
    return proxy->kind == PHYS_CONVEX_TRIANGLE ? proxy->corners[0] : proxy->frame.origin;
}

// How many vertices of the core have an index. A curved one has none.
static inline uint32_t convex_vertex_count(const phys_convex *proxy) {
    static const uint8_t counts[] = {1, 2, 8, 0, 0, 0, 0, 3};
    return proxy->kind == PHYS_CONVEX_HULL ? proxy->hull->vertex_count : counts[proxy->kind];
}

// For a box, bit i of the index is set where the vertex is low on axis i.
static inline phys_wide3 convex_vertex(const phys_convex *proxy, uint32_t index) {
    static const double signs[2] = {1, -1};
    const phys_frame *frame = &proxy->frame;
    switch (proxy->kind) {
    case PHYS_CONVEX_HULL: return frame_apply(frame, wide3_from(proxy->hull->vertices[index]));
    case PHYS_CONVEX_TRIANGLE: return proxy->corners[index];
    case PHYS_CONVEX_BOX:
        return frame_apply(frame, wide3_make(proxy->half.x * signs[index & 1],
                                             proxy->half.y * signs[index >> 1 & 1],
                                             proxy->half.z * signs[index >> 2]));
    default: return wide3_add_scaled(frame->origin, frame->y, proxy->half.y * signs[index]);
    }
}

// The support point of a tapered core. It and the direction are in the core's own frame.
phys_wide3 phys_taper_support(const phys_convex *taper, phys_wide3 direction);

// The support point: a point of the core that lies farthest along `direction`, which may have any
// length. If it is a vertex, `index` is set to which.
static inline __attribute__((always_inline)) phys_wide3
convex_support(const phys_convex *proxy, phys_wide3 direction, uint32_t *index) {
    const phys_frame *frame = &proxy->frame;
    if (proxy->kind == PHYS_CONVEX_TRIANGLE) {
        double first = wide3_dot(proxy->corners[0], direction);
        double second = wide3_dot(proxy->corners[1], direction);
        double third = wide3_dot(proxy->corners[2], direction);
        *index = third > double_max(first, second) ? 2 : second > first;
    } else if (proxy->kind <= PHYS_CONVEX_SEGMENT) {
        *index = proxy->kind == PHYS_CONVEX_SEGMENT && wide3_dot(frame->y, direction) < 0;
    } else {
        phys_wide3 local = frame_unrotate(frame, direction), half = proxy->half;
        if (proxy->kind == PHYS_CONVEX_CYLINDER) {
            phys_wide3 out = wide3_normalize_or(wide3_make(local.x, 0, local.z), wide3_along(0, 1));
            *index = 0;
            return frame_apply(
                frame, wide3_make(out.x * half.x, local.y < 0 ? -half.y : half.y, out.z * half.x));
        }
        if (kind_is_tapered(proxy->kind)) {
            *index = 0;
            return frame_apply(frame, phys_taper_support(proxy, local));
        }
        *index = proxy->kind == PHYS_CONVEX_HULL
                     ? phys_hull_support_wide(proxy->hull, local)
                     : (uint32_t)((local.x < 0) | (local.y < 0) << 1 | (local.z < 0) << 2);
    }
    return convex_vertex(proxy, *index);
}

// The same, for where the index is of no use.
phys_wide3 phys_convex_support(const phys_convex *proxy, phys_wide3 direction);

// The dot product of that point with the direction.
static inline double convex_core_height(const phys_convex *proxy, phys_wide3 direction) {
    if (proxy->kind == PHYS_CONVEX_TRIANGLE) {
        return double_max(wide3_dot(proxy->corners[0], direction),
                          double_max(wide3_dot(proxy->corners[1], direction),
                                     wide3_dot(proxy->corners[2], direction)));
    }
    double middle = wide3_dot(proxy->frame.origin, direction);
    if (proxy->kind <= PHYS_CONVEX_SEGMENT) {
        return middle + fabs(wide3_dot(proxy->frame.y, direction)) * proxy->half.y;
    }
    phys_wide3 local = frame_unrotate(&proxy->frame, direction), half = proxy->half;
    if (proxy->kind == PHYS_CONVEX_HULL) {
        phys_vec3 top = proxy->hull->vertices[phys_hull_support_wide(proxy->hull, local)];
        return middle + wide3_dot(wide3_from(top), local);
    }
    if (proxy->kind == PHYS_CONVEX_BOX) {
        return middle + wide3_dot(wide3_abs(local), half);
    }
    if (kind_is_tapered(proxy->kind)) {
        return middle + wide3_dot(phys_taper_support(proxy, local), local);
    }
    return middle + fabs(local.y) * half.y + sqrt(local.x * local.x + local.z * local.z) * half.x;
}

// The largest dot product of a unit `direction` with a point of the proxy, radius included.
static inline double convex_height(const phys_convex *proxy, phys_wide3 direction) {
    return convex_core_height(proxy, direction) + proxy->radius;
}

static inline bool convex_is_round(const phys_convex *proxy) {
    return proxy->kind <= PHYS_CONVEX_SEGMENT;
}

// The proxy as seen from a frame.
phys_convex phys_convex_seen_from(const phys_convex *proxy, const phys_frame *frame);

// A box around the core, rounded outward.
phys_aabb phys_convex_core_bounds(const phys_convex *proxy);

// phys_closest_points in double precision.
typedef struct phys_separation {
    phys_wide3 on_a, on_b;
    phys_wide3 normal;
    double distance;
} phys_separation;

static inline phys_closest_points separation_narrow(const phys_separation *separation) {
    return (phys_closest_points){wide3_narrow(separation->on_a), wide3_narrow(separation->on_b),
                                 wide3_narrow(separation->normal), (float)separation->distance};
}

// The same separation, with a and b exchanged.
static inline phys_separation separation_swap(const phys_separation *separation) {
    return (phys_separation){separation->on_b, separation->on_a, wide3_negate(separation->normal),
                             separation->distance};
}

// From that of two cores to that of their proxies.
static inline void separation_grow(phys_separation *separation, const phys_convex *a,
                                   const phys_convex *b) {
    separation->on_a = wide3_add_scaled(separation->on_a, separation->normal, a->radius);
    separation->on_b = wide3_add_scaled(separation->on_b, separation->normal, -b->radius);
    separation->distance -= a->radius + b->radius;
}

// Takes a separation out of the frame in which it was found.
static inline phys_separation separation_place(const phys_separation *separation,
                                               const phys_frame *frame) {
    return (phys_separation){frame_apply(frame, separation->on_a),
                             frame_apply(frame, separation->on_b),
                             frame_rotate(frame, separation->normal), separation->distance};
}

#define PHYS_NO_KEY UINT32_MAX

// For a pair that is measured again and again: where GJK left off, and how exact it need be.
typedef struct phys_warm_start {
    uint32_t keys[3]; // The last simplex, which each search updates. Any values are safe.
    double precision; // Of a distance (m).
    double looseness; // A lower bound over the reach is within this share of the truth, if under 1.

    // With a `clearance` (m), small beside the proxies, a search starts along the unit `normal`,
    // and follows it to the nearest way out of an overlap. Up to `trusted_depth` that is taken to
    // be the shortest, and up to `followed_depth` it is checked, which is far quicker than a search
    // by EPA. Set the two directions again for each search.
    double clearance, trusted_depth, followed_depth;
    phys_wide3 normal;
    phys_wide3 between; // From a point inside a to one inside b.
} phys_warm_start;

// The signed distance between two proxies, with the closest (or deepest) points on their surfaces.
// If they are more than `reach` apart it may return false, with points that mean little. `distance`
// is then a lower bound that is over `reach`, and they are that far apart along `normal`. `reach`
// may be negative, to ask only for overlaps that deep. `warm` may be null. It allocates nothing.
bool phys_convex_separation_from(const phys_convex *a, const phys_convex *b, double reach,
                                 phys_warm_start *warm, phys_separation *out);

static inline bool convex_separation(const phys_convex *a, const phys_convex *b, double reach,
                                     phys_separation *out) {
    return phys_convex_separation_from(a, b, reach, NULL, out);
}

#endif
