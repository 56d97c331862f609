#include "booth.h"

#include "base/random.h"

#include <opus.h>
#include <stdlib.h>

void track_add(track *t, float sample)
{
    if (t->count == t->room) {
        t->room = 2 * t->room + 4096;
        float *grown = realloc(t->samples, t->room * sizeof *grown);
        if (!grown) abort();
        t->samples = grown;
    }
    t->samples[t->count++] = sample;
}

static size_t place(const track *t, size_t ms)
{
    size_t at = (size_t)((uint64_t)ms * t->rate / 1000);
    assert_true(at <= t->count);
    return at;
}

double track_level(const track *t, size_t from, size_t to)
{
    size_t first = place(t, from), end = place(t, to);
    double energy = 0;
    for (size_t i = first; i < end; i++)
        energy += (double)t->samples[i] * (double)t->samples[i];
    return sqrt(energy / (double)(end - first));
}

/* In pieces of 50 ms, so that a change of phase between them does not cancel the tone. */
double track_tone(const track *t, size_t from, size_t to, double hz)
{
    double sum = 0, pieces = 0;
    for (; from + 50 <= to; from += 50) {
        size_t first = place(t, from), end = place(t, from + 50);
        double real = 0, imaginary = 0;
        for (size_t i = first; i < end; i++) {
            real += (double)t->samples[i] * cos(2 * SJ_PI * hz * (double)i / t->rate);
            imaginary += (double)t->samples[i] * sin(2 * SJ_PI * hz * (double)i / t->rate);
        }
        sum += 2 * hypot(real, imaginary) / (double)(end - first);
        pieces++;
    }
    return sum / pieces;
}

static double largest(const track *t, size_t from, size_t to, bool of_steps)
{
    double most = 0;
    for (size_t i = place(t, from) + of_steps, end = place(t, to); i < end; i++) {
        double size = fabs((double)t->samples[i] - (of_steps ? (double)t->samples[i - 1] : 0));
        assert_true(size < HUGE_VAL);
        most = fmax(most, size);
    }
    return most;
}

double track_peak(const track *t, size_t from, size_t to)
{
    return largest(t, from, to, false);
}

double track_largest_step(const track *t, size_t from, size_t to)
{
    return largest(t, from, to, true);
}

double sine(double seconds, double hz)
{
    return sin(2 * SJ_PI * hz * seconds);
}

double babble(double seconds, double hz)
{
    double phase = 2 * SJ_PI * hz * seconds + hz / 15 * sine(seconds, 3), sum = 0;
    for (int harmonic = 1; harmonic <= 8; harmonic++)
        sum += sin(harmonic * phase) / harmonic;
    return 0.6 * sum * pow(sine(seconds, 2), 2);
}

double noise(double seconds, double seed)
{
    uint64_t state = (uint64_t)llround(seconds * 1e6 + seed * 1e12);
    return (double)sj_random_up_to(&state, 20000) / 10000 - 1;
}

booth booth_open(sj_voice_audio_config config)
{
    uint32_t rate = config.sample_rate ? config.sample_rate : BOOTH_RATE;
    booth b = {.rate = rate, .heard = {{.rate = rate}, {.rate = rate}}};
    config.size = sizeof config;
    config.sample_rate = rate;
    assert_int_equal(sj_voice_audio_create(&config, &b.audio, NULL), SJ_OK);
    return b;
}

void booth_close(booth *b)
{
    sj_voice_audio_destroy(b->audio);
    free(b->heard[LEFT].samples);
    free(b->heard[RIGHT].samples);
}

void booth_set(booth *b, sj_voice_knob knob, float value)
{
    assert_int_equal(sj_voice_audio_set(b->audio, knob, value), SJ_OK);
}

sj_voice_audio_status booth_status(const booth *b)
{
    sj_voice_audio_status status = {.size = sizeof status};
    assert_int_equal(sj_voice_audio_read_status(b->audio, &status), SJ_OK);
    return status;
}

sj_result booth_receive(booth *b, const sj_wire *wire)
{
    uint8_t data[SJ_VOICE_MAX_PACKET_SIZE];
    return sj_voice_audio_receive(b->audio, data, sj_wire_write(wire, data), b->uptime + b->now);
}

