/// @file
/// Recording all that a program does to a world, as a scene that `physsim run` replays to the same
/// hash. What a rollback undoes is left out. This is a library of its own, physsim-record. A
/// recorder belongs to its world's thread.
#ifndef PHYSSIM_RECORD_H
#define PHYSSIM_RECORD_H

#include "physsim/physsim.h"

PHYS_BEGIN_DECLS

/// A recording. It takes its memory from the C library, and may outlive its world.
typedef struct phys_recorder phys_recorder;

/// Starts to record a world, as its observer. Every call below is allowed in a callback.
/// @return PHYS_ERROR_INVALID unless phys_world_is_new(), or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_recorder_create(phys_world *world, phys_recorder **out);

/// Stops the recorder and frees it. Null is ignored.
PHYS_API void phys_recorder_destroy(phys_recorder *recorder);

/// Ends the recording here, as destroying the world does. It can still be named and saved.
PHYS_API void phys_recorder_stop(phys_recorder *recorder);

/// Gives a body a name in the scene, in place of "body-N". `name` is copied. It is UTF-8, not
/// empty, with no `*`, control character or leading `$`. One that is taken gets "#2", "#3"...
/// @return PHYS_ERROR_INVALID, PHYS_ERROR_STALE if the body was not recorded or another has taken
///         its place, or PHYS_ERROR_MEMORY. None of these harms the recording.
PHYS_API phys_status phys_recorder_name_body(phys_recorder *recorder, phys_body_id body,
                                             const char *name);

/// The same for a joint, in place of "joint-N".
PHYS_API phys_status phys_recorder_name_joint(phys_recorder *recorder, phys_joint_id joint,
                                              const char *name);

/// Whether the recording is whole. The first thing that it cannot hold ends it, and the world goes
/// on unharmed.
/// @return PHYS_ERROR_MEMORY; PHYS_ERROR_LIMIT if it passed a limit of scenes; the status of a step
///         that failed; PHYS_ERROR_BUSY if the world was given another observer;
///         PHYS_ERROR_STALE if it went back to a checkpoint older than the recorder; or
///         PHYS_ERROR_VERSION for a change that only a later recorder knows.
PHYS_API phys_status phys_recorder_status(const phys_recorder *recorder);

/// Says in English why the recording ended early, or why it could not be written the last time;
/// "" if all is well. It lasts until the next call with this recorder.
PHYS_API const char *phys_recorder_fault(const phys_recorder *recorder);

/// The scene so far, as JSON. It lasts until the recorder is next written or is destroyed.
/// @param size Receives its length without the terminator. It may be null.
/// @return phys_recorder_status(), with the part before a fault in `*json`; or PHYS_ERROR_LIMIT,
///         with the frames that fit in a scene file. If there is no room for any text it is
///         PHYS_ERROR_MEMORY or PHYS_ERROR_LIMIT, and `*json` is null.
PHYS_API phys_status phys_recorder_write(phys_recorder *recorder, const char **json, size_t *size);

/// Writes that scene to a file, whole or not at all; "-" is standard output. Recording goes on.
/// @return As phys_recorder_write(), or PHYS_ERROR_OUTPUT.
PHYS_API phys_status phys_recorder_save(phys_recorder *recorder, const char *path);

PHYS_END_DECLS

#endif
