/// @file
/// Vehicles: a dynamic body on wheels. A wheel is no body: it is cast down from the chassis in each
/// step, and its suspension, tyre and brake are solved in each sub-step.
#ifndef PHYSSIM_VEHICLE_H
#define PHYSSIM_VEHICLE_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// The most wheels a vehicle.
enum { PHYS_MAX_WHEELS = 32 };

/// A wheel. Begin from phys_wheel_def_default(). No number is negative, but for the two shares.
typedef struct phys_wheel_def {
    phys_vec3 position; ///< Of its centre when the suspension is fully out, in the body's frame.
    float radius;       ///< Positive. Default: 0.3 m.
    float width;        ///< Of the cylinder that is cast; 0 casts a ray. Default: 0.2 m.
    float travel;       ///< How far it can rise before a hard stop. Default: 0.3 m.
    float stiffness;    ///< Of its spring, which is slack when fully out. Default: 30,000 N/m.
    float damping;      ///< Default: 3,000 N s/m.
    float inertia;      ///< About its axle. Positive. Default: 1 kg m^2.
    /// Of its tyre. It is combined with the ground's as a collider's is. Default: 2, which makes 1
    /// on the default ground.
    float friction;
    /// The tyre's force along the ground, over its load, for a unit of slip ratio. Positive.
    /// Default: 20.
    float slip_stiffness;
    /// The same across, for a radian of slip angle. Positive. Default: 15.
    float cornering_stiffness;
    float steering;  ///< Its share of the controls' `steer`. Default: 0.
    float drive;     ///< Its share of `torque`. Default: 0.
    float brake;     ///< Its share of `brake`. Default: 1.
    float handbrake; ///< Its share of `handbrake`. Default: 0.
} phys_wheel_def;

/// A car's wheel that only brakes.
static inline phys_wheel_def phys_wheel_def_default(void) {
    phys_wheel_def def;
    memset(&def, 0, sizeof def);
    def.radius = def.travel = 0.3f;
    def.width = 0.2f;
    def.stiffness = 30000;
    def.damping = 3000;
    def.inertia = def.brake = 1;
    def.friction = 2;
    def.slip_stiffness = 20;
    def.cornering_stiffness = 15;
    return def;
}

/// A spring on the difference between two wheels' compressions. A wheel has at most one.
typedef struct phys_anti_roll_bar {
    uint32_t wheels[2];
    float stiffness; ///< Not negative (N/m).
} phys_anti_roll_bar;

/// A body's wheels. Begin from phys_vehicle_def_default().
typedef struct phys_vehicle_def {
    const phys_wheel_def *wheels;
    uint32_t wheel_count; ///< At most PHYS_MAX_WHEELS.
    const phys_anti_roll_bar *bars;
    uint32_t bar_count;
    phys_vec3 up;      ///< In the body's frame. Default: {0, 1, 0}.
    phys_vec3 forward; ///< In the body's frame, and not along `up`. Default: {1, 0, 0}.
    uint32_t mask;     ///< The layers that its wheels stand on. Default: all ones.
} phys_vehicle_def;

/// No wheels, facing along x.
static inline phys_vehicle_def phys_vehicle_def_default(void) {
    phys_vehicle_def def;
    memset(&def, 0, sizeof def);
    def.up.y = def.forward.x = 1;
    def.mask = UINT32_MAX;
    return def;
}

/// What the driver does. Each wheel takes its share of each. They last until they are set again.
typedef struct phys_vehicle_controls {
    float steer;     ///< About `up`, so positive is to the left (rad).
    float torque;    ///< Positive drives it forward (N m).
    float brake;     ///< The most torque that the brakes give. Not negative (N m).
    float handbrake; ///< The same again.
} phys_vehicle_controls;

/// A wheel after the last step.
typedef struct phys_wheel_state {
    phys_pose pose;          ///< For drawing: a cylinder along y at this pose is the wheel.
    float compression;       ///< How far it has risen (m).
    float spin;              ///< Positive rolls forward (rad/s).
    phys_collider_id ground; ///< What it stands on, or none. The rest is then zero.
    phys_vec3 point, normal; ///< On the ground.
    float load;              ///< The last step's mean force along the normal (N).
    float slip_ratio;        ///< Positive if it spins faster than it rolls.
    float slip_angle;        ///< Positive if it slides to the left (rad).
} phys_wheel_state;

/// Puts a body on wheels, in place of any that it had; a count of 0 takes them away. `def` is
/// copied. They start rolling at the body's speed, with no controls, and act while it is dynamic.
/// @return PHYS_ERROR_INVALID, PHYS_ERROR_STALE or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_vehicle_set_wheels(phys_world *world, phys_body_id body,
                                             const phys_vehicle_def *def);

/// Sets the controls. A change wakes the body, and a torque keeps it awake.
/// @return PHYS_ERROR_INVALID, also if the body has no wheels; or PHYS_ERROR_STALE.
PHYS_API phys_status phys_vehicle_set_controls(phys_world *world, phys_body_id body,
                                               phys_vehicle_controls controls);

/// The present controls; zeros if the body has no wheels.
PHYS_API phys_vehicle_controls phys_vehicle_get_controls(const phys_world *world,
                                                         phys_body_id body);

/// Stores up to `capacity` of the body's wheels, in the order of their definitions. Either array
/// may be null.
/// @return How many it has; 0 if the handle is stale.
PHYS_API uint32_t phys_vehicle_wheels(const phys_world *world, phys_body_id body,
                                      phys_wheel_state *states, phys_wheel_def *defs,
                                      uint32_t capacity);

PHYS_END_DECLS

#endif
