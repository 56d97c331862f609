#include "converse.h"

#include <inttypes.h>
#include <math.h>

#include "../platform.h"
#include "../report.h"
#include "system.h"

/* Lets the last words of a file leave before the goodbye does. */
#define TAIL (300 * SJ_MILLISECOND)
#define KEY_INTERVAL (20 * SJ_MILLISECOND)

static void toggle(struct call *call, struct view *view, sj_voice_knob knob, const char *what)
{
    bool on = !(sj_voice_audio_get(call->talker.audio, knob) > 0);
    sj_voice_audio_set(call->talker.audio, knob, on);
    char line[64];
    snprintf(line, sizeof line, "%s %s", what, on ? "on" : "off");
    view_say(view, line);
}

static void turn_volume(struct call *call, struct view *view, float step)
{
    sj_voice_audio *audio = call->talker.audio;
    float volume =
        fmaxf(0, fminf(4, sj_voice_audio_get(audio, SJ_VOICE_KNOB_MASTER_VOLUME) + step));
    sj_voice_audio_set(audio, SJ_VOICE_KNOB_MASTER_VOLUME, volume);
    char line[64];
    snprintf(line, sizeof line, "volume %ld%%", lrintf(100 * volume));
    view_say(view, line);
}

/* False to quit. */
static bool obey_keys(struct call *call, struct view *view)
{
    for (char key; (key = system_read_key()) != 0;) {
        switch (ini_lower(key)) {
        case ' ': toggle(call, view, SJ_VOICE_KNOB_TALK_KEY, "transmit"); break;
        case 'm': toggle(call, view, SJ_VOICE_KNOB_MUTE_MICROPHONE, "mute"); break;
        case 'd': toggle(call, view, SJ_VOICE_KNOB_MUTE_OUTPUT, "deafen"); break;
        case '+':
        case '=': turn_volume(call, view, 0.1F); break;
        case '-': turn_volume(call, view, -0.1F); break;
        case 'q': return false;
        default: break;
        }
    }
    return true;
}

static void introduce(const struct call *call, struct view *view)
{
    char line[128], address[SJ_ADDRESS_TEXT_SIZE];
    if (call->config.awaits_tokens)
        snprintf(line, sizeof line, "waiting for a token on port %u from %s",
                 (unsigned)talker_link(&call->talker).token_port,
                 sj_address_format(&call->talker.token_sender, address));
    else
        snprintf(line, sizeof line, "connecting to %s",
                 sj_address_format(&call->talker.relay, address));
    view_say(view, line);

    bool keys = system_has_keys();
    if (keys)
        view_say(view, "keys: Space transmit on or off, m mute, d deafen, + - volume, q quit");
    if (call->config.without[DEVICE_INPUT]) return;
    if (call->starts_muted)
        view_say(view, "the microphone is muted");
    else if (call->starts_transmitting)
        view_say(view, "the microphone is always on");
    else if (call->settings.vad_enabled)
        view_say(view, "the microphone opens when you speak");
    else
        view_say(view, keys ? "press Space to talk"
                            : "nothing will be sent without a terminal, --detect or --always-on");
}

static bool carry_on(struct call *call, struct view *view)
{
    uint64_t end = call->duration ? sj_now() + call->duration : SJ_NEVER, next_keys = 0;
    bool played_out = false;
    for (uint64_t now = sj_now(); now < end && !platform_interrupted(); now = sj_now()) {
        if (now >= next_keys) {
            next_keys = now + KEY_INTERVAL;
            if (!obey_keys(call, view)) break;
        }
        if (!call_step(call, talker_link(&call->talker).state == SJ_VOICE_CLIENT_CONNECTED))
            return false;
        if (call->tape.ended && !played_out) {
            played_out = true;
            sj_voice_audio_set(call->talker.audio, SJ_VOICE_KNOB_TALK_KEY, 0);
            if (!call->duration) end = now + TAIL;
        }
        view_update(view, call, now);
    }
    return true;
}

enum status converse(struct call *call, struct view *view)
{
    sj_voice_audio_set(call->talker.audio, SJ_VOICE_KNOB_MUTE_MICROPHONE, call->starts_muted);
    sj_voice_audio_set(call->talker.audio, SJ_VOICE_KNOB_TALK_KEY, call->starts_transmitting);
    introduce(call, view);
    bool good = carry_on(call, view);
    view_clear(view);
    system_release_keys();
    if (!good) return STATUS_FAILED;

    sj_error obstacle;
    if (talker_link(&call->talker).sessions == 0)
        return fail("never connected: %s", call_obstacle(call, &obstacle));
    sj_voice_audio_status sound = talker_sound(&call->talker);
    printf("frames: %" PRIu64 " sent, %" PRIu64 " received, %" PRIu64 " recovered, %" PRIu64
           " concealed, %" PRIu64 " dropped\n",
           sound.frames_sent, sound.frames_received, sound.frames_recovered, sound.frames_concealed,
           sound.frames_dropped);
    return STATUS_OK;
}
