// After a step in which bodies have diverged and were stopped. What the solver left in their
// constraints would make them diverge again in every later step, so it is dropped.
#include "step/phases.h"
#include "world/joint.h"

static bool has_diverged(const phys_world *world, uint32_t state) {
    return activity_at(world, state)->diverged;
}

// Its contacts are then found again at the end of this step.
static void reset_pair(phys_world *world, phys_pair *pair) {
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *contact = contact_at(world, slot);
        for (uint32_t i = 0; i < PHYS_CONTACT_POINTS; i++) {
            contact->separations[i] = i < contact->point_count ? 0 : PHYS_UNUSED_POINT;
            contact->impulses[i] = 0;
        }
        contact->friction_impulse = contact->rolling_impulse = VEC3_ZERO;
        contact->twist_impulse = contact->step_impulse = contact->push = 0;
        pair->state = PAIR_STALE;
    }
}

static bool joint_has_diverged(const phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    bool diverged = false;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t joint = record->type == PHYS_JOINT_GEAR ? record->geared[i / 2] : slot;
        diverged |= has_diverged(world, solver_joint_at(world, joint)->sides[i % 2].state);
    }
    return diverged;
}

// The count of whole turns is lost too. A ball joint's angle is a setting.
static void reset_joint(phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    phys_joint_memory *memory = &solver_joint_at(world, slot)->memory;
    *memory = (phys_joint_memory){.angle = record->type == PHYS_JOINT_BALL ? memory->angle : 0};
    if (joint_has_axes(record)) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        memset(axes->impulses, 0, sizeof axes->impulses);
        memset(axes->holds, 0, sizeof axes->holds);
        memset(axes->angles, 0, sizeof axes->angles);
    }
}

void phys_recover(phys_world *world) {
    for (uint32_t i = 0; i < world->active_pairs.count; i++) {
        phys_pair *pair = pair_at(world, world->active_pairs.items[i]);
        if (has_diverged(world, pair->states[0]) || has_diverged(world, pair->states[1])) {
            reset_pair(world, pair);
        }
    }
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        if (generation_is_live(joint_at(world, slot)->generation) &&
            joint_has_diverged(world, slot)) {
            reset_joint(world, slot);
        }
    }
    for (uint32_t i = 0; i < world->solver.awake.count; i++) {
        activity_at(world, world->solver.awake.items[i])->diverged = false;
    }
}
