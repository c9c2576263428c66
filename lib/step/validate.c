#include "step/validate.h"

#include "base/float_mode.h"

static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

static uint32_t largest_pool(const phys_world *world) {
    const phys_graph *graph = &world->solver.graph;
    uint32_t most = larger(world->bodies.count, world->colliders.count);
    most = larger(most, larger(world->pairs.count, world->listeners.count));
    most = larger(most, world->joints.count);
    return larger(most, larger(graph->states.count, graph->contacts.count));
}

static const char *find_fault(phys_audit *audit) {
    AUDIT(phys_audit_bodies(audit));
    AUDIT(phys_audit_joints(audit));
    AUDIT(phys_audit_vehicles(audit));
    AUDIT(phys_audit_pairs(audit));
    return phys_audit_space(audit);
}

static phys_status validate(const phys_world *world, const char **fault) {
    // The world's own heap is left alone, since this may run beside queries.
    phys_heap heap = {.allocator = world->def.allocator};
    size_t size = largest_pool(world) * sizeof(uint32_t);
    phys_audit audit = {.world = world, .marks = phys_heap_allocate(&heap, size)};
    if (!audit.marks) {
        return PHYS_ERROR_MEMORY;
    }
    memset(audit.marks, 0, size);
    *fault = find_fault(&audit);
    phys_heap_release(&heap, audit.marks, size);
    return *fault ? PHYS_ERROR_CORRUPT : PHYS_OK;
}

phys_status phys_world_validate(const phys_world *world, const char **fault) {
    FLOAT_MODE_SCOPE;
    const char *found = NULL;
    phys_status status = world ? validate(world, &found) : PHYS_ERROR_INVALID;
    if (fault) {
        *fault = found || status == PHYS_OK ? found : phys_status_text(status);
    }
    return status;
}
