/* Voice on the connections of a real server and its clients. */
#include <sanjuro/voice/router.h>

#include "support/world.h"
#include "voice/audio/booth.h"

#include <string.h>

enum {
    GAME,
    VOICE,
    SLOTS = 4
};

static const sj_channel channels[] = {
    [GAME] = {.kind = SJ_RELIABLE},
    [VOICE] = {.kind = SJ_UNRELIABLE},
    {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY},
    {.kind = SJ_UNRELIABLE, .flags = SJ_FROM_SERVER},
    {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NO_BLOCKS, .send_queue_size = 4},
};
static const sj_type types[] = {
    [GAME] = SJ_BYTES_TYPE,
    [VOICE] = SJ_VOICE_TYPE,
    SJ_TYPE_WITH(sj_voice_packet, sj_voice_packet_serialize, SJ_FROM_CLIENT),
};
static const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};

typedef struct player {
    test_node *node;
    booth booth;
    uint32_t slot;
    size_t sounds; /* packets of sound that the server sent */
    double hz;
} player;

static struct game {
    test_world *world;
    test_node *server;
    test_heap heap;
    sj_voice_router *router;
    sj_voice_scene *scene;
    player players[SLOTS + 1];
    size_t count;
} game;

static bool on_server_event(test_node *node, const sj_event *event)
{
    return sj_voice_router_handle(game.router, event, node->world->now);
}

static bool on_client_event(test_node *node, const sj_event *event)
{
    player *p = node->extra;
    if (!sj_voice_audio_handle(p->booth.audio, event, node->world->now)) return false;
    uint8_t tag = ((const sj_voice_packet *)event->message)->data[0];
    p->sounds += tag == SJ_TAG_NEARBY || tag == SJ_TAG_BUS;
    return true;
}

static void keep_line(void *context, sj_log_level level, const char *line)
{
    (void)context;
    journal_add_line(&game.server->journal, level, line);
}

static int open_game(void **state)
{
    world_setup(state);
    game = (struct game){.world = *state};
    heap_init(&game.heap);
    game.world->schema = &schema;
    game.server = world_server(game.world, &(sj_server_config){.max_clients = SLOTS});
    game.server->on_event = on_server_event;
    sj_voice_router_config config = {.size = sizeof config,
                                     .max_players = SLOTS,
                                     .allocator = &game.heap.allocator,
                                     .log = keep_line};
    assert_ok(sj_voice_router_create(&config, &game.router, NULL));
    game.scene = sj_voice_router_scene(game.router);
    return 0;
}

static int close_game(void **state)
{
    sj_voice_router_destroy(game.router);
    for (size_t i = 0; i < game.count; i++)
        booth_close(&game.players[i].booth);
    assert_int_equal(game.heap.live_bytes, 0);
    return world_teardown(state);
}

#define GAME_TEST(test) cmocka_unit_test_setup_teardown(test, open_game, close_game)

static void attach(void)
{
    assert_ok(sj_voice_router_attach(game.router, game.server->server, VOICE, VOICE, NULL));
}

/* A paused node is loading a level. */
static void run(uint32_t ms)
{
    for (; ms > 0; ms -= 10) {
        for (player *p = game.players; p < game.players + game.count; p++) {
            booth_set(&p->booth, SJ_VOICE_KNOB_TALK_KEY, (float)(p->hz > 0));
            booth_capture(&p->booth, sine, p->hz, 0.2, 10);
            booth_play(&p->booth, 10);
            assert_ok(p->node->paused ? sj_client_keep_alive(p->node->client, game.world->now)
                                      : sj_voice_audio_flush(p->booth.audio));
        }
        assert_ok(game.server->paused ? sj_server_keep_alive(game.server->server, game.world->now)
                                      : sj_voice_router_update(game.router, game.world->now));
        world_step(game.world);
    }
}

