#include "step/untangle.h"

#include "collide/distance.h"
#include "collide/ray.h"
#include "step/guard.h"
#include "world/edit.h"
#include "world/motion_state.h"
#include "world/wake.h"

// A move of a pair's two bodies, and the search for something in its way.
typedef struct escape {
    const phys_world *world;
    uint32_t bodies[2];
    phys_vec3 moves[2];
    uint32_t slot;
    bool blocked;
} escape;

static phys_pose pose_after(const escape *e, uint32_t slot, phys_vec3 origin) {
    phys_pose pose = collider_pose_from(e->world, slot, origin);
    for (uint32_t side = 0; side < 2; side++) {
        if (collider_at(e->world, slot)->body == e->bodies[side]) {
            pose.position = vec3_add(pose.position, e->moves[side]);
        }
    }
    return pose;
}

static void try_obstacle(void *context, uint32_t slot) {
    escape *e = context;
    const phys_collider *own = collider_at(e->world, e->slot), *other = collider_at(e->world, slot);
    phys_vec3 centre = state_at(e->world, body_at(e->world, own->body)->state)->centre;
    phys_closest_points closest;
    e->blocked =
        e->blocked || (phys_pair_kind_of(e->world, other, own) == PAIR_SOLID &&
                       phys_find_closest(&other->shape, pose_after(e, slot, centre), &own->shape,
                                         pose_after(e, e->slot, centre), 0, &closest) &&
                       closest.distance < -close_distance(e->world));
}

static bool has_room(escape *e, uint32_t side) {
    const phys_world *world = e->world;
    const phys_body *body = body_at(world, e->bodies[side]);
    if (vec3_is_zero(e->moves[side])) {
        return true;
    }
    FOR_COLLIDERS(slot, world, body) {
        e->slot = slot;
        phys_aabb box =
            aabb_sweep(collider_box(world, slot), vec3_sub(e->moves[side], e->moves[1 - side]));
        phys_dynamic_tree_query(&world->static_tree, box, try_obstacle, e);
        phys_query_moving(world, box, try_obstacle, e);
    }
    phys_block block;
    phys_guard guard = {.world = world, .body = body, .scope = GUARD_ESCAPE};
    return !e->blocked &&
           !phys_find_block(&guard, &(phys_delta_pose){.translation = e->moves[side]}, &block);
}

// How far along `normal` the whole of b's body must go to be clear of a. Each part is brought back
// from beyond the body's reach until it meets a. `shortest` is b's own shortest way out.
static float clearing_distance(const phys_world *world, const phys_pair *pair, phys_vec3 normal,
                               const phys_closest_points *shortest) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    bool knows_b = vec3_is_zero(vec3_sub(normal, shortest->normal));
    // Another way is sought only as far as the solid is thick, or it could lead off a floor's edge.
    float depth = -shortest->distance;
    float far = (knows_b ? depth : collider_thickness(a, shortest->normal)) +
                2 * activity_at(world, pair->states[1])->reach;
    phys_delta_pose back = {.translation = vec3_scale(normal, -far)};
    phys_motion still = motion_of(a, &(phys_delta_pose){0}, b->centre);
    FOR_COLLIDERS(slot, world, body_at(world, b->body)) {
        const phys_collider *part = collider_at(world, slot);
        phys_collider room;
        phys_motion moving = motion_of(collider_in_place(world, slot, &room), &back,
                                       vec3_add(b->centre, back.translation));
        phys_impact impact;
        if (!(part == b && knows_b) && phys_pair_kind_of(world, a, part) == PAIR_SOLID &&
            phys_find_impact(&a->shape, &still, &part->shape, &moving, SWEEP_TOLERANCE, NULL,
                             &impact)) {
            depth = float_max(depth, far * (1 - impact.time));
        }
    }
    return depth;
}

// The pair's shortest way out, drawn on until b's other parts are out too. A mesh may be a room, so
// there that could lead through its far wall.
static bool find_way(const phys_world *world, const phys_pair *pair, phys_closest_points *way) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    if (!phys_find_closest(&a->shape, collider_pose_about(a, b->centre), &b->shape,
                           collider_pose_about(b, b->centre), 0, way) ||
        !(way->distance < 0)) {
        return false;
    }
    if (shape_is_convex(&a->shape)) {
        way->distance = -clearing_distance(world, pair, way->normal, way);
    }
    return true;
}

// A body is on the side of a solid that its centre of mass is on, wherever its parts are. A
// solid that is smaller than the body has no sides to speak of.
static bool keeps_its_side(const phys_world *world, const phys_pair *pair, phys_vec3 move) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    phys_pose pose = collider_pose_about(a, collider_at(world, pair->colliders[1])->centre);
    phys_shape_hit hit;
    return phys_shape_balls_of(&a->shape).outer < activity_at(world, pair->states[1])->reach ||
           !phys_shape_raycast(&a->shape, pose, (phys_ray){VEC3_ZERO, move, vec3_length(move)},
                               &hit);
}

