#include "net/udp.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/error.h"
#include "net/udp_system.h"

#include <errno.h>
#ifdef __linux__
#include <netinet/udp.h>
#endif

#define SMALLEST_BUFFER (64 * 1024)
/* Reports of earlier sends that one receive will read past. */
#define PASSING_ERROR_LIMIT 64
#define LONGEST_WAIT (3600 * SJ_SECOND)

/* Some systems refuse a size that others would clamp. */
static void set_buffer(const sj_udp *udp, int name, int bytes)
{
    while (!sj_socket_set(udp, SOL_SOCKET, name, bytes) && bytes > SMALLEST_BUFFER)
        bytes /= 2;
}

/* This and the next return 0, or the system's error code. */
static int configure(sj_udp *udp, const sj_udp_options *options)
{
    if (udp->address.family == SJ_FAMILY_IPV6 &&
        !sj_socket_set(udp, IPPROTO_IPV6, IPV6_V6ONLY, options->ipv6_only))
        return sj_socket_error();
    set_buffer(udp, SO_RCVBUF, options->buffer_bytes);
    set_buffer(udp, SO_SNDBUF, options->buffer_bytes);
#ifdef SO_RCVBUFFORCE
    /* With CAP_NET_ADMIN, Linux lets a server have more than its cap, which is small by default. */
    if (options->serving) sj_socket_set(udp, SOL_SOCKET, SO_RCVBUFFORCE, options->buffer_bytes);
#endif
#if defined(UDP_SEGMENT) && !defined(SJ_NO_UDP_SEGMENT)
    udp->segments = sj_socket_set(udp, IPPROTO_UDP, UDP_SEGMENT, 0);
#endif
    int code = options->traffic_class ? sj_socket_mark(udp, options->traffic_class) : 0;
    return code == 0 && udp->tracks_local ? sj_socket_track_local(udp) : code;
}

static int take_port(sj_udp *udp)
{
    sj_native_address native;
    socklen_t size = sj_to_native(&udp->address, udp->address.family, &native);
    udp->bind_failed = bind(sj_socket_of(udp), &native.any, size) != 0 ||
                       getsockname(sj_socket_of(udp), &native.any, &size) != 0;
    if (udp->bind_failed) return sj_socket_error();
    udp->address.port = sj_from_native(&native).port;
    return 0;
}

static sj_result explain_open_failure(const sj_udp *udp, sj_error *error)
{
    char buffer[128];
    int code = udp->last_error;
    const char *cause = sj_errno_text(code, buffer, sizeof buffer);
    if (code == SJ_SOCKET_CODE(EADDRINUSE)) cause = "the port is already in use";
    if (code == SJ_SOCKET_CODE(EADDRNOTAVAIL)) cause = "this machine does not have that address";
#ifdef _WIN32
    /* No port needs privilege there: this is how it guards one that is held exclusively. */
    if (code == WSAEACCES && udp->bind_failed) cause = "the port is already in use, or reserved";
#endif
    return sj_fail(error, code == SJ_SOCKET_CODE(EAFNOSUPPORT) ? SJ_ERR_NO_ROUTE : SJ_ERR_SYSTEM,
                   "cannot bind %s: %s", SJ_ADDRESS_TEXT(&udp->address), cause);
}

sj_result sj_udp_open(sj_udp *udp, const sj_address *address, const sj_udp_options *options,
                      sj_error *error)
{
    *udp = (sj_udp){
        .socket = SJ_NO_SOCKET,
        .address = *address,
        .ipv6_only = options->ipv6_only,
        .tracks_local = options->serving && sj_address_classify(address) == SJ_SCOPE_WILDCARD,
    };
    int code = sj_socket_create(udp);
    if (code == 0) code = configure(udp, options);
    if (code == 0) code = take_port(udp);
    if (code == 0) return SJ_OK;
    udp->last_error = code;
    sj_result result = explain_open_failure(udp, error);
    sj_udp_close(udp);
    return result;
}

void sj_udp_close(sj_udp *udp)
{
    if (udp->socket != SJ_NO_SOCKET) sj_socket_close(udp);
    udp->socket = SJ_NO_SOCKET;
    udp->address = (sj_address){0};
    udp->segments = false;
}

uint64_t sj_udp_receive_room(const sj_udp *udp)
{
    int bytes = 0;
    socklen_t size = sizeof bytes;
    bool known = udp->socket != SJ_NO_SOCKET &&
                 getsockopt(sj_socket_of(udp), SOL_SOCKET, SO_RCVBUF, (char *)&bytes, &size) == 0;
    return known && bytes > 0 ? (uint64_t)bytes : 0;
}

