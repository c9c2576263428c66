// Restoring a world, in the order that save.c writes it. Nothing that is read is trusted. Each
// index is checked here before it is followed, and every list and edge is built anew; the values,
// and whether they fit together, are then left to phys_world_validate().
#include "physsim/snapshot.h"

#include "base/float_mode.h"
#include "snapshot/shapes.h"
#include "step/validate.h"
#include "world/body_extras.h"
#include "world/edit.h"
#include "world/joint.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/stride.h"
#include "world/traits.h"
#include "world/vehicle.h"

// Besides its generation, a slot takes at least a place in the list of vacancies.
enum { LEAST_SLOT_SIZE = 8 };

static void read_vacancies(phys_reader *reader, phys_index_array *vacant, uint32_t slots) {
    uint32_t count = read_u32(reader);
    if (reader_expect(reader, count <= slots)) {
        vacant->count = count;
        phys_read_scalars(reader, SCALAR_U32, vacant->items, count);
    }
}

// Fills an empty pool with records that are `blank` but for their generations.
#define READ_SLOTS(reader, heap, pool, blank)                                                      \
    do {                                                                                           \
        uint32_t slots = phys_read_count(reader, LEAST_SLOT_SIZE);                                 \
        bool room = reader_allocated(reader, POOL_RESERVE(heap, pool, slots));                     \
        while (room && (pool).count < slots) {                                                     \
            (pool).items[(pool).count] = (blank);                                                  \
            (pool).items[(pool).count++].generation = read_u32(reader);                            \
        }                                                                                          \
        read_vacancies(reader, &(pool).vacant, (pool).count);                                      \
    } while (0)

static void read_pools(phys_reader *reader, phys_world *world) {
    phys_heap *heap = &world->heap;
    phys_graph *graph = &world->solver.graph;
    const phys_body body = {.first_collider = PHYS_NONE,
                            .last_collider = PHYS_NONE,
                            .first_listener = PHYS_NONE,
                            .first_joint = PHYS_NONE};
    const phys_collider collider = {.body = PHYS_NONE, .next = PHYS_NONE, .first_pair = PHYS_NONE};
    const phys_joint_record joint = {.bodies = {PHYS_NONE, PHYS_NONE}, .watched_index = PHYS_NONE};
    READ_SLOTS(reader, heap, world->bodies, body);
    READ_SLOTS(reader, heap, world->colliders, collider);
    READ_SLOTS(reader, heap, world->joints, joint);
    if (reader_allocated(reader,
                         ARRAY_RESERVE(heap, world->edited, world->bodies.capacity) &&
                             ARRAY_RESET(heap, world->courses, world->colliders.count) &&
                             ARRAY_RESERVE(heap, world->watched_joints, world->joints.capacity) &&
                             phys_graph_reserve_joints(heap, graph, world->joints.count))) {
        while (graph->joints.count < world->joints.count) {
            ARRAY_APPEND(graph->joints, (phys_joint){.edge = PHYS_NONE});
        }
    }
}

static void read_state(phys_reader *reader, phys_world *world, uint32_t body) {
    if (!reader_allocated(reader, phys_state_reserve(world))) {
        return;
    }
    phys_state_create(world, body);
    uint32_t slot = body_at(world, body)->state;
    phys_stored_state stored = {.state = *state_at(world, slot)};
    phys_read_record(reader, RECORD_STATE, &stored);
    phys_read_record(reader, RECORD_ACTIVITY, activity_at(world, slot));
    if (stored.inertia.xx != 0) {
        phys_state_set_inertia(&stored.state, stored.inertia, body_at(world, body)->locks);
        stored.state.falls = activity_at(world, slot)->supported ? 0 : 1;
    }
    *state_at(world, slot) = stored.state;
    phys_read_record(reader, RECORD_DELTA, &world->solver.deltas.items[slot]);
    phys_read_record(reader, RECORD_DELTA, &world->predictions.items[slot]);
    if (read_bool(reader)) {
        activity_at(world, slot)->awake_index = world->solver.awake.count;
        ARRAY_APPEND(world->solver.awake, slot);
    }
    if (read_bool(reader) && reader_allocated(reader, strides_reserve(world, slot))) {
        phys_read_record(reader, RECORD_STRIDE, &world->strides.items[slot]);
    }
}

static void read_traits(phys_reader *reader, phys_world *world, uint32_t slot) {
    phys_traits traits = {0};
    if (reader_knows(reader, RECORD_TRAITS) && read_bool(reader) &&
        reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->traits, (size_t)slot + 1))) {
        phys_read_record(reader, RECORD_TRAITS, &traits);
        phys_traits_store(world, slot, &traits);
    }
}

