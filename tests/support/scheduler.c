#include "support/scheduler.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static void count_call(uint32_t *calls) {
    if (calls) {
        ++*calls;
    }
}

void run_backwards(void *calls, phys_task *task, void *data, uint32_t count) {
    count_call(calls);
    while (count > 0) {
        task(data, --count);
    }
}

typedef struct job {
    phys_task *task;
    void *data;
    uint32_t index;
    pthread_t thread;
} job;

static void *run_job(void *argument) {
    const job *self = argument;
    fesetround(FE_DOWNWARD);
    self->task(self->data, self->index);
    return NULL;
}

void run_elsewhere(void *calls, phys_task *task, void *data, uint32_t count) {
    count_call(calls);
    job jobs[PHYS_MAX_THREADS];
    for (uint32_t i = 0; i < count; i++) {
        jobs[i] = (job){.task = task, .data = data, .index = i};
        if (pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) != 0) {
            abort();
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        pthread_join(jobs[i].thread, NULL);
    }
}
