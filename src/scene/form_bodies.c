// The forms of the scene itself and of what stands in it: bodies, colliders and joints.
#include <float.h>

#include "scene/form_keys.h"

// What the library takes.
#define LARGEST_AMOUNT 1e30
#define LARGEST_OF_A_WHEEL 1e12
#define LEAST_OF_A_WHEEL 1e-6

const number_range finite_range = {-FLT_MAX, FLT_MAX, false};
const number_range positive_range = {0, FLT_MAX, true};
const number_range not_negative_range = {0, FLT_MAX, false};
const number_range mass_range = {1e-20, LARGEST_AMOUNT, false};
const number_range amount_range = {0, LARGEST_AMOUNT, false};
const number_range positive_amount_range = {0, LARGEST_AMOUNT, true};
const number_range fraction_range = {0, 1, false};
const number_range coordinate_range = {-PHYS_MAX_LENGTH, PHYS_MAX_LENGTH, false};
const number_range length_range = {0, PHYS_MAX_LENGTH, true};
const number_range distance_range = {0, PHYS_MAX_LENGTH, false};
const number_range frame_range = {0, SCENE_MAX_FRAMES, false};
static const number_range hz_range = {1, 10000, false};
static const number_range substep_range = {1, PHYS_MAX_SUBSTEPS, false};
static const number_range decimal_range = {0, 12, false};
static const number_range copy_range = {1, SCENE_MAX_QUERIES, false};
static const number_range cone_range = {0, 180, false};
const number_range signed_amount_range = {-LARGEST_AMOUNT, LARGEST_AMOUNT, false};
const number_range index_range = {0, UINT32_MAX, false};
const number_range triple_range = {3, 3, false};
const number_range factor_range = {-1e6, 1e6, false}; // Also of a belt's speed, and a flow's.
const number_range drive_torque_range = {-LARGEST_OF_A_WHEEL, LARGEST_OF_A_WHEEL, false};
static const number_range wheel_range = {0, LARGEST_OF_A_WHEEL, false};
static const number_range positive_wheel_range = {LEAST_OF_A_WHEEL, LARGEST_OF_A_WHEEL, false};
static const number_range wheel_radius_range = {LEAST_OF_A_WHEEL, PHYS_MAX_LENGTH, false};
static const number_range wheel_count_range = {1, PHYS_MAX_WHEELS, false};
static const number_range bar_count_range = {0, PHYS_MAX_WHEELS, false};

static const char *const shapes[] = {"sphere", "capsule", "box",        "cylinder",
                                     "hull",   "mesh",    "heightfield"};
static const char *const body_types[] = {"static", "kinematic", "dynamic"};
static const char *const joint_types[] = {"fixed",    "ball",    "hinge", "slider",
                                          "distance", "generic", "gear"};
static const char *const combine_modes[] = {"default", "average", "minimum", "maximum", "multiply"};

const vocabulary shape_words = {"shape", shapes, COUNT_OF(shapes), SHAPE(SPHERE)};
const vocabulary convex_words = {"convex shape", shapes, PHYS_SHAPE_HULL + 1, SHAPE(SPHERE)};
const vocabulary body_type_words = {"body type", body_types, COUNT_OF(body_types), 0};
const vocabulary combine_words = {"combine mode", combine_modes, COUNT_OF(combine_modes), 0};
static const vocabulary joint_words = {"joint type", joint_types, COUNT_OF(joint_types),
                                       JOINT(FIXED)};

#define OWNER axis_rotation
static const form_key axis_rotation_keys[] = {
    KEY(axis, VECTOR, "Of any length but zero.", .required = ALWAYS, .flags = KEY_NOT_ZERO),
    KEY(degrees, DOUBLE, "Anticlockwise, seen from the tip of the axis.", .required = ALWAYS),
    IGNORED_NOTE,
};
const form axis_rotation_form = {"axis_rotation", KEYS(axis_rotation_keys)};
#undef OWNER

#define OWNER scene_grid
static const form_key grid_keys[] = {
    KEY(count, COUNTS, "Copies along x, y and z.", .range = &copy_range, .required = ALWAYS),
    KEY(step, VECTOR, "From one copy to the next (m).", .range = &coordinate_range,
        .required = ALWAYS),
    IGNORED_NOTE,
};
const form grid_form = {"grid", KEYS(grid_keys)};
#undef OWNER

