#include "harness/bench.h"

#include <inttypes.h>
#include <stdlib.h>

#include "platform/system.h"
#include "util/array.h"

static const double MEBIBYTE = 1 << 20;

enum { NEIGHBOURS = 5 }; // Of a step, on each side.

static double step_seconds(const phys_world_stats *world) {
    double sum = 0;
    for (int phase = 0; phase < PHYS_PHASE_COUNT; phase++) {
        sum += world->seconds[phase];
    }
    return sum;
}

// The first step is left out, since it takes in the whole scene.
static void find_spike(bench_figures *out, const double *steps, size_t count) {
    for (size_t i = 1; i < count; i++) {
        size_t first = i > NEIGHBOURS ? i - NEIGHBOURS : 1;
        size_t end = i + NEIGHBOURS < count ? i + NEIGHBOURS + 1 : count;
        double others = 0;
        for (size_t k = first; k < end; k++) {
            others += k == i ? 0 : steps[k];
        }
        double ratio = others > 0 ? steps[i] * (double)(end - first - 1) / others : 0;
        if (ratio > out->spike) {
            out->spike = ratio;
            out->spike_frame = (uint32_t)i + 1;
        }
    }
}

static outcome time_run(bench_figures *out, scene *loaded, bool is_last, const run_options *options,
                        diagnostics *faults) {
    double start = platform_seconds();
    runner *run;
    outcome result = run_open(&run, loaded, options, faults);
    if (is_last) {
        scene_drop_joints(loaded);
    }
    double built = platform_seconds();
    double loading = run ? simulation_edit_seconds(run_simulation(run)) : 0;
    ARRAY(double) steps = {0};
    while (result == OUTCOME_OK && !run_is_over(run)) {
        double before = step_seconds(&out->world);
        result = run_advance(run);
        out->world = simulation_stats(run_simulation(run));
        out->totals = run_get_totals(run);
        double step = step_seconds(&out->world) - before;
        out->slowest_step = step > out->slowest_step ? step : out->slowest_step;
        if (out->world.contacts > out->peak_contacts) {
            out->peak_contacts = out->world.contacts;
        }
        if (result == OUTCOME_OK && run_frame(run) > 0 && !ARRAY_PUSH(steps, step)) {
            result = OUTCOME_SYSTEM;
            diagnostics_add(faults, result, options->path, (position){0}, "out of memory");
        }
    }
    out->build_seconds = built - start;
    out->run_seconds = platform_seconds() - built;
    find_spike(out, steps.items, steps.count);
    free(steps.items);
    if (run && options->engine) {
        out->build_seconds = loading;
        out->totals.query_seconds = simulation_query_seconds(run_simulation(run));
        out->run_seconds = step_seconds(&out->world) + out->totals.query_seconds +
                           simulation_edit_seconds(run_simulation(run)) - loading;
    }
    if (result == OUTCOME_OK && run_report(run, faults) > 0) {
        result = OUTCOME_FAILED;
    }
    run_close(run);
    return result;
}

outcome bench_measure(bench_figures *out, const char *path, const bench_options *options,
                      diagnostics *faults) {
    double start = platform_seconds();
    scene loaded;
    outcome result = scene_read(&loaded, path, &options->reading, faults);
    if (result != OUTCOME_OK) {
        return result;
    }
    scene_drop_sources(&loaded);
    double read_seconds = platform_seconds() - start;

    run_options settings = run_options_default(&loaded, path);
    settings.engine = options->engine;
    settings.threads = options->threads;
    settings.simd = options->simd;
    settings.timer = platform_seconds;
    if (options->frames != SCENE_FOREVER) {
        settings.frames = options->frames;
    }
    for (uint32_t i = 0; i < options->runs && result == OUTCOME_OK; i++) {
        bench_figures figures = {.engine = engine_foreign_name(options->engine),
                                 .threads = options->threads,
                                 .read_seconds = read_seconds};
        result = time_run(&figures, &loaded, i + 1 == options->runs, &settings, faults);
        if (i == 0 || figures.run_seconds < out->run_seconds) {
            *out = figures;
        }
    }
    scene_free(&loaded);
    out->peak_process_bytes = platform_peak_memory();
    return result;
}

static double mean(double total, uint64_t count) { return count > 0 ? total / (double)count : 0; }

static double serial_share(const phys_world_stats *world) {
    double stepping = step_seconds(world);
    return stepping > 0 ? 1 - world->shared_seconds / stepping : 0;
}

