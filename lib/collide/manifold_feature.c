// The supporting feature of each kind of solid: the vertex, edge or face that faces a direction.
#include "collide/manifold_clip.h"

static void set_plane(phys_feature *out, const phys_solid *solid, phys_vec3 normal, float offset) {
    out->normal = normal;
    out->offset = offset + vec3_dot(normal, solid->position);
}

static void set_segment(phys_feature *out, const phys_solid *solid, phys_vec3 middle) {
    out->count = 2;
    out->points[0] =
        quad_add_scaled(quad_splat(middle), solid->axes.y, (lane){-1, 1, -1, -1} * solid->half.y);
}

LANE_INLINE quad place_quad(const phys_solid *solid, quad local) {
    quad placed = quad_add_scaled(quad_splat(solid->position), solid->axes.x, local.x);
    return quad_add_scaled(quad_add_scaled(placed, solid->axes.y, local.y), solid->axes.z, local.z);
}

static void box_feature(const phys_solid *box, phys_vec3 local, phys_feature *out) {
    static const struct {
        quad corners;
        phys_vec3 normal;
    } faces[6] = {
        {{{1, 1, 1, 1}, {1, -1, -1, 1}, {1, 1, -1, -1}}, {1, 0, 0}},
        {{{-1, -1, -1, -1}, {-1, 1, 1, -1}, {1, 1, -1, -1}}, {-1, 0, 0}},
        {{{1, 1, -1, -1}, {1, 1, 1, 1}, {1, -1, -1, 1}}, {0, 1, 0}},
        {{{1, 1, -1, -1}, {-1, -1, -1, -1}, {-1, 1, 1, -1}}, {0, -1, 0}},
        {{{1, -1, -1, 1}, {1, 1, -1, -1}, {1, 1, 1, 1}}, {0, 0, 1}},
        {{{-1, 1, 1, -1}, {1, 1, -1, -1}, {-1, -1, -1, -1}}, {0, 0, -1}},
    };
    lane facing = lane_of_vec3(local), size = lane_abs(facing);
    int axis = lane_holding(size, lane_largest(size)) % 3;
    int face = 2 * axis + (int)(lane_bits(facing < 0) >> axis & 1);
    phys_vec3 normal = faces[face].normal;
    out->count = 4;
    out->points[0] = place_quad(box, quad_mul(faces[face].corners, quad_splat(box->half)));
    set_plane(out, box, mat3_apply(box->axes, normal), fabsf(vec3_dot(normal, box->half)));
}

// A cap's first corner is `lead`, the part of the rim that leads, so a tilted one touches exactly.
static inline void set_cap(phys_feature *out, const phys_solid *solid, bool is_top,
                           float half_height, float radius, phys_vec3 lead) {
    const lane cosines = {1, 0.92387953f, 0.70710678f, 0.38268343f};
    const lane sines = {0, 0.38268343f, 0.70710678f, 0.92387953f};
    phys_vec3 normal = vec3_scale(solid->axes.y, is_top ? 1.0f : -1.0f);
    out->disc_centre = vec3_add_scaled(solid->position, normal, half_height);
    out->disc_radius = radius;
    quad middle = quad_splat(out->disc_centre);
    out->count = 16;
    for (int quarter = 0; quarter < 4; quarter++) {
        phys_vec3 next = vec3_cross(normal, lead);
        out->points[quarter] = quad_add_scaled(quad_add_scaled(middle, lead, cosines), next, sines);
        lead = next;
    }
    set_plane(out, solid, normal, half_height);
}

static void cylinder_feature(const phys_solid *cylinder, phys_vec3 local, phys_feature *out) {
    phys_vec3 lead = mat3_apply(cylinder->axes, cylinder_lead(cylinder, local));
    if (fabsf(local.y) < 0.70710678f) {
        set_segment(out, cylinder, vec3_add(cylinder->position, lead));
    } else {
        set_cap(out, cylinder, local.y > 0, cylinder->half.y, cylinder->half.x, lead);
    }
}

