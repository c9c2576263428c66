#include "step/couple.h"

#include "step/wheel_cast.h"
#include "world/gear.h"
#include "world/surface.h"
#include "world/wake.h"

// Null unless the vehicle's wheels act.
static const phys_body *chassis_of(const phys_world *world, const phys_vehicle *vehicle) {
    const phys_body *body = body_at(world, vehicle->body.index);
    return body->type == PHYS_BODY_DYNAMIC && !body->disabled ? body : NULL;
}

static uint32_t state_under(const phys_world *world, uint32_t collider) {
    return body_at(world, collider_at(world, collider)->body)->state;
}

static bool is_moving(const phys_world *world, uint32_t slot) {
    const phys_motion_state *state = state_at(world, slot);
    return state->inverse_mass > 0
               ? state_is_awake(world, slot)
               : !vec3_is_zero(state->velocity) || !vec3_is_zero(state->angular_velocity);
}

// Whether what a sleeping wheel stands on has moved or gone, or something has come under it. Still
// scenery need not be looked at.
static bool has_lost_footing(const phys_world *world, const phys_vehicle *vehicle,
                             const phys_wheel *wheel) {
    const phys_collider *ground = collider_find(world, wheel->ground);
    bool on_scenery = ground ? ground->type == PHYS_BODY_STATIC : wheel->ground.generation == 0;
    if (on_scenery && !world->scenery_edited && !phys_wheel_meets_a_mover(world, vehicle, wheel)) {
        return false;
    }
    phys_footing footing = phys_cast_wheel(world, vehicle, wheel);
    if (footing.collider == PHYS_NONE) {
        return wheel->load > 0;
    }
    float compression = float_clamp(footing.compression, 0, wheel->def.travel);
    return is_moving(world, state_under(world, footing.collider)) ||
           fabsf(compression - wheel->compression) > SLEEP_DISTANCE ||
           !vec3_is_zero(traits_at(world, footing.collider)->surface_velocity);
}

static void rouse(phys_world *world, const phys_vehicle *vehicle, uint32_t state) {
    bool stirred = vehicle->controls.torque != 0;
    for (uint32_t i = 0; i < vehicle->wheel_count && !stirred && !state_is_awake(world, state);
         i++) {
        stirred = has_lost_footing(world, vehicle, &wheels_of(world, vehicle)[i]);
    }
    if (stirred) {
        phys_state_wake(world, state);
    }
}

static void stand(phys_world *world, phys_coupling *coupling, const phys_vehicle *vehicle,
                  phys_wheel *wheel, const phys_footing *footing) {
    phys_tyre *tyre = &coupling->tyre;
    const phys_collider *ground = collider_at(world, footing->collider);
    uint32_t state = state_under(world, footing->collider);
    phys_vec3 origin = state_at(world, coupling->states[0])->centre;
    phys_material surface = phys_surface_at(world, footing->collider,
                                            collider_pose_from(world, footing->collider, origin),
                                            footing->point, footing->normal);
    coupling->states[1] = state;
    tyre->grounded = true;
    wheel->normal = footing->normal;
    tyre->normal = phys_wheel_chord_normal(world, vehicle, wheel, footing);
    tyre->level = vec3_dot(tyre->normal, footing->centre);
    tyre->ground_offset = vec3_sub(origin, state_at(world, state)->centre);
    tyre->surface_velocity = surface.surface_velocity;
    tyre->friction =
        phys_combine_friction(wheel->def.friction, surface.friction, PHYS_COMBINE_DEFAULT,
                              traits_of(world, ground)->friction_combine);
    tyre->rolling_resistance = float_min(surface.rolling_resistance, MOST_ROLLING_RESISTANCE);
    memcpy(tyre->impulses, wheel->impulses, sizeof tyre->impulses);
    wheel->ground = collider_id_of(world, footing->collider);
    if (ground->type == PHYS_BODY_DYNAMIC && !state_is_awake(world, state)) {
        phys_state_wake(world, state);
    } else if (ground->type == PHYS_BODY_KINEMATIC && is_moving(world, state)) {
        phys_state_wake(world, coupling->states[0]);
    }
}

