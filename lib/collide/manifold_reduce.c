// Manifold reduction (Gregorius 2015): the deepest point, the farthest from it, and the two that
// then add most area.
#include "collide/manifold_clip.h"

// Points closer than this (m) are one.
#define SAME_POINT 2e-4f

// In the choice of points, one that is this much (m) farther off than the deepest counts for half.
#define HALF_WEIGHT 2e-3f

// Of two points that are one, the deeper stays.
static void keep_distinct(phys_manifold *manifold, const phys_manifold_point *points,
                          uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t twin = 0;
        while (twin < kept &&
               vec3_length_squared(vec3_sub(points[i].position, manifold->points[twin].position)) >
                   SAME_POINT * SAME_POINT) {
            twin++;
        }
        if (twin == kept || points[i].separation < manifold->points[twin].separation) {
            manifold->points[twin] = points[i];
        }
        kept += twin == kept;
    }
    manifold->point_count = kept;
}

// Among points that are about as deep as any, the farthest in a fixed slanting direction: so it is
// a corner of the contact, and the same one from step to step. A rim that tilts at all touches at
// its lowest point alone, however little higher its neighbours are. One that lies flat has no
// corners, so as in cylinder_lead() it goes downhill, and on the level by its own frame.
static uint32_t choose_first(const phys_manifold_point *points, uint32_t count, float least,
                             bool has_rim) {
    float tie = MANIFOLD_TOLERANCE;
    for (uint32_t i = 0; has_rim && i < count; i++) {
        tie = points[i].separation > least + MANIFOLD_TOLERANCE ? 0 : tie;
    }
    uint32_t best = 0;
    float best_score = -FLT_MAX;
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 at = points[i].position;
        float score = has_rim ? 0.01f * vec3_distance(at, points[0].position) - at.y
                              : vec3_dot(at, vec3_make(0.83f, 0.29f, 0.47f));
        score = points[i].separation <= least + tie ? score : -FLT_MAX;
        best = score > best_score ? i : best;
        best_score = float_max(score, best_score);
    }
    return best;
}

// The best of a stream of scores. A later one must be clearly better, so that ties hold steady.
typedef struct contest {
    uint32_t winner;
    float to_beat;
} contest;

static inline void enter(contest *c, uint32_t index, float score) {
    c->winner = score > c->to_beat ? index : c->winner;
    c->to_beat = score > c->to_beat ? score * 1.002f : c->to_beat;
}

void phys_manifold_span(phys_manifold *manifold, const phys_manifold_point *points, uint32_t count,
                        bool has_rim) {
    if (count <= 2) {
        keep_distinct(manifold, points, count);
        return;
    }
    float least = least_separation(points, count), weights[PHYS_MAX_CLIPPED + 1];
    uint32_t first = choose_first(points, count, least, has_rim);
    phys_vec3 origin = points[first].position;

    contest second = {first, 0};
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = HALF_WEIGHT / (HALF_WEIGHT + (points[i].separation - least));
        enter(&second, i, weights[i] * vec3_length_squared(vec3_sub(points[i].position, origin)));
    }
    phys_vec3 base = vec3_sub(points[second.winner].position, origin);
    phys_vec3 across = vec3_cross(manifold->normal, base);
    float least_area = SAME_POINT * vec3_length(base);

    // Lying behind the first point counts a little too, for when all are in a line.
    contest third = {first, least_area};
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 arm = vec3_sub(points[i].position, origin);
        float behind = float_max(-vec3_dot(arm, base), 0);
        enter(&third, i, weights[i] * (fabsf(vec3_dot(arm, across)) + 0.1f * behind));
    }
    phys_vec3 apex = vec3_sub(points[third.winner].position, origin);
    phys_vec3 turn = vec3_scale(manifold->normal, vec3_dot(apex, across) < 0 ? 1.0f : -1.0f);
    phys_vec3 out_of_base = vec3_cross(turn, base), out_of_apex = vec3_cross(apex, turn);
    phys_vec3 out_of_far = vec3_cross(turn, vec3_sub(apex, base));

    contest fourth = {first, least_area};
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 arm = vec3_sub(points[i].position, origin);
        float added = float_max(float_max(vec3_dot(arm, out_of_base), vec3_dot(arm, out_of_apex)),
                                vec3_dot(vec3_sub(arm, base), out_of_far));
        enter(&fourth, i, weights[i] * added);
    }
    const phys_manifold_point chosen[PHYS_MAX_MANIFOLD_POINTS] = {
        points[first], points[second.winner], points[third.winner], points[fourth.winner]};
    keep_distinct(manifold, chosen, PHYS_MAX_MANIFOLD_POINTS);
}

void phys_manifold_reduce(phys_manifold *manifold, const phys_manifold_point *points,
                          uint32_t count, bool has_rim) {
    if (count <= PHYS_MAX_MANIFOLD_POINTS) {
        keep_distinct(manifold, points, count);
    } else {
        phys_manifold_span(manifold, points, count, has_rim);
    }
}
