/* Frames go onto a channel once each and on a steady clock, however they arrive. */
#include "base/random.h"
#include "rig.h"

#include <string.h>

#define FRAMES 24
#define LOST UINT32_MAX

static clip voice;

static void open_line(rig *r, const clip *sound_of_a)
{
    rig_reset(r);
    r->voices[A] = sound_of_a;
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(B));
    rig_key(r, BIT(A), PHONE, true);
}

static size_t carried(const rig *r)
{
    return rig_count(r, B, SJ_TAG_BUS, PHONE);
}

/* When frame `n` arrives, in milliseconds. */
typedef uint32_t (*schedule)(uint32_t n);

/* clang-format off */
static uint32_t evenly(uint32_t n) { return 20 * n; }
static uint32_t in_threes(uint32_t n) { return 60 * (n / 3); }
static uint32_t in_twelves(uint32_t n) { return 240 * (n / 12); }
static uint32_t swapped(uint32_t n) { return 20 * (n ^ 1); }
static uint32_t backwards_in_fours(uint32_t n) { return 80 * (n / 4) + 3 - n % 4; }
static uint32_t wobbling(uint32_t n) { return 20 * n + n * 7 % 19; }
static uint32_t stalled(uint32_t n) { return 20 * n + (n >= 10 ? 70 : 0); }
static uint32_t fast(uint32_t n) { return 10 * n; }
static uint32_t slow(uint32_t n) { return 40 * n; }
static uint32_t slowest(uint32_t n) { return 60 * n; }
static uint32_t with_losses(uint32_t n) { return n % 8 == 4 ? LOST : 20 * n; }
static uint32_t with_a_hole(uint32_t n) { return n >= 8 && n < 18 ? LOST : 20 * n; }
static uint32_t with_a_straggler(uint32_t n) { return 20 * n + (n == 8 ? 90 : 0); }
static uint32_t fast_with_losses(uint32_t n) { return n % 4 == 2 ? LOST : 10 * n; }
/* clang-format on */

static void play(rig *r, schedule when, uint16_t first, uint32_t copies, uint32_t update_ms)
{
    for (uint32_t ms = 0; ms < 2000; ms++, r->now += SJ_MILLISECOND) {
        for (uint32_t n = 0; n < FRAMES * copies; n++) {
            if (when(n % FRAMES) != ms) continue;
            sj_wire frame = rig_frame(r, A, n % FRAMES);
            frame.audio.sequence = (uint16_t)(first + n % FRAMES);
            assert_ok(rig_receive(r, A, frame));
        }
        if (update_ms ? ms % update_ms == 0 : sj_voice_router_deadline(r->router) <= r->now)
            assert_ok(sj_voice_router_update(r->router, r->now));
    }
}

static void assert_steady(const rig *r)
{
    for (size_t n = 1; n < carried(r); n++)
        assert_int_equal(rig_nth(r, B, SJ_TAG_BUS, PHONE, n).at,
                         rig_nth(r, B, SJ_TAG_BUS, PHONE, n - 1).at + SJ_VOICE_FRAME_NS);
}

static void channel_sounds_the_same_however_its_frames_arrive(void **state)
{
    static const struct {
        const char *what;
        schedule when;
        uint16_t first;
        uint32_t copies, update_ms; /* 0 updates at each deadline */
    } rows[] = {{"even", evenly, 0, 1, 0},
                {"in threes", in_threes, 0, 1, 0},
                {"in twelves", in_twelves, 0, 1, 0},
                {"wobbling", wobbling, 0, 1, 0},
                {"twice each", evenly, 0, 2, 0},
                {"stalled", stalled, 0, 1, 0},
                {"at 60 ticks a second", evenly, 0, 1, 17},
                {"at 10 ticks a second", evenly, 0, 1, 100},
                {"swapped", swapped, 0, 1, 0},
                {"backwards across the wrap", backwards_in_fours, 65526, 1, 0}};
    static float want[FRAMES * BOOTH_RATE / 50];
    rig *r = *state;
    clip_record(&voice, babble, 300, 0.3, 20);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        open_line(r, &voice);
        play(r, rows[i].when, rows[i].first, rows[i].copies, rows[i].update_ms);
        if (carried(r) != FRAMES) fail_msg("%s: %u frames", rows[i].what, (unsigned)carried(r));
        const track *heard = rig_listen(r, B, SJ_TAG_BUS, PHONE);
        if (i == 0) memcpy(want, heard->samples, sizeof want);
        assert_between(track_level(heard, 0, 20 * FRAMES), 0.05, 0.5);
        for (size_t n = 0; n < COUNT_OF(want); n++)
            if (fabsf(want[n] - heard->samples[n]) > 1e-6F) fail_msg("%s differs", rows[i].what);
        if (!rows[i].update_ms && rows[i].when != stalled) assert_steady(r);
    }
}

