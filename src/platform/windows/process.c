// Anonymous pipes cannot be waited on, so ours are named, with overlapped reads and writes at our
// end. Their completion routines run while this thread sleeps in process_listen().
#include "platform/process.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "platform/windows/child.h"

// A worker's arguments are this word and the handles of its input and its answer.
#define WORKER_WORD "--as-worker"

// Set for the child of process_continue_in_child().
#define CONTINUED_VARIABLE L"PHYSSIM_CONTINUED"

enum { PIPE_SIZE = 64 << 10, MOST_AT_ONCE = 1 << 30, NAME_SIZE = 96 };

// A child's pipes are its channels, and then its input.
enum { INPUT_PIPE = PROCESS_CHANNELS, PIPES };

typedef struct pipe_end {
    OVERLAPPED transfer; // Its `hEvent` is left to us, and points to the process.
    HANDLE handle;       // Null where there is none, or once it is closed.
    bool busy;
} pipe_end;

struct process {
    child_job running;
    pipe_end ends[PIPES];
    process_reader reader;
    const char *sending;
    size_t unsent;
    bool refuses_input;
    bool has_news;
    char received[PROCESS_CHANNELS][PIPE_SIZE];
};

static HANDLE input_end, answer_end; // In a worker.

static void close_handle(HANDLE *handle) {
    if (*handle) {
        CloseHandle(*handle);
    }
    *handle = NULL;
}

static void close_end(pipe_end *end) {
    if (end->busy) {
        CancelIo(end->handle);
    }
    while (end->busy) {
        SleepEx(INFINITE, TRUE);
    }
    close_handle(&end->handle);
}

static void free_process(process *child) {
    for (int i = 0; i < PIPES; i++) {
        close_end(&child->ends[i]);
    }
    free(child);
}

// ---- Starting

static int open_pipe(process *child, int which, HANDLE theirs[PIPES]) {
    static unsigned serial;
    wchar_t name[NAME_SIZE];
    swprintf(name, NAME_SIZE, L"\\\\.\\pipe\\physsim-%lu-%u", GetCurrentProcessId(), serial++);
    DWORD direction = which == INPUT_PIPE ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND;
    HANDLE ours =
        CreateNamedPipeW(name, direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_SIZE, PIPE_SIZE, 0, NULL);
    if (ours == INVALID_HANDLE_VALUE) {
        return wide_last_error();
    }
    child->ends[which] = (pipe_end){.transfer.hEvent = child, .handle = ours};
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    DWORD rights = which == INPUT_PIPE ? GENERIC_READ | FILE_WRITE_ATTRIBUTES
                                       : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
    HANDLE other = CreateFileW(name, rights, 0, &inherited, OPEN_EXISTING, 0, NULL);
    if (other == INVALID_HANDLE_VALUE) {
        return wide_last_error();
    }
    theirs[which] = other;
    return 0;
}

static int launch(process *child, const wchar_t *program, bool is_worker, HANDLE theirs[PIPES]) {
    wchar_t arguments[NAME_SIZE] = L"";
    HANDLE streams[] = {theirs[INPUT_PIPE], theirs[PROCESS_ANSWER], GetStdHandle(STD_ERROR_HANDLE)};
    if (is_worker) {
        swprintf(arguments, NAME_SIZE, L" " WORKER_WORD " %lu %lu", HandleToULong(streams[0]),
                 HandleToULong(streams[1]));
        streams[0] = GetStdHandle(STD_INPUT_HANDLE);
        streams[1] = streams[2] = theirs[PROCESS_OUTPUT];
    }
    wchar_t *line = wide_join((const wchar_t *[]){L"\"", program, L"\"", arguments, NULL});
    int error = line ? child_start(&child->running, program, line, streams) : errno;
    free(line);
    return error;
}

// Frees `program`, which is null if it could not be had.
static int start(process **out, wchar_t *program, bool is_worker, process_reader reader) {
    *out = NULL;
    process *child = program ? calloc(1, sizeof *child) : NULL;
    if (!child) {
        int error = errno;
        free(program);
        return error;
    }
    child->reader = reader;
    HANDLE theirs[PIPES] = {0};
    int error = 0;
    for (int i = 0; i < PIPES && !error; i++) {
        error = is_worker || i != PROCESS_OUTPUT ? open_pipe(child, i, theirs) : 0;
    }
    error = error ? error : launch(child, program, is_worker, theirs);
    for (int i = 0; i < PIPES; i++) {
        close_handle(&theirs[i]);
    }
    free(program);
    if (error) {
        free_process(child);
    } else {
        *out = child;
    }
    return error;
}

int process_start_program(process **out, const char *path, process_reader reader) {
    return start(out, wide_from_path(path), false, reader);
}

int process_fork_worker(process **out, process_reader reader) {
    (void)reader;
    *out = NULL;
    return ENOSYS;
}

int process_start_worker(process **out, process_reader reader) {
    return start(out, child_own_program(), true, reader);
}

