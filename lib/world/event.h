// Raising events, and saying what a pair's event holds.
#ifndef PHYS_WORLD_EVENT_H
#define PHYS_WORLD_EVENT_H

#include "physsim/geometry.h"
#include "shape/material.h"
#include "world/world.h"

// Makes room to raise more events.
bool phys_events_reserve(phys_world *world, size_t more);

// These change whether the pair is touching, and queue the event for the step in progress or, if
// there is none, for the next. There must be room.
void phys_pair_raise_enter(phys_world *world, phys_pair *pair);
void phys_pair_raise_exit(phys_world *world, phys_pair *pair);

// The enter or the stay of a touching pair, as things are now. Safe from many threads.
phys_raised phys_pair_describe(const phys_world *world, const phys_pair *pair, bool entering);

// The older or the newer of a pair's colliders.
phys_event_side phys_pair_side(const phys_world *world, const phys_pair *pair, bool older);

// The triangle of a pair's mesh, the older if both are, where they meet.
phys_facet phys_pair_facet(const phys_world *world, const phys_pair *pair,
                           const phys_closest_points *where);

// How fast the sides' present velocities close them there.
float phys_pair_approach(const phys_world *world, const phys_pair *pair,
                         const phys_closest_points *where);

// Where one of a pair's contacts meets; or a pair that has any, by the one that speaks for it.
phys_closest_points phys_contact_meeting(const phys_world *world, const phys_pair *pair,
                                         const phys_contact *contact);
phys_closest_points phys_pair_contact_points(const phys_world *world, const phys_pair *pair);

// Ends a step: adds the stays that are wanted to what was raised, and makes the sorted array.
bool phys_events_publish(phys_world *world);

// Notes the hits of the step for publishing, before sleep takes any pair off the active list.
bool phys_events_list_hits(phys_world *world);

#endif
