// Defaults, and the way from a scene's data to the library's definitions.
#include "scene/scene.h"

#include <math.h>

#include "scene/geometry.h"

#define WATER_DENSITY 1000
#define RADIANS_A_DEGREE (3.14159265358979323846 / 180)

static const phys_quat no_rotation = {0, 0, 0, 1};
static const phys_vec3 left_out = {NAN, 0, 0};
static const scene_shape default_shape = {PHYS_SHAPE_SPHERE, .radius = 0.5f, .scale = {1, 1, 1}};

scene scene_default(void) {
    phys_world_def def = phys_world_def_default();
    return (scene){
        .frames = 60,
        .world = {def.gravity, def.hz, def.substeps, def.sleep, def.continuous, def.touch_margin,
                  NULL, def.sleep_speed, def.sleep_time, def.bounce_speed, def.hit_speed},
        .log = {.events = true, .queries = true, .decimals = 4},
    };
}

void scene_drop_joints(scene *in) {
    free(in->joints.items);
    memset(&in->joints, 0, sizeof in->joints);
}

void scene_free(scene *in) {
    free(in->bodies.items);
    free(in->joints.items);
    free(in->script.items);
    free(in->expect.items);
    arena_free(&in->arena);
    geometry_store_release(in->store);
    *in = scene_default();
}

scene_collider scene_collider_default(void) {
    phys_collider_def def = phys_collider_def_default();
    return (scene_collider){.shape = default_shape,
                            .rotation = no_rotation,
                            .layer = def.layer,
                            .mask = def.mask,
                            .friction = def.friction};
}

scene_body scene_body_default(const char *name) {
    phys_body_def def = phys_body_def_default();
    return (scene_body){.name = name,
                        .rotation = no_rotation,
                        .mass = def.mass,
                        .gravity_scale = def.gravity_scale,
                        .max_speed = def.max_speed,
                        .can_sleep = def.can_sleep,
                        .inertia_rotation = no_rotation};
}

scene_joint scene_joint_default(const char *name) {
    phys_joint_def def = phys_joint_def_default();
    return (scene_joint){.name = name,
                         .anchor = left_out,
                         .anchor_b = left_out,
                         .axis = def.axis,
                         .cone = -1,
                         .rotation = no_rotation,
                         .ratio = def.ratio};
}

scene_fluid scene_fluid_default(void) { return (scene_fluid){true, .density = WATER_DENSITY}; }

scene_vehicle scene_vehicle_default(void) {
    phys_vehicle_def def = phys_vehicle_def_default();
    return (scene_vehicle){.up = def.up, .forward = def.forward, .mask = def.mask};
}

scene_drive scene_drive_default(void) {
    return (scene_drive){true, .max_force = phys_joint_drive_default().max_force};
}

scene_action scene_action_default(scene_operation operation) {
    scene_action action;
    memset(&action, 0, sizeof action); // An initialiser would clear only the union's first member.
    action.frame.every = 1;
    action.self = action.other = "*";
    action.operation = operation;
    switch (operation) {
    case SCENE_DO_RAYCAST:
    case SCENE_DO_SWEEP:
    case SCENE_DO_OVERLAP:
    case SCENE_DO_POINT:
        action.query = (scene_query){.shape = default_shape,
                                     .rotation = no_rotation,
                                     .max_distance = INFINITY,
                                     .triggers = true,
                                     .mask = UINT32_MAX};
        break;
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE: action.push.point = left_out; break;
    case SCENE_DO_SPAWN: action.spawn = scene_body_default(NULL); break;
    case SCENE_DO_WALK:
        action.walk.step_height = phys_slide_def_default().step_height;
        action.walk.max_slope = scene_degrees(phys_slide_def_default().max_slope);
        action.walk.mass = phys_slide_def_default().mass;
        action.walk.push_force = phys_slide_def_default().push_force;
        break;
    case SCENE_DO_ATTACH: action.attach = scene_collider_default(); break;
    case SCENE_DO_JOIN: action.join = scene_joint_default(NULL); break;
    case SCENE_DO_MOVE_TO:
        action.move = (scene_move){{NAN, NAN, NAN}, {NAN, NAN, NAN, NAN}, 1};
        break;
    case SCENE_DO_RADIAL_IMPULSE: action.blast = phys_radial_impulse_def_default(); break;
    case SCENE_DO_PAIR:
        action.pair = (scene_pair){{NULL, NULL}, true, true, NAN, NAN, NAN, left_out};
        break;
    default: break;
    }
    return action;
}

