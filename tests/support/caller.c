#include "support/caller.h"

#include <float.h>

#define PI 3.14159265f

static void call_anything(test_caller *caller);

static uint32_t below(test_caller *caller, uint32_t count) {
    return random_below(&caller->random, count);
}

static bool one_in(test_caller *caller, uint32_t count) { return below(caller, count) == 0; }

static float between(test_caller *caller, float low, float high) {
    return random_float(&caller->random, low, high);
}

static float mostly_between(test_caller *caller, float low, float high, float rarely) {
    return one_in(caller, 10) ? rarely : between(caller, low, high);
}

static phys_vec3 vector(test_caller *caller, float size) {
    phys_vec3 v = random_vec3(&caller->random, -size, size);
    v.x = mostly_between(caller, -size, size, -0.0f);
    v.z = mostly_between(caller, -size, size, 1e-41f);
    return v;
}

static phys_vec3 place(test_caller *caller) {
    phys_vec3 at = vector(caller, 2);
    at.y += 2;
    return at;
}

// Not always of unit length.
static phys_quat rotation(test_caller *caller) {
    phys_quat turn = random_rotation(&caller->random);
    turn.w = one_in(caller, 4) ? 3 * turn.w : turn.w;
    return one_in(caller, 3) ? (phys_quat){0, 0, 0, 1} : turn;
}

static bool note(test_caller *caller, phys_status status) {
    caller->statuses |= 1u << status;
    return status == PHYS_OK;
}

// ---- Shapes

static phys_shape make_hull(test_caller *caller) {
    phys_vec3 points[12];
    float size = one_in(caller, 4) ? 5e6f : 0.6f;
    for (size_t i = 0; i < 12; i++) {
        points[i] = random_vec3(&caller->random, -size, size);
    }
    phys_hull_def def = phys_hull_def_default();
    def.points = points;
    def.point_count = 12;
    def.scale = (phys_vec3){-0.5f / size, 0.6f / size, 0.7f / size};
    def.allocator = caller->allocator;
    phys_hull *hull = NULL;
    return note(caller, phys_hull_create(&def, &hull)) ? phys_shape_hull(hull)
                                                       : phys_shape_sphere(0.3f);
}

// Enough for any mesh here.
enum { MOST_TRIANGLES = 18 };

typedef struct surfaces {
    phys_material materials[2];
    uint32_t count, indices[MOST_TRIANGLES];
} surfaces;

static surfaces any_surfaces(test_caller *caller) {
    surfaces made = {{phys_material_default(), phys_material_default()}, below(caller, 3), {0}};
    made.materials[0].friction = between(caller, 0, 1);
    made.materials[1].restitution = between(caller, 0, 0.5f);
    made.materials[1].rolling_resistance = between(caller, 0, 0.1f);
    made.materials[1].surface_velocity = vector(caller, 1);
    for (size_t i = 0; made.count > 0 && i < MOST_TRIANGLES; i++) {
        made.indices[i] = below(caller, made.count);
    }
    return made;
}

// An octahedron, wound either way, with a triangle of no area, and at times with a face missing.
static phys_shape make_mesh(test_caller *caller) {
    static const phys_vec3 corners[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0},
                                        {0, 0, 1}, {0, 0, -1}, {1, 0, 0}};
    static const uint32_t faces[] = {0, 6, 2, 0, 2, 4, 0, 2, 5, 6, 3, 4, 0, 3,
                                     5, 1, 2, 4, 1, 2, 5, 1, 3, 4, 1, 3, 5};
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = corners;
    def.vertex_count = 7;
    def.indices = faces;
    def.triangle_count = one_in(caller, 3) ? 8 : 9;
    surfaces surface = any_surfaces(caller);
    def.materials = surface.materials;
    def.material_count = surface.count;
    def.triangle_materials = surface.count > 1 ? surface.indices : NULL;
    def.allocator = caller->allocator;
    phys_vec3 scale = random_vec3(&caller->random, 0.3f, 0.7f);
    scale.y = one_in(caller, 2) ? -scale.y : scale.y;
    phys_mesh *mesh = NULL;
    return note(caller, phys_mesh_create(&def, &mesh)) ? phys_shape_mesh(mesh, scale)
                                                       : phys_shape_sphere(0.3f);
}