bool sj_udp_can_reach(const sj_udp *udp, const sj_address *remote)
{
    if (udp->socket == SJ_NO_SOCKET) return false;
    return udp->address.family == remote->family ||
           (udp->address.family == SJ_FAMILY_IPV6 && !udp->ipv6_only &&
            sj_address_classify(&udp->address) == SJ_SCOPE_WILDCARD);
}

static sj_result send_failure(sj_udp *udp, int code)
{
    udp->last_error = code;
    switch (code) {
    case SJ_SOCKET_CODE(EWOULDBLOCK):
    case SJ_SOCKET_CODE(ENOBUFS):
    case SJ_SOCKET_CODE(EINTR): return SJ_ERR_FULL;
    case SJ_SOCKET_CODE(ENETUNREACH):
    case SJ_SOCKET_CODE(EHOSTUNREACH):
    case SJ_SOCKET_CODE(EADDRNOTAVAIL):
    case SJ_SOCKET_CODE(EAFNOSUPPORT):
    case SJ_SOCKET_CODE(ENETDOWN):
    /* How Linux refuses to send from a loopback address to the outside. */
    case SJ_SOCKET_CODE(EINVAL): return SJ_ERR_NO_ROUTE;
    default: return SJ_ERR_SYSTEM;
    }
}

static sj_result udp_send(void *context, const sj_datagram *datagram, uint64_t now)
{
    (void)now;
    sj_udp *udp = context;
    if (!sj_udp_can_reach(udp, &datagram->remote))
        return send_failure(udp, SJ_SOCKET_CODE(EAFNOSUPPORT));
    sj_native_address to;
    sj_control control;
    socklen_t to_size = sj_socket_address(udp, datagram, &to, &control);
    int code = sj_socket_send(udp, datagram, &to, to_size, control.size ? &control : NULL);
    return code == 0 ? SJ_OK : send_failure(udp, code);
}

/* Control messages cost time, so they are read only where the destination is wanted. */
static int read_datagram(const sj_udp *udp, sj_datagram *datagram)
{
    sj_native_address from = {0};
    sj_control control;
    int code = sj_socket_receive(udp, datagram, &from, udp->tracks_local ? &control : NULL);
    if (code == 0) sj_socket_note_addresses(udp, datagram, &from, &control);
    return code;
}

/* An ICMP message about an earlier send, which anyone can forge; a signal; or a brief shortage. */
static bool is_passing(int code)
{
    return code == SJ_SOCKET_CODE(ECONNREFUSED) || code == SJ_SOCKET_CODE(ECONNRESET) ||
           code == SJ_SOCKET_CODE(ENETRESET) || code == SJ_SOCKET_CODE(EHOSTUNREACH) ||
           code == SJ_SOCKET_CODE(ENETUNREACH) || code == SJ_SOCKET_CODE(EINTR) ||
           code == SJ_SOCKET_CODE(ENOBUFS) || code == ENOMEM;
}

static sj_result udp_receive(void *context, sj_datagram *datagram, uint64_t now)
{
    (void)now;
    sj_udp *udp = context;
    for (int tries = 0; udp->socket != SJ_NO_SOCKET && tries < PASSING_ERROR_LIMIT; tries++) {
        int code = read_datagram(udp, datagram);
        if (code == 0) return SJ_OK;
        if (code == SJ_SOCKET_CODE(EWOULDBLOCK)) break;
        if (!is_passing(code)) {
            udp->last_error = code;
            return SJ_ERR_SYSTEM;
        }
    }
    return SJ_ERR_EMPTY;
}

sj_transport sj_udp_transport(sj_udp *udp)
{
    return (sj_transport){sizeof(sj_transport), udp, udp_send, udp_receive};
}

void sj_udp_wait_either(const sj_udp *a, const sj_udp *b, uint64_t max_ns)
{
    max_ns = sj_min(max_ns, LONGEST_WAIT);
    if (a && a->socket == SJ_NO_SOCKET) a = NULL;
    if (b && b->socket == SJ_NO_SOCKET) b = NULL;
    if (a || b)
        sj_socket_wait(a ? a : b, a ? b : NULL, max_ns);
    else
        sj_sleep(max_ns);
}

void sj_udp_wait(const sj_udp *udp, uint64_t max_ns)
{
    sj_udp_wait_either(udp, NULL, max_ns);
}

sj_result sj_transport_load(sj_transport *out, const sj_transport *in, const char *field,
                            sj_error *error)
{
    sj_result result =
        sj_struct_load(out, sizeof *out, in, in->size, SJ_SIZE_THROUGH(sj_transport, receive),
                       "sj_transport", error);
    if (result == SJ_OK && (!out->send || !out->receive))
        result = sj_fail(error, SJ_ERR_CONFIG, "needs both send and receive");
    if (result != SJ_OK) sj_error_prefix(error, field);
    return result;
}
