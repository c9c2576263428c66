// The string functions of POSIX that the C libraries of Windows lack.
#ifndef PLATFORM_STRINGS_H
#define PLATFORM_STRINGS_H

#include <string.h>

#ifdef _WIN32
#undef strcasecmp
#undef strncasecmp
#define strcasecmp _stricmp
#define strncasecmp _strnicmp
#define strtok_r strtok_s
#define stpcpy platform_stpcpy
#define strerror_r(error, out, size) strerror_s(out, size, error)

static inline char *platform_stpcpy(char *to, const char *from) {
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}
#else
#include <strings.h>
#endif

#endif
