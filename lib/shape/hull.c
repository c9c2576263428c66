// What a finished hull offers: support points, measures and sharing.
#include "shape/hull.h"

#include "base/memory.h"
#include "math/lanes.h"
#include "math/nearest.h"

// Up to these many vertices, trying them all is quicker than walking uphill: for a height, and for
// the vertex that has it.
enum { MOST_SCANNED = 128, MOST_MARKED = 64 };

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

// The heights of one half of an octet.
LANE_INLINE lane heights_of(const phys_octet *octet, size_t half, phys_vec3 direction) {
    return lane_load(&octet->x[4 * half]) * direction.x +
           lane_load(&octet->y[4 * half]) * direction.y +
           lane_load(&octet->z[4 * half]) * direction.z;
}

// The largest of the lanes, in every lane.
LANE_INLINE lane largest_in_all(lane x) {
    x = lane_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
    return lane_max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2));
}

// A bit for each of up to MOST_MARKED vectors whose height is within `slack` of the greatest.
LANE_INLINE uint64_t mark_highest(const phys_octet *octets, uint32_t count, phys_vec3 direction,
                                  float slack, float *greatest) {
    lane heights[MOST_MARKED / PHYS_OCTET][2], most = lane_splat(-FLT_MAX);
    size_t used = octets_for(count);
    for (size_t i = 0; i < used; i++) {
        heights[i][0] = heights_of(&octets[i], 0, direction);
        heights[i][1] = heights_of(&octets[i], 1, direction);
        most = lane_max(most, lane_max(heights[i][0], heights[i][1]));
    }
    most = largest_in_all(most);
    *greatest = most[0];
    most -= slack;
    uint64_t marks = 0;
    for (size_t i = used; i-- > 0;) {
        marks = marks << PHYS_OCTET | lane_bits(heights[i][1] >= most) << 4 |
                lane_bits(heights[i][0] >= most);
    }
    return marks;
}

// The first of the highest, which is therefore never padding.
LANE_INLINE uint32_t find_highest(const phys_octet *octets, uint32_t count, phys_vec3 direction,
                                  float *height) {
    uint64_t marks = mark_highest(octets, count, direction, 0, height);
    return marks ? (uint32_t)__builtin_ctzll(marks) : 0;
}

// Single precision rules out all but the vertices that its rounding could confuse.
uint32_t phys_hull_support_wide(const phys_hull *hull, phys_wide3 direction) {
    if (hull->vertex_count > MOST_MARKED) {
        return phys_hull_climb(hull, highest_of(hull, 0, hull->extremes, 6, direction), direction);
    }
    phys_vec3 rough = wide3_narrow(direction), size = vec3_abs(rough);
    float rounding = 8 * FLT_EPSILON * hull->extent * (size.x + size.y + size.z) + 1e-30f, height;
    uint64_t left = mark_highest(hull->vertex_octets, hull->vertex_count, rough, rounding, &height);
    left &= UINT64_MAX >> (64 - hull->vertex_count); // Not the padding.
    uint32_t best = left ? (uint32_t)__builtin_ctzll(left) : 0;
    while ((left &= left - 1) != 0) {
        best = highest_of(hull, best, &(uint32_t){(uint32_t)__builtin_ctzll(left)}, 1, direction);
    }
    return best;
}

uint32_t phys_hull_support(const phys_hull *hull, phys_vec3 direction) {
    if (hull->vertex_count > MOST_MARKED) {
        return phys_hull_support_wide(hull, wide3_from(direction));
    }
    return find_highest(hull->vertex_octets, hull->vertex_count, direction, &(float){0});
}

const phys_hull_face *phys_hull_facing_face(const phys_hull *hull, phys_vec3 direction) {
    uint32_t best = 0;
    float most = -FLT_MAX;
    for (uint32_t first = 0; first < hull->face_count; first += MOST_MARKED) {
        uint32_t left = hull->face_count - first;
        float facing;
        uint32_t face =
            first + find_highest(&hull->normal_octets[first / PHYS_OCTET],
                                 left < MOST_MARKED ? left : MOST_MARKED, direction, &facing);
        best = facing > most ? face : best;
        most = float_max(facing, most);
    }
    return &hull->faces[best];
}

float phys_hull_height(const phys_hull *hull, phys_vec3 direction) {
    if (hull->vertex_count > MOST_SCANNED) {
        return vec3_dot(direction, hull->vertices[phys_hull_support(hull, direction)]);
    }
    lane most = lane_splat(-FLT_MAX);
    for (size_t i = 0; i < octets_for(hull->vertex_count); i++) {
        const phys_octet *octet = &hull->vertex_octets[i];
        most = lane_max(most,
                        lane_max(heights_of(octet, 0, direction), heights_of(octet, 1, direction)));
    }
    return largest_in_all(most)[0];
}

static void find_range(const phys_hull *hull, phys_vec3 direction, float *low, float *high) {
    if (hull->vertex_count > MOST_SCANNED) {
        *low = -phys_hull_height(hull, vec3_negate(direction));
        *high = phys_hull_height(hull, direction);
        return;
    }
    lane least = lane_splat(FLT_MAX), most = -least;
    for (size_t i = 0; i < octets_for(hull->vertex_count); i++) {
        lane first = heights_of(&hull->vertex_octets[i], 0, direction);
        lane second = heights_of(&hull->vertex_octets[i], 1, direction);
        least = lane_min(least, lane_min(first, second));
        most = lane_max(most, lane_max(first, second));
    }
    *low = -largest_in_all(-least)[0];
    *high = largest_in_all(most)[0];
}

phys_aabb phys_hull_bounds(const phys_hull *hull, phys_mat3 turn) {
    phys_mat3 axes = mat3_transpose(turn);
    phys_aabb bounds;
    find_range(hull, axes.x, &bounds.min.x, &bounds.max.x);
    find_range(hull, axes.y, &bounds.min.y, &bounds.max.y);
    find_range(hull, axes.z, &bounds.min.z, &bounds.max.z);
    return bounds;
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
