#include "solver/graph.h"

#define COLOUR_BIT(colour) ((uint64_t)1 << (colour))

static bool reserve_links(phys_heap *heap, phys_graph *graph, size_t besides_contacts) {
    size_t constraints = POOL_LIVE(graph->contacts) + besides_contacts;
    return ARRAY_RESERVE(heap, graph->links, constraints) &&
           ARRAY_RESERVE(heap, graph->ranks, constraints);
}

bool phys_graph_reserve_contacts(phys_heap *heap, phys_graph *graph, uint32_t more) {
    return POOL_RESERVE(heap, graph->contacts, more) &&
           reserve_links(heap, graph, (size_t)graph->joints.count + more);
}

bool phys_graph_reserve_joints(phys_heap *heap, phys_graph *graph, uint32_t slots) {
    return ARRAY_RESERVE(heap, graph->joints, slots) && reserve_links(heap, graph, slots);
}

void phys_graph_free(phys_heap *heap, phys_graph *graph) {
    POOL_FREE(heap, graph->movers);
    POOL_FREE(heap, graph->contacts);
    ARRAY_FREE(heap, graph->joints);
    ARRAY_FREE(heap, graph->links);
    ARRAY_FREE(heap, graph->ranks);
}

static void flip_colour(phys_graph *graph, const phys_link *ends, uint8_t colour) {
    if (colour != PHYS_OVERFLOW_COLOUR) {
        graph->movers.items[ends->b].colours ^= COLOUR_BIT(colour);
        if (!ends->anchored) {
            graph->movers.items[ends->a].colours ^= COLOUR_BIT(colour);
        }
    }
}

uint8_t phys_graph_take_colour(phys_graph *graph, const phys_link *ends) {
    const phys_mover *movers = graph->movers.items;
    uint64_t early = COLOUR_BIT(PHYS_FIRST_ANCHORED_COLOUR) - 1;
    uint64_t open = ends->anchored ? ~early : early & ~movers[ends->a].colours;
    open = (open & ~movers[ends->b].colours) | COLOUR_BIT(PHYS_OVERFLOW_COLOUR);
    uint8_t colour = (uint8_t)__builtin_ctzll(open);
    flip_colour(graph, ends, colour);
    return colour;
}

void phys_graph_give_colour(phys_graph *graph, const phys_link *ends, uint8_t colour) {
    flip_colour(graph, ends, colour);
}

static uint32_t *place_of(phys_graph *graph, const phys_link *link) {
    return link->kind >= PHYS_LINK_JOINT ? &graph->joints.items[link->item].link
                                         : &graph->contacts.items[link->item].link;
}

void phys_graph_link(phys_graph *graph, phys_link link, uint64_t rank) {
    *place_of(graph, &link) = graph->links.count;
    ARRAY_APPEND(graph->links, link);
    ARRAY_APPEND(graph->ranks, rank);
    graph_mark_changed(graph);
}

void phys_graph_unlink(phys_graph *graph, uint32_t link) {
    phys_link *links = graph->links.items;
    uint32_t last = --graph->links.count;
    *place_of(graph, &links[last]) = link;
    *place_of(graph, &links[link]) = PHYS_NONE;
    links[link] = links[last];
    graph->ranks.items[link] = graph->ranks.items[--graph->ranks.count];
    graph_mark_changed(graph);
}
