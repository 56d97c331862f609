/* A relay's sessions, and the envelopes that arrive for them. */
#include "base/address.h"
#include "base/bytes.h"
#include "voice/relay/relay.h"

#include <sodium.h>

/* A session that has changed port is at most a timeout's worth of packets ahead. */
#define FURTHEST_AHEAD 2048
/* Failed tries to find such a session: for one datagram, and as an allowance for each session. */
#define TRIALS_PER_DATAGRAM 16
#define TRIAL_COST (20 * SJ_MILLISECOND)
#define TRIAL_BURST 16

uint32_t sj_relay_host_bucket(const sj_voice_relay *relay, const sj_address *address)
{
    uint8_t hash[crypto_shorthash_BYTES];
    /* One subscriber has at least 64 bits of IPv6 addresses. */
    crypto_shorthash(hash, address->host, 8, relay->host_secret);
    return sj_load32(hash) % SJ_HOST_BUCKETS;
}

void sj_relay_end_pending(sj_voice_relay *relay, sj_caller *caller)
{
    if (!sj_session_is_open(&caller->pending)) return;
    sj_index_remove(&relay->by_pending_address, sj_caller_id(relay, caller));
    sodium_memzero(&caller->pending, sizeof caller->pending);
    sodium_memzero(caller->request, sizeof caller->request); /* in 2.0 it holds the token */
    relay->seated_count -= !sj_session_is_open(&caller->live);
}

void sj_relay_hold(sj_voice_relay *relay, sj_caller *caller, const sj_session *pending)
{
    uint32_t other = sj_index_find(&relay->by_pending_address, &pending->address);
    if (other != SJ_NO_ID) sj_relay_end_pending(relay, &relay->callers[other]);
    sj_relay_end_pending(relay, caller);
    caller->pending = *pending;
    sj_index_add(&relay->by_pending_address, sj_caller_id(relay, caller));
    relay->seated_count += !sj_session_is_open(&caller->live);
}

void sj_relay_end_live(sj_voice_relay *relay, sj_caller *caller, const char *why)
{
    if (!sj_session_is_open(&caller->live)) return;
    uint32_t id = sj_caller_id(relay, caller);
    sj_caller **link = &relay->hosts[sj_relay_host_bucket(relay, &caller->live.address)];
    while (*link != caller)
        link = &(*link)->next_on_host;
    *link = caller->next_on_host;
    sj_index_remove(&relay->by_live_address, id);
    sodium_memzero(&caller->live, sizeof caller->live);
    relay->live_count--;
    relay->seated_count -= !sj_session_is_open(&caller->pending);
    sj_router_lose(relay->router, id);
    sj_log(&relay->scene->report, SJ_LOG_INFO, "player %lu disconnected: %s", (unsigned long)id,
           why);
    sj_router_raise(relay->router, SJ_VOICE_EVENT_DISCONNECTED, id, SJ_VOICE_NONE);
}

/* The client has the keys, so it is at that address. False if memory runs out. */
static bool promote(sj_voice_relay *relay, sj_caller *caller)
{
    uint32_t id = sj_caller_id(relay, caller);
    uint32_t other = sj_index_find(&relay->by_live_address, &caller->pending.address);
    if (other != SJ_NO_ID)
        sj_relay_end_live(relay, &relay->callers[other], "its client began another session");
    sj_relay_end_live(relay, caller, "replaced by a new session");
    sj_relay_spend(relay, caller->pending_id);
    caller->live = caller->pending;
    sj_relay_end_pending(relay, caller);
    sj_index_add(&relay->by_live_address, id);
    sj_caller **bucket = &relay->hosts[sj_relay_host_bucket(relay, &caller->live.address)];
    caller->next_on_host = *bucket;
    *bucket = caller;
    relay->live_count++;
    caller->asks = 0;
    caller->ask_at = 0;

    sj_relay_count(relay, SJ_VOICE_COUNTER_SESSIONS_OPENED);
    sj_log(&relay->scene->report, SJ_LOG_INFO, "player %lu connected from %s with protocol 2.%d",
           (unsigned long)id, SJ_ADDRESS_TEXT(&caller->live.address),
           caller->ack_size > SJ_ACK_BYTES);
    sj_router_raise(relay->router, SJ_VOICE_EVENT_CONNECTED, id, SJ_VOICE_NONE);
    if (sj_router_reach(relay->router, id)) return true;
    sj_relay_count(relay, SJ_VOICE_DROP_NO_MEMORY);
    sj_relay_end_live(relay, caller, "out of memory");
    caller->wants_token = true;
    return false;
}

