// Our own library behind the installed interface, with every feature: `--engine physsim-adapter`.
//
// A plain run calls the library directly, which is faster. This is the example for adapters to
// follow, and the proof that the interface loses nothing: tests hold the two paths to one result.
#ifndef ENGINE_LIBRARY_H
#define ENGINE_LIBRARY_H

#include "physsim/adapter.h"

extern const phys_adapter library_adapter;

#endif
