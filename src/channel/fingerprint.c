/* What goes into a fingerprint, and in which order, is fixed for good: tokens depend on it. */
#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/protocol_id.h"
#include "bits/probe.h"
#include "channel/schema.h"

#include <sodium.h>

/* Enough to enter each loop, and each branch on a flag or a small enumeration. */
#define PICKS 8

static void hash_number(crypto_generichash_state *hash, uint64_t number)
{
    uint8_t bytes[8];
    sj_store64(bytes, number);
    crypto_generichash_update(hash, bytes, sizeof bytes);
}

static void hash_fact(void *hash, sj_probe_fact fact, uint64_t number)
{
    hash_number(hash, fact);
    hash_number(hash, number);
}

static void hash_channel(crypto_generichash_state *hash, sj_channel channel)
{
    hash_number(hash, channel.kind);
    hash_number(hash, channel.flags & (SJ_CHANNEL_NO_BLOCKS | SJ_CHANNEL_NOTICES));
    hash_number(hash, channel.receive_queue_size);
    hash_number(hash, channel.max_messages_per_packet);
    hash_number(hash, channel.max_block_size);
    hash_number(hash, channel.block_fragment_size);
}

/* False if the function gave an operation impossible bounds. */
static bool hash_type(crypto_generichash_state *hash, sj_type type, void *scratch, void *context)
{
    hash_number(hash, type.flags & SJ_TYPE_BLOCK);
    for (sj_probe probe = {hash_fact, hash, 0}; probe.pick < PICKS; probe.pick++) {
        sj_stream stream = sj_stream_prober(&probe);
        sj_stream_set_context(&stream, context);
        if (type.serialize) type.serialize(&stream, memset(scratch, 0, type.size));
        if (sj_stream_failure(&stream) == SJ_STREAM_BAD_ARGUMENT && probe.pick == 0) return false;
        hash_number(hash, 0);
    }
    return true;
}

sj_result sj_schema_fingerprint(const sj_schema *loaded, const sj_allocator *allocator,
                                void *context, uint32_t *fingerprint, sj_error *error)
{
    size_t size = sj_schema_largest_type(loaded) + SJ_STRUCT_ALIGNMENT;
    uint8_t *scratch = sj_allocate(allocator, size);
    if (!scratch) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    crypto_generichash_state hash;
    uint8_t digest[crypto_generichash_BYTES];
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    hash_number(&hash, loaded->version);
    hash_number(&hash, loaded->channel_count);
    hash_number(&hash, loaded->type_count);
    hash_number(&hash, loaded->max_packet_size);
    hash_number(&hash, loaded->packet_fragment_size);
    for (uint32_t i = 0; i < loaded->channel_count; i++)
        hash_channel(&hash, sj_schema_channel(loaded, i));
    uint32_t hashed = 0;
    while (hashed < loaded->type_count &&
           hash_type(&hash, sj_schema_type(loaded, hashed), sj_align_struct(scratch), context))
        hashed++;
    sj_release(allocator, scratch, size);
    if (hashed < loaded->type_count)
        return sj_fail(error, SJ_ERR_CONFIG,
                       "schema: types[%u]: serialize: has bounds that are crossed or do not fit "
                       "their variable",
                       (unsigned)hashed);
    crypto_generichash_final(&hash, digest, sizeof digest);
    *fingerprint = sj_load32(digest);
    return SJ_OK;
}

sj_result sj_schema_protocol_id(const sj_schema *schema, uint32_t game, void *context,
                                uint64_t *protocol_id, sj_error *error)
{
    if (!schema || !protocol_id)
        return sj_fail(error, SJ_ERR_ARGUMENT, "schema or protocol_id is NULL");
    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    sj_schema loaded;
    sj_allocator heap;
    uint32_t fingerprint = 0;
    sj_allocator_load(&heap, NULL, NULL);
    sj_result result = sj_schema_load(&loaded, schema, error);
    if (result == SJ_OK)
        result = sj_schema_fingerprint(&loaded, &heap, context, &fingerprint, error);
    if (result == SJ_OK) *protocol_id = sj_protocol_id_of(game, fingerprint);
    return result;
}
