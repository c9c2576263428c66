// Cutting polygons into triangles.
#ifndef FORMAT_POLYGON_H
#define FORMAT_POLYGON_H

#include "physsim/types.h"
#include "util/array.h"

typedef struct polygon_corner {
    double u, v; // In the polygon's plane, where it runs anticlockwise.
    uint32_t vertex, before, after;
    bool reflex;
} polygon_corner;

// Scratch memory for any number of polygons. Begin from zeros and a `budget`.
typedef struct polygon_cutter {
    ARRAY(polygon_corner) corners;
    ARRAY(uint32_t) reflex;
    int64_t budget; // How many more point-in-triangle tests it may make.
} polygon_cutter;

// Takes a polygon as a fan of `count` triangles about its first corner, and if it is concave
// replaces them with as many that stay inside it. Returns PHYS_ERROR_LIMIT once the budget is
// spent, or PHYS_ERROR_MEMORY.
phys_status polygon_cut(polygon_cutter *cutter, const phys_vec3 *vertices, uint32_t *fan,
                        uint32_t count);

void polygon_cutter_free(polygon_cutter *cutter);

#endif
