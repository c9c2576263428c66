#include "run/agenda.h"
#include "support/random.h"

#include <criterion/criterion.h>

Test(agenda, gives_what_a_walk_over_every_window_would) {
    enum { ENTRIES = 200, FRAMES = 60 };
    test_random random = {1};
    for (uint32_t first_frame = 0; first_frame < FRAMES; first_frame += 13) {
        scene_window windows[ENTRIES];
        agenda due = {0};
        for (uint32_t i = 0; i < ENTRIES; i++) {
            windows[i].from = random_below(&random, FRAMES);
            windows[i].to = i % 4 ? windows[i].from + random_below(&random, 30) : SCENE_FOREVER;
            windows[i].every = i % 9 ? 1 + random_below(&random, 7) : UINT32_MAX;
            cr_assert(agenda_add(&due, i, windows[i], first_frame));
        }
        for (uint32_t frame = first_frame, entry; frame < FRAMES; frame++) {
            for (uint32_t i = 0; i < ENTRIES; i++) {
                if (scene_window_holds(windows[i], frame)) {
                    cr_assert(agenda_next(&due, frame, &entry) && entry == i);
                }
            }
            cr_assert_not(agenda_next(&due, frame, &entry));
        }
        free(due.items);
    }
}
