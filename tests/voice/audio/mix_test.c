/* How voices that arrive on time are placed, mixed, listed and limited in number. */
#include "booth.h"

#include "base/random.h"

#include <string.h>

#define PEAK 0.3
#define STEEPEST (PEAK * 2 * SJ_PI * 200 / BOOTH_RATE) /* of the lowest tone */

static const double pitches[] = {200, 500, 900, 3000};
static clip tones[COUNT_OF(pitches)];

static int record_tones(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(pitches); i++)
        clip_record(&tones[i], sine, pitches[i], PEAK, 20);
    return 0;
}

typedef struct voice {
    size_t tone;
    float volume, pan;
    uint16_t id;
    uint8_t flags, filter; /* A voice with a filter is a channel. */
} voice;

static void hear(booth *b, const voice *voices, size_t count, uint32_t ms)
{
    for (; ms > 0; ms -= 20) {
        for (const voice *v = voices; v < voices + count; v++) {
            sj_wire wire = clip_frame(&tones[v->tone], v->id, (uint32_t)booth_ms(b) / 20);
            wire.tag = v->filter ? SJ_TAG_BUS : SJ_TAG_NEARBY;
            wire.channel = v->id;
            wire.value = v->filter;
            wire.audio.volume = v->volume;
            wire.audio.pan = v->pan;
            wire.audio.flags = v->flags;
            assert_int_equal(booth_receive(b, &wire), SJ_OK);
        }
        booth_play(b, 20);
    }
}

/* Over the last 100 ms. */
static double gain_of(const booth *b, int side, size_t tone)
{
    return track_tone(&b->heard[side], booth_ms(b) - 100, booth_ms(b), pitches[tone]) / PEAK;
}

static void tell(booth *b, uint8_t tag, uint16_t player, const char *name)
{
    sj_wire wire = {.tag = tag, .player = player};
    memcpy(wire.name, name, strlen(name));
    assert_int_equal(booth_receive(b, &wire), SJ_OK);
}

static void volume_and_pan_are_clamped_even_when_not_numbers(void **state)
{
    static const struct {
        float volume, pan;
        double left, right;
    } rows[] = {{50, 0, 1, 1},  {INFINITY, -INFINITY, 1, 0},
                {-1, 0, 0, 0},  {NAN, 0, 0, 0},
                {1, NAN, 1, 1}, {1, 9, 0, 1}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        booth b = booth_open((sj_voice_audio_config){0});
        hear(&b, &(voice){.tone = 1, .volume = rows[i].volume, .pan = rows[i].pan}, 1, 300);
        assert_between(gain_of(&b, LEFT, 1), 0.9 * rows[i].left, 1.1 * rows[i].left);
        assert_between(gain_of(&b, RIGHT, 1), 0.9 * rows[i].right, 1.1 * rows[i].right);
        assert_between(booth_source(&b, 0).volume, 0, 1);
        assert_between(booth_source(&b, 0).pan, -1, 1);
        booth_close(&b);
    }
}

static void each_volume_applies_to_its_own_kind_of_voice(void **state)
{
    const voice voices[] = {{.id = 7, .tone = 0, .volume = 0.5F},
                            {.id = 8, .tone = 1, .volume = 0.5F},
                            {.id = 7, .tone = 2, .volume = 0.5F, .filter = 2}};
    booth b = booth_open((sj_voice_audio_config){0});
    (void)state;
    hear(&b, voices, 3, 100);
    booth_set(&b, SJ_VOICE_KNOB_MASTER_VOLUME, 0.5F);
    booth_set(&b, SJ_VOICE_KNOB_NEARBY_VOLUME, 0.8F);
    booth_set(&b, SJ_VOICE_KNOB_CHANNEL_VOLUME, 3);
    assert_int_equal(sj_voice_audio_set_volume(b.audio, 7, 2), SJ_OK);
    hear(&b, voices, 3, 200);
    assert_between(gain_of(&b, LEFT, 0), 0.35, 0.44);
    assert_between(gain_of(&b, LEFT, 1), 0.18, 0.22);
    assert_between(gain_of(&b, LEFT, 2), 0.68, 0.82);

    sj_voice_source channel = booth_source(&b, 0), player = booth_source(&b, 1);
    assert_true(channel.channel == 7 && channel.player == SJ_VOICE_NONE && channel.filter == 2);
    assert_true(player.player == 7 && player.channel == SJ_VOICE_NONE);
    assert_between(player.level, 0.18, 0.24);

    booth_set(&b, SJ_VOICE_KNOB_MUTE_OUTPUT, 1);
    hear(&b, voices, 3, 200);
    assert_between(track_peak(&b.heard[LEFT], 400, 500), 0, 0);
    booth_close(&b);
}

