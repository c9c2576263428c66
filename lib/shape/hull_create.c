// From a cloud of points to a finished hull in one block of memory.
#include "base/float_mode.h"
#include "shape/hull.h"
#include "shape/hull_builder.h"

// Bumps lower than this part of the hull's size, and than this many metres, are smoothed away.
#define SMALLEST_DETAIL 1e-4
#define MOST_POINTS (1u << 26)

// The hull's arrays while they are being written.
typedef struct hull_arrays {
    phys_vec3 *vertices, *source;
    phys_octet *vertex_octets, *normal_octets;
    float *offsets;
    phys_hull_face *faces;
    phys_hull_edge *edges;
    uint32_t *corners, *corner_edges, *neighbour_starts, *neighbours, *triangles;
} hull_arrays;

static phys_status load_points(phys_hull_builder *builder, const phys_hull_def *def) {
    phys_aabb box = AABB_EMPTY;
    for (uint32_t i = 0; i < def->point_count; i++) {
        phys_vec3 position = vec3_mul(def->points[i], def->scale);
        if (!vec3_is_within(position, PHYS_MAX_LENGTH)) {
            return PHYS_ERROR_INVALID;
        }
        box = aabb_include(box, position);
    }
    double size = wide3_largest(wide3_sub(wide3_from(box.max), wide3_from(box.min)));
    if (def->point_count < 4 || size < FLT_MIN) {
        return PHYS_ERROR_DEGENERATE;
    }
    if (!ARRAY_RESERVE(&builder->heap, builder->points, def->point_count)) {
        return PHYS_ERROR_MEMORY;
    }
    // A power of two, so that points which were exactly coplanar nearly always stay so.
    double units = 0x1p18;
    while (2 * units * size <= HULL_GRID_SPAN) {
        units *= 2;
    }
    double rounding = FLT_EPSILON * vec3_largest(vec3_max(vec3_abs(box.min), vec3_abs(box.max)));
    builder->flatness = 4 * rounding * units;
    builder->tolerance = (2 * rounding + SMALLEST_DETAIL * double_min(size, 1)) * units;
    for (uint32_t i = 0; i < def->point_count; i++) {
        phys_vec3 position = vec3_mul(def->points[i], def->scale);
        phys_wide3 grid = wide3_scale(wide3_sub(wide3_from(position), wide3_from(box.min)), units);
        ARRAY_APPEND(builder->points,
                     (phys_hull_point){.grid = {floor(grid.x), floor(grid.y), floor(grid.z)},
                                       .position = position,
                                       .is_wanted = true,
                                       .is_favoured = true});
    }
    return PHYS_OK;
}

// The exact surface shows which points are true corners. Wrapping again with those first lets the
// tolerance drop the ones that rounding has lifted a little off a face or an edge.
static phys_status build_surface(phys_hull_builder *builder) {
    phys_status status = phys_hull_wrap(builder, 0);
    if (status != PHYS_OK) {
        return status;
    }
    if (!phys_hull_favour_corners(builder)) {
        return PHYS_ERROR_MEMORY;
    }
    builder->flatness /= 4; // The cloud has passed; other corners may measure it as thinner.
    status = phys_hull_wrap(builder, builder->tolerance);
    if (status != PHYS_OK) {
        return status;
    }
    return phys_hull_join_faces(builder) ? PHYS_OK : PHYS_ERROR_MEMORY;
}

// Gives each point of the surface its vertex index, as its mark, and returns how many there are.
static uint32_t number_vertices(phys_hull_builder *builder) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->points.count; i++) {
        if (builder->points.items[i].mark != PHYS_NONE) {
            builder->points.items[i].mark = count++;
        }
    }
    return count;
}

// Hands out the next part of a block; with no block, it only adds up the sizes.
static void *carve(char *block, size_t *used, size_t count, size_t item_size) {
    void *part = block ? block + *used : NULL;
    *used += (count * item_size + 31) / 32 * 32;
    return part;
}

