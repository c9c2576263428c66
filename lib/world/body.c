// Making, removing and reading bodies.
#include "base/float_mode.h"
#include "world/body_extras.h"
#include "world/changes.h"
#include "world/collider.h"
#include "world/edit.h"
#include "world/joint.h"
#include "world/listener.h"
#include "world/mass.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/refit.h"
#include "world/settings.h"
#include "world/wake.h"

static phys_status check(const phys_body_def *def) {
    if (!def) {
        return PHYS_ERROR_INVALID;
    }
    phys_pose pose = {def->position, def->rotation};
    bool valid = (unsigned)def->type <= PHYS_BODY_DYNAMIC && phys_pose_accept(&pose) &&
                 vec3_is_finite(def->velocity) && vec3_is_finite(def->angular_velocity) &&
                 phys_body_settings_are_valid(def) && (def->colliders || !def->collider_count);
    phys_status status = valid ? PHYS_OK : PHYS_ERROR_INVALID;
    for (uint32_t i = 0; status == PHYS_OK && i < def->collider_count; i++) {
        status = phys_collider_check(&def->colliders[i], def->type, def->density);
    }
    return status;
}

static phys_status reserve(phys_world *world, const phys_body_def *def) {
    bool room = POOL_RESERVE(&world->heap, world->bodies, 1) &&
                ARRAY_RESERVE(&world->heap, world->edited, world->bodies.capacity) &&
                phys_body_settings_reserve(world, def) &&
                (def->type == PHYS_BODY_STATIC || phys_state_reserve(world));
    return room ? phys_colliders_reserve(world, def->colliders, def->collider_count)
                : PHYS_ERROR_MEMORY;
}

// All of a new body but its place in the trees.
static uint32_t assemble(phys_world *world, const phys_body_def *def) {
    uint32_t slot = POOL_TAKE(world->bodies);
    phys_body *body = body_at(world, slot);
    *body = (phys_body){
        .generation = body->generation + 1,
        .serial = world->next_serial++,
        .first_collider = PHYS_NONE,
        .last_collider = PHYS_NONE,
        .first_listener = PHYS_NONE,
        .first_joint = PHYS_NONE,
        .type = (uint8_t)def->type,
        .edits = body->edits ? BODY_PLACED : 0, // The slot may still be listed from its last life.
        .disabled = !def->enabled,
        .pose = {def->position, def->rotation},
    };
    phys_pose_accept(&body->pose);
    phys_body_settings_store(world, body, def);
    for (uint32_t i = 0; i < def->collider_count; i++) {
        phys_collider_attach(world, slot, &def->colliders[i]);
    }
    bool can_move = def->type != PHYS_BODY_STATIC;
    if (can_move) {
        phys_state_create(world, slot);
        phys_body_set_motion(world, body, def->velocity, def->angular_velocity);
        changes_note_move(world, body->state);
    }
    phys_body_reweigh(world, body);
    if (can_move && def->asleep && phys_state_may_sleep(world, body->state)) {
        phys_body_list(world, slot, BODY_PLACED);
        phys_body_leave_asleep(world, slot);
    } else {
        phys_body_edit(world, slot, BODY_PLACED);
    }
    FOR_COLLIDERS(collider, world, body) {
        phys_collider_refit(world, collider_at(world, collider), body->state, &(phys_delta_pose){0},
                            VEC3_ZERO);
    }
    return slot;
}

static void release(phys_world *world, uint32_t slot) {
    phys_body *body = body_at(world, slot);
    if (body->state != PHYS_STATIC_STATE) {
        phys_state_destroy(world, body);
    }
    phys_body_extras_release(world, body);
    body->generation++;
    POOL_GIVE(world->bodies, slot);
}

phys_status phys_body_create(phys_world *world, const phys_body_def *def, phys_body_id *out) {
    FLOAT_MODE_SCOPE;
    phys_status status = world ? check(def) : PHYS_ERROR_INVALID;
    status = status == PHYS_OK ? reserve(world, def) : status;
    if (status != PHYS_OK) {
        return status;
    }
    uint32_t slot = assemble(world, def);
    const phys_body *body = body_at(world, slot);
    if (!body->disabled && !phys_colliders_enter_tree(world, body->first_collider, body->type)) {
        while (body->first_collider != PHYS_NONE) {
            phys_collider_detach(world, body->first_collider);
        }
        world->next_serial = body->serial;
        release(world, slot);
        return PHYS_ERROR_MEMORY;
    }
    phys_body_id id = body_id_of(world, slot);
    if (out) {
        *out = id;
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_BODY_CREATE, .body = id, .body_def = def});
}

