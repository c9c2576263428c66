// The solve phase. A solve can show that its inputs were wrong: that a joint which it took to be
// unbreakable is overloaded, that bodies met which had no contact, or that its sub-steps were too
// long for a joint. It is then undone, and made again with those put right.
#include "solver/coupled.h"
#include "step/callbacks.h"
#include "step/couple.h"
#include "step/missed.h"
#include "step/undo.h"
#include "step/walk.h"
#include "world/joint.h"
#include "world/joint_break.h"

static bool solve_once(phys_world *world) {
    phys_solver *solver = &world->solver;
    phys_solver_hooks hooks = {
        .track = phys_track, .stand_in = phys_walker_stand_in, .context = world};
    while (phys_solver_run(solver, world->team, hooks)) {
        if (!phys_solver_plan_refinement(&world->heap, solver, world->team)) {
            return false;
        }
        phys_restore_inputs(world, &solver->part.islands);
        for (uint32_t i = 0; i < solver->part.members.count; i++) {
            activity_at(world, solver->part.members.items[i])->refined = 2;
        }
    }
    return true;
}

// The joints in the solver that may be breakable: those that are watched, and then the gears.
static uint32_t candidate_count(const phys_world *world) {
    return world->watched_joints.count + world->solver.graph.couplings.gear_count;
}

static uint32_t candidate_at(const phys_world *world, uint32_t i) {
    uint32_t watched = world->watched_joints.count;
    return i < watched ? world->watched_joints.items[i]
                       : world->solver.graph.couplings.list.items[i - watched].gear.slot;
}

static bool any_may_break(const phys_world *world) {
    for (uint32_t i = 0; i < candidate_count(world); i++) {
        const phys_joint_record *record = joint_at(world, candidate_at(world, i));
        if (record->break_force > 0 || record->break_torque > 0) {
            return true;
        }
    }
    return false;
}

static phys_island *island_of(const phys_world *world, uint32_t candidate) {
    const phys_graph *graph = &world->solver.graph;
    uint32_t watched = world->watched_joints.count;
    uint32_t state =
        candidate < watched
            ? graph->edges.items[solver_joint_at(world, candidate_at(world, candidate))->edge].b
            : coupling_first_dynamic(graph, &graph->couplings.list.items[candidate - watched]);
    return island_at(&world->solver.islands, state);
}

// The weakest link gives way first, and may spare the rest. This lists, oldest first, the joints
// that are overloaded by a share of the worst in their island.
static bool list_weakest(phys_world *world, float share, phys_keyed_array *weakest) {
    weakest->count = 0;
    for (uint32_t i = 0; i < world->solver.islands.list.count; i++) {
        world->solver.islands.list.items[i].overload = 0;
    }
    for (uint32_t i = 0; i < candidate_count(world); i++) {
        phys_island *island = island_of(world, i);
        if (island) {
            island->overload =
                float_max(island->overload, phys_joint_overload(world, candidate_at(world, i)));
        }
    }
    for (uint32_t i = 0; i < candidate_count(world); i++) {
        const phys_island *island = island_of(world, i);
        float load = phys_joint_overload(world, candidate_at(world, i));
        if (island && load > 1 && load >= share * island->overload &&
            !ARRAY_PUSH(&world->heap, *weakest,
                        phys_joint_break_entry(world, candidate_at(world, i)))) {
            return false;
        }
    }
    return phys_sort_keyed(&world->heap, weakest);
}

// Bodies that a joint kept from meeting must meet in this very step.
static phys_status break_weakest(phys_world *world, const phys_keyed_array *weakest) {
    TRY(status_of_allocation(phys_joints_break(world, weakest)));
    TRY(phys_refresh(world));
    return phys_sweep_queued(world);
}

