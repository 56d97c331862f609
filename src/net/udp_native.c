#include "net/udp_native.h"

#include "base/address.h"

#ifdef _WIN32
typedef WSACMSGHDR control_header;
/* Written out, since mingw-w64's macros for these mix signed and unsigned. */
#define CONTROL_LENGTH(size) (sizeof(WSACMSGHDR) + (size))
#define CONTROL_SPACE(size) CONTROL_LENGTH(((size) + sizeof(size_t) - 1) & ~(sizeof(size_t) - 1))
#define SOURCE_FIELD ipi_addr
#else
typedef struct cmsghdr control_header;
#define CONTROL_LENGTH(size) CMSG_LEN(size)
#define CONTROL_SPACE(size) CMSG_SPACE(size)
#define SOURCE_FIELD ipi_spec_dst
#endif

static sj_address from_ipv4(const void *host, uint16_t port)
{
    sj_address address = {.port = port, .family = SJ_FAMILY_IPV4};
    memcpy(address.host, host, 4);
    return address;
}

static sj_address from_ipv6(const uint8_t host[16], uint16_t port)
{
    if (sj_is_mapped(host)) return from_ipv4(host + SJ_MAPPED_PREFIX_SIZE, port);
    sj_address address = {.port = port, .family = SJ_FAMILY_IPV6};
    memcpy(address.host, host, 16);
    return address;
}

socklen_t sj_to_native(const sj_address *address, uint16_t socket_family, sj_native_address *out)
{
    if (socket_family == SJ_FAMILY_IPV4) {
        out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(address->port)};
        memcpy(&out->v4.sin_addr, address->host, 4);
        return sizeof out->v4;
    }
    out->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(address->port)};
    uint8_t *host = out->v6.sin6_addr.s6_addr;
    if (address->family == SJ_FAMILY_IPV6) {
        memcpy(host, address->host, 16);
    } else {
        memcpy(&out->v6.sin6_addr, SJ_MAPPED_PREFIX, SJ_MAPPED_PREFIX_SIZE);
        memcpy(host + SJ_MAPPED_PREFIX_SIZE, address->host, 4);
    }
    return sizeof out->v6;
}

sj_address sj_from_native(const sj_native_address *in)
{
    if (in->any.sa_family == AF_INET) return from_ipv4(&in->v4.sin_addr, ntohs(in->v4.sin_port));
    return from_ipv6(in->v6.sin6_addr.s6_addr, ntohs(in->v6.sin6_port));
}

void sj_control_put(sj_control *control, int level, int type, const void *data, size_t size)
{
    control_header header = {
        .cmsg_len = (uint16_t)CONTROL_LENGTH(size), .cmsg_level = level, .cmsg_type = type};
    memset(control->bytes + control->size, 0, CONTROL_SPACE(size));
    memcpy(control->bytes + control->size, &header, sizeof header);
    memcpy(control->bytes + control->size + CONTROL_LENGTH(0), data, size);
    control->size += CONTROL_SPACE(size);
}

/* By the datagram's family and not the socket's: only Linux takes a mapped address here. */
void sj_control_put_source(sj_control *control, const sj_address *local)
{
    if (local->family == SJ_FAMILY_IPV4) {
        struct in_pktinfo info = {0};
        memcpy(&info.SOURCE_FIELD, local->host, 4);
        sj_control_put(control, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
    } else {
        struct in6_pktinfo info = {0};
        memcpy(&info.ipi6_addr, local->host, 16);
        sj_control_put(control, IPPROTO_IPV6, IPV6_PKTINFO, &info, sizeof info);
    }
}

/* The data of the first such message that has at least `size` bytes of it, or NULL. */
static const uint8_t *find(const sj_control *control, int level, int type, size_t size)
{
    control_header header;
    for (size_t at = 0; at + CONTROL_LENGTH(size) <= control->size;
         at += CONTROL_SPACE(header.cmsg_len - CONTROL_LENGTH(0))) {
        memcpy(&header, control->bytes + at, sizeof header);
        if (header.cmsg_len < CONTROL_LENGTH(0) || header.cmsg_len > control->size - at) break;
        if (header.cmsg_level == level && header.cmsg_type == type &&
            header.cmsg_len >= CONTROL_LENGTH(size))
            return control->bytes + at + CONTROL_LENGTH(0);
    }
    return NULL;
}

sj_address sj_control_destination(const sj_control *control, uint16_t port)
{
    const uint8_t *info = find(control, IPPROTO_IP, IP_PKTINFO, sizeof(struct in_pktinfo));
    if (info) return from_ipv4(info + offsetof(struct in_pktinfo, ipi_addr), port);
    info = find(control, IPPROTO_IPV6, IPV6_PKTINFO, sizeof(struct in6_pktinfo));
    if (info) return from_ipv6(info + offsetof(struct in6_pktinfo, ipi6_addr), port);
    return (sj_address){0};
}
