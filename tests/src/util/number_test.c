#include "util/number.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/array.h"

enum { TRIALS = 50000 };

// Steps through all bit patterns in a scattered order.
static float float_number(uint32_t index) {
    uint32_t bits = index * 2654435761U;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 1;
}

Test(number, floats_print_plainly) {
    static const struct {
        float value;
        const char *printed;
    } cases[] = {{0, "0"},
                 {-0.0f, "-0.0"},
                 {0.1f, "0.1"},
                 {-9.81f, "-9.81"},
                 {1e6f, "1000000"},
                 {1e-5f, "0.00001"},
                 {1.5e-7f, "1.5e-7"},
                 {1e20f, "1e20"},
                 {FLT_MAX, "3.4028235e38"},
                 {FLT_TRUE_MIN, "1e-45"},
                 {-INFINITY, "-inf"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char out[NUMBER_SIZE];
        cr_expect_eq(number_print_float(out, cases[i].value), strlen(cases[i].printed));
        cr_expect_str_eq(out, cases[i].printed);
    }
}

static bool reads_back(float value) {
    char out[NUMBER_SIZE];
    number_print_float(out, value);
    return strtof(out, NULL) == value && (float)strtod(out, NULL) == value;
}

Test(number, floats_read_back_directly_and_through_a_double) {
    size_t wrong = !reads_back(7.038531e-26f); // Its usual shortest form rounds twice.
    for (uint32_t i = 0; i < TRIALS; i++) {
        wrong += !reads_back(float_number(i));
    }
    for (int exponent = -149; exponent < 128; exponent++) {
        float power = ldexpf(1, exponent);
        wrong += !reads_back(power) || !reads_back(nextafterf(power, 0));
    }
    cr_assert_eq(wrong, 0);
}

Test(number, six_typed_digits_come_back_as_typed) {
    size_t wrong = 0;
    for (uint32_t i = 0; i < TRIALS; i++) {
        char out[NUMBER_SIZE];
        double typed = (double)(i * 7919 % 1000000) / pow(10, i % 10);
        number_print_float(out, (float)typed);
        wrong += strtod(out, NULL) != typed;
    }
    cr_assert_eq(wrong, 0);
}

Test(number, fixed_decimals_agree_with_printf_but_zero_has_no_sign) {
    for (uint32_t i = 0; i < TRIALS; i++) {
        char ours[NUMBER_SIZE];
        char theirs[NUMBER_SIZE];
        float value = i % 2 ? float_number(i) : (float)i / 64 - 100; // The second makes ties.
        int decimals = (int)(i / 2 % 13);
        number_print_fixed(ours, value, decimals);
        snprintf(theirs, sizeof theirs, "%.*f", decimals, (double)value);
        const char *wanted = theirs + (theirs[0] == '-' && strtod(theirs, NULL) == 0);
        if (strcmp(ours, wanted) != 0) {
            cr_assert_fail("%s is not %s", ours, wanted);
        }
    }
}

Test(number, doubles_print_and_parse_exactly) {
    size_t wrong = 0;
    for (uint32_t i = 1; i < TRIALS / 5; i++) {
        char out[NUMBER_SIZE];
        double value = i % 2 ? (double)float_number(i) / 3 : (double)i / 1000;
        double back = 0;
        size_t length = number_print_double(out, value);
        wrong +=
            number_parse(out, &back) != out + length || back != value || strtod(out, NULL) != value;
    }
    cr_assert_eq(wrong, 0);
}

Test(number, parsing_agrees_with_strtod) {
    char past_a_tie[1000] = "9007199254740993.";
    memset(past_a_tie + strlen(past_a_tie), '0', 900);
    past_a_tie[strlen(past_a_tie)] = '1';
    const char *cases[] = {"+.5",
                           "5.",
                           "1e",
                           "1e+x",
                           "-1E-2,",
                           "1e999",
                           "1e-999",
                           "1e99999999999999999999",
                           "0.000000000000000000000000001",
                           "18446744073709551617",
                           "9007199254740993",
                           past_a_tie};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *end = NULL;
        double value = 0;
        double wanted = strtod(cases[i], &end);
        cr_expect(number_parse(cases[i], &value) == end && value == wanted, "%s", cases[i]);
    }
    cr_expect_null(number_parse("-.e1", &(double){0}));
}
