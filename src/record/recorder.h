// The inside of a recorder. It keeps a journal whose entries know things by number, since a name
// may be given at any time; the scene is put together when it is written.
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "physsim/record.h"
#include "record/journal.h"
#include "util/string_map.h"

enum { FAULT_SIZE = 256 };

// Which tells 0 from -0, and takes a NaN for itself.
#define SAME_BITS(a, b) same_bytes(&(a), &(b), sizeof(a))

static inline bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

typedef enum member_kind { OF_BODY, OF_COLLIDER, OF_JOINT, MEMBER_KINDS } member_kind;

// A body, collider or joint. They are numbered in order of creation, and one that a rollback has
// undone keeps its number.
typedef struct member {
    member_kind kind;
    uint32_t slot, generation; // Its handle.
    uint32_t displaced;        // The member that had the slot before it, or NOBODY.
    const char *wanted;        // The name that the program gave, or null.
    const char *name;          // Only while the scene is being written, as are `made` and `index`.
    union {
        struct {
            uint32_t born_with, made; // Its colliders at first, and ever.
        } body;
        struct {
            uint32_t body, index;
        } collider;
        struct {
            phys_joint_type type;
            uint32_t a, b; // Bodies, or a gear's joints.
        } joint;
    };
} member;

// Why a recording ended early.
typedef struct ending {
    phys_status status;
    char fault[FAULT_SIZE];
} ending;

// The recording as it was at one of the world's checkpoints.
typedef struct bookmark {
    uint64_t checkpoint;
    journal_segment *head;
    ending end;
} bookmark;

// What the journal last said of the contact callbacks' answers for a pair.
typedef struct ruling {
    uint64_t rollbacks; // How many there had been. After another, the journal may say otherwise.
    bool meet, modified;
    phys_contact_settings settings;
} ruling;

struct phys_recorder {
    phys_world *world; // Null once it is no longer observed.
    scene recording;   // Its settings, geometry and arena. Its lists stay empty.
    journal log;
    ARRAY(member) members;
    ARRAY(uint32_t) by_slot[MEMBER_KINDS]; // The last member that had a handle's index, or NOBODY.
    ARRAY(bookmark) bookmarks;
    uint64_t rollbacks;
    ARRAY(ruling) rulings;
    string_map ruling_of_pair;
    uint64_t final_hash; // Of a world that is no longer observed.

    ending end;
    char output_fault[FAULT_SIZE]; // Of the last attempt to write.
    text json;
};

// ---- recorder.c

// Each ends the recording, unless a fault has done so already, and returns false.
bool recorder_fail(phys_recorder *recorder, phys_status status, const char *cause);
bool recorder_out_of_memory(phys_recorder *recorder);

// Adds a member, which gets the next number. False after a fault.
bool recorder_enter(phys_recorder *recorder, member newcomer);

static inline uint32_t next_member(const phys_recorder *recorder) {
    return (uint32_t)recorder->members.count;
}

// The member that a recorded handle names, or NOBODY for a null one.
#define MEMBER_OF(recorder, kind, id)                                                              \
    ((id).generation != 0 ? (recorder)->by_slot[kind].items[(id).index] : NOBODY)

// ---- rollback.c

// These two go on after a fault, which a rollback may undo.
void record_checkpoint(phys_recorder *recorder, const phys_edit *edit);
void record_rollback(phys_recorder *recorder, const phys_edit *edit);

// ---- Each of the next is false after a fault

// edits.c
bool record_edit(phys_recorder *recorder, const phys_edit *edit);
bool record_change(phys_recorder *recorder, const change *made);

// bodies.c
bool record_body(phys_recorder *recorder, phys_body_id id, const phys_body_def *def);
bool record_collider(phys_recorder *recorder, const phys_edit *edit);

// joints.c
bool record_joint(phys_recorder *recorder, phys_joint_id id, const phys_joint_def *def);

// pairs.c
bool record_ruling(phys_recorder *recorder, const phys_edit *edit);

// ---- Each of these fills in a part of a change, and may be false after a fault

// bodies.c
void describe_body_update(const phys_body_def *def, scene_set *out);
bool describe_collider_update(phys_recorder *recorder, const phys_edit *edit, scene_set *out);
bool describe_wheels(phys_recorder *recorder, const phys_vehicle_def *def, scene_set *out);

// joints.c. It gives nothing if the edit is not one of a joint's that it knows.
void describe_joint_edit(const phys_edit *edit, phys_joint_type type, change *out);

// shapes.c
bool describe_shape(phys_recorder *recorder, const phys_shape *shape, scene_shape *out);
bool describe_new_shape(phys_recorder *recorder, const phys_shape *old, const phys_shape *shape,
                        scene_set *out);

// ---- naming.c

// Names every member of the recording, from `strings`. False if there is no memory.
bool recorder_name_all(phys_recorder *recorder, const journal_parts *parts, arena *strings);

// Unpacks an entry, with its names. `out` then points into itself.
void recorder_unpack(const phys_recorder *recorder, const journal_entry *entry, change *out);

// ---- script.c

// Appends the scene, as far as the end of a frame. False if there is no memory.
bool recorder_write_scene(const phys_recorder *recorder, const journal_parts *parts,
                          uint32_t frames, const char *description, text *out);

#endif
