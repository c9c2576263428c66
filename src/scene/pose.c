#include "scene/pose.h"

#include <math.h>

// What a float quaternion misses a quarter turn by.
#define SNAP 4e-7

static const char *const off_axis = "it speaks of single world axes, which the include's rotation "
                                    "does not turn into world axes";

static void multiply(const double a[4], const double b[4], double out[4]) {
    out[0] = a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1];
    out[1] = a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0];
    out[2] = a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3];
    out[3] = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2];
}

static double turned_part(const pose *where, int row, const double vector[3]) {
    const double *along = where->matrix[row];
    return along[0] * vector[0] + along[1] * vector[1] + along[2] * vector[2];
}

// The matrix of a unit quaternion is (2 w^2 - 1) I + 2 v v^T + 2 w [v]x.
static void make_matrix(pose *out) {
    const double *q = out->rotation;
    for (int row = 0; row < 3; row++) {
        double *along = out->matrix[row];
        int next = (row + 1) % 3, last = (row + 2) % 3;
        along[row] = 2 * (q[3] * q[3] + q[row] * q[row]) - 1;
        along[next] = 2 * (q[row] * q[next] - q[3] * q[last]);
        along[last] = 2 * (q[row] * q[last] + q[3] * q[next]);
        for (int column = 0; column < 3; column++) {
            along[column] = fabs(along[column]) < SNAP ? 0 : along[column];
        }
        for (int column = 0; column < 3; column++) {
            bool alone = along[(column + 1) % 3] == 0 && along[(column + 2) % 3] == 0;
            along[column] = alone ? copysign(1, along[column]) : along[column];
        }
    }
}

pose pose_make(const pose *outer, phys_vec3 origin, phys_quat rotation) {
    double shift[3] = {origin.x, origin.y, origin.z};
    double turn[4] = {rotation.x, rotation.y, rotation.z, rotation.w};
    double length =
        sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2] + turn[3] * turn[3]);
    pose out = {0};
    for (int i = 0; i < 4; i++) {
        turn[i] /= length;
    }
    multiply(outer ? outer->rotation : (const double[]){0, 0, 0, 1}, turn, out.rotation);
    make_matrix(&out);
    for (int i = 0; i < 3; i++) {
        out.position[i] = outer ? outer->position[i] + turned_part(outer, i, shift) : shift[i];
        out.shifted |= out.position[i] != 0;
        out.turned |= out.matrix[i][i] != 1;
    }
    return out;
}

// ---- Three numbers, of which some may be ranges or open

static const scene_bound anything = {false, -INFINITY, INFINITY};

static bool is_open(scene_bound bound) { return isinf(bound.min) && isinf(bound.max); }

// A world axis that comes from several of the prefab's needs a plain number from each, or nothing.
static bool move_bounds(const pose *where, scene_bound bounds[3], bool is_point) {
    const scene_bound from[3] = {bounds[0], bounds[1], bounds[2]};
    for (int row = 0; row < 3; row++) {
        double shift = is_point ? where->position[row] : 0;
        scene_bound sum = {true, shift, shift};
        int used = 0, open = 0;
        for (int column = 0; column < 3; column++) {
            double factor = where->matrix[row][column];
            if (factor != 0) {
                sum.near &= from[column].near;
                sum.min += factor * (factor > 0 ? from[column].min : from[column].max);
                sum.max += factor * (factor > 0 ? from[column].max : from[column].min);
                used++;
                open += is_open(from[column]);
            }
        }
        if (used > 1 && !sum.near && open < used) {
            return false;
        }
        bounds[row] = open == used ? anything : sum;
    }
    return true;
}

static bool move_vector(const pose *where, phys_vec3 *vector, bool is_point) {
    float *parts[3] = {&vector->x, &vector->y, &vector->z};
    scene_bound bounds[3];
    for (int i = 0; i < 3; i++) {
        bounds[i] = isnan(*parts[i]) ? anything : (scene_bound){true, *parts[i], *parts[i]};
    }
    bool moved = move_bounds(where, bounds, is_point);
    for (int i = 0; moved && i < 3; i++) {
        *parts[i] = bounds[i].near ? (float)bounds[i].min : NAN;
    }
    return moved;
}

