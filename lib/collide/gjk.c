// GJK (Gilbert, Johnson and Keerthi 1988). The cores' distance is that of their difference b - a
// from the origin. With v the nearest point of a simplex inside the difference, and w the support
// point against n = v / |v|, it is bounded by
//
//     n . w  <=  distance  <=  |v|
//
// and w joins the simplex until the bounds agree.
#include "collide/gjk.h"

enum { MOST_STEPS = 96, MOST_STALLS = 3, MOST_LIFTS = 8 };

// A search ends once its two bounds on the distance agree to this part of it, or to its precision.
#define RELATIVE_ERROR 1e-8

#define LEAST_NOISE 1e-9 // (m)

// A way out of a curve stands once no other can be shorter than this share of it.
#define CURVED_SHARE 0.9

// Some of a simplex's corners, a bit for each, and their nearest point to the origin.
typedef struct subset {
    phys_wide3 nearest;
    double squared;
    unsigned corners;
} subset;

static inline void keep_nearer(subset *best, phys_wide3 nearest, unsigned corners) {
    double squared = wide3_length_squared(nearest);
    if (squared < best->squared) {
        *best = (subset){nearest, squared, corners};
    }
}

// The nearest point comes from cross products, not from weights: that keeps it square to the edge
// even when it is a million million times shorter.
static inline void try_edge(const phys_difference *corners, int i, int j, subset *best) {
    phys_wide3 start = corners[i].point, span = wide3_sub(corners[j].point, start);
    double along = -wide3_dot(start, span), squared = wide3_length_squared(span);
    if (along <= 0 || along >= squared) {
        int end = along <= 0 ? i : j;
        keep_nearer(best, corners[end].point, 1u << end);
    } else {
        phys_wide3 across = wide3_cross(wide3_cross(span, start), span);
        keep_nearer(best, wide3_scale(across, 1 / squared), 1u << i | 1u << j);
    }
}

// A support point that has just been added is always part of the answer. So if corner k `is_new`,
// the edge that faces it need not be tried.
static inline void try_triangle(const phys_difference *corners, int i, int j, int k,
                                phys_wide3 normal, bool is_new, subset *best) {
    phys_wide3 points[3] = {corners[i].point, corners[j].point, corners[k].point};
    phys_wide3 weights = triangle_weights(points, normal, WIDE3_ZERO);
    if (weights.x > 0 && weights.y > 0 && weights.z > 0) {
        double height = wide3_dot(normal, points[0]) / wide3_length_squared(normal);
        keep_nearer(best, wide3_scale(normal, height), 1u << i | 1u << j | 1u << k);
        return;
    }
    if (weights.x <= 0) {
        try_edge(corners, j, k, best);
    }
    if (weights.y <= 0) {
        try_edge(corners, k, i, best);
    }
    if (weights.z <= 0 && (!is_new || best->corners == 0)) {
        try_edge(corners, i, j, best);
    }
}

static inline phys_wide3 face_normal(const phys_difference *corners, int i, int j, int k) {
    return triangle_normal((phys_wide3[3]){corners[i].point, corners[j].point, corners[k].point});
}

// The last corner is new. The origin is inside unless it is beyond one of that corner's faces.
static void try_tetrahedron(const phys_difference *corners, subset *best) {
    phys_wide3 apex = corners[3].point, normals[3];
    for (int i = 0; i < 3; i++) {
        normals[i] = face_normal(corners, i, (i + 1) % 3, 3);
    }
    phys_wide3 arm = wide3_sub(apex, corners[2].point);
    double volume = wide3_dot(normals[0], arm);
    // A flat one has no inside, and its volumes' signs mean nothing.
    bool is_flat = fabs(volume) <= 1e-13 * wide3_dot(wide3_abs(normals[0]), wide3_abs(arm));
    for (int i = 0; i < 3; i++) {
        if (is_flat || wide3_dot(normals[i], apex) * volume <= 0) {
            try_triangle(corners, i, (i + 1) % 3, 3, normals[i], true, best);
        }
    }
    if (best->corners != 0) {
        return;
    }
    phys_wide3 base = face_normal(corners, 0, 1, 2);
    if (wide3_dot(base, corners[0].point) * wide3_dot(base, arm) < 0) {
        *best = (subset){WIDE3_ZERO, 0, 15};
    } else {
        try_triangle(corners, 0, 1, 2, base, false, best); // Only rounding leads here.
    }
}

