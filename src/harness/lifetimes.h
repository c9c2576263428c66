// The bodies or joints of a scene by name, and when its script lets each come and go. This is what
// tells one that was removed from one that a log leaves out.
#ifndef HARNESS_LIFETIMES_H
#define HARNESS_LIFETIMES_H

#include "log/record.h"
#include "scene/names.h"

typedef struct lifetime {
    const char *name;
    const scene_body *body;   // What it is made from, or null.
    const scene_joint *joint; // Likewise.
    uint32_t copy;            // In its grid.
    // It is certain to exist from the one frame until just before the other. SCENE_FOREVER is
    // never.
    uint32_t born, mortal;
    bool placed; // Whether it is static, and always where the scene says.

    bool seen;         // Whether the log has listed it,
    log_record latest; // and how it last did.
} lifetime;

// All zeros is an empty one.
typedef struct lifetimes {
    ARRAY(lifetime) all;
    string_map places;
    arena strings;
} lifetimes;

// Enters what the scene loads, and the first of what each script entry makes. False if there is no
// memory.
bool lifetimes_open(lifetimes *bodies, lifetimes *joints, const scene *source);
void lifetimes_close(lifetimes *set);

// Each result moves when one is entered.
lifetime *lifetimes_find(const lifetimes *set, const char *name, size_t length);
lifetime *lifetimes_enter(lifetimes *set, const char *name); // Null if there is no memory.

#endif
