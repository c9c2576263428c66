#include "solver/iterate.h"

#include "solver/coupled.h"

enum { TURN_GRAIN = 6, LINK_GRAIN = 16, BODY_GRAIN = 512 };

static void push_end(phys_iterator *iterator, uint32_t *first, uint32_t end, uint32_t place) {
    iterator->ends[end] = (phys_constraint_end){place, *first};
    *first = end;
}

static void clear_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const phys_iterator *iterator = context;
    for (uint32_t i = begin; i < end; i++) {
        iterator->bodies[i] = (phys_body_links){
            .first = PHYS_NONE,
            .first_tree = PHYS_NONE,
            .root = PHYS_NONE,
            .burden = i < PHYS_FIRST_BODY ? 0 : iterator->space->masses[i].burden};
    }
}

static void link_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_iterator *iterator = context;
    const phys_workspace *space = iterator->space;
    phys_body_links *bodies = iterator->bodies;
    for (uint32_t index = begin; index < end; index++) {
        const phys_wide *wide = &space->wides[index];
        for (uint32_t lane = 0; lane < wide->count; lane++) {
            phys_entry entry = entries_of(space, wide)[lane];
            uint32_t own = 2 * (wide->first_entry + lane), place = index * PHYS_MAX_LANES + lane;
            if (wide->in_tree) {
                uint32_t root =
                    space->plan->bodies.items[space->plan->trees.joints.items[entry.item].root];
                bodies[entry.a].root = bodies[entry.b].root = root;
                push_end(iterator, &bodies[root].first_tree, own, place);
                continue;
            }
            if (entry.a != PHYS_STATIC_BODY) {
                push_end(iterator, &bodies[entry.a].first, own, place);
            }
            push_end(iterator, &bodies[entry.b].first, own + 1, place);
        }
    }
}

static void link_bodies(phys_iterator *iterator) {
    if (iterator->linked) {
        return;
    }
    const phys_batch *batch = iterator->space->batch;
    phys_team_split(iterator->team, 0, PHYS_FIRST_BODY + batch->state_count + batch->copy_count,
                    BODY_GRAIN, clear_loop, iterator);
    link_loop(iterator, 0, batch->tree_wides, 0);
    phys_split_by_colour(iterator->team, batch, LINK_GRAIN, link_loop, iterator);
    iterator->linked = true;
}

static void add_ends(const phys_iterator *iterator, phys_lane_set set, uint32_t end) {
    for (; end != PHYS_NONE; end = iterator->ends[end].next) {
        uint32_t place = iterator->ends[end].place;
        set_add(set, place / PHYS_MAX_LANES, 1u << place % PHYS_MAX_LANES);
    }
}

static uint32_t tree_visit_of(const phys_body_links *root) {
    return atomic_load_explicit(&root->tree_visit, memory_order_relaxed);
}

static inline void visit(const phys_iterator *iterator, phys_lane_set next, uint32_t body) {
    phys_body_links *links = &iterator->bodies[body];
    if (body == PHYS_STATIC_BODY || links->visit == iterator->visit) {
        return;
    }
    links->visit = iterator->visit;
    add_ends(iterator, next, links->first);
    phys_body_links *root = links->root == PHYS_NONE ? NULL : &iterator->bodies[links->root];
    if (root && tree_visit_of(root) != iterator->visit) {
        atomic_store_explicit(&root->tree_visit, iterator->visit, memory_order_relaxed);
        add_ends(iterator, next, root->first_tree);
    }
}

void phys_iterator_visit(phys_iterator *iterator, uint32_t body) {
    link_bodies(iterator);
    visit(iterator, iterator->agendas->next, body);
}

void phys_iterator_disturb(phys_iterator *iterator, uint32_t wide, uint32_t lanes) {
    const phys_entry *entries = entries_of(iterator->space, &iterator->space->wides[wide]);
    FOR_LANES(lane, lanes) {
        phys_iterator_visit(iterator, entries[lane].a);
        phys_iterator_visit(iterator, entries[lane].b);
    }
}

bool phys_iterator_turn(phys_iterator *iterator) {
    phys_lane_set empty = iterator->due;
    iterator->due = iterator->agendas->next;
    iterator->agendas->next = empty;
    iterator->visit++;
    return set_next(iterator->due, iterator->space->batch, 0) != PHYS_NONE;
}