scene_expect scene_expect_default(scene_selector selector) {
    return (scene_expect){.selector = selector, .between = {"*", "*"}, .tolerance = 0.001};
}

phys_shape scene_shape_build(const scene_shape *shape) {
    if (shape->tapered && shape->type == PHYS_SHAPE_CAPSULE) {
        return phys_shape_tapered_capsule(shape->radius, shape->radius_top, shape->half_height);
    }
    if (shape->tapered && shape->type == PHYS_SHAPE_CYLINDER) {
        return phys_shape_tapered_cylinder(shape->radius, shape->radius_top, shape->half_height);
    }
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE: return phys_shape_sphere(shape->radius);
    case PHYS_SHAPE_CAPSULE: return phys_shape_capsule(shape->radius, shape->half_height);
    case PHYS_SHAPE_BOX: return phys_shape_box(shape->half_extents);
    case PHYS_SHAPE_CYLINDER: return phys_shape_cylinder(shape->radius, shape->half_height);
    case PHYS_SHAPE_HULL: return phys_shape_hull(shape->geometry->hull);
    default: return phys_shape_mesh(shape->geometry->mesh, shape->scale);
    }
}

phys_world_def scene_world_def(const scene_world *world) {
    phys_world_def def = phys_world_def_default();
    def.gravity = world->gravity;
    def.hz = world->hz;
    def.substeps = world->substeps;
    def.sleep = world->sleep;
    def.continuous = world->continuous;
    def.touch_margin = world->touch_margin;
    def.sleep_speed = world->sleep_speed;
    def.sleep_time = world->sleep_time;
    def.bounce_speed = world->bounce_speed;
    def.hit_speed = world->hit_speed;
    return def;
}

phys_fluid scene_fluid_def(scene_fluid fluid) {
    return fluid.enabled ? (phys_fluid){fluid.density, fluid.drag, fluid.velocity}
                         : (phys_fluid){0};
}

phys_collider_def scene_collider_def(const scene_collider *collider) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = scene_shape_build(&collider->shape);
    def.offset = collider->offset;
    def.rotation = collider->rotation;
    def.trigger = collider->trigger;
    def.layer = collider->layer;
    def.mask = collider->mask;
    def.friction = collider->friction;
    def.restitution = collider->restitution;
    def.density = collider->density;
    def.surface_velocity = collider->surface_velocity;
    def.rolling_resistance = collider->rolling_resistance;
    def.friction_combine = collider->friction_combine;
    def.restitution_combine = collider->restitution_combine;
    def.one_way = collider->one_way;
    def.group = collider->group;
    def.callbacks = collider->callbacks;
    def.fluid = scene_fluid_def(collider->fluid);
    return def;
}

phys_body_def scene_body_def(const scene_body *body) {
    phys_body_def def = phys_body_def_default();
    def.type = body->type;
    def.position = body->position;
    def.rotation = body->rotation;
    def.velocity = body->velocity;
    def.angular_velocity = body->angular_velocity;
    def.mass = body->mass;
    def.density = body->density;
    def.gravity_scale = body->gravity_scale;
    def.linear_damping = body->linear_damping;
    def.angular_damping = body->angular_damping;
    def.max_speed = body->max_speed;
    def.lock_rotation = body->lock_rotation;
    def.can_sleep = body->can_sleep;
    def.lock_position = body->lock_position;
    def.asleep = body->asleep;
    def.fixed_mass = body->fixed_mass;
    def.inertia = body->inertia;
    def.inertia_rotation = body->inertia_rotation;
    def.enabled = !body->disabled;
    def.has_centre_of_mass = body->centre_of_mass.enabled;
    def.centre_of_mass = body->centre_of_mass.value;
    return def;
}

phys_vehicle_def scene_vehicle_def(const scene_vehicle *vehicle) {
    if (!vehicle) {
        return phys_vehicle_def_default();
    }
    return (phys_vehicle_def){vehicle->wheels.items, vehicle->wheels.count, vehicle->bars.items,
                              vehicle->bars.count,   vehicle->up,           vehicle->forward,
                              vehicle->mask};
}

phys_joint_limits scene_joint_limits(scene_limits limits, phys_joint_type type) {
    if (type == PHYS_JOINT_HINGE || type == PHYS_JOINT_BALL) {
        return (phys_joint_limits){limits.enabled, scene_radians(limits.min),
                                   scene_radians(limits.max)};
    }
    return (phys_joint_limits){limits.enabled, (float)limits.min, (float)limits.max};
}