#define OWNER phys_material
static const form_key material_keys[] = {
    KEY(friction, FLOAT, "In place of the collider's.", .range = &amount_range),
    KEY(restitution, FLOAT, "In place of the collider's.", .range = &fraction_range),
    KEY(rolling_resistance, FLOAT, "In place of the collider's.", .range = &amount_range),
    KEY(surface_velocity, VECTOR, "In the body's frame (m/s).", .range = &factor_range),
    IGNORED_NOTE,
};
const form material_form = {"material", KEYS(material_keys)};
#undef OWNER

#define SURFACE (SHAPE(MESH) | SHAPE(HEIGHTFIELD))
#define ANY_SHAPE_KEYS(at)                                                                         \
    SHAPE_KEY("shape", (at) + offsetof(scene_shape, type), WORD,                                   \
              "Decides which keys give its size.", .words = &shape_words, .required = ALWAYS,      \
              .flags = KEY_DECIDES),                                                               \
        CONVEX_KEYS(at),                                                                           \
        SHAPE_KEY("vertices", at, POINTS, "The corners of the triangles.", .when = SHAPE(MESH)),   \
        SHAPE_KEY("triangles", at, TRIANGLES, "Three vertex indices each, from 0.",                \
                  .when = SHAPE(MESH)),                                                            \
        SHAPE_KEY("cell", at, CELL, "The spacing along x and z (m).", .when = SHAPE(HEIGHTFIELD)), \
        SHAPE_KEY("heights", at, HEIGHTS, "Rows along z, columns along x; null is a hole.",        \
                  .when = SHAPE(HEIGHTFIELD), .required = ALWAYS),                                 \
        SHAPE_KEY("materials", at, MATERIALS, "The surfaces that its triangles have.",             \
                  .when = SURFACE, .form = &material_form),                                        \
        SHAPE_KEY("triangle_materials", at, TRIANGLE_MATERIALS,                                    \
                  "An index into materials for each triangle, from 0.", .when = SURFACE)

static const form_choice shape_choices[] = {
    {SHAPE(HULL), {"points", "file"}, .required = true},
    {SHAPE(MESH), {"vertices", "file"}, .required = true},
    {SHAPE(MESH), {"triangles", "file"}, .required = true},
};
static const traits shape_variants[] = {SHAPE(SPHERE),     SHAPE(CAPSULE), SHAPE(BOX),
                                        SHAPE(CYLINDER),   SHAPE(HULL),    SHAPE(MESH),
                                        SHAPE(HEIGHTFIELD)};

static traits shape_traits(const void *object) {
    return SHAPE(SPHERE) << ((const scene_shape *)object)->type;
}

#define OWNER scene_shape
static const form_key shape_keys[] = {ANY_SHAPE_KEYS(0), IGNORED_NOTE};
const form shape_form = {"geometry", KEYS(shape_keys), CHOICES(shape_choices),
                         VARIANTS(shape_variants), .traits_of = shape_traits};
#undef OWNER

#define OWNER phys_height_patch
static const form_key patch_keys[] = {
    KEY_AT("row", first_row, WHOLE, "Where it starts along z, from 0.", .range = &index_range),
    KEY_AT("column", first_column, WHOLE, "Where it starts along x, from 0.",
           .range = &index_range),
    LOOSE_KEY("heights", PATCH, "Rows along z, columns along x; null is a hole.",
              .required = ALWAYS),
    IGNORED_NOTE,
};
const form patch_form = {"patch", KEYS(patch_keys)};
#undef OWNER

#define OWNER scene_fluid
static const form_key fluid_keys[] = {
    KEY(density, FLOAT, "By default, that of water (kg/m^3).", .range = &amount_range),
    KEY(drag, FLOAT, "The damping of a body that is wholly under (1/s).", .range = &amount_range),
    KEY(velocity, VECTOR, "Of its flow, in world axes (m/s).", .range = &factor_range,
        .space = SPACE_DIRECTION),
    IGNORED_NOTE,
};
const form fluid_form = {"fluid", KEYS(fluid_keys)};
#undef OWNER

