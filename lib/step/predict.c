// Continuous collision. A contact holds its bodies apart along a whole plane, so one that is not
// yet close may stop a body that would have passed by. Here a cast decides: a miss suspends the
// contact, and a hit replaces it with the one that the impact will have, however far off that is.
#include "collide/distance.h"
#include "step/contacts.h"
#include "step/seam.h"
#include "step/strain.h"
#include "step/strike.h"
#include "world/motion_state.h"

enum { PAIR_GRAIN = 128, PREFETCH_AHEAD = 12 };

// An impact adds a contact to a mesh only if its normal is further than this from the others.
#define SAME_NORMAL 0.9999f

// Dynamic bodies that meet faster than this give their island a shock (m/s).
#define SHOCK_SPEED 1.0f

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
    return contact_gap(contact) <= close_distance(world);
}

// One that will be crossed, with enough motion along its plane to miss the shape behind it.
static bool is_doubtful(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                        const phys_contact *contact) {
    if (is_close(world, contact) || unopposed_depth(sides, contact, VEC3_ZERO) <= 0) {
        return false;
    }
    float sideways = vec3_length(vec3_cross(sides_translation(sides), contact->normal));
    return sideways + sides_swing(sides, pair) > close_distance(world);
}

static bool needs_cast(const phys_world *world, const phys_pair *pair, const phys_sides *sides) {
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        if (!contact->suspended && is_doubtful(world, pair, sides, contact)) {
            return true;
        }
    }
    // Otherwise only what lies beyond the contacts can be hit.
    float unseen = 0.5f * world->margin;
    if (pair_has(pair, PAIR_CONCAVE)) {
        return !pair_has(pair, PAIR_CLEAR_AHEAD) && sides_drift(sides, pair) > unseen;
    }
    return sides_swing(sides, pair) > pair->gap + unseen && pair->gap > close_distance(world);
}

