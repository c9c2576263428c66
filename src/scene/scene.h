// A scene as plain data, apart from any world that is built from it.
//
// Members are named after the file's keys. Strings are immutable, and belong to the scene's arena
// or are constants. The lists are the caller's to edit with util/array.h; start each new item from
// its scene_*_default(). Only reading checks a scene, so check an edited one with scene_reload().
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "physsim/physsim.h"
#include "util/arena.h"
#include "util/array.h"
#include "util/diagnostics.h"

enum {
    SCENE_VERSION = 1,
    SCENE_MAX_FILE_SIZE = 256 << 20,
    SCENE_MAX_VALUES = 30000000, // Of JSON.
    SCENE_MAX_BODIES = 2000000,
    SCENE_MAX_TRIANGLES = 20000000,
    SCENE_MAX_CASES = 10000,
    SCENE_MAX_PLACEMENTS = 100000, // Of included files and prefabs.
    SCENE_MAX_NESTING = 32,        // Of includes.
    SCENE_MAX_FRAMES = 10000000,
    SCENE_MAX_QUERIES = 10000000, // In one frame.
};

// The end of a window that lasts as long as the run does.
#define SCENE_FOREVER UINT32_MAX

// Parts a scene's path from the name of one of its cases: "throw.json@speed=5,shape=ball".
#define SCENE_CASE_MARK '@'

// A file whose name ends so is there to be included, and is no scene of a suite.
#define SCENE_PART_EXTENSION ".part.json"

// In a handler, these stand where a body's or a collider's name does.
#define SCENE_SELF "$self"
#define SCENE_OTHER "$other"

// Faults that reading reports where it can tell, and a run where only the run can.
#define SCENE_DYNAMIC_HEIGHTFIELD "a heightfield cannot be dynamic"
#define SCENE_OPEN_MESH "an open mesh has no volume, so its body takes \"mass\", not \"density\""
#define SCENE_NEGATIVE_LENGTHS "a distance joint's limits are lengths, and cannot be negative"

typedef struct scene_strings {
    const char **items;
    uint32_t count;
} scene_strings;

// ---- Shapes

// The data of a hull, mesh or heightfield. Shapes with equal data share one. It never changes:
// make another with scene_add_geometry().
typedef struct scene_geometry {
    phys_shape_type type;
    const phys_vec3 *points; // A hull's points, or a mesh's vertices.
    uint32_t point_count;
    const uint32_t *indices; // Three a triangle.
    uint32_t triangle_count;
    const float *heights; // Row after row.
    uint32_t rows, columns;
    float cell[2];
    phys_vec3 scale; // A hull's, which is part of what is built. Unused otherwise.

    const phys_hull *hull; // What was built from the above.
    const phys_mesh *mesh;
} scene_geometry;

typedef struct scene_shape {
    phys_shape_type type;
    float radius, half_height;
    phys_vec3 half_extents;
    phys_vec3 scale; // A mesh's. A hull's is in its geometry.
    const scene_geometry *geometry;
} scene_shape;

// ---- Bodies and joints

// Copies are numbered with x fastest, then y, then z.
typedef struct scene_grid {
    uint32_t count[3]; // All 0 for no grid.
    phys_vec3 step;
} scene_grid;

typedef struct scene_collider {
    const char *name; // Null if it has none.
    const char *note;
    scene_shape shape;
    phys_vec3 offset;
    phys_quat rotation;
    bool trigger;
    uint32_t layer, mask;
    float friction, restitution;
} scene_collider;

typedef struct scene_body {
    const char *name; // Never null: reading fills in the default.
    const char *note;
    phys_body_type type;
    phys_vec3 position;
    phys_quat rotation;
    phys_vec3 velocity, angular_velocity;
    float mass, density; // A density of 0 is none.
    float gravity_scale, linear_damping, angular_damping, max_speed;
    uint32_t lock_rotation; // PHYS_AXIS_* bits.
    bool can_sleep;
    scene_collider *colliders; // In the scene's arena. There may be none.
    uint32_t collider_count;
    scene_grid grid;
} scene_body;

