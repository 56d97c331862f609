#include "rig.h"

#include <opus.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void record(void *context, uint32_t player, const sj_voice_packet *packet)
{
    rig *r = context;
    delivery d = {.to = player, .at = r->now};
    assert_true(sj_wire_read(packet->data, packet->size, &d.wire));
    if (d.wire.tag == SJ_TAG_NEARBY || d.wire.tag == SJ_TAG_BUS) {
        assert_true(sj_opus_samples(d.wire.audio.opus, d.wire.audio.size) > 0);
        assert_between(d.wire.audio.volume, 0.001, 1);
        assert_between(d.wire.audio.pan, -1, 1);
        d.opus = must_allocate(d.wire.audio.size);
        d.wire.audio.opus = memcpy(d.opus, d.wire.audio.opus, d.wire.audio.size);
    }
    r->sent = must_grow(r->sent, r->sent_count, sizeof d);
    r->sent[r->sent_count++] = d;
    if (r->in_callback) r->in_callback(r);
}

static void keep_line(void *context, sj_log_level level, const char *line)
{
    rig *r = context;
    (void)level;
    snprintf(r->line, sizeof r->line, "%s", line);
    if (r->in_callback) r->in_callback(r);
}

static float through_walls(void *context, uint32_t speaker, uint32_t listener)
{
    rig *r = context;
    assert_true(speaker < RIG_PLAYERS && listener < RIG_PLAYERS);
    r->walls_asked++;
    if (r->in_callback) r->in_callback(r);
    return r->walls[speaker][listener];
}

sj_voice_router_config rig_config(rig *r)
{
    memset(r, 0, sizeof *r);
    /* Just before milliseconds overflow 32 bits. */
    r->now = UINT32_MAX * SJ_MILLISECOND - SJ_SECOND / 2;
    heap_init(&r->heap);
    assert_ok(sj_voice_settings_init(&r->settings, sizeof r->settings));
    for (size_t i = 0; i < (size_t)RIG_PLAYERS * RIG_PLAYERS; i++)
        r->walls[i / RIG_PLAYERS][i % RIG_PLAYERS] = 1;
    return (sj_voice_router_config){.size = sizeof(sj_voice_router_config),
                                    .max_players = RIG_PLAYERS,
                                    .allocator = &r->heap.allocator,
                                    .context = r,
                                    .log = keep_line,
                                    .occlusion = through_walls,
                                    .send = record};
}

static void rig_open(rig *r)
{
    sj_voice_router_config config = rig_config(r);
    assert_ok(sj_voice_router_create(&config, &r->router, NULL));
    r->scene = sj_voice_router_scene(r->router);
    assert_ok(sj_voice_router_update(r->router, r->now));
    for (uint32_t player = 0; player < RIG_PLAYERS; player++)
        assert_ok(sj_voice_router_connect(r->router, player));
    rig_forget(r);
}

void rig_close(rig *r)
{
    sj_voice_router_destroy(r->router);
    r->router = NULL;
    rig_forget(r);
    free(r->heard.samples);
    r->heard = (track){0};
    assert_int_equal(r->heap.live_bytes, 0);
}

int rig_setup(void **state)
{
    *state = must_allocate(sizeof(rig));
    rig_open(*state);
    return 0;
}

int rig_teardown(void **state)
{
    rig_close(*state);
    free(*state);
    return 0;
}

void rig_reset(rig *r)
{
    rig_close(r);
    rig_open(r);
}

void rig_apply(rig *r)
{
    assert_ok(sj_voice_router_configure(r->router, &r->settings, NULL));
}

void rig_option(rig *r, uint32_t option, bool on)
{
    r->settings.options = on ? r->settings.options | option : r->settings.options & ~option;
    rig_apply(r);
}

void rig_put(rig *r, uint32_t player, sj_voice_position position)
{
    position.size = sizeof position;
    assert_ok(sj_voice_scene_set_position(r->scene, player, &position));
}

void rig_place(rig *r, uint32_t player, float x, float y)
{
    rig_put(r, player, (sj_voice_position){.x = x, .y = y});
}

void rig_channel(rig *r, uint32_t channel, sj_voice_filter filter, uint32_t priority,
                 uint64_t members)
{
    assert_ok(sj_voice_scene_set_channel(r->scene, channel, filter, priority));
    for (uint32_t player = 0; player < RIG_PLAYERS; player++)
        if (members & BIT(player)) assert_ok(sj_voice_scene_join(r->scene, player, channel));
}

void rig_key(rig *r, uint64_t players, uint32_t channel, bool on)
{
    for (uint32_t player = 0; player < RIG_PLAYERS; player++)
        if (players & BIT(player))
            assert_ok(sj_voice_scene_transmit(r->scene, player, channel, on));
}

