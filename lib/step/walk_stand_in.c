// What a walker is to the solver: see walk.h.
//
// Speeds here are along a contact's normal, which points at the walker, and are relative to its
// ground. So a negative goal walks into the other body, and everything holds on a moving support.
#include "step/contacts.h"
#include "step/walk.h"
#include "world/stride.h"

#include <stdlib.h>

// In skins: a body this far beyond the skin touches the walker, and this is how far the walker
// tries to go to see whether it is pinned.
#define TOUCHING_GAP 1.0f
#define TRIAL_LENGTH 4.0f

// It is pinned if it gets less than this share of the way.
#define PINNED_SHARE 0.1f

// A standing walker does not give way to a push whose level part, squared, is less than this.
#define LEAST_MOBILITY 0.01f

// Two normals are opposed beyond this cosine.
#define OPPOSING_COSINE 0.7f

// The most of its error that a stand-in's drive removes in a sub-step.
#define MOST_CORRECTION 0.99f

// A walker that stands still gives up this share of its load each step, so that it stops leaning.
#define RELAXING_SHARE 0.1f

// If what it pushes is stopped dead, the force may for one step be this many times its strength.
#define STALL_FACTOR 2.0f

// A push is left out if its stand-in would have less than this share of the walker's mass.
#define LEAST_PUSHING_MASS 1e-6f

typedef struct planner {
    phys_world *world;
    const phys_walker *walker;
    const phys_stride *stride;
    phys_slider slider;
} planner;

#define FOR_STAND_INS(in, p)                                                                       \
    for (phys_stand_in * (in) = stand_in_at((p)->world, (p)->walker->first);                       \
         (in) < stand_in_at((p)->world, (p)->walker->end); (in)++)

static phys_contact *contact_of(const planner *p, const phys_stand_in *in) {
    return contact_at(p->world, in->contact);
}

static bool touches(const planner *p, const phys_stand_in *in) {
    return in->gap <= TOUCHING_GAP * p->slider.skin;
}

static void widen_gap(const planner *p, const phys_stand_in *in, float by) {
    phys_contact *contact = contact_of(p, in);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        contact->separations[i] += by;
    }
}

// The walker keeps a gap that its stand-in does not, so that a steady force acts all through a
// step.
static void close_gap(const planner *p, const phys_stand_in *in) {
    widen_gap(p, in, -float_max(contact_separation(contact_of(p, in)), 0));
}

// ---- Finding them

static phys_vec3 nearest_anchor(const phys_contact *contact, float tolerance) {
    phys_vec3 sum = VEC3_ZERO;
    float count = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        if (contact->separations[i] <= contact_separation(contact) + tolerance) {
            sum = vec3_add(sum, contact->anchors[i]);
            count++;
        }
    }
    return vec3_scale(sum, 1 / float_max(count, 1));
}

static bool is_foot(const planner *p, const phys_stand_in *in) {
    uint32_t support = p->walker->support;
    if (support == PHYS_NONE || body_at(p->world, support)->type != PHYS_BODY_DYNAMIC ||
        in->gap > SLIDE_GROUND_REACH) {
        return false;
    }
    return state_at(p->world, in->state)->body == support
               ? slider_height(&p->slider, in->normal) > SLIDE_LEAST_UPRIGHT
               : slider_may_climb(&p->slider, in->normal);
}

