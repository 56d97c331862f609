/*
 * What the three threads of an sj_voice_audio share. Between the resamplers, if there are any, all
 * sound is at one of Opus's own rates, and times are counted in samples at that rate.
 */
#ifndef SJ_VOICE_AUDIO_COMMON_H
#define SJ_VOICE_AUDIO_COMMON_H

#include <sanjuro/voice/audio.h>

#include "voice/audio/handoff.h"

#include <math.h>

#define SJ_FRAME_MS 20
#define SJ_TOP_RATE 48000
#define SJ_MOST_SAMPLES(ms) ((ms) * (SJ_TOP_RATE / 1000))
#define SJ_KNOB_COUNT (SJ_VOICE_KNOB_CANCEL_ECHO + 1)
/* Frames from before detection opened that are sent too, because a word begins quietly. */
#define SJ_LEAD_IN_FRAMES 2
/* Speech that waited this long to be taken or played is thrown away. */
#define SJ_STALE_MS 500

typedef struct sj_audio_common {
    uint32_t device_rate, rate, per_ms;
    _Atomic float knobs[SJ_KNOB_COUNT];
    /* After the server's limits. */
    _Atomic uint32_t mode, bitrate;
    _Atomic uint64_t played, recovered, concealed, dropped;
    /* What was played, as mono int16_t, while echo is being cancelled. */
    sj_handoff echo;
} sj_audio_common;

static inline bool sj_knob_is_on(const sj_audio_common *common, sj_voice_knob knob)
{
    return common->knobs[knob] > 0;
}

/* The range includes 0, which is what NaN becomes. */
static inline float sj_confine(float value, float low, float high)
{
    if (isnan(value)) return 0;
    return value < low ? low : value > high ? high : value;
}

static inline int16_t sj_sample_to_int(float sample)
{
    return (int16_t)lrintf(sj_confine(sample, -1, 1) * INT16_MAX);
}

static inline float sj_level_of(const float *samples, size_t count)
{
    float energy = 0;
    for (size_t i = 0; i < count; i++)
        energy += samples[i] * samples[i];
    return sqrtf(energy / (float)count);
}

#endif
