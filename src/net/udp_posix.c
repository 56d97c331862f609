#include "net/udp_system.h"

#include "base/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static int outcome(bool succeeded)
{
    return succeeded ? 0 : errno;
}

int sj_socket_error(void)
{
    return errno;
}

int sj_socket_create(sj_udp *udp)
{
    int type = SOCK_DGRAM;
#ifdef SOCK_CLOEXEC
    type |= SOCK_CLOEXEC; /* At once, as another thread may fork before the flag is set below. */
#endif
    int fd = socket(udp->address.family == SJ_FAMILY_IPV6 ? AF_INET6 : AF_INET, type, IPPROTO_UDP);
    udp->socket = fd;
    return outcome(fd >= 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0 &&
                   fcntl(fd, F_SETFD, FD_CLOEXEC) == 0);
}

void sj_socket_close(const sj_udp *udp)
{
    close(sj_socket_of(udp));
}

int sj_socket_track_local(sj_udp *udp)
{
    return outcome(udp->address.family == SJ_FAMILY_IPV6
                       ? sj_socket_set(udp, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
                       : sj_socket_set(udp, IPPROTO_IP, IP_PKTINFO, 1));
}

int sj_socket_mark(const sj_udp *udp, uint32_t traffic_class)
{
    /* A dual-stack socket needs both, but not every system lets it have the IPv4 one. */
    bool marked = sj_socket_set(udp, IPPROTO_IP, IP_TOS, (int)traffic_class);
    if (udp->address.family == SJ_FAMILY_IPV6)
        marked = sj_socket_set(udp, IPPROTO_IPV6, IPV6_TCLASS, (int)traffic_class);
    return outcome(marked);
}

static struct msghdr message_of(struct iovec *part, sj_native_address *peer, socklen_t peer_size,
                                sj_control *control, size_t control_size)
{
    return (struct msghdr){.msg_name = peer,
                           .msg_namelen = peer_size,
                           .msg_iov = part,
                           .msg_iovlen = 1,
                           .msg_control = control->bytes,
                           .msg_controllen = (socklen_t)control_size};
}

int sj_socket_send(const sj_udp *udp, const sj_datagram *datagram, sj_native_address *to,
                   socklen_t to_size, sj_control *control)
{
    int fd = sj_socket_of(udp);
    if (!control)
        return outcome(sendto(fd, datagram->data, datagram->size, 0, &to->any, to_size) >= 0);
    struct iovec part = {datagram->data, datagram->size};
    struct msghdr message = message_of(&part, to, to_size, control, control->size);
    return outcome(sendmsg(fd, &message, 0) >= 0);
}

int sj_socket_receive(const sj_udp *udp, sj_datagram *datagram, sj_native_address *from,
                      sj_control *control)
{
    int fd = sj_socket_of(udp);
    socklen_t from_size = sizeof *from;
    ssize_t size;
    if (control) {
        struct iovec part = {datagram->data, datagram->size};
        struct msghdr message = message_of(&part, from, from_size, control, sizeof control->bytes);
        size = recvmsg(fd, &message, 0);
        control->size = message.msg_controllen;
    } else {
        size = recvfrom(fd, datagram->data, datagram->size, 0, &from->any, &from_size);
    }
    if (size >= 0) datagram->size = (size_t)size;
    return outcome(size >= 0);
}

void sj_socket_wait(const sj_udp *udp, const sj_udp *other, uint64_t max_ns)
{
    struct pollfd watch[] = {{.fd = sj_socket_of(udp), .events = POLLIN},
                             {.fd = sj_socket_of(other ? other : udp), .events = POLLIN}};
#ifdef __linux__
    struct timespec span = {(time_t)(max_ns / SJ_SECOND), (long)(max_ns % SJ_SECOND)};
    ppoll(watch, other ? 2 : 1, &span, NULL);
#else
    poll(watch, other ? 2 : 1, sj_milliseconds_up(max_ns));
#endif
}
