// A contact is linear in its bodies' motion, which fails where one turns by much in a step. Such a
// pair is measured and swept again before each sub-step.
#include "step/lead.h"
#include "step/measure.h"
#include "step/rocking.h"
#include "step/sweep.h"

static phys_delta_pose delta_over(const phys_spatial *velocity, float time) {
    phys_vec3 turn = vec3_scale(velocity->angular, time);
    return (phys_delta_pose){.translation = vec3_scale(velocity->linear, time),
                             .turn = turn,
                             .angle = vec3_length(turn)};
}

// A state that overflows is caught after the solver, and must not reach the narrow phase first.
static bool is_sound(const phys_body_progress *progress) {
    return vec3_is_within(progress->moved.linear, MOST_STATE) &&
           vec3_is_within(progress->moved.angular, MOST_STATE) &&
           vec3_is_within(progress->velocity.linear, MOST_STATE) &&
           vec3_is_within(progress->velocity.angular, MOST_STATE);
}

static void advance(const phys_world *world, uint32_t state, const phys_body_progress *progress,
                    phys_collider *collider) {
    if (!islands_hold(&world->solver.islands, state)) {
        return;
    }
    phys_quat turn = quat_mul(progress->rotation, quat_conjugate(state_at(world, state)->rotation));
    phys_vec3 centre = vec3_add(collider->centre, progress->moved.linear);
    phys_vec3 rounded_off = vec3_sub(progress->moved.linear, vec3_sub(centre, collider->centre));
    collider->centre = centre;
    collider->arm = vec3_add(quat_rotate(turn, collider->arm), rounded_off);
    collider->pose = (phys_pose){vec3_add(centre, collider->arm),
                                 quat_mul(progress->rotation, collider->local.rotation)};
}

// A pair cannot gain or lose a contact within a step. It keeps the nearest of those found, and puts
// any that it has to spare out of reach.
static void replace_contacts(phys_world *world, const phys_pair *pair, const phys_sides *sides,
                             phys_contact_list *list) {
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *contact = contact_at(world, slot), *nearest = NULL;
        if (contact->mode == CONTACT_SUSPENDED) {
            continue;
        }
        for (phys_contact *found = list->items; found < list->items + list->count; found++) {
            if (found->mode != CONTACT_SUSPENDED &&
                (!nearest || contact_separation(found) < contact_separation(nearest))) {
                nearest = found;
            }
        }
        if (nearest) {
            contact_overwrite(contact, nearest);
            nearest->mode = CONTACT_SUSPENDED;
        } else {
            contact_put_out_of_reach(world, pair, sides, contact);
        }
        contact->allowance = pair->intrusion;
        contact->mode = CONTACT_REFOUND;
    }
}

static void find_again(phys_world *world, phys_pair *pair, const phys_sides *sides) {
    pair->state = PAIR_TRACKED;
    phys_contact_list list;
    phys_find_contacts(world, pair, sides, &list);
    phys_sweep_contacts(world, pair, sides, &list);
    phys_contacts_inherit(world, pair, &list);
    replace_contacts(world, pair, sides, &list);
}

// If so, it has left the path that was swept, and may meet triangles that were to be missed.
static bool has_struck_mesh(const phys_world *world, const phys_pair *pair,
                            const phys_sides *sides) {
    bool pushed = false;
    if (pair->state == PAIR_SWEPT && pair->concave && sides_swing(sides, pair) > world->margin) {
        FOR_CONTACTS(slot, world, pair) { pushed |= contact_at(world, slot)->push > 0; }
    }
    return pushed;
}

// Given the sides' present motions, over a whole step.
static bool is_outrun(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                      const phys_contact *contact) {
    return pair->state == PAIR_TRACKED || sides_turn_fast(sides, pair, 0) ||
           pair_is_rocking(world, pair, sides) || has_struck_mesh(world, pair, sides) ||
           pair_tips_on_mesh(world, pair, sides, contact);
}

// Whether a roller is still on the path along which a mesh was seen to be level.
static bool is_on_level(const phys_world *world, const phys_pair *pair, const phys_sides *sides) {
    phys_vec3 foreseen = world->predictions.items[pair->states[1]].translation;
    return pair->state == PAIR_ROLLING &&
           vec3_distance(sides->delta_b->translation, foreseen) <= 0.5f * world->margin;
}

// Changes all of the pair's contacts or none.
static bool carry_contacts(phys_world *world, const phys_pair *pair, const phys_roller *roller) {
    phys_contact_list list;
    list.count = 0;
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *copy = &list.items[list.count++];
        *copy = *contact_at(world, slot);
        if (copy->mode != CONTACT_SUSPENDED) {
            copy->mode = CONTACT_REFOUND;
            if (!phys_roller_carry(roller, copy)) {
                return false;
            }
        }
    }
    list.count = 0;
    FOR_CONTACTS(slot, world, pair) { *contact_at(world, slot) = list.items[list.count++]; }
    return true;
}

phys_lead phys_track(void *context, uint32_t contact, const phys_body_progress progress[2],
                     float substep, bool moved) {
    phys_world *world = context;
    phys_pair *pair = pair_at(world, contact_at(world, contact)->pair);
    uint32_t first = pair->first_contact;
    while (world->solver.graph.edges.items[contact_at(world, first)->edge].kind !=
           PHYS_EDGE_TRACKED) {
        first = contact_at(world, first)->next;
    }
    if (contact != first || !is_sound(&progress[0]) || !is_sound(&progress[1])) {
        return (phys_lead){0};
    }
    phys_delta_pose deltas[2] = {delta_over(&progress[0].velocity, world->dt),
                                 delta_over(&progress[1].velocity, world->dt)};
    phys_sides sides = {collider_at(world, pair->colliders[0]),
                        collider_at(world, pair->colliders[1]), &deltas[0], &deltas[1]};
    if (!is_outrun(world, pair, &sides, contact_at(world, contact))) {
        return (phys_lead){0};
    }
    bool rolls = phys_is_roller(pair, &sides);
    bool keeps_planes =
        rolls && pair->touching &&
        (pair->concave ? is_on_level(world, pair, &sides) : pair->state != PAIR_SWEPT);
    phys_collider colliders[2] = {*sides.a, *sides.b};
    for (uint32_t side = 0; side < 2; side++) {
        advance(world, pair->states[side], &progress[side], &colliders[side]);
        deltas[side] = delta_over(&progress[side].velocity, substep);
    }
    sides.a = &colliders[0];
    sides.b = &colliders[1];
    phys_roller roller = rolls ? phys_roller_of(sides.b, deltas[1].turn) : (phys_roller){0};
    if (moved && !(keeps_planes && carry_contacts(world, pair, &roller))) {
        find_again(world, pair, &sides);
    }
    return phys_find_lead(world, contact_at(world, contact), &sides, rolls ? &roller : NULL,
                          progress, substep);
}
