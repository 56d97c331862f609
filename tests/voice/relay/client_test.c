/* The client, against a stand-in for VoiceChat v2's relay and against ours. */
#include "rig.h"

#include <math.h>

/* The test plays the relay from here on. Gives the client's first request. */
static blob face_stock_relay(actor **p)
{
    rig_open(DEFAULTS);
    sj_voice_relay_destroy(rig.relay);
    rig.relay = NULL;
    *p = sanjuro_player(7, NO_EXTRAS);
    assert_int_equal(status_of(*p).state, SJ_VOICE_CLIENT_NO_TOKEN);
    admit(*p);
    rig_run(RIG_STEP_MS);
    return post_take(rig.audio);
}

static void give(actor *p, blob packet)
{
    post_send(rig.audio, p->post->address, packet);
    rig_run(RIG_STEP_MS);
}

/* The next packet from the client that opens under these keys. */
static blob next_under(stock_end *end)
{
    blob plain = NOTHING;
    while (rig.audio->first && !plain.size)
        plain = stock_open(end, post_take(rig.audio));
    return plain;
}

static void answer_ping(actor *p, stock_end *end)
{
    blob ping = next_under(end);
    assert_bytes(cut(ping, 3), pack("bh", 0x1a, 7));
    assert_int_equal(ping.size, 7);
    ping.data[0] = 0x1b;
    give(p, stock_seal(end, ping));
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
}

static actor *connect_to_stock_relay(stock_end *end)
{
    actor *p;
    blob request = face_stock_relay(&p);
    give(p, stock_ack(end, request, 7));
    answer_ping(p, end);
    return p;
}

static sj_voice_audio_status audio_of(const actor *p)
{
    sj_voice_audio_status status = {.size = sizeof status};
    assert_int_equal(sj_voice_audio_read_status(p->audio, &status), SJ_OK);
    return status;
}

static void run_sound_card(actor *p)
{
    float samples[2 * 960];
    for (int i = 0; i < 960; i++)
        samples[i] = 0.3F * sinf((float)i * 0.0654498F);
    sj_voice_audio_capture(p->audio, samples, 960);
    sj_voice_audio_play(p->audio, samples, 960);
    rig_run(RIG_STEP_MS);
}

static void a_whole_call_with_the_stock_relay_has_the_protocol_s_bytes(void **state)
{
    actor *p;
    stock_end end;
    (void)state;
    blob request = face_stock_relay(&p);
    assert_bytes(request, pack("bhhkk", 0x01, 2, 0, p->token, request.data + 37));
    stock_ack(&end, request, 7);
    give(p, pack("bhkbbfhb", 0x02, 7, end.public_key, 1, 0, 40.0, 12000, 3));
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTING);
    answer_ping(p, &end);
    assert_int_equal(end.newest, 1);
    assert_int_equal(status_of(p).player, 7);
    assert_int_equal(status_of(p).rtt_ns, RIG_STEP_MS * SJ_MILLISECOND);
    assert_true(audio_of(p).bitrate == 12000 && audio_of(p).max_streams == 3);

    give(p, stock_seal(&end, pack("bhn", 0x14, 2, "Unosuke")));
    give(p, stock_seal(&end, pack("bhhbffo", 0x11, 2, 0, 2, 0.5, -0.25)));
    give(p, stock_seal(&end, pack("bhbhfo", 0x12, 9, 1, 1, 1.0)));
    sj_voice_audio_set(p->audio, SJ_VOICE_KNOB_TALK_KEY, 1);
    for (int i = 0; i < 4; i++)
        run_sound_card(p);
    sj_voice_source source = {.size = sizeof source};
    for (uint32_t i = 0; i < 2; i++) {
        assert_true(sj_voice_audio_source(p->audio, i, &source));
        if (source.channel == 9) continue;
        assert_true(source.player == 2 && source.volume == 0.5F && source.pan == -0.25F);
        assert_string_equal(source.name, "Unosuke");
    }
    blob frame = next_under(&end);
    assert_true(frame.size > 6 && frame.data[0] == 0x10 && frame.data[3] == 2);
    assert_int_equal(number_at(&frame, 4, 2), frame.size - 6);

    while (next_under(&end).size) {
    }
    sj_voice_client_destroy(p->client);
    p->client = NULL;
    blob bye = next_under(&end);
    assert_int_equal(bye.size, 7);
    assert_bytes(cut(bye, 3), pack("bh", 0x1f, 7));
}

