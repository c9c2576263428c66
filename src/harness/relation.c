// Rigid bodies are chaotic: rounding alone soon parts two runs, and a contact that is only just
// made parts them at once. So a difference counts only where perturbed copies of the plain scene
// all stay together, and each of them, changed in the same way, shows it too.
#include "harness/relation.h"

#include "audit/audit.h"
#include "harness/variant.h"

// The longest stretch that is compared (s and steps).
#define STRETCH 1.0
enum { MOST_FRAMES = 120 };

// A body may be off by what a soft contact yields (m and rad), and by this share of its path.
#define LENGTH_TOLERANCE 0.02
#define ANGLE_TOLERANCE 0.1
#define PATH_SHARE 0.05

// Perturbed runs must keep within this share of the tolerance.
#define CALM_SHARE 0.25
enum { CONTROLS = 12 };

enum { FEW_NEIGHBOURS = 40, MANY_NEIGHBOURS = 600 };

// In the plain scene's frame of reference.
typedef struct placement {
    dvec3 position, axes[2];
} placement;

// Each body's placement, frame after frame.
typedef ARRAY(placement) trajectory;

typedef struct difference {
    double share; // Of the tolerance.
    double measured, allowed;
    bool angular;
    uint32_t body, frame;
} difference;

typedef struct experiment {
    const engine *engine;
    variant plain;
    trajectory expected, actual;
    double (*paths)[2]; // How far each body has gone, and turned.
    bool failed;        // Whether memory has run out.
} experiment;

// ---- Running

static bool apply(variant *changed, uint32_t relation) {
    switch (relation) {
    case RELATION_KINEMATIC: variant_make_kinematic(changed); return true;
    case RELATION_BOOST: return variant_boost(changed);
    case RELATION_TURN: return variant_turn(changed);
    case RELATION_NEIGHBOURS: return variant_add_neighbours(changed, FEW_NEIGHBOURS);
    case RELATION_CROWD: return variant_add_neighbours(changed, MANY_NEIGHBOURS);
    default: return true;
    }
}

static bool record_frame(const variant *changed, const runner *run, trajectory *out) {
    if (!ARRAY_RESERVE(*out, out->count + changed->count)) {
        return false;
    }
    double time = run_frame(run) / (double)changed->source.world.hz;
    for (size_t i = 0; i < changed->count; i++) {
        phys_body_state state = {0};
        phys_body_get_state(run_world(run), run_body(run, changed->numbers[i]), &state);
        if (!state.enabled) { // It stands still in every frame of reference.
            out->items[out->count++] = (placement){0};
            continue;
        }
        out->items[out->count++] = (placement){
            variant_plain_point(changed, dvec3_of(state.position), time),
            {dvec3_unrotate(changed->turn, dvec3_rotate(state.rotation, (dvec3){1, 0, 0})),
             dvec3_unrotate(changed->turn, dvec3_rotate(state.rotation, (dvec3){0, 1, 0}))}};
    }
    return true;
}

// Plays the plain scene, perturbed unless `seed` is 0, and changed unless `relation` is. A run that
// stops, or that the engine cannot make, leaves a shorter trajectory.
static void play(experiment *test, uint32_t relation, uint64_t seed, uint32_t frames,
                 trajectory *out) {
    variant changed;
    diagnostics faults = {0};
    runner *run = NULL;
    out->count = 0;
    bool room = variant_copy(&changed, &test->plain);
    if (room && seed != 0) {
        variant_perturb(&changed, &(rng){seed});
    }
    room = room && apply(&changed, relation);
    run_options options = run_options_default(&changed.source, "scene");
    options.engine = test->engine;
    options.frames = frames;
    if (room && run_open(&run, &changed.source, &options, &faults) == OUTCOME_OK) {
        while (room && !run_is_over(run) && run_advance(run) == OUTCOME_OK) {
            room = record_frame(&changed, run, out);
        }
    }
    test->failed |= !room;
    run_close(run);
    diagnostics_free(&faults);
    variant_free(&changed);
}

// ---- Comparing

// The chord, which is nearly the angle while that is small.
static double angle_apart(const placement *a, const placement *b) {
    return greater(dvec3_distance(a->axes[0], b->axes[0]), dvec3_distance(a->axes[1], b->axes[1]));
}

static void keep_greater(difference *worst, difference found) {
    found.share = found.measured / found.allowed;
    *worst = found.share > worst->share ? found : *worst;
}

