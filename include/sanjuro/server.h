/**
 * A game server. Each tick:
 *
 *     sj_server_receive(server, sj_now());
 *     for (const sj_event *e; (e = sj_server_poll(server));) handle(e);
 *     sj_server_flush(server);
 */
#ifndef SANJURO_SERVER_H
#define SANJURO_SERVER_H

#include "counters.h"
#include "event.h"
#include "schema.h"
#include "simulator.h"
#include "status.h"
#include "token.h"
#include "transport.h"

SJ_BEGIN_DECLS

typedef struct sj_server sj_server;

/**
 * Decides whether to seat a client that has proved its token and its address. On false the client
 * is told "denied". `who` is borrowed until the hook returns. It runs inside sj_server_receive(),
 * at most once a second for a token that it refuses.
 */
typedef bool (*sj_accept_fn)(void *context, const sj_identity *who);

/** Bits of sj_server_config.flags. */
enum {
    /**
     * A connection follows its client to a new port or address, on a packet that authenticates and
     * is the newest yet. Whoever can race a client's packets can then divert what the server sends
     * it, until its next one; and a client can aim that traffic at an address that it forges.
     */
    SJ_SERVER_ALLOW_REBIND = 1
};

/** Values of sj_server_config.rejoin: what becomes of a token for an id that is still connected. */
enum {
    /** It gets no answer until the old connection has timed out, as with netcode. */
    SJ_REJOIN_WAIT = 0,
    /** It is denied at once. */
    SJ_REJOIN_REFUSE = 1,
    /**
     * If it expires later than the old connection's token, then once it has passed the challenge
     * and the accept hook, that connection ends with SJ_REASON_REPLACED. Any other is denied at
     * once. So give all tokens one lifetime; one that never expires is never replaced.
     */
    SJ_REJOIN_REPLACE = 2
};

typedef struct sj_server_config {
    uint32_t size;
    /** Default 256, at most 1,048,576. */
    uint32_t max_clients;
    /** Must match the tokens'. */
    uint64_t protocol_id;
    /** How many addresses `public_addresses` holds: at most SJ_TOKEN_MAX_SERVERS. */
    uint32_t public_address_count;
    /**
     * Seconds that your backend's tokens live. Default 30. A server cannot know which tokens were
     * used before it started, so it refuses those that expire sooner than this after its start.
     */
    uint32_t token_lifetime_seconds;
    /**
     * How many unexpired tokens are remembered; with that many, new ones are refused. Default: 8
     * for each client, and at least 2048.
     */
    uint32_t token_history_size;
    /** How many bad connection requests a second are worth decrypting. Default 20,000. */
    uint32_t bad_requests_per_second;
    /** The most datagrams that one receive reads. Default: 8 for each client, at least 4096. */
    uint32_t datagrams_per_receive;
    /** Marks outgoing datagrams, 0 to 63. 46 asks for expedited forwarding. */
    uint32_t dscp;
    /** SJ_SERVER_ bits. Default: none. */
    uint32_t flags;
    /** Default SJ_REJOIN_WAIT. */
    uint32_t rejoin;
    /** SJ_KEY_SIZE bytes, shared with the backend. Required. */
    const uint8_t *private_key;
    /**
     * Where to listen. Required. `[::]:PORT` takes IPv4 and IPv6. Port 0 picks a free port: see
     * sj_server_address(). With a `transport` this is only the server's name for itself.
     */
    const char *bind_address;
    /**
     * The addresses that tokens may name for this server; port 0 stands for the bound port.
     * Default: the address on this machine that the client's request reached.
     */
    const char *const *public_addresses;
    /** Default: a UDP socket. */
    const sj_transport *transport;
    /** Default: malloc and free. */
    const sj_allocator *allocator;
    /** Handed to the three functions below, and to serialize functions by sj_stream_context(). */
    void *context;
    sj_log_fn log;
    /** Default: the system's. */
    sj_wall_clock_fn wall_clock;
    /** Default: accept every valid token. */
    sj_accept_fn accept;
    /** With one, connections carry messages. Default: they carry bare payloads. */
    const sj_schema *schema;
    /** SJ_KEY_SIZE bytes: tokens under this key are accepted too. See sj_server_set_keys(). */
    const uint8_t *previous_private_key;
    /** Must be NULL. It takes the place of padding on 32-bit systems. */
    const void *reserved;
} sj_server_config;

/**
 * Binds and starts a server. `*server` is NULL on failure.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 * @retval SJ_ERR_SYSTEM  The socket could not be opened; `error` says why, such as a busy port.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_server_create(const sj_server_config *config, sj_server **server,
                                  sj_error *error);

/** Stops the server, wipes its keys and frees it. Accepts NULL. */
SJ_API void sj_server_destroy(sj_server *server);

