#include "format/polygon.h"

#include <math.h>

static double coordinate(phys_vec3 point, int axis) {
    const float all[] = {point.x, point.y, point.z};
    return all[axis % 3];
}

// Flattens the corners along the axis that the polygon faces most (Newell's normal).
static void project(polygon_corner *corners, uint32_t count, const phys_vec3 *vertices) {
    int facing = 0;
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double area = 0;
        for (uint32_t i = 0; i < count; i++) {
            phys_vec3 a = vertices[corners[i].vertex];
            phys_vec3 b = vertices[corners[corners[i].after].vertex];
            area += (coordinate(a, axis + 1) - coordinate(b, axis + 1)) *
                    (coordinate(a, axis + 2) + coordinate(b, axis + 2));
        }
        if (fabs(area) > fabs(largest)) {
            largest = area;
            facing = axis;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        corners[i].u = coordinate(vertices[corners[i].vertex], facing + (largest < 0 ? 2 : 1));
        corners[i].v = coordinate(vertices[corners[i].vertex], facing + (largest < 0 ? 1 : 2));
    }
}

// Positive if a, b and c run anticlockwise.
static double turn(const polygon_corner *a, const polygon_corner *b, const polygon_corner *c) {
    return (b->u - a->u) * (c->v - a->v) - (b->v - a->v) * (c->u - a->u);
}

static double turn_at(const polygon_corner *corners, uint32_t index) {
    return turn(&corners[corners[index].before], &corners[index], &corners[corners[index].after]);
}

static bool coincide(const polygon_corner *a, const polygon_corner *b) {
    return a->u == b->u && a->v == b->v;
}

// An ear is a convex corner whose triangle holds no other corner; only a reflex one could be there.
// Outlines that reach a hole through a slit visit some points twice, and those do not count.
static bool is_ear(polygon_cutter *cutter, uint32_t index) {
    const polygon_corner *corners = cutter->corners.items;
    const polygon_corner *b = &corners[index];
    const polygon_corner *a = &corners[b->before];
    const polygon_corner *c = &corners[b->after];
    cutter->budget--;
    if (turn(a, b, c) <= 0) {
        return coincide(a, b) || coincide(b, c) || coincide(a, c);
    }
    for (size_t i = 0; i < cutter->reflex.count; i++) {
        const polygon_corner *p = &corners[cutter->reflex.items[i]];
        cutter->budget--;
        if (p->reflex && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) {
            return false;
        }
    }
    return true;
}

static void clip(polygon_corner *corners, uint32_t index, uint32_t *triangle) {
    uint32_t before = corners[index].before;
    uint32_t after = corners[index].after;
    triangle[0] = corners[before].vertex;
    triangle[1] = corners[index].vertex;
    triangle[2] = corners[after].vertex;
    corners[before].after = after;
    corners[after].before = before;
    corners[index].reflex = false;
    corners[before].reflex = turn_at(corners, before) <= 0;
    corners[after].reflex = turn_at(corners, after) <= 0;
}

static phys_status clip_ears(polygon_cutter *cutter, uint32_t *triangles, uint32_t count) {
    polygon_corner *corners = cutter->corners.items;
    uint32_t index = 0;
    for (uint32_t done = 0; done < count; done++) {
        // A polygon that crosses itself may have no ear: after a full round, any corner will do.
        for (uint32_t left = count + 2 - done; left > 0 && !is_ear(cutter, index); left--) {
            index = corners[index].after;
            if (cutter->budget < 0) {
                return PHYS_ERROR_LIMIT;
            }
        }
        clip(corners, index, triangles + 3 * (size_t)done);
        index = corners[corners[index].after].after; // Skipping one avoids long fans of slivers.
        if (cutter->budget < 0) {
            return PHYS_ERROR_LIMIT;
        }
    }
    return PHYS_OK;
}

phys_status polygon_cut(polygon_cutter *cutter, const phys_vec3 *vertices, uint32_t *fan,
                        uint32_t count) {
    uint32_t total = count + 2;
    if (!ARRAY_RESERVE(cutter->corners, total) || !ARRAY_RESERVE(cutter->reflex, total)) {
        return PHYS_ERROR_MEMORY;
    }
    polygon_corner *corners = cutter->corners.items;
    for (uint32_t i = 0; i < total; i++) {
        corners[i] = (polygon_corner){.vertex = i < 2 ? fan[i] : fan[3 * (size_t)(i - 2) + 2],
                                      .before = (i + total - 1) % total,
                                      .after = (i + 1) % total};
    }
    project(corners, total, vertices);
    cutter->reflex.count = 0;
    for (uint32_t i = 0; i < total; i++) {
        // A straight corner counts too: a fan would leave a crack between it and its neighbours.
        corners[i].reflex = turn_at(corners, i) <= 0;
        if (corners[i].reflex) {
            cutter->reflex.items[cutter->reflex.count++] = i;
        }
    }
    return cutter->reflex.count > 0 ? clip_ears(cutter, fan, count) : PHYS_OK;
}

void polygon_cutter_free(polygon_cutter *cutter) {
    free(cutter->corners.items);
    free(cutter->reflex.items);
}