static void no_change_of_gain_or_of_speaker_clicks(void **state)
{
    booth b = booth_open((sj_voice_audio_config){0});
    (void)state;
    for (uint32_t i = 0; i < 40; i++) {
        voice v = {.volume = i & 1 ? 0.05F : 1, .pan = i & 2 ? 1.0F : -1.0F, .flags = i & 4};
        booth_set(&b, SJ_VOICE_KNOB_MUTE_OUTPUT, i % 7 == 6 ? 1.0F : 0.0F);
        if (i % 10 == 9) tell(&b, SJ_TAG_GONE, 0, "");
        hear(&b, &v, 1, 40);
        booth_play(&b, 1); /* so that changes fall on every part of the wave */
    }
    booth_play(&b, 300);
    for (int side = LEFT; side <= RIGHT; side++)
        assert_between(track_largest_step(&b.heard[side], 0, booth_ms(&b)), 0.8 * STEEPEST,
                       1.5 * STEEPEST);
    booth_close(&b);
}

static void muffling_follows_the_protocol_s_filter_at_any_rate(void **state)
{
    (void)state;
    for (uint32_t rate = 24000; rate <= 48000; rate *= 2) {
        booth b = booth_open((sj_voice_audio_config){.sample_rate = rate});
        voice voices[] = {{.id = 0, .tone = 0, .volume = 1}, {.id = 1, .tone = 3, .volume = 1}};
        hear(&b, voices, 2, 300);
        double low = gain_of(&b, LEFT, 0), high = gain_of(&b, LEFT, 3);
        voices[0].flags = voices[1].flags = SJ_AUDIO_MUFFLED;
        hear(&b, voices, 2, 300);
        assert_between(gain_of(&b, LEFT, 0) / low, 0.93, 1.03);
        assert_between(gain_of(&b, LEFT, 3) / high, 0.32, 0.39);
        assert_int_equal(booth_source(&b, 0).flags, SJ_VOICE_MUFFLED);
        booth_close(&b);
    }
}

static void a_louder_mix_never_comes_out_quieter_or_distorted(void **state)
{
    booth b = booth_open((sj_voice_audio_config){0});
    const voice voices[] = {{.id = 1, .volume = 1}, {.id = 2, .volume = 1}};
    double before = 0;
    (void)state;
    for (int step = 4; step <= 16; step++) {
        booth_set(&b, SJ_VOICE_KNOB_MASTER_VOLUME, (float)step / 4);
        hear(&b, voices, 2, 200);
        size_t end = booth_ms(&b);
        double level = track_tone(&b.heard[LEFT], end - 100, end, 200);
        assert_between(level, 0.98 * before, 1.02);
        assert_between(track_tone(&b.heard[LEFT], end - 100, end, 600), 0, 0.02);
        before = level;
    }
    assert_between(track_peak(&b.heard[LEFT], 0, booth_ms(&b)), 0.95, 1);
    booth_close(&b);
}

