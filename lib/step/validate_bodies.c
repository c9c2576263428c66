#include "step/validate.h"
#include "world/body_extras.h"
#include "world/compound.h"
#include "world/limits.h"
#include "world/listener.h"
#include "world/mass.h"
#include "world/settings.h"
#include "world/stride.h"
#include "world/traits.h"

static bool is_delta(const phys_delta_pose *delta) {
    return vec3_is_finite(delta->translation) && vec3_is_finite(delta->turn) &&
           is_within(delta->angle, 0, FLT_MAX) && is_within(delta->roll, 0, delta->angle);
}

static const char *audit_collider(const phys_world *world, const phys_body *body,
                                  const phys_collider *collider) {
    const phys_traits *traits = traits_of(world, collider);
    REQUIRE(collider->type == body->type, "a collider's type is not its body's");
    REQUIRE(collider->serial > body->serial && collider->serial < world->next_serial,
            "a collider's age is impossible");
    REQUIRE(phys_shape_is_valid(&collider->shape) &&
                phys_body_can_carry(body->type, body->density + traits->density, &collider->shape,
                                    collider->trigger),
            "a collider has a shape that its body cannot carry");
    REQUIRE(is_material(collider->friction, collider->restitution) && is_amount(collider->swing) &&
                is_amount(collider->inner_radius) && phys_traits_are_valid(traits),
            "a collider's setting is out of range");
    REQUIRE(is_pose(collider->pose) && is_pose(collider->local) &&
                vec3_is_finite(collider->centre) && vec3_is_finite(collider->arm),
            "a collider's pose is not finite");

    bool stowed = body->compound != 0 && collider_is_stowed(world, collider);
    phys_vec3 expected = pose_apply(body->pose, collider->local.position);
    float size = vec3_length(body->pose.position) + vec3_length(collider->local.position) +
                 vec3_length(body->local_centre);
    float tolerance = 1e-5f * (1 + size);
    REQUIRE(stowed ||
                (vec3_distance(expected, collider->pose.position) <= tolerance &&
                 vec3_distance(expected, vec3_add(collider->centre, collider->arm)) <= tolerance),
            "a collider is not where its body is");
    REQUIRE(!collider->moved || body->edits || world->interrupted,
            "a collider waits for a search that will not come");
    REQUIRE((!traits_have_fluid(traits) || world->has_fluids) &&
                (!traits->callbacks || world->has_callbacks),
            "the world does not know of a fluid or a callback");
    REQUIRE(!body->disabled || collider->first_pair == PHYS_NONE, "a disabled body has a pair");
    return NULL;
}

// Ages rise along the list, so it cannot loop.
static const char *audit_collider_list(const phys_world *world, uint32_t body_slot,
                                       uint32_t *total) {
    const phys_body *body = body_at(world, body_slot);
    uint32_t last = PHYS_NONE;
    FOR_COLLIDERS(slot, world, body) {
        REQUIRE(SLOT_IS_LIVE(world->colliders, slot) && collider_at(world, slot)->body == body_slot,
                "a body lists a collider that is not its own");
        REQUIRE(last == PHYS_NONE ||
                    collider_at(world, last)->serial < collider_at(world, slot)->serial,
                "a body's colliders are out of order");
        AUDIT(audit_collider(world, body, collider_at(world, slot)));
        last = slot;
        ++*total;
    }
    REQUIRE(body->last_collider == last, "a body's list of colliders ends elsewhere");
    return NULL;
}

static const char *audit_state(const phys_world *world, const phys_body *body) {
    const phys_motion_state *state = state_at(world, body->state);
    const phys_activity *activity = activity_at(world, body->state);
    const phys_delta_pose *delta = &world->solver.deltas.items[body->state];
    const phys_index_array *awake = &world->solver.awake;
    REQUIRE(vec3_is_finite(state->centre) && is_rotation(state->rotation) &&
                vec3_is_within(activity->carry, 1e-6f * (1 + vec3_length(state->centre))),
            "a body's centre of mass is not finite");
    // An impulse may overflow, which the next step reports.
    REQUIRE(body->edits || body->disabled ||
                (vec3_is_finite(state->velocity) && vec3_is_finite(state->angular_velocity)),
            "a body's velocity is not finite");
    REQUIRE(is_delta(delta) && is_delta(&world->predictions.items[body->state]),
            "a body's motion is not finite");
    REQUIRE(
        is_amount(state->rest_time) && is_amount(activity->reach) &&
            (body->type == PHYS_BODY_DYNAMIC ? state->inverse_mass >= 0 : state->inverse_mass == 0),
        "a body's mass or size is out of range");
    REQUIRE(is_amount(state->burden) && is_amount(state->stiffening) &&
                is_amount(activity->steady_time) && vec3_is_finite(activity->gain) &&
                vec3_is_finite(activity->rest_shift) && vec3_is_finite(activity->rest_turn),
            "what a body remembers of its load or rest is out of range");
    REQUIRE(state->position_locks == (body->type == PHYS_BODY_DYNAMIC ? body->position_locks : 0),
            "a body's state has other locks than the body");
    const phys_stride *stride = stride_of(world, body);
    REQUIRE(!stride || stride_is_valid(stride), "a walker's stride is out of range");
    if (state_is_awake(world, body->state)) {
        REQUIRE(!body->disabled, "a disabled body is awake");
        REQUIRE(activity->awake_index < awake->count &&
                    awake->items[activity->awake_index] == body->state,
                "an awake body is not on the list of them");
    } else {
        REQUIRE((body->disabled ||
                 (vec3_is_zero(state->velocity) && vec3_is_zero(state->angular_velocity))) &&
                    vec3_is_zero(delta->translation) && delta->angle == 0,
                "a sleeping body moves");
        REQUIRE(!islands_hold(&world->solver.islands, body->state),
                "a sleeping body is in an island");
    }
    return NULL;
}

