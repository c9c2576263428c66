#include "world/vehicle.h"

#include "base/float_mode.h"
#include "world/limits.h"
#include "world/wake.h"

// Of any number in a wheel's definition or the controls, so that their products stay finite.
#define MOST_SETTING 1e12f
#define LEAST_SETTING 1e-6f

static bool is_setting(float x) { return is_within(x, 0, MOST_SETTING); }
static bool is_positive(float x) { return is_within(x, LEAST_SETTING, MOST_SETTING); }
static bool is_share(float x) { return is_within(x, -PHYS_MAX_LENGTH, PHYS_MAX_LENGTH); }

bool phys_wheel_def_is_valid(const phys_wheel_def *def) {
    return vec3_is_within(def->position, PHYS_MAX_LENGTH) &&
           is_within(def->radius, LEAST_SETTING, PHYS_MAX_LENGTH) &&
           is_within(def->width, 0, PHYS_MAX_LENGTH) &&
           is_within(def->travel, 0, PHYS_MAX_LENGTH) && is_setting(def->stiffness) &&
           is_setting(def->damping) && is_positive(def->inertia) && is_setting(def->friction) &&
           is_positive(def->slip_stiffness) && is_positive(def->cornering_stiffness) &&
           is_share(def->steering) && is_share(def->drive) &&
           is_within(def->brake, 0, PHYS_MAX_LENGTH) &&
           is_within(def->handbrake, 0, PHYS_MAX_LENGTH);
}

bool phys_controls_are_valid(phys_vehicle_controls controls) {
    return is_share(controls.steer) && is_setting(fabsf(controls.torque)) &&
           is_amount(controls.brake) && is_amount(controls.handbrake);
}

static bool bars_are_valid(const phys_vehicle_def *def) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < def->bar_count; i++) {
        for (unsigned end = 0; end < 2; end++) {
            uint32_t wheel = def->bars[i].wheels[end];
            if (wheel >= def->wheel_count || (taken >> wheel & 1) ||
                !is_setting(def->bars[i].stiffness)) {
                return false;
            }
            taken |= 1u << wheel;
        }
    }
    return true;
}

static phys_vec3 left_of(const phys_vehicle_def *def) {
    return vec3_cross(vec3_direction(def->up), vec3_direction(def->forward));
}

static bool is_valid(const phys_vehicle_def *def) {
    bool valid = def && def->wheel_count <= PHYS_MAX_WHEELS && (def->wheels || !def->wheel_count) &&
                 (def->bars || !def->bar_count) && vec3_is_finite(def->up) &&
                 !vec3_is_zero(def->up) && vec3_is_finite(def->forward) &&
                 !vec3_is_zero(def->forward) && vec3_length(left_of(def)) > 1e-3f &&
                 bars_are_valid(def);
    for (uint32_t i = 0; valid && i < def->wheel_count; i++) {
        valid = phys_wheel_def_is_valid(&def->wheels[i]);
    }
    return valid;
}

// Where the body's vehicle is in the world's list, or would go.
static uint32_t place_of(const phys_world *world, const phys_body *body) {
    uint32_t low = 0, high = world->vehicles.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (world->vehicles.items[middle].serial < body->serial) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static phys_vehicle *vehicle_of(const phys_world *world, const phys_body *body) {
    uint32_t place = body ? place_of(world, body) : PHYS_NONE;
    bool found =
        place < world->vehicles.count && world->vehicles.items[place].serial == body->serial;
    return found ? &world->vehicles.items[place] : NULL;
}

void phys_vehicles_prune(phys_world *world) {
    uint32_t vehicles = 0, wheels = 0;
    for (uint32_t i = 0; i < world->vehicles.count; i++) {
        phys_vehicle vehicle = world->vehicles.items[i];
        if (body_find(world, vehicle.body)) {
            if (wheels != vehicle.first_wheel) {
                memmove(&world->wheels.items[wheels], wheels_of(world, &vehicle),
                        vehicle.wheel_count * sizeof(phys_wheel));
            }
            vehicle.first_wheel = wheels;
            wheels += vehicle.wheel_count;
            world->vehicles.items[vehicles++] = vehicle;
        }
    }
    world->vehicles.count = vehicles;
    world->wheels.count = wheels;
}

// Opens a gap for a vehicle and its wheels, for which there is room.
static phys_vehicle *insert(phys_world *world, uint32_t place, uint32_t wheel_count) {
    phys_vehicle *vehicles = world->vehicles.items;
    uint32_t first =
        place < world->vehicles.count ? vehicles[place].first_wheel : world->wheels.count;
    memmove(&world->wheels.items[first + wheel_count], &world->wheels.items[first],
            (world->wheels.count - first) * sizeof(phys_wheel));
    world->wheels.count += wheel_count;
    for (uint32_t i = world->vehicles.count++; i > place; i--) {
        vehicles[i] = vehicles[i - 1];
        vehicles[i].first_wheel += wheel_count;
    }
    vehicles[place] = (phys_vehicle){.first_wheel = first, .wheel_count = wheel_count};
    return &vehicles[place];
}

static void assemble(phys_world *world, phys_body_id id, const phys_vehicle_def *def) {
    const phys_body *body = body_at(world, id.index);
    phys_vehicle *vehicle = insert(world, place_of(world, body), def->wheel_count);
    vehicle->body = id;
    vehicle->serial = body->serial;
    vehicle->mask = def->mask;
    vehicle->up = vec3_direction(def->up);
    vehicle->forward = vec3_cross(vec3_direction(left_of(def)), vehicle->up);
    float speed = vec3_dot(state_at(world, body->state)->velocity,
                           quat_rotate(body->pose.rotation, vehicle->forward));
    phys_wheel *wheels = wheels_of(world, vehicle);
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        wheels[i] = (phys_wheel){
            .def = def->wheels[i], .partner = i, .spin = speed / def->wheels[i].radius};
    }
    for (const phys_anti_roll_bar *bar = def->bars; bar && bar < def->bars + def->bar_count;
         bar++) {
        for (unsigned end = 0; end < 2; end++) {
            wheels[bar->wheels[end]].partner = bar->wheels[1 - end];
            wheels[bar->wheels[end]].bar = bar->stiffness;
        }
    }
}

