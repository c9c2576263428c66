#include "world/joint_break.h"

#include "world/event.h"
#include "world/joint.h"
#include "world/wake.h"

static phys_event_side event_side(const phys_world *world, uint32_t body) {
    return body == PHYS_NONE ? (phys_event_side){0}
                             : (phys_event_side){.body = body_id_of(world, body),
                                                 .body_user = body_at(world, body)->user};
}

static bool break_joint(phys_world *world, uint32_t slot, float impulse) {
    const phys_joint_record *record = joint_at(world, slot);
    if (!phys_events_reserve(world, 1)) {
        return false;
    }
    bool is_gear = record->type == PHYS_JOINT_GEAR;
    const phys_joint_record *first = is_gear ? joint_at(world, record->geared[0]) : record;
    phys_event event = {
        .kind = PHYS_EVENT_JOINT_BREAK,
        .self = event_side(world, first->bodies[0]),
        .other = event_side(world, is_gear ? joint_at(world, record->geared[1])->bodies[0]
                                           : record->bodies[1]),
        .point = pose_apply(body_at(world, first->bodies[0])->pose, first->frames[0].position),
        .impulse = impulse,
        .joint = joint_id_of(world, slot),
        .joint_user = record->user,
        .triangle = PHYS_NO_INDEX,
        .material = PHYS_NO_INDEX};
    ARRAY_APPEND(world->raised, (phys_raised){joint_key(record), event});
    phys_joint_destroy(world, slot);
    return true;
}

float phys_joint_overload(const phys_world *world, uint32_t slot) {
    const phys_joint_memory *memory = &solver_joint_at(world, slot)->memory;
    float force = joint_at(world, slot)->break_force * world->dt;
    float torque = joint_at(world, slot)->break_torque * world->dt;
    return float_max(force > 0 ? vec3_length(memory->step_linear) / force : 0,
                     torque > 0 ? vec3_length(memory->step_angular) / torque : 0);
}

phys_keyed phys_joint_break_entry(const phys_world *world, uint32_t slot) {
    phys_keyed entry = {joint_at(world, slot)->serial, slot, 0};
    float impulse = vec3_length(solver_joint_at(world, slot)->memory.step_linear);
    memcpy(&entry.detail, &impulse, sizeof impulse);
    return entry;
}

bool phys_joints_break(phys_world *world, const phys_keyed_array *entries) {
    for (uint32_t i = 0; i < entries->count; i++) {
        const phys_keyed *entry = &entries->items[i];
        float impulse;
        memcpy(&impulse, &entry->detail, sizeof impulse);
        // A gear may have gone with its joint.
        if (generation_is_live(joint_at(world, entry->value)->generation) &&
            !break_joint(world, entry->value, impulse)) {
            return false;
        }
    }
    return true;
}

bool phys_joints_review(phys_world *world) {
    phys_keyed_array *broken = &world->scratch.sorted;
    uint32_t watched = world->watched_joints.count;
    broken->count = 0;
    for (uint32_t i = watched + world->gears.count; i-- > 0;) {
        uint32_t slot =
            i < watched ? world->watched_joints.items[i] : world->gears.items[i - watched];
        if (phys_joint_overload(world, slot) > 1) {
            if (!ARRAY_PUSH(&world->heap, *broken, phys_joint_break_entry(world, slot))) {
                return false;
            }
        } else if (phys_joint_is_driven(world, slot)) {
            phys_state_wake(world,
                            world->solver.graph.edges.items[solver_joint_at(world, slot)->edge].b);
        }
    }
    return phys_sort_keyed(&world->heap, broken) && phys_joints_break(world, broken);
}