void bench_write_text(text *out, const char *path, const bench_figures *figures) {
    const phys_world_stats *world = &figures->world;
    const run_totals *totals = &figures->totals;
    double stepping = step_seconds(world);
    text_add_printable(out, path, "");
    text_format(out, ": %" PRIu64 " steps, %u thread%s, ", world->steps, figures->threads,
                figures->threads == 1 ? "" : "s");
    if (figures->engine) {
        text_format(out, "on %s\n", figures->engine);
    } else {
        text_format(out, "%u lanes\n", world->lanes);
    }
    text_format(out, "  read       %10.3f ms\n", 1e3 * figures->read_seconds);
    text_format(out, "  build      %10.3f ms\n", 1e3 * figures->build_seconds);
    text_format(out, "  run        %10.3f ms\n", 1e3 * figures->run_seconds);
    text_format(out, "  a step     %10.4f ms, %.4f at worst\n", 1e3 * mean(stepping, world->steps),
                1e3 * figures->slowest_step);
    for (int phase = 0; phase < PHYS_PHASE_COUNT && !figures->engine; phase++) {
        text_format(out, "    %-9s%10.4f ms %5.1f%%\n", phys_phase_name((phys_phase)phase),
                    1e3 * mean(world->seconds[phase], world->steps),
                    stepping > 0 ? 100 * world->seconds[phase] / stepping : 0);
    }
    if (!figures->engine && figures->threads > 1) {
        text_format(out, "  serial     %10.1f%% of a step\n", 100 * serial_share(world));
    }
    if (figures->spike > 0) {
        text_format(out, "  worst spike%10.2f times the steps around it, on frame %u\n",
                    figures->spike, figures->spike_frame);
    }
    if (totals->queries > 0) {
        text_format(out, "  a query    %10.3f us, over %" PRIu64 " with %" PRIu64 " hits\n",
                    1e6 * mean(totals->query_seconds, totals->queries), totals->queries,
                    totals->hits);
    }
    text_format(out, "  bodies     %10u, %u awake, with %u colliders and %u joints\n",
                world->bodies, world->awake_bodies, world->colliders, world->joints);
    if (figures->engine) {
        text_format(out,
                    "  touching   %10u\n  peak memory%10.2f MiB resident, %.2f allocated by "
                    "physsim to follow the engine\n",
                    world->touching, (double)figures->peak_process_bytes / MEBIBYTE,
                    (double)world->peak_bytes / MEBIBYTE);
        return;
    }
    text_format(out, "  pairs      %10u, %u touching\n", world->pairs, world->touching);
    text_format(out, "  contacts   %10u, %u at most\n", world->contacts, figures->peak_contacts);
    text_format(out, "  peak memory%10.2f MiB resident, %.2f allocated by the world\n",
                (double)figures->peak_process_bytes / MEBIBYTE,
                (double)world->peak_bytes / MEBIBYTE);
}

void bench_write_json(text *out, const char *path, const bench_figures *figures) {
    const phys_world_stats *world = &figures->world;
    const run_totals *totals = &figures->totals;
    const struct {
        const char *key;
        double value;
        bool only_ours;
    } numbers[] = {
        {"engine", phys_engine_revision(), true},
        {"threads", figures->threads, false},
        {"lanes", world->lanes, true},
        {"steps", (double)world->steps, false},
        {"read_seconds", figures->read_seconds, false},
        {"build_seconds", figures->build_seconds, false},
        {"run_seconds", figures->run_seconds, false},
        {"seconds_per_step", mean(step_seconds(world), world->steps), false},
        {"slowest_step_seconds", figures->slowest_step, false},
        {"spike", figures->spike, false},
        {"spike_frame", figures->spike_frame, false},
        {"serial_share", serial_share(world), true},
        {"queries", (double)totals->queries, false},
        {"hits", (double)totals->hits, false},
        {"seconds_per_query", mean(totals->query_seconds, totals->queries), false},
        {"bodies", world->bodies, false},
        {"awake_bodies", world->awake_bodies, false},
        {"colliders", world->colliders, false},
        {"joints", world->joints, false},
        {"pairs", world->pairs, true},
        {"touching", world->touching, false},
        {"contacts", world->contacts, true},
        {"peak_contacts", figures->peak_contacts, true},
        {"events", (double)world->events, false},
        {"peak_memory_bytes", (double)figures->peak_process_bytes, false},
        {"peak_world_bytes", (double)world->peak_bytes, true},
    };
    text_add(out, "{\"scene\":");
    text_add_quoted(out, path);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!figures->engine || !numbers[i].only_ours) {
            text_format(out, ",\"%s\":%.12g", numbers[i].key, numbers[i].value);
        }
    }
    if (figures->engine) {
        text_format(out, ",\"peak_mirror_bytes\":%zu,\"engine\":\"%s\"}", (size_t)world->peak_bytes,
                    figures->engine);
        return;
    }
    text_add(out, ",\"phases\":");
    for (int phase = 0; phase < PHYS_PHASE_COUNT; phase++) {
        text_format(out, "%c\"%s\":%.12g", phase == 0 ? '{' : ',',
                    phys_phase_name((phys_phase)phase), mean(world->seconds[phase], world->steps));
    }
    text_add(out, "}}");
}
