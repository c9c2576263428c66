#include "view/bits.h"

#include <math.h>

static uint32_t length_of(uint64_t value) {
    return value == 0 ? 0 : 64 - (uint32_t)__builtin_clzll(value);
}

// The highest bit goes first.
static void put(bit_stream *out, uint64_t value, uint32_t count) {
    out->pending = out->pending << count | value;
    for (out->pending_count += count; out->pending_count >= 8;) {
        out->pending_count -= 8;
        text_add_char(&out->bytes, (char)(out->pending >> out->pending_count));
    }
}

void bits_add(bit_stream *out, bit_channel *channel, uint64_t value) {
    uint32_t order = *channel < 8 ? 0 : (*channel - 8) / 16;
    uint64_t code = value + ((uint64_t)1 << order);
    put(out, 0, length_of(code) - 1 - order);
    put(out, code, length_of(code));
    *channel += 4 * length_of(value) - *channel / 4;
}

void bits_add_signed(bit_stream *out, bit_channel *channel, int64_t value) {
    bits_add(out, channel, (uint64_t)(value < 0 ? -2 * value - 1 : 2 * value));
}

void bits_add_offset(bit_stream *out, bit_channel channels[3], const int64_t value[3],
                     const int64_t from[3]) {
    for (int i = 0; i < 3; i++) {
        bits_add_signed(out, &channels[i], value[i] - from[i]);
    }
}

int64_t bits_round(double value, double parts) {
    const double most = 0x1p46; // Leaves room for a prediction's error and its sign.
    double scaled = floor(value * parts + 0.5);
    return isnan(scaled) ? 0 : (int64_t)(scaled > most ? most : scaled < -most ? -most : scaled);
}

void bits_round_vector(int64_t out[3], phys_vec3 vector, double parts) {
    out[0] = bits_round(vector.x, parts);
    out[1] = bits_round(vector.y, parts);
    out[2] = bits_round(vector.z, parts);
}

void bits_write(bit_stream *in, text *json) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    // Whole groups of three bytes need no padding.
    put(in, 0, (24 - (uint32_t)(in->bytes.length % 3) * 8 - in->pending_count) % 24);
    json->failed |= in->bytes.failed;
    text_add_char(json, '"');
    const unsigned char *bytes = (const unsigned char *)in->bytes.data;
    for (size_t i = 0; i + 3 <= in->bytes.length; i += 3) {
        uint32_t group = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
        const char four[] = {digits[group >> 18], digits[group >> 12 & 63], digits[group >> 6 & 63],
                             digits[group & 63]};
        text_add_bytes(json, four, sizeof four);
    }
    text_add_char(json, '"');
}
