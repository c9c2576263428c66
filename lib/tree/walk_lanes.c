#include "tree/walk.h"

#include "tree/node.h"

enum { STACK_SIZE = PHYS_TREE_MAX_DEPTH * PHYS_TREE_WIDTH };

// A moving box is grown by at least this, so that one which lies in a plane of another and does not
// leave it is strictly inside. Then a huge finite number can stand in for 1 / 0, with no NaN.
static const float LEAST_GROWTH = 1e-12f;
static const float LEAST_SPEED = 1e-30f;

static void walk_box(const phys_tree *tree, const phys_aabb *box, phys_tree_visit *visit,
                     void *context) {
    box_lanes lanes = box_lanes_splat(*box);
    uint32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (uint32_t count = tree->count > 0; count > 0;) {
        const phys_tree_node *node = &tree->items[stack[--count]];
        for (uint32_t slots = node_test_box(node, &lanes); slots;) {
            uint32_t child = node->children[slots_pop(&slots)];
            if (tree_is_item(child)) {
                visit(context, tree_item(child));
            } else {
                stack[count++] = child;
            }
        }
    }
}

// Which of a node's boxes have a key that is within the limit, and those keys.
typedef uint32_t node_test(const phys_tree_node *node, const void *query, float limit, float *keys);

// Depth first, taking each node's children by rising key.
LANE_INLINE float walk_in_order(const phys_tree *tree, node_test *test, const void *query,
                                float limit, phys_tree_narrow *visit, void *context) {
    if (tree->count == 0) {
        return limit;
    }
    const phys_tree_node *nodes = tree->items;
    tree_pending stack[STACK_SIZE];
    uint32_t count = 0, child = 0;
    for (;;) {
        if (tree_is_item(child)) {
            limit = visit(context, tree_item(child), limit);
        } else {
            const phys_tree_node *node = &nodes[child];
            float keys[PHYS_TREE_WIDTH];
            uint32_t slots = test(node, query, limit, keys);
            if (slots) {
                uint32_t slot = slots_pop(&slots), added = 0;
                child = node->children[slot];
                if (!slots) {
                    continue;
                }
                tree_pending first = pending_make(keys[slot], child);
                do {
                    slot = slots_pop(&slots);
                    tree_pending other = pending_make(keys[slot], node->children[slot]);
                    pending_insert(&stack[count], added++, other > first ? other : first);
                    first = other > first ? first : other;
                } while (slots);
                count += added;
                child = (uint32_t)first;
                continue;
            }
        }
        do {
            if (count == 0) {
                return limit;
            }
        } while (pending_key(stack[--count]) > limit);
        child = (uint32_t)stack[count];
    }
}

// A moving box along one axis. Its front enters at one side of a box and its back leaves at the
// other. The two rates, of time to distance, err toward an early entry and a late exit.
typedef struct sweep_axis {
    lane front, back, entry_rate, exit_rate;
    int entry_side, exit_side;
} sweep_axis;

LANE_INLINE sweep_axis sweep_axis_make(int axis, float low, float high, float motion) {
    float growth = float_max(fabsf(low), fabsf(high)) * TREE_SLACK + LEAST_GROWTH;
    float rate = 1 / (fabsf(motion) > LEAST_SPEED ? motion : LEAST_SPEED);
    bool falls = rate < 0;
    return (sweep_axis){.front = lane_splat(falls ? low - growth : high + growth),
                        .back = lane_splat(falls ? high + growth : low - growth),
                        .entry_rate = lane_splat(rate * (1 - TREE_SLACK)),
                        .exit_rate = lane_splat(rate * (1 + TREE_SLACK)),
                        .entry_side = falls ? axis + 3 : axis,
                        .exit_side = falls ? axis : axis + 3};
}

LANE_INLINE lane entry_time(const phys_tree_node *node, int first, const sweep_axis *axis) {
    return (node_planes(node, axis->entry_side, first) - axis->front) * axis->entry_rate;
}

LANE_INLINE lane exit_time(const phys_tree_node *node, int first, const sweep_axis *axis) {
    return (node_planes(node, axis->exit_side, first) - axis->back) * axis->exit_rate;
}

LANE_INLINE uint32_t test_sweep(const phys_tree_node *node, const void *query, float limit,
                                float *times) {
    const sweep_axis *axes = query;
    uint32_t slots = 0;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        lane enters =
            lane_max(lane_max(entry_time(node, first, &axes[0]), entry_time(node, first, &axes[1])),
                     lane_max(entry_time(node, first, &axes[2]), lane_splat(0)));
        lane leaves =
            lane_min(lane_min(exit_time(node, first, &axes[0]), exit_time(node, first, &axes[1])),
                     lane_min(exit_time(node, first, &axes[2]), lane_splat(limit)));
        memcpy(&times[first], &enters, sizeof enters);
        slots |= lane_bits(enters <= leaves) << first;
    }
    return slots & node_used_slots(node);
}

static float walk_sweep(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *motion,
                        float limit, phys_tree_narrow *visit, void *context) {
    const sweep_axis axes[3] = {sweep_axis_make(0, box->min.x, box->max.x, motion->x),
                                sweep_axis_make(1, box->min.y, box->max.y, motion->y),
                                sweep_axis_make(2, box->min.z, box->max.z, motion->z)};
    return walk_in_order(tree, test_sweep, axes, limit, visit, context);
}

typedef struct near_query {
    box_lanes box;
    phys_vec3 stretch;
} near_query;

LANE_INLINE uint32_t test_near(const phys_tree_node *node, const void *query, float limit,
                               float *gaps) {
    const near_query *near = query;
    return node_test_near(node, &near->box, near->stretch, limit, gaps);
}

static void walk_near(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *stretch,
                      float limit, phys_tree_narrow *visit, void *context) {
    const near_query query = {box_lanes_splat(*box), *stretch};
    walk_in_order(tree, test_near, &query, limit, visit, context);
}

const phys_tree_walks LANE_NAME(phys_tree_walks) = {walk_box, walk_sweep, walk_near};
