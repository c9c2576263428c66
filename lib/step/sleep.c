// Sleep goes by the islands that the solver has just used.
#include "step/phases.h"
#include "world/wake.h"

// Null for a body that has woken since the solver ran.
static phys_island *island_of(const phys_world *world, uint32_t mover) {
    const phys_islands *islands = &world->solver.islands;
    return islands_hold(islands, mover) ? &islands->list.items[islands->of_mover.items[mover]]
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
        uint32_t mover = awake->items[i];
        phys_island *island = island_of(world, mover);
        if (island && (mover_at(world, mover)->rest_time < SLEEP_TIME ||
                       activity_at(world, mover)->stirred)) {
            island->restless = true;
        }
    }
    for (uint32_t i = awake->count; i-- > 0;) {
        const phys_island *island = island_of(world, awake->items[i]);
        if (island && !island->restless) {
            phys_mover_rest(world, awake->items[i]);
        }
    }
}
