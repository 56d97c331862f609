/* A running server: its tick, its events and its clients. */
#include "host/server.h"

#include "base/address.h"

#include <inttypes.h>

/* Clients that may have left without the application having polled the news. */
#define SPARE_PARTIES 256
#define KEEP_ALIVE_RECEIVES 16

sj_party *sj_server_party(const sj_server *server, sj_peer peer)
{
    if (!server || peer.slot >= server->session.settings.max_clients) return NULL;
    sj_party *party = server->parties[peer.slot];
    return party && party->peer.generation == peer.generation ? party : NULL;
}

sj_party *sj_server_announce(sj_server *server, sj_peer peer, const sj_identity *who, bool is_local)
{
    sj_endpoint *endpoint = &server->endpoint;
    sj_party *party =
        sj_events_add_party(&endpoint->events, endpoint->protocol, endpoint->now, is_local);
    if (!party) return NULL;
    party->peer = peer;
    party->identity = *who;
    sj_events_arrive(&endpoint->events, party);
    endpoint->report.counters[SJ_COUNTER_CONNECTIONS]++;
    sj_log(&endpoint->report, SJ_LOG_INFO, "client %" PRIu64 " connected from %s in slot %" PRIu32,
           who->client_id, is_local ? "this process" : SJ_ADDRESS_TEXT(&who->address), peer.slot);
    return server->parties[peer.slot] = party;
}

static sj_drop on_approve(void *context, const sj_identity *who)
{
    sj_server *server = context;
    if (server->endpoint.events.parties >= 2 * sj_server_max_clients(server) + SPARE_PARTIES)
        return SJ_DROP_QUEUE_FULL;
    if (server->accept && !server->accept(server->endpoint.context, who))
        return SJ_DROP_NOT_ACCEPTED;
    return SJ_DROP_NONE;
}

static sj_drop on_admit(void *server, sj_peer peer, const sj_identity *who)
{
    return sj_server_announce(server, peer, who, false) ? SJ_DROP_NONE : SJ_DROP_NO_MEMORY;
}

static void on_moved(void *context, uint32_t slot)
{
    sj_server *server = context;
    sj_identity *who = &server->parties[slot]->identity;
    who->address = server->session.slots[slot].sender.remote;
    server->endpoint.report.counters[SJ_COUNTER_REBINDS]++;
    sj_log_gated(&server->endpoint.report, &server->move_gate, server->endpoint.now, SJ_LOG_INFO,
                 "client %" PRIu64 " moved to %s", who->client_id, SJ_ADDRESS_TEXT(&who->address));
}

void sj_server_follow_up(sj_server *server, sj_party *party)
{
    if (!party->connection) return;
    if (party->connection->fault != SJ_REASON_NONE)
        sj_session_server_disconnect(&server->session, party->peer.slot, party->connection->fault);
    else
        sj_server_touch(server, party);
}

static sj_drop on_payload(void *context, uint32_t slot, const sj_packet *packet)
{
    sj_server *server = context;
    sj_party *party = server->parties[slot];
    sj_pipe_packet payload = {packet->sequence, packet->body, packet->body_size};
    sj_drop drop = sj_events_deliver(&server->endpoint.events, party, &payload,
                                     SJ_UNREAD_PAYLOAD_LIMIT, server->endpoint.now);
    sj_server_follow_up(server, party);
    return drop;
}

static void on_leaving(void *context, uint32_t slot, sj_reason reason)
{
    sj_server *server = context;
    sj_party *party = server->parties[slot];
    sj_log(&server->endpoint.report, SJ_LOG_INFO, "client %" PRIu64 " disconnected: %s",
           party->identity.client_id, sj_reason_text(reason));
    server->parties[slot] = NULL;
    if (party->is_local) sj_server_unlink_local(server, party);
    if (party->connection) {
        sj_heap_remove(&server->flushes, slot);
        sj_heap_remove(&server->deferrals, slot);
    }
    sj_events_leave(&server->endpoint.events, party, reason);
}

static void on_fault(void *server, sj_party *party)
{
    sj_server_touch(server, party);
}

