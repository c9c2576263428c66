// A triangle is far from a solid if its own plane parts them, or one of the solid's. The first
// settles most triangles that are larger than the solid, and the second most that are smaller.
//
// Also, only the foot of a solid, the part within the margin of a triangle's plane, can touch that
// triangle. A foot is usually far smaller than its solid, so a ball around it misses most of them.
#include "collide/mesh_cull.h"

// A hull with more vertices or faces than this counts as the box around it.
enum { MOST_SCANNED = 40 };

// A surface that falls away by less than this (radians) is flat but for rounding.
#define LEAST_FALL 1e-5f

// A face whose normal is closer than this cosine to an axis cuts little off the hull's box.
#define SQUARE_COSINE 0.99f

void phys_cursor_fit(phys_mesh_cursor *cursor, const phys_local_mesh *mesh, const phys_solid *solid,
                     const phys_solid *later) {
    const phys_hull *hull = solid->hull;
    for (uint32_t i = 0; hull && hull->face_count <= PHYS_MESH_CUTS && i < hull->face_count; i++) {
        const phys_hull_face *face = &hull->faces[i];
        if (vec3_largest(vec3_abs(face->normal)) > SQUARE_COSINE) {
            continue;
        }
        phys_vec3 normal = mat3_apply(solid->axes, face->normal);
        float offset = face->offset + vec3_dot(normal, solid->position);
        if (later) {
            float height = phys_hull_height(hull, mat3_apply_transposed(later->axes, normal));
            offset = float_max(offset, height + vec3_dot(normal, later->position));
        }
        mesh_cursor_cut(cursor, normal, offset + vec3_dot(normal, mesh->origin));
    }
}

LANE_INLINE quad load_vertices(const phys_mesh_shape *shape, const uint32_t vertices[4]) {
    const phys_vec3 *all = shape->data->vertices.items;
    return quad_mul(quad_of(all[vertices[0]], all[vertices[1]], all[vertices[2]], all[vertices[3]]),
                    quad_splat(shape->scale));
}

void phys_facets_load(const phys_local_mesh *mesh, const uint32_t *triangles, uint32_t count,
                      phys_facets *out) {
    uint32_t vertices[3][4];
    for (uint32_t k = 0; k < 4; k++) {
        out->triangles[k] = triangles[k < count ? k : 0];
        for (size_t i = 0; i < 3; i++) {
            vertices[i][k] = mesh->shape->data->indices.items[3 * (size_t)out->triangles[k] + i];
        }
    }
    quad corners[3];
    lane size = lane_splat(0);
    for (int i = 0; i < 3; i++) {
        corners[i] = load_vertices(mesh->shape, vertices[i]);
        size = lane_max(lane_max(size, lane_abs(corners[i].x)),
                        lane_max(lane_abs(corners[i].y), lane_abs(corners[i].z)));
        out->corners[i] = quad_sub(corners[i], quad_splat(mesh->origin));
    }
    out->roundings = FACET_ROUNDING(size);
    quad normals = quad_cross(quad_sub(corners[0], corners[2]), quad_sub(corners[1], corners[0]));
    lane squared = quad_dot(normals, normals);
    out->real = lane_bits(squared > 1e-30f) & real_lanes(count, 0);
    out->normals = quad_scale(normals, 1 / lane_sqrt(lane_max(squared, lane_splat(1e-30f))));
}

LANE_INLINE quad unrotate(const phys_solid *solid, quad v) {
    return (quad){quad_along(v, solid->axes.x), quad_along(v, solid->axes.y),
                  quad_along(v, solid->axes.z)};
}

// The facets in a solid's own frame.
LANE_INLINE void view_from(const phys_solid *solid, const phys_facets *facets, quad corners[3]) {
    for (int i = 0; i < 3; i++) {
        corners[i] = unrotate(solid, quad_sub(facets->corners[i], quad_splat(solid->position)));
    }
}

// The facets' normals, each turned toward the solid.
LANE_INLINE quad normals_toward(const phys_solid *solid, const phys_facets *facets) {
    quad arms = quad_sub(quad_splat(solid_centre(solid)), facets->corners[0]);
    return quad_scale(facets->normals, lane_flip(lane_splat(1), quad_dot(facets->normals, arms)));
}

