/* Which frames are let in, talking events, names, limits and departures. */
#include "rig.h"

static void bad_frames_are_counted_by_cause_and_go_nowhere(void **state)
{
    static const struct {
        uint8_t opus[2];
        uint16_t size, limit;
        uint8_t flags;
        sj_voice_counter want;
    } rows[] = {
        {{0xf8}, 0, 1276, 2, SJ_VOICE_DROP_MALFORMED},
        {{0xf8}, 1276, 1276, 2, SJ_VOICE_COUNTER_FRAMES_ACCEPTED},
        {{0xf8}, 1277, 1276, 2, SJ_VOICE_DROP_MALFORMED},
        {{0xf8}, 100, 100, 2, SJ_VOICE_COUNTER_FRAMES_ACCEPTED},
        {{0xf8}, 101, 100, 2, SJ_VOICE_DROP_MALFORMED},
        {{0xf9}, 4, 1276, 2, SJ_VOICE_DROP_MALFORMED},    /* two equal frames in three bytes */
        {{0xfb, 0}, 2, 1276, 2, SJ_VOICE_DROP_MALFORMED}, /* no frames */
        {{0xfb, 3}, 8, 1276, 2, SJ_VOICE_COUNTER_FRAMES_ACCEPTED}, /* 60 ms */
        {{0xfb, 4}, 10, 1276, 2, SJ_VOICE_DROP_MALFORMED},         /* 80 ms */
        {{0xf8}, 3, 1276, 1, SJ_VOICE_DROP_DETECTION},
    };
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint8_t opus[1277] = {rows[i].opus[0], rows[i].opus[1]};
        bool good = rows[i].want == SJ_VOICE_COUNTER_FRAMES_ACCEPTED;
        rig_reset(r);
        rig_place(r, A, 0, 0);
        rig_place(r, B, 0, 0);
        r->settings.max_frame_size = rows[i].limit;
        rig_option(r, SJ_VOICE_ALLOW_DETECTION, false);
        sj_wire frame = {.tag = SJ_TAG_AUDIO_UP,
                         .audio = {.size = rows[i].size, .flags = rows[i].flags, .opus = opus}};
        assert_ok(rig_receive(r, A, frame));
        if (rig_counter(r, rows[i].want) != 1) fail_msg("row %u", (unsigned)i);
        assert_int_equal(rig_count(r, B, SJ_TAG_NEARBY, A), good);
        assert_string_equal(rig_events(r), good ? "start 0" : "");
    }
}

static void client_cannot_send_what_only_a_router_or_game_server_may(void **state)
{
    static const uint8_t tags[] = {SJ_TAG_NEARBY, SJ_TAG_BUS, SJ_TAG_GONE, SJ_TAG_SET_NAME};
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 0, 0);
    sj_wire frame = rig_frame(r, A, 0);
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        frame.tag = tags[i];
        assert_ok(rig_receive(r, A, frame));
    }
    assert_ok(sj_voice_router_receive(r->router, A, NULL, 0, r->now));
    assert_int_equal(rig_counter(r, SJ_VOICE_DROP_MALFORMED), COUNT_OF(tags) + 1);
    assert_int_equal(r->sent_count, 0);
}

static void speaker_gets_real_time_and_a_burst_and_no_more(void **state)
{
    static const struct {
        uint8_t toc;
        uint32_t every_us, least, most; /* accepted in ten seconds */
    } rows[] = {{0x08, 20000, 500, 500}, {0x08, 19600, 511, 511}, {0x08, 1000, 500, 565},
                {0x18, 60000, 167, 167}, {0x18, 20000, 167, 190}, {0x80, 2500, 500, 565}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t offered = 0;
        rig_reset(r);
        sj_wire frame = {.tag = SJ_TAG_AUDIO_UP, .audio = {.size = 1, .opus = &rows[i].toc}};
        for (uint64_t end = r->now + 10 * SJ_SECOND; r->now < end; offered++) {
            assert_ok(rig_receive(r, A, frame));
            r->now += rows[i].every_us * UINT64_C(1000);
        }
        uint64_t accepted = rig_counter(r, SJ_VOICE_COUNTER_FRAMES_ACCEPTED);
        assert_in_range(accepted, rows[i].least, rows[i].most);
        assert_int_equal(rig_counter(r, SJ_VOICE_DROP_TOO_FAST), offered - accepted);
    }
    /* Silence saves up no more than the burst, and each player has their own. */
    rig_reset(r);
    rig_say(r, A);
    rig_wait(r, 60000);
    for (uint32_t i = 0; i < 200; i++)
        rig_say(r, i / 100);
    assert_in_range(rig_counter(r, SJ_VOICE_COUNTER_FRAMES_ACCEPTED), 1 + 2 * 30, 1 + 2 * 33);
}

