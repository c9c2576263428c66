#include "run/matcher.h"

#include <math.h>

#include "scene/names.h"

scene_window matcher_window(const scene *source, const scene_expect *entry) {
    uint32_t last = source->frames;
    bool last_only = scene_selects_states(entry) && entry->take == SCENE_TAKE_EACH;
    scene_window window =
        entry->frame.every ? entry->frame : (scene_window){last_only ? last : 0, last, 1};
    window.to = window.to < last ? window.to : last;
    return window;
}

// ---- Opening

static bool declare(matcher *all, const char *name) {
    return !strchr(name, '#') || string_map_add(&all->declared, name, 0);
}

// `spawned` gets the names of the bodies and joints that the script makes.
static bool gather_names(matcher *all, name_set *spawned) {
    const scene *source = all->source;
    bool whole = true;
    for (size_t i = 0; i < source->bodies.count; i++) {
        whole &= declare(all, source->bodies.items[i].name);
    }
    for (size_t i = 0; i < source->joints.count; i++) {
        whole &= declare(all, source->joints.items[i].name);
    }
    for (size_t i = 0; i < source->script.count; i++) {
        const scene_action *action = &source->script.items[i];
        name_entry made = {0};
        if (action->operation == SCENE_DO_SPAWN) {
            const scene_grid *grid = &action->spawn.grid;
            made.name = action->spawn.name;
            made.copies = scene_grid_is_set(grid) ? scene_grid_size(grid) : 0;
        } else if (action->operation == SCENE_DO_JOIN) {
            made.name = action->join.name;
        }
        whole &= !made.name || (declare(all, made.name) && names_add(spawned, made));
    }
    return whole;
}

static void note_spawns(matcher *all, uint32_t index, name_set *spawned) {
    const scene_expect *entry = &all->source->expect.items[index];
    const char *patterns[] = {entry->name, entry->between[0], entry->between[1]};
    for (size_t i = 0; i < COUNT_OF(patterns) && !all->later[index]; i++) {
        const char *pattern = patterns[i];
        if (pattern && pattern[strlen(pattern) - 1] != '*' && names_fit(spawned, pattern, false)) {
            text_truncate(&all->subject, 0);
            text_format(&all->subject, "%s#*", pattern);
            all->later[index] = arena_string(&all->memory, text_string(&all->subject));
        }
    }
}

static bool open_pairs(matcher *all, uint32_t index) {
    const scene_expect *entry = &all->source->expect.items[index];
    uint32_t type =
        LOG_BIT(entry->selector == SCENE_SELECT_EVENT ? (log_type)entry->event : LOG_CALLBACK);
    all->types |= type;
    if (type & LOG_STAYS) {
        scene_window window = matcher_window(all->source, entry);
        all->stays_from = window.from < all->stays_from ? window.from : all->stays_from;
        all->stays_to = window.to > all->stays_to ? window.to : all->stays_to;
    }
    // Many entries may share a floor, which tends to be named first.
    const char *rarer = entry->between[strchr(entry->between[1], '*') ? 0 : 1];
    // The index is searched by the names of first spawns, which would miss "shot#2".
    return pattern_index_add(&all->pairs, strchr(rarer, '#') ? "*" : rarer, index);
}

static bool open_entry(matcher *all, uint32_t index, name_set *spawned, uint32_t first_frame) {
    const scene_expect *entry = &all->source->expect.items[index];
    if (entry->take != SCENE_TAKE_EACH) {
        all->tallies[index].extremes =
            arena_array(&all->memory, entry->check_count + 1, sizeof(sighting[4]));
    }
    if (entry->selector == SCENE_SELECT_QUERY) {
        all->types |= LOG_QUERIES;
        return pattern_index_add(&all->queries, entry->name, index);
    }
    note_spawns(all, index, spawned);
    return scene_selects_pairs(entry)
               ? open_pairs(all, index)
               : agenda_add(&all->states, index, matcher_window(all->source, entry), first_frame);
}

