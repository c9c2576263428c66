#include "import/affine.h"

// Less shear than this, against an axis's length, is taken for an exporter's rounding.
#define SHEAR_TOLERANCE 1e-5

triple triple_cross(triple a, triple b) {
    return (triple){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                     a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

bool triple_is_within_reach(triple v) {
    return fabs(v.at[0]) <= PHYS_MAX_LENGTH && fabs(v.at[1]) <= PHYS_MAX_LENGTH &&
           fabs(v.at[2]) <= PHYS_MAX_LENGTH;
}

double angle_of(double y, double x) {
    enum { HALVINGS = 8 };
    if (y == 0) {
        return x < 0 ? HALF_TURN : 0;
    }
    if (x < 0) {
        return (y > 0 ? HALF_TURN : -HALF_TURN) - angle_of(y, -x);
    }
    for (int i = 0; i < HALVINGS; i++) {
        x += sqrt(x * x + y * y);
    }
    double tangent = x > 0 ? y / x : 0;
    double square = tangent * tangent;
    return (1 << HALVINGS) * tangent * (1 - square * (1.0 / 3 - square / 5));
}

affine affine_identity(void) { return (affine){.axes = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}; }

affine affine_from_quaternion(const double quaternion[4]) {
    triple vector = {{quaternion[0], quaternion[1], quaternion[2]}};
    double w = quaternion[3];
    double factor = 2 / (triple_dot(vector, vector) + w * w);
    affine map = affine_identity();
    for (int i = 0; i < 3; i++) {
        triple across = triple_cross(vector, map.axes[i]);
        triple change = triple_add(triple_cross(vector, across), across, w);
        map.axes[i] = triple_add(map.axes[i], change, factor);
    }
    return map;
}

triple affine_direction(const affine *map, triple direction) {
    triple sum = {{0, 0, 0}};
    for (int i = 0; i < 3; i++) {
        sum = triple_add(sum, map->axes[i], direction.at[i]);
    }
    return sum;
}

triple affine_point(const affine *map, triple point) {
    return triple_add(affine_direction(map, point), map->origin, 1);
}

affine affine_multiply(const affine *outer, const affine *inner) {
    affine product = {.origin = affine_point(outer, inner->origin)};
    for (int i = 0; i < 3; i++) {
        product.axes[i] = affine_direction(outer, inner->axes[i]);
    }
    return product;
}

bool affine_is_identity(const affine *map) {
    double difference = triple_length(map->origin);
    for (int i = 0; i < 3; i++) {
        difference += triple_length(triple_add(map->axes[i], affine_identity().axes[i], -1));
    }
    return difference < 1e-6;
}

bool affine_mirrors(const affine *map) {
    return triple_dot(triple_cross(map->axes[0], map->axes[1]), map->axes[2]) < 0;
}

bool affine_is_diagonal(const affine *map) {
    for (int i = 0; i < 3; i++) {
        const double *axis = map->axes[i].at;
        if (fabs(axis[(i + 1) % 3]) + fabs(axis[(i + 2) % 3]) > SHEAR_TOLERANCE * fabs(axis[i])) {
            return false;
        }
    }
    return true;
}

// The first of the candidates that is not along `normal`, made a unit vector at right angles to it.
static triple first_across(triple normal, triple wanted, triple second_best) {
    const triple candidates[] = {wanted, second_best, {{1, 0, 0}}};
    for (int i = 0; i < 3; i++) {
        triple across = triple_add(candidates[i], normal, -triple_dot(candidates[i], normal));
        double length = triple_length(across);
        if (length > 1e-9 * triple_length(candidates[i]) && length > 1e-100) {
            return (triple){{across.at[0] / length, across.at[1] / length, across.at[2] / length}};
        }
    }
    return (triple){{0, 1, 0}};
}

affine affine_rigid_part(const affine *map) {
    const triple *axes = map->axes;
    triple x = first_across((triple){{0, 0, 0}}, axes[0], triple_cross(axes[1], axes[2]));
    triple y = first_across(x, axes[1], triple_cross(axes[2], x));
    return (affine){{x, y, triple_cross(x, y)}, map->origin};
}

// What rounding leaves of a zero would clutter the scene file.
static double without_noise(double value) { return fabs(value) < 1e-12 ? 0 : value; }

affine affine_relative(const affine *rigid, const affine *map) {
    affine back = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            back.axes[i].at[j] = rigid->axes[j].at[i];
        }
    }
    affine shifted = *map;
    shifted.origin = triple_add(map->origin, rigid->origin, -1);
    affine relative = affine_multiply(&back, &shifted);
    for (int i = 0; i < 3; i++) {
        relative.origin.at[i] = without_noise(relative.origin.at[i]);
    }
    return relative;
}

phys_quat affine_rotation(const affine *rigid) {
    const double *x = rigid->axes[0].at;
    const double *y = rigid->axes[1].at;
    const double *z = rigid->axes[2].at;
    // Each row is the quaternion times four times one of its components; the largest is the surest.
    const double rows[4][4] = {
        {1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
        {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
        {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
        {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
    };
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    double length = (rows[best][3] < 0 ? -2 : 2) * sqrt(rows[best][best]);
    float parts[4];
    for (int i = 0; i < 4; i++) {
        parts[i] = (float)without_noise(rows[best][i] / length);
    }
    return (phys_quat){parts[0], parts[1], parts[2], parts[3]};
}
