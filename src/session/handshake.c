#include "session/handshake.h"

#include "base/address.h"
#include "base/bytes.h"
#include "base/protocol_id.h"

#include <inttypes.h>

/* Repeats of a pending token's request that bypass the throttle: a few seconds of retries. */
#define FREE_REQUESTS 32
/* The longest that a handshake waits for its response, whatever the token's timeout. */
#define HANDSHAKE_LIMIT (30 * SJ_SECOND)
#define DENIAL_SPAN SJ_SECOND
/* How far a backend's clock may be ahead before its tokens look too long-lived. */
#define CLOCK_SLACK_SECONDS 5

#define REFUSE(server, datagram, drop, ...)                                                        \
    sj_log_refusal((server)->report, (server)->now, drop, &(datagram)->remote, __VA_ARGS__)

/* Sends to a client that has no slot, and so no counter of its own. */
static void reply(sj_session_server *server, const sj_datagram *to, const sj_session_keys *keys,
                  sj_packet_type type, const void *body, size_t size)
{
    sj_sender sender = {
        .sequence = server->global_sequence++, .remote = to->remote, .local = to->local};
    memcpy(sender.key, keys->to_client, SJ_KEY_SIZE);
    sj_outbox_add_packet(server->outbox, &sender, server->settings.protocol_id, type, body, size);
    sodium_memzero(sender.key, SJ_KEY_SIZE);
}

static sj_drop deny_as_full(sj_session_server *server, const sj_datagram *to,
                            const sj_session_keys *keys)
{
    reply(server, to, keys, SJ_PACKET_DENIED, NULL, 0);
    return REFUSE(server, to, SJ_DROP_SERVER_FULL,
                  "the server is full (max_clients is %" PRIu32 ")", server->settings.max_clients);
}

static sj_drop refuse_address(sj_session_server *server, const sj_datagram *from)
{
    return REFUSE(server, from, SJ_DROP_ADDRESS_IN_USE,
                  "a client is already connected from that address");
}

/* Gives the slot that this client would replace, or SJ_NO_ID, in `*former`. */
static sj_drop check_client_id(sj_session_server *server, const sj_datagram *from, uint64_t id,
                               uint64_t expires_at, const sj_session_keys *keys, uint32_t *former)
{
    uint32_t rejoin = server->settings.rejoin,
             at_address = sj_index_find(&server->by_address, &from->remote);
    *former = sj_index_find(&server->by_client_id, &id);
    if (at_address != SJ_NO_ID && at_address != *former) return refuse_address(server, from);
    if (*former == SJ_NO_ID) return SJ_DROP_NONE;
    const sj_slot *slot = &server->slots[*former];
    bool replaceable = rejoin == SJ_REJOIN_REPLACE && slot->state != SJ_SLOT_LOCAL;
    if (replaceable && expires_at > slot->token_expires_at) return SJ_DROP_NONE;
    if (rejoin != SJ_REJOIN_WAIT) reply(server, from, keys, SJ_PACKET_DENIED, NULL, 0);
    return REFUSE(server, from, SJ_DROP_CLIENT_ID_IN_USE,
                  "client id %" PRIu64 " is already connected%s", id,
                  replaceable ? ", and this token is no newer" : "");
}

/* The fields that travel in the clear. */
static sj_drop check_header(sj_session_server *server, const sj_datagram *from,
                            const sj_ticket *ticket)
{
    uint64_t lifetime = server->settings.token_lifetime_seconds;
    if (sj_is_another_schema(server->settings.protocol_id, ticket->protocol_id))
        return REFUSE(server, from, SJ_DROP_WRONG_SCHEMA,
                      "token is for a build with another schema (%08" PRIx32
                      ", and this server has %08" PRIx32 ")",
                      (uint32_t)ticket->protocol_id, (uint32_t)server->settings.protocol_id);
    if (ticket->protocol_id != server->settings.protocol_id)
        return REFUSE(server, from, SJ_DROP_WRONG_PROTOCOL,
                      "token has protocol id 0x%" PRIx64 ", and this server has 0x%" PRIx64,
                      ticket->protocol_id, server->settings.protocol_id);
    if (ticket->expires_at <= server->wall)
        return REFUSE(server, from, SJ_DROP_TOKEN_EXPIRED, "token expired %" PRIu64 " s ago",
                      server->wall - ticket->expires_at);
    if (ticket->expires_at >= sj_after(server->started_at, lifetime)) return SJ_DROP_NONE;
    /* The start is not moved back with the clock, which would revive tokens used before it. */
    if (server->wall < server->started_at)
        return REFUSE(server, from, SJ_DROP_TOKEN_PREDATES_START,
                      "the wall clock has stepped back to %" PRIu64
                      " s before this server started; if it is right now, restart the server",
                      server->started_at - server->wall);
    return REFUSE(server, from, SJ_DROP_TOKEN_PREDATES_START,
                  "token was issued before this server started, or lives less than the %" PRIu64
                  " s that the server expects",
                  lifetime);
}

