/**
 * A router behind the VoiceChat v2 protocol, on two UDP ports: one for players, and one on which a
 * game server binds tokens and describes the scene. The program that holds the relay can do both
 * itself instead.
 *
 *     for (;;) {
 *         sj_voice_relay_wait(relay, SJ_SECOND);
 *         sj_voice_relay_update(relay, sj_now());
 *     }
 */
#ifndef SANJURO_VOICE_RELAY_H
#define SANJURO_VOICE_RELAY_H

#include "router.h"
#include "token.h"

SJ_BEGIN_DECLS

/** Player ids at a relay are below this. */
#define SJ_VOICE_RELAY_PLAYERS 1000

typedef struct sj_voice_relay sj_voice_relay;

/** Bits of sj_voice_relay_config.flags. */
enum {
    /** A token works from any IP, and not only from the one that it was bound to. */
    SJ_VOICE_RELAY_NO_IP_CHECK = 1,
    /** Loopback sources face that check too. Set it if a proxy on this machine forwards players. */
    SJ_VOICE_RELAY_CHECK_LOOPBACK = 2,
    /** Keeps VoiceChat v2's plugin from resetting a player's flags with their range, or the
     * reverse. */
    SJ_VOICE_RELAY_SPLIT_META = 4,
    /** Opens no control port. */
    SJ_VOICE_RELAY_NO_CONTROL = 8
};

typedef struct sj_voice_relay_config {
    uint32_t size;
    uint32_t flags;
    /** How many players can be connected. Default 200, at most SJ_VOICE_RELAY_PLAYERS. */
    uint32_t max_sessions;
    /** The longest that a token bound over the control port lives. Default 30, at most 86,400. */
    uint32_t token_lifetime_seconds;
    /** For players. Default "0.0.0.0:7779". Port 0 picks a free port. */
    const char *audio_address;
    /** Default "127.0.0.1:7778". One that is not loopback needs `control_secret`. */
    const char *control_address;
    /** Text that the game server must know. Default: none, so any local program is believed. */
    const char *control_secret;
    /** Default: UDP sockets. */
    const sj_transport *audio_transport, *control_transport;
    /** Default: those of sj_voice_settings_init(). */
    const sj_voice_settings *settings;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to the three functions below. */
    void *context;
    sj_log_fn log;
    /** Default: the system's. */
    sj_wall_clock_fn wall_clock;
    /** Default: there are no walls. */
    sj_voice_occlusion_fn occlusion;
} sj_voice_relay_config;

/**
 * Binds both ports. `config` may be NULL for all defaults. `*relay` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_SYSTEM  A socket could not be opened; `error` says why, such as a busy port.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_relay_create(const sj_voice_relay_config *config, sj_voice_relay **relay,
                                       sj_error *error);

/** Wipes the keys and frees the relay. Accepts NULL. */
SJ_API void sj_voice_relay_destroy(sj_voice_relay *relay);

/**
 * Reads up to 4096 datagrams from each port, mixes, runs timers and sends. It never blocks. A
 * socket that has failed is opened again at the same address, at most once a second.
 *
 * @retval SJ_ERR_SYSTEM  A transport failed, or a socket is not open again yet. Timers still ran.
 */
SJ_API sj_result sj_voice_relay_update(sj_voice_relay *relay, uint64_t now);

/** As sj_server_wait(), for both ports. */
SJ_API void sj_voice_relay_wait(sj_voice_relay *relay, uint64_t max_ns);

/** When update is next due if no datagram arrives first. */
SJ_API uint64_t sj_voice_relay_deadline(const sj_voice_relay *relay);

/** Borrowed until the relay is destroyed. */
SJ_API sj_voice_scene *sj_voice_relay_scene(sj_voice_relay *relay);

/**
 * Makes a token of that `kind` for `player`, in place of any that is unused. It lasts `lifetime_ns`
 * from the latest update (or the first), and works only from the IP in `host`, unless that is NULL.
 *
 * @retval SJ_ERR_ARGUMENT  `player` or `kind` is out of range, or `lifetime_ns` is 0 or over a day.
 */
SJ_API sj_result sj_voice_relay_admit(sj_voice_relay *relay, uint32_t player,
                                      const sj_address *host, uint32_t kind, uint64_t lifetime_ns,
                                      sj_voice_token *token);

/** The next event, or NULL; the game server hears of it too. Borrowed until the next poll. */
SJ_API const sj_voice_event *sj_voice_relay_poll(sj_voice_relay *relay);

/** The bound addresses, with the ports that were picked. Valid until the relay is destroyed. */
SJ_API const sj_address *sj_voice_relay_audio_address(const sj_voice_relay *relay);
SJ_API const sj_address *sj_voice_relay_control_address(const sj_voice_relay *relay);

/** How many players are connected. */
SJ_API uint32_t sj_voice_relay_session_count(const sj_voice_relay *relay);

/** Totals since the relay was created. */
SJ_API uint64_t sj_voice_relay_counter(const sj_voice_relay *relay, sj_voice_counter counter);

SJ_END_DECLS

#endif
