#include "step/wheel_cast.h"

#include "collide/probe.h"
#include "world/compound_walk.h"
#include "world/joint.h"
#include "world/pair.h"

typedef struct cast {
    const phys_world *world;
    const phys_vehicle *vehicle;
    bool skips_scenery;
    phys_vec3 origin;        // The chassis' centre of mass, which the rest is about.
    const phys_probe *probe; // Null for a ray.
    phys_ray ray;
    phys_vec3 translation; // The chassis' in the coming step, whose length the ray's includes.
    uint32_t collider;
    phys_shape_hit hit;
} cast;

static bool may_bear(const cast *c, const phys_collider *collider) {
    uint32_t chassis = c->vehicle->body.index;
    return !collider->trigger && collider->body != chassis &&
           (collider->layer & c->vehicle->mask) &&
           !phys_bodies_are_joined(c->world, chassis, collider->body);
}

// How far to look for ground that moves depends on how the chassis moves relative to it.
static phys_ray ray_at(const cast *c, const phys_collider *ground) {
    phys_ray ray = c->ray;
    if (ground->type != PHYS_BODY_STATIC) {
        uint32_t state = body_at(c->world, ground->body)->state;
        phys_vec3 relative =
            vec3_sub(c->translation, c->world->predictions.items[state].translation);
        ray.max_distance += vec3_length(relative) - vec3_length(c->translation);
    }
    return ray;
}

static void try_collider(void *context, uint32_t slot) {
    cast *c = context;
    const phys_collider *collider = collider_at(c->world, slot);
    phys_pose pose = collider_pose_from(c->world, slot, c->origin);
    phys_ray ray = ray_at(c, collider);
    phys_shape_hit hit;
    if (!may_bear(c, collider) ||
        !(c->probe ? phys_probe_sweep(c->probe, ray.direction, ray.max_distance, &collider->shape,
                                      &pose, &hit)
                   : phys_shape_raycast(&collider->shape, pose, ray, &hit)) ||
        -vec3_dot(hit.normal, c->ray.direction) < LEAST_WHEEL_LEAN ||
        !phys_collider_blocks_from(c->world, slot, hit.normal)) {
        return;
    }
    if (c->collider == PHYS_NONE || hit.distance < c->hit.distance ||
        (hit.distance == c->hit.distance &&
         collider->serial < collider_at(c->world, c->collider)->serial)) {
        c->collider = slot;
        c->hit = hit;
    }
}

static bool find_ground(cast *c, float radius) {
    phys_aabb box =
        aabb_around(vec3_add(c->origin, c->ray.origin), vec3_splat(radius + c->world->margin));
    box = aabb_sweep(box, vec3_scale(c->ray.direction, c->ray.max_distance));
    if (!c->skips_scenery) {
        phys_dynamic_tree_query(&c->world->static_tree, box, try_collider, c);
    }
    // As far as ray_at() may look, so that what is found does not depend on the room in a box.
    box = aabb_sweep(box, vec3_scale(c->ray.direction, c->world->scratch.longest_move));
    phys_query_moving(c->world, box, try_collider, c);
    return c->collider != PHYS_NONE;
}

// The cylinder starts above the wheel's stop, which the ground may have passed. Where a wall or a
// ceiling is in its way, a ray still finds the floor.
static phys_footing cast_wheel(const phys_world *world, const phys_vehicle *vehicle,
                               const phys_wheel *wheel, phys_vec3 shift, phys_quat rotation,
                               bool skips_scenery) {
    const phys_body *body = body_at(world, vehicle->body.index);
    const phys_wheel_def *def = &wheel->def;
    const phys_delta_pose *prediction = &world->predictions.items[body->state];
    phys_vec3 up = quat_rotate(rotation, vehicle->up);
    phys_vec3 mount = quat_rotate(rotation, vec3_sub(def->position, body->local_centre));
    float reach = world->margin + vec3_length(prediction->translation) +
                  float_min(prediction->angle, 2) * vec3_length(mount);
    mount = vec3_add(mount, shift);
    float start = def->travel + 0.5f * def->radius, compression = 0;
    cast c = {.world = world,
              .vehicle = vehicle,
              .skips_scenery = skips_scenery,
              .origin = state_at(world, body->state)->centre,
              .ray = {vec3_add_scaled(mount, up, start), vec3_negate(up), start + reach},
              .translation = prediction->translation,
              .collider = PHYS_NONE};
    phys_shape cylinder = phys_shape_cylinder(def->radius, 0.5f * def->width);
    phys_probe probe;
    if (def->width > 0) {
        phys_quat turn = quat_mul(rotation, phys_turn_onto_axle(phys_wheel_axle(vehicle, wheel)));
        phys_probe_init(&probe, &cylinder, (phys_pose){c.ray.origin, turn});
        c.probe = &probe;
    }
    if (c.probe && find_ground(&c, def->radius + 0.5f * def->width)) {
        compression = start - c.hit.distance;
    } else {
        c.probe = NULL;
        c.ray.origin = vec3_add_scaled(mount, up, def->travel);
        c.ray.max_distance = def->travel + def->radius + reach;
        if (!find_ground(&c, 0)) {
            return (phys_footing){.collider = PHYS_NONE};
        }
        compression = def->travel + def->radius - c.hit.distance;
    }
    return (phys_footing){c.collider, c.hit.point, c.hit.normal,
                          vec3_add_scaled(mount, up, compression), compression};
}

static phys_quat rotation_of(const phys_world *world, const phys_vehicle *vehicle) {
    return body_at(world, vehicle->body.index)->pose.rotation;
}

phys_footing phys_cast_wheel(const phys_world *world, const phys_vehicle *vehicle,
                             const phys_wheel *wheel) {
    return cast_wheel(world, vehicle, wheel, VEC3_ZERO, rotation_of(world, vehicle), false);
}

bool phys_wheel_meets_a_mover(const phys_world *world, const phys_vehicle *vehicle,
                              const phys_wheel *wheel) {
    return cast_wheel(world, vehicle, wheel, VEC3_ZERO, rotation_of(world, vehicle), true)
               .collider != PHYS_NONE;
}

static phys_vec3 ground_translation(const phys_world *world, const phys_footing *footing) {
    uint32_t state = body_at(world, collider_at(world, footing->collider)->body)->state;
    return world->predictions.items[state].translation;
}

// On a curve, the chord's normal lies between those at its ends. At a step in the ground it does
// not, and no slope stands for that.
phys_vec3 phys_wheel_chord_normal(const phys_world *world, const phys_vehicle *vehicle,
                                  const phys_wheel *wheel, const phys_footing *from) {
    const phys_delta_pose *own =
        &world->predictions.items[body_at(world, vehicle->body.index)->state];
    phys_vec3 ground = ground_translation(world, from), shift = vec3_sub(own->translation, ground);
    if (vec3_length(shift) < world->margin) {
        return from->normal;
    }
    phys_quat rotation = quat_mul(phys_quat_from_turn(own->turn), rotation_of(world, vehicle));
    phys_footing to = cast_wheel(world, vehicle, wheel, shift, rotation, false);
    if (to.collider == PHYS_NONE ||
        vec3_distance(ground_translation(world, &to), ground) > world->margin) {
        return from->normal;
    }
    phys_vec3 chord = vec3_sub(to.centre, from->centre), bend = vec3_sub(to.normal, from->normal);
    float rise = vec3_dot(from->normal, chord), most = -vec3_dot(bend, chord);
    if (rise * most <= 0) {
        return from->normal;
    }
    return vec3_normalize_or(vec3_add_scaled(from->normal, bend, float_min(rise / most, 1)),
                             from->normal);
}
