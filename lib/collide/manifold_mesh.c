// The manifolds between a mesh and a convex shape.
//
// A triangle pushes along its own normal, toward the solid's centre, and an active edge pushes in
// the directions in which it is exposed. Nothing else gives a normal, so an internal edge
// makes no ghost collision.
#include "collide/manifold_gather.h"

enum { MAX_LIFTS = 6 };

// The cache's first word is by how many of these parts of the solid's radius a walk falls short.
enum { RANGE_PARTS = 256 };

// How far (radians) an active edge's normal may lean past those of its faces.
#define EDGE_SLOPE 1e-3f

// Over this cosine, a triangle's points share the manifold of its edge's, and so stand for them.
#define ALONG_FACE_COSINE 0.9997f

// A solid that is this far (m) through a triangle's plane is deep.
#define DEEP (10 * OCCLUDER_SLACK)

static void touch_edge(phys_gathering *g, const phys_local_facet *facet,
                       const phys_active_edge *active) {
    phys_solid edge;
    if (!phys_active_edge_trim(active, g->centre, 1.01f * g->reach, &edge)) {
        return;
    }
    bool is_first = edge_is_first(g);
    const phys_solid *a = is_first ? &edge : &g->solid, *b = is_first ? &g->solid : &edge;
    phys_nearest nearest;
    phys_solids_nearest(a, b, g->margin, &g->edge_cache, &nearest);
    if (nearest.distance > g->margin) {
        return;
    }
    phys_vec3 normal = is_first ? nearest.normal : vec3_negate(nearest.normal);
    phys_vec3 point = vec3_add_scaled(nearest.on_b, normal, is_first ? -nearest.distance : 0);
    if (nearest.distance < g->nearest_edge.separation) {
        g->nearest_edge = (phys_manifold_point){point, nearest.distance};
        g->nearest_normal = normal;
    }
    bool is_sure = phys_active_edge_admits(&g->mesh, active, point, normal, EDGE_SLOPE);
    if (!is_sure &&
        (g->solid.radius > 0 || fabsf(vec3_dot(normal, facet->normal)) > ALONG_FACE_COSINE)) {
        return;
    }
    phys_vec3 half = vec3_scale(edge.axes.y, edge.half.y);
    float offset = vec3_dot(normal, point) + OCCLUDER_SLACK + facet->rounding;
    phys_gathering_keep(g, &(phys_mesh_contact){.source = {normal,
                                                           nearest.distance,
                                                           offset,
                                                           {vec3_sub(edge.position, half),
                                                            vec3_add(edge.position, half), point}},
                                                .is_sure = is_sure,
                                                .is_edge = true,
                                                .point = nearest.on_b,
                                                .edge = {edge.position, edge.axes.y, edge.half.y}});
}