static subset nearest_subset(const phys_difference *corners, int count, bool last_is_new) {
    subset best = {.squared = DBL_MAX};
    if (count <= 2) {
        try_edge(corners, 0, count - 1, &best);
    } else if (count == 3) {
        try_triangle(corners, 0, 1, 2, face_normal(corners, 0, 1, 2), last_is_new, &best);
    } else {
        try_tetrahedron(corners, &best);
    }
    return best;
}

static inline void keep_subset(phys_simplex *simplex, const subset *kept) {
    simplex->count = 0;
    for (unsigned left = kept->corners; left; left &= left - 1) {
        simplex->corners[simplex->count++] = simplex->corners[__builtin_ctz(left)];
    }
    simplex->nearest = kept->nearest;
}

void phys_simplex_reduce(phys_simplex *simplex) {
    subset best = nearest_subset(simplex->corners, simplex->count, false);
    keep_subset(simplex, &best);
}

phys_wide3 phys_simplex_on_a(const phys_simplex *simplex) {
    const phys_difference *c = simplex->corners;
    if (simplex->count == 1) {
        return c[0].on_a;
    }
    phys_wide3 second = wide3_sub(c[1].on_a, c[0].on_a);
    if (simplex->count == 2) {
        phys_wide3 span = wide3_sub(c[1].point, c[0].point);
        double along = unit_quotient(-wide3_dot(c[0].point, span), wide3_length_squared(span));
        return wide3_add_scaled(c[0].on_a, second, along);
    }
    phys_wide3 points[3] = {c[0].point, c[1].point, c[2].point}, normal = triangle_normal(points);
    phys_wide3 weights = triangle_weights(points, normal, WIDE3_ZERO);
    double total = wide3_length_squared(normal);
    return wide3_add_scaled(wide3_add_scaled(c[0].on_a, second, unit_quotient(weights.y, total)),
                            wide3_sub(c[2].on_a, c[0].on_a), unit_quotient(weights.z, total));
}

phys_difference phys_difference_support(const phys_convex *a, const phys_convex *b,
                                        phys_wide3 direction) {
    uint32_t of_a, of_b;
    phys_wide3 on_a = convex_support(a, wide3_negate(direction), &of_a);
    phys_wide3 on_b = convex_support(b, direction, &of_b);
    return (phys_difference){wide3_sub(on_b, on_a), on_a, of_a | of_b << 16};
}

typedef struct search {
    const phys_convex *a, *b;
    double reach, looseness, precision;
    phys_simplex simplex;
    phys_wide3 lift;      // By which b, and so the simplex, has been moved.
    phys_separation *out; // Its distance is that along its normal, with no lift.
} search;

typedef enum outcome { CONVERGED, OUT_OF_REACH, CORES_MEET } outcome;

static void take_points(const search *s) {
    s->out->on_a = phys_simplex_on_a(&s->simplex);
    s->out->on_b = wide3_add(s->out->on_a, wide3_sub(s->simplex.nearest, s->lift));
}

