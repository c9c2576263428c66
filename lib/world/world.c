#include "world/world.h"

#include "base/float_mode.h"
#include "world/edit.h"
#include "world/lasting.h"
#include "world/limits.h"

static bool thresholds_are_valid(const phys_world_def *def) {
    return is_amount(def->sleep_speed) && is_amount(def->sleep_time) &&
           is_amount(def->bounce_speed) && is_amount(def->hit_speed);
}

bool phys_world_def_is_valid(const phys_world_def *def) {
    return vec3_is_finite(def->gravity) && is_within(def->hz, 1, 10000) && def->substeps >= 1 &&
           def->substeps <= PHYS_MAX_SUBSTEPS && is_within(def->touch_margin, 0, PHYS_MAX_LENGTH) &&
           thresholds_are_valid(def) && def->threads >= 1 && def->threads <= PHYS_MAX_THREADS &&
           (def->simd == PHYS_SIMD_AUTO || def->simd == PHYS_SIMD_BASELINE) &&
           allocator_is_valid(def->allocator);
}

static void set_gravity(phys_world *world, phys_vec3 gravity) {
    world->def.gravity = gravity;
    world->up = vec3_is_zero(gravity) ? vec3_make(0, 1, 0) : vec3_negate(vec3_direction(gravity));
}

static bool allocate_parts(phys_world *world) {
    phys_heap *heap = &world->heap;
    world->team = phys_team_create(heap, world->def.threads, world->def.scheduler);
    if (!world->team || !phys_solver_init(heap, &world->solver, &world->def) ||
        !ARRAY_PUSH(heap, world->activities, (phys_activity){.awake_index = PHYS_NONE}) ||
        !ARRAY_PUSH(heap, world->predictions, (phys_delta_pose){0}) ||
        !ARRAY_RESET(heap, world->scratch.workers, world->def.threads)) {
        return false;
    }
    memset(world->scratch.workers.items, 0, world->def.threads * sizeof(phys_worker));
    return true;
}

phys_status phys_world_create(const phys_world_def *def, phys_world **out) {
    FLOAT_MODE_SCOPE;
    if (!def || !out || !phys_world_def_is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_heap heap = {.allocator = def->allocator};
    phys_world *world = phys_heap_allocate(&heap, sizeof *world);
    if (!world) {
        return PHYS_ERROR_MEMORY;
    }
    *world = (phys_world){.heap = heap,
                          .def = *def,
                          .dt = 1 / def->hz,
                          .margin = def->touch_margin + CONTACT_REACH,
                          .next_listener = PHYS_NONE};
    set_gravity(world, def->gravity);
    if (!allocate_parts(world)) {
        phys_world_free(world);
        return PHYS_ERROR_MEMORY;
    }
    *out = world;
    return PHYS_OK;
}

void phys_world_free(phys_world *world) {
    phys_heap *heap = &world->heap;
    world_report(world, &(phys_edit){.kind = PHYS_EDIT_END, .flag = true});
    if (world->edit_log) {
        world->edit_log->world = NULL;
    }
    for (uint32_t slot = 0; slot < world->colliders.count; slot++) {
        if (generation_is_live(collider_at(world, slot)->generation)) {
            phys_shape_release(&collider_at(world, slot)->shape);
        }
    }
    phys_team_destroy(heap, world->team);
#define FREE_LASTING(member) ARRAY_FREE(heap, world->member);
    WORLD_LASTING_ARRAYS(FREE_LASTING)
#undef FREE_LASTING
    phys_solver_free(heap, &world->solver);
    phys_scratch_free(heap, &world->scratch);
    phys_dynamic_tree_free(heap, &world->static_tree);
    phys_dynamic_tree_free(heap, &world->moving_tree);
    POOL_FREE(heap, world->bodies);
    POOL_FREE(heap, world->colliders);
    ARRAY_FREE(heap, world->courses);
    ARRAY_FREE(heap, world->traits);
    ARRAY_FREE(heap, world->delivery);
    phys_heap last = *heap;
    phys_heap_release(&last, world, sizeof *world);
}

void phys_world_destroy(phys_world *world) {
    if (world && world->delivering) {
        world->doomed = true;
    } else if (world) {
        phys_world_free(world);
    }
}

phys_world_def phys_world_get_def(const phys_world *world) {
    return world ? world->def : phys_world_def_default();
}

static void edit_all_that_move(phys_world *world) {
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        const phys_body *body = body_at(world, slot);
        if (generation_is_live(body->generation) && body->type != PHYS_BODY_STATIC) {
            phys_body_edit(world, slot, BODY_SHIFTED);
        }
    }
}

phys_status phys_world_set_gravity(phys_world *world, phys_vec3 gravity) {
    FLOAT_MODE_SCOPE;
    if (!world || !vec3_is_finite(gravity)) {
        return PHYS_ERROR_INVALID;
    }
    set_gravity(world, gravity);
    edit_all_that_move(world);
    return world_report(world, &(phys_edit){.kind = PHYS_EDIT_GRAVITY, .vector = gravity});
}

phys_status phys_world_update(phys_world *world, const phys_world_def *def) {
    FLOAT_MODE_SCOPE;
    if (!world || !def || !thresholds_are_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    world->def.sleep_speed = def->sleep_speed;
    world->def.sleep_time = def->sleep_time;
    world->def.bounce_speed = world->solver.settings.bounce_speed = def->bounce_speed;
    world->def.hit_speed = def->hit_speed;
    edit_all_that_move(world);
    return world_report(world, &(phys_edit){.kind = PHYS_EDIT_WORLD_UPDATE, .world_def = def});
}

phys_world_stats phys_world_get_stats(const phys_world *world) {
    if (!world) {
        return (phys_world_stats){0};
    }
    phys_world_stats stats = {
        .steps = world->steps,
        .events = world->events_raised,
        .bodies = POOL_LIVE(world->bodies),
        .awake_bodies = world->solver.awake.count,
        .colliders = POOL_LIVE(world->colliders),
        .joints = POOL_LIVE(world->joints),
        .pairs = POOL_LIVE(world->pairs),
        .touching = world->touching,
        .contacts = POOL_LIVE(world->solver.graph.contacts),
        .lanes = world->solver.wide_kernels.format.lanes,
        .bytes = world->heap.bytes,
        .peak_bytes = world->heap.peak_bytes,
        .shared_seconds = world->shared_seconds,
    };
    memcpy(stats.seconds, world->seconds, sizeof world->seconds);
    return stats;
}

const char *phys_phase_name(phys_phase phase) {
    static const char *const names[PHYS_PHASE_COUNT] = {"refresh", "predict", "solve",
                                                        "broad",   "narrow",  "events"};
    return (unsigned)phase < PHYS_PHASE_COUNT ? names[phase] : "unknown";
}

void phys_world_observe(phys_world *world, phys_observer *observer, void *context) {
    if (world) {
        world_report(world, &(phys_edit){.kind = PHYS_EDIT_END});
        world->observer = observer;
        world->observer_context = context;
    }
}

bool phys_world_is_new(const phys_world *world) {
    return world && world->next_serial == 0 && world->steps == 0;
}
