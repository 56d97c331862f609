#include "headset.h"

#include "support/test.h"

#include <math.h>

#define FRAME 960
#define FRAME_NS (20 * SJ_MILLISECOND)

void ignore_log(void *context, sj_log_level level, const char *line)
{
    (void)context, (void)level, (void)line;
}

void headset_open(headset *h, sj_voice_client_config config)
{
    *h = (headset){0};
    assert_int_equal(sj_voice_audio_create(NULL, &h->audio, NULL), SJ_OK);
    /* A steady tone is noise to the suppressor. */
    sj_voice_audio_set(h->audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    config.size = sizeof config;
    config.audio = h->audio;
    config.log = ignore_log;
    sj_error error;
    if (sj_voice_client_create(&config, &h->client, &error) != SJ_OK) fail_msg("%s", error.message);
}

void headset_close(headset *h)
{
    sj_voice_client_destroy(h->client);
    sj_voice_audio_destroy(h->audio);
    *h = (headset){0};
}

static void run_frame(headset *h)
{
    static float tone[FRAME];
    float played[2 * FRAME];
    if (tone[1] == 0)
        for (int i = 0; i < FRAME; i++)
            tone[i] = 0.3F * sinf((float)(i % 96) * 6.2831853F / 96);
    if (sj_voice_audio_get(h->audio, SJ_VOICE_KNOB_TALK_KEY) != 0)
        sj_voice_audio_capture(h->audio, tone, FRAME);
    sj_voice_audio_play(h->audio, played, FRAME);
    for (size_t i = 0; i < FRAME; i++) {
        h->left += (double)(played[2 * i] * played[2 * i]);
        h->right += (double)(played[2 * i + 1] * played[2 * i + 1]);
    }
}

void headset_run(headset *h, uint64_t now)
{
    if (!h->client) return;
    if (now > h->played_until + 5 * FRAME_NS) h->played_until = now;
    for (; h->played_until <= now; h->played_until += FRAME_NS)
        run_frame(h);
    assert_int_equal(sj_voice_client_update(h->client, now), SJ_OK);
}

void headset_talk(headset *h, bool on)
{
    assert_int_equal(sj_voice_audio_set(h->audio, SJ_VOICE_KNOB_TALK_KEY, on), SJ_OK);
}

sj_voice_client_status headset_status(const headset *h)
{
    sj_voice_client_status status = {.size = sizeof status};
    assert_int_equal(sj_voice_client_read_status(h->client, &status), SJ_OK);
    return status;
}

bool headset_has_heard(const headset *h)
{
    /* At full volume a frame gives each ear 43. */
    return h->left + h->right > 100;
}

bool headset_plays(const headset *h, uint32_t player, uint32_t channel, sj_voice_source *source)
{
    sj_voice_source own;
    if (!source) source = &own;
    *source = (sj_voice_source){.size = sizeof *source};
    for (uint32_t i = 0; sj_voice_audio_source(h->audio, i, source); i++)
        if (source->player == player && source->channel == channel && source->level > 0.05F)
            return true;
    return false;
}
