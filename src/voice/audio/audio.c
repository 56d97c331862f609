/* The public face of a player's audio: its config, its knobs and the server's limits. */
#include "voice/audio/audio.h"

#include "base/error.h"
#include "base/memory.h"
#include "voice/audio/microphone.h"
#include "voice/audio/sources.h"

#define LEAST_BITRATE 6000
#define MOST_BITRATE 64000
#define MOST_PLAYER_VOLUME 2

struct sj_voice_audio {
    sj_allocator allocator;
    sj_voice_audio_config config;
    sj_voice_carrier carrier;
    sj_wire_limits limits;
    sj_audio_common common;
    sj_microphone microphone;
    sj_playback playback;
    sj_sources sources;
};

static const struct {
    float preset, most;
    bool whole;
} knobs[SJ_KNOB_COUNT] = {
    [SJ_VOICE_KNOB_MODE] = {SJ_VOICE_MODE_DEFAULT, SJ_VOICE_MODE_DETECT, true},
    [SJ_VOICE_KNOB_TALK_KEY] = {0, 1, true},
    [SJ_VOICE_KNOB_MUTE_MICROPHONE] = {0, 1, true},
    [SJ_VOICE_KNOB_MUTE_OUTPUT] = {0, 1, true},
    [SJ_VOICE_KNOB_MICROPHONE_VOLUME] = {1, 4, false},
    [SJ_VOICE_KNOB_MASTER_VOLUME] = {1, 4, false},
    [SJ_VOICE_KNOB_NEARBY_VOLUME] = {1, 4, false},
    [SJ_VOICE_KNOB_CHANNEL_VOLUME] = {1, 4, false},
    [SJ_VOICE_KNOB_DETECTION_LEVEL] = {0.02F, 1, false},
    [SJ_VOICE_KNOB_HANG_SECONDS] = {0.2F, 2, false},
    [SJ_VOICE_KNOB_SUPPRESS_NOISE] = {1, 1, true},
    [SJ_VOICE_KNOB_CANCEL_ECHO] = {0, 1, true},
};

static const sj_wire_limits no_limits = {
    .detection_allowed = 1, .max_streams = SJ_MOST_NEARBY_STREAMS, .bitrate = MOST_BITRATE};

static uint32_t within(uint32_t value, uint32_t least, uint32_t most)
{
    return value < least ? least : value > most ? most : value;
}

static void apply_limits(sj_voice_audio *audio)
{
    const sj_wire_limits *limits = &audio->limits;
    uint32_t mode = (uint32_t)audio->common.knobs[SJ_VOICE_KNOB_MODE];
    bool detect =
        mode == SJ_VOICE_MODE_DEFAULT ? limits->detection_preferred : mode == SJ_VOICE_MODE_DETECT;
    audio->common.mode =
        detect && limits->detection_allowed ? SJ_VOICE_MODE_DETECT : SJ_VOICE_MODE_PUSH_TO_TALK;
    audio->common.bitrate = within(limits->bitrate, LEAST_BITRATE, audio->config.bitrate);
    sj_sources_limit(&audio->sources, within(limits->max_streams, 1, audio->config.max_streams));
}

static sj_result load_config(sj_voice_audio_config *out, const sj_voice_audio_config *in,
                             sj_error *error)
{
    *out = (sj_voice_audio_config){0};
    if (in) {
        sj_result result = sj_struct_load(out, sizeof *out, in, in->size,
                                          SJ_SIZE_THROUGH(sj_voice_audio_config, allocator),
                                          "sj_voice_audio_config", error);
        if (result != SJ_OK) return result;
    }
    const struct {
        const char *name;
        uint32_t *value;
        unsigned preset, least, most;
    } fields[] = {{"sample_rate", &out->sample_rate, 48000, 8000, 192000},
                  {"max_streams", &out->max_streams, 16, 1, SJ_MOST_NEARBY_STREAMS},
                  {"bitrate", &out->bitrate, 24000, LEAST_BITRATE, MOST_BITRATE}};
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        unsigned value = *fields[i].value ? *fields[i].value : fields[i].preset;
        if (value < fields[i].least || value > fields[i].most)
            return sj_fail(error, SJ_ERR_CONFIG, "%s is %u, but must be from %u to %u",
                           fields[i].name, value, fields[i].least, fields[i].most);
        *fields[i].value = value;
    }
    return SJ_OK;
}

