// Turns script entries that change the world into library calls.
#include <math.h>

#include "run/runner.h"

enum {
    SET_POSE = SCENE_SET_POSITION | SCENE_SET_ROTATION,
    SET_VELOCITIES = SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY,
    SET_DAMPING = SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING,
    SET_FILTER = SCENE_SET_LAYER | SCENE_SET_MASK,
    SET_MATERIAL = SCENE_SET_FRICTION | SCENE_SET_RESTITUTION,
    SET_OF_COLLIDER = SET_FILTER | SET_MATERIAL | SCENE_SET_TRIGGER,
};

// ---- Finding colliders

// The body's colliders, to be freed; null, with a count of 0, if there is no memory.
static phys_collider_id *list_colliders(runner *run, phys_body_id body, uint32_t *count) {
    *count = phys_body_colliders(run->sim.world, body, NULL, 0);
    phys_collider_id *colliders = calloc((size_t)*count + 1, sizeof *colliders);
    if (colliders) {
        phys_body_colliders(run->sim.world, body, colliders, *count);
    } else {
        *count = 0;
        run_out_of_memory(run);
    }
    return colliders;
}

// `part` is what follows the body's name and a dot, or null for its first collider.
static phys_collider_id find_part(runner *run, uint32_t body, const char *part) {
    phys_collider_id found = {0};
    uint32_t count;
    phys_collider_id *colliders = list_colliders(run, run_body(run, body), &count);
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def def = phys_collider_def_default();
        phys_collider_get_def(run->sim.world, colliders[i], &def);
        if (part ? roster_collider_is(&run->cast, body, def.user, part) : (uint32_t)def.user == 0) {
            found = colliders[i];
            break;
        }
    }
    free(colliders);
    return found;
}

static phys_collider_id find_collider(runner *run, const cue *call) {
    const char *name = call->action->collider;
    if (call->event && name[0] == '$') {
        return (strcmp(name, SCENE_SELF) == 0 ? call->event->self : call->event->other).collider;
    }
    // Names may hold dots themselves, so each place where the body's name could end is tried.
    for (size_t length = strlen(name); length > 0; length--) {
        if (name[length] != '\0' && name[length] != '.') {
            continue;
        }
        uint32_t body = roster_find_body(&run->cast, name, length);
        if (body == ROSTER_NONE) {
            continue;
        }
        phys_collider_id found = find_part(run, body, name[length] ? name + length + 1 : NULL);
        if (phys_collider_exists(run->sim.world, found)) {
            return found;
        }
    }
    return (phys_collider_id){0};
}

// ---- set

// A component that is NaN was written as null, and stays as it is.
static float merge(float given, float present) { return isnan(given) ? present : given; }

static phys_vec3 merge_vector(phys_vec3 given, phys_vec3 present) {
    return (phys_vec3){merge(given.x, present.x), merge(given.y, present.y),
                       merge(given.z, present.z)};
}

static phys_status set_gravity(phys_world *world, const scene_set *set) {
    return phys_world_set_gravity(world,
                                  merge_vector(set->gravity, phys_world_get_def(world).gravity));
}

static bool is_zero(phys_quat rotation) {
    return rotation.x == 0 && rotation.y == 0 && rotation.z == 0 && rotation.w == 0;
}

static phys_status set_motion(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_body_state now;
    phys_status status = phys_body_get_state(world, body, &now);
    if (status != PHYS_OK) {
        return status;
    }
    if (set->given & SCENE_SET_POSITION) {
        now.position = merge_vector(set->position, now.position);
    }
    if (set->given & SCENE_SET_ROTATION) {
        now.rotation = (phys_quat){
            merge(set->rotation.x, now.rotation.x), merge(set->rotation.y, now.rotation.y),
            merge(set->rotation.z, now.rotation.z), merge(set->rotation.w, now.rotation.w)};
    }
    if (set->given & SCENE_SET_VELOCITY) {
        now.velocity = merge_vector(set->velocity, now.velocity);
    }
    if (set->given & SCENE_SET_ANGULAR_VELOCITY) {
        now.angular_velocity = merge_vector(set->angular_velocity, now.angular_velocity);
    }

    if (set->given & SET_POSE) {
        status = run_explain(
            run, action, phys_body_set_pose(world, body, (phys_pose){now.position, now.rotation}),
            is_zero(now.rotation) ? "a quaternion cannot be zero"
                                  : RUN_TOO_FAR("the body's position"));
    }
    if (status == PHYS_OK && set->given & SET_VELOCITIES) {
        status = phys_body_set_velocity(world, body, now.velocity, now.angular_velocity);
    }
    return status;
}

