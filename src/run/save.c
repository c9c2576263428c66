// One description of the layout serves both directions: each transfer_ function writes its part of
// the run to an archive, or reads that part back.
#include "run/save.h"

#include "run/runner.h"

// The file begins with the mark and the version, and ends with a checksum of all before that.
static const char MARK[8] = {'P', 'H', 'Y', 'S', 'R', 'U', 'N', '\n'};
enum { SAVE_VERSION = 2, CHECKSUM_SIZE = 8 };

typedef struct archive {
    text *out; // Null when reading.
    const unsigned char *at, *end;
    uint32_t version;
    bool damaged;
} archive;

// FNV-1a, in which a change to any one byte always changes the result.
static uint64_t checksum(const void *bytes, size_t size) {
    uint64_t sum = 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) {
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    }
    return sum;
}

static bool digest_written(const scene *essence, uint64_t *out) {
    text written = {0};
    scene_write(essence, &written);
    *out = checksum(written.data, written.length);
    bool done = !written.failed;
    text_free(&written);
    return done;
}

// Version 1 read `"hit": null` as no check at all.
static bool digest_first_version(const scene *essence, uint64_t *out) {
    scene copy;
    if (!scene_copy(&copy, essence)) {
        return false;
    }
    for (size_t i = 0; i < copy.expect.count; i++) {
        scene_expect *entry = &copy.expect.items[i];
        const scene_check *hit = scene_find_check(entry, SCENE_VALUE_HIT);
        if (hit && !hit->pattern) {
            entry->checks[hit - entry->checks] = entry->checks[--entry->check_count];
        }
    }
    bool done = digest_written(&copy, out);
    scene_free(&copy);
    return done;
}

// Of what decides how the scene moves. Version 1 took in its frames and expectations too.
static bool digest_scene(const scene *source, uint32_t version, uint64_t *out) {
    scene essence = *source, usual = scene_default();
    essence.description = essence.note = NULL;
    essence.log = usual.log;
    essence.golden = usual.golden;
    if (version == 1) {
        return digest_first_version(&essence, out);
    }
    essence.known_failure = NULL;
    essence.frames = usual.frames;
    essence.expect.count = 0;
    return digest_written(&essence, out);
}

// ---- Values. Each is passed in for writing, and returned whether written or read.

// Little-endian.
static uint64_t transfer_bits(archive *file, uint64_t value, size_t size) {
    if (file->out) {
        for (size_t i = 0; i < size; i++) {
            text_add_char(file->out, (char)(value >> 8 * i));
        }
        return value;
    }
    file->damaged |= (size_t)(file->end - file->at) < size;
    value = 0;
    for (size_t i = 0; i < size && !file->damaged; i++) {
        value |= (uint64_t)*file->at++ << 8 * i;
    }
    return value;
}

// One that is read must be below `limit`.
static uint32_t transfer_below(archive *file, size_t value, uint64_t limit) {
    uint64_t result = transfer_bits(file, value, sizeof(uint32_t));
    file->damaged |= result >= limit;
    return file->damaged ? 0 : (uint32_t)result;
}

static uint32_t transfer_word(archive *file, size_t value) {
    return transfer_below(file, value, UINT64_MAX);
}

