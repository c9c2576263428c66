#include "tree/walk.h"

#include "tree/node.h"

enum { STACK_SIZE = PHYS_TREE_MAX_DEPTH * PHYS_TREE_WIDTH };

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

// What a walk notes of a child. For an item that may be its place, which leads to its box too.
LANE_INLINE uint32_t note_child(const phys_tree_node *node, uint32_t index, uint32_t slot,
                                bool by_place) {
    uint32_t child = node->children[slot];
    return by_place && tree_is_item(child) ? (index * PHYS_TREE_WIDTH + slot) | PHYS_TREE_ITEM
                                           : child;
}

// Returns the child with the least key, of a set that is not empty, and stacks the others in order.
LANE_INLINE uint32_t order_children(const phys_tree_node *node, uint32_t index, bool by_place,
                                    uint32_t slots, const float *keys, tree_pending **top) {
    uint32_t slot = slots_pop(&slots), added = 0;
    if (!slots) {
        return note_child(node, index, slot, by_place);
    }
    tree_pending first = pending_make(keys[slot], note_child(node, index, slot, by_place));
    while (slots) {
        slot = slots_pop(&slots);
        tree_pending other = pending_make(keys[slot], note_child(node, index, slot, by_place));
        pending_insert(*top, added++, other > first ? other : first);
        first = other > first ? first : other;
    }
    *top += added;
    return (uint32_t)first;
}

// Depth first, taking each node's children by rising key.
LANE_INLINE float walk_in_order(const phys_tree *tree, node_test *test, const void *query,
                                float limit, bool by_place, phys_tree_narrow *visit,
                                void *context) {
    if (tree->count == 0) {
        return limit;
    }
    const phys_tree_node *nodes = tree->items;
    tree_pending stack[STACK_SIZE], *top = stack;
    for (uint32_t child = 0;;) {
        if (tree_is_item(child)) {
            limit = visit(context, tree_item(child), limit);
        } else {
            float keys[PHYS_TREE_WIDTH];
            uint32_t slots = test(&nodes[child], query, limit, keys);
            if (slots) {
                child = order_children(&nodes[child], child, by_place, slots, keys, &top);
                continue;
            }
        }
        do {
            if (top == stack) {
                return limit;
            }
        } while (pending_key(*--top) > limit);
        child = (uint32_t)*top;
    }
}

// Boxes that move one way along an axis, a lane each. A front enters at one side of a node's box
// and a back leaves at the other. The rates, of time to distance, err toward early entry and late
// exit.
typedef struct sweep_axis {
    lane front, back, entry_rate, exit_rate;
    int entry_side, exit_side;
} sweep_axis;

