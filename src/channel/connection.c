/* Everything about a connection but the building of packets, which is in scheduler.c. */
#include "channel/connection.h"

#include "base/bitset.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

/* A sender writes a packet's fragments together, so few are ever open; each costs a whole packet.
 */
static const sj_receiver_limits LIMITS = {SJ_RECEIVE_WINDOW, 64, 8};

static size_t footprint(const sj_protocol *protocol)
{
    return sizeof(sj_connection) + protocol->channel_count * sizeof(sj_lane);
}

static void note_notices(sj_connection *connection, uint32_t channel)
{
    bool delivered;
    if (sj_outgoing_peek_notice(&connection->lanes[channel].out, &delivered))
        connection->news |= SJ_BIT(channel);
}

static void on_fate(void *context, const sj_cargo *cargo, const sj_fate *fate)
{
    sj_connection *connection = context;
    sj_outgoing_learn(&connection->lanes[cargo->channel].out, cargo, fate, connection->ledger.next);
    note_notices(connection, cargo->channel);
}

sj_connection *sj_connection_create(sj_protocol *protocol, uint64_t now, bool paced)
{
    const sj_allocator *allocator = protocol->pool.allocator;
    sj_connection *connection = sj_allocate_zeroed(allocator, 1, footprint(protocol));
    if (!connection) return NULL;
    connection->protocol = protocol;
    connection->paced = paced;
    connection->show_at = SJ_ACK_BITS / 2;
    connection->first_owed = connection->second_owed = UINT64_MAX;
    connection->deadline = connection->close_by = SJ_NEVER;
    sj_receiver_init(&connection->receiver, &protocol->framing, &protocol->pool, LIMITS,
                     connection->accepted, SJ_RECEIVE_WINDOW / 64);
    connection->receiver.refused = connection->refused;
    sj_ledger_init(&connection->ledger, allocator, on_fate, connection);
    sj_bbr_init(&connection->bbr, now);
    sj_stats_init(&connection->stats, now);
    for (uint32_t channel = 0; channel < protocol->channel_count; channel++) {
        sj_outgoing_init(&connection->lanes[channel].out, protocol, channel);
        sj_incoming_init(&connection->lanes[channel].in, protocol, channel);
    }
    return connection;
}

void sj_connection_destroy(sj_connection *connection)
{
    if (!connection) return;
    const sj_protocol *protocol = connection->protocol;
    for (uint32_t channel = 0; channel < protocol->channel_count; channel++) {
        sj_outgoing_free(&connection->lanes[channel].out);
        sj_incoming_free(&connection->lanes[channel].in);
    }
    sj_ledger_free(&connection->ledger);
    sj_receiver_free(&connection->receiver);
    sj_release(protocol->pool.allocator, connection, footprint(protocol));
}

sj_result sj_connection_can_send(const sj_connection *connection, uint32_t channel)
{
    if (connection->closing) return SJ_ERR_GONE;
    return sj_outgoing_room(&connection->lanes[channel].out) ? SJ_OK : SJ_ERR_FULL;
}

sj_result sj_connection_send(sj_connection *connection, uint32_t channel, sj_message *message)
{
    if (connection->closing) return SJ_ERR_GONE;
    sj_result result = sj_outgoing_push(&connection->lanes[channel].out, message);
    if (result != SJ_OK) return result;
    connection->sending |= SJ_BIT(channel);
    note_notices(connection, channel);
    return SJ_OK;
}

void sj_connection_note_missed(sj_connection *connection, uint32_t channel)
{
    connection->missed |= SJ_BIT(channel);
    connection->news |= SJ_BIT(channel);
}

/* One packet on its way into the channels. */
typedef struct reading {
    sj_connection *connection;
    uint64_t packet;
    uint64_t channels;
    sj_drop drop; /* why something in it was not kept */
    bool refused; /* and the sender has to learn of that */
} reading;

static sj_reason note_intake(reading *in, uint32_t channel, sj_intake intake)
{
    in->channels |= SJ_BIT(channel);
    switch (intake) {
    case SJ_INTAKE_KEPT: return SJ_REASON_NONE;
    case SJ_INTAKE_NO_ROOM: in->drop = SJ_DROP_QUEUE_FULL; break;
    case SJ_INTAKE_NO_MEMORY: in->drop = SJ_DROP_NO_MEMORY; break;
    case SJ_INTAKE_OVERTAKEN: in->drop = SJ_DROP_OVERTAKEN; break;
    case SJ_INTAKE_DESYNC: return SJ_REASON_DESYNC;
    }
    const sj_channel *config = in->connection->lanes[channel].in.config;
    in->refused |= config->kind == SJ_RELIABLE || (config->flags & SJ_CHANNEL_NOTICES);
    return SJ_REASON_NONE;
}

