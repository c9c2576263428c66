// These tables are the format. A snapshot says how many rows of each it was written with, and the
// members of later rows keep the defaults that restore.c gives them. So: add a row only at the end
// of its table, and never remove or reorder one: a row that has lost its member is RETIRED.
//
// Left out are the lists and edges that restore.c builds anew, and what does not outlast a step.
#include "snapshot/layout.h"

// A member of any other type does not compile: list its own members.
#define SCALAR_OF(member)                                                                          \
    _Generic((member),                                                                             \
        bool: SCALAR_BOOL,                                                                         \
        uint8_t: SCALAR_U8,                                                                        \
        uint16_t: SCALAR_U16,                                                                      \
        uint32_t: SCALAR_U32,                                                                      \
        uint32_t *: SCALAR_U32,                                                                    \
        phys_body_id: SCALAR_U32,                                                                  \
        phys_collider_id: SCALAR_U32,                                                              \
        phys_joint_id: SCALAR_U32,                                                                 \
        uint64_t: SCALAR_U64,                                                                      \
        float: SCALAR_FLOAT,                                                                       \
        float *: SCALAR_FLOAT,                                                                     \
        phys_vec3: SCALAR_FLOAT,                                                                   \
        phys_vec3 *: SCALAR_FLOAT,                                                                 \
        phys_quat: SCALAR_FLOAT,                                                                   \
        phys_quat *: SCALAR_FLOAT,                                                                 \
        phys_pose: SCALAR_FLOAT,                                                                   \
        phys_pose *: SCALAR_FLOAT,                                                                 \
        phys_aabb: SCALAR_FLOAT,                                                                   \
        phys_sym3: SCALAR_FLOAT)

// A member of the type that RECORD names.
#define FIELD(member)                                                                              \
    { offsetof(RECORD, member), sizeof(((RECORD *)0)->member), SCALAR_OF(((RECORD *)0)->member) }

#define RETIRED(count, scalar, type)                                                               \
    { PHYS_RETIRED_FIELD, (count) * sizeof(type), scalar }

// A record that has grown has a member that may be missing here.
#define ASSERT_SIZE(bytes)                                                                         \
    _Static_assert(sizeof(RECORD) == (bytes), "a record changed: see to its table, then this "     \
                                              "size")

#define RECORD phys_world_def
static const phys_field settings_fields[] = {
    FIELD(gravity),    FIELD(hz),           FIELD(substeps),  FIELD(sleep),
    FIELD(continuous), FIELD(touch_margin), FIELD(max_pairs), FIELD(sleep_speed),
    FIELD(sleep_time), FIELD(bounce_speed), FIELD(hit_speed),
};
#undef RECORD

#define RECORD phys_world
static const phys_field world_fields[] = {
    FIELD(steps),
    FIELD(events_raised),
    FIELD(event_hash),
    FIELD(slides),
    FIELD(next_serial),
    FIELD(next_joint_serial),
    FIELD(has_intrusion),
    FIELD(interrupted),
    FIELD(list_stays),
    FIELD(list_changes),
    RETIRED(1, SCALAR_BOOL, bool),
    FIELD(has_fluids),
    FIELD(has_callbacks),
    FIELD(scenery_edited),
};
#undef RECORD

#define RECORD phys_stored_body
ASSERT_SIZE(200);
static const phys_field body_fields[] = {
    FIELD(body.user),
    FIELD(body.serial),
    FIELD(body.type),
    FIELD(body.locks),
    FIELD(body.can_sleep),
    FIELD(body.pose),
    FIELD(body.local_centre),
    FIELD(body.mass),
    FIELD(body.density),
    FIELD(body.gravity_scale),
    FIELD(body.linear_damping),
    FIELD(body.angular_damping),
    FIELD(body.max_speed),
    FIELD(body.position_locks),
    FIELD(body.disabled),
    FIELD(body.fixed_mass),
    FIELD(body.has_centre_of_mass),
    FIELD(body.steps_to_go),
    FIELD(extras.goal),
    FIELD(extras.centre_of_mass),
    FIELD(extras.inertia),
    FIELD(extras.inertia_rotation),
};
#undef RECORD