static void only_new_and_valid_envelopes_from_the_relay_keep_a_session_alive(void **state)
{
    stock_end end;
    (void)state;
    actor *p = connect_to_stock_relay(&end);
    post *stranger = post_open("192.0.2.1:7780");
    rig_run(3000);
    answer_ping(p, &end);
    blob late = stock_seal(&end, PONG), seen = stock_seal(&end, PONG);
    give(p, seen);
    give(p, late);
    assert_int_equal(status_of(p).datagrams_dropped, 0);
    for (int second = 0; second < 8; second++) {
        assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
        post_send(stranger, p->post->address, stock_seal(&end, PONG));
        give(p, seen);
        give(p, flipped(stock_seal(&end, PONG), 30));
        give(p, NAK(0));
        rig_run(1000 - 3 * RIG_STEP_MS);
    }
    assert_int_equal(status_of(p).datagrams_dropped, 32);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_NO_TOKEN);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_TIMED_OUT);
}

static void an_ack_must_have_44_bytes_and_come_from_the_relay(void **state)
{
    actor *p;
    stock_end end;
    (void)state;
    blob ack = stock_ack(&end, face_stock_relay(&p), 7);
    post_send(post_open("203.0.113.1:7779"), p->post->address, ack);
    give(p, cut(ack, 43));
    give(p, cut(ack, 45));
    give(p, pack("bhkbbfhb", 0x02, 7, (uint8_t[32]){0}, 1, 0, 40.0, 24000, 8));
    assert_bytes(post_take(rig.audio), NOTHING);
    assert_int_equal(status_of(p).datagrams_dropped, 4);
}

static void forged_acks_and_naks_do_not_keep_the_client_from_the_relay(void **state)
{
    actor *p;
    stock_end end, forger;
    (void)state;
    blob request = face_stock_relay(&p);
    for (int i = 0; i < 6; i++) {
        give(p, NAK(i));
        give(p, stock_ack(&forger, request, 666));
    }
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTING);
    give(p, stock_ack(&end, request, 7));
    give(p, stock_ack(&forger, request, 666));
    give(p, NAK(0));
    answer_ping(p, &end);
    assert_int_equal(status_of(p).player, 7);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_NONE);
}

static void each_way_of_failing_is_named_and_the_client_keeps_trying(void **state)
{
    stock_end end;
    const struct {
        blob answer;
        uint32_t trouble;
    } rows[] = {
        {NOTHING, SJ_VOICE_TROUBLE_NO_ANSWER},
        {NAK(0), SJ_VOICE_TROUBLE_TOKEN_REFUSED},
        {NAK(2), SJ_VOICE_TROUBLE_WRONG_VERSION},
        {NAK(3), SJ_VOICE_TROUBLE_RELAY_FULL},
        {stock_ack(&end, stock_request(&end, (uint8_t[32]){0}), 7), SJ_VOICE_TROUBLE_UNCONFIRMED}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        actor *p;
        unsigned requests = 0;
        face_stock_relay(&p);
        give(p, rows[i].answer);
        for (int step = 0; step < 1000; step++) {
            rig_run(RIG_STEP_MS);
            if (post_take(rig.audio).size != 69) continue;
            requests++;
            give(p, rows[i].answer);
        }
        assert_int_equal(status_of(p).trouble, rows[i].trouble);
        assert_in_range(requests, 10, 20);
        assert_int_equal(journal_lines(&rig.journal, SJ_LOG_WARNING, "the relay at"), 1);
    }
}

static actor *enter_game(int id)
{
    actor *p = sanjuro_player(id, NO_EXTRAS);
    p->in_game = rig.plugin_runs = true;
    admit(p);
    return p;
}

static bool connects_within(actor *p, uint64_t session, unsigned milliseconds)
{
    for (unsigned gone = 0; gone < milliseconds; gone += RIG_STEP_MS) {
        rig_run(RIG_STEP_MS);
        if (status_of(p).sessions >= session) return sessions() == 1;
    }
    return false;
}

static void bogus_tokens_do_not_displace_a_good_one_and_a_used_one_is_refused(void **state)
{
    sj_voice_token token = {0};
    (void)state;
    rig_open(DEFAULTS);
    actor *p = enter_game(1);
    for (token.secret[0] = 0; token.secret[0] < 6; token.secret[0]++)
        assert_int_equal(sj_voice_client_add_token(
                             p->client, &(sj_voice_token){.secret = {token.secret[0] / 2}}),
                         SJ_OK);
    assert_int_equal(status_of(p).tokens_received, 4);
    assert_true(connects_within(p, 1, 5000));
    memcpy(token.secret, p->token, 32);
    assert_int_equal(sj_voice_client_add_token(p->client, &token), SJ_ERR_TOKEN_USED);

    token.secret[0] ^= 1;
    assert_int_equal(sj_voice_client_add_token(p->client, &token), SJ_OK);
    rig_run(40000);
    uint64_t refused = counted(REFUSED_UNKNOWN_TOKEN);
    rig_run(10000);
    assert_int_equal(counted(REFUSED_UNKNOWN_TOKEN), refused);
    assert_true(status_of(p).sessions == 1 && status_of(p).state == SJ_VOICE_CLIENT_CONNECTED);
}

