#include "view/contacts.h"

enum {
    BYTES_PER_FRAME = 2500, // On average. What one frame leaves, later ones may use.
    SHORTEST_RUN = 600,     // In frames, for the allowance.
    LONGEST_RUN = 4800,
    FRESH_MARK_BYTES = 10,
    LOOK_AHEAD = 64, // Among the last frame's marks, for the same pair.
};

contact_film contacts_begin(uint32_t last_frame) {
    size_t frames = last_frame < SHORTEST_RUN  ? SHORTEST_RUN
                    : last_frame > LONGEST_RUN ? LONGEST_RUN
                                               : last_frame;
    return (contact_film){.last_frame = last_frame,
                          .allowance = frames * BYTES_PER_FRAME,
                          .mark_bytes = FRESH_MARK_BYTES};
}

static uint64_t digest_of(const phys_event *pair) {
    const uint64_t parts[] = {pair->self.body_user, pair->self.collider_user, pair->other.body_user,
                              pair->other.collider_user};
    uint64_t digest = 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        digest = (digest + parts[i]) * 0x9E3779B97F4A7C15u;
        digest ^= digest >> 29;
    }
    return digest;
}

// Keeps about `quota` of the pairs. Their digests choose, so the sample is steady between frames.
static void choose_marks(contact_film *film, double quota) {
    double share = quota / (double)film->pairs.count;
    film->marks.count = 0;
    for (size_t i = 0; i < film->pairs.count; i++) {
        const phys_event *pair = &film->pairs.items[i];
        contact_mark mark = {.pair = digest_of(pair)};
        if ((double)(mark.pair >> 32) * 0x1p-32 < share) {
            bits_round_vector(mark.point, pair->point, BITS_PER_METRE);
            bits_round_vector(mark.normal, pair->normal, BITS_PER_NORMAL);
            film->marks.items[film->marks.count++] = mark;
        }
    }
}

// How far past `from` the pair is among the last frame's marks, counting from 1; 0 if it is not.
static size_t find_source(const contact_marks *before, size_t from, uint64_t pair) {
    for (size_t i = 0; i < LOOK_AHEAD && from + i < before->count; i++) {
        if (before->items[from + i].pair == pair) {
            return i + 1;
        }
    }
    return 0;
}

// A mark is told as a change to its pair's last one, or else to the mark before it.
static void pack_marks(contact_film *film) {
    const contact_mark *neighbour = &(const contact_mark){0};
    for (size_t i = 0, passed = 0; i < film->marks.count; i++) {
        const contact_mark *mark = &film->marks.items[i];
        size_t source = find_source(&film->before, passed, mark->pair);
        passed += source;
        bool known = source > 0;
        const contact_mark *base = known ? &film->before.items[passed - 1] : neighbour;
        bits_add_signed(&film->out, &film->channels.source, (int64_t)source - 1);
        bits_add_offset(&film->out, film->channels.point[known], mark->point, base->point);
        bits_add_offset(&film->out, film->channels.normal[known], mark->normal, base->normal);
        neighbour = mark;
    }
}

static void pack_frame(contact_film *film, uint32_t frame) {
    size_t start = film->out.bytes.length;
    bits_add(&film->out, &film->channels.frame, frame - film->frame_written);
    bits_add(&film->out, &film->channels.total, film->pairs.count);
    bits_add(&film->out, &film->channels.count, film->marks.count);
    pack_marks(film);
    if (film->marks.count > 0) {
        double each = (double)(film->out.bytes.length - start) / (double)film->marks.count;
        film->mark_bytes += (each - film->mark_bytes) / 8;
    }
    film->frames_written++;
    film->frame_written = frame;
    film->total_written = (uint32_t)film->pairs.count;
    contact_marks spare = film->before;
    film->before = film->marks;
    film->marks = spare;
}

static bool is_unchanged(const contact_film *film) {
    size_t count = film->marks.count;
    return count == film->before.count &&
           (count == 0 ? (film->pairs.count == 0) == (film->total_written == 0)
                       : film->pairs.count == film->total_written &&
                             memcmp(film->marks.items, film->before.items,
                                    count * sizeof(contact_mark)) == 0);
}

void contacts_record(contact_film *film, const phys_world *world, uint32_t frame) {
    size_t count = phys_world_get_stats(world).touching;
    if (!ARRAY_RESERVE(film->pairs, count) || !ARRAY_RESERVE(film->marks, count) ||
        (count > 0 && phys_world_touching(world, film->pairs.items, count, &count) != PHYS_OK)) {
        film->out.bytes.failed = true;
        return;
    }
    film->pairs.count = count;
    film->marks.count = 0;
    if (count > 0 && film->out.bytes.length < film->allowance) {
        double left = (double)(film->allowance - film->out.bytes.length);
        choose_marks(film, left / (film->last_frame - frame + 1) / film->mark_bytes);
    }
    if (!is_unchanged(film)) {
        pack_frame(film, frame);
    }
}

void contacts_write(contact_film *film, text *json) {
    text_format(json, "\"contacts\":{\"count\":%u,\"bits\":", film->frames_written);
    bits_write(&film->out, json);
    text_add(json, "},\n");
}

void contacts_free(contact_film *film) {
    free(film->pairs.items);
    free(film->marks.items);
    free(film->before.items);
    text_free(&film->out.bytes);
}
