/* The relay and its client under stalls, wrong clocks, floods and failing networks. */
#include "rig.h"
#include "voice/client/voice_client.h"

static actor *connect_player(int id)
{
    actor *p = sanjuro_player(id, NO_EXTRAS);
    p->in_game = rig.plugin_runs = true;
    admit(p);
    rig_run(200);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
    return p;
}

static void voice_returns_at_a_new_ip_once_the_old_session_has_timed_out(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = connect_player(1), *speaker = stock_player(2, NULL);
    speaker->automatic = speaker->in_game = true;
    admit(speaker);
    p->post->address.host[3] = 99;
    rig_run(8000);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_TIMED_OUT);
    rig_run(7600);
    assert_true(status_of(p).sessions == 2 && status_of(p).state == SJ_VOICE_CLIENT_CONNECTED);
    assert_int_equal(counted(COUNTER_SESSIONS_MOVED), 0);
    speak(speaker);
    assert_non_null(p->post->first);
    rig_run(RIG_STEP_MS);
    assert_int_equal(status_of(p).datagrams_dropped, 0);
}

/* The rest of the rig goes on, and what is sent to the client waits for it. */
static void stall(actor *p, unsigned milliseconds)
{
    sj_voice_client *client = p->client;
    p->client = NULL;
    rig_run(milliseconds);
    p->client = client;
    assert_non_null(p->post->first);
    rig_run(RIG_STEP_MS);
}

static void stale_packets_revive_a_session_only_if_the_relay_still_has_it(void **state)
{
    (void)state;
    for (unsigned too_long = 0; too_long < 2; too_long++) {
        rig_open(DEFAULTS);
        actor *p = connect_player(1);
        rig.plugin_runs = false;
        speak(seat(2, NULL));
        stall(p, too_long ? 15200 : 14600);
        assert_int_equal(status_of(p).state,
                         too_long ? SJ_VOICE_CLIENT_NO_TOKEN : SJ_VOICE_CLIENT_CONNECTED);
        assert_int_equal(status_of(p).trouble, too_long ? SJ_VOICE_TROUBLE_TIMED_OUT : 0);
        if (too_long) admit(p);
        rig_run(20000);
        assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
        assert_int_equal(status_of(p).sessions, 1 + too_long);
    }
}

static void stale_packets_do_not_complete_a_handshake_after_a_stall(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = sanjuro_player(1, NO_EXTRAS);
    admit(p);
    rig_run(2 * RIG_STEP_MS); /* The Ack has come, and the Pong has not. */
    stall(p, 16000);
    assert_true(counted(COUNTER_SESSIONS_OPENED) == 1 && sessions() == 0);
    assert_int_equal(status_of(p).sessions, 0);
    admit(p);
    rig_run(200);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
}

static void the_log_says_by_how_much_a_token_had_expired_when_it_arrived(void **state)
{
    static const struct {
        unsigned ahead;
        const char *line;
    } rows[] = {{30, NULL}, {31, "expired by 1 s"}, {3600, "expired by 3570 s"}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open(DEFAULTS);
        actor *p = stock_player(1, NULL);
        blob binding = new_binding(p);
        rig.unix_offset += rows[i].ahead;
        for (int repeat = 0; repeat < 50; repeat++)
            order(binding);
        assert_int_equal(knock(p).size, rows[i].line ? 2 : 44);
        assert_int_equal(journal_lines(&rig.journal, SJ_LOG_WARNING, "clock"), !!rows[i].line);
        if (rows[i].line)
            assert_int_equal(journal_lines(&rig.journal, SJ_LOG_WARNING, rows[i].line), 1);
    }
}

static void an_update_returns_from_transports_that_never_run_dry(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = connect_player(1);
    rig.audio->junk = rig.control->junk = p->post->junk = 100000;
    assert_int_equal(sj_voice_relay_update(rig.relay, rig.now), SJ_OK);
    assert_int_equal(sj_voice_client_update(p->client, rig.now), SJ_OK);
    assert_int_equal(rig.audio->junk, 100000 - 4096);
    assert_int_equal(rig.control->junk, 100000 - 4096);
    assert_int_equal(p->post->junk, 100000 - 1024);
    assert_int_equal(sj_voice_relay_deadline(rig.relay), 0);
    rig_run(10000);
    assert_true(status_of(p).sessions == 1 && status_of(p).state == SJ_VOICE_CLIENT_CONNECTED);
}

static void two_seconds_of_send_errors_are_only_loss(void **state)
{
    static const sj_result errors[] = {SJ_ERR_NO_ROUTE, SJ_ERR_FULL, SJ_ERR_SYSTEM};
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(errors); i++) {
        rig_open(DEFAULTS);
        actor *p = connect_player(1);
        post *failing = i % 2 ? p->post : rig.audio;
        rig_run(2000); /* so that a Ping falls due */
        failing->send_error = errors[i / 2];
        rig_run(2000);
        failing->send_error = SJ_OK;
        rig_run(20000);
        assert_true(status_of(p).sessions == 1 && status_of(p).state == SJ_VOICE_CLIENT_CONNECTED);
        assert_int_equal(sessions(), 1);
        assert_int_equal(counted(COUNTER_SEND_FAILURES) > 0, failing == rig.audio);
        assert_in_range(journal_lines(&rig.journal, SJ_LOG_WARNING, "cannot send"), 1, 2);
    }
}

