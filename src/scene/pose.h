// Moving what an included file holds to where it is placed.
#ifndef SCENE_POSE_H
#define SCENE_POSE_H

#include "scene/form.h"

// A turn, then a shift. Quarter turns are exact.
typedef struct pose {
    double position[3];
    double rotation[4];
    double matrix[3][3];
    bool shifted, turned;
} pose;

// The pose of something that is placed at `origin` and `rotation` inside `outer`, which may be
// null.
pose pose_make(const pose *outer, phys_vec3 origin, phys_quat rotation);

// What stopped an object from being placed.
typedef struct pose_fault {
    const char *key, *message;
} pose_fault;

// Moves a body, a joint, a script entry or an expectation. A body's grid is left as it is.
bool pose_place(const pose *where, const form *kind, void *object, pose_fault *fault);

// Moves what a joint to the world has in the world's space. Either may be off.
void pose_place_world_side(const pose *where, scene_frame *frame, scene_drive *drive);

// Works out the frames that a joint leaves to its bodies' present poses: the one that is to agree
// with the other, or both for a generic joint with a `rotation`. `def` is from scene_joint_def().
void pose_complete_frames(const scene_joint *joint, phys_pose a, phys_pose b, phys_joint_def *def);

#endif