static void talking_starts_at_once_and_stops_after_the_timeout(void **state)
{
    static const uint32_t timeouts[] = {500, 100, 1500};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
        r->settings.talk_timeout_ms = timeouts[i];
        rig_apply(r);
        rig_say(r, B);
        assert_string_equal(rig_events(r), "start 1");
        rig_talk(r, BIT(B), 100);
        rig_wait(r, timeouts[i] - 20);
        assert_string_equal(rig_events(r), "");
        rig_wait(r, 120);
        assert_string_equal(rig_events(r), "stop 1");
    }
    assert_ok(sj_voice_scene_set_flags(r->scene, B, SJ_VOICE_MUTED));
    rig_speak(r, BIT(B), 3);
    assert_string_equal(rig_events(r), "");
    assert_int_equal(rig_counter(r, SJ_VOICE_DROP_MUTED), 3);
}

static void newest_events_are_kept_when_nobody_polls(void **state)
{
    rig *r = *state;
    for (uint32_t channel = 0; channel < 2500; channel++) {
        rig_channel(r, channel, SJ_VOICE_RADIO, 0, BIT(A));
        rig_key(r, BIT(A), channel, true);
        assert_ok(sj_voice_scene_remove_channel(r->scene, channel));
    }
    for (uint32_t n = 5000 - 4096; n < 5000; n++) {
        const sj_voice_event *event = sj_voice_router_poll(r->router);
        assert_int_equal(event->channel, n / 2);
        assert_int_equal(event->kind, n % 2 ? SJ_VOICE_EVENT_KEY_UP : SJ_VOICE_EVENT_KEY_DOWN);
    }
    assert_null(sj_voice_router_poll(r->router));
}

static void names_reach_present_and_later_players_cut_between_characters(void **state)
{
    static const char *const rows[][2] = {
        {"Carl", "Carl"},
        {"123456789012345678901234", "12345678901234567890123"},
        {"123456789012345678901\xc3\xa9z", "123456789012345678901\xc3\xa9"},
        {"123456789012345678901\xe2\x82\xac", "123456789012345678901"},
        {"", ""}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ok(sj_voice_scene_set_name(r->scene, A, rows[i][0]));
        assert_int_equal(rig_count(r, ANY, SJ_TAG_NAME, A), (i + 1) * RIG_PLAYERS);
        sj_wire told = rig_last(r, B, SJ_TAG_NAME, A);
        assert_string_equal(told.name, rows[i][1]);
    }
    for (uint32_t id = 1; id < RIG_PLAYERS; id++)
        assert_ok(sj_voice_scene_set_name(r->scene, id, "someone"));
    assert_ok(sj_voice_scene_remove_player(r->scene, B));
    rig_forget(r);
    assert_ok(sj_voice_router_connect(r->router, B));
    rig_wait(r, 100);
    for (uint32_t id = 0; id < RIG_PLAYERS; id++)
        assert_int_equal(rig_count(r, B, SJ_TAG_NAME, id), id > B);
    /* In case they were lost. */
    rig_wait(r, 300);
    assert_int_equal(rig_count(r, B, SJ_TAG_NAME, C), 2);
}

static void limits_are_told_on_connecting_and_on_change_and_then_seldom(void **state)
{
    rig *r = *state;
    assert_ok(sj_voice_router_connect(r->router, A));
    assert_int_equal(rig_last(r, A, SJ_TAG_LIMITS, ANY).ack.limits.bitrate, 24000);
    r->settings.bitrate = 12000;
    r->settings.max_streams = 3;
    rig_option(r, SJ_VOICE_PREFER_DETECTION, true);
    sj_wire_limits told = rig_last(r, B, SJ_TAG_LIMITS, ANY).ack.limits;
    assert_true(told.bitrate == 12000 && told.max_streams == 3 && told.detection_allowed &&
                told.detection_preferred);
    rig_wait(r, 2000);
    assert_in_range(rig_count(r, B, SJ_TAG_LIMITS, ANY), 3, 6);
    rig_wait(r, 30000);
    rig_forget(r);
    rig_wait(r, 60000);
    assert_in_range(rig_count(r, B, SJ_TAG_LIMITS, ANY), 1, 10);
}

