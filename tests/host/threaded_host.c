// A program that uses threads in every way that the manual allows, for TSan to watch: worlds side
// by side that share their shapes, its own scheduler, and queries from many threads between steps.
#include "support/allocator.h"
#include "support/busy_world.h"
#include "support/scheduler.h"

#include <stdio.h>
#include <stdlib.h>

enum { BODIES = 300, FRAMES = 6, THREADS = 3, ASKERS = 3, QUERIES = 24, BATCH = 300, ROOM = 2 };

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: not so that %s\n", line, condition);
        abort();
    }
}

typedef struct answer {
    phys_hit hits[ROOM];
    uint32_t count;
} answer;

typedef struct game {
    phys_world_def def;
    const busy_data *data;
    phys_world *world;
    phys_ray rays[BATCH];
    phys_hit batch_hits[BATCH];
    uint32_t batch_counts[BATCH];
    answer answers[ASKERS][QUERIES];
    uint64_t hash;
} game;

static phys_status ask(const game *g, uint32_t i, phys_hits *hits) {
    const phys_ray ray = g->rays[i];
    const phys_shape hull = phys_shape_hull(g->data->hull);
    const phys_pose pose = {ray.origin, {0, 0, 0, 1}};
    const phys_aabb box = {ray.origin, {6, 6, 6}};
    switch (i % 6) {
    case 0: return phys_world_raycast(g->world, ray, NULL, hits);
    case 1: return phys_world_raycast_all(g->world, ray, NULL, hits);
    case 2: return phys_world_sweep(g->world, &hull, pose.rotation, ray, NULL, hits);
    case 3: return phys_world_overlap(g->world, &hull, pose, NULL, hits);
    case 4: return phys_world_overlap_sphere(g->world, ray.origin, 1, NULL, hits);
    default: return phys_world_overlap_aabb(g->world, box, NULL, hits);
    }
}

static void ask_all(void *context, uint32_t asker) {
    game *g = context;
    for (uint32_t i = 0; i < QUERIES; i++) {
        phys_hits hits = {.items = g->answers[asker][i].hits, .capacity = ROOM};
        REQUIRE(ask(g, i, &hits) == PHYS_OK);
        g->answers[asker][i].count = hits.count;
    }
}

static void ask_from_many_threads(game *g) {
    run_elsewhere(NULL, ask_all, g, ASKERS);
    for (uint32_t asker = 1; asker < ASKERS; asker++) {
        REQUIRE(memcmp(g->answers[0], g->answers[asker], sizeof g->answers[0]) == 0);
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < QUERIES; i++) {
        found += g->answers[0][i].count > 0;
    }
    REQUIRE(found > QUERIES / 4);
}

static void ask_in_a_batch(game *g) {
    phys_batch_def batch = phys_batch_def_default();
    batch.rays = g->rays;
    batch.count = BATCH;
    batch.hits_each = 1;
    batch.hits = g->batch_hits;
    batch.hit_counts = g->batch_counts;
    REQUIRE(phys_world_query_batch(g->world, &batch) == PHYS_OK);
}

// The allocator has no lock. Queries follow both edits and steps, in case either left them work.
static void play(void *games, uint32_t index) {
    game *g = (game *)games + index;
    test_memory memory = {0};
    test_random random = {1};
    g->def.allocator = test_allocator(&memory);
    g->world = busy_world_create(&g->def, g->data, 5, BODIES);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0; i < BATCH; i++) {
            g->rays[i] = (phys_ray){busy_pose(&random, 4).position, {0, 0, 0}, 5};
            g->rays[i].direction = random_direction(&random);
        }
        for (uint32_t edit = 0; edit < 4; edit++) {
            busy_edit(g->world, g->data, random_bits(&random));
        }
        ask_from_many_threads(g);
        REQUIRE(phys_world_step(g->world) == PHYS_OK);
        ask_from_many_threads(g);
        ask_in_a_batch(g);
    }
    g->hash = phys_world_hash(g->world);
    phys_world_destroy(g->world);
    REQUIRE(memory.blocks == 0);
}

int main(void) {
    enum { ALONE, POOLED, HOSTED, GAMES };
    static game games[GAMES];
    busy_data data = busy_data_create();
    for (int i = 0; i < GAMES; i++) {
        games[i].data = &data;
        games[i].def = phys_world_def_default();
        games[i].def.threads = i == ALONE ? 1 : THREADS;
    }
    games[HOSTED].def.scheduler.run = run_elsewhere;
    run_elsewhere(NULL, play, games, GAMES);
    busy_data_release(&data);
    for (int i = POOLED; i < GAMES; i++) {
        const game *g = &games[i], *alone = &games[ALONE];
        REQUIRE(g->hash == alone->hash);
        REQUIRE(memcmp(g->answers, alone->answers, sizeof g->answers) == 0);
        REQUIRE(memcmp(g->batch_hits, alone->batch_hits, sizeof g->batch_hits) == 0);
    }
    return 0;
}
