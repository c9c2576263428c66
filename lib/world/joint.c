#include "world/joint.h"

#include "world/edit.h"
#include "world/gear.h"
#include "world/wake.h"

static phys_body_type type_of(const phys_world *world, uint32_t body) {
    return body == PHYS_NONE ? PHYS_BODY_STATIC : (phys_body_type)body_at(world, body)->type;
}

static phys_joint_form form_of(const phys_joint_record *record) {
    bool driven = record->limits.enabled || record->motor.enabled || record->spring.enabled ||
                  record->has_drive;
    switch (record->type) {
    case PHYS_JOINT_BALL: return driven || record->cone >= 0 ? PHYS_FORM_SOCKET : PHYS_FORM_BALL;
    case PHYS_JOINT_HINGE: return PHYS_FORM_HINGE;
    case PHYS_JOINT_SLIDER: return PHYS_FORM_SLIDER;
    case PHYS_JOINT_GENERIC: return PHYS_FORM_GENERIC;
    case PHYS_JOINT_DISTANCE:
        return driven                          ? PHYS_FORM_ROPE
               : record->length < SHORTEST_ROD ? PHYS_FORM_BALL
                                               : PHYS_FORM_ROD;
    default: return record->spring.enabled ? PHYS_FORM_SOFT_WELD : PHYS_FORM_WELD;
    }
}

phys_edge phys_joint_edge(const phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    const phys_joint_side *sides = solver_joint_at(world, slot)->sides;
    uint32_t mobile = type_of(world, record->bodies[0]) != PHYS_BODY_DYNAMIC;
    return (phys_edge){.a = sides[1 - mobile].state,
                       .b = sides[mobile].state,
                       .item = slot,
                       .kind = (uint8_t)(PHYS_EDGE_JOINT + form_of(record)),
                       .colour = record->colour,
                       .anchored = type_of(world, record->bodies[1 - mobile]) != PHYS_BODY_DYNAMIC};
}

static void watch(phys_world *world, uint32_t slot) {
    joint_at(world, slot)->watched_index = world->watched_joints.count;
    ARRAY_APPEND(world->watched_joints, slot);
}

// Whether it may break, or move its bodies.
static bool needs_watching(const phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    return record->break_force > 0 || record->break_torque > 0 ||
           joint_is_actuated(solver_joint_at(world, slot));
}

void phys_joint_activate(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    if (solver_joint_at(world, slot)->edge != PHYS_NONE) {
        return;
    }
    phys_edge edge = phys_joint_edge(world, slot);
    phys_graph_add_edge(&world->solver.graph, edge, joint_key(record));
    if (needs_watching(world, slot) || (edge.anchored && edge.a != PHYS_STATIC_STATE)) {
        watch(world, slot);
    }
}

void phys_joint_deactivate(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    if (solver_joint_at(world, slot)->edge != PHYS_NONE) {
        phys_graph_remove_edge(&world->solver.graph, solver_joint_at(world, slot)->edge);
    }
    if (record->watched_index != PHYS_NONE) {
        uint32_t last = world->watched_joints.items[--world->watched_joints.count];
        world->watched_joints.items[record->watched_index] = last;
        joint_at(world, last)->watched_index = record->watched_index;
        record->watched_index = PHYS_NONE;
    }
}

static void wake_sides(phys_world *world, uint32_t slot) {
    phys_state_wake(world, solver_joint_at(world, slot)->sides[0].state);
    phys_state_wake(world, solver_joint_at(world, slot)->sides[1].state);
}

static void place_side(phys_world *world, uint32_t slot, uint32_t side) {
    const phys_joint_record *record = joint_at(world, slot);
    phys_pose frame = record->frames[side];
    uint32_t state = PHYS_STATIC_STATE;
    if (record->bodies[side] != PHYS_NONE) {
        const phys_body *body = body_at(world, record->bodies[side]);
        state = body->state;
        frame.position = vec3_sub(frame.position, body->local_centre);
        frame = state == PHYS_STATIC_STATE ? pose_mul(body->pose, frame) : frame;
    }
    solver_joint_at(world, slot)->sides[side] = (phys_joint_side){frame.position, state};
    solver_joint_at(world, slot)->frames[side] = frame.rotation;
}

