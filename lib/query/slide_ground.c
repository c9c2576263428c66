// What a sliding body can stand on: a gentle slope, any part of a step, or steep faces that hold
// it up together.
//
// A step is known by its shape, not by how the body came to it: it has ground at its foot and at
// its top, no more than the step height apart. Heights are those of the points that touch, so the
// body's rounding neither helps it up a higher one nor lets it hang from a ledge.
#include "query/slider.h"

enum { MOST_SLIPS = 4, TOP_SAMPLES = 8 };

// In skins: how far from an edge its sides are sampled, and how near a contact must be to count as
// one that the body rests against.
#define EDGE_OFFSET 2.0f
#define RESTING_REACH 0.25f

// Walls that are parallel but for rounding make no V: one side must face up by this cosine.
#define LEAST_V_UPRIGHT 0.02f

// A face stops a slip that goes into it by more than this share of a free fall.
#define LEAST_OPPOSITION 0.001f

// Samples the ground a little way from an edge, along a level direction.
static bool plumb_beside(const phys_slider *slider, const phys_slide_contact *contact,
                         phys_vec3 direction, float deepest, phys_slide_contact *out) {
    float offset = EDGE_OFFSET * slider->skin, above = offset * (1 + slider->gradient);
    phys_vec3 from =
        vec3_add_scaled(vec3_add_scaled(contact->point, direction, offset), slider->up, above);
    return phys_slider_ray_down(slider, contact->part, from, above + deepest * offset, out) &&
           slider_may_climb(slider, out->normal);
}

bool phys_slider_is_ledge(const phys_slider *slider, const phys_slide_contact *contact) {
    phys_slide_contact ground;
    return !plumb_beside(slider, contact, slider_outward(slider, contact->normal),
                         1 + slider->gradient, &ground);
}

// Whether a contact is on ground that is gentle enough, or on the near edge of some.
static bool is_tread(const phys_slider *slider, const phys_slide_contact *contact) {
    phys_slide_contact ground;
    return slider_may_climb(slider, contact->normal) ||
           plumb_beside(slider, contact, vec3_negate(slider_outward(slider, contact->normal)),
                        0.25f, &ground);
}

static phys_ground ground_of(const phys_slider *slider, const phys_slide_contact *contact) {
    return (phys_ground){true, *contact,
                         slider_may_climb(slider, contact->normal) ? contact->normal : slider->up};
}

// On a slope, the foot of a step is higher than where the body touches the ground.
bool phys_slider_is_too_high(const phys_slider *slider, const phys_ground *from, phys_vec3 point) {
    phys_vec3 offset = vec3_sub(point, from->contact.point);
    float above_plane = vec3_dot(offset, from->normal) / slider_height(slider, from->normal);
    return float_min(slider_height(slider, offset), above_plane) >
           slider->step_height + slider->skin;
}

// Where the body would come to stand if it backed off a steep contact and slid down.
static phys_ground find_foot(const phys_slider *slider, phys_vec3 position,
                             const phys_slide_contact *contact) {
    phys_vec3 outward = slider_outward(slider, contact->normal);
    float overhang = phys_slider_extent(slider, position, vec3_negate(outward)) +
                     vec3_dot(contact->point, outward);
    position =
        slider_reach(slider, position, vec3_scale(outward, overhang + EDGE_OFFSET * slider->skin));
    float depth = slider->step_height + slider->girth * slider->gradient + 4 * slider->skin;
    phys_vec3 motion = vec3_scale(slider->up, -depth);
    phys_slide_contact below;
    for (int slip = 0;
         slip < MOST_SLIPS && phys_slider_sweep(slider, position, motion, SOLIDS_ALL, &below);
         slip++) {
        if (is_tread(slider, &below)) {
            return ground_of(slider, &below);
        }
        phys_vec3 fall = motion_until(motion, &below);
        position = vec3_add(position, fall);
        depth += slider_height(slider, fall);
        float cosine = slider_height(slider, below.normal);
        float run = cosine / sqrtf(float_max(1 - cosine * cosine, 1e-4f));
        motion = vec3_add_scaled(vec3_scale(slider->up, -depth),
                                 slider_outward(slider, below.normal), depth * run);
    }
    return (phys_ground){0};
}

