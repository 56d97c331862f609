/* Who is sent which channel, at what gain; keys, and speakerphones. */
#include "rig.h"

#define HELD_BY_B (B | SJ_VOICE_SPEAKERPHONE_ID)

/* How many frames of the phone B is sent for three of A's. */
static size_t carried(rig *r)
{
    rig_forget(r);
    rig_speak(r, BIT(A), 3);
    return rig_count(r, B, SJ_TAG_BUS, PHONE);
}

static void open_line(rig *r, uint64_t members)
{
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 100, members);
    rig_key(r, BIT(A), PHONE, true);
}

static void keyed_speech_reaches_the_other_members_numbered_from_one(void **state)
{
    rig *r = *state;
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(B));
    assert_int_equal(carried(r), 0);
    rig_key(r, BIT(A), PHONE, true);
    assert_int_equal(carried(r), 3);
    assert_ok(sj_voice_scene_join(r->scene, C, PHONE));
    rig_speak(r, BIT(A), 3);
    assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, ANY), 9);
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_CHANNEL_FRAMES_SENT), 9);
    for (size_t n = 0; n < 6; n++) {
        sj_wire got = rig_nth(r, B, SJ_TAG_BUS, PHONE, n).wire;
        assert_int_equal(got.audio.sequence, n + 1);
        assert_int_equal(got.value, SJ_VOICE_PHONE);
        assert_near(got.audio.volume, 1);
    }
    assert_int_equal(rig_last(r, C, SJ_TAG_BUS, PHONE).audio.sequence, 3);
}

static void channel_ignores_death_worlds_and_pair_mutes_but_not_mute_or_deafness(void **state)
{
    static const struct {
        uint32_t speaker, listener, filter, options, frames;
    } rows[] = {{SJ_VOICE_DEAD, SJ_VOICE_MUTED, SJ_VOICE_PHONE, 0, 3},
                {SJ_VOICE_MUTED, 0, SJ_VOICE_PHONE, 0, 0},
                {0, SJ_VOICE_DEAFENED, SJ_VOICE_PHONE, 0, 0},
                {0, 0, SJ_VOICE_SILENT, 0, 0},
                {0, 0, SJ_VOICE_PHONE, SJ_VOICE_PAIR_MUTES_CHANNELS, 0},
                {SJ_VOICE_DEAFENED, SJ_VOICE_DEAD, SJ_VOICE_RADIO, 0, 3}};
    rig *r = *state;
    open_line(r, BIT(A) | BIT(B));
    rig_put(r, A, (sj_voice_position){.x = 9000, .world = 3, .interior = 4});
    rig_place(r, B, 0, 0);
    assert_ok(sj_voice_scene_mute_pair(r->scene, B, A, true));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        r->settings.options = rows[i].options;
        rig_apply(r);
        rig_channel(r, PHONE, (sj_voice_filter)rows[i].filter, 0, 0);
        assert_ok(sj_voice_scene_set_flags(r->scene, A, rows[i].speaker));
        assert_ok(sj_voice_scene_set_flags(r->scene, B, rows[i].listener));
        if (carried(r) != rows[i].frames) fail_msg("row %u", (unsigned)i);
    }
}

static void speaker_on_two_shared_channels_is_heard_on_the_higher_only(void **state)
{
    rig *r = *state;
    rig_option(r, SJ_VOICE_BEEPS, false);
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 100, BIT(A) | BIT(B) | BIT(C));
    rig_key(r, BIT(A), SJ_VOICE_ALL_CHANNELS, true);
    for (uint32_t priority = 99; priority <= 101; priority++) {
        rig_channel(r, RADIO, SJ_VOICE_RADIO, priority, BIT(A) | BIT(B));
        size_t by_phone = carried(r);
        if (priority != 100) assert_int_equal(by_phone, priority < 100 ? 3 : 0);
        assert_int_equal(rig_count(r, B, SJ_TAG_BUS, ANY), 3);
        assert_int_equal(rig_count(r, C, SJ_TAG_BUS, PHONE), 3);
    }
}

