/* What a server spends on a datagram that it refuses, with no socket in the way. */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "enrol.h"
#include "measure.h"

#define COPIES 4096
#define PLAYER_PORT 1
#define STRANGER_PORT 2

enum {
    ROUNDS
};

/* One direction of a link: the latest datagram, which can be read `copies` times. */
typedef struct tray {
    uint8_t data[SJ_MAX_DATAGRAM_SIZE + 1];
    size_t size;
    sj_address from;
    uint32_t copies;
} tray;

typedef struct link_end {
    tray *in, *out;
} link_end;

typedef struct stage {
    sj_server *server;
    tray to_server, to_client;
    tray request, packet; /* The player's own. */
    uint64_t now;
} stage;

typedef struct row {
    const char *key, *what;
    bool is_request, from_stranger, forged;
    uint32_t size; /* 0 leaves it as it was. */
    sj_drop drop;
} row;

static const row rows[] = {
    {"too_large", "a datagram of 1226 bytes", false, false, true, 1226, SJ_DROP_BAD_SIZE},
    {"stranger", "a packet from a stranger", false, true, false, 0, SJ_DROP_UNKNOWN_SOURCE},
    {"replayed", "a replayed packet", false, false, false, 0, SJ_DROP_REPLAYED},
    {"used_token", "a request with a used token", true, true, false, 0, SJ_DROP_TOKEN_USED},
    {"throttled", "a bad request past the allowance", true, true, true, 0, SJ_DROP_THROTTLED},
    {"forged", "a forged packet of 1200 bytes", false, false, true, 0, SJ_DROP_FORGED},
};

static sj_result tray_send(void *context, const sj_datagram *datagram, uint64_t now)
{
    tray *out = ((link_end *)context)->out;
    (void)now;
    memcpy(out->data, datagram->data, datagram->size);
    out->size = datagram->size;
    out->copies = 1;
    return SJ_OK;
}

static sj_result tray_receive(void *context, sj_datagram *datagram, uint64_t now)
{
    tray *in = ((link_end *)context)->in;
    (void)now;
    if (in->copies == 0) return SJ_ERR_EMPTY;
    in->copies--;
    memcpy(datagram->data, in->data, in->size);
    datagram->size = in->size;
    datagram->remote = in->from;
    return SJ_OK;
}

static bool record_a_player(stage *s, sj_client *client)
{
    static const uint8_t payload[SJ_MAX_PAYLOAD_SIZE];
    s->to_client.from = s->to_server.from = *sj_server_address(s->server);
    s->to_server.from.port = PLAYER_PORT;
    for (int step = 0; step < 10 && !sj_client_is_connected(client); step++) {
        sj_client_receive(client, s->now);
        sj_client_flush(client);
        if (!s->request.size) s->request = s->to_server;
        sj_server_receive(s->server, s->now);
        sj_server_flush(s->server);
    }
    if (sj_client_send_payload(client, payload, sizeof payload) != SJ_OK)
        return BENCH_FAIL("the player could not connect");
    sj_client_flush(client);
    s->packet = s->to_server;
    return sj_server_receive(s->server, s->now) == SJ_OK;
}

static bool measure(stage *s, const row *r, uint32_t rounds, double *ns)
{
    double samples[BENCH_MAX_ROUNDS];
    s->to_server = r->is_request ? s->request : s->packet;
    if (r->from_stranger) s->to_server.from.port = STRANGER_PORT;
    if (r->size) s->to_server.size = r->size;
    /* A tag that is in no history, or a sequence that is still to come. */
    if (r->forged && r->is_request) s->to_server.data[s->to_server.size - 1]++;
    if (r->forged && !r->is_request) memset(s->to_server.data + 1, 0xff, s->packet.data[0] >> 4);
    /* The first round, which may have an allowance to use up, does not count. */
    for (uint32_t round = 0; round <= rounds; round++) {
        s->to_server.copies = COPIES;
        uint64_t before = sj_server_drops(s->server, r->drop), start = thread_cpu_ns();
        sj_server_receive(s->server, s->now);
        if (round == 0) continue;
        samples[round - 1] = (double)(thread_cpu_ns() - start) / COPIES;
        if (sj_server_drops(s->server, r->drop) - before != COPIES)
            return BENCH_FAIL("%s was not dropped as %s", r->what, sj_drop_name(r->drop));
    }
    *ns = median(samples, rounds);
    return true;
}

static bool report(stage *s, uint32_t rounds, bool json)
{
    double ns[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!measure(s, &rows[i], rounds, &ns[i])) return false;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (json)
            printf("%s\"%s_ns\": %.0f", i ? ", " : "{", rows[i].key, ns[i]);
        else
            printf("%-34s%6.0f ns\n", rows[i].what, ns[i]);
    }
    if (json) puts("}");
    return true;
}

static bool run(const uint32_t *values, bool json)
{
    stage s = {0};
    uint8_t key[SJ_KEY_SIZE];
    if (sj_key_generate(key) != SJ_OK) return BENCH_FAIL("cannot make a key");
    link_end near = {&s.to_server, &s.to_client}, far = {&s.to_client, &s.to_server};
    sj_transport serving = {sizeof serving, &near, tray_send, tray_receive};
    sj_transport playing = {sizeof playing, &far, tray_send, tray_receive};
    sj_server_config config = {.size = sizeof config,
                               .protocol_id = 1,
                               .token_lifetime_seconds = ENROL_TOKEN_SECONDS,
                               .private_key = key,
                               .bind_address = "192.0.2.1:7000",
                               .transport = &serving,
                               .log = bench_ignore_line};
    sj_client_config client_config = {.size = sizeof client_config, .transport = &playing};
    sj_client *client = NULL;
    sj_error error;
    bool measured = (sj_server_create(&config, &s.server, &error) == SJ_OK ||
                     BENCH_FAIL("%s", error.message)) &&
                    enrol(s.server, &config, 1, &client_config, &client) &&
                    record_a_player(&s, client) && report(&s, values[ROUNDS], json);
    sj_client_destroy(client);
    sj_server_destroy(s.server);
    return measured;
}

const bench_command bench_refusals = {
    .name = "refusals",
    .summary = "server CPU time to refuse a datagram, without the system's time to read it",
    .options = {[ROUNDS] = {"--rounds", "samples behind each median", 51, BENCH_MAX_ROUNDS}},
    .run = run,
};
