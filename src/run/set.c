// Turns a `set` into library calls. Keys that one call takes together make just one, so that a
// recording gives the calls that its program made.
#include <math.h>

#include "run/runner.h"

#define SET_POSE (SCENE_SET_POSITION | SCENE_SET_ROTATION)
#define SET_VELOCITIES (SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY)
#define SET_DAMPING (SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING)
#define SET_FILTER (SCENE_SET_LAYER | SCENE_SET_MASK)
#define SET_MATERIAL (SCENE_SET_FRICTION | SCENE_SET_RESTITUTION)
#define SET_STRENGTH (SCENE_SET_BREAK_FORCE | SCENE_SET_BREAK_TORQUE)
#define SET_FRAMES (SCENE_SET_FRAME_A | SCENE_SET_FRAME_B)
#define SET_OF_COLLIDER (SET_FILTER | SET_MATERIAL | SCENE_SET_TRIGGER | SCENE_SET_COLLIDER_UPDATE)

#define ZERO_ROTATION "a quaternion cannot be zero"

// Copies a member of `set` to the one of that name in `def`, if it was given.
#define TAKE(def, member, bit)                                                                     \
    ((def).member = set->given & SCENE_SET_##bit ? set->member : (def).member)

static float merge(float given, float present) { return isnan(given) ? present : given; }

phys_vec3 set_merge_vector(phys_vec3 given, phys_vec3 present) {
    return (phys_vec3){merge(given.x, present.x), merge(given.y, present.y),
                       merge(given.z, present.z)};
}

phys_quat set_merge_rotation(phys_quat given, phys_quat present) {
    return (phys_quat){merge(given.x, present.x), merge(given.y, present.y),
                       merge(given.z, present.z), merge(given.w, present.w)};
}

static bool is_zero(phys_quat rotation) {
    return rotation.x == 0 && rotation.y == 0 && rotation.z == 0 && rotation.w == 0;
}

phys_status set_world(phys_world *world, const scene_set *set) {
    phys_world_def def = phys_world_get_def(world);
    if (set->given & SCENE_SET_GRAVITY) {
        return phys_world_set_gravity(world, set_merge_vector(set->gravity, def.gravity));
    }
    TAKE(def, sleep_speed, SLEEP_SPEED);
    TAKE(def, sleep_time, SLEEP_TIME);
    TAKE(def, bounce_speed, BOUNCE_SPEED);
    TAKE(def, hit_speed, HIT_SPEED);
    return set->given & SCENE_SET_THRESHOLDS ? phys_world_update(world, &def) : PHYS_OK;
}

// ---- Colliders

// The new heightfield, which the caller releases; null if the run has stopped.
static phys_mesh *patch_heights(runner *run, const scene_action *action, const phys_shape *shape) {
    phys_mesh *field = NULL;
    phys_status status = shape->type == PHYS_SHAPE_HEIGHTFIELD
                             ? phys_heightfield_edit(shape->mesh.data, action->set.patch, &field)
                             : PHYS_ERROR_INVALID;
    if (status == PHYS_ERROR_DEGENERATE) {
        run_stop(run, action, SCENE_NO_CELL);
    }
    run_accept(run, action,
               run_explain(run, action, status,
                           shape->type == PHYS_SHAPE_HEIGHTFIELD ? SCENE_PATCH_OUTSIDE
                                                                 : SCENE_PATCH_MISPLACED));
    return field;
}

static void take_surface(phys_collider_def *def, const scene_set *set) {
    TAKE(*def, layer, LAYER);
    TAKE(*def, mask, MASK);
    TAKE(*def, trigger, TRIGGER);
    TAKE(*def, friction, FRICTION);
    TAKE(*def, restitution, RESTITUTION);
    TAKE(*def, rolling_resistance, ROLLING_RESISTANCE);
    TAKE(*def, friction_combine, FRICTION_COMBINE);
    TAKE(*def, restitution_combine, RESTITUTION_COMBINE);
    TAKE(*def, one_way, ONE_WAY);
    TAKE(*def, group, GROUP);
    TAKE(*def, callbacks, CALLBACKS);
    if (set->given & SCENE_SET_SURFACE_VELOCITY) {
        def->surface_velocity = set_merge_vector(set->surface_velocity, def->surface_velocity);
    }
    if (set->given & SCENE_SET_FLUID) {
        def->fluid = scene_fluid_def(set->fluid);
    }
}

static void take_shape(phys_collider_def *def, const scene_set *set) {
    TAKE(*def, density, DENSITY);
    if (set->given & SCENE_SET_OFFSET) {
        def->offset = set_merge_vector(set->offset, def->offset);
    }
    if (set->given & SCENE_SET_ROTATION) {
        def->rotation = set_merge_rotation(set->rotation, def->rotation);
    }
    if (set->given & SCENE_SET_GEOMETRY) {
        def->shape = scene_shape_build(set->geometry);
    }
}

static phys_status update_collider(runner *run, const scene_action *action,
                                   phys_collider_id collider, phys_collider_def def) {
    phys_world *world = run->sim.world;
    phys_mesh *field = NULL;
    if (action->set.given & SCENE_SET_PATCH) {
        field = patch_heights(run, action, &def.shape);
        if (!field) {
            return PHYS_ERROR_INVALID;
        }
        def.shape.mesh.data = field;
    }
    phys_body_state owner = {0};
    phys_body_get_state(world, phys_collider_body(world, collider), &owner);
    bool dynamic_field =
        def.shape.type == PHYS_SHAPE_HEIGHTFIELD && owner.type == PHYS_BODY_DYNAMIC;
    phys_status status = run_explain(run, action, phys_collider_update(world, collider, &def),
                                     is_zero(def.rotation) ? ZERO_ROTATION
                                     : dynamic_field       ? SCENE_DYNAMIC_HEIGHTFIELD
                                                           : SCENE_OPEN_MESH);
    phys_mesh_release(field);
    return status;
}

phys_status set_collider(runner *run, const scene_action *action, phys_collider_id collider) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_collider_def def = phys_collider_def_default();
    phys_status status = phys_collider_get_def(world, collider, &def);
    take_surface(&def, set);
    uint64_t updates = SCENE_SET_COLLIDER_UPDATE;
    if (action->collider) { // In a set of a body, the density and the rotation are the body's.
        take_shape(&def, set);
        updates |= SCENE_SET_DENSITY | SCENE_SET_ROTATION;
    }
    if (status == PHYS_OK && set->given & updates) {
        return update_collider(run, action, collider, def);
    }
    if (status == PHYS_OK && set->given & SET_FILTER) {
        status = phys_collider_set_filter(world, collider, def.layer, def.mask);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_TRIGGER) {
        status = run_explain(run, action, phys_collider_set_trigger(world, collider, def.trigger),
                             SCENE_OPEN_MESH);
    }
    if (status == PHYS_OK && set->given & SET_MATERIAL) {
        status = phys_collider_set_material(world, collider, def.friction, def.restitution);
    }
    return status;
}

