#include "step/seam.h"

#include "collide/distance.h"
#include "collide/manifold_clip.h"
#include "collide/ray.h"
#include "shape/hull.h"

// A manifold, seen as between a part of a floor and a body that rides on that floor.
typedef struct crossing {
    const phys_world *world;
    const phys_collider *part, *rider;
    const phys_collider
        *stored_part; // Where it is in the world, if `part` is a copy that has moved.
    phys_pose part_pose, rider_pose;
    phys_vec3 normal;                           // From the part to the rider.
    phys_vec3 points[PHYS_MAX_MANIFOLD_POINTS]; // On the part.
    uint32_t point_count;
    float flush; // FLUSH_HEIGHT, and the rounding in the parts' own positions.
} crossing;

static float lean_between(phys_vec3 a, phys_vec3 b) { return vec3_length(vec3_cross(a, b)); }

static bool has_siblings(const phys_world *world, const phys_collider *part) {
    const phys_body *body = body_at(world, part->body);
    return body->first_collider != body->last_collider;
}

// Whether the rider meets a surface's edge with a curve. That must not bear on the surface's plane,
// since its point on the edge would dip into it as it rolls.
static bool is_curved(const crossing *c, phys_vec3 up) {
    phys_vec3 across = vec3_cross(quat_rotate(c->rider_pose.rotation, (phys_vec3){0, 1, 0}), up);
    return shape_is_curved(&c->rider->shape) &&
           (c->point_count < 2 || fabsf(vec3_dot(c->normal, across)) > LEAST_LEAN);
}

// Whether the part is a capsule or a cylinder that lies along a plane, as a length of rail or a
// roller does. If so, this finds the normal of its crest.
static bool lies_along(const crossing *c, phys_vec3 normal, phys_vec3 *up) {
    const phys_shape *shape = &c->part->shape;
    if ((shape->type != PHYS_SHAPE_CAPSULE && shape->type != PHYS_SHAPE_CYLINDER) ||
        shape_is_tapered(shape)) {
        return false;
    }
    phys_vec3 axis = quat_rotate(c->part_pose.rotation, (phys_vec3){0, 1, 0});
    *up = vec3_normalize_or(vec3_add_scaled(normal, axis, -vec3_dot(normal, axis)), VEC3_ZERO);
    return vec3_dot(*up, normal) >= SAME_NORMAL;
}

// The point of that crest which is beside the manifold.
static phys_vec3 crest_of(const crossing *c, phys_vec3 up) {
    phys_vec3 on_axis = {0, pose_unapply(c->part_pose, c->points[0]).y, 0};
    return vec3_add_scaled(pose_apply(c->part_pose, on_axis), up, c->part->shape.round.radius);
}

// Whether the manifold is on the edge of a surface that lies in a support's plane. A ramp that
// rises from the floor is met as low, so the part is probed just within its edge.
static bool is_flush(const crossing *c, const phys_manifold *support, float sign, phys_vec3 *up) {
    phys_vec3 normal = vec3_scale(support->normal, sign), mean = VEC3_ZERO;
    phys_vec3 outwards = vec3_add_scaled(c->normal, normal, -vec3_dot(c->normal, normal));
    float lean = vec3_length(outwards), lowest = 0;
    const phys_manifold_point *point = &support->points[0];
    float level = vec3_dot(normal, point->position) - (sign > 0 ? point->separation : 0);
    if (lean < LEAST_LEAN) {
        return false;
    }
    if (lies_along(c, normal, up)) {
        return fabsf(vec3_dot(normal, crest_of(c, *up)) - level) <= c->flush &&
               lean_between(*up, normal) <= 0.25f * lean;
    }
    for (uint32_t i = 0; i < c->point_count; i++) {
        float height = vec3_dot(normal, c->points[i]) - level;
        if (height > c->flush) {
            return false;
        }
        lowest = float_min(lowest, height);
        mean = vec3_add(mean, vec3_add_scaled(c->points[i], normal, c->flush - height));
    }
    phys_ray probe = {vec3_add_scaled(vec3_scale(mean, 1 / (float)c->point_count), outwards,
                                      -2 * c->flush / lean),
                      vec3_negate(normal), 2 * c->flush - lowest};
    // By a corner, it could miss along a side.
    phys_vec3 centre = pose_apply(c->part_pose, phys_shape_balls_of(&c->part->shape).centre);
    phys_vec3 inwards = vec3_cross(normal, vec3_cross(vec3_sub(centre, probe.origin), normal));
    probe.origin = vec3_add_scaled(probe.origin, vec3_normalize_or(inwards, VEC3_ZERO), c->flush);
    phys_shape_hit hit;
    // A ball that is over a crack has no level support, and has met a real edge.
    if (!phys_shape_raycast(&c->part->shape, c->part_pose, probe, &hit) ||
        vec3_dot(hit.normal, normal) < SAME_NORMAL ||
        lean_between(hit.normal, normal) > 0.25f * lean) {
        return false;
    }
    phys_ray out = {probe.origin, vec3_scale(outwards, 1 / lean), 4 * c->flush};
    if (!shape_is_convex(&c->part->shape) &&
        phys_shape_raycast(&c->part->shape, c->part_pose, out, &(phys_shape_hit){0})) {
        return false; // It is behind a wall, where it has found the bottom of a closed mesh.
    }
    *up = hit.normal;
    return true;
}

