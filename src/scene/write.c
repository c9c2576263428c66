// Writing a scene by its forms: an item a line, and nothing that is as it would be by default.
#include <errno.h>
#include <float.h>
#include <math.h>

#include "scene/form.h"
#include "util/file.h"

enum { LONGEST_INLINE = 32, ITEMS_A_LINE = 8, INDICES_A_LINE = 32 }; // For points and triangles.

static void write_object(text *out, const form *kind, const void *object, const void *usual);

static void write_floats(text *out, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_add(out, i == 0 ? "[" : ", ");
        if (isnan(values[i])) {
            text_add(out, "null");
        } else {
            text_add_float(out, values[i]);
        }
    }
    text_add_char(out, ']');
}

static void write_vector(text *out, phys_vec3 vector) {
    write_floats(out, (float[]){vector.x, vector.y, vector.z}, 3);
}

static void write_wholes(text *out, const uint32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_add(out, i == 0 ? "[" : ", ");
        text_add_unsigned(out, values[i]);
    }
    text_add_char(out, ']');
}

static void write_rotation(text *out, phys_quat turn) {
    write_floats(out, (float[]){turn.x, turn.y, turn.z, turn.w}, 4);
}

// JSON has no infinity, which a program may have given as a speed limit.
static void write_amount(text *out, float value) {
    text_add_float(out, value > FLT_MAX ? FLT_MAX : value);
}

static void write_flag(text *out, bool flag) { text_add(out, flag ? "true" : "false"); }

// What comes before item `index` of an array. One with `a_line` items a line starts on a new one.
static void write_separator(text *out, size_t index, size_t a_line) {
    text_add(out, index > 0 ? "," : "");
    if (a_line > 0 && index % a_line == 0) {
        text_add(out, "\n      ");
    } else if (index > 0) {
        text_add_char(out, ' ');
    }
}

static void write_strings(text *out, const char *const *strings, size_t count) {
    text_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        write_separator(out, i, 0);
        text_add_quoted(out, strings[i]);
    }
    text_add_char(out, ']');
}

static void write_axes(text *out, uint32_t axes) {
    if (axes == PHYS_AXIS_ALL || axes == 0) {
        write_flag(out, axes != 0);
        return;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        text_add(out, axis == 0 ? "[" : ", ");
        write_flag(out, axes >> axis & 1);
    }
    text_add_char(out, ']');
}

static void write_limits(text *out, const scene_limits *limits) {
    text_add_char(out, '[');
    text_add_double(out, limits->min);
    text_add(out, ", ");
    text_add_double(out, limits->max);
    text_add_char(out, ']');
}

static void write_by_default(text *out, const form *kind, const void *object) {
    form_object usual = form_default(kind, 0);
    write_object(out, kind, object, &usual);
}

static void write_window(text *out, const scene_window *window) {
    if (window->from == window->to) {
        text_add_unsigned(out, window->from);
    } else {
        write_by_default(out, &window_form, window);
    }
}

static void write_bound(text *out, const scene_bound *bound) {
    if (bound->near) {
        text_add_double(out, bound->min);
    } else if (isinf(bound->min) && isinf(bound->max)) {
        text_add(out, "null");
    } else {
        write_by_default(out, &bound_form, bound);
    }
}

static void write_golden(text *out, const scene_golden *golden) {
    if (golden->none) {
        text_add(out, "\"none\"");
    } else {
        write_by_default(out, &golden_form, golden);
    }
}

static void write_check(text *out, const scene_check *check) {
    if (check->value == SCENE_VALUE_HIT && !check->pattern) {
        text_add(out, "null");
    } else if (check->value == SCENE_VALUE_HIT) {
        text_add_quoted(out, check->pattern);
    } else if (check->bound_count == 0) {
        write_flag(out, check->flag);
    } else if (check->bound_count == 1 && isinf(check->bounds[0].min) &&
               isinf(check->bounds[0].max)) {
        text_add(out, "{}"); // A plain null would read back as no check, not as one of any value.
    } else if (check->bound_count == 1) {
        write_bound(out, &check->bounds[0]);
    } else {
        for (uint32_t i = 0; i < check->bound_count; i++) {
            text_add(out, i == 0 ? "[" : ", ");
            write_bound(out, &check->bounds[i]);
        }
        text_add_char(out, ']');
    }
}

static void write_colliders(text *out, const scene_body *body) {
    text_add_char(out, '[');
    for (uint32_t i = 0; i < body->collider_count; i++) {
        write_separator(out, i, 1);
        write_by_default(out, &collider_form, &body->colliders[i]);
    }
    text_add_char(out, ']');
}

