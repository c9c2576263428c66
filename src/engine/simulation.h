// A world that is being simulated, by our own library or through an adapter.
//
// Either way `world` holds its bodies, colliders and joints as they are now: edit and read those
// with the library's own calls. What only the engine can tell is asked through the calls here, each
// of which is like the library's call of that name.
#ifndef ENGINE_SIMULATION_H
#define ENGINE_SIMULATION_H

#include "engine/engine.h"

typedef struct simulation {
    phys_world *world;
    struct bridge *bridge; // Null if the library steps `world` itself.
} simulation;

// Makes an empty world for a scene. Close it even after a failure.
phys_status simulation_open(simulation *out, const engine *chosen, const phys_world_def *def,
                            const scene *source);
void simulation_close(simulation *sim);

// Null while all is well. Otherwise why an adapter cannot go on, with OUTCOME_SKIPPED or
// OUTCOME_CRASHED in `kind`. Any edit, step or query may be the cause.
const char *simulation_fault(const simulation *sim, outcome *kind);

phys_status simulation_step(const simulation *sim);
void simulation_observe(const simulation *sim, phys_observer *observer, void *context);

// A simulation has one listener, which may be given more bodies and kinds.
phys_status simulation_listen(const simulation *sim, phys_body_id body, uint32_t kinds,
                              phys_listener *listener, void *context);
void simulation_list_stays(const simulation *sim, bool list);
const phys_event *simulation_events(const simulation *sim, size_t *count);
phys_status simulation_touching(const simulation *sim, phys_event *out, size_t capacity,
                                size_t *count);

// Only `grounded`, `on_wall` and `asleep` differ from what `world` says.
phys_status simulation_body_state(const simulation *sim, phys_body_id body, phys_body_state *out);
phys_status simulation_joint_state(const simulation *sim, phys_joint_id joint,
                                   phys_joint_state *out);

// An adapter takes the direction and reach of the first ray for those of all.
phys_status simulation_query_batch(const simulation *sim, const phys_batch_def *batch);
phys_status simulation_query_stream(const simulation *sim, const phys_batch_def *batch,
                                    phys_ray_source *source, void *context);

// Of an adapter, all the time of its steps counts as PHYS_PHASE_SOLVE, and `peak_bytes` is what
// physsim holds to follow it.
phys_world_stats simulation_stats(const simulation *sim);
uint64_t simulation_hash(const simulation *sim);
phys_status simulation_validate(const simulation *sim, const char **fault);

// With a timer, the seconds that an adapter has spent on edits and on queries; else 0.
double simulation_edit_seconds(const simulation *sim);
double simulation_query_seconds(const simulation *sim);

#endif
