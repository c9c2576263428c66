// The scene format as tables. A form lists the keys of one kind of JSON object and where each goes
// in memory; reading, writing, copying, suggestions and the schema all follow these tables.
#ifndef SCENE_FORM_H
#define SCENE_FORM_H

#include "scene/scene.h"

// Facts about an object, as bits. They decide which keys it has.
typedef uint64_t traits;

enum {
    FIRST_SHAPE_TRAIT = 0,
    FIRST_JOINT_TRAIT = FIRST_SHAPE_TRAIT + PHYS_SHAPE_HEIGHTFIELD + 1,
    FIRST_OPERATION_TRAIT = FIRST_JOINT_TRAIT + PHYS_JOINT_GEAR + 1,
    FIRST_SELECTOR_TRAIT = FIRST_OPERATION_TRAIT + SCENE_DO_PAIR + 1,
    FIRST_OTHER_TRAIT = FIRST_SELECTOR_TRAIT + SCENE_SELECT_WHEELS + 1,
    TRAIT_COUNT = FIRST_OTHER_TRAIT + 6,
};

#define TRAIT(bit) ((traits)1 << (bit))
#define SHAPE(name) TRAIT(FIRST_SHAPE_TRAIT + PHYS_SHAPE_##name)
#define JOINT(name) TRAIT(FIRST_JOINT_TRAIT + PHYS_JOINT_##name)
#define DO(name) TRAIT(FIRST_OPERATION_TRAIT + SCENE_DO_##name)
#define SELECT(name) TRAIT(FIRST_SELECTOR_TRAIT + SCENE_SELECT_##name)
#define TIMED TRAIT(FIRST_OTHER_TRAIT)
#define HANDLER TRAIT(FIRST_OTHER_TRAIT + 1)
#define SET_BODY TRAIT(FIRST_OTHER_TRAIT + 2)
#define SET_COLLIDER TRAIT(FIRST_OTHER_TRAIT + 3)
#define SET_JOINT TRAIT(FIRST_OTHER_TRAIT + 4)
#define ALWAYS TRAIT(FIRST_OTHER_TRAIT + 5) // Every object has it.

// What a key's value looks like in the file, and after the arrow, in memory.
typedef enum key_kind {
    KEY_IGNORED,    // A string that is not kept.
    KEY_VERSION,    // SCENE_VERSION, not kept.
    KEY_FLAG,       // -> bool
    KEY_OPPOSITE,   // A flag -> bool, negated
    KEY_WHOLE,      // -> uint32_t
    KEY_FLOAT,      // -> float
    KEY_DOUBLE,     // -> double
    KEY_BITS,       // A number or "0x..." -> uint32_t
    KEY_WORD,       // One of `words` -> an enum
    KEY_TEXT,       // -> const char *
    KEY_NAME,       // A new name -> const char *
    KEY_REFERENCE,  // A name or a pattern -> const char *
    KEY_REFERENCES, // An array of those -> scene_strings
    KEY_BETWEEN,    // Two names or patterns -> const char *[2]
    KEY_VECTOR,     // -> phys_vec3
    KEY_POINT,      // -> scene_point
    KEY_INDICES,    // -> uint32_t[2]
    KEY_COUNTS,     // -> uint32_t[3]
    KEY_ROTATION,   // -> phys_quat
    KEY_AXES,       // A flag, or three -> PHYS_AXIS_* bits
    KEY_LIMITS,     // [min, max] -> scene_limits
    KEY_TARGET,     // A number or a rotation -> scene_target
    KEY_PATCH,      // Rows of heights -> a phys_height_patch
    KEY_WINDOW,     // A frame or a window_form -> scene_window
    KEY_GOLDEN,     // One of golden_words, or a golden_form -> scene_golden
    KEY_CHECK,      // -> one more of a scene_expect's checks
    KEY_OBJECT,     // -> the struct of `form`
    KEY_SWITCH,     // The same, for a struct that begins with `bool enabled`
    KEY_POINTER,    // -> a pointer to the struct of `form`, in the arena
    KEY_ITEMS,      // An array of `form`, whose length is in `range` -> form_items
    KEY_CONDITION,  // -> scene_expect *
    KEY_COLLIDER,   // -> a scene_body's colliders
    KEY_COLLIDERS,  // The same, from an array
    KEY_LIST,       // An array of `form` -> one of the scene's lists
    KEY_RESOLVED,   // About includes or parameters, which reading resolves. `rules` is its schema.
    KEY_SCALE,      // The rest go into a scene_shape and its geometry.
    KEY_FILE,
    KEY_POINTS,
    KEY_TRIANGLES,
    KEY_HEIGHTS,
    KEY_CELL,
    KEY_RADIUS, // Which may be 0 if the shape tapers.
    KEY_RADIUS_TOP,
    KEY_MATERIALS,
    KEY_TRIANGLE_MATERIALS,
} key_kind;

