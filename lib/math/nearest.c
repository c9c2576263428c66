#include "math/nearest.h"

phys_wide3 phys_nearest_on_triangle(const phys_wide3 corners[3], phys_wide3 point) {
    phys_wide3 normal = triangle_normal(corners);
    phys_wide3 weights = triangle_weights(corners, normal, point);
    double squared = wide3_length_squared(normal);
    if (weights_are_inside(weights) && squared > 0) {
        double height = wide3_dot(wide3_sub(point, corners[0]), normal);
        return wide3_add_scaled(point, normal, -height / squared);
    }
    phys_wide3 nearest = corners[0];
    double least = DBL_MAX;
    for (int corner = 0; corner < 3; corner++) {
        if (wide3_at(weights, corner) > 0) {
            continue;
        }
        phys_segment edge = triangle_edge(corners, corner);
        phys_wide3 on_edge = nearest_on_segment(&edge, point);
        double distance = wide3_length_squared(wide3_sub(on_edge, point));
        if (distance < least) {
            least = distance;
            nearest = on_edge;
        }
    }
    return nearest;
}
