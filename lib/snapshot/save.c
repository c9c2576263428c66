// Saving a world. Wherever slots or lists depend on how threads shared the work, things are written
// in the order of their ages instead, so one world always gives the same bytes.
#include "physsim/snapshot.h"

#include "base/float_mode.h"
#include "snapshot/shapes.h"
#include "world/body_extras.h"
#include "world/compound.h"
#include "world/joint.h"
#include "world/pair.h"
#include "world/stride.h"
#include "world/traits.h"
#include "world/vehicle.h"

typedef struct saver {
    const phys_world *world;
    phys_heap heap; // Not the world's own, which queries may be reading.
    phys_keyed_array pairs, joints, raised;
    phys_index_array lenders; // By collider slot; see phys_write_shape().
    phys_writer out;
} saver;

// The addresses only bring equal data together. Which collider lends follows the order of writing.
static bool find_lenders(saver *s) {
    const phys_world *world = s->world;
    phys_keyed_array users = {0};
    bool room = ARRAY_RESET(&s->heap, s->lenders, world->colliders.count);
    for (uint32_t body = 0; room && body < world->bodies.count; body++) {
        FOR_COLLIDERS(slot, world, body_at(world, body)) {
            uintptr_t data = (uintptr_t)shape_data(&collider_at(world, slot)->shape);
            s->lenders.items[slot] = PHYS_NONE;
            room = room && (!data || ARRAY_PUSH(&s->heap, users, (phys_keyed){data, slot, 0}));
        }
    }
    room = room && phys_sort_keyed(&s->heap, &users);
    for (uint32_t i = 1, first = 0; room && i < users.count; i++) {
        if (users.items[i].key == users.items[first].key) {
            s->lenders.items[users.items[i].value] = users.items[first].value;
        } else {
            first = i;
        }
    }
    ARRAY_FREE(&s->heap, users);
    return room;
}

static bool put_in_order(saver *s) {
    const phys_world *world = s->world;
    if (!ARRAY_RESERVE(&s->heap, s->pairs, 2 * (size_t)POOL_LIVE(world->pairs)) ||
        !ARRAY_RESERVE(&s->heap, s->joints, 2 * (size_t)POOL_LIVE(world->joints)) ||
        !ARRAY_RESERVE(&s->heap, s->raised, 2 * (size_t)world->raised.count)) {
        return false;
    }
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        if (pair_at(world, slot)->kind != PAIR_VACANT) {
            ARRAY_APPEND(s->pairs, (phys_keyed){pair_key(world, pair_at(world, slot)), slot, 0});
        }
    }
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        if (generation_is_live(joint_at(world, slot)->generation)) {
            ARRAY_APPEND(s->joints, (phys_keyed){joint_at(world, slot)->serial, slot, 0});
        }
    }
    for (uint32_t i = 0; i < world->raised.count; i++) {
        ARRAY_APPEND(s->raised, (phys_keyed){world->raised.items[i].key, i, 0});
    }
    return phys_sort_keyed(&s->heap, &s->pairs) && phys_sort_keyed(&s->heap, &s->joints) &&
           phys_sort_keyed(&s->heap, &s->raised) && find_lenders(s);
}

// Every slot's generation and the vacancies in their order, so that later handles are the same too.
#define WRITE_SLOTS(out, pool)                                                                     \
    do {                                                                                           \
        write_u32(out, (pool).count);                                                              \
        for (uint32_t slot = 0; slot < (pool).count; slot++) {                                     \
            write_u32(out, (pool).items[slot].generation);                                         \
        }                                                                                          \
        write_u32(out, (pool).vacant.count);                                                       \
        phys_write_scalars(out, SCALAR_U32, (pool).vacant.items, (pool).vacant.count);             \
    } while (0)

static void write_state(saver *s, const phys_body *body) {
    const phys_world *world = s->world;
    phys_write_record(&s->out, RECORD_STATE,
                      &(phys_stored_state){.state = *state_at(world, body->state)});
    phys_write_record(&s->out, RECORD_ACTIVITY, activity_at(world, body->state));
    phys_write_record(&s->out, RECORD_DELTA, &world->solver.deltas.items[body->state]);
    phys_write_record(&s->out, RECORD_DELTA, &world->predictions.items[body->state]);
    write_bool(&s->out, state_is_awake(world, body->state));
    const phys_stride *stride = stride_of(world, body);
    write_bool(&s->out, stride != NULL);
    if (stride) {
        phys_write_record(&s->out, RECORD_STRIDE, stride);
    }
}

