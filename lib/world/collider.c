#include "world/collider.h"

#include "base/float_mode.h"
#include "world/edit.h"
#include "world/event.h"
#include "world/limits.h"
#include "world/mass.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/traits.h"
#include "world/wake.h"

phys_status phys_collider_check(const phys_collider_def *def, unsigned type, float density) {
    if (!def || (unsigned)def->friction_combine > PHYS_COMBINE_MULTIPLY ||
        (unsigned)def->restitution_combine > PHYS_COMBINE_MULTIPLY) {
        return PHYS_ERROR_INVALID;
    }
    phys_pose local = {def->offset, def->rotation};
    phys_traits traits = phys_traits_from_def(def);
    return phys_shape_is_valid(&def->shape) && phys_pose_accept(&local) &&
                   is_material(def->friction, def->restitution) && phys_traits_are_valid(&traits) &&
                   phys_body_can_carry(type, density + def->density, &def->shape, def->trigger)
               ? PHYS_OK
               : PHYS_ERROR_INVALID;
}

phys_status phys_colliders_reserve(phys_world *world, const phys_collider_def *defs,
                                   uint32_t count) {
    if (count >= UINT32_MAX - world->next_serial) {
        return PHYS_ERROR_LIMIT;
    }
    return POOL_RESERVE(&world->heap, world->colliders, count) &&
                   ARRAY_RESERVE(&world->heap, world->courses, world->colliders.capacity) &&
                   phys_traits_reserve(world, defs, count)
               ? PHYS_OK
               : PHYS_ERROR_MEMORY;
}

void phys_collider_define(phys_world *world, uint32_t slot, const phys_collider_def *def) {
    phys_collider *collider = collider_at(world, slot);
    phys_pose local = {def->offset, def->rotation};
    phys_pose_accept(&local);
    collider->shape = def->shape;
    collider->layer = def->layer;
    collider->mask = def->mask;
    collider->user = def->user;
    collider->friction = def->friction;
    collider->restitution = def->restitution;
    collider->inner_radius = phys_shape_balls_of(&def->shape).inner;
    collider->trigger = def->trigger;
    collider->centred = vec3_is_zero(local.position) && vec3_is_zero(quat_vector(local.rotation));
    collider->local = local;
    phys_shape_retain(&collider->shape);
    phys_traits traits = phys_traits_from_def(def);
    phys_traits_store(world, slot, &traits);
}

uint32_t phys_collider_attach(phys_world *world, uint32_t body_slot, const phys_collider_def *def) {
    phys_body *body = body_at(world, body_slot);
    uint32_t slot = POOL_TAKE(world->colliders);
    phys_collider *collider = collider_at(world, slot);
    *collider = (phys_collider){
        .body = body_slot,
        .serial = world->next_serial++,
        .generation = collider->generation + 1,
        .type = body->type,
        .moved = true,
        .box = AABB_EMPTY,
        .next = PHYS_NONE,
        .first_pair = PHYS_NONE,
    };
    world->courses.count = world->colliders.count;
    *course_of(world, collider) = (phys_course){0};
    phys_collider_define(world, slot, def);
    if (body->first_collider == PHYS_NONE) {
        body->first_collider = slot;
    } else {
        collider_at(world, body->last_collider)->next = slot;
    }
    body->last_collider = slot;
    return slot;
}

void phys_collider_detach(phys_world *world, uint32_t slot) {
    phys_collider *collider = collider_at(world, slot);
    phys_body *body = body_at(world, collider->body);
    uint32_t previous = PHYS_NONE, *next = &body->first_collider;
    while (*next != slot) {
        previous = *next;
        next = &collider_at(world, previous)->next;
    }
    *next = collider->next;
    if (body->last_collider == slot) {
        body->last_collider = previous;
    }
    body->patched_from = 0;
    phys_shape_release(&collider->shape);
    phys_traits_store(world, slot, &(phys_traits){0});
    collider->generation++;
    POOL_GIVE(world->colliders, slot);
}

bool phys_colliders_enter_tree(phys_world *world, uint32_t first, unsigned type) {
    phys_dynamic_tree *tree = tree_for(world, type);
    for (uint32_t slot = first; slot != PHYS_NONE; slot = collider_at(world, slot)->next) {
        if (!phys_dynamic_tree_insert(&world->heap, tree, slot, collider_at(world, slot)->box)) {
            for (uint32_t done = first; done != slot; done = collider_at(world, done)->next) {
                phys_dynamic_tree_remove(tree, done);
            }
            return false;
        }
    }
    return true;
}

static uint32_t touch_count(const phys_world *world, const phys_collider *collider) {
    uint32_t count = 0;
    FOR_PAIR_ENDS(end, world, collider) { count += pair_at(world, end_pair(end))->touching; }
    return count;
}

