// Clipping an outline to a face, and choosing the four points of a patch.
#include "collide/patch_clip.h"

// Points closer than this (m) are one.
#define SAME_POINT 2e-4f

// In the choice of points, one that is this much (m) farther off than the deepest counts for half.
#define HALF_WEIGHT 2e-3f

// While it is clipped, a point's last lane is 0 if it is a corner of the outline, else 1.
#define MADE_BY_CUT ((lane){0, 0, 0, 1})

// A wall of the prism over a face. Its normal points inward, and has its edge's length.
typedef struct wall {
    phys_vec3 normal;
    float offset;
} wall;

// It stands back by what rounding may do, so that no point falls between two faces.
static inline wall wall_of(lane from, lane to, phys_vec3 up) {
    phys_vec3 normal = vec3_cross(up, lane_to_vec3(to - from));
    float length = fabsf(normal.x) + fabsf(normal.y) + fabsf(normal.z);
    return (wall){normal, vec3_dot(normal, lane_to_vec3(from)) - length * (2e-6f + 1e-7f * length)};
}

static inline float wall_depth(wall w, lane point) {
    return vec3_dot(w.normal, lane_to_vec3(point)) - w.offset;
}

static inline lane cut_between(lane from, float from_depth, lane to, float to_depth) {
    return from + (to - from) * (from_depth / (from_depth - to_depth)) + MADE_BY_CUT;
}

static uint32_t clip_segment(lane *ends, uint32_t count, const phys_outline *face, phys_vec3 up) {
    lane first = ends[0], last = ends[count - 1], from = face->points[face->count - 1];
    float low = 0, high = 1;
    for (uint32_t i = 0; i < face->count; i++) {
        wall w = wall_of(from, face->points[i], up);
        float first_depth = wall_depth(w, first), last_depth = wall_depth(w, last);
        if (float_max(first_depth, last_depth) < 0) {
            return 0;
        }
        float t = first_depth / (first_depth - last_depth);
        low = float_max(first_depth < 0 ? t : 0, low);
        high = float_min(last_depth < 0 ? t : 1, high);
        from = face->points[i];
    }
    ends[0] = low > 0 ? first + (last - first) * low + MADE_BY_CUT : first;
    ends[1] = high < 1 ? first + (last - first) * high + MADE_BY_CUT : last;
    return low <= high ? count : 0;
}

// Every point is written and only some are counted, since branches here cannot be predicted.
static inline uint32_t clip_to_wall(const lane *points, uint32_t count, wall w, lane *kept) {
    uint32_t kept_count = 0;
    lane from = points[count - 1];
    float from_depth = wall_depth(w, from);
    for (uint32_t i = 0; i < count && kept_count + 2 <= PHYS_MAX_CLIPPED; i++) {
        lane to = points[i];
        float to_depth = wall_depth(w, to);
        kept[kept_count] = cut_between(from, from_depth, to, to_depth);
        kept_count += (from_depth < 0) != (to_depth < 0);
        kept[kept_count] = to;
        kept_count += to_depth >= 0;
        from = to;
        from_depth = to_depth;
    }
    return kept_count;
}

void phys_outline_clip(const phys_outline *outline, const phys_outline *face, phys_vec3 up,
                       float margin, phys_clipped *out) {
    lane buffers[2][PHYS_MAX_CLIPPED];
    const lane *points = outline->points;
    uint32_t count = outline->count;
    float facing = vec3_dot(face->normal, up);
    out->count = 0;
    if (facing < 0.05f) {
        return;
    }
    if (count <= 2) {
        buffers[0][0] = points[0];
        buffers[0][1] = points[count - 1];
        points = buffers[0];
        count = clip_segment(buffers[0], count, face, up);
    } else {
        lane from = face->points[face->count - 1];
        for (uint32_t i = 0; i < face->count && count > 0; i++) {
            count = clip_to_wall(points, count, wall_of(from, face->points[i], up), buffers[i & 1]);
            points = buffers[i & 1];
            from = face->points[i];
        }
    }
    phys_vec3 inward = vec3_scale(up, -outline->radius);
    float stretch = 1 / facing;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 point = lane_to_vec3(points[i]);
        float separation =
            (vec3_dot(face->normal, point) - face->offset) * stretch - outline->radius;
        out->points[kept] = (phys_patch_point){vec3_add(point, inward), separation};
        out->is_corner[kept] = points[i][3] == 0;
        kept += separation <= margin;
    }
    out->count = kept;
}