static sj_reason on_message(void *context, uint32_t channel, uint16_t id,
                            const sj_message_span *span)
{
    reading *in = context;
    const sj_connection *connection = in->connection;
    sj_incoming *incoming = &in->connection->lanes[channel].in;
    if (connection->lent_kind != SJ_EVENT_MESSAGE || connection->lent_channel != channel)
        sj_incoming_make_way(incoming, in->packet);
    return note_intake(in, channel, sj_incoming_add(incoming, in->packet, id, span));
}

static sj_reason on_fragment(void *context, uint32_t channel, const sj_block_fragment *fragment,
                             const sj_message_span *span)
{
    reading *in = context;
    sj_incoming *incoming = &in->connection->lanes[channel].in;
    return note_intake(in, channel, sj_incoming_add_fragment(incoming, in->packet, fragment, span));
}

/* A yojimbo peer's `ack` never goes back. One that does belongs to a peer that acks in stretches.
 */
static void watch_acks(sj_connection *connection, const sj_arrival *arrival)
{
    if (arrival->sequence < connection->receiver.top) return;
    uint16_t back = (uint16_t)(connection->newest_header.ack - arrival->header.ack);
    connection->acks_widely |=
        back == SJ_ACK_BITS &&
        arrival->header.sequence == (uint16_t)(connection->newest_header.sequence + 1);
    connection->newest_header = arrival->header;
}

/*
 * A packet of which anything was refused goes unacknowledged, so the sender keeps that data. The
 * rest of it still counts, its own acks too: one slow channel must not stop the others.
 */
static sj_drop read_packet(sj_connection *connection, const sj_arrival *arrival, uint64_t now)
{
    reading in = {connection, arrival->sequence, 0, SJ_DROP_NONE, false};
    sj_packet_visitor visitor = {&in, on_message, on_fragment};
    connection->fault =
        sj_codec_read(connection->protocol, arrival->payload, arrival->size, &visitor);
    if (connection->fault != SJ_REASON_NONE) return SJ_DROP_MALFORMED;

    connection->stats.packets_received++;
    for (uint64_t left = in.channels; left; left &= left - 1) {
        uint32_t channel = sj_lowest_bit(left);
        sj_incoming_commit(&connection->lanes[channel].in);
        if (sj_incoming_peek(&connection->lanes[channel].in)) connection->news |= SJ_BIT(channel);
    }
    watch_acks(connection, arrival);
    sj_ledger_acknowledge(&connection->ledger, &arrival->header, now);
    if (in.refused) {
        sj_receiver_refuse(&connection->receiver, arrival->sequence);
        return in.drop;
    }
    sj_receiver_accept(&connection->receiver, arrival->sequence);
    connection->unacked_packets++;
    if (in.channels) connection->first_owed = sj_min(connection->first_owed, arrival->sequence);
    return in.drop;
}

static sj_drop take_frame(sj_connection *connection, sj_frame_verdict verdict,
                          const sj_arrival *arrival, uint64_t now)
{
    switch (verdict) {
    case SJ_FRAME_PACKET: return read_packet(connection, arrival, now);
    case SJ_FRAME_STORED: return SJ_DROP_NONE;
    case SJ_FRAME_STALE:
    case SJ_FRAME_DUPLICATE:
    case SJ_FRAME_STALE_FRAGMENT:
    case SJ_FRAME_DUPLICATE_FRAGMENT: return SJ_DROP_REPLAYED;
    case SJ_FRAME_NO_MEMORY: return SJ_DROP_NO_MEMORY;
    default: connection->fault = SJ_REASON_MALFORMED_PACKET; return SJ_DROP_MALFORMED;
    }
}

sj_drop sj_connection_receive(sj_connection *connection, const uint8_t *data, size_t size,
                              uint64_t now)
{
    if (connection->fault != SJ_REASON_NONE) return SJ_DROP_WRONG_STATE;
    sj_stats_advance(&connection->stats, now);
    connection->stats.total.received_bytes += size + SJ_DATAGRAM_OVERHEAD;
    sj_arrival arrival;
    sj_frame_verdict verdict = sj_receiver_read(&connection->receiver, data, size, &arrival);
    sj_drop drop = take_frame(connection, verdict, &arrival, now);
    sj_receiver_release(&connection->receiver, &arrival);
    return drop;
}

/* The lane's next event, with the message that it is about. */
static sj_event_kind next_event(sj_connection *connection, uint32_t channel,
                                const sj_message **about)
{
    const sj_lane *lane = &connection->lanes[channel];
    bool delivered;
    if (connection->missed & SJ_BIT(channel)) {
        connection->missed &= ~SJ_BIT(channel);
        return SJ_EVENT_MISSED_BROADCAST;
    }
    *about = sj_outgoing_peek_notice(&lane->out, &delivered);
    if (*about) return delivered ? SJ_EVENT_DELIVERED : SJ_EVENT_LOST;
    *about = connection->deferred & SJ_BIT(channel) ? NULL : sj_incoming_peek(&lane->in);
    return *about ? SJ_EVENT_MESSAGE : SJ_NO_EVENT;
}

