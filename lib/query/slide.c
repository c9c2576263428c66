// Collide and slide: see slider.h. What the body then does in the step is in step/walk.h.
#include "physsim/slide.h"

#include "base/float_mode.h"
#include "query/slider.h"
#include "world/compound.h"
#include "world/edit.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/stride.h"
#include "world/surface.h"

static bool def_is_valid(const phys_slide_def *def) {
    return vec3_is_finite(def->velocity) && is_within(def->step_height, 0, PHYS_MAX_LENGTH) &&
           is_within(def->max_slope, 0, STEEPEST_SLOPE) && is_mass(def->mass) &&
           is_amount(def->push_force);
}

static phys_vec3 wanted_motion(const phys_world *world, phys_vec3 velocity) {
    return vec3_is_within(velocity, PHYS_MAX_LENGTH * world->def.hz)
               ? vec3_scale(velocity, world->dt)
               : vec3_scale(vec3_direction(velocity), PHYS_MAX_LENGTH);
}

// A dynamic body that has reached the slider's speed keeps just ahead of it, and is still being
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

// How fast the surface that it stands on runs over the support, as a conveyor's does.
static phys_vec3 belt_velocity(const phys_slider *slider) {
    const phys_ground *ground = &slider->now.ground;
    if (!ground->found) {
        return VEC3_ZERO;
    }
    const phys_slide_contact *foot = &ground->contact;
    phys_pose pose = collider_pose_from(slider->world, foot->collider, slider->origin);
    phys_vec3 velocity =
        phys_surface_at(slider->world, foot->collider, pose, foot->point, foot->normal)
            .surface_velocity;
    return vec3_add_scaled(velocity, ground->normal, -vec3_dot(velocity, ground->normal));
}

static const phys_stride *record_stride(const phys_slider *slider, const phys_slide_def *def,
                                        phys_vec3 wanted, phys_vec3 walked) {
    phys_world *world = slider->world;
    phys_stride *stride = &world->strides.items[slider->body->state];
    if (stride->order == 0 || stride->step != world->steps) {
        stride->moved = stride->wanted = stride->walked = VEC3_ZERO;
    }
    if (!stride_was_followed(world, stride)) {
        strides_halt(world, slider->body->state);
    }
    stride->step = world->steps;
    stride->order = ++world->slides;
    stride->moved = vec3_add(stride->moved, slider->now.position);
    stride->wanted = vec3_add_scaled(stride->wanted, wanted, world->def.hz);
    stride->walked = vec3_add_scaled(stride->walked, walked, world->def.hz);
    stride->mass = def->mass;
    stride->push_force = def->push_force;
    stride->step_height = def->step_height;
    stride->max_slope = def->max_slope;
    stride->belt = belt_velocity(slider);
    stride->grounded = slider->now.ground.found;
    return stride;
}

static void list_hits(const phys_slider *slider, phys_slide_result *result) {
    const phys_world *world = slider->world;
    for (uint32_t i = slider->first_note; i < world->touch_notes.count; i++) {
        const phys_touch_note *note = &world->touch_notes.items[i];
        if (collider_at(world, note->from.index)->trigger ||
            collider_at(world, note->to.index)->trigger) {
            continue;
        }
        if (result->hit_count == PHYS_MAX_SLIDE_HITS) {
            result->hits_left_out++;
        } else {
            result->hits[result->hit_count++] =
                (phys_slide_hit){note->from, note->to, note->point, note->normal};
        }
    }
}

static void describe(const phys_slider *slider, const phys_stride *stride, phys_slide_result *out) {
    const phys_progress *now = &slider->now;
    *out = (phys_slide_result){.moved = now->position,
                               .blocked = now->blocked,
                               .crushed = slider->crushed || stride->crushed,
                               .shove = stride->shove};
    if (now->ground.found) {
        const phys_slide_contact *foot = &now->ground.contact;
        out->support = collider_id_of(slider->world, foot->collider);
        out->support_normal = now->ground.normal;
        out->ground_velocity =
            vec3_add(phys_slider_ride_velocity(slider, slider_body_of(slider, foot), foot->point),
                     stride->belt);
    }
    list_hits(slider, out);
}

static void commit(const phys_slider *slider, uint32_t slot) {
    phys_world *world = slider->world;
    phys_body *body = body_at(world, slot);
    if (!vec3_is_zero(slider->now.position)) {
        phys_body_advance(world, body, &slider->now.position, &body->pose.rotation);
    }
    phys_body_edit(world, slot, BODY_SHIFTED);
    phys_body_refit(world, body);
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
    phys_slider slider = phys_slider_begin(world, body, def->step_height, def->max_slope);
    const phys_stride *stride = stride_of(world, body);
    slider.is_behind = !stride_is_current(world, stride) && !stride_was_followed(world, stride);
    phys_slider_follow(&slider);

    phys_vec3 motion = wanted_motion(world, def->velocity), start = slider.now.position;
    phys_slider_move(&slider, motion);
    keep_pushing(&slider, motion);
    if (slider.now.ground.found) {
        phys_slider_note(&slider, &slider.now.ground.contact, slider.now.ground.normal);
    }
    slider.out_of_memory |= !strides_reserve(world, body->state);
    if (!phys_slider_finish(&slider)) {
        return PHYS_ERROR_MEMORY;
    }
    stride = record_stride(&slider, def, motion, vec3_sub(slider.now.position, start));
    commit(&slider, id.index);
    if (out) {
        describe(&slider, stride, out);
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_BODY_SLIDE, .body = id, .slide_def = def});
}
