#include "step/measure.h"

#include "collide/distance.h"
#include "step/contacts.h"
#include "step/seam.h"
#include "world/event.h"

// Contacts are kept while the surfaces drift by less than this share of the smaller shape, within
// these bounds (m). The solver tracks their separations meanwhile, so only curvature is lost.
#define SLACK_SHARE 0.02f
#define LEAST_SLACK 0.0001f
#define MOST_SLACK 0.004f

static void measure_trigger(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_vec3 origin = sides->b->centre;
    phys_closest_points closest;
    // Exact a few steps ahead, for the sake of the axis, which a bound does not come with.
    float reach = pair_has(pair, PAIR_CONCAVE) ? world->margin + sides_drift(sides, pair) : FLT_MAX;
    bool exact =
        phys_find_closest(&sides->a->shape, collider_pose_about(sides->a, origin), &sides->b->shape,
                          collider_pose_about(sides->b, origin), reach, &closest);
    pair->gap = closest.distance;
    bool parted = exact && closest.distance > CAST_TOLERANCE && !pair_has(pair, PAIR_CONCAVE);
    pair->axis = parted ? closest.normal : VEC3_ZERO;
}

static void find_manifolds(phys_pair *pair, const phys_sides *sides, float margin,
                           phys_manifolds *manifolds) {
    phys_vec3 origin = sides->b->centre;
    phys_find_manifolds(&sides->a->shape, collider_pose_about(sides->a, origin), &sides->b->shape,
                        collider_pose_about(sides->b, origin), margin, &pair->cache, manifolds);
    pair->gap = manifolds->gap;
    pair->axis = manifolds->axis;
}

static void measure_ghost(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_manifolds manifolds;
    find_manifolds(pair, sides, world->margin, &manifolds);
    for (uint32_t i = 0; i < manifolds.count; i++) {
        phys_manifold *manifold = &manifolds.items[i];
        float gap = manifold_gap(manifold), count = 0;
        phys_vec3 sum = VEC3_ZERO;
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            if (manifold->points[k].separation <= gap + CAST_TOLERANCE) {
                sum = vec3_add(
                    sum, vec3_add_scaled(manifold->points[k].position, manifold->normal, -gap));
                count++;
            }
        }
        phys_manifold_is_seam(world, sides, collider_pose_about(sides->a, sides->b->centre),
                              manifold);
        if (gap <= world->def.touch_margin) {
            pair->facing |= facing_of(world, manifold->normal);
        }
        if (gap <= manifolds.gap && (gap < 0 || !pair_has(pair, PAIR_PUSHED))) {
            pair->report.point = vec3_add_scaled(sides->b->centre, sum, 1 / count);
            pair->report.normal = manifold->normal;
        }
    }
}

// How much further than usual to look. A touching pair is not cast, so its contact must hold the
// points that a turn will bring down; and on a mesh, seeing what is ahead saves a cast.
static float look_ahead(const phys_pair *pair, const phys_sides *sides) {
    if (pair->first_contact == PHYS_NONE && !pair_has(pair, PAIR_UNMEASURED | PAIR_TOUCHING)) {
        return 0;
    }
    if (!pair_has(pair, PAIR_CONCAVE)) {
        return float_min(sides_swing(sides, pair), 2 * float_max(pair->swings[0], pair->swings[1]));
    }
    return float_min(sides_drift(sides, pair), phys_shape_balls_of(&sides->b->shape).outer);
}

static bool will_cross(const phys_sides *sides, const phys_contact *contact) {
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (sides_opening(sides, contact->normal, contact->anchors[i], contact->offset) <
            -contact->separations[i]) {
            return true;
        }
    }
    return false;
}

