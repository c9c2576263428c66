#include "solver/plan.h"

#include "solver/tuning.h"

enum {
    BATCH_WEIGHT = 700, // So that its contacts, joints and bodies stay in a core's own cache.
    LEAST_SHARED = 600, // Below this, waiting at each colour costs more than threads gain.
    LEAST_BATCH = 100,  // Below this, lanes go to waste.

    MAX_REGIONS = 4,
    MAX_GROUPS = PHYS_OVERFLOW_COLOUR * MAX_REGIONS * PHYS_EDGE_KINDS,
};

typedef struct planner {
    phys_plan *plan;
    const phys_graph *graph;
    const phys_islands *islands;
    const phys_wide_format *format;
} planner;

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

static uint32_t weight_of(uint32_t edges, uint32_t states) { return edges + (states + 1) / 2; }

static bool pack_islands(phys_heap *heap, phys_plan *plan, phys_islands *islands, uint32_t total) {
    uint32_t fair = total / plan->width;
    uint32_t full = plan->width > 1 ? smaller(BATCH_WEIGHT, fair / 4 + LEAST_BATCH) : BATCH_WEIGHT;
    uint32_t open_batches[MOST_HALVINGS + 1];
    memset(open_batches, UINT8_MAX, sizeof open_batches);
    plan->batches.count = 0;
    for (uint32_t i = 0; i < islands->list.count; i++) {
        phys_island *island = &islands->list.items[i];
        if (island->state_count == 0) {
            continue;
        }
        uint8_t halvings = halvings_due(island->halvings);
        uint32_t *open = &open_batches[halvings];
        uint32_t weight = weight_of(island->edge_count, island->state_count);
        bool shared = plan->width > 1 && weight > LEAST_SHARED && weight > fair / 3 * 2;
        bool alone = shared || weight >= full;
        island->batch = alone || *open == PHYS_NONE ? plan->batches.count : *open;
        if (island->batch == plan->batches.count &&
            !ARRAY_PUSH(heap, plan->batches,
                        (phys_batch){.halvings = halvings, .shared = shared})) {
            return false;
        }
        phys_batch *batch = &plan->batches.items[island->batch];
        batch->state_count += island->state_count;
        batch->copy_count += island->copy_count;
        batch->edge_count += island->edge_count;
        if (!alone) {
            bool room = weight_of(batch->edge_count, batch->state_count) < full;
            *open = room ? island->batch : PHYS_NONE;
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
        members += batch->state_count + batch->copy_count;
        edges += batch->edge_count;
        batch->state_count = batch->copy_count = batch->edge_count = 0;
    }
    return ARRAY_RESET(heap, plan->members, members) &&
           ARRAY_RESET(heap, plan->copied_for, members) &&
           ARRAY_RESET(heap, plan->bodies, graph->states.count) &&
           ARRAY_RESET(heap, plan->edges, edges) && ARRAY_RESET(heap, plan->entries, edges) &&
           ARRAY_RESET(heap, plan->wides, edges);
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
        plan->bodies.items[state] = PHYS_FIRST_BODY + batch->state_count;
        plan->members.items[batch->first_member + batch->state_count++] = state;
    }
    for (uint32_t i = 0; i < plan->trees.order.count; i++) {
        uint32_t edge = p->graph->joints.items[plan->trees.order.items[i].value].edge;
        if (islands_hold_edge(p->islands, &p->graph->edges.items[edge])) {
            batch_of(p, p->graph->edges.items[edge].b)->tree_edges++;
            file_edge(p, edge);
        }
    }
    plan->overflow.count = 0;
    for (uint32_t i = 0; i < p->graph->edges.count; i++) {
        const phys_edge *edge = &p->graph->edges.items[i];
        if (!islands_hold_edge(p->islands, edge) || trees_hold(&plan->trees, edge)) {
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

static phys_entry entry_of(const planner *p, phys_batch *batch, const phys_edge *edge) {
    phys_entry entry = {PHYS_STATIC_BODY, p->plan->bodies.items[edge->b], edge->item};
    if (!edge->anchored) {
        entry.a = p->plan->bodies.items[edge->a];
    } else if (islands_hold(p->islands, edge->a)) {
        uint32_t member = batch->state_count + batch->copy_count++;
        p->plan->members.items[batch->first_member + member] = edge->a;
        p->plan->copied_for.items[batch->first_member + member] =
            edge->kind < PHYS_EDGE_JOINT ? edge->item : PHYS_NONE;
        entry.a = PHYS_FIRST_BODY + member;
    }
    return entry;
}

// Adds entries [begin, end), all of one kind. They first fill up the last wide constraint, if that
// is `open`. Returns whether the last is open then.
static bool add_wides(const planner *p, phys_batch *batch, uint32_t begin, uint32_t end,
                      uint8_t kind, bool open) {
    phys_wide *wides = p->plan->wides.items + batch->first_edge;
    const phys_wide_format *format = p->format;
    while (begin < end) {
        if (!open) {
            wides[batch->wide_count++] = (phys_wide){.first_entry = begin,
                                                     .offset = batch->vectors,
                                                     .in_tree = begin < batch->tree_edges,
                                                     .begins_stage = true};
        }
        phys_wide *wide = &wides[batch->wide_count - 1];
        uint32_t taken = smaller(end - begin, format->lanes - wide->count);
        wide->count = (uint8_t)(wide->count + taken);
        wide->kind = kind;
        batch->tracks |= kind == PHYS_EDGE_TRACKED;
        batch->has_rows |= wide->in_tree || kind > PHYS_EDGE_JOINT + PHYS_FORM_BALL;
        batch->vectors =
            wide->offset + (wide->in_tree ? format->tree_vectors : format->vectors[kind]);
        begin += taken;
        open = wide->count < format->lanes;
    }
    return open;
}

// For the joint that was last added.
static void place_linked(const planner *p, phys_batch *batch, phys_tree_joint *joint) {
    joint->wide = batch->wide_count - 1;
    phys_wide *wide = &p->plan->wides.items[batch->first_edge + joint->wide];
    joint->lane = (uint8_t)(wide->count - 1);
    wide->linked = true;
    if (joint->next == PHYS_NONE) {
        phys_linkage *linkage = &p->plan->trees.bodies.items[joint->root].linkage;
        linkage->offset = batch->linkage_cells;
        batch->linkage_cells += linkage_cells(linkage);
    }
}

// A stage is a run of joints with one key in the trees' order.
static void widen_trees(const planner *p, phys_batch *batch) {
    const uint32_t *indices = p->plan->edges.items + batch->first_edge;
    phys_tree_joint *joints = p->plan->trees.joints.items;
    phys_wide *wides = p->plan->wides.items + batch->first_edge;
    uint32_t stage = PHYS_NONE;
    bool open = false;
    for (uint32_t i = 0; i < batch->tree_edges; i++) {
        const phys_edge *edge = &p->graph->edges.items[indices[i]];
        bool same = joints[edge->item].stage == stage, had_room = open;
        p->plan->entries.items[batch->first_edge + i] = entry_of(p, batch, edge);
        open = add_wides(p, batch, i, i + 1, edge->kind, open && same);
        wides[batch->wide_count - 1].begins_stage &= had_room || !same;
        stage = joints[edge->item].stage;
        if (joints[edge->item].flags & TREE_LINKED) {
            place_linked(p, batch, &joints[edge->item]);
        }
    }
    batch->tree_wides = batch->wide_count;
}

// A shared batch's colours are split by body as well, so each thread mostly meets the same bodies.
static uint32_t group_of(const planner *p, const phys_edge *edge, uint32_t regions,
                         uint64_t regions_a_body) {
    uint64_t body = p->plan->bodies.items[edge->b] - PHYS_FIRST_BODY;
    uint32_t region = (uint32_t)((body * regions_a_body) >> 32);
    return (edge->colour * regions + region) * PHYS_EDGE_KINDS + edge->kind;
}

static void widen_batch(const planner *p, phys_batch *batch) {
    const uint32_t *indices = p->plan->edges.items + batch->first_edge;
    const phys_edge *edges = p->graph->edges.items;
    phys_entry *entries = p->plan->entries.items + batch->first_edge;
    uint32_t regions = batch->shared ? smaller(p->plan->width, MAX_REGIONS) : 1;
    uint64_t regions_a_body = ((uint64_t)regions << 32) / batch->state_count;
    uint32_t groups = PHYS_OVERFLOW_COLOUR * regions * PHYS_EDGE_KINDS;

    widen_trees(p, batch);
    uint32_t next[MAX_GROUPS], coloured = batch->tree_edges;
    memset(next, 0, groups * sizeof *next);
    while (coloured < batch->edge_count && edges[indices[coloured]].colour < PHYS_OVERFLOW_COLOUR) {
        next[group_of(p, &edges[indices[coloured++]], regions, regions_a_body)]++;
    }
    for (uint32_t colour = 0, group = 0, begin = batch->tree_edges; colour < PHYS_OVERFLOW_COLOUR;
         colour++) {
        for (uint32_t region = 0; region < regions; region++) {
            bool open = false;
            for (uint8_t kind = 0; kind < PHYS_EDGE_KINDS; kind++, group++) {
                uint32_t end = begin + next[group];
                open = add_wides(p, batch, begin, end, kind, open && kind < PHYS_EDGE_JOINT);
                next[group] = begin;
                begin = end;
            }
        }
        batch->colour_ends[colour] = batch->wide_count;
    }
    for (uint32_t i = batch->tree_edges; i < coloured; i++) {
        const phys_edge *edge = &edges[indices[i]];
        entries[next[group_of(p, edge, regions, regions_a_body)]++] = entry_of(p, batch, edge);
    }
    for (uint32_t i = coloured; i < batch->edge_count; i++) {
        entries[i] = entry_of(p, batch, &edges[indices[i]]);
        add_wides(p, batch, i, i + 1, edges[indices[i]].kind, false);
    }
    batch->colour_ends[PHYS_OVERFLOW_COLOUR] = batch->wide_count;
}

static void widen_batches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const planner *p = context;
    for (uint32_t i = begin; i < end; i++) {
        if (p->plan->batches.items[i].edge_count > 0) {
            widen_batch(p, &p->plan->batches.items[i]);
        }
    }
}

bool phys_plan_make(phys_heap *heap, phys_plan *plan, phys_team *team, phys_graph *graph,
                    phys_islands *islands, const phys_index_array *awake,
                    const phys_wide_format *format) {
    planner p = {plan, graph, islands, format};
    plan->width = phys_team_width(team);
    plan->islands = islands;
    if (graph->joints_changed && !phys_trees_find(heap, &plan->trees, graph)) {
        return false;
    }
    graph->joints_changed = false;
    if (!pack_islands(heap, plan, islands, weight_of(graph->edges.count, awake->count)) ||
        !reserve_ranges(heap, plan, graph) || !fill_batches(heap, &p, awake)) {
        return false;
    }
    phys_team_share(team, plan->batches.count, 1, widen_batches, &p);
    return true;
}

void phys_split_by_colour(phys_team *team, const phys_batch *batch, uint32_t grain, phys_loop *loop,
                          void *context) {
    uint32_t begin = batch->tree_wides;
    for (uint32_t colour = 0; team && colour < PHYS_OVERFLOW_COLOUR; colour++) {
        phys_team_split(team, begin, batch->colour_ends[colour], grain, loop, context);
        begin = batch->colour_ends[colour];
    }
    loop(context, begin, batch->wide_count, 0);
}

void phys_plan_free(phys_heap *heap, phys_plan *plan) {
    phys_trees_free(heap, &plan->trees);
    ARRAY_FREE(heap, plan->batches);
    ARRAY_FREE(heap, plan->members);
    ARRAY_FREE(heap, plan->copied_for);
    ARRAY_FREE(heap, plan->bodies);
    ARRAY_FREE(heap, plan->edges);
    ARRAY_FREE(heap, plan->entries);
    ARRAY_FREE(heap, plan->wides);
    ARRAY_FREE(heap, plan->overflow);
}
