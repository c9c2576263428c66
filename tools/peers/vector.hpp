// Just enough geometry to hand a scene to a peer.
#pragma once

#include <cmath>

namespace sc {

constexpr float PI = 3.14159265358979f, DEGREE = PI / 180;

struct V {
    float x = 0, y = 0, z = 0;
};

struct Q {
    float x = 0, y = 0, z = 0, w = 1;
};

inline V operator+(V a, V b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

inline V operator-(V a, V b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

inline V operator*(V a, float s) { return {a.x * s, a.y * s, a.z * s}; }

inline float dot(V a, V b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

inline V cross(V a, V b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline float length(V a) {
    return (float)std::sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
}

inline V unit(V a) {
    float l = length(a);
    return l > 0 ? V{a.x / l, a.y / l, a.z / l} : V{};
}

inline V rotate(Q q, V v) {
    V u{q.x, q.y, q.z}, t = cross(u, v) * 2;
    return v + t * q.w + cross(u, t);
}

} // namespace sc