void sj_server_set_hooks(sj_server *server)
{
    server->session.hooks =
        (sj_server_hooks){server, on_admit, on_payload, on_leaving, on_approve, on_moved};
    server->endpoint.events.on_fault = on_fault;
    server->endpoint.events.context = server;
}

sj_result sj_server_stop(sj_server *server)
{
    sj_result result = SJ_CHECK_CALL(server);
    if (result != SJ_OK) return result;
    sj_session_server_stop(&server->session);
    sj_endpoint_drain(&server->endpoint);
    return SJ_OK;
}

sj_result sj_server_start(sj_server *server)
{
    sj_result result = sj_server_stop(server);
    if (result == SJ_OK)
        sj_session_server_start(&server->session, server->wall_clock(server->endpoint.context));
    return result;
}

bool sj_server_is_running(const sj_server *server)
{
    return server && server->session.running;
}

static void on_batch(void *session, const sj_datagram *datagrams, size_t count)
{
    sj_session_server_receive(session, datagrams, count);
}

static void resume_deferred(sj_server *server)
{
    for (uint32_t slot; sj_heap_due(&server->deferrals, SJ_NEVER, &slot);) {
        sj_heap_remove(&server->deferrals, slot);
        sj_connection_resume(server->parties[slot]->connection);
        sj_events_notice(&server->endpoint.events, server->parties[slot]);
    }
}

sj_result sj_server_receive(sj_server *server, uint64_t now)
{
    sj_result result = SJ_CHECK_CALL(server);
    if (result != SJ_OK) return result;
    sj_endpoint *endpoint = &server->endpoint;
    endpoint->busy = true;
    server->session.now = sj_endpoint_advance(endpoint, now);
    server->session.wall = server->wall_clock(endpoint->context);
    resume_deferred(server);
    sj_server_read_locals(server);
    result = sj_endpoint_read(endpoint, server->datagrams_per_receive, on_batch, &server->session);
    if (sj_endpoint_reopen_if_lost(endpoint)) result = SJ_ERR_SYSTEM;
    sj_session_server_run_timers(&server->session);
    endpoint->busy = false;
    return result;
}

sj_result sj_server_keep_alive(sj_server *server, uint64_t now)
{
    sj_result result = sj_server_receive(server, now);
    if (result != SJ_OK && result != SJ_ERR_SYSTEM) return result;
    /* Many ticks' worth may be waiting, and a quiet client's only packet may be last. */
    for (int i = 1; i < KEEP_ALIVE_RECEIVES && server->endpoint.backlog; i++)
        result = sj_server_receive(server, now);
    sj_server_flush(server);
    /* Nobody is going to poll, so a wait must not end for that. */
    server->endpoint.events.unseen = false;
    return result;
}

const sj_event *sj_server_poll(sj_server *server)
{
    return SJ_CHECK_CALL(server) == SJ_OK ? sj_endpoint_poll(&server->endpoint) : NULL;
}

sj_result sj_server_defer(sj_server *server)
{
    sj_result result = SJ_CHECK_CALL(server);
    if (result == SJ_OK) result = sj_events_defer(&server->endpoint.events);
    if (result == SJ_OK) sj_heap_set(&server->deferrals, server->endpoint.events.lent.peer.slot, 0);
    return result;
}

sj_result sj_server_disconnect(sj_server *server, sj_peer peer)
{
    sj_result result = SJ_CHECK_CALL(server);
    if (result != SJ_OK) return result;
    if (!sj_server_party(server, peer)) return SJ_ERR_GONE;
    sj_session_server_disconnect(&server->session, peer.slot, SJ_REASON_CLOSED);
    return SJ_OK;
}

sj_result sj_server_disconnect_all(sj_server *server)
{
    sj_result result = SJ_CHECK_CALL(server);
    for (uint32_t slot = 0; result == SJ_OK && sj_server_client_count(server) > 0; slot++)
        if (server->parties[slot])
            sj_session_server_disconnect(&server->session, slot, SJ_REASON_CLOSED);
    return result;
}

