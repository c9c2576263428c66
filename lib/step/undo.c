#include "step/undo.h"

#include "world/joint.h"

static bool keep(phys_world *world, uint32_t state, void *record, uint32_t size) {
    phys_undo *undo = &world->scratch.undo;
    if (!ARRAY_RESERVE_MORE(&world->heap, undo->bytes, size) ||
        !ARRAY_PUSH(&world->heap, undo->records, (phys_kept){record, size, state})) {
        return false;
    }
    memcpy(undo->bytes.items + undo->bytes.count, record, size);
    undo->bytes.count += size;
    return true;
}

#define KEEP(world, state, record) keep(world, state, record, sizeof *(record))

static bool keep_edge(phys_world *world, const phys_edge *edge) {
    if (edge->kind >= PHYS_EDGE_JOINT) {
        phys_joint *joint = solver_joint_at(world, edge->item);
        return KEEP(world, edge->b, &joint->memory) &&
               (!joint->driven || KEEP(world, edge->b, joint_axes_at(world, edge->item)));
    }
    phys_contact *contact = contact_at(world, edge->item);
    return KEEP(world, edge->b, contact) &&
           (edge->kind != PHYS_EDGE_TRACKED || KEEP(world, edge->b, pair_at(world, contact->pair)));
}

static bool keep_coupling(phys_world *world, uint32_t state, phys_coupling *coupling) {
    return KEEP(world, state, coupling) &&
           (!coupling->is_gear ||
            KEEP(world, state, &solver_joint_at(world, coupling->gear.slot)->memory));
}

// Returns whether it marked any.
static bool mark_islands(const phys_solver *solver, bool whole) {
    const phys_islands *islands = &solver->islands;
    for (uint32_t i = 0; i < islands->list.count; i++) {
        islands->list.items[i].kept = whole;
    }
    bool any = whole;
    for (uint32_t i = 0; !whole && i < solver->graph.edges.count; i++) {
        const phys_edge *edge = &solver->graph.edges.items[i];
        if (edge_may_hurry(&solver->plan.trees, edge) && islands_hold_edge(islands, edge)) {
            any = island_at(islands, edge->b)->kept = true;
        }
    }
    return any;
}

bool phys_keep_inputs(phys_world *world, bool whole) {
    const phys_islands *islands = &world->solver.islands;
    phys_graph *graph = &world->solver.graph;
    world->scratch.undo.records.count = world->scratch.undo.bytes.count = 0;
    if ((!whole && graph->joints.count == 0) || !mark_islands(&world->solver, whole)) {
        return true;
    }
    bool room = true;
    for (uint32_t i = 0; room && i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (islands_hold_edge(islands, edge) && island_at(islands, edge->b)->kept) {
            room = keep_edge(world, edge);
        }
    }
    for (uint32_t i = 0; room && i < graph->couplings.list.count; i++) {
        phys_coupling *coupling = &graph->couplings.list.items[i];
        uint32_t state = coupling_first_dynamic(graph, coupling);
        room = !island_at(islands, state)->kept || keep_coupling(world, state, coupling);
    }
    return room;
}

void phys_restore_inputs(const phys_world *world, const phys_islands *islands) {
    const phys_undo *undo = &world->scratch.undo;
    const unsigned char *bytes = undo->bytes.items;
    for (uint32_t i = 0; i < undo->records.count; i++) {
        phys_kept kept = undo->records.items[i];
        if (islands_hold(islands, kept.state)) {
            memcpy(kept.record, bytes, kept.size);
        }
        bytes += kept.size;
    }
}
