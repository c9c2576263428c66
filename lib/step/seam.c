#include "step/seam.h"

#include "collide/ray.h"
#include "shape/hull.h"

// Surfaces this near to one plane are flush (m), and a neighbour is looked for this far out (m).
#define FLUSH_HEIGHT 0.0005f
#define PROBE_REACH 0.002f

// A normal that leans by less than this, as a sine, is the face's own.
#define LEAST_LEAN 0.0003f

// A place on the plane of one of a's faces, just outside that face, in world space.
typedef struct probe {
    const phys_world *world;
    const phys_sides *sides;
    phys_line line;
    phys_vec3 normal;
    float height; // Of the line's origin over the plane.
    bool covered;
} probe;

static void try_neighbour(void *context, uint32_t slot) {
    probe *p = context;
    const phys_collider *neighbour = collider_at(p->world, slot), *a = p->sides->a;
    bool moves_alike = neighbour->type == PHYS_BODY_STATIC || neighbour->body == a->body;
    phys_shape_hit hit;
    if (!p->covered && neighbour != a && moves_alike && !neighbour->trigger &&
        filters_meet(neighbour, p->sides->b) &&
        phys_line_cast(&p->line, 2 * p->height, &neighbour->shape, &neighbour->pose,
                       tree_walks(false), &hit)) {
        p->covered = vec3_dot(hit.normal, p->normal) > 0.9999f;
    }
}

static bool is_covered(const phys_world *world, const phys_sides *sides, phys_vec3 local,
                       phys_vec3 normal) {
    const phys_collider *a = sides->a;
    // Far from the origin, the tiles' own positions are no more exact than this.
    float height = FLUSH_HEIGHT + 2 * FLT_EPSILON * fabsf(vec3_dot(a->pose.position, normal));
    phys_vec3 above = vec3_add_scaled(quat_rotate(a->pose.rotation, local), normal, height);
    probe p = {.world = world,
               .sides = sides,
               .line = {wide3_add(wide3_from(a->pose.position), wide3_from(above)),
                        wide3_from(vec3_negate(normal))},
               .normal = normal,
               .height = height};
    phys_aabb box = aabb_around(vec3_add(a->pose.position, above), vec3_splat(4 * height));
    phys_dynamic_tree_query(a->type == PHYS_BODY_STATIC ? &world->static_tree : &world->moving_tree,
                            box, try_neighbour, &p);
    return p.covered;
}

// The manifold and the other shape, in a's frame.
typedef struct approach {
    phys_vec3 point, normal;
    phys_pose pose_b; // As it is now.
    phys_shape_balls balls;
} approach;

static bool is_seam_of_face(const phys_world *world, const phys_sides *sides, const approach *at,
                            phys_vec3 face, float level) {
    // A flat mesh rests with its very centre a hair's breadth deep.
    if (vec3_dot(face, at->balls.centre) <= level - (at->balls.inner > 0 ? 0 : FLUSH_HEIGHT)) {
        return false;
    }
    phys_vec3 outwards = vec3_add_scaled(at->normal, face, -vec3_dot(at->normal, face));
    float lean = vec3_length(outwards);
    if (lean < LEAST_LEAN) {
        return false;
    }
    phys_vec3 down = quat_unrotate(at->pose_b.rotation, vec3_negate(face));
    float lowest = vec3_dot(face, at->pose_b.position) - phys_shape_height(&sides->b->shape, down);
    if (lowest < level - float_max(DEEPEST_SHARE * at->balls.inner, world->margin)) {
        return false;
    }
    // No further out than under a ball's centre: one that is over a crack has met a real edge.
    float reach =
        float_min(PROBE_REACH, lean * float_max(at->balls.inner, 0.25f * at->balls.outer));
    phys_vec3 spot = vec3_add_scaled(at->point, face, level - vec3_dot(face, at->point));
    return is_covered(world, sides, vec3_add_scaled(spot, outwards, reach / lean),
                      quat_rotate(sides->a->pose.rotation, face));
}

static approach approach_of(const phys_sides *sides, phys_pose pose_a,
                            const phys_manifold *manifold) {
    phys_vec3 sum = VEC3_ZERO, origin = sides->b->centre;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const phys_manifold_point *point = &manifold->points[i];
        sum = vec3_add(sum, vec3_add_scaled(point->position, manifold->normal, -point->separation));
    }
    approach at = {
        .point = pose_unapply(pose_a, vec3_scale(sum, 1 / (float)manifold->point_count)),
        .normal = quat_unrotate(pose_a.rotation, manifold->normal),
        .pose_b = pose_relative(collider_pose_about(sides->a, origin),
                                collider_pose_about(sides->b, origin)),
        .balls = phys_shape_balls_of(&sides->b->shape),
    };
    at.balls.centre = pose_apply(at.pose_b, at.balls.centre);
    return at;
}

static phys_hull_face face_of(const phys_shape *shape, uint32_t index) {
    if (shape->type == PHYS_SHAPE_HULL) {
        return shape->hull->faces[index];
    }
    float sign = index < 3 ? 1 : -1;
    int axis = (int)(index % 3);
    return (phys_hull_face){
        .normal = {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0},
        .offset = vec3_at(shape->half_extents, axis)};
}

bool phys_manifold_is_seam(const phys_world *world, const phys_sides *sides, phys_pose pose_a,
                           phys_manifold *manifold) {
    const phys_shape *shape = &sides->a->shape;
    if (sides->a->type == PHYS_BODY_DYNAMIC ||
        (shape->type != PHYS_SHAPE_BOX && shape->type != PHYS_SHAPE_HULL)) {
        return false;
    }
    approach at = approach_of(sides, pose_a, manifold);
    uint32_t faces = shape->type == PHYS_SHAPE_HULL ? shape->hull->face_count : 6;
    for (uint32_t i = 0; i < faces; i++) {
        phys_hull_face face = face_of(shape, i);
        if (is_seam_of_face(world, sides, &at, face.normal, face.offset)) {
            manifold->normal = quat_rotate(pose_a.rotation, face.normal);
            return true;
        }
    }
    return false;
}
