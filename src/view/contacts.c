#include "view/contacts.h"

enum {
    BYTES_PER_FRAME = 2500, // On average. What one frame leaves, later ones may use.
    SHORTEST_RUN = 600,     // In frames, for the allowance.
    LONGEST_RUN = 4800,
    FRESH_POINT_BYTES = 10,
    LOOK_AHEAD = 64, // Among the last frame's points, for the same pair.
};

contact_recorder contacts_begin(uint32_t last_frame) {
    size_t frames = last_frame < SHORTEST_RUN  ? SHORTEST_RUN
                    : last_frame > LONGEST_RUN ? LONGEST_RUN
                                               : last_frame;
    return (contact_recorder){.last_frame = last_frame,
                              .allowance = frames * BYTES_PER_FRAME,
                              .point_bytes = FRESH_POINT_BYTES};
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
static void choose_points(contact_recorder *recorder, double quota) {
    double share = quota / (double)recorder->pairs.count;
    recorder->points.count = 0;
    for (size_t i = 0; i < recorder->pairs.count; i++) {
        const phys_event *pair = &recorder->pairs.items[i];
        contact_point contact = {.pair = digest_of(pair)};
        if ((double)(contact.pair >> 32) * 0x1p-32 < share) {
            bits_round_vector(contact.point, pair->point, BITS_PER_METRE);
            bits_round_vector(contact.normal, pair->normal, BITS_PER_NORMAL);
            recorder->points.items[recorder->points.count++] = contact;
        }
    }
}

// How far past `from` the pair is among the last frame's points, counting from 1; 0 if it is not.
static size_t find_source(const contact_points *before, size_t from, uint64_t pair) {
    for (size_t i = 0; i < LOOK_AHEAD && from + i < before->count; i++) {
        if (before->items[from + i].pair == pair) {
            return i + 1;
        }
    }
    return 0;
}

// A contact is told as a change to its pair's last one, or else to the contact before it.
static void pack_points(contact_recorder *recorder) {
    const contact_point *neighbour = &(const contact_point){0};
    for (size_t i = 0, passed = 0; i < recorder->points.count; i++) {
        const contact_point *contact = &recorder->points.items[i];
        size_t source = find_source(&recorder->before, passed, contact->pair);
        passed += source;
        bool known = source > 0;
        const contact_point *base = known ? &recorder->before.items[passed - 1] : neighbour;
        bits_add_signed(&recorder->out, &recorder->channels.source, (int64_t)source - 1);
        bits_add_offset(&recorder->out, recorder->channels.point[known], contact->point,
                        base->point);
        bits_add_offset(&recorder->out, recorder->channels.normal[known], contact->normal,
                        base->normal);
        neighbour = contact;
    }
}

static void pack_frame(contact_recorder *recorder, uint32_t frame) {
    size_t start = recorder->out.bytes.length;
    bits_add(&recorder->out, &recorder->channels.frame, frame - recorder->frame_written);
    bits_add(&recorder->out, &recorder->channels.total, recorder->pairs.count);
    bits_add(&recorder->out, &recorder->channels.count, recorder->points.count);
    pack_points(recorder);
    if (recorder->points.count > 0) {
        double each = (double)(recorder->out.bytes.length - start) / (double)recorder->points.count;
        recorder->point_bytes += (each - recorder->point_bytes) / 8;
    }
    recorder->frames_written++;
    recorder->frame_written = frame;
    recorder->total_written = (uint32_t)recorder->pairs.count;
    contact_points spare = recorder->before;
    recorder->before = recorder->points;
    recorder->points = spare;
}

static bool is_unchanged(const contact_recorder *recorder) {
    size_t count = recorder->points.count;
    return count == recorder->before.count &&
           (count == 0 ? (recorder->pairs.count == 0) == (recorder->total_written == 0)
                       : recorder->pairs.count == recorder->total_written &&
                             memcmp(recorder->points.items, recorder->before.items,
                                    count * sizeof(contact_point)) == 0);
}

void contacts_record(contact_recorder *recorder, const simulation *sim, uint32_t frame) {
    size_t count = simulation_stats(sim).touching;
    if (!ARRAY_RESERVE(recorder->pairs, count) || !ARRAY_RESERVE(recorder->points, count) ||
        (count > 0 && simulation_touching(sim, recorder->pairs.items, count, &count) != PHYS_OK)) {
        recorder->out.bytes.failed = true;
        return;
    }
    recorder->pairs.count = count;
    recorder->points.count = 0;
    if (count > 0 && recorder->out.bytes.length < recorder->allowance) {
        double left = (double)(recorder->allowance - recorder->out.bytes.length);
        choose_points(recorder, left / (recorder->last_frame - frame + 1) / recorder->point_bytes);
    }
    if (!is_unchanged(recorder)) {
        pack_frame(recorder, frame);
    }
}

void contacts_write(contact_recorder *recorder, text *json) {
    text_format(json, "\"contacts\":{\"count\":%u,\"bits\":", recorder->frames_written);
    bits_write(&recorder->out, json);
    text_add(json, "},\n");
}

void contacts_free(contact_recorder *recorder) {
    free(recorder->pairs.items);
    free(recorder->points.items);
    free(recorder->before.items);
    text_free(&recorder->out.bytes);
}
