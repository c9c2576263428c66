// Which dynamic bodies could affect each other in a step, and what supported them.
#include "audit/auditor.h"

// Less overlap than this moves nothing far when it is removed (m).
#define SLIGHT_DEPTH 0.001

// Unit vectors with a greater dot product are the same but for rounding.
#define PARALLEL 0.999999

island *island_of(auditor *audit, size_t slot) {
    island *islands = audit->islands.items;
    while (islands[slot].parent != slot) {
        slot = islands[slot].parent = islands[islands[slot].parent].parent;
    }
    return &islands[slot];
}

static bool is_dynamic(const auditor *audit, phys_body_id id) {
    return id.generation != 0 && body_is(&audit->after.bodies.items[id.index], PHYS_BODY_DYNAMIC);
}

// ---- Forces and impulses

dvec3 applied_force(const auditor *audit, size_t slot) {
    const sample_body *body = &audit->before.bodies.items[slot];
    return dvec3_add_scaled(audit->histories.items[slot].given.force,
                            dvec3_of(audit->settings.gravity),
                            (double)body->mass.mass * body->def.gravity_scale);
}

dvec3 constraint_impulse(const auditor *audit, size_t slot) {
    const sample_body *before = &audit->before.bodies.items[slot];
    dvec3 change = dvec3_sub(dvec3_of(audit->after.bodies.items[slot].def.velocity),
                             dvec3_of(before->def.velocity));
    return dvec3_add_scaled(dvec3_scale(change, before->mass.mass), applied_force(audit, slot),
                            -audit->dt);
}

// ---- Supports

double support_speed(const auditor *audit, const constraint *link) {
    if (!link->support || link->other.generation == 0) {
        return 0;
    }
    const sample *moments[] = {&audit->before, &audit->after};
    double speed = 0;
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        const sample_body *own = &moments[i]->bodies.items[link->body];
        const sample_body *other = &moments[i]->bodies.items[link->other.index];
        double lever = own->reach;
        if (link->joint) {
            lever = dvec3_distance(own->centre, dvec3_of(link->joint->def.anchor)) +
                    dvec3_distance(dvec3_of(link->joint->def.anchor),
                                   dvec3_of(link->joint->def.anchor_b));
        }
        speed =
            greater(speed, dvec3_length(velocity_at(other, own->centre)) +
                               length_of(other->def.angular_velocity) * greater(lever, own->reach));
    }
    return speed + audit->histories.items[link->other.index].given.walk_speed;
}

bool supports_translate(const auditor *audit, const island *whole, dvec3 *velocity) {
    bool first = whole->locks == 0;
    *velocity = (dvec3){0};
    FOR_CONSTRAINTS(link, audit, whole) {
        if (!link->support) {
            continue;
        }
        dvec3 own = {0};
        if (link->other.generation != 0) {
            const phys_body_def *def = &audit->before.bodies.items[link->other.index].def;
            if (length_of(def->angular_velocity) > 0 ||
                audit->histories.items[link->other.index].given.walk_speed > 0) {
                return false;
            }
            own = dvec3_of(def->velocity);
        }
        if (!first && dvec3_distance(own, *velocity) > 0) {
            return false;
        }
        *velocity = own;
        first = false;
    }
    return true;
}

// Whether a body is over one face of a box, further from its edges than it reaches and travels. It
// can then meet nothing of the box but that face, unless it has been put right through it.
static bool is_over_face(const auditor *audit, const constraint *link, dvec3 *normal) {
    const phys_event *pair = link->contact ? link->contact : link->old_contact;
    bool box_first = same_body(pair->self.body, link->other);
    sample_collider box =
        sample_read_collider(audit->world, (box_first ? pair->self : pair->other).collider);
    if (box.def.shape.type != PHYS_SHAPE_BOX) {
        return false;
    }
    const sample_body *body = &audit->after.bodies.items[link->body];
    const island *whole = &audit->islands.items[audit->islands.items[link->body].parent];
    double margin = body->reach + whole->overlap + SOFT_DEPTH +
                    (whole->top_speed + whole->support_speed) * audit->dt;
    dvec3 at =
        dvec3_unrotate(box.pose.rotation, dvec3_sub(body->centre, dvec3_of(box.pose.position)));
    phys_vec3 half = box.def.shape.half_extents;
    dvec3 out = {fabs(at.x) - half.x, fabs(at.y) - half.y, fabs(at.z) - half.z};
    dvec3 face = {out.x > 0 ? copysign(1, at.x) : 0, out.y > 0 ? copysign(1, at.y) : 0,
                  out.z > 0 ? copysign(1, at.z) : 0};
    *normal = dvec3_rotate(box.pose.rotation, face);
    bool pierces = pair->penetration >= 2 * lesser(half.x, lesser(half.y, half.z));
    return !pierces && (out.x < -margin) + (out.y < -margin) + (out.z < -margin) == 2 &&
           dvec3_dot(*normal, dvec3_of(pair->normal)) * (box_first ? 1 : -1) > PARALLEL;
}

