#include "channel/message.h"

#include "bits/bits.h"
#include "channel/codec.h"

static size_t byte_count(const sj_message *message)
{
    return ((size_t)message->first_bit + message->bits + 7) / 8;
}

sj_message *sj_message_copy(sj_protocol *protocol, const sj_message_span *span)
{
    size_t size = (span->first_bit % 8 + span->bits + 7) / 8;
    sj_message *message = sj_pool_take(&protocol->pool, sizeof *message + size);
    if (!message) return NULL;
    *message = (sj_message){.references = 1,
                            .bits = (uint32_t)span->bits,
                            .head_bits = SJ_NEVER_ALIGNS,
                            .first_bit = (uint8_t)(span->first_bit % 8)};
    memcpy(message->bytes, span->packet + span->first_bit / 8, size);
    return message;
}

void sj_message_release(sj_protocol *protocol, sj_message *message)
{
    if (!message || --message->references > 0) return;
    if (message->block) sj_pool_give(&protocol->pool, message->block, message->block_room);
    sj_pool_give(&protocol->pool, message, sizeof *message + byte_count(message));
}

static const char *find_misuse(const sj_protocol *protocol, const sj_draft *draft)
{
    if (draft->channel >= protocol->channel_count) return "there is no such channel";
    if (draft->type >= protocol->type_count) return "there is no such type";
    const sj_channel *channel = &protocol->channels[draft->channel];
    const sj_type *type = &protocol->types[draft->type];
    if (!sj_may_send(channel->flags, protocol->own_direction) ||
        !sj_may_send(type->flags, protocol->own_direction))
        return "only the other end may send that";
    if (type->size && !draft->value) return "the message is NULL";
    if (!type->serialize && draft->value) return "the schema gives that type no struct";
    if (!(type->flags & SJ_TYPE_BLOCK))
        return draft->has_block ? "the type carries no block" : NULL;
    if (!draft->block || draft->block_size == 0) return "the type needs a block of 1 byte or more";
    return channel->flags & SJ_CHANNEL_NO_BLOCKS ? "the channel takes no blocks" : NULL;
}

sj_result sj_draft_check(const sj_protocol *protocol, const sj_draft *draft, const char **cause)
{
    *cause = find_misuse(protocol, draft);
    if (*cause) return SJ_ERR_ARGUMENT;
    if (draft->block_size <= protocol->channels[draft->channel].max_block_size) return SJ_OK;
    *cause = "the block is above max_block_size";
    return SJ_ERR_TOO_LARGE;
}

static void write_draft(const sj_protocol *protocol, const sj_draft *draft, sj_stream *stream)
{
    const sj_channel *channel = &protocol->channels[draft->channel];
    sj_serialize_fn serialize = protocol->types[draft->type].serialize;
    uint32_t type = draft->type, block_size = (uint32_t)draft->block_size;
    sj_stream_set_context(stream, protocol->context);
    sj_stream_uint(stream, &type, 0, protocol->type_count - 1);
    if (serialize) sj_stream_object(stream, serialize, sj_unconst(draft->value));
    if (!draft->has_block || channel->kind == SJ_RELIABLE) return;
    sj_stream_uint(stream, &block_size, 1, channel->max_block_size);
    sj_stream_bytes(stream, sj_unconst(draft->block), block_size);
}

/* By the same sums that fill a packet, so whatever is queued will one day fit. */
static bool can_ever_fit(const sj_protocol *protocol, const sj_channel *channel,
                         const sj_message *message)
{
    size_t room = 8 * (size_t)protocol->framing.max_packet_size - sj_codec_packet_cost(protocol);
    if (message->block_size) return sj_codec_fragment_cost(protocol, channel, message, 0) <= room;
    size_t cost = sj_message_cost(message);
    return sj_codec_list_cost(protocol, channel) + cost <= room &&
           (channel->budget == 0 || cost <= 8 * (uint64_t)channel->budget);
}

