#include "mod.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "controls.h"
#include "game.h"
#include "settings_file.h"
#include "voice/client/voice_client.h"
#include "voice/talker/talker.h"

#define KEY_INTERVAL (10 * SJ_MILLISECOND)
#define FILE_INTERVAL (250 * SJ_MILLISECOND)
#define FIRST_RETRY (500 * SJ_MILLISECOND)
#define LAST_RETRY (8 * SJ_SECOND)

static const char *const role_names[DEVICE_ROLES] = {
    [DEVICE_OUTPUT] = "speakers", [DEVICE_INPUT] = "microphone"};

struct mod {
    struct settings_file file;
    struct client_ini settings;
    struct talker_config config;
    struct talker talker;
    /* The talker's client, except while that is being made or freed. */
    _Atomic(sj_voice_client *) whole_client;
    struct controls controls;
    struct cues cues;

    bool wants_link, connected;
    uint64_t link_at, link_delay, keys_at, file_at;
    /* What the log last said, so that trying again does not fill it. */
    sj_error link_news, device_news[DEVICE_ROLES];
};

static void log_library(void *unused, sj_log_level level, const char *line)
{
    (void)unused;
    (void)level;
    game_log("%s", line);
}

static void log_device(void *unused, enum device_role role, const char *name)
{
    (void)unused;
    game_log("found %s: %s", role_names[role], name);
}

static bool is_news(sj_error *last, const char *text)
{
    if (strcmp(last->message, text) == 0) return false;
    snprintf(last->message, sizeof last->message, "%s", text);
    return true;
}

static void play(struct mod *mod, enum cue cue)
{
    cues_play(&mod->cues, cue, mod->settings.deafen ? 0 : mod->settings.master_volume);
}

static void open_devices(struct mod *mod)
{
    sj_error error;
    if (talker_open_devices(&mod->talker, &mod->config, &error) != SJ_OK)
        game_log("no sound: %s", error.message);
}

static void watch_devices(struct mod *mod)
{
    for (enum device_role role = 0; role < DEVICE_ROLES; role++) {
        if (mod->config.without[role] || !mod->talker.devices) continue;
        const char *problem = devices_problem(mod->talker.devices, role);
        if (is_news(&mod->device_news[role], problem ? problem : "working"))
            game_log("%s: %s%s", role_names[role], mod->device_news[role].message,
                     problem ? "; trying again" : "");
    }
}

static sj_result open_client(struct mod *mod, bool awaits_tokens, sj_error *error)
{
    mod->config.awaits_tokens = awaits_tokens;
    mod->whole_client = NULL;
    sj_result result = talker_open_client(&mod->talker, &mod->config, error);
    mod->whole_client = mod->talker.client;
    return result;
}

static void drop_link(struct mod *mod)
{
    mod->whole_client = NULL;
    sj_voice_client_destroy(mod->talker.client);
    mod->talker.client = NULL;
    mod->wants_link = true;
    mod->link_at = 0;
    mod->link_delay = FIRST_RETRY;
    mod->link_news = (sj_error){""};
}

static void try_link(struct mod *mod)
{
    sj_error error;
    sj_result result = open_client(mod, true, &error);
    if (result == SJ_OK) {
        char relay[SJ_ADDRESS_TEXT_SIZE], sender[SJ_ADDRESS_TEXT_SIZE];
        game_log("the relay is %s; waiting for a token from %s on UDP port %u",
                 sj_address_format(&mod->talker.relay, relay),
                 sj_address_format(&mod->talker.token_sender, sender),
                 (unsigned)talker_link(&mod->talker).token_port);
        mod->wants_link = false;
        return;
    }
    if (is_news(&mod->link_news, error.message)) game_log("%s; trying again", error.message);
    /* A busy cmd port is no obstacle to tokens that come through the game. */
    if (result == SJ_ERR_SYSTEM && !mod->talker.client) open_client(mod, false, &error);
    mod->link_at = sj_now() + mod->link_delay;
    mod->link_delay = sj_min(2 * mod->link_delay, LAST_RETRY);
}

static void watch_link(struct mod *mod)
{
    sj_voice_client_status link = talker_link(&mod->talker);
    bool connected = link.state == SJ_VOICE_CLIENT_CONNECTED;
    if (connected && mod->config.without[DEVICE_INPUT]) {
        mod->config.without[DEVICE_INPUT] = false;
        open_devices(mod);
    }
    if (connected != mod->connected) play(mod, connected ? CUE_CONNECTED : CUE_DISCONNECTED);
    mod->connected = connected;
}

