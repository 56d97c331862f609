#include "view.h"

#include <math.h>
#include <string.h>

#include <sanjuro/voice/scene.h>

#include "system.h"

#define DRAW_INTERVAL (50 * SJ_MILLISECOND)
#define LEVEL_LINE_INTERVAL (2 * SJ_SECOND)

enum {
    LINE_SIZE = 384,
    METER_CELLS = 12,
    DECIBELS_PER_CELL = 5
};

/* Spaces and not an escape sequence, which an old Windows console would print. */
void view_clear(struct view *view)
{
    if (view->drawn > 0) printf("\r%*s\r", (int)view->drawn, "");
    view->drawn = 0;
    fflush(stdout);
}

void view_say(struct view *view, const char *line)
{
    view_clear(view);
    puts(line);
    fflush(stdout);
}

const char *voice_name(const sj_voice_source *voice, char text[SJ_VOICE_NAME_SIZE])
{
    if (voice->channel != SJ_VOICE_NONE)
        snprintf(text, SJ_VOICE_NAME_SIZE, "%s %u",
                 voice->filter == SJ_VOICE_PHONE ? "phone" : "radio", (unsigned)voice->channel);
    else if (voice->name[0])
        memcpy(text, voice->name, SJ_VOICE_NAME_SIZE);
    else
        snprintf(text, SJ_VOICE_NAME_SIZE, "player %u", (unsigned)voice->player);
    return text;
}

static const char *describe(const sj_voice_source *voice, char text[LINE_SIZE])
{
    char name[SJ_VOICE_NAME_SIZE];
    const char *side = voice->pan > 0.1F ? ", right" : voice->pan < -0.1F ? ", left" : "";
    snprintf(text, LINE_SIZE, "%s (%ld%%%s%s%s)", voice_name(voice, name),
             lrintf(100 * voice->volume), side, voice->flags & SJ_VOICE_MUFFLED ? ", muffled" : "",
             voice->flags & SJ_VOICE_FROM_SPEAKERPHONE ? ", speakerphone" : "");
    return text;
}

static void announce_link(struct view *view, const struct call *call)
{
    sj_voice_client_status link = talker_link(&call->talker), before = view->link;
    char line[LINE_SIZE], relay[SJ_ADDRESS_TEXT_SIZE];
    sj_error obstacle;
    view->link = link;
    if (link.state == SJ_VOICE_CLIENT_CONNECTED) {
        if (link.sessions == before.sessions) return;
        snprintf(line, sizeof line, "connected to %s as player %u",
                 sj_address_format(&call->talker.relay, relay), (unsigned)link.player);
    } else if ((link.trouble != before.trouble && link.trouble != SJ_VOICE_TROUBLE_NONE) ||
               (link.tokens_from_strangers > 0 && before.tokens_from_strangers == 0 &&
                link.tokens_received == 0)) {
        snprintf(line, sizeof line, "not connected: %s", call_obstacle(call, &obstacle));
    } else {
        return;
    }
    view_say(view, line);
}

static void announce_devices(struct view *view, const struct call *call)
{
    for (enum device_role role = 0; role < DEVICE_ROLES; role++) {
        const char *problem = devices_problem(call->talker.devices, role);
        if (view->lost[role] == (problem != NULL)) continue;
        view->lost[role] = problem != NULL;
        char line[LINE_SIZE];
        snprintf(line, sizeof line, "%s: %s%s", role_name(role), problem ? problem : "open again",
                 problem ? "; trying again" : "");
        view_say(view, line);
    }
}

static bool is_among(const sj_voice_source *voice, const sj_voice_source *list, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (list[i].player == voice->player && list[i].channel == voice->channel &&
            !((list[i].flags ^ voice->flags) & SJ_VOICE_FROM_SPEAKERPHONE))
            return true;
    return false;
}