static phys_status set_damping(phys_world *world, phys_body_id body, const scene_set *set) {
    phys_body_def now = phys_body_def_default();
    phys_body_get_def(world, body, &now);
    return phys_body_set_damping(
        world, body,
        set->given & SCENE_SET_LINEAR_DAMPING ? set->linear_damping : now.linear_damping,
        set->given & SCENE_SET_ANGULAR_DAMPING ? set->angular_damping : now.angular_damping);
}

static phys_status set_collider(runner *run, const scene_action *action,
                                phys_collider_id collider) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_collider_def now = phys_collider_def_default();
    phys_status status = phys_collider_get_def(world, collider, &now);
    if (status == PHYS_OK && set->given & SET_FILTER) {
        status = phys_collider_set_filter(world, collider,
                                          set->given & SCENE_SET_LAYER ? set->layer : now.layer,
                                          set->given & SCENE_SET_MASK ? set->mask : now.mask);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_TRIGGER) {
        status = run_explain(run, action, phys_collider_set_trigger(world, collider, set->trigger),
                             SCENE_OPEN_MESH);
    }
    if (status == PHYS_OK && set->given & SET_MATERIAL) {
        status = phys_collider_set_material(
            world, collider, set->given & SCENE_SET_FRICTION ? set->friction : now.friction,
            set->given & SCENE_SET_RESTITUTION ? set->restitution : now.restitution);
    }
    return status;
}

// The type changes first, so that a body can be freed and thrown by one entry.
static phys_status set_body(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_status status = PHYS_OK;
    if (set->given & SCENE_SET_TYPE) {
        status = run_explain(run, action, phys_body_set_type(world, body, set->type),
                             SCENE_DYNAMIC_HEIGHTFIELD);
        run->shown.scanned = 0;
    }
    if (status == PHYS_OK && set->given & SCENE_SET_MASS) {
        status = phys_body_set_mass(world, body, set->mass);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_GRAVITY_SCALE) {
        status = phys_body_set_gravity_scale(world, body, set->gravity_scale);
    }
    if (status == PHYS_OK && set->given & SET_DAMPING) {
        status = set_damping(world, body, set);
    }
    if (status == PHYS_OK && set->given & SET_OF_COLLIDER) {
        uint32_t count;
        phys_collider_id *colliders = list_colliders(run, body, &count);
        for (uint32_t i = 0; status == PHYS_OK && i < count; i++) {
            status = set_collider(run, action, colliders[i]);
        }
        free(colliders);
    }
    if (status == PHYS_OK && set->given & (SET_POSE | SET_VELOCITIES)) {
        status = set_motion(run, action, body);
    }
    return status;
}

static phys_status set_joint(runner *run, const scene_action *action, const roster_joint *joint) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_status status = PHYS_OK;
    if (set->given & SCENE_SET_LIMITS) {
        phys_joint_limits limits = scene_joint_limits(set->limits, joint->type);
        status = run_explain(run, action, phys_joint_set_limits(world, joint->id, limits),
                             SCENE_NEGATIVE_LENGTHS);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_MOTOR) {
        status = phys_joint_set_motor(world, joint->id, set->motor);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_SPRING) {
        status = phys_joint_set_spring(world, joint->id, set->spring);
    }
    return status;
}

// ---- Each operation, by what it acts on

// Like a push on a body that is not dynamic, a walk does nothing to one that is not kinematic.
static phys_status walk(phys_world *world, phys_body_id body, const scene_walk *stride) {
    phys_body_state state;
    phys_status status = phys_body_get_state(world, body, &state);
    if (status != PHYS_OK || state.type != PHYS_BODY_KINEMATIC) {
        return status;
    }
    phys_slide_def def = phys_slide_def_default();
    def.velocity = stride->velocity;
    def.step_height = stride->step_height;
    def.max_slope = scene_radians(stride->max_slope);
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
    case SCENE_DO_WALK: return walk(world, body, &action->walk);
    case SCENE_DO_ATTACH: build_collider(run, action, number); return PHYS_OK;
    default: return PHYS_ERROR_INVALID;
    }
}

static phys_status act_on_collider(runner *run, const cue *call) {
    phys_collider_id collider = find_collider(run, call);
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
    return action->set.given & SCENE_SET_GRAVITY ? set_gravity(run->sim.world, &action->set)
                                                 : PHYS_OK;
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
    case SCENE_DO_OVERLAP: query_perform(run, call); break;
    case SCENE_DO_SPAWN: spawn(run, call); break;
    case SCENE_DO_JOIN: build_joint(run, call, &action->join); break;
    case SCENE_DO_LOG:
        if (call->event) {
            records_send_callback(run, call->event);
        }
        break;
    default: run_accept(run, action, edit(run, call));
    }
}
