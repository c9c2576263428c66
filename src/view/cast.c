#include "view/cast.h"

// The look of a body whose colliders have yet to be read.
#define UNKNOWN_LOOK UINT32_MAX

// ---- Bodies

void cast_observe(const phys_world *world, const phys_edit *edit, void *players) {
    cast *self = players;
    phys_body_def def = phys_body_def_default();
    if ((edit->kind == PHYS_EDIT_COLLIDER_CREATE || edit->kind == PHYS_EDIT_COLLIDER_REMOVE ||
         edit->kind == PHYS_EDIT_COLLIDER_TRIGGER) &&
        phys_body_get_def(world, edit->body, &def) == PHYS_OK && def.user < self->looks.count) {
        self->looks.items[def.user] = UNKNOWN_LOOK;
    }
}

// False if the body is gone.
static bool record_body(cast *players, const runner *run, uint32_t body) {
    phys_body_state state;
    bool exists = phys_body_get_state(run_world(run), run_body(run, body), &state) == PHYS_OK;
    uint32_t *look = &players->looks.items[body];
    if (exists && *look == UNKNOWN_LOOK) {
        *look = catalogue_look(players->drawn, run_world(run), run_body(run, body));
    }
    tracks_add(&players->tracks, body, run_frame(run), exists ? &state : NULL, *look);
    return exists;
}

static void record_bodies(cast *players, const runner *run) {
    while (!players->failed && players->looks.count < run_body_count(run)) {
        uint32_t body = (uint32_t)players->looks.count;
        players->failed =
            !ARRAY_PUSH(players->looks, UNKNOWN_LOOK) || !ARRAY_PUSH(players->bodies, body);
    }
    size_t kept = 0;
    for (size_t i = 0; i < players->bodies.count; i++) {
        if (record_body(players, run, players->bodies.items[i])) {
            players->bodies.items[kept++] = players->bodies.items[i];
        }
    }
    players->bodies.count = kept;
}

// ---- Joints

static phys_vec3 cross(phys_vec3 a, phys_vec3 b) {
    return (phys_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static phys_vec3 unturn(phys_quat rotation, phys_vec3 v) {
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
    row_add_vector(
        row, unturn(def.rotation, (phys_vec3){anchor.x - at.x, anchor.y - at.y, anchor.z - at.z}));
    return def.rotation;
}

// Anchors never move on their bodies, so a joint is described once.
static bool add_joint(cast *players, const runner *run, uint32_t joint) {
    static const char *const types[] = {"fixed", "ball", "hinge", "slider", "distance"};
    const phys_world *world = run_world(run);
    phys_joint_def def = phys_joint_def_default();
    if (phys_joint_get_def(world, run_joint(run, joint), &def) != PHYS_OK) {
        return true;
    }
    text *row = table_add(&players->joint_rows);
    text_format(row, "[%u,", joint);
    text_add_quoted(row, run_joint_name(run, joint));
    text_format(row, ",\"%s\",%u", types[def.type], run_frame(run));
    add_joint_end(row, world, def.a, def.anchor);
    row_add_vector(row, unturn(add_joint_end(row, world, def.b, def.anchor_b), def.axis));
    text_add_char(row, ']');
    return ARRAY_PUSH(players->joints, joint);
}

static void record_joints(cast *players, const runner *run) {
    size_t kept = 0;
    for (size_t i = 0; i < players->joints.count; i++) {
        uint32_t joint = players->joints.items[i];
        if (phys_joint_exists(run_world(run), run_joint(run, joint))) {
            players->joints.items[kept++] = joint;
        } else {
            text_format(table_add(&players->joint_ends), "[%u,%u]", joint, run_frame(run));
        }
    }
    players->joints.count = kept;
    while (players->joints_seen < run_joint_count(run)) {
        players->failed |= !add_joint(players, run, players->joints_seen++);
    }
}

// ---- Both

void cast_record(cast *players, const runner *run) {
    record_bodies(players, run);
    record_joints(players, run);
}

void cast_write(const cast *players, const runner *run, text *json) {
    table names = {0};
    text room = {0};
    for (uint32_t body = 0; body < run_body_count(run); body++) {
        text_add_quoted(table_add(&names), run_body_name(run, body, &room));
    }
    json->failed |= players->failed || room.failed;
    table_write(&names, "names", json);
    tracks_write(&players->tracks, "tracks", json);
    table_write(&players->joint_rows, "joints", json);
    table_write(&players->joint_ends, "jointEnds", json);
    table_free(&names);
    text_free(&room);
}

void cast_free(cast *players) {
    tracks_free(&players->tracks);
    free(players->looks.items);
    free(players->bodies.items);
    free(players->joints.items);
    table_free(&players->joint_rows);
    table_free(&players->joint_ends);
}
