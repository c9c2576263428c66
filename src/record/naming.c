// Gives everything in a recording a name of its own, and puts those where its items need them.
#include "record/recorder.h"
#include "util/string_map.h"

typedef struct namer {
    arena *strings;
    string_map taken;
    string_map repeats; // From a name to the last n that it was given as "#n".
    text spelling;
} namer;

// Null if there is no memory.
static const char *spell(namer *names, const char *stem, char mark, uint32_t number) {
    text_truncate(&names->spelling, 0);
    text_add(&names->spelling, stem);
    text_add_char(&names->spelling, mark);
    text_add_unsigned(&names->spelling, number);
    return names->spelling.failed ? NULL
                                  : arena_string(names->strings, text_string(&names->spelling));
}

// A body takes its own name, and for each of `parts` colliders one such as "name.0".
static bool is_taken(namer *names, const char *name, uint32_t parts) {
    bool taken = string_map_find(&names->taken, name, strlen(name));
    for (uint32_t i = 0; !taken && i < parts; i++) {
        const char *part = spell(names, name, '.', i);
        taken = part && string_map_find(&names->taken, part, strlen(part));
    }
    return taken;
}

static const char *claim(namer *names, const char *wanted, uint32_t parts) {
    const char *name = wanted;
    while (name && is_taken(names, name, parts)) {
        uint32_t *repeat = string_map_add(&names->repeats, wanted, 1);
        name = repeat ? spell(names, wanted, '#', ++*repeat) : NULL;
    }
    bool claimed = name && string_map_add(&names->taken, name, 0);
    for (uint32_t i = 0; claimed && i < parts; i++) {
        const char *part = spell(names, name, '.', i);
        claimed = part && string_map_add(&names->taken, part, 0);
    }
    return claimed && !names->strings->failed ? name : NULL;
}

// How many of a body's colliders may go by its name and a number.
static uint32_t parts_of(const member *body) {
    uint32_t most = body->body.made > body->body.born_with ? body->body.made : body->body.born_with;
    return most == 1 && body->body.born_with == 1 ? 0 : most;
}

static bool name_troupe(namer *names, troupe *group, member_kind kind) {
    bool named = true;
    for (uint32_t i = 0; named && i < group->members.count; i++) {
        member *one = &group->members.items[i];
        const char *wanted =
            one->wanted ? one->wanted : spell(names, kind == OF_BODY ? "body" : "joint", '-', i);
        one->name = claim(names, wanted, kind == OF_BODY ? parts_of(one) : 0);
        named = one->name != NULL;
    }
    string_map_free(&names->taken);
    string_map_free(&names->repeats);
    names->taken = names->repeats = (string_map){0};
    return named;
}

static bool name_colliders(namer *names, troupe *cast) {
    bool named = true;
    for (uint32_t i = 0; named && i < cast[OF_COLLIDER].members.count; i++) {
        member *one = &cast[OF_COLLIDER].members.items[i];
        const member *body = &cast[OF_BODY].members.items[one->collider.body];
        bool sole = body->body.born_with == 1 && one->collider.index == 0;
        one->name = sole ? body->name : spell(names, body->name, '.', one->collider.index);
        named = one->name != NULL;
    }
    return named;
}

static const char *name_of(const troupe *cast, subject about) {
    return about.number == NOBODY ? NULL : cast[about.kind].members.items[about.number].name;
}

static void fill_joint(const troupe *cast, uint32_t number, scene_joint *out) {
    const member *joint = &cast[OF_JOINT].members.items[number];
    out->name = joint->name;
    out->a = name_of(cast, (subject){OF_BODY, joint->joint.a});
    out->b = name_of(cast, (subject){OF_BODY, joint->joint.b});
}

static void fill_action(const troupe *cast, subject about, scene_action *out) {
    const char *name = name_of(cast, about);
    if (out->operation == SCENE_DO_SPAWN) {
        out->spawn.name = name;
    } else if (out->operation == SCENE_DO_JOIN) {
        fill_joint(cast, about.number, &out->join);
    } else {
        out->body = about.kind == OF_BODY ? name : NULL;
        out->collider = about.kind == OF_COLLIDER ? name : NULL;
        out->joint = about.kind == OF_JOINT ? name : NULL;
    }
}

bool recorder_name_all(phys_recorder *recorder, arena *strings) {
    troupe *cast = recorder->cast;
    namer names = {.strings = strings};
    bool named = name_troupe(&names, &cast[OF_BODY], OF_BODY) &&
                 name_troupe(&names, &cast[OF_JOINT], OF_JOINT) && name_colliders(&names, cast);
    text_free(&names.spelling);
    if (!named) {
        return false;
    }
    scene *recording = &recorder->recording;
    for (uint32_t i = 0; i < recording->bodies.count; i++) {
        recording->bodies.items[i].name = name_of(cast, (subject){OF_BODY, i});
    }
    for (uint32_t i = 0; i < recording->joints.count; i++) {
        fill_joint(cast, i, &recording->joints.items[i]);
    }
    for (size_t i = 0; i < recording->script.count; i++) {
        fill_action(cast, recorder->subjects.items[i], &recording->script.items[i]);
    }
    return true;
}
