// The manifolds between a mesh and a convex shape.
//
// A triangle pushes along its own normal, toward the solid's centre, and an active edge pushes in
// the directions in which it is exposed. Nothing else gives a normal, so an internal edge
// makes no ghost collision.
//
// A contact is `sure` if it holds the solid's deepest point along its normal: the whole solid is
// then that far in front of its plane. The solid cannot reach what lies behind such a plane without
// passing it, so that is dropped: the side of a table, say, under a box that slides to the edge.
#include "collide/manifold_mesh.h"

enum { MAX_CONTACTS = 32, MAX_OCCLUDERS = 16, CONTACT_POINTS = 20, MAX_LIFTS = 6, QUEUE_SIZE = 32 };

// How far (radians) an active edge's normal may lean past those of its faces.
#define EDGE_SLOPE 1e-3f

// Over this cosine, two normals come from one flat face.
#define SAME_FACE_COSINE 0.999999f

// How far (m) something may stand out of a plane and still be behind it.
#define OCCLUDER_SLACK 1e-4f

// A triangle or an active edge, and the direction in which it pushes.
typedef struct source {
    phys_vec3 normal;
    float separation; // From its plane to the solid's deepest point.
    float offset;     // Of that plane, moved out by the slack.
    phys_vec3 corners[3];
} source;

typedef struct contact {
    source source;
    bool is_sure;
    bool is_edge;
    bool is_pierced;      // The solid certainly overlaps the triangle.
    uint32_t corner_bits; // The points that are corners of the solid.
    uint32_t count;
    phys_manifold_point points[CONTACT_POINTS];
} contact;

typedef struct gathering {
    phys_local_mesh mesh;
    phys_solid solid;
    phys_vec3 centre;
    float radius;
    bool is_larger; // Than the mesh, so that its centre may be far from any contact.
    float reach;    // From the centre: nothing farther is within the margin.
    float margin;
    float clearance;                  // No triangle visited so far is nearer than this.
    phys_manifold_point nearest_edge; // Its point is on the mesh.
    phys_vec3 nearest_normal;

    uint32_t queued, queue[QUEUE_SIZE]; // Triangles that wait to be culled.

    // Contacts wait until all the occluders are known. If there are too many to keep, a second walk
    // finds them again.
    bool is_second_walk;
    uint32_t occluder_count, contact_count;
    source occluders[MAX_OCCLUDERS];
    contact contacts[MAX_CONTACTS + 1];
    phys_contact_groups groups;
} gathering;

static bool is_behind(const source *hidden, const source *occluder) {
    const phys_vec3 *corners = hidden->corners;
    return float_max(vec3_dot(corners[0], occluder->normal),
                     float_max(vec3_dot(corners[1], occluder->normal),
                               vec3_dot(corners[2], occluder->normal))) <= occluder->offset;
}

// Of two that are behind each other, the one that asks for the shorter move stands.
static bool hides(const source *occluder, const source *other) {
    return is_behind(other, occluder) &&
           (occluder->separation > other->separation || !is_behind(occluder, other));
}

// A hidden triangle that faces much as its occluder does may still be where a corner comes down.
static void admit_corners(gathering *g, const contact *c, float least) {
    for (uint32_t i = 0; i < c->count; i++) {
        if (c->corner_bits >> i & 1 && c->points[i].separation >= least) {
            phys_groups_add(&g->groups, c->source.normal, c->points[i].separation, &c->points[i],
                            1);
        }
    }
}

static void admit(gathering *g, const contact *c) {
    float least = least_separation(c->points, c->count), least_corner = 0;
    float alike = c->is_edge ? SAME_FACE_COSINE : SAME_MANIFOLD_COSINE;
    bool is_backed = c->is_sure || c->is_pierced, is_hidden = false;
    for (uint32_t i = 0; i < g->occluder_count; i++) {
        const source *occluder = &g->occluders[i];
        float cosine = vec3_dot(occluder->normal, c->source.normal);
        if (cosine > SAME_MANIFOLD_COSINE) {
            is_backed |= cosine > alike && least > occluder->separation - OCCLUDER_SLACK;
        } else if (hides(occluder, &c->source)) {
            is_hidden = true;
            least_corner = float_max(least_corner, cosine > 0.5f ? occluder->separation : FLT_MAX);
        }
    }
    if (is_hidden || !is_backed) {
        admit_corners(g, c, least_corner);
        return;
    }
    // A face's normal is exact, and wins a tie.
    float bias = !c->is_sure ? 2 * OCCLUDER_SLACK : c->is_edge ? MANIFOLD_TOLERANCE : 0;
    phys_groups_add(&g->groups, c->source.normal, least + bias, c->points, c->count);
}

