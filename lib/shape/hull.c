// What a finished hull offers: support points, measures and sharing.
#include "shape/hull.h"

#include "base/memory.h"
#include "math/nearest.h"

// Up to this many vertices, trying them all for a height is quicker than walking uphill.
enum { MOST_SCANNED = 128 };

static double height_of(const phys_hull *hull, uint32_t vertex, phys_wide3 direction) {
    return wide3_dot(wide3_from(hull->vertices[vertex]), direction);
}

// The highest of some vertices; `best` if none is higher than it.
static uint32_t highest_of(const phys_hull *hull, uint32_t best, const uint32_t *vertices,
                           uint32_t count, phys_wide3 direction) {
    double most = height_of(hull, best, direction);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertices ? vertices[i] : i;
        double height = height_of(hull, vertex, direction);
        best = height > most ? vertex : best;
        most = double_max(height, most);
    }
    return best;
}

uint32_t phys_hull_climb(const phys_hull *hull, uint32_t vertex, phys_wide3 direction) {
    for (;;) {
        uint32_t first = hull->neighbour_starts[vertex];
        uint32_t higher = highest_of(hull, vertex, &hull->neighbours[first],
                                     hull->neighbour_starts[vertex + 1] - first, direction);
        if (higher == vertex) {
            return vertex;
        }
        vertex = higher;
    }
}

// The first of the highest, which is therefore never padding.
LANE_INLINE uint32_t find_highest(const phys_octet *octets, uint32_t count, phys_vec3 direction,
                                  float *height) {
    uint64_t marks = octets_highest(octets, count, direction, 0, height);
    return marks ? (uint32_t)__builtin_ctzll(marks) : 0;
}

// Single precision rules out all but the vertices that its rounding could confuse.
uint32_t phys_hull_support_wide(const phys_hull *hull, phys_wide3 direction) {
    if (hull->vertex_count > PHYS_MOST_MARKED) {
        return phys_hull_climb(hull, highest_of(hull, 0, hull->extremes, 6, direction), direction);
    }
    phys_vec3 rough = wide3_narrow(direction), size = vec3_abs(rough);
    float rounding = 8 * FLT_EPSILON * hull->extent * (size.x + size.y + size.z) + 1e-30f, height;
    uint64_t left =
        octets_highest(hull->vertex_octets, hull->vertex_count, rough, rounding, &height);
    left &= UINT64_MAX >> (64 - hull->vertex_count); // Not the padding.
    uint32_t best = left ? (uint32_t)__builtin_ctzll(left) : 0;
    while ((left &= left - 1) != 0) {
        best = highest_of(hull, best, &(uint32_t){(uint32_t)__builtin_ctzll(left)}, 1, direction);
    }
    return best;
}

uint32_t phys_hull_support(const phys_hull *hull, phys_vec3 direction) {
    if (hull->vertex_count > PHYS_MOST_MARKED) {
        return phys_hull_support_wide(hull, wide3_from(direction));
    }
    return find_highest(hull->vertex_octets, hull->vertex_count, direction, &(float){0});
}

const phys_hull_face *phys_hull_facing_face(const phys_hull *hull, phys_vec3 direction) {
    uint32_t best = 0;
    float most = -FLT_MAX;
    for (uint32_t first = 0; first < hull->face_count; first += PHYS_MOST_MARKED) {
        uint32_t left = hull->face_count - first;
        float facing;
        uint32_t face = first + find_highest(&hull->normal_octets[first / PHYS_OCTET],
                                             left < PHYS_MOST_MARKED ? left : PHYS_MOST_MARKED,
                                             direction, &facing);
        best = facing > most ? face : best;
        most = float_max(facing, most);
    }
    return &hull->faces[best];
}

float phys_hull_height(const phys_hull *hull, phys_vec3 direction) {
    return hull->vertex_count > MOST_SCANNED
               ? vec3_dot(direction, hull->vertices[phys_hull_support(hull, direction)])
               : LANE_FASTEST(phys_octets_height)(hull->vertex_octets, hull->vertex_count,
                                                  direction);
}

bool phys_hull_scan_bounds(const phys_hull *hull, const phys_mat3 *turn, phys_aabb *out) {
    if (hull->vertex_count > MOST_SCANNED) {
        return false;
    }
    *out = LANE_FASTEST(phys_octets_bounds)(hull->vertex_octets, hull->vertex_count, turn);
    return true;
}

static phys_frame add_outer_product(phys_frame sum, phys_wide3 v, double weight) {
    sum.x = wide3_add_scaled(sum.x, v, v.x * weight);
    sum.y = wide3_add_scaled(sum.y, v, v.y * weight);
    sum.z = wide3_add_scaled(sum.z, v, v.z * weight);
    return sum;
}