// ---- Bodies

static phys_status set_motion(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_body_state now;
    phys_status status = phys_body_get_state(world, body, &now);
    if (status != PHYS_OK) {
        return status;
    }
    if (set->given & SCENE_SET_POSITION) {
        now.position = set_merge_vector(set->position, now.position);
    }
    if (set->given & SCENE_SET_ROTATION) {
        now.rotation = set_merge_rotation(set->rotation, now.rotation);
    }
    if (set->given & SCENE_SET_VELOCITY) {
        now.velocity = set_merge_vector(set->velocity, now.velocity);
    }
    if (set->given & SCENE_SET_ANGULAR_VELOCITY) {
        now.angular_velocity = set_merge_vector(set->angular_velocity, now.angular_velocity);
    }

    if (set->given & SET_POSE) {
        status = run_explain(
            run, action, phys_body_set_pose(world, body, (phys_pose){now.position, now.rotation}),
            is_zero(now.rotation) ? ZERO_ROTATION : RUN_TOO_FAR("the body's position"));
    }
    if (status == PHYS_OK && set->given & SET_VELOCITIES) {
        status = phys_body_set_velocity(world, body, now.velocity, now.angular_velocity);
    }
    return status;
}

static phys_status update_body(runner *run, const scene_action *action, phys_body_id body,
                               phys_body_def def) {
    const scene_set *set = &action->set;
    if (set->given & SCENE_SET_MASS) {
        def.mass = set->mass;
        def.density = 0;
    }
    TAKE(def, density, DENSITY);
    TAKE(def, gravity_scale, GRAVITY_SCALE);
    TAKE(def, max_speed, MAX_SPEED);
    TAKE(def, lock_rotation, LOCK_ROTATION);
    TAKE(def, lock_position, LOCK_POSITION);
    TAKE(def, can_sleep, CAN_SLEEP);
    TAKE(def, fixed_mass, FIXED_MASS);
    TAKE(def, inertia, INERTIA);
    if (set->given & SCENE_SET_INERTIA_ROTATION) {
        def.inertia_rotation = set_merge_rotation(set->inertia_rotation, def.inertia_rotation);
    }
    if (set->given & SCENE_SET_CENTRE_OF_MASS) {
        def.has_centre_of_mass = set->centre_of_mass.enabled;
        def.centre_of_mass = set->centre_of_mass.value;
    }
    return run_explain(run, action, phys_body_update(run->sim.world, body, &def),
                       is_zero(def.inertia_rotation) ? ZERO_ROTATION : SCENE_OPEN_MESH);
}

