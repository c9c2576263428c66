// Finds which triangles share each edge. A side is one triangle's view of an edge, numbered as the
// index of the vertex at which it starts.
#include "shape/mesh_build.h"

// So that thousands of triangles on one edge do not take quadratic time.
enum { MOST_NEIGHBOURS_COMPARED = 16 };

typedef struct edge_ends {
    uint32_t lower, higher;
} edge_ends;

static edge_ends ends_of(const phys_mesh *mesh, uint32_t side) {
    uint32_t from = mesh->indices.items[side], to = mesh->indices.items[side_next(side)];
    return from < to ? (edge_ends){from, to} : (edge_ends){to, from};
}

// Chains the sides by their lower vertex, and then turns each chain into one ring an edge.
// `per_vertex` has two words a vertex.
static void link_rings(const phys_mesh *mesh, uint32_t side_count, uint32_t *per_vertex,
                       uint32_t *rings) {
    uint32_t *chains = per_vertex, *latest = per_vertex + mesh->vertices.count;
    memset(per_vertex, 0xFF, 2 * (size_t)mesh->vertices.count * sizeof *per_vertex);
    for (uint32_t side = 0; side < side_count; side++) {
        uint32_t *chain = &chains[ends_of(mesh, side).lower];
        rings[side] = *chain;
        *chain = side;
    }
    for (uint32_t lower = 0; lower < mesh->vertices.count; lower++) {
        for (uint32_t side = chains[lower]; side != PHYS_NONE;) {
            uint32_t next = rings[side], *other = &latest[ends_of(mesh, side).higher];
            if (*other != PHYS_NONE && ends_of(mesh, *other).lower == lower) {
                rings[side] = rings[*other];
                rings[*other] = side;
            } else {
                rings[side] = side;
            }
            *other = side;
            side = next;
        }
    }
}

// The unit normal of the triangle that an edge forms with a vertex.
static phys_wide3 wing_normal(const phys_mesh *mesh, edge_ends ends, uint32_t vertex) {
    const uint32_t indices[3] = {ends.lower, ends.higher, vertex};
    phys_wide_triangle wing = wide_triangle_about(mesh->vertices.items, indices, WIDE3_ZERO);
    return wide3_normalize_or(wide_triangle_normal(&wing), WIDE3_ZERO);
}

// A second copy of a triangle is no neighbour of it.
static uint32_t find_opposite(const phys_mesh *mesh, const uint32_t *rings, uint32_t side) {
    uint32_t own = side_apex(mesh, side), other = rings[side];
    if (rings[other] == side) {
        return side_apex(mesh, other) == own ? PHYS_NONE : side_apex(mesh, other);
    }
    edge_ends ends = ends_of(mesh, side);
    phys_wide3 normal = wing_normal(mesh, ends, own);
    uint32_t flattest = PHYS_NONE;
    double least = INFINITY;
    for (int i = 0; i < MOST_NEIGHBOURS_COMPARED && other != side; i++, other = rings[other]) {
        uint32_t vertex = side_apex(mesh, other);
        double fold = wide3_dot(normal, wing_normal(mesh, ends, vertex));
        if (vertex != own && fold < least) {
            least = fold;
            flattest = vertex;
        }
    }
    return flattest;
}

static bool connect_with(phys_mesh *mesh, uint32_t *per_vertex, uint32_t *rings) {
    link_rings(mesh, mesh->opposite.count, per_vertex, rings);
    for (uint32_t side = 0; side < mesh->opposite.count; side++) {
        mesh->opposite.items[side] = find_opposite(mesh, rings, side);
    }
    if (!phys_mesh_try_closing(mesh, rings, mesh->triangle_count)) {
        return false;
    }
    // A polygon with a vertex along an edge is often cut into triangles of which one has no area.
    if (!mesh->is_closed && mesh->indices.count > mesh->opposite.count) {
        link_rings(mesh, mesh->indices.count, per_vertex, rings);
        if (!phys_mesh_try_closing(mesh, rings, mesh->indices.count / 3)) {
            return false;
        }
    }
    return mesh->is_closed || phys_mesh_drop_repeats(mesh, rings);
}

bool phys_mesh_connect(phys_mesh *mesh) {
    size_t vertex_words = 2 * (size_t)mesh->vertices.count;
    size_t size = (vertex_words + mesh->indices.count) * sizeof(uint32_t);
    uint32_t *scratch = phys_heap_allocate(&mesh->heap, size);
    bool has_room = scratch &&
                    ARRAY_RESET(&mesh->heap, mesh->opposite, 3 * (size_t)mesh->triangle_count) &&
                    connect_with(mesh, scratch, scratch + vertex_words);
    phys_heap_release(&mesh->heap, scratch, size);
    return has_room;
}
