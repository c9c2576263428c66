// Changing colliders.
#include "base/float_mode.h"
#include "shape/equality.h"
#include "world/collider.h"
#include "world/edit.h"
#include "world/limits.h"
#include "world/mass.h"
#include "world/pair.h"
#include "world/traits.h"
#include "world/wake.h"

static bool is_same(phys_vec3 a, phys_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool fills_same_space(const phys_collider *collider, const phys_collider_def *def) {
    phys_pose local = {def->offset, def->rotation};
    phys_pose_accept(&local);
    return phys_shapes_are_equal(&collider->shape, &def->shape) &&
           collider->trigger == def->trigger && is_same(collider->local.position, local.position) &&
           is_same(quat_vector(collider->local.rotation), quat_vector(local.rotation)) &&
           collider->local.rotation.w == local.rotation.w;
}

// A change of surface alone may come in every step, so it keeps the contacts' warm start.
static void redefine(phys_world *world, uint32_t slot, const phys_collider_def *def) {
    phys_collider *collider = collider_at(world, slot);
    const phys_collider old = *collider;
    const phys_traits old_traits = *traits_at(world, slot);
    phys_collider_wake_neighbours(world, collider);
    phys_collider_define(world, slot, def);
    phys_collider_wake_neighbours(world, collider); // It may have gained a fluid.

    bool reshaped = !fills_same_space(&old, def) || old_traits.density != def->density;
    bool refiltered = old.layer != def->layer || old.mask != def->mask ||
                      old_traits.group != def->group || old_traits.callbacks || def->callbacks ||
                      !is_same(old_traits.one_way, def->one_way);
    if (collider->type == PHYS_BODY_STATIC && (reshaped || refiltered)) {
        phys_collider_patch(world, slot);
    } else if (reshaped) {
        phys_body_reshape(world, collider->body);
    } else if (refiltered) {
        collider_search_again(world, collider);
        phys_collider_rebind(world, collider);
        phys_body_edit(world, collider->body, BODY_PLACED);
    } else {
        phys_body_list(world, collider->body, BODY_SHIFTED);
        phys_state_wake(world, body_at(world, collider->body)->state);
    }
}

phys_status phys_collider_update(phys_world *world, phys_collider_id id,
                                 const phys_collider_def *def) {
    FLOAT_MODE_SCOPE;
    const phys_collider *collider = collider_find(world, id);
    if (!collider) {
        return PHYS_ERROR_STALE;
    }
    if (phys_collider_check(def, collider->type, body_at(world, collider->body)->density) !=
        PHYS_OK) {
        return PHYS_ERROR_INVALID;
    }
    if (!phys_traits_reserve(world, def, 1) ||
        !(fills_same_space(collider, def) ||
          phys_compound_dissolve(world, body_at(world, collider->body)))) {
        return PHYS_ERROR_MEMORY;
    }
    phys_collider_def old;
    phys_collider_get_def(world, id, &old);
    redefine(world, id.index, def);
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_UPDATE, id);
    edit.collider_def = def;
    edit.old_collider_def = &old;
    world_report(world, &edit);
    phys_shape_release(&old.shape);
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
    phys_collider_ask_again(world, collider);
    collider_search_again(world, collider);
    phys_body_edit(world, collider->body, BODY_PLACED);
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_FILTER, id);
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
    float density = body->density + traits_at(world, id.index)->density;
    if (!phys_body_can_carry(body->type, density, &collider->shape, trigger)) {
        return PHYS_ERROR_INVALID;
    }
    phys_body_edit(world, collider->body, BODY_EDITED);
    if (collider->trigger != trigger) {
        collider->trigger = trigger;
        phys_body_reshape(world, collider->body);
    }
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_TRIGGER, id);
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
    phys_edit edit = collider_edit(world, PHYS_EDIT_COLLIDER_MATERIAL, id);
    edit.values[0] = friction;
    edit.values[1] = restitution;
    return world_report(world, &edit);
}
