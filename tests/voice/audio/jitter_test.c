/* One voice over links that delay, bunch, lose and reorder it. */
#include "booth.h"

#include "base/random.h"

#define PEAK 0.3
#define HZ 200
#define STEEPEST (PEAK * 2 * SJ_PI * HZ / BOOTH_RATE)
#define STEP_MS 10
#define IN_FLIGHT 64

static clip tone;

typedef struct route {
    uint32_t least_ms, most_ms, tick_ms;
    uint32_t lost_per_mille;
    double speed; /* of the speaker's clock, less 1 */
    bool silent;
} route;

typedef struct call {
    booth ear;
    const clip *clip;
    uint32_t packet_ms, frame;
    uint16_t first_sequence;
    uint64_t seed;
    double next_ms;
    struct {
        size_t due_ms; /* 0 if empty */
        sj_wire wire;
    } flight[IN_FLIGHT];
    uint32_t lost, most_queued_ms; /* in the latest run */
} call;

static int record_tone(void **state)
{
    (void)state;
    clip_record(&tone, sine, HZ, PEAK, 20);
    return 0;
}

static call dial(uint32_t rate)
{
    return (call){.ear = booth_open((sj_voice_audio_config){.sample_rate = rate, .max_streams = 1}),
                  .clip = &tone,
                  .packet_ms = 20,
                  .next_ms = 1};
}

static void send_frame(call *c, const route *r)
{
    uint32_t frame = c->frame++, tick = r->tick_ms ? r->tick_ms : 1;
    if (sj_random_up_to(&c->seed, 999) < r->lost_per_mille) {
        c->lost++;
        return;
    }
    size_t due = (size_t)c->next_ms + r->least_ms +
                 (size_t)sj_random_up_to(&c->seed, r->most_ms - r->least_ms);
    c->flight[frame % IN_FLIGHT].due_ms = (due + tick - 1) / tick * tick;
    c->flight[frame % IN_FLIGHT].wire = clip_frame(c->clip, 1, frame);
    c->flight[frame % IN_FLIGHT].wire.audio.sequence += c->first_sequence;
}

static void run(call *c, route r, uint32_t ms)
{
    c->lost = c->most_queued_ms = 0;
    for (size_t end = booth_ms(&c->ear) + ms, now; (now = booth_ms(&c->ear)) < end;) {
        while (c->next_ms <= (double)now) {
            if (!r.silent) send_frame(c, &r);
            c->next_ms += c->packet_ms / (1 + r.speed);
        }
        for (uint32_t i = 0; i < IN_FLIGHT; i++) {
            uint32_t at = (c->frame + i) % IN_FLIGHT;
            if (c->flight[at].due_ms == 0 || c->flight[at].due_ms > now) continue;
            c->flight[at].due_ms = 0;
            assert_int_equal(booth_receive(&c->ear, &c->flight[at].wire), SJ_OK);
        }
        booth_play(&c->ear, STEP_MS);
        if (booth_source_count(&c->ear) && booth_source(&c->ear, 0).queued_ms > c->most_queued_ms)
            c->most_queued_ms = booth_source(&c->ear, 0).queued_ms;
    }
}

/* The level of the quietest 10 ms of the last `ms`, as a share of the tone's. */
static double deepest_dip(const call *c, size_t ms)
{
    double least = 1;
    for (size_t at = booth_ms(&c->ear) - ms; at < booth_ms(&c->ear); at += 10)
        least = fmin(least, track_level(&c->ear.heard[LEFT], at, at + 10));
    return least / (PEAK / sqrt(2));
}

static void assert_unbroken(const call *c, size_t ms)
{
    size_t end = booth_ms(&c->ear);
    assert_between(deepest_dip(c, ms), 0.8, 1.1);
    assert_between(track_largest_step(&c->ear.heard[LEFT], end - ms, end), 0, 2 * STEEPEST);
    assert_between(track_tone(&c->ear.heard[LEFT], end - ms, end, HZ), 0.85 * PEAK, 1.1 * PEAK);
}

static void reordered_frames_play_in_order_across_the_wrap(void **state)
{
    call c = dial(0);
    (void)state;
    c.first_sequence = 65536 - 250;
    run(&c, (route){.most_ms = 70}, 4000);
    sj_voice_audio_status before = booth_status(&c.ear);
    run(&c, (route){.most_ms = 60}, 2000);
    assert_unbroken(&c, 2000);
    assert_int_equal(booth_status(&c.ear).frames_dropped, before.frames_dropped);
    assert_int_equal(booth_status(&c.ear).frames_concealed, before.frames_concealed);
    booth_close(&c.ear);
}