static void frames_of_any_length_and_small_losses_give_an_unbroken_tone(void **state)
{
    static const struct {
        schedule when;
        uint32_t frame_ms, carried, unmixed;
    } rows[] = {{fast, 10, FRAMES / 2, 0},
                {slow, 40, 2 * FRAMES, 0},
                {slowest, 60, 3 * FRAMES, 0},
                {with_losses, 20, FRAMES, 0},
                {with_a_hole, 20, FRAMES - 10, 0},
                {with_a_straggler, 20, FRAMES, 1},
                {fast_with_losses, 10, FRAMES / 2, 0}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        clip_record(&voice, sine, 1000, 0.2, rows[i].frame_ms);
        open_line(r, &voice);
        play(r, rows[i].when, 65530, 1, 0);
        if (carried(r) != rows[i].carried)
            fail_msg("row %u: %u", (unsigned)i, (unsigned)carried(r));
        assert_int_equal(rig_counter(r, SJ_VOICE_DROP_UNMIXED), rows[i].unmixed);
        if (rows[i].when == with_a_hole) continue;
        assert_steady(r);
        const track *heard = rig_listen(r, B, SJ_TAG_BUS, PHONE);
        for (size_t ms = 80; ms + 20 <= 20 * carried(r); ms += 20)
            assert_between(track_level(heard, ms, ms + 20), 0.04, 0.5); /* A guess is fainter. */
    }
}

/* 600 Hz from 200 to 500 ms, and otherwise 2000 Hz. */
static double public_amid_private(double seconds, double unused)
{
    (void)unused;
    seconds = fmod(seconds, 1);
    return sine(seconds, seconds >= 0.19 && seconds < 0.5 ? 600 : 2000);
}

static void speech_from_before_the_press_or_after_the_release_stays_off_the_channel(void **state)
{
    rig *r = *state;
    clip_record(&voice, public_amid_private, 0, 0.2, 20);
    for (int elsewhere = 0; elsewhere <= 1; elsewhere++) {
        open_line(r, &voice);
        rig_key(r, BIT(A), PHONE, false);
        rig_channel(r, 9, SJ_VOICE_PHONE, 0, BIT(A) | BIT(C));
        rig_key(r, BIT(A), 9, elsewhere);
        /* Three frames are always waiting when the key moves. */
        for (uint32_t n = 0; n < 35; n++) {
            rig_key(r, BIT(A), PHONE, n >= 10 && n < 25);
            rig_say(r, A);
            if (n >= 2) rig_wait(r, 20);
        }
        rig_wait(r, 300);
        assert_int_equal(carried(r), 15);
        assert_int_equal(rig_count(r, C, SJ_TAG_BUS, 9), elsewhere ? 35 : 0);
        const track *heard = rig_listen(r, B, SJ_TAG_BUS, PHONE);
        for (size_t ms = 0; ms < 300; ms += 50) {
            assert_between(track_tone(heard, ms, ms + 50, 600), 0.1, 0.6);
            assert_between(track_tone(heard, ms, ms + 50, 2000), 0, 0.04);
        }
    }
}

/* Each frame holds a rough copy of the one before, so making good a gap would give it away. */
static void brief_release_neither_loses_keyed_frames_nor_rebuilds_the_others(void **state)
{
    rig *r = *state;
    for (uint32_t row = 0; row < 6; row++) {
        uint32_t gap = 1 + row % 3, waiting = row < 3 ? 0 : 4;
        open_line(r, NULL);
        for (uint32_t n = 0; n < 16; n++) {
            rig_key(r, BIT(A), PHONE, n < 8 || n >= 8 + gap);
            rig_say(r, A);
            if (n >= waiting) rig_wait(r, 20);
        }
        rig_wait(r, 300);
        if (carried(r) != 16 - gap) fail_msg("row %u: %u", (unsigned)row, (unsigned)carried(r));
    }
}

static void short_frame_for_one_channel_is_not_joined_to_the_next_for_another(void **state)
{
    static const uint8_t ten_ms[] = {0xf0, 0xff, 0xfe};
    rig *r = *state;
    open_line(r, NULL);
    rig_channel(r, 9, SJ_VOICE_PHONE, 0, BIT(A) | BIT(C));
    for (uint32_t n = 0; n < 8; n++) {
        sj_wire frame = rig_frame(r, A, n);
        frame.audio.opus = ten_ms;
        rig_key(r, BIT(A), 9, n < 3);
        rig_key(r, BIT(A), PHONE, n >= 3);
        assert_ok(rig_receive(r, A, frame));
    }
    rig_wait(r, 300);
    assert_int_equal(rig_count(r, C, SJ_TAG_BUS, 9), 1);
    assert_int_equal(carried(r), 2);
}

