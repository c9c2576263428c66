// Vehicles in the world.
#ifndef PHYS_WORLD_VEHICLE_H
#define PHYS_WORLD_VEHICLE_H

#include "world/world.h"

bool phys_wheel_def_is_valid(const phys_wheel_def *def);
bool phys_controls_are_valid(phys_vehicle_controls controls);

// Drops the vehicles whose bodies are gone.
void phys_vehicles_prune(phys_world *world);

// A wheel's axle as it is steered, pointing left, in the body's frame.
phys_vec3 phys_wheel_axle(const phys_vehicle *vehicle, const phys_wheel *wheel);

// Turns a cylinder along y onto an axle.
phys_quat phys_turn_onto_axle(phys_vec3 axle);

static inline phys_wheel *wheels_of(const phys_world *world, const phys_vehicle *vehicle) {
    return &world->wheels.items[vehicle->first_wheel];
}

#endif
