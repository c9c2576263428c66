// Quickhull, with an exact test of which side of a facet a point is on.
#include "shape/hull_builder.h"

__extension__ typedef __int128 exact;

typedef struct exact_vector {
    exact x, y, z;
} exact_vector;

static exact_vector exact_offset(const phys_hull_builder *builder, uint32_t from, uint32_t to) {
    phys_wide3 offset = wide3_sub(builder->points.items[to].grid, builder->points.items[from].grid);
    return (exact_vector){(int64_t)offset.x, (int64_t)offset.y, (int64_t)offset.z};
}

static exact_vector exact_normal(const phys_hull_builder *builder, const uint32_t points[3]) {
    exact_vector a = exact_offset(builder, points[0], points[1]);
    exact_vector b = exact_offset(builder, points[0], points[2]);
    return (exact_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static bool sees(const phys_hull_builder *builder, const phys_hull_facet *facet, uint32_t point) {
    double height = hull_height_over(builder, facet, point);
    if (fabs(height) > 1) {
        return height > 0;
    }
    exact_vector normal = exact_normal(builder, facet->points);
    exact_vector offset = exact_offset(builder, facet->points[0], point);
    return normal.x * offset.x + normal.y * offset.y + normal.z * offset.z > 0;
}

// Adds a facet to the cone, with no neighbours yet.
static bool add_facet(phys_hull_builder *builder, uint32_t a, uint32_t b, uint32_t c) {
    phys_hull_facet facet = {
        .points = {a, b, c}, .outside = PHYS_NONE, .mark = PHYS_NONE, .is_live = true};
    exact_vector normal = exact_normal(builder, facet.points);
    phys_wide3 rounded = {(double)normal.x, (double)normal.y, (double)normal.z};
    facet.area = wide3_length(rounded) / 2;
    facet.normal = wide3_normalize_or(rounded, WIDE3_ZERO);
    uint32_t index = builder->facets.count;
    if (builder->spare.count > 0) {
        index = builder->spare.items[--builder->spare.count];
        builder->facets.items[index] = facet;
    } else if (!ARRAY_PUSH(&builder->heap, builder->facets, facet)) {
        return false;
    }
    return ARRAY_PUSH(&builder->heap, builder->cone, index) &&
           ARRAY_PUSH(&builder->heap, builder->pending, index);
}

// Leaves a point waiting above a facet of the cone. One that sees none is inside for good.
static void assign_to_cone(phys_hull_builder *builder, uint32_t point) {
    for (uint32_t i = 0; i < builder->cone.count; i++) {
        phys_hull_facet *facet = &builder->facets.items[builder->cone.items[i]];
        if (sees(builder, facet, point)) {
            builder->points.items[point].next = facet->outside;
            facet->outside = point;
            return;
        }
    }
}

// Finds the point farthest from the span of some unit axes, which are at right angles.
static double farthest_from_span(const phys_hull_builder *builder, bool favoured_only,
                                 phys_wide3 origin, const phys_wide3 *axes, int axis_count,
                                 uint32_t *farthest, phys_wide3 *direction) {
    double most = -1;
    for (uint32_t i = 0; i < builder->points.count; i++) {
        const phys_hull_point *point = &builder->points.items[i];
        if (!point->is_wanted || (favoured_only && !point->is_favoured)) {
            continue;
        }
        phys_wide3 offset = wide3_sub(point->grid, origin);
        for (int axis = 0; axis < axis_count; axis++) {
            offset = wide3_add_scaled(offset, axes[axis], -wide3_dot(offset, axes[axis]));
        }
        if (wide3_length_squared(offset) > most) {
            most = wide3_length_squared(offset);
            *farthest = i;
            *direction = offset;
        }
    }
    *direction = wide3_normalize_or(*direction, WIDE3_ZERO);
    return sqrt(double_max(most, 0));
}

// Chooses four points that are far apart, and returns the thickness that they span.
static double choose_tetrahedron(const phys_hull_builder *builder, bool favoured_only,
                                 uint32_t corners[4]) {
    phys_wide3 axes[3] = {WIDE3_ZERO, WIDE3_ZERO, WIDE3_ZERO};
    double thickness = 0;
    farthest_from_span(builder, favoured_only, WIDE3_ZERO, axes, 0, &corners[0], &axes[0]);
    phys_wide3 origin = builder->points.items[corners[0]].grid;
    for (int i = 0; i < 3; i++) {
        thickness =
            farthest_from_span(builder, favoured_only, origin, axes, i, &corners[i + 1], &axes[i]);
    }
    if (wide3_dot(wide3_cross(axes[0], axes[1]), axes[2]) > 0) {
        uint32_t swapped = corners[1];
        corners[1] = corners[2];
        corners[2] = swapped;
    }
    return thickness;
}

static phys_status start_tetrahedron(phys_hull_builder *builder) {
    static const uint8_t faces[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint8_t across[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    uint32_t corners[4] = {0};
    double thickness = choose_tetrahedron(builder, true, corners);
    if (thickness <= builder->flatness) {
        thickness = choose_tetrahedron(builder, false, corners);
    }
    if (thickness <= builder->flatness) {
        return PHYS_ERROR_DEGENERATE;
    }
    builder->tolerance = double_min(builder->tolerance, thickness / 16);
    builder->facets.count = builder->spare.count = builder->cone.count = 0;
    for (int f = 0; f < 4; f++) {
        if (!add_facet(builder, corners[faces[f][0]], corners[faces[f][1]], corners[faces[f][2]])) {
            return PHYS_ERROR_MEMORY;
        }
        for (int side = 0; side < 3; side++) {
            builder->facets.items[f].across[side] = across[f][side];
        }
    }
    for (uint32_t i = 0; i < builder->points.count; i++) {
        if (builder->points.items[i].is_wanted) {
            assign_to_cone(builder, i);
        }
    }
    return PHYS_OK;
}

// Unlinks the highest of the points that wait above a facet; PHYS_NONE if there is none.
static uint32_t take_highest(phys_hull_builder *builder, phys_hull_facet *facet,
                             bool favoured_only) {
    phys_hull_point *points = builder->points.items;
    uint32_t *best = NULL;
    double most = -DBL_MAX;
    for (uint32_t *link = &facet->outside; *link != PHYS_NONE; link = &points[*link].next) {
        double height = hull_height_over(builder, facet, *link);
        if (height > most && (points[*link].is_favoured || !favoured_only)) {
            most = height;
            best = link;
        }
    }
    if (!best) {
        return PHYS_NONE;
    }
    uint32_t highest = *best;
    *best = points[highest].next;
    return highest;
}

// Marks the facets that a point sees, and lists them in `region`.
static bool find_seen(phys_hull_builder *builder, uint32_t first, uint32_t eye) {
    phys_hull_facet *facets = builder->facets.items;
    if (!ARRAY_RESERVE(&builder->heap, builder->region, builder->facets.capacity)) {
        return false;
    }
    builder->region.count = 0;
    facets[first].mark = eye;
    ARRAY_APPEND(builder->region, first);
    for (uint32_t i = 0; i < builder->region.count; i++) {
        for (int side = 0; side < 3; side++) {
            uint32_t other = facets[builder->region.items[i]].across[side];
            if (facets[other].mark != eye && sees(builder, &facets[other], eye)) {
                facets[other].mark = eye;
                ARRAY_APPEND(builder->region, other);
            }
        }
    }
    return true;
}

// Heights alone would not do: past a sharp edge, a distant point is close to both planes.
static bool is_near_seen(const phys_hull_builder *builder, uint32_t eye, double tolerance) {
    const phys_hull_point *points = builder->points.items;
    for (uint32_t i = 0; i < builder->region.count; i++) {
        const phys_hull_facet *facet = &builder->facets.items[builder->region.items[i]];
        if (hull_height_over(builder, facet, eye) >= tolerance) {
            return false;
        }
        phys_wide3 corners[3] = {points[facet->points[0]].grid, points[facet->points[1]].grid,
                                 points[facet->points[2]].grid};
        phys_wide3 nearest = phys_nearest_on_triangle(corners, points[eye].grid);
        if (wide3_length(wide3_sub(nearest, points[eye].grid)) < tolerance) {
            return true;
        }
    }
    return false;
}

// Joins each side on the horizon to the eye. A point's mark is the new facet that starts at it.
static bool raise_cone(phys_hull_builder *builder, uint32_t eye) {
    builder->cone.count = 0;
    for (uint32_t i = 0; i < builder->region.count; i++) {
        phys_hull_facet seen = builder->facets.items[builder->region.items[i]];
        for (uint32_t side = 0; side < 3; side++) {
            uint32_t from = seen.points[side], to = seen.points[hull_next_side(side)];
            if (builder->facets.items[seen.across[side]].mark == eye) {
                continue;
            }
            if (!add_facet(builder, from, to, eye)) {
                return false;
            }
            uint32_t added = builder->cone.items[builder->cone.count - 1];
            phys_hull_facet *hidden = &builder->facets.items[seen.across[side]];
            hidden->across[hull_side_from(hidden, to)] = added;
            builder->facets.items[added].across[0] = seen.across[side];
            builder->points.items[from].mark = added;
        }
    }
    for (uint32_t i = 0; i < builder->cone.count; i++) {
        phys_hull_facet *facet = &builder->facets.items[builder->cone.items[i]];
        facet->across[1] = builder->points.items[facet->points[1]].mark;
        builder->facets.items[facet->across[1]].across[2] = builder->cone.items[i];
    }
    return true;
}

static bool retire_seen(phys_hull_builder *builder) {
    if (!ARRAY_RESERVE_MORE(&builder->heap, builder->spare, builder->region.count)) {
        return false;
    }
    for (uint32_t i = 0; i < builder->region.count; i++) {
        phys_hull_facet *facet = &builder->facets.items[builder->region.items[i]];
        while (facet->outside != PHYS_NONE) {
            uint32_t point = facet->outside;
            facet->outside = builder->points.items[point].next;
            assign_to_cone(builder, point);
        }
        facet->is_live = false;
        ARRAY_APPEND(builder->spare, builder->region.items[i]);
    }
    return true;
}

// Facets take turns, oldest first, so that the surface grows evenly and few cones are wide.
static bool add_waiting_points(phys_hull_builder *builder, bool favoured_only, double tolerance) {
    if (!ARRAY_RESET(&builder->heap, builder->pending, builder->facets.count)) {
        return false;
    }
    for (uint32_t i = 0; i < builder->pending.count; i++) {
        builder->pending.items[i] = i;
    }
    for (uint32_t turn = 0; turn < builder->pending.count;) {
        uint32_t facet = builder->pending.items[turn];
        uint32_t eye = take_highest(builder, &builder->facets.items[facet], favoured_only);
        if (eye == PHYS_NONE) {
            turn++;
            continue;
        }
        if (!find_seen(builder, facet, eye)) {
            return false;
        }
        if (!is_near_seen(builder, eye, tolerance) &&
            !(raise_cone(builder, eye) && retire_seen(builder))) {
            return false;
        }
    }
    return true;
}

phys_status phys_hull_wrap(phys_hull_builder *builder, double tolerance) {
    phys_status status = start_tetrahedron(builder);
    if (status != PHYS_OK) {
        return status;
    }
    bool done = add_waiting_points(builder, true, tolerance) &&
                add_waiting_points(builder, false, tolerance);
    return done ? PHYS_OK : PHYS_ERROR_MEMORY;
}
