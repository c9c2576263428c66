#include "base/team.h"

#include "base/float_mode.h"
#include "platform/thread.h"

#include <stdalign.h>

enum {
    BLOCKS_EACH = 16,
    BLOCK_BITS = 16,
    // A waiting thread spins, then gives its core to whoever has work, and at last sleeps.
    SPINS = 100,
    YIELDS = 2000,
};

// Whoever raises a block's ticket to the open job's number runs that block. When a job ends all of
// its tickets have been raised, so a helper that comes late can claim nothing.
typedef struct ticket {
    alignas(64) _Atomic uint64_t job;
} ticket;

typedef struct helper {
    phys_team *team;
    phys_thread thread;
    uint32_t worker;
} helper;

struct phys_team {
    alignas(64) _Atomic uint64_t job; // A serial number, with the count of blocks in the low bits.
    phys_loop *loop;
    void *context;
    uint32_t begin, count;
    atomic_bool dismissed;

    alignas(64) atomic_uint blocks_helped; // In all jobs so far.

    // The leader's own.
    alignas(64) uint64_t jobs;
    uint32_t blocks_left_to_helpers;
    bool short_handed; // Whether a helper missed the last job, so is not to be waited for.
    double (*timer)(void);
    double *shared_seconds;

    alignas(64) uint32_t size;
    bool leading;
    uint32_t started; // How many of the helpers have a thread.
    uint64_t process; // In which they were started.
    phys_scheduler scheduler;
    atomic_uint arrivals, sleepers;
    void (*leader)(void *context);
    void *leader_context;
    phys_monitor bed;
    helper helpers[PHYS_MAX_THREADS];
    ticket tickets[];
};

static size_t team_bytes(uint32_t size) {
    return sizeof(phys_team) + (size_t)size * BLOCKS_EACH * sizeof(ticket);
}

static void wait_a_moment(uint32_t waited) {
    if (waited < SPINS) {
        phys_thread_pause();
    } else {
        phys_thread_yield();
    }
}

static uint32_t blocks_of(uint64_t job) { return (uint32_t)(job % (1u << BLOCK_BITS)); }

static bool try_block(phys_team *team, uint64_t job, uint32_t block, uint32_t worker) {
    _Atomic uint64_t *claim = &team->tickets[block].job;
    uint64_t last = atomic_load_explicit(claim, memory_order_relaxed);
    if (last >= job || !atomic_compare_exchange_strong(claim, &last, job)) {
        return false;
    }
    uint64_t count = team->count, blocks = blocks_of(job);
    team->loop(team->context, team->begin + (uint32_t)(count * block / blocks),
               team->begin + (uint32_t)(count * (block + 1) / blocks), worker);
    return true;
}

// Each worker begins at its own part of the range, so that data stays in one core's cache from loop
// to loop. Returns how many blocks it ran.
static uint32_t run_own_part(phys_team *team, uint64_t job, uint32_t worker) {
    uint32_t blocks = blocks_of(job), first = blocks * worker / team->size, block = first;
    while (block < blocks * (worker + 1) / team->size && try_block(team, job, block, worker)) {
        block++;
    }
    return block - first;
}

// Takes from the far ends of the others' parts.
static uint32_t steal(phys_team *team, uint64_t job, uint32_t worker) {
    uint32_t blocks = blocks_of(job), size = team->size, done = 0;
    for (uint32_t offset = 1; offset < size; offset++) {
        uint32_t other = (worker + offset) % size, first = blocks * other / size;
        for (uint32_t end = blocks * (other + 1) / size;
             end > first && try_block(team, job, end - 1, worker); end--) {
            done++;
        }
    }
    return done;
}

// With one block each there is little to even out, and even a look at another's ticket costs a trip
// between caches. Such a block is taken only by the leader, when its owner seems to be away.
static bool is_worth_stealing(const phys_team *team, uint64_t job) {
    return blocks_of(job) > team->size;
}

static void help_with(phys_team *team, uint64_t job, uint32_t worker) {
    uint32_t done = run_own_part(team, job, worker);
    done += is_worth_stealing(team, job) ? steal(team, job, worker) : 0;
    if (done > 0) {
        atomic_fetch_add_explicit(&team->blocks_helped, done, memory_order_release);
    }
}

static void sleep_until_needed(phys_team *team, uint64_t seen) {
    phys_monitor_lock(&team->bed);
    atomic_fetch_add(&team->sleepers, 1);
    while (atomic_load(&team->job) == seen && !atomic_load(&team->dismissed)) {
        phys_monitor_wait(&team->bed);
    }
    atomic_fetch_sub(&team->sleepers, 1);
    phys_monitor_unlock(&team->bed);
}

static void wake_sleepers(phys_team *team) {
    if (atomic_load(&team->sleepers) > 0) {
        phys_monitor_lock(&team->bed);
        phys_monitor_wake_all(&team->bed);
        phys_monitor_unlock(&team->bed);
    }
}

static void dismiss(phys_team *team) {
    atomic_store(&team->dismissed, true);
    wake_sleepers(team);
}

