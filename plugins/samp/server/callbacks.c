/* Calls into the scripts. */
#include "plugin.h"

#define SURVEY "Voice_AutoSurvey"

static void call_all(struct plugin *plugin, const char *name, const cell *arguments, int count,
                     const char *text)
{
    for (size_t i = 0; i < MOST_SCRIPTS; i++)
        if (plugin->scripts[i])
            amx_call(plugin->table, &plugin->scripts[i], name, arguments, count, text);
}

/* The other way in which a token travels, the cmd port, is the link's own. */
static void offer_token(struct plugin *plugin, uint32_t player)
{
    sj_voice_token token;
    char text[SJ_VOICE_TOKEN_TEXT_SIZE];
    if (sj_voice_link_token(plugin->link, player, &token) != SJ_OK) return;
    call_all(plugin, "OnPlayerVoiceToken", &(cell){(cell)player}, 1,
             sj_voice_token_encode(&token, text));
    sj_wipe(&token, sizeof token);
    sj_wipe(text, sizeof text);
}

static void report(struct plugin *plugin, sj_voice_event event)
{
    const cell arguments[] = {(cell)event.player, (cell)event.channel,
                              event.kind == SJ_VOICE_EVENT_KEY_DOWN};
    switch (event.kind) {
    case SJ_VOICE_EVENT_STARTED_TALKING:
        call_all(plugin, "OnPlayerStartTalking", arguments, 1, NULL);
        break;
    case SJ_VOICE_EVENT_STOPPED_TALKING:
        call_all(plugin, "OnPlayerStopTalking", arguments, 1, NULL);
        break;
    case SJ_VOICE_EVENT_KEY_DOWN:
    case SJ_VOICE_EVENT_KEY_UP: call_all(plugin, "OnPlayerRadioKey", arguments, 3, NULL); break;
    case SJ_VOICE_EVENT_CONNECTED:
        call_all(plugin, "OnPlayerVoiceConnect", arguments, 1, NULL);
        break;
    case SJ_VOICE_EVENT_DISCONNECTED:
        call_all(plugin, "OnPlayerVoiceDisconnect", arguments, 1, NULL);
        break;
    case SJ_VOICE_EVENT_NEW_TOKEN: offer_token(plugin, event.player); break;
    default: break;
    }
}

void callbacks_report(struct plugin *plugin)
{
    /* A callback can cause another event, as by releasing the key that it was told of. */
    const sj_voice_event *event;
    for (int i = 0; i < 256 && (event = sj_voice_link_poll(plugin->link)); i++)
        report(plugin, *event);
}

void callbacks_survey(struct plugin *plugin)
{
    if (plugin->now < plugin->survey_at) return;
    plugin->survey_at = plugin->now + plugin->ini.position_interval_ms * SJ_MILLISECOND;
    plugin->roster.positions_are_manual = callbacks_exist(plugin, "Voice_ManualPosition");
    /* Each script goes on from the id where the last one's MAX_PLAYERS ended. */
    cell first = 0;
    for (size_t i = 0; i < MOST_SCRIPTS; i++) {
        cell end = plugin->scripts[i]
                       ? amx_call(plugin->table, &plugin->scripts[i], SURVEY, &first, 1, NULL)
                       : 0;
        if (end > first) first = end;
    }
}

bool callbacks_exist(const struct plugin *plugin, const char *name)
{
    for (size_t i = 0; i < MOST_SCRIPTS; i++)
        if (plugin->scripts[i] && amx_has_public(plugin->table, plugin->scripts[i], name))
            return true;
    return false;
}

void callbacks_note_unload(struct plugin *plugin)
{
    if (!callbacks_exist(plugin, SURVEY)) roster_lose_track(&plugin->roster);
}