#define OWNER scene_collider
static const form_key collider_keys[] = {
    KEY(name, NAME, "Tells it from the body's other colliders."),
    ANY_SHAPE_KEYS(offsetof(scene_collider, shape)),
    KEY(offset, VECTOR, "In the body's frame (m).", .range = &coordinate_range,
        .space = SPACE_FIXED),
    KEY(rotation, ROTATION, "In the body's frame.", .space = SPACE_FIXED),
    KEY(trigger, FLAG, "Reports overlap, but never pushes."),
    KEY(layer, BITS, "Two colliders meet if each one's layer is in the other's mask."),
    KEY(mask, BITS, "The layers that it meets."),
    KEY(friction, FLOAT, "A pair uses the geometric mean.", .range = &amount_range),
    KEY(restitution, FLOAT, "A pair uses the larger.", .range = &fraction_range),
    KEY(friction_combine, WORD, "How a pair's friction is made.", .words = &combine_words),
    KEY(restitution_combine, WORD, "How a pair's restitution is made.", .words = &combine_words),
    KEY(rolling_resistance, FLOAT, "A pair uses the larger.", .range = &amount_range),
    KEY(surface_velocity, VECTOR, "Of a conveyor, in the body's frame (m/s).",
        .range = &factor_range, .space = SPACE_FIXED),
    KEY(one_way, VECTOR, "The only side from which it blocks, in the body's frame.",
        .flags = KEY_NOT_ZERO | KEY_CLEARS, .space = SPACE_FIXED),
    KEY(group, WHOLE, "Colliders of one group, other than 0, never meet.", .range = &index_range),
    KEY(density, FLOAT, "Gives its own part of the mass (kg/m^3).",
        .range = &positive_amount_range),
    KEY(fluid, SWITCH, "What fills a trigger.", .form = &fluid_form, .flags = KEY_CLEARS,
        .space = SPACE_DIRECTION),
    KEY(callbacks, FLAG, "Whether entries that say \"do\": \"pair\" bear on it."),
    NOTE,
};

static traits collider_traits(const void *object) {
    return shape_traits(&((const scene_collider *)object)->shape);
}

const form collider_form = {"collider", KEYS(collider_keys), CHOICES(shape_choices),
                            VARIANTS(shape_variants), .traits_of = collider_traits};
#undef OWNER

#define OWNER phys_wheel_def
static const form_key wheel_keys[] = {
    KEY(position, VECTOR, "Of its centre when it is fully out, in the body's frame (m).",
        .range = &coordinate_range, .required = ALWAYS),
    KEY(radius, FLOAT, "In metres.", .range = &wheel_radius_range),
    KEY(width, FLOAT, "Of the cylinder that is cast; 0 casts a ray (m).", .range = &distance_range),
    KEY(travel, FLOAT, "How far it can rise before a hard stop (m).", .range = &distance_range),
    KEY(stiffness, FLOAT, "Of its spring (N/m).", .range = &wheel_range),
    KEY(damping, FLOAT, "Of its suspension (N s/m).", .range = &wheel_range),
    KEY(inertia, FLOAT, "About its axle (kg m^2).", .range = &positive_wheel_range),
    KEY(friction, FLOAT, "Of its tyre, combined with the ground's.", .range = &wheel_range),
    KEY(slip_stiffness, FLOAT, "Force over load, for a unit of slip ratio.",
        .range = &positive_wheel_range),
    KEY(cornering_stiffness, FLOAT, "Force over load, for a radian of slip angle.",
        .range = &positive_wheel_range),
    KEY(steering, FLOAT, "Its share of steer.", .range = &factor_range),
    KEY(drive, FLOAT, "Its share of torque.", .range = &factor_range),
    KEY(brake, FLOAT, "Its share of brake.", .range = &distance_range),
    KEY(handbrake, FLOAT, "Its share of handbrake.", .range = &distance_range),
    IGNORED_NOTE,
};
const form wheel_form = {"wheel", KEYS(wheel_keys)};
#undef OWNER

