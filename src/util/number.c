#include "util/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_POWERS = 22,       // Powers of ten up to this one are exact in a double.
    EXACT_DECIMALS = 12,     // So is a float times a power up to this one.
    SIGNIFICANT_DIGITS = 768 // No more than these decide how a double is rounded.
};

static const double powers_of_ten[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static size_t put(char *out, const char *from, size_t length) {
    memcpy(out, from, length);
    out[length] = '\0';
    return length;
}

static size_t put_zeros(char *out, int count) {
    return count > 0 ? put(out, "00000000000000000000", (size_t)count) : 0;
}

static size_t put_unsigned(char *out, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    return put(out, digits + first, sizeof digits - first);
}

size_t number_print_unsigned(char out[NUMBER_SIZE], uint64_t value) {
    return put_unsigned(out, value);
}

// Writes significand / 10^decimals with exactly that many decimals.
static size_t put_fixed(char *out, uint64_t significand, int decimals) {
    char digits[NUMBER_SIZE];
    int count = (int)put_unsigned(digits, significand);
    int whole = count > decimals ? count - decimals : 0;
    size_t length = whole > 0 ? put(out, digits, (size_t)whole) : put(out, "0", 1);
    if (decimals > 0) {
        out[length++] = '.';
        length += put_zeros(out + length, decimals - count);
        length += put(out + length, digits + whole, (size_t)(count - whole));
    }
    return length;
}

// Writes significand * 10^exponent, plainly unless that takes many zeros.
static size_t put_decimal(char *out, bool negative, uint64_t significand, int exponent) {
    for (; significand % 10 == 0; significand /= 10) {
        exponent++;
    }
    int count = 1;
    for (uint64_t rest = significand; rest >= 10; rest /= 10) {
        count++;
    }
    int magnitude = count - 1 + exponent;
    size_t length = negative ? put(out, "-", 1) : 0;
    if (magnitude >= -5 && magnitude < 10) {
        length += put_fixed(out + length, significand, exponent < 0 ? -exponent : 0);
        return length + put_zeros(out + length, exponent);
    }
    length += put_fixed(out + length, significand, count - 1);
    length += put(out + length, "e-", magnitude < 0 ? 2 : 1);
    return length + put_unsigned(out + length, (uint64_t)abs(magnitude));
}

// Writes zero or what is not finite. Returns 0 for any other value.
static size_t put_special(char *out, double value) {
    const char *word = "";
    if (isnan(value)) {
        word = "nan";
    } else if (isinf(value)) {
        word = value < 0 ? "-inf" : "inf";
    } else if (value == 0) {
        word = signbit(value) ? "-0.0" : "0";
    }
    return put(out, word, strlen(word));
}

static double times_power_of_ten(double value, int exponent) {
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS) {
        value *= powers_of_ten[EXACT_POWERS];
    }
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS) {
        value /= powers_of_ten[EXACT_POWERS];
    }
    return exponent < 0 ? value / powers_of_ten[-exponent] : value * powers_of_ten[exponent];
}

// The span of reals that round to a float is exact in doubles. Scaled to about twelve digits, and
// narrowed by more than the scaling's error, it holds many integers: the roundest one is the
// answer.
size_t number_print_float(char out[NUMBER_SIZE], float value) {
    if (value == 0 || !isfinite(value)) {
        return put_special(out, value);
    }
    int binary = 0;
    double size = fabs((double)value);
    double fraction = frexp(size, &binary);
    double above = ldexp(0.5, binary > -125 ? binary - 24 : -149);
    double below = fraction == 0.5 && binary > -125 ? above / 2 : above;

    int exponent = binary * 30103 / 100000 - 12;
    double scale = times_power_of_ten(1, -exponent);
    uint64_t low = (uint64_t)((size - below) * scale * (1 + 2e-15)); // Excluded.
    uint64_t high = (uint64_t)((size + above) * scale * (1 - 2e-15));
    int dropped = 0;
    for (; low / 10 < high / 10; dropped++) {
        low /= 10;
        high /= 10;
    }
    uint64_t nearest = (uint64_t)llrint(size * scale / powers_of_ten[dropped]);
    nearest = nearest > high ? high : nearest;
    nearest = nearest <= low ? low + 1 : nearest;
    return put_decimal(out, value < 0, nearest, exponent + dropped);
}

