#include "scene/form.h"

#include <math.h>

#include "platform/strings.h"
#include "util/number.h"

#define STRONG_MOTOR 1e9f

_Static_assert(sizeof(phys_shape_type) == sizeof(uint32_t), "KEY_WORD stores enums as uint32_t");

form_object form_default(const form *kind, uint32_t variant) {
    form_object object;
    memset(&object, 0, sizeof object);
    if (kind == &body_form) {
        object.body = scene_body_default(NULL);
    } else if (kind == &collider_form) {
        object.collider = scene_collider_default();
    } else if (kind == &joint_form) {
        object.joint = scene_joint_default(NULL);
    } else if (kind == &action_form) {
        object.action = scene_action_default((scene_operation)variant);
    } else if (kind == &expect_form) {
        object.expect = scene_expect_default((scene_selector)variant);
    } else if (kind == &condition_form) {
        object.expect = scene_expect_default(SCENE_SELECT_BODY);
    } else if (kind == &scene_form) {
        object.scene = scene_default();
    } else if (kind == &world_form) {
        object.world = scene_default().world;
    } else if (kind == &log_form) {
        object.log = scene_default().log;
    } else if (kind == &window_form) {
        object.window = (scene_window){0, SCENE_FOREVER, 1};
    } else if (kind == &bound_form) {
        object.bound = (scene_bound){false, -INFINITY, INFINITY};
    } else if (kind == &include_form) {
        object.include = (scene_include){.rotation = {0, 0, 0, 1}, .script = true, .expect = true};
    } else if (kind == &motor_form) {
        object.motor.max_force = STRONG_MOTOR;
    } else if (kind == &drive_form) {
        object.drive = scene_drive_default();
    } else if (kind == &frame_form) {
        object.frame = (scene_frame){.rotation.w = 1};
    } else if (kind == &vehicle_form) {
        object.vehicle = scene_vehicle_default();
    } else if (kind == &wheel_form) {
        object.wheel = phys_wheel_def_default();
    } else if (kind == &shape_form) {
        object.shape = scene_collider_default().shape;
    } else if (kind == &material_form) {
        object.material = phys_material_default();
    } else if (kind == &fluid_form) {
        object.fluid = scene_fluid_default();
    }
    return object;
}

const char *trait_noun(unsigned bit) {
    // clang-format off
    static const char *const nouns[TRAIT_COUNT] = {
        "a sphere", "a capsule", "a box", "a cylinder", "a hull", "a mesh", "a heightfield",
        "a fixed joint", "a ball joint", "a hinge", "a slider", "a distance joint",
        "a generic joint", "a gear",
        "a raycast", "a sweep", "an overlap", "a set", "an impulse", "a force", "a torque",
        "a spawn", "a remove", "a walk", "a log", "an attach", "a join",
        "a point test", "a move_to", "a radial impulse", "a pair",
        "an event check", "a body check", "a query check", "a joint check", "a callback check",
        "a wheels check",
        "an entry without \"on\"", "an entry with \"on\"",
        "a set with \"body\"", "a set with \"collider\"", "a set with \"joint\"", "anything"};
    // clang-format on
    return nouns[bit];
}

uint32_t check_width(scene_value value) {
    switch (value) {
    case SCENE_VALUE_HIT:
    case SCENE_VALUE_GROUNDED:
    case SCENE_VALUE_ON_WALL:
    case SCENE_VALUE_ASLEEP:
    case SCENE_VALUE_ENABLED:
    case SCENE_VALUE_EXISTS: return 0;
    case SCENE_VALUE_POINT:
    case SCENE_VALUE_NORMAL:
    case SCENE_VALUE_LINEAR:
    case SCENE_VALUE_ANGULAR:
    case SCENE_VALUE_POSITION:
    case SCENE_VALUE_VELOCITY:
    case SCENE_VALUE_ANGULAR_VELOCITY: return 3;
    case SCENE_VALUE_ROTATION: return 4;
    default: return 1;
    }
}

const char *default_name(char out[DEFAULT_NAME_SIZE], const char *noun, size_t index) {
    char *end = stpcpy(out, noun);
    *end = '-';
    number_print_unsigned(end + 1, index);
    return out;
}

const char *scene_value_name(scene_value value) {
    const form_key *key = expect_form.keys;
    while (key->kind != KEY_CHECK || key->value != value) {
        key++;
    }
    return key->name;
}

const char *scene_operation_name(scene_operation operation) {
    return operation_words.words[operation];
}

const char *scene_shape_name(phys_shape_type type) { return shape_words.words[type]; }
