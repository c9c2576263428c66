#include "solver/trees.h"

#include "solver/tuning.h"

static bool is_slack(const phys_graph *graph, uint32_t slot, float step) {
    const phys_joint *rope = &graph->joints.items[slot];
    phys_vec3 span = VEC3_ZERO, slip = VEC3_ZERO;
    float swing = 0;
    for (uint32_t side = 0; side < 2; side++) {
        const phys_motion_state *state = &graph->states.items[rope->sides[side].state];
        phys_vec3 arm = quat_rotate(state->rotation, rope->sides[side].anchor);
        span = vec3_sub(vec3_add(state->centre, arm), span);
        slip = vec3_sub(state->velocity, slip);
        swing += vec3_length(vec3_cross(state->angular_velocity, arm));
    }
    float length = vec3_length(span), reach = STOP_REACH + (vec3_length(slip) + swing) * step;
    return !rope->driven && rope->spring_hz == 0 && rope->motor_force == 0 &&
           length + reach < rope->max && length - reach > rope->min;
}

void phys_trees_review(phys_trees *trees, phys_graph *graph, float step) {
    trees->step = step;
    bool changed = graph->joints_changed || trees->gears.count != graph->couplings.gear_count;
    for (uint32_t i = 0; i < trees->gears.count && !changed; i++) {
        changed = trees->gears.items[i].slot != graph->couplings.list.items[i].gear.slot;
    }
    for (uint32_t i = 0; i < trees->ropes.count && !changed; i++) {
        uint32_t slot = trees->ropes.items[i];
        changed = is_slack(graph, slot, step) != trees->joints.items[slot].slack;
    }
    if (changed) {
        graph->joints_changed = true;
        graph_mark_changed(graph);
    }
}

static void eliminate(phys_trees *trees, const phys_edge *edge, uint32_t round, uint32_t parent) {
    uint64_t key = (uint64_t)round << 16 | (uint64_t)edge->colour << 8 | edge->kind;
    ARRAY_APPEND(trees->order, (phys_keyed){key, edge->item, parent});
}

static void reset(phys_trees *trees, const phys_graph *graph) {
    for (uint32_t state = 0; state < trees->bodies.count; state++) {
        trees->bodies.items[state] =
            (phys_tree_body){.root = PHYS_NONE,
                             .set = state,
                             .linkage = {.first_joint = PHYS_NONE, .first_gear = PHYS_NONE}};
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (edge->kind >= PHYS_EDGE_JOINT) {
            trees->joints.items[edge->item] =
                (phys_tree_joint){.root = PHYS_NONE, .halvings.most = MOST_HALVINGS};
            trees->may_hurry |= edge->kind > PHYS_EDGE_JOINT + PHYS_FORM_BALL;
        }
        if (edge->kind == PHYS_EDGE_JOINT + PHYS_FORM_ROPE) {
            ARRAY_APPEND(trees->ropes, edge->item);
            trees->joints.items[edge->item].slack = is_slack(graph, edge->item, trees->step);
        }
    }
}

static void count_joints(phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const phys_edge *edge = &graph->edges.items[i];
        if (!trees_may_hold(trees, edge)) {
            continue;
        }
        const phys_tree_joint *joint = &trees->joints.items[edge->item];
        if (joint->flags & TREE_LINKED) { // After every tree.
            eliminate(trees, edge, UINT32_MAX - (joint->next != PHYS_NONE), joint->root);
            continue;
        }
        if (edge->anchored) {
            eliminate(trees, edge, 0, edge->b);
        } else {
            bodies[edge->a].degree++;
            bodies[edge->b].degree++;
            bodies[edge->a].joints ^= edge->item;
            bodies[edge->b].joints ^= edge->item;
        }
    }
}