sj_result sj_server_close(sj_server *server, sj_peer peer, uint64_t within_ns)
{
    sj_party *party = sj_server_party(server, peer);
    if (SJ_CHECK_CALL(server) != SJ_OK || !party || !party->connection)
        return sj_server_disconnect(server, peer);
    sj_connection_close(party->connection, sj_after(server->endpoint.now, within_ns));
    sj_server_touch(server, party);
    return SJ_OK;
}

void sj_server_wait(sj_server *server, uint64_t max_ns)
{
    if (server) sj_endpoint_wait(&server->endpoint, sj_server_deadline(server), max_ns);
}

uint64_t sj_server_deadline(const sj_server *server)
{
    if (!server) return 0;
    const sj_session_server *session = &server->session;
    for (const sj_party *party = server->locals; party; party = party->next_local)
        if (sj_pipe_has_news(&party->pipe)) return session->now;
    uint64_t timers =
        sj_min(sj_heap_least(&session->timers), sj_heap_least(&session->handshakes.expiry));
    return sj_endpoint_deadline(&server->endpoint, sj_min(timers, sj_heap_least(&server->flushes)));
}

intptr_t sj_server_socket(const sj_server *server)
{
    return server && !server->endpoint.broken ? server->endpoint.udp.socket : SJ_NO_SOCKET;
}

const sj_address *sj_server_address(const sj_server *server)
{
    return server ? &server->endpoint.udp.address : NULL;
}

uint32_t sj_server_max_clients(const sj_server *server)
{
    return server ? server->session.settings.max_clients : 0;
}

uint32_t sj_server_client_count(const sj_server *server)
{
    return server ? sj_session_server_count(&server->session) : 0;
}

bool sj_server_peer_at(const sj_server *server, uint32_t slot, sj_peer *peer)
{
    if (!server || !peer || slot >= server->session.settings.max_clients) return false;
    if (!server->parties[slot]) return false;
    *peer = server->parties[slot]->peer;
    return true;
}

bool sj_server_find(const sj_server *server, uint64_t client_id, sj_peer *peer)
{
    return server && sj_server_peer_at(
                         server, sj_index_find(&server->session.by_client_id, &client_id), peer);
}

const sj_identity *sj_server_identity(const sj_server *server, sj_peer peer)
{
    const sj_party *party = sj_server_party(server, peer);
    return party ? &party->identity : NULL;
}

static sj_result find_connection(const sj_server *server, sj_peer peer, const sj_connection **found)
{
    if (!server) return SJ_ERR_ARGUMENT;
    if (!server->endpoint.protocol) return SJ_ERR_STATE;
    const sj_party *party = sj_server_party(server, peer);
    if (party) *found = party->connection;
    return party ? SJ_OK : SJ_ERR_GONE;
}

sj_result sj_server_channel_status(const sj_server *server, sj_peer peer, uint32_t channel,
                                   sj_channel_status *status)
{
    const sj_connection *connection;
    sj_result result = find_connection(server, peer, &connection);
    return result == SJ_OK ? sj_connection_channel_status(connection, channel, status) : result;
}

sj_result sj_server_link_status(const sj_server *server, sj_peer peer, sj_link_status *status)
{
    const sj_connection *connection;
    sj_result result = find_connection(server, peer, &connection);
    return result == SJ_OK ? sj_connection_link_status(connection, server->endpoint.now, status)
                           : result;
}

uint64_t sj_server_counter(const sj_server *server, sj_counter counter)
{
    return server ? sj_report_counter(&server->endpoint.report, counter) : 0;
}

uint64_t sj_server_drops(const sj_server *server, sj_drop drop)
{
    return server ? sj_report_drops(&server->endpoint.report, drop) : 0;
}

sj_result sj_server_simulate(sj_server *server, const sj_conditions *conditions, sj_error *error)
{
    sj_result result = SJ_CHECK_CALL(server);
    if (result != SJ_OK) return sj_fail(error, result, "%s", sj_result_text(result));
    return sj_endpoint_simulate(&server->endpoint, conditions, error);
}
