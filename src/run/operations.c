// Turns script entries that change the world into library calls.
#include <math.h>

#include "run/runner.h"

// Like a push on a body that is not dynamic, a walk or a move does nothing to one that is not
// kinematic.
static phys_status steer_kinematic(phys_world *world, phys_body_id body,
                                   const scene_action *action) {
    phys_body_state state;
    phys_status status = phys_body_get_state(world, body, &state);
    if (status != PHYS_OK || state.type != PHYS_BODY_KINEMATIC) {
        return status;
    }
    if (action->operation == SCENE_DO_MOVE_TO) {
        const scene_move *move = &action->move;
        phys_pose goal = {set_merge_vector(move->position, state.position),
                          set_merge_rotation(move->rotation, state.rotation)};
        return phys_body_move_to(world, body, goal, move->frames);
    }
    const scene_walk *walk = &action->walk;
    phys_slide_def def = phys_slide_def_default();
    def.velocity = walk->velocity;
    def.step_height = walk->step_height;
    def.max_slope = scene_radians(walk->max_slope);
    def.mass = walk->mass;
    def.push_force = walk->push_force;
    return phys_body_slide(world, body, &def, NULL);
}

static phys_status act_on_body(runner *run, const cue *call) {
    const scene_action *action = call->action;
    uint32_t number = script_find_body(run, call->event, action->body);
    if (number == ROSTER_NONE) {
        return PHYS_OK;
    }
    phys_world *world = run->sim.world;
    phys_body_id body = run_body(run, number);
    const scene_push *push = &action->push;
    switch (action->operation) {
    case SCENE_DO_SET: return set_body(run, action, body);
    case SCENE_DO_IMPULSE:
        return phys_body_apply_impulse(world, body, push->value,
                                       isnan(push->point.x) ? NULL : &push->point);
    case SCENE_DO_FORCE:
        return phys_body_apply_force(world, body, push->value,
                                     isnan(push->point.x) ? NULL : &push->point);
    case SCENE_DO_TORQUE: return phys_body_apply_torque(world, body, push->value);
    case SCENE_DO_REMOVE: return phys_body_remove(world, body, action->exit_events);
    case SCENE_DO_WALK:
    case SCENE_DO_MOVE_TO: return steer_kinematic(world, body, action);
    case SCENE_DO_ATTACH: build_collider(run, action, number); return PHYS_OK;
    default: return PHYS_ERROR_INVALID;
    }
}

static phys_status act_on_collider(runner *run, const cue *call) {
    phys_collider_id collider = script_find_collider(run, call->event, call->action->collider);
    if (!phys_collider_exists(run->sim.world, collider)) {
        return PHYS_OK;
    }
    return call->action->operation == SCENE_DO_SET
               ? set_collider(run, call->action, collider)
               : phys_collider_remove(run->sim.world, collider, call->action->exit_events);
}

static phys_status act_on_joint(runner *run, const scene_action *action) {
    uint32_t number = roster_find_joint(&run->cast, action->joint);
    if (!phys_joint_exists(run->sim.world, run_joint(run, number))) {
        return PHYS_OK;
    }
    const roster_joint *joint = &run->cast.joints.items[number];
    return action->operation == SCENE_DO_SET ? set_joint(run, action, joint)
                                             : phys_joint_remove(run->sim.world, joint->id);
}

static phys_status edit(runner *run, const cue *call) {
    const scene_action *action = call->action;
    if (action->body) {
        return act_on_body(run, call);
    }
    if (action->collider) {
        return act_on_collider(run, call);
    }
    if (action->joint) {
        return act_on_joint(run, action);
    }
    return set_world(run->sim.world, &action->set);
}

static void blast(runner *run, const cue *call) {
    const scene_action *action = call->action;
    phys_radial_impulse_def def = action->blast;
    if (script_add_origin(run, call->event, action->relative_to, &def.centre)) {
        phys_status status = phys_world_apply_radial_impulse(run->sim.world, &def);
        run_accept(run, action, run_explain(run, action, status, RUN_TOO_FAR("the centre")));
    }
}

static void spawn(runner *run, const cue *call) {
    const scene *source = run->source;
    size_t origin = source->bodies.count + (size_t)(call->action - source->script.items);
    phys_vec3 place = call->action->spawn.position;
    if (script_add_origin(run, call->event, call->action->relative_to, &place)) {
        build_bodies(run, call->action, (uint32_t)origin, place);
    }
}

void operation_perform(runner *run, const cue *call) {
    const scene_action *action = call->action;
    switch (action->operation) {
    case SCENE_DO_RAYCAST:
    case SCENE_DO_SWEEP:
    case SCENE_DO_OVERLAP:
    case SCENE_DO_POINT: query_perform(run, call); break;
    case SCENE_DO_SPAWN: spawn(run, call); break;
    case SCENE_DO_JOIN: build_joint(run, call, &action->join); break;
    case SCENE_DO_RADIAL_IMPULSE: blast(run, call); break;
    case SCENE_DO_PAIR: pairs_enter(run, call); break;
    case SCENE_DO_LOG:
        if (call->event) {
            records_send_callback(run, call->event);
        }
        break;
    default: run_accept(run, action, edit(run, call));
    }
}
