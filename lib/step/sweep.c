// Continuous collision: a pair that may meet on its way is swept along it, and gets the contact
// that it will have when it does. A contact holds its bodies apart along a whole plane, so one that
// is not yet close would stop a body that is to pass by: on a miss it is suspended.
#include "step/sweep.h"

#include "collide/distance.h"
#include "collide/near_miss.h"
#include "step/arrival.h"
#include "step/relay.h"
#include "step/rocking.h"
#include "step/strike.h"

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
        return !pair_is_clear_ahead(pair) && sides_drift(sides, pair) > unseen;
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
    phys_manifold_cache cache; // A copy of the pair's, with the simplex of that impact.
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
                       sweep *c, phys_contact_list *list) {
    float time = c->impact.time, elapsed = time_of_impact(c);
    phys_vec3 aside = vec3_add_scaled(c->lift, c->detour, 1 - time);
    float spread =
        float_min(sides_swing(sides, pair) * (1 - elapsed) + sides_drift(sides, pair) * 0.25f,
                  2 * pair->swings[1]);
    phys_manifolds manifolds;
    phys_meeting meeting = {.colliders = {sides->a, sides->b},
                            .poses = {motion_pose_at(&c->a, time), motion_pose_at(&c->b, time)},
                            .centres = {vec3_add_scaled(c->a.pivot, c->a.translation, time),
                                        vec3_add_scaled(c->b.pivot, c->b.translation, time)},
                            .manifolds = &manifolds,
                            .pair = pair};
    phys_find_manifolds_ahead(&sides->a->shape, &meeting.poses[0], &sides->b->shape,
                              &meeting.poses[1], world->margin, &(phys_outlook){.reach = spread},
                              &c->cache, &manifolds);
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
    c->cache = pair->cache;
    bool hits =
        phys_find_impact_from(&sides->a->shape, &c->a, &sides->b->shape, &c->b, SWEEP_TOLERANCE,
                              list->count > 0 ? held : NULL, &c->cache, &c->impact);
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

// A blow on one part of a body may bring others down on a mesh, and a pair cannot gain a contact
// within the solve. So it gets some that are out of reach, for tracking to fill.
static void add_spares(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       phys_contact_list *list) {
    uint32_t wanted = list->count + SPARE_CONTACTS;
    phys_contact spare = list->items[list->count - 1];
    contact_put_out_of_reach(world, pair, sides, &spare);
    while (list->count < wanted && list->count < PHYS_MAX_MANIFOLDS) {
        list->items[list->count++] = spare;
    }
}

// The last of the list is a contact of the impact.
static void install_impact(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_sides *sides, const phys_impact *impact,
                           phys_contact_list *list) {
    phys_pair *pair = pair_at(world, slot);
    phys_note_strike(world, worker, slot, sides, impact);
    const phys_contact *first_met = &list->items[list->count - 1];
    bool tracked =
        needs_tracking(pair, sides, first_met) || pair_tips_on_mesh(world, pair, sides, first_met);
    for (uint32_t i = 0; i < list->count; i++) {
        phys_contact *contact = &list->items[i];
        if (contact->mode != CONTACT_SUSPENDED) {
            contact->mode = tracked ? CONTACT_TRACKED : CONTACT_PLAIN;
            if (pair->touching) {
                phys_watch_for_hit(world, pair, sides, contact);
            } else {
                phys_expect_contact(world, worker, pair, sides, contact);
            }
        }
    }
    uint32_t count = list->count;
    if (tracked && pair->concave && !pair_has_callbacks(world, pair)) {
        add_spares(world, pair, sides, list);
    }
    phys_contacts_install(world, worker, slot, list);
    list->count = count;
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

bool phys_sweep_for_impact(phys_world *world, phys_worker *worker, uint32_t slot,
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
    phys_note_rebound(world, worker, pair, sides, &list.items[list.count - 1]);
    return true;
}

void phys_recall_suspended(phys_world *world, const phys_pair *pair, const phys_sides *sides) {
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *contact = contact_at(world, slot);
        if (contact->mode == CONTACT_SUSPENDED) {
            contact_put_out_of_reach(world, pair, sides, contact);
            phys_contact_set_mode(world, contact, CONTACT_PLAIN);
        }
    }
}

void phys_track_contacts(phys_world *world, phys_pair *pair) {
    FOR_CONTACTS(slot, world, pair) {
        if (contact_at(world, slot)->mode == CONTACT_PLAIN) {
            phys_contact_set_mode(world, contact_at(world, slot), CONTACT_TRACKED);
            uint8_t tracked = pair->state == PAIR_LEVEL_AHEAD ? PAIR_ROLLING : PAIR_STALE;
            pair->state = pair->state < PAIR_STALE ? tracked : pair->state;
        }
    }
}
