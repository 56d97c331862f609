#include "samples.h"

#include "base/memory.h"

#include <stdlib.h>

static bool serialize_block(sj_stream *stream, void *number)
{
    return sj_stream_bits16(stream, number, 16);
}

static bool serialize_message(sj_stream *stream, void *number)
{
    static const uint16_t filler_bits[] = {1,  320, 120, 4, 256, 45,  11, 13, 101, 100, 84,
                                           95, 203, 2,   3, 8,   512, 5,  3,  7,   50};
    serialize_block(stream, number);
    for (unsigned left = filler_bits[*(uint16_t *)number % COUNT_OF(filler_bits)]; left > 0; left--)
        sj_stream_bool(stream, &(bool){false});
    return sj_stream_ok(stream);
}

static bool refuse_to_read(sj_stream *stream, void *number)
{
    (void)number;
    return !sj_stream_is_reading(stream);
}

uint32_t samples_number(const char **text)
{
    char *end;
    uint32_t number = (uint32_t)strtoul(*text, &end, 10);
    *text = end + (*end != '\0');
    return number;
}

sj_protocol *samples_protocol(const vector *v)
{
    static const sj_type types[] = {
        SJ_TYPE(uint16_t, serialize_message), SJ_BLOCK_TYPE(uint16_t, serialize_block),
        SJ_TYPE(uint16_t, refuse_to_read), SJ_TYPE(uint16_t, refuse_to_read)};
    static sj_allocator heap;
    sj_channel channels[SJ_MAX_CHANNELS] = {{0}};
    sj_schema schema = {SJ_SCHEMA_OF(channels, types)};
    schema.channel_count = 0;
    for (const char *text = vector_text(v, "channels"); *text;) {
        sj_channel *channel = &channels[schema.channel_count++];
        channel->kind = *text == 'R' ? SJ_RELIABLE : SJ_UNRELIABLE;
        text += 2;
        channel->max_messages_per_packet = samples_number(&text);
        channel->max_block_size = samples_number(&text);
        channel->block_fragment_size = samples_number(&text);
        channel->flags = samples_number(&text) ? SJ_CHANNEL_NO_BLOCKS : 0;
    }
    if (vector_has(v, "receive_queue"))
        channels[0].receive_queue_size = (uint32_t)vector_u64(v, "receive_queue");
    if (!vector_is(v, "types", "test")) schema.type_count = 1;
    if (vector_is(v, "types", "single_block")) schema.types++;

    sj_protocol *protocol = NULL;
    sj_allocator_load(&heap, NULL, NULL);
    vector_check(v, sj_protocol_create(&schema, &heap, NULL, true, &protocol, NULL) == SJ_OK);
    return protocol;
}
