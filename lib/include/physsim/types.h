/// @file
/// Values, handles, status codes and the allocator: what every other header shares.
#ifndef PHYSSIM_TYPES_H
#define PHYSSIM_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// clang-format off
#ifdef __cplusplus
#define PHYS_BEGIN_DECLS extern "C" {
#define PHYS_END_DECLS }
#else
#define PHYS_BEGIN_DECLS
#define PHYS_END_DECLS
#endif
// clang-format on

/// Marks what the shared library exports. On Windows the build lists these names in a .def file, so
/// a program defines nothing to choose between the DLL and the static library.
#ifdef _WIN32
#define PHYS_API
#else
#define PHYS_API __attribute__((visibility("default")))
#endif

/// The release that these headers belong to.
#define PHYS_VERSION "0.2.0"

/// Raised whenever any simulation gives other bits than it did before.
#define PHYS_ENGINE_REVISION 3

/// The largest length or coordinate that a call accepts (m).
#define PHYS_MAX_LENGTH 1e6f

PHYS_BEGIN_DECLS

/// The outcome of a call. Unless the call says otherwise, a failure changes nothing.
typedef enum phys_status {
    PHYS_OK = 0,
    PHYS_ERROR_INVALID,    ///< An argument is null, not finite or out of range.
    PHYS_ERROR_STALE,      ///< A handle names nothing, or something that was removed.
    PHYS_ERROR_MEMORY,     ///< The allocator refused.
    PHYS_ERROR_BUSY,       ///< The call is not allowed inside a callback.
    PHYS_ERROR_DEGENERATE, ///< A hull's points are flat, or a mesh has no triangle with area.
    PHYS_ERROR_LIMIT,      ///< A limit was passed, such as a world's on pairs of colliders.
    PHYS_ERROR_DIVERGED,   ///< A body's state stopped being finite.
    PHYS_ERROR_CORRUPT,    ///< A snapshot is damaged, or a world fails its own checks.
    PHYS_ERROR_VERSION,    ///< A snapshot or a definition comes from a later release.
    PHYS_ERROR_CAPACITY,   ///< The caller's buffer is too small.
    PHYS_ERROR_OUTPUT,     ///< A recording could not be written.
} phys_status;

/// A point or a direction.
typedef struct phys_vec3 {
    float x, y, z;
} phys_vec3;

/// A rotation; {0, 0, 0, 1} is none. Calls normalise it, and leave the bits of one that is already
/// of unit length alone. All zeros is invalid.
typedef struct phys_quat {
    float x, y, z, w;
} phys_quat;

/// A rigid placement: turn, then move.
typedef struct phys_pose {
    phys_vec3 position;
    phys_quat rotation;
} phys_pose;

/// An axis-aligned box, boundary included.
typedef struct phys_aabb {
    phys_vec3 min, max;
} phys_aabb;

/// A 3x3 matrix, as its columns.
typedef struct phys_mat3 {
    phys_vec3 x, y, z;
} phys_mat3;

/// A simulation. Worlds share no state, so each may live on its own thread.
typedef struct phys_world phys_world;

/// A body's handle. All zeros means none. It goes stale, safely, when the body is removed.
typedef struct phys_body_id {
    uint32_t index, generation;
} phys_body_id;

/// A collider's handle; see phys_body_id.
typedef struct phys_collider_id {
    uint32_t index, generation;
} phys_collider_id;

/// A joint's handle; see phys_body_id.
typedef struct phys_joint_id {
    uint32_t index, generation;
} phys_joint_id;

/// Where memory comes from. All zeros means the C library's. One world never makes two calls at
/// once, though it may call from any of its threads.
typedef struct phys_allocator {
    /// Returns `size` bytes aligned to `alignment` (a power of two, at most 64), or null.
    void *(*allocate)(void *context, size_t size, size_t alignment);
    /// Takes back a block, with the size that it was asked for. Never called with null.
    void (*release)(void *context, void *block, size_t size);
    void *context;
} phys_allocator;

/// The release of the linked library, as in PHYS_VERSION.
PHYS_API const char *phys_version(void);

/// The engine revision of the linked library, as in PHYS_ENGINE_REVISION.
PHYS_API uint32_t phys_engine_revision(void);

/// A short English phrase for a status. Never null.
PHYS_API const char *phys_status_text(phys_status status);

/// The turn by `angle` about `axis` (of any length but zero), with the same bits on every machine.
PHYS_API phys_quat phys_quat_from_axis_angle(phys_vec3 axis, float angle);

/// The pose at `fraction` (0 to 1) of the way between two poses, for drawing between steps.
PHYS_API phys_pose phys_pose_interpolate(phys_pose from, phys_pose to, float fraction);

PHYS_END_DECLS

#endif
