#include "toy.h"

#include <math.h>

#define TOUCH_MARGIN 0.002f // (m)
#define BOUNCE_SPEED 0.5f   // Nothing slower bounces (m/s).

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void add(float out[3], const float a[3], float scale, const float b[3]) {
    for (int i = 0; i < 3; i++) {
        out[i] = a[i] + scale * b[i];
    }
}

// ---- Contacts

// `a` may be a box, and `b` is a ball.
static bool touch(const toy_body *a, const toy_body *b, toy_contact *out) {
    float offset[3], outside[3], inside = -INFINITY;
    int face = 0;
    add(offset, b->position, -1, a->position);
    for (int i = 0; i < 3; i++) {
        float gap = fabsf(offset[i]) - a->half[i];
        outside[i] = copysignf(fmaxf(gap, 0), offset[i]);
        face = gap > inside ? i : face;
        inside = fmaxf(gap, inside);
    }
    float distance = sqrtf(dot(outside, outside));
    if (distance > 0) {
        add(out->normal, out->normal, 1 / distance, outside);
    } else {
        out->normal[face] = copysignf(1, offset[face]);
        distance = inside;
    }
    out->depth = a->radius + b->radius - distance;
    add(out->point, b->position, out->depth - b->radius, out->normal);
    return out->depth > -TOUCH_MARGIN;
}

static void resolve(toy_body *a, toy_body *b, const toy_contact *contact) {
    const float *normal = contact->normal;
    float mass = 1 / (a->inverse_mass + b->inverse_mass);
    float approach = fmaxf(dot(a->velocity, normal) - dot(b->velocity, normal), 0);
    float bounce = approach > BOUNCE_SPEED ? fmaxf(a->bounce, b->bounce) : 0;
    float impulse = mass * (1 + bounce) * approach;
    add(a->velocity, a->velocity, -impulse * a->inverse_mass, normal);
    add(b->velocity, b->velocity, impulse * b->inverse_mass, normal);

    float depth = fmaxf(contact->depth, 0);
    add(a->position, a->position, a->inverse_mass > 0 ? -depth : 0, normal);
    add(b->position, b->position, b->inverse_mass > 0 ? depth : 0, normal);
}

static void collide(toy_world *world, int first, int second) {
    toy_body *a = &world->bodies[first], *b = &world->bodies[second];
    toy_contact contact = {.a = first, .b = second};
    if (a->inverse_mass + b->inverse_mass > 0 && touch(a, b, &contact)) {
        world->contacts[world->contact_count++] = contact;
        if (!a->trigger || !b->trigger) {
            resolve(a, b, &contact);
        }
    }
}

void toy_step(toy_world *world, float dt) {
    for (toy_body *body = world->bodies; body < world->bodies + world->body_count; body++) {
        add(body->velocity, body->velocity, body->inverse_mass > 0 ? dt : 0, world->gravity);
        add(body->position, body->position, dt, body->velocity);
    }
    world->contact_count = 0;
    for (int i = 0; i < world->body_count; i++) {
        for (int k = i + 1; k < world->body_count; k++) {
            bool ball_second = world->bodies[k].radius > 0;
            collide(world, ball_second ? i : k, ball_second ? k : i);
        }
    }
}

// ---- Rays

static bool hit_bounds(const toy_body *body, const float from[3], const float direction[3],
                       toy_hit *hit) {
    float enter = -INFINITY, leave = INFINITY;
    int face = 0;
    for (int i = 0; i < 3; i++) {
        float half = body->half[i] + body->radius;
        if (direction[i] != 0) {
            float near = (-copysignf(half, direction[i]) - from[i]) / direction[i];
            leave = fminf(leave, near + 2 * half / fabsf(direction[i]));
            face = near > enter ? i : face;
            enter = fmaxf(enter, near);
        } else if (fabsf(from[i]) > half) {
            return false;
        }
    }
    *hit = (toy_hit){.distance = enter};
    hit->normal[face] = -copysignf(1, direction[face]);
    return enter >= 0 && enter <= leave;
}

static bool hit_ball(const toy_body *body, const float from[3], const float direction[3],
                     toy_hit *hit) {
    float middle = -dot(from, direction), nearest[3];
    add(nearest, from, middle, direction);
    float square = body->radius * body->radius - dot(nearest, nearest);
    *hit = (toy_hit){.distance = middle - sqrtf(fmaxf(square, 0))};
    add(nearest, from, hit->distance, direction);
    add(hit->normal, hit->normal, 1 / body->radius, nearest);
    return square >= 0 && hit->distance >= 0;
}

bool toy_raycast(const toy_body *body, const float origin[3], const float direction[3],
                 toy_hit *hit) {
    float from[3];
    add(from, origin, -1, body->position);
    bool found = hit_bounds(body, from, direction, hit) ||
                 (body->radius > 0 && hit_ball(body, from, direction, hit));
    add(hit->point, origin, found ? hit->distance : 0, direction);
    return found;
}
