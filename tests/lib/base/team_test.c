#include "base/team.h"

#include <criterion/criterion.h>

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

static void run_backwards(void *context, phys_task *task, void *data, uint32_t count) {
    (void)context;
    while (count > 0) {
        task(data, --count);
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