phys_joint_drive scene_joint_drive(const scene_drive *drive, phys_joint_type type) {
    if (!drive->enabled) {
        return (phys_joint_drive){.rotation = no_rotation};
    }
    const scene_target *target = &drive->target;
    return (phys_joint_drive){.enabled = true,
                              .target = type == PHYS_JOINT_HINGE ? scene_radians(target->value)
                                                                 : (float)target->value,
                              .speed = drive->speed,
                              .stiffness = drive->stiffness,
                              .damping = drive->damping,
                              .max_force = drive->max_force,
                              .rotation = target->is_rotation ? target->rotation : no_rotation};
}

phys_joint_axis scene_joint_axis(const scene_axis *axis, bool angular) {
    phys_joint_type like = angular ? PHYS_JOINT_HINGE : PHYS_JOINT_SLIDER;
    return (phys_joint_axis){axis->free, scene_joint_limits(axis->limits, like),
                             scene_joint_drive(&axis->drive, like)};
}

static phys_pose frame_pose(scene_frame frame) {
    return frame.enabled ? (phys_pose){frame.position, frame.rotation}
                         : (phys_pose){.rotation = no_rotation};
}

phys_joint_def scene_joint_def(const scene_joint *joint, phys_vec3 at_a, phys_vec3 at_b) {
    phys_joint_def def = phys_joint_def_default();
    def.type = joint->type;
    def.anchor = isnan(joint->anchor.x) ? at_a : joint->anchor;
    if (!isnan(joint->anchor_b.x)) {
        def.anchor_b = joint->anchor_b;
    } else if (joint->b && joint->type == PHYS_JOINT_DISTANCE) {
        def.anchor_b = at_b;
    }
    def.axis = joint->axis;
    def.limits = scene_joint_limits(joint->limits, joint->type);
    def.motor = joint->motor;
    def.spring = joint->spring;
    def.cone = joint->cone < 0 ? def.cone : scene_radians(joint->cone);
    def.break_force = joint->break_force;
    def.collide = joint->collide;
    def.break_torque = joint->break_torque;
    def.drive = scene_joint_drive(&joint->drive, joint->type);
    def.has_frames = joint->frame_a.enabled || joint->frame_b.enabled;
    def.frame_a = frame_pose(joint->frame_a);
    def.frame_b = frame_pose(joint->frame_b);
    for (uint32_t i = 0; i < joint->linear.count; i++) {
        def.axes[PHYS_LINEAR_X + i] = scene_joint_axis(&joint->linear.items[i], false);
    }
    for (uint32_t i = 0; i < joint->angular.count; i++) {
        def.axes[PHYS_ANGULAR_X + i] = scene_joint_axis(&joint->angular.items[i], true);
    }
    def.ratio = joint->type == PHYS_JOINT_GEAR ? joint->ratio : def.ratio;
    return def;
}

float scene_radians(double degrees) { return (float)(degrees * RADIANS_A_DEGREE); }

// Many angles in degrees give the same float. This takes one with few decimals, such as 45.
double scene_degrees(float radians) {
    double exact = radians / RADIANS_A_DEGREE;
    double scale = 1;
    for (int decimals = 0; decimals < 12; decimals++) {
        double rounded = rint(exact * scale) / scale;
        if (fabs(rounded) < 1e30 && scene_radians(rounded) == radians) {
            return rounded;
        }
        scale *= 10;
    }
    return exact;
}

uint32_t scene_grid_size(const scene_grid *grid) {
    return scene_grid_is_set(grid) ? grid->count[0] * grid->count[1] * grid->count[2] : 1;
}

phys_vec3 scene_grid_point(const scene_grid *grid, phys_vec3 first, uint32_t copy) {
    if (!scene_grid_is_set(grid)) {
        return first;
    }
    uint32_t row = copy / grid->count[0];
    return (phys_vec3){scene_grid_shift(first.x, grid->step.x, copy % grid->count[0]),
                       scene_grid_shift(first.y, grid->step.y, row % grid->count[1]),
                       scene_grid_shift(first.z, grid->step.z, row / grid->count[1])};
}

const char *scene_expect_label(const scene *in, size_t index, char room[SCENE_LABEL_SIZE]) {
    snprintf(room, SCENE_LABEL_SIZE, "expect[%zu]", index);
    return in->expect.items[index].label ? in->expect.items[index].label : room;
}

bool scene_moments_are_sound(const float moments[3]) {
    bool sound = true;
    for (int i = 0; i < 3; i++) {
        sound &= fabsf(moments[i] - moments[(i + 1) % 3]) <= 10 * moments[(i + 2) % 3];
    }
    return sound;
}
