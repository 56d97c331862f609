/* What VoiceChat v2's plugin says on the control port, and what happens when either restarts. */
#include "rig.h"

#include <math.h>

#define META(id, flags, preset, distance) pack("bhbbf", 0x83, id, flags, preset, (double)(distance))
#define CONFIG(bitrate, normal, falloff)                                                           \
    pack("bhffffbbbb", 0x81, bitrate, 8.0, (double)(normal), 40.0, (double)(falloff), 1, 1, 0, 8)
#define ON_CHANNEL(tag, channel, id, value) pack("bhhb", tag, channel, id, value)
#define POLICY(id, policy, duck) pack("bhbff", 0x8c, id, policy, (double)(duck), 0.25)
#define PAIR_MUTE(listener, target, on) pack("bhhb", 0x8e, listener, target, on)

/* The volume at which the listener hears the speaker nearby, in thousandths. */
static long nearby_volume(actor *speaker, actor *listener)
{
    float volume = 0;
    speak(speaker);
    for (blob got; (got = hear(listener)).size;)
        if (got.data[0] == 0x11) memcpy(&volume, &(uint32_t){(uint32_t)number_at(&got, 6, 4)}, 4);
    return lroundf(1000 * volume);
}

static void each_order_changes_what_is_heard_nearby(void **state)
{
    const struct {
        const char *what;
        long volume;
        blob first, second;
    } rows[] = {
        {"as it was", 250, POSITION(2, 9), NOTHING},
        {"with surplus", 0, joined(POSITION(2, 18), "ab", 2), NOTHING},
        {"higher", 0, pack("bhfffhhb", 0x82, 2, 0.0, 0.0, 18.0, 0, 0, 0), NOTHING},
        {"indoors", 0, pack("bhfffhhb", 0x82, 2, 0.0, 0.0, 0.0, 1, 0, 0), NOTHING},
        {"another world", 0, pack("bhfffhhb", 0x82, 2, 0.0, 0.0, 0.0, 0, 1, 0), NOTHING},
        {"in a car", 450, pack("bhfffhhb", 0x82, 2, 0.0, 0.0, 0.0, 0, 0, 2), NOTHING},
        {"muted", 0, META(1, 5, 1, 0), NOTHING},
        {"deafened", 0, META(2, 6, 1, 0), NOTHING},
        {"dead", 0, META(1, 0, 1, 0), NOTHING},
        {"spectating", 250, META(1, 8, 1, 0), NOTHING},
        {"whispering", 0, META(1, 4, 0, 0), NOTHING},
        {"shouting", 601, META(1, 4, 2, 0), NOTHING},
        {"unknown preset", 250, META(1, 4, 9, 0), NOTHING},
        {"own range", 10, META(1, 4, 1, 10), NOTHING},
        {"own range, capped", 601, META(1, 4, 1, 1e30), NOTHING},
        {"own range, NaN", 250, META(1, 4, 1, NAN), NOTHING},
        {"range unmutes", 601, META(1, 5, 1, -1), META(1, 4, 2, 0)},
        {"pair mute", 0, PAIR_MUTE(2, 1, 1), NOTHING},
        {"pair mute, reversed", 250, PAIR_MUTE(1, 2, 1), NOTHING},
        {"pair mute, lifted", 250, PAIR_MUTE(2, 1, 1), PAIR_MUTE(2, 1, 0)},
        {"configured", 750, CONFIG(24000, 36, 1), NOTHING},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open(DEFAULTS);
        actor *speaker = seat(1, NULL), *listener = seat(2, NULL);
        place(2, 9);
        order(rows[i].first);
        if (rows[i].second.size) order(rows[i].second);
        long volume = nearby_volume(speaker, listener);
        if (volume != rows[i].volume) fail_msg("%s: volume %ld", rows[i].what, volume);
        assert_int_equal(counted(DROP_BAD_CONTROL), 0);
    }
}

