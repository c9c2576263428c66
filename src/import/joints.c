// Writing a model's joint as the simplest of the engine's that mean the same.
//
// glTF measures the connected node in the joint node's frame, and a scene measures `frame_a` in
// `frame_b`. So `a` is the connected node's body. One joint becomes several where it has a limit on
// distance or a cone, and more than those joints can hold.
#include "import/joint_model.h"

#define MOST_AMOUNT 1e30
#define SAME_FRAME 1e-6 // Frames that are no further apart than this agree (m or rad).

enum { MAX_PARTS = 64 }; // Limits, or drives, of one joint.

typedef struct joiner {
    joint_model model;
    model_node *carriers[2]; // The nodes of `a` and `b`; null for the world.
    affine frames[2];        // Theirs, in the world.
    bool collide;
    string_map *names;
    bool has_written;
} joiner;

static double within(double value, double most) {
    return value < -most ? -most : (value > most ? most : value);
}

// ---- Axes

static double in_scene_units(double value, int kind) {
    return kind == ANGULAR ? scene_degrees((float)within(value, PHYS_MAX_LENGTH))
                           : within(value, PHYS_MAX_LENGTH);
}

static scene_axis convert_axis(const model_axis *from, int kind) {
    scene_axis out = {.free = !axis_is_locked(from)};
    if (out.free && axis_is_limited(from)) {
        out.limits = (scene_limits){true, in_scene_units(from->span.min, kind),
                                    in_scene_units(from->span.max, kind)};
    }
    if (axis_is_driven(from)) {
        out.drive = scene_drive_default();
        out.drive.target.value = in_scene_units(from->drive.position, kind);
        out.drive.speed = (float)from->drive.velocity;
        out.drive.stiffness = (float)within(from->drive.stiffness, MOST_AMOUNT);
        out.drive.damping = (float)within(from->drive.damping, MOST_AMOUNT);
        out.drive.max_force = (float)within(from->drive.max_force, MOST_AMOUNT);
    }
    return out;
}

static scene_axes convert_axes(importer *job, const model_axis from[3], int kind) {
    if (axes_count(from, axis_is_locked) == 3) {
        return (scene_axes){0};
    }
    scene_axis *items = arena_array(&job->out.arena, 3, sizeof *items);
    if (!items) {
        document_out_of_memory(job->in);
        return (scene_axes){0};
    }
    for (int i = 0; i < 3; i++) {
        items[i] = convert_axis(&from[i], kind);
    }
    return (scene_axes){items, 3};
}

// A frame cannot be mirrored, so some axes of a mirrored node's run the other way.
static void unmirror(joint_model *model) {
    for (int kind = LINEAR; kind <= ANGULAR; kind++) {
        for (int i = 0; i < 3; i++) {
            triple own = node_direction(model->node, affine_identity().axes[i], kind == ANGULAR);
            model_axis *axis = &model->axes[kind][i];
            if (triple_dot(own, model->node->frame.axes[i]) < 0) {
                axis->span = (range){0 - axis->span.max, 0 - axis->span.min};
                axis->drive.position = 0 - axis->drive.position;
                axis->drive.velocity = 0 - axis->drive.velocity;
            }
        }
    }
}

// An axis that is held at some travel is a locked one, of a frame that lies that far along it.
static void lock_held_travels(joiner *join) {
    affine *frame = &join->frames[1];
    for (int i = 0; i < 3 && axis_is_loose(&join->model.distance); i++) {
        range *span = &join->model.axes[LINEAR][i].span;
        if (span->min == span->max) {
            frame->origin = triple_add(frame->origin, frame->axes[i], span->min);
            *span = (range){0, 0};
        }
    }
}

// The first axis that fails a test, or else x.
static uint32_t first_failing(const model_axis axes[3], bool (*test)(const model_axis *)) {
    return !test(&axes[0]) ? 0 : (!test(&axes[1]) ? 1 : (!test(&axes[2]) ? 2 : 0));
}

// ---- Joints

// A frame on its body, turned so that `axis` is its x.
static scene_frame frame_of(const joiner *join, int side, uint32_t axis) {
    const affine *whole = &join->frames[side];
    affine frame = {{whole->axes[axis], whole->axes[(axis + 1) % 3], whole->axes[(axis + 2) % 3]},
                    whole->origin};
    frame = join->carriers[side] ? affine_relative(&join->carriers[side]->frame, &frame) : frame;
    if (!triple_is_within_reach(frame.origin)) {
        document_fail(join->model.job->in, join->model.node->joint,
                      "its position passes the limit of 1000000 m");
        return (scene_frame){0};
    }
    return (scene_frame){true, triple_narrow(frame.origin), affine_rotation(&frame)};
}

