#include "collide/probe.h"

#include "base/float_mode.h"
#include "collide/cast.h"
#include "collide/distance.h"
#include "collide/mesh_convex.h"
#include "shape/material.h"

// A sweep may sink this far (m) into what it slides along, on top of the poses' rounding.
#define GRAZE 4e-5

// Shapes that only rounding keeps apart still touch, up to this separation (m).
#define WIDEST_TOUCH 1e-6

void phys_probe_init(phys_probe *probe, const phys_shape *shape, phys_pose pose) {
    phys_convex_place(&probe->proxy, shape, &pose);
    probe->balls = phys_shape_balls_of(shape);
    probe->balls.centre =
        wide3_narrow(frame_rotate(&probe->proxy.frame, wide3_from(probe->balls.centre)));
    probe_shift(probe, pose.position);
}

// How far from where their author meant them two positions may be, together.
static double rounding_of(phys_vec3 a, phys_vec3 b) {
    return (double)FLT_EPSILON / 2 * (vec3_largest(vec3_abs(a)) + vec3_largest(vec3_abs(b)));
}

static double touching_separation(phys_vec3 a, phys_vec3 b) {
    return double_min(2 * rounding_of(a, b) + 1e-9, WIDEST_TOUCH);
}

typedef struct mesh_sweep {
    const phys_mesh_shape *mesh;
    phys_cast cast;
    phys_cast_hit best;
    uint32_t best_triangle;
} mesh_sweep;

static float sweep_triangle(void *context, uint32_t triangle, float limit) {
    mesh_sweep *sweep = context;
    phys_convex proxy = convex_of_mesh(sweep->mesh, triangle);
    phys_cast_hit hit;
    if (!phys_cast_convex(&sweep->cast, &proxy, limit, &hit)) {
        return limit;
    }
    if (hit.distance < limit || triangle < sweep->best_triangle) {
        sweep->best = hit;
        sweep->best_triangle = triangle;
    }
    return hit.distance;
}

// Returns the triangle that is hit, or PHYS_NONE.
static uint32_t sweep_mesh(const phys_cast *cast, const phys_mesh_shape *mesh,
                           const phys_pose *pose, float limit, phys_cast_hit *hit) {
    phys_frame frame = frame_from_pose(*pose);
    phys_convex probe = phys_convex_seen_from(cast->probe, &frame);
    mesh_sweep sweep = {.mesh = mesh,
                        .cast = {&probe, frame_unrotate(&frame, cast->direction), cast->graze},
                        .best_triangle = PHYS_NONE};
    phys_aabb box = aabb_grow(phys_convex_core_bounds(&probe), (float)probe.radius);
    phys_mesh_walk_sweep(mesh, aabb_grow(box, mesh_walk_padding(mesh, box)),
                         wide3_narrow(sweep.cast.direction), limit, sweep_triangle, &sweep);
    *hit = (phys_cast_hit){frame_apply(&frame, sweep.best.point),
                           frame_rotate(&frame, sweep.best.normal), sweep.best.distance};
    return sweep.best_triangle;
}

static double graze_depth(const phys_probe *probe, const phys_pose *pose) {
    double graze = GRAZE + rounding_of(probe->balls.centre, pose->position);
    return double_min(graze, probe->balls.inner / 16.0 + 1e-8);
}

static phys_shape_hit hit_on(const phys_shape *target, uint32_t triangle, phys_wide3 point,
                             phys_wide3 normal, double distance) {
    phys_shape_hit hit = {wide3_narrow(point), wide3_narrow(normal), (float)distance, PHYS_NO_INDEX,
                          PHYS_NO_INDEX};
    if (triangle != PHYS_NONE) {
        hit_set_triangle(&hit, target->mesh.data, triangle);
    }
    return hit;
}

bool phys_probe_sweep(const phys_probe *probe, phys_vec3 direction, float limit,
                      const phys_shape *target, const phys_pose *pose, phys_shape_hit *hit) {
    phys_cast cast = {&probe->proxy, wide3_from(direction), graze_depth(probe, pose)};
    phys_cast_hit found;
    uint32_t triangle = PHYS_NONE;
    if (shape_is_convex(target)) {
        phys_convex proxy;
        phys_convex_place(&proxy, target, pose);
        if (!phys_cast_convex(&cast, &proxy, limit, &found)) {
            return false;
        }
    } else {
        triangle = sweep_mesh(&cast, &target->mesh, pose, limit, &found);
        if (triangle == PHYS_NONE) {
            return false;
        }
    }
    *hit = hit_on(target, triangle, found.point, found.normal, found.distance);
    return true;
}

