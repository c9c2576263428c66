// The step's events must be just the difference between what touched before it and what does now.
#include "audit/auditor.h"

// Colliders that overlap by more than this are certainly touching (m).
#define CERTAIN_DEPTH 0.002

static uint64_t key_of(phys_collider_id id) { return (uint64_t)id.index << 32 | id.generation; }

static int compare_entries(const void *left, const void *right) {
    const phys_event *a = &((const tracked_pair *)left)->pair;
    const phys_event *b = &((const tracked_pair *)right)->pair;
    uint64_t x = key_of(a->self.collider), y = key_of(b->self.collider);
    if (x == y) {
        x = key_of(a->other.collider);
        y = key_of(b->other.collider);
    }
    return (x > y) - (x < y);
}

static tracked_pair *find(const pair_list *pairs, phys_collider_id self, phys_collider_id other) {
    tracked_pair wanted = {.pair = {.self.collider = self, .other.collider = other}};
    return pairs->count > 0
               ? bsearch(&wanted, pairs->items, pairs->count, sizeof wanted, compare_entries)
               : NULL;
}

const tracked_pair *events_find(const pair_list *pairs, const phys_event *pair) {
    return find(pairs, pair->self.collider, pair->other.collider);
}

bool events_touch(const pair_list *pairs, phys_collider_id a, phys_collider_id b) {
    return find(pairs, a, b) || find(pairs, b, a);
}

static bool is_trigger(phys_event_kind kind) {
    return kind >= PHYS_EVENT_TRIGGER_ENTER && kind <= PHYS_EVENT_TRIGGER_EXIT;
}

// The entry for an event's pair, if it is of the same kind.
static tracked_pair *find_like(const pair_list *pairs, const phys_event *event) {
    tracked_pair *entry = find(pairs, event->self.collider, event->other.collider);
    return entry && is_trigger(entry->pair.kind) == is_trigger(event->kind) ? entry : NULL;
}

bool events_begin(auditor *audit) {
    phys_world_stats stats = simulation_stats(audit->sim);
    size_t count = stats.touching;
    if (!ARRAY_RESERVE(audit->stays, count) || !ARRAY_RESERVE(audit->touching, count) ||
        simulation_touching(audit->sim, audit->stays.items, count, &count) != PHYS_OK) {
        return audit_out_of_memory(audit);
    }
    for (size_t i = 0; i < count; i++) {
        audit->touching.items[i] = (tracked_pair){.pair = audit->stays.items[i]};
    }
    if (count > 0) {
        qsort(audit->touching.items, count, sizeof(tracked_pair), compare_entries);
    }
    audit->touching.count = count;
    audit->events_raised = stats.events;
    return true;
}

static bool is_removed_by(const phys_event_side *side, const phys_edit *edit) {
    return edit->kind == PHYS_EDIT_BODY_REMOVE ? same_body(side->body, edit->body)
                                               : same_collider(side->collider, edit->collider);
}

void events_note_removal(auditor *audit, const phys_edit *edit) {
    for (size_t i = 0; i < audit->touching.count; i++) {
        tracked_pair *entry = &audit->touching.items[i];
        if (!entry->removed &&
            (is_removed_by(&entry->pair.self, edit) || is_removed_by(&entry->pair.other, edit))) {
            entry->removed = true;
            entry->exit_due = edit->flag;
        }
    }
}

static bool fail(auditor *audit, const phys_event *pair, const char *what) {
    return audit_fail(
        audit, INVARIANT_EVENTS, "%s and %s %s",
        audit_collider_name(audit, 0, pair->self.body_user, pair->self.collider_user),
        audit_collider_name(audit, 1, pair->other.body_user, pair->other.collider_user), what);
}

static bool check_exit(auditor *audit, const phys_event *event) {
    tracked_pair *old = find_like(&audit->touched, event);
    if (!old) {
        // It may be owed to a removal from before the audit began.
        return audit->resumed || fail(audit, event, "raised an exit without an enter");
    }
    if (old->exited || (old->removed && !old->exit_due)) {
        return fail(audit, event, "raised an exit after their pair had ended");
    }
    old->exited = true;
    return event->stays == old->pair.stays ||
           fail(audit, event, "raised an exit with the wrong count of stays");
}

static bool check_enter(auditor *audit, const phys_event *event) {
    const tracked_pair *old = find(&audit->touched, event->self.collider, event->other.collider);
    const tracked_pair *now = find_like(&audit->touching, event);
    if (old && !old->exited) {
        return fail(audit, event, "raised a second enter without an exit");
    }
    if (!now || now->pair.stays != 0) {
        return fail(audit, event, "raised an enter, but have not just begun to touch");
    }
    return event->penetration >= 0 || fail(audit, event, "raised a negative penetration");
}

static bool check_hit(auditor *audit, const phys_event *event) {
    if (!find_like(&audit->touching, event)) {
        return fail(audit, event, "raised a hit, but do not touch");
    }
    return (audit->settings.hit_speed > 0 && event->speed >= audit->settings.hit_speed) ||
           fail(audit, event, "raised a hit below the world's hit_speed");
}

// An enter that is fast enough has its hit next.
static bool lacks_hit(const auditor *audit, const phys_event *event, const phys_event *next) {
    const sample_body *bodies = audit->after.bodies.items;
    return event->kind == PHYS_EVENT_COLLISION_ENTER && audit->settings.hit_speed > 0 &&
           event->speed >= audit->settings.hit_speed &&
           (body_is(&bodies[event->self.body.index], PHYS_BODY_DYNAMIC) ||
            body_is(&bodies[event->other.body.index], PHYS_BODY_DYNAMIC)) &&
           !(next && next->kind == PHYS_EVENT_COLLISION_HIT);
}

