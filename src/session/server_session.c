/* The slots of connected clients. Strangers are in handshake.c. */
#include "session/server.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "session/handshake.h"

#define FEWEST_HANDSHAKES 1024

bool sj_session_server_init(sj_session_server *server, const sj_allocator *allocator)
{
    const sj_server_settings *settings = &server->settings;
    uint32_t count = server->capacity = settings->max_clients;
    sj_throttle_init(&server->throttle, settings->bad_requests_per_second);
    sj_slot *slots = server->slots = sj_allocate_zeroed(allocator, count, sizeof *slots);
    if (!slots ||
        !sj_index_init(&server->by_address, allocator, count, &slots->sender.remote,
                       sizeof(sj_address), sizeof *slots) ||
        !sj_index_init(&server->by_client_id, allocator, count, &slots->client_id, sizeof(uint64_t),
                       sizeof *slots) ||
        !sj_heap_init(&server->vacancies, allocator, count) ||
        !sj_heap_init(&server->timers, allocator, count) ||
        !sj_table_init(&server->handshakes, allocator,
                       (uint32_t)sj_max(2 * count, FEWEST_HANDSHAKES), sizeof(sj_address),
                       sizeof(sj_handshake)) ||
        !sj_history_init(&server->history, allocator, settings->history_size))
        return false;
    return !settings->allow_rebind || sj_rebind_init(&server->rebind, allocator, count);
}

void sj_session_server_free(sj_session_server *server, const sj_allocator *allocator)
{
    sj_rebind_free(&server->rebind, allocator);
    sj_history_free(&server->history, allocator);
    sj_table_free(&server->handshakes, allocator);
    sj_heap_free(&server->timers, allocator);
    sj_heap_free(&server->vacancies, allocator);
    sj_index_free(&server->by_client_id, allocator);
    sj_index_free(&server->by_address, allocator);
    sj_release(allocator, server->slots, server->capacity * sizeof *server->slots);
    sodium_memzero(server, sizeof *server);
}

void sj_session_server_start(sj_session_server *server, uint64_t wall)
{
    sj_session_server_stop(server);
    for (uint32_t slot = 0; slot < server->capacity; slot++) {
        if (slot < server->settings.max_clients)
            sj_heap_set(&server->vacancies, slot, slot);
        else
            sj_heap_remove(&server->vacancies, slot);
    }
    server->running = true;
    server->started_at = wall;
    server->warned_of_lifetime = false;
    randombytes_buf(server->challenge_key, sizeof server->challenge_key);
    server->challenge_sequence = 0;
    /*
     * In the upper half, which no slot's counter reaches; at random, because other servers and
     * other runs seal under the same tokens' keys; and with 2^62 numbers of headroom.
     */
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    server->global_sequence = UINT64_C(1) << 63 | random >> 2;
}

void sj_session_server_stop(sj_session_server *server)
{
    if (!server->running) return;
    for (uint32_t slot = 0; slot < server->settings.max_clients; slot++)
        if (server->slots[slot].state != SJ_SLOT_VACANT)
            sj_session_server_disconnect(server, slot, SJ_REASON_CLOSED);
    sj_table_remove_expired(&server->handshakes, SJ_NEVER);
    sodium_memzero(server->challenge_key, sizeof server->challenge_key);
    server->running = false;
}

static void send_packet(sj_session_server *server, sj_slot *slot, sj_packet_type type,
                        const void *body, size_t size)
{
    sj_outbox_add_packet(server->outbox, &slot->sender, server->settings.protocol_id, type, body,
                         size);
    slot->last_sent = server->now;
}

static void send_keep_alive(sj_session_server *server, uint32_t slot)
{
    uint8_t body[SJ_KEEP_ALIVE_BODY_SIZE];
    sj_store32(body, slot);
    sj_store32(body + 4, server->settings.max_clients);
    send_packet(server, &server->slots[slot], SJ_PACKET_KEEP_ALIVE, body, sizeof body);
}

void sj_session_server_send(sj_session_server *server, uint32_t slot, const void *data, size_t size)
{
    /* A client takes payloads only after a keep-alive has told it that it is connected. */
    if (server->slots[slot].state == SJ_SLOT_UNCONFIRMED) send_keep_alive(server, slot);
    send_packet(server, &server->slots[slot], SJ_PACKET_PAYLOAD, data, size);
}

static uint64_t keep_alive_due(const sj_slot *slot)
{
    return sj_after(slot->last_sent, slot->state == SJ_SLOT_UNCONFIRMED
                                         ? SJ_HANDSHAKE_INTERVAL
                                         : sj_keep_alive_span(slot->timeout));
}

/* Our own silence counts too: after a stall that long, the client has given up on us. */
static uint64_t timeout_due(const sj_slot *slot)
{
    return sj_after(sj_min(slot->last_received, slot->last_sent), slot->timeout);
}

static void schedule(sj_session_server *server, uint32_t id)
{
    const sj_slot *slot = &server->slots[id];
    sj_heap_set(&server->timers, id, sj_min(keep_alive_due(slot), timeout_due(slot)));
}

