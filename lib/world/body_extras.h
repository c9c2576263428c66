// What few bodies have is kept apart, so that the rest are smaller.
#ifndef PHYS_WORLD_BODY_EXTRAS_H
#define PHYS_WORLD_BODY_EXTRAS_H

#include "world/world.h"

static inline const phys_body_extras *extras_of_body(const phys_world *world,
                                                     const phys_body *body) {
    static const phys_body_extras usual = {.goal.rotation.w = 1, .inertia_rotation.w = 1};
    return body->extras > 0 ? &world->body_extras.items[body->extras - 1] : &usual;
}

// Makes room to give these to any one body; and then does so.
bool phys_body_extras_reserve(phys_world *world, const phys_body_extras *extras);
void phys_body_extras_store(phys_world *world, phys_body *body, const phys_body_extras *extras);

void phys_body_extras_release(phys_world *world, phys_body *body);

#endif