static bool frames_agree(const affine *a, const affine *b) {
    double apart = triple_length(triple_add(a->origin, b->origin, -1));
    for (int i = 0; i < 3; i++) {
        apart += triple_length(triple_add(a->axes[i], b->axes[i], -1));
    }
    return apart <= SAME_FRAME;
}

// Anchors and an axis are used where they say as much as frames, since other engines take them.
static void place(const joiner *join, uint32_t axis, scene_joint *out) {
    const affine *a = &join->frames[0], *b = &join->frames[1];
    bool in_reach = triple_is_within_reach(a->origin) && triple_is_within_reach(b->origin);
    if (in_reach && out->type == PHYS_JOINT_DISTANCE) {
        out->anchor = triple_narrow(a->origin);
        out->anchor_b = triple_narrow(b->origin);
    } else if (in_reach && out->type != PHYS_JOINT_GENERIC && frames_agree(a, b)) {
        out->anchor = triple_narrow(a->origin);
        out->axis = out->type == PHYS_JOINT_FIXED ? out->axis : triple_narrow(b->axes[axis]);
    } else {
        out->frame_a = frame_of(join, 0, axis);
        out->frame_b = frame_of(join, 1, axis);
    }
}

static scene_joint begin(joiner *join, phys_joint_type type, uint32_t axis, const char *suffix) {
    importer *job = join->model.job;
    scene_joint out = scene_joint_default(
        name_after(job, join->names, join->model.node, join->has_written ? suffix : ""));
    out.type = type;
    out.a = job->out.bodies.items[join->carriers[0]->body].name;
    out.b = join->carriers[1] ? job->out.bodies.items[join->carriers[1]->body].name : NULL;
    place(join, axis, &out);
    out.collide = join->collide;
    return out;
}

static void finish(joiner *join, scene_joint joint) {
    join->has_written = true;
    if (!ARRAY_PUSH(join->model.job->out.joints, joint)) {
        document_out_of_memory(join->model.job->in);
    }
}

static void write_single_axis(joiner *join, phys_joint_type type, int kind) {
    uint32_t axis = first_failing(join->model.axes[kind], axis_is_locked);
    scene_axis settings = convert_axis(&join->model.axes[kind][axis], kind);
    scene_joint out = begin(join, type, axis, "");
    out.limits = settings.limits;
    out.drive = settings.drive;
    finish(join, out);
}

// Takes from the model what a ball joint can hold: the pin, the cone and a limit on the twist.
static void write_ball(joiner *join, uint32_t axis) {
    joint_model *model = &join->model;
    scene_joint out = begin(join, PHYS_JOINT_BALL, axis, "");
    model_axis *twist = &model->axes[ANGULAR][axis];
    if (twist->span.max - twist->span.min < 2 * HALF_TURN) {
        out.limits = (scene_limits){true, in_scene_units(twist->span.min, ANGULAR),
                                    in_scene_units(twist->span.max, ANGULAR)};
        *twist = axis_is_locked(twist) ? (model_axis){0} : *twist;
        twist->span = UNBOUNDED;
    }
    out.cone = model->cone_axis == NO_INDEX ? out.cone : in_scene_units(model->cone, ANGULAR);
    finish(join, out);
    for (int i = 0; i < 3; i++) {
        model->axes[LINEAR][i] = (model_axis){.span = UNBOUNDED};
    }
}

static void write_distance(joiner *join) {
    model_axis length = join->model.distance;
    length.span.min = length.span.min > 0 ? length.span.min : 0;
    scene_axis settings = convert_axis(&length, LINEAR);
    scene_joint out = begin(join, PHYS_JOINT_DISTANCE, 0, "-distance");
    out.limits = settings.limits;
    out.drive = settings.drive;
    finish(join, out);
}

static void write_generic(joiner *join) {
    scene_joint out = begin(join, PHYS_JOINT_GENERIC, 0, "-axes");
    out.linear = convert_axes(join->model.job, join->model.axes[LINEAR], LINEAR);
    out.angular = convert_axes(join->model.job, join->model.axes[ANGULAR], ANGULAR);
    finish(join, out);
}

