// The host may round otherwise, flush denormals or trap. Every public call that computes starts
// with FLOAT_MODE_SCOPE, which holds the IEEE defaults until the enclosing block is left.
#ifndef PHYS_BASE_FLOAT_MODE_H
#define PHYS_BASE_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)
typedef uint32_t phys_float_mode;
#define FLOAT_MODE_DEFAULT 0x1F80u
#define FLOAT_MODE_STICKY_FLAGS 0x3Fu

static inline phys_float_mode float_mode_get(void) { return __builtin_ia32_stmxcsr(); }
static inline void float_mode_set(phys_float_mode mode) {
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}
#elif defined(__aarch64__)
typedef uint64_t phys_float_mode;
#define FLOAT_MODE_DEFAULT 0u
#define FLOAT_MODE_STICKY_FLAGS 0u

static inline phys_float_mode float_mode_get(void) {
    phys_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static inline void float_mode_set(phys_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#elif defined(__wasm__)
// WebAssembly has no mode but the default.
typedef uint32_t phys_float_mode;
#define FLOAT_MODE_DEFAULT 0u
#define FLOAT_MODE_STICKY_FLAGS 0u

static inline phys_float_mode float_mode_get(void) { return FLOAT_MODE_DEFAULT; }
static inline void float_mode_set(phys_float_mode mode) { (void)mode; }
#else
#error "physsim runs on x86-64, aarch64 and WebAssembly"
#endif

static inline phys_float_mode float_mode_enter(void) {
    phys_float_mode host = float_mode_get();
    if ((host & ~(phys_float_mode)FLOAT_MODE_STICKY_FLAGS) == FLOAT_MODE_DEFAULT) {
        return FLOAT_MODE_DEFAULT;
    }
    float_mode_set(FLOAT_MODE_DEFAULT);
    return host;
}

static inline void float_mode_leave(const phys_float_mode *host) {
    if (*host != FLOAT_MODE_DEFAULT) {
        float_mode_set(*host);
    }
}

#define FLOAT_MODE_SCOPE                                                                           \
    const phys_float_mode host_float_mode __attribute__((cleanup(float_mode_leave), unused)) =     \
        float_mode_enter()

#endif
