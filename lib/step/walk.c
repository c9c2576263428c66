// How a step moves the walkers: see walk.h.
#include "step/walk.h"

#include "world/edit.h"
#include "world/motion_state.h"
#include "world/stride.h"

// A push from further above or below than this cosine moves a standing walker only by its impulse.
#define LEAST_LEVEL_SHARE 0.5f

// An overlap is deep beyond this share of the walker's girth.
#define DEEP_SHARE 0.02f

// The share of a rise in its load that a walker allows for in each step.
#define LOAD_GROWTH 0.2f

static bool is_walker(const phys_world *world, const phys_body *body) {
    if (!generation_is_live(body->generation) || body->type != PHYS_BODY_KINEMATIC ||
        !state_is_awake(world, body->state)) {
        return false;
    }
    const phys_stride *stride = stride_of(world, body);
    return stride_is_current(world, stride) && stride->mass > 0;
}

static bool is_near_movers(const phys_world *world, const phys_body *body) {
    if (body->compound != 0 && compound_of(world, body)->moved) {
        return true;
    }
    FOR_PLACED_COLLIDERS(slot, world, body) {
        const phys_collider *part = collider_at(world, slot);
        if (part->moved) { // Its pairs are not known yet.
            return true;
        }
        FOR_PAIR_ENDS(end, world, part) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            if (pair->kind != PAIR_TRIGGER && pair->states[0] != PHYS_STATIC_STATE) {
                return true;
            }
        }
    }
    return false;
}

static phys_vec3 ground_velocity(const phys_slider *slider, const phys_walker *walker) {
    const phys_world *world = slider->world;
    phys_vec3 foot = vec3_add(walker->foot, slider->now.position);
    phys_vec3 belt = walker_stride(world, walker)->belt;
    return walker->support == PHYS_NONE
               ? belt
               : vec3_add(belt,
                          phys_slider_ride_velocity(slider, body_at(world, walker->support), foot));
}

// The support is looked for again, as the world may have been edited since the slide.
static phys_walker begin(phys_world *world, uint32_t slot) {
    const phys_body *body = body_at(world, slot);
    phys_walker walker = {.body = slot, .support = PHYS_NONE};
    const phys_stride *stride = walker_stride(world, &walker);
    phys_slider slider = walker_slider(world, &walker);
    if (stride->grounded) {
        phys_ground ground =
            phys_slider_find_ground(&slider, VEC3_ZERO, SLIDE_GROUND_REACH + slider.skin);
        if (ground.found && slider_type_of(&slider, &ground.contact) != PHYS_BODY_STATIC) {
            walker.support = collider_at(world, ground.contact.collider)->body;
            walker.foot = ground.contact.point;
        }
    }
    phys_vec3 ground = ground_velocity(&slider, &walker);
    walker.base = vec3_add(ground, state_at(world, body->state)->velocity);

    phys_vec3 drift = vec3_scale(vec3_add(ground, stride->shove), world->dt);
    if (vec3_is_within(drift, PHYS_MAX_LENGTH)) {
        phys_delta_pose *prediction = &world->predictions.items[body->state];
        prediction->translation = vec3_add(prediction->translation, drift);
    }
    return walker;
}

// Every slide lists its body as edited.
phys_status phys_walkers_predict(phys_world *world) {
    phys_walker_scratch *scratch = &world->scratch.walkers;
    scratch->list.count = scratch->order.count = 0;
    for (uint32_t i = 0; world->strides.count > 0 && i < world->edited.count; i++) {
        uint32_t slot = world->edited.items[i];
        const phys_body *body = body_at(world, slot);
        if (is_walker(world, body)) {
            uint64_t height =
                sort_key_of(vec3_dot(state_at(world, body->state)->centre, world->up));
            phys_keyed entry = {height << 32 | body->serial, slot, 0};
            TRY(status_of_allocation(ARRAY_PUSH(&world->heap, scratch->order, entry)));
        }
    }
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, &scratch->order) &&
                             ARRAY_RESERVE(&world->heap, scratch->list, scratch->order.count)));
    for (uint32_t i = 0; i < scratch->order.count; i++) {
        ARRAY_APPEND(scratch->list, begin(world, scratch->order.items[i].value));
    }
    return PHYS_OK;
}

// Over the step, along the normal.
static float impulse_of(const phys_world *world, const phys_stand_in *in) {
    float impulse = contact_at(world, in->contact)->step_impulse;
    return is_amount(impulse) ? impulse : 0;
}

