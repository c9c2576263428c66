// What is around a sliding body.
#include "collide/mesh_piece.h"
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
    phys_bump best;
    float best_merit;

    phys_vec3 direction; // For a sweep or a ray.
    phys_line line;
    unsigned solids;

    float reach; // For bumps where it stands.
    phys_bump_merit *merit;
    const void *context;
    uint32_t mesh; // The collider whose triangles are being visited,
    phys_frame frame;
    phys_piece piece; // and the probe in its frame.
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
    s->probe.piece.radius += skin;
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
static void consider(search *s, const phys_bump *bump, float merit) {
    const phys_world *world = s->slider->world;
    if (s->found && merit == s->best_merit && bump->collider != s->best.collider) {
        if (collider_at(world, bump->collider)->serial >
            collider_at(world, s->best.collider)->serial) {
            return;
        }
    } else if (s->found && merit == s->best_merit) {
        if (bump->part != s->best.part || bump->triangle > s->best.triangle) {
            return;
        }
    } else if (s->found && merit < s->best_merit) {
        return;
    }
    s->found = true;
    s->best = *bump;
    s->best_merit = merit;
}

static float take_hit(search *s, uint32_t collider, const phys_shape_hit *hit) {
    consider(s, &(phys_bump){hit->point, hit->normal, hit->distance, collider, s->part, 0},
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

static bool conclude(const search *s, phys_bump *out) {
    *out = s->best;
    return s->found;
}

bool phys_slider_sweep(const phys_slider *slider, phys_vec3 from, phys_vec3 motion, unsigned solids,
                       phys_bump *out) {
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
                            phys_vec3 from, phys_vec3 motion, phys_bump *out) {
    search s = {.slider = slider, .solids = SOLIDS_ALL};
    float length = aim(&s, motion);
    if (length > 0) {
        place_probe(&s, part, from, slider->skin);
        sweep_solid(&s, collider, length);
    }
    return conclude(&s, out);
}

static float plumb_solid(void *context, uint32_t collider, float limit) {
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

bool phys_slider_plumb(const phys_slider *slider, uint32_t part, phys_vec3 from, float depth,
                       phys_bump *out) {
    phys_ray ray = {from, vec3_negate(slider->up), depth};
    search s = {.slider = slider,
                .part = part,
                .bounds = {from, from},
                .direction = ray.direction,
                .line = line_of_ray(&ray),
                .solids = SOLIDS_ALL};
    walk_trees(&s, depth, plumb_solid, &s);
    return conclude(&s, out);
}

static void take_gap(search *s, uint32_t collider, uint32_t triangle, phys_gap gap) {
    phys_closest_points closest = gap_narrow(&gap);
    phys_bump bump = {closest.on_a, closest.normal, closest.distance, collider, s->part, triangle};
    float merit = bump.distance <= s->reach ? s->merit(s->slider, &bump, s->context) : -1;
    if (merit >= 0) {
        consider(s, &bump, merit);
    }
}

static void feel_triangle(void *context, uint32_t triangle) {
    search *s = context;
    phys_piece piece = piece_of_mesh(&collider_at(s->slider->world, s->mesh)->shape.mesh, triangle);
    phys_gap gap;
    if (phys_piece_gap(&piece, &s->piece, s->reach, &gap)) {
        take_gap(s, s->mesh, triangle, gap_place(&gap, &s->frame));
    }
}

static float feel_solid(void *context, uint32_t collider, float limit) {
    search *s = context;
    const phys_shape *shape = &collider_at(s->slider->world, collider)->shape;
    if (!is_solid(s, collider)) {
        return limit;
    }
    if (shape_is_convex(shape)) {
        phys_piece piece = piece_of_shape(shape, pose_of(s->slider, collider));
        phys_gap gap;
        if (phys_piece_gap(&piece, &s->probe.piece, s->reach, &gap)) {
            take_gap(s, collider, 0, gap);
        }
        return limit;
    }
    s->mesh = collider;
    s->frame = frame_from_pose(pose_of(s->slider, collider));
    s->piece = phys_piece_seen_from(&s->probe.piece, &s->frame);
    phys_aabb box = aabb_grow(phys_piece_core_bounds(&s->piece), (float)s->piece.radius + s->reach);
    phys_mesh_walk_box(&shape->mesh, aabb_grow(box, mesh_walk_padding(&shape->mesh, box)),
                       feel_triangle, s);
    return limit;
}

bool phys_slider_feel(const phys_slider *slider, phys_vec3 position, float reach,
                      phys_bump_merit *merit, const void *context, phys_bump *out) {
    search s = {.slider = slider,
                .direction = slider->up,
                .solids = SOLIDS_ALL,
                .reach = reach,
                .merit = merit,
                .context = context};
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (collider_slides(collider_at(slider->world, part))) {
            place_probe(&s, part, position, slider->skin);
            walk_trees(&s, 0, feel_solid, &s);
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

void phys_slider_note(phys_slider *slider, const phys_bump *bump, phys_vec3 normal) {
    phys_world *world = slider->world;
    phys_touch_note note = {collider_id_of(world, bump->collider),
                            collider_id_of(world, bump->part),
                            vec3_add(bump->point, slider->origin), normal, 0};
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
        phys_bump bump = {hit.point, hit.normal, hit.distance, collider, c->search.part, 0};
        phys_slider_note(c->slider, &bump, hit.normal);
    }
    return limit;
}

void phys_slider_advance(phys_slider *slider, phys_vec3 motion) {
    crossing c = {{.slider = slider}, slider};
    float length = slider->rehearsing ? 0 : aim(&c.search, motion);
    FOR_COLLIDERS(part, slider->world, slider->body) {
        if (length > 0 && shape_is_convex(&collider_at(slider->world, part)->shape)) {
            place_probe(&c.search, part, slider->now.position, 0);
            walk_trees(&c.search, length, cross_trigger, &c);
        }
    }
    slider->now.position = vec3_add(slider->now.position, motion);
}
