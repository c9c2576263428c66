// Builds the records of events and states, and hands every record to those who want it.
#include "run/runner.h"

_Static_assert((int)LOG_COLLISION_HIT == (int)PHYS_EVENT_COLLISION_HIT,
               "an event's kind is its record's type");

uint32_t records_unknown_keys(const engine *chosen) {
    const uint32_t support = LOG_BIT(LOG_KEY_GROUNDED) | LOG_BIT(LOG_KEY_ON_WALL);
    return (engine_has(chosen, FEATURE_CONTACTS) ? 0 : support) |
           (engine_has(chosen, FEATURE_IMPULSES) ? 0 : LOG_BIT(LOG_KEY_IMPULSE)) |
           (engine_has(chosen, FEATURE_JOINT_FORCES) ? 0 : LOG_BIT(LOG_KEY_FORCE)) |
           (engine_has(chosen, FEATURE_JOINT_TORQUES) ? 0 : LOG_BIT(LOG_KEY_TORQUE)) |
           (engine_has(chosen, FEATURE_APPROACH_SPEEDS) ? 0 : LOG_BIT(LOG_KEY_SPEED)) |
           (engine_has(chosen, FEATURE_SLEEP) ? 0 : LOG_BIT(LOG_KEY_ASLEEP));
}

void records_send(runner *run, log_record *record) {
    record->frame = run->frame;
    record->keys &= ~run->unknown_keys;
    for (uint32_t i = 0; i < run->sink_count; i++) {
        if (run->sinks[i].types & LOG_BIT(record->type)) {
            run->sinks[i].take(run->sinks[i].context, record);
        }
    }
    if (run->expect.types & LOG_BIT(record->type)) {
        expect_take(run, record);
    }
}

void record_set_facet(log_record *record, uint32_t triangle, uint32_t material) {
    record->triangle = triangle;
    record->material = material;
    record->keys &= triangle == PHYS_NO_INDEX ? ~LOG_BIT(LOG_KEY_TRIANGLE) : ~0u;
    record->keys &= material == PHYS_NO_INDEX ? ~LOG_BIT(LOG_KEY_MATERIAL) : ~0u;
}

// ---- Events

void records_name_sides(const runner *run, const phys_event *event, text *rooms,
                        const char *names[4]) {
    for (int i = 0; i < 2; i++) {
        const phys_event_side *side = i == 0 ? &event->self : &event->other;
        bool is_world = side->body.index == 0 && side->body.generation == 0;
        names[2 + i] = is_world ? "" : run_body_name(run, side->body_user, &rooms[2 + i]);
        names[i] = event->kind == PHYS_EVENT_JOINT_BREAK
                       ? names[2 + i]
                       : run_collider_name(run, side->body_user, side->collider_user, &rooms[i]);
    }
}

static log_record describe_event(runner *run, const phys_event *event, log_type type) {
    const char *names[4];
    records_name_sides(run, event, run->names, names);
    log_record record = {.type = type,
                         .names = {names[0], names[1]},
                         .bodies = {names[2], names[3]},
                         .keys = log_layouts[type].keys};
    if (type == LOG_JOINT_BREAK) {
        record.names[0] = run_joint_name(run, event->joint_user);
    }
    record_set_vector(record.point, event->point);
    record_set_vector(record.normal, event->normal);
    record.penetration = event->penetration;
    record.impulse = event->impulse;
    record.stays = event->stays;
    record.speed = event->speed;
    record_set_facet(&record, event->triangle, event->material);
    return record;
}

void records_send_events(runner *run) {
    bool due = run->events_pending && ((run->listed | run->expect.types) & LOG_EVENTS);
    run->events_pending = false;
    if (!due) {
        return;
    }
    size_t count;
    const phys_event *events = simulation_events(&run->sim, &count);
    for (size_t i = 0; i < count; i++) {
        log_type type = (log_type)events[i].kind;
        if (records_wanted(run, type)) {
            log_record record = describe_event(run, &events[i], type);
            records_send(run, &record);
        }
    }
}

void records_send_callback(runner *run, const phys_event *event) {
    if (!records_wanted(run, LOG_CALLBACK)) {
        return;
    }
    log_record record = describe_event(run, event, LOG_CALLBACK);
    record.names[2] = record.names[1];
    record.names[1] = record.names[0];
    record.names[0] = phys_event_kind_name(event->kind);
    record.keys &= log_layouts[event->kind].keys;
    records_send(run, &record);
}

// ---- States