// Between like masses the next sub-steps settle what is left. Under a heavy one they would not.
static bool deserves(const phys_iterator *iterator, const phys_wide *wide, phys_entry entry,
                     bool flagged, uint32_t iteration) {
    phys_body_links *a = &iterator->bodies[entry.a], *b = &iterator->bodies[entry.b];
    const phys_solver_mass *masses = iterator->space->masses;
    float burden = float_max(a->burden, b->burden);
    float ratio = burden * float_max(masses[entry.a].inverse_mass, masses[entry.b].inverse_mass);
    b->burden = burden;
    (entry.a == PHYS_STATIC_BODY ? b : a)->burden = burden;
    bool supports = wide->kind < PHYS_EDGE_JOINT ? flagged : masses[entry.a].inverse_mass == 0;
    float least = supports ? SUPPORT_ITERATIONS : LEAST_ITERATIONS;
    if (wide->in_tree) {
        least = TREE_ITERATIONS;
    } else if (wide->kind > PHYS_EDGE_JOINT + PHYS_FORM_BALL) {
        least = LOOP_ITERATIONS;
    }
    float spent =
        (float)(iteration < CLOSING_PERIOD ? iteration : iteration - iteration % CLOSING_PERIOD);
    return spent < least || spent < least + ITERATIONS_BY_RATIO * (sqrtf(ratio) - LIKE_ROOT);
}

// Lists what a solve calls for in the iteration of this number.
static void follow_up(const phys_iterator *iterator, const phys_agenda *agenda, phys_turn turn,
                      uint32_t iteration) {
    const phys_wide *wide = &iterator->space->wides[turn.wide];
    FOR_LANES(lane, turn.lanes & PHYS_ALL_LANES) {
        phys_entry entry = entries_of(iterator->space, wide)[lane];
        bool flagged = turn.lanes >> PHYS_FLAGGED >> lane & 1;
        bool misjudged = flagged && wide->kind >= PHYS_EDGE_JOINT;
        if (!deserves(iterator, wide, entry, flagged, iteration) &&
            !(misjudged && iteration < HOLD_ITERATIONS)) {
            continue;
        }
        visit(iterator, agenda->next, entry.a);
        visit(iterator, agenda->next, entry.b);
        if (!misjudged || agenda->misjudged.lanes[turn.wide] >> lane & 1) {
            continue;
        }
        set_add(agenda->misjudged, turn.wide, 1u << lane);
        if (wide->in_tree) {
            const phys_body_links *root = &iterator->bodies[iterator->bodies[entry.b].root];
            add_ends(iterator, agenda->misjudged, root->first_tree);
        }
    }
}

typedef struct sweep {
    const phys_iterator *iterator;
    bool solves; // Otherwise the turns hold what their solves gave.
    phys_pass pass;
    uint32_t next; // The number of the iteration that follows.
} sweep;

static void turn_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const sweep *s = context;
    const phys_iterator *iterator = s->iterator;
    if (s->solves) {
        iterator->kernels->run_turns(iterator->space, s->pass, &iterator->turns[begin],
                                     end - begin);
    }
    for (uint32_t i = begin; i < end; i++) {
        follow_up(iterator, &iterator->agendas[worker], iterator->turns[i], s->next);
    }
}

static void move_set(phys_lane_set to, phys_lane_set from, const phys_batch *batch) {
    FOR_SET(wide, from, batch) { set_add(to, wide, set_take(from, wide)); }
}

// In the order of a solve, since burdens are passed on: trees first, and then by colour.
static void take_turns(const phys_iterator *iterator, uint32_t count, sweep s) {
    const phys_batch *batch = iterator->space->batch;
    uint32_t begin = 0;
    for (uint32_t stage = 0; iterator->team && stage < PHYS_COLOURS && begin < count; stage++) {
        uint32_t end = begin, last = stage == 0 ? batch->tree_wides : batch->colour_ends[stage - 1];
        while (end < count && iterator->turns[end].wide < last) {
            end++;
        }
        phys_team_split(stage == 0 ? NULL : iterator->team, begin, end, TURN_GRAIN, turn_loop, &s);
        begin = end;
    }
    turn_loop(&s, begin, count, 0);
    for (uint32_t i = 1; i < iterator->agenda_count; i++) {
        move_set(iterator->agendas->next, iterator->agendas[i].next, batch);
        move_set(iterator->agendas->misjudged, iterator->agendas[i].misjudged, batch);
    }
}