static phys_stand_in describe(const planner *p, const phys_pair *pair, uint32_t slot) {
    uint32_t state = pair->states[1];
    const phys_contact *contact = contact_at(p->world, slot);
    const phys_motion_state *other = state_at(p->world, state);
    const phys_stride *stride = p->stride;
    phys_stand_in in = {.contact = slot,
                        .state = state,
                        .normal = vec3_negate(contact->normal),
                        .anchor = nearest_anchor(contact, p->slider.skin),
                        .gap = contact_separation(contact) - p->slider.skin};
    in.role = is_foot(p, &in) ? STAND_IN_FOOT : STAND_IN_STRUCK;
    phys_vec3 arm = vec3_cross(in.anchor, in.normal);
    in.mass =
        1 / float_max(other->inverse_mass + vec3_dot(arm, sym3_apply(other->inverse_inertia, arm)),
                      1 / MAX_MAGNITUDE);
    in.other_speed =
        vec3_dot(vec3_sub(stand_in_other_velocity(p->world, &in), p->walker->base), in.normal);

    // Walking away is a velocity that it has. Walking into the body is only a goal for its
    // strength, and only if the slide was blocked by it, and will not just step onto it.
    float away = float_max(vec3_dot(stride->walked, in.normal), 0);
    float into =
        float_min(vec3_dot(walker_free_part(&p->slider, stride, stride->wanted), in.normal), 0);
    in.speed = vec3_dot(stride->shove, in.normal) + away;
    in.goal = away + (pair_is_pushed(pair) && in.gap <= SLIDE_GROUND_REACH ? into : 0);

    // If it was running free, its momentum may stop a body that comes at it, but not throw it back.
    if (in.other_speed > in.speed && vec3_is_zero(stride->effort)) {
        in.run_up = float_min(-into, (in.other_speed - in.speed) * in.mass / stride->mass);
        in.speed -= in.run_up;
    }
    return in;
}

// A stand-in does not move as the walker does, so the pair is measured again after the step, and
// is not tracked during it. The walls of its own support move with it, and need none.
static bool add_pair(planner *p, phys_pair *pair) {
    phys_world *world = p->world;
    pair->state = pair->state < PAIR_STALE ? PAIR_STALE : pair->state;
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *contact = contact_at(world, slot);
        if (contact->mode == CONTACT_SUSPENDED) {
            continue;
        }
        phys_stand_in in = describe(p, pair, slot);
        bool needed =
            in.role == STAND_IN_FOOT || state_at(world, in.state)->body != p->walker->support;
        phys_contact_set_mode(world, contact, needed ? CONTACT_PLAIN : CONTACT_SUSPENDED);
        if (needed && !ARRAY_PUSH(&world->heap, world->scratch.walkers.stand_ins, in)) {
            return false;
        }
    }
    return true;
}

// In the order of the colliders' ages.
static bool add_pairs(planner *p) {
    phys_world *world = p->world;
    phys_keyed_array *pairs = &world->scratch.walkers.order;
    pairs->count = 0;
    FOR_PLACED_COLLIDERS(part, world, p->slider.body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, part)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            if (pair->kind == PAIR_SOLID && pair->first_contact != PHYS_NONE &&
                state_is_awake(world, pair->states[1]) &&
                !ARRAY_PUSH(&world->heap, *pairs,
                            (phys_keyed){pair_key(world, pair), end_pair(end), 0})) {
                return false;
            }
        }
    }
    bool room = phys_sort_keyed(&world->heap, pairs);
    for (uint32_t i = 0; room && i < pairs->count; i++) {
        room = add_pair(p, pair_at(world, pairs->items[i].value));
    }
    return room;
}

// ---- With no room to give way

static void pin(const planner *p, phys_stand_in *in, phys_vec3 velocity, float room) {
    in->role = STAND_IN_PINNED;
    in->velocity = velocity;
    contact_of(p, in)->friction = 0;
    widen_gap(p, in, room);
}

// A support that rises can take the walker no further than a ceiling.
static void try_ceiling(const planner *p, phys_stand_in *in) {
    const phys_slider *slider = &p->slider;
    float rise = slider_height(slider, stand_in_other_velocity(p->world, in)) * p->world->dt;
    phys_vec3 motion = vec3_scale(slider->up, float_max(rise, 0) + TRIAL_LENGTH * slider->skin);
    phys_slide_contact ceiling;
    if ((rise > SLIDE_LEAST_MOVE || p->stride->pressed) &&
        vec3_is_within(motion, PHYS_MAX_LENGTH) &&
        phys_slider_sweep(slider, VEC3_ZERO, motion, SOLIDS_ALL & ~SOLIDS_DYNAMIC, &ceiling) &&
        slider_height(slider, ceiling.normal) < -OPPOSING_COSINE) {
        pin(p, in, phys_slider_velocity_at(slider, slider_body_of(slider, &ceiling), ceiling.point),
            ceiling.distance * slider_height(slider, in->normal));
    }
}

