#include "step/recoil.h"

// A gain of less than this share may be rounding.
#define LEAST_GAIN 1e-3f

static bool struck_only_statics(const phys_world *world, const phys_body *body) {
    bool struck = false;
    FOR_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            FOR_CONTACTS(contact, world, pair) {
                if (contact_at(world, contact)->push > 0) {
                    if (pair->movers[0] != PHYS_STATIC_MOVER) {
                        return false;
                    }
                    struck = true;
                }
            }
        }
    }
    return struck;
}

// Twice the kinetic energy for each kilogram.
static float liveliness(const phys_mover *mover, phys_vec3 velocity, phys_vec3 spin,
                        phys_quat rotation) {
    phys_vec3 local = quat_unrotate(rotation, spin);
    return vec3_length_squared(velocity) +
           vec3_dot(local, sym3_apply(mover->local_inertia, local)) * mover->inverse_mass;
}

void phys_limit_recoil(const phys_world *world, const phys_body *body, const phys_travel *travel,
                       phys_outcome *outcome) {
    const phys_mover *mover = mover_at(world, body->mover);
    if (body->first_joint != PHYS_NONE || !vec3_is_zero(mover->angular_acceleration)) {
        return;
    }
    float allowed = liveliness(mover, mover->velocity, mover->angular_velocity, mover->rotation) +
                    2 * vec3_dot(mover->acceleration, travel->translation);
    float found = liveliness(mover, outcome->velocity, outcome->angular_velocity,
                             body->locks ? mover->rotation : outcome->rotation);
    if (found > float_max(allowed, 0) * (1 + LEAST_GAIN) && struck_only_statics(world, body)) {
        float scale = sqrtf(float_max(allowed, 0) / found);
        outcome->velocity = vec3_scale(outcome->velocity, scale);
        outcome->angular_velocity = vec3_scale(outcome->angular_velocity, scale);
    }
}