// When there is no room, the occluders that are farthest from the solid give way.
static void add_occluder(gathering *g, const source *added) {
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < g->occluder_count; i++) {
        const source *occluder = &g->occluders[i];
        if (vec3_dot(occluder->normal, added->normal) > SAME_FACE_COSINE &&
            fabsf(occluder->separation - added->separation) < MANIFOLD_TOLERANCE) {
            return;
        }
        farthest = occluder->separation > g->occluders[farthest].separation ? i : farthest;
    }
    if (g->occluder_count < MAX_OCCLUDERS) {
        g->occluders[g->occluder_count++] = *added;
    } else if (added->separation < g->occluders[farthest].separation) {
        g->occluders[farthest] = *added;
    }
}

// Where the next contact is built, before keep_contact().
static contact *next_contact(gathering *g) {
    return &g->contacts[g->contact_count < MAX_CONTACTS ? g->contact_count : MAX_CONTACTS];
}

static void keep_contact(gathering *g, const contact *c) {
    if (g->is_second_walk) {
        admit(g, c);
        return;
    }
    if (c->is_sure) {
        add_occluder(g, &c->source);
    }
    g->contact_count += g->contact_count <= MAX_CONTACTS;
}

// Whether the way from the centre, at `height` over the facet, to a point of the solid meets the
// facet; or, if the point is short of it, whether the point is over it.
static bool leads_to_facet(const gathering *g, const phys_local_facet *facet, float height,
                           phys_manifold_point point) {
    phys_vec3 place = point.position;
    if (point.separation < 0) {
        place = vec3_lerp(place, g->centre, point.separation / (point.separation - height));
    }
    return facet_covers(facet, place, facet->rounding + FLAT_BEND * float_min(height, g->reach));
}

static void take_points(contact *c, const phys_clipped *clipped, bool has_rim) {
    c->corner_bits = 0;
    if (clipped->count > CONTACT_POINTS) {
        phys_manifold manifold = {.normal = c->source.normal};
        phys_manifold_reduce(&manifold, clipped->points, clipped->count, has_rim);
        c->count = manifold.point_count;
        memcpy(c->points, manifold.points, sizeof manifold.points);
        return;
    }
    c->count = clipped->count;
    for (uint32_t i = 0; i < clipped->count; i++) {
        c->points[i] = clipped->points[i];
        c->corner_bits |= (uint32_t)clipped->is_corner[i] << i;
    }
}

typedef enum face_role {
    FACE_SURE,
    FACE_INLAND, // No edge near the solid falls away, so only a corner of the solid can touch
                 // first.
    FACE_OTHER,
} face_role;

static bool covers_a_corner(const phys_local_facet *facet, const phys_feature *feature) {
    uint32_t covered = 0;
    for (uint32_t first = 0; first < feature->count; first += 4) {
        lane_mask inside = {-1, -1, -1, -1};
        for (int i = 0; i < 3; i++) {
            phys_vec3 from = facet->points[i], edge = vec3_sub(facet->points[(i + 1) % 3], from);
            quad arms = quad_sub(feature->points[first / 4], quad_splat(from));
            float slack = facet->rounding * 2 * vec3_largest(vec3_abs(edge));
            inside &= quad_along(arms, vec3_cross(facet->normal, edge)) >= -slack;
        }
        covered |= lane_bits(inside);
    }
    return covered != 0;
}

static void clip_to_facet(const gathering *g, const phys_local_facet *facet, const source *plane,
                          bool needs_corner, phys_clipped *out) {
    phys_feature feature, face;
    phys_solid_feature(&g->solid, vec3_negate(plane->normal), &feature);
    if (needs_corner && !covers_a_corner(facet, &feature)) {
        return;
    }
    bool is_reversed = vec3_dot(plane->normal, facet->normal) < 0;
    face.count = 3;
    face.disc_radius = 0;
    face.normal = plane->normal;
    face.offset = vec3_dot(plane->normal, facet->points[0]);
    const phys_vec3 *points = facet->points;
    face.points[0] =
        quad_of(points[0], points[1 + is_reversed], points[2 - is_reversed], points[0]);
    phys_feature_clip(&feature, &face, plane->normal, g->margin, out);
}