static sj_result attach_block(sj_protocol *protocol, const sj_draft *draft, sj_message *message)
{
    message->block = sj_pool_take(&protocol->pool, draft->block_size);
    if (!message->block) return SJ_ERR_MEMORY;
    message->block_room = message->block_size;
    memcpy(message->block, draft->block, draft->block_size);
    return SJ_OK;
}

sj_result sj_message_encode(sj_protocol *protocol, const sj_draft *draft, sj_message **message,
                            const char **cause)
{
    const sj_channel *channel = &protocol->channels[draft->channel];
    sj_stream stream = sj_stream_writer(protocol->packet, protocol->framing.max_packet_size);
    write_draft(protocol, draft, &stream);
    *cause = "it could never fit max_packet_size or the channel's budget";
    if (sj_stream_failure(&stream) == SJ_STREAM_PAST_END) return SJ_ERR_TOO_LARGE;
    if (!sj_stream_ok(&stream)) {
        *cause = sj_stream_failure(&stream) == SJ_STREAM_BAD_VALUE
                     ? "a value is out of range, or text is too long or not UTF-8"
                     : "its serialize function has bounds that are crossed or do not fit";
        return SJ_ERR_BAD_MESSAGE;
    }
    sj_stream_finish(&stream);
    sj_message_span span = {protocol->packet, 0, sj_stream_position(&stream)};
    sj_message *made = sj_message_copy(protocol, &span);
    if (!made) return SJ_ERR_MEMORY;
    if (sj_stream_has_aligned(&stream)) made->head_bits = (uint32_t)sj_stream_first_align(&stream);
    if (channel->kind == SJ_RELIABLE) made->block_size = (uint32_t)draft->block_size;

    sj_result result = can_ever_fit(protocol, channel, made) ? SJ_OK : SJ_ERR_TOO_LARGE;
    if (result == SJ_OK && made->block_size) result = attach_block(protocol, draft, made);
    if (result == SJ_OK)
        *message = made;
    else
        sj_message_release(protocol, made);
    return result;
}

/* After its first alignment a message lies the same wherever it starts; only that padding varies.
 */
void sj_message_write(const sj_message *message, sj_stream *packet)
{
    size_t size = byte_count(message);
    if (message->head_bits == SJ_NEVER_ALIGNS) {
        sj_stream_put_span(packet, message->bytes, size, 0, message->bits);
        return;
    }
    size_t tail = ((size_t)message->head_bits + 7) / 8 * 8;
    sj_stream_put_span(packet, message->bytes, size, 0, message->head_bits);
    sj_stream_align(packet);
    sj_stream_put_span(packet, message->bytes, size, tail, message->bits - tail);
}

bool sj_message_read(const sj_protocol *protocol, const sj_channel *channel, sj_stream *stream,
                     uint32_t directions, void *value, sj_event *event)
{
    if (!sj_stream_uint(stream, &event->type, 0, protocol->type_count - 1)) return false;
    const sj_type *type = &protocol->types[event->type];
    if (!sj_may_send(type->flags, directions)) return sj_stream_fail(stream);
    event->message = type->size ? memset(value, 0, type->size) : NULL;
    if (type->serialize && !sj_stream_object(stream, type->serialize, value)) return false;
    if (!(type->flags & SJ_TYPE_BLOCK) || channel->kind == SJ_RELIABLE) return true;
    uint32_t size;
    sj_stream_uint(stream, &size, 1, channel->max_block_size);
    event->data = sj_stream_borrow_bytes(stream, size);
    event->size = size;
    return sj_stream_ok(stream);
}

bool sj_message_decode(const sj_protocol *protocol, const sj_channel *channel,
                       const sj_message *message, sj_event *event)
{
    sj_stream stream = sj_stream_reader(message->bytes, byte_count(message));
    sj_stream_set_context(&stream, protocol->context);
    sj_stream_skip(&stream, message->first_bit);
    event->data = message->block;
    event->size = message->block_size;
    return sj_message_read(protocol, channel, &stream, SJ_DIRECTIONS, protocol->lent, event) &&
           sj_stream_position(&stream) == (size_t)message->first_bit + message->bits;
}
