#include "harness/witness.h"

#include <math.h>
#include <string.h>

#include "engine/frames.h"
#include "util/string_map.h"

enum { MOST_HITS = 16 };

// How near to a body a surface must be to bear it, in metres.
#define BEARING_DISTANCE 0.01f

typedef struct followed {
    const char *name; // Of the body or of one of its colliders, up to `length`; or null.
    size_t length;
    bool found, placed;
    uint32_t body;
    phys_vec3 centre; // After the last frame, if it is `placed`.
} followed;

typedef struct follower {
    runner *run;
    phys_vec3 side;
    followed bodies[WITNESS_BODIES];
    uint32_t searched; // How many of the run's bodies have been compared with the names.
    witness seen;
    text room, *remark;
} follower;

// ---- Which bodies

static followed named(const char *name) {
    return (followed){.name = name, .length = name ? strlen(name) : 0};
}

static void choose_bodies(followed out[WITNESS_BODIES], const scene *source,
                          const scene_expect *entry, const verdict *failure) {
    bool breaks = entry->selector == SCENE_SELECT_EVENT && entry->event == PHYS_EVENT_JOINT_BREAK;
    const char *comma = failure->subject ? strstr(failure->subject, ", ") : NULL;
    if (breaks || entry->selector == SCENE_SELECT_JOINT) {
        const char *name = breaks ? entry->between[0] : entry->name;
        for (size_t i = 0; i < source->joints.count; i++) {
            if (strcmp(source->joints.items[i].name, name) == 0) {
                out[0] = named(source->joints.items[i].a);
                out[1] = named(source->joints.items[i].b);
            }
        }
    } else if (entry->selector == SCENE_SELECT_QUERY) {
        const scene_check *hit = scene_find_check(entry, SCENE_VALUE_HIT);
        out[0] = named(hit ? hit->pattern : NULL);
    } else if (entry->selector == SCENE_SELECT_BODY) {
        out[0] = named(failure->subject ? failure->subject : entry->name);
    } else if (comma) {
        out[0] = (followed){.name = failure->subject, .length = (size_t)(comma - failure->subject)};
        out[1] = named(comma + 2);
    } else {
        out[0] = named(entry->between[0]);
        out[1] = named(entry->between[1]);
    }
}

static void find_new_bodies(follower *state) {
    for (; state->searched < run_body_count(state->run); state->searched++) {
        const char *name = run_body_name(state->run, state->searched, &state->room);
        size_t length = strlen(name);
        for (followed *one = state->bodies; one < state->bodies + WITNESS_BODIES; one++) {
            if (one->name && length <= one->length && strncmp(one->name, name, length) == 0 &&
                (length == one->length || (one->name[length] == '.' && !one->found))) {
                one->found = true;
                one->body = state->searched;
            }
        }
    }
}

// ---- What they meet

static float dot(phys_vec3 a, phys_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void note_meeting(follower *state, const followed *one, const phys_hit *hit,
                         witness_meeting meeting) {
    // The first solid is the one that should have held, and the last trigger the nearest to that.
    if (meeting < state->seen.meeting ||
        (meeting == state->seen.meeting && meeting != WITNESS_CROSSED_TRIGGER)) {
        return;
    }
    text_truncate(state->remark, 0);
    if (meeting != WITNESS_PRESSES) {
        text_format(state->remark, "; %s", run_body_name(state->run, one->body, &state->room));
        text_format(state->remark, " passed through %s at frame %u",
                    run_body_name(state->run, hit->body_user, &state->room), run_frame(state->run));
    }
    const char *name = run_body_name(state->run, hit->body_user, &state->room);
    state->seen.meeting = meeting;
    state->seen.barrier = hash_bytes(0, name, strlen(name));
    state->seen.frame = run_frame(state->run);
}

// Filters are not heeded, since a wrong one is a common cause.
static uint32_t cast_from(const follower *state, const followed *one, phys_ray ray, bool triggers,
                          phys_hit met[MOST_HITS]) {
    phys_body_id own = run_body(state->run, one->body);
    phys_filter_def filter = phys_filter_def_default();
    filter.triggers = triggers;
    filter.ignore = &own;
    filter.ignore_count = 1;
    phys_hits hits = {met, MOST_HITS, 0};
    phys_world_raycast_all(run_world(state->run), ray, &filter, &hits);
    return hits.count < MOST_HITS ? hits.count : MOST_HITS;
}

static void look_for_crossing(follower *state, const followed *one, phys_vec3 to) {
    phys_vec3 way = frame_add(to, -1, one->centre);
    phys_hit met[MOST_HITS];
    uint32_t count =
        cast_from(state, one, (phys_ray){one->centre, way, frame_length(way)}, true, met);
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def def = phys_collider_def_default();
        phys_collider_get_def(run_world(state->run), met[i].collider, &def);
        if (!def.trigger || dot(way, state->side) > 0) {
            note_meeting(state, one, &met[i],
                         def.trigger ? WITNESS_CROSSED_TRIGGER : WITNESS_CROSSED_SOLID);
        }
    }
}

