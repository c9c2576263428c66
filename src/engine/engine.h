// The engines that a scene can run on. Everywhere, a null engine is our own library.
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/features.h"

#define ENGINE_OWN_NAME "physsim"

typedef struct engine {
    phys_adapter adapter;
    feature_set features;
    const char *given;   // The name or path by which it was opened.
    const char *program; // For an engine behind a pipe; otherwise null.
    arena strings;
} engine;

// Takes a name or a path, as --engine does. Null and ENGINE_OWN_NAME give a null engine.
outcome engine_open(engine **out, const char *name, diagnostics *faults);
void engine_close(engine *old);

static inline const char *engine_name(const engine *chosen) {
    return chosen ? chosen->adapter.name : ENGINE_OWN_NAME;
}

// For the names of logs and goldens, in which our own library goes unnamed.
static inline const char *engine_foreign_name(const engine *chosen) {
    return chosen ? chosen->adapter.name : NULL;
}

static inline bool engine_has(const engine *chosen, feature which) {
    return !chosen || (chosen->features & FEATURE_BIT(which));
}

#endif
