// Recording a script's rays, sweeps and overlaps with their hits. Of a large grid it takes a
// sample.
#ifndef VIEW_QUERIES_H
#define VIEW_QUERIES_H

#include "run/run.h"
#include "view/catalogue.h"

// Begin from queries_begin().
typedef struct query_recorder {
    catalogue *geometry;
    uint64_t calls_planned; // By the script's timed entries.
    uint64_t calls_left_out;
    uint32_t calls_written, frame_written;
    table entries;
    text row;
    bit_stream out;
    struct {
        bit_channel frame, entry, count, hits, body, distance, triangle, material, origin[3],
            point[3], normal[3];
    } channels;
} query_recorder;

query_recorder queries_begin(const scene *source, uint32_t last_frame, catalogue *geometry);

// Takes a query_recorder, and fits run_query_watcher.
void queries_record(void *recorder, const runner *run, const scene_action *action,
                    const phys_batch_def *batch, phys_vec3 origin);

void queries_write(query_recorder *recorder, text *json);
void queries_free(query_recorder *recorder);

#endif
