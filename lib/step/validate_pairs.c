#include "step/validate.h"
#include "world/joint.h"
#include "world/limits.h"
#include "world/pair.h"

typedef struct tally {
    uint32_t touching, active, contacts, edges;
} tally;

static bool pair_is_live(const phys_world *world, uint32_t slot) {
    return slot < world->pairs.count && pair_at(world, slot)->kind != PAIR_VACANT;
}

static bool contact_is_finite(const phys_contact *contact) {
    bool finite = vec3_is_finite(contact->friction_impulse) && vec3_is_finite(contact->offset) &&
                  float_is_finite(contact->twist_impulse) && float_is_finite(contact->push) &&
                  float_is_finite(contact->step_impulse) && float_is_finite(contact->allowance) &&
                  vec3_is_finite(contact->rolling_impulse) &&
                  vec3_is_finite(contact->surface_velocity);
    for (uint32_t i = 0; i < PHYS_CONTACT_POINTS; i++) {
        finite &= float_is_finite(contact->separations[i]) &&
                  float_is_finite(contact->impulses[i]) && vec3_is_finite(contact->anchors[i]);
    }
    return finite;
}

static const char *audit_contact(const phys_contact *contact) {
    REQUIRE(contact->point_count >= 1 && contact->point_count <= PHYS_CONTACT_POINTS &&
                contact->colour < PHYS_COLOURS && contact->mode < CONTACT_REFOUND,
            "a contact's size, mode or colour is out of range");
    REQUIRE(contact->friction >= 0 && contact->restitution >= 0 && contact->rolling >= 0 &&
                contact->stiffness >= 0,
            "a contact's material is out of range");
    REQUIRE(contact_is_finite(contact), "a contact is not finite");
    REQUIRE(is_direction(contact->normal), "a contact's normal is not of unit length");
    return NULL;
}

static const char *audit_edge(const phys_world *world, const phys_pair *pair, uint32_t slot,
                              uint32_t ordinal) {
    const phys_graph *graph = &world->solver.graph;
    const phys_contact *contact = contact_at(world, slot);
    if (pair->active_index == PHYS_NONE) {
        REQUIRE(contact->edge == PHYS_NONE, "a resting pair's contact is in the solver");
        return NULL;
    }
    REQUIRE(contact->edge < graph->edges.count, "an active pair's contact is not in the solver");
    const phys_edge *edge = &graph->edges.items[contact->edge];
    REQUIRE(edge->item == slot && edge->a == pair->states[0] && edge->b == pair->states[1] &&
                edge->anchored == pair->anchored && edge->kind == contact_edge_kind(contact) &&
                edge->colour == contact->colour && edge->ordinal == ordinal &&
                graph->ranks.items[contact->edge] == pair_key(world, pair),
            "an edge does not match its contact");
    return NULL;
}

// The marks are on the contacts that are vacant, or that a pair has claimed.
static const char *audit_contacts(phys_audit *audit, const phys_pair *pair, tally *counts) {
    const phys_world *world = audit->world;
    uint32_t ordinal = 0;
    FOR_CONTACTS(slot, world, pair) {
        REQUIRE(slot < world->solver.graph.contacts.count && audit_mark(audit, slot) &&
                    ordinal < PHYS_MAX_MANIFOLDS,
                "a pair's list of contacts is broken");
        REQUIRE(pair->kind == PAIR_SOLID &&
                    collider_at(world, pair->colliders[1])->type == PHYS_BODY_DYNAMIC,
                "a pair that cannot push has a contact");
        REQUIRE(pair_at(world, contact_at(world, slot)->pair) == pair,
                "a contact names another pair");
        AUDIT(audit_contact(contact_at(world, slot)));
        AUDIT(audit_edge(world, pair, slot, ordinal++));
    }
    counts->contacts += ordinal;
    counts->edges += pair->active_index == PHYS_NONE ? 0 : ordinal;
    return NULL;
}

static const char *audit_sides(const phys_world *world, const phys_pair *pair) {
    REQUIRE(SLOT_IS_LIVE(world->colliders, pair->colliders[0]) &&
                SLOT_IS_LIVE(world->colliders, pair->colliders[1]),
            "a pair names a collider that is gone");
    const phys_collider *a = collider_at(world, pair->colliders[0]);
    const phys_collider *b = collider_at(world, pair->colliders[1]);
    const phys_body *body_a = body_at(world, a->body), *body_b = body_at(world, b->body);
    REQUIRE(a->body != b->body && (a->type != b->type ? a->type < b->type : a->serial < b->serial),
            "a pair's sides are out of order");
    REQUIRE(pair->states[0] == body_a->state && pair->states[1] == body_b->state &&
                pair->anchored == (a->type != PHYS_BODY_DYNAMIC) &&
                pair->concave == !(shape_is_convex(&a->shape) && shape_is_convex(&b->shape)),
            "a pair is out of step with its bodies");
    REQUIRE(pair->kind <= PAIR_SOLID && (body_a->edits || body_b->edits || world->interrupted ||
                                         pair->kind == phys_pair_kind_of(world, a, b)),
            "a pair is of the wrong kind");
    return NULL;
}

