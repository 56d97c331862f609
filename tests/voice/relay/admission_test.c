/* The relay's handshake, and the life of a token. */
#include "rig.h"

static void the_ack_has_the_player_and_the_latest_limits(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(999, NULL);
    admit(p);
    blob ack = knock(p);
    assert_bytes(ack, pack("bhkbbfhb", 0x02, 999, ack.data + 3, 1, 0, 40.0, 24000, 8));
    order(pack("bhffffbbbb", 0x81, 16000, 5.0, 10.0, 60.0, 1.0, 1, 0, 1, 3));
    ack = knock(p);
    assert_bytes(ack, pack("bhkbbfhb", 0x02, 999, ack.data + 3, 0, 1, 60.0, 16000, 3));
}

static void a_request_is_judged_by_its_size_tag_and_version(void **state)
{
    static const struct {
        const char *what;
        int tag, major, minor;
        size_t size, answer;
    } rows[] = {{"whole", 1, 2, 0, 69, 44},
                {"short", 1, 2, 0, 68, 0},
                {"empty", 1, 2, 0, 0, 0},
                {"with surplus", 1, 2, 0, 200, 44},
                {"later minor", 1, 2, 9, 69, 44},
                {"later minor and surplus", 1, 2, 9, 99, 44},
                {"another tag", 2, 2, 0, 69, 0},
                {"another major", 1, 3, 0, 69, 2},
                {"maybe an envelope", 1, 3, 0, 70, 0}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open(DEFAULTS);
        actor *p = stock_player(1, NULL);
        admit(p);
        stock_request(&p->end, p->token);
        blob request =
            pack("bhhkk", rows[i].tag, rows[i].major, rows[i].minor, p->token, p->end.public_key);
        blob answer = ask(p->post, cut(request, rows[i].size));
        if (answer.size != rows[i].answer) fail_msg("%s: %d bytes", rows[i].what, (int)answer.size);
        if (answer.size == 2) assert_bytes(answer, NAK(2));
    }
}

static void the_ip_check_follows_the_flags_and_the_binding(void **state)
{
    static const struct {
        const char *source;
        uint32_t flags;
        bool any_ip, accepted;
    } rows[] = {{"198.51.100.1:9", 0, false, true},
                {"203.0.113.1:9", 0, false, false},
                {"203.0.113.1:9", 0, true, true},
                {"203.0.113.1:9", SJ_VOICE_RELAY_NO_IP_CHECK, false, true},
                {"127.9.9.9:9", 0, false, true},
                {"127.9.9.9:9", SJ_VOICE_RELAY_CHECK_LOOPBACK, false, false}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open((sj_voice_relay_config){.flags = rows[i].flags});
        actor *p = stock_player(1, NULL);
        blob binding = new_binding(p);
        if (rows[i].any_ip) memset(binding.data + 39, 0, 4);
        order(binding);
        p->post = post_open(rows[i].source);
        if (knock(p).size != (rows[i].accepted ? 44 : 2)) fail_msg("row %d", (int)i);
        assert_int_equal(counted(REFUSED_ADDRESS), !rows[i].accepted);
    }
}

static void a_token_lasts_through_its_last_second_but_not_beyond_the_ttl(void **state)
{
    static const struct {
        uint64_t unix_time;
        uint32_t expires, ttl;
        unsigned life_ms;
    } rows[] = {{1800000000, 1800000005, 0, 6000},  {1800000000, 1800000000, 0, 1000},
                {1800000000, 1799999999, 0, 0},     {1800000000, 0, 0, 0},
                {1800000000, 1800009999, 0, 30000}, {1800000000, 1800000030, 2, 2000},
                {1800000000, UINT32_MAX, 2, 2000},  {2200000000, 0, 0, 0},
                {UINT32_MAX, 1, 0, 3000},           {UINT64_C(1) << 32, UINT32_MAX, 0, 0}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open((sj_voice_relay_config){.token_lifetime_seconds = rows[i].ttl});
        rig.unix_offset = rows[i].unix_time - rig.now / SJ_SECOND;
        actor *p = stock_player(1, NULL);
        new_binding(p);
        order(pack("bhkww", 0x80, 1, p->token, rows[i].expires, 0U));
        if (rows[i].life_ms) {
            rig_run(rows[i].life_ms - RIG_STEP_MS);
            if (knock(p).size != 44) fail_msg("row %d: ended early", (int)i);
            rig_run(RIG_STEP_MS);
        }
        if (knock(p).size != 2) fail_msg("row %d: still good", (int)i);
    }
}

