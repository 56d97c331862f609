/**
 * A game client. After sj_client_connect(), each tick:
 *
 *     sj_client_receive(client, sj_now());
 *     for (const sj_event *e; (e = sj_client_poll(client));) handle(e);
 *     sj_client_flush(client);
 */
#ifndef SANJURO_CLIENT_H
#define SANJURO_CLIENT_H

#include "server.h"

SJ_BEGIN_DECLS

typedef struct sj_client sj_client;

typedef struct sj_client_config {
    uint32_t size;
    /** Marks outgoing datagrams, 0 to 63. 46 asks for expedited forwarding. */
    uint32_t dscp;
    /** If not zero, a token with another protocol id is refused: see sj_schema_protocol_id(). */
    uint64_t protocol_id;
    /**
     * Pins the local address or port; servers that it cannot reach are skipped. Default: a new port
     * for each token, that reaches the families it lists.
     */
    const char *bind_address;
    /** Default: a UDP socket. */
    const sj_transport *transport;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to `log`, and to serialize functions by sj_stream_context(). */
    void *context;
    sj_log_fn log;
    /** The server's schema, if it has one. */
    const sj_schema *schema;
} sj_client_config;

typedef enum sj_state SJ_INT_ {
    SJ_STATE_ERROR = -1, /**< Lasts until the next connect or disconnect; see sj_client_reason(). */
    SJ_STATE_DISCONNECTED = 0,
    SJ_STATE_CONNECTING = 1,
    SJ_STATE_CONNECTED = 2
} sj_state;

/** The finer states of the netcode protocol, with its numbers. */
typedef enum sj_session_state SJ_INT_ {
    SJ_SESSION_TOKEN_EXPIRED = -6,
    SJ_SESSION_TOKEN_INVALID = -5,
    SJ_SESSION_TIMED_OUT = -4,
    SJ_SESSION_RESPONSE_TIMED_OUT = -3,
    SJ_SESSION_REQUEST_TIMED_OUT = -2,
    SJ_SESSION_DENIED = -1,
    SJ_SESSION_DISCONNECTED = 0,
    SJ_SESSION_REQUESTING = 1,
    SJ_SESSION_RESPONDING = 2,
    SJ_SESSION_CONNECTED = 3
} sj_session_state;

/**
 * Makes a disconnected client. `config` may be NULL for all defaults. `*client` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_SYSTEM  `bind_address` could not be bound; `error` says why.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_client_create(const sj_client_config *config, sj_client **client,
                                  sj_error *error);

/** Disconnects, wipes the keys and frees the client. Accepts NULL. */
SJ_API void sj_client_destroy(sj_client *client);

/**
 * Starts connecting, from any state: a connection in progress is ended and its unread events are
 * discarded. The token's servers are tried in order, from the next receive. SJ_EVENT_CONNECTED
 * follows if one accepts, and SJ_EVENT_DISCONNECTED in the end. A token that did not connect can be
 * tried again, on the same client and from the same address.
 *
 * After these failures the state is SJ_STATE_ERROR, and no event follows:
 * @retval SJ_ERR_FORMAT          The token is malformed.
 * @retval SJ_ERR_TOKEN_USED      The last connection used it. If that is still up, it stays up.
 * @retval SJ_ERR_WRONG_PROTOCOL  `error` says whether it is for another game or another schema.
 * @retval SJ_ERR_SYSTEM          No socket could be opened.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_client_connect(sj_client *client, const uint8_t token[SJ_TOKEN_SIZE],
                                   sj_error *error);

/**
 * FOR DEVELOPMENT ONLY: mints its own token and connects with it, so that no backend is needed.
 * That puts the private key in the client, with which any player could become any other. It logs a
 * warning each time. Fails as sj_token_create() and sj_client_connect() do.
 */
SJ_API sj_result sj_client_connect_insecure_do_not_ship(sj_client *client,
                                                        const sj_token_config *config,
                                                        sj_error *error);

/**
 * Seats a listen server's own player, with no token, socket, encryption or timeout. Both ends get
 * the usual events, and the accept hook is not asked. While they are connected, the client and the
 * server belong to one thread at a time; either may be destroyed first. `user_data` is up to
 * SJ_USER_DATA_SIZE bytes, padded with zeros.
 *
 * @retval SJ_ERR_WRONG_PROTOCOL  The two have different schemas.
 * @retval SJ_ERR_FULL   The server has no free slot.
 * @retval SJ_ERR_STATE  The server is stopped, or `client_id` is connected already.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_client_connect_local(sj_client *client, sj_server *server, uint64_t client_id,
                                         const void *user_data, size_t user_data_size,
                                         sj_error *error);

/**
 * Goes to SJ_STATE_DISCONNECTED from any state. Queued payloads and the goodbye are sent at once;
 * queued messages are discarded.
 */
