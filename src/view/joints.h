// Recording the joints of a run, as they come, change and go.
#ifndef VIEW_JOINTS_H
#define VIEW_JOINTS_H

#include "run/run.h"
#include "view/table.h"

// What is drawn of a joint. A gear's ends are those of its two joints.
typedef struct joint_look {
    int32_t bodies[2];   // Their numbers; -1 for the world.
    phys_pose frames[2]; // On those bodies.
    uint32_t free_axes;  // A bit for each that a generic joint has.
} joint_look;

typedef struct recorded_joint {
    uint32_t number, row;
    joint_look look;
} recorded_joint;

// All zeros is an empty one. A joint has a row for each span of frames in which it looks the same.
typedef struct joint_recorder {
    ARRAY(recorded_joint) present;
    uint32_t seen;
    table rows, ends;
} joint_recorder;

// Records the frame that was just played.
void joints_record(joint_recorder *recorder, const runner *run);

void joints_write(const joint_recorder *recorder, text *json);
void joints_free(joint_recorder *recorder);

#endif
