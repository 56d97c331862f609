/* Three real threads on one object. Most telling when built with ThreadSanitizer. */
#include "booth.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define FRAMES 1000 /* enough to wrap each queue between the threads */
#define FRAME (BOOTH_RATE / 50)

/* Relaxed, so that pacing the threads does not itself order what the library failed to. */
#define PEEK(counter) atomic_load_explicit(&(counter), memory_order_relaxed)
#define STEP(counter) atomic_fetch_add_explicit(&(counter), 1, memory_order_relaxed)

typedef struct stage {
    booth booth;
    _Atomic uint32_t captured, forwarded, played;
} stage;

/* Each thread may be a frame ahead of the one it follows, so they overlap however they are run. */
static void follow(_Atomic uint32_t *leader, uint32_t frame)
{
    while (PEEK(*leader) + 1 < frame)
        sched_yield();
}

static void *capture(void *context)
{
    stage *s = context;
    for (uint32_t frame = 0; frame < FRAMES; frame++, STEP(s->captured)) {
        float samples[FRAME];
        follow(&s->played, frame);
        for (uint32_t i = 0; i < FRAME; i++)
            samples[i] = (float)(0.4 * babble(frame * 0.02 + (double)i / BOOTH_RATE, 150));
        sj_voice_audio_capture(s->booth.audio, samples, FRAME);
    }
    return NULL;
}

static void *play(void *context)
{
    stage *s = context;
    for (uint32_t frame = 0; frame < FRAMES; frame++, STEP(s->played)) {
        float samples[2 * FRAME];
        follow(&s->forwarded, frame);
        sj_voice_audio_play(s->booth.audio, samples, FRAME);
        for (size_t i = 0; i < FRAME; i++)
            track_add(&s->booth.heard[LEFT], samples[2 * i]);
    }
    return NULL;
}

/* Counts what went wrong, since failing here would leave the other threads waiting. */
static unsigned forward(booth *b, uint32_t frame)
{
    unsigned faults = 0;
    sj_voice_packet packet;
    for (sj_wire wire; booth_take(b, &packet, &wire);) {
        wire.tag = SJ_TAG_NEARBY;
        wire.player = (uint16_t)(frame / 100);
        wire.audio.volume = 1;
        faults += booth_receive(b, &wire) != SJ_OK;
    }
    if (frame % 250 == 240) faults += sj_voice_audio_reset(b->audio) != SJ_OK;
    faults += sj_voice_audio_set_volume(b->audio, frame / 100, frame & 1 ? 1 : 0.9F) != SJ_OK;
    faults += sj_voice_audio_set(b->audio, SJ_VOICE_KNOB_MODE, (float)(frame % 3)) != SJ_OK;
    faults += sj_voice_audio_set(b->audio, SJ_VOICE_KNOB_CANCEL_ECHO,
                                 frame < FRAMES / 2 ? 1.0F : 0.0F) != SJ_OK;
    return faults + (booth_source_count(b) > 2) + (booth_status(b).frames_captured < frame);
}

static void speech_passes_from_thread_to_thread_while_knobs_and_speakers_change(void **state)
{
    stage s = {.booth = booth_open((sj_voice_audio_config){.max_streams = 2})};
    pthread_t capturing, playing;
    unsigned faults = 0;
    (void)state;
    booth_set(&s.booth, SJ_VOICE_KNOB_TALK_KEY, 1);
    booth_set(&s.booth, SJ_VOICE_KNOB_SUPPRESS_NOISE, 0);
    assert_int_equal(pthread_create(&capturing, NULL, capture, &s), 0);
    assert_int_equal(pthread_create(&playing, NULL, play, &s), 0);
    for (uint32_t frame = 0; frame < FRAMES; frame++, STEP(s.forwarded)) {
        follow(&s.captured, frame + 1);
        s.booth.now += SJ_VOICE_FRAME_NS;
        faults += forward(&s.booth, frame);
    }
    pthread_join(capturing, NULL);
    pthread_join(playing, NULL);

    assert_int_equal(faults, 0);
    assert_int_equal(booth_status(&s.booth).frames_captured, FRAMES);
    assert_between(booth_status(&s.booth).frames_played, 0.8 * FRAMES, FRAMES);
    assert_between(track_level(&s.booth.heard[LEFT], 11000, 20000), 0.06, 0.15);
    booth_close(&s.booth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speech_passes_from_thread_to_thread_while_knobs_and_speakers_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