// In degrees for a hinge or a ball, else in metres: see scene_joint_limits().
typedef struct scene_limits {
    bool enabled;
    double min, max;
} scene_limits;

typedef struct scene_joint {
    const char *name; // Never null: reading fills in the default.
    const char *note;
    phys_joint_type type;
    const char *a, *b; // `b` is null for the world.
    // NaN in x if it was left out: `anchor` is then where `a` is, and `anchor_b` where `b` is (or
    // the origin, for the world).
    phys_vec3 anchor, anchor_b;
    phys_vec3 axis;
    scene_limits limits;
    double cone; // Degrees; negative for none.
    phys_joint_motor motor;
    phys_joint_spring spring;
    float break_force; // 0 for never.
    bool collide;
} scene_joint;

// ---- Expectations

// Some frames, both ends included.
typedef struct scene_window {
    uint32_t from, to;
    uint32_t every; // 0 if no `frame` was given, so that the entry's default applies.
} scene_window;

typedef enum scene_selector {
    SCENE_SELECT_EVENT,
    SCENE_SELECT_BODY,
    SCENE_SELECT_QUERY,
    SCENE_SELECT_JOINT,
    SCENE_SELECT_CALLBACK,
} scene_selector;

typedef enum scene_take { SCENE_TAKE_EACH, SCENE_TAKE_MIN, SCENE_TAKE_MAX } scene_take;

// What a check looks at. Saved runs hold these numbers, so new ones go last.
typedef enum scene_value {
    SCENE_VALUE_COUNT,
    SCENE_VALUE_FIRST,
    SCENE_VALUE_HIT,
    SCENE_VALUE_DISTANCE,
    SCENE_VALUE_POINT,
    SCENE_VALUE_NORMAL,
    SCENE_VALUE_PENETRATION,
    SCENE_VALUE_IMPULSE,
    SCENE_VALUE_POSITION,
    SCENE_VALUE_ROTATION,
    SCENE_VALUE_VELOCITY,
    SCENE_VALUE_ANGULAR_VELOCITY,
    SCENE_VALUE_SPEED,
    SCENE_VALUE_GROUNDED,
    SCENE_VALUE_ON_WALL,
    SCENE_VALUE_ASLEEP,
    SCENE_VALUE_ANGLE,
    SCENE_VALUE_TRAVEL,
    SCENE_VALUE_FORCE,
    SCENE_VALUE_EXISTS,
    SCENE_VALUE_AT,
} scene_value;

enum { SCENE_VALUES = SCENE_VALUE_AT + 1 };

// What one number must be. `null` is a range from -infinity to infinity.
typedef struct scene_bound {
    bool near; // Within the tolerance of `min`, which equals `max`; otherwise between them.
    double min, max;
} scene_bound;

// One value's check. A value that is checked against a plain `null` has none, except `hit`.
typedef struct scene_check {
    scene_value value;
    uint32_t bound_count; // 1 for a number, 3 or 4 for a vector, 0 for a flag or a name.
    scene_bound bounds[4];
    bool flag;
    const char *pattern; // For `hit`; null for a miss.
} scene_check;

typedef struct scene_expect {
    position at;       // In the file.
    const char *label; // What messages call it, if that is not "expect[N]".
    const char *note, *known_failure;
    scene_selector selector;
    const char *name; // The pattern of a body, query or joint.
    phys_event_kind event;
    const char *between[2]; // "*" if left out. A callback's `self` and `other`.
    const char *relative_to;
    scene_window frame;
    uint32_t nth; // The match or the hit that is described, from 1; 0 if none is named.
    double tolerance;
    scene_take take;
    scene_check *checks; // In the scene's arena.
    uint32_t check_count;
} scene_expect;