static size_t lay_out(const phys_hull *counts, char *block, hull_arrays *arrays) {
    size_t used = 0, index = sizeof(uint32_t);
    carve(block, &used, 1, sizeof(phys_hull));
    arrays->vertex_octets =
        carve(block, &used, octets_for(counts->vertex_count), sizeof(phys_octet));
    arrays->normal_octets = carve(block, &used, octets_for(counts->face_count), sizeof(phys_octet));
    arrays->offsets =
        carve(block, &used, octets_for(counts->face_count), sizeof(float[PHYS_OCTET]));
    arrays->vertices = carve(block, &used, counts->vertex_count, sizeof(phys_vec3));
    arrays->faces = carve(block, &used, counts->face_count, sizeof(phys_hull_face));
    arrays->edges = carve(block, &used, counts->edge_count, sizeof(phys_hull_edge));
    arrays->corners = carve(block, &used, counts->edge_count, 2 * index);
    arrays->corner_edges = carve(block, &used, counts->edge_count, 2 * index);
    arrays->neighbour_starts = carve(block, &used, counts->vertex_count + 1, index);
    arrays->neighbours = carve(block, &used, counts->triangle_count, 3 * index);
    arrays->triangles = carve(block, &used, counts->triangle_count, 3 * index);
    arrays->source = carve(block, &used, counts->source.point_count, sizeof(phys_vec3));
    return used;
}

static void write_octets(phys_octet *octets, uint32_t index, phys_vec3 v) {
    phys_octet *octet = &octets[index / PHYS_OCTET];
    octet->x[index % PHYS_OCTET] = v.x;
    octet->y[index % PHYS_OCTET] = v.y;
    octet->z[index % PHYS_OCTET] = v.z;
}

static void write_vertices(const phys_hull_builder *builder, const phys_hull *hull,
                           const hull_arrays *arrays) {
    for (uint32_t i = 0; i < builder->points.count; i++) {
        if (builder->points.items[i].mark != PHYS_NONE) {
            arrays->vertices[builder->points.items[i].mark] = builder->points.items[i].position;
        }
    }
    for (uint32_t i = 0; i < PHYS_OCTET * octets_for(hull->vertex_count); i++) {
        write_octets(arrays->vertex_octets, i, arrays->vertices[i < hull->vertex_count ? i : 0]);
    }
}

static void write_triangles(const phys_hull_builder *builder, const phys_hull *hull,
                            const hull_arrays *arrays) {
    uint32_t *starts = arrays->neighbour_starts, written = 0;
    memset(starts, 0, (hull->vertex_count + 1) * sizeof *starts);
    for (uint32_t f = 0; f < builder->facets.count; f++) {
        for (int side = 0; builder->facets.items[f].is_live && side < 3; side++) {
            uint32_t vertex = builder->points.items[builder->facets.items[f].points[side]].mark;
            arrays->triangles[written++] = vertex;
            starts[vertex]++;
        }
    }
    for (uint32_t v = 0; v < hull->vertex_count; v++) {
        starts[v + 1] += starts[v];
    }
    for (uint32_t i = 0; i < written; i++) {
        uint32_t following = arrays->triangles[i - i % 3 + hull_next_side(i % 3)];
        arrays->neighbours[--starts[arrays->triangles[i]]] = following;
    }
}

// An edge is made when the first of its two faces comes by. Once a side is done, its `across`
// is no longer needed, and holds its edge for the second face to find.
static void write_edges(phys_hull_builder *builder, const hull_arrays *arrays) {
    phys_hull_facet *facets = builder->facets.items;
    uint32_t edge_count = 0;
    for (uint32_t corner = 0; corner < builder->outlines.count; corner++) {
        phys_hull_side side = builder->outlines.items[corner];
        phys_hull_facet *facet = &facets[side.facet];
        const phys_hull_facet *other = &facets[facet->across[side.side]];
        uint32_t from = facet->points[side.side], to = facet->points[hull_next_side(side.side)];
        arrays->corners[corner] = builder->points.items[from].mark;
        if (other->mark < facet->mark) {
            arrays->corner_edges[corner] = other->across[hull_side_from(other, to)];
            continue;
        }
        arrays->edges[edge_count] = (phys_hull_edge){
            {arrays->corners[corner], builder->points.items[to].mark}, {facet->mark, other->mark}};
        arrays->corner_edges[corner] = facet->across[side.side] = edge_count++;
    }
}

