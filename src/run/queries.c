// Streams a script's rays, sweeps and overlaps through the library's batches.
#include "run/runner.h"

enum {
    CHUNK = 16384,  // Queries a batch: enough to hide the cost of waking threads.
    USUAL_HITS = 8, // Room for each query that can have many. One with more is asked again.
};

void query_room_free(query_room *room) {
    free(room->counts.items);
    free(room->hits.items);
    free(room->overflow.items);
    free(room->ignored.items);
    free(room->records.items);
    arena_free(&room->hit_names);
}

static log_type type_of(const scene_action *action) {
    return action->operation == SCENE_DO_RAYCAST ? LOG_RAYCAST
           : action->operation == SCENE_DO_SWEEP ? LOG_SWEEP
                                                 : LOG_OVERLAP;
}

static phys_query_kind kind_of(const scene_action *action) {
    switch (action->operation) {
    case SCENE_DO_RAYCAST: return action->query.all ? PHYS_QUERY_RAYCAST_ALL : PHYS_QUERY_RAYCAST;
    case SCENE_DO_SWEEP: return action->query.all ? PHYS_QUERY_SWEEP_ALL : PHYS_QUERY_SWEEP;
    case SCENE_DO_POINT: return PHYS_QUERY_POINT;
    default: return PHYS_QUERY_OVERLAP;
    }
}

static bool make_filter(runner *run, const cue *call, phys_filter_def *filter) {
    const scene_query *query = &call->action->query;
    query_room *room = &run->query;
    room->ignored.count = 0;
    for (uint32_t i = 0; i < query->ignore.count; i++) {
        roster_span bodies = script_select_bodies(run, call->event, query->ignore.items[i]);
        for (size_t k = 0; k < bodies.count; k++) {
            if (!ARRAY_PUSH(room->ignored, run_body(run, bodies.items[k]))) {
                return false;
            }
        }
    }
    filter->mask = query->mask;
    filter->triggers = query->triggers;
    filter->initial_overlaps = query->initial_overlaps;
    filter->ignore = room->ignored.items;
    filter->ignore_count = (uint32_t)room->ignored.count;
    return true;
}

static bool make_batch(runner *run, const scene_action *action, phys_batch_def *batch) {
    const scene_query *query = &action->query;
    batch->kind = kind_of(action);
    if (action->operation == SCENE_DO_SWEEP || action->operation == SCENE_DO_OVERLAP) {
        batch->shape = scene_shape_build(&query->shape);
        batch->rotation = query->rotation;
    }
    bool many = batch->kind != PHYS_QUERY_RAYCAST && batch->kind != PHYS_QUERY_SWEEP;
    if (run->listed & LOG_BIT(type_of(action)) || expect_may_select(run, query)) {
        batch->hits_each = many ? USUAL_HITS : 1;
    }

    query_room *room = &run->query;
    size_t most = scene_grid_size(&query->grid);
    most = most < CHUNK ? most : CHUNK;
    if (!ARRAY_RESERVE(room->counts, most) || !ARRAY_RESERVE(room->hits, most * batch->hits_each)) {
        return false;
    }
    batch->hit_counts = room->counts.items;
    batch->hits = room->hits.items;
    return true;
}

// The copies of a query from one on.
typedef struct copies {
    const scene_query *query;
    phys_vec3 origin;
    uint32_t first;
} copies;

// A row of the grid at a time, since only x changes along it.
static void lay_out_rays(void *context, uint32_t first, uint32_t count, phys_ray *rays) {
    const copies from = *(const copies *)context;
    const scene_grid grid = from.query->grid;
    uint32_t width = scene_grid_is_set(&grid) ? grid.count[0] : 1;
    const phys_vec3 direction = from.query->direction;
    const float max_distance = from.query->max_distance;
    for (uint32_t i = 0; i < count;) {
        uint32_t copy = from.first + first + i;
        phys_vec3 row = scene_grid_point(&grid, from.origin, copy);
        for (uint32_t column = copy % width; column < width && i < count; column++, i++) {
            float x = scene_grid_shift(from.origin.x, grid.step.x, column);
            rays[i] = (phys_ray){{x, row.y, row.z}, direction, max_distance};
        }
    }
}

// All the hits of one query of a batch that has been run; null if the run has stopped.
static const phys_hit *all_hits(runner *run, const phys_batch_def *batch, copies from,
                                uint32_t index) {
    uint32_t count = batch->hit_counts[index];
    if (count <= batch->hits_each) {
        return &batch->hits[(size_t)index * batch->hits_each];
    }
    if (!ARRAY_RESERVE(run->query.overflow, count)) {
        run_out_of_memory(run);
        return NULL;
    }
    phys_batch_def again = *batch;
    from.first += index;
    again.hit_counts += index;
    again.count = 1;
    again.hits_each = count;
    again.hits = run->query.overflow.items;
    phys_status status = simulation_query_stream(&run->sim, &again, lay_out_rays, &from);
    return run_accept(run, NULL, status) ? again.hits : NULL;
}

