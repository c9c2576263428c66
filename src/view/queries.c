#include "view/queries.h"

enum {
    ALLOWANCE = 700000,  // Bytes, for the whole run.
    QUERY_BYTES = 20,    // About what one with a hit takes.
    MAX_COPIES = 1024,   // Of one grid, at one time.
    MAX_HITS = 32,       // Of one query.
    UNPLANNED_CALLS = 8, // For which room is always held back, since handlers make calls too.
};

query_recorder queries_begin(const scene *source, uint32_t last_frame, catalogue *geometry) {
    query_recorder recorder = {.geometry = geometry};
    for (size_t i = 0; i < source->script.count; i++) {
        const scene_action *action = &source->script.items[i];
        scene_window window = action->frame;
        uint32_t last = window.to < last_frame ? window.to : last_frame;
        if (scene_is_query(action) && !action->handler && window.from <= last) {
            recorder.calls_planned += (last - window.from) / (window.every ? window.every : 1) + 1;
        }
    }
    return recorder;
}

// What every call of a script entry has in common.
static uint32_t find_entry(query_recorder *recorder, const scene_action *action,
                           const phys_batch_def *batch) {
    const scene_query *query = &action->query;
    bool has_shape = action->operation != SCENE_DO_RAYCAST && action->operation != SCENE_DO_POINT;
    text *row = &recorder->row;
    text_truncate(row, 0);
    text_format(row, "[\"%s\",", scene_operation_name(action->operation));
    text_add_quoted(row, query->name);
    text_format(row, ",%u,%d", scene_grid_size(&query->grid),
                has_shape ? (int)catalogue_shape(recorder->geometry, &batch->shape) : -1);
    row_add_real(row, query->max_distance);
    row_add_vector(row, query->direction);
    row_add_rotation(row, query->rotation);
    text_add_char(row, ']');
    return table_share(&recorder->entries, row);
}

static uint32_t copies_to_keep(const query_recorder *recorder, uint32_t total) {
    uint64_t made = recorder->calls_written;
    uint64_t calls =
        (recorder->calls_planned > made ? recorder->calls_planned - made : 0) + UNPLANNED_CALLS;
    uint64_t quota = (ALLOWANCE - recorder->out.bytes.length) / QUERY_BYTES / calls;
    quota = quota < 1 ? 1 : quota > MAX_COPIES ? MAX_COPIES : quota;
    return total < quota ? total : (uint32_t)quota;
}

// One copy from the `index`th of `count` equal spans. Always taking the first would draw stripes.
static uint32_t choose_copy(uint32_t index, uint32_t count, uint32_t total) {
    uint64_t first = (uint64_t)index * total / count, end = (index + 1ULL) * total / count;
    return (uint32_t)(first + ((end - first) * (index * 0x9E3779B9u) >> 32));
}

static void pack_hit(query_recorder *recorder, const phys_hit *hit, const int64_t origin[3]) {
    int64_t point[3], normal[3];
    bits_round_vector(point, hit->point, BITS_PER_METRE);
    bits_round_vector(normal, hit->normal, BITS_PER_NORMAL);
    bits_add(&recorder->out, &recorder->channels.body, hit->body_user);
    bits_add_signed(&recorder->out, &recorder->channels.distance,
                    bits_round(hit->distance, BITS_PER_METRE));
    bits_add_offset(&recorder->out, recorder->channels.point, point, origin);
    bits_add_offset(&recorder->out, recorder->channels.normal, normal, (const int64_t[3]){0});
    // PHYS_NO_INDEX becomes 0.
    bits_add(&recorder->out, &recorder->channels.triangle, (uint32_t)(hit->triangle + 1));
    bits_add(&recorder->out, &recorder->channels.material, (uint32_t)(hit->material + 1));
}

// The run only counts the hits that nobody logs, so the few that are drawn are asked for again.
static void pack_copy(query_recorder *recorder, const simulation *sim, phys_batch_def batch,
                      phys_ray ray, int64_t last_origin[3]) {
    phys_hit hits[MAX_HITS];
    uint32_t count = 0;
    batch.rays = &ray;
    batch.count = 1;
    batch.hits = hits;
    batch.hits_each = MAX_HITS;
    batch.hit_counts = &count;
    recorder->out.bytes.failed |= simulation_query_batch(sim, &batch) == PHYS_ERROR_MEMORY;

    int64_t origin[3];
    bits_round_vector(origin, ray.origin, BITS_PER_METRE);
    bits_add_offset(&recorder->out, recorder->channels.origin, origin, last_origin);
    memcpy(last_origin, origin, sizeof origin);
    uint32_t kept = count < MAX_HITS ? count : MAX_HITS;
    bits_add(&recorder->out, &recorder->channels.hits, count);
    bits_add(&recorder->out, &recorder->channels.hits, kept);
    for (uint32_t i = 0; i < kept; i++) {
        pack_hit(recorder, &hits[i], origin);
    }
}

void queries_record(void *recorder, const runner *run, const scene_action *action,
                    const phys_batch_def *batch, phys_vec3 origin) {
    query_recorder *self = recorder;
    if (self->out.bytes.length >= ALLOWANCE) {
        self->calls_left_out++;
        return;
    }
    const scene_query *query = &action->query;
    uint32_t total = scene_grid_size(&query->grid), count = copies_to_keep(self, total);
    bits_add(&self->out, &self->channels.frame, run_frame(run) - self->frame_written);
    bits_add(&self->out, &self->channels.entry, find_entry(self, action, batch));
    bits_add(&self->out, &self->channels.count, count);
    self->frame_written = run_frame(run);
    self->calls_written++;

    int64_t last_origin[3] = {0};
    phys_ray ray = {.direction = query->direction, .max_distance = query->max_distance};
    for (uint32_t i = 0; i < count; i++) {
        ray.origin = scene_grid_point(&query->grid, origin, choose_copy(i, count, total));
        pack_copy(self, run_simulation(run), *batch, ray, last_origin);
    }
}

void queries_write(query_recorder *recorder, text *json) {
    text_format(json, "\"queries\":{\"count\":%u,\"leftOut\":", recorder->calls_written);
    text_add_unsigned(json, recorder->calls_left_out);
    text_add_char(json, ',');
    table_write(&recorder->entries, "entries", json);
    text_add(json, "\"bits\":");
    bits_write(&recorder->out, json);
    text_add(json, "},\n");
}

void queries_free(query_recorder *recorder) {
    table_free(&recorder->entries);
    text_free(&recorder->row);
    text_free(&recorder->out.bytes);
}
