#include "base/float_mode.h"
#include "physsim/clock.h"
#include "step/callbacks.h"
#include "step/couple.h"
#include "step/strike.h"
#include "step/walk.h"
#include "world/changes.h"
#include "world/event.h"
#include "world/joint_break.h"
#include "world/listener.h"

// With fewer awake bodies and active pairs than this, other threads would only be in the way. A
// pair with a mesh counts as several.
enum { WORTH_SHARING = 300, CONCAVE_WEIGHT = 8 };

typedef struct step {
    phys_world *world;
    double mark; // When the phase in progress began.
    phys_status status;
    bool diverged;
} step;

static void finish_phase(step *s, phys_phase phase) {
    if (s->world->def.timer) {
        double now = s->world->def.timer();
        s->world->seconds[phase] += now - s->mark;
        s->mark = now;
    }
}

// There is one narrow phase, at the end. So events describe the final state, and what it finds
// serves as the next step's contacts.
static phys_status run_phases(step *s) {
    phys_world *world = s->world;
    TRY(status_of_allocation(phys_changes_take_edited(world)));
    TRY(status_of_allocation(phys_hit_sites_reserve(world)));
    TRY(phys_walkers_predict(world));
    TRY(phys_refresh(world));
    TRY(phys_separate(world));
    TRY(phys_apply_fluids(world));
    finish_phase(s, PHYS_PHASE_REFRESH);

    TRY(phys_sweep(world));
    TRY(phys_couple(world));
    TRY(phys_modify_contacts(world, &world->active_pairs));
    phys_apply_fluids_to_woken(world);
    TRY(phys_walkers_stand_in(world));
    finish_phase(s, PHYS_PHASE_PREDICT);

    TRY(phys_solve_step(world));
    finish_phase(s, PHYS_PHASE_SOLVE);

    phys_status moved = phys_move(world);
    s->diverged = moved == PHYS_ERROR_DIVERGED;
    TRY(s->diverged ? PHYS_OK : moved);
    TRY(phys_walkers_follow(world));
    phys_vehicles_review(world);
    TRY(phys_find_pairs(world));
    TRY(phys_apply_touch_notes(world));
    finish_phase(s, PHYS_PHASE_BROAD);

    phys_tidy(world);
    TRY(phys_collide(world));
    phys_forget_bends(world);
    finish_phase(s, PHYS_PHASE_NARROW);

    TRY(status_of_allocation(phys_joints_review(world)));
    TRY(status_of_allocation(phys_changes_take_awake(world)));
    TRY(status_of_allocation(phys_events_list_hits(world)));
    phys_sleep(world);
    TRY(status_of_allocation(phys_events_publish(world)));
    phys_changes_publish(world);
    return PHYS_OK;
}

static void simulate(void *context) {
    FLOAT_MODE_SCOPE;
    step *s = context;
    s->status = run_phases(s);
}

static phys_status report_failure(const phys_world *world, phys_status status) {
    world_report(world, &(phys_edit){.kind = PHYS_EDIT_STEP_FAILED, .status = status});
    return status;
}

static bool is_worth_sharing(const phys_world *world) {
    const phys_index_array *pairs = &world->active_pairs;
    uint32_t work = world->solver.awake.count + pairs->count;
    for (uint32_t i = 0; world->def.threads != 1 && i < pairs->count && work < WORTH_SHARING; i++) {
        work += pair_at(world, pairs->items[i])->concave ? CONCAVE_WEIGHT - 1 : 0;
    }
    return work >= WORTH_SHARING;
}

// Callbacks run outside this, in the host's own floating-point mode.
static phys_status step_and_deliver(phys_world *world) {
    step s = {.world = world, .mark = world->def.timer ? world->def.timer() : 0};
    world->events.count = 0;
    phys_team_time(world->team, world->def.timer, &world->shared_seconds);
    if (is_worth_sharing(world)) {
        phys_team_lead(world->team, simulate, &s);
    } else {
        simulate(&s);
    }
    phys_team_time(world->team, NULL, NULL);
    world->interrupted = s.status != PHYS_OK;
    if (world->interrupted) {
        return report_failure(world, s.status);
    }
    world_report(world, &(phys_edit){.kind = PHYS_EDIT_STEP});
    phys_status status = s.diverged ? report_failure(world, PHYS_ERROR_DIVERGED) : PHYS_OK;
    phys_events_deliver(world);
    finish_phase(&s, PHYS_PHASE_EVENTS);
    return status;
}

static phys_status can_step(const phys_world *world) {
    return !world ? PHYS_ERROR_INVALID : world->delivering ? PHYS_ERROR_BUSY : PHYS_OK;
}

static void free_if_doomed(phys_world *world) {
    if (world->doomed) {
        phys_world_free(world);
    }
}

phys_status phys_world_step(phys_world *world) {
    TRY(can_step(world));
    phys_status status = step_and_deliver(world);
    free_if_doomed(world);
    return status;
}

// Returns how many steps are due, and leaves only the remainder pending.
static uint32_t take_steps(phys_clock *clock, double seconds, double hz, uint32_t max_steps) {
    FLOAT_MODE_SCOPE;
    // Frames of exactly 1/hz must give one step each, though neither number is exact.
    double steps = (clock->pending + seconds) * hz, due = floor(steps + 1e-6);
    double taken = due < max_steps ? due : max_steps, part = steps > due ? steps - due : 0;
    clock->dropped += (due - taken) / hz;
    clock->pending = part / hz;
    clock->fraction = (float)part;
    return (uint32_t)taken;
}

phys_status phys_world_advance(phys_world *world, phys_clock *clock, double seconds,
                               uint32_t max_steps) {
    TRY(can_step(world));
    if (!clock || max_steps == 0 || !(seconds >= 0 && seconds <= FLT_MAX) ||
        !(clock->pending >= 0 && clock->pending <= FLT_MAX)) {
        return PHYS_ERROR_INVALID;
    }
    uint32_t due = take_steps(clock, seconds, world->def.hz, max_steps);
    phys_status status = PHYS_OK;
    for (clock->stepped = 0; clock->stepped < due && status == PHYS_OK && !world->doomed;) {
        status = step_and_deliver(world);
        clock->stepped += !world->interrupted;
    }
    free_if_doomed(world);
    return status;
}