static void wake(phys_world *world, const phys_body *body) {
    if (!body->disabled) {
        phys_state_wake(world, body->state);
    }
}

phys_status phys_vehicle_set_wheels(phys_world *world, phys_body_id id,
                                    const phys_vehicle_def *def) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    if (!body || !is_valid(def)) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    if (!ARRAY_RESERVE_MORE(&world->heap, world->vehicles, 1) ||
        !ARRAY_RESERVE_MORE(&world->heap, world->wheels, def->wheel_count)) {
        return PHYS_ERROR_MEMORY;
    }
    phys_vehicle *old = vehicle_of(world, body);
    if (old) {
        old->body = (phys_body_id){0};
        phys_vehicles_prune(world);
    }
    if (def->wheel_count > 0) {
        assemble(world, id, def);
    }
    wake(world, body);
    return world_report(
        world, &(phys_edit){.kind = PHYS_EDIT_VEHICLE_WHEELS, .body = id, .vehicle_def = def});
}

phys_status phys_vehicle_set_controls(phys_world *world, phys_body_id id,
                                      phys_vehicle_controls controls) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    phys_vehicle *vehicle = vehicle_of(world, body);
    if (!vehicle || !phys_controls_are_valid(controls)) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    phys_vehicle_controls old = vehicle->controls;
    vehicle->controls = controls;
    if (old.steer != controls.steer || old.torque != controls.torque ||
        old.brake != controls.brake || old.handbrake != controls.handbrake) {
        wake(world, body);
    }
    return world_report(
        world, &(phys_edit){.kind = PHYS_EDIT_VEHICLE_CONTROLS, .body = id, .controls = &controls});
}

phys_vehicle_controls phys_vehicle_get_controls(const phys_world *world, phys_body_id id) {
    const phys_vehicle *vehicle = vehicle_of(world, body_find(world, id));
    return vehicle ? vehicle->controls : (phys_vehicle_controls){0};
}

phys_vec3 phys_wheel_axle(const phys_vehicle *vehicle, const phys_wheel *wheel) {
    phys_quat steer =
        phys_quat_from_turn(vec3_scale(vehicle->up, wheel->def.steering * vehicle->controls.steer));
    return quat_rotate(steer, vec3_cross(vehicle->up, vehicle->forward));
}

// One that points back starts from half a turn.
phys_quat phys_turn_onto_axle(phys_vec3 axle) {
    return quat_normalize(axle.y >= 0 ? (phys_quat){axle.z, 0, -axle.x, 1 + axle.y}
                                      : (phys_quat){1 - axle.y, axle.x, 0, axle.z});
}

static phys_wheel_state state_of_wheel(const phys_body *body, const phys_vehicle *vehicle,
                                       const phys_wheel *wheel) {
    phys_vec3 left = vec3_cross(vehicle->up, vehicle->forward);
    phys_quat rolled =
        quat_mul(phys_quat_from_turn(vec3_scale(left, wheel->roll)), phys_turn_onto_axle(left));
    phys_quat steer =
        phys_quat_from_turn(vec3_scale(vehicle->up, wheel->def.steering * vehicle->controls.steer));
    phys_pose local = {vec3_add_scaled(wheel->def.position, vehicle->up, wheel->compression),
                       quat_mul(steer, rolled)};
    phys_wheel_state state = {.pose = pose_mul(body->pose, local),
                              .compression = wheel->compression,
                              .spin = wheel->spin};
    if (wheel->load > 0) {
        state.ground = wheel->ground;
        state.point = wheel->point;
        state.normal = wheel->normal;
        state.load = wheel->load;
        state.slip_ratio = wheel->slip_ratio;
        state.slip_angle = wheel->slip_angle;
    }
    return state;
}

uint32_t phys_vehicle_wheels(const phys_world *world, phys_body_id id, phys_wheel_state *states,
                             phys_wheel_def *defs, uint32_t capacity) {
    FLOAT_MODE_SCOPE;
    const phys_body *body = body_find(world, id);
    const phys_vehicle *vehicle = vehicle_of(world, body);
    uint32_t count = vehicle ? vehicle->wheel_count : 0;
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        const phys_wheel *wheel = &wheels_of(world, vehicle)[i];
        if (states) {
            states[i] = state_of_wheel(body, vehicle, wheel);
        }
        if (defs) {
            defs[i] = wheel->def;
        }
    }
    return count;
}