bool supports_are_plane(const auditor *audit, const island *whole, dvec3 *normal,
                        double *friction) {
    dvec3 velocity;
    bool first = true;
    *friction = 0;
    FOR_CONSTRAINTS(link, audit, whole) {
        if (!link->support) {
            continue;
        }
        dvec3 own;
        if (link->joint || link->wheel || !is_over_face(audit, link, &own) ||
            (!first && dvec3_dot(own, *normal) < PARALLEL)) {
            return false;
        }
        *normal = own;
        *friction = greater(*friction, surface_of(audit, link).friction);
        first = false;
    }
    // What a lock bears cannot be told from what the plane does, unless they are square.
    return !first && supports_translate(audit, whole, &velocity) &&
           dvec3_length(dvec3_without(*normal, whole->locks)) > PARALLEL;
}

// ---- Finding them

static void unite(auditor *audit, uint32_t a, uint32_t b) {
    island *first = island_of(audit, a), *second = island_of(audit, b);
    first->parent = second->parent = (first < second ? first : second)->parent;
}

static bool is_disabled(const auditor *audit, phys_body_id id) {
    return id.generation != 0 && !audit->after.bodies.items[id.index].def.enabled;
}

// Lists a constraint between two bodies of any types; `b` may be the world.
static bool connect(auditor *audit, phys_body_id a, phys_body_id b, constraint link) {
    if (!is_dynamic(audit, a)) {
        return !is_dynamic(audit, b) || connect(audit, b, a, link);
    }
    link.body = a.index;
    link.other = b;
    link.support = !is_dynamic(audit, b);
    if (!link.support) {
        unite(audit, a.index, b.index);
    }
    return is_disabled(audit, b) || ARRAY_PUSH(audit->unsorted, link);
}

// A dynamic body of one of a gear's joints; none if it has none.
static phys_body_id geared_body(const auditor *audit, const sample_joint *gear, size_t side) {
    const phys_joint_def *def = &sample_find_joint(&audit->before, gear->def.joints[side])->def;
    return is_dynamic(audit, def->a)   ? def->a
           : is_dynamic(audit, def->b) ? def->b
                                       : (phys_body_id){0};
}

island *island_of_gear(auditor *audit, const sample_joint *gear) {
    phys_body_id first = geared_body(audit, gear, 0), second = geared_body(audit, gear, 1);
    if (first.generation != 0 && second.generation != 0) {
        unite(audit, first.index, second.index);
    }
    first = first.generation != 0 ? first : second;
    return first.generation != 0 ? island_of(audit, first.index) : NULL;
}

static bool connect_wheels(auditor *audit, const sample_body *body) {
    bool room = true;
    for (uint32_t i = 0; room && i < body->wheel_count; i++) {
        const sample_wheel *wheel = &audit->after.wheels.items[body->first_wheel + i];
        phys_body_id ground = phys_collider_body(audit->world, wheel->state.ground);
        room = ground.generation == 0 ||
               connect(audit, body->id, ground, (constraint){.wheel = wheel});
    }
    return room;
}

static bool is_solid(const tracked_pair *entry) {
    return entry && !entry->removed && entry->pair.kind == PHYS_EVENT_COLLISION_STAY;
}

static bool connect_all(auditor *audit) {
    bool room = true;
    audit->unsorted.count = 0;
    for (size_t i = 0; room && i < audit->touching.count; i++) {
        const tracked_pair *now = &audit->touching.items[i];
        const tracked_pair *old = events_find(&audit->touched, &now->pair);
        constraint link = {.contact = &now->pair, .old_contact = is_solid(old) ? &old->pair : NULL};
        room = !is_solid(now) || connect(audit, now->pair.self.body, now->pair.other.body, link);
    }
    for (size_t i = 0; room && i < audit->touched.count; i++) {
        const tracked_pair *old = &audit->touched.items[i];
        room = !is_solid(old) || is_solid(events_find(&audit->touching, &old->pair)) ||
               connect(audit, old->pair.self.body, old->pair.other.body,
                       (constraint){.old_contact = &old->pair});
    }
    for (size_t i = 0; room && i < audit->before.joints.count; i++) {
        const sample_joint *joint = &audit->before.joints.items[i];
        if (joint->def.type == PHYS_JOINT_GEAR) {
            island_of_gear(audit, joint);
        } else {
            room = connect(audit, joint->def.a, joint->def.b, (constraint){.joint = joint});
        }
    }
    for (size_t i = 0; room && i < audit->after.bodies.count; i++) {
        room = connect_wheels(audit, &audit->after.bodies.items[i]);
    }
    return room && ARRAY_RESERVE(audit->constraints, audit->unsorted.count + 1);
}

