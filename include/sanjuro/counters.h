/** What clients and servers count: traffic, and each reason for dropping a datagram. */
#ifndef SANJURO_COUNTERS_H
#define SANJURO_COUNTERS_H

#include "core.h"

SJ_BEGIN_DECLS

typedef enum sj_counter SJ_INT_ {
    SJ_COUNTER_DATAGRAMS_SENT = 0,
    SJ_COUNTER_DATAGRAMS_RECEIVED = 1, /**< Dropped ones included. */
    SJ_COUNTER_BYTES_SENT = 2,         /**< Without IP and UDP headers. */
    SJ_COUNTER_BYTES_RECEIVED = 3,
    SJ_COUNTER_CONNECTIONS = 4, /**< Connections ever made. */
    SJ_COUNTER_SEND_FAILURES = 5,
    SJ_COUNTER_REBINDS = 6 /**< Times that a connection has followed its client to a new address. */
} sj_counter;

/** A static name such as "datagrams_sent", or NULL past the last counter. */
SJ_API const char *sj_counter_name(sj_counter counter);

typedef enum sj_drop SJ_INT_ {
    SJ_DROP_NONE = 0,

    /* Any packet. */
    SJ_DROP_BAD_SIZE = 1,       /**< Too short or too long for its type. */
    SJ_DROP_BAD_HEADER = 2,     /**< No such type, not for this end, or a bad sequence length. */
    SJ_DROP_UNKNOWN_SOURCE = 3, /**< From an address with no connection or handshake. */
    SJ_DROP_REPLAYED = 4,       /**< Seen before, or too old to tell. */
    SJ_DROP_FORGED = 5,         /**< Does not authenticate. */
    SJ_DROP_WRONG_STATE = 6,    /**< Makes no sense at this stage, or the server is stopped. */
    SJ_DROP_QUEUE_FULL = 7,     /**< The application has too much still to poll. */
    SJ_DROP_NO_MEMORY = 8,
    SJ_DROP_OVERTAKEN = 29, /**< Held a message for a newest-only channel that has a newer one. */
    SJ_DROP_MALFORMED = 27, /**< Authentic, but against the schema. It ends the connection. */
    SJ_DROP_SPARE_GOODBYE = 26, /**< Harmless: a goodbye is sent several times. */

    /* Why a server refused a client. Each of these is also logged. */
    SJ_DROP_WRONG_VERSION = 9,
    SJ_DROP_WRONG_PROTOCOL = 10,
    SJ_DROP_WRONG_SCHEMA = 28, /**< The same game, by sj_schema_protocol_id(), but another build. */
    SJ_DROP_TOKEN_EXPIRED = 11,
    SJ_DROP_TOKEN_PREDATES_START = 12,
    SJ_DROP_TOKEN_WRONG_KEY = 13,
    SJ_DROP_TOKEN_MALFORMED = 14,
    SJ_DROP_TOKEN_WRONG_SERVER = 15,
    SJ_DROP_TOKEN_USED = 16,     /**< It has opened a connection already. */
    SJ_DROP_TOKEN_CLAIMED = 17,  /**< Another address presented it first. */
    SJ_DROP_ADDRESS_IN_USE = 18, /**< A connected client has that address. */
    SJ_DROP_CLIENT_ID_IN_USE = 19,
    SJ_DROP_HISTORY_FULL = 20,
    SJ_DROP_HANDSHAKES_FULL = 21,
    SJ_DROP_THROTTLED = 22, /**< Not examined: bad requests have used up their share of time. */
    SJ_DROP_BAD_CHALLENGE = 23,
    SJ_DROP_SERVER_FULL = 24, /**< The client is told "denied". */
    SJ_DROP_NOT_ACCEPTED = 25 /**< By the accept hook. The client is told "denied". */
} sj_drop;

/** A static name such as "token_expired", or NULL past the last reason. */
SJ_API const char *sj_drop_name(sj_drop drop);

SJ_END_DECLS

#endif
