// A slide's own motion. Its level and upright parts go one after the other, so that neither turns
// into the other: a wall gives no lift, and a slope that may be climbed no drift.
#include "query/slider.h"

// A long move is made in strides, each of which can climb a step and find the ground again.
enum { MOST_STRIDES = 64 };
#define STRIDE_SHARE 0.5f // Of the body's girth.

// An upward part that is less than this share of the motion is rounding.
#define LEAST_RISE_SHARE 1e-5f

// Moves as far as is free. If something is in the way, `free` becomes the share that was.
static bool go(phys_slider *slider, phys_vec3 motion, phys_slide_contact *contact, float *free) {
    bool stopped = phys_slider_sweep(slider, slider->now.position, motion, SOLIDS_ALL, contact);
    *free = stopped ? contact->distance / vec3_length(motion) : 1;
    phys_slider_advance(slider, vec3_scale(motion, *free));
    return stopped;
}

static void block(phys_slider *slider, const phys_slide_contact *contact) {
    phys_slider_note(slider, contact, contact->normal);
    slider->now.blocked = true;
}

static bool is_ramp(const phys_slider *slider, const phys_slide_contact *contact) {
    const phys_ground *ground = &slider->now.ground;
    return slider_may_climb(slider, contact->normal) &&
           !(ground->found && phys_slider_is_too_high(slider, ground, contact->point) &&
             phys_slider_is_ledge(slider, contact));
}

// How much a slope rises for each metre along each level axis.
static phys_vec3 gradient_of(const phys_slider *slider, phys_vec3 normal) {
    return vec3_scale(slider_level(slider, normal), -1 / slider_height(slider, normal));
}

// Moves along walls by a level motion, and up slopes if it `climbs`. Gives the first wall, if any.
static bool glide(phys_slider *slider, phys_vec3 wanted, bool climbs, phys_slide_contact *wall) {
    phys_half_spaces walls = {0};
    phys_vec3 level = wanted, gradient = VEC3_ZERO;
    bool blocked = false;
    for (int turn = 0; turn < PHYS_MAX_HALF_SPACES && vec3_length(level) > SLIDE_LEAST_MOVE;
         turn++) {
        float rise = float_max(vec3_dot(gradient, level), 0), free;
        phys_slide_contact contact;
        if (!go(slider, vec3_add_scaled(level, slider->up, rise), &contact, &free)) {
            break;
        }
        wanted = vec3_scale(wanted, 1 - free);
        if (climbs && is_ramp(slider, &contact)) {
            gradient = gradient_of(slider, contact.normal);
        } else {
            // Under a ceiling, it is going up the slope that closes the gap.
            float overhead = rise > 0 ? float_min(slider_height(slider, contact.normal), 0) : 0;
            phys_vec3 outward =
                slider_outward(slider, vec3_add_scaled(contact.normal, gradient, overhead));
            *wall = blocked ? *wall : contact;
            blocked = true;
            block(slider, &contact);
            if (vec3_is_zero(outward) || !slider_add_bound(slider, &walls, outward, 0)) {
                break;
            }
        }
        if (!phys_half_spaces_nearest(&walls, wanted, &level)) {
            break;
        }
    }
    return blocked;
}

// Goes up by `lift`, along, and down again. False, with the slider in any state, unless it then
// stands on something no more than a step higher.
static bool hop(phys_slider *slider, phys_vec3 level, float lift) {
    const phys_progress start = slider->now;
    phys_slide_contact contact;
    slider->now.position = slider_reach(slider, start.position, vec3_scale(slider->up, lift));
    float height = slider_height(slider, vec3_sub(slider->now.position, start.position));
    bool was_trial = slider->is_trial;
    slider->is_trial = true;
    glide(slider, level, false, &contact);
    slider->is_trial = was_trial;

    phys_vec3 end = slider->now.position, down = vec3_scale(slider->up, -height);
    if (phys_slider_sweep(slider, end, down, SOLIDS_ALL, &contact)) {
        end = vec3_add(end, motion_until(down, &contact));
        if (phys_slider_is_too_high(slider, &start.ground, contact.point)) {
            return false;
        }
        slider->now.ground = phys_slider_ground_on(slider, end, &contact);
    } else {
        end = vec3_add(end, down);
    }
    slider->now.position = start.position;
    phys_slider_advance(slider, vec3_sub(end, start.position));
    return slider->now.ground.found;
}

// Keeps the hop if it gets further than the best way so far, which the slider holds. The notes of
// the way that loses are taken out.
static void try_hop(phys_slider *slider, const phys_progress *start, phys_vec3 level, float lift) {
    phys_progress best = slider->now;
    slider->now = *start;
    slider->now.notes = best.notes;
    float needed = 0.01f * vec3_length_squared(level);
    if (!hop(slider, level, lift) ||
        vec3_dot(vec3_sub(slider->now.position, best.position), level) <= needed) {
        slider->now = best;
        return;
    }
    phys_touch_note *notes = slider->world->touch_notes.items;
    uint32_t kept = start->notes;
    for (uint32_t i = best.notes; i < slider->now.notes; i++) {
        notes[kept++] = notes[i];
    }
    slider->now.notes = kept;
}

