#include "net/udp_burst.h"

#ifdef __linux__

#include "net/udp_system.h"

#include <netinet/udp.h>
#include <string.h>

/* As many of the largest datagrams as fit in one IP packet, which is how the kernel takes them. */
#define SEGMENT_LIMIT 53

typedef struct burst {
    struct mmsghdr messages[SJ_UDP_BURST];
    struct iovec parts[SJ_UDP_BURST];
    sj_native_address peers[SJ_UDP_BURST];
    sj_control controls[SJ_UDP_BURST];
} burst;

static void describe(burst *b, size_t i, socklen_t peer_size, size_t control_size)
{
    b->messages[i].msg_hdr = (struct msghdr){.msg_name = &b->peers[i],
                                             .msg_namelen = peer_size,
                                             .msg_iov = &b->parts[i],
                                             .msg_iovlen = 1,
                                             .msg_control = b->controls[i].bytes,
                                             .msg_controllen = (socklen_t)control_size};
}

/* Joins those that the kernel can cut apart again: all of one size, but for a shorter last. */
static size_t join_run(const sj_udp *udp, const sj_datagram *first, size_t count,
                       struct iovec *joined)
{
    *joined = (struct iovec){first->data, first->size};
    size_t run = 1;
    for (; udp->segments && run < count && run < SEGMENT_LIMIT; run++) {
        const sj_datagram *next = &first[run];
        if (memcmp(&next->remote, &first->remote, sizeof first->remote) != 0 ||
            memcmp(&next->local, &first->local, sizeof first->local) != 0 ||
            next[-1].size != first->size || next->size > first->size || next->size == 0 ||
            next->data != first->data + joined->iov_len)
            break;
        joined->iov_len += next->size;
    }
    return run;
}

size_t sj_udp_send_burst(sj_udp *udp, const sj_datagram *datagrams, size_t count)
{
    burst b;
    size_t ends[SJ_UDP_BURST], taken = 0;
    unsigned length = 0;
    for (; length < SJ_UDP_BURST && taken < count; length++) {
        const sj_datagram *first = &datagrams[taken];
        if (!sj_udp_can_reach(udp, &first->remote)) break;
        sj_control *control = &b.controls[length];
        socklen_t peer_size = sj_socket_address(udp, first, &b.peers[length], control);
        size_t run = join_run(udp, first, count - taken, &b.parts[length]);
#ifdef UDP_SEGMENT
        uint16_t segment = (uint16_t)first->size;
        if (run > 1) sj_control_put(control, IPPROTO_UDP, UDP_SEGMENT, &segment, sizeof segment);
#endif
        describe(&b, length, peer_size, control->size);
        ends[length] = taken += run;
    }
    if (taken < 2) return 0; /* sendto is cheaper. */
    int sent = sendmmsg(sj_socket_of(udp), b.messages, length, 0);
    if (sent > 0 && (unsigned)sent <= length) return ends[sent - 1];
    if (errno == EIO) udp->segments = false; /* The network card cannot do it. */
    return 0;
}

size_t sj_udp_receive_burst(const sj_udp *udp, sj_datagram *datagrams, size_t count)
{
    burst b;
    if (udp->socket == SJ_NO_SOCKET) return 0;
    if (count > SJ_UDP_BURST) count = SJ_UDP_BURST;
    for (size_t i = 0; i < count; i++) {
        b.parts[i] = (struct iovec){datagrams[i].data, datagrams[i].size};
        describe(&b, i, sizeof *b.peers, udp->tracks_local ? sizeof b.controls->bytes : 0);
    }
    int result = recvmmsg(sj_socket_of(udp), b.messages, (unsigned)count, 0, NULL);
    size_t received = 0;
    for (; received < count && (int)received < result; received++) {
        datagrams[received].size = b.messages[received].msg_len;
        b.controls[received].size = b.messages[received].msg_hdr.msg_controllen;
        sj_socket_note_addresses(udp, &datagrams[received], &b.peers[received],
                                 &b.controls[received]);
    }
    return received;
}

#else

size_t sj_udp_send_burst(sj_udp *udp, const sj_datagram *datagrams, size_t count)
{
    (void)udp, (void)datagrams, (void)count;
    return 0;
}

size_t sj_udp_receive_burst(const sj_udp *udp, sj_datagram *datagrams, size_t count)
{
    (void)udp, (void)datagrams, (void)count;
    return 0;
}

#endif