static phys_status set_settings(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_body_def def = phys_body_def_default();
    phys_status status = phys_body_get_def(world, body, &def);
    TAKE(def, linear_damping, LINEAR_DAMPING);
    TAKE(def, angular_damping, ANGULAR_DAMPING);
    if (status == PHYS_OK && set->given & (SCENE_SET_BODY_UPDATE | SCENE_SET_DENSITY)) {
        return update_body(run, action, body, def);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_MASS) {
        status = phys_body_set_mass(world, body, set->mass);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_GRAVITY_SCALE) {
        status = phys_body_set_gravity_scale(world, body, set->gravity_scale);
    }
    if (status == PHYS_OK && set->given & SET_DAMPING) {
        status = phys_body_set_damping(world, body, def.linear_damping, def.angular_damping);
    }
    return status;
}

static phys_status set_colliders(runner *run, const scene_action *action, phys_body_id body) {
    phys_status status = PHYS_OK;
    uint32_t count;
    phys_collider_id *colliders = script_list_colliders(run, body, &count);
    for (uint32_t i = 0; status == PHYS_OK && i < count; i++) {
        status = set_collider(run, action, colliders[i]);
    }
    free(colliders);
    return status;
}

// The type changes first, so that a body can be freed and thrown by one entry. New wheels start at
// the new velocity, and sleep comes last, since every other change wakes.
phys_status set_body(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_status status = PHYS_OK;
    if (set->given & SCENE_SET_TYPE) {
        status = run_explain(run, action, phys_body_set_type(world, body, set->type),
                             SCENE_DYNAMIC_HEIGHTFIELD);
        run->shown.scanned = 0;
    }
    if (status == PHYS_OK) {
        status = set_settings(run, action, body);
    }
    if (status == PHYS_OK && set->given & SET_OF_COLLIDER) {
        status = set_colliders(run, action, body);
    }
    if (status == PHYS_OK && set->given & (SET_POSE | SET_VELOCITIES)) {
        status = set_motion(run, action, body);
    }
    if (status == PHYS_OK && set->given & (SCENE_SET_VEHICLE | SCENE_SET_CONTROLS)) {
        status = vehicles_set(run, action, body);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_ENABLED) {
        status = phys_body_set_enabled(world, body, set->enabled);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_ASLEEP) {
        status = phys_body_set_asleep(world, body, set->asleep);
    }
    return status;
}

// ---- Joints

static phys_status set_axes(runner *run, const scene_action *action, phys_joint_id joint,
                            bool angular) {
    scene_axes axes = angular ? action->set.angular : action->set.linear;
    uint32_t first = angular ? PHYS_ANGULAR_X : PHYS_LINEAR_X;
    phys_status status = PHYS_OK;
    for (uint32_t i = 0; status == PHYS_OK && i < axes.count; i++) {
        if (!axes.items[i].keep) {
            status = phys_joint_set_axis(run->sim.world, joint, first + i,
                                         scene_joint_axis(&axes.items[i], angular));
        }
    }
    return run_explain(run, action, status, SCENE_NO_AXES);
}

static phys_pose frame_or(scene_frame given, phys_pose present) {
    return given.enabled ? (phys_pose){given.position, given.rotation} : present;
}

static phys_status set_strength_and_frames(runner *run, const scene_action *action,
                                           phys_joint_id joint) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_joint_def def = phys_joint_def_default();
    phys_status status = phys_joint_get_def(world, joint, &def);
    TAKE(def, break_force, BREAK_FORCE);
    TAKE(def, break_torque, BREAK_TORQUE);
    if (status == PHYS_OK && set->given & SET_STRENGTH) {
        status = phys_joint_set_strength(world, joint, def.break_force, def.break_torque);
    }
    if (status == PHYS_OK && set->given & SET_FRAMES) {
        status =
            run_explain(run, action,
                        phys_joint_set_frames(world, joint, frame_or(set->frame_a, def.frame_a),
                                              frame_or(set->frame_b, def.frame_b)),
                        def.type == PHYS_JOINT_GEAR ? SCENE_NO_FRAMES : RUN_TOO_FAR("a frame"));
    }
    return status;
}

phys_status set_joint(runner *run, const scene_action *action, const roster_joint *joint) {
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
    if (status == PHYS_OK && set->given & SCENE_SET_DRIVE) {
        phys_joint_drive drive = scene_joint_drive(&set->drive, joint->type);
        status =
            run_explain(run, action, phys_joint_set_drive(world, joint->id, drive), SCENE_NO_DRIVE);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_LINEAR) {
        status = set_axes(run, action, joint->id, false);
    }
    if (status == PHYS_OK && set->given & SCENE_SET_ANGULAR) {
        status = set_axes(run, action, joint->id, true);
    }
    if (status == PHYS_OK && set->given & (SET_STRENGTH | SET_FRAMES)) {
        status = set_strength_and_frames(run, action, joint->id);
    }
    return status;
}
