// Bodies must neither get into solids nor stay in them. Depth alone proves nothing, since a load, a
// crush or a lack of room may explain any amount of it.
#include "audit/auditor.h"

// A body that bears only its own weight sinks less than this (m), plus a few steps of free fall.
#define RESTING_DEPTH 0.01
#define RESTING_FALLS 4

// It is stuck if its depth keeps this share for this long (s), and for this many steps.
#define STUCK_SHARE 0.9
#define STUCK_TIME 0.25
enum { STUCK_STEPS = 15 };

// What is slower than this (m/s and rad/s) presses on nothing by its motion.
#define CALM_SPEED 0.1

// ---- Passing into or through a static solid

// The points that tell on which side of a solid a shape is: the centre of a convex one, or every
// vertex of a mesh.
static uint32_t marker_count(const phys_shape *shape) {
    return shape_is_convex(shape) ? 1 : phys_mesh_source(shape->mesh.data).vertex_count;
}

static triple centroid_of(const phys_hull *hull) {
    phys_mesh_def surface = phys_hull_surface(hull);
    triple apex = triple_of(surface.vertices[0]), moment = {0};
    double volume = 0;
    for (uint32_t i = 0; i < surface.triangle_count; i++) {
        triple edges[3];
        for (uint32_t k = 0; k < 3; k++) {
            edges[k] = triple_sub(triple_of(surface.vertices[surface.indices[3 * i + k]]), apex);
        }
        double part = triple_dot(edges[0], triple_cross(edges[1], edges[2]));
        volume += part;
        moment =
            triple_add(moment, triple_add(triple_add(edges[0], edges[1], 1), edges[2], 1), part);
    }
    return triple_add(apex, moment, 0.25 / volume);
}

static triple marker_at(const census_collider *collider, uint32_t index) {
    const phys_shape *shape = &collider->def.shape;
    triple local = shape->type == PHYS_SHAPE_HULL ? centroid_of(shape->hull) : (triple){0};
    if (!shape_is_convex(shape)) {
        phys_mesh_def source = phys_mesh_source(shape->mesh.data);
        local = mesh_vertex(shape, &source, index);
    }
    return triple_place(collider->pose.position, collider->pose.rotation, local);
}

// One collider, before and after the step.
typedef struct passage {
    const census_collider *from, *to;
} passage;

static phys_ray path_of(passage move, uint32_t marker) {
    triple start = marker_at(move.from, marker);
    triple way = triple_sub(marker_at(move.to, marker), start);
    return (phys_ray){triple_narrow(start), triple_narrow(way), (float)triple_length(way)};
}

static double gap_between(const census_collider *solid, const phys_shape *shape, phys_pose pose) {
    phys_closest_points closest = {0};
    phys_shape_closest_points(&solid->def.shape, solid->pose, shape, pose, &closest);
    return closest.distance;
}

static double gap_to_point(const census_collider *solid, triple point) {
    phys_shape dot = phys_shape_sphere(1e-6f);
    return gap_between(solid, &dot, (phys_pose){triple_narrow(point), {0, 0, 0, 1}});
}

// A body that overlap has shifted took a crooked path, so only where it ends is known. One that
// began half buried has no side to keep to.
static bool has_crossed(passage move, const census_collider *solid, bool shifted) {
    double depth = -gap_between(solid, &move.from->def.shape, move.from->pose);
    double least = fmax(depth, 0) + rounding_at(move.from->pose.position);
    // A mesh's vertices are on its surface, and all of them sink a little in a flat landing.
    double allowed = shape_is_convex(&move.to->def.shape) ? 0 : 2 * RESTING_DEPTH;
    for (uint32_t i = 0; i < marker_count(&move.to->def.shape); i++) {
        phys_shape_hit hit;
        if (!phys_shape_raycast(&solid->def.shape, solid->pose, path_of(move, i), &hit) ||
            triple_dot(triple_sub(triple_of(hit.point), marker_at(move.to, i)),
                       triple_of(hit.normal)) < allowed ||
            gap_to_point(solid, marker_at(move.from, i)) <= least ||
            (shifted && gap_to_point(solid, marker_at(move.to, i)) > -1e-5)) {
            return false;
        }
    }
    return true;
}

