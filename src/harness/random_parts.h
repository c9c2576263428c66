// The parts of a random scene, shared by the files that make one.
#ifndef HARNESS_RANDOM_PARTS_H
#define HARNESS_RANDOM_PARTS_H

#include "harness/rng.h"
#include "scene/scene.h"

typedef struct generator {
    scene *out;
    rng rng;
    phys_vec3 centre;     // Of the action, on the ground.
    uint32_t first_loose; // The scene's bodies from here on are those that the script plays with,
    uint32_t loose_count; // and are called "b0", "b1" and so on.
    bool failed;
} generator;

// ---- random_body.c

const char *random_name(generator *g, const char *prefix, size_t number);
phys_vec3 random_place(generator *g);

// About `size` in radius, and of a type up to `last`.
scene_shape random_shape(generator *g, float size, phys_shape_type last);

// Flat or bumpy ground from the origin on, as a mesh or a heightfield.
scene_shape random_terrain(generator *g, phys_shape_type type, uint32_t cells, float cell);

scene_collider random_collider(generator *g, scene_shape shape);
scene_body body_with(generator *g, const char *name, scene_collider collider);
scene_body random_body(generator *g, const char *name);

// ---- random_script.c

// Between two of the loose bodies, or one and the world.
scene_joint random_joint(generator *g, const char *name);
scene_limits random_limits(rng *r, phys_joint_type type);
phys_joint_motor random_motor(rng *r);
scene_action random_timed_action(generator *g, scene_operation operation);
void add_action(generator *g, scene_action action);
void add_random_action(generator *g);
void add_random_walks(generator *g, const char *body);

// ---- random_joints.c

void add_driven_joint(generator *g);
void add_generic_joint(generator *g);
void add_gear(generator *g);
void add_framed_joint(generator *g);

// ---- random_features.c

// Of those that only our own library has. It comes last, and changes what the scene holds.
void add_random_features(generator *g);

#endif
