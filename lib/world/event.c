#include "world/event.h"

#include "base/float_mode.h"
#include "collide/distance.h"
#include "world/digest.h"
#include "world/listener.h"
#include "world/pair.h"

// A contact's point is the mean of those that overlap, or are this near to being its closest (m).
#define POINT_SPREAD 0.001f

enum { ENTER, STAY, EXIT }; // As the kinds of event are numbered, from either enter.

phys_event_side phys_pair_side(const phys_world *world, const phys_pair *pair, bool older) {
    uint32_t slot = pair->colliders[pair_older_side(world, pair) ^ !older];
    const phys_collider *collider = collider_at(world, slot);
    return (phys_event_side){body_id_of(world, collider->body), collider_id_of(world, slot),
                             body_at(world, collider->body)->user, collider->user};
}

static phys_raised outline(const phys_world *world, const phys_pair *pair, int change) {
    int enter = pair->kind == PAIR_TRIGGER ? PHYS_EVENT_TRIGGER_ENTER : PHYS_EVENT_COLLISION_ENTER;
    return (phys_raised){pair_key(world, pair),
                         {.kind = (phys_event_kind)(enter + change),
                          .stays = change == ENTER ? 0 : (uint32_t)world->steps - pair->entered,
                          .self = phys_pair_side(world, pair, true),
                          .other = phys_pair_side(world, pair, false),
                          .triangle = PHYS_NO_INDEX,
                          .material = PHYS_NO_INDEX}};
}

// The contact that speaks for a pair: the one that pushed hardest, else the deepest.
static const phys_contact *main_contact(const phys_world *world, const phys_pair *pair) {
    const phys_contact *best = contact_at(world, pair->first_contact);
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        if (contact->step_impulse != best->step_impulse
                ? contact->step_impulse > best->step_impulse
                : contact_separation(contact) < contact_separation(best)) {
            best = contact;
        }
    }
    return best;
}

phys_closest_points phys_contact_meeting(const phys_world *world, const phys_pair *pair,
                                         const phys_contact *contact) {
    float gap = contact_separation(contact), count = 0, separation = 0;
    phys_vec3 anchor = VEC3_ZERO;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (contact->separations[i] <= float_max(gap, 0) + POINT_SPREAD) {
            anchor = vec3_add(anchor, contact->anchors[i]);
            separation += contact->separations[i];
            count++;
        }
    }
    count = float_max(count, 1);
    phys_vec3 on_b =
        vec3_add_scaled(collider_at(world, pair->colliders[1])->centre, anchor, 1 / count);
    return (phys_closest_points){vec3_add_scaled(on_b, contact->normal, -separation / count), on_b,
                                 contact->normal, pair->gap};
}

phys_closest_points phys_pair_contact_points(const phys_world *world, const phys_pair *pair) {
    return phys_contact_meeting(world, pair, main_contact(world, pair));
}

phys_facet phys_pair_facet(const phys_world *world, const phys_pair *pair,
                           const phys_closest_points *where) {
    if (!pair->concave || pair->kind == PAIR_TRIGGER) {
        return (phys_facet){PHYS_NO_INDEX, PHYS_NO_INDEX};
    }
    uint32_t side = pair_older_side(world, pair);
    side ^= shape_is_convex(&collider_at(world, pair->colliders[side])->shape);
    const phys_collider *mesh = collider_at(world, pair->colliders[side]);
    return phys_shape_facet_at(&mesh->shape,
                               pose_unapply(mesh->pose, side ? where->on_b : where->on_a),
                               quat_unrotate(mesh->pose.rotation, where->normal));
}

float phys_pair_approach(const phys_world *world, const phys_pair *pair,
                         const phys_closest_points *where) {
    float speed = 0;
    for (uint32_t side = 0; side < 2; side++) {
        const phys_motion_state *state = state_at(world, pair->states[side]);
        phys_vec3 arm = vec3_sub(side ? where->on_b : where->on_a, state->centre);
        phys_vec3 velocity = vec3_add(state->velocity, vec3_cross(state->angular_velocity, arm));
        speed =
            side ? speed - vec3_dot(velocity, where->normal) : vec3_dot(velocity, where->normal);
    }
    return speed;
}

