// Walks over the tree of one mesh, and over those of two.
#include "shape/mesh_unscale.h"
#include "tree/walk.h"

static phys_aabb box_between(phys_vec3 a, phys_vec3 b) {
    return (phys_aabb){vec3_min(a, b), vec3_max(a, b)};
}

void phys_mesh_walk_box(const phys_mesh_shape *shape, phys_aabb box, phys_tree_visit *visit,
                        void *context) {
    box = mesh_unscale_box(box, shape->scale);
    tree_walks_fastest()->box(&shape->data->tree, &box, visit, context);
}

void phys_mesh_walk_sweep(const phys_mesh_shape *shape, phys_aabb box, phys_vec3 motion,
                          float limit, phys_tree_narrow *visit, void *context) {
    box = mesh_unscale_box(box, shape->scale);
    motion = mesh_unscale(motion, shape->scale);
    tree_walks_fastest()->sweep(&shape->data->tree, &box, &motion, limit, visit, context);
}

void phys_mesh_walk_near(const phys_mesh_shape *shape, phys_aabb box, float limit,
                         phys_tree_narrow *visit, void *context) {
    box = mesh_unscale_box(box, shape->scale);
    phys_vec3 stretch = vec3_abs(shape->scale);
    tree_walks_fastest()->near(&shape->data->tree, &box, &stretch, limit, visit, context);
}

// One of the two meshes of a walk over pairs, and the way from its frame to the other's.
typedef struct pair_side {
    const phys_mesh_shape *shape;
    phys_mat3 turn, spread;
    phys_vec3 shift;
} pair_side;

typedef struct pair_walk {
    pair_side sides[2];
    float limit;
    phys_tree_narrow_pair *visit;
    void *context;
} pair_walk;

// A node or a triangle, with its scaled box in its own mesh's frame and in the other's.
typedef struct branch {
    uint32_t child;
    phys_aabb own, abroad;
} branch;

static branch branch_make(const pair_side *side, uint32_t child, phys_aabb unscaled) {
    phys_vec3 scale = side->shape->scale;
    phys_aabb own = box_between(vec3_mul(unscaled.min, scale), vec3_mul(unscaled.max, scale));
    phys_vec3 centre = aabb_centre(own), half = aabb_half_extents(own);
    float size =
        vec3_largest(vec3_abs(centre)) + vec3_largest(half) + vec3_largest(vec3_abs(side->shift));
    phys_aabb abroad = aabb_around(vec3_add(mat3_apply(side->turn, centre), side->shift),
                                   mat3_apply(side->spread, half));
    return (branch){child, own, aabb_grow(abroad, size * 2 * TREE_SLACK)};
}

static float box_gap(phys_aabb a, phys_aabb b) {
    phys_vec3 gap = vec3_max(vec3_sub(a.min, b.max), vec3_sub(b.min, a.max));
    return vec3_length(vec3_max(gap, VEC3_ZERO)) * (1 - TREE_SLACK);
}

// Which of two branches to open: the larger, unless it is a triangle.
static int side_to_open(const branch *a, const branch *b) {
    return tree_is_item(a->child) ||
           (!tree_is_item(b->child) && aabb_half_area(b->own) > aabb_half_area(a->own));
}

// A box grows when it is turned into another frame, so each pair is tested in both.
static void walk_branches(pair_walk *walk, const branch *a, const branch *b) {
    if (tree_is_item(a->child) && tree_is_item(b->child)) {
        walk->limit =
            walk->visit(walk->context, tree_item(a->child), tree_item(b->child), walk->limit);
        return;
    }
    int opened = side_to_open(a, b);
    const pair_side *side = &walk->sides[opened];
    const branch *other = opened ? a : b;
    const phys_tree_node *node = &side->shape->data->tree.items[(opened ? b : a)->child];
    box_lanes box = box_lanes_splat(mesh_unscale_box(other->abroad, side->shape->scale));
    float gaps[PHYS_TREE_WIDTH];
    tree_pending pending[PHYS_TREE_WIDTH];
    uint32_t count = 0;
    uint32_t slots = node_test_near(node, &box, vec3_abs(side->shape->scale), walk->limit, gaps);
    while (slots) {
        uint32_t slot = slots_pop(&slots);
        pending_insert(pending, count++, pending_make(gaps[slot], slot));
    }
    while (count > 0 && pending_key(pending[--count]) <= walk->limit) {
        uint32_t slot = (uint32_t)pending[count];
        branch inner = branch_make(side, node->children[slot], node_box(node, slot));
        if (box_gap(inner.abroad, other->own) <= walk->limit) {
            walk_branches(walk, opened ? a : &inner, opened ? &inner : b);
        }
    }
}

void phys_mesh_walk_pairs(const phys_mesh_shape *a, const phys_mesh_shape *b, phys_pose b_in_a,
                          float limit, phys_tree_narrow_pair *visit, void *context) {
    phys_mat3 turn = mat3_from_quat(b_in_a.rotation), back = mat3_transpose(turn);
    pair_walk walk = {{{a, back, mat3_abs(back), vec3_negate(mat3_apply(back, b_in_a.position))},
                       {b, turn, mat3_abs(turn), b_in_a.position}},
                      limit,
                      visit,
                      context};
    branch root_a = branch_make(&walk.sides[0], 0, a->data->bounds);
    branch root_b = branch_make(&walk.sides[1], 0, b->data->bounds);
    walk_branches(&walk, &root_a, &root_b);
}