#define RECORD phys_stored_state
ASSERT_SIZE(256);
static const phys_field state_fields[] = {
    FIELD(state.velocity),
    FIELD(state.linear_damping),
    FIELD(state.angular_velocity),
    FIELD(state.angular_damping),
    FIELD(state.inverse_inertia),
    FIELD(state.inverse_mass),
    FIELD(state.max_speed),
    FIELD(state.acceleration),
    FIELD(state.tumbles),
    FIELD(state.angular_acceleration),
    FIELD(state.rotation),
    FIELD(state.centre),
    FIELD(state.rest_time),
    FIELD(inertia),
    RETIRED(6, SCALAR_FLOAT, float),
    FIELD(state.colours),
    RETIRED(1, SCALAR_U32, uint32_t),
    RETIRED(1, SCALAR_FLOAT, float),
    FIELD(state.burden),
    FIELD(state.stiffening),
    FIELD(state.principal_axes),
    FIELD(state.moments),
    FIELD(state.falls),
    FIELD(state.position_locks),
};
#undef RECORD

#define RECORD phys_activity
ASSERT_SIZE(100);
static const phys_field activity_fields[] = {
    FIELD(force),
    FIELD(torque),
    FIELD(carry),
    FIELD(reach),
    FIELD(supported),
    FIELD(squeezed),
    FIELD(stirred),
    RETIRED(1, SCALAR_U8, uint8_t),
    RETIRED(1, SCALAR_FLOAT, float),
    FIELD(rest_shift),
    FIELD(rest_turn),
    FIELD(steady_time),
    FIELD(gain),
    FIELD(changes),
    FIELD(refined),
    FIELD(spare_room),
};
#undef RECORD

#define RECORD phys_delta_pose
ASSERT_SIZE(32);
static const phys_field delta_fields[] = {
    FIELD(translation),
    FIELD(turn),
    FIELD(angle),
    FIELD(roll),
};
#undef RECORD

#define RECORD phys_stride
ASSERT_SIZE(152);
static const phys_field stride_fields[] = {
    FIELD(step),      FIELD(order),    FIELD(moved),   FIELD(followed),   FIELD(seen),
    FIELD(wanted),    FIELD(walked),   FIELD(mass),    FIELD(push_force), FIELD(step_height),
    FIELD(max_slope), FIELD(belt),     FIELD(carried), FIELD(shove),      FIELD(effort),
    FIELD(load),      FIELD(grounded), FIELD(pressed), FIELD(crushed),
};
#undef RECORD

#define RECORD phys_collider
ASSERT_SIZE(192);
static const phys_field collider_fields[] = {
    FIELD(pose),        FIELD(centre),       FIELD(arm),     FIELD(layer),
    FIELD(mask),        FIELD(serial),       FIELD(user),    FIELD(friction),
    FIELD(restitution), FIELD(inner_radius), FIELD(trigger), FIELD(centred),
    FIELD(moved),       FIELD(box),          FIELD(local),   FIELD(swing),
};
#undef RECORD

#define RECORD phys_stored_pair
ASSERT_SIZE(192);
static const phys_field pair_fields[] = {
    FIELD(pair.swings),         FIELD(flags),
    FIELD(pair.kind),           FIELD(pair.gap),
    FIELD(pair.slack),          FIELD(pair.axis),
    FIELD(pair.cache.words),    FIELD(pair.facing),
    FIELD(pair.pushed_facing),  FIELD(pair.entered),
    FIELD(pair.intrusion),      FIELD(pair.report.point),
    FIELD(pair.report.normal),  FIELD(pair.report.depth),
    FIELD(pair.report.impulse), FIELD(turns.of),
    FIELD(pair.report.speed),   FIELD(pair.excuses),
    FIELD(pair.unasked),
};
#undef RECORD

