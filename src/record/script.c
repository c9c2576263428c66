// From the journal to a scene's text. Bodies and joints that come before any other change go in the
// scene's own lists. A change that is made again in the next frame lengthens its entry's window, so
// only what varies takes up room.
#include "record/recorder.h"

#define NO_ROW UINT32_MAX

// How many of the last frame's changes may be missing in a row before the rest go unmatched.
enum { LOOK_AHEAD = 64 };

// A script entry. A frame's entries run in the script's order, so rows are kept in a list in which
// a new one can go before an old one that lasts.
typedef struct row {
    const journal_entry *entry;
    uint32_t from, to;
    uint32_t before;
} row;

typedef ARRAY(uint32_t) row_numbers;

typedef struct script {
    const phys_recorder *recorder;
    scene whole;
    arena axes;
    bool loading;
    uint32_t frame;
    ARRAY(row) rows;
    uint32_t last;
    row_numbers last_frame, this_frame;
    size_t matched; // How many of the last frame's rows have been passed.
    size_t placed;  // How many of this frame's are in the list.
} script;

static bool keep_axes(script *s, scene_axes *axes) {
    if (axes->count > 0) {
        axes->items = arena_copy(&s->axes, axes->items, axes->count, sizeof *axes->items);
    }
    return !s->axes.failed;
}

// Puts a body or a joint in the scene's lists, or else ends the loading. A listed body that starts
// asleep would be put to sleep again after the listed joints.
static bool load(script *s, const journal_entry *entry) {
    change made;
    recorder_unpack(s->recorder, entry, &made);
    scene_joint *joint = &made.action.join;
    if (entry->operation == SCENE_DO_JOIN) {
        return keep_axes(s, &joint->linear) && keep_axes(s, &joint->angular) &&
               ARRAY_PUSH(s->whole.joints, *joint);
    }
    s->loading = entry->operation == SCENE_DO_SPAWN && !made.action.spawn.asleep;
    return !s->loading || ARRAY_PUSH(s->whole.bodies, made.action.spawn);
}

// Puts this frame's new rows, in their order, in front of whatever `link` belongs to.
static void place_new_rows(script *s, uint32_t *link) {
    for (; s->placed < s->this_frame.count; s->placed++) {
        uint32_t number = s->this_frame.items[s->placed];
        s->rows.items[number].before = *link;
        *link = number;
    }
}

static void end_frame(script *s) {
    place_new_rows(s, &s->last);
    row_numbers spare = s->last_frame;
    s->last_frame = s->this_frame;
    s->this_frame = spare;
    s->this_frame.count = s->matched = s->placed = 0;
    s->loading = false;
    s->frame++;
}

// The row of the last frame that this entry repeats, or NO_ROW. It is sought as the next that does
// a like thing to the same subject, which keeps the two frames in step where a value has changed.
static uint32_t find_repeated(script *s, const journal_entry *entry) {
    for (size_t i = s->matched; i < s->last_frame.count && i < s->matched + LOOK_AHEAD; i++) {
        uint32_t number = s->last_frame.items[i];
        const journal_entry *old = s->rows.items[number].entry;
        if (old->subject == entry->subject && old->operation == entry->operation) {
            s->matched = i + 1;
            bool same = old->size == entry->size && same_bytes(old, entry, entry->size);
            return same && entry->operation != SCENE_DO_ATTACH ? number : NO_ROW;
        }
    }
    return NO_ROW;
}

static bool add_change(script *s, const journal_entry *entry) {
    uint32_t number = find_repeated(s, entry);
    if (number == NO_ROW) {
        return ARRAY_PUSH(s->this_frame, (uint32_t)s->rows.count) &&
               ARRAY_PUSH(s->rows, (row){entry, s->frame, s->frame, NO_ROW});
    }
    s->rows.items[number].to = s->frame;
    place_new_rows(s, &s->rows.items[number].before);
    s->placed++;
    return ARRAY_PUSH(s->this_frame, number);
}

static bool gather(script *s, const journal_parts *parts) {
    bool room = true;
    for (size_t i = 0; i < parts->count; i++) {
        const journal_part *part = &parts->items[i];
        for (size_t at = 0; room && at < part->size && s->frame <= s->whole.frames;) {
            const journal_entry *entry = (const void *)((const char *)part->entries + at);
            at += entry->size;
            if (entry->ends_frame) {
                end_frame(s);
            } else {
                room = (!s->loading || load(s, entry)) && (s->loading || add_change(s, entry));
            }
        }
    }
    if (room) {
        end_frame(s);
    }
    return room;
}

// Turns the list round, so that each row's `before` names the one after it. Returns the first.
static uint32_t reverse(script *s) {
    uint32_t first = NO_ROW;
    while (s->last != NO_ROW) {
        uint32_t number = s->last;
        s->last = s->rows.items[number].before;
        s->rows.items[number].before = first;
        first = number;
    }
    return first;
}

// As scene_actions, an hour's entries would take gigabytes. So they are written one by one, into
// the scene's text before its closing brace.
static void write_rows(script *s, text *out) {
    static const char scene_end[] = "\n}\n";
    if (s->rows.count == 0 || out->failed) {
        return;
    }
    text_truncate(out, out->length - strlen(scene_end));
    const char *separator = ",\n  \"script\": [\n    ";
    for (uint32_t number = reverse(s); number != NO_ROW; number = s->rows.items[number].before) {
        const row *next = &s->rows.items[number];
        change made;
        recorder_unpack(s->recorder, next->entry, &made);
        made.action.frame = (scene_window){next->from, next->to, 1};
        text_add(out, separator);
        scene_write_entry(&made.action, out);
        separator = ",\n    ";
    }
    text_add(out, "\n  ]");
    text_add(out, scene_end);
}

bool recorder_write_scene(const phys_recorder *recorder, const journal_parts *parts,
                          uint32_t frames, const char *description, text *out) {
    script s = {recorder, recorder->recording, .loading = true, .last = NO_ROW};
    s.whole.description = description;
    s.whole.frames = frames;
    s.whole.log.hash = frames > 0 ? frames : 1;
    bool room = gather(&s, parts);
    if (room) {
        scene_write(&s.whole, out);
        write_rows(&s, out);
    }
    free(s.whole.bodies.items);
    free(s.whole.joints.items);
    arena_free(&s.axes);
    free(s.rows.items);
    free(s.last_frame.items);
    free(s.this_frame.items);
    return room && !out->failed;
}