// The shove that a walker would have if its legs did nothing.
static phys_vec3 shove_from_blows(const phys_slider *slider, const phys_walker *walker) {
    const phys_world *world = slider->world;
    const phys_stride *stride = walker_stride(world, walker);
    phys_vec3 shove = stride->shove;
    for (uint32_t i = walker->first; i < walker->end; i++) {
        const phys_stand_in *in = stand_in_at(world, i);
        float impulse = impulse_of(world, in), gain = 0;
        if (in->role == STAND_IN_STRUCK) {
            gain = float_max(impulse / stride->mass - in->run_up, 0);
        } else if (in->role == STAND_IN_PUSHING) {
            gain = float_min(impulse, in->force * world->dt) / stride->mass;
        } else if (in->role == STAND_IN_BACKED && impulse > 0) {
            phys_vec3 other = vec3_sub(stand_in_other_velocity(world, in), walker->base);
            gain = vec3_dot(vec3_sub(other, shove), in->normal);
        }
        shove = vec3_add_scaled(shove, in->normal, gain);
    }
    return walker_free_part(slider, stride, shove);
}

// Its legs take from the shove all that their strength allows.
static void take_blows(const phys_slider *slider, const phys_walker *walker) {
    const phys_world *world = slider->world;
    phys_stride *stride = walker_stride(world, walker);
    phys_vec3 shove = shove_from_blows(slider, walker);
    if (!vec3_is_within(shove, PHYS_MAX_LENGTH * world->def.hz)) {
        shove = VEC3_ZERO; // The other body has diverged.
    }
    float speed = vec3_length(shove);
    float loss = float_min(walker_strength(slider, stride) * world->dt / stride->mass, speed);
    phys_vec3 way = vec3_normalize_or(shove, VEC3_ZERO);
    stride->shove = vec3_scale(way, speed - loss);
    stride->effort = vec3_scale(way, -loss * stride->mass * world->def.hz);
}

// What was left of each impulse once it had accelerated the other body. Some of that may have gone
// to accelerate others, and will not last, so it is believed only by degrees.
static phys_vec3 load_of(const phys_world *world, const phys_walker *walker) {
    phys_vec3 load = VEC3_ZERO;
    for (uint32_t i = walker->first; i < walker->end; i++) {
        const phys_stand_in *in = stand_in_at(world, i);
        float speed =
            vec3_dot(vec3_sub(stand_in_other_velocity(world, in), walker->base), in->normal);
        float force =
            (impulse_of(world, in) + in->mass * (speed - in->other_speed)) * world->def.hz;
        if (force > 0 && in->force > 0) {
            load = vec3_add_scaled(load, in->normal, float_min(force, in->force));
        }
    }
    phys_vec3 old = walker_stride(world, walker)->load;
    return vec3_length_squared(load) > vec3_length_squared(old) ? vec3_lerp(old, load, LOAD_GROWTH)
                                                                : load;
}

// A knock from something light is not yet a crush. It is, if it lasts.
static void feel_pressure(const phys_slider *slider, const phys_walker *walker) {
    const phys_world *world = slider->world;
    phys_stride *stride = walker_stride(world, walker);
    float borne = 0, heaviest = 0;
    for (uint32_t i = walker->first; i < walker->end; i++) {
        const phys_stand_in *in = stand_in_at(world, i);
        float share = stride->grounded ? float_max(-slider_height(slider, in->normal), 0) : 0;
        bool caught = in->role == STAND_IN_PINNED || in->role == STAND_IN_BACKED;
        float impulse = impulse_of(world, in) * (caught ? 1 : share);
        borne += impulse;
        heaviest = impulse > 0 ? float_max(heaviest, in->mass) : heaviest;
    }
    bool pressed = borne > stride->push_force * world->dt;
    stride->crushed = pressed && (stride->pressed || heaviest >= stride->mass);
    stride->pressed = pressed;
}

// It stands its ground against what its strength can hold, unless something heavier is deep in it.
static bool yields(const phys_slider *slider, const phys_stride *stride, const phys_stand_in *in) {
    if (in->role == STAND_IN_FOOT || in->role == STAND_IN_BACKING) {
        return false;
    }
    bool driven = in->role == STAND_IN_PINNED ||
                  (in->role != STAND_IN_PUSHING && vec3_dot(stride->shove, in->normal) > 0);
    return (driven && impulse_of(slider->world, in) > 0) ||
           (in->gap < -DEEP_SHARE * slider->girth && in->mass >= stride->mass);
}

