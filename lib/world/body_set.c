// Changing bodies.
#include "base/float_mode.h"
#include "world/collider.h"
#include "world/edit.h"
#include "world/goal.h"
#include "world/joint.h"
#include "world/limits.h"
#include "world/mass.h"
#include "world/motion_state.h"
#include "world/settings.h"

static phys_status refusal(const phys_body *body) {
    return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
}

static phys_status finish(phys_world *world, const phys_edit *edit) {
    phys_body_edit(world, edit->body.index, BODY_EDITED);
    return world_report(world, edit);
}

// The velocities were only the move's, and go with it.
static void end_move(phys_world *world, phys_body *body) {
    if (body->steps_to_go > 0) {
        body->steps_to_go = 0;
        phys_body_set_motion(world, body, VEC3_ZERO, VEC3_ZERO);
    }
}

phys_status phys_body_set_pose(phys_world *world, phys_body_id id, phys_pose pose) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    phys_pose accepted = pose;
    if (!body || !phys_pose_accept(&accepted)) {
        return refusal(body);
    }
    end_move(world, body);
    phys_body_relocate(world, id.index, accepted, BODY_PLACED);
    return world_report(world, &(phys_edit){.kind = PHYS_EDIT_BODY_POSE, .body = id, .pose = pose});
}

phys_status phys_body_set_velocity(phys_world *world, phys_body_id id, phys_vec3 velocity,
                                   phys_vec3 angular_velocity) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body || !vec3_is_finite(velocity) || !vec3_is_finite(angular_velocity)) {
        return refusal(body);
    }
    if (body->type != PHYS_BODY_STATIC) {
        body->steps_to_go = 0;
        phys_body_set_motion(world, body, velocity, angular_velocity);
    }
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_BODY_VELOCITY,
                                      .body = id,
                                      .vector = velocity,
                                      .angular = angular_velocity});
}

static void obey_locks(phys_world *world, const phys_body *body) {
    const phys_motion_state *state = state_at(world, body->state);
    phys_body_set_motion(world, body, state->velocity, state->angular_velocity);
}

static bool can_become(const phys_world *world, const phys_body *body, phys_body_type type) {
    bool can = (unsigned)type <= PHYS_BODY_DYNAMIC;
    FOR_COLLIDERS(slot, world, body) {
        can = can && phys_body_can_carry(type, 0, &collider_at(world, slot)->shape, false);
    }
    return can;
}

static bool change_type(phys_world *world, uint32_t slot, phys_body_type type) {
    phys_body *body = body_at(world, slot);
    bool was_static = body->type == PHYS_BODY_STATIC, is_static = type == PHYS_BODY_STATIC;
    bool changes_tree = was_static != is_static && !body->disabled;
    if ((was_static && !phys_state_reserve(world)) ||
        (is_static && !phys_compound_dissolve(world, body)) ||
        (changes_tree && !phys_colliders_enter_tree(world, body->first_collider, type))) {
        return false;
    }
    phys_body_disturb(world, body);
    phys_body_unbind_joints(world, body);
    FOR_COLLIDERS(collider, world, body) {
        if (changes_tree) {
            phys_dynamic_tree_remove(tree_for(world, body->type), collider);
        }
        collider_at(world, collider)->type = (uint8_t)type;
    }
    if (body->steps_to_go > 0) { // It flies on as it was moving, but now within its locks.
        body->steps_to_go = 0;
        obey_locks(world, body);
    }
    body->type = (uint8_t)type;
    if (was_static) {
        phys_state_create(world, slot);
    } else if (is_static) {
        phys_state_destroy(world, body);
    }
    phys_body_reshape(world, slot);
    graph_mark_changed(&world->solver.graph);
    return true;
}

phys_status phys_body_set_type(phys_world *world, phys_body_id id, phys_body_type type) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !can_become(world, body, type)) {
        return refusal(body);
    }
    if (body->type != type && !change_type(world, id.index, type)) {
        return PHYS_ERROR_MEMORY;
    }
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_BODY_TYPE, .body = id, .type = type});
}

// Contacts and joints are anchored about the centre of mass, so they must follow if that moves.
static void reweigh(phys_world *world, uint32_t slot) {
    phys_body *body = body_at(world, slot);
    if (body->type == PHYS_BODY_STATIC) {
        return;
    }
    phys_vec3 centre = body->local_centre;
    phys_body_reweigh(world, body);
    if (!vec3_is_zero(vec3_sub(centre, body->local_centre))) {
        phys_body_reshape(world, slot);
    }
}

