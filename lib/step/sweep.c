// Continuous collision: a pair that may meet on its way is swept along it, and gets the contact
// that it will have when it does. A contact holds its bodies apart along a whole plane, so one that
// is not yet close would stop a body that is to pass by: on a miss it is suspended.
#include "step/sweep.h"

#include "collide/distance.h"
#include "collide/near_miss.h"
#include "step/relay.h"
#include "step/sieve.h"
#include "step/strike.h"
#include "world/event.h"
#include "world/motion_state.h"

enum { PAIR_GRAIN = 128 };

// How deep the contact's points would go if the sides kept their predictions and b also fell by
// `drop`.
static float unopposed_depth(const phys_sides *sides, const phys_contact *contact, phys_vec3 drop) {
    float least = FLT_MAX;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        least = float_min(least, contact->separations[i] + sides_opening(sides, contact->normal,
                                                                         contact->anchors[i],
                                                                         contact->offset));
    }
    return -(least + vec3_dot(contact->normal, drop));
}

static bool is_close(const phys_world *world, const phys_contact *contact) {
    return contact_separation(contact) <= close_distance(world);
}

// One that will be crossed, with enough motion along its plane to miss the shape behind it.
static bool is_doubtful(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                        const phys_contact *contact) {
    if (contact->mode == CONTACT_SUSPENDED || is_close(world, contact) ||
        unopposed_depth(sides, contact, VEC3_ZERO) <= 0) {
        return false;
    }
    float sideways = vec3_length(vec3_cross(sides_translation(sides), contact->normal));
    return sideways + sides_swing(sides, pair) > close_distance(world);
}

// Whether something that no contact stands for may be hit.
static bool may_hit_unseen(const phys_world *world, const phys_pair *pair,
                           const phys_sides *sides) {
    float unseen = 0.5f * world->margin;
    if (pair->concave) {
        return pair->state != PAIR_CLEAR_AHEAD && sides_drift(sides, pair) > unseen;
    }
    return sides_swing(sides, pair) > pair->gap + unseen && pair->gap > close_distance(world);
}

// A shape that slides over a mesh would hit the next triangle of the same plane, and so hide what
// really lies ahead. It is swept from a little above the surfaces that it rests on.
static phys_vec3 lift_from(const phys_world *world, const phys_contact_list *close) {
    phys_vec3 lift = VEC3_ZERO;
    for (uint32_t i = 0; i < close->count; i++) {
        const phys_contact *contact = &close->items[i];
        float clearance = contact_separation(contact) + vec3_dot(lift, contact->normal);
        float wanted = 0.75f * close_distance(world) - clearance;
        lift = vec3_add_scaled(lift, contact->normal, float_max(wanted, 0));
    }
    return lift;
}

static bool has_normal(const phys_contact_list *list, phys_vec3 normal) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (vec3_dot(list->items[i].normal, normal) > SAME_NORMAL) {
            return true;
        }
    }
    return false;
}

// A pair's motions over the last leg of their paths, which is the whole step unless a blow comes
// first.
typedef struct sweep {
    phys_motion a, b;
    float since;      // When that leg begins.
    phys_vec3 detour; // How far b then is from the chord of its path relative to a.
    phys_vec3 lift;
    phys_impact impact;
} sweep;

static void skip_approach(phys_motion *motion, phys_vec3 approach, float time) {
    phys_motion first = {motion->start, motion->pivot, approach, vec3_scale(motion->turn, time)};
    *motion =
        (phys_motion){motion_pose_at(&first, 1), vec3_add(motion->pivot, approach),
                      vec3_sub(motion->translation, approach), vec3_sub(motion->turn, first.turn)};
}

static sweep sweep_of(const phys_world *world, const phys_pair *pair, const phys_sides *sides) {
    sweep c = {.a = motion_of(sides->a, sides->delta_a, sides->b->centre),
               .b = motion_of(sides->b, sides->delta_b, sides->b->centre)};
    if (world->scratch.sent.count > 0) {
        phys_last_leg leg = phys_last_leg_of(world, pair);
        skip_approach(&c.a, leg.approaches[0], leg.time);
        skip_approach(&c.b, leg.approaches[1], leg.time);
        c.since = leg.time;
        c.detour = vec3_add_scaled(vec3_sub(leg.approaches[1], leg.approaches[0]),
                                   sides_translation(sides), -leg.time);
    }
    return c;
}

