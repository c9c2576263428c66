#include "harness/twin.h"

#include "run/save.h"
#include "util/word.h"

enum { OTHER_THREADS = 3, FIRST_SNAPSHOT = 2, SNAPSHOT_PERIOD = 23 };

#define ADDED_TRIGGER "(added trigger)"
#define ADDED_FLOOR "(far floor)"
#define ADDED_BALL "(far ball)"

// ---- Additions

// Whether an entry could hear of a body of this name, or check its state.
static bool script_notices(const scene *source, const char *name, bool trigger) {
    for (size_t i = 0; i < source->script.count; i++) {
        const scene_action *action = &source->script.items[i];
        bool of_triggers =
            action->on >= PHYS_EVENT_TRIGGER_ENTER && action->on <= PHYS_EVENT_TRIGGER_EXIT;
        bool hears =
            action->handler && of_triggers == trigger &&
            (word_matches(action->self, name) || (trigger && word_matches(action->other, name)));
        if (hears || (action->condition && word_matches(action->condition->name, name))) {
            return true;
        }
    }
    return false;
}

// It goes first, so that every other body has another age, slot and place in the trees.
static bool add_body(twin *out, const char *name, phys_body_type type, phys_vec3 place,
                     scene_collider collider) {
    scene_body body = scene_body_default(name);
    body.type = type;
    body.position = place;
    body.velocity.x = type == PHYS_BODY_STATIC ? 0 : 1;
    body.colliders = arena_copy(&out->source.arena, &collider, 1, sizeof collider);
    body.collider_count = 1;
    if (!body.colliders || !ARRAY_PUSH(out->source.bodies, body)) {
        return false;
    }
    scene_body *bodies = out->source.bodies.items;
    memmove(bodies + 1, bodies, (out->source.bodies.count - 1) * sizeof body);
    bodies[0] = body;
    out->added++;
    return true;
}

static phys_vec3 middle_of(const scene *source) {
    size_t count = source->bodies.count;
    return count > 0 ? source->bodies.items[count - 1].position : (phys_vec3){0};
}

static bool add_trigger(twin *out) {
    scene_collider zone = scene_collider_default();
    zone.shape.radius = 1.5f;
    zone.trigger = true;
    zone.layer = UINT32_MAX;
    return script_notices(&out->source, ADDED_TRIGGER, true) ||
           add_body(out, ADDED_TRIGGER, PHYS_BODY_KINEMATIC, middle_of(&out->source), zone);
}

static bool add_far_bodies(twin *out) {
    scene_collider ball = scene_collider_default(), slab = ball;
    ball.restitution = 0.8f;
    slab.shape.type = PHYS_SHAPE_BOX;
    slab.shape.half_extents = (phys_vec3){20, 1, 20};
    return script_notices(&out->source, ADDED_FLOOR, false) ||
           script_notices(&out->source, ADDED_BALL, false) ||
           (add_body(out, ADDED_FLOOR, PHYS_BODY_STATIC, (phys_vec3){9e4f, 0, -9e4f}, slab) &&
            add_body(out, ADDED_BALL, PHYS_BODY_DYNAMIC, (phys_vec3){9e4f, 2, -9e4f}, ball));
}

static bool add_queries(twin *out) {
    bool added = true;
    for (int operation = SCENE_DO_RAYCAST; added && operation <= SCENE_DO_OVERLAP; operation++) {
        scene_action action = scene_action_default((scene_operation)operation);
        action.frame = (scene_window){(uint32_t)operation, SCENE_FOREVER, 3};
        action.query.name = "(added query)";
        action.query.origin = middle_of(&out->source);
        action.query.direction = (phys_vec3){0.1f, -1, 0.2f};
        added = ARRAY_PUSH(out->source.script, action);
    }
    return added;
}

// ---- The run

static void listen(twin *out) {
    if (!(out->variations & TWIN_ADDED)) {
        run_add_sink(out->run,
                     (run_sink){run_log_types(&out->options.log), log_write, &out->frame});
    }
}

