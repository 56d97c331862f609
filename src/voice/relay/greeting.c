/* The relay's side of the handshake. The cheap checks come first, and a refusal spends no token. */
#include "base/address.h"
#include "voice/relay/relay.h"

#include <sodium.h>

/* Allowances: for each host, for all of them together, and of key exchanges for each player. */
#define NAK_COST (100 * SJ_MILLISECOND)
#define NAK_BURST 20
#define ALL_NAKS_COST SJ_MILLISECOND
#define ALL_NAKS_BURST 1000
#define EXCHANGE_COST (200 * SJ_MILLISECOND)
#define EXCHANGE_BURST 8

static void answer(sj_voice_relay *relay, const sj_datagram *request, uint8_t *data, size_t size)
{
    sj_datagram reply = *request;
    reply.data = data;
    reply.size = size;
    sj_relay_send(relay, &reply);
}

static void refuse(sj_voice_relay *relay, const sj_datagram *request, sj_voice_counter cause,
                   const char *why)
{
    uint64_t now = relay->scene->now;
    sj_relay_count(relay, cause);
    sj_log_gated(&relay->scene->report, &relay->refusal_gates[cause], now, SJ_LOG_WARNING,
                 "refused %s: %s", SJ_ADDRESS_TEXT(&request->remote), why);
    uint64_t *allowance = &relay->naks_until[sj_relay_host_bucket(relay, &request->remote)];
    if (cause == SJ_VOICE_REFUSED_TOO_FAST ||
        !sj_allowance_has(*allowance, now, NAK_COST, NAK_BURST) ||
        !sj_allowance_has(relay->all_naks_until, now, ALL_NAKS_COST, ALL_NAKS_BURST))
        return;
    sj_allowance_spend(allowance, now, NAK_COST);
    sj_allowance_spend(&relay->all_naks_until, now, ALL_NAKS_COST);
    uint8_t nak[] = {SJ_TAG_NAK, SJ_NAK_TOKEN};
    if (cause == SJ_VOICE_REFUSED_VERSION) nak[1] = SJ_NAK_VERSION;
    if (cause == SJ_VOICE_REFUSED_FULL) nak[1] = SJ_NAK_FULL;
    answer(relay, request, nak, sizeof nak);
}

static bool is_right_host(const sj_voice_relay *relay, const sj_pass *pass,
                          const sj_address *source)
{
    if (relay->flags & SJ_VOICE_RELAY_NO_IP_CHECK || pass->host.family == SJ_FAMILY_NONE)
        return true;
    if (!(relay->flags & SJ_VOICE_RELAY_CHECK_LOOPBACK) &&
        sj_address_classify(source) == SJ_SCOPE_LOOPBACK)
        return true;
    return sj_same_host(&pass->host, source);
}

/* The client that began this session is asking again, maybe from another port: a reply was lost. */
static bool is_repeat(const sj_session *session, const sj_datagram *datagram,
                      const sj_wire *request)
{
    return sj_session_is_open(session) && sj_same_host(&session->address, &datagram->remote) &&
           memcmp(session->client_key, request->request.key, sizeof session->client_key) == 0;
}

/* The claim never moves, and is not prolonged, since anyone on that host could send a copy. */
static void turn_away(sj_voice_relay *relay, const sj_datagram *datagram, const sj_wire *request,
                      sj_caller *caller)
{
    const sj_session *pending = &caller->pending;
    if (is_repeat(pending, datagram, request))
        sj_relay_send(
            relay, &(sj_datagram){caller->ack, caller->ack_size, pending->address, pending->local});
    else
        refuse(relay, datagram, SJ_VOICE_REFUSED_CLAIMED,
               "another address presented the token first");
}

/* Finds the token that the request may use, or deals with it. `*hashed` is true for protocol 2.1.
 */
static sj_pass *find_pass(sj_voice_relay *relay, const sj_datagram *datagram,
                          const sj_wire *request, bool *hashed)
{
    uint8_t id[SJ_TOKEN_ID_SIZE];
    bool has_proof =
        request->request.minor >= 1 && datagram->size >= SJ_REQUEST_BYTES + SJ_PROOF_SIZE;
    sj_pass *pass = has_proof ? sj_table_find(&relay->passes, request->request.token) : NULL;
    *hashed = pass != NULL;
    if (!pass) {
        sj_token_id(request->request.token, id);
        pass = sj_table_find(&relay->passes, id);
    }

    if (!pass) {
        refuse(relay, datagram, SJ_VOICE_REFUSED_UNKNOWN_TOKEN, "no such token has been bound");
    } else if (pass->spent) {
        if (!is_repeat(&relay->callers[pass->player].live, datagram, request))
            refuse(relay, datagram, SJ_VOICE_REFUSED_USED, "the token has been used");
    } else if (relay->scene->now >= pass->expires_at) {
        refuse(relay, datagram, SJ_VOICE_REFUSED_EXPIRED,
               "the token has expired, was replaced, or its player has left");
    } else if (!*hashed && pass->token.kind == SJ_VOICE_TOKEN_PRIVATE) {
        sj_caller *caller = &relay->callers[pass->player];
        if (memcmp(caller->pending_id, id, sizeof id) == 0) sj_relay_end_pending(relay, caller);
        sj_relay_spend(relay, id);
        caller->wants_token = true;
        refuse(relay, datagram, SJ_VOICE_REFUSED_EXPOSED,
               "a token for protocol 2.1 was sent in the clear by a 2.0 client, and is now void");
    } else if (*hashed && !sj_exchange_verify(pass->token.secret, datagram->data, NULL,
                                              datagram->data + SJ_REQUEST_BYTES)) {
        refuse(relay, datagram, SJ_VOICE_REFUSED_KEY, "it names a token but cannot prove it");
    } else if (!is_right_host(relay, pass, &datagram->remote)) {
        sj_error why;
        sj_explain(&why, "the token of player %u is for %s", pass->player,
                   SJ_ADDRESS_TEXT(&pass->host));
        refuse(relay, datagram, SJ_VOICE_REFUSED_ADDRESS, why.message);
    } else if (pass->claimed_by.family && !sj_address_equal(&pass->claimed_by, &datagram->remote)) {
        turn_away(relay, datagram, request, &relay->callers[pass->player]);
    } else {
        return pass;
    }
    return NULL;
}

