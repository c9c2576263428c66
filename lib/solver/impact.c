#include "solver/impact.h"

// Impacts this close, as a share of the sub-step, are at one time.
#define SAME_TIME 1e-3f

static void list_body(const phys_workspace *space, phys_impacts *impacts, uint32_t body) {
    if (body != PHYS_STATIC_BODY && !impacts->bodies[body].listed) {
        const phys_spatial *v = &space->velocities[body];
        phys_struck_body *struck = &impacts->bodies[body];
        *struck =
            (phys_struck_body){v->linear, v->angular, 1, body, true, struck->turn, struck->solves};
        impacts->list[impacts->count++] = body;
    }
}

static phys_struck_body *root_of(phys_impacts *impacts, uint32_t body) {
    phys_struck_body *bodies = impacts->bodies;
    while (bodies[body].parent != body) {
        body = bodies[body].parent = bodies[bodies[body].parent].parent;
    }
    return &bodies[body];
}

static void find(phys_iterator *iterator, phys_impacts *impacts, uint32_t wide, uint32_t lanes) {
    phys_workspace *space = iterator->space;
    uint32_t found = iterator->kernels->run_lanes(space, PHYS_FIND_IMPACTS, wide, lanes);
    FOR_LANES(lane, found) {
        uint32_t body = entries_of(space, &space->wides[wide])[lane].b;
        found ^= (uint32_t)(impacts->bodies[body].solves > MAX_IMPACT_SOLVES) << lane;
    }
    set_add(impacts->found, wide, found);
    FOR_LANES(lane, found) {
        uint32_t index = space->wides[wide].first_entry + lane;
        const uint32_t sides[2] = {space->entries[index].a, space->entries[index].b};
        impacts->times[index] = space->impact_times[lane];
        for (unsigned side = sides[0] == PHYS_STATIC_BODY; side < 2; side++) {
            list_body(space, impacts, sides[side]);
            float *earliest = &impacts->bodies[sides[side]].time;
            *earliest = float_min(*earliest, impacts->times[index]);
        }
    }
}

// Takes the impacts that none on either body comes before. Returns whether there are any.
static bool choose_earliest(phys_iterator *iterator, phys_impacts *impacts) {
    const phys_workspace *space = iterator->space;
    FOR_SET(wide, impacts->found, space->batch) {
        FOR_LANES(lane, set_take(impacts->found, wide)) {
            uint32_t index = space->wides[wide].first_entry + lane;
            phys_entry entry = space->entries[index];
            float time = impacts->times[index] - SAME_TIME;
            if (time <= impacts->bodies[entry.b].time &&
                (entry.a == PHYS_STATIC_BODY || time <= impacts->bodies[entry.a].time)) {
                set_add(impacts->struck, wide, 1u << lane);
            }
        }
    }
    return impacts->count > 0;
}

static void join(phys_iterator *iterator, phys_impacts *impacts, phys_pass pass, uint32_t wide,
                 uint32_t lanes) {
    phys_workspace *space = iterator->space;
    set_add(impacts->asked, wide, lanes);
    lanes = lanes ? iterator->kernels->run_lanes(space, pass, wide, lanes) : 0;
    set_add(impacts->joined, wide, lanes);
    FOR_LANES(lane, lanes) {
        phys_entry entry = entries_of(space, &space->wides[wide])[lane];
        list_body(space, impacts, entry.a);
        list_body(space, impacts, entry.b);
        if (entry.a != PHYS_STATIC_BODY) {
            phys_struck_body *a = root_of(impacts, entry.a), *b = root_of(impacts, entry.b);
            a->time = float_min(a->time, b->time);
            b->parent = a->parent;
        }
    }
}

static void count_solves(const phys_workspace *space, phys_impacts *impacts, uint32_t wide,
                         uint32_t lanes) {
    FOR_LANES(lane, space->wides[wide].kind < PHYS_EDGE_JOINT ? lanes : 0) {
        impacts->bodies[entries_of(space, &space->wides[wide])[lane].b].solves++;
    }
}

