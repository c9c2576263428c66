// Gives everything in a recording a name of its own, and puts those where its items need them.
#include "record/recorder.h"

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

#define FOR_MEMBERS(one, recorder, parts)                                                          \
    for (size_t part = 0; part < (parts)->count; part++)                                           \
        for (uint32_t number = (parts)->items[part].first_member;                                  \
             number < (parts)->items[part].end_member &&                                           \
             ((one) = &(recorder)->members.items[number]);                                         \
             number++)

static void count_colliders(phys_recorder *recorder, const journal_parts *parts) {
    member *one;
    FOR_MEMBERS(one, recorder, parts) {
        if (one->kind == OF_BODY) {
            one->body.made = 0;
        } else if (one->kind == OF_COLLIDER) {
            one->collider.index = recorder->members.items[one->collider.body].body.made++;
        }
    }
}

static const char *name_collider(namer *names, const member *body, uint32_t index) {
    return body->body.born_with == 1 && index == 0 ? body->name
                                                   : spell(names, body->name, '.', index);
}

static bool name_kind(phys_recorder *recorder, const journal_parts *parts, member_kind kind,
                      arena *strings) {
    namer names = {.strings = strings};
    bool named = true;
    uint32_t count = 0;
    member *one;
    FOR_MEMBERS(one, recorder, parts) {
        if (!named || one->kind != kind) {
            continue;
        }
        if (kind == OF_COLLIDER) {
            one->name = name_collider(&names, &recorder->members.items[one->collider.body],
                                      one->collider.index);
        } else {
            const char *stem = kind == OF_BODY ? "body" : "joint";
            one->name = claim(&names, one->wanted ? one->wanted : spell(&names, stem, '-', count),
                              kind == OF_BODY ? parts_of(one) : 0);
        }
        count++;
        named = one->name != NULL;
    }
    string_map_free(&names.taken);
    string_map_free(&names.repeats);
    text_free(&names.spelling);
    return named;
}

bool recorder_name_all(phys_recorder *recorder, const journal_parts *parts, arena *strings) {
    count_colliders(recorder, parts);
    return name_kind(recorder, parts, OF_BODY, strings) &&
           name_kind(recorder, parts, OF_COLLIDER, strings) &&
           name_kind(recorder, parts, OF_JOINT, strings);
}

static const char *name_of(const phys_recorder *recorder, uint32_t number) {
    return number == NOBODY ? NULL : recorder->members.items[number].name;
}

static void fill_joint(const phys_recorder *recorder, const member *joint, scene_joint *out) {
    bool gear = joint->joint.type == PHYS_JOINT_GEAR;
    out->name = joint->name;
    *(gear ? &out->joints[0] : &out->a) = name_of(recorder, joint->joint.a);
    *(gear ? &out->joints[1] : &out->b) = name_of(recorder, joint->joint.b);
}

void recorder_unpack(const phys_recorder *recorder, const journal_entry *entry, change *out) {
    journal_unpack(entry, out);
    if (out->subject == NOBODY) {
        return;
    }
    const member *subject = &recorder->members.items[out->subject];
    scene_action *action = &out->action;
    switch (action->operation) {
    case SCENE_DO_SPAWN: action->spawn.name = subject->name; return;
    case SCENE_DO_PAIR:
        action->pair.between[0] = subject->name;
        action->pair.between[1] = name_of(recorder, out->other);
        return;
    case SCENE_DO_JOIN:
        fill_joint(recorder, subject, &action->join);
        action->join.linear.items = action->join.linear.count ? &out->axes[PHYS_LINEAR_X] : NULL;
        action->join.angular.items = action->join.angular.count ? &out->axes[PHYS_ANGULAR_X] : NULL;
        return;
    case SCENE_DO_SET:
        action->set.linear.items = &out->axes[PHYS_LINEAR_X];
        action->set.angular.items = &out->axes[PHYS_ANGULAR_X];
        break;
    default: break;
    }
    action->body = subject->kind == OF_BODY ? subject->name : NULL;
    action->collider = subject->kind == OF_COLLIDER ? subject->name : NULL;
    action->joint = subject->kind == OF_JOINT ? subject->name : NULL;
}
