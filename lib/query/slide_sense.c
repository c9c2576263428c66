// What is around a sliding body.
#include "collide/cast.h"
#include "collide/mesh_convex.h"
#include "collide/probe.h"
#include "collide/ray.h"
#include "math/nearest.h"
#include "query/slider.h"
#include "world/compound_walk.h"
#include "world/pair.h"

// A one-way solid still bears a body that has sunk into it by this share of the body's girth.
#define ONE_WAY_DEPTH_SHARE 0.1f

// A sweep along the triangles of a one-way mesh may sink into them by this share of the skin.
#define GRAZE_SHARE 0.04

// One search, by each of the body's colliders in turn.
typedef struct search {
    const phys_slider *slider;
    uint32_t part;
    phys_vec3 position; // The body's.
    phys_probe probe;   // The part with its skin; of a mesh, one triangle at a time.
    phys_aabb bounds;   // Of the whole part.
    uint32_t collider;  // What it is being tried against.
    bool found;
    phys_slide_contact best;
    float best_score;

    phys_vec3 direction; // For a sweep or a ray.
    float limit;
    phys_line line;
    unsigned solids;

    float reach; // For contacts where it stands.
    phys_slide_score *score;
    const void *context;

    phys_frame frame;  // Of a mesh whose triangles are being visited,
    phys_convex proxy; // and the probe in that frame.
} search;

static phys_pose pose_of(const phys_slider *slider, uint32_t collider) {
    return collider_pose_from(slider->world, collider, slider->origin);
}

static const phys_tree_walks *walks_of(const phys_world *world) {
    return tree_walks(world->solver.wide_kernels.format.lanes >= 8);
}

static const phys_shape *shape_of(const search *s, uint32_t collider) {
    return &collider_at(s->slider->world, collider)->shape;
}

static phys_pose part_pose(const search *s) {
    phys_pose pose = pose_of(s->slider, s->part);
    pose.position = vec3_add(pose.position, s->position);
    return pose;
}

static void place_probe(search *s, uint32_t part, phys_vec3 position, float skin) {
    const phys_shape *shape = shape_of(s, part);
    s->part = part;
    s->position = position;
    phys_pose pose = part_pose(s);
    if (shape_is_convex(shape)) {
        phys_probe_init(&s->probe, shape, pose);
    } else {
        s->probe = (phys_probe){.proxy.kind = PHYS_CONVEX_TRIANGLE,
                                .balls = {.centre = pose.position, .inner = s->slider->girth}};
    }
    s->probe.proxy.radius += skin;
    s->bounds = aabb_grow(phys_shape_bounds(shape, pose), skin);
}

// Tries the search's probe against its collider.
typedef void probe_test(search *s);

typedef struct part_walk {
    search *search;
    probe_test *test;
    phys_frame frame;
    bool sweeps;
} part_walk;

static void test_own_triangle(void *context, uint32_t index) {
    const part_walk *walk = context;
    search *s = walk->search;
    const phys_mesh_shape *mesh = &shape_of(s, s->part)->mesh;
    phys_mesh_triangle triangle = mesh_triangle(mesh, index);
    for (int i = 0; i < 3; i++) {
        s->probe.proxy.corners[i] = frame_apply(&walk->frame, wide3_from(triangle.points[i]));
    }
    // A closed mesh meets things only with the triangles that face the way it goes.
    double facing = wide3_dot(triangle_normal(s->probe.proxy.corners), wide3_from(s->direction)) *
                    mesh->scale.x * mesh->scale.y * mesh->scale.z;
    if (!walk->sweeps || !mesh->data->is_closed || facing > 0) {
        walk->test(s);
    }
}

// Runs a test once for a convex part. For a mesh, it does for each triangle that may come within
// reach of the collider before the limit. Returns the limit that is left.
static float test_part(search *s, uint32_t collider, float limit, probe_test *test) {
    const phys_shape *shape = shape_of(s, s->part);
    s->collider = collider;
    s->limit = limit;
    if (shape_is_convex(shape)) {
        test(s);
        return s->limit;
    }
    phys_pose pose = part_pose(s);
    phys_aabb box =
        phys_shape_bounds(shape_of(s, collider), pose_relative(pose, pose_of(s->slider, collider)));
    box = aabb_sweep(box, quat_unrotate(pose.rotation, vec3_scale(s->direction, -limit)));
    box = aabb_grow(box, s->reach + 2 * s->slider->skin + mesh_walk_padding(&shape->mesh, box));
    phys_mesh_walk_box(&shape->mesh, box, test_own_triangle,
                       &(part_walk){s, test, frame_from_pose(pose), .sweeps = !s->score});
    return s->limit;
}

