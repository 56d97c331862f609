/* What a player's audio sends, and how that sounds to another. */
#include "booth.h"

#include <opus.h>
#include <stdlib.h>

typedef struct sent {
    uint32_t frames, bytes, flags;
    track sound; /* straight from Opus, frame after frame */
    OpusDecoder *decoder;
} sent;

static sent sent_open(void)
{
    return (sent){.sound = {.rate = BOOTH_RATE},
                  .decoder = opus_decoder_create(BOOTH_RATE, 1, NULL)};
}

static void sent_close(sent *s, booth *b)
{
    opus_decoder_destroy(s->decoder);
    free(s->sound.samples);
    booth_close(b);
}

/* Returns how many frames were waiting. `flags` gathers theirs. */
static uint32_t collect(booth *b, sent *s)
{
    sj_voice_packet packet;
    uint32_t before = s->frames;
    for (sj_wire wire; booth_take(b, &packet, &wire);) {
        float samples[BOOTH_RATE / 50];
        assert_int_equal(wire.audio.sequence, s->frames++);
        assert_int_equal(opus_decode_float(s->decoder, wire.audio.opus, wire.audio.size, samples,
                                           COUNT_OF(samples), 0),
                         COUNT_OF(samples));
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            track_add(&s->sound, samples[i]);
        s->bytes += wire.audio.size;
        s->flags |= wire.audio.flags;
    }
    return s->frames - before;
}

static uint32_t say(booth *b, sent *s, sound shape, double hz, double peak, uint32_t ms)
{
    uint32_t frames = s->flags = 0;
    for (; ms > 0; ms -= 20) {
        booth_capture(b, shape, hz, peak, 20);
        frames += collect(b, s);
    }
    return frames;
}

static booth open_plain(sj_voice_knob knob, float value)
{
    booth b = booth_open((sj_voice_audio_config){0});
    booth_set(&b, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    booth_set(&b, knob, value);
    return b;
}

static void speech_arrives_at_its_pitch_and_level_at_any_sample_rate(void **state)
{
    static const uint32_t rates[][2] = {{48000, 48000}, {8000, 44100},   {44100, 8000},
                                        {11025, 24000}, {192000, 22050}, {12000, 191999}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        booth mouth = booth_open((sj_voice_audio_config){.sample_rate = rates[i][0]});
        booth ear = booth_open((sj_voice_audio_config){.sample_rate = rates[i][1]});
        booth_set(&mouth, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
        booth_set(&mouth, SJ_VOICE_KNOB_TALK_KEY, 1);
        while (booth_ms(&ear) < 600) {
            sj_voice_packet packet;
            booth_capture(&mouth, sine, 440, 0.3, 20);
            for (sj_wire wire; booth_take(&mouth, &packet, &wire);) {
                wire.tag = SJ_TAG_NEARBY;
                wire.audio.volume = 1;
                wire.audio.pan = 0.5F;
                assert_int_equal(booth_receive(&ear, &wire), SJ_OK);
            }
            booth_play(&ear, 20);
        }
        assert_between(track_tone(&ear.heard[RIGHT], 200, 600, 440), 0.26, 0.33);
        assert_between(track_tone(&ear.heard[LEFT], 200, 600, 440), 0.13, 0.165);
        assert_between(track_largest_step(&ear.heard[RIGHT], 200, 600) * rates[i][1], 0,
                       1.5 * 0.3 * 2 * SJ_PI * 440);
        booth_close(&mouth);
        booth_close(&ear);
    }
}

static void push_to_talk_sends_only_while_held_and_leaves_no_gap_in_the_numbers(void **state)
{
    booth b = booth_open((sj_voice_audio_config){0});
    sent s = sent_open();
    (void)state;
    for (int press = 0; press < 2; press++) {
        assert_int_equal(say(&b, &s, babble, 140, 0.5, 200), 0);
        assert_int_equal(booth_status(&b).talking, 0);
        booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
        assert_int_equal(say(&b, &s, babble, 140, 0.5, 200), 10);
        assert_int_equal(s.flags, SJ_AUDIO_KEY_HELD);
        assert_int_equal(booth_status(&b).talking, 1);
        booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 0);
    }
    assert_int_equal(booth_status(&b).frames_captured, 40);
    assert_int_equal(booth_status(&b).frames_sent, 20);
    sent_close(&s, &b);
}

static void detection_keeps_the_soft_start_of_a_word_and_hangs_on_after_it(void **state)
{
    booth b = open_plain(SJ_VOICE_KNOB_MODE, SJ_VOICE_MODE_DETECT);
    sent s = sent_open();
    (void)state;
    assert_int_equal(say(&b, &s, sine, 300, 0, 200), 0);
    assert_int_equal(say(&b, &s, sine, 1000, 0.025, 40), 0);
    assert_int_equal(say(&b, &s, sine, 300, 0.03, 100), 2 + 5);
    assert_int_equal(s.flags, SJ_AUDIO_DETECTED);
    assert_between(track_tone(&s.sound, 0, 50, 1000), 0.012, 0.025);
    assert_int_equal(say(&b, &s, sine, 300, 0, 220), 10);

    /* Only the one frame that was kept back is sent late. */
    booth_set(&b, SJ_VOICE_KNOB_HANG_SECONDS, 0);
    assert_int_equal(say(&b, &s, sine, 300, 0.3, 20), 1 + 1);
    assert_int_equal(say(&b, &s, sine, 300, 0, 100), 0);
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
    assert_int_equal(say(&b, &s, sine, 300, 0, 100), 5);
    assert_int_equal(s.flags, SJ_AUDIO_KEY_HELD);
    sent_close(&s, &b);
}

static void muted_frames_are_not_sent_even_as_a_lead_in_but_their_level_shows(void **state)
{
    booth b = open_plain(SJ_VOICE_KNOB_MODE, SJ_VOICE_MODE_DETECT);
    sent s = sent_open();
    (void)state;
    say(&b, &s, sine, 1000, 0, 100);
    booth_set(&b, SJ_VOICE_KNOB_MUTE_MICROPHONE, 1);
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
    booth_set(&b, SJ_VOICE_KNOB_MICROPHONE_VOLUME, 2);
    assert_int_equal(say(&b, &s, sine, 1000, 0.2, 100), 0);
    assert_between(booth_status(&b).microphone_level, 0.28, 0.29);
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 0);
    booth_set(&b, SJ_VOICE_KNOB_MUTE_MICROPHONE, 0);
    assert_int_equal(say(&b, &s, sine, 300, 0.1, 100), 5);
    assert_between(track_tone(&s.sound, 0, 50, 1000), 0, 0.01);
    sent_close(&s, &b);
}

