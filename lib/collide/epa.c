// EPA, the expanding polytope algorithm (van den Bergen 2001): the depth of convex cores that meet.
// A polytope inside their difference grows until its nearest face to the origin is on the
// difference's own surface. With n that face's normal, and w the support point along it:
//
//     the face's offset  <=  depth  <=  n . w
#include "collide/gjk.h"

enum { MOST_CORNERS = 126, MOST_FACES = 2 * MOST_CORNERS - 4, MOST_TURNS = 120, NO_CORNER = 255 };

// The search ends once its two bounds on the depth agree to this part of it, or to the noise.
#define RELATIVE_ERROR 1e-7

// Anticlockwise from outside. Side s runs from corners[s] to the next corner.
typedef struct face {
    phys_wide3 normal;
    double offset;
    uint8_t corners[3], across[3];
    uint8_t seen_by; // The last corner that was found to be above it.
} face;

typedef struct polytope {
    phys_difference corners[MOST_CORNERS];
    face faces[MOST_FACES];
    int corner_count, face_count;
    double noise;
} polytope;

// The faces that a new corner sees, and the rim around them: for each corner on it, the next one
// and the hidden face between the two.
typedef struct horizon {
    uint8_t seen[MOST_FACES];
    uint8_t next[MOST_CORNERS], hidden[MOST_CORNERS];
    int seen_count, length;
    uint8_t start;
} horizon;

static void set_face(polytope *shape, int index, uint8_t a, uint8_t b, uint8_t c) {
    phys_wide3 points[3] = {shape->corners[a].point, shape->corners[b].point,
                            shape->corners[c].point};
    face *made = &shape->faces[index];
    made->normal = wide3_normalize_or(triangle_normal(points), WIDE3_ZERO);
    bool has_area = wide3_length_squared(made->normal) > 0;
    made->offset = has_area ? wide3_dot(made->normal, points[0]) : DBL_MAX;
    made->corners[0] = a;
    made->corners[1] = b;
    made->corners[2] = c;
    made->seen_by = NO_CORNER;
}

