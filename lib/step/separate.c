// Removing the overlap that edits make. Bodies are moved apart by translation alone, in proportion
// to inverse mass, and gain no velocity. What finds no room stays an intrusion for later steps.
#include "step/guard.h"
#include "step/measure.h"
#include "step/untangle.h"
#include "world/edit.h"
#include "world/event.h"
#include "world/motion_state.h"
#include "world/wake.h"

enum { ROUNDS = 4, SWEEPS = 40, STATIC_SWEEPS = 4, IMMOVABLE = 0 /* The first shift. */ };

// Moves and corrections smaller than these are rounding (m).
#define LEAST_MOVE 2e-6f
#define LEAST_CORRECTION 1e-7f

static bool begin_shifts(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    uint32_t slots = world->solver.graph.states.count;
    for (uint32_t i = 0; i < scratch->shifts.count; i++) {
        scratch->shift_of_state.items[scratch->shifts.items[i].state] = IMMOVABLE;
    }
    scratch->shifts.count = scratch->shift_rules.count = scratch->sorted.count = 0;
    if (!ARRAY_RESERVE(&world->heap, scratch->shift_of_state, slots) ||
        !ARRAY_RESERVE(&world->heap, scratch->shifts, slots)) {
        return false;
    }
    while (scratch->shift_of_state.count < slots) {
        ARRAY_APPEND(scratch->shift_of_state, IMMOVABLE);
    }
    ARRAY_APPEND(scratch->shifts, (phys_shift){.state = PHYS_STATIC_STATE});
    return true;
}

static uint32_t shift_of(phys_world *world, const phys_pair *pair, uint32_t side) {
    if (side == 0 && pair->anchored) {
        return IMMOVABLE;
    }
    phys_scratch *scratch = &world->scratch;
    uint32_t state = pair->states[side], *shift = &scratch->shift_of_state.items[state];
    if (*shift == IMMOVABLE) {
        *shift = scratch->shifts.count;
        ARRAY_APPEND(
            scratch->shifts,
            (phys_shift){.inverse_mass = state_at(world, state)->inverse_mass, .state = state});
    }
    return *shift;
}

// Gathers every body that contacts tie to an intrusion, and lists their pairs, each from side b.
static bool gather(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < world->active_pairs.count; i++) {
        const phys_pair *pair = pair_at(world, world->active_pairs.items[i]);
        if (pair->intrusion > 0 && pair->first_contact != PHYS_NONE) {
            shift_of(world, pair, 1);
        }
    }
    for (uint32_t i = 1; i < scratch->shifts.count; i++) {
        const phys_motion_state *state = state_at(world, scratch->shifts.items[i].state);
        FOR_PLACED_COLLIDERS(slot, world, body_at(world, state->body)) {
            FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
                const phys_pair *pair = pair_at(world, end_pair(end));
                if (pair->first_contact == PHYS_NONE) {
                    continue;
                }
                shift_of(world, pair, 1 - end_side(end));
                phys_keyed entry = {pair_key(world, pair), end_pair(end), 0};
                if (end_side(end) == 1 && !ARRAY_PUSH(&world->heap, scratch->sorted, entry)) {
                    return false;
                }
            }
        }
    }
    return phys_sort_keyed(&world->heap, &scratch->sorted);
}

// An intrusion is to go; any other contact is only not to deepen.
static bool add_rules(phys_world *world, uint32_t slot) {
    const phys_pair *pair = pair_at(world, slot);
    FOR_CONTACTS(index, world, pair) {
        const phys_contact *contact = contact_at(world, index);
        phys_shift_rule rule = {.normal = contact->normal,
                                .wanted = float_min(-contact_separation(contact), pair->intrusion),
                                .a = shift_of(world, pair, 0),
                                .b = shift_of(world, pair, 1),
                                .pair = slot};
        if (contact->mode != CONTACT_SUSPENDED &&
            !ARRAY_PUSH(&world->heap, world->scratch.shift_rules, rule)) {
            return false;
        }
    }
    return true;
}

// Dynamic pairs come first and static ones last, since the last to act has its way.
static bool make_rules(phys_world *world, uint32_t *first_static) {
    const phys_keyed_array *pairs = &world->scratch.sorted;
    for (int type = PHYS_BODY_DYNAMIC; type >= PHYS_BODY_STATIC; type--) {
        *first_static = world->scratch.shift_rules.count;
        for (uint32_t i = 0; i < pairs->count; i++) {
            uint32_t slot = pairs->items[i].value;
            if (collider_at(world, pair_at(world, slot)->colliders[0])->type == type &&
                !add_rules(world, slot)) {
                return false;
            }
        }
    }
    return true;
}

