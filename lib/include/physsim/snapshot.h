/// @file
/// Saving a world to bytes, and restoring it so that the rest of the run has the same bits.
#ifndef PHYSSIM_SNAPSHOT_H
#define PHYSSIM_SNAPSHOT_H

#include "physsim/world.h"

PHYS_BEGIN_DECLS

/// Writes the whole world: bodies, shapes, joints, contacts, warm starts and sleep. The bytes are
/// versioned, checksummed and the same on every machine. Listeners and the observer are left out.
/// @param size Receives the snapshot's size, even if it does not fit. `buffer` may then be null.
/// @return PHYS_ERROR_CAPACITY if it does not fit, PHYS_ERROR_BUSY from a callback, or _MEMORY.
PHYS_API phys_status phys_world_save(const phys_world *world, void *buffer, size_t capacity,
                                     size_t *size);

/// Makes a world from a snapshot. Handles and user values from the saved world hold in it.
/// @param def Only its threads, simd, scheduler, allocator and timer are used. It may be null.
/// @return PHYS_ERROR_CORRUPT, PHYS_ERROR_VERSION, PHYS_ERROR_INVALID or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_world_restore(const phys_world_def *def, const void *bytes, size_t size,
                                        phys_world **out);

PHYS_END_DECLS

#endif