void sj_session_server_run_timers(sj_session_server *server)
{
    uint64_t now = server->now;
    for (uint32_t id; sj_heap_due(&server->timers, now, &id);) {
        const sj_slot *slot = &server->slots[id];
        if (timeout_due(slot) <= now) {
            sj_session_server_disconnect(server, id, SJ_REASON_TIMED_OUT);
            continue;
        }
        if (keep_alive_due(slot) <= now) send_keep_alive(server, id);
        schedule(server, id);
    }
    sj_table_remove_expired(&server->handshakes, now);
}

bool sj_session_server_next_peer(const sj_session_server *server, sj_peer *peer)
{
    if (!sj_heap_due(&server->vacancies, SJ_NEVER, &peer->slot)) return false;
    uint32_t last = server->slots[peer->slot].generation;
    peer->generation = last == UINT32_MAX ? 1 : last + 1;
    return true;
}

void sj_session_server_seat(sj_session_server *server, sj_peer peer, const sj_identity *who,
                            const sj_handshake *handshake, const sj_address *local)
{
    sj_slot *slot = &server->slots[peer.slot];
    slot->generation = peer.generation;
    slot->client_id = who->client_id;
    slot->state = handshake ? SJ_SLOT_UNCONFIRMED : SJ_SLOT_LOCAL;
    sj_heap_remove(&server->vacancies, peer.slot);
    sj_index_add(&server->by_client_id, peer.slot);
    if (!handshake) return;

    memcpy(slot->sender.key, handshake->keys.to_client, SJ_KEY_SIZE);
    memcpy(slot->receive_key, handshake->keys.to_server, SJ_KEY_SIZE);
    slot->sender.sequence = sj_first_sequence(handshake->position);
    slot->sender.remote = who->address;
    slot->sender.local = *local;
    slot->timeout = sj_timeout_span(handshake->timeout_seconds);
    slot->token_expires_at = handshake->token_expires_at;
    slot->last_received = server->now;
    sj_index_add(&server->by_address, peer.slot);
    send_keep_alive(server, peer.slot);
    schedule(server, peer.slot);
}

/* A connection that moved to another's address is not in the index. */
static void unlist_address(sj_session_server *server, uint32_t id)
{
    if (sj_index_find(&server->by_address, &server->slots[id].sender.remote) == id)
        sj_index_remove(&server->by_address, id);
}

void sj_session_server_disconnect(sj_session_server *server, uint32_t id, sj_reason reason)
{
    sj_slot *slot = &server->slots[id];
    if (slot->leaving) return;
    slot->leaving = true;
    server->hooks.leaving(server->hooks.context, id, reason);
    if (slot->state != SJ_SLOT_LOCAL) {
        bool heard = sj_after(slot->last_received, slot->timeout) > server->now;
        if (reason != SJ_REASON_CLOSED_BY_PEER && (heard || reason != SJ_REASON_TIMED_OUT)) {
            /* A client that has yet to see a keep-alive would ignore the goodbye. */
            if (slot->state == SJ_SLOT_UNCONFIRMED) send_keep_alive(server, id);
            for (int i = 0; i < SJ_GOODBYE_PACKETS; i++)
                send_packet(server, slot, SJ_PACKET_DISCONNECT, NULL, 0);
        }
        unlist_address(server, id);
        sj_heap_remove(&server->timers, id);
        sj_rebind_forget(&server->rebind, id);
    }
    sj_index_remove(&server->by_client_id, id);
    sj_heap_set(&server->vacancies, id, id);
    uint32_t generation = slot->generation;
    sodium_memzero(slot, sizeof *slot);
    slot->generation = generation;
}

/* What is known of one datagram between the two passes over a batch. */
typedef struct arrival {
    sj_packet packet;
    const sj_aead_job *job;
    sj_peer peer; /* slot SJ_NO_ID: a request, or from a stranger */
    sj_drop drop;
} arrival;

static sj_drop on_opened(sj_session_server *server, const arrival *in)
{
    sj_slot *slot = &server->slots[in->peer.slot];
    if (slot->state == SJ_SLOT_VACANT || slot->generation != in->peer.generation)
        return sj_stranger_drop((uint8_t)in->packet.type); /* It left earlier in this batch. */
    sj_drop drop = sj_packet_accept(&in->packet, in->job, &slot->replay);
    if (drop != SJ_DROP_NONE) return drop;

    if (in->packet.type == SJ_PACKET_DISCONNECT) {
        sj_session_server_disconnect(server, in->peer.slot, SJ_REASON_CLOSED_BY_PEER);
    } else if (in->packet.type == SJ_PACKET_RESPONSE) {
        /* A response can be replayed, so it is no sign of life. */
        if (slot->state == SJ_SLOT_CONFIRMED) return SJ_DROP_WRONG_STATE;
        send_keep_alive(server, in->peer.slot);
    } else {
        slot->last_received = server->now;
        slot->state = SJ_SLOT_CONFIRMED;
        sj_rebind_track(&server->rebind, in->peer.slot, slot->replay.newest);
        if (in->packet.type == SJ_PACKET_PAYLOAD)
            return server->hooks.payload(server->hooks.context, in->peer.slot, &in->packet);
    }
    return SJ_DROP_NONE;
}

