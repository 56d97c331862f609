/*
 * One player talks to another through a router, each over a link of their own, so jitter and loss
 * strike twice. Both sound cards work in blocks of 10 ms, out of step with each other. A sample
 * enters at the moment that it is spoken and leaves at its place in the block that plays it. The
 * delay is found by correlating what was heard with what was said, piece by piece.
 */
#include <math.h>
#include <stdlib.h>

#include <sanjuro/voice.h>

#include "base/random.h"
#include "measure.h"
#include "scenario.h"

#define RATE 48000
#define BLOCK_MS 10
#define BLOCK (BLOCK_MS * RATE / 1000)
/* Sound is compared at a lower rate, as sums of this many samples. */
#define SUMMED 12
#define POINTS_PER_MS 4
#define PIECE_MS 200 /* one syllable */
#define MOST_ADDED_MS 800
#define RECOGNISABLE 0.5
#define TURN 6.283185307179586

enum {
    OPTION_SECONDS = LINK_OPTIONS
};

enum {
    ADDED,
    ADDED_P95,
    MISSING,
    RECOVERED,
    CONCEALED,
    RECOGNISED
};

/* The first two are also the players' ids. */
enum {
    MOUTH,
    EAR,
    SERVER,
    NODES
};

typedef struct conversation {
    sj_simulator *simulator;
    const sj_transport *links[NODES];
    sj_address addresses[NODES];
    sj_voice_audio *players[SERVER];
    sj_voice_router *router;
    uint64_t now, random;
    double phase, pitch, slide, timbre;
    float *said, *heard; /* POINTS_PER_MS for each ms */
} conversation;

static void post(conversation *c, int from, uint32_t to, sj_voice_packet packet)
{
    sj_datagram datagram = {.data = packet.data, .size = packet.size, .remote = c->addresses[to]};
    c->links[from]->send(c->links[from]->context, &datagram, c->now);
}

static void post_to_player(void *context, uint32_t player, const sj_voice_packet *packet)
{
    post(context, SERVER, player, *packet);
}

static bool open_player(conversation *c, uint32_t player)
{
    sj_voice_position position = {.size = sizeof position, .y = (float)player};
    return sj_voice_audio_create(NULL, &c->players[player], NULL) == SJ_OK &&
           sj_voice_router_connect(c->router, player) == SJ_OK &&
           sj_voice_scene_set_position(sj_voice_router_scene(c->router), player, &position) ==
               SJ_OK;
}

static bool open_conversation(conversation *c, const sj_conditions *link)
{
    static const char *const names[NODES] = {"10.0.0.1:1", "10.0.0.2:1", "10.0.0.3:1"};
    sj_voice_router_config config = {.size = sizeof config, .context = c, .send = post_to_player};
    if (!c->said || !c->heard || sj_simulator_create(NULL, &c->simulator, NULL) != SJ_OK)
        return false;
    for (int i = 0; i < NODES; i++)
        if (sj_address_parse(names[i], &c->addresses[i], NULL) != SJ_OK ||
            sj_simulator_attach(c->simulator, names[i], &c->links[i]) != SJ_OK)
            return false;
    return sj_simulator_set(c->simulator, NULL, link, NULL) == SJ_OK &&
           sj_voice_router_create(&config, &c->router, NULL) == SJ_OK && open_player(c, MOUTH) &&
           open_player(c, EAR) &&
           sj_voice_audio_set(c->players[MOUTH], SJ_VOICE_KNOB_TALK_KEY, 1) == SJ_OK;
}

static void close_conversation(conversation *c)
{
    sj_voice_audio_destroy(c->players[MOUTH]);
    sj_voice_audio_destroy(c->players[EAR]);
    sj_voice_router_destroy(c->router);
    sj_simulator_destroy(c->simulator);
    free(c->said);
    free(c->heard);
}

/* Says the block that begins at `ms`. Each syllable has a tune of its own, so none is mistaken. */
static void speak(conversation *c, uint32_t ms)
{
    float samples[BLOCK];
    if (ms % PIECE_MS == 0) {
        c->pitch = 110 + (double)sj_random_up_to(&c->random, 10000) / 100;
        c->slide = 0.2 + (double)sj_random_up_to(&c->random, 10000) / 20000;
        c->timbre = TURN * (double)sj_random_up_to(&c->random, 10000) / 10000;
    }
    for (size_t i = 0; i < BLOCK; i++) {
        double progress = (ms % PIECE_MS + (double)i * 1000 / RATE) / PIECE_MS, sum = 0;
        c->phase += TURN * c->pitch * (1 + c->slide * progress) / RATE;
        for (int harmonic = 2; harmonic <= 7; harmonic++)
            sum += sin(harmonic * (c->phase + harmonic * c->timbre)) / (harmonic + 2);
        samples[i] = (float)(0.2 * sum * (1 - cos(TURN * progress)));
        c->said[ms * POINTS_PER_MS + i / SUMMED] += samples[i];
    }
    sj_voice_audio_capture(c->players[MOUTH], samples, BLOCK);
    for (sj_voice_packet packet; sj_voice_audio_take(c->players[MOUTH], &packet);)
        post(c, MOUTH, SERVER, packet);
}

static void listen_to(conversation *c, uint32_t ms)
{
    float samples[2 * BLOCK];
    sj_voice_audio_play(c->players[EAR], samples, BLOCK);
    for (size_t i = 0; i < BLOCK; i++)
        c->heard[ms * POINTS_PER_MS + i / SUMMED] += samples[2 * i];
}

