// Checking the engine after every step of a run, from outside: what --paranoid does.
//
// Each invariant holds in every scene, however hard it is on the engine. What a scene may bring
// about by rights, as a motor adds energy, is worked out from public state and allowed for.
#ifndef AUDIT_AUDIT_H
#define AUDIT_AUDIT_H

#include "run/run.h"

typedef enum invariant {
    INVARIANT_NONE,
    INVARIANT_FINITE,    // Every state, event and joint reading is a finite number.
    INVARIANT_STRUCTURE, // The world's records agree, and its trees agree with brute force.
    INVARIANT_EVENTS,    // Enters, stays and exits balance.
    INVARIANT_TOUCH,     // Colliders that overlap touch, and none that cannot meet.
    INVARIANT_TUNNEL,    // No dynamic body passes into or through a static solid.
    INVARIANT_SHEET,     // None works its way through one, over many steps.
    INVARIANT_INSIDE,    // No body stays inside a solid that it is free to leave.
    INVARIANT_LIMIT,     // No joint passes its limit, unless it is forced to.
    INVARIANT_JOINT,     // None comes apart, likewise.
    INVARIANT_SLEEP,     // No body sleeps where it would fall, slide or drift.
    INVARIANT_ENERGY,    // No island gains energy beyond the work that is done on it.
    INVARIANT_MOMENTUM,  // None gains or loses momentum that its supports cannot account for.
} invariant;

typedef struct auditor auditor;

// Takes the place of the world's observer. `path` names the scene in what is added to `faults`.
// On failure `*out` is null.
outcome audit_open(auditor **out, runner *run, const char *path, diagnostics *faults);

// Call it before run_close(). Null is ignored.
void audit_close(auditor *audit);

// run_advance(), and the checks. OUTCOME_FAILED if the step broke an invariant; that frame is still
// played to its end.
outcome audit_advance(auditor *audit);

// The first invariant that was broken.
invariant audit_broken(const auditor *audit);

// Whether a body has been caught between things that cannot yield, and that leave it no room: it
// was crushed, or its joints were forced apart. Mechanics does not say where it then goes.
bool audit_saw_jam(const auditor *audit);

// A word such as "energy".
const char *invariant_name(invariant which);

#endif
