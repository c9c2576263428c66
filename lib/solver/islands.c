#include "solver/islands.h"

bool phys_islands_reserve(phys_heap *heap, phys_islands *islands, uint32_t slots) {
    if (!ARRAY_RESERVE(heap, islands->of_state, slots)) {
        return false;
    }
    while (islands->of_state.count < slots) {
        ARRAY_APPEND(islands->of_state, PHYS_NONE);
    }
    return true;
}

void phys_islands_free(phys_heap *heap, phys_islands *islands) {
    ARRAY_FREE(heap, islands->list);
    ARRAY_FREE(heap, islands->of_state);
    ARRAY_FREE(heap, islands->parents);
}

static uint32_t root_of(uint32_t *parents, uint32_t place) {
    while (parents[place] != place) {
        place = parents[place] = parents[parents[place]];
    }
    return place;
}

// A parent always comes before its child, so one pass in order can then name every island.
static void join(uint32_t *parents, uint32_t a, uint32_t b) {
    if (parents[a] != parents[b]) {
        uint32_t root_a = root_of(parents, a), root_b = root_of(parents, b);
        uint32_t root = root_a < root_b ? root_a : root_b;
        parents[root_a] = parents[root_b] = parents[a] = parents[b] = root;
    }
}

static void count_edges(phys_islands *islands, const phys_graph *graph) {
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (islands_hold_edge(islands, edge)) {
            phys_island *island = &islands->list.items[islands->of_state.items[edge->b]];
            island->edge_count++;
            island->copy_count += edge->anchored && islands_hold(islands, edge->a);
        }
    }
}

bool phys_islands_find(phys_heap *heap, phys_islands *islands, const phys_graph *graph,
                       const phys_index_array *awake) {
    if (!ARRAY_RESET(heap, islands->parents, awake->count) ||
        !ARRAY_RESERVE(heap, islands->list, awake->count)) {
        return false;
    }
    uint32_t *parents = islands->parents.items, *of_state = islands->of_state.items;
    for (uint32_t place = 0; place < awake->count; place++) {
        parents[place] = of_state[awake->items[place]] = place;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (!edge->anchored && islands_hold_edge(islands, edge)) {
            join(parents, of_state[edge->a], of_state[edge->b]);
        }
    }
    for (uint32_t i = 0; i < graph->couplings.ties.count; i++) {
        phys_tie tie = graph->couplings.ties.items[i];
        if (islands_hold(islands, tie.a)) {
            join(parents, of_state[tie.a], of_state[tie.b]);
        }
    }
    islands->list.count = 0;
    for (uint32_t place = 0; place < awake->count; place++) {
        uint32_t island = islands->list.count;
        if (parents[place] == place) {
            ARRAY_APPEND(islands->list, (phys_island){0});
        } else {
            island = of_state[awake->items[parents[place]]];
        }
        of_state[awake->items[place]] = island;
        islands->list.items[island].state_count++;
    }
    count_edges(islands, graph);
    return true;
}

bool phys_part_reset(phys_heap *heap, phys_part *part, const phys_graph *graph,
                     const phys_index_array *awake) {
    part->islands.of_state.count = part->members.count = 0;
    return phys_islands_reserve(heap, &part->islands, graph->states.count) &&
           ARRAY_RESERVE(heap, part->members, awake->count);
}

bool phys_part_choose(phys_heap *heap, phys_part *part, const phys_graph *graph,
                      const phys_islands *whole, const phys_index_array *awake) {
    if (!phys_part_reset(heap, part, graph, awake)) {
        return false;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t state = awake->items[i];
        if (island_at(whole, state)->stale || graph->states.items[state].inverse_mass == 0) {
            ARRAY_APPEND(part->members, state);
        }
    }
    return phys_islands_find(heap, &part->islands, graph, &part->members);
}
