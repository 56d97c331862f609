/* Protocol 2.1, with someone on the path who sees and may change every datagram. */
#include "rig.h"

static actor *victim;
static size_t spot;
static unsigned seen;
static stock_end middle;

static actor *open_with_victim(void (*meddle)(const post *, blob *))
{
    rig_open(DEFAULTS);
    victim = sanjuro_player(
        1, (sj_voice_client_config){.token_address = "127.0.0.1", .token_sender = "127.0.0.1"});
    victim->token_kind = SJ_VOICE_TOKEN_PRIVATE;
    rig.meddle = meddle;
    seen = 0;
    return victim;
}

static void search_for_token(const post *from, blob *packet)
{
    if (from != victim->post && from != rig.audio) return;
    seen++;
    for (size_t at = 0; at + 8 <= packet->size; at++)
        assert_memory_not_equal(packet->data + at, victim->token, 8);
}

static void a_private_token_connects_without_crossing_the_network(void **state)
{
    (void)state;
    admit(open_with_victim(search_for_token));
    rig_run(4000);
    assert_true(seen >= 6);
    assert_int_equal(status_of(victim).state, SJ_VOICE_CLIENT_CONNECTED);
    assert_int_equal(status_of(victim).token_kind, SJ_VOICE_TOKEN_PRIVATE);
    assert_int_equal(journal_lines(&rig.journal, SJ_LOG_INFO, "with protocol 2.1"), 2);
}

/* The request has 85 bytes and the Ack 60. Each new one is changed in its next byte. */
static void alter_handshake(const post *from, blob *packet)
{
    if (from == rig.game || packet->size != spot) return;
    *packet = flipped(*packet, seen++ % spot);
}

static void a_change_to_any_byte_of_either_packet_opens_no_session(void **state)
{
    sj_voice_token token = {.kind = SJ_VOICE_TOKEN_PRIVATE};
    (void)state;
    for (spot = 60; spot <= 85; spot += 25) {
        open_with_victim(alter_handshake);
        sj_voice_relay_admit(rig.relay, 1, NULL, token.kind, 600 * SJ_SECOND, &token);
        sj_voice_client_add_token(victim->client, &token);
        rig_run(180000);
        assert_true(seen >= spot);
        assert_true(status_of(victim).sessions == 0 && counted(COUNTER_SESSIONS_OPENED) == 0);
        rig.meddle = NULL;
        rig_run(2100);
        assert_int_equal(status_of(victim).state, SJ_VOICE_CLIENT_CONNECTED);
    }
}

static void one_who_swaps_keys_gets_a_session_with_neither_end(void **state)
{
    stock_end to_relay;
    (void)state;
    admit(open_with_victim(NULL));
    sj_voice_client_update(victim->client, rig.now);
    blob request = post_take(rig.audio), swapped = request;
    assert_int_equal(request.size, 85);

    blob downgraded = stock_request(&to_relay, request.data + 5);
    memcpy(swapped.data + 37, to_relay.public_key, 32);
    assert_bytes(ask(victim->post, swapped), NAK(0));
    assert_bytes(ask(victim->post, cut(swapped, 69)), NAK(0));
    assert_bytes(ask(victim->post, downgraded), NAK(0));

    blob ack = ask(victim->post, request), own = stock_ack(&middle, request, 1);
    assert_int_equal(ack.size, 60);
    const blob forged[] = {own, joined(own, ack.data + 44, 16), joined(own, request.data + 69, 16),
                           cut(ack, 44)};
    for (size_t i = 0; i < COUNT_OF(forged); i++) {
        post_send(rig.audio, victim->post->address, forged[i]);
        post_send(rig.audio, victim->post->address, stock_seal(&middle, PONG));
    }
    sj_voice_client_update(victim->client, rig.now);
    assert_int_equal(status_of(victim).datagrams_dropped, 2 * COUNT_OF(forged));
    assert_bytes(post_take(rig.audio), NOTHING);
    rig_run(1000);
    assert_int_equal(status_of(victim).state, SJ_VOICE_CLIENT_CONNECTED);
}

static void a_private_token_sent_in_the_clear_is_refused_voided_and_replaced(void **state)
{
    (void)state;
    admit(open_with_victim(NULL));
    actor *stock = stock_player(1, "198.51.100.1:4001");
    memcpy(stock->token, victim->token, 32);
    assert_bytes(knock(stock), NAK(0));
    assert_int_equal(counted(REFUSED_EXPOSED), 1);
    rig_run(1000);
    assert_int_equal(status_of(victim).trouble, SJ_VOICE_TROUBLE_TOKEN_REFUSED);
    assert_string_equal(statuses(), "3:1:ffff:0 ");
}

/* Keeps the client from the relay, and answers any 2.0 request in its place. */
static void pose_as_relay(const post *from, blob *packet)
{
    if (from != victim->post) return;
    if (packet->size == 69 && seen) {
        post_send(rig.audio, from->address, stock_ack(&middle, *packet, 1));
        post_send(rig.audio, from->address, stock_seal(&middle, PONG));
    }
    *packet = NOTHING;
}

static void a_token_planted_before_or_after_a_private_one_is_not_used(void **state)
{
    const blob planted = pack("bbhk", 'T', 'K', 1, (uint8_t[32]){6});
    (void)state;
    for (int before = 0; before < 2; before++) {
        open_with_victim(pose_as_relay);
        if (before) send_to_token_port(victim, planted);
        admit(victim);
        seen = 1;
        if (!before) send_to_token_port(victim, planted);
        rig_run(5000);
        assert_int_equal(status_of(victim).sessions, 0);
        rig.meddle = NULL;
        rig_run(2100);
        assert_int_equal(status_of(victim).token_kind, SJ_VOICE_TOKEN_PRIVATE);
    }
}

static void an_ack_for_a_planted_token_is_forgotten_with_it(void **state)
{
    (void)state;
    send_to_token_port(open_with_victim(NULL), pack("bbhk", 'T', 'K', 1, (uint8_t[32]){6}));
    post_send(rig.audio, victim->post->address, stock_ack(&middle, post_take(rig.audio), 1));
    sj_voice_client_update(victim->client, rig.now);
    admit(victim);
    post_send(rig.audio, victim->post->address, stock_seal(&middle, PONG));
    rig_run(1000);
    assert_int_equal(status_of(victim).sessions, 1);
    assert_int_equal(status_of(victim).token_kind, SJ_VOICE_TOKEN_PRIVATE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_private_token_connects_without_crossing_the_network),
        RIG_TEST(a_change_to_any_byte_of_either_packet_opens_no_session),
        RIG_TEST(one_who_swaps_keys_gets_a_session_with_neither_end),
        RIG_TEST(a_private_token_sent_in_the_clear_is_refused_voided_and_replaced),
        RIG_TEST(a_token_planted_before_or_after_a_private_one_is_not_used),
        RIG_TEST(an_ack_for_a_planted_token_is_forgotten_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