// The motion nearest to `drift` that keeps it ahead of each body that it has given way to.
static phys_vec3 give_way(const phys_slider *slider, const phys_walker *walker, phys_vec3 drift) {
    const phys_world *world = slider->world;
    const phys_stride *stride = walker_stride(world, walker);
    phys_vec3 moved =
        vec3_add(slider->now.position, world->solver.deltas.items[slider->body->state].translation);
    phys_half_spaces ahead = {0};
    for (uint32_t i = walker->first; i < walker->end && !half_spaces_are_full(&ahead); i++) {
        const phys_stand_in *in = stand_in_at(world, i);
        phys_vec3 way = walker_free_part(slider, stride, in->normal);
        float share = vec3_length(way);
        if (share < LEAST_LEVEL_SHARE || !yields(slider, stride, in)) {
            continue;
        }
        // If it is walking away, its next slide makes that part of the way.
        const phys_delta_pose *delta = &world->solver.deltas.items[in->state];
        phys_vec3 closed = vec3_add(delta->translation, vec3_cross(delta->turn, in->anchor));
        float needed = vec3_dot(vec3_sub(closed, moved), in->normal) - in->gap -
                       float_max(vec3_dot(stride->walked, in->normal), 0) * world->dt;
        half_spaces_add(&ahead, vec3_scale(way, 1 / share), needed / share);
    }
    phys_half_spaces_nearest(&ahead, drift, &drift);
    return vec3_is_within(drift, PHYS_MAX_LENGTH) ? drift : VEC3_ZERO;
}

// Takes from its shove what goes into the solids that it met from a note on. A loose body is left
// for the solver to strike.
static void stop_at_walls(const phys_slider *slider, phys_stride *stride, uint32_t first_note) {
    const phys_world *world = slider->world;
    phys_half_spaces walls = {0};
    for (uint32_t i = first_note; i < slider->now.notes && !half_spaces_are_full(&walls); i++) {
        const phys_touch_note *note = &world->touch_notes.items[i];
        const phys_collider *solid = collider_at(world, note->from.index);
        phys_vec3 way = stride->grounded ? slider_outward(slider, note->normal) : note->normal;
        if (!solid->trigger && !collider_at(world, note->to.index)->trigger && !vec3_is_zero(way) &&
            (solid->type != PHYS_BODY_DYNAMIC || solid->body == slider->support)) {
            slider_add_bound(slider, &walls, way, 0);
        }
    }
    phys_half_spaces_nearest(&walls, stride->shove, &stride->shove);
}

// Moves it over the ground, by its shove and with a conveyor.
static void drift(phys_slider *slider, const phys_walker *walker, phys_vec3 old_shove) {
    phys_stride *stride = walker_stride(slider->world, walker);
    // A blow comes part of the way through the step, and give_way() moves it for that.
    bool struck = vec3_length_squared(stride->shove) > vec3_length_squared(old_shove);
    phys_vec3 velocity = vec3_add(struck ? old_shove : stride->shove, stride->belt);
    velocity = walker_free_part(slider, stride, velocity);
    phys_vec3 motion = give_way(slider, walker, vec3_scale(velocity, slider->world->dt));
    uint32_t first_note = slider->now.notes;
    if (vec3_length(motion) > SLIDE_LEAST_MOVE) {
        phys_slider_move(slider, motion);
        stop_at_walls(slider, stride, first_note);
    }
}

// As phys_move() does for the others. There is room in the list for every moving collider.
static void advance(phys_world *world, phys_body *body, phys_vec3 motion) {
    phys_delta_pose *delta = &world->solver.deltas.items[body->state];
    delta->translation = vec3_add(delta->translation, motion);
    phys_body_advance(world, body, &motion, &body->pose.rotation);
    phys_body_refit_after(world, body, delta, &world->scratch.moved);
}

static bool follow(phys_world *world, const phys_walker *walker) {
    phys_stride *stride = walker_stride(world, walker);
    phys_slider slider = walker_slider(world, walker);
    phys_vec3 old_shove = stride->shove;
    take_blows(&slider, walker);
    feel_pressure(&slider, walker);
    stride->load = load_of(world, walker);
    if (walker->support != PHYS_NONE || is_near_movers(world, slider.body)) {
        slider.is_behind = true;
        phys_slider_follow(&slider);
        slider.is_behind = false;
    }
    stride->carried = stride->grounded ? ground_velocity(&slider, walker) : stride->walked;
    drift(&slider, walker, old_shove);
    if (!phys_slider_finish(&slider)) {
        return false;
    }
    stride->crushed |= slider.crushed;
    stride->followed = world->steps + 1;
    stride->seen = world->slides;
    if (!vec3_is_zero(slider.now.position)) {
        advance(world, body_at(world, walker->body), slider.now.position);
    }
    return true;
}

phys_status phys_walkers_follow(phys_world *world) {
    const phys_walker_scratch *scratch = &world->scratch.walkers;
    for (uint32_t i = 0; i < scratch->list.count; i++) {
        TRY(status_of_allocation(follow(world, &scratch->list.items[i])));
    }
    return PHYS_OK;
}