#define OWNER phys_anti_roll_bar
static const form_key bar_keys[] = {
    KEY(wheels, INDICES, "The two that it ties, counted from 0.", .range = &index_range,
        .required = ALWAYS),
    KEY(stiffness, FLOAT, "On the difference of their compressions (N/m).", .range = &wheel_range,
        .required = ALWAYS),
    IGNORED_NOTE,
};
const form bar_form = {"anti_roll_bar", KEYS(bar_keys)};
#undef OWNER

#define OWNER scene_vehicle
static const form_key vehicle_keys[] = {
    KEY(up, VECTOR, "In the body's frame.", .flags = KEY_NOT_ZERO),
    KEY(forward, VECTOR, "In the body's frame.", .flags = KEY_NOT_ZERO),
    KEY(mask, BITS, "The layers that its wheels stand on."),
    KEY(wheels, ITEMS, "Each is cast down from the body.", .form = &wheel_form,
        .range = &wheel_count_range, .required = ALWAYS),
    KEY_AT("anti_roll_bars", bars, ITEMS, "A wheel has at most one.", .form = &bar_form,
           .range = &bar_count_range),
    IGNORED_NOTE,
};
const form vehicle_form = {"vehicle", KEYS(vehicle_keys)};
#undef OWNER

#define OWNER scene_body
static const form_key body_keys[] = {
    KEY(name, NAME, "Unique in the scene.", .flags = KEY_PREFIXED),
    KEY(type, WORD, "How it moves.", .words = &body_type_words),
    KEY(position, VECTOR, "Of its origin (m).", .range = &coordinate_range, .space = SPACE_POINT),
    KEY(rotation, ROTATION, "About its origin.", .space = SPACE_DIRECTION),
    KEY(velocity, VECTOR, "Of its centre of mass (m/s).", .space = SPACE_DIRECTION),
    KEY(angular_velocity, VECTOR, "About world axes (rad/s).", .space = SPACE_DIRECTION),
    KEY(mass, FLOAT, "Spread evenly over its solid colliders (kg).", .range = &mass_range),
    KEY(density, FLOAT, "Gives the mass instead (kg/m^3).", .range = &positive_amount_range),
    KEY(fixed_mass, FLAG, "Whether mass is the total, even if colliders have densities."),
    KEY(centre_of_mass, POINT, "In the body's frame (m).", .range = &coordinate_range,
        .flags = KEY_CLEARS),
    KEY(inertia, VECTOR, "Principal moments about the centre of mass (kg m^2).",
        .range = &mass_range, .flags = KEY_CLEARS, .space = SPACE_FIXED),
    KEY(inertia_rotation, ROTATION, "The axes of inertia, in the body's frame.",
        .space = SPACE_FIXED),
    KEY(gravity_scale, FLOAT, "How strongly gravity acts on it."),
    KEY(linear_damping, FLOAT, "Slows its motion (1/s).", .range = &amount_range),
    KEY(angular_damping, FLOAT, "Slows its turning (1/s).", .range = &amount_range),
    KEY(max_speed, FLOAT, "In metres a second.", .range = &positive_range),
    KEY(lock_rotation, AXES, "A flag for all world axes, or one for each.",
        .space = SPACE_DIRECTION),
    KEY(lock_position, AXES, "A flag for all world axes, or one for each.",
        .space = SPACE_DIRECTION),
    KEY(can_sleep, FLAG, "Whether it stops being simulated at rest."),
    KEY(asleep, FLAG, "Whether it starts asleep."),
    KEY_AT("enabled", disabled, OPPOSITE, "A disabled body stands still, and meets nothing."),
    KEY(vehicle, POINTER, "Puts it on wheels.", .form = &vehicle_form, .flags = KEY_CLEARS),
    KEY(grid, OBJECT, "Repeats the body, as name-0, name-1 and so on.", .form = &grid_form),
    NOTE,
    LOOSE_KEY("collider", COLLIDER, "Its one collider.", .form = &collider_form),
    LOOSE_KEY("colliders", COLLIDERS, "Its colliders.", .form = &collider_form),
};
static const form_choice body_choices[] = {
    {ALWAYS, {"mass", "density"}, .unless = "fixed_mass"},
    {ALWAYS, {"collider", "colliders"}, .required = false},
};
const form body_form = {"body", KEYS(body_keys), CHOICES(body_choices)};
#undef OWNER