// Applies a pass to the round's impacts, and then solves them with all that they reach.
static void settle(phys_iterator *iterator, phys_impacts *impacts, phys_pass pass) {
    const phys_batch *batch = iterator->space->batch;
    FOR_SET(wide, impacts->struck, batch) {
        join(iterator, impacts, pass, wide, impacts->struck.lanes[wide]);
        phys_iterator_disturb(iterator, wide, impacts->struck.lanes[wide]);
    }
    for (uint32_t i = 0; phys_iterator_turn(iterator); i++) {
        FOR_SET(wide, iterator->due, batch) {
            uint32_t lanes = set_take(iterator->due, wide);
            if (i < MAX_ITERATIONS) {
                join(iterator, impacts, PHYS_JOIN_IMPACT, wide,
                     lanes & ~(uint32_t)impacts->asked.lanes[wide]);
                set_add(iterator->due, wide, lanes & impacts->joined.lanes[wide]);
                count_solves(iterator->space, impacts, wide, lanes & impacts->joined.lanes[wide]);
            }
        }
        phys_iterator_sweep(iterator, PHYS_SOLVE_IMPACT, i);
    }
}

// Puts a body where its new velocity would have had it at the start of the sub-step.
static void backdate(phys_workspace *space, uint32_t body, phys_struck_body *struck, float time) {
    phys_spatial *v = &space->velocities[body], *coasting = &space->coasting[body];
    phys_spatial *moved = &space->displacements[body];
    phys_vec3 linear = vec3_sub(v->linear, struck->velocity);
    phys_vec3 angular = vec3_sub(v->angular, struck->angular_velocity);
    if (vec3_is_zero(linear) && vec3_is_zero(angular)) {
        return;
    }
    float early = time * space->settings.substep;
    moved->linear = vec3_add_scaled(moved->linear, linear, -early);
    moved->angular = vec3_add_scaled(moved->angular, angular, -early);
    moved->impact_time = float_max(moved->impact_time, time);
    struck->turn = vec3_add_scaled(struck->turn, angular, -early);
    coasting->linear = vec3_add(coasting->linear, linear);
    coasting->angular = vec3_add(coasting->angular, angular);
}

// An uneven spin is turned along with its body, which keeps its energy. That waits for the last
// round, since until then the contacts have the anchors and the inertia of the body as it was.
static void turn_back(phys_workspace *space, uint32_t body, phys_struck_body *struck) {
    if (vec3_is_zero(struck->turn)) {
        return;
    }
    phys_quat turn = phys_quat_from_turn(struck->turn);
    struck->turn = VEC3_ZERO;
    space->rotations[body] = quat_normalize(quat_mul(turn, space->rotations[body]));
    if (space->graph->states.items[state_of(space, body)].tumbles > 0) {
        phys_vec3 *spin = &space->velocities[body].angular,
                  *coasting = &space->coasting[body].angular;
        phys_vec3 turned = quat_rotate(turn, *spin);
        *coasting = vec3_add(*coasting, vec3_sub(turned, *spin));
        *spin = turned;
    }
}

static void finish_round(phys_iterator *iterator, phys_impacts *impacts) {
    const phys_batch *batch = iterator->space->batch;
    FOR_SET(wide, impacts->asked, batch) {
        uint32_t joined = set_take(impacts->joined, wide);
        if (joined) {
            iterator->kernels->run_lanes(iterator->space, PHYS_FINISH_IMPACT, wide, joined);
        }
        set_take(impacts->asked, wide);
        set_take(impacts->struck, wide);
    }
    for (uint32_t i = 0; i < impacts->count; i++) {
        uint32_t body = impacts->list[i];
        phys_iterator_visit(iterator, body);
        backdate(iterator->space, body, &impacts->bodies[body], root_of(impacts, body)->time);
        impacts->bodies[body].listed = false;
    }
    impacts->count = 0;
}

void phys_resolve_impacts(phys_iterator *iterator, phys_impacts *impacts) {
    phys_workspace *space = iterator->space;
    const phys_batch *batch = space->batch;
    iterator->kernels->run_wides(space, PHYS_FIND_IMPACTS, 0, batch->wide_count);
    for (uint32_t wide = 0; wide < batch->wide_count; wide++) {
        set_add(iterator->agendas->next, wide, space->unsettled[wide]);
    }
    bool any = false;
    for (uint32_t round = 0; phys_iterator_turn(iterator); round++) {
        FOR_SET(wide, iterator->due, batch) {
            uint32_t lanes = set_take(iterator->due, wide);
            if (round < MAX_IMPACT_ROUNDS) {
                find(iterator, impacts, wide, lanes);
            }
        }
        if (choose_earliest(iterator, impacts)) {
            settle(iterator, impacts, PHYS_BEGIN_IMPACT);
            settle(iterator, impacts, PHYS_RESTITUTE);
            finish_round(iterator, impacts);
            any = true;
        }
    }
    for (uint32_t i = 0; any && i < batch->state_count + batch->copy_count; i++) {
        turn_back(space, PHYS_FIRST_BODY + i, &impacts->bodies[PHYS_FIRST_BODY + i]);
    }
}