// How high the solid's core is over each facet's plane, or less.
static lane heights_over(const phys_solid *solid, const phys_facets *facets, quad up) {
    quad local = unrotate(solid, up);
    const phys_hull *hull = solid->hull;
    if (hull) {
        lane middle = quad_dot(up, quad_sub(quad_splat(solid->position), facets->corners[0]));
        phys_vec3 first = quad_at(&local, 0);
        lane error = quad_size(quad_sub(local, quad_splat(first))) * hull->extent;
        if (!lane_bits(error > MANIFOLD_TOLERANCE)) { // On a flat floor, one search serves all.
            return middle - error - phys_hull_height(hull, vec3_negate(first));
        }
        if (hull->vertex_count <= MOST_SCANNED) {
            lane lowest = lane_splat(FLT_MAX);
            for (uint32_t i = 0; i < hull->vertex_count; i++) {
                lowest = lane_min(lowest, quad_along(local, hull->vertices[i]));
            }
            return middle + lowest;
        }
    }
    phys_vec3 half = solid->half;
    lane across = kind_is_curved(solid->kind)
                      ? lane_sqrt(local.x * local.x + local.z * local.z) * half.x
                      : lane_abs(local.x) * half.x + lane_abs(local.z) * half.z;
    return quad_dot(up, quad_sub(quad_splat(solid_box_centre(solid)), facets->corners[0])) -
           (across + lane_abs(local.y) * half.y);
}

// How far facets and their edges are outside the best of some planes around a solid's core.
typedef struct gaps {
    lane facets, edges[3];
} gaps;

LANE_INLINE void gaps_include(gaps *out, const lane heights[3]) {
    for (int i = 0; i < 3; i++) {
        out->edges[i] = lane_max(out->edges[i], lane_min(heights[i], heights[(i + 1) % 3]));
    }
    out->facets = lane_max(out->facets, lane_min(lane_min(heights[0], heights[1]), heights[2]));
}

// `corners` holds three for each view. A corner counts where it is lowest.
LANE_INLINE void try_plane(const quad *corners, int views, quad normal, float offset, gaps *out) {
    lane heights[3];
    for (int i = 0; i < 3; i++) {
        heights[i] = quad_dot(corners[i], normal);
        heights[i] =
            views > 1 ? lane_min(heights[i], quad_dot(corners[3 + i], normal)) : heights[i];
        heights[i] -= offset;
    }
    gaps_include(out, heights);
}

// Of the two sides of the box around the core, the one that the first corner is nearer.
LANE_INLINE void try_slab(const quad *corners, int views, int axis, float middle, float half,
                          gaps *out) {
    lane places[6], heights[3];
    for (int i = 0; i < 3 * views; i++) {
        places[i] = (axis == 0 ? corners[i].x : axis == 1 ? corners[i].y : corners[i].z) - middle;
    }
    for (int i = 0; i < 3; i++) {
        heights[i] = lane_flip(places[i], places[0]);
        heights[i] =
            views > 1 ? lane_min(heights[i], lane_flip(places[3 + i], places[0])) : heights[i];
        heights[i] -= half;
    }
    gaps_include(out, heights);
}

// Gives up once all of the `open` facets are more than `enough` outside.
LANE_INLINE gaps gaps_outside(const phys_solid *solid, const quad *corners, int views,
                              uint32_t open, lane enough) {
    lane none = lane_splat(-FLT_MAX);
    gaps out = {none, {none, none, none}};
    const phys_hull *hull = solid->hull;
    phys_vec3 middle = hull ? aabb_centre(hull->bounds) : VEC3_ZERO;
    try_slab(corners, views, 1, middle.y, solid->half.y, &out);
    if (!hull && solid->kind != PHYS_CONVEX_BOX) { // The tangent to its side that faces the facet.
        lane x = corners[0].x + corners[1].x + corners[2].x;
        lane z = corners[0].z + corners[1].z + corners[2].z;
        lane scale = 1 / lane_sqrt(x * x + z * z + 1e-30f);
        try_plane(corners, views, (quad){x * scale, lane_splat(0), z * scale}, solid->half.x, &out);
        return out;
    }
    try_slab(corners, views, 0, middle.x, solid->half.x, &out);
    try_slab(corners, views, 2, middle.z, solid->half.z, &out);
    uint32_t faces = hull && hull->face_count <= MOST_SCANNED ? hull->face_count : 0;
    for (uint32_t i = 0; i < faces && (lane_bits(out.facets <= enough) & open); i++) {
        try_plane(corners, views, quad_splat(hull->faces[i].normal), hull->faces[i].offset, &out);
    }
    return out;
}