static void read_collider(phys_reader *reader, phys_world *world, uint32_t body_slot,
                          uint32_t slot) {
    if (!reader_expect(reader, SLOT_IS_LIVE(world->colliders, slot) &&
                                   collider_at(world, slot)->body == PHYS_NONE)) {
        return;
    }
    phys_body *body = body_at(world, body_slot);
    phys_collider *collider = collider_at(world, slot);
    phys_read_record(reader, RECORD_COLLIDER, collider);
    collider->shape = phys_read_shape(reader, world);
    read_traits(reader, world, slot);
    *course_of(world, collider) = (phys_course){0};
    if (body->type == PHYS_BODY_DYNAMIC) {
        phys_read_record(reader, RECORD_COURSE, course_of(world, collider));
    }
    collider->body = body_slot;
    collider->type = body->type;
    *(body->first_collider == PHYS_NONE ? &body->first_collider
                                        : &collider_at(world, body->last_collider)->next) = slot;
    body->last_collider = slot;
    phys_aabb box = collider->box;
    if (reader_expect(reader, vec3_is_finite(box.min) && vec3_is_finite(box.max) &&
                                  aabb_overlaps(box, box)) &&
        !body->disabled) {
        reader_allocated(
            reader, phys_dynamic_tree_insert(&world->heap, tree_for(world, body->type), slot, box));
    }
}

static void read_body(phys_reader *reader, phys_world *world, uint32_t slot) {
    phys_body *body = body_at(world, slot);
    uint8_t edits;
    phys_read_scalars(reader, SCALAR_U8, &edits, 1);
    if (edits) {
        phys_body_list(world, slot, edits);
    }
    if (!generation_is_live(body->generation)) {
        return;
    }
    phys_stored_body stored = {*body, *extras_of_body(world, body)};
    phys_read_record(reader, RECORD_BODY, &stored);
    *body = stored.body;
    if (reader_allocated(reader, phys_body_extras_reserve(world, &stored.extras))) {
        phys_body_extras_store(world, body, &stored.extras);
    }
    if (reader_expect(reader, body->type <= PHYS_BODY_DYNAMIC) && body->type != PHYS_BODY_STATIC) {
        read_state(reader, world, slot);
    }
    for (uint32_t collider = read_u32(reader); collider != PHYS_NONE && reader_is_sound(reader);
         collider = read_u32(reader)) {
        read_collider(reader, world, slot, collider);
    }
}

static void read_contacts(phys_reader *reader, phys_world *world, phys_pair *pair) {
    uint32_t count = phys_read_count(reader, phys_record_size(reader, RECORD_CONTACT));
    if (!reader_expect(reader, count <= PHYS_MAX_MANIFOLDS) ||
        !reader_allocated(reader, phys_contacts_reserve(world, count))) {
        return;
    }
    for (uint32_t *next = &pair->first_contact; count > 0; count--) {
        phys_contact *contact = phys_pair_add_contact(world, pair, next, &(phys_contact){0});
        phys_read_record(reader, RECORD_CONTACT, contact);
        reader_expect(reader, contact->point_count <= PHYS_CONTACT_POINTS);
        next = &contact->next;
    }
}

static bool collider_is_read(const phys_world *world, uint32_t slot) {
    return slot < world->colliders.count && collider_at(world, slot)->body != PHYS_NONE;
}

static void read_pair(phys_reader *reader, phys_world *world) {
    uint32_t a = read_u32(reader), b = read_u32(reader);
    if (!reader_expect(reader,
                       a != b && collider_is_read(world, a) && collider_is_read(world, b))) {
        return;
    }
    uint32_t slot = phys_pair_create(world, a, b);
    phys_pair *pair = pair_at(world, slot);
    phys_pair_deactivate(world, slot);
    phys_stored_pair stored = {.pair = *pair};
    phys_read_record(reader, RECORD_PAIR, &stored);
    *pair = phys_pair_from_stored(&stored);
    if (reader->revision != PHYS_ENGINE_REVISION) { // Its words meant something else there.
        pair->cache = (phys_manifold_cache){0};
    }
    reader_expect(reader, pair->colliders[0] == a && pair->kind != PAIR_VACANT);
    world->touching += pair->touching;
    bool active = read_bool(reader);
    read_contacts(reader, world, pair);
    if (pair->first_contact != PHYS_NONE) {
        world->pair_turns.items[pair->first_contact] = stored.turns;
    }
    if (active && reader_is_sound(reader)) {
        phys_pair_activate(world, slot);
    }
}