static void the_sweep_wipes_an_expired_token_and_later_forgets_it(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(1, NULL);
    admit(p);
    assert_true(heap_holds(&rig.heap, p->token));
    rig_run(30200);
    assert_false(heap_holds(&rig.heap, p->token));
    knock(p);
    assert_int_equal(counted(REFUSED_EXPIRED), 1);
    rig.now += 3600 * SJ_SECOND;
    rig_run(RIG_STEP_MS);
    knock(p);
    assert_int_equal(counted(REFUSED_UNKNOWN_TOKEN), 1);
}

static void only_the_latest_token_of_a_player_is_good(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *early = stock_player(1, NULL), *late = stock_player(1, NULL);
    admit(early);
    /* More than the relay remembers. */
    for (int i = 0; i < 8100; i++) {
        admit(late);
        if (i == 0) assert_bytes(knock(early), NAK(0));
    }
    assert_bytes(knock(early), NAK(0));
    assert_int_equal(knock(late).size, 44);
}

static void a_token_is_pending_until_the_first_envelope_and_then_spent_for_good(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(1, NULL);
    post *thief = post_open("198.51.100.1:4001");
    blob binding = new_binding(p), request = stock_request(&p->end, p->token);
    order(binding);
    assert_bytes(ask(p->post, pack("bhhkk", 1, 2, 0, p->token, (uint8_t[32]){0})), NAK(0));
    assert_int_equal(counted(REFUSED_KEY), 1);

    blob ack = ask(p->post, request);
    assert_int_equal(ack.size, 44);
    assert_bytes(ask(p->post, request), ack);
    order(binding);
    assert_bytes(ask(thief, stock_request(&(stock_end){0}, p->token)), NAK(0));
    assert_bytes(ask(post_open("127.0.0.1:4000"), request), NAK(0));
    assert_bytes(ask(thief, request), NOTHING); /* This could be the client, from a new port. */
    assert_bytes(post_take(p->post), ack);
    assert_int_equal(counted(REFUSED_CLAIMED), 2);

    assert_true(stock_take_ack(&p->end, ack));
    actor abandoned = *p;
    assert_int_equal(knock(p).size, 44);
    assert_false(is_answered(&abandoned));
    assert_int_equal(sessions(), 0);
    assert_true(is_answered(p));
    assert_int_equal(sessions(), 1);

    order(binding);
    assert_bytes(ask(p->post, request), NAK(0));
    assert_true(is_answered(p));
    order(DEPART(1));
    order(binding);
    assert_bytes(knock(p), NAK(0));
    binding.data[1] = 2;
    order(binding);
    assert_bytes(knock(p), NAK(0));
    assert_int_equal(counted(REFUSED_USED), 3);
}

static void a_full_relay_says_so_only_to_a_good_token_and_lets_a_player_return(void **state)
{
    (void)state;
    rig_open((sj_voice_relay_config){.max_sessions = 2});
    actor *live = seat(1, NULL), *pending = stock_player(2, NULL), *late = stock_player(3, NULL);
    admit(pending);
    assert_int_equal(knock(pending).size, 44);
    assert_bytes(knock(late), NAK(0));
    admit(late);
    assert_bytes(knock(late), NAK(3));

    admit(live);
    knock(live);
    assert_true(is_answered(live));
    assert_bytes(knock(late), NAK(3));

    rig_run(10000);
    assert_true(is_answered(live));
    rig_run(5400);
    knock(late);
    assert_true(is_answered(late));
    /* The token went with its handshake, or it would be tied to an address that has gone quiet. */
    assert_bytes(knock(pending), NAK(0));
    assert_non_null(strstr(statuses(), "3:2:ffff:0"));
    admit(pending);
    assert_bytes(knock(pending), NAK(3));
    tell(live, pack("b", 0x1f));
    assert_int_equal(knock(pending).size, 44);
}

static void a_handshake_does_not_outlive_the_replacement_of_its_token(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(1, NULL);
    admit(p);
    assert_int_equal(knock(p).size, 44);
    admit(p);
    assert_false(is_answered(p));
}

static void naks_log_lines_and_key_exchanges_are_rationed(void **state)
{
    unsigned naks = 0, acks = 0;
    (void)state;
    rig_open(DEFAULTS);
    actor *pest = stock_player(1, NULL), *other = stock_player(2, NULL);
    blob request = stock_request(&pest->end, pest->token);
    for (int i = 0; i < 200; i++)
        naks += ask(pest->post, request).size == 2;
    assert_in_range(naks, 1, 20);
    assert_int_equal(counted(REFUSED_UNKNOWN_TOKEN), 200);
    assert_in_range(journal_lines(&rig.journal, SJ_LOG_WARNING, "refused 198.51.100.1"), 1, 20);

    admit(pest);
    for (int i = 0; i < 30; i++)
        acks += knock(pest).size == 44;
    assert_in_range(acks, 1, 8);
    assert_int_equal(counted(REFUSED_TOO_FAST), 30 - acks);
    admit(other);
    assert_int_equal(knock(other).size, 44);
    rig_run(1000);
    assert_int_equal(knock(pest).size, 44);
}

