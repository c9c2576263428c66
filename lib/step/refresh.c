// Taking in edits. What nobody has touched since the last narrow phase is not looked at.
#include "step/measure.h"
#include "world/edit.h"
#include "world/event.h"
#include "world/joint_state.h"
#include "world/motion_state.h"
#include "world/traits.h"
#include "world/wake.h"

enum { MEASURE_GRAIN = 32, REMEASURED = BODY_SHIFTED | BODY_PLACED | BODY_NUDGED };

static unsigned edits_of(const phys_world *world, uint32_t collider) {
    return body_at(world, collider_at(world, collider)->body)->edits;
}

// After a step that was cut short, every body counts as edited, though none is woken.
static void distrust_everything(phys_world *world) {
    phys_scratch_clear(&world->scratch);
    for (uint32_t state = 0; state < world->activities.count; state++) {
        activity_at(world, state)->bend = 0;
        if (state_is_awake(world, state)) { // It may still have that step's buoyancy.
            phys_state_ready(world, body_at(world, state_at(world, state)->body));
        }
    }
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        if (generation_is_live(body_at(world, slot)->generation)) {
            phys_body_list(world, slot, BODY_SHIFTED);
        }
    }
    for (uint32_t slot = 0; slot < world->colliders.count; slot++) {
        if (generation_is_live(collider_at(world, slot)->generation)) {
            collider_search_again(world, collider_at(world, slot));
        }
    }
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        pair_at(world, slot)->hits = false; // They are foreseen anew.
    }
    world->interrupted = false;
}

// A change of filter, type or trigger flag takes effect here, so one that was undone before the
// step raises nothing.
static phys_status review(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    phys_pair_kind kind = phys_pair_kind_of(world, collider_at(world, pair->colliders[0]),
                                            collider_at(world, pair->colliders[1]));
    pair_doubt_ahead(pair);
    bool ends = kind == PAIR_VACANT || (kind == PAIR_TRIGGER) != (pair->kind == PAIR_TRIGGER);
    if (ends && pair->touching) {
        TRY(status_of_allocation(phys_events_reserve(world, 1)));
        phys_pair_raise_exit(world, pair);
    }
    if (kind == PAIR_VACANT) {
        phys_pair_destroy(world, slot);
    } else if (kind != pair->kind) {
        pair->kind = (uint8_t)kind;
        pair->intrusion = 0;
        pair->push = PUSH_NONE;
        phys_pair_rebind(world, slot);
    }
    return PHYS_OK;
}

#define FOR_EDITED_COLLIDERS(slot, world, body)                                                    \
    FOR_PLACED_FROM(slot, world, body, body_first_edited(body))

static phys_status review_body(phys_world *world, const phys_body *body) {
    if (phys_body_may_become_compound(world, body, LEAST_COMPOUND_PARTS)) {
        TRY(status_of_allocation(
            phys_compound_create(world, collider_at(world, body->first_collider)->body, NULL)));
    }
    if (body->edits & REMEASURED) {
        phys_body_count_turns(world, body, false);
    }
    if (body->state != PHYS_STATIC_STATE) {
        phys_body_refit(world, body);
    }
    FOR_EDITED_COLLIDERS(slot, world, body) {
        phys_collider *collider = collider_at(world, slot);
        collider->moved = collider->moved && !body->disabled && body->compound == 0;
        if (!collider->moved && body->edits == BODY_PATCHED) {
            continue;
        }
        if (collider->moved) {
            TRY(status_of_allocation(ARRAY_PUSH(&world->heap, world->scratch.moved, slot)));
        }
        for (uint32_t end = collider->first_pair; end != PHYS_NONE;) {
            uint32_t pair = end_pair(end);
            end = link_at(world, end)->next;
            TRY(review(world, pair));
        }
    }
    return PHYS_OK;
}