static void one_who_left_the_radio_is_sent_not_even_its_beeps(void **state)
{
    rig *r = *state;
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 200, BIT(A) | BIT(B) | BIT(C));
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 100, BIT(A) | BIT(B));
    assert_ok(sj_voice_scene_leave(r->scene, B, RADIO));
    rig_key(r, BIT(A), RADIO, true);
    rig_talk(r, BIT(A), 3);
    rig_key(r, BIT(A), RADIO, false);
    rig_wait(r, 200);
    assert_int_equal(rig_count(r, B, SJ_TAG_BUS, ANY), 0);
    assert_int_equal(rig_count(r, C, SJ_TAG_BUS, RADIO), 1 + 3 + 1);
    rig_key(r, BIT(A), PHONE, true);
    assert_int_equal(carried(r), 3);
}

static void key_events_follow_the_set_of_radios_that_can_hear_the_player(void **state)
{
    rig *r = *state;
    rig_channel(r, 1, SJ_VOICE_RADIO, 0, BIT(A) | BIT(B));
    rig_channel(r, 33, SJ_VOICE_RADIO, 0, BIT(A) | BIT(B));
    open_line(r, BIT(A));
    rig_key(r, BIT(A), 1, true);
    rig_key(r, BIT(A), 1, true);
    rig_wait(r, 100);
    assert_string_equal(rig_events(r), "down 0@1");
    assert_int_equal(rig_count(r, B, SJ_TAG_BUS, 33), 0);
    rig_key(r, BIT(A), SJ_VOICE_ALL_CHANNELS, true);
    rig_key(r, BIT(A), 1, false);
    assert_string_equal(rig_events(r), "down 0@33, up 0@1");
    assert_ok(sj_voice_scene_set_flags(r->scene, A, SJ_VOICE_MUTED));
    assert_string_equal(rig_events(r), "up 0@33");

    rig_wait(r, 100);
    rig_forget(r);
    rig_key(r, BIT(A), 1, true);
    rig_wait(r, 100);
    rig_key(r, BIT(A), 1, false);
    assert_string_equal(rig_events(r), "");
    assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, ANY), 0);

    assert_ok(sj_voice_scene_set_flags(r->scene, A, 0));
    rig_channel(r, 33, SJ_VOICE_PHONE, 0, 0);
    rig_channel(r, 65534, SJ_VOICE_RADIO, 0, BIT(A));
    assert_ok(sj_voice_scene_leave(r->scene, A, 65534));
    assert_string_equal(rig_events(r), "down 0@33, up 0@33, down 0@65534, up 0@65534");
}

static void lower_channel_is_mixed_ducked_or_withheld_while_a_higher_has_sound(void **state)
{
    static const struct {
        bool own; /* the player's policy, and not the settings' */
        sj_voice_policy policy;
        float level, gain;
    } rows[] = {{false, SJ_VOICE_DUCK, 0.5F, 0.5F}, {false, SJ_VOICE_EXCLUSIVE, 0.5F, 0},
                {false, SJ_VOICE_MIX, 0.5F, 1},     {true, SJ_VOICE_DUCK, 0.2F, 0.2F},
                {true, SJ_VOICE_DUCK, 0, 0},        {true, SJ_VOICE_EXCLUSIVE, 1, 0},
                {true, SJ_VOICE_MIX, 0, 1}};
    rig *r = *state;
    open_line(r, BIT(A) | BIT(B));
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 101, BIT(B) | BIT(C));
    rig_key(r, BIT(C), RADIO, true);
    rig_place(r, B, 0, 0);
    rig_place(r, D, 0, 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].own) {
            assert_ok(sj_voice_scene_set_policy(r->scene, B, rows[i].policy, rows[i].level));
        } else {
            r->settings.policy = rows[i].policy;
            rig_apply(r);
        }
        rig_forget(r);
        rig_speak(r, BIT(A) | BIT(C) | BIT(D), 3);
        assert_int_equal(rig_count(r, B, SJ_TAG_BUS, PHONE), rows[i].gain > 0 ? 3 : 0);
        if (rows[i].gain > 0)
            assert_near(rig_last(r, B, SJ_TAG_BUS, PHONE).audio.volume, rows[i].gain);
        assert_near(rig_last(r, B, SJ_TAG_BUS, RADIO).audio.volume, 1);
        assert_near(rig_last(r, B, SJ_TAG_NEARBY, D).audio.volume, 1);
        rig_talk(r, BIT(A) | BIT(C), 1);
        rig_speak(r, BIT(A), 5);
        assert_near(rig_last(r, B, SJ_TAG_BUS, PHONE).audio.volume, 1);
    }
}