static void a_voice_sounds_the_same_across_the_wrap_of_milliseconds(void **state)
{
    call calls[] = {dial(0), dial(0), dial(0)};
    (void)state;
    calls[1].ear.uptime = (SJ_MILLISECOND << 31) - 5 * SJ_SECOND;
    calls[2].ear.uptime = (SJ_MILLISECOND << 32) - 5 * SJ_SECOND;
    const track *want = &calls[0].ear.heard[LEFT];
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        run(&calls[i], (route){.most_ms = 70}, 4000);
        run(&calls[i], (route){.most_ms = 60}, 2000);
        assert_unbroken(&calls[i], 2000);
        assert_memory_equal(calls[i].ear.heard[LEFT].samples, want->samples,
                            want->count * sizeof(float));
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        booth_close(&calls[i].ear);
}

static void a_speaker_who_starts_counting_again_is_heard_again(void **state)
{
    static const uint16_t jumps[] = {65536 - 10, 65536 - 50, 65536 - 5000, 20, 40, 5000, 32768};
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(jumps); i++) {
        call c = dial(0);
        run(&c, (route){0}, 500);
        run(&c, (route){.silent = true}, i % 2 * 600);
        c.first_sequence = jumps[i / 2];
        /* A short jump ahead cannot be told from frames that were overtaken, and may yet come. */
        run(&c, (route){0}, jumps[i / 2] == 20 ? 7000 : 700);
        assert_between(deepest_dip(&c, 500), 0.8, 1.1);
        run(&c, (route){0}, 100);
        assert_between(c.most_queued_ms, 0, 80);
        booth_close(&c.ear);
    }
}

static void repeats_and_strays_do_not_disturb_a_voice(void **state)
{
    static const uint32_t offsets[] = {65536 - 1, 65536 - 8, 65536 - 3000, 3000};
    call c = dial(0);
    (void)state;
    run(&c, (route){0}, 1000);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        sj_wire wire = clip_frame(&tone, 1, c.frame + offsets[i]);
        assert_int_equal(booth_receive(&c.ear, &wire), SJ_OK);
        run(&c, (route){0}, 200);
    }
    assert_unbroken(&c, 800);
    assert_int_equal(booth_status(&c.ear).frames_dropped, COUNT_OF(offsets));
    booth_close(&c.ear);
}

static void a_single_frame_plays_at_once_and_pauses_add_no_delay(void **state)
{
    call c = dial(0);
    (void)state;
    for (uint32_t word = 0; word < 30; word++) {
        size_t start = booth_ms(&c.ear);
        run(&c, (route){0}, word % 3 ? 200 : 20);
        assert_between(c.most_queued_ms, 0, 60);
        run(&c, (route){.silent = true}, 120 + 20 * word);
        assert_between(track_peak(&c.ear.heard[LEFT], start + 10, start + 70), 0.02, 0.4);
        assert_int_equal(booth_status(&c.ear).frames_played, c.frame);
    }
    assert_int_equal(booth_status(&c.ear).frames_concealed, 0);
    booth_close(&c.ear);
}

static void frames_in_bunches_play_smoothly_and_wait_little(void **state)
{
    static const uint32_t ticks[] = {16, 33, 50};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        call c = dial(0);
        run(&c, (route){.tick_ms = ticks[i]}, 1500);
        run(&c, (route){.tick_ms = ticks[i]}, 4000);
        assert_unbroken(&c, 4000);
        assert_between(c.most_queued_ms, 0, ticks[i] + 45);
        booth_close(&c.ear);
    }
}

static void a_fast_or_slow_speaker_neither_piles_up_nor_runs_dry(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        call c = dial(0);
        run(&c, (route){.speed = sign * 0.005}, 40000); /* 200 ms in all */
        assert_unbroken(&c, 39000);
        assert_between(c.most_queued_ms, 0, 70);
        assert_int_equal(booth_status(&c.ear).frames_dropped, 0);
        booth_close(&c.ear);
    }
}

static void packets_of_10_to_60_ms_are_played_whole(void **state)
{
    static const uint32_t lengths[] = {10, 40, 60};
    static clip other;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        call c = dial(0);
        clip_record(&other, sine, HZ, PEAK, lengths[i]);
        run(&c, (route){0}, 400);
        c.clip = &other;
        c.packet_ms = lengths[i];
        run(&c, (route){0}, 2000);
        assert_unbroken(&c, 1500);
        booth_close(&c.ear);
    }
}