static void unbind(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    if (record->colour != JOINT_NO_COLOUR) {
        phys_edge ends = phys_joint_edge(world, slot);
        phys_joint_deactivate(world, slot);
        phys_graph_give_colour(&world->solver.graph, &ends, record->colour);
        record->colour = JOINT_NO_COLOUR;
    }
}

bool phys_joint_is_enabled(const phys_world *world, uint32_t slot) {
    const uint32_t *bodies = joint_at(world, slot)->bodies;
    return !body_at(world, bodies[0])->disabled &&
           (bodies[1] == PHYS_NONE || !body_at(world, bodies[1])->disabled);
}

static void bind(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    place_side(world, slot, 0);
    place_side(world, slot, 1);
    if (!phys_joint_is_enabled(world, slot) ||
        (type_of(world, record->bodies[0]) != PHYS_BODY_DYNAMIC &&
         type_of(world, record->bodies[1]) != PHYS_BODY_DYNAMIC)) {
        phys_joint_memory *memory = &solver_joint_at(world, slot)->memory;
        *memory = (phys_joint_memory){.angle = memory->angle};
        return;
    }
    phys_edge ends = phys_joint_edge(world, slot);
    record->colour = phys_graph_take_colour(&world->solver.graph, &ends);
    phys_joint_activate(world, slot);
    wake_sides(world, slot);
}

void phys_body_unbind_joints(phys_world *world, const phys_body *body) {
    FOR_JOINT_ENDS(end, world, body) { unbind(world, end_pair(end)); }
}

void phys_body_bind_joints(phys_world *world, const phys_body *body) {
    phys_body_unbind_joints(world, body);
    // All are placed before any wakes its bodies, which follows their other joints.
    FOR_JOINT_ENDS(end, world, body) { place_side(world, end_pair(end), end_side(end)); }
    FOR_JOINT_ENDS(end, world, body) { bind(world, end_pair(end)); }
}

static float within_reach(float x) { return float_clamp(x, -PHYS_NO_LIMIT, PHYS_NO_LIMIT); }

static void copy_settings(phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    phys_joint *joint = solver_joint_at(world, slot);
    joint->driven = joint_has_axes(record);
    if (record->has_drive) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        phys_quat frame = record->frames[1].rotation;
        axes->goal = quat_mul(quat_conjugate(frame), quat_mul(axes->axes[0].drive.rotation, frame));
    }
    phys_joint_limits limits = record->limits;
    bool slack = record->type == PHYS_JOINT_DISTANCE && limits.min <= 0;
    joint->min = limits.enabled && !slack ? within_reach(limits.min) : -PHYS_NO_LIMIT;
    joint->max = limits.enabled ? within_reach(limits.max) : PHYS_NO_LIMIT;
    bool generic = record->type == PHYS_JOINT_GENERIC,
         spring = record->spring.enabled && !joint->driven;
    bool motor = record->motor.enabled && record->type != PHYS_JOINT_FIXED && !generic;
    joint->motor_speed = motor ? within_reach(record->motor.speed) : 0;
    joint->motor_force = motor ? record->motor.max_force : 0;
    joint->spring_hz = spring ? within_reach(record->spring.hz) : 0;
    joint->spring_damping = spring ? within_reach(record->spring.damping) : 0;
    joint->rest = record->length;
    bool ball = record->type == PHYS_JOINT_BALL;
    joint->cone =
        ball && record->cone >= 0 && record->cone < PHYS_PI ? record->cone : PHYS_NO_LIMIT;
    if (ball) {
        bool bounded = joint->max - joint->min < 2 * PHYS_PI;
        joint->memory.angle = bounded ? 0.5f * (joint->min + joint->max) : 0;
    }
}

