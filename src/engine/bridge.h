// Running a world through an adapter: shared by simulation.c and the bridge_*.c files.
//
// A world of our own library, the mirror, holds the bodies and is never stepped. Each edit is made
// to it first, so that it is checked, gets a handle and has its mass worked out, and is then sent
// on to the adapter. After the adapter's step, the bodies' states are copied back. So all that
// reads a world works on any engine, and our geometry can judge another engine's results.
#ifndef ENGINE_BRIDGE_H
#define ENGINE_BRIDGE_H

#include "engine/simulation.h"

typedef struct bridge_body {
    phys_body_id id;
    bool exists, is_static, asleep, grounded, on_wall;
    uint32_t heard, heard_next; // The kinds of event that the listener gets now, and next step.
    float reach;                // No part of it is further from its origin.
} bridge_body;

typedef struct bridge_collider {
    phys_event_side side;
    uint32_t body;
    bool exists, trigger;
    bool exit_due; // Whether its removal is to raise exits.
} bridge_collider;

typedef struct bridge_joint {
    phys_joint_id id;
    bool exists;
    phys_adapter_joint sent;
    float break_force;
    float angle; // As of the last step, with its whole turns.
    phys_vec3 force;
} bridge_joint;

// A hull's or a mesh's surface at one scale.
typedef struct bridge_surface {
    const void *source;
    phys_vec3 scale;
    phys_adapter_shape shape;
    float reach;
} bridge_surface;

typedef struct bridge_pair {
    phys_adapter_contact contact; // With the older collider as `a`.
    uint32_t order;               // In which it was reported.
    uint32_t stays;
    bool trigger;
} bridge_pair;

typedef ARRAY(bridge_pair) bridge_pairs;
typedef ARRAY(uint32_t) bridge_numbers;

typedef struct bridge {
    phys_adapter_host host; // First, so that a callback can find the rest.
    const engine *engine;
    const phys_adapter *adapter;
    void *remote; // The adapter's world.
    phys_world *mirror;
    bool copying; // Whether the mirror's edits come from the adapter.

    // By the adapter's numbers, and those numbers by the index in a handle.
    ARRAY(bridge_body) bodies;
    ARRAY(bridge_collider) colliders;
    ARRAY(bridge_joint) joints;
    bridge_numbers body_numbers, collider_numbers, joint_numbers;
    ARRAY(bridge_surface) surfaces;
    arena vertices, scratch;
    float extent; // No collider has been further from the world's origin.

    bridge_pairs touching, reported, spare;
    ARRAY(phys_event) events;
    bool listing_contacts, list_stays;
    phys_listener *listener;
    void *listener_context;
    phys_observer *observer;
    void *observer_context;

    const phys_adapter_query *query; // That is being answered, or null.
    ARRAY(phys_adapter_hit) hits;

    uint64_t steps, events_raised, event_digest;
    double (*timer)(void);
    double step_seconds, edit_seconds, query_seconds;
    outcome fault_kind;
    text fault;
} bridge;

// ---- bridge.c

phys_status bridge_open(bridge **out, const engine *chosen, phys_world *mirror,
                        const phys_world_def *def, const scene *source);
void bridge_close(bridge *link);
phys_status bridge_step(bridge *link);
size_t bridge_bytes(const bridge *link); // Of its larger arrays.
uint64_t bridge_hash(const bridge *link);
uint64_t bridge_digest(uint64_t digest, const void *bytes, size_t size);

// Each keeps only the first fault, and returns false.
bool bridge_fail(bridge *link, const char *format, ...) PRINTF_LIKE(2, 3);
bool bridge_skip(bridge *link, const char *lacking);
bool bridge_out_of_memory(bridge *link);

static inline bool bridge_is_sound(const bridge *link) { return link->fault_kind == OUTCOME_OK; }
static inline double bridge_now(const bridge *link) { return link->timer ? link->timer() : 0; }

// The body's state in the mirror, and the copying of the adapter's into it.
phys_adapter_state bridge_mirrored_state(const bridge *link, uint32_t body);
void bridge_fetch_state(bridge *link, uint32_t body);
void bridge_cover(bridge *link, uint32_t body, phys_vec3 at); // Grows `extent`.

phys_joint_state bridge_joint_state(const bridge *link, uint32_t joint);

// Whether the adapter named a collider that exists. If not, it has failed.
bool bridge_check_collider(bridge *link, uint32_t collider, const char *in);

// ---- bridge_edits.c

phys_observer bridge_send_edit;

// ---- bridge_describe.c: from the mirror to the adapter's terms. Results lie in `scratch`.

const phys_adapter_shape *bridge_describe_shape(bridge *link, const phys_shape *shape,
                                                float *reach);
bool bridge_describe_body(bridge *link, uint32_t body, phys_adapter_body *out);
phys_adapter_joint bridge_describe_joint(const bridge *link, uint32_t joint);
phys_vec3 bridge_centre_of_mass(const bridge *link, phys_body_id body);

// ---- bridge_events.c

void bridge_take_contact(phys_adapter_host *host, const phys_adapter_contact *contact);
void bridge_raise_pair_events(bridge *link);
void bridge_raise(bridge *link, const phys_event *event);
void bridge_deliver_events(bridge *link);
size_t bridge_touching(const bridge *link, phys_event *out, size_t capacity);

// ---- bridge_queries.c

void bridge_take_hit(phys_adapter_host *host, const phys_adapter_hit *hit);
phys_status bridge_query(bridge *link, const phys_batch_def *batch, phys_ray_source *source,
                         void *context);

#endif