// Boxes are grown a little, so that one which stays in a plane of another is strictly inside it.
// Then a huge finite rate can stand in for 1 / 0, and no NaN arises.
LANE_INLINE sweep_axis sweep_axis_make(int axis, lane low, lane high, lane motion, bool falls) {
    lane growth = lane_max(lane_abs(low), lane_abs(high)) * TREE_SLACK + 1e-12f;
    lane rate = (falls ? -1.0f : 1.0f) / lane_max(lane_abs(motion), lane_splat(1e-30f));
    return (sweep_axis){.front = falls ? low - growth : high + growth,
                        .back = falls ? high + growth : low - growth,
                        .entry_rate = rate * (1 - TREE_SLACK),
                        .exit_rate = rate * (1 + TREE_SLACK),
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

LANE_INLINE sweep_axis lone_axis(int axis, float low, float high, float motion) {
    return sweep_axis_make(axis, lane_splat(low), lane_splat(high), lane_splat(motion), motion < 0);
}

static float walk_sweep(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *motion,
                        float limit, phys_tree_narrow *visit, void *context) {
    const sweep_axis axes[3] = {lone_axis(0, box->min.x, box->max.x, motion->x),
                                lone_axis(1, box->min.y, box->max.y, motion->y),
                                lone_axis(2, box->min.z, box->max.z, motion->z)};
    return walk_in_order(tree, test_sweep, axes, limit, false, visit, context);
}

// A volley walks as one beam that holds all of its members: the foremost front at the highest
// speed, and the hindmost back at the lowest. Members are tested only at the items that it meets.
enum { VOLLEY_VECTORS = PHYS_VOLLEY_SIZE / PHYS_LANES };

typedef struct volley_walk {
    sweep_axis members[VOLLEY_VECTORS][3];
    const phys_tree *tree;
    const phys_volley *volley;
    phys_volley_visit *visit;
    void *context;
    int credit; // How many more items the beam may meet in vain.
} volley_walk;

LANE_INLINE lane lane_extreme_of_all(lane x, bool greatest) {
#if PHYS_LANES == 8
    x = lane_extreme(x, (lane){x[4], x[5], x[6], x[7], x[0], x[1], x[2], x[3]}, greatest);
    x = lane_extreme(x, (lane){x[2], x[3], x[0], x[1], x[6], x[7], x[4], x[5]}, greatest);
    return lane_extreme(x, (lane){x[1], x[0], x[3], x[2], x[5], x[4], x[7], x[6]}, greatest);
#else
    x = lane_extreme(x, (lane){x[2], x[3], x[0], x[1]}, greatest);
    return lane_extreme(x, (lane){x[1], x[0], x[3], x[2]}, greatest);
#endif
}

// In every lane.
LANE_INLINE lane volley_extreme(const float values[PHYS_VOLLEY_SIZE], bool greatest) {
    lane extreme = lane_load(values);
    for (int first = PHYS_LANES; first < PHYS_VOLLEY_SIZE; first += PHYS_LANES) {
        extreme = lane_extreme(extreme, lane_load(&values[first]), greatest);
    }
    return lane_extreme_of_all(extreme, greatest);
}

// False if the members move both ways along the axis.
LANE_INLINE bool prepare_beam_axis(volley_walk *walk, int axis, sweep_axis *beam) {
    const phys_volley *volley = walk->volley;
    lane least = volley_extreme(volley->motions[axis], false);
    lane most = volley_extreme(volley->motions[axis], true);
    bool falls = least[0] < 0;
    if (falls && most[0] >= 0) {
        return false;
    }
    for (int i = 0; i < VOLLEY_VECTORS; i++) {
        walk->members[i][axis] =
            sweep_axis_make(axis, lane_load(&volley->lows[axis][i * PHYS_LANES]),
                            lane_load(&volley->highs[axis][i * PHYS_LANES]),
                            lane_load(&volley->motions[axis][i * PHYS_LANES]), falls);
    }
    lane low = volley_extreme(volley->lows[axis], false);
    lane high = volley_extreme(volley->highs[axis], true);
    *beam = sweep_axis_make(axis, low, high, falls ? least : most, falls);
    beam->exit_rate = sweep_axis_make(axis, low, high, falls ? most : least, falls).exit_rate;
    return true;
}

LANE_INLINE uint32_t members_meeting(const volley_walk *walk, const phys_tree_node *node,
                                     uint32_t slot) {
    uint32_t members = 0;
    for (int i = 0; i < VOLLEY_VECTORS; i++) {
        lane enters = lane_splat(0), leaves = lane_load(&walk->volley->limits[i * PHYS_LANES]);
        for (int k = 0; k < 3; k++) {
            const sweep_axis *axis = &walk->members[i][k];
            float entry = node->planes[axis->entry_side][slot];
            float exit = node->planes[axis->exit_side][slot];
            enters = lane_max((entry - axis->front) * axis->entry_rate, enters);
            leaves = lane_min((exit - axis->back) * axis->exit_rate, leaves);
        }
        members |= lane_bits(enters <= leaves) << i * PHYS_LANES;
    }
    return members;
}

LANE_INLINE float visit_members(void *context, uint32_t place, float limit) {
    volley_walk *walk = context;
    const phys_tree_node *node = &walk->tree->items[place / PHYS_TREE_WIDTH];
    uint32_t slot = place % PHYS_TREE_WIDTH, members = members_meeting(walk, node, slot);
    if (members == 0) {
        return --walk->credit < 0 ? -1 : limit;
    }
    walk->credit += walk->credit < 4 * PHYS_VOLLEY_SIZE ? 4 : 0;
    walk->visit(walk->context, tree_item(node->children[slot]), members);
    return volley_extreme(walk->volley->limits, true)[0];
}

static bool walk_volley(const phys_tree *tree, const phys_volley *volley, phys_volley_visit *visit,
                        void *context) {
    volley_walk walk; // An initialiser would zero the members first.
    walk.tree = tree;
    walk.volley = volley;
    walk.visit = visit;
    walk.context = context;
    walk.credit = PHYS_VOLLEY_SIZE;
    sweep_axis beam[3];
    return prepare_beam_axis(&walk, 0, &beam[0]) && prepare_beam_axis(&walk, 1, &beam[1]) &&
           prepare_beam_axis(&walk, 2, &beam[2]) &&
           walk_in_order(tree, test_sweep, beam, volley_extreme(volley->limits, true)[0], true,
                         visit_members, &walk) >= 0;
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
    walk_in_order(tree, test_near, &query, limit, false, visit, context);
}

const phys_tree_walks LANE_NAME(phys_tree_walks) = {walk_box, walk_sweep, walk_volley, walk_near};