// Default traits are left out, whether or not the world has a record of them.
static void write_traits(saver *s, const phys_traits *traits) {
    bool any = !phys_traits_are_equal(traits, &(phys_traits){0});
    write_bool(&s->out, any);
    if (any) {
        phys_write_record(&s->out, RECORD_TRAITS, traits);
    }
}

// A part is written as the collider of an ordinary body.
static void write_collider(saver *s, const phys_body *body, uint32_t slot) {
    phys_collider room, collider = *collider_in_place(s->world, slot, &room);
    collider.box = collider_box(s->world, slot);
    collider.moved = body->compound ? compound_of(s->world, body)->moved : collider.moved;
    write_u32(&s->out, slot);
    phys_write_record(&s->out, RECORD_COLLIDER, &collider);
    phys_write_shape(&s->out, &collider.shape, s->lenders.items[slot]);
    write_traits(s, traits_at(s->world, slot));
    if (body->type == PHYS_BODY_DYNAMIC) {
        phys_write_record(&s->out, RECORD_COURSE, &s->world->courses.items[slot]);
    }
}

static void write_body(saver *s, const phys_body *body) {
    phys_write_scalars(&s->out, SCALAR_U8, &body->edits, 1);
    if (!generation_is_live(body->generation)) {
        return;
    }
    phys_write_record(&s->out, RECORD_BODY,
                      &(phys_stored_body){*body, *extras_of_body(s->world, body)});
    if (body->type != PHYS_BODY_STATIC) {
        write_state(s, body);
    }
    FOR_COLLIDERS(slot, s->world, body) { write_collider(s, body, slot); }
    write_u32(&s->out, PHYS_NONE);
}

// What the solver leaves in an unused point depends on which contacts shared its wide constraint.
static void write_contact(saver *s, uint32_t slot) {
    phys_contact contact = *contact_at(s->world, slot);
    for (uint32_t i = contact.point_count; i < PHYS_CONTACT_POINTS; i++) {
        contact.separations[i] = PHYS_UNUSED_POINT;
        contact.impulses[i] = 0;
        contact.anchors[i] = VEC3_ZERO;
    }
    phys_write_record(&s->out, RECORD_CONTACT, &contact);
}

static void write_pair(saver *s, const phys_pair *pair) {
    uint32_t contacts = 0;
    FOR_CONTACTS(slot, s->world, pair) { contacts++; }
    phys_write_scalars(&s->out, SCALAR_U32, pair->colliders, 2);
    phys_stored_pair stored = phys_pair_to_stored(pair);
    if (contacts > 0) {
        stored.turns = s->world->pair_turns.items[pair->first_contact];
    }
    phys_write_record(&s->out, RECORD_PAIR, &stored);
    write_bool(&s->out, pair->active_index != PHYS_NONE);
    write_u32(&s->out, contacts);
    FOR_CONTACTS(slot, s->world, pair) { write_contact(s, slot); }
}

static void write_axes(saver *s, const phys_joint_record *record, const phys_joint_axes *axes) {
    for (uint32_t k = 0; k < stored_axis_count(record); k++) {
        phys_write_record(&s->out, RECORD_AXIS, &axes->axes[k]);
    }
    phys_write_record(&s->out, RECORD_AXES, axes);
}

static void write_joint(saver *s, uint32_t slot) {
    write_u32(&s->out, slot);
    phys_write_record(&s->out, RECORD_JOINT, joint_at(s->world, slot));
    phys_write_record(&s->out, RECORD_SOLVER_JOINT, solver_joint_at(s->world, slot));
    if (joint_has_axes(joint_at(s->world, slot))) {
        write_axes(s, joint_at(s->world, slot), joint_axes_at(s->world, slot));
    }
    write_bool(&s->out, solver_joint_at(s->world, slot)->edge != PHYS_NONE);
}