/**
 * Disconnects every client, telling each at once, and ignores datagrams until sj_server_start().
 * The socket stays open, and used tokens stay used.
 */
SJ_API sj_result sj_server_stop(sj_server *server);

/** Starts a stopped server, or restarts a running one, as new for `token_lifetime_seconds`. */
SJ_API sj_result sj_server_start(sj_server *server);

/** True from create or start until stop. */
SJ_API bool sj_server_is_running(const sj_server *server);

/**
 * Replaces both keys, and wipes the old ones. `previous_private_key` may be NULL. No connection
 * ends, a client that has had its challenge still gets in, and used tokens stay used.
 *
 * To rotate with nobody refused, give every server the new key and the old, then give the backend
 * the new one, and drop the old a token lifetime later. With two keys, a request that the first
 * does not open counts twice against `bad_requests_per_second` if it turns out bad.
 */
SJ_API sj_result sj_server_set_keys(sj_server *server, const uint8_t private_key[SJ_KEY_SIZE],
                                    const uint8_t *previous_private_key);

/**
 * Reads waiting datagrams, up to `datagrams_per_receive`, and runs timers. It never blocks. A `now`
 * earlier than the last counts as the last. Events not yet polled are kept, up to 256 payloads for
 * each client. Going without it for a token's timeout ends that connection.
 *
 * @retval SJ_ERR_SYSTEM  The transport failed. Timers still ran, and a UDP socket is opened again
 *                        at most once a second.
 */
SJ_API sj_result sj_server_receive(sj_server *server, uint64_t now);

/**
 * Keeps every connection up while the game cannot tick, as when it loads a level. Call it from the
 * loader's progress callback, or from another thread that has the server to itself meanwhile, and
 * on which the config's functions then run. Call it every 50 ms or so, since the socket must hold
 * all that arrives in between. It is up to 16 receives and a flush, except that the event last
 * polled stays valid. What arrives waits to be polled; reliable senders are slowed once their
 * queues are full. A voice link and the fleet helpers need their own updates meanwhile.
 */
SJ_API sj_result sj_server_keep_alive(sj_server *server, uint64_t now);

/** The next event, or NULL. It is borrowed until the next poll, receive or destroy. */
SJ_API const sj_event *sj_server_poll(sj_server *server);

/** Seals and sends everything queued. Handshakes need it too, so call it after each receive. */
SJ_API sj_result sj_server_flush(sj_server *server);

/**
 * Queues a message: `message` points to the struct of `type`, or is NULL if that has none. Nothing
 * is queued on failure, and the connection stays up. The log says why a message is not allowed.
 *
 * @retval SJ_ERR_FULL         The channel has no room now. Try again next tick.
 * @retval SJ_ERR_TOO_LARGE    It could never fit `max_packet_size` or the channel's budget.
 * @retval SJ_ERR_BAD_MESSAGE  Its serialize function refused it, such as for a value out of range.
 * @retval SJ_ERR_GONE         `peer` has left or is being closed.
 * @retval SJ_ERR_ARGUMENT     The schema does not allow it.
 * @retval SJ_ERR_STATE        The server has no schema.
 * @retval SJ_ERR_MEMORY
 */
SJ_API sj_result sj_server_send(sj_server *server, sj_peer peer, uint32_t channel, uint32_t type,
                                const void *message);

/**
 * The same for a type that carries a block, of 1 to `max_block_size` bytes. On a reliable channel
 * it holds up later messages until it has arrived; on an unreliable one it must fit
 * `max_packet_size`.
 */
SJ_API sj_result sj_server_send_block(sj_server *server, sj_peer peer, uint32_t channel,
                                      uint32_t type, const void *message, const void *data,
                                      size_t size);

/**
 * Serializes once, and queues that one copy for every client. One whose queue is full does not hold
 * up the rest: it is skipped, it gets SJ_EVENT_MISSED_BROADCAST, and the result is SJ_ERR_PARTIAL.
 */
SJ_API sj_result sj_server_broadcast(sj_server *server, uint32_t channel, uint32_t type,
                                     const void *message);
SJ_API sj_result sj_server_broadcast_block(sj_server *server, uint32_t channel, uint32_t type,
                                           const void *message, const void *data, size_t size);

/**
 * Puts back the SJ_EVENT_MESSAGE just polled, and holds that client's channel until the next
 * receive. A reliable sender is slowed once the queue fills; other channels and clients go on.
 *
 * @retval SJ_ERR_STATE  The last event was not a message.
 * @retval SJ_ERR_GONE   Its sender has left, so it cannot wait.
 */