// An active edge can be touched only from outside the wedge between its triangles, so one of them
// must see the other fall away from the solid's centre. If both do, the first speaks for it. Sets
// `falls` unless the surface runs on flat or rises.
static inline bool speaks_for(const phys_gathering *g, const phys_local_facet *facet, int edge,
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

// What the culling has found out about a triangle.
typedef struct prospect {
    uint32_t near_edges;
    bool wants_edges, is_by_corner, may_pierce;
} prospect;

// How much further through a plane the outlook's motion takes the solid. If it is well through
// already, as on a crest, its deepest point is far from the triangle and says nothing of a turn.
static float depth_ahead(const phys_gathering *g, phys_vec3 up, phys_manifold_point deepest) {
    float depth = -vec3_dot(up, g->shift) - float_max(deepest.separation, 0);
    if (deepest.separation < -g->close || vec3_is_zero(quat_vector(g->turn))) {
        return depth;
    }
    phys_vec3 down = quat_unrotate(g->turn, vec3_negate(up));
    return depth + vec3_dot(up, vec3_sub(deepest.position, g->centre)) +
           vec3_dot(down, vec3_sub(solid_top(&g->solid, down), g->centre));
}

static void touch_triangle(phys_gathering *g, const phys_local_facet *facet, prospect known) {
    // A centre that lies in the plane goes to the same side of every triangle there.
    float height = vec3_dot(facet->normal, vec3_sub(g->centre, facet->points[0]));
    float side = fabsf(height) > facet->rounding
                     ? height
                     : vec3_dot(facet->normal, vec3_make(0.31f, 0.93f, 0.17f));
    phys_vec3 up = vec3_scale(facet->normal, side < 0 ? -1.0f : 1.0f);
    phys_manifold_point deepest = {solid_top(&g->solid, vec3_negate(up)), 0};
    deepest.separation = vec3_dot(up, vec3_sub(deepest.position, facet->points[0]));
    if (deepest.separation > g->margin) {
        return;
    }
    bool is_sure = leads_to_facet(g, facet, fabsf(height), deepest);
    bool is_deep = deepest.separation < -DEEP, falls = false;
    if (!is_sure || g->solid.kind == PHYS_CONVEX_CYLINDER) {
        float depth = depth_ahead(g, up, deepest);
        bool is_crest = !is_sure && deepest.separation < -2 * OCCLUDER_SLACK;
        g->rise = is_crest ? g->rise : float_max(g->rise, depth);
        g->unseen = is_sure ? g->unseen : float_max(g->unseen, depth);
    }

    // The edges of a sure face are behind its own plane.
    uint32_t edges = known.near_edges, spoken = 0;
    while (edges && (is_deep || !is_sure) && (known.wants_edges || !falls)) {
        int edge = lanes_pop(&edges);
        spoken |= (uint32_t)speaks_for(g, facet, edge, up, &falls) << edge;
    }
    bool is_inland = !is_deep && !falls;
    if (deepest.separation > -g->longest_way &&
        (is_sure || (g->solid.kind != PHYS_CONVEX_POINT && (known.is_by_corner || !is_inland)))) {
        const phys_vec3 *points = facet->points;
        float offset = vec3_dot(up, points[0]) + OCCLUDER_SLACK + facet->rounding;
        phys_gathering_keep(
            g, &(phys_mesh_contact){
                   .source = {up,
                              deepest.separation,
                              offset,
                              {points[0], points[side < 0 ? 2 : 1], points[side < 0 ? 1 : 2]}},
                   .is_sure = is_sure,
                   .is_inland = is_inland,
                   .is_by_corner = is_sure || known.is_by_corner,
                   .may_pierce = known.may_pierce && deepest.separation < 0,
                   .point = deepest.position,
                   .face = {facet->rounding, fabsf(height)}});
    }
    while (spoken && known.wants_edges) {
        phys_active_edge active;
        if (phys_local_mesh_active_edge(&g->mesh, facet, lanes_pop(&spoken), &active)) {
            touch_edge(g, facet, &active);
        }
    }
}

typedef enum selection {
    SELECT_ALL,
    SELECT_CLOSE,  // Those that are ahead are only listed.
    SELECT_JOINING // Those that are ahead, and may add points to a manifold that is close.
} selection;

// Among many triangles, most are far from the solid's corners. Those that are also inland, and that
// it is not deep in, have nothing to add.
static uint32_t idle_facets(const phys_gathering *g, const phys_facets *facets,
                            const phys_culled *culled) {
    uint32_t idle = g->is_larger ? 0 : culled->near & lane_bits(culled->distances > -DEEP);
    idle &= idle ? phys_facets_inland(&g->mesh, facets, &g->solid) : 0;
    return idle ? idle & ~phys_facets_by_corners(facets, &g->solid, g->margin + DEEP) : 0;
}

static void touch_facets(phys_gathering *g, const phys_facets *facets, selection selected) {
    phys_facing facing = {0, facets->real};
    if (selected == SELECT_JOINING) {
        facing = phys_facets_facing(&g->mesh, facets, g->headings, g->heading_count,
                                    SAME_MANIFOLD_ANGLE);
    }
    if ((facing.faces | facing.crests) == 0) {
        return;
    }
    phys_culled culled;
    bool is_dense = selected != SELECT_ALL;
    phys_facets_cull(facets, &g->solid, g->margin, !is_dense, &culled);
    culled.near &= facing.faces | facing.crests;
    culled.near &= is_dense ? ~idle_facets(g, facets, &culled) : ~0u;
    phys_facets_cull_outside(facets, &g->solid, g->margin, float_max(g->clearance, g->margin),
                             &culled);
    g->clearance = float_min(g->clearance, lane_smallest(culled.distances));
    uint32_t near = culled.near, ahead = near & lane_bits(culled.distances > g->close);
    near = selected == SELECT_ALL ? near : selected == SELECT_CLOSE ? near & ~ahead : ahead;
    for (; selected == SELECT_CLOSE && ahead; g->ahead_count++) {
        g->ahead[g->ahead_count % FEW_AHEAD] = facets->triangles[lanes_pop(&ahead)];
    }
    uint32_t by_corners =
        is_dense && near ? phys_facets_by_corners(facets, &g->solid, g->margin + DEEP) : near;
    while (near) {
        int i = lanes_pop(&near);
        const uint32_t *edges = culled.near_edges;
        phys_local_facet facet = {{quad_at(&facets->corners[0], i), quad_at(&facets->corners[1], i),
                                   quad_at(&facets->corners[2], i)},
                                  quad_at(&facets->normals, i),
                                  facets->roundings[i],
                                  facets->triangles[i]};
        touch_triangle(g, &facet,
                       (prospect){.near_edges = (edges[0] >> i & 1) | (edges[1] >> i & 1) << 1 |
                                                (edges[2] >> i & 1) << 2,
                                  .wants_edges = !(facing.faces >> i & 1),
                                  .is_by_corner = by_corners >> i & 1,
                                  .may_pierce = culled.distances[i] < 0});
    }
}

static void touch_listed(phys_gathering *g, const uint32_t *triangles, uint32_t count,
                         selection selected) {
    for (uint32_t first = 0; first < count; first += 4) {
        phys_facets facets;
        phys_facets_load(&g->mesh, &triangles[first], count - first, &facets);
        touch_facets(g, &facets, selected);
    }
}

static bool is_crowded(const phys_gathering *g) { return g->ahead_count > FEW_AHEAD; }

static void start_walk(const phys_gathering *g, phys_mesh_cursor *cursor) {
    phys_turned_box box = local_mesh_box(&g->mesh, &g->solid);
    mesh_cursor_start(cursor, g->mesh.shape, &box);
    phys_cursor_fit(cursor, &g->mesh, &g->solid, NULL);
}

static void touch_all(phys_gathering *g) {
    phys_mesh_cursor cursor;
    start_walk(g, &cursor);
    g->ahead_count = 0;
    g->edge_cache = (phys_manifold_cache){{0}};
    float range = float_max(g->clearance, g->margin);
    while (mesh_cursor_next(&cursor, range + g->solid.radius)) {
        bool is_few = cursor.count + g->ahead_count <= FEW_AHEAD; // Only the last batch is short.
        touch_listed(g, cursor.triangles, cursor.count, is_few ? SELECT_ALL : SELECT_CLOSE);
        range = is_crowded(g) ? g->close : float_max(g->clearance, g->margin);
    }
    if (!is_crowded(g)) {
        touch_listed(g, g->ahead, g->ahead_count, SELECT_ALL);
    }
}

// Gives the groups that are close their points from the triangles that are ahead.
static void join_ahead(phys_gathering *g) {
    g->heading_count = 0;
    for (uint32_t i = 0; i < g->groups.count; i++) {
        const phys_contact_group *group = &g->groups.items[i];
        g->headings[g->heading_count] = group->normal;
        g->heading_count += least_separation(group->points, group->count) <= g->close;
    }
    phys_mesh_cursor cursor;
    start_walk(g, &cursor);
    while (g->heading_count > 0 && mesh_cursor_next(&cursor, g->margin + g->solid.radius)) {
        touch_listed(g, cursor.triangles, cursor.count, SELECT_JOINING);
    }
}

static void admit_all(phys_gathering *g) {
    g->has_occluders = true;
    if (g->contact_count > MAX_CONTACTS) {
        touch_all(g);
        return;
    }
    for (uint32_t i = 0; i < g->contact_count; i++) {
        phys_gathering_admit(g, &g->contacts[i]);
    }
}

// Fills the groups. The clearance is looked for up to `range`.
static void gather(phys_gathering *g, float close, float ahead, float range) {
    g->centre = solid_centre(&g->solid);
    g->close = close;
    g->margin = close + ahead;
    g->reach = g->radius + g->margin;
    g->clearance = range;
    g->nearest_edge.separation = FLT_MAX;
    g->has_occluders = false;
    g->unseen = g->rise = 0;
    g->occluder_count = g->contact_count = g->groups.count = 0;
    touch_all(g);
    admit_all(g);
    // Round a vertex, each triangle may lie behind the plane of the next. Then none is hidden.
    if (g->groups.count == 0 && g->occluder_count > 0) {
        g->occluder_count = 0;
        admit_all(g);
    }
    if (is_crowded(g)) {
        join_ahead(g);
    }
}

// Whether an active edge touches the solid, and more deeply than any contact says.
static bool misses_an_edge(const phys_gathering *g) {
    float distance = g->nearest_edge.separation;
    return distance < 2 * OCCLUDER_SLACK &&
           groups_separation(&g->groups) > distance + OCCLUDER_SLACK / 2;
}

// Where a sharp part of the mesh has entered a sharp part of the solid, the shortest way out for
// each single active edge may be one that its neighbours bar. Shapes that are apart have no such
// trouble, so the solid is drawn back, measured there, and returned.
static void gather_from_outside(phys_gathering *g, float margin, float ahead) {
    phys_vec3 start = g->solid.position, shift = VEC3_ZERO;
    phys_vec3 way = vec3_normalize_or(vec3_sub(g->centre, g->nearest_edge.position), VEC3_ZERO);
    phys_vec3 normal = g->nearest_normal;
    phys_manifold_point deepest = g->nearest_edge;
    float lift = 4 * OCCLUDER_SLACK - g->nearest_edge.separation;
    for (int tries = 0; tries < MAX_LIFTS && misses_an_edge(g); tries++) {
        shift = vec3_scale(way, lift);
        g->solid.position = vec3_add(start, shift);
        gather(g, margin + lift, ahead, 0);
        lift *= 2;
    }
    for (uint32_t i = 0; i < g->groups.count; i++) {
        phys_contact_group *group = &g->groups.items[i];
        for (uint32_t j = 0; j < group->count; j++) {
            group->points[j] = point_moved_back(group->points[j], group->normal, shift);
        }
    }
    // A mesh that is buried whole may show nothing from there, or only a long way round. Its
    // deepest active edge then leads it out.
    float separation = groups_separation(&g->groups);
    if (deepest.separation < 0 && (separation >= 0 || separation < -g->longest_way)) {
        deepest.position = vec3_add_scaled(deepest.position, normal, deepest.separation);
        g->groups.count = 0;
        phys_groups_add(&g->groups, normal, deepest.separation, &deepest, 1);
    }
}

void phys_mesh_solid_manifolds(const phys_shape *a, const phys_pose *pose_a, const phys_shape *b,
                               const phys_pose *pose_b, float margin, const phys_outlook *ahead,
                               phys_manifold_cache *cache, phys_manifolds *out) {
    // The origin is the point of the mesh's bounds nearest to the solid: near whichever is smaller.
    phys_gathering g;
    phys_pose placed = pose_relative(*pose_a, *pose_b);
    phys_aabb bounds = mesh_bounds(&a->mesh);
    phys_vec3 origin = vec3_min(vec3_max(placed.position, bounds.min), bounds.max);
    placed.position = vec3_sub(placed.position, origin);
    g.mesh = (phys_local_mesh){&a->mesh, origin};
    solid_place(&g.solid, b, placed);
    g.shift = quat_unrotate(pose_a->rotation, ahead->shift);
    phys_vec3 turn =
        shape_surface_turn(b, g.solid.axes.y, quat_unrotate(pose_a->rotation, ahead->turn));
    g.turn = vec3_is_zero(turn) ? QUAT_IDENTITY : phys_quat_from_turn(turn);
    g.groups.has_rim = kind_has_rim(g.solid.kind);
    g.radius = solid_outer_radius(&g.solid);
    g.is_larger = g.radius > vec3_largest(aabb_half_extents(bounds));
    g.longest_way =
        2 * (vec3_length(aabb_half_extents(bounds)) + vec3_smallest(g.solid.half) + g.solid.radius);

    // While nothing is near, looking farther lets the caller skip more steps.
    float share = float_max(1 - (float)cache->words[0] / RANGE_PARTS, 0);
    gather(&g, margin, ahead->reach, margin + share * g.radius);
    share = g.groups.count > 0 ? 0 : 2 * float_max(g.clearance, margin) / g.radius + 0.03f;
    cache->words[0] = (uint32_t)(RANGE_PARTS * (1 - float_min(share, 1)));
    if (misses_an_edge(&g)) {
        gather_from_outside(&g, margin, ahead->reach);
        g.clearance = 0;
    }
    phys_vec3 shift = quat_rotate(pose_a->rotation, placed.position);
    phys_pose frame = {vec3_sub(pose_b->position, shift), pose_a->rotation};
    phys_groups_finish(&g.groups, frame, float_max(g.clearance, margin + ahead->reach),
                       &(phys_tipping){turn, ahead->slack / g.radius}, out);
    out->is_partial = is_crowded(&g);
    out->unseen = g.unseen;
    out->rise = g.rise;
    out->gap = out->is_partial ? float_min(out->gap, margin) : out->gap;
}
