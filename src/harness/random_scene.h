// Small random scenes that use everything that a scene can.
#ifndef HARNESS_RANDOM_SCENE_H
#define HARNESS_RANDOM_SCENE_H

#include "scene/scene.h"

// The same seed gives the same scene on every machine. False if there is no memory; free the scene
// either way.
// One that is `for_adapter` has nothing that the adapter interface lacks.
bool random_scene(scene *out, uint64_t seed, bool for_adapter);

#endif
