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
    given->walk_force = edit->slide_def->push_force +
                        edit->slide_def->mass * length_of(phys_world_get_def(audit->world).gravity);
}

// The step itself carries and shoves it, and it keeps the speed of a shove for a while.
void edits_follow_walkers(auditor *audit) {
    for (size_t i = 0; i < audit->after.bodies.count; i++) {
        history *past = &audit->histories.items[i];
        double speed = 0;
        if (past->given.walk_force > 0 || past->given.walk_speed > 0) {
            speed = past->given.walk_speed + dvec3_distance(audit->after.bodies.items[i].centre,
                                                            audit->before.bodies.items[i].centre) /
                                                 audit->dt;
            past->given.walk_speed = greater(speed, past->walked);
        }
        past->walked = speed;
    }
}

void edits_forget(auditor *audit) {
    for (size_t i = 0; i < audit->histories.count; i++) {
        history *past = &audit->histories.items[i];
        past->given = (inputs){0};
        past->lulled &= i < audit->after.bodies.count && audit->after.bodies.items[i].asleep;
    }
    audit->blasts = 0;
    audit->lulling = false;
    audit->modified = (surface){0};
}

static void note_body(auditor *audit, history *past, const phys_edit *edit) {
    switch (edit->kind) {
    case PHYS_EDIT_BODY_CREATE:
        *past = (history){.given.placed = true};
        audit->lulling |= edit->body_def->asleep;
        break;
    case PHYS_EDIT_BODY_ASLEEP:
        past->given.retyped = true;
        audit->lulling |= edit->flag;
        break;
    case PHYS_EDIT_BODY_SLIDE: note_walk(audit, &past->given, edit); break;
    case PHYS_EDIT_BODY_FORCE:
    case PHYS_EDIT_BODY_TORQUE: note_force(audit, &past->given, edit); return;
    case PHYS_EDIT_BODY_ENABLED:
    case PHYS_EDIT_BODY_TYPE: past->given.placed = past->given.retyped = true; break;
    case PHYS_EDIT_BODY_POSE:
    case PHYS_EDIT_COLLIDER_CREATE:
    case PHYS_EDIT_COLLIDER_UPDATE:
    case PHYS_EDIT_COLLIDER_FILTER:
    case PHYS_EDIT_COLLIDER_TRIGGER: past->given.placed = true; break;
    default: break;
    }
    past->given.edited = true;
}

static void note_modified(surface *most, const phys_contact_settings *contact) {
    most->friction = greater(most->friction, contact->friction);
    most->rolling_resistance = greater(most->rolling_resistance, contact->rolling_resistance);
    most->speed = greater(most->speed, length_of(contact->surface_velocity));
}

void edits_note(auditor *audit, const phys_edit *edit) {
    switch (edit->kind) {
    // These two come within a step, when the world may not be read.
    case PHYS_EDIT_PAIR_MODIFY: note_modified(&audit->modified, edit->contact); return;
    case PHYS_EDIT_PAIR_FILTER: return;
    case PHYS_EDIT_BODY_REMOVE:
    case PHYS_EDIT_COLLIDER_REMOVE: events_note_removal(audit, edit); break;
    case PHYS_EDIT_RADIAL_IMPULSE: audit->blasts += fabsf(edit->radial_impulse_def->impulse); break;
    case PHYS_EDIT_JOINT_CREATE:
        if (joints_reserve(audit, (size_t)edit->joint.index + 1)) {
            audit->joints.items[edit->joint.index] = (joint_history){0};
        }
        break;
    default: break;
    }
    audit->edited = true;
    if (phys_body_exists(audit->world, edit->body) &&
        edits_reserve(audit, (size_t)edit->body.index + 1)) {
        note_body(audit, &audit->histories.items[edit->body.index], edit);
    }
}

// Only a radial impulse speeds up a body that no edit names. One may have been stopped with its
// island, and woken since.
static bool check_unnamed(auditor *audit, const sample_body *old, const sample_body *now) {
    double change = dvec3_distance(dvec3_of(now->def.velocity), dvec3_of(old->def.velocity));
    double impulse =
        now->mass.mass * (audit->lulling ? lesser(change, length_of(now->def.velocity)) : change);
    double allowed = audit->blasts * (1 + LINEAR_SHARE) +
                     now->mass.mass * (TRIFLING_SPEED + rounding_at(now->def.velocity));
    return now->asleep || impulse <= allowed ||
           audit_fail(audit, INVARIANT_MOMENTUM,
                      "the momentum of %s changed by %.4g N s between steps, and radial impulses "
                      "allow %.4g N s",
                      audit_body_name(audit, 0, now), impulse, allowed);
}

bool edits_check(auditor *audit) {
    if (!edits_reserve(audit, audit->before.bodies.count)) {
        return false;
    }
    for (size_t i = 0; i < audit->before.bodies.count; i++) {
        const sample_body *now = &audit->before.bodies.items[i];
        const sample_body *old =
            i < audit->after.bodies.count ? &audit->after.bodies.items[i] : NULL;
        history *past = &audit->histories.items[i];
        bool known = old && same_body(old->id, now->id);
        past->lulled |=
            audit->lulling && now->asleep && (!known || !old->asleep || past->given.edited);
        if (known && body_is(now, PHYS_BODY_DYNAMIC) && !past->given.edited &&
            !check_unnamed(audit, old, now)) {
            return false;
        }
    }
    return true;
}
