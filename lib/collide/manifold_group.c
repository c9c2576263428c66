// Merges the contacts of many triangles into a few manifolds, in fixed space.
#include "collide/manifold_mesh.h"

// Makes room by keeping only the points that may come to bear.
static void thin_group(phys_contact_group *group) {
    bool is_kept[PHYS_GROUP_POINTS] = {false};
    phys_mark_supports(group->points, group->count, group->normal, is_kept);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        group->points[kept] = group->points[i];
        kept += is_kept[i];
    }
    group->count = kept;
}

static void add_points(phys_contact_group *group, phys_vec3 normal, float rank,
                       const phys_manifold_point *points, uint32_t count) {
    if (rank < group->rank) {
        group->rank = rank;
        group->normal = normal;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (group->count == PHYS_GROUP_POINTS) {
            thin_group(group);
        }
        group->points[group->count++] = points[i];
    }
}

// The group, other than `skip`, whose normal is nearest to `normal`, and their cosine.
static uint32_t nearest_group(const phys_contact_groups *groups, phys_vec3 normal, uint32_t skip,
                              float *cosine) {
    uint32_t nearest = 0;
    *cosine = -2;
    for (uint32_t i = 0; i < groups->count; i++) {
        float facing = vec3_dot(groups->items[i].normal, normal);
        if (i != skip && facing > *cosine) {
            *cosine = facing;
            nearest = i;
        }
    }
    return nearest;
}

// Frees a group by merging the two most alike, if their cosine is over `to_beat`.
static bool merge_closest(phys_contact_groups *groups, float to_beat) {
    uint32_t from = 0, into = 0;
    for (uint32_t i = 0; i < groups->count; i++) {
        float cosine;
        uint32_t nearest = nearest_group(groups, groups->items[i].normal, i, &cosine);
        if (cosine > to_beat) {
            to_beat = cosine;
            into = i;
            from = nearest;
        }
    }
    if (from != into) {
        phys_contact_group *merged = &groups->items[from];
        add_points(&groups->items[into], merged->normal, merged->rank, merged->points,
                   merged->count);
        *merged = groups->items[--groups->count];
    }
    return from != into;
}

void phys_groups_add(phys_contact_groups *groups, phys_vec3 normal, float rank,
                     const phys_manifold_point *points, uint32_t count) {
    float cosine;
    uint32_t index = nearest_group(groups, normal, PHYS_NONE, &cosine);
    if (cosine < SAME_MANIFOLD_COSINE && groups->count == PHYS_MAX_MANIFOLDS) {
        merge_closest(groups, cosine);
    }
    if (cosine < SAME_MANIFOLD_COSINE && groups->count < PHYS_MAX_MANIFOLDS) {
        index = groups->count++;
        groups->items[index].normal = normal;
        groups->items[index].rank = rank;
        groups->items[index].count = 0;
    }
    add_points(&groups->items[index], normal, rank, points, count);
}

void phys_groups_join(phys_contact_groups *groups, const phys_contact_group *extra) {
    float cosine;
    uint32_t index = nearest_group(groups, extra->normal, PHYS_NONE, &cosine);
    if (cosine >= SAME_MANIFOLD_COSINE) {
        add_points(&groups->items[index], extra->normal, FLT_MAX, extra->points, extra->count);
    }
}

void phys_groups_finish(phys_contact_groups *groups, phys_pose pose, float clearance,
                        const phys_tipping *tipping, phys_manifolds *out) {
    // Groups that began apart may have come together as their normals changed.
    while (groups->count > 1 && merge_closest(groups, SAME_MANIFOLD_COSINE)) {
    }
    out->count = groups->count;
    out->gap = groups->count > 0 ? groups_separation(groups) : clearance;
    out->axis = VEC3_ZERO;
    for (uint32_t i = 0; i < groups->count; i++) {
        const phys_contact_group *group = &groups->items[i];
        phys_manifold *manifold = &out->items[i];
        manifold->normal = group->normal;
        // A point where a line of contact crosses an internal edge must go, or it would shift the
        // friction.
        phys_manifold_span(manifold, group->points, group->count, groups->has_rim);
        if (tipping->play > 0 && group->count > manifold->point_count) {
            phys_manifold_brace(manifold, group->points, group->count, tipping);
        }
        manifold->normal = quat_rotate(pose.rotation, group->normal);
        for (uint32_t j = 0; j < manifold->point_count; j++) {
            manifold->points[j].position = pose_apply(pose, manifold->points[j].position);
        }
    }
}