static void muting_or_leaving_cuts_off_what_is_waiting(void **state)
{
    rig *r = *state;
    for (int row = 0; row < 3; row++) {
        open_line(r, NULL);
        for (int n = 0; n < 8; n++)
            rig_say(r, A);
        rig_wait(r, 60);
        size_t before = carried(r);
        assert_in_range(before, 1, 3);
        assert_ok(row == 0   ? sj_voice_scene_set_flags(r->scene, A, SJ_VOICE_MUTED)
                  : row == 1 ? sj_voice_scene_leave(r->scene, A, PHONE)
                             : sj_voice_scene_remove_channel(r->scene, PHONE));
        rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(B));
        rig_key(r, BIT(A), PHONE, true);
        rig_wait(r, 300);
        assert_int_equal(carried(r), before);
    }
}

static void backlog_is_shed_and_counted_once_the_link_clears(void **state)
{
    rig *r = *state;
    open_line(r, NULL);
    for (int n = 0; n < 25; n++)
        rig_say(r, A);
    rig_talk(r, BIT(A), 200);
    size_t before = carried(r);
    rig_wait(r, 500);
    assert_in_range(carried(r) - before, 1, 4);
    assert_int_equal(carried(r) + rig_counter(r, SJ_VOICE_DROP_UNMIXED), 225);
}

static void bad_link_never_builds_up_more_than_half_a_second(void **state)
{
    rig *r = *state;
    uint32_t due[300];
    uint64_t seed = 5;
    open_line(r, NULL);
    for (uint32_t n = 0; n < COUNT_OF(due); n++)
        due[n] = n % 50 == 49 ? LOST : n + 2 + (uint32_t)sj_random_up_to(&seed, 23);
    for (uint32_t tick = 0; tick < COUNT_OF(due); tick++) {
        for (uint32_t n = 0; n < tick; n++)
            if (due[n] == tick) assert_ok(rig_receive(r, A, rig_frame(r, A, n)));
        rig_wait(r, 20);
    }
    size_t before = carried(r);
    rig_wait(r, 2000);
    assert_in_range(before, 200, 300);
    assert_in_range(carried(r) - before, 0, 25);
}

static void sender_who_starts_counting_again_is_soon_heard(void **state)
{
    static const uint32_t jumps[] = {65536 - 20, 65536 - 1000, 1000, 32768};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(jumps); i++) {
        open_line(r, NULL);
        rig_talk(r, BIT(A), 5);
        r->said[A] += jumps[i];
        rig_speak(r, BIT(A), 15);
        assert_in_range(carried(r), 13, 20);
    }
}

static void stalled_server_does_not_flood_its_listeners(void **state)
{
    rig *r = *state;
    open_line(r, NULL);
    rig_talk(r, BIT(A), 3);
    r->now += 3600 * SJ_SECOND;
    rig_forget(r);
    for (int n = 0; n < 30; n++)
        rig_say(r, A);
    rig_wait(r, 20);
    assert_in_range(carried(r), 1, 12);
    assert_true(sj_voice_router_deadline(r->router) > r->now - SJ_VOICE_FRAME_NS);
}

static void keys_and_double_play_hold_past_65536_frames(void **state)
{
    rig *r = *state;
    open_line(r, NULL);
    rig_channel(r, 9, SJ_VOICE_PHONE, 0, BIT(A) | BIT(C) | BIT(D));
    rig_speak(r, BIT(A), 10);
    rig_key(r, BIT(A), PHONE, false);
    for (int n = 10; n < 65530; n++, r->now += SJ_VOICE_FRAME_NS)
        rig_say(r, A);
    rig_place(r, A, 0, 0);
    rig_place(r, D, 0, 0);
    rig_key(r, BIT(A), 9, true);
    rig_speak(r, BIT(A), 20);
    assert_int_equal(carried(r), 10);
    assert_int_equal(rig_count(r, C, SJ_TAG_BUS, 9), 20);
    assert_int_equal(rig_count(r, D, SJ_TAG_BUS, 9), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(channel_sounds_the_same_however_its_frames_arrive),
        RIG_TEST(frames_of_any_length_and_small_losses_give_an_unbroken_tone),
        RIG_TEST(speech_from_before_the_press_or_after_the_release_stays_off_the_channel),
        RIG_TEST(brief_release_neither_loses_keyed_frames_nor_rebuilds_the_others),
        RIG_TEST(short_frame_for_one_channel_is_not_joined_to_the_next_for_another),
        RIG_TEST(muting_or_leaving_cuts_off_what_is_waiting),
        RIG_TEST(backlog_is_shed_and_counted_once_the_link_clears),
        RIG_TEST(bad_link_never_builds_up_more_than_half_a_second),
        RIG_TEST(sender_who_starts_counting_again_is_soon_heard),
        RIG_TEST(stalled_server_does_not_flood_its_listeners),
        RIG_TEST(keys_and_double_play_hold_past_65536_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
