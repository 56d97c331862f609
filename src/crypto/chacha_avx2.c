/* Eight ChaCha20 blocks at once (RFC 8439, 2.3). Vector i holds state word i of every block. */
#include "crypto/chacha.h"

#include <immintrin.h>

/* An attribute and not a compiler flag, so that AVX2 cannot reach code that always runs. */
#define AVX2 __attribute__((target("avx2")))
#define HELPER SJ_KERNEL_HELPER AVX2

HELPER __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

/* Whole bytes rotate in one shuffle; other amounts take three instructions. */
HELPER __m256i rotate(__m256i x, int bits)
{
    const __m128i by16 = _mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    const __m128i by8 = _mm_setr_epi8(3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14);
    if (bits == 16) return _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(by16));
    if (bits == 8) return _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(by8));
    return _mm256_or_si256(_mm256_slli_epi32(x, bits), _mm256_srli_epi32(x, 32 - bits));
}

HELPER void mix(__m256i *sum, __m256i addend, __m256i *rotated, int bits)
{
    *sum = _mm256_add_epi32(*sum, addend);
    *rotated = rotate(_mm256_xor_si256(*rotated, *sum), bits);
}

/* Half of each of four quarter rounds: down the columns if `slant` is 0, the diagonals if 1. */
HELPER void half_round(__m256i x[16], int slant, int d_bits, int b_bits)
{
    SJ_UNROLL
    for (int a = 0; a < 4; a++) {
        int b = 4 + (a + slant) % 4;
        int c = 8 + (a + 2 * slant) % 4;
        int d = 12 + (a + 3 * slant) % 4;
        mix(&x[a], x[b], &x[d], d_bits);
        mix(&x[c], x[d], &x[b], b_bits);
    }
}

/* Turns eight words of each lane into each word of eight lanes, or back. */
HELPER void transpose(__m256i x[8])
{
    __m256i quads[8];
    SJ_UNROLL
    for (int i = 0; i < 8; i += 4) {
        __m256i low01 = _mm256_unpacklo_epi32(x[i], x[i + 1]);
        __m256i low23 = _mm256_unpacklo_epi32(x[i + 2], x[i + 3]);
        __m256i high01 = _mm256_unpackhi_epi32(x[i], x[i + 1]);
        __m256i high23 = _mm256_unpackhi_epi32(x[i + 2], x[i + 3]);
        quads[i] = _mm256_unpacklo_epi64(low01, low23);
        quads[i + 1] = _mm256_unpackhi_epi64(low01, low23);
        quads[i + 2] = _mm256_unpacklo_epi64(high01, high23);
        quads[i + 3] = _mm256_unpackhi_epi64(high01, high23);
    }
    SJ_UNROLL
    for (int i = 0; i < 4; i++) {
        x[i] = _mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        x[i + 4] = _mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

HELPER void load_state(__m256i x[16], const sj_chacha_lanes *lanes)
{
    SJ_UNROLL
    for (int i = 0; i < 4; i++)
        x[i] = _mm256_set1_epi32((int)sj_chacha_constants[i]);
    SJ_UNROLL
    for (int lane = 0; lane < 8; lane++)
        x[4 + lane] = load(lanes->key[lane]);
    transpose(x + 4);
    x[12] = load(lanes->counter);
    x[13] = _mm256_setzero_si256();
    x[14] = load(lanes->nonce_low);
    x[15] = load(lanes->nonce_high);
}

/* Writes state words `first` to `first` + 7 of every block. */
HELPER void store_half(sj_chacha_lanes *lanes, const __m256i x[16], const __m256i initial[16],
                       int first)
{
    __m256i words[8];
    SJ_UNROLL
    for (int i = 0; i < 8; i++)
        words[i] = _mm256_add_epi32(x[first + i], initial[first + i]);
    transpose(words);
    SJ_UNROLL
    for (int lane = 0; lane < 8; lane++)
        _mm256_store_si256((void *)&lanes->keystream[lane][4 * first], words[lane]);
}

static AVX2 void clear_registers(void)
{
    _mm256_zeroall();
}

static AVX2 void generate(sj_chacha_lanes *lanes)
{
    __m256i initial[16];
    __m256i x[16];
    load_state(initial, lanes);
    SJ_UNROLL
    for (int i = 0; i < 16; i++)
        x[i] = initial[i];

    for (int round = 0; round < 20; round += 2) {
        half_round(x, 0, 16, 12);
        half_round(x, 0, 8, 7);
        half_round(x, 1, 16, 12);
        half_round(x, 1, 8, 7);
    }

    store_half(lanes, x, initial, 0);
    store_half(lanes, x, initial, 8);
    clear_registers();
}

/* From 512 bytes up, one text fills libsodium's own vectors, and it is as fast or faster. */
const sj_chacha_kernel sj_chacha_avx2 = {.name = "avx2",
                                         .width = 8,
                                         .lone_size_limit = 512,
                                         .generate = generate,
                                         .clear_registers = clear_registers};
