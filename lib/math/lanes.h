// Vectors of PHYS_LANES floats. A file named *_lanes.c is compiled for 4 lanes (SSE2, NEON,
// SIMD128) and, on x86-64, again for 8 with AVX2, and if it is the solver's for 16 with AVX-512.
// Every other file sees 4. No result may depend on the width.
#ifndef PHYS_MATH_LANES_H
#define PHYS_MATH_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef PHYS_LANES
#define PHYS_LANES 4
#endif

// LANE_NAME(f) gives each width's copy of an exported name its own suffix.
#if PHYS_LANES == 16
#include <immintrin.h>
#define LANE_NAME(name) name##_x16
#elif PHYS_LANES == 8
#include <immintrin.h>
#define LANE_NAME(name) name##_x8
#else
#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif
#define LANE_NAME(name) name##_x4
#endif

// Whether the wider copies were built, and this processor can run them. LANE_FASTEST(f) is the _x8
// copy if it can, or else the _x4.
#ifdef __x86_64__
#define PHYS_HAS_WIDE_LANES 1
#define LANE_FASTEST(name) (lanes_eight_supported() ? name##_x8 : name##_x4)
static inline bool lanes_eight_supported(void) { return __builtin_cpu_supports("avx2"); }

// The processors that have AVX-512 but not VBMI2 lower their clocks to run it.
static inline bool lanes_sixteen_supported(void) {
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vbmi2");
}
#else
#define PHYS_HAS_WIDE_LANES 0
#define LANE_FASTEST(name) name##_x4
static inline bool lanes_eight_supported(void) { return false; }
#endif

// Inlined with a sanitizer's checks, the kernels are far slower both to compile and to run.
#if defined(__OPTIMIZE__) && !defined(PHYS_SANITIZED)
#define LANE_INLINE static inline __attribute__((always_inline))
#else
#define LANE_INLINE static inline
#endif

typedef float lane __attribute__((vector_size(PHYS_LANES * 4)));
typedef int32_t lane_mask __attribute__((vector_size(PHYS_LANES * 4))); // What comparisons give.

LANE_INLINE lane lane_splat(float x) {
#if PHYS_LANES == 16
    return _mm512_set1_ps(x);
#elif PHYS_LANES == 8
    return (lane){x, x, x, x, x, x, x, x};
#else
    return (lane){x, x, x, x};
#endif
}

LANE_INLINE lane lane_load(const float *unaligned) {
    lane loaded;
    memcpy(&loaded, unaligned, sizeof loaded);
    return loaded;
}

LANE_INLINE lane lane_select(lane_mask mask, lane yes, lane no) {
    return (lane)((mask & (lane_mask)yes) | (~mask & (lane_mask)no));
}

// x where the mask is set, else zero.
LANE_INLINE lane lane_keep(lane_mask mask, lane x) { return (lane)(mask & (lane_mask)x); }
LANE_INLINE lane lane_abs(lane x) { return (lane)((lane_mask)x & INT32_MAX); }

// x86's min and max are exactly a < b ? a : b and a > b ? a : b. NEON's are not.
#if PHYS_LANES == 16
LANE_INLINE lane lane_min(lane a, lane b) { return _mm512_min_ps(a, b); }
LANE_INLINE lane lane_max(lane a, lane b) { return _mm512_max_ps(a, b); }
LANE_INLINE lane lane_sqrt(lane x) { return _mm512_sqrt_ps(x); }
LANE_INLINE uint32_t lane_bits(lane_mask mask) { return _mm512_movepi32_mask((__m512i)mask); }
#elif PHYS_LANES == 8
LANE_INLINE lane lane_min(lane a, lane b) { return _mm256_min_ps(a, b); }
LANE_INLINE lane lane_max(lane a, lane b) { return _mm256_max_ps(a, b); }
LANE_INLINE lane lane_sqrt(lane x) { return _mm256_sqrt_ps(x); }
LANE_INLINE uint32_t lane_bits(lane_mask mask) { return (uint32_t)_mm256_movemask_ps((lane)mask); }
#elif defined(__SSE2__)
LANE_INLINE lane lane_min(lane a, lane b) { return _mm_min_ps(a, b); }
LANE_INLINE lane lane_max(lane a, lane b) { return _mm_max_ps(a, b); }
LANE_INLINE lane lane_sqrt(lane x) { return _mm_sqrt_ps(x); }
LANE_INLINE uint32_t lane_bits(lane_mask mask) { return (uint32_t)_mm_movemask_ps((lane)mask); }
#elif defined(__wasm_simd128__)
// pmin(b, a) is a < b ? a : b.
LANE_INLINE lane lane_min(lane a, lane b) { return (lane)wasm_f32x4_pmin((v128_t)b, (v128_t)a); }
LANE_INLINE lane lane_max(lane a, lane b) { return (lane)wasm_f32x4_pmax((v128_t)b, (v128_t)a); }
LANE_INLINE lane lane_sqrt(lane x) { return (lane)wasm_f32x4_sqrt((v128_t)x); }
LANE_INLINE uint32_t lane_bits(lane_mask mask) { return wasm_i32x4_bitmask((v128_t)mask); }
#else
LANE_INLINE lane lane_min(lane a, lane b) { return lane_select(a < b, a, b); }
LANE_INLINE lane lane_max(lane a, lane b) { return lane_select(a > b, a, b); }
LANE_INLINE lane lane_sqrt(lane x) {
    return (lane){__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                  __builtin_sqrtf(x[3])};
}
LANE_INLINE uint32_t lane_bits(lane_mask mask) {
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}
#endif

// For the end of a kernel. Narrow code that follows it is slow while the wide registers' upper
// parts are in use, and gcc does not clear them after a call that takes a vector.
LANE_INLINE void lanes_leave(void) {
#if PHYS_LANES > 4
    _mm256_zeroupper();
#endif
}

LANE_INLINE lane lane_clamp(lane x, lane low, lane high) {
    return lane_min(lane_max(x, low), high);
}

#endif