// The iteration itself, from a reduced simplex.
static outcome descend(search *s) {
    phys_simplex *simplex = &s->simplex;
    double least = DBL_MAX, lower = -DBL_MAX, squared = wide3_length_squared(simplex->nearest);
    bool is_best = true; // Rounding may make a step lead away, and a few more may yet recover.
    for (int step = 0, stalls = 0; step < MOST_STEPS && stalls < MOST_STALLS; step++) {
        double upper = sqrt(squared);
        if (upper <= simplex->noise) {
            return CORES_MEET;
        }
        phys_wide3 normal = wide3_scale(simplex->nearest, 1 / upper);
        phys_difference *next = &simplex->corners[simplex->count];
        *next = phys_difference_support(s->a, s->b, wide3_negate(normal));
        double unlifted = wide3_dot(next->point, normal);
        next->point = wide3_add(next->point, s->lift);
        double apart = wide3_dot(next->point, normal);
        if (apart > lower) {
            lower = apart;
            s->out->normal = normal;
            s->out->distance = unlifted;
        }
        least = double_min(least, squared);
        double error = (is_best ? upper : sqrt(least)) - lower;
        if (s->out->distance > s->reach && error <= s->looseness * upper) {
            take_points(s);
            return OUT_OF_REACH;
        }
        if (error <= s->precision + RELATIVE_ERROR * lower) {
            break;
        }
        subset found = nearest_subset(simplex->corners, simplex->count + 1, true);
        if (is_best && found.squared >= least) {
            take_points(s);
        }
        is_best = found.squared < least;
        stalls += !is_best;
        squared = found.squared;
        keep_subset(simplex, &found);
    }
    if (is_best) {
        take_points(s);
    }
    return CONVERGED;
}

static void set_lift(search *s, phys_wide3 lift) {
    phys_wide3 move = wide3_sub(lift, s->lift);
    for (int i = 0; i < s->simplex.count; i++) {
        s->simplex.corners[i].point = wide3_add(s->simplex.corners[i].point, move);
    }
    s->lift = lift;
}

// Whether the simplex is a triangle that lies across the origin's own normal to it, with no lift.
static bool faces_origin(const search *s, phys_wide3 *normal) {
    if (s->simplex.count != 3) {
        return false;
    }
    const phys_difference *c = s->simplex.corners;
    phys_wide3 points[3] = {c[0].point, c[1].point, c[2].point};
    *normal = triangle_normal(points);
    return wide3_length_squared(*normal) > 1e-60 &&
           weights_are_inside(triangle_weights(points, *normal, s->lift));
}

// GJK needs the cores apart, and resting ones overlap a little. So b is lifted just clear along the
// best normal so far. The search from there finds a normal at least as good, and a face across the
// origin gives the signed distance exactly. A pair at rest is confirmed by one support point.
static outcome descend_lifted(search *s, phys_wide3 normal, double clearance) {
    phys_simplex *simplex = &s->simplex;
    phys_separation *out = s->out;
    phys_wide3 face;
    bool is_on_face = faces_origin(s, &face);
    if (is_on_face) {
        normal = wide3_scale(face, (wide3_dot(face, normal) < 0 ? -1 : 1) / wide3_length(face));
    }
    phys_difference top = phys_difference_support(s->a, s->b, wide3_negate(normal));
    *out = (phys_separation){top.on_a, top.on_a, normal, wide3_dot(top.point, normal)};
    if (out->distance > s->reach && s->looseness >= 1) {
        return OUT_OF_REACH;
    }
    bool is_done =
        is_on_face && wide3_dot(simplex->corners[0].point, normal) - out->distance <= s->precision;
    if (simplex->count < 3) {
        simplex->corners[simplex->count++] = top;
    }
    // On a corner or an edge, an overlap that stops shrinking may be at a saddle.
    bool is_curved = kind_is_curved(s->a->kind) || kind_is_curved(s->b->kind);
    for (int lifts = 0; !is_done; lifts++) {
        double before = out->distance, lift = before > s->precision ? 0 : clearance - before;
        set_lift(s, wide3_scale(out->normal, lift));
        phys_simplex_reduce(simplex);
        outcome found = lifts < MOST_LIFTS ? descend(s) : CORES_MEET;
        if (found != CONVERGED || lift == 0 ||
            (out->distance - before < s->precision &&
             (is_curved || out->distance > -s->precision))) {
            return found;
        }
        is_done = faces_origin(s, &face);
    }
    set_lift(s, WIDE3_ZERO);
    simplex->nearest = wide3_scale(out->normal, out->distance);
    take_points(s);
    return CONVERGED;
}

