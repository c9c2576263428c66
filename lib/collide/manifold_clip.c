// Clips the incident feature against the reference face. The corners of what is left are the ends
// of the feature's edges once each is cut to the face, and those corners of the face that lie under
// the feature. Both are found four at a time and without branches, since these could not be
// predicted.
#include "collide/manifold_clip.h"

// Four walls of the prism over a polygon. Their normals point inward and have their edges' lengths.
typedef struct walls {
    quad normals;
    lane offsets;
} walls;

// A quad of a polygon's corners, and the edges that start at them.
LANE_INLINE quad edges_from(const phys_feature *feature, uint32_t block, uint32_t blocks) {
    quad from = feature->points[block];
    return quad_sub(quad_advance(from, feature->points[block + 1 < blocks ? block + 1 : 0]), from);
}

// The walls stand back by what rounding may do, so that no point falls between two faces; with a
// `growth` of -1 they stand forward instead. The wall of a padding edge keeps nothing out.
LANE_INLINE walls walls_of(const phys_feature *feature, uint32_t block, uint32_t blocks,
                           phys_vec3 up, float growth) {
    quad normals = quad_cross(quad_splat(up), edges_from(feature, block, blocks));
    lane length = quad_size(normals);
    return (walls){normals, quad_dot(normals, feature->points[block]) -
                                growth * length * (2e-6f + 1e-7f * length)};
}

LANE_INLINE lane wall_depths(const walls *w, int wall, quad points) {
    return quad_along(points, quad_at(&w->normals, wall)) - w->offsets[wall];
}

LANE_INLINE void emit(phys_clipped *out, uint32_t lanes, quad points, lane separations,
                      uint32_t corner_lanes) {
    uint32_t count = out->count;
    for (; lanes; count++) {
        int i = lanes_pop(&lanes);
        out->points[count] = (phys_manifold_point){quad_at(&points, i), separations[i]};
        out->is_corner[count] = corner_lanes >> i & 1;
    }
    out->count = count;
}

typedef struct clipping {
    const phys_feature *feature, *face;
    uint32_t feature_blocks, face_blocks;
    phys_vec3 up;
    float stretch; // Turns a height over the face into a distance along `up`.
    float margin;
} clipping;

// The part of each edge, from + t * edges for t from `low` to `high`, that lies over the face.
typedef struct intervals {
    lane low, high;
    lane_mask misses;
} intervals;

// Each wall cuts the interval down (Cyrus and Beck 1978).
LANE_INLINE intervals over_polygon(const clipping *c, quad from, quad edges) {
    lane low = lane_splat(0), high = lane_splat(1);
    lane_mask misses = {0};
    for (uint32_t i = 0; i < c->face_blocks; i++) {
        walls w = walls_of(c->face, i, c->face_blocks, c->up, 1);
        for (int wall = 0; wall < 4; wall++) {
            lane depth = wall_depths(&w, wall, from);
            lane fall = -quad_along(edges, quad_at(&w.normals, wall)), t = depth / fall;
            lane_mask enters = depth < 0, leaves = depth < fall;
            misses |= enters & leaves;
            low = lane_max(lane_keep(enters, t), low);
            high = lane_min(lane_select(leaves, t, high), high);
        }
    }
    return (intervals){low, high, misses};
}

// |p - centre|^2 - r^2 for points in a disc's plane. `growth` is as for walls.
LANE_INLINE lane beyond_rim(const phys_feature *disc, quad arms, float growth) {
    float radius = disc->disc_radius + growth * (2e-6f + 4e-7f * disc->disc_radius);
    return quad_dot(arms, arms) - radius * radius;
}

// For edges in the disc's plane: between the roots of |arms + t * edges|^2 = r^2.
LANE_INLINE intervals over_disc(const phys_feature *disc, quad from, quad edges) {
    quad arms = quad_sub(from, quad_splat(disc->disc_centre));
    lane a = quad_dot(edges, edges) + 1e-30f, b = quad_dot(arms, edges),
         c = beyond_rim(disc, arms, 1);
    lane discriminant = b * b - a * c, zero = lane_splat(0), one = lane_splat(1);
    lane root = lane_sqrt(lane_max(discriminant, zero));
    lane_mask enters = c > 0, leaves = beyond_rim(disc, quad_add(arms, edges), 1) > 0;
    return (intervals){lane_keep(enters, lane_max((-b - root) / a, zero)),
                       lane_select(leaves, lane_min((root - b) / a, one), one),
                       enters & leaves & (discriminant <= 0)};
}

