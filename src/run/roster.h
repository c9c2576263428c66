// Who is who in a run: the number, handle and name of every body and joint that it has made.
#ifndef RUN_ROSTER_H
#define RUN_ROSTER_H

#include "scene/scene.h"
#include "util/string_map.h"

// The number of no body or joint.
#define ROSTER_NONE UINT32_MAX

typedef struct roster_body {
    phys_body_id id;
    const char *name; // Null for a copy of a loaded grid, whose name is spelled when it is needed.
    uint32_t origin;  // See roster_source().
    uint32_t copy;
    uint32_t colliders_made;
    uint32_t heard; // The kinds of event that it has a listener for.
} roster_body;

typedef struct roster_joint {
    phys_joint_id id;
    const char *name;
    phys_joint_type type;
    uint32_t a; // The number of its first body.
} roster_joint;

typedef ARRAY(uint32_t) number_array;

// The bodies or joints that fit one wildcard pattern, of the first `scanned`.
typedef struct roster_selection {
    number_array numbers;
    uint32_t scanned;
} roster_selection;

// The names of one kind of thing.
typedef struct roster_names {
    string_map numbers;
    string_map repeats;  // From a name to the last n that it was given as "#n".
    string_map patterns; // From a pattern to its place in `selections`.
    ARRAY(roster_selection) selections;
} roster_names;

// Begin with only `source` set.
typedef struct roster {
    const scene *source;
    ARRAY(roster_body) bodies;
    ARRAY(roster_joint) joints;
    roster_names body_names, joint_names;
    string_map grids; // From a loaded grid's name to the number of its first copy.
    arena strings;
    text spelling;
    uint32_t only; // Holds a selection of one.
    bool failed;   // Whether memory has run out.
} roster;

// Some numbers, ascending. They last until the next selection.
typedef struct roster_span {
    const uint32_t *items;
    size_t count;
} roster_span;

void roster_free(roster *cast);

// What a body was made from: origins count the scene's bodies, then its script entries.
const scene_body *roster_source(const roster *cast, uint32_t origin);

// Each names a newcomer, which gets the next number, and leaves its handle for the caller to set.
// Null if there is no memory.
roster_body *roster_add_body(roster *cast, uint32_t origin, uint32_t copy);
roster_joint *roster_add_joint(roster *cast, const char *name);

// The user value of a body's `index`th collider. `action` is the place in the script of the entry
// that attached it, or ROSTER_NONE.
uint64_t roster_collider_user(uint32_t index, uint32_t action);

// Writes "name-7" or "name#2" into `room`, and returns it.
const char *roster_spell(text *room, const char *name, char mark, uint32_t number);

// The result may lie in `room`.
const char *roster_body_name(const roster *cast, uint32_t body, text *room);
const char *roster_collider_name(const roster *cast, uint32_t body, uint64_t user, text *room);

// By exact name, removed or not; ROSTER_NONE if it has not been made.
uint32_t roster_find_body(const roster *cast, const char *name, size_t length);
uint32_t roster_find_joint(const roster *cast, const char *name);

// Whether `part`, which follows the body's name and a dot, is this collider's name or index.
bool roster_collider_is(const roster *cast, uint32_t body, uint64_t user, const char *part);

// Those that fit a pattern and still exist. Each is tried against a pattern only once in a run.
roster_span roster_select_bodies(roster *cast, const phys_world *world, const char *pattern);
roster_span roster_select_joints(roster *cast, const phys_world *world, const char *pattern);

#endif
