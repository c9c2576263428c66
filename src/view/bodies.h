// Recording the bodies of a run, as they come, change and go.
#ifndef VIEW_BODIES_H
#define VIEW_BODIES_H

#include "run/run.h"
#include "view/wheels.h"

typedef struct recorded_body {
    uint32_t model;
    phys_vec3 position; // When it was last recorded, or moved by an edit.
    phys_vec3 walked;   // In this frame, if it is `walking`.
    bool walking;
    wheel_span wheels;
} recorded_body;

// Begin with only `geometry` and `hz` set.
typedef struct body_recorder {
    catalogue *geometry;
    float hz;
    track_set tracks;
    ARRAY(recorded_body) all; // Every body so far.
    ARRAY(uint32_t) bodies;   // The numbers of those that exist.
    wheel_recorder wheels;
    bool failed;
} body_recorder;

// Takes a body_recorder, and fits simulation_observe(). It notices colliders that come, go or
// change, and walks.
void bodies_observe(const phys_world *world, const phys_edit *edit, void *recorder);

// Records the frame that was just played.
void bodies_record(body_recorder *recorder, const runner *run);

void bodies_write(const body_recorder *recorder, const runner *run, text *json);
void bodies_free(body_recorder *recorder);

#endif