static void touch_face(gathering *g, const phys_local_facet *facet, phys_vec3 normal, float height,
                       phys_manifold_point deepest, face_role role) {
    contact *c = next_contact(g);
    c->is_sure = role == FACE_SURE;
    c->is_edge = c->is_pierced = false;
    if (!c->is_sure && g->solid.kind == PHYS_CONVEX_POINT) {
        return;
    }
    float offset = vec3_dot(normal, facet->points[0]) + OCCLUDER_SLACK + facet->rounding;
    c->source = (source){
        normal, deepest.separation, offset, {facet->points[0], facet->points[1], facet->points[2]}};
    phys_clipped clipped;
    clipped.count = 0;
    if (g->solid.kind != PHYS_CONVEX_POINT) {
        clip_to_facet(g, facet, &c->source, role == FACE_INLAND, &clipped);
    }
    float least = least_separation(clipped.points, clipped.count);
    if (c->is_sure && least > deepest.separation + MANIFOLD_TOLERANCE) {
        clipped.is_corner[clipped.count] = true;
        clipped.points[clipped.count++] = deepest;
    }
    for (uint32_t i = 0; i < clipped.count && !c->is_sure && !c->is_pierced; i++) {
        c->is_pierced =
            clipped.points[i].separation < 0 && leads_to_facet(g, facet, height, clipped.points[i]);
    }
    if (clipped.count > 0) {
        take_points(c, &clipped, g->groups.has_rim);
        keep_contact(g, c);
    }
}

static void touch_edge(gathering *g, const phys_local_facet *facet,
                       const phys_active_edge *active) {
    phys_solid edge;
    if (!phys_active_edge_trim(active, g->centre, 1.01f * g->reach, &edge)) {
        return;
    }
    // The tests of solids take the simpler shape second.
    bool edge_is_first = g->solid.kind == PHYS_CONVEX_POINT;
    const phys_solid *a = edge_is_first ? &edge : &g->solid, *b = edge_is_first ? &g->solid : &edge;
    phys_manifold_cache cache = {{0}};
    phys_nearest nearest;
    phys_solids_nearest(a, b, g->margin, &cache, &nearest);
    if (nearest.distance > g->margin) {
        return;
    }
    phys_vec3 normal = edge_is_first ? nearest.normal : vec3_negate(nearest.normal);
    phys_vec3 point = vec3_add_scaled(nearest.on_b, normal, edge_is_first ? -nearest.distance : 0);
    if (nearest.distance < g->nearest_edge.separation) {
        g->nearest_edge = (phys_manifold_point){point, nearest.distance};
        g->nearest_normal = normal;
    }
    contact *c = next_contact(g);
    c->is_sure = phys_active_edge_admits(&g->mesh, active, point, normal, EDGE_SLOPE);
    if (!c->is_sure && g->solid.radius > 0) {
        return;
    }
    phys_manifold manifold;
    phys_solids_manifold(a, b, &nearest, g->margin, &manifold);
    if (!edge_is_first) {
        swap_sides(manifold.points, manifold.point_count, manifold.normal);
    }
    phys_vec3 half = vec3_scale(edge.axes.y, edge.half.y);
    float offset = vec3_dot(normal, point) + OCCLUDER_SLACK + facet->rounding;
    c->source = (source){normal,
                         nearest.distance,
                         offset,
                         {vec3_sub(edge.position, half), vec3_add(edge.position, half), point}};
    c->is_edge = true;
    c->is_pierced = false;
    c->corner_bits = 0;
    c->count = manifold.point_count;
    memcpy(c->points, manifold.points, manifold.point_count * sizeof *manifold.points);
    keep_contact(g, c);
}

// An active edge can be touched only from outside the wedge between its triangles, so one of them
// must see the other fall away from the solid's centre. If both do, the first speaks for it. Sets
// `falls` unless the surface runs on flat or rises.
static inline bool speaks_for(const gathering *g, const phys_local_facet *facet, int edge,
                              phys_vec3 up, bool *falls) {
    uint32_t opposite = mesh_opposite_vertex(g->mesh.shape->data, facet->index, edge);
    bool is_first = local_mesh_is_first(&g->mesh, facet, edge, opposite);
    if (opposite == PHYS_NONE || g->is_larger) {
        *falls = true;
        return is_first;
    }
    phys_vec3 start = facet->points[edge],
              arm = vec3_sub(local_mesh_vertex(&g->mesh, opposite), start);
    phys_vec3 other_up = vec3_cross(arm, vec3_sub(facet->points[edge == 2 ? 0 : edge + 1], start));
    float drop = -vec3_dot(arm, up), squared = vec3_length_squared(other_up);
    float height = vec3_dot(other_up, vec3_sub(g->centre, start)) * vec3_dot(other_up, up);
    bool is_folded = vec3_dot(other_up, facet->normal) <= 0;
    bool other_sees_fall = !is_folded & (height > 2 * (OCCLUDER_SLACK + facet->rounding) * squared);
    bool sees_fall = (drop > 0) | (is_folded & (drop > -OCCLUDER_SLACK));
    *falls |= sees_fall;
    return sees_fall & (is_first | !other_sees_fall);
}

