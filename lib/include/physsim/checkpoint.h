/// @file
/// Rollback: putting a world back, in place, to how it was. A checkpoint copies only what moves, so
/// its cost does not grow with the level. It lives in memory; see snapshot.h for bytes to keep.
#ifndef PHYSSIM_CHECKPOINT_H
#define PHYSSIM_CHECKPOINT_H

#include "physsim/world.h"

PHYS_BEGIN_DECLS

/// One world at one moment. It uses that world's allocator, and belongs to the thread that uses it.
typedef struct phys_checkpoint phys_checkpoint;

/// Makes a checkpoint of the world as it is. The first copies the static bodies too; later ones
/// share that copy.
/// @return PHYS_ERROR_INVALID, PHYS_ERROR_BUSY from a callback, or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_checkpoint_create(phys_world *world, phys_checkpoint **out);

/// Frees a checkpoint, before or after its world. Null is ignored.
PHYS_API void phys_checkpoint_destroy(phys_checkpoint *checkpoint);

/// Overwrites a checkpoint with the world as it is now, reusing its memory.
/// @return PHYS_ERROR_INVALID if it is another world's, PHYS_ERROR_BUSY from a callback, or
///         PHYS_ERROR_MEMORY. It then holds what it held.
PHYS_API phys_status phys_checkpoint_save(phys_world *world, phys_checkpoint *checkpoint);

/// Puts the world back, with its listeners: what was removed since returns under its old handle,
/// and what was made since goes. No event is raised. The same calls then give the same bits and the
/// same handles again. All of the world's checkpoints stay usable, later ones included.
/// @return As phys_checkpoint_save(). The world is then unchanged.
PHYS_API phys_status phys_checkpoint_restore(phys_world *world, const phys_checkpoint *checkpoint);

PHYS_END_DECLS

#endif
