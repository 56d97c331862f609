/* The inside of sj_voice_relay. */
#ifndef SJ_VOICE_RELAY_RELAY_H
#define SJ_VOICE_RELAY_RELAY_H

#include "base/table.h"
#include "voice/router/router.h"
#include "voice/secure/exchange.h"
#include "voice/secure/signature.h"
#include "voice/secure/voice_port.h"

#include <sanjuro/voice/relay.h>

#define SJ_RELAY_BATCH 64
#define SJ_HOST_BUCKETS 2048

/* A token, which is remembered for a while after it has ended, to say why it is refused. */
typedef struct sj_pass {
    uint8_t id[SJ_TOKEN_ID_SIZE];
    sj_voice_token token; /* wiped once it is spent */
    bool spent;
    uint16_t player;
    uint64_t expires_at;
    sj_address host;       /* or none, for any */
    sj_address claimed_by; /* the first to present it */
} sj_pass;

typedef struct sj_session {
    sj_address address; /* none unless the session is open */
    sj_address local;
    sj_address host; /* that its token was bound to */
    uint8_t client_key[SJ_VOICE_PUBLIC_KEY_SIZE];
    sj_cipher cipher;
    uint64_t heard_at;
} sj_session;

/* What the relay knows of one player id. */
typedef struct sj_caller {
    /* A handshake makes a pending session, and its first envelope makes that the live one. */
    sj_session live, pending;
    uint8_t request[SJ_REQUEST_BYTES], ack[SJ_ACK_BYTES + SJ_PROOF_SIZE];
    uint8_t ack_size;
    uint8_t pending_id[SJ_TOKEN_ID_SIZE];
    struct sj_caller *next_on_host;
    uint64_t exchanges_until, trials_until; /* allowances */

    uint8_t token_id[SJ_TOKEN_ID_SIZE];
    uint64_t token_expires_at; /* 0 unless that token is still to be used */
    uint8_t stamp;
    bool inherited;      /* from a game server that has just restarted */
    bool has_old_traits; /* from that too, until its successor first names this id */
    bool wants_token;
    uint8_t asks;
    uint64_t ask_at;
} sj_caller;

/* The game server, as the control port sees it. */
typedef struct sj_master {
    sj_address address, local;
    uint64_t heard_at, packets;
    /* Of VoiceChat v2's plugin, and of the one that it is taken to have replaced. */
    sj_address established, predecessor;
    uint64_t link; /* not 0 if it said Hello */
    uint64_t restarted_at;
    uint64_t offer;
    uint32_t hello_stamp, census_count;
    bool in_census;
    uint8_t stamp; /* on what it says now */
    sj_signer signer;
    sj_log_gate gate;
} sj_master;

struct sj_voice_relay {
    sj_voice_router *router;
    sj_voice_scene *scene;
    uint32_t flags, max_sessions;
    uint64_t token_lifetime;
    sj_wall_clock_fn wall_clock;
    sj_port audio, control;
    sj_master master;
    bool started, backlog;
    uint64_t sweep_at, real_now;

    sj_table passes;
    sj_caller callers[SJ_VOICE_RELAY_PLAYERS];
    sj_index by_live_address, by_pending_address;
    uint32_t live_count, seated_count; /* the latter with a live or a pending session */
    uint8_t host_secret[16];
    sj_caller *hosts[SJ_HOST_BUCKETS];    /* live sessions */
    uint64_t naks_until[SJ_HOST_BUCKETS]; /* allowances */
    uint64_t all_naks_until;
    sj_log_gate refusal_gates[SJ_VOICE_COUNTER_LIMIT], clock_gate;

    /* Envelopes that wait to be sealed together. */
    sj_prefixes prefixes;
    uint32_t queued;
    size_t queued_bytes;
    sj_datagram datagrams[SJ_RELAY_BATCH];
    sj_aead_job jobs[SJ_RELAY_BATCH];
    uint8_t subkeys[SJ_RELAY_BATCH][SJ_ENVELOPE_KEY_SIZE];
    uint8_t bytes[SJ_RELAY_BATCH * (SJ_ENVELOPE_OVERHEAD + SJ_VOICE_MAX_PACKET_SIZE)];
};