static bool check_passage(auditor *audit, size_t slot, passage move) {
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
        census_collider solid = census_read_collider(audit->world, met[i].collider);
        if (census_can_meet(&audit->before, move.to, &solid) &&
            has_crossed(move, &solid, group_of(audit, slot)->overlapped)) {
            uint64_t body = audit->after.bodies.items[slot].def.user;
            return audit_fail(
                audit, INVARIANT_TUNNEL, "%s passed into or through %s",
                audit_collider_name(audit, 0, body, move.to->def.user),
                audit_collider_name(audit, 1, met[i].body_user, met[i].collider_user));
        }
    }
    return true;
}

bool tunnel_check(auditor *audit) {
    for (size_t slot = 0; audit->settings.continuous && slot < audit->after.bodies.count; slot++) {
        const census_body *before = &audit->before.bodies.items[slot];
        const census_body *after = &audit->after.bodies.items[slot];
        for (uint32_t i = 0; body_is(after, PHYS_BODY_DYNAMIC) && i < after->def.collider_count;
             i++) {
            passage move = {&audit->before.colliders.items[before->first_collider + i],
                            &audit->after.colliders.items[after->first_collider + i]};
            if (!move.to->def.trigger && !check_passage(audit, slot, move)) {
                return false;
            }
        }
    }
    return true;
}

// ---- Staying inside a solid

static const census_overlap *deepest_overlap(const census *now, const census_body *body) {
    const census_overlap *deepest = NULL;
    for (uint32_t i = 0; i < body->overlap_count; i++) {
        const census_overlap *overlap = &now->overlaps.items[body->first_overlap + i];
        if (overlap->pushes &&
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
    const group *whole = group_of(audit, slot);
    const phys_body_def *holder = &audit->after.bodies.items[other.index].def;
    bool alone = holder->type == PHYS_BODY_DYNAMIC
                     ? whole->size == 2 && !audit->groups.items[slot].anchored
                     : whole->size == 1;
    return alone && is_calm(&audit->after.bodies.items[slot].def) && is_calm(holder) &&
           !whole->jointed && !whole->driven && !whole->intruded;
}

// Whether the shortest move out of one solid would leave the body clear of them all.
static bool has_room(auditor *audit, const census_body *body, const phys_hit *out, double slight) {
    census *now = &audit->after;
    for (uint32_t i = 0; i < body->def.collider_count; i++) {
        census_collider own = now->colliders.items[body->first_collider + i];
        own.pose.position = triple_narrow(
            triple_add(triple_of(own.pose.position), triple_of(out->normal), out->penetration));
        if (!census_find_near(now, audit->world, &own.def.shape, own.pose)) {
            return audit_out_of_memory(audit);
        }
        for (size_t k = 0; k < now->hits.count && !own.def.trigger; k++) {
            census_collider other = census_read_collider(audit->world, now->hits.items[k].collider);
            if (!other.def.trigger && census_can_meet(now, &own, &other) &&
                gap_between(&other, &own.def.shape, own.pose) < -slight) {
                return false;
            }
        }
    }
    return true;
}

// A contact is only as stiff as the lighter of its bodies makes it.
static double resting_depth(const auditor *audit, const census_body *body,
                            const census_overlap *overlap) {
    const census_body *holder = &audit->after.bodies.items[overlap->other.body.index];
    double hz = audit->settings.hz;
    double fall = length_of(audit->settings.gravity) * fabsf(body->def.gravity_scale) / (hz * hz);
    double load =
        body_is(holder, PHYS_BODY_DYNAMIC) ? (double)body->mass.mass / holder->mass.mass : 0;
    return RESTING_DEPTH + RESTING_FALLS * fall * (1 + load);
}

static bool check_body(auditor *audit, size_t slot) {
    const census_body *body = &audit->after.bodies.items[slot];
    const census_overlap *deepest = deepest_overlap(&audit->after, body);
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
        audit, INVARIANT_INSIDE, "%s has been %.3g m inside %s for %u steps, with room to leave",
        audit_collider_name(audit, 0, body->def.user, collider), other->penetration,
        audit_collider_name(audit, 1, other->body_user, other->collider_user), past->stuck_for);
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
