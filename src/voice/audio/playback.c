#include "voice/audio/playback.h"

#include "base/memory.h"
#include "voice/wire/sound.h"

#include <string.h>

#define DELIVERY_HEAD offsetof(sj_delivery, packet.opus)
#define RELEASE_MS 100.0F
#define LEAST_PEAK 0.5F /* below where the limiter starts to act */
#define MOST_RESAMPLED 4096

bool sj_playback_init(sj_playback *playback, sj_audio_common *common, uint32_t nearby_streams,
                      const sj_allocator *allocator)
{
    playback->common = common;
    if (common->device_rate != common->rate) {
        playback->resampler = speex_resampler_init(2, common->rate, common->device_rate,
                                                   SPEEX_RESAMPLER_QUALITY_DEFAULT, NULL);
        if (!playback->resampler) return false;
    }
    uint32_t count = SJ_CHANNEL_STREAMS + nearby_streams;
    playback->streams = sj_allocate_zeroed(allocator, count, sizeof(sj_playout));
    if (!playback->streams) return false;
    playback->stream_count = count;
    for (uint32_t i = 0; i < count; i++)
        if (!sj_playout_init(&playback->streams[i], common, allocator)) return false;
    return true;
}

void sj_playback_free(sj_playback *playback, const sj_allocator *allocator)
{
    for (uint32_t i = 0; i < playback->stream_count; i++)
        sj_playout_free(&playback->streams[i], allocator);
    sj_release(allocator, playback->streams, playback->stream_count * sizeof(sj_playout));
    if (playback->resampler) speex_resampler_destroy(playback->resampler);
}

bool sj_playback_deliver(sj_playback *playback, const sj_delivery *delivery)
{
    playback->latest_ms = delivery->received_ms;
    return sj_handoff_write(&playback->deliveries, delivery, DELIVERY_HEAD + delivery->packet.size);
}

/*
 * A packet counts as arriving when this thread first sees it, by the sound card's clock. So the
 * game's tick, the size of the card's buffer and its drift are all measured along with the network.
 */
static void collect(sj_playback *playback)
{
    sj_delivery delivery;
    for (size_t left = sj_handoff_waiting(&playback->deliveries); left > 0;
         left -= DELIVERY_HEAD + delivery.packet.size) {
        sj_handoff_read(&playback->deliveries, &delivery, DELIVERY_HEAD);
        sj_handoff_read(&playback->deliveries, delivery.packet.opus, delivery.packet.size);
        sj_playout *stream = &playback->streams[delivery.stream];
        stream->serial = delivery.serial;
        if (delivery.tenant == sj_playout_tenant(stream) &&
            (int32_t)(playback->latest_ms - delivery.received_ms) < SJ_STALE_MS)
            sj_jitter_put(&stream->jitter, &delivery.packet, playback->now);
        else
            playback->common->dropped++;
    }
}

/* Turns both sides down together, and back up slowly: bending each sample alone would distort. */
static void limit(sj_playback *playback, float *samples, uint32_t pairs)
{
    float release = 1 - 1 / (RELEASE_MS * (float)playback->common->per_ms);
    for (float *pair = samples; pair < samples + 2 * pairs; pair += 2) {
        float peak = fmaxf(fabsf(pair[0]), fabsf(pair[1]));
        playback->peak = fmaxf(fmaxf(peak, LEAST_PEAK), playback->peak * release);
        float gain = sj_soft_limit(playback->peak, 1) / playback->peak;
        pair[0] *= gain;
        pair[1] *= gain;
    }
}

static void mix(sj_playback *playback, float *samples, uint32_t pairs)
{
    sj_audio_common *common = playback->common;
    float master = common->knobs[SJ_VOICE_KNOB_MASTER_VOLUME];
    if (sj_knob_is_on(common, SJ_VOICE_KNOB_MUTE_OUTPUT)) master = 0;
    memset(samples, 0, 2 * pairs * sizeof *samples);
    for (uint32_t i = 0; i < playback->stream_count; i++) {
        float volume = common->knobs[i < SJ_CHANNEL_STREAMS ? SJ_VOICE_KNOB_CHANNEL_VOLUME
                                                            : SJ_VOICE_KNOB_NEARBY_VOLUME];
        sj_playout_mix(&playback->streams[i], samples, pairs, master * volume, playback->now);
    }
    playback->now += pairs;
    limit(playback, samples, pairs);

    if (!sj_knob_is_on(common, SJ_VOICE_KNOB_CANCEL_ECHO)) return;
    int16_t mono[SJ_MOST_SAMPLES(SJ_MIX_MS)];
    for (size_t i = 0; i < pairs; i++)
        mono[i] = sj_sample_to_int((samples[2 * i] + samples[2 * i + 1]) / 2);
    sj_handoff_write(&common->echo, mono, pairs * sizeof *mono);
}

/* Returns how many pairs it wrote, which may be none. */
static uint32_t mix_and_resample(sj_playback *playback, float *samples, size_t pairs)
{
    uint32_t block = SJ_MIX_MS * playback->common->per_ms;
    if (playback->unresampled == 0) {
        mix(playback, playback->mixed, block);
        playback->unresampled = block;
    }
    spx_uint32_t used = playback->unresampled;
    spx_uint32_t made = pairs < MOST_RESAMPLED ? (spx_uint32_t)pairs : MOST_RESAMPLED;
    speex_resampler_process_interleaved_float(
        playback->resampler, playback->mixed + 2 * (block - used), &used, samples, &made);
    playback->unresampled -= used;
    return made;
}

void sj_playback_play(sj_playback *playback, float *samples, size_t pairs)
{
    uint32_t block = SJ_MIX_MS * playback->common->per_ms;
    collect(playback);
    while (pairs > 0) {
        uint32_t made = pairs < block ? (uint32_t)pairs : block;
        if (playback->resampler)
            made = mix_and_resample(playback, samples, pairs);
        else
            mix(playback, samples, made);
        /* Resampling overshoots, and so may rounding. */
        for (uint32_t i = 0; i < 2 * made; i++, samples++)
            *samples = sj_confine(*samples, -1, 1);
        pairs -= made;
    }
}