enum {
    KEY_DECIDES = 1 << 0,  // The object's traits depend on it.
    KEY_NULLABLE = 1 << 1, // `null` leaves it, or a component of it, unset.
    KEY_NOT_ZERO = 1 << 2, // A vector that must have a direction.
    KEY_PATTERN = 1 << 3,  // A reference that may hold `*`.
    KEY_TO_BODY = 1 << 4,  // What a reference may name.
    KEY_TO_COLLIDER = 1 << 5,
    KEY_TO_JOINT = 1 << 6,
    KEY_TO_QUERY = 1 << 7,
    KEY_TO_EVENT_SIDE = 1 << 8, // A body, a collider or, for a joint's break, the joint.
    KEY_OF_EVENT = 1 << 9,      // In a handler it may be SCENE_SELF or SCENE_OTHER.
    KEY_PREFIXED = 1 << 10,     // A new name that takes its include's prefix.
    KEY_CLEARS = 1 << 11,       // `null` is its default, which a set goes back to.
    KEY_UNFRAMED = 1 << 12,     // A joint's frames take its place.
};

// What an include's pose does to a vector, a rotation or axes in a body, a joint or a script entry.
// Each such key must say.
typedef enum key_space {
    SPACE_UNSTATED,
    SPACE_FIXED,     // Nothing: it is in a body's own frame, or is the world's.
    SPACE_POINT,     // Turns it and shifts it.
    SPACE_DIRECTION, // Turns it.
} key_space;

typedef struct number_range {
    double min, max;
    bool above_min; // Whether `min` itself is out.
} number_range;

// The spellings of an enum's values.
typedef struct vocabulary {
    const char *noun;
    const char *const *words;
    uint32_t count;
    traits first_trait; // That of the first word, with the others' following it; or 0.
} vocabulary;

typedef struct form form;

typedef struct form_key {
    const char *name;
    size_t offset;
    const char *help;
    traits when;     // The object has this key if it has any of these; 0 for always.
    traits required; // Likewise.
    key_kind kind;
    uint32_t flags;
    uint64_t given; // The bit of a scene_set that says it was given.
    scene_value value;
    key_space space;
    const char *rules;
    const number_range *range;
    const vocabulary *words;
    const form *form;
} form_key;

// Keys of which an object has at most one.
typedef struct form_choice {
    traits when;
    const char *names[8];
    bool required;
    bool decides;       // Without any of them, there is no telling which other keys belong.
    const char *unless; // A flag that, if true, allows several; or null.
} form_choice;

struct form {
    const char *name;
    const form_key *keys; // In the order of reading and writing.
    size_t key_count;
    size_t size; // Of its struct.
    const form_choice *choices;
    size_t choice_count;
    const traits *variants; // Each set of traits that such an object can have, for the schema.
    size_t variant_count;
    traits (*traits_of)(const void *object);
};

// The layout of every list that a KEY_ITEMS fills.
typedef struct form_items {
    void *items;
    uint32_t count;
} form_items;

static inline form_items form_items_at(const void *at) {
    form_items list;
    memcpy(&list, at, sizeof list);
    return list;
}

static inline void *form_pointer_at(const void *at) {
    void *object;
    memcpy((void *)&object, at, sizeof object);
    return object;
}

// What a set says in place of an axis that stays as it is.
#define FORM_KEEP "keep"

// The small objects that have no struct in scene.h.
typedef struct axis_rotation {
    phys_vec3 axis;
    double degrees;
} axis_rotation;

typedef struct scene_include {
    const char *prefab, *prefix; // Each may be null.
    phys_vec3 position;
    phys_quat rotation;
    scene_grid grid;
    bool script, expect;
} scene_include;

extern const form include_form;
extern const form scene_form, world_form, log_form, body_form, collider_form, grid_form;
extern const form joint_form, motor_form, spring_form, axis_rotation_form;
extern const form drive_form, axis_form, frame_form, vehicle_form, wheel_form, bar_form;
extern const form shape_form, material_form, fluid_form, patch_form;
extern const form action_form, expect_form, condition_form, window_form, bound_form, golden_form;

extern const vocabulary shape_words, operation_words, selector_words, golden_words;
extern const number_range mass_range, finite_range, coordinate_range, length_range, frame_range;
extern const number_range distance_range, index_range;

// Room for a struct of any form.
typedef union form_object {
    scene scene;
    scene_world world;
    scene_log log;
    scene_body body;
    scene_collider collider;
    scene_joint joint;
    scene_action action;
    scene_expect expect;
    scene_window window;
    scene_bound bound;
    scene_include include;
    phys_joint_motor motor;
    scene_drive drive;
    scene_axis axis;
    scene_frame frame;
    scene_vehicle vehicle;
    phys_wheel_def wheel;
    scene_shape shape;
    phys_material material;
    scene_fluid fluid;
} form_object;

// What an object holds before its keys are read. `variant` is the operation or the selector.
form_object form_default(const form *kind, uint32_t variant);

static inline traits form_traits(const form *kind, const void *object) {
    return ALWAYS | (kind->traits_of ? kind->traits_of(object) : 0);
}

static inline bool key_applies(const form_key *key, traits facts) {
    return key->when == 0 || (key->when & facts) != 0;
}

// What has a trait, such as "a sphere".
const char *trait_noun(unsigned bit);

// How many numbers a checked value has; 0 for a flag or a name.
uint32_t check_width(scene_value value);

// Whether a value is a vector that may also be checked by its length.
static inline bool check_takes_length(scene_value value) {
    return value == SCENE_VALUE_FORCE || value == SCENE_VALUE_TORQUE;
}

// The name of an unnamed item, such as "body-3".
enum { DEFAULT_NAME_SIZE = 80 };
const char *default_name(char out[DEFAULT_NAME_SIZE], const char *noun, size_t index);

#endif
