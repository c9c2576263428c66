#include "step/validate.h"
#include "world/gear.h"
#include "world/joint_check.h"

static const char *audit_sides(const phys_world *world, uint32_t slot, bool *awake) {
    const phys_joint_record *record = joint_at(world, slot);
    uint32_t dynamic = 0, waking = 0;
    bool off = false;
    REQUIRE(record->bodies[0] != PHYS_NONE && record->bodies[0] != record->bodies[1],
            "a joint does not join two different bodies");
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t state = PHYS_STATIC_STATE;
        if (record->bodies[side] != PHYS_NONE) {
            REQUIRE(SLOT_IS_LIVE(world->bodies, record->bodies[side]), "a joint's body is gone");
            const phys_body *body = body_at(world, record->bodies[side]);
            state = body->state;
            off |= body->disabled;
            dynamic += body->type == PHYS_BODY_DYNAMIC;
            waking += body->type == PHYS_BODY_DYNAMIC && state_is_awake(world, state);
        }
        REQUIRE(solver_joint_at(world, slot)->sides[side].state == state,
                "a joint's state is not its body's");
    }
    REQUIRE(dynamic && !off ? record->colour < PHYS_COLOURS : record->colour == JOINT_NO_COLOUR,
            "a joint's colour does not suit its bodies");
    REQUIRE(off || waking == 0 || waking == dynamic,
            "one of a joint's bodies sleeps without the other");
    *awake = waking > 0 && !off;
    return NULL;
}

static const char *audit_edge(const phys_world *world, uint32_t slot) {
    const phys_graph *graph = &world->solver.graph;
    uint32_t place = solver_joint_at(world, slot)->edge;
    REQUIRE(place < graph->edges.count, "an awake joint is not in the solver");
    phys_edge edge = graph->edges.items[place], wanted = phys_joint_edge(world, slot);
    REQUIRE(edge.item == slot && edge.a == wanted.a && edge.b == wanted.b &&
                edge.anchored == wanted.anchored && edge.kind == wanted.kind &&
                edge.colour == wanted.colour,
            "an edge does not match its joint");
    return NULL;
}

static bool axes_are_valid(const phys_joint_record *record, const phys_joint_axes *axes) {
    bool valid = !record->has_drive ||
                 (record->type != PHYS_JOINT_FIXED && record->type <= PHYS_JOINT_DISTANCE &&
                  phys_joint_drive_is_valid(axes->axes[0].drive, record->type));
    for (uint32_t k = 0; k < PHYS_JOINT_AXES; k++) {
        valid &= phys_joint_axis_is_valid(&axes->axes[k]);
    }
    return valid;
}

static const char *audit_settings(const phys_world *world, uint32_t slot) {
    const phys_joint_record *record = joint_at(world, slot);
    REQUIRE(record->type <= PHYS_JOINT_GEAR && record->serial < world->next_joint_serial,
            "a joint's type or age is out of range");
    REQUIRE(phys_joint_limits_are_valid(record->limits, record->type) &&
                phys_joint_motor_is_valid(record->motor) &&
                phys_joint_spring_is_valid(record->spring) &&
                is_within(record->cone, -FLT_MAX, PHYS_PI) &&
                is_within(record->break_force, 0, FLT_MAX) &&
                is_within(record->break_torque, 0, FLT_MAX) && record->length >= 0 &&
                is_pose(record->frames[0]) && is_pose(record->frames[1]),
            "a joint's setting is out of range");
    REQUIRE(solver_joint_at(world, slot)->driven == joint_has_axes(record) &&
                (!joint_has_axes(record) || (slot < world->solver.graph.axes.count &&
                                             axes_are_valid(record, joint_axes_at(world, slot)))),
            "a joint's drive or axis is out of range");
    return NULL;
}