static void deliver(conversation *c, int node)
{
    for (;;) {
        uint8_t data[SJ_MAX_DATAGRAM_SIZE];
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (c->links[node]->receive(c->links[node]->context, &datagram, c->now) != SJ_OK) return;
        if (node == SERVER)
            sj_voice_router_receive(c->router, MOUTH, datagram.data, datagram.size, c->now);
        else
            sj_voice_audio_receive(c->players[node], datagram.data, datagram.size, c->now);
    }
}

/* How alike the piece said at `ms` and its best match are. That lies `*delay` ms later. */
static double find_piece(const conversation *c, uint32_t ms, uint32_t most_delay, double *delay)
{
    const float *said = c->said + ms * POINTS_PER_MS;
    double best = 0;
    for (uint32_t lag = 0; lag < most_delay * POINTS_PER_MS; lag++) {
        const float *heard = c->heard + ms * POINTS_PER_MS + lag;
        double product = 0, said_energy = 0, heard_energy = 0;
        for (size_t i = 0; i < PIECE_MS * POINTS_PER_MS; i++) {
            product += (double)(said[i] * heard[i]);
            said_energy += (double)(said[i] * said[i]);
            heard_energy += (double)(heard[i] * heard[i]);
        }
        double likeness = product / sqrt(said_energy * heard_energy + 1e-9);
        if (likeness <= best) continue;
        best = likeness;
        *delay = (double)lag / POINTS_PER_MS;
    }
    return best;
}

static bool judge(const conversation *c, uint32_t speech_ms, uint32_t link_ms, double *figures)
{
    size_t pieces = speech_ms / PIECE_MS, found = 0;
    double *delays = calloc(pieces, sizeof *delays);
    if (!delays) return BENCH_FAIL("out of memory");
    for (uint32_t ms = 0; ms < speech_ms; ms += PIECE_MS)
        found += find_piece(c, ms, link_ms + MOST_ADDED_MS, &delays[found]) >= RECOGNISABLE;
    if (found > 0) {
        figures[ADDED] = median(delays, found) - link_ms;
        figures[ADDED_P95] = percentile(delays, found, 95) - link_ms;
    }
    free(delays);
    figures[RECOGNISED] = 100.0 * (double)found / (double)pieces;

    sj_voice_audio_status mouth = {.size = sizeof mouth}, ear = mouth;
    sj_voice_audio_read_status(c->players[MOUTH], &mouth);
    sj_voice_audio_read_status(c->players[EAR], &ear);
    double percent = 100 / (double)mouth.frames_sent;
    figures[MISSING] = (double)(mouth.frames_sent - ear.frames_received) * percent;
    figures[RECOVERED] = (double)ear.frames_recovered * percent;
    figures[CONCEALED] = (double)ear.frames_concealed * percent;
    return found > 0 || BENCH_FAIL("nothing that was said could be recognised");
}

static bool trial(const uint32_t *values, const sj_conditions *link, double *figures)
{
    uint32_t speech_ms = values[OPTION_SECONDS] * 1000, link_ms = 2 * values[OPTION_LATENCY];
    uint32_t end_ms = speech_ms + link_ms + MOST_ADDED_MS;
    size_t points = (size_t)(end_ms + BLOCK_MS) * POINTS_PER_MS;
    conversation c = {.random = link->seed,
                      .said = calloc(points, sizeof(float)),
                      .heard = calloc(points, sizeof(float))};
    bool opened = open_conversation(&c, link) || BENCH_FAIL("could not set up the players");
    for (uint32_t ms = 0; opened && ms < end_ms; ms++) {
        c.now = ms * SJ_MILLISECOND;
        if (ms % BLOCK_MS == 0 && ms > 0 && ms <= speech_ms) speak(&c, ms - BLOCK_MS);
        deliver(&c, SERVER);
        sj_voice_router_update(c.router, c.now);
        deliver(&c, MOUTH);
        deliver(&c, EAR);
        if (ms % BLOCK_MS == link->seed * 7 % BLOCK_MS) listen_to(&c, ms);
    }
    bool measured = opened && judge(&c, speech_ms, link_ms, figures);
    close_conversation(&c);
    return measured;
}

static bool run(const uint32_t *values, bool json)
{
    static const scenario mouth_to_ear = {
        .command = &bench_mouth_to_ear,
        .figures = {[ADDED] = {"added_ms", "ms beyond the links' latency, median", 1},
                    [ADDED_P95] = {"added_p95_ms", "ms, 95th percentile", 1},
                    [MISSING] = {"lost_percent", "percent of frames that never arrived", 1},
                    [RECOVERED] = {"recovered_percent", "percent rebuilt from the next frame", 1},
                    [CONCEALED] = {"concealed_percent", "percent guessed", 1},
                    [RECOGNISED] = {"recognised_percent", "percent of syllables recognised", 1}},
        .trial = trial};
    return scenario_run(&mouth_to_ear, values, json);
}

const bench_command bench_mouth_to_ear = {
    .name = "mouth-to-ear",
    .summary = "delay that voice adds between two players, each on a simulated link to a router",
    .options = {JITTERY_LINK_OPTION_LIST(5, 10, 20000), [OPTION_SECONDS] = {"--seconds",
                                                                            "of speech", 30, 600}},
    .may_be_zero = LINK_MAY_BE_ZERO,
    .run = run,
};
