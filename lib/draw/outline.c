#include "draw/outline.h"

#include "math/trig.h"
#include "shape/hull.h"
#include "shape/mesh.h"
#include "shape/round.h"

enum { RING_LINES = 24, MERIDIANS = 4, ARC_LINES = 12 };

typedef struct pen {
    const phys_draw_def *def;
    const phys_shape *shape;
    phys_pose pose;
    phys_draw_kind kind;
} pen;

static void stroke(const pen *p, phys_vec3 from, phys_vec3 to) {
    draw_line(p->def, pose_apply(p->pose, from), pose_apply(p->pose, to), p->kind);
}

// A circle about the y axis, on a round shape.
typedef struct ring {
    float y, radius;
} ring;

static phys_vec3 ring_point(ring circle, int step, int steps) {
    phys_sin_cos angle = phys_sin_cos_of(2 * PHYS_PI * (float)(step % steps) / (float)steps);
    return vec3_make(circle.radius * angle.cos, circle.y, circle.radius * angle.sin);
}

static void draw_ring(const pen *p, ring circle) {
    for (int i = 0; circle.radius > 0 && i < RING_LINES; i++) {
        stroke(p, ring_point(circle, i, RING_LINES), ring_point(circle, i + 1, RING_LINES));
    }
}

static void join_rings(const pen *p, ring from, ring to) {
    for (int i = 0; i < MERIDIANS; i++) {
        stroke(p, ring_point(from, i, MERIDIANS), ring_point(to, i, MERIDIANS));
    }
}

// Draws the meridians of a ball, given as its equator, from a pole to a latitude. Returns the ring
// at which they end.
static ring draw_dome(const pen *p, ring equator, float pole, float latitude) {
    ring last = {equator.y + (pole < 0 ? -equator.radius : equator.radius), 0};
    for (int i = 1; equator.radius > 0 && i <= ARC_LINES; i++) {
        phys_sin_cos angle = phys_sin_cos_of(pole + (latitude - pole) * (float)i / ARC_LINES);
        ring next = {equator.y + equator.radius * angle.sin, equator.radius * angle.cos};
        join_rings(p, last, next);
        last = next;
    }
    return last;
}

static void draw_ball(const pen *p, ring equator) {
    draw_dome(p, equator, -PHYS_PI / 2, 0);
    draw_dome(p, equator, PHYS_PI / 2, 0);
    draw_ring(p, equator);
}

static void draw_round(const pen *p) {
    float half = p->shape->round.half_height;
    ring bottom = {-half, p->shape->round.radius}, top = {half, phys_shape_radius_top(p->shape)};
    if (p->shape->type == PHYS_SHAPE_CAPSULE) {
        float sine = (float)capsule_side_sine(bottom.radius, top.radius, half);
        if (fabsf(sine) == 1) {
            draw_ball(p, sine > 0 ? bottom : top);
            return;
        }
        float latitude = phys_atan2(sine, sqrtf(1 - sine * sine));
        bottom = draw_dome(p, bottom, -PHYS_PI / 2, latitude);
        top = draw_dome(p, top, PHYS_PI / 2, latitude);
    }
    draw_ring(p, bottom);
    draw_ring(p, top);
    join_rings(p, bottom, top);
}

static phys_vec3 box_corner(phys_vec3 half, int bits) {
    return vec3_make(bits & 1 ? half.x : -half.x, bits & 2 ? half.y : -half.y,
                     bits & 4 ? half.z : -half.z);
}

static void draw_box(const pen *p, phys_vec3 half) {
    for (int corner = 0; corner < 8; corner++) {
        for (int bit = 1; bit < 8; bit *= 2) {
            if (!(corner & bit)) {
                stroke(p, box_corner(half, corner), box_corner(half, corner | bit));
            }
        }
    }
}

static void draw_hull(const pen *p, const phys_hull *hull) {
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        const uint32_t *ends = hull->edges[i].vertices;
        stroke(p, hull->vertices[ends[0]], hull->vertices[ends[1]]);
    }
}

// Of two triangles that share an edge, the one whose third vertex is the lower draws it.
static void draw_triangle(void *context, uint32_t index) {
    const pen *p = context;
    phys_mesh_triangle triangle = mesh_triangle(&p->shape->mesh, index);
    for (int edge = 0; edge < 3; edge++) {
        if (triangle.vertices[(edge + 2) % 3] <=
            mesh_opposite_vertex(p->shape->mesh.data, index, edge)) {
            stroke(p, triangle.points[edge], triangle.points[(edge + 1) % 3]);
        }
    }
}

// The part of the region that lies within a box, in the shape's frame, with room for rounding.
static phys_aabb local_region(const pen *p, phys_aabb box) {
    box = (phys_aabb){vec3_max(box.min, p->def->region.min), vec3_min(box.max, p->def->region.max)};
    phys_vec3 far = vec3_max(vec3_abs(box.min), vec3_abs(box.max));
    float rounding = 16 * FLT_EPSILON * vec3_largest(vec3_add(far, vec3_abs(p->pose.position)));
    return aabb_grow(aabb_posed(box, pose_relative(p->pose, POSE_IDENTITY)), rounding);
}

void phys_draw_outline(const phys_draw_def *def, const phys_shape *shape, phys_pose pose,
                       phys_draw_kind kind) {
    phys_aabb bounds = phys_shape_bounds(shape, pose);
    if (!(def->kinds & kind) || !aabb_overlaps(def->region, bounds)) {
        return;
    }
    pen p = {def, shape, pose, kind};
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE: draw_ball(&p, (ring){0, shape->round.radius}); break;
    case PHYS_SHAPE_CAPSULE:
    case PHYS_SHAPE_CYLINDER: draw_round(&p); break;
    case PHYS_SHAPE_BOX: draw_box(&p, shape->half_extents); break;
    case PHYS_SHAPE_HULL: draw_hull(&p, shape->hull); break;
    default: phys_mesh_walk_box(&shape->mesh, local_region(&p, bounds), draw_triangle, &p); break;
    }
}