static void transfer_reals(archive *file, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        double value = values[i] == 0 ? 0 : values[i]; // The sign of a zero may vary by machine.
        memcpy(&bits, &value, sizeof bits);
        bits = transfer_bits(file, bits, sizeof bits);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

// It may be null. One that is read is copied to `strings`.
static const char *transfer_string(archive *file, const char *value, arena *strings) {
    size_t size = transfer_word(file, value ? strlen(value) + 1 : 0);
    if (file->out) {
        text_add_bytes(file->out, value ? value : "", size);
        return value;
    }
    file->damaged |= size > (size_t)(file->end - file->at) || (size > 0 && file->at[size - 1] != 0);
    if (size == 0 || file->damaged) {
        return NULL;
    }
    value = arena_string(strings, (const char *)file->at);
    file->at += size;
    return value;
}

// ---- The run's own state. Each function is false if memory runs out.

// Names are not stored: entering the same bodies in the same order gives them again.
static bool transfer_body(archive *file, roster *cast, size_t number, uint32_t origin,
                          uint32_t copy) {
    roster_body *body =
        file->out ? &cast->bodies.items[number] : roster_add_body(cast, origin, copy);
    if (!body) {
        return false;
    }
    body->id.index = transfer_word(file, body->id.index);
    body->id.generation = transfer_word(file, body->id.generation);
    body->colliders_made = transfer_word(file, body->colliders_made);
    body->heard = transfer_below(file, body->heard, PHYS_EVENT_ALL + 1);
    return true;
}

static bool transfer_bodies(archive *file, roster *cast) {
    const scene *source = cast->source;
    size_t total = transfer_word(file, cast->bodies.count), number = 0;
    for (uint32_t origin = 0; origin < source->bodies.count; origin++) {
        uint32_t copies = scene_grid_size(&source->bodies.items[origin].grid);
        for (uint32_t copy = 0; copy < copies; copy++) {
            if (!transfer_body(file, cast, number++, origin, copy)) {
                return false;
            }
        }
    }
    for (; number < total && !file->damaged; number++) {
        roster_body spawned = file->out ? cast->bodies.items[number] : (roster_body){0};
        uint32_t entry =
            transfer_below(file, spawned.origin - source->bodies.count, source->script.count);
        uint32_t copy = transfer_word(file, spawned.copy);
        file->damaged = file->damaged || source->script.items[entry].operation != SCENE_DO_SPAWN;
        if (!file->damaged &&
            !transfer_body(file, cast, number, entry + (uint32_t)source->bodies.count, copy)) {
            return false;
        }
    }
    return true;
}

static bool transfer_joints(archive *file, roster *cast) {
    size_t total = transfer_word(file, cast->joints.count);
    for (size_t i = 0; i < total && !file->damaged; i++) {
        roster_joint *joint = file->out ? &cast->joints.items[i] : NULL;
        const char *name = transfer_string(file, joint ? joint->name : NULL, &cast->strings);
        joint = joint ? joint : roster_add_joint(cast, name ? name : "");
        if (!joint || cast->strings.failed) {
            return false;
        }
        joint->id.index = transfer_word(file, joint->id.index);
        joint->id.generation = transfer_word(file, joint->id.generation);
        joint->type = transfer_below(file, joint->type, PHYS_JOINT_GEAR + 1);
        joint->a = transfer_word(file, joint->a);
    }
    return true;
}

// Only the run of a scene with `pair` entries has this part.
static bool transfer_pairs(archive *file, runner *run) {
    const scene *source = run->source;
    size_t total = pairs_are_used(source) ? transfer_word(file, run->pairs.count) : 0;
    for (size_t i = 0; i < total && !file->damaged; i++) {
        pair_row row = file->out ? run->pairs.items[i] : (pair_row){0};
        for (pair_side *side = row.sides; side < row.sides + COUNT_OF(row.sides); side++) {
            side->body = transfer_bits(file, side->body, sizeof side->body);
            side->collider = transfer_bits(file, side->collider, sizeof side->collider);
        }
        row.entry = transfer_below(file, row.entry, source->script.count);
        row.swapped = transfer_bits(file, row.swapped, 1) != 0;
        file->damaged |= source->script.items[row.entry].operation != SCENE_DO_PAIR;
        if (!file->out && !ARRAY_PUSH(run->pairs, row)) {
            return false;
        }
    }
    return true;
}

// ---- Expectations. Each tally is stored under a key, so that it finds its entry in a changed
// scene.

// The entry's frames that have been played; `every` is 0 if there are none.
static scene_window played_frames(const runner *run, const scene_expect *entry) {
    scene_window window = matcher_window(run->source, entry);
    if (window.from > run->frame) {
        return (scene_window){0};
    }
    window.to = window.to < run->frame ? window.to : run->frame;
    window.to -= (window.to - window.from) % window.every;
    return window;
}

// Entries that have the same key have the same tally so far.
static const char *tally_key(const runner *run, const scene_expect *entry, arena *strings) {
    scene_expect so_far = *entry;
    so_far.note = so_far.known_failure = NULL;
    so_far.frame = played_frames(run, entry);
    scene holder = scene_default();
    holder.expect.items = &so_far;
    holder.expect.count = 1;
    uint64_t digest;
    char key[17];
    if (!digest_written(&holder, &digest)) {
        return NULL;
    }
    snprintf(key, sizeof key, "%016llx", (unsigned long long)digest);
    return arena_string(strings, key);
}

static size_t count_extremes(const scene_expect *entry) {
    return entry->take == SCENE_TAKE_EACH ? 0 : 4 * (size_t)entry->check_count;
}

static void transfer_standing(archive *file, tally *sum, arena *strings) {
    verdict *failure = &sum->failure;
    sum->selected = transfer_bits(file, sum->selected, sizeof sum->selected);
    failure->kind = transfer_below(file, failure->kind, VERDICT_MISSING_VALUE + 1);
    failure->value = transfer_below(file, failure->value, SCENE_VALUES);
    failure->frame = transfer_word(file, failure->frame);
    failure->subject = transfer_string(file, failure->subject, strings);
    failure->actual_name = transfer_string(file, failure->actual_name, strings);
    transfer_reals(file, failure->actual, COUNT_OF(failure->actual));
}

static void transfer_sighting(archive *file, sighting *seen, arena *strings) {
    transfer_reals(file, &seen->value, 1);
    seen->frame = transfer_word(file, seen->frame);
    const char *subject = transfer_string(file, text_string(&seen->subject), strings);
    if (!file->out && subject) {
        text_add(&seen->subject, subject);
    }
}

static void transfer_tally(archive *file, tally *sum, const scene_expect *entry, arena *strings) {
    transfer_standing(file, sum, strings);
    sum->partial = transfer_bits(file, sum->partial, 1) != 0;
    transfer_sighting(file, &sum->surplus, strings);
    for (size_t i = 0; i < count_extremes(entry); i++) {
        transfer_sighting(file, &sum->extremes[i], strings);
    }
}

static bool write_tallies(archive *file, runner *run) {
    matcher *expect = &run->expect;
    arena keys = {0};
    text bytes = {0};
    bool whole = true;
    transfer_word(file, run->source->expect.count);
    for (size_t i = 0; i < run->source->expect.count; i++) {
        const scene_expect *entry = &run->source->expect.items[i];
        const char *key = tally_key(run, entry, &keys);
        text_truncate(&bytes, 0);
        transfer_tally(&(archive){.out = &bytes}, &expect->tallies[i], entry, NULL);
        transfer_string(file, key, NULL);
        transfer_word(file, bytes.length);
        text_add_bytes(file->out, bytes.data, bytes.length);
        whole &= key && !bytes.failed;
    }
    arena_free(&keys);
    text_free(&bytes);
    return whole;
}

// Maps each key to where its tally lies, counted back from the end of the file.
static bool index_tallies(archive *file, string_map *stored, arena *keys) {
    for (size_t left = transfer_word(file, 0); left > 0 && !file->damaged; left--) {
        const char *key = transfer_string(file, NULL, keys);
        size_t size = transfer_word(file, 0), rest = (size_t)(file->end - file->at);
        file->damaged |= size > rest;
        if (key && !string_map_add(stored, key, (uint32_t)rest)) {
            return false;
        }
        file->at += file->damaged ? 0 : size;
    }
    return !keys->failed;
}

static bool read_tallies(archive *file, runner *run) {
    string_map stored = {0};
    arena keys = {0};
    bool whole = index_tallies(file, &stored, &keys);
    for (size_t i = 0; whole && !file->damaged && i < run->source->expect.count; i++) {
        const scene_expect *entry = &run->source->expect.items[i];
        if (played_frames(run, entry).every == 0) {
            continue;
        }
        const char *key = tally_key(run, entry, &keys);
        const uint32_t *rest = key ? string_map_find(&stored, key, strlen(key)) : NULL;
        run->expect.tallies[i].partial = !rest;
        if (rest) {
            archive part = {.at = file->end - *rest, .end = file->end};
            transfer_tally(&part, &run->expect.tallies[i], entry, &run->expect.memory);
            file->damaged |= part.damaged;
        }
        whole = key != NULL;
    }
    string_map_free(&stored);
    arena_free(&keys);
    return whole;
}

// Whether version 1 saw less than the entry selects now: the first event only, the last frame of a
// `take`, no miss, or no later spawn.
static bool first_version_saw_less(const runner *run, size_t index) {
    const scene_expect *entry = &run->source->expect.items[index];
    const scene_check *hit = scene_find_check(entry, SCENE_VALUE_HIT);
    uint32_t values = entry->check_count - (scene_find_check(entry, SCENE_VALUE_COUNT) != NULL);
    return (scene_selects_pairs(entry) && run->expect.tallies[index].selected > 1 && values > 0 &&
            !scene_find_check(entry, SCENE_VALUE_FIRST)) ||
           (entry->take != SCENE_TAKE_EACH && entry->frame.every == 0) || (hit && !hit->pattern) ||
           (run->cast.body_names.repeats.count + run->cast.joint_names.repeats.count > 0 &&
            run->expect.later[index]);
}

static bool read_first_tallies(archive *file, runner *run) {
    for (size_t i = 0; i < run->source->expect.count; i++) {
        tally *sum = &run->expect.tallies[i];
        transfer_standing(file, sum, &run->expect.memory);
        for (size_t k = 0; k < count_extremes(&run->source->expect.items[i]); k++) {
            transfer_reals(file, &sum->extremes[k].value, 1);
        }
    }
    return true;
}

static bool transfer_run(archive *file, runner *run) {
    const scene *source = run->source;
    run->frame = transfer_below(file, run->frame, SCENE_MAX_FRAMES + 1);
    run->frames_played = run->frame + 1;
    run->totals.queries = transfer_bits(file, run->totals.queries, sizeof(uint64_t));
    run->totals.hits = transfer_bits(file, run->totals.hits, sizeof(uint64_t));
    if (!file->out && !(script_open(run) && expect_open(run))) {
        return false;
    }
    for (size_t i = 0; i < source->script.count; i++) {
        run->script.spent[i] = transfer_bits(file, run->script.spent[i], 1) != 0;
    }
    bool whole = file->out            ? write_tallies(file, run)
                 : file->version == 1 ? read_first_tallies(file, run)
                                      : read_tallies(file, run);
    return whole && transfer_bodies(file, &run->cast) && transfer_joints(file, &run->cast) &&
           transfer_pairs(file, run) && !run->expect.memory.failed;
}

// ---- Saving

static phys_status add_snapshot(const phys_world *world, text *out) {
    size_t size = 0;
    phys_status status = phys_world_save(world, NULL, 0, &size);
    if (status != PHYS_ERROR_CAPACITY) {
        return status;
    }
    if (!text_reserve(out, size)) {
        return PHYS_ERROR_MEMORY;
    }
    status = phys_world_save(world, out->data + out->length, size, &size);
    out->length += status == PHYS_OK ? size : 0;
    out->data[out->length] = '\0';
    return status;
}

outcome run_save(runner *run, text *out) {
    size_t start = out->length;
    archive file = {.out = out, .version = SAVE_VERSION};
    uint64_t digest;
    bool enough = digest_scene(run->source, SAVE_VERSION, &digest);
    text_add_bytes(out, MARK, sizeof MARK);
    transfer_word(&file, SAVE_VERSION);
    transfer_word(&file, phys_engine_revision());
    transfer_bits(&file, digest, sizeof digest);
    enough = enough && transfer_run(&file, run);
    if (enough && run_accept(run, NULL, add_snapshot(run->sim.world, out))) {
        transfer_bits(&file, checksum(out->data + start, out->length - start), CHECKSUM_SIZE);
    }
    if (!enough || out->failed) {
        run_out_of_memory(run);
    }
    return run->stopped;
}

// ---- Resuming

static const char DAMAGED[] = "the saved run is damaged or cut short";
static const char NO_MEMORY[] = "out of memory";

// Each of these returns why the run cannot be resumed, or null.

static const char *open_archive(archive *file, const scene *source, const text *saved) {
    const unsigned char *bytes = (const unsigned char *)saved->data;
    if (saved->length < sizeof MARK + CHECKSUM_SIZE || memcmp(bytes, MARK, sizeof MARK) != 0) {
        return "not a saved run; \"run --save-at\" writes one";
    }
    size_t size = saved->length - CHECKSUM_SIZE;
    archive tail = {.at = bytes + size, .end = bytes + saved->length};
    if (transfer_bits(&tail, 0, CHECKSUM_SIZE) != checksum(bytes, size)) {
        return DAMAGED;
    }

    *file = (archive){.at = bytes + sizeof MARK, .end = bytes + size};
    file->version = transfer_word(file, 0);
    if (file->version < 1 || file->version > SAVE_VERSION) {
        return "the run was saved by a later version of physsim";
    }
    transfer_word(file, 0); // Any engine revision can go on from it.
    uint64_t digest;
    if (!digest_scene(source, file->version, &digest)) {
        return NO_MEMORY;
    }
    return transfer_bits(file, 0, sizeof digest) == digest
               ? NULL
               : "the run was saved from another scene, or the scene has changed since";
}

static const char *restore(runner *run, archive *file) {
    if (!transfer_run(file, run)) {
        return NO_MEMORY;
    }
    if (file->damaged) {
        return DAMAGED;
    }
    for (size_t i = 0; file->version == 1 && i < run->source->expect.count; i++) {
        run->expect.tallies[i].partial =
            played_frames(run, &run->source->expect.items[i]).every != 0 &&
            first_version_saw_less(run, i);
    }
    if (run->frame > run->options.frames) {
        return "the run was saved after the frame at which this one is to end";
    }
    phys_world_def def = run_world_def(run);
    phys_status status =
        phys_world_restore(&def, file->at, (size_t)(file->end - file->at), &run->sim.world);
    if (status == PHYS_OK) {
        pairs_listen(run);
    }
    for (uint32_t body = 0; status == PHYS_OK && body < run_body_count(run); body++) {
        if (phys_body_exists(run->sim.world, run_body(run, body))) {
            status = script_add_listener(run, body, run->cast.bodies.items[body].heard);
        }
    }
    return status == PHYS_OK ? NULL : status == PHYS_ERROR_MEMORY ? NO_MEMORY : DAMAGED;
}

uint32_t run_saved_revision(const text *saved) {
    const unsigned char *bytes = (const unsigned char *)saved->data;
    archive file = {.at = bytes + sizeof MARK, .end = bytes + saved->length};
    transfer_word(&file, 0);
    return transfer_word(&file, 0);
}

outcome run_resume(runner **out, const scene *source, const run_options *options, const char *path,
                   const text *saved, diagnostics *faults) {
    *out = run_allocate(source, options, faults);
    if (!*out) {
        return OUTCOME_SYSTEM;
    }
    archive file;
    const char *fault = open_archive(&file, source, saved);
    fault = fault ? fault : restore(*out, &file);
    if (!fault) {
        return OUTCOME_OK;
    }
    run_close(*out);
    *out = NULL;
    outcome kind = fault == NO_MEMORY ? OUTCOME_SYSTEM : OUTCOME_BAD_INPUT;
    diagnostics_add(faults, kind, path, (position){0}, "%s", fault);
    return kind;
}