/* What can be refused by look-ups alone, so that a replayed request costs no decryption. */
static sj_drop check_novelty(sj_session_server *server, const sj_datagram *from,
                             const sj_ticket *ticket, sj_history_entry **entry)
{
    sj_drop drop = sj_history_check(&server->history, ticket, &from->remote, entry);
    bool may_rejoin = drop == SJ_DROP_NONE && server->settings.rejoin != SJ_REJOIN_WAIT;
    if (!may_rejoin && sj_index_find(&server->by_address, &from->remote) != SJ_NO_ID) {
        /* A client's own retry, overtaken by its response, is not worth a line. */
        if (*entry && sj_address_equal(&(*entry)->source, &from->remote))
            return SJ_DROP_ADDRESS_IN_USE;
        return refuse_address(server, from);
    }
    switch (drop) {
    case SJ_DROP_TOKEN_USED: return REFUSE(server, from, drop, "token was already used");
    case SJ_DROP_TOKEN_CLAIMED:
        return REFUSE(server, from, drop, "token was first presented by another address");
    case SJ_DROP_TOKEN_EXPIRED:
        return REFUSE(server, from, drop, "token expired before the wall clock stepped back");
    default: return drop;
    }
}

static bool is_own_name(const sj_server_settings *settings, const sj_address *name,
                        const sj_address *reached)
{
    for (uint32_t i = 0; i < settings->name_count; i++)
        if (sj_address_equal(name, &settings->names[i])) return true;
    return settings->answers_to_local_address && sj_address_equal(name, reached);
}

/* What a request cost, and whether that was well spent. */
typedef struct effort {
    unsigned decryptions;
    bool useful;
} effort;

static sj_drop open_ticket(sj_session_server *server, const sj_datagram *from,
                           const sj_ticket *ticket, sj_private_token *token, uint8_t *position,
                           effort *spent)
{
    const sj_server_settings *settings = &server->settings;
    sj_drop drop = sj_ticket_open(ticket, settings->private_key, token);
    spent->decryptions++;
    if (drop == SJ_DROP_TOKEN_WRONG_KEY && settings->has_previous_key) {
        drop = sj_ticket_open(ticket, settings->previous_key, token);
        spent->decryptions++;
    }
    if (drop == SJ_DROP_TOKEN_WRONG_KEY)
        return REFUSE(server, from, drop, "token was sealed with another key, or altered");
    if (drop != SJ_DROP_NONE) return REFUSE(server, from, drop, "token has a bad address list");
    for (*position = 0; *position < token->route.server_count; ++*position)
        if (is_own_name(settings, &token->route.servers[*position], &from->local))
            return SJ_DROP_NONE;
    bool by_local = settings->answers_to_local_address && from->local.family != SJ_FAMILY_NONE;
    return REFUSE(server, from, SJ_DROP_TOKEN_WRONG_SERVER,
                  "token lists no address of this server (it has %s%s; the server is %s%s)",
                  SJ_ADDRESS_TEXT(&token->route.servers[0]),
                  token->route.server_count > 1 ? " and others" : "",
                  SJ_ADDRESS_TEXT(by_local ? &from->local : &settings->names[0]),
                  settings->name_count > 1 ? " and others" : "");
}