static void read_pairs(phys_reader *reader, phys_world *world) {
    uint32_t count = phys_read_count(reader, 8 + phys_record_size(reader, RECORD_PAIR));
    reader_made(reader, phys_pairs_reserve(world, count));
    for (uint32_t i = 0; i < count && reader_is_sound(reader); i++) {
        read_pair(reader, world);
    }
}

static void read_axes(phys_reader *reader, phys_world *world, uint32_t slot) {
    if (reader_allocated(reader, phys_joint_reserve_axes(world, slot))) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        for (uint32_t k = 0; k < stored_axis_count(joint_at(world, slot)); k++) {
            phys_read_record(reader, RECORD_AXIS, &axes->axes[k]);
        }
        phys_read_record(reader, RECORD_AXES, axes);
        solver_joint_at(world, slot)->driven = true;
    }
}

// A slot that has not been read has no bodies, and is no gear.
static void read_joint(phys_reader *reader, phys_world *world) {
    uint32_t slot = read_u32(reader);
    if (!reader_expect(reader, SLOT_IS_LIVE(world->joints, slot) &&
                                   joint_at(world, slot)->bodies[0] == PHYS_NONE &&
                                   joint_at(world, slot)->type != PHYS_JOINT_GEAR)) {
        return;
    }
    phys_joint_record *record = joint_at(world, slot);
    const uint32_t *bodies = record->bodies;
    phys_joint *joint = solver_joint_at(world, slot);
    phys_read_record(reader, RECORD_JOINT, record);
    phys_read_record(reader, RECORD_SOLVER_JOINT, joint);
    if (joint_has_axes(record)) {
        read_axes(reader, world, slot);
    }
    bool active = read_bool(reader);
    if (record->type == PHYS_JOINT_GEAR) {
        reader_allocated(reader, ARRAY_PUSH(&world->heap, world->gears, slot));
        return;
    }
    if (!reader_expect(reader,
                       SLOT_IS_LIVE(world->bodies, bodies[0]) && bodies[0] != bodies[1] &&
                           (bodies[1] == PHYS_NONE || SLOT_IS_LIVE(world->bodies, bodies[1])))) {
        return;
    }
    for (uint32_t side = 0; side < 2 && bodies[side] != PHYS_NONE; side++) {
        joint->sides[side].state = body_at(world, bodies[side])->state;
    }
    phys_joint_enlist(world, slot);
    if (active) {
        phys_joint_activate(world, slot);
    }
}

static uint32_t read_section_count(phys_reader *reader, phys_record_kind kind) {
    return reader_knows(reader, kind) ? phys_read_count(reader, phys_record_size(reader, kind)) : 0;
}

static void read_vehicles(phys_reader *reader, phys_world *world) {
    uint32_t count = read_section_count(reader, RECORD_VEHICLE);
    reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->vehicles, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        phys_vehicle vehicle = {.first_wheel = world->wheels.count};
        phys_read_record(reader, RECORD_VEHICLE, &vehicle);
        const phys_body *body = body_find(world, vehicle.body);
        if (!reader_expect(reader, body && vehicle.wheel_count <= PHYS_MAX_WHEELS) ||
            !reader_allocated(
                reader, ARRAY_RESERVE_MORE(&world->heap, world->wheels, vehicle.wheel_count))) {
            return;
        }
        vehicle.serial = body->serial;
        ARRAY_APPEND(world->vehicles, vehicle);
        for (uint32_t i = 0; i < vehicle.wheel_count; i++) {
            phys_wheel wheel = {0};
            phys_read_record(reader, RECORD_WHEEL, &wheel);
            ARRAY_APPEND(world->wheels, wheel);
        }
    }
}

static phys_event read_event(phys_reader *reader) {
    phys_event event = {.triangle = PHYS_NO_INDEX, .material = PHYS_NO_INDEX};
    phys_read_record(reader, RECORD_EVENT, &event);
    reader_expect(reader, (unsigned)event.kind <= PHYS_EVENT_COLLISION_HIT);
    return event;
}

// The handles in these may be stale, as they may in any world.
static void read_events(phys_reader *reader, phys_world *world) {
    uint32_t count = phys_read_count(reader, phys_record_size(reader, RECORD_NOTE));
    reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->touch_notes, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        phys_touch_note note = {0};
        phys_read_record(reader, RECORD_NOTE, &note);
        reader_expect(reader, vec3_is_finite(note.point) && vec3_is_finite(note.normal) &&
                                  float_is_finite(note.impulse));
        ARRAY_APPEND(world->touch_notes, note);
    }
    count = phys_read_count(reader, phys_record_size(reader, RECORD_EVENT));
    reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->raised, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        uint64_t key;
        phys_read_scalars(reader, SCALAR_U64, &key, 1);
        ARRAY_APPEND(world->raised, (phys_raised){key, read_event(reader)});
    }
    count = phys_read_count(reader, phys_record_size(reader, RECORD_EVENT));
    reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->events, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        ARRAY_APPEND(world->events, read_event(reader));
    }
}