// Visits the triangles of the search's collider that the probe may reach before the limit.
static void walk_triangles(search *s, phys_tree_visit *visit) {
    const phys_mesh_shape *mesh = &shape_of(s, s->collider)->mesh;
    phys_pose pose = pose_of(s->slider, s->collider);
    s->frame = frame_from_pose(pose);
    s->proxy = phys_convex_seen_from(&s->probe.proxy, &s->frame);
    phys_aabb box =
        aabb_grow(phys_convex_core_bounds(&s->proxy), (float)s->proxy.radius + s->reach);
    box = aabb_sweep(box, quat_unrotate(pose.rotation, vec3_scale(s->direction, s->limit)));
    phys_mesh_walk_box(mesh, aabb_grow(box, mesh_walk_padding(mesh, box)), visit, s);
}

// Visits the colliders that the search's bounds may meet along its direction.
static void walk_trees(search *s, float limit, phys_tree_narrow *visit, void *context) {
    const phys_world *world = s->slider->world;
    if (s->slider->body->disabled) {
        return;
    }
    phys_vec3 origin = s->slider->origin;
    phys_aabb box = {vec3_add(s->bounds.min, origin), vec3_add(s->bounds.max, origin)};
    float farthest = vec3_largest(vec3_max(vec3_abs(box.min), vec3_abs(box.max)));
    box = aabb_grow(box, s->reach + s->slider->skin + 4 * FLT_EPSILON * farthest);
    const phys_tree_walks *walks = walks_of(world);
    limit = walks->sweep(&world->static_tree.nodes, &box, &s->direction, limit, visit, context);
    phys_sweep_moving((phys_box_sweep){world, walks, box, s->direction, visit, context}, limit);
}

static phys_pair_kind kind_with(const search *s, uint32_t collider) {
    const phys_world *world = s->slider->world;
    return phys_pair_kind_of(world, collider_at(world, s->part), collider_at(world, collider));
}

// The filter callback is asked only within a step, so its answer is that of the pair.
static bool is_filtered(const search *s, uint32_t collider) {
    const phys_world *world = s->slider->world;
    if (!traits_at(world, collider)->callbacks && !traits_at(world, s->part)->callbacks) {
        return false;
    }
    uint32_t pair = phys_pair_find(world, collider, s->part);
    return pair != PHYS_NONE && (pair_at(world, pair)->excuses & EXCUSE_FILTERED);
}

static bool is_solid(const search *s, uint32_t collider) {
    const phys_slider *slider = s->slider;
    const phys_collider *solid = collider_at(slider->world, collider);
    bool displaced =
        slider->displaces && solid->type == PHYS_BODY_DYNAMIC && solid->body != slider->support;
    return (s->solids >> solid->type & 1) && !displaced && kind_with(s, collider) >= PAIR_GHOST &&
           !is_filtered(s, collider);
}

static bool is_one_way(const search *s) {
    const phys_world *world = s->slider->world;
    return !vec3_is_zero(traits_at(world, s->collider)->one_way) ||
           !vec3_is_zero(traits_at(world, s->part)->one_way);
}

// A one-way solid blocks the body, at a position, only if the whole body is on its closed side, or
// was before the solid last moved. So one that is on its way through is not caught halfway.
static bool blocks(const search *s, phys_vec3 position, phys_vec3 point, phys_vec3 normal) {
    const phys_slider *slider = s->slider;
    const phys_world *world = slider->world;
    if (!is_one_way(s)) {
        return true;
    }
    const phys_body *body = body_at(world, collider_at(world, s->collider)->body);
    float risen = slider->is_behind
                      ? vec3_dot(world->solver.deltas.items[body->state].translation, normal)
                      : 0;
    float depth =
        phys_slider_extent(slider, position, vec3_negate(normal)) + vec3_dot(point, normal);
    return phys_colliders_block(world, s->collider, s->part, normal) &&
           depth <= ONE_WAY_DEPTH_SHARE * slider->girth + float_max(risen, 0);
}

// Of equals, the older solid wins, then the part and the triangle that come first.
static void consider(search *s, const phys_slide_contact *contact, float score) {
    const phys_world *world = s->slider->world;
    if (s->found && score == s->best_score && contact->collider != s->best.collider) {
        if (collider_at(world, contact->collider)->serial >
            collider_at(world, s->best.collider)->serial) {
            return;
        }
    } else if (s->found && score == s->best_score) {
        if (contact->part != s->best.part || contact->triangle > s->best.triangle) {
            return;
        }
    } else if (s->found && score < s->best_score) {
        return;
    }
    s->found = true;
    s->best = *contact;
    s->best_score = score;
}

