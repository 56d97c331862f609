#include "voice/audio/cleaner.h"

#include <string.h>

#define MOST_BLOCK SJ_MOST_SAMPLES(SJ_CLEANER_BLOCK_MS)
#define ECHO_TAIL_MS 200 /* Both devices' buffers, and the room. */
#define NOISE_FLOOR_DB (-20)
#define BACKLOG_BLOCKS 100
#define MOST_HARMFUL_BLOCKS 40

bool sj_cleaner_init(sj_cleaner *cleaner, sj_audio_common *common)
{
    int rate = (int)common->rate, block = SJ_CLEANER_BLOCK_MS * (int)common->per_ms;
    cleaner->common = common;
    cleaner->canceller = speex_echo_state_init(block, ECHO_TAIL_MS * (int)common->per_ms);
    cleaner->suppressor = speex_preprocess_state_init(block, rate);
    if (!cleaner->canceller || !cleaner->suppressor) return false;
    speex_echo_ctl(cleaner->canceller, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
    return true;
}

void sj_cleaner_free(sj_cleaner *cleaner)
{
    if (cleaner->suppressor) speex_preprocess_state_destroy(cleaner->suppressor);
    if (cleaner->canceller) speex_echo_state_destroy(cleaner->canceller);
}

static void follow_knobs(sj_cleaner *cleaner)
{
    bool cancel = sj_knob_is_on(cleaner->common, SJ_VOICE_KNOB_CANCEL_ECHO);
    bool suppress = sj_knob_is_on(cleaner->common, SJ_VOICE_KNOB_SUPPRESS_NOISE);
    if (cancel == cleaner->cancelling && suppress == cleaner->suppressing) return;
    cleaner->cancelling = cancel;
    cleaner->suppressing = suppress;
    /* Switching the suppressor off would also let through what the canceller misses. */
    spx_int32_t floor_db = suppress ? NOISE_FLOOR_DB : 0;
    speex_preprocess_ctl(cleaner->suppressor, SPEEX_PREPROCESS_SET_NOISE_SUPPRESS, &floor_db);
    speex_preprocess_ctl(cleaner->suppressor, SPEEX_PREPROCESS_SET_ECHO_STATE,
                         cancel ? cleaner->canceller : NULL);
}

/*
 * The canceller must see a sound before its echo, and always by the same time. So played sound is
 * taken in step with the microphone's, and only a backlog that never clears is skipped. Each
 * slip, either way, makes the canceller learn the room again, so each leaves some slack.
 */
static void take_played(sj_cleaner *cleaner, int16_t *played, size_t size)
{
    sj_handoff *echo = &cleaner->common->echo;
    if (sj_handoff_waiting(echo) >= size)
        sj_handoff_read(echo, played, size);
    else
        memset(played, 0, size);

    size_t backlog = sj_handoff_waiting(echo);
    if (cleaner->blocks == 0 || backlog < cleaner->least_backlog) cleaner->least_backlog = backlog;
    if (++cleaner->blocks < BACKLOG_BLOCKS) return;
    cleaner->blocks = 0;
    if (cleaner->least_backlog >= 2 * size)
        sj_handoff_read(echo, NULL, cleaner->least_backlog - size);
}

/* As when the microphone is switched off. Ten blocks later speexdsp would do this, and print. */
static void restart_if_harmful(sj_cleaner *cleaner, const int16_t *heard, const int16_t *cancelled,
                               size_t count)
{
    int64_t added = 0;
    for (size_t i = 0; i < count; i++)
        added += cancelled[i] * cancelled[i] - heard[i] * heard[i];
    cleaner->harmful_blocks = added > 0 ? cleaner->harmful_blocks + 1 : 0;
    if (cleaner->harmful_blocks < MOST_HARMFUL_BLOCKS) return;
    cleaner->harmful_blocks = 0;
    speex_echo_state_reset(cleaner->canceller);
}

void sj_cleaner_run(sj_cleaner *cleaner, float *block)
{
    follow_knobs(cleaner);
    if (!cleaner->cancelling && !cleaner->suppressing) return;

    size_t count = SJ_CLEANER_BLOCK_MS * cleaner->common->per_ms;
    int16_t heard[MOST_BLOCK], played[MOST_BLOCK], cancelled[MOST_BLOCK], *clean = heard;
    for (size_t i = 0; i < count; i++)
        heard[i] = sj_sample_to_int(block[i]);
    if (cleaner->cancelling) {
        take_played(cleaner, played, count * sizeof *played);
        speex_echo_cancellation(cleaner->canceller, heard, played, cancelled);
        restart_if_harmful(cleaner, heard, cancelled, count);
        clean = cancelled;
    }
    speex_preprocess_run(cleaner->suppressor, clean);
    for (size_t i = 0; i < count; i++)
        block[i] = (float)clean[i] / INT16_MAX;
}