static const char *audit_pair(phys_audit *audit, uint32_t slot, tally *counts) {
    const phys_world *world = audit->world;
    const phys_pair *pair = pair_at(world, slot);
    AUDIT(audit_sides(world, pair));
    REQUIRE(!isnan(pair->gap) && !isnan(pair->slack) && vec3_is_finite(pair->axis) &&
                pair->intrusion >= 0,
            "a pair's gap is not a number");
    if (pair->active_index == PHYS_NONE) {
        REQUIRE(!state_is_awake(world, pair->states[0]) && !state_is_awake(world, pair->states[1]),
                "an awake body's pair is not active");
    } else {
        REQUIRE(pair->active_index < world->active_pairs.count &&
                    world->active_pairs.items[pair->active_index] == slot,
                "an active pair is not on the list of them");
        counts->active++;
    }
    counts->touching += pair->touching;
    return audit_contacts(audit, pair, counts);
}

// No neighbour may come twice, so the list cannot loop.
static const char *audit_pair_list(phys_audit *audit, uint32_t slot, uint64_t *ends) {
    const phys_world *world = audit->world;
    uint32_t previous = PHYS_NONE;
    audit_forget_marks(audit);
    FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
        REQUIRE(pair_is_live(world, end_pair(end)), "a collider lists a pair that is gone");
        const phys_pair *pair = pair_at(world, end_pair(end));
        const phys_pair_link *link = link_at(world, end);
        REQUIRE(pair->colliders[end_side(end)] == slot && link->previous == previous &&
                    link->other == pair->colliders[1 - end_side(end)],
                "a collider's list of pairs is broken");
        REQUIRE(audit_mark(audit, link->other), "two colliders have more than one pair");
        previous = end;
        ++*ends;
    }
    return NULL;
}

// False if the colour was held already.
static bool hold_colour(uint64_t *held, uint8_t colour) {
    uint64_t bit = colour == PHYS_OVERFLOW_COLOUR ? 0 : (uint64_t)1 << colour, before = *held;
    *held |= bit;
    return !(before & bit);
}

static const char *audit_colours(const phys_world *world, const phys_body *body) {
    uint64_t held = 0;
    FOR_COLLIDERS(collider, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, collider)) {
            FOR_CONTACTS(slot, world, pair_at(world, end_pair(end))) {
                REQUIRE(body->type != PHYS_BODY_DYNAMIC ||
                            hold_colour(&held, contact_at(world, slot)->colour),
                        "two constraints of one colour share a body");
            }
        }
    }
    FOR_JOINT_ENDS(end, world, body) {
        uint8_t colour = joint_at(world, end_pair(end))->colour;
        REQUIRE(body->type != PHYS_BODY_DYNAMIC || colour == JOINT_NO_COLOUR ||
                    hold_colour(&held, colour),
                "a joint shares its colour with another constraint of its body");
    }
    REQUIRE(held == state_at(world, body->state)->colours,
            "a body's colours are not those of its constraints");
    return NULL;
}

static const char *audit_pool(phys_audit *audit) {
    const phys_world *world = audit->world;
    const phys_graph *graph = &world->solver.graph;
    REQUIRE(audit_mark_only(audit, &world->pairs.vacant, world->pairs.count),
            "the list of vacant pairs is broken");
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) != pair_is_live(world, slot),
                "a pair's slot is both vacant and in use, or neither");
    }
    REQUIRE(audit_mark_only(audit, &graph->contacts.vacant, graph->contacts.count),
            "the list of vacant contacts is broken");
    tally counts = {.edges = audit->joint_edges};
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        AUDIT(pair_is_live(world, slot) ? audit_pair(audit, slot, &counts) : NULL);
    }
    REQUIRE(counts.touching == world->touching, "the touching pairs are miscounted");
    REQUIRE(counts.active == world->active_pairs.count, "the list of active pairs is too long");
    REQUIRE(counts.contacts == POOL_LIVE(graph->contacts), "a contact belongs to no pair");
    REQUIRE(counts.edges == graph->edges.count && graph->ranks.count == graph->edges.count,
            "an edge belongs to no constraint");
    return NULL;
}

const char *phys_audit_pairs(phys_audit *audit) {
    const phys_world *world = audit->world;
    AUDIT(audit_pool(audit));
    uint64_t ends = 0;
    for (uint32_t slot = 0; slot < world->colliders.count; slot++) {
        AUDIT(SLOT_IS_LIVE(world->colliders, slot) ? audit_pair_list(audit, slot, &ends) : NULL);
    }
    REQUIRE(ends == 2 * (uint64_t)POOL_LIVE(world->pairs),
            "a pair is missing from a collider's list");
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        AUDIT(SLOT_IS_LIVE(world->bodies, slot) ? audit_colours(world, body_at(world, slot))
                                                : NULL);
    }
    return NULL;
}
