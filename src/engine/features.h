// What an engine may declare that it can do, and which of that a scene needs.
#ifndef ENGINE_FEATURES_H
#define ENGINE_FEATURES_H

#include "physsim/adapter.h"
#include "scene/scene.h"

// features.c has each one's word. The first five joints are in the order of phys_joint_type.
typedef enum feature {
    FEATURE_CAPSULES,
    FEATURE_CYLINDERS,
    FEATURE_HULLS,
    FEATURE_MESHES,
    FEATURE_DYNAMIC_MESHES,
    FEATURE_COMPOUNDS,
    FEATURE_KINEMATIC,
    FEATURE_TRIGGERS,
    FEATURE_FILTERS,
    FEATURE_GRAVITY_SCALE,
    FEATURE_DAMPING,
    FEATURE_MAX_SPEED,
    FEATURE_LOCKS,
    FEATURE_SLEEP,
    FEATURE_CONTINUOUS,
    FEATURE_CONTACTS,
    FEATURE_IMPULSES,
    FEATURE_RAYS,
    FEATURE_SWEEPS,
    FEATURE_OVERLAPS,
    FEATURE_PUSHES,
    FEATURE_SET_STATE,
    FEATURE_SET_BODY,
    FEATURE_REMOVE_BODY,
    FEATURE_SET_GRAVITY,
    FEATURE_FIXED_JOINTS,
    FEATURE_BALL_JOINTS,
    FEATURE_HINGES,
    FEATURE_SLIDERS,
    FEATURE_DISTANCE_JOINTS,
    FEATURE_LIMITS,
    FEATURE_MOTORS,
    FEATURE_SPRINGS,
    FEATURE_SET_JOINT,
    FEATURE_JOINT_FORCES,
    FEATURE_WALK,
    // The adapter interface has no place for the rest, so only our own library has them.
    FEATURE_GENERIC_JOINTS,
    FEATURE_GEARS,
    FEATURE_DRIVES,
    FEATURE_JOINT_FRAMES,
    FEATURE_JOINT_TORQUES,
    FEATURE_THRESHOLDS,
    FEATURE_MASS_LAYOUT,
    FEATURE_POSITION_LOCKS,
    FEATURE_DISABLING,
    FEATURE_FORCED_SLEEP,
    FEATURE_MOVE_TO,
    FEATURE_RADIAL_IMPULSES,
    FEATURE_VEHICLES,
    FEATURE_TAPERS,
    FEATURE_RESHAPING,
    FEATURE_CONVEYORS,
    FEATURE_ROLLING_RESISTANCE,
    FEATURE_COMBINE_MODES,
    FEATURE_ONE_WAY,
    FEATURE_GROUPS,
    FEATURE_FLUIDS,
    FEATURE_PAIR_CALLBACKS,
    FEATURE_TRIANGLE_MATERIALS,
    FEATURE_APPROACH_SPEEDS,
    FEATURE_POINT_TESTS,
    FEATURE_FULL_SWEEPS,
    FEATURE_WALKER_STRENGTH,
    FEATURE_COUNT
} feature;

typedef uint64_t feature_set;

#define FEATURE_BIT(which) ((feature_set)1 << (unsigned)(which))
#define FEATURES_ALL (FEATURE_BIT(FEATURE_COUNT) - 1)
#define FEATURES_OF_ADAPTERS (FEATURE_BIT(FEATURE_WALK + 1) - 1)

// Reads what an adapter declares. False, with the reason in `fault`, if a word is unknown or a
// function that it needs is missing.
bool features_read(const phys_adapter *adapter, feature_set *out, text *fault);

// Appends their words, with commas between them.
void features_write(feature_set features, text *out);

// What it takes to run a scene and judge its expectations.
feature_set features_needed(const scene *source);

// The same for its parts.
feature_set features_of_body(const scene_body *body);
feature_set features_of_joint(const scene_joint *joint);
feature_set features_of_action(const scene_action *action);
feature_set features_of_world(const scene_world *world);

#endif