static const char *audit_gear(const phys_world *world, uint32_t slot) {
    const phys_joint_record *gear = joint_at(world, slot);
    REQUIRE(gear->bodies[0] == PHYS_NONE && gear->bodies[1] == PHYS_NONE &&
                gear->colour == JOINT_NO_COLOUR && gear->watched_index == PHYS_NONE &&
                solver_joint_at(world, slot)->edge == PHYS_NONE,
            "a gear has bodies of its own");
    for (uint32_t side = 0; side < 2; side++) {
        REQUIRE(SLOT_IS_LIVE(world->joints, gear->geared[side]) &&
                    joint_may_be_geared(joint_at(world, gear->geared[side])),
                "a gear's joint is gone, or is no hinge or slider");
    }
    REQUIRE(gear->geared[0] != gear->geared[1] && phys_gear_ratio_is_valid(gear->ratio),
            "a gear ties a joint to itself, or its ratio is out of range");
    return NULL;
}

// Ages rise along the list, so none is on it twice.
static const char *audit_gear_list(const phys_world *world, uint32_t gears) {
    const uint32_t *slots = world->gears.items;
    for (uint32_t i = 0; i < world->gears.count; i++) {
        REQUIRE(SLOT_IS_LIVE(world->joints, slots[i]) &&
                    joint_at(world, slots[i])->type == PHYS_JOINT_GEAR &&
                    (i == 0 ||
                     joint_at(world, slots[i - 1])->serial < joint_at(world, slots[i])->serial),
                "the list of gears is broken");
    }
    REQUIRE(gears == world->gears.count, "a gear is missing from the list of them");
    return NULL;
}

static const char *audit_joint(const phys_world *world, uint32_t slot, uint32_t *watched) {
    const phys_joint_record *record = joint_at(world, slot);
    bool awake = false;
    AUDIT(audit_sides(world, slot, &awake));
    AUDIT(awake ? audit_edge(world, slot) : NULL);
    REQUIRE(awake || solver_joint_at(world, slot)->edge == PHYS_NONE,
            "a resting joint is in the solver");
    if (record->watched_index != PHYS_NONE) {
        REQUIRE(awake && record->watched_index < world->watched_joints.count &&
                    world->watched_joints.items[record->watched_index] == slot,
                "the list of watched joints is broken");
        ++*watched;
    }
    return NULL;
}

// Each end must point back to the one before it, so no list can loop.
static const char *audit_list(const phys_world *world, uint32_t body, uint64_t *ends) {
    uint32_t previous = PHYS_NONE;
    FOR_JOINT_ENDS(end, world, body_at(world, body)) {
        REQUIRE(SLOT_IS_LIVE(world->joints, end_pair(end)) &&
                    joint_at(world, end_pair(end))->bodies[end_side(end)] == body &&
                    joint_at(world, end_pair(end))->previous[end_side(end)] == previous,
                "a body's list of joints is broken");
        previous = end;
        ++*ends;
    }
    return NULL;
}

const char *phys_audit_joints(phys_audit *audit) {
    const phys_world *world = audit->world;
    REQUIRE(world->solver.graph.joints.count == world->joints.count &&
                audit_mark_only(audit, &world->joints.vacant, world->joints.count),
            "the list of vacant joints is broken");
    uint32_t watched = 0, gears = 0;
    uint64_t sides = 0, ends = 0;
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) != SLOT_IS_LIVE(world->joints, slot),
                "a joint's slot is both vacant and in use, or neither");
        if (!SLOT_IS_LIVE(world->joints, slot)) {
            continue;
        }
        AUDIT(audit_settings(world, slot));
        if (joint_at(world, slot)->type == PHYS_JOINT_GEAR) {
            AUDIT(audit_gear(world, slot));
            gears++;
        } else {
            AUDIT(audit_joint(world, slot, &watched));
            sides += joint_at(world, slot)->bodies[1] == PHYS_NONE ? 1 : 2;
            audit->joint_edges += solver_joint_at(world, slot)->edge != PHYS_NONE;
        }
    }
    REQUIRE(watched == world->watched_joints.count, "the list of watched joints is too long");
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        AUDIT(SLOT_IS_LIVE(world->bodies, slot) ? audit_list(world, slot, &ends) : NULL);
    }
    REQUIRE(ends == sides, "a joint is missing from a body's list");
    return audit_gear_list(world, gears);
}
