#include "run/runner.h"

run_options run_options_default(const scene *source, const char *path) {
    return (run_options){.path = path, .frames = source->frames, .log = source->log, .threads = 1};
}

// ---- Stopping

bool run_stop(runner *run, const scene_action *action, const char *format, ...) {
    if (run->stopped != OUTCOME_OK) {
        return false;
    }
    text cause = {0};
    if (action && action->label) {
        text_format(&cause, "%s: ", action->label);
    } else if (action) {
        text_format(&cause, "script[%td]: ", action - run->source->script.items);
    }
    text_format(&cause, "stopped at frame %u: ", run->frame);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    run->stopped = OUTCOME_SYSTEM;
    run->over = true;
    diagnostics_add(run->faults, run->stopped, run->options.path,
                    action ? action->at : (position){0}, "%s",
                    cause.failed ? "out of memory" : text_string(&cause));
    text_free(&cause);
    return false;
}

bool run_out_of_memory(runner *run) { return run_stop(run, NULL, "out of memory"); }

static bool stop_for_engine(runner *run, const scene_action *action, outcome kind,
                            const char *fault) {
    if (run->stopped == OUTCOME_OK && kind == OUTCOME_SKIPPED) {
        diagnostics_add(run->faults, kind, run->options.path, (position){0}, "skipped: %s", fault);
        run->over = true;
        run->stopped = kind;
    } else if (run->stopped == OUTCOME_OK) {
        run_stop(run, action, "%s", fault);
        run->stopped = kind;
    }
    return false;
}

bool run_accept(runner *run, const scene_action *action, phys_status status) {
    outcome kind;
    const char *fault = simulation_fault(&run->sim, &kind);
    if (fault) {
        return stop_for_engine(run, action, kind, fault);
    }
    switch (status) {
    case PHYS_OK: return true;
    case PHYS_ERROR_STALE: return false;
    case PHYS_ERROR_MEMORY: return run_out_of_memory(run);
    case PHYS_ERROR_DIVERGED: return run_stop(run, action, "a body's state is no longer finite");
    case PHYS_ERROR_LIMIT:
        return run_stop(
            run, action,
            "too many colliders lie in one place, or there are over %u pairs of nearby colliders",
            phys_world_get_def(run->sim.world).max_pairs);
    default:
        return run_stop(run, action, "the engine refused the %s: %s",
                        action ? scene_operation_name(action->operation) : "scene",
                        phys_status_text(status));
    }
}

phys_status run_explain(runner *run, const scene_action *action, phys_status status,
                        const char *cause) {
    if (status == PHYS_ERROR_INVALID) {
        run_stop(run, action, "%s", cause);
    }
    return status;
}

// Strings and selections note a failed allocation and go on, so it is looked for once a frame.
static void check_memory(runner *run) {
    bool failed = run->cast.failed || matcher_out_of_memory(&run->expect);
    for (size_t i = 0; i < COUNT_OF(run->names); i++) {
        failed |= run->names[i].failed || run->script.names[i].failed;
    }
    if (failed) {
        run_out_of_memory(run);
    }
}

// ---- Opening and closing

runner *run_allocate(const scene *source, const run_options *options, diagnostics *faults) {
    runner *run = malloc(sizeof *run);
    if (run) {
        *run = (runner){.source = source,
                        .options = *options,
                        .faults = faults,
                        .cast.source = source,
                        .unknown_keys = records_unknown_keys(options->engine)};
    } else {
        diagnostics_add(faults, OUTCOME_SYSTEM, options->path, (position){0}, "out of memory");
    }
    return run;
}

phys_world_def run_world_def(const runner *run) {
    phys_world_def def = scene_world_def(&run->source->world);
    def.threads = run->options.threads;
    def.simd = run->options.simd;
    def.allocator = run->options.allocator;
    def.timer = run->options.timer;
    return def;
}

static bool load(runner *run) {
    const scene *source = run->source;
    phys_world_def def = run_world_def(run);
    if (!run_accept(run, NULL, simulation_open(&run->sim, run->options.engine, &def, source))) {
        return false;
    }
    pairs_listen(run);

    size_t total = 0;
    for (size_t i = 0; i < source->bodies.count; i++) {
        total += scene_grid_size(&source->bodies.items[i].grid);
    }
    if (!ARRAY_RESERVE(run->cast.bodies, total) || !script_open(run) || !expect_open(run)) {
        return run_out_of_memory(run);
    }

    for (uint32_t i = 0; i < source->bodies.count; i++) {
        if (!build_bodies(run, NULL, i, source->bodies.items[i].position)) {
            return false;
        }
    }
    for (size_t i = 0; i < source->joints.count; i++) {
        if (!build_joint(run, &(cue){0}, &source->joints.items[i])) {
            return false;
        }
    }
    return build_sleepers(run);
}

