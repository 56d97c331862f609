/* The relay and its client as objects: configs, memory, secrets, junk, and tokens as text. */
#include "rig.h"

#include "base/random.h"

static void a_bad_config_is_refused_by_the_name_of_its_field(void **state)
{
    static const struct {
        const char *field;
        sj_voice_relay_config config;
    } relays[] = {{"flags", {.flags = 16}},
                  {"max_sessions", {.max_sessions = 1001}},
                  {"token_lifetime_seconds", {.token_lifetime_seconds = 86401}},
                  {"audio_address", {.audio_address = "relay"}},
                  {"control_address", {.control_address = "game"}},
                  {"control_secret", {.control_address = "0.0.0.0"}},
                  {"control_secret", {.control_address = "0.0.0.0", .control_secret = ""}}};
    static const struct {
        const char *field;
        sj_voice_client_config config;
    } clients[] = {{"relay_address", {0}},
                   {"relay_address", {.relay_address = "127.0.0.1"}},
                   {"relay_address", {.relay_address = "0.0.0.0:1"}},
                   {"dscp", {.relay_address = "127.0.0.1:1", .dscp = 64}},
                   {"token_address", {.relay_address = "127.0.0.1:1", .token_address = "x"}},
                   {"token_sender", {.relay_address = "127.0.0.1:1", .token_sender = "x"}}};
    sj_error error;
    (void)state;
    rig_open(DEFAULTS);
    for (size_t i = 0; i < COUNT_OF(relays); i++) {
        sj_voice_relay *relay;
        sj_voice_relay_config config = relays[i].config;
        config.size = sizeof config;
        config.audio_transport = config.control_transport = &rig.audio->transport;
        assert_int_equal(sj_voice_relay_create(&config, &relay, &error), SJ_ERR_CONFIG);
        if (relay || !strstr(error.message, relays[i].field)) fail_msg("%s", error.message);
    }
    sj_voice_audio *audio = sanjuro_player(1, NO_EXTRAS)->audio;
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        sj_voice_client *client;
        sj_voice_client_config config = clients[i].config;
        config.size = sizeof config;
        config.audio = audio;
        assert_int_equal(sj_voice_client_create(&config, &client, &error), SJ_ERR_CONFIG);
        if (client || !strstr(error.message, clients[i].field)) fail_msg("%s", error.message);
    }
}

static void the_control_port_is_on_loopback_by_default(void **state)
{
    char text[SJ_ADDRESS_TEXT_SIZE];
    (void)state;
    rig_open(DEFAULTS);
    rig.config.control_address = rig.config.audio_address = NULL;
    rig_restart_relay();
    assert_string_equal(sj_address_format(&rig.control_address, text), "127.0.0.1:7778");
    assert_string_equal(sj_address_format(&rig.audio_address, text), "0.0.0.0:7779");
}

/* Two players connect and talk on a radio, with no step that has to succeed. */
static void hold_a_call(actor *a, actor *b)
{
    actor *both[] = {a, b};
    order(CREATE(100, 1));
    for (int i = 0; i < 2; i++) {
        admit(both[i]);
        while (post_take(both[i]->post).size) {
        }
        knock(both[i]);
        tell(both[i], PING);
        place(both[i]->id, 500 * i);
        order(JOIN(100, both[i]->id));
        order(pack("bhb", 0x8f, both[i]->id, 1));
        order(pack("bhhb", 0x8e, both[i]->id, 9, 1));
    }
    order(TRANSMIT(a->id, 1));
    for (int i = 0; i < 5; i++) {
        speak(a);
        rig_run(RIG_STEP_MS);
    }
    for (int i = 0; i < 2; i++)
        while (post_take(both[i]->post).size) {
        }
}