static void take_back(sj_connection *connection)
{
    sj_lane *lane = &connection->lanes[connection->lent_channel];
    if (connection->lent_kind == SJ_EVENT_MESSAGE) sj_incoming_pop(&lane->in);
    if (connection->lent_kind == SJ_EVENT_DELIVERED || connection->lent_kind == SJ_EVENT_LOST)
        sj_outgoing_pop_notice(&lane->out);
    connection->lent_kind = SJ_NO_EVENT;
}

bool sj_connection_poll(sj_connection *connection, sj_event *event)
{
    take_back(connection);
    for (; connection->news; connection->news &= connection->news - 1) {
        uint32_t channel = sj_lowest_bit(connection->news);
        const sj_message *about = NULL;
        event->kind = next_event(connection, channel, &about);
        if (event->kind == SJ_NO_EVENT) continue;
        const sj_channel *config = connection->lanes[channel].in.config;
        if (about && !sj_message_decode(connection->protocol, config, about, event)) {
            /* Its serialize function has changed its mind. Skipping it would break the order. */
            connection->fault = SJ_REASON_BAD_MESSAGE;
            continue;
        }
        event->channel = connection->lent_channel = channel;
        event->sequence = about ? about->sequence : 0;
        connection->lent_kind = event->kind;
        return true;
    }
    return false;
}

bool sj_connection_defer(sj_connection *connection)
{
    if (connection->lent_kind != SJ_EVENT_MESSAGE) return false;
    connection->lent_kind = SJ_NO_EVENT;
    connection->deferred |= SJ_BIT(connection->lent_channel);
    return true;
}

void sj_connection_abandon(sj_connection *connection)
{
    sj_connection_resume(connection);
    for (uint32_t channel = 0; channel < connection->protocol->channel_count; channel++) {
        sj_outgoing_abandon(&connection->lanes[channel].out);
        note_notices(connection, channel);
    }
}

void sj_connection_close(sj_connection *connection, uint64_t by)
{
    connection->closing = true;
    connection->close_by = sj_min(connection->close_by, by);
}

sj_reason sj_connection_ending(const sj_connection *connection, uint64_t now)
{
    if (connection->fault != SJ_REASON_NONE || !connection->closing) return connection->fault;
    for (uint64_t left = connection->sending; left; left &= left - 1)
        if (sj_outgoing_pending(&connection->lanes[sj_lowest_bit(left)].out))
            return now >= connection->close_by ? SJ_REASON_CLOSE_TIMED_OUT : SJ_REASON_NONE;
    return SJ_REASON_CLOSED;
}

sj_result sj_connection_channel_status(const sj_connection *connection, uint32_t channel,
                                       sj_channel_status *status)
{
    if (!status || channel >= connection->protocol->channel_count) return SJ_ERR_ARGUMENT;
    const sj_outgoing *out = &connection->lanes[channel].out;
    const sj_incoming *in = &connection->lanes[channel].in;
    bool lent = connection->lent_kind == SJ_EVENT_MESSAGE && connection->lent_channel == channel;
    sj_channel_status found = {.room = connection->closing ? 0 : sj_outgoing_room(out),
                               .pending = sj_outgoing_pending(out),
                               .unread = in->readable - lent,
                               .messages_sent = out->total,
                               .messages_received = in->popped + in->readable};
    if (found.room) found.room_bytes = sj_outgoing_room_bytes(out);
    const sj_message *block = sj_outgoing_block(out);
    if (block) found.block_send_size = block->block_size;
    if (block && out->block)
        found.block_sent =
            (uint32_t)sj_min((uint64_t)out->block->acked_count * out->config->block_fragment_size,
                             block->block_size);
    if (in->block) {
        found.block_received = in->block->received;
        found.block_receive_size = in->block->size;
    }
    return sj_struct_store(status, &found, sizeof found,
                           SJ_SIZE_THROUGH(sj_channel_status, room_bytes));
}

sj_result sj_connection_link_status(const sj_connection *connection, uint64_t now,
                                    sj_link_status *status)
{
    if (!status) return SJ_ERR_ARGUMENT;
    sj_link_status found = {.capacity_bits_per_second = 8 * sj_bbr_rate(&connection->bbr)};
    sj_stats_report(&connection->stats, now, &found);
    return sj_struct_store(status, &found, sizeof found,
                           SJ_SIZE_THROUGH(sj_link_status, packets_lost));
}
