// How a body moves, and what it weighs.
#include "import/importer.h"

#define WATER_DENSITY 1000.0f
#define LEAST_MASS 1e-20
#define MOST_MASS 1e30
#define EVERY_AXIS (PHYS_AXIS_X | PHYS_AXIS_Y | PHYS_AXIS_Z)

static phys_mass_data weigh(importer *job, const model_node *node, const scene_body *body) {
    phys_collider_def *colliders = calloc(body->collider_count + 1, sizeof *colliders);
    for (uint32_t i = 0; colliders && i < body->collider_count; i++) {
        colliders[i] = scene_collider_def(&body->colliders[i]);
    }
    phys_body_def def = scene_body_def(body);
    def.colliders = colliders;
    def.collider_count = body->collider_count;
    phys_world_def settings = phys_world_def_default();
    phys_world *world = NULL;
    phys_body_id id = {0};
    phys_mass_data mass = {.mass = 1};
    phys_status status = colliders ? phys_world_create(&settings, &world) : PHYS_ERROR_MEMORY;
    status = status == PHYS_OK ? phys_body_create(world, &def, &id) : status;
    status = status == PHYS_OK ? phys_body_get_mass(world, id, &mass) : status;
    if (status == PHYS_ERROR_MEMORY) {
        document_out_of_memory(job->in);
    } else if (status != PHYS_OK) {
        document_fail(job->in, node->motion, "the engine cannot make a body of this size and mass");
    }
    phys_world_destroy(world);
    free(colliders);
    return mass;
}

phys_mass_data motion_weigh(importer *job, model_node *node, const scene_body *body) {
    if (node->mass.mass == 0) {
        node->mass = weigh(job, node, body);
    }
    return node->mass;
}

static bool has_volume(const scene_body *body) {
    bool solid = false;
    for (uint32_t i = 0; i < body->collider_count; i++) {
        const scene_shape *shape = &body->colliders[i].shape;
        if (body->colliders[i].trigger) {
            continue;
        }
        if (shape->type == PHYS_SHAPE_MESH && !phys_mesh_is_closed(shape->geometry->mesh)) {
            return false;
        }
        solid = true;
    }
    return solid;
}

static phys_vec3 read_velocity(gltf_document *in, const model_node *node, const char *key,
                               bool angular) {
    const gltf_value *value = gltf_member(in, node->motion, key);
    triple local = {{0, 0, 0}};
    gltf_numbers(in, value, local.at, 3);
    if (triple_length(local) > PHYS_MAX_LENGTH) {
        document_fail(in, value, "it passes the limit of 1000000");
        return (phys_vec3){0, 0, 0};
    }
    return triple_narrow(node_direction(node, local, angular));
}