static void any_allocation_may_fail_and_the_relay_still_serves(void **state)
{
    size_t failing = 1;
    uint64_t reported = 0;
    (void)state;
    for (bool failed = true; failed; failing++) {
        rig_open(DEFAULTS);
        sj_voice_relay_destroy(rig.relay);
        rig.heap.fail_at = rig.heap.requests + failing;
        sj_result result = sj_voice_relay_create(&rig.config, &rig.relay, NULL);
        if (result != SJ_OK) {
            assert_true(result == SJ_ERR_MEMORY && !rig.relay);
            continue;
        }
        actor *a = stock_player(1, NULL), *b = stock_player(2, NULL);
        hold_a_call(a, b);
        failed = rig.heap.failures != 0;
        assert_true(counted(DROP_NO_MEMORY) <= rig.heap.failures);
        reported += counted(DROP_NO_MEMORY);
        rig.heap.fail_at = 0;
        hold_a_call(a, b);
        assert_true(is_answered(a) && is_answered(b) && counted(COUNTER_CHANNEL_FRAMES_SENT) > 0);
    }
    assert_true(failing > 20 && reported > 5);
}

static void a_client_without_memory_is_not_made(void **state)
{
    sj_voice_client *client;
    (void)state;
    rig_open(DEFAULTS);
    sj_voice_client_config config = {.size = sizeof config,
                                     .relay_address = "127.0.0.1:1",
                                     .audio = sanjuro_player(1, NO_EXTRAS)->audio,
                                     .allocator = &rig.heap.allocator};
    rig.heap.exhausted = true;
    assert_int_equal(sj_voice_client_create(&config, &client, NULL), SJ_ERR_MEMORY);
    assert_null(client);
}

static void the_relay_wipes_keys_and_tokens_when_they_end_and_when_it_does(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *gone = seat(1, NULL), *live = seat(2, NULL), *pending = stock_player(3, NULL);
    order(DEPART(1));
    assert_false(heap_holds(&rig.heap, gone->end.send_key));
    assert_false(heap_holds(&rig.heap, gone->end.receive_key));
    assert_false(heap_holds(&rig.heap, gone->token));
    assert_false(heap_holds(&rig.heap, live->token));
    admit(pending);
    knock(pending);
    const uint8_t *secrets[] = {live->end.send_key, live->end.receive_key, pending->end.send_key,
                                pending->token};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        assert_true(heap_holds(&rig.heap, secrets[i]));
        heap_watch(&rig.heap, secrets[i]);
    }
    rig_restart_relay();
    assert_int_equal(rig.heap.secrets_released, 0);
}

static void the_client_wipes_its_keys_and_tokens(void **state)
{
    stock_end end;
    sj_voice_token token = {.secret = "thirty-one characters of secret"};
    (void)state;
    rig_open(DEFAULTS);
    actor *p = sanjuro_player(1, NO_EXTRAS);
    sj_voice_client_add_token(p->client, &token);
    sj_voice_client_update(p->client, rig.now);
    post_send(rig.audio, p->post->address, stock_ack(&end, post_take(rig.audio), 1));
    post_send(rig.audio, p->post->address, stock_seal(&end, PONG));
    sj_voice_client_update(p->client, rig.now);
    assert_false(heap_holds(&rig.heap, token.secret));
    token.secret[0]++;
    sj_voice_client_add_token(p->client, &token);
    const uint8_t *secrets[] = {end.send_key, end.receive_key, token.secret};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        assert_true(heap_holds(&rig.heap, secrets[i]));
        heap_watch(&rig.heap, secrets[i]);
    }
    sj_voice_client_destroy(p->client);
    p->client = NULL;
    assert_int_equal(rig.heap.secrets_released, 0);
}

/* Mostly zeros and small numbers, so that ids and floats are often valid. */
static blob junk(int first_tag, unsigned tags)
{
    blob packet = {.size = (size_t)sj_random_up_to(&rig.seed, rig.seed % 16 ? 90 : 1500)};
    for (size_t i = 0; i < packet.size; i++) {
        uint64_t draw = sj_random_next(&rig.seed);
        packet.data[i] = (uint8_t)(draw % 8 == 0 ? draw >> 8 : draw % 8 < 3 ? draw >> 62 : 0);
    }
    packet.data[0] = (uint8_t)(first_tag + (int)sj_random_up_to(&rig.seed, tags - 1));
    return packet;
}

