#include "snapshot/stream.h"

// The signature, the version's place and the checksum are the same in every version.
static const uint8_t signature[8] = {0x89, 'p', 'h', 'y', 's', '\r', '\n', 0x1A};

// Raised for a change that the tables of layout.c cannot express. Earlier versions stay readable.
enum { FORMAT_VERSION = 1 };

enum { MOST_RETIRED_SIZE = 6 * sizeof(float) };

#define FLOAT_SIGN 0x80000000u
#define FLOAT_INFINITY 0x7F800000u
#define FLOAT_QUIET_NAN 0x7FC00000u

typedef union scalar_bits {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} scalar_bits;

static uint64_t load_native(const uint8_t *from, uint32_t size) {
    scalar_bits bits = {.u64 = 0};
    memcpy(&bits, from, size);
    return size == 1 ? bits.u8 : size == 2 ? bits.u16 : size == 4 ? bits.u32 : bits.u64;
}

static void store_native(uint8_t *to, uint32_t size, uint64_t value) {
    scalar_bits bits = size == 1   ? (scalar_bits){.u8 = (uint8_t)value}
                       : size == 2 ? (scalar_bits){.u16 = (uint16_t)value}
                       : size == 4 ? (scalar_bits){.u32 = (uint32_t)value}
                                   : (scalar_bits){.u64 = value};
    memcpy(to, &bits, size);
}

static uint64_t load_little(const uint8_t *from, uint32_t size) {
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++) {
        value |= (uint64_t)from[i] << 8 * i;
    }
    return value;
}

static void store_little(uint8_t *to, uint32_t size, uint64_t value) {
    for (uint32_t i = 0; i < size; i++) {
        to[i] = (uint8_t)(value >> 8 * i);
    }
}

// The sign of a zero and the payload of a NaN vary with the processor, and change no result.
static uint64_t canonical_float(uint64_t bits) {
    uint64_t magnitude = bits & ~(uint64_t)FLOAT_SIGN;
    return magnitude == 0 ? 0 : magnitude > FLOAT_INFINITY ? FLOAT_QUIET_NAN : bits;
}

// 64-bit FNV-1a.
static uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    uint64_t sum = 0xCBF29CE484222325u;
    for (size_t i = 0; i < size; i++) {
        sum = (sum ^ bytes[i]) * 0x100000001B3u;
    }
    return sum;
}

void phys_snapshot_seal(uint8_t *bytes, size_t size) {
    size -= PHYS_CHECKSUM_SIZE;
    store_little(bytes + size, PHYS_CHECKSUM_SIZE, checksum_of(bytes, size));
}

void phys_write_scalars(phys_writer *writer, phys_scalar scalar, const void *values, size_t count) {
    uint32_t size = scalar_size(scalar);
    for (size_t i = 0; writer->bytes && i < count; i++) {
        uint64_t value = load_native((const uint8_t *)values + i * size, size);
        store_little(writer->bytes + writer->size + i * size, size,
                     scalar == SCALAR_FLOAT ? canonical_float(value) : value);
    }
    writer->size += count * size;
}

void phys_write_record(phys_writer *writer, phys_record_kind kind, const void *record) {
    for (uint32_t i = 0; i < phys_layouts[kind].count; i++) {
        const phys_field *field = &phys_layouts[kind].fields[i];
        static const uint8_t zeros[MOST_RETIRED_SIZE];
        bool retired = field->offset == PHYS_RETIRED_FIELD;
        phys_write_scalars(writer, field->scalar,
                           retired ? zeros : (const uint8_t *)record + field->offset,
                           field->size / scalar_size(field->scalar));
    }
}

void phys_write_header(phys_writer *writer) {
    phys_write_scalars(writer, SCALAR_U8, signature, sizeof signature);
    write_u32(writer, FORMAT_VERSION);
    write_u32(writer, PHYS_ENGINE_REVISION);
    write_u32(writer, RECORD_KINDS);
    for (uint32_t kind = 0; kind < RECORD_KINDS; kind++) {
        write_u32(writer, phys_layouts[kind].count);
    }
}

void phys_write_checksum(phys_writer *writer) {
    writer->size += PHYS_CHECKSUM_SIZE;
    if (writer->bytes) {
        phys_snapshot_seal(writer->bytes, writer->size);
    }
}

void phys_read_scalars(phys_reader *reader, phys_scalar scalar, void *values, size_t count) {
    uint32_t size = scalar_size(scalar);
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        if (reader_expect(reader, reader->left >= size)) {
            value = load_little(reader->at, size);
            reader->at += size;
            reader->left -= size;
        }
        bool fits = reader_expect(reader, scalar != SCALAR_BOOL || value <= 1);
        store_native((uint8_t *)values + i * size, size, fits ? value : 0);
    }
}

void phys_read_record(phys_reader *reader, phys_record_kind kind, void *record) {
    for (uint32_t i = 0; i < reader->fields[kind]; i++) {
        const phys_field *field = &phys_layouts[kind].fields[i];
        uint8_t unused[MOST_RETIRED_SIZE];
        bool retired = field->offset == PHYS_RETIRED_FIELD;
        phys_read_scalars(reader, field->scalar,
                          retired ? unused : (uint8_t *)record + field->offset,
                          field->size / scalar_size(field->scalar));
    }
}

size_t phys_record_size(const phys_reader *reader, phys_record_kind kind) {
    size_t size = 0;
    for (uint32_t i = 0; i < reader->fields[kind]; i++) {
        size += phys_layouts[kind].fields[i].size;
    }
    return size;
}

uint32_t phys_read_count(phys_reader *reader, size_t each) {
    uint32_t count = read_u32(reader);
    return reader_expect(reader, count == 0 || (each > 0 && count <= reader->left / each)) ? count
                                                                                           : 0;
}

// A number from the header, of which this release knows up to `known`.
static uint32_t read_known(phys_reader *reader, uint32_t known) {
    uint32_t value = read_u32(reader);
    reader_expect(reader, value > 0);
    return reader_accept(reader, value <= known ? PHYS_OK : PHYS_ERROR_VERSION) ? value : 0;
}

phys_reader phys_reader_open(const void *bytes, size_t size) {
    const uint8_t *all = bytes;
    size_t checked = size - PHYS_CHECKSUM_SIZE;
    if (size < sizeof signature + PHYS_CHECKSUM_SIZE ||
        memcmp(all, signature, sizeof signature) != 0 ||
        load_little(all + checked, PHYS_CHECKSUM_SIZE) != checksum_of(all, checked)) {
        return (phys_reader){.status = PHYS_ERROR_CORRUPT};
    }
    phys_reader reader = {.at = all + sizeof signature, .left = checked - sizeof signature};
    read_known(&reader, FORMAT_VERSION);
    reader.revision = read_u32(&reader); // Any engine revision can go on from it, in its own way.
    uint32_t kinds = read_known(&reader, RECORD_KINDS);
    for (uint32_t kind = 0; kind < kinds; kind++) {
        reader.fields[kind] = read_known(&reader, phys_layouts[kind].count);
    }
    return reader;
}
