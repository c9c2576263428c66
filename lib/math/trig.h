// Trigonometry from + - * / and sqrt alone: the C library's gives other bits on other machines.
#ifndef PHYS_MATH_TRIG_H
#define PHYS_MATH_TRIG_H

typedef struct phys_sin_cos {
    float sin, cos;
} phys_sin_cos;

phys_sin_cos phys_sin_cos_of(float angle);

// In -pi to pi. The sign of a zero is ignored, and (0, 0) gives 0.
float phys_atan2(float y, float x);

#endif
