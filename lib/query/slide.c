// Collide and slide: see slider.h.
#include "physsim/slide.h"

#include "base/float_mode.h"
#include "math/trig.h"
#include "query/slider.h"
#include "world/edit.h"
#include "world/joint.h"
#include "world/limits.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/stride.h"

// The skin is within the usual touch margin, so a body that stops sliding goes on touching (m).
#define THICKEST_SKIN 0.001f
#define THINNEST_SKIN 0.0002f
#define SKIN_SHARE 0.02f // Of the body's girth.

#define RIGHT_ANGLE 1.5707964f

// Even with no limit on slopes, a wall is not one; nor does ground fall away at any gradient.
#define LEAST_COSINE 0.02f
#define MOST_GRADIENT 6.0f

// Lets the body climb a slope of exactly the limit.
#define COSINE_TOLERANCE 1e-4f

// A body cannot slide along a solid that it is pushed into as squarely as this cosine.
#define JAMMING_COSINE 0.9f

static bool def_is_valid(const phys_slide_def *def) {
    return vec3_is_finite(def->velocity) && is_within(def->step_height, 0, PHYS_MAX_LENGTH) &&
           is_within(def->max_slope, 0, RIGHT_ANGLE);
}

static phys_slider begin(phys_world *world, const phys_body *body, const phys_slide_def *def) {
    float girth = 0;
    FOR_COLLIDERS(slot, world, body) {
        const phys_collider *part = collider_at(world, slot);
        girth = collider_slides(part) ? float_max(girth, part->inner_radius) : girth;
    }
    girth = girth > 0 ? girth : PHYS_MAX_LENGTH;
    phys_sin_cos slope = phys_sin_cos_of(def->max_slope);
    float cosine = float_max(slope.cos - COSINE_TOLERANCE, LEAST_COSINE);
    return (phys_slider){.world = world,
                         .body = body,
                         .origin = state_at(world, body->state)->centre,
                         .up = world->up,
                         .skin = float_clamp(SKIN_SHARE * girth, THINNEST_SKIN, THICKEST_SKIN),
                         .girth = girth,
                         .step_height = def->step_height,
                         .least_cosine = cosine,
                         .gradient = float_min(slope.sin / cosine, MOST_GRADIENT),
                         .first_note = world->touch_notes.count,
                         .now.notes = world->touch_notes.count};
}

static phys_vec3 wanted_motion(const phys_world *world, phys_vec3 velocity) {
    return vec3_is_within(velocity, PHYS_MAX_LENGTH * world->def.hz)
               ? vec3_scale(velocity, world->dt)
               : vec3_scale(vec3_direction(velocity), PHYS_MAX_LENGTH);
}

// A dynamic body that was given the slider's speed keeps just ahead of it, and is still being
// pushed, though it blocks nothing.
static void keep_pushing(phys_slider *slider, phys_vec3 motion) {
    const phys_world *world = slider->world;
    phys_vec3 ahead =
        vec3_scale(vec3_normalize_or(slider_level(slider, motion), VEC3_ZERO), SLIDE_GROUND_REACH);
    FOR_COLLIDERS(part, world, slider->body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, part)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            phys_slide_contact contact;
            if (pair->kind == PAIR_SOLID && pair->touching &&
                collider_slides(collider_at(world, part)) &&
                phys_slider_sweep_pair(slider, part, pair->colliders[1 - end_side(end)],
                                       slider->now.position, ahead, &contact) &&
                !slider_may_climb(slider, contact.normal)) {
                phys_slider_note(slider, &contact, contact.normal);
            }
        }
    }
}

// Whether a dynamic body rests against something immovable, so that a push would only shake it.
static bool is_jammed(const phys_world *world, const phys_body *body, phys_vec3 way) {
    FOR_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            FOR_CONTACTS(index, world, pair) {
                const phys_contact *contact = contact_at(world, index);
                if (pair->anchored && contact->mode != CONTACT_SUSPENDED &&
                    contact_separation(contact) <= world->def.touch_margin &&
                    vec3_dot(contact->normal, way) < -JAMMING_COSINE) {
                    return true;
                }
            }
        }
    }
    return false;
}

