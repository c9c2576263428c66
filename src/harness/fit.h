// Cutting a random scene down to what an engine can run, so that few are skipped.
#ifndef HARNESS_FIT_H
#define HARNESS_FIT_H

#include "engine/engine.h"

// False if there is no memory. Our own library needs no change.
bool fit_scene(scene *subject, const engine *chosen);

#endif
