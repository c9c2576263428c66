#include "view/bodies.h"

// The model of a body whose colliders have yet to be read.
#define UNKNOWN_MODEL UINT32_MAX

// A walk leaves the body's own velocity alone, so its real one comes from how far it got.
static void add_walk(recorded_body *body, phys_vec3 to) {
    body->walking = true;
    body->walked.x += to.x - body->position.x;
    body->walked.y += to.y - body->position.y;
    body->walked.z += to.z - body->position.z;
    body->position = to;
}

void bodies_observe(const phys_world *world, const phys_edit *edit, void *recorder) {
    body_recorder *self = recorder;
    phys_body_def def = phys_body_def_default();
    if (edit->kind == PHYS_EDIT_COLLIDER_UPDATE) {
        catalogue_change(self->geometry, &edit->old_collider_def->shape,
                         &edit->collider_def->shape);
    }
    if (phys_body_get_def(world, edit->body, &def) != PHYS_OK || def.user >= self->all.count) {
        return;
    }
    recorded_body *body = &self->all.items[def.user];
    switch (edit->kind) {
    case PHYS_EDIT_COLLIDER_CREATE:
    case PHYS_EDIT_COLLIDER_REMOVE:
    case PHYS_EDIT_COLLIDER_UPDATE:
    case PHYS_EDIT_COLLIDER_TRIGGER: body->model = UNKNOWN_MODEL; break;
    case PHYS_EDIT_BODY_POSE: body->position = def.position; break;
    case PHYS_EDIT_BODY_SLIDE: add_walk(body, def.position); break;
    default: break;
    }
}

// False if the body is gone.
static bool record_body(body_recorder *recorder, const runner *run, uint32_t number) {
    recorded_body *body = &recorder->all.items[number];
    track_state state = {.model = body->model, .walking = body->walking};
    if (simulation_body_state(run_simulation(run), run_body(run, number), &state.body) != PHYS_OK) {
        tracks_add(&recorder->tracks, number, run_frame(run), NULL);
        wheels_record(&recorder->wheels, recorder->geometry, run, number, NULL, &body->wheels);
        return false;
    }
    if (state.model == UNKNOWN_MODEL) {
        state.model = catalogue_model(recorder->geometry, run_world(run), run_body(run, number));
    }
    if (state.walking) {
        float hz = recorder->hz;
        state.body.velocity =
            (phys_vec3){body->walked.x * hz, body->walked.y * hz, body->walked.z * hz};
    }
    *body = (recorded_body){
        .model = state.model, .position = state.body.position, .wheels = body->wheels};
    tracks_add(&recorder->tracks, number, run_frame(run), &state);
    wheels_record(&recorder->wheels, recorder->geometry, run, number, &state.body, &body->wheels);
    return true;
}

void bodies_record(body_recorder *recorder, const runner *run) {
    while (!recorder->failed && recorder->all.count < run_body_count(run)) {
        uint32_t number = (uint32_t)recorder->all.count;
        recorder->failed = !ARRAY_PUSH(recorder->all, (recorded_body){.model = UNKNOWN_MODEL}) ||
                           !ARRAY_PUSH(recorder->bodies, number);
    }
    size_t kept = 0;
    for (size_t i = 0; i < recorder->bodies.count; i++) {
        if (record_body(recorder, run, recorder->bodies.items[i])) {
            recorder->bodies.items[kept++] = recorder->bodies.items[i];
        }
    }
    recorder->bodies.count = kept;
}

void bodies_write(const body_recorder *recorder, const runner *run, text *json) {
    table names = {0};
    text room = {0};
    for (uint32_t body = 0; body < run_body_count(run); body++) {
        text_add_quoted(table_add(&names), run_body_name(run, body, &room));
    }
    json->failed |= recorder->failed || room.failed;
    table_write(&names, "names", json);
    tracks_write(&recorder->tracks, "tracks", json);
    wheels_write(&recorder->wheels, json);
    table_free(&names);
    text_free(&room);
}

void bodies_free(body_recorder *recorder) {
    tracks_free(&recorder->tracks);
    free(recorder->all.items);
    free(recorder->bodies.items);
    wheels_free(&recorder->wheels);
}