static void write_joints(joiner *join) {
    const joint_model *model = &join->model;
    const model_axis *linear = model->axes[LINEAR], *angular = model->axes[ANGULAR];
    int travels = 3 - axes_count(linear, axis_is_locked);
    int turns = 3 - axes_count(angular, axis_is_locked);
    bool swings_freely =
        axes_count(angular, axis_is_loose) >= 2 && axes_count(angular, axis_is_driven) == 0;
    bool has_distance = !axis_is_loose(&model->distance);
    if (travels == 0 && turns == 0) {
        finish(join, begin(join, PHYS_JOINT_FIXED, 0, ""));
    } else if (travels == 0 && turns == 1) {
        write_single_axis(join, PHYS_JOINT_HINGE, ANGULAR);
    } else if (travels == 1 && turns == 0) {
        write_single_axis(join, PHYS_JOINT_SLIDER, LINEAR);
    } else {
        if (model->cone_axis != NO_INDEX) {
            write_ball(join, model->cone_axis);
        } else if (travels == 0 && swings_freely) {
            write_ball(join, first_failing(angular, axis_is_loose));
        }
        // One that holds nothing still keeps its bodies from colliding.
        if (axes_count(linear, axis_is_loose) + axes_count(angular, axis_is_loose) < 6 ||
            !(join->has_written || has_distance)) {
            write_generic(join);
        }
    }
    if (has_distance) {
        write_distance(join);
    }
}

// ---- The bodies

static void find_carriers(importer *job) {
    for (uint32_t i = 0; i < job->node_count; i++) {
        model_node *node = &job->nodes[job->order[i]];
        node->carrier = node->parent == NO_INDEX ? NO_INDEX : job->nodes[node->parent].carrier;
        node->carrier = node->body == NO_INDEX ? node->carrier : job->order[i];
    }
}

// False if the joint would hold nothing.
static bool find_bodies(joiner *join) {
    joint_model *model = &join->model;
    importer *job = model->job;
    const model_node *ends[2] = {model->connected, model->node};
    for (int i = 0; i < 2; i++) {
        model_node *carrier = ends[i]->carrier == NO_INDEX ? NULL : &job->nodes[ends[i]->carrier];
        bool moves = carrier && job->out.bodies.items[carrier->body].type == PHYS_BODY_DYNAMIC;
        join->carriers[i] = carrier;
        join->frames[i] = ends[i]->frame;
        model->movers[i] = moves ? carrier : NULL;
    }
    if (join->carriers[0] == join->carriers[1] || !(model->movers[0] || model->movers[1])) {
        return false;
    }
    // Only `b` can be the world, and swapping the two would measure in the other's frame.
    if (!join->carriers[0]) {
        bodies_add_anchor(job, model->connected);
        join->carriers[0] = model->connected;
    }
    return true;
}

static void convert(joiner *join) {
    joint_model *model = &join->model;
    importer *job = model->job;
    gltf_document *in = job->in;
    const gltf_value *source = model->node->joint;
    document_warn_of_other_keys(in, source, "connectedNode joint enableCollision");
    model->connected = node_follow(job, gltf_required(in, source, "connectedNode"));
    join->collide = gltf_flag(in, gltf_member(in, source, "enableCollision"));
    const gltf_value *description = gltf_follow(in, gltf_required(in, source, "joint"),
                                                gltf_list(in, job->physics, "physicsJoints"));
    document_warn_of_other_keys(in, description, "limits drives");
    const gltf_value *limits = gltf_list(in, description, "limits");
    const gltf_value *drives = gltf_list(in, description, "drives");
    if (limits->count > MAX_PARTS || drives->count > MAX_PARTS) {
        document_fail(in, description, "it has more than 64 limits or drives");
        return;
    }
    limits_read(model, limits);
    if (!model->connected || !document_is_sound(in)) {
        return;
    }
    if (!find_bodies(join)) {
        document_warn(in, source, "left out: it does not join a dynamic body to anything else");
        return;
    }
    drives_read(model, drives);
    if (document_is_sound(in)) {
        unmirror(model);
        lock_held_travels(join);
        write_joints(join);
    }
}

void joints_convert(importer *job) {
    find_carriers(job);
    string_map names = {0};
    const model_axis loose = {.span = UNBOUNDED};
    for (uint32_t i = 0; i < job->node_count && document_is_sound(job->in); i++) {
        const model_node *node = &job->nodes[i];
        if (node->joint && node->in_scene) {
            joiner join = {.model = {.job = job,
                                     .node = node,
                                     .axes = {{loose, loose, loose}, {loose, loose, loose}},
                                     .distance = loose,
                                     .cone_axis = NO_INDEX},
                           .names = &names};
            convert(&join);
        }
    }
    string_map_free(&names);
}
