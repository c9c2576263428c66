#include "world/pair.h"

#include "collide/ray.h"
#include "world/compound.h"
#include "world/joint.h"

phys_pair_kind phys_pair_kind_of(const phys_world *world, const phys_collider *a,
                                 const phys_collider *b) {
    if (a->body == b->body || !filters_meet(a, b) ||
        (a->type == PHYS_BODY_STATIC && b->type == PHYS_BODY_STATIC)) {
        return PAIR_VACANT;
    }
    if (world->traits.count > 0 && traits_of(world, a)->group != 0 &&
        traits_of(world, a)->group == traits_of(world, b)->group) {
        return PAIR_VACANT;
    }
    if (a->trigger || b->trigger) {
        return PAIR_TRIGGER;
    }
    if (world->joints.count > 0 && phys_bodies_are_joined(world, a->body, b->body)) {
        return PAIR_VACANT;
    }
    return a->type == PHYS_BODY_DYNAMIC || b->type == PHYS_BODY_DYNAMIC ? PAIR_SOLID : PAIR_GHOST;
}

bool phys_collider_blocks_from(const phys_world *world, uint32_t slot, phys_vec3 side) {
    phys_vec3 way = traits_at(world, slot)->one_way;
    if (vec3_is_zero(way)) {
        return true;
    }
    const phys_body *body = body_at(world, collider_at(world, slot)->body);
    return vec3_dot(quat_rotate(body->pose.rotation, vec3_direction(way)), side) > ONE_WAY_COSINE;
}

// From its body's centre of mass.
static phys_vec3 middle_of(const phys_world *world, uint32_t slot, phys_vec3 centre) {
    return pose_apply(collider_pose_from(world, slot, centre),
                      phys_shape_balls_of(&collider_at(world, slot)->shape).centre);
}

// Whether a one-way collider lies between another and a part of that one's body, which is then
// still on its way through.
static bool is_straddled(const phys_world *world, uint32_t slot, uint32_t other, phys_vec3 side) {
    const phys_collider *sheet = collider_at(world, slot);
    if (collider_at(world, other)->type != PHYS_BODY_DYNAMIC ||
        vec3_is_zero(traits_at(world, slot)->one_way)) {
        return false;
    }
    const phys_body *body = body_at(world, collider_at(world, other)->body);
    phys_vec3 centre = state_at(world, body->state)->centre;
    phys_pose pose = collider_pose_from(world, slot, centre);
    phys_vec3 middle = middle_of(world, other, centre);
    FOR_COLLIDERS(each, world, body) {
        const phys_collider *part = collider_at(world, each);
        phys_vec3 part_middle = middle_of(world, each, centre);
        float behind = vec3_dot(side, vec3_sub(middle, part_middle));
        phys_ray ray = {vec3_add_scaled(part_middle, side, behind), vec3_negate(side), behind};
        if (behind > 0 && phys_pair_kind_of(world, sheet, part) == PAIR_SOLID &&
            phys_shape_raycast(&sheet->shape, pose, ray, &(phys_shape_hit){0})) {
            return true;
        }
    }
    return false;
}

static bool blocks(const phys_world *world, uint32_t slot, uint32_t other, phys_vec3 side) {
    return phys_collider_blocks_from(world, slot, side) && !is_straddled(world, slot, other, side);
}

bool phys_colliders_block(const phys_world *world, uint32_t a, uint32_t b, phys_vec3 normal) {
    return blocks(world, a, b, normal) && blocks(world, b, a, vec3_negate(normal));
}

phys_status phys_pairs_reserve(phys_world *world, size_t more) {
    size_t wanted = POOL_LIVE(world->pairs) + more;
    if (wanted > world->def.max_pairs) {
        return PHYS_ERROR_LIMIT;
    }
    return status_of_allocation(POOL_RESERVE(&world->heap, world->pairs, more) &&
                                ARRAY_RESERVE(&world->heap, world->pair_links, 2 * wanted) &&
                                ARRAY_RESERVE(&world->heap, world->active_pairs, wanted) &&
                                phys_hit_sites_reserve(world));
}

