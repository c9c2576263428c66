#include "world/collider.h"

#include "base/float_mode.h"
#include "world/edit.h"
#include "world/event.h"
#include "world/limits.h"
#include "world/mass.h"
#include "world/motion_state.h"
#include "world/pair.h"

phys_status phys_collider_check(const phys_collider_def *def, unsigned type, float density) {
    if (!def) {
        return PHYS_ERROR_INVALID;
    }
    phys_pose local = {def->offset, def->rotation};
    return phys_shape_is_valid(&def->shape) && phys_pose_accept(&local) &&
                   is_material(def->friction, def->restitution) &&
                   phys_body_can_carry(type, density, &def->shape, def->trigger)
               ? PHYS_OK
               : PHYS_ERROR_INVALID;
}

phys_status phys_colliders_reserve(phys_world *world, uint32_t more) {
    if (more >= UINT32_MAX - world->next_serial) {
        return PHYS_ERROR_LIMIT;
    }
    return POOL_RESERVE(&world->heap, world->colliders, more) ? PHYS_OK : PHYS_ERROR_MEMORY;
}

uint32_t phys_collider_attach(phys_world *world, uint32_t body_slot, const phys_collider_def *def) {
    phys_body *body = body_at(world, body_slot);
    uint32_t slot = POOL_TAKE(world->colliders);
    phys_collider *collider = collider_at(world, slot);
    phys_pose local = {def->offset, def->rotation};
    phys_pose_accept(&local);
    *collider = (phys_collider){
        .shape = def->shape,
        .body = body_slot,
        .layer = def->layer,
        .mask = def->mask,
        .serial = world->next_serial++,
        .generation = collider->generation + 1,
        .user = def->user,
        .friction = def->friction,
        .restitution = def->restitution,
        .inner_radius = phys_shape_balls_of(&def->shape).inner,
        .type = body->type,
        .trigger = def->trigger,
        .centred = vec3_is_zero(local.position) && vec3_is_zero(quat_vector(local.rotation)),
        .moved = true,
        .box = AABB_EMPTY,
        .local = local,
        .next = PHYS_NONE,
        .first_pair = PHYS_NONE,
    };
    phys_shape_retain(&collider->shape);
    world->has_triggers |= def->trigger;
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
    phys_shape_release(&collider->shape);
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

uint32_t phys_collider_touch_count(const phys_world *world, const phys_collider *collider) {
    uint32_t count = 0;
    FOR_PAIR_ENDS(end, world, collider) { count += pair_at(world, end_pair(end))->touching; }
    return count;
}

void phys_collider_destroy(phys_world *world, uint32_t slot, bool exit_events) {
    const phys_collider *collider = collider_at(world, slot);
    while (collider->first_pair != PHYS_NONE) {
        uint32_t pair = end_pair(collider->first_pair);
        if (exit_events && pair_at(world, pair)->touching) {
            phys_pair_raise_exit(world, pair_at(world, pair));
        }
        phys_pair_destroy(world, pair);
    }
    phys_dynamic_tree_remove(tree_for(world, collider->type), slot);
    phys_collider_detach(world, slot);
}

static phys_edit edit_of(const phys_world *world, phys_edit_kind kind, phys_collider_id id) {
    uint32_t body = collider_at(world, id.index)->body;
    return (phys_edit){.kind = kind, .body = body_id_of(world, body), .collider = id};
}

phys_status phys_collider_create(phys_world *world, phys_body_id body_id,
                                 const phys_collider_def *def, phys_collider_id *out) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, body_id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    phys_status status = phys_collider_check(def, body->type, body->density);
    status = status == PHYS_OK ? phys_colliders_reserve(world, 1) : status;
    if (status != PHYS_OK) {
        return status;
    }
    uint32_t slot = phys_collider_attach(world, body_id.index, def);
    phys_collider *collider = collider_at(world, slot);
    collider->box = aabb_around(body->pose.position, VEC3_ZERO); // Until it is reshaped.
    if (!phys_colliders_enter_tree(world, slot, body->type)) {
        phys_collider_detach(world, slot);
        world->next_serial--;
        return PHYS_ERROR_MEMORY;
    }
    phys_body_reshape(world, body_id.index);
    phys_edit edit = edit_of(world, PHYS_EDIT_COLLIDER_CREATE, collider_id_of(world, slot));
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
    if (exit_events && !phys_events_reserve(world, phys_collider_touch_count(world, collider))) {
        return PHYS_ERROR_MEMORY;
    }
    phys_edit edit = edit_of(world, PHYS_EDIT_COLLIDER_REMOVE, id);
    edit.flag = exit_events;
    phys_body_disturb(world, body_at(world, edit.body.index));
    phys_collider_destroy(world, id.index, exit_events);
    phys_body_reshape(world, edit.body.index);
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
    *out = collider->pose;
    return PHYS_OK;
}

phys_status phys_collider_set_filter(phys_world *world, phys_collider_id id, uint32_t layer,
                                     uint32_t mask) {
    FLOAT_MODE_SCOPE;
    phys_collider *collider = collider_find(world, id);
    if (!collider) {
        return PHYS_ERROR_STALE;
    }
    collider->layer = layer;
    collider->mask = mask;
    collider_search_again(collider);
    phys_body_edit(world, collider->body, BODY_PLACED);
    phys_edit edit = edit_of(world, PHYS_EDIT_COLLIDER_FILTER, id);
    edit.layer = layer;
    edit.mask = mask;
    return world_report(world, &edit);
}

phys_status phys_collider_set_trigger(phys_world *world, phys_collider_id id, bool trigger) {
    FLOAT_MODE_SCOPE;
    phys_collider *collider = collider_find(world, id);
    if (!collider) {
        return PHYS_ERROR_STALE;
    }
    const phys_body *body = body_at(world, collider->body);
    if (!phys_body_can_carry(body->type, body->density, &collider->shape, trigger)) {
        return PHYS_ERROR_INVALID;
    }
    phys_body_edit(world, collider->body, BODY_EDITED);
    if (collider->trigger != trigger) {
        collider->trigger = trigger;
        world->has_triggers |= trigger;
        phys_body_reshape(world, collider->body);
    }
    phys_edit edit = edit_of(world, PHYS_EDIT_COLLIDER_TRIGGER, id);
    edit.flag = trigger;
    return world_report(world, &edit);
}

phys_status phys_collider_set_material(phys_world *world, phys_collider_id id, float friction,
                                       float restitution) {
    FLOAT_MODE_SCOPE;
    phys_collider *collider = collider_find(world, id);
    if (!collider || !is_material(friction, restitution)) {
        return collider ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    collider->friction = friction;
    collider->restitution = restitution;
    phys_body_edit(world, collider->body, BODY_SHIFTED);
    phys_edit edit = edit_of(world, PHYS_EDIT_COLLIDER_MATERIAL, id);
    edit.values[0] = friction;
    edit.values[1] = restitution;
    return world_report(world, &edit);
}