sj_result rig_receive(rig *r, uint32_t player, sj_wire frame)
{
    uint8_t data[2 * SJ_VOICE_MAX_PACKET_SIZE];
    return sj_voice_router_receive(r->router, player, data, sj_wire_write(&frame, data), r->now);
}

sj_wire rig_frame(const rig *r, uint32_t player, uint32_t frame)
{
    static const uint8_t silence[] = {0xf8, 0xff, 0xfe};
    sj_wire wire = {.audio = {.sequence = (uint16_t)frame, .size = 3, .opus = silence}};
    if (r->voices[player]) wire = clip_frame(r->voices[player], 0, frame);
    wire.tag = SJ_TAG_AUDIO_UP;
    wire.audio.flags = SJ_AUDIO_KEY_HELD;
    return wire;
}

void rig_say(rig *r, uint32_t player)
{
    assert_ok(rig_receive(r, player, rig_frame(r, player, r->said[player]++)));
}

void rig_talk(rig *r, uint64_t players, uint32_t frames)
{
    for (; frames > 0; frames--) {
        for (uint32_t player = 0; player < RIG_PLAYERS && players >> player; player++)
            if (players & BIT(player)) rig_say(r, player);
        assert_ok(sj_voice_router_update(r->router, r->now));
        r->now += SJ_VOICE_FRAME_NS;
    }
}

void rig_wait(rig *r, uint32_t ms)
{
    rig_talk(r, 0, ms / 20);
}

void rig_speak(rig *r, uint64_t players, uint32_t frames)
{
    rig_talk(r, players, frames);
    rig_wait(r, 200);
}

static bool matches(const delivery *d, uint32_t to, sj_tag tag, uint32_t from)
{
    return (to == ANY || d->to == to) && d->wire.tag == tag &&
           (from == ANY || from == (tag == SJ_TAG_BUS ? d->wire.channel : d->wire.player));
}

size_t rig_count(const rig *r, uint32_t to, sj_tag tag, uint32_t from)
{
    size_t count = 0;
    for (size_t i = 0; i < r->sent_count; i++)
        count += matches(&r->sent[i], to, tag, from);
    return count;
}

delivery rig_nth(const rig *r, uint32_t to, sj_tag tag, uint32_t from, size_t n)
{
    for (size_t i = 0; i < r->sent_count; i++)
        if (matches(&r->sent[i], to, tag, from) && n-- == 0) return r->sent[i];
    fail_msg("player %u was not sent that packet of tag %#x", (unsigned)to, (unsigned)tag);
    abort();
}

sj_wire rig_last(const rig *r, uint32_t to, sj_tag tag, uint32_t from)
{
    return rig_nth(r, to, tag, from, rig_count(r, to, tag, from) - 1).wire;
}

const track *rig_listen(rig *r, uint32_t to, sj_tag tag, uint32_t from)
{
    OpusDecoder *decoder = opus_decoder_create(BOOTH_RATE, 1, NULL);
    r->heard.rate = BOOTH_RATE;
    r->heard.count = 0;
    for (size_t n = 0, count = rig_count(r, to, tag, from); n < count; n++) {
        float samples[BOOTH_RATE / 50];
        sj_wire wire = rig_nth(r, to, tag, from, n).wire;
        assert_int_equal(opus_decode_float(decoder, wire.audio.opus, wire.audio.size, samples,
                                           COUNT_OF(samples), 0),
                         COUNT_OF(samples));
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            track_add(&r->heard, samples[i]);
    }
    opus_decoder_destroy(decoder);
    return &r->heard;
}

void rig_forget(rig *r)
{
    for (size_t i = 0; i < r->sent_count; i++)
        free(r->sent[i].opus);
    free(r->sent);
    r->sent = NULL;
    r->sent_count = 0;
}

bool rig_hears(rig *r, uint32_t listener, uint32_t speaker)
{
    rig_forget(r);
    rig_talk(r, BIT(speaker), 1);
    return rig_count(r, listener, SJ_TAG_NEARBY, speaker) == 1;
}

uint64_t rig_counter(const rig *r, sj_voice_counter counter)
{
    return sj_voice_router_counter(r->router, counter);
}

const char *rig_events(rig *r)
{
    static const char *const names[] = {"?", "start", "stop", "down", "up"};
    size_t at = 0;
    r->story[0] = '\0';
    for (const sj_voice_event *e; (e = sj_voice_router_poll(r->router));) {
        assert_true((size_t)e->kind < COUNT_OF(names) && at + 40 < sizeof r->story);
        at += (size_t)snprintf(r->story + at, 24, "%s%s %u", at ? ", " : "", names[e->kind],
                               (unsigned)e->player);
        if (e->channel != SJ_VOICE_NONE)
            at += (size_t)snprintf(r->story + at, 16, "@%u", (unsigned)e->channel);
    }
    return r->story;
}
