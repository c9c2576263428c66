// A segment against a hull, from the planes of the hull's faces. Its height over each plane is
// linear along it, so the greatest of those heights is convex, and is least at an end or where two
// of them cross. That names a face or an edge. The answer stands if the foot of the normal is on
// the hull.
#include "collide/manifold_solid.h"

enum { MOST_FACES = 64, MOST_CROSSINGS = 6 };

// Below this share of its length, the heights of a segment's ends give no trustworthy normal.
#define LEAST_CLIMB 1e-3f

// A value for each face.
typedef union by_face {
    lane fours[MOST_FACES / 4];
    float at[MOST_FACES];
} by_face;

typedef struct profile {
    const phys_hull *hull;
    uint32_t fours;
    phys_vec3 start, span; // In the hull's frame.
    by_face heights;       // Of the start.
    by_face climbs;        // From there to the end.
} profile;

LANE_INLINE quad normals_of(const phys_hull *hull, uint32_t four) {
    const phys_octet *octet = &hull->normal_octets[four / 2];
    uint32_t at = four % 2 * 4;
    return (quad){lane_load(&octet->x[at]), lane_load(&octet->y[at]), lane_load(&octet->z[at])};
}

LANE_INLINE lane heights_over(const phys_hull *hull, uint32_t four, phys_vec3 point) {
    return quad_along(normals_of(hull, four), point) - lane_load(&hull->offsets[4 * (size_t)four]);
}

// The first of the faces that the segment is highest over, at a share of its length.
static inline uint32_t highest_face(const profile *p, float along) {
    by_face heights;
    lane most = lane_splat(-FLT_MAX);
    for (uint32_t i = 0; i < p->fours; i++) {
        heights.fours[i] = p->heights.fours[i] + p->climbs.fours[i] * along;
        most = lane_max(most, heights.fours[i]);
    }
    float top = lane_largest(most);
    uint64_t faces = 0;
    for (uint32_t i = p->fours; i-- > 0;) {
        faces = faces << 4 | lane_bits(heights.fours[i] >= top);
    }
    return faces ? (uint32_t)__builtin_ctzll(faces) : 0;
}

// Whether a point is under the planes of all the other faces.
static bool is_within_the_rest(const profile *p, phys_vec3 point, uint32_t first, uint32_t second) {
    uint64_t over = 0;
    for (uint32_t i = p->fours; i-- > 0;) {
        over = over << 4 | lane_bits(~(heights_over(p->hull, i, point) <= 0));
    }
    over &= UINT64_MAX >> (64 - p->hull->face_count); // Not the padding.
    return (over & ~((uint64_t)1 << first | (uint64_t)1 << second)) == 0;
}

// An end that is inside is nearer to this face than to any other, so no shorter move gets it out.
static bool end_to_face(const profile *p, float end, uint32_t face, phys_nearest *out) {
    *out =
        (phys_nearest){p->hull->faces[face].normal, p->heights.at[face] + p->climbs.at[face] * end,
                       vec3_add_scaled(p->start, p->span, end)};
    return out->distance <= 0 ||
           is_within_the_rest(p, vec3_add_scaled(out->on_b, out->normal, -out->distance), face,
                              face);
}

// The normal lies between those of the two faces, and is square to the segment.
static bool side_to_edge(const profile *p, uint32_t falling, uint32_t rising, float reach,
                         phys_nearest *out) {
    float fall = -p->climbs.at[falling], rise = p->climbs.at[rising];
    phys_vec3 first = p->hull->faces[falling].normal, second = p->hull->faces[rising].normal;
    phys_vec3 sum = vec3_add_scaled(vec3_scale(first, rise), second, fall);
    float length = vec3_length(sum);
    if (!(length > LEAST_CLIMB * vec3_length(p->span))) {
        return false;
    }
    out->normal = vec3_scale(sum, 1 / length);
    out->distance = (p->heights.at[falling] * rise + p->heights.at[rising] * fall) / length;
    float apart = out->distance * vec3_dot(out->normal, vec3_sub(second, first));
    float along = (p->heights.at[falling] - p->heights.at[rising] + apart) / (fall + rise);
    out->on_b = vec3_add_scaled(p->start, p->span, along);
    phys_vec3 foot = vec3_add_scaled(out->on_b, out->normal, -out->distance);
    return out->distance > reach || (out->distance >= -TRUSTED_DEPTH && along >= 0 && along <= 1 &&
                                     is_within_the_rest(p, foot, falling, rising));
}

static bool find_nearest(const profile *p, float reach, phys_nearest *out) {
    uint32_t falling = highest_face(p, 0), rising = highest_face(p, 1);
    if (p->climbs.at[falling] >= 0 || p->climbs.at[rising] <= 0) {
        bool at_start = p->climbs.at[falling] >= 0;
        return end_to_face(p, at_start ? 0 : 1, at_start ? falling : rising, out) ||
               out->distance > reach;
    }
    for (int i = 0; i < MOST_CROSSINGS; i++) {
        float crossing = (p->heights.at[falling] - p->heights.at[rising]) /
                         (p->climbs.at[rising] - p->climbs.at[falling]);
        uint32_t face = highest_face(p, crossing);
        if (face == falling || face == rising) {
            return side_to_edge(p, falling, rising, reach, out);
        }
        *(p->climbs.at[face] < 0 ? &falling : &rising) = face;
    }
    return false;
}

bool phys_hull_segment_nearest(const phys_solid *a, const phys_solid *b, float margin,
                               phys_nearest *out) {
    const phys_hull *hull = a->hull;
    if (hull->face_count > MOST_FACES || hull->warp > MANIFOLD_TOLERANCE / 4) {
        return false;
    }
    profile p;
    phys_vec3 half = mat3_apply_transposed(a->axes, vec3_scale(b->axes.y, b->half.y));
    p.hull = hull;
    p.fours = (hull->face_count + 3) / 4;
    p.start = vec3_sub(solid_unapply(a, b->position), half);
    p.span = vec3_add(half, half);
    uint32_t i = 0;
    do { // A hull has at least four faces.
        p.heights.fours[i] = heights_over(hull, i, p.start);
        p.climbs.fours[i] = quad_along(normals_of(hull, i), p.span);
    } while (++i < p.fours);
    if (!find_nearest(&p, margin + b->radius, out)) {
        return false;
    }
    out->normal = mat3_apply(a->axes, out->normal);
    out->distance -= b->radius;
    out->on_b = vec3_add_scaled(solid_apply(a, out->on_b), out->normal, -b->radius);
    return true;
}
