#include "run/roster.h"

#include "run/pattern_index.h"
#include "util/number.h"
#include "util/word.h"

static void free_names(roster_names *names) {
    for (size_t i = 0; i < names->selections.count; i++) {
        free(names->selections.items[i].numbers.items);
    }
    free(names->selections.items);
    string_map_free(&names->numbers);
    string_map_free(&names->repeats);
    string_map_free(&names->patterns);
}

void roster_free(roster *cast) {
    free(cast->bodies.items);
    free(cast->joints.items);
    free_names(&cast->body_names);
    free_names(&cast->joint_names);
    string_map_free(&cast->grids);
    arena_free(&cast->strings);
    text_free(&cast->spelling);
}

const scene_body *roster_source(const roster *cast, uint32_t origin) {
    const scene *source = cast->source;
    return origin < source->bodies.count
               ? &source->bodies.items[origin]
               : &source->script.items[origin - source->bodies.count].spawn;
}

// ---- From numbers to names

const char *roster_spell(text *room, const char *name, char mark, uint32_t number) {
    text_truncate(room, 0);
    text_add(room, name);
    text_add_char(room, mark);
    text_add_unsigned(room, number);
    return text_string(room);
}

const char *roster_body_name(const roster *cast, uint32_t body, text *room) {
    const roster_body *entry = &cast->bodies.items[body];
    return entry->name
               ? entry->name
               : roster_spell(room, roster_source(cast, entry->origin)->name, '-', entry->copy);
}

uint64_t roster_collider_user(uint32_t index, uint32_t action) {
    return (uint64_t)(action + 1) << 32 | index;
}

// Null if it has none. A resumed world came from a file, so its user values are checked.
static const char *own_name(const roster *cast, uint32_t body, uint64_t user) {
    const scene_body *source = roster_source(cast, cast->bodies.items[body].origin);
    uint64_t entry = (user >> 32) - 1;
    if (entry < cast->source->script.count &&
        cast->source->script.items[entry].operation == SCENE_DO_ATTACH) {
        return cast->source->script.items[entry].attach.name;
    }
    return user < source->collider_count ? source->colliders[user].name : NULL;
}

const char *roster_collider_name(const roster *cast, uint32_t body, uint64_t user, text *room) {
    const roster_body *entry = &cast->bodies.items[body];
    const char *body_name = roster_body_name(cast, body, room);
    if (user == 0 && roster_source(cast, entry->origin)->collider_count == 1) {
        return body_name;
    }
    if (entry->name) {
        text_truncate(room, 0);
        text_add(room, body_name);
    }
    text_add_char(room, '.');
    const char *own = own_name(cast, body, user);
    if (own) {
        text_add(room, own);
    } else {
        text_add_unsigned(room, (uint32_t)user);
    }
    return text_string(room);
}

// ---- From names to numbers

static uint32_t find(const string_map *map, const char *name, size_t length) {
    const uint32_t *number = string_map_find(map, name, length);
    return number ? *number : ROSTER_NONE;
}

uint32_t roster_find_body(const roster *cast, const char *name, size_t length) {
    uint32_t body = find(&cast->body_names.numbers, name, length);
    if (body != ROSTER_NONE) {
        return body;
    }

    size_t start = length;
    uint32_t copy = 0;
    for (uint32_t unit = 1; start > 0 && length - start < 9; unit *= 10, start--) {
        if (name[start - 1] < '0' || name[start - 1] > '9') {
            break;
        }
        copy += unit * (uint32_t)(name[start - 1] - '0');
    }
    if (start == 0 || start == length || name[start - 1] != '-' ||
        (name[start] == '0' && length - start > 1)) {
        return ROSTER_NONE;
    }
    uint32_t first = find(&cast->grids, name, start - 1);
    if (first == ROSTER_NONE) {
        return ROSTER_NONE;
    }
    const scene_body *source = roster_source(cast, cast->bodies.items[first].origin);
    return copy < scene_grid_size(&source->grid) ? first + copy : ROSTER_NONE;
}

uint32_t roster_find_joint(const roster *cast, const char *name) {
    return find(&cast->joint_names.numbers, name, strlen(name));
}

bool roster_collider_is(const roster *cast, uint32_t body, uint64_t user, const char *part) {
    const char *own = own_name(cast, body, user);
    char index[NUMBER_SIZE];
    number_print_unsigned(index, (uint32_t)user);
    return strcmp(own ? own : index, part) == 0;
}

// ---- Naming newcomers

static bool is_taken(const roster *cast, const roster_names *names, const char *name) {
    return (names == &cast->body_names ? roster_find_body(cast, name, strlen(name))
                                       : roster_find_joint(cast, name)) != ROSTER_NONE;
}

