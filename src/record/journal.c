#include "record/journal.h"

enum { WORD = sizeof(uint32_t), CHANGE_WORDS = sizeof(change) / WORD, LONGEST_RUN = UINT8_MAX };

// At worst each word is a run of its own.
enum { MOST_ENTRY_WORDS = sizeof(journal_entry) / WORD + 2 * CHANGE_WORDS };

void change_start(change *out, scene_operation operation, uint32_t subject) {
    memset(out, 0, sizeof *out);
    out->subject = subject;
    out->other = NOBODY;
    scene_action usual = scene_action_default(operation);
    memcpy(&out->action, &usual, sizeof usual);
}

static bool differs_at(const change *a, const change *b, size_t word) {
    return memcmp((const char *)a + word * WORD, (const char *)b + word * WORD, WORD) != 0;
}

// The next word that differs, or CHANGE_WORDS. Few do, so it goes by blocks first.
static size_t next_difference(const change *a, const change *b, size_t word) {
    enum { BLOCK_WORDS = 16, BLOCK = BLOCK_WORDS * WORD };
    while (word + BLOCK_WORDS <= CHANGE_WORDS &&
           memcmp((const char *)a + word * WORD, (const char *)b + word * WORD, BLOCK) == 0) {
        word += BLOCK_WORDS;
    }
    while (word < CHANGE_WORDS && !differs_at(a, b, word)) {
        word++;
    }
    return word;
}

static size_t pack_runs(const change *made, uint8_t *out) {
    change usual;
    change_start(&usual, made->action.operation, made->subject);
    size_t size = 0, done = 0;
    for (size_t word; (word = next_difference(made, &usual, done)) < CHANGE_WORDS;) {
        for (; word - done > LONGEST_RUN; done += LONGEST_RUN) {
            out[size++] = LONGEST_RUN;
            out[size++] = 0;
        }
        size_t count = 1;
        while (count < LONGEST_RUN && word + count < CHANGE_WORDS &&
               differs_at(made, &usual, word + count)) {
            count++;
        }
        out[size++] = (uint8_t)(word - done);
        out[size++] = (uint8_t)count;
        memcpy(out + size, (const char *)made + word * WORD, count * WORD);
        size += count * WORD;
        done = word + count;
    }
    while (size % WORD != 0) { // An empty run.
        out[size++] = 0;
    }
    return size;
}

void journal_unpack(const journal_entry *entry, change *out) {
    change_start(out, (scene_operation)entry->operation, entry->subject);
    char *to = (char *)out;
    for (size_t at = 0; at < entry->size - sizeof *entry;) {
        size_t skipped = entry->runs[at++], count = entry->runs[at++];
        memcpy(to + skipped * WORD, entry->runs + at, count * WORD);
        to += (skipped + count) * WORD;
        at += count * WORD;
    }
}

// Null ends the frame.
static bool add_entry(journal *log, const change *made) {
    if (!ARRAY_RESERVE(log->open, log->open.count + MOST_ENTRY_WORDS)) {
        return false;
    }
    uint8_t *at = (uint8_t *)&log->open.items[log->open.count];
    journal_entry header = {NOBODY, sizeof header, .ends_frame = !made};
    if (made) {
        header.subject = made->subject;
        header.operation = (uint8_t)made->action.operation;
        header.size += (uint16_t)pack_runs(made, at + sizeof header);
    }
    memcpy(at, &header, sizeof header);
    log->open.count += header.size / WORD;
    log->totals.bytes += header.size;
    return true;
}

bool journal_add(journal *log, const change *made) { return add_entry(log, made); }

bool journal_end_frame(journal *log) {
    bool added = add_entry(log, NULL);
    log->totals.frames += added;
    return added;
}

journal_segment *segment_retain(journal_segment *segment) {
    if (segment) {
        segment->references++;
    }
    return segment;
}

void segment_release(journal_segment *segment) {
    while (segment && --segment->references == 0) {
        journal_segment *parent = segment->parent;
        free(segment);
        segment = parent;
    }
}

void journal_free(journal *log) {
    segment_release(log->head);
    free(log->open.items);
}

bool journal_seal(journal *log, uint32_t member_count) {
    if (log->open.count == 0 && log->first_member == member_count) {
        return true;
    }
    size_t size = log->open.count * WORD;
    journal_segment *segment = malloc(sizeof *segment + size);
    if (!segment) {
        return false;
    }
    *segment = (journal_segment){.parent = log->head,
                                 .references = 1,
                                 .depth = segment_depth(log->head) + 1,
                                 .size = size,
                                 .first_member = log->first_member,
                                 .end_member = member_count,
                                 .totals = log->totals};
    if (size > 0) {
        memcpy(segment->entries, log->open.items, size);
    }
    log->head = segment;
    log->open.count = 0;
    log->first_member = member_count;
    return true;
}

void journal_move(journal *log, journal_segment *head, uint32_t member_count) {
    journal_segment *old = log->head;
    log->head = segment_retain(head);
    segment_release(old);
    log->open.count = 0;
    log->first_member = member_count;
    log->totals = head ? head->totals : (journal_totals){0};
}

bool journal_list_between(const journal_segment *ancestor, const journal_segment *last,
                          journal_parts *out) {
    size_t count = segment_depth(last) - segment_depth(ancestor);
    if (!ARRAY_RESERVE(*out, count + 1)) {
        return false;
    }
    out->count = count;
    for (; last && last != ancestor; last = last->parent) {
        out->items[--count] =
            (journal_part){last->entries, last->size, last->first_member, last->end_member};
    }
    return true;
}

bool journal_list(const journal *log, uint32_t member_count, journal_parts *out) {
    journal_part open = {log->open.items, log->open.count * WORD, log->first_member, member_count};
    return journal_list_between(NULL, log->head, out) && ARRAY_PUSH(*out, open);
}