static player *join(bool local)
{
    player *p = &game.players[game.count++];
    uint64_t id = 100 + game.count;
    p->node = local ? world_client(game.world, NULL)
                    : world_dial(game.world, &(sj_token_config){.client_id = id});
    p->node->extra = p;
    p->node->on_event = on_client_event;
    p->booth = booth_open((sj_voice_audio_config){0});
    booth_set(&p->booth, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    assert_ok(sj_voice_audio_attach(p->booth.audio, p->node->client, VOICE, VOICE, NULL));
    if (local)
        assert_ok(sj_client_connect_local(p->node->client, game.server->server, id, NULL, 0, NULL));
    assert_int_equal(world_settle(game.world, p->node), SJ_SESSION_CONNECTED);
    run(50);
    sj_peer peer;
    assert_true(sj_server_find(game.server->server, id, &peer));
    p->slot = peer.slot;
    return p;
}

static player *at(float x, player *p)
{
    sj_voice_position position = {.size = sizeof position, .x = x};
    assert_ok(sj_voice_scene_set_position(game.scene, p->slot, &position));
    return p;
}

/* In the last 300 ms. */
static double tone(const player *p, int side, double hz)
{
    size_t end = booth_ms(&p->booth);
    return track_tone(&p->booth.heard[side], end - 300, end, hz);
}

static void tone_is_heard_near_and_on_a_radio_and_is_not_sent_far(void **state)
{
    attach();
    player *speaker = at(0, join(false)), *beside = at(3, join(false));
    player *host = at(-9, join(true)), *distant = at(19, join(false));
    world_set_conditions(*state, (sj_conditions){.seed = 1,
                                                 .latency_ns = 30 * SJ_MILLISECOND,
                                                 .jitter_ns = 10 * SJ_MILLISECOND,
                                                 .loss = 0.05});
    speaker->hz = 500;
    host->hz = 1200;
    run(1000);
    assert_between(tone(beside, LEFT, 500), 0.09, 0.16);
    assert_between(tone(beside, RIGHT, 500), 0.015, 0.035);
    assert_between(tone(host, RIGHT, 500), 0.03, 0.06);
    assert_between(tone(speaker, LEFT, 1200), 0.03, 0.06);
    assert_between(tone(speaker, LEFT, 500), 0, 0.005);
    assert_int_equal(distant->sounds, 0);

    assert_ok(sj_voice_scene_set_channel(game.scene, 1, SJ_VOICE_RADIO, 0));
    assert_ok(sj_voice_scene_join(game.scene, speaker->slot, 1));
    assert_ok(sj_voice_scene_join(game.scene, distant->slot, 1));
    assert_ok(sj_voice_scene_transmit(game.scene, speaker->slot, 1, true));
    run(700);
    assert_between(tone(distant, LEFT, 500), 0.2, 0.55);
    assert_between(tone(distant, LEFT, 1200), 0, 0.02);
    assert_int_equal(sj_voice_router_counter(game.router, SJ_VOICE_COUNTER_SEND_FAILURES), 0);
}

static void game_s_own_events_pass_by_and_earlier_clients_are_included(void **state)
{
    player *speaker = at(0, join(false)), *listener = at(0, join(false));
    (void)state;
    attach();
    speaker->hz = 500;
    const sj_bytes hello = {.size = 1};
    assert_ok(sj_client_send(speaker->node->client, VOICE, GAME, &hello));
    assert_ok(sj_server_broadcast(game.server->server, GAME, GAME, &hello));
    run(200);
    assert_true(listener->sounds >= 5);
    assert_int_equal(journal_count(&game.server->journal, SJ_EVENT_MESSAGE), 1);
    assert_int_equal(journal_count(&listener->node->journal, SJ_EVENT_MESSAGE), 1);
    assert_int_equal(journal_count(&listener->node->journal, SJ_EVENT_CONNECTED), 1);
}

static void limits_arrive_though_the_first_are_lost(void **state)
{
    sj_voice_settings settings;
    attach();
    player *p = join(false);
    booth_set(&p->booth, SJ_VOICE_KNOB_MODE, SJ_VOICE_MODE_DETECT);
    world_set_conditions(*state, (sj_conditions){.loss = 1});
    assert_ok(sj_voice_settings_init(&settings, sizeof settings));
    settings.options = 0;
    settings.bitrate = 9000;
    settings.max_streams = 2;
    assert_ok(sj_voice_router_configure(game.router, &settings, NULL));
    run(400);
    assert_int_equal(booth_status(&p->booth).bitrate, 24000);
    world_set_conditions(*state, (sj_conditions){.seed = 3, .loss = 0.2});
    run(3200);
    sj_voice_audio_status status = booth_status(&p->booth);
    assert_int_equal(status.bitrate, 9000);
    assert_int_equal(status.max_streams, 2);
    assert_int_equal(status.mode, SJ_VOICE_MODE_PUSH_TO_TALK);
}

static void slot_s_next_holder_inherits_nothing(void **state)
{
    (void)state;
    attach();
    player *listener = at(0, join(false)), *first = at(0, join(false));
    at(100, join(true));
    at(100, join(false));
    assert_ok(sj_voice_scene_set_name(game.scene, first->slot, "first"));
    assert_ok(sj_voice_scene_set_channel(game.scene, 1, SJ_VOICE_RADIO, 0));
    assert_ok(sj_voice_scene_join(game.scene, first->slot, 1));
    assert_ok(sj_voice_scene_mute_pair(game.scene, first->slot, listener->slot, true));
    first->hz = 500;
    run(200);
    sj_voice_source source = booth_source(&listener->booth, 0);
    assert_string_equal(source.name, "first");
    assert_ok(sj_voice_audio_set_volume(listener->booth.audio, first->slot, 0));
    assert_int_equal(sj_voice_router_poll(game.router)->kind, SJ_VOICE_EVENT_STARTED_TALKING);
    assert_ok(sj_client_disconnect(first->node->client));
    run(100);
    assert_int_equal(sj_voice_router_poll(game.router)->kind, SJ_VOICE_EVENT_STOPPED_TALKING);
    assert_int_equal(booth_source_count(&listener->booth), 0);

    player *next = join(false);
    assert_int_equal(next->slot, first->slot);
    assert_false(sj_voice_scene_is_member(game.scene, next->slot, 1));
    next->hz = 800;
    listener->hz = 1200;
    listener->sounds = 0;
    run(100);
    assert_int_equal(next->sounds + listener->sounds, 0);
    at(0, next);
    run(500);
    assert_between(tone(listener, LEFT, 800), 0.15, 0.25);
    assert_between(tone(next, LEFT, 1200), 0.15, 0.25);
    source = booth_source(&listener->booth, 0);
    assert_string_equal(source.name, "");
}

static void assert_config_error(sj_result result, const sj_error *error, const char *cause)
{
    assert_result(result, SJ_ERR_CONFIG);
    if (!strstr(error->message, cause)) fail_msg("\"%s\" lacks \"%s\"", error->message, cause);
}

static void schema_that_cannot_carry_voice_is_named_at_both_ends(void **state)
{
    static const struct {
        const sj_schema *schema;
        uint32_t channel, type;
        const char *cause;
    } rows[] = {{NULL, VOICE, VOICE, "schema"},       {&schema, 5, VOICE, "no channel 5"},
                {&schema, GAME, VOICE, "UNRELIABLE"}, {&schema, 2, VOICE, "flag"},
                {&schema, 3, VOICE, "flag"},          {&schema, VOICE, GAME, "SJ_VOICE_TYPE"},
                {&schema, VOICE, 2, "SJ_VOICE_TYPE"}, {&schema, VOICE, 3, "type 3"}};
    test_world *world = *state;
    booth b = booth_open((sj_voice_audio_config){0});
    sj_error e;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        world->schema = rows[i].schema;
        sj_server *server = world_server(world, &(sj_server_config){.max_clients = 1})->server;
        sj_client *client = world_client(world, NULL)->client;
        uint32_t channel = rows[i].channel, type = rows[i].type;
        assert_config_error(sj_voice_router_attach(game.router, server, channel, type, &e), &e,
                            rows[i].cause);
        assert_config_error(sj_voice_audio_attach(b.audio, client, channel, type, &e), &e,
                            rows[i].cause);
    }
    assert_result(sj_voice_audio_flush(b.audio), SJ_ERR_STATE);
    assert_result(sj_voice_audio_attach(b.audio, NULL, VOICE, VOICE, NULL), SJ_ERR_ARGUMENT);
    booth_close(&b);

    sj_server *larger = world_server(world, &(sj_server_config){.max_clients = SLOTS + 1})->server;
    assert_config_error(sj_voice_router_attach(game.router, larger, VOICE, VOICE, &e), &e,
                        "max_players");
    assert_result(sj_voice_router_attach(game.router, NULL, VOICE, VOICE, NULL), SJ_ERR_ARGUMENT);
    attach();
    assert_result(sj_voice_router_attach(game.router, larger, VOICE, VOICE, NULL), SJ_ERR_STATE);
}

