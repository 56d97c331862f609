/*
 * What a vector kernel does: one block of ChaCha20 keystream in each lane, under unrelated keys.
 * It never sees a packet. A new instruction set is one file like chacha_avx2.c, and a line in
 * aead.c that chooses it.
 */
#ifndef SJ_CRYPTO_CHACHA_H
#define SJ_CRYPTO_CHACHA_H

#include <stdint.h>

#define SJ_CHACHA_BLOCK_SIZE 64
/* The width of the widest kernel. */
#define SJ_CHACHA_MAX_LANES 8

/* An array for each field, so that a kernel loads a state word of every lane at once. */
typedef struct sj_chacha_lanes {
    _Alignas(32) uint8_t keystream[SJ_CHACHA_MAX_LANES][SJ_CHACHA_BLOCK_SIZE];
    const uint8_t *key[SJ_CHACHA_MAX_LANES];
    uint32_t counter[SJ_CHACHA_MAX_LANES];
    uint32_t nonce_low[SJ_CHACHA_MAX_LANES];
    uint32_t nonce_high[SJ_CHACHA_MAX_LANES];
} sj_chacha_lanes;

typedef struct sj_chacha_kernel {
    const char *name;
    unsigned width;
    /* A job with no others beside it comes here only if its text is shorter than this. */
    uint32_t lone_size_limit;
    /* Fills `keystream` from the other fields, for all `width` lanes. The caller wipes the stack.
     */
    void (*generate)(sj_chacha_lanes *lanes);
    /* A signal or a lazily bound call would copy them to a stack that nobody wipes. */
    void (*clear_registers)(void);
} sj_chacha_kernel;

/* A build has one of these at most. */
extern const sj_chacha_kernel sj_chacha_avx2;
extern const sj_chacha_kernel sj_chacha_neon;

/* The first four words of the state: "expand 32-byte k". */
static const uint32_t sj_chacha_constants[4] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};

/* The state stays in registers only if every helper is inlined and every loop over it unrolled. */
#ifdef __OPTIMIZE__
#define SJ_KERNEL_HELPER static inline __attribute__((always_inline))
#else
#define SJ_KERNEL_HELPER static
#endif
#define SJ_UNROLL _Pragma("GCC unroll 16")

#endif
