/* The decoder against real voice: on a connection, and between a relay, a link and clients. */
#include <sanjuro/voice/link.h>
#include <sanjuro/voice/router.h>

#include "capture.h"
#include "decoder/voice.h"
#include "voice/link/headset.h"

#include <string.h>

enum {
    PLAYERS = 2,
    RADIO = 5,
    CHAN_FILTER = 0x88,
    CHAN_PRIO = 0x89
};

static voice_tally tally;

static void begin(test_world *world, uint64_t seed)
{
    capture_begin(seed);
    world_reset(world);
    world->tick = 20 * SJ_MILLISECOND;
    memset(&tally, 0, sizeof tally);
}

/* Only VoiceChat v2's plugin sends the two that are excused. */
static void assert_saw_all(unsigned paths)
{
    for (unsigned tag = 0; tag < 256; tag++)
        if (voice_packet_name(tag, paths) && tag != CHAN_FILTER && tag != CHAN_PRIO &&
            tally.plain[tag] + tally.extended[tag] == 0)
            fail_msg("no %s was sent", voice_packet_name(tag, paths));
}

/* What the game does at each tick: the players are heard nearby, then on a radio, and one goes. */
static void direct(sj_voice_scene *scene, int tick)
{
    for (uint32_t player = 0; tick == 10 && player < PLAYERS; player++) {
        sj_voice_position at = {.size = sizeof at, .x = (float)player};
        at.flags = player ? SJ_VOICE_NO_HEADING : 0;
        assert_ok(sj_voice_scene_set_position(scene, player, &at));
        assert_ok(sj_voice_scene_set_name(scene, player, "Kuwabatake"));
        assert_ok(sj_voice_scene_set_channel(scene, RADIO, SJ_VOICE_RADIO, 100));
        assert_ok(sj_voice_scene_join(scene, player, RADIO));
    }
    if (tick == 30) assert_ok(sj_voice_scene_transmit(scene, 0, RADIO, true));
    if (tick != 40) return;
    assert_ok(sj_voice_scene_set_range(scene, 0, SJ_VOICE_SHOUT, 0));
    assert_ok(sj_voice_scene_set_policy(scene, 0, SJ_VOICE_EXCLUSIVE, 0.5F));
    assert_ok(sj_voice_scene_set_speakerphone(scene, 0, true));
    assert_ok(sj_voice_scene_mute_pair(scene, 0, 1, true));
    assert_ok(sj_voice_scene_leave(scene, 1, RADIO));
    assert_ok(sj_voice_scene_remove_channel(scene, RADIO));
    assert_ok(sj_voice_scene_remove_player(scene, 0));
}

static void speak(sj_voice_audio *audio, int tick)
{
    float frame[960];
    if (tick < 20 || tick > 26) return;
    for (size_t i = 0; i < COUNT_OF(frame); i++)
        frame[i] = (float)(i % 96) / 200;
    assert_ok(sj_voice_audio_set(audio, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0));
    assert_ok(sj_voice_audio_set(audio, SJ_VOICE_KNOB_TALK_KEY, 1));
    sj_voice_audio_capture(audio, frame, COUNT_OF(frame));
}

static void read_voice(reader *in, side from, uint32_t type, int32_t id)
{
    (void)type, (void)id;
    decode_voice_message(&tally, from == SERVER ? MESSAGE_DOWN : MESSAGE_UP, in);
}

static bool route(test_node *node, const sj_event *event)
{
    return sj_voice_router_handle(node->extra, event, node->world->now);
}

static bool hear(test_node *node, const sj_event *event)
{
    return sj_voice_audio_handle(node->extra, event, node->world->now);
}

static void every_kind_of_voice_on_a_connection_is_read_to_its_last_bit(void **state)
{
    static const sj_channel channels[] = {{.kind = SJ_UNRELIABLE}};
    static const sj_type types[] = {SJ_VOICE_TYPE};
    static const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};
    static const channel_rules channel = {false, 256, 256 * 1024, 1024};
    static const game_rules rules = {&channel, 1, 1, 0, 1024, read_voice, NULL};
    static unsigned seen[SIGHT_COUNT];
    test_world *world = *state;
    begin(world, 101);
    world->schema = &schema;
    test_node *server = world_server(world, &(sj_server_config){.max_clients = PLAYERS});
    sj_voice_router *router;
    sj_voice_router_config config = {.size = sizeof config, .max_players = PLAYERS};
    assert_ok(sj_voice_router_create(&config, &router, NULL));
    assert_ok(sj_voice_router_attach(router, server->server, 0, 0, NULL));
    server->extra = router;
    server->on_event = route;
    sj_voice_audio *audio[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++) {
        test_node *client = world_dial(world, NULL);
        capture_follow(client, &rules, seen);
        assert_ok(sj_voice_audio_create(NULL, &audio[i], NULL));
        assert_ok(sj_voice_audio_attach(audio[i], client->client, 0, 0, NULL));
        client->extra = audio[i];
        client->on_event = hear;
    }
    for (int tick = 0; tick < 50; tick++) {
        direct(sj_voice_router_scene(router), tick);
        speak(audio[0], tick);
        assert_ok(sj_voice_audio_flush(audio[0]));
        assert_ok(sj_voice_router_update(router, world->now));
        capture_step(world);
    }
    sj_voice_router_destroy(router);
    for (size_t i = 0; i < PLAYERS; i++)
        sj_voice_audio_destroy(audio[i]);
    assert_saw_all(MESSAGE_UP | MESSAGE_DOWN);
}