bool matcher_open(matcher *out, const scene *source, uint32_t first_frame) {
    size_t count = source->expect.count;
    *out = (matcher){.source = source, .stays_from = UINT32_MAX};
    out->tallies = arena_array(&out->memory, count + 1, sizeof *out->tallies);
    out->later = (const char **)arena_array(&out->memory, count + 1, sizeof *out->later);
    name_set spawned = {0};
    bool whole = out->tallies && out->later && (count == 0 || gather_names(out, &spawned));
    for (uint32_t i = (uint32_t)count; whole && i-- > 0;) {
        whole = open_entry(out, i, &spawned, first_frame);
    }
    whole &= !spawned.scratch.failed;
    names_free(&spawned);
    return whole && !matcher_out_of_memory(out);
}

void matcher_close(matcher *all) {
    for (size_t i = 0; all->tallies && i < all->source->expect.count; i++) {
        tally_free(&all->tallies[i], &all->source->expect.items[i]);
    }
    free(all->states.items);
    pattern_index_free(&all->pairs);
    pattern_index_free(&all->queries);
    string_map_free(&all->declared);
    arena_free(&all->memory);
    text_free(&all->subject);
    for (size_t i = 0; i < COUNT_OF(all->first_names); i++) {
        text_free(&all->first_names[i]);
    }
}

bool matcher_out_of_memory(const matcher *all) {
    bool failed = all->memory.failed || all->subject.failed;
    for (size_t i = 0; i < COUNT_OF(all->first_names); i++) {
        failed |= all->first_names[i].failed;
    }
    return failed;
}

// ---- Later spawns

// A name as its first spawn had it: "shot" for "shot#2", and "shot.tip" for "shot#2.tip". `owner`
// is the body or joint, with whose name `name` begins. The result may lie in `room`.
static const char *first_name(const matcher *all, const char *name, const char *owner, text *room) {
    const char *mark = name && owner ? strrchr(owner, '#') : NULL;
    if (!mark || mark[1] == '\0' || mark[1 + strspn(mark + 1, "0123456789")] != '\0' ||
        string_map_find(&all->declared, owner, strlen(owner))) {
        return name;
    }
    text_truncate(room, 0);
    text_add_bytes(room, owner, (size_t)(mark - owner));
    text_add(room, name + strlen(owner));
    return text_string(room);
}

bool matcher_fits(matcher *all, const char *pattern, const char *name) {
    return pattern_fits(pattern, name, first_name(all, name, name, &all->first_names[0]));
}

// One side of an event, or a hit.
typedef struct party {
    const char *name, *body;
    const char *first_name, *first_body;
} party;

// It uses two rooms. A joint stands beside its body as a collider does, but owns its name.
static party party_of(matcher *all, const char *name, const char *body, bool is_joint,
                      text *rooms) {
    return (party){name, body, first_name(all, name, is_joint || !body ? name : body, &rooms[0]),
                   first_name(all, body, body, &rooms[1])};
}

static bool party_fits(const party *one, const char *pattern) {
    return pattern_fits(pattern, one->name, one->body) ||
           ((one->first_name != one->name || one->first_body != one->body) &&
            pattern_fits(pattern, one->first_name, one->first_body));
}

// ---- Records as samples

static void begin_sample(sample *taken, uint32_t frame, const char *subject) {
    taken->frame = frame;
    taken->subject = subject;
    taken->present = 0;
    taken->hit = NULL;
    taken->hit_fits = false;
}