static phys_closest_points meeting_of(const phys_world *world, const phys_pair *pair) {
    const phys_report *report = &pair->report;
    if (pair->first_contact != PHYS_NONE) {
        return phys_pair_contact_points(world, pair);
    }
    if (pair->kind == PAIR_GHOST || pair->push == PUSH_IN_LAST_STEP) {
        float gap = float_min(pair->gap, world->margin);
        return (phys_closest_points){
            report->point,
            vec3_add_scaled(report->point, report->normal, pair->kind == PAIR_GHOST ? gap : 0),
            report->normal, gap};
    }
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    phys_closest_points closest;
    phys_find_closest(&a->shape, collider_pose_about(a, b->centre), &b->shape,
                      collider_pose_about(b, b->centre), FLT_MAX, &closest);
    closest.on_a = vec3_add(closest.on_a, b->centre);
    closest.on_b = vec3_add(closest.on_b, b->centre);
    return closest;
}

static void locate(const phys_world *world, const phys_pair *pair,
                   const phys_closest_points *meeting, phys_event *event) {
    bool a_is_older = pair_older_side(world, pair) == 0;
    phys_facet facet = phys_pair_facet(world, pair, meeting);
    event->point = a_is_older ? meeting->on_a : meeting->on_b;
    event->normal = a_is_older ? meeting->normal : vec3_negate(meeting->normal);
    event->triangle = facet.triangle;
    event->material = facet.material;
    event->impulse = pair->push == PUSH_IN_LAST_STEP ? pair->report.impulse : 0;
    FOR_CONTACTS(slot, world, pair) { event->impulse += contact_at(world, slot)->step_impulse; }
}

phys_raised phys_pair_describe(const phys_world *world, const phys_pair *pair, bool entering) {
    phys_raised raised = outline(world, pair, entering ? ENTER : STAY);
    phys_event *event = &raised.event;
    phys_closest_points meeting = meeting_of(world, pair);
    locate(world, pair, &meeting, event);
    event->penetration = float_max(-meeting.distance, 0);
    if (entering && pair->foreseen) {
        event->penetration = float_max(event->penetration, pair->report.depth);
        event->speed = pair->report.speed;
    } else if (entering && pair->kind != PAIR_TRIGGER) {
        event->speed = float_max(phys_pair_approach(world, pair, &meeting), 0);
    }
    return raised;
}

bool phys_events_reserve(phys_world *world, size_t more) {
    return ARRAY_RESERVE_MORE(&world->heap, world->raised, more);
}

void phys_pair_raise_enter(phys_world *world, phys_pair *pair) {
    phys_raised raised = phys_pair_describe(world, pair, true);
    ARRAY_APPEND(world->raised, raised);
    if (!pair->hits && pair->kind == PAIR_SOLID && world->def.hit_speed > 0 &&
        raised.event.speed >= world->def.hit_speed) { // No sweep foresaw it.
        pair->hits = true;
        pair->report.speed = raised.event.speed;
        *pair_hit_site(world, pair) =
            (phys_hit_site){raised.event.point, meeting_of(world, pair).normal};
    }
    pair->touching = true;
    pair->foreseen = false;
    pair->entered = (uint32_t)world->steps + 1;
    world->touching++;
}

void phys_pair_raise_exit(phys_world *world, phys_pair *pair) {
    ARRAY_APPEND(world->raised, outline(world, pair, EXIT));
    pair->touching = false;
    world->touching--;
}

// There is room for every touching pair.
static void raise_stay(phys_world *world, const phys_pair *pair) {
    if (pair->touching && pair->entered != (uint32_t)world->steps) {
        ARRAY_APPEND(world->raised, phys_pair_describe(world, pair, false));
    }
}

// A pair of two bodies that both listen is raised from its side b.
static void raise_stays_of(phys_world *world, const phys_body *body) {
    FOR_PLACED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            const phys_body *b = body_at(world, collider_at(world, pair->colliders[1])->body);
            if (b == body || phys_body_stay_listener(world, b) == PHYS_NONE) {
                raise_stay(world, pair);
            }
        }
    }
}

static void raise_stays(phys_world *world) {
    for (uint32_t slot = 0; world->list_stays && slot < world->pairs.count; slot++) {
        raise_stay(world, pair_at(world, slot));
    }
    for (uint32_t slot = 0; !world->list_stays && slot < world->listeners.count; slot++) {
        const phys_listener_record *record = &world->listeners.items[slot];
        if (generation_is_live(record->generation) &&
            phys_body_stay_listener(world, body_at(world, record->body)) == slot) {
            raise_stays_of(world, body_at(world, record->body));
        }
    }
}

// A hit that was foreseen counts if the pair touches now.
bool phys_events_list_hits(phys_world *world) {
    world->scratch.hitting.count = 0;
    for (uint32_t i = 0; world->def.hit_speed > 0 && i < world->active_pairs.count; i++) {
        uint32_t slot = world->active_pairs.items[i];
        phys_pair *pair = pair_at(world, slot);
        if (pair->hits && pair->touching &&
            !ARRAY_PUSH(&world->heap, world->scratch.hitting, slot)) {
            return false;
        }
        pair->hits = false;
    }
    return true;
}

