#include "netcode/port.h"

#include "base/address.h"
#include "net/udp_burst.h"

#define BATCH 8
#define READ_ROOM 1300
#define READS_PER_UPDATE 16384
#define SOCKET_BUFFER (4 << 20)

static sj_udp *socket_for(sj_port *port, const sj_address *address)
{
    return &port->sockets[address->family == SJ_FAMILY_IPV6];
}

static void emit(void *context, const sj_datagram *datagrams, size_t count)
{
    sj_port *port = context;
    for (const sj_datagram *datagram = datagrams; datagram < datagrams + count; datagram++) {
        sj_transport socket = sj_udp_transport(socket_for(port, &datagram->remote));
        if (port->config.overridden)
            sj_timeline_add(&port->pending, &port->allocator, datagram, 0);
        else if (socket.send(socket.context, datagram, port->now) == SJ_ERR_NO_ROUTE)
            port->unreachable = datagram->remote;
    }
}

void sj_port_flush(sj_port *port)
{
    sj_outbox_flush(&port->outbox);
    for (const sj_datagram *next; (next = sj_timeline_take(&port->pending, 0));) {
        uint8_t copy[SJ_MAX_DATAGRAM_SIZE];
        struct netcode_address_t to = sj_address_to_netcode(&next->remote);
        memcpy(copy, next->data, next->size);
        port->calls++;
        port->config.send(port->config.context, &to, copy, (int)next->size);
        port->calls--;
    }
}

static sj_port_failure open_socket(sj_port *port, const sj_address *address)
{
    sj_udp *udp = socket_for(port, address);
    if (port->config.overridden || address->family == SJ_FAMILY_NONE || udp->socket != SJ_NO_SOCKET)
        return SJ_PORT_OK;
    sj_address wildcard = {.port = address->port, .family = address->family};
    sj_udp_options options = {.traffic_class = sj_netcode_traffic_class(),
                              .buffer_bytes = SOCKET_BUFFER,
                              .serving = port->config.serving,
                              .ipv6_only = true};
    sj_error error;
    if (sj_udp_open(udp, port->config.serving ? &wildcard : address, &options, &error) == SJ_OK)
        return SJ_PORT_OK;
    sj_netcode_log(NULL, SJ_LOG_ERROR, error.message);
    if (udp->bind_failed) return udp == port->sockets ? SJ_PORT_IPV4_BIND : SJ_PORT_IPV6_BIND;
    return udp == port->sockets ? SJ_PORT_IPV4_SOCKET : SJ_PORT_IPV6_SOCKET;
}

static bool parse(const char *text, sj_address *address)
{
    sj_error error;
    if (sj_address_parse(text, address, &error) == SJ_OK) return true;
    sj_netcode_log(NULL, SJ_LOG_ERROR, error.message);
    return false;
}

static sj_port_failure check(const sj_port_config *config, const char *first, const char *second,
                             sj_address addresses[2])
{
    addresses[1] = (sj_address){0};
    if (!HOLDS(first != NULL) || !parse(first, &addresses[0])) return SJ_PORT_FIRST_ADDRESS;
    if (second && !parse(second, &addresses[1])) return SJ_PORT_SECOND_ADDRESS;
    if (config->overridden && (!config->send || !config->receive)) return SJ_PORT_OVERRIDES;
    return sj_netcode_ready() ? SJ_PORT_OK : SJ_PORT_MEMORY;
}

static sj_port_failure open_port(sj_port *port, const sj_address addresses[2])
{
    port->allocator = sj_shim_allocator(&port->config.heap);
    port->report.log = sj_netcode_log;
    port->latest_time = port->config.time;
    port->sockets[0].socket = port->sockets[1].socket = SJ_NO_SOCKET;
    sj_port_failure failure = open_socket(port, &addresses[0]);
    if (failure == SJ_PORT_OK) failure = open_socket(port, &addresses[1]);
    if (failure != SJ_PORT_OK) return failure;
    port->number = socket_for(port, &addresses[0])->address.port;
    return sj_outbox_init(&port->outbox, &port->allocator, BATCH, emit, port) ? SJ_PORT_OK
                                                                              : SJ_PORT_MEMORY;
}

