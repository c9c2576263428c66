#include "checkpoint/links.h"

#include "world/edit.h"
#include "world/joint.h"

void phys_links_free(phys_heap *heap, phys_links *links) {
    ARRAY_FREE(heap, links->bodies);
    ARRAY_FREE(heap, links->moved);
}

// Some bodies are visited more than once.
static void visit_linked(const phys_world *world, void (*visit)(void *, phys_body *, uint32_t),
                         void *context) {
    for (uint32_t i = 0; i < world->edited.count; i++) {
        visit(context, body_at(world, world->edited.items[i]), world->edited.items[i]);
    }
    for (uint32_t slot = 0; slot < world->listeners.count; slot++) {
        const phys_listener_record *listener = &world->listeners.items[slot];
        if (generation_is_live(listener->generation)) {
            visit(context, body_at(world, listener->body), listener->body);
        }
    }
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        const phys_joint_record *joint = joint_at(world, slot);
        for (uint32_t side = 0; side < 2 && generation_is_live(joint->generation); side++) {
            if (joint->bodies[side] != PHYS_NONE) {
                visit(context, body_at(world, joint->bodies[side]), joint->bodies[side]);
            }
        }
    }
}

// Only the colliders of an edited body can wait for a search.
#define FOR_EDITED_COLLIDERS(slot, world)                                                          \
    for (uint32_t edited = 0; edited < (world)->edited.count; edited++)                            \
        for (uint32_t slot = body_first_edited(body_at(world, (world)->edited.items[edited]));     \
             (slot) != PHYS_NONE; (slot) = collider_at(world, slot)->next)

bool phys_links_reserve(phys_heap *heap, phys_links *links, const phys_world *world) {
    size_t moved = 0;
    FOR_EDITED_COLLIDERS(slot, world) { moved += collider_at(world, slot)->moved; }
    return ARRAY_RESERVE(heap, links->moved, moved) &&
           ARRAY_RESERVE(heap, links->bodies,
                         (size_t)world->edited.count + POOL_LIVE(world->listeners) +
                             2 * (size_t)POOL_LIVE(world->joints));
}

static void save_body(void *context, phys_body *body, uint32_t slot) {
    phys_links *links = context;
    if (body->state == PHYS_STATIC_STATE) {
        ARRAY_APPEND(links->bodies, (phys_body_links){slot, body->first_joint, body->first_listener,
                                                      body->patched_from, body->edits});
    }
}

void phys_links_save(phys_links *links, const phys_world *world) {
    links->bodies.count = links->moved.count = 0;
    visit_linked(world, save_body, links);
    FOR_EDITED_COLLIDERS(slot, world) {
        if (collider_at(world, slot)->moved) {
            ARRAY_APPEND(links->moved, slot);
        }
    }
}

// A pair with nothing before it heads its collider's list.
static void set_first_pairs(phys_world *world, bool linked) {
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        const phys_pair *pair = pair_at(world, slot);
        for (uint32_t side = 0; side < 2 && pair->kind != PAIR_VACANT; side++) {
            if (pair->states[side] == PHYS_STATIC_STATE &&
                link_at(world, pair_end(slot, side))->previous == PHYS_NONE) {
                collider_at(world, pair->colliders[side])->first_pair =
                    linked ? pair_end(slot, side) : PHYS_NONE;
            }
        }
    }
}

static void clear_body(void *context, phys_body *body, uint32_t slot) {
    (void)context;
    (void)slot;
    body->first_joint = body->first_listener = PHYS_NONE;
    body->edits = 0;
}

void phys_links_clear(phys_world *world) {
    set_first_pairs(world, false);
    visit_linked(world, clear_body, NULL);
    FOR_EDITED_COLLIDERS(slot, world) { collider_at(world, slot)->moved = false; }
}

void phys_links_restore(const phys_links *links, phys_world *world) {
    set_first_pairs(world, true);
    for (uint32_t i = 0; i < links->bodies.count; i++) {
        const phys_body_links *saved = &links->bodies.items[i];
        phys_body *body = body_at(world, saved->slot);
        body->first_joint = saved->first_joint;
        body->first_listener = saved->first_listener;
        body->patched_from = saved->patched_from;
        body->edits = saved->edits;
    }
    for (uint32_t i = 0; i < links->moved.count; i++) {
        collider_at(world, links->moved.items[i])->moved = true;
    }
}
