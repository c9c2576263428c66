// The names in a scene, without expanding its grids: which clash, and which fit a pattern.
#ifndef SCENE_NAMES_H
#define SCENE_NAMES_H

#include "scene/scene.h"
#include "util/string_map.h"
#include "util/word.h"

// What one body, joint or query entry is called.
typedef struct name_entry {
    const char *name;
    uint32_t copies;          // Of its grid; 0 without one.
    uint32_t offset;          // Of its object in the file.
    uint32_t index;           // In the scene's list that holds it.
    uint32_t placement, item; // Its index in the list where it is written.
    bool late;                // The script makes it, so it may also come as name#2 and so on.
    const scene_collider *colliders;
    uint32_t collider_count;
    uint32_t eldest; // The first entry of the same name.
    uint32_t twin;   // The next entry of the same name, or NAME_NONE.
} name_entry;

#define NAME_NONE UINT32_MAX

// All zeros is an empty one. It borrows its strings and colliders.
typedef struct name_set {
    ARRAY(name_entry) entries;
    string_map singles, grids;    // The first entry of each name.
    ARRAY(const char *) attached; // The colliders that the script attaches; null if unnamed.
    string_map attached_names;
    text scratch;
} name_set;

// Each is false if there is no memory.
bool names_add(name_set *set, name_entry entry);
bool names_add_attached(name_set *set, const char *name);

// The first entry that gives a name, such as "crate-7" or "ball#2"; or null.
const name_entry *names_find(const name_set *set, const char *name);

// The entry that has a collider of this name, such as "cart.wheel"; or null.
const name_entry *names_find_collider(const name_set *set, const char *name);

// Whether a name or a pattern fits an entry or, with `colliders`, one of their colliders.
bool names_fit(name_set *set, const char *pattern, bool colliders);

// Another entry that gives the name of `entry`, or of its first copy; or null.
const name_entry *names_clash(const name_set *set, const name_entry *entry);

// Offers names to `search`, and counts each against `budget`. The best lives in `pool`.
void names_suggest(name_set *set, suggestion *search, bool colliders, arena *pool, size_t *budget);

void names_free(name_set *set);

#endif
