/**
 * Joins a player's audio to a VoiceChat v2 relay. It connects whenever it has a token that it has
 * not used, and keeps trying. It runs on the audio object's third thread:
 *
 *     for (;;) {
 *         sj_voice_client_wait(client, 5 * SJ_MILLISECOND);
 *         sj_voice_client_update(client, sj_now());
 *     }
 */
#ifndef SANJURO_VOICE_CLIENT_H
#define SANJURO_VOICE_CLIENT_H

#include "audio.h"
#include "token.h"

SJ_BEGIN_DECLS

typedef struct sj_voice_client sj_voice_client;

typedef struct sj_voice_client_config {
    uint32_t size;
    /** Marks outgoing datagrams, 0 to 63. 46 asks for expedited forwarding. */
    uint32_t dscp;
    /** The relay's audio port, such as "192.0.2.1:7779". Required. */
    const char *relay_address;
    /** Required. It must outlive the client. */
    sj_voice_audio *audio;
    /** Where to listen for tokens, such as "0.0.0.0:7780". Default: nowhere. */
    const char *token_address;
    /** The host that tokens must come from. Default: the relay's. */
    const char *token_sender;
    /** To the relay. Default: a UDP socket, which takes a new port after a session is lost. */
    const sj_transport *transport;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to `log`. */
    void *context;
    sj_log_fn log;
} sj_voice_client_config;

/**
 * `*client` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG    `error` names the field.
 * @retval SJ_ERR_SYSTEM    A socket could not be opened; `error` says why, such as a busy port.
 * @retval SJ_ERR_NO_ROUTE  This machine lacks the relay's address family.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_client_create(const sj_voice_client_config *config,
                                        sj_voice_client **client, sj_error *error);

/** Says goodbye, wipes the keys and frees the client. Accepts NULL. */
SJ_API void sj_voice_client_destroy(sj_voice_client *client);

/**
 * The newest four tokens are tried in turn. A session in progress goes on until a new one is up.
 * Giving the same token again does nothing. After a private one, the token port is ignored, since
 * whoever can forge a packet to that could otherwise lead the client away.
 *
 * @retval SJ_ERR_TOKEN_USED  It has opened a session already.
 */
SJ_API sj_result sj_voice_client_add_token(sj_voice_client *client, const sj_voice_token *token);

/**
 * The same with no session. With one, it uses the token only if the relay no longer answers within
 * 1.5 s, and otherwise forgets it: for a token that may or may not mean that the relay has
 * restarted.
 */
SJ_API sj_result sj_voice_client_offer_token(sj_voice_client *client, const sj_voice_token *token);

/**
 * Reads the sockets, hands sound to the audio object, sends what that has captured, and runs
 * timers. It never blocks. A socket that has failed is opened again, at most once a second. After
 * 15 s without this call the session is over, since the relay has ended it.
 *
 * @retval SJ_ERR_SYSTEM  The transport failed, or a socket is not open again yet. Timers still ran.
 */
SJ_API sj_result sj_voice_client_update(sj_voice_client *client, uint64_t now);

/** As sj_server_wait(). Captured speech does not end the wait, so keep `max_ns` near 5 ms. */
SJ_API void sj_voice_client_wait(sj_voice_client *client, uint64_t max_ns);

/** Values of sj_voice_client_status.state. */
enum {
    SJ_VOICE_CLIENT_NO_TOKEN = 0,
    SJ_VOICE_CLIENT_CONNECTING = 1,
    SJ_VOICE_CLIENT_CONNECTED = 2
};

/** Values of sj_voice_client_status.trouble. Anyone can forge a refusal, so they are only hints. */
enum {
    SJ_VOICE_TROUBLE_NONE = 0,
    SJ_VOICE_TROUBLE_NO_ANSWER = 1,
    SJ_VOICE_TROUBLE_TOKEN_REFUSED = 2, /**< Unknown, expired, used, or for another IP. */
    SJ_VOICE_TROUBLE_WRONG_VERSION = 3,
    SJ_VOICE_TROUBLE_RELAY_FULL = 4,
    SJ_VOICE_TROUBLE_UNCONFIRMED = 5, /**< The relay accepted, and then nothing decrypted. */
    SJ_VOICE_TROUBLE_TIMED_OUT = 6,   /**< A session fell silent. */
    SJ_VOICE_TROUBLE_NO_ROUTE = 7
};

/** You allocate it, and set `size`. */
typedef struct sj_voice_client_status {
    uint32_t size;
    uint32_t state;
    /** Why the last attempt failed or the last session ended. None while connected. */
    uint32_t trouble;
    /** While connected: this player's id, and the kind of token that opened the session. */
    uint32_t player, token_kind;
    /** The port on which tokens are awaited, or 0. */
    uint32_t token_port;
    uint64_t rtt_ns;
    /** Totals. */
    uint64_t sessions, tokens_received, tokens_from_strangers, datagrams_dropped;
} sj_voice_client_status;

/** Fills in `status`, whose `size` you set. */
SJ_API sj_result sj_voice_client_read_status(const sj_voice_client *client,
                                             sj_voice_client_status *status);

SJ_END_DECLS

#endif
