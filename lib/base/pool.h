// Records in stable slots. A slot's number must never show in a result: it depends on what was
// removed elsewhere in the world.
#ifndef PHYS_BASE_POOL_H
#define PHYS_BASE_POOL_H

#include "base/memory.h"

// An ARRAY whose `count` includes the vacant slots. Empty when zeroed.
#define POOL(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
        phys_index_array vacant;                                                                   \
    }

#define POOL_LIVE(pool) ((pool).count - (pool).vacant.count)

// Makes room to take `more` slots, and to give every slot back.
#define POOL_RESERVE(heap, pool, more)                                                             \
    (ARRAY_RESERVE(heap, pool, (size_t)POOL_LIVE(pool) + (more)) &&                                \
     ARRAY_RESERVE(heap, (pool).vacant, (pool).capacity))

// A reserved slot: zeroed if it is new, else as it was given back, which keeps its generation.
#define POOL_TAKE(pool)                                                                            \
    ((pool).vacant.count > 0                                                                       \
         ? (pool).vacant.items[--(pool).vacant.count]                                              \
         : (memset(&(pool).items[(pool).count], 0, sizeof *(pool).items), (pool).count++))

// The slot that is `later` in line to be taken; and the taking of many, which leaves them
// unwritten.
#define POOL_NEXT(pool, later)                                                                     \
    ((later) < (pool).vacant.count ? (pool).vacant.items[(pool).vacant.count - 1 - (later)]        \
                                   : POOL_LIVE(pool) + (later))
#define POOL_SKIP(pool, taken)                                                                     \
    ((void)((taken) < (pool).vacant.count                                                          \
                ? ((pool).vacant.count -= (taken))                                                 \
                : ((pool).count = POOL_LIVE(pool) + (taken), (pool).vacant.count = 0)))

#define POOL_GIVE(pool, slot) ARRAY_APPEND((pool).vacant, slot)

#define POOL_FREE(heap, pool) (ARRAY_FREE(heap, (pool).vacant), ARRAY_FREE(heap, pool))

// A record with a handle has a `generation`, raised when it is made and when it is removed.
static inline bool generation_is_live(uint32_t generation) { return generation % 2 == 1; }

// Whether a handle names a record; and that record, or null.
#define POOL_HOLDS(pool, id)                                                                       \
    ((id).index < (pool).count && generation_is_live((id).generation) &&                           \
     (pool).items[(id).index].generation == (id).generation)
#define POOL_FIND(pool, id) (POOL_HOLDS(pool, id) ? &(pool).items[(id).index] : NULL)

#endif