// Of the supports that are within `reach`.
static bool has_flush_support(const crossing *c, const phys_manifolds *supports, float sign,
                              float reach, phys_vec3 *up) {
    for (uint32_t i = 0; i < supports->count; i++) {
        const phys_manifold *support = &supports->items[i];
        if (least_separation(support->points, support->point_count) <= reach &&
            is_flush(c, support, sign, up)) {
            return true;
        }
    }
    return false;
}

// A level's mesh may lie all about the part, so it is judged only where it touches.
static bool is_terrain(const phys_collider *rider) {
    return rider->type != PHYS_BODY_DYNAMIC && !shape_is_convex(&rider->shape);
}

// Whether a neighbour stands before the side of the part that is met. Unlike a convex rider,
// terrain may rise from the plane of its support, and so meet a side that is bare.
static bool covers(const crossing *c, const phys_shape *shape, phys_pose pose, phys_vec3 up) {
    phys_vec3 outwards =
        vec3_normalize_or(vec3_add_scaled(c->normal, up, -vec3_dot(c->normal, up)), VEC3_ZERO);
    phys_vec3 mean = VEC3_ZERO;
    for (uint32_t i = 0; i < c->point_count; i++) {
        mean = vec3_add_scaled(mean, c->points[i], 1 / (float)c->point_count);
    }
    // The ray crosses a gap to the neighbour, and the speck finds one that overlaps the part.
    mean = vec3_add_scaled(mean, up, -c->flush);
    phys_ray ahead = {vec3_add_scaled(mean, outwards, -c->flush), outwards, c->world->margin};
    phys_shape speck = phys_shape_sphere(0.5f * c->flush);
    phys_pose before = {vec3_add_scaled(mean, outwards, c->flush), QUAT_IDENTITY};
    phys_closest_points closest;
    return phys_shape_raycast(shape, pose, ahead, &(phys_shape_hit){0}) ||
           (phys_find_closest(shape, pose, &speck, before, 0, &closest) && closest.distance <= 0);
}

// Of the neighbours that are flush, the oldest counts, since no list's order is part of the state.
// One that idles the manifold comes first: the buried sides of a row of tiles are flush too.
typedef struct neighbour {
    uint64_t rank;
    phys_vec3 up;
} neighbour;

static bool bears(const crossing *c, phys_vec3 up) {
    return vec3_dot(c->normal, up) > FLAT_COSINE && !is_curved(c, up);
}

// The collider is taken where it is now, relative to the part.
static void try_neighbour(const crossing *c, uint32_t slot, neighbour *first) {
    const phys_collider *other = collider_at(c->world, slot);
    if (other->serial == c->part->serial || other->serial > first->rank) {
        return;
    }
    phys_pose from_part = pose_relative(collider_pose_about(c->stored_part, c->rider->centre),
                                        collider_pose_about(other, c->rider->centre));
    phys_pose pose = pose_mul(c->part_pose, from_part);
    phys_manifolds supports;
    phys_find_manifolds(&other->shape, pose, &c->rider->shape, c->rider_pose, c->world->margin,
                        &(phys_manifold_cache){0}, &supports);
    phys_vec3 up;
    if (has_flush_support(c, &supports, 1, FLT_MAX, &up) &&
        phys_collider_blocks_from(c->world, slot, up) &&
        (!is_terrain(c->rider) || covers(c, &other->shape, pose, up))) {
        uint64_t rank = (uint64_t)bears(c, up) << 32 | other->serial;
        *first = rank < first->rank ? (neighbour){rank, up} : *first;
    }
}

