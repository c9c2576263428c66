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
};

// ---- What an adapter declares

static bool has_function(const phys_adapter *adapter, size_t offset) {
    void (*function)(void);
    memcpy((void *)&function, (const char *)adapter + offset, sizeof function);
    return function != NULL;
}

static bool declare(const phys_adapter *adapter, const char *word, feature_set *out, text *fault) {
    suggestion search = {.typed = word};
    for (int i = 0; i < FEATURE_COUNT; i++) {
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

static feature_set of_shape(const scene_shape *shape) {
    return when(shape->type == PHYS_SHAPE_CAPSULE, FEATURE_CAPSULES) |
           when(shape->type == PHYS_SHAPE_CYLINDER, FEATURE_CYLINDERS) |
           when(shape->type == PHYS_SHAPE_HULL, FEATURE_HULLS) |
           when(shape->type >= PHYS_SHAPE_MESH, FEATURE_MESHES);
}

static feature_set of_collider(const scene_collider *collider) {
    phys_vec3 at = collider->offset;
    phys_quat turn = collider->rotation;
    bool placed = at.x != 0 || at.y != 0 || at.z != 0 || turn.x != 0 || turn.y != 0 || turn.z != 0;
    return of_shape(&collider->shape) | when(placed, FEATURE_COMPOUNDS) |
           when(collider->trigger, FEATURE_TRIGGERS) |
           when(collider->layer != 1 || collider->mask != UINT32_MAX, FEATURE_FILTERS);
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
           when(body->lock_rotation != 0, FEATURE_LOCKS);
}

feature_set features_of_joint(const scene_joint *joint) {
    return FEATURE_BIT(FEATURE_FIXED_JOINTS + joint->type) |
           when(joint->limits.enabled || joint->cone >= 0, FEATURE_LIMITS) |
           when(joint->motor.enabled, FEATURE_MOTORS) |
           when(joint->spring.enabled, FEATURE_SPRINGS) |
           when(joint->break_force > 0, FEATURE_JOINT_FORCES);
}

static feature_set of_expectation(const scene_expect *entry) {
    bool of_pairs = scene_selects_pairs(entry) && entry->event != PHYS_EVENT_JOINT_BREAK;
    feature_set needs = when(of_pairs, FEATURE_CONTACTS);
    for (uint32_t i = 0; i < entry->check_count; i++) {
        scene_value value = entry->checks[i].value;
        needs |=
            when(value == SCENE_VALUE_GROUNDED || value == SCENE_VALUE_ON_WALL, FEATURE_CONTACTS) |
            when(value == SCENE_VALUE_IMPULSE, FEATURE_IMPULSES) |
            when(value == SCENE_VALUE_ASLEEP, FEATURE_SLEEP) |
            when(value == SCENE_VALUE_FORCE, FEATURE_JOINT_FORCES);
    }
    return needs;
}

static feature_set of_set(const scene_set *set) {
    enum {
        STATE = SCENE_SET_POSITION | SCENE_SET_ROTATION | SCENE_SET_VELOCITY |
                SCENE_SET_ANGULAR_VELOCITY,
        JOINT = SCENE_SET_LIMITS | SCENE_SET_MOTOR | SCENE_SET_SPRING,
    };
    uint32_t given = set->given;
    return when(given & STATE, FEATURE_SET_STATE) | when(given & JOINT, FEATURE_SET_JOINT) |
           when(given & SCENE_SET_GRAVITY, FEATURE_SET_GRAVITY) |
           when(given & ~(uint32_t)(STATE | JOINT | SCENE_SET_GRAVITY), FEATURE_SET_BODY) |
           when((given & SCENE_SET_TYPE) && set->type == PHYS_BODY_KINEMATIC, FEATURE_KINEMATIC) |
           when(given & SCENE_SET_GRAVITY_SCALE, FEATURE_GRAVITY_SCALE) |
           when(given & (SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING), FEATURE_DAMPING) |
           when(given & (SCENE_SET_LAYER | SCENE_SET_MASK), FEATURE_FILTERS) |
           when(given & SCENE_SET_TRIGGER, FEATURE_TRIGGERS) |
           when(given & SCENE_SET_LIMITS, FEATURE_LIMITS) |
           when(given & SCENE_SET_MOTOR, FEATURE_MOTORS) |
           when(given & SCENE_SET_SPRING, FEATURE_SPRINGS);
}

static feature_set of_operation(const scene_action *action) {
    const feature_set reshaping = FEATURE_BIT(FEATURE_SET_BODY) | FEATURE_BIT(FEATURE_COMPOUNDS);
    switch (action->operation) {
    case SCENE_DO_RAYCAST: return FEATURE_BIT(FEATURE_RAYS);
    case SCENE_DO_SWEEP: return FEATURE_BIT(FEATURE_SWEEPS) | of_shape(&action->query.shape);
    case SCENE_DO_OVERLAP: return FEATURE_BIT(FEATURE_OVERLAPS) | of_shape(&action->query.shape);
    case SCENE_DO_SET: return of_set(&action->set);
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE: return FEATURE_BIT(FEATURE_PUSHES);
    case SCENE_DO_SPAWN: return features_of_body(&action->spawn);
    case SCENE_DO_REMOVE:
        return action->collider ? reshaping : when(action->body, FEATURE_REMOVE_BODY);
    case SCENE_DO_WALK: return FEATURE_BIT(FEATURE_WALK);
    case SCENE_DO_LOG: return 0;
    case SCENE_DO_ATTACH: return reshaping | of_collider(&action->attach);
    case SCENE_DO_JOIN: return features_of_joint(&action->join);
    }
    return 0;
}

feature_set features_of_action(const scene_action *action) {
    return of_operation(action) |
           when(action->handler && action->on != PHYS_EVENT_JOINT_BREAK, FEATURE_CONTACTS) |
           (action->condition ? of_expectation(action->condition) : 0);
}

feature_set features_needed(const scene *source) {
    feature_set needs = 0;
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
