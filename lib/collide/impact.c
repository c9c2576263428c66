#include "collide/impact.h"

#include "collide/advancement.h"
#include "collide/mesh_convex.h"
#include "collide/mesh_cull.h"

enum { MOST_SLICES = 64 };

// A walk over the triangles of a moving mesh that another swept proxy may meet.
typedef struct mesh_walk {
    const phys_mesh_shape *mesh;
    const phys_path *path;
    const phys_swept *other;
    phys_impact_search *search;

    // If set, `other` is only the box of this second mesh, whose triangles are walked in turn.
    const phys_mesh_shape *other_mesh;

    // Otherwise this is its shape. Triangles then wait to be culled, four at a time.
    const phys_shape *other_shape;
    phys_local_mesh local;
    phys_solid_sweep sweep;
    uint32_t queued, queue[4];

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

static void visit_unculled(mesh_walk *walk, const uint32_t *triangles, uint32_t count) {
    for (uint32_t first = 0; first < count; first += 4) {
        phys_facets facets;
        phys_facets_load(&walk->local, &triangles[first], count - first, &facets);
        uint32_t near =
            phys_facets_cull_sweep(&facets, &walk->sweep, (float)walk->search->tolerance);
        while (near && slice_limit(walk) >= 0) {
            visit_triangle(walk, facets.triangles[lanes_pop(&near)], 1);
        }
    }
}

static float queue_triangle(void *context, uint32_t triangle, float limit) {
    mesh_walk *walk = context;
    walk->queue[walk->queued++] = triangle;
    if (walk->queued < 4) {
        return limit;
    }
    visit_unculled(walk, walk->queue, walk->queued);
    walk->queued = 0;
    return float_min(limit, slice_limit(walk));
}

// Where the other is at some time, in the mesh's frame.
typedef struct sighting {
    phys_convex proxy;
    phys_aabb bounds;
} sighting;

static sighting sight_at(const mesh_walk *walk, double time) {
    phys_frame mesh_frame = phys_path_frame(walk->path, time);
    phys_frame other_frame = phys_path_frame(walk->other->path, time);
    phys_frame mesh_from_other = frame_relative(&other_frame, &mesh_frame);
    phys_convex proxy = phys_convex_seen_from(&walk->other->proxy, &mesh_from_other);
    return (sighting){proxy, aabb_grow(phys_convex_core_bounds(&proxy), (float)proxy.radius)};
}

// A bound on the acceleration, as the solid sees it, of a point of the mesh that it meets: the
// Coriolis and the centrifugal.
static double acceleration_of_mesh(const mesh_walk *walk, const phys_solid *solid) {
    const phys_path *path = walk->other->path;
    if (walk->path->angle > 0) {
        return FLT_MAX;
    }
    const phys_shape_balls *balls = solid_balls(solid);
    phys_wide3 centre = frame_apply(&path->start, balls ? wide3_from(balls->centre) : WIDE3_ZERO);
    double speed = wide3_length(wide3_sub(path->translation, walk->path->translation));
    double from_axis = wide3_length(wide3_cross(wide3_sub(centre, path->pivot), path->axis)) +
                       solid_outer_radius(solid) + walk->search->tolerance + speed;
    return path->angle * (2 * speed + path->angle * from_axis);
}

static void place_sweep(mesh_walk *walk, const phys_frame *first, const phys_frame *last,
                        double stray) {
    phys_solid_sweep *sweep = &walk->sweep;
    walk->local = (phys_local_mesh){walk->mesh, wide3_narrow(first->origin)};
    for (int i = 0; i < 2; i++) {
        const phys_frame *frame = i ? last : first;
        phys_solid *solid = &sweep->ends[i];
        solid_place(solid, walk->other_shape, POSE_IDENTITY);
        solid->position = wide3_narrow(wide3_sub(frame->origin, wide3_from(walk->local.origin)));
        solid->axes =
            (phys_mat3){wide3_narrow(frame->x), wide3_narrow(frame->y), wide3_narrow(frame->z)};
    }
    double acceleration = double_min(acceleration_of_mesh(walk, &sweep->ends[0]), FLT_MAX);
    sweep->solid_stray = (float)stray;
    sweep->mesh_stray = (float)(acceleration * walk->slice_length * walk->slice_length / 8);
}

// For a motion that is short beside the solid: one box on its first axes holds it at both ends.
static void walk_around(mesh_walk *walk, float padding) {
    const phys_solid *first = &walk->sweep.ends[0], *last = &walk->sweep.ends[1];
    phys_mat3 turn = {mat3_apply_transposed(first->axes, last->axes.x),
                      mat3_apply_transposed(first->axes, last->axes.y),
                      mat3_apply_transposed(first->axes, last->axes.z)};
    phys_vec3 shift = vec3_sub(solid_box_centre(last), solid_box_centre(first));
    phys_aabb both = aabb_union(aabb_around(VEC3_ZERO, first->half),
                                aabb_around(mat3_apply_transposed(first->axes, shift),
                                            mat3_apply(mat3_abs(turn), last->half)));
    phys_turned_box box = local_mesh_box(&walk->local, first);
    box.centre = vec3_add(box.centre, mat3_apply(first->axes, aabb_centre(both)));
    box.half = aabb_half_extents(both);
    phys_mesh_cursor cursor;
    mesh_cursor_start(&cursor, walk->mesh, &box);
    phys_cursor_fit(&cursor, &walk->local, first, last);
    while (slice_limit(walk) >= 0 && mesh_cursor_next(&cursor, padding + first->radius)) {
        visit_unculled(walk, cursor.triangles, cursor.count);
    }
}

static void walk_slice(mesh_walk *walk, const sighting *before, const sighting *after,
                       double stray) {
    phys_vec3 half = vec3_max(aabb_half_extents(before->bounds), aabb_half_extents(after->bounds));
    phys_vec3 motion = vec3_sub(aabb_centre(after->bounds), aabb_centre(before->bounds));
    float padding = (float)(stray + walk->search->tolerance) +
                    mesh_walk_padding(walk->mesh, aabb_union(before->bounds, after->bounds));
    phys_aabb box = aabb_grow(aabb_around(aabb_centre(before->bounds), half), padding);
    if (!walk->other_shape) {
        phys_mesh_walk_sweep(walk->mesh, box, motion, slice_limit(walk), visit_triangle, walk);
        return;
    }
    place_sweep(walk, &before->proxy.frame, &after->proxy.frame, stray);
    if (vec3_length(motion) < vec3_largest(half)) {
        walk_around(walk, padding);
        return;
    }
    walk->queued = 0;
    phys_mesh_walk_sweep(walk->mesh, box, motion, slice_limit(walk), queue_triangle, walk);
    visit_unculled(walk, walk->queue, walk->queued);
}

// However fast they turn, the other's points stay in a ball: about its own pivot, or if the mesh
// turns, about the mesh's. They stray by no more than its diameter.
static double most_stray(const mesh_walk *walk) {
    const phys_path *mesh = walk->path, *other = walk->other->path;
    phys_wide3 first = wide3_sub(other->pivot, mesh->pivot);
    phys_wide3 last = wide3_add(first, wide3_sub(other->translation, mesh->translation));
    double orbit = mesh->angle > 0 ? double_max(wide3_length(first), wide3_length(last)) : 0;
    return 2 * (orbit + walk->other->reach);
}

// Seen from the mesh, the other's points follow curves. Time is cut into slices in which those
// stray little from their chords, and each slice is a straight sweep of a box.
static void walk_mesh(mesh_walk *walk) {
    sighting before = sight_at(walk, 0);
    double stray = phys_swept_acceleration_in(walk->other, walk->path) / 8;
    float size = vec3_largest(aabb_half_extents(before.bounds));
    int slices = 1;
    for (; slices < MOST_SLICES && stray > size; slices *= 2) {
        stray /= 4;
    }
    // A fast spin would meet the same triangles in every slice. Their number goes as an area.
    double sliced = size + stray, whole = slices > 1 ? size + most_stray(walk) : sliced;
    if (whole * whole < slices * sliced * sliced) {
        slices = 1;
        stray = whole - size;
    }
    walk->slice_length = 1.0 / slices;
    for (int slice = 0; slice < slices; slice++) {
        walk->slice_start = slice * walk->slice_length;
        if (slice_limit(walk) < 0) {
            return;
        }
        sighting after = sight_at(walk, walk->slice_start + walk->slice_length);
        walk_slice(walk, &before, &after, stray);
        before = after;
    }
}

// The shape's proxy in its own frame. A mesh's box stands in for it.
static void place_swept(phys_swept *swept, const phys_shape *shape, const phys_path *path) {
    phys_convex proxy;
    if (shape_is_convex(shape)) {
        phys_convex_place(&proxy, shape, &POSE_IDENTITY);
    } else {
        phys_aabb bounds = mesh_bounds(&shape->mesh);
        phys_shape box = phys_shape_box(aabb_half_extents(bounds));
        phys_convex_place(&proxy, &box, &(phys_pose){aabb_centre(bounds), QUAT_IDENTITY});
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
                      .other_mesh = shape_is_convex(b) ? NULL : &b->mesh,
                      .other_shape = shape_is_convex(b) ? b : NULL};
    walk_mesh(&walk);
    return walk.other_mesh != NULL;
}

// Of two meshes, the smaller one's box is tried against the larger one's triangles.
static bool goes_first(const phys_shape *shape, const phys_shape *other) {
    return !shape_is_convex(shape) &&
           (shape_is_convex(other) ||
            phys_shape_balls_of(shape).outer > phys_shape_balls_of(other).outer);
}

bool phys_find_impact_from(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                           const phys_motion *motion_b, float tolerance, const phys_held *held,
                           phys_manifold_cache *cache, phys_impact *out) {
    phys_impact_search search = {
        .tolerance = tolerance, .held = held, .time = 1, .keys = {PHYS_NO_KEY}};
    bool is_warm = shape_is_convex(a) && shape_is_convex(b) && cache->words[0];
    if (is_warm) {
        memcpy(search.keys, &cache->words[1], sizeof search.keys);
    }
    bool swapped = goes_first(b, a) ? !search_ordered(b, motion_b, a, motion_a, &search)
                                    : search_ordered(a, motion_a, b, motion_b, &search);
    if (!search.found) {
        return false;
    }
    if (is_warm) {
        memcpy(&cache->words[1], search.keys, sizeof search.keys);
    }
    phys_separation separation = swapped ? separation_swap(&search.separation) : search.separation;
    *out = (phys_impact){(float)search.time, wide3_narrow(separation.on_a),
                         wide3_narrow(separation.normal)};
    return true;
}

bool phys_find_impact(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                      const phys_motion *motion_b, float tolerance, const phys_held *held,
                      phys_impact *out) {
    return phys_find_impact_from(a, motion_a, b, motion_b, tolerance, held,
                                 &(phys_manifold_cache){0}, out);
}
