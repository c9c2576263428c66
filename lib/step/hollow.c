// Triangles that are almost in line share one plane, so a body runs a little way into each rise.
// To push it out would lift it for nothing, and a ball in a bowl would climb ever higher. Instead
// its next contact is a ramp out of that overlap, which it climbs by its own motion.
#include "step/hollow.h"

// The anchors turn too, or a ball that rolls would not feel the ramp.
static void make_ramp(phys_contact *contact, phys_vec3 way, float slope, float length) {
    phys_quat turn = phys_quat_from_turn(vec3_scale(vec3_cross(way, contact->normal), slope));
    contact->normal = quat_rotate(turn, contact->normal);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        contact->anchors[i] = quat_rotate(turn, contact->anchors[i]);
        contact->separations[i] += slope * length;
    }
}

// The ramp is as long as the last travel, and no steeper than the surface's bend accounts for.
static bool try_ramp(const phys_contact *old, phys_vec3 travel, phys_contact *contact) {
    travel = vec3_add_scaled(travel, contact->normal, -vec3_dot(travel, contact->normal));
    float length = vec3_length(travel);
    if (length < LEAST_SLACK) {
        return false;
    }
    phys_vec3 way = vec3_scale(travel, 1 / length);
    float depth = float_min(contact_separation(old), 0) - contact_separation(contact);
    float bend = vec3_dot(vec3_sub(old->normal, contact->normal), way);
    float slope = float_min(depth / length, 2 * bend);
    if (slope > LEAST_LEAN) {
        make_ramp(contact, way, slope, length);
    }
    return slope > LEAST_LEAN;
}

// Of the old contacts that pushed; or null.
static const phys_contact *most_like(const phys_world *world, const phys_pair *pair,
                                     const phys_contact *contact) {
    const phys_contact *like = NULL;
    float likeness = SAME_DIRECTION;
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *old = contact_at(world, slot);
        if (old->push > 0 && vec3_dot(old->normal, contact->normal) > likeness) {
            likeness = vec3_dot(old->normal, contact->normal);
            like = old;
        }
    }
    return like;
}

bool phys_make_ramps(const phys_world *world, const phys_pair *pair, phys_vec3 shift,
                     phys_contact_list *list) {
    bool any = false;
    for (phys_contact *contact = list->items; contact < list->items + list->count; contact++) {
        const phys_contact *old = most_like(world, pair, contact);
        if (old && contact->mode != CONTACT_SUSPENDED) {
            phys_vec3 carried = vec3_cross(pair_turns(world, pair)[0], old->offset);
            any |= try_ramp(old, vec3_sub(shift, carried), contact);
        }
    }
    return any;
}