// The greatest difference from the plain run up to the first frame in which one is over `enough`.
static difference compare(experiment *test, double enough) {
    size_t count = test->plain.count;
    size_t frames =
        (size_t)lesser((double)test->expected.count, (double)test->actual.count) / count;
    difference worst = {0};
    memset(test->paths, 0, count * sizeof *test->paths);
    for (uint32_t frame = 1; frame < frames && worst.share <= enough; frame++) {
        for (uint32_t body = 0; body < count; body++) {
            const placement *expected = &test->expected.items[frame * count + body];
            const placement *actual = &test->actual.items[frame * count + body];
            double *path = test->paths[body];
            path[0] += dvec3_distance(expected->position, (expected - count)->position);
            path[1] += angle_apart(expected, expected - count);
            double length = LENGTH_TOLERANCE + PATH_SHARE * path[0] +
                            0.1 * frame * rounding_at(dvec3_narrow(expected->position));
            keep_greater(&worst,
                         (difference){0, dvec3_distance(expected->position, actual->position),
                                      length, false, body, frame});
            keep_greater(&worst,
                         (difference){0, angle_apart(expected, actual),
                                      ANGLE_TOLERANCE + PATH_SHARE * path[1], true, body, frame});
        }
    }
    return worst;
}

// No law of motion holds in a jam, and by rights the engine then favours static bodies.
static bool jams_by(experiment *test, uint32_t frame) {
    diagnostics faults = {0};
    runner *run = NULL;
    auditor *audit = NULL;
    run_options options = run_options_default(&test->plain.source, "scene");
    options.engine = test->engine;
    options.frames = frame;
    bool going = run_open(&run, &test->plain.source, &options, &faults) == OUTCOME_OK &&
                 audit_open(&audit, run, "scene", &faults) == OUTCOME_OK;
    while (going && !run_is_over(run)) {
        going = audit_advance(audit) == OUTCOME_OK;
    }
    bool jammed = audit && audit_saw_jam(audit);
    audit_close(audit);
    run_close(run);
    diagnostics_free(&faults);
    return jammed;
}

// Whether a difference that has shown by this frame is neither chaos nor a tie.
static bool is_systematic(experiment *test, uint32_t relation, uint32_t frame) {
    for (uint64_t seed = 1; seed <= CONTROLS; seed++) {
        play(test, 0, seed, frame, &test->actual);
        if (compare(test, CALM_SHARE).share > CALM_SHARE) {
            return false;
        }
        play(test, relation, seed, frame, &test->actual);
        if (compare(test, 1).share <= 1 - CALM_SHARE) {
            return false;
        }
    }
    return true;
}

static void describe(const experiment *test, uint32_t relation, difference found, text *out) {
    const char *change = relation == RELATION_KINEMATIC ? "making static bodies kinematic"
                         : relation == RELATION_BOOST   ? "a steady velocity added to the scene"
                         : relation == RELATION_TURN    ? "a turn about gravity"
                         : relation == RELATION_CROWD   ? "a crowd of idle neighbours"
                                                        : "a row of idle neighbours";
    const char *unit = found.angular ? "rad" : "m";
    text_format(out, "%s %s %s by %.3g %s, and %.3g %s is allowed", change,
                found.angular ? "turns" : "moves", test->plain.source.bodies.items[found.body].name,
                found.measured, unit, found.allowed, unit);
}

bool relations_check(const scene *subject, const engine *chosen, uint32_t relations,
                     relation_failure *out) {
    *out = (relation_failure){0};
    if (relations == 0 || subject->bodies.count == 0) {
        return true;
    }
    uint32_t frames =
        (uint32_t)lesser(lesser(STRETCH * subject->world.hz, MOST_FRAMES), subject->frames);
    experiment test = {.engine = chosen};
    if (variant_make_plain(&test.plain, subject, frames)) {
        test.paths = calloc(test.plain.count, sizeof *test.paths);
    }
    test.failed = !test.paths;
    if (!test.failed) {
        play(&test, 0, 0, frames, &test.expected);
    }
    while (relations != 0 && !test.failed && out->relation == 0) {
        uint32_t relation = 1u << log_take_bit(&relations);
        play(&test, relation, 0, frames, &test.actual);
        difference found = compare(&test, 1);
        if (found.share > 1 && !jams_by(&test, found.frame) &&
            is_systematic(&test, relation, found.frame)) {
            out->relation = relation;
            out->frame = found.frame;
            describe(&test, relation, found, &out->message);
        }
    }
    variant_free(&test.plain);
    free(test.expected.items);
    free(test.actual.items);
    free(test.paths);
    return !test.failed;
}
