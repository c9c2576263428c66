#include "view/comparison.h"

#include <errno.h>
#include <math.h>

#include "log/diff.h"
#include "util/file.h"
#include "view/deviations.h"
#include "view/table.h"
#include "view/tracks.h"

enum { MAX_EVENTS = 2000 }; // That are listed, from the first difference on.

// ---- What the log lists

// The frames that have one type of record: every Nth, and the last.
typedef struct sampling {
    bool seen;
    uint32_t latest;
    uint32_t period; // Of the frames before the latest.
    bool seen_twice;
} sampling;

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

static void sampling_add(sampling *frames, uint32_t frame) {
    if (frames->seen && frame != frames->latest) {
        frames->seen_twice = true;
        frames->period = common_divisor(frames->period, frames->latest);
    }
    frames->seen = true;
    frames->latest = frame;
}

// A period that is longer than any run gives frame 0's states, and the last frame's records.
static uint32_t sampling_period(const sampling *frames) {
    return frames->period ? frames->period : SCENE_MAX_FRAMES + 1;
}

outcome comparison_open(comparison *other, const char *path, const scene_log *usual,
                        diagnostics *faults) {
    *other = (comparison){.settings = *usual, .ours.decimals = (int)usual->decimals};
    log_reader *log = &other->log;
    if (log_reader_open(log, path, faults) != OUTCOME_OK) {
        return log->result;
    }
    sampling states = {0}, hashes = {0};
    bool stays = false;
    while (log_read(log)) {
        stays |= (LOG_BIT(log->record.type) & LOG_STAYS) != 0;
        if (log->record.type == LOG_STATE) {
            sampling_add(&states, log->record.frame);
        } else if (log->record.type == LOG_HASH) {
            sampling_add(&hashes, log->record.frame);
        }
    }
    other->settings.stay = stays;
    other->settings.events |= stays;
    other->settings.states = states.seen_twice ? sampling_period(&states) : 0;
    other->settings.hash = hashes.seen ? sampling_period(&hashes) : 0;
    other->ours.format = log->format;
    return log->result;
}

void comparison_listen(comparison *other, runner *run, const scene_log *settings) {
    other->ours.engine = engine_foreign_name(run_engine(run));
    log_write_header(&other->ours, phys_engine_revision(), "");
    run_add_sink(run, (run_sink){run_log_types(settings), log_write, &other->ours});
}

static void rewind_log(log_reader *log) {
    text content = log->content;
    const char *path = log->path;
    diagnostics *faults = log->faults;
    log->content = (text){0};
    log_reader_close(log);
    log_reader_adopt(log, path, &content, faults);
}

// ---- The first difference

// Returns its frame; 0 if there is none.
static uint32_t write_difference(comparison *other, double tolerance, text *json) {
    if (other->ours.error) {
        json->failed |= other->ours.error != EFBIG;
        text_add(json, "\"compared\":false,");
        return 0;
    }
    log_reader ours;
    log_diff difference = {0};
    rewind_log(&other->log);
    // A page may be passed on, so it names no folder.
    other->log.path = file_base_name(other->log.path);
    outcome result = log_reader_adopt(&ours, "this run", &other->ours.lines, other->log.faults);
    if (result == OUTCOME_OK) {
        result = log_diff_logs(&difference, &other->log, &ours, tolerance);
    }
    json->failed |= result > OUTCOME_FAILED;
    text_add(json, "\"compared\":true,");
    if (result == OUTCOME_FAILED) {
        text_format(json, "\"firstDifference\":%u,\"explanation\":", difference.first_frame);
        text_add_quoted(json, text_string(&difference.explanation));
        text_add_char(json, ',');
        rewind_log(&other->log);
        rewind_log(&ours);
        deviations_write(&other->log, &ours, tolerance, json);
    }
    text_free(&difference.explanation);
    log_reader_close(&ours);
    return difference.first_frame;
}

// ---- The log's states and events

typedef struct log_states {
    string_map bodies; // From a name to its number in this run.
    arena names;
    uint32_t *seen; // For each body, how many frames there were when it last had a state.
    uint32_t frame;
    track_set tracks;
    table frames, events, unknown_names;
    text room;
} log_states;