// Whether going on over a steep face, as of a bevel or a log, would soon bring the body to its top.
static bool has_top(const phys_slider *slider, phys_vec3 position,
                    const phys_slide_contact *contact, const phys_ground *foot) {
    phys_vec3 inward = vec3_negate(slider_outward(slider, contact->normal));
    float cosine = slider_height(slider, contact->normal);
    float lift = slider->step_height + 2 * slider->skin;
    float run = lift * cosine / sqrtf(float_max(1 - cosine * cosine, 1e-4f));
    float ahead = float_max(vec3_dot(vec3_sub(contact->point, position), inward), 0);
    phys_vec3 stride = vec3_scale(inward, (run + ahead + 4 * slider->skin) / TOP_SAMPLES);
    phys_vec3 raised = slider_reach(slider, position, vec3_scale(slider->up, lift));
    phys_vec3 down = vec3_scale(slider->up, slider_height(slider, vec3_sub(position, raised)));
    for (int sample = 0; sample < TOP_SAMPLES; sample++) {
        phys_slide_contact below;
        raised = slider_reach(slider, raised, stride);
        if (!phys_slider_sweep(slider, raised, down, SOLIDS_ALL, &below)) {
            return sample > 0; // It has passed over a ridge.
        }
        if (phys_slider_is_too_high(slider, foot, below.point)) {
            return false;
        }
        if (is_tread(slider, &below)) {
            return true;
        }
    }
    return false;
}

static bool is_step(const phys_slider *slider, phys_vec3 position,
                    const phys_slide_contact *contact) {
    if (slider->step_height == 0 || slider_height(slider, contact->normal) < SLIDE_LEAST_UPRIGHT) {
        return false;
    }
    // Something loose and round is to be pushed along, not climbed.
    bool tread = is_tread(slider, contact);
    if (!tread && slider_type_of(slider, contact) == PHYS_BODY_DYNAMIC) {
        return false;
    }
    phys_ground foot = find_foot(slider, position, contact);
    return foot.found && !phys_slider_is_too_high(slider, &foot, contact->point) &&
           (tread || has_top(slider, position, contact, &foot));
}

// An edge that does not stand out from the surface that was hit is a seam in it.
static bool stands_out(const phys_slider *slider, const phys_slide_contact *contact,
                       const phys_slide_contact *hit) {
    return vec3_dot(vec3_sub(contact->point, hit->point), hit->normal) > 0.1f * slider->skin;
}

typedef struct slip {
    const phys_slide_contact *hit;
    phys_vec3 motion; // What is left of a unit fall.
} slip;

static float opposition(const phys_slider *slider, const phys_slide_contact *contact,
                        const void *context) {
    const slip *along = context;
    return stands_out(slider, contact, along->hit)
               ? -vec3_dot(contact->normal, along->motion) - LEAST_OPPOSITION
               : -1;
}

// What the faces that it rests against take from a fall is their net normal. They are ground if a
// slope with that normal would be, as in a V or a gully.
static phys_ground ground_between(const phys_slider *slider, phys_vec3 position,
                                  const phys_slide_contact *hit) {
    phys_vec3 down = vec3_negate(slider->up);
    phys_half_spaces faces = {0};
    phys_slide_contact face = *hit;
    slip along = {.hit = hit};
    bool more = slider_height(slider, hit->normal) >= LEAST_V_UPRIGHT;
    while (more) {
        half_spaces_add(&faces, face.normal, 0);
        if (!phys_half_spaces_nearest(&faces, down, &along.motion)) {
            break;
        }
        phys_vec3 normal = vec3_normalize_or(vec3_sub(along.motion, down), VEC3_ZERO);
        if (slider_may_climb(slider, normal)) {
            return (phys_ground){true, *hit, normal};
        }
        more = !half_spaces_are_full(&faces) &&
               phys_slider_best_contact(slider, position, slider->skin, opposition, &along, &face);
    }
    return (phys_ground){0};
}

phys_ground phys_slider_ground_on(const phys_slider *slider, phys_vec3 position,
                                  const phys_slide_contact *contact) {
    return slider_may_climb(slider, contact->normal) || is_step(slider, position, contact)
               ? ground_of(slider, contact)
               : ground_between(slider, position, contact);
}

static float uprightness(const phys_slider *slider, const phys_slide_contact *contact,
                         const void *context) {
    const phys_slide_contact *hit = context;
    float cosine = slider_height(slider, contact->normal);
    return stands_out(slider, contact, hit) && cosine > slider_height(slider, hit->normal) ? cosine
                                                                                           : -1;
}

// At the foot of a wall or a step, a sweep may have hit either that or the floor.
phys_ground phys_slider_ground_at(const phys_slider *slider, phys_vec3 position,
                                  const phys_slide_contact *contact) {
    phys_slide_contact flatter;
    if (!vec3_is_zero(slider_outward(slider, contact->normal)) &&
        phys_slider_best_contact(slider, position, RESTING_REACH * slider->skin, uprightness,
                                 contact, &flatter)) {
        flatter.distance = contact->distance;
        contact = &flatter;
    }
    return phys_slider_ground_on(slider, position, contact);
}

phys_ground phys_slider_find_ground(const phys_slider *slider, phys_vec3 from, float depth) {
    phys_vec3 down = vec3_scale(slider->up, -depth);
    phys_slide_contact contact;
    return phys_slider_sweep(slider, from, down, SOLIDS_ALL, &contact)
               ? phys_slider_ground_at(slider, vec3_add(from, motion_until(down, &contact)),
                                       &contact)
               : (phys_ground){0};
}