static void raise_hit(phys_world *world, const phys_pair *pair) {
    const phys_hit_site *site = pair_hit_site(world, pair);
    phys_raised raised = outline(world, pair, STAY);
    locate(world, pair, &(phys_closest_points){site->point, site->point, site->normal, 0},
           &raised.event);
    raised.event.kind = PHYS_EVENT_COLLISION_HIT;
    raised.event.speed = pair->report.speed;
    ARRAY_APPEND(world->raised, raised);
}

// Stays follow from the state, so they are digested and counted without being visited.
static void account_for(phys_world *world, uint64_t key, const phys_event *event) {
    uint32_t bit = PHYS_EVENT_BIT(event->kind);
    if (bit & STAY_KINDS) {
        return;
    }
    uint64_t digest = digest_word(digest_word(world->event_hash, key), bit);
    digest = digest_vec3(digest_vec3(digest, event->point), event->normal);
    world->event_hash = digest_float(digest_float(digest, event->penetration), event->impulse);
    bool enters =
        event->kind == PHYS_EVENT_COLLISION_ENTER || event->kind == PHYS_EVENT_TRIGGER_ENTER;
    world->events_raised += !enters;
}

bool phys_events_publish(phys_world *world) {
    phys_heap *heap = &world->heap;
    bool with_stays = world->list_stays || world->stay_listeners > 0;
    uint32_t hits = world->scratch.hitting.count;
    size_t most = (size_t)world->raised.count + hits + (with_stays ? world->touching : 0);
    world->delivery.count = 0;
    if (!ARRAY_RESERVE(heap, world->raised, most) || !ARRAY_RESERVE(heap, world->events, most) ||
        !ARRAY_RESERVE(heap, world->delivery, 2 * most)) {
        return false;
    }
    world->steps++;
    if (with_stays) {
        raise_stays(world);
    }
    for (uint32_t i = 0; i < hits; i++) {
        raise_hit(world, pair_at(world, world->scratch.hitting.items[i]));
    }
    for (uint32_t i = 0; i < world->raised.count; i++) {
        ARRAY_APPEND(world->delivery, (phys_keyed){world->raised.items[i].key, i, 0});
    }
    phys_sort_keyed(heap, &world->delivery); // Stable: an exit stays before the pair's new enter.
    for (uint32_t i = 0; i < world->delivery.count; i++) {
        const phys_raised *raised = &world->raised.items[world->delivery.items[i].value];
        account_for(world, raised->key, &raised->event);
        ARRAY_APPEND(world->events, raised->event);
    }
    world->raised.count = 0;
    world->events_raised += world->touching;
    world->event_hash = digest_word(world->event_hash, world->touching);
    return true;
}

const phys_event *phys_world_events(const phys_world *world, size_t *count) {
    if (count) {
        *count = world ? world->events.count : 0;
    }
    return world ? world->events.items : NULL;
}

void phys_world_list_stays(phys_world *world, bool list) {
    if (world) {
        world->list_stays = list;
    }
}

phys_status phys_world_touching(const phys_world *world, phys_event *out, size_t capacity,
                                size_t *count) {
    FLOAT_MODE_SCOPE;
    if (!world || !count || (!out && capacity > 0)) {
        return PHYS_ERROR_INVALID;
    }
    *count = world->touching;
    if (capacity < *count) {
        return PHYS_ERROR_CAPACITY;
    }
    phys_heap heap = {.allocator = world->def.allocator};
    phys_keyed_array order = {0};
    if (!ARRAY_RESERVE(&heap, order, 2 * *count)) {
        return PHYS_ERROR_MEMORY;
    }
    for (uint32_t slot = 0; order.count < *count; slot++) {
        if (pair_at(world, slot)->touching) {
            ARRAY_APPEND(order, (phys_keyed){pair_key(world, pair_at(world, slot)), slot, 0});
        }
    }
    phys_sort_keyed(&heap, &order);
    for (uint32_t i = 0; i < order.count; i++) {
        out[i] = phys_pair_describe(world, pair_at(world, order.items[i].value), false).event;
    }
    ARRAY_FREE(&heap, order);
    return PHYS_OK;
}

const char *phys_event_kind_name(phys_event_kind kind) {
    static const char *const names[] = {"collision_enter", "collision_stay", "collision_exit",
                                        "trigger_enter",   "trigger_stay",   "trigger_exit",
                                        "joint_break",     "collision_hit"};
    return (unsigned)kind <= PHYS_EVENT_COLLISION_HIT ? names[kind] : "unknown";
}
