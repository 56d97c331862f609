#include "realm.h"

#include <stdio.h>

#define AUDIO_ADDRESS "192.0.2.1:7779"

struct realm realm;

static const sj_transport *attach(const char *address)
{
    const sj_transport *node;
    assert_ok(sj_simulator_attach(realm.network, address, &node));
    return node;
}

uint32_t realm_unix_time(void)
{
    return (uint32_t)(1800000000 + realm.now / SJ_SECOND);
}

static uint64_t wall_clock(void *context)
{
    (void)context;
    return realm_unix_time();
}

void realm_open(const char *secret)
{
    realm_close(NULL);
    realm.secret = secret;
    realm.now = 100 * SJ_SECOND;
    heap_init(&realm.heap);
    assert_ok(sj_simulator_create(NULL, &realm.network, NULL));
    realm.control = attach(CONTROL_ADDRESS);
    realm.audio = attach(AUDIO_ADDRESS);
}

int realm_close(void **state)
{
    (void)state;
    for (size_t i = 0; i < GUESTS; i++)
        headset_close(&realm.guests[i].headset);
    for (size_t i = 0; i < COUNT_OF(realm.games); i++) {
        sj_voice_link_destroy(realm.games[i].link);
        journal_clear(&realm.games[i].journal);
    }
    relay_stop();
    sj_simulator_destroy(realm.network);
    bool leaked = realm.heap.live_bytes != 0;
    memset(&realm, 0, sizeof realm);
    return leaked;
}

void relay_start(void)
{
    sj_voice_relay_config config = {.size = sizeof config,
                                    .audio_address = AUDIO_ADDRESS,
                                    .control_secret = realm.secret,
                                    .audio_transport = realm.audio,
                                    .control_transport = realm.control,
                                    .log = ignore_log,
                                    .wall_clock = wall_clock};
    assert_ok(sj_voice_relay_create(&config, &realm.relay, NULL));
}

void relay_stop(void)
{
    sj_voice_relay_destroy(realm.relay);
    realm.relay = NULL;
}

void realm_lose(const game *g, double loss, uint32_t seed)
{
    sj_conditions conditions = {.size = sizeof conditions, .seed = seed, .loss = loss};
    assert_ok(sj_simulator_set(realm.network, g->address, &conditions, NULL));
    assert_ok(sj_simulator_set(realm.network, CONTROL_ADDRESS, &conditions, NULL));
}

static sj_result send_order(void *context, const sj_datagram *datagram, uint64_t now)
{
    game *g = context;
    uint8_t tag = datagram->data[0];
    if (g->send_error != SJ_OK) return g->send_error;
    g->sent[tag]++;
    g->datagrams++;
    if (g->lose[tag] == 0) return g->node->send(g->node->context, datagram, now);
    g->lose[tag]--;
    return SJ_OK;
}

static sj_result receive_status(void *context, sj_datagram *datagram, uint64_t now)
{
    game *g = context;
    if (g->junk) {
        g->junk--;
        memset(datagram->data, 0xee, datagram->size);
        return sj_address_parse(CONTROL_ADDRESS, &datagram->remote, NULL);
    }
    return g->broken ? SJ_ERR_SYSTEM : g->node->receive(g->node->context, datagram, now);
}

static void write_log(void *context, sj_log_level level, const char *line)
{
    journal_add_line(&((game *)context)->journal, level, line);
}

game *game_start(sj_voice_link_config config)
{
    game *g = realm.games;
    while (g->node)
        g++;
    snprintf(g->address, sizeof g->address, "127.0.0.1:%d", 50000 + (int)(g - realm.games));
    g->node = attach(g->address);
    g->transport = (sj_transport){sizeof(sj_transport), g, send_order, receive_status};
    config.size = sizeof config;
    config.token_port = 7780;
    config.transport = &g->transport;
    config.token_transport = attach("192.0.2.1:50000");
    config.allocator = &realm.heap.allocator;
    config.context = g;
    config.log = write_log;
    config.wall_clock = wall_clock;
    if (!config.control_secret) config.control_secret = realm.secret;
    g->config = config;
    assert_ok(sj_voice_link_create(&config, &g->link, NULL));
    g->scene = sj_voice_link_scene(g->link);
    return g;
}

void game_crash(game *g)
{
    memset(g->lose, 0xff, sizeof g->lose);
    sj_voice_link_destroy(g->link);
    g->link = NULL;
}

void game_place(game *g, uint32_t player, float x, uint32_t world)
{
    sj_voice_position position = {.size = sizeof position, .x = x, .world = world};
    assert_ok(sj_voice_scene_set_position(g->scene, player, &position));
}

const char *game_story(game *g)
{
    static char story[sizeof g->story];
    memcpy(story, g->story, sizeof story);
    g->story[0] = '\0';
    return story;
}

static void flip(bool *state, bool to)
{
    assert_int_not_equal(*state, to);
    *state = to;
}

