#include "step/measure.h"

#include "collide/distance.h"
#include "step/hollow.h"
#include "step/landing.h"
#include "step/planar.h"
#include "step/screen.h"
#include "world/event.h"

static void measure_trigger(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_vec3 origin = sides->b->centre;
    phys_closest_points closest;
    // Exact a few steps ahead, for the sake of the axis, which a bound does not come with.
    float reach = pair->concave ? world->margin + sides_drift(sides, pair) : FLT_MAX;
    bool exact =
        phys_find_closest(&sides->a->shape, collider_pose_about(sides->a, origin), &sides->b->shape,
                          collider_pose_about(sides->b, origin), reach, &closest);
    pair->gap = closest.distance;
    bool parted = exact && closest.distance > SWEEP_TOLERANCE && !pair->concave;
    pair->axis = parted ? closest.normal : VEC3_ZERO;
}

// The axis that last separated a pair usually still does. Trying it pays where the pair's own test
// is a search.
static bool is_still_apart(const phys_meeting *meeting, float margin, phys_manifolds *out) {
    const phys_pair *pair = meeting->pair;
    if (pair->first_contact != PHYS_NONE || pair->concave || vec3_is_zero(pair->axis) ||
        (meeting->colliders[0]->shape.type < PHYS_SHAPE_CYLINDER &&
         meeting->colliders[1]->shape.type < PHYS_SHAPE_CYLINDER)) {
        return false;
    }
    out->count = 0;
    out->axis = pair->axis;
    out->gap = -meeting_height(meeting, 0, pair->axis) -
               meeting_height(meeting, 1, vec3_negate(pair->axis));
    return out->gap > margin;
}

static void find_manifolds(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                           const phys_outlook *ahead, phys_manifolds *manifolds,
                           phys_meeting *meeting) {
    phys_vec3 origin = sides->b->centre;
    meeting->colliders[0] = sides->a;
    meeting->colliders[1] = sides->b;
    meeting->poses[0] = collider_pose_about(sides->a, origin);
    meeting->poses[1] = collider_pose_about(sides->b, origin);
    meeting->centres[0] = vec3_sub(sides->a->centre, origin);
    meeting->centres[1] = VEC3_ZERO;
    meeting->manifolds = manifolds;
    meeting->pair = pair;
    if (!is_still_apart(meeting, world->margin + ahead->reach, manifolds)) {
        phys_find_manifolds_ahead(&sides->a->shape, &meeting->poses[0], &sides->b->shape,
                                  &meeting->poses[1], world->margin, ahead, &pair->cache,
                                  manifolds);
    }
    if (manifolds->gap < -THROUGH_SHARE * size_of_pair(sides->a, sides->b) && !pair->concave) {
        phys_find_unlocked_manifold(world, meeting, manifolds);
    }
    if (world->traits.count > 0) {
        phys_screen_manifolds(world, pair, sides, manifolds);
    }
    pair->gap = manifolds->gap;
    pair->axis = manifolds->axis;
}

static void measure_ghost(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_manifolds manifolds;
    phys_meeting meeting;
    find_manifolds(world, pair, sides, &(phys_outlook){0}, &manifolds, &meeting);
    for (uint32_t i = 0; i < manifolds.count; i++) {
        phys_manifold seen = manifolds.items[i], *manifold = &seen;
        float gap = manifold_separation(manifold), count = 0;
        phys_vec3 sum = VEC3_ZERO;
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            if (manifold->points[k].separation <= gap + SWEEP_TOLERANCE) {
                sum = vec3_add(
                    sum, vec3_add_scaled(manifold->points[k].position, manifold->normal, -gap));
                count++;
            }
        }
        phys_find_seam(world, &meeting, manifold);
        if (gap <= world->def.touch_margin) {
            pair->facing |= facing_of(world, manifold->normal);
        }
        if (gap <= manifolds.gap && (gap < 0 || !pair_is_pushed(pair))) {
            pair->report.point = vec3_add_scaled(sides->b->centre, sum, 1 / count);
            pair->report.normal = manifold->normal;
        }
    }
}

