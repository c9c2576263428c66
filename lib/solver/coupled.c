#include "solver/coupled.h"

static bool is_dynamic(const phys_graph *graph, uint32_t state) {
    return graph->states.items[state].inverse_mass > 0;
}

bool phys_couplings_tie(phys_heap *heap, phys_graph *graph) {
    phys_couplings *couplings = &graph->couplings;
    if (!ARRAY_RESERVE(heap, couplings->ties,
                       (size_t)couplings->list.count * (PHYS_COUPLED_STATES - 1))) {
        return false;
    }
    uint32_t count = 0;
    bool same = true;
    for (uint32_t i = 0; i < couplings->list.count; i++) {
        const phys_coupling *coupling = &couplings->list.items[i];
        uint32_t first = coupling_first_dynamic(graph, coupling);
        for (unsigned k = 1; k < PHYS_COUPLED_STATES; k++) {
            uint32_t other = coupling->states[k];
            if (other != first && is_dynamic(graph, other)) {
                phys_tie *tie = &couplings->ties.items[count];
                same = same && count < couplings->ties.count && tie->a == first && tie->b == other;
                *tie = (phys_tie){first, other};
                count++;
            }
        }
    }
    if (!same || count != couplings->ties.count) {
        graph_mark_changed(graph);
    }
    couplings->ties.count = count;
    return true;
}

void phys_couplings_file(phys_plan *plan, phys_graph *graph) {
    for (uint32_t i = 0; i < plan->batches.count; i++) {
        plan->batches.items[i].first_coupling = PHYS_NONE;
    }
    for (uint32_t i = graph->couplings.list.count; i-- > 0;) {
        phys_coupling *coupling = &graph->couplings.list.items[i];
        const phys_island *island =
            island_at(plan->islands, coupling_first_dynamic(graph, coupling));
        if (!island) {
            continue;
        }
        phys_batch *batch = &plan->batches.items[island->batch];
        coupling->next = batch->first_coupling;
        batch->first_coupling = i;
        if (coupling->is_gear) {
            coupling->gear.linked = plan->trees.gears.items[i].linked;
        }
    }
}

void phys_couplings_run(phys_workspace *space, phys_coupling_pass pass) {
    FOR_COUPLINGS(coupling, space) {
        (coupling->is_gear ? phys_gear_run : phys_tyre_run)(space, coupling, pass);
    }
}

void phys_coupling_solve(phys_workspace *space, phys_coupling *coupling, bool biased,
                         uint32_t iteration) {
    coupling->unsettled = coupling->is_gear
                              ? !coupling->gear.linked &&
                                    phys_gear_solve(space, coupling, biased,
                                                    relaxation_at(iteration)) > GEAR_TOLERANCE &&
                                    iteration < GEAR_ITERATIONS
                              : phys_tyre_solve(space, coupling, biased) > TYRE_TOLERANCE &&
                                    iteration < TYRE_ITERATIONS;
}

phys_screw phys_coupled_velocity(const phys_workspace *space, uint32_t slot) {
    uint32_t body = coupled_body(space, slot);
    const phys_motion_state *state = &space->graph->states.items[slot];
    return body == PHYS_STATIC_BODY
               ? (phys_screw){state->velocity, state->angular_velocity}
               : (phys_screw){space->velocities[body].linear, space->velocities[body].angular};
}

phys_screw phys_coupled_displacement(const phys_workspace *space, uint32_t state) {
    uint32_t body = coupled_body(space, state);
    return body == PHYS_STATIC_BODY
               ? screw_add_scaled((phys_screw){0}, phys_coupled_velocity(space, state), space->time)
               : (phys_screw){space->displacements[body].linear,
                              space->displacements[body].angular};
}

phys_quat phys_coupled_rotation(const phys_workspace *space, uint32_t state) {
    uint32_t body = coupled_body(space, state);
    return body == PHYS_STATIC_BODY
               ? quat_mul(phys_quat_from_turn(phys_coupled_displacement(space, state).angular),
                          space->graph->states.items[state].rotation)
               : space->rotations[body];
}

phys_screw phys_coupled_response(const phys_workspace *space, uint32_t state, phys_screw wrench) {
    uint32_t body = coupled_body(space, state);
    const phys_solver_mass *mass = &space->masses[body];
    return (phys_screw){
        vec3_unlocked(space->position_locks[body], vec3_scale(wrench.linear, mass->inverse_mass)),
        sym3_apply(mass->inverse_inertia, wrench.angular)};
}

void phys_coupled_push(phys_workspace *space, uint32_t state, phys_screw wrench, float impulse) {
    uint32_t body = coupled_body(space, state);
    if (body != PHYS_STATIC_BODY) {
        phys_screw change = phys_coupled_response(space, state, wrench);
        spatial_gain(&space->velocities[body], change, impulse);
        spatial_gain(&space->coasting[body], change, impulse);
    }
}
