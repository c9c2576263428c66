#include "audit/auditor.h"

enum { MOST_NAMED = 4 };

const char *invariant_name(invariant which) {
    static const char *const names[] = {"none",   "finite", "structure", "events", "touch",
                                        "tunnel", "sheet",  "inside",    "limit",  "joint",
                                        "sleep",  "energy", "momentum"};
    return names[which];
}

// ---- Failing

bool audit_fail(auditor *audit, invariant which, const char *format, ...) {
    if (audit->result != OUTCOME_OK) {
        return false;
    }
    text cause = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    audit->result = OUTCOME_FAILED;
    audit->broken = which;
    diagnostics_add(audit->faults, audit->result, audit->path, (position){0},
                    "frame %u: invariant \"%s\" failed: %s", run_frame(audit->run),
                    invariant_name(which), text_string(&cause));
    text_free(&cause);
    return false;
}

bool audit_out_of_memory(auditor *audit) {
    if (audit->result == OUTCOME_OK) {
        audit->result = OUTCOME_SYSTEM;
        diagnostics_add(audit->faults, audit->result, audit->path, (position){0},
                        "stopped at frame %u: out of memory", run_frame(audit->run));
    }
    return false;
}

const char *audit_body_name(auditor *audit, int side, const sample_body *body) {
    return run_body_name(audit->run, body->def.user, &audit->names[side]);
}

const char *audit_collider_name(auditor *audit, int side, uint64_t body, uint64_t collider) {
    return run_collider_name(audit->run, body, collider, &audit->names[side]);
}

const char *audit_island_name(auditor *audit, const island *whole) {
    text *names = &audit->names[1];
    text_truncate(names, 0);
    uint32_t named = 0;
    for (size_t i = whole->parent; i < audit->islands.count && named < MOST_NAMED; i++) {
        if (island_of(audit, i) == whole) {
            text_format(names, "%s%s", named++ > 0 ? ", " : "",
                        audit_body_name(audit, 0, &audit->after.bodies.items[i]));
        }
    }
    if (whole->size > named) {
        text_format(names, " and %u more", whole->size - named);
    }
    return text_string(names);
}

// ---- Finite numbers, and the world's own records

static bool are_finite(phys_vec3 a, phys_vec3 b, float c, float d) {
    return isfinite(length_of(a) + length_of(b) + c + d);
}

static bool finite_check(auditor *audit) {
    for (size_t i = 0; i < audit->after.bodies.count; i++) {
        const sample_body *body = &audit->after.bodies.items[i];
        phys_quat q = body->def.rotation;
        if (!are_finite(body->def.position, body->def.velocity, q.x, q.y) ||
            !are_finite(body->def.position, body->def.angular_velocity, q.z, q.w)) {
            return audit_fail(audit, INVARIANT_FINITE, "the state of %s is not finite",
                              audit_body_name(audit, 0, body));
        }
    }
    for (size_t i = 0; i < audit->after.joints.count; i++) {
        const sample_joint *joint = &audit->after.joints.items[i];
        const phys_joint_state *state = &joint->state;
        if (!are_finite(state->force, state->torque, state->angle, state->travel)) {
            return audit_fail(audit, INVARIANT_FINITE, "a reading of the joint %s is not finite",
                              run_joint_name(audit->run, joint->def.user));
        }
    }
    for (size_t i = 0; i < audit->after.wheels.count; i++) {
        const phys_wheel_state *state = &audit->after.wheels.items[i].state;
        if (!are_finite(state->pose.position, state->normal, state->spin, state->load)) {
            return audit_fail(audit, INVARIANT_FINITE, "the state of a wheel is not finite");
        }
    }
    size_t count;
    const phys_event *events = simulation_events(audit->sim, &count);
    for (const phys_event *event = events; count > 0; count--, event++) {
        if (!are_finite(event->point, event->normal, event->penetration + event->speed,
                        event->impulse)) {
            return audit_fail(
                audit, INVARIANT_FINITE, "the %s of %s and %s is not finite",
                phys_event_kind_name(event->kind),
                audit_collider_name(audit, 0, event->self.body_user, event->self.collider_user),
                audit_collider_name(audit, 1, event->other.body_user, event->other.collider_user));
        }
    }
    return true;
}

static bool structure_check(auditor *audit) {
    const char *fault;
    phys_status status = simulation_validate(audit->sim, &fault);
    if (status == PHYS_ERROR_MEMORY) {
        return audit_out_of_memory(audit);
    }
    return status == PHYS_OK || audit_fail(audit, INVARIANT_STRUCTURE, "%s", fault);
}

// ---- Following the world

// Whether the engine reports all that the budgets of work and momentum are made from.
static bool reports_loads(const auditor *audit) {
    const engine *chosen = run_engine(audit->run);
    return engine_has(chosen, FEATURE_IMPULSES) &&
           (run_joint_count(audit->run) == 0 || engine_has(chosen, FEATURE_JOINT_FORCES));
}