// Gives a dynamic body that is in the way the slider's speed, at the point where they meet. It is
// spun only about the upright axis, and only by something round: where two flat sides meet, the
// point is any of many.
static void push(const phys_slider *slider, phys_touch_note *note, phys_vec3 velocity) {
    phys_world *world = slider->world;
    const phys_collider *other = collider_at(world, note->from.index);
    const phys_collider *part = collider_at(world, note->to.index);
    const phys_ground *ground = &slider->now.ground;
    if (phys_pair_kind_of(world, part, other) != PAIR_SOLID ||
        slider_may_climb(slider, note->normal) ||
        (ground->found && collider_at(world, ground->contact.collider)->body == other->body)) {
        return;
    }
    phys_motion_state *state = state_at(world, body_at(world, other->body)->state);
    bool overhead = facing_of(world, note->normal) == FACING_DOWN;
    phys_vec3 way = vec3_negate(overhead ? note->normal : slider_outward(slider, note->normal));
    bool is_flat = part->shape.type == PHYS_SHAPE_BOX || part->shape.type == PHYS_SHAPE_HULL;
    phys_vec3 lever = slider_level(slider, vec3_sub(note->point, state->centre));
    phys_vec3 moment = overhead || is_flat ? VEC3_ZERO : vec3_cross(lever, way);
    phys_vec3 spin = sym3_apply(state->inverse_inertia, moment);
    float lacking = vec3_dot(vec3_sub(velocity, state->velocity), way) -
                    vec3_dot(state->angular_velocity, moment);
    float impulse = lacking / (state->inverse_mass + vec3_dot(spin, moment));
    if (vec3_dot(velocity, way) > 0 && is_within(impulse, FLT_MIN, MAX_MAGNITUDE) &&
        !is_jammed(world, body_at(world, other->body), way)) {
        state->velocity = vec3_add_scaled(state->velocity, way, impulse * state->inverse_mass);
        state->angular_velocity = vec3_add_scaled(state->angular_velocity, spin, impulse);
        note->impulse = impulse;
        phys_body_edit(world, other->body, BODY_EDITED);
    }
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

static void record_stride(phys_world *world, const phys_body *body, phys_vec3 moved) {
    phys_stride *stride = &world->strides.items[body->state];
    bool continues = stride->step == world->steps;
    *stride = (phys_stride){world->steps, ++world->slides,
                            continues ? vec3_add(stride->moved, moved) : moved};
}

static void commit(const phys_slider *slider, uint32_t slot, phys_vec3 velocity) {
    phys_world *world = slider->world;
    phys_body *body = body_at(world, slot);
    for (uint32_t i = slider->first_note; i < world->touch_notes.count; i++) {
        push(slider, &world->touch_notes.items[i], velocity);
    }
    record_stride(world, body, slider->now.position);
    if (!vec3_is_zero(slider->now.position)) {
        phys_body_advance(world, body, slider->now.position, body->pose.rotation);
    }
    phys_body_edit(world, slot, BODY_SHIFTED);
    phys_body_refit(world, body);
}

static phys_slide_result result_of(const phys_slider *slider) {
    const phys_progress *now = &slider->now;
    phys_slide_result result = {.moved = now->position, .blocked = now->blocked};
    if (now->ground.found) {
        result.support = collider_id_of(slider->world, now->ground.contact.collider);
        result.support_normal = now->ground.normal;
    }
    return result;
}

phys_status phys_body_slide(phys_world *world, phys_body_id id, const phys_slide_def *def,
                            phys_slide_result *out) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body) {
        return PHYS_ERROR_STALE;
    }
    if (!def || body->type != PHYS_BODY_KINEMATIC || !def_is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_slider slider = begin(world, body, def);
    phys_vec3 motion = wanted_motion(world, def->velocity);
    phys_vec3 carried = phys_slider_follow(&slider);
    phys_slider_move(&slider, motion);
    keep_pushing(&slider, motion);
    if (slider.now.ground.found) {
        phys_slider_note(&slider, &slider.now.ground.contact, slider.now.ground.normal);
    }
    if (slider.out_of_memory || !strides_reserve(world, body->state) || !tidy_notes(&slider)) {
        world->touch_notes.count = slider.first_note;
        return PHYS_ERROR_MEMORY;
    }
    commit(&slider, id.index, vec3_scale(vec3_add(motion, carried), world->def.hz));
    if (out) {
        *out = result_of(&slider);
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_BODY_SLIDE, .body = id, .slide_def = def});
}
