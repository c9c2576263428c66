// What the contact callbacks decide. A `pair` entry holds until the next for the same two
// colliders, so only an answer that differs from the last is recorded. It comes during a step, and
// so joins the frame before that step.
#include <stdio.h>

#include "record/recorder.h"

enum { KEY_SIZE = 24 };

static const ruling no_ruling = {.meet = true};

static bool same_settings(const phys_contact_settings *a, const phys_contact_settings *b) {
    return a->enabled == b->enabled && SAME_BITS(a->friction, b->friction) &&
           SAME_BITS(a->restitution, b->restitution) &&
           SAME_BITS(a->rolling_resistance, b->rolling_resistance) &&
           SAME_BITS(a->surface_velocity, b->surface_velocity);
}

static bool same_ruling(const ruling *a, const ruling *b) {
    return a->meet == b->meet && a->modified == b->modified &&
           (!a->modified || same_settings(&a->settings, &b->settings));
}

static bool record_pair(phys_recorder *recorder, uint32_t first, uint32_t second,
                        const ruling *answer) {
    change made;
    change_start(&made, SCENE_DO_PAIR, first);
    made.other = second;
    scene_pair *pair = &made.action.pair;
    pair->meet = answer->meet;
    if (answer->modified) {
        pair->enabled = answer->settings.enabled;
        pair->friction = answer->settings.friction;
        pair->restitution = answer->settings.restitution;
        pair->rolling_resistance = answer->settings.rolling_resistance;
        pair->surface_velocity = answer->settings.surface_velocity;
    }
    return record_change(recorder, &made);
}

static bool remember(phys_recorder *recorder, const char *key, ruling answer) {
    const char *kept = arena_string(&recorder->recording.arena, key);
    return (kept && ARRAY_PUSH(recorder->rulings, answer) &&
            string_map_add(&recorder->ruling_of_pair, kept,
                           (uint32_t)recorder->rulings.count - 1)) ||
           recorder_out_of_memory(recorder);
}

bool record_ruling(phys_recorder *recorder, const phys_edit *edit) {
    uint32_t first = MEMBER_OF(recorder, OF_COLLIDER, edit->collider);
    uint32_t second = MEMBER_OF(recorder, OF_COLLIDER, edit->other_collider);
    char key[KEY_SIZE];
    size_t length = (size_t)snprintf(key, sizeof key, "%u %u", first, second);
    const uint32_t *index = string_map_find(&recorder->ruling_of_pair, key, length);
    ruling last = index ? recorder->rulings.items[*index] : no_ruling, answer = last;
    answer.rollbacks = recorder->rollbacks;
    if (edit->kind == PHYS_EDIT_PAIR_FILTER) {
        answer.meet = edit->flag;
    } else {
        answer.modified = edit->flag;
        answer.settings = *edit->contact;
    }
    if (same_ruling(&answer, &last) && (!index || last.rollbacks == answer.rollbacks)) {
        return true;
    }
    if (index) {
        recorder->rulings.items[*index] = answer;
    }
    return (index || remember(recorder, key, answer)) &&
           record_pair(recorder, first, second, &answer);
}
