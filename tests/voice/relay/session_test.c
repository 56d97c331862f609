/* A relay's sessions: what they carry, how they move, and how they end. */
#include "rig.h"

static void a_session_ends_after_15_seconds_without_a_valid_envelope(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    blob ping = stock_seal(&p->end, PING);
    ask(p->post, ping);
    rig_run(15000);
    assert_int_equal(sessions(), 1);
    ask(p->post, ping);
    ask(p->post, flipped(stock_seal(&p->end, PING), 30));
    rig_run(400);
    assert_string_equal(statuses(), "3:1:ffff:0 ");
    assert_false(is_answered(p));
}

static void bye_ends_a_session_at_once_with_no_status(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    assert_bytes(tell(seat(1, NULL), pack("b", 0x1f)), NOTHING);
    assert_bytes(tell(seat(2, NULL), pack("bhw", 0x1f, 2, 0U)), NOTHING);
    assert_int_equal(sessions(), 0);
    rig_run(20000);
    assert_string_equal(statuses(), "");
}

static void short_and_unknown_packets_are_dropped_and_surplus_is_ignored(void **state)
{
    const blob bad[] = {cut(PING, 6), cut(FRAME(0), 8), PONG, pack("b", 0x7f), DEPART(1)};
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_bytes(tell(p, bad[i]), NOTHING);
    assert_int_equal(counted(DROP_MALFORMED), COUNT_OF(bad));
    assert_bytes(tell(p, NOTHING), NOTHING);
    assert_bytes(tell(p, cut(PING, 1400)), PONG);
}

static void reordered_envelopes_pass_once_and_counter_zero_never(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    blob late = stock_seal(&p->end, PING);
    p->end.sent += 62;
    assert_true(is_answered(p));
    assert_bytes(stock_open(&p->end, ask(p->post, late)), PONG);
    assert_bytes(ask(p->post, late), NOTHING);
    p->end.sent = UINT64_MAX;
    assert_false(is_answered(p));
    assert_int_equal(counted(DROP_REPLAYED), 2);
}

static void envelopes_count_from_one_and_never_begin_like_a_handshake(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    blob last = NOTHING;
    for (uint64_t count = 2; count < 1500; count++) {
        blob pong = ask(p->post, stock_seal(&p->end, PING));
        assert_bytes(stock_open(&p->end, pong), PONG);
        assert_int_equal(p->end.newest, count);
        assert_memory_not_equal(pong.data, last.data, 16);
        last = pong;
    }
}

static void names_and_sound_wait_for_the_first_envelope(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *speaker = seat(1, NULL), *p = stock_player(2, NULL);
    admit(p);
    place(2, 0);
    knock(p);
    order(pack("bhn", 0x8d, 1, "Kuwabatake"));
    speak(speaker);
    rig_run(1000);
    assert_bytes(hear(p), NOTHING);
    assert_bytes(tell(p, PING), pack("bhn", 0x14, 1, "Kuwabatake"));
    assert_bytes(hear(p), PONG);
}

static void a_departed_player_is_cut_off_at_once_and_the_others_are_told(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *leaver = seat(1, NULL), *other = seat(2, NULL);
    speak(leaver);
    hear(other);
    admit(leaver);
    /* Both are waiting when the relay next looks. */
    post_send(leaver->post, rig.audio_address, stock_seal(&leaver->end, FRAME(9)));
    order(DEPART(1));
    assert_string_equal(statuses(), "1:1:ffff:0 2:1:ffff:0 ");
    assert_bytes(hear(other), pack("bh", 0x13, 1));
    assert_bytes(hear(other), pack("bh", 0x13, 0x8001));

    place(1, 0);
    speak(leaver);
    speak(other);
    assert_bytes(hear(other), NOTHING);
    assert_bytes(hear(leaver), NOTHING);
    assert_false(is_answered(leaver));
    assert_bytes(knock(leaver), NAK(0));
}

static void departure_ends_a_handshake_that_is_under_way(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = stock_player(1, NULL);
    admit(p);
    assert_int_equal(knock(p).size, 44);
    order(DEPART(1));
    assert_false(is_answered(p));
}

static void binding_an_id_to_another_ip_ends_its_session(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    admit(p);
    assert_true(is_answered(p));
    admit(stock_player(1, NULL));
    assert_false(is_answered(p));
}