process_role process_continue_in_child(process_ending *out) {
    bool is_child = GetEnvironmentVariableW(CONTINUED_VARIABLE, NULL, 0) > 0, started = false;
    if (!is_child) {
        wchar_t *program = child_own_program();
        wchar_t *line = wide_join((const wchar_t *[]){GetCommandLineW(), NULL});
        HANDLE streams[] = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                            GetStdHandle(STD_ERROR_HANDLE)};
        child_job child;
        started = program && line && SetEnvironmentVariableW(CONTINUED_VARIABLE, L"1") &&
                  child_start(&child, program, line, streams) == 0;
        if (started) {
            *out = child_end(child, INFINITY);
        }
        free(program);
        free(line);
    }
    SetEnvironmentVariableW(CONTINUED_VARIABLE, NULL);
    return started ? PROCESS_PARENT : is_child ? PROCESS_CHILD : PROCESS_ALONE;
}

// ---- Talking

void process_send(process *child, const char *bytes, size_t size) {
    child->sending = bytes;
    child->unsent = size;
}

size_t process_unsent(const process *child) { return child->unsent; }

static void WINAPI finish_reading(DWORD error, DWORD size, OVERLAPPED *transfer) {
    process *child = transfer->hEvent;
    pipe_end *end = (pipe_end *)transfer;
    process_channel channel = (process_channel)(end - child->ends);
    end->busy = false;
    child->has_news |= error || channel == PROCESS_ANSWER;
    if (error) {
        close_handle(&end->handle);
    } else {
        child->reader.take(child->reader.context, channel, child->received[channel], size);
    }
}

static void WINAPI finish_writing(DWORD error, DWORD size, OVERLAPPED *transfer) {
    (void)size;
    process *child = transfer->hEvent;
    child->ends[INPUT_PIPE].busy = false;
    child->refuses_input |= error != 0;
}

// False if a channel turns out to be closed.
static bool begin_reading(process *child) {
    bool open = true;
    for (int channel = 0; channel < PROCESS_CHANNELS; channel++) {
        pipe_end *end = &child->ends[channel];
        if (!end->handle || end->busy) {
            continue;
        }
        end->busy = ReadFileEx(end->handle, child->received[channel], PIPE_SIZE, &end->transfer,
                               finish_reading);
        if (!end->busy) {
            close_handle(&end->handle);
            open = false;
        }
    }
    return open;
}

// False if its input turns out to be closed.
static bool begin_writing(process *child) {
    pipe_end *end = &child->ends[INPUT_PIPE];
    if (child->unsent == 0 || end->busy) {
        return true;
    }
    DWORD size = child->unsent < MOST_AT_ONCE ? (DWORD)child->unsent : MOST_AT_ONCE;
    end->busy = WriteFileEx(end->handle, child->sending, size, &end->transfer, finish_writing);
    child->refuses_input |= !end->busy;
    process_send(child, child->sending + size, child->unsent - size);
    return end->busy;
}

void process_listen(process *const *children, size_t count, double seconds) {
    bool quiet = true;
    for (size_t i = 0; i < count; i++) {
        quiet &= !children[i] || begin_reading(children[i]);
    }
    // Reading comes first, so that what was written before a request is seen to be so. A worker
    // has just one request, which must not wait for the others to fall silent.
    quiet &= SleepEx(0, TRUE) == 0;
    for (size_t i = 0; i < count; i++) {
        if (children[i] && (quiet || children[i]->ends[PROCESS_OUTPUT].handle)) {
            quiet &= begin_writing(children[i]);
        }
    }
    if (quiet) {
        SleepEx(child_milliseconds(seconds), TRUE);
    }
}

bool process_has_hung_up(const process *child) {
    return child->refuses_input ||
           (!child->ends[PROCESS_ANSWER].handle && !child->ends[PROCESS_OUTPUT].handle);
}

bool process_has_news(process *child) {
    child->has_news = !begin_reading(child);
    SleepEx(0, TRUE);
    return child->has_news;
}

process_ending process_end(process *child, double seconds) {
    close_end(&child->ends[INPUT_PIPE]);
    process_ending ending = child_end(child->running, seconds);
    free_process(child);
    return ending;
}

// ---- In a worker

// The programs that it starts must not hold its pipes open.
static HANDLE adopt(const char *number) {
    HANDLE handle = ULongToHandle(strtoul(number, NULL, 10));
    return SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) ? handle : NULL;
}

bool process_is_worker(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], WORKER_WORD) == 0) {
        input_end = adopt(argv[2]);
        answer_end = adopt(argv[3]);
    }
    return input_end && answer_end;
}

static DWORD portion(size_t size) { return size < PIPE_SIZE ? (DWORD)size : PIPE_SIZE; }

bool process_receive(void *bytes, size_t size) {
    DWORD got = 0;
    for (size_t done = 0; done < size; done += got) {
        if (!ReadFile(input_end, (char *)bytes + done, portion(size - done), &got, NULL)) {
            return false;
        }
    }
    return true;
}

bool process_answer(const void *bytes, size_t size) {
    DWORD put = 0;
    for (size_t done = 0; done < size; done += put) {
        if (!WriteFile(answer_end, (const char *)bytes + done, portion(size - done), &put, NULL)) {
            return false;
        }
    }
    return true;
}
