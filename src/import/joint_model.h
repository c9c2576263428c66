// A model's joint, axis by axis: what limits.c and drives.c read, and joints.c writes out.
#ifndef IMPORT_JOINT_MODEL_H
#define IMPORT_JOINT_MODEL_H

#include "import/importer.h"

enum { LINEAR, ANGULAR };

// In metres or radians. An end that is not limited is infinite.
typedef struct range {
    double min, max;
} range;

#define UNBOUNDED ((range){-INFINITY, INFINITY})

// Its force is stiffness * (position - x) + damping * (velocity - v), within `max_force`.
typedef struct drive {
    double stiffness, damping, position, velocity, max_force;
} drive;

typedef struct model_axis {
    range span;
    drive drive; // All zeros for none.
} model_axis;

// It measures `connected` in the frame of `node`.
typedef struct joint_model {
    importer *job;
    const model_node *node;
    model_node *connected;
    model_node *movers[2]; // The nodes of the dynamic bodies that it joins, or null.
    model_axis axes[2][3]; // LINEAR or ANGULAR, then the axis.
    model_axis distance;   // Between the two nodes.
    double cone;           // Half its angle,
    uint32_t cone_axis;    // and its axis, or NO_INDEX.
} joint_model;

static inline bool axis_is_locked(const model_axis *axis) {
    return axis->span.min == 0 && axis->span.max == 0;
}

static inline bool axis_is_limited(const model_axis *axis) {
    return !isinf(axis->span.min) || !isinf(axis->span.max);
}

static inline bool axis_is_driven(const model_axis *axis) {
    return axis->drive.max_force > 0 && !axis_is_locked(axis);
}

static inline bool axis_is_loose(const model_axis *axis) {
    return !axis_is_limited(axis) && !axis_is_driven(axis);
}

static inline int axes_count(const model_axis axes[3], bool (*test)(const model_axis *)) {
    return test(&axes[0]) + test(&axes[1]) + test(&axes[2]);
}

void limits_read(joint_model *joint, const gltf_value *limits);

// Once the joint has its limits and its movers.
void drives_read(joint_model *joint, const gltf_value *drives);

// Adds a force to that of the axis's drive. `source` is what a warning names.
void drive_add(gltf_document *in, const gltf_value *source, drive more, model_axis *axis);

#endif
