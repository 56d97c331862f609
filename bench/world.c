#include "world.h"

#include <stdio.h>

#include "bench.h"
#include "enrol.h"

#define SERVER_ADDRESS "127.0.0.1:40000"
#define IPV4_UDP_HEADERS 28
#define HANDSHAKE_TICKS (30 * TICKS_PER_SECOND)

static bool attach(world *w, const char *address, const sj_transport **transport)
{
    return sj_simulator_attach(w->simulator, address, transport) == SJ_OK ||
           BENCH_FAIL("cannot add %s to the simulator", address);
}

static bool add_client(world *w, const world_config *config, const sj_server_config *server)
{
    uint32_t id = w->count++;
    char address[SJ_ADDRESS_TEXT_SIZE];
    snprintf(address, sizeof address, "127.0.0.2:%u", id + 1);
    sj_client_config client = {
        .size = sizeof client, .allocator = config->other_allocator, .schema = config->schema};
    return attach(w, address, &client.transport) &&
           enrol(w->server, server, id, &client, &w->clients[id]);
}

static bool populate(world *w, const world_config *config)
{
    uint8_t key[SJ_KEY_SIZE];
    sj_server_config server = {.size = sizeof server,
                               .max_clients = config->clients,
                               .token_lifetime_seconds = ENROL_TOKEN_SECONDS,
                               .private_key = key,
                               .bind_address = SERVER_ADDRESS,
                               .allocator = config->server_allocator,
                               .schema = config->schema};
    sj_error error;
    if (sj_key_generate(key) != SJ_OK) return BENCH_FAIL("cannot make a key");
    if (!attach(w, SERVER_ADDRESS, &server.transport)) return false;
    if (sj_server_create(&server, &w->server, &error) != SJ_OK)
        return BENCH_FAIL("%s", error.message);
    while (w->count < config->clients)
        if (!add_client(w, config, &server)) return false;
    return true;
}

static bool all_connected(world *w)
{
    for (uint32_t i = 0; i < w->count; i++)
        if (!sj_client_is_connected(w->clients[i]) || !sj_server_find(w->server, i, &w->peers[i]))
            return false;
    return true;
}

bool world_open(world *w, const world_config *config)
{
    sj_error error;
    *w = (world){0};
    if (sj_simulator_create(config->other_allocator, &w->simulator, NULL) != SJ_OK)
        return BENCH_FAIL("cannot make a simulator");
    if (sj_simulator_set(w->simulator, NULL, config->link, &error) != SJ_OK)
        return BENCH_FAIL("%s", error.message);
    if (!populate(w, config)) return false;

    while (w->tick < HANDSHAKE_TICKS && world_receive(w)) {
        world_flush(w);
        if (all_connected(w)) return true;
    }
    return BENCH_FAIL("not every client connected");
}

void world_close(world *w)
{
    for (uint32_t i = 0; i < w->count; i++)
        sj_client_destroy(w->clients[i]);
    sj_server_destroy(w->server);
    sj_simulator_destroy(w->simulator);
}

bool world_receive(world *w)
{
    uint64_t now = ++w->tick * SJ_SECOND / TICKS_PER_SECOND;
    sj_server_receive(w->server, now);
    for (uint32_t i = 0; i < w->count; i++) {
        sj_client_receive(w->clients[i], now);
        if (sj_client_is_disconnected(w->clients[i]))
            return BENCH_FAIL("client %u lost its connection: %s", i,
                              sj_reason_text(sj_client_reason(w->clients[i])));
    }
    return true;
}

void world_flush(world *w)
{
    sj_server_flush(w->server);
    for (uint32_t i = 0; i < w->count; i++)
        sj_client_flush(w->clients[i]);
}

const sj_event *world_client_message(world *w, uint32_t client)
{
    for (const sj_event *e; (e = sj_client_poll(w->clients[client]));)
        if (e->kind == SJ_EVENT_MESSAGE) return e;
    return NULL;
}

const sj_event *world_server_message(world *w)
{
    for (const sj_event *e; (e = sj_server_poll(w->server));)
        if (e->kind == SJ_EVENT_MESSAGE) return e;
    return NULL;
}

uint64_t world_server_bytes_sent(const world *w)
{
    return sj_server_counter(w->server, SJ_COUNTER_BYTES_SENT) +
           sj_server_counter(w->server, SJ_COUNTER_DATAGRAMS_SENT) * IPV4_UDP_HEADERS;
}

uint64_t world_client_bytes_sent(const world *w, uint32_t client)
{
    return sj_client_counter(w->clients[client], SJ_COUNTER_BYTES_SENT) +
           sj_client_counter(w->clients[client], SJ_COUNTER_DATAGRAMS_SENT) * IPV4_UDP_HEADERS;
}

uint64_t world_client_bytes_received(const world *w, uint32_t client)
{
    return sj_client_counter(w->clients[client], SJ_COUNTER_BYTES_RECEIVED) +
           sj_client_counter(w->clients[client], SJ_COUNTER_DATAGRAMS_RECEIVED) * IPV4_UDP_HEADERS;
}

bool was_queued(sj_result result)
{
    return result == SJ_OK || BENCH_FAIL("a send was refused: %s", sj_result_text(result));
}

double ticks_to_ms(double ticks)
{
    return ticks * 1000 / TICKS_PER_SECOND;
}
