// The phases of a step, in the order that step.c runs them, and what they share.
#ifndef PHYS_STEP_PHASES_H
#define PHYS_STEP_PHASES_H

#include "collide/impact.h"
#include "step/swing.h"
#include "world/compound_walk.h"
#include "world/pair.h"

// A body this far out, or this fast, has diverged: a little more and its squares would overflow.
#define MOST_STATE 1e15f

// Takes in the edits since the last step: their boxes, pairs and contacts.
phys_status phys_refresh(phys_world *world);

// Moves apart, without adding velocity, the overlap that edits have made.
phys_status phys_separate(phys_world *world);

// Gives awake bodies their buoyancy and drag for this step; and then those that have woken since.
phys_status phys_apply_fluids(phys_world *world);
void phys_apply_fluids_to_woken(phys_world *world);

// Sweeps the pairs that may meet in this step. A miss gets no contact, and a hit gets the contact
// that it will have on impact.
phys_status phys_sweep(phys_world *world);

// The same for the pairs that a refresh has just queued, with no change to any prediction.
phys_status phys_sweep_queued(phys_world *world);

// Runs the solver, and runs it again if that breaks joints or shows impacts that were missed.
phys_status phys_solve_step(phys_world *world);

// What the solver calls before each sub-step, for the contacts of pairs that turn fast or rock.
phys_lead phys_track(void *context, uint32_t contact, const phys_body_progress progress[2],
                     float substep, bool moved);

// Applies the solver's outcome to each awake body, short of any static solid that it would pass.
// PHYS_ERROR_DIVERGED leaves the world fit to go on.
phys_status phys_move(phys_world *world);

// Its last part, if any body has diverged: clears what that left in contacts and joints.
void phys_recover(phys_world *world);

// Searches around the colliders in the scratch's `moved` list, and makes and ends pairs to suit.
phys_status phys_find_pairs(phys_world *world);

// Turns the world's touch notes into pushed pairs.
phys_status phys_apply_touch_notes(phys_world *world);

// Finds each active pair's gap and contacts at the end of the step, and raises enters and exits.
phys_status phys_collide(phys_world *world);

// Now and then, sorts the bodies of a heap by place and the active pairs by their bodies, so that a
// thread meets the same records in every phase. It changes no result, and does without if there is
// no memory.
void phys_tidy(phys_world *world);

// Keeps count of how long a body has been at rest, given its state before this step's move.
// Returns whether that is long enough to sleep. Safe from many threads, one to a body.
bool phys_watch_rest(phys_world *world, const phys_body *body, const phys_outcome *outcome,
                     bool stirred);

// Stops the islands that have been at rest for long enough.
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

// Gives each worker a mark for every collider.
static inline phys_status reserve_marks(phys_world *world) {
    for (uint32_t i = 0; i < phys_team_width(world->team); i++) {
        phys_index_array *marks = &world->scratch.workers.items[i].marks;
        TRY(status_of_allocation(ARRAY_RESERVE(&world->heap, *marks, world->colliders.count)));
        while (marks->count < world->colliders.count) {
            ARRAY_APPEND(*marks, 0);
        }
    }
    return PHYS_OK;
}

// The first of two marks in a row that no collider has.
static inline uint32_t take_marks(phys_worker *worker) {
    if (worker->last_mark >= UINT32_MAX - 2) {
        memset(worker->marks.items, 0, worker->marks.count * sizeof *worker->marks.items);
        worker->last_mark = 0;
    }
    worker->last_mark += 2;
    return worker->last_mark - 1;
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
static inline float size_of_pair(const phys_collider *a, const phys_collider *b) {
    return a->type == PHYS_BODY_DYNAMIC ? float_min(a->inner_radius, b->inner_radius)
                                        : b->inner_radius;
}

static inline float sides_slack(const phys_sides *sides) {
    return float_clamp(SLACK_SHARE * size_of_pair(sides->a, sides->b), LEAST_SLACK, MOST_SLACK);
}

// The most that turning moves the surface of one side.
static inline float side_swing(const phys_sides *sides, const phys_pair *pair, uint32_t side) {
    const phys_delta_pose *delta = side ? sides->delta_b : sides->delta_a;
    if (pair->outlying) { // Costly enough to be worth a closer bound.
        return swing_length(collider_swing(side ? sides->b : sides->a, delta->turn, delta->angle));
    }
    return delta_tilt(delta) * pair->swings[side];
}

// The most that it moves one surface relative to the other.
static inline float sides_swing(const phys_sides *sides, const phys_pair *pair) {
    return side_swing(sides, pair, 0) + side_swing(sides, pair, 1);
}

// The most that the motions move one surface relative to the other.
static inline float sides_drift(const phys_sides *sides, const phys_pair *pair) {
    if (pair->outlying) {
        const phys_delta_pose *delta_a = sides->delta_a, *delta_b = sides->delta_b;
        phys_swing a = collider_swing(sides->a, delta_a->turn, delta_a->angle);
        phys_swing b = collider_swing(sides->b, delta_b->turn, delta_b->angle);
        return vec3_length(vec3_add(sides_translation(sides), vec3_sub(b.tangent, a.tangent))) +
               swing_aside(a, delta_a->angle) + swing_aside(b, delta_b->angle);
    }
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

// Whether a side turns so fast that a contact's points would leave their tangents within the
// motions, given how much further the sides may be made to turn by a blow of this length.
static inline bool sides_turn_fast(const phys_sides *sides, const phys_pair *pair, float blow) {
    float error = 0;
    for (uint32_t side = 0; side < 2; side++) {
        float swing = pair->swings[side], angle = (side ? sides->delta_b : sides->delta_a)->angle;
        // A roll counts too: a tilted cap's points rise and fall in it, and a top needs its lead.
        bool is_close = pair->outlying && !pair->rocks;
        error += 0.5f * angle * (is_close ? side_swing(sides, pair, side) : angle * swing);
        if (blow > 0 && swing > 0 && (side || !pair->anchored)) {
            error += blow * (angle + 0.5f * blow / swing);
        }
    }
    return error > TRACKED_SLACKS * LEAST_SLACK && error > TRACKED_SLACKS * sides_slack(sides);
}

// A mesh's has no bound.
static inline float collider_thickness(const phys_collider *collider, phys_vec3 normal) {
    phys_vec3 along = quat_unrotate(collider->pose.rotation, normal);
    return shape_is_convex(&collider->shape)
               ? phys_shape_height(&collider->shape, along) +
                     phys_shape_height(&collider->shape, vec3_negate(along))
               : FLT_MAX;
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
    if (!pair_is_pushed(pair)) {
        pair->pushed_facing = 0;
        pair->report.impulse = 0;
    }
    pair->push = PUSH_IN_THIS_STEP;
    pair->pushed_facing |= facing_of(world, normal);
    pair->report.point = point;
    pair->report.normal = normal;
    pair->report.impulse += impulse;
}

// Records a depth for the enter that the pair may raise in this step.
static inline void pair_foresee(phys_pair *pair, float depth) {
    pair->report.depth = float_max(depth, pair->foreseen ? pair->report.depth : 0);
    pair->foreseen = true;
}

// Within this a pair may be deflected or reported without a sweep.
static inline float close_distance(const phys_world *world) {
    return float_max(world->def.touch_margin, 2 * SWEEP_TOLERANCE);
}

#endif