// Doubles are few (angles and checks), so this asks the C library for ever more digits.
size_t number_print_double(char out[NUMBER_SIZE], double value) {
    size_t length = put_special(out, value);
    double back = length > 0 ? value : 0;
    for (int decimals = 14; decimals <= 16 && length == 0; decimals++) {
        char printed[NUMBER_SIZE];
        (void)snprintf(printed, sizeof printed, "%.*e", decimals, value);
        const char *at = printed;
        uint64_t significand = 0;
        for (; *at != 'e'; at++) {
            significand = is_digit(*at) ? significand * 10 + (uint64_t)(*at - '0') : significand;
        }
        int exponent = (int)strtol(at + 1, NULL, 10) - decimals;
        size_t tried = put_decimal(out, value < 0, significand, exponent);
        number_parse(out, &back);
        length = back == value || decimals == 16 ? tried : 0;
    }
    return length;
}

size_t number_print_fixed(char out[NUMBER_SIZE], float value, int decimals) {
    if (!isfinite(value)) {
        return put_special(out, value);
    }
    decimals = decimals < NUMBER_MAX_DECIMALS ? decimals : NUMBER_MAX_DECIMALS;
    double scaled = fabs((double)value) * powers_of_ten[decimals];
    if (scaled > 0.5 && (decimals > EXACT_DECIMALS || scaled > 1e18)) {
        return (size_t)snprintf(out, NUMBER_SIZE, "%.*f", decimals, (double)value);
    }
    uint64_t significand = (uint64_t)llrint(scaled);
    size_t sign = value < 0 && significand > 0 ? put(out, "-", 1) : 0;
    return sign + put_fixed(out + sign, significand, decimals);
}

// Hands the digits between `from` and `to` to strtod() without their point, which a locale may
// spell otherwise. The last of them counts 10^exponent.
static double parse_slowly(const char *from, const char *to, long long exponent) {
    char digits[SIGNIFICANT_DIGITS + NUMBER_SIZE] = "0";
    size_t count = 1;
    for (; from < to; from++) {
        if (*from == '.' || (*from == '0' && count == 1)) {
            continue;
        }
        if (count <= SIGNIFICANT_DIGITS + 1) {
            digits[count++] = *from;
            continue;
        }
        exponent++;
        if (*from != '0') {
            digits[count - 1] = '1'; // Stands for all that is dropped.
        }
    }
    count += put(digits + count, "e-", exponent < 0 ? 2 : 1);
    put_unsigned(digits + count, (uint64_t)llabs(exponent));
    return strtod(digits, NULL);
}

static const char *parse_exponent(const char *from, long long *exponent) {
    if (*from != 'e' && *from != 'E') {
        return from;
    }
    const char *at = from + 1 + (from[1] == '-' || from[1] == '+');
    if (!is_digit(*at)) {
        return from;
    }
    long long size = 0;
    for (; is_digit(*at); at++) {
        size = size < 100000000 ? size * 10 + (*at - '0') : size;
    }
    *exponent += from[1] == '-' ? -size : size;
    return at;
}

static const char *parse_digits(const char *at, uint64_t *significand) {
    for (; is_digit(*at); at++) {
        *significand = *significand * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

const char *number_parse(const char *from, double *out) {
    const char *first = from + (*from == '-' || *from == '+');
    uint64_t significand = 0;
    const char *point = parse_digits(first, &significand);
    const char *last = *point == '.' ? parse_digits(point + 1, &significand) : point;
    long long exponent = last > point ? point + 1 - last : 0;
    long long count = point - first - exponent;
    if (count == 0) {
        return NULL;
    }
    const char *end = parse_exponent(last, &exponent);
    // With both factors exact, one operation rounds correctly.
    bool exact = count <= 19 && significand <= 1ULL << 53 && llabs(exponent) <= EXACT_POWERS;
    double size = exact ? times_power_of_ten((double)(int64_t)significand, (int)exponent)
                        : parse_slowly(first, last, exponent);
    *out = *from == '-' ? -size : size;
    return end;
}