static void write_items(text *out, const form *kind, const void *items, size_t count) {
    text_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        const void *item = (const char *)items + i * kind->size;
        const scene_axis *axis = item;
        write_separator(out, i, kind == &wheel_form);
        if (kind == &axis_form && (axis->keep || !axis->free)) {
            text_add(out, axis->keep ? "\"" FORM_KEEP "\"" : "null");
        } else {
            write_by_default(out, kind, item);
        }
    }
    text_add_char(out, ']');
}

static void write_target(text *out, const scene_target *target) {
    if (target->is_rotation) {
        write_rotation(out, target->rotation);
    } else {
        text_add_double(out, target->value);
    }
}

static void write_patch(text *out, const phys_height_patch *patch) {
    text_add_char(out, '[');
    for (size_t row = 0; row < patch->rows; row++) {
        write_separator(out, row, 0);
        write_floats(out, patch->heights + row * patch->columns, patch->columns);
    }
    text_add_char(out, ']');
}

static void write_triangle_materials(text *out, const scene_geometry *data) {
    size_t count = out->length > SCENE_MAX_FILE_SIZE ? 0 : scene_geometry_triangles(data);
    text_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        write_separator(out, i, count > INDICES_A_LINE ? INDICES_A_LINE : 0);
        text_add_unsigned(out, data->triangle_materials[i]);
    }
    text_add_char(out, ']');
}

static phys_vec3 scale_of(const scene_shape *shape) {
    return shape->type == PHYS_SHAPE_HULL ? shape->geometry->scale : shape->scale;
}

static void write_scale(text *out, phys_vec3 scale) {
    if (scale.x == scale.y && scale.x == scale.z) {
        text_add_float(out, scale.x);
    } else {
        write_vector(out, scale);
    }
}

static void write_geometry(text *out, key_kind kind, const scene_geometry *data) {
    if (out->length > SCENE_MAX_FILE_SIZE) { // A mesh with many users could go on for gigabytes.
        text_add(out, "[]");
        return;
    }
    size_t count = kind == KEY_POINTS ? data->point_count : data->triangle_count;
    size_t a_line = count > LONGEST_INLINE ? ITEMS_A_LINE : 0;
    text_add_char(out, '[');
    for (size_t i = 0; i < (kind == KEY_HEIGHTS ? data->rows : count); i++) {
        write_separator(out, i, kind == KEY_HEIGHTS ? 1 : a_line);
        if (kind == KEY_POINTS) {
            write_vector(out, data->points[i]);
        } else if (kind == KEY_TRIANGLES) {
            write_wholes(out, data->indices + 3 * i, 3);
        } else {
            write_floats(out, data->heights + i * data->columns, data->columns);
        }
    }
    text_add_char(out, ']');
}

void scene_write_entry(const scene_action *action, text *out) {
    scene_action usual = scene_action_default(action->operation);
    write_object(out, &action_form, action, &usual);
}

static void write_item(text *out, const scene *in, const form *kind, size_t index) {
    char name[DEFAULT_NAME_SIZE];
    if (kind == &body_form) {
        scene_body usual = scene_body_default(default_name(name, "body", index));
        write_object(out, kind, &in->bodies.items[index], &usual);
    } else if (kind == &joint_form) {
        scene_joint usual = scene_joint_default(default_name(name, "joint", index));
        write_object(out, kind, &in->joints.items[index], &usual);
    } else if (kind == &action_form) {
        scene_write_entry(&in->script.items[index], out);
    } else {
        write_by_default(out, kind, &in->expect.items[index]);
    }
}

static size_t list_length(const scene *in, const form *kind) {
    if (kind == &body_form || kind == &joint_form) {
        return kind == &body_form ? in->bodies.count : in->joints.count;
    }
    return kind == &action_form ? in->script.count : in->expect.count;
}

static void write_list(text *out, const scene *in, const form *kind) {
    size_t count = list_length(in, kind);
    text_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        text_add(out, i == 0 ? "\n    " : ",\n    ");
        write_item(out, in, kind, i);
    }
    text_add(out, count > 0 ? "\n  ]" : "]");
}

static void write_bits(text *out, uint32_t bits) {
    text_format(out, bits < 256 ? "%u" : "\"0x%08X\"", bits);
}

