// Numbers to text and back, quickly and whatever the locale.
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include <stddef.h>
#include <stdint.h>

// Room for any number printed here, with its terminator.
enum { NUMBER_SIZE = 64, NUMBER_MAX_DECIMALS = 17 };

// Each printer terminates `out` and returns the length. What is not finite prints as "nan", "inf"
// or "-inf".

size_t number_print_unsigned(char out[NUMBER_SIZE], uint64_t value);

// The fewest digits that are nearer to this value than to any other, so that they read back to the
// same bits. It is in JSON's syntax, and negative zero is "-0.0".
size_t number_print_float(char out[NUMBER_SIZE], float value);
size_t number_print_double(char out[NUMBER_SIZE], double value);

// As "%.*f" does, but what rounds to zero has no sign.
size_t number_print_fixed(char out[NUMBER_SIZE], float value, int decimals);

// Reads a decimal number, correctly rounded, from terminated text: an optional sign, digits with an
// optional point, and an optional exponent. One that is too large is infinite.
// Returns where it ends, or null if there is none.
const char *number_parse(const char *from, double *out);

#endif