// Enters `wanted`, which must last, or else the first of "wanted#2", "wanted#3"... that is free.
static const char *claim_name(roster *cast, roster_names *names, const char *wanted,
                              size_t number) {
    const char *name = wanted;
    if (name && is_taken(cast, names, name)) {
        uint32_t *repeat = string_map_add(&names->repeats, wanted, 1);
        if (!repeat) {
            return NULL;
        }
        do {
            name = roster_spell(&cast->spelling, wanted, '#', ++*repeat);
        } while (!cast->spelling.failed && is_taken(cast, names, name));
        name = arena_string(&cast->strings, name);
    }
    if (!name || cast->spelling.failed || number >= ROSTER_NONE) {
        return NULL;
    }
    return string_map_add(&names->numbers, name, (uint32_t)number) ? name : NULL;
}

roster_body *roster_add_body(roster *cast, uint32_t origin, uint32_t copy) {
    const scene_body *source = roster_source(cast, origin);
    roster_body body = {.origin = origin, .copy = copy, .colliders_made = source->collider_count};
    size_t number = cast->bodies.count;
    bool in_grid = scene_grid_is_set(&source->grid), named;
    if (in_grid && origin < cast->source->bodies.count) {
        named = copy > 0 || string_map_add(&cast->grids, source->name, (uint32_t)number);
    } else {
        const char *wanted = source->name;
        if (in_grid) {
            wanted = arena_string(&cast->strings, roster_spell(&cast->spelling, wanted, '-', copy));
        }
        body.name = claim_name(cast, &cast->body_names, wanted, number);
        named = body.name != NULL;
    }
    return named && ARRAY_PUSH(cast->bodies, body) ? &cast->bodies.items[number] : NULL;
}

roster_joint *roster_add_joint(roster *cast, const char *name) {
    size_t number = cast->joints.count;
    roster_joint joint = {.name = claim_name(cast, &cast->joint_names, name, number)};
    return joint.name && ARRAY_PUSH(cast->joints, joint) ? &cast->joints.items[number] : NULL;
}

// ---- Selecting by pattern

static bool exists(const roster *cast, const phys_world *world, bool joints, uint32_t number) {
    return joints ? phys_joint_exists(world, cast->joints.items[number].id)
                  : phys_body_exists(world, cast->bodies.items[number].id);
}

static void scan_newcomers(roster *cast, bool joints, const char *pattern,
                           roster_selection *found) {
    size_t total = joints ? cast->joints.count : cast->bodies.count;
    while (found->scanned < total) {
        uint32_t number = found->scanned++;
        if (!joints && !cast->bodies.items[number].name) {
            const roster_body *body = &cast->bodies.items[number];
            const scene_body *source = roster_source(cast, body->origin);
            if (body->copy == 0 && pattern_rules_out_grid(pattern, source->name)) {
                found->scanned = number + scene_grid_size(&source->grid);
                continue;
            }
        }
        const char *name = joints ? cast->joints.items[number].name
                                  : roster_body_name(cast, number, &cast->spelling);
        if (word_matches(pattern, name) && !ARRAY_PUSH(found->numbers, number)) {
            cast->failed = true;
        }
    }
    cast->failed |= cast->spelling.failed;
}

static roster_span select_fitting(roster *cast, const phys_world *world, bool joints,
                                  const char *pattern) {
    if (!strchr(pattern, '*')) {
        cast->only = joints ? roster_find_joint(cast, pattern)
                            : roster_find_body(cast, pattern, strlen(pattern));
        bool found = cast->only != ROSTER_NONE && exists(cast, world, joints, cast->only);
        return (roster_span){&cast->only, found};
    }

    roster_names *names = joints ? &cast->joint_names : &cast->body_names;
    size_t known = names->selections.count;
    const uint32_t *place = ARRAY_RESERVE(names->selections, known + 1)
                                ? string_map_add(&names->patterns, pattern, (uint32_t)known)
                                : NULL;
    if (!place) {
        cast->failed = true;
        return (roster_span){0};
    }
    if (*place == known) {
        names->selections.items[names->selections.count++] = (roster_selection){0};
    }

    roster_selection *found = &names->selections.items[*place];
    scan_newcomers(cast, joints, pattern, found);
    size_t kept = 0;
    for (size_t i = 0; i < found->numbers.count; i++) {
        if (exists(cast, world, joints, found->numbers.items[i])) {
            found->numbers.items[kept++] = found->numbers.items[i];
        }
    }
    found->numbers.count = kept;
    return (roster_span){found->numbers.items, kept};
}

roster_span roster_select_bodies(roster *cast, const phys_world *world, const char *pattern) {
    return select_fitting(cast, world, false, pattern);
}

roster_span roster_select_joints(roster *cast, const phys_world *world, const char *pattern) {
    return select_fitting(cast, world, true, pattern);
}