// ---- The script

typedef enum scene_operation {
    SCENE_DO_RAYCAST,
    SCENE_DO_SWEEP,
    SCENE_DO_OVERLAP,
    SCENE_DO_SET,
    SCENE_DO_IMPULSE,
    SCENE_DO_FORCE,
    SCENE_DO_TORQUE,
    SCENE_DO_SPAWN,
    SCENE_DO_REMOVE,
    SCENE_DO_WALK,
    SCENE_DO_LOG,
    SCENE_DO_ATTACH,
    SCENE_DO_JOIN,
} scene_operation;

typedef struct scene_query {
    const char *name; // Never null: reading fills in the default.
    scene_shape shape;
    phys_vec3 origin; // Also an overlap's `position`.
    phys_quat rotation;
    phys_vec3 direction;
    float max_distance; // Infinite if unlimited.
    bool all, triggers;
    uint32_t mask;
    scene_strings ignore; // Patterns of bodies, SCENE_SELF or SCENE_OTHER.
    scene_grid grid;
} scene_query;

// The members of a scene_set that were given.
enum {
    SCENE_SET_POSITION = 1 << 0,
    SCENE_SET_ROTATION = 1 << 1,
    SCENE_SET_VELOCITY = 1 << 2,
    SCENE_SET_ANGULAR_VELOCITY = 1 << 3,
    SCENE_SET_TYPE = 1 << 4,
    SCENE_SET_MASS = 1 << 5,
    SCENE_SET_GRAVITY_SCALE = 1 << 6,
    SCENE_SET_LINEAR_DAMPING = 1 << 7,
    SCENE_SET_ANGULAR_DAMPING = 1 << 8,
    SCENE_SET_LAYER = 1 << 9, // From here to the restitution: of one collider, or all of a body's.
    SCENE_SET_MASK = 1 << 10,
    SCENE_SET_TRIGGER = 1 << 11,
    SCENE_SET_FRICTION = 1 << 12,
    SCENE_SET_RESTITUTION = 1 << 13,
    SCENE_SET_LIMITS = 1 << 14,
    SCENE_SET_MOTOR = 1 << 15,
    SCENE_SET_SPRING = 1 << 16,
    SCENE_SET_GRAVITY = 1 << 17,
};

// A NaN component of a vector or a rotation stands for `null`: it stays as it is.
typedef struct scene_set {
    uint32_t given;
    phys_vec3 position;
    phys_quat rotation;
    phys_vec3 velocity, angular_velocity;
    phys_body_type type;
    float mass, gravity_scale, linear_damping, angular_damping;
    uint32_t layer, mask;
    bool trigger;
    float friction, restitution;
    scene_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    phys_vec3 gravity;
} scene_set;

// An impulse, a force or a torque.
typedef struct scene_push {
    phys_vec3 value;
    phys_vec3 point; // NaN in x for the centre of mass.
} scene_push;

typedef struct scene_walk {
    phys_vec3 velocity;
    float step_height;
    double max_slope; // Degrees.
} scene_walk;

typedef struct scene_action {
    position at;       // In the file.
    const char *label; // What messages call it, if that is not "script[N]".
    const char *note;

    scene_window frame; // Frame 0 by default. Unused by a handler.
    bool handler;       // Whether it runs `on` an event.
    phys_event_kind on;
    const char *self, *other; // Patterns; "*" if left out.
    bool once;
    scene_expect *condition; // Its `if`, in the scene's arena, or null.

    scene_operation operation;
    const char *body, *collider, *joint; // What it acts on, by exact name: at most one is set.
    const char *relative_to;             // For a query or a spawn; null for none.
    union {
        scene_query query;
        scene_set set;
        scene_push push;
        scene_body spawn;
        bool exit_events;
        scene_walk walk;
        scene_collider attach;
        scene_joint join;
    };
} scene_action;

// ---- The whole

