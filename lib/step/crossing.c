#include "step/crossing.h"

#include "collide/distance.h"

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

// A sweep stops just short, which a body that only skims the trigger does too. So overlap is looked
// for a little later, and then at ever longer times.
static bool find_crossing(const leg *a, const leg *b, phys_impact *impact) {
    const phys_shape *shape_a = &a->collider->shape, *shape_b = &b->collider->shape;
    if (!phys_find_impact(shape_a, &a->motion, shape_b, &b->motion, SWEEP_TOLERANCE, NULL,
                          impact)) {
        return false;
    }
    phys_vec3 translation = vec3_sub(b->motion.translation, a->motion.translation);
    float closing = fabsf(vec3_dot(impact->normal, translation)) +
                    vec3_length(a->motion.turn) * a->collider->swing +
                    vec3_length(b->motion.turn) * b->collider->swing;
    float later = 3 * SWEEP_TOLERANCE / float_max(closing, 1e-9f);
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
    const leg paths[2] = {whole_path(sides->a, sides->delta_a, origin),
                          whole_path(sides->b, sides->delta_b, origin)};
    const phys_strike *bends[2] = {bend_of(world, pair->states[0]),
                                   bend_of(world, pair->states[1])};
    leg legs[2][2] = {{paths[0], paths[0]}, {paths[1], paths[1]}};
    const phys_strike *bend = bends[1] ? bends[1] : bends[0];
    for (uint32_t side = 0; bend && side < 2; side++) {
        phys_vec3 approach = bend == bends[side]
                                 ? bend->approach
                                 : vec3_scale(paths[side].motion.translation, bend->time);
        split_path(paths[side], bend->time, approach, legs[side]);
    }
    phys_impact impact;
    if (find_crossing(&legs[0][0], &legs[1][0], &impact) ||
        (bend && find_crossing(&legs[0][1], &legs[1][1], &impact))) {
        pair_note_push(world, pair, vec3_add(impact.point, origin), impact.normal, 0);
    }
}
