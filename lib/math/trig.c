#include "math/trig.h"

#include <math.h>
#include <stdint.h>

#define HALF_PI 1.57079632679489661923

phys_sin_cos phys_sin_cos_of(float angle) {
    double quarters = (double)angle / HALF_PI;
    if (!(fabs(quarters) < 1e15)) { // Floats this large are many turns apart.
        return (phys_sin_cos){0, 1};
    }
    int64_t nearest = (int64_t)(quarters + (quarters < 0 ? -0.5 : 0.5));
    double x = (quarters - (double)nearest) * HALF_PI;
    double sine = 1, cosine = 1;
    // Taylor series, from the innermost term outwards. Unrolled, its divisions are constants.
#pragma GCC unroll 6
    for (int n = 12; n > 0; n -= 2) {
        sine = 1 - sine * (x * x * (1.0 / (n * (n + 1))));
        cosine = 1 - cosine * (x * x * (1.0 / (n * (n - 1))));
    }
    float s = (float)(sine * x), c = (float)cosine;
    const phys_sin_cos by_quadrant[4] = {{s, c}, {c, -s}, {-s, -c}, {-c, s}};
    return by_quadrant[(uint64_t)nearest % 4];
}

// For 0 <= t <= 1. Halving the angle once brings it to where the series converges quickly.
static double arctangent(double t) {
    double half = t / (1 + sqrt(1 + t * t));
    double sum = 0;
    for (int n = 21; n > 0; n -= 2) {
        sum = 1.0 / n - half * half * sum;
    }
    return 2 * half * sum;
}

float phys_atan2(float y, float x) {
    double rise = fabs((double)y), run = fabs((double)x);
    if (rise == 0 && run == 0) {
        return 0;
    }
    double angle = rise <= run ? arctangent(rise / run) : HALF_PI - arctangent(run / rise);
    angle = x < 0 ? 2 * HALF_PI - angle : angle;
    return (float)(y < 0 ? -angle : angle);
}