static void look_for_bearing(follower *state, const followed *one) {
    phys_hit met[MOST_HITS], near[MOST_HITS];
    phys_hits around = {near, MOST_HITS, 0};
    if (cast_from(state, one, (phys_ray){one->centre, state->side, INFINITY}, false, met) > 0) {
        phys_world_overlap_sphere(run_world(state->run), met[0].point, BEARING_DISTANCE, NULL,
                                  &around);
    }
    for (uint32_t i = 0; i < around.count && i < MOST_HITS; i++) {
        if (near[i].body_user == one->body) {
            note_meeting(state, one, &met[0], WITNESS_PRESSES);
        }
    }
}

// The middle of a body's solids, which need not be near its origin.
static phys_vec3 centre_of(const phys_world *world, phys_body_id body, const phys_body_state *now) {
    phys_mass_data mass;
    phys_body_get_mass(world, body, &mass);
    return frame_add(now->position, 1, frame_rotate(now->rotation, mass.centre));
}

static void follow_body(follower *state, size_t index, bool failing) {
    followed *one = &state->bodies[index];
    const phys_world *world = run_world(state->run);
    phys_body_state now;
    if (!one->found ||
        phys_body_get_state(world, run_body(state->run, one->body), &now) != PHYS_OK) {
        return;
    }
    phys_vec3 centre = centre_of(world, run_body(state->run, one->body), &now);
    if (one->placed && now.type == PHYS_BODY_DYNAMIC) {
        look_for_crossing(state, one, centre);
    }
    one->placed = true;
    one->centre = centre;
    if (failing) {
        look_for_bearing(state, one);
        memcpy(state->seen.motion[index], &now.position, sizeof now.position);
        memcpy(state->seen.motion[index] + 3, &now.velocity, sizeof now.velocity);
    }
}

witness witness_follow(runner *fresh, const scene *source, const scene_expect *entry,
                       const verdict *failure, phys_vec3 side, text *remark) {
    follower state = {.run = fresh, .side = side, .remark = remark};
    choose_bodies(state.bodies, source, entry, failure);
    uint32_t last =
        entry->frame.every && entry->frame.to < source->frames ? entry->frame.to : source->frames;
    uint32_t failing = failure->frame != VERDICT_NO_FRAME ? failure->frame : last;
    while (!run_is_over(fresh) && run_advance(fresh) == OUTCOME_OK && run_frame(fresh) <= last) {
        find_new_bodies(&state);
        for (size_t i = 0; i < WITNESS_BODIES; i++) {
            follow_body(&state, i, run_frame(fresh) == failing);
        }
    }
    text_free(&state.room);
    return state.seen;
}

bool witness_same_barrier(const witness *wanted, const witness *found) {
    return wanted->meeting == WITNESS_NONE ||
           (found->meeting == wanted->meeting && found->barrier == wanted->barrier);
}

bool witness_same_motion(const witness *a, const witness *b, double tolerance) {
    for (size_t body = 0; body < WITNESS_BODIES; body++) {
        for (size_t i = 0; i < COUNT_OF(a->motion[body]); i++) {
            if (fabs((double)a->motion[body][i] - b->motion[body][i]) > tolerance) {
                return false;
            }
        }
    }
    return true;
}