static const char *audit_body(const phys_world *world, uint32_t slot) {
    const phys_body *body = body_at(world, slot);
    REQUIRE(body->extras <= world->body_extras.count, "a body's extras are missing");
    const phys_body_extras *extras = extras_of_body(world, body);
    phys_body_def settings;
    phys_body_settings_read(world, body, &settings);
    REQUIRE(body->type <= PHYS_BODY_DYNAMIC && phys_body_settings_are_valid(&settings) &&
                is_rotation(extras->inertia_rotation),
            "a body's setting is out of range");
    REQUIRE(body->steps_to_go == 0 || (body->type == PHYS_BODY_KINEMATIC && is_pose(extras->goal)),
            "a body has a goal that it cannot move to");
    REQUIRE(body->serial < world->next_serial, "a body's age is impossible");
    REQUIRE(is_pose(body->pose) && vec3_is_finite(body->local_centre),
            "a body's pose is not finite");
    if (body->type == PHYS_BODY_STATIC) {
        REQUIRE(body->state == PHYS_STATIC_STATE, "a static body has a state");
        return NULL;
    }
    REQUIRE(body->state < world->solver.graph.states.count &&
                state_at(world, body->state)->body == slot,
            "a body and its state do not name each other");
    return audit_state(world, body);
}

static const char *audit_listeners(const phys_world *world) {
    uint32_t total = 0, stays = 0;
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        uint32_t next =
            SLOT_IS_LIVE(world->bodies, slot) ? body_at(world, slot)->first_listener : PHYS_NONE;
        for (; next != PHYS_NONE; next = world->listeners.items[next].next) {
            REQUIRE(SLOT_IS_LIVE(world->listeners, next) &&
                        world->listeners.items[next].body == slot &&
                        ++total <= world->listeners.count,
                    "a body's list of listeners is broken");
            stays += (world->listeners.items[next].kinds & STAY_KINDS) != 0;
        }
    }
    REQUIRE(total == POOL_LIVE(world->listeners) && stays == world->stay_listeners,
            "the listeners are miscounted");
    return NULL;
}

static const char *audit_pools(phys_audit *audit) {
    const phys_world *world = audit->world;
    REQUIRE(audit_mark_only(audit, &world->bodies.vacant, world->bodies.count),
            "the list of vacant bodies is broken");
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) != SLOT_IS_LIVE(world->bodies, slot),
                "a body's slot is both vacant and in use, or neither");
    }
    REQUIRE(audit_mark_only(audit, &world->colliders.vacant, world->colliders.count),
            "the list of vacant colliders is broken");
    for (uint32_t slot = 0; slot < world->colliders.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) != SLOT_IS_LIVE(world->colliders, slot),
                "a collider's slot is both vacant and in use, or neither");
    }
    const phys_graph *graph = &world->solver.graph;
    REQUIRE(audit_mark_only(audit, &graph->states.vacant, graph->states.count),
            "the list of vacant states is broken");
    for (uint32_t slot = PHYS_STATIC_STATE + 1; slot < graph->states.count; slot++) {
        uint32_t body = state_at(world, slot)->body;
        REQUIRE(audit_is_marked(audit, slot)
                    ? body == PHYS_NONE
                    : SLOT_IS_LIVE(world->bodies, body) && body_at(world, body)->state == slot,
                "a state belongs to no body");
    }
    return NULL;
}

static const char *audit_lists(phys_audit *audit) {
    const phys_world *world = audit->world;
    REQUIRE(audit_mark_only(audit, &world->edited, world->bodies.count),
            "the list of edited bodies is broken");
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        REQUIRE(audit_is_marked(audit, slot) == (body_at(world, slot)->edits != 0),
                "an edit is not listed for the next step");
    }
    for (uint32_t i = 0; i < world->solver.awake.count; i++) {
        uint32_t state = world->solver.awake.items[i];
        REQUIRE(state < world->solver.graph.states.count &&
                    state_at(world, state)->body != PHYS_NONE &&
                    activity_at(world, state)->awake_index == i,
                "the list of awake bodies is broken");
    }
    return NULL;
}

const char *phys_audit_bodies(phys_audit *audit) {
    const phys_world *world = audit->world;
    AUDIT(audit_pools(audit));
    AUDIT(audit_lists(audit));
    uint32_t colliders = 0;
    for (uint32_t slot = 0; slot < world->bodies.count; slot++) {
        if (SLOT_IS_LIVE(world->bodies, slot)) {
            AUDIT(audit_body(world, slot));
            AUDIT(audit_collider_list(world, slot, &colliders));
        }
    }
    REQUIRE(colliders == POOL_LIVE(world->colliders), "a collider belongs to no body");
    return audit_listeners(world);
}