static bool log_states_open(log_states *all, const runner *run) {
    all->seen = arena_array(&all->names, run_body_count(run) + 1, sizeof *all->seen);
    for (uint32_t body = 0; body < run_body_count(run); body++) {
        const char *name = arena_string(&all->names, run_body_name(run, body, &all->room));
        if (!name || !string_map_add(&all->bodies, name, body)) {
            return false;
        }
    }
    return all->seen != NULL;
}

// A body that a frame's states leave out is gone.
static void end_frame(log_states *all) {
    for (uint32_t body = 0; body < all->tracks.tracks.count; body++) {
        if (all->seen[body] + 1 == all->frames.count) {
            tracks_add(&all->tracks, body, all->frame, NULL);
        }
    }
}

// A log may hold any double.
static float narrow(double value) { return value > -1e30 && value < 1e30 ? (float)value : NAN; }

static phys_vec3 vector_of(const double values[3]) {
    return (phys_vec3){narrow(values[0]), narrow(values[1]), narrow(values[2])};
}

static void add_state(log_states *all, const log_record *record) {
    if (all->frames.count == 0 || record->frame != all->frame) {
        end_frame(all);
        all->frame = record->frame;
        text_add_unsigned(table_add(&all->frames), record->frame);
    }
    const char *name = record->names[0];
    const uint32_t *body = string_map_find(&all->bodies, name, strlen(name));
    if (!body) {
        text_truncate(&all->room, 0);
        text_add_quoted(&all->room, name);
        table_share(&all->unknown_names, &all->room);
        return;
    }
    phys_vec3 turn = vector_of(record->rotation);
    phys_body_state state = {.position = vector_of(record->position),
                             .rotation = {turn.x, turn.y, turn.z, narrow(record->rotation[3])},
                             .velocity = vector_of(record->velocity),
                             .angular_velocity = vector_of(record->angular_velocity),
                             .grounded = record->grounded,
                             .on_wall = record->on_wall,
                             .asleep = record->asleep,
                             .enabled = true};
    all->seen[*body] = all->frames.count;
    tracks_add(&all->tracks, *body, record->frame, &(track_state){.body = state});
}

static void add_event(log_states *all, const log_record *record) {
    text *row = table_add(&all->events);
    text_format(row, "[%u,%d,", record->frame, (int)record->type);
    text_add_quoted(row, record->names[0]);
    if (record->type != LOG_JOINT_BREAK) {
        text_add_char(row, ',');
        text_add_quoted(row, record->names[1]);
    }
    if (record->keys & LOG_BIT(LOG_KEY_POINT)) {
        row_add_vector(row, vector_of(record->point));
        row_add_vector(row, vector_of(record->normal));
    }
    text_add_char(row, ']');
}

static void write_records(log_reader *log, const runner *run, uint32_t first_frame, text *json) {
    log_states all = {0};
    json->failed |= !log_states_open(&all, run);
    rewind_log(log);
    while (!json->failed && log_read(log)) {
        const log_record *record = &log->record;
        if (record->type == LOG_STATE) {
            add_state(&all, record);
        } else if (LOG_BIT(record->type) & LOG_EVENTS & ~LOG_STAYS &&
                   record->frame >= first_frame && all.events.count < MAX_EVENTS) {
            add_event(&all, record);
        }
    }
    end_frame(&all);
    json->failed |= log->result != OUTCOME_OK || all.room.failed;
    tracks_write(&all.tracks, "tracks", json);
    table_write(&all.frames, "frames", json);
    table_write(&all.events, "events", json);
    table_write(&all.unknown_names, "unknownNames", json);

    string_map_free(&all.bodies);
    arena_free(&all.names);
    tracks_free(&all.tracks);
    table_free(&all.frames);
    table_free(&all.events);
    table_free(&all.unknown_names);
    text_free(&all.room);
}

void comparison_write(comparison *other, const runner *run, double tolerance, text *json) {
    text_add(json, "\"comparison\":{");
    uint32_t first_frame = write_difference(other, tolerance, json);
    write_records(&other->log, run, first_frame, json);
    text_add(json, "\"name\":");
    text_add_quoted(json, file_base_name(other->log.path));
    text_add(json, "},\n");
}

void comparison_close(comparison *other) {
    log_reader_close(&other->log);
    log_writer_free(&other->ours);
}
