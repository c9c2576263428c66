#include "step/arrival.h"

#include "world/event.h"
#include "world/motion_state.h"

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
        phys_vec3 on_b = vec3_add_scaled(phys_contact_meeting(world, pair, contact).on_b,
                                         sides->delta_b->translation, time);
        *pair_hit_site(world, pair) = (phys_hit_site){
            vec3_add_scaled(on_b, sides->delta_a->translation, 1 - time), contact->normal};
    }
}

void phys_watch_for_hit(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                        const phys_contact *contact) {
    if (world->def.hit_speed > 0 && contact->mode != CONTACT_SUSPENDED &&
        unopposed_depth(sides, contact, VEC3_ZERO) > 0) {
        note_arrival(world, pair, sides, contact);
    }
}

void phys_expect_contact(phys_world *world, phys_worker *worker, phys_pair *pair,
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

void phys_note_rebound(phys_world *world, phys_worker *worker, const phys_pair *pair,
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