static void the_server_decides_whether_detection_is_used(void **state)
{
    static const struct {
        uint8_t allowed, preferred, knob, want;
    } rows[] = {{1, 0, SJ_VOICE_MODE_DEFAULT, SJ_VOICE_MODE_PUSH_TO_TALK},
                {1, 1, SJ_VOICE_MODE_DEFAULT, SJ_VOICE_MODE_DETECT},
                {0, 1, SJ_VOICE_MODE_DEFAULT, SJ_VOICE_MODE_PUSH_TO_TALK},
                {1, 0, SJ_VOICE_MODE_DETECT, SJ_VOICE_MODE_DETECT},
                {0, 0, SJ_VOICE_MODE_DETECT, SJ_VOICE_MODE_PUSH_TO_TALK},
                {1, 1, SJ_VOICE_MODE_PUSH_TO_TALK, SJ_VOICE_MODE_PUSH_TO_TALK}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        booth b = open_plain(SJ_VOICE_KNOB_MODE, rows[i].knob);
        sent s = sent_open();
        booth_limit(&b, (sj_wire_limits){.detection_allowed = rows[i].allowed,
                                         .detection_preferred = rows[i].preferred});
        assert_int_equal(booth_status(&b).mode, rows[i].want);
        assert_int_equal(say(&b, &s, sine, 300, 0.3, 40) > 0, rows[i].want == SJ_VOICE_MODE_DETECT);
        sent_close(&s, &b);
    }
}

static void the_bit_rate_is_the_lower_of_the_player_s_and_the_server_s(void **state)
{
    static const uint16_t rows[][2] = {{64000, 24000}, {12000, 12000}, {0, 6000}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        booth b = open_plain(SJ_VOICE_KNOB_TALK_KEY, 1);
        sent s = sent_open();
        booth_limit(&b, (sj_wire_limits){.bitrate = rows[i][0]});
        say(&b, &s, babble, 140, 0.5, 1000);
        assert_int_equal(booth_status(&b).bitrate, rows[i][1]);
        assert_between(8.0 * s.bytes / rows[i][1], 0.6, 1.35); /* It is an average. */
        sent_close(&s, &b);
    }
}

static void speech_that_nobody_takes_goes_stale(void **state)
{
    booth b = open_plain(SJ_VOICE_KNOB_TALK_KEY, 1);
    sent s = sent_open();
    (void)state;
    booth_capture(&b, sine, 1000, 0.3, 500);
    booth_capture(&b, sine, 300, 0.3, 500);
    assert_int_equal(collect(&b, &s), 25);
    assert_between(track_tone(&s.sound, 200, 500, 300), 0.2, 0.35);
    booth_capture(&b, sine, 300, 0.3, 100);
    assert_int_equal(sj_voice_audio_reset(b.audio), SJ_OK);
    assert_int_equal(collect(&b, &s), 0);
    sent_close(&s, &b);
}

static double broken(double seconds, double seed)
{
    double pick = noise(seconds, seed);
    return pick < -0.5 ? (double)NAN : pick > 0.5 ? (double)INFINITY : 1e30 * pick;
}

