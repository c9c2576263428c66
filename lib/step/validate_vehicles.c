#include "step/validate.h"
#include "world/vehicle.h"

static const char *audit_wheel(const phys_wheel *wheels, uint32_t count, uint32_t index) {
    const phys_wheel *wheel = &wheels[index];
    REQUIRE(phys_wheel_def_is_valid(&wheel->def) && is_amount(wheel->bar),
            "a wheel's setting is out of range");
    REQUIRE(wheel->partner < count && wheels[wheel->partner].partner == index,
            "the ends of an anti-roll bar do not name each other");
    bool finite = float_is_finite(wheel->spin) && float_is_finite(wheel->roll);
    for (uint32_t row = 0; row < TYRE_ROWS; row++) {
        finite &= float_is_finite(wheel->impulses[row]);
    }
    REQUIRE(finite && is_within(wheel->compression, 0, wheel->def.travel),
            "a wheel's state is out of range");
    return NULL;
}

// A vehicle outlasts its body until the next step.
static const char *audit_vehicle(const phys_world *world, const phys_vehicle *vehicle) {
    const phys_body *body = body_find(world, vehicle->body);
    REQUIRE(!body || body->serial == vehicle->serial, "a vehicle's age is not its body's");
    REQUIRE(is_direction(vehicle->up) && is_direction(vehicle->forward) &&
                is_direction(vec3_cross(vehicle->up, vehicle->forward)) &&
                phys_controls_are_valid(vehicle->controls),
            "a vehicle's axes or controls are out of range");
    for (uint32_t i = 0; i < vehicle->wheel_count; i++) {
        AUDIT(audit_wheel(wheels_of(world, vehicle), vehicle->wheel_count, i));
    }
    return NULL;
}

const char *phys_audit_vehicles(phys_audit *audit) {
    const phys_world *world = audit->world;
    uint32_t wheels = 0;
    for (uint32_t i = 0; i < world->vehicles.count; i++) {
        const phys_vehicle *vehicle = &world->vehicles.items[i];
        REQUIRE(i == 0 || vehicle[-1].serial < vehicle->serial, "the vehicles are out of order");
        REQUIRE(vehicle->first_wheel == wheels && vehicle->wheel_count >= 1 &&
                    vehicle->wheel_count <= PHYS_MAX_WHEELS &&
                    vehicle->wheel_count <= world->wheels.count - wheels,
                "a vehicle's list of wheels is broken");
        AUDIT(audit_vehicle(world, vehicle));
        wheels += vehicle->wheel_count;
    }
    REQUIRE(wheels == world->wheels.count, "a wheel belongs to no vehicle");
    return NULL;
}
