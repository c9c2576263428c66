// The record of a joint.
#ifndef PHYS_WORLD_JOINT_RECORD_H
#define PHYS_WORLD_JOINT_RECORD_H

#include "physsim/joint.h"

enum { JOINT_NO_COLOUR = UINT8_MAX };

// A joint as it was asked for. The solver's phys_joint has the slot of the same number.
typedef struct phys_joint_record {
    uint64_t user;
    uint32_t generation;
    uint32_t serial;               // Counts the joints' creations.
    uint32_t bodies[2];            // The second is PHYS_NONE for the world.
    uint32_t next[2], previous[2]; // In each body's list, newest first.
    uint8_t type;                  // A phys_joint_type.
    uint8_t colour;                // JOINT_NO_COLOUR unless a body is dynamic.
    bool collide;
    bool has_frames; // Whether the caller gave them.
    bool has_drive;  // Whether one is enabled. It, and a generic joint's axes, are in the graph.
    uint32_t watched_index;
    phys_pose frames[2]; // In each body's frame: the anchor, and x along the axis.
    phys_joint_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    float cone, break_force, break_torque;
    float length;       // Between the anchors, at creation.
    uint32_t geared[2]; // A gear's joints. Both of its own bodies are PHYS_NONE.
    float ratio;
} phys_joint_record;

#endif
