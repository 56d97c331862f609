/* What a channel sounds like, once decoded. */
#include "rig.h"

static clip voices[2];

/* A and B have their keys down, and C listens. */
static void open_channel(rig *r, sj_voice_filter filter, float hiss)
{
    rig_reset(r);
    r->settings.radio_static = hiss;
    rig_option(r, SJ_VOICE_BEEPS, false);
    rig_channel(r, RADIO, filter, 0, BIT(A) | BIT(B) | BIT(C));
    rig_key(r, BIT(A) | BIT(B), RADIO, true);
    r->voices[A] = &voices[A];
    r->voices[B] = &voices[B];
}

static const track *listen_to(rig *r, uint64_t speakers)
{
    rig_forget(r);
    rig_speak(r, speakers, 15);
    return rig_listen(r, C, SJ_TAG_BUS, RADIO);
}

static void channel_passes_its_band_and_cuts_what_is_outside(void **state)
{
    static const struct {
        sj_voice_filter filter;
        float low, high;
        double hz, least, most; /* as a share of the level at the middle of a band */
    } rows[] = {
        {SJ_VOICE_RADIO, 300, 3000, 1000, 0.8, 1.15}, {SJ_VOICE_RADIO, 300, 3000, 100, 0, 0.15},
        {SJ_VOICE_RADIO, 300, 3000, 3000, 0.5, 0.85}, {SJ_VOICE_RADIO, 300, 3000, 6000, 0, 0.3},
        {SJ_VOICE_RADIO, 2000, 5000, 600, 0, 0.15},   {SJ_VOICE_RADIO, 100, 500, 2000, 0, 0.1},
        {SJ_VOICE_RADIO, 8000, 2000, 1400, 0.6, 1},   {SJ_VOICE_PHONE, 2000, 5000, 600, 0.8, 1.15},
        {SJ_VOICE_PHONE, 20, 20000, 100, 0, 0.15},    {SJ_VOICE_PHONE, 20, 20000, 6000, 0, 0.35}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        clip_record(&voices[A], sine, rows[i].hz, 0.1, 20);
        open_channel(r, rows[i].filter, 0);
        r->settings.radio_low_hz = rows[i].low;
        r->settings.radio_high_hz = rows[i].high;
        rig_apply(r);
        rig_place(r, A, 0, 0);
        rig_place(r, D, 0, 0);
        double out = track_tone(listen_to(r, BIT(A)), 100, 300, rows[i].hz);
        double in = track_tone(rig_listen(r, D, SJ_TAG_NEARBY, A), 100, 300, rows[i].hz);
        assert_between(in, 0.05, 0.15);
        assert_between(out / in / (2.4 / tanh(2.4)), rows[i].least, rows[i].most);
    }
}

static void radio_hisses_as_set_and_phone_does_not(void **state)
{
    rig *r = *state;
    for (int row = 0; row < 3; row++) {
        open_channel(r, row == 2 ? SJ_VOICE_PHONE : SJ_VOICE_RADIO, row == 1 ? 0 : 0.2F);
        r->voices[A] = NULL;
        assert_between(track_level(listen_to(r, BIT(A)), 100, 300), row ? 0 : 0.02,
                       row ? 0.001 : 0.12);
    }
}

static void only_two_voices_heard_on_a_radio_are_garbled(void **state)
{
    rig *r = *state;
    clip_record(&voices[A], sine, 700, 0.15, 20);
    clip_record(&voices[B], sine, 1700, 0.15, 20);
    for (int row = 0; row < 3; row++) {
        open_channel(r, row == 2 ? SJ_VOICE_PHONE : SJ_VOICE_RADIO, 0);
        rig_option(r, SJ_VOICE_GARBLE, row != 1);
        const track *heard = listen_to(r, BIT(A) | BIT(B));
        for (int hz = 700; hz <= 1700; hz += 1000) {
            /* A ring modulator moves each tone 110 Hz to either side. */
            assert_between(track_tone(heard, 100, 300, hz), row ? 0.25 : 0, row ? 0.45 : 0.03);
            assert_between(track_tone(heard, 100, 300, hz + 110), row ? 0 : 0.06,
                           row ? 0.03 : 0.13);
        }
        assert_between(track_tone(heard, 100, 300, 0), 0, 0.03);
        if (row == 0) assert_between(track_tone(heard, 100, 300, 2500), 0.001, 0.03);

        heard = rig_listen(r, B, SJ_TAG_BUS, RADIO);
        assert_between(track_tone(heard, 100, 300, 700), 0.25, 0.45);
        assert_between(track_tone(heard, 100, 300, 1700), 0, 0.01);
    }
}