#define RECORD phys_contact
ASSERT_SIZE(192);
static const phys_field contact_fields[] = {
    FIELD(point_count),
    FIELD(colour),
    FIELD(mode),
    FIELD(separations),
    FIELD(impulses),
    FIELD(friction_impulse),
    FIELD(twist_impulse),
    FIELD(step_impulse),
    FIELD(push),
    FIELD(normal),
    FIELD(friction),
    FIELD(offset),
    FIELD(restitution),
    FIELD(anchors),
    FIELD(stiffness),
    FIELD(allowance),
    RETIRED(1, SCALAR_FLOAT, float),
    RETIRED(6, SCALAR_FLOAT, float),
    FIELD(allowed_sag),
    FIELD(rolling_impulse),
    FIELD(surface_velocity),
    FIELD(rolling),
};
#undef RECORD

#define RECORD phys_joint_record
ASSERT_SIZE(176);
static const phys_field joint_fields[] = {
    FIELD(user),
    FIELD(serial),
    FIELD(bodies),
    FIELD(type),
    FIELD(colour),
    FIELD(collide),
    FIELD(frames),
    FIELD(limits.enabled),
    FIELD(limits.min),
    FIELD(limits.max),
    FIELD(motor.enabled),
    FIELD(motor.speed),
    FIELD(motor.max_force),
    FIELD(spring.enabled),
    FIELD(spring.hz),
    FIELD(spring.damping),
    FIELD(cone),
    FIELD(break_force),
    FIELD(length),
    FIELD(has_frames),
    FIELD(break_torque),
    FIELD(has_drive),
    FIELD(geared),
    FIELD(ratio),
};
#undef RECORD

#define RECORD phys_joint
ASSERT_SIZE(192);
static const phys_field solver_joint_fields[] = {
    FIELD(sides[0].anchor),
    FIELD(sides[1].anchor),
    FIELD(frames),
    FIELD(min),
    FIELD(max),
    FIELD(motor_speed),
    FIELD(motor_force),
    FIELD(spring_hz),
    FIELD(spring_damping),
    FIELD(rest),
    FIELD(cone),
    FIELD(memory.warm_linear),
    FIELD(memory.angle),
    FIELD(memory.step_linear),
    FIELD(memory.warm_angular),
    RETIRED(1, SCALAR_FLOAT, float),
    FIELD(memory.step_angular),
    RETIRED(1, SCALAR_FLOAT, float),
    RETIRED(1, SCALAR_FLOAT, float),
    RETIRED(1, SCALAR_FLOAT, float),
    RETIRED(1, SCALAR_BOOL, bool),
    FIELD(memory.warm_drive),
    FIELD(memory.drive_hold),
    FIELD(memory.cone_hold),
};
#undef RECORD

#define RECORD phys_touch_note
ASSERT_SIZE(44);
static const phys_field note_fields[] = {
    FIELD(from), FIELD(to), FIELD(point), FIELD(normal), FIELD(impulse),
};
#undef RECORD

#define RECORD phys_event
ASSERT_SIZE(136);
static const phys_field event_fields[] = {
    FIELD(kind),
    FIELD(stays),
    FIELD(self.body),
    FIELD(self.collider),
    FIELD(self.body_user),
    FIELD(self.collider_user),
    FIELD(other.body),
    FIELD(other.collider),
    FIELD(other.body_user),
    FIELD(other.collider_user),
    FIELD(point),
    FIELD(normal),
    FIELD(penetration),
    FIELD(impulse),
    FIELD(joint),
    FIELD(joint_user),
    FIELD(speed),
    FIELD(triangle),
    FIELD(material),
};
#undef RECORD

#define RECORD phys_traits
ASSERT_SIZE(60);
static const phys_field traits_fields[] = {
    FIELD(density),          FIELD(rolling_resistance),  FIELD(surface_velocity), FIELD(one_way),
    FIELD(fluid.density),    FIELD(fluid.drag),          FIELD(fluid.velocity),   FIELD(group),
    FIELD(friction_combine), FIELD(restitution_combine), FIELD(callbacks),
};
#undef RECORD

