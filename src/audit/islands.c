// Which dynamic bodies could affect each other in a step, and what acted on them from outside.
#include "audit/auditor.h"

// Less overlap than this moves nothing far when it is removed (m).
#define SLIGHT_DEPTH 0.001

// Contacts and joints are stiff springs: what was forced into them comes out within this time (s),
// and this many steps.
#define SETTLING_TIME 0.5
enum { SETTLING_STEPS = 30 };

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

static bool is_moving(const auditor *audit, phys_body_id id) {
    const phys_body_def *def = &audit->after.bodies.items[id.index].def;
    return def->type == PHYS_BODY_KINEMATIC &&
           (audit->histories.items[id.index].pushed ||
            length_of(def->velocity) + length_of(def->angular_velocity) > 0);
}

// Ties two bodies of any types; `b` may be the world. Returns the entry of one that is dynamic.
static island *tie(auditor *audit, phys_body_id a, phys_body_id b) {
    if (!is_dynamic(audit, a)) {
        return is_dynamic(audit, b) ? tie(audit, b, a) : NULL;
    }
    island *own = &audit->islands.items[a.index];
    if (is_dynamic(audit, b)) {
        island *first = island_of(audit, a.index), *second = island_of(audit, b.index);
        first->parent = second->parent = (first < second ? first : second)->parent;
    } else {
        own->anchored = true;
        own->driven |= b.generation != 0 && is_moving(audit, b);
    }
    return own;
}

static bool is_past_limits(const sample_joint *joint) {
    const phys_joint_def *def = &joint->def;
    double value = def->type == PHYS_JOINT_SLIDER ? joint->state.travel : joint->state.angle;
    if (def->type == PHYS_JOINT_DISTANCE) {
        value = dvec3_length(dvec3_sub(dvec3_of(def->anchor), dvec3_of(def->anchor_b)));
    }
    return def->limits.enabled &&
           (value < def->limits.min - 0.01 || value > def->limits.max + 0.01);
}

static void tie_joint(auditor *audit, const sample_joint *joint) {
    const phys_joint_def *def = &joint->def;
    island *own = tie(audit, def->a, def->b);
    const phys_body_id sides[] = {def->a, def->b};
    for (size_t i = 0; i < COUNT_OF(sides) && sides[i].generation != 0; i++) {
        history *past = &audit->histories.items[sides[i].index];
        past->strained |= is_moving(audit, sides[i]);
        if (own) {
            own->strained |= past->strained;
        }
    }
    if (own) {
        own->jointed = true;
        own->driven |= def->spring.enabled || is_past_limits(joint);
        if (def->motor.enabled) {
            own->motor_work +=
                fabs((double)def->motor.max_force * def->motor.speed) / audit->settings.hz;
        }
    }
}

static void tie_overlap(auditor *audit, const sample_overlap *overlap) {
    if (!overlap->pushes || overlap->other.penetration < SLIGHT_DEPTH) {
        return;
    }
    phys_body_id a = audit->before.colliders.items[overlap->collider].body, b = overlap->other.body;
    island *own = tie(audit, a, b);
    if (own) {
        own->overlapped = true;
        own->intruded |=
            audit->histories.items[a.index].placed || audit->histories.items[b.index].placed;
    }
}

static void gather(auditor *audit, size_t slot) {
    const island *own = &audit->islands.items[slot];
    island *whole = island_of(audit, slot);
    whole->size++;
    whole->jointed |= own->jointed;
    whole->overlapped |= own->overlapped;
    whole->intruded |= own->intruded;
    whole->driven |= own->driven || audit->histories.items[slot].pushed;
    whole->strained |= own->strained;
    whole->motor_work += own == whole ? 0 : own->motor_work;
}

// A joint that is pulled apart is a spring of unknown energy. That may last for good, if an edit or
// a kinematic body has left a wall between its two ends.
static void remember(auditor *audit, size_t slot) {
    const island *whole = island_of(audit, slot);
    history *past = &audit->histories.items[slot];
    past->strained = whole->jointed && (whole->strained || whole->intruded);
    if (whole->driven || whole->strained || (whole->jointed && whole->intruded) || audit->resumed) {
        past->unsettled = SETTLING_STEPS + (uint32_t)(SETTLING_TIME * audit->settings.hz);
    } else if (past->unsettled > 0) {
        past->unsettled--;
    }
}

bool islands_find(auditor *audit) {
    size_t count = audit->after.bodies.count;
    if (!ARRAY_RESERVE(audit->islands, count)) {
        return audit_out_of_memory(audit);
    }
    for (uint32_t i = 0; i < count; i++) {
        audit->islands.items[i] = (island){.parent = i};
    }
    for (size_t i = 0; i < audit->touching.count; i++) {
        const phys_event *pair = &audit->touching.items[i].pair;
        if (pair->kind == PHYS_EVENT_COLLISION_STAY) {
            tie(audit, pair->self.body, pair->other.body);
        }
    }
    for (size_t i = 0; i < audit->before.joints.count; i++) {
        tie_joint(audit, &audit->before.joints.items[i]);
    }
    for (size_t i = 0; i < audit->before.overlaps.count; i++) {
        tie_overlap(audit, &audit->before.overlaps.items[i]);
    }

    const sample_body *bodies = audit->after.bodies.items;
    for (size_t i = 0; i < count; i++) {
        gather(audit, i);
    }
    for (size_t i = 0; i < count; i++) {
        if (body_is(&bodies[i], PHYS_BODY_DYNAMIC)) {
            remember(audit, i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        island_of(audit, i)->driven |=
            body_is(&bodies[i], PHYS_BODY_DYNAMIC) && audit->histories.items[i].unsettled > 0;
    }
    return true;
}
