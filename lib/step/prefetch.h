// A loop over pairs spends most of its time waiting for memory, since what a pair names lies
// anywhere. So it asks for each record some pairs ahead, once the one that names it has come.
#ifndef PHYS_STEP_PREFETCH_H
#define PHYS_STEP_PREFETCH_H

#include "world/world.h"

// How many pairs ahead: their own records, what those name, and what that names.
enum { FIRST_LEAD = 24, SECOND_LEAD = 10, THIRD_LEAD = 4, LAST_LEAD = 2 };

// GCC takes a function that only prefetches to do nothing, and drops it unless it is inlined.
#define PREFETCH_INLINE static inline __attribute__((always_inline))

PREFETCH_INLINE void prefetch_record(const void *record, size_t size) {
    for (size_t offset = 0; offset < size; offset += 64) {
        __builtin_prefetch((const char *)record + offset);
    }
}

// One whose contacts have just been found is likely to have its shapes looked at again.
static inline bool pair_is_lively(const phys_pair *pair) {
    return pair->first_contact != PHYS_NONE &&
           (pair->concave || pair->state != PAIR_MEASURED || pair->shift.x == 0);
}

// For a loop that is at `slots`, and has `left` pairs to go.
PREFETCH_INLINE void prefetch_pairs_ahead(const phys_world *world, const uint32_t *slots,
                                          uint32_t left, const phys_delta_pose *motions) {
    if (left <= FIRST_LEAD) {
        return;
    }
    __builtin_prefetch(pair_at(world, slots[FIRST_LEAD]));
    const phys_pair *pair = pair_at(world, slots[SECOND_LEAD]);
    __builtin_prefetch(&motions[pair->states[0]]);
    __builtin_prefetch(&motions[pair->states[1]]);
    if (pair->first_contact != PHYS_NONE) {
        __builtin_prefetch(&pair->slack);
        prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
    }
    if (pair_is_lively(pair)) {
        prefetch_record(collider_at(world, pair->colliders[0]), sizeof(phys_collider));
        prefetch_record(collider_at(world, pair->colliders[1]), sizeof(phys_collider));
    }
    pair = pair_at(world, slots[THIRD_LEAD]);
    if (pair_is_lively(pair)) {
        for (uint32_t side = 0; side < 2; side++) {
            __builtin_prefetch(body_at(world, collider_at(world, pair->colliders[side])->body));
            __builtin_prefetch(&world->predictions.items[pair->states[side]]);
        }
        if (!pair->touching) {
            __builtin_prefetch(&activity_at(world, pair->states[0])->supported);
            __builtin_prefetch(&state_at(world, pair->states[0])->acceleration);
        }
        uint32_t second = contact_at(world, pair->first_contact)->next;
        if (second != PHYS_NONE) {
            prefetch_record(contact_at(world, second), sizeof(phys_contact));
        }
    }
}

// The same for a loop that reads all there is to each pair, as for its event.
PREFETCH_INLINE void prefetch_pairs_in_full(const phys_world *world, const uint32_t *slots,
                                            uint32_t left) {
    if (left <= SECOND_LEAD) {
        return;
    }
    prefetch_record(pair_at(world, slots[SECOND_LEAD]), sizeof(phys_pair));
    const phys_pair *pair = pair_at(world, slots[THIRD_LEAD]);
    if (pair->first_contact != PHYS_NONE) {
        prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
    }
    for (uint32_t side = 0; side < 2; side++) {
        prefetch_record(collider_at(world, pair->colliders[side]), sizeof(phys_collider));
        __builtin_prefetch(state_at(world, pair->states[side]));
        const phys_collider *next =
            collider_at(world, pair_at(world, slots[LAST_LEAD])->colliders[side]);
        __builtin_prefetch(body_at(world, next->body));
    }
}

#endif
