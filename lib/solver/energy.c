#include "solver/energy.h"

// A gain is let pass below this share of the energy, plus that of this speed (m/s).
#define ROUNDING_SHARE 0.001f
#define UNNOTICED_SPEED 0.05f

// Joints yield a little in a swing and give that back, so they are let gain this share.
#define JOINTED_SHARE 0.02f

// The largest term of a sum, in units. Millions of them fit in 64 bits.
#define LARGEST_TERM 0x1p40

static bool exceeds(double energy, double allowed, double mass, double share) {
    return energy > allowed + share * fabs(allowed) + mass * (UNNOTICED_SPEED * UNNOTICED_SPEED);
}

// A large heap loses far more than it can gain, and is not worth the time.
static bool is_overdrawn(const phys_workspace *space, const phys_islands *islands, uint32_t state) {
    const phys_outcome *outcome = &space->outcomes[state];
    return exceeds(outcome->energy, outcome->allowed_energy, 1, ROUNDING_SHARE) &&
           islands_may_refine(islands, state);
}

static phys_account *group_of(phys_account *accounts, uint32_t member) {
    while (accounts[member].parent != member) {
        member = accounts[member].parent = accounts[accounts[member].parent].parent;
    }
    return &accounts[member];
}

static void widen(phys_account *group, double term) {
    group->unit = term > group->unit * LARGEST_TERM ? term / LARGEST_TERM : group->unit;
}

static void merge(phys_account *into, phys_account *other) {
    other->parent = into->parent;
    into->overdrawn |= other->overdrawn;
    into->anchored |= other->anchored;
    into->driven |= other->driven;
    into->jointed |= other->jointed;
    widen(into, other->unit * LARGEST_TERM);
}

// Twice the most that its motor can do in a step, since energies are doubled too.
static double motor_work(const phys_workspace *space, const phys_joint *joint) {
    return 2.0 * joint->motor_force * fabsf(joint->motor_speed) * space->settings.substep *
           space->settings.substeps;
}

// A contact that pushed, or a joint.
typedef struct tie {
    phys_account *group; // Of its side b.
    uint32_t seat;       // Of its side a.
    const phys_joint *joint;
} tie;

static inline void for_ties(const phys_workspace *space, phys_account *accounts,
                            void (*visit)(const phys_workspace *, phys_account *, tie)) {
    for (uint32_t i = 0; i < space->batch->bundle_count; i++) {
        const phys_bundle *bundle = &space->bundles[i];
        bool is_joint = bundle->kind >= PHYS_EDGE_JOINT;
        for (uint32_t k = 0; k < bundle->count; k++) {
            const phys_entry *entry = &space->entries[bundle->first_entry + k];
            if (is_joint || space->graph->contacts.items[entry->item].push > 0) {
                visit(space, accounts,
                      (tie){group_of(accounts, entry->b - PHYS_FIRST_SEAT), entry->a,
                            is_joint ? &space->graph->joints.items[entry->item] : NULL});
            }
        }
    }
}

static void join_sides(const phys_workspace *space, phys_account *accounts, tie t) {
    if (t.joint) {
        t.group->jointed = true;
        t.group->driven |=
            t.joint->spring_hz > 0 || t.joint->hauled || !(motor_work(space, t.joint) < FLT_MAX);
        widen(t.group, motor_work(space, t.joint));
    }
    if (t.seat == PHYS_STATIC_SEAT || t.seat - PHYS_FIRST_SEAT >= space->batch->state_count) {
        const phys_seat *anchor = &space->velocities[t.seat];
        t.group->anchored = true;
        t.group->driven |= !vec3_is_zero(anchor->linear) || !vec3_is_zero(anchor->angular);
    } else {
        merge(group_of(accounts, t.seat - PHYS_FIRST_SEAT), t.group);
    }
}

static void add_motor(const phys_workspace *space, phys_account *accounts, tie t) {
    (void)accounts;
    if (t.joint && joint_motor_runs(t.joint) && !t.group->driven) {
        t.group->allowed += (int64_t)(motor_work(space, t.joint) / t.group->unit);
    }
}

typedef struct share {
    phys_account *group;
    const phys_motion_state *state;
    phys_outcome *outcome;
} share;

// Hands `visit` each member of the groups that are in question.
static inline void for_shares(const phys_workspace *space, phys_account *accounts,
                              void (*visit)(share)) {
    for (uint32_t i = 0; i < space->batch->state_count; i++) {
        phys_account *group = group_of(accounts, i);
        uint32_t state = space->members[i];
        if (group->overdrawn && !group->driven) {
            visit((share){group, &space->graph->states.items[state], &space->outcomes[state]});
        }
    }
}

// A speed is less than one plus its square, so this bounds the momentum too.
static void widen_unit(share own) {
    float most = 1 + own.outcome->energy + fabsf(own.outcome->allowed_energy);
    widen(own.group, (double)most / own.state->inverse_mass);
    own.group->driven |= !float_is_finite(most) || !vec3_is_zero(own.state->angular_acceleration);
}

static void add_terms(share own) {
    phys_account *group = own.group;
    double mass = 1 / (own.state->inverse_mass * group->unit);
    group->mass += (int64_t)mass;
    group->energy += (int64_t)(mass * own.outcome->energy);
    group->allowed += (int64_t)(mass * own.outcome->allowed_energy);
    group->momentum[0] += (int64_t)(mass * own.outcome->velocity.x);
    group->momentum[1] += (int64_t)(mass * own.outcome->velocity.y);
    group->momentum[2] += (int64_t)(mass * own.outcome->velocity.z);
}

// A free group keeps its linear momentum: only the motion about its centre of mass is slowed.
static void take_back(share own) {
    const phys_account *group = own.group;
    double mass = (double)group->mass, energy = (double)group->energy;
    double allowed = (double)group->allowed;
    if (!exceeds(energy, allowed, mass, group->jointed ? JOINTED_SHARE : ROUNDING_SHARE)) {
        return;
    }
    phys_vec3 drift = VEC3_ZERO;
    if (!group->anchored && mass > 0) {
        drift = (phys_vec3){(float)((double)group->momentum[0] / mass),
                            (float)((double)group->momentum[1] / mass),
                            (float)((double)group->momentum[2] / mass)};
    }
    double kept = mass * vec3_length_squared(drift);
    float scale = allowed > kept ? (float)sqrt((allowed - kept) / (energy - kept)) : 0;
    phys_outcome *outcome = own.outcome;
    outcome->velocity = vec3_add_scaled(drift, vec3_sub(outcome->velocity, drift), scale);
    outcome->angular_velocity = vec3_scale(outcome->angular_velocity, scale);
}

void phys_limit_energy(const phys_workspace *space, const phys_islands *islands,
                       phys_account *accounts) {
    uint32_t count = space->batch->has_small_island ? space->batch->state_count : 0, sound = 0;
    while (sound < count && !is_overdrawn(space, islands, space->members[sound])) {
        sound++;
    }
    if (sound == count) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        accounts[i] = (phys_account){.parent = i,
                                     .overdrawn = is_overdrawn(space, islands, space->members[i])};
    }
    for_ties(space, accounts, join_sides);
    for_shares(space, accounts, widen_unit);
    for_shares(space, accounts, add_terms);
    for_ties(space, accounts, add_motor);
    for_shares(space, accounts, take_back);
}
