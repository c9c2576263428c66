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
    if (edge->kind == PHYS_EDGE_TRACKED) {
        phys_contact *contact = contact_at(world, edge->item);
        return KEEP(world, edge->b, contact) && KEEP(world, edge->b, pair_at(world, contact->pair));
    }
    return edge->kind != PHYS_EDGE_JOINT + PHYS_FORM_GENERIC ||
           KEEP(world, edge->b, joint_axes_at(world, edge->item));
}

static bool keep_coupling(phys_world *world, uint32_t state, phys_coupling *coupling) {
    return KEEP(world, state, coupling) &&
           (!coupling->is_gear ||
            KEEP(world, state, &solver_joint_at(world, coupling->gear.slot)->memory));
}

bool phys_keep_inputs(phys_world *world) {
    phys_graph *graph = &world->solver.graph;
    world->scratch.undo.records.count = world->scratch.undo.bytes.count = 0;
    bool room = ARRAY_RESET(&world->heap, world->solver.kept, graph->edges.count);
    for (uint32_t i = 0; room && i < graph->edges.count; i++) {
        room = keep_edge(world, &graph->edges.items[i]);
    }
    for (uint32_t i = 0; room && i < graph->couplings.list.count; i++) {
        phys_coupling *coupling = &graph->couplings.list.items[i];
        room = keep_coupling(world, coupling_first_dynamic(graph, coupling), coupling);
    }
    return room;
}

void phys_restore_inputs(phys_world *world, const phys_islands *islands) {
    phys_solver_restore(&world->solver, islands);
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