static void write_value(text *out, const form_key *key, const void *object) {
    const void *at = (const char *)object + key->offset;
    const scene_shape *shape = at;
    const scene_strings *strings = at;
    if ((key->kind == KEY_SWITCH || key->kind == KEY_LIMITS) && !*(const bool *)at) {
        text_add(out, "null");
        return;
    }
    switch (key->kind) {
    case KEY_FLAG: write_flag(out, *(const bool *)at); break;
    case KEY_OPPOSITE: write_flag(out, !*(const bool *)at); break;
    case KEY_WHOLE: text_add_unsigned(out, *(const uint32_t *)at); break;
    case KEY_FLOAT: write_amount(out, *(const float *)at); break;
    case KEY_DOUBLE: text_add_double(out, *(const double *)at); break;
    case KEY_BITS: write_bits(out, *(const uint32_t *)at); break;
    case KEY_WORD: text_add_quoted(out, key->words->words[*(const uint32_t *)at]); break;
    case KEY_REFERENCES: write_strings(out, strings->items, strings->count); break;
    case KEY_BETWEEN: write_strings(out, (const char *const *)at, 2); break;
    case KEY_VECTOR: write_vector(out, *(const phys_vec3 *)at); break;
    case KEY_POINT: write_vector(out, ((const scene_point *)at)->value); break;
    case KEY_INDICES: write_wholes(out, at, 2); break;
    case KEY_COUNTS: write_wholes(out, at, 3); break;
    case KEY_ROTATION: write_rotation(out, *(const phys_quat *)at); break;
    case KEY_TARGET: write_target(out, at); break;
    case KEY_PATCH: write_patch(out, at); break;
    case KEY_AXES: write_axes(out, *(const uint32_t *)at); break;
    case KEY_LIMITS: write_limits(out, at); break;
    case KEY_WINDOW: write_window(out, at); break;
    case KEY_GOLDEN: write_golden(out, at); break;
    case KEY_CHECK: write_check(out, scene_find_check(object, key->value)); break;
    case KEY_OBJECT:
    case KEY_SWITCH: write_by_default(out, key->form, at); break;
    case KEY_POINTER:
    case KEY_CONDITION: write_by_default(out, key->form, form_pointer_at(at)); break;
    case KEY_ITEMS:
        write_items(out, key->form, form_pointer_at(at), form_items_at(at).count);
        break;
    case KEY_COLLIDER: write_by_default(out, key->form, ((const scene_body *)at)->colliders); break;
    case KEY_COLLIDERS: write_colliders(out, object); break;
    case KEY_LIST: write_list(out, object, key->form); break;
    case KEY_SCALE: write_scale(out, scale_of(shape)); break;
    case KEY_RADIUS: text_add_float(out, shape->radius); break;
    case KEY_RADIUS_TOP: text_add_float(out, shape->radius_top); break;
    case KEY_MATERIALS:
        write_items(out, key->form, shape->geometry->materials, shape->geometry->material_count);
        break;
    case KEY_TRIANGLE_MATERIALS: write_triangle_materials(out, shape->geometry); break;
    case KEY_CELL: write_floats(out, shape->geometry->cell, 2); break;
    case KEY_POINTS:
    case KEY_TRIANGLES:
    case KEY_HEIGHTS: write_geometry(out, key->kind, shape->geometry); break;
    default: text_add_quoted(out, *(const char *const *)at ? *(const char *const *)at : ""); break;
    }
}

static bool strings_differ(const char *const *ours, const char *const *usual, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (ours[i] && (!usual[i] || strcmp(ours[i], usual[i]) != 0)) {
            return true;
        }
    }
    return false;
}

static bool differs(const form_key *key, const void *object, const void *usual_object);

static bool any_differs(const form *kind, const void *object, const void *usual) {
    for (size_t i = 0; i < kind->key_count; i++) {
        if (differs(&kind->keys[i], object, usual)) {
            return true;
        }
    }
    return false;
}

// Negative zeros are zeros too.
static bool is_zero(const phys_vec3 *vector) {
    return vector->x == 0 && vector->y == 0 && vector->z == 0;
}