// As a share of the whole step.
static float time_of_impact(const sweep *c) { return c->since + (1 - c->since) * c->impact.time; }

// Adds the contacts that the impact will have, with the separations that would bring them to it.
static void add_impact(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       const sweep *c, phys_contact_list *list) {
    float time = c->impact.time, elapsed = time_of_impact(c);
    phys_vec3 aside = vec3_add_scaled(c->lift, c->detour, 1 - time);
    float spread =
        float_min(sides_swing(sides, pair) * (1 - elapsed) + sides_drift(sides, pair) * 0.25f,
                  2 * pair->swings[1]);
    phys_manifold_cache cache = pair->cache;
    phys_manifolds manifolds;
    phys_meeting meeting = {.colliders = {sides->a, sides->b},
                            .poses = {motion_pose_at(&c->a, time), motion_pose_at(&c->b, time)},
                            .centres = {vec3_add_scaled(c->a.pivot, c->a.translation, time),
                                        vec3_add_scaled(c->b.pivot, c->b.translation, time)},
                            .manifolds = &manifolds,
                            .pair = pair};
    phys_find_manifolds_ahead(&sides->a->shape, &meeting.poses[0], &sides->b->shape,
                              &meeting.poses[1], world->margin, spread, &cache, &manifolds);
    for (uint32_t i = 0; i < manifolds.count && list->count < PHYS_MAX_MANIFOLDS; i++) {
        const phys_manifold *manifold = &manifolds.items[i];
        if (manifold_separation(manifold) > float_max(manifolds.gap, 0) + close_distance(world) ||
            has_normal(list, manifold->normal) ||
            !phys_colliders_block(world, pair->colliders[0], pair->colliders[1],
                                  manifold->normal)) {
            continue;
        }
        phys_contact *contact = &list->items[list->count];
        phys_make_contact(world, &meeting, manifold, contact);
        list->count += contact->mode != CONTACT_SUSPENDED;
        for (uint32_t k = 0; k < contact->point_count; k++) {
            float opened =
                sides_opening(sides, contact->normal, contact->anchors[k], contact->offset);
            float before = elapsed * opened + vec3_dot(aside, contact->normal);
            contact->separations[k] = float_max(contact->separations[k] - before, 0);
        }
    }
}

// Without continuous collision, this is the only kind of impact that counts.
static bool ends_in_overlap(const phys_sides *sides, const sweep *c) {
    phys_closest_points closest;
    return phys_find_closest(&sides->a->shape, motion_pose_at(&c->a, 1), &sides->b->shape,
                             motion_pose_at(&c->b, 1), 0, &closest) &&
           closest.distance < 0;
}

// Returns whether there is an impact, which need not add any contact.
static bool try_impact(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       const phys_held *held, sweep *c, phys_contact_list *list) {
    bool hits = phys_find_impact(&sides->a->shape, &c->a, &sides->b->shape, &c->b, SWEEP_TOLERANCE,
                                 list->count > 0 ? held : NULL, &c->impact);
    if (hits) {
        add_impact(world, pair, sides, c, list);
    }
    return hits;
}

// Adds the contacts of any impact to a list of those that are close.
static bool add_swept(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                      phys_contact_list *list, phys_impact *impact) {
    sweep c = sweep_of(world, pair, sides);
    c.lift = lift_from(world, list);
    c.b.start.position = vec3_add(c.b.start.position, c.lift);
    c.b.pivot = vec3_add(c.b.pivot, c.lift);
    uint32_t close = list->count;
    phys_held held;
    held.distance = close_distance(world);
    held.normal_count = close;
    for (uint32_t i = 0; i < close; i++) {
        held.normals[i] = list->items[i].normal;
    }
    if ((pair->excuses & (EXCUSE_FILTERED | EXCUSE_ONE_WAY)) ||
        !(world->def.continuous || ends_in_overlap(sides, &c)) ||
        !try_impact(world, pair, sides, &held, &c, list)) {
        return false;
    }
    // A triangle that touches and yet gives no contact must not hide what lies further on.
    if (list->count == close && close > 0 && pair->concave && c.impact.time == 0) {
        held.normal_count = 0;
        try_impact(world, pair, sides, &held, &c, list);
    }
    *impact = (phys_impact){time_of_impact(&c), c.impact.point, c.impact.normal};
    return list->count > close;
}