SJ_API sj_result sj_client_disconnect(sj_client *client);

/** As sj_server_close(). Unless the client is connected, it is sj_client_disconnect(). */
SJ_API sj_result sj_client_close(sj_client *client, uint64_t within_ns);

/**
 * Reads up to 1024 waiting datagrams and runs timers. It never blocks. A `now` earlier than the
 * last counts as the last. Events not yet polled are kept, up to 1024 payloads.
 *
 * @retval SJ_ERR_SYSTEM  The transport failed, which ends the connection.
 */
SJ_API sj_result sj_client_receive(sj_client *client, uint64_t now);

/**
 * As sj_server_keep_alive(), with one receive. Call it several times in each of the token's
 * timeouts. SJ_OK does not say that the connection is still up: sj_client_is_connected() does.
 */
SJ_API sj_result sj_client_keep_alive(sj_client *client, uint64_t now);

/** The next event, or NULL. It is borrowed until the next poll, receive, connect or destroy. */
SJ_API const sj_event *sj_client_poll(sj_client *client);

/** Seals and sends everything queued. The handshake needs it too, so call it after each receive. */
SJ_API sj_result sj_client_flush(sj_client *client);

/** As sj_server_send(), sj_server_send_block() and sj_server_defer(). */
SJ_API sj_result sj_client_send(sj_client *client, uint32_t channel, uint32_t type,
                                const void *message);
SJ_API sj_result sj_client_send_block(sj_client *client, uint32_t channel, uint32_t type,
                                      const void *message, const void *data, size_t size);
SJ_API sj_result sj_client_defer(sj_client *client);

/**
 * With no schema, queues one packet, which may be lost or reordered. It leaves at the next flush,
 * or sooner once a batch is full.
 *
 * @retval SJ_ERR_TOO_LARGE  `size` is above SJ_MAX_PAYLOAD_SIZE.
 * @retval SJ_ERR_ARGUMENT   `size` is 0.
 * @retval SJ_ERR_GONE       The client is not connected.
 * @retval SJ_ERR_FULL       This is a local player, and its server is 256 packets behind.
 * @retval SJ_ERR_STATE      The client has a schema.
 */
SJ_API sj_result sj_client_send_payload(sj_client *client, const void *data, size_t size);

/** As sj_server_wait(). */
SJ_API void sj_client_wait(sj_client *client, uint64_t max_ns);

/** When receive and flush are next due if no datagram arrives first, or SJ_NEVER. */
SJ_API uint64_t sj_client_deadline(const sj_client *client);

/**
 * The socket, to watch for reading in your own poll loop, or -1. Do not read or close it. Each
 * connect may change it.
 */
SJ_API intptr_t sj_client_socket(const sj_client *client);

/** Where the client stands. The second is for code that was written for netcode's states. */
SJ_API sj_state sj_client_state(const sj_client *client);
SJ_API sj_session_state sj_client_session_state(const sj_client *client);

SJ_API bool sj_client_is_connecting(const sj_client *client);
SJ_API bool sj_client_is_connected(const sj_client *client);
/** True in SJ_STATE_ERROR as well. */
SJ_API bool sj_client_is_disconnected(const sj_client *client);
/** True in SJ_STATE_ERROR alone. */
SJ_API bool sj_client_has_failed(const sj_client *client);

/** Why the last connection or attempt ended. SJ_REASON_NONE from the next connect on. */
SJ_API sj_reason sj_client_reason(const sj_client *client);

/** The client's slot on the server, and how many that has. Zero unless connected. */
SJ_API uint32_t sj_client_slot(const sj_client *client);
SJ_API uint32_t sj_client_max_clients(const sj_client *client);

/**
 * The socket's own address, and that of the server being tried or used. Zeros where there is none.
 * The pointers are valid until the client is destroyed, and what they show changes with it.
 */
SJ_API const sj_address *sj_client_address(const sj_client *client);
SJ_API const sj_address *sj_client_server_address(const sj_client *client);

/** As sj_server_channel_status() and sj_server_link_status(). */
SJ_API sj_result sj_client_channel_status(const sj_client *client, uint32_t channel,
                                          sj_channel_status *status);
SJ_API sj_result sj_client_link_status(const sj_client *client, sj_link_status *status);

/** Totals since the client was created. */
SJ_API uint64_t sj_client_counter(const sj_client *client, sj_counter counter);
SJ_API uint64_t sj_client_drops(const sj_client *client, sj_drop drop);

/** As sj_server_simulate(). */
SJ_API sj_result sj_client_simulate(sj_client *client, const sj_conditions *conditions,
                                    sj_error *error);

SJ_END_DECLS

#endif
