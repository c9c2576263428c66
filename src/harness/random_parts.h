// The parts of a random scene, shared by the files that make one.
#ifndef HARNESS_RANDOM_PARTS_H
#define HARNESS_RANDOM_PARTS_H

#include "harness/dice.h"
#include "scene/scene.h"

typedef struct maker {
    scene *out;
    dice dice;
    phys_vec3 centre;     // Of the action, on the ground.
    uint32_t first_loose; // The scene's bodies from here on are those that the script plays with,
    uint32_t loose_count; // and are called "b0", "b1" and so on.
    bool failed;
} maker;

// ---- random_body.c

const char *random_name(maker *m, const char *prefix, size_t number);
phys_vec3 random_place(maker *m);

// About `size` in radius, and of a type up to `last`.
scene_shape random_shape(maker *m, float size, phys_shape_type last);

// Flat or bumpy ground from the origin on, as a mesh or a heightfield.
scene_shape random_terrain(maker *m, phys_shape_type type, uint32_t cells, float cell);

scene_collider random_collider(maker *m, scene_shape shape);
scene_body body_with(maker *m, const char *name, scene_collider collider);
scene_body random_body(maker *m, const char *name);

// ---- random_script.c

// Between two of the loose bodies, or one and the world.
scene_joint random_joint(maker *m, const char *name);
void add_random_action(maker *m);
void add_random_walks(maker *m, const char *body);

#endif
