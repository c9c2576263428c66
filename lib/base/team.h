// Threads that share loops. One leader runs ordinary serial code and hands out loops; the others
// help with whatever loop is open. The leader waits only for blocks that somebody has taken, so a
// helper that starts late, or never, costs nothing.
#ifndef PHYS_BASE_TEAM_H
#define PHYS_BASE_TEAM_H

#include "base/memory.h"
#include "physsim/world.h"

typedef struct phys_team phys_team;

// Handles items [begin, end). No two calls at once have the same `worker`, which is below the
// team's size. How a loop is cut up, and who gets what, must not change any result.
typedef void phys_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker);

// Null if out of memory. Threads start when they are first needed.
phys_team *phys_team_create(phys_heap *heap, uint32_t size, phys_scheduler scheduler);
void phys_team_destroy(phys_heap *heap, phys_team *team);

// Runs `leader`, on any of the threads, while the others stand by. All use the default float mode.
void phys_team_lead(phys_team *team, void (*leader)(void *context), void *context);

// Runs a loop in blocks of about `grain` items or more, and returns when it is done. Outside
// phys_team_lead() the caller does it all. Loops do not nest.
void phys_team_share(phys_team *team, uint32_t count, uint32_t grain, phys_loop *loop,
                     void *context);

// The same for one of many brief loops over even work. Each thread gets one block, which is the
// same whenever the range is, since moving its data to another core would cost more than it evens
// out. With a null team, the caller does it all.
void phys_team_split(phys_team *team, uint32_t begin, uint32_t end, uint32_t grain, phys_loop *loop,
                     void *context);

// From now on, adds to `seconds` the time spent in loops that helpers may join. A null timer ends
// that.
void phys_team_time(phys_team *team, double (*timer)(void), double *seconds);

// How many threads phys_team_share() can use right now.
uint32_t phys_team_width(const phys_team *team);

#endif