/* The last guest has a token that the relay never heard of. */
static struct site {
    test_node *audio, *control, *game, *courier;
    sj_voice_relay *relay;
    sj_voice_link *link;
    voice_control decoder;
    struct guest {
        test_node *node;
        headset headset;
        sj_voice_token token;
        voice_call decoder;
    } guests[PLAYERS + 1];
} site;

static const char *decode(const test_node *from, const wire_packet *packet)
{
    const char *fault = NULL;
    if (from == site.courier) {
        reader in = reader_of(packet->data, packet->size, &fault);
        decode_voice_packet(&tally, DELIVERY, &in);
        return fault;
    }
    if (from == site.control || from == site.game)
        return decode_control(&site.decoder, from == site.control, packet->data, packet->size);
    for (struct guest *g = site.guests; g < site.guests + COUNT_OF(site.guests); g++)
        if (from == g->node || sj_address_equal(&packet->remote, &g->node->address))
            return decode_audio(&g->decoder, from == site.audio, packet->data, packet->size);
    return "it belongs to no session";
}

static void decode_all_sent(const test_world *world)
{
    for (size_t n = 0; n < world->node_count; n++) {
        test_tap *tap = &world->nodes[n]->tap;
        for (size_t i = 0; i < tap->sent_count; i++)
            assert_decoded(decode(world->nodes[n], &tap->sent[i]), &tap->sent[i]);
        tap->sent_count = 0;
    }
}

static uint64_t wall_clock(void *world)
{
    return world_wall(world);
}

static void open_site(test_world *world, const char *secret, uint32_t token_kind)
{
    site = (struct site){.decoder = {.tally = &tally, .secret = secret}};
    site.game = world_node(world, "127.0.0.1:50000");
    site.courier = world_node(world, NULL);
    site.control = world_node(world, "127.0.0.1:7778");
    site.audio = world_node(world, "192.0.2.1:7779");
    sj_voice_relay_config relay = {.size = sizeof relay,
                                   .audio_address = site.audio->name,
                                   .control_secret = secret,
                                   .audio_transport = &site.audio->tap.transport,
                                   .control_transport = &site.control->tap.transport,
                                   .context = world,
                                   .log = ignore_log,
                                   .wall_clock = wall_clock};
    assert_ok(sj_voice_relay_create(&relay, &site.relay, NULL));
    sj_voice_link_config link = {.size = sizeof link,
                                 .token_kind = token_kind,
                                 .token_port = 7780,
                                 .control_secret = secret,
                                 .transport = &site.game->tap.transport,
                                 .token_transport = &site.courier->tap.transport,
                                 .context = world,
                                 .log = ignore_log,
                                 .wall_clock = wall_clock};
    assert_ok(sj_voice_link_create(&link, &site.link, NULL));
    for (struct guest *g = site.guests; g < site.guests + COUNT_OF(site.guests); g++) {
        g->node = world_node(world, NULL);
        g->token = (sj_voice_token){.secret = {1}, .kind = token_kind};
        g->decoder = (voice_call){
            .tally = &tally, .token = g->token.secret, .secret_key_of = capture_secret_key};
        headset_open(&g->headset, (sj_voice_client_config){.relay_address = site.audio->name,
                                                           .transport = &g->node->tap.transport});
    }
}

static void run_guest(uint32_t player, int tick, uint64_t now)
{
    struct guest *g = &site.guests[player];
    if (tick == 5 && player < PLAYERS)
        assert_ok(sj_voice_link_admit(site.link, player, &g->node->address));
    if (tick == 7 && player < PLAYERS) assert_ok(sj_voice_link_token(site.link, player, &g->token));
    if (tick == 7) assert_ok(sj_voice_client_add_token(g->headset.client, &g->token));
    if (player == 0) speak(g->headset.audio, tick);
    assert_ok(sj_voice_client_update(g->headset.client, now));
}

static void run_site(test_world *world, const char *secret, uint32_t token_kind)
{
    begin(world, 102 + token_kind);
    open_site(world, secret, token_kind);
    sj_voice_settings settings;
    assert_ok(sj_voice_settings_init(&settings, sizeof settings));
    settings.bitrate = 16000;
    for (int tick = 0; tick < 50; tick++) {
        world_skip(world, world->tick);
        direct(sj_voice_link_scene(site.link), tick);
        if (tick == 35) assert_ok(sj_voice_link_configure(site.link, &settings, NULL));
        assert_ok(sj_voice_link_update(site.link, world->now));
        assert_ok(sj_voice_relay_update(site.relay, world->now));
        for (uint32_t player = 0; player < COUNT_OF(site.guests); player++)
            run_guest(player, tick, world->now);
        decode_all_sent(world);
    }
    for (size_t i = 0; i < COUNT_OF(site.guests); i++)
        headset_close(&site.guests[i].headset);
    sj_voice_link_destroy(site.link);
    sj_voice_relay_destroy(site.relay);
    decode_all_sent(world);
    assert_saw_all(~0U);
    assert_true(tally.plain[0x82] && tally.extended[0x82]);
    assert_int_equal(tally.extended[0x02] > 0, token_kind == SJ_VOICE_TOKEN_PRIVATE);
}

static void every_kind_of_relay_packet_is_read_to_its_last_bit(void **state)
{
    run_site(*state, NULL, SJ_VOICE_TOKEN_CLEAR);
}

static void so_is_each_with_private_tokens_and_a_control_secret(void **state)
{
    run_site(*state, "open sesame", SJ_VOICE_TOKEN_PRIVATE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_kind_of_voice_on_a_connection_is_read_to_its_last_bit),
        WORLD_TEST(every_kind_of_relay_packet_is_read_to_its_last_bit),
        WORLD_TEST(so_is_each_with_private_tokens_and_a_control_secret),
    };
    return capture_install() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
