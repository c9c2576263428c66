#include "world/scratch.h"

void phys_scratch_clear(phys_scratch *scratch) {
    for (uint32_t i = 0; i < scratch->workers.count; i++) {
        phys_worker *worker = &scratch->workers.items[i];
        worker->moved.count = worker->found.count = worker->parted.count = 0;
        worker->resized.count = worker->extra_contacts.count = worker->toggled.count = 0;
        worker->retired.count = worker->woken.count = worker->notes.count = 0;
        worker->strikes.count = worker->blows.count = 0;
        worker->status = PHYS_OK;
    }
    scratch->moved.count = 0;
}

void phys_scratch_free(phys_heap *heap, phys_scratch *scratch) {
    for (uint32_t i = 0; i < scratch->workers.count; i++) {
        phys_worker *worker = &scratch->workers.items[i];
        ARRAY_FREE(heap, worker->moved);
        ARRAY_FREE(heap, worker->found);
        ARRAY_FREE(heap, worker->parted);
        ARRAY_FREE(heap, worker->resized);
        ARRAY_FREE(heap, worker->extra_contacts);
        ARRAY_FREE(heap, worker->toggled);
        ARRAY_FREE(heap, worker->retired);
        ARRAY_FREE(heap, worker->woken);
        ARRAY_FREE(heap, worker->turned);
        ARRAY_FREE(heap, worker->notes);
        ARRAY_FREE(heap, worker->strikes);
        ARRAY_FREE(heap, worker->blows);
        ARRAY_FREE(heap, worker->rebounds);
        ARRAY_FREE(heap, worker->missed);
        ARRAY_FREE(heap, worker->marks);
    }
    ARRAY_FREE(heap, scratch->workers);
    ARRAY_FREE(heap, scratch->moved);
    ARRAY_FREE(heap, scratch->queued);
    ARRAY_FREE(heap, scratch->sent);
    ARRAY_FREE(heap, scratch->corners);
    ARRAY_FREE(heap, scratch->sorted);
    ARRAY_FREE(heap, scratch->rebounds);
    ARRAY_FREE(heap, scratch->missed);
    ARRAY_FREE(heap, scratch->changed);
    ARRAY_FREE(heap, scratch->pair_order);
    ARRAY_FREE(heap, scratch->bends);
    ARRAY_FREE(heap, scratch->shifts);
    ARRAY_FREE(heap, scratch->shift_rules);
    ARRAY_FREE(heap, scratch->shift_of_state);
    ARRAY_FREE(heap, scratch->kept);
    ARRAY_FREE(heap, scratch->hit_sites);
    ARRAY_FREE(heap, scratch->hitting);
    walker_scratch_free(heap, &scratch->walkers);
}