static sj_drop challenge(sj_session_server *server, const sj_datagram *from,
                         const sj_ticket *ticket, const sj_private_token *token, uint8_t position)
{
    uint64_t wait = sj_min(sj_timeout_span(token->route.timeout_seconds), HANDSHAKE_LIMIT);
    uint64_t lapses = sj_after(server->now, wait + 1);
    sj_handshake *handshake = sj_table_find(&server->handshakes, &from->remote);
    if (handshake)
        sj_table_renew(&server->handshakes, handshake, lapses);
    else
        handshake = sj_table_add(&server->handshakes, &from->remote, lapses);
    if (!handshake)
        return REFUSE(server, from, SJ_DROP_HANDSHAKES_FULL,
                      "%" PRIu32 " handshakes are already under way", server->handshakes.capacity);
    if (memcmp(handshake->token_tag, sj_ticket_tag(ticket), SJ_TAG_SIZE) != 0) {
        *handshake = (sj_handshake){.source = from->remote,
                                    .token_expires_at = ticket->expires_at,
                                    .timeout_seconds = token->route.timeout_seconds,
                                    .position = position,
                                    .first_challenge = server->challenge_sequence};
        handshake->keys = token->route.keys;
        memcpy(handshake->token_tag, sj_ticket_tag(ticket), SJ_TAG_SIZE);
    }

    sj_challenge contents = {.client_id = token->client_id};
    memcpy(contents.user_data, token->user_data, SJ_USER_DATA_SIZE);
    memcpy(contents.token_tag, handshake->token_tag, SJ_TAG_SIZE);
    uint8_t body[SJ_CHALLENGE_BODY_SIZE];
    sj_challenge_seal(&contents, server->challenge_key, server->challenge_sequence++, body);
    reply(server, from, &handshake->keys, SJ_PACKET_CHALLENGE, body, sizeof body);
    return SJ_DROP_NONE;
}

static void warn_if_long_lived(sj_session_server *server, const sj_ticket *ticket)
{
    uint32_t expected = server->settings.token_lifetime_seconds;
    if (server->warned_of_lifetime ||
        ticket->expires_at - server->wall <= (uint64_t)expected + CLOCK_SLACK_SECONDS)
        return;
    server->warned_of_lifetime = true;
    sj_log(server->report, SJ_LOG_WARNING,
           "a token lives longer than the %" PRIu32
           " s that this server expects, so it could be used again after a restart",
           expected);
}

/* The costly part. It was useful if the history took the token as new. */
static sj_drop examine(sj_session_server *server, const sj_datagram *from, const sj_ticket *ticket,
                       bool known, effort *spent)
{
    sj_private_token token;
    uint8_t position = 0;
    uint32_t former = SJ_NO_ID;
    sj_drop drop = open_ticket(server, from, ticket, &token, &position, spent);
    if (drop == SJ_DROP_NONE)
        drop = check_client_id(server, from, token.client_id, ticket->expires_at, &token.route.keys,
                               &former);
    if (drop == SJ_DROP_NONE && !known) {
        warn_if_long_lived(server, ticket);
        spent->useful = sj_history_add(&server->history, ticket, &from->remote, server->wall);
        if (!spent->useful)
            drop = REFUSE(server, from, SJ_DROP_HISTORY_FULL,
                          "the token history is full (%" PRIu32 " unexpired tokens)",
                          server->history.entries.capacity);
    }
    if (drop == SJ_DROP_NONE && server->vacancies.count == 0 && former == SJ_NO_ID)
        drop = deny_as_full(server, from, &token.route.keys);
    if (drop == SJ_DROP_NONE) drop = challenge(server, from, ticket, &token, position);
    sodium_memzero(&token, sizeof token);
    return drop;
}

