// Making a failing scene smaller for as long as it fails in the same way.
#ifndef HARNESS_SHRINK_H
#define HARNESS_SHRINK_H

#include "harness/symptom.h"

typedef struct shrink_options {
    symptom_search search; // The one that found the symptom.
    scene_strings keep;    // Patterns of bodies.
    uint32_t max_runs;
    // Whether the failed entry must see the same values, and its bodies move as they did. What a
    // golden says holds only for a run that has not changed.
    bool pinned;
    void (*progress)(const scene *smaller); // May be null.
} shrink_options;

// Replaces the scene, which must show the symptom, and the symptom too. The result depends on
// nothing but them, unless a run times out. Returns how many runs it took.
uint32_t shrink_scene(scene *subject, symptom *shown, const shrink_options *options);

// "2 bodies, 1 joint, 40 frames" and the like.
void shrink_describe(const scene *subject, text *out);

#endif
