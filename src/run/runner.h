// The inside of a run, shared by the files of this folder.
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "run/agenda.h"
#include "run/matcher.h"
#include "run/roster.h"
#include "run/run.h"

enum { RUN_MAX_SINKS = 8 };

typedef struct script_state {
    agenda timed;
    pattern_index handlers; // By `self`.
    bool *spent;            // For each entry: whether it was to run `once`, and has.
    uint32_t operations;    // By handlers, in this frame.
    uint64_t queries;       // In this frame.
    text names[4];          // Of the event that handlers are hearing.
} script_state;

// Room that is reused from one query to the next.
typedef struct query_room {
    ARRAY(uint32_t) counts;
    ARRAY(phys_hit) hits, overflow;
    ARRAY(phys_body_id) ignored;
    ARRAY(log_record) records;
    arena hit_names;
    run_query_watcher *watcher;
    void *watcher_context;
} query_room;

// A collider, by its user values, which last through a saved run.
typedef struct pair_side {
    uint64_t body, collider;
} pair_side;

// Which `pair` entry holds for two colliders.
typedef struct pair_row {
    pair_side sides[2]; // The lesser first.
    uint32_t entry;     // In the script.
    bool swapped;       // Whether the entry names the greater first.
} pair_row;

typedef ARRAY(pair_row) pair_table; // Sorted by the sides.

struct runner {
    const scene *source;
    run_options options;
    diagnostics *faults;
    simulation sim;
    roster cast;
    script_state script;
    matcher expect;
    query_room query;
    pair_table pairs;
    run_totals totals;

    uint32_t frame;
    uint32_t frames_played;
    bool over;
    outcome stopped; // OUTCOME_OK unless something has stopped the run.

    run_sink sinks[RUN_MAX_SINKS];
    uint32_t sink_count;
    uint32_t listed;        // The types that sinks take.
    uint32_t unknown_keys;  // Of the values that the engine cannot give.
    bool events_pending;    // Whether the step's events are still to be sent.
    roster_selection shown; // The bodies that have state records.
    text names[4];          // Of the record that is being built.
};

// An operation that is being carried out.
typedef struct cue {
    const scene_action *action;
    const phys_event *event; // As `self` received it; null outside a handler.
} cue;

// ---- run.c

// A run with no world yet; null, with a fault added, if there is no memory.
runner *run_allocate(const scene *source, const run_options *options, diagnostics *faults);
phys_world_def run_world_def(const runner *run);

// Each ends the run, unless it has been ended already, and returns false. `action` may be null.
bool run_stop(runner *run, const scene_action *action, const char *format, ...) PRINTF_LIKE(3, 4);
bool run_out_of_memory(runner *run);

// Whether a library call succeeded. If not, the run stops, unless the handle was only stale. It
// also stops if an adapter has failed, or lacks something.
bool run_accept(runner *run, const scene_action *action, phys_status status);

// For a call that reading has left only one way to be invalid: if it was, the run stops with that
// cause. Returns the status.
phys_status run_explain(runner *run, const scene_action *action, phys_status status,
                        const char *cause);

#define RUN_TOO_FAR(what) what " passes the limit of 1000000 on coordinates"

// ---- build.c: from scene data to things in the world

// Each is false once the run has stopped. `action` is null for what is loaded.
bool build_bodies(runner *run, const scene_action *action, uint32_t origin, phys_vec3 place);
bool build_joint(runner *run, const cue *call, const scene_joint *joint);
bool build_collider(runner *run, const scene_action *action, uint32_t body);

// Making a joint wakes its bodies. This puts those that are to start asleep back to sleep.
bool build_sleepers(runner *run);

// ---- script.c: when operations happen

// Prepares the entries that are due from the next frame on.
bool script_open(runner *run);
void script_close(script_state *script);
void script_play_frame(runner *run);

// Lets handlers hear a body's events of these kinds, if there are any.
phys_status script_add_listener(runner *run, uint32_t body, uint32_t kinds);

// Gives a body a listener for the kinds of event that handlers want under `name`.
bool script_listen(runner *run, uint32_t body, const char *name);

