// Reading the points at which two colliders touch.
#include "base/float_mode.h"
#include "physsim/contact.h"
#include "world/event.h"
#include "world/pair.h"

// The step's impulse is known for the whole contact, and is shared as the last sub-step's was.
static float share_of(const phys_contact *contact, uint32_t point, float reach) {
    float load = 0, touching = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        load += contact->impulses[i];
        touching += contact->separations[i] <= reach ? 1.0f : 0.0f;
    }
    return load > 0 ? contact->impulses[point] / load : 1 / touching;
}

static phys_contact_point point_of(const phys_world *world, const phys_pair *pair,
                                   const phys_contact *contact, uint32_t i, bool forwards) {
    phys_vec3 on_b = vec3_add(collider_at(world, pair->colliders[1])->centre, contact->anchors[i]);
    phys_closest_points where = {vec3_add_scaled(on_b, contact->normal, -contact->separations[i]),
                                 on_b, contact->normal, contact->separations[i]};
    phys_facet facet = phys_pair_facet(world, pair, &where);
    return (phys_contact_point){.point = forwards ? where.on_a : where.on_b,
                                .normal = forwards ? where.normal : vec3_negate(where.normal),
                                .separation = where.distance,
                                .triangle = facet.triangle,
                                .material = facet.material};
}

uint32_t phys_contact_points(const phys_world *world, phys_collider_id first,
                             phys_collider_id second, phys_contact_point *out, uint32_t capacity) {
    FLOAT_MODE_SCOPE;
    bool live = collider_find(world, first) && collider_find(world, second);
    uint32_t slot = live ? phys_pair_find(world, first.index, second.index) : PHYS_NONE, count = 0;
    if (slot == PHYS_NONE || !pair_at(world, slot)->touching) {
        return 0;
    }
    const phys_pair *pair = pair_at(world, slot);
    FOR_CONTACTS(index, world, pair) {
        const phys_contact *contact = contact_at(world, index);
        float reach =
            float_max(world->def.touch_margin, contact->push > 0 ? contact_separation(contact) : 0);
        for (uint32_t i = 0; contact->mode != CONTACT_SUSPENDED && i < contact->point_count; i++) {
            if (contact->separations[i] > reach && contact->impulses[i] == 0) {
                continue;
            }
            if (out && count < capacity) {
                out[count] = point_of(world, pair, contact, i, pair->colliders[0] == first.index);
                out[count].impulse = contact->step_impulse * share_of(contact, i, reach);
            }
            count++;
        }
    }
    return count;
}
