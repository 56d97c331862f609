/* docs/protocol/acks.md. */
#include "connection.h"

#include <string.h>

#define LARGEST_WHOLE 1191

static void read_header(connection *c, side from, reader *in)
{
    uint64_t flags = read_bits(in, 8);
    uint16_t sequence = (uint16_t)read_bits(in, 16);
    require(in, (flags & 0xc1) == 0, "a header has an unknown flag");
    require(in, sequence == (uint16_t)c->flows[from].sent++, "packets are not numbered in turn");
    bool is_short = flags & 0x20;
    uint16_t ack = (uint16_t)(is_short ? sequence - read_bits(in, 8) : read_bits(in, 16));
    require(in, is_short || (uint16_t)(sequence - ack) > 255, "an ack is longer than it need be");
    c->seen[is_short ? SAW_SHORT_ACK : SAW_LONG_ACK]++;

    uint32_t mask = 0;
    for (unsigned i = 0; i < 4; i++) {
        bool present = flags >> (i + 1) & 1;
        uint32_t byte = present ? (uint32_t)read_bits(in, 8) : 0xff;
        require(in, present == (byte != 0xff), "a full byte of the mask is written");
        c->seen[present ? SAW_PARTIAL_MASK_BYTE : SAW_FULL_MASK_BYTE]++;
        mask |= byte << 8 * i;
    }
    uint32_t sent = c->flows[!from].sent;
    for (unsigned n = 0; n < 32; n++) {
        uint16_t age = (uint16_t)(sent - 1 - ack + n);
        require(in, !(mask >> n & 1) || (age < sent && age < 32768),
                "an ack is for a packet that was never sent");
    }
}

static void read_fragment(connection *c, side from, reader *in)
{
    frame_flow *flow = &c->flows[from];
    require(in, read_bits(in, 8) == 1, "a fragment's marker is not 1");
    uint16_t sequence = (uint16_t)read_bits(in, 16);
    uint32_t index = (uint32_t)read_bits(in, 8), count = (uint32_t)read_bits(in, 8) + 1;
    if (index == 0) {
        read_header(c, from, in);
        flow->count = count;
        flow->size = 0;
    }
    require(in,
            index == flow->next_index && count == flow->count &&
                sequence == (uint16_t)(flow->sent - 1),
            "a fragment is out of turn");
    size_t size = bytes_left(in), full = c->rules->fragment_size;
    bool is_last = index + 1 == count;
    require(in, is_last ? size <= full : size == full, "a fragment's size");
    if (!require(in, size <= sizeof flow->packet - flow->size, "a packet is too large")) return;
    memcpy(flow->packet + flow->size, read_bytes(in, size), size);
    flow->size += size;
    flow->next_index = is_last ? 0 : index + 1;
    c->seen[SAW_FRAGMENT]++;
    if (!is_last) return;

    reader whole = reader_of(flow->packet, flow->size, in->fault);
    require(in, flow->size > LARGEST_WHOLE, "a packet that fits was split");
    decode_entries(c, from, &whole);
    c->seen[SAW_REASSEMBLY]++;
}

void decode_frame(connection *c, side from, reader *in)
{
    if (in->size > 0 && (in->data[0] & 1)) {
        read_fragment(c, from, in);
        return;
    }
    require(in, c->flows[from].next_index == 0, "a packet lacks its last fragments");
    read_header(c, from, in);
    require(in, bytes_left(in) <= LARGEST_WHOLE, "a large packet was not split");
    reader rest = reader_of(in->data + in->position / 8, bytes_left(in), in->fault);
    decode_entries(c, from, &rest);
    read_bytes(in, rest.size);
}