// Whether leaving the key out would lose something.
static bool differs(const form_key *key, const void *object, const void *usual_object) {
    const void *at = (const char *)object + key->offset;
    const void *usual = (const char *)usual_object + key->offset;
    static const phys_vec3 unscaled = {1, 1, 1};
    const scene_shape *shape = at;
    const scene_target *target = at;
    phys_vec3 scale;
    switch (key->kind) {
    case KEY_IGNORED:
    case KEY_VERSION:
    case KEY_RESOLVED:
    case KEY_FILE: return false;
    case KEY_FLAG:
    case KEY_OPPOSITE:
    case KEY_POINT:
    case KEY_LIMITS:
    case KEY_SWITCH: return *(const bool *)at != *(const bool *)usual;
    case KEY_DOUBLE: return memcmp(at, usual, sizeof(double)) != 0;
    case KEY_TEXT:
    case KEY_NAME:
    case KEY_REFERENCE:
    case KEY_BETWEEN: return strings_differ(at, usual, key->kind == KEY_BETWEEN ? 2 : 1);
    case KEY_REFERENCES: return ((const scene_strings *)at)->items != NULL;
    case KEY_VECTOR:
        return key->flags & KEY_CLEARS ? !is_zero(at) : memcmp(at, usual, 3 * sizeof(float)) != 0;
    case KEY_COUNTS:
    case KEY_WINDOW: return memcmp(at, usual, 3 * sizeof(float)) != 0;
    case KEY_ROTATION: return memcmp(at, usual, sizeof(phys_quat)) != 0;
    case KEY_GOLDEN:
        return ((const scene_golden *)at)->none || ((const scene_golden *)at)->tolerance > 0;
    case KEY_CHECK: return scene_find_check(object, key->value) != NULL;
    case KEY_OBJECT:
        return key->form == &grid_form ? scene_grid_is_set(at) : any_differs(key->form, at, usual);
    case KEY_POINTER:
    case KEY_CONDITION: return form_pointer_at(at) != NULL;
    case KEY_ITEMS: return form_items_at(at).count > 0;
    case KEY_TARGET: return target->is_rotation || target->value != 0 || signbit(target->value);
    case KEY_RADIUS_TOP: return shape->tapered;
    case KEY_MATERIALS: return shape->geometry->material_count > 0;
    case KEY_TRIANGLE_MATERIALS:
        return shape->geometry->material_count > 0 && shape->geometry->triangle_materials;
    case KEY_COLLIDER: return ((const scene_body *)object)->collider_count == 1;
    case KEY_COLLIDERS: return ((const scene_body *)object)->collider_count > 1;
    case KEY_LIST: return key->form == &body_form || list_length(object, key->form) > 0;
    case KEY_SCALE: scale = scale_of(at); return memcmp(&scale, &unscaled, sizeof scale) != 0;
    case KEY_POINTS:
    case KEY_TRIANGLES:
    case KEY_HEIGHTS:
    case KEY_CELL: return true;
    default: return memcmp(at, usual, sizeof(uint32_t)) != 0;
    }
}

static bool is_written(const form *kind, const form_key *key, traits facts, const void *object,
                       const void *usual) {
    if (!key_applies(key, facts)) {
        return false;
    }
    if (key->given) {
        return ((const scene_action *)object)->set.given & key->given;
    }
    const scene_body *body = object;
    if (kind == &body_form && key->offset == offsetof(scene_body, mass) && body->density > 0 &&
        !body->fixed_mass) {
        return false;
    }
    const scene_joint *joint = object;
    if ((key->flags & KEY_UNFRAMED) && (joint->frame_a.enabled || joint->frame_b.enabled)) {
        return false;
    }
    if (kind == &body_form && key->offset == offsetof(scene_body, inertia_rotation) &&
        is_zero(&body->inertia)) {
        return false;
    }
    return (key->required & facts) || differs(key, object, usual);
}

static void write_object(text *out, const form *kind, const void *object, const void *usual) {
    bool outermost = kind == &scene_form;
    traits facts = form_traits(kind, object);
    const char *separator = "";
    text_add_char(out, '{');
    for (const form_key *key = kind->keys; key < kind->keys + kind->key_count; key++) {
        if (is_written(kind, key, facts, object, usual)) {
            text_add(out, separator);
            text_add(out, outermost ? "\n  \"" : "\"");
            text_add(out, key->name);
            text_add(out, "\": ");
            if ((key->flags & KEY_CLEARS) && !differs(key, object, usual)) {
                text_add(out, "null");
            } else {
                write_value(out, key, object);
            }
            separator = outermost ? "," : ", ";
        }
    }
    text_add(out, outermost ? "\n}\n" : "}");
}

void scene_write(const scene *in, text *out) { write_by_default(out, &scene_form, in); }

int scene_save(const scene *in, const char *path) {
    text content = {0};
    scene_write(in, &content);
    int error = content.length > SCENE_MAX_FILE_SIZE ? EFBIG : 0;
    if (error == 0) {
        error = content.failed ? ENOMEM : file_write(path, content.data, content.length);
    }
    text_free(&content);
    return error;
}
