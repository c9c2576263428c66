// Vectors, rotations and symmetric matrices with one in each lane, and the transposes that move
// them to and from ordinary records.
#ifndef PHYS_MATH_LANE_VECTOR_H
#define PHYS_MATH_LANE_VECTOR_H

#include "math/lanes.h"

typedef struct lane3 {
    lane x, y, z;
} lane3;

// Four neighbouring floats of a record: a quaternion, or a vector and something else.
typedef struct lane4 {
    lane3 v;
    lane w;
} lane4;

typedef struct lane_sym3 {
    lane xx, yy, zz, xy, xz, yz;
} lane_sym3;

#define LANE_ZERO ((lane){0})
#define LANE3_ZERO ((lane3){{0}, {0}, {0}})

LANE_INLINE lane3 lane3_add(lane3 a, lane3 b) { return (lane3){a.x + b.x, a.y + b.y, a.z + b.z}; }
LANE_INLINE lane3 lane3_sub(lane3 a, lane3 b) { return (lane3){a.x - b.x, a.y - b.y, a.z - b.z}; }
LANE_INLINE lane3 lane3_times(lane3 a, lane3 b) { return (lane3){a.x * b.x, a.y * b.y, a.z * b.z}; }

LANE_INLINE lane3 lane3_scale(lane3 v, lane s) { return (lane3){v.x * s, v.y * s, v.z * s}; }
LANE_INLINE lane lane3_dot(lane3 a, lane3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
LANE_INLINE lane lane3_length(lane3 v) { return lane_sqrt(lane3_dot(v, v)); }

LANE_INLINE lane3 lane3_add_scaled(lane3 a, lane3 b, lane s) {
    return lane3_add(a, lane3_scale(b, s));
}

LANE_INLINE lane3 lane3_sub_scaled(lane3 a, lane3 b, lane s) {
    return lane3_sub(a, lane3_scale(b, s));
}

LANE_INLINE lane3 lane3_cross(lane3 a, lane3 b) {
    return (lane3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE lane3 lane3_select(lane_mask mask, lane3 yes, lane3 no) {
    return (lane3){lane_select(mask, yes.x, no.x), lane_select(mask, yes.y, no.y),
                   lane_select(mask, yes.z, no.z)};
}

LANE_INLINE lane4 lane4_select(lane_mask mask, lane4 yes, lane4 no) {
    return (lane4){lane3_select(mask, yes.v, no.v), lane_select(mask, yes.w, no.w)};
}

// The nearest whole number, to one below 2^22: floats the size of the constant are whole.
LANE_INLINE lane lane_round(lane x) { return (x + 12582912.0f) - 12582912.0f; }

LANE_INLINE lane3 lane3_keep(lane_mask mask, lane3 v) {
    return (lane3){lane_keep(mask, v.x), lane_keep(mask, v.y), lane_keep(mask, v.z)};
}

// 1 / x, or 0 where x is not positive: the mass of something that cannot move.
LANE_INLINE lane lane_inverse_or_zero(lane x) { return lane_keep(x > 1e-30f, 1 / x); }

// Some unit vector at right angles to a unit vector; zero for zero.
LANE_INLINE lane3 lane3_perpendicular(lane3 v) {
    lane3 across = lane3_select(lane_abs(v.x) > 0.5f, (lane3){v.y, -v.x, LANE_ZERO},
                                (lane3){LANE_ZERO, v.z, -v.y});
    return lane3_scale(across, lane_inverse_or_zero(lane3_length(across)));
}

LANE_INLINE lane3 lane_sym3_apply(const lane_sym3 *m, lane3 v) {
    return (lane3){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                   m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

// First b, then a.
LANE_INLINE lane4 lane_quat_mul(lane4 a, lane4 b) {
    lane3 v = lane3_add_scaled(lane3_scale(b.v, a.w), a.v, b.w);
    return (lane4){lane3_add(v, lane3_cross(a.v, b.v)), a.w * b.w - lane3_dot(a.v, b.v)};
}

LANE_INLINE lane3 lane_quat_rotate(lane4 q, lane3 v) {
    lane3 half = lane3_cross(q.v, v), twice = lane3_add(half, half);
    return lane3_add(lane3_add_scaled(v, twice, q.w), lane3_cross(q.v, twice));
}

LANE_INLINE lane3 lane_quat_unrotate(lane4 q, lane3 v) {
    return lane_quat_rotate((lane4){q.v, -q.w}, v);
}

// A tensor, such as an inertia, as seen after its frame is turned by q.
LANE_INLINE lane_sym3 lane_sym3_turn(const lane_sym3 *m, lane4 q) {
    lane3 t = lane3_add(q.v, q.v), w = lane3_scale(t, q.w);
    lane xx = t.x * q.v.x, yy = t.y * q.v.y, zz = t.z * q.v.z;
    lane xy = t.x * q.v.y, xz = t.x * q.v.z, yz = t.y * q.v.z;
    lane3 x = {1 - (yy + zz), xy - w.z, xz + w.y};
    lane3 y = {xy + w.z, 1 - (xx + zz), yz - w.x};
    lane3 z = {xz - w.y, yz + w.x, 1 - (xx + yy)};
    lane3 mx = lane_sym3_apply(m, x), my = lane_sym3_apply(m, y), mz = lane_sym3_apply(m, z);
    return (lane_sym3){lane3_dot(x, mx), lane3_dot(y, my), lane3_dot(z, mz),
                       lane3_dot(x, my), lane3_dot(x, mz), lane3_dot(y, mz)};
}

LANE_INLINE lane_sym3 lane_sym3_select(lane_mask mask, const lane_sym3 *yes, const lane_sym3 *no) {
    return (lane_sym3){lane_select(mask, yes->xx, no->xx), lane_select(mask, yes->yy, no->yy),
                       lane_select(mask, yes->zz, no->zz), lane_select(mask, yes->xy, no->xy),
                       lane_select(mask, yes->xz, no->xz), lane_select(mask, yes->yz, no->yz)};
}

// Transposes each 4x4 block.
LANE_INLINE lane4 lane_transpose(lane a, lane b, lane c, lane d) {
#if PHYS_LANES == 16
#define LANE_PICK(p, q, i, j, k, l) _mm512_shuffle_ps(p, q, _MM_SHUFFLE(l, k, j, i))
#elif PHYS_LANES == 8
#define LANE_PICK(p, q, i, j, k, l)                                                                \
    __builtin_shufflevector(p, q, i, j, (k) + 8, (l) + 8, (i) + 4, (j) + 4, (k) + 12, (l) + 12)
#else
#define LANE_PICK(p, q, i, j, k, l) __builtin_shufflevector(p, q, i, j, (k) + 4, (l) + 4)
#endif
    lane ab_low = LANE_PICK(a, b, 0, 1, 0, 1), ab_high = LANE_PICK(a, b, 2, 3, 2, 3);
    lane cd_low = LANE_PICK(c, d, 0, 1, 0, 1), cd_high = LANE_PICK(c, d, 2, 3, 2, 3);
    return (lane4){{LANE_PICK(ab_low, cd_low, 0, 2, 0, 2), LANE_PICK(ab_low, cd_low, 1, 3, 1, 3),
                    LANE_PICK(ab_high, cd_high, 0, 2, 0, 2)},
                   LANE_PICK(ab_high, cd_high, 1, 3, 1, 3)};
#undef LANE_PICK
}

// One record's address for each lane.
typedef struct lane_records {
    char *at[PHYS_LANES];
} lane_records;

#define LANE_EACH(i) _Pragma("GCC unroll 16") for (unsigned(i) = 0; (i) < PHYS_LANES; (i)++)

LANE_INLINE lane lane_load_row(const lane_records *records, unsigned row, size_t offset) {
#if PHYS_LANES == 16
    lane x = _mm512_castps128_ps512(_mm_loadu_ps((const float *)(records->at[row] + offset)));
    x = _mm512_insertf32x4(x, _mm_loadu_ps((const float *)(records->at[row + 4] + offset)), 1);
    x = _mm512_insertf32x4(x, _mm_loadu_ps((const float *)(records->at[row + 8] + offset)), 2);
    return _mm512_insertf32x4(x, _mm_loadu_ps((const float *)(records->at[row + 12] + offset)), 3);
#elif PHYS_LANES == 8
    return _mm256_loadu2_m128((const float *)(records->at[row + 4] + offset),
                              (const float *)(records->at[row] + offset));
#else
    return lane_load((const float *)(records->at[row] + offset));
#endif
}

LANE_INLINE void lane_store_row(const lane_records *records, unsigned row, size_t offset, lane x) {
#if PHYS_LANES == 16
    _mm_storeu_ps((float *)(records->at[row] + offset), _mm512_castps512_ps128(x));
    _mm_storeu_ps((float *)(records->at[row + 4] + offset), _mm512_extractf32x4_ps(x, 1));
    _mm_storeu_ps((float *)(records->at[row + 8] + offset), _mm512_extractf32x4_ps(x, 2));
    _mm_storeu_ps((float *)(records->at[row + 12] + offset), _mm512_extractf32x4_ps(x, 3));
#elif PHYS_LANES == 8
    _mm256_storeu2_m128((float *)(records->at[row + 4] + offset),
                        (float *)(records->at[row] + offset), x);
#else
    memcpy(records->at[row] + offset, &x, sizeof x);
#endif
}

// The four floats at `offset` bytes into each record.
LANE_INLINE lane4 lane_gather(const lane_records *records, size_t offset) {
    return lane_transpose(lane_load_row(records, 0, offset), lane_load_row(records, 1, offset),
                          lane_load_row(records, 2, offset), lane_load_row(records, 3, offset));
}

LANE_INLINE void lane_scatter(const lane_records *records, size_t offset, lane4 values) {
    lane4 rows = lane_transpose(values.v.x, values.v.y, values.v.z, values.w);
    lane_store_row(records, 0, offset, rows.v.x);
    lane_store_row(records, 1, offset, rows.v.y);
    lane_store_row(records, 2, offset, rows.v.z);
    lane_store_row(records, 3, offset, rows.w);
}

// Eight neighbouring floats of a record, which wide lanes move with half as many loads and stores.
typedef struct lane8 {
    lane4 first, second;
} lane8;

#if PHYS_LANES == 4
LANE_INLINE lane8 lane_gather8(const lane_records *records, size_t offset) {
    return (lane8){lane_gather(records, offset), lane_gather(records, offset + sizeof(lane))};
}

LANE_INLINE void lane_scatter8(const lane_records *records, size_t offset, lane8 values) {
    lane_scatter(records, offset, values.first);
    lane_scatter(records, offset + sizeof(lane), values.second);
}
#else
// Of blocks of four floats: the even or the odd ones of p and then q; and the reverse of that.
#if PHYS_LANES == 16
#define LANE_UNZIP(p, q, odd) _mm512_shuffle_f32x4(p, q, (odd) ? 0xDD : 0x88)
#define LANE_BLOCK(i) 4 * (i), 4 * (i) + 1, 4 * (i) + 2, 4 * (i) + 3
#define LANE_ZIP(p, q, high)                                                                       \
    __builtin_shufflevector(p, q, LANE_BLOCK(2 * (high)), LANE_BLOCK(2 * (high) + 4),              \
                            LANE_BLOCK(2 * (high) + 1), LANE_BLOCK(2 * (high) + 5))
#else
#define LANE_UNZIP(p, q, odd) _mm256_permute2f128_ps(p, q, (odd) ? 0x31 : 0x20)
#define LANE_ZIP(p, q, high) LANE_UNZIP(p, q, high)
#endif
#define LANE4_EACH(shuffle, p, q, which)                                                           \
    ((lane4){{shuffle((p).v.x, (q).v.x, which), shuffle((p).v.y, (q).v.y, which),                  \
              shuffle((p).v.z, (q).v.z, which)},                                                   \
             shuffle((p).w, (q).w, which)})

LANE_INLINE lane lane_load_row8(const lane_records *records, unsigned row, size_t offset) {
    __m256 low = _mm256_loadu_ps((const float *)(records->at[row] + offset));
#if PHYS_LANES == 16
    __m256 high = _mm256_loadu_ps((const float *)(records->at[row + 4] + offset));
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#else
    return low;
#endif
}

LANE_INLINE void lane_store_row8(const lane_records *records, unsigned row, size_t offset, lane x) {
#if PHYS_LANES == 16
    _mm256_storeu_ps((float *)(records->at[row] + offset), _mm512_castps512_ps256(x));
    _mm256_storeu_ps((float *)(records->at[row + 4] + offset), _mm512_extractf32x8_ps(x, 1));
#else
    _mm256_storeu_ps((float *)(records->at[row] + offset), x);
#endif
}

// For half of the records, from `row` on. The blocks alternate between the first four floats and
// the second.
LANE_INLINE lane4 lane_gather_half(const lane_records *records, unsigned row, size_t offset) {
    return lane_transpose(
        lane_load_row8(records, row, offset), lane_load_row8(records, row + 1, offset),
        lane_load_row8(records, row + 2, offset), lane_load_row8(records, row + 3, offset));
}

LANE_INLINE void lane_scatter_half(const lane_records *records, unsigned row, size_t offset,
                                   lane4 values) {
    lane4 rows = lane_transpose(values.v.x, values.v.y, values.v.z, values.w);
    lane_store_row8(records, row, offset, rows.v.x);
    lane_store_row8(records, row + 1, offset, rows.v.y);
    lane_store_row8(records, row + 2, offset, rows.v.z);
    lane_store_row8(records, row + 3, offset, rows.w);
}

LANE_INLINE lane8 lane_gather8(const lane_records *records, size_t offset) {
    lane4 low = lane_gather_half(records, 0, offset);
    lane4 high = lane_gather_half(records, PHYS_LANES / 2, offset);
    return (lane8){LANE4_EACH(LANE_UNZIP, low, high, 0), LANE4_EACH(LANE_UNZIP, low, high, 1)};
}

LANE_INLINE void lane_scatter8(const lane_records *records, size_t offset, lane8 values) {
    lane_scatter_half(records, 0, offset, LANE4_EACH(LANE_ZIP, values.first, values.second, 0));
    lane_scatter_half(records, PHYS_LANES / 2, offset,
                      LANE4_EACH(LANE_ZIP, values.first, values.second, 1));
}
#endif

// For results that leave the solver. A pass that one width skips and another runs on idle lanes can
// change only the sign of a zero; this removes it, and the denormals that decay would leave.
LANE_INLINE lane lane_settle(lane x) { return lane_keep(~(lane_abs(x) < 1e-18f), x); }

LANE_INLINE lane4 lane4_settle(lane4 q) {
    return (lane4){{lane_settle(q.v.x), lane_settle(q.v.y), lane_settle(q.v.z)}, lane_settle(q.w)};
}

#endif