bool phys_hit_sites_reserve(phys_world *world) {
    uint32_t wanted = world->def.hit_speed > 0 ? world->pairs.capacity : 0;
    if (!ARRAY_RESERVE(&world->heap, world->scratch.hit_sites, wanted)) {
        return false;
    }
    world->scratch.hit_sites.count = wanted;
    return true;
}

bool phys_contacts_reserve(phys_world *world, uint32_t more) {
    phys_graph *graph = &world->solver.graph;
    return phys_graph_reserve_contacts(&world->heap, graph, more) &&
           ARRAY_RESERVE(&world->heap, world->pair_turns, graph->contacts.capacity);
}

phys_contact *phys_pair_add_contact(phys_world *world, phys_pair *pair, uint32_t *link,
                                    const phys_contact *like) {
    *link = POOL_TAKE(world->solver.graph.contacts);
    world->pair_turns.count = world->solver.graph.contacts.count;
    world->pair_turns.items[*link] = (phys_pair_turns){0};
    phys_contact *contact = contact_at(world, *link);
    *contact = *like;
    contact->next = contact->edge = PHYS_NONE;
    contact->pair = (uint32_t)(pair - world->pairs.items);
    return contact;
}

static void join_lists(phys_world *world, uint32_t slot) {
    const uint32_t *colliders = pair_at(world, slot)->colliders;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t *first = &collider_at(world, colliders[side])->first_pair;
        uint32_t end = pair_end(slot, side);
        *link_at(world, end) = (phys_pair_link){*first, PHYS_NONE, colliders[1 - side]};
        if (*first != PHYS_NONE) {
            link_at(world, *first)->previous = end;
        }
        *first = end;
    }
}

static void leave_lists(phys_world *world, uint32_t slot) {
    for (uint32_t side = 0; side < 2; side++) {
        phys_pair_link link = *link_at(world, pair_end(slot, side));
        uint32_t owner = link_at(world, pair_end(slot, 1 - side))->other;
        if (link.next != PHYS_NONE) {
            link_at(world, link.next)->previous = link.previous;
        }
        *(link.previous != PHYS_NONE ? &link_at(world, link.previous)->next
                                     : &collider_at(world, owner)->first_pair) = link.next;
    }
}

// On how many points a contact with this collider may move over a curve that gives a stable
// balance: 1 on a rim or a ball, and 2 on the side of a fixed fulcrum or a weighted roller. A
// cone's line of contact turns as it rolls, and counts too.
static uint8_t rocking_points(const phys_world *world, const phys_collider *collider) {
    phys_shape_type type = collider->shape.type;
    bool fixed = collider->type != PHYS_BODY_DYNAMIC;
    if (type != PHYS_SHAPE_CYLINDER && type != PHYS_SHAPE_CAPSULE) {
        return type == PHYS_SHAPE_SPHERE && (fixed || collider->swing > 0);
    }
    phys_vec3 centre = body_at(world, collider->body)->local_centre;
    centre = quat_unrotate(collider->local.rotation, vec3_sub(centre, collider->local.position));
    float even = EVEN_INERTIA * collider->swing;
    if (fixed || shape_is_tapered(&collider->shape) || fabsf(centre.x) + fabsf(centre.z) > even) {
        return 2;
    }
    return type == PHYS_SHAPE_CYLINDER || fabsf(centre.y) > even;
}

