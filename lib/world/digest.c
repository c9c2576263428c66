#include "world/digest.h"

#include "world/world.h"

static uint64_t digest_body(const phys_world *world, const phys_body *body) {
    const phys_motion_state *state = state_at(world, body->state);
    uint64_t digest = digest_vec3(digest_word(0, body->serial), body->pose.position);
    digest = digest_vec3(digest, quat_vector(body->pose.rotation));
    digest = digest_float(digest, body->pose.rotation.w);
    return digest_vec3(digest_vec3(digest, state->velocity), state->angular_velocity);
}

// The bodies' digests are summed, so the order of their slots does not show.
uint64_t phys_world_hash(const phys_world *world) {
    if (!world) {
        return 0;
    }
    uint64_t sum = 0;
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        if (generation_is_live(body_at(world, slot)->generation)) {
            sum += digest_body(world, body_at(world, slot));
        }
    }
    return digest_word(world->event_hash, sum);
}
