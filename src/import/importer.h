// What the stages of an import share. Each stage does nothing of note once there is a fault.
#ifndef IMPORT_IMPORTER_H
#define IMPORT_IMPORTER_H

#include "import/accessors.h"
#include "import/affine.h"

typedef struct model_node {
    const gltf_value *value;
    const gltf_value *motion, *collider, *trigger, *joint; // Each may be null.
    uint32_t mesh;

    uint32_t parent, first_child, next_sibling;
    uint32_t place, end; // It and its descendants are these places of the importer's `order`.
    bool in_scene;
    bool gives_geometry; // Whether some collider or trigger was made from its mesh.

    affine local, world;
    affine unsigned_world; // With the signs of its own scale dropped, as implicit shapes want.
    affine frame;          // Its position and rotation in the world.
    affine gathered;       // Scratch: where it is in the geometry that is being gathered.

    uint32_t mover;   // The nearest node, itself or above it, that has motion.
    uint32_t holder;  // The node whose body holds its collider and trigger.
    uint32_t body;    // The body that was made of it.
    uint32_t carrier; // The nearest node, itself or above it, that has a body.

    phys_mass_data mass; // Of that body, once it has been weighed.
} model_node;

typedef struct layer_filter {
    uint32_t layer, mask;
} layer_filter;

typedef struct importer {
    gltf_document *in;
    const gltf_value *physics; // The model's own KHR_physics_rigid_bodies object, or null.
    const accessor *accessors;

    model_node *nodes;
    uint32_t *order; // Depth first, parents before their children.
    uint32_t node_count;
    bool plain; // No node has physics, so each mesh stands for a static collider.

    const layer_filter *filters;
    string_map body_names;

    uint64_t steps;    // Spent on reading geometry.
    uint64_t elements; // Points and triangles that the scene file will hold.
    scene out;
} importer;

// ---- nodes.c

// Reads the hierarchy, places every node in the world, and marks those of the model's scene.
void nodes_load(importer *job);

// The node that an index stands for, or null.
model_node *node_follow(importer *job, const gltf_value *index);

bool node_is_under(const model_node *node, const model_node *ancestor);

// A direction in the node's space, in the world's. A mirror turns an axis of rotation the other
// way.
triple node_direction(const model_node *node, triple direction, bool is_rotation);

// ---- names.c

// A name that a scene accepts and that is not yet `taken`: the node's own, if that will do.
const char *name_after(importer *job, string_map *taken, const model_node *node,
                       const char *suffix);

// ---- filters.c and surfaces.c

void filters_load(importer *job);

// Gives a collider the material and the filter that `source`, which may be null, names.
void surface_apply(importer *job, const gltf_value *source, scene_collider *out);

// ---- shapes.c and meshes.c
// Each fills in a collider's shape, given the map from the geometry to the collider's frame. False
// if there is none to be had, which has been reported.

bool shape_from_implicit(importer *job, const gltf_value *shape, const model_node *node,
                         const affine *stretch, scene_collider *out);

// `geometry` is null for the node's own mesh.
bool shape_from_meshes(importer *job, const gltf_value *geometry, model_node *node,
                       const affine *stretch, scene_collider *out);

// ---- geometry.c

// Stores a hull or a mesh, whose points it may change. A flat hull with triangles becomes a mesh.
bool shape_from_points(importer *job, const model_node *node, phys_vec3 *points,
                       scene_geometry data, const affine *stretch, scene_shape *out);

// ---- bodies.c and motion.c

void bodies_convert(importer *job);

// Makes a static body with no colliders of a node that has none, for a joint to hold on to.
void bodies_add_anchor(importer *job, model_node *node);

// Once the body has its colliders.
void motion_convert(importer *job, model_node *node, scene_body *out);

// The mass that the engine gives a body.
phys_mass_data motion_weigh(importer *job, model_node *node, const scene_body *body);

// ---- joints.c

void joints_convert(importer *job);

#endif
