// How a body moves, and what it weighs.
#include "import/importer.h"

#define WATER_DENSITY 1000.0f
#define LEAST_MASS 1e-20
#define MOST_MASS 1e30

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

static void read_mass(gltf_document *in, const model_node *node, scene_body *out) {
    const gltf_value *value = gltf_member(in, node->motion, "mass");
    double mass = gltf_amount(in, value, 1);
    if (!value) {
        out->density = has_volume(out) ? WATER_DENSITY : 0;
    } else if (mass == 0 && out->type == PHYS_BODY_DYNAMIC) {
        document_warn(in, value, "0 stands for infinite, so the body becomes kinematic");
        out->type = PHYS_BODY_KINEMATIC;
    } else if (mass >= LEAST_MASS && mass <= MOST_MASS) {
        out->mass = (float)mass;
    } else if (mass != 0) {
        document_fail(in, value, "%g is not from 1e-20 to 1e30", mass);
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

// A moment of zero stands for infinite, which a lock on a world axis can express.
static void read_inertia(gltf_document *in, const model_node *node, scene_body *out) {
    const gltf_value *diagonal = gltf_member(in, node->motion, "inertiaDiagonal");
    const gltf_value *orientation = gltf_member(in, node->motion, "inertiaOrientation");
    double moments[3] = {1, 1, 1};
    double turn[4] = {0, 0, 0, 1};
    gltf_numbers(in, orientation, turn, 4);
    if (!gltf_numbers(in, diagonal, moments, 3)) {
        if (orientation) {
            document_warn(in, orientation, "left out: the inertia comes from the colliders");
        }
        return;
    }
    if (moments[0] == 0 && moments[1] == 0 && moments[2] == 0) {
        out->lock_rotation = PHYS_AXIS_X | PHYS_AXIS_Y | PHYS_AXIS_Z;
    } else {
        affine principal = affine_from_quaternion(turn);
        for (int i = 0; i < 3; i++) {
            if (gltf_amount(in, &diagonal->items[i], 1) == 0) {
                out->lock_rotation |=
                    world_axis_along(node_direction(node, principal.axes[i], true));
            }
        }
        document_warn(in, diagonal, "%s: the inertia comes from the colliders",
                      out->lock_rotation ? "only its locked axes are kept" : "left out");
    }
    if (out->lock_rotation && triple_length(triple_of(out->angular_velocity)) > 0) {
        document_warn(in, diagonal, "angular velocity about a locked axis is lost");
    }
}

static void check_centre(importer *job, model_node *node, const scene_body *body) {
    const gltf_value *value = gltf_member(job->in, node->motion, "centerOfMass");
    triple wanted = {{0, 0, 0}};
    if (!gltf_numbers(job->in, value, wanted.at, 3) || !document_is_sound(job->in)) {
        return;
    }
    affine stretch = affine_relative(&node->frame, &node->world);
    triple ours = triple_of(motion_weigh(job, node, body).centre);
    double distance = triple_length(triple_add(affine_direction(&stretch, wanted), ours, -1));
    if (distance > 1e-4) {
        document_warn(job->in, value,
                      "left out: the centre of mass is that of the colliders, %.3g m away",
                      distance);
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
    read_mass(in, node, out);
    if (out->type == PHYS_BODY_DYNAMIC) {
        read_inertia(in, node, out);
    }
    check_centre(job, node, out);
}
