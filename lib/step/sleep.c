// Sleep goes by the islands that the solver has just used.
#include "step/phases.h"
#include "world/wake.h"

// Null for a body that has woken since the solver ran.
static phys_island *island_of(const phys_world *world, uint32_t state) {
    const phys_islands *islands = &world->solver.islands;
    return islands_hold(islands, state) ? &islands->list.items[islands->of_state.items[state]]
                                        : NULL;
}

void phys_sleep(phys_world *world) {
    bool any_drowsy = false;
    FOR_WORKERS(worker, world) {
        any_drowsy |= worker->any_drowsy;
        worker->any_drowsy = false;
    }
    if (!any_drowsy) {
        return;
    }
    const phys_index_array *awake = &world->solver.awake;
    for (uint32_t i = 0; i < world->solver.islands.list.count; i++) {
        world->solver.islands.list.items[i].restless = false;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t state = awake->items[i];
        phys_island *island = island_of(world, state);
        if (island && (state_at(world, state)->rest_time < SLEEP_TIME ||
                       activity_at(world, state)->stirred)) {
            island->restless = true;
        }
    }
    for (uint32_t i = awake->count; i-- > 0;) {
        const phys_island *island = island_of(world, awake->items[i]);
        if (island && !island->restless) {
            phys_state_rest(world, awake->items[i]);
        }
    }
}