static bool is_down(const char *key)
{
    return game_key_is_down(client_ini_key_code(key));
}

static void obey_keys(struct mod *mod, uint64_t now)
{
    const struct client_ini *settings = &mod->settings;
    struct keys keys = {.focused = game_has_focus()};
    if (keys.focused) {
        keys.talk = is_down(settings->ptt_key) || is_down(settings->ptt_key2);
        keys.mute = is_down(settings->mute_key);
    }
    bool audible = mod->connected && !devices_problem(mod->talker.devices, DEVICE_INPUT);
    enum cue cue = controls_update(&mod->controls, keys, audible, now);
    sj_voice_audio_set(mod->talker.audio, SJ_VOICE_KNOB_TALK_KEY, mod->controls.talking);
    sj_voice_audio_set(mod->talker.audio, SJ_VOICE_KNOB_MUTE_MICROPHONE, mod->controls.muted);
    if (cue != CUE_NONE) play(mod, cue);
    if (cue == CUE_MUTED || cue == CUE_UNMUTED)
        game_log("the microphone is %s", mod->controls.muted ? "muted" : "no longer muted");
}

static void follow_file(struct mod *mod)
{
    struct client_ini fresh, *old = &mod->settings;
    if (!settings_file_reload(&mod->file, &fresh)) return;
    bool same_link = strcmp(fresh.relay_ip, old->relay_ip) == 0 &&
                     strcmp(fresh.token_sender, old->token_sender) == 0 &&
                     fresh.audio_port == old->audio_port && fresh.cmd_port == old->cmd_port;
    bool same_devices = strcmp(fresh.input_device, old->input_device) == 0 &&
                        strcmp(fresh.output_device, old->output_device) == 0;
    mod->settings = fresh;
    talker_apply(&mod->talker, &mod->settings);
    if (!same_link) drop_link(mod);
    if (!same_devices) open_devices(mod);
}

struct mod *mod_open(void)
{
    game_log("Sanjuro voice %s is starting", sj_version());
    sj_error error = {"out of memory"};
    struct mod *mod = calloc(1, sizeof *mod);
    if (mod) {
        settings_file_load(&mod->file, &mod->settings);
        /* The microphone stays shut until there is a session: not every server has voice. */
        mod->config = (struct talker_config){.settings = &mod->settings,
                                             .without[DEVICE_INPUT] = true,
                                             .extra = {cues_mix, &mod->cues},
                                             .log = log_library};
    }
    if (!mod || talker_open_audio(&mod->talker, &mod->config, &error) != SJ_OK) {
        game_log("cannot start: %s", error.message);
        free(mod);
        return NULL;
    }
    drop_link(mod);
    devices_list(log_device, NULL, &error);
    open_devices(mod);
    return mod;
}

void mod_close(struct mod *mod)
{
    talker_close(&mod->talker);
    free(mod);
    game_log("stopped");
}

void mod_step(struct mod *mod)
{
    if (mod->wants_link && sj_now() >= mod->link_at) try_link(mod);
    if (mod->talker.client)
        sj_voice_client_wait(mod->talker.client, TALKER_WAIT_NS);
    else
        sj_sleep(KEY_INTERVAL);

    uint64_t now = sj_now();
    /* The client opens a failed socket again by itself. */
    talker_update(&mod->talker, now);
    watch_link(mod);
    watch_devices(mod);
    if (now >= mod->keys_at) {
        mod->keys_at = now + KEY_INTERVAL;
        obey_keys(mod, now);
    }
    if (now >= mod->file_at) {
        mod->file_at = now + FILE_INTERVAL;
        follow_file(mod);
    }
}

bool mod_takes_tokens(const struct mod *mod)
{
    return mod->talker.client != NULL;
}

void mod_add_token(struct mod *mod, const sj_voice_token *token)
{
    uint64_t before = talker_link(&mod->talker).tokens_received;
    sj_voice_client_add_token(mod->talker.client, token);
    if (talker_link(&mod->talker).tokens_received > before)
        game_log("a token came through the game");
    /* This server needs no cmd port, and winning that would now cost the session. */
    mod->wants_link = false;
}

void mod_abandon(struct mod *mod)
{
    sj_voice_client *client = mod->whole_client;
    if (client) sj_voice_client_say_goodbye(client);
}
