// Recognising the engine's joints in glTF's lists of limits.
//
// glTF measures the connected node in the joint node's frame, from where the two coincide. A scene
// measures `a` against `b`, from the pose as loaded. So `a` is the connected node's body, and
// limits are shifted by where the joint starts.
#include "import/importer.h"

#define DEGREES (180 / HALF_TURN)
#define MISFIT 1e-3 // A pose that is this far from where a joint holds it (m or rad) is reported.

enum { LINEAR, ANGULAR };
enum { MAX_PARTS = 64 }; // Limits, or drives, of one joint.

typedef struct range {
    double min, max;
} range;

static const range unbounded = {-INFINITY, INFINITY};

typedef struct joiner {
    importer *job;
    const model_node *node, *connected;
    range ranges[2][3]; // LINEAR or ANGULAR, then the axis.
    range distance;
    double cone;        // Half its angle,
    uint32_t cone_axis; // and its axis, or NO_INDEX.
    bool inexpressible;
    joint_freedom freedom;
    scene_joint out;
} joiner;

static double larger(double a, double b) { return a > b ? a : b; }

static double clamp(double value, double most) { return larger(-most, -larger(-most, -value)); }

static void narrow(range *to, range by) {
    *to = (range){larger(to->min, by.min), -larger(-to->max, -by.max)};
}

static bool is_locked(range span) { return span.max - span.min < 1e-6; }

static bool is_free(range span) { return isinf(span.min) && isinf(span.max); }

static double reach_of(range span) { return larger(fabs(span.min), fabs(span.max)); }

static int count_axes(const range spans[3], bool (*test)(range)) {
    return test(spans[0]) + test(spans[1]) + test(spans[2]);
}

// The first axis that passes a test, or that fails it; otherwise the last.
static uint32_t first_axis(const range spans[3], bool (*test)(range), bool passes) {
    return test(spans[0]) == passes ? 0 : (test(spans[1]) == passes ? 1 : 2);
}

// ---- Reading limits

static void apply_limit(joiner *join, int kind, const bool chosen[3], range span) {
    int count = chosen[0] + chosen[1] + chosen[2];
    if (count == 1 || span.max <= 0) {
        for (int i = 0; i < 3; i++) {
            if (chosen[i]) {
                narrow(&join->ranges[kind][i], count == 1 ? span : (range){0, 0});
            }
        }
    } else if (kind == LINEAR && count == 3) {
        narrow(&join->distance, span);
    } else if (kind == ANGULAR && count == 2 && span.min <= 0 && join->cone_axis == NO_INDEX) {
        join->cone_axis = !chosen[0] ? 0 : (!chosen[1] ? 1 : 2);
        join->cone = span.max;
    } else if (span.min > 0 || span.max < (kind == ANGULAR ? HALF_TURN : INFINITY)) {
        join->inexpressible = true;
    }
}

static void read_limit(joiner *join, const gltf_value *limit) {
    gltf_document *in = join->job->in;
    document_warn_of_other_keys(in, limit, "linearAxes angularAxes min max stiffness damping");
    const gltf_value *linear = gltf_list(in, limit, "linearAxes");
    const gltf_value *angular = gltf_list(in, limit, "angularAxes");
    const gltf_value *axes = linear->count > 0 ? linear : angular;
    range span = {gltf_number(in, gltf_member(in, limit, "min"), -INFINITY), INFINITY};
    span.max = gltf_number(in, gltf_member(in, limit, "max"), INFINITY);
    if ((linear->count > 0) == (angular->count > 0) || axes->count > 3) {
        document_fail(in, limit,
                      "it needs one to three of either \"linearAxes\" or \"angularAxes\"");
        return;
    }
    if (span.min > span.max) {
        document_fail(in, limit, "min is over max");
    }
    if (gltf_member(in, limit, "stiffness") ||
        gltf_amount(in, gltf_member(in, limit, "damping"), 0) > 0) {
        document_warn(in, limit, "its stiffness and damping are left out: the limit is hard");
    }
    bool chosen[3] = {false, false, false};
    for (uint32_t i = 0; i < axes->count; i++) {
        chosen[gltf_whole(in, &axes->items[i], 2, 0)] = true;
    }
    apply_limit(join, axes == linear ? LINEAR : ANGULAR, chosen, span);
}

