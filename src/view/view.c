#include "view/view.h"

#include "util/file.h"
#include "view/bodies.h"
#include "view/comparison.h"
#include "view/contacts.h"
#include "view/events.h"
#include "view/failures.h"
#include "view/joints.h"
#include "view/page.h"
#include "view/queries.h"

typedef struct replay {
    catalogue geometry;
    body_recorder bodies;
    joint_recorder joints;
    contact_recorder contacts;
    query_recorder queries;
    event_list events;
} replay;

static outcome record(replay *recorder, runner *run) {
    simulation_observe(run_simulation(run), bodies_observe, &recorder->bodies);
    run_watch_queries(run, queries_record, &recorder->queries);
    outcome result = OUTCOME_OK;
    while (result == OUTCOME_OK && !run_is_over(run)) {
        result = run_advance(run);
        bodies_record(&recorder->bodies, run);
        joints_record(&recorder->joints, run);
        if (result == OUTCOME_OK) { // Otherwise the step may be half taken.
            contacts_record(&recorder->contacts, run_simulation(run), run_frame(run));
            events_record(&recorder->events, run);
        }
    }
    simulation_observe(run_simulation(run), NULL, NULL);
    return result;
}

static void write_member(text *json, const char *key, const char *string) {
    text_format(json, "\"%s\":", key);
    text_add_quoted(json, string ? string : "");
    text_add(json, ",\n");
}

// The last member has no comma, and ends the object.
static void write_heading(const runner *run, const scene *source, const char *path, text *json) {
    write_member(json, "scene", file_base_name(path));
    write_member(json, "description", source->description);
    write_member(json, "version", phys_version());
    write_member(json, "engine", engine_foreign_name(run_engine(run)));
    text_format(json, "\"revision\":%u,\"lastFrame\":%u,\"hz\":", phys_engine_revision(),
                run_frame(run));
    text_add_float(json, source->world.hz);
    text_add_char(json, '}');
}

// `other` may be null.
static outcome play(runner *run, const scene *source, const view_options *options,
                    comparison *other, const diagnostics *faults, text *json) {
    uint32_t last_frame = options->run.frames;
    replay recorder = {.bodies = {.geometry = &recorder.geometry, .hz = source->world.hz},
                       .contacts = contacts_begin(last_frame),
                       .queries = queries_begin(source, last_frame, &recorder.geometry),
                       .events.last_frame = last_frame};
    size_t said_before = faults->lines.length;
    outcome result = record(&recorder, run);
    // A page may be passed on, so the message loses the scene's path.
    const char *stopped = strstr(text_string(&faults->lines) + said_before, "stopped at frame");

    text_add_char(json, '{');
    write_member(json, "stopped", stopped);
    catalogue_write(&recorder.geometry, json);
    bodies_write(&recorder.bodies, run, json);
    joints_write(&recorder.joints, json);
    contacts_write(&recorder.contacts, json);
    queries_write(&recorder.queries, json);
    events_write(&recorder.events, json);
    failures_write(run, source, json);
    if (other) {
        comparison_write(other, run, options->tolerance, json);
    }
    write_heading(run, source, options->run.path, json);

    catalogue_free(&recorder.geometry);
    bodies_free(&recorder.bodies);
    joints_free(&recorder.joints);
    contacts_free(&recorder.contacts);
    queries_free(&recorder.queries);
    events_free(&recorder.events);
    return result;
}

static outcome make_page(text *html, const scene *source, const view_options *options,
                         comparison *other, diagnostics *faults) {
    run_options settings = options->run;
    if (other && !options->against_golden) {
        settings.log = other->settings;
    }
    runner *run;
    outcome result = run_open(&run, source, &settings, faults);
    if (result != OUTCOME_OK) {
        return result;
    }
    if (other) {
        comparison_listen(other, run, &settings.log);
    }
    text json = {0};
    result = play(run, source, options, other, faults, &json);
    if (result == OUTCOME_SKIPPED) {
        run_close(run);
        text_free(&json);
        return result;
    }
    run_report(run, faults);
    run_close(run);
    (options->bare ? page_add_json : page_write)(&json, html);
    text_free(&json);
    if (html->failed) {
        text_free(html);
        diagnostics_add(faults, OUTCOME_SYSTEM, settings.path, (position){0}, "out of memory");
        return OUTCOME_SYSTEM;
    }
    return result;
}

outcome view_make(text *html, const scene *source, const view_options *options,
                  diagnostics *faults) {
    if (!page_is_built_in()) {
        diagnostics_add(faults, OUTCOME_SYSTEM, "physsim", (position){0}, "%s", page_missing);
        return OUTCOME_SYSTEM;
    }
    if (!options->against) {
        return make_page(html, source, options, NULL, faults);
    }
    comparison other;
    outcome result = comparison_open(&other, options->against, &options->run.log, faults);
    if (result == OUTCOME_OK) {
        result = make_page(html, source, options, &other, faults);
    }
    comparison_close(&other);
    return result;
}