static void sample_record(sample *taken, const log_record *record) {
    static const struct {
        log_key key;
        scene_value value;
    } shared[] = {
        {LOG_KEY_DISTANCE, SCENE_VALUE_DISTANCE},
        {LOG_KEY_POINT, SCENE_VALUE_POINT},
        {LOG_KEY_NORMAL, SCENE_VALUE_NORMAL},
        {LOG_KEY_PENETRATION, SCENE_VALUE_PENETRATION},
        {LOG_KEY_IMPULSE, SCENE_VALUE_IMPULSE},
        {LOG_KEY_POSITION, SCENE_VALUE_POSITION},
        {LOG_KEY_ROTATION, SCENE_VALUE_ROTATION},
        {LOG_KEY_VELOCITY, SCENE_VALUE_VELOCITY},
        {LOG_KEY_ANGULAR_VELOCITY, SCENE_VALUE_ANGULAR_VELOCITY},
        {LOG_KEY_GROUNDED, SCENE_VALUE_GROUNDED},
        {LOG_KEY_ON_WALL, SCENE_VALUE_ON_WALL},
        {LOG_KEY_ASLEEP, SCENE_VALUE_ASLEEP},
        {LOG_KEY_ANGLE, SCENE_VALUE_ANGLE},
        {LOG_KEY_TRAVEL, SCENE_VALUE_TRAVEL},
        {LOG_KEY_FORCE, SCENE_VALUE_FORCE},
        {LOG_KEY_SPEED, SCENE_VALUE_SPEED},
        {LOG_KEY_TRIANGLE, SCENE_VALUE_TRIANGLE},
        {LOG_KEY_MATERIAL, SCENE_VALUE_MATERIAL},
        {LOG_KEY_ENABLED, SCENE_VALUE_ENABLED},
        {LOG_KEY_TORQUE, SCENE_VALUE_TORQUE},
        {LOG_KEY_LINEAR, SCENE_VALUE_LINEAR},
        {LOG_KEY_ANGULAR, SCENE_VALUE_ANGULAR},
        {LOG_KEY_COMPRESSION, SCENE_VALUE_COMPRESSION},
        {LOG_KEY_SPIN, SCENE_VALUE_SPIN},
        {LOG_KEY_LOAD, SCENE_VALUE_LOAD},
        {LOG_KEY_SLIP_RATIO, SCENE_VALUE_SLIP_RATIO},
        {LOG_KEY_SLIP_ANGLE, SCENE_VALUE_SLIP_ANGLE},
    };
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (!(record->keys & LOG_BIT(shared[i].key))) {
            continue;
        }
        const log_field *field = &log_fields[shared[i].key];
        const void *value = log_value(record, shared[i].key);
        if (field->kind == LOG_FLAG) {
            sample_set_number(taken, shared[i].value, *(const bool *)value);
        } else if (field->kind == LOG_COUNT) {
            sample_set_number(taken, shared[i].value, (double)*(const uint64_t *)value);
        } else {
            sample_set(taken, shared[i].value, value, field->size);
        }
    }
}

