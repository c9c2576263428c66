#include "audit/sample.h"

// A body with no solid collider weighs as a ball of this radius (m).
#define BARE_RADIUS 0.5

sample_collider sample_read_collider(const phys_world *world, phys_collider_id id) {
    sample_collider collider = {
        .id = id, .body = phys_collider_body(world, id), .def = phys_collider_def_default()};
    phys_collider_get_def(world, id, &collider.def);
    phys_collider_get_pose(world, id, &collider.pose);
    return collider;
}

sample_body sample_read_body(const phys_world *world, phys_body_id id) {
    sample_body body = {.id = id, .def = phys_body_def_default()};
    phys_body_get_def(world, id, &body.def);
    if (body.def.type != PHYS_BODY_STATIC) {
        phys_body_get_mass(world, id, &body.mass);
    }
    body.centre = dvec3_transform(body.def.position, body.def.rotation, dvec3_of(body.mass.centre));
    return body;
}

sample_joint sample_read_joint(const simulation *sim, phys_joint_id id) {
    sample_joint joint = {.id = id, .def = phys_joint_def_default()};
    phys_joint_get_def(sim->world, id, &joint.def);
    simulation_joint_state(sim, id, &joint.state);
    return joint;
}

static int compare_joints(const void *left, const void *right) {
    uint32_t a = ((const sample_joint *)left)->id.index,
             b = ((const sample_joint *)right)->id.index;
    return (a > b) - (a < b);
}

const sample_joint *sample_find_joint(const sample *moment, phys_joint_id id) {
    sample_joint wanted = {.id = id};
    const sample_joint *found = moment->joints.count > 0
                                    ? bsearch(&wanted, moment->joints.items, moment->joints.count,
                                              sizeof wanted, compare_joints)
                                    : NULL;
    return found && found->id.generation == id.generation ? found : NULL;
}

// Of a ball about the shape's origin that holds it.
static double bounding_radius(const phys_shape *shape) {
    switch (shape->type) {
    case PHYS_SHAPE_BOX: return length_of(shape->half_extents);
    case PHYS_SHAPE_SPHERE:
    case PHYS_SHAPE_CAPSULE: return widest_radius(shape) + shape->round.half_height;
    case PHYS_SHAPE_CYLINDER:
        return dvec3_length((dvec3){widest_radius(shape), shape->round.half_height, 0});
    default: break;
    }
    bool hull = shape->type == PHYS_SHAPE_HULL;
    phys_mesh_def source =
        hull ? phys_hull_surface(shape->hull) : phys_mesh_source(shape->mesh.data);
    double radius = 0;
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        dvec3 vertex = hull ? dvec3_of(source.vertices[i]) : mesh_vertex(shape, &source, i);
        radius = greater(radius, dvec3_length(vertex));
    }
    return radius;
}

static bool take_wheels(sample *out, const phys_world *world, sample_body *body) {
    phys_wheel_state states[PHYS_MAX_WHEELS];
    phys_wheel_def defs[PHYS_MAX_WHEELS];
    body->first_wheel = (uint32_t)out->wheels.count;
    body->wheel_count = phys_vehicle_wheels(world, body->id, states, defs, PHYS_MAX_WHEELS);
    body->controls = phys_vehicle_get_controls(world, body->id);
    for (uint32_t i = 0; i < body->wheel_count; i++) {
        const phys_wheel_def *wheel = &defs[i];
        double lever = dvec3_distance(dvec3_of(wheel->position), dvec3_of(body->mass.centre));
        body->reach =
            greater(body->reach, lever + wheel->travel + wheel->radius + 0.5 * wheel->width);
        if (!ARRAY_PUSH(out->wheels, (sample_wheel){*wheel, states[i]})) {
            return false;
        }
    }
    return true;
}