static void a_relay_with_no_route_is_named_and_reached_once_there_is_one(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = sanjuro_player(1, NO_EXTRAS);
    p->post->send_error = SJ_ERR_NO_ROUTE;
    admit(p);
    rig_run(1200);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_NO_ROUTE);
    rig_run(10000);
    assert_int_equal(journal_lines(&rig.journal, SJ_LOG_WARNING, "cannot be reached"), 1);
    p->post->send_error = SJ_OK;
    rig_run(2100);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_NONE);
}

/* How many of 3000 bad requests, from so many hosts in turn, are answered. */
static unsigned count_naks(actor *pest, blob request, unsigned hosts)
{
    unsigned naks = 0;
    for (unsigned i = 0; i < 3000; i++) {
        pest->post->address.host[2] = (uint8_t)(i % hosts >> 8);
        pest->post->address.host[3] = (uint8_t)(i % hosts);
        naks += ask(pest->post, request).size == 2;
    }
    return naks;
}

static void refusals_refill_at_10_a_second_for_a_host_and_1000_for_all(void **state)
{
    static const struct {
        unsigned hosts, burst, per_second;
    } rows[] = {{1, 20, 10}, {3000, 1000, 1000}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open(DEFAULTS);
        actor *pest = stock_player(1, NULL);
        blob request = stock_request(&pest->end, pest->token);
        assert_int_equal(count_naks(pest, request, rows[i].hosts), rows[i].burst);
        rig_run(500);
        assert_int_equal(count_naks(pest, request, rows[i].hosts), rows[i].per_second / 2);
        rig_run(10000);
        assert_int_equal(count_naks(pest, request, rows[i].hosts), rows[i].burst);
    }
}

/* A goodbye would be quicker, but a relay asks for no new token after one. */
static void voice_returns_after_client_and_relay_have_stalled_together(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = connect_player(1);
    while (!rig.audio->first) /* A waiting Ping makes the session look alive to the relay. */
        rig_run(RIG_STEP_MS);
    rig.now += 16 * SJ_SECOND;
    rig_run(RIG_STEP_MS);
    assert_int_equal(sessions(), 1);
    assert_int_equal(status_of(p).trouble, SJ_VOICE_TROUBLE_TIMED_OUT);
    rig_run(17000);
    assert_int_equal(status_of(p).state, SJ_VOICE_CLIENT_CONNECTED);
}

static void a_client_that_sleeps_until_it_is_due_does_not_seem_to_have_stalled(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = connect_player(1);
    for (int i = 0; i < 40; i++, rig_run(100))
        assert_true(sj_voice_client_due(p->client) < rig.now + SJ_STALL_GAP);
}

static uint64_t frames_kept(const actor *p)
{
    sj_voice_audio_status status = {.size = sizeof status};
    assert_int_equal(sj_voice_audio_read_status(p->audio, &status), SJ_OK);
    return status.frames_received - status.frames_dropped;
}

static void speech_that_waited_out_a_long_stall_at_either_end_is_dropped(void **state)
{
    (void)state;
    for (unsigned row = 0; row < 4; row++) {
        bool is_long = row % 2, relay_stalls = row / 2;
        unsigned milliseconds = is_long ? 1020 : 960;
        rig_open(DEFAULTS);
        actor *p = connect_player(1), *speaker = seat(2, NULL);
        post_send(speaker->post, rig.audio_address, stock_seal(&speaker->end, FRAME(0)));
        if (relay_stalls) {
            sj_voice_relay *relay = rig.relay;
            rig.relay = NULL;
            rig_run(milliseconds);
            rig.relay = relay;
        } else {
            stall(p, milliseconds);
        }
        rig_run(200);
        assert_int_equal(frames_kept(p), !is_long);
        speak(speaker);
        rig_run(RIG_STEP_MS);
        assert_int_equal(frames_kept(p), !is_long + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(voice_returns_at_a_new_ip_once_the_old_session_has_timed_out),
        RIG_TEST(stale_packets_revive_a_session_only_if_the_relay_still_has_it),
        RIG_TEST(stale_packets_do_not_complete_a_handshake_after_a_stall),
        RIG_TEST(the_log_says_by_how_much_a_token_had_expired_when_it_arrived),
        RIG_TEST(an_update_returns_from_transports_that_never_run_dry),
        RIG_TEST(two_seconds_of_send_errors_are_only_loss),
        RIG_TEST(a_relay_with_no_route_is_named_and_reached_once_there_is_one),
        RIG_TEST(refusals_refill_at_10_a_second_for_a_host_and_1000_for_all),
        RIG_TEST(voice_returns_after_client_and_relay_have_stalled_together),
        RIG_TEST(a_client_that_sleeps_until_it_is_due_does_not_seem_to_have_stalled),
        RIG_TEST(speech_that_waited_out_a_long_stall_at_either_end_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
