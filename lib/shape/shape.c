#include "shape/shape.h"

#include "shape/hull.h"
#include "shape/mesh.h"
#include "shape/round.h"

// The bytes that a shape's type leaves unused are zero, so that equal shapes have equal bytes.
static phys_shape blank_shape(phys_shape_type type) {
    phys_shape shape;
    memset(&shape, 0, sizeof shape);
    shape.type = type;
    return shape;
}

static phys_shape round_shape(phys_shape_type type, float radius, float half_height) {
    phys_shape shape = blank_shape(type);
    shape.round.radius = radius;
    shape.round.half_height = half_height;
    return shape;
}

phys_shape phys_shape_sphere(float radius) { return round_shape(PHYS_SHAPE_SPHERE, radius, 0); }

phys_shape phys_shape_capsule(float radius, float half_height) {
    return round_shape(PHYS_SHAPE_CAPSULE, radius, half_height);
}

phys_shape phys_shape_cylinder(float radius, float half_height) {
    return round_shape(PHYS_SHAPE_CYLINDER, radius, half_height);
}

static phys_shape tapered(phys_shape shape, float radius_top) {
    if (radius_top != shape.round.radius) {
        shape.round.radius_top = radius_top;
        shape.round.tapered = true;
    }
    return shape;
}

phys_shape phys_shape_tapered_capsule(float radius, float radius_top, float half_height) {
    return tapered(phys_shape_capsule(radius, half_height), radius_top);
}

phys_shape phys_shape_tapered_cylinder(float radius, float radius_top, float half_height) {
    return tapered(phys_shape_cylinder(radius, half_height), radius_top);
}

phys_shape phys_shape_box(phys_vec3 half_extents) {
    phys_shape shape = blank_shape(PHYS_SHAPE_BOX);
    shape.half_extents = half_extents;
    return shape;
}

phys_shape phys_shape_hull(const phys_hull *hull) {
    phys_shape shape = blank_shape(PHYS_SHAPE_HULL);
    shape.hull = hull;
    return shape;
}

static phys_shape_type type_of_mesh(const phys_mesh *mesh) {
    return mesh && mesh->is_heightfield ? PHYS_SHAPE_HEIGHTFIELD : PHYS_SHAPE_MESH;
}

phys_shape phys_shape_mesh(const phys_mesh *mesh, phys_vec3 scale) {
    phys_shape shape = blank_shape(type_of_mesh(mesh));
    shape.mesh.data = mesh;
    shape.mesh.scale = scale;
    return shape;
}

static bool is_length(float length) { return length > 0 && length <= PHYS_MAX_LENGTH; }

static bool are_radii(float bottom, float top) {
    return bottom >= 0 && top >= 0 && is_length(float_max(bottom, top));
}

static bool mesh_is_valid(const phys_shape *shape) {
    const phys_mesh_shape *mesh = &shape->mesh;
    if (!mesh->data || shape->type != type_of_mesh(mesh->data) || !vec3_is_finite(mesh->scale) ||
        vec3_smallest(vec3_abs(mesh->scale)) == 0) {
        return false;
    }
    phys_aabb bounds = mesh_bounds(mesh);
    return vec3_is_within(bounds.min, PHYS_MAX_LENGTH) &&
           vec3_is_within(bounds.max, PHYS_MAX_LENGTH);
}

bool phys_shape_is_valid(const phys_shape *shape) {
    if (!shape) {
        return false;
    }
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
        return is_length(shape->round.radius) && shape->round.half_height == 0 &&
               !shape->round.tapered;
    case PHYS_SHAPE_CAPSULE:
    case PHYS_SHAPE_CYLINDER:
        return are_radii(shape->round.radius, phys_shape_radius_top(shape)) &&
               is_length(shape->round.half_height);
    case PHYS_SHAPE_BOX:
        return is_length(shape->half_extents.x) && is_length(shape->half_extents.y) &&
               is_length(shape->half_extents.z);
    case PHYS_SHAPE_HULL: return shape->hull != NULL;
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD: return mesh_is_valid(shape);
    }
    return false;
}

void phys_shape_retain(const phys_shape *shape) {
    if (shape->type == PHYS_SHAPE_HULL) {
        phys_hull_retain(shape->hull);
    } else if (!shape_is_convex(shape)) {
        phys_mesh_retain(shape->mesh.data);
    }
}

void phys_shape_release(const phys_shape *shape) {
    if (shape->type == PHYS_SHAPE_HULL) {
        phys_hull_release(shape->hull);
    } else if (!shape_is_convex(shape)) {
        phys_mesh_release(shape->mesh.data);
    }
}

static float tapered_height(const phys_shape *shape, phys_vec3 direction) {
    const phys_round_shape *round = &shape->round;
    float along = round->half_height * direction.y;
    float across = shape->type == PHYS_SHAPE_CAPSULE
                       ? 1
                       : sqrtf(direction.x * direction.x + direction.z * direction.z);
    return float_max(round->radius_top * across + along, round->radius * across - along);
}

float phys_shape_height(const phys_shape *shape, phys_vec3 direction) {
    if (shape_is_tapered(shape)) {
        return tapered_height(shape, direction);
    }
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
    case PHYS_SHAPE_CAPSULE:
        return shape->round.half_height * fabsf(direction.y) + shape->round.radius;
    case PHYS_SHAPE_BOX: return vec3_dot(vec3_abs(direction), shape->half_extents);
    case PHYS_SHAPE_CYLINDER:
        return shape->round.half_height * fabsf(direction.y) +
               shape->round.radius * sqrtf(direction.x * direction.x + direction.z * direction.z);
    case PHYS_SHAPE_HULL: return phys_hull_height(shape->hull, direction);
    default: return aabb_height(mesh_bounds(&shape->mesh), direction);
    }
}

