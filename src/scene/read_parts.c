// Reading bodies, joints, script entries and expectations: the rules that tie their keys together.
#include <math.h>

#include "scene/reader.h"

static bool is_within_reach(phys_vec3 point) {
    return fabsf(point.x) <= PHYS_MAX_LENGTH && fabsf(point.y) <= PHYS_MAX_LENGTH &&
           fabsf(point.z) <= PHYS_MAX_LENGTH;
}

// A grid that fails is dropped, so that what follows can rely on its size.
static bool check_grid(reader *in, const cJSON *object, scene_grid *grid, phys_vec3 first,
                       bool of_bodies) {
    if (!scene_grid_is_set(grid)) {
        return true;
    }
    double size = (double)grid->count[0] * grid->count[1] * grid->count[2];
    if (size > (of_bodies ? SCENE_MAX_BODIES : SCENE_MAX_QUERIES)) {
        *grid = (scene_grid){{1, 1, 1}, {0, 0, 0}};
        return reader_fail_key(in, object, "grid", "%.0f copies pass the limit of %s", size,
                               of_bodies ? "2 million bodies" : "10 million queries a frame");
    }
    return is_within_reach(scene_grid_point(grid, first, scene_grid_size(grid) - 1)) ||
           reader_fail_key(in, object, "grid",
                           "the last copy passes the limit of 1000000 on coordinates");
}

static bool read_collider(reader *in, const cJSON *value, scene_collider *out) {
    return finish_shape(in, value, read_keys(in, value, &collider_form, out), &out->shape);
}

static bool read_collider_of(reader *in, const cJSON *value, scene_body *body) {
    scene_collider *collider = &body->colliders[body->collider_count++];
    *collider = scene_collider_default();
    bool sound = read_object(in, value, &collider_form, collider);
    const scene_shape *shape = &collider->shape;
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD && body->type == PHYS_BODY_DYNAMIC) {
        return reader_fail_key(in, value, "shape", SCENE_DYNAMIC_HEIGHTFIELD);
    }
    if (must_be_closed(collider, body)) {
        sound &= require_closed(in, reader_place(in, json_offset(value)), shape);
    }
    return sound;
}

bool read_colliders(reader *in, const cJSON *value, bool several, scene_body *out) {
    if (several && !cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "an array of colliders");
    }
    out->collider_count = 0;
    out->colliders = arena_allocate(&in->scene->arena, several ? json_count(&in->json, value) : 1,
                                    sizeof *out->colliders);
    if (!out->colliders) {
        return reader_out_of_memory(in);
    }
    if (!several) {
        return read_collider_of(in, value, out);
    }
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (const cJSON *item = NULL; !in->stopped && (item = json_next(&walk));) {
        reader_enter_index(in, out->collider_count);
        sound &= read_collider_of(in, item, out);
        reader_leave(in);
    }
    return sound;
}

static bool read_body(reader *in, const cJSON *value, scene_body *out) {
    bool sound = read_keys(in, value, &body_form, out);
    check_collider_names(in, value, out);
    return check_grid(in, value, &out->grid, out->position, true) && sound;
}