// Tries the way that a blow would send the walker in this step, and then a little more.
static void try_wall(planner *p, phys_stand_in *in) {
    phys_world *world = p->world;
    phys_vec3 way =
        vec3_normalize_or(walker_free_part(&p->slider, p->stride, in->normal), VEC3_ZERO);
    float gain =
        float_max(in->other_speed - in->speed, 0) * in->mass / (in->mass + p->stride->mass);
    float length = (in->speed + gain) * world->dt;
    length = length > 0 ? float_min(length, PHYS_MAX_LENGTH) : 0;
    float further = TRIAL_LENGTH * p->slider.skin;

    phys_slider trial = p->slider;
    trial.is_trial = trial.displaces = true;
    phys_slider_move(&trial, vec3_scale(way, length + further));
    phys_vec3 room = trial.now.position;
    if (trial.now.blocked) {
        phys_slider_move(&trial, vec3_scale(way, further));
    }
    if (trial.now.blocked && !trial.out_of_memory &&
        vec3_dot(vec3_sub(trial.now.position, room), way) < PINNED_SHARE * further) {
        const phys_touch_note *note = &world->touch_notes.items[trial.now.notes - 1];
        const phys_body *wall = body_at(world, collider_at(world, note->from.index)->body);
        pin(p, in, phys_slider_velocity_at(&trial, wall, vec3_sub(note->point, trial.origin)),
            vec3_dot(room, in->normal));
    }
    world->touch_notes.count = trial.first_note;
    p->slider.out_of_memory |= trial.out_of_memory;
}

// Whether a dynamic body rests against something immovable, other than the walker.
static bool is_jammed(const planner *p, uint32_t state, phys_vec3 way) {
    const phys_world *world = p->world;
    FOR_PLACED_COLLIDERS(slot, world, body_at(world, state_at(world, state)->body)) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            FOR_CONTACTS(index, world, pair) {
                const phys_contact *contact = contact_at(world, index);
                if (pair->anchored && contact->mode != CONTACT_SUSPENDED &&
                    contact_separation(contact) <= world->def.touch_margin &&
                    vec3_dot(contact->normal, way) < -OPPOSING_COSINE) {
                    return true;
                }
            }
        }
    }
    return false;
}

// ---- Giving way

// The walker's velocity, with a given speed along the stand-in's normal.
static phys_vec3 velocity_with(const planner *p, const phys_stand_in *in, float speed) {
    phys_vec3 own = vec3_add(p->stride->walked, p->stride->shove);
    own = vec3_add_scaled(own, in->normal, speed - vec3_dot(own, in->normal));
    return vec3_add(p->walker->base, own);
}

// Between two bodies, each meets the walker and the other as one lump.
static void lump(const planner *p, phys_stand_in *in, const phys_stand_in *behind,
                 phys_stand_in_role role) {
    float mass = p->stride->mass + behind->mass;
    float momentum =
        p->stride->mass * (in->speed + in->run_up) - behind->mass * behind->other_speed;
    in->role = role;
    in->inverse_mass = 1 / mass;
    in->velocity = velocity_with(p, in, momentum / mass);
    contact_of(p, in)->friction = 0;
    widen_gap(p, in, float_max(behind->gap, 0));
}

// A blow that is beyond the walker's strength goes on into the heaviest body behind it.
static void try_backing(const planner *p, phys_stand_in *in) {
    phys_stand_in *behind = NULL;
    FOR_STAND_INS(other, p) {
        float closing = in->other_speed + other->other_speed;
        float slack = float_max(in->gap, 0) + other->gap - TOUCHING_GAP * p->slider.skin;
        if (other->role == STAND_IN_STRUCK && closing > 0 && slack < closing * p->world->dt &&
            vec3_dot(other->normal, in->normal) < -OPPOSING_COSINE &&
            (!behind || other->mass > behind->mass)) {
            behind = other;
        }
    }
    if (!behind) {
        return;
    }
    if (is_jammed(p, behind->state, in->normal)) {
        pin(p, in, stand_in_other_velocity(p->world, behind), float_max(behind->gap, 0));
    } else if (in->mass * in->other_speed > p->stride->push_force * p->world->dt) {
        lump(p, in, behind, STAND_IN_BACKED);
        lump(p, behind, in, STAND_IN_BACKING);
    }
}