// ---- The pose as loaded

static triple axis_of(const model_node *node, uint32_t axis, int kind) {
    return node_direction(node, affine_identity().axes[axis], kind == ANGULAR);
}

static double start_of(const joiner *join, int kind, uint32_t axis) {
    triple direction = axis_of(join->node, axis, kind);
    if (kind == LINEAR) {
        triple apart = triple_add(join->connected->frame.origin, join->node->frame.origin, -1);
        return triple_dot(apart, direction);
    }
    affine relative = affine_relative(&join->node->frame, &join->connected->frame);
    phys_quat turn = affine_rotation(&relative);
    triple vector = affine_direction(&join->node->frame, (triple){{turn.x, turn.y, turn.z}});
    double twist = 2 * angle_of(triple_dot(vector, direction), turn.w);
    range span = join->ranges[ANGULAR][axis];
    // Of the angles that are whole turns apart, the one that is nearest to the limits.
    if (twist < span.min && twist + 2 * HALF_TURN - span.max < span.min - twist) {
        return twist + 2 * HALF_TURN;
    }
    if (twist > span.max && span.min - (twist - 2 * HALF_TURN) < twist - span.max) {
        return twist - 2 * HALF_TURN;
    }
    return twist;
}

// How far the bodies are from where the model's joint would hold them.
static double misfit_of(const joiner *join) {
    const joint_freedom *freedom = &join->freedom;
    double worst = 0;
    for (int kind = LINEAR; kind <= (freedom->angular ? LINEAR : ANGULAR); kind++) {
        for (uint32_t i = 0; i < 3; i++) {
            range span = join->ranges[kind][i];
            worst = larger(worst, is_locked(span) ? fabs(start_of(join, kind, i) - span.min) : 0);
        }
    }
    if (join->out.type == PHYS_JOINT_HINGE || join->out.cone >= 0) {
        triple ours = axis_of(join->node, freedom->axis, ANGULAR);
        triple theirs = axis_of(join->connected, freedom->axis, ANGULAR);
        worst = larger(worst, triple_length(triple_add(ours, theirs, -1)));
    }
    return worst;
}

// ---- Choosing a type

static void set_freedom(joiner *join, phys_joint_type type, int kind, uint32_t axis) {
    double start = start_of(join, kind, axis);
    join->freedom.axis = axis;
    join->freedom.angular = kind == ANGULAR;
    join->freedom.start = start;
    join->out.type = type;
    join->out.axis = triple_narrow(axis_of(join->node, axis, kind));
    range span = join->ranges[kind][axis];
    if (!is_free(span)) {
        double unit = kind == ANGULAR ? DEGREES : 1;
        double most = type == PHYS_JOINT_BALL ? 180 : PHYS_MAX_LENGTH;
        join->out.limits = (scene_limits){true, (float)clamp((span.min - start) * unit, most),
                                          (float)clamp((span.max - start) * unit, most)};
    }
}

static bool is_same(range a, range b) { return a.min == b.min && a.max == b.max; }

// The axis of a ball joint: that of its cone, or else the one whose limits stand apart.
static uint32_t twist_axis(const joiner *join, const gltf_value *drives) {
    gltf_document *in = join->job->in;
    const range *spans = join->ranges[ANGULAR];
    if (join->cone_axis != NO_INDEX) {
        return join->cone_axis;
    }
    if (count_axes(spans, is_locked) > 0) {
        return first_axis(spans, is_locked, true);
    }
    if (count_axes(spans, is_free) == 3 && drives->count > 0) {
        return gltf_whole(in, gltf_member(in, &drives->items[0], "axis"), 2, 0);
    }
    return is_same(spans[1], spans[2]) ? 0 : (is_same(spans[0], spans[1]) ? 2 : 1);
}

