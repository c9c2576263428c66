#include "view/tracks.h"

#include <math.h>

#include "view/bits.h"

enum {
    MAX_KEYS = 2000000, // Beyond each body's first and last. A browser holds them all, unpacked.
    // What keys may take, unless there are so few that they fit in SMALL_SIZE anyway. It is what
    // keeps a page of 1,000 bodies and 600 frames under 15 MB, however they move.
    BYTES_PER_KEY = 11,
    SMALL_SIZE = 6600000,
    POSE_VALUES = 7,
    SMOOTH_VALUES = 10, // These are predicted from two keys, and the spin from one.
};

// The parts of a key's status. page/tracks.js has them too.
enum { PRESENT = 1, ASLEEP = 2, GROUNDED = 4, ON_WALL = 8, WALKING = 16, NOT_FINITE = 32 };
enum { TYPE_SHIFT = 6, DISABLED = 256, MODEL_SHIFT = 9 };

typedef struct precision {
    uint32_t pose, velocity; // Parts of a unit.
} precision;

static const precision precisions[] = {{10000, 10000}, {10000, 1000}, {10000, 100}, {1000, 100},
                                       {1000, 10},     {100, 10},     {100, 1},     {10, 1}};

static uint32_t period_of(const track_set *set, uint32_t frame) {
    return (frame + (1u << set->thinning) - 1) >> set->thinning;
}

// There must be room for another key. One in the same period as the last takes its place.
static void put(track_set *set, track_key key) {
    track *owner = &set->tracks.items[key.body];
    track_key *last = &set->keys.items[owner->last];
    if (owner->count > 1 && period_of(set, last->frame) == period_of(set, key.frame)) {
        *last = key;
        return;
    }
    uint32_t place = (uint32_t)set->keys.count++;
    if (owner->count++ == 0) {
        owner->first = place;
    } else {
        last->next = place;
    }
    owner->last = place;
    set->keys.items[place] = key;
}

static void thin(track_set *set) {
    size_t count = set->keys.count;
    set->thinning++;
    set->keys.count = 0;
    memset(set->tracks.items, 0, set->tracks.count * sizeof *set->tracks.items);
    for (size_t i = 0; i < count; i++) {
        put(set, set->keys.items[i]);
    }
}

static track_key describe(const track_state *state) {
    const phys_body_state *body = &state->body;
    phys_vec3 at = body->position, v = body->velocity, spin = body->angular_velocity;
    phys_quat q = body->rotation;
    return (track_key){
        .status = state->model << MODEL_SHIFT | (uint32_t)body->type << TYPE_SHIFT | PRESENT |
                  (body->asleep ? ASLEEP : 0u) | (body->grounded ? GROUNDED : 0u) |
                  (body->on_wall ? ON_WALL : 0u) | (state->walking ? WALKING : 0u) |
                  (body->enabled ? 0u : DISABLED),
        .values = {at.x, at.y, at.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, spin.x, spin.y, spin.z}};
}

// A body whose state is not finite is drawn where it was last seen whole, and says so.
static void flag_if_not_finite(const track_set *set, track_key *key) {
    bool finite = true;
    for (int i = 0; i < TRACK_VALUES; i++) {
        finite &= isfinite(key->values[i]) != 0;
    }
    if (!finite) {
        const track *owner = &set->tracks.items[key->body];
        const track_key *last = owner->count > 0 ? &set->keys.items[owner->last] : &(track_key){0};
        memcpy(key->values, last->values, sizeof key->values);
        key->status |= NOT_FINITE;
    }
}

static bool has_changed(const track_set *set, const track_key *key) {
    const track *owner = &set->tracks.items[key->body];
    if (owner->count == 0) {
        return key->status != 0;
    }
    const track_key *last = &set->keys.items[owner->last];
    return last->status != key->status ||
           memcmp(last->values, key->values, sizeof key->values) != 0;
}

void tracks_add(track_set *set, uint32_t body, uint32_t frame, const track_state *state) {
    while (!set->failed && set->tracks.count <= body) {
        set->failed = !ARRAY_PUSH(set->tracks, (track){0});
    }
    set->failed |= !ARRAY_RESERVE(set->keys, set->keys.count + 1);
    if (set->failed) {
        return;
    }
    track_key key = state ? describe(state) : (track_key){0};
    key.body = body;
    key.frame = frame;
    flag_if_not_finite(set, &key);
    if (!has_changed(set, &key)) {
        return;
    }
    put(set, key);
    while (set->keys.count > MAX_KEYS + 2 * set->tracks.count) {
        thin(set);
    }
}

typedef struct key_channels {
    bit_channel count, frame, status, values[TRACK_VALUES];
} key_channels;

static void pack_track(const track_set *set, const track *owner, precision parts,
                       key_channels *channels, bit_stream *out) {
    int64_t last[TRACK_VALUES] = {0}, slope[TRACK_VALUES] = {0};
    uint32_t frame = 0, status = 0;
    bits_add(out, &channels->count, owner->count);
    for (uint32_t i = 0, place = owner->first; i < owner->count; i++) {
        const track_key *key = &set->keys.items[place];
        bits_add_signed(out, &channels->frame, (int64_t)key->frame - frame - 1);
        bits_add(out, &channels->status, key->status ^ status);
        for (int k = 0; key->status != 0 && k < TRACK_VALUES; k++) {
            int64_t value =
                bits_round(key->values[k], k < POSE_VALUES ? parts.pose : parts.velocity);
            bits_add_signed(out, &channels->values[k], value - last[k] - slope[k]);
            slope[k] = i > 0 && k < SMOOTH_VALUES ? value - last[k] : 0;
            last[k] = value;
        }
        frame = key->frame;
        status = key->status;
        place = key->next;
    }
}

static bit_stream pack(const track_set *set, precision parts) {
    bit_stream out = {0};
    key_channels channels = {0};
    for (size_t i = 0; i < set->tracks.count; i++) {
        pack_track(set, &set->tracks.items[i], parts, &channels, &out);
    }
    return out;
}

void tracks_write(const track_set *set, const char *key, text *json) {
    // A body's first key has nothing to be predicted from, so it is allowed twice as much.
    size_t allowed = (set->keys.count + set->tracks.count) * BYTES_PER_KEY;
    const precision *parts = precisions;
    bit_stream packed = pack(set, *parts);
    while (packed.bytes.length > SMALL_SIZE && packed.bytes.length > allowed &&
           parts + 1 < precisions + COUNT_OF(precisions)) {
        text_free(&packed.bytes);
        packed = pack(set, *++parts);
    }
    json->failed |= set->failed;
    text_format(json,
                "\"%s\":{\"count\":%zu,\"keys\":%zu,\"period\":%u,\"poseParts\":%u,"
                "\"velocityParts\":%u,\"bits\":",
                key, set->tracks.count, set->keys.count, 1u << set->thinning, parts->pose,
                parts->velocity);
    bits_write(&packed, json);
    text_add(json, "},\n");
    text_free(&packed.bytes);
}

void tracks_free(track_set *set) {
    free(set->keys.items);
    free(set->tracks.items);
}
