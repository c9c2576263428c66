// Random drives, generic joints, gears and frames.
#include "harness/random_parts.h"

static const char *add_joint(generator *g, scene_joint joint) {
    g->failed |= !ARRAY_PUSH(g->out->joints, joint);
    return joint.name;
}

// With nothing but its bodies, anchors and axis.
static scene_joint bare_joint(generator *g, phys_joint_type type) {
    scene_joint drawn = random_joint(g, random_name(g, "j", g->out->joints.count));
    scene_joint joint = scene_joint_default(drawn.name);
    joint.type = type;
    joint.a = drawn.a;
    joint.b = drawn.b;
    joint.anchor = drawn.anchor;
    joint.anchor_b = drawn.anchor_b;
    joint.axis = drawn.axis;
    joint.break_torque = RNG_PICK(&g->rng, float, 0, 0, 0, 0, 5, 100);
    return joint;
}

static scene_drive random_drive(rng *r, phys_joint_type type) {
    scene_drive drive = scene_drive_default();
    drive.target.is_rotation = type == PHYS_JOINT_BALL;
    drive.target.rotation = rng_rotation(r);
    if (type == PHYS_JOINT_HINGE) {
        drive.target.value = RNG_PICK(r, double, 0, 30, -60);
    } else if (type != PHYS_JOINT_BALL) {
        drive.target.value = type == PHYS_JOINT_DISTANCE ? RNG_PICK(r, double, 0.5, 2)
                                                         : RNG_PICK(r, double, 0, 0.5, -1);
    }
    drive.speed = RNG_PICK(r, float, 0, 0, 0, 2);
    drive.stiffness = RNG_PICK(r, float, 0, 5, 100, 1e4f, 1e6f);
    drive.damping = RNG_PICK(r, float, 0, 1, 100);
    drive.max_force = RNG_PICK(r, float, drive.max_force, 2, 50, 500);
    return drive;
}

static scene_action change_of(generator *g, const char *joint, uint64_t given) {
    scene_action action = random_timed_action(g, SCENE_DO_SET);
    action.joint = joint;
    action.set.given = given;
    return action;
}

void add_driven_joint(generator *g) {
    rng *r = &g->rng;
    scene_joint joint = bare_joint(g, (phys_joint_type)(PHYS_JOINT_BALL + rng_below(r, 4)));
    joint.drive = random_drive(r, joint.type);
    if (joint.type != PHYS_JOINT_BALL && rng_one_in(r, 3)) {
        joint.limits = random_limits(r, joint.type);
    }
    add_joint(g, joint);
    if (rng_one_in(r, 2)) {
        scene_action action = change_of(g, joint.name, SCENE_SET_DRIVE);
        action.set.drive = random_drive(r, joint.type);
        add_action(g, action);
    }
}

// Each is like the one axis of a slider or a hinge.
static scene_axes random_axes(generator *g, phys_joint_type like) {
    rng *r = &g->rng;
    scene_axes axes = {arena_array(&g->out->arena, 3, sizeof *axes.items), 3};
    g->failed |= !axes.items;
    for (uint32_t i = 0; axes.items && i < axes.count; i++) {
        scene_axis *axis = &axes.items[i];
        *axis = (scene_axis){.free = rng_one_in(r, 2)};
        if (axis->free && rng_one_in(r, 2)) {
            float reach = like == PHYS_JOINT_HINGE ? 60 : 1;
            axis->limits.enabled = true;
            axis->limits.min = reach * RNG_PICK(r, float, 0, -0.25f, -1);
            axis->limits.max = reach * RNG_PICK(r, float, 0, 0.25f, 1);
        }
        if (axis->free && rng_one_in(r, 4)) {
            axis->drive = random_drive(r, like);
        }
    }
    return axes;
}

void add_generic_joint(generator *g) {
    scene_joint joint = bare_joint(g, PHYS_JOINT_GENERIC);
    joint.rotation = rng_rotation(&g->rng);
    joint.linear = random_axes(g, PHYS_JOINT_SLIDER);
    joint.angular = random_axes(g, PHYS_JOINT_HINGE);
    add_joint(g, joint);
    if (rng_one_in(&g->rng, 4)) {
        scene_action action = change_of(g, joint.name, SCENE_SET_LINEAR);
        action.set.linear = random_axes(g, PHYS_JOINT_SLIDER);
        add_action(g, action);
    }
}

void add_gear(generator *g) {
    rng *r = &g->rng;
    const char *ends[2];
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        scene_joint end = bare_joint(g, rng_one_in(r, 4) ? PHYS_JOINT_SLIDER : PHYS_JOINT_HINGE);
        if (rng_one_in(r, 3)) {
            end.motor = random_motor(r);
        }
        ends[i] = add_joint(g, end);
    }
    scene_joint gear = scene_joint_default(random_name(g, "j", g->out->joints.count));
    gear.type = PHYS_JOINT_GEAR;
    gear.joints[0] = ends[0];
    gear.joints[1] = ends[1];
    gear.ratio = RNG_PICK(r, float, 1, -1, 0.25f, -3);
    add_joint(g, gear);
}

static scene_frame random_frame(rng *r, phys_vec3 place) {
    return (scene_frame){true, place, rng_rotation(r)};
}

// One to the world is then moved, as a grabbed body is dragged.
void add_framed_joint(generator *g) {
    rng *r = &g->rng;
    scene_joint joint = bare_joint(g, (phys_joint_type)rng_below(r, PHYS_JOINT_SLIDER + 1));
    joint.frame_a = random_frame(r, rng_vector(r, -0.3f, 0.3f));
    if (joint.b && rng_one_in(r, 3)) {
        joint.frame_b = random_frame(r, rng_vector(r, -0.3f, 0.3f));
    }
    add_joint(g, joint);
    if (!joint.b && rng_one_in(r, 2)) {
        scene_action action = change_of(g, joint.name, SCENE_SET_FRAME_B);
        action.set.frame_b = random_frame(r, random_place(g));
        add_action(g, action);
    }
}
