// A body may work its way through a sheet over many steps, of which none looks like tunnelling. So
// a few points of each collider are followed for as long as they are behind a static surface.
#include "audit/auditor.h"

enum { MOST_HITS = 16 };

// Whether the ray meets the sheet. If so, the marker is behind it at the ray's end.
static bool settle_behind(marker *point, const sample_collider *sheet, dvec3 from, dvec3 to) {
    dvec3 way = dvec3_sub(to, from);
    phys_ray ray = {dvec3_narrow(from), dvec3_narrow(way), (float)dvec3_length(way)};
    phys_shape_hit hit;
    if (!phys_shape_raycast(&sheet->def.shape, sheet->pose, ray, &hit)) {
        *point = (marker){0};
        return false;
    }
    double depth = dvec3_dot(dvec3_sub(dvec3_of(hit.point), to), dvec3_of(hit.normal));
    *point = (marker){sheet->id, hit.normal, (float)depth};
    return true;
}

// A marker that was behind a sheet still is, if the surface is found just over it. Otherwise it has
// come back, or gone out past the sheet's edge.
static void follow(const auditor *audit, marker *point, dvec3 from, dvec3 to) {
    sample_collider sheet = sample_read_collider(audit->world, point->sheet);
    if (!phys_collider_exists(audit->world, point->sheet) ||
        audit->histories.items[sheet.body.index].given.placed) {
        *point = (marker){0};
        return;
    }
    double height = point->depth + 2 * dvec3_distance(from, to) + SOFT_DEPTH;
    settle_behind(point, &sheet, dvec3_add_scaled(to, dvec3_of(point->normal), height), to);
}

static void look_for_crossing(const auditor *audit, marker *point, const sample_collider *own,
                              dvec3 from, dvec3 to) {
    dvec3 way = dvec3_sub(to, from);
    phys_hit met[MOST_HITS];
    phys_hits hits = {met, MOST_HITS, 0};
    phys_filter_def filter = phys_filter_def_default();
    filter.mask = own->def.mask;
    phys_ray path = {dvec3_narrow(from), dvec3_narrow(way), (float)dvec3_length(way)};
    phys_world_raycast_all(audit->world, path, &filter, &hits);
    for (uint32_t i = 0; i < hits.count && i < MOST_HITS; i++) {
        sample_collider sheet = sample_read_collider(audit->world, met[i].collider);
        if (body_is(&audit->after.bodies.items[sheet.body.index], PHYS_BODY_STATIC) &&
            !sheet.def.trigger && sample_can_meet(&audit->before, own, &sheet) &&
            sample_must_meet(own, &sheet) && settle_behind(point, &sheet, from, to)) {
            return;
        }
    }
}

static bool is_clear(const sample *now, const sample_body *body) {
    for (uint32_t i = 0; i < body->overlap_count; i++) {
        const sample_overlap *overlap = &now->overlaps.items[body->first_overlap + i];
        if (overlap->pushes && overlap->other.penetration > SOFT_DEPTH) {
            return false;
        }
    }
    return true;
}

static bool check_collider(auditor *audit, size_t slot, const sample_collider *from,
                           const sample_collider *to) {
    collider_history *past = &audit->colliders.items[to->id.index];
    if (!same_collider(past->id, to->id) || audit->histories.items[slot].given.placed ||
        island_of(audit, slot)->intruded) {
        *past = (collider_history){.id = to->id};
    }
    past->sided |= is_clear(&audit->before, &audit->before.bodies.items[slot]);
    if (!past->sided) {
        return true;
    }
    uint32_t all = marker_count(&to->def.shape), count = all < MOST_MARKERS ? all : MOST_MARKERS;
    double depth = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        marker *point = &past->markers[i];
        uint32_t index = (uint32_t)((uint64_t)i * all / count);
        dvec3 start = marker_position(from, index), end = marker_position(to, index);
        if (point->sheet.generation != 0) {
            follow(audit, point, start, end);
        } else {
            look_for_crossing(audit, point, to, start, end);
        }
        bool alike = same_collider(point->sheet, past->markers[0].sheet);
        depth = lesser(depth, alike ? point->depth : 0);
    }
    double allowed = 2 * RESTING_DEPTH + rounding_at(to->pose.position);
    if (depth <= allowed) {
        return true;
    }
    sample_collider sheet = sample_read_collider(audit->world, past->markers[0].sheet);
    return sheet.def.trigger || !sample_can_meet(&audit->before, to, &sheet) ||
           separation(&sheet, &to->def.shape, to->pose) <= 0 ||
           audit_fail(
               audit, INVARIANT_SHEET, "%s came out %.3g m beneath %s, and %.3g m is allowed",
               audit_collider_name(audit, 0, audit->after.bodies.items[slot].def.user,
                                   to->def.user),
               depth,
               audit_collider_name(audit, 1, audit->after.bodies.items[sheet.body.index].def.user,
                                   sheet.def.user),
               allowed);
}

bool sheet_check(auditor *audit) {
    for (size_t i = 0; audit->settings.continuous && i < audit->after.colliders.count; i++) {
        const sample_collider *to = &audit->after.colliders.items[i];
        while (audit->colliders.count <= to->id.index) {
            if (!ARRAY_PUSH(audit->colliders, (collider_history){0})) {
                return audit_out_of_memory(audit);
            }
        }
        const sample_body *body = &audit->after.bodies.items[to->body.index];
        if (body_is(body, PHYS_BODY_DYNAMIC) && !to->def.trigger &&
            !check_collider(audit, to->body.index, &audit->before.colliders.items[i], to)) {
            return false;
        }
    }
    return true;
}
