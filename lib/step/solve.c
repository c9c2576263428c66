// The solve phase. To the solver every joint is unbreakable, so one that is overloaded would first
// stop whatever broke it. If any is, the solve is undone, and made again without it.
#include "step/walk.h"
#include "world/joint.h"

static bool solve_once(phys_world *world) {
    phys_solver_hooks hooks = {
        .track = phys_track, .stand_in = phys_walker_stand_in, .context = world};
    return phys_solve(&world->heap, &world->solver, world->team, hooks);
}

// The joints in the solver that may be breakable: those that are watched, and then the gears.
static uint32_t candidate_count(const phys_world *world) {
    return world->watched_joints.count + world->solver.graph.couplings.gear_count;
}

static uint32_t candidate_at(const phys_world *world, uint32_t i) {
    uint32_t watched = world->watched_joints.count;
    return i < watched ? world->watched_joints.items[i]
                       : world->solver.graph.couplings.list.items[i - watched].gear.slot;
}

static bool any_may_break(const phys_world *world) {
    for (uint32_t i = 0; i < candidate_count(world); i++) {
        const phys_joint_record *record = joint_at(world, candidate_at(world, i));
        if (record->break_force > 0 || record->break_torque > 0) {
            return true;
        }
    }
    return false;
}

static bool keep(phys_world *world, void *record, size_t size) {
    phys_undo *undo = &world->scratch.undo;
    if (!ARRAY_RESERVE_MORE(&world->heap, undo->bytes, size) ||
        !ARRAY_PUSH(&world->heap, undo->records, (phys_kept){record, size})) {
        return false;
    }
    memcpy(undo->bytes.items + undo->bytes.count, record, size);
    undo->bytes.count += (uint32_t)size;
    return true;
}

#define KEEP(world, record) keep(world, record, sizeof *(record))

static bool keep_edge(phys_world *world, const phys_edge *edge) {
    if (edge->kind >= PHYS_EDGE_JOINT) {
        phys_joint *joint = solver_joint_at(world, edge->item);
        return KEEP(world, &joint->memory) &&
               (!joint->driven || KEEP(world, joint_axes_at(world, edge->item)));
    }
    phys_contact *contact = contact_at(world, edge->item);
    return KEEP(world, contact) &&
           (edge->kind != PHYS_EDGE_TRACKED || KEEP(world, pair_at(world, contact->pair)));
}

// Copies all that a solve both reads and changes.
static bool keep_inputs(phys_world *world) {
    phys_graph *graph = &world->solver.graph;
    bool room = true;
    world->scratch.undo.records.count = world->scratch.undo.bytes.count = 0;
    for (uint32_t i = 0; room && i < graph->edges.count; i++) {
        room = keep_edge(world, &graph->edges.items[i]);
    }
    for (uint32_t i = 0; room && i < graph->couplings.list.count; i++) {
        phys_coupling *coupling = &graph->couplings.list.items[i];
        room = KEEP(world, coupling) &&
               (!coupling->is_gear ||
                KEEP(world, &solver_joint_at(world, coupling->gear.slot)->memory));
    }
    return room;
}

static void restore_inputs(const phys_undo *undo) {
    const unsigned char *bytes = undo->bytes.items;
    for (uint32_t i = 0; i < undo->records.count; i++) {
        memcpy(undo->records.items[i].record, bytes, undo->records.items[i].size);
        bytes += undo->records.items[i].size;
    }
}

static bool list_overloads(phys_world *world) {
    for (uint32_t i = 0; i < candidate_count(world); i++) {
        uint32_t slot = candidate_at(world, i);
        if (phys_joint_is_overloaded(world, slot) &&
            !ARRAY_PUSH(&world->heap, world->scratch.undo.overloads,
                        (phys_overload){slot, solver_joint_at(world, slot)->memory})) {
            return false;
        }
    }
    return true;
}

// A gear goes with either of its joints. The couplings after it keep their order.
static void leave_out(phys_world *world, uint32_t slot) {
    phys_couplings *couplings = &world->solver.graph.couplings;
    for (uint32_t i = couplings->gear_count; i-- > 0;) {
        phys_coupling *at = &couplings->list.items[i];
        if (at->gear.slot == slot || at->gear.joints[0] == slot || at->gear.joints[1] == slot) {
            couplings->gear_count--;
            memmove(at, at + 1, (--couplings->list.count - i) * sizeof *at);
        }
    }
    if (joint_at(world, slot)->type != PHYS_JOINT_GEAR) {
        phys_joint_deactivate(world, slot);
    }
}

// Their load may then fall on other joints.
static bool solve_without_overloads(phys_world *world) {
    phys_undo *undo = &world->scratch.undo;
    for (uint32_t round = 0, left_out = 0; round < BREAK_ROUNDS; round++) {
        if (!keep_inputs(world) || !solve_once(world) || !list_overloads(world)) {
            return false;
        }
        if (undo->overloads.count == left_out) {
            return true;
        }
        restore_inputs(undo);
        while (left_out < undo->overloads.count) {
            leave_out(world, undo->overloads.items[left_out++].slot);
        }
    }
    return solve_once(world);
}

phys_status phys_solve_step(phys_world *world) {
    if (!any_may_break(world)) {
        return status_of_allocation(solve_once(world));
    }
    phys_undo *undo = &world->scratch.undo;
    undo->overloads.count = 0;
    bool room = solve_without_overloads(world);
    // They are put back with their overload, to break at the end of the step.
    for (uint32_t i = 0; i < undo->overloads.count; i++) {
        uint32_t slot = undo->overloads.items[i].slot;
        solver_joint_at(world, slot)->memory = undo->overloads.items[i].memory;
        if (joint_at(world, slot)->type != PHYS_JOINT_GEAR) {
            phys_joint_activate(world, slot);
        }
    }
    return status_of_allocation(room);
}
