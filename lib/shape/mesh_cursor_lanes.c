// Tests a node's boxes against a turned box along the three axes of each.
#include "shape/mesh_cursor.h"

#include "shape/mesh_unscale.h"

// The points x of the unscaled mesh with |dot(axis, x) - middle| <= half.
typedef struct slab {
    phys_vec3 axis;
    float middle, half;
} slab;

LANE_INLINE slab slab_make(const phys_mesh_cursor *cursor, phys_vec3 axis, float half) {
    return (slab){vec3_mul(axis, cursor->shape->scale), vec3_dot(axis, cursor->box.centre), half};
}

LANE_INLINE uint32_t node_test_slabs(const phys_tree_node *node, const slab slabs[3]) {
    uint32_t slots = 0;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        lane centre[3], half[3];
        for (int k = 0; k < 3; k++) {
            half[k] = 0.5f * (node_planes(node, k + 3, first) - node_planes(node, k, first));
            centre[k] = node_planes(node, k, first) + half[k];
        }
        lane_mask inside = ~(lane_mask){0};
        for (int i = 0; i < 3; i++) {
            phys_vec3 axis = slabs[i].axis, size = vec3_abs(axis);
            lane middle = centre[0] * axis.x + centre[1] * axis.y + centre[2] * axis.z;
            lane spread = half[0] * size.x + half[1] * size.y + half[2] * size.z;
            inside &= lane_abs(middle - slabs[i].middle) <= spread + slabs[i].half;
        }
        slots |= lane_bits(inside) << first;
    }
    return slots;
}

LANE_INLINE uint32_t node_test_cuts(const phys_tree_node *node, const phys_mesh_cursor *cursor,
                                    float reach) {
    uint32_t slots = 0;
    for (int first = 0; first < PHYS_TREE_WIDTH; first += PHYS_LANES) {
        lane_mask inside = ~(lane_mask){0};
        for (const phys_mesh_cut *cut = cursor->cuts; cut < cursor->cuts + cursor->cut_count;
             cut++) {
            phys_vec3 n = cut->normal;
            lane lowest = node_planes(node, n.x < 0 ? 3 : 0, first) * n.x +
                          node_planes(node, n.y < 0 ? 4 : 1, first) * n.y +
                          node_planes(node, n.z < 0 ? 5 : 2, first) * n.z;
            inside &= lowest <= cut->offset + reach;
        }
        slots |= lane_bits(inside) << first;
    }
    return slots;
}

void LANE_NAME(phys_mesh_cursor_fill)(phys_mesh_cursor *cursor, float reach) {
    const phys_mesh *mesh = cursor->shape->data;
    const phys_turned_box *box = &cursor->box;
    phys_vec3 spread = mat3_apply(mat3_abs(box->axes), box->half);
    phys_aabb bounds = aabb_grow(aabb_around(box->centre, spread), reach);
    box_lanes unscaled = box_lanes_splat(mesh_unscale_box(bounds, cursor->shape->scale));

    phys_aabb all = aabb_union(bounds, mesh_bounds(cursor->shape));
    reach += 2 * TREE_SLACK * vec3_largest(vec3_max(vec3_negate(all.min), all.max));
    const slab slabs[3] = {slab_make(cursor, box->axes.x, box->half.x + reach),
                           slab_make(cursor, box->axes.y, box->half.y + reach),
                           slab_make(cursor, box->axes.z, box->half.z + reach)};

    uint32_t count = 0, pending = cursor->pending_count;
    while (pending > 0 && count < PHYS_MESH_BATCH) {
        const phys_tree_node *node = &mesh->tree.items[cursor->pending[--pending]];
        uint32_t slots = node_test_box(node, &unscaled);
        if (slots & (slots - 1)) { // A lone child is quicker to open than to test again.
            slots &= node_test_slabs(node, slabs) & node_test_cuts(node, cursor, reach);
        }
        while (slots) {
            uint32_t child = node->children[slots_pop(&slots)];
            if (tree_is_item(child)) {
                __builtin_prefetch(&mesh->indices.items[3 * (size_t)tree_item(child)]);
                __builtin_prefetch(&mesh->opposite.items[3 * (size_t)tree_item(child)]);
                cursor->triangles[count++] = tree_item(child);
            } else {
                prefetch_record(&mesh->tree.items[child], sizeof *node);
                cursor->pending[pending++] = child;
            }
        }
    }
    cursor->count = count;
    cursor->pending_count = pending;
}
