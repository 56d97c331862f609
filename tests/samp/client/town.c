#include "town.h"

#include <math.h>

#include "support/test.h"

#define TURN 6.283185307179586

enum {
    NEIGHBOUR = 1,
    BLOCK = RATE / 100
};

static double angle(unsigned hertz, uint64_t sample)
{
    return TURN * (double)(sample * hertz % RATE) / RATE;
}

float hum(unsigned hertz, uint64_t sample)
{
    return (float)(0.3 * sin(angle(hertz, sample)));
}

bool has_pitch(const float *samples, size_t pairs, unsigned hertz)
{
    double across = 0, up = 0, energy = 0, count = (double)pairs;
    for (size_t i = 0; i < pairs; i++) {
        double sample = (double)samples[2 * i];
        across += sample * cos(angle(hertz, i));
        up += sample * sin(angle(hertz, i));
        energy += sample * sample;
    }
    return energy > 1e-3 * count && 2 * (across * across + up * up) > 0.8 * count * energy;
}

sj_voice_token town_admit(struct town *town, uint32_t player, uint32_t kind)
{
    sj_voice_token token;
    sj_voice_position here = {.size = sizeof here};
    assert_int_equal(sj_voice_scene_set_position(sj_voice_relay_scene(town->relay), player, &here),
                     SJ_OK);
    assert_int_equal(sj_voice_relay_admit(town->relay, player, NULL, kind, 60 * SJ_SECOND, &token),
                     SJ_OK);
    return token;
}

void town_open(struct town *town)
{
    *town = (struct town){0};
    sj_voice_relay_config relay = {
        .size = sizeof relay, .flags = SJ_VOICE_RELAY_NO_CONTROL, .audio_address = "127.0.0.1:0"};
    assert_int_equal(sj_voice_relay_create(&relay, &town->relay, NULL), SJ_OK);
    assert_int_equal(sj_voice_audio_create(NULL, &town->audio, NULL), SJ_OK);
    sj_voice_audio_set(town->audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    char address[SJ_ADDRESS_TEXT_SIZE];
    sj_voice_client_config client = {
        .size = sizeof client,
        .relay_address = sj_address_format(sj_voice_relay_audio_address(town->relay), address),
        .audio = town->audio};
    assert_int_equal(sj_voice_client_create(&client, &town->client, NULL), SJ_OK);
    sj_voice_token token = town_admit(town, NEIGHBOUR, SJ_VOICE_TOKEN_CLEAR);
    assert_int_equal(sj_voice_client_add_token(town->client, &token), SJ_OK);
}

void town_close(struct town *town)
{
    sj_voice_client_destroy(town->client);
    sj_voice_audio_destroy(town->audio);
    sj_voice_relay_destroy(town->relay);
}

void town_step(struct town *town)
{
    sj_voice_relay_wait(town->relay, 5 * SJ_MILLISECOND);
    uint64_t now = sj_now();
    sj_voice_relay_update(town->relay, now);
    for (const sj_voice_event *event; (event = sj_voice_relay_poll(town->relay));) {
        if (event->player != PLAYER) continue;
        if (event->kind == SJ_VOICE_EVENT_CONNECTED) town->player_is_connected = true;
        if (event->kind == SJ_VOICE_EVENT_DISCONNECTED) town->player_is_connected = false;
    }
    sj_voice_client_update(town->client, now);

    if (now > town->block_at + SJ_SECOND / 10) town->block_at = now;
    for (; town->block_at <= now; town->block_at += SJ_SECOND / 100) {
        float samples[2 * BLOCK];
        for (size_t i = 0; i < BLOCK; i++)
            samples[i] = hum(NEIGHBOUR_HZ, town->samples++);
        sj_voice_audio_capture(town->audio, samples, BLOCK);
        sj_voice_audio_play(town->audio, samples, BLOCK);
        town->heard += has_pitch(samples, BLOCK, PLAYER_HZ);
    }
}

uint64_t town_frames(const struct town *town)
{
    sj_voice_audio_status status = {.size = sizeof status};
    sj_voice_audio_read_status(town->audio, &status);
    return status.frames_received;
}