static void the_quietest_voice_gives_way_and_channels_are_not_counted(void **state)
{
    booth b = booth_open((sj_voice_audio_config){.max_streams = 3});
    const voice voices[] = {{.id = 1, .tone = 0, .volume = 0.2F},
                            {.id = 2, .tone = 1, .volume = 0.4F},
                            {.id = 3, .tone = 2, .volume = 0.6F},
                            {.id = 1, .tone = 3, .volume = 0.1F, .filter = 1}};
    (void)state;
    booth_limit(&b, (sj_wire_limits){.max_streams = 9});
    assert_int_equal(booth_status(&b).max_streams, 3);
    booth_limit(&b, (sj_wire_limits){.max_streams = 2});
    hear(&b, voices, 2, 200);
    assert_between(gain_of(&b, LEFT, 0), 0.17, 0.23);
    hear(&b, voices, 4, 300);
    assert_int_equal(booth_source_count(&b), 3);
    assert_between(gain_of(&b, LEFT, 0), 0, 0.02);
    assert_between(gain_of(&b, LEFT, 1), 0.36, 0.44);
    assert_between(gain_of(&b, LEFT, 2), 0.54, 0.66);
    assert_between(gain_of(&b, LEFT, 3), 0.07, 0.12);

    booth_limit(&b, (sj_wire_limits){.max_streams = 1});
    assert_int_equal(booth_source_count(&b), 2);
    assert_int_equal(booth_source(&b, 1).player, 3);
    booth_close(&b);
}

static void a_source_ends_soon_after_its_last_frame_even_if_nothing_plays(void **state)
{
    booth b = booth_open((sj_voice_audio_config){0});
    (void)state;
    hear(&b, &(voice){.volume = 1}, 1, 200);
    booth_play(&b, 200);
    assert_int_equal(booth_source_count(&b), 1);
    booth_play(&b, 120);
    assert_int_equal(booth_source_count(&b), 0);
    assert_between(track_peak(&b.heard[LEFT], 320, 520), 0, 0);

    sj_wire wire = clip_frame(&tones[0], 0, 10);
    assert_int_equal(booth_receive(&b, &wire), SJ_OK);
    assert_int_equal(booth_source_count(&b), 1);
    b.now += 800 * SJ_MILLISECOND;
    tell(&b, SJ_TAG_PONG, 0, "");
    assert_int_equal(booth_source_count(&b), 0);
    booth_close(&b);
}

static void a_player_who_leaves_is_silenced_and_forgotten_at_once(void **state)
{
    const voice voices[] = {{.id = 300, .tone = 0, .volume = 1},
                            {.id = 300 | SJ_VOICE_SPEAKERPHONE_ID, .tone = 1, .volume = 1}};
    (void)state;
    for (int by_reset = 0; by_reset < 2; by_reset++) {
        booth b = booth_open((sj_voice_audio_config){0});
        tell(&b, SJ_TAG_NAME, 300, "Ann");
        assert_int_equal(sj_voice_audio_set_volume(b.audio, 300, 0.5F), SJ_OK);
        hear(&b, voices, 2, 100);
        tell(&b, SJ_TAG_GONE, voices[1].id, "");
        assert_int_equal(booth_source_count(&b), 1);
        hear(&b, voices, 2, 200);
        sj_voice_source phone = booth_source(&b, 1);
        assert_true(phone.player == 300 && phone.flags == SJ_VOICE_FROM_SPEAKERPHONE);
        assert_string_equal(phone.name, "Ann");
        assert_between(gain_of(&b, LEFT, 1), 0.45, 0.55);

        if (by_reset) assert_int_equal(sj_voice_audio_reset(b.audio), SJ_OK);
        if (!by_reset) tell(&b, SJ_TAG_GONE, 300, "");
        assert_int_equal(booth_source_count(&b), 0);
        booth_play(&b, 40);
        assert_between(track_tone(&b.heard[LEFT], 290, 340, 500), 0, 0.04);
        assert_between(track_peak(&b.heard[LEFT], 325, 340), 0, 0.005);
        hear(&b, voices, 1, 200);
        assert_string_equal(booth_source(&b, 0).name, "");
        assert_between(gain_of(&b, LEFT, 0), 0.85, 1.1);
        booth_close(&b);
    }
}

