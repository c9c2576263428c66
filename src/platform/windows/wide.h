// Between our terms (UTF-8, slashes, errno) and those of Windows.
#ifndef PLATFORM_WINDOWS_WIDE_H
#define PLATFORM_WINDOWS_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// Each gives a string for the caller to free. Null sets errno.
wchar_t *wide_from_utf8(const char *string);
char *wide_to_utf8(const wchar_t *string);

// A path is made absolute, and may be of any length.
wchar_t *wide_from_path(const char *path);
char *wide_to_path(const wchar_t *path);

// The strings, up to a null, one after another.
wchar_t *wide_join(const wchar_t *const *parts);

// GetLastError() as an errno value.
int wide_last_error(void);

#endif
