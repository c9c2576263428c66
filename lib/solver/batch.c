#include "solver/batch.h"

#include "solver/coupled.h"
#include "solver/impact.h"

enum { BODY_GRAIN = 16, WIDE_GRAIN = 4, KEEP_GRAIN = 256 };

typedef struct batch_run {
    alignas(64) phys_workspace space;
    // In a cache line apart from the workspace, since only these change.
    alignas(64) phys_body_pass body_pass;
    phys_pass pass;
    const phys_kernels *kernels;
    phys_team *team;
    phys_kept_results *kept;
    uint32_t groups;
    phys_spatial *moves; // Room for the workspace's.
    phys_iterator iterator;
    phys_impacts impacts;
} batch_run;

static size_t body_count(const batch_run *run) {
    return PHYS_FIRST_BODY + (size_t)run->groups * run->kernels->format.lanes;
}

static void body_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_run *run = context;
    run->kernels->run_bodies(&run->space, run->body_pass, begin, end);
}

static void wide_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_run *run = context;
    run->kernels->run_wides(&run->space, run->pass, begin, end);
}

static void keep_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const batch_run *run = context;
    const phys_workspace *space = &run->space;
    const uint32_t *edges = space->plan->edges.items + space->batch->first_edge;
    for (uint32_t i = begin; i < end; i++) {
        kept_transfer(run->kept, space->graph, &space->graph->edges.items[edges[i]], false);
    }
}

static void over_bodies(batch_run *run, phys_body_pass pass) {
    run->body_pass = pass;
    phys_team_split(run->team, 0, run->groups, BODY_GRAIN, body_loop, run);
}

static void over_trees(batch_run *run, phys_pass pass) {
    const phys_wide *wides = run->space.wides;
    uint32_t count = run->space.batch->tree_wides;
    run->pass = pass;
    for (uint32_t begin = 0, end = 1; begin < count; end++) {
        if (end == count || wides[end].begins_stage) {
            phys_team_split(run->team, begin, end, WIDE_GRAIN, wide_loop, run);
            begin = end;
        }
    }
    run->pass = PHYS_DESCEND;
    bool solves = pass == PHYS_SOLVE_BIASED || pass == PHYS_SOLVE_RELAXED || pass == PHYS_REFINE;
    for (uint32_t begin = count, end = count; solves && begin-- > 0;) {
        if (wides[begin].begins_stage) {
            phys_team_split(run->team, begin, end, WIDE_GRAIN, wide_loop, run);
            end = begin;
        }
    }
}

static void over_constraints(batch_run *run, phys_pass pass) {
    over_trees(run, pass);
    if (pass == PHYS_SOLVE_BIASED) {
        over_trees(run, PHYS_REFINE);
    }
    run->pass = pass;
    phys_split_by_colour(run->team, run->space.batch, WIDE_GRAIN, wide_loop, run);
}

static void store_tracked(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_run *run = context;
    for (uint32_t i = begin; i < end; i++) {
        if (run->space.wides[i].kind == PHYS_EDGE_TRACKED) {
            run->kernels->run_wides(&run->space, PHYS_STORE, i, i + 1);
        }
    }
}

static phys_body_progress progress_of(const phys_workspace *space, uint32_t body) {
    return (phys_body_progress){space->displacements[body], space->velocities[body],
                                space->rotations[body]};
}

static void show_tracked(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const batch_run *run = context;
    const phys_workspace *space = &run->space;
    for (const phys_wide *wide = &space->wides[begin]; wide < &space->wides[end]; wide++) {
        for (uint32_t i = 0; wide->kind == PHYS_EDGE_TRACKED && i < wide->count; i++) {
            phys_entry entry = entries_of(space, wide)[i];
            uint32_t edge = space->graph->contacts.items[entry.item].edge;
            phys_lead *lead = &space->leads[wide->first_entry + i];
            *lead = (phys_lead){0};
            if (space->graph->edges.items[edge].kind == PHYS_EDGE_TRACKED) {
                phys_body_progress sides[2] = {progress_of(space, entry.a),
                                               progress_of(space, entry.b)};
                *lead = space->hooks.track(space->hooks.context, entry.item, sides,
                                           space->settings.substep, space->time > 0);
            }
        }
    }
}

static void track(batch_run *run) {
    uint32_t count = run->space.batch->wide_count;
    if (run->space.time > 0) {
        phys_team_split(run->team, 0, count, WIDE_GRAIN, store_tracked, run);
    }
    if (run->team) {
        phys_team_share(run->team, count, WIDE_GRAIN, show_tracked, run);
    } else {
        show_tracked(run, 0, count, 0);
    }
    over_constraints(run, PHYS_RELOAD);
}

