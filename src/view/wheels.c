#include "view/wheels.h"

static phys_quat multiply(phys_quat a, phys_quat b) {
    return (phys_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                       a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                       a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                       a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

// The pose is in the chassis's frame, so that the two stay together in a run whose keys are
// thinned. The readings take the place of the velocities, as page/wheels.js expects.
static phys_body_state describe(const phys_wheel_state *wheel, const phys_body_state *chassis) {
    phys_quat turn = chassis->rotation, back = {-turn.x, -turn.y, -turn.z, turn.w};
    phys_vec3 at = wheel->pose.position, origin = chassis->position;
    phys_quat arm = {at.x - origin.x, at.y - origin.y, at.z - origin.z, 0};
    arm = multiply(multiply(back, arm), turn);
    return (phys_body_state){.position = {arm.x, arm.y, arm.z},
                             .rotation = multiply(back, wheel->pose.rotation),
                             .velocity = {wheel->compression, wheel->spin, wheel->load},
                             .angular_velocity = {wheel->slip_ratio, wheel->slip_angle, 0},
                             .grounded = wheel->ground.generation != 0,
                             .enabled = true};
}

void wheels_record(wheel_recorder *recorder, catalogue *geometry, const runner *run, uint32_t body,
                   const phys_body_state *chassis, wheel_span *span) {
    phys_wheel_state states[PHYS_MAX_WHEELS];
    phys_wheel_def defs[PHYS_MAX_WHEELS];
    uint32_t count = chassis ? phys_vehicle_wheels(run_world(run), run_body(run, body), states,
                                                   defs, PHYS_MAX_WHEELS)
                             : 0;
    if (count != span->count) {
        for (uint32_t i = 0; i < span->count; i++) {
            tracks_add(&recorder->tracks, span->first + i, run_frame(run), NULL);
        }
        *span = (wheel_span){recorder->owners.count, count};
        for (uint32_t i = 0; i < count; i++) {
            text_format(table_add(&recorder->owners), "[%u,%u]", body, i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        float width = defs[i].width > 0 ? defs[i].width : defs[i].radius / 8; // A ray has none.
        phys_shape tyre = phys_shape_cylinder(defs[i].radius, width / 2);
        track_state state = {describe(&states[i], chassis),
                             .model = catalogue_shape(geometry, &tyre)};
        tracks_add(&recorder->tracks, span->first + i, run_frame(run), &state);
    }
}

void wheels_write(const wheel_recorder *recorder, text *json) {
    tracks_write(&recorder->tracks, "wheels", json);
    table_write(&recorder->owners, "wheelOwners", json);
}

void wheels_free(wheel_recorder *recorder) {
    tracks_free(&recorder->tracks);
    table_free(&recorder->owners);
}
