/* A UDP socket, or the caller's transport in its place, whose failures are logged. */
#ifndef SJ_VOICE_SECURE_VOICE_PORT_H
#define SJ_VOICE_SECURE_VOICE_PORT_H

#include "base/report.h"
#include "net/udp.h"

typedef struct sj_port {
    sj_transport transport;
    sj_udp udp; /* under a transport of the caller's, it has only the address */
    bool own_transport;
    bool broken; /* the last read failed, or no socket could be had since */
    bool roams;  /* set by its owner if nobody depends on its number */
    sj_udp_options options;
    uint64_t reopen_at;
    const sj_report *report;
    uint32_t *busy; /* raised while the transport runs */
    sj_log_gate send_gate, receive_gate;
} sj_port;

/* Leaves it closed: sends fail, and nothing arrives. `port` never moves. */
void sj_port_init(sj_port *port, const sj_report *report, uint32_t *busy);

/* Opens a socket, unless there is a `transport`, which came from the config field `field`. */
sj_result sj_port_open(sj_port *port, const sj_address *address, const sj_udp_options *options,
                       const sj_transport *transport, const char *field, sj_error *error);
void sj_port_close(sj_port *port);

/*
 * After the reads of an update. If the socket has failed, as after a phone's suspend, it opens
 * another at the same address, at most once a second. False while the port is still broken.
 */
bool sj_port_mend(sj_port *port, uint64_t now);

/* When that is next worth calling. */
static inline uint64_t sj_port_due(const sj_port *port)
{
    return port->broken && !port->own_transport ? port->reopen_at : SJ_NEVER;
}

/* The same for a port that only sends, and so would never learn from a read that it has failed. */
bool sj_port_mend_unread(sj_port *port, uint64_t now);

sj_result sj_port_send(sj_port *port, const sj_datagram *datagram, uint64_t now);

/* `datagram` gives the room. False if nothing is waiting, or the port is `broken`. */
bool sj_port_receive(sj_port *port, sj_datagram *datagram, uint64_t now);

/* Sleeps until either is readable, or the time is up. `b` may be NULL. */
void sj_port_wait(const sj_port *a, const sj_port *b, uint64_t max_ns);

static inline bool sj_same_host(const sj_address *a, const sj_address *b)
{
    sj_address other = *b;
    other.port = a->port;
    return sj_address_equal(a, &other);
}

#endif