static void solve(batch_run *run, phys_pass pass) {
    FOR_COUPLINGS(coupling, &run->space) {
        phys_coupling_solve(&run->space, coupling, pass == PHYS_SOLVE_BIASED, 0);
    }
    over_constraints(run, pass);
    phys_iterate(&run->iterator, pass);
    if (substeps_are_shortest(run->space.settings.substeps)) {
        over_constraints(run, PHYS_SNAP);
    }
}

static void set_moves_aside(batch_run *run) {
    run->space.moves =
        memcpy(run->moves, run->space.velocities, body_count(run) * sizeof *run->moves);
}

// Relaxing removes the speed of a correction along the joints as they are after the move. Of a fast
// one some would be left. So that only moves the bodies, which keep the velocities of a solve
// without it: a split impulse.
static void split_off_corrections(batch_run *run) {
    phys_workspace *space = &run->space;
    space->moves = space->velocities;
    if (!atomic_exchange(&space->torn, false)) {
        return;
    }
    set_moves_aside(run);
    memset(space->unsettled, 0, space->batch->wide_count * sizeof *space->unsettled);
    over_trees(run, PHYS_UNBIAS);
    phys_couplings_run(space, COUPLING_UNBIAS);
    space->unbiasing = true;
    phys_iterate(&run->iterator, PHYS_SOLVE_BIASED);
    space->unbiasing = false;
}

// The soft step (Catto 2024), after the sub-step's elastic impacts.
static void run_substeps(batch_run *run) {
    over_bodies(run, PHYS_BODIES_LOAD);
    over_constraints(run, PHYS_PREPARE);
    phys_couplings_run(&run->space, COUPLING_LOAD);
    bool elastic = false;
    for (uint32_t substep = 0; substep < run->space.settings.substeps; substep++) {
        if (run->space.batch->tracks) {
            track(run);
        }
        // A tracked contact may be found again on a material that bounces.
        if (!elastic && atomic_load(&run->space.elastic)) {
            memset(run->impacts.bodies, 0, body_count(run) * sizeof *run->impacts.bodies);
            elastic = true;
        }
        if (elastic) {
            phys_resolve_impacts(&run->iterator, &run->impacts);
        }
        over_bodies(run, PHYS_BODIES_ACCELERATE);
        if (substep == 0) {
            over_constraints(run, PHYS_WARM_START);
        }
        phys_couplings_run(&run->space, COUPLING_BEGIN);
        solve(run, PHYS_SOLVE_BIASED);
        if (atomic_load(&run->space.strung)) {
            over_constraints(run, PHYS_TAUTEN);
        }
        split_off_corrections(run);
        over_bodies(run, PHYS_BODIES_ADVANCE);
        if (run->space.batch->has_rows && run->space.moves != run->moves) {
            set_moves_aside(run); // Joints judge the move while the relaxing pass is under way.
        }
        run->space.time += run->space.settings.substep;
        phys_couplings_run(&run->space, COUPLING_FOLLOW);
        solve(run, PHYS_SOLVE_RELAXED);
        phys_couplings_run(&run->space, COUPLING_END);
    }
    over_constraints(run, PHYS_STORE);
    phys_couplings_run(&run->space, COUPLING_STORE);
    over_bodies(run, PHYS_BODIES_STORE);
}

// Hands out a batch's memory, or with none only counts it.
typedef struct layout {
    phys_cache_line *memory;
    size_t lines;
} layout;

static void *take(layout *at, size_t count, size_t size) {
    void *start = at->memory ? at->memory + at->lines : NULL;
    at->lines += (count * size + sizeof(phys_cache_line) - 1) / sizeof(phys_cache_line);
    return start;
}

#define TAKE(at, array, count) ((array) = take(at, count, sizeof *(array)))

static void take_set(layout *at, phys_lane_set *set, const phys_batch *batch) {
    size_t first = at->lines;
    TAKE(at, set->lanes, batch->wide_count);
    TAKE(at, set->wides, set_words(batch));
    if (at->memory) {
        memset(at->memory + first, 0, (at->lines - first) * sizeof(phys_cache_line));
    }
}

