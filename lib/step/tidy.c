#include "step/phases.h"

// Sorting is worth its time for this many pairs, with one in so many astray, this many steps apart.
enum { LEAST_PAIRS = 2000, ASTRAY_SHARE = 16, STEPS_BETWEEN = 12, GRAIN = 512, NEARBY_BITS = 4 };

// Bodies are put in order this many steps apart, in slabs of this many.
enum { STEPS_BETWEEN_SLABS = 48, SLAB_BITS = 8 };

static phys_vec3 centre_at(const phys_world *world, uint32_t place) {
    return state_at(world, world->solver.awake.items[place])->centre;
}

static int widest_axis(const phys_world *world) {
    uint32_t count = world->solver.awake.count;
    phys_vec3 mean = VEC3_ZERO, spread = VEC3_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        mean = vec3_add_scaled(mean, centre_at(world, i), 1 / (float)count);
    }
    for (uint32_t i = 0; i < count; i++) {
        spread = vec3_add(spread, vec3_abs(vec3_sub(centre_at(world, i), mean)));
    }
    return spread.z >= float_max(spread.x, spread.y) ? 2 : spread.y > spread.x;
}

// Cuts the awake bodies into slabs across their widest spread, so that few contacts join one
// thread's bodies to another's. Within a slab they go by slot, as they lie in memory.
static void order_bodies(phys_world *world) {
    phys_index_array *awake = &world->solver.awake;
    phys_keyed_array *sorted = &world->scratch.sorted;
    if (!ARRAY_RESET(&world->heap, *sorted, awake->count)) {
        return;
    }
    int axis = widest_axis(world);
    for (uint32_t i = 0; i < awake->count; i++) {
        sorted->items[i] =
            (phys_keyed){sort_key_of(vec3_at(centre_at(world, i), axis)), awake->items[i], 0};
    }
    bool room = phys_sort_keyed(&world->heap, sorted);
    for (uint32_t i = 0; i < awake->count; i++) {
        sorted->items[i].key = (uint64_t)(i >> SLAB_BITS) << 32 | sorted->items[i].value;
    }
    if (room && phys_sort_keyed(&world->heap, sorted)) {
        for (uint32_t i = 0; i < awake->count; i++) {
            awake->items[i] = sorted->items[i].value;
            activity_at(world, awake->items[i])->awake_index = i;
        }
        graph_mark_changed(&world->solver.graph);
        world->disorder = world->active_pairs.count;
        world->scratch.steps_unordered = 0;
    }
}

// Whether the last step had an island that threads shared.
static bool has_heap(const phys_plan *plan) {
    for (uint32_t i = 0; i < plan->batches.count; i++) {
        if (plan->batches.items[i].shared) {
            return true;
        }
    }
    return false;
}

// A counting sort of the active pairs, by groups of bodies that are neighbours in the awake list.
typedef struct pair_sort {
    phys_world *world;
    uint32_t *slots, *places; // By old place. The second first holds their groups.
} pair_sort;

static void group_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const pair_sort *sort = context;
    const phys_world *world = sort->world;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = sort->slots[i] = world->active_pairs.items[i];
        uint32_t place = activity_at(world, pair_at(world, slot)->states[1])->awake_index;
        sort->places[i] = place == PHYS_NONE ? 0 : place >> NEARBY_BITS;
    }
}

static void place_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const pair_sort *sort = context;
    for (uint32_t i = begin; i < end; i++) {
        sort->world->active_pairs.items[sort->places[i]] = sort->slots[i];
        pair_at(sort->world, sort->slots[i])->active_index = sort->places[i];
    }
}

static bool order_pairs(phys_world *world) {
    phys_index_array *memory = &world->scratch.pair_order;
    uint32_t count = world->active_pairs.count;
    uint32_t groups = (world->solver.awake.count >> NEARBY_BITS) + 1;
    if (!ARRAY_RESERVE(&world->heap, *memory, 2 * (size_t)count + groups + 1)) {
        return false;
    }
    pair_sort sort = {world, memory->items, memory->items + count};
    uint32_t *starts = memset(sort.places + count, 0, (groups + 1) * sizeof *starts);
    phys_team_share(world->team, count, GRAIN, group_loop, &sort);
    for (uint32_t i = 0; i < count; i++) {
        starts[sort.places[i] + 1]++;
    }
    for (uint32_t group = 1; group < groups; group++) {
        starts[group] += starts[group - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        sort.places[i] = starts[sort.places[i]]++;
    }
    phys_team_share(world->team, count, GRAIN, place_loop, &sort);
    return true;
}

void phys_tidy(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    uint32_t count = world->active_pairs.count;
    scratch->steps_unordered += scratch->steps_unordered < STEPS_BETWEEN_SLABS;
    if (count < LEAST_PAIRS || ++scratch->steps_untidy < STEPS_BETWEEN ||
        world->disorder < count / ASTRAY_SHARE) {
        return;
    }
    if (scratch->steps_unordered == STEPS_BETWEEN_SLABS && has_heap(&world->solver.plan)) {
        order_bodies(world);
    }
    if (order_pairs(world)) {
        world->disorder = scratch->steps_untidy = 0;
    }
}