static void touch_triangle(gathering *g, const phys_local_facet *facet, uint32_t edges) {
    // A centre that lies in the plane goes to the same side of every triangle there.
    float height = vec3_dot(facet->normal, vec3_sub(g->centre, facet->points[0]));
    float side = fabsf(height) > facet->rounding
                     ? height
                     : vec3_dot(facet->normal, vec3_make(0.31f, 0.93f, 0.17f));
    phys_vec3 up = vec3_scale(facet->normal, side < 0 ? -1.0f : 1.0f);
    phys_manifold_point deepest = {solid_top(&g->solid, vec3_negate(up)), 0};
    deepest.separation = vec3_dot(up, vec3_sub(deepest.position, facet->points[0]));
    g->clearance = float_min(g->clearance, deepest.separation);
    if (deepest.separation > g->margin) {
        return;
    }
    bool is_sure = leads_to_facet(g, facet, fabsf(height), deepest);
    bool is_deep = deepest.separation < -10 * OCCLUDER_SLACK, falls = false;

    // The edges of a sure face are behind its own plane.
    uint32_t spoken = 0;
    while (edges && (is_deep || !is_sure)) {
        int edge = lanes_pop(&edges);
        spoken |= (uint32_t)speaks_for(g, facet, edge, up, &falls) << edge;
    }
    face_role role = is_sure ? FACE_SURE : is_deep || falls ? FACE_OTHER : FACE_INLAND;
    touch_face(g, facet, up, fabsf(height), deepest, role);
    while (spoken) {
        phys_active_edge active;
        if (phys_local_mesh_active_edge(&g->mesh, facet, lanes_pop(&spoken), &active)) {
            touch_edge(g, facet, &active);
        }
    }
}

static void touch_queued(gathering *g) {
    for (uint32_t i = g->queued; i % 4 != 0; i++) {
        g->queue[i] = g->queue[0];
    }
    for (uint32_t first = 0; first < g->queued; first += 4) {
        phys_culled culled;
        phys_local_mesh_cull(&g->mesh, &g->queue[first], &g->solid, g->margin, &culled);
        g->clearance = float_min(g->clearance, culled.clearance);
        uint32_t near = culled.near & real_lanes(g->queued, first / 4);
        while (near) {
            int i = lanes_pop(&near);
            const uint32_t *edges = culled.near_edges;
            phys_local_facet facet = {{quad_at(&culled.corners[0], i),
                                       quad_at(&culled.corners[1], i),
                                       quad_at(&culled.corners[2], i)},
                                      quad_at(&culled.normals, i),
                                      culled.roundings[i],
                                      g->queue[first + (uint32_t)i]};
            touch_triangle(g, &facet,
                           (edges[0] >> i & 1) | (edges[1] >> i & 1) << 1 |
                               (edges[2] >> i & 1) << 2);
        }
    }
    g->queued = 0;
}

static void queue_triangle(void *context, uint32_t triangle) {
    gathering *g = context;
    __builtin_prefetch(&g->mesh.shape->data->indices.items[3 * (size_t)triangle]);
    __builtin_prefetch(&g->mesh.shape->data->opposite.items[3 * (size_t)triangle]);
    g->queue[g->queued++] = triangle;
    if (g->queued == QUEUE_SIZE) {
        touch_queued(g);
    }
}

static void touch_all(gathering *g, phys_aabb box) {
    g->queued = 0;
    phys_mesh_walk_box(g->mesh.shape, box, queue_triangle, g);
    touch_queued(g);
}

static void admit_all(gathering *g, phys_aabb box) {
    if (g->contact_count > MAX_CONTACTS) {
        g->is_second_walk = true;
        touch_all(g, box);
        return;
    }
    for (uint32_t i = 0; i < g->contact_count; i++) {
        admit(g, &g->contacts[i]);
    }
}

