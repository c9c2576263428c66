// Taking bodies out of the simulation on request, and putting them back.
#include "base/float_mode.h"
#include "world/collider.h"
#include "world/edit.h"
#include "world/joint.h"
#include "world/motion_state.h"
#include "world/stride.h"
#include "world/wake.h"

static bool disable(phys_world *world, phys_body *body) {
    if (!phys_body_reserve_exits(world, body)) {
        return false;
    }
    phys_body_disturb(world, body);
    phys_body_unbind_joints(world, body);
    phys_compound_withdraw(world, body);
    FOR_COLLIDERS(slot, world, body) { phys_collider_withdraw(world, slot, true); }
    if (body->type != PHYS_BODY_STATIC) {
        phys_state_suspend(world, body->state);
        strides_forget(world, body->state);
    }
    body->disabled = true;
    return true;
}

static bool enable(phys_world *world, phys_body *body) {
    if (!phys_colliders_enter_tree(world, body->first_collider, body->type)) {
        return false;
    }
    body->disabled = false;
    FOR_COLLIDERS(slot, world, body) { collider_search_again(world, collider_at(world, slot)); }
    return true;
}

phys_status phys_body_set_enabled(phys_world *world, phys_body_id id, bool enabled) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    if (body->disabled == enabled) {
        if (!(enabled ? enable(world, body) : disable(world, body))) {
            return PHYS_ERROR_MEMORY;
        }
        phys_body_bind_joints(world, body);
        phys_body_edit(world, id.index, BODY_PLACED);
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_BODY_ENABLED, .body = id, .flag = enabled});
}

static void put_to_sleep(phys_world *world, uint32_t state) {
    const phys_index_array *awake = &world->solver.awake;
    uint32_t first = phys_gather_island(world, state);
    for (uint32_t i = first; i < awake->count; i++) {
        if (!phys_state_may_sleep(world, awake->items[i])) {
            return;
        }
    }
    while (awake->count > first) {
        uint32_t last = awake->items[awake->count - 1];
        phys_state_rest(world, last);
        phys_body_leave_asleep(world, state_at(world, last)->body);
    }
}

phys_status phys_body_set_asleep(phys_world *world, phys_body_id id, bool asleep) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    if (!asleep) {
        phys_body_edit(world, id.index, BODY_EDITED);
    } else if (state_is_awake(world, body->state)) {
        put_to_sleep(world, body->state);
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_BODY_ASLEEP, .body = id, .flag = asleep});
}