static void loud_voices_are_held_under_the_ceiling(void **state)
{
    static const float ceilings[] = {0.95F, 0.5F, 0.1F};
    rig *r = *state;
    clip_record(&voices[A], sine, 500, 0.9, 20);
    voices[B] = voices[A];
    for (size_t i = 0; i < COUNT_OF(ceilings); i++) {
        open_channel(r, SJ_VOICE_PHONE, 0);
        r->settings.limiter_ceiling = ceilings[i];
        rig_apply(r);
        /* Opus rings on a flattened wave, so its level says more than its peak. */
        assert_between(track_level(listen_to(r, BIT(A) | BIT(B)), 100, 300) / (double)ceilings[i],
                       0.75, 1.05);
    }
    for (int step = -3000; step < 3000; step++) {
        float here = sj_soft_limit((float)step / 1000, 0.95F);
        assert_between(fabsf(here), 0, 0.950001);
        assert_between(sj_soft_limit((float)(step + 1) / 1000, 0.95F) - here, -1e-6, 0.00101);
    }
}

/* Of the frame at `index`: 1 for the beep of a press, -1 for that of a release, or else 0. */
static int beep_in(const track *heard, size_t index)
{
    float samples[BOOTH_RATE / 20] = {0};
    track alone = {.rate = BOOTH_RATE, .count = COUNT_OF(samples), .samples = samples};
    /* The codec's delay leaves the first third to the frame before. */
    for (size_t i = BOOTH_RATE / 150; i < BOOTH_RATE / 50; i++)
        samples[i] = heard->samples[index * BOOTH_RATE / 50 + i];
    assert_between(track_peak(&alone, 0, 50), 0, 0.4);
    return (track_tone(&alone, 0, 50, 1500) > 0.025) - (track_tone(&alone, 0, 50, 1200) > 0.025);
}

static void press_beeps_high_and_release_beeps_low_after_the_last_words(void **state)
{
    rig *r = *state;
    r->settings.radio_static = 0;
    rig_apply(r);
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 0, BIT(A) | BIT(B) | BIT(C));
    assert_ok(sj_voice_scene_set_flags(r->scene, C, SJ_VOICE_DEAFENED));
    rig_key(r, BIT(A), RADIO, true);
    for (int n = 0; n < 6; n++)
        rig_say(r, A);
    rig_key(r, BIT(A), RADIO, false);
    rig_wait(r, 400);
    assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, RADIO), 8);
    const track *heard = rig_listen(r, B, SJ_TAG_BUS, RADIO);
    for (size_t n = 0; n < 8; n++) {
        delivery d = rig_nth(r, B, SJ_TAG_BUS, RADIO, n);
        assert_int_equal(beep_in(heard, n), (n == 0) - (n == 7));
        assert_int_equal(d.at - rig_nth(r, B, SJ_TAG_BUS, RADIO, 0).at, n * SJ_VOICE_FRAME_NS);
        assert_near(d.wire.audio.volume, 1);
    }
}

static void rattled_key_gives_a_few_beeps_in_turn_that_end_as_the_key_did(void **state)
{
    rig *r = *state;
    for (int moves = 100; moves <= 101; moves++) {
        rig_reset(r);
        rig_channel(r, RADIO, SJ_VOICE_RADIO, 0, BIT(A) | BIT(B));
        for (int n = 1; n <= moves; n++)
            rig_key(r, BIT(A), RADIO, n % 2);
        rig_wait(r, 400);
        size_t beeps = rig_count(r, B, SJ_TAG_BUS, RADIO);
        assert_in_range(beeps, 1, 4);
        assert_int_equal(beeps % 2, moves % 2);
        for (size_t n = 0; n < beeps; n++)
            assert_int_equal(beep_in(rig_listen(r, B, SJ_TAG_BUS, RADIO), n), n % 2 ? -1 : 1);
    }
}