#define OWNER phys_joint_motor
static const form_key motor_keys[] = {
    KEY(speed, FLOAT, "In radians or metres a second."),
    KEY(max_force, FLOAT, "A torque for a turn (N m), else a force (N).",
        .range = &not_negative_range),
    IGNORED_NOTE,
};
const form motor_form = {"motor", KEYS(motor_keys)};
#undef OWNER

#define OWNER phys_joint_spring
static const form_key spring_keys[] = {
    KEY(hz, FLOAT, "Its natural frequency.", .range = &positive_amount_range, .required = ALWAYS),
    KEY(damping, FLOAT, "A ratio: 1 is critical.", .range = &amount_range),
    IGNORED_NOTE,
};
const form spring_form = {"spring", KEYS(spring_keys)};
#undef OWNER

#define OWNER scene_drive
static const form_key drive_keys[] = {
    KEY(target, TARGET, "Degrees for a turn, else metres; on a ball joint, a rotation."),
    KEY(speed, FLOAT, "In radians or metres a second."),
    KEY(stiffness, FLOAT, "In N m/rad or N/m.", .range = &not_negative_range),
    KEY(damping, FLOAT, "In N m s/rad or N s/m.", .range = &not_negative_range),
    KEY(max_force, FLOAT, "A torque for a turn (N m), else a force (N).",
        .range = &not_negative_range),
    IGNORED_NOTE,
};
const form drive_form = {"drive", KEYS(drive_keys)};
#undef OWNER

#define OWNER scene_axis
static const form_key axis_keys[] = {
    KEY(limits, LIMITS, "Degrees for a turn, else metres.", .flags = KEY_NULLABLE),
    KEY(drive, SWITCH, "Pulls it to a target.", .form = &drive_form, .flags = KEY_NULLABLE),
    IGNORED_NOTE,
};
const form axis_form = {"free_axis", KEYS(axis_keys)};
#undef OWNER

#define OWNER scene_frame
static const form_key frame_keys[] = {
    KEY(position, VECTOR, "Of the anchor (m).", .range = &coordinate_range),
    KEY(rotation, ROTATION, "The joint's axis is the frame's x."),
    IGNORED_NOTE,
};
const form frame_form = {"joint_frame", KEYS(frame_keys)};
#undef OWNER

