// A scene's vehicles: their wheels and controls, and the wheels' records.
#include "run/runner.h"

phys_status vehicles_fit(runner *run, const scene_action *action, phys_body_id body,
                         const scene_vehicle *vehicle) {
    phys_vehicle_def def = scene_vehicle_def(vehicle);
    return run_explain(run, action, phys_vehicle_set_wheels(run->sim.world, body, &def),
                       SCENE_FORWARD_IS_UP);
}

// Like a push on a body that is not dynamic, controls do nothing to one without wheels.
phys_status vehicles_set(runner *run, const scene_action *action, phys_body_id body) {
    phys_world *world = run->sim.world;
    const scene_set *set = &action->set;
    phys_status status =
        set->given & SCENE_SET_VEHICLE ? vehicles_fit(run, action, body, set->vehicle) : PHYS_OK;
    if (status != PHYS_OK || !(set->given & SCENE_SET_CONTROLS) ||
        phys_vehicle_wheels(world, body, NULL, NULL, 0) == 0) {
        return status;
    }
    phys_vehicle_controls now = phys_vehicle_get_controls(world, body);
    return phys_vehicle_set_controls(
        world, body,
        (phys_vehicle_controls){
            .steer = set->given & SCENE_SET_STEER ? scene_radians(set->steer) : now.steer,
            .torque = set->given & SCENE_SET_TORQUE ? set->torque : now.torque,
            .brake = set->given & SCENE_SET_BRAKE ? set->brake : now.brake,
            .handbrake = set->given & SCENE_SET_HANDBRAKE ? set->handbrake : now.handbrake});
}

bool vehicles_describe_wheel(runner *run, uint32_t body, uint32_t index, log_record *out) {
    phys_wheel_state states[PHYS_MAX_WHEELS];
    if (index >=
        phys_vehicle_wheels(run->sim.world, run_body(run, body), states, NULL, PHYS_MAX_WHEELS)) {
        return false;
    }
    const phys_wheel_state *wheel = &states[index];
    phys_quat turn = wheel->pose.rotation;
    const char *owner = run_body_name(run, body, &run->names[1]);
    *out = (log_record){.type = LOG_WHEEL,
                        .frame = run->frame,
                        .names = {roster_spell(&run->names[0], owner, '.', index)},
                        .bodies = {owner},
                        .keys = log_layouts[LOG_WHEEL].keys,
                        .rotation = {turn.x, turn.y, turn.z, turn.w},
                        .grounded = wheel->ground.generation != 0,
                        .compression = wheel->compression,
                        .spin = wheel->spin,
                        .load = wheel->load,
                        .slip_ratio = wheel->slip_ratio,
                        .slip_angle = scene_degrees(wheel->slip_angle)};
    record_set_vector(out->position, wheel->pose.position);
    return true;
}
