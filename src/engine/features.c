#include "engine/features.h"

#include "util/word.h"

#define CALLS(member) #member, offsetof(phys_adapter, member)

static const struct {
    const char *word;
    const char *function; // That an adapter must then have, or null.
    size_t offset;
} table[FEATURE_COUNT] = {
    [FEATURE_CAPSULES] = {.word = "capsules"},
    [FEATURE_CYLINDERS] = {.word = "cylinders"},
    [FEATURE_HULLS] = {.word = "hulls"},
    [FEATURE_MESHES] = {.word = "meshes"},
    [FEATURE_DYNAMIC_MESHES] = {.word = "dynamic_meshes"},
    [FEATURE_COMPOUNDS] = {.word = "compounds"},
    [FEATURE_KINEMATIC] = {.word = "kinematic"},
    [FEATURE_TRIGGERS] = {.word = "triggers"},
    [FEATURE_FILTERS] = {.word = "filters"},
    [FEATURE_GRAVITY_SCALE] = {.word = "gravity_scale"},
    [FEATURE_DAMPING] = {.word = "damping"},
    [FEATURE_MAX_SPEED] = {.word = "max_speed"},
    [FEATURE_LOCKS] = {.word = "locks"},
    [FEATURE_SLEEP] = {.word = "sleep"},
    [FEATURE_CONTINUOUS] = {.word = "continuous"},
    [FEATURE_CONTACTS] = {"contacts", CALLS(list_contacts)},
    [FEATURE_IMPULSES] = {"impulses", CALLS(list_contacts)},
    [FEATURE_RAYS] = {"rays", CALLS(query)},
    [FEATURE_SWEEPS] = {"sweeps", CALLS(query)},
    [FEATURE_OVERLAPS] = {"overlaps", CALLS(query)},
    [FEATURE_PUSHES] = {"pushes", CALLS(push)},
    [FEATURE_SET_STATE] = {"set_state", CALLS(set_state)},
    [FEATURE_SET_BODY] = {"set_body", CALLS(set_body)},
    [FEATURE_REMOVE_BODY] = {"remove_body", CALLS(remove_body)},
    [FEATURE_SET_GRAVITY] = {"set_gravity", CALLS(set_gravity)},
    [FEATURE_FIXED_JOINTS] = {"fixed_joints", CALLS(add_joint)},
    [FEATURE_BALL_JOINTS] = {"ball_joints", CALLS(add_joint)},
    [FEATURE_HINGES] = {"hinges", CALLS(add_joint)},
    [FEATURE_SLIDERS] = {"sliders", CALLS(add_joint)},
    [FEATURE_DISTANCE_JOINTS] = {"distance_joints", CALLS(add_joint)},
    [FEATURE_LIMITS] = {"limits", CALLS(add_joint)},
    [FEATURE_MOTORS] = {"motors", CALLS(add_joint)},
    [FEATURE_SPRINGS] = {"springs", CALLS(add_joint)},
    [FEATURE_SET_JOINT] = {"set_joint", CALLS(set_joint)},
    [FEATURE_JOINT_FORCES] = {"joint_forces", CALLS(get_joint_force)},
    [FEATURE_WALK] = {"walk", CALLS(walk)},
    [FEATURE_GENERIC_JOINTS] = {.word = "generic_joints"},
    [FEATURE_GEARS] = {.word = "gears"},
    [FEATURE_DRIVES] = {.word = "drives"},
    [FEATURE_JOINT_FRAMES] = {.word = "joint_frames"},
    [FEATURE_JOINT_TORQUES] = {.word = "joint_torques"},
    [FEATURE_THRESHOLDS] = {.word = "thresholds"},
    [FEATURE_MASS_LAYOUT] = {.word = "mass_layout"},
    [FEATURE_POSITION_LOCKS] = {.word = "position_locks"},
    [FEATURE_DISABLING] = {.word = "disabling"},
    [FEATURE_FORCED_SLEEP] = {.word = "forced_sleep"},
    [FEATURE_MOVE_TO] = {.word = "move_to"},
    [FEATURE_RADIAL_IMPULSES] = {.word = "radial_impulses"},
    [FEATURE_VEHICLES] = {.word = "vehicles"},
    [FEATURE_TAPERS] = {.word = "tapers"},
    [FEATURE_RESHAPING] = {.word = "reshaping"},
    [FEATURE_CONVEYORS] = {.word = "conveyors"},
    [FEATURE_ROLLING_RESISTANCE] = {.word = "rolling_resistance"},
    [FEATURE_COMBINE_MODES] = {.word = "combine_modes"},
    [FEATURE_ONE_WAY] = {.word = "one_way"},
    [FEATURE_GROUPS] = {.word = "groups"},
    [FEATURE_FLUIDS] = {.word = "fluids"},
    [FEATURE_PAIR_CALLBACKS] = {.word = "pair_callbacks"},
    [FEATURE_TRIANGLE_MATERIALS] = {.word = "triangle_materials"},
    [FEATURE_APPROACH_SPEEDS] = {.word = "approach_speeds"},
    [FEATURE_POINT_TESTS] = {.word = "point_tests"},
    [FEATURE_FULL_SWEEPS] = {.word = "full_sweeps"},
    [FEATURE_WALKER_STRENGTH] = {.word = "walker_strength"},
};