static void as_an_option_range_and_flags_do_not_reset_each_other(void **state)
{
    (void)state;
    rig_open((sj_voice_relay_config){.flags = SJ_VOICE_RELAY_SPLIT_META});
    actor *speaker = seat(1, NULL), *listener = seat(2, NULL);
    place(2, 9);
    order(META(1, 5, 1, -1));
    order(META(1, 4, 2, 0));
    assert_int_equal(nearby_volume(speaker, listener), 0);
    order(META(1, 4, 1, -1));
    assert_int_equal(nearby_volume(speaker, listener), 601);
}

/* Speaks for a while, and gives the header of the last packet with that tag, less its sequence. */
static blob last_heard(actor *speaker, actor *listener, int tag)
{
    blob last = NOTHING;
    rig_run(200);
    while (hear(listener).size) {
    }
    for (int i = 0; i < 8; i++) {
        speak(speaker);
        rig_run(RIG_STEP_MS);
        for (blob got; (got = hear(listener)).size;)
            if (got.data[0] == tag) last = got;
    }
    if (tag != 0x12 || !last.size) return last;
    assert_int_equal(number_at(&last, 10, 2), last.size - 12);
    return joined(cut(last, 4), last.data + 6, 4);
}

#define BUS(channel, filter, volume) pack("bhbf", 0x12, channel, filter, (double)(volume))

static void channel_orders_decide_what_a_distant_member_hears(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *speaker = seat(1, NULL), *listener = seat(2, NULL), *bystander = seat(3, NULL);
    place(1, 500);
    const struct {
        blob order, heard;
    } steps[] = {{JOIN(33, 2), NOTHING},
                 {CREATE(33, 1), NOTHING},
                 {JOIN(33, 1), NOTHING},
                 {TRANSMIT(1, 1), NOTHING},
                 {JOIN(33, 2), BUS(33, 1, 1)},
                 {ON_CHANNEL(0x88, 33, NOBODY, 0), NOTHING},
                 {ON_CHANNEL(0x88, 33, NOBODY, 1), BUS(33, 1, 1)},
                 {CREATE(33, 2), BUS(33, 2, 1)},
                 {pack("bhbw", 0x8a, 1, 1, 1U), NOTHING},
                 {pack("bhbw", 0x8a, 1, 1, 2U), BUS(33, 2, 1)},
                 {ON_CHANNEL(0x87, 33, 2, 0), NOTHING},
                 {JOIN(33, 2), BUS(33, 2, 1)}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        order(steps[i].order);
        assert_bytes(last_heard(speaker, listener, 0x12), steps[i].heard);
    }
    assert_bytes(last_heard(speaker, bystander, 0x11), NOTHING);
    order(pack("bhb", 0x8f, 2, 1));
    assert_bytes(cut(last_heard(speaker, bystander, 0x11), 3), pack("bh", 0x11, 0x8002));
    order(ON_CHANNEL(0x85, 33, NOBODY, 0));
    assert_bytes(last_heard(speaker, listener, 0x12), NOTHING);
    assert_false(sj_voice_scene_has_channel(scene(), 33));
}

static void priority_and_policy_orders_decide_how_a_lesser_channel_plays(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *speakers[] = {seat(1, NULL), seat(2, NULL)}, *listener = seat(3, NULL);
    place(3, 500);
    for (int id = 1; id <= 2; id++) {
        order(CREATE(id, 2));
        order(JOIN(id, id));
        order(JOIN(id, 3));
        order(TRANSMIT(id, 1));
    }
    const struct {
        blob order;
        double volume;
    } steps[] = {{POLICY(3, 1, 0.25), 1},
                 {ON_CHANNEL(0x89, 2, NOBODY, 200), 0.25},
                 {POLICY(3, 1, 7), 1},
                 {POLICY(3, 2, 0.5), 0},
                 {POLICY(3, 9, 0.5), 1}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        blob volume = pack("f", 0.0);
        order(steps[i].order);
        for (int frame = 0; frame < 12; frame++) {
            speak(speakers[0]);
            speak(speakers[1]);
            rig_run(RIG_STEP_MS);
            for (blob got; (got = hear(listener)).size;)
                if (frame > 8 && got.data[1] == 1) volume = joined(NOTHING, got.data + 6, 4);
        }
        assert_bytes(volume, pack("f", steps[i].volume));
    }
}

