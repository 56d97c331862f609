/**
 * A game server's end of a relay's control port. The game describes its scene here as it would to a
 * router, and the link keeps the relay in step, through loss and restarts of either side. It mints
 * each player's tokens too. Each tick:
 *
 *     sj_voice_link_update(link, now);
 *     for (const sj_voice_event *e; (e = sj_voice_link_poll(link));) handle(e);
 *
 * Player ids are below SJ_VOICE_RELAY_PLAYERS. The wire has no `vehicle_id`.
 */
#ifndef SANJURO_VOICE_LINK_H
#define SANJURO_VOICE_LINK_H

#include "relay.h"

SJ_BEGIN_DECLS

typedef struct sj_voice_link sj_voice_link;

typedef struct sj_voice_link_config {
    uint32_t size;
    /** Default SJ_VOICE_TOKEN_CLEAR. */
    uint32_t token_kind;
    /** An unused token is replaced after this long. Default 30, at most 86,400. */
    uint32_t token_lifetime_seconds;
    /**
     * If not zero, each token is also sent, in the clear, to this port of its player's IP, and
     * repeated until they have connected. VoiceChat v2's clients listen on 7780.
     */
    uint32_t token_port;
    /** Where those are sent from; a client expects the relay's IP. Default "0.0.0.0:0". */
    const char *token_source;
    /** The relay's control port. Default "127.0.0.1:7778". */
    const char *relay_address;
    /** The relay's, if it has one. */
    const char *control_secret;
    /** Default: UDP sockets. */
    const sj_transport *transport, *token_transport;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to the two functions below. */
    void *context;
    sj_log_fn log;
    /** Default: the system's. */
    sj_wall_clock_fn wall_clock;
} sj_voice_link_config;

/**
 * The relay need not be running yet. `config` may be NULL for all defaults. `*link` is NULL on
 * failure.
 *
 * @retval SJ_ERR_CONFIG    `error` names the field.
 * @retval SJ_ERR_SYSTEM    A socket could not be opened; `error` says why.
 * @retval SJ_ERR_NO_ROUTE  This machine lacks the relay's address family.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_link_create(const sj_voice_link_config *config, sj_voice_link **link,
                                      sj_error *error);

/** Tells the relay, which cuts all players off; then wipes the tokens and frees it. Accepts NULL.
 */
SJ_API void sj_voice_link_destroy(sj_voice_link *link);

/**
 * Starts over under a new config, with the same scene, players and allocator. Sanjuro's relay needs
 * this only if the config has changed, and VoiceChat v2's after each of its restarts. It fails as
 * create does, and then changes nothing.
 */
SJ_API sj_result sj_voice_link_restart(sj_voice_link *link, const sj_voice_link_config *config,
                                       sj_error *error);

/** Borrowed until the link is destroyed. */
SJ_API sj_voice_scene *sj_voice_link_scene(sj_voice_link *link);

/**
 * Overrides the relay's bit rate, three ranges (each at most 1000), falloff, `max_streams`, and the
 * options for vehicles and voice detection. The protocol carries no other setting.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 */
SJ_API sj_result sj_voice_link_configure(sj_voice_link *link, const sj_voice_settings *settings,
                                         sj_error *error);

/**
 * Keeps the player supplied with a token whenever they have no session, until
 * sj_voice_scene_remove_player(). Each one raises SJ_VOICE_EVENT_NEW_TOKEN. It works only from the
 * IPv4 address in `host`; with NULL or IPv6 it works from anywhere, and is not sent to
 * `token_port`. Admitting them with another host replaces a token that is unused. It fails as the
 * scene's functions do.
 */
SJ_API sj_result sj_voice_link_admit(sj_voice_link *link, uint32_t player, const sj_address *host);

/**
 * Gives the token to hand to that player's sj_voice_client_add_token().
 *
 * @retval SJ_ERR_EMPTY  They have none that is unused.
 */
SJ_API sj_result sj_voice_link_token(const sj_voice_link *link, uint32_t player,
                                     sj_voice_token *token);

/**
 * Reads what the relay says, runs timers, and sends positions and repeats, at most 256 datagrams or
 * so at a time. Other changes to the scene leave as they are made. It never blocks. Call it at
 * least ten times a second, and for a thousand moving players a hundred. A socket that has failed
 * is opened again, at most once a second.
 *
 * @retval SJ_ERR_SYSTEM  The transport failed, or a socket is not open again yet. Timers still ran.
 */
SJ_API sj_result sj_voice_link_update(sj_voice_link *link, uint64_t now);

/** The next event, or NULL. It is borrowed until the next poll or destroy. */
SJ_API const sj_voice_event *sj_voice_link_poll(sj_voice_link *link);

/** Whether the relay has lately accepted this link. VoiceChat v2's obeys, but never says so. */
SJ_API bool sj_voice_link_is_up(const sj_voice_link *link);

/** Whether the player has a session. With VoiceChat v2's relay that shows once they have spoken. */
SJ_API bool sj_voice_link_is_connected(const sj_voice_link *link, uint32_t player);

SJ_END_DECLS

#endif