static void an_unused_token_is_asked_for_again_ever_more_slowly_until_departure(void **state)
{
    uint64_t asked_at = 0, pause = 0;
    (void)state;
    rig_open((sj_voice_relay_config){.token_lifetime_seconds = 1});
    actor *p = stock_player(4, NULL);
    for (int round = 0; round < 5; round++) {
        admit(p);
        for (int step = 0; step < 1000 && !rig.game->first; step++)
            rig_run(100);
        assert_string_equal(statuses(), "3:4:ffff:0 ");
        if (round > 0) assert_true(rig.now - asked_at > pause * 3 / 2);
        pause = round ? rig.now - asked_at : 2 * SJ_SECOND;
        asked_at = rig.now;
    }
    admit(p);
    order(DEPART(4));
    rig_run(200000);
    assert_string_equal(statuses(), "");
}

static void a_position_asks_for_a_token_only_if_there_is_neither_that_nor_a_session(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    seat(1, NULL);
    place(2, 0);
    admit(stock_player(2, NULL));
    place(3, 0);
    rig_run(2000);
    assert_string_equal(statuses(), "3:3:ffff:0 ");
}

static void the_program_can_admit_players_itself_before_the_first_update(void **state)
{
    sj_voice_token token;
    (void)state;
    rig_open((sj_voice_relay_config){.flags = SJ_VOICE_RELAY_NO_CONTROL});
    sj_voice_relay_destroy(rig.relay);
    assert_int_equal(sj_voice_relay_create(&rig.config, &rig.relay, NULL), SJ_OK);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1000, NULL, 0, 1, &token), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1, NULL, 2, 1, &token), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1, NULL, 0, 0, &token), SJ_ERR_ARGUMENT);
    actor *p = stock_player(1, NULL);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1, &p->post->address, 0, SJ_SECOND, &token),
                     SJ_OK);
    memcpy(p->token, token.secret, 32);
    rig_run(900);
    knock(p);
    assert_true(is_answered(p));
    rig_run(16000);
    static const sj_voice_event_kind story[] = {
        SJ_VOICE_EVENT_CONNECTED, SJ_VOICE_EVENT_DISCONNECTED, SJ_VOICE_EVENT_NEEDS_TOKEN};
    for (size_t i = 0; i < COUNT_OF(story); i++) {
        const sj_voice_event *event = sj_voice_relay_poll(rig.relay);
        assert_true(event && event->kind == story[i] && event->player == 1);
    }
    assert_null(sj_voice_relay_poll(rig.relay));
}

static void the_program_s_token_can_last_a_day_and_no_longer(void **state)
{
    const uint64_t day = 86400 * SJ_SECOND;
    sj_voice_token token;
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(1, NULL);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1, NULL, 0, day, &token), SJ_OK);
    memcpy(p->token, token.secret, 32);
    assert_int_equal(sj_voice_relay_admit(rig.relay, 1, NULL, 0, day + 1, &token), SJ_ERR_ARGUMENT);
    rig.now += day - 1;
    assert_int_equal(knock(p).size, 44);
    rig.now++;
    assert_bytes(knock(p), NAK(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_ack_has_the_player_and_the_latest_limits),
        RIG_TEST(a_request_is_judged_by_its_size_tag_and_version),
        RIG_TEST(the_ip_check_follows_the_flags_and_the_binding),
        RIG_TEST(a_token_lasts_through_its_last_second_but_not_beyond_the_ttl),
        RIG_TEST(the_sweep_wipes_an_expired_token_and_later_forgets_it),
        RIG_TEST(only_the_latest_token_of_a_player_is_good),
        RIG_TEST(a_token_is_pending_until_the_first_envelope_and_then_spent_for_good),
        RIG_TEST(a_full_relay_says_so_only_to_a_good_token_and_lets_a_player_return),
        RIG_TEST(a_handshake_does_not_outlive_the_replacement_of_its_token),
        RIG_TEST(naks_log_lines_and_key_exchanges_are_rationed),
        RIG_TEST(an_unused_token_is_asked_for_again_ever_more_slowly_until_departure),
        RIG_TEST(a_position_asks_for_a_token_only_if_there_is_neither_that_nor_a_session),
        RIG_TEST(the_program_can_admit_players_itself_before_the_first_update),
        RIG_TEST(the_program_s_token_can_last_a_day_and_no_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