static phys_hull_face fit_face(const phys_hull_builder *builder, const phys_hull *hull,
                               uint32_t index) {
    uint32_t first = builder->outline_starts.items[index];
    phys_hull_face face = {.first = first,
                           .count = builder->outline_starts.items[index + 1] - first};
    phys_wide3 sum = WIDE3_ZERO;
    for (uint32_t i = first + 1; i + 1 < first + face.count; i++) {
        phys_wide3 fan[3] = {wide3_from(hull->vertices[hull->corners[first]]),
                             wide3_from(hull->vertices[hull->corners[i]]),
                             wide3_from(hull->vertices[hull->corners[i + 1]])};
        sum = wide3_add(sum, triangle_normal(fan));
    }
    phys_wide3 spare = builder->facets.items[builder->outlines.items[first].facet].normal;
    face.normal = wide3_narrow(wide3_normalize_or(sum, spare));
    phys_wide3 normal = wide3_from(face.normal);
    uint32_t top = phys_hull_climb(hull, hull->corners[first], normal);
    face.offset = (float)wide3_dot(normal, wide3_from(hull->vertices[top]));
    return face;
}

static void write_faces(const phys_hull_builder *builder, const phys_hull *hull,
                        const hull_arrays *arrays) {
    for (uint32_t i = 0; i < hull->face_count; i++) {
        arrays->faces[i] = fit_face(builder, hull, i);
    }
    for (uint32_t i = 0; i < PHYS_OCTET * octets_for(hull->face_count); i++) {
        const phys_hull_face *face = &arrays->faces[i < hull->face_count ? i : 0];
        write_octets(arrays->normal_octets, i, face->normal);
        arrays->offsets[i] = face->offset;
    }
}

static phys_hull *assemble(phys_hull_builder *builder, const phys_hull_def *def) {
    uint32_t vertex_count = number_vertices(builder);
    phys_hull counts = {.vertex_count = vertex_count,
                        .face_count = builder->outline_starts.count - 1,
                        .edge_count = builder->outlines.count / 2,
                        .triangle_count = 2 * vertex_count - 4,
                        .source = *def};
    hull_arrays arrays;
    counts.bytes = lay_out(&counts, NULL, &arrays);
    phys_hull *hull = phys_heap_allocate(&builder->heap, counts.bytes);
    if (!hull) {
        return NULL;
    }
    lay_out(&counts, (char *)hull, &arrays);
    memcpy(hull, &counts, sizeof counts);
    atomic_init(&hull->references, 1);
    hull->source.points = memcpy(arrays.source, def->points, def->point_count * sizeof(phys_vec3));
    hull->vertices = arrays.vertices;
    hull->vertex_octets = arrays.vertex_octets;
    hull->normal_octets = arrays.normal_octets;
    hull->offsets = arrays.offsets;
    hull->faces = arrays.faces;
    hull->edges = arrays.edges;
    hull->corners = arrays.corners;
    hull->corner_edges = arrays.corner_edges;
    hull->neighbour_starts = arrays.neighbour_starts;
    hull->neighbours = arrays.neighbours;
    hull->triangles = arrays.triangles;
    write_vertices(builder, hull, &arrays);
    write_triangles(builder, hull, &arrays);
    write_edges(builder, &arrays);
    write_faces(builder, hull, &arrays);
    phys_hull_measure(hull);
    return hull;
}

static void free_builder(phys_hull_builder *builder) {
    ARRAY_FREE(&builder->heap, builder->points);
    ARRAY_FREE(&builder->heap, builder->facets);
    ARRAY_FREE(&builder->heap, builder->spare);
    ARRAY_FREE(&builder->heap, builder->pending);
    ARRAY_FREE(&builder->heap, builder->region);
    ARRAY_FREE(&builder->heap, builder->cone);
    ARRAY_FREE(&builder->heap, builder->outlines);
    ARRAY_FREE(&builder->heap, builder->outline_starts);
}

static bool is_valid(const phys_hull_def *def) {
    return (def->points || def->point_count == 0) && def->point_count <= MOST_POINTS &&
           vec3_is_finite(def->scale) && vec3_smallest(vec3_abs(def->scale)) > 0 &&
           allocator_is_valid(def->allocator);
}

phys_status phys_hull_create(const phys_hull_def *def, phys_hull **out) {
    FLOAT_MODE_SCOPE;
    if (!def || !out || !is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_hull_builder builder = {.heap = {.allocator = def->allocator}};
    phys_status status = load_points(&builder, def);
    if (status == PHYS_OK) {
        status = build_surface(&builder);
    }
    if (status == PHYS_OK) {
        phys_hull *hull = assemble(&builder, def);
        if (hull) {
            *out = hull;
        } else {
            status = PHYS_ERROR_MEMORY;
        }
    }
    free_builder(&builder);
    return status;
}
