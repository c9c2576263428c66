// What scripts and walkers do between steps. An edit's own work is taken as given: a step is judged
// from the state that the edits left, and from the forces that they applied.
#include "audit/auditor.h"

bool edits_reserve(auditor *audit, size_t bodies) {
    while (audit->histories.count < bodies) {
        if (!ARRAY_PUSH(audit->histories, (history){.given.placed = true})) {
            return audit_out_of_memory(audit);
        }
    }
    return true;
}

static void note_force(const auditor *audit, inputs *given, const phys_edit *edit) {
    sample_body body = sample_read_body(audit->world, edit->body);
    dvec3 value = dvec3_of(edit->vector);
    if (body.def.type != PHYS_BODY_DYNAMIC) {
        return;
    }
    if (edit->kind == PHYS_EDIT_BODY_TORQUE) {
        given->torque = dvec3_add(given->torque, value);
        return;
    }
    given->force = dvec3_add(given->force, value);
    if (edit->point) {
        dvec3 lever = dvec3_sub(dvec3_of(*edit->point), body.centre);
        given->torque = dvec3_add(given->torque, dvec3_cross(lever, value));
    }
}

// A walker goes as fast as it wants to, plus as fast as its support or a slope carries it.
static void note_walk(auditor *audit, inputs *given, const phys_edit *edit) {
    sample_body now = sample_read_body(audit->world, edit->body);
    double speed = length_of(edit->slide_def->velocity);
    if (edit->body.index < audit->after.bodies.count) {
        const sample_body *old = &audit->after.bodies.items[edit->body.index];
        speed += dvec3_distance(now.centre, old->centre) * audit->settings.hz;
    }
    given->walk_speed += speed;
    audit->walk_speed = greater(audit->walk_speed, given->walk_speed);
}

static void note_body(auditor *audit, history *past, const phys_edit *edit) {
    switch (edit->kind) {
    case PHYS_EDIT_BODY_CREATE: *past = (history){.given.placed = true}; break;
    case PHYS_EDIT_BODY_SLIDE: note_walk(audit, &past->given, edit); break;
    case PHYS_EDIT_BODY_FORCE:
    case PHYS_EDIT_BODY_TORQUE: note_force(audit, &past->given, edit); return;
    case PHYS_EDIT_BODY_TYPE: past->given.placed = past->given.retyped = true; break;
    case PHYS_EDIT_BODY_POSE:
    case PHYS_EDIT_COLLIDER_CREATE:
    case PHYS_EDIT_COLLIDER_FILTER:
    case PHYS_EDIT_COLLIDER_TRIGGER: past->given.placed = true; break;
    default: break;
    }
    past->given.edited = true;
}

void edits_note(auditor *audit, const phys_edit *edit) {
    if (edit->kind == PHYS_EDIT_BODY_REMOVE || edit->kind == PHYS_EDIT_COLLIDER_REMOVE) {
        events_note_removal(audit, edit);
    }
    if (edit->kind == PHYS_EDIT_JOINT_CREATE) {
        joints_note_creation(audit, edit->joint, true);
    }
    if (phys_body_exists(audit->world, edit->body) &&
        edits_reserve(audit, (size_t)edit->body.index + 1)) {
        note_body(audit, &audit->histories.items[edit->body.index], edit);
    }
}

// Only a walker changes the velocity of a body that no edit names. Its work is at most its speed
// times the impulse.
bool edits_check(auditor *audit) {
    for (size_t i = 0; i < audit->after.bodies.count && i < audit->before.bodies.count; i++) {
        const sample_body *old = &audit->after.bodies.items[i];
        const sample_body *now = &audit->before.bodies.items[i];
        if (!body_is(now, PHYS_BODY_DYNAMIC) || !same_body(old->id, now->id) ||
            audit->histories.items[i].given.edited) {
            continue;
        }
        double impulse = now->mass.mass *
                         dvec3_distance(dvec3_of(now->def.velocity), dvec3_of(old->def.velocity));
        double gain = kinetic_energy(now) - kinetic_energy(old);
        double allowed = audit->walk_speed * impulse + ENERGY_SHARE * kinetic_energy(old) +
                         0.5 * now->mass.mass * ENERGY_SPEED * ENERGY_SPEED;
        if (gain > allowed) {
            return audit_fail(audit, INVARIANT_ENERGY,
                              "%s gained %.4g J between steps, and walkers can give it %.4g J",
                              audit_body_name(audit, 0, now), gain, allowed);
        }
    }
    return true;
}