// How b moves relative to a, at the middle of the side that is no mesh.
static phys_vec3 shift_of(const phys_sides *sides) {
    const phys_collider *solid = shape_is_convex(&sides->b->shape) ? sides->b : sides->a;
    phys_vec3 from_b = pose_apply(collider_pose_about(solid, sides->b->centre),
                                  phys_shape_balls_of(&solid->shape).centre);
    phys_vec3 from_a = vec3_add(from_b, vec3_sub(sides->b->centre, sides->a->centre));
    return vec3_add(sides_translation(sides), vec3_sub(vec3_cross(sides->delta_b->turn, from_b),
                                                       vec3_cross(sides->delta_a->turn, from_a)));
}

// The far end of a beam that topples comes down by its swing and by the fall of its centre, which
// is as much again.
static float swing_and_fall(const phys_world *world, const phys_pair *pair,
                            const phys_sides *sides) {
    float swing = sides_swing(sides, pair);
    phys_vec3 translation = sides_translation(sides);
    float fall = pair->first_contact == PHYS_NONE
                     ? vec3_length(translation)
                     : -vec3_dot(contact_at(world, pair->first_contact)->normal, translation);
    return swing + float_clamp(fall, 0, swing);
}

// How much further than usual to look. A close pair is not swept, so its contact must hold the
// points that a turn or a blow will bring down; and on a mesh, seeing what is ahead saves a sweep.
static void look_ahead(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       phys_outlook *ahead) {
    if (pair->concave) {
        ahead->reach =
            float_min(sides_drift(sides, pair), phys_shape_balls_of(&sides->b->shape).outer);
        ahead->shift = shift_of(sides);
        ahead->slack = sides_slack(sides);
        ahead->turn = vec3_sub(sides->delta_b->turn, sides->delta_a->turn);
        return;
    }
    float reach = pair->state == PAIR_TRACKED ? 2 * sides_drift(sides, pair)
                                              : swing_and_fall(world, pair, sides);
    ahead->reach = float_min(reach, 2 * float_max(pair->swings[0], pair->swings[1]));
}

static bool will_cross(const phys_sides *sides, const phys_meeting *meeting,
                       const phys_manifold *manifold) {
    phys_vec3 offset = vec3_negate(meeting->centres[0]);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const phys_manifold_point *point = &manifold->points[i];
        if (sides_opening(sides, manifold->normal, point->position, offset) < -point->separation) {
            return true;
        }
    }
    return false;
}

// In a heap, the next body along stops such a turn.
static bool may_land_elsewhere(const phys_world *world, const phys_pair *pair,
                               const phys_sides *sides, const phys_manifolds *manifolds) {
    phys_shape_type type = sides->b->shape.type;
    return (pair->anchored || pair->swings[0] > 2 * pair->swings[1]) &&
           (type == PHYS_SHAPE_HULL || type == PHYS_SHAPE_CYLINDER) && manifolds->count == 1 &&
           manifolds->gap <= world->margin && side_swing(sides, pair, 1) > world->margin;
}

phys_pair_state phys_find_contacts(const phys_world *world, phys_pair *pair,
                                   const phys_sides *sides, phys_contact_list *list) {
    // A pair that was apart seldom needs to look ahead, so it does so only if it has come close.
    bool was_apart =
        pair->first_contact == PHYS_NONE && pair->state != PAIR_UNMEASURED && !pair->touching;
    phys_outlook ahead = {0}, overdue = {0};
    if (!was_apart) {
        look_ahead(world, pair, sides, &ahead);
    }
    phys_manifolds manifolds;
    phys_meeting meeting;
    find_manifolds(world, pair, sides, &ahead, &manifolds, &meeting);
    if (was_apart && manifolds.count > 0) {
        look_ahead(world, pair, sides, &overdue);
    }
    if (overdue.reach > world->margin) {
        ahead = overdue;
        find_manifolds(world, pair, sides, &ahead, &manifolds, &meeting);
    }
    if (may_land_elsewhere(world, pair, sides, &manifolds)) {
        phys_add_landing_point(world, sides, &meeting, &manifolds.items[0]);
    }
    // It may slide into what is unseen, as from a floor into the foot of a ramp.
    bool clear = pair->concave && !manifolds.is_partial &&
                 ahead.reach >= sides_drift(sides, pair) &&
                 manifolds.unseen <= 0.5f * world->margin;
    list->count = 0;
    for (uint32_t i = 0; i < manifolds.count; i++) {
        const phys_manifold *manifold = &manifolds.items[i];
        if (manifold_separation(manifold) <= world->margin) {
            phys_make_contact(world, &meeting, manifold, &list->items[list->count++]);
        } else {
            clear = clear && !will_cross(sides, &meeting, manifold);
        }
    }
    bool level =
        clear && sides->b->shape.type == PHYS_SHAPE_CYLINDER && manifolds.rise <= LEAST_SLACK;
    return level ? PAIR_LEVEL_AHEAD : clear ? PAIR_CLEAR_AHEAD : PAIR_MEASURED;
}

