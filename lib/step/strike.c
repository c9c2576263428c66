#include "step/strike.h"

#include "step/contacts.h"

enum { STRIKE_GRAIN = 16 };

void phys_note_strike(phys_world *world, phys_worker *worker, uint32_t slot,
                      const phys_sides *sides, const phys_impact *impact) {
    phys_pair *pair = pair_at(world, slot);
    float rest = 1 - impact->time;
    pair->report.point = vec3_add_scaled(vec3_add(impact->point, sides->b->centre),
                                         sides->delta_a->translation, rest);
    pair->state = PAIR_SWEPT;
    if (-rest * vec3_dot(impact->normal, sides_translation(sides)) <= world->margin) {
        return;
    }
    for (uint32_t side = pair->anchored; side < 2; side++) {
        const phys_collider *own = side ? sides->b : sides->a;
        phys_vec3 approach =
            vec3_scale(world->predictions.items[pair->states[side]].translation, impact->time);
        phys_vec3 centre = vec3_add(vec3_sub(own->centre, sides->b->centre), approach);
        phys_strike strike = {.approach = approach,
                              .time = impact->time,
                              .normal = impact->normal,
                              .arm = vec3_sub(impact->point, centre),
                              .body = own->body,
                              .pair = slot};
        WORKER_PUSH(world, worker, strikes, strike);
    }
}

static float gap_at(const phys_world *world, const phys_pair *pair, const phys_contact *contact,
                    float time) {
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    return contact_separation(contact) +
           time * vec3_dot(contact->normal, sides_translation(&sides));
}

// Whether no contact that the body already has will turn it before the strike.
static bool is_reached(const phys_world *world, const phys_strike *strike) {
    FOR_PLACED_COLLIDERS(collider, world, body_at(world, strike->body)) {
        FOR_PAIR_ENDS(end, world, collider_at(world, collider)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            FOR_CONTACTS(slot, world, pair) {
                const phys_contact *contact = contact_at(world, slot);
                if (contact->mode != CONTACT_SUSPENDED &&
                    gap_at(world, pair, contact, strike->time) < -world->margin) {
                    return false;
                }
            }
        }
    }
    return true;
}

static uint32_t side_of(const phys_world *world, const phys_pair *pair, uint32_t body) {
    return collider_at(world, pair->colliders[1])->body == body;
}

// Whether the other side of `later` keeps its place by what the body strikes first. Where either is
// loose, only another part of the same body does.
static bool moves_with_struck(const phys_world *world, const phys_strike *first,
                              const phys_pair *later) {
    const phys_pair *struck = pair_at(world, first->pair);
    uint32_t state = struck->states[1 - side_of(world, struck, first->body)];
    uint32_t side = 1 - side_of(world, later, first->body);
    if (!struck->anchored) {
        return later->states[side] == state;
    }
    const phys_delta_pose *prediction = &world->predictions.items[later->states[side]];
    return vec3_distance(prediction->translation, world->predictions.items[state].translation) +
               prediction->angle * collider_at(world, later->colliders[side])->swing <=
           world->margin;
}

// Whether the body may yet meet the other side of `later`, once `first` has turned it along its
// surface. A blow off its centre sets it spinning and only slows it, so all within the swing of
// either part counts as met. Motions are taken relative to what is struck first.
static bool may_still_meet(const phys_world *world, const phys_strike *first,
                           const phys_pair *later) {
    if (!pair_at(world, first->pair)->anchored) {
        return true; // Only something immovable is sure to turn the body.
    }
    phys_sides struck = sides_of(world, pair_at(world, first->pair), world->predictions.items);
    phys_vec3 path = sides_translation(&struck);
    uint32_t side = side_of(world, later, first->body);
    const phys_collider *own = collider_at(world, later->colliders[side]);
    const phys_collider *other = collider_at(world, later->colliders[1 - side]);
    phys_vec3 slide = vec3_add_scaled(path, first->normal, -vec3_dot(first->normal, path));
    phys_delta_pose rest = {.translation = vec3_scale(slide, 1 - first->time)};

    phys_motion moving = motion_of(own, &rest, own->centre);
    phys_motion still =
        motion_of(other, &(phys_delta_pose){0}, vec3_add_scaled(own->centre, path, first->time));
    float reach = close_distance(world) + 2 * float_max(own->swing, struck.b->swing);
    // They were to meet in this step, so they are no further apart than they move in it.
    phys_sides sides = sides_of(world, later, world->predictions.items);
    return sides_drift(&sides, later) + vec3_length(path) + world->margin < reach ||
           phys_find_impact(&other->shape, &still, &own->shape, &moving, reach, NULL,
                            &(phys_impact){0});
}

