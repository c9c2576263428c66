#include "math/symmetric.h"

enum { MOST_SWEEPS = 8 };

// A tensor in a frame that is being turned towards its principal axes.
typedef struct diagonalization {
    double m[3][3];
    phys_quat frame;
} diagonalization;

// Turns the frame about one of its axes, by the angle that has this cosine and sine.
static void turn_frame(diagonalization *d, int axis, double c, double s) {
    int p = (axis + 1) % 3, q = (axis + 2) % 3;
    for (int i = 0; i < 3; i++) {
        double along = d->m[i][p];
        d->m[i][p] = c * along + s * d->m[i][q];
        d->m[i][q] = c * d->m[i][q] - s * along;
    }
    for (int i = 0; i < 3; i++) {
        double along = d->m[p][i];
        d->m[p][i] = c * along + s * d->m[q][i];
        d->m[q][i] = c * d->m[q][i] - s * along;
    }
    float half = (float)(s / (1 + c));
    phys_quat turn = {axis == 0 ? half : 0, axis == 1 ? half : 0, axis == 2 ? half : 0, 1};
    d->frame = quat_normalize(quat_mul(d->frame, turn));
}

// Jacobi's method (Golub and Van Loan, section 8.5). Returns whether it changed anything.
static bool sweep(diagonalization *d) {
    bool turned = false;
    for (int axis = 0; axis < 3; axis++) {
        int p = (axis + 1) % 3, q = (axis + 2) % 3;
        if (fabs(d->m[p][q]) > 1e-9 * (fabs(d->m[p][p]) + fabs(d->m[q][q]))) {
            double tau = (d->m[p][p] - d->m[q][q]) / (2 * d->m[p][q]);
            double tangent = (tau < 0 ? -1 : 1) / (fabs(tau) + sqrt(1 + tau * tau));
            double cosine = 1 / sqrt(1 + tangent * tangent);
            turn_frame(d, axis, cosine, tangent * cosine);
            turned = true;
        }
    }
    return turned;
}

static double unlikeness(const diagonalization *d, int i, int j) {
    return fabs(d->m[i][i] - d->m[j][j]);
}

phys_principal phys_sym3_principal(phys_sym3 s) {
    diagonalization d = {{{s.xx, s.xy, s.xz}, {s.xy, s.yy, s.yz}, {s.xz, s.yz, s.zz}},
                         QUAT_IDENTITY};
    for (int i = 0; i < MOST_SWEEPS && sweep(&d); i++) {
    }
    // A quarter turn swaps two values.
    if (unlikeness(&d, 0, 2) < unlikeness(&d, 1, 2)) {
        turn_frame(&d, 2, 0, 1);
    }
    if (unlikeness(&d, 0, 1) < unlikeness(&d, 1, 2)) {
        turn_frame(&d, 1, 0, 1);
    }
    if (unlikeness(&d, 0, 2) < unlikeness(&d, 0, 1)) {
        turn_frame(&d, 0, 0, 1);
    }
    return (phys_principal){d.frame, {(float)d.m[0][0], (float)d.m[1][1], (float)d.m[2][2]}};
}