#define RECORD phys_body_change
ASSERT_SIZE(48);
static const phys_field change_fields[] = {
    FIELD(body),
    FIELD(user),
    FIELD(pose),
    FIELD(changes),
};
#undef RECORD

#define RECORD phys_listener_record
static const phys_field listener_fields[] = {
    FIELD(generation),
};
#undef RECORD

#define RECORD phys_round_shape
ASSERT_SIZE(16);
static const phys_field taper_fields[] = {
    FIELD(radius_top),
    FIELD(tapered),
};
#undef RECORD

#define RECORD phys_heightfield_def
static const phys_field grid_fields[] = {
    FIELD(rows),
    FIELD(columns),
    FIELD(cell_x),
    FIELD(cell_z),
};
#undef RECORD

#define RECORD phys_material
ASSERT_SIZE(24);
static const phys_field material_fields[] = {
    FIELD(friction),
    FIELD(restitution),
    FIELD(rolling_resistance),
    FIELD(surface_velocity),
};
#undef RECORD

#define RECORD phys_joint_axis
ASSERT_SIZE(56);
static const phys_field axis_fields[] = {
    FIELD(free),          FIELD(limits.enabled),  FIELD(limits.min),     FIELD(limits.max),
    FIELD(drive.enabled), FIELD(drive.target),    FIELD(drive.speed),    FIELD(drive.stiffness),
    FIELD(drive.damping), FIELD(drive.max_force), FIELD(drive.rotation),
};
#undef RECORD

#define RECORD phys_joint_axes
ASSERT_SIZE(412);
static const phys_field axes_fields[] = {
    FIELD(goal),
    FIELD(impulses),
    FIELD(holds),
    FIELD(angles),
};
#undef RECORD

#define RECORD phys_vehicle
ASSERT_SIZE(64);
static const phys_field vehicle_fields[] = {
    FIELD(body),
    FIELD(wheel_count),
    FIELD(mask),
    FIELD(up),
    FIELD(forward),
    FIELD(controls.steer),
    FIELD(controls.torque),
    FIELD(controls.brake),
    FIELD(controls.handbrake),
};
#undef RECORD

#define RECORD phys_wheel
ASSERT_SIZE(140);
static const phys_field wheel_fields[] = {
    FIELD(def.position),
    FIELD(def.radius),
    FIELD(def.width),
    FIELD(def.travel),
    FIELD(def.stiffness),
    FIELD(def.damping),
    FIELD(def.inertia),
    FIELD(def.friction),
    FIELD(def.slip_stiffness),
    FIELD(def.cornering_stiffness),
    FIELD(def.steering),
    FIELD(def.drive),
    FIELD(def.brake),
    FIELD(def.handbrake),
    FIELD(partner),
    FIELD(bar),
    FIELD(spin),
    FIELD(roll),
    FIELD(compression),
    FIELD(impulses),
    FIELD(ground),
    FIELD(point),
    FIELD(normal),
    FIELD(load),
    FIELD(slip_ratio),
    FIELD(slip_angle),
};
#undef RECORD

#define RECORD phys_compound
ASSERT_SIZE(176);
static const phys_field compound_fields[] = {
    FIELD(body),           FIELD(envelope.pose), FIELD(envelope.shifts), FIELD(envelope.pivot),
    FIELD(envelope.turns), FIELD(envelope.spin), FIELD(envelope.sway),
};
#undef RECORD

#define RECORD phys_course
ASSERT_SIZE(32);
static const phys_field course_fields[] = {
    FIELD(centre),
    FIELD(radius),
    FIELD(pace),
    FIELD(steps_left),
};
#undef RECORD

#define LAYOUT(fields)                                                                             \
    { fields, sizeof(fields) / sizeof *(fields) }