// Most of a rider's pairs are passed over without reading their records.
static void try_riders_pairs(const crossing *c, bool loose_too, neighbour *first) {
    FOR_PAIR_ENDS(end, c->world, c->rider) {
        uint32_t slot = link_at(c->world, end)->other;
        const phys_collider *other = collider_at(c->world, slot);
        bool is_loose = other->type == PHYS_BODY_DYNAMIC && other->body != c->part->body;
        if (!other->trigger &&
            (!is_loose ||
             (loose_too && pair_at(c->world, end_pair(end))->first_contact != PHYS_NONE))) {
            try_neighbour(c, slot, first);
        }
    }
}

// For a rider that is immovable, as a rail under a sledge is. It may have pairs by the thousand.
static void try_siblings(const crossing *c, neighbour *first) {
    phys_vec3 point = pose_apply(c->stored_part->pose, pose_unapply(c->part_pose, c->points[0]));
    phys_aabb beside = aabb_around(point, vec3_splat(c->world->margin));
    FOR_PLACED_COLLIDERS(slot, c->world, body_at(c->world, c->part->body)) {
        if (is_terrain(c->rider) && !aabb_overlaps(beside, collider_at(c->world, slot)->box)) {
            continue;
        }
        FOR_PAIR_ENDS(end, c->world, collider_at(c->world, slot)) {
            const phys_pair *pair = pair_at(c->world, end_pair(end));
            if (pair->kind != PAIR_TRIGGER &&
                collider_at(c->world, pair->colliders[0])->serial == c->rider->serial) {
                try_neighbour(c, slot, first);
            }
        }
    }
}

static bool has_flush_neighbour(const crossing *c, bool loose_too, phys_vec3 *up) {
    neighbour first = {.rank = UINT64_MAX};
    if (c->rider->type == PHYS_BODY_DYNAMIC) {
        try_riders_pairs(c, loose_too, &first);
    } else {
        try_siblings(c, &first);
    }
    *up = first.up;
    return first.rank != UINT64_MAX;
}

// Whether the rider skims the plane of one of the part's faces, which is given in the part's frame.
static bool skims(const crossing *c, phys_vec3 face, float offset, float deepest) {
    phys_vec3 up = quat_rotate(c->part_pose.rotation, face);
    // Where loose bodies meet face to face with a slight tilt, neither is in the other's way.
    bool faces_meet = c->part->type == PHYS_BODY_DYNAMIC && c->point_count > 1 && !is_curved(c, up);
    float cosine = vec3_dot(up, c->normal);
    if (cosine > SAME_DIRECTION && (faces_meet || lean_between(up, c->normal) < LEAST_LEAN)) {
        return false;
    }
    if (is_terrain(c->rider)) {
        float lowest = FLT_MAX;
        for (uint32_t i = 0; i < c->point_count; i++) {
            lowest = float_min(lowest, vec3_dot(up, vec3_sub(c->points[i], c->part_pose.position)));
        }
        return lowest - offset > -deepest;
    }
    phys_vec3 down = quat_unrotate(c->rider_pose.rotation, vec3_negate(up));
    float height = vec3_dot(up, vec3_sub(c->rider_pose.position, c->part_pose.position)) - offset -
                   phys_shape_height(&c->rider->shape, down);
    return height > -deepest;
}

// How far under a face of the part a seam may be met. A loose body gives way, so the rider is deep
// in one only in a meeting that is foreseen, and that another part of the body would forestall.
static float depth_of_seams(const crossing *c) {
    if (c->part->type != PHYS_BODY_DYNAMIC) {
        return c->rider->inner_radius;
    }
    if (!has_siblings(c->world, c->part)) {
        return 0;
    }
    const phys_delta_pose *ahead = c->world->predictions.items;
    float approach = vec3_distance(ahead[body_at(c->world, c->part->body)->state].translation,
                                   ahead[body_at(c->world, c->rider->body)->state].translation);
    return float_min(approach, c->rider->inner_radius);
}

