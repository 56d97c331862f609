#include "host/endpoint.h"

#include "base/address.h"
#include "base/memory.h"
#include "net/udp_burst.h"

/* One byte more than any datagram may have, so that a longer one shows. */
#define DATAGRAM_ROOM (SJ_MAX_DATAGRAM_SIZE + 1)
#define SMALLEST_BURST 8
#define LARGEST_DSCP 63
#define TRIM_SPAN SJ_SECOND
#define REOPEN_SPAN SJ_SECOND

static const char *failure_text(const sj_endpoint *endpoint, sj_result result, char *buffer,
                                size_t size)
{
    return endpoint->own_transport ? sj_result_text(result)
                                   : sj_errno_text(endpoint->udp.last_error, buffer, size);
}

static void count_sent(sj_endpoint *endpoint, const sj_datagram *datagram)
{
    endpoint->report.counters[SJ_COUNTER_DATAGRAMS_SENT]++;
    endpoint->report.counters[SJ_COUNTER_BYTES_SENT] += datagram->size;
}

static void transmit(sj_endpoint *endpoint, const sj_datagram *datagram)
{
    sj_result result =
        endpoint->transport.send(endpoint->transport.context, datagram, endpoint->now);
    if (result == SJ_OK) {
        count_sent(endpoint, datagram);
        return;
    }
    endpoint->report.counters[SJ_COUNTER_SEND_FAILURES]++;
    if (result == SJ_ERR_NO_ROUTE) endpoint->unreachable = datagram->remote;
    char buffer[128];
    sj_log_gated(&endpoint->report, &endpoint->send_gate, endpoint->now, SJ_LOG_WARNING,
                 "cannot send to %s: %s", SJ_ADDRESS_TEXT(&datagram->remote),
                 failure_text(endpoint, result, buffer, sizeof buffer));
}

static void emit(void *context, const sj_datagram *datagrams, size_t count)
{
    sj_endpoint *endpoint = context;
    bool was_busy = endpoint->busy;
    endpoint->busy = true;
    for (const sj_datagram *next = datagrams, *end = datagrams + count; next < end;) {
        if (endpoint->simulating) {
            sj_shaper_send(&endpoint->shaper, next++, endpoint->now, &endpoint->delayed,
                           &endpoint->allocator);
            continue;
        }
        size_t sent = sj_udp_send_burst(&endpoint->udp, next, (size_t)(end - next));
        if (sent == 0) transmit(endpoint, next++);
        for (; sent > 0; sent--)
            count_sent(endpoint, next++);
    }
    endpoint->busy = was_busy;
}

static void write_log(void *context, sj_log_level level, const char *line)
{
    sj_endpoint *endpoint = context;
    bool was_busy = endpoint->busy;
    endpoint->busy = true;
    endpoint->log(endpoint->context, level, line);
    endpoint->busy = was_busy;
}

sj_result sj_endpoint_init(sj_endpoint *endpoint, const sj_endpoint_config *config, sj_error *error)
{
    endpoint->allocator = *config->allocator;
    endpoint->log = config->log;
    endpoint->context = config->context;
    endpoint->report.log = config->log ? write_log : NULL;
    endpoint->report.context = endpoint;
    endpoint->udp.socket = SJ_NO_SOCKET;
    endpoint->udp_options = (sj_udp_options){.traffic_class = config->dscp << 2,
                                             .buffer_bytes = config->buffer_bytes,
                                             .serving = config->serving};
    endpoint->transport = sj_udp_transport(&endpoint->udp);
    endpoint->own_transport = config->transport != NULL;
    sj_events_init(&endpoint->events, &endpoint->allocator, config->serving);

    if (sodium_init() < 0) return sj_fail(error, SJ_ERR_SYSTEM, "libsodium did not start");
    if (config->dscp > LARGEST_DSCP)
        return sj_fail(error, SJ_ERR_CONFIG, "dscp: must be at most %d, not %lu", LARGEST_DSCP,
                       (unsigned long)config->dscp);
    sj_result result = SJ_OK;
    if (config->transport)
        result = sj_transport_load(&endpoint->transport, config->transport, "transport", error);
    if (result == SJ_OK && config->schema)
        result = sj_protocol_create(config->schema, &endpoint->allocator, config->context,
                                    config->serving, &endpoint->protocol, error);
    if (result != SJ_OK) return result;
    if (sj_outbox_init(&endpoint->outbox, &endpoint->allocator, config->batch_size, emit, endpoint))
        endpoint->inbox = sj_allocate(&endpoint->allocator, config->batch_size * DATAGRAM_ROOM);
    return endpoint->inbox ? SJ_OK : sj_fail(error, SJ_ERR_MEMORY, "out of memory");
}

void sj_endpoint_free(sj_endpoint *endpoint)
{
    const sj_allocator *allocator = &endpoint->allocator;
    sj_endpoint_drain(endpoint);
    sj_udp_close(&endpoint->udp);
    sj_timeline_free(&endpoint->delayed, allocator);
    sj_release(allocator, endpoint->inbox, endpoint->outbox.capacity * DATAGRAM_ROOM);
    sj_outbox_free(&endpoint->outbox, allocator);
    sj_events_free(&endpoint->events);
    sj_protocol_destroy(endpoint->protocol);
}