void phys_joint_retune(phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    phys_joint *joint = solver_joint_at(world, slot);
    float strength = joint_strength(joint);
    bool driven = joint->driven, actuated = joint_is_actuated(joint);
    copy_settings(world, slot);
    if (strength != joint_strength(joint) || driven != joint->driven ||
        actuated != joint_is_actuated(joint)) { // See trees.h.
        world->solver.graph.joints_changed = true;
    }
    wake_sides(world, slot);
    if (record->colour == JOINT_NO_COLOUR) {
        return;
    }
    // A motor may be set in every step, and that must not cost a new plan.
    bool reformed =
        world->solver.graph.edges.items[joint->edge].kind != phys_joint_edge(world, slot).kind;
    if (reformed) {
        joint->memory = (phys_joint_memory){.angle = joint->memory.angle,
                                            .step_linear = joint->memory.step_linear};
    }
    if (reformed || (needs_watching(world, slot) && record->watched_index == PHYS_NONE)) {
        phys_joint_deactivate(world, slot);
        phys_joint_activate(world, slot);
    }
}

void phys_joint_reframe(phys_world *world, uint32_t slot) {
    for (uint32_t side = 0; side < 2; side++) {
        const phys_joint_side *placed = &solver_joint_at(world, slot)->sides[side];
        float lever = vec3_length(placed->anchor);
        place_side(world, slot, side);
        // The trees of joints keep their dynamic bodies' levers.
        world->solver.graph.joints_changed |=
            lever != vec3_length(placed->anchor) &&
            type_of(world, joint_at(world, slot)->bodies[side]) == PHYS_BODY_DYNAMIC;
    }
    phys_joint_retune(world, slot);
}

bool phys_joint_reserve_axes(phys_world *world, uint32_t slot) {
    phys_graph *graph = &world->solver.graph;
    if (!ARRAY_RESERVE(&world->heap, graph->axes, (size_t)slot + 1)) {
        return false;
    }
    while (graph->axes.count <= slot) {
        ARRAY_APPEND(graph->axes, (phys_joint_axes){.goal = QUAT_IDENTITY});
    }
    return true;
}

bool phys_joint_reserve(phys_world *world) {
    return POOL_RESERVE(&world->heap, world->joints, 1) &&
           ARRAY_RESERVE(&world->heap, world->watched_joints, world->joints.capacity) &&
           phys_graph_reserve_joints(&world->heap, &world->solver.graph, world->joints.count + 1);
}

// The body whose pairs are looked at again when a joint comes or goes; PHYS_NONE if none need be.
static uint32_t filtered_body(const phys_world *world, const phys_joint_record *record) {
    if (record->collide || record->bodies[1] == PHYS_NONE) {
        return PHYS_NONE;
    }
    return record->bodies[type_of(world, record->bodies[0]) < type_of(world, record->bodies[1])];
}

void phys_joint_enlist(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    record->watched_index = PHYS_NONE;
    for (uint32_t side = 0; side < 2 && record->bodies[side] != PHYS_NONE; side++) {
        uint32_t *first = &body_at(world, record->bodies[side])->first_joint;
        record->previous[side] = PHYS_NONE;
        record->next[side] = *first;
        if (*first != PHYS_NONE) {
            joint_at(world, end_pair(*first))->previous[end_side(*first)] = pair_end(slot, side);
        }
        *first = pair_end(slot, side);
    }
}

// Frames give an angle only to within whole turns, and it is counted on from the last one. This is
// the one to count from at first, so that a joint that is within its limits is found to be.
static float first_angle(phys_joint_limits limits) {
    if (!limits.enabled) {
        return 0;
    }
    float low = within_reach(limits.min) + PHYS_PI, high = within_reach(limits.max) - PHYS_PI;
    return low < high ? float_clamp(0, low, high) : 0.5f * (low + high);
}