// Where a pair last pushed, on its older collider. A contact is a whole plane, along which the
// bodies may have slid clear of each other.
static phys_vec3 last_point(const phys_pair *pair, const phys_sides *sides,
                            const phys_closest_points *last) {
    bool on_a = sides->a->serial < sides->b->serial;
    const phys_collider *older = on_a ? sides->a : sides->b;
    phys_vec3 near = !on_a                         ? last->on_b
                     : pair_has(pair, PAIR_STRUCK) ? pair->report.point
                                                   : last->on_a;
    phys_shape speck = phys_shape_sphere(CAST_TOLERANCE);
    phys_closest_points closest;
    phys_find_closest(&older->shape, collider_pose_about(older, near), &speck,
                      (phys_pose){VEC3_ZERO, QUAT_IDENTITY}, FLT_MAX, &closest);
    return vec3_add(near, closest.on_a);
}

// A pair that pushed and has since lost its contacts, as by sliding off an edge, must still say so.
static void keep_last_push(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    float impulse = 0, push = 0;
    FOR_CONTACTS(slot, world, pair) {
        impulse += contact_at(world, slot)->step_impulse;
        push += contact_at(world, slot)->push;
    }
    if (push > 0) {
        phys_closest_points last = phys_pair_contact_points(world, pair);
        pair_note_push(world, pair, last_point(pair, sides, &last), last.normal, impulse);
    }
}

static void measure_solid(phys_world *world, phys_worker *worker, uint32_t slot,
                          const phys_sides *sides, bool after_solve) {
    phys_pair *pair = pair_at(world, slot);
    float ahead = look_ahead(pair, sides);
    phys_manifolds manifolds;
    find_manifolds(pair, sides, world->margin + ahead, &manifolds);
    if (pair_has(pair, PAIR_INTRUDED)) {
        phys_pair_set_intrusion(pair, float_clamp(-pair->gap, 0, pair->intrusion));
    }
    bool clear = pair_has(pair, PAIR_CONCAVE) && ahead >= sides_drift(sides, pair), stale = false;
    phys_pose pose_a = collider_pose_about(sides->a, sides->b->centre);
    phys_vec3 centre_a = vec3_sub(sides->a->centre, sides->b->centre);
    phys_contact_list list;
    list.count = 0;
    for (uint32_t i = 0; i < manifolds.count; i++) {
        phys_manifold *manifold = &manifolds.items[i];
        phys_contact *contact = &list.items[list.count];
        bool near = manifold_gap(manifold) <= world->margin;
        bool seam = near && phys_manifold_is_seam(world, sides, pose_a, manifold);
        phys_contact_from_manifold(sides, manifold, centre_a, VEC3_ZERO, contact);
        contact->suspended = seam;
        stale |= seam;
        clear = clear && (near || !will_cross(sides, contact));
        list.count += near;
    }
    pair_set(pair, PAIR_CLEAR_AHEAD, clear);
    pair_set(pair, PAIR_STALE, stale);
    if (list.count == 0 && pair->first_contact == PHYS_NONE) {
        return;
    }
    if (after_solve && (list.count == 0 || stale)) {
        keep_last_push(world, pair, sides);
    }
    pair->slack = float_clamp(SLACK_SHARE * sides_size(sides), LEAST_SLACK, MOST_SLACK);
    if (list.count > 0) {
        pair->shift = VEC3_ZERO;
    }
    if (!stale || list.count > 1) {
        phys_contacts_inherit(world, pair, &list);
    }
    phys_contacts_install(world, worker, slot, &list);
}

void phys_pair_measure(phys_world *world, phys_worker *worker, uint32_t slot, bool after_solve) {
    phys_pair *pair = pair_at(world, slot);
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    pair->facing = 0;
    if (pair->kind == PAIR_TRIGGER) {
        measure_trigger(world, pair, &sides);
    } else if (pair->kind == PAIR_GHOST) {
        measure_ghost(world, pair, &sides);
    } else {
        measure_solid(world, worker, slot, &sides, after_solve);
    }
    pair_set(pair, PAIR_UNMEASURED, false);
}