static phys_shape make_heightfield(test_caller *caller) {
    float heights[4 * 4];
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        heights[i] = mostly_between(caller, -0.3f, 0.3f, -0.0f);
    }
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = heights;
    def.rows = 2 + below(caller, 3);
    def.columns = 2 + below(caller, 3);
    def.cell_x = between(caller, 0.3f, 1);
    heights[0] = one_in(caller, 3) ? NAN : heights[0];
    surfaces surface = any_surfaces(caller);
    def.materials = surface.materials;
    def.material_count = surface.count;
    def.triangle_materials = surface.count > 1 ? surface.indices : NULL;
    def.allocator = caller->allocator;
    phys_vec3 scale = one_in(caller, 3) ? (phys_vec3){-1.1f, 0.9f, 1} : (phys_vec3){1, 1, 1};
    phys_mesh *mesh = NULL;
    return note(caller, phys_heightfield_create(&def, &mesh)) ? phys_shape_mesh(mesh, scale)
                                                              : phys_shape_sphere(0.3f);
}

static phys_shape make_shape(test_caller *caller) {
    phys_vec3 size = random_vec3(&caller->random, 0.2f, 0.6f);
    switch (below(caller, 11)) {
    case 0: return make_hull(caller);
    case 1: return make_mesh(caller);
    case 2: return make_heightfield(caller);
    case 3: return phys_shape_capsule(size.x, size.y);
    case 4: return phys_shape_cylinder(size.x, size.y);
    case 7: return phys_shape_tapered_capsule(size.x, size.z, size.y);
    case 8: return phys_shape_tapered_cylinder(size.x, one_in(caller, 2) ? size.z : 0, size.y);
    case 5:
    case 6: return phys_shape_box(size);
    default: return phys_shape_sphere(size.x);
    }
}

static void release_shape(const phys_shape *shape) {
    if (shape->type == PHYS_SHAPE_HULL) {
        phys_hull_release(shape->hull);
    } else if (shape->type >= PHYS_SHAPE_MESH) {
        phys_mesh_release(shape->mesh.data);
    }
}

// ---- Making things

static void give_trait(test_caller *caller, phys_collider_def *def) {
    switch (below(caller, 10)) {
    case 0: def->density = mostly_between(caller, 1, 20, -0.0f); break;
    case 1: def->surface_velocity = vector(caller, 2); break;
    case 2: def->rolling_resistance = between(caller, 0, 0.2f); break;
    case 3: def->friction_combine = (phys_combine)below(caller, 5); break;
    case 4: def->restitution_combine = (phys_combine)below(caller, 5); break;
    case 5: def->one_way = one_in(caller, 4) ? (phys_vec3){-0.0f, 0, 0} : vector(caller, 2); break;
    case 6: def->group = below(caller, 3); break;
    case 7:
        def->fluid.density = mostly_between(caller, 0, 10, 0);
        def->fluid.drag = between(caller, 0, 2);
        def->fluid.velocity = vector(caller, 1);
        def->trigger |= !one_in(caller, 4);
        break;
    default: def->callbacks = !def->callbacks;
    }
}

static phys_collider_def make_collider(test_caller *caller) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = make_shape(caller);
    if (one_in(caller, 2)) {
        def.offset = vector(caller, 0.5f);
        def.rotation = rotation(caller);
    }
    def.trigger = one_in(caller, 6);
    def.layer = one_in(caller, 5) ? 0x80000002u : 1;
    def.mask = one_in(caller, 8) ? 1 : UINT32_MAX;
    def.friction = mostly_between(caller, 0, 1, 0);
    def.restitution = mostly_between(caller, 0, 0.5f, 1);
    while (one_in(caller, 2)) {
        give_trait(caller, &def);
    }
    return def;
}

static phys_body_id any_body(test_caller *caller) {
    uint32_t count = caller->bodies_made < CALLER_HANDLES ? caller->bodies_made : CALLER_HANDLES;
    return caller->bodies[below(caller, count)];
}

static phys_body_type any_type(test_caller *caller) {
    return one_in(caller, 2) ? PHYS_BODY_DYNAMIC : (phys_body_type)below(caller, 3);
}

static void hear(phys_world *world, const phys_event *event, void *context) {
    test_caller *caller = context;
    if (!one_in(caller, 12)) {
        return;
    }
    caller->calls_from_listeners++;
    if (one_in(caller, 8)) {
        note(caller, phys_body_remove(world, event->self.body, one_in(caller, 2)));
    } else {
        call_anything(caller);
    }
}