void phys_iterator_sweep(phys_iterator *iterator, phys_pass pass, uint32_t iteration) {
    phys_workspace *space = iterator->space;
    const phys_batch *batch = space->batch;
    uint32_t end = 0, granted = pass == PHYS_SOLVE_IMPACT ? IMPACT_ITERATIONS : 0;
    uint32_t next = iteration < granted ? 0 : iteration + 1 - granted;
    space->relaxation = next > 0 && next % CLOSING_PERIOD == 0 ? 1 : relaxation_at(iteration);
    space->careful = iteration >= BOLD_GUESSES;
    phys_lane_set misjudged = iterator->agendas->misjudged;
    FOR_SET(wide, misjudged, batch) {
        iterator->kernels->run_lanes(space, PHYS_REFACTOR, wide, set_take(misjudged, wide));
    }
    for (uint32_t wide = set_next(iterator->due, batch, 0); wide < batch->tree_wides;
         wide = set_next(iterator->due, batch, end)) {
        iterator->kernels->run_lanes(space, pass, wide, iterator->due.lanes[wide]);
        end = wide + 1;
    }
    while (end-- > 0) {
        uint32_t lanes = set_take(iterator->due, end);
        if (lanes) {
            lanes = iterator->kernels->run_lanes(space, PHYS_DESCEND, end, lanes);
            follow_up(iterator, iterator->agendas, (phys_turn){end, lanes}, next);
        }
    }
    uint32_t count = 0;
    FOR_SET(wide, iterator->due, batch) {
        iterator->turns[count++] = (phys_turn){wide, set_take(iterator->due, wide)};
    }
    take_turns(iterator, count, (sweep){iterator, true, pass, next});
}

// Whether the constraints of one of a coupling's bodies are due.
static bool is_reached(const phys_iterator *iterator, const phys_coupling *coupling) {
    uint32_t last = iterator->visit - 1;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        uint32_t body = coupled_body(iterator->space, coupling->states[i]);
        const phys_body_links *links = &iterator->bodies[body];
        if (body != PHYS_STATIC_BODY &&
            (links->visit == last ||
             (links->root != PHYS_NONE && tree_visit_of(&iterator->bodies[links->root]) == last))) {
            return true;
        }
    }
    return false;
}

// Returns whether any was unsettled.
static bool follow_up_couplings(phys_iterator *iterator) {
    bool any = false;
    FOR_COUPLINGS(coupling, iterator->space) {
        for (unsigned i = 0; coupling->unsettled && i < PHYS_COUPLED_STATES; i++) {
            phys_iterator_visit(iterator, coupled_body(iterator->space, coupling->states[i]));
        }
        any |= coupling->unsettled;
        coupling->unsettled = false;
    }
    return any;
}

void phys_iterate(phys_iterator *iterator, phys_pass pass) {
    const phys_workspace *space = iterator->space;
    uint32_t count = 0;
    for (uint32_t wide = 0; wide < space->batch->wide_count; wide++) {
        iterator->turns[count] = (phys_turn){wide, space->unsettled[wide]};
        count += space->unsettled[wide] != 0;
    }
    if (count > 0) {
        link_bodies(iterator);
        take_turns(iterator, count, (sweep){.iterator = iterator});
    }
    bool coupled = follow_up_couplings(iterator);
    for (uint32_t i = 0; (phys_iterator_turn(iterator) || coupled) && i < MAX_ITERATIONS; i++) {
        FOR_COUPLINGS(coupling, space) {
            if (is_reached(iterator, coupling)) {
                phys_coupling_solve(iterator->space, coupling, pass == PHYS_SOLVE_BIASED, i + 1);
            }
        }
        coupled = follow_up_couplings(iterator);
        phys_iterator_sweep(iterator, pass, i);
    }
    FOR_SET(wide, iterator->due, space->batch) { set_take(iterator->due, wide); }
    phys_lane_set misjudged = iterator->agendas->misjudged;
    FOR_SET(wide, misjudged, space->batch) { set_take(misjudged, wide); }
}