// A shape that slides over a mesh would hit the next triangle of the same plane, and so hide what
// really lies ahead. It is cast from a little above the surfaces that it rests on.
static phys_vec3 lift_from(const phys_world *world, const phys_contact_list *close) {
    phys_vec3 lift = VEC3_ZERO;
    for (uint32_t i = 0; i < close->count; i++) {
        const phys_contact *contact = &close->items[i];
        float clearance = contact_gap(contact) + vec3_dot(lift, contact->normal);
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

typedef struct cast {
    phys_motion a, b;
    phys_vec3 lift;
    phys_impact impact;
} cast;

// Adds the contacts that the impact will have, with the separations that would bring them to it.
static void add_impact(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       const cast *c, phys_contact_list *list) {
    float time = c->impact.time;
    float spread =
        float_min(sides_swing(sides, pair) * (1 - time) + sides_drift(sides, pair) * 0.25f,
                  2 * pair->swings[1]);
    phys_pose pose_a = motion_pose_at(&c->a, time);
    phys_manifold_cache cache = pair->cache;
    phys_manifolds manifolds;
    phys_find_manifolds(&sides->a->shape, pose_a, &sides->b->shape, motion_pose_at(&c->b, time),
                        world->margin + spread, &cache, &manifolds);
    phys_vec3 centre_a = vec3_add_scaled(c->a.pivot, c->a.translation, time);
    phys_vec3 centre_b = vec3_add_scaled(c->b.pivot, c->b.translation, time);
    for (uint32_t i = 0; i < manifolds.count && list->count < PHYS_MAX_MANIFOLDS; i++) {
        phys_manifold *manifold = &manifolds.items[i];
        if (manifold_gap(manifold) > float_max(manifolds.gap, 0) + close_distance(world) ||
            has_normal(list, manifold->normal) ||
            phys_manifold_is_seam(world, sides, pose_a, manifold)) {
            continue;
        }
        phys_contact *contact = &list->items[list->count++];
        phys_contact_from_manifold(sides, manifold, centre_a, centre_b, contact);
        for (uint32_t k = 0; k < contact->point_count; k++) {
            float opened =
                sides_opening(sides, contact->normal, contact->anchors[k], contact->offset);
            float before = time * opened + vec3_dot(c->lift, contact->normal);
            contact->separations[k] = float_max(contact->separations[k] - before, 0);
        }
    }
}

// Without continuous collision, this is the only kind of impact that counts.
static bool ends_in_overlap(const phys_sides *sides, const cast *c) {
    phys_closest_points closest;
    return phys_find_closest(&sides->a->shape, motion_pose_at(&c->a, 1), &sides->b->shape,
                             motion_pose_at(&c->b, 1), 0, &closest) &&
           closest.distance < 0;
}

// Leaves in `list` the contacts for this step: the close ones, and those of any impact.
static bool cast_pair(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                      phys_contact_list *list, phys_impact *impact) {
    FOR_CONTACTS(slot, world, pair) {
        if (is_close(world, contact_at(world, slot))) {
            list->items[list->count++] = *contact_at(world, slot);
        }
    }
    cast c = {.a = motion_of(sides->a, sides->delta_a, sides->b->centre),
              .b = motion_of(sides->b, sides->delta_b, sides->b->centre),
              .lift = lift_from(world, list)};
    c.b.start.position = vec3_add(c.b.start.position, c.lift);
    c.b.pivot = vec3_add(c.b.pivot, c.lift);
    float skip = list->count > 0 ? close_distance(world) : -1;
    uint32_t close = list->count;
    if ((world->def.continuous || ends_in_overlap(sides, &c)) &&
        phys_find_impact(&sides->a->shape, &c.a, &sides->b->shape, &c.b, CAST_TOLERANCE, skip,
                         &c.impact)) {
        add_impact(world, pair, sides, &c, list);
        *impact = c.impact;
    }
    return list->count > close;
}

static void suspend_doubtful(phys_world *world, phys_pair *pair, const phys_sides *sides) {
    FOR_CONTACTS(slot, world, pair) {
        if (is_doubtful(world, pair, sides, contact_at(world, slot))) {
            phys_contact_suspend(world, contact_at(world, slot));
            pair_set(pair, PAIR_STALE, true);
        }
    }
}

// Notes how deep an enter would be, and wakes what is about to be hit.
static void expect_contact(phys_world *world, phys_worker *worker, phys_pair *pair,
                           const phys_sides *sides, const phys_contact *contact) {
    if (contact->suspended) {
        return;
    }
    uint32_t a = pair->states[0], b = pair->states[1];
    phys_vec3 drop = vec3_sub(phys_state_drop(world, b), phys_state_drop(world, a));
    float depth = unopposed_depth(sides, contact, drop);
    if (depth > 0) {
        pair_foresee(pair, depth);
        float closing = -vec3_dot(contact->normal, sides_translation(sides));
        if (!pair_has(pair, PAIR_ANCHORED | PAIR_SHOCKED) && closing > SHOCK_SPEED * world->dt) {
            pair_set(pair, PAIR_SHOCKED, true);
            phys_note_shock(world, worker, pair);
        }
    }
    bool a_sleeps = !pair_has(pair, PAIR_ANCHORED) && !state_is_awake(world, a);
    if ((a_sleeps || !state_is_awake(world, b)) && unopposed_depth(sides, contact, VEC3_ZERO) > 0 &&
        sides_drift(sides, pair) > 0) {
        WORKER_PUSH(world, worker, woken, a_sleeps ? a : b);
    }
}

static void predict_impact(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_sides *sides) {
    phys_pair *pair = pair_at(world, slot);
    phys_contact_list list;
    list.count = 0;
    bool near = pair->first_contact != PHYS_NONE;
    if (!near || needs_cast(world, pair, sides)) {
        phys_impact impact = {0};
        if (cast_pair(world, pair, sides, &list, &impact)) {
            phys_note_strike(world, worker, slot, sides, &impact);
            phys_contacts_install(world, worker, slot, &list);
            pair_set(pair, PAIR_STALE, true);
            for (uint32_t i = 0; i < list.count && !pair_has(pair, PAIR_TOUCHING); i++) {
                expect_contact(world, worker, pair, sides, &list.items[i]);
            }
            return;
        }
        suspend_doubtful(world, pair, sides);
    }
    if (!pair_has(pair, PAIR_TOUCHING)) {
        FOR_CONTACTS(contact, world, pair) {
            expect_contact(world, worker, pair, sides, contact_at(world, contact));
        }
    }
}

static void predict_pair(phys_world *world, phys_worker *worker, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    if (pair->kind != PAIR_SOLID) {
        return;
    }
    if (pair_has(pair, PAIR_SHOCKED)) { // The impact's impulse is where this step starts from.
        pair_set(pair, PAIR_SHOCKED, false);
        phys_note_shock(world, worker, pair);
    }
    if (pair_has(pair, PAIR_INTRUDED)) {
        FOR_CONTACTS(contact, world, pair) {
            contact_at(world, contact)->allowance = pair->intrusion;
        }
    }
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    bool settled = pair->first_contact == PHYS_NONE
                       ? pair->gap > sides_closing(&sides, pair)
                       : (pair->flags & (PAIR_TOUCHING | PAIR_CONCAVE)) == PAIR_TOUCHING &&
                             pair->gap <= close_distance(world);
    if (!settled) {
        predict_impact(world, worker, slot, &sides);
    }
}

static void predict_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    const uint32_t *slots = world->active_pairs.items;
    for (uint32_t i = begin; i < end; i++) {
        if (i + PREFETCH_AHEAD < end) {
            __builtin_prefetch(pair_at(world, slots[i + PREFETCH_AHEAD]));
        }
        predict_pair(world, &world->scratch.workers.items[worker], slots[i]);
    }
}

phys_status phys_predict(phys_world *world) {
    phys_team_share(world->team, world->active_pairs.count, PAIR_GRAIN, predict_loop, world);
    TRY(phys_apply_contact_changes(world));
    TRY(phys_gather_shocks(world));
    return phys_review_strikes(world);
}
