#include "step/undo.h"

#include "world/joint.h"

// Copies the records that an entry names into it, or back out of it.
static void transfer(phys_world *world, phys_kept *kept, bool back) {
#define COPY(copy, record) ((void)(back ? ((record) = (copy)) : ((copy) = (record))))
    if (kept->kind == KEPT_TRACKED) {
        COPY(kept->contact, *contact_at(world, kept->slot));
        COPY(kept->pair, *pair_at(world, kept->contact.pair));
    } else if (kept->kind == KEPT_AXES) {
        COPY(kept->axes, *joint_axes_at(world, kept->slot));
    } else {
        COPY(kept->coupling, world->solver.graph.couplings.list.items[kept->slot]);
        if (kept->coupling.is_gear) {
            COPY(kept->gear, solver_joint_at(world, kept->coupling.gear.slot)->memory);
        }
    }
#undef COPY
}

static bool keep(phys_world *world, phys_kept_kind kind, uint32_t slot, uint32_t state) {
    if (!islands_hold(world->solver.plan.islands, state)) {
        return true;
    }
    phys_kept kept = {.kind = kind, .slot = slot, .state = state};
    transfer(world, &kept, false);
    return ARRAY_PUSH(&world->heap, world->scratch.kept, kept);
}

static void drop_planned(phys_world *world) {
    uint32_t count = 0;
    phys_kept *kept = world->scratch.kept.items;
    for (uint32_t i = 0; i < world->scratch.kept.count; i++) {
        if (!islands_hold(world->solver.plan.islands, kept[i].state)) {
            kept[count++] = kept[i];
        }
    }
    world->scratch.kept.count = count;
}

bool phys_keep_inputs(phys_world *world) {
    phys_graph *graph = &world->solver.graph;
    drop_planned(world);
    bool room = ARRAY_RESERVE(&world->heap, world->solver.kept.contacts, graph->contacts.count) &&
                ARRAY_RESERVE(&world->heap, world->solver.kept.joints, graph->joints.count);
    world->solver.kept.contacts.count = room ? graph->contacts.count : 0;
    world->solver.kept.joints.count = room ? graph->joints.count : 0;
    for (uint32_t i = 0; room && i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (edge->kind == PHYS_EDGE_TRACKED) {
            room = keep(world, KEPT_TRACKED, edge->item, edge->b);
        } else if (edge->kind == PHYS_EDGE_JOINT + PHYS_FORM_GENERIC) {
            room = keep(world, KEPT_AXES, edge->item, edge->b);
        }
    }
    for (uint32_t i = 0; room && i < graph->couplings.list.count; i++) {
        room = keep(world, KEPT_COUPLING, i,
                    coupling_first_dynamic(graph, &graph->couplings.list.items[i]));
    }
    return room;
}

void phys_restore_inputs(phys_world *world, const phys_islands *islands) {
    phys_solver_restore(&world->solver, islands);
    for (uint32_t i = 0; i < world->scratch.kept.count; i++) {
        if (islands_hold(islands, world->scratch.kept.items[i].state)) {
            transfer(world, &world->scratch.kept.items[i], true);
        }
    }
}