static void a_replaced_session_frees_its_address(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *old = seat(1, "198.51.100.1:1"), *fresh = seat(1, "198.51.100.1:2");
    assert_false(is_answered(old));
    actor *both[] = {old, fresh};
    for (int i = 0; i < 2; i++) {
        both[i]->id = 5 + i;
        admit(both[i]);
        knock(both[i]);
        assert_true(is_answered(both[i]));
        assert_int_equal(sessions(), 2);
    }
}

static void a_session_follows_a_new_port_only_on_its_host_and_with_a_new_counter(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, "198.51.100.1:1"), *neighbour = seat(2, "198.51.100.1:2");
    post *home = p->post, *moved = post_open("198.51.100.1:3");
    blob late = stock_seal(&p->end, PING), seen = stock_seal(&p->end, PING);
    ask(home, seen);
    assert_bytes(ask(moved, seen), NOTHING);
    assert_bytes(ask(moved, late), NOTHING);
    assert_bytes(ask(post_open("203.0.113.1:1"), stock_seal(&p->end, PING)), NOTHING);
    assert_int_equal(counted(DROP_UNKNOWN_SOURCE), 3);

    p->post = moved;
    assert_true(is_answered(p));
    assert_int_equal(counted(COUNTER_SESSIONS_MOVED), 1);
    speak(neighbour);
    assert_int_equal(hear(p).data[0], 0x11);
    assert_bytes(post_take(home), NOTHING);
}

static void talking_starts_with_a_frame_and_stops_after_the_set_delay(void **state)
{
    sj_voice_settings settings;
    (void)state;
    sj_voice_settings_init(&settings, sizeof settings);
    settings.talk_timeout_ms = 1000;
    rig_open((sj_voice_relay_config){.settings = &settings});
    actor *p = seat(1, NULL);
    speak(p);
    speak(p);
    rig_run(980);
    assert_string_equal(statuses(), "1:1:ffff:0 ");
    rig_run(200);
    assert_string_equal(statuses(), "2:1:ffff:0 ");
}

static void the_largest_frames_arrive_whole_and_in_order_but_only_within_the_bit_rate(void **state)
{
    enum {
        BURST = 3
    };
    actor *all[8];
    (void)state;
    rig_open(DEFAULTS);
    for (int i = 0; i < 8; i++)
        all[i] = seat(i, NULL);
    /* Four speakers' worth is more than the relay seals in one batch. */
    for (int n = 0; n < 4 * (BURST + 2); n++)
        post_send(all[n % 4]->post, rig.audio_address,
                  stock_seal(&all[n % 4]->end, cut(pack("bhbhb", 0x10, n, 2, 1276, 0xf8), 1282)));
    rig_run(RIG_STEP_MS);
    for (int n = 0; n < 4 * BURST; n++)
        assert_bytes(hear(all[7]),
                     cut(pack("bhhbffhb", 0x11, n % 4, n, 2, 1.0, 0.0, 1276, 0xf8), 1292));
    assert_int_equal(counted(DROP_TOO_FAST), 4 * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_session_ends_after_15_seconds_without_a_valid_envelope),
        RIG_TEST(bye_ends_a_session_at_once_with_no_status),
        RIG_TEST(short_and_unknown_packets_are_dropped_and_surplus_is_ignored),
        RIG_TEST(reordered_envelopes_pass_once_and_counter_zero_never),
        RIG_TEST(envelopes_count_from_one_and_never_begin_like_a_handshake),
        RIG_TEST(names_and_sound_wait_for_the_first_envelope),
        RIG_TEST(a_departed_player_is_cut_off_at_once_and_the_others_are_told),
        RIG_TEST(departure_ends_a_handshake_that_is_under_way),
        RIG_TEST(binding_an_id_to_another_ip_ends_its_session),
        RIG_TEST(a_replaced_session_frees_its_address),
        RIG_TEST(a_session_follows_a_new_port_only_on_its_host_and_with_a_new_counter),
        RIG_TEST(talking_starts_with_a_frame_and_stops_after_the_set_delay),
        RIG_TEST(the_largest_frames_arrive_whole_and_in_order_but_only_within_the_bit_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
