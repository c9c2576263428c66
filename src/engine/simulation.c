#include "engine/simulation.h"

#include "engine/bridge.h"

phys_status simulation_open(simulation *out, const engine *chosen, const phys_world_def *def,
                            const scene *source) {
    *out = (simulation){0};
    if (!chosen) {
        return phys_world_create(def, &out->world);
    }
    phys_world_def mirror = *def;
    mirror.continuous &= engine_has(chosen, FEATURE_CONTINUOUS);
    mirror.threads = 1;
    phys_status status = phys_world_create(&mirror, &out->world);
    return status == PHYS_OK ? bridge_open(&out->bridge, chosen, out->world, def, source) : status;
}

void simulation_close(simulation *sim) {
    phys_world_destroy(sim->world);
    bridge_close(sim->bridge);
    *sim = (simulation){0};
}

const char *simulation_fault(const simulation *sim, outcome *kind) {
    if (!sim->bridge || bridge_is_sound(sim->bridge)) {
        return NULL;
    }
    *kind = sim->bridge->fault_kind;
    return text_string(&sim->bridge->fault);
}

phys_status simulation_step(const simulation *sim) {
    return sim->bridge ? bridge_step(sim->bridge) : phys_world_step(sim->world);
}

void simulation_observe(const simulation *sim, phys_observer *observer, void *context) {
    if (sim->bridge) {
        sim->bridge->observer = observer;
        sim->bridge->observer_context = context;
    } else {
        phys_world_observe(sim->world, observer, context);
    }
}

// ---- Events

phys_status simulation_listen(const simulation *sim, phys_body_id body, uint32_t kinds,
                              phys_listener *listener, void *context) {
    bridge *link = sim->bridge;
    if (!link) {
        return phys_listener_create(sim->world, body, kinds, listener, context, NULL);
    }
    if (!bridge_is_sound(link) || !phys_body_exists(sim->world, body)) {
        return PHYS_ERROR_STALE;
    }
    link->listener = listener;
    link->listener_context = context;
    link->bodies.items[link->body_numbers.items[body.index]].heard_next |= kinds;
    return PHYS_OK;
}

void simulation_list_stays(const simulation *sim, bool list) {
    if (sim->bridge) {
        sim->bridge->list_stays = list;
    } else {
        phys_world_list_stays(sim->world, list);
    }
}

const phys_event *simulation_events(const simulation *sim, size_t *count) {
    if (!sim->bridge) {
        return phys_world_events(sim->world, count);
    }
    *count = sim->bridge->events.count;
    return sim->bridge->events.items;
}

phys_status simulation_touching(const simulation *sim, phys_event *out, size_t capacity,
                                size_t *count) {
    if (!sim->bridge) {
        return phys_world_touching(sim->world, out, capacity, count);
    }
    *count = bridge_touching(sim->bridge, out, capacity);
    return *count > capacity ? PHYS_ERROR_CAPACITY : PHYS_OK;
}

// ---- States

phys_status simulation_body_state(const simulation *sim, phys_body_id body, phys_body_state *out) {
    const bridge *link = sim->bridge;
    phys_status status = phys_body_get_state(sim->world, body, out);
    if (status == PHYS_OK && link && bridge_is_sound(link)) {
        const bridge_body *known = &link->bodies.items[link->body_numbers.items[body.index]];
        out->grounded = known->grounded;
        out->on_wall = known->on_wall;
        out->asleep = known->asleep;
    }
    return status;
}

phys_status simulation_joint_state(const simulation *sim, phys_joint_id joint,
                                   phys_joint_state *out) {
    const bridge *link = sim->bridge;
    phys_status status = phys_joint_get_state(sim->world, joint, out);
    if (status == PHYS_OK && link && bridge_is_sound(link)) {
        *out = bridge_joint_state(link, link->joint_numbers.items[joint.index]);
    }
    return status;
}

// ---- Queries

static void copy_rays(void *context, uint32_t first, uint32_t count, phys_ray *rays) {
    memcpy(rays, *(const phys_ray **)context + first, count * sizeof *rays);
}

phys_status simulation_query_batch(const simulation *sim, const phys_batch_def *batch) {
    const phys_ray *rays = batch->rays;
    return sim->bridge ? bridge_query(sim->bridge, batch, copy_rays, (void *)&rays)
                       : phys_world_query_batch(sim->world, batch);
}

phys_status simulation_query_stream(const simulation *sim, const phys_batch_def *batch,
                                    phys_ray_source *source, void *context) {
    return sim->bridge ? bridge_query(sim->bridge, batch, source, context)
                       : phys_world_query_stream(sim->world, batch, source, context);
}

// ---- The whole

phys_world_stats simulation_stats(const simulation *sim) {
    const bridge *link = sim->bridge;
    phys_world_stats stats = phys_world_get_stats(sim->world);
    if (!link) {
        return stats;
    }
    stats = (phys_world_stats){.steps = link->steps,
                               .events = link->events_raised,
                               .bodies = stats.bodies,
                               .colliders = stats.colliders,
                               .joints = stats.joints,
                               .peak_bytes = stats.peak_bytes + bridge_bytes(link),
                               .touching = (uint32_t)bridge_touching(link, NULL, 0),
                               .seconds[PHYS_PHASE_SOLVE] = link->step_seconds};
    for (size_t i = 0; i < link->bodies.count; i++) {
        const bridge_body *body = &link->bodies.items[i];
        stats.awake_bodies += body->exists && !body->is_static && !body->asleep;
    }
    return stats;
}

uint64_t simulation_hash(const simulation *sim) {
    return sim->bridge ? bridge_hash(sim->bridge) : phys_world_hash(sim->world);
}

phys_status simulation_validate(const simulation *sim, const char **fault) {
    return sim->bridge ? PHYS_OK : phys_world_validate(sim->world, fault);
}

double simulation_edit_seconds(const simulation *sim) {
    return sim->bridge ? sim->bridge->edit_seconds : 0;
}

double simulation_query_seconds(const simulation *sim) {
    return sim->bridge ? sim->bridge->query_seconds : 0;
}