static void start_polytope(polytope *shape, const phys_simplex *simplex) {
    static const uint8_t corners[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint8_t across[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    const phys_difference *from = simplex->corners;
    phys_wide3 base[3] = {from[0].point, from[1].point, from[2].point};
    int flip = wide3_dot(triangle_normal(base), wide3_sub(from[3].point, base[0])) > 0;
    shape->corners[flip] = from[0];
    shape->corners[1 - flip] = from[1];
    shape->corners[2] = from[2];
    shape->corners[3] = from[3];
    shape->corner_count = shape->face_count = 4;
    shape->noise = simplex->noise;
    for (int f = 0; f < 4; f++) {
        set_face(shape, f, corners[f][0], corners[f][1], corners[f][2]);
        memcpy(shape->faces[f].across, across[f], sizeof across[f]);
    }
}

// False if rounding has made the rim anything but one simple loop.
static bool find_horizon(polytope *shape, int first, phys_wide3 point, horizon *rim) {
    uint8_t eye = (uint8_t)shape->corner_count;
    memset(rim->next, NO_CORNER, sizeof rim->next);
    rim->seen[0] = (uint8_t)first;
    rim->seen_count = 1;
    rim->length = rim->start = 0;
    shape->faces[first].seen_by = eye;
    for (int i = 0; i < rim->seen_count; i++) {
        const face *seen = &shape->faces[rim->seen[i]];
        for (int side = 0; side < 3; side++) {
            face *other = &shape->faces[seen->across[side]];
            if (other->seen_by == eye) {
                continue;
            }
            if (wide3_dot(other->normal, point) - other->offset > shape->noise / 64) {
                other->seen_by = eye;
                rim->seen[rim->seen_count++] = seen->across[side];
                continue;
            }
            rim->start = seen->corners[side];
            if (rim->next[rim->start] != NO_CORNER) {
                return false;
            }
            rim->next[rim->start] = seen->corners[(side + 1) % 3];
            rim->hidden[rim->start] = seen->across[side];
            rim->length++;
        }
    }
    int steps = 1;
    for (uint8_t at = rim->next[rim->start]; at != rim->start; at = rim->next[at], steps++) {
        if (at == NO_CORNER || steps > rim->length) {
            return false;
        }
    }
    return steps == rim->length;
}

// The cone takes the seen faces' places, and new ones as needed. Any left over can never be chosen.
static void raise_cone(polytope *shape, horizon *rim, phys_difference corner) {
    uint8_t eye = (uint8_t)shape->corner_count++, from = rim->start;
    shape->corners[eye] = corner;
    while (rim->seen_count < rim->length) {
        rim->seen[rim->seen_count++] = (uint8_t)shape->face_count++;
    }
    for (int i = rim->length; i < rim->seen_count; i++) {
        shape->faces[rim->seen[i]].offset = DBL_MAX;
    }
    for (int i = 0; i < rim->length; i++, from = rim->next[from]) {
        uint8_t to = rim->next[from];
        set_face(shape, rim->seen[i], from, to, eye);
        face *made = &shape->faces[rim->seen[i]], *hidden = &shape->faces[rim->hidden[from]];
        made->across[0] = rim->hidden[from];
        made->across[1] = rim->seen[i + 1 == rim->length ? 0 : i + 1];
        made->across[2] = rim->seen[(i == 0 ? rim->length : i) - 1];
        hidden->across[hidden->corners[0] == to   ? 0
                       : hidden->corners[1] == to ? 1
                                                  : 2] = rim->seen[i];
    }
}

static int nearest_face(const polytope *shape) {
    int nearest = 0;
    double least = shape->faces[0].offset;
    for (int f = 1; f < shape->face_count; f++) {
        nearest = shape->faces[f].offset < least ? f : nearest;
        least = double_min(shape->faces[f].offset, least);
    }
    return nearest;
}

// The point of a's core that goes with the polytope's nearest point to `target`. One flat side of
// the difference may be several faces, so the face that gave the depth need not hold it. The
// polytope falls short of a curved surface. With `trusts_b`, the point is moved so that b's is the
// exact one.
static phys_wide3 witness_near(const polytope *shape, phys_wide3 target, bool trusts_b) {
    phys_wide3 on_a = shape->corners[0].on_a;
    double least = DBL_MAX;
    for (int f = 0; f < shape->face_count; f++) {
        const face *candidate = &shape->faces[f];
        if (wide3_dot(candidate->normal, target) + 4 * shape->noise < candidate->offset) {
            continue;
        }
        phys_simplex simplex = {.count = 3};
        for (int i = 0; i < 3; i++) {
            simplex.corners[i] = shape->corners[candidate->corners[i]];
            simplex.corners[i].point = wide3_sub(simplex.corners[i].point, target);
        }
        phys_simplex_reduce(&simplex);
        if (wide3_length_squared(simplex.nearest) < least) {
            least = wide3_length_squared(simplex.nearest);
            on_a = phys_simplex_on_a(&simplex);
            on_a = trusts_b ? wide3_add(on_a, simplex.nearest) : on_a;
        }
    }
    return on_a;
}

static phys_wide3 across_simplex(const phys_simplex *simplex) {
    phys_wide3 points[3] = {simplex->corners[0].point, WIDE3_ZERO, WIDE3_ZERO};
    if (simplex->count == 1) {
        return wide3_make(0, -1, 0);
    }
    points[1] = simplex->corners[1].point;
    phys_wide3 across = wide3_perpendicular(wide3_sub(points[1], points[0]));
    if (simplex->count == 2) {
        return across;
    }
    points[2] = simplex->corners[2].point;
    return wide3_normalize_or(triangle_normal(points), across);
}

// Adds corners until there are four. False if on the way it finds that the cores only touch.
static bool inflate(const phys_convex *a, const phys_convex *b, phys_simplex *simplex,
                    phys_separation *out) {
    phys_wide3 on_a = phys_simplex_on_a(simplex); // Of no use if there are four already.
    while (simplex->count < 4) {
        phys_wide3 direction = across_simplex(simplex);
        phys_difference corner = phys_difference_support(a, b, direction);
        if (wide3_dot(corner.point, direction) <= 4 * simplex->noise) {
            *out = (phys_separation){on_a, on_a, wide3_negate(direction), 0};
            return false;
        }
        simplex->corners[simplex->count++] = corner;
    }
    return true;
}

// Near a cylinder's axis a whole ring of ways out, through its side, is almost as short, and the
// polytope fills up before it has followed them all. This searches that ring by ever finer turns.
// Its directions `rise` by some amount along the axis for each unit away from it.
static void search_ring(const phys_convex *a, const phys_convex *b, phys_wide3 axis, double rise,
                        phys_wide3 *way_out, double *depth) {
    phys_wide3 best = *way_out;
    double least = DBL_MAX, step = 0.25;
    for (int attempt = 0; attempt < MOST_TURNS && fabs(step) > 1e-7; attempt++) {
        phys_wide3 turned = wide3_add(wide3_sub(best, wide3_scale(axis, wide3_dot(best, axis))),
                                      wide3_scale(wide3_cross(axis, best), step));
        if (rise != 0) {
            turned = wide3_add_scaled(turned, axis, rise * wide3_length(turned));
        }
        turned = wide3_normalize_or(turned, best);
        double height = wide3_dot(phys_difference_support(a, b, turned).point, turned);
        if (height < least) {
            least = height;
            best = turned;
        } else {
            step *= -0.7;
        }
    }
    if (least < *depth) {
        *depth = least;
        *way_out = best;
    }
}

// The tangent of the angle by which the normal of a curved core's side points up its axis.
static double side_rise(const phys_convex *proxy) {
    double slope = (proxy->half.x - proxy->half.z) / (2 * proxy->half.y);
    bool is_sine = proxy->kind == PHYS_CONVEX_TEARDROP && fabs(slope) < 1;
    return is_sine ? slope / sqrt(1 - slope * slope) : slope;
}

// A polytope follows a ball poorly. If this fails, `out` may hold a way out that is to be kept.
static bool ball_decides(const phys_convex *a, const phys_convex *b, phys_separation *out) {
    phys_separation found;
    if (b->kind == PHYS_CONVEX_TEARDROP && phys_teardrop_depth(b, a, &found)) {
        *out = separation_swap(&found);
        return true;
    }
    if (a->kind == PHYS_CONVEX_TEARDROP && phys_teardrop_depth(a, b, &found)) {
        *out = found;
        return true;
    }
    return false;
}

void phys_epa(const phys_convex *a, const phys_convex *b, phys_simplex *simplex, double enough,
              phys_separation *out) {
    if (ball_decides(a, b, out) || !inflate(a, b, simplex, out)) {
        return;
    }
    polytope shape;
    start_polytope(&shape, simplex);
    // Each support plane is a way out. The best is the answer even if the polytope fills up.
    phys_wide3 way_out = shape.faces[0].normal;
    double depth = DBL_MAX;
    for (;;) {
        int index = nearest_face(&shape);
        const face *nearest = &shape.faces[index];
        if (nearest->offset >= enough) {
            return;
        }
        phys_difference corner = phys_difference_support(a, b, nearest->normal);
        double height = wide3_dot(corner.point, nearest->normal);
        if (height < depth) {
            depth = height;
            way_out = nearest->normal;
        }
        horizon rim;
        if (depth - nearest->offset <= shape.noise + RELATIVE_ERROR * depth ||
            shape.corner_count == MOST_CORNERS ||
            !find_horizon(&shape, index, corner.point, &rim) ||
            shape.face_count + rim.length - rim.seen_count > MOST_FACES) {
            break;
        }
        raise_cone(&shape, &rim, corner);
    }
    for (int side = 0; side < 2 && shape.corner_count == MOST_CORNERS; side++) {
        const phys_convex *proxy = side == 0 ? a : b;
        if (kind_is_curved(proxy->kind)) {
            search_ring(a, b, proxy->frame.y, side_rise(proxy) * (side == 0 ? -1 : 1), &way_out,
                        &depth);
        }
    }
    phys_wide3 offset = wide3_scale(way_out, depth);
    phys_wide3 on_a =
        witness_near(&shape, offset, kind_is_tapered(a->kind) && !kind_is_curved(b->kind));
    *out = (phys_separation){on_a, wide3_add(on_a, offset), wide3_negate(way_out),
                             depth > shape.noise ? -depth : 0};
}
