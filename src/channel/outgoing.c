/* A channel's send queue, and what acknowledgements do to it. */
#include "base/clock.h"
#include "channel/queued.h"

/* Random loss of a quarter of all packets gets this far once in 256 tries. */
#define STALL_STRIKES 4

static uint64_t weight_of(const sj_message *message)
{
    return (message->bits + 7) / 8 + (uint64_t)message->block_size;
}

void sj_outgoing_init(sj_outgoing *outgoing, sj_protocol *protocol, uint32_t channel)
{
    *outgoing = (sj_outgoing){.protocol = protocol,
                              .config = &protocol->channels[channel],
                              .channel = channel,
                              .queue.item_size = sizeof(queued)};
}

static void drop_block(sj_outgoing *outgoing)
{
    sj_pool_give(&outgoing->protocol->pool, outgoing->block, sizeof *outgoing->block);
    outgoing->block = NULL;
}

void sj_outgoing_free(sj_outgoing *outgoing)
{
    drop_block(outgoing);
    for (uint32_t i = 0; i < outgoing->queue.count; i++)
        sj_message_release(outgoing->protocol, at(outgoing, i)->message);
    sj_ring_free(&outgoing->queue, outgoing->protocol->pool.allocator);
}

/* Lets go of a message that has been sent, and moves the front of the queue past all such. */
static void retire(sj_outgoing *outgoing, queued *entry)
{
    outgoing->bytes -= weight_of(entry->message);
    sj_message_release(outgoing->protocol, entry->message);
    *entry = (queued){.stage = DELIVERED};
    for (; outgoing->queue.count && !at(outgoing, 0)->message; sj_ring_pop(&outgoing->queue)) {
        outgoing->first_id++;
        outgoing->sent--;
        outgoing->recovery -= outgoing->recovery > 0;
    }
}

void sj_outgoing_dispatch(sj_outgoing *outgoing, stage next)
{
    queued *entry = at(outgoing, outgoing->sent++);
    entry->stage = next;
    if (!has_flag(outgoing, SJ_CHANNEL_NOTICES)) retire(outgoing, entry);
}

static bool never_fills(const sj_outgoing *outgoing)
{
    return has_flag(outgoing, SJ_CHANNEL_NEWEST_ONLY) && !has_flag(outgoing, SJ_CHANNEL_NOTICES);
}

uint64_t sj_outgoing_room_bytes(const sj_outgoing *outgoing)
{
    uint64_t most = outgoing->config->send_queue_bytes;
    return never_fills(outgoing) ? most : most - sj_min(outgoing->bytes, most);
}

uint32_t sj_outgoing_room(const sj_outgoing *outgoing)
{
    uint32_t most = outgoing->config->send_queue_size;
    if (never_fills(outgoing)) return most;
    return sj_outgoing_room_bytes(outgoing) ? most - outgoing->queue.count : 0;
}

sj_result sj_outgoing_push(sj_outgoing *outgoing, sj_message *message)
{
    if (sj_outgoing_room(outgoing) == 0) return SJ_ERR_FULL;
    if (!sj_ring_reserve(&outgoing->queue, outgoing->protocol->pool.allocator, 1))
        return SJ_ERR_MEMORY;
    while (has_flag(outgoing, SJ_CHANNEL_NEWEST_ONLY) && outgoing->sent < outgoing->queue.count)
        sj_outgoing_dispatch(outgoing, LOST);
    *(queued *)sj_ring_push(&outgoing->queue) = (queued){.message = message};
    message->references++;
    outgoing->bytes += weight_of(message);
    return SJ_OK;
}

uint32_t sj_outgoing_pending(const sj_outgoing *outgoing)
{
    return outgoing->queue.count - (is_reliable(outgoing) ? 0 : outgoing->sent);
}

void sj_outgoing_begin_flush(sj_outgoing *outgoing, uint64_t now)
{
    if (now >= outgoing->refill_at) {
        uint64_t budget = outgoing->config->budget;
        outgoing->budget = budget ? 8 * budget : UINT64_MAX;
        outgoing->refill_at = sj_after(now, SJ_TICK_SPAN);
    }
    /* Everything waits behind a lost message, so losing it again is worth guarding against. */
    outgoing->may_repeat = has_flag(outgoing, SJ_CHANNEL_REPEAT) || outgoing->recovery > 0;
}

const sj_message *sj_outgoing_block(const sj_outgoing *outgoing)
{
    const sj_message *first = outgoing->queue.count ? at(outgoing, 0)->message : NULL;
    return first && first->block ? first : NULL;
}

bool sj_outgoing_is_stalled(const sj_outgoing *outgoing)
{
    return outgoing->strikes >= STALL_STRIKES;
}

static void learn_of_fragment(sj_outgoing *outgoing, const sj_cargo *cargo, bool delivered)
{
    if (!outgoing->block || cargo->id != outgoing->first_id) return;
    if (!delivered) {
        sj_block_sender_lost(outgoing->block, cargo->fragment);
    } else if (sj_block_sender_acked(outgoing->block, cargo->fragment)) {
        drop_block(outgoing);
        outgoing->sent++;
        outgoing->total++;
        retire(outgoing, at(outgoing, 0));
    }
}

static void learn_of_message(sj_outgoing *outgoing, uint32_t position, const sj_fate *fate)
{
    queued *entry = at(outgoing, position);
    if (!is_reliable(outgoing)) {
        /* The first word stands, since the application may be looking at it. */
        if (entry->stage == IN_FLIGHT) entry->stage = fate->delivered ? DELIVERED : LOST;
    } else if (fate->delivered && entry->message) {
        outgoing->due -= entry->stage == DUE;
        retire(outgoing, entry);
    } else if (entry->stage == IN_FLIGHT && entry->packet == fate->packet) {
        entry->stage = DUE;
        outgoing->due++;
        outgoing->recovery = (uint32_t)sj_max(outgoing->recovery, position + 1);
    }
}

void sj_outgoing_learn(sj_outgoing *outgoing, const sj_cargo *cargo, const sj_fate *fate,
                       uint32_t next_packet)
{
    if (cargo->count == 0) learn_of_fragment(outgoing, cargo, fate->delivered);
    for (uint32_t i = 0; i < cargo->count; i++) {
        uint32_t position = cargo->id + i - outgoing->first_id;
        if (position < outgoing->sent) learn_of_message(outgoing, position, fate);
    }
    if (fate->delivered) {
        outgoing->strikes = 0;
    } else if (outgoing->strikes == 0 || fate->packet - outgoing->struck_by <= INT32_MAX) {
        outgoing->strikes += outgoing->strikes < STALL_STRIKES;
        outgoing->struck_by = next_packet;
        outgoing->probed = false;
    }
}

void sj_outgoing_abandon(sj_outgoing *outgoing)
{
    if (!has_flag(outgoing, SJ_CHANNEL_NOTICES)) return;
    for (outgoing->sent = 0; outgoing->sent < outgoing->queue.count; outgoing->sent++)
        if (at(outgoing, outgoing->sent)->stage != DELIVERED)
            at(outgoing, outgoing->sent)->stage = LOST;
}

const sj_message *sj_outgoing_peek_notice(const sj_outgoing *outgoing, bool *delivered)
{
    if (!has_flag(outgoing, SJ_CHANNEL_NOTICES) || outgoing->sent == 0) return NULL;
    const queued *first = at(outgoing, 0);
    *delivered = first->stage == DELIVERED;
    return first->stage == IN_FLIGHT ? NULL : first->message;
}

void sj_outgoing_pop_notice(sj_outgoing *outgoing)
{
    retire(outgoing, at(outgoing, 0));
}
