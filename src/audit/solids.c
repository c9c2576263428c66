// Bodies must neither get into solids nor stay in them. Depth alone proves nothing, since a load, a
// crush or a lack of room may explain any amount of it.
#include "audit/auditor.h"

// How many steps of free fall a body may sink by, beyond RESTING_DEPTH.
#define RESTING_FALLS 4

// It is stuck if its depth keeps this share for this long (s), and for this many steps.
#define STUCK_SHARE 0.9
#define STUCK_TIME 0.25
enum { STUCK_STEPS = 15 };

// What is slower than this (m/s and rad/s) presses on nothing by its motion.
#define CALM_SPEED 0.1

// Within this cosine of its direction, a one-way solid is met head on.
#define STRAIGHT_ON 0.9

// ---- Passing into or through a static solid

// The points that tell on which side of a solid a shape is: the centre of a convex one, or every
// vertex of a mesh.
uint32_t marker_count(const phys_shape *shape) {
    return shape_is_convex(shape) ? 1 : phys_mesh_source(shape->mesh.data).vertex_count;
}

static dvec3 centroid_of(const phys_hull *hull) {
    phys_mesh_def faces = phys_hull_surface(hull);
    dvec3 apex = dvec3_of(faces.vertices[0]), moment = {0};
    double volume = 0;
    for (uint32_t i = 0; i < faces.triangle_count; i++) {
        dvec3 edges[3];
        for (uint32_t k = 0; k < 3; k++) {
            edges[k] = dvec3_sub(dvec3_of(faces.vertices[faces.indices[3 * i + k]]), apex);
        }
        double part = dvec3_dot(edges[0], dvec3_cross(edges[1], edges[2]));
        volume += part;
        moment = dvec3_add_scaled(
            moment, dvec3_add_scaled(dvec3_add_scaled(edges[0], edges[1], 1), edges[2], 1), part);
    }
    return dvec3_add_scaled(apex, moment, 0.25 / volume);
}

dvec3 marker_position(const sample_collider *collider, uint32_t index) {
    const phys_shape *shape = &collider->def.shape;
    dvec3 local = shape->type == PHYS_SHAPE_HULL ? centroid_of(shape->hull) : (dvec3){0};
    if (!shape_is_convex(shape)) {
        phys_mesh_def source = phys_mesh_source(shape->mesh.data);
        local = mesh_vertex(shape, &source, index);
    }
    return dvec3_transform(collider->pose.position, collider->pose.rotation, local);
}

// One collider, before and after the step.
typedef struct sweep {
    const sample_collider *from, *to;
} sweep;

static phys_ray path_of(sweep move, uint32_t index) {
    dvec3 start = marker_position(move.from, index);
    dvec3 way = dvec3_sub(marker_position(move.to, index), start);
    return (phys_ray){dvec3_narrow(start), dvec3_narrow(way), (float)dvec3_length(way)};
}

double separation(const sample_collider *solid, const phys_shape *shape, phys_pose pose) {
    phys_closest_points closest = {0};
    phys_shape_closest_points(&solid->def.shape, solid->pose, shape, pose, &closest);
    return closest.distance;
}

static double separation_of_point(const sample_collider *solid, dvec3 point) {
    phys_shape dot = phys_shape_sphere(1e-6f);
    return separation(solid, &dot, (phys_pose){dvec3_narrow(point), {0, 0, 0, 1}});
}

// A mesh's vertices are on its surface, and all of them sink a little in a flat landing.
static double allowed_depth(const phys_shape *shape) {
    return shape_is_convex(shape) ? 0 : 2 * RESTING_DEPTH;
}

// How far all of its markers went past the solid's surface; negative if one did not cross it. A
// body that overlap has shifted took a crooked path, so only where it ends is known. One that began
// half buried has no side to keep to.
static double depth_crossed(sweep move, const sample_collider *solid, bool shifted) {
    double buried = -separation(solid, &move.from->def.shape, move.from->pose);
    double least = greater(buried, 0) + rounding_at(move.from->pose.position), depth = INFINITY;
    for (uint32_t i = 0; i < marker_count(&move.to->def.shape); i++) {
        phys_shape_hit hit;
        dvec3 end = marker_position(move.to, i);
        if (!phys_shape_raycast(&solid->def.shape, solid->pose, path_of(move, i), &hit) ||
            separation_of_point(solid, marker_position(move.from, i)) <= least ||
            (shifted && separation_of_point(solid, end) > -1e-5)) {
            return -1;
        }
        depth = lesser(depth, dvec3_dot(dvec3_sub(dvec3_of(hit.point), end), dvec3_of(hit.normal)));
    }
    return depth;
}

