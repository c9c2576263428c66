// Reading frames, the checks of an expectation, and the golden's policy.
#include <math.h>

#include "scene/reader.h"

static bool check_frame(reader *in, const cJSON *value, const char *key, uint32_t frame) {
    uint32_t last = in->scene->frames;
    const cJSON *stated = find_member(in->json.root, "frames");
    bool unknown =
        stated && (!cJSON_IsNumber(stated) || stated->valuedouble != last); // It is faulty.
    return frame <= last || unknown ||
           reader_fail_key(in, value, key, "frame %u is past the last frame, %u", frame, last);
}

bool read_window(reader *in, const cJSON *value, scene_window *out) {
    scene_window window = form_default(&window_form, 0).window;
    if (cJSON_IsNumber(value)) {
        if (!read_whole(in, value, &frame_range, &window.from)) {
            return false;
        }
        window.to = window.from;
    } else if (!cJSON_IsObject(value)) {
        return reader_wrong_type(in, value, "a frame or {\"from\", \"to\", \"every\"}");
    } else if (!read_keys(in, value, &window_form, &window)) {
        return false;
    }
    if (window.from > window.to) {
        return reader_fail(in, value, "\"from\" is after \"to\"");
    }
    *out = window;
    return check_frame(in, value, "from", window.from) &&
           (window.to == SCENE_FOREVER || check_frame(in, value, "to", window.to));
}

static bool read_bound(reader *in, const cJSON *value, scene_bound *out) {
    *out = form_default(&bound_form, 0).bound;
    if (cJSON_IsNumber(value)) {
        out->near = true;
        bool sound = read_double(in, value, NULL, &out->min);
        out->max = out->min;
        return sound;
    }
    if (cJSON_IsObject(value)) {
        return read_keys(in, value, &bound_form, out) &&
               (out->min <= out->max || reader_fail(in, value, "min is over max"));
    }
    return cJSON_IsNull(value) ||
           reader_wrong_type(in, value, "a number, {\"min\", \"max\"} or null");
}

static bool read_bounds(reader *in, const cJSON *value, scene_check *out) {
    if (out->bound_count == 1) {
        return read_bound(in, value, &out->bounds[0]);
    }
    if (!read_array_of(in, value, out->bound_count, "checks")) {
        return false;
    }
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    const cJSON *item = NULL;
    for (size_t i = 0; (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        sound &= read_bound(in, item, &out->bounds[i]);
        reader_leave(in);
    }
    return sound;
}

// An axis and an angle stand for the four numbers of their quaternion.
static bool read_turn(reader *in, const cJSON *value, scene_check *out) {
    phys_quat turn;
    bool sound = read_rotation(in, value, false, &turn);
    const double parts[] = {turn.x, turn.y, turn.z, turn.w};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        out->bounds[i] = (scene_bound){.near = true, .min = parts[i], .max = parts[i]};
    }
    return sound;
}

bool read_check(reader *in, const cJSON *value, scene_value checked, scene_expect *out) {
    scene_check *check = &out->checks[out->check_count++];
    bool as_vector = check_takes_length(checked) && cJSON_IsArray(value);
    *check = (scene_check){.value = checked, .bound_count = as_vector ? 3 : check_width(checked)};
    if (checked == SCENE_VALUE_ROTATION && cJSON_IsObject(value)) {
        return read_turn(in, value, check);
    }
    if (checked == SCENE_VALUE_HIT) {
        return cJSON_IsNull(value) ||
               read_reference(in, value, KEY_TO_COLLIDER | KEY_PATTERN, &check->pattern);
    }
    return check->bound_count == 0 ? read_flag(in, value, &check->flag)
                                   : read_bounds(in, value, check);
}

bool read_golden(reader *in, const cJSON *value, const form_key *key, scene_golden *out) {
    if (cJSON_IsObject(value)) {
        return read_keys(in, value, &golden_form, out);
    }
    if (!cJSON_IsString(value)) {
        return reader_wrong_type(in, value, "\"exact\", \"none\" or {\"tolerance\"}");
    }
    uint32_t word = 0;
    bool sound =
        read_plain_value(in, value, &(form_key){.kind = KEY_WORD, .words = key->words}, &word);
    out->none = word != 0;
    return sound;
}
