// The separating-axis test (SAT) of two boxes (Gottschalk, Lin and Manocha 1996), three axes at a
// time. With t between their centres, half extents h and axes u, the separation along a unit n is
//
//     |t . n|  -  sum of h |u . n| over the six axes
#include "collide/manifold_solid.h"

// (y, z, x) and (z, x, y), with the last lane left alone.
LANE_INLINE lane next_lanes(lane v) { return (lane){v[1], v[2], v[0], v[3]}; }
LANE_INLINE lane previous_lanes(lane v) { return (lane){v[2], v[0], v[1], v[3]}; }

// Keeps the last lane out of a maximum.
LANE_INLINE lane only_three(lane separations) { return separations + (lane){0, 0, 0, -1e30f}; }

static phys_vec3 axis_of(const phys_solid *box, int index) {
    const phys_vec3 *axes[3] = {&box->axes.x, &box->axes.y, &box->axes.z};
    return *axes[index];
}

// Box b as seen from box a. Lane j of rows[i] is the cosine between a's axis i and b's axis j.
typedef struct box_pair {
    lane rows[3], spread[3]; // `spread` holds their absolute values.
    lane offset, half_a, half_b;
} box_pair;

// The separations along the crossings of a's axis i with b's three. Each is lowered by what
// rounding may have added, which grows as the two edges become parallel.
LANE_INLINE lane edge_separations(const box_pair *pair, int i, float rounding) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    lane apart = lane_abs(pair->offset[k] * pair->rows[j] - pair->offset[j] * pair->rows[k]);
    lane reach_a = pair->half_a[j] * pair->spread[k] + pair->half_a[k] * pair->spread[j];
    lane reach_b = next_lanes(pair->half_b) * previous_lanes(pair->spread[i]) +
                   previous_lanes(pair->half_b) * next_lanes(pair->spread[i]);
    lane squared = pair->rows[j] * pair->rows[j] + pair->rows[k] * pair->rows[k];
    lane separations = (apart - reach_a - reach_b - rounding) / lane_sqrt(squared + 1e-20f);
    return lane_select(squared > 1e-8f, separations, lane_splat(-1e30f));
}

// Takes a pair of edges instead of the face in `out`, if one is clearly better.
static void try_edges(const phys_solid *a, const phys_solid *b, const box_pair *pair,
                      phys_nearest *out) {
    float rounding = 3e-7f * lane_largest(pair->half_a + pair->half_b);
    lane separations[3] = {edge_separations(pair, 0, rounding), edge_separations(pair, 1, rounding),
                           edge_separations(pair, 2, rounding)};
    lane widest = lane_max(separations[0], lane_max(separations[1], separations[2]));
    float best = lane_largest(widest);
    if (best > out->distance + MANIFOLD_TOLERANCE / 2) {
        // The fourth lane wins only where the others have overflowed.
        int j = lane_holding(widest, best) % 3;
        int i = separations[0][j] == best ? 0 : separations[1][j] == best ? 1 : 2;
        out->normal = vec3_normalize_or(vec3_cross(axis_of(a, i), axis_of(b, j)), out->normal);
        out->distance = best;
    }
}

void phys_box_sat(const phys_solid *a, const phys_solid *b, float margin, phys_nearest *out) {
    phys_vec3 offset = vec3_sub(b->position, a->position);
    box_pair pair;
    pair.offset = lane_of_vec3(mat3_apply_transposed(a->axes, offset));
    pair.half_a = lane_of_vec3(a->half);
    pair.half_b = lane_of_vec3(b->half);
    phys_mat3 across = mat3_transpose(b->axes);
    lane xs = lane_of_vec3(across.x), ys = lane_of_vec3(across.y), zs = lane_of_vec3(across.z);
    for (int i = 0; i < 3; i++) {
        phys_vec3 axis = axis_of(a, i);
        pair.rows[i] = axis.x * xs + axis.y * ys + axis.z * zs;
        pair.spread[i] = lane_abs(pair.rows[i]);
    }
    const lane *s = pair.spread;
    lane reach_b = (lane){s[0][0], s[1][0], s[2][0], 0} * b->half.x +
                   (lane){s[0][1], s[1][1], s[2][1], 0} * b->half.y +
                   (lane){s[0][2], s[1][2], s[2][2], 0} * b->half.z;
    lane reach_a = s[0] * a->half.x + s[1] * a->half.y + s[2] * a->half.z;
    lane separations_a = only_three(lane_abs(pair.offset) - pair.half_a - reach_b);
    lane separations_b =
        only_three(lane_abs(offset.x * xs + offset.y * ys + offset.z * zs) - pair.half_b - reach_a);

    // Ties go to a's faces, then b's, so that a resting pair keeps its normal.
    float best_a = lane_largest(separations_a), best_b = lane_largest(separations_b);
    bool b_wins = best_b > best_a + MANIFOLD_TOLERANCE / 2;
    out->distance = b_wins ? best_b : best_a;
    out->normal = axis_of(b_wins ? b : a,
                          lane_holding(b_wins ? separations_b : separations_a, out->distance) % 3);
    if (out->distance <= margin) {
        try_edges(a, b, &pair, out);
    }
    out->normal = vec3_scale(out->normal, vec3_dot(out->normal, offset) < 0 ? -1.0f : 1.0f);
}