static void voice_is_left_off_a_channel_only_if_it_was_really_heard_nearby(void **state)
{
    enum {
        HEARD,
        SETTING_OFF,
        DEAD,
        PAIR_MUTED,
        CROWDED_OUT,
        FAINT,
        WALLED,
        WALKED_AWAY
    };
    rig *r = *state;
    for (int row = HEARD; row <= WALKED_AWAY; row++) {
        rig_reset(r);
        open_line(r, BIT(A) | BIT(B));
        rig_place(r, A, row == FAINT ? 16 : 6, 0);
        rig_place(r, B, 0, 0);
        rig_place(r, C, 0, 0);
        r->settings.nearest = 1;
        rig_option(r, SJ_VOICE_NO_DOUBLE_PLAY, row != SETTING_OFF);
        assert_ok(sj_voice_scene_set_flags(r->scene, A, row == DEAD ? SJ_VOICE_DEAD : 0));
        assert_ok(sj_voice_scene_mute_pair(r->scene, B, A, row == PAIR_MUTED));
        if (row == CROWDED_OUT) rig_say(r, C);
        if (row == WALLED) r->walls[A][B] = 0.05F;
        if (row == WALKED_AWAY) {
            assert_int_equal(carried(r), 0);
            rig_place(r, A, 100, 0);
        }
        if (carried(r) != (row == HEARD ? 0 : 3)) fail_msg("row %d", row);
    }
}

static void each_distinct_mix_is_encoded_once_however_many_listen(void **state)
{
    static const struct {
        uint64_t speakers, mixes;
    } rows[] = {{BIT(A), 1}, {BIT(A) | BIT(B), 3}, {BIT(A) | BIT(B) | BIT(C), 4}};
    rig *r = *state;
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, UINT64_MAX);
    rig_key(r, UINT64_MAX, PHONE, true);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t before = rig_counter(r, SJ_VOICE_COUNTER_ENCODES);
        rig_forget(r);
        rig_speak(r, rows[i].speakers, 4);
        assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_ENCODES) - before, 4 * rows[i].mixes);
        assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, PHONE), 4 * (RIG_PLAYERS - (i == 0)));
    }
}

static void neither_speakerphones_nor_mutes_multiply_the_encodes(void **state)
{
    rig *r = *state;
    rig_option(r, SJ_VOICE_BEEPS, false);
    open_line(r, UINT64_MAX);
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 100, UINT64_MAX);
    rig_key(r, BIT(B), RADIO, true);
    for (uint32_t id = 0; id < RIG_PLAYERS; id++)
        assert_ok(sj_voice_scene_set_speakerphone(r->scene, id, true));
    rig_speak(r, BIT(A) | BIT(B), 1);
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_ENCODES), 3);

    rig_reset(r);
    rig_option(r, SJ_VOICE_PAIR_MUTES_CHANNELS, true);
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 100, UINT64_MAX);
    rig_key(r, 63, PHONE, true);
    for (uint32_t id = 0; id < RIG_PLAYERS; id++)
        for (uint32_t speaker = 0; speaker < 6; speaker++)
            assert_ok(sj_voice_scene_mute_pair(r->scene, id, speaker, id >> speaker & 1));
    rig_speak(r, 63, 1);
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_ENCODES), 24);
    assert_int_equal(rig_count(r, 63, SJ_TAG_BUS, ANY), 0);
    assert_int_equal(rig_count(r, 8, SJ_TAG_BUS, ANY), 1);
}

static void nothing_is_encoded_for_members_who_cannot_be_reached(void **state)
{
    rig *r = *state;
    assert_ok(sj_voice_scene_remove_player(r->scene, B));
    open_line(r, BIT(A) | BIT(B));
    assert_int_equal(carried(r), 0);
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_ENCODES), 0);
    assert_ok(sj_voice_router_connect(r->router, B));
    assert_int_equal(carried(r), 3);
}