// Whether convex sides are sure to pass each other, which is quicker to tell than when they meet.
static bool will_miss(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                      phys_vec3 hint, phys_miss *miss) {
    if (pair->concave) {
        return false;
    }
    sweep c = sweep_of(world, pair, sides);
    bool misses = phys_prove_miss(&sides->a->shape, &c.a, &sides->b->shape, &c.b, hint,
                                  SWEEP_TOLERANCE, miss);
    miss->gap = misses && c.since == 0 ? miss->gap : 0; // It must be that of the present poses.
    return misses;
}

void phys_sweep_contacts(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                         phys_contact_list *list) {
    bool needed = list->count == 0 ? pair->gap <= sides_closing(sides, pair)
                                   : may_hit_unseen(world, pair, sides);
    phys_contact_list swept;
    swept.count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        phys_contact *contact = &list->items[i];
        if (is_doubtful(world, pair, sides, contact)) {
            contact->mode = CONTACT_SUSPENDED;
            needed = true;
        } else if (is_close(world, contact)) {
            swept.items[swept.count++] = *contact;
        }
    }
    phys_vec3 hint = list->count == 0 ? pair->axis : list->items[0].normal;
    if (needed && !will_miss(world, pair, sides, hint, &(phys_miss){0}) &&
        add_swept(world, pair, sides, &swept, &(phys_impact){0})) {
        list->count = swept.count;
        memcpy(list->items, swept.items, swept.count * sizeof *swept.items);
    }
}

// How fast a contact that will close in this step does so when it arrives: v^2 = u^2 + 2 a s.
static float arrival_speed(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                           const phys_contact *contact) {
    float gap = contact_separation(contact), pull = 0;
    for (uint32_t side = pair->anchored; side < 2; side++) {
        const phys_motion_state *state = state_at(world, pair->states[side]);
        float along = state->falls * vec3_dot(state->acceleration, contact->normal);
        pull += state_is_awake(world, pair->states[side]) ? (side ? -along : along) : 0;
    }
    float mean = (unopposed_depth(sides, contact, VEC3_ZERO) + gap) * world->def.hz;
    // Semi-implicit Euler's velocity is the true one of half a sub-step before its position.
    float start = float_max(mean - 0.5f * pull * world->dt, 0);
    return sqrtf(float_max(start * start + 2 * pull * float_max(gap, 0), 0));
}

// Keeps the fastest arrival of the step, for an enter's speed or for a hit.
static void note_arrival(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                         const phys_contact *contact) {
    float speed = arrival_speed(world, pair, sides, contact);
    if ((pair->foreseen || pair->hits) && speed <= pair->report.speed) {
        return;
    }
    pair->report.speed = speed;
    pair->hits = world->def.hit_speed > 0 && speed >= world->def.hit_speed;
    if (pair->hits) {
        float time = float_clamp(contact_separation(contact) * world->def.hz / speed, 0, 1);
        pair->hit_normal = contact->normal;
        pair->hit_point = vec3_add_scaled(phys_contact_meeting(world, pair, contact).on_b,
                                          sides->delta_b->translation, time);
        pair->hit_point = vec3_add_scaled(pair->hit_point, sides->delta_a->translation, 1 - time);
    }
}

// For a pair that touches already.
static void watch_for_hit(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                          const phys_contact *contact) {
    if (world->def.hit_speed > 0 && contact->mode != CONTACT_SUSPENDED &&
        unopposed_depth(sides, contact, VEC3_ZERO) > 0) {
        note_arrival(world, pair, sides, contact);
    }
}

// Notes how deep an enter would be, and wakes what is about to be hit.
static void expect_contact(phys_world *world, phys_worker *worker, phys_pair *pair,
                           const phys_sides *sides, const phys_contact *contact) {
    uint32_t a = pair->states[0], b = pair->states[1];
    phys_vec3 drop = vec3_sub(phys_state_drop(world, b), phys_state_drop(world, a));
    float depth = unopposed_depth(sides, contact, drop);
    if (depth > 0) {
        if (depth > 2 * float_min(sides->a->inner_radius, sides->b->inner_radius)) {
            depth = float_min(depth, float_min(collider_thickness(sides->a, contact->normal),
                                               collider_thickness(sides->b, contact->normal)));
        }
        note_arrival(world, pair, sides, contact);
        pair_foresee(pair, depth);
    }
    bool a_sleeps = !pair->anchored && !state_is_awake(world, a);
    if ((a_sleeps || !state_is_awake(world, b)) && unopposed_depth(sides, contact, VEC3_ZERO) > 0 &&
        sides_drift(sides, pair) > 0) {
        WORKER_PUSH(world, worker, woken, a_sleeps ? a : b);
    }
}