bool phys_body_reserve_exits(phys_world *world, const phys_body *body) {
    size_t exits = 0;
    FOR_PLACED_COLLIDERS(slot, world, body) {
        exits += touch_count(world, collider_at(world, slot));
    }
    return phys_events_reserve(world, exits);
}

void phys_collider_withdraw(phys_world *world, uint32_t slot, bool exit_events) {
    const phys_collider *collider = collider_at(world, slot);
    while (collider->first_pair != PHYS_NONE) {
        uint32_t pair = end_pair(collider->first_pair);
        if (exit_events && pair_at(world, pair)->touching) {
            phys_pair_raise_exit(world, pair_at(world, pair));
        }
        phys_pair_destroy(world, pair);
    }
    if (dynamic_tree_holds(tree_for(world, collider->type), slot)) {
        phys_dynamic_tree_remove(tree_for(world, collider->type), slot);
    }
}

void phys_collider_destroy(phys_world *world, uint32_t slot, bool exit_events) {
    phys_collider_withdraw(world, slot, exit_events);
    phys_collider_detach(world, slot);
}

phys_status phys_collider_create(phys_world *world, phys_body_id body_id,
                                 const phys_collider_def *def, phys_collider_id *out) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, body_id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    phys_status status = phys_collider_check(def, body->type, body->density);
    status = status == PHYS_OK ? phys_colliders_reserve(world, def, 1) : status;
    if (status != PHYS_OK) {
        return status;
    }
    if (!phys_compound_dissolve(world, body)) {
        return PHYS_ERROR_MEMORY;
    }
    uint32_t slot = phys_collider_attach(world, body_id.index, def);
    phys_collider *collider = collider_at(world, slot);
    // Until it is refitted.
    collider->box = aabb_around(pose_apply(body->pose, def->offset), VEC3_ZERO);
    if (!body->disabled && !phys_colliders_enter_tree(world, slot, body->type)) {
        phys_collider_detach(world, slot);
        world->next_serial--;
        return PHYS_ERROR_MEMORY;
    }
    if (body->type == PHYS_BODY_STATIC) {
        phys_collider_patch(world, slot);
    } else {
        phys_body_reshape(world, body_id.index);
    }
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_CREATE, collider_id_of(world, slot));
    edit.collider_def = def;
    if (out) {
        *out = edit.collider;
    }
    return world_report(world, &edit);
}

phys_status phys_collider_remove(phys_world *world, phys_collider_id id, bool exit_events) {
    FLOAT_MODE_SCOPE;
    const phys_collider *collider = collider_find(world, id);
    if (!collider) {
        return PHYS_ERROR_STALE;
    }
    if ((exit_events && !phys_events_reserve(world, touch_count(world, collider))) ||
        !phys_compound_dissolve(world, body_at(world, collider->body))) {
        return PHYS_ERROR_MEMORY;
    }
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_REMOVE, id);
    edit.flag = exit_events;
    if (collider->type == PHYS_BODY_STATIC) {
        phys_collider_wake_neighbours(world, collider);
        phys_collider_destroy(world, id.index, exit_events);
    } else {
        phys_body_disturb(world, body_at(world, edit.body.index));
        phys_collider_destroy(world, id.index, exit_events);
        phys_body_reshape(world, edit.body.index);
    }
    return world_report(world, &edit);
}

bool phys_collider_exists(const phys_world *world, phys_collider_id id) {
    return collider_find(world, id) != NULL;
}

phys_status phys_collider_get_def(const phys_world *world, phys_collider_id id,
                                  phys_collider_def *out) {
    const phys_collider *collider = collider_find(world, id);
    phys_status status = !collider ? PHYS_ERROR_STALE : out ? PHYS_OK : PHYS_ERROR_INVALID;
    if (status == PHYS_OK) {
        *out = (phys_collider_def){.shape = collider->shape,
                                   .offset = collider->local.position,
                                   .rotation = collider->local.rotation,
                                   .trigger = collider->trigger,
                                   .layer = collider->layer,
                                   .mask = collider->mask,
                                   .friction = collider->friction,
                                   .restitution = collider->restitution,
                                   .user = collider->user};
        phys_traits_to_def(traits_at(world, id.index), out);
    }
    return status;
}

phys_body_id phys_collider_body(const phys_world *world, phys_collider_id id) {
    const phys_collider *collider = collider_find(world, id);
    return collider ? body_id_of(world, collider->body) : (phys_body_id){0};
}

phys_status phys_collider_get_pose(const phys_world *world, phys_collider_id id, phys_pose *out) {
    const phys_collider *collider = collider_find(world, id);
    if (!collider || !out) {
        return collider ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    FLOAT_MODE_SCOPE;
    *out = collider_pose(world, id.index);
    return PHYS_OK;
}
