// Recording the bodies and joints of a run, as they come, change and go.
#ifndef VIEW_CAST_H
#define VIEW_CAST_H

#include "run/run.h"
#include "view/catalogue.h"
#include "view/tracks.h"

// Begin with only `drawn` set.
typedef struct cast {
    catalogue *drawn;
    track_set tracks;
    ARRAY(uint32_t) looks;          // Of every body so far.
    ARRAY(uint32_t) bodies, joints; // The numbers of those that exist.
    uint32_t joints_seen;
    table joint_rows, joint_ends;
    bool failed;
} cast;

// Takes a cast, and fits phys_world_observe(). It notices colliders that come, go or change.
void cast_observe(const phys_world *world, const phys_edit *edit, void *players);

// Records the frame that was just played.
void cast_record(cast *players, const runner *run);

void cast_write(const cast *players, const runner *run, text *json);
void cast_free(cast *players);

#endif
