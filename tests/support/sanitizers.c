// Criterion runs each test in a child, and notices a leak or a report only if the child aborts.

// NOLINTBEGIN(bugprone-reserved-identifier): the runtime's names.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "abort_on_error=1";
}

__attribute__((visibility("default"))) const char *__ubsan_default_options(void) {
    return "abort_on_error=1:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier)
