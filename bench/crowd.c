#include "crowd.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "bench.h"
#include "loopback.h"
#include "measure.h"
#include "voice/wire/sound.h"

/* Harmonics of a gliding pitch, with some breath, in syllables. */
static void synthesize(crowd *c)
{
    uint64_t random = 1;
    double phase = 0;
    for (int i = 0; i < CROWD_SPEECH_FRAMES * CROWD_FRAME_SAMPLES; i++) {
        double turns = 2 * SJ_PI * i / 48000, sum = 0;
        phase += 2 * SJ_PI * (140 + 30 * sin(3 * turns)) / 48000;
        for (int harmonic = 1; harmonic <= 20; harmonic++)
            sum += sin(harmonic * phase) / harmonic;
        double breath = (double)sj_random_up_to(&random, 2000) / 1000 - 1;
        c->samples[i / CROWD_FRAME_SAMPLES][i % CROWD_FRAME_SAMPLES] =
            (float)((0.6 + 0.4 * sin(4 * turns)) * (0.15 * sum + 0.02 * breath));
    }
}

static bool record_speech(crowd *c)
{
    sj_voice_audio *audio;
    if (sj_voice_audio_create(NULL, &audio, NULL) != SJ_OK) return BENCH_FAIL("out of memory");
    synthesize(c);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_TALK_KEY, 1);
    uint32_t taken = 0;
    for (int i = 0; i < 2 * CROWD_SPEECH_FRAMES; i++) {
        sj_voice_audio_capture(audio, c->samples[i % CROWD_SPEECH_FRAMES], CROWD_FRAME_SAMPLES);
        while (taken < CROWD_SPEECH_FRAMES && sj_voice_audio_take(audio, &c->speech[taken]))
            taken++;
    }
    sj_voice_audio_destroy(audio);
    return taken == CROWD_SPEECH_FRAMES || BENCH_FAIL("the microphone made no speech");
}

static size_t post(int socket, uint16_t port, const void *data, size_t size)
{
    if (loopback_send(socket, port, data, size)) return size;
    bench_complain("cannot send to the relay");
    return 0;
}

static size_t post_sealed(crowd *c, crowd_player *player, const sj_wire *packet)
{
    uint8_t envelope[SJ_ENVELOPE_ROOM], subkey[SJ_ENVELOPE_KEY_SIZE];
    size_t size = sj_wire_write(packet, envelope + SJ_ENVELOPE_HEAD);
    sj_aead_job job =
        sj_envelope_begin(&player->cipher, sj_prefix_draw(&c->prefixes), envelope, size, subkey);
    sj_aead_seal(&job, 1);
    return post(player->socket, c->audio_port, envelope, size + SJ_ENVELOPE_OVERHEAD);
}

static bool connect_player(crowd *c, uint32_t id)
{
    crowd_player *player = &c->players[id];
    uint8_t data[SJ_WIRE_SMALL_SIZE];
    sj_voice_token token;
    sj_key_pair keys;
    crypto_kx_keypair(keys.public_key, keys.secret_key);
    sj_voice_relay_admit(c->relay, id, NULL, SJ_VOICE_TOKEN_CLEAR, SJ_SECOND, &token);
    sj_wire packet = {.tag = SJ_TAG_REQUEST, .request.major = SJ_PROTOCOL_MAJOR};
    memcpy(packet.request.token, token.secret, sizeof token.secret);
    memcpy(packet.request.key, keys.public_key, sizeof keys.public_key);
    post(player->socket, c->audio_port, data, sj_wire_write(&packet, data));
    crowd_update(c);
    if (!sj_wire_read(data, loopback_receive(player->socket, data, sizeof data), &packet) ||
        packet.tag != SJ_TAG_ACK || !sj_exchange_as_client(&player->cipher, &keys, packet.ack.key))
        return BENCH_FAIL("the relay did not accept player %u", id);
    post_sealed(c, player, &(sj_wire){.tag = SJ_TAG_PING});
    crowd_update(c);
    return (crowd_listen(c, id, &packet) && packet.tag == SJ_TAG_PONG) ||
           BENCH_FAIL("the relay did not answer player %u", id);
}

static bool open_all(crowd *c, uint32_t players)
{
    sj_error error;
    sj_voice_relay_config config = {.size = sizeof config,
                                    .max_sessions = players,
                                    .audio_address = "127.0.0.1:0",
                                    .control_address = "127.0.0.1:0"};
    if (sj_voice_relay_create(&config, &c->relay, &error) != SJ_OK)
        return BENCH_FAIL("%s", error.message);
    c->audio_port = sj_voice_relay_audio_address(c->relay)->port;
    c->control_port = sj_voice_relay_control_address(c->relay)->port;
    c->players = calloc(players, sizeof *c->players);
    if (!c->players) return BENCH_FAIL("out of memory");
    if (!loopback_reserve(players) || !record_speech(c)) return false;
    c->control = loopback_open(NULL);
    while (c->count < players && c->control >= 0) {
        c->players[c->count].socket = loopback_open(NULL);
        if (c->players[c->count].socket < 0 || !connect_player(c, c->count++)) return false;
    }
    return c->control >= 0;
}

crowd *crowd_open(uint32_t players)
{
    crowd *c = calloc(1, sizeof *c);
    if (!c) {
        bench_complain("out of memory");
        return NULL;
    }
    c->control = -1;
    c->now = SJ_SECOND;
    if (open_all(c, players)) return c;
    crowd_close(c);
    return NULL;
}

void crowd_close(crowd *c)
{
    if (!c) return;
    for (uint32_t i = 0; i < c->count; i++)
        close(c->players[i].socket);
    if (c->control >= 0) close(c->control);
    sj_voice_relay_destroy(c->relay);
    free(c->players);
    free(c);
}

size_t crowd_order(crowd *c, const sj_wire *order)
{
    uint8_t data[SJ_WIRE_SMALL_SIZE];
    return post(c->control, c->control_port, data, sj_wire_write(order, data));
}

size_t crowd_speak(crowd *c, uint32_t player)
{
    crowd_player *speaker = &c->players[player];
    const sj_voice_packet *frame = &c->speech[(speaker->sequence + player) % CROWD_SPEECH_FRAMES];
    sj_wire packet;
    sj_wire_read(frame->data, frame->size, &packet);
    packet.audio.sequence = speaker->sequence++;
    return post_sealed(c, speaker, &packet);
}

uint64_t crowd_update(crowd *c)
{
    uint64_t start = thread_cpu_ns();
    sj_voice_relay_update(c->relay, c->now);
    return thread_cpu_ns() - start;
}

size_t crowd_listen(crowd *c, uint32_t player, sj_wire *packet)
{
    uint8_t envelope[SJ_ENVELOPE_ROOM], plain[SJ_ENVELOPE_ROOM];
    crowd_player *listener = &c->players[player];
    size_t size = loopback_receive(listener->socket, envelope, sizeof envelope);
    if (sj_envelope_open(&listener->cipher, envelope, size, plain) != SJ_OPENED ||
        !sj_wire_read(plain, size - SJ_ENVELOPE_OVERHEAD, packet))
        packet->tag = 0;
    return size;
}
