// Values from a scene's JSON, and the ways to stop.
// Exit status: 2 bad input, 3 could not read or allocate, 4 the peer lacks a feature.
#pragma once

#include "vector.hpp"

#include <cjson/cJSON.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace sc {

[[noreturn]] inline void quit(int status, const std::string &message) {
    fflush(stdout);
    fprintf(stderr, "%s\n", message.c_str());
    _Exit(status);
}

// Refuses the scene: a log that left something out would mislead.
[[noreturn]] inline void lacks(const std::string &what) {
    quit(4, "this peer cannot run the scene; it lacks " + what);
}

using Json = const cJSON *;

inline cJSON *get(Json o, const char *key) { return cJSON_GetObjectItemCaseSensitive(o, key); }

inline float num(Json o, const char *key, float otherwise) {
    Json j = get(o, key);
    return j ? (float)j->valuedouble : otherwise;
}

inline bool flag(Json o, const char *key, bool otherwise) {
    Json j = get(o, key);
    return j ? cJSON_IsTrue(j) : otherwise;
}

inline std::string text(Json o, const char *key, const std::string &otherwise = "") {
    Json j = get(o, key);
    return cJSON_IsString(j) ? j->valuestring : otherwise;
}

inline float at(Json array, int i) {
    Json j = cJSON_GetArrayItem(array, i);
    if (!cJSON_IsNumber(j))
        quit(2, "expected an array of numbers");
    return (float)j->valuedouble;
}

// A `null` component keeps its value from `otherwise`.
inline float at(Json array, int i, float otherwise) {
    return cJSON_IsNull(cJSON_GetArrayItem(array, i)) ? otherwise : at(array, i);
}

inline V vec(Json j, V otherwise = {}) {
    return {at(j, 0, otherwise.x), at(j, 1, otherwise.y), at(j, 2, otherwise.z)};
}

inline V vec(Json o, const char *key, V otherwise = {}) {
    Json j = get(o, key);
    return j ? vec(j, otherwise) : otherwise;
}

inline uint32_t bits(Json o, const char *key, uint32_t otherwise) {
    Json j = get(o, key);
    return !j                  ? otherwise
           : cJSON_IsString(j) ? (uint32_t)strtoul(j->valuestring, nullptr, 0)
                               : (uint32_t)(int64_t)j->valuedouble;
}

inline Q rotation(Json o, Q otherwise = {}) {
    Json j = get(o, "rotation");
    if (!j)
        return otherwise;
    if (cJSON_IsObject(j)) {
        double half = num(j, "degrees", 0) * M_PI / 360;
        V v = unit(vec(j, "axis")) * (float)std::sin(half);
        return {v.x, v.y, v.z, (float)std::cos(half)};
    }
    V v = vec(j, V{otherwise.x, otherwise.y, otherwise.z});
    float w = at(j, 3, otherwise.w), l = std::hypot(length(v), w);
    return {v.x / l, v.y / l, v.z / l, w / l};
}

inline int choice(const std::string &word, std::initializer_list<const char *> words) {
    int i = 0;
    for (const char *w : words) {
        if (word == w)
            return i;
        i++;
    }
    lacks("\"" + word + "\"");
}

// Whether a name fits a pattern, in which `*` stands for any text.
inline bool fits(const char *pattern, const char *name) {
    for (; *pattern != '*'; pattern++, name++) {
        if (*pattern != *name)
            return false;
        if (!*name)
            return true;
    }
    while (!fits(pattern + 1, name))
        if (!*name++)
            return false;
    return true;
}

inline bool fits(const std::string &pattern, const std::string &name) {
    return fits(pattern.c_str(), name.c_str());
}

// The text of an array of strings, or of one string alone.
inline std::vector<std::string> strings(Json o, const char *key) {
    Json list = get(o, key), j;
    if (cJSON_IsString(list))
        return {list->valuestring};
    std::vector<std::string> all;
    cJSON_ArrayForEach (j, list) {
        if (cJSON_IsString(j))
            all.push_back(j->valuestring);
    }
    return all;
}

inline std::string slurp(const std::string &path) {
    std::ifstream in(path, std::ios::binary);
    if (!in)
        quit(3, "cannot read " + path);
    std::ostringstream out;
    out << in.rdbuf();
    return out.str();
}

} // namespace sc