static void keying_a_radio_is_reported_once_for_each_change(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    seat(1, NULL);
    for (int filter = 0; filter <= 2; filter++) {
        order(CREATE(10 + filter, filter));
        order(JOIN(10 + filter, 1));
    }
    order(TRANSMIT(1, 1));
    order(TRANSMIT(1, 1));
    order(TRANSMIT(1, 0));
    assert_string_equal(statuses(), "4:1:b:1 4:1:b:0 ");
}

static void short_orders_and_wild_values_are_counted_and_change_nothing(void **state)
{
    const blob whole[] = {pack("bhkww", 0x80, 1000, (uint8_t[32]){1}, UINT32_MAX, 0U),
                          CONFIG(24000, 1001, 2),
                          CONFIG(24000, NAN, 2),
                          CONFIG(24000, 36, 0),
                          CONFIG(100, 36, 2),
                          POSITION(1000, 0),
                          POSITION(3, INFINITY),
                          META(NOBODY, 4, 1, 0),
                          CREATE(NOBODY, 1),
                          CREATE(1, 3),
                          JOIN(1, 1000),
                          TRANSMIT(1000, 1),
                          DEPART(NOBODY),
                          POLICY(2, 1, NAN),
                          pack("bhn", 0x8d, 1000, "x"),
                          PAIR_MUTE(2, 1000, 1),
                          pack("bhb", 0x8f, 1000, 1),
                          pack("bbhhb", 0x90, 3, 1, NOBODY, 0),
                          PING};
    const blob good[] = {POSITION(2, 99), META(1, 1, 1, 0), DEPART(1), PAIR_MUTE(2, 1, 1),
                         CONFIG(24000, 36, 1)};
    uint64_t sent = COUNT_OF(whole);
    (void)state;
    rig_open(DEFAULTS);
    actor *speaker = seat(1, NULL), *listener = seat(2, NULL);
    place(2, 9);
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        order(whole[i]);
        if (counted(DROP_BAD_CONTROL) != i + 1) fail_msg("row %d was obeyed", (int)i);
    }
    for (size_t i = 0; i < COUNT_OF(good); i++)
        for (size_t size = 0; size < good[i].size; size++, sent++)
            order(cut(good[i], size));
    assert_int_equal(counted(DROP_BAD_CONTROL), sent);
    assert_int_equal(nearby_volume(speaker, listener), 250);

    /* But one who is said to be at no number does not stay where they were. */
    order(POSITION(2, NAN));
    assert_int_equal(nearby_volume(speaker, listener), 0);
    place(2, 9);
    assert_int_equal(nearby_volume(speaker, listener), 250);
}

static void junk_from_a_stranger_does_not_draw_the_statuses_away(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *p = seat(1, NULL);
    post *stranger = post_open("127.0.0.1:6000");
    post_send(stranger, rig.control_address, cut(POSITION(1, 0), 19));
    post_send(stranger, rig.control_address, PING);
    speak(p);
    assert_string_equal(statuses(), "1:1:ffff:0 ");
    assert_bytes(post_take(stranger), NOTHING);
}

static void a_restarted_game_server_gets_the_statuses_and_no_old_members(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *speaker = seat(1, NULL), *listener = seat(2, NULL);
    place(2, 500);
    order(CREATE(1, 2));
    order(JOIN(1, 1));
    order(JOIN(1, 2));
    order(TRANSMIT(1, 1));
    assert_bytes(last_heard(speaker, listener, 0x12), BUS(1, 2, 1));
    rig_run(1000);
    statuses();

    post *old = rig.game;
    rig.game = post_open("127.0.0.1:5001");
    order(CREATE(1, 2));
    assert_int_equal(sj_voice_scene_members(scene(), 1, NULL, 0), 0);
    order(JOIN(1, 1));
    order(TRANSMIT(1, 1));
    assert_bytes(last_heard(speaker, listener, 0x12), NOTHING);
    assert_string_equal(statuses(), "1:1:ffff:0 ");
    assert_bytes(post_take(old), NOTHING);
}

