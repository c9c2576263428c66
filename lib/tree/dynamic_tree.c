// Insertion is that of a B-tree, which keeps the tree balanced in any order. A move refits the
// nodes above it. Both cost quality, which a new build restores once the loss has paid for one.
#include "tree/dynamic_tree.h"

#include "tree/node.h"
#include "tree/walk.h"

enum {
    WIDTH = PHYS_TREE_WIDTH,
    SMALLEST_GROWTH_BUILD = 64,  // A tree is built anew whenever it doubles, from this size on.
    ITEMS_PER_UNSEEN_WALK = 256, // Edits suggest how many walks a step makes, but queries add some.
};

// The area does not show all decay, since it also falls when the boxes draw together.
static const double UNSEEN_EXCESS = 0.04;

typedef struct child_box {
    uint32_t child;
    phys_aabb box;
} child_box;

static phys_tree_node *node_of(const phys_dynamic_tree *tree, uint32_t place) {
    return &tree->nodes.items[place / WIDTH];
}

static child_box child_in(const phys_tree_node *node, uint32_t slot) {
    return (child_box){node->children[slot], node_box(node, slot)};
}

static double child_area(child_box entry) {
    return tree_is_item(entry.child) ? 0 : aabb_half_area(entry.box);
}

static void put(phys_dynamic_tree *tree, uint32_t place, child_box entry) {
    phys_tree_node *node = node_of(tree, place);
    node->children[place % WIDTH] = entry.child;
    node_set_box(node, place % WIDTH, entry.box);
    if (tree_is_item(entry.child)) {
        tree->places.items[tree_item(entry.child)] = place;
    } else {
        tree->nodes.items[entry.child].place = place;
    }
}

static void append(phys_dynamic_tree *tree, uint32_t index, child_box entry) {
    put(tree, index * WIDTH + tree->nodes.items[index].count++, entry);
}

// With one branch, not six that cannot be predicted.
static bool is_same_box(phys_aabb a, phys_aabb b) {
    return (a.min.x == b.min.x) & (a.min.y == b.min.y) & (a.min.z == b.min.z) &
           (a.max.x == b.max.x) & (a.max.y == b.max.y) & (a.max.z == b.max.z);
}

// Gives a node that is not the root a new box. False if that is no change.
static bool resize(phys_dynamic_tree *tree, uint32_t place, phys_aabb box) {
    phys_tree_node *parent = node_of(tree, place);
    phys_aabb old = node_box(parent, place % WIDTH);
    if (is_same_box(old, box)) {
        return false;
    }
    tree->area += (double)aabb_half_area(box) - aabb_half_area(old);
    node_set_box(parent, place % WIDTH, box);
    return true;
}

static void refit(phys_dynamic_tree *tree, const phys_tree_node *node) {
    while (node->place != PHYS_NONE && resize(tree, node->place, node_bounds(node))) {
        node = node_of(tree, node->place);
    }
}

// There must be room for it.
static uint32_t take_node(phys_dynamic_tree *tree) {
    uint32_t index = tree->free_node;
    if (index != 0) {
        tree->free_node = tree->nodes.items[index].place;
    } else {
        index = tree->nodes.count++;
    }
    node_reset(&tree->nodes.items[index], PHYS_NONE);
    return index;
}

LANE_INLINE lane half_areas(lane x, lane y, lane z) { return x * y + y * z + z * x; }

// For four slots, the area that `box` would add to a node, or would form with an item.
LANE_INLINE lane joining_costs(const phys_tree_node *node, int first, const box_lanes *box) {
    lane own[3], joint[3];
    for (int axis = 0; axis < 3; axis++) {
        lane low = node_planes(node, axis, first), high = node_planes(node, axis + 3, first);
        own[axis] = high - low;
        joint[axis] = lane_max(high, box->high[axis]) - lane_min(low, box->low[axis]);
    }
    lane_mask children;
    memcpy(&children, &node->children[first], sizeof children);
    // Slightly less than the whole is taken off, so that of two that hold it the smaller wins.
    lane paid = lane_keep(children >= 0, half_areas(own[0], own[1], own[2]) * 0.99f);
    return lane_select(children == -1, lane_splat(INFINITY),
                       half_areas(joint[0], joint[1], joint[2]) - paid);
}

