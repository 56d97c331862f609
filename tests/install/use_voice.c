/* One local player is heard by another, so that libopus, speexdsp and the core must all be linked.
 */
#include <string.h>

#include <sanjuro/voice.h>

#include "uses.h"

enum {
    PLAYERS = 2,
    FRAME = 960
};

struct match {
    sj_server *server;
    sj_voice_router *router;
    sj_client *clients[PLAYERS];
    sj_voice_audio *voices[PLAYERS];
};

static bool seat(struct match *m, const sj_schema *schema, uint32_t i)
{
    sj_client_config config;
    memset(&config, 0, sizeof config);
    config.size = sizeof config;
    config.schema = schema;
    return sj_client_create(&config, &m->clients[i], NULL) == SJ_OK &&
           sj_voice_audio_create(NULL, &m->voices[i], NULL) == SJ_OK &&
           sj_voice_audio_attach(m->voices[i], m->clients[i], 0, 0, NULL) == SJ_OK &&
           sj_client_connect_local(m->clients[i], m->server, i, NULL, 0, NULL) == SJ_OK;
}

static bool open_match(struct match *m)
{
    static const sj_type types[] = {SJ_VOICE_TYPE};
    sj_channel channels[1];
    memset(channels, 0, sizeof channels);
    channels[0].kind = SJ_UNRELIABLE;
    const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};

    uint8_t key[SJ_KEY_SIZE];
    sj_server_config config;
    memset(&config, 0, sizeof config);
    config.size = sizeof config;
    config.max_clients = PLAYERS;
    config.private_key = key;
    config.bind_address = "127.0.0.1:0";
    config.schema = &schema;
    return sj_key_generate(key) == SJ_OK && sj_server_create(&config, &m->server, NULL) == SJ_OK &&
           sj_voice_router_create(NULL, &m->router, NULL) == SJ_OK &&
           sj_voice_router_attach(m->router, m->server, 0, 0, NULL) == SJ_OK &&
           seat(m, &schema, 0) && seat(m, &schema, 1);
}

static void tick(struct match *m, uint64_t now)
{
    sj_voice_position origin;
    memset(&origin, 0, sizeof origin);
    origin.size = sizeof origin;
    sj_server_receive(m->server, now);
    for (const sj_event *e; (e = sj_server_poll(m->server)) != NULL;)
        sj_voice_router_handle(m->router, e, now);
    sj_voice_router_update(m->router, now);
    sj_server_flush(m->server);

    for (uint32_t i = 0; i < PLAYERS; i++) {
        sj_voice_scene_set_position(sj_voice_router_scene(m->router), i, &origin);
        sj_client_receive(m->clients[i], now);
        for (const sj_event *e; (e = sj_client_poll(m->clients[i])) != NULL;)
            sj_voice_audio_handle(m->voices[i], e, now);
        sj_voice_audio_flush(m->voices[i]);
        sj_client_flush(m->clients[i]);
    }
}

static bool is_heard(struct match *m)
{
    float buzz[FRAME], heard[2 * FRAME];
    for (int i = 0; i < FRAME; i++)
        buzz[i] = (float)(i % 240) / 240 - 0.5f;
    sj_voice_audio_set(m->voices[0], SJ_VOICE_KNOB_TALK_KEY, 1);
    for (uint64_t frame = 1; frame <= 50; frame++) {
        sj_voice_audio_capture(m->voices[0], buzz, FRAME);
        tick(m, frame * 20 * SJ_MILLISECOND);
        sj_voice_audio_play(m->voices[1], heard, FRAME);
        for (int i = 0; i < 2 * FRAME; i++)
            if (heard[i] > 0.02f) return true;
    }
    return false;
}

bool use_voice(void)
{
    struct match m;
    memset(&m, 0, sizeof m);
    bool worked = open_match(&m) && is_heard(&m);
    for (int i = 0; i < PLAYERS; i++) {
        sj_voice_audio_destroy(m.voices[i]);
        sj_client_destroy(m.clients[i]);
    }
    sj_voice_router_destroy(m.router);
    sj_server_destroy(m.server);
    return worked;
}