static void make_ball(joiner *join, const gltf_value *drives) {
    uint32_t axis = twist_axis(join, drives);
    set_freedom(join, PHYS_JOINT_BALL, ANGULAR, axis);
    range first = join->ranges[ANGULAR][(axis + 1) % 3];
    range second = join->ranges[ANGULAR][(axis + 2) % 3];
    double cone = -larger(-join->cone, -larger(reach_of(first), reach_of(second)));
    join->out.cone = cone < HALF_TURN ? (float)(cone * DEGREES) : -1;
    if (!is_free(first) || !is_free(second)) {
        document_warn(join->job->in, join->node->joint, "its limits on single axes of swing %s",
                      cone < HALF_TURN ? "become one cone" : "are left out");
    }
}

static bool make_distance(joiner *join) {
    const range *spans = join->ranges[LINEAR];
    if (count_axes(spans, is_free) < 3) {
        double reach = larger(reach_of(spans[0]), larger(reach_of(spans[1]), reach_of(spans[2])));
        if (isinf(reach) || count_axes(spans, is_locked) > 0) {
            return false;
        }
        document_warn(join->job->in, join->node->joint,
                      "its box of linear limits becomes a greatest distance of %g m", reach);
        narrow(&join->distance, (range){0, reach});
    }
    double most = clamp(join->distance.max, PHYS_MAX_LENGTH);
    join->out.type = PHYS_JOINT_DISTANCE;
    join->out.anchor_b = triple_narrow(join->node->frame.origin);
    join->out.limits =
        (scene_limits){true, (float)clamp(larger(join->distance.min, 0), most), (float)most};
    return !is_free(join->distance);
}

static bool choose_type(joiner *join, const gltf_value *drives) {
    const range *linear = join->ranges[LINEAR];
    const range *angular = join->ranges[ANGULAR];
    int travels = 3 - count_axes(linear, is_locked);
    int turns = 3 - count_axes(angular, is_locked);
    if (join->inexpressible) {
        return false;
    }
    if (travels == 0 && turns == 0) {
        join->out.type = PHYS_JOINT_FIXED;
    } else if (travels == 0 && turns == 1) {
        uint32_t axis = first_axis(angular, is_locked, false);
        if (join->cone_axis != axis) {
            narrow(&join->ranges[ANGULAR][axis], (range){-join->cone, join->cone});
        }
        set_freedom(join, PHYS_JOINT_HINGE, ANGULAR, axis);
    } else if (travels == 0) {
        make_ball(join, drives);
    } else if (travels == 1 && turns == 0 && join->distance.min <= 0) {
        uint32_t axis = first_axis(linear, is_locked, false);
        narrow(&join->ranges[LINEAR][axis], (range){-join->distance.max, join->distance.max});
        set_freedom(join, PHYS_JOINT_SLIDER, LINEAR, axis);
    } else {
        return count_axes(angular, is_free) == 3 && join->cone >= HALF_TURN && make_distance(join);
    }
    return true;
}

// ---- The bodies

// The node of the body that a joint's frame is fixed to, or null for the world.
static model_node *carrier_of(const importer *job, const model_node *node) {
    return node->carrier == NO_INDEX ? NULL : &job->nodes[node->carrier];
}

static void find_carriers(importer *job) {
    for (uint32_t i = 0; i < job->node_count; i++) {
        model_node *node = &job->nodes[job->order[i]];
        node->carrier = node->parent == NO_INDEX ? NO_INDEX : job->nodes[node->parent].carrier;
        node->carrier = node->body == NO_INDEX ? node->carrier : job->order[i];
    }
}

