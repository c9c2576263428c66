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
#define SCENE_NOT_A_ROTATION "only a ball joint's target is a rotation"
#define SCENE_NOT_AN_ANGLE "a ball joint's target is a rotation, not a number"
#define SCENE_NO_DRIVE                                                                             \
    "only a ball joint, a hinge, a slider or a distance joint has a drive of its own"
#define SCENE_NO_AXES "only a generic joint has \"linear\" and \"angular\""
#define SCENE_NO_FRAMES "a gear has no frames"
#define SCENE_NOT_GEARED "a gear ties two different joints, each a hinge or a slider"
#define SCENE_FORWARD_IS_UP "\"forward\" cannot lie along \"up\""
#define SCENE_NO_CELL "the holes leave no cell"
#define SCENE_PATCH_MISPLACED "only a heightfield takes a patch"
#define SCENE_PATCH_OUTSIDE "the patch does not lie within the heightfield's rows and columns"
#define SCENE_NO_WHEELS "the body has no \"vehicle\" to control"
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
    const float *heights; // Row after row. NaN is a hole.
    uint32_t rows, columns;
    float cell[2];
    phys_vec3 scale; // A hull's, which is part of what is built. Unused otherwise.
    const phys_material *materials;
    uint32_t material_count;
    const uint32_t *triangle_materials; // One for each of scene_geometry_triangles(), or null.

    const phys_hull *hull; // What was built from the above.
    const phys_mesh *mesh;
} scene_geometry;

typedef struct scene_shape {
    phys_shape_type type;
    float radius, half_height;
    phys_vec3 half_extents;
    phys_vec3 scale; // A mesh's. A hull's is in its geometry.
    const scene_geometry *geometry;
    bool tapered; // Whether `radius_top` counts.
    float radius_top;
} scene_shape;

// ---- Bodies and joints

// Copies are numbered with x fastest, then y, then z.
typedef struct scene_grid {
    uint32_t count[3]; // All 0 for no grid.
    phys_vec3 step;
} scene_grid;

typedef struct scene_fluid {
    bool enabled;
    float density, drag;
    phys_vec3 velocity;
} scene_fluid;

typedef struct scene_collider {
    const char *name; // Null if it has none.
    const char *note;
    scene_shape shape;
    phys_vec3 offset;
    phys_quat rotation;
    bool trigger;
    uint32_t layer, mask;
    float friction, restitution;
    float density; // 0 for none.
    phys_vec3 surface_velocity;
    float rolling_resistance;
    phys_combine friction_combine, restitution_combine;
    phys_vec3 one_way; // Zero for none.
    uint32_t group;
    scene_fluid fluid;
    bool callbacks;
} scene_collider;

// Its lists are in the scene's arena.
typedef struct scene_vehicle {
    struct {
        phys_wheel_def *items;
        uint32_t count;
    } wheels;
    struct {
        phys_anti_roll_bar *items;
        uint32_t count;
    } bars;
    phys_vec3 up, forward;
    uint32_t mask;
} scene_vehicle;

// A point that may be left out.
typedef struct scene_point {
    bool enabled;
    phys_vec3 value;
} scene_point;

typedef struct scene_body {
    const char *name; // Never null: reading fills in the default.
    const char *note;
    phys_body_type type;
    phys_vec3 position;
    phys_quat rotation;
    phys_vec3 velocity, angular_velocity;
    float mass, density; // A density of 0 is none.
    float gravity_scale, linear_damping, angular_damping, max_speed;
    uint32_t lock_rotation, lock_position; // PHYS_AXIS_* bits.
    bool can_sleep, asleep;
    bool disabled; // The opposite of the key `enabled`.
    bool fixed_mass;
    scene_point centre_of_mass;
    phys_vec3 inertia; // Zero for that of its solids.
    phys_quat inertia_rotation;
    scene_vehicle *vehicle;    // In the scene's arena, or null.
    scene_collider *colliders; // In the scene's arena. There may be none.
    uint32_t collider_count;
    scene_grid grid;
} scene_body;

