/* Runs the cipher on a stack that the test owns, and then searches that stack for secrets. */
#include <pthread.h>
#include <sodium.h>

#include "base/bytes.h"
#include "crypto/chacha.h"
#include "jobs.h"
#include "support/test.h"

#define BLOCKS 3

#ifdef __aarch64__
#define KERNEL sj_chacha_neon
#else
#define KERNEL sj_chacha_avx2
#endif

static job_batch batch;
static _Alignas(4096) uint8_t stack[256 * 1024];
static uint8_t snapshot[sizeof stack];

static void seal_batch(void)
{
    sj_aead_seal(batch.jobs, batch.count);
}

static void open_batch(void)
{
    sj_aead_open(batch.jobs, batch.count);
}

/* As a signal or a lazily bound call would. */
static void open_and_spill_vectors(void)
{
    _Alignas(16) uint8_t spilled[512];
    open_batch();
#ifdef __aarch64__
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30,31\n"
                     "str q\\n, [%1, #16 * \\n]\n"
                     ".endr"
                     : "=m"(spilled)
                     : "r"(spilled));
#else
    __asm__ volatile("fxsave %0" : "=m"(spilled));
#endif
}

static void run_bare_kernel(void)
{
    sj_chacha_lanes lanes = {0};
    for (size_t i = 0; i < SJ_CHACHA_MAX_LANES; i++) {
        lanes.key[i] = batch.jobs[0].key;
        lanes.nonce_low[i] = (uint32_t)batch.jobs[0].nonce;
        lanes.nonce_high[i] = (uint32_t)(batch.jobs[0].nonce >> 32);
    }
    KERNEL.generate(&lanes);
}

static void *run_and_snapshot(void *step)
{
    /* Copied at once and without a call, since any other frame would overwrite the evidence. */
    const volatile uint8_t *from = stack;
    (*(void (**)(void))step)();
    for (size_t i = 0; i < sizeof stack; i++)
        snapshot[i] = from[i];
    return NULL;
}

/* Word by word, because the kernel spreads each secret across vectors. */
static size_t count_words_left(const uint8_t *secret, size_t size)
{
    size_t found = 0;
    for (size_t at = 0; at < sizeof snapshot; at += 4) {
        uint32_t word = sj_load32(snapshot + at);
        for (size_t i = 0; word != 0 && i < size; i += 4)
            found += word == sj_load32(secret + i);
    }
    return found;
}

static size_t count_secrets_left(const sj_aead_job *job)
{
    uint8_t nonce[12] = {0}, keystream[BLOCKS * SJ_CHACHA_BLOCK_SIZE];
    sj_store64(nonce + 4, job->nonce);
    crypto_stream_chacha20_ietf(keystream, sizeof keystream, nonce, job->key);
    return count_words_left(job->key, 32) + count_words_left(keystream, sizeof keystream);
}

static size_t secrets_left_by(void (*step)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    memset(stack, 0, sizeof stack);
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_and_snapshot, &step), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);

    size_t found = 0;
    for (size_t i = 0; i < batch.count; i++)
        found += count_secrets_left(&batch.jobs[i]);
    return found;
}

static void no_key_or_keystream_stays_on_the_stack(void **state)
{
    (void)state;
    if (!kernel_is_expected()) skip();
    /* What libsodium leaves is not ours to wipe, and it gets lone jobs if the kernel declines. */
    for (size_t count = KERNEL.lone_size_limit > 100 ? 1 : 2; count <= 9; count++) {
        for (batch.count = 0; batch.count < count;)
            batch_add(&batch, 100, PACKET_AD);
        assert_int_equal(secrets_left_by(seal_batch), 0);
        assert_int_equal(secrets_left_by(open_batch), 0);
        expect_opened(&batch, count - 1);
    }
}

static void no_key_or_keystream_stays_in_a_vector_register(void **state)
{
    (void)state;
    if (!kernel_is_expected()) skip();
    for (uint32_t size = 1; size <= 128; size++) {
        for (batch.count = 0; batch.count < 2;)
            batch_add(&batch, size, PACKET_AD);
        seal_batch();
        assert_int_equal(secrets_left_by(open_and_spill_vectors), 0);
    }
}

static void the_search_finds_what_an_unwiped_kernel_leaves(void **state)
{
    (void)state;
    if (!kernel_is_expected()) skip();
    batch.count = 0;
    batch_add(&batch, 100, PACKET_AD);
    assert_true(secrets_left_by(run_bare_kernel) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_or_keystream_stays_on_the_stack),
        cmocka_unit_test(no_key_or_keystream_stays_in_a_vector_register),
        cmocka_unit_test(the_search_finds_what_an_unwiped_kernel_leaves),
    };
    return cmocka_run_group_tests(tests, jobs_setup, NULL);
}
