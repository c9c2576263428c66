#include "solver/refinement.h"

#include "solver/tuning.h"

void phys_cut_idle_ropes(phys_graph *graph, const phys_trees *trees) {
    for (uint32_t i = 0; i < trees->ropes.count; i++) {
        uint32_t slot = trees->ropes.items[i];
        if (trees->joints.items[slot].slack &&
            vec3_is_zero(graph->joints.items[slot].memory.step_linear)) {
            joint_edge_at(graph, slot)->kind = PHYS_EDGE_IDLE;
        }
    }
}

void phys_mend_ropes(phys_graph *graph, const phys_trees *trees) {
    for (uint32_t i = 0; i < trees->ropes.count; i++) {
        joint_edge_at(graph, trees->ropes.items[i])->kind = PHYS_EDGE_JOINT + PHYS_FORM_ROPE;
    }
}

// An island is refined as far as any of its joints wants, and as all of them can afford.
static void merge_halvings(phys_halvings *island, phys_halvings joint) {
    island->had = joint.had > island->had ? joint.had : island->had;
    island->wanted = joint.wanted > island->wanted ? joint.wanted : island->wanted;
    island->most = joint.most < island->most ? joint.most : island->most;
}

bool phys_refinement_find(phys_heap *heap, phys_part *part, const phys_graph *graph,
                          const phys_trees *trees, const phys_index_array *awake) {
    phys_islands *islands = &part->islands;
    if (!phys_part_reset(heap, part, graph, awake) ||
        !phys_islands_find(heap, islands, graph, awake)) {
        return false;
    }
    for (uint32_t i = 0; i < islands->list.count; i++) {
        islands->list.items[i].halvings.most = MOST_HALVINGS;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (edge->kind >= PHYS_EDGE_JOINT && islands_hold_edge(islands, edge)) {
            merge_halvings(&island_at(islands, edge->b)->halvings,
                           trees->joints.items[edge->item].halvings);
        }
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t state = awake->items[i];
        phys_island *island = island_at(islands, state);
        if (halvings_due(island->halvings) > 0 || graph->states.items[state].inverse_mass == 0) {
            ARRAY_APPEND(part->members, state);
        } else {
            island->state_count = 0;
            islands_forget(islands, state);
        }
    }
    return true;
}

static void scale_each(float *values, size_t count, float factor) {
    for (size_t i = 0; i < count; i++) {
        values[i] *= factor;
    }
}

static void scale_contact(phys_contact *contact, float factor) {
    scale_each(contact->impulses, PHYS_CONTACT_POINTS, factor);
    contact->friction_impulse = vec3_scale(contact->friction_impulse, factor);
    contact->rolling_impulse = vec3_scale(contact->rolling_impulse, factor);
    contact->twist_impulse *= factor;
}

static void scale_joint(phys_graph *graph, uint32_t slot, float factor) {
    phys_joint_memory *memory = &graph->joints.items[slot].memory;
    memory->warm_linear = vec3_scale(memory->warm_linear, factor);
    memory->warm_angular = vec3_scale(memory->warm_angular, factor);
    memory->warm_drive *= factor;
    if (graph->joints.items[slot].driven) {
        scale_each(graph->axes.items[slot].impulses, PHYS_JOINT_AXES, factor);
    }
}

void phys_scale_warm_impulses(const phys_plan *plan, const phys_batch *batch, phys_graph *graph,
                              float factor) {
    for (uint32_t i = 0; i < batch->edge_count; i++) {
        const phys_edge *edge = &graph->edges.items[plan->edges.items[batch->first_edge + i]];
        if (edge->kind >= PHYS_EDGE_JOINT) {
            scale_joint(graph, edge->item, factor);
        } else {
            scale_contact(&graph->contacts.items[edge->item], factor);
        }
    }
    for (uint32_t i = batch->first_coupling; i != PHYS_NONE;) {
        phys_coupling *coupling = &graph->couplings.list.items[i];
        if (coupling->is_gear) {
            coupling->gear.impulse *= factor;
            scale_joint(graph, coupling->gear.slot, factor);
        } else {
            scale_each(coupling->tyre.impulses, TYRE_ROWS, factor);
        }
        i = coupling->next;
    }
}