static bool move_axes(const pose *where, uint32_t *axes) {
    phys_vec3 held = {*axes & PHYS_AXIS_X ? 0 : NAN, *axes & PHYS_AXIS_Y ? 0 : NAN,
                      *axes & PHYS_AXIS_Z ? 0 : NAN};
    bool moved = move_vector(where, &held, false);
    *axes = (held.x == 0 ? PHYS_AXIS_X : 0U) | (held.y == 0 ? PHYS_AXIS_Y : 0U) |
            (held.z == 0 ? PHYS_AXIS_Z : 0U);
    return moved;
}

static bool move_rotation(const pose *where, phys_quat *rotation) {
    double turn[4];
    multiply(where->rotation, (const double[]){rotation->x, rotation->y, rotation->z, rotation->w},
             turn);
    *rotation = (phys_quat){(float)turn[0], (float)turn[1], (float)turn[2], (float)turn[3]};
    return !isnan(turn[0]);
}

// ---- Checks

static bool turn_rotation_check(const pose *where, scene_bound bounds[4]) {
    double from[4], turn[4];
    for (int i = 0; i < 4; i++) {
        if (!bounds[i].near) {
            return false;
        }
        from[i] = bounds[i].min;
    }
    multiply(where->rotation, from, turn);
    for (int i = 0; i < 4; i++) {
        bounds[i] = (scene_bound){true, turn[i], turn[i]};
    }
    return true;
}

// The greatest of a component stays the greatest only if its axis stays an axis, and faces the
// same way.
static bool keeps_extremes(const pose *where, const scene_bound bounds[3]) {
    for (int column = 0; column < 3; column++) {
        if (!is_open(bounds[column]) && where->matrix[0][column] != 1 &&
            where->matrix[1][column] != 1 && where->matrix[2][column] != 1) {
            return false;
        }
    }
    return true;
}

static bool move_check(const pose *where, const scene_expect *entry, scene_check *check,
                       bool is_point) {
    bool each = entry->take == SCENE_TAKE_EACH;
    if (check->bound_count == 4) {
        return !where->turned || (each && turn_rotation_check(where, check->bounds));
    }
    return check->bound_count != 3 || ((each || keeps_extremes(where, check->bounds)) &&
                                       move_bounds(where, check->bounds, is_point));
}

// ---- Objects

static bool is_within_reach(phys_vec3 point) {
    return !(fabsf(point.x) > PHYS_MAX_LENGTH || fabsf(point.y) > PHYS_MAX_LENGTH ||
             fabsf(point.z) > PHYS_MAX_LENGTH);
}

static bool place_object(const pose *where, const form *kind, void *object, bool relative,
                         pose_fault *fault);

static bool is_left_out(const phys_quat *rotation) {
    return isnan(rotation->x) && isnan(rotation->y) && isnan(rotation->z) && isnan(rotation->w);
}

// Only a fluid's flow is in the world's axes.
static bool place_colliders(const pose *where, scene_body *body, pose_fault *fault) {
    bool placed = true;
    for (uint32_t i = 0; placed && i < body->collider_count; i++) {
        placed = !body->colliders[i].fluid.enabled ||
                 place_object(where, &collider_form, &body->colliders[i], false, fault);
    }
    return placed;
}

void pose_place_world_side(const pose *where, scene_frame *frame, scene_drive *drive) {
    if (frame->enabled && (where->shifted || where->turned)) {
        move_vector(where, &frame->position, true);
    }
    if (frame->enabled && where->turned) {
        move_rotation(where, &frame->rotation);
    }
    if (drive->target.is_rotation && where->turned) { // The same angle, about a turned axis.
        phys_quat *turn = &drive->target.rotation;
        phys_vec3 axis = {turn->x, turn->y, turn->z};
        move_vector(where, &axis, false);
        *turn = (phys_quat){axis.x, axis.y, axis.z, turn->w};
    }
}

