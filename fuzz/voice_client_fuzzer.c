/*
 * A voice client and its audio object, with the fuzzer as their relay and at their token port.
 * Whatever it sends, what is played and shown stays within what the headers promise.
 */
#include "envelopes.h"

#include "voice/client/voice_client.h"

#include <math.h>
#include <sodium.h>

enum {
    TIME,
    TOKEN,
    ACK, /* answers the latest request; the data is laid over a good Ack */
    SEAL,
    SEAL_WITH_COUNTER,
    RAW,
    RECEIVE, /* straight to the audio object */
    PLAY,
    STARVE,
    DELIVER, /* to the token port; with an odd `arg`, from a stranger */
    OPS
};

#define PAIRS 960
#define MOST_STREAMS 2
#define MOST_PLAYS 40 /* as decoding is slow */

static const sj_address relay = {{192, 0, 2, 1}, 7779, SJ_FAMILY_IPV4};
static fuzz_port port, token_port;

static struct state {
    sj_voice_audio *audio;
    sj_voice_client *client;
    sj_voice_token token;
    uint8_t delivered[SJ_VOICE_SECRET_SIZE];
    bool given_private;
    uint8_t request[SJ_REQUEST_BYTES];
    sj_cipher cipher;
    unsigned acks, plays, deliveries;
} state;

static void sent(fuzz_port *from, const sj_datagram *datagram)
{
    CHECK(sj_address_equal(&datagram->remote, &relay));
    CHECK(from == &port);
    if (state.token.kind == SJ_VOICE_TOKEN_PRIVATE)
        CHECK(!memmem(datagram->data, datagram->size, state.token.secret, SJ_VOICE_SECRET_SIZE));
    if (datagram->data[0] != SJ_TAG_REQUEST) return;
    CHECK(datagram->size >= sizeof state.request);
    memcpy(state.request, datagram->data, sizeof state.request);
}

static void acknowledge(fuzz_step *step)
{
    uint8_t data[SJ_ACK_BYTES + SJ_PROOF_SIZE];
    sj_wire request, ack = {.tag = SJ_TAG_ACK, .ack.limits = {1, 0, 8, 24000, 50}};
    sj_key_pair own;
    if (!sj_wire_read(state.request, sizeof state.request, &request)) return;
    crypto_kx_keypair(own.public_key, own.secret_key);
    CHECK(sj_exchange_as_relay(&state.cipher, &own, request.request.key));
    memcpy(ack.ack.key, own.public_key, sizeof ack.ack.key);
    size_t size = sj_wire_write(&ack, data);
    for (size_t at = size; step->size && at--;)
        data[at] ^= (uint8_t)fuzz_take(step, 1);
    if (request.request.minor) {
        const uint8_t *secret = state.given_private ? state.token.secret : state.delivered;
        sj_exchange_prove(secret, state.request, data, data + size);
        sj_exchange_mix(&state.cipher, secret, state.request, data);
        size += SJ_PROOF_SIZE;
    }
    state.acks++;
    port_post(&port, relay, data, size);
}

static sj_voice_client_status update(void)
{
    sj_voice_client_status status = {.size = sizeof status};
    CHECK(sj_voice_client_update(state.client, fuzz_now) == SJ_OK);
    CHECK(sj_voice_client_read_status(state.client, &status) == SJ_OK);
    return status;
}

/* Only a whole token from the relay's host counts, and none once a private one has been given. */
static void deliver(const fuzz_step *step)
{
    sj_wire packet;
    bool stranger = step->arg % 2;
    bool heeded = sj_wire_read(step->data, step->size, &packet) && packet.tag == SJ_TAG_TOKEN &&
                  packet.value <= SJ_VOICE_TOKEN_PRIVATE && !state.given_private;
    sj_voice_client_status before = update();
    port_post(&token_port, stranger ? fuzz_address(0) : relay, step->data, step->size);
    sj_voice_client_status after = update();
    CHECK(after.datagrams_dropped == before.datagrams_dropped + !heeded);
    CHECK(after.tokens_from_strangers == before.tokens_from_strangers + (heeded && stranger));
    CHECK(after.tokens_received <= before.tokens_received + (heeded && !stranger));
    if (!heeded || stranger) return;
    memcpy(state.delivered, packet.token.secret, sizeof state.delivered);
    state.deliveries++;
}

static void check_sources(void)
{
    sj_voice_source source = {.size = sizeof source};
    for (uint32_t i = 0; sj_voice_audio_source(state.audio, i, &source); i++) {
        CHECK(source.volume >= 0 && source.volume <= 1 && fabsf(source.pan) <= 1);
        CHECK(isfinite(source.level) && memchr(source.name, 0, sizeof source.name));
        for (const char *at = source.name; *at; at++)
            CHECK((uint8_t)*at >= ' ' && *at != 0x7f);
        /* A stream refuses text that is not UTF-8. */
        sj_stream judge = sj_stream_measurer();
        CHECK(sj_stream_string(&judge, source.name, sizeof source.name));
    }
}

