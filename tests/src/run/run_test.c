#include "log/writer.h"
#include "run/run.h"
#include "support/allocator.h"

#include <criterion/criterion.h>

static const char SCENE[] =
    "{\"frames\": 6, \"log\": {\"hash\": 1}, \"bodies\": ["
    " {\"name\": \"floor\", \"collider\": {\"shape\": \"box\", \"half_extents\": [9, 1, 9]}},"
    " {\"name\": \"ball\", \"type\": \"dynamic\", \"position\": [0, 1.5, 0],"
    "  \"grid\": {\"count\": [12, 1, 1], \"step\": [0, 0, 0.7]},"
    "  \"collider\": {\"shape\": \"sphere\", \"radius\": 0.5}}],"
    "\"script\": ["
    " {\"on\": \"collision_enter\", \"self\": \"ball-*\", \"do\": \"spawn\", \"body\": {}},"
    " {\"frame\": 3, \"do\": \"overlap\", \"shape\": \"sphere\", \"radius\": 9,"
    "  \"position\": [0, 0, 0]}],"
    "\"expect\": [{\"body\": \"ball-1*\", \"frame\": 2, \"speed\": 50}]}";

static scene loaded;
static diagnostics faults;

static void load(void) {
    cr_assert_eq(scene_parse(&loaded, "scene.json", SCENE, strlen(SCENE), NULL, &faults),
                 OUTCOME_OK, "%s", text_string(&faults.lines));
}

static void unload(void) {
    scene_free(&loaded);
    diagnostics_free(&faults);
}

TestSuite(run, .init = load, .fini = unload, .timeout = 60);

static outcome play(test_memory *memory, log_writer *writer) {
    run_options options = run_options_default(&loaded, "scene.json");
    options.allocator = test_allocator(memory);
    runner *run;
    outcome result = run_open(&run, &loaded, &options, &faults);
    if (result == OUTCOME_OK) {
        run_add_sink(run, (run_sink){run_log_types(&options.log), log_write, writer});
    }
    while (result == OUTCOME_OK && !run_is_over(run)) {
        result = run_advance(run);
    }
    run_close(run);
    return result;
}

Test(run, a_failed_allocation_stops_it_with_a_true_log_so_far) {
    log_writer whole = {.format = LOG_JSON_LINES};
    test_memory enough = {0};
    cr_assert_eq(play(&enough, &whole), OUTCOME_OK);
    for (size_t request = 1; request <= enough.requests; request++) {
        log_writer part = {.format = LOG_JSON_LINES};
        test_memory memory = {.fail_at = request, .keep_failing = true};
        outcome result = play(&memory, &part);
        cr_assert_eq(memory.blocks, 0);
        cr_assert(result == OUTCOME_OK
                      ? part.lines.length == whole.lines.length
                      : strstr(text_string(&faults.lines), "out of memory") != NULL);
        cr_assert_eq(strncmp(text_string(&part.lines), whole.lines.data, part.lines.length), 0,
                     "request %zu", request);
        log_writer_free(&part);
        diagnostics_free(&faults);
    }
    log_writer_free(&whole);
}

Test(run, a_verdict_is_open_until_its_frame_and_then_says_what_failed) {
    run_options options = run_options_default(&loaded, "scene.json");
    runner *run;
    cr_assert_eq(run_open(&run, &loaded, &options, &faults), OUTCOME_OK);
    for (uint32_t frame = 0; frame <= 2; frame++) {
        cr_assert_eq(run_verdict(run, 0).kind, VERDICT_OPEN);
        cr_assert_eq(run_advance(run), OUTCOME_OK);
        cr_assert_eq(run_frame(run), frame);
    }
    verdict result = run_verdict(run, 0);
    cr_assert(result.kind == VERDICT_WRONG_VALUE && result.value == SCENE_VALUE_SPEED);
    cr_assert_eq(result.frame, 2);
    cr_assert_str_eq(result.subject, "ball-1");
    run_close(run);
}
