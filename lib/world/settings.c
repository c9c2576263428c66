#include "world/settings.h"

#include "math/rotation.h"
#include "world/body_extras.h"
#include "world/limits.h"

// In a real body two moments differ by no more than the third. Games bend that, but beyond this
// many times, a body would wobble far faster than it spins.
static bool wobbles_slowly(float a, float b, float third) { return fabsf(a - b) <= 10 * third; }

static bool is_inertia(phys_vec3 m) {
    return vec3_is_zero(m) ||
           (is_mass(m.x) && is_mass(m.y) && is_mass(m.z) && wobbles_slowly(m.x, m.y, m.z) &&
            wobbles_slowly(m.y, m.z, m.x) && wobbles_slowly(m.z, m.x, m.y));
}

bool phys_body_settings_are_valid(const phys_body_def *def) {
    phys_quat axes = def->inertia_rotation;
    return is_mass(def->mass) && is_amount(def->density) && float_is_finite(def->gravity_scale) &&
           is_amount(def->linear_damping) && is_amount(def->angular_damping) &&
           def->max_speed > 0 && def->lock_rotation <= PHYS_AXIS_ALL &&
           def->lock_position <= PHYS_AXIS_ALL &&
           vec3_is_within(def->centre_of_mass, PHYS_MAX_LENGTH) && is_inertia(def->inertia) &&
           phys_quat_accept(&axes);
}

static phys_body_extras extras_from(const phys_body_def *def, phys_pose goal) {
    phys_body_extras extras = {goal, def->centre_of_mass, def->inertia, def->inertia_rotation};
    phys_quat_accept(&extras.inertia_rotation);
    return extras;
}

// A body with a goal has its room already.
bool phys_body_settings_reserve(phys_world *world, const phys_body_def *def) {
    phys_body_extras extras = extras_from(def, POSE_IDENTITY);
    return phys_body_extras_reserve(world, &extras);
}

void phys_body_settings_store(phys_world *world, phys_body *body, const phys_body_def *def) {
    body->user = def->user;
    body->mass = def->mass;
    body->density = def->density;
    body->gravity_scale = def->gravity_scale;
    body->linear_damping = def->linear_damping;
    body->angular_damping = def->angular_damping;
    body->max_speed = def->max_speed;
    body->locks = (uint8_t)def->lock_rotation;
    body->position_locks = (uint8_t)def->lock_position;
    body->can_sleep = def->can_sleep;
    body->fixed_mass = def->fixed_mass;
    body->has_centre_of_mass = def->has_centre_of_mass;
    phys_body_extras extras = extras_from(def, extras_of_body(world, body)->goal);
    phys_body_extras_store(world, body, &extras);
}

void phys_body_settings_read(const phys_world *world, const phys_body *body, phys_body_def *def) {
    const phys_body_extras *extras = extras_of_body(world, body);
    def->user = body->user;
    def->mass = body->mass;
    def->density = body->density;
    def->gravity_scale = body->gravity_scale;
    def->linear_damping = body->linear_damping;
    def->angular_damping = body->angular_damping;
    def->max_speed = body->max_speed;
    def->lock_rotation = body->locks;
    def->lock_position = body->position_locks;
    def->can_sleep = body->can_sleep;
    def->fixed_mass = body->fixed_mass;
    def->has_centre_of_mass = body->has_centre_of_mass;
    def->centre_of_mass = extras->centre_of_mass;
    def->inertia = extras->inertia;
    def->inertia_rotation = extras->inertia_rotation;
}
