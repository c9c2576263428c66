// The states of bodies over time. A body has a key only for the frames in which it changed.
#ifndef VIEW_TRACKS_H
#define VIEW_TRACKS_H

#include "physsim/body.h"
#include "util/array.h"
#include "util/text.h"

// Position, rotation, velocity and angular velocity.
enum { TRACK_VALUES = 13 };

typedef struct track_key {
    uint32_t body, frame;
    uint32_t next;   // The body's next key.
    uint32_t status; // Its model, type and flags; 0 once it is gone.
    float values[TRACK_VALUES];
} track_key;

typedef struct track {
    uint32_t first, last, count;
} track;

// All zeros is an empty set.
typedef struct track_set {
    ARRAY(track_key) keys;
    ARRAY(track) tracks;
    uint32_t thinning; // When keys grow too many, a body keeps one in each 2^thinning frames.
    bool failed;
} track_set;

typedef struct track_state {
    phys_body_state body;
    uint32_t model; // Its place among the catalogue's models.
    bool walking;
} track_state;

// Notes a body's state; null if it is gone. Frames must come in order.
void tracks_add(track_set *set, uint32_t body, uint32_t frame, const track_state *state);

// Writes `"key":{...},`, with as many decimals as the size allows.
void tracks_write(const track_set *set, const char *key, text *json);

void tracks_free(track_set *set);

#endif