// Where a pair last pushed, on its older collider. A contact is a whole plane, along which the
// bodies may have slid clear of each other.
static phys_vec3 last_point(const phys_pair *pair, const phys_sides *sides,
                            const phys_closest_points *last) {
    bool on_a = sides->a->serial < sides->b->serial;
    const phys_collider *older = on_a ? sides->a : sides->b;
    phys_vec3 near = !on_a                       ? last->on_b
                     : pair->state == PAIR_SWEPT ? pair->report.point
                                                 : last->on_a;
    phys_shape speck = phys_shape_sphere(SWEEP_TOLERANCE);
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

static phys_pair_state measure_solid(phys_world *world, phys_worker *worker, uint32_t slot,
                                     const phys_sides *sides, bool after_solve) {
    phys_pair *pair = pair_at(world, slot);
    phys_contact_list list;
    pair->modified = false;
    phys_vec3 shift = pair->shift;
    phys_pair_state state = phys_find_contacts(world, pair, sides, &list);
    pair->intrusion = float_clamp(-pair->gap, 0, pair->intrusion);
    if (list.count == 0) {
        pair->excuses &= (uint8_t)~EXCUSE_MODIFIED;
    }
    if (list.count == 0 && pair->first_contact == PHYS_NONE) {
        return state;
    }
    bool seam = false;
    for (uint32_t i = 0; i < list.count; i++) {
        seam |= list.items[i].mode == CONTACT_SUSPENDED;
    }
    bool lost = list.count == seam;
    // Two meshes part the way that they last touched, which must not be a seam that is ridden over.
    if (seam && lost && !shape_is_convex(&sides->a->shape) && !shape_is_convex(&sides->b->shape)) {
        pair->cache = (phys_manifold_cache){0};
    }
    if (after_solve && lost) {
        keep_last_push(world, pair, sides);
    }
    bool kept_planes = pair->state < PAIR_STALE || pair->state == PAIR_ROLLING;
    bool ramps =
        after_solve && pair->concave && kept_planes && phys_make_ramps(world, pair, shift, &list);
    // The solver does not follow the separations of a contact that is suspended. A ramp serves for
    // one step.
    pair->slack = ramps ? 0 : seam ? LEAST_SLACK : sides_slack(sides);
    if (list.count > 0) {
        pair->shift = VEC3_ZERO;
    }
    if (!lost) {
        phys_contacts_inherit(world, pair, &list);
    }
    phys_contacts_install(world, worker, slot, &list);
    return state;
}

void phys_pair_measure(phys_world *world, phys_worker *worker, uint32_t slot, bool after_solve) {
    phys_pair *pair = pair_at(world, slot);
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    pair->facing = 0;
    phys_pair_state state = PAIR_MEASURED;
    if (pair->kind == PAIR_TRIGGER) {
        measure_trigger(world, pair, &sides);
    } else if (pair->kind == PAIR_GHOST) {
        measure_ghost(world, pair, &sides);
    } else {
        state = measure_solid(world, worker, slot, &sides, after_solve);
    }
    pair->state = (uint8_t)state;
}