_Static_assert(FEATURE_COUNT < 64, "a set of features is one word");

// ---- What an adapter declares

static bool has_function(const phys_adapter *adapter, size_t offset) {
    void (*function)(void);
    memcpy((void *)&function, (const char *)adapter + offset, sizeof function);
    return function != NULL;
}

static bool declare(const phys_adapter *adapter, const char *word, feature_set *out, text *fault) {
    suggestion search = {.typed = word};
    for (int i = 0; FEATURES_OF_ADAPTERS & FEATURE_BIT(i); i++) {
        if (strcmp(word, table[i].word) != 0) {
            suggestion_offer(&search, table[i].word);
        } else if (table[i].function && !has_function(adapter, table[i].offset)) {
            text_format(fault, "it declares \"%s\", but has no %s", word, table[i].function);
            return false;
        } else {
            *out |= FEATURE_BIT(i);
            return true;
        }
    }
    text_format(fault, "it declares an unknown feature, \"%s\"", word);
    if (search.best) {
        text_format(fault, "; did you mean \"%s\"?", search.best);
    }
    return false;
}

bool features_read(const phys_adapter *adapter, feature_set *out, text *fault) {
    *out = 0;
    const char *at = adapter->features ? adapter->features : "";
    for (size_t length; *at; at += length + (at[length] == ' ')) {
        length = strcspn(at, " ");
        char word[64];
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (length > 0 && !declare(adapter, word, out, fault)) {
            return false;
        }
    }
    if (adapter->add_joint && !adapter->remove_joint) {
        text_add(fault, "it has add_joint, but no remove_joint");
        return false;
    }
    return true;
}

void features_write(feature_set features, text *out) {
    const char *comma = "";
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (features & FEATURE_BIT(i)) {
            text_format(out, "%s%s", comma, table[i].word);
            comma = ", ";
        }
    }
}

// ---- What a scene needs

static feature_set when(bool needed, feature which) { return needed ? FEATURE_BIT(which) : 0; }

static bool is_zero(phys_vec3 vector) { return vector.x == 0 && vector.y == 0 && vector.z == 0; }

static feature_set of_shape(const scene_shape *shape) {
    bool surfaced = shape->type >= PHYS_SHAPE_MESH && shape->geometry->mesh &&
                    phys_mesh_source(shape->geometry->mesh).material_count > 0;
    return when(shape->tapered && shape->radius_top != shape->radius, FEATURE_TAPERS) |
           when(surfaced, FEATURE_TRIANGLE_MATERIALS) |
           when(shape->type == PHYS_SHAPE_CAPSULE, FEATURE_CAPSULES) |
           when(shape->type == PHYS_SHAPE_CYLINDER, FEATURE_CYLINDERS) |
           when(shape->type == PHYS_SHAPE_HULL, FEATURE_HULLS) |
           when(shape->type >= PHYS_SHAPE_MESH, FEATURE_MESHES);
}

