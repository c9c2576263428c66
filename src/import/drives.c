// A joint's drives, in newtons and metres or radians.
#include "import/joint_model.h"

// A body's mass, or its moment of inertia about one of the joint's axes. It turns about the joint
// if that holds it from sliding across the axis, and otherwise about its own centre.
static double inertia_of(const joint_model *joint, model_node *mover, int kind, uint32_t axis) {
    importer *job = joint->job;
    phys_mass_data data = motion_weigh(job, mover, &job->out.bodies.items[mover->body]);
    if (kind == LINEAR) {
        return data.mass;
    }
    affine frame = affine_relative(&mover->frame, &joint->node->frame);
    affine tensor = {
        .axes = {triple_of(data.inertia.x), triple_of(data.inertia.y), triple_of(data.inertia.z)}};
    triple along = frame.axes[axis];
    triple arm = triple_cross(triple_add(triple_of(data.centre), frame.origin, -1), along);
    bool pivots = axis_is_locked(&joint->axes[LINEAR][(axis + 1) % 3]) &&
                  axis_is_locked(&joint->axes[LINEAR][(axis + 2) % 3]);
    return triple_dot(along, affine_direction(&tensor, along)) +
           (pivots ? data.mass * triple_dot(arm, arm) : 0);
}

static double effective_mass(const joint_model *joint, int kind, uint32_t axis) {
    double inverse = 0;
    for (int i = 0; i < 2; i++) {
        inverse += joint->movers[i] ? 1 / inertia_of(joint, joint->movers[i], kind, axis) : 0;
    }
    return 1 / inverse;
}

static double weighted_mean(double a, double weight_a, double b, double weight_b) {
    return weight_b > 0 ? a + (b - a) * (weight_b / (weight_a + weight_b)) : a;
}

void drive_add(gltf_document *in, const gltf_value *source, drive more, model_axis *axis) {
    drive *sum = &axis->drive;
    if ((more.stiffness == 0 && more.damping == 0) || more.max_force == 0) {
        return;
    }
    if (sum->max_force > 0 && !(isinf(sum->max_force) && isinf(more.max_force))) {
        document_warn(in, source, "it shares an axis with another drive, and so one maxForce");
    }
    sum->position = weighted_mean(sum->position, sum->stiffness, more.position, more.stiffness);
    sum->velocity = weighted_mean(sum->velocity, sum->damping, more.velocity, more.damping);
    sum->stiffness += more.stiffness;
    sum->damping += more.damping;
    sum->max_force += more.max_force;
}

void drives_read(joint_model *joint, const gltf_value *drives) {
    static const char *const types[] = {"linear", "angular"};
    static const char *const modes[] = {"force", "acceleration"};
    gltf_document *in = joint->job->in;
    for (uint32_t i = 0; i < drives->count; i++) {
        const gltf_value *value = &drives->items[i];
        document_warn_of_other_keys(
            in, value, "type mode axis maxForce positionTarget velocityTarget stiffness damping");
        int kind = gltf_choice(in, gltf_required(in, value, "type"), types, 2) == ANGULAR;
        uint32_t axis = gltf_whole(in, gltf_required(in, value, "axis"), 2, 0);
        bool by_acceleration = gltf_choice(in, gltf_member(in, value, "mode"), modes, 2) == 1;
        double mass = by_acceleration ? effective_mass(joint, kind, axis) : 1;
        drive from;
        from.stiffness = mass * gltf_amount(in, gltf_member(in, value, "stiffness"), 0);
        from.damping = mass * gltf_amount(in, gltf_member(in, value, "damping"), 0);
        from.position = gltf_number(in, gltf_member(in, value, "positionTarget"), 0);
        from.velocity = gltf_number(in, gltf_member(in, value, "velocityTarget"), 0);
        from.max_force = gltf_amount(in, gltf_member(in, value, "maxForce"), INFINITY);
        drive_add(in, value, from, &joint->axes[kind][axis]);
    }
}
