#include "voice/audio/microphone.h"

#include "base/memory.h"
#include "voice/wire/sound.h"
#include "voice/wire/wire.h"

#define COMPLEXITY 5
/* Opus adds no FEC unless it expects loss, and no packet tells a speaker how much there is. */
#define EXPECTED_LOSS_PERCENT 10
#define FRAME_SLOTS (SJ_LEAD_IN_FRAMES + 1)
#define CHUNK 256

/* It crosses to the other thread without the unused part of `opus`. */
typedef struct encoded_frame {
    uint64_t captured;
    uint16_t size;
    uint8_t flags;
    uint8_t opus[SJ_VOICE_MAX_OPUS_SIZE];
} encoded_frame;

bool sj_microphone_init(sj_microphone *microphone, sj_audio_common *common,
                        const sj_allocator *allocator)
{
    microphone->common = common;
    microphone->gain = 1;
    if (common->device_rate != common->rate) {
        microphone->resampler = speex_resampler_init(1, common->device_rate, common->rate,
                                                     SPEEX_RESAMPLER_QUALITY_DEFAULT, NULL);
        if (!microphone->resampler) return false;
    }
    OpusEncoder *encoder = sj_allocate(allocator, (size_t)opus_encoder_get_size(1));
    microphone->encoder = encoder;
    if (!encoder || opus_encoder_init(encoder, (opus_int32)common->rate, 1, OPUS_APPLICATION_VOIP))
        return false;
    opus_encoder_ctl(encoder, OPUS_SET_SIGNAL(OPUS_SIGNAL_VOICE));
    opus_encoder_ctl(encoder, OPUS_SET_COMPLEXITY(COMPLEXITY));
    opus_encoder_ctl(encoder, OPUS_SET_INBAND_FEC(1));
    opus_encoder_ctl(encoder, OPUS_SET_PACKET_LOSS_PERC(EXPECTED_LOSS_PERCENT));
    return sj_cleaner_init(&microphone->cleaner, common);
}

void sj_microphone_free(sj_microphone *microphone, const sj_allocator *allocator)
{
    sj_cleaner_free(&microphone->cleaner);
    sj_release(allocator, microphone->encoder, (size_t)opus_encoder_get_size(1));
    if (microphone->resampler) speex_resampler_destroy(microphone->resampler);
}

/* The flags to send a frame of this level with, or 0 to keep it back. */
static uint8_t judge(sj_microphone *microphone, float level)
{
    const sj_audio_common *common = microphone->common;
    bool muted = sj_knob_is_on(common, SJ_VOICE_KNOB_MUTE_MICROPHONE), detected = false;
    if (muted || common->mode != SJ_VOICE_MODE_DETECT) {
        /* What was said in private must not become a lead-in. */
        microphone->hang = microphone->unsent = 0;
    } else if (level > common->knobs[SJ_VOICE_KNOB_DETECTION_LEVEL]) {
        microphone->hang =
            (uint32_t)lrintf(common->knobs[SJ_VOICE_KNOB_HANG_SECONDS] * 1000 / SJ_FRAME_MS);
        detected = true;
    } else if (microphone->hang > 0) {
        microphone->hang--;
        detected = true;
    } else if (microphone->unsent < SJ_LEAD_IN_FRAMES) {
        microphone->unsent++;
    }
    if (!muted && sj_knob_is_on(common, SJ_VOICE_KNOB_TALK_KEY)) return SJ_AUDIO_KEY_HELD;
    return detected ? SJ_AUDIO_DETECTED : 0;
}

