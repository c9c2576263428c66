#include "step/phases.h"

// Sorting is worth its time for this many pairs, with one in so many astray, this many steps apart.
enum { LEAST_PAIRS = 2000, ASTRAY_SHARE = 16, STEPS_BETWEEN = 12, GRAIN = 512, NEARBY_BITS = 4 };

static void key_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = world->active_pairs.items[i];
        uint32_t place = activity_at(world, pair_at(world, slot)->movers[1])->awake_index;
        world->scratch.sorted.items[i] =
            (phys_keyed){place == PHYS_NONE ? 0 : place >> NEARBY_BITS, slot, 0};
    }
}

static void place_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        world->active_pairs.items[i] = world->scratch.sorted.items[i].value;
        pair_at(world, world->active_pairs.items[i])->active_index = i;
    }
}

void phys_tidy_pairs(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    uint32_t count = world->active_pairs.count;
    if (count < LEAST_PAIRS || ++scratch->steps_untidy < STEPS_BETWEEN ||
        world->disorder < count / ASTRAY_SHARE ||
        !ARRAY_RESET(&world->heap, scratch->sorted, count)) {
        return;
    }
    phys_team_share(world->team, count, GRAIN, key_loop, world);
    if (phys_sort_keyed(&world->heap, &scratch->sorted)) {
        phys_team_share(world->team, count, GRAIN, place_loop, world);
        world->disorder = scratch->steps_untidy = 0;
    }
}