static void speakerphone_plays_from_the_holder_to_those_who_are_not_members(void **state)
{
    static const struct {
        bool on, allowed, pair_muted;
        uint32_t flags, frames;
    } rows[] = {{true, true, false, 0, 3},
                {false, true, false, 0, 0},
                {true, false, false, 0, 0},
                {true, true, true, 0, 0},
                {true, true, false, SJ_VOICE_DEAD, 0},
                {true, true, false, SJ_VOICE_DEAFENED, 0},
                {true, true, false, SJ_VOICE_MUTED, 3}};
    rig *r = *state;
    open_line(r, BIT(A) | BIT(B) | BIT(D));
    rig_put(r, B, (sj_voice_position){.x = 20, .vehicle = SJ_VOICE_CLOSED_VEHICLE});
    rig_place(r, C, 0, 0);
    rig_place(r, D, 0, 0);
    assert_ok(sj_voice_scene_set_range(r->scene, B, SJ_VOICE_SHOUT, 0));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ok(sj_voice_scene_set_speakerphone(r->scene, B, rows[i].on));
        rig_option(r, SJ_VOICE_SPEAKERPHONES, rows[i].allowed);
        assert_ok(sj_voice_scene_mute_pair(r->scene, C, B, rows[i].pair_muted));
        assert_ok(sj_voice_scene_set_flags(r->scene, B, rows[i].flags));
        carried(r);
        assert_int_equal(rig_count(r, ANY, SJ_TAG_NEARBY, ANY), rows[i].frames);
        if (!rows[i].frames) continue;
        sj_wire got = rig_last(r, C, SJ_TAG_NEARBY, HELD_BY_B);
        if (i == 0) assert_int_equal(got.audio.sequence, 3);
        assert_int_equal(got.audio.flags, SJ_AUDIO_SPEAKERPHONE | SJ_AUDIO_MUFFLED);
        assert_near(got.audio.volume, 0.25 * 0.45);
        assert_near(got.audio.pan, 0.8);
    }
    assert_ok(sj_voice_scene_remove_player(r->scene, B));
    assert_int_equal(rig_count(r, C, SJ_TAG_GONE, HELD_BY_B), 1);
}

static void speakerphone_takes_a_place_of_its_own_among_the_nearest(void **state)
{
    rig *r = *state;
    open_line(r, BIT(A) | BIT(B));
    rig_place(r, B, 1, 0);
    rig_place(r, C, 0, 0);
    assert_ok(sj_voice_scene_set_speakerphone(r->scene, B, true));
    for (r->settings.nearest = 1; r->settings.nearest <= 2; r->settings.nearest++) {
        rig_apply(r);
        rig_forget(r);
        rig_speak(r, BIT(A) | BIT(B), 3);
        assert_int_equal(rig_count(r, C, SJ_TAG_NEARBY, ANY), 3 * r->settings.nearest);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(keyed_speech_reaches_the_other_members_numbered_from_one),
        RIG_TEST(channel_ignores_death_worlds_and_pair_mutes_but_not_mute_or_deafness),
        RIG_TEST(speaker_on_two_shared_channels_is_heard_on_the_higher_only),
        RIG_TEST(one_who_left_the_radio_is_sent_not_even_its_beeps),
        RIG_TEST(key_events_follow_the_set_of_radios_that_can_hear_the_player),
        RIG_TEST(lower_channel_is_mixed_ducked_or_withheld_while_a_higher_has_sound),
        RIG_TEST(voice_is_left_off_a_channel_only_if_it_was_really_heard_nearby),
        RIG_TEST(each_distinct_mix_is_encoded_once_however_many_listen),
        RIG_TEST(neither_speakerphones_nor_mutes_multiply_the_encodes),
        RIG_TEST(nothing_is_encoded_for_members_who_cannot_be_reached),
        RIG_TEST(speakerphone_plays_from_the_holder_to_those_who_are_not_members),
        RIG_TEST(speakerphone_takes_a_place_of_its_own_among_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
