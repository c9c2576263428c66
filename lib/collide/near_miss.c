// Most sweeps hit nothing, and one fixed axis shows it. A point at r from its pivot strays from the
// chord of its path by at most r |turn|^2 / 8. Along an axis, points that follow their chords are
// nearest at the start or at the end, so GJK looks for an axis that clears both by that much. Only
// support points go into the proof, and so single precision is enough.
#include "collide/near_miss.h"

#include "collide/gjk.h"
#include "collide/manifold_solid.h"

enum { START, END, MOST_AXES = 10 };

// The first nearest points of a simplex lie far to the side of a narrow gap. So each new axis leans
// toward the best so far, by a weight that begins at this and fades by this share each time.
#define FIRST_LEAN 8.0f
#define LEAN_KEPT 0.25f

typedef struct mover {
    phys_solid solids[2]; // At the start and at the end.
    float stray;          // From the chords, with what rounding may add (m).
} mover;

// The most that a point of the core accelerates; what that is grown by does not turn. A rim can be
// followed by points that do not spin with it, and only swing with its axis.
static float acceleration_of(const phys_solid *solid, const phys_motion *motion, float reach) {
    float squared = vec3_length_squared(motion->turn), most = squared * (reach - solid->radius);
    if (solid->kind != PHYS_CONVEX_SEGMENT && solid->kind != PHYS_CONVEX_CYLINDER) {
        return most;
    }
    float tilt = sqrtf(squared * vec3_length_squared(vec3_cross(motion->turn, solid->axes.y)));
    return float_min(most, squared * vec3_distance(solid->position, motion->pivot) +
                               tilt * (solid->half.y + 2 * solid->half.x));
}

static void place_mover(mover *m, const phys_shape *shape, const phys_motion *motion) {
    phys_solid *start = &m->solids[START], *end = &m->solids[END];
    solid_place(start, shape, motion->start);
    solid_place(end, shape, motion_pose_at(motion, 1));
    float reach = vec3_distance(solid_centre(start), motion->pivot) + solid_outer_radius(start);
    float size = reach + vec3_largest(vec3_max(vec3_abs(start->position), vec3_abs(end->position)));
    m->stray =
        acceleration_of(start, motion, reach) / 8 + 16 * FLT_EPSILON * size + MANIFOLD_TOLERANCE;
}

// The point of the difference b - a that is lowest along the axis.
static phys_vec3 lowest_point(const mover *a, const mover *b, int when, phys_vec3 axis) {
    return vec3_sub(solid_top(&b->solids[when], vec3_negate(axis)),
                    solid_top(&a->solids[when], axis));
}

bool phys_prove_miss(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                     const phys_motion *motion_b, phys_vec3 hint, float clearance, phys_miss *out) {
    mover mover_a, mover_b;
    place_mover(&mover_a, a, motion_a);
    place_mover(&mover_b, b, motion_b);
    float needed = clearance + mover_a.stray + mover_b.stray;
    phys_vec3 axis = vec3_is_zero(hint) ? vec3_sub(motion_b->pivot, motion_a->pivot) : hint;
    phys_simplex simplex;
    simplex.count = 0;
    phys_miss best = {VEC3_ZERO, -FLT_MAX};
    float lean = FIRST_LEAN;
    for (int i = 0; i < MOST_AXES; i++) {
        axis = vec3_normalize_or(axis, vec3_make(0, 1, 0));
        phys_vec3 point = lowest_point(&mover_a, &mover_b, END, axis);
        if (vec3_dot(point, axis) > needed) {
            point = lowest_point(&mover_a, &mover_b, START, axis);
            *out = (phys_miss){axis, vec3_dot(point, axis)};
            if (out->gap > needed) {
                return true;
            }
        }
        best = vec3_dot(point, axis) > best.gap ? (phys_miss){axis, vec3_dot(point, axis)} : best;
        simplex.corners[simplex.count++] = (phys_difference){.point = wide3_from(point)};
        phys_simplex_reduce(&simplex);
        phys_vec3 nearest = wide3_narrow(simplex.nearest);
        if (!(vec3_length_squared(nearest) > needed * needed)) {
            break;
        }
        axis = vec3_add_scaled(nearest, best.axis, lean * vec3_length(nearest));
        lean *= LEAN_KEPT;
    }
    return false;
}