static void give_settings(test_caller *caller, phys_body_def *def) {
    def->mass = between(caller, 0.5f, 5);
    def->density = one_in(caller, 4) ? between(caller, 1, 20) : -0.0f;
    def->gravity_scale = mostly_between(caller, 0.5f, 1.5f, -0.1f);
    def->linear_damping = mostly_between(caller, 0, 1, 1e30f);
    def->angular_damping = between(caller, 0, 1);
    def->max_speed = mostly_between(caller, 3, 100, INFINITY);
    def->lock_rotation = one_in(caller, 4) ? below(caller, 8) : 0;
    def->lock_position = one_in(caller, 8) ? below(caller, 8) : 0;
    def->can_sleep = !one_in(caller, 5);
    def->fixed_mass = one_in(caller, 4);
    def->has_centre_of_mass = one_in(caller, 5);
    def->centre_of_mass = vector(caller, 0.2f);
    def->inertia = one_in(caller, 5) ? random_vec3(&caller->random, 0.3f, 0.5f) : (phys_vec3){0};
    def->inertia_rotation = rotation(caller);
}

static phys_status add_body(test_caller *caller) {
    phys_collider_def colliders[3];
    phys_body_def def = phys_body_def_default();
    def.type = any_type(caller);
    def.position = place(caller);
    def.rotation = rotation(caller);
    def.velocity = vector(caller, def.type == PHYS_BODY_DYNAMIC && one_in(caller, 6) ? 40 : 1);
    def.angular_velocity = vector(caller, 2);
    def.enabled = !one_in(caller, 10);
    def.asleep = one_in(caller, 8);
    give_settings(caller, &def);
    def.colliders = colliders;
    def.collider_count = one_in(caller, 2) ? 1 : below(caller, 4);
    for (uint32_t i = 0; i < def.collider_count; i++) {
        colliders[i] = make_collider(caller);
    }
    phys_body_id body;
    phys_status status = phys_body_create(caller->world, &def, &body);
    for (uint32_t i = 0; i < def.collider_count; i++) {
        release_shape(&colliders[i].shape);
    }
    if (status != PHYS_OK) {
        return status;
    }
    caller->bodies[caller->bodies_made++ % CALLER_HANDLES] = body;
    uint32_t kinds = below(caller, PHYS_EVENT_ALL + 1);
    return phys_listener_create(caller->world, body, kinds, hear, caller, NULL);
}

static phys_joint_limits any_limits(test_caller *caller) {
    phys_joint_limits limits = {.enabled = one_in(caller, 2)};
    limits.min = mostly_between(caller, -1, 0.2f, -FLT_MAX);
    limits.max = mostly_between(caller, 0.2f, 4, FLT_MAX);
    return limits.enabled ? limits : (phys_joint_limits){false, NAN, -1};
}

static phys_joint_motor any_motor(test_caller *caller) {
    phys_joint_motor motor = {.enabled = one_in(caller, 3)};
    motor.speed = between(caller, -2, 2);
    motor.max_force = mostly_between(caller, 0, 50, 0);
    return motor;
}

static phys_joint_spring any_spring(test_caller *caller) {
    phys_joint_spring spring = {.enabled = one_in(caller, 3)};
    spring.hz = between(caller, 0.5f, 10);
    spring.damping = mostly_between(caller, 0, 1, 0);
    return spring;
}

static phys_joint_drive any_drive(test_caller *caller) {
    phys_joint_drive drive = phys_joint_drive_default();
    drive.enabled = one_in(caller, 3);
    drive.target = between(caller, 0, 1);
    drive.speed = between(caller, -1, 1);
    drive.stiffness = mostly_between(caller, 0, 200, 0);
    drive.damping = between(caller, 0, 20);
    drive.max_force = mostly_between(caller, 0, 100, drive.max_force);
    drive.rotation = rotation(caller);
    return drive;
}

static phys_joint_axis any_axis(test_caller *caller) {
    phys_joint_axis axis = {.free = one_in(caller, 2)};
    axis.limits = any_limits(caller);
    axis.drive = any_drive(caller);
    return axis;
}

static phys_pose any_frame(test_caller *caller) {
    phys_vec3 position = vector(caller, 1);
    return (phys_pose){position, rotation(caller)};
}

static float any_strength(test_caller *caller) {
    return one_in(caller, 3) ? between(caller, 1, 200) : -0.0f;
}

static phys_joint_id any_joint(test_caller *caller) {
    uint32_t count = caller->joints_made < CALLER_HANDLES ? caller->joints_made : CALLER_HANDLES;
    return caller->joints[below(caller, count)];
}

