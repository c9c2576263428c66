// What is around a sliding body.
#include "collide/mesh_convex.h"
#include "collide/probe.h"
#include "collide/ray.h"
#include "query/slider.h"
#include "world/pair.h"

// One search, by each of the body's colliders in turn.
typedef struct search {
    const phys_slider *slider;
    uint32_t part;
    phys_probe probe;
    phys_aabb bounds; // Of the probe.
    bool found;
    phys_slide_contact best;
    float best_score;

    phys_vec3 direction; // For a sweep or a ray.
    phys_line line;
    unsigned solids;

    float reach; // For contacts where it stands.
    phys_slide_score *score;
    const void *context;
    uint32_t mesh; // The collider whose triangles are being visited,
    phys_frame frame;
    phys_convex proxy; // and the probe in its frame.
} search;

static phys_pose pose_of(const phys_slider *slider, uint32_t collider) {
    return collider_pose_about(collider_at(slider->world, collider), slider->origin);
}

static const phys_tree_walks *walks_of(const phys_world *world) {
    return tree_walks(world->solver.kernels.format.lanes == 8);
}

static void place_probe(search *s, uint32_t part, phys_vec3 position, float skin) {
    const phys_shape *shape = &collider_at(s->slider->world, part)->shape;
    phys_pose pose = pose_of(s->slider, part);
    pose.position = vec3_add(pose.position, position);
    s->part = part;
    phys_probe_init(&s->probe, shape, pose);
    s->probe.proxy.radius += skin;
    s->bounds = aabb_grow(phys_shape_bounds(shape, pose), skin);
}

// Visits the colliders that the search's bounds may meet along its direction.
static void walk_trees(search *s, float limit, phys_tree_narrow *visit, void *context) {
    const phys_world *world = s->slider->world;
    phys_vec3 origin = s->slider->origin;
    phys_aabb box = {vec3_add(s->bounds.min, origin), vec3_add(s->bounds.max, origin)};
    float farthest = vec3_largest(vec3_max(vec3_abs(box.min), vec3_abs(box.max)));
    box = aabb_grow(box, s->reach + s->slider->skin + 4 * FLT_EPSILON * farthest);
    const phys_tree_walks *walks = walks_of(world);
    limit = walks->sweep(&world->static_tree.nodes, &box, &s->direction, limit, visit, context);
    walks->sweep(&world->moving_tree.nodes, &box, &s->direction, limit, visit, context);
}

static phys_pair_kind kind_with(const search *s, uint32_t collider) {
    const phys_world *world = s->slider->world;
    return phys_pair_kind_of(world, collider_at(world, s->part), collider_at(world, collider));
}

static bool is_solid(const search *s, uint32_t collider) {
    return (s->solids >> collider_at(s->slider->world, collider)->type & 1) &&
           kind_with(s, collider) >= PAIR_GHOST;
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

static float take_hit(search *s, uint32_t collider, const phys_shape_hit *hit) {
    consider(s, &(phys_slide_contact){hit->point, hit->normal, hit->distance, collider, s->part, 0},
             -hit->distance);
    return hit->distance;
}

static bool sweep_hits(const search *s, uint32_t collider, float limit, phys_shape_hit *hit) {
    return phys_probe_sweep(&s->probe, s->direction, limit,
                            &collider_at(s->slider->world, collider)->shape,
                            pose_of(s->slider, collider), hit);
}

static float sweep_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    phys_shape_hit hit;
    return is_solid(s, collider) && sweep_hits(s, collider, limit, &hit)
               ? take_hit(s, collider, &hit)
               : limit;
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
    return is_solid(s, collider) &&
                   phys_line_cast(&s->line, limit, &collider_at(world, collider)->shape, &pose,
                                  walks_of(world), &hit)
               ? take_hit(s, collider, &hit)
               : limit;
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

static void take_separation(search *s, uint32_t collider, uint32_t triangle,
                            phys_separation separation) {
    phys_closest_points closest = separation_narrow(&separation);
    phys_slide_contact contact = {closest.on_a, closest.normal, closest.distance,
                                  collider,     s->part,        triangle};
    float score = contact.distance <= s->reach ? s->score(s->slider, &contact, s->context) : -1;
    if (score >= 0) {
        consider(s, &contact, score);
    }
}

static void collide_triangle(void *context, uint32_t triangle) {
    search *s = context;
    phys_convex proxy =
        convex_of_mesh(&collider_at(s->slider->world, s->mesh)->shape.mesh, triangle);
    phys_separation separation;
    if (convex_separation(&proxy, &s->proxy, s->reach, &separation)) {
        take_separation(s, s->mesh, triangle, separation_place(&separation, &s->frame));
    }
}

static float collide_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    const phys_shape *shape = &collider_at(s->slider->world, collider)->shape;
    if (!is_solid(s, collider)) {
        return limit;
    }
    if (shape_is_convex(shape)) {
        phys_convex proxy = convex_of_shape(shape, pose_of(s->slider, collider));
        phys_separation separation;
        if (convex_separation(&proxy, &s->probe.proxy, s->reach, &separation)) {
            take_separation(s, collider, 0, separation);
        }
        return limit;
    }
    s->mesh = collider;
    s->frame = frame_from_pose(pose_of(s->slider, collider));
    s->proxy = phys_convex_seen_from(&s->probe.proxy, &s->frame);
    phys_aabb box =
        aabb_grow(phys_convex_core_bounds(&s->proxy), (float)s->proxy.radius + s->reach);
    phys_mesh_walk_box(&shape->mesh, aabb_grow(box, mesh_walk_padding(&shape->mesh, box)),
                       collide_triangle, s);
    return limit;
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

float phys_slider_extent(const phys_slider *slider, phys_vec3 position, phys_vec3 direction) {
    float most = -FLT_MAX;
    FOR_COLLIDERS(part, slider->world, slider->body) {
        const phys_collider *collider = collider_at(slider->world, part);
        if (collider_slides(collider)) {
            phys_pose pose = pose_of(slider, part);
            float own =
                phys_shape_height(&collider->shape, quat_unrotate(pose.rotation, direction));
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

// One that it starts in is not crossed: a note would put its exit off by a step.
static float cross_trigger(void *context, uint32_t collider, float limit) {
    crossing *c = context;
    phys_shape_hit hit;
    if (kind_with(&c->search, collider) == PAIR_TRIGGER &&
        sweep_hits(&c->search, collider, limit, &hit) && hit.distance > 0) {
        phys_slide_contact contact = {hit.point, hit.normal,     hit.distance,
                                      collider,  c->search.part, 0};
        phys_slider_note(c->slider, &contact, hit.normal);
    }
    return limit;
}

void phys_slider_advance(phys_slider *slider, phys_vec3 motion) {
    crossing c = {{.slider = slider}, slider};
    float length = slider->is_trial ? 0 : aim(&c.search, motion);
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (length > 0 && shape_is_convex(&collider_at(slider->world, part)->shape)) {
            place_probe(&c.search, part, slider->now.position, 0);
            walk_trees(&c.search, length, cross_trigger, &c);
        }
    }
    slider->now.position = vec3_add(slider->now.position, motion);
}