/* The lowest of Opus's rates that loses nothing. */
static uint32_t codec_rate(uint32_t device_rate)
{
    static const uint32_t rates[] = {8000, 12000, 16000, 24000};
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++)
        if (rates[i] >= device_rate) return rates[i];
    return SJ_TOP_RATE;
}

static bool init(sj_voice_audio *audio)
{
    sj_audio_common *common = &audio->common;
    common->device_rate = audio->config.sample_rate;
    common->rate = codec_rate(common->device_rate);
    common->per_ms = common->rate / 1000;
    for (size_t i = 0; i < SJ_KNOB_COUNT; i++)
        common->knobs[i] = knobs[i].preset;
    audio->sources.playback = &audio->playback;
    return sj_microphone_init(&audio->microphone, common, &audio->allocator) &&
           sj_playback_init(&audio->playback, common, audio->config.max_streams,
                            &audio->allocator) &&
           sj_voice_audio_reset(audio) == SJ_OK;
}

sj_result sj_voice_audio_create(const sj_voice_audio_config *config, sj_voice_audio **audio,
                                sj_error *error)
{
    if (!audio) return sj_fail(error, SJ_ERR_ARGUMENT, "audio is NULL");
    *audio = NULL;
    sj_voice_audio_config loaded;
    sj_allocator allocator;
    sj_result result = load_config(&loaded, config, error);
    if (result == SJ_OK) result = sj_allocator_load(&allocator, loaded.allocator, error);
    if (result != SJ_OK) return result;

    sj_voice_audio *made = sj_allocate_zeroed(&allocator, 1, sizeof *made);
    if (made) {
        made->allocator = allocator;
        made->config = loaded;
    }
    if (!made || !init(made)) {
        sj_voice_audio_destroy(made);
        return sj_fail(error, SJ_ERR_MEMORY, "out of memory");
    }
    *audio = made;
    return SJ_OK;
}

void sj_voice_audio_destroy(sj_voice_audio *audio)
{
    if (!audio) return;
    sj_nametags_clear(&audio->sources.tags, &audio->allocator);
    sj_playback_free(&audio->playback, &audio->allocator);
    sj_microphone_free(&audio->microphone, &audio->allocator);
    sj_release(&audio->allocator, audio, sizeof *audio);
}

sj_voice_carrier *sj_voice_audio_carrier(sj_voice_audio *audio)
{
    return &audio->carrier;
}

sj_result sj_voice_audio_capture(sj_voice_audio *audio, const float *samples, size_t count)
{
    if (!audio || (!samples && count > 0)) return SJ_ERR_ARGUMENT;
    sj_microphone_capture(&audio->microphone, samples, count);
    return SJ_OK;
}

sj_result sj_voice_audio_play(sj_voice_audio *audio, float *samples, size_t pairs)
{
    if (!audio || (!samples && pairs > 0)) return SJ_ERR_ARGUMENT;
    sj_playback_play(&audio->playback, samples, pairs);
    return SJ_OK;
}

sj_result sj_voice_audio_set(sj_voice_audio *audio, sj_voice_knob knob, float value)
{
    if (!audio || (unsigned)knob >= SJ_KNOB_COUNT || !(value >= 0 && value <= knobs[knob].most) ||
        (knobs[knob].whole && value > floorf(value)))
        return SJ_ERR_ARGUMENT;
    audio->common.knobs[knob] = value;
    if (knob == SJ_VOICE_KNOB_MODE) apply_limits(audio);
    return SJ_OK;
}

float sj_voice_audio_get(const sj_voice_audio *audio, sj_voice_knob knob)
{
    if (!audio || (unsigned)knob >= SJ_KNOB_COUNT) return 0;
    return audio->common.knobs[knob];
}

