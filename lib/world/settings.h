// The part of a body's definition that phys_body_update() replaces.
#ifndef PHYS_WORLD_SETTINGS_H
#define PHYS_WORLD_SETTINGS_H

#include "world/world.h"

bool phys_body_settings_are_valid(const phys_body_def *def);

// Makes room to give a valid definition's settings to any one body.
bool phys_body_settings_reserve(phys_world *world, const phys_body_def *def);

// From that definition, and back. Nothing that is derived from them is brought up to date.
void phys_body_settings_store(phys_world *world, phys_body *body, const phys_body_def *def);
void phys_body_settings_read(const phys_world *world, const phys_body *body, phys_body_def *def);

#endif
