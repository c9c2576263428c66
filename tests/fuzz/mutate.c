// Gives a fuzz target damaged copies of some files. Unlike libFuzzer, it takes no hint from
// coverage, addresses or time, so the same files always give the same inputs.
//
// usage: mutate_NAME COUNT|sweep FINDING FILE...
//   COUNT    that many copies, each with a few seeded changes
//   sweep    every copy with one number changed: at each offset, by each of `nudges` and `words`
//   FINDING  holds the input being tried, and so is left behind by a failure
#include "support/random.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

enum { MOST_SIZE = 1 << 16, MOST_CHANGES = 3, MOST_RUN = 64, TIMEOUT_SECONDS = 60 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct input {
    uint32_t size;
    uint8_t bytes[MOST_SIZE];
} input;

static const uint8_t nudges[] = {1, 2, 0x10, 0x80, 0xF0, 0xFF}; // Added to a byte.

// The edges of integers, and of floats: the least, 1e-20, 1, -1, 1e6, 1e14, 1e30, the greatest,
// infinity and NaN.
static const uint32_t words[] = {
    0,          1,          0x7FFFFFFF, 0xFFFFFFFF, 0x00800000, 0x1E3CE508, 0x3F800000, 0xBF800000,
    0x49742400, 0x56B5E621, 0x7149F2CA, 0x7F7FFFFF, 0xFF7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00000};

static const char *const numbers[] = {"0",     "-0",    "-1",         "0.5",        "2",    "255",
                                      "65536", "1e-46", "1e-30",      "1e6",        "1e30", "4e38",
                                      "1e999", "-1e30", "2147483648", "4294967296", "nan",  "null"};

static void die(const char *path) {
    perror(path);
    exit(2);
}

static void load(input *file, const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        die(path);
    }
    file->size = (uint32_t)fread(file->bytes, 1, MOST_SIZE, stream);
    fclose(stream);
}

// The target gets a block of the exact size, so that ASan sees a read past its end.
static void try_input(const input *in, int finding) {
    uint8_t *block = malloc(in->size);
    if (!block || pwrite(finding, in->bytes, in->size, 0) != (ssize_t)in->size ||
        ftruncate(finding, in->size) != 0) {
        die("cannot keep the input");
    }
    memcpy(block, in->bytes, in->size);
    alarm(TIMEOUT_SECONDS);
    LLVMFuzzerTestOneInput(block, in->size);
    free(block);
}

static void copy(input *to, const input *from) {
    to->size = from->size;
    memcpy(to->bytes, from->bytes, from->size);
}

static void put_word(input *in, uint32_t at, uint32_t word) {
    for (uint32_t i = 0; i < 4 && at + i < in->size; i++) {
        in->bytes[at + i] = (uint8_t)(word >> 8 * i);
    }
}

static uint32_t run_from(const input *in, uint32_t at, uint32_t wanted) {
    return wanted < in->size - at ? wanted : in->size - at;
}

static void replace(input *in, uint32_t at, uint32_t removed, const void *bytes, uint32_t added) {
    if (in->size - removed + added <= MOST_SIZE) {
        memmove(in->bytes + at + added, in->bytes + at + removed, in->size - at - removed);
        memcpy(in->bytes + at, bytes, added);
        in->size = in->size - removed + added;
    }
}

static bool is_in_number(uint8_t byte) {
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
}

// Text stays well formed, so that what lies behind its syntax is reached.
static void replace_next_number(input *in, uint32_t at, const char *number) {
    while (at < in->size && !is_in_number(in->bytes[at])) {
        at++;
    }
    uint32_t end = at;
    while (at > 0 && is_in_number(in->bytes[at - 1])) {
        at--;
    }
    while (end < in->size && is_in_number(in->bytes[end])) {
        end++;
    }
    replace(in, at, end - at, number, (uint32_t)strlen(number));
}

static void change(input *in, const input *donor, test_random *random) {
    if (in->size == 0) {
        return;
    }
    uint32_t at = random_below(random, in->size), from = random_below(random, donor->size);
    uint32_t length = 1 + random_below(random, MOST_RUN);
    uint32_t here = run_from(in, at, length), there = run_from(donor, from, length);
    switch (random_below(random, 12)) {
    case 0: in->bytes[at] ^= (uint8_t)(1u << random_below(random, 8)); break;
    case 1: in->bytes[at] = (uint8_t)random_bits(random); break;
    case 2:
    case 3: in->bytes[at] += nudges[random_below(random, COUNT_OF(nudges))]; break;
    case 4:
    case 5: put_word(in, at, words[random_below(random, COUNT_OF(words))]); break;
    case 6: replace(in, at, here, "", 0); break;
    case 7: replace(in, at, 0, donor->bytes + from, there); break;
    case 8: replace(in, at, run_from(in, at, there), donor->bytes + from, there); break;
    case 9: in->size = at; break;
    default: replace_next_number(in, at, numbers[random_below(random, COUNT_OF(numbers))]);
    }
}

static void try_at_random(const input *files, uint32_t file_count, uint64_t count, int finding) {
    static input in;
    for (uint64_t i = 0; i < count; i++) {
        test_random random = {i};
        copy(&in, &files[i % file_count]);
        for (uint32_t left = 1 + random_below(&random, MOST_CHANGES); left > 0; left--) {
            const input *donor = &files[random_below(&random, file_count)];
            change(&in, donor, &random);
        }
        try_input(&in, finding);
    }
}

static void sweep(const input *file, int finding) {
    static input in;
    for (uint32_t at = 0; at < file->size; at++) {
        for (uint32_t i = 0; i < COUNT_OF(nudges) + COUNT_OF(words); i++) {
            copy(&in, file);
            if (i < COUNT_OF(nudges)) {
                in.bytes[at] += nudges[i];
            } else {
                put_word(&in, at, words[i - COUNT_OF(nudges)]);
            }
            try_input(&in, finding);
        }
    }
}

int main(int argc, char **argv) {
    bool sweeps = argc > 3 && strcmp(argv[1], "sweep") == 0;
    uint64_t count = argc > 3 ? strtoull(argv[1], NULL, 10) : 0;
    if (!sweeps && count == 0) {
        fprintf(stderr, "usage: %s COUNT|sweep FINDING FILE...\n", argv[0]);
        return 2;
    }
    uint32_t file_count = (uint32_t)argc - 3;
    input *files = calloc(file_count, sizeof *files);
    int finding = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (!files || finding < 0) {
        die(argv[2]);
    }
    for (uint32_t i = 0; i < file_count; i++) {
        load(&files[i], argv[3 + i]);
        try_input(&files[i], finding);
        if (sweeps) {
            sweep(&files[i], finding);
        }
    }
    try_at_random(files, file_count, count, finding);
    free(files);
    close(finding);
    return remove(argv[2]) == 0 ? 0 : 2;
}
