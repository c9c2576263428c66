#include "harness/ranking.h"

#include <string.h>

static int greater_first(double a, double b) { return (a < b) - (a > b); }

static int by_change(const void *first, const void *second) {
    const junit_case *left = first, *right = second;
    const log_change *a = &left->done.change, *b = &right->done.change;
    const int orders[] = {
        greater_first(a->outcomes > 0, b->outcomes > 0),
        greater_first(a->shift, b->shift),
        greater_first((double)(a->outcomes + a->retimed), (double)(b->outcomes + b->retimed)),
        greater_first((double)a->records, (double)b->records),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return strcmp(left->golden, right->golden);
}

void ranking_print(const junit_case *cases, size_t count) {
    ARRAY(junit_case) changed = {0};
    text table = {0};
    for (size_t i = 0; i < count; i++) {
        const log_change *change = &cases[i].done.change;
        if (change->outcomes + change->retimed + change->records > 0) {
            table.failed |= !ARRAY_PUSH(changed, cases[i]);
        }
    }
    if (changed.count > 1) {
        qsort(changed.items, changed.count, sizeof *changed.items, by_change);
        text_format(&table, "%zu goldens changed, the most first:\n", changed.count);
        text_add(&table, "  outcomes  moved (m)  retimed  records\n");
        for (size_t i = 0; i < changed.count; i++) {
            const log_change *change = &changed.items[i].done.change;
            text_format(&table, "%10zu %10.4g %8zu %8zu  ", change->outcomes, change->shift,
                        change->retimed, change->records);
            text_add_printable(&table, changed.items[i].golden, "");
            text_add_char(&table, '\n');
        }
    }
    fputs(table.failed ? "the changed goldens cannot be sorted: out of memory\n"
                       : text_string(&table),
          stderr);
    text_free(&table);
    free(changed.items);
}