sj_result sj_endpoint_bind(sj_endpoint *endpoint, const sj_address *address, sj_error *error)
{
    if (endpoint->own_transport) {
        endpoint->udp.address = *address;
        return SJ_OK;
    }
    /* The old port is held while the system picks one, so that it cannot pick the same. */
    sj_udp old = endpoint->udp;
    if (address->port != 0) sj_udp_close(&old);
    sj_result result = sj_udp_open(&endpoint->udp, address, &endpoint->udp_options, error);
    sj_udp_close(&old);
    return result == SJ_OK ? SJ_OK : SJ_ERR_SYSTEM;
}

static bool has_lost_its_socket(const sj_endpoint *endpoint)
{
    return endpoint->udp_options.serving && !endpoint->own_transport &&
           (endpoint->broken || endpoint->udp.socket == SJ_NO_SOCKET);
}

bool sj_endpoint_reopen_if_lost(sj_endpoint *endpoint)
{
    if (!has_lost_its_socket(endpoint)) return false;
    if (endpoint->now < endpoint->reopen_at) return true;
    endpoint->reopen_at = sj_after(endpoint->now, REOPEN_SPAN);
    endpoint->broken = false;
    sj_address address = endpoint->udp.address;
    sj_error error;
    if (sj_endpoint_bind(endpoint, &address, &error) == SJ_OK) {
        sj_log(&endpoint->report, SJ_LOG_INFO, "listening again on %s", SJ_ADDRESS_TEXT(&address));
    } else {
        endpoint->udp.address = address; /* For the next try. */
        sj_log(&endpoint->report, SJ_LOG_ERROR, "%s", error.message);
    }
    return true;
}

uint64_t sj_endpoint_advance(sj_endpoint *endpoint, uint64_t now)
{
    endpoint->now = sj_clamp(now, endpoint->now, SJ_NEVER - 1);
    endpoint->real_now = sj_now();
    endpoint->events.unseen = false;
    if (endpoint->now >= endpoint->trim_at) {
        endpoint->trim_at = sj_after(endpoint->now, TRIM_SPAN);
        sj_spool_trim(&endpoint->events.payloads, &endpoint->allocator);
        if (endpoint->protocol) sj_pool_trim(&endpoint->protocol->pool);
    }
    return endpoint->now;
}

/* Reads into up to `room` places from `into` on. With none read, `*result` says why. */
static size_t read_some(sj_endpoint *endpoint, sj_datagram *into, size_t room, uint8_t *space,
                        sj_result *result)
{
    for (size_t i = 0; i < room; i++)
        into[i] = (sj_datagram){.data = space + i * DATAGRAM_ROOM, .size = DATAGRAM_ROOM};
    size_t count = room > 1 ? sj_udp_receive_burst(&endpoint->udp, into, room) : 0;
    if (count > 0) return count;
    *result = endpoint->transport.receive(endpoint->transport.context, into, endpoint->now);
    if (*result != SJ_OK) return 0;
    if (endpoint->own_transport) {
        into->data = space;
        into->size = (size_t)sj_min(into->size, DATAGRAM_ROOM);
        sj_address_normalize(&into->remote);
        sj_address_normalize(&into->local);
    }
    return 1;
}

/*
 * Fills `batch` with up to `room` datagrams, and returns why it stopped. A burst is cheaper than
 * single reads only if it fills, so it asks for no more than `*streak`, the number read in a row.
 */
static sj_result read_batch(sj_endpoint *endpoint, sj_datagram *batch, size_t room, size_t *count,
                            size_t *streak)
{
    uint8_t *free_space = endpoint->inbox;
    sj_result result = SJ_OK;
    for (*count = 0; *count < room && result == SJ_OK;) {
        size_t wanted = *streak < SMALLEST_BURST || endpoint->own_transport
                            ? 1
                            : (size_t)sj_min(sj_min(*streak, SJ_UDP_BURST), room - *count);
        size_t got = read_some(endpoint, &batch[*count], wanted, free_space, &result);
        *streak = got == wanted ? *streak + got : 0;
        for (; got > 0; got--, ++*count) {
            free_space = batch[*count].data + batch[*count].size;
            endpoint->report.counters[SJ_COUNTER_DATAGRAMS_RECEIVED]++;
            endpoint->report.counters[SJ_COUNTER_BYTES_RECEIVED] += batch[*count].size;
        }
    }
    return result;
}

