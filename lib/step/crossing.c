#include "step/crossing.h"

#include "collide/distance.h"
#include "tree/walk.h"

enum { CROSSING_PROBES = 4 };

// A collider, and a straight part of its path.
typedef struct leg {
    const phys_collider *collider;
    phys_motion motion;
} leg;

// All the way that brought a collider to where it is.
static leg whole_path(const phys_collider *collider, const phys_delta_pose *delta,
                      phys_vec3 origin) {
    phys_motion motion = motion_of(collider, delta, origin);
    motion.start = motion_pose_at(&motion, -1);
    motion.pivot = vec3_sub(motion.pivot, delta->translation);
    return (leg){collider, motion};
}

// Cuts a path in two, at a time by which it had moved by `approach`.
static void split_path(leg path, float time, phys_vec3 approach, leg legs[2]) {
    legs[0] = legs[1] = path;
    legs[0].motion.translation = approach;
    legs[0].motion.turn = vec3_scale(path.motion.turn, time);
    legs[1].motion = (phys_motion){
        motion_pose_at(&legs[0].motion, 1), vec3_add(path.motion.pivot, approach),
        vec3_sub(path.motion.translation, approach), vec3_scale(path.motion.turn, 1 - time)};
}

// A cast stops just short, which a body that only skims the trigger does too. So overlap is looked
// for a little later, and then at ever longer times.
static bool find_crossing(const leg *a, const leg *b, phys_impact *impact) {
    const phys_shape *shape_a = &a->collider->shape, *shape_b = &b->collider->shape;
    if (!phys_find_impact(shape_a, &a->motion, shape_b, &b->motion, CAST_TOLERANCE, -1, impact)) {
        return false;
    }
    phys_vec3 translation = vec3_sub(b->motion.translation, a->motion.translation);
    float closing = fabsf(vec3_dot(impact->normal, translation)) +
                    vec3_length(a->motion.turn) * a->collider->swing +
                    vec3_length(b->motion.turn) * b->collider->swing;
    float later = 3 * CAST_TOLERANCE / float_max(closing, 1e-9f);
    for (int probe = 0; probe < CROSSING_PROBES; probe++) {
        float time =
            float_min(impact->time + later * (float)(1 << 2 * probe), 0.5f * (impact->time + 1));
        phys_closest_points closest;
        if (phys_find_closest(shape_a, motion_pose_at(&a->motion, time), shape_b,
                              motion_pose_at(&b->motion, time), 0, &closest) &&
            closest.distance < 0) {
            return true;
        }
    }
    return false;
}

void phys_pair_note_crossing(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_vec3 origin = sides->b->centre;
    leg a = whole_path(sides->a, sides->delta_a, origin);
    leg b = whole_path(sides->b, sides->delta_b, origin);
    phys_impact impact;
    if (find_crossing(&a, &b, &impact)) {
        pair_note_push(world, pair, vec3_add(impact.point, origin), impact.normal, 0);
    }
}

// One collider of a body whose path was bent.
typedef struct trace {
    phys_world *world;
    uint32_t slot;
    float time; // Of the bend.
    leg legs[2];
    phys_status status;
} trace;

static leg path_of(const phys_world *world, uint32_t slot, phys_vec3 origin) {
    const phys_collider *collider = collider_at(world, slot);
    uint32_t state = body_at(world, collider->body)->state;
    return whole_path(collider, &world->solver.deltas.items[state], origin);
}

static void trace_against(void *context, uint32_t other) {
    trace *t = context;
    phys_world *world = t->world;
    const phys_collider *own = t->legs[0].collider;
    if ((!own->trigger && !collider_at(world, other)->trigger) ||
        phys_pair_kind_of(world, collider_at(world, other), own) != PAIR_TRIGGER) {
        return;
    }
    uint32_t pair = phys_pair_find(world, other, t->slot);
    if (pair != PHYS_NONE && !pair_began_apart(world, pair_at(world, pair))) {
        return;
    }
    leg path = path_of(world, other, own->centre), legs[2];
    split_path(path, t->time, vec3_scale(path.motion.translation, t->time), legs);
    phys_impact impact;
    if (find_crossing(&legs[0], &t->legs[0], &impact) ||
        find_crossing(&legs[1], &t->legs[1], &impact)) {
        phys_touch_note note = {.from = collider_id_of(world, other),
                                .to = collider_id_of(world, t->slot),
                                .point = vec3_add(impact.point, own->centre),
                                .normal = impact.normal};
        if (!ARRAY_PUSH(&world->heap, world->touch_notes, note)) {
            t->status = PHYS_ERROR_MEMORY;
        }
    }
}

static phys_status trace_collider(phys_world *world, uint32_t slot, const phys_strike *bend) {
    const phys_collider *collider = collider_at(world, slot);
    FOR_PAIR_ENDS(end, world, collider) {
        phys_pair *pair = pair_at(world, end_pair(end));
        pair_set(pair, PAIR_TRACED, pair->kind == PAIR_TRIGGER);
    }
    trace t = {.world = world, .slot = slot, .time = bend->time};
    leg path = path_of(world, slot, collider->centre);
    split_path(path, bend->time, bend->approach, t.legs);

    // Its box holds the straight way, from which the bend lies this far.
    phys_vec3 detour = vec3_add_scaled(bend->approach, path.motion.translation, -bend->time);
    phys_aabb box = aabb_sweep(collider->box, detour);
    phys_dynamic_tree_query(&world->static_tree, box, trace_against, &t);
    phys_dynamic_tree_query(&world->moving_tree, box, trace_against, &t);
    return t.status;
}

phys_status phys_trace_bends(phys_world *world) {
    for (uint32_t i = 0; world->has_triggers && i < world->scratch.bends.count; i++) {
        const phys_strike *bend = &world->scratch.bends.items[i];
        FOR_COLLIDERS(slot, world, body_at(world, bend->body)) {
            TRY(trace_collider(world, slot, bend));
        }
    }
    return PHYS_OK;
}
