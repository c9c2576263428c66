#include "collide/manifold_mesh.h"

// The tests take the more complex shape first, and of two meshes the larger.
static bool is_in_order(const phys_shape *a, const phys_shape *b) {
    if (shape_is_convex(a) && shape_is_convex(b)) {
        return convex_kind_of(a) >= convex_kind_of(b);
    }
    if (shape_is_convex(a) || shape_is_convex(b)) {
        return shape_is_convex(b);
    }
    return vec3_length_squared(aabb_half_extents(mesh_bounds(&a->mesh))) >=
           vec3_length_squared(aabb_half_extents(mesh_bounds(&b->mesh)));
}

static void find_in_order(const phys_shape *a, const phys_pose *pose_a, const phys_shape *b,
                          const phys_pose *pose_b, float margin, const phys_outlook *ahead,
                          phys_manifold_cache *cache, phys_manifolds *out) {
    if (shape_is_convex(a)) {
        phys_solid solid_a, solid_b;
        solid_place(&solid_a, a, *pose_a);
        solid_place(&solid_b, b, *pose_b);
        phys_solids_find_manifolds(&solid_a, &solid_b, margin + ahead->reach, cache, out);
    } else if (shape_is_convex(b)) {
        phys_mesh_solid_manifolds(a, pose_a, b, pose_b, margin, ahead, cache, out);
    } else {
        phys_mesh_mesh_manifolds(a, *pose_a, b, *pose_b, margin, ahead, cache, out);
    }
}

void phys_find_manifolds_ahead(const phys_shape *a, const phys_pose *pose_a, const phys_shape *b,
                               const phys_pose *pose_b, float margin, const phys_outlook *ahead,
                               phys_manifold_cache *cache, phys_manifolds *out) {
    out->is_partial = false;
    out->unseen = out->rise = 0;
    if (is_in_order(a, b)) {
        find_in_order(a, pose_a, b, pose_b, margin, ahead, cache, out);
        return;
    }
    phys_outlook mirrored = {ahead->reach, vec3_negate(ahead->shift), vec3_negate(ahead->turn),
                             ahead->slack};
    find_in_order(b, pose_b, a, pose_a, margin, &mirrored, cache, out);
    out->axis = vec3_negate(out->axis);
    for (uint32_t i = 0; i < out->count; i++) {
        phys_manifold *manifold = &out->items[i];
        swap_sides(manifold->points, manifold->point_count, manifold->normal);
        manifold->normal = vec3_negate(manifold->normal);
    }
}

void phys_find_manifolds(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                         phys_pose pose_b, float margin, phys_manifold_cache *cache,
                         phys_manifolds *out) {
    phys_find_manifolds_ahead(a, &pose_a, b, &pose_b, margin, &(phys_outlook){0}, cache, out);
}
