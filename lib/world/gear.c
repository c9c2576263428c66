#include "world/gear.h"

#include "world/wake.h"

static uint32_t state_of_side(const phys_world *world, const phys_joint_record *gear, unsigned i) {
    return solver_joint_at(world, gear->geared[i / 2])->sides[i % 2].state;
}

static void wake_all(phys_world *world, const phys_joint_record *gear) {
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        if (phys_joint_is_enabled(world, gear->geared[i / 2])) {
            phys_state_wake(world, state_of_side(world, gear, i));
        }
    }
}

void phys_gear_insert(phys_world *world, uint32_t slot) {
    phys_joint_record *gear = joint_at(world, slot);
    gear->colour = JOINT_NO_COLOUR;
    gear->watched_index = PHYS_NONE;
    world->solver.graph.joints.count = world->joints.count;
    *solver_joint_at(world, slot) = (phys_joint){.edge = PHYS_NONE};
    ARRAY_APPEND(world->gears, slot);
    wake_all(world, gear);
}

void phys_gear_destroy(phys_world *world, uint32_t slot) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->gears.count; i++) {
        world->gears.items[kept] = world->gears.items[i];
        kept += world->gears.items[i] != slot;
    }
    world->gears.count = kept;
    wake_all(world, joint_at(world, slot));
    joint_at(world, slot)->generation++;
    POOL_GIVE(world->joints, slot);
}

void phys_joint_drop_gears(phys_world *world, uint32_t joint) {
    for (uint32_t i = world->gears.count; i-- > 0;) {
        const uint32_t *geared = joint_at(world, world->gears.items[i])->geared;
        if (geared[0] == joint || geared[1] == joint) {
            phys_gear_destroy(world, world->gears.items[i]);
        }
    }
}

// How many of a gear's bodies are dynamic and awake, dynamic and asleep, or kinematic and moving.
typedef struct census {
    uint32_t awake, asleep, driving;
} census;

static census census_of(const phys_world *world, const phys_joint_record *gear) {
    census count = {0};
    bool enabled = phys_joint_is_enabled(world, gear->geared[0]) &&
                   phys_joint_is_enabled(world, gear->geared[1]);
    for (unsigned i = 0; enabled && i < PHYS_COUPLED_STATES; i++) {
        uint32_t slot = state_of_side(world, gear, i);
        const phys_motion_state *state = state_at(world, slot);
        if (state->inverse_mass > 0) {
            ++*(state_is_awake(world, slot) ? &count.awake : &count.asleep);
        } else {
            count.driving +=
                !vec3_is_zero(state->velocity) || !vec3_is_zero(state->angular_velocity);
        }
    }
    return count;
}

void phys_gears_couple(phys_world *world) {
    for (uint32_t i = 0; i < world->gears.count; i++) {
        uint32_t slot = world->gears.items[i];
        const phys_joint_record *gear = joint_at(world, slot);
        const phys_joint_memory *memory = &solver_joint_at(world, slot)->memory;
        census count = census_of(world, gear);
        if (count.driving > 0 || (count.awake > 0 && count.asleep > 0)) {
            wake_all(world, gear);
            count.awake += count.asleep;
        }
        if (count.awake == 0) {
            continue;
        }
        phys_coupling coupling = {.is_gear = true,
                                  .gear = {.slot = slot,
                                           .ratio = gear->ratio,
                                           .impulse = memory->warm_drive,
                                           .slip = memory->angle}};
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            coupling.states[k] = state_of_side(world, gear, k);
            coupling.gear.joints[k / 2] = gear->geared[k / 2];
            coupling.gear.slides[k / 2] =
                joint_at(world, gear->geared[k / 2])->type == PHYS_JOINT_SLIDER;
        }
        ARRAY_APPEND(world->solver.graph.couplings.list, coupling);
    }
}