static feature_set of_collider(const scene_collider *collider) {
    phys_quat turn = collider->rotation;
    bool placed = !is_zero(collider->offset) || turn.x != 0 || turn.y != 0 || turn.z != 0;
    return of_shape(&collider->shape) | when(placed, FEATURE_COMPOUNDS) |
           when(collider->trigger, FEATURE_TRIGGERS) |
           when(collider->layer != 1 || collider->mask != UINT32_MAX, FEATURE_FILTERS) |
           when(collider->density > 0, FEATURE_MASS_LAYOUT) |
           when(!is_zero(collider->surface_velocity), FEATURE_CONVEYORS) |
           when(collider->rolling_resistance > 0, FEATURE_ROLLING_RESISTANCE) |
           when(collider->friction_combine != PHYS_COMBINE_DEFAULT ||
                    collider->restitution_combine != PHYS_COMBINE_DEFAULT,
                FEATURE_COMBINE_MODES) |
           when(!is_zero(collider->one_way), FEATURE_ONE_WAY) |
           when(collider->group != 0, FEATURE_GROUPS) |
           when(collider->fluid.enabled, FEATURE_FLUIDS);
}

// A mesh that becomes dynamic by an edit is noticed only then: see bridge_edits.c.
feature_set features_of_body(const scene_body *body) {
    feature_set needs = 0;
    for (uint32_t i = 0; i < body->collider_count; i++) {
        needs |= of_collider(&body->colliders[i]);
    }
    bool dynamic = body->type == PHYS_BODY_DYNAMIC;
    return needs | when(dynamic && (needs & FEATURE_BIT(FEATURE_MESHES)), FEATURE_DYNAMIC_MESHES) |
           when(body->collider_count != 1, FEATURE_COMPOUNDS) |
           when(body->type == PHYS_BODY_KINEMATIC, FEATURE_KINEMATIC) |
           when(body->gravity_scale != 1, FEATURE_GRAVITY_SCALE) |
           when(body->linear_damping != 0 || body->angular_damping != 0, FEATURE_DAMPING) |
           when(body->max_speed != phys_body_def_default().max_speed, FEATURE_MAX_SPEED) |
           when(body->lock_rotation != 0, FEATURE_LOCKS) |
           when(body->lock_position != 0, FEATURE_POSITION_LOCKS) |
           when(body->centre_of_mass.enabled || !is_zero(body->inertia), FEATURE_MASS_LAYOUT) |
           when(body->disabled, FEATURE_DISABLING) | when(body->asleep, FEATURE_FORCED_SLEEP) |
           when(body->vehicle, FEATURE_VEHICLES);
}

feature_set features_of_joint(const scene_joint *joint) {
    feature_set type = joint->type == PHYS_JOINT_GEAR ? FEATURE_BIT(FEATURE_GEARS)
                       : joint->type == PHYS_JOINT_GENERIC
                           ? FEATURE_BIT(FEATURE_GENERIC_JOINTS)
                           : FEATURE_BIT(FEATURE_FIXED_JOINTS + joint->type);
    return type | when(joint->drive.enabled, FEATURE_DRIVES) |
           when(joint->frame_a.enabled || joint->frame_b.enabled, FEATURE_JOINT_FRAMES) |
           when(joint->break_torque > 0, FEATURE_JOINT_TORQUES) |
           when(joint->limits.enabled || joint->cone >= 0, FEATURE_LIMITS) |
           when(joint->motor.enabled, FEATURE_MOTORS) |
           when(joint->spring.enabled, FEATURE_SPRINGS) |
           when(joint->break_force > 0, FEATURE_JOINT_FORCES);
}

