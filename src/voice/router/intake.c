/* Decides whether a player's frame is let in, and hands it on. */
#include "base/clock.h"
#include "voice/router/nearby.h"
#include "voice/wire/sound.h"

/* A microphone's clock may run fast, and frames that were held up arrive together. */
#define FRAME_COST (19 * SJ_MILLISECOND)
/* VoiceChat v2's client uses this whatever it is told. A speaker may average twice the rate. */
#define STOCK_BITRATE 24000
#define BURST (600 * SJ_MILLISECOND)

static sj_voice_counter judge(sj_voice_router *router, sj_ear *ear, const sj_wire *frame)
{
    const sj_scene_player *speaker = &router->scene.players[ear->player];
    uint64_t now = router->scene.now;
    if (!speaker->stamp || speaker->flags & SJ_VOICE_MUTED) return SJ_VOICE_DROP_MUTED;
    if (ear->spent_until > now + BURST) return SJ_VOICE_DROP_TOO_FAST;
    uint32_t samples = sj_opus_samples(frame->audio.opus, frame->audio.size);
    if (!samples || frame->audio.size > router->settings.max_frame_size)
        return SJ_VOICE_DROP_MALFORMED;
    if (frame->audio.flags & SJ_AUDIO_DETECTED && !sj_router_has(router, SJ_VOICE_ALLOW_DETECTION))
        return SJ_VOICE_DROP_DETECTION;
    uint64_t bitrate = 2 * sj_max(router->settings.bitrate, STOCK_BITRATE);
    uint64_t by_length = FRAME_COST * sj_max(samples, SJ_MIX_SAMPLES) / SJ_MIX_SAMPLES;
    uint64_t by_size = 8 * SJ_SECOND * frame->audio.size / bitrate;
    ear->spent_until = sj_max(ear->spent_until, now) + sj_max(by_length, by_size);
    return SJ_VOICE_COUNTER_FRAMES_ACCEPTED;
}

void sj_router_hear(sj_voice_router *router, uint32_t player, const sj_wire *frame)
{
    if (sj_stall_is_draining(&router->scene.stall)) return;
    sj_ear *ear = router->stations[player].ear;
    sj_voice_counter verdict = judge(router, ear, frame);
    router->counters[verdict]++;
    if (verdict != SJ_VOICE_COUNTER_FRAMES_ACCEPTED) return;
    if (!ear->talking)
        sj_router_raise(router, SJ_VOICE_EVENT_STARTED_TALKING, player, SJ_VOICE_NONE);
    ear->talking = router->stations[player].known = true;
    ear->spoke_at = router->scene.now;
    ear->ordinal++;

    sj_wire copy = {.tag = SJ_TAG_NEARBY, .player = ear->player, .audio = frame->audio};
    copy.audio.flags &= SJ_AUDIO_DETECTED | SJ_AUDIO_KEY_HELD;
    sj_nearby_send(router, ear, &copy);
    sj_mixer_take(router, ear, frame);
}

sj_result sj_voice_router_receive(sj_voice_router *router, uint32_t player, const void *data,
                                  size_t size, uint64_t now)
{
    sj_result result = sj_scene_check_player((sj_voice_scene *)router, player);
    if (result != SJ_OK) return result;
    if (!data && size) return SJ_ERR_ARGUMENT;
    if (!router->stations[player].ear) return SJ_ERR_GONE;
    sj_scene_advance(&router->scene, now);
    sj_wire frame;
    if (sj_wire_read(data, size, &frame) && frame.tag == SJ_TAG_AUDIO_UP)
        sj_router_hear(router, player, &frame);
    else
        router->counters[SJ_VOICE_DROP_MALFORMED]++;
    return SJ_OK;
}
