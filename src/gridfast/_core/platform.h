/* What differs between compilers and CPUs: the instruction set, and a few intrinsics. */
#ifndef GRIDFAST_PLATFORM_H
#define GRIDFAST_PLATFORM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

/* GF_VECTOR marks the functions that may run only if gf_has_vectors(). The rest of each module is
   built for the baseline CPU, so importing it is safe anywhere. */
#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include <immintrin.h>
#define GF_AVX2 1
#define GF_VECTOR_NAME "avx2"
#if defined(__GNUC__) || defined(__clang__)
#define GF_VECTOR __attribute__((target("avx2,bmi,popcnt")))
#else
#define GF_VECTOR
#endif
#define GF_LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define GF_STORE(address, value) _mm256_storeu_si256((__m256i *)(address), value)
/* How many int32 cells lie between an address and the next aligned vector. */
#define gf_to_aligned(cells) ((ptrdiff_t)((0 - (uintptr_t)(cells)) % 32 / 4))
#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#include <arm_neon.h>
#define GF_NEON 1
#define GF_VECTOR_NAME "neon"
#define GF_VECTOR
#else
#define GF_VECTOR_NAME "portable"
#endif

#if defined(GF_AVX2)
/* The instructions themselves: __builtin_cpu_supports needs a runtime that some toolchains lack. */
static inline void gf_cpuid(uint32_t leaf, uint32_t registers[4]) {
#if defined(__GNUC__) || defined(__clang__)
    __asm__ volatile("cpuid"
                     : "=a"(registers[0]), "=b"(registers[1]), "=c"(registers[2]), "=d"(registers[3])
                     : "a"(leaf), "c"(0));
#else
    __cpuidex((int *)registers, (int)leaf, 0);
#endif
}

/* Which registers the operating system saves. This faults unless cpuid has reported OSXSAVE. */
static inline uint32_t gf_saved_state(void) {
#if defined(__GNUC__) || defined(__clang__)
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#else
    return (uint32_t)_xgetbv(0);
#endif
}
#endif

static inline int gf_has_vectors(void) {
#if defined(GF_AVX2)
    const uint32_t popcnt_osxsave_avx = 1 << 23 | 1 << 27 | 1 << 28, bmi_avx2 = 1 << 3 | 1 << 5;
    const uint32_t xmm_ymm = 1 << 1 | 1 << 2;
    uint32_t basic[4], extended[4];
    gf_cpuid(0, basic);
    if (basic[0] < 7) return 0;
    gf_cpuid(1, basic);
    gf_cpuid(7, extended);
    return (basic[2] & popcnt_osxsave_avx) == popcnt_osxsave_avx &&
           (extended[1] & bmi_avx2) == bmi_avx2 && (gf_saved_state() & xmm_ymm) == xmm_ymm;
#elif defined(GF_NEON)
    return 1;
#else
    return 0;
#endif
}

/* A macro, because GCC drops calls to an inline function that only prefetches. */
#if defined(__GNUC__) || defined(__clang__)
#define gf_prefetch(address) __builtin_prefetch(address)
#elif defined(GF_AVX2)
#define gf_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define gf_prefetch(address) ((void)(address))
#endif

/* The address need not lie in any object, so it is formed as an integer. */
#define gf_prefetch_at(base, bytes) gf_prefetch((const void *)((uintptr_t)(base) + (uintptr_t)(bytes)))

/* Hides where a value came from, so that a choice of it stays a move and does not become a branch. */
#if defined(__GNUC__) || defined(__clang__)
#define GF_OPAQUE(value) __asm__ volatile("" : "+r"(value))
#else
#define GF_OPAQUE(value) ((void)0)
#endif

/* Makes an array's next reads real loads, which are cheaper than taking lanes out of a vector. */
#if defined(__GNUC__) || defined(__clang__)
#define GF_IN_MEMORY(array) __asm__("" : "+m"(array))
#else
#define GF_IN_MEMORY(array) ((void)0)
#endif

/* Plain arithmetic, since the baseline x86-64 has no instruction for it. */
static inline int gf_count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
}

/* `bits` must not be zero. */
static inline int gf_lowest_bit(uint64_t bits) {
#if defined(__GNUC__) || defined(__clang__)
    return __builtin_ctzll(bits);
#else
    unsigned long position;
    _BitScanForward64(&position, bits);
    return (int)position;
#endif
}

/* Under AddressSanitizer, the spare room of a list is as forbidden as what lies beyond it. */
#if defined(GF_SANITIZE)
#include <sanitizer/asan_interface.h>
#define gf_forbid(address, bytes) __asan_poison_memory_region(address, bytes)
#define gf_permit(address, bytes) __asan_unpoison_memory_region(address, bytes)
#else
#define gf_forbid(address, bytes) ((void)0)
#define gf_permit(address, bytes) ((void)0)
#endif

static inline int32_t gf_read_once(const int32_t *address) {
    return *(const volatile int32_t *)address;
}

#endif
