// Drops the repeated triangles that keep a mesh from being closed. One copy of each always stays,
// so the surface is the same.
//
// A closed surface has an even number of sides on each edge. So the two copies of a wall between
// two solids belong there, and a copy with an odd edge does not.
#include "shape/mesh_build.h"

typedef struct repeats {
    const phys_mesh *mesh;
    const uint32_t *rings;
    bool *dropped;
    phys_index_array order; // The dropped triangles.
} repeats;

// Whether a side's edge has a copy of its triangle, and how many sides it has, less the dropped.
typedef struct edge_census {
    uint32_t sides;
    bool has_copy;
} edge_census;

static edge_census take_census(const repeats *work, uint32_t side) {
    edge_census found = {.sides = 1};
    for (uint32_t other = work->rings[side]; other != side; other = work->rings[other]) {
        if (!work->dropped[other / 3]) {
            found.sides++;
            found.has_copy |= side_apex(work->mesh, other) == side_apex(work->mesh, side);
        }
    }
    return found;
}

// No copy is at fault in a mesh that has a border, or too many sides on an edge.
static bool could_close(const repeats *work) {
    for (uint32_t side = 0; side < work->mesh->indices.count; side++) {
        uint32_t count = 1;
        for (uint32_t other = work->rings[side]; other != side; other = work->rings[other]) {
            if (++count > MOST_SIDES_ON_AN_EDGE) {
                return false;
            }
        }
        if (count == 1) {
            return false;
        }
    }
    return true;
}

static bool is_spare(const repeats *work, uint32_t triangle) {
    return triangle < work->mesh->triangle_count && !work->dropped[triangle] &&
           take_census(work, 3 * triangle).has_copy;
}

static void drop(repeats *work, uint32_t triangle) {
    work->dropped[triangle] = true;
    ARRAY_APPEND(work->order, triangle);
}

static void drop_if_odd(repeats *work, uint32_t side) {
    if (is_spare(work, side / 3) && take_census(work, side).sides % 2 == 1) {
        drop(work, side / 3);
    }
}

// Dropping the rim of a repeated patch makes the next edges odd.
static void drop_patches(repeats *work) {
    for (uint32_t side = 3 * work->mesh->triangle_count; side-- > 0;) {
        drop_if_odd(work, side);
    }
    for (uint32_t at = 0; at < work->order.count; at++) {
        uint32_t first = 3 * work->order.items[at];
        for (uint32_t side = first; side < first + 3; side++) {
            for (uint32_t other = work->rings[side]; other != side; other = work->rings[other]) {
                drop_if_odd(work, other);
            }
        }
    }
}

// A two-sided export repeats every triangle, and so has no odd edge.
static void choose(repeats *work) {
    bool is_two_sided = true;
    for (uint32_t triangle = 0; is_two_sided && triangle < work->mesh->triangle_count; triangle++) {
        is_two_sided = is_spare(work, triangle);
    }
    for (uint32_t triangle = work->mesh->triangle_count; is_two_sided && triangle-- > 0;) {
        if (is_spare(work, triangle)) {
            drop(work, triangle);
        }
    }
    drop_patches(work);
}

static void compact(phys_mesh *mesh, const repeats *work) {
    uint32_t kept = 0;
    for (uint32_t side = 0; side < mesh->indices.count; side++) {
        if (!work->dropped[side / 3]) {
            mesh->numbers.items[kept / 3] = mesh->numbers.items[side / 3];
            mesh->indices.items[kept++] = mesh->indices.items[side];
        }
    }
    mesh->indices.count = kept;
    mesh->triangle_count -= work->order.count;
}

bool phys_mesh_drop_repeats(phys_mesh *mesh, const uint32_t *rings) {
    repeats work = {.mesh = mesh, .rings = rings};
    if (!could_close(&work)) {
        return true;
    }
    uint32_t count = mesh->indices.count / 3;
    work.dropped = phys_heap_allocate(&mesh->heap, count * sizeof *work.dropped);
    bool has_room = work.dropped && ARRAY_RESERVE(&mesh->heap, work.order, mesh->triangle_count);
    if (has_room) {
        memset(work.dropped, 0, count * sizeof *work.dropped);
        choose(&work);
        compact(mesh, &work);
    }
    phys_heap_release(&mesh->heap, work.dropped, count * sizeof *work.dropped);
    ARRAY_FREE(&mesh->heap, work.order);
    return has_room;
}