// A one-way solid must stop what starts clear of it on its closed side and comes straight at it.
static bool must_block(const auditor *audit, sweep move, const sample_collider *solid,
                       const phys_hit *met) {
    sample_collider plain = *solid;
    plain.def.one_way = (phys_vec3){0};
    if (!sample_can_meet(&audit->before, move.to, solid) || !sample_must_meet(move.to, &plain)) {
        return false;
    }
    double length = length_of(solid->def.one_way);
    if (length == 0) {
        return true;
    }
    dvec3 side = dvec3_rotate(audit->after.bodies.items[solid->body.index].def.rotation,
                              dvec3_scale(dvec3_of(solid->def.one_way), 1 / length));
    phys_closest_points start = {0};
    phys_shape_closest_points(&solid->def.shape, solid->pose, &move.from->def.shape,
                              move.from->pose, &start);
    return start.distance > audit->settings.touch_margin + 2 * RESTING_DEPTH &&
           dvec3_dot(dvec3_of(start.normal), side) > STRAIGHT_ON &&
           dvec3_dot(dvec3_of(met->normal), side) > STRAIGHT_ON;
}

static bool check_sweep(auditor *audit, size_t slot, sweep move) {
    enum { MOST_HITS = 16 };
    phys_hit met[MOST_HITS];
    phys_hits hits = {met, MOST_HITS, 0};
    phys_filter_def filter = phys_filter_def_default();
    filter.triggers = false;
    filter.mask = move.to->def.mask;
    phys_world_raycast_all(audit->world, path_of(move, 0), &filter, &hits);
    for (uint32_t i = 0; i < hits.count && i < MOST_HITS; i++) {
        if (!body_is(&audit->after.bodies.items[met[i].body.index], PHYS_BODY_STATIC)) {
            continue;
        }
        sample_collider solid = sample_read_collider(audit->world, met[i].collider);
        double depth = must_block(audit, move, &solid, &met[i])
                           ? depth_crossed(move, &solid, island_of(audit, slot)->overlapped)
                           : -1;
        double allowed = allowed_depth(&move.to->def.shape);
        if (depth >= allowed) {
            uint64_t body = audit->after.bodies.items[slot].def.user;
            return audit_fail(audit, INVARIANT_TUNNEL,
                              "%s passed into or through %s, by %.3g m, and %.3g m is allowed",
                              audit_collider_name(audit, 0, body, move.to->def.user),
                              audit_collider_name(audit, 1, met[i].body_user, met[i].collider_user),
                              depth, allowed);
        }
    }
    return true;
}

bool tunnel_check(auditor *audit) {
    for (size_t slot = 0; audit->settings.continuous && slot < audit->after.bodies.count; slot++) {
        const sample_body *before = &audit->before.bodies.items[slot];
        const sample_body *after = &audit->after.bodies.items[slot];
        for (uint32_t i = 0; body_is(after, PHYS_BODY_DYNAMIC) && i < after->def.collider_count;
             i++) {
            sweep move = {&audit->before.colliders.items[before->first_collider + i],
                          &audit->after.colliders.items[after->first_collider + i]};
            if (!move.to->def.trigger && !check_sweep(audit, slot, move)) {
                return false;
            }
        }
    }
    return true;
}

// ---- Staying inside a solid

static const sample_overlap *deepest_overlap(const sample *now, const sample_body *body) {
    const sample_overlap *deepest = NULL;
    for (uint32_t i = 0; i < body->overlap_count; i++) {
        const sample_overlap *overlap = &now->overlaps.items[body->first_overlap + i];
        if (overlap->pushes && overlap->sure &&
            (!deepest || overlap->other.penetration > deepest->other.penetration)) {
            deepest = overlap;
        }
    }
    return deepest;
}

