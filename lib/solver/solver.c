#include "solver/solver.h"

#include "math/lanes.h"
#include "solver/batch.h"
#include "solver/coupled.h"

// With fewer bodies than this, most of sixteen lanes would be idle.
enum { LEAST_WIDE_BODIES = 200 };

typedef struct solve {
    phys_solver *solver;
    phys_solver_hooks hooks;
} solve;

static void solve_own_batches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const solve *s = context;
    for (uint32_t i = begin; i < end; i++) {
        const phys_batch *batch = &s->solver->plan.batches.items[i];
        if (!batch->shared) {
            phys_batch_solve(s->solver, batch, s->solver->memory[worker].items, NULL, s->hooks);
        }
    }
}

static bool reserve_memory(phys_heap *heap, phys_solver *solver) {
    size_t largest = 0, largest_own = 0;
    for (uint32_t i = 0; i < solver->plan.batches.count; i++) {
        const phys_batch *batch = &solver->plan.batches.items[i];
        size_t lines = phys_batch_lines(solver, batch);
        largest = lines > largest ? lines : largest;
        largest_own = !batch->shared && lines > largest_own ? lines : largest_own;
    }
    for (uint32_t worker = 0; worker < solver->plan.width; worker++) {
        if (!ARRAY_RESERVE(heap, solver->memory[worker], worker == 0 ? largest : largest_own)) {
            return false;
        }
    }
    return true;
}

static bool make_plan(phys_heap *heap, phys_solver *solver, phys_team *team, phys_islands *islands,
                      const phys_index_array *members) {
    solver->kernels =
        members->count < LEAST_WIDE_BODIES ? &solver->narrow_kernels : &solver->wide_kernels;
    return phys_plan_make(heap, &solver->plan, team, &solver->graph, islands, members,
                          &solver->kernels->format) &&
           reserve_memory(heap, solver);
}

bool phys_solver_plan(phys_heap *heap, phys_solver *solver, phys_team *team) {
    phys_plan *plan = &solver->plan;
    phys_trees_review(&plan->trees, &solver->graph,
                      solver->settings.substep * (float)solver->settings.substeps);
    if (!phys_couplings_tie(heap, &solver->graph)) {
        return false;
    }
    if (solver->graph.changed || plan->width != phys_team_width(team)) {
        solver->graph.changed = true;
        if (!phys_islands_find(heap, &solver->islands, &solver->graph, &solver->awake) ||
            !make_plan(heap, solver, team, &solver->islands, &solver->awake)) {
            return false;
        }
        solver->graph.changed = false;
    }
    return true;
}

bool phys_solver_plan_part(phys_heap *heap, phys_solver *solver, phys_team *team) {
    phys_part *part = &solver->part;
    solver->graph.changed = true;
    return phys_islands_find(heap, &solver->islands, &solver->graph, &solver->awake) &&
           phys_islands_find(heap, &part->islands, &solver->graph, &part->members) &&
           make_plan(heap, solver, team, &part->islands, &part->members);
}

bool phys_solver_plan_refinement(phys_heap *heap, phys_solver *solver, phys_team *team) {
    phys_part *part = &solver->part;
    solver->graph.changed = true;
    phys_cut_idle_ropes(&solver->graph, &solver->plan.trees);
    bool room =
        phys_refinement_find(heap, part, &solver->graph, &solver->plan.trees, &solver->awake) &&
        make_plan(heap, solver, team, &part->islands, &part->members);
    phys_mend_ropes(&solver->graph, &solver->plan.trees);
    return room;
}

bool phys_solver_run(phys_solver *solver, phys_team *team, phys_solver_hooks hooks) {
    phys_plan *plan = &solver->plan;
    phys_couplings_file(plan, &solver->graph);
    solver->hurried = false;
    phys_team_share(team, plan->batches.count, 1, solve_own_batches, &(solve){solver, hooks});
    for (uint32_t i = 0; i < plan->batches.count; i++) {
        if (plan->batches.items[i].shared) {
            phys_batch_solve(solver, &plan->batches.items[i], solver->memory[0].items, team, hooks);
        }
    }
    return solver->hurried;
}

void phys_solver_restore(phys_solver *solver, const phys_islands *islands) {
    phys_graph *graph = &solver->graph;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (islands_hold(islands, edge->b) && islands_hold_edge(&solver->islands, edge)) {
            kept_transfer(&solver->kept, graph, edge, true);
        }
    }
}

bool phys_solver_reserve_state(phys_heap *heap, phys_solver *solver) {
    uint32_t slots = solver->graph.states.count + 1;
    if (!POOL_RESERVE(heap, solver->graph.states, 1) ||
        !ARRAY_RESERVE(heap, solver->awake, slots) ||
        !ARRAY_RESERVE(heap, solver->outcomes, slots) ||
        !ARRAY_RESERVE(heap, solver->deltas, slots) ||
        !phys_islands_reserve(heap, &solver->islands, slots)) {
        return false;
    }
    while (solver->deltas.count < slots) {
        ARRAY_APPEND(solver->deltas, (phys_delta_pose){0});
    }
    return true;
}

static void choose_kernels(phys_solver *solver, phys_simd simd) {
    solver->narrow_kernels = solver->wide_kernels = phys_kernels_x4();
#if PHYS_HAS_WIDE_LANES
    if (simd == PHYS_SIMD_AUTO && lanes_eight_supported()) {
        solver->narrow_kernels = phys_kernels_x8();
        solver->wide_kernels = lanes_sixteen_supported() ? phys_kernels_x16() : phys_kernels_x8();
    }
#else
    (void)simd;
#endif
}

bool phys_solver_init(phys_heap *heap, phys_solver *solver, const phys_world_def *def) {
    float rate = def->hz * (float)def->substeps;
    solver->settings = (phys_solver_settings){
        .substeps = def->substeps,
        .substep = 1 / rate,
        .bounce_speed = def->bounce_speed,
        .contact_hz = float_max(CONTACT_RATE_SHARE * rate,
                                float_min(LEAST_CONTACT_HZ, MOST_CONTACT_RATE_SHARE * rate)),
    };
    choose_kernels(solver, def->simd);
    if (!phys_solver_reserve_state(heap, solver)) {
        return false;
    }
    uint32_t slot = POOL_TAKE(solver->graph.states);
    solver->graph.states.items[slot] =
        (phys_motion_state){.rotation = QUAT_IDENTITY, .body = PHYS_NONE};
    return true;
}

void phys_solver_free(phys_heap *heap, phys_solver *solver) {
    phys_graph_free(heap, &solver->graph);
    phys_islands_free(heap, &solver->islands);
    phys_plan_free(heap, &solver->plan);
    phys_islands_free(heap, &solver->part.islands);
    ARRAY_FREE(heap, solver->part.members);
    ARRAY_FREE(heap, solver->awake);
    ARRAY_FREE(heap, solver->deltas);
    ARRAY_FREE(heap, solver->outcomes);
    ARRAY_FREE(heap, solver->kept.contacts);
    ARRAY_FREE(heap, solver->kept.joints);
    for (uint32_t worker = 0; worker < PHYS_MAX_THREADS; worker++) {
        ARRAY_FREE(heap, solver->memory[worker]);
    }
}
