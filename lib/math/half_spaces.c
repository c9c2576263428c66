// If the answer for the first few half-spaces is outside the next, the new answer lies on that
// one's boundary: the same problem with one dimension less.
#include "math/half_spaces.h"

#include "math/wide.h"

// Boundaries are parallel if the sine between them is less than this.
#define LEAST_SINE 1e-4

// A point is inside if it is no further out than this share of its distance from the origin.
#define ROUNDING_SHARE 1e-6

// The boundaries that the point is held to, as normals at right angles to each other.
typedef struct flat {
    uint32_t count;
    phys_wide3 normals[3];
} flat;

// NOLINTNEXTLINE(misc-no-recursion): it is three deep at most.
static bool solve(const phys_half_spaces *spaces, uint32_t count, const flat *within,
                  phys_wide3 *point) {
    const phys_wide3 target = *point;
    for (uint32_t i = 0; i < count; i++) {
        phys_wide3 normal = wide3_from(spaces->normals[i]), free = normal;
        double offset = spaces->offsets[i];
        if (offset - wide3_dot(normal, *point) <= ROUNDING_SHARE * wide3_length(*point)) {
            continue;
        }
        for (uint32_t k = 0; k < within->count; k++) {
            free = wide3_add_scaled(free, within->normals[k], -wide3_dot(free, within->normals[k]));
        }
        double sine = wide3_length(free);
        if (within->count == 3 || sine < LEAST_SINE) {
            return false;
        }
        flat narrower = *within;
        free = narrower.normals[narrower.count++] = wide3_scale(free, 1 / sine);
        *point = wide3_add_scaled(target, free, (offset - wide3_dot(normal, target)) / sine);
        if (!solve(spaces, i, &narrower, point)) {
            return false;
        }
    }
    return true;
}

bool phys_half_spaces_nearest(const phys_half_spaces *spaces, phys_vec3 target, phys_vec3 *out) {
    phys_wide3 point = wide3_from(target);
    if (!solve(spaces, spaces->count, &(flat){0}, &point)) {
        return false;
    }
    *out = wide3_narrow(point);
    return true;
}
