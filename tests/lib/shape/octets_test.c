#include "shape/octets.h"
#include "support/random.h"

#include <criterion/criterion.h>

typedef struct scan {
    uint64_t marks;
    float height, marked_height;
    phys_aabb bounds;
} scan;

// Along the first row of the turn.
static scan scan_plainly(const phys_vec3 *points, uint32_t count, phys_mat3 turn, float slack) {
    scan out = {.bounds = AABB_EMPTY};
    for (uint32_t i = 0; i < count; i++) {
        out.bounds = aabb_include(out.bounds, mat3_apply(turn, points[i]));
    }
    out.height = out.marked_height = out.bounds.max.x;
    for (uint32_t i = 0; i < count; i++) {
        out.marks |= (uint64_t)(mat3_apply(turn, points[i]).x >= out.height - slack) << i;
    }
    return out;
}

#define SCAN(out, width, octets, count, turn, slack)                                               \
    do {                                                                                           \
        phys_vec3 up = mat3_transpose(turn).x;                                                     \
        (out).marks = phys_octets_highest_##width(octets, count, up.x, up.y, up.z, slack,          \
                                                  &(out).marked_height);                           \
        (out).height = phys_octets_height_##width(octets, count, up);                              \
        (out).bounds = phys_octets_bounds_##width(octets, count, &(turn));                         \
    } while (0)

// Whole coordinates give ties, and zeros of both signs.
Test(octets, every_width_gives_the_bits_of_a_plain_scan) {
    test_random random = {1};
    for (uint32_t trial = 0; trial < 1000; trial++) {
        uint32_t count = 1 + trial % PHYS_MOST_MARKED, filled = octets_for(count) * PHYS_OCTET;
        phys_vec3 points[PHYS_MOST_MARKED];
        phys_octet octets[PHYS_MOST_MARKED / PHYS_OCTET];
        for (uint32_t i = 0; i < filled; i++) {
            phys_vec3 p = random_vec3(&random, -2, 0.4f);
            p = trial % 3 ? p : vec3_make(roundf(p.x), roundf(p.y), roundf(p.z));
            points[i] = i < count ? p : points[0];
            octets[i / PHYS_OCTET].x[i % PHYS_OCTET] = points[i].x;
            octets[i / PHYS_OCTET].y[i % PHYS_OCTET] = points[i].y;
            octets[i / PHYS_OCTET].z[i % PHYS_OCTET] = points[i].z;
        }
        phys_mat3 turn = mat3_from_quat(trial % 3 ? random_rotation(&random) : QUAT_IDENTITY);
        scan plain = scan_plainly(points, filled, turn, 0.1f), narrow;
        SCAN(narrow, x4, octets, count, turn, 0.1f);
        cr_assert(narrow.marks == plain.marks && narrow.height == plain.height &&
                      narrow.marked_height == plain.height,
                  "trial %u", trial);
        cr_assert(aabb_contains(narrow.bounds, plain.bounds) &&
                      aabb_contains(plain.bounds, narrow.bounds),
                  "trial %u", trial);
#if PHYS_HAS_WIDE_LANES
        if (lanes_eight_supported()) {
            scan wide;
            SCAN(wide, x8, octets, count, turn, 0.1f);
            cr_assert_arr_eq(&wide, &narrow, sizeof wide, "trial %u", trial);
        }
#endif
    }
}
