// Ways of making a scene smaller or plainer.
//
// An edit walks the scene and numbers the sites at which it could change something, always in the
// same order. It changes those that are in the editor's range, so an empty range only counts them.
#ifndef HARNESS_EDIT_H
#define HARNESS_EDIT_H

#include "scene/scene.h"

typedef struct editor {
    scene *target;
    size_t first, end;  // The range.
    size_t sites;       // How many have been passed.
    scene_strings keep; // Patterns of the bodies that are not to be removed or made plain.
    int decimals;       // For edit_round().
    bool failed;        // Whether the change could not be made.
} editor;

typedef void scene_edit(editor *edit);

// Passes one site, and says whether to change it.
static inline bool edit_here(editor *edit) {
    size_t site = edit->sites++;
    return site >= edit->first && site < edit->end;
}

// Removes the items of a list for which `kept` is false. That expression sees their place as `i`.
#define KEEP_IF(items, count, kept)                                                                \
    do {                                                                                           \
        size_t total = (count);                                                                    \
        (count) = 0;                                                                               \
        for (size_t i = 0; i < total; i++) {                                                       \
            if (kept) {                                                                            \
                (items)[(count)++] = (items)[i];                                                   \
            }                                                                                      \
        }                                                                                          \
    } while (0)

// ---- edit_remove.c

scene_edit edit_remove_bodies, edit_remove_joints, edit_remove_script, edit_remove_expectations;
scene_edit edit_remove_colliders;
scene_edit edit_halve_grids;
scene_edit edit_unroll_grids; // Into single entries with the same names, which can then be removed.

// Whether a body, or a copy of its grid, is one to keep.
bool edit_keeps(const editor *edit, const scene_body *body);

// The scene's bodies, then those that its script spawns; null if that entry spawns none. Indices
// run up to edit_body_places().
scene_body *edit_body_at(const scene *in, size_t index);
static inline size_t edit_body_places(const scene *in) {
    return in->bodies.count + in->script.count;
}

// ---- edit_geometry.c

scene_edit edit_remove_triangles; // Also a hull's points, a heightfield's edges, and materials.
scene_edit edit_round_geometry;

// Rounds one number if that is a site, and one in range.
void edit_round_number(editor *edit, float *value);

// ---- edit_plain.c

scene_edit edit_use_defaults, edit_round;

// ---- edit_tidy.c

// Ends the scene at this frame, and fits every window to that.
void scene_cut_frames(scene *in, uint32_t frames);

// Removes whatever names something that is gone. False if there is no memory.
bool scene_drop_orphans(scene *in);

// Whether a pattern fits a body that is loaded or spawned.
bool scene_has_body(const scene *in, const char *pattern);

#endif