// In degrees for a hinge or a ball, else in metres: see scene_joint_limits().
typedef struct scene_limits {
    bool enabled;
    double min, max;
} scene_limits;

// Where a drive pulls to.
typedef struct scene_target {
    bool is_rotation; // As a ball joint's is, unless it is 0.
    double value;     // In the units of the joint's limits.
    phys_quat rotation;
} scene_target;

// Begin from scene_drive_default().
typedef struct scene_drive {
    bool enabled;
    scene_target target;
    float speed, stiffness, damping, max_force;
} scene_drive;

// One of a generic joint's axes. All zeros is locked.
typedef struct scene_axis {
    bool free;
    bool keep; // In a set: the axis stays as it is.
    scene_limits limits;
    scene_drive drive;
} scene_axis;

// Three in the scene's arena, or none for all locked.
typedef struct scene_axes {
    scene_axis *items;
    uint32_t count;
} scene_axes;

// A joint's frame on one of its bodies, or in the world.
typedef struct scene_frame {
    bool enabled;
    phys_vec3 position;
    phys_quat rotation;
} scene_frame;

typedef struct scene_joint {
    const char *name; // Never null: reading fills in the default.
    const char *note;
    phys_joint_type type;
    const char *a, *b; // `b` is null for the world. A gear has neither.
    // NaN in x if it was left out: `anchor` is then where `a` is, and `anchor_b` where `b` is (or
    // the origin, for the world).
    phys_vec3 anchor, anchor_b;
    phys_vec3 axis;
    scene_limits limits;
    double cone; // Degrees; negative for none.
    phys_joint_motor motor;
    phys_joint_spring spring;
    float break_force, break_torque; // 0 for never.
    bool collide;
    scene_drive drive;
    scene_frame frame_a, frame_b; // With either, the anchors, `axis` and `rotation` are unused.
    phys_quat rotation;           // Of a generic joint's axes.
    scene_axes linear, angular;
    const char *joints[2]; // A gear's.
    float ratio;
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
    SCENE_SELECT_WHEELS,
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
    SCENE_VALUE_TRIANGLE,
    SCENE_VALUE_MATERIAL,
    SCENE_VALUE_ENABLED,
    SCENE_VALUE_TORQUE,
    SCENE_VALUE_LINEAR,
    SCENE_VALUE_ANGULAR,
    SCENE_VALUE_COMPRESSION,
    SCENE_VALUE_SPIN,
    SCENE_VALUE_LOAD,
    SCENE_VALUE_SLIP_RATIO,
    SCENE_VALUE_SLIP_ANGLE,
} scene_value;

enum { SCENE_VALUES = SCENE_VALUE_SLIP_ANGLE + 1 };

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
    const char *name; // The pattern of a query, a joint or a body, which may stand for its wheels.
    phys_event_kind event;
    const char *between[2]; // "*" if left out. A callback's `self` and `other`.
    const char *relative_to;
    scene_window frame;
    uint32_t nth; // The match, hit or wheel that is described, from 1; 0 if none is named.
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
    SCENE_DO_POINT,
    SCENE_DO_MOVE_TO,
    SCENE_DO_RADIAL_IMPULSE,
    SCENE_DO_PAIR,
} scene_operation;

typedef struct scene_query {
    const char *name; // Never null: reading fills in the default.
    scene_shape shape;
    phys_vec3 origin; // Also the `position` of an overlap or a point test.
    phys_quat rotation;
    phys_vec3 direction;
    float max_distance; // Infinite if unlimited.
    bool all, triggers, initial_overlaps;
    uint32_t mask;
    scene_strings ignore; // Patterns of bodies, SCENE_SELF or SCENE_OTHER.
    scene_grid grid;
} scene_query;

