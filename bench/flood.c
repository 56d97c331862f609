/*
 * An echo server on the real clock, its players in a second process, and an attacker in a third.
 * Newcomers come and go all the while, so a long run is also a soak.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "enrol.h"
#include "flood.h"
#include "loopback.h"
#include "measure.h"
#include "resident.h"

#define TICK (SJ_SECOND / 60)
#define MOST_SECONDS 3600
#define MOST_TICKS ((size_t)60 * MOST_SECONDS + 1)
#define SPARE_FILES 256

enum {
    PLAYERS,
    SECONDS,
    JOINS,
    DRAIN,
    READS,
    REBIND
};

typedef struct watch {
    double *tick_ms; /* Processor time, of the ticks under attack. */
    size_t ticks;
    uint64_t warm_bytes, final_bytes;
} watch;

static pid_t start_child(bool (*life)(flood *), flood *f)
{
    pid_t child = fork();
    if (child == 0) _exit(life(f) ? 0 : 1);
    if (child < 0) bench_complain("cannot start a process: %s", strerror(errno));
    return child;
}

static void tick(sj_server *server, uint64_t next, bool drain)
{
    sj_server_receive(server, sj_now());
    for (const sj_event *e; (e = sj_server_poll(server));)
        if (e->kind == SJ_EVENT_PAYLOAD) sj_server_send_payload(server, e->peer, e->data, e->size);
    sj_server_flush(server);
    for (uint64_t now = sj_now(); now < next; now = sj_now()) {
        if (drain) {
            sj_server_wait(server, next - now);
            sj_server_receive(server, sj_now());
            sj_server_flush(server);
        } else {
            usleep((useconds_t)((next - now) / 1000));
        }
    }
}

/* Until the players' process has ended. */
static bool serve(sj_server *server, const flood *f, pid_t players, bool drain, watch *w)
{
    int status = 1;
    while (waitpid(players, &status, WNOHANG) == 0) {
        uint64_t now = sj_now(), began = f->began_at, cpu = thread_cpu_ns();
        tick(server, now - now % TICK + TICK, drain);
        if (!began || now < began || now - began > f->duration || w->ticks == MOST_TICKS) continue;
        w->tick_ms[w->ticks++] = (double)(thread_cpu_ns() - cpu) / 1e6;
        if (!w->warm_bytes && now - began > f->duration / 5) resident_bytes(&w->warm_bytes);
    }
    return status == 0 && resident_bytes(&w->final_bytes) &&
           (w->warm_bytes > 0 || BENCH_FAIL("the server was stalled throughout"));
}

static void report(const flood *f, watch *w, bool json)
{
    double seconds = (double)f->duration / 1e9;
    printf(json ? "{\"players\": %u, \"packets_per_second\": %.0f, \"loss_percent\": %.3f, "
                  "\"cut_off\": %u, \"flood_per_second\": %.0f, \"joined\": %u, "
                  "\"newcomers\": %u, \"join_ms\": %.0f, \"slowest_join_ms\": %.0f, "
                  "\"tick_p99_ms\": %.1f, \"ticks_per_second\": %.1f, \"resident_kib\": %.0f, "
                  "\"growth_kib\": %.0f}\n"
                : "%u players sent %.0f packets a second\n"
                  "  lost      %.3f%% of round trips (the target is under 1%%); %u were cut off\n"
                  "  flood     %.0f datagrams a second\n"
                  "  joined    %u of %u newcomers, in %.0f ms on average and %.0f ms at worst\n"
                  "  tick      %.1f ms of processor time at p99, out of 16.7; %.1f a second\n"
                  "  memory    %.0f KiB after a fifth of the run, then %+.0f KiB\n",
           f->players, (double)f->sent / seconds, 100 * (1 - (double)f->echoed / (double)f->sent),
           f->cut_off, (double)f->junk / seconds, f->joined, f->arrived,
           f->joined ? (double)f->join_ns / 1e6 / f->joined : 0, (double)f->slowest_join_ns / 1e6,
           percentile(w->tick_ms, w->ticks, 99), (double)w->ticks / seconds,
           (double)w->warm_bytes / 1024, ((double)w->final_bytes - (double)w->warm_bytes) / 1024);
}

static bool lay_wires(flood *f)
{
    if (!loopback_reserve(f->players + SPARE_FILES)) return false;
    for (uint32_t i = 0; i < f->players; i++) {
        f->wires[i] = (wire){loopback_open(NULL), *sj_server_address(f->server), &f->taps[i]};
        if (f->wires[i].socket < 0) return false;
    }
    return true;
}

static bool besiege(sj_server *server, flood *f, bool drain, bool json)
{
    watch w = {.tick_ms = unseen_map(MOST_TICKS * sizeof(double))};
    if (!w.tick_ms) return false;
    pid_t attacker = start_child(flood_attack, f);
    pid_t players = attacker > 0 ? start_child(flood_play, f) : -1;
    bool measured = players > 0 && serve(server, f, players, drain, &w);
    int status = 1;
    if (attacker > 0) waitpid(attacker, &status, 0);
    measured = measured && status == 0 &&
               (sj_server_drops(server, SJ_DROP_TOKEN_EXPIRED) == 0 ||
                BENCH_FAIL("the attacker's requests expired, which made its flood too easy"));
    if (measured) report(f, &w, json);
    unseen_unmap(w.tick_ms, MOST_TICKS * sizeof(double));
    return measured;
}

static bool run(const uint32_t *values, bool json)
{
    uint8_t key[SJ_KEY_SIZE];
    if (sj_key_generate(key) != SJ_OK) return BENCH_FAIL("cannot make a key");
    flood *f = unseen_map(sizeof *f);
    if (!f) return false;
    f->players = values[PLAYERS];
    f->joins_per_second = values[JOINS];
    f->duration = values[SECONDS] * SJ_SECOND;
    f->config = (sj_server_config){.size = sizeof f->config,
                                   .max_clients = f->players + FLOOD_DOORS,
                                   .protocol_id = 1,
                                   .token_lifetime_seconds = 30,
                                   .datagrams_per_receive = values[READS],
                                   .flags = values[REBIND] ? SJ_SERVER_ALLOW_REBIND : 0,
                                   .private_key = key,
                                   .log = bench_ignore_line,
                                   .bind_address = "127.0.0.1:0"};
    sj_server *server = NULL;
    sj_error error;
    bool measured =
        sj_server_create(&f->config, &server, &error) == SJ_OK || BENCH_FAIL("%s", error.message);
    f->server = server;
    measured = measured && lay_wires(f) && besiege(server, f, values[DRAIN], json);
    sj_server_destroy(server);
    unseen_unmap(f, sizeof *f);
    return measured;
}

const bench_command bench_flood = {
    .name = "flood",
    .summary = "what players lose while another process floods their server",
    .options = {[PLAYERS] = {"--players", "who send 30 packets a second", 1000, FLOOD_MOST_PLAYERS},
                [SECONDS] = {"--seconds", "of attack", 10, MOST_SECONDS},
                [JOINS] = {"--joins", "a second, by players who leave again", 20, 200},
                [DRAIN] = {"--drain", "1 to read the socket between ticks too", 1, 1},
                [READS] = {"--reads", "datagrams_per_receive, or 0 for its default", 0, 1000000},
                [REBIND] = {"--rebind", "1 to let connections move", 0, 1}},
    .may_be_zero = 1 << JOINS | 1 << DRAIN | 1 << READS | 1 << REBIND,
    .run = run,
};