const phys_layout phys_layouts[RECORD_KINDS] = {
    [RECORD_SETTINGS] = LAYOUT(settings_fields),
    [RECORD_WORLD] = LAYOUT(world_fields),
    [RECORD_BODY] = LAYOUT(body_fields),
    [RECORD_STATE] = LAYOUT(state_fields),
    [RECORD_ACTIVITY] = LAYOUT(activity_fields),
    [RECORD_DELTA] = LAYOUT(delta_fields),
    [RECORD_STRIDE] = LAYOUT(stride_fields),
    [RECORD_COLLIDER] = LAYOUT(collider_fields),
    [RECORD_PAIR] = LAYOUT(pair_fields),
    [RECORD_CONTACT] = LAYOUT(contact_fields),
    [RECORD_JOINT] = LAYOUT(joint_fields),
    [RECORD_SOLVER_JOINT] = LAYOUT(solver_joint_fields),
    [RECORD_NOTE] = LAYOUT(note_fields),
    [RECORD_EVENT] = LAYOUT(event_fields),
    [RECORD_TRAITS] = LAYOUT(traits_fields),
    [RECORD_CHANGE] = LAYOUT(change_fields),
    [RECORD_LISTENER] = LAYOUT(listener_fields),
    [RECORD_TAPER] = LAYOUT(taper_fields),
    [RECORD_GRID] = LAYOUT(grid_fields),
    [RECORD_MATERIAL] = LAYOUT(material_fields),
    [RECORD_AXIS] = LAYOUT(axis_fields),
    [RECORD_AXES] = LAYOUT(axes_fields),
    [RECORD_VEHICLE] = LAYOUT(vehicle_fields),
    [RECORD_WHEEL] = LAYOUT(wheel_fields),
    [RECORD_COMPOUND] = LAYOUT(compound_fields),
    [RECORD_COURSE] = LAYOUT(course_fields),
};

enum {
    STORED_TOUCHING = 1 << 0,
    STORED_PUSHED = 1 << 1,
    STORED_WAS_PUSHED = 1 << 2,
    STORED_FORESEEN = 1 << 3,
    STORED_UNMEASURED = 1 << 6,
    STORED_STALE = 1 << 7,
    STORED_CLEAR_AHEAD = 1 << 8,
    STORED_LEVEL_AHEAD = 1 << 9,
};

phys_stored_pair phys_pair_to_stored(const phys_pair *pair) {
    static const uint16_t pushes[] = {0, STORED_PUSHED, STORED_WAS_PUSHED};
    static const uint16_t states[] = {STORED_UNMEASURED, 0, STORED_CLEAR_AHEAD, STORED_LEVEL_AHEAD};
    unsigned flags = (pair->touching ? STORED_TOUCHING : 0u) |
                     (pair->foreseen ? STORED_FORESEEN : 0u) | pushes[pair->push] |
                     (pair->state < PAIR_STALE ? states[pair->state] : STORED_STALE);
    return (phys_stored_pair){.pair = *pair, .flags = (uint16_t)flags};
}

phys_pair phys_pair_from_stored(const phys_stored_pair *stored) {
    phys_pair pair = stored->pair;
    unsigned flags = stored->flags;
    pair.touching = flags & STORED_TOUCHING;
    pair.foreseen = flags & STORED_FORESEEN;
    pair.push = flags & STORED_PUSHED       ? PUSH_IN_THIS_STEP
                : flags & STORED_WAS_PUSHED ? PUSH_IN_LAST_STEP
                                            : PUSH_NONE;
    pair.state = flags & STORED_UNMEASURED    ? PAIR_UNMEASURED
                 : flags & STORED_STALE       ? PAIR_STALE
                 : flags & STORED_CLEAR_AHEAD ? PAIR_CLEAR_AHEAD
                 : flags & STORED_LEVEL_AHEAD ? PAIR_LEVEL_AHEAD
                                              : PAIR_MEASURED;
    return pair;
}
