// Whole numbers packed into as few bits as their recent sizes suggest. page/bits.js reads them.
#ifndef VIEW_BITS_H
#define VIEW_BITS_H

#include "physsim/types.h"
#include "util/text.h"

// All zeros is an empty stream. Free its `bytes`.
typedef struct bit_stream {
    text bytes;
    uint64_t pending; // The last `pending_count` bits, which fill no byte yet.
    uint32_t pending_count;
} bit_stream;

// A kind of number: sixteen times the running mean of their lengths in bits. It starts at 0.
typedef uint32_t bit_channel;

// Lengths and normals are stored as whole numbers of these parts.
enum { BITS_PER_METRE = 10000, BITS_PER_NORMAL = 100 };

// Each adds an exponential Golomb code, whose order follows the channel. Values stay under 2^51.
void bits_add(bit_stream *out, bit_channel *channel, uint64_t value);
void bits_add_signed(bit_stream *out, bit_channel *channel, int64_t value);

// Adds three numbers as their differences from three that the reader knows.
void bits_add_offset(bit_stream *out, bit_channel channels[3], const int64_t value[3],
                     const int64_t from[3]);

// The whole number nearest to `value` times `parts`, kept within what can be added; 0 for NaN.
int64_t bits_round(double value, double parts);
void bits_round_vector(int64_t out[3], phys_vec3 vector, double parts);

// Ends the stream, and writes it as a JSON string in base 64.
void bits_write(bit_stream *in, text *json);

#endif