// Whether a contact's first impact, or its sides' own spin, may turn them too far for it.
static bool needs_tracking(const phys_pair *pair, const phys_sides *sides,
                           const phys_contact *contact) {
    return sides_turn_fast(sides, pair, -vec3_dot(contact->normal, sides_translation(sides)));
}

// Lists the bodies that a bounce may send further than their size, on a path that is not swept.
static void note_rebound(phys_world *world, phys_worker *worker, const phys_pair *pair,
                         const phys_sides *sides, const phys_contact *contact) {
    if (contact->restitution == 0 || contact->mode == CONTACT_SUSPENDED) {
        return;
    }
    float rebound = contact->restitution * unopposed_depth(sides, contact, VEC3_ZERO);
    for (uint32_t side = pair->anchored; side < 2; side++) {
        if (rebound > float_max((side ? sides->b : sides->a)->inner_radius, world->margin)) {
            WORKER_PUSH(world, worker, rebounds, (phys_keyed){.key = pair->states[side]});
        }
    }
}

// The last of the list is a contact of the impact.
static void install_impact(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_sides *sides, const phys_impact *impact,
                           phys_contact_list *list) {
    phys_pair *pair = pair_at(world, slot);
    phys_note_strike(world, worker, slot, sides, impact);
    bool tracked = needs_tracking(pair, sides, &list->items[list->count - 1]);
    for (uint32_t i = 0; i < list->count; i++) {
        phys_contact *contact = &list->items[i];
        if (contact->mode != CONTACT_SUSPENDED) {
            contact->mode = tracked ? CONTACT_TRACKED : CONTACT_PLAIN;
            if (pair->touching) {
                watch_for_hit(world, pair, sides, contact);
            } else {
                expect_contact(world, worker, pair, sides, contact);
            }
        }
    }
    phys_contacts_install(world, worker, slot, list);
}

bool phys_sweep_solved(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    phys_sides sides = sides_of(world, pair, world->solver.deltas.items);
    phys_contact_list list;
    list.count = 0;
    FOR_CONTACTS(index, world, pair) {
        if (contact_at(world, index)->mode != CONTACT_SUSPENDED) {
            list.items[list.count++] = *contact_at(world, index);
        }
    }
    phys_impact impact;
    if (!add_swept(world, pair, &sides, &list, &impact)) {
        return false;
    }
    phys_worker *worker = world->scratch.workers.items;
    install_impact(world, worker, slot, &sides, &impact, &list);
    worker->strikes.count = 0;
    return true;
}

// Returns whether it installed the contacts of an impact.
static bool sweep_for_impact(phys_world *world, phys_worker *worker, uint32_t slot,
                             const phys_sides *sides) {
    phys_pair *pair = pair_at(world, slot);
    bool needed = pair->first_contact == PHYS_NONE || may_hit_unseen(world, pair, sides);
    FOR_CONTACTS(index, world, pair) {
        if (is_doubtful(world, pair, sides, contact_at(world, index))) {
            phys_contact_set_mode(world, contact_at(world, index), CONTACT_SUSPENDED);
            pair->state = PAIR_STALE;
            needed = true;
        }
    }
    if (!needed) {
        return false;
    }
    bool distant = pair->first_contact == PHYS_NONE;
    phys_miss miss;
    if (will_miss(world, pair, sides,
                  distant ? pair->axis : contact_at(world, pair->first_contact)->normal, &miss)) {
        if (distant && miss.gap > world->margin) { // That axis is likely to serve again.
            pair->axis = miss.axis;
            pair->gap = miss.gap;
        }
        return false;
    }
    phys_contact_list list;
    list.count = 0;
    FOR_CONTACTS(index, world, pair) {
        if (is_close(world, contact_at(world, index))) {
            list.items[list.count++] = *contact_at(world, index);
        }
    }
    phys_impact impact;
    if (!add_swept(world, pair, sides, &list, &impact)) {
        return false;
    }
    install_impact(world, worker, slot, sides, &impact, &list);
    phys_note_blow(world, worker, slot, sides, &list.items[list.count - 1]);
    note_rebound(world, worker, pair, sides, &list.items[list.count - 1]);
    return true;
}