// The members of a scene_set that were given.
#define SCENE_BIT(bit) (UINT64_C(1) << (bit))
#define SCENE_SET_POSITION SCENE_BIT(0)
#define SCENE_SET_ROTATION SCENE_BIT(1)
#define SCENE_SET_VELOCITY SCENE_BIT(2)
#define SCENE_SET_ANGULAR_VELOCITY SCENE_BIT(3)
#define SCENE_SET_TYPE SCENE_BIT(4)
#define SCENE_SET_MASS SCENE_BIT(5)
#define SCENE_SET_GRAVITY_SCALE SCENE_BIT(6)
#define SCENE_SET_LINEAR_DAMPING SCENE_BIT(7)
#define SCENE_SET_ANGULAR_DAMPING SCENE_BIT(8)
#define SCENE_SET_LAYER SCENE_BIT(9)
#define SCENE_SET_MASK SCENE_BIT(10)
#define SCENE_SET_TRIGGER SCENE_BIT(11)
#define SCENE_SET_FRICTION SCENE_BIT(12)
#define SCENE_SET_RESTITUTION SCENE_BIT(13)
#define SCENE_SET_LIMITS SCENE_BIT(14)
#define SCENE_SET_MOTOR SCENE_BIT(15)
#define SCENE_SET_SPRING SCENE_BIT(16)
#define SCENE_SET_GRAVITY SCENE_BIT(17)
#define SCENE_SET_DENSITY SCENE_BIT(18)
#define SCENE_SET_MAX_SPEED SCENE_BIT(19)
#define SCENE_SET_LOCK_ROTATION SCENE_BIT(20)
#define SCENE_SET_LOCK_POSITION SCENE_BIT(21)
#define SCENE_SET_CAN_SLEEP SCENE_BIT(22)
#define SCENE_SET_FIXED_MASS SCENE_BIT(23)
#define SCENE_SET_CENTRE_OF_MASS SCENE_BIT(24)
#define SCENE_SET_INERTIA SCENE_BIT(25)
#define SCENE_SET_INERTIA_ROTATION SCENE_BIT(26)
#define SCENE_SET_ENABLED SCENE_BIT(27)
#define SCENE_SET_ASLEEP SCENE_BIT(28)
#define SCENE_SET_VEHICLE SCENE_BIT(29)
#define SCENE_SET_STEER SCENE_BIT(30)
#define SCENE_SET_TORQUE SCENE_BIT(31)
#define SCENE_SET_BRAKE SCENE_BIT(32)
#define SCENE_SET_HANDBRAKE SCENE_BIT(33)
#define SCENE_SET_SURFACE_VELOCITY SCENE_BIT(34)
#define SCENE_SET_ROLLING_RESISTANCE SCENE_BIT(35)
#define SCENE_SET_FRICTION_COMBINE SCENE_BIT(36)
#define SCENE_SET_RESTITUTION_COMBINE SCENE_BIT(37)
#define SCENE_SET_ONE_WAY SCENE_BIT(38)
#define SCENE_SET_GROUP SCENE_BIT(39)
#define SCENE_SET_FLUID SCENE_BIT(40)
#define SCENE_SET_CALLBACKS SCENE_BIT(41)
#define SCENE_SET_OFFSET SCENE_BIT(42)
#define SCENE_SET_GEOMETRY SCENE_BIT(43)
#define SCENE_SET_PATCH SCENE_BIT(44)
#define SCENE_SET_DRIVE SCENE_BIT(45)
#define SCENE_SET_LINEAR SCENE_BIT(46)
#define SCENE_SET_ANGULAR SCENE_BIT(47)
#define SCENE_SET_BREAK_FORCE SCENE_BIT(48)
#define SCENE_SET_BREAK_TORQUE SCENE_BIT(49)
#define SCENE_SET_FRAME_A SCENE_BIT(50)
#define SCENE_SET_FRAME_B SCENE_BIT(51)
#define SCENE_SET_SLEEP_SPEED SCENE_BIT(52)
#define SCENE_SET_SLEEP_TIME SCENE_BIT(53)
#define SCENE_SET_BOUNCE_SPEED SCENE_BIT(54)
#define SCENE_SET_HIT_SPEED SCENE_BIT(55)

