// Running a scene: a world built from it, its script, and the stream of records that results.
//
//     run_options options = run_options_default(&loaded, path);
//     runner *run;
//     outcome result = run_open(&run, &loaded, &options, &faults);
//     ... run_add_sink(run, sink) ...
//     while (result == OUTCOME_OK && !run_is_over(run))
//         result = run_advance(run);
//     ... run_verdict(run, i) or run_report(run, &faults) ...
//     run_close(run);
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "engine/simulation.h"
#include "log/record.h"
#include "run/verdict.h"
#include "scene/scene.h"

// A frame in which handlers do more than this stops the run.
enum { RUN_MAX_HANDLER_OPERATIONS = 10000000 };

typedef struct runner runner;

// Begin from run_options_default().
typedef struct run_options {
    const char *path;     // Of the scene, for messages.
    uint32_t frames;      // The last frame. Expectations keep to the scene's own frames.
    scene_log log;        // Its `states`, `bodies` and `hash` say which of those records there are.
    const engine *engine; // Null for our own library.
    uint32_t threads;
    phys_simd simd;
    phys_allocator allocator; // The world's.
    double (*timer)(void);    // If set, phases and queries are timed.
} run_options;

// Takes the records of some types, in order. A record and its names last only for the call, during
// which the world may be read but not changed.
typedef struct run_sink {
    uint32_t types; // LOG_BIT()s. A record that no sink takes is never built.
    void (*take)(void *context, const log_record *record);
    void *context;
} run_sink;

// Hears that a script entry has made its queries, with the first at `origin`. `batch` has their
// kind, shape and filter, with which the world may be asked again during the call.
typedef void run_query_watcher(void *context, const runner *run, const scene_action *action,
                               const phys_batch_def *batch, phys_vec3 origin);

typedef struct run_totals {
    uint64_t queries, hits;
    double query_seconds; // 0 without a timer.
} run_totals;

// The scene's own frames and log settings, on one thread.
run_options run_options_default(const scene *source, const char *path);

// Builds the world. `source` and `faults` must outlast the run; whatever stops it, now or later, is
// added to `faults`. On failure `*out` is null. OUTCOME_SKIPPED, here or from run_advance(), says
// that the engine lacks something that the scene needs.
outcome run_open(runner **out, const scene *source, const run_options *options,
                 diagnostics *faults);

// Null is ignored.
void run_close(runner *run);

// A run has room for eight sinks; false if there is none left.
bool run_add_sink(runner *run, run_sink sink);

// Sets the run's one watcher; null removes it.
void run_watch_queries(runner *run, run_query_watcher *watcher, void *context);

// The types of record that a log with these settings lists.
uint32_t run_log_types(const scene_log *settings);

// Plays the next frame: the first call plays frame 0, and the last frame ends with the `touching`
// and `end` records. After a failure the run is over.
outcome run_advance(runner *run);
bool run_is_over(const runner *run);

// The frame that is being played, or that was played last.
uint32_t run_frame(const runner *run);

// The world has the bodies as they are now, on any engine. Events, contact flags, joint readings,
// queries, counts and the observer are the simulation's.
phys_world *run_world(const runner *run);
const simulation *run_simulation(const runner *run);
const engine *run_engine(const runner *run);
run_totals run_get_totals(const runner *run);

// ---- Names. Bodies are numbered from 0 in the order of their creation, removed ones included, and
// the number is a body's user value in the world. So it is with joints.

uint32_t run_body_count(const runner *run);
phys_body_id run_body(const runner *run, uint32_t body); // Stale once it has been removed.
uint32_t run_joint_count(const runner *run);
phys_joint_id run_joint(const runner *run, uint32_t joint);

// Each takes user values, as in an event or a hit. The result may lie in `room`, which it replaces.
const char *run_body_name(const runner *run, uint64_t body, text *room);
const char *run_collider_name(const runner *run, uint64_t body, uint64_t collider, text *room);
const char *run_joint_name(const runner *run, uint64_t joint);

// ---- Expectations

// How the scene's expect[index] stands after the frames played so far. Its strings last as long as
// the run does.
verdict run_verdict(const runner *run, size_t index);

// Adds a message for each expectation that has failed, and returns how many have.
size_t run_report(const runner *run, diagnostics *failures);

#endif
