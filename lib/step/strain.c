#include "step/strain.h"

// Contacts should sag by no more than this share of a shape's inner radius.
#define SAG_SHARE 0.02f
// Once refined, a body stays so down to this share of that: losing it would itself load the
// contact.
#define KEEP_REFINED_SHARE 0.4f

// Each change of sub-step shifts the energy of a swing a little, so joints keep what refinement
// they have down to this stretch.
#define KEEP_STRETCH 0.1f

// How long finer sub-steps outlast the load that called for them (s).
#define REFINEMENT_TIME 0.5f

// Up to this factor between two masses, an impact takes the least care.
#define EVEN_MASSES 1.5f

// Bodies whose masses differ by these factors need sub-steps halved once, and twice.
#define UNEVEN_MASSES 12.0f
#define VERY_UNEVEN_MASSES 40.0f

// A body is braced until its joints pull no harder than this (see phys_outcome), and keeps this
// share of its inertia each step once they pull less.
#define MOST_PULL 1.0f
#define BRACING_KEPT 0.95f
#define MOST_BRACING 1e9f

static void refine(phys_world *world, phys_motion_state *state, uint32_t refinement) {
    if (refinement != state->refinement) {
        graph_mark_changed(&world->solver.graph);
    }
    state->refinement = refinement;
    state->refinement_time = REFINEMENT_TIME;
}

static float mass_ratio(const phys_world *world, const phys_pair *pair) {
    float ratio = state_at(world, pair->states[0])->inverse_mass /
                  state_at(world, pair->states[1])->inverse_mass;
    return float_max(ratio, 1 / ratio);
}

void phys_note_shock(phys_world *world, phys_worker *worker, const phys_pair *pair) {
    float ratio = mass_ratio(world, pair);
    uint32_t care = ratio > UNEVEN_MASSES ? 3 : ratio > EVEN_MASSES ? 2 : 1;
    WORKER_PUSH(world, worker, shocks, (phys_shock){pair->states[1], care});
}

phys_status phys_gather_shocks(phys_world *world) {
    phys_islands *islands = &world->solver.islands;
    uint32_t before = islands->shocks.count;
    islands->shocks.count = 0;
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->shocks.count; i++) {
            TRY(status_of_allocation(
                ARRAY_PUSH(&world->heap, islands->shocks, worker->shocks.items[i])));
        }
        worker->shocks.count = 0;
    }
    if (before + islands->shocks.count > 0) {
        graph_mark_changed(&world->solver.graph);
    }
    return PHYS_OK;
}

void phys_foresee_strain(phys_world *world, const phys_pair *pair) {
    if (pair_has(pair, PAIR_ANCHORED)) {
        return;
    }
    phys_motion_state *b = state_at(world, pair->states[1]);
    float ratio = mass_ratio(world, pair);
    uint32_t refinement = ratio > VERY_UNEVEN_MASSES ? 2 : 1;
    if (ratio > UNEVEN_MASSES && refinement >= b->refinement) {
        refine(world, b, refinement);
    }
}

// Sag goes with the square of the sub-step.
static void ask_to_refine(const phys_world *world, uint32_t state, float sag, float allowed) {
    unsigned refinement = 1;
    while (refinement < PHYS_MAX_REFINEMENT && sag > allowed * (float)(1u << 2 * refinement)) {
        refinement++;
    }
    atomic_fetch_or_explicit(&activity_at(world, state)->strain, (uint8_t)(1u << refinement),
                             memory_order_relaxed);
}

// An impact is no load: it ends with no overlap to match its impulse.
void phys_check_strain(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       float impulse) {
    const phys_motion_state *b = state_at(world, pair->states[1]);
    float omega = 2 * PHYS_PI * world->solver.settings.contact_hz;
    float give =
        (state_at(world, pair->states[0])->inverse_mass + b->inverse_mass) / (omega * omega);
    float sag = impulse * world->def.hz * give, allowed = SAG_SHARE * sides_size(sides);
    allowed *= b->refinement > 0 ? KEEP_REFINED_SHARE : 1;
    if (sag <= allowed || allowed == 0 || -pair->gap * (float)(4u << 2 * b->refinement) < sag) {
        return;
    }
    ask_to_refine(world, pair->states[1], sag, allowed);
}

// A light edge under a heavy load would swing to and fro faster than sub-steps can follow, and tear
// its chain apart. It is given the inertia that slows it enough, which fades with the load.
static void brace(phys_activity *activity, phys_outcome *outcome) {
    if (activity->bracing == 0 && outcome->pull <= MOST_PULL) {
        return;
    }
    float growth = float_clamp(outcome->pull / MOST_PULL, BRACING_KEPT, MOST_BRACING);
    activity->bracing = float_clamp((1 + activity->bracing) * growth - 1, 0, MOST_BRACING);
    if (growth > 1) { // More inertia must not mean more energy.
        outcome->angular_velocity = vec3_scale(outcome->angular_velocity, 1 / sqrtf(growth));
    }
}

void phys_bear_joints(const phys_world *world, uint32_t state, phys_outcome *outcome) {
    brace(activity_at(world, state), outcome);
    if (outcome->stretch > 1 && islands_may_refine(&world->solver.islands, state)) {
        ask_to_refine(world, state, outcome->stretch, 1);
    }
    if (outcome->stretch > KEEP_STRETCH) {
        state_at(world, state)->refinement_time = float_max(REFINEMENT_TIME, 2 * world->dt);
    }
}

// Refinement rises at once and falls slowly, so that a swaying load does not switch it to and fro.
void phys_follow_strain(phys_world *world, uint32_t slot) {
    phys_motion_state *state = state_at(world, slot);
    unsigned strain =
        atomic_exchange_explicit(&activity_at(world, slot)->strain, 0, memory_order_relaxed);
    uint32_t wanted = 31 - (uint32_t)__builtin_clz(strain | 1);
    state->refinement_time -= world->dt;
    if (wanted >= state->refinement || state->refinement_time <= 0) {
        refine(world, state, wanted);
    }
}