static uint32_t cheapest_slot(const phys_tree_node *node, const box_lanes *box) {
    lane front = joining_costs(node, 0, box), back = joining_costs(node, 4, box);
    lane least = lane_min(front, back);
    least = lane_min(least, (lane){least[2], least[3], least[0], least[1]});
    least = lane_min(least, (lane){least[1], least[0], least[3], least[2]});
    uint32_t slots =
        (lane_bits(front == least) | lane_bits(back == least) << 4) & node_used_slots(node);
    return slots ? slots_pop(&slots) : 0;
}

// The node that should hold a box. It stays above nodes that are much smaller than itself.
static uint32_t find_home(const phys_dynamic_tree *tree, phys_aabb box) {
    float area = aabb_half_area(box);
    box_lanes lanes = box_lanes_splat(box);
    for (uint32_t index = 0;;) {
        const phys_tree_node *node = &tree->nodes.items[index];
        child_box closest = child_in(node, cheapest_slot(node, &lanes));
        if (tree_is_item(closest.child) || area > 2 * aabb_half_area(closest.box)) {
            return index;
        }
        index = closest.child;
    }
}

// Sorts a full node's children and one more along the axis on which their centres spread most.
static void sort_overflow(const phys_tree_node *node, child_box extra,
                          child_box sorted[WIDTH + 1]) {
    phys_aabb centres = aabb_include(AABB_EMPTY, aabb_centre(extra.box));
    for (uint32_t slot = 0; slot < WIDTH; slot++) {
        centres = aabb_include(centres, aabb_centre(node_box(node, slot)));
    }
    phys_vec3 spread = aabb_half_extents(centres);
    int axis = spread.y > spread.x;
    axis = spread.z > vec3_at(spread, axis) ? 2 : axis;
    float keys[WIDTH + 1];
    for (uint32_t count = 0; count <= WIDTH; count++) {
        child_box next = count < WIDTH ? child_in(node, count) : extra;
        float key = vec3_at(aabb_centre(next.box), axis);
        uint32_t at = count;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
            sorted[at] = sorted[at - 1];
        }
        keys[at] = key;
        sorted[at] = next;
    }
}

static child_box make_node(phys_dynamic_tree *tree, const child_box *children, uint32_t count) {
    uint32_t index = take_node(tree);
    for (uint32_t i = 0; i < count; i++) {
        append(tree, index, children[i]);
    }
    child_box made = {index, node_bounds(&tree->nodes.items[index])};
    tree->area += child_area(made);
    return made;
}

// An insertion may split each node on a path, and the root into two.
static size_t nodes_to_insert(const phys_dynamic_tree *tree) {
    return (size_t)tree->nodes.count + tree->depth + 1;
}

static void attach(phys_dynamic_tree *tree, uint32_t item, phys_aabb box) {
    enum { HALF = WIDTH / 2 };
    child_box entry = {item | PHYS_TREE_ITEM, box};
    uint32_t index = find_home(tree, box);
    while (tree->nodes.items[index].count == WIDTH) {
        phys_tree_node *node = &tree->nodes.items[index];
        child_box sorted[WIDTH + 1];
        sort_overflow(node, entry, sorted);
        node_reset(node, node->place);
        entry = make_node(tree, &sorted[HALF + 1], HALF);
        if (index == 0) {
            append(tree, 0, make_node(tree, sorted, HALF + 1));
            tree->depth++;
        } else {
            for (uint32_t i = 0; i <= HALF; i++) {
                append(tree, index, sorted[i]);
            }
            resize(tree, node->place, node_bounds(node));
            index = node->place / WIDTH;
        }
    }
    append(tree, index, entry);
    refit(tree, &tree->nodes.items[index]);
}

static void detach(phys_dynamic_tree *tree, uint32_t item) {
    uint32_t place = tree->places.items[item];
    phys_tree_node *node = node_of(tree, place);
    uint32_t last = --node->count;
    put(tree, place, child_in(node, last));
    node_set_box(node, last, AABB_EMPTY);
    node->children[last] = PHYS_NONE;
    tree->places.items[item] = PHYS_NONE;
    if (node->count == 1 && node->place != PHYS_NONE) {
        // An only child takes its parent's place.
        phys_tree_node *parent = node_of(tree, node->place);
        tree->area -= child_area(child_in(parent, node->place % WIDTH));
        put(tree, node->place, child_in(node, 0));
        node->count = 0;
        node->place = tree->free_node;
        tree->free_node = place / WIDTH;
        node = parent;
    }
    refit(tree, node);
}

