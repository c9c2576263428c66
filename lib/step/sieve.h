// What a pair needs differs at random from one to the next, which would cost a wrong guess at each
// branch and leave no time to fetch its records. So a loop takes its pairs a block at a time, sifts
// them into queues without branching, and then works through each queue.
#ifndef PHYS_STEP_SIEVE_H
#define PHYS_STEP_SIEVE_H

#include "step/phases.h"
#include "step/prefetch.h"

enum { SIEVE_BLOCK = 256, SIEVE_LEAD = 48 };

typedef struct pair_queue {
    uint32_t count;
    uint32_t slots[SIEVE_BLOCK + 1]; // The last takes what a full one does not want.
} pair_queue;

static inline void queue_if(pair_queue *queue, uint32_t slot, bool wanted) {
    queue->slots[queue->count] = slot;
    queue->count += wanted;
}

static inline phys_pair *queued_pair(const phys_world *world, const pair_queue *queue, uint32_t i) {
    return pair_at(world, queue->slots[i]);
}

// The first sifting of a block.
typedef struct sieve {
    pair_queue triggers;
    pair_queue apart, near; // Solids: without contacts, and with.
} sieve;

// Takes the first block of some slots. `motions` is what the loop will read of their bodies.
static inline void sieve_fill(sieve *s, const phys_world *world, const uint32_t *slots,
                              uint32_t count, const phys_delta_pose *motions) {
    s->triggers.count = s->apart.count = s->near.count = 0;
    for (uint32_t i = 0; i < count && i < SIEVE_BLOCK; i++) {
        __builtin_prefetch(pair_at(world, slots[i + SIEVE_LEAD < count ? i + SIEVE_LEAD : i]));
        const phys_pair *pair = pair_at(world, slots[i]);
        __builtin_prefetch(&motions[pair->states[0]]);
        bool is_trigger = pair->kind == PAIR_TRIGGER, is_near = pair->first_contact != PHYS_NONE;
        queue_if(&s->triggers, slots[i], is_trigger);
        queue_if(&s->apart, slots[i], !(is_trigger | is_near));
        queue_if(&s->near, slots[i], is_near);
    }
}

#endif
