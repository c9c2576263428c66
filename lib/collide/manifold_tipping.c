#include "collide/manifold_tipping.h"

#include "collide/manifold_clip.h"
#include "collide/manifold_solid.h"

enum { SLOTS = PHYS_MAX_MANIFOLD_POINTS };

// Eight ways to tip, as the gradients that they add to the separation.
typedef struct tips {
    quad slopes[2];
} tips;

// A separation after each of them.
typedef struct gaps {
    lane after[2];
} gaps;

// Evenly round the normal, starting from `first`, which is at right angles to it.
LANE_INLINE tips tips_around(phys_vec3 normal, phys_vec3 first) {
    const lane cosines = {1, 0.7071f, 0, -0.7071f}, sines = {0, 0.7071f, 1, 0.7071f};
    quad half =
        quad_add_scaled(quad_scale(quad_splat(first), cosines), vec3_cross(normal, first), sines);
    return (tips){{half, quad_scale(half, lane_splat(-1))}};
}

LANE_INLINE gaps gaps_of(const phys_manifold_point *point, const tips *t) {
    return (gaps){{point->separation + quad_along(t->slopes[0], point->position),
                   point->separation + quad_along(t->slopes[1], point->position)}};
}

LANE_INLINE gaps gaps_least(gaps a, gaps b) {
    return (gaps){{lane_min(a.after[0], b.after[0]), lane_min(a.after[1], b.after[1])}};
}

// The furthest that one point gets below some others.
LANE_INLINE float depth_below(gaps point, gaps others) {
    return lane_largest(
        lane_max(others.after[0] - point.after[0], others.after[1] - point.after[1]));
}

static void mark_deepest(const phys_manifold_point *points, uint32_t count, const tips *t,
                         bool *is_kept) {
    gaps least = gaps_of(&points[0], t);
    lane_mask best[2] = {{0}, {0}};
    for (uint32_t i = 1; i < count; i++) {
        gaps own = gaps_of(&points[i], t);
        for (int k = 0; k < 2; k++) {
            lane_mask is_deeper = own.after[k] < least.after[k];
            best[k] = (is_deeper & (int32_t)i) | (~is_deeper & best[k]);
        }
        least = gaps_least(least, own);
    }
    for (int k = 0; k < 4; k++) {
        is_kept[best[0][k]] = is_kept[best[1][k]] = true;
    }
}

void phys_mark_supports(const phys_manifold_point *points, uint32_t count, phys_vec3 normal,
                        bool *is_kept) {
    static const float angles[] = {0.05f, 0.012f, 0.003f};
    // On a slant, so that a box which is square to the axes shows its corners and not its sides.
    phys_vec3 across = vec3_perpendicular(normal);
    across = vec3_add_scaled(vec3_scale(across, 0.92f), vec3_cross(normal, across), 0.38f);
    for (size_t i = 0; i < sizeof angles / sizeof *angles; i++) {
        tips t = tips_around(normal, vec3_scale(across, angles[i]));
        mark_deepest(points, count, &t, is_kept);
    }
    is_kept[deepest_index(points, count)] = true;
}

// They sample the expected turn at its start, middle and end.
static tips tips_of(phys_vec3 normal, const phys_tipping *tipping) {
    phys_vec3 slope = vec3_cross(normal, tipping->turn);
    phys_vec3 onward = vec3_normalize_or(slope, vec3_perpendicular(normal));
    tips t = tips_around(normal, vec3_scale(onward, tipping->play));
    return (tips){{quad_add_scaled(t.slopes[0], slope, (lane){1, 0.5f, 1, 0.5f}),
                   quad_add_scaled(t.slopes[1], slope, (lane){0, 0.5f, 1, 0.5f})}};
}

// The slot whose point would be missed by least, if that is under `depth`; or else 0.
static uint32_t spare_slot(const gaps slots[SLOTS], gaps newcomer, float depth) {
    uint32_t spare = 0;
    for (uint32_t j = 1; j < SLOTS; j++) {
        gaps others = newcomer;
        for (uint32_t k = 0; k < SLOTS; k++) {
            others = k == j ? others : gaps_least(others, slots[k]);
        }
        float missed = depth_below(slots[j], others);
        spare = missed < depth ? j : spare;
        depth = float_min(missed, depth);
    }
    return spare;
}

void phys_manifold_brace(phys_manifold *manifold, const phys_manifold_point *points, uint32_t count,
                         const phys_tipping *tipping) {
    tips t = tips_of(manifold->normal, tipping);
    gaps slots[SLOTS];
    for (uint32_t j = 0; j < SLOTS; j++) {
        slots[j] = gaps_of(&manifold->points[j < manifold->point_count ? j : 0], &t);
    }
    for (uint32_t round = 1; round < SLOTS; round++) {
        gaps held = gaps_least(gaps_least(slots[0], slots[1]), gaps_least(slots[2], slots[3]));
        uint32_t next = 0;
        float depth = 0;
        for (uint32_t i = 0; i < count; i++) {
            float below = depth_below(gaps_of(&points[i], &t), held);
            next = below > depth ? i : next;
            depth = float_max(below, depth);
        }
        if (depth <= MANIFOLD_TOLERANCE) {
            return;
        }
        // It must matter twice as much, so that the choice holds steady.
        gaps newcomer = gaps_of(&points[next], &t);
        uint32_t slot = manifold->point_count < SLOTS ? manifold->point_count++
                                                      : spare_slot(slots, newcomer, depth / 2);
        if (slot == 0) {
            return;
        }
        manifold->points[slot] = points[next];
        slots[slot] = newcomer;
    }
}
