#include "harness/lifetimes.h"

#include <string.h>

lifetime *lifetimes_find(const lifetimes *set, const char *name, size_t length) {
    const uint32_t *place = string_map_find(&set->places, name, length);
    return place ? &set->all.items[*place] : NULL;
}

lifetime *lifetimes_enter(lifetimes *set, const char *name) {
    lifetime *known = lifetimes_find(set, name, strlen(name));
    if (known) {
        return known;
    }
    size_t place = set->all.count;
    lifetime fresh = {.name = arena_string(&set->strings, name), .born = SCENE_FOREVER};
    bool entered = fresh.name && ARRAY_RESERVE(set->all, place + 1) &&
                   string_map_add(&set->places, fresh.name, (uint32_t)place) &&
                   ARRAY_PUSH(set->all, fresh);
    return entered ? &set->all.items[place] : NULL;
}

void lifetimes_close(lifetimes *set) {
    free(set->all.items);
    string_map_free(&set->places);
    arena_free(&set->strings);
}

// ---- Coming

static bool enter_body(lifetimes *set, const scene_body *body, uint32_t born, bool loaded) {
    text name = {0};
    bool whole = true;
    for (uint32_t copy = 0; whole && copy < scene_grid_size(&body->grid); copy++) {
        text_truncate(&name, 0);
        text_add(&name, body->name);
        if (scene_grid_is_set(&body->grid)) {
            text_format(&name, "-%u", copy);
        }
        lifetime *one = name.failed ? NULL : lifetimes_enter(set, name.data);
        if (one && !one->body) {
            *one = (lifetime){.name = one->name,
                              .body = body,
                              .copy = copy,
                              .born = born,
                              .mortal = SCENE_FOREVER,
                              .placed = loaded && body->type == PHYS_BODY_STATIC};
        }
        whole = one != NULL;
    }
    text_free(&name);
    return whole;
}

// A joint's break is in the log, but a log may leave events out.
static bool enter_joint(lifetimes *set, const scene_joint *joint, uint32_t born) {
    lifetime *one = lifetimes_enter(set, joint->name);
    if (one && !one->joint) {
        one->joint = joint;
        one->born = born;
        bool may_go =
            joint->break_force > 0 || joint->break_torque > 0 || joint->type == PHYS_JOINT_GEAR;
        one->mortal = may_go ? 1 : SCENE_FOREVER;
    }
    return one != NULL;
}

// ---- Going

static void lower(uint32_t *frame, uint32_t to) { *frame = to < *frame ? to : *frame; }

static void touch(lifetime *one, const scene_action *action) {
    if (one && (action->operation == SCENE_DO_REMOVE || one->joint)) { // A joint may now break.
        lower(&one->mortal, action->handler ? 1 : action->frame.from);
    } else if (one) {
        one->placed = false;
    }
}

// Whether a handler's pattern may fit the body, one of its colliders or one of its joints.
static bool may_hear(const scene_action *action, const char *pattern, const lifetime *one) {
    size_t fixed = strcspn(pattern, "*"), length = strlen(one->name);
    bool to_collider = strncmp(pattern, one->name, fixed < length ? fixed : length) == 0 &&
                       (fixed > length ? pattern[length] == '.' : pattern[fixed] == '*');
    return word_matches(pattern, one->name) || action->on == PHYS_EVENT_JOINT_BREAK ||
           (to_collider && one->body && one->body->collider_count != 1);
}

static void follow_action(lifetimes *bodies, lifetimes *joints, const scene_action *action) {
    uint64_t moves = SCENE_SET_POSITION | SCENE_SET_ROTATION | SCENE_SET_TYPE | SCENE_SET_ENABLED |
                     SCENE_SET_BREAK_FORCE | SCENE_SET_BREAK_TORQUE;
    if (action->operation != SCENE_DO_REMOVE &&
        !(action->operation == SCENE_DO_SET && (action->set.given & moves))) {
        return;
    }
    if (action->joint) {
        touch(lifetimes_find(joints, action->joint, strlen(action->joint)), action);
    } else if (action->body && action->body[0] != '$') {
        touch(lifetimes_find(bodies, action->body, strlen(action->body)), action);
    } else if (action->body) {
        const char *pattern = strcmp(action->body, SCENE_SELF) == 0 ? action->self : action->other;
        for (size_t i = 0; i < bodies->all.count; i++) {
            touch(may_hear(action, pattern, &bodies->all.items[i]) ? &bodies->all.items[i] : NULL,
                  action);
        }
    }
}

// A joint goes with either of its bodies, and is not made without them.
static void follow_bodies(lifetime *one, const lifetimes *bodies) {
    const char *ends[] = {one->joint->a, one->joint->b};
    for (size_t i = 0; i < COUNT_OF(ends) && ends[i]; i++) {
        const lifetime *end = lifetimes_find(bodies, ends[i], strlen(ends[i]));
        lower(&one->mortal, end && end->born <= one->born ? end->mortal : 0);
    }
}

bool lifetimes_open(lifetimes *bodies, lifetimes *joints, const scene *source) {
    bool whole = true;
    for (size_t i = 0; whole && i < source->bodies.count; i++) {
        whole = enter_body(bodies, &source->bodies.items[i], 0, true);
    }
    for (size_t i = 0; whole && i < source->joints.count; i++) {
        whole = enter_joint(joints, &source->joints.items[i], 0);
    }
    for (size_t i = 0; whole && i < source->script.count; i++) {
        const scene_action *action = &source->script.items[i];
        bool certain = !action->handler && !action->condition && !action->relative_to;
        uint32_t born = certain ? action->frame.from : SCENE_FOREVER;
        if (action->operation == SCENE_DO_SPAWN) {
            whole = enter_body(bodies, &action->spawn, born, false);
        } else if (action->operation == SCENE_DO_JOIN) {
            whole = enter_joint(joints, &action->join, born);
        }
    }
    for (size_t i = 0; whole && i < source->script.count; i++) {
        follow_action(bodies, joints, &source->script.items[i]);
    }
    for (size_t i = 0; whole && i < joints->all.count; i++) {
        follow_bodies(&joints->all.items[i], bodies);
    }
    return whole;
}
