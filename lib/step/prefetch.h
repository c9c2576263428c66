// A loop over pairs spends most of its time waiting for memory, since what a pair names lies
// anywhere. So it asks for each record some pairs ahead, once the one that names it has come.
#ifndef PHYS_STEP_PREFETCH_H
#define PHYS_STEP_PREFETCH_H

#include "world/world.h"

// How many items ahead a loop asks: for records that take it little time each, for what those name,
// and for what that names.
enum { FIRST_LEAD = 16, SECOND_LEAD = 6, THIRD_LEAD = 3 };

// Within a loop that is at `i` of `count`, gives each index once, `lead` turns before the loop gets
// there or else on its first.
#define FOR_AHEAD(ahead, i, lead, count)                                                           \
    for (uint32_t ahead = (i) > 0 ? (i) + (lead) : 0;                                              \
         (ahead) <= (i) + (lead) && (ahead) < (count); (ahead)++)

PREFETCH_INLINE void prefetch_colliders(const phys_world *world, const phys_pair *pair) {
    prefetch_record(collider_at(world, pair->colliders[0]), sizeof(phys_collider));
    prefetch_record(collider_at(world, pair->colliders[1]), sizeof(phys_collider));
}

PREFETCH_INLINE void prefetch_bodies(const phys_world *world, const phys_pair *pair) {
    __builtin_prefetch(body_at(world, collider_at(world, pair->colliders[0])->body));
    __builtin_prefetch(body_at(world, collider_at(world, pair->colliders[1])->body));
}

// For a loop that reads all there is to each pair, as for its event.
PREFETCH_INLINE void prefetch_pairs_in_full(const phys_world *world, const phys_index_array *slots,
                                            uint32_t i) {
    FOR_AHEAD(k, i, FIRST_LEAD, slots->count) {
        prefetch_record(pair_at(world, slots->items[k]), sizeof(phys_pair));
    }
    FOR_AHEAD(k, i, SECOND_LEAD, slots->count) {
        const phys_pair *pair = pair_at(world, slots->items[k]);
        if (pair->first_contact != PHYS_NONE) {
            prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
        }
        prefetch_colliders(world, pair);
        __builtin_prefetch(state_at(world, pair->states[0]));
        __builtin_prefetch(state_at(world, pair->states[1]));
    }
    FOR_AHEAD(k, i, THIRD_LEAD, slots->count) {
        prefetch_bodies(world, pair_at(world, slots->items[k]));
    }
}

#endif