/* A syllable at its height in frame 50, which alone is four times as loud. */
static double stressed_syllable(double seconds, double hz)
{
    return babble(seconds + 0.125, hz) * (seconds >= 0.994 && seconds < 1.014 ? 2 : 0.5);
}

/* From one player to another, with that many frames lost from 50 on. */
static booth hear_with_a_hole(uint32_t lost)
{
    booth mouth = booth_open((sj_voice_audio_config){.sample_rate = 48000});
    booth ear = booth_open((sj_voice_audio_config){.sample_rate = 48000});
    booth_set(&mouth, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    booth_set(&mouth, SJ_VOICE_KNOB_TALK_KEY, 1);
    for (uint32_t frame = 0; frame < 60; frame++) {
        sj_voice_packet packet;
        sj_wire wire;
        booth_capture(&mouth, stressed_syllable, 140, PEAK, 20);
        assert_true(booth_take(&mouth, &packet, &wire));
        wire.tag = SJ_TAG_NEARBY;
        wire.audio.volume = 1;
        if (frame - 50 >= lost) assert_int_equal(booth_receive(&ear, &wire), SJ_OK);
        booth_play(&ear, 20);
    }
    booth_close(&mouth);
    return ear;
}

static void the_last_frame_of_a_hole_is_rebuilt_and_the_one_before_is_guessed(void **state)
{
    double stress[3];
    (void)state;
    for (uint32_t lost = 0; lost < 3; lost++) {
        booth ear = hear_with_a_hole(lost);
        assert_int_equal(booth_status(&ear).frames_recovered, lost > 0);
        assert_int_equal(booth_status(&ear).frames_concealed, lost > 1);
        for (size_t ms = 1010; ms < 1070; ms += 10)
            assert_between(track_level(&ear.heard[LEFT], ms, ms + 10), 0.005, 0.6);
        stress[lost] = track_level(&ear.heard[LEFT], 1025, 1040);
        booth_close(&ear);
    }
    print_message("rebuilt %.2f, guessed %.2f\n", stress[1] / stress[0], stress[2] / stress[0]);
    /* A guess cannot know of the stress. */
    assert_between(stress[1] / stress[0], 0.7, 2);
    assert_between(stress[2] / stress[1], 0.1, 0.5);
}

static void ten_bad_minutes_stay_under_the_cap_and_are_forgotten_in_ten_seconds(void **state)
{
    call c = dial(8000);
    uint32_t lost = 0;
    (void)state;
    for (uint32_t minute = 0; minute < 10; minute++) {
        c.ear.heard[LEFT].count = c.ear.heard[RIGHT].count = 0;
        run(&c, (route){.least_ms = 50, .most_ms = 500, .lost_per_mille = minute % 3 * 10}, 60000);
        lost += c.lost;
        assert_between(c.most_queued_ms, 0, 675);
        assert_between(track_level(&c.ear.heard[LEFT], 0, 60000), 0.18, 0.23);
    }
    sj_voice_audio_status status = booth_status(&c.ear);
    assert_between((double)status.frames_played / (c.frame - lost), 0.96, 1);

    uint32_t ms = 0;
    do {
        run(&c, (route){.least_ms = 50, .most_ms = 50}, 500);
    } while (c.most_queued_ms >= 100 && (ms += 500) < 20000);
    print_message("%.1f%% played, and under 100 ms after %u ms\n",
                  100.0 * (double)status.frames_played / (30000 - lost), (unsigned)ms);
    assert_between(ms, 0, 10000);
    run(&c, (route){.least_ms = 50, .most_ms = 50}, 10000);
    assert_between(c.most_queued_ms, 10, 99);
    booth_close(&c.ear);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reordered_frames_play_in_order_across_the_wrap),
        cmocka_unit_test(a_voice_sounds_the_same_across_the_wrap_of_milliseconds),
        cmocka_unit_test(a_speaker_who_starts_counting_again_is_heard_again),
        cmocka_unit_test(repeats_and_strays_do_not_disturb_a_voice),
        cmocka_unit_test(a_single_frame_plays_at_once_and_pauses_add_no_delay),
        cmocka_unit_test(frames_in_bunches_play_smoothly_and_wait_little),
        cmocka_unit_test(a_fast_or_slow_speaker_neither_piles_up_nor_runs_dry),
        cmocka_unit_test(packets_of_10_to_60_ms_are_played_whole),
        cmocka_unit_test(the_last_frame_of_a_hole_is_rebuilt_and_the_one_before_is_guessed),
        cmocka_unit_test(ten_bad_minutes_stay_under_the_cap_and_are_forgotten_in_ten_seconds),
    };
    return cmocka_run_group_tests(tests, record_tone, NULL);
}