// A name that was spelled into the first room is copied, since the next one will take its place.
static const char *keep_name(runner *run, const char *name) {
    return name == run->names[0].data ? arena_string(&run->query.hit_names, name) : name;
}

static void describe_hit(runner *run, const phys_hit *hit, const scene_action *action,
                         log_record *out) {
    log_type type = type_of(action);
    text *room = &run->names[0];
    *out = (log_record){.type = type, .keys = log_layouts[type].hit->keys};
    out->names[0] =
        keep_name(run, run_collider_name(run, hit->body_user, hit->collider_user, room));
    out->bodies[0] = keep_name(run, run_body_name(run, hit->body_user, room));
    record_set_vector(out->point, hit->point);
    record_set_vector(out->normal, hit->normal);
    out->distance = hit->distance;
    out->penetration = hit->penetration;
    record_set_facet(out, hit->triangle, hit->material);
    if (type != LOG_OVERLAP && !action->query.initial_overlaps) {
        out->keys &= ~LOG_BIT(LOG_KEY_PENETRATION);
    }
}

static bool send_result(runner *run, const scene_action *action, uint32_t copy,
                        const phys_hit *hits, uint32_t count) {
    query_room *room = &run->query;
    // The arena keeps its first block from one result to the next.
    if (!ARRAY_RESERVE(room->records, count) ||
        (!room->hit_names.block && !arena_string(&room->hit_names, ""))) {
        return run_out_of_memory(run);
    }
    arena mark = room->hit_names;

    log_record record = {.type = type_of(action), .names = {action->query.name}};
    record.keys = log_layouts[record.type].keys;
    record.hits = room->records.items;
    record.hit_count = count;
    for (uint32_t i = 0; i < count; i++) {
        describe_hit(run, &hits[i], action, &room->records.items[i]);
    }
    if (room->hit_names.failed) {
        return run_out_of_memory(run);
    }
    if (scene_grid_is_set(&action->query.grid)) {
        record.names[0] = roster_spell(&run->names[0], action->query.name, '-', copy);
    }
    records_send(run, &record);
    arena_rewind(&room->hit_names, mark);
    return true;
}

// Runs as many copies as the batch's count.
static bool run_chunk(runner *run, const scene_action *action, const phys_batch_def *batch,
                      copies from) {
    double (*timer)(void) = run->options.timer;
    double start = timer ? timer() : 0;
    phys_status status =
        run_explain(run, action, simulation_query_stream(&run->sim, batch, lay_out_rays, &from),
                    RUN_TOO_FAR("the query's origin"));
    if (!run_accept(run, action, status)) {
        return false;
    }
    if (timer) {
        run->totals.query_seconds += timer() - start;
    }

    uint64_t found = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        found += batch->hit_counts[i];
    }
    run->totals.hits += found;
    run->totals.queries += batch->count;

    for (uint32_t i = 0; batch->hits_each > 0 && i < batch->count; i++) {
        const phys_hit *hits = all_hits(run, batch, from, i);
        if (!hits || !send_result(run, action, from.first + i, hits, batch->hit_counts[i])) {
            return false;
        }
    }
    return true;
}

void query_perform(runner *run, const cue *call) {
    const scene_action *action = call->action;
    phys_vec3 origin = action->query.origin;
    if (!script_add_origin(run, call->event, action->relative_to, &origin)) {
        return;
    }
    uint32_t total = scene_grid_size(&action->query.grid);
    run->script.queries += total;
    if (run->script.queries > SCENE_MAX_QUERIES) {
        run_stop(run, action, "more than the limit of %d queries in a frame", SCENE_MAX_QUERIES);
        return;
    }

    phys_filter_def filter = phys_filter_def_default();
    phys_batch_def batch = phys_batch_def_default();
    batch.filter = &filter;
    if (!make_filter(run, call, &filter) || !make_batch(run, action, &batch)) {
        run_out_of_memory(run);
        return;
    }
    for (uint32_t first = 0; first < total; first += batch.count) {
        batch.count = total - first < CHUNK ? total - first : CHUNK;
        if (!run_chunk(run, action, &batch, (copies){&action->query, origin, first})) {
            return;
        }
    }
    if (run->query.watcher) {
        run->query.watcher(run->query.watcher_context, run, action, &batch, origin);
    }
}

void run_watch_queries(runner *run, run_query_watcher *watcher, void *context) {
    run->query.watcher = watcher;
    run->query.watcher_context = context;
}