static bool will_meet(const planner *p, const phys_stand_in *in) {
    return touches(p, in) ||
           in->gap < (in->other_speed - float_min(in->speed, in->goal)) * p->world->dt;
}

static float load_on(const planner *p, const phys_stand_in *in) {
    return float_max(vec3_dot(p->stride->load, in->normal), 0);
}

// The impulse that would bring the other body to a stand-in's goal, and keep it there.
static float need_of(const planner *p, const phys_stand_in *in) {
    bool shares = in->role == STAND_IN_STRUCK || in->role == STAND_IN_PUSHING;
    float need = in->mass * (in->other_speed - in->goal) + load_on(p, in) * p->world->dt;
    return shares && will_meet(p, in) ? float_max(need, 0) : 0;
}

// Contacts that face the same way split the walker's mass (Tonge 2012), and its strength by need.
static void split(const planner *p, phys_stand_in *in) {
    float alike = 1, need = need_of(p, in), needs = need;
    FOR_STAND_INS(other, p) {
        float cosine = vec3_dot(other->normal, in->normal);
        if (other != in && other->role != STAND_IN_FOOT && will_meet(p, other)) {
            alike += cosine > 0 ? cosine * cosine : 0;
            needs += cosine > -OPPOSING_COSINE ? need_of(p, other) : 0;
        }
    }
    // What comes from below can lift it, but the ground bears what comes from above.
    float mobility = slider_may_climb(&p->slider, in->normal)
                         ? 1
                         : vec3_length_squared(walker_free_part(&p->slider, p->stride, in->normal));
    in->inverse_mass = mobility < LEAST_MOBILITY ? 0 : alike * mobility / p->stride->mass;
    in->force = need > 0 ? walker_strength(&p->slider, p->stride) * (need / needs) : 0;
}

// The most mass that a pushing stand-in may have. The more, the sooner the other body gets up to
// speed, and the harder it is hit if it stalls: here, by about its own momentum.
static float pushing_mass(const planner *p, const phys_stand_in *in) {
    const phys_solver_settings *settings = &p->world->solver.settings;
    float stalling =
        STALL_FACTOR * in->force * settings->substep / float_max(-in->goal, FLT_EPSILON);
    return float_min(float_max(in->mass / (float)settings->substeps, stalling),
                     1 / in->inverse_mass);
}

// The solver's damping, v' = (v + a h) / (1 + c h), with a = c * target, is a drive: each sub-step
// of length h removes the share b = c h / (1 + c h) of the error e = target - v. A stand-in of mass
// m then gives a force of m b e / h. So m b <= strength * h / e keeps it within its strength, and a
// target that is load * h / m beyond its goal makes up for the load.
//
// One that is struck keeps the walker's mass. One that pushes is light, with b near 1, so that the
// walker's own inertia does not slow the push.
static void drive(const planner *p, phys_stand_in *in) {
    float h = p->world->solver.settings.substep;
    bool pushes = in->other_speed <= float_min(in->speed, 0) && in->goal < 0;
    float mass = pushes ? pushing_mass(p, in) : 1 / in->inverse_mass;
    float load = load_on(p, in) * (in->force / p->stride->push_force);
    float target = in->goal - load * (pushes ? 1 : 1 - RELAXING_SHARE) * h / mass;
    float error = in->other_speed - target;
    error = pushes ? error : float_max(error, fabsf(in->speed - target));
    float share = float_min(in->force * h / (mass * error), MOST_CORRECTION);
    if (!(error > 0 && share * mass > LEAST_PUSHING_MASS * p->stride->mass)) {
        return;
    }
    if (pushes) {
        in->role = STAND_IN_PUSHING;
        in->velocity = velocity_with(p, in, in->other_speed);
        in->inverse_mass = MOST_CORRECTION / (share * mass);
        share = MOST_CORRECTION;
    }
    in->damping = share / ((1 - share) * h);
    in->acceleration = vec3_scale(velocity_with(p, in, target), in->damping);
}