static void set_noise(search *s, const phys_difference *corner, double precision) {
    phys_wide3 size = wide3_add(wide3_abs(corner->point), wide3_abs(corner->on_a));
    s->simplex.noise = LEAST_NOISE + 1e-13 * wide3_largest(size);
    s->precision = double_max(precision, s->simplex.noise);
}

static void start_cold(search *s, double precision) {
    phys_wide3 toward_a = wide3_sub(convex_middle(s->a), convex_middle(s->b));
    s->simplex.corners[0] = phys_difference_support(s->a, s->b, toward_a);
    s->simplex.count = 1;
    s->simplex.nearest = s->simplex.corners[0].point;
    s->lift = WIDE3_ZERO;
    set_noise(s, &s->simplex.corners[0], precision);
}

// A curve has no vertices to recall. It gives each corner its support point toward the other's.
static void add_curve(search *s, phys_wide3 normal) {
    phys_difference *c = s->simplex.corners;
    if (s->simplex.count == 3) {
        phys_wide3 face = face_normal(c, 0, 1, 2);
        normal = wide3_scale(face, wide3_dot(face, normal));
    }
    bool is_first = kind_is_curved(s->a->kind);
    phys_wide3 top = is_first ? phys_convex_support(s->a, normal)
                              : phys_convex_support(s->b, wide3_negate(normal));
    for (int i = 0; i < s->simplex.count; i++) {
        c[i].point = wide3_add_scaled(c[i].point, top, is_first ? -1 : 1);
        c[i].on_a = is_first ? top : c[i].on_a;
    }
}

static void recall_simplex(search *s, const phys_warm_start *warm) {
    uint32_t count_a = convex_vertex_count(s->a), count_b = convex_vertex_count(s->b);
    const uint32_t *keys = warm->keys;
    s->simplex.count = 0;
    s->lift = WIDE3_ZERO;
    for (int i = 0; i < 3 && count_a + count_b > 0; i++) {
        uint32_t of_a = keys[i] & 0xFFFF, of_b = keys[i] >> 16;
        if ((of_a > 0 && of_a >= count_a) || (of_b > 0 && of_b >= count_b)) {
            break;
        }
        if (i == 0 || (keys[i] != keys[0] && (i == 1 || keys[i] != keys[1]))) {
            phys_wide3 on_a = count_a ? convex_vertex(s->a, of_a) : WIDE3_ZERO;
            phys_wide3 on_b = count_b ? convex_vertex(s->b, of_b) : WIDE3_ZERO;
            s->simplex.corners[s->simplex.count++] =
                (phys_difference){wide3_sub(on_b, on_a), on_a, keys[i]};
        }
    }
    if (s->simplex.count > 0 && (count_a == 0 || count_b == 0)) {
        add_curve(s, warm->normal);
    }
}

// Whether the simplex shows that no way out is shorter than the one found. The difference holds the
// cone from any inner point to a disc in the simplex's triangle. That holds a ball of the depth's
// radius about the origin, if the disc is wide enough.
static bool is_plainly_shortest(const search *s, phys_wide3 inner) {
    double depth = -s->out->distance, under = wide3_dot(inner, s->out->normal) + depth;
    if (s->simplex.count != 3 || under <= 4 * depth) {
        return false;
    }
    double aside = wide3_length(wide3_cross(inner, s->out->normal));
    double radius = depth * (under + 2 * aside) / (under - 2 * depth);
    const phys_difference *c = s->simplex.corners;
    phys_wide3 points[3] = {c[0].point, c[1].point, c[2].point}, normal = triangle_normal(points);
    phys_wide3 weights = triangle_weights(points, normal, s->lift);
    double least = radius * radius * wide3_length_squared(normal);
    for (int i = 0; i < 3; i++) {
        double weight = wide3_at(weights, i);
        if (weight <= 0 ||
            weight * weight < least * wide3_length_squared(triangle_edge(points, i).span)) {
            return false;
        }
    }
    return true;
}

