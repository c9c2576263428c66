// A snapshot's bytes: little-endian scalars and records, between a header and a checksum.
#ifndef PHYS_SNAPSHOT_STREAM_H
#define PHYS_SNAPSHOT_STREAM_H

#include "snapshot/layout.h"

// Without `bytes` it only counts. With them, they have room for all that it counted.
typedef struct phys_writer {
    uint8_t *bytes;
    size_t size;
} phys_writer;

void phys_write_header(phys_writer *writer);
void phys_write_scalars(phys_writer *writer, phys_scalar scalar, const void *values, size_t count);
void phys_write_record(phys_writer *writer, phys_record_kind kind, const void *record);
void phys_write_checksum(phys_writer *writer);

static inline void write_u32(phys_writer *writer, uint32_t value) {
    phys_write_scalars(writer, SCALAR_U32, &value, 1);
}

static inline void write_bool(phys_writer *writer, bool value) {
    phys_write_scalars(writer, SCALAR_BOOL, &value, 1);
}

// Its first failure sticks, and from then on it reads zeros.
typedef struct phys_reader {
    const uint8_t *at;
    size_t left;
    phys_status status;
    uint32_t fields[RECORD_KINDS]; // How many of each table's rows the snapshot has.
    uint32_t revision;             // Of the engine that wrote it.
} phys_reader;

// Checks the header and the checksum, and leaves what lies between them to be read.
phys_reader phys_reader_open(const void *bytes, size_t size);
void phys_read_scalars(phys_reader *reader, phys_scalar scalar, void *values, size_t count);
void phys_read_record(phys_reader *reader, phys_record_kind kind, void *record);

// A count of things that take at least `each` bytes, refused unless there are that many left.
uint32_t phys_read_count(phys_reader *reader, size_t each);
size_t phys_record_size(const phys_reader *reader, phys_record_kind kind);

// These give whether all is still well.
static inline bool reader_accept(phys_reader *reader, phys_status status) {
    reader->status = reader->status == PHYS_OK ? status : reader->status;
    return reader->status == PHYS_OK;
}

static inline bool reader_expect(phys_reader *reader, bool condition) {
    return reader_accept(reader, condition ? PHYS_OK : PHYS_ERROR_CORRUPT) && condition;
}

static inline bool reader_allocated(phys_reader *reader, bool allocated) {
    return reader_accept(reader, allocated ? PHYS_OK : PHYS_ERROR_MEMORY) && allocated;
}

// The outcome of making something from what was read. Any refusal means that it was damaged.
static inline bool reader_made(phys_reader *reader, phys_status status) {
    return reader_allocated(reader, status != PHYS_ERROR_MEMORY) &&
           reader_expect(reader, status == PHYS_OK);
}

// A snapshot that is older than a kind of record has no section for it, not even a count.
static inline bool reader_knows(const phys_reader *reader, phys_record_kind kind) {
    return reader->fields[kind] > 0;
}

static inline bool reader_is_sound(const phys_reader *reader) { return reader->status == PHYS_OK; }

static inline uint32_t read_u32(phys_reader *reader) {
    uint32_t value;
    phys_read_scalars(reader, SCALAR_U32, &value, 1);
    return value;
}

static inline bool read_bool(phys_reader *reader) {
    bool value;
    phys_read_scalars(reader, SCALAR_BOOL, &value, 1);
    return value;
}

enum { PHYS_CHECKSUM_SIZE = 8 };

// Writes the checksum of all the other bytes over the last PHYS_CHECKSUM_SIZE.
void phys_snapshot_seal(uint8_t *bytes, size_t size);

#endif