static void help(phys_team *team, uint32_t worker) {
    uint64_t seen = 0;
    for (uint32_t waited = 0; !atomic_load_explicit(&team->dismissed, memory_order_acquire);) {
        uint64_t job = atomic_load_explicit(&team->job, memory_order_acquire);
        if (job != seen) {
            help_with(team, job, worker);
            seen = job;
            waited = 0;
        } else if (waited < SPINS + YIELDS) {
            wait_a_moment(waited++);
        } else {
            sleep_until_needed(team, seen);
        }
    }
}

static void helper_main(void *argument) {
    FLOAT_MODE_SCOPE;
    const helper *self = argument;
    help(self->team, self->worker);
}

// A fork copies the team but not its threads, which may have been asleep or holding the lock.
static void forget_helpers_after_fork(phys_team *team) {
    if (team->started > 0 && team->process != phys_process_id()) {
        team->started = 0;
        atomic_store(&team->sleepers, 0);
        phys_monitor_init(&team->bed);
    }
}

// A thread that cannot be started is simply a helper that never comes.
static void start_helpers(phys_team *team) {
    forget_helpers_after_fork(team);
    while (team->started + 1 < team->size) {
        helper *next = &team->helpers[team->started];
        *next = (helper){team, {.main = helper_main, .argument = next}, team->started + 1};
        if (!phys_thread_start(&next->thread)) {
            return;
        }
        team->process = phys_process_id();
        team->started++;
    }
}

// The first task to start leads, so a scheduler that runs them one by one cannot deadlock.
static void hosted_task(void *data, uint32_t index) {
    FLOAT_MODE_SCOPE;
    (void)index;
    phys_team *team = data;
    uint32_t worker = atomic_fetch_add(&team->arrivals, 1);
    if (worker == 0) {
        team->leader(team->leader_context);
        dismiss(team);
    } else if (worker < team->size) {
        help(team, worker);
    }
}

phys_team *phys_team_create(phys_heap *heap, uint32_t size, phys_scheduler scheduler) {
    phys_team *team = phys_heap_allocate(heap, team_bytes(size));
    if (team) {
        memset(team, 0, team_bytes(size));
        team->size = size;
        team->scheduler = scheduler;
        phys_monitor_init(&team->bed);
    }
    return team;
}

void phys_team_destroy(phys_heap *heap, phys_team *team) {
    if (!team) {
        return;
    }
    forget_helpers_after_fork(team);
    dismiss(team);
    for (uint32_t i = 0; i < team->started; i++) {
        phys_thread_join(&team->helpers[i].thread);
    }
    phys_monitor_destroy(&team->bed);
    phys_heap_release(heap, team, team_bytes(team->size));
}

void phys_team_lead(phys_team *team, void (*leader)(void *context), void *context) {
    FLOAT_MODE_SCOPE;
    team->leading = true;
    if (team->scheduler.run && team->size > 1) {
        team->leader = leader;
        team->leader_context = context;
        atomic_store(&team->arrivals, 0);
        atomic_store(&team->dismissed, false);
        team->scheduler.run(team->scheduler.context, hosted_task, team, team->size);
    } else {
        start_helpers(team);
        leader(context);
    }
    team->leading = false;
}

uint32_t phys_team_width(const phys_team *team) { return team->leading ? team->size : 1; }

void phys_team_time(phys_team *team, double (*timer)(void), double *seconds) {
    team->timer = timer;
    team->shared_seconds = seconds;
}

static void share(phys_team *team, uint32_t begin, uint32_t end, uint32_t blocks, phys_loop *loop,
                  void *context) {
    if (blocks < 2 || phys_team_width(team) == 1) {
        if (begin < end) {
            loop(context, begin, end, 0);
        }
        return;
    }
    double start = team->timer ? team->timer() : 0;
    team->loop = loop;
    team->context = context;
    team->begin = begin;
    team->count = end - begin;
    uint64_t job = ++team->jobs << BLOCK_BITS | blocks;
    atomic_store(&team->job, job);
    wake_sleepers(team);

    team->blocks_left_to_helpers += blocks - run_own_part(team, job, 0);
    uint32_t patience = is_worth_stealing(team, job) || team->short_handed ? 0 : SPINS;
    team->short_handed = false;
    for (uint32_t waited = 0; atomic_load_explicit(&team->blocks_helped, memory_order_acquire) !=
                              team->blocks_left_to_helpers;
         waited++) {
        if (waited == patience) {
            uint32_t stolen = steal(team, job, 0);
            team->blocks_left_to_helpers -= stolen;
            team->short_handed = stolen > 0 && !is_worth_stealing(team, job);
        } else {
            wait_a_moment(waited);
        }
    }
    if (team->timer) {
        *team->shared_seconds += team->timer() - start;
    }
}

void phys_team_share(phys_team *team, uint32_t count, uint32_t grain, phys_loop *loop,
                     void *context) {
    uint32_t width = team->size, blocks = count / grain;
    if (blocks > width) {
        blocks = blocks < width * BLOCKS_EACH ? blocks - blocks % width : width * BLOCKS_EACH;
    }
    share(team, 0, count, blocks, loop, context);
}

void phys_team_split(phys_team *team, uint32_t begin, uint32_t end, uint32_t grain, phys_loop *loop,
                     void *context) {
    uint32_t blocks = team ? (end - begin) / grain : 0;
    share(team, begin, end, blocks > 1 && blocks > team->size ? team->size : blocks, loop, context);
}
