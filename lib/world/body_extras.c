#include "world/body_extras.h"

#include "math/rotation.h"

static bool is_identity(phys_quat q) { return q.w == 1 && vec3_is_zero(quat_vector(q)); }

static bool are_usual(const phys_body_extras *extras) {
    return vec3_is_zero(extras->goal.position) && is_identity(extras->goal.rotation) &&
           vec3_is_zero(extras->centre_of_mass) && vec3_is_zero(extras->inertia) &&
           is_identity(extras->inertia_rotation);
}

bool phys_body_extras_reserve(phys_world *world, const phys_body_extras *extras) {
    return are_usual(extras) || POOL_RESERVE(&world->heap, world->body_extras, 1);
}

void phys_body_extras_store(phys_world *world, phys_body *body, const phys_body_extras *extras) {
    phys_body_extras_release(world, body);
    if (!are_usual(extras)) {
        uint32_t slot = POOL_TAKE(world->body_extras);
        world->body_extras.items[slot] = *extras;
        body->extras = slot + 1;
    }
}

void phys_body_extras_release(phys_world *world, phys_body *body) {
    if (body->extras > 0) {
        POOL_GIVE(world->body_extras, body->extras - 1);
        body->extras = 0;
    }
}
