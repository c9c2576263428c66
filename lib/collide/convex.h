// Convex proxies: whole convex shapes, and the triangles of meshes. A proxy is a core grown by a
// radius. All is in double precision, so no frame is too far away and no triangle too large.
#ifndef PHYS_COLLIDE_CONVEX_H
#define PHYS_COLLIDE_CONVEX_H

#include "math/wide.h"
#include "physsim/geometry.h"
#include "shape/shape.h"

// The core of a proxy. The first five are numbered as the shapes that they come from.
typedef enum phys_convex_kind {
    PHYS_CONVEX_POINT,
    PHYS_CONVEX_SEGMENT,
    PHYS_CONVEX_BOX,
    PHYS_CONVEX_CYLINDER,
    PHYS_CONVEX_HULL,
    PHYS_CONVEX_TRIANGLE,
} phys_convex_kind;

typedef struct phys_convex {
    phys_convex_kind kind;
    double radius; // Of a sphere or a capsule. A slide adds a skin to any shape.
    union {
        struct {
            phys_frame frame;
            phys_wide3 half; // The core's half extents in that frame; unused for a hull.
            const phys_hull *hull;
        };
        phys_wide3 corners[3]; // Of a triangle.
    };
} phys_convex;

// Makes the proxy of a convex shape.
void phys_convex_place(phys_convex *proxy, const phys_shape *shape, phys_pose pose);

static inline phys_convex convex_of_shape(const phys_shape *shape, phys_pose pose) {
    phys_convex proxy;
    phys_convex_place(&proxy, shape, pose);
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

// A point of the core that lies farthest along `direction`, which may have any length.
phys_wide3 phys_convex_support(const phys_convex *proxy, phys_wide3 direction);

// The dot product of that point with the direction.
static inline double convex_core_height(const phys_convex *proxy, phys_wide3 direction) {
    if (proxy->kind == PHYS_CONVEX_TRIANGLE) {
        return double_max(wide3_dot(proxy->corners[0], direction),
                          double_max(wide3_dot(proxy->corners[1], direction),
                                     wide3_dot(proxy->corners[2], direction)));
    }
    if (proxy->kind > PHYS_CONVEX_BOX) {
        return wide3_dot(phys_convex_support(proxy, direction), direction);
    }
    double middle = wide3_dot(proxy->frame.origin, direction);
    if (proxy->kind == PHYS_CONVEX_BOX) {
        return middle + wide3_dot(wide3_abs(frame_unrotate(&proxy->frame, direction)), proxy->half);
    }
    return middle + fabs(wide3_dot(proxy->frame.y, direction)) * proxy->half.y;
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

// Takes a separation out of the frame in which it was found.
static inline phys_separation separation_place(const phys_separation *separation,
                                               const phys_frame *frame) {
    return (phys_separation){frame_apply(frame, separation->on_a),
                             frame_apply(frame, separation->on_b),
                             frame_rotate(frame, separation->normal), separation->distance};
}

// The signed distance between two proxies, with the closest (or deepest) points on their surfaces.
// If they are more than `reach` apart it may return false and set only `distance` and `normal`: a
// lower bound that is over `reach`, and a direction from a to b along which they are that far
// apart. `reach` may be negative, to ask only for overlaps that deep. It allocates nothing.
bool phys_convex_separation(const phys_convex *a, const phys_convex *b, double reach,
                            phys_separation *out);

#endif
