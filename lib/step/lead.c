#include "step/lead.h"

// The angular acceleration of a body that nothing acts on, by Euler's equations.
static phys_vec3 precession(const phys_motion_state *state, const phys_body_progress *progress) {
    if (state->tumbles == 0 || vec3_is_zero(progress->velocity.angular)) {
        return VEC3_ZERO;
    }
    phys_quat frame = quat_mul(progress->rotation, state->principal_axes);
    phys_vec3 spin = quat_unrotate(frame, progress->velocity.angular), m = state->moments;
    return quat_rotate(frame, vec3_make((m.y - m.z) / m.x * spin.y * spin.z,
                                        (m.z - m.x) / m.y * spin.z * spin.x,
                                        (m.x - m.y) / m.z * spin.x * spin.y));
}

// About b's centre, as that is then.
static void find_half_way(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                          phys_manifolds *out) {
    phys_motion a = motion_of(sides->a, sides->delta_a, sides->b->centre);
    phys_motion b = motion_of(sides->b, sides->delta_b, sides->b->centre);
    a.translation = vec3_sub(a.translation, b.translation);
    b.translation = VEC3_ZERO;
    phys_manifold_cache cache = pair->cache;
    phys_find_manifolds(&sides->a->shape, motion_pose_at(&a, 0.5f), &sides->b->shape,
                        motion_pose_at(&b, 0.5f), world->margin, &cache, out);
}

static bool carry_half_way(const phys_roller *roller, const phys_contact *contact,
                           phys_manifolds *out) {
    phys_roller later = phys_roller_after(roller, 0.5f);
    phys_contact carried = *contact;
    if (!phys_roller_carry(&later, &carried)) {
        return false;
    }
    out->count = 1;
    out->items[0].point_count = carried.point_count;
    for (uint32_t i = 0; i < carried.point_count; i++) {
        out->items[0].points[i].position = carried.anchors[i];
    }
    return true;
}

// Zero if the point is gone by then, and another has taken its place.
static phys_vec3 travel_of(phys_vec3 anchor, const phys_manifolds *later) {
    phys_vec3 travel = VEC3_ZERO;
    float reach = SAME_POINT_SHARE * SAME_POINT_SHARE * vec3_length_squared(anchor);
    for (const phys_manifold *m = later->items; m < later->items + later->count; m++) {
        for (uint32_t i = 0; i < m->point_count; i++) {
            phys_vec3 way = vec3_sub(m->points[i].position, anchor);
            if (vec3_length_squared(way) < reach) {
                reach = vec3_length_squared(way);
                travel = way;
            }
        }
    }
    return travel;
}

phys_lead phys_find_lead(const phys_world *world, const phys_contact *contact,
                         const phys_sides *sides, const phys_roller *roller,
                         const phys_body_progress progress[2], float substep) {
    const phys_pair *pair = pair_at(world, contact->pair);
    uint32_t loaded = contact_loaded_points(contact);
    if (!pair->touching || loaded == 0 || (loaded > 1 && loaded > pair->rocks)) {
        return (phys_lead){0};
    }
    phys_manifolds later;
    if (!roller || !carry_half_way(roller, contact, &later)) {
        find_half_way(world, pair, sides, &later);
    }
    phys_vec3 arm = VEC3_ZERO, travel = VEC3_ZERO; // Of the centre of pressure.
    float load = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (contact->impulses[i] > 0) {
            load += contact->impulses[i];
            float share = contact->impulses[i] / load;
            arm = vec3_lerp(arm, contact->anchors[i], share);
            travel = vec3_lerp(travel, travel_of(contact->anchors[i], &later), share);
        }
    }
    phys_vec3 spin = vec3_sub(progress[1].velocity.angular, progress[0].velocity.angular);
    phys_vec3 rolled = vec3_cross(spin, travel);
    phys_vec3 swerve =
        vec3_sub(vec3_cross(precession(state_at(world, pair->states[1]), &progress[1]), arm),
                 vec3_cross(precession(state_at(world, pair->states[0]), &progress[0]),
                            vec3_add(arm, contact->offset)));
    return (phys_lead){vec3_add_scaled(rolled, swerve, 0.5f * substep),
                       vec3_add_scaled(rolled, swerve, -0.5f * substep)};
}
