// The nearest points of two polytopes, by a walk over their difference a - b that resumes from the
// last call's simplex. A pair at rest is confirmed by one support point.
//
// GJK needs the shapes apart, and resting ones overlap a little. So the walk aims not at the origin
// but at a point lifted just clear of the difference along the best normal so far. That finds a
// normal at least as good, and a face under the origin gives the signed distance exactly.
#include "collide/manifold_solid.h"

enum { MAX_LIFTS = 8, MAX_STEPS = 32, NO_VERTEX = 0xFFFF };

// All is in a's frame.
typedef struct vertex {
    phys_vec3 point; // Of the difference.
    uint32_t key;    // Its vertex of a, and above that its vertex of b.
    phys_vec3 on_b;
} vertex;

typedef struct simplex {
    vertex vertices[3];
    float weights[3];
    uint32_t count;
} simplex;

typedef struct walk {
    const phys_solid *a;
    phys_solid b;
    float reach;     // Cores farther apart than this need no exact answer.
    float precision; // What rounding may do to a length.
    simplex simplex;
    phys_vec3 normal;
    float separation; // Of the cores, along the normal.
} walk;

static inline vertex vertex_of(const walk *w, uint32_t of_a, uint32_t of_b) {
    phys_vec3 on_b = solid_apply(&w->b, solid_vertex(&w->b, of_b));
    return (vertex){vec3_sub(solid_vertex(w->a, of_a), on_b), of_a | of_b << 16, on_b};
}

// Takes a new normal, and returns the vertex that leads along it.
static vertex turn_to(walk *w, phys_vec3 normal) {
    phys_vec3 for_b = mat3_apply_transposed(w->b.axes, vec3_negate(normal));
    vertex top = vertex_of(w, solid_top_vertex(w->a, normal), solid_top_vertex(&w->b, for_b));
    w->normal = normal;
    w->separation = -vec3_dot(normal, top.point);
    return top;
}

static inline phys_vec3 triangle_normal(const vertex *v) {
    return vec3_cross(vec3_sub(v[1].point, v[0].point), vec3_sub(v[2].point, v[0].point));
}

// Sets the weights of the point of a triangle's plane under `target`; true if it is inside.
static inline bool weigh_triangle(simplex *s, phys_vec3 normal, phys_vec3 target) {
    const vertex *v = s->vertices;
    float squared = vec3_length_squared(normal);
    phys_vec3 sweep = vec3_cross(normal, vec3_sub(target, v[0].point));
    float second = vec3_dot(sweep, vec3_sub(v[2].point, v[0].point));
    float third = -vec3_dot(sweep, vec3_sub(v[1].point, v[0].point));
    if (!(second >= 0 && third >= 0 && second + third <= squared && squared > 1e-30f)) {
        return false;
    }
    s->weights[1] = second / squared;
    s->weights[2] = third / squared;
    s->weights[0] = 1 - s->weights[1] - s->weights[2];
    return true;
}

// The best simplex so far, and the way from it to the target.
typedef struct choice {
    phys_vec3 target, way;
    float squared;
    simplex *simplex;
} choice;

static inline void try_edge(choice *best, const vertex *from, const vertex *to) {
    phys_vec3 edge = vec3_sub(to->point, from->point), way = vec3_sub(best->target, from->point);
    float t = float_clamp(vec3_dot(way, edge) / (vec3_length_squared(edge) + 1e-30f), 0, 1);
    way = vec3_add_scaled(way, edge, -t);
    float squared = vec3_length_squared(way);
    if (squared < best->squared) {
        best->squared = squared;
        best->way = way;
        simplex *s = best->simplex;
        s->vertices[0] = t < 1 ? *from : *to;
        s->vertices[1] = *to;
        s->count = t > 0 && t < 1 ? 2 : 1;
        s->weights[0] = t < 1 ? 1 - t : 1;
        s->weights[1] = t;
    }
}

static inline bool try_triangle(choice *best, const vertex *p, const vertex *q, const vertex *r) {
    simplex s = {{*p, *q, *r}, {0}, 3};
    phys_vec3 normal = triangle_normal(s.vertices);
    if (!weigh_triangle(&s, normal, best->target)) {
        return false;
    }
    float height = vec3_dot(normal, vec3_sub(best->target, p->point));
    phys_vec3 way = vec3_scale(normal, height / vec3_length_squared(normal));
    if (vec3_length_squared(way) < best->squared) {
        *best = (choice){best->target, way, vec3_length_squared(way), best->simplex};
        *best->simplex = s;
    }
    return true;
}

// Replaces the simplex by its nearest part that has `added`, and returns the way to the target.
static phys_vec3 grow(simplex *s, const vertex *added, phys_vec3 target) {
    simplex old = *s;
    choice best = {target, VEC3_ZERO, FLT_MAX, s};
    if (old.count == 3) {
        for (uint32_t i = 0; i < 3; i++) {
            try_triangle(&best, added, &old.vertices[i], &old.vertices[(i + 1) % 3]);
        }
    } else if (old.count == 2 && try_triangle(&best, added, &old.vertices[0], &old.vertices[1])) {
        return best.way;
    }
    for (uint32_t i = 0; i < old.count; i++) {
        try_edge(&best, added, &old.vertices[i]);
    }
    return best.way;
}

// Replaces the simplex by its nearest part, and returns the way to the target.
static phys_vec3 shrink(simplex *s, phys_vec3 target) {
    simplex old = *s;
    choice best = {target, VEC3_ZERO, FLT_MAX, s};
    const vertex *v = old.vertices;
    if (old.count < 3) {
        try_edge(&best, &v[0], &v[old.count - 1]);
    } else if (!try_triangle(&best, &v[0], &v[1], &v[2])) {
        for (uint32_t i = 0; i < 3; i++) {
            try_edge(&best, &v[i], &v[(i + 1) % 3]);
        }
    }
    return best.way;
}