// The keys that only phys_body_update() changes. With any of them, that one call also takes the
// mass, the density, the gravity scale and the damping.
#define SCENE_SET_BODY_UPDATE                                                                      \
    (SCENE_SET_MAX_SPEED | SCENE_SET_LOCK_ROTATION | SCENE_SET_LOCK_POSITION |                     \
     SCENE_SET_CAN_SLEEP | SCENE_SET_FIXED_MASS | SCENE_SET_CENTRE_OF_MASS | SCENE_SET_INERTIA |   \
     SCENE_SET_INERTIA_ROTATION)
// Likewise for phys_collider_update(), on one collider or all of a body's. So are the density and
// the rotation, in a set of a collider.
#define SCENE_SET_COLLIDER_UPDATE                                                                  \
    (SCENE_SET_SURFACE_VELOCITY | SCENE_SET_ROLLING_RESISTANCE | SCENE_SET_FRICTION_COMBINE |      \
     SCENE_SET_RESTITUTION_COMBINE | SCENE_SET_ONE_WAY | SCENE_SET_GROUP | SCENE_SET_FLUID |       \
     SCENE_SET_CALLBACKS | SCENE_SET_OFFSET | SCENE_SET_GEOMETRY | SCENE_SET_PATCH)
#define SCENE_SET_CONTROLS                                                                         \
    (SCENE_SET_STEER | SCENE_SET_TORQUE | SCENE_SET_BRAKE | SCENE_SET_HANDBRAKE)
#define SCENE_SET_THRESHOLDS                                                                       \
    (SCENE_SET_SLEEP_SPEED | SCENE_SET_SLEEP_TIME | SCENE_SET_BOUNCE_SPEED | SCENE_SET_HIT_SPEED)

// A NaN component of a vector or a rotation stands for `null`: it stays as it is. That does not
// hold for `centre_of_mass`, `inertia` and `one_way`, which are replaced whole.
typedef struct scene_set {
    uint64_t given;
    phys_vec3 position;
    phys_quat rotation; // Of a body, or of a collider on its body.
    phys_vec3 velocity, angular_velocity;
    phys_body_type type;
    float mass, density, gravity_scale, linear_damping, angular_damping, max_speed;
    uint32_t lock_rotation, lock_position;
    bool can_sleep, fixed_mass, enabled, asleep;
    scene_point centre_of_mass;
    phys_vec3 inertia;
    phys_quat inertia_rotation;
    scene_vehicle *vehicle; // Null takes the wheels away.
    double steer;           // Degrees.
    float torque, brake, handbrake;

    uint32_t layer, mask, group;
    bool trigger, callbacks;
    float friction, restitution, rolling_resistance;
    phys_combine friction_combine, restitution_combine;
    phys_vec3 surface_velocity, one_way, offset;
    scene_fluid fluid;
    scene_shape *geometry;    // In the scene's arena,
    phys_height_patch *patch; // as this is, with its heights.

    scene_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    scene_drive drive;
    scene_axes linear, angular;
    float break_force, break_torque;
    scene_frame frame_a, frame_b;

    phys_vec3 gravity;
    float sleep_speed, sleep_time, bounce_speed, hit_speed;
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
    float mass, push_force;
} scene_walk;

// A NaN component stays as it is, and all are NaN by default.
typedef struct scene_move {
    phys_vec3 position;
    phys_quat rotation;
    uint32_t frames;
} scene_move;

// What the contact callbacks say of two colliders, until another entry names the same two.
typedef struct scene_pair {
    const char *between[2];
    bool meet;    // The filter's answer.
    bool enabled; // This and the rest are phys_contact_settings. NaN leaves one as it would be.
    float friction, restitution, rolling_resistance;
    phys_vec3 surface_velocity; // Of the second along the first; NaN in x if it is left out.
} scene_pair;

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
    const char *relative_to;             // For a query, a spawn or a radial impulse; or null.
    union {
        scene_query query;
        scene_set set;
        scene_push push;
        scene_body spawn;
        bool exit_events;
        scene_walk walk;
        scene_collider attach;
        scene_joint join;
        scene_move move;
        phys_radial_impulse_def blast;
        scene_pair pair;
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
    float sleep_speed, sleep_time, bounce_speed, hit_speed;
} scene_world;

