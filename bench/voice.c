/*
 * A relay's processor time for a crowd that walks and talks. After each 20 ms frame, two bare
 * sockets receive and send datagrams of the same sizes, from and to the same players, in the same
 * number of turns.
 */
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/random.h"
#include "bench.h"
#include "crowd.h"
#include "loopback.h"
#include "measure.h"
#include "voice/wire/sound.h"

/* Ground for each player, at which about ten are within earshot. */
#define AREA 90.0
#define STEP 0.5F /* between one position and the next: a run */
#define FRAMES_PER_POSITION 5
#define WARM_UP 10
#define MOST_HEARERS 64

enum {
    PLAYERS,
    TALKING,
    TURNS,
    FRAMES
};

typedef struct copy {
    uint16_t speaker, listener, size;
} copy;

typedef struct square {
    crowd *crowd;
    const uint32_t *values;
    float side;
    uint64_t random;
    sj_wire places[SJ_VOICE_RELAY_PLAYERS];
    uint16_t ports[SJ_VOICE_RELAY_PLAYERS], spoken[SJ_VOICE_RELAY_PLAYERS];
    size_t place_size;
    copy copies[SJ_VOICE_RELAY_PLAYERS * MOST_HEARERS];
    size_t copy_count;
    int bare[2]; /* audio and control */
    uint16_t bare_ports[2];
} square;

static float random_below(square *s, float limit)
{
    return limit * (float)sj_random_up_to(&s->random, 9999) / 10000;
}

static size_t walk(square *s, uint32_t player)
{
    sj_wire *place = &s->places[player];
    place->position.heading = fmodf(place->position.heading + 350 + random_below(s, 20), 360);
    float angle = place->position.heading * (float)(SJ_PI / 180);
    place->position.x = fmodf(place->position.x - STEP * sinf(angle) + s->side, s->side);
    place->position.y = fmodf(place->position.y + STEP * cosf(angle) + s->side, s->side);
    return crowd_order(s->crowd, place);
}

/* Those who talk have the lowest ids. Each turn has its share of them, and of those who move. */
static bool moves(const square *s, uint32_t player, uint32_t frame, uint32_t turn)
{
    return player % FRAMES_PER_POSITION == frame % FRAMES_PER_POSITION &&
           player * s->values[TURNS] / s->values[PLAYERS] == turn;
}

static uint32_t turn_of(const square *s, uint32_t speaker)
{
    return s->values[TALKING] ? speaker * s->values[TURNS] / s->values[TALKING] : 0;
}

static int by_speaker(const void *a, const void *b)
{
    return ((const copy *)a)->speaker - ((const copy *)b)->speaker;
}

static bool collect(square *s, uint64_t expected)
{
    sj_wire packet;
    s->copy_count = 0;
    for (uint32_t player = 0; player < s->values[PLAYERS]; player++) {
        for (size_t size; (size = crowd_listen(s->crowd, player, &packet));) {
            if (packet.tag != SJ_TAG_NEARBY || s->copy_count == COUNT_OF(s->copies))
                return BENCH_FAIL("player %u was sent something unexpected", player);
            s->copies[s->copy_count++] = (copy){packet.player, (uint16_t)player, (uint16_t)size};
        }
    }
    qsort(s->copies, s->copy_count, sizeof *s->copies, by_speaker);
    return s->copy_count == expected || BENCH_FAIL("some of the relay's datagrams were lost");
}

static bool time_relay(square *s, uint32_t frame, double *ns)
{
    crowd *c = s->crowd;
    uint64_t accepted = sj_voice_relay_counter(c->relay, SJ_VOICE_COUNTER_FRAMES_ACCEPTED);
    uint64_t sent = sj_voice_relay_counter(c->relay, SJ_VOICE_COUNTER_DATAGRAMS_SENT);
    *ns = 0;
    for (uint32_t turn = 0; turn < s->values[TURNS]; turn++) {
        for (uint32_t player = 0; player < s->values[PLAYERS]; player++) {
            if (moves(s, player, frame, turn)) s->place_size = walk(s, player);
            if (player < s->values[TALKING] && turn_of(s, player) == turn)
                s->spoken[player] = (uint16_t)crowd_speak(c, player);
        }
        c->now += SJ_VOICE_FRAME_NS / s->values[TURNS];
        *ns += (double)crowd_update(c);
    }
    if (sj_voice_relay_counter(c->relay, SJ_VOICE_COUNTER_FRAMES_ACCEPTED) - accepted !=
        s->values[TALKING])
        return BENCH_FAIL("the relay did not accept every frame");
    return collect(s, sj_voice_relay_counter(c->relay, SJ_VOICE_COUNTER_DATAGRAMS_SENT) - sent);
}

static void drain(int socket)
{
    uint8_t data[SJ_ENVELOPE_ROOM];
    struct sockaddr_in from;
    while (recvfrom(socket, data, sizeof data, 0, (struct sockaddr *)&from,
                    &(socklen_t){sizeof from}) >= 0) {
    }
}