static void samples_that_are_not_numbers_do_no_lasting_harm(void **state)
{
    booth b = booth_open((sj_voice_audio_config){.sample_rate = 22050});
    sent s = sent_open();
    (void)state;
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
    booth_set(&b, SJ_VOICE_KNOB_CANCEL_ECHO, 1);
    say(&b, &s, broken, 1, 1, 100);
    say(&b, &s, sine, 1, 0, 400);
    say(&b, &s, babble, 140, 0.5, 1000);
    assert_between(track_level(&s.sound, 1000, 1400), 0.05, 0.2);
    sent_close(&s, &b);
}

static double speech_after_noise(double seconds, double hz)
{
    return 0.05 * noise(seconds, 1) + (seconds > 3 ? 0.5 * babble(seconds, hz) : 0);
}

static void steady_noise_is_suppressed_and_speech_is_kept(void **state)
{
    double hiss[2], speech[2];
    (void)state;
    for (int on = 0; on < 2; on++) {
        booth b = open_plain(SJ_VOICE_KNOB_SUPPRESS_NOISE, (float)on);
        sent s = sent_open();
        booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
        say(&b, &s, speech_after_noise, 140, 1, 4000);
        hiss[on] = track_level(&s.sound, 2000, 3000);
        speech[on] = track_level(&s.sound, 3000, 4000);
        sent_close(&s, &b);
    }
    print_message("noise %.1f dB, speech %.1f dB\n", 20 * log10(hiss[1] / hiss[0]),
                  20 * log10(speech[1] / speech[0]));
    assert_between(hiss[1] / hiss[0], 0, 0.25);
    assert_between(speech[1] / speech[0], 0.7, 1.1);
}

/* The level that is sent of 7 s of echo alone, and then of the player talking over it. */
static void talk_in_a_room(uint32_t rate, bool cancel, double *echo, double *both)
{
    static clip far;
    clip_record(&far, babble, 120, 0.5, 20);
    booth b = booth_open((sj_voice_audio_config){.sample_rate = rate});
    sent s = sent_open();
    booth_set(&b, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
    booth_set(&b, SJ_VOICE_KNOB_CANCEL_ECHO, cancel);
    booth_play(&b, 400); /* The speakers were opened well before the microphone. */
    /* The two devices' blocks are unlike, so that what has been played waits for a varying time. */
    size_t at = b.heard[LEFT].count, block = 1024 * rate / 48000;
    for (uint32_t frame = 0; frame < 400; booth_play(&b, 9)) {
        float samples[BOOTH_MOST_FRAME];
        for (; 400 + 20 * frame <= booth_ms(&b); frame++) {
            sj_wire wire = clip_frame(&far, 1, frame);
            assert_int_equal(booth_receive(&b, &wire), SJ_OK);
        }
        if (at + block > b.heard[LEFT].count) continue;
        for (size_t i = 0; i < block; i++, at++) {
            const float *out = &b.heard[LEFT].samples[at];
            samples[i] = 0.5F * *(out - rate * 30 / 1000) - 0.2F * *(out - rate * 85 / 1000);
            if (frame >= 350) samples[i] += 0.4F * (float)babble((double)at / rate, 210);
        }
        assert_int_equal(sj_voice_audio_capture(b.audio, samples, block), SJ_OK);
        collect(&b, &s);
    }
    *echo = track_level(&s.sound, 5900, 6900);
    *both = track_level(&s.sound, 7000, 7900);
    sent_close(&s, &b);
}

static void echo_is_cancelled_and_the_player_is_still_heard_over_it(void **state)
{
    static const uint32_t rates[] = {BOOTH_RATE, 44100};
    double plain, echo, both;
    (void)state;
    talk_in_a_room(BOOTH_RATE, false, &plain, &both);
    assert_between(plain, 0.04, 0.15);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        talk_in_a_room(rates[i], true, &echo, &both);
        print_message("echo %.1f dB, player %.3f\n", 20 * log10(echo / plain), both);
        assert_between(echo / plain, 0, 0.1);
        assert_between(both, 0.06, 0.15);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speech_arrives_at_its_pitch_and_level_at_any_sample_rate),
        cmocka_unit_test(push_to_talk_sends_only_while_held_and_leaves_no_gap_in_the_numbers),
        cmocka_unit_test(detection_keeps_the_soft_start_of_a_word_and_hangs_on_after_it),
        cmocka_unit_test(muted_frames_are_not_sent_even_as_a_lead_in_but_their_level_shows),
        cmocka_unit_test(the_server_decides_whether_detection_is_used),
        cmocka_unit_test(the_bit_rate_is_the_lower_of_the_player_s_and_the_server_s),
        cmocka_unit_test(speech_that_nobody_takes_goes_stale),
        cmocka_unit_test(samples_that_are_not_numbers_do_no_lasting_harm),
        cmocka_unit_test(steady_noise_is_suppressed_and_speech_is_kept),
        cmocka_unit_test(echo_is_cancelled_and_the_player_is_still_heard_over_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
