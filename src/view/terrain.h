// Heightfields as grids of heights. One that was edited is told as a change to what it was.
#ifndef VIEW_TERRAIN_H
#define VIEW_TERRAIN_H

#include "physsim/shape.h"
#include "view/bits.h"

// Writes a heightfield's row, and its heights as page/terrain.js reads them. If `before` is not
// null, it is the heightfield that is the surface numbered `base`.
void terrain_write(const phys_mesh *field, const phys_mesh *before, uint32_t base, text *row,
                   bit_stream *out);

#endif
