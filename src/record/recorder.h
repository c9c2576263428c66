// The inside of a recorder. It keeps a scene whose items know each other by number, since a name
// may be given at any time; the names are filled in when it is written.
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "physsim/record.h"
#include "scene/scene.h"

// The number of nothing.
#define NOBODY UINT32_MAX

enum { FAULT_SIZE = 256 };

// A body, collider or joint. Each kind is numbered in order of creation.
typedef struct member {
    uint32_t generation;
    const char *wanted; // The name that the program gave, or null.
    const char *name;   // Only while the scene is being written.
    union {
        struct {
            uint32_t born_with, made; // Its colliders at first, and ever.
        } body;
        struct {
            uint32_t body, index;
        } collider;
        struct {
            phys_joint_type type;
            uint32_t a, b;
        } joint;
    };
} member;

typedef struct troupe {
    ARRAY(member) members;
    ARRAY(uint32_t) by_slot; // From a handle's index to the last member that had it, or NOBODY.
} troupe;

typedef enum member_kind { OF_BODY, OF_COLLIDER, OF_JOINT, OF_WORLD } member_kind;

// What a script entry makes or acts on.
typedef struct subject {
    member_kind kind;
    uint32_t number;
} subject;

struct phys_recorder {
    phys_world *world; // Null once it is no longer observed.
    scene recording;
    troupe cast[OF_WORLD];
    ARRAY(subject) subjects;             // One a script entry.
    size_t last_frame_at, this_frame_at; // Where these frames' entries begin.
    uint64_t triangles;
    uint64_t final_hash; // Of a world that is no longer observed.

    phys_status status;
    char fault[FAULT_SIZE];        // Goes with `status`.
    char output_fault[FAULT_SIZE]; // Of the last attempt to write.
    text json;
};

// ---- recorder.c

// Each ends the recording, unless a fault has done so already, and returns false.
bool recorder_fail(phys_recorder *recorder, phys_status status, const char *cause);
bool recorder_out_of_memory(phys_recorder *recorder);

// Makes room for a newcomer in that slot, so that troupe_enter() cannot fail.
bool troupe_reserve(troupe *group, uint32_t slot);

// Returns its number.
uint32_t troupe_enter(troupe *group, uint32_t slot, member newcomer);

// ---- edits.c and things.c: each is false after a fault

// Adds a change to the scene.
bool record_edit(phys_recorder *recorder, const phys_edit *edit);

// Adds an entry to this frame's script.
bool record_action(phys_recorder *recorder, scene_action action, subject about);

bool record_body(phys_recorder *recorder, phys_body_id id, const phys_body_def *def);
bool record_collider(phys_recorder *recorder, const phys_edit *edit);
bool record_joint(phys_recorder *recorder, phys_joint_id id, const phys_joint_def *def);

// A joint's settings in a scene's terms, without what a joint of this type ignores.
scene_limits describe_limits(phys_joint_limits limits, phys_joint_type type);
phys_joint_motor describe_motor(phys_joint_motor motor, phys_joint_type type);

// ---- shapes.c

bool record_shape(phys_recorder *recorder, const phys_shape *shape, scene_shape *out);

// ---- naming.c

// Fills in every name of the scene from `strings`. False if there is no memory.
bool recorder_name_all(phys_recorder *recorder, arena *strings);

#endif