static bool time_bare(square *s, uint32_t frame, double *ns)
{
    static const uint8_t data[SJ_ENVELOPE_ROOM];
    const crowd *c = s->crowd;
    bool sent = true;
    const copy *next = s->copies, *end = s->copies + s->copy_count;
    *ns = 0;
    for (uint32_t turn = 0; turn < s->values[TURNS]; turn++) {
        for (uint32_t player = 0; player < s->values[PLAYERS]; player++) {
            if (moves(s, player, frame, turn))
                sent &= loopback_send(c->control, s->bare_ports[1], data, s->place_size);
            if (player < s->values[TALKING] && turn_of(s, player) == turn)
                sent &= loopback_send(c->players[player].socket, s->bare_ports[0], data,
                                      s->spoken[player]);
        }
        uint64_t start = thread_cpu_ns();
        drain(s->bare[1]);
        drain(s->bare[0]);
        for (; next < end && turn_of(s, next->speaker) == turn; next++)
            sent &= loopback_send(s->bare[0], s->ports[next->listener], data, next->size);
        *ns += (double)(thread_cpu_ns() - start);
    }
    for (uint32_t player = 0; player < s->values[PLAYERS]; player++)
        drain(c->players[player].socket);
    return sent || BENCH_FAIL("a bare socket could not send");
}

static bool set_up(square *s)
{
    s->side = (float)sqrt(AREA * s->values[PLAYERS]);
    for (uint32_t player = 0; player < s->values[PLAYERS]; player++) {
        struct sockaddr_in address = {0};
        getsockname(s->crowd->players[player].socket, (struct sockaddr *)&address,
                    &(socklen_t){sizeof address});
        s->ports[player] = ntohs(address.sin_port);
        s->places[player] =
            (sj_wire){.tag = SJ_TAG_POSITION, .extended = true, .player = (uint16_t)player};
        s->places[player].position.x = random_below(s, s->side);
        s->places[player].position.y = random_below(s, s->side);
        s->places[player].position.heading = random_below(s, 360);
        if (!walk(s, player)) return false;
        crowd_update(s->crowd);
    }
    for (int i = 0; i < 2; i++) {
        s->bare[i] = loopback_open(&s->bare_ports[i]);
        if (s->bare[i] < 0) return false;
        if (loopback_capacity(s->bare[i], 200) < s->values[PLAYERS] / s->values[TURNS])
            return BENCH_FAIL("the system's socket buffers are too small: try more --turns");
    }
    return true;
}

static bool measure(square *s, bool json)
{
    double relay[BENCH_MAX_ROUNDS], bare[BENCH_MAX_ROUNDS], ratios[BENCH_MAX_ROUNDS], copies = 0;
    uint32_t frames = s->values[FRAMES];
    for (uint32_t frame = 0; frame < WARM_UP + frames; frame++) {
        uint32_t i = frame < WARM_UP ? 0 : frame - WARM_UP;
        if (!time_relay(s, frame, &relay[i]) || !time_bare(s, frame, &bare[i])) return false;
        ratios[i] = relay[i] / bare[i];
        if (frame >= WARM_UP) copies += (double)s->copy_count;
    }
    printf(json ? "{\"players\": %u, \"talking\": %u, \"hearing\": %.1f, \"ratio\": %.3f, "
                  "\"relay_us\": %.0f, \"bare_us\": %.0f}\n"
                : "%u players, %u talking, %.1f hearing each\n  ratio %8.2f\n"
                  "  relay %8.0f us for each 20 ms\n  bare  %8.0f us\n",
           s->values[PLAYERS], s->values[TALKING], copies / frames / s->values[TALKING],
           median(ratios, frames), median(relay, frames) / 1000, median(bare, frames) / 1000);
    return true;
}

static bool run(const uint32_t *values, bool json)
{
    if (values[TALKING] > values[PLAYERS]) return BENCH_FAIL("--talking is more than --players");
    square *s = calloc(1, sizeof *s);
    if (!s) return BENCH_FAIL("out of memory");
    s->values = values;
    s->bare[0] = s->bare[1] = -1;
    s->crowd = crowd_open(values[PLAYERS]);
    bool measured = s->crowd && set_up(s) && measure(s, json);
    for (int i = 0; i < 2; i++)
        if (s->bare[i] >= 0) close(s->bare[i]);
    crowd_close(s->crowd);
    free(s);
    return measured;
}

/* The silent send no pings, so a run has to end before their sessions time out. */
const bench_command bench_voice = {
    .name = "voice",
    .summary = "a relay's processor time for a moving crowd, over that of bare UDP",
    .options = {[PLAYERS] = {"--players", "who all move", 1000, SJ_VOICE_RELAY_PLAYERS},
                [TALKING] = {"--talking", "of them", 100, SJ_VOICE_RELAY_PLAYERS},
                [TURNS] = {"--turns", "that the relay has in 20 ms", 20, 1000},
                [FRAMES] = {"--frames", "of 20 ms to measure", 201, 700}},
    .run = run,
};