// Only physsim promises the same bits on other threads, or whatever the ages of its bodies.
uint32_t twin_variations_for(const engine *chosen, uint32_t variations) {
    bool queries = engine_has(chosen, FEATURE_RAYS) && engine_has(chosen, FEATURE_SWEEPS) &&
                   engine_has(chosen, FEATURE_OVERLAPS);
    return chosen ? variations & (TWIN_RERUN | (queries ? TWIN_QUERY : 0)) : variations;
}

outcome twin_open(twin *out, const scene *source, const engine *chosen, uint32_t variations,
                  diagnostics *faults) {
    *out = (twin){.variations = variations, .faults = faults, .frame.decimals = -1};
    if (!scene_copy(&out->source, source) || ((variations & TWIN_TRIGGER) && !add_trigger(out)) ||
        ((variations & TWIN_QUERY) && !add_queries(out)) ||
        ((variations & TWIN_FAR_BODY) && !add_far_bodies(out))) {
        diagnostics_add(faults, OUTCOME_SYSTEM, "scene", (position){0}, "out of memory");
        return OUTCOME_SYSTEM;
    }
    out->options = run_options_default(&out->source, "scene");
    out->options.engine = chosen;
    out->options.log = (scene_log){.events = true, .queries = true, .hash = 1};
    out->options.threads = variations & TWIN_THREADS ? OTHER_THREADS : 1;
    out->options.simd = variations & TWIN_LANES ? PHYS_SIMD_BASELINE : PHYS_SIMD_AUTO;
    outcome result = run_open(&out->run, &out->source, &out->options, faults);
    if (result == OUTCOME_OK) {
        listen(out);
    }
    return result;
}

void twin_close(twin *old) {
    run_close(old->run);
    log_writer_free(&old->frame);
    scene_free(&old->source);
}

outcome twin_prepare(twin *next) {
    text_truncate(&next->frame.lines, 0);
    if (!(next->variations & TWIN_SNAPSHOT) ||
        run_frame(next->run) % SNAPSHOT_PERIOD != FIRST_SNAPSHOT) {
        return OUTCOME_OK;
    }
    text saved = {0};
    outcome result = run_save(next->run, &saved);
    if (result == OUTCOME_OK) {
        run_close(next->run);
        result =
            run_resume(&next->run, &next->source, &next->options, "snapshot", &saved, next->faults);
    }
    if (result == OUTCOME_OK) {
        listen(next);
    }
    text_free(&saved);
    return result;
}

// ---- Comparing

static void describe_variations(uint32_t variations, text *how) {
    static const char *const phrases[] = {
        "a second run",     "another thread count", "another lane width", "a restored snapshot",
        "an added trigger", "an added query",       "a far-away body"};
    for (const char *joint = ""; variations != 0; joint = " and ") {
        text_format(how, "%s%s", joint, phrases[log_take_bit(&variations)]);
    }
}

static bool move_alike(const twin *plain, const twin *varied, uint32_t body) {
    phys_body_state a = {0}, b = {0};
    phys_body_get_state(run_world(plain->run), run_body(plain->run, body), &a);
    phys_body_get_state(run_world(varied->run), run_body(varied->run, body + varied->added), &b);
    return memcmp(&a, &b, offsetof(phys_body_state, grounded)) == 0 && a.asleep == b.asleep;
}

static void quote_first_difference(const char *a, const char *b, text *how) {
    size_t line = 0;
    for (size_t i = 0; a[i] == b[i]; i++) {
        line = a[i] == '\n' ? i + 1 : line;
    }
    const char *quoted = (a[line] ? a : b) + line;
    text_format(how, " changes the log at: %.*s", (int)strcspn(quoted, "\n"), quoted);
}

bool twin_differs(const twin *plain, const twin *varied, text *how) {
    for (uint32_t body = 0; body < run_body_count(plain->run); body++) {
        if (!move_alike(plain, varied, body)) {
            text room = {0};
            describe_variations(varied->variations, how);
            text_format(how, " changes the motion of %s", run_body_name(plain->run, body, &room));
            text_free(&room);
            return true;
        }
    }
    const char *a = text_string(&plain->frame.lines), *b = text_string(&varied->frame.lines);
    if ((varied->variations & TWIN_ADDED) || strcmp(a, b) == 0) {
        return false;
    }
    describe_variations(varied->variations, how);
    quote_first_difference(a, b, how);
    return true;
}
