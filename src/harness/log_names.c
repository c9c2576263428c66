#include "harness/log_names.h"

#include <string.h>

enum { SUGGESTION_BUDGET = 100000 };

static uint32_t copies_of(const scene_grid *grid) {
    return scene_grid_is_set(grid) ? scene_grid_size(grid) : 0;
}

static bool add_body(log_names *known, const scene_body *body, bool late) {
    return names_add(&known->bodies, (name_entry){body->name, copies_of(&body->grid), .late = late,
                                                  .colliders = body->colliders,
                                                  .collider_count = body->collider_count});
}

static bool add_action(log_names *known, const scene_action *action) {
    switch (action->operation) {
    case SCENE_DO_SPAWN: return add_body(known, &action->spawn, true);
    case SCENE_DO_ATTACH: return names_add_attached(&known->bodies, action->attach.name);
    case SCENE_DO_JOIN:
        return names_add(&known->joints, (name_entry){.name = action->join.name, .late = true});
    default:
        return !scene_is_query(action) ||
               names_add(&known->queries, (name_entry){.name = action->query.name,
                                                       .copies = copies_of(&action->query.grid)});
    }
}

bool log_names_open(log_names *out, const scene *source) {
    *out = (log_names){0};
    bool whole = true;
    for (size_t i = 0; whole && i < source->bodies.count; i++) {
        whole = add_body(out, &source->bodies.items[i], false);
    }
    for (size_t i = 0; whole && i < source->joints.count; i++) {
        whole = names_add(&out->joints, (name_entry){.name = source->joints.items[i].name});
    }
    for (size_t i = 0; whole && i < source->script.count; i++) {
        whole = add_action(out, &source->script.items[i]);
    }
    return whole;
}

void log_names_close(log_names *known) {
    names_free(&known->bodies);
    names_free(&known->joints);
    names_free(&known->queries);
}

static bool check_name(log_reader *log, name_set *set, const char *noun, const char *name,
                       bool colliders) {
    if (names_find(set, name) || (colliders && names_find_collider(set, name))) {
        return true;
    }
    arena pool = {0};
    suggestion search = {.typed = name};
    names_suggest(set, &search, colliders, &pool, &(size_t){SUGGESTION_BUDGET});
    text quoted = {0};
    text_add_quoted(&quoted, name);
    if (search.best) {
        text_add(&quoted, "; did you mean ");
        text_add_quoted(&quoted, search.best);
        text_add_char(&quoted, '?');
    }
    diagnostics_add(log->faults, OUTCOME_FAILED, log->path, (position){log->place.line, 1},
                    "the scene has no %s%s named %s", noun, colliders ? " or collider" : "",
                    text_string(&quoted));
    text_free(&quoted);
    arena_free(&pool);
    return false;
}

static bool check_side(log_names *known, log_reader *log, const char *name) {
    return check_name(log, &known->bodies, "body", name, true);
}

// A wheel's name is its body's, a dot and its index.
static bool check_wheel(log_names *known, log_reader *log, const char *name) {
    const char *dot = strrchr(name, '.');
    text body = {0};
    text_add_bytes(&body, name, dot ? (size_t)(dot - name) : strlen(name));
    bool sound = check_name(log, &known->bodies, "body", text_string(&body), false);
    text_free(&body);
    return sound;
}

bool log_names_check(log_names *known, log_reader *log) {
    const char *const *names = log->record.names;
    log_type type = log->record.type;
    if (LOG_BIT(type) & LOG_PAIRS) {
        return check_side(known, log, names[0]) && check_side(known, log, names[1]);
    }
    if (LOG_BIT(type) & LOG_QUERIES) {
        bool sound = check_name(log, &known->queries, "query", names[0], false);
        for (size_t i = 0; sound && i < log->hits.count; i++) {
            sound = check_side(known, log, log->hits.items[i].names[0]);
        }
        return sound;
    }
    switch (type) {
    case LOG_CALLBACK: // The world, at the far end of a broken joint, has an empty name.
        return check_side(known, log, names[1]) &&
               (!names[2][0] || check_side(known, log, names[2]));
    case LOG_STATE: return check_name(log, &known->bodies, "body", names[0], false);
    case LOG_WHEEL: return check_wheel(known, log, names[0]);
    case LOG_JOINT:
    case LOG_JOINT_BREAK: return check_name(log, &known->joints, "joint", names[0], false);
    default: return true;
    }
}