#define OWNER scene_joint
#define MOVING (JOINT(BALL) | JOINT(HINGE) | JOINT(SLIDER) | JOINT(DISTANCE))
#define PLAIN (MOVING | JOINT(FIXED))
#define OF_BODIES (PLAIN | JOINT(GENERIC))
static const form_key joint_keys[] = {
    KEY(name, NAME, "Unique among joints.", .flags = KEY_PREFIXED),
    KEY(type, WORD, "What it leaves free.", .words = &joint_words, .required = ALWAYS,
        .flags = KEY_DECIDES),
    KEY(a, REFERENCE, "The first body.", .when = OF_BODIES, .required = ALWAYS,
        .flags = KEY_TO_BODY | KEY_OF_EVENT),
    KEY(b, REFERENCE, "The second body; without it, the world.", .when = OF_BODIES,
        .flags = KEY_TO_BODY | KEY_OF_EVENT | KEY_NULLABLE),
    KEY(joints, BETWEEN, "Two hinges or sliders that come before it.", .when = JOINT(GEAR),
        .required = ALWAYS, .flags = KEY_TO_JOINT),
    KEY(ratio, FLOAT, "The second moves this many times as fast as the first.",
        .range = &factor_range, .when = JOINT(GEAR)),
    KEY(anchor, VECTOR, "In world space; by default, where a is.", .range = &coordinate_range,
        .when = OF_BODIES, .flags = KEY_UNFRAMED, .space = SPACE_POINT),
    KEY(anchor_b, VECTOR, "The end on b; by default, where b is.", .range = &coordinate_range,
        .when = JOINT(DISTANCE), .flags = KEY_UNFRAMED, .space = SPACE_POINT),
    KEY(axis, VECTOR, "In world space.", .when = PLAIN, .flags = KEY_NOT_ZERO | KEY_UNFRAMED,
        .space = SPACE_DIRECTION),
    KEY(rotation, ROTATION, "Turns its axes from the world's.", .when = JOINT(GENERIC),
        .flags = KEY_UNFRAMED, .space = SPACE_DIRECTION),
    KEY(frame_a, SWITCH, "In a's space, in place of anchor and axis.", .form = &frame_form,
        .when = OF_BODIES),
    KEY(frame_b, SWITCH, "In b's space, or the world's.", .form = &frame_form, .when = OF_BODIES),
    KEY(linear, ITEMS, "Along x, y and z: null is locked.", .form = &axis_form,
        .range = &triple_range, .when = JOINT(GENERIC), .flags = KEY_NULLABLE),
    KEY(angular, ITEMS, "About x, y and z: null is locked.", .form = &axis_form,
        .range = &triple_range, .when = JOINT(GENERIC), .flags = KEY_NULLABLE),
    KEY(limits, LIMITS, "Degrees for a turn, else metres.", .when = MOVING, .flags = KEY_NULLABLE),
    KEY(cone, DOUBLE, "How far the axis may swing (degrees).", .range = &cone_range,
        .when = JOINT(BALL)),
    KEY(motor, SWITCH, "Drives the angle or travel.", .form = &motor_form, .when = MOVING,
        .flags = KEY_NULLABLE),
    KEY(spring, SWITCH, "Pulls to the pose as loaded.", .form = &spring_form, .when = PLAIN,
        .flags = KEY_NULLABLE),
    KEY(drive, SWITCH, "Pulls to a target, in physical units.", .form = &drive_form, .when = MOVING,
        .flags = KEY_NULLABLE),
    KEY(break_force, FLOAT, "The mean force of a step that breaks it (N).",
        .range = &positive_range),
    KEY(break_torque, FLOAT, "The mean torque of a step that breaks it (N m).",
        .range = &positive_range),
    KEY(collide, FLAG, "Whether the two bodies still collide.", .when = OF_BODIES),
    NOTE,
};
static const traits joint_variants[] = {JOINT(FIXED),  JOINT(BALL),     JOINT(HINGE),
                                        JOINT(SLIDER), JOINT(DISTANCE), JOINT(GENERIC),
                                        JOINT(GEAR)};

static traits joint_traits(const void *object) {
    return JOINT(FIXED) << ((const scene_joint *)object)->type;
}

const form joint_form = {"joint", KEYS(joint_keys), VARIANTS(joint_variants),
                         .traits_of = joint_traits};
#undef OWNER

#define OWNER scene_world
static const form_key world_keys[] = {
    KEY(gravity, VECTOR, "In metres a second squared."),
    KEY(hz, FLOAT, "Steps a second.", .range = &hz_range),
    KEY(substeps, WHOLE, "More make contacts and joints stiffer.", .range = &substep_range),
    KEY(sleep, FLAG, "Whether bodies at rest stop being simulated."),
    KEY(continuous, FLAG, "Whether fast bodies are kept from passing through."),
    KEY(touch_margin, FLOAT, "How far a touching pair may part and still touch (m).",
        .range = &distance_range),
    KEY(sleep_speed, FLOAT, SLEEP_SPEED_HELP, .range = &amount_range),
    KEY(sleep_time, FLOAT, SLEEP_TIME_HELP, .range = &amount_range),
    KEY(bounce_speed, FLOAT, BOUNCE_SPEED_HELP, .range = &amount_range),
    KEY(hit_speed, FLOAT, HIT_SPEED_HELP, .range = &amount_range),
    NOTE,
};
const form world_form = {"world", KEYS(world_keys)};
#undef OWNER

#define OWNER scene_log
static const form_key log_keys[] = {
    KEY(events, FLAG, "Whether events are listed."),
    KEY(stay, FLAG, "Whether stays are listed, and not only counted."),
    KEY(queries, FLAG, "Whether query results are listed."),
    KEY(states, WHOLE, "States on every Nth frame; 0 for the last only.", .range = &frame_range),
    KEY(bodies, REFERENCES, "Whose states; by default, all that are not static.",
        .flags = KEY_PATTERN),
    KEY(joints, REFERENCES, "Joints to list with the states.", .flags = KEY_PATTERN),
    KEY(wheels, REFERENCES, "Bodies whose wheels are listed with the states.",
        .flags = KEY_PATTERN),
    KEY(hash, WHOLE, "A hash on every Nth frame and the last; 0 for none.", .range = &frame_range),
    KEY(decimals, WHOLE, "Of numbers in the text log.", .range = &decimal_range),
    NOTE,
};
const form log_form = {"log", KEYS(log_keys)};
#undef OWNER

