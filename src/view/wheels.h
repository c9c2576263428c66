// Recording the wheels of vehicles. Each has a track, as a body does.
#ifndef VIEW_WHEELS_H
#define VIEW_WHEELS_H

#include "run/run.h"
#include "view/catalogue.h"
#include "view/tracks.h"

// The tracks of one body's wheels. All zeros is none.
typedef struct wheel_span {
    uint32_t first, count;
} wheel_span;

// All zeros is an empty one.
typedef struct wheel_recorder {
    track_set tracks;
    table owners; // For each track, the number of its body and its place among that body's wheels.
} wheel_recorder;

// Records a body's wheels in the frame that was just played. `chassis` is null if it is gone.
void wheels_record(wheel_recorder *recorder, catalogue *geometry, const runner *run, uint32_t body,
                   const phys_body_state *chassis, wheel_span *span);

void wheels_write(const wheel_recorder *recorder, text *json);
void wheels_free(wheel_recorder *recorder);

#endif