LANE_INLINE void cut_edges(const clipping *c, uint32_t block, phys_clipped *out) {
    const phys_feature *feature = c->feature, *face = c->face;
    quad from = feature->points[block], edges = edges_from(feature, block, c->feature_blocks);
    lane heights = (quad_along(from, face->normal) - face->offset) * c->stretch;
    lane rises = quad_along(edges, face->normal) * c->stretch;
    intervals over = face->disc_radius > 0 ? over_disc(face, quad_add_scaled(from, c->up, -heights),
                                                       quad_add_scaled(edges, c->up, -rises))
                                           : over_polygon(c, from, edges);
    lane low = over.low, high = over.high;
    uint32_t kept = lane_bits(~over.misses & (low <= high)) & real_lanes(feature->count, block);
    heights -= feature->radius;
    lane first = heights + rises * low, last = heights + rises * high;
    from = quad_add_scaled(from, c->up, lane_splat(-feature->radius));
    emit(out, kept & lane_bits(first <= c->margin), quad_add(from, quad_scale(edges, low)), first,
         lane_bits(low == 0));

    // An end that is not cut starts the next edge. A segment is two edges, one each way.
    if (feature->count > 2) {
        emit(out, kept & lane_bits((high < 1) & (last <= c->margin)),
             quad_add(from, quad_scale(edges, high)), last, 0);
    }
}

LANE_INLINE void lift_corners(const clipping *c, uint32_t block, float facing, phys_clipped *out) {
    const phys_feature *feature = c->feature;
    quad corners = c->face->points[block];
    lane separations = (quad_along(corners, feature->normal) - feature->offset) / facing;
    uint32_t kept = lane_bits(separations <= c->margin) & real_lanes(c->face->count, block);
    quad lifted = quad_add_scaled(corners, c->up, separations);
    bool is_disc = feature->disc_radius > 0;
    if (is_disc) {
        quad arms = quad_sub(lifted, quad_splat(feature->disc_centre));
        kept &= lane_bits(beyond_rim(feature, arms, -1) <= 0);
    }
    for (uint32_t i = 0; !is_disc && i < c->feature_blocks && kept; i++) {
        walls w = walls_of(feature, i, c->feature_blocks, vec3_negate(c->up), -1);
        lane least = lane_min(lane_min(wall_depths(&w, 0, corners), wall_depths(&w, 1, corners)),
                              lane_min(wall_depths(&w, 2, corners), wall_depths(&w, 3, corners)));
        kept &= lane_bits(least >= 0);
    }
    emit(out, kept, lifted, separations, 0);
}

void phys_feature_clip(const phys_feature *feature, const phys_feature *face, phys_vec3 up,
                       float margin, phys_clipped *out) {
    // A polygon that is seen almost edge on has no height to speak of.
    const float least_facing = 0.05f;
    float facing = vec3_dot(face->normal, up);
    out->count = 0;
    if (facing < least_facing) {
        return;
    }
    clipping c = {feature,    face,  (feature->count + 3) / 4, (face->count + 3) / 4, up,
                  1 / facing, margin};
    facing = feature->count > 2 ? -vec3_dot(feature->normal, up) : 0;
    // No edge crosses a triangle that is wholly under the feature, as most of a fine mesh's are.
    bool is_lifted = face->count == 3 && facing >= least_facing;
    if (is_lifted) {
        lift_corners(&c, 0, facing, out);
    }
    bool is_covered = out->count == 3;
    for (uint32_t block = 0; block < c.feature_blocks && !is_covered; block++) {
        cut_edges(&c, block, out);
    }
    for (uint32_t block = is_lifted; block < c.face_blocks && facing >= least_facing; block++) {
        lift_corners(&c, block, facing, out);
    }
}