static bool plan_rebuild(phys_heap *heap, phys_dynamic_tree *tree) {
    phys_tree_builder *builder = &tree->builder;
    if (!phys_tree_builder_begin(heap, builder, tree->item_count)) {
        return false;
    }
    for (uint32_t index = 0; index < tree->nodes.count; index++) {
        const phys_tree_node *node = &tree->nodes.items[index];
        for (uint32_t slot = 0; slot < node->count; slot++) {
            if (tree_is_item(node->children[slot])) {
                tree_builder_add(builder, tree_item(node->children[slot]), node_box(node, slot));
            }
        }
    }
    phys_tree_builder_plan(builder);
    return ARRAY_RESERVE(heap, tree->nodes, (size_t)builder->node_count + builder->depth + 1);
}

static void finish_rebuild(phys_dynamic_tree *tree) {
    phys_tree_builder_finish(&tree->builder, &tree->nodes);
    tree->area = 0;
    for (uint32_t index = 0; index < tree->nodes.count; index++) {
        const phys_tree_node *node = &tree->nodes.items[index];
        for (uint32_t slot = 0; slot < node->count; slot++) {
            if (tree_is_item(node->children[slot])) {
                tree->places.items[tree_item(node->children[slot])] = index * WIDTH + slot;
            } else {
                tree->area += aabb_half_area(node_box(node, slot));
            }
        }
    }
    tree->free_node = 0;
    tree->depth = tree->builder.depth;
    tree->least_area = tree->area;
    tree->waste = 0;
    tree->edits = 0;
    tree->built_size = tree->item_count;
}

// Without the memory for it, the tree stays as it is.
static void rebuild(phys_heap *heap, phys_dynamic_tree *tree) {
    if (plan_rebuild(heap, tree)) {
        finish_rebuild(tree);
    }
    if (!tree->is_restless) {
        phys_tree_builder_free(heap, &tree->builder);
    }
}

static bool can_attach(const phys_dynamic_tree *tree) {
    return tree->depth < PHYS_TREE_MAX_DEPTH && nodes_to_insert(tree) <= tree->nodes.capacity;
}

bool phys_dynamic_tree_insert(phys_heap *heap, phys_dynamic_tree *tree, uint32_t item,
                              phys_aabb box) {
    bool has_doubled =
        tree->item_count >= SMALLEST_GROWTH_BUILD && tree->item_count / 2 >= tree->built_size;
    if (has_doubled || tree->depth == PHYS_TREE_MAX_DEPTH) {
        tree->built_size = tree->item_count; // A build that fails is not tried at every insertion.
        rebuild(heap, tree);
    }
    if (!ARRAY_RESERVE(heap, tree->places, (size_t)item + 1) ||
        !ARRAY_RESERVE(heap, tree->nodes, nodes_to_insert(tree)) || !can_attach(tree)) {
        return false;
    }
    while (tree->places.count <= item) {
        ARRAY_APPEND(tree->places, PHYS_NONE);
    }
    if (tree->nodes.count == 0) {
        take_node(tree);
        tree->depth = 1;
    }
    attach(tree, item, box);
    tree->item_count++;
    tree->edits++;
    return true;
}

void phys_dynamic_tree_remove(phys_dynamic_tree *tree, uint32_t item) {
    detach(tree, item);
    tree->item_count--;
    tree->edits++;
    tree->is_restless = true;
}

void phys_dynamic_tree_move(phys_dynamic_tree *tree, uint32_t item, phys_aabb box) {
    uint32_t place = tree->places.items[item];
    phys_tree_node *node = node_of(tree, place);
    tree->edits++;
    tree->is_restless = true;
    bool has_jumped =
        node->place != PHYS_NONE && !aabb_overlaps(box, node_box(node, place % WIDTH)) &&
        !aabb_overlaps(box, node_box(node_of(tree, node->place), node->place % WIDTH));
    if (has_jumped && can_attach(tree)) {
        detach(tree, item);
        attach(tree, item, box);
    } else {
        node_set_box(node, place % WIDTH, box);
        refit(tree, node);
    }
}

void phys_dynamic_tree_shift(phys_dynamic_tree *tree, uint32_t item, phys_aabb box) {
    uint32_t place = tree->places.items[item];
    phys_tree_node *node = node_of(tree, place);
    tree->edits++;
    tree->is_restless = true;
    node_set_box(node, place % WIDTH, box);
    for (bool marked = false; !marked && node->place != PHYS_NONE;) {
        place = node->place;
        node = node_of(tree, place);
        marked = node->stale != 0;
        node->stale |= 1u << place % WIDTH;
    }
}

