#include "tree/build.h"

#include "tree/node.h"
#include "tree/span.h"

enum {
    MOST_BINS = 16,
    LARGE_BIN = MOST_BINS, // For boxes that span most of their group.
    // From this depth on, groups are cut in half whatever it costs. Eleven more levels hold 2^31.
    HALVING_DEPTH = PHYS_TREE_MAX_DEPTH / 2,
};

// A run of entries.
typedef struct group {
    span box;
    phys_tree_entry *entries;
    uint32_t count;
} group;

typedef struct bin {
    span box;
    uint32_t count;
} bin;

// A little thickness lets boxes that lie along a line be told apart by their length.
static float span_half_area(span box) {
    lane size = box.high - box.low + 1e-5f;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

// All of an entry's bits, of which the fourth lanes are not numbers.
static span entry_load(const phys_tree_entry *entry) {
    lane low, high;
    memcpy(&low, entry, sizeof low);
    memcpy(&high, (const char *)entry + sizeof low, sizeof high);
    return (span){low, high};
}

static void entry_store(phys_tree_entry *entry, span bits) {
    memcpy(entry, &bits.low, sizeof bits.low);
    memcpy((char *)entry + sizeof bits.low, &bits.high, sizeof bits.high);
}

static span entry_span(const phys_tree_entry *entry) {
    const lane_mask coordinates = {-1, -1, -1, 0};
    span whole = entry_load(entry);
    return (span){lane_keep(coordinates, whole.low), lane_keep(coordinates, whole.high)};
}

static group group_make(phys_tree_entry *entries, uint32_t count) {
    span box = span_empty();
    for (uint32_t i = 0; i < count; i++) {
        box = span_union(box, entry_span(&entries[i]));
    }
    return (group){box, entries, count};
}

// How a group's entries are dealt into bins, by twice their centres along one axis.
typedef struct binning {
    int axis;
    uint32_t count;
    float start, density;
    float large; // A box that is longer than this goes into LARGE_BIN.
} binning;

static binning choose_binning(const group *whole) {
    span centres = span_empty();
    for (uint32_t i = 0; i < whole->count; i++) {
        span box = entry_span(&whole->entries[i]);
        lane centre = box.low + box.high;
        centres = span_union(centres, (span){centre, centre});
    }
    lane spread = centres.high - centres.low;
    int axis = spread[1] > spread[0];
    axis = spread[2] > spread[axis] ? 2 : axis;
    uint32_t count = whole->count > 2 * MOST_BINS ? MOST_BINS : MOST_BINS / 2;
    // Among a few boxes, it is no surprise that one spans half of them.
    float share = whole->count > 4 * MOST_BINS ? 0.5f : 1.0f;
    return (binning){axis, count, centres.low[axis], (float)count / float_max(spread[axis], 1e-30f),
                     (whole->box.high[axis] - whole->box.low[axis]) * share};
}

static void fill_bins(const group *whole, const binning *how, bin bins[MOST_BINS + 1]) {
    for (uint32_t i = 0; i < how->count; i++) {
        bins[i] = (bin){span_empty(), 0};
    }
    bins[LARGE_BIN] = (bin){span_empty(), 0};
    const binning by = *how;
    const float last = (float)(by.count - 1);
    phys_tree_entry *end = whole->entries + whole->count;
    for (phys_tree_entry *entry = whole->entries; entry < end; entry++) {
        float low = entry->low[by.axis], high = entry->high[by.axis];
        lane where = lane_splat((low + high - by.start) * by.density);
        where = lane_clamp(where, lane_splat(0), lane_splat(last));
        entry->bin = high - low > by.large ? LARGE_BIN : (uint32_t)(int32_t)where[0];
    }
    // A pass of its own, in which no load has to wait for the arithmetic above to give an address.
    for (const phys_tree_entry *entry = whole->entries; entry < end; entry++) {
        bin *home = &bins[entry->bin];
        span box = span_union(home->box, entry_span(entry));
        home->count++;
        home->box = box;
    }
}

static bin bin_union(bin a, bin b) { return (bin){span_union(a.box, b.box), a.count + b.count}; }

// A node costs the same to test however full it is.
static float bin_cost(bin part) {
    uint32_t nodes = (part.count + PHYS_TREE_WIDTH - 1) / PHYS_TREE_WIDTH;
    return span_half_area(part.box) * (float)nodes;
}

// Two sides, of which the second starts at bin `at`. That is 0 if the bins offer no cut.
typedef struct cut {
    bin sides[2];
    uint32_t at;
} cut;

static cut cheapest_cut(const bin *bins, uint32_t count) {
    bin after[MOST_BINS];
    after[count - 1] = bins[count - 1];
    for (uint32_t i = count - 1; i > 1; i--) {
        after[i - 1] = bin_union(after[i], bins[i - 1]);
    }
    bin before[MOST_BINS];
    before[1] = bins[0];
    uint32_t best = 0;
    float least = FLT_MAX;
    for (uint32_t at = 1; at < count && after[at].count > 0; at++) {
        if (at > 1) {
            before[at] = bin_union(before[at - 1], bins[at - 1]);
        }
        float cost = before[at].count > 0 ? bin_cost(before[at]) + bin_cost(after[at]) : FLT_MAX;
        best = cost < least ? at : best;
        least = float_min(cost, least);
    }
    return best > 0 ? (cut){{before[best], after[best]}, best} : (cut){.at = 0};
}

// A floor among crates would stretch every node above it, so a few large boxes are set apart first.
static cut find_cut(const group *whole) {
    binning how = choose_binning(whole);
    bin bins[MOST_BINS + 1];
    fill_bins(whole, &how, bins);
    if (bins[LARGE_BIN].count > whole->count / 4) {
        how.large = INFINITY;
        fill_bins(whole, &how, bins);
    }
    if (bins[LARGE_BIN].count == 0) {
        return cheapest_cut(bins, how.count);
    }
    bin small = bins[0];
    for (uint32_t i = 1; i < how.count; i++) {
        small = bin_union(small, bins[i]);
    }
    return (cut){{small, bins[LARGE_BIN]}, LARGE_BIN};
}

// Swaps every entry, needed or not: that is cheaper than a branch that cannot be predicted.
static void partition(const group *whole, uint32_t at) {
    phys_tree_entry *boundary = whole->entries, *end = whole->entries + whole->count;
    bool goes_first = boundary->bin < at;
    for (phys_tree_entry *entry = whole->entries; entry < end; entry++) {
        bool next_goes_first = entry + 1 < end && entry[1].bin < at; // Read ahead of the stores.
        span moved = entry_load(entry);
        entry_store(entry, entry_load(boundary));
        entry_store(boundary, moved);
        boundary += goes_first;
        goes_first = next_goes_first;
    }
}

// Leaves the first part in `whole`, and returns the second.
static group split(group *whole, bool in_half) {
    group all = *whole;
    cut chosen = in_half ? (cut){.at = 0} : find_cut(&all);
    if (chosen.at == 0) {
        uint32_t half = all.count / 2;
        *whole = group_make(all.entries, half);
        return group_make(all.entries + half, all.count - half);
    }
    partition(&all, chosen.at);
    *whole = (group){chosen.sides[0].box, all.entries, chosen.sides[0].count};
    return (group){chosen.sides[1].box, all.entries + whole->count, chosen.sides[1].count};
}

// The part that most needs splitting, or `count` if each fits a node.
static uint32_t costliest_part(const group *parts, uint32_t count, bool by_size) {
    uint32_t costliest = count;
    float most = 0;
    for (uint32_t i = 0; i < count; i++) {
        float cost = by_size ? (float)parts[i].count : span_half_area(parts[i].box);
        if (parts[i].count > PHYS_TREE_WIDTH && (costliest == count || cost > most)) {
            costliest = i;
            most = cost;
        }
    }
    return costliest;
}

static void plan_items(phys_tree_builder *builder, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_APPEND(builder->sizes, 1);
    }
}