typedef struct scene_log {
    bool events, stay, queries;
    uint32_t states, hash, decimals;
    scene_strings bodies; // Patterns. With `items` null, all that are not static.
    scene_strings joints; // Patterns.
    scene_strings wheels; // Patterns of bodies.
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

// Appends one script entry, as scene_write() does.
void scene_write_entry(const scene_action *action, text *out);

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
scene_fluid scene_fluid_default(void); // Still water.
scene_vehicle scene_vehicle_default(void);
scene_drive scene_drive_default(void); // Enabled, as phys_joint_drive_default() is.
scene_action scene_action_default(scene_operation operation);
scene_expect scene_expect_default(scene_selector selector);

// Finds or builds the geometry with a copy of this data, whose `hull` and `mesh` are ignored. It
// lasts until the scene and its copies are freed. Fails as phys_hull_create() and its kin do.
phys_status scene_add_geometry(scene *in, const scene_geometry *data, const scene_geometry **out);

// Frees the points, indices and heights of all geometry, and keeps what was built from them. The
// scene can still be run, but no longer written.
void scene_drop_sources(scene *in);

// Frees the list of joints, which a run no longer reads once it is open, unless it is to be saved.
void scene_drop_joints(scene *in);

// How many triangles a mesh or heightfield lists, holes and those without area included.
static inline uint64_t scene_geometry_triangles(const scene_geometry *data) {
    return data->rows > 0 ? 2 * (uint64_t)(data->rows - 1) * (data->columns - 1)
                          : data->triangle_count;
}

// ---- From the data to the library's terms

// The shape borrows its hull or mesh from the scene.
phys_shape scene_shape_build(const scene_shape *shape);
phys_world_def scene_world_def(const scene_world *world);
phys_collider_def scene_collider_def(const scene_collider *collider);
phys_body_def scene_body_def(const scene_body *body); // Without its colliders and wheels.
phys_fluid scene_fluid_def(scene_fluid fluid);
phys_vehicle_def scene_vehicle_def(const scene_vehicle *vehicle); // No wheels for null.

// Without its bodies, or a gear's joints. `at_a` and `at_b` are the bodies' positions; `at_b` is
// unused for the world. See also pose_complete_frames().
phys_joint_def scene_joint_def(const scene_joint *joint, phys_vec3 at_a, phys_vec3 at_b);
phys_joint_limits scene_joint_limits(scene_limits limits, phys_joint_type type);
phys_joint_drive scene_joint_drive(const scene_drive *drive, phys_joint_type type);
phys_joint_axis scene_joint_axis(const scene_axis *axis, bool angular);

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

// Whether the entry is a raycast, a sweep, an overlap or a point test.
static inline bool scene_is_query(const scene_action *action) {
    return action->operation <= SCENE_DO_OVERLAP || action->operation == SCENE_DO_POINT;
}

// Whether a joint of this type has limits, a motor and a drive.
static inline bool scene_joint_has_one_axis(phys_joint_type type) {
    return type >= PHYS_JOINT_BALL && type <= PHYS_JOINT_DISTANCE;
}

// Whether a value is a count, a frame or an index, to which no tolerance applies.
static inline bool scene_value_is_whole(scene_value value) {
    return value == SCENE_VALUE_COUNT || value == SCENE_VALUE_FIRST || value == SCENE_VALUE_AT ||
           value == SCENE_VALUE_TRIANGLE || value == SCENE_VALUE_MATERIAL;
}

// Whether the entry selects events or callbacks, and so has two patterns and no `name`.
static inline bool scene_selects_pairs(const scene_expect *entry) {
    return entry->selector == SCENE_SELECT_EVENT || entry->selector == SCENE_SELECT_CALLBACK;
}

// Whether the entry selects bodies, joints or wheels.
static inline bool scene_selects_states(const scene_expect *entry) {
    return entry->selector == SCENE_SELECT_BODY || entry->selector == SCENE_SELECT_JOINT ||
           entry->selector == SCENE_SELECT_WHEELS;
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

// Whether the library takes these principal moments of inertia.
bool scene_moments_are_sound(const float moments[3]);

#endif