// Sums the tetrahedra that join each triangle to one vertex. Of `moments`, the origin holds the
// first moment and the axes hold the second.
static phys_shape_mass weigh(const phys_hull *hull) {
    phys_wide3 apex = wide3_from(hull->vertices[0]);
    phys_frame moments = {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO};
    double total = 0;
    for (size_t t = 0; t < hull->triangle_count; t++) {
        phys_wide3 corners[3], sum = WIDE3_ZERO;
        for (size_t i = 0; i < 3; i++) {
            corners[i] = wide3_sub(wide3_from(hull->vertices[hull->triangles[3 * t + i]]), apex);
            sum = wide3_add(sum, corners[i]);
        }
        double volume = wide3_dot(corners[0], triangle_normal(corners)) / 6;
        total += volume;
        moments.origin = wide3_add_scaled(moments.origin, sum, volume / 4);
        moments = add_outer_product(moments, sum, volume / 20);
        for (int i = 0; i < 3; i++) {
            moments = add_outer_product(moments, corners[i], volume / 20);
        }
    }
    phys_wide3 centre = wide3_scale(moments.origin, 1 / total);
    moments = add_outer_product(moments, centre, -total);
    phys_wide3 x = wide3_scale(moments.x, 1 / total), y = wide3_scale(moments.y, 1 / total);
    phys_wide3 z = wide3_scale(moments.z, 1 / total);
    return (phys_shape_mass){.volume = (float)total,
                             .centre = wide3_narrow(wide3_add(centre, apex)),
                             .inertia = {wide3_narrow(wide3_make(y.y + z.z, -x.y, -x.z)),
                                         wide3_narrow(wide3_make(-x.y, x.x + z.z, -y.z)),
                                         wide3_narrow(wide3_make(-x.z, -y.z, x.x + y.y))}};
}

static float warp_of(const phys_hull *hull, const phys_hull_face *face) {
    float lowest = face->offset;
    for (uint32_t i = face->first; i < face->first + face->count; i++) {
        lowest = float_min(lowest, vec3_dot(face->normal, hull->vertices[hull->corners[i]]));
    }
    return face->offset - lowest;
}

void phys_hull_measure(phys_hull *hull) {
    hull->mass = weigh(hull);
    hull->bounds = AABB_EMPTY;
    hull->balls = (phys_shape_balls){.centre = hull->mass.centre, .inner = FLT_MAX};
    for (uint32_t v = 0; v < hull->vertex_count; v++) {
        hull->bounds = aabb_include(hull->bounds, hull->vertices[v]);
        float distance = vec3_distance(hull->vertices[v], hull->balls.centre);
        hull->balls.outer = float_max(hull->balls.outer, distance);
    }
    hull->extent = vec3_largest(vec3_max(vec3_negate(hull->bounds.min), hull->bounds.max));
    for (uint32_t f = 0; f < hull->face_count; f++) {
        float depth = hull->faces[f].offset - vec3_dot(hull->faces[f].normal, hull->balls.centre);
        hull->balls.inner = float_min(hull->balls.inner, float_max(depth, 0));
        hull->warp = float_max(hull->warp, warp_of(hull, &hull->faces[f]));
    }
    for (int i = 0; i < 6; i++) {
        phys_wide3 direction = wide3_along(i / 2, i % 2 ? 1 : -1);
        hull->extremes[i] = highest_of(hull, 0, NULL, hull->vertex_count, direction);
    }
}

// The count is the one part of a hull that changes.
static atomic_uint *references_of(const phys_hull *hull) {
    return (atomic_uint *)&hull->references;
}

void phys_hull_retain(const phys_hull *hull) {
    atomic_fetch_add_explicit(references_of(hull), 1, memory_order_relaxed);
}

void phys_hull_release(const phys_hull *hull) {
    if (hull && atomic_fetch_sub_explicit(references_of(hull), 1, memory_order_acq_rel) == 1) {
        phys_heap heap = {.allocator = hull->source.allocator, .bytes = hull->bytes};
        phys_heap_release(&heap, (void *)hull, hull->bytes);
    }
}

phys_hull_def phys_hull_source(const phys_hull *hull) {
    return hull ? hull->source : phys_hull_def_default();
}

phys_mesh_def phys_hull_surface(const phys_hull *hull) {
    phys_mesh_def def = phys_mesh_def_default();
    if (hull) {
        def.vertices = hull->vertices;
        def.vertex_count = hull->vertex_count;
        def.indices = hull->triangles;
        def.triangle_count = hull->triangle_count;
    }
    return def;
}