static phys_aabb solid_bounds(const phys_solid *solid) {
    phys_vec3 half = mat3_apply(mat3_abs(solid->axes), solid->half);
    return aabb_grow(aabb_around(solid_box_centre(solid), half), solid->radius);
}

// Fills the groups from the triangles within `range` of the solid.
static void gather(gathering *g, float margin, float range) {
    g->centre = solid_centre(&g->solid);
    g->reach = g->radius + margin;
    g->margin = margin;
    g->clearance = range;
    g->nearest_edge.separation = FLT_MAX;
    g->is_second_walk = false;
    g->occluder_count = g->contact_count = g->groups.count = 0;
    phys_aabb box = aabb_grow(solid_bounds(&g->solid), range);
    box = (phys_aabb){vec3_add(box.min, g->mesh.origin), vec3_add(box.max, g->mesh.origin)};
    touch_all(g, box);
    admit_all(g, box);
    // Round a vertex, each triangle may lie behind the plane of the next. Then none is hidden.
    if (g->groups.count == 0 && g->occluder_count > 0) {
        g->occluder_count = 0;
        admit_all(g, box);
    }
}

// Whether an active edge touches the solid, and more deeply than any contact says.
static bool misses_an_edge(const gathering *g) {
    float distance = g->nearest_edge.separation;
    return distance < 2 * OCCLUDER_SLACK &&
           groups_separation(&g->groups) > distance + OCCLUDER_SLACK / 2;
}

// Where a sharp part of the mesh has entered a sharp part of the solid, the shortest way out for
// each single active edge may be one that its neighbours bar. Shapes that are apart have no such
// trouble, so the solid is drawn back, measured there, and returned.
static void gather_from_outside(gathering *g, float margin) {
    phys_vec3 start = g->solid.position, shift = VEC3_ZERO;
    phys_vec3 way = vec3_normalize_or(vec3_sub(g->centre, g->nearest_edge.position), VEC3_ZERO);
    phys_vec3 normal = g->nearest_normal;
    phys_manifold_point deepest = g->nearest_edge;
    float lift = 4 * OCCLUDER_SLACK - g->nearest_edge.separation;
    for (int tries = 0; tries < MAX_LIFTS && misses_an_edge(g); tries++) {
        shift = vec3_scale(way, lift);
        g->solid.position = vec3_add(start, shift);
        gather(g, margin + lift, margin + lift);
        lift *= 2;
    }
    for (uint32_t i = 0; i < g->groups.count; i++) {
        phys_contact_group *group = &g->groups.items[i];
        for (uint32_t j = 0; j < group->count; j++) {
            group->points[j] = point_moved_back(group->points[j], group->normal, shift);
        }
    }
    // A mesh that is buried whole may show nothing from there. Its deepest active edge leads it
    // out.
    if (deepest.separation < 0 && groups_separation(&g->groups) >= 0) {
        deepest.position = vec3_add_scaled(deepest.position, normal, deepest.separation);
        g->groups.count = 0;
        phys_groups_add(&g->groups, normal, deepest.separation, &deepest, 1);
    }
}

void phys_mesh_solid_manifolds(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                               phys_pose pose_b, float margin, phys_manifold_cache *cache,
                               phys_manifolds *out) {
    // The origin is the point of the mesh's bounds nearest to the solid: near whichever is smaller.
    gathering g;
    phys_pose placed = pose_relative(pose_a, pose_b);
    phys_aabb bounds = mesh_bounds(&a->mesh);
    phys_vec3 origin = vec3_min(vec3_max(placed.position, bounds.min), bounds.max);
    placed.position = vec3_sub(placed.position, origin);
    g.mesh = (phys_local_mesh){&a->mesh, origin};
    solid_place(&g.solid, b, placed);
    g.groups.has_rim = kind_has_rim(g.solid.kind);
    g.radius = solid_outer_radius(&g.solid);
    g.is_larger = g.radius > vec3_largest(aabb_half_extents(bounds));

    // While nothing is near, looking farther lets the caller skip more steps.
    float range = cache->words[0] ? margin : margin + g.radius;
    gather(&g, margin, range);
    cache->words[0] = g.clearance < range;
    if (misses_an_edge(&g)) {
        gather_from_outside(&g, margin);
        g.clearance = margin;
    }
    phys_vec3 shift = quat_rotate(pose_a.rotation, placed.position);
    phys_pose frame = {vec3_sub(pose_b.position, shift), pose_a.rotation};
    phys_groups_finish(&g.groups, frame, float_max(g.clearance, margin), out);
}
