/* Making an audio object, misusing it, and what it allocates. */
#include "booth.h"
#include "support/heap.h"

#include <string.h>

static void a_bad_config_is_refused_with_the_field_s_name(void **state)
{
    static const struct {
        sj_voice_audio_config config;
        const char *field; /* or NULL if it is good */
    } rows[] = {{{.sample_rate = 7999}, "sample_rate"},
                {{.sample_rate = 192001}, "sample_rate"},
                {{.max_streams = 33}, "max_streams"},
                {{.bitrate = 5999}, "bitrate"},
                {{.bitrate = 64001}, "bitrate"},
                {{.sample_rate = 8000, .max_streams = 1, .bitrate = 6000}, NULL},
                {{.sample_rate = 192000, .max_streams = 32, .bitrate = 64000}, NULL}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        sj_voice_audio_config config = rows[i].config;
        sj_voice_audio *audio;
        sj_error error;
        config.size = sizeof config;
        assert_int_equal(sj_voice_audio_create(&config, &audio, &error),
                         rows[i].field ? SJ_ERR_CONFIG : SJ_OK);
        if (rows[i].field) assert_true(!audio && strstr(error.message, rows[i].field));
        sj_voice_audio_destroy(audio);
    }
}

static void misuse_is_a_result_and_changes_nothing(void **state)
{
    static const struct {
        sj_voice_knob knob;
        float value;
    } rows[] = {{SJ_VOICE_KNOB_MODE, 3},
                {SJ_VOICE_KNOB_TALK_KEY, 0.5F},
                {SJ_VOICE_KNOB_MASTER_VOLUME, NAN},
                {SJ_VOICE_KNOB_MASTER_VOLUME, 4.01F},
                {SJ_VOICE_KNOB_HANG_SECONDS, -1},
                {(sj_voice_knob)12, 0}};
    booth b = {0};
    (void)state;
    assert_int_equal(sj_voice_audio_create(NULL, &b.audio, NULL), SJ_OK);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        double before = (double)sj_voice_audio_get(b.audio, rows[i].knob);
        assert_int_equal(sj_voice_audio_set(b.audio, rows[i].knob, rows[i].value), SJ_ERR_ARGUMENT);
        assert_between(sj_voice_audio_get(b.audio, rows[i].knob), before, before);
    }
    assert_int_equal(sj_voice_audio_set_volume(b.audio, 32768, 1), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_audio_set_volume(b.audio, 1, NAN), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_audio_capture(b.audio, NULL, 1), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_audio_play(b.audio, NULL, 1), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_audio_read_status(b.audio, &(sj_voice_audio_status){0}),
                     SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_audio_receive(b.audio, NULL, 0, 0), SJ_ERR_FORMAT);
    assert_int_equal(sj_voice_audio_receive(b.audio, "\x11\x01", 2, 0), SJ_ERR_FORMAT);
    assert_int_equal(booth_receive(&b, &(sj_wire){.tag = SJ_TAG_NAME, .player = 32768}),
                     SJ_ERR_FORMAT);
    assert_int_equal(booth_receive(&b, &(sj_wire){.tag = SJ_TAG_GONE, .player = 65535}), SJ_OK);
    assert_int_equal(booth_status(&b).frames_received, 0);
    booth_close(&b);
}

static void running_out_of_memory_anywhere_leaks_nothing(void **state)
{
    test_heap heap;
    sj_voice_audio_config config = {.size = sizeof config,
                                    .sample_rate = 11025,
                                    .max_streams = 2,
                                    .allocator = &heap.allocator};
    sj_result result = SJ_ERR_MEMORY;
    (void)state;
    for (size_t fail_at = 1; result != SJ_OK; fail_at++) {
        sj_voice_audio *audio;
        heap_init(&heap);
        heap.fail_at = fail_at;
        result = sj_voice_audio_create(&config, &audio, NULL);
        if (result == SJ_OK) result = sj_voice_audio_set_volume(audio, 1, 0);
        assert_int_equal(result, heap.failures ? SJ_ERR_MEMORY : SJ_OK);
        sj_voice_audio_destroy(audio);
        assert_int_equal(heap.live_bytes, 0);
    }
}

static void talking_and_hearing_new_voices_allocate_nothing(void **state)
{
    static clip tone;
    test_heap heap;
    (void)state;
    heap_init(&heap);
    clip_record(&tone, sine, 400, 0.3, 20);
    booth b = booth_open((sj_voice_audio_config){.allocator = &heap.allocator});
    size_t requests = heap.requests;
    print_message("%lu bytes\n", (unsigned long)heap.live_bytes);
    booth_set(&b, SJ_VOICE_KNOB_TALK_KEY, 1);
    booth_set(&b, SJ_VOICE_KNOB_CANCEL_ECHO, 1);
    for (uint32_t frame = 0; frame < 20; frame++) {
        sj_voice_packet packet;
        sj_wire wire = clip_frame(&tone, (uint16_t)(1000 * frame), frame);
        assert_int_equal(booth_receive(&b, &wire), SJ_OK);
        booth_play(&b, 20);
        booth_capture(&b, babble, 140, 0.5, 20);
        assert_true(booth_take(&b, &packet, &wire));
    }
    assert_true(booth_status(&b).frames_played >= 15);
    assert_int_equal(heap.requests, requests);
    booth_close(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_config_is_refused_with_the_field_s_name),
        cmocka_unit_test(misuse_is_a_result_and_changes_nothing),
        cmocka_unit_test(running_out_of_memory_anywhere_leaks_nothing),
        cmocka_unit_test(talking_and_hearing_new_voices_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