static size_t lay_out(batch_run *run, const phys_solver *solver, const phys_batch *batch,
                      phys_cache_line *memory) {
    run->kernels = run->iterator.kernels = solver->kernels;
    run->iterator.agenda_count = batch->shared ? solver->plan.width : 1;
    uint32_t lanes = run->kernels->format.lanes;
    run->groups = (batch->state_count + batch->copy_count + lanes - 1) / lanes;
    size_t bodies = body_count(run), vector = lanes * sizeof(float);
    size_t in_trees = batch->tree_wides > 0 ? bodies : 0;
    phys_workspace *space = &run->space;
    layout at = {memory, 0};
    TAKE(&at, space->velocities, bodies);
    TAKE(&at, space->coasting, bodies);
    TAKE(&at, space->displacements, bodies);
    TAKE(&at, space->rotations, bodies);
    TAKE(&at, space->masses, bodies);
    TAKE(&at, space->position_locks, bodies);
    TAKE(&at, space->next_burdens, bodies);
    TAKE(&at, space->mobilities, in_trees);
    TAKE(&at, run->moves, batch->has_rows ? bodies : 0);
    TAKE(&at, space->from_below, in_trees);
    TAKE(&at, space->from_above, in_trees);
    TAKE(&at, space->linkage_data, batch->linkage_cells);
    TAKE(&at, space->unsettled, batch->wide_count);
    TAKE(&at, space->leads, batch->tracks ? batch->edge_count : 0);
    space->body_data = take(&at, run->groups, run->kernels->body_vectors * vector);
    space->wide_data = take(&at, batch->vectors, vector);

    phys_impacts *impacts = &run->impacts;
    phys_lane_set *sets[] = {&run->iterator.due, &impacts->found,  &impacts->struck,
                             &impacts->asked,    &impacts->joined, NULL};
    for (phys_lane_set **set = sets; *set; set++) {
        take_set(&at, *set, batch);
    }
    for (uint32_t i = 0; i < run->iterator.agenda_count; i++) {
        take_set(&at, &run->iterator.agendas[i].next, batch);
        take_set(&at, &run->iterator.agendas[i].misjudged, batch);
    }
    TAKE(&at, run->iterator.bodies, bodies);
    TAKE(&at, run->iterator.turns, batch->wide_count);
    TAKE(&at, run->iterator.ends, 2 * (size_t)batch->edge_count);
    TAKE(&at, impacts->bodies, bodies);
    TAKE(&at, impacts->list, bodies);
    TAKE(&at, impacts->times, batch->edge_count);
    space->impact_data = take(&at, batch->wide_count, run->kernels->impact_vectors * vector);
    return at.lines;
}

size_t phys_batch_lines(const phys_solver *solver, const phys_batch *batch) {
    return lay_out(&(batch_run){0}, solver, batch, NULL);
}

void phys_batch_solve(phys_solver *solver, const phys_batch *batch, phys_cache_line *memory,
                      phys_team *team, phys_solver_hooks hooks) {
    const phys_plan *plan = &solver->plan;
    bool any = batch->edge_count > 0;
    batch_run run = {
        .team = team,
        .kept = &solver->kept,
        .iterator = {.space = &run.space, .team = team, .visit = 1},
        .space = {.settings = solver->settings,
                  .batch = batch,
                  .hooks = hooks,
                  .copied_for = plan->copied_for.items + batch->first_member,
                  .members = plan->members.items + batch->first_member,
                  .entries = any ? plan->entries.items + batch->first_edge : NULL,
                  .wides = any ? plan->wides.items + batch->first_edge : NULL,
                  .plan = plan,
                  .graph = &solver->graph,
                  .islands = plan->islands,
                  .hurried = &solver->hurried,
                  .deltas = solver->deltas.items,
                  .outcomes = solver->outcomes.items},
    };
    lay_out(&run, solver, batch, memory);
    phys_workspace *space = &run.space;
    space->velocities[PHYS_STATIC_BODY] = space->coasting[PHYS_STATIC_BODY] = (phys_spatial){0};
    space->displacements[PHYS_STATIC_BODY] = (phys_spatial){0};
    space->rotations[PHYS_STATIC_BODY] = QUAT_IDENTITY;
    space->masses[PHYS_STATIC_BODY] = (phys_solver_mass){0};
    space->position_locks[PHYS_STATIC_BODY] = 0;
    atomic_init(&space->next_burdens[PHYS_STATIC_BODY], UINT32_MAX); // So that it is never written.
    if (batch->halvings == 0) {
        if (solver->kept.keeping) {
            phys_team_split(team, 0, batch->edge_count, KEEP_GRAIN, keep_loop, &run);
        }
        run_substeps(&run);
        return;
    }
    float parts = batch_parts(batch);
    space->settings.substeps <<= batch->halvings;
    space->settings.substep /= parts;
    phys_scale_warm_impulses(plan, batch, &solver->graph, 1 / parts);
    run_substeps(&run);
    phys_scale_warm_impulses(plan, batch, &solver->graph, parts);
}
