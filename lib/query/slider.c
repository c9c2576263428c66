// The beginning and the end of a slide, whether a caller asked for it or a step carries the body.
#include "query/slider.h"

#include "math/trig.h"
#include "world/stride.h"

// The skin is within the usual touch margin, so a body that stops sliding goes on touching (m).
#define THICKEST_SKIN 0.001f
#define THINNEST_SKIN 0.0002f
#define SKIN_SHARE 0.02f // Of the body's girth.

// A mesh counts as at least this thick, as a share of its length.
#define FLAT_GIRTH_SHARE 0.1f

// Even with no limit on slopes, a wall is not one; nor does ground fall away at any gradient.
#define LEAST_COSINE 0.02f
#define MOST_GRADIENT 6.0f

// Lets the body climb a slope of exactly the limit.
#define COSINE_TOLERANCE 1e-4f

// A mesh may enclose no ball that is known, and may be flat.
static float girth_of(const phys_collider *part) {
    if (shape_is_convex(&part->shape)) {
        return part->inner_radius;
    }
    phys_vec3 half = aabb_half_extents(phys_shape_bounds(&part->shape, POSE_IDENTITY));
    return float_max(vec3_smallest(half), FLAT_GIRTH_SHARE * vec3_largest(half));
}

phys_slider phys_slider_begin(phys_world *world, const phys_body *body, float step_height,
                              float max_slope) {
    float girth = 0;
    FOR_COLLIDERS(slot, world, body) {
        const phys_collider *part = collider_at(world, slot);
        girth = collider_slides(part) ? float_max(girth, girth_of(part)) : girth;
    }
    girth = girth > 0 ? girth : PHYS_MAX_LENGTH;
    phys_sin_cos slope = phys_sin_cos_of(max_slope);
    float cosine = float_max(slope.cos - COSINE_TOLERANCE, LEAST_COSINE);
    return (phys_slider){.world = world,
                         .body = body,
                         .origin = state_at(world, body->state)->centre,
                         .up = world->up,
                         .skin = float_clamp(SKIN_SHARE * girth, THINNEST_SKIN, THICKEST_SKIN),
                         .girth = girth,
                         .step_height = step_height,
                         .least_cosine = cosine,
                         .gradient = float_min(slope.sin / cosine, MOST_GRADIENT),
                         .support = PHYS_NONE,
                         .first_note = world->touch_notes.count,
                         .now.notes = world->touch_notes.count};
}

// Puts the new notes in the order of their colliders' ages, which does not depend on the trees, and
// keeps only the last of a pair for each way that it faces.
static bool tidy_notes(phys_slider *slider) {
    phys_world *world = slider->world;
    phys_keyed_array *order = &world->scratch.sorted;
    uint32_t count = slider->now.notes - slider->first_note;
    world->touch_notes.count = slider->now.notes;
    if (!ARRAY_RESET(&world->heap, *order, count) ||
        !ARRAY_RESERVE_MORE(&world->heap, world->touch_notes, count)) {
        return false;
    }
    phys_touch_note *notes = world->touch_notes.items;
    for (uint32_t i = 0; i < count; i++) {
        const phys_touch_note *note = &notes[slider->first_note + i];
        uint64_t from = collider_at(world, note->from.index)->serial;
        order->items[i] = (phys_keyed){from << 32 | collider_at(world, note->to.index)->serial,
                                       slider->now.notes + i, facing_of(world, note->normal)};
        notes[slider->now.notes + i] = *note;
    }
    if (!phys_sort_keyed(&world->heap, order)) {
        return false;
    }
    world->touch_notes.count = slider->first_note;
    for (uint32_t i = 0; i < count; i++) {
        const phys_keyed *item = &order->items[i], *later = item + 1, *end = order->items + count;
        while (later < end && later->key == item->key && later->detail != item->detail) {
            later++;
        }
        if (later == end || later->key != item->key) {
            ARRAY_APPEND(world->touch_notes, notes[item->value]);
        }
    }
    return true;
}

bool phys_slider_finish(phys_slider *slider) {
    if (slider->out_of_memory || !tidy_notes(slider)) {
        slider->world->touch_notes.count = slider->first_note;
        return false;
    }
    return true;
}

phys_vec3 phys_slider_velocity_at(const phys_slider *slider, const phys_body *body,
                                  phys_vec3 point) {
    const phys_world *world = slider->world;
    if (body->type == PHYS_BODY_STATIC) {
        return VEC3_ZERO;
    }
    const phys_motion_state *state = state_at(world, body->state);
    phys_vec3 arm = vec3_sub(point, vec3_sub(state->centre, slider->origin));
    phys_vec3 velocity = vec3_add(state->velocity, vec3_cross(state->angular_velocity, arm));
    const phys_stride *stride = body->type == PHYS_BODY_KINEMATIC ? stride_of(world, body) : NULL;
    if (stride_is_current(world, stride) || stride_was_followed(world, stride)) {
        velocity = vec3_add(velocity, vec3_add(stride->walked, stride->shove));
        velocity = stride->grounded ? vec3_add(velocity, stride->carried) : velocity;
    }
    return velocity;
}

phys_vec3 phys_slider_ride_velocity(const phys_slider *slider, const phys_body *support,
                                    phys_vec3 foot) {
    phys_vec3 spin = state_at(slider->world, support->state)->angular_velocity;
    phys_vec3 yaw = vec3_scale(slider->up, slider_height(slider, spin));
    return vec3_add(phys_slider_velocity_at(slider, support, foot),
                    vec3_cross(yaw, vec3_sub(slider->now.position, foot)));
}