phys_status phys_body_remove(phys_world *world, phys_body_id id, bool exit_events) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    if (exit_events && !phys_body_reserve_exits(world, body)) {
        return PHYS_ERROR_MEMORY;
    }
    phys_body_disturb(world, body);
    phys_compound_withdraw(world, body);
    while (body->first_joint != PHYS_NONE) {
        phys_joint_destroy(world, end_pair(body->first_joint));
    }
    while (body->first_collider != PHYS_NONE) {
        phys_collider_destroy(world, body->first_collider, exit_events);
    }
    while (body->first_listener != PHYS_NONE) {
        phys_listener_destroy(world, body->first_listener);
    }
    release(world, id.index);
    return world_report(
        world, &(phys_edit){.kind = PHYS_EDIT_BODY_REMOVE, .body = id, .flag = exit_events});
}

bool phys_body_exists(const phys_world *world, phys_body_id id) {
    return body_find(world, id) != NULL;
}

static unsigned pair_facing(const phys_world *world, const phys_pair *pair) {
    if (pair->kind == PAIR_TRIGGER || !pair->touching) {
        return 0;
    }
    unsigned facing = pair->facing | (pair->push == PUSH_IN_LAST_STEP ? pair->pushed_facing : 0u);
    FOR_CONTACTS(slot, world, pair) { facing |= contact_facing(world, contact_at(world, slot)); }
    return facing;
}

// The impulse along its normals that a pair gave its side b in the last step.
static phys_vec3 pair_push(const phys_world *world, const phys_pair *pair) {
    phys_vec3 push = VEC3_ZERO;
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        push = vec3_add_scaled(push, contact->normal, contact->step_impulse);
    }
    return push;
}

static bool is_asleep(const phys_world *world, const phys_body *body) {
    return body->type != PHYS_BODY_STATIC && !body->disabled && !state_is_awake(world, body->state);
}

phys_status phys_body_get_state(const phys_world *world, phys_body_id id, phys_body_state *out) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !out) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    const phys_motion_state *state = state_at(world, body->state);
    *out = (phys_body_state){
        .type = (phys_body_type)body->type,
        .position = body->pose.position,
        .rotation = body->pose.rotation,
        .velocity = state->velocity,
        .angular_velocity = state->angular_velocity,
        .asleep = is_asleep(world, body),
        .enabled = !body->disabled,
    };
    phys_vec3 support = VEC3_ZERO;
    FOR_PLACED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            unsigned facing = pair_facing(world, pair);
            support = vec3_add_scaled(support, pair_push(world, pair), end_side(end) ? 1 : -1);
            out->grounded |= (facing & (end_side(end) == 1 ? FACING_UP : FACING_DOWN)) != 0;
            out->on_wall |= (facing & FACING_SIDEWAYS) != 0;
        }
    }
    // Contacts that are too steep may hold it up together, as in a V.
    out->grounded |= body->type == PHYS_BODY_DYNAMIC &&
                     activity_at(world, body->state)->supported &&
                     facing_of(world, vec3_normalize_or(support, VEC3_ZERO)) == FACING_UP;
    return PHYS_OK;
}

phys_status phys_body_get_def(const phys_world *world, phys_body_id id, phys_body_def *out) {
    const phys_body *body = body_find(world, id);
    phys_status status = !body ? PHYS_ERROR_STALE : out ? PHYS_OK : PHYS_ERROR_INVALID;
    if (status == PHYS_OK) {
        *out = (phys_body_def){.type = (phys_body_type)body->type,
                               .position = body->pose.position,
                               .rotation = body->pose.rotation,
                               .velocity = state_at(world, body->state)->velocity,
                               .angular_velocity = state_at(world, body->state)->angular_velocity,
                               .collider_count = phys_body_colliders(world, id, NULL, 0),
                               .enabled = !body->disabled,
                               .asleep = is_asleep(world, body)};
        phys_body_settings_read(world, body, out);
    }
    return status;
}

phys_status phys_body_get_mass(const phys_world *world, phys_body_id id, phys_mass_data *out) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !out) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    *out = phys_body_weigh(world, body);
    return PHYS_OK;
}

uint32_t phys_body_colliders(const phys_world *world, phys_body_id id, phys_collider_id *out,
                             uint32_t capacity) {
    const phys_body *body = body_find(world, id);
    if (!body) {
        return 0;
    }
    uint32_t count = 0;
    FOR_COLLIDERS(slot, world, body) {
        if (out && count < capacity) {
            out[count] = collider_id_of(world, slot);
        }
        count++;
    }
    return count;
}

uint32_t phys_world_bodies(const phys_world *world, phys_body_id *out, uint32_t capacity) {
    if (!world) {
        return 0;
    }
    for (uint32_t slot = 0, count = 0; out && slot < world->bodies.count && count < capacity;
         slot++) {
        if (generation_is_live(body_at(world, slot)->generation)) {
            out[count++] = body_id_of(world, slot);
        }
    }
    return POOL_LIVE(world->bodies);
}
