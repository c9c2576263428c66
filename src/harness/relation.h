// Metamorphic relations: changes to a scene that must leave its motion as it is, within a
// tolerance. They need no known answer, and nothing of an engine but its bodies' poses.
#ifndef HARNESS_RELATION_H
#define HARNESS_RELATION_H

#include "harness/twin.h"

// These bits follow those of twin.h.
enum {
    RELATION_KINEMATIC = 1 << 7,   // Static bodies are made kinematic.
    RELATION_BOOST = 1 << 8,       // And the whole scene is given a steady velocity.
    RELATION_TURN = 1 << 9,        // The scene is turned about gravity.
    RELATION_NEIGHBOURS = 1 << 10, // Idle bodies join its islands, on slack ropes.
    RELATION_CROWD = 1 << 11,      // Many more of them do.
    RELATION_ALL = ((1 << 12) - 1) & ~(TWIN_EXACT | TWIN_ADDED),
};

typedef struct relation_failure {
    uint32_t relation; // 0 if all of them hold.
    uint32_t frame;
    text message;
} relation_failure;

// Tries some relations, until one fails. False if there is no memory. Free the message either way.
bool relations_check(const scene *subject, const engine *chosen, uint32_t relations,
                     relation_failure *out);

#endif
