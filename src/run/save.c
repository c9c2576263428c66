// One description of the layout serves both directions: each transfer_ function writes its part of
// the run to an archive, or reads that part back.
#include "run/save.h"

#include "run/runner.h"

// The file begins with the mark and the version, and ends with a checksum of all before that.
static const char MARK[8] = {'P', 'H', 'Y', 'S', 'R', 'U', 'N', '\n'};
enum { SAVE_VERSION = 1, CHECKSUM_SIZE = 8 };

typedef struct archive {
    text *out; // Null when reading.
    const unsigned char *at, *end;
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

static bool digest_scene(const scene *source, uint64_t *out) {
    scene essence = *source;
    essence.description = essence.note = NULL;
    essence.log = scene_default().log;
    text written = {0};
    scene_write(&essence, &written);
    *out = checksum(written.data, written.length);
    bool done = !written.failed;
    text_free(&written);
    return done;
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
        joint->type = transfer_below(file, joint->type, PHYS_JOINT_DISTANCE + 1);
        joint->a = transfer_word(file, joint->a);
    }
    return true;
}

static void transfer_tally(archive *file, tally *sum, const scene_expect *entry, arena *strings) {
    verdict *failure = &sum->failure;
    sum->selected = transfer_bits(file, sum->selected, sizeof sum->selected);
    failure->kind = transfer_below(file, failure->kind, VERDICT_MISSING_VALUE + 1);
    failure->value = transfer_below(file, failure->value, TALLY_VALUE_COUNT);
    failure->frame = transfer_word(file, failure->frame);
    failure->subject = transfer_string(file, failure->subject, strings);
    failure->actual_name = transfer_string(file, failure->actual_name, strings);
    transfer_reals(file, failure->actual, COUNT_OF(failure->actual));
    if (sum->extremes) {
        transfer_reals(file, sum->extremes, 4 * (size_t)entry->check_count);
    }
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
    for (size_t i = 0; i < source->expect.count; i++) {
        transfer_tally(file, &run->expect.tallies[i], &source->expect.items[i],
                       &run->expect.memory);
    }
    return transfer_bodies(file, &run->cast) && transfer_joints(file, &run->cast) &&
           !run->expect.memory.failed;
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
    archive file = {.out = out};
    uint64_t digest;
    bool enough = digest_scene(run->source, &digest);
    text_add_bytes(out, MARK, sizeof MARK);
    transfer_word(&file, SAVE_VERSION);
    transfer_word(&file, phys_engine_revision());
    transfer_bits(&file, digest, sizeof digest);
    enough = enough && transfer_run(&file, run);
    if (enough && run_accept(run, NULL, add_snapshot(run->world, out))) {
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
    if (transfer_word(file, 0) != SAVE_VERSION) {
        return "the run was saved by a later version of physsim";
    }
    transfer_word(file, 0); // Any engine revision can go on from it.
    uint64_t digest;
    if (!digest_scene(source, &digest)) {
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
    if (run->frame > run->options.frames) {
        return "the run was saved after the frame at which this one is to end";
    }
    phys_world_def def = run_world_def(run);
    phys_status status =
        phys_world_restore(&def, file->at, (size_t)(file->end - file->at), &run->world);
    for (uint32_t body = 0; status == PHYS_OK && body < run_body_count(run); body++) {
        if (phys_body_exists(run->world, run_body(run, body))) {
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