static void write_events(saver *s) {
    const phys_world *world = s->world;
    write_u32(&s->out, world->touch_notes.count);
    for (uint32_t i = 0; i < world->touch_notes.count; i++) {
        phys_write_record(&s->out, RECORD_NOTE, &world->touch_notes.items[i]);
    }
    write_u32(&s->out, s->raised.count);
    for (uint32_t i = 0; i < s->raised.count; i++) {
        const phys_raised *raised = &world->raised.items[s->raised.items[i].value];
        phys_write_scalars(&s->out, SCALAR_U64, &raised->key, 1);
        phys_write_record(&s->out, RECORD_EVENT, &raised->event);
    }
    write_u32(&s->out, world->events.count);
    for (uint32_t i = 0; i < world->events.count; i++) {
        phys_write_record(&s->out, RECORD_EVENT, &world->events.items[i]);
    }
}

// One whose body has gone is left out.
static void write_vehicles(saver *s) {
    const phys_world *world = s->world;
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->vehicles.count; i++) {
        count += body_find(world, world->vehicles.items[i].body) != NULL;
    }
    write_u32(&s->out, count);
    for (uint32_t i = 0; i < world->vehicles.count; i++) {
        const phys_vehicle *vehicle = &world->vehicles.items[i];
        if (body_find(world, vehicle->body)) {
            phys_write_record(&s->out, RECORD_VEHICLE, vehicle);
            for (uint32_t k = 0; k < vehicle->wheel_count; k++) {
                phys_write_record(&s->out, RECORD_WHEEL, &wheels_of(world, vehicle)[k]);
            }
        }
    }
}

static void write_changes(saver *s) {
    write_u32(&s->out, s->world->changes.count);
    for (uint32_t i = 0; i < s->world->changes.count; i++) {
        phys_write_record(&s->out, RECORD_CHANGE, &s->world->changes.items[i]);
    }
}

// As if each had been removed, so that no handle from before names a listener that is added later.
static void write_listeners(saver *s) {
    write_u32(&s->out, s->world->listeners.count);
    for (uint32_t slot = 0; slot < s->world->listeners.count; slot++) {
        phys_listener_record record = s->world->listeners.items[slot];
        record.generation += generation_is_live(record.generation);
        phys_write_record(&s->out, RECORD_LISTENER, &record);
    }
}

static void write_compounds(saver *s) {
    write_u32(&s->out, s->world->compounds.count);
    for (uint32_t slot = 0; slot < s->world->bodies.count; slot++) {
        const phys_body *body = body_at(s->world, slot);
        if (body->compound != 0) {
            phys_write_record(&s->out, RECORD_COMPOUND, compound_of(s->world, body));
        }
    }
}

static void write_world(saver *s) {
    FLOAT_MODE_SCOPE;
    const phys_world *world = s->world;
    phys_write_header(&s->out);
    phys_write_record(&s->out, RECORD_SETTINGS, &world->def);
    WRITE_SLOTS(&s->out, world->bodies);
    WRITE_SLOTS(&s->out, world->colliders);
    WRITE_SLOTS(&s->out, world->joints);
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        write_body(s, body_at(world, slot));
    }
    write_u32(&s->out, s->pairs.count);
    for (uint32_t i = 0; i < s->pairs.count; i++) {
        write_pair(s, pair_at(world, s->pairs.items[i].value));
    }
    for (uint32_t i = 0; i < s->joints.count; i++) {
        write_joint(s, s->joints.items[i].value);
    }
    write_vehicles(s);
    write_events(s);
    write_changes(s);
    write_listeners(s);
    phys_write_record(&s->out, RECORD_WORLD, world);
    write_compounds(s);
    phys_write_checksum(&s->out);
}

static phys_status save(saver *s, void *buffer, size_t capacity, size_t *size) {
    if (!put_in_order(s)) {
        return PHYS_ERROR_MEMORY;
    }
    write_world(s);
    *size = s->out.size;
    if (capacity < *size) {
        return PHYS_ERROR_CAPACITY;
    }
    s->out = (phys_writer){.bytes = buffer};
    write_world(s);
    return PHYS_OK;
}

phys_status phys_world_save(const phys_world *world, void *buffer, size_t capacity, size_t *size) {
    if (!world || !size || (!buffer && capacity > 0)) {
        return PHYS_ERROR_INVALID;
    }
    if (world->delivering) {
        return PHYS_ERROR_BUSY;
    }
    saver s = {.world = world, .heap.allocator = world->def.allocator};
    phys_status status = save(&s, buffer, capacity, size);
    ARRAY_FREE(&s.heap, s.pairs);
    ARRAY_FREE(&s.heap, s.joints);
    ARRAY_FREE(&s.heap, s.raised);
    ARRAY_FREE(&s.heap, s.lenders);
    return status;
}
