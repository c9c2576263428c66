// Following what a step has moved: the body's support carries it, and kinematic solids shove it.
//
// A step knows what its walkers stood on. Otherwise, a neighbour was the support if, moved as that
// neighbour was, the body would stand on it now.
#include "query/slider.h"
#include "world/pair.h"
#include "world/stride.h"

// How far another body has slid since the slider last looked, in this step or the one before.
static phys_vec3 slide_unseen(const phys_slider *slider, const phys_body *other) {
    const phys_world *world = slider->world;
    const phys_stride *theirs = stride_of(world, other), *own = stride_of(world, slider->body);
    bool unseen = theirs && theirs->step + 1 >= world->steps &&
                  (!own || (theirs->order > own->order && theirs->order > own->seen));
    return unseen ? theirs->moved : VEC3_ZERO;
}

// How far a point that was fixed to another body has moved since the slider last looked.
static phys_vec3 motion_with(const phys_slider *slider, const phys_body *other, phys_vec3 point) {
    const phys_world *world = slider->world;
    phys_vec3 motion = slide_unseen(slider, other);
    if (!slider->is_behind) {
        return motion;
    }
    const phys_delta_pose *delta = &world->solver.deltas.items[other->state];
    motion = vec3_add(motion, delta->translation);
    if (delta->angle == 0) {
        return motion;
    }
    phys_vec3 pivot =
        vec3_sub(vec3_sub(state_at(world, other->state)->centre, slider->origin), motion);
    phys_vec3 arm = vec3_sub(point, pivot);
    return vec3_add(motion, vec3_sub(quat_rotate(phys_quat_from_turn(delta->turn), arm), arm));
}

// A solid near one of the body's colliders, that is able to move.
typedef struct neighbour {
    uint32_t part, collider;
    const phys_body *body;
} neighbour;

static bool find_neighbour(const phys_world *world, uint32_t end, neighbour *out) {
    const phys_pair *pair = pair_at(world, end_pair(end));
    out->part = pair->colliders[end_side(end)];
    out->collider = pair->colliders[1 - end_side(end)];
    const phys_collider *other = collider_at(world, out->collider);
    out->body = body_at(world, other->body);
    return other->type != PHYS_BODY_STATIC && !other->trigger &&
           collider_slides(collider_at(world, out->part));
}

// As phys_slider_ride_velocity().
static phys_vec3 ride(const phys_slider *slider, const phys_body *support) {
    phys_vec3 middle = vec3_scale(slider->up, slider_height(slider, slider->foot));
    phys_vec3 tilt = slider_level(slider, slider->world->solver.deltas.items[support->state].turn);
    return vec3_add(motion_with(slider, support, middle),
                    vec3_cross(tilt, vec3_sub(slider->foot, middle)));
}

static const phys_body *find_support(const phys_slider *slider, phys_vec3 *motion) {
    const phys_world *world = slider->world;
    if (slider->support != PHYS_NONE) {
        *motion = ride(slider, body_at(world, slider->support));
        return body_at(world, slider->support);
    }
    const phys_body *support = NULL;
    phys_vec3 foot = vec3_scale(slider->up, slider_sole(slider, VEC3_ZERO));
    FOR_COLLIDERS(part, world, slider->body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, part)) {
            neighbour near;
            if (!find_neighbour(world, end, &near) ||
                (support && support->serial <= near.body->serial)) {
                continue;
            }
            phys_vec3 moved = motion_with(slider, near.body, foot);
            if (vec3_is_zero(moved)) {
                continue;
            }
            // A support that tilts also rolls under a rounded foot.
            float depth = SLIDE_GROUND_REACH +
                          slider->girth * world->solver.deltas.items[near.body->state].angle;
            phys_ground ground = phys_slider_find_ground(slider, moved, depth);
            if (ground.found && slider_body_of(slider, &ground.contact) == near.body) {
                support = near.body;
                *motion = moved;
            }
        }
    }
    return support;
}

// Only static solids are where they were as it went. The others have their turn afterwards.
static void carry(phys_slider *slider, phys_vec3 wanted) {
    phys_half_spaces obstacles = {0};
    phys_vec3 motion = wanted;
    phys_slide_contact contact;
    while (phys_slider_sweep(slider, slider->now.position, motion, SOLIDS_STATIC, &contact)) {
        wanted = vec3_scale(wanted, 1 - contact.distance / vec3_length(motion));
        phys_slider_advance(slider, motion_until(motion, &contact));
        phys_slider_note(slider, &contact, contact.normal);
        if (!slider_add_bound(slider, &obstacles, contact.normal, 0) ||
            half_spaces_are_full(&obstacles) ||
            !phys_half_spaces_nearest(&obstacles, wanted, &motion)) {
            return;
        }
    }
    phys_slider_advance(slider, motion);
}

// A fast solid may have gone so far into the body, or through it, that the overlap no longer says
// which side it came from. Of several, the one that went furthest counts.
static bool find_shove(const phys_slider *slider, const phys_body *support,
                       phys_slide_contact *out) {
    const phys_world *world = slider->world;
    phys_vec3 position = slider->now.position;
    bool found = false;
    FOR_COLLIDERS(part, world, slider->body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, part)) {
            neighbour near;
            if (!find_neighbour(world, end, &near) || near.body == support ||
                near.body->type != PHYS_BODY_KINEMATIC || stride_of(world, near.body)) {
                continue;
            }
            phys_vec3 from = motion_with(slider, near.body, VEC3_ZERO);
            phys_vec3 path = vec3_sub(position, from);
            phys_slide_contact contact;
            if (vec3_length(path) < 0.25f * slider->girth ||
                !phys_slider_sweep_pair(slider, part, near.collider, from, path, &contact)) {
                continue;
            }
            contact.distance =
                vec3_dot(vec3_sub(path, motion_until(path, &contact)), contact.normal);
            if (!found || contact.distance < out->distance ||
                (contact.distance == out->distance &&
                 collider_at(world, contact.collider)->serial <
                     collider_at(world, out->collider)->serial)) {
                *out = contact;
                found = true;
            }
        }
    }
    return found;
}

void phys_slider_follow(phys_slider *slider) {
    phys_vec3 motion = VEC3_ZERO;
    const phys_body *support = find_support(slider, &motion);
    carry(slider, slider_unlocked(slider, motion));
    phys_slide_contact shove;
    phys_slider_leave_overlap(slider, find_shove(slider, support, &shove) ? &shove : NULL);
}
