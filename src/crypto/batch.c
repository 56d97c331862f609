/*
 * The keystream blocks that the jobs need form one queue, which goes through the kernel a vector at
 * a time, so lanes stay full whatever the mix of lengths. Blocks are used in the order queued.
 *
 * A job's block 0 keys Poly1305, which covers the ciphertext. Sealing therefore queues it after the
 * blocks that encrypt the text, and opening before them: the verdict is in before a byte changes.
 */
#include "crypto/batch.h"

#include <sodium.h>

#include "base/bytes.h"
#include "crypto/poly1305.h"

/* More stack than run() and its callees take. A test looks for anything left beyond it. */
#ifdef __OPTIMIZE__
#define STACK_TO_WIPE 3072
#else
#define STACK_TO_WIPE 8192
#endif

typedef struct block_queue {
    sj_chacha_lanes lanes;
    sj_aead_job *job[SJ_CHACHA_MAX_LANES];
    const sj_chacha_kernel *kernel;
    sj_direction direction;
    unsigned length;
} block_queue;

static void compute_tag(const sj_aead_job *job, const uint8_t key[32], uint8_t tag[SJ_TAG_SIZE])
{
    uint8_t sizes[16];
    sj_store64(sizes, job->ad_size);
    sj_store64(sizes + 8, job->size);

    sj_poly1305 mac;
    sj_poly1305_start(&mac, key);
    sj_poly1305_absorb(&mac, job->ad, job->ad_size);
    sj_poly1305_absorb(&mac, job->text, job->size);
    sj_poly1305_absorb(&mac, sizes, sizeof sizes);
    sj_poly1305_finish(&mac, tag);
}

static bool tag_matches(const sj_aead_job *job, const uint8_t key[32])
{
    uint8_t tag[SJ_TAG_SIZE];
    compute_tag(job, key, tag);
    return crypto_verify_16(tag, job->text + job->size) == 0;
}

static inline void xor_bytes(uint8_t *restrict text, const uint8_t *restrict keystream, size_t size)
{
    size_t at = 0;
    for (; at + 8 <= size; at += 8)
        sj_store64(text + at, sj_load64(text + at) ^ sj_load64(keystream + at));
    for (; at < size; at++)
        text[at] ^= keystream[at];
}

static void apply_keystream(const sj_aead_job *job, uint32_t counter, const uint8_t *keystream)
{
    size_t offset = (size_t)(counter - 1) * SJ_CHACHA_BLOCK_SIZE;
    size_t left = job->size - offset;
    /* With a constant size, the usual case compiles to a few vector instructions. */
    if (left >= SJ_CHACHA_BLOCK_SIZE)
        xor_bytes(job->text + offset, keystream, SJ_CHACHA_BLOCK_SIZE);
    else
        xor_bytes(job->text + offset, keystream, left);
}

static void use_block(sj_direction direction, sj_aead_job *job, uint32_t counter,
                      const uint8_t *keystream)
{
    if (counter > 0) {
        if (direction == SJ_SEAL || job->authentic) apply_keystream(job, counter, keystream);
    } else if (direction == SJ_SEAL) {
        compute_tag(job, keystream, job->text + job->size);
    } else {
        job->authentic = tag_matches(job, keystream);
    }
}

static void drain(block_queue *queue)
{
    sj_chacha_lanes *lanes = &queue->lanes;
    queue->kernel->generate(lanes);
    for (unsigned i = 0; i < queue->length; i++)
        use_block(queue->direction, queue->job[i], lanes->counter[i], lanes->keystream[i]);
    queue->length = 0;
}

static inline void set_lane(sj_chacha_lanes *lanes, unsigned lane, const sj_aead_job *job,
                            uint32_t counter)
{
    lanes->key[lane] = job->key;
    lanes->counter[lane] = counter;
    lanes->nonce_low[lane] = (uint32_t)job->nonce;
    lanes->nonce_high[lane] = (uint32_t)(job->nonce >> 32);
}

static inline void push(block_queue *queue, sj_aead_job *job, uint32_t counter)
{
    unsigned lane = queue->length++;
    queue->job[lane] = job;
    set_lane(&queue->lanes, lane, job, counter);
    if (queue->length == queue->kernel->width) drain(queue);
}

static void push_job(block_queue *queue, sj_aead_job *job)
{
    uint32_t blocks = job->size / SJ_CHACHA_BLOCK_SIZE + (job->size % SJ_CHACHA_BLOCK_SIZE != 0);
    if (queue->direction == SJ_OPEN) push(queue, job, 0);
    for (uint32_t counter = 1; counter <= blocks; counter++)
        push(queue, job, counter);
    if (queue->direction == SJ_SEAL) push(queue, job, 0);
}

/* Never inlined: every secret then lies below the caller's frame, where one sweep reaches it. */
static __attribute__((noinline)) void run(const sj_chacha_kernel *kernel, sj_direction direction,
                                          sj_aead_job *jobs, size_t count)
{
    block_queue queue;
    queue.kernel = kernel;
    queue.direction = direction;
    queue.length = 0;
    for (size_t i = 0; i < count; i++)
        push_job(&queue, &jobs[i]);

    if (queue.length > 0) {
        /* The kernel reads every lane, so the idle ones repeat a block that nobody uses. */
        for (unsigned lane = queue.length; lane < kernel->width; lane++)
            set_lane(&queue.lanes, lane, jobs, 0);
        drain(&queue);
    }
    sodium_memzero(queue.lanes.keystream, sizeof queue.lanes.keystream);
}

void sj_batch_transform(const sj_chacha_kernel *kernel, sj_direction direction, sj_aead_job *jobs,
                        size_t count)
{
    run(kernel, direction, jobs, count);
    kernel->clear_registers();
    /* A kernel may spill its state from the registers, and spills have no name to wipe. */
    sodium_stackzero(STACK_TO_WIPE);
}