static bool can_be_geared(const test_caller *caller, phys_joint_id joint) {
    phys_joint_def def;
    return phys_joint_get_def(caller->world, joint, &def) == PHYS_OK &&
           (def.type == PHYS_JOINT_HINGE || def.type == PHYS_JOINT_SLIDER);
}

static phys_status add_joint(test_caller *caller) {
    phys_joint_def def = phys_joint_def_default();
    def.type = (phys_joint_type)below(caller, PHYS_JOINT_GEAR);
    def.a = any_body(caller);
    def.b = one_in(caller, 3) ? (phys_body_id){0} : any_body(caller);
    def.anchor = place(caller);
    def.anchor_b = place(caller);
    def.axis = vector(caller, 2);
    def.limits = any_limits(caller);
    def.motor = any_motor(caller);
    def.spring = any_spring(caller);
    def.cone = mostly_between(caller, -2, 3, PI);
    def.break_force = any_strength(caller);
    def.break_torque = any_strength(caller);
    def.drive = any_drive(caller);
    def.has_frames = one_in(caller, 4);
    def.frame_a = any_frame(caller);
    def.frame_b = any_frame(caller);
    for (int i = 0; i < PHYS_JOINT_AXES; i++) {
        def.axes[i] = any_axis(caller);
    }
    for (int i = 0; i < 8; i++) {
        phys_joint_id other = any_joint(caller);
        def.joints[i % 2] = can_be_geared(caller, other) ? other : def.joints[i % 2];
    }
    def.type = def.joints[0].generation && def.joints[1].generation && one_in(caller, 2)
                   ? PHYS_JOINT_GEAR
                   : def.type;
    def.ratio = between(caller, -2, 2);
    def.collide = one_in(caller, 2);
    phys_joint_id joint;
    phys_status status = phys_joint_create(caller->world, &def, &joint);
    if (status == PHYS_OK) {
        caller->joints[caller->joints_made++ % CALLER_HANDLES] = joint;
    }
    return status;
}

// ---- Changing things

static phys_status change_joint(test_caller *caller) {
    phys_joint_id joint = any_joint(caller);
    phys_joint_def def;
    bool generic =
        phys_joint_get_def(caller->world, joint, &def) == PHYS_OK && def.type == PHYS_JOINT_GENERIC;
    uint32_t axis = below(caller, PHYS_JOINT_AXES);
    float force = any_strength(caller);
    phys_pose frame = any_frame(caller);
    switch (below(caller, generic ? 16 : 8)) {
    case 0: return phys_joint_set_limits(caller->world, joint, any_limits(caller));
    case 1: return phys_joint_set_motor(caller->world, joint, any_motor(caller));
    case 2: return phys_joint_set_spring(caller->world, joint, any_spring(caller));
    case 3: return phys_joint_remove(caller->world, joint);
    case 4: return phys_joint_set_drive(caller->world, joint, any_drive(caller));
    case 5: return phys_joint_set_strength(caller->world, joint, force, any_strength(caller));
    case 6: return phys_joint_set_frames(caller->world, joint, frame, any_frame(caller));
    default: return phys_joint_set_axis(caller->world, joint, axis, any_axis(caller));
    }
}

static phys_status set_wheels(test_caller *caller, phys_body_id body) {
    phys_wheel_def wheels[3];
    for (int i = 0; i < 3; i++) {
        wheels[i] = phys_wheel_def_default();
        wheels[i].position = vector(caller, 1);
        wheels[i].width = mostly_between(caller, 0.1f, 0.3f, 0);
        wheels[i].stiffness = between(caller, 50, 300);
        wheels[i].damping = between(caller, 0, 30);
        wheels[i].steering = between(caller, -1, 1);
        wheels[i].drive = wheels[i].handbrake = between(caller, 0, 1);
    }
    phys_anti_roll_bar bar = {{1, 0}, between(caller, 0, 100)};
    phys_vehicle_def def = phys_vehicle_def_default();
    def.wheels = wheels;
    def.wheel_count = below(caller, 4);
    def.bars = &bar;
    def.bar_count = def.wheel_count > 1 && one_in(caller, 2);
    def.forward = one_in(caller, 2) ? vector(caller, 1) : def.forward;
    def.mask = one_in(caller, 4) ? 1 : def.mask;
    return phys_vehicle_set_wheels(caller->world, body, &def);
}

