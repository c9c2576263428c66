// The radial impulse.
#include "base/float_mode.h"
#include "collide/distance.h"
#include "world/compound_walk.h"
#include "world/edit.h"
#include "world/limits.h"
#include "world/motion_state.h"

typedef struct blast {
    phys_world *world;
    const phys_radial_impulse_def *def;
    bool out_of_memory;
} blast;

static bool is_exposed(const blast *b, const phys_collider *collider) {
    return collider->type == PHYS_BODY_DYNAMIC && !collider->trigger &&
           (collider->layer & b->def->mask) != 0;
}

static void list_body(void *context, uint32_t slot) {
    blast *b = context;
    const phys_collider *collider = collider_at(b->world, slot);
    if (is_exposed(b, collider)) {
        phys_keyed found = {body_at(b->world, collider->body)->serial, collider->body, 0};
        b->out_of_memory |= !ARRAY_PUSH(&b->world->heap, b->world->scratch.sorted, found);
    }
}

// From the blast's centre, which is the origin of the result, to the body. If the body is out of
// range, the distance is the radius.
static phys_closest_points nearest_point(const blast *b, const phys_body *body) {
    const phys_shape speck = phys_shape_sphere(SWEEP_TOLERANCE);
    phys_closest_points nearest = {.distance = b->def->radius};
    FOR_COLLIDERS(slot, b->world, body) {
        const phys_collider *collider = collider_at(b->world, slot);
        phys_closest_points closest;
        if (is_exposed(b, collider) &&
            phys_find_closest(&speck, (phys_pose){VEC3_ZERO, QUAT_IDENTITY}, &collider->shape,
                              collider_pose_from(b->world, slot, b->def->centre), b->def->radius,
                              &closest)) {
            closest.distance += SWEEP_TOLERANCE;
            nearest = closest.distance < nearest.distance ? closest : nearest;
        }
    }
    return nearest;
}

// A velocity that overflows is reported by the next step.
static void push(const blast *b, uint32_t slot) {
    const phys_body *body = body_at(b->world, slot);
    phys_closest_points nearest = nearest_point(b, body);
    if (nearest.distance >= b->def->radius) {
        return;
    }
    const phys_motion_state *state = state_at(b->world, body->state);
    phys_vec3 centre = vec3_sub(state->centre, b->def->centre);
    if (nearest.distance <= 0) {
        nearest = (phys_closest_points){.on_b = centre,
                                        .normal = vec3_normalize_or(centre, b->world->up)};
    }
    phys_vec3 impulse =
        vec3_scale(nearest.normal, b->def->impulse * (1 - nearest.distance / b->def->radius));
    phys_vec3 moment = vec3_cross(vec3_sub(nearest.on_b, centre), impulse);
    phys_body_set_motion(
        b->world, body, vec3_add_scaled(state->velocity, impulse, state->inverse_mass),
        vec3_add(state->angular_velocity, sym3_apply(state->inverse_inertia, moment)));
    phys_body_edit(b->world, slot, BODY_EDITED);
}

phys_status phys_world_apply_radial_impulse(phys_world *world, const phys_radial_impulse_def *def) {
    FLOAT_MODE_SCOPE;
    if (!world || !def || !vec3_is_within(def->centre, PHYS_MAX_LENGTH) ||
        !is_within(def->radius, FLT_MIN, PHYS_MAX_LENGTH) || !is_amount(fabsf(def->impulse))) {
        return PHYS_ERROR_INVALID;
    }
    blast b = {.world = world, .def = def};
    phys_keyed_array *found = &world->scratch.sorted;
    found->count = 0;
    phys_query_moving(world, aabb_around(def->centre, vec3_splat(def->radius)), list_body, &b);
    if (b.out_of_memory || !phys_sort_keyed(&world->heap, found)) {
        return PHYS_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < found->count; i++) {
        if (i == 0 || found->items[i].value != found->items[i - 1].value) {
            push(&b, found->items[i].value);
        }
    }
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_RADIAL_IMPULSE, .radial_impulse_def = def});
}
