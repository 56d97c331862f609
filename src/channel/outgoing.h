/* The sending half of a channel: what is queued, what is in flight, and what to send next. */
#ifndef SJ_CHANNEL_OUTGOING_H
#define SJ_CHANNEL_OUTGOING_H

#include "acks/ledger.h"
#include "channel/block_sender.h"
#include "channel/codec.h"

/* Just under the tick of a game that runs 60 a second. */
#define SJ_TICK_SPAN (16 * SJ_MILLISECOND)

typedef struct sj_outgoing {
    sj_protocol *protocol;
    const sj_channel *config;
    uint32_t channel;
    sj_ring queue;     /* by id */
    uint32_t first_id; /* in 32 bits, so that a late ack cannot be taken for a newer message's */
    uint32_t sent;     /* at the front of the queue: sent at least once, or replaced */
    uint32_t due;      /* how many of those are to be sent again */
    uint64_t bytes;    /* held by the queue */
    uint64_t total;    /* messages ever sent */
    uint64_t budget;   /* bits left in this tick */
    uint64_t refill_at;
    uint32_t recovery;  /* messages at the front of the queue, up to the newest that was lost */
    bool may_repeat;    /* in this flush */
    uint32_t strikes;   /* round trips in a row in which everything was lost */
    uint32_t struck_by; /* a packet that was sent after the latest strike, or is yet to be */
    bool probed;        /* since that strike */
    sj_block_sender *block;
} sj_outgoing;

void sj_outgoing_init(sj_outgoing *outgoing, sj_protocol *protocol, uint32_t channel);
void sj_outgoing_free(sj_outgoing *outgoing);

/* How many more messages may be queued. */
uint32_t sj_outgoing_room(const sj_outgoing *outgoing);
uint64_t sj_outgoing_room_bytes(const sj_outgoing *outgoing);

/* Takes a reference. SJ_OK, SJ_ERR_FULL or SJ_ERR_MEMORY. */
sj_result sj_outgoing_push(sj_outgoing *outgoing, sj_message *message);

/* Messages not yet sent or, if reliable, not yet acknowledged. */
uint32_t sj_outgoing_pending(const sj_outgoing *outgoing);

/* `now` refills the budget, at most once a tick. */
void sj_outgoing_begin_flush(sj_outgoing *outgoing, uint64_t now);

/* The bits that the next entry needs at the least, or 0 if there is nothing to send now. */
size_t sj_outgoing_need(const sj_outgoing *outgoing);

/* Whether the next entry is held back only by this tick's budget. */
bool sj_outgoing_is_over_budget(const sj_outgoing *outgoing);

/* The block that the channel is busy with, or NULL. */
const sj_message *sj_outgoing_block(const sj_outgoing *outgoing);

/*
 * A stalled channel has had nothing acknowledged for several round trips, most likely because its
 * reader is behind. Its packets must hold nothing else, and a reliable one sends one at a time.
 */
bool sj_outgoing_is_stalled(const sj_outgoing *outgoing);

/* Writes one entry of at most `room` bits, and loads its cargo. False if it wrote none. */
bool sj_outgoing_write(sj_outgoing *outgoing, sj_packet_writer *writer, size_t room,
                       sj_ledger *ledger);

/* `next_packet` is the sequence that the connection will use next. */
void sj_outgoing_learn(sj_outgoing *outgoing, const sj_cargo *cargo, const sj_fate *fate,
                       uint32_t next_packet);

/* Gives up on every message that still owes a notice. */
void sj_outgoing_abandon(sj_outgoing *outgoing);

/* The oldest message whose fate the application is yet to hear, if that is known; or NULL. */
const sj_message *sj_outgoing_peek_notice(const sj_outgoing *outgoing, bool *delivered);
void sj_outgoing_pop_notice(sj_outgoing *outgoing);

#endif
