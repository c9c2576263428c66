#include "support/allocator.h"
#include "support/random.h"
#include "tree/dynamic_tree.h"
#include "tree/node.h"
#include "tree/walk.h"

#include <criterion/criterion.h>

enum { ITEMS = 1500 };

// A tree, and beside it the plain list of what it should hold.
typedef struct fixture {
    test_memory memory;
    phys_heap heap;
    test_random random;
    phys_dynamic_tree tree;
    phys_aabb boxes[ITEMS];
    bool is_present[ITEMS];
} fixture;

typedef struct visits {
    uint32_t order[ITEMS];
    uint32_t count;
    bool has_seen[ITEMS];
} visits;

static void begin(fixture *f, uint64_t seed) {
    *f = (fixture){.random = {seed}};
    f->heap.allocator = test_allocator(&f->memory);
}

static void finish(fixture *f) {
    phys_dynamic_tree_free(&f->heap, &f->tree);
    cr_assert_eq(f->memory.blocks, 0);
}

static phys_aabb random_box(test_random *random) {
    phys_vec3 centre = random_vec3(random, -20, 20);
    float most = random_below(random, 100) == 0 ? 30 : 1;
    return aabb_around(centre, random_vec3(random, 0, most));
}

static void insert(fixture *f, uint32_t item, phys_aabb box) {
    f->boxes[item] = box;
    f->is_present[item] = phys_dynamic_tree_insert(&f->heap, &f->tree, item, box);
}

static void move(fixture *f, uint32_t item, phys_aabb box) {
    f->boxes[item] = box;
    phys_dynamic_tree_move(&f->tree, item, box);
}

static void nudge(fixture *f, uint32_t item) {
    phys_vec3 shift = random_vec3(&f->random, -0.5f, 0.5f);
    move(f, item,
         (phys_aabb){vec3_add(f->boxes[item].min, shift), vec3_add(f->boxes[item].max, shift)});
}

static void fill(fixture *f) {
    for (uint32_t item = 0; item < ITEMS; item++) {
        insert(f, item, random_box(&f->random));
    }
}

static void edit_at_random(fixture *f) {
    uint32_t item = random_below(&f->random, ITEMS), choice = random_below(&f->random, 4);
    if (!f->is_present[item]) {
        insert(f, item, random_box(&f->random));
    } else if (choice == 0) {
        phys_dynamic_tree_remove(&f->tree, item);
        f->is_present[item] = false;
    } else if (choice == 1) {
        move(f, item, random_box(&f->random));
    } else {
        nudge(f, item);
    }
}

static void record(void *context, uint32_t item) {
    visits *seen = context;
    if (seen->has_seen[item]) {
        cr_assert_fail("item %u was visited twice", item);
    }
    seen->has_seen[item] = true;
    seen->order[seen->count++] = item;
}

static float record_all(void *context, uint32_t item, float limit) {
    record(context, item);
    return limit;
}

static void check_against_list(fixture *f) {
    cr_assert(phys_dynamic_tree_is_valid(&f->tree));
    phys_aabb box = aabb_grow(random_box(&f->random), 3);
    visits seen = {0};
    phys_dynamic_tree_query(&f->tree, box, record, &seen);
    uint32_t wrong = 0;
    for (uint32_t item = 0; item < ITEMS; item++) {
        wrong += seen.has_seen[item] != (f->is_present[item] && aabb_overlaps(box, f->boxes[item]));
        if (f->is_present[item]) {
            phys_aabb stored = phys_dynamic_tree_box(&f->tree, item);
            wrong += memcmp(&stored, &f->boxes[item], sizeof stored) != 0;
        }
    }
    cr_assert_eq(wrong, 0);
}

Test(dynamic_tree, follows_a_list_through_random_edits) {
    fixture f;
    begin(&f, 1);
    check_against_list(&f);
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < 100; i++) {
            edit_at_random(&f);
        }
        if (round % 3 == 0 && round > 100) {
            phys_dynamic_tree_maintain(&f.heap, &f.tree);
        }
        check_against_list(&f);
    }
    for (uint32_t item = 0; item < ITEMS; item++) {
        if (f.is_present[item]) {
            phys_dynamic_tree_remove(&f.tree, item);
            f.is_present[item] = false;
        }
    }
    check_against_list(&f);
    fill(&f);
    check_against_list(&f);
    finish(&f);
}

