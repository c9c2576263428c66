// Decides when script entries run: in their frames, or inside listeners.
#include "run/runner.h"

bool script_open(runner *run) {
    script_state *script = &run->script;
    size_t count = run->source->script.count;
    script->spent = calloc(count + 1, sizeof *script->spent);
    if (!script->spent) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const scene_action *action = &run->source->script.items[i];
        scene_window window = action->frame.every ? action->frame : (scene_window){0, 0, 1};
        if (!action->handler && !agenda_add(&script->timed, i, window, run->frames_played)) {
            return false;
        }
    }
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        const scene_action *action = &run->source->script.items[i];
        if (action->handler && !pattern_index_add(&script->handlers, action->self, i)) {
            return false;
        }
    }
    return true;
}

void script_close(script_state *script) {
    free(script->timed.items);
    free(script->spent);
    pattern_index_free(&script->handlers);
    for (size_t i = 0; i < COUNT_OF(script->names); i++) {
        text_free(&script->names[i]);
    }
}

static void play(runner *run, uint32_t entry, const phys_event *event) {
    cue call = {&run->source->script.items[entry], event};
    if (run->script.spent[entry]) {
        return;
    }
    if (event && ++run->script.operations > RUN_MAX_HANDLER_OPERATIONS) {
        run_stop(run, call.action, "more than the limit of %d handler operations in a frame",
                 RUN_MAX_HANDLER_OPERATIONS);
        return;
    }
    if (call.action->condition && !expect_holds_now(run, &call)) {
        return;
    }
    run->script.spent[entry] = call.action->once;
    operation_perform(run, &call);
}

void script_play_frame(runner *run) {
    uint32_t entry;
    while (run->stopped == OUTCOME_OK && agenda_next(&run->script.timed, run->frame, &entry)) {
        play(run, entry, NULL);
    }
}

// ---- Handlers

static int count_living_sides(const phys_world *world, const phys_event *event) {
    if (event->kind == PHYS_EVENT_JOINT_BREAK) {
        return phys_body_exists(world, event->self.body) +
               phys_body_exists(world, event->other.body);
    }
    return phys_collider_exists(world, event->self.collider) +
           phys_collider_exists(world, event->other.collider);
}

// One listener serves all of a body's handlers, and treats them as the library would treat one
// listener each: once a side has been removed, the rest do not hear the event.
static void hear(phys_world *world, const phys_event *event, void *context) {
    runner *run = context;
    if (run->stopped != OUTCOME_OK) {
        return;
    }
    records_send_events(run);

    const char *names[4];
    records_name_sides(run, event, run->script.names, names);
    // A joint's name stands for its first body.
    if (event->kind == PHYS_EVENT_JOINT_BREAK && event->joint_user < run->cast.joints.count &&
        run->cast.joints.items[event->joint_user].a == event->self.body_user) {
        names[0] = run_joint_name(run, event->joint_user);
    }

    int sides = count_living_sides(world, event);
    pattern_search search =
        pattern_index_search(&run->script.handlers, (const char *[]){names[0], names[2]}, 2);
    for (uint32_t entry; pattern_search_next(&search, &entry);) {
        const scene_action *action = &run->source->script.items[entry];
        if (action->on != event->kind || !pattern_fits(action->self, names[0], names[2]) ||
            !pattern_fits(action->other, names[1], names[3])) {
            continue;
        }
        play(run, entry, event);
        if (run->stopped != OUTCOME_OK || count_living_sides(world, event) < sides) {
            return;
        }
    }
}

phys_status script_add_listener(runner *run, uint32_t body, uint32_t kinds) {
    return kinds ? simulation_listen(&run->sim, run_body(run, body), kinds, hear, run) : PHYS_OK;
}

bool script_listen(runner *run, uint32_t body, const char *name) {
    roster_body *listener = &run->cast.bodies.items[body];
    uint32_t kinds = 0;
    pattern_search search = pattern_index_search(&run->script.handlers, &name, 1);
    for (uint32_t entry; pattern_search_next(&search, &entry);) {
        const scene_action *action = &run->source->script.items[entry];
        uint32_t kind = PHYS_EVENT_BIT(action->on);
        if (!((listener->heard | kinds) & kind) && pattern_fits(action->self, name, NULL)) {
            kinds |= kind;
        }
    }
    listener->heard |= kinds;
    return run_accept(run, NULL, script_add_listener(run, body, kinds));
}