// What rounding may add to a distance between the facets and a solid.
LANE_INLINE lane distance_rounding(const phys_facets *facets, const phys_solid *solid) {
    float size = vec3_largest(vec3_abs(solid->position)) + vec3_largest(solid->half);
    return 5 * facets->roundings + 2e-6f * size;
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

// Keeps the facets that the solid's foot is over, and the edges that it crosses.
LANE_INLINE void cull_by_feet(const phys_facets *facets, const phys_solid *solid, float margin,
                              phys_culled *out) {
    const quad *corners = facets->corners;
    lane rounding = 5 * facets->roundings;
    feet foot;
    find_feet(solid, corners, facets->normals, rounding, margin, &foot);
    if (solid->kind > PHYS_CONVEX_BOX) {
        limit_to_ball(solid, corners, facets->normals, rounding, margin, &foot);
    }
    lane_mask is_near = foot.separations <= margin;
    lane radii = foot.radii + rounding;
    for (int i = 0; i < 3; i++) {
        quad edge = quad_sub(corners[(i + 1) % 3], corners[i]);
        lane inside =
            quad_dot(quad_cross(facets->normals, edge), quad_sub(foot.centres, corners[i]));
        lane_mask is_crossed = inside * inside <= radii * radii * quad_dot(edge, edge);
        is_near &= is_crossed | (inside >= 0);
        out->near_edges[i] = lane_bits(is_crossed);
    }
    out->near = lane_bits(is_near) & facets->real;
    out->distances = foot.separations;
}

void phys_facets_cull(const phys_facets *facets, const phys_solid *solid, float margin,
                      bool are_large, phys_culled *out) {
    bool has_feet = are_large || solid->kind == PHYS_CONVEX_POINT;
    if (has_feet) {
        cull_by_feet(facets, solid, margin, out);
    } else {
        uint32_t all = facets->real;
        *out = (phys_culled){lane_splat(-FLT_MAX), all, {all, all, all}};
    }
    if (!has_feet || (solid->kind > PHYS_CONVEX_BOX && lane_bits(out->distances <= margin))) {
        lane heights = heights_over(solid, facets, normals_toward(solid, facets));
        heights -= distance_rounding(facets, solid) + solid->radius;
        out->distances = lane_max(out->distances, heights);
        out->near &= lane_bits(out->distances <= margin);
    }
}

void phys_facets_cull_outside(const phys_facets *facets, const phys_solid *solid, float margin,
                              float enough, phys_culled *culled) {
    uint32_t open = enough > margin ? lane_bits(culled->distances <= enough) : culled->near;
    if (solid->kind == PHYS_CONVEX_POINT || open == 0) {
        return;
    }
    quad corners[3];
    view_from(solid, facets, corners);
    lane allowance = distance_rounding(facets, solid) + solid->radius;
    gaps outside = gaps_outside(solid, corners, 1, open, allowance + enough);
    culled->distances = lane_max(culled->distances, outside.facets - allowance);
    culled->near &= lane_bits(culled->distances <= margin);
    for (int i = 0; i < 3; i++) {
        culled->near_edges[i] &= lane_bits(outside.edges[i] - allowance <= margin);
    }
}

// The balls that hold a vertex of a hull. They lie close together, so one about them all comes
// first.
static uint32_t balls_by_vertices(const phys_hull *hull, quad centres, lane radii) {
    quad middle = quad_splat(quad_at(&centres, 0)), apart = quad_sub(centres, middle);
    float reach = lane_largest(lane_sqrt(quad_dot(apart, apart)) + radii);
    lane_mask holds = {0};
    for (uint32_t first = 0; first < hull->vertex_count; first += 4) {
        const phys_octet *octet = &hull->vertex_octets[first / PHYS_OCTET];
        uint32_t at = first % PHYS_OCTET;
        quad four = {lane_load(&octet->x[at]), lane_load(&octet->y[at]), lane_load(&octet->z[at])};
        quad arms = quad_sub(four, middle);
        for (uint32_t near = lane_bits(quad_dot(arms, arms) <= reach * reach); near;) {
            arms = quad_sub(centres, quad_splat(quad_at(&four, lanes_pop(&near))));
            holds |= quad_dot(arms, arms) <= radii * radii;
        }
    }
    return lane_bits(holds);
}

// The same for any solid's corners. The balls are in its frame.
LANE_INLINE uint32_t balls_by_corners(const phys_solid *solid, quad centres, lane radii) {
    if (solid->hull) {
        return balls_by_vertices(solid->hull, centres, radii);
    }
    quad arms = {lane_abs(centres.x), lane_abs(centres.y), lane_abs(centres.z)};
    arms = quad_sub(arms, quad_splat(solid->half));
    if (solid->kind == PHYS_CONVEX_CYLINDER) {
        arms.x = lane_sqrt(centres.x * centres.x + centres.z * centres.z) - solid->half.x;
        arms.z = lane_splat(0);
    }
    return lane_bits(quad_dot(arms, arms) <= radii * radii);
}

uint32_t phys_facets_by_corners(const phys_facets *facets, const phys_solid *solid, float margin) {
    if (kind_is_tapered(solid->kind)) {
        return facets->real;
    }
    const quad *corners = facets->corners;
    quad sum = quad_add(quad_add(corners[0], corners[1]), corners[2]);
    quad centres = quad_scale(sum, lane_splat(1.0f / 3));
    lane squared = lane_splat(0);
    for (int i = 0; i < 3; i++) {
        quad arms = quad_sub(corners[i], centres);
        squared = lane_max(squared, quad_dot(arms, arms));
    }
    lane reach = lane_sqrt(squared) + distance_rounding(facets, solid) + (solid->radius + margin);
    centres = unrotate(solid, quad_sub(centres, quad_splat(solid->position)));
    return balls_by_corners(solid, centres, reach);
}

// The tips of the triangles across one edge of each facet. At a border, the edge's own start.
LANE_INLINE quad load_tips(const phys_local_mesh *mesh, const phys_facets *facets, int edge) {
    const phys_mesh *data = mesh->shape->data;
    uint32_t tips[4];
    for (int k = 0; k < 4; k++) {
        uint32_t tip = mesh_opposite_vertex(data, facets->triangles[k], edge);
        size_t start = 3 * (size_t)facets->triangles[k] + (size_t)edge;
        tips[k] = tip == PHYS_NONE ? data->indices.items[start] : tip;
    }
    return quad_sub(load_vertices(mesh->shape, tips), quad_splat(mesh->origin));
}

uint32_t phys_facets_inland(const phys_local_mesh *mesh, const phys_facets *facets,
                            const phys_solid *solid) {
    quad up = normals_toward(solid, facets);
    uint32_t inland = facets->real;
    for (int i = 0; i < 3 && inland; i++) {
        quad edge = quad_sub(facets->corners[(i + 1) % 3], facets->corners[i]);
        quad arms = quad_sub(load_tips(mesh, facets, i), facets->corners[i]);
        lane outward =
            quad_dot(quad_cross(arms, edge), facets->normals); // Times the edge's length.
        lane drop = -quad_dot(arms, up) * quad_size(edge);
        inland &= lane_bits((outward > 0) & (drop <= LEAST_FALL * outward));
    }
    return inland;
}

phys_facing phys_facets_facing(const phys_local_mesh *mesh, const phys_facets *facets,
                               const phys_vec3 *directions, uint32_t count, float angle) {
    quad tips[3];
    lane level[3]; // The square of the most that an edge may climb, and still be a ridge.
    for (int i = 0; i < 3; i++) {
        quad edge = quad_sub(facets->corners[(i + 1) % 3], facets->corners[i]);
        level[i] = angle * angle * quad_dot(edge, edge);
        tips[i] = load_tips(mesh, facets, i);
    }
    lane_mask faces = {0}, crests = {0};
    for (uint32_t k = 0; k < count; k++) {
        faces |= lane_abs(quad_along(facets->normals, directions[k])) > 1 - angle * angle / 2;
        lane own[3], across[3];
        for (int i = 0; i < 3; i++) {
            own[i] = quad_along(facets->corners[i], directions[k]);
            across[i] = quad_along(tips[i], directions[k]);
        }
        for (int i = 0; i < 3; i++) {
            lane next = own[(i + 1) % 3], climb = next - own[i];
            lane wings = lane_max(own[(i + 2) % 3], across[i]) - 2 * facets->roundings;
            lane others = lane_max(next, across[(i + 2) % 3]) - 2 * facets->roundings;
            crests |= (climb * climb <= level[i]) & (wings <= lane_max(own[i], next));
            crests |= lane_max(wings, others) <= own[i];
        }
    }
    return (phys_facing){lane_bits(faces), lane_bits(crests)};
}

uint32_t phys_facets_cull_sweep(const phys_facets *facets, const phys_solid_sweep *sweep,
                                float margin) {
    const phys_solid *first = &sweep->ends[0], *last = &sweep->ends[1];
    lane reach = lane_max(distance_rounding(facets, first), distance_rounding(facets, last)) +
                 (first->radius + margin);
    quad up = normals_toward(first, facets), corners[6];
    lane heights = lane_min(heights_over(first, facets, up), heights_over(last, facets, up));
    uint32_t near = lane_bits(heights <= reach + sweep->solid_stray) & facets->real;
    if (near == 0) {
        return 0;
    }
    view_from(first, facets, corners);
    view_from(last, facets, corners + 3);
    reach += sweep->mesh_stray;
    return near & lane_bits(gaps_outside(first, corners, 2, near, reach).facets <= reach);
}