static void follow_voices(struct view *view, const sj_voice_audio *audio, bool announces)
{
    sj_voice_source voices[VIEW_MOST_VOICES];
    char line[2 * LINE_SIZE], text[LINE_SIZE];
    uint32_t count = 0;
    for (; count < VIEW_MOST_VOICES; count++) {
        voices[count].size = sizeof voices[count];
        if (!sj_voice_audio_source(audio, count, &voices[count])) break;
        if (!announces || is_among(&voices[count], view->voices, view->voice_count)) continue;
        snprintf(line, sizeof line, "hearing %s", describe(&voices[count], text));
        view_say(view, line);
    }
    for (uint32_t i = 0; announces && i < view->voice_count; i++) {
        if (is_among(&view->voices[i], voices, count)) continue;
        snprintf(line, sizeof line, "%s fell silent", voice_name(&view->voices[i], text));
        view_say(view, line);
    }
    memcpy(view->voices, voices, count * sizeof voices[0]);
    view->voice_count = count;
}

static void announce_microphone(struct view *view, bool talking, uint64_t now)
{
    if (talking != view->talking) {
        view_say(view, talking ? "talking" : "stopped talking");
        view->next_level_line = now + LEVEL_LINE_INTERVAL / 2;
    }
    view->talking = talking;
    if (!talking || now < view->next_level_line) return;
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "microphone %d dB", decibels(view->peak));
    view_say(view, line);
    view->next_level_line = now + LEVEL_LINE_INTERVAL;
    view->peak = 0;
}

static const char *state_word(const struct view *view, const sj_voice_audio *audio, bool talking)
{
    if (view->link.state != SJ_VOICE_CLIENT_CONNECTED) return "offline";
    if (sj_voice_audio_get(audio, SJ_VOICE_KNOB_MUTE_MICROPHONE) > 0) return "muted";
    return talking ? "TALKING" : "quiet";
}

static void draw(struct view *view, const sj_voice_audio *audio, bool talking, size_t width)
{
    char meter[METER_CELLS + 1] = "", line[LINE_SIZE], text[LINE_SIZE];
    int level = decibels(view->peak);
    for (int i = 0; i < METER_CELLS; i++)
        meter[i] = level > (i - METER_CELLS) * DECIBELS_PER_CELL ? '#' : '.';
    view->peak = 0;

    int used =
        snprintf(line, sizeof line, "mic [%s] %3d dB  %-7s  %s", meter, level,
                 state_word(view, audio, talking),
                 sj_voice_audio_get(audio, SJ_VOICE_KNOB_MUTE_OUTPUT) > 0 ? "deafened" : "hearing");
    for (uint32_t i = 0; i < view->voice_count && (size_t)used < sizeof line; i++)
        used += snprintf(line + used, sizeof line - (size_t)used, " %s",
                         describe(&view->voices[i], text));

    /* A line that wrapped could not be redrawn. No character is wider than its bytes are many. */
    size_t length = strlen(line) < width ? strlen(line) : width - 1;
    while (length > 0 && (line[length] & 0xc0) == 0x80)
        length--;
    size_t before = view->drawn < width ? view->drawn : width - 1;
    printf("\r%*s\r%.*s", (int)before, "", (int)length, line);
    fflush(stdout);
    view->drawn = length;
}

void view_update(struct view *view, const struct call *call, uint64_t now)
{
    const sj_voice_audio *audio = call->talker.audio;
    sj_voice_audio_status sound = talker_sound(&call->talker);
    view->peak = fmaxf(view->peak, sound.microphone_level);
    announce_link(view, call);
    if (now < view->next_draw) return;
    view->next_draw = now + DRAW_INTERVAL;

    announce_devices(view, call);
    if (sound.mode == SJ_VOICE_MODE_PUSH_TO_TALK && call->settings.vad_enabled &&
        view->link.state == SJ_VOICE_CLIENT_CONNECTED && !view->told_of_key) {
        view->told_of_key = true;
        view_say(view, "this relay forbids voice detection: press Space, or use --always-on");
    }
    size_t width = system_terminal_width();
    bool talking = sound.talking && view->link.state == SJ_VOICE_CLIENT_CONNECTED;
    follow_voices(view, audio, width == 0);
    if (width > 0)
        draw(view, audio, talking, width);
    else
        announce_microphone(view, talking, now);
}
