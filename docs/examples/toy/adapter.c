// Puts the toy engine behind physsim's interface.
#include <physsim/adapter.h>
#include <stdlib.h>

#include "toy.h"

#define FLOATS(v)                                                                                  \
    { (v).x, (v).y, (v).z }
#define VECTOR(f)                                                                                  \
    (phys_vec3) { (f)[0], (f)[1], (f)[2] }

// Each body has one collider, so the two have the same number, which is the toy's too.
typedef struct world {
    toy_world toy;
    float dt;
    phys_adapter_host *host;
} world;

static void *create(const phys_adapter_settings *settings, phys_adapter_host *host) {
    world *w = malloc(sizeof *w);
    if (w) {
        *w = (world){{.gravity = FLOATS(settings->gravity)}, settings->dt, host};
    }
    return w;
}

static void add_body(void *self, const phys_adapter_body *body) {
    world *w = self;
    const phys_adapter_collider *collider = body->colliders[0];
    const phys_adapter_shape *shape = collider->shape;
    const phys_vec3 spin = body->state->angular_velocity;
    bool moves = body->type == PHYS_BODY_DYNAMIC;
    if (spin.x != 0 || spin.y != 0 || spin.z != 0 ||
        (shape->type == PHYS_SHAPE_BOX && (moves || body->state->rotation.w != 1))) {
        w->host->lacks(w->host, "bodies that turn");
    } else if (w->toy.body_count == TOY_MAX_BODIES) {
        w->host->lacks(w->host, "room for so many bodies");
    } else {
        w->toy.bodies[w->toy.body_count++] = (toy_body){FLOATS(body->state->position),
                                                        FLOATS(body->state->velocity),
                                                        shape->radius,
                                                        FLOATS(shape->half_extents),
                                                        moves ? 1 / body->mass : 0,
                                                        collider->restitution,
                                                        collider->trigger};
    }
}

static void step(void *self) { toy_step(&((world *)self)->toy, ((world *)self)->dt); }

static void get_state(void *self, uint32_t body, phys_adapter_state *state) {
    state->position = VECTOR(((world *)self)->toy.bodies[body].position);
    state->velocity = VECTOR(((world *)self)->toy.bodies[body].velocity);
}

static void list_contacts(void *self) {
    world *w = self;
    for (toy_contact *c = w->toy.contacts; c < w->toy.contacts + w->toy.contact_count; c++) {
        w->host->contact(w->host,
                         &(phys_adapter_contact){(uint32_t)c->a, (uint32_t)c->b, VECTOR(c->point),
                                                 VECTOR(c->normal), c->depth, 0});
    }
}

// Every hit is reported: physsim keeps the nearest, if that is all that was asked.
static void query(void *self, const phys_adapter_query *asked) {
    world *w = self;
    for (uint32_t ray = 0; ray < asked->count; ray++) {
        const float origin[] = FLOATS(asked->origins[ray]), way[] = FLOATS(asked->direction);
        for (uint32_t i = 0; i < (uint32_t)w->toy.body_count; i++) {
            toy_hit hit;
            if (phys_adapter_sees(asked, i, 1, w->toy.bodies[i].trigger) &&
                toy_raycast(&w->toy.bodies[i], origin, way, &hit) &&
                hit.distance <= asked->max_distance) {
                w->host->hit(w->host, &(phys_adapter_hit){ray, i, VECTOR(hit.point),
                                                          VECTOR(hit.normal), hit.distance});
            }
        }
    }
}

const phys_adapter physsim_adapter = {
    .size = sizeof(phys_adapter),
    .name = "toy",
    .about = "The manual's toy engine, at one step a frame.",
    .features = "triggers contacts rays",
    .create = create,
    .destroy = free,
    .add_body = add_body,
    .step = step,
    .get_state = get_state,
    .list_contacts = list_contacts,
    .query = query,
};
