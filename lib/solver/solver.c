#include "solver/solver.h"

#include "math/lanes.h"
#include "solver/energy.h"

enum { BOUNCE_PASSES = 6, BODY_GRAIN = 16, BUNDLE_GRAIN = 4 };

// One batch, and the team if the batch is shared.
typedef struct batch_run {
    phys_body_pass body_pass; // In a cache line apart from the workspace, since only these change.
    phys_bundle_pass bundle_pass;
    const phys_kernels *kernels;
    phys_team *team;
    uint32_t groups;
    alignas(64) phys_workspace space;
} batch_run;

static void body_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_run *run = context;
    run->kernels->run_bodies(&run->space, run->body_pass, begin, end);
}

static void bundle_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_run *run = context;
    run->kernels->run_bundles(&run->space, run->bundle_pass, begin, end);
}

static void over_bodies(batch_run *run, phys_body_pass pass) {
    run->body_pass = pass;
    if (run->team) {
        phys_team_split(run->team, 0, run->groups, BODY_GRAIN, body_loop, run);
    } else {
        body_loop(run, 0, run->groups, 0);
    }
}

static void over_bundles(batch_run *run, phys_bundle_pass pass) {
    run->bundle_pass = pass;
    uint32_t begin = 0;
    const uint32_t *ends = run->space.batch->colour_ends;
    for (uint32_t colour = 0; run->team && colour < PHYS_OVERFLOW_COLOUR; colour++) {
        phys_team_split(run->team, begin, ends[colour], BUNDLE_GRAIN, bundle_loop, run);
        begin = ends[colour];
    }
    bundle_loop(run, begin, run->space.batch->bundle_count, 0);
}

static void solve_bundles(batch_run *run, phys_bundle_pass pass) {
    static const uint8_t rehearsals[PHYS_MAX_CARE + 1] = {0, 3, 15, 31};
    for (uint32_t left = rehearsals[run->space.batch->care]; left > 0; left--) {
        run->space.rehearsing = true;
        over_bundles(run, pass);
        run->space.rehearsing = false;
    }
    over_bundles(run, pass);
}

static void run_substeps(batch_run *run) {
    over_bodies(run, PHYS_BODIES_LOAD);
    over_bundles(run, PHYS_BUNDLES_PREPARE);
    for (uint32_t substep = 0; substep < run->space.settings.substeps; substep++) {
        over_bodies(run, PHYS_BODIES_ACCELERATE);
        if (substep == 0) {
            over_bundles(run, PHYS_BUNDLES_WARM_START);
        }
        solve_bundles(run, PHYS_BUNDLES_PUSH);
        over_bodies(run, PHYS_BODIES_ADVANCE);
        solve_bundles(run, PHYS_BUNDLES_RELAX);
    }
    for (int pass = 0; pass < BOUNCE_PASSES && atomic_load(&run->space.bounces); pass++) {
        over_bundles(run, PHYS_BUNDLES_BOUNCE);
    }
    over_bundles(run, PHYS_BUNDLES_STORE);
    over_bodies(run, PHYS_BODIES_STORE);
}

// Where a batch's arrays start in its worker's memory, in cache lines.
typedef struct layout {
    uint32_t groups;
    size_t displacements, rotations, body_data, bundle_data, accounts, end;
} layout;

static size_t lines_for(size_t count, size_t size) {
    return (count * size + sizeof(phys_cache_line) - 1) / sizeof(phys_cache_line);
}

static layout layout_of(const phys_kernels *kernels, const phys_batch *batch) {
    uint32_t lanes = kernels->format.lanes;
    layout at = {.groups = (batch->state_count + batch->ghost_count + lanes - 1) / lanes};
    size_t seats = PHYS_FIRST_SEAT + (size_t)at.groups * lanes, vector = lanes * sizeof(float);
    at.displacements = lines_for(seats, sizeof(phys_seat));
    at.rotations = 2 * at.displacements;
    at.body_data = at.rotations + lines_for(seats, sizeof(phys_quat));
    at.bundle_data = at.body_data + lines_for(at.groups, kernels->body_vectors * vector);
    at.accounts = at.bundle_data + lines_for(batch->vectors, vector);
    at.end = at.accounts + lines_for(batch->state_count, sizeof(phys_account));
    return at;
}

