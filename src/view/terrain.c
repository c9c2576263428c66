#include "view/terrain.h"

#include <math.h>

#include "view/table.h"

// Heights are stored in this many parts of the largest, or of a metre if that is more.
enum { HEIGHT_PARTS = 1 << 22 };

static bool is_same_height(float a, float b) { return a == b || (isnan(a) && isnan(b)); }

// Each height that differs from `old`, which may be null: how many were passed over, with a bit for
// a hole, and then the rise from the last one. Returns their number.
static uint32_t pack_heights(const phys_heightfield_def *grid, const float *old, double parts,
                             bit_stream *out) {
    bit_channel gaps = 0, rises = 0;
    uint32_t count = 0;
    int64_t last = 0;
    for (size_t i = 0, next = 0; i < (size_t)grid->rows * grid->columns; i++) {
        float height = grid->heights[i];
        if (old && is_same_height(height, old[i])) {
            continue;
        }
        bits_add(out, &gaps, 2 * (uint64_t)(i - next) + (isnan(height) != 0));
        if (!isnan(height)) {
            bits_add_signed(out, &rises, bits_round(height, parts) - last);
            last = bits_round(height, parts);
        }
        next = i + 1;
        count++;
    }
    return count;
}

void terrain_write(const phys_mesh *field, const phys_mesh *before, uint32_t base, text *row,
                   bit_stream *out) {
    phys_heightfield_def grid = phys_heightfield_source(field);
    phys_heightfield_def old = before ? phys_heightfield_source(before) : (phys_heightfield_def){0};
    bool is_edit = old.rows == grid.rows && old.columns == grid.columns;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < (size_t)grid.rows * grid.columns; i++) {
        low = grid.heights[i] < low ? grid.heights[i] : low;
        high = grid.heights[i] > high ? grid.heights[i] : high;
    }
    double reach = -low > high ? -low : high;
    double parts = HEIGHT_PARTS / (reach > 1 ? reach : 1);
    uint32_t count = pack_heights(&grid, is_edit ? old.heights : NULL, parts, out);
    text_format(row, "{\"grid\":[%u,%u", grid.rows, grid.columns);
    row_add_real(row, grid.cell_x);
    row_add_real(row, grid.cell_z);
    row_add_real(row, low);
    row_add_real(row, high);
    text_format(row, "],\"base\":%d,\"count\":%u,\"parts\":", is_edit ? (int)base : -1, count);
    text_add_double(row, parts);
    text_add_char(row, '}');
}
