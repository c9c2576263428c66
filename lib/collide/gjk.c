// The distance between convex cores, as that of their difference from the origin.
#include "collide/gjk.h"

enum { MOST_STEPS = 96, MOST_STALLS = 3 };

// A search ends once its two bounds on the distance agree to this part of it, or to the noise.
#define RELATIVE_ERROR 1e-8

// Some of a simplex's corners, and their nearest point to the origin.
typedef struct feature {
    double weights[4];
    phys_wide3 nearest;
    double squared;
} feature;

static void keep_nearer(feature *best, const feature *other) {
    if (other->squared < best->squared) {
        *best = *other;
    }
}

// The nearest point comes from cross products, not from the weights: that keeps it square to the
// feature even when it is a million million times shorter.
static feature edge_feature(const phys_difference *corners, int i, int j) {
    phys_wide3 start = corners[i].point, span = wide3_sub(corners[j].point, start);
    double along = -wide3_dot(start, span), squared = wide3_length_squared(span);
    feature result = {0};
    if (along <= 0 || along >= squared) {
        int end = along <= 0 ? i : j;
        result.weights[end] = 1;
        result.nearest = corners[end].point;
    } else {
        double inverse = 1 / squared;
        result.weights[j] = along * inverse;
        result.weights[i] = (squared - along) * inverse;
        result.nearest = wide3_scale(wide3_cross(wide3_cross(span, start), span), inverse);
    }
    result.squared = wide3_length_squared(result.nearest);
    return result;
}

static feature triangle_feature(const phys_difference *corners, int i, int j, int k) {
    phys_wide3 points[3] = {corners[i].point, corners[j].point, corners[k].point};
    phys_wide3 normal = triangle_normal(points);
    phys_wide3 weights = triangle_weights(points, normal, WIDE3_ZERO);
    feature best = {.squared = DBL_MAX};
    if (weights.x > 0 && weights.y > 0 && weights.z > 0) {
        double inverse = 1 / wide3_length_squared(normal);
        best.weights[i] = weights.x * inverse;
        best.weights[j] = weights.y * inverse;
        best.weights[k] = weights.z * inverse;
        best.nearest = wide3_scale(normal, wide3_dot(normal, points[0]) * inverse);
        best.squared = wide3_length_squared(best.nearest);
        return best;
    }
    const int ends[4] = {j, k, i, j};
    for (int corner = 0; corner < 3; corner++) {
        if (wide3_at(weights, corner) <= 0) {
            feature edge = edge_feature(corners, ends[corner], ends[corner + 1]);
            keep_nearer(&best, &edge);
        }
    }
    return best;
}

static feature tetrahedron_feature(const phys_difference *corners) {
    static const int faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    double volumes[4], total = 0, rounding = 0;
    for (int f = 0; f < 4; f++) {
        phys_wide3 points[3] = {corners[faces[f][0]].point, corners[faces[f][1]].point,
                                corners[faces[f][2]].point};
        phys_wide3 normal = triangle_normal(points);
        volumes[f] = wide3_dot(normal, points[0]);
        total += volumes[f];
        rounding += wide3_largest(wide3_abs(normal)) * wide3_largest(wide3_abs(points[0]));
    }
    // A flat one has no inside, and its volumes' signs mean nothing.
    bool is_flat = fabs(total) <= 1e-14 * rounding;
    feature best = {.squared = DBL_MAX};
    for (int f = 0; f < 4; f++) {
        if (is_flat || volumes[f] * total <= 0) {
            feature face = triangle_feature(corners, faces[f][0], faces[f][1], faces[f][2]);
            keep_nearer(&best, &face);
        }
    }
    if (best.squared < DBL_MAX) {
        return best;
    }
    return (feature){.weights = {volumes[0] / total, volumes[1] / total, volumes[2] / total,
                                 volumes[3] / total}};
}

void phys_simplex_reduce(phys_simplex *simplex) {
    const phys_difference *corners = simplex->corners;
    feature best = simplex->count <= 2   ? edge_feature(corners, 0, simplex->count - 1)
                   : simplex->count == 3 ? triangle_feature(corners, 0, 1, 2)
                                         : tetrahedron_feature(corners);
    int kept = 0;
    for (int i = 0; i < simplex->count; i++) {
        if (best.weights[i] > 0) {
            simplex->corners[kept] = simplex->corners[i];
            simplex->weights[kept++] = best.weights[i];
        }
    }
    simplex->count = kept;
    simplex->nearest = best.nearest;
}

phys_wide3 phys_simplex_on_a(const phys_simplex *simplex) {
    phys_wide3 first = simplex->corners[0].on_a, sum = first;
    for (int i = 1; i < simplex->count; i++) {
        sum =
            wide3_add_scaled(sum, wide3_sub(simplex->corners[i].on_a, first), simplex->weights[i]);
    }
    return sum;
}

static phys_wide3 middle_of(const phys_convex *proxy) {
    return proxy->kind == PHYS_CONVEX_TRIANGLE ? proxy->corners[0] : proxy->frame.origin;
}

static void start_simplex(const phys_convex *a, const phys_convex *b, phys_simplex *simplex) {
    phys_difference first = difference_support(a, b, wide3_sub(middle_of(a), middle_of(b)));
    simplex->corners[0] = first;
    simplex->count = 1;
    simplex->weights[0] = 1;
    simplex->nearest = first.point;
    simplex->noise =
        1e-9 + 1e-13 * wide3_largest(wide3_add(wide3_abs(first.point), wide3_abs(first.on_a)));
}

bool phys_gjk(const phys_convex *a, const phys_convex *b, double reach, phys_separation *out) {
    phys_simplex simplex;
    start_simplex(a, b, &simplex);
    double least = DBL_MAX, lower = -DBL_MAX;
    phys_wide3 offset = WIDE3_ZERO;
    for (int step = 0, stalls = 0; step < MOST_STEPS && stalls < MOST_STALLS; step++) {
        double distance = wide3_length(simplex.nearest);
        if (distance <= simplex.noise) {
            phys_epa(a, b, &simplex, out);
            return true;
        }
        phys_wide3 normal = wide3_scale(simplex.nearest, 1 / distance);
        phys_difference next = difference_support(a, b, wide3_negate(normal));
        double apart = wide3_dot(next.point, normal);
        if (apart > lower) {
            lower = apart;
            out->normal = normal;
        }
        if (apart > reach) {
            out->distance = apart;
            return false;
        }
        if (distance < least) {
            least = distance;
            offset = simplex.nearest;
            out->on_a = phys_simplex_on_a(&simplex);
        } else {
            stalls++;
        }
        if (least - lower <= simplex.noise + RELATIVE_ERROR * least) {
            break;
        }
        simplex.corners[simplex.count++] = next;
        phys_simplex_reduce(&simplex);
    }
    out->on_b = wide3_add(out->on_a, offset);
    out->distance = least;
    return true;
}