static feature_set of_expectation(const scene_expect *entry) {
    bool of_pairs = scene_selects_pairs(entry) && entry->event != PHYS_EVENT_JOINT_BREAK;
    feature_set needs =
        when(of_pairs, FEATURE_CONTACTS) |
        when(of_pairs && entry->event == PHYS_EVENT_COLLISION_HIT, FEATURE_APPROACH_SPEEDS);
    for (uint32_t i = 0; i < entry->check_count; i++) {
        scene_value value = entry->checks[i].value;
        needs |=
            when(value == SCENE_VALUE_GROUNDED || value == SCENE_VALUE_ON_WALL, FEATURE_CONTACTS) |
            when(value == SCENE_VALUE_IMPULSE, FEATURE_IMPULSES) |
            when(value == SCENE_VALUE_ASLEEP, FEATURE_SLEEP) |
            when(value == SCENE_VALUE_FORCE, FEATURE_JOINT_FORCES) |
            when(value == SCENE_VALUE_TORQUE, FEATURE_JOINT_TORQUES) |
            when(value == SCENE_VALUE_SPEED && of_pairs, FEATURE_APPROACH_SPEEDS) |
            when(value == SCENE_VALUE_TRIANGLE || value == SCENE_VALUE_MATERIAL,
                 FEATURE_TRIANGLE_MATERIALS);
    }
    return needs;
}

static feature_set of_set(const scene_action *action) {
    static const struct {
        uint64_t given;
        feature needed;
    } rows[] = {
        {SCENE_SET_POSITION | SCENE_SET_ROTATION | SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY,
         FEATURE_SET_STATE},
        {SCENE_SET_LIMITS | SCENE_SET_MOTOR | SCENE_SET_SPRING, FEATURE_SET_JOINT},
        {SCENE_SET_GRAVITY, FEATURE_SET_GRAVITY},
        {SCENE_SET_TYPE | SCENE_SET_MASS | SCENE_SET_DENSITY | SCENE_SET_GRAVITY_SCALE |
             SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING | SCENE_SET_LAYER |
             SCENE_SET_MASK | SCENE_SET_TRIGGER | SCENE_SET_FRICTION | SCENE_SET_RESTITUTION |
             SCENE_SET_BODY_UPDATE,
         FEATURE_SET_BODY},
        {SCENE_SET_GRAVITY_SCALE, FEATURE_GRAVITY_SCALE},
        {SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING, FEATURE_DAMPING},
        {SCENE_SET_LAYER | SCENE_SET_MASK, FEATURE_FILTERS},
        {SCENE_SET_TRIGGER, FEATURE_TRIGGERS},
        {SCENE_SET_LIMITS, FEATURE_LIMITS},
        {SCENE_SET_MOTOR, FEATURE_MOTORS},
        {SCENE_SET_SPRING, FEATURE_SPRINGS},
        {SCENE_SET_MAX_SPEED, FEATURE_MAX_SPEED},
        {SCENE_SET_LOCK_ROTATION, FEATURE_LOCKS},
        {SCENE_SET_LOCK_POSITION, FEATURE_POSITION_LOCKS},
        {SCENE_SET_FIXED_MASS | SCENE_SET_CENTRE_OF_MASS | SCENE_SET_INERTIA |
             SCENE_SET_INERTIA_ROTATION,
         FEATURE_MASS_LAYOUT},
        {SCENE_SET_ENABLED, FEATURE_DISABLING},
        {SCENE_SET_ASLEEP, FEATURE_FORCED_SLEEP},
        {SCENE_SET_VEHICLE | SCENE_SET_CONTROLS, FEATURE_VEHICLES},
        {SCENE_SET_SURFACE_VELOCITY, FEATURE_CONVEYORS},
        {SCENE_SET_ROLLING_RESISTANCE, FEATURE_ROLLING_RESISTANCE},
        {SCENE_SET_FRICTION_COMBINE | SCENE_SET_RESTITUTION_COMBINE, FEATURE_COMBINE_MODES},
        {SCENE_SET_ONE_WAY, FEATURE_ONE_WAY},
        {SCENE_SET_GROUP, FEATURE_GROUPS},
        {SCENE_SET_FLUID, FEATURE_FLUIDS},
        {SCENE_SET_CALLBACKS, FEATURE_PAIR_CALLBACKS},
        {SCENE_SET_OFFSET | SCENE_SET_GEOMETRY | SCENE_SET_PATCH, FEATURE_RESHAPING},
        {SCENE_SET_DRIVE, FEATURE_DRIVES},
        {SCENE_SET_LINEAR | SCENE_SET_ANGULAR, FEATURE_GENERIC_JOINTS},
        {SCENE_SET_BREAK_FORCE | SCENE_SET_BREAK_TORQUE, FEATURE_JOINT_TORQUES},
        {SCENE_SET_FRAME_A | SCENE_SET_FRAME_B, FEATURE_JOINT_FRAMES},
        {SCENE_SET_THRESHOLDS, FEATURE_THRESHOLDS},
    };
    uint64_t given = action->set.given;
    feature_set needs = when((given & SCENE_SET_TYPE) && action->set.type == PHYS_BODY_KINEMATIC,
                             FEATURE_KINEMATIC) |
                        when(action->collider && (given & SCENE_SET_ROTATION), FEATURE_RESHAPING) |
                        when(action->collider && (given & SCENE_SET_DENSITY), FEATURE_MASS_LAYOUT);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        needs |= when(given & rows[i].given, rows[i].needed);
    }
    return needs;
}