static void a_tool_on_another_port_leaves_the_game_s_mutes_and_channels_alone(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *speaker = seat(1, NULL), *listener = seat(2, NULL);
    order(META(1, 5, 1, 0));
    order(CREATE(1, 2));
    order(JOIN(1, 2));
    post *game = rig.game;
    rig.game = post_open("127.0.0.1:5001");
    order(POSITION(5000, 0));
    order(CREATE(NOBODY, 1));
    order(CONFIG(24000, 20, 2));
    rig.game = game;
    seat(3, NULL);
    assert_true(sj_voice_scene_is_member(scene(), 2, 1));
    assert_int_equal(journal_lines(&rig.journal, SJ_LOG_INFO, "ranges 8, 20 and 40"), 1);

    /* Even one that passes for a restarted game server unmutes nobody, and removes nobody. */
    rig.game = post_open("127.0.0.1:5002");
    order(CREATE(2, 1));
    rig.game = game;
    place(3, 0);
    rig_run(4000);
    assert_int_equal(sessions(), 3);
    assert_int_equal(nearby_volume(speaker, listener), 0);
}

static void enter_game(actor *p, int id)
{
    p->id = id;
    p->automatic = p->in_game = rig.plugin_runs = true;
    admit(p);
}

static bool is_heard(actor *speaker, actor *listener)
{
    listener->frames_heard = 0;
    speak(speaker);
    rig_run(RIG_STEP_MS);
    return listener->frames_heard == 1 && listener->last_speaker == speaker->id;
}

static void stock_clients_talk_again_within_15_seconds_of_either_restart(void **state)
{
    static const struct {
        const char *what, *second_address;
        bool relay;
        int ids[2];
    } rows[] = {{"the relay", NULL, true, {1, 2}},
                {"the same ids", NULL, false, {1, 2}},
                {"swapped ids", NULL, false, {2, 1}},
                {"new ids", NULL, false, {3, 4}},
                {"swapped ids on one host", "198.51.100.1:4001", false, {2, 1}}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_open(DEFAULTS);
        actor *a = stock_player(0, NULL), *b = stock_player(0, rows[i].second_address);
        enter_game(a, 1);
        enter_game(b, 2);
        rig_run(1000);
        assert_true(is_heard(a, b));
        if (rows[i].relay) {
            rig_restart_relay();
        } else {
            order(META(2, 7, 0, 0));
            order(PAIR_MUTE(1, 2, 1));
            rig.game = post_open("127.0.0.1:5001");
            enter_game(a, rows[i].ids[0]);
            enter_game(b, rows[i].ids[1]);
        }
        rig_run(14900);
        if (!is_heard(a, b) || !is_heard(b, a)) fail_msg("%s: no voice", rows[i].what);
    }
}

static void one_who_does_not_return_after_a_restart_stops_hearing_the_game(void **state)
{
    (void)state;
    rig_open(DEFAULTS);
    actor *absent = seat(1, NULL), *mentioned = seat(2, NULL);
    rig.game = post_open("127.0.0.1:5001");
    order(CREATE(1, 1));
    place(2, 0);
    actor *newcomer = seat(3, NULL);
    rig_run(4000);
    assert_int_equal(nearby_volume(newcomer, mentioned), 1000);
    assert_bytes(hear(absent), NOTHING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_order_changes_what_is_heard_nearby),
        RIG_TEST(as_an_option_range_and_flags_do_not_reset_each_other),
        RIG_TEST(channel_orders_decide_what_a_distant_member_hears),
        RIG_TEST(priority_and_policy_orders_decide_how_a_lesser_channel_plays),
        RIG_TEST(keying_a_radio_is_reported_once_for_each_change),
        RIG_TEST(short_orders_and_wild_values_are_counted_and_change_nothing),
        RIG_TEST(junk_from_a_stranger_does_not_draw_the_statuses_away),
        RIG_TEST(a_restarted_game_server_gets_the_statuses_and_no_old_members),
        RIG_TEST(a_tool_on_another_port_leaves_the_game_s_mutes_and_channels_alone),
        RIG_TEST(stock_clients_talk_again_within_15_seconds_of_either_restart),
        RIG_TEST(one_who_does_not_return_after_a_restart_stops_hearing_the_game),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