// It slides freely along what is beside it, but carries what is on its head.
static void plan_side(const planner *p, phys_stand_in *in) {
    split(p, in);
    in->velocity = velocity_with(p, in, in->speed);
    if (facing_of(p->world, in->normal) != FACING_DOWN) {
        contact_of(p, in)->friction = 0;
    }
    if (touches(p, in)) {
        close_gap(p, in);
    }
    if (in->force > 0 && in->inverse_mass > 0) {
        drive(p, in);
    }
}

static void plan(planner *p) {
    float feet = 0;
    FOR_STAND_INS(in, p) {
        if (in->role == STAND_IN_FOOT) {
            feet++;
            contact_of(p, in)->restitution = 0;
            close_gap(p, in);
            try_ceiling(p, in);
        } else if (in->role == STAND_IN_STRUCK && will_meet(p, in) &&
                   (in->other_speed > in->speed || in->goal >= 0)) {
            try_wall(p, in);
            if (in->role == STAND_IN_STRUCK) {
                try_backing(p, in);
            }
        }
    }
    FOR_STAND_INS(in, p) {
        if (in->role == STAND_IN_FOOT) {
            phys_walker_plan_foot(&p->slider, p->walker, in, feet);
        } else if (in->role == STAND_IN_STRUCK) {
            plan_side(p, in);
        }
    }
}

phys_status phys_walkers_stand_in(phys_world *world) {
    phys_walker_scratch *scratch = &world->scratch.walkers;
    scratch->stand_ins.count = 0;
    for (uint32_t i = 0; i < scratch->list.count; i++) {
        phys_walker *walker = &scratch->list.items[i];
        planner p = {world, walker, walker_stride(world, walker), walker_slider(world, walker)};
        walker->first = scratch->stand_ins.count;
        TRY(status_of_allocation(add_pairs(&p)));
        walker->end = scratch->stand_ins.count;
        if (walker->end > walker->first) {
            phys_walker_merge_feet(&p.slider, walker);
            plan(&p);
        }
        TRY(status_of_allocation(!p.slider.out_of_memory));
    }
    TRY(status_of_allocation(ARRAY_RESET(&world->heap, scratch->order, scratch->stand_ins.count)));
    for (uint32_t i = 0; i < scratch->stand_ins.count; i++) {
        scratch->order.items[i] = (phys_keyed){stand_in_at(world, i)->contact, i, 0};
    }
    return status_of_allocation(phys_sort_keyed(&world->heap, &scratch->order));
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first = ((const phys_keyed *)a)->key, second = ((const phys_keyed *)b)->key;
    return (first > second) - (first < second);
}

void phys_walker_stand_in(void *context, uint32_t contact, float substep, phys_motion_state *copy) {
    const phys_world *world = context;
    const phys_keyed_array *order = &world->scratch.walkers.order;
    const phys_keyed *found = order->count == 0
                                  ? NULL
                                  : bsearch(&(phys_keyed){.key = contact}, order->items,
                                            order->count, sizeof *order->items, compare_keys);
    if (found) {
        const phys_stand_in *in = stand_in_at(world, found->value);
        copy->velocity = in->velocity;
        copy->angular_velocity = in->angular_velocity;
        // In a refined sub-step, a drive must give the force that it was planned for.
        float weaker = 1 / (1 + in->damping * (world->solver.settings.substep - substep));
        copy->acceleration = vec3_scale(in->acceleration, weaker);
        copy->inverse_mass = in->inverse_mass;
        copy->linear_damping = in->damping * weaker;
    }
}
