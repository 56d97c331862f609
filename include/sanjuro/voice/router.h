/**
 * The server's side of voice. Sound that a player may not hear is never sent to them. With a
 * Sanjuro server, after sj_voice_router_attach(), each tick:
 *
 *     sj_server_receive(server, now);
 *     for (const sj_event *e; (e = sj_server_poll(server));)
 *         if (!sj_voice_router_handle(voice, e, now)) handle(e);
 *     // For each player who moved:
 *     sj_voice_scene_set_position(sj_voice_router_scene(voice), slot, &position);
 *     sj_voice_router_update(voice, now);
 *     sj_server_flush(server);
 */
#ifndef SANJURO_VOICE_ROUTER_H
#define SANJURO_VOICE_ROUTER_H

#include "../server.h"
#include "scene.h"

SJ_BEGIN_DECLS

typedef struct sj_voice_router sj_voice_router;

/**
 * How much of a voice the game's own walls let through, from 0 (it is not sent) to 1. Anything less
 * than 1 also sounds muffled. Asked for each frame, 50 times a second, for each pair in range.
 */
typedef float (*sj_voice_occlusion_fn)(void *context, uint32_t speaker, uint32_t listener);

/** Carries a packet, borrowed until it returns, to that player's sj_voice_audio_receive(). */
typedef void (*sj_voice_send_fn)(void *context, uint32_t player, const sj_voice_packet *packet);

typedef struct sj_voice_router_config {
    uint32_t size;
    /** Player ids are below this. Default 1000, at most 32,767. */
    uint32_t max_players;
    /** Default: those of sj_voice_settings_init(). */
    const sj_voice_settings *settings;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to the three functions below. */
    void *context;
    sj_log_fn log;
    /** Default: there are no walls. */
    sj_voice_occlusion_fn occlusion;
    /** Only for a connection that is not Sanjuro's. It must encrypt, and may lose or reorder. */
    sj_voice_send_fn send;
} sj_voice_router_config;

/**
 * `config` may be NULL for all defaults. `*router` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_router_create(const sj_voice_router_config *config,
                                        sj_voice_router **router, sj_error *error);

/** Accepts NULL. */
SJ_API void sj_voice_router_destroy(sj_voice_router *router);

/** Borrowed until the router is destroyed. */
SJ_API sj_voice_scene *sj_voice_router_scene(sj_voice_router *router);

/** Takes effect at once, and tells clients of new limits. SJ_ERR_CONFIG names the field. */
SJ_API sj_result sj_voice_router_configure(sj_voice_router *router,
                                           const sj_voice_settings *settings, sj_error *error);

/**
 * Has voice travel on `channel` of a server's connections, as messages of `type`. A player's id is
 * then their `sj_peer.slot`. Clients who are connected already are included. Destroy the server
 * only after the last other call on the router or its scene.
 *
 * @retval SJ_ERR_CONFIG  `error` says what the schema lacks, or that `max_players` is too small.
 * @retval SJ_ERR_STATE   It is attached already, or has a `send` function.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_router_attach(sj_voice_router *router, sj_server *server,
                                        uint32_t channel, uint32_t type, sj_error *error);

/**
 * Give it every event of the server, before the game acts on it. True if it was voice, which the
 * game can then ignore. SJ_EVENT_CONNECTED and SJ_EVENT_DISCONNECTED clear the slot in the scene.
 */
SJ_API bool sj_voice_router_handle(sj_voice_router *router, const sj_event *event, uint64_t now);

/**
 * With a `send` function, says that a player can be reached, until sj_voice_scene_remove_player().
 *
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_voice_router_connect(sj_voice_router *router, uint32_t player);

/**
 * With a `send` function, takes what that player's sj_voice_audio_take() gave, and passes it on at
 * once to those nearby. A bad packet is counted and dropped.
 *
 * @retval SJ_ERR_GONE  The player is not connected.
 */
SJ_API sj_result sj_voice_router_receive(sj_voice_router *router, uint32_t player, const void *data,
                                         size_t size, uint64_t now);

/** Mixes the channels, a frame for each 20 ms gone by, and runs timers. */
SJ_API sj_result sj_voice_router_update(sj_voice_router *router, uint64_t now);

/** When update is next due. */
SJ_API uint64_t sj_voice_router_deadline(const sj_voice_router *router);

/** The next event, or NULL. It is borrowed until the next poll or destroy. */
SJ_API const sj_voice_event *sj_voice_router_poll(sj_voice_router *router);

typedef enum sj_voice_counter SJ_INT_ {
    SJ_VOICE_COUNTER_FRAMES_ACCEPTED = 0,
    SJ_VOICE_COUNTER_NEARBY_FRAMES_SENT = 1,
    SJ_VOICE_COUNTER_CHANNEL_FRAMES_SENT = 2,
    SJ_VOICE_COUNTER_ENCODES = 3,

    /* Frames that were dropped. */
    SJ_VOICE_DROP_MALFORMED = 4, /**< No known packet, or its Opus is empty, large or invalid. */
    SJ_VOICE_DROP_TOO_FAST = 5,  /**< Over 50 a second, real time, or twice the bit rate. */
    SJ_VOICE_DROP_DETECTION = 6, /**< Opened by voice detection, which is not allowed. */
    SJ_VOICE_DROP_MUTED = 7,     /**< The player is muted, or is not in the scene. */
    SJ_VOICE_DROP_UNMIXED = 8,   /**< Too late for its channel, or one voice too many there. */
    SJ_VOICE_DROP_NO_MEMORY = 9,

    SJ_VOICE_COUNTER_SEND_FAILURES = 10, /**< The connection's queue, or the socket's, was full. */

    /* Relays only, from here on. */
    SJ_VOICE_COUNTER_DATAGRAMS_RECEIVED = 11,
    SJ_VOICE_COUNTER_DATAGRAMS_SENT = 12,
    SJ_VOICE_COUNTER_SESSIONS_OPENED = 13,
    SJ_VOICE_COUNTER_SESSIONS_MOVED = 14, /**< To another port of the same host. */
    SJ_VOICE_DROP_UNKNOWN_SOURCE = 15,
    SJ_VOICE_DROP_FORGED = 16,
    SJ_VOICE_DROP_REPLAYED = 17,
    SJ_VOICE_DROP_BAD_CONTROL = 18, /**< Malformed, out of range, or without the secret. */

    /* Why a handshake was refused. Each of these is also logged. */
    SJ_VOICE_REFUSED_VERSION = 19,
    SJ_VOICE_REFUSED_UNKNOWN_TOKEN = 20,
    SJ_VOICE_REFUSED_EXPIRED = 21,
    SJ_VOICE_REFUSED_USED = 22,
    SJ_VOICE_REFUSED_CLAIMED = 23, /**< Another address presented the token first. */
    SJ_VOICE_REFUSED_ADDRESS = 24, /**< The token was bound to another IP. */
    SJ_VOICE_REFUSED_EXPOSED = 25, /**< A private token was sent in the clear, and is now void. */
    SJ_VOICE_REFUSED_KEY = 26,     /**< An unusable public key, or no proof of a private token. */
    SJ_VOICE_REFUSED_FULL = 27,
    SJ_VOICE_REFUSED_TOO_FAST = 28
} sj_voice_counter;

/** A static name such as "frames_accepted", or NULL past the last counter. */
SJ_API const char *sj_voice_counter_name(sj_voice_counter counter);

/** Totals since the router was created. */
SJ_API uint64_t sj_voice_router_counter(const sj_voice_router *router, sj_voice_counter counter);

SJ_END_DECLS

#endif