// Takes off the leaves, round by round. Of two that are joined to each other, side b is the child.
static void peel(phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    for (uint32_t state = 0; state < trees->bodies.count; state++) {
        if (bodies[state].degree == 1) {
            bodies[state].round = 1;
            ARRAY_APPEND(trees->leaves, state);
        }
    }
    for (uint32_t i = 0; i < trees->leaves.count; i++) {
        uint32_t leaf = trees->leaves.items[i];
        if (bodies[leaf].degree == 0) {
            continue;
        }
        const phys_edge *edge = joint_edge_at(graph, bodies[leaf].joints);
        uint32_t other = edge->a == leaf ? edge->b : edge->a, round = bodies[leaf].round;
        eliminate(trees, edge, round, bodies[other].round == round ? edge->a : other);
        bodies[leaf].degree = 0;
        bodies[other].joints ^= edge->item;
        if (--bodies[other].degree == 1) {
            bodies[other].round = round + 1;
            ARRAY_APPEND(trees->leaves, other);
        }
    }
}

static void describe(phys_trees *trees, const phys_graph *graph) {
    phys_tree_body *bodies = trees->bodies.items;
    uint32_t count = trees->order.count - trees->linked.count;
    for (uint32_t i = 0, stage = 0; i < trees->order.count; i++) {
        stage += i > 0 && trees->order.items[i].key != trees->order.items[i - 1].key;
        trees->joints.items[trees->order.items[i].value].stage = stage;
    }
    for (uint32_t i = 0; i < count; i++) {
        phys_keyed entry = trees->order.items[i];
        const phys_joint_side *sides = graph->joints.items[entry.value].sides;
        trees->joints.items[entry.value].flags =
            (uint8_t)((sides[0].state == entry.detail ? TREE_PARENT_IS_A : 0) |
                      (bodies[sides[0].state].has_children ? 0 : TREE_FIRST_OF_A) |
                      (bodies[sides[1].state].has_children ? 0 : TREE_FIRST_OF_B));
        bodies[entry.detail].has_children = true;
    }
    for (uint32_t i = count; i-- > 0;) {
        phys_keyed entry = trees->order.items[i];
        const phys_edge *edge = joint_edge_at(graph, entry.value);
        phys_tree_joint *joint = &trees->joints.items[entry.value];
        if (bodies[entry.detail].root == PHYS_NONE) {
            bodies[entry.detail].root = entry.detail;
            joint->flags |= TREE_LAST_OF_PARENT;
        }
        joint->root = bodies[edge->a].root = bodies[edge->b].root = bodies[entry.detail].root;
        bodies[joint->root].anchors += edge->anchored;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = trees->order.items[i].value;
        phys_tree_joint *joint = &trees->joints.items[slot];
        if (bodies[joint->root].anchors <= 1) {
            joint->flags |= TREE_OPEN;
        } else if (joint_edge_at(graph, slot)->anchored) {
            joint->flags |= TREE_REDUNDANT;
        }
    }
}

bool phys_trees_find(phys_heap *heap, phys_trees *trees, const phys_graph *graph) {
    trees->order.count = trees->leaves.count = trees->ropes.count = 0;
    trees->linked.count = trees->gears.count = trees->bodies.count = 0;
    trees->may_hurry = false;
    if (graph->joints.count == 0) {
        return true;
    }
    if (!ARRAY_RESET(heap, trees->joints, graph->joints.count) ||
        !ARRAY_RESET(heap, trees->bodies, graph->states.count) ||
        !ARRAY_RESERVE(heap, trees->leaves, graph->states.count) ||
        !ARRAY_RESERVE(heap, trees->ropes, graph->joints.count) ||
        !ARRAY_RESERVE(heap, trees->order, graph->joints.count)) {
        return false;
    }
    reset(trees, graph);
    if (!phys_linkages_find(heap, trees, graph)) {
        return false;
    }
    count_joints(trees, graph);
    peel(trees, graph);
    if (!phys_sort_keyed(heap, &trees->order)) {
        return false;
    }
    describe(trees, graph);
    trees->may_hurry |= trees->order.count > 0;
    return true;
}

void phys_trees_free(phys_heap *heap, phys_trees *trees) {
    ARRAY_FREE(heap, trees->order);
    ARRAY_FREE(heap, trees->joints);
    ARRAY_FREE(heap, trees->bodies);
    ARRAY_FREE(heap, trees->leaves);
    ARRAY_FREE(heap, trees->ropes);
    ARRAY_FREE(heap, trees->gears);
    ARRAY_FREE(heap, trees->linked);
}
