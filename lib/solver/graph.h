// The constraints that may be solved in this step, and their colours. No two constraints of one
// colour share a dynamic body, so a colour can be solved in any order: by lanes, or by threads.
#ifndef PHYS_SOLVER_GRAPH_H
#define PHYS_SOLVER_GRAPH_H

#include "base/pool.h"
#include "solver/contact.h"
#include "solver/couplings.h"
#include "solver/joint.h"
#include "solver/joint_axes.h"
#include "solver/motion_state.h"

// Colours are solved in order. Constraints to something immovable come late, so that they win.
enum {
    PHYS_FIRST_ANCHORED_COLOUR = 40,
    PHYS_OVERFLOW_COLOUR = 63, // For what finds no free colour. Solved one by one, by rank.
    PHYS_COLOURS = 64,
};

// What an edge stands for. From 1 to 4, it is a plain contact of that many points.
enum {
    PHYS_EDGE_IDLE = 0,
    PHYS_EDGE_TRACKED = PHYS_CONTACT_POINTS + 1,
    PHYS_EDGE_JOINT, // Plus its phys_joint_form.
    PHYS_EDGE_KINDS = PHYS_EDGE_JOINT + PHYS_FORMS,
};

typedef struct phys_edge {
    uint32_t a, b; // Motion states. Side b is dynamic.
    uint32_t item; // The contact's or joint's slot.
    uint8_t kind;
    uint8_t colour;
    bool anchored;   // Whether side a is static or kinematic.
    uint8_t ordinal; // Orders edges of equal rank.
} phys_edge;

typedef struct phys_graph {
    POOL(phys_motion_state) states;
    POOL(phys_contact) contacts;
    ARRAY(phys_joint) joints;    // By the slots of the world's joints.
    ARRAY(phys_joint_axes) axes; // Likewise, as far as the last that has been `driven`.
    ARRAY(phys_edge) edges;      // In no meaningful order. It has room for every constraint.
    ARRAY(uint64_t) ranks; // One an edge: an order that follows from the ages of its ends alone.
    phys_couplings couplings;
    atomic_bool changed; // Whether the plan of the last step is out of date.
    bool joints_changed; // Whether the trees of joints are too.
} phys_graph;

// Makes room for more contacts, or for joints in this many slots, and for all to be linked.
bool phys_graph_reserve_contacts(phys_heap *heap, phys_graph *graph, uint32_t more);
bool phys_graph_reserve_joints(phys_heap *heap, phys_graph *graph, uint32_t slots);
void phys_graph_free(phys_heap *heap, phys_graph *graph);

// Takes the first colour that both ends have free. The order of these calls shows in results.
uint8_t phys_graph_take_colour(phys_graph *graph, const phys_edge *ends);
void phys_graph_give_colour(phys_graph *graph, const phys_edge *ends, uint8_t colour);

// Adds an edge, and stores its place in its constraint.
void phys_graph_add_edge(phys_graph *graph, phys_edge edge, uint64_t rank);
void phys_graph_remove_edge(phys_graph *graph, uint32_t edge);

// Safe from many threads. It reads first, so that they do not fight over the cache line.
static inline void graph_mark_changed(phys_graph *graph) {
    if (!atomic_load_explicit(&graph->changed, memory_order_relaxed)) {
        atomic_store_explicit(&graph->changed, true, memory_order_relaxed);
    }
}

static inline uint32_t coupling_first_dynamic(const phys_graph *graph,
                                              const phys_coupling *coupling) {
    unsigned i = 0;
    while (graph->states.items[coupling->states[i]].inverse_mass == 0) {
        i++;
    }
    return coupling->states[i];
}

static inline uint8_t contact_edge_kind(const phys_contact *contact) {
    return contact->mode == CONTACT_PLAIN       ? contact->point_count
           : contact->mode == CONTACT_SUSPENDED ? PHYS_EDGE_IDLE
                                                : PHYS_EDGE_TRACKED;
}

// Makes a linked contact's edge follow a change of its mode or count of points. Safe from many
// threads, one to a contact.
static inline void graph_update_contact(phys_graph *graph, const phys_contact *contact,
                                        uint8_t old_kind) {
    if (contact_edge_kind(contact) != old_kind) {
        graph->edges.items[contact->edge].kind = contact_edge_kind(contact);
        graph_mark_changed(graph);
    }
}

static inline phys_edge *joint_edge_at(const phys_graph *graph, uint32_t joint) {
    return &graph->edges.items[graph->joints.items[joint].edge];
}

#endif