static void plan_node(phys_tree_builder *builder, const group *whole, uint32_t depth) {
    builder->node_count++;
    builder->depth = depth > builder->depth ? depth : builder->depth;
    bool in_half = depth >= HALVING_DEPTH;
    group parts[PHYS_TREE_WIDTH];
    parts[0] = *whole;
    uint32_t count = 1;
    for (; count < PHYS_TREE_WIDTH; count++) {
        uint32_t chosen = costliest_part(parts, count, in_half);
        if (chosen == count) {
            break;
        }
        group second = split(&parts[chosen], in_half);
        for (uint32_t i = count; i > chosen + 1; i--) {
            parts[i] = parts[i - 1];
        }
        parts[chosen + 1] = second;
    }
    // A part that fits into the slots left over needs no node of its own.
    uint32_t spare = PHYS_TREE_WIDTH - count;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].count <= spare + 1) {
            spare = spare + 1 - parts[i].count;
            plan_items(builder, parts[i].count);
        } else {
            ARRAY_APPEND(builder->sizes, parts[i].count);
            plan_node(builder, &parts[i], depth + 1);
        }
    }
}

void phys_tree_builder_plan(phys_tree_builder *builder) {
    builder->sizes.count = builder->node_count = builder->depth = 0;
    group all = group_make(builder->entries.items, builder->entries.count);
    plan_node(builder, &all, 1);
}

typedef struct plan_reader {
    const phys_tree_entry *entry;
    const uint32_t *size;
} plan_reader;

// Appends the node of the next `item_count` entries and those below it, and returns its box.
static phys_aabb write_node(phys_tree *tree, plan_reader *plan, uint32_t item_count,
                            uint32_t place) {
    uint32_t index = tree->count++;
    phys_tree_node *node = &tree->items[index];
    node_reset(node, place);
    while (item_count > 0) {
        uint32_t slot = node->count++, size = *plan->size++;
        item_count -= size;
        if (size == 1) {
            const phys_tree_entry *entry = plan->entry++;
            node->children[slot] = entry->item | PHYS_TREE_ITEM;
            node_set_box(node, slot,
                         (phys_aabb){vec3_from_raw(entry->low), vec3_from_raw(entry->high)});
        } else {
            node->children[slot] = tree->count;
            node_set_box(node, slot, write_node(tree, plan, size, index * PHYS_TREE_WIDTH + slot));
        }
    }
    return node_bounds(node);
}

void phys_tree_builder_finish(const phys_tree_builder *builder, phys_tree *tree) {
    plan_reader plan = {builder->entries.items, builder->sizes.items};
    tree->count = 0;
    write_node(tree, &plan, builder->entries.count, PHYS_NONE);
}

bool phys_tree_builder_begin(phys_heap *heap, phys_tree_builder *builder, uint32_t count) {
    builder->entries.count = builder->sizes.count = 0;
    // Every node but the root has two children or more, so there are fewer nodes than items.
    return ARRAY_RESERVE(heap, builder->entries, count) &&
           ARRAY_RESERVE(heap, builder->sizes, 2 * (size_t)count);
}

void phys_tree_builder_free(phys_heap *heap, phys_tree_builder *builder) {
    ARRAY_FREE(heap, builder->entries);
    ARRAY_FREE(heap, builder->sizes);
}
