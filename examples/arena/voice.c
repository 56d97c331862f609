#include "voice.h"

#include <stdio.h>

#include <sanjuro/voice.h>

static float through_walls(void *context, uint32_t speaker, uint32_t listener)
{
    const struct host *host = context;
    const struct fighter *fighters = host->world.fighters;
    return body_sees(&host->level, fighters[speaker].body, fighters[listener].body) ? 1 : 0.3f;
}

sj_result voice_host_open(struct host *host, sj_error *error)
{
    sj_voice_router_config config = {
        .size = sizeof config,
        .max_players = MAX_PLAYERS,
        .context = host,
        .occlusion = through_walls,
    };
    sj_result result = sj_voice_router_create(&config, &host->voice, error);
    if (result != SJ_OK) return result;
    return sj_voice_router_attach(host->voice, host->server, VOICE, SPEECH, error);
}

void voice_host_handle(struct host *host, const sj_event *e, uint64_t now)
{
    sj_voice_router_handle(host->voice, e, now);
}

void voice_host_tick(struct host *host, uint64_t now)
{
    for (uint32_t slot = 0; slot < MAX_PLAYERS; slot++) {
        const struct fighter *fighter = &host->world.fighters[slot];
        /* A tile is a metre. The screen's y runs south, and its angles clockwise from east. */
        sj_voice_position position = {
            .size = sizeof position,
            .x = fighter->body.x / TILE,
            .y = -fighter->body.y / TILE,
            .heading = 270 - fighter->body.heading * 180 / HALF_TURN,
        };
        if (fighter->playing)
            sj_voice_scene_set_position(sj_voice_router_scene(host->voice), slot, &position);
    }
    sj_voice_router_update(host->voice, now);
    for (const sj_voice_event *e; (e = sj_voice_router_poll(host->voice));)
        if (e->kind == SJ_VOICE_EVENT_STARTED_TALKING && host->prints_talk)
            printf("%s is talking\n", host->roster.names[e->player]);
}

void voice_host_close(struct host *host)
{
    sj_voice_router_destroy(host->voice);
}

sj_result voice_player_open(struct player *player, sj_error *error)
{
    sj_result result = sj_voice_audio_create(NULL, &player->voice, error);
    if (result != SJ_OK) return result;
    return sj_voice_audio_attach(player->voice, player->client, VOICE, SPEECH, error);
}

void voice_player_handle(struct player *player, const sj_event *e, uint64_t now)
{
    sj_voice_audio_handle(player->voice, e, now);
}

void voice_player_tick(struct player *player)
{
    sj_voice_audio_set(player->voice, SJ_VOICE_KNOB_TALK_KEY, player->talk_key);
    sj_voice_audio_flush(player->voice);

    sj_voice_audio_status status = {.size = sizeof status};
    sj_voice_audio_read_status(player->voice, &status);
    player->talkers = status.talking << sj_client_slot(player->client) % MAX_PLAYERS;
    sj_voice_source source = {.size = sizeof source};
    for (uint32_t i = 0; sj_voice_audio_source(player->voice, i, &source); i++)
        if (source.player < MAX_PLAYERS) player->talkers |= 1U << source.player;
}

void voice_player_close(struct player *player)
{
    sj_voice_audio_destroy(player->voice);
}