// How far the shape reaches along each of the directions that are the matrix's columns.
static phys_vec3 heights_along(const phys_shape *shape, phys_mat3 directions) {
    return (phys_vec3){phys_shape_height(shape, directions.x),
                       phys_shape_height(shape, directions.y),
                       phys_shape_height(shape, directions.z)};
}

phys_aabb phys_shape_bounds(const phys_shape *shape, phys_pose pose) {
    if (shape->type == PHYS_SHAPE_SPHERE) {
        return aabb_around(pose.position, vec3_splat(shape->round.radius));
    }
    if (!shape_is_convex(shape)) {
        return aabb_posed(mesh_bounds(&shape->mesh), pose);
    }
    phys_mat3 turn = mat3_from_quat(pose.rotation);
    if (shape->type == PHYS_SHAPE_BOX) {
        return aabb_around(pose.position, mat3_apply(mat3_abs(turn), shape->half_extents));
    }
    bool is_hull = shape->type == PHYS_SHAPE_HULL;
    phys_aabb bounds;
    if (!is_hull || !phys_hull_scan_bounds(shape->hull, &turn, &bounds)) {
        phys_mat3 axes = mat3_transpose(turn);
        bounds.max = heights_along(shape, axes);
        bool is_symmetric = !is_hull && !shape_is_tapered(shape);
        bounds.min =
            vec3_negate(is_symmetric ? bounds.max : heights_along(shape, mat3_scale(axes, -1)));
    }
    return (phys_aabb){vec3_add(bounds.min, pose.position), vec3_add(bounds.max, pose.position)};
}

phys_shape_balls phys_shape_balls_of(const phys_shape *shape) {
    if (shape_is_tapered(shape)) {
        return phys_tapered_balls(shape);
    }
    const phys_round_shape *round = &shape->round;
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
    case PHYS_SHAPE_CAPSULE:
        return (phys_shape_balls){VEC3_ZERO, round->radius, round->radius + round->half_height};
    case PHYS_SHAPE_BOX:
        return (phys_shape_balls){VEC3_ZERO, vec3_smallest(shape->half_extents),
                                  vec3_length(shape->half_extents)};
    case PHYS_SHAPE_CYLINDER:
        return (phys_shape_balls){VEC3_ZERO, float_min(round->radius, round->half_height),
                                  vec3_length(vec3_make(round->radius, round->half_height, 0))};
    case PHYS_SHAPE_HULL: return shape->hull->balls;
    default: return phys_mesh_balls(&shape->mesh);
    }
}

float phys_shape_swing(const phys_shape *shape, phys_shape_balls balls) {
    if (shape->type > PHYS_SHAPE_CAPSULE) {
        return balls.outer;
    }
    return shape_is_tapered(shape)
               ? balls.outer - float_min(shape->round.radius, shape->round.radius_top)
               : shape->round.half_height;
}

float phys_shape_swing_by(const phys_shape *shape, phys_shape_balls balls, phys_vec3 turn) {
    float swing = phys_shape_swing(shape, balls);
    if (shape_is_curved(shape)) {
        return swing * sqrtf(turn.x * turn.x + turn.z * turn.z);
    }
    phys_aabb bounds = shape->type == PHYS_SHAPE_HULL ? shape->hull->bounds
                                                      : phys_shape_bounds(shape, POSE_IDENTITY);
    phys_vec3 t = vec3_abs(turn);
    phys_vec3 far =
        vec3_max(vec3_sub(bounds.max, balls.centre), vec3_sub(balls.centre, bounds.min));
    phys_vec3 most = {t.y * far.z + t.z * far.y, t.z * far.x + t.x * far.z,
                      t.x * far.y + t.y * far.x};
    return sqrtf(float_min(vec3_length_squared(most), swing * swing * vec3_length_squared(turn)));
}

static phys_shape_mass centred_mass(float volume, phys_vec3 moments) {
    return (phys_shape_mass){.volume = volume, .inertia = mat3_diagonal(moments)};
}

// A tube with, if `capped`, half a ball on each end.
static phys_shape_mass round_mass(phys_round_shape round, bool capped) {
    float r = round.radius, h = round.half_height;
    float tube = 2 * h, caps = capped ? 4 * r / 3 : 0; // As lengths of tube with their volume.
    float tube_share = tube / (tube + caps), cap_share = caps / (tube + caps);
    float axial = r * r * (tube_share / 2 + cap_share * 2 / 5);
    float across =
        tube_share * (r * r / 4 + h * h / 3) + cap_share * (r * r * 2 / 5 + h * h + h * r * 3 / 4);
    return centred_mass(PHYS_PI * r * r * (tube + caps), vec3_make(across, axial, across));
}

phys_shape_mass phys_shape_mass_of(const phys_shape *shape) {
    if (shape_is_tapered(shape)) {
        return phys_tapered_mass(shape);
    }
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE: {
        float r = shape->round.radius;
        return centred_mass(PHYS_PI * r * r * r * 4 / 3, vec3_splat(r * r * 2 / 5));
    }
    case PHYS_SHAPE_CAPSULE: return round_mass(shape->round, true);
    case PHYS_SHAPE_CYLINDER: return round_mass(shape->round, false);
    case PHYS_SHAPE_BOX: {
        phys_vec3 half = shape->half_extents, s = vec3_mul(half, half);
        return centred_mass(8 * half.x * half.y * half.z,
                            vec3_make((s.y + s.z) / 3, (s.x + s.z) / 3, (s.x + s.y) / 3));
    }
    case PHYS_SHAPE_HULL: return shape->hull->mass;
    default: return phys_mesh_mass(&shape->mesh);
    }
}
