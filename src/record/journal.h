// All that was done to a world, packed tightly. It is a tree, since a rollback may go to any
// checkpoint: the recording is the path from the root to the head.
#ifndef RECORD_JOURNAL_H
#define RECORD_JOURNAL_H

#include "scene/scene.h"

// The number of nothing.
#define NOBODY UINT32_MAX

// A script entry without its frame and names. Two that are equal have the same bytes, padding
// included, so begin with change_start() and fill it member by member.
typedef struct change {
    uint32_t subject, other; // Members: what it makes or acts on, and a pair's second collider.
    scene_action action;
    scene_axis axes[PHYS_JOINT_AXES]; // What its `linear` and `angular` stand for.
} change;

void change_start(change *out, scene_operation operation, uint32_t subject);

// A change, as the words in which it differs from a new one; or the end of a frame.
typedef struct journal_entry {
    uint32_t subject;
    uint16_t size; // In bytes, this header included.
    uint8_t operation;
    bool ends_frame;
    uint8_t runs[]; // Each is a count of words to skip, a count that follow, and those.
} journal_entry;

void journal_unpack(const journal_entry *entry, change *out);

// Where a journal stands.
typedef struct journal_totals {
    uint32_t frames;
    uint64_t triangles;
    size_t bytes;
} journal_totals;

// The entries between two checkpoints, and the members that they made.
typedef struct journal_segment {
    struct journal_segment *parent;
    size_t references, depth, size;
    uint32_t first_member, end_member;
    journal_totals totals; // At its end.
    uint32_t entries[];
} journal_segment;

// Empty when zeroed.
typedef struct journal {
    journal_segment *head; // Null at the root.
    ARRAY(uint32_t) open;  // The entries since.
    uint32_t first_member; // Of those that were made since.
    journal_totals totals;
} journal;

void journal_free(journal *log);

// Each is false, and changes nothing, if there is no memory.
bool journal_add(journal *log, const change *made);
bool journal_end_frame(journal *log);

// Makes a segment of the open entries, if there are any, and makes that the head.
bool journal_seal(journal *log, uint32_t member_count);

// Drops the open entries, and goes on from another segment.
void journal_move(journal *log, journal_segment *head, uint32_t member_count);

// Both accept null.
journal_segment *segment_retain(journal_segment *segment);
void segment_release(journal_segment *segment);

static inline size_t segment_depth(const journal_segment *segment) {
    return segment ? segment->depth : 0;
}

// A stretch of the recording.
typedef struct journal_part {
    const uint32_t *entries;
    size_t size;
    uint32_t first_member, end_member;
} journal_part;

typedef ARRAY(journal_part) journal_parts;

// Lists the parts from just after `ancestor` to `last`, oldest first, and leaves room for one more.
bool journal_list_between(const journal_segment *ancestor, const journal_segment *last,
                          journal_parts *out);

// Lists all of the recording's, the open one included.
bool journal_list(const journal *log, uint32_t member_count, journal_parts *out);

#endif