static void walk(phys_slider *slider, phys_vec3 level) {
    const phys_progress start = slider->now;
    phys_slide_contact wall, top;
    if (!glide(slider, level, true, &wall) || !start.ground.found || slider->step_height == 0) {
        return;
    }
    float sole = slider_sole(slider, start.position);
    float foot = float_max(slider_height(slider, start.ground.contact.point), sole);
    float highest = foot + slider->step_height + 2 * slider->skin;
    try_hop(slider, &start, level, highest - sole);

    // A low lintel may leave room for the step as it is, though not for the highest.
    phys_vec3 beyond =
        vec3_add_scaled(wall.point, slider_outward(slider, wall.normal), -2 * slider->skin);
    beyond = vec3_add_scaled(slider_level(slider, beyond), slider->up, highest);
    if (slider->now.blocked &&
        phys_slider_ray_down(slider, wall.part, beyond, highest - sole, &top)) {
        try_hop(slider, &start, level, slider_height(slider, top.point) + 2 * slider->skin - sole);
    }
}

// Brings a body that was standing back to the ground after a level move, unless that fell away by
// more than a step or a slope would. It may stay up to `hover` above it.
static bool keep_ground(phys_slider *slider, float distance, float hover) {
    float depth = slider->step_height + distance * slider->gradient + slider->skin;
    phys_ground next =
        phys_slider_find_ground(slider, slider->now.position, depth + SLIDE_GROUND_REACH);
    slider->now.ground = next;
    if (next.found) {
        phys_slider_advance(slider,
                            vec3_scale(slider->up, -float_max(next.contact.distance - hover, 0)));
        slider->now.ground.contact.distance = float_min(next.contact.distance, hover);
    }
    return next.found;
}

// Moves, slipping along whatever it meets. If it `lands`, it stops on what it can stand on.
static void fly(phys_slider *slider, phys_vec3 wanted, bool lands) {
    phys_half_spaces obstacles = {0};
    phys_vec3 motion = wanted;
    phys_slide_contact contact;
    float free;
    while (!half_spaces_are_full(&obstacles) && vec3_length(motion) > SLIDE_LEAST_MOVE &&
           go(slider, motion, &contact, &free)) {
        if (lands) {
            slider->now.ground = phys_slider_ground_at(slider, slider->now.position, &contact);
            slider->now.ground.contact.distance = 0;
        }
        if (slider->now.ground.found) {
            return;
        }
        block(slider, &contact);
        wanted = vec3_scale(wanted, 1 - free);
        if (!slider_add_bound(slider, &obstacles, contact.normal, 0) ||
            !phys_half_spaces_nearest(&obstacles, wanted, &motion)) {
            return;
        }
    }
}

static void stride(phys_slider *slider, phys_vec3 level, float rise) {
    phys_progress *now = &slider->now;
    if (!now->ground.found) {
        phys_slide_contact contact;
        float free;
        go(slider, vec3_add_scaled(level, slider->up, rise), &contact, &free);
        level = vec3_scale(level, 1 - free);
        rise *= 1 - free;
    }
    phys_vec3 start = now->position;
    float hover = float_max(now->ground.contact.distance + rise, 0);
    walk(slider, level);
    if (rise > 0) {
        rise = float_max(rise - slider_height(slider, vec3_sub(now->position, start)), 0);
        fly(slider, vec3_scale(slider->up, rise), false);
    } else if (!now->ground.found || !keep_ground(slider, vec3_length(level), hover)) {
        fly(slider, vec3_scale(slider->up, rise), rise < 0);
    }
}

// A body that cannot rise or fall climbs nothing, and keeps to no ground.
static void hover(phys_slider *slider, phys_vec3 motion) {
    slider->now.ground.found = slider->now.blocked = false;
    fly(slider, motion, false);
    slider->now.ground = phys_slider_find_ground(slider, slider->now.position, SLIDE_GROUND_REACH);
}

void phys_slider_move(phys_slider *slider, phys_vec3 motion) {
    motion = slider_unlocked(slider, motion);
    if (!vec3_is_zero(vec3_sub(slider_unlocked(slider, slider->up), slider->up))) {
        hover(slider, motion);
        return;
    }
    phys_progress *now = &slider->now;
    float length = vec3_length(motion), rise = slider_height(slider, motion);
    bool rising = rise > LEAST_RISE_SHARE * length;
    rise = rising ? rise : float_min(rise, 0);
    if (!rising) {
        now->ground = phys_slider_find_ground(slider, now->position, SLIDE_GROUND_REACH);
    }
    phys_vec3 level = slider_level(slider, motion);
    float strides =
        float_min(1 + floorf(vec3_length(level) / (STRIDE_SHARE * slider->girth)), MOST_STRIDES);
    bool blocked = false;
    for (int i = 0; i < (int)strides; i++) {
        now->blocked = false;
        stride(slider, vec3_scale(level, 1 / strides), rise / strides);
        blocked |= now->blocked;
    }
    now->blocked = blocked;
    if (!rising && !now->ground.found) {
        now->ground = phys_slider_find_ground(slider, now->position, SLIDE_GROUND_REACH);
    }
}