// The hit's distance is the separation, if that is no more than `reach`.
static bool comes_within(const phys_probe *probe, const phys_shape *target, const phys_pose *pose,
                         double reach, phys_shape_hit *hit) {
    phys_separation separation;
    uint32_t triangle = PHYS_NONE;
    bool found = shape_is_convex(target)
                     ? phys_shape_convex_separation(target, pose, &probe->proxy, reach, &separation)
                     : phys_mesh_convex_separation(&target->mesh, pose, &probe->proxy, reach,
                                                   &separation, &triangle);
    if (!found || separation.distance > reach) {
        return false;
    }
    *hit = hit_on(target, triangle, separation.on_a, separation.normal, separation.distance);
    return true;
}

bool phys_probe_overlap(const phys_probe *probe, const phys_shape *target, const phys_pose *pose,
                        phys_shape_hit *hit) {
    double touch = touching_separation(probe->balls.centre, pose->position);
    if (!comes_within(probe, target, pose, touch, hit)) {
        return false;
    }
    hit->distance = float_min(hit->distance, 0);
    return true;
}

bool phys_probe_starts_inside(const phys_probe *probe, const phys_shape *target,
                              const phys_pose *pose, phys_shape_hit *hit) {
    return comes_within(probe, target, pose, -graze_depth(probe, pose), hit);
}

bool phys_probe_is_contained(const phys_probe *point, const phys_shape *target,
                             const phys_pose *pose, phys_shape_hit *hit) {
    phys_frame frame = frame_from_pose(*pose);
    if (shape_is_convex(target) ||
        !phys_mesh_contains(&target->mesh, frame_unapply(&frame, point->proxy.frame.origin))) {
        return phys_probe_overlap(point, target, pose, hit);
    }
    if (!comes_within(point, target, pose, INFINITY, hit)) {
        return false;
    }
    hit->normal = vec3_negate(hit->normal);
    hit->distance = -fabsf(hit->distance);
    return true;
}

static bool accept(const phys_shape *shape, phys_pose *pose) {
    return phys_shape_is_valid(shape) && phys_pose_accept(pose);
}

bool phys_shape_sweep(const phys_shape *target, phys_pose pose, const phys_shape *probe,
                      phys_quat rotation, phys_ray path, phys_shape_hit *hit) {
    FLOAT_MODE_SCOPE;
    phys_pose start = {path.origin, rotation};
    if (!accept(target, &pose) || !accept(probe, &start) || !shape_is_convex(probe) ||
        !vec3_is_finite(path.direction) || vec3_is_zero(path.direction) ||
        !(path.max_distance >= 0)) {
        return false;
    }
    phys_probe prepared;
    phys_shape_hit unwanted;
    phys_probe_init(&prepared, probe, start);
    return phys_probe_sweep(&prepared, vec3_direction(path.direction), path.max_distance, target,
                            &pose, hit ? hit : &unwanted);
}

bool phys_shape_overlap(const phys_shape *target, phys_pose pose, const phys_shape *probe,
                        phys_pose probe_pose, phys_shape_hit *hit) {
    FLOAT_MODE_SCOPE;
    if (!accept(target, &pose) || !accept(probe, &probe_pose)) {
        return false;
    }
    if (!shape_is_convex(target) && shape_is_convex(probe)) {
        phys_probe prepared;
        phys_shape_hit unwanted;
        phys_probe_init(&prepared, probe, probe_pose);
        return phys_probe_overlap(&prepared, target, &pose, hit ? hit : &unwanted);
    }
    float touch = (float)touching_separation(probe_pose.position, pose.position);
    phys_closest_points closest;
    if (!phys_find_closest(target, pose, probe, probe_pose, touch, &closest) ||
        closest.distance > touch) {
        return false;
    }
    if (hit) {
        phys_facet facet = phys_shape_facet_at(target, pose_unapply(pose, closest.on_a),
                                               quat_unrotate(pose.rotation, closest.normal));
        *hit = (phys_shape_hit){closest.on_a, closest.normal, float_min(closest.distance, 0),
                                facet.triangle, facet.material};
    }
    return true;
}

phys_status phys_shape_closest_points(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                                      phys_pose pose_b, phys_closest_points *out) {
    FLOAT_MODE_SCOPE;
    if (!out || !accept(a, &pose_a) || !accept(b, &pose_b)) {
        return PHYS_ERROR_INVALID;
    }
    phys_find_closest(a, pose_a, b, pose_b, INFINITY, out);
    return PHYS_OK;
}