// Whether no vertex leads the simplex along the normal.
static bool has_arrived(const walk *w) {
    return -w->separation - vec3_dot(w->normal, w->simplex.vertices[0].point) <= w->precision;
}

// GJK toward a target outside the difference. Returns whether it arrived or passed the reach.
static bool approach(walk *w, phys_vec3 target) {
    phys_vec3 way = shrink(&w->simplex, target);
    for (int step = 0; step < MAX_STEPS; step++) {
        float distance = vec3_length(way);
        if (!(distance > w->precision)) {
            return false;
        }
        vertex top = turn_to(w, vec3_scale(way, 1 / distance));
        if (w->separation > w->reach || has_arrived(w)) {
            return true;
        }
        way = grow(&w->simplex, &top, target);
        if (!(vec3_length_squared(way) < distance * distance)) {
            // Rounding has stopped all progress: accept that if the bounds on the distance agree.
            return distance - (w->separation + vec3_dot(w->normal, target)) < MANIFOLD_TOLERANCE;
        }
    }
    return false;
}

static bool is_under_origin(simplex *s) {
    return s->count == 3 && weigh_triangle(s, triangle_normal(s->vertices), VEC3_ZERO);
}

// Returns whether the walk has found the signed distance, or passed the reach.
static bool search(walk *w, phys_vec3 normal, float clearance) {
    simplex *s = &w->simplex;
    bool on_face = is_under_origin(s);
    if (on_face) {
        phys_vec3 face = vec3_normalize_or(triangle_normal(s->vertices), normal);
        normal = vec3_dot(face, normal) < 0 ? vec3_negate(face) : face;
    }
    vertex top = turn_to(w, normal);
    if (w->separation > w->reach || (on_face && has_arrived(w))) {
        return true;
    }
    if (s->count == 0) {
        s->vertices[s->count++] = top;
    }
    for (int lifts = 0; lifts < MAX_LIFTS; lifts++) {
        float before = w->separation, lift = float_max(clearance - before, 0);
        if (!approach(w, vec3_scale(w->normal, lift))) {
            return false;
        }
        if (lift == 0 || w->separation > w->reach || is_under_origin(s) ||
            (w->separation - before < w->precision && w->separation > -w->precision)) {
            return true;
        }
    }
    return false;
}

static uint32_t vertex_count(const phys_solid *solid) {
    return solid->hull ? solid->hull->vertex_count : 8;
}

static float inner_radius(const phys_solid *solid) {
    return solid->hull ? solid->hull->balls.inner : vec3_smallest(solid->half);
}

static void resume(walk *w, const phys_manifold_cache *cache) {
    uint32_t count_a = vertex_count(w->a), count_b = vertex_count(&w->b);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t of_a = cache->words[i + 1] & NO_VERTEX, of_b = cache->words[i + 1] >> 16;
        if (of_a >= count_a || of_b >= count_b) {
            return;
        }
        w->simplex.vertices[w->simplex.count++] = vertex_of(w, of_a, of_b);
    }
}

static void remember(const walk *w, phys_manifold_cache *cache) {
    cache->words[0] = direction_pack(w->normal);
    for (uint32_t i = 0; i < 3; i++) {
        cache->words[i + 1] = i < w->simplex.count ? w->simplex.vertices[i].key : UINT32_MAX;
    }
}

static void report(const walk *w, phys_nearest *out) {
    out->normal = mat3_apply(w->a->axes, w->normal);
    out->distance = w->separation - w->b.radius;
    if (w->separation <= w->reach) {
        phys_vec3 on_b = vec3_scale(w->normal, -w->b.radius);
        for (uint32_t i = 0; i < w->simplex.count; i++) {
            on_b = vec3_add_scaled(on_b, w->simplex.vertices[i].on_b, w->simplex.weights[i]);
        }
        out->on_b = solid_apply(w->a, on_b);
    }
}

bool phys_polytopes_nearest(const phys_solid *a, const phys_solid *b, float margin,
                            phys_manifold_cache *cache, phys_nearest *out) {
    walk w;
    w.a = a;
    w.b = *b;
    w.b.position = solid_unapply(a, b->position);
    w.b.axes = mat3_mul(mat3_transpose(a->axes), b->axes);
    w.reach = margin + b->radius;
    w.simplex.count = 0;
    phys_vec3 centre_a = a->hull ? a->hull->balls.centre : VEC3_ZERO;
    float size = solid_outer_radius(a) + solid_outer_radius(b);
    w.precision = 2e-6f * (size + vec3_largest(vec3_abs(centre_a)));
    if (w.precision > MANIFOLD_TOLERANCE) {
        return false;
    }

    // A local answer is good enough for a pair that has been followed as it came together.
    bool is_followed = cache->words[0] != 0;
    float trusted = is_followed ? 0.05f * (inner_radius(a) + inner_radius(b)) : 0;
    phys_vec3 normal;
    if (is_followed) {
        normal = direction_unpack(cache->words[0]);
        resume(&w, cache);
    } else {
        normal = vec3_normalize_or(vec3_sub(solid_centre(&w.b), centre_a), vec3_make(0, 1, 0));
    }
    bool found = search(&w, normal, 1e-3f * size);
    remember(&w, cache);
    if (!found || w.separation < -float_max(trusted, 5 * MANIFOLD_TOLERANCE)) {
        return false;
    }
    report(&w, out);
    return true;
}
