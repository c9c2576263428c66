// Which of a solid's contacts with a mesh count, and their points.
//
// A contact is `sure` if it holds the solid's deepest point along its normal: the whole solid is
// then that far in front of its plane. The solid cannot reach what lies behind such a plane without
// passing it, so that is dropped: the side of a table, say, under a box that slides to the edge.
#include "collide/manifold_gather.h"

// A triangle with more points than this has them reduced before they join a group.
enum { CONTACT_POINTS = 20 };

// Over this cosine, two normals come from one flat face.
#define SAME_FACE_COSINE 0.999999f

static bool is_behind(const phys_contact_source *hidden, const phys_contact_source *occluder) {
    const phys_vec3 *corners = hidden->corners;
    return float_max(vec3_dot(corners[0], occluder->normal),
                     float_max(vec3_dot(corners[1], occluder->normal),
                               vec3_dot(corners[2], occluder->normal))) <= occluder->offset;
}

// Of two that are behind each other, the one that asks for the shorter move stands.
static bool hides(const phys_contact_source *occluder, const phys_contact_source *other) {
    return is_behind(other, occluder) &&
           (occluder->separation > other->separation || !is_behind(occluder, other));
}

// What the occluders make of a contact.
typedef struct verdict {
    float backing; // A like one backs it, if none of its points is deeper than this.
    bool is_hidden;
    float least_corner; // Otherwise it may still be where a corner comes down, from this far.
} verdict;

static verdict judge(const phys_gathering *g, const phys_mesh_contact *c) {
    verdict out = {c->is_sure ? -FLT_MAX : FLT_MAX, false, 0};
    float alike = c->is_edge ? SAME_FACE_COSINE : SAME_MANIFOLD_COSINE;
    for (uint32_t i = 0; i < g->occluder_count; i++) {
        const phys_contact_source *occluder = &g->occluders[i];
        float cosine = vec3_dot(occluder->normal, c->source.normal);
        if (cosine > alike) {
            out.backing = float_min(out.backing, occluder->separation - OCCLUDER_SLACK);
        } else if (cosine <= SAME_MANIFOLD_COSINE && hides(occluder, &c->source)) {
            out.is_hidden = true;
            out.least_corner =
                float_max(out.least_corner, cosine > 0.5f ? occluder->separation : FLT_MAX);
        }
    }
    return out;
}

// When there is no room, the occluders that are farthest from the solid give way.
static void add_occluder(phys_gathering *g, const phys_contact_source *added) {
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < g->occluder_count; i++) {
        const phys_contact_source *occluder = &g->occluders[i];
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

static void clip_to_facet(const phys_gathering *g, const phys_local_facet *facet, bool needs_corner,
                          phys_clipped *out) {
    out->count = 0;
    if (g->solid.kind == PHYS_CONVEX_POINT) {
        return;
    }
    phys_feature feature, face;
    phys_solid_feature(&g->solid, vec3_negate(facet->normal), &feature);
    if (needs_corner && !covers_a_corner(facet, &feature)) {
        return;
    }
    const phys_vec3 *points = facet->points;
    face.count = 3;
    face.disc_radius = 0;
    face.normal = facet->normal;
    face.offset = vec3_dot(facet->normal, points[0]);
    face.points[0] = quad_of(points[0], points[1], points[2], points[0]);
    phys_feature_clip(&feature, &face, facet->normal, g->margin, out);
}

// Whether the solid certainly overlaps the triangle.
static bool pierces(const phys_gathering *g, const phys_local_facet *facet, float height,
                    const phys_clipped *clipped) {
    for (uint32_t i = 0; i < clipped->count; i++) {
        if (clipped->points[i].separation < 0 &&
            leads_to_facet(g, facet, height, clipped->points[i])) {
            return true;
        }
    }
    return false;
}

// A face's normal is exact, and wins a tie.
static float rank_bias(const phys_mesh_contact *c) {
    return !c->is_sure ? 2 * OCCLUDER_SLACK : c->is_edge ? MANIFOLD_TOLERANCE : 0;
}

static void admit_face(phys_gathering *g, const phys_mesh_contact *c, verdict standing) {
    bool may_stand = !standing.is_hidden && (standing.backing < FLT_MAX || c->may_pierce);
    if (!may_stand && !(c->is_by_corner && standing.least_corner <= g->margin)) {
        return;
    }
    const phys_vec3 *corners = c->source.corners, normal = c->source.normal;
    phys_local_facet facet = {
        {corners[0], corners[1], corners[2]}, normal, c->face.rounding, PHYS_NONE};
    phys_clipped clipped;
    clip_to_facet(g, &facet, !c->is_sure && (c->is_inland || !may_stand), &clipped);
    float least = least_separation(clipped.points, clipped.count);
    if (c->is_sure && least > c->source.separation + MANIFOLD_TOLERANCE) {
        least = c->source.separation;
        clipped.is_corner[clipped.count] = true;
        clipped.points[clipped.count++] = (phys_manifold_point){c->point, least};
    }
    if (may_stand && clipped.count > 0 &&
        (least > standing.backing || pierces(g, &facet, c->face.height, &clipped))) {
        phys_manifold few = {.normal = normal};
        bool is_many = clipped.count > CONTACT_POINTS;
        if (is_many) {
            phys_manifold_reduce(&few, clipped.points, clipped.count, g->groups.has_rim);
        }
        phys_groups_add(&g->groups, normal, least + rank_bias(c),
                        is_many ? few.points : clipped.points,
                        is_many ? few.point_count : clipped.count);
        return;
    }
    for (uint32_t i = 0; i < clipped.count; i++) {
        const phys_manifold_point *point = &clipped.points[i];
        if (clipped.is_corner[i] && point->separation >= standing.least_corner) {
            phys_groups_add(&g->groups, normal, point->separation, point, 1);
        }
    }
}

static void admit_edge(phys_gathering *g, const phys_mesh_contact *c) {
    phys_solid edge = solid_of_segment(c->edge.middle, c->edge.along, c->edge.half_length);
    phys_nearest nearest = {c->source.normal, c->source.separation, c->point};
    phys_manifold manifold;
    if (edge_is_first(g)) {
        phys_solids_manifold(&edge, &g->solid, &nearest, g->margin, &manifold);
    } else {
        nearest.normal = vec3_negate(nearest.normal);
        phys_solids_manifold(&g->solid, &edge, &nearest, g->margin, &manifold);
        swap_sides(manifold.points, manifold.point_count, manifold.normal);
    }
    float least = least_separation(manifold.points, manifold.point_count);
    phys_groups_add(&g->groups, c->source.normal, least + rank_bias(c), manifold.points,
                    manifold.point_count);
}

void phys_gathering_admit(phys_gathering *g, const phys_mesh_contact *c) {
    verdict standing = judge(g, c);
    if (!c->is_edge) {
        admit_face(g, c, standing);
    } else if (!standing.is_hidden && c->source.separation > standing.backing) {
        admit_edge(g, c);
    }
}

void phys_gathering_keep(phys_gathering *g, const phys_mesh_contact *c) {
    if (g->has_occluders) {
        phys_gathering_admit(g, c);
        return;
    }
    if (c->is_sure) {
        add_occluder(g, &c->source);
    }
    if (g->contact_count < MAX_CONTACTS) {
        g->contacts[g->contact_count] = *c;
    }
    g->contact_count += g->contact_count <= MAX_CONTACTS;
}