void booth_limit(booth *b, sj_wire_limits limits)
{
    sj_wire wire = {.tag = SJ_TAG_LIMITS, .ack = {.limits = limits}};
    assert_int_equal(booth_receive(b, &wire), SJ_OK);
}

void booth_play(booth *b, uint32_t ms)
{
    float samples[2 * BOOTH_MOST_FRAME];
    for (uint32_t part; ms > 0; ms -= part) {
        part = ms < 10 ? ms : 10;
        uint64_t before = b->now * b->rate / SJ_SECOND;
        b->now += part * SJ_MILLISECOND;
        size_t pairs = (size_t)(b->now * b->rate / SJ_SECOND - before);
        assert_int_equal(sj_voice_audio_play(b->audio, samples, pairs), SJ_OK);
        for (size_t i = 0; i < 2 * pairs; i++)
            track_add(&b->heard[i % 2], samples[i]);
    }
}

size_t booth_ms(const booth *b)
{
    return (size_t)(b->now / SJ_MILLISECOND);
}

void booth_capture(booth *b, sound shape, double hz, double peak, uint32_t ms)
{
    float samples[333]; /* no divisor of any frame */
    for (size_t left = (size_t)ms * b->rate / 1000, count; left > 0; left -= count) {
        count = left < COUNT_OF(samples) ? left : COUNT_OF(samples);
        for (size_t i = 0; i < count; i++)
            samples[i] = (float)(peak * shape((double)b->captured++ / b->rate, hz));
        assert_int_equal(sj_voice_audio_capture(b->audio, samples, count), SJ_OK);
    }
}

bool booth_take(booth *b, sj_voice_packet *packet, sj_wire *wire)
{
    if (!sj_voice_audio_take(b->audio, packet)) return false;
    assert_true(sj_wire_read(packet->data, packet->size, wire));
    assert_int_equal(wire->tag, SJ_TAG_AUDIO_UP);
    return true;
}

uint32_t booth_source_count(const booth *b)
{
    sj_voice_source source = {.size = sizeof source};
    uint32_t count = 0;
    while (sj_voice_audio_source(b->audio, count, &source))
        count++;
    return count;
}

sj_voice_source booth_source(const booth *b, uint32_t index)
{
    sj_voice_source source = {.size = sizeof source};
    assert_true(sj_voice_audio_source(b->audio, index, &source));
    return source;
}

void clip_record(clip *c, sound shape, double hz, double peak, uint32_t packet_ms)
{
    OpusEncoder *encoder = opus_encoder_create(BOOTH_RATE, 1, OPUS_APPLICATION_VOIP, NULL);
    assert_non_null(encoder);
    opus_encoder_ctl(encoder, OPUS_SET_BITRATE(32000));
    opus_encoder_ctl(encoder, OPUS_SET_COMPLEXITY(2));
    opus_encoder_ctl(encoder, OPUS_SET_INBAND_FEC(1));
    opus_encoder_ctl(encoder, OPUS_SET_PACKET_LOSS_PERC(10));
    uint32_t count = packet_ms * BOOTH_RATE / 1000;
    /* The first few are recorded again, once the encoder has settled. */
    for (uint32_t frame = 0; frame < CLIP_FRAMES + 10; frame++) {
        float samples[BOOTH_MOST_FRAME];
        for (uint32_t i = 0; i < count; i++)
            samples[i] = (float)(peak * shape((double)(frame * count + i) / BOOTH_RATE, hz));
        opus_int32 size = opus_encode_float(encoder, samples, (int)count,
                                            c->opus[frame % CLIP_FRAMES], sizeof c->opus[0]);
        assert_true(size > 0);
        c->sizes[frame % CLIP_FRAMES] = (uint16_t)size;
    }
    opus_encoder_destroy(encoder);
}

sj_wire clip_frame(const clip *c, uint16_t player, uint32_t frame)
{
    return (sj_wire){.tag = SJ_TAG_NEARBY,
                     .player = player,
                     .audio = {.sequence = (uint16_t)frame,
                               .volume = 1,
                               .size = c->sizes[frame % CLIP_FRAMES],
                               .opus = c->opus[frame % CLIP_FRAMES]}};
}
