#include "solver/iterate.h"

#include "solver/coupled.h"

enum { TURN_GRAIN = 6 };

static void push_end(phys_iterator *iterator, uint32_t *first, uint32_t end, uint32_t place) {
    iterator->ends[end] = (phys_constraint_end){place, *first};
    *first = end;
}

static void link_bodies(phys_iterator *iterator) {
    const phys_workspace *space = iterator->space;
    const phys_batch *batch = space->batch;
    phys_body_links *bodies = iterator->bodies;
    for (uint32_t i = 0; i < PHYS_FIRST_BODY + batch->state_count + batch->copy_count; i++) {
        bodies[i] =
            (phys_body_links){.first = PHYS_NONE, .first_tree = PHYS_NONE, .root = PHYS_NONE};
        bodies[i].burden = i < PHYS_FIRST_BODY ? 0 : space->masses[i].burden;
    }
    for (uint32_t index = 0; index < batch->wide_count; index++) {
        const phys_wide *wide = &space->wides[index];
        for (uint32_t lane = 0; lane < wide->count; lane++) {
            phys_entry entry = entries_of(space, wide)[lane];
            uint32_t end = 2 * (wide->first_entry + lane), place = index * PHYS_MAX_LANES + lane;
            if (wide->in_tree) {
                uint32_t root =
                    space->plan->bodies.items[space->plan->trees.joints.items[entry.item].root];
                bodies[entry.a].root = bodies[entry.b].root = root;
                push_end(iterator, &bodies[root].first_tree, end, place);
            } else {
                push_end(iterator, &bodies[entry.a].first, end, place);
                push_end(iterator, &bodies[entry.b].first, end + 1, place);
            }
        }
    }
    iterator->linked = true;
}

static void add_ends(const phys_iterator *iterator, phys_lane_set set, uint32_t end) {
    for (; end != PHYS_NONE; end = iterator->ends[end].next) {
        uint32_t place = iterator->ends[end].place;
        set_add(set, place / PHYS_MAX_LANES, 1u << place % PHYS_MAX_LANES);
    }
}

void phys_iterator_visit(phys_iterator *iterator, uint32_t body) {
    if (!iterator->linked) {
        link_bodies(iterator);
    }
    phys_body_links *links = &iterator->bodies[body];
    if (body == PHYS_STATIC_BODY || links->visit == iterator->visit) {
        return;
    }
    links->visit = iterator->visit;
    add_ends(iterator, iterator->next, links->first);
    if (links->root != PHYS_NONE && iterator->bodies[links->root].tree_visit != iterator->visit) {
        iterator->bodies[links->root].tree_visit = iterator->visit;
        add_ends(iterator, iterator->next, iterator->bodies[links->root].first_tree);
    }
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
    iterator->due = iterator->next;
    iterator->next = empty;
    iterator->visit++;
    return set_next(iterator->due, iterator->space->batch, 0) != PHYS_NONE;
}

// Between like masses the next sub-steps settle what is left. Under a heavy one they would not.
static bool deserves(phys_iterator *iterator, const phys_wide *wide, phys_entry entry, bool flagged,
                     uint32_t iteration) {
    phys_body_links *a = &iterator->bodies[entry.a], *b = &iterator->bodies[entry.b];
    const phys_solver_mass *masses = iterator->space->masses;
    float burden = float_max(a->burden, b->burden);
    float ratio = burden * float_max(masses[entry.a].inverse_mass, masses[entry.b].inverse_mass);
    b->burden = burden;
    a->burden = entry.a == PHYS_STATIC_BODY ? 0 : burden;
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
static void follow_up(phys_iterator *iterator, uint32_t index, uint32_t result,
                      uint32_t iteration) {
    const phys_wide *wide = &iterator->space->wides[index];
    if (result && !iterator->linked) {
        link_bodies(iterator);
    }
    FOR_LANES(lane, result & PHYS_ALL_LANES) {
        phys_entry entry = entries_of(iterator->space, wide)[lane];
        bool flagged = result >> PHYS_FLAGGED >> lane & 1;
        bool misjudged = flagged && wide->kind >= PHYS_EDGE_JOINT;
        if (!deserves(iterator, wide, entry, flagged, iteration) &&
            !(misjudged && iteration < HOLD_ITERATIONS)) {
            continue;
        }
        phys_iterator_disturb(iterator, index, 1u << lane);
        if (!misjudged || iterator->misjudged.lanes[index] >> lane & 1) {
            continue;
        }
        set_add(iterator->misjudged, index, 1u << lane);
        if (wide->in_tree) {
            const phys_body_links *root = &iterator->bodies[iterator->bodies[entry.b].root];
            add_ends(iterator, iterator->misjudged, root->first_tree);
        }
    }
}

typedef struct sweep {
    const phys_iterator *iterator;
    phys_pass pass;
} sweep;

static void turn_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sweep *s = context;
    const phys_iterator *iterator = s->iterator;
    for (phys_turn *turn = &iterator->turns[begin]; turn < &iterator->turns[end]; turn++) {
        turn->lanes =
            iterator->kernels->run_lanes(iterator->space, s->pass, turn->wide, turn->lanes);
    }
}

