/** Carries datagrams over something other than a UDP socket, such as a platform's relay. */
#ifndef SANJURO_TRANSPORT_H
#define SANJURO_TRANSPORT_H

#include "address.h"

SJ_BEGIN_DECLS

/** The most application bytes in one packet. */
#define SJ_MAX_PAYLOAD_SIZE 1200
/** The largest datagram sent or accepted. With IPv6 and UDP headers it is 1273 bytes. */
#define SJ_MAX_DATAGRAM_SIZE 1225

/** A callback borrows it until it returns. It never grows. */
typedef struct sj_datagram {
    uint8_t *data;
    size_t size;
    sj_address remote;
    /** This machine's side of the exchange, or zeros where that is unknown or does not matter. */
    sj_address local;
} sj_datagram;

/**
 * A transport may lose, repeat and reorder datagrams, and what it carries is already encrypted.
 * Neither callback may block, or call the client or server that is using it. The struct is copied;
 * `context` must outlive its user.
 */
typedef struct sj_transport {
    size_t size;
    void *context;
    /**
     * Sends to `datagram->remote`. Any failure counts as loss, except that a client skips a server
     * whose first datagram gives SJ_ERR_NO_ROUTE.
     */
    sj_result (*send)(void *context, const sj_datagram *datagram, uint64_t now);
    /**
     * Copies one waiting datagram into `data`, whose room is `size`, and sets `size`, `remote` and
     * optionally `local`. Cut a longer one to the room: it is then counted as too large. Returns
     * SJ_OK, SJ_ERR_EMPTY if none is waiting, or anything else if the transport is broken.
     */
    sj_result (*receive)(void *context, sj_datagram *datagram, uint64_t now);
} sj_transport;

SJ_END_DECLS

#endif
