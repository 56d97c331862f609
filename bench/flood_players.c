/* Players who stay and count their echoes, and newcomers who connect and leave. */
#include <unistd.h>

#include "bench.h"
#include "enrol.h"
#include "flood.h"

#define PERIOD (SJ_SECOND / 30)
#define PAYLOAD_SIZE 100
#define LAST_ECHOES (500 * SJ_MILLISECOND)
#define JOIN_LIMIT (5 * SJ_SECOND)

typedef struct newcomer {
    sj_client *client;
    uint64_t since;
} newcomer;

typedef struct cast {
    flood *f;
    sj_client *players[FLOOD_MOST_PLAYERS];
    newcomer newcomers[FLOOD_DOORS];
    uint64_t epoch, turns;
} cast;

static void take_turn(flood *f, sj_client *client, bool speak)
{
    static const uint8_t payload[PAYLOAD_SIZE];
    sj_client_receive(client, sj_now());
    for (const sj_event *e; (e = sj_client_poll(client));) {
        f->echoed += e->kind == SJ_EVENT_PAYLOAD && e->size == PAYLOAD_SIZE;
        f->cut_off += e->kind == SJ_EVENT_DISCONNECTED;
    }
    if (speak) sj_client_send_payload(client, payload, sizeof payload);
    f->sent += speak;
    sj_client_flush(client);
}

/* Turns are spread evenly over the period. Those more than a period late are not made up for. */
static void step_players(cast *c, bool speak)
{
    uint32_t count = c->f->players;
    uint64_t due = (sj_now() - c->epoch) / (PERIOD / count);
    if (due - c->turns > count) c->turns = due - count;
    for (; c->turns < due; c->turns++)
        take_turn(c->f, c->players[c->turns % count], speak);
    usleep(1000);
}

/* Gives the number who are still on their way in. */
static uint32_t step_newcomers(cast *c)
{
    flood *f = c->f;
    uint32_t waiting = 0;
    for (newcomer *n = c->newcomers; n < c->newcomers + FLOOD_DOORS; n++) {
        if (!n->client) continue;
        sj_client_receive(n->client, sj_now());
        sj_client_flush(n->client);
        uint64_t taken = sj_now() - n->since;
        if (sj_client_is_connected(n->client)) {
            f->joined++;
            f->join_ns += taken;
            if (taken > f->slowest_join_ns) f->slowest_join_ns = taken;
        } else if (taken < JOIN_LIMIT) {
            waiting++;
            continue;
        }
        sj_client_destroy(n->client);
        n->client = NULL;
    }
    return waiting;
}

/* One who finds every door taken counts as not having got in. */
static bool add_newcomer(cast *c)
{
    flood *f = c->f;
    uint64_t id = f->players + (uint64_t)f->arrived++;
    for (newcomer *n = c->newcomers; n < c->newcomers + FLOOD_DOORS; n++) {
        if (n->client) continue;
        n->since = sj_now();
        return enrol(f->server, &f->config, id, NULL, &n->client);
    }
    return true;
}

static bool connect_all(cast *c)
{
    flood *f = c->f;
    /* The attacker copies these requests, and an expired one would cost the server nothing. */
    sj_server_config lasting = f->config;
    lasting.token_lifetime_seconds += (uint32_t)(f->duration / SJ_SECOND);
    for (uint32_t i = 0; i < f->players; i++) {
        sj_transport transport = wire_transport(&f->wires[i]);
        sj_client_config config = {.size = sizeof config, .transport = &transport};
        if (!enrol(f->server, &lasting, i, &config, &c->players[i])) return false;
    }
    c->epoch = sj_now();
    for (uint32_t connected = 0; connected < f->players;) {
        if (sj_now() - c->epoch > FLOOD_SETUP_LIMIT)
            return BENCH_FAIL("only %u players could connect", connected);
        step_players(c, false);
        while (connected < f->players && sj_client_is_connected(c->players[connected]))
            connected++;
    }
    return true;
}

static bool play(cast *c)
{
    flood *f = c->f;
    uint64_t start = sj_now(), end = start + f->duration;
    f->began_at = start;
    for (uint64_t now = start; now < end; now = sj_now()) {
        bool one_is_due = f->arrived * SJ_SECOND < (now - start) * f->joins_per_second;
        if (one_is_due && !add_newcomer(c)) return false;
        step_newcomers(c);
        step_players(c, true);
    }
    for (end = sj_now() + LAST_ECHOES; step_newcomers(c) > 0 || sj_now() < end;)
        step_players(c, false);
    return true;
}

bool flood_play(flood *f)
{
    static cast c;
    c.f = f;
    return connect_all(&c) && play(&c);
}