static bool is_calm(const phys_body_def *body) {
    return length_of(body->velocity) + length_of(body->angular_velocity) < CALM_SPEED;
}

// Whether only its own weight holds a body against the other.
static bool is_unloaded(auditor *audit, size_t slot, phys_body_id other) {
    const island *whole = island_of(audit, slot);
    const phys_body_def *holder = &audit->after.bodies.items[other.index].def;
    bool alone = holder->type == PHYS_BODY_DYNAMIC
                     ? whole->size == 2 && audit->islands.items[slot].own_supports == 0
                     : whole->size == 1;
    return alone && is_calm(&audit->after.bodies.items[slot].def) && is_calm(holder) &&
           !whole->jointed && !whole->driven && !whole->intruded && whole->locks == 0 &&
           !audit->histories.items[slot].lulled;
}

// Whether the shortest move out of one solid would leave the body clear of them all.
static bool has_room(auditor *audit, const sample_body *body, const phys_hit *out, double slight) {
    sample *now = &audit->after;
    for (uint32_t i = 0; i < body->def.collider_count; i++) {
        sample_collider own = now->colliders.items[body->first_collider + i];
        own.pose.position = dvec3_narrow(
            dvec3_add_scaled(dvec3_of(own.pose.position), dvec3_of(out->normal), out->penetration));
        if (!sample_find_near(now, audit->world, &own.def.shape, own.pose)) {
            return audit_out_of_memory(audit);
        }
        for (size_t k = 0; k < now->hits.count && !own.def.trigger; k++) {
            sample_collider other = sample_read_collider(audit->world, now->hits.items[k].collider);
            if (!other.def.trigger && sample_can_meet(now, &own, &other) &&
                separation(&other, &own.def.shape, own.pose) < -slight) {
                return false;
            }
        }
    }
    return true;
}

// A contact is only as stiff as the lighter of its bodies makes it.
static double resting_depth(const auditor *audit, const sample_body *body,
                            const sample_overlap *overlap) {
    const sample_body *holder = &audit->after.bodies.items[overlap->other.body.index];
    double hz = audit->settings.hz;
    double fall = length_of(audit->settings.gravity) * fabsf(body->def.gravity_scale) / (hz * hz);
    double load =
        body_is(holder, PHYS_BODY_DYNAMIC) ? (double)body->mass.mass / holder->mass.mass : 0;
    return RESTING_DEPTH + RESTING_FALLS * fall * (1 + load);
}

static bool check_body(auditor *audit, size_t slot) {
    const sample_body *body = &audit->after.bodies.items[slot];
    const sample_overlap *deepest = deepest_overlap(&audit->after, body);
    history *past = &audit->histories.items[slot];
    double rounding = rounding_at(body->def.position);
    if (!deepest || deepest->other.penetration < resting_depth(audit, body, deepest) + rounding ||
        !is_unloaded(audit, slot, deepest->other.body) ||
        !has_room(audit, body, &deepest->other, 0.1 * RESTING_DEPTH + rounding)) {
        past->stuck_for = 0;
        return audit->result == OUTCOME_OK;
    }
    const phys_hit *other = &deepest->other;
    if (past->stuck_for == 0 || other->penetration < STUCK_SHARE * past->stuck_depth) {
        past->stuck_for = 0;
        past->stuck_depth = other->penetration;
    }
    if (++past->stuck_for <= STUCK_STEPS + STUCK_TIME * audit->settings.hz) {
        return true;
    }
    uint64_t collider = audit->after.colliders.items[deepest->collider].def.user;
    return audit_fail(
        audit, INVARIANT_INSIDE,
        "%s has been %.3g m inside %s for %u steps, with room to leave, and %.3g m is allowed",
        audit_collider_name(audit, 0, body->def.user, collider), other->penetration,
        audit_collider_name(audit, 1, other->body_user, other->collider_user), past->stuck_for,
        resting_depth(audit, body, deepest) + rounding);
}

bool inside_check(auditor *audit) {
    for (size_t slot = 0; slot < audit->after.bodies.count; slot++) {
        if (body_is(&audit->after.bodies.items[slot], PHYS_BODY_DYNAMIC) &&
            !check_body(audit, slot)) {
            return false;
        }
    }
    return true;
}