void phys_track_contacts(phys_world *world, phys_pair *pair) {
    FOR_CONTACTS(slot, world, pair) {
        if (contact_at(world, slot)->mode == CONTACT_PLAIN) {
            phys_contact_set_mode(world, contact_at(world, slot), CONTACT_TRACKED);
            pair->state = pair->state < PAIR_STALE ? PAIR_STALE : pair->state;
        }
    }
}

static bool is_hemmed_in(const phys_world *world, const phys_collider *collider) {
    uint32_t neighbours = 0;
    FOR_PAIR_ENDS(end, world, collider) {
        const phys_pair *pair = pair_at(world, end_pair(end));
        neighbours += pair->touching & (pair->kind == PAIR_SOLID) & !pair->anchored;
        if (neighbours == HEMMING_NEIGHBOURS) {
            return true;
        }
    }
    return false;
}

// Whether a collider has a curve, and room to rock on it. One that lies in a heap has none. Each of
// its pairs asks, so the answer is kept in the worker's last two marks.
static bool may_rock(const phys_world *world, phys_worker *worker, uint32_t slot) {
    uint32_t *mark = &worker->marks.items[slot];
    if (*mark < worker->last_mark - 1) {
        const phys_collider *collider = collider_at(world, slot);
        phys_shape_type type = collider->shape.type;
        bool is_curved = type <= PHYS_SHAPE_CAPSULE || type == PHYS_SHAPE_CYLINDER;
        bool rocks =
            is_curved && (collider->type != PHYS_BODY_DYNAMIC || !is_hemmed_in(world, collider));
        *mark = worker->last_mark - !rocks;
    }
    return *mark == worker->last_mark;
}

static void review_contacts(phys_world *world, phys_worker *worker, uint32_t place,
                            const phys_sides *sides) {
    phys_pair *pair = pair_at(world, place);
    bool tracked =
        sides_turn_fast(sides, pair, 0) ||
        (pair_is_rocking(world, pair, sides) && (may_rock(world, worker, pair->colliders[1]) ||
                                                 may_rock(world, worker, pair->colliders[0])));
    if (vec3_length_squared(sides_translation(sides)) > world->margin * world->margin) {
        phys_note_blow(world, worker, place, sides, contact_at(world, pair->first_contact));
        FOR_CONTACTS(slot, world, pair) {
            note_rebound(world, worker, pair, sides, contact_at(world, slot));
        }
    }
    if (pair->touching && !tracked && world->def.hit_speed == 0) {
        return;
    }
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        if (pair->touching) {
            watch_for_hit(world, pair, sides, contact);
        } else if (contact->mode != CONTACT_SUSPENDED) {
            expect_contact(world, worker, pair, sides, contact);
            tracked = tracked || needs_tracking(pair, sides, contact);
        }
    }
    if (tracked) {
        phys_track_contacts(world, pair);
    }
}

// Whether a pair's contacts serve as they are. Those that a blow comes from would seem to be missed
// on the path that follows it.
static bool is_held(const phys_world *world, const phys_pair *pair) {
    return (pair->state == PAIR_SWEPT) | (pair->foreseen & (world->scratch.sent.count > 0)) |
           (pair->touching & !pair->concave & (pair->gap <= close_distance(world)));
}

// Pairs whose contacts stand, and have yet to be reviewed.
typedef struct standing {
    pair_queue touching, arriving;
} standing;

static inline void stand_if(standing *out, const phys_pair *pair, uint32_t slot, bool stands) {
    queue_if(&out->touching, slot, stands & pair->touching);
    queue_if(&out->arriving, slot, stands & !pair->touching);
}

static void sweep_queued(phys_world *world, phys_worker *worker, const pair_queue *due,
                         standing *out) {
    for (uint32_t i = 0; i < due->count; i++) {
        FOR_AHEAD(k, i, SECOND_LEAD, due->count) {
            const phys_pair *pair = queued_pair(world, due, k);
            prefetch_colliders(world, pair);
            if (pair->first_contact != PHYS_NONE) {
                prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
            }
        }
        const phys_pair *pair = queued_pair(world, due, i);
        phys_sides sides = sides_of(world, pair, world->predictions.items);
        bool installed = sweep_for_impact(world, worker, due->slots[i], &sides);
        stand_if(out, pair, due->slots[i], !installed && pair->first_contact != PHYS_NONE);
    }
}

