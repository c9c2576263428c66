#include "solver/plan.h"

enum {
    BATCH_WEIGHT = 1100, // About what a 512 KiB cache holds of four-point contacts.
    LEAST_SHARED = 600,  // Below this, waiting at each colour costs more than threads gain.
    LEAST_BATCH = 100,   // Below this, lanes go to waste.

    MAX_REGIONS = 4,
    MAX_GROUPS = PHYS_OVERFLOW_COLOUR * MAX_REGIONS * PHYS_EDGE_KINDS,
};

typedef struct planner {
    phys_plan *plan;
    const phys_graph *graph;
    const phys_islands *islands;
    const phys_bundle_format *format;
} planner;

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

static uint32_t weight_of(uint32_t edges, uint32_t states) { return edges + (states + 1) / 2; }

static bool pack_islands(phys_heap *heap, phys_plan *plan, phys_islands *islands, uint32_t total) {
    uint32_t fair = total / plan->width;
    uint32_t full = plan->width > 1 ? smaller(BATCH_WEIGHT, fair / 4 + LEAST_BATCH) : BATCH_WEIGHT;
    uint32_t open_batches[PHYS_MAX_REFINEMENT + 1][PHYS_MAX_CARE + 1];
    memset(open_batches, 0xFF, sizeof open_batches); // PHYS_NONE
    plan->batches.count = 0;
    for (uint32_t i = 0; i < islands->list.count; i++) {
        phys_island *island = &islands->list.items[i];
        uint32_t weight = weight_of(island->edge_count, island->state_count);
        bool shared = plan->width > 1 && weight > LEAST_SHARED && weight > fair / 3 * 2;
        bool alone = shared || weight >= full;
        uint32_t *open = &open_batches[island->refinement][island->care];
        island->batch = alone || *open == PHYS_NONE ? plan->batches.count : *open;
        if (island->batch == plan->batches.count &&
            !ARRAY_PUSH(heap, plan->batches,
                        (phys_batch){.refinement = island->refinement,
                                     .care = island->care,
                                     .shared = shared})) {
            return false;
        }
        phys_batch *batch = &plan->batches.items[island->batch];
        batch->state_count += island->state_count;
        batch->ghost_count += island->ghost_count;
        batch->edge_count += island->edge_count;
        batch->has_small_island |= island_most_refinement(island) > 0;
        if (!alone) {
            *open =
                weight_of(batch->edge_count, batch->state_count) < full ? island->batch : PHYS_NONE;
        }
    }
    return true;
}

// Gives each batch its ranges, and empties it for filling.
static bool reserve_ranges(phys_heap *heap, phys_plan *plan, const phys_graph *graph) {
    uint32_t members = 0, edges = 0;
    for (uint32_t i = 0; i < plan->batches.count; i++) {
        phys_batch *batch = &plan->batches.items[i];
        batch->first_member = members;
        batch->first_edge = edges;
        members += batch->state_count + batch->ghost_count;
        edges += batch->edge_count;
        batch->state_count = batch->ghost_count = batch->edge_count = 0;
    }
    return ARRAY_RESET(heap, plan->members, members) &&
           ARRAY_RESET(heap, plan->seats, graph->states.count) &&
           ARRAY_RESET(heap, plan->edges, edges) && ARRAY_RESET(heap, plan->entries, edges) &&
           ARRAY_RESET(heap, plan->bundles, edges);
}

static phys_batch *batch_of(const planner *p, uint32_t state) {
    const phys_island *island = &p->islands->list.items[p->islands->of_state.items[state]];
    return &p->plan->batches.items[island->batch];
}

static void file_edge(const planner *p, uint32_t index) {
    phys_batch *batch = batch_of(p, p->graph->edges.items[index].b);
    p->plan->edges.items[batch->first_edge + batch->edge_count++] = index;
}

// Edges that found no colour go last in their batch, by ordinal within rank.
static bool file_overflow(phys_heap *heap, const planner *p) {
    phys_keyed_array *overflow = &p->plan->overflow;
    if (!phys_sort_keyed(heap, overflow)) {
        return false;
    }
    for (uint32_t i = 0; i < overflow->count; i++) {
        overflow->items[i].key = p->graph->ranks.items[overflow->items[i].value];
    }
    if (!phys_sort_keyed(heap, overflow)) {
        return false;
    }
    for (uint32_t i = 0; i < overflow->count; i++) {
        file_edge(p, overflow->items[i].value);
    }
    return true;
}

static bool fill_batches(phys_heap *heap, const planner *p, const phys_index_array *awake) {
    phys_plan *plan = p->plan;
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t state = awake->items[i];
        phys_batch *batch = batch_of(p, state);
        plan->seats.items[state] = PHYS_FIRST_SEAT + batch->state_count;
        plan->members.items[batch->first_member + batch->state_count++] = state;
    }
    plan->overflow.count = 0;
    for (uint32_t i = 0; i < p->graph->edges.count; i++) {
        const phys_edge *edge = &p->graph->edges.items[i];
        if (!islands_hold_edge(p->islands, edge)) {
            continue;
        }
        if (edge->colour != PHYS_OVERFLOW_COLOUR) {
            file_edge(p, i);
        } else if (!ARRAY_PUSH(heap, plan->overflow, (phys_keyed){edge->ordinal, i, 0})) {
            return false;
        }
    }
    return file_overflow(heap, p);
}

