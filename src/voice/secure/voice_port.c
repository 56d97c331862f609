#include "voice/secure/voice_port.h"

#include "base/address.h"
#include "base/clock.h"

#define REOPEN_SPAN SJ_SECOND

void sj_port_init(sj_port *port, const sj_report *report, uint32_t *busy)
{
    *port = (sj_port){.udp.socket = SJ_NO_SOCKET, .report = report};
    port->busy = busy;
    port->transport = sj_udp_transport(&port->udp);
}

sj_result sj_port_open(sj_port *port, const sj_address *address, const sj_udp_options *options,
                       const sj_transport *transport, const char *field, sj_error *error)
{
    port->options = *options;
    if (!transport) return sj_udp_open(&port->udp, address, options, error);
    port->own_transport = true;
    port->udp.address = *address;
    return sj_transport_load(&port->transport, transport, field, error);
}

void sj_port_close(sj_port *port)
{
    sj_udp_close(&port->udp);
}

/* Its socket failed, and so did the opening of another. That has been logged. */
static bool is_missing(const sj_port *port)
{
    return port->broken && !port->own_transport && port->udp.socket == SJ_NO_SOCKET;
}

bool sj_port_mend(sj_port *port, uint64_t now)
{
    if (!port->broken) return true;
    if (port->own_transport || now < port->reopen_at) return false;
    bool is_first_try = !is_missing(port);
    sj_address address = port->udp.address, anywhere = address;
    sj_error error;
    anywhere.port = 0;
    port->reopen_at = sj_after(now, REOPEN_SPAN);
    sj_udp_close(&port->udp);
    if (sj_udp_open(&port->udp, &address, &port->options, &error) == SJ_OK ||
        (port->roams && sj_udp_open(&port->udp, &anywhere, &port->options, &error) == SJ_OK)) {
        port->broken = false;
        sj_log(port->report, SJ_LOG_INFO, "opened a new socket at %s",
               SJ_ADDRESS_TEXT(&port->udp.address));
        return true;
    }
    port->udp.address = address;
    if (is_first_try)
        sj_log(port->report, SJ_LOG_ERROR, "%s; trying again each second", error.message);
    return false;
}

bool sj_port_mend_unread(sj_port *port, uint64_t now)
{
    uint8_t stray;
    if (!port->own_transport) sj_port_receive(port, &(sj_datagram){.data = &stray, .size = 1}, now);
    return sj_port_mend(port, now);
}

static const char *failure_text(const sj_port *port, sj_result result, char *buffer, size_t size)
{
    return port->own_transport ? sj_result_text(result)
                               : sj_errno_text(port->udp.last_error, buffer, size);
}

sj_result sj_port_send(sj_port *port, const sj_datagram *datagram, uint64_t now)
{
    char buffer[128];
    if (is_missing(port)) return SJ_ERR_NO_ROUTE;
    (*port->busy)++;
    sj_result result = port->transport.send(port->transport.context, datagram, now);
    (*port->busy)--;
    if (result != SJ_OK)
        sj_log_gated(port->report, &port->send_gate, now, SJ_LOG_WARNING, "cannot send to %s: %s",
                     SJ_ADDRESS_TEXT(&datagram->remote),
                     failure_text(port, result, buffer, sizeof buffer));
    return result;
}

bool sj_port_receive(sj_port *port, sj_datagram *datagram, uint64_t now)
{
    char buffer[128];
    size_t room = datagram->size;
    if (is_missing(port)) return false;
    (*port->busy)++;
    sj_result result = port->transport.receive(port->transport.context, datagram, now);
    (*port->busy)--;
    port->broken = result != SJ_OK && result != SJ_ERR_EMPTY;
    if (port->broken)
        sj_log_gated(port->report, &port->receive_gate, now, SJ_LOG_ERROR, "cannot receive: %s",
                     failure_text(port, result, buffer, sizeof buffer));
    if (result != SJ_OK) return false;
    if (datagram->size > room) datagram->size = room;
    sj_address_normalize(&datagram->remote);
    sj_address_normalize(&datagram->local);
    return true;
}

void sj_port_wait(const sj_port *a, const sj_port *b, uint64_t max_ns)
{
    /* A broken socket is always "ready", and watching it would spin. */
    if (max_ns)
        sj_udp_wait_either(a->broken ? NULL : &a->udp, !b || b->broken ? NULL : &b->udp, max_ns);
}
