// Drives, as springs and motors.
//
// A drive's force is stiffness * (target - position) + damping * (target speed - speed). That is a
// damped spring about the pose as loaded, plus a constant force. A motor that can never reach its
// speed supplies the constant.
#include "import/importer.h"

#define UNREACHABLE_SPEED 1000.0f
#define STRONGEST 1e9      // The force of a motor that has no limit.
#define SUBSTEPS_A_CYCLE 4 // The fewest in which a spring keeps its stiffness.
#define FAINTEST_RATE 1e-2 // Of a spring that is there only for its damping (rad/s).

typedef struct drive {
    const gltf_value *value;
    bool by_acceleration; // Its stiffness and damping are for each unit of mass.
    double stiffness, damping, position, velocity, max_force;
} drive;

static double at_most(double value, double most) { return value < most ? value : most; }

// A body's mass, or its moment of inertia about the joint's axis.
static double inertia_of(importer *job, model_node *node, const scene_joint *joint) {
    phys_mass_data data = motion_weigh(job, node, &job->out.bodies.items[node->body]);
    if (joint->type == PHYS_JOINT_SLIDER) {
        return data.mass;
    }
    affine line = {.axes[0] = triple_of(joint->axis), .origin = triple_of(joint->anchor)};
    line = affine_relative(&node->frame, &line);
    triple axis = line.axes[0];
    affine tensor = {
        .axes = {triple_of(data.inertia.x), triple_of(data.inertia.y), triple_of(data.inertia.z)}};
    triple arm = triple_cross(triple_add(triple_of(data.centre), line.origin, -1), axis);
    return triple_dot(axis, affine_direction(&tensor, axis)) + data.mass * triple_dot(arm, arm);
}

static double driven_inertia(importer *job, const joint_freedom *freedom,
                             const scene_joint *joint) {
    double inverse = 0;
    for (int i = 0; i < 2; i++) {
        inverse += freedom->movers[i] ? 1 / inertia_of(job, freedom->movers[i], joint) : 0;
    }
    return 1 / inverse;
}

static void make_spring(importer *job, drive from, const joint_freedom *freedom, scene_joint *out) {
    double inertia = driven_inertia(job, freedom, out);
    double unit = from.by_acceleration ? 1 : 1 / inertia;
    double rate = from.stiffness > 0 ? sqrt(from.stiffness * unit) : FAINTEST_RATE;
    double highest = 2 * HALF_TURN * job->out.world.hz * job->out.world.substeps / SUBSTEPS_A_CYCLE;
    if (rate > highest) { // The engine would soften the spring alone, and so move its rest.
        double share = highest * highest / (rate * rate);
        from.stiffness *= share;
        from.damping *= share;
        rate = highest;
        document_warn(job->in, from.value,
                      "its stiffness and damping are cut to %.3g%%: a spring follows at most %g Hz",
                      100 * share, highest / (2 * HALF_TURN));
    }
    out->spring = (phys_joint_spring){true, (float)(rate / (2 * HALF_TURN) + 1e-20),
                                      (float)at_most(from.damping * unit / (2 * rate), STRONGEST)};
    double push = from.stiffness * (from.position - freedom->start) + from.damping * from.velocity;
    if (fabs(push) > 1e-6 * from.stiffness) {
        out->motor = (phys_joint_motor){true, push > 0 ? UNREACHABLE_SPEED : -UNREACHABLE_SPEED,
                                        (float)at_most(fabs(push) * unit * inertia, 1e30)};
        out->note = "The motor is a constant force, which moves the spring's rest to its target.";
    }
    if (from.max_force < STRONGEST) {
        document_warn(job->in, from.value, "its maxForce is left out: a spring has no limit");
    }
    if (out->type == PHYS_JOINT_BALL) {
        document_warn(job->in, from.value, "on a ball joint, its spring acts about every axis");
    }
}

static void apply_drive(importer *job, drive from, const joint_freedom *freedom, scene_joint *out) {
    if (from.stiffness > 0 || (from.velocity == 0 && from.max_force >= STRONGEST)) {
        make_spring(job, from, freedom, out);
        return;
    }
    double most = at_most(from.max_force, STRONGEST);
    out->motor = (phys_joint_motor){true, (float)from.velocity, (float)most};
    document_warn(job->in, from.value,
                  "its damping is left out: a motor uses all of its force to keep its speed");
}

void drives_convert(importer *job, const gltf_value *drives, const joint_freedom *freedom,
                    scene_joint *out) {
    static const char *const types[] = {"linear", "angular"};
    static const char *const modes[] = {"force", "acceleration"};
    gltf_document *in = job->in;
    bool driven = false;
    for (uint32_t i = 0; i < drives->count; i++) {
        const gltf_value *value = &drives->items[i];
        document_warn_of_other_keys(
            in, value, "type mode axis maxForce positionTarget velocityTarget stiffness damping");
        bool angular = gltf_choice(in, gltf_required(in, value, "type"), types, 2) == 1;
        uint32_t axis = gltf_whole(in, gltf_required(in, value, "axis"), 2, 0);
        drive from = {value, .by_acceleration =
                                 gltf_choice(in, gltf_member(in, value, "mode"), modes, 2) == 1};
        from.stiffness = gltf_amount(in, gltf_member(in, value, "stiffness"), 0);
        from.damping = gltf_amount(in, gltf_member(in, value, "damping"), 0);
        from.position = gltf_number(in, gltf_member(in, value, "positionTarget"), 0);
        from.velocity = gltf_number(in, gltf_member(in, value, "velocityTarget"), 0);
        from.max_force = gltf_amount(in, gltf_member(in, value, "maxForce"), INFINITY);
        if ((from.stiffness == 0 && from.damping == 0) || from.max_force == 0) {
            document_warn(in, value, "left out: it exerts no force");
        } else if (driven || axis != freedom->axis || angular != freedom->angular) {
            document_warn(in, value, "left out: a joint takes one drive, on its free axis");
        } else if (document_is_sound(in)) {
            apply_drive(job, from, freedom, out);
            driven = true;
        }
    }
}
