#include "audit/sample.h"

sample_collider sample_read_collider(const phys_world *world, phys_collider_id id) {
    sample_collider collider = {
        .id = id, .body = phys_collider_body(world, id), .def = phys_collider_def_default()};
    phys_collider_get_def(world, id, &collider.def);
    phys_collider_get_pose(world, id, &collider.pose);
    return collider;
}

static bool take_body(sample *out, const phys_world *world, phys_body_id id) {
    while (out->bodies.count <= id.index) {
        if (!ARRAY_PUSH(out->bodies, (sample_body){0})) {
            return false;
        }
    }
    sample_body *body = &out->bodies.items[id.index];
    *body = (sample_body){
        .id = id, .def = phys_body_def_default(), .first_collider = (uint32_t)out->colliders.count};
    phys_body_get_def(world, id, &body->def);
    if (body->def.type == PHYS_BODY_STATIC) {
        return true;
    }
    phys_body_get_mass(world, id, &body->mass);
    uint32_t count = body->def.collider_count;
    if (!ARRAY_RESERVE(out->collider_ids, count) ||
        !ARRAY_RESERVE(out->colliders, out->colliders.count + count)) {
        return false;
    }
    phys_body_colliders(world, id, out->collider_ids.items, count);
    for (uint32_t i = 0; i < count; i++) {
        out->colliders.items[out->colliders.count++] =
            sample_read_collider(world, out->collider_ids.items[i]);
    }
    return true;
}

bool sample_take(sample *out, const phys_world *world) {
    phys_world_stats stats = phys_world_get_stats(world);
    out->bodies.count = out->colliders.count = out->overlaps.count = 0;
    if (!ARRAY_RESERVE(out->body_ids, stats.bodies) ||
        !ARRAY_RESERVE(out->joint_ids, stats.joints) || !ARRAY_RESERVE(out->joints, stats.joints)) {
        return false;
    }
    phys_world_bodies(world, out->body_ids.items, stats.bodies);
    for (uint32_t i = 0; i < stats.bodies; i++) {
        if (!take_body(out, world, out->body_ids.items[i])) {
            return false;
        }
    }
    out->joints.count = phys_world_joints(world, out->joint_ids.items, stats.joints);
    for (uint32_t i = 0; i < stats.joints; i++) {
        sample_joint *joint = &out->joints.items[i];
        joint->def = phys_joint_def_default();
        phys_joint_get_def(world, out->joint_ids.items[i], &joint->def);
        phys_joint_get_state(world, out->joint_ids.items[i], &joint->state);
    }
    return true;
}

bool sample_can_meet(const sample *joined, const sample_collider *a, const sample_collider *b) {
    if (same_body(a->body, b->body) || !(a->def.layer & b->def.mask) ||
        !(b->def.layer & a->def.mask)) {
        return false;
    }
    for (size_t i = 0; i < joined->joints.count && !a->def.trigger && !b->def.trigger; i++) {
        const phys_joint_def *joint = &joined->joints.items[i].def;
        if (!joint->collide && ((same_body(joint->a, a->body) && same_body(joint->b, b->body)) ||
                                (same_body(joint->a, b->body) && same_body(joint->b, a->body)))) {
            return false;
        }
    }
    return true;
}

static phys_shape ball_around_mesh(const phys_shape *mesh) {
    phys_mesh_def source = phys_mesh_source(mesh->mesh.data);
    double radius = 0;
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        double reach = dvec3_length(mesh_vertex(mesh, &source, i));
        radius = reach > radius ? reach : radius; // fmax() here crashes gcc 12 for aarch64.
    }
    return phys_shape_sphere((float)fmin(radius, PHYS_MAX_LENGTH));
}

bool sample_find_near(sample *room, const phys_world *world, const phys_shape *shape,
                      phys_pose pose) {
    phys_shape probe = shape_is_convex(shape) ? *shape : ball_around_mesh(shape);
    phys_hits hits = {0};
    do {
        if (!ARRAY_RESERVE(room->hits, (size_t)hits.count + 1)) {
            return false;
        }
        hits = (phys_hits){room->hits.items, (uint32_t)room->hits.capacity, 0};
        phys_world_overlap(world, &probe, pose, NULL, &hits);
    } while (hits.count > hits.capacity);
    room->hits.count = hits.count;
    return true;
}

static bool add_overlaps(sample *out, const phys_world *world, const sample *joined,
                         uint32_t index) {
    const sample_collider *own = &out->colliders.items[index];
    if (!sample_find_near(out, world, &own->def.shape, own->pose)) {
        return false;
    }
    for (size_t i = 0; i < out->hits.count; i++) {
        phys_hit hit = out->hits.items[i];
        sample_collider other = sample_read_collider(world, hit.collider);
        if (!sample_can_meet(joined, own, &other)) {
            continue;
        }
        if (!shape_is_convex(&own->def.shape)) {
            phys_shape_hit exact;
            if (!phys_shape_overlap(&other.def.shape, other.pose, &own->def.shape, own->pose,
                                    &exact)) {
                continue;
            }
            hit.normal = exact.normal;
            hit.penetration = -exact.distance;
        }
        bool pushes = !own->def.trigger && !other.def.trigger &&
                      (body_is(&out->bodies.items[own->body.index], PHYS_BODY_DYNAMIC) ||
                       body_is(&out->bodies.items[other.body.index], PHYS_BODY_DYNAMIC));
        if (!ARRAY_PUSH(out->overlaps, (sample_overlap){index, hit, pushes})) {
            return false;
        }
    }
    return true;
}

bool sample_find_overlaps(sample *out, const phys_world *world, const sample *joined) {
    out->overlaps.count = 0;
    for (size_t slot = 0; slot < out->bodies.count; slot++) {
        sample_body *body = &out->bodies.items[slot];
        body->first_overlap = (uint32_t)out->overlaps.count;
        for (uint32_t i = 0; body->def.type != PHYS_BODY_STATIC && i < body->def.collider_count;
             i++) {
            if (!add_overlaps(out, world, joined, body->first_collider + i)) {
                return false;
            }
        }
        body->overlap_count = (uint32_t)out->overlaps.count - body->first_overlap;
    }
    return true;
}

void sample_free(sample *old) {
    free(old->bodies.items);
    free(old->colliders.items);
    free(old->joints.items);
    free(old->overlaps.items);
    free(old->body_ids.items);
    free(old->collider_ids.items);
    free(old->joint_ids.items);
    free(old->hits.items);
}