sj_result sj_endpoint_read(sj_endpoint *endpoint, uint32_t limit, sj_batch_fn handle, void *context)
{
    sj_result result = SJ_OK;
    for (size_t left = limit, count, streak = 0; left > 0 && result == SJ_OK; left -= count) {
        sj_datagram batch[SJ_BATCH_LIMIT];
        size_t room = (size_t)sj_min(left, endpoint->outbox.capacity);
        result = read_batch(endpoint, batch, room, &count, &streak);
        if (count) handle(context, batch, count);
    }
    endpoint->backlog = result == SJ_OK;
    endpoint->broken = result != SJ_OK && result != SJ_ERR_EMPTY;
    if (!endpoint->broken) return SJ_OK;
    char buffer[128];
    sj_log_gated(&endpoint->report, &endpoint->receive_gate, endpoint->now, SJ_LOG_ERROR,
                 "cannot receive: %s", failure_text(endpoint, result, buffer, sizeof buffer));
    return SJ_ERR_SYSTEM;
}

static void release_delayed(sj_endpoint *endpoint, uint64_t until)
{
    bool was_busy = endpoint->busy;
    endpoint->busy = true;
    for (const sj_datagram *due; (due = sj_timeline_take(&endpoint->delayed, until));)
        transmit(endpoint, due);
    endpoint->busy = was_busy;
}

void sj_endpoint_flush(sj_endpoint *endpoint)
{
    sj_outbox_flush(&endpoint->outbox);
    release_delayed(endpoint, endpoint->now);
}

void sj_endpoint_drain(sj_endpoint *endpoint)
{
    sj_outbox_flush(&endpoint->outbox);
    release_delayed(endpoint, SJ_NEVER);
}

uint64_t sj_endpoint_deadline(const sj_endpoint *endpoint, uint64_t deadline)
{
    if (endpoint->outbox.count || endpoint->backlog || endpoint->events.unseen)
        return endpoint->now;
    if (has_lost_its_socket(endpoint)) deadline = sj_min(deadline, endpoint->reopen_at);
    return sj_max(endpoint->now, sj_min(deadline, sj_timeline_next(&endpoint->delayed)));
}

void sj_endpoint_wait(const sj_endpoint *endpoint, uint64_t deadline, uint64_t max_ns)
{
    /* A broken socket is always "ready", and watching it would spin. */
    static const sj_udp closed = {.socket = SJ_NO_SOCKET};
    uint64_t now = sj_after(endpoint->now, sj_now() - endpoint->real_now);
    if (deadline != SJ_NEVER) max_ns = sj_min(max_ns, sj_between(now, deadline));
    if (max_ns) sj_udp_wait(endpoint->broken ? &closed : &endpoint->udp, max_ns);
}

sj_result sj_endpoint_simulate(sj_endpoint *endpoint, const sj_conditions *conditions,
                               sj_error *error)
{
    sj_conditions loaded;
    sj_result result = sj_conditions_load(&loaded, conditions, error);
    if (result != SJ_OK) return result;
    sj_shaper_set(&endpoint->shaper, &loaded, endpoint->udp_options.serving);
    endpoint->simulating = conditions != NULL;
    return SJ_OK;
}

static sj_result log_draft(sj_endpoint *endpoint, const sj_draft *draft, sj_result result,
                           const char *cause)
{
    if (result == SJ_OK || result == SJ_ERR_MEMORY) return result;
    const sj_protocol *protocol = endpoint->protocol;
    const char *name =
        draft->type < protocol->type_count ? protocol->types[draft->type].name : NULL;
    sj_log_gated(&endpoint->report, &endpoint->draft_gate, endpoint->now, SJ_LOG_WARNING,
                 "cannot send type %lu (%s) on channel %lu: %s", (unsigned long)draft->type,
                 name ? name : "unnamed", (unsigned long)draft->channel, cause);
    return result;
}

sj_result sj_endpoint_check_draft(sj_endpoint *endpoint, const sj_draft *draft)
{
    if (!endpoint->protocol) return SJ_ERR_STATE;
    const char *cause;
    sj_result result = sj_draft_check(endpoint->protocol, draft, &cause);
    return log_draft(endpoint, draft, result, cause);
}

sj_result sj_endpoint_encode(sj_endpoint *endpoint, const sj_draft *draft, sj_message **message)
{
    const char *cause;
    endpoint->busy = true;
    sj_result result = sj_message_encode(endpoint->protocol, draft, message, &cause);
    endpoint->busy = false;
    return log_draft(endpoint, draft, result, cause);
}

const sj_event *sj_endpoint_poll(sj_endpoint *endpoint)
{
    endpoint->busy = true;
    const sj_event *event = sj_events_next(&endpoint->events);
    endpoint->events.unseen &= event != NULL;
    endpoint->busy = false;
    return event;
}

sj_result sj_endpoint_send(sj_endpoint *endpoint, sj_party *party, const sj_draft *draft)
{
    sj_message *message;
    sj_result result = sj_endpoint_check_draft(endpoint, draft);
    if (result != SJ_OK) return result;
    if (!party) return SJ_ERR_GONE;
    /* Asked first, so that retrying a large block on a full queue does not copy it each time. */
    result = sj_connection_can_send(party->connection, draft->channel);
    if (result == SJ_OK) result = sj_endpoint_encode(endpoint, draft, &message);
    if (result != SJ_OK) return result;
    result = sj_connection_send(party->connection, draft->channel, message);
    sj_message_release(endpoint->protocol, message);
    sj_events_notice(&endpoint->events, party);
    return result;
}