/* Makes the pending session and its Ack. False if the client's key is unusable. */
static bool exchange(sj_voice_relay *relay, const sj_datagram *datagram, const sj_wire *request,
                     const sj_pass *pass, bool hashed)
{
    sj_caller *caller = &relay->callers[pass->player];
    sj_session session = {
        .address = datagram->remote, .local = datagram->local, .host = pass->host};
    memcpy(session.client_key, request->request.key, sizeof session.client_key);
    sj_key_pair own;
    crypto_kx_keypair(own.public_key, own.secret_key);
    bool usable = sj_exchange_as_relay(&session.cipher, &own, request->request.key);
    if (usable) {
        sj_wire ack = {.tag = SJ_TAG_ACK,
                       .player = pass->player,
                       .ack.limits = sj_settings_limits(&relay->router->settings)};
        memcpy(ack.ack.key, own.public_key, sizeof ack.ack.key);
        memcpy(caller->pending_id, pass->id, sizeof caller->pending_id);
        caller->ack_size = (uint8_t)sj_wire_write(&ack, caller->ack);
        if (hashed) {
            const uint8_t *secret = pass->token.secret;
            sj_exchange_prove(secret, datagram->data, caller->ack, caller->ack + SJ_ACK_BYTES);
            sj_exchange_mix(&session.cipher, secret, datagram->data, caller->ack);
            caller->ack_size += SJ_PROOF_SIZE;
        }
        sj_relay_hold(relay, caller, &session);
        memcpy(caller->request, datagram->data, sizeof caller->request);
    }
    sodium_memzero(&own, sizeof own);
    sodium_memzero(&session, sizeof session);
    return usable;
}

static void admit(sj_voice_relay *relay, const sj_datagram *datagram, const sj_wire *request,
                  sj_pass *pass, bool hashed)
{
    uint64_t now = relay->scene->now;
    sj_caller *caller = &relay->callers[pass->player];
    bool waiting = sj_session_is_open(&caller->pending);
    if (!waiting || sodium_memcmp(caller->request, datagram->data, SJ_REQUEST_BYTES) != 0) {
        if (!waiting && !sj_session_is_open(&caller->live) &&
            relay->seated_count >= relay->max_sessions) {
            refuse(relay, datagram, SJ_VOICE_REFUSED_FULL, "the relay is full");
            return;
        }
        if (!sj_allowance_has(caller->exchanges_until, now, EXCHANGE_COST, EXCHANGE_BURST)) {
            refuse(relay, datagram, SJ_VOICE_REFUSED_TOO_FAST, "too many new keys for one player");
            return;
        }
        sj_allowance_spend(&caller->exchanges_until, now, EXCHANGE_COST);
        if (!exchange(relay, datagram, request, pass, hashed)) {
            refuse(relay, datagram, SJ_VOICE_REFUSED_KEY, "its public key is unusable");
            return;
        }
    }
    pass->claimed_by = datagram->remote;
    caller->pending.heard_at = now;
    answer(relay, datagram, caller->ack, caller->ack_size);
}

bool sj_relay_greet(sj_voice_relay *relay, const sj_datagram *datagram, bool known_source)
{
    sj_wire request;
    if (datagram->size == 0 || datagram->data[0] != SJ_TAG_REQUEST ||
        !sj_wire_read(datagram->data, datagram->size, &request))
        return false;
    if (request.request.major != SJ_PROTOCOL_MAJOR) {
        /* This may be an envelope, and any answer would keep its sender in a dead session. */
        if (known_source || datagram->size != SJ_REQUEST_BYTES) return false;
        refuse(relay, datagram, SJ_VOICE_REFUSED_VERSION, "it does not speak protocol 2");
        return true;
    }
    bool hashed;
    sj_pass *pass = find_pass(relay, datagram, &request, &hashed);
    if (pass) admit(relay, datagram, &request, pass, hashed);
    return true;
}