typedef struct scene_world {
    phys_vec3 gravity;
    float hz;
    uint32_t substeps;
    bool sleep, continuous;
    float touch_margin;
    const char *note;
} scene_world;

typedef struct scene_log {
    bool events, stay, queries;
    uint32_t states, hash, decimals;
    scene_strings bodies; // Patterns. With `items` null, all that are not static.
    scene_strings joints; // Patterns.
    const char *note;
} scene_log;

// How `check` holds a scene's log to its golden. All zeros is exactly.
typedef struct scene_golden {
    bool none;
    double tolerance;
} scene_golden;

typedef struct scene {
    const char *description, *note, *known_failure; // Each may be null.
    uint32_t frames;
    scene_world world;
    scene_log log;
    scene_golden golden;
    ARRAY(scene_body) bodies;
    ARRAY(scene_joint) joints;
    ARRAY(scene_action) script;
    ARRAY(scene_expect) expect;

    arena arena;
    struct geometry_store *store; // Shared with the scene's copies.
} scene;

// ---- Reading and writing

// A model as a scene. All zeros is an empty one.
typedef struct scene_conversion {
    text scene;         // A scene file that has been read back without a fault.
    text warnings;      // A line for each thing that was left out or changed.
    diagnostics faults; // Why there is no scene.
} scene_conversion;

void scene_conversion_free(scene_conversion *made);

typedef struct scene_options {
    const char *const *roots; // More folders under which a `file` may lie.
    size_t root_count;
    const char *const *settings; // Each is "NAME=VALUE", for a parameter.
    size_t setting_count;
    // For the glTF models that a scene includes. Without it, they are refused.
    outcome (*convert)(const char *path, const text *content, const struct scene_options *options,
                       scene_conversion *out);
} scene_options;

// Reads and checks a scene and builds its geometry; "-" is standard input. `options` may be null.
// Includes and parameters are resolved, so `out` is a plain scene.
// Every fault is added to `faults` or, if there is none, every warning. On failure `out` is left
// empty, and need not be freed.
outcome scene_read(scene *out, const char *path, const scene_options *options, diagnostics *faults);

// How much of a path names a file: all of it, unless it ends in the name of a case.
size_t scene_file_length(const char *path);

typedef struct scene_cases {
    ARRAY(const char *) paths; // For scene_read(). A scene without cases has its own.
    bool overridden;    // Whether a setting gives a value that the scene does not list as a case.
    bool lacks_setting; // Whether one names a parameter that the scene does not have.
    arena strings;
} scene_cases;

// Lists the cases that the path and the settings leave to choose from. False, with none listed, if
// that meets a fault, which scene_read() reports. Free `out` either way.
bool scene_list_cases(scene_cases *out, const char *path, const scene_options *options);
void scene_cases_free(scene_cases *cases);

// As scene_read(), for bytes that are taken to be those of `path`.
outcome scene_parse(scene *out, const char *path, const void *bytes, size_t size,
                    const scene_options *options, diagnostics *faults);

// Writes `from` and reads it back as `out`: how a scene made in memory is checked.
outcome scene_reload(scene *out, const scene *from, diagnostics *faults);

// Appends the scene as JSON that reads back to the same bits, with every `file` inlined. Once
// it is longer than SCENE_MAX_FILE_SIZE, which no reader takes, the rest lacks its geometry.
void scene_write(const scene *in, text *out);

// Writes the scene to a file, atomically; "-" is standard output. Returns 0, or an errno value.
int scene_save(const scene *in, const char *path);

// Appends the JSON Schema of scene files.
void scene_write_schema(text *out);

enum { SCENE_LABEL_SIZE = 32 };

// What messages call an expectation: "expect[N]", written into `room`, or the way to an included
// one.
const char *scene_expect_label(const scene *in, size_t index, char room[SCENE_LABEL_SIZE]);

// ---- Making and editing

