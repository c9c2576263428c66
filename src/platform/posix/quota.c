#include "platform/posix/quota.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4096, LINE_SIZE = 64 };

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// Empty if the file cannot be read.
static void read_line(const char *folder, const char *name, char line[LINE_SIZE]) {
    char path[PATH_SIZE + LINE_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, LINE_SIZE, file)) {
        line[0] = '\0';
    }
    if (file) {
        (void)fclose(file);
    }
}

// Version 2 has the quota and its period in one file, and version 1 in two. They write "max" and -1
// for no quota.
static uint32_t cores_of_group(const char *folder, bool version_2) {
    char line[LINE_SIZE], *rest;
    read_line(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", line);
    long long quota = strtoll(line, &rest, 10);
    if (!version_2) {
        read_line(folder, "cpu.cfs_period_us", line);
        rest = line;
    }
    long long period = strtoll(rest, NULL, 10);
    bool limited = quota > 0 && period > 0 && quota / period < UINT32_MAX;
    return limited ? (uint32_t)((quota - 1) / period + 1) : UINT32_MAX;
}

// In a container the group's own folder may be mounted as the top one, which this reaches last.
static uint32_t cores_up_from(const char *mount, const char *controllers, const char *group) {
    char folder[PATH_SIZE];
    size_t top = strlen(mount) + 1 + strlen(controllers);
    if ((size_t)snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, group) >=
        sizeof folder) {
        return UINT32_MAX;
    }
    uint32_t cores = UINT32_MAX;
    for (char *slash; (slash = strrchr(folder + top, '/')) != NULL;) {
        *slash = '\0';
        cores = least(cores, cores_of_group(folder, controllers[0] == '\0'));
    }
    return cores;
}

static bool names_cpu(const char *controllers) {
    for (size_t length; *controllers; controllers += length + (controllers[length] == ',')) {
        length = strcspn(controllers, ",");
        if (length == strlen("cpu") && strncmp(controllers, "cpu", length) == 0) {
            return true;
        }
    }
    return false;
}

// Each line is "ID:CONTROLLERS:GROUP". Version 2 names no controllers.
uint32_t quota_cores(const char *memberships, const char *mount) {
    uint32_t cores = UINT32_MAX;
    FILE *file = fopen(memberships, "r");
    for (char line[PATH_SIZE]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (group) {
            *group++ = '\0';
        }
        if (group && (controllers[0] == '\0' || names_cpu(controllers))) {
            cores = least(cores, cores_up_from(mount, controllers, group));
        }
    }
    if (file) {
        (void)fclose(file);
    }
    return cores;
}