/* Looks for a session on the same host that a NAT has given a new port. */
static sj_caller *follow(sj_voice_relay *relay, const sj_datagram *datagram, uint8_t *plain)
{
    uint64_t now = relay->scene->now, counter = sj_envelope_counter(datagram->data, datagram->size);
    sj_caller *caller = relay->hosts[sj_relay_host_bucket(relay, &datagram->remote)];
    for (uint32_t trials = 0; caller && trials < TRIALS_PER_DATAGRAM;
         caller = caller->next_on_host) {
        sj_session *session = &caller->live;
        uint64_t newest = session->cipher.window.newest;
        if (counter <= newest || counter - newest > FURTHEST_AHEAD ||
            !sj_same_host(&session->address, &datagram->remote) ||
            !sj_allowance_has(caller->trials_until, now, TRIAL_COST, TRIAL_BURST))
            continue;
        if (sj_envelope_open(&session->cipher, datagram->data, datagram->size, plain) !=
            SJ_OPENED) {
            sj_allowance_spend(&caller->trials_until, now, TRIAL_COST);
            trials++;
            continue;
        }
        uint32_t id = sj_caller_id(relay, caller);
        sj_index_remove(&relay->by_live_address, id);
        session->address = datagram->remote;
        sj_index_add(&relay->by_live_address, id);
        sj_relay_count(relay, SJ_VOICE_COUNTER_SESSIONS_MOVED);
        return caller;
    }
    return NULL;
}

/* Gives the caller whose envelope this is; or deals with it as a handshake or a drop. */
static sj_caller *identify(sj_voice_relay *relay, const sj_datagram *datagram, uint8_t *plain)
{
    sj_opening opening = SJ_FORGED;
    uint32_t id = sj_index_find(&relay->by_live_address, &datagram->remote);
    bool live = id != SJ_NO_ID;
    if (live)
        opening = sj_envelope_open(&relay->callers[id].live.cipher, datagram->data, datagram->size,
                                   plain);
    if (opening == SJ_OPENED) return &relay->callers[id];
    id = sj_index_find(&relay->by_pending_address, &datagram->remote);
    bool pending = id != SJ_NO_ID;
    if (pending && sj_envelope_open(&relay->callers[id].pending.cipher, datagram->data,
                                    datagram->size, plain) == SJ_OPENED)
        return promote(relay, &relay->callers[id]) ? &relay->callers[id] : NULL;

    if (sj_relay_greet(relay, datagram, live || pending)) return NULL;
    sj_caller *moved = live ? NULL : follow(relay, datagram, plain);
    if (moved) return moved;
    if (!live && !pending)
        sj_relay_count(relay, SJ_VOICE_DROP_UNKNOWN_SOURCE);
    else
        sj_relay_count(relay,
                       opening == SJ_REPLAYED ? SJ_VOICE_DROP_REPLAYED : SJ_VOICE_DROP_FORGED);
    return NULL;
}

void sj_relay_hear_player(sj_voice_relay *relay, const sj_datagram *datagram)
{
    uint8_t plain[SJ_ENVELOPE_ROOM];
    sj_caller *caller = identify(relay, datagram, plain);
    if (!caller) return;
    caller->live.heard_at = relay->scene->now;
    caller->live.local = datagram->local;

    sj_wire packet;
    bool readable = sj_wire_read(plain, datagram->size - SJ_ENVELOPE_OVERHEAD, &packet);
    if (readable && packet.tag == SJ_TAG_AUDIO_UP) {
        sj_router_hear(relay->router, sj_caller_id(relay, caller), &packet);
    } else if (readable && packet.tag == SJ_TAG_PING) {
        packet.tag = SJ_TAG_PONG;
        sj_router_deliver(relay->router, sj_caller_id(relay, caller), &packet);
    } else if (readable && packet.tag == SJ_TAG_BYE) {
        sj_relay_end_live(relay, caller, "said goodbye");
    } else {
        sj_relay_count(relay, SJ_VOICE_DROP_MALFORMED);
    }
}

static bool has_lapsed(const sj_session *session, uint64_t now)
{
    return sj_session_is_open(session) && now - session->heard_at > SJ_VOICE_RELAY_TIMEOUT;
}

void sj_relay_sweep_sessions(sj_voice_relay *relay, sj_caller *caller)
{
    if (has_lapsed(&caller->pending, relay->scene->now)) {
        /* Its token is claimed by an address that has gone quiet, so another is needed. */
        sj_relay_withdraw(relay, caller);
        sj_relay_end_pending(relay, caller);
        caller->wants_token = true;
    }
    if (has_lapsed(&caller->live, relay->scene->now)) {
        sj_relay_end_live(relay, caller, "timed out");
        caller->wants_token = true;
    }
}