static void take_hit(search *s, phys_vec3 point, phys_vec3 normal, float distance) {
    consider(s, &(phys_slide_contact){point, normal, distance, s->collider, s->part, 0}, -distance);
    s->limit = distance;
}

static void take_blocking_hit(search *s, phys_vec3 point, phys_vec3 normal, float distance) {
    if (blocks(s, vec3_add_scaled(s->position, s->direction, distance), point, normal)) {
        take_hit(s, point, normal, distance);
    }
}

static bool sweep_hits(const search *s, phys_shape_hit *hit) {
    phys_pose pose = pose_of(s->slider, s->collider);
    return phys_probe_sweep(&s->probe, s->direction, s->limit, shape_of(s, s->collider), &pose,
                            hit);
}

static void sweep_triangle(void *context, uint32_t triangle) {
    search *s = context;
    phys_convex proxy = convex_of_mesh(&shape_of(s, s->collider)->mesh, triangle);
    phys_cast cast = {&s->proxy, frame_unrotate(&s->frame, wide3_from(s->direction)),
                      GRAZE_SHARE * s->slider->skin};
    phys_cast_hit hit;
    if (phys_cast_convex(&cast, &proxy, s->limit, &hit)) {
        take_blocking_hit(s, wide3_narrow(frame_apply(&s->frame, hit.point)),
                          wide3_narrow(frame_rotate(&s->frame, hit.normal)), hit.distance);
    }
}

// The first triangle of a one-way mesh may let the body by, and hide one that does not.
static void sweep_probe(search *s) {
    phys_shape_hit hit;
    if (is_one_way(s) && !shape_is_convex(shape_of(s, s->collider))) {
        walk_triangles(s, sweep_triangle);
    } else if (sweep_hits(s, &hit)) {
        take_blocking_hit(s, hit.point, hit.normal, hit.distance);
    }
}

static float sweep_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    return is_solid(s, collider) ? test_part(s, collider, limit, sweep_probe) : limit;
}

// Returns the motion's length, or 0 if it is too short to have a direction.
static float aim(search *s, phys_vec3 motion) {
    float length = vec3_length(motion);
    if (!(length >= 0.5f * SLIDE_LEAST_MOVE)) {
        return 0;
    }
    s->direction = vec3_scale(motion, 1 / length);
    return length;
}

static bool conclude(const search *s, phys_slide_contact *out) {
    *out = s->best;
    return s->found;
}

bool phys_slider_sweep(const phys_slider *slider, phys_vec3 from, phys_vec3 motion, unsigned solids,
                       phys_slide_contact *out) {
    search s = {.slider = slider, .solids = solids};
    float length = aim(&s, motion);
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (length > 0 && collider_slides(collider_at(slider->world, part))) {
            place_probe(&s, part, from, slider->skin);
            walk_trees(&s, s.found ? s.best.distance : length, sweep_solid, &s);
        }
    }
    return conclude(&s, out);
}

bool phys_slider_sweep_pair(const phys_slider *slider, uint32_t part, uint32_t collider,
                            phys_vec3 from, phys_vec3 motion, phys_slide_contact *out) {
    search s = {.slider = slider, .solids = SOLIDS_ALL};
    float length = aim(&s, motion);
    if (length > 0) {
        place_probe(&s, part, from, slider->skin);
        sweep_solid(&s, collider, length);
    }
    return conclude(&s, out);
}

static float ray_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    const phys_world *world = s->slider->world;
    phys_pose pose = pose_of(s->slider, collider);
    phys_shape_hit hit;
    if (is_solid(s, collider) &&
        phys_line_cast(&s->line, limit, shape_of(s, collider), &pose, walks_of(world), &hit) &&
        phys_colliders_block(world, collider, s->part, hit.normal)) {
        s->collider = collider;
        take_hit(s, hit.point, hit.normal, hit.distance);
        return hit.distance;
    }
    return limit;
}

bool phys_slider_ray_down(const phys_slider *slider, uint32_t part, phys_vec3 from, float depth,
                          phys_slide_contact *out) {
    phys_ray ray = {from, vec3_negate(slider->up), depth};
    search s = {.slider = slider,
                .part = part,
                .bounds = {from, from},
                .direction = ray.direction,
                .line = line_of_ray(&ray),
                .solids = SOLIDS_ALL};
    walk_trees(&s, depth, ray_solid, &s);
    return conclude(&s, out);
}

