#include "voice/scene/settings.h"

#include "base/clock.h"
#include "base/error.h"

#include <string.h>

#define OLDEST_SIZE SJ_SIZE_THROUGH(sj_voice_settings, duck_level)
#define ALL_OPTIONS (2 * SJ_VOICE_PAIR_MUTES_CHANNELS - 1)
#define LONGEST_RANGE 100000
#define LONGEST_CONFIG_RANGE 1000
#define DEFAULT_LIFETIME 30

static const sj_voice_settings defaults = {
    .size = sizeof defaults,
    .options = SJ_VOICE_VEHICLES_MUFFLE | SJ_VOICE_ALLOW_DETECTION | SJ_VOICE_BEEPS |
               SJ_VOICE_GARBLE | SJ_VOICE_NO_DOUBLE_PLAY | SJ_VOICE_SPEAKERPHONES |
               SJ_VOICE_SPECTATORS_HEARD,
    .range_whisper = 8,
    .range_normal = 18,
    .range_shout = 40,
    .falloff = 2,
    .pan_strength = 0.8F,
    .vehicle_gain = 0.45F,
    .same_vehicle_distance = 2.5F,
    .nearest = 8,
    .max_streams = 8,
    .bitrate = 24000,
    .max_frame_size = SJ_VOICE_MAX_OPUS_SIZE,
    .talk_timeout_ms = 500,
    .radio_low_hz = 300,
    .radio_high_hz = 3000,
    .radio_static = 0.05F,
    .limiter_ceiling = 0.95F,
    .policy = SJ_VOICE_DUCK,
    .duck_level = 0.5F,
};

sj_result sj_voice_settings_init(sj_voice_settings *settings, size_t size)
{
    if (!settings || size < OLDEST_SIZE || size > UINT16_MAX) return SJ_ERR_ARGUMENT;
    settings->size = (uint32_t)size;
    return sj_struct_store(settings, &defaults, sizeof defaults, OLDEST_SIZE);
}

static sj_result check(const sj_voice_settings *s, sj_error *error)
{
#define BOUND(field, low, high)                                                                    \
    {                                                                                              \
#field, (float)s->field, low, high                                                         \
    }
    const struct {
        const char *name;
        float value, low, high;
    } bounds[] = {
        BOUND(options, 0, ALL_OPTIONS),
        BOUND(range_whisper, 0.5F, LONGEST_RANGE),
        BOUND(range_normal, 0.5F, LONGEST_RANGE),
        BOUND(range_shout, 0.5F, LONGEST_RANGE),
        BOUND(range_limit, 0, LONGEST_RANGE),
        BOUND(falloff, 0.2F, 8),
        BOUND(pan_strength, 0, 1),
        BOUND(vehicle_gain, 0, 1),
        BOUND(same_vehicle_distance, 0, LONGEST_RANGE),
        BOUND(nearest, 0, SJ_MOST_NEAREST),
        BOUND(max_streams, 1, 32),
        BOUND(bitrate, 6000, 64000),
        BOUND(max_frame_size, 40, SJ_VOICE_MAX_OPUS_SIZE),
        BOUND(talk_timeout_ms, 100, 10000),
        BOUND(radio_low_hz, 20, 8000),
        BOUND(radio_high_hz, 100, 20000),
        BOUND(radio_static, 0, 1),
        BOUND(limiter_ceiling, 0.1F, 1),
        BOUND(policy, 0, SJ_VOICE_EXCLUSIVE),
        BOUND(duck_level, 0, 1),
    };
#undef BOUND
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        if (!(bounds[i].value >= bounds[i].low && bounds[i].value <= bounds[i].high))
            return sj_fail(error, SJ_ERR_CONFIG, "%s: must be %g to %g, not %g", bounds[i].name,
                           (double)bounds[i].low, (double)bounds[i].high, (double)bounds[i].value);
    return SJ_OK;
}

sj_result sj_settings_load(sj_voice_settings *out, const sj_voice_settings *in, sj_error *error)
{
    sj_voice_settings given, loaded = defaults;
    if (!in) in = &defaults;
    sj_result result =
        sj_struct_load(&given, sizeof given, in, in->size, OLDEST_SIZE, "sj_voice_settings", error);
    if (result != SJ_OK) return result;
    memcpy(&loaded, &given, (size_t)sj_min(in->size, sizeof loaded));
    loaded.size = sizeof loaded;
    result = check(&loaded, error);
    if (result == SJ_OK) *out = loaded;
    return result;
}

bool sj_settings_fit_config(const sj_voice_settings *settings)
{
    return settings->range_whisper <= LONGEST_CONFIG_RANGE &&
           settings->range_normal <= LONGEST_CONFIG_RANGE &&
           settings->range_shout <= LONGEST_CONFIG_RANGE;
}

sj_result sj_token_lifetime_load(uint32_t *seconds, sj_error *error)
{
    if (*seconds == 0) *seconds = DEFAULT_LIFETIME;
    if (*seconds <= SJ_LONGEST_TOKEN_SECONDS) return SJ_OK;
    return sj_fail(error, SJ_ERR_CONFIG, "token_lifetime_seconds: must be at most %d, not %lu",
                   SJ_LONGEST_TOKEN_SECONDS, (unsigned long)*seconds);
}

sj_wire_limits sj_settings_limits(const sj_voice_settings *settings)
{
    return (sj_wire_limits){
        .detection_allowed = (settings->options & SJ_VOICE_ALLOW_DETECTION) != 0,
        .detection_preferred = (settings->options & SJ_VOICE_PREFER_DETECTION) != 0,
        .max_streams = (uint8_t)settings->max_streams,
        .bitrate = (uint16_t)settings->bitrate,
        .max_range = settings->range_shout,
    };
}