// An empty scene with every default.
scene scene_default(void);
void scene_free(scene *in);

// A copy that can be edited and freed apart from the original. False if there is no memory.
bool scene_copy(scene *out, const scene *from);

scene_collider scene_collider_default(void); // A sphere of radius 0.5.
scene_body scene_body_default(const char *name);
scene_joint scene_joint_default(const char *name);
scene_action scene_action_default(scene_operation operation);
scene_expect scene_expect_default(scene_selector selector);

// Finds or builds the geometry with a copy of this data, whose `hull` and `mesh` are ignored. It
// lasts until the scene and its copies are freed. Fails as phys_hull_create() and its kin do.
phys_status scene_add_geometry(scene *in, const scene_geometry *data, const scene_geometry **out);

// Frees the points, indices and heights of all geometry, and keeps what was built from them. The
// scene can still be run, but no longer written.
void scene_drop_sources(scene *in);

// ---- From the data to the library's terms

// The shape borrows its hull or mesh from the scene.
phys_shape scene_shape_build(const scene_shape *shape);
phys_world_def scene_world_def(const scene_world *world);
phys_collider_def scene_collider_def(const scene_collider *collider);
phys_body_def scene_body_def(const scene_body *body); // Without its colliders.

// Without its bodies. `at_a` and `at_b` are their positions; `at_b` is unused for the world.
phys_joint_def scene_joint_def(const scene_joint *joint, phys_vec3 at_a, phys_vec3 at_b);
phys_joint_limits scene_joint_limits(scene_limits limits, phys_joint_type type);

// For every float, scene_radians(scene_degrees(angle)) is that float again.
float scene_radians(double degrees);
double scene_degrees(float radians);

// How many copies there are: 1 without a grid.
uint32_t scene_grid_size(const scene_grid *grid);

// Where a copy is, when the first is at `first`.
phys_vec3 scene_grid_point(const scene_grid *grid, phys_vec3 first, uint32_t copy);

// One coordinate of that, `count` steps along.
static inline float scene_grid_shift(float first, float step, uint32_t count) {
    return count == 0 ? first : (float)(first + (double)step * count);
}

static inline bool scene_grid_is_set(const scene_grid *grid) { return grid->count[0] != 0; }

// Whether the entry is a raycast, a sweep or an overlap.
static inline bool scene_is_query(const scene_action *action) {
    return action->operation <= SCENE_DO_OVERLAP;
}

// Whether a value is a count or a frame, to which no tolerance applies.
static inline bool scene_value_is_whole(scene_value value) {
    return value == SCENE_VALUE_COUNT || value == SCENE_VALUE_FIRST || value == SCENE_VALUE_AT;
}

// Whether the entry selects events or callbacks, and so has two patterns and no `name`.
static inline bool scene_selects_pairs(const scene_expect *entry) {
    return entry->selector == SCENE_SELECT_EVENT || entry->selector == SCENE_SELECT_CALLBACK;
}

// Whether the entry selects bodies or joints.
static inline bool scene_selects_states(const scene_expect *entry) {
    return entry->selector == SCENE_SELECT_BODY || entry->selector == SCENE_SELECT_JOINT;
}

// The entry's check of a value, or null.
static inline const scene_check *scene_find_check(const scene_expect *entry, scene_value value) {
    for (uint32_t i = 0; i < entry->check_count; i++) {
        if (entry->checks[i].value == value) {
            return &entry->checks[i];
        }
    }
    return NULL;
}

// Whether a window that was given holds a frame.
static inline bool scene_window_holds(scene_window window, uint32_t frame) {
    return frame >= window.from && frame <= window.to && (frame - window.from) % window.every == 0;
}

// The words that the file uses, such as "angular_velocity", "raycast" and "box".
const char *scene_value_name(scene_value value);
const char *scene_operation_name(scene_operation operation);
const char *scene_shape_name(phys_shape_type type);

#endif