static double dot(phys_vec3 a, phys_vec3 b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

// To within the angle that the library refuses: sin^2 = 1 - cos^2.
static bool are_parallel(phys_vec3 a, phys_vec3 b) {
    const double least_sine = 1e-3;
    return 1 - dot(a, b) * dot(a, b) / (dot(a, a) * dot(b, b)) <= least_sine * least_sine;
}

static bool check_bars(reader *in, const cJSON *value, const scene_vehicle *vehicle) {
    bool tied[PHYS_MAX_WHEELS] = {0};
    for (uint32_t i = 0; i < 2 * vehicle->bars.count; i++) {
        uint32_t wheel = vehicle->bars.items[i / 2].wheels[i % 2];
        if (wheel >= vehicle->wheels.count) {
            return reader_fail_key(in, value, "anti_roll_bars",
                                   "wheel %u is out of range: there are %u, from 0", wheel,
                                   vehicle->wheels.count);
        }
        if (tied[wheel]) {
            return reader_fail_key(in, value, "anti_roll_bars",
                                   "wheel %u is named twice, but a wheel has at most one bar",
                                   wheel);
        }
        tied[wheel] = true;
    }
    return true;
}

static bool read_vehicle(reader *in, const cJSON *value, scene_vehicle *out) {
    return read_keys(in, value, &vehicle_form, out) && check_bars(in, value, out) &&
           (!are_parallel(out->up, out->forward) ||
            reader_fail_key(in, value, "forward", SCENE_FORWARD_IS_UP));
}

static bool read_action(reader *in, const cJSON *value, scene_action *out) {
    int operation = find_word(&operation_words, find_member(value, "do"));
    *out = scene_action_default(operation < 0 ? SCENE_DO_SET : (scene_operation)operation);
    in->in_handler = out->handler = find_member(value, "on") != NULL;
    bool sound = read_keys(in, value, &action_form, out);
    in->in_handler = false;
    if (scene_is_query(out)) {
        sound = finish_shape(in, value, sound, &out->query.shape);
        sound &= check_grid(in, value, &out->query.grid, out->query.origin, false);
    }
    if (sound && out->operation == SCENE_DO_PAIR &&
        strcmp(out->pair.between[0], out->pair.between[1]) == 0) {
        sound = reader_fail_key(in, value, "between", "a pair needs two different colliders");
    }
    if (out->operation == SCENE_DO_LOG && !out->handler) {
        sound = reader_fail_key(in, value, "do", "\"log\" writes an event, so it needs \"on\"");
    }
    return sound;
}

static bool read_expect(reader *in, const cJSON *value, const form *kind, scene_expect *out) {
    uint32_t selector = 0;
    while (selector < selector_words.count && !find_member(value, selector_words.words[selector])) {
        selector++;
    }
    *out =
        form_default(kind, selector < selector_words.count ? selector : SCENE_SELECT_BODY).expect;
    scene_check checks[SCENE_VALUES];
    out->checks = checks;
    bool sound = read_keys(in, value, kind, out);
    if (scene_selects_pairs(out) && out->nth > 0 && out->take != SCENE_TAKE_EACH) {
        sound = reader_fail_key(in, value, "take", "\"nth\" names one match, which has no extreme");
    }
    const scene_check *hit = scene_find_check(out, SCENE_VALUE_HIT);
    if (hit && out->take != SCENE_TAKE_EACH) {
        sound = reader_fail_key(in, value, "take", "\"hit\" is a name, which has no extreme");
    }
    out->checks = arena_copy(&in->scene->arena, checks, out->check_count, sizeof *checks);
    return (out->checks || reader_out_of_memory(in)) && sound;
}

bool read_condition(reader *in, const cJSON *value, scene_expect **out) {
    *out = arena_array(&in->scene->arena, 1, sizeof **out);
    return *out ? read_expect(in, value, &condition_form, *out) : reader_out_of_memory(in);
}

static bool read_by_kind(reader *in, const cJSON *value, const form *kind, void *out) {
    if (kind == &body_form) {
        return read_body(in, value, out);
    }
    if (kind == &collider_form) {
        return read_collider(in, value, out);
    }
    if (kind == &shape_form) {
        return finish_shape(in, value, read_keys(in, value, kind, out), out);
    }
    if (kind == &vehicle_form) {
        return read_vehicle(in, value, out);
    }
    if (kind == &joint_form) {
        return read_joint(in, value, out);
    }
    if (kind == &action_form) {
        return read_action(in, value, out);
    }
    return kind == &expect_form ? read_expect(in, value, kind, out)
                                : read_keys(in, value, kind, out);
}

bool read_object(reader *in, const cJSON *value, const form *kind, void *out) {
    bool sound = read_by_kind(in, value, kind, out);
    if (sound && in->faults.count == 0) {
        note_slips(in, value, kind, out);
    }
    return sound;
}