static bool try_way(phys_world *world, phys_pair *pair, phys_closest_points way) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    float ease_a = state_at(world, pair->states[0])->inverse_mass;
    float ease_b = state_at(world, pair->states[1])->inverse_mass;
    // A body whose locks are in the way stays where it is.
    ease_a = state_ease_along(state_at(world, pair->states[0]), way.normal) < ease_a ? 0 : ease_a;
    ease_b = state_ease_along(state_at(world, pair->states[1]), way.normal) < ease_b ? 0 : ease_b;
    if (ease_a + ease_b == 0) {
        return false;
    }
    float share = way.distance / (ease_a + ease_b);
    escape e = {world,
                {a->body, b->body},
                {vec3_scale(way.normal, share * ease_a), vec3_scale(way.normal, -share * ease_b)},
                PHYS_NONE,
                false};
    if (!keeps_its_side(world, pair, vec3_scale(way.normal, -way.distance)) || !has_room(&e, 1) ||
        !has_room(&e, 0)) {
        return false;
    }
    phys_vec3 point =
        a->serial < b->serial ? vec3_add(way.on_a, e.moves[0]) : vec3_add(way.on_b, e.moves[1]);
    pair_note_push(world, pair, vec3_add(point, b->centre), way.normal, 0);
    pair->report.speed = 0;
    pair_foresee(pair, -way.distance);
    for (uint32_t side = pair->anchored; side < 2; side++) {
        phys_state_wake(world, pair->states[side]);
        phys_body_nudge(world, pair->states[side], e.moves[side]);
    }
    return true;
}

// Whether b's centre of mass is inside a convex solid that cannot move.
static bool is_buried(const phys_world *world, const phys_pair *pair) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    phys_pose pose = collider_pose_about(a, collider_at(world, pair->colliders[1])->centre);
    phys_shape speck = phys_shape_sphere(SWEEP_TOLERANCE);
    phys_closest_points closest;
    return pair->anchored && shape_is_convex(&a->shape) &&
           phys_find_closest(&a->shape, pose, &speck, POSE_IDENTITY, 0, &closest) &&
           closest.distance < -2 * SWEEP_TOLERANCE;
}

// The shortest way out of the foot of a pillar may be through the floor. These others are tried,
// shortest first: along the solid's own axes, and away from its middle at right angles to that way.
static void try_side_ways(phys_world *world, phys_pair *pair, phys_closest_points barred) {
    enum { WAYS = 7 };
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    phys_mat3 axes = mat3_from_quat(a->pose.rotation);
    phys_vec3 away = vec3_sub(collider_at(world, pair->colliders[1])->centre, a->pose.position);
    away = vec3_add_scaled(away, barred.normal, -vec3_dot(away, barred.normal));
    const phys_vec3 normals[WAYS] = {vec3_normalize_or(away, axes.x),
                                     axes.x,
                                     axes.y,
                                     axes.z,
                                     vec3_negate(axes.x),
                                     vec3_negate(axes.y),
                                     vec3_negate(axes.z)};
    float lengths[WAYS];
    for (unsigned i = 0; i < WAYS; i++) {
        bool sinks = facing_of(world, normals[i]) == FACING_DOWN; // Out under a floor.
        lengths[i] = sinks ? FLT_MAX : clearing_distance(world, pair, normals[i], &barred);
    }
    for (unsigned tries = 0; tries < WAYS; tries++) {
        unsigned best = 0;
        for (unsigned i = 1; i < WAYS; i++) {
            best = lengths[i] < lengths[best] ? i : best;
        }
        if (lengths[best] == FLT_MAX ||
            try_way(world, pair,
                    (phys_closest_points){.on_a = barred.on_a,
                                          .on_b = barred.on_b,
                                          .normal = normals[best],
                                          .distance = -lengths[best]})) {
            return;
        }
        lengths[best] = FLT_MAX;
    }
}

static void try_escape(phys_world *world, phys_pair *pair) {
    phys_closest_points way;
    if (!body_at(world, collider_at(world, pair->colliders[0])->body)->edits &&
        !body_at(world, collider_at(world, pair->colliders[1])->body)->edits &&
        find_way(world, pair, &way) && !try_way(world, pair, way) && is_buried(world, pair)) {
        try_side_ways(world, pair, way);
    }
}

static bool is_compound(const phys_world *world, uint32_t collider) {
    const phys_body *body = body_at(world, collider_at(world, collider)->body);
    return body->first_collider != body->last_collider;
}

// Two convex shapes alone have one contact, which already knows the shortest way, but no other.
static bool may_be_tangled(const phys_world *world, const phys_pair *pair) {
    return pair->intrusion > close_distance(world) &&
           (pair->concave || is_compound(world, pair->colliders[0]) ||
            is_compound(world, pair->colliders[1]) || is_buried(world, pair));
}

// Lists the pairs by the length of their way out, and then by age.
static phys_status list_tangled(phys_world *world, phys_keyed_array *tangled) {
    tangled->count = 0;
    for (uint32_t i = 0; i < world->active_pairs.count; i++) {
        uint32_t slot = world->active_pairs.items[i];
        if (may_be_tangled(world, pair_at(world, slot))) {
            phys_keyed entry = {pair_key(world, pair_at(world, slot)), slot, 0};
            TRY(status_of_allocation(ARRAY_PUSH(&world->heap, *tangled, entry)));
        }
    }
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, tangled)));
    for (uint32_t i = 0; i < tangled->count; i++) {
        phys_closest_points way;
        bool found = find_way(world, pair_at(world, tangled->items[i].value), &way);
        tangled->items[i].key = found ? sort_key_of(-way.distance) : 0;
    }
    return status_of_allocation(phys_sort_keyed(&world->heap, tangled));
}

phys_status phys_untangle(phys_world *world) {
    phys_keyed_array *tangled = &world->scratch.sorted;
    TRY(list_tangled(world, tangled));
    for (uint32_t i = 0; i < tangled->count; i++) {
        try_escape(world, pair_at(world, tangled->items[i].value));
    }
    return phys_refresh(world);
}
