// Finds the linkages: see trees.h.
#include "solver/trees.h"

#include "solver/tuning.h"

static uint32_t set_of(phys_tree_body *bodies, uint32_t state) {
    while (bodies[state].set != state) {
        state = bodies[state].set = bodies[bodies[state].set].set;
    }
    return state;
}

static phys_tree_body *unite(phys_tree_body *bodies, uint32_t a, uint32_t b) {
    phys_tree_body *kept = &bodies[set_of(bodies, a)], *other = &bodies[set_of(bodies, b)];
    if (kept != other) {
        other->set = kept->set;
        kept->linkage.rows += other->linkage.rows;
        kept->linkage.free_rows += other->linkage.free_rows;
        kept->linkage.front_rows += other->linkage.front_rows;
        kept->linkage.anchors += other->linkage.anchors;
        kept->looped |= other->looped;
        kept->geared |= other->geared;
        kept->driven |= other->driven;
        kept->actuated |= other->actuated;
        kept->strength = float_max(kept->strength, other->strength);
        kept->levered |= other->levered;
    }
    return kept;
}

static void add_joint(phys_tree_body *bodies, const phys_graph *graph, const phys_edge *edge) {
    uint32_t other = edge->anchored ? edge->b : edge->a;
    bool closes = !edge->anchored && set_of(bodies, edge->b) == set_of(bodies, other);
    phys_tree_body *set = unite(bodies, edge->b, other);
    bodies[edge->b].jointed = bodies[other].jointed = true;
    for (unsigned side = 0; side < 2; side++) {
        const phys_joint_side *own = &graph->joints.items[edge->item].sides[side];
        if (own->state == edge->b || own->state == other) {
            bodies[own->state].lever =
                float_max(bodies[own->state].lever, vec3_length(own->anchor));
        }
    }
    phys_joint_form form = (phys_joint_form)(edge->kind - PHYS_EDGE_JOINT);
    set->looped |= closes;
    set->driven |= graph->joints.items[edge->item].driven;
    set->actuated |= joint_is_actuated(&graph->joints.items[edge->item]);
    set->strength = float_max(set->strength, joint_strength(&graph->joints.items[edge->item]));
    set->levered |= form != PHYS_FORM_BALL;
    set->linkage.rows += joint_form_rows(form);
    set->linkage.free_rows +=
        form == PHYS_FORM_SOCKET || form == PHYS_FORM_GENERIC ? 3 : form != PHYS_FORM_BALL;
    set->linkage.front_rows += joint_form_free_rows(form);
    set->linkage.anchors += edge->anchored;
}

static void add_gear(phys_tree_body *bodies, const phys_graph *graph, const phys_coupling *gear) {
    uint32_t first = coupling_first_dynamic(graph, gear);
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        if (graph->states.items[gear->states[i]].inverse_mass > 0) {
            unite(bodies, first, gear->states[i]);
        }
    }
    bodies[set_of(bodies, first)].geared = true;
    bodies[set_of(bodies, first)].linkage.rows++;
    bodies[set_of(bodies, first)].linkage.front_rows++;
}

// Nets of plain balls converge well enough by themselves, and far sooner.
static bool is_linkage(const phys_tree_body *set) {
    bool may_jam = (set->strength > 0 || set->driven) && set->linkage.anchors > 1;
    return (set->geared || may_jam || (set->looped && set->levered)) &&
           set->linkage.rows <= MOST_LINKAGE_ROWS && set->linkage.free_rows <= MOST_FREE_ROWS;
}

// Two balls between the same bodies are a hinge, as between the planks of a rope bridge.
static bool find_paired_balls(phys_heap *heap, phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    phys_keyed_array *pairs = &trees->linked;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (!trees_may_hold(trees, edge) || edge->anchored) {
            continue;
        }
        uint32_t root = set_of(bodies, edge->b);
        uint64_t low = edge->a < edge->b ? edge->a : edge->b, high = low ^ edge->a ^ edge->b;
        if (bodies[root].looped && !bodies[root].levered &&
            bodies[root].linkage.rows <= MOST_LINKAGE_ROWS &&
            !ARRAY_PUSH(heap, *pairs, (phys_keyed){low << 32 | high, root, 0})) {
            return false;
        }
    }
    bool sorted = phys_sort_keyed(heap, pairs);
    for (uint32_t i = 1; sorted && i < pairs->count; i++) {
        bodies[pairs->items[i].value].levered |= pairs->items[i].key == pairs->items[i - 1].key;
    }
    pairs->count = 0;
    return sorted;
}

// Each list comes out oldest first.
static void list_members(phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    for (uint32_t i = trees->linked.count; i-- > 0;) {
        uint32_t slot = trees->linked.items[i].value, root = trees->linked.items[i].detail;
        phys_tree_joint *joint = &trees->joints.items[slot];
        joint->root = root;
        joint->next = bodies[root].linkage.first_joint;
        // Its one tie to the ground is on no loop, and so needs next to no compliance.
        bool alone = graph->edges.items[graph->joints.items[slot].edge].anchored &&
                     bodies[root].linkage.anchors == 1 && !bodies[root].geared;
        joint->flags = alone ? TREE_LINKED : TREE_LINKED | TREE_REDUNDANT;
        bodies[root].linkage.first_joint = slot;
    }
    for (uint32_t i = trees->gears.count; i-- > 0;) {
        uint32_t first = coupling_first_dynamic(graph, &graph->couplings.list.items[i]);
        phys_linkage *linkage = &bodies[set_of(bodies, first)].linkage;
        if (linkage->first_joint != PHYS_NONE) {
            trees->gears.items[i].linked = true;
            trees->gears.items[i].next = linkage->first_gear;
            linkage->first_gear = i;
        }
    }
}

bool phys_linkages_find(phys_heap *heap, phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    const phys_edge *edges = graph->edges.items;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        if (trees_may_hold(trees, &edges[i])) {
            add_joint(bodies, graph, &edges[i]);
        }
    }
    for (uint32_t i = 0; i < graph->couplings.gear_count; i++) {
        const phys_coupling *gear = &graph->couplings.list.items[i];
        add_gear(bodies, graph, gear);
        if (!ARRAY_PUSH(heap, trees->gears, (phys_tree_gear){.slot = gear->gear.slot})) {
            return false;
        }
    }
    if (!find_paired_balls(heap, trees, graph)) {
        return false;
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        uint32_t root = set_of(bodies, edges[i].b);
        if (edges[i].kind >= PHYS_EDGE_JOINT) {
            trees->joints.items[edges[i].item].strength = bodies[root].strength;
            bodies[edges[i].b].actuated = bodies[root].actuated;
            bodies[edges[i].a].actuated = bodies[set_of(bodies, edges[i].a)].actuated;
        }
        if (trees_may_hold(trees, &edges[i]) && is_linkage(&bodies[root]) &&
            !ARRAY_PUSH(heap, trees->linked,
                        (phys_keyed){graph->ranks.items[i], edges[i].item, root})) {
            return false;
        }
    }
    if (!phys_sort_keyed(heap, &trees->linked)) {
        return false;
    }
    list_members(trees, graph);
    for (uint32_t i = 0; i < trees->linked.count; i++) {
        phys_linkage *linkage = &bodies[trees->linked.items[i].detail].linkage;
        if (linkage->places == 0) {
            phys_linkage_order(trees, graph, linkage);
        }
    }
    return true;
}
