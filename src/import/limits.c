// A joint's limits. One on a single axis bounds a signed travel or angle; one on several is radial,
// and bounds the length of the vector that they make.
#include "import/joint_model.h"

typedef struct limit {
    const gltf_value *value;
    int kind;
    bool chosen[3];
    range span;
    bool is_soft;
    drive spring; // What it is, if it is soft and holds one value.
} limit;

static limit read_limit(gltf_document *in, const gltf_value *value) {
    document_warn_of_other_keys(in, value, "linearAxes angularAxes min max stiffness damping");
    const gltf_value *linear = gltf_list(in, value, "linearAxes");
    const gltf_value *angular = gltf_list(in, value, "angularAxes");
    const gltf_value *axes = linear->count > 0 ? linear : angular;
    const gltf_value *stiffness = gltf_member(in, value, "stiffness");
    limit out = {value, axes == linear ? LINEAR : ANGULAR, .is_soft = stiffness != NULL};
    out.span.min = gltf_number(in, gltf_member(in, value, "min"), -INFINITY);
    out.span.max = gltf_number(in, gltf_member(in, value, "max"), INFINITY);
    out.spring.stiffness = gltf_amount(in, stiffness, 0);
    out.spring.damping = gltf_amount(in, gltf_member(in, value, "damping"), 0);
    out.spring.max_force = INFINITY;
    if ((linear->count > 0) == (angular->count > 0) || axes->count > 3) {
        document_fail(in, value,
                      "it needs one to three of either \"linearAxes\" or \"angularAxes\"");
    } else if (out.span.min > out.span.max) {
        document_fail(in, value, "min is over max");
    }
    for (uint32_t i = 0; i < axes->count; i++) {
        out.chosen[gltf_whole(in, &axes->items[i], 2, 0)] = true;
    }
    return out;
}

static int count_chosen(const limit *from) {
    return from->chosen[0] + from->chosen[1] + from->chosen[2];
}

static bool is_radial(const limit *from) { return count_chosen(from) > 1 && from->span.max > 0; }

static void warn_if_soft(gltf_document *in, const limit *from) {
    if (from->is_soft) {
        document_warn(in, from->value, "its stiffness and damping are left out: the limit is hard");
    }
}

static void bound_axis(gltf_document *in, const limit *from, range span, model_axis *axis) {
    if (from->is_soft && span.min == span.max) {
        drive spring = from->spring;
        spring.position = span.min;
        drive_add(in, from->value, spring, axis);
        return;
    }
    warn_if_soft(in, from);
    span.min = span.min > axis->span.min ? span.min : axis->span.min;
    span.max = span.max < axis->span.max ? span.max : axis->span.max;
    if (span.min > span.max) {
        document_warn(in, from->value, "left out: it contradicts another limit");
    } else {
        axis->span = span;
    }
}

static void bound_each_axis(joint_model *joint, const limit *from, range span) {
    for (int i = 0; i < 3; i++) {
        if (from->chosen[i]) {
            bound_axis(joint->job->in, from, span, &joint->axes[from->kind][i]);
        }
    }
}

static void apply_radial(joint_model *joint, const limit *from) {
    gltf_document *in = joint->job->in;
    const model_axis *axes = joint->axes[from->kind];
    int inside = 0, outside = 0; // The axes that are not locked, among its own and the others.
    for (int i = 0; i < 3; i++) {
        *(from->chosen[i] ? &inside : &outside) += !axis_is_locked(&axes[i]);
    }
    bool hollow = from->span.min > 0;
    bool pinned = axes_count(joint->axes[LINEAR], axis_is_locked) == 3;
    range box = {-from->span.max, from->span.max};
    if (!hollow && from->span.max >= (from->kind == ANGULAR ? HALF_TURN : INFINITY)) {
        return;
    }
    if (!hollow && inside <= 1) {
        bound_each_axis(joint, from, box);
    } else if (from->kind == LINEAR && outside == 0) {
        bound_axis(in, from, from->span, &joint->distance);
    } else if (from->kind == ANGULAR && count_chosen(from) == 2 && !hollow && pinned &&
               joint->cone_axis == NO_INDEX) {
        warn_if_soft(in, from);
        joint->cone_axis = !from->chosen[0] ? 0 : (!from->chosen[1] ? 1 : 2);
        joint->cone = from->span.max;
    } else {
        document_warn(in, from->value, "it becomes a limit on each of its axes%s",
                      hollow ? ", without its min" : "");
        bound_each_axis(joint, from, box);
    }
}

// What a radial limit amounts to depends on the axes that the others lock, so it comes after them.
void limits_read(joint_model *joint, const gltf_value *limits) {
    gltf_document *in = joint->job->in;
    for (uint32_t i = 0; i < limits->count; i++) {
        limit from = read_limit(in, &limits->items[i]);
        if (document_is_sound(in) && !is_radial(&from)) {
            bound_each_axis(joint, &from, count_chosen(&from) == 1 ? from.span : (range){0, 0});
        }
    }
    for (uint32_t i = 0; i < limits->count && document_is_sound(in); i++) {
        limit from = read_limit(in, &limits->items[i]);
        if (is_radial(&from)) {
            apply_radial(joint, &from);
        }
    }
}