static void refit_below(phys_dynamic_tree *tree, phys_tree_node *node) {
    while (node->stale) {
        phys_tree_node *child = &tree->nodes.items[node->children[slots_pop(&node->stale)]];
        refit_below(tree, child);
        resize(tree, child->place, node_bounds(child));
    }
}

void phys_dynamic_tree_refit(phys_dynamic_tree *tree) {
    if (tree->nodes.count > 0) {
        refit_below(tree, tree->nodes.items);
    }
}

// Building costs about one walk an item, so it is due when as many walks' time has been wasted.
void phys_dynamic_tree_maintain(phys_heap *heap, phys_dynamic_tree *tree) {
    // A level that has just been loaded gets a build, however few of its items came after the last.
    uint32_t settled = tree->kept_size < tree->built_size ? tree->kept_size : tree->built_size;
    tree->kept_size = tree->item_count;
    if (tree->edits == 0 || tree->item_count <= WIDTH) {
        return;
    }
    tree->least_area = tree->area < tree->least_area ? tree->area : tree->least_area;
    // An area of zero, or one that has overflowed, says nothing: assume the worst.
    bool is_known = tree->least_area > 0 && tree->area <= DBL_MAX;
    double excess = is_known ? tree->area / tree->least_area - 1 : 1;
    uint32_t unseen_walks = tree->item_count / ITEMS_PER_UNSEEN_WALK;
    tree->waste += excess * unseen_walks + (excess + UNSEEN_EXCESS) * tree->edits;
    tree->edits = 0;
    bool has_grown = tree->item_count - tree->item_count / 8 > settled;
    if (has_grown || tree->waste >= tree->item_count) {
        rebuild(heap, tree);
    }
}

void phys_dynamic_tree_query(const phys_dynamic_tree *tree, phys_aabb box,
                             void (*visit)(void *context, uint32_t item), void *context) {
    tree_walks_fastest()->box(&tree->nodes, &box, visit, context);
}

phys_aabb phys_dynamic_tree_box(const phys_dynamic_tree *tree, uint32_t item) {
    uint32_t place = tree->places.items[item];
    return node_box(node_of(tree, place), place % WIDTH);
}

// Checks the nodes from one down, and counts their items.
static bool is_valid_below(const phys_dynamic_tree *tree, uint32_t index, uint32_t depth,
                           uint32_t *item_count) {
    const phys_tree_node *node = &tree->nodes.items[index];
    bool is_valid = depth <= tree->depth && node->count <= WIDTH && (index == 0 || node->count > 1);
    for (uint32_t slot = 0; is_valid && slot < WIDTH; slot++) {
        child_box entry = child_in(node, slot);
        uint32_t place = index * WIDTH + slot, item = tree_item(entry.child);
        if (slot >= node->count) {
            is_valid = is_same_box(entry.box, AABB_EMPTY);
        } else if (tree_is_item(entry.child)) {
            is_valid = item < tree->places.count && tree->places.items[item] == place;
            ++*item_count;
        } else {
            is_valid = entry.child < tree->nodes.count &&
                       tree->nodes.items[entry.child].place == place &&
                       is_same_box(entry.box, node_bounds(&tree->nodes.items[entry.child])) &&
                       is_valid_below(tree, entry.child, depth + 1, item_count);
        }
    }
    return is_valid;
}

bool phys_dynamic_tree_is_valid(const phys_dynamic_tree *tree) {
    uint32_t reached = 0, placed = 0;
    for (uint32_t item = 0; item < tree->places.count; item++) {
        placed += tree->places.items[item] != PHYS_NONE;
    }
    return tree->depth <= PHYS_TREE_MAX_DEPTH &&
           (tree->nodes.count == 0 || is_valid_below(tree, 0, 1, &reached)) &&
           reached == tree->item_count && placed == tree->item_count;
}

void phys_dynamic_tree_free(phys_heap *heap, phys_dynamic_tree *tree) {
    ARRAY_FREE(heap, tree->nodes);
    ARRAY_FREE(heap, tree->places);
    phys_tree_builder_free(heap, &tree->builder);
    *tree = (phys_dynamic_tree){0};
}
