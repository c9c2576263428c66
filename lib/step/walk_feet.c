// A walker stands on each dynamic body at one point, as near beneath its centre as its contacts
// allow. A face that could not tilt, or a corner that changed, would rock a light support.
#include "collide/ray.h"
#include "step/contacts.h"
#include "step/walk.h"
#include "world/stride.h"

// Feet do not slip under any force that a walker has. Far more would jam on a light, jointed body.
#define FOOT_FRICTION 10.0f

// A stand-in starts afresh in each step, so it would sink by its sag in each (m).
#define FOOT_SAG 5e-6f

enum { HULL_STEPS = 16 };

static bool is_foot_on(const phys_stand_in *in, uint32_t state) {
    return in->role == STAND_IN_FOOT && in->state == state;
}

// Gilbert's method, on the level parts of the anchors of all the feet on the first one's body.
static phys_vec3 nearest_beneath(const phys_slider *slider, const phys_stand_in *first,
                                 const phys_stand_in *end) {
    const phys_world *world = slider->world;
    phys_vec3 centre = vec3_negate(contact_at(world, first->contact)->offset), at = first->anchor;
    for (unsigned step = 0; step < HULL_STEPS; step++) {
        phys_vec3 way = slider_level(slider, vec3_sub(centre, at)), best = VEC3_ZERO;
        for (const phys_stand_in *in = first; in < end; in++) {
            const phys_contact *contact = contact_at(world, in->contact);
            for (uint32_t i = 0; is_foot_on(in, first->state) && i < contact->point_count; i++) {
                phys_vec3 move = vec3_sub(contact->anchors[i], at);
                best = vec3_dot(move, way) > vec3_dot(best, way) ? move : best;
            }
        }
        float gain = vec3_dot(best, way), squared = vec3_length_squared(slider_level(slider, best));
        at = vec3_add_scaled(at, best, gain < squared ? gain / squared : 1);
    }
    return at;
}

// A flat foot touches a support that tilts only with its edge, but still stands over it.
static bool find_beneath(const phys_slider *slider, const phys_stand_in *in, phys_vec3 *anchor) {
    const phys_world *world = slider->world;
    const phys_contact *contact = contact_at(world, in->contact);
    const phys_collider *solid = collider_at(world, pair_at(world, contact->pair)->colliders[1]);
    phys_vec3 aside = slider_level(slider, vec3_add(in->anchor, contact->offset));
    float reach = vec3_length(aside) + slider->skin;
    phys_ray down = {vec3_add_scaled(vec3_sub(in->anchor, aside), slider->up, reach),
                     vec3_negate(slider->up), 2 * reach};
    phys_shape_hit hit;
    if (!phys_shape_raycast(&solid->shape, collider_pose_about(solid, solid->centre), down, &hit) ||
        vec3_dot(hit.normal, in->normal) < SAME_DIRECTION) {
        return false;
    }
    *anchor = hit.point;
    return true;
}

// Leaves the first foot's contact with one point, which has the load of all.
static void merge(const phys_slider *slider, phys_stand_in *first, phys_stand_in *end) {
    phys_contact *kept = contact_at(slider->world, first->contact);
    float load = 0, separation = contact_separation(kept);
    if (!find_beneath(slider, first, &first->anchor)) {
        first->anchor = nearest_beneath(slider, first, end);
    }
    for (phys_stand_in *in = first; in < end; in++) {
        phys_contact *contact = contact_at(slider->world, in->contact);
        if (!is_foot_on(in, first->state)) {
            continue;
        }
        separation = float_min(separation, contact_separation(contact));
        for (uint32_t i = 0; i < contact->point_count; i++) {
            load += contact->impulses[i];
            contact->impulses[i] = 0;
        }
    }
    for (uint32_t i = 0; i < kept->point_count; i++) {
        kept->separations[i] = PHYS_UNUSED_POINT;
    }
    kept->anchors[0] = first->anchor;
    kept->separations[0] = separation;
    kept->impulses[0] = load;
    kept->twist_impulse = 0;
}

void phys_walker_merge_feet(const phys_slider *slider, phys_walker *walker) {
    phys_world *world = slider->world;
    phys_stand_in *first = stand_in_at(world, walker->first), *kept = first;
    phys_stand_in *end = stand_in_at(world, walker->end);
    for (phys_stand_in *in = first; in < end; in++) {
        bool merged = false;
        for (const phys_stand_in *earlier = first; earlier < kept; earlier++) {
            merged |= in->role == STAND_IN_FOOT && is_foot_on(earlier, in->state);
        }
        if (merged) {
            phys_contact_set_mode(world, contact_at(world, in->contact), CONTACT_SUSPENDED);
            continue;
        }
        if (in->role == STAND_IN_FOOT) {
            merge(slider, in, end);
        }
        *kept++ = *in;
    }
    world->scratch.walkers.stand_ins.count = walker->end = walker->first + (uint32_t)(kept - first);
}

// By how much the walker's velocity differs from that of its ground, as when it has just landed.
// What its own walk can account for is not passed on.
static phys_vec3 landing_velocity(const phys_slider *slider, const phys_walker *walker) {
    const phys_stride *stride = walker_stride(slider->world, walker);
    if (!stride_was_followed(slider->world, stride)) {
        return VEC3_ZERO;
    }
    phys_vec3 ground =
        vec3_sub(walker->base, state_at(slider->world, slider->body->state)->velocity);
    phys_vec3 excess = vec3_sub(stride->carried, ground);
    phys_vec3 walk = slider_level(slider, stride->wanted);
    phys_vec3 way = vec3_normalize_or(walk, VEC3_ZERO);
    return vec3_add_scaled(excess, way, -float_clamp(vec3_dot(excess, way), 0, vec3_length(walk)));
}

void phys_walker_plan_foot(const phys_slider *slider, const phys_walker *walker, phys_stand_in *in,
                           float feet) {
    const phys_world *world = slider->world;
    const phys_stride *stride = walker_stride(world, walker);
    phys_contact *contact = contact_at(world, in->contact);
    phys_vec3 spin = state_at(world, in->state)->angular_velocity;
    phys_vec3 yaw = vec3_scale(slider->up, slider_height(slider, spin));
    phys_vec3 ridden = vec3_sub(stand_in_other_velocity(world, in),
                                vec3_cross(yaw, vec3_add(in->anchor, contact->offset)));
    contact->friction = FOOT_FRICTION;
    contact->allowed_sag = FOOT_SAG;
    // It turns with its support. An anchor that was left behind would let that do work.
    contact->anchors[0] =
        vec3_add_scaled(in->anchor, vec3_cross(yaw, in->anchor), 0.5f * world->dt);
    in->inverse_mass = feet / stride->mass;
    in->velocity = vec3_add(ridden, vec3_add(stride->belt, landing_velocity(slider, walker)));
    in->angular_velocity = yaw;
    // Of the force that keeps it on a turning support, the solver then finds only that for the yaw.
    phys_vec3 unfelt = vec3_sub(vec3_cross(spin, vec3_cross(spin, in->anchor)),
                                vec3_cross(yaw, vec3_cross(yaw, in->anchor)));
    in->acceleration =
        vec3_add_scaled(vec3_sub(world->def.gravity, unfelt), stride->effort, -1 / stride->mass);
}