sj_drop sj_handshake_request(sj_session_server *server, const sj_datagram *datagram)
{
    sj_ticket ticket;
    sj_history_entry *entry = NULL;
    sj_drop drop = sj_request_read(datagram->data, datagram->size, &ticket);
    if (drop == SJ_DROP_WRONG_VERSION)
        return REFUSE(server, datagram, drop, "request is not for " SJ_WIRE_VERSION);
    if (drop == SJ_DROP_NONE) drop = check_header(server, datagram, &ticket);
    if (drop == SJ_DROP_NONE) drop = check_novelty(server, datagram, &ticket, &entry);
    if (drop != SJ_DROP_NONE) return drop;

    effort spent = {.useful = entry && entry->requests < FREE_REQUESTS};
    if (spent.useful)
        entry->requests++;
    else if (!sj_throttle_admits(&server->throttle, &datagram->remote, server->now))
        return REFUSE(server, datagram, SJ_DROP_THROTTLED,
                      "request was not examined, as too many bad ones are arriving");
    drop = examine(server, datagram, &ticket, entry != NULL, &spent);
    for (unsigned i = 0; !spent.useful && i < spent.decryptions; i++)
        sj_throttle_charge(&server->throttle, &datagram->remote, server->now);
    return drop;
}

static sj_drop admit(sj_session_server *server, const sj_datagram *from, sj_handshake *handshake,
                     const sj_challenge *proof)
{
    sj_peer peer;
    uint32_t former;
    sj_drop drop = check_client_id(server, from, proof->client_id, handshake->token_expires_at,
                                   &handshake->keys, &former);
    if (drop != SJ_DROP_NONE) return drop;
    if (server->vacancies.count == 0 && former == SJ_NO_ID)
        return deny_as_full(server, from, &handshake->keys);

    sj_identity who = {.client_id = proof->client_id, .address = from->remote};
    memcpy(who.user_data, proof->user_data, SJ_USER_DATA_SIZE);
    bool denied = server->now < handshake->denied_until;
    if (denied)
        drop = SJ_DROP_NOT_ACCEPTED;
    else if (server->hooks.approve)
        drop = server->hooks.approve(server->hooks.context, &who);
    if (drop == SJ_DROP_NONE) {
        if (former != SJ_NO_ID) sj_session_server_disconnect(server, former, SJ_REASON_REPLACED);
        sj_session_server_next_peer(server, &peer);
        drop = server->hooks.admit(server->hooks.context, peer, &who);
    }
    if (drop == SJ_DROP_NOT_ACCEPTED) {
        if (!denied) handshake->denied_until = sj_after(server->now, DENIAL_SPAN);
        reply(server, from, &handshake->keys, SJ_PACKET_DENIED, NULL, 0);
        return REFUSE(server, from, drop, "the accept hook turned away client id %" PRIu64,
                      who.client_id);
    }
    if (drop != SJ_DROP_NONE)
        return REFUSE(server, from, drop, "%s",
                      drop == SJ_DROP_NO_MEMORY ? "out of memory" : "events are not being polled");
    sj_history_consume(&server->history, handshake->token_tag);
    sj_session_server_seat(server, peer, &who, handshake, &from->local);
    sj_table_remove(&server->handshakes, handshake);
    return SJ_DROP_NONE;
}

sj_drop sj_handshake_response(sj_session_server *server, const sj_datagram *datagram)
{
    sj_handshake *handshake = sj_table_find(&server->handshakes, &datagram->remote);
    if (!handshake) return sj_stranger_drop(datagram->size ? datagram->data[0] : 0);
    sj_packet packet;
    sj_drop drop = sj_packet_read(&packet, datagram->data, datagram->size,
                                  server->settings.protocol_id, SJ_SIDE_SERVER);
    if (drop != SJ_DROP_NONE) return drop;
    if (packet.type != SJ_PACKET_RESPONSE) return SJ_DROP_WRONG_STATE;
    sj_aead_job job = sj_packet_job(&packet, handshake->keys.to_server);
    sj_aead_open(&job, 1);
    drop = sj_packet_accept(&packet, &job, NULL);
    if (drop != SJ_DROP_NONE) return drop;

    /* The tag ties the challenge to one token, and the history ties that token to one address. */
    sj_challenge proof;
    if (sj_load64(packet.body) < handshake->first_challenge ||
        !sj_challenge_open(packet.body, server->challenge_key, &proof) ||
        sodium_memcmp(proof.token_tag, handshake->token_tag, SJ_TAG_SIZE) != 0)
        return REFUSE(server, datagram, SJ_DROP_BAD_CHALLENGE,
                      "response does not answer this handshake's challenge");
    return admit(server, datagram, handshake, &proof);
}