static void read_changes(phys_reader *reader, phys_world *world) {
    uint32_t count = read_section_count(reader, RECORD_CHANGE);
    reader_allocated(reader, ARRAY_RESERVE(&world->heap, world->changes, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        phys_body_change change = {0};
        phys_read_record(reader, RECORD_CHANGE, &change);
        ARRAY_APPEND(world->changes, change);
    }
}

static void read_listeners(phys_reader *reader, phys_world *world) {
    uint32_t count = read_section_count(reader, RECORD_LISTENER);
    reader_allocated(reader, POOL_RESERVE(&world->heap, world->listeners, count));
    for (uint32_t slot = 0; slot < count && reader_is_sound(reader); slot++) {
        phys_listener_record record = {0};
        phys_read_record(reader, RECORD_LISTENER, &record);
        reader_expect(reader, !generation_is_live(record.generation));
        ARRAY_APPEND(world->listeners, record);
        POOL_GIVE(world->listeners, count - 1 - slot);
    }
}

// Their bodies have been found valid as ordinary ones, which building their trees relies on.
static void read_compounds(phys_reader *reader, phys_world *world) {
    for (uint32_t count = read_section_count(reader, RECORD_COMPOUND);
         count > 0 && reader_is_sound(reader); count--) {
        phys_compound stored = {0};
        phys_read_record(reader, RECORD_COMPOUND, &stored);
        if (reader_expect(
                reader, SLOT_IS_LIVE(world->bodies, stored.body) &&
                            phys_body_may_become_compound(world, body_at(world, stored.body), 1))) {
            reader_allocated(reader, phys_compound_create(world, stored.body, &stored.envelope));
        }
    }
    if (reader_is_sound(reader) && world->compounds.count > 0) {
        reader_made(reader, phys_world_validate(world, NULL));
    }
}

static void read_world(phys_reader *reader, phys_world *world) {
    read_pools(reader, world);
    for (uint32_t slot = 0; slot < world->bodies.count && reader_is_sound(reader); slot++) {
        read_body(reader, world, slot);
    }
    read_pairs(reader, world);
    for (uint32_t i = 0; i < POOL_LIVE(world->joints) && reader_is_sound(reader); i++) {
        read_joint(reader, world);
    }
    read_vehicles(reader, world);
    read_events(reader, world);
    read_changes(reader, world);
    read_listeners(reader, world);
    phys_read_record(reader, RECORD_WORLD, world);
    if (reader_is_sound(reader) && reader_made(reader, phys_world_validate(world, NULL))) {
        read_compounds(reader, world);
    }
    if (reader_expect(reader, reader->left == 0)) {
        graph_mark_changed(&world->solver.graph);
        phys_dynamic_tree_maintain(&world->heap, &world->static_tree);
        phys_dynamic_tree_maintain(&world->heap, &world->moving_tree);
    }
}

// The default world, run as the caller wants.
static phys_status take_host_settings(const phys_world_def *given, phys_world_def *def) {
    *def = phys_world_def_default();
    if (given) {
        def->threads = given->threads;
        def->simd = given->simd;
        def->scheduler = given->scheduler;
        def->allocator = given->allocator;
        def->timer = given->timer;
    }
    return phys_world_def_is_valid(def) ? PHYS_OK : PHYS_ERROR_INVALID;
}

phys_status phys_world_restore(const phys_world_def *def, const void *bytes, size_t size,
                               phys_world **out) {
    FLOAT_MODE_SCOPE;
    phys_world_def settings;
    phys_status status =
        out && (bytes || size == 0) ? take_host_settings(def, &settings) : PHYS_ERROR_INVALID;
    if (status != PHYS_OK) {
        return status;
    }
    phys_reader reader = phys_reader_open(bytes, size);
    phys_read_record(&reader, RECORD_SETTINGS, &settings);
    phys_world *world = NULL;
    if (!reader_is_sound(&reader) || !reader_made(&reader, phys_world_create(&settings, &world))) {
        return reader.status;
    }
    read_world(&reader, world);
    if (reader_is_sound(&reader)) {
        *out = world;
    } else {
        phys_world_free(world);
    }
    return reader.status;
}