static void note(game *g, const sj_voice_event *e)
{
    static const char *const words[] = {"", "start", "stop", "down", "up", "in", "out"};
    g->events[e->kind]++;
    if (e->kind == SJ_VOICE_EVENT_NEW_TOKEN) return;
    assert_in_range(e->kind, SJ_VOICE_EVENT_STARTED_TALKING, SJ_VOICE_EVENT_DISCONNECTED);
    char channel[16] = "";
    if (e->kind <= SJ_VOICE_EVENT_STOPPED_TALKING) {
        flip(&g->talking[e->player], e->kind == SJ_VOICE_EVENT_STARTED_TALKING);
    } else if (e->kind >= SJ_VOICE_EVENT_CONNECTED) {
        flip(&g->connected[e->player], e->kind == SJ_VOICE_EVENT_CONNECTED);
    } else {
        assert_in_range(e->channel, 0, 63);
        assert_int_equal(g->keys[e->player] >> e->channel & 1, e->kind == SJ_VOICE_EVENT_KEY_UP);
        g->keys[e->player] ^= UINT64_C(1) << e->channel;
        snprintf(channel, sizeof channel, ":%u", (unsigned)e->channel);
    }
    size_t used = strlen(g->story);
    if (used < sizeof g->story - 48)
        snprintf(g->story + used, 48, "%s:%u%s ", words[e->kind], (unsigned)e->player, channel);
}

static void run_game(game *g)
{
    g->datagrams = 0;
    assert_int_equal(sj_voice_link_update(g->link, realm.now), g->broken ? SJ_ERR_SYSTEM : SJ_OK);
    if (g->datagrams > g->most_in_an_update) g->most_in_an_update = g->datagrams;
    for (const sj_voice_event *e; (e = sj_voice_link_poll(g->link));)
        note(g, e);
}

static size_t take(const sj_transport *node, uint8_t data[64])
{
    sj_datagram datagram = {.size = 64};
    datagram.data = data;
    return node->receive(node->context, &datagram, realm.now) == SJ_OK ? datagram.size : 0;
}

/* A client's own token port is always a socket, so this stands in for it. */
static void run_guest(guest *who, uint8_t player)
{
    uint8_t data[64];
    for (size_t size; who->token_port && (size = take(who->token_port, data));) {
        assert_memory_equal(data, ((uint8_t[]){'T', 'K', player, 0}), 4);
        assert_int_equal(size, 36 + (size > 36 && data[36] == SJ_VOICE_TOKEN_PRIVATE));
        memcpy(who->token.secret, data + 4, sizeof who->token.secret);
        who->token.kind = size > 36;
        who->deliveries++;
        if (!who->ignores_tokens && who->headset.client)
            sj_voice_client_add_token(who->headset.client, &who->token);
    }
    headset_run(&who->headset, realm.now);
}

void realm_run(unsigned milliseconds)
{
    uint8_t lost[64];
    for (unsigned done = 0; done < milliseconds; done += STEP_MS) {
        realm.now += STEP_MS * SJ_MILLISECOND;
        for (size_t i = 0; i < COUNT_OF(realm.games); i++)
            if (realm.games[i].link) run_game(&realm.games[i]);
        if (realm.relay) assert_ok(sj_voice_relay_update(realm.relay, realm.now));
        while (!realm.relay && !realm.stock &&
               (take(realm.control, lost) || take(realm.audio, lost)))
            continue;
        for (uint8_t i = 0; i < GUESTS; i++)
            run_guest(&realm.guests[i], i);
    }
}

static const char *guest_address(uint32_t player, unsigned port)
{
    static char text[40];
    snprintf(text, sizeof text, "198.51.100.%u:%u", (unsigned)player + 1, port);
    return text;
}

void guest_start(uint32_t player)
{
    guest *who = &realm.guests[player];
    who->token_port = attach(guest_address(player, 7780));
    headset_open(&who->headset,
                 (sj_voice_client_config){.relay_address = AUDIO_ADDRESS,
                                          .transport = attach(guest_address(player, 40000))});
}

void guest_join(game *g, uint32_t player, float x)
{
    sj_address host;
    if (!realm.guests[player].headset.client) guest_start(player);
    assert_ok(sj_address_parse(guest_address(player, 1), &host, NULL));
    assert_ok(sj_voice_link_admit(g->link, player, &host));
    game_place(g, player, x, 0);
}

game *realm_open_with_two(const char *secret)
{
    realm_open(secret);
    relay_start();
    game *g = game_start(DEFAULTS);
    guest_join(g, 0, 0);
    guest_join(g, 1, 2);
    realm_run(400);
    assert_string_equal(game_story(g), "in:0 in:1 ");
    return g;
}

bool is_heard(uint32_t speaker, uint32_t listener)
{
    headset *ear = &realm.guests[listener].headset;
    realm_run(400); /* for a beep to pass */
    ear->left = ear->right = 0;
    headset_talk(&realm.guests[speaker].headset, true);
    realm_run(400);
    headset_talk(&realm.guests[speaker].headset, false);
    realm_run(1000);
    if (!headset_has_heard(ear)) assert_true(ear->left + ear->right < 0.001);
    return headset_has_heard(ear);
}
