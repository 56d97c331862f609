#include "check.h"

#include <math.h>

#include <sodium.h>

#include "../platform.h"
#include "../report.h"
#include "view.h"

#define USUAL_DURATION (5 * SJ_SECOND)
/* A little more than a client waits for one answer. */
#define PROBE_DURATION (2500 * SJ_MILLISECOND)
#define RENEWAL_WAIT (2 * SJ_SECOND)
/* -80 dB: below the hiss of any microphone that is switched on. */
#define SILENCE 1e-4F

enum verdict {
    GOOD,
    NOTE,
    FAULT
};

struct findings {
    float peak;
    char heard[SJ_VOICE_NAME_SIZE];
    unsigned faults;
};

static void report(struct findings *found, enum verdict verdict, const char *topic,
                   const char *text)
{
    static const char *const words[] = {"ok", "note", "FAULT"};
    printf("%-7s%-12s%s\n", words[verdict], topic, text);
    found->faults += verdict == FAULT;
}

static bool observe(struct call *call, struct findings *found)
{
    uint64_t end = sj_now() + (call->duration ? call->duration : USUAL_DURATION);
    bool has_input = call->tape.input.file || !call->config.without[DEVICE_INPUT];
    while (sj_now() < end && !platform_interrupted()) {
        if (!call_step(call, true)) return false;
        found->peak = fmaxf(found->peak, talker_sound(&call->talker).microphone_level);
        sj_voice_source voice = {.size = sizeof voice};
        if (sj_voice_audio_source(call->talker.audio, 0, &voice)) voice_name(&voice, found->heard);
        if (!found->heard[0] || (has_input && found->peak <= call->settings.vad_threshold))
            continue;
        /* All is well. What is left to learn is whether the token gets replaced. */
        if (!call->token.path || call->token.replaced) break;
        if (end > sj_now() + RENEWAL_WAIT) end = sj_now() + RENEWAL_WAIT;
    }
    return true;
}

static void judge_speakers(const struct call *call, struct findings *found)
{
    const struct client_ini *settings = &call->settings;
    const char *problem = devices_problem(call->talker.devices, DEVICE_OUTPUT);
    if (problem)
        report(found, FAULT, "speakers", problem);
    else if (!call->config.without[DEVICE_OUTPUT])
        report(found, GOOD, "speakers", "open");
    else
        report(found, NOTE, "speakers", "not in use");

    const struct {
        bool silences;
        const char *text;
    } causes[] = {
        {settings->deafen, "deafen is true, so nothing is played"},
        {settings->master_volume <= 0, "master_volume is 0, so nothing is played"},
        {settings->proximity_volume <= 0, "proximity_volume is 0, so nobody nearby is heard"},
        {settings->radio_volume <= 0, "radio_volume is 0, so no radio or phone is heard"},
        {settings->mic_volume <= 0, "mic_volume is 0, so nobody hears you"},
        {call->starts_muted, "the microphone is muted by --muted, so nobody hears you"},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].silences) report(found, FAULT, "settings", causes[i].text);
}

static void judge_microphone(const struct call *call, struct findings *found)
{
    const char *problem = devices_problem(call->talker.devices, DEVICE_INPUT);
    char text[128];
    if (problem) {
        report(found, FAULT, "microphone", problem);
    } else if (call->config.without[DEVICE_INPUT] && !call->tape.input.file) {
        report(found, NOTE, "microphone", "not in use");
    } else if (found->peak < SILENCE) {
        report(found, FAULT, "microphone", "only silence: it is switched off, or the wrong one");
    } else if (call->settings.vad_enabled && found->peak < call->settings.vad_threshold) {
        snprintf(text, sizeof text, "reached %d dB, but voice detection needs %d (vad_threshold)",
                 decibels(found->peak), decibels(call->settings.vad_threshold));
        report(found, NOTE, "microphone", text);
    } else {
        snprintf(text, sizeof text, "reached %d dB", decibels(found->peak));
        report(found, GOOD, "microphone", text);
    }
}

/* With no token to try, a made-up one still shows whether a relay is there to refuse it. */
static bool judge_relay_alone(struct call *call, struct findings *found)
{
    sj_voice_token decoy = {.kind = SJ_VOICE_TOKEN_CLEAR};
    randombytes_buf(decoy.secret, sizeof decoy.secret);
    sj_voice_client_add_token(call->talker.client, &decoy);

    sj_voice_client_status link = {0};
    for (uint64_t end = sj_now() + PROBE_DURATION;
         !link.trouble && !link.sessions && sj_now() < end; link = talker_link(&call->talker))
        if (!call_step(call, false)) return false;

    if (link.trouble == SJ_VOICE_TROUBLE_TOKEN_REFUSED || link.sessions > 0)
        report(found, GOOD, "relay", "it answers");
    else
        report(found, FAULT, "relay", talker_trouble_text(link.trouble));
    return true;
}

static void judge_session(const struct call *call, struct findings *found)
{
    char text[160], relay[SJ_ADDRESS_TEXT_SIZE];
    snprintf(text, sizeof text, "connected to %s as player %u",
             sj_address_format(&call->talker.relay, relay),
             (unsigned)talker_link(&call->talker).player);
    report(found, GOOD, "relay", text);
    if (call->settings.vad_enabled && talker_sound(&call->talker).mode != SJ_VOICE_MODE_DETECT)
        report(found, NOTE, "relay", "it forbids voice detection: use Space or --always-on");

    if (call->token.replaced)
        report(found, GOOD, "token", "this check spent it, and the file has a fresh one");
    else
        report(found, NOTE, "token", "this check spent it: you need another to talk");

    snprintf(text, sizeof text, "heard %s", found->heard);
    if (found->heard[0])
        report(found, GOOD, "voices", text);
    else
        report(found, NOTE, "voices", "nobody in range spoke, or the game has deafened you");
}

enum status check_call(struct call *call)
{
    /* Suppression could make a quiet room look like a dead microphone. */
    sj_voice_audio_set(call->talker.audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    sj_voice_audio_set(call->talker.audio, SJ_VOICE_KNOB_MUTE_MICROPHONE, 1);
    if (call->config.awaits_tokens)
        printf("waiting for a token on port %u\n", (unsigned)talker_link(&call->talker).token_port);
    puts("checking: say something, and have someone nearby speak");
    struct findings found = {0};
    if (!flush_output() || !observe(call, &found)) return STATUS_FAILED;

    judge_speakers(call, &found);
    judge_microphone(call, &found);
    sj_voice_client_status link = talker_link(&call->talker);
    sj_error obstacle;
    if (link.state == SJ_VOICE_CLIENT_CONNECTED) {
        judge_session(call, &found);
    } else if (call->token.path || link.tokens_received > 0) {
        report(&found, FAULT, "relay", call_obstacle(call, &obstacle));
    } else {
        report(&found, FAULT, "token", call_obstacle(call, &obstacle));
        if (!judge_relay_alone(call, &found)) return STATUS_FAILED;
    }
    if (!flush_output()) return STATUS_FAILED;
    if (found.faults == 0) return STATUS_OK;
    return fail("found %u fault%s", found.faults, found.faults == 1 ? "" : "s");
}