static phys_solver_settings refined(phys_solver_settings settings, uint32_t refinement) {
    float factor = (float)(1u << refinement);
    settings.substeps <<= refinement;
    settings.substep /= factor;

    settings.refinement_factor = factor;
    return settings;
}

static void solve_batch(phys_solver *solver, const phys_batch *batch, uint32_t worker,
                        phys_team *team) {
    layout at = layout_of(&solver->kernels, batch);
    phys_cache_line *memory = solver->memory[worker].items;
    const phys_plan *plan = &solver->plan;
    batch_run run = {
        .space = {.settings = refined(solver->settings, batch->refinement),
                  .batch = batch,
                  .members = plan->members.items + batch->first_member,
                  .entries = plan->entries.items,
                  .bundles = batch->edge_count ? plan->bundles.items + batch->first_edge : NULL,
                  .graph = &solver->graph,
                  .deltas = solver->deltas.items,
                  .outcomes = solver->outcomes.items,
                  .velocities = (phys_seat *)memory,
                  .displacements = (phys_seat *)(memory + at.displacements),
                  .rotations = (phys_quat *)(memory + at.rotations),
                  .body_data = memory + at.body_data,
                  .bundle_data = memory + at.bundle_data},
        .kernels = &solver->kernels,
        .team = team,
        .groups = at.groups,
    };
    run.space.velocities[PHYS_STATIC_SEAT] = (phys_seat){0};
    run.space.displacements[PHYS_STATIC_SEAT] = (phys_seat){0};
    run.space.rotations[PHYS_STATIC_SEAT] = QUAT_IDENTITY;
    run_substeps(&run);
    phys_limit_energy(&run.space, &solver->islands, (phys_account *)(memory + at.accounts));
}

static void solve_own_batches(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_solver *solver = context;
    for (uint32_t i = begin; i < end; i++) {
        if (!solver->plan.batches.items[i].shared) {
            solve_batch(solver, &solver->plan.batches.items[i], worker, NULL);
        }
    }
}

static bool reserve_memory(phys_heap *heap, phys_solver *solver) {
    size_t largest = 0, largest_own = 0;
    for (uint32_t i = 0; i < solver->plan.batches.count; i++) {
        const phys_batch *batch = &solver->plan.batches.items[i];
        size_t lines = layout_of(&solver->kernels, batch).end;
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

bool phys_solve(phys_heap *heap, phys_solver *solver, phys_team *team) {
    phys_plan *plan = &solver->plan;
    if (solver->graph.changed || plan->width != phys_team_width(team)) {
        solver->graph.changed = true;
        if (!phys_islands_find(heap, &solver->islands, &solver->graph, &solver->awake) ||
            !phys_plan_make(heap, plan, team, &solver->graph, &solver->islands, &solver->awake,
                            &solver->kernels.format) ||
            !reserve_memory(heap, solver)) {
            return false;
        }
        solver->graph.changed = false;
    }
    phys_team_share(team, plan->batches.count, 1, solve_own_batches, solver);
    for (uint32_t i = 0; i < plan->batches.count; i++) {
        if (plan->batches.items[i].shared) {
            solve_batch(solver, &plan->batches.items[i], 0, team);
        }
    }
    return true;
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

static phys_kernels choose_kernels(phys_simd simd) {
#if PHYS_HAS_EIGHT_LANES
    if (simd == PHYS_SIMD_AUTO && lanes_eight_supported()) {
        return phys_kernels_x8();
    }
#else
    (void)simd;
#endif
    return phys_kernels_x4();
}

bool phys_solver_init(phys_heap *heap, phys_solver *solver, const phys_world_def *def) {
    // Two passes a sub-step can follow a spring of about this share of its rate; a stiffer one
    // makes tall stacks ring. With few sub-steps that would sag visibly, and a little more still
    // holds a heap.
    float rate = def->hz * (float)def->substeps;
    solver->settings = (phys_solver_settings){
        .substeps = def->substeps,
        .substep = 1 / rate,
        .contact_hz = float_max(0.15f * rate, float_min(36, rate / 3.5f)),
        .refinement_factor = 1,
    };
    solver->kernels = choose_kernels(def->simd);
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
    ARRAY_FREE(heap, solver->awake);
    ARRAY_FREE(heap, solver->deltas);
    ARRAY_FREE(heap, solver->outcomes);
    for (uint32_t worker = 0; worker < PHYS_MAX_THREADS; worker++) {
        ARRAY_FREE(heap, solver->memory[worker]);
    }
}
