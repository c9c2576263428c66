// Finds the flat regions of a hull's surface. Each grows from the largest facet that is left, whose
// plane is the most trustworthy.
#include "shape/hull_builder.h"

#include <stdlib.h>

typedef struct ranked_facet {
    double area;
    uint32_t facet;
} ranked_facet;

// Claims, by their marks, the facets that belong with `seed`.
typedef bool region_grower(phys_hull_builder *builder, uint32_t seed, uint32_t region);

static int compare_ranks(const void *left, const void *right) {
    const ranked_facet *a = left, *b = right;
    if (a->area != b->area) {
        return a->area > b->area ? -1 : 1;
    }
    return (a->facet > b->facet) - (a->facet < b->facet);
}

static bool grow_regions(phys_hull_builder *builder, region_grower *grow) {
    if (!ARRAY_RESERVE(&builder->heap, builder->region, builder->facets.count)) {
        return false;
    }
    size_t bytes = builder->facets.count * sizeof(ranked_facet);
    ranked_facet *ranks = phys_heap_allocate(&builder->heap, bytes);
    if (!ranks) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->points.count; i++) {
        builder->points.items[i].mark = PHYS_NONE;
    }
    for (uint32_t i = 0; i < builder->facets.count; i++) {
        builder->facets.items[i].mark = PHYS_NONE;
        if (builder->facets.items[i].is_live) {
            ranks[count++] = (ranked_facet){builder->facets.items[i].area, i};
        }
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    bool done = true;
    uint32_t region = 0;
    for (uint32_t i = 0; done && i < count; i++) {
        if (builder->facets.items[ranks[i].facet].mark == PHYS_NONE) {
            done = grow(builder, ranks[i].facet, region++);
        }
    }
    phys_heap_release(&builder->heap, ranks, bytes);
    return done;
}

// The point of the neighbouring facet that is not on this side.
static uint32_t point_across(const phys_hull_builder *builder, phys_hull_side side) {
    const phys_hull_facet *facet = &builder->facets.items[side.facet];
    const phys_hull_facet *other = &builder->facets.items[facet->across[side.side]];
    return other->points[hull_next_side(hull_side_from(other, facet->points[side.side]))];
}

// Whether the facet across a side is unclaimed, and lies in the seed's plane.
static bool continues_plane(const phys_hull_builder *builder, uint32_t seed, phys_hull_side side) {
    const phys_hull_facet *facets = builder->facets.items;
    const phys_hull_facet *other = &facets[facets[side.facet].across[side.side]];
    return other->mark == PHYS_NONE && wide3_dot(other->normal, facets[seed].normal) > 0 &&
           hull_height_over(builder, &facets[seed], point_across(builder, side)) >=
               -builder->tolerance;
}

// A point's `next` counts the regions that meet at it, and its mark is the latest of them.
static bool grow_flat_region(phys_hull_builder *builder, uint32_t seed, uint32_t region) {
    phys_hull_facet *facets = builder->facets.items;
    builder->region.count = 0;
    facets[seed].mark = region;
    ARRAY_APPEND(builder->region, seed);
    for (uint32_t i = 0; i < builder->region.count; i++) {
        uint32_t facet = builder->region.items[i];
        for (uint32_t side = 0; side < 3; side++) {
            phys_hull_point *point = &builder->points.items[facets[facet].points[side]];
            point->next += point->mark != region;
            point->mark = region;
            if (continues_plane(builder, seed, (phys_hull_side){facet, side})) {
                facets[facets[facet].across[side]].mark = region;
                ARRAY_APPEND(builder->region, facets[facet].across[side]);
            }
        }
    }
    return true;
}

bool phys_hull_favour_corners(phys_hull_builder *builder) {
    for (uint32_t i = 0; i < builder->points.count; i++) {
        builder->points.items[i].next = 0;
    }
    if (!grow_regions(builder, grow_flat_region)) {
        return false;
    }
    for (uint32_t i = 0; i < builder->points.count; i++) {
        phys_hull_point *point = &builder->points.items[i];
        point->is_wanted = point->next > 0;
        point->is_favoured = point->next >= 3;
    }
    return true;
}

static bool turns_left(const phys_hull_builder *builder, uint32_t seed, uint32_t a, uint32_t b,
                       uint32_t c) {
    const phys_hull_point *points = builder->points.items;
    phys_wide3 corners[3] = {points[a].grid, points[b].grid, points[c].grid};
    return wide3_dot(triangle_normal(corners), builder->facets.items[seed].normal) >= 0;
}

static uint32_t start_of(const phys_hull_builder *builder, phys_hull_side side) {
    return builder->facets.items[side.facet].points[side.side];
}

// Walks the outline, taking in the facet across each side if the polygon stays convex. `region`
// is a stack of the sides that are still ahead, each as 3 * facet + side; a point's `next` is the
// following point of the outline, and `behind` is the point before the present side.
static bool grow_face(phys_hull_builder *builder, uint32_t seed, uint32_t face) {
    phys_hull_facet *facets = builder->facets.items;
    phys_hull_point *points = builder->points.items;
    facets[seed].mark = face;
    builder->region.count = 0;
    for (uint32_t side = 3; side-- > 0;) {
        points[facets[seed].points[side]].mark = face;
        points[facets[seed].points[side]].next = facets[seed].points[hull_next_side(side)];
        ARRAY_APPEND(builder->region, 3 * seed + side);
    }
    uint32_t behind = facets[seed].points[2];
    while (builder->region.count > 0) {
        uint32_t packed = builder->region.items[--builder->region.count];
        phys_hull_side side = {packed / 3, packed % 3};
        uint32_t from = start_of(builder, side), to = points[from].next;
        uint32_t apex = point_across(builder, side);
        if (points[apex].mark != face && continues_plane(builder, seed, side) &&
            turns_left(builder, seed, behind, from, apex) &&
            turns_left(builder, seed, apex, to, points[to].next)) {
            uint32_t other = facets[side.facet].across[side.side];
            facets[other].mark = points[apex].mark = face;
            points[from].next = apex;
            points[apex].next = to;
            ARRAY_APPEND(builder->region, 3 * other + hull_side_from(&facets[other], apex));
            ARRAY_APPEND(builder->region, 3 * other + hull_side_from(&facets[other], from));
        } else if (ARRAY_PUSH(&builder->heap, builder->outlines, side)) {
            behind = from;
        } else {
            return false;
        }
    }
    return ARRAY_PUSH(&builder->heap, builder->outline_starts, builder->outlines.count);
}

bool phys_hull_join_faces(phys_hull_builder *builder) {
    return ARRAY_PUSH(&builder->heap, builder->outline_starts, 0) &&
           grow_regions(builder, grow_face);
}
