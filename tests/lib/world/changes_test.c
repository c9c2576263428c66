// The list of changes, against comparing every body before and after a frame.
#include "stage.h"
#include "support/caller.h"

enum { MOST_BODIES = 256 };

// What a program knows if it reads only the list.
typedef struct mirror {
    phys_pose poses[MOST_BODIES];
    bool asleep[MOST_BODIES];
    phys_body_id followed[MOST_BODIES]; // None while it is static or disabled.
} mirror;

static void take_changes(mirror *m, const phys_world *world) {
    size_t count = 0;
    const phys_body_change *changes = phys_world_changes(world, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t at = changes[i].body.index;
        m->poses[at] = changes[i].changes & PHYS_BODY_MOVED ? changes[i].pose : m->poses[at];
        m->asleep[at] = (changes[i].changes & PHYS_BODY_SLEPT) ||
                        (m->asleep[at] && !(changes[i].changes & PHYS_BODY_WOKE));
    }
}

static void compare(mirror *m, const phys_world *world) {
    phys_body_id bodies[MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, MOST_BODIES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = bodies[i].index;
        cr_assert_lt(at, MOST_BODIES);
        phys_body_state state = rig_state(world, bodies[i]);
        if (same_body(m->followed[at], bodies[i])) {
            NEAR_VECTOR(m->poses[at].position, state.position, 0);
            NEAR_VECTOR(quat_vector(m->poses[at].rotation), quat_vector(state.rotation), 0);
            cr_assert_eq(m->asleep[at], state.asleep);
        } else if (state.type != PHYS_BODY_STATIC && state.enabled) {
            m->followed[at] = bodies[i];
            m->poses[at] = (phys_pose){state.position, state.rotation};
            m->asleep[at] = state.asleep;
        }
    }
}

// A step is reported before its listeners make any edit.
static void observe(const phys_world *world, const phys_edit *edit, void *context) {
    if (edit->kind == PHYS_EDIT_BODY_TYPE || edit->kind == PHYS_EDIT_BODY_ENABLED) {
        ((mirror *)context)->followed[edit->body.index] = (phys_body_id){0};
    } else if (edit->kind == PHYS_EDIT_STEP) {
        take_changes(context, world);
        compare(context, world);
    }
}

static uint64_t play(uint64_t seed, bool listed) {
    phys_world_def def = phys_world_def_default();
    def.sleep_time = 0.05f;
    test_caller caller = {.world = stage_world(def), .random = {seed}};
    mirror m = {0};
    phys_world_list_changes(caller.world, listed);
    phys_world_observe(caller.world, listed ? observe : NULL, &m);
    caller_populate(&caller);
    for (int frame = 0; frame < 100; frame++) {
        caller_play_frame(&caller);
    }
    uint64_t hash = phys_world_hash(caller.world);
    rig_finish(caller.world);
    return hash;
}

Test(changes, miss_nothing_and_alter_nothing) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        cr_assert_eq(play(seed, true), play(seed, false));
    }
}