sj_result sj_voice_audio_set_volume(sj_voice_audio *audio, uint32_t player, float volume)
{
    if (!audio || player >= SJ_NAMETAG_LIMIT || !(volume >= 0 && volume <= MOST_PLAYER_VOLUME))
        return SJ_ERR_ARGUMENT;
    sj_nametag *tag = sj_nametags_edit(&audio->sources.tags, player, &audio->allocator);
    if (!tag) return SJ_ERR_MEMORY;
    tag->volume = volume;
    sj_sources_update_volumes(&audio->sources);
    return SJ_OK;
}

static sj_result take_name(sj_voice_audio *audio, const sj_wire *wire)
{
    if (wire->player >= SJ_NAMETAG_LIMIT) return SJ_ERR_FORMAT;
    sj_nametag *tag = sj_nametags_edit(&audio->sources.tags, wire->player, &audio->allocator);
    if (!tag) return SJ_ERR_MEMORY;
    sj_nametag_rename(tag, wire->name);
    return SJ_OK;
}

sj_result sj_voice_audio_hear(sj_voice_audio *audio, const void *data, size_t size, uint64_t now,
                              bool is_stale)
{
    if (!audio || (!data && size > 0)) return SJ_ERR_ARGUMENT;
    sj_wire wire;
    if (size == 0 || !sj_wire_read(data, size, &wire)) return SJ_ERR_FORMAT;
    audio->sources.now = now;
    switch (wire.tag) {
    case SJ_TAG_NEARBY:
    case SJ_TAG_BUS:
        return sj_sources_hear(&audio->sources, &wire, is_stale) ? SJ_OK : SJ_ERR_FORMAT;
    case SJ_TAG_NAME: return take_name(audio, &wire);
    case SJ_TAG_GONE: sj_sources_remove(&audio->sources, wire.player); break;
    case SJ_TAG_LIMITS:
        audio->limits = wire.ack.limits;
        apply_limits(audio);
        break;
    default: break;
    }
    return SJ_OK;
}

sj_result sj_voice_audio_receive(sj_voice_audio *audio, const void *data, size_t size, uint64_t now)
{
    return sj_voice_audio_hear(audio, data, size, now, false);
}

bool sj_voice_audio_take(sj_voice_audio *audio, sj_voice_packet *packet)
{
    return audio && packet && sj_microphone_take(&audio->microphone, packet);
}

sj_result sj_voice_audio_reset(sj_voice_audio *audio)
{
    if (!audio) return SJ_ERR_ARGUMENT;
    sj_microphone_discard(&audio->microphone);
    sj_sources_remove_all(&audio->sources);
    sj_nametags_clear(&audio->sources.tags, &audio->allocator);
    audio->limits = no_limits;
    apply_limits(audio);
    return SJ_OK;
}

bool sj_voice_audio_source(const sj_voice_audio *audio, uint32_t index, sj_voice_source *source)
{
    sj_voice_source found;
    return audio && source && sj_sources_describe(&audio->sources, index, &found) &&
           sj_struct_store(source, &found, sizeof found, SJ_SIZE_THROUGH(sj_voice_source, name)) ==
               SJ_OK;
}

sj_result sj_voice_audio_read_status(const sj_voice_audio *audio, sj_voice_audio_status *status)
{
    if (!audio || !status) return SJ_ERR_ARGUMENT;
    sj_voice_audio_status found = {.microphone_level = audio->microphone.level,
                                   .talking = audio->microphone.talking,
                                   .mode = audio->common.mode,
                                   .bitrate = audio->common.bitrate,
                                   .max_streams = audio->sources.max_nearby,
                                   .frames_captured = audio->microphone.captured,
                                   .frames_sent = audio->microphone.sent,
                                   .frames_received = audio->sources.received,
                                   .frames_played = audio->common.played,
                                   .frames_recovered = audio->common.recovered,
                                   .frames_concealed = audio->common.concealed,
                                   .frames_dropped = audio->common.dropped};
    return sj_struct_store(status, &found, sizeof found,
                           SJ_SIZE_THROUGH(sj_voice_audio_status, frames_dropped));
}
