/** How a connection that carries messages is doing. You allocate these, and set `size`. */
#ifndef SANJURO_STATUS_H
#define SANJURO_STATUS_H

#include "core.h"

SJ_BEGIN_DECLS

typedef struct sj_channel_status {
    uint32_t size;
    /** How many more small messages can be queued now. Zero means that a send would be refused. */
    uint32_t room;
    /** Messages not yet sent or, on a reliable channel, not yet acknowledged. */
    uint32_t pending;
    /** Messages that have arrived and can be polled. */
    uint32_t unread;
    /** Progress of the block being sent, in acknowledged bytes. Zeros if there is none. */
    uint32_t block_sent, block_send_size;
    /** The same for the block arriving, whose size is rounded up until its last piece is in. */
    uint32_t block_received, block_receive_size;
    /** Totals. */
    uint64_t messages_sent, messages_received;
    /** A batch fits if it is within `room`, and its serialized bytes and blocks are below this. */
    uint64_t room_bytes;
} sj_channel_status;

/**
 * Round trips are measured on packets that carry messages, so they are zero until one has been
 * acknowledged. They include the wait for a tick at each end: about one tick in all, two at most.
 */
typedef struct sj_link_status {
    uint32_t size;
    /** The share of those packets that went unacknowledged, 0 to 1, over the last 1 to 2 s. */
    float loss;
    /** A moving average that settles within about 20 samples. */
    uint64_t rtt_ns;
    /** Over the latest 2 to 4 s that had samples. */
    uint64_t rtt_min_ns, rtt_max_ns, rtt_mean_ns;
    /** How far those samples lie above the least, on average and at most, and their deviation. */
    uint64_t jitter_mean_ns, jitter_max_ns, jitter_deviation_ns;
    /** Over the last 1 to 2 s, with encryption, UDP and IP overhead. */
    uint64_t sent_bits_per_second, received_bits_per_second, acked_bits_per_second;
    /** The most that the link has lately been seen to carry. It may well carry more. */
    uint64_t capacity_bits_per_second;
    /** Totals. The last two count only packets that carry messages. */
    uint64_t packets_sent, packets_received, packets_acked, packets_lost;
} sj_link_status;

SJ_END_DECLS

#endif
