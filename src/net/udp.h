/* A non-blocking UDP socket. This is the only code that touches one. */
#ifndef SJ_NET_UDP_H
#define SJ_NET_UDP_H

#include <sanjuro/transport.h>

#define SJ_NO_SOCKET (-1)

typedef struct sj_udp {
    intptr_t socket;    /* SJ_NO_SOCKET while closed */
    sj_address address; /* as bound, with the port that was picked */
    bool tracks_local;  /* each datagram says which of this machine's addresses it uses */
    bool segments;      /* the kernel can cut one send into several datagrams */
    bool ipv6_only;
    bool bind_failed; /* and not the making of the socket, if opening failed */
    int last_error;   /* the system's code for the latest failure */
#ifdef _WIN32
    void (*receive_message)(void); /* WSARecvMsg, which has to be asked of each socket */
#endif
} sj_udp;

typedef struct sj_udp_options {
    uint32_t traffic_class; /* the whole byte, of which DSCP is the upper six bits */
    int buffer_bytes;
    bool serving; /* on a wildcard, replies must leave from the address that was contacted */
    bool ipv6_only;
} sj_udp_options;

/*
 * Binds to `address`; unless `ipv6_only`, the IPv6 wildcard takes IPv4 as well, reported as IPv4.
 * Fails with SJ_ERR_NO_ROUTE if the machine lacks the family, and otherwise SJ_ERR_SYSTEM.
 */
sj_result sj_udp_open(sj_udp *udp, const sj_address *address, const sj_udp_options *options,
                      sj_error *error);
void sj_udp_close(sj_udp *udp);

/* The size of the receive buffer that the system granted, or 0 if it does not say. */
uint64_t sj_udp_receive_room(const sj_udp *udp);

/* Whether the socket is open, and of a family that can send to `remote`. */
bool sj_udp_can_reach(const sj_udp *udp, const sj_address *remote);

/* The socket as a transport, which stays valid as `udp` is closed and opened again. */
sj_transport sj_udp_transport(sj_udp *udp);

/* Sleeps until the socket is readable, a signal is caught, or the time is up, even if closed. */
void sj_udp_wait(const sj_udp *udp, uint64_t max_ns);

/* The same for two sockets, of which either may be NULL. */
void sj_udp_wait_either(const sj_udp *a, const sj_udp *b, uint64_t max_ns);

/* Checks and copies a transport of the caller's, given in the config field `field`. */
sj_result sj_transport_load(sj_transport *out, const sj_transport *in, const char *field,
                            sj_error *error);

#endif