static phys_entry seat_edge(const planner *p, phys_batch *batch, const phys_edge *edge) {
    phys_entry entry = {PHYS_STATIC_SEAT, p->plan->seats.items[edge->b], edge->item};
    if (!edge->anchored) {
        entry.a = p->plan->seats.items[edge->a];
    } else if (islands_hold(p->islands, edge->a)) {
        uint32_t member = batch->state_count + batch->ghost_count++;
        p->plan->members.items[batch->first_member + member] = edge->a;
        entry.a = PHYS_FIRST_SEAT + member;
    }
    return entry;
}

// Adds entries [begin, end), all of one kind. Contacts first fill up the `open` bundle of fewer
// points, if there is one. Returns whether the last bundle is open.
static bool add_bundles(const planner *p, phys_batch *batch, uint32_t begin, uint32_t end,
                        uint8_t kind, bool open) {
    phys_bundle *bundles = p->plan->bundles.items + batch->first_edge;
    const phys_bundle_format *format = p->format;
    while (begin < end) {
        if (!open) {
            bundles[batch->bundle_count++] =
                (phys_bundle){.first_entry = batch->first_edge + begin, .offset = batch->vectors};
        }
        phys_bundle *bundle = &bundles[batch->bundle_count - 1];
        uint32_t taken = smaller(end - begin, format->lanes - bundle->count);
        bundle->count = (uint8_t)(bundle->count + taken);
        bundle->kind = kind;
        batch->vectors = bundle->offset + format->vectors[kind];
        begin += taken;
        open = bundle->count < format->lanes;
    }
    return open;
}

// A shared batch's colours are split by seat as well, so each thread mostly meets the same bodies.
static uint32_t group_of(const planner *p, const phys_edge *edge, uint32_t regions,
                         uint64_t regions_a_seat) {
    uint64_t seat = p->plan->seats.items[edge->b] - PHYS_FIRST_SEAT;
    uint32_t region = (uint32_t)((seat * regions_a_seat) >> 32);
    return (edge->colour * regions + region) * PHYS_EDGE_KINDS + edge->kind;
}

static void bundle_batch(const planner *p, phys_batch *batch) {
    const uint32_t *indices = p->plan->edges.items + batch->first_edge;
    const phys_edge *edges = p->graph->edges.items;
    phys_entry *entries = p->plan->entries.items + batch->first_edge;
    uint32_t regions = batch->shared ? smaller(p->plan->width, MAX_REGIONS) : 1;
    uint64_t regions_a_seat = ((uint64_t)regions << 32) / batch->state_count;
    uint32_t groups = PHYS_OVERFLOW_COLOUR * regions * PHYS_EDGE_KINDS;

    uint32_t next[MAX_GROUPS], coloured = 0;
    memset(next, 0, groups * sizeof *next);
    while (coloured < batch->edge_count && edges[indices[coloured]].colour < PHYS_OVERFLOW_COLOUR) {
        next[group_of(p, &edges[indices[coloured++]], regions, regions_a_seat)]++;
    }
    for (uint32_t colour = 0, group = 0, begin = 0; colour < PHYS_OVERFLOW_COLOUR; colour++) {
        for (uint32_t region = 0; region < regions; region++) {
            bool open = false;
            for (uint8_t kind = 0; kind < PHYS_EDGE_KINDS; kind++, group++) {
                uint32_t end = begin + next[group];
                open = add_bundles(p, batch, begin, end, kind, open && kind < PHYS_EDGE_JOINT);
                next[group] = begin;
                begin = end;
            }
        }
        batch->colour_ends[colour] = batch->bundle_count;
    }
    for (uint32_t i = 0; i < coloured; i++) {
        const phys_edge *edge = &edges[indices[i]];
        entries[next[group_of(p, edge, regions, regions_a_seat)]++] = seat_edge(p, batch, edge);
    }
    for (uint32_t i = coloured; i < batch->edge_count; i++) {
        entries[i] = seat_edge(p, batch, &edges[indices[i]]);
        add_bundles(p, batch, i, i + 1, edges[indices[i]].kind, false);
    }
    batch->colour_ends[PHYS_OVERFLOW_COLOUR] = batch->bundle_count;
}

static void bundle_batches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const planner *p = context;
    for (uint32_t i = begin; i < end; i++) {
        if (p->plan->batches.items[i].edge_count > 0) {
            bundle_batch(p, &p->plan->batches.items[i]);
        }
    }
}

bool phys_plan_make(phys_heap *heap, phys_plan *plan, phys_team *team, const phys_graph *graph,
                    phys_islands *islands, const phys_index_array *awake,
                    const phys_bundle_format *format) {
    planner p = {plan, graph, islands, format};
    plan->width = phys_team_width(team);
    if (!pack_islands(heap, plan, islands, weight_of(graph->edges.count, awake->count)) ||
        !reserve_ranges(heap, plan, graph) || !fill_batches(heap, &p, awake)) {
        return false;
    }
    phys_team_share(team, plan->batches.count, 1, bundle_batches, &p);
    return true;
}

void phys_plan_free(phys_heap *heap, phys_plan *plan) {
    ARRAY_FREE(heap, plan->batches);
    ARRAY_FREE(heap, plan->members);
    ARRAY_FREE(heap, plan->seats);
    ARRAY_FREE(heap, plan->edges);
    ARRAY_FREE(heap, plan->entries);
    ARRAY_FREE(heap, plan->bundles);
    ARRAY_FREE(heap, plan->overflow);
}