static void departure_in_mid_speech_ends_streams_and_events_at_once(void **state)
{
    rig *r = *state;
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 0, BIT(A) | BIT(C));
    rig_key(r, BIT(A), RADIO, true);
    rig_place(r, B, 0, 0);
    for (int x = 15; x < 21; x++) {
        rig_place(r, A, (float)x, 0);
        assert_int_equal(rig_hears(r, B, A), x < 18);
    }
    rig_forget(r);
    assert_ok(sj_voice_scene_remove_player(r->scene, A));
    assert_string_equal(rig_events(r), "down 0@1, start 0, up 0@1, stop 0");
    assert_int_equal(rig_count(r, B, SJ_TAG_GONE, A), 1);
    assert_int_equal(rig_count(r, B, SJ_TAG_GONE, A | SJ_VOICE_SPEAKERPHONE_ID), 1);
    assert_result(rig_receive(r, A, rig_frame(r, A, 9)), SJ_ERR_GONE);
    rig_place(r, A, 0, 0);
    rig_speak(r, BIT(B), 50);
    assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, ANY), 0);
    for (size_t i = 0; i < r->sent_count; i++)
        assert_int_not_equal(r->sent[i].to, A);
}

static void next_holder_of_an_id_inherits_nothing(void **state)
{
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 12, 0);
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(C));
    rig_key(r, BIT(A) | BIT(C), SJ_VOICE_ALL_CHANNELS, true);
    assert_ok(sj_voice_scene_set_speakerphone(r->scene, A, true));
    assert_ok(sj_voice_scene_set_range(r->scene, A, SJ_VOICE_WHISPER, 1));
    assert_ok(sj_voice_scene_mute_pair(r->scene, A, B, true));
    assert_ok(sj_voice_scene_mute_pair(r->scene, B, A, true));
    assert_ok(sj_voice_scene_set_flags(r->scene, A, 15));
    assert_ok(sj_voice_scene_remove_player(r->scene, A));
    assert_ok(sj_voice_router_connect(r->router, A));

    assert_false(sj_voice_scene_is_member(r->scene, A, PHONE));
    assert_false(rig_hears(r, A, B));
    rig_place(r, A, 0, 0);
    assert_true(rig_hears(r, A, B) && rig_hears(r, B, A));
    assert_ok(sj_voice_scene_join(r->scene, A, PHONE));
    rig_speak(r, BIT(A) | BIT(C), 3);
    assert_int_equal(rig_count(r, A, SJ_TAG_BUS, PHONE), 3);
    assert_int_equal(rig_count(r, C, SJ_TAG_BUS, PHONE), 0);
    assert_int_equal(rig_count(r, B, SJ_TAG_NEARBY, A | SJ_VOICE_SPEAKERPHONE_ID), 0);
}

static void having_been_heard_nearby_does_not_silence_an_id_s_next_holder(void **state)
{
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 1, 0);
    rig_talk(r, BIT(A), 30);
    assert_ok(sj_voice_scene_remove_player(r->scene, A));
    assert_ok(sj_voice_router_connect(r->router, A));
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(B));
    rig_key(r, BIT(A), PHONE, true);
    rig_speak(r, BIT(A), 5);
    assert_int_equal(rig_count(r, B, SJ_TAG_BUS, PHONE), 5);
}

static void departure_frees_a_place_among_the_nearest(void **state)
{
    rig *r = *state;
    r->settings.nearest = 1;
    rig_apply(r);
    for (uint32_t id = A; id <= C; id++)
        rig_place(r, id, (float)id, 0);
    assert_true(rig_hears(r, A, B));
    assert_false(rig_hears(r, A, C));
    assert_ok(sj_voice_scene_remove_player(r->scene, B));
    assert_true(rig_hears(r, A, C));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(bad_frames_are_counted_by_cause_and_go_nowhere),
        RIG_TEST(client_cannot_send_what_only_a_router_or_game_server_may),
        RIG_TEST(speaker_gets_real_time_and_a_burst_and_no_more),
        RIG_TEST(talking_starts_at_once_and_stops_after_the_timeout),
        RIG_TEST(newest_events_are_kept_when_nobody_polls),
        RIG_TEST(names_reach_present_and_later_players_cut_between_characters),
        RIG_TEST(limits_are_told_on_connecting_and_on_change_and_then_seldom),
        RIG_TEST(departure_in_mid_speech_ends_streams_and_events_at_once),
        RIG_TEST(next_holder_of_an_id_inherits_nothing),
        RIG_TEST(having_been_heard_nearby_does_not_silence_an_id_s_next_holder),
        RIG_TEST(departure_frees_a_place_among_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