static double length_of(const double vector[3]) {
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

// A vector that the entry checks by one number stands for its length.
static void sample_length(sample *taken, const scene_expect *entry, scene_value value) {
    const scene_check *check = taken->present >> value & 1 ? scene_find_check(entry, value) : NULL;
    if (check && check->bound_count == 1) {
        sample_set_number(taken, value, length_of(taken->values[value]));
    }
}

void matcher_sample_state(sample *out, const scene_expect *entry, const log_record *record,
                          const double origin[3]) {
    begin_sample(out, record->frame, record->names[0]);
    sample_record(out, record);
    for (size_t i = 0; i < 3 && (record->keys & LOG_BIT(LOG_KEY_POSITION)); i++) {
        out->values[SCENE_VALUE_POSITION][i] -= origin[i];
    }
    if (record->keys & LOG_BIT(LOG_KEY_VELOCITY)) {
        sample_set_number(out, SCENE_VALUE_SPEED, length_of(record->velocity));
    }
    if (record->type == LOG_STATE && !(record->keys & LOG_BIT(LOG_KEY_ENABLED))) {
        sample_set_number(out, SCENE_VALUE_ENABLED, true);
    }
    sample_length(out, entry, SCENE_VALUE_FORCE);
    sample_length(out, entry, SCENE_VALUE_TORQUE);
}

// ---- Events, callbacks and queries

static bool is_of_kind(const scene_expect *entry, const log_record *record) {
    return entry->selector == SCENE_SELECT_EVENT
               ? (log_type)entry->event == record->type
               : record->type == LOG_CALLBACK &&
                     strcmp(record->names[0], log_layouts[entry->event].type) == 0;
}

static void add_match(matcher *all, uint32_t index, const log_record *record, const party sides[2],
                      bool in_order) {
    text_truncate(&all->subject, 0);
    text_add(&all->subject, sides[0].name);
    if (record->type != LOG_JOINT_BREAK) {
        text_add(&all->subject, ", ");
        text_add(&all->subject, sides[1].name);
    }
    log_record seen = *record;
    for (int i = 0; i < 3 && !in_order; i++) {
        seen.normal[i] = -seen.normal[i];
    }
    sample taken;
    begin_sample(&taken, record->frame, text_string(&all->subject));
    sample_record(&taken, &seen);
    sample_set_number(&taken, SCENE_VALUE_FIRST, record->frame);
    sample_set_number(&taken, SCENE_VALUE_AT, record->frame);
    tally_add(&all->tallies[index], &all->source->expect.items[index], &taken, &all->memory);
}

static void take_pair(matcher *all, const log_record *record) {
    bool is_callback = record->type == LOG_CALLBACK;
    const char *const *names = record->names + is_callback;
    const party sides[2] = {
        party_of(all, names[0], record->bodies[0], record->type == LOG_JOINT_BREAK,
                 all->first_names),
        party_of(all, names[1], record->bodies[1], false, all->first_names + 2)};
    const char *keys[] = {sides[0].first_name, sides[1].first_name, sides[0].first_body,
                          sides[1].first_body};
    pattern_search search = pattern_index_search(&all->pairs, keys, COUNT_OF(keys));
    for (uint32_t index; pattern_search_next(&search, &index);) {
        const scene_expect *entry = &all->source->expect.items[index];
        if (!is_of_kind(entry, record) ||
            !scene_window_holds(matcher_window(all->source, entry), record->frame)) {
            continue;
        }
        const char *a = entry->between[0], *b = entry->between[1];
        bool in_order = party_fits(&sides[0], a) && party_fits(&sides[1], b);
        if (in_order || (!is_callback && party_fits(&sides[0], b) && party_fits(&sides[1], a))) {
            add_match(all, index, record, sides, in_order);
        }
    }
}

static void sample_hit(matcher *all, sample *taken, const scene_expect *entry,
                       const log_record *hit) {
    const scene_check *check = scene_find_check(entry, SCENE_VALUE_HIT);
    party struck = party_of(all, hit->names[0], hit->bodies[0], false, all->first_names);
    sample_record(taken, hit);
    taken->hit = hit->names[0];
    taken->hit_fits = check && check->pattern && party_fits(&struck, check->pattern);
}

static void take_query(matcher *all, const log_record *record) {
    pattern_search search = pattern_index_search(&all->queries, record->names, 1);
    for (uint32_t index; pattern_search_next(&search, &index);) {
        const scene_expect *entry = &all->source->expect.items[index];
        if (!scene_window_holds(matcher_window(all->source, entry), record->frame) ||
            !pattern_fits(entry->name, record->names[0], NULL)) {
            continue;
        }
        sample taken;
        begin_sample(&taken, record->frame, record->names[0]);
        sample_set_number(&taken, SCENE_VALUE_COUNT, (double)record->hit_count);
        uint32_t described = entry->nth > 0 ? entry->nth - 1 : 0;
        if (described < record->hit_count) {
            sample_hit(all, &taken, entry, &record->hits[described]);
        }
        tally_add(&all->tallies[index], entry, &taken, &all->memory);
    }
}

void matcher_take(matcher *all, const log_record *record) {
    if (LOG_BIT(record->type) & LOG_QUERIES) {
        take_query(all, record);
    } else {
        take_pair(all, record);
    }
}

verdict matcher_verdict(const matcher *all, size_t index, uint32_t next_frame) {
    const scene_expect *entry = &all->source->expect.items[index];
    scene_window window = matcher_window(all->source, entry);
    uint32_t last = window.to - (window.to - window.from) % window.every;
    return tally_verdict(&all->tallies[index], entry, next_frame > last);
}