static bool check_mechanics(auditor *audit) {
    if (!reports_loads(audit)) {
        return true;
    }
    size_t joints = audit->before.joints.count;
    if (joints > 0 &&
        !joints_reserve(audit, (size_t)audit->before.joints.items[joints - 1].id.index + 1)) {
        return false;
    }
    joints_measure(audit);
    surfaces_measure(audit);
    wheels_measure(audit);
    if (!fluids_measure(audit)) {
        return false;
    }
    drag_measure(audit);
    // A saved run does not say which forces were waiting for its next step.
    return limit_check(audit) && sleep_check(audit) &&
           (audit->resumed || (energy_check(audit) && momentum_check(audit)));
}

static void look_for_jams(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        dvec3 velocity;
        bool pressed = !supports_translate(audit, whole, &velocity) &&
                       (whole->intrusion > 0 || whole->joint_error > LIMIT_LENGTH);
        audit->jammed |= whole->supports > 1 && (pressed || whole->misfit > 0);
    }
}

static bool check_step(auditor *audit) {
    if (!sample_take(&audit->after, audit->sim) ||
        !sample_find_overlaps(&audit->after, audit->world, &audit->before)) {
        return audit_out_of_memory(audit);
    }
    audit->settings = phys_world_get_def(audit->world);
    // Many engines find contacts as a step begins, and so report an overlap a frame late.
    bool is_ours = !run_engine(audit->run);
    if (!edits_reserve(audit, audit->after.bodies.count) || !finite_check(audit)) {
        return false;
    }
    edits_follow_walkers(audit);
    bool sound = structure_check(audit) && events_check(audit) &&
                 (!is_ours || touch_check(audit)) && islands_find(audit) && tunnel_check(audit) &&
                 sheet_check(audit) && check_mechanics(audit) && inside_check(audit);
    if (sound) {
        look_for_jams(audit);
    }
    edits_forget(audit);
    // A joint that breaks lets its bodies collide.
    audit->edited = audit->after.joints.count != audit->before.joints.count;
    audit->resumed = false;
    return sound;
}

static void observe(const phys_world *world, const phys_edit *edit, void *context) {
    (void)world;
    auditor *audit = context;
    if (audit->result != OUTCOME_OK) {
        return;
    }
    if (edit->kind == PHYS_EDIT_STEP) {
        check_step(audit);
    } else {
        edits_note(audit, edit);
    }
}

static bool prepare(auditor *audit) {
    if (audit->edited) {
        bool room = sample_take(&audit->before, audit->sim) &&
                    sample_find_overlaps(&audit->before, audit->world, &audit->before);
        return room ? edits_check(audit) : audit_out_of_memory(audit);
    }
    sample old = audit->before;
    audit->before = audit->after;
    audit->after = old;
    audit->edited = true; // Until a step fills `after` again.
    return true;
}

outcome audit_advance(auditor *audit) {
    outcome played = prepare(audit) ? run_advance(audit->run) : OUTCOME_OK;
    return outcome_worst(played, audit->result);
}

invariant audit_broken(const auditor *audit) { return audit->broken; }

bool audit_saw_jam(const auditor *audit) { return audit->jammed; }

outcome audit_open(auditor **out, runner *run, const char *path, diagnostics *faults) {
    phys_world *world = run_world(run);
    phys_world_def settings = phys_world_get_def(world);
    auditor first = {.run = run,
                     .sim = run_simulation(run),
                     .world = world,
                     .path = path,
                     .faults = faults,
                     .settings = settings,
                     .dt = 1 / (double)settings.hz,
                     .substep = 1 / ((double)settings.hz * settings.substeps),
                     .edited = true,
                     .lulling = true,
                     .resumed = phys_world_get_stats(world).steps > 0};
    *out = malloc(sizeof first);
    if (!*out) {
        audit_out_of_memory(&first);
        return OUTCOME_SYSTEM;
    }
    **out = first;
    if (!events_begin(*out)) {
        audit_close(*out);
        *out = NULL;
        return OUTCOME_SYSTEM;
    }
    simulation_observe(first.sim, observe, *out);
    return OUTCOME_OK;
}

void audit_close(auditor *audit) {
    if (!audit) {
        return;
    }
    simulation_observe(audit->sim, NULL, NULL);
    sample_free(&audit->before);
    sample_free(&audit->after);
    free(audit->touching.items);
    free(audit->touched.items);
    free(audit->stays.items);
    free(audit->histories.items);
    free(audit->islands.items);
    free(audit->constraints.items);
    free(audit->unsorted.items);
    free(audit->joints.items);
    free(audit->colliders.items);
    text_free(&audit->names[0]);
    text_free(&audit->names[1]);
    free(audit);
}
