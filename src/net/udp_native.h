/* Addresses and control messages in the forms that socket calls take, which systems agree on. */
#ifndef SJ_NET_UDP_NATIVE_H
#define SJ_NET_UDP_NATIVE_H

#include <sanjuro/address.h>

#ifdef _WIN32
#include "base/win32.h"
#else
#include <netinet/in.h>
#include <sys/socket.h>
#endif

typedef union sj_native_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} sj_native_address;

/* Maps an IPv4 address for an IPv6 socket. Returns the size of what it wrote. */
socklen_t sj_to_native(const sj_address *address, uint16_t socket_family, sj_native_address *out);

/* A mapped address comes back as IPv4. */
sj_address sj_from_native(const sj_native_address *in);

/* The control messages that go with one datagram. */
typedef struct sj_control {
    size_t size; /* of `bytes` in use; being first, it also aligns them */
    uint8_t bytes[96];
} sj_control;

/* There is room for a source and one small message more. Its `size` starts as 0. */
void sj_control_put(sj_control *control, int level, int type, const void *data, size_t size);

/* Asks that the datagram leave from `local`. */
void sj_control_put_source(sj_control *control, const sj_address *local);

/* The address that a datagram was sent to, with `port`; or zeros if the system did not say. */
sj_address sj_control_destination(const sj_control *control, uint16_t port);

#endif
