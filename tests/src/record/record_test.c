#include "physsim/record.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/allocator.h"
#include "support/caller.h"
#include "util/file.h"

// ---- The C library's allocations, which the linker sends here

static size_t requests_until_failure; // 0 for none.

static bool refuses(void) { return requests_until_failure > 0 && --requests_until_failure == 0; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size) { return refuses() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) {
    return refuses() ? NULL : __real_calloc(count, size);
}
void *__wrap_realloc(void *block, size_t size) {
    return refuses() ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

// ---- The fixture

static char folder[] = "/tmp/physsim-record-XXXXXX";
static phys_world *world;
static phys_recorder *recorder;
static text output;

static void start_with(phys_world_def def) {
    phys_recorder_destroy(recorder);
    phys_world_destroy(world);
    cr_assert_eq(phys_world_create(&def, &world), PHYS_OK);
    cr_assert_eq(phys_recorder_create(world, &recorder), PHYS_OK);
}

static void set_up(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    start_with(phys_world_def_default());
}

static void tear_down(void) {
    phys_world_destroy(world);
    phys_recorder_destroy(recorder);
    text_free(&output);
    unlink("scene.json");
    unlink("output");
    rmdir(folder);
}

TestSuite(record, .init = set_up, .fini = tear_down);

// Runs a program, leaves what it printed in `output`, and returns its exit status.
static int execute(char *const *arguments) {
    pid_t child = fork();
    if (child == 0) {
        if (freopen("output", "w", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0) {
            execv(arguments[0], arguments);
        }
        _exit(127);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    text_truncate(&output, 0);
    cr_assert_eq(file_read("output", SIZE_MAX, &output), 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int replay(void) {
    return execute((char *[]){PHYSSIM_PROGRAM, "run", "scene.json", "--format", "jsonl", NULL});
}

static uint64_t replayed_hash(void) {
    cr_assert_eq(replay(), 0, "%.600s", text_string(&output));
    const char *key = strstr(text_string(&output), "\"hash\":");
    cr_assert_not_null(key);
    return strtoull(strchr(key + strlen("\"hash\":"), '"') + 1, NULL, 16);
}

static bool replays(void) {
    cr_assert_eq(phys_recorder_save(recorder, "scene.json"), PHYS_OK);
    return replayed_hash() == phys_world_hash(world);
}

static bool scene_has(const char *part) {
    const char *json = NULL;
    phys_recorder_write(recorder, &json, NULL);
    return json && strstr(json, part);
}

static phys_body_id add_ball(float x, uint32_t collider_count) {
    phys_collider_def colliders[2] = {phys_collider_def_default(), phys_collider_def_default()};
    phys_body_def def = phys_body_def_default();
    def.type = PHYS_BODY_DYNAMIC;
    def.position.x = x;
    def.colliders = colliders;
    def.collider_count = collider_count;
    phys_body_id body;
    cr_assert_eq(phys_body_create(world, &def, &body), PHYS_OK);
    return body;
}

static void step(int count) {
    for (int i = 0; i < count; i++) {
        cr_assert_eq(phys_world_step(world), PHYS_OK);
    }
}

// ---- Replays

static void play_at_random(test_caller *caller, uint64_t seed, int frames) {
    static const char *const names[] = {"a", "a#2", "a.0", "a.1", "body-3", "joint-1", "\"é\\"};
    *caller = (test_caller){.world = world, .random = {seed}, .allocator = caller->allocator};
    caller_populate(caller);
    for (int frame = 0; frame < frames; frame++) {
        caller_play_frame(caller);
        uint32_t pick = random_below(&caller->random, CALLER_HANDLES);
        phys_recorder_name_body(recorder, caller->bodies[pick], names[frame % 7]);
        phys_recorder_name_joint(recorder, caller->joints[pick], names[frame % 7]);
    }
}

Test(record, random_programs_replay_to_the_same_hash) {
    static const char *const rare[] = {"\"gear\"",
                                       "\"keep\"",
                                       "\"pair\"",
                                       "\"meet\"",
                                       "\"geometry\"",
                                       "\"fluid\"",
                                       "\"steer\"",
                                       "\"move_to\"",
                                       "\"radial_impulse\"",
                                       "\"frame_b\"",
                                       "\"drive\": {",
                                       "\"radius_top\"",
                                       "\"anti_roll_bars\"",
                                       "\"triangle_materials\"",
                                       "\"set\", \"hit_speed\""};
    bool seen[sizeof rare / sizeof *rare] = {0};
    uint32_t calls_from_listeners = 0;
    for (uint32_t seed = 0; seed < 40; seed++) {
        phys_world_def def = phys_world_def_default();
        def.hz = seed % 3 ? 60 : 47.3f;
        def.substeps = 1 + seed % 4;
        def.sleep = seed % 5 != 0;
        def.continuous = seed % 7 != 0;
        def.touch_margin = seed % 2 ? 0.002f : 0.01f;
        def.sleep_speed = seed % 4 ? def.sleep_speed : 0.5f;
        def.sleep_time = seed % 6 ? def.sleep_time : 0.1f;
        def.bounce_speed = (float)(seed % 3);
        def.hit_speed = (float)(seed % 2);
        start_with(def);
        test_caller caller = {0};
        play_at_random(&caller, seed, 100);
        calls_from_listeners += caller.calls_from_listeners;
        cr_assert(replays(), "seed %u", seed);
        for (size_t i = 0; i < sizeof seen; i++) {
            seen[i] = seen[i] || scene_has(rare[i]);
        }
    }
    for (size_t i = 0; i < sizeof seen; i++) {
        cr_assert(seen[i], "no program came to %s", rare[i]);
    }
    cr_assert_gt(calls_from_listeners, 100);
}

Test(record, the_example_prints_the_hash_of_its_scene) {
    cr_assert_eq(execute((char *[]){EXAMPLE_PROGRAM, "scene.json", NULL}), 0);
    uint64_t printed = strtoull(text_string(&output), NULL, 16);
    cr_assert_eq(replayed_hash(), printed);
    cr_assert(strstr(text_string(&output), "trigger_enter"));
}

Test(record, can_be_saved_at_any_time) {
    cr_assert(replays());
    phys_body_id ball = add_ball(0, 1);
    cr_assert(replays());
    step(3);
    phys_body_set_velocity(world, ball, (phys_vec3){1, 2, 3}, (phys_vec3){0});
    cr_assert(replays());
    step(3);
    cr_assert(replays());
}

Test(record, outlives_its_world_and_can_stop_early) {
    add_ball(0, 1);
    step(5);
    uint64_t hash = phys_world_hash(world);
    phys_recorder_stop(recorder);
    step(5);
    cr_assert_eq(phys_recorder_save(recorder, "scene.json"), PHYS_OK);
    cr_assert_eq(replayed_hash(), hash);

    start_with(phys_world_def_default());
    add_ball(0, 1);
    step(5);
    phys_world_destroy(world);
    world = NULL;
    cr_assert_eq(phys_recorder_save(recorder, "scene.json"), PHYS_OK);
    cr_assert_eq(replayed_hash(), hash);
    char digits[17];
    snprintf(digits, sizeof digits, "%016llx", (unsigned long long)hash);
    cr_assert(scene_has(digits));
}

Test(record, joins_frames_that_repeat) {
    phys_body_id balls[2] = {add_ball(0, 1), add_ball(5, 1)};
    for (int frame = 0; frame < 30; frame++) {
        if (frame != 25) {
            phys_body_apply_force(world, balls[frame >= 20], (phys_vec3){frame < 10 ? 1 : 2, 0, 0},
                                  NULL);
            phys_body_apply_torque(world, balls[0], (phys_vec3){0, 1, 0});
        }
        step(1);
    }
    cr_assert(scene_has("{\"from\": 10, \"to\": 19}") && scene_has("{\"from\": 26, \"to\": 29}"));
    cr_assert(replays());
}

Test(record, joins_what_repeats_among_what_varies) {
    phys_body_id balls[2] = {add_ball(0, 1), add_ball(5, 1)};
    for (int frame = 0; frame < 30; frame++) {
        phys_body_set_velocity(world, balls[0], (phys_vec3){(float)frame, 0, 0}, (phys_vec3){0});
        phys_body_apply_impulse(world, balls[0], (phys_vec3){0, 1, 0}, NULL);
        if (frame % 3 == 0) {
            phys_body_set_velocity(world, balls[1], (phys_vec3){0}, (phys_vec3){0});
        }
        phys_body_apply_impulse(world, balls[1], (phys_vec3){1, 0, 0}, NULL);
        step(1);
    }
    cr_assert(scene_has("{\"to\": 29}, \"do\": \"impulse\", \"body\": \"body-0\""));
    cr_assert(scene_has("{\"to\": 29}, \"do\": \"impulse\", \"body\": \"body-1\""));
    cr_assert(replays());
}

// Over a million changes, in steps that are nearly free.
Test(record, holds_an_hour_of_play) {
    enum { HOUR = 60 * 60 * 60, HELD = 5 };
    phys_body_id balls[HELD];
    for (int i = 0; i < HELD; i++) {
        balls[i] = add_ball((float)i, 0);
        phys_body_set_type(world, balls[i], i == 0 ? PHYS_BODY_KINEMATIC : PHYS_BODY_STATIC);
    }
    for (int frame = 0; frame < HOUR; frame++) {
        int second = frame / 60;
        phys_body_set_velocity(world, balls[0], (phys_vec3){(float)(second % 7), 0, 0},
                               (phys_vec3){0});
        for (int i = 1; i < HELD; i++) {
            phys_body_apply_force(world, balls[i], (phys_vec3){1, 0, 0}, NULL);
        }
        phys_world_step(world);
    }
    size_t size = 0;
    const char *json = NULL;
    cr_assert_eq(phys_recorder_write(recorder, &json, &size), PHYS_OK);
    cr_assert_lt(size, 1 << 20);
    cr_assert(replays());
}

Test(record, gives_a_change_to_a_heightfield_without_the_rest) {
    static float heights[50 * 50];
    phys_heightfield_def grid = phys_heightfield_def_default();
    grid.heights = heights;
    grid.rows = grid.columns = 50;
    phys_mesh *field = NULL, *dug = NULL;
    cr_assert_eq(phys_heightfield_create(&grid, &field), PHYS_OK);
    phys_height_patch patch = {(const float[]){-1, NAN}, 1, 2, 1, 2};
    cr_assert_eq(phys_heightfield_edit(field, &patch, &dug), PHYS_OK);
    phys_body_def level = phys_body_def_default();
    level.position = (phys_vec3){-1.5f, -0.5f, -1};
    phys_collider_def def = phys_collider_def_default();
    def.shape = phys_shape_mesh(field, (phys_vec3){1, 1, 1});
    phys_body_id body;
    phys_collider_id ground;
    cr_assert_eq(phys_body_create(world, &level, &body), PHYS_OK);
    cr_assert_eq(phys_collider_create(world, body, &def, &ground), PHYS_OK);
    add_ball(0, 1);
    step(5);
    def.shape.mesh.data = dug;
    cr_assert_eq(phys_collider_update(world, ground, &def), PHYS_OK);
    step(5);
    def.surface_velocity.x = 2;
    cr_assert_eq(phys_collider_update(world, ground, &def), PHYS_OK);
    step(30);
    phys_mesh_release(field);
    phys_mesh_release(dug);
    cr_assert(scene_has("\"patch\": {\"row\": 1, \"column\": 2") && !scene_has("geometry"));
    cr_assert(replays());
}

Test(record, writes_the_same_text_in_any_floating_point_mode) {
    test_caller caller = {0};
    play_at_random(&caller, 1, 20);
    const char *json;
    phys_recorder_write(recorder, &json, NULL);
    text_add(&output, json);
    fesetround(FE_UPWARD);
    phys_recorder_write(recorder, &json, NULL);
    cr_assert_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    cr_assert_str_eq(json, text_string(&output));
}

// ---- Rollback

static phys_checkpoint *checkpoint_now(void) {
    phys_checkpoint *checkpoint = NULL;
    cr_assert_eq(phys_checkpoint_create(world, &checkpoint), PHYS_OK);
    return checkpoint;
}

// Goes backward, forward and across. The program's handles go back, but not its random numbers.
static void play_with_rollbacks(test_caller *caller, int frames) {
    enum { KEPT = 4 };
    phys_checkpoint *checkpoints[KEPT];
    test_caller callers[KEPT];
    caller_populate(caller);
    for (int i = 0; i < KEPT; i++) {
        checkpoints[i] = checkpoint_now();
        callers[i] = *caller;
    }
    for (int frame = 0; frame < frames; frame++) {
        caller_play_frame(caller);
        test_random random = caller->random;
        uint32_t i = random_below(&random, KEPT), choice = random_below(&random, 8);
        if (choice < 4) {
            phys_checkpoint_save(world, checkpoints[i]);
            callers[i] = *caller;
        } else if (choice == 4) {
            phys_checkpoint_restore(world, checkpoints[i]);
            *caller = callers[i];
        }
        caller->random = random;
    }
    for (int i = 0; i < KEPT; i++) {
        phys_checkpoint_destroy(checkpoints[i]);
    }
}

Test(record, follows_rollbacks_in_any_order) {
    for (uint32_t seed = 0; seed < 15; seed++) {
        start_with(phys_world_def_default());
        test_caller caller = {.world = world, .random = {seed}};
        play_with_rollbacks(&caller, 120);
        cr_assert(replays(), "seed %u", seed);
    }
}

Test(record, leaves_out_what_was_undone_with_its_name) {
    phys_body_id ball = add_ball(0, 1);
    step(2);
    phys_checkpoint *before = checkpoint_now();
    phys_body_id shot = add_ball(5, 1);
    phys_recorder_name_body(recorder, shot, "shot");
    phys_recorder_name_body(recorder, ball, "ball");
    step(10);
    phys_checkpoint *after = checkpoint_now();

    cr_assert_eq(phys_checkpoint_restore(world, before), PHYS_OK);
    cr_assert_eq(phys_recorder_name_body(recorder, shot, "gone"), PHYS_ERROR_STALE);
    add_ball(9, 1);
    step(1);
    cr_assert(scene_has("\"frames\": 3") && scene_has("\"ball\"") && !scene_has("shot"));
    cr_assert(replays());

    cr_assert_eq(phys_checkpoint_restore(world, after), PHYS_OK);
    cr_assert(scene_has("\"frames\": 12") && scene_has("shot"));
    cr_assert(replays());
    phys_checkpoint_destroy(before);
    phys_checkpoint_destroy(after);
}

Test(record, a_rollback_undoes_a_fault) {
    phys_body_id ball = add_ball(0, 1);
    phys_checkpoint *checkpoint = checkpoint_now();
    phys_body_set_gravity_scale(world, ball, 3e38f);
    cr_assert_eq(phys_world_step(world), PHYS_ERROR_DIVERGED);
    cr_assert_eq(phys_checkpoint_restore(world, checkpoint), PHYS_OK);
    step(3);
    cr_assert(replays());
    phys_checkpoint_destroy(checkpoint);
}

Test(record, reports_a_checkpoint_that_is_older_than_itself) {
    phys_recorder_destroy(recorder);
    phys_checkpoint *checkpoint = checkpoint_now();
    cr_assert_eq(phys_recorder_create(world, &recorder), PHYS_OK);
    cr_assert_eq(phys_checkpoint_restore(world, checkpoint), PHYS_OK);
    cr_assert_eq(phys_recorder_status(recorder), PHYS_ERROR_STALE);
    phys_checkpoint_destroy(checkpoint);
}

// ---- Names

Test(record, names_are_checked_and_kept_apart) {
    phys_body_id cart = add_ball(0, 2), twin = add_ball(5, 1), wheel = add_ball(10, 1);
    const char *faulty[] = {NULL, "", "$self", "a*", "a\n", "\xff"};
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++) {
        cr_assert_eq(phys_recorder_name_body(recorder, cart, faulty[i]), PHYS_ERROR_INVALID);
    }
    cr_assert_eq(phys_recorder_name_body(recorder, (phys_body_id){0}, "a"), PHYS_ERROR_STALE);
    cr_assert_eq(phys_recorder_name_joint(recorder, (phys_joint_id){7, 1}, "a"), PHYS_ERROR_STALE);
    phys_body_set_mass(world, twin, 2);
    step(1);
    cr_assert_eq(phys_recorder_name_body(recorder, cart, "cart"), PHYS_OK);
    cr_assert_eq(phys_recorder_name_body(recorder, twin, "cart"), PHYS_OK);
    cr_assert_eq(phys_recorder_name_body(recorder, wheel, "cart.1"), PHYS_OK);
    cr_assert(scene_has("\"body\": \"cart#2\"") && scene_has("\"name\": \"cart.1#2\""));
    cr_assert(replays());
}

// ---- Faults

Test(record, refuses_a_world_that_is_not_new) {
    phys_recorder *second = NULL;
    cr_assert_eq(phys_recorder_create(NULL, &second), PHYS_ERROR_INVALID);
    phys_body_remove(world, add_ball(0, 1), false);
    cr_assert_eq(phys_recorder_create(world, &second), PHYS_ERROR_INVALID);
    start_with(phys_world_def_default());
    step(1);
    cr_assert_eq(phys_recorder_create(world, &second), PHYS_ERROR_INVALID);
    cr_assert(!second && phys_recorder_status(recorder) == PHYS_OK);
}

Test(record, reports_being_replaced) {
    phys_recorder *first = recorder;
    cr_assert_eq(phys_recorder_create(world, &recorder), PHYS_OK);
    cr_assert_eq(phys_recorder_status(first), PHYS_ERROR_BUSY);
    phys_recorder_destroy(first);
    add_ball(0, 1);
    step(2);
    cr_assert(replays());
}

Test(record, keeps_the_part_before_a_step_that_was_cut_short) {
    phys_world_def def = phys_world_def_default();
    def.max_pairs = 1;
    start_with(def);
    add_ball(0, 1);
    step(4);
    add_ball(0, 2);
    uint64_t hash = phys_world_hash(world);
    cr_assert_eq(phys_world_step(world), PHYS_ERROR_LIMIT);
    cr_assert_eq(phys_recorder_save(recorder, "scene.json"), PHYS_ERROR_LIMIT);
    cr_assert(strstr(phys_recorder_fault(recorder), "frame 4") && scene_has("Recorded in part"));
    cr_assert_eq(replayed_hash(), hash);
}

Test(record, replays_a_divergence) {
    phys_body_id ball = add_ball(0, 1);
    phys_body_set_gravity_scale(world, ball, 3e38f);
    cr_assert_eq(phys_world_step(world), PHYS_ERROR_DIVERGED);
    cr_assert_eq(phys_recorder_save(recorder, "scene.json"), PHYS_ERROR_DIVERGED);
    cr_assert_eq(replay(), 3);
    cr_assert(strstr(text_string(&output), "frame 1"));
}

Test(record, reports_a_file_that_cannot_be_written_and_leaves_signals_alone) {
    cr_assert_eq(phys_recorder_save(recorder, "nowhere/scene.json"), PHYS_ERROR_OUTPUT);
    cr_assert(strstr(phys_recorder_fault(recorder), "nowhere/scene.json"));
    signal(SIGHUP, SIG_DFL);
    cr_assert(replays());
    cr_assert_str_empty(phys_recorder_fault(recorder));
    cr_assert_eq(signal(SIGHUP, SIG_DFL), SIG_DFL);
}

Test(record, reports_each_failed_allocation) {
    test_memory memory = {0}; // The world's own never fail.
    phys_world_def def = phys_world_def_default();
    def.allocator = test_allocator(&memory);
    size_t reported = 0;
    text last = {0};
    for (size_t request = 1, left = 0; left == 0; request++) {
        start_with(def);
        requests_until_failure = request;
        test_caller caller = {.world = world, .random = {3}, .allocator = def.allocator};
        play_with_rollbacks(&caller, 5);
        phys_recorder_name_body(recorder, caller.bodies[0], "first");
        const char *json = NULL;
        phys_status status = phys_recorder_write(recorder, &json, NULL);
        left = requests_until_failure;
        requests_until_failure = 0;
        cr_assert(status == PHYS_OK || status == PHYS_ERROR_MEMORY);
        cr_assert_eq(status == PHYS_OK, phys_recorder_fault(recorder)[0] == '\0');
        reported += status != PHYS_OK;
        status = phys_recorder_write(recorder, &json, NULL);
        if (strcmp(json, text_string(&last)) == 0) { // Most failures leave the same scene.
            continue;
        }
        text_truncate(&last, 0);
        text_add(&last, json);
        if (status == PHYS_OK) {
            cr_assert(replays());
        } else {
            phys_recorder_save(recorder, "scene.json");
            cr_assert_eq(replay(), 0, "%.600s", text_string(&output));
        }
    }
    text_free(&last);
    cr_assert_gt(reported, 20);
    start_with(phys_world_def_default());
    cr_assert_eq(memory.blocks, 0);
}