static bool find_bodies(joiner *join) {
    const importer *job = join->job;
    model_node *ends[2] = {carrier_of(job, join->connected), carrier_of(job, join->node)};
    const char **names[2] = {&join->out.a, &join->out.b};
    for (int i = 0; i < 2; i++) {
        const scene_body *body = ends[i] ? &job->out.bodies.items[ends[i]->body] : NULL;
        *names[i] = body ? body->name : NULL;
        join->freedom.movers[i] = body && body->type == PHYS_BODY_DYNAMIC ? ends[i] : NULL;
    }
    return ends[0] != ends[1] && (join->freedom.movers[0] || join->freedom.movers[1]);
}

// Only `b` can be the world. With the axis turned round, angles and travel keep their signs.
static void swap_ends(scene_joint *joint) {
    joint->a = joint->b;
    joint->b = NULL;
    if (joint->type == PHYS_JOINT_DISTANCE) {
        phys_vec3 anchor = joint->anchor;
        joint->anchor = joint->anchor_b;
        joint->anchor_b = anchor;
    } else if (joint->type != PHYS_JOINT_FIXED) {
        joint->axis = triple_narrow(triple_add((triple){{0, 0, 0}}, triple_of(joint->axis), -1));
    }
}

static bool convert(joiner *join) {
    importer *job = join->job;
    gltf_document *in = job->in;
    const gltf_value *source = join->node->joint;
    document_warn_of_other_keys(in, source, "connectedNode joint enableCollision");
    join->connected = node_follow(job, gltf_required(in, source, "connectedNode"));
    join->out.collide = gltf_flag(in, gltf_member(in, source, "enableCollision"));
    const gltf_value *description = gltf_follow(in, gltf_required(in, source, "joint"),
                                                gltf_list(in, job->physics, "physicsJoints"));
    document_warn_of_other_keys(in, description, "limits drives");
    const gltf_value *limits = gltf_list(in, description, "limits");
    const gltf_value *drives = gltf_list(in, description, "drives");
    if (limits->count > MAX_PARTS || drives->count > MAX_PARTS) {
        return document_fail(in, description, "it has more than 64 limits or drives");
    }
    for (uint32_t i = 0; i < limits->count; i++) {
        read_limit(join, &limits->items[i]);
    }
    if (!join->connected || !document_is_sound(in)) {
        return false;
    }
    if (!triple_is_within_reach(join->node->frame.origin) ||
        !triple_is_within_reach(join->connected->frame.origin)) {
        return document_fail(in, source, "its position passes the limit of 1000000 m");
    }
    if (!find_bodies(join)) {
        document_warn(in, source, "left out: it does not join a dynamic body to anything else");
        return false;
    }
    if (!choose_type(join, drives) || join->out.limits.min > join->out.limits.max) {
        document_warn(in, source,
                      "left out: its limits make no fixed, ball, hinge, slider or distance joint");
        return false;
    }
    double misfit = misfit_of(join);
    if (misfit > MISFIT) {
        document_warn(in, source, "its frames start %.3g m or rad out of line, and are held so",
                      misfit);
    }
    join->out.anchor = triple_narrow(join->connected->frame.origin);
    drives_convert(job, drives, &join->freedom, &join->out);
    if (!join->out.a) {
        swap_ends(&join->out);
    }
    return true;
}

void joints_convert(importer *job) {
    find_carriers(job);
    string_map names = {0};
    for (uint32_t i = 0; i < job->node_count && document_is_sound(job->in); i++) {
        const model_node *node = &job->nodes[i];
        if (!node->joint || !node->in_scene) {
            continue;
        }
        joiner join = {
            .job = job,
            .node = node,
            .ranges = {{unbounded, unbounded, unbounded}, {unbounded, unbounded, unbounded}},
            .distance = unbounded,
            .cone = INFINITY,
            .cone_axis = NO_INDEX,
            .freedom.axis = NO_INDEX,
            .out = scene_joint_default(name_after(job, &names, node, "")),
        };
        if (convert(&join) && !ARRAY_PUSH(job->out.joints, join.out)) {
            document_out_of_memory(job->in);
        }
    }
    string_map_free(&names);
}