static void sweep_apart(phys_world *world, phys_worker *worker, const pair_queue *apart,
                        standing *out) {
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < apart->count; i++) {
        const phys_pair *pair = queued_pair(world, apart, i);
        phys_sides sides = sides_of(world, pair, world->predictions.items);
        queue_if(&due, apart->slots[i],
                 (pair->kind == PAIR_SOLID) & !(pair->gap > sides_closing(&sides, pair)));
    }
    sweep_queued(world, worker, &due, out);
}

static void sweep_near(phys_world *world, phys_worker *worker, const pair_queue *near,
                       standing *out) {
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        const phys_pair *pair = queued_pair(world, near, i);
        if (pair->intrusion > 0) {
            FOR_CONTACTS(slot, world, pair) {
                contact_at(world, slot)->allowance = pair->intrusion;
            }
        }
        queue_if(&due, near->slots[i], !is_held(world, pair));
        stand_if(out, pair, near->slots[i], is_held(world, pair));
    }
    sweep_queued(world, worker, &due, out);
}

static void review_queued(phys_world *world, phys_worker *worker, const pair_queue *queue) {
    for (uint32_t i = 0; i < queue->count; i++) {
        FOR_AHEAD(k, i, SECOND_LEAD, queue->count) {
            const phys_pair *pair = queued_pair(world, queue, k);
            for (uint32_t side = 0; side < 2 && !pair->touching; side++) {
                __builtin_prefetch(&activity_at(world, pair->states[side])->supported);
                __builtin_prefetch(&state_at(world, pair->states[side])->acceleration);
                __builtin_prefetch(&collider_at(world, pair->colliders[side])->inner_radius);
            }
            if (!pair->touching | (pair->rocks > 0)) {
                prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
            }
        }
        phys_sides sides = sides_of(world, queued_pair(world, queue, i), world->predictions.items);
        review_contacts(world, worker, queue->slots[i], &sides);
    }
}

typedef struct sweep_round {
    phys_world *world;
    const phys_index_array *pairs;
} sweep_round;

static void sweep_loop(void *context, uint32_t begin, uint32_t end, uint32_t index) {
    const sweep_round *round = context;
    phys_world *world = round->world;
    phys_worker *worker = &world->scratch.workers.items[index];
    for (uint32_t i = begin; i < end; i += SIEVE_BLOCK) {
        sieve s;
        sieve_fill(&s, world, &round->pairs->items[i], end - i, world->predictions.items);
        standing kept;
        kept.touching.count = kept.arriving.count = 0;
        sweep_apart(world, worker, &s.apart, &kept);
        sweep_near(world, worker, &s.near, &kept);
        review_queued(world, worker, &kept.touching);
        review_queued(world, worker, &kept.arriving);
    }
}

static phys_status sweep_pairs(phys_world *world, const phys_index_array *pairs) {
    TRY(reserve_marks(world));
    FOR_WORKERS(worker, world) { take_marks(worker); }
    phys_team_share(world->team, pairs->count, PAIR_GRAIN, sweep_loop,
                    &(sweep_round){world, pairs});
    return phys_apply_contact_changes(world);
}

phys_status phys_sweep_queued(phys_world *world) {
    phys_status status = sweep_pairs(world, &world->scratch.queued);
    FOR_WORKERS(worker, world) { worker->strikes.count = worker->blows.count = 0; }
    return status;
}

static phys_status follow_blows(phys_world *world) {
    TRY(phys_relay_blows(world));
    for (uint32_t i = 0; world->scratch.queued.count > 0 && i < MAX_RELAYS; i++) {
        TRY(sweep_pairs(world, &world->scratch.queued));
        TRY(phys_relay_blows(world));
    }
    return PHYS_OK;
}

phys_status phys_sweep(phys_world *world) {
    FOR_WORKERS(worker, world) { worker->rebounds.count = 0; }
    TRY(sweep_pairs(world, &world->active_pairs));
    TRY(phys_review_strikes(world));
    phys_status status = follow_blows(world);
    phys_forget_corners(world);
    FOR_WORKERS(worker, world) { worker->strikes.count = 0; }
    return status;
}
