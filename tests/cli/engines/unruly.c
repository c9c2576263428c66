// The least that an adapter can be: bodies drift, and meet nothing. A body's mass picks a fault.
#include <math.h>
#include <physsim/adapter.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef NAME
#define NAME "unruly"
#endif
#ifndef FEATURES
#define FEATURES NULL
#endif

enum { MAX_BODIES = 256 };
enum { CRASH = 101, HANG, NOT_FINITE, LACK, FAIL, STRAY_CONTACT, OVERFLOW_HEAP, LEAK };
enum { EXIT_0 = LEAK + 1, EXIT_1 };

typedef struct world {
    phys_adapter_host *host;
    float dt, fault;
    phys_adapter_state states[MAX_BODIES];
    uint32_t count;
} world;

static void *create(const phys_adapter_settings *settings, phys_adapter_host *host) {
    world *w = calloc(1, sizeof *w);
    if (w) {
        w->host = host;
        w->dt = settings->dt;
    }
    return w;
}

static void destroy(void *self) {
    if (((world *)self)->fault != LEAK) {
        free(self);
    }
}

static void add_body(void *self, const phys_adapter_body *body) {
    world *w = self;
    w->fault = body->mass >= CRASH ? body->mass : w->fault;
    if (w->count < MAX_BODIES) {
        w->states[w->count++] = *body->state;
    } else {
        w->host->lacks(w->host, "room");
    }
}

static void step(void *self) {
    world *w = self;
    for (phys_adapter_state *s = w->states; s < w->states + w->count; s++) {
        s->position.x += w->dt * s->velocity.x;
    }
    switch ((int)w->fault) {
    case CRASH: abort();
    case EXIT_0: exit(0);
    case EXIT_1: _Exit(1);
    case HANG: pause(); break;
    case NOT_FINITE: w->states[0].velocity.y = NAN; break;
    case LACK: w->host->lacks(w->host, "<patience>"); break;
    case FAIL: w->host->fail(w->host, "no luck"); break;
    case STRAY_CONTACT: w->host->contact(w->host, &(phys_adapter_contact){.b = 9}); break;
    case OVERFLOW_HEAP: ((volatile char *)self)[sizeof *w + w->count] = 0; break;
    default: break;
    }
}

static void get_state(void *self, uint32_t body, phys_adapter_state *state) {
    *state = ((world *)self)->states[body];
}

const phys_adapter physsim_adapter = {
    .size = sizeof(phys_adapter),
    .name = NAME,
    .about = "It has <no> settings.",
    .features = FEATURES,
    .create = create,
    .destroy = destroy,
    .add_body = add_body,
    .step = step,
    .get_state = get_state,
};
