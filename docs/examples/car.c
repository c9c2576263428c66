// A car pulls away, takes a bend and brakes to a stop. Each is checked against theory.
#include <physsim/physsim.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MASS 1200.0f
#define WHEELBASE 2.6f
#define GRAVITY 9.81f

static void check(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void compare(const char *what, float measured, float theory) {
    printf("%s: %.3f, and in theory %.3f\n", what, (double)measured, (double)theory);
    check(fabsf(measured - theory) < 0.03f * theory, what);
}

static phys_body_id add_box(phys_world *world, phys_body_type type, float y, phys_vec3 half) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_box(half);
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position.y = y;
    def.mass = MASS;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    check(phys_body_create(world, &def, &body) == PHYS_OK, "making a body");
    return body;
}

// The front wheels steer and the rear ones drive. Each axle has an anti-roll bar.
static phys_body_id add_car(phys_world *world) {
    phys_body_id car = add_box(world, PHYS_BODY_DYNAMIC, 0.5f, (phys_vec3){2, 0.15f, 0.8f});
    phys_wheel_def wheels[4];
    for (int i = 0; i < 4; i++) {
        bool front = i < 2;
        wheels[i] = phys_wheel_def_default();
        wheels[i].position =
            (phys_vec3){(front ? 0.5f : -0.5f) * WHEELBASE, -0.2f, i % 2 ? 0.8f : -0.8f};
        wheels[i].steering = front ? 1 : 0;
        wheels[i].drive = front ? 0 : 0.5f;
    }
    const phys_anti_roll_bar bars[] = {{{0, 1}, 15000}, {{2, 3}, 15000}};
    phys_vehicle_def def = phys_vehicle_def_default();
    def.wheels = wheels;
    def.wheel_count = 4;
    def.bars = bars;
    def.bar_count = 2;
    check(phys_vehicle_set_wheels(world, car, &def) == PHYS_OK, "fitting the wheels");
    return car;
}

static phys_body_state drive(phys_world *world, phys_body_id car, phys_vehicle_controls controls,
                             int seconds) {
    phys_body_state state = {0};
    check(phys_vehicle_set_controls(world, car, controls) == PHYS_OK, "setting the controls");
    for (int frame = 0; frame < 60 * seconds; frame++) {
        check(phys_world_step(world) == PHYS_OK, "stepping");
    }
    phys_body_get_state(world, car, &state);
    return state;
}

static float speed_of(phys_body_state state) { return hypotf(state.velocity.x, state.velocity.z); }

int main(void) {
    phys_world_def settings = phys_world_def_default();
    phys_world *world = NULL;
    check(phys_world_create(&settings, &world) == PHYS_OK, "making the world");
    add_box(world, PHYS_BODY_STATIC, -1, (phys_vec3){500, 1, 500});
    phys_body_id car = add_car(world);
    phys_wheel_def wheel;
    phys_wheel_state sprung;

    drive(world, car, (phys_vehicle_controls){0}, 2);
    phys_vehicle_wheels(world, car, &sprung, &wheel, 1);
    compare("sag (m)", sprung.compression, MASS * GRAVITY / (4 * wheel.stiffness));

    float inertia = MASS + 4 * wheel.inertia / (wheel.radius * wheel.radius);
    phys_body_state state = drive(world, car, (phys_vehicle_controls){.torque = 1200}, 6);
    compare("speed after 6 s (m/s)", speed_of(state), 6 * 1200 / wheel.radius / inertia);

    state = drive(world, car, (phys_vehicle_controls){.steer = 0.02f}, 3);
    compare("yaw rate (rad/s)", state.angular_velocity.y, speed_of(state) * 0.02f / WHEELBASE);

    state = drive(world, car, (phys_vehicle_controls){0}, 1);
    phys_body_state parked = drive(world, car, (phys_vehicle_controls){.brake = 400}, 8);
    compare("braking distance (m)",
            hypotf(parked.position.x - state.position.x, parked.position.z - state.position.z),
            inertia * speed_of(state) * speed_of(state) / (2 * 4 * 400 / wheel.radius));
    check(parked.asleep, "coming to rest");
    phys_world_destroy(world);
    return 0;
}