// Side b is the more mobile, and of two alike the newer. Returns whether the sides were swapped.
static bool bind_sides(phys_world *world, phys_pair *pair) {
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    bool swap = a->type != b->type ? a->type > b->type : a->serial > b->serial;
    if (swap) {
        uint32_t first = pair->colliders[0];
        pair->colliders[0] = pair->colliders[1];
        pair->colliders[1] = first;
    }
    for (uint32_t side = 0; side < 2; side++) {
        const phys_collider *collider = collider_at(world, pair->colliders[side]);
        bool fixed = collider->type == PHYS_BODY_STATIC;
        pair->states[side] = fixed ? PHYS_STATIC_STATE : body_at(world, collider->body)->state;
        pair->swings[side] = collider->swing;
    }
    pair->anchored = (swap ? b : a)->type != PHYS_BODY_DYNAMIC;
    pair->concave = !shape_is_convex(&a->shape) || !shape_is_convex(&b->shape);
    pair->outlying = pair->concave && (collider_is_outlying(a) || collider_is_outlying(b));
    uint8_t on_a = rocking_points(world, a), on_b = rocking_points(world, b);
    pair->rocks = on_a > on_b ? on_a : on_b;
    pair->state = PAIR_UNMEASURED;
    return swap;
}

void phys_pair_draft(phys_world *world, uint32_t slot, uint32_t first, uint32_t second) {
    phys_pair *pair = pair_at(world, slot);
    phys_pair_kind kind =
        phys_pair_kind_of(world, collider_at(world, first), collider_at(world, second));
    *pair = (phys_pair){.colliders = {first, second},
                        .kind = (uint8_t)kind,
                        .first_contact = PHYS_NONE,
                        .active_index = PHYS_NONE};
    bind_sides(world, pair);
    pair->unasked = pair_has_callbacks(world, pair);
}

void phys_pairs_adopt(phys_world *world, uint32_t count) {
    enum { LEAD = 8 };
    for (uint32_t i = 0; i < count; i++) {
        if (i + LEAD < count) {
            prefetch_record(pair_at(world, POOL_NEXT(world->pairs, i + LEAD)), sizeof(phys_pair));
        }
        uint32_t slot = POOL_NEXT(world->pairs, i);
        place_if_stowed(world, pair_at(world, slot)->colliders[0]);
        place_if_stowed(world, pair_at(world, slot)->colliders[1]);
        join_lists(world, slot);
        phys_pair_activate(world, slot);
    }
    POOL_SKIP(world->pairs, count);
    world->pair_links.count = 2 * world->pairs.count;
}

uint32_t phys_pair_create(phys_world *world, uint32_t first, uint32_t second) {
    uint32_t slot = POOL_NEXT(world->pairs, 0);
    phys_pair_draft(world, slot, first, second);
    phys_pairs_adopt(world, 1);
    return slot;
}

void phys_pair_destroy(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    phys_pair_trim(world, pair, 0);
    phys_pair_deactivate(world, slot);
    leave_lists(world, slot);
    world->touching -= pair->touching;
    pair->kind = PAIR_VACANT;
    pair->touching = false;
    POOL_GIVE(world->pairs, slot);
}

uint32_t phys_pair_find(const phys_world *world, uint32_t first, uint32_t second) {
    FOR_PAIR_ENDS(end, world, collider_at(world, second)) {
        if (link_at(world, end)->other == first) {
            return end_pair(end);
        }
    }
    return PHYS_NONE;
}

static uint8_t mirrored_facing(uint8_t facing) {
    return (uint8_t)((facing & FACING_SIDEWAYS) | (facing & FACING_UP ? FACING_DOWN : 0) |
                     (facing & FACING_DOWN ? FACING_UP : 0));
}

static void ask_again(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    pair->unasked = pair_has_callbacks(world, pair);
    pair->excuses = pair->kind == PAIR_TRIGGER ? 0 : pair->excuses;
    if (pair->unasked) {
        phys_pair_activate(world, slot);
    } else if (pair->excuses & (EXCUSE_FILTERED | EXCUSE_MODIFIED)) {
        pair->excuses &= EXCUSE_ONE_WAY;
        pair->state = PAIR_UNMEASURED;
    }
}