static void the_client_returns_by_itself_under_loss(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 8; seed++) {
        rig_open(DEFAULTS);
        rig.seed = seed;
        rig.loss_percent = 25;
        actor *p = sanjuro_player(1, NO_EXTRAS);
        p->token_kind = seed % 2;
        p->in_game = rig.plugin_runs = true;
        admit(p);
        assert_true(connects_within(p, 1, 15000));
        rig_run(30000);
        assert_int_equal(status_of(p).sessions, 1);

        rig_restart_relay();
        assert_true(connects_within(p, 2, 15000));

        rig.loss_percent = 100;
        rig_run(60000);
        assert_int_not_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
        rig.loss_percent = 25;
        assert_true(connects_within(p, 3, 15000));
    }
}

static void a_new_nat_port_costs_no_session(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = enter_game(1);
    assert_true(connects_within(p, 1, 100));
    p->post->address.port++;
    rig_run(20000);
    assert_int_equal(counted(COUNTER_SESSIONS_MOVED), 1);
    assert_true(status_of(p).sessions == 1 && status_of(p).state == SJ_VOICE_CLIENT_CONNECTED);
}

static void speech_flows_across_the_wrap_of_milliseconds(void **state)
{
    (void)state;
    for (int bits = 31; bits <= 32; bits++) {
        rig_open(DEFAULTS);
        rig.now = ((UINT64_C(1) << bits) - 5000) * SJ_MILLISECOND;
        actor *p = enter_game(1), *listener = stock_player(2, NULL);
        listener->automatic = listener->in_game = true;
        admit(listener);
        rig_run(4000);
        sj_voice_audio_set(p->audio, SJ_VOICE_KNOB_TALK_KEY, 1);
        for (int frame = 0; frame < 100; frame++)
            run_sound_card(p);
        rig_run(20000);
        assert_in_range(listener->frames_heard, 95, 105);
        assert_int_equal(listener->frames_heard, audio_of(p).frames_sent);
        assert_int_equal(status_of(p).rtt_ns, RIG_STEP_MS * SJ_MILLISECOND);
        assert_true(counted(COUNTER_SESSIONS_OPENED) == 2 && sessions() == 2);
    }
}

static void the_token_port_takes_only_whole_tokens_from_the_expected_host(void **state)
{
    const blob delivery = pack("bbhk", 'T', 'K', 1, (uint8_t[32]){1});
    (void)state;
    rig_open(DEFAULTS);
    sj_voice_client_config config = {.token_address = "127.0.0.1"};
    actor *wary = sanjuro_player(1, config);
    send_to_token_port(wary, delivery);
    assert_true(status_of(wary).tokens_from_strangers == 1 && !status_of(wary).tokens_received);

    config.token_sender = "127.0.0.1";
    actor *p = sanjuro_player(1, config);
    send_to_token_port(p, cut(delivery, 35));
    send_to_token_port(p, flipped(delivery, 1));
    assert_int_equal(status_of(p).datagrams_dropped, 2);
    send_to_token_port(p, delivery);
    send_to_token_port(p, delivery);
    assert_int_equal(status_of(p).tokens_received, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_whole_call_with_the_stock_relay_has_the_protocol_s_bytes),
        RIG_TEST(only_new_and_valid_envelopes_from_the_relay_keep_a_session_alive),
        RIG_TEST(an_ack_must_have_44_bytes_and_come_from_the_relay),
        RIG_TEST(forged_acks_and_naks_do_not_keep_the_client_from_the_relay),
        RIG_TEST(each_way_of_failing_is_named_and_the_client_keeps_trying),
        RIG_TEST(bogus_tokens_do_not_displace_a_good_one_and_a_used_one_is_refused),
        RIG_TEST(the_client_returns_by_itself_under_loss),
        RIG_TEST(a_new_nat_port_costs_no_session),
        RIG_TEST(speech_flows_across_the_wrap_of_milliseconds),
        RIG_TEST(the_token_port_takes_only_whole_tokens_from_the_expected_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