// The modify callback has yet to see the pairs that are queued, and those of bodies that woke.
static phys_status modify_the_rest(phys_world *world, uint32_t were_awake) {
    for (uint32_t i = 0; world->has_callbacks && i < world->active_pairs.count; i++) {
        uint32_t slot = world->active_pairs.items[i], state = pair_at(world, slot)->states[1];
        if (state_is_awake(world, state) && activity_at(world, state)->awake_index >= were_awake) {
            TRY(status_of_allocation(ARRAY_PUSH(&world->heap, world->scratch.queued, slot)));
        }
    }
    return phys_modify_contacts(world, &world->scratch.queued);
}

// False if a body is to wake, which may bring its own constraints to any island.
static bool mark_stale(phys_world *world, uint32_t collider) {
    const phys_body *body = body_at(world, collider_at(world, collider)->body);
    phys_island *island = island_at(&world->solver.islands, body->state);
    if (island) {
        island->stale = true;
    }
    return island || body->type == PHYS_BODY_STATIC;
}

// Whether new contacts between awake bodies are all that there is to put right.
static bool is_local(phys_world *world, const phys_keyed_array *weakest) {
    const phys_keyed_array *missed = &world->scratch.missed;
    for (uint32_t i = 0; i < world->solver.islands.list.count; i++) {
        world->solver.islands.list.items[i].stale = false;
    }
    bool local = weakest->count == 0;
    for (uint32_t i = 0; local && i < missed->count; i++) {
        local =
            mark_stale(world, missed->items[i].value) && mark_stale(world, missed->items[i].detail);
    }
    return local;
}

// Each of these two undoes a solve, puts its inputs right, and plans the next.
static phys_status redo_stale(phys_world *world) {
    phys_solver *solver = &world->solver;
    TRY(status_of_allocation(phys_part_choose(&world->heap, &solver->part, &solver->graph,
                                              &solver->islands, &solver->awake)));
    phys_restore_inputs(world, &solver->part.islands);
    TRY(phys_add_missed(world));
    TRY(modify_the_rest(world, solver->awake.count));
    return status_of_allocation(phys_solver_plan_part(&world->heap, solver, world->team));
}

static phys_status redo_all(phys_world *world, const phys_keyed_array *weakest) {
    uint32_t were_awake = world->solver.awake.count;
    phys_restore_inputs(world, &world->solver.islands);
    world->scratch.kept.count = 0;
    TRY(weakest->count > 0 ? break_weakest(world, weakest) : PHYS_OK);
    TRY(phys_add_missed(world));
    TRY(phys_couple(world));
    TRY(modify_the_rest(world, were_awake));
    phys_apply_fluids_to_woken(world);
    return status_of_allocation(phys_solver_plan(&world->heap, &world->solver, world->team));
}

// It follows from the round alone, so that no island's breaks depend on another's.
static float weakest_share(uint32_t round) {
    float share = WEAKEST_SHARE;
    for (uint32_t i = MISS_ROUNDS + 1; i < round; i++) {
        share = float_max(share / 2, LEAST_WEAKEST_SHARE);
    }
    return round < BREAK_ROUNDS ? share : 0;
}

phys_status phys_solve_step(phys_world *world) {
    phys_keyed_array *weakest = &world->scratch.sorted;
    world->scratch.kept.count = 0;
    TRY(status_of_allocation(phys_solver_plan(&world->heap, &world->solver, world->team)));
    for (uint32_t round = 1;; round++) {
        bool may_undo = world->solver.plan.trees.may_hurry || any_may_break(world) ||
                        phys_any_may_rebound(world);
        world->solver.kept.keeping = may_undo;
        TRY(status_of_allocation((!may_undo || phys_keep_inputs(world)) && solve_once(world)));
        if (!may_undo || round > BREAK_ROUNDS) {
            return PHYS_OK;
        }
        TRY(status_of_allocation(list_weakest(world, weakest_share(round), weakest)));
        world->scratch.missed.count = 0;
        TRY(round <= MISS_ROUNDS ? phys_find_missed(world) : PHYS_OK);
        if (weakest->count == 0 && world->scratch.missed.count == 0) {
            return PHYS_OK;
        }
        world->scratch.queued.count = 0;
        TRY(is_local(world, weakest) ? redo_stale(world) : redo_all(world, weakest));
    }
}
