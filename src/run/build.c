// Makes a scene's bodies, colliders and joints in the world, and enters them in the roster.
#include "run/runner.h"
#include "scene/pose.h"

static bool build_copy(runner *run, const scene_action *action, uint32_t origin, uint32_t copy,
                       phys_body_def *def) {
    uint32_t number = run_body_count(run);
    roster_body *body = roster_add_body(&run->cast, origin, copy);
    if (!body) {
        return run_out_of_memory(run);
    }
    def->user = number;
    phys_status status = phys_body_create(run->sim.world, def, &body->id);
    if (status == PHYS_ERROR_INVALID) {
        return run_stop(run, action, RUN_TOO_FAR("the position of \"%s\""),
                        run_body_name(run, number, &run->names[0]));
    }
    const scene_vehicle *vehicle = roster_source(&run->cast, origin)->vehicle;
    if (status == PHYS_OK && vehicle) {
        status = vehicles_fit(run, action, body->id, vehicle);
    }
    if (status == PHYS_OK && vehicle && def->asleep) {
        status = phys_body_set_asleep(run->sim.world, body->id, true);
    }
    return run_accept(run, action, status) && script_listen_to_body(run, number);
}

bool build_bodies(runner *run, const scene_action *action, uint32_t origin, phys_vec3 place) {
    const scene_body *source = roster_source(&run->cast, origin);
    uint32_t copies = scene_grid_size(&source->grid);
    if (action &&
        (uint64_t)phys_world_get_stats(run->sim.world).bodies + copies > SCENE_MAX_BODIES) {
        return run_stop(run, action, "more than the limit of %d bodies", SCENE_MAX_BODIES);
    }

    phys_collider_def only;
    phys_collider_def *colliders =
        source->collider_count > 1 ? calloc(source->collider_count, sizeof *colliders) : &only;
    if (!colliders) {
        return run_out_of_memory(run);
    }
    for (uint32_t i = 0; i < source->collider_count; i++) {
        colliders[i] = scene_collider_def(&source->colliders[i]);
        colliders[i].user = roster_collider_user(i, ROSTER_NONE);
    }
    phys_body_def def = scene_body_def(source);
    def.colliders = colliders;
    def.collider_count = source->collider_count;

    bool built = true;
    for (uint32_t copy = 0; built && copy < copies; copy++) {
        def.position = scene_grid_point(&source->grid, place, copy);
        built = build_copy(run, action, origin, copy, &def);
    }
    if (colliders != &only) {
        free(colliders);
    }
    return built;
}

bool build_collider(runner *run, const scene_action *action, uint32_t body) {
    roster_body *owner = &run->cast.bodies.items[body];
    phys_collider_def def = scene_collider_def(&action->attach);
    def.user = roster_collider_user(owner->colliders_made++,
                                    (uint32_t)(action - run->source->script.items));
    phys_body_state state = {0};
    phys_body_get_state(run->sim.world, owner->id, &state);
    bool dynamic_field =
        action->attach.shape.type == PHYS_SHAPE_HEIGHTFIELD && state.type == PHYS_BODY_DYNAMIC;
    phys_status status =
        run_explain(run, action, phys_collider_create(run->sim.world, owner->id, &def, NULL),
                    dynamic_field ? SCENE_DYNAMIC_HEIGHTFIELD : SCENE_OPEN_MESH);
    return run_accept(run, action, status) &&
           script_listen(run, body, run_collider_name(run, body, def.user, &run->names[0]));
}

// False if one of them is gone. `a` receives the number of the first.
static bool find_bodies(runner *run, const cue *call, const scene_joint *joint, phys_joint_def *def,
                        uint32_t *a) {
    *a = script_find_body(run, call->event, joint->a);
    uint32_t b = joint->b ? script_find_body(run, call->event, joint->b) : ROSTER_NONE;
    if (*a == ROSTER_NONE || (joint->b && b == ROSTER_NONE) || *a == b) {
        return false;
    }
    phys_body_state at_a = {0}, at_b = {.rotation.w = 1};
    phys_body_get_state(run->sim.world, run_body(run, *a), &at_a);
    if (joint->b) {
        phys_body_get_state(run->sim.world, run_body(run, b), &at_b);
    }
    *def = scene_joint_def(joint, at_a.position, at_b.position);
    pose_complete_frames(joint, (phys_pose){at_a.position, at_a.rotation},
                         (phys_pose){at_b.position, at_b.rotation}, def);
    def->a = run_body(run, *a);
    def->b = run_body(run, b);
    return true;
}

// The same for a gear, whose first body is that of its first joint.
static bool find_geared(runner *run, const scene_joint *gear, phys_joint_def *def, uint32_t *a) {
    *def = scene_joint_def(gear, (phys_vec3){0}, (phys_vec3){0});
    for (size_t i = COUNT_OF(gear->joints); i-- > 0;) {
        uint32_t tied = roster_find_joint(&run->cast, gear->joints[i]);
        def->joints[i] = run_joint(run, tied);
        if (!phys_joint_exists(run->sim.world, def->joints[i])) {
            return false;
        }
        *a = run->cast.joints.items[tied].a;
    }
    return true;
}

bool build_joint(runner *run, const cue *call, const scene_joint *joint) {
    bool is_gear = joint->type == PHYS_JOINT_GEAR;
    phys_joint_def def;
    uint32_t a = ROSTER_NONE;
    if (!(is_gear ? find_geared(run, joint, &def, &a) : find_bodies(run, call, joint, &def, &a))) {
        return true;
    }
    def.user = run_joint_count(run);
    roster_joint *made = roster_add_joint(&run->cast, joint->name);
    if (!made) {
        return run_out_of_memory(run);
    }
    made->type = joint->type;
    made->a = a;
    phys_status status = phys_joint_create(run->sim.world, &def, &made->id);
    if (status == PHYS_ERROR_INVALID) {
        return is_gear
                   ? run_stop(run, call->action, SCENE_NOT_GEARED)
                   : run_stop(run, call->action, RUN_TOO_FAR("an anchor of \"%s\""), made->name);
    }
    return run_accept(run, call->action, status) && script_listen(run, a, made->name);
}

bool build_sleepers(runner *run) {
    phys_status status = PHYS_OK;
    for (size_t i = 0; status == PHYS_OK && run_joint_count(run) > 0 && i < run->cast.bodies.count;
         i++) {
        const roster_body *body = &run->cast.bodies.items[i];
        phys_body_state state;
        if (roster_source(&run->cast, body->origin)->asleep &&
            phys_body_get_state(run->sim.world, body->id, &state) == PHYS_OK && !state.asleep) {
            status = phys_body_set_asleep(run->sim.world, body->id, true);
        }
    }
    return run_accept(run, NULL, status);
}
