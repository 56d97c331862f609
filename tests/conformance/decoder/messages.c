/* docs/protocol/messages.md. */
#include "connection.h"

#define MOST_MESSAGES 256

/* True if its type has a block. */
static bool read_message(const connection *c, side from, reader *in, int32_t id)
{
    uint32_t type = (uint32_t)read_int(in, 0, c->rules->type_count - 1);
    c->rules->read_body(in, from, type, id);
    return c->rules->block_types >> type & 1;
}

static void read_block(const connection *c, reader *in, size_t offset, size_t size)
{
    const uint8_t *data = read_bytes(in, size);
    if (data) c->rules->check_block(in, offset, data, size);
}

static void read_list(connection *c, side from, reader *in, const channel_rules *channel)
{
    uint16_t ids[MOST_MESSAGES] = {0};
    require(in, read_bits(in, 1), "a list is empty");
    size_t count = (size_t)read_int(in, 1, channel->max_messages);
    if (!require(in, count <= MOST_MESSAGES, "more messages than the decoder keeps")) return;
    for (size_t i = 0; channel->reliable && i < count; i++) {
        uint32_t id = i == 0 ? (uint32_t)read_bits(in, 16) : read_relative(in, ids[i - 1]);
        require(in, i == 0 || id - ids[i - 1] < 65536, "more than 65536 was added to an id");
        ids[i] = (uint16_t)id;
        c->seen[SAW_GAP_IN_IDS] += i > 0 && ids[i] != (uint16_t)(ids[i - 1] + 1);
        c->flows[from].wrapped_lists += i > 0 && ids[i] < ids[i - 1];
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_message(c, from, in, channel->reliable ? ids[i] : NO_ID)) continue;
        require(in, !channel->reliable, "a reliable list holds a block");
        read_block(c, in, 0, (size_t)read_int(in, 1, channel->max_block));
        c->seen[SAW_INLINE_BLOCK]++;
    }
    c->seen[channel->reliable ? SAW_RELIABLE_LIST : SAW_UNRELIABLE_LIST]++;
}

static void read_piece(connection *c, side from, reader *in, const channel_rules *channel)
{
    require(in, channel->reliable, "a piece is on an unreliable channel");
    int32_t id = (int32_t)read_bits(in, 16);
    int64_t count = read_int(in, 1, (channel->max_block - 1) / channel->piece_size + 1);
    int64_t index = read_int(in, 0, count - 1);
    int64_t size = read_int(in, 1, channel->piece_size);
    require(in, index == count - 1 || size == channel->piece_size, "an early piece is short");
    read_block(c, in, (size_t)index * channel->piece_size, (size_t)size);
    if (index == 0) require(in, read_message(c, from, in, id), "a piece's type has no block");
    c->seen[index == 0 ? SAW_FIRST_PIECE : SAW_LATER_PIECE]++;
}

void decode_entries(connection *c, side from, reader *in)
{
    int64_t channels = c->rules->channel_count, entries = read_int(in, 0, channels);
    c->seen[SAW_NO_ENTRIES] += entries == 0;
    for (; entries > 0; entries--) {
        const channel_rules *channel = &c->rules->channels[read_int(in, 0, channels - 1)];
        if (read_bits(in, 1))
            read_piece(c, from, in, channel);
        else
            read_list(c, from, in, channel);
    }
    read_end(in);
}