// Whether a contact of `later` is with a side that lies under the surface which is struck first, as
// those of a floor's tiles do, and is reached only by going well into that surface.
static bool is_buried(const phys_world *world, const phys_strike *first, const phys_pair *later,
                      const phys_contact *contact) {
    const phys_pair *struck = pair_at(world, first->pair);
    phys_sides before = sides_of(world, struck, world->predictions.items);
    phys_sides after = sides_of(world, later, world->predictions.items);
    uint32_t side = side_of(world, later, first->body);
    phys_vec3 up = vec3_scale(first->normal, side_of(world, struck, first->body) ? 1 : -1);
    float closing = -vec3_dot(contact->normal, sides_translation(&after));
    if (closing <= 0 || (side ? 1.0f : -1.0f) * vec3_dot(contact->normal, up) > SAME_NORMAL) {
        return false;
    }
    float sunk = (first->time - contact_separation(contact) / closing) *
                 vec3_dot(first->normal, sides_translation(&before));
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        phys_vec3 arm = vec3_add(contact->anchors[i], side ? VEC3_ZERO : contact->offset);
        lowest = float_min(lowest, vec3_dot(up, vec3_sub(arm, first->arm)));
    }
    // Any less deep, the body is not swept again, and the rule for seams applies.
    float relayed = RELAY_SHARE * (side ? after.b : after.a)->inner_radius;
    return sunk > float_max(relayed, world->margin) && lowest - sunk < close_distance(world);
}

static void call_off(phys_world *world, const phys_strike *first, phys_pair *later) {
    bool is_missed = !may_still_meet(world, first, later);
    FOR_CONTACTS(slot, world, later) {
        phys_contact *contact = contact_at(world, slot);
        if (contact_separation(contact) > close_distance(world) &&
            gap_at(world, later, contact, first->time) > 0 &&
            (is_missed || is_buried(world, first, later, contact))) {
            phys_contact_set_mode(world, contact, CONTACT_SUSPENDED);
            later->foreseen = later->hits = false;
            later->state = is_missed ? PAIR_SWEPT : PAIR_STALE; // To be swept along the new path.
        }
    }
}

static const phys_strike *strike_at(const phys_scratch *scratch, uint32_t place) {
    phys_keyed entry = scratch->sorted.items[place];
    return &scratch->workers.items[entry.detail].strikes.items[entry.value];
}

static bool is_sooner(const phys_world *world, const phys_strike *a, const phys_strike *b) {
    return a->time != b->time ? a->time < b->time
                              : pair_key(world, pair_at(world, a->pair)) <
                                    pair_key(world, pair_at(world, b->pair));
}

// Lists every worker's strikes in the scratch's `sorted`, by body.
static bool gather(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    scratch->sorted.count = 0;
    for (uint32_t who = 0; who < scratch->workers.count; who++) {
        const phys_worker *worker = &scratch->workers.items[who];
        for (uint32_t i = 0; i < worker->strikes.count; i++) {
            phys_keyed entry = {body_at(world, worker->strikes.items[i].body)->serial, i, who};
            if (!ARRAY_PUSH(&world->heap, scratch->sorted, entry)) {
                return false;
            }
        }
    }
    return phys_sort_keyed(&world->heap, &scratch->sorted) &&
           ARRAY_RESERVE(&world->heap, scratch->bends, scratch->sorted.count);
}

static void cross_off_unreached(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        phys_strike *strike = &world->scratch.bends.items[i];
        strike->body = is_reached(world, strike) ? strike->body : PHYS_NONE;
    }
}

static void find_bends(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < scratch->sorted.count;) {
        const phys_strike *first = strike_at(scratch, i++);
        for (; i < scratch->sorted.count && strike_at(scratch, i)->body == first->body; i++) {
            first = is_sooner(world, strike_at(scratch, i), first) ? strike_at(scratch, i) : first;
        }
        ARRAY_APPEND(scratch->bends, *first);
    }
    phys_team_share(world->team, scratch->bends.count, STRIKE_GRAIN, cross_off_unreached, world);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scratch->bends.count; i++) {
        if (scratch->bends.items[i].body != PHYS_NONE) {
            scratch->bends.items[kept++] = scratch->bends.items[i];
        }
    }
    scratch->bends.count = kept;
}

static void call_off_later(phys_world *world, const phys_strike *first) {
    FOR_PLACED_COLLIDERS(collider, world, body_at(world, first->body)) {
        FOR_PAIR_ENDS(end, world, collider_at(world, collider)) {
            phys_pair *pair = pair_at(world, end_pair(end));
            if (pair->state == PAIR_SWEPT && end_pair(end) != first->pair &&
                moves_with_struck(world, first, pair)) {
                call_off(world, first, pair);
            }
        }
    }
}

phys_status phys_review_strikes(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    scratch->bends.count = 0;
    TRY(status_of_allocation(gather(world)));
    find_bends(world);
    for (uint32_t i = 0; i < scratch->bends.count; i++) {
        call_off_later(world, &scratch->bends.items[i]);
    }
    for (uint32_t i = 0; i < scratch->bends.count; i++) {
        activity_at(world, body_at(world, scratch->bends.items[i].body)->state)->bend = i + 1;
    }
    return PHYS_OK;
}

void phys_forget_bends(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    while (scratch->bends.count > 0) {
        const phys_strike *bend = &scratch->bends.items[--scratch->bends.count];
        activity_at(world, body_at(world, bend->body)->state)->bend = 0;
    }
}