static void play(unsigned frames)
{
    for (float samples[2 * PAIRS]; frames-- && state.plays++ < MOST_PLAYS;) {
        fuzz_now += SJ_VOICE_FRAME_NS;
        CHECK(sj_voice_audio_play(state.audio, samples, PAIRS) == SJ_OK);
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            CHECK(fabsf(samples[i]) <= 1);
    }
}

static void take_step(fuzz_step *step)
{
    uint64_t counter = step->op % OPS == SEAL_WITH_COUNTER ? fuzz_take(step, 8) : 0;
    check_wire_round_trip(step->data, step->size);
    switch (step->op % OPS) {
    case TIME: fuzz_pass_time(step->arg); break;
    case TOKEN:
        state.token.kind = step->arg % 2;
        state.given_private |= state.token.kind == SJ_VOICE_TOKEN_PRIVATE;
        randombytes_buf(state.token.secret, sizeof state.token.secret);
        /* The random numbers are seeded, so an input may have delivered this very token. */
        sj_result result = sj_voice_client_add_token(state.client, &state.token);
        CHECK(result == SJ_OK || (result == SJ_ERR_TOKEN_USED && state.deliveries));
        break;
    case ACK: acknowledge(step); break;
    case SEAL:
    case SEAL_WITH_COUNTER:
        if (step->op % OPS == SEAL) counter = ++state.cipher.sent;
        post_envelope(&port, relay, &state.cipher, counter, step->data, step->size);
        break;
    case RAW:
        port_post(&port, step->arg % 2 ? fuzz_address(0) : relay, step->data, step->size);
        break;
    case RECEIVE: sj_voice_audio_receive(state.audio, step->data, step->size, fuzz_now); break;
    case PLAY: play(1 + step->arg % 16); break;
    case DELIVER: deliver(step); break;
    default: fuzz_fail_allocations(step->arg);
    }
    sj_voice_client_status status = update();
    CHECK(status.sessions <= state.acks && status.sessions <= status.tokens_received);
    CHECK(status.state != SJ_VOICE_CLIENT_CONNECTED || status.trouble == SJ_VOICE_TROUBLE_NONE);
    check_sources();
}

void fuzz_run(void)
{
    sj_voice_audio_config sound = {
        .size = sizeof sound, .max_streams = MOST_STREAMS, .allocator = &fuzz_allocator};
    memset(&state, 0, sizeof state);
    port_open(&port, sent);
    CHECK(sj_voice_audio_create(&sound, &state.audio, NULL) == SJ_OK);
    sj_voice_client_config config = {.size = sizeof config,
                                     .relay_address = "192.0.2.1:7779",
                                     .audio = state.audio,
                                     .transport = &port.transport,
                                     .allocator = &fuzz_allocator,
                                     .log = fuzz_log};
    CHECK(sj_voice_client_create(&config, &state.client, NULL) == SJ_OK);
    /* No config gives the token port a transport. */
    port_open(&token_port, sent);
    CHECK(sj_port_open(&state.client->token_port, &(sj_address){0}, &(sj_udp_options){0},
                       &token_port.transport, "", NULL) == SJ_OK);
    for (fuzz_step step; fuzz_next(&step);)
        take_step(&step);
    sj_voice_client_destroy(state.client);
    sj_voice_audio_destroy(state.audio);
}

void fuzz_write_seeds(void)
{
    for (unsigned kind = 0; kind < 2; kind++) {
        seed_begin(kind ? "private" : "clear");
        SEED(TOKEN, kind, "");
        SEED(RAW, 0, "\3\0");
        SEED(ACK, 0, "");
        seed_wire(SEAL, 0, (sj_wire){.tag = SJ_TAG_PONG});
        seed_wire(SEAL, 0, (sj_wire){SJ_TAG_NAME, .player = 1, .name = "J\xc3\xbcrgen"});
        for (uint16_t i = 0; i < 3; i++)
            seed_wire(SEAL, 0,
                      (sj_wire){kind ? SJ_TAG_BUS : SJ_TAG_NEARBY, .player = 1, .channel = 1,
                                .audio = {(uint16_t)(i * i), .volume = 1}});
        SEED(PLAY, 5, "");
        seed_wire(RECEIVE, 0, (sj_wire){SJ_TAG_LIMITS, .ack.limits = {1, 1, 1, 8000, 10}});
        seed_wire(RECEIVE, 0, (sj_wire){SJ_TAG_GONE, .player = 1});

        seed_begin(kind ? "delivered-private" : "delivered-clear");
        sj_wire token = {SJ_TAG_TOKEN, .extended = kind, .value = (uint8_t)kind,
                         .token = {.secret = {1}}};
        seed_wire(DELIVER, 1, token);
        seed_wire(DELIVER, 0, token);
        SEED(ACK, 0, "");
        seed_wire(SEAL, 0, (sj_wire){.tag = SJ_TAG_PONG});
        token.player = token.token.secret[0] = 2; /* It is held until the session proves dead. */
        seed_wire(DELIVER, 0, token);
        SEED(TIME, 176, "");
        SEED(TOKEN, 1, "");
        seed_wire(DELIVER, 0, token);
    }
}