phys_status phys_body_set_mass(phys_world *world, phys_body_id id, float mass) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body || !is_mass(mass)) {
        return refusal(body);
    }
    body->mass = mass;
    body->density = 0;
    body->fixed_mass = true;
    reweigh(world, id.index);
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_BODY_MASS, .body = id, .values = {mass}});
}

phys_status phys_body_set_gravity_scale(phys_world *world, phys_body_id id, float scale) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body || !float_is_finite(scale)) {
        return refusal(body);
    }
    body->gravity_scale = scale;
    return finish(
        world, &(phys_edit){.kind = PHYS_EDIT_BODY_GRAVITY_SCALE, .body = id, .values = {scale}});
}

phys_status phys_body_set_damping(phys_world *world, phys_body_id id, float linear, float angular) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body || !is_amount(linear) || !is_amount(angular)) {
        return refusal(body);
    }
    body->linear_damping = linear;
    body->angular_damping = angular;
    return finish(
        world,
        &(phys_edit){.kind = PHYS_EDIT_BODY_DAMPING, .body = id, .values = {linear, angular}});
}

static bool can_have_density(const phys_world *world, const phys_body *body, float density) {
    bool can = true;
    FOR_COLLIDERS(slot, world, body) {
        const phys_collider *collider = collider_at(world, slot);
        can = can && phys_body_can_carry(body->type, density, &collider->shape, collider->trigger);
    }
    return can;
}

phys_status phys_body_update(phys_world *world, phys_body_id id, const phys_body_def *def) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    if (!body || !def || !phys_body_settings_are_valid(def) ||
        !can_have_density(world, body, def->density)) {
        return refusal(body);
    }
    if (!phys_body_settings_reserve(world, def)) {
        return PHYS_ERROR_MEMORY;
    }
    bool relocked = body->locks != def->lock_rotation || body->position_locks != def->lock_position;
    phys_body_settings_store(world, body, def);
    reweigh(world, id.index);
    if (body->steps_to_go > 0) {
        phys_goal_aim(world, body);
    } else if (body->type != PHYS_BODY_STATIC) {
        obey_locks(world, body);
    }
    if (relocked) {
        graph_mark_changed(&world->solver.graph);
    }
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_BODY_UPDATE, .body = id, .body_def = def});
}

static bool is_load(phys_vec3 value, const phys_vec3 *point) {
    return vec3_is_finite(value) && (!point || vec3_is_within(*point, PHYS_MAX_LENGTH));
}

static phys_vec3 moment_of(const phys_motion_state *state, phys_vec3 value,
                           const phys_vec3 *point) {
    return point ? vec3_cross(vec3_sub(*point, state->centre), value) : VEC3_ZERO;
}

phys_status phys_body_apply_impulse(phys_world *world, phys_body_id id, phys_vec3 impulse,
                                    const phys_vec3 *point) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !is_load(impulse, point)) {
        return refusal(body);
    }
    if (body->type == PHYS_BODY_DYNAMIC) {
        const phys_motion_state *state = state_at(world, body->state);
        phys_vec3 velocity = vec3_add_scaled(state->velocity, impulse, state->inverse_mass);
        phys_vec3 spin =
            vec3_add(state->angular_velocity,
                     sym3_apply(state->inverse_inertia, moment_of(state, impulse, point)));
        if (!vec3_is_finite(velocity) || !vec3_is_finite(spin)) {
            return PHYS_ERROR_DIVERGED;
        }
        phys_body_set_motion(world, body, velocity, spin);
    }
    return finish(
        world, &(phys_edit){
                   .kind = PHYS_EDIT_BODY_IMPULSE, .body = id, .vector = impulse, .point = point});
}

static void add_load(phys_world *world, const phys_body *body, phys_vec3 force, phys_vec3 torque) {
    if (body->type == PHYS_BODY_DYNAMIC && !body->disabled) {
        phys_activity *activity = activity_at(world, body->state);
        activity->force = vec3_add(activity->force, force);
        activity->torque = vec3_add(activity->torque, torque);
        activity->supported &= vec3_is_zero(force);
    }
}

phys_status phys_body_apply_force(phys_world *world, phys_body_id id, phys_vec3 force,
                                  const phys_vec3 *point) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !is_load(force, point)) {
        return refusal(body);
    }
    add_load(world, body, force, moment_of(state_at(world, body->state), force, point));
    return finish(
        world,
        &(phys_edit){.kind = PHYS_EDIT_BODY_FORCE, .body = id, .vector = force, .point = point});
}

phys_status phys_body_apply_torque(phys_world *world, phys_body_id id, phys_vec3 torque) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !vec3_is_finite(torque)) {
        return refusal(body);
    }
    add_load(world, body, VEC3_ZERO, torque);
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_BODY_TORQUE, .body = id, .vector = torque});
}