static bool place_value(const pose *where, const form_key *key, void *object, bool relative,
                        pose_fault *fault) {
    void *at = (char *)object + key->offset;
    bool of_point = key->kind == KEY_CHECK
                        ? key->value == SCENE_VALUE_POSITION || key->value == SCENE_VALUE_POINT
                        : key->space == SPACE_POINT;
    bool is_point = of_point && !relative;
    *fault = (pose_fault){key->name, off_axis};
    if (key->space == SPACE_FIXED) {
        return true;
    }
    switch (key->kind) {
    case KEY_VECTOR:
        if (isnan(((phys_vec3 *)at)->x) && !(key->flags & KEY_NULLABLE)) { // It was left out.
            return true;
        }
        if (!move_vector(where, at, is_point)) {
            return false;
        }
        fault->message = "once placed, it passes the limit of 1000000 on coordinates";
        return !of_point || is_within_reach(*(phys_vec3 *)at);
    case KEY_ROTATION: return !where->turned || is_left_out(at) || move_rotation(where, at);
    case KEY_SWITCH:
        return key->space == SPACE_UNSTATED || place_object(where, key->form, at, relative, fault);
    case KEY_COLLIDERS: return place_colliders(where, object, fault);
    case KEY_AXES: return move_axes(where, at);
    case KEY_CHECK: {
        scene_check *check = (scene_check *)scene_find_check(object, key->value);
        return !check || move_check(where, object, check, is_point);
    }
    case KEY_CONDITION:
        at = *(scene_expect **)at;
        return !at || pose_place(where, key->form, at, fault);
    case KEY_OBJECT:
        if (key->form == &grid_form) {
            fault->message =
                "a grid in a script runs along the world's axes, so it cannot be turned";
            return !where->turned || !scene_grid_is_set(at);
        }
        return place_object(where, key->form, at, relative, fault);
    default: return true;
    }
}

static bool place_object(const pose *where, const form *kind, void *object, bool relative,
                         pose_fault *fault) {
    scene_joint *joint = object;
    if (kind == &joint_form && joint->type == PHYS_JOINT_DISTANCE && !joint->b &&
        isnan(joint->anchor_b.x)) {
        joint->anchor_b = (phys_vec3){0, 0, 0}; // The origin that it defaults to moves too.
    }
    if (kind == &joint_form && !joint->b) {
        pose_place_world_side(where, &joint->frame_b, &joint->drive);
    }
    traits facts = form_traits(kind, object);
    for (const form_key *key = kind->keys; key < kind->keys + kind->key_count; key++) {
        bool absent = key->given && !(((scene_action *)object)->set.given & key->given);
        if (key_applies(key, facts) && !absent &&
            !place_value(where, key, object, relative, fault)) {
            return false;
        }
    }
    return true;
}

bool pose_place(const pose *where, const form *kind, void *object, pose_fault *fault) {
    bool relative = kind == &action_form ? ((scene_action *)object)->relative_to != NULL
                                         : (kind == &expect_form || kind == &condition_form) &&
                                               ((scene_expect *)object)->relative_to;
    return (!where->shifted && !where->turned) ||
           place_object(where, kind, object, relative, fault);
}

// ---- Joints' frames

// The frame that is `local` on a body at `from`, as seen from a body at `to`.
static phys_pose change_space(phys_pose local, phys_pose from, phys_pose to) {
    phys_quat back = {-to.rotation.x, -to.rotation.y, -to.rotation.z, to.rotation.w};
    pose unturned = pose_make(NULL, (phys_vec3){0, 0, 0}, back);
    phys_vec3 apart = {from.position.x - to.position.x, from.position.y - to.position.y,
                       from.position.z - to.position.z};
    pose holder = pose_make(&unturned, apart, from.rotation);
    pose seen = pose_make(&holder, local.position, local.rotation);
    const double *at = seen.position, *turn = seen.rotation;
    return (phys_pose){{(float)at[0], (float)at[1], (float)at[2]},
                       {(float)turn[0], (float)turn[1], (float)turn[2], (float)turn[3]}};
}

void pose_complete_frames(const scene_joint *joint, phys_pose a, phys_pose b, phys_joint_def *def) {
    phys_quat turn = joint->rotation;
    if (joint->frame_a.enabled && !joint->frame_b.enabled) {
        def->frame_b = change_space(def->frame_a, a, b);
    } else if (joint->frame_b.enabled && !joint->frame_a.enabled) {
        def->frame_a = change_space(def->frame_b, b, a);
    } else if (!def->has_frames && joint->type == PHYS_JOINT_GENERIC &&
               (turn.x != 0 || turn.y != 0 || turn.z != 0)) {
        phys_pose origin = {.rotation.w = 1}, in_world = {def->anchor, turn};
        def->has_frames = true;
        def->frame_a = change_space(origin, in_world, a);
        def->frame_b = change_space(origin, in_world, b);
    }
}