void *sj_port_create(size_t size, sj_port_config config, const char *first, const char *second,
                     sj_address addresses[2], sj_port_failure *failure)
{
    *failure = check(&config, first, second, addresses);
    if (*failure != SJ_PORT_OK) return NULL;
    sj_allocator allocator = sj_shim_allocator(&config.heap);
    sj_port *port = sj_allocate_zeroed(&allocator, 1, size);
    *failure = SJ_PORT_MEMORY;
    if (!port) return NULL;
    port->config = config;
    *failure = open_port(port, addresses);
    if (*failure == SJ_PORT_OK) return port;
    sj_port_destroy(port, size);
    return NULL;
}

void sj_port_destroy(sj_port *port, size_t size)
{
    sj_udp_close(&port->sockets[0]);
    sj_udp_close(&port->sockets[1]);
    sj_timeline_free(&port->pending, &port->allocator);
    sj_outbox_free(&port->outbox, &port->allocator);
    sj_release(&port->allocator, port, size);
}

uint64_t sj_port_set_time(sj_port *port, double time)
{
    if (!(time >= port->latest_time)) {
        port->base = port->now;
        port->config.time = time;
    }
    port->latest_time = time;
    uint64_t now = sj_after(port->base, sj_netcode_span(time - port->config.time));
    return port->now = sj_clamp(now, port->now, SJ_NEVER - 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the datagram is opened in place. */
void sj_port_offer(const struct netcode_address_t *from, uint8_t *data, int size,
                   sj_port_handler handle, void *context)
{
    if (!HOLDS(from != NULL && data != NULL) || size <= 0) return;
    sj_datagram datagram = {
        .data = data, .size = (size_t)size, .remote = sj_address_from_netcode(from)};
    if (datagram.remote.family != SJ_FAMILY_NONE) handle(context, &datagram);
}

static bool read_one(sj_port *port, sj_udp *udp, sj_port_handler handle, void *context)
{
    uint8_t data[READ_ROOM];
    if (port->config.overridden) {
        struct netcode_address_t from = {0};
        int size = port->config.receive(port->config.context, &from, data, READ_ROOM);
        if (size <= READ_ROOM) sj_port_offer(&from, data, size, handle, context);
        return size > 0;
    }
    sj_transport socket = sj_udp_transport(udp);
    sj_datagram datagram = {.data = data, .size = sizeof data};
    if (socket.receive(socket.context, &datagram, port->now) != SJ_OK) return false;
    handle(context, &datagram);
    return true;
}

static size_t read_burst(const sj_udp *udp, sj_port_handler handle, void *context)
{
    uint8_t data[BATCH][READ_ROOM];
    sj_datagram datagrams[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        datagrams[i] = (sj_datagram){.data = data[i], .size = READ_ROOM};
    size_t count = sj_udp_receive_burst(udp, datagrams, BATCH);
    for (size_t i = 0; i < count; i++)
        handle(context, &datagrams[i]);
    return count;
}

/* A burst is cheaper than single reads only if it fills, so the first few go singly. */
static void read_socket(sj_port *port, sj_udp *udp, sj_port_handler handle, void *context)
{
    for (size_t read = 0, got = 1; got > 0 && read < READS_PER_UPDATE; read += got) {
        got = read >= BATCH && read + BATCH <= READS_PER_UPDATE ? read_burst(udp, handle, context)
                                                                : 0;
        if (got == 0) got = read_one(port, udp, handle, context);
    }
}

void sj_port_read(sj_port *port, sj_port_handler handle, void *context)
{
    port->calls++;
    for (size_t family = 0; family < (port->config.overridden ? 1 : 2); family++)
        read_socket(port, &port->sockets[family], handle, context);
    port->calls--;
}