static void add_constraint(auditor *audit, const constraint *link) {
    island *whole = island_of(audit, link->body);
    uint32_t place = whole->first_constraint + whole->constraint_count++;
    audit->constraints.items[place] = *link;
    whole->supports += link->support;
    whole->jointed |= link->joint || link->wheel;
    whole->support_speed = greater(whole->support_speed, support_speed(audit, link));
    whole->driven |= whole->support_speed > 0;
    const uint32_t sides[] = {link->body, link->other.index};
    for (size_t i = 0; i < (link->support ? 1 : 2); i++) {
        island *own = &audit->islands.items[sides[i]];
        own->own_constraints++;
        own->own_supports += link->support;
        own->own_constraint = place;
    }
}

// A counting sort, by island.
static void sort_constraints(auditor *audit) {
    for (size_t i = 0; i < audit->unsorted.count; i++) {
        island_of(audit, audit->unsorted.items[i].body)->constraint_count++;
    }
    uint32_t total = 0;
    FOR_ISLANDS(whole, audit) {
        whole->first_constraint = total;
        total += whole->constraint_count;
        whole->constraint_count = 0;
    }
    for (size_t i = 0; i < audit->unsorted.count; i++) {
        add_constraint(audit, &audit->unsorted.items[i]);
    }
}

static void add_body(auditor *audit, uint32_t slot) {
    const sample_body *before = &audit->before.bodies.items[slot];
    const sample_body *after = &audit->after.bodies.items[slot];
    const inputs *given = &audit->histories.items[slot].given;
    island *whole = island_of(audit, slot), *own = &audit->islands.items[slot];
    own->parent = whole->parent;
    if (own != whole) {
        own->next = whole->next;
        whole->next = slot;
    }
    whole->size++;
    whole->locks |= before->def.lock_position;
    whole->driven |= dvec3_length(given->force) + dvec3_length(given->torque) > 0;
    whole->mass += before->mass.mass;
    whole->energy_before += kinetic_energy(before);
    whole->energy_after += kinetic_energy(after);
    whole->load += dvec3_length(applied_force(audit, slot));

    dvec3 impulse = constraint_impulse(audit, slot);
    dvec3 spin = dvec3_sub(angular_momentum(after), angular_momentum(before));
    double lever = dvec3_distance(before->centre, audit->before.bodies.items[whole->parent].centre);
    whole->impulse = dvec3_add(whole->impulse, impulse);
    whole->impulses += dvec3_length(impulse);
    whole->moments += dvec3_length(dvec3_add_scaled(spin, given->torque, -audit->dt)) +
                      lever * dvec3_length(impulse);

    double rate =
        greater(length_of(before->def.angular_velocity), length_of(after->def.angular_velocity));
    whole->turn = greater(whole->turn, rate * audit->substep);
    whole->top_speed = greater(whole->top_speed, greater(top_speed(before), top_speed(after)));
}

static void add_overlap(auditor *audit, const sample_overlap *overlap) {
    phys_body_id a = audit->before.colliders.items[overlap->collider].body, b = overlap->other.body;
    if (!overlap->pushes || !is_dynamic(audit, a)) {
        return;
    }
    island *whole = island_of(audit, a.index);
    double depth = overlap->other.penetration;
    bool placed = audit->histories.items[a.index].given.placed ||
                  audit->histories.items[b.index].given.placed;
    // For a mesh or a compound, the way out of a deep overlap may be longer than any one depth.
    double shift = depth + (depth > SOFT_DEPTH ? 2 * audit->before.bodies.items[a.index].reach : 0);
    whole->overlap += shift;
    whole->intrusion += greater((placed ? shift : depth) - SOFT_DEPTH, 0);
    whole->overlapped |= depth >= SLIGHT_DEPTH;
    whole->intruded |= depth >= SLIGHT_DEPTH && placed;
}

bool islands_find(auditor *audit) {
    size_t count = audit->after.bodies.count;
    if (!ARRAY_RESERVE(audit->islands, count + 1)) {
        return audit_out_of_memory(audit);
    }
    audit->islands.count = count;
    for (uint32_t i = 0; i < count; i++) {
        audit->islands.items[i] = (island){.parent = i};
    }
    if (!connect_all(audit)) {
        return audit_out_of_memory(audit);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (body_is(&audit->after.bodies.items[i], PHYS_BODY_DYNAMIC)) {
            add_body(audit, i);
        }
    }
    sort_constraints(audit);
    for (size_t i = 0; i < audit->before.overlaps.count; i++) {
        add_overlap(audit, &audit->before.overlaps.items[i]);
    }
    return true;
}