static void take_separation(search *s, uint32_t triangle, phys_separation separation) {
    phys_closest_points closest = separation_narrow(&separation);
    phys_slide_contact contact = {closest.on_a, closest.normal, closest.distance,
                                  s->collider,  s->part,        triangle};
    float score = contact.distance <= s->reach ? s->score(s->slider, &contact, s->context) : -1;
    if (score >= 0 && blocks(s, s->position, contact.point, contact.normal)) {
        consider(s, &contact, score);
    }
}

static void collide_triangle(void *context, uint32_t triangle) {
    search *s = context;
    phys_convex proxy = convex_of_mesh(&shape_of(s, s->collider)->mesh, triangle);
    phys_separation separation;
    if (convex_separation(&proxy, &s->proxy, s->reach, &separation)) {
        take_separation(s, triangle, separation_place(&separation, &s->frame));
    }
}

static void collide_probe(search *s) {
    const phys_shape *shape = shape_of(s, s->collider);
    if (!shape_is_convex(shape)) {
        walk_triangles(s, collide_triangle);
        return;
    }
    phys_convex proxy = convex_of_shape(shape, pose_of(s->slider, s->collider));
    phys_separation separation;
    if (convex_separation(&proxy, &s->probe.proxy, s->reach, &separation)) {
        take_separation(s, 0, separation);
    }
}

static float collide_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    return is_solid(s, collider) ? test_part(s, collider, limit, collide_probe) : limit;
}

bool phys_slider_best_contact(const phys_slider *slider, phys_vec3 position, float reach,
                              phys_slide_score *score, const void *context,
                              phys_slide_contact *out) {
    search s = {.slider = slider,
                .direction = slider->up,
                .solids = SOLIDS_ALL,
                .reach = reach,
                .score = score,
                .context = context};
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (collider_slides(collider_at(slider->world, part))) {
            place_probe(&s, part, position, slider->skin);
            walk_trees(&s, 0, collide_solid, &s);
        }
    }
    return conclude(&s, out);
}

// Unlike phys_shape_height(), it is exact for a mesh.
static float height_of(const phys_shape *shape, phys_vec3 direction) {
    if (shape_is_convex(shape)) {
        return phys_shape_height(shape, direction);
    }
    float most = -FLT_MAX;
    for (uint32_t i = 0; i < shape->mesh.data->vertices.count; i++) {
        most = float_max(most, vec3_dot(mesh_vertex(&shape->mesh, i), direction));
    }
    return most;
}

float phys_slider_extent(const phys_slider *slider, phys_vec3 position, phys_vec3 direction) {
    float most = -FLT_MAX;
    FOR_COLLIDERS(part, slider->world, slider->body) {
        const phys_collider *collider = collider_at(slider->world, part);
        if (collider_slides(collider)) {
            phys_pose pose = pose_of(slider, part);
            float own = height_of(&collider->shape, quat_unrotate(pose.rotation, direction));
            most = float_max(most, vec3_dot(vec3_add(pose.position, position), direction) + own);
        }
    }
    return most;
}

void phys_slider_note(phys_slider *slider, const phys_slide_contact *contact, phys_vec3 normal) {
    phys_world *world = slider->world;
    phys_touch_note note = {collider_id_of(world, contact->collider),
                            collider_id_of(world, contact->part),
                            vec3_add(contact->point, slider->origin), normal, 0};
    world->touch_notes.count = slider->now.notes;
    slider->out_of_memory |= !ARRAY_PUSH(&world->heap, world->touch_notes, note);
    slider->now.notes = world->touch_notes.count;
}

typedef struct crossing {
    search search;
    phys_slider *slider;
} crossing;

static void cross_probe(search *s) {
    phys_shape_hit hit;
    if (sweep_hits(s, &hit)) {
        take_hit(s, hit.point, hit.normal, hit.distance);
    }
}

// One that it starts in is not crossed: a note would put its exit off by a step.
static float cross_trigger(void *context, uint32_t collider, float limit) {
    crossing *c = context;
    search *s = &c->search;
    s->found = false;
    if (kind_with(s, collider) == PAIR_TRIGGER) {
        test_part(s, collider, limit, cross_probe);
    }
    if (s->found && s->best.distance > 0) {
        phys_slider_note(c->slider, &s->best, s->best.normal);
    }
    return limit;
}

void phys_slider_advance(phys_slider *slider, phys_vec3 motion) {
    crossing c = {{.slider = slider}, slider};
    float length = slider->is_trial ? 0 : aim(&c.search, motion);
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (length > 0) {
            place_probe(&c.search, part, slider->now.position, 0);
            walk_trees(&c.search, length, cross_trigger, &c);
        }
    }
    slider->now.position = vec3_add(slider->now.position, motion);
}