Test(dynamic_tree, is_right_after_shifts_and_one_refit) {
    static fixture f;
    begin(&f, 11);
    fill(&f);
    for (uint32_t shifts = 1; shifts < 4 * ITEMS; shifts *= 3) {
        for (uint32_t i = 0; i < shifts; i++) {
            uint32_t item = random_below(&f.random, ITEMS);
            f.boxes[item] = random_box(&f.random);
            phys_dynamic_tree_shift(&f.tree, item, f.boxes[item]);
        }
        phys_dynamic_tree_refit(&f.tree);
        check_against_list(&f);
    }
    finish(&f);
}

Test(dynamic_tree, survives_each_failed_allocation) {
    for (size_t fail_at = 1, failures = 1; failures > 0; fail_at++) {
        fixture f;
        begin(&f, 2);
        f.memory.fail_at = fail_at;
        f.memory.keep_failing = fail_at % 2 == 0;
        for (int i = 0; i < 1500; i++) {
            edit_at_random(&f);
        }
        phys_dynamic_tree_maintain(&f.heap, &f.tree);
        check_against_list(&f);
        failures = f.memory.failures;
        finish(&f);
    }
}

Test(dynamic_tree, stays_shallow_in_any_order) {
    for (int layout = 0; layout < 4; layout++) {
        fixture f;
        begin(&f, 3);
        float spreading = 1e-30f;
        for (uint32_t item = 0; item < ITEMS; item++) {
            spreading *= 1.06f;
            const float places[] = {(float)item, -(float)item, 0, spreading};
            insert(&f, item, aabb_around(vec3_make(places[layout], 0, 0), VEC3_ZERO));
        }
        cr_assert_leq(f.tree.depth, layout == 3 ? PHYS_TREE_MAX_DEPTH : 8, "layout %d", layout);
        check_against_list(&f);
        finish(&f);
    }
}

Test(dynamic_tree, copes_with_boxes_that_are_not_finite) {
    fixture f;
    begin(&f, 4);
    fill(&f);
    for (uint32_t item = 0; item < ITEMS; item++) {
        const float places[] = {NAN, INFINITY, -3e38f};
        phys_dynamic_tree_move(&f.tree, item, aabb_around(vec3_splat(places[item % 3]), VEC3_ZERO));
        phys_dynamic_tree_maintain(&f.heap, &f.tree);
    }
    for (uint32_t item = 0; item < ITEMS; item++) {
        move(&f, item, random_box(&f.random));
    }
    check_against_list(&f);
    finish(&f);
}

Test(dynamic_tree, maintenance_keeps_the_quality_without_allocating) {
    fixture f;
    begin(&f, 5);
    fill(&f);
    size_t steady_requests = 0;
    for (int step = 0; step < 200; step++) {
        steady_requests = step == 50 ? f.memory.requests : steady_requests;
        for (uint32_t item = 0; item < ITEMS; item++) {
            nudge(&f, item);
        }
        phys_dynamic_tree_maintain(&f.heap, &f.tree);
    }
    cr_assert_eq(f.memory.requests, steady_requests);
    double kept = f.tree.area;
    phys_dynamic_tree_free(&f.heap, &f.tree);
    for (uint32_t item = 0; item < ITEMS; item++) {
        insert(&f, item, f.boxes[item]);
    }
    phys_dynamic_tree_maintain(&f.heap, &f.tree);
    cr_assert_lt(kept, 1.5 * f.tree.area);
    finish(&f);
}

// Whether a box that moves for a time of `limit` meets another, one axis at a time.
static bool sweep_meets(phys_aabb box, phys_vec3 motion, double limit, phys_aabb other) {
    double from = 0, to = limit;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)vec3_at(other.min, axis) - vec3_at(box.max, axis);
        double high = (double)vec3_at(other.max, axis) - vec3_at(box.min, axis);
        double speed = vec3_at(motion, axis);
        if (speed != 0) {
            from = fmax(from, fmin(low / speed, high / speed));
            to = fmin(to, fmax(low / speed, high / speed));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return from <= to;
}

Test(tree_walk, a_sweep_visits_what_it_meets_in_one_order_at_any_width) {
    fixture f;
    begin(&f, 6);
    fill(&f);
    for (uint32_t round = 0; round < 200; round++) {
        phys_aabb box = random_box(&f.random);
        phys_vec3 motion = random_vec3(&f.random, -2, 2);
        if (round % 2 == 0) {
            // A ray that runs along an edge of one of the boxes.
            box.min = box.max = vec3_add(f.boxes[round].max, vec3_make(0, 5, 0));
            motion = vec3_make(0, -1, -0.0f);
        }
        float limit = round % 3 == 0 ? INFINITY : 10;
        visits seen = {0}, wide = {0};
        tree_walks(false)->sweep(&f.tree.nodes, &box, &motion, limit, record_all, &seen);
        tree_walks_fastest()->sweep(&f.tree.nodes, &box, &motion, limit, record_all, &wide);
        cr_assert_arr_eq(seen.order, wide.order, sizeof seen.order);
        uint32_t wrong = 0;
        for (uint32_t item = 0; item < ITEMS; item++) {
            wrong += seen.has_seen[item]
                         ? !sweep_meets(aabb_grow(box, 1e-3f), motion, limit, f.boxes[item])
                         : sweep_meets(box, motion, limit, f.boxes[item]);
        }
        cr_assert_eq(wrong, 0, "round %u", round);
    }
    finish(&f);
}

