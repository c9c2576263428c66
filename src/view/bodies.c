#include "view/bodies.h"

// The model of a body whose colliders have yet to be read.
#define UNKNOWN_MODEL UINT32_MAX

// ---- Bodies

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
    if (phys_body_get_def(world, edit->body, &def) != PHYS_OK || def.user >= self->all.count) {
        return;
    }
    recorded_body *body = &self->all.items[def.user];
    switch (edit->kind) {
    case PHYS_EDIT_COLLIDER_CREATE:
    case PHYS_EDIT_COLLIDER_REMOVE:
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
    *body = (recorded_body){.model = state.model, .position = state.body.position};
    tracks_add(&recorder->tracks, number, run_frame(run), &state);
    return true;
}

static void record_bodies(body_recorder *recorder, const runner *run) {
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

// ---- Joints

static phys_vec3 cross(phys_vec3 a, phys_vec3 b) {
    return (phys_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static phys_vec3 rotate_inverse(phys_quat rotation, phys_vec3 v) {
    phys_vec3 axis = {rotation.x, rotation.y, rotation.z};
    phys_vec3 once = cross(axis, v), twice = cross(axis, once);
    return (phys_vec3){v.x + 2 * (twice.x - rotation.w * once.x),
                       v.y + 2 * (twice.y - rotation.w * once.y),
                       v.z + 2 * (twice.z - rotation.w * once.z)};
}

// Adds the body's number, or -1 for the world, and the anchor in its frame. Returns its rotation.
static phys_quat add_joint_end(text *row, const phys_world *world, phys_body_id body,
                               phys_vec3 anchor) {
    phys_body_def def = phys_body_def_default();
    bool exists = phys_body_get_def(world, body, &def) == PHYS_OK;
    text_format(row, ",%d", exists ? (int)def.user : -1);
    phys_vec3 at = def.position;
    row_add_vector(row, rotate_inverse(def.rotation, (phys_vec3){anchor.x - at.x, anchor.y - at.y,
                                                                 anchor.z - at.z}));
    return def.rotation;
}

// Anchors never move on their bodies, so a joint is described once.
static bool add_joint(body_recorder *recorder, const runner *run, uint32_t joint) {
    static const char *const types[] = {"fixed", "ball", "hinge", "slider", "distance"};
    const phys_world *world = run_world(run);
    phys_joint_def def = phys_joint_def_default();
    if (phys_joint_get_def(world, run_joint(run, joint), &def) != PHYS_OK) {
        return true;
    }
    text *row = table_add(&recorder->joint_rows);
    text_format(row, "[%u,", joint);
    text_add_quoted(row, run_joint_name(run, joint));
    text_format(row, ",\"%s\",%u", types[def.type], run_frame(run));
    add_joint_end(row, world, def.a, def.anchor);
    row_add_vector(row, rotate_inverse(add_joint_end(row, world, def.b, def.anchor_b), def.axis));
    text_add_char(row, ']');
    return ARRAY_PUSH(recorder->joints, joint);
}

static void record_joints(body_recorder *recorder, const runner *run) {
    size_t kept = 0;
    for (size_t i = 0; i < recorder->joints.count; i++) {
        uint32_t joint = recorder->joints.items[i];
        if (phys_joint_exists(run_world(run), run_joint(run, joint))) {
            recorder->joints.items[kept++] = joint;
        } else {
            text_format(table_add(&recorder->joint_ends), "[%u,%u]", joint, run_frame(run));
        }
    }
    recorder->joints.count = kept;
    while (recorder->joints_seen < run_joint_count(run)) {
        recorder->failed |= !add_joint(recorder, run, recorder->joints_seen++);
    }
}

// ---- Both

void bodies_record(body_recorder *recorder, const runner *run) {
    record_bodies(recorder, run);
    record_joints(recorder, run);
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
    table_write(&recorder->joint_rows, "joints", json);
    table_write(&recorder->joint_ends, "jointEnds", json);
    table_free(&names);
    text_free(&room);
}

void bodies_free(body_recorder *recorder) {
    tracks_free(&recorder->tracks);
    free(recorder->all.items);
    free(recorder->bodies.items);
    free(recorder->joints.items);
    table_free(&recorder->joint_rows);
    table_free(&recorder->joint_ends);
}
