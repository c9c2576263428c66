#include "solver/graph.h"

#define COLOUR_BIT(colour) ((uint64_t)1 << (colour))

static bool reserve_edges(phys_heap *heap, phys_graph *graph, size_t besides_contacts) {
    size_t constraints = POOL_LIVE(graph->contacts) + besides_contacts;
    return ARRAY_RESERVE(heap, graph->edges, constraints) &&
           ARRAY_RESERVE(heap, graph->ranks, constraints);
}

bool phys_graph_reserve_contacts(phys_heap *heap, phys_graph *graph, uint32_t more) {
    return POOL_RESERVE(heap, graph->contacts, more) &&
           reserve_edges(heap, graph, (size_t)graph->joints.count + more);
}

bool phys_graph_reserve_joints(phys_heap *heap, phys_graph *graph, uint32_t slots) {
    return ARRAY_RESERVE(heap, graph->joints, slots) && reserve_edges(heap, graph, slots);
}

void phys_graph_free(phys_heap *heap, phys_graph *graph) {
    POOL_FREE(heap, graph->states);
    POOL_FREE(heap, graph->contacts);
    ARRAY_FREE(heap, graph->joints);
    ARRAY_FREE(heap, graph->axes);
    ARRAY_FREE(heap, graph->couplings.list);
    ARRAY_FREE(heap, graph->couplings.ties);
    ARRAY_FREE(heap, graph->edges);
    ARRAY_FREE(heap, graph->ranks);
}

static void flip_colour(phys_graph *graph, const phys_edge *ends, uint8_t colour) {
    if (colour != PHYS_OVERFLOW_COLOUR) {
        graph->states.items[ends->b].colours ^= COLOUR_BIT(colour);
        if (!ends->anchored) {
            graph->states.items[ends->a].colours ^= COLOUR_BIT(colour);
        }
    }
}

uint8_t phys_graph_take_colour(phys_graph *graph, const phys_edge *ends) {
    const phys_motion_state *states = graph->states.items;
    uint64_t early = COLOUR_BIT(PHYS_FIRST_ANCHORED_COLOUR) - 1;
    uint64_t open = ends->anchored ? ~early : early & ~states[ends->a].colours;
    open = (open & ~states[ends->b].colours) | COLOUR_BIT(PHYS_OVERFLOW_COLOUR);
    uint8_t colour = (uint8_t)__builtin_ctzll(open);
    flip_colour(graph, ends, colour);
    return colour;
}

void phys_graph_give_colour(phys_graph *graph, const phys_edge *ends, uint8_t colour) {
    flip_colour(graph, ends, colour);
}

static uint32_t *place_of(phys_graph *graph, const phys_edge *edge) {
    return edge->kind >= PHYS_EDGE_JOINT ? &graph->joints.items[edge->item].edge
                                         : &graph->contacts.items[edge->item].edge;
}

void phys_graph_add_edge(phys_graph *graph, phys_edge edge, uint64_t rank) {
    *place_of(graph, &edge) = graph->edges.count;
    ARRAY_APPEND(graph->edges, edge);
    ARRAY_APPEND(graph->ranks, rank);
    graph->joints_changed |= edge.kind >= PHYS_EDGE_JOINT;
    graph_mark_changed(graph);
}

void phys_graph_remove_edge(phys_graph *graph, uint32_t edge) {
    phys_edge *edges = graph->edges.items;
    uint32_t last = --graph->edges.count;
    graph->joints_changed |= edges[edge].kind >= PHYS_EDGE_JOINT;
    *place_of(graph, &edges[last]) = edge;
    *place_of(graph, &edges[edge]) = PHYS_NONE;
    edges[edge] = edges[last];
    graph->ranks.items[edge] = graph->ranks.items[--graph->ranks.count];
    graph_mark_changed(graph);
}