static const char *const golden_policies[] = {"exact", "none"};
const vocabulary golden_words = {"golden policy", golden_policies, COUNT_OF(golden_policies), 0};

#define OWNER scene_golden
static const form_key golden_keys[] = {
    KEY(tolerance, DOUBLE, "How far a real number may be from the golden's.",
        .range = &not_negative_range, .required = ALWAYS),
    IGNORED_NOTE,
};
const form golden_form = {"golden", KEYS(golden_keys)};
#undef OWNER

#define OWNER scene_include
static const form_key include_keys[] = {
    LOOSE_KEY("file", IGNORED, "A scene or a glTF model, relative to this file."),
    KEY(prefab, TEXT, "One of this file's prefabs."),
    KEY(prefix, NAME, "Goes before each of its names.", .flags = KEY_PREFIXED),
    KEY(position, VECTOR, "Where its origin goes (m).", .range = &coordinate_range),
    KEY(rotation, ROTATION, "About its origin."),
    KEY(grid, OBJECT, "Repeats it, with 0-, 1- and so on after the prefix.", .form = &grid_form),
    LOOSE_KEY("set", RESOLVED, "Values for its parameters.", .rules = "\"type\": \"object\""),
    KEY(script, FLAG, "Whether its script comes along."),
    KEY(expect, FLAG, "Whether its expectations come along."),
    IGNORED_NOTE,
};
static const form_choice include_choices[] = {{ALWAYS, {"file", "prefab"}, .required = true}};
const form include_form = {"include", KEYS(include_keys), CHOICES(include_choices)};
#undef OWNER

#define OBJECT_OF(rules)                                                                           \
    "\"type\": \"object\", \"properties\": {\"note\": {}}, \"additionalProperties\": " rules
#define INCLUDE "{\"type\": \"string\"}, {\"$ref\": \"#/definitions/include\"}"

#define OWNER scene
static const form_key scene_keys[] = {
    LOOSE_KEY("$schema", IGNORED, "Where an editor finds this schema."),
    LOOSE_KEY("version", VERSION, "Of the scene format."),
    KEY(description, TEXT, "What the scene shows."),
    NOTE,
    KEY(known_failure, TEXT, "Why an expectation is known to fail."),
    KEY(frames, WHOLE, "How many steps to take.", .range = &frame_range),
    KEY(world, OBJECT, "Gravity and the step.", .form = &world_form),
    KEY(log, OBJECT, "What the log holds.", .form = &log_form),
    KEY(golden, GOLDEN, "How check holds the log to its golden.", .words = &golden_words),
    LOOSE_KEY("parameters", RESOLVED, "Values by name, for which \"$name\" stands.",
              .rules = OBJECT_OF("{}")),
    LOOSE_KEY("cases", RESOLVED, "Parameters with values to try, in every combination.",
              .rules = OBJECT_OF("{\"type\": [\"array\", \"object\"], \"minItems\": 1}")),
    LOOSE_KEY("prefabs", RESOLVED, "Groups of bodies and joints by name, for include to place.",
              .rules = OBJECT_OF("{\"$ref\": \"#\"}")),
    LOOSE_KEY("include", RESOLVED, "The files and prefabs to place.",
              .rules = "\"anyOf\": [" INCLUDE
                       ", {\"type\": \"array\", \"items\": {\"anyOf\": [" INCLUDE "]}}]"),
    KEY(bodies, LIST, "In order of creation.", .form = &body_form),
    KEY(joints, LIST, "In order of creation.", .form = &joint_form),
    KEY(script, LIST, "Queries and changes, at frames or on events.", .form = &action_form),
    KEY(expect, LIST, "What must hold for the scene to pass.", .form = &expect_form),
};
const form scene_form = {"scene", KEYS(scene_keys)};
