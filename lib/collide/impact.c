#include "collide/impact.h"

#include "collide/advancement.h"
#include "collide/mesh_convex.h"

enum { MOST_SLICES = 64 };

// A walk over the triangles of a moving mesh that another swept proxy may meet.
typedef struct mesh_walk {
    const phys_mesh_shape *mesh;
    const phys_path *path;
    const phys_swept *other;
    phys_impact_search *search;

    // If set, `other` is only the box of this second mesh, whose triangles are walked in turn.
    const phys_mesh_shape *other_mesh;

    double slice_start, slice_length;
} mesh_walk;

static void walk_mesh(mesh_walk *walk);

// The part of the slice that comes before the earliest impact so far.
static float slice_limit(const mesh_walk *walk) {
    double left = walk->search->time - walk->slice_start;
    return left <= 0 ? -1 : (float)double_min(left / walk->slice_length + FLT_EPSILON, 1);
}

static float visit_triangle(void *context, uint32_t triangle, float limit) {
    const mesh_walk *walk = context;
    phys_convex proxy = convex_of_mesh(walk->mesh, triangle);
    phys_swept swept;
    phys_swept_init(&swept, walk->path, &proxy);
    if (walk->other_mesh) {
        mesh_walk inner = {.mesh = walk->other_mesh,
                           .path = walk->other->path,
                           .other = &swept,
                           .search = walk->search};
        walk_mesh(&inner);
    } else {
        phys_conservative_advancement(&swept, walk->other, walk->search);
    }
    return float_min(limit, slice_limit(walk));
}

// The other's bounds at some time, in the mesh's frame.
static phys_aabb bounds_at(const mesh_walk *walk, double time) {
    phys_frame mesh_frame = phys_path_frame(walk->path, time);
    phys_frame other_frame = phys_path_frame(walk->other->path, time);
    phys_frame mesh_from_other = frame_relative(&other_frame, &mesh_frame);
    phys_convex proxy = phys_convex_seen_from(&walk->other->proxy, &mesh_from_other);
    return aabb_grow(phys_convex_core_bounds(&proxy), (float)proxy.radius);
}

// Seen from the mesh, the other's points follow curves. Time is cut into slices in which those
// stray little from their chords, and each slice is a straight sweep of a box.
static void walk_mesh(mesh_walk *walk) {
    phys_aabb before = bounds_at(walk, 0);
    double stray = phys_swept_acceleration_in(walk->other, walk->path) / 8;
    int slices = 1;
    for (; slices < MOST_SLICES && stray > vec3_largest(aabb_half_extents(before)); slices *= 2) {
        stray /= 4;
    }
    walk->slice_length = 1.0 / slices;
    for (int slice = 0; slice < slices; slice++) {
        walk->slice_start = slice * walk->slice_length;
        float limit = slice_limit(walk);
        if (limit < 0) {
            return;
        }
        phys_aabb after = bounds_at(walk, walk->slice_start + walk->slice_length);
        phys_aabb box = aabb_around(aabb_centre(before),
                                    vec3_max(aabb_half_extents(before), aabb_half_extents(after)));
        float padding = (float)(stray + walk->search->tolerance) +
                        mesh_walk_padding(walk->mesh, aabb_union(before, after));
        phys_mesh_walk_sweep(walk->mesh, aabb_grow(box, padding),
                             vec3_sub(aabb_centre(after), aabb_centre(before)), limit,
                             visit_triangle, walk);
        before = after;
    }
}

// The shape's proxy in its own frame. A mesh's box stands in for it.
static void place_swept(phys_swept *swept, const phys_shape *shape, const phys_path *path) {
    phys_convex proxy;
    if (shape_is_convex(shape)) {
        phys_convex_place(&proxy, shape, POSE_IDENTITY);
    } else {
        phys_aabb bounds = mesh_bounds(&shape->mesh);
        phys_shape box = phys_shape_box(aabb_half_extents(bounds));
        phys_convex_place(&proxy, &box, (phys_pose){aabb_centre(bounds), QUAT_IDENTITY});
    }
    phys_swept_init(swept, path, &proxy);
}

// `a` is a mesh if either shape is. Returns whether the search's separation runs from b to a.
static bool search_ordered(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                           const phys_motion *motion_b, phys_impact_search *search) {
    phys_path path_a, path_b;
    phys_path_init(&path_a, a, motion_a);
    phys_path_init(&path_b, b, motion_b);
    phys_swept swept_b;
    place_swept(&swept_b, b, &path_b);
    if (shape_is_convex(a)) {
        phys_swept swept_a;
        place_swept(&swept_a, a, &path_a);
        phys_conservative_advancement(&swept_a, &swept_b, search);
        return false;
    }
    mesh_walk walk = {.mesh = &a->mesh,
                      .path = &path_a,
                      .other = &swept_b,
                      .search = search,
                      .other_mesh = shape_is_convex(b) ? NULL : &b->mesh};
    walk_mesh(&walk);
    return walk.other_mesh != NULL;
}

// Of two meshes, the smaller one's box is tried against the larger one's triangles.
static bool goes_first(const phys_shape *shape, const phys_shape *other) {
    return !shape_is_convex(shape) &&
           (shape_is_convex(other) ||
            phys_shape_balls_of(shape).outer > phys_shape_balls_of(other).outer);
}

bool phys_find_impact(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                      const phys_motion *motion_b, float tolerance, float skip, phys_impact *out) {
    phys_impact_search search = {.tolerance = tolerance, .skip = skip, .time = 1};
    bool swapped = goes_first(b, a) ? !search_ordered(b, motion_b, a, motion_a, &search)
                                    : search_ordered(a, motion_a, b, motion_b, &search);
    if (!search.found) {
        return false;
    }
    phys_separation separation = swapped ? separation_swap(&search.separation) : search.separation;
    *out = (phys_impact){(float)search.time, wide3_narrow(separation.on_a),
                         wide3_narrow(separation.normal)};
    return true;
}