static void record_members(void *context, uint32_t item, uint32_t members) {
    ((uint32_t *)context)[item] = members;
}

Test(tree_walk, a_volley_meets_what_its_members_would_or_gives_up) {
    fixture f;
    begin(&f, 8);
    fill(&f);
    uint32_t finished = 0, wrong = 0;
    for (uint32_t round = 0; round < 200; round++) {
        phys_vec3 start = random_vec3(&f.random, -20, 20), heading = random_vec3(&f.random, -1, 1);
        float spread = round % 4 == 0 ? 30 : 0.5f;
        phys_volley volley;
        uint32_t wanted[ITEMS] = {0}, got[ITEMS] = {0};
        for (uint32_t i = 0; i < PHYS_VOLLEY_SIZE; i++) {
            phys_vec3 centre = vec3_add(start, random_vec3(&f.random, -spread, spread));
            phys_aabb box = aabb_around(centre, vec3_splat((float)(round % 3) / 2));
            phys_vec3 motion = vec3_mul(heading, random_vec3(&f.random, 0.8f, 1));
            motion.y = round % 5 == 0 ? 0 : motion.y;
            float limit = i % 2 == 0 ? INFINITY : (float)i - 2;
            volley_set(&volley, i, box, motion, limit);
            visits seen = {0};
            tree_walks(false)->sweep(&f.tree.nodes, &box, &motion, limit, record_all, &seen);
            for (uint32_t k = 0; k < seen.count; k++) {
                wanted[seen.order[k]] |= 1u << i;
            }
        }
        const phys_tree_walks *walks = round % 7 < 3 ? tree_walks(false) : tree_walks_fastest();
        if (walks->volley(&f.tree.nodes, &volley, record_members, got)) {
            wrong += memcmp(got, wanted, sizeof got) != 0;
            finished++;
        }
    }
    cr_assert_eq(wrong, 0);
    cr_assert(finished > 140 && finished < 190, "%u finished", finished);
    finish(&f);
}

typedef struct nearest {
    const fixture *f;
    phys_vec3 point, stretch;
    float least;
    uint32_t visits;
} nearest;

static float measure(void *context, uint32_t item, float limit) {
    nearest *search = context;
    phys_aabb box = search->f->boxes[item];
    phys_vec3 gap = vec3_sub(vec3_max(box.min, vec3_min(search->point, box.max)), search->point);
    search->visits++;
    return search->least = float_min(vec3_length(vec3_mul(gap, search->stretch)), limit);
}

Test(tree_walk, the_nearest_box_is_found_in_a_few_visits) {
    fixture f;
    begin(&f, 7);
    fill(&f);
    uint32_t total = 0;
    for (int round = 0; round < 100; round++) {
        nearest walked = {.f = &f, .least = INFINITY};
        walked.point = random_vec3(&f.random, -60, 60);
        walked.stretch = random_vec3(&f.random, 0.2f, 3);
        nearest listed = walked;
        tree_walks(round % 2 && lanes_eight_supported())
            ->near(&f.tree.nodes, &(phys_aabb){walked.point, walked.point}, &walked.stretch,
                   INFINITY, measure, &walked);
        for (uint32_t item = 0; item < ITEMS; item++) {
            measure(&listed, item, listed.least);
        }
        cr_assert_eq(walked.least, listed.least);
        total += walked.visits;
    }
    cr_assert_lt(total, 1000);
    finish(&f);
}

Test(dynamic_tree, a_load_of_any_size_ends_with_a_build) {
    static fixture f;
    for (uint32_t count = 1000; count <= 1200; count += 50) {
        begin(&f, count);
        for (uint32_t item = 0; item < count; item++) {
            insert(&f, item, random_box(&f.random));
        }
        phys_dynamic_tree_maintain(&f.heap, &f.tree);
        cr_assert_eq(f.tree.built_size, count);
        insert(&f, count, random_box(&f.random));
        phys_dynamic_tree_maintain(&f.heap, &f.tree);
        cr_assert_eq(f.tree.built_size, count);
        finish(&f);
    }
}