static void list_wheels(phys_world *world, const phys_vehicle *vehicle, const phys_body *body) {
    const phys_vehicle_controls *controls = &vehicle->controls;
    for (uint32_t i = 0; i < vehicle->wheel_count; i++) {
        phys_wheel *wheel = &wheels_of(world, vehicle)[i];
        const phys_wheel_def *def = &wheel->def;
        phys_coupling coupling = {
            .states = {body->state},
            .tyre = {.wheel = vehicle->first_wheel + i,
                     .mount = vec3_sub(def->position, body->local_centre),
                     .up = vehicle->up,
                     .axle = phys_wheel_axle(vehicle, wheel),
                     .radius = def->radius,
                     .travel = def->travel,
                     .stiffness = def->stiffness,
                     .damping = def->damping,
                     .inertia = def->inertia,
                     .slip_stiffness = def->slip_stiffness,
                     .cornering_stiffness = def->cornering_stiffness,
                     .torque = def->drive * controls->torque,
                     .brake = def->brake * controls->brake + def->handbrake * controls->handbrake,
                     .company = (float)vehicle->wheel_count,
                     .partner = (int32_t)wheel->partner - (int32_t)i,
                     .bar = wheel->bar,
                     .spin = wheel->spin}};
        phys_footing footing = phys_cast_wheel(world, vehicle, wheel);
        wheel->ground = (phys_collider_id){0};
        if (footing.collider != PHYS_NONE) {
            stand(world, &coupling, vehicle, wheel, &footing);
        }
        ARRAY_APPEND(world->solver.graph.couplings.list, coupling);
    }
}

static float longest_move(const phys_world *world) {
    float squared = 0;
    for (uint32_t i = 0; i < world->solver.awake.count; i++) {
        phys_vec3 move = world->predictions.items[world->solver.awake.items[i]].translation;
        squared = float_max(squared, vec3_length_squared(move));
    }
    return sqrtf(squared);
}

// Waking may reach vehicles and gears that were passed over, so the list is made until none does.
phys_status phys_couple(phys_world *world) {
    phys_couplings *couplings = &world->solver.graph.couplings;
    phys_vehicles_prune(world);
    TRY(status_of_allocation(ARRAY_RESERVE(&world->heap, couplings->list,
                                           (size_t)world->wheels.count + world->gears.count)));
    uint32_t awake = 0;
    do {
        awake = world->solver.awake.count;
        world->scratch.longest_move = world->vehicles.count > 0 ? longest_move(world) : 0;
        couplings->list.count = 0;
        phys_gears_couple(world);
        couplings->gear_count = couplings->list.count;
        for (uint32_t i = 0; i < world->vehicles.count; i++) {
            phys_vehicle *vehicle = &world->vehicles.items[i];
            const phys_body *body = chassis_of(world, vehicle);
            if (body) {
                rouse(world, vehicle, body->state);
            }
            if (body && state_is_awake(world, body->state)) {
                list_wheels(world, vehicle, body);
            }
        }
    } while (awake != world->solver.awake.count);
    world->scenery_edited = false;
    return PHYS_OK;
}

static void keep_result(phys_world *world, const phys_coupling *coupling) {
    const phys_tyre *tyre = &coupling->tyre;
    phys_wheel *wheel = &world->wheels.items[tyre->wheel];
    phys_vec3 centre = state_at(world, coupling->states[0])->centre;
    float sum = tyre->spin + tyre->roll + tyre->load + tyre->compression + tyre->slip_ratio +
                vec3_length(vec3_from_raw(tyre->impulses));
    if (!float_is_finite(sum)) { // Its chassis has diverged, and was stopped.
        *wheel = (phys_wheel){.def = wheel->def, .partner = wheel->partner, .bar = wheel->bar};
        return;
    }
    float turns = (wheel->roll + tyre->roll) / (2 * PHYS_PI);
    wheel->roll = 2 * PHYS_PI * (turns - floorf(turns));
    wheel->spin = tyre->spin;
    wheel->compression = float_clamp(tyre->compression, 0, tyre->travel);
    memcpy(wheel->impulses, tyre->impulses, sizeof wheel->impulses);
    wheel->point = vec3_add(centre, tyre->arms[0]);
    wheel->load = tyre->load * world->def.hz;
    wheel->slip_ratio = tyre->slip_ratio;
    wheel->slip_angle = tyre->slip_angle;
    // A wheel that spins on the spot has yet to push its vehicle off.
    if (fabsf(tyre->spin) * tyre->radius > world->def.sleep_speed &&
        wheel->load * tyre->friction > 0) {
        phys_state_wake(world, coupling->states[0]);
    }
}

void phys_vehicles_review(phys_world *world) {
    const phys_couplings *couplings = &world->solver.graph.couplings;
    for (uint32_t i = 0; i < couplings->list.count; i++) {
        if (!couplings->list.items[i].is_gear) {
            keep_result(world, &couplings->list.items[i]);
        }
    }
}