static void start_angles(phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    if (record->has_frames && record->type == PHYS_JOINT_HINGE) {
        solver_joint_at(world, slot)->memory.angle = first_angle(record->limits);
    }
    for (unsigned k = 0; record->has_frames && record->type == PHYS_JOINT_GENERIC && k < 3; k++) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        const phys_joint_axis *axis = &axes->axes[PHYS_ANGULAR_X + k];
        axes->angles[k] = axis->free ? first_angle(axis->limits) : 0;
    }
}

void phys_joint_insert(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    record->colour = JOINT_NO_COLOUR;
    phys_joint_enlist(world, slot);
    world->solver.graph.joints.count = world->joints.count;
    *solver_joint_at(world, slot) = (phys_joint){.edge = PHYS_NONE};
    copy_settings(world, slot);
    start_angles(world, slot);
    bind(world, slot);
    if (filtered_body(world, record) != PHYS_NONE) {
        phys_body_list(world, filtered_body(world, record), BODY_EDITED);
    }
}

void phys_joint_destroy(phys_world *world, uint32_t slot) {
    phys_joint_record *record = joint_at(world, slot);
    if (record->type == PHYS_JOINT_GEAR) {
        phys_gear_destroy(world, slot);
        return;
    }
    phys_joint_drop_gears(world, slot);
    wake_sides(world, slot);
    unbind(world, slot);
    for (uint32_t side = 0; side < 2 && record->bodies[side] != PHYS_NONE; side++) {
        // The inertia that its tension added goes with it.
        state_at(world, body_at(world, record->bodies[side])->state)->stiffening = 0;
        uint32_t next = record->next[side], previous = record->previous[side];
        if (next != PHYS_NONE) {
            joint_at(world, end_pair(next))->previous[end_side(next)] = previous;
        }
        *(previous == PHYS_NONE ? &body_at(world, record->bodies[side])->first_joint
                                : &joint_at(world, end_pair(previous))->next[end_side(previous)]) =
            next;
    }
    uint32_t freed = filtered_body(world, record);
    if (freed != PHYS_NONE) {
        FOR_COLLIDERS(collider, world, body_at(world, freed)) {
            collider_search_again(world, collider_at(world, collider));
        }
        phys_body_list(world, freed, BODY_FREED);
    }
    record->generation++;
    POOL_GIVE(world->joints, slot);
}

// It walks both lists at once, so it takes as long as the shorter.
bool phys_bodies_are_joined(const phys_world *world, uint32_t first, uint32_t second) {
    const uint32_t others[2] = {second, first};
    uint32_t ends[2] = {body_at(world, first)->first_joint, body_at(world, second)->first_joint};
    for (uint32_t turn = 0; ends[0] != PHYS_NONE && ends[1] != PHYS_NONE; turn = 1 - turn) {
        const phys_joint_record *record = joint_at(world, end_pair(ends[turn]));
        uint32_t side = end_side(ends[turn]);
        if (record->bodies[1 - side] == others[turn] && !record->collide) {
            return true;
        }
        ends[turn] = record->next[side];
    }
    return false;
}

// However slowly. A motor that presses against its own limit has come to rest.
bool phys_joint_is_driven(const phys_world *world, uint32_t slot) {
    const phys_joint *joint = solver_joint_at(world, slot);
    if (joint->edge == PHYS_NONE) {
        return false;
    }
    const phys_edge *edge = &world->solver.graph.edges.items[joint->edge];
    const phys_motion_state *anchor = state_at(world, edge->a);
    float ahead = joint->motor_speed > 0 ? AT_UPPER_STOP : AT_LOWER_STOP;
    return (joint_motor_runs(joint) && joint->memory.drive_hold != ahead) ||
           (edge->anchored &&
            !(vec3_is_zero(anchor->velocity) && vec3_is_zero(anchor->angular_velocity)));
}
