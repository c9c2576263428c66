// What a collider's surface is made of, and how two combine.
#ifndef PHYS_WORLD_SURFACE_H
#define PHYS_WORLD_SURFACE_H

#include "shape/material.h"
#include "world/world.h"

static inline float mean_friction(float a, float b) { return a == b ? a : sqrtf(a) * sqrtf(b); }

float phys_combine_friction(float a, float b, phys_combine mode_a, phys_combine mode_b);
float phys_combine_restitution(float a, float b, phys_combine mode_a, phys_combine mode_b);

// A collider's surface by a point, with its velocity in world axes. `pose` is where its shape is.
phys_material phys_surface_at(const phys_world *world, uint32_t slot, phys_pose pose,
                              phys_vec3 point, phys_vec3 normal);

#endif
