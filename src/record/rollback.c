// Following the world's checkpoints. What a rollback undoes leaves the recording, but is kept for
// as long as a later checkpoint could bring it back.
#include "record/recorder.h"

static bookmark *find_bookmark(const phys_recorder *recorder, uint64_t checkpoint) {
    for (size_t i = 0; i < recorder->bookmarks.count; i++) {
        if (recorder->bookmarks.items[i].checkpoint == checkpoint) {
            return &recorder->bookmarks.items[i];
        }
    }
    return NULL;
}

void record_checkpoint(phys_recorder *recorder, const phys_edit *edit) {
    bookmark *old = find_bookmark(recorder, edit->count);
    if (old) {
        segment_release(old->head);
        *old = recorder->bookmarks.items[--recorder->bookmarks.count];
    }
    if (edit->flag) {
        return;
    }
    journal *log = &recorder->log;
    if (journal_seal(log, next_member(recorder)) &&
        ARRAY_PUSH(recorder->bookmarks, (bookmark){edit->count, log->head, recorder->end})) {
        segment_retain(log->head);
    } else {
        recorder_out_of_memory(recorder);
    }
}

static const journal_segment *common_ancestor(const journal_segment *a, const journal_segment *b) {
    while (a && b && a != b) {
        if (a->depth >= b->depth) {
            a = a->parent;
        } else {
            b = b->parent;
        }
    }
    return a == b ? a : NULL;
}

static void leave_slots(phys_recorder *recorder, uint32_t first, uint32_t end) {
    while (end > first) {
        const member *one = &recorder->members.items[--end];
        recorder->by_slot[one->kind].items[one->slot] = one->displaced;
    }
}

static void take_slots(phys_recorder *recorder, uint32_t first, uint32_t end) {
    for (uint32_t number = first; number < end; number++) {
        const member *one = &recorder->members.items[number];
        recorder->by_slot[one->kind].items[one->slot] = number;
    }
}

void record_rollback(phys_recorder *recorder, const phys_edit *edit) {
    const bookmark *mark = find_bookmark(recorder, edit->count);
    if (!mark) {
        recorder_fail(recorder, PHYS_ERROR_STALE,
                      "the world went back to a checkpoint that the recorder does not have");
        return;
    }
    journal *log = &recorder->log;
    const journal_segment *fork = common_ancestor(log->head, mark->head);
    journal_parts ahead = {0};
    if (!journal_list_between(fork, mark->head, &ahead)) {
        recorder_out_of_memory(recorder);
        return;
    }
    leave_slots(recorder, log->first_member, next_member(recorder));
    for (const journal_segment *at = log->head; at && at != fork; at = at->parent) {
        leave_slots(recorder, at->first_member, at->end_member);
    }
    for (size_t i = 0; i < ahead.count; i++) {
        take_slots(recorder, ahead.items[i].first_member, ahead.items[i].end_member);
    }
    free(ahead.items);
    journal_move(log, mark->head, next_member(recorder));
    recorder->end = mark->end;
    recorder->rollbacks++;
}