// A quick test for a box or hull: whether the manifold is by a face that the rider skims.
static bool skims_a_face(const crossing *c) {
    const phys_shape *shape = &c->part->shape;
    float deepest = float_max(depth_of_seams(c), close_distance(c->world));
    phys_vec3 point = pose_unapply(c->part_pose, c->points[0]);
    for (int axis = 0; shape->type == PHYS_SHAPE_BOX && axis < 3; axis++) {
        float along = vec3_at(point, axis), offset = vec3_at(shape->half_extents, axis);
        float sign = vec3_at(pose_unapply(c->part_pose, c->rider_pose.position), axis) < 0 ? -1 : 1;
        phys_vec3 face = {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
        if (sign * along > offset - deepest && skims(c, face, offset, deepest)) {
            return true;
        }
    }
    for (uint32_t i = 0; shape->type == PHYS_SHAPE_HULL && i < shape->hull->face_count; i++) {
        const phys_hull_face *face = &shape->hull->faces[i];
        if (vec3_dot(face->normal, point) > face->offset - deepest &&
            skims(c, face->normal, face->offset, deepest)) {
            return true;
        }
    }
    return false;
}

static bool lies_still(const phys_world *world, const phys_collider *part) {
    return part->type != PHYS_BODY_DYNAMIC ||
           world->predictions.items[body_at(world, part->body)->state].angle * part->swing <
               FLUSH_HEIGHT;
}

// Loose bodies make a floor only if they have flat faces, and lie still or are of one piece.
static bool may_be_floor(const phys_world *world, const phys_collider *part) {
    if (part->type != PHYS_BODY_DYNAMIC) {
        return part->shape.type != PHYS_SHAPE_SPHERE;
    }
    return !shape_is_curved(&part->shape) && (lies_still(world, part) || has_siblings(world, part));
}

static phys_seam rides_over(const phys_world *world, const phys_meeting *meeting, uint32_t part,
                            phys_manifold *manifold) {
    if (!may_be_floor(world, meeting->colliders[part])) {
        return SEAM_NONE;
    }
    float sign = part == 0 ? 1 : -1;
    crossing c;
    c.world = world;
    c.part = meeting->colliders[part];
    c.stored_part = meeting->pair ? collider_at(world, meeting->pair->colliders[part]) : c.part;
    c.rider = meeting->colliders[1 - part];
    c.part_pose = meeting->poses[part];
    c.rider_pose = meeting->poses[1 - part];
    c.normal = vec3_scale(manifold->normal, sign);
    c.point_count = manifold->point_count;
    c.flush = FLUSH_HEIGHT + 2 * FLT_EPSILON * fabsf(vec3_dot(c.part->pose.position, world->up));
    for (uint32_t i = 0; i < c.point_count; i++) {
        const phys_manifold_point *point = &manifold->points[i];
        c.points[i] =
            vec3_add_scaled(point->position, manifold->normal, part == 0 ? -point->separation : 0);
    }
    bool polytope = c.part->shape.type == PHYS_SHAPE_BOX || c.part->shape.type == PHYS_SHAPE_HULL;
    phys_vec3 up;
    if (polytope && !skims_a_face(&c)) {
        return SEAM_NONE;
    }
    // One that is further off than the manifold gets no contact, and would leave nothing to land
    // on.
    float reach = float_max(least_separation(manifold->points, manifold->point_count), 0) +
                  close_distance(world);
    bool own = meeting->manifolds && !is_terrain(c.rider) &&
               has_flush_support(&c, meeting->manifolds, sign, reach, &up);
    // The guard has no pair, and runs while other threads move loose bodies.
    bool loose_too = polytope && meeting->pair && lies_still(world, c.part);
    if (!own && !has_flush_neighbour(&c, loose_too, &up)) {
        return SEAM_NONE;
    }
    manifold->normal = vec3_scale(up, sign);
    // A support of the same pair already speaks for the surface, which may itself be a seam.
    return !own && bears(&c, up) ? SEAM_BEARING : SEAM_IDLE;
}

phys_seam phys_find_seam(const phys_world *world, const phys_meeting *meeting,
                         phys_manifold *manifold) {
    phys_seam seam = rides_over(world, meeting, 0, manifold);
    bool a_may_ride = meeting->colliders[0]->type == PHYS_BODY_DYNAMIC ||
                      has_siblings(world, meeting->colliders[1]);
    phys_seam other =
        seam != SEAM_IDLE && a_may_ride ? rides_over(world, meeting, 1, manifold) : SEAM_NONE;
    return other > seam ? other : seam;
}