static void lack_of_memory_or_of_room_is_reported_and_keeps_the_connection(void **state)
{
    sj_server *server = game.server->server;
    (void)state;
    game.heap.exhausted = true;
    assert_result(sj_voice_router_attach(game.router, server, 4, VOICE, NULL), SJ_ERR_MEMORY);
    game.heap.exhausted = false;
    assert_ok(sj_voice_router_attach(game.router, server, 4, VOICE, NULL));
    player *heard = join(false);
    game.heap.exhausted = true;
    join(false)->hz = 500;
    run(100);
    assert_int_equal(journal_lines(&game.server->journal, SJ_LOG_ERROR, "has no voice"), 1);
    assert_int_equal(sj_voice_router_counter(game.router, SJ_VOICE_COUNTER_FRAMES_ACCEPTED), 0);

    for (int n = 0; n < 10; n++)
        assert_ok(sj_voice_scene_set_name(game.scene, heard->slot, n % 2 ? "one" : "other"));
    assert_int_equal(sj_voice_router_counter(game.router, SJ_VOICE_COUNTER_SEND_FAILURES), 6);
    run(100);
    assert_int_equal(sj_server_client_count(server), 2);
}

static void voice_comes_once_there_is_memory_unless_the_player_was_removed(void **state)
{
    (void)state;
    attach();
    player *speaker = at(0, join(false));
    game.heap.exhausted = true;
    player *late = join(false), *removed = join(false);
    assert_ok(sj_voice_scene_remove_player(game.scene, removed->slot));
    game.heap.exhausted = false;
    at(1, late);
    at(1, removed);
    speaker->hz = 500;
    run(500);
    assert_true(late->sounds >= 5);
    assert_int_equal(removed->sounds, 0);
}

