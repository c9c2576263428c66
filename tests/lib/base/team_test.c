#include "base/team.h"
#include "support/scheduler.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ITEMS = 1000, LOOPS = 400, THREADS = 5 };

typedef struct tally {
    phys_team *team;
    uint32_t visits[ITEMS], expected[ITEMS];
    atomic_bool busy[THREADS];
    atomic_bool clashed;
} tally;

static void visit(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    tally *t = context;
    if (atomic_exchange(&t->busy[worker], true)) {
        t->clashed = true;
    }
    for (uint32_t i = begin; i < end; i++) {
        t->visits[i]++;
    }
    t->busy[worker] = false;
}

static void lead(void *context) {
    tally *t = context;
    for (uint32_t loop = 0; loop < LOOPS; loop++) {
        uint32_t end = loop * 37 % ITEMS, begin = loop % 2 ? end / 3 : 0;
        if (begin > 0) {
            phys_team_split(t->team, begin, end, 1 + loop % 50, visit, t);
        } else {
            phys_team_share(t->team, end, 1 + loop % 50, visit, t);
        }
        for (uint32_t i = begin; i < end; i++) {
            t->expected[i]++;
        }
    }
}

static void check_team(phys_scheduler scheduler) {
    phys_heap heap = {0};
    tally t = {.team = phys_team_create(&heap, THREADS, scheduler)};
    phys_team_lead(t.team, lead, &t);
    phys_team_lead(t.team, lead, &t);
    phys_team_destroy(&heap, t.team);
    cr_assert_arr_eq(t.visits, t.expected, sizeof t.visits);
    cr_assert_not(t.clashed);
    cr_assert_eq(heap.bytes, 0);
}

Test(team, its_own_threads_visit_each_item_once, .timeout = 60) { check_team((phys_scheduler){0}); }

Test(team, a_scheduler_with_one_thread_does_not_deadlock, .timeout = 60) {
    check_team((phys_scheduler){.run = run_backwards});
}

Test(team, a_scheduler_with_many_threads_visits_each_item_once, .timeout = 60) {
    check_team((phys_scheduler){.run = run_elsewhere});
}

// ---- Helpers that the system puts aside, as it does when there are more threads than cores

typedef struct relay {
    phys_team *team;
    atomic_uint done;
    atomic_bool helped;
} relay;

// The helper stops in its first block until all the others are done, which the leader begins only
// once the helper has stopped.
static void stall(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    relay *r = context;
    if (worker > 0) {
        r->helped = true;
    }
    while (worker > 0 ? r->done + (end - begin) < ITEMS : !r->helped) {
        sched_yield();
    }
    r->done += end - begin;
}

static void lead_relay(void *context) {
    relay *r = context;
    r->done = 0;
    r->helped = false;
    phys_team_share(r->team, ITEMS, 1, stall, r);
}

static bool all_other_threads_rest(void) {
    const struct timespec pause = {.tv_nsec = 50000000};
    clock_t before = clock();
    nanosleep(&pause, NULL);
    return clock() - before < CLOCKS_PER_SEC / 2000;
}

Test(team, a_stalled_helper_holds_up_only_its_block_and_an_idle_one_sleeps, .timeout = 60) {
    phys_heap heap = {0};
    relay r = {.team = phys_team_create(&heap, 2, (phys_scheduler){0})};
    for (int round = 0; round < 2; round++) {
        phys_team_lead(r.team, lead_relay, &r);
        cr_assert(r.helped && r.done == ITEMS);
        while (!all_other_threads_rest()) {
        }
    }
    phys_team_destroy(&heap, r.team);
}

// The child has none of the helpers, which were asleep. A relay ends only if it gets new ones.
Test(team, the_child_of_a_fork_may_use_it_or_only_destroy_it, .timeout = 60) {
    phys_heap heap = {0};
    relay r = {.team = phys_team_create(&heap, 2, (phys_scheduler){0})};
    phys_team_lead(r.team, lead_relay, &r);
    while (!all_other_threads_rest()) {
    }
    for (int uses = 0; uses < 2; uses++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(50);
            if (uses) {
                phys_team_lead(r.team, lead_relay, &r);
            }
            phys_team_destroy(&heap, r.team);
            _exit(heap.bytes != 0);
        }
        int status = -1;
        cr_assert(child > 0 && waitpid(child, &status, 0) == child);
        cr_assert_eq(status, 0);
    }
    phys_team_lead(r.team, lead_relay, &r);
    phys_team_destroy(&heap, r.team);
}
