/*
 * Four ChaCha20 blocks at once (RFC 8439, 2.3), for little-endian arm64. Vector i holds state word
 * i of every block. Four and not eight, so that the rounds fit in the 32 registers.
 */
#include "crypto/chacha.h"

#include <arm_neon.h>

#define LANES 4

/* A macro, since the amount is part of the instructions. */
#define ROTATE(x, bits) vsriq_n_u32(vshlq_n_u32(x, bits), x, 32 - (bits))

SJ_KERNEL_HELPER uint32x4_t rotate16(uint32x4_t x)
{
    return vreinterpretq_u32_u16(vrev32q_u16(vreinterpretq_u16_u32(x)));
}

/* The state is the table and the indices are fixed, so no secret chooses anything. */
SJ_KERNEL_HELPER uint32x4_t rotate8(uint32x4_t x)
{
    const uint8x16_t order = {3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14};
    return vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(x), order));
}

/* Adds `addend` into `sum`, and returns what is to be rotated next. */
SJ_KERNEL_HELPER uint32x4_t mix(uint32x4_t *sum, uint32x4_t addend, uint32x4_t other)
{
    *sum = vaddq_u32(*sum, addend);
    return veorq_u32(other, *sum);
}

/* Down column `a` if `slant` is 0, along the diagonal that starts there if 1. */
SJ_KERNEL_HELPER void quarter_round(uint32x4_t x[16], int a, int slant)
{
    int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
    x[d] = rotate16(mix(&x[a], x[b], x[d]));
    x[b] = mix(&x[c], x[d], x[b]);
    x[b] = ROTATE(x[b], 12);
    x[d] = rotate8(mix(&x[a], x[b], x[d]));
    x[b] = mix(&x[c], x[d], x[b]);
    x[b] = ROTATE(x[b], 7);
}

/* Turns four words of each lane into each word of four lanes, or back. */
SJ_KERNEL_HELPER void transpose(uint32x4_t x[4])
{
    uint32x4_t low02 = vzip1q_u32(x[0], x[2]), high02 = vzip2q_u32(x[0], x[2]);
    uint32x4_t low13 = vzip1q_u32(x[1], x[3]), high13 = vzip2q_u32(x[1], x[3]);
    x[0] = vzip1q_u32(low02, low13);
    x[1] = vzip2q_u32(low02, low13);
    x[2] = vzip1q_u32(high02, high13);
    x[3] = vzip2q_u32(high02, high13);
}

SJ_KERNEL_HELPER void load_state(uint32x4_t x[16], const sj_chacha_lanes *lanes)
{
    SJ_UNROLL
    for (int i = 0; i < 4; i++) {
        x[i] = vdupq_n_u32(sj_chacha_constants[i]);
        /* As bytes, since a key may lie at any address. */
        x[4 + i] = vreinterpretq_u32_u8(vld1q_u8(lanes->key[i]));
        x[8 + i] = vreinterpretq_u32_u8(vld1q_u8(lanes->key[i] + 16));
    }
    transpose(x + 4);
    transpose(x + 8);
    x[12] = vld1q_u32(lanes->counter);
    x[13] = vdupq_n_u32(0);
    x[14] = vld1q_u32(lanes->nonce_low);
    x[15] = vld1q_u32(lanes->nonce_high);
}

SJ_KERNEL_HELPER void store_blocks(sj_chacha_lanes *lanes, uint32x4_t x[16])
{
    SJ_UNROLL
    for (int word = 0; word < 16; word += 4) {
        transpose(x + word);
        SJ_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            vst1q_u8(&lanes->keystream[lane][4 * word], vreinterpretq_u8_u32(x[word + lane]));
    }
}

/*
 * No intrinsic clears the registers. The "memory" clobber keeps the stores of the keystream ahead
 * of this.
 */
#define CLEAR(n) __asm__ volatile("movi v" #n ".16b, #0" ::: "v" #n, "memory")
#define CLEAR_FOUR(a, b, c, d)                                                                     \
    CLEAR(a);                                                                                      \
    CLEAR(b);                                                                                      \
    CLEAR(c);                                                                                      \
    CLEAR(d)

SJ_KERNEL_HELPER void clear_registers(void)
{
    CLEAR_FOUR(0, 1, 2, 3);
    CLEAR_FOUR(4, 5, 6, 7);
    CLEAR_FOUR(8, 9, 10, 11);
    CLEAR_FOUR(12, 13, 14, 15);
    CLEAR_FOUR(16, 17, 18, 19);
    CLEAR_FOUR(20, 21, 22, 23);
    CLEAR_FOUR(24, 25, 26, 27);
    CLEAR_FOUR(28, 29, 30, 31);
}

static void generate(sj_chacha_lanes *lanes)
{
    uint32x4_t x[16];
    load_state(x, lanes);
    for (int round = 0; round < 20; round += 2) {
        SJ_UNROLL
        for (int i = 0; i < 8; i++)
            quarter_round(x, i % 4, i / 4);
    }

    uint32x4_t initial[16];
    load_state(initial, lanes);
    SJ_UNROLL
    for (int i = 0; i < 16; i++)
        x[i] = vaddq_u32(x[i], initial[i]);
    store_blocks(lanes, x);
    clear_registers();
}

/* Its speed has not been measured on hardware, so every lone packet is left to libsodium. */
const sj_chacha_kernel sj_chacha_neon = {.name = "neon",
                                         .width = LANES,
                                         .lone_size_limit = 0,
                                         .generate = generate,
                                         .clear_registers = clear_registers};
