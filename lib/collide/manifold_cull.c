// Rules out, four at a time, the triangles and edges that a solid is not near.
//
// Only the foot of a solid, the part within the margin of a triangle's plane, can touch that
// triangle. A foot is usually far smaller than its solid, so a ball around it misses most of them.
#include "collide/manifold_mesh.h"

LANE_INLINE quad load_corners(const phys_local_mesh *mesh, const uint32_t *triangles,
                              size_t corner) {
    const phys_mesh *data = mesh->shape->data;
    phys_vec3 four[4];
    for (int i = 0; i < 4; i++) {
        four[i] = data->vertices.items[data->indices.items[3 * (size_t)triangles[i] + corner]];
    }
    quad corners = quad_of(four[0], four[1], four[2], four[3]);
    return quad_mul(corners, quad_splat(mesh->shape->scale));
}

typedef struct feet {
    lane separations; // From each plane to the solid, or less.
    quad centres;
    lane radii;
} feet;

// The foot of a box or a capsule is within the smaller one that starts at its lowest corner and
// runs along each axis until that alone has climbed out of the margin. Any other solid counts as
// the box around it.
LANE_INLINE void find_feet(const phys_solid *solid, const quad *corners, quad normals,
                           lane rounding, float margin, feet *out) {
    out->centres = quad_splat(solid_box_centre(solid));
    lane heights = quad_dot(normals, quad_sub(out->centres, corners[0]));
    quad up = quad_scale(normals, lane_flip(lane_splat(1), heights));
    heights = lane_abs(heights) - rounding;
    const phys_vec3 axes[3] = {solid->axes.y, solid->axes.x, solid->axes.z};
    const float half[3] = {solid->half.y, solid->half.x, solid->half.z};
    int axis_count = solid->kind >= PHYS_CONVEX_BOX ? 3 : solid->kind == PHYS_CONVEX_SEGMENT;
    lane slopes[3], squared = lane_splat(0);
    for (int i = 0; i < axis_count; i++) {
        slopes[i] = quad_along(up, axes[i]);
        heights -= lane_abs(slopes[i]) * half[i];
    }
    float reach = solid->radius + margin;
    lane room = lane_max(reach - heights, lane_splat(0));
    for (int i = 0; i < axis_count; i++) {
        lane part = lane_min(room / (2 * lane_abs(slopes[i]) + 1e-12f), lane_splat(half[i]));
        out->centres = quad_add_scaled(out->centres, axes[i], lane_flip(part - half[i], slopes[i]));
        squared += part * part;
    }
    out->separations = heights - solid->radius;
    heights = lane_clamp(heights, lane_splat(0), lane_splat(reach));
    out->radii = lane_sqrt(squared) + lane_sqrt((reach - heights) * (reach + heights));
}

// A solid that is nearly round fits better in its ball than in its box.
LANE_INLINE void limit_to_ball(const phys_solid *solid, const quad *corners, quad normals,
                               lane rounding, float margin, feet *out) {
    quad centre = quad_splat(solid_centre(solid));
    float radius = solid_outer_radius(solid), reach = radius + margin;
    lane heights = lane_abs(quad_dot(normals, quad_sub(centre, corners[0]))) - rounding;
    out->separations = lane_max(out->separations, heights - radius);
    heights = lane_clamp(heights, lane_splat(0), lane_splat(reach));
    lane radii = lane_sqrt((reach - heights) * (reach + heights));
    lane_mask is_less = radii < out->radii;
    out->radii = lane_min(radii, out->radii);
    out->centres = (quad){lane_select(is_less, centre.x, out->centres.x),
                          lane_select(is_less, centre.y, out->centres.y),
                          lane_select(is_less, centre.z, out->centres.z)};
}

void phys_local_mesh_cull(const phys_local_mesh *mesh, const uint32_t triangles[4],
                          const phys_solid *solid, float margin, phys_culled *out) {
    quad *corners = out->corners, edges[3];
    lane size = lane_splat(0);
    for (size_t i = 0; i < 3; i++) {
        quad loaded = corners[i] = load_corners(mesh, triangles, i);
        size = lane_max(lane_max(size, lane_abs(loaded.x)),
                        lane_max(lane_abs(loaded.y), lane_abs(loaded.z)));
    }
    out->roundings = FACET_ROUNDING(size);
    lane rounding = 5 * out->roundings;
    for (int i = 0; i < 3; i++) {
        edges[i] = quad_sub(corners[(i + 1) % 3], corners[i]);
    }
    for (int i = 0; i < 3; i++) {
        corners[i] = quad_sub(corners[i], quad_splat(mesh->origin));
    }
    quad normals = quad_cross(edges[2], edges[0]);
    lane squared = quad_dot(normals, normals);
    lane_mask has_area = squared > 1e-30f; // A scale may have taken it away.
    out->normals = normals =
        quad_scale(normals, 1 / lane_sqrt(lane_max(squared, lane_splat(1e-30f))));

    feet foot;
    find_feet(solid, corners, normals, rounding, margin, &foot);
    if (solid->kind > PHYS_CONVEX_BOX) {
        limit_to_ball(solid, corners, normals, rounding, margin, &foot);
    }

    lane_mask is_near = has_area & (foot.separations <= margin);
    lane radii = foot.radii + rounding;
    for (int i = 0; i < 3; i++) {
        lane inside = quad_dot(quad_cross(normals, edges[i]), quad_sub(foot.centres, corners[i]));
        lane_mask is_crossed = inside * inside <= radii * radii * quad_dot(edges[i], edges[i]);
        is_near &= is_crossed | (inside >= 0);
        out->near_edges[i] = lane_bits(is_crossed);
    }
    out->near = lane_bits(is_near);
    out->clearance = lane_smallest(lane_select(is_near, lane_splat(FLT_MAX), foot.separations));
}
