#include "step/material.h"

// Of the points that are near enough to bear load, from b's centre.
static phys_vec3 middle_of(const phys_contact *contact) {
    float reach = float_max(contact_separation(contact), 0) + FRICTION_REACH, count = 0;
    phys_vec3 sum = VEC3_ZERO;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (contact->separations[i] <= reach) {
            sum = vec3_add(sum, contact->anchors[i]);
            count++;
        }
    }
    return vec3_scale(sum, 1 / float_max(count, 1));
}

float phys_rolling_radius(const phys_pair *pair, const phys_contact *contact) {
    phys_vec3 middle = middle_of(contact);
    phys_vec3 from_a = vec3_add(middle, contact->offset);
    if (contact->point_count > 1) { // A seam may cut a line or a face anywhere.
        middle = vec3_scale(contact->normal, vec3_dot(middle, contact->normal));
        from_a = vec3_scale(contact->normal, vec3_dot(from_a, contact->normal));
    }
    return pair->anchored ? vec3_length(middle)
                          : float_min(vec3_length(middle), vec3_length(from_a));
}

void phys_dress_contact(const phys_world *world, const phys_meeting *meeting,
                        phys_contact *contact) {
    const phys_pair *pair = meeting->pair;
    if (pair->modified) { // It is being found again within the step that the callback spoke for.
        const phys_contact *first = contact_at(world, pair->first_contact);
        contact->friction = first->friction;
        contact->restitution = first->restitution;
        contact->rolling = first->rolling;
        contact->surface_velocity = first->surface_velocity;
        return;
    }
    phys_vec3 on_b = vec3_add(meeting->centres[1], middle_of(contact)), normal = contact->normal;
    phys_vec3 on_a = vec3_add_scaled(on_b, normal, -contact_separation(contact));
    phys_material a = phys_surface_at(world, pair->colliders[0], meeting->poses[0], on_a, normal);
    phys_material b = phys_surface_at(world, pair->colliders[1], meeting->poses[1], on_b, normal);
    const phys_traits *of_a = traits_at(world, pair->colliders[0]);
    const phys_traits *of_b = traits_at(world, pair->colliders[1]);
    contact->friction = phys_combine_friction(a.friction, b.friction, of_a->friction_combine,
                                              of_b->friction_combine);
    contact->restitution = phys_combine_restitution(
        a.restitution, b.restitution, of_a->restitution_combine, of_b->restitution_combine);
    contact->rolling =
        float_min(float_max(a.rolling_resistance, b.rolling_resistance), MOST_ROLLING_RESISTANCE) *
        phys_rolling_radius(pair, contact);
    contact->surface_velocity = vec3_sub(a.surface_velocity, b.surface_velocity);
}