static void encode(sj_microphone *microphone, uint32_t frames_ago, uint8_t flags)
{
    const float *samples =
        microphone->frames[(microphone->current + FRAME_SLOTS - frames_ago) % FRAME_SLOTS];
    encoded_frame frame = {.captured = microphone->captured, .flags = flags};
    opus_int32 bitrate = (opus_int32)microphone->common->bitrate;
    opus_encoder_ctl(microphone->encoder, OPUS_SET_BITRATE(bitrate));
    opus_int32 size = opus_encode_float(microphone->encoder, samples, (int)microphone->filled,
                                        frame.opus, sizeof frame.opus);
    if (size <= 0) return;
    frame.size = (uint16_t)size;
    /* If there is no room nobody is taking packets, and this one would go stale as well. */
    sj_handoff_write(&microphone->encoded, &frame, offsetof(encoded_frame, opus) + frame.size);
}

static void finish_frame(sj_microphone *microphone)
{
    float *frame = microphone->frames[microphone->current];
    uint32_t count = microphone->filled;
    for (uint32_t at = 0; at < count; at += SJ_CLEANER_BLOCK_MS * microphone->common->per_ms)
        sj_cleaner_run(&microphone->cleaner, frame + at);

    /* After the canceller, to which a new volume would look like a new room. */
    float from = microphone->gain, to = microphone->common->knobs[SJ_VOICE_KNOB_MICROPHONE_VOLUME];
    for (uint32_t i = 0; i < count; i++)
        frame[i] = sj_soft_limit(frame[i] * (from + (to - from) * (float)i / (float)count), 1);
    microphone->gain = to;

    float level = sj_level_of(frame, count);
    uint8_t flags = judge(microphone, level);
    microphone->level = level;
    microphone->captured++;
    if (flags) {
        /* The encoder still holds the last few milliseconds of what was said before. */
        if (!microphone->talking) opus_encoder_ctl(microphone->encoder, OPUS_RESET_STATE);
        for (uint32_t ago = flags == SJ_AUDIO_DETECTED ? microphone->unsent : 0; ago > 0; ago--)
            encode(microphone, ago, flags);
        encode(microphone, 0, flags);
        microphone->unsent = 0;
    }
    microphone->talking = flags != 0;
    microphone->current = (microphone->current + 1) % FRAME_SLOTS;
    microphone->filled = 0;
}

void sj_microphone_capture(sj_microphone *microphone, const float *samples, size_t count)
{
    uint32_t length = SJ_FRAME_MS * microphone->common->per_ms;
    while (count > 0) {
        float chunk[CHUNK], *end = microphone->frames[microphone->current] + microphone->filled;
        spx_uint32_t used = count < CHUNK ? (spx_uint32_t)count : CHUNK;
        spx_uint32_t made = length - microphone->filled;
        if (!microphone->resampler) used = made = used < made ? used : made;

        /* One NaN would stay in every filter for good. */
        float *safe = microphone->resampler ? chunk : end;
        for (uint32_t i = 0; i < used; i++)
            safe[i] = sj_confine(samples[i], -1, 1);
        if (microphone->resampler)
            speex_resampler_process_float(microphone->resampler, 0, chunk, &used, end, &made);

        samples += used;
        count -= used;
        microphone->filled += made;
        if (microphone->filled == length) finish_frame(microphone);
    }
}

bool sj_microphone_take(sj_microphone *microphone, sj_voice_packet *packet)
{
    encoded_frame frame;
    do {
        if (sj_handoff_waiting(&microphone->encoded) == 0) return false;
        sj_handoff_read(&microphone->encoded, &frame, offsetof(encoded_frame, opus));
        sj_handoff_read(&microphone->encoded, frame.opus, frame.size);
    } while (microphone->captured - frame.captured >= SJ_STALE_MS / SJ_FRAME_MS);

    sj_wire wire = {.tag = SJ_TAG_AUDIO_UP,
                    .audio = {.sequence = (uint16_t)microphone->sent++,
                              .flags = frame.flags,
                              .size = frame.size,
                              .opus = frame.opus}};
    packet->size = (uint32_t)sj_wire_write(&wire, packet->data);
    return true;
}

void sj_microphone_discard(sj_microphone *microphone)
{
    sj_handoff_read(&microphone->encoded, NULL, sj_handoff_waiting(&microphone->encoded));
}