static bool is_zero(phys_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

static float within_mass_range(gltf_document *in, const gltf_value *value, double amount) {
    bool sound = (amount >= LEAST_MASS && amount <= MOST_MASS) ||
                 document_fail(in, value, "%g is not from 1e-20 to 1e30", amount);
    return sound ? (float)amount : 1;
}

// Zero stands for infinite. Such a body can still be turned if it has a finite inertia.
static void read_mass(gltf_document *in, const model_node *node, scene_body *out) {
    const gltf_value *value = gltf_member(in, node->motion, "mass");
    double mass = gltf_amount(in, value, 1);
    if (!value) {
        out->density = has_volume(out) ? WATER_DENSITY : 0;
    } else if (mass != 0) {
        out->mass = within_mass_range(in, value, mass);
    } else if (is_zero(out->inertia)) {
        out->type = PHYS_BODY_KINEMATIC;
        out->lock_rotation = 0;
    } else {
        out->lock_position = EVERY_AXIS;
        if (!is_zero(out->velocity)) {
            document_warn(in, value, "its position is locked, so its linear velocity is lost");
        }
    }
}

// The bit of the world axis that a unit vector lies along, or 0.
static uint32_t world_axis_along(triple direction) {
    static const uint32_t bits[] = {PHYS_AXIS_X, PHYS_AXIS_Y, PHYS_AXIS_Z};
    for (int i = 0; i < 3; i++) {
        if (fabs(direction.at[i]) > 1 - 1e-6) {
            return bits[i];
        }
    }
    return 0;
}

// The world axes that infinite moments lie along. With two, the finite one decides.
static uint32_t locks_for(const affine *principal, const double moments[3], int finite) {
    for (int i = 0; i < 3 && finite > 0; i++) {
        uint32_t axis = world_axis_along(principal->axes[i]);
        if (axis && (moments[i] > 0) == (finite == 1) && finite < 3) {
            return finite == 1 ? EVERY_AXIS & ~axis : axis;
        }
    }
    return finite == 0 ? EVERY_AXIS : 0;
}

// Locks the world axes that it can, and gives the infinite moments values that a body can have: no
// one moment is more than the sum of the other two.
static void replace_infinities(gltf_document *in, const gltf_value *diagonal,
                               const affine *principal, double moments[3], scene_body *out) {
    int finite = (moments[0] > 0) + (moments[1] > 0) + (moments[2] > 0);
    double stand_in = moments[0] + moments[1] + moments[2];
    out->lock_rotation = locks_for(principal, moments, finite);
    if (finite == 2) {
        document_warn(in, diagonal, "its infinite moment becomes %s",
                      out->lock_rotation ? "a lock on the world's axis, which does not turn with it"
                                         : "the sum of the other two");
    } else if (finite == 1 && !out->lock_rotation) {
        document_warn(in, diagonal, "its infinite moments become a thousand times the other");
        stand_in *= 1000;
    }
    for (int i = 0; i < 3; i++) {
        moments[i] = moments[i] > 0 ? moments[i] : (stand_in < MOST_MASS ? stand_in : MOST_MASS);
    }
    phys_vec3 spin = out->angular_velocity;
    if ((out->lock_rotation & PHYS_AXIS_X && spin.x != 0) ||
        (out->lock_rotation & PHYS_AXIS_Y && spin.y != 0) ||
        (out->lock_rotation & PHYS_AXIS_Z && spin.z != 0)) {
        document_warn(in, diagonal, "angular velocity about a locked axis is lost");
    }
}

static affine read_principal_axes(gltf_document *in, const model_node *node,
                                  const gltf_value *orientation) {
    double turn[4];
    gltf_rotation(in, orientation, turn);
    affine axes = affine_from_quaternion(turn);
    for (int i = 0; i < 3; i++) {
        axes.axes[i] = node_direction(node, axes.axes[i], false);
    }
    return affine_rigid_part(&axes);
}

// A moment of zero stands for infinite.
static void read_inertia(gltf_document *in, const model_node *node, scene_body *out) {
    const gltf_value *diagonal = gltf_member(in, node->motion, "inertiaDiagonal");
    const gltf_value *orientation = gltf_member(in, node->motion, "inertiaOrientation");
    affine principal = read_principal_axes(in, node, orientation);
    double moments[3] = {1, 1, 1};
    if (!gltf_numbers(in, diagonal, moments, 3)) {
        if (orientation) {
            document_warn(in, orientation, "left out: there is no inertiaDiagonal to turn");
        }
        return;
    }
    for (int i = 0; i < 3; i++) {
        moments[i] = moments[i] == 0 ? 0 : within_mass_range(in, &diagonal->items[i], moments[i]);
    }
    replace_infinities(in, diagonal, &principal, moments, out);
    if (out->lock_rotation == EVERY_AXIS) {
        return;
    }
    if (!scene_moments_are_sound(
            (const float[]){(float)moments[0], (float)moments[1], (float)moments[2]})) {
        document_warn(in, diagonal, "left out: no body has such moments");
        return;
    }
    principal = affine_relative(&node->frame, &principal);
    out->inertia = triple_narrow((triple){{moments[0], moments[1], moments[2]}});
    out->inertia_rotation = affine_rotation(&principal);
}

static void read_centre(gltf_document *in, const model_node *node, scene_body *out) {
    const gltf_value *value = gltf_member(in, node->motion, "centerOfMass");
    triple centre = {{0, 0, 0}};
    if (!gltf_numbers(in, value, centre.at, 3)) {
        return;
    }
    affine stretch = affine_relative(&node->frame, &node->world);
    centre = affine_direction(&stretch, centre);
    if (triple_is_within_reach(centre)) {
        out->centre_of_mass = (scene_point){true, triple_narrow(centre)};
    } else {
        document_fail(in, value, "it passes the limit of 1000000 m");
    }
}

void motion_convert(importer *job, model_node *node, scene_body *out) {
    gltf_document *in = job->in;
    document_warn_of_other_keys(in, node->motion,
                                "isKinematic mass centerOfMass inertiaDiagonal inertiaOrientation "
                                "linearVelocity angularVelocity gravityFactor");
    bool kinematic = gltf_flag(in, gltf_member(in, node->motion, "isKinematic"));
    out->type = kinematic ? PHYS_BODY_KINEMATIC : PHYS_BODY_DYNAMIC;
    out->velocity = read_velocity(in, node, "linearVelocity", false);
    out->angular_velocity = read_velocity(in, node, "angularVelocity", true);
    out->gravity_scale = (float)gltf_number(in, gltf_member(in, node->motion, "gravityFactor"), 1);
    double speed = triple_length(triple_of(out->velocity));
    out->max_speed = speed > out->max_speed ? (float)speed : out->max_speed;
    if (out->type == PHYS_BODY_DYNAMIC) {
        read_inertia(in, node, out);
    }
    read_mass(in, node, out);
    read_centre(in, node, out);
}