// An adapter's walker has a mass and a strength of its own.
static feature_set of_walk(const scene_walk *walk) {
    phys_slide_def usual = phys_slide_def_default();
    return FEATURE_BIT(FEATURE_WALK) |
           when(walk->mass != usual.mass || walk->push_force != usual.push_force,
                FEATURE_WALKER_STRENGTH);
}

static feature_set of_operation(const scene_action *action) {
    const feature_set reshaping = FEATURE_BIT(FEATURE_SET_BODY) | FEATURE_BIT(FEATURE_COMPOUNDS);
    switch (action->operation) {
    case SCENE_DO_RAYCAST: return FEATURE_BIT(FEATURE_RAYS);
    case SCENE_DO_SWEEP:
        return FEATURE_BIT(FEATURE_SWEEPS) | of_shape(&action->query.shape) |
               when(action->query.all || action->query.initial_overlaps, FEATURE_FULL_SWEEPS);
    case SCENE_DO_OVERLAP: return FEATURE_BIT(FEATURE_OVERLAPS) | of_shape(&action->query.shape);
    case SCENE_DO_SET: return of_set(action);
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE: return FEATURE_BIT(FEATURE_PUSHES);
    case SCENE_DO_SPAWN: return features_of_body(&action->spawn);
    case SCENE_DO_REMOVE:
        return action->collider ? reshaping : when(action->body, FEATURE_REMOVE_BODY);
    case SCENE_DO_WALK: return of_walk(&action->walk);
    case SCENE_DO_LOG: return 0;
    case SCENE_DO_ATTACH: return reshaping | of_collider(&action->attach);
    case SCENE_DO_JOIN: return features_of_joint(&action->join);
    case SCENE_DO_POINT: return FEATURE_BIT(FEATURE_POINT_TESTS);
    case SCENE_DO_MOVE_TO: return FEATURE_BIT(FEATURE_MOVE_TO);
    case SCENE_DO_RADIAL_IMPULSE: return FEATURE_BIT(FEATURE_RADIAL_IMPULSES);
    case SCENE_DO_PAIR: return FEATURE_BIT(FEATURE_PAIR_CALLBACKS);
    }
    return 0;
}

feature_set features_of_action(const scene_action *action) {
    return of_operation(action) |
           when(action->handler && action->on != PHYS_EVENT_JOINT_BREAK, FEATURE_CONTACTS) |
           (action->condition ? of_expectation(action->condition) : 0);
}

feature_set features_of_world(const scene_world *world) {
    phys_world_def usual = phys_world_def_default();
    return when(world->sleep_speed != usual.sleep_speed || world->sleep_time != usual.sleep_time ||
                    world->bounce_speed != usual.bounce_speed,
                FEATURE_THRESHOLDS) |
           when(world->hit_speed > 0, FEATURE_APPROACH_SPEEDS);
}

feature_set features_needed(const scene *source) {
    feature_set needs = features_of_world(&source->world);
    for (size_t i = 0; i < source->bodies.count; i++) {
        needs |= features_of_body(&source->bodies.items[i]);
    }
    for (size_t i = 0; i < source->joints.count; i++) {
        needs |= features_of_joint(&source->joints.items[i]);
    }
    for (size_t i = 0; i < source->script.count; i++) {
        needs |= features_of_action(&source->script.items[i]);
    }
    for (size_t i = 0; i < source->expect.count; i++) {
        needs |= of_expectation(&source->expect.items[i]);
    }
    return needs;
}
