/* What udp.c needs from udp_posix.c or udp_windows.c. An int is 0, or the system's error code. */
#ifndef SJ_NET_UDP_SYSTEM_H
#define SJ_NET_UDP_SYSTEM_H

#include "net/udp.h"
#include "net/udp_native.h"

#ifdef _WIN32
typedef SOCKET sj_socket;
#define SJ_SOCKET_CODE(name) WSA##name
#else
#include <errno.h>
typedef int sj_socket;
#define SJ_SOCKET_CODE(name) name
#endif

static inline sj_socket sj_socket_of(const sj_udp *udp)
{
    return (sj_socket)udp->socket;
}

static inline bool sj_socket_set(const sj_udp *udp, int level, int name, int value)
{
    return setsockopt(sj_socket_of(udp), level, name, (const char *)&value, sizeof value) == 0;
}

/* Why the latest socket call on this thread failed. */
int sj_socket_error(void);

/*
 * Makes a non-blocking socket that no child process inherits, for `udp->address`. Even on failure
 * `udp->socket` may be set, and must then be closed.
 */
int sj_socket_create(sj_udp *udp);
void sj_socket_close(const sj_udp *udp);

/* Has every datagram say which address it was sent to. */
int sj_socket_track_local(sj_udp *udp);

/* Sets the traffic class of what is sent. */
int sj_socket_mark(const sj_udp *udp, uint32_t traffic_class);

/* `control` may be NULL, which is cheaper. */
int sj_socket_send(const sj_udp *udp, const sj_datagram *datagram, sj_native_address *to,
                   socklen_t to_size, sj_control *control);

/* The same holds here. Cuts a datagram to `datagram->size` if it is longer, and then sets that. */
int sj_socket_receive(const sj_udp *udp, sj_datagram *datagram, sj_native_address *from,
                      sj_control *control);

/* Works out where a datagram goes, and leaves from. Returns the size of `to`. */
static inline socklen_t sj_socket_address(const sj_udp *udp, const sj_datagram *datagram,
                                          sj_native_address *to, sj_control *control)
{
    control->size = 0;
    if (udp->tracks_local && datagram->local.family != SJ_FAMILY_NONE)
        sj_control_put_source(control, &datagram->local);
    return sj_to_native(&datagram->remote, udp->address.family, to);
}

/* The reverse, for one that has been read. */
static inline void sj_socket_note_addresses(const sj_udp *udp, sj_datagram *datagram,
                                            const sj_native_address *from,
                                            const sj_control *control)
{
    datagram->remote = sj_from_native(from);
    datagram->local =
        udp->tracks_local ? sj_control_destination(control, udp->address.port) : udp->address;
}

/* The sockets are open, though `other` may be NULL, and `max_ns` is an hour at most. */
void sj_socket_wait(const sj_udp *udp, const sj_udp *other, uint64_t max_ns);

#endif
