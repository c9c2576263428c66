/// @file
/// The whole of physsim: a 3D rigid-body engine that gives the same bits on every machine.
///
/// Units are metres, kilograms, seconds and radians. Y is up and axes are right-handed.
///
/// A `*_def` struct starts from its `*_def_default()`, so that later releases can add fields to it.
#ifndef PHYSSIM_PHYSSIM_H
#define PHYSSIM_PHYSSIM_H

#include "physsim/body.h"
#include "physsim/checkpoint.h"
#include "physsim/clock.h"
#include "physsim/collider.h"
#include "physsim/contact.h"
#include "physsim/draw.h"
#include "physsim/event.h"
#include "physsim/geometry.h"
#include "physsim/joint.h"
#include "physsim/observer.h"
#include "physsim/query.h"
#include "physsim/shape.h"
#include "physsim/slide.h"
#include "physsim/snapshot.h"
#include "physsim/types.h"
#include "physsim/vehicle.h"
#include "physsim/world.h"

#endif