/* A client that has restarted may well have its old address again. */
static bool is_rejoining(const sj_session_server *server, const sj_datagram *datagram)
{
    return server->settings.rejoin == SJ_REJOIN_REPLACE && datagram->size > 0 &&
           (datagram->data[0] & 15) == SJ_PACKET_RESPONSE &&
           sj_table_find(&server->handshakes, &datagram->remote);
}

/* Moves a connection to the datagram's source, if it proves to be that client's. */
static bool follow(sj_session_server *server, const sj_datagram *datagram, size_t place,
                   arrival *in, sj_aead_job *job)
{
    uint32_t id = sj_rebind_find(server, datagram, place, in->peer.slot, &in->packet, job);
    if (id == SJ_NO_ID) return false;
    sj_slot *slot = &server->slots[id];
    bool moves = !sj_address_equal(&slot->sender.remote, &datagram->remote);
    unlist_address(server, id);
    slot->sender.remote = datagram->remote;
    slot->sender.local = datagram->local;
    if (sj_index_find(&server->by_address, &datagram->remote) == SJ_NO_ID)
        sj_index_add(&server->by_address, id);
    if (moves) server->hooks.moved(server->hooks.context, id);
    in->peer = (sj_peer){id, slot->generation};
    in->job = job;
    return true;
}

/* Finds the sender and makes the cheap checks. Returns the slot if the packet is worth opening. */
static const sj_slot *sort(const sj_session_server *server, const sj_datagram *datagram,
                           arrival *in)
{
    in->peer.slot = sj_datagram_is_request(datagram)
                        ? SJ_NO_ID
                        : sj_index_find(&server->by_address, &datagram->remote);
    if (in->peer.slot != SJ_NO_ID && is_rejoining(server, datagram)) in->peer.slot = SJ_NO_ID;
    if (in->peer.slot == SJ_NO_ID) return NULL;
    const sj_slot *slot = &server->slots[in->peer.slot];
    in->peer.generation = slot->generation;
    in->drop = sj_packet_read(&in->packet, datagram->data, datagram->size,
                              server->settings.protocol_id, SJ_SIDE_SERVER);
    if (in->drop == SJ_DROP_NONE && sj_packet_is_replay(&in->packet, &slot->replay))
        in->drop = SJ_DROP_REPLAYED;
    return in->drop == SJ_DROP_NONE ? slot : NULL;
}

void sj_session_server_receive(sj_session_server *server, const sj_datagram *datagrams,
                               size_t count)
{
    if (!server->running) {
        server->report->drops[SJ_DROP_WRONG_STATE] += count;
        return;
    }
    sj_table_remove_expired(&server->handshakes, server->now);
    sj_rebind_keep(&server->rebind, datagrams, count);

    arrival arrivals[SJ_BATCH_LIMIT];
    sj_aead_job jobs[SJ_BATCH_LIMIT];
    size_t job_count = 0;
    for (size_t i = 0; i < count; i++) {
        const sj_slot *slot = sort(server, &datagrams[i], &arrivals[i]);
        arrivals[i].job = &jobs[job_count];
        if (slot) jobs[job_count++] = sj_packet_job(&arrivals[i].packet, slot->receive_key);
    }
    if (job_count) sj_aead_open(jobs, job_count);

    bool seated_someone = false;
    for (size_t i = 0; i < count; i++) {
        arrival *in = &arrivals[i];
        sj_aead_job spare;
        if (seated_someone && in->peer.slot == SJ_NO_ID) {
            /* It may be from the newcomer, who was a stranger when the batch was sorted. */
            const sj_slot *slot = sort(server, &datagrams[i], in);
            in->job = &spare;
            if (slot) {
                spare = sj_packet_job(&in->packet, slot->receive_key);
                sj_aead_open(&spare, 1);
            }
        }
        bool is_stranger = in->peer.slot == SJ_NO_ID;
        sj_drop drop = is_stranger ? SJ_DROP_UNKNOWN_SOURCE : in->drop;
        if (drop == SJ_DROP_NONE) drop = on_opened(server, in);
        if ((is_stranger || drop == SJ_DROP_FORGED || drop == SJ_DROP_REPLAYED) &&
            follow(server, &datagrams[i], i, in, &spare)) {
            drop = on_opened(server, in);
            seated_someone = true;
        } else if (is_stranger && sj_datagram_is_request(&datagrams[i])) {
            drop = sj_handshake_request(server, &datagrams[i]);
        } else if (is_stranger) {
            drop = sj_handshake_response(server, &datagrams[i]);
            seated_someone |= drop == SJ_DROP_NONE;
        }
        sj_count_drop(server->report, drop);
    }
}