static phys_status change_vehicle(test_caller *caller) {
    phys_body_id body = any_body(caller);
    bool has_wheels = phys_vehicle_wheels(caller->world, body, NULL, NULL, 0) > 0;
    if (!has_wheels || one_in(caller, 4)) {
        note(caller, set_wheels(caller, body));
    }
    phys_vehicle_controls controls = {between(caller, -1, 1), 0, 0, 0};
    controls.torque = mostly_between(caller, -5, 5, 0);
    controls.brake = one_in(caller, 3) ? between(caller, 0, 5) : 0;
    controls.handbrake = one_in(caller, 3) ? between(caller, 0, 5) : 0;
    return phys_vehicle_set_controls(caller->world, body, controls);
}

// A heightfield has one of its heights changed.
static void give_new_shape(test_caller *caller, phys_shape *shape) {
    float height = mostly_between(caller, -0.3f, 0.3f, NAN);
    phys_height_patch patch = {&height, 1, 0, 1, 1};
    patch.first_column = below(caller, 2);
    phys_mesh *field = NULL;
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD &&
        note(caller, phys_heightfield_edit(shape->mesh.data, &patch, &field))) {
        shape->mesh.data = field;
    } else {
        *shape = make_shape(caller);
    }
}

static phys_status update_collider(test_caller *caller, phys_collider_id collider) {
    phys_collider_def def = phys_collider_def_default();
    phys_collider_get_def(caller->world, collider, &def);
    bool reshaped = one_in(caller, 2);
    if (reshaped) {
        give_new_shape(caller, &def.shape);
    }
    def.friction = one_in(caller, 2) ? between(caller, 0, 1) : def.friction;
    while (one_in(caller, 2)) {
        give_trait(caller, &def);
    }
    phys_status status = phys_collider_update(caller->world, collider, &def);
    if (reshaped) {
        release_shape(&def.shape);
    }
    return status;
}

static phys_status change_collider(test_caller *caller) {
    phys_world *world = caller->world;
    phys_body_id body = any_body(caller);
    phys_collider_id all[4] = {0};
    uint32_t count = phys_body_colliders(world, body, all, 4);
    phys_collider_id one = all[below(caller, count < 4 ? count : 4)];
    phys_collider_def def = make_collider(caller);
    phys_status status;
    switch (below(caller, 9)) {
    case 0: status = phys_collider_create(world, body, &def, NULL); break;
    case 1: status = phys_collider_remove(world, one, one_in(caller, 2)); break;
    case 2: status = phys_collider_set_filter(world, one, def.layer, def.mask); break;
    case 3: status = phys_collider_set_trigger(world, one, one_in(caller, 2)); break;
    case 4: status = phys_collider_set_material(world, one, def.friction, def.restitution); break;
    case 5: status = phys_collider_update(world, one, &def); break;
    default: status = update_collider(caller, one);
    }
    release_shape(&def.shape);
    return status;
}

static phys_status slide(test_caller *caller, phys_body_id body) {
    phys_slide_def def = phys_slide_def_default();
    def.velocity = vector(caller, 20);
    def.step_height = mostly_between(caller, 0, 0.5f, 0);
    def.max_slope = mostly_between(caller, 0, 1.5f, PI / 2);
    def.mass = mostly_between(caller, 1, 100, 80);
    def.push_force = mostly_between(caller, 0, 2000, 0);
    return phys_body_slide(caller->world, body, &def, NULL);
}

static phys_status update_body(test_caller *caller, phys_body_id body) {
    phys_body_def def = phys_body_def_default();
    give_settings(caller, &def);
    return phys_body_update(caller->world, body, &def);
}

static phys_status change_body(test_caller *caller) {
    phys_world *world = caller->world;
    phys_body_id body = any_body(caller);
    phys_vec3 value = vector(caller, 3), other = place(caller);
    other.x = one_in(caller, 30) ? 2 * PHYS_MAX_LENGTH : other.x;
    const phys_vec3 *point = one_in(caller, 2) ? &other : NULL;
    switch (below(caller, 18)) {
    case 0: return phys_body_remove(world, body, one_in(caller, 2));
    case 1: return phys_body_set_pose(world, body, (phys_pose){other, rotation(caller)});
    case 2: return phys_body_set_velocity(world, body, value, vector(caller, 3));
    case 3: return phys_body_set_type(world, body, any_type(caller));
    case 4: return phys_body_set_mass(world, body, between(caller, 0.5f, 5));
    case 5: return phys_body_set_gravity_scale(world, body, value.y);
    case 6: return phys_body_set_damping(world, body, other.y, between(caller, 0, 1));
    case 7: return phys_body_apply_impulse(world, body, value, point);
    case 8: return phys_body_apply_force(world, body, value, point);
    case 9: return phys_body_apply_torque(world, body, value);
    case 10: return update_body(caller, body);
    case 11: return phys_body_set_enabled(world, body, !one_in(caller, 3));
    case 12: return phys_body_set_asleep(world, body, !one_in(caller, 3));
    case 13:
    case 14: {
        phys_pose goal = {other, rotation(caller)};
        return phys_body_move_to(world, body, goal, 10 + below(caller, 30));
    }
    default: return slide(caller, body);
    }
}