SJ_API sj_result sj_server_defer(sj_server *server);

/**
 * With no schema, queues one packet, which may be lost or reordered. It leaves at the next flush,
 * or sooner once a batch is full.
 *
 * @retval SJ_ERR_TOO_LARGE  `size` is above SJ_MAX_PAYLOAD_SIZE.
 * @retval SJ_ERR_ARGUMENT   `size` is 0.
 * @retval SJ_ERR_GONE       `peer` has left.
 * @retval SJ_ERR_FULL       `peer` is a local player that is 256 packets behind.
 * @retval SJ_ERR_STATE      The server has a schema.
 */
SJ_API sj_result sj_server_send_payload(sj_server *server, sj_peer peer, const void *data,
                                        size_t size);

/** Queues the packet for every client. SJ_ERR_PARTIAL if a local player had no room. */
SJ_API sj_result sj_server_broadcast_payload(sj_server *server, const void *data, size_t size);

/**
 * Ends a connection now, discarding queued messages. The client is told at the next flush, and
 * SJ_EVENT_DISCONNECTED follows.
 *
 * @retval SJ_ERR_GONE  `peer` has left already.
 */
SJ_API sj_result sj_server_disconnect(sj_server *server, sj_peer peer);
SJ_API sj_result sj_server_disconnect_all(sj_server *server);

/**
 * Ends a connection once its queued messages are sent and the reliable ones acknowledged, or else
 * after `within_ns`, as SJ_REASON_CLOSE_TIMED_OUT. Until then nothing more can be sent to it, and
 * its messages still arrive. This is how a kick carries its reason. Broadcasts pass it by, and
 * closing it again can only bring the deadline forward.
 *
 * @retval SJ_ERR_GONE  `peer` has left already.
 */
SJ_API sj_result sj_server_close(sj_server *server, sj_peer peer, uint64_t within_ns);

/**
 * Sleeps until a datagram arrives, sj_server_deadline() passes, a signal is caught, or `max_ns`
 * have gone by. With a transport of your own it cannot see datagrams, so keep `max_ns` short.
 */
SJ_API void sj_server_wait(sj_server *server, uint64_t max_ns);

/** When receive and flush are next due if no datagram arrives first, or SJ_NEVER. */
SJ_API uint64_t sj_server_deadline(const sj_server *server);

/**
 * The socket, to watch for reading in your own poll loop, or -1. Do not read or close it. Ask again
 * after a receive has given SJ_ERR_SYSTEM, and while this gives -1.
 */
SJ_API intptr_t sj_server_socket(const sj_server *server);

/** The bound address, with the port that was picked. Valid until the server is destroyed. */
SJ_API const sj_address *sj_server_address(const sj_server *server);

/** How many slots the server has, and how many are taken. */
SJ_API uint32_t sj_server_max_clients(const sj_server *server);
SJ_API uint32_t sj_server_client_count(const sj_server *server);

/** Gives the client in `slot`, or returns false and leaves `peer` alone. */
SJ_API bool sj_server_peer_at(const sj_server *server, uint32_t slot, sj_peer *peer);

/** The same for the connected client with this id. */
SJ_API bool sj_server_find(const sj_server *server, uint64_t client_id, sj_peer *peer);

/** NULL if `peer` has left. Borrowed until it does. */
SJ_API const sj_identity *sj_server_identity(const sj_server *server, sj_peer peer);

/**
 * Fills in `status`, whose `size` you set.
 *
 * @retval SJ_ERR_ARGUMENT  There is no such channel.
 * @retval SJ_ERR_GONE      `peer` has left.
 * @retval SJ_ERR_STATE     The server has no schema.
 */
SJ_API sj_result sj_server_channel_status(const sj_server *server, sj_peer peer, uint32_t channel,
                                          sj_channel_status *status);
SJ_API sj_result sj_server_link_status(const sj_server *server, sj_peer peer,
                                       sj_link_status *status);

/** Totals since the server was created. */
SJ_API uint64_t sj_server_counter(const sj_server *server, sj_counter counter);
SJ_API uint64_t sj_server_drops(const sj_server *server, sj_drop drop);

/**
 * Delays, loses and repeats the datagrams that this server sends, to try a game on a bad link. They
 * share one link, and leave at the first flush after they are due. NULL turns it off. Local players
 * are not affected.
 *
 * @retval SJ_ERR_CONFIG  `error` names the field.
 */
SJ_API sj_result sj_server_simulate(sj_server *server, const sj_conditions *conditions,
                                    sj_error *error);

SJ_END_DECLS

#endif
