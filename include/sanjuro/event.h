/** What sj_client_poll() and sj_server_poll() return. */
#ifndef SANJURO_EVENT_H
#define SANJURO_EVENT_H

#include "token.h"

SJ_BEGIN_DECLS

/**
 * A server's handle on one connection. Once that ends the handle is stale for good, even when
 * another player takes the slot. All zeros is nobody. A plain value that never grows.
 */
typedef struct sj_peer {
    uint32_t slot; /**< Below max_clients, so it can index your own array of players. */
    uint32_t generation;
} sj_peer;

/** Who a client is. Allocated by the library. */
typedef struct sj_identity {
    uint64_t client_id;
    sj_address address; /**< Where it is now. Zeros for a local player. */
    uint8_t user_data[SJ_USER_DATA_SIZE];
} sj_identity;

/** Why a connection, or an attempt at one, ended. */
typedef enum sj_reason SJ_INT_ {
    SJ_REASON_NONE = 0,
    SJ_REASON_CLOSED = 1,         /**< This end disconnected, or its server stopped. */
    SJ_REASON_CLOSED_BY_PEER = 2, /**< The other end said goodbye. */
    SJ_REASON_TIMED_OUT = 3,      /**< Either end was silent for the token's timeout. */
    SJ_REASON_REPLACED = 17,      /**< On a server: the same id has connected with a newer token. */

    /* Clients only. With several servers in the token, these describe the last one tried. */
    SJ_REASON_DENIED = 4,             /**< Full, or refused by the accept hook or rejoin policy. */
    SJ_REASON_REQUEST_TIMED_OUT = 5,  /**< No server there, or it refused the token: see its log. */
    SJ_REASON_RESPONSE_TIMED_OUT = 6, /**< The server sent a challenge and then nothing. */
    SJ_REASON_TOKEN_INVALID = 7,
    SJ_REASON_TOKEN_EXPIRED = 8,
    SJ_REASON_NO_ROUTE = 9,
    SJ_REASON_TRANSPORT_FAILED = 10,
    SJ_REASON_WRONG_PROTOCOL = 11, /**< The token is for another game, or another schema. */
    SJ_REASON_NO_MEMORY = 16,

    /* With a schema. The last three usually mean that the two ends have different ones. */
    SJ_REASON_CLOSE_TIMED_OUT = 12, /**< This end closed, but not everything was acknowledged. */
    SJ_REASON_MALFORMED_PACKET = 13,
    SJ_REASON_BAD_MESSAGE = 14, /**< Of no known type, or refused by its serialize function. */
    SJ_REASON_DESYNC = 15       /**< A message or fragment that no honest sender could have sent. */
} sj_reason;

/** A few static words for a reason, such as "timed out". Never NULL. */
SJ_API const char *sj_reason_text(sj_reason reason);

/** Ignore kinds that you do not know: later releases may add some. */
typedef enum sj_event_kind SJ_INT_ {
    /** On a server, `data` is the token's user data. */
    SJ_EVENT_CONNECTED = 1,
    /** The last event of a connection, or the only one of a failed attempt. See `reason`. */
    SJ_EVENT_DISCONNECTED = 2,
    /** With no schema, a packet arrived: see `data`, `size` and `sequence`. It may be late, but is
     * no repeat. */
    SJ_EVENT_PAYLOAD = 3,
    /** See `channel`, `type` and `message`; for a block, also `data` and `size`. */
    SJ_EVENT_MESSAGE = 4,
    /**
     * On a channel with SJ_CHANNEL_NOTICES, a message that this end sent, given as above: the other
     * end has it for certain, or did not say so in time. A lost one may have arrived all the same.
     */
    SJ_EVENT_DELIVERED = 5,
    SJ_EVENT_LOST = 6,
    /** One or more broadcasts skipped this client, because its queue on `channel` was full. */
    SJ_EVENT_MISSED_BROADCAST = 7
} sj_event_kind;

/**
 * Allocated by the library. An event, and all that it points to, is borrowed until the next poll,
 * receive or destroy on the object that gave it. Fields that do not apply are zero.
 */
typedef struct sj_event {
    sj_event_kind kind;
    sj_reason reason;
    sj_peer peer;       /**< On a server: whose event this is. */
    uint64_t client_id; /**< On a server: the id in that client's token. */
    /**
     * Puts what is unreliable in order: it grows with each packet that the other end sends, from an
     * arbitrary start and with gaps. For a reliable message, its number on the channel, from 0.
     */
    uint64_t sequence;
    const void *data;
    size_t size;
    const sj_identity *identity; /**< On a server. It is there even after the client has left. */
    const void *message;         /**< The struct of `type`, aligned for any use. */
    uint32_t channel;
    uint32_t type;
} sj_event;

SJ_END_DECLS

#endif