// Returns whether it moved anything. A rule may take back no more than `*effort`.
static bool enforce(const phys_world *world, const phys_shift_rule *rule, float wanted,
                    float *effort) {
    phys_shift *a = &world->scratch.shifts.items[rule->a],
               *b = &world->scratch.shifts.items[rule->b];
    float lacking = wanted - vec3_dot(rule->normal, vec3_sub(b->offset, a->offset));
    float correction = float_max(lacking, -*effort);
    const phys_motion_state *of_a = state_at(world, a->state), *of_b = state_at(world, b->state);
    float ease = state_ease_along(of_a, rule->normal) + state_ease_along(of_b, rule->normal);
    if (fabsf(correction) < LEAST_CORRECTION ||
        ease < LEAST_FREEDOM *
                   float_min(a->inverse_mass > 0 ? a->inverse_mass : FLT_MAX, b->inverse_mass)) {
        return false;
    }
    *effort += correction;
    float share = correction / ease;
    a->offset = vec3_add_scaled(a->offset, vec3_unlocked(of_a->position_locks, rule->normal),
                                -share * a->inverse_mass);
    b->offset = vec3_add_scaled(b->offset, vec3_unlocked(of_b->position_locks, rule->normal),
                                share * b->inverse_mass);
    return true;
}

static void solve_shifts(phys_world *world, uint32_t first_static) {
    const phys_scratch *scratch = &world->scratch;
    phys_shift_rule *rules = scratch->shift_rules.items;
    bool moving = true;
    for (int sweep = 0; sweep < SWEEPS && moving; sweep++) {
        moving = false;
        for (uint32_t i = 0; i < scratch->shift_rules.count; i++) {
            moving |= enforce(world, &rules[i], rules[i].wanted, &rules[i].effort);
        }
    }
    // Where there is no room, no body is to end deeper in a static solid than it began.
    for (int sweep = 0; sweep < STATIC_SWEEPS; sweep++) {
        for (uint32_t i = first_static; i < scratch->shift_rules.count; i++) {
            enforce(world, &rules[i], float_min(rules[i].wanted, 0), &(float){0});
        }
    }
}

static bool has_moved(const phys_shift *shift) {
    return !vec3_is_within(shift->offset, LEAST_MOVE) && vec3_is_finite(shift->offset);
}

static void note_pushes(phys_world *world) {
    const phys_scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < scratch->shift_rules.count; i++) {
        const phys_shift_rule *rule = &scratch->shift_rules.items[i];
        if (rule->effort > LEAST_MOVE && (has_moved(&scratch->shifts.items[rule->a]) ||
                                          has_moved(&scratch->shifts.items[rule->b]))) {
            phys_pair *pair = pair_at(world, rule->pair);
            phys_vec3 point = phys_pair_contact_points(world, pair).on_a;
            pair_note_push(world, pair, point, rule->normal, 0);
            pair->report.speed = 0;
            pair_foresee(pair, rule->wanted);
            phys_pair_activate(world, rule->pair);
        }
    }
}

static void apply_shift(phys_world *world, const phys_shift *shift) {
    const phys_body *body = body_at(world, state_at(world, shift->state)->body);
    phys_delta_pose delta = {.translation = shift->offset};
    phys_block block;
    phys_guard guard = {.world = world, .body = body, .scope = GUARD_ALL};
    if (phys_find_block(&guard, &delta, &block)) {
        delta = phys_delta_until(guard, delta, &block);
    }
    if (!state_is_awake(world, shift->state) ||
        vec3_length(delta.translation) > world->def.sleep_speed * world->dt) {
        phys_state_wake(world, shift->state);
    }
    phys_body_nudge(world, shift->state, delta.translation);
}

phys_status phys_separate(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    for (int round = 0; round < ROUNDS && world->has_intrusion; round++) {
        uint32_t first_static = 0;
        TRY(status_of_allocation(begin_shifts(world) && gather(world) &&
                                 make_rules(world, &first_static)));
        world->has_intrusion = scratch->shifts.count > 1;
        solve_shifts(world, first_static);
        note_pushes(world);
        for (uint32_t i = 1; i < scratch->shifts.count; i++) {
            if (has_moved(&scratch->shifts.items[i])) {
                apply_shift(world, &scratch->shifts.items[i]);
            }
        }
        if (world->edited.count == 0) {
            break;
        }
        TRY(phys_refresh(world));
    }
    return world->has_intrusion ? phys_untangle(world) : PHYS_OK;
}