// Of two points that are one, the deeper stays.
static void keep_distinct(phys_patch *patch, const phys_patch_point *points, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t twin = 0;
        while (twin < kept &&
               vec3_length_squared(vec3_sub(points[i].position, patch->points[twin].position)) >
                   SAME_POINT * SAME_POINT) {
            twin++;
        }
        if (twin == kept || points[i].separation < patch->points[twin].separation) {
            patch->points[twin] = points[i];
        }
        kept += twin == kept;
    }
    patch->point_count = kept;
}

// Among points that are about as deep as any, the farthest in a fixed slanting direction: so it is
// a corner of the contact, and the same one from step to step.
static uint32_t choose_first(const phys_patch_point *points, uint32_t count, float least) {
    uint32_t best = 0;
    float best_score = -FLT_MAX;
    for (uint32_t i = 0; i < count; i++) {
        float score = vec3_dot(points[i].position, vec3_make(0.83f, 0.29f, 0.47f));
        score = points[i].separation <= least + PATCH_TOLERANCE ? score : -FLT_MAX;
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

void phys_patch_reduce(phys_patch *patch, const phys_patch_point *points, uint32_t count) {
    if (count <= PHYS_MAX_PATCH_POINTS) {
        keep_distinct(patch, points, count);
        return;
    }
    float least = least_separation(points, count), weights[PHYS_MAX_CLIPPED + 1];
    uint32_t first = choose_first(points, count, least);
    phys_vec3 origin = points[first].position;

    contest second = {first, 0};
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = HALF_WEIGHT / (HALF_WEIGHT + (points[i].separation - least));
        enter(&second, i, weights[i] * vec3_length_squared(vec3_sub(points[i].position, origin)));
    }
    phys_vec3 base = vec3_sub(points[second.winner].position, origin);
    phys_vec3 across = vec3_cross(patch->normal, base);
    float least_area = SAME_POINT * vec3_length(base);

    // Lying behind the first point counts a little too, for when all are in a line.
    contest third = {first, least_area};
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 arm = vec3_sub(points[i].position, origin);
        float behind = float_max(-vec3_dot(arm, base), 0);
        enter(&third, i, weights[i] * (fabsf(vec3_dot(arm, across)) + 0.1f * behind));
    }
    phys_vec3 apex = vec3_sub(points[third.winner].position, origin);
    phys_vec3 turn = vec3_scale(patch->normal, vec3_dot(apex, across) < 0 ? 1.0f : -1.0f);
    phys_vec3 out_of_base = vec3_cross(turn, base), out_of_apex = vec3_cross(apex, turn);
    phys_vec3 out_of_far = vec3_cross(turn, vec3_sub(apex, base));

    contest fourth = {first, least_area};
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 arm = vec3_sub(points[i].position, origin);
        float added = float_max(float_max(vec3_dot(arm, out_of_base), vec3_dot(arm, out_of_apex)),
                                vec3_dot(vec3_sub(arm, base), out_of_far));
        enter(&fourth, i, weights[i] * added);
    }
    const phys_patch_point chosen[PHYS_MAX_PATCH_POINTS] = {
        points[first], points[second.winner], points[third.winner], points[fourth.winner]};
    keep_distinct(patch, chosen, PHYS_MAX_PATCH_POINTS);
}
