// The scenes that relation.c compares. Each edit is false if there is no memory.
#ifndef HARNESS_VARIANT_H
#define HARNESS_VARIANT_H

#include "audit/dvec3.h"
#include "harness/rng.h"
#include "scene/scene.h"

// A scene, and how to see its motion from the frame of reference of the one that it was made from.
typedef struct variant {
    scene source;
    dvec3 pivot;
    phys_quat turn; // About the pivot.
    phys_vec3 velocity;
    uint32_t *numbers; // Of each body of that scene, in this one.
    size_t count;
} variant;

// A copy with a body for each copy in a grid, and without what is tied to a frame of reference or
// falls asleep: see docs/debugging.md. Free it even if this fails.
bool variant_make_plain(variant *out, const scene *from, uint32_t frames);
bool variant_copy(variant *out, const variant *from);
void variant_free(variant *old);

// Shifts each dynamic body by a little more than rounding would, and shuffles the bodies' and the
// joints' ages. What that changes is chaos, or a tie.
void variant_perturb(variant *changed, rng *random);

void variant_make_kinematic(variant *changed);
bool variant_boost(variant *changed);
bool variant_turn(variant *changed);
bool variant_add_neighbours(variant *changed, uint32_t count);

// A point of this scene at some time, as it would be in the plain one.
dvec3 variant_plain_point(const variant *changed, dvec3 point, double time);

#endif