// Brings the list of bodies that are not static up to date. It starts again after a change of type.
static bool show_movers(runner *run) {
    roster_selection *shown = &run->shown;
    if (shown->scanned == 0) {
        shown->numbers.count = 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < shown->numbers.count; i++) {
        if (phys_body_exists(run->sim.world, run_body(run, shown->numbers.items[i]))) {
            shown->numbers.items[kept++] = shown->numbers.items[i];
        }
    }
    shown->numbers.count = kept;

    for (; shown->scanned < run_body_count(run); shown->scanned++) {
        phys_body_state state;
        if (phys_body_get_state(run->sim.world, run_body(run, shown->scanned), &state) == PHYS_OK &&
            state.type != PHYS_BODY_STATIC && !ARRAY_PUSH(shown->numbers, shown->scanned)) {
            return false;
        }
    }
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// Lists the bodies or joints that fit any of the patterns, in order. One that fits several is
// listed as often.
static bool list_fitting(runner *run, scene_strings patterns, bool joints, number_array *shown) {
    shown->count = 0;
    for (uint32_t i = 0; i < patterns.count; i++) {
        roster_span found =
            joints ? roster_select_joints(&run->cast, run->sim.world, patterns.items[i])
                   : roster_select_bodies(&run->cast, run->sim.world, patterns.items[i]);
        for (size_t k = 0; k < found.count; k++) {
            if (!ARRAY_PUSH(*shown, found.items[k])) {
                return false;
            }
        }
    }
    if (patterns.count > 1 && shown->count > 1) {
        qsort(shown->items, shown->count, sizeof *shown->items, compare_numbers);
    }
    return true;
}

log_record records_describe_body(runner *run, uint32_t body) {
    phys_body_state state = {0};
    simulation_body_state(&run->sim, run_body(run, body), &state);
    log_record record = {
        .type = LOG_STATE,
        .names = {run_body_name(run, body, &run->names[0])},
        .keys = log_layouts[LOG_STATE].keys & ~(state.enabled ? LOG_BIT(LOG_KEY_ENABLED) : 0),
        .rotation = {state.rotation.x, state.rotation.y, state.rotation.z, state.rotation.w},
        .grounded = state.grounded,
        .on_wall = state.on_wall,
        .asleep = state.asleep,
    };
    record_set_vector(record.position, state.position);
    record_set_vector(record.velocity, state.velocity);
    record_set_vector(record.angular_velocity, state.angular_velocity);
    return record;
}

static void send_bodies(runner *run) {
    scene_strings patterns = run->options.log.bodies;
    if (!(patterns.items ? list_fitting(run, patterns, false, &run->shown.numbers)
                         : show_movers(run))) {
        run_out_of_memory(run);
        return;
    }
    const number_array *shown = &run->shown.numbers;
    for (size_t i = 0; i < shown->count; i++) {
        if (i == 0 || shown->items[i] != shown->items[i - 1]) {
            log_record record = records_describe_body(run, shown->items[i]);
            records_send(run, &record);
        }
    }
}

log_record records_describe_joint(const runner *run, uint32_t joint) {
    phys_joint_state state = {0};
    simulation_joint_state(&run->sim, run_joint(run, joint), &state);
    log_record record = {.type = LOG_JOINT,
                         .names = {run_joint_name(run, joint)},
                         .keys = log_layouts[LOG_JOINT].keys,
                         .angle = scene_degrees(state.angle),
                         .travel = state.travel};
    record_set_vector(record.force, state.force);
    record_set_vector(record.torque, state.torque);
    for (size_t i = 0; i < 3; i++) {
        record.linear[i] = state.axes[PHYS_LINEAR_X + i];
        record.angular[i] = scene_degrees(state.axes[PHYS_ANGULAR_X + i]);
    }
    if (run->cast.joints.items[joint].type != PHYS_JOINT_GENERIC) {
        record.keys &= ~(LOG_BIT(LOG_KEY_LINEAR) | LOG_BIT(LOG_KEY_ANGULAR));
    }
    return record;
}

static void send_joints(runner *run) {
    number_array shown = {0};
    if (!list_fitting(run, run->options.log.joints, true, &shown)) {
        run_out_of_memory(run);
    }
    for (size_t i = 0; i < shown.count; i++) {
        if (i == 0 || shown.items[i] != shown.items[i - 1]) {
            log_record record = records_describe_joint(run, shown.items[i]);
            records_send(run, &record);
        }
    }
    free(shown.items);
}

static void send_wheels(runner *run) {
    number_array shown = {0};
    if (!list_fitting(run, run->options.log.wheels, false, &shown)) {
        run_out_of_memory(run);
    }
    for (size_t i = 0; i < shown.count; i++) {
        bool repeated = i > 0 && shown.items[i] == shown.items[i - 1];
        log_record record;
        for (uint32_t k = 0; !repeated && vehicles_describe_wheel(run, shown.items[i], k, &record);
             k++) {
            records_send(run, &record);
        }
    }
    free(shown.items);
}

void records_send_states(runner *run) {
    const scene_log *settings = &run->options.log;
    bool last = run->frame == run->options.frames;
    bool due = last || (settings->states > 0 && run->frame % settings->states == 0);
    if (due && records_wanted(run, LOG_STATE)) {
        send_bodies(run);
    }
    if (due && records_wanted(run, LOG_JOINT)) {
        send_joints(run);
    }
    if (due && records_wanted(run, LOG_WHEEL)) {
        send_wheels(run);
    }
    if (records_wanted(run, LOG_HASH) && settings->hash > 0 &&
        (last || (run->frame > 0 && run->frame % settings->hash == 0))) {
        log_record record = {.type = LOG_HASH, .keys = log_layouts[LOG_HASH].keys};
        record.hash = simulation_hash(&run->sim);
        records_send(run, &record);
    }
}

// ---- The end

static bool send_touching(runner *run, size_t count) {
    phys_event *pairs = calloc(count, sizeof *pairs);
    bool listed = run_accept(run, NULL,
                             pairs ? simulation_touching(&run->sim, pairs, count, &count)
                                   : PHYS_ERROR_MEMORY);
    for (size_t i = 0; pairs && listed && i < count; i++) {
        log_record record = describe_event(run, &pairs[i], LOG_TOUCHING);
        records_send(run, &record);
    }
    free(pairs);
    return listed;
}

void records_send_end(runner *run) {
    phys_world_stats stats = simulation_stats(&run->sim);
    if (records_wanted(run, LOG_TOUCHING) && stats.touching > 0 &&
        !send_touching(run, stats.touching)) {
        return;
    }
    log_record record = {.type = LOG_END, .keys = log_layouts[LOG_END].keys};
    record.events = stats.events;
    record.hit_count = run->totals.hits;
    records_send(run, &record);
}