// Otherwise EPA grows a polytope from that way out, until it is borne out or a shorter is found.
static void check_by_epa(const search *s, double tolerance) {
    phys_separation found = *s->out;
    search again = {.a = s->a, .b = s->b, .reach = DBL_MAX, .out = &found};
    phys_wide3 way_out = wide3_sub(found.on_b, found.on_a);
    again.simplex = (phys_simplex){{{way_out, found.on_a, PHYS_NO_KEY}}, 1, way_out, 0};
    set_noise(&again, &again.simplex.corners[0], 0);
    if (descend(&again) != CORES_MEET) {
        *s->out = found;
        return;
    }
    bool is_curved = kind_is_curved(s->a->kind) || kind_is_curved(s->b->kind);
    double enough = -s->out->distance * (is_curved ? CURVED_SHARE : 1) - tolerance;
    phys_epa(s->a, s->b, &again.simplex, enough, s->out);
}

static outcome descend_warm(search *s, const phys_warm_start *warm) {
    recall_simplex(s, warm);
    if (warm->clearance > 0) {
        s->simplex.noise = s->precision = warm->precision;
        outcome found = descend_lifted(s, warm->normal, warm->clearance);
        if (found == OUT_OF_REACH ||
            (found == CONVERGED && s->out->distance >= -warm->trusted_depth)) {
            return found;
        }
        if (found == CONVERGED && s->out->distance >= -warm->followed_depth) {
            if (!is_plainly_shortest(s, warm->between)) {
                check_by_epa(s, warm->trusted_depth / 2);
            }
            return found;
        }
        start_cold(s, 0);
    } else if (s->simplex.count > 0) {
        set_noise(s, &s->simplex.corners[0], warm->precision);
        phys_simplex_reduce(&s->simplex);
    } else {
        start_cold(s, warm->precision);
    }
    return descend(s);
}

// With the simplex moved by `shift`.
static void resume(search *s, const phys_simplex *simplex, phys_wide3 shift) {
    s->simplex = *simplex;
    s->lift = WIDE3_ZERO;
    s->precision = simplex->noise;
    set_lift(s, shift);
    phys_simplex_reduce(&s->simplex);
}

void phys_gjk_onward(const phys_convex *a, const phys_convex *b, phys_wide3 shift, double reach,
                     double looseness, phys_simplex *simplex, phys_separation *out) {
    search s;
    s.a = a;
    s.b = b;
    s.reach = reach;
    s.looseness = looseness;
    s.out = out;
    if (simplex->count > 0 && simplex->noise < 2 * LEAST_NOISE) { // Not one from very far off.
        resume(&s, simplex, shift);
        s.lift = WIDE3_ZERO; // It is b itself that has moved.
    } else {
        start_cold(&s, 0);
    }
    if (descend(&s) == CORES_MEET) {
        phys_epa(a, b, &s.simplex, DBL_MAX, out);
        s.simplex.count = 0;
    }
    *simplex = s.simplex;
}

bool phys_gjk_would_meet(const phys_convex *a, const phys_convex *b, phys_wide3 shift,
                         const phys_simplex *simplex) {
    phys_separation unwanted = {0};
    search s = {.a = a, .b = b, .reach = DBL_MAX, .out = &unwanted};
    resume(&s, simplex, shift);
    return descend(&s) == CORES_MEET;
}

bool phys_gjk(const phys_convex *a, const phys_convex *b, double reach, phys_warm_start *warm,
              phys_separation *out) {
    search s;
    s.a = a;
    s.b = b;
    s.reach = reach;
    s.looseness = warm ? warm->looseness : DBL_MAX;
    s.out = out;
    if (!warm) {
        start_cold(&s, 0);
    }
    outcome found = warm ? descend_warm(&s, warm) : descend(&s);
    for (int i = 0; warm && i < 3; i++) {
        bool is_kept = found != CORES_MEET && i < s.simplex.count;
        warm->keys[i] = is_kept ? s.simplex.corners[i].key : PHYS_NO_KEY;
    }
    if (found == CORES_MEET) {
        phys_epa(a, b, &s.simplex, DBL_MAX, out);
    }
    return found != OUT_OF_REACH;
}
