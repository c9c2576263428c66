#include "step/validate.h"
#include "world/joint.h"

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

static const char *audit_joint(const phys_world *world, uint32_t slot, uint32_t *watched) {
    const phys_joint_record *record = joint_at(world, slot);
    REQUIRE(record->type <= PHYS_JOINT_DISTANCE && record->serial < world->next_joint_serial,
            "a joint's type or age is out of range");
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
    uint32_t watched = 0;
    uint64_t sides = 0, ends = 0;
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) != SLOT_IS_LIVE(world->joints, slot),
                "a joint's slot is both vacant and in use, or neither");
        if (SLOT_IS_LIVE(world->joints, slot)) {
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
    return NULL;
}
