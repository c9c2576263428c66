/// @file
/// Creating, stepping and inspecting a world.
#ifndef PHYSSIM_WORLD_H
#define PHYSSIM_WORLD_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// The most sub-steps a step, and the most threads a world.
enum { PHYS_MAX_SUBSTEPS = 64, PHYS_MAX_THREADS = 64 };

/// Which vector instructions to use. Every choice gives the same bits.
typedef enum phys_simd {
    PHYS_SIMD_AUTO,     ///< The fastest that the processor has for the world's size.
    PHYS_SIMD_BASELINE, ///< SSE2 or NEON.
} phys_simd;

/// One share of some parallel work.
typedef void phys_task(void *data, uint32_t index);

/// A host's own job system, used in place of the built-in thread pool.
typedef struct phys_scheduler {
    /// Calls `task(data, i)` once for each i below `count`, on any threads and in any order (one
    /// after another is fine), and returns when all have returned. It is called in the IEEE
    /// default floating-point mode.
    void (*run)(void *context, phys_task *task, void *data, uint32_t count);
    void *context;
} phys_scheduler;

/// What a new world starts as. Begin from phys_world_def_default().
typedef struct phys_world_def {
    phys_vec3 gravity;  ///< Default: {0, -9.81, 0} (m/s^2).
    float hz;           ///< Steps a second, 1 to 10,000. Default: 60.
    uint32_t substeps;  ///< 1 to PHYS_MAX_SUBSTEPS; more make contacts stiffer. Default: 4.
    bool sleep;         ///< Whether bodies at rest stop being simulated. Default: true.
    bool continuous;    ///< Whether fast bodies are kept from passing through. Default: true.
    float touch_margin; ///< How far a touching pair may part and still touch. Default: 0.002 m.
    /// The most pairs of nearby colliders. A twentieth of it, plus 100 for each collider, is a
    /// limit too, which stops a crowd in one place. Default: 20 million.
    uint32_t max_pairs;
    float sleep_speed;  ///< A body is at rest only below this speed. Default: 0.05 m/s.
    float sleep_time;   ///< For how long it must rest before it sleeps. Default: 0.5 s.
    float bounce_speed; ///< A further speed of approach below which nothing bounces. Default: 0.
    float hit_speed;    ///< If positive, an approach this fast raises a hit event. Default: 0.

    // The rest says how the world is run, and never changes a result.
    uint32_t threads;         ///< 1 to PHYS_MAX_THREADS, the caller's included. Default: 1.
    phys_simd simd;           ///< Default: PHYS_SIMD_AUTO.
    phys_scheduler scheduler; ///< Default: none, so that the world starts its own threads.
    phys_allocator allocator; ///< Default: the C library's.
    /// If set, a clock in seconds, read from any thread to fill phys_world_stats' times.
    double (*timer)(void);
} phys_world_def;

/// Earth's gravity, 60 steps a second, one thread.
static inline phys_world_def phys_world_def_default(void) {
    phys_world_def def;
    memset(&def, 0, sizeof def);
    def.gravity.y = -9.81f;
    def.hz = 60;
    def.substeps = 4;
    def.sleep = def.continuous = true;
    def.touch_margin = 0.002f;
    def.max_pairs = 20000000;
    def.sleep_speed = 0.05f;
    def.sleep_time = 0.5f;
    def.threads = 1;
    return def;
}

/// The parts of a step that are timed apart.
typedef enum phys_phase {
    PHYS_PHASE_REFRESH, ///< Contacts of edited bodies, and the removal of their overlap.
    PHYS_PHASE_PREDICT, ///< Sweeps of pairs that may meet during the step.
    PHYS_PHASE_SOLVE,   ///< Islands, contacts, joints and integration.
    PHYS_PHASE_BROAD,   ///< Bounds, the last guard against tunnelling, trees and new pairs.
    PHYS_PHASE_NARROW,  ///< Contact points, and what touches what.
    PHYS_PHASE_EVENTS,  ///< Sleep, and sorting and delivering events.
    PHYS_PHASE_COUNT,
} phys_phase;

/// Counts, as of now, and totals since the world was made.
typedef struct phys_world_stats {
    uint64_t steps;
    uint64_t events; ///< Raised in all steps, stays included.
    uint32_t bodies, awake_bodies, colliders, joints;
    uint32_t pairs;                   ///< Of colliders whose bounds are near.
    uint32_t touching;                ///< Of those pairs.
    uint32_t contacts;                ///< Manifolds of up to four points, sleeping ones included.
    uint32_t lanes;                   ///< The solver's widest vector: 4, 8 or 16.
    uint64_t bytes, peak_bytes;       ///< Held by the world, without hulls and meshes.
    double seconds[PHYS_PHASE_COUNT]; ///< By phys_phase; 0 without a `timer`.
    double shared_seconds;            ///< The part of those in which other threads had work too.
} phys_world_stats;

/// Makes an empty world.
/// @return PHYS_ERROR_INVALID or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_world_create(const phys_world_def *def, phys_world **out);

/// Frees a world and all that is in it. Null is ignored. From a callback, it ends the delivery of
/// events and takes effect as the step returns.
PHYS_API void phys_world_destroy(phys_world *world);

/// Advances by 1/hz seconds, then delivers the events in order on the calling thread.
/// The result has the same bits for any thread count, instruction set and floating-point mode.
/// @return PHYS_ERROR_BUSY from a callback. PHYS_ERROR_MEMORY or PHYS_ERROR_LIMIT if the step was
///         cut short: the world is still usable, and the next step picks up what was missed.
///         PHYS_ERROR_DIVERGED if a body's state overflowed: that body is left where it was, at
///         rest.
PHYS_API phys_status phys_world_step(phys_world *world);

/// The definition that the world was made from, with its present gravity and settings.
PHYS_API phys_world_def phys_world_get_def(const phys_world *world);

/// Changes gravity, and wakes every body.
PHYS_API phys_status phys_world_set_gravity(phys_world *world, phys_vec3 gravity);

/// Replaces `sleep_speed`, `sleep_time`, `bounce_speed` and `hit_speed`, and wakes every body. It
/// ignores the rest of `def`.
PHYS_API phys_status phys_world_update(phys_world *world, const phys_world_def *def);

/// Counts and times. It takes constant time.
PHYS_API phys_world_stats phys_world_get_stats(const phys_world *world);

/// A lower-case word for a phase, such as "solve".
PHYS_API const char *phys_phase_name(phys_phase phase);

/// A digest of the bits of every body's pose and velocity, and of every event so far.
PHYS_API uint64_t phys_world_hash(const phys_world *world);

/// Checks the world's own records, slowly: finite numbers, links, and the trees and pairs against
/// brute force. It is for tests and for chasing a fault in the engine.
/// @param fault If not null, receives a phrase (a string constant) that says what is wrong.
/// @return PHYS_ERROR_CORRUPT if anything is, or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_world_validate(const phys_world *world, const char **fault);

PHYS_END_DECLS

#endif