static bool take_body(sample *out, const simulation *sim, phys_body_id id) {
    const phys_world *world = sim->world;
    while (out->bodies.count <= id.index) {
        if (!ARRAY_PUSH(out->bodies, (sample_body){0})) {
            return false;
        }
    }
    sample_body *body = &out->bodies.items[id.index];
    *body = sample_read_body(world, id);
    body->first_collider = (uint32_t)out->colliders.count;
    if (body->def.type == PHYS_BODY_STATIC || !body->def.enabled) {
        body->def.collider_count = 0;
        return true;
    }
    phys_body_state state = {0};
    simulation_body_state(sim, id, &state);
    body->asleep = state.asleep;
    uint32_t count = body->def.collider_count;
    if (!ARRAY_RESERVE(out->collider_ids, count) ||
        !ARRAY_RESERVE(out->colliders, out->colliders.count + count)) {
        return false;
    }
    phys_body_colliders(world, id, out->collider_ids.items, count);
    for (uint32_t i = 0; i < count; i++) {
        sample_collider part = sample_read_collider(world, out->collider_ids.items[i]);
        out->colliders.items[out->colliders.count++] = part;
        if (body->def.type == PHYS_BODY_DYNAMIC && !part.def.trigger) {
            double offset = dvec3_distance(dvec3_of(part.def.offset), dvec3_of(body->mass.centre));
            body->reach = greater(body->reach, offset + bounding_radius(&part.def.shape));
        }
    }
    body->reach = body->reach > 0 ? body->reach : BARE_RADIUS;
    return body->def.type != PHYS_BODY_DYNAMIC || take_wheels(out, world, body);
}

// A joint is off while one of its bodies is disabled, and a gear while one of its joints is.
static bool is_in_force(const sample *moment, const simulation *sim, const phys_joint_def *def) {
    if (def->type != PHYS_JOINT_GEAR) {
        return moment->bodies.items[def->a.index].def.enabled &&
               (def->b.generation == 0 || moment->bodies.items[def->b.index].def.enabled);
    }
    sample_joint first = sample_read_joint(sim, def->joints[0]);
    sample_joint second = sample_read_joint(sim, def->joints[1]);
    return is_in_force(moment, sim, &first.def) && is_in_force(moment, sim, &second.def);
}

bool sample_take(sample *out, const simulation *sim) {
    const phys_world *world = sim->world;
    phys_world_stats stats = phys_world_get_stats(world);
    out->bodies.count = out->colliders.count = out->overlaps.count = 0;
    out->joints.count = out->wheels.count = 0;
    if (!ARRAY_RESERVE(out->body_ids, stats.bodies) ||
        !ARRAY_RESERVE(out->joint_ids, stats.joints) || !ARRAY_RESERVE(out->joints, stats.joints)) {
        return false;
    }
    phys_world_bodies(world, out->body_ids.items, stats.bodies);
    for (uint32_t i = 0; i < stats.bodies; i++) {
        if (!take_body(out, sim, out->body_ids.items[i])) {
            return false;
        }
    }
    phys_world_joints(world, out->joint_ids.items, stats.joints);
    for (uint32_t i = 0; i < stats.joints; i++) {
        sample_joint *joint = &out->joints.items[out->joints.count];
        *joint = sample_read_joint(sim, out->joint_ids.items[i]);
        out->joints.count += is_in_force(out, sim, &joint->def);
    }
    if (out->joints.count > 0) {
        qsort(out->joints.items, out->joints.count, sizeof(sample_joint), compare_joints);
    }
    return true;
}

bool sample_can_meet(const sample *joined, const sample_collider *a, const sample_collider *b) {
    if (same_body(a->body, b->body) || !(a->def.layer & b->def.mask) ||
        !(b->def.layer & a->def.mask) || (a->def.group != 0 && a->def.group == b->def.group)) {
        return false;
    }
    for (size_t i = 0; i < joined->joints.count && !a->def.trigger && !b->def.trigger; i++) {
        const phys_joint_def *joint = &joined->joints.items[i].def;
        if (!joint->collide && joint->type != PHYS_JOINT_GEAR &&
            ((same_body(joint->a, a->body) && same_body(joint->b, b->body)) ||
             (same_body(joint->a, b->body) && same_body(joint->b, a->body)))) {
            return false;
        }
    }
    return true;
}

bool sample_must_meet(const sample_collider *a, const sample_collider *b) {
    return a->def.trigger || b->def.trigger ||
           (length_of(a->def.one_way) + length_of(b->def.one_way) == 0 && !a->def.callbacks &&
            !b->def.callbacks);
}

bool sample_find_near(sample *room, const phys_world *world, const phys_shape *shape,
                      phys_pose pose) {
    phys_shape probe =
        shape_is_convex(shape)
            ? *shape
            : phys_shape_sphere((float)lesser(bounding_radius(shape), PHYS_MAX_LENGTH));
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
        if (!ARRAY_PUSH(out->overlaps,
                        (sample_overlap){index, hit, pushes, sample_must_meet(own, &other)})) {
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
        for (uint32_t i = 0; i < body->def.collider_count; i++) {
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
    free(old->wheels.items);
    free(old->overlaps.items);
    free(old->body_ids.items);
    free(old->collider_ids.items);
    free(old->joint_ids.items);
    free(old->hits.items);
}