static void junk_on_every_port_leaves_the_relay_and_the_client_working(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    post *games[] = {rig.game, post_open("127.0.0.1:5001")};
    actor *ours = sanjuro_player(3, NO_EXTRAS), *stock[] = {seat(1, NULL), seat(2, NULL)};
    post *neighbour = post_open("198.51.100.2:9");
    for (unsigned round = 0; round < 3000; round++) {
        actor *p = stock[round % 2];
        rig.game = games[round / 700 % 2];
        if (round % 100 < 2) {
            admit(ours);
            admit(p);
            while (post_take(p->post).size) {
            }
            knock(p);
        }
        post_send(rig.game, rig.control_address, junk(0x80, 0x24));
        post_send(rig.game, rig.control_address, junk(0x80, 0x10));
        post_send(round % 3 ? p->post : neighbour, rig.audio_address, junk(0, 4));
        post_send(p->post, rig.audio_address, stock_seal(&p->end, junk(0x10, 12)));
        post_send(rig.audio, ours->post->address, junk(0, 4));
        speak(p);
        rig_run(RIG_STEP_MS);
    }
    assert_true(counted(COUNTER_FRAMES_ACCEPTED) > 0 && counted(DROP_MALFORMED) > 0);
    assert_true(counted(DROP_BAD_CONTROL) > 0 && counted(DROP_UNKNOWN_SOURCE) > 0);
    order(DEPART(3));
    ours->id = 900;
    admit(ours);
    rig_run(1000);
    assert_int_equal(status_of(ours).player, 900);
}

#define HEX "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

static void a_token_is_written_as_hex_and_read_however_it_was_saved(void **state)
{
    static const struct {
        const char *text;
        int kind; /* or -1 if it is refused */
    } rows[] = {{HEX, 0},
                {"2.1:" HEX, 1},
                {"\xef\xbb\xbf \"2.1:" HEX "\"\r\n", 1},
                {"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=\n", 0},
                {"", -1},
                {"2.1:", -1},
                {"2.2:" HEX, -1},
                {"2.1:" HEX "0", -1}};
    sj_voice_token want, got;
    char text[SJ_VOICE_TOKEN_TEXT_SIZE];
    (void)state;
    for (uint8_t i = 0; i < 32; i++)
        want.secret[i] = i;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool good = rows[i].kind >= 0;
        want.kind = rows[i].kind == 1;
        if (i < 2) assert_string_equal(sj_voice_token_encode(&want, text), rows[i].text);
        memset(&got, 0xff, sizeof got);
        assert_int_equal(sj_voice_token_decode(rows[i].text, strlen(rows[i].text), &got, NULL),
                         good ? SJ_OK : SJ_ERR_FORMAT);
        assert_memory_equal(&got, good ? &want : &(sj_voice_token){0}, sizeof got);
    }
    assert_int_equal(sj_voice_token_decode(want.secret, 32, &got, NULL), SJ_OK);
    assert_memory_equal(&got, &want, sizeof got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_bad_config_is_refused_by_the_name_of_its_field),
        RIG_TEST(the_control_port_is_on_loopback_by_default),
        RIG_TEST(any_allocation_may_fail_and_the_relay_still_serves),
        RIG_TEST(a_client_without_memory_is_not_made),
        RIG_TEST(the_relay_wipes_keys_and_tokens_when_they_end_and_when_it_does),
        RIG_TEST(the_client_wipes_its_keys_and_tokens),
        RIG_TEST(junk_on_every_port_leaves_the_relay_and_the_client_working),
        RIG_TEST(a_token_is_written_as_hex_and_read_however_it_was_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