// Whether the cap at one end of a frustum faces a direction better than the side does.
static bool cap_faces(const phys_solid *frustum, bool is_top, phys_vec3 local) {
    const float *ends = frustum->taper.ends;
    phys_wide3 side = {2 * frustum->taper.half_height, ends[0] - ends[1], 0};
    double across = sqrtf(local.x * local.x + local.z * local.z);
    return ends[is_top] > 0 &&
           fabsf(local.y) * wide3_length(side) >= across * side.x + local.y * side.y;
}

static void taper_feature(const phys_solid *solid, phys_vec3 local, phys_feature *out) {
    phys_vec3 leads[2];
    taper_leads(solid, local, leads);
    bool is_top = local.y > 0;
    if (solid->kind == PHYS_CONVEX_FRUSTUM && cap_faces(solid, is_top, local)) {
        phys_vec3 lead = mat3_apply(solid->axes, vec3_make(leads[is_top].x, 0, leads[is_top].z));
        set_cap(out, solid, is_top, solid->taper.half_height, solid->taper.ends[is_top], lead);
    } else {
        out->count = 2;
        out->points[0] = place_quad(solid, quad_of(leads[0], leads[1], leads[0], leads[0]));
    }
}

// Keeps each corner of a large face at which the rim has turned 6 degrees since the last one kept.
static uint32_t thin_face(const phys_hull *hull, const phys_hull_face *face, uint32_t *kept) {
    const uint32_t *corners = &hull->corners[face->first];
    phys_vec3 heading = VEC3_ZERO;
    uint32_t count = 0;
    for (uint32_t i = 0; i < face->count && count < PHYS_MAX_FEATURE; i++) {
        phys_vec3 edge =
            vec3_sub(hull->vertices[corners[(i + 1) % face->count]], hull->vertices[corners[i]]);
        edge = vec3_normalize_or(edge, heading);
        if (vec3_dot(edge, heading) < 0.9945f) {
            heading = edge;
            kept[count++] = corners[i];
        }
    }
    return count;
}

static void hull_feature(const phys_solid *solid, phys_vec3 local, phys_feature *out) {
    const phys_hull *hull = solid->hull;
    const phys_hull_face *face = phys_hull_facing_face(hull, local);
    const uint32_t *corners = &hull->corners[face->first];
    uint32_t count = face->count, thinned[PHYS_MAX_FEATURE];
    if (count > PHYS_MAX_FEATURE) {
        count = thin_face(hull, face, thinned);
        corners = thinned;
    }
    for (uint32_t first = 0; first < count; first += 4) {
        phys_vec3 four[4];
        for (uint32_t i = 0; i < 4; i++) {
            four[i] = hull->vertices[corners[first + i < count ? first + i : 0]];
        }
        out->points[first / 4] = place_quad(solid, quad_of(four[0], four[1], four[2], four[3]));
    }
    out->count = count;
    set_plane(out, solid, mat3_apply(solid->axes, face->normal), face->offset);
}

void phys_solid_feature(const phys_solid *solid, phys_vec3 direction, phys_feature *out) {
    out->radius = solid->radius;
    out->disc_radius = 0;
    if (solid->kind == PHYS_CONVEX_POINT) {
        out->count = 1;
        out->points[0] = quad_splat(solid->position);
        return;
    }
    if (solid->kind == PHYS_CONVEX_SEGMENT) {
        set_segment(out, solid, solid->position);
        return;
    }
    phys_vec3 local = mat3_apply_transposed(solid->axes, direction);
    if (solid->kind == PHYS_CONVEX_BOX) {
        box_feature(solid, local, out);
    } else if (solid->kind == PHYS_CONVEX_CYLINDER) {
        cylinder_feature(solid, local, out);
    } else if (kind_is_tapered(solid->kind)) {
        taper_feature(solid, local, out);
    } else {
        hull_feature(solid, local, out);
    }
}