bool script_listen_to_body(runner *run, uint32_t body) {
    if (run->script.handlers.links.count == 0) {
        return true;
    }
    text *room = &run->names[0];
    bool listening = script_listen(run, body, run_body_name(run, body, room));
    uint32_t count = roster_source(&run->cast, run->cast.bodies.items[body].origin)->collider_count;
    for (uint32_t i = 0; listening && count > 1 && i < count; i++) {
        uint64_t collider = roster_collider_user(i, ROSTER_NONE);
        listening = script_listen(run, body, run_collider_name(run, body, collider, room));
    }
    return listening;
}

// ---- The bodies that an entry names

uint32_t script_find_body(const runner *run, const phys_event *event, const char *name) {
    if (event && name[0] == '$') {
        const phys_event_side *side = strcmp(name, SCENE_SELF) == 0 ? &event->self : &event->other;
        bool known = side->body_user < run->cast.bodies.count;
        return known && phys_body_exists(run->sim.world, side->body) ? (uint32_t)side->body_user
                                                                     : ROSTER_NONE;
    }
    uint32_t body = roster_find_body(&run->cast, name, strlen(name));
    return phys_body_exists(run->sim.world, run_body(run, body)) ? body : ROSTER_NONE;
}

roster_span script_select_bodies(runner *run, const phys_event *event, const char *pattern) {
    if (pattern[0] != '$') {
        return roster_select_bodies(&run->cast, run->sim.world, pattern);
    }
    run->cast.only = script_find_body(run, event, pattern);
    return (roster_span){&run->cast.only, run->cast.only != ROSTER_NONE};
}

bool script_add_origin(const runner *run, const phys_event *event, const char *relative_to,
                       phys_vec3 *point) {
    if (!relative_to) {
        return true;
    }
    phys_body_id body = run_body(run, script_find_body(run, event, relative_to));
    phys_body_state state;
    if (phys_body_get_state(run->sim.world, body, &state) != PHYS_OK) {
        return false;
    }
    point->x += state.position.x;
    point->y += state.position.y;
    point->z += state.position.z;
    return true;
}

// ---- The colliders that an entry names

phys_collider_id *script_list_colliders(runner *run, phys_body_id body, uint32_t *count) {
    *count = phys_body_colliders(run->sim.world, body, NULL, 0);
    phys_collider_id *colliders = calloc((size_t)*count + 1, sizeof *colliders);
    if (colliders) {
        phys_body_colliders(run->sim.world, body, colliders, *count);
    } else {
        *count = 0;
        run_out_of_memory(run);
    }
    return colliders;
}

// `part` is what follows the body's name and a dot, or null for its first collider.
static phys_collider_id find_part(runner *run, uint32_t body, const char *part) {
    phys_collider_id found = {0};
    uint32_t count;
    phys_collider_id *colliders = script_list_colliders(run, run_body(run, body), &count);
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def def = phys_collider_def_default();
        phys_collider_get_def(run->sim.world, colliders[i], &def);
        if (part ? roster_collider_is(&run->cast, body, def.user, part) : (uint32_t)def.user == 0) {
            found = colliders[i];
            break;
        }
    }
    free(colliders);
    return found;
}

phys_collider_id script_find_collider(runner *run, const phys_event *event, const char *name) {
    if (event && name[0] == '$') {
        return (strcmp(name, SCENE_SELF) == 0 ? event->self : event->other).collider;
    }
    // Names may hold dots themselves, so each place where the body's name could end is tried.
    for (size_t length = strlen(name); length > 0; length--) {
        if (name[length] != '\0' && name[length] != '.') {
            continue;
        }
        uint32_t body = roster_find_body(&run->cast, name, length);
        if (body == ROSTER_NONE) {
            continue;
        }
        phys_collider_id found = find_part(run, body, name[length] ? name + length + 1 : NULL);
        if (phys_collider_exists(run->sim.world, found)) {
            return found;
        }
    }
    return (phys_collider_id){0};
}
