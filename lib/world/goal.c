#include "world/goal.h"

#include "base/float_mode.h"
#include "world/body_extras.h"
#include "world/edit.h"
#include "world/motion_state.h"

// Aiming from where it is in every step keeps the integrator's errors from adding up.
void phys_goal_aim(phys_world *world, const phys_body *body) {
    phys_motion_state *state = state_at(world, body->state);
    float rate = world->def.hz / (float)body->steps_to_go;
    phys_pose goal = extras_of_body(world, body)->goal;
    phys_vec3 way = vec3_sub(pose_apply(goal, body->local_centre), state->centre);
    phys_quat turn = quat_mul(goal.rotation, quat_conjugate(state->rotation));
    state->velocity = vec3_scale(vec3_sub(way, activity_at(world, body->state)->carry), rate);
    state->angular_velocity = vec3_scale(phys_turn_from_quat(turn, VEC3_ZERO), rate);
}

void phys_goal_count_step(phys_world *world, phys_body *body) {
    if (--body->steps_to_go > 0) {
        phys_goal_aim(world, body);
    } else {
        phys_body_put(world, body, extras_of_body(world, body)->goal);
        phys_body_set_motion(world, body, VEC3_ZERO, VEC3_ZERO);
    }
}

phys_status phys_body_move_to(phys_world *world, phys_body_id id, phys_pose pose, uint32_t steps) {
    FLOAT_MODE_SCOPE;
    phys_body *body = body_find(world, id);
    phys_pose goal = pose;
    if (!body || body->type != PHYS_BODY_KINEMATIC || steps == 0 || !phys_pose_accept(&goal)) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    phys_body_extras extras = *extras_of_body(world, body);
    extras.goal = goal;
    if (!phys_body_extras_reserve(world, &extras)) {
        return PHYS_ERROR_MEMORY;
    }
    phys_body_extras_store(world, body, &extras);
    body->steps_to_go = steps;
    phys_goal_aim(world, body);
    phys_body_edit(world, id.index, BODY_EDITED);
    return world_report(
        world,
        &(phys_edit){.kind = PHYS_EDIT_BODY_MOVE_TO, .body = id, .pose = pose, .count = steps});
}
