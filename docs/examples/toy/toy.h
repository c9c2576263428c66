// A toy physics engine, with three classic faults planted in it: see docs/adapters.md.
// Its balls move, and its balls and boxes stand still. Nothing turns, and nothing has friction.
#ifndef TOY_H
#define TOY_H

#include <stdbool.h>

enum { TOY_MAX_BODIES = 64 };

typedef struct toy_body {
    float position[3], velocity[3];
    float radius, half[3]; // A ball has only the first, and a box only the second.
    float inverse_mass, bounce;
    bool trigger;
} toy_body;

typedef struct toy_contact {
    int a, b;
    float point[3], normal[3], depth; // The normal points from `a` to `b`.
} toy_contact;

typedef struct toy_world {
    float gravity[3];
    toy_body bodies[TOY_MAX_BODIES];
    int body_count;
    toy_contact contacts[TOY_MAX_BODIES * TOY_MAX_BODIES / 2]; // Of the last step.
    int contact_count;
} toy_world;

typedef struct toy_hit {
    float point[3], normal[3], distance;
} toy_hit;

void toy_step(toy_world *world, float dt);

// `direction` is of unit length.
bool toy_raycast(const toy_body *body, const float origin[3], const float direction[3],
                 toy_hit *hit);

#endif