// Solves the rest of what is due, by colour, and returns the number of turns.
static uint32_t solve_coloured(phys_iterator *iterator, phys_pass pass) {
    const phys_batch *batch = iterator->space->batch;
    uint32_t count = 0, begin = 0;
    FOR_SET(wide, iterator->due, batch) {
        iterator->turns[count++] = (phys_turn){wide, set_take(iterator->due, wide)};
    }
    sweep s = {iterator, pass};
    for (uint32_t colour = 0; iterator->team && colour < PHYS_OVERFLOW_COLOUR && begin < count;
         colour++) {
        uint32_t end = begin;
        while (end < count && iterator->turns[end].wide < batch->colour_ends[colour]) {
            end++;
        }
        phys_team_split(iterator->team, begin, end, TURN_GRAIN, turn_loop, &s);
        begin = end;
    }
    turn_loop(&s, begin, count, 0);
    return count;
}

void phys_iterator_sweep(phys_iterator *iterator, phys_pass pass, uint32_t iteration) {
    phys_workspace *space = iterator->space;
    const phys_batch *batch = space->batch;
    uint32_t end = 0, granted = pass == PHYS_SOLVE_IMPACT ? IMPACT_ITERATIONS : 0;
    uint32_t next = iteration < granted ? 0 : iteration + 1 - granted;
    space->relaxation = next > 0 && next % CLOSING_PERIOD == 0 ? 1 : relaxation_at(iteration);
    space->careful = iteration >= BOLD_GUESSES;
    FOR_SET(wide, iterator->misjudged, batch) {
        iterator->kernels->run_lanes(space, PHYS_REFACTOR, wide,
                                     set_take(iterator->misjudged, wide));
    }
    for (uint32_t wide = set_next(iterator->due, batch, 0); wide < batch->tree_wides;
         wide = set_next(iterator->due, batch, end)) {
        iterator->kernels->run_lanes(space, pass, wide, iterator->due.lanes[wide]);
        end = wide + 1;
    }
    while (end-- > 0) {
        uint32_t lanes = set_take(iterator->due, end);
        if (lanes) {
            follow_up(iterator, end, iterator->kernels->run_lanes(space, PHYS_DESCEND, end, lanes),
                      next);
        }
    }
    for (uint32_t i = 0, count = solve_coloured(iterator, pass); i < count; i++) {
        follow_up(iterator, iterator->turns[i].wide, iterator->turns[i].lanes, next);
    }
}

// Whether the constraints of one of a coupling's bodies are due.
static bool is_reached(const phys_iterator *iterator, const phys_coupling *coupling) {
    uint32_t visit = iterator->visit - 1;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        uint32_t body = coupled_body(iterator->space, coupling->states[i]);
        const phys_body_links *links = &iterator->bodies[body];
        if (body != PHYS_STATIC_BODY &&
            (links->visit == visit ||
             (links->root != PHYS_NONE && iterator->bodies[links->root].tree_visit == visit))) {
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
    // In the order of a solve, since burdens are passed on.
    for (uint32_t wide = 0; wide < space->batch->wide_count; wide++) {
        if (space->unsettled[wide]) {
            follow_up(iterator, wide, space->unsettled[wide], 0);
        }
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
    FOR_SET(wide, iterator->misjudged, space->batch) { set_take(iterator->misjudged, wide); }
}