static void voice_has_no_seam_when_a_listener_moves_between_mixes(void **state)
{
    rig *r = *state;
    clip_record(&voices[A], sine, 500, 0.2, 20);
    open_channel(r, SJ_VOICE_PHONE, 0);
    r->voices[B] = NULL;
    rig_talk(r, BIT(A), 10);
    rig_talk(r, BIT(A) | BIT(B), 8);
    rig_speak(r, BIT(A), 12);
    for (uint32_t listener = B; listener <= C; listener++) {
        const track *heard = rig_listen(r, listener, SJ_TAG_BUS, RADIO);
        for (size_t ms = 100; ms < 600; ms += 4)
            assert_between(track_level(heard, ms, ms + 4), 0.22, 0.4);
    }
}

static void two_channels_on_a_speakerphone_are_one_stream_with_both(void **state)
{
    rig *r = *state;
    clip_record(&voices[A], sine, 700, 0.1, 20);
    clip_record(&voices[B], sine, 1700, 0.1, 20);
    open_channel(r, SJ_VOICE_RADIO, 0);
    rig_key(r, BIT(B), RADIO, false);
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 9, BIT(B) | BIT(C));
    rig_key(r, BIT(B), PHONE, true);
    assert_ok(sj_voice_scene_set_speakerphone(r->scene, C, true));
    rig_place(r, C, 0, 0);
    rig_place(r, D, 1, 0);
    rig_speak(r, BIT(A) | BIT(B), 15);
    assert_int_equal(rig_count(r, D, SJ_TAG_NEARBY, ANY), 15);
    const track *heard = rig_listen(r, D, SJ_TAG_NEARBY, C | SJ_VOICE_SPEAKERPHONE_ID);
    assert_between(track_tone(heard, 100, 300, 700), 0.18, 0.3);
    assert_between(track_tone(heard, 100, 300, 1700), 0.18, 0.3);
}

static void channel_keeps_to_the_bit_rate_and_frame_size(void **state)
{
    static const uint32_t rows[][4] = {
        {8000, 1276, 10, 26}, {48000, 1276, 80, 150}, {64000, 40, 20, 40}};
    rig *r = *state;
    clip_record(&voices[A], babble, 200, 0.3, 20);
    open_channel(r, SJ_VOICE_RADIO, 0.05F);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        size_t bytes = 0;
        r->settings.bitrate = rows[i][0];
        r->settings.max_frame_size = rows[i][1];
        r->settings.radio_static = 0.5F;
        rig_apply(r);
        r->voices[A] = rows[i][1] == 40 ? NULL : &voices[A];
        listen_to(r, BIT(A));
        for (size_t n = 0; n < 15; n++)
            bytes += rig_nth(r, C, SJ_TAG_BUS, RADIO, n).wire.audio.size;
        assert_in_range(bytes / 15, rows[i][2], rows[i][3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(channel_passes_its_band_and_cuts_what_is_outside),
        RIG_TEST(radio_hisses_as_set_and_phone_does_not),
        RIG_TEST(only_two_voices_heard_on_a_radio_are_garbled),
        RIG_TEST(loud_voices_are_held_under_the_ceiling),
        RIG_TEST(press_beeps_high_and_release_beeps_low_after_the_last_words),
        RIG_TEST(rattled_key_gives_a_few_beeps_in_turn_that_end_as_the_key_did),
        RIG_TEST(voice_has_no_seam_when_a_listener_moves_between_mixes),
        RIG_TEST(two_channels_on_a_speakerphone_are_one_stream_with_both),
        RIG_TEST(channel_keeps_to_the_bit_rate_and_frame_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