static inline void sj_relay_count(sj_voice_relay *relay, sj_voice_counter counter)
{
    relay->router->counters[counter]++;
}

static inline bool sj_session_is_open(const sj_session *session)
{
    return session->address.family != SJ_FAMILY_NONE;
}

static inline uint32_t sj_caller_id(const sj_voice_relay *relay, const sj_caller *caller)
{
    return (uint32_t)(caller - relay->callers);
}

static inline void sj_master_next_stamp(sj_master *master)
{
    master->stamp = master->stamp > SJ_STAMP_LOCAL && master->stamp < UINT8_MAX
                        ? (uint8_t)(master->stamp + 1)
                        : SJ_STAMP_LOCAL + 1;
}

static inline bool sj_master_is_stale(const sj_master *master, uint8_t stamp)
{
    return stamp > SJ_STAMP_LOCAL && stamp != master->stamp;
}

/* An allowance of one each `cost`, with `burst` at once. `*until` is when it will be full again. */
static inline bool sj_allowance_has(uint64_t until, uint64_t now, uint64_t cost, uint32_t burst)
{
    return until <= now + cost * (burst - 1);
}

static inline void sj_allowance_spend(uint64_t *until, uint64_t now, uint64_t cost)
{
    *until = (*until > now ? *until : now) + cost;
}

/* admission.c: tokens, and asking the game server for more. */
void sj_relay_bind(sj_voice_relay *relay, uint32_t player, const sj_voice_token *token,
                   const sj_address *host, uint64_t lifetime);
void sj_relay_spend(sj_voice_relay *relay, const uint8_t id[SJ_TOKEN_ID_SIZE]);
void sj_relay_withdraw(sj_voice_relay *relay, sj_caller *caller);
/* Tokens from before the first update were timed from zero. */
void sj_relay_start_tokens(sj_voice_relay *relay);
void sj_relay_note_presence(sj_voice_relay *relay, sj_caller *caller);
void sj_relay_sweep_token(sj_voice_relay *relay, sj_caller *caller);

/* greeting.c: the handshake. False if the datagram is no request. */
bool sj_relay_greet(sj_voice_relay *relay, const sj_datagram *datagram, bool known_source);

/* sessions.c */
uint32_t sj_relay_host_bucket(const sj_voice_relay *relay, const sj_address *address);
void sj_relay_hold(sj_voice_relay *relay, sj_caller *caller, const sj_session *pending);
void sj_relay_end_pending(sj_voice_relay *relay, sj_caller *caller);
/* Both do nothing if there is no such session. `why` is for the log. */
void sj_relay_end_live(sj_voice_relay *relay, sj_caller *caller, const char *why);
void sj_relay_hear_player(sj_voice_relay *relay, const sj_datagram *datagram);
void sj_relay_sweep_sessions(sj_voice_relay *relay, sj_caller *caller);

/* relay.c */
void sj_relay_send(sj_voice_relay *relay, const sj_datagram *datagram);

/* master.c: who holds the control port. */
void sj_relay_hear_master(sj_voice_relay *relay, const sj_datagram *datagram);

/* restart.c: who holds it when nobody says Hello. Call the first before obeying the order. */
void sj_relay_follow_stock(sj_voice_relay *relay, const sj_datagram *datagram,
                           const sj_wire *order);
void sj_relay_sweep_inherited(sj_voice_relay *relay, sj_caller *caller);
void sj_relay_tell_master(sj_voice_relay *relay, const sj_voice_event *event);

/* orders.c: what they say there. False if a value is out of range. */
bool sj_relay_obey(sj_voice_relay *relay, const sj_wire *order, bool from_link);

/* By its ids alone. */
static inline bool sj_relay_is_in_range(const sj_wire *order)
{
    bool about_channel =
        order->tag >= SJ_TAG_CHANNEL_CREATE && order->tag <= SJ_TAG_CHANNEL_PRIORITY;
    if (about_channel && order->channel == SJ_VOICE_NONE) return false;
    return order->player < SJ_VOICE_RELAY_PLAYERS ||
           (about_channel && order->player == SJ_VOICE_NONE);
}

#endif