// A pair of two edited bodies is queued from its side b.
static phys_status queue_pairs(phys_world *world, const phys_body *body) {
    FOR_EDITED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            unsigned others = edits_of(world, pair->colliders[1 - end_side(end)]);
            bool due = ((body->edits | others) & REMEASURED) || pair->state == PAIR_UNMEASURED;
            if (due && (end_side(end) == 1 || !others)) {
                TRY(status_of_allocation(
                    ARRAY_PUSH(&world->heap, world->scratch.queued, end_pair(end))));
                phys_pair_activate(world, end_pair(end));
            }
        }
    }
    return PHYS_OK;
}

// Bodies that were saved at rest overlap by their sag. To move them apart would wake them.
static float tolerated_overlap(const phys_world *world, const phys_pair *pair, unsigned edits) {
    if (!(edits & BODY_LEFT_ASLEEP) || state_is_awake(world, pair->states[1])) {
        return LEAST_INTRUSION;
    }
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    return sides_slack(&sides);
}

static void remeasure(phys_world *world, phys_worker *worker, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    unsigned edits = edits_of(world, pair->colliders[0]) | edits_of(world, pair->colliders[1]);
    if ((edits & (BODY_PATCHED | BODY_FREED)) && pair->state == PAIR_UNMEASURED) {
        edits |= BODY_PLACED;
    }
    bool intrudes = pair->kind == PAIR_SOLID && (edits & (BODY_PLACED | BODY_NUDGED));
    float earned = edits & BODY_PLACED ? 0 : float_max(-pair->gap - pair->intrusion, 0);
    if (edits & BODY_PLACED) { // It may now be on the other side of a mesh.
        pair->cache = (phys_manifold_cache){0};
    }
    if (intrudes) {
        pair->intrusion = FLT_MAX; // Measuring cuts it down to the depth.
    }
    phys_pair_measure(world, worker, slot, false);
    if (intrudes) {
        float intrusion = pair->intrusion - earned;
        pair->intrusion = intrusion > tolerated_overlap(world, pair, edits) ? intrusion : 0;
    }
}

static void measure_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        remeasure(world, &world->scratch.workers.items[worker], world->scratch.queued.items[i]);
    }
}

// Only now is it known what a fluid that was put in place has covered.
static void flood(phys_world *world, const phys_pair *pair) {
    for (uint32_t side = 0; side < 2; side++) {
        unsigned edits = edits_of(world, pair->colliders[side]);
        if ((edits & (BODY_PLACED | BODY_PATCHED)) && pair_is_bathed_by(world, pair, side) &&
            !(edits_of(world, pair->colliders[1 - side]) & BODY_LEFT_ASLEEP)) {
            phys_state_wake(world, pair->states[1 - side]);
        }
    }
}

static phys_status for_edited(phys_world *world,
                              phys_status (*visit)(phys_world *, const phys_body *)) {
    for (uint32_t i = 0; i < world->edited.count; i++) {
        const phys_body *body = body_at(world, world->edited.items[i]);
        if (generation_is_live(body->generation)) {
            TRY(visit(world, body));
        }
    }
    return PHYS_OK;
}

phys_status phys_refresh(phys_world *world) {
    if (world->interrupted) {
        distrust_everything(world);
    }
    if (world->edited.count > 0) {
        world->scratch.queued.count = 0;
        TRY(for_edited(world, review_body));
        TRY(phys_find_pairs(world));
        TRY(for_edited(world, queue_pairs));
        phys_team_share(world->team, world->scratch.queued.count, MEASURE_GRAIN, measure_loop,
                        world);
        TRY(phys_apply_contact_changes(world));
        if (world->steps == 0) { // No later step is likely to find all contacts at once.
            FOR_WORKERS(worker, world) { ARRAY_FREE(&world->heap, worker->extra_contacts); }
        }
        for (uint32_t i = 0; world->has_fluids && i < world->scratch.queued.count; i++) {
            flood(world, pair_at(world, world->scratch.queued.items[i]));
        }
    }
    while (world->edited.count > 0) {
        phys_body *body = body_at(world, world->edited.items[--world->edited.count]);
        world->has_intrusion |=
            (body->edits & (BODY_PLACED | BODY_PATCHED | BODY_NUDGED | BODY_FREED)) != 0;
        world->scenery_edited |= body->type == PHYS_BODY_STATIC;
        body->edits = 0;
    }
    return phys_apply_touch_notes(world);
}
