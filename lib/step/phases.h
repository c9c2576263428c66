// The phases of a step, in the order that step.c runs them, and what they share.
#ifndef PHYS_STEP_PHASES_H
#define PHYS_STEP_PHASES_H

#include "collide/impact.h"
#include "world/pair.h"

// Takes in the edits since the last step: their boxes, pairs and contacts.
phys_status phys_refresh(phys_world *world);

// Moves apart, without adding velocity, the overlap that edits have made.
phys_status phys_separate(phys_world *world);

// Casts the pairs that may meet in this step. A miss gets no contact, and a hit gets the contact
// that it will have on impact.
phys_status phys_predict(phys_world *world);

// Applies the solver's outcome to each awake body, short of any static solid that it would pass.
// PHYS_ERROR_DIVERGED leaves the world fit to go on.
phys_status phys_move(phys_world *world);

// Searches around the colliders in the scratch's `moved` list, and makes and ends pairs to suit.
phys_status phys_find_pairs(phys_world *world);

// Notes the triggers that were crossed by bodies whose path an impact bent.
phys_status phys_trace_bends(phys_world *world);

// Turns the world's touch notes into pushed pairs.
phys_status phys_apply_touch_notes(phys_world *world);

// Finds each active pair's gap and contacts at the end of the step, and raises enters and exits.
phys_status phys_collide(phys_world *world);

// Now and then, sorts the bodies of a heap by place and the active pairs by their bodies, so that a
// thread meets the same records in every phase. It changes no result, and does without if there is
// no memory.
void phys_tidy(phys_world *world);

// Stops the islands that have been slow for long enough.
void phys_sleep(phys_world *world);

// Does what the workers of the last loop listed: contacts to add or drop, and bodies to wake.
phys_status phys_apply_contact_changes(phys_world *world);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        phys_status try_status = (call);                                                           \
        if (try_status != PHYS_OK) {                                                               \
            return try_status;                                                                     \
        }                                                                                          \
    } while (0)

#define FOR_WORKERS(worker, world)                                                                 \
    for (phys_worker * (worker) = (world)->scratch.workers.items;                                  \
         (worker) < (world)->scratch.workers.items + (world)->scratch.workers.count; (worker)++)

// Appends to one of a worker's lists. A failure is reported once its loop has ended.
#define WORKER_PUSH(world, worker, list, ...)                                                      \
    ((void)(ARRAY_PUSH(&(world)->heap, (worker)->list, __VA_ARGS__) ||                             \
            ((worker)->status = PHYS_ERROR_MEMORY)))

// Casts stop this close to a surface (m).
#define CAST_TOLERANCE 0.00025f

// Bodies sleep after this long (s) below this speed (m/s).
#define SLEEP_TIME 0.4999f
#define SLEEP_SPEED 0.05f

// A body is kept from going deeper into a static solid than this share of its inner radius.
#define DEEPEST_SHARE 0.25f

static inline phys_status status_of_allocation(bool allocated) {
    return allocated ? PHYS_OK : PHYS_ERROR_MEMORY;
}

static inline phys_status workers_status(const phys_world *world) {
    FOR_WORKERS(worker, world) { TRY(worker->status); }
    return PHYS_OK;
}

// A pair's colliders, and their motions over the last step or the next.
typedef struct phys_sides {
    const phys_collider *a, *b;
    const phys_delta_pose *delta_a, *delta_b;
} phys_sides;

static inline phys_sides sides_of(const phys_world *world, const phys_pair *pair,
                                  const phys_delta_pose *deltas) {
    return (phys_sides){collider_at(world, pair->colliders[0]),
                        collider_at(world, pair->colliders[1]), &deltas[pair->states[0]],
                        &deltas[pair->states[1]]};
}

static inline phys_vec3 sides_translation(const phys_sides *sides) {
    return vec3_sub(sides->delta_b->translation, sides->delta_a->translation);
}

// The inner radius of the smaller dynamic shape; 0 if that is a mesh with no known inside.
static inline float sides_size(const phys_sides *sides) {
    float size = sides->b->inner_radius;
    return sides->a->type == PHYS_BODY_DYNAMIC ? float_min(sides->a->inner_radius, size) : size;
}

// The most that turning moves one surface relative to the other.
static inline float sides_swing(const phys_sides *sides, const phys_pair *pair) {
    return sides->delta_a->angle * pair->swings[0] + sides->delta_b->angle * pair->swings[1];
}

// The most that the motions move one surface relative to the other.
static inline float sides_drift(const phys_sides *sides, const phys_pair *pair) {
    return vec3_length(sides_translation(sides)) + sides_swing(sides, pair);
}

// The most that they close the gap of a pair that is apart.
static inline float sides_closing(const phys_sides *sides, const phys_pair *pair) {
    return vec3_is_zero(pair->axis)
               ? sides_drift(sides, pair)
               : sides_swing(sides, pair) - vec3_dot(pair->axis, sides_translation(sides));
}

// How far they open a point, as the solver will reckon it: see phys_contact for the vectors.
static inline float sides_opening(const phys_sides *sides, phys_vec3 normal, phys_vec3 anchor,
                                  phys_vec3 offset) {
    phys_vec3 from_turns = vec3_sub(vec3_cross(sides->delta_b->turn, anchor),
                                    vec3_cross(sides->delta_a->turn, vec3_add(anchor, offset)));
    return vec3_dot(normal, vec3_add(sides_translation(sides), from_turns));
}

// A collider's motion from where it is now, about a nearby origin.
static inline phys_motion motion_of(const phys_collider *collider, const phys_delta_pose *delta,
                                    phys_vec3 origin) {
    return (phys_motion){collider_pose_about(collider, origin), vec3_sub(collider->centre, origin),
                         delta->translation, delta->turn};
}

// Records a push, or a trigger's crossing, that the pair's contacts will not show.
static inline void pair_note_push(const phys_world *world, phys_pair *pair, phys_vec3 point,
                                  phys_vec3 normal, float impulse) {
    if (!pair_has(pair, PAIR_PUSHED)) {
        pair->pushed_facing = 0;
        pair->report.impulse = 0;
    }
    pair_set(pair, PAIR_PUSHED, true);
    pair->pushed_facing |= facing_of(world, normal);
    pair->report.point = point;
    pair->report.normal = normal;
    pair->report.impulse += impulse;
}

// Records a depth for the enter that the pair may raise in this step.
static inline void pair_foresee(phys_pair *pair, float depth) {
    pair->report.depth = float_max(depth, pair_has(pair, PAIR_FORESEEN) ? pair->report.depth : 0);
    pair_set(pair, PAIR_FORESEEN, true);
}

// Within this a pair may be deflected or reported without a cast.
static inline float close_distance(const phys_world *world) {
    return float_max(world->def.touch_margin, 2 * CAST_TOLERANCE);
}

#endif