void phys_pair_rebind(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    // It is what touched at the end of the last step that counts, until the next.
    FOR_CONTACTS(contact, world, pair) {
        pair->facing |= contact_facing(world, contact_at(world, contact));
    }
    phys_pair_trim(world, pair, 0);
    pair->cache = (phys_manifold_cache){0};
    if (bind_sides(world, pair)) {
        leave_lists(world, slot);
        join_lists(world, slot);
        pair->report.normal = vec3_negate(pair->report.normal);
        pair->facing = mirrored_facing(pair->facing);
        pair->pushed_facing = mirrored_facing(pair->pushed_facing);
    }
    ask_again(world, slot);
}

void phys_collider_ask_again(phys_world *world, const phys_collider *collider) {
    FOR_PAIR_ENDS(end, world, collider) { ask_again(world, end_pair(end)); }
}

static phys_edge edge_between(const phys_pair *pair) {
    return (phys_edge){.a = pair->states[0], .b = pair->states[1], .anchored = pair->anchored};
}

static void link_contact(phys_world *world, const phys_pair *pair, uint32_t slot,
                         uint32_t ordinal) {
    const phys_contact *contact = contact_at(world, slot);
    phys_edge edge = edge_between(pair);
    edge.item = slot;
    edge.kind = contact_edge_kind(contact);
    edge.colour = contact->colour;
    edge.ordinal = (uint8_t)ordinal;
    phys_graph_add_edge(&world->solver.graph, edge, pair_key(world, pair));
}

void phys_pair_activate(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    if (pair->active_index != PHYS_NONE) {
        return;
    }
    pair->active_index = world->active_pairs.count;
    ARRAY_APPEND(world->active_pairs, slot);
    world->disorder++;
    world->has_intrusion |= pair->intrusion > 0;
    uint32_t ordinal = 0;
    FOR_CONTACTS(contact, world, pair) { link_contact(world, pair, contact, ordinal++); }
}

void phys_pair_deactivate(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    if (pair->active_index == PHYS_NONE) {
        return;
    }
    uint32_t last = world->active_pairs.items[--world->active_pairs.count];
    world->active_pairs.items[pair->active_index] = last;
    world->disorder++;
    pair_at(world, last)->active_index = pair->active_index;
    pair->active_index = PHYS_NONE;
    pair->hits = false;
    FOR_CONTACTS(contact, world, pair) {
        phys_graph_remove_edge(&world->solver.graph, contact_at(world, contact)->edge);
    }
}

void phys_pair_trim(phys_world *world, phys_pair *pair, uint32_t length) {
    phys_graph *graph = &world->solver.graph;
    uint32_t *next = &pair->first_contact;
    for (uint32_t kept = 0; kept < length && *next != PHYS_NONE; kept++) {
        next = &contact_at(world, *next)->next;
    }
    phys_edge ends = edge_between(pair);
    while (*next != PHYS_NONE) {
        const phys_contact *contact = contact_at(world, *next);
        if (contact->edge != PHYS_NONE) {
            phys_graph_remove_edge(graph, contact->edge);
        }
        phys_graph_give_colour(graph, &ends, contact->colour);
        POOL_GIVE(graph->contacts, *next);
        *next = contact->next;
    }
}

void phys_pair_extend(phys_world *world, phys_pair *pair, const phys_contact *extras) {
    phys_graph *graph = &world->solver.graph;
    phys_edge ends = edge_between(pair);
    uint32_t *next = &pair->first_contact;
    for (uint32_t ordinal = 0; ordinal < pair->wanted_contacts; ordinal++) {
        if (*next == PHYS_NONE) {
            phys_contact *contact = phys_pair_add_contact(world, pair, next, extras++);
            contact->colour = phys_graph_take_colour(graph, &ends);
            link_contact(world, pair, *next, ordinal);
        }
        next = &contact_at(world, *next)->next;
    }
}
