// The order in which a linkage's joints are eliminated: see linkage_lanes.h. Each is the oldest of
// those that would add least to the front.
#include "solver/trees.h"

#include "solver/tuning.h"

typedef struct ordering {
    phys_tree_body *bodies;
    phys_tree_joint *joints;
    const phys_graph *graph;
    phys_linkage *linkage;
    uint32_t vacant_count;
    uint16_t vacant[MOST_LINKAGE_ROWS + 1];
} ordering;

// Null for one that is not dynamic.
static phys_tree_body *side_of(const ordering *o, uint32_t joint, unsigned side) {
    uint32_t state = o->graph->joints.items[joint].sides[side].state;
    return o->graph->states.items[state].inverse_mass > 0 ? &o->bodies[state] : NULL;
}

static int growth_by(const ordering *o, uint32_t joint) {
    int growth = 0;
    for (unsigned side = 0; side < 2; side++) {
        const phys_tree_body *body = side_of(o, joint, side);
        growth += body ? (body->place == 0) - (body->degree == 1) : 0;
    }
    return growth;
}

static void give_places(ordering *o, uint32_t joint) {
    for (unsigned side = 0; side < 2; side++) {
        phys_tree_body *body = side_of(o, joint, side);
        if (body && body->place == 0) {
            body->place = o->vacant_count > 0 ? o->vacant[--o->vacant_count] : ++o->linkage->places;
        }
        o->joints[joint].places[side] = body ? body->place : 0;
    }
    for (unsigned side = 0; side < 2; side++) {
        phys_tree_body *body = side_of(o, joint, side);
        if (body && --body->degree == 0) {
            o->vacant[o->vacant_count++] = body->place;
        }
    }
}

// Brings the best of a list to its head.
static void choose_head(const ordering *o, uint32_t *head) {
    uint32_t *best = head;
    for (uint32_t *link = head; *link != PHYS_NONE; link = &o->joints[*link].next) {
        best = growth_by(o, *link) < growth_by(o, *best) ? link : best;
    }
    uint32_t chosen = *best;
    *best = o->joints[chosen].next;
    o->joints[chosen].next = *head;
    *head = chosen;
}

void phys_linkage_order(phys_trees *trees, const phys_graph *graph, phys_linkage *linkage) {
    ordering o = {trees->bodies.items, trees->joints.items, graph, .linkage = linkage};
    for (uint32_t joint = linkage->first_joint; joint != PHYS_NONE; joint = o.joints[joint].next) {
        for (unsigned side = 0; side < 2; side++) {
            phys_tree_body *body = side_of(&o, joint, side);
            if (body) {
                body->degree++;
            }
        }
    }
    for (uint32_t *rest = &linkage->first_joint; *rest != PHYS_NONE; rest = &o.joints[*rest].next) {
        choose_head(&o, rest);
        give_places(&o, *rest);
        o.joints[*rest].flags |= o.joints[*rest].next == PHYS_NONE ? TREE_LAST_OF_PARENT : 0;
    }
}