static void names_are_made_safe_to_show(void **state)
{
    static const char *const rows[][2] = {
        {"Zo\xc3\xab \xe4\xb8\x89 \xf0\x9f\x8e\xa4", "Zo\xc3\xab \xe4\xb8\x89 \xf0\x9f\x8e\xa4"},
        {"a\x1b[2J\n\x7f", "a?[2J??"},
        {"\xc2\x9b|\xe2\x80\xa8|\xd8\x9c", "?|?|?"},
        {"\xc0\xaf|\xed\xa0\x80|\xf4\x90\x80\x80|\xf8\x90\x80\x80", "?|?|?|?"},
        {"Zo\xeb!\xbf", "Zo?!?"},
        {"123456789012345678901\xe4\xb8\x89", "123456789012345678901?"}};
    booth b = booth_open((sj_voice_audio_config){0});
    (void)state;
    hear(&b, &(voice){.id = 5}, 1, 20);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        tell(&b, SJ_TAG_NAME, 5, rows[i][0]);
        sj_voice_source source = booth_source(&b, 0);
        assert_string_equal(source.name, rows[i][1]);
    }
    booth_close(&b);
}

static void random_packets_stay_within_full_scale_and_leave_the_next_voice_clear(void **state)
{
    booth b = booth_open((sj_voice_audio_config){.sample_rate = 11025, .max_streams = 2});
    uint64_t seed = 1;
    (void)state;
    for (uint32_t i = 0; i < 3000; i++) {
        uint8_t opus[SJ_VOICE_MAX_OPUS_SIZE];
        for (size_t j = 0; j < sizeof opus; j++)
            opus[j] = (uint8_t)sj_random_next(&seed);
        sj_wire wire = clip_frame(&tones[0], (uint16_t)(i / 200), i);
        wire.audio.opus = opus;
        wire.audio.size = (uint16_t)sj_random_up_to(&seed, i % 8 ? 80 : sizeof opus);
        wire.audio.sequence += (uint16_t)sj_random_up_to(&seed, i % 50 ? 6 : 1U << i % 17);
        assert_int_equal(booth_receive(&b, &wire),
                         sj_opus_samples(opus, wire.audio.size) ? SJ_OK : SJ_ERR_FORMAT);
        booth_play(&b, (uint32_t)sj_random_up_to(&seed, 10));
        if (booth_source_count(&b)) assert_between(booth_source(&b, 0).queued_ms, 0, 675);
    }
    assert_true(booth_status(&b).frames_played > 100);
    booth_play(&b, 1500);
    assert_int_equal(booth_source_count(&b), 0);
    hear(&b, &(voice){.id = 99, .tone = 1, .volume = 1}, 1, 300);
    assert_between(gain_of(&b, LEFT, 1), 0.9, 1.1);
    assert_between(track_peak(&b.heard[LEFT], 0, booth_ms(&b)), 0.5, 1);
    booth_close(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volume_and_pan_are_clamped_even_when_not_numbers),
        cmocka_unit_test(each_volume_applies_to_its_own_kind_of_voice),
        cmocka_unit_test(no_change_of_gain_or_of_speaker_clicks),
        cmocka_unit_test(muffling_follows_the_protocol_s_filter_at_any_rate),
        cmocka_unit_test(a_louder_mix_never_comes_out_quieter_or_distorted),
        cmocka_unit_test(the_quietest_voice_gives_way_and_channels_are_not_counted),
        cmocka_unit_test(a_source_ends_soon_after_its_last_frame_even_if_nothing_plays),
        cmocka_unit_test(a_player_who_leaves_is_silenced_and_forgotten_at_once),
        cmocka_unit_test(names_are_made_safe_to_show),
        cmocka_unit_test(random_packets_stay_within_full_scale_and_leave_the_next_voice_clear),
    };
    return cmocka_run_group_tests(tests, record_tones, NULL);
}