outcome run_open(runner **out, const scene *source, const run_options *options,
                 diagnostics *faults) {
    *out = run_allocate(source, options, faults);
    if (*out && load(*out)) {
        return OUTCOME_OK;
    }
    outcome result = *out && (*out)->stopped != OUTCOME_OK ? (*out)->stopped : OUTCOME_SYSTEM;
    run_close(*out);
    *out = NULL;
    return result;
}

void run_close(runner *run) {
    if (!run) {
        return;
    }
    simulation_close(&run->sim);
    roster_free(&run->cast);
    script_close(&run->script);
    expect_close(&run->expect);
    query_room_free(&run->query);
    free(run->pairs.items);
    free(run->shown.numbers.items);
    for (size_t i = 0; i < COUNT_OF(run->names); i++) {
        text_free(&run->names[i]);
    }
    free(run);
}

bool run_add_sink(runner *run, run_sink sink) {
    if (run->sink_count == RUN_MAX_SINKS) {
        return false;
    }
    run->sinks[run->sink_count++] = sink;
    run->listed |= sink.types;
    return true;
}

uint32_t run_log_types(const scene_log *settings) {
    uint32_t types = LOG_BIT(LOG_CALLBACK) | LOG_BIT(LOG_STATE) | LOG_BIT(LOG_JOINT) |
                     LOG_BIT(LOG_WHEEL) | LOG_BIT(LOG_HASH) | LOG_BIT(LOG_END);
    if (settings->events) {
        types |= (LOG_EVENTS & ~LOG_STAYS) | LOG_BIT(LOG_TOUCHING);
    }
    if (settings->events && settings->stay) {
        types |= LOG_STAYS;
    }
    if (settings->queries) {
        types |= LOG_QUERIES;
    }
    return types;
}

// ---- Frames

static void step(runner *run) {
    const matcher *expect = &run->expect;
    bool expected = run->frame >= expect->stays_from && run->frame <= expect->stays_to;
    simulation_list_stays(&run->sim, expected || (run->listed & LOG_STAYS));
    run->events_pending = true;
    if (run_accept(run, NULL, simulation_step(&run->sim))) {
        records_send_events(run);
    }
}

outcome run_advance(runner *run) {
    if (run->over) {
        return run->stopped;
    }
    // A run that was resumed at its last frame has only its ending left.
    if (run->frames_played <= run->options.frames) {
        run->frame = run->frames_played;
        run->script.operations = 0;
        run->script.queries = 0;
        if (run->frame > 0) {
            step(run);
        }
        script_play_frame(run);
        if (run->stopped != OUTCOME_OK) {
            return run->stopped;
        }
        expect_play_frame(run);
        records_send_states(run);
        run->frames_played++;
    }
    if (run->frames_played > run->options.frames) {
        records_send_end(run);
        run->over = true;
    }
    check_memory(run);
    return run->stopped;
}

bool run_is_over(const runner *run) { return run->over; }
uint32_t run_frame(const runner *run) { return run->frame; }
phys_world *run_world(const runner *run) { return run->sim.world; }
const simulation *run_simulation(const runner *run) { return &run->sim; }
const engine *run_engine(const runner *run) { return run->options.engine; }
run_totals run_get_totals(const runner *run) { return run->totals; }

// ---- Names

uint32_t run_body_count(const runner *run) { return (uint32_t)run->cast.bodies.count; }
uint32_t run_joint_count(const runner *run) { return (uint32_t)run->cast.joints.count; }

phys_body_id run_body(const runner *run, uint32_t body) {
    return body < run->cast.bodies.count ? run->cast.bodies.items[body].id : (phys_body_id){0};
}

phys_joint_id run_joint(const runner *run, uint32_t joint) {
    return joint < run->cast.joints.count ? run->cast.joints.items[joint].id : (phys_joint_id){0};
}

const char *run_body_name(const runner *run, uint64_t body, text *room) {
    return body < run->cast.bodies.count ? roster_body_name(&run->cast, (uint32_t)body, room) : "";
}

const char *run_collider_name(const runner *run, uint64_t body, uint64_t collider, text *room) {
    return body < run->cast.bodies.count
               ? roster_collider_name(&run->cast, (uint32_t)body, collider, room)
               : "";
}

const char *run_joint_name(const runner *run, uint64_t joint) {
    return joint < run->cast.joints.count ? run->cast.joints.items[joint].name : "";
}