// Counts the enters, and the events that are neither enters nor stays.
static bool check_raised(auditor *audit, size_t *enters, size_t *others) {
    size_t count;
    const phys_event *events = simulation_events(audit->sim, &count);
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        switch (events[i].kind) {
        case PHYS_EVENT_COLLISION_ENTER:
        case PHYS_EVENT_TRIGGER_ENTER:
            ++*enters;
            sound = check_enter(audit, &events[i]) &&
                    (!lacks_hit(audit, &events[i], i + 1 < count ? &events[i + 1] : NULL) ||
                     fail(audit, &events[i], "met at the world's hit_speed, but raised no hit"));
            break;
        case PHYS_EVENT_COLLISION_EXIT:
        case PHYS_EVENT_TRIGGER_EXIT:
            ++*others;
            sound = check_exit(audit, &events[i]);
            break;
        case PHYS_EVENT_COLLISION_HIT:
            ++*others;
            sound = check_hit(audit, &events[i]);
            break;
        case PHYS_EVENT_JOINT_BREAK: ++*others; break;
        default:
            sound = find_like(&audit->touching, &events[i]) ||
                    fail(audit, &events[i], "raised a stay, but do not touch");
        }
    }
    return sound;
}

static bool check_old_pairs(auditor *audit, size_t *staying) {
    for (size_t i = 0; i < audit->touched.count; i++) {
        const tracked_pair *old = &audit->touched.items[i];
        if (old->exited || (old->removed && !old->exit_due)) {
            continue;
        }
        const tracked_pair *now = find_like(&audit->touching, &old->pair);
        if (!now) {
            return fail(audit, &old->pair, "stopped touching without an exit");
        }
        if (now->pair.stays != old->pair.stays + 1) {
            return fail(audit, &old->pair, "did not raise exactly one stay");
        }
        ++*staying;
    }
    return true;
}

static bool has_entered(const auditor *audit, const phys_event *pair) {
    size_t count;
    const phys_event *events = simulation_events(audit->sim, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind + 1 == pair->kind &&
            same_collider(events[i].self.collider, pair->self.collider) &&
            same_collider(events[i].other.collider, pair->other.collider)) {
            return true;
        }
    }
    return false;
}

// The slow search for a culprit, once the counts have shown that there is one.
static bool blame_new_pair(auditor *audit) {
    for (size_t i = 0; i < audit->touching.count; i++) {
        const phys_event *pair = &audit->touching.items[i].pair;
        const tracked_pair *old = find_like(&audit->touched, pair);
        if ((!old || old->exited) && !has_entered(audit, pair)) {
            return fail(audit, pair, "touch without an enter");
        }
    }
    return audit_fail(audit, INVARIANT_EVENTS, "a pair raised its enter twice");
}

bool events_check(auditor *audit) {
    pair_list spare = audit->touched;
    audit->touched = audit->touching;
    audit->touching = spare;
    uint64_t raised_before = audit->events_raised;
    size_t enters = 0, others = 0, staying = 0;
    if (!events_begin(audit) || !check_raised(audit, &enters, &others) ||
        !check_old_pairs(audit, &staying)) {
        return false;
    }
    if (enters + staying != audit->touching.count) {
        return blame_new_pair(audit);
    }
    size_t counted = (size_t)(audit->events_raised - raised_before),
           due = enters + staying + others;
    return counted == due || audit_fail(audit, INVARIANT_EVENTS,
                                        "the world counted %zu events, not %zu", counted, due);
}

// Bodies whose joint breaks can meet within that step.
static bool check_meeting(auditor *audit, const phys_event *pair) {
    sample_collider a = sample_read_collider(audit->world, pair->self.collider);
    sample_collider b = sample_read_collider(audit->world, pair->other.collider);
    const sample_body *bodies = audit->after.bodies.items;
    return (bodies[a.body.index].def.enabled && bodies[b.body.index].def.enabled &&
            (sample_can_meet(&audit->before, &a, &b) || sample_can_meet(&audit->after, &a, &b))) ||
           audit_fail(audit, INVARIANT_TOUCH, "%s and %s touch, though they cannot meet",
                      audit_collider_name(audit, 0, pair->self.body_user, a.def.user),
                      audit_collider_name(audit, 1, pair->other.body_user, b.def.user));
}

bool touch_check(auditor *audit) {
    for (size_t i = 0; i < audit->touching.count; i++) {
        const phys_event *pair = &audit->touching.items[i].pair;
        bool is_new = pair->stays == 0 ||
                      audit->histories.items[pair->self.body.index].given.placed ||
                      audit->histories.items[pair->other.body.index].given.placed;
        if (is_new && !check_meeting(audit, pair)) {
            return false;
        }
    }
    const sample *now = &audit->after;
    for (size_t i = 0; i < now->overlaps.count; i++) {
        const sample_collider *own = &now->colliders.items[now->overlaps.items[i].collider];
        const phys_hit *other = &now->overlaps.items[i].other;
        double allowed = CERTAIN_DEPTH + rounding_at(own->pose.position);
        if (now->overlaps.items[i].sure && other->penetration > allowed &&
            !events_touch(&audit->touching, own->id, other->collider)) {
            uint64_t body = now->bodies.items[own->body.index].def.user;
            return audit_fail(
                audit, INVARIANT_TOUCH,
                "%s and %s overlap by %.3g m, and %.3g m is allowed with no touch reported",
                audit_collider_name(audit, 0, body, own->def.user),
                audit_collider_name(audit, 1, other->body_user, other->collider_user),
                other->penetration, allowed);
        }
    }
    return true;
}