// ---- Contact callbacks, whose answers vary with the pair and with time

static bool filter(void *context, const phys_event_side *first, const phys_event_side *second) {
    const test_caller *caller = context;
    return (first->collider.index + second->collider.index + caller->bodies_made) % 4 != 0;
}

static void modify(void *context, const phys_contact_info *info, phys_contact_settings *settings) {
    test_caller *caller = context;
    switch ((info->first.collider.index + info->second.collider.index + caller->bodies_made) % 6) {
    case 0: settings->enabled = !one_in(caller, 4); break;
    case 1: settings->friction = mostly_between(caller, 0, 1, -1); break;
    case 2: settings->restitution = 0.25f; break;
    case 3: settings->rolling_resistance = 0.1f; break;
    case 4: settings->surface_velocity = (phys_vec3){info->normal.y, -info->normal.x, 0}; break;
    default: break;
    }
}

static void set_callbacks(test_caller *caller) {
    phys_contact_callbacks callbacks = {filter, modify, caller};
    callbacks.filter = one_in(caller, 4) ? NULL : callbacks.filter;
    callbacks.modify = one_in(caller, 4) ? NULL : callbacks.modify;
    phys_world_set_contact_callbacks(caller->world, callbacks);
}

// ---- The world

static phys_status change_world(test_caller *caller) {
    phys_world_def def = phys_world_get_def(caller->world);
    def.gravity = vector(caller, 2);
    def.gravity.y -= 8;
    def.sleep_speed = between(caller, 0, 0.5f);
    def.sleep_time = between(caller, 0, 0.5f);
    def.bounce_speed = between(caller, 0, 2);
    def.hit_speed = mostly_between(caller, 0, 2, 0);
    phys_radial_impulse_def blast = phys_radial_impulse_def_default();
    blast.centre = place(caller);
    blast.radius = between(caller, 1, 4);
    blast.impulse = between(caller, -2, 4);
    blast.mask = one_in(caller, 3) ? 1 : blast.mask;
    switch (below(caller, 4)) {
    case 0: return phys_world_set_gravity(caller->world, def.gravity);
    case 1: return phys_world_update(caller->world, &def);
    case 2: return phys_world_apply_radial_impulse(caller->world, &blast);
    default: set_callbacks(caller); return PHYS_OK;
    }
}

static void call_anything(test_caller *caller) {
    uint32_t choice = below(caller, 100);
    if (choice < 10) {
        note(caller, add_body(caller));
    } else if (choice < 16) {
        note(caller, add_joint(caller));
    } else if (choice < 28) {
        note(caller, change_joint(caller));
    } else if (choice < 48) {
        note(caller, change_collider(caller));
    } else if (choice < 53) {
        note(caller, change_vehicle(caller));
    } else if (choice < 96) {
        note(caller, change_body(caller));
    } else {
        note(caller, change_world(caller));
    }
}

void caller_populate(test_caller *caller) {
    phys_collider_def slab = phys_collider_def_default();
    slab.shape = phys_shape_box((phys_vec3){30, 1, 30});
    phys_body_def floor = phys_body_def_default();
    floor.position.y = -1;
    floor.colliders = &slab;
    floor.collider_count = 1;
    note(caller, phys_body_create(caller->world, &floor, NULL));
    set_callbacks(caller);
    for (int i = 0; i < 16; i++) {
        note(caller, i % 4 == 3 ? add_joint(caller) : add_body(caller));
    }
}

phys_status caller_play_frame(test_caller *caller) {
    for (uint32_t calls = below(caller, 4); calls > 0; calls--) {
        call_anything(caller);
    }
    phys_status status = phys_world_step(caller->world);
    note(caller, status);
    return status;
}