// The same, under its own name and those of its colliders.
bool script_listen_to_body(runner *run, uint32_t body);

// The number of the body with this exact name, or that `$self` or `$other` stands for; ROSTER_NONE
// if it does not exist now.
uint32_t script_find_body(const runner *run, const phys_event *event, const char *name);

// The same for a pattern.
roster_span script_select_bodies(runner *run, const phys_event *event, const char *pattern);

// Moves a point by the position of `relative_to`, which may be null. False if that body is gone.
bool script_add_origin(const runner *run, const phys_event *event, const char *relative_to,
                       phys_vec3 *point);

// The collider with this exact name, or that `$self` or `$other` stands for; none if it is gone.
phys_collider_id script_find_collider(runner *run, const phys_event *event, const char *name);

// The body's colliders, to be freed; null, with a count of 0, if there is no memory.
phys_collider_id *script_list_colliders(runner *run, phys_body_id body, uint32_t *count);

// ---- operations.c and queries.c: what they do

void operation_perform(runner *run, const cue *call);
void query_perform(runner *run, const cue *call);
void query_room_free(query_room *room);

// ---- set.c

phys_status set_world(phys_world *world, const scene_set *set);
phys_status set_body(runner *run, const scene_action *action, phys_body_id body);
phys_status set_collider(runner *run, const scene_action *action, phys_collider_id collider);
phys_status set_joint(runner *run, const scene_action *action, const roster_joint *joint);

// A component that is NaN was written as null, and stays as it is.
phys_vec3 set_merge_vector(phys_vec3 given, phys_vec3 present);
phys_quat set_merge_rotation(phys_quat given, phys_quat present);

// ---- pairs.c

bool pairs_are_used(const scene *source);
void pairs_listen(runner *run); // Gives a new or restored world its contact callbacks.
void pairs_enter(runner *run, const cue *call);

// ---- vehicles.c

phys_status vehicles_fit(runner *run, const scene_action *action, phys_body_id body,
                         const scene_vehicle *vehicle);
phys_status vehicles_set(runner *run, const scene_action *action, phys_body_id body);

// False if the body has no such wheel. The names last until the next record is built.
bool vehicles_describe_wheel(runner *run, uint32_t body, uint32_t index, log_record *out);

// ---- records.c: from the world to records

static inline bool records_wanted(const runner *run, log_type type) {
    return (run->listed | run->expect.types) & LOG_BIT(type);
}

static inline void record_set_vector(double out[3], phys_vec3 vector) {
    out[0] = vector.x;
    out[1] = vector.y;
    out[2] = vector.z;
}

// Adds a triangle and a material to a record or a hit, if they are known.
void record_set_facet(log_record *record, uint32_t triangle, uint32_t material);

// The values that an engine cannot give, which its records leave out.
uint32_t records_unknown_keys(const engine *chosen);

// Stamps a record with the frame, and hands it to the sinks and the expectations.
void records_send(runner *run, log_record *record);

// Sends the step's events, unless that has been done.
void records_send_events(runner *run);
void records_send_callback(runner *run, const phys_event *event);
void records_send_states(runner *run);
void records_send_end(runner *run);

// The state record of a body that exists. Its name lasts until the next record is built.
log_record records_describe_body(runner *run, uint32_t body);
log_record records_describe_joint(const runner *run, uint32_t joint);

// Spells the names of an event's sides: self, other, self's body, other's body. The world, as a
// joint's side, is "". It uses four rooms.
void records_name_sides(const runner *run, const phys_event *event, text *rooms,
                        const char *names[4]);

// ---- expect.c: what each expectation selects

bool expect_open(runner *run);
void expect_close(matcher *expect);
void expect_take(runner *run, const log_record *record);

// False only if no entry can select any result of this query in this frame.
bool expect_may_select(const runner *run, const scene_query *query);

// Looks at the bodies and joints that entries select in this frame.
void expect_play_frame(runner *run);

// Whether a script entry's `if` holds now.
bool expect_holds_now(runner *run, const cue *call);

#endif