static void load_a_level(bool on_server)
{
    attach();
    player *speaker = at(0, join(false)), *listener = at(0, join(false));
    test_node *loader = on_server ? game.server : listener->node;
    loader->paused = true;
    assert_ok(sj_voice_scene_set_name(game.scene, speaker->slot, "renamed"));
    speaker->hz = 500;
    run(1000);
    speaker->hz = 0;
    run(1000);
    loader->paused = false;
    run(400);
    assert_int_equal(booth_status(&listener->booth).frames_played, 0);
    assert_int_equal(sj_voice_router_counter(game.router, SJ_VOICE_DROP_TOO_FAST), 0);

    speaker->hz = 800;
    run(500);
    assert_between(tone(listener, LEFT, 800), 0.15, 0.25);
    sj_voice_source source = booth_source(&listener->booth, 0);
    assert_string_equal(source.name, "renamed");
}

static void speech_from_while_a_client_loaded_is_not_played(void **state)
{
    (void)state;
    load_a_level(false);
}

static void speech_from_while_the_server_loaded_is_not_passed_on(void **state)
{
    (void)state;
    load_a_level(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(tone_is_heard_near_and_on_a_radio_and_is_not_sent_far),
        GAME_TEST(game_s_own_events_pass_by_and_earlier_clients_are_included),
        GAME_TEST(limits_arrive_though_the_first_are_lost),
        GAME_TEST(slot_s_next_holder_inherits_nothing),
        GAME_TEST(schema_that_cannot_carry_voice_is_named_at_both_ends),
        GAME_TEST(lack_of_memory_or_of_room_is_reported_and_keeps_the_connection),
        GAME_TEST(voice_comes_once_there_is_memory_unless_the_player_was_removed),
        GAME_TEST(speech_from_while_a_client_loaded_is_not_played),
        GAME_TEST(speech_from_while_the_server_loaded_is_not_passed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
