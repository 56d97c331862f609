/* Memory that runs out, steady traffic, and random use. */
#include "base/random.h"
#include "rig.h"

#include <string.h>

/* The call may run out of memory once, and then must work when it is tried again. */
#define persist(call)                                                                              \
    do {                                                                                           \
        sj_result first_ = (call);                                                                 \
        assert_ok(first_ == SJ_ERR_MEMORY ? (call) : first_);                                      \
    } while (0)

/* A is on the radio and B on the phone to C, whose speakerphone D stands beside. */
static void stage(rig *r)
{
    for (uint32_t id = A; id <= D; id++)
        persist(sj_voice_router_connect(r->router, id));
    persist(sj_voice_scene_set_channel(r->scene, RADIO, SJ_VOICE_RADIO, 0));
    persist(sj_voice_scene_set_channel(r->scene, 1000, SJ_VOICE_PHONE, 0));
    for (uint32_t id = A; id <= C; id++) {
        persist(sj_voice_scene_join(r->scene, id, id == B ? 1000 : RADIO));
        rig_key(r, BIT(id), SJ_VOICE_ALL_CHANNELS, true);
    }
    persist(sj_voice_scene_join(r->scene, C, 1000));
    persist(sj_voice_scene_mute_pair(r->scene, D, A, true));
    assert_ok(sj_voice_scene_set_speakerphone(r->scene, C, true));
    rig_place(r, C, 0, 0);
    rig_place(r, D, 1, 0);
}

static void each_allocation_may_fail_and_voice_then_recovers(void **state)
{
    rig *r = *state;
    size_t fail_at = 0;
    do {
        rig_close(r);
        sj_voice_router_config config = rig_config(r);
        r->heap.fail_at = ++fail_at;
        persist(sj_voice_router_create(&config, &r->router, NULL));
        r->scene = sj_voice_router_scene(r->router);
        stage(r);
        size_t failures = r->heap.failures;
        rig_speak(r, BIT(A) | BIT(B), 2);
        assert_int_equal(rig_counter(r, SJ_VOICE_DROP_NO_MEMORY), r->heap.failures - failures);
        r->heap.fail_at = 0;
        rig_forget(r);
        rig_speak(r, BIT(A) | BIT(B), 1);
        assert_int_equal(rig_count(r, C, SJ_TAG_BUS, ANY), 2);
        assert_int_equal(rig_count(r, D, SJ_TAG_NEARBY, ANY), 1);
    } while (r->heap.failures);
    assert_true(fail_at > 20);
}

static void steady_traffic_allocates_nothing_and_idle_codecs_are_freed(void **state)
{
    rig *r = *state;
    size_t requests = 0;
    stage(r);
    rig_wait(r, 12000);
    size_t idle = r->heap.live_bytes;
    for (uint32_t round = 0; round < 10; round++) {
        if (round == 2) requests = r->heap.requests;
        rig_key(r, BIT(A), RADIO, true);
        rig_talk(r, BIT(A) | BIT(B) | BIT(C) | BIT(D), 3);
        rig_place(r, A, (float)(100 * round + 100), 0);
        rig_key(r, BIT(A), RADIO, false);
        rig_talk(r, BIT(B), 2);
        rig_wait(r, 2000);
    }
    assert_int_equal(r->heap.requests, requests);
    assert_true(r->heap.live_bytes > idle);
    rig_wait(r, 12000);
    assert_int_equal(r->heap.live_bytes, idle);
}

#define CAST 12
#define CHANNELS 3

/* What the calls so far should have made true. */
typedef struct model {
    uint64_t seed;
    bool connected[CAST], talking[CAST], member[CAST][CHANNELS], keyed[CAST][CHANNELS];
    uint32_t flags[CAST];
} model;

static uint32_t pick(model *m, uint32_t count)
{
    return (uint32_t)sj_random_up_to(&m->seed, count - 1);
}

static void change_something(rig *r, model *m)
{
    sj_voice_scene *s = r->scene;
    uint32_t id = pick(m, CAST), channel = pick(m, CHANNELS), n = pick(m, 1024);
    switch (pick(m, 20)) {
    case 0:
        assert_ok(sj_voice_scene_remove_player(s, id));
        memset(m->member[id], 0, sizeof m->member[id]);
        m->connected[id] = false;
        m->flags[id] = 0;
        break;
    case 1:
    case 2:
    case 3: m->connected[id] |= sj_voice_router_connect(r->router, id) == SJ_OK; break;
    case 4: assert_ok(sj_voice_scene_set_flags(s, id, m->flags[id] = n % 3 ? 0 : n % 16)); break;
    case 5: rig_place(r, id, (float)(n % 32), (float)(n >> 5)); break;
    case 6:
        sj_voice_scene_set_channel(s, channel, (sj_voice_filter)(n % 5 ? 1 + n % 2 : 0), n % 3);
        break;
    case 7:
        if (n % 8 || sj_voice_scene_remove_channel(s, channel) != SJ_OK) break;
        for (id = 0; id < CAST; id++)
            m->member[id][channel] = false;
        break;
    case 8:
    case 9:
    case 10: m->member[id][channel] |= sj_voice_scene_join(s, id, channel) == SJ_OK; break;
    case 11: m->member[id][channel] &= sj_voice_scene_leave(s, id, channel) != SJ_OK; break;
    case 12: sj_voice_scene_mute_pair(s, id, n % CAST, n & 512); break;
    case 13:
        assert_ok(sj_voice_scene_set_policy(s, id, (sj_voice_policy)(n % 3), (float)n / 1023));
        break;
    case 14: assert_ok(sj_voice_scene_set_speakerphone(s, id, n & 1)); break;
    case 15:
        r->settings.options = n;
        r->settings.nearest = n % 5;
        r->settings.range_shout = (float)(1 + n);
        rig_apply(r);
        break;
    case 16: r->heap.exhausted = n % 8 == 0; break;
    case 17: r->now += n % 16 ? n * UINT64_C(20000) : n * 16 * SJ_MILLISECOND; break;
    case 18: rig_key(r, BIT(id), SJ_VOICE_ALL_CHANNELS, n % 4); break;
    default:
        assert_result(sj_voice_scene_transmit(s, id, channel, n % 4),
                      m->member[id][channel] ? SJ_OK : SJ_ERR_GONE);
    }
}

static void say_something(rig *r, model *m)
{
    uint32_t id = pick(m, CAST);
    uint8_t junk[40];
    sj_wire frame = rig_frame(r, id, pick(m, 8) ? r->said[id]++ : r->said[id] + pick(m, 9) - 4);
    if (pick(m, 3) == 0) {
        for (size_t i = 0; i < sizeof junk; i++)
            junk[i] = (uint8_t)pick(m, 256);
        frame.audio.opus = junk;
        frame.audio.size = (uint16_t)pick(m, sizeof junk);
    }
    assert_result(rig_receive(r, id, frame), m->connected[id] ? SJ_OK : SJ_ERR_GONE);
}

static void check_against(rig *r, model *m)
{
    for (size_t i = 0; i < r->sent_count; i++) {
        const delivery *d = &r->sent[i];
        assert_true(m->connected[d->to]);
        if (d->wire.tag == SJ_TAG_BUS)
            assert_true(m->member[d->to][d->wire.channel]);
        else if (d->wire.tag == SJ_TAG_NEARBY)
            assert_int_not_equal(d->wire.player & ~SJ_VOICE_SPEAKERPHONE_ID, d->to);
        else
            continue;
        assert_false(m->flags[d->to] & SJ_VOICE_DEAFENED);
    }
    rig_forget(r);
    for (const sj_voice_event *e; (e = sj_voice_router_poll(r->router));) {
        bool *was =
            e->channel == SJ_VOICE_NONE ? &m->talking[e->player] : &m->keyed[e->player][e->channel];
        assert_int_equal(*was, e->kind == SJ_VOICE_EVENT_STOPPED_TALKING ||
                                   e->kind == SJ_VOICE_EVENT_KEY_UP);
        *was = !*was;
    }
    for (uint32_t n = 0; n < CAST * CHANNELS; n++) {
        uint32_t id = n % CAST, channel = n / CAST;
        assert_int_equal(sj_voice_scene_is_member(r->scene, id, channel), m->member[id][channel]);
        assert_true(m->member[id][channel] || !m->keyed[id][channel]);
        assert_true(m->connected[id] || !m->talking[id]);
    }
}

static void random_use_sends_sound_only_where_it_belongs_and_pairs_its_events(void **state)
{
    rig *r = *state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        model m = {.seed = seed};
        rig_reset(r);
        for (uint32_t id = 0; id < RIG_PLAYERS; id++)
            assert_ok(sj_voice_scene_remove_player(r->scene, id));
        for (int step = 0; step < 2500; step++) {
            uint32_t what = pick(&m, 10);
            if (what < 6)
                change_something(r, &m);
            else if (what < 9)
                say_something(r, &m);
            else
                rig_wait(r, 20);
            check_against(r, &m);
        }
        assert_true(rig_counter(r, SJ_VOICE_COUNTER_NEARBY_FRAMES_SENT) > 100);
        assert_true(rig_counter(r, SJ_VOICE_COUNTER_CHANNEL_FRAMES_SENT) > 100);
    }
}

static void channel_mixes_eight_voices_and_counts_the_rest(void **state)
{
    rig *r = *state;
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, UINT64_MAX);
    rig_key(r, UINT64_MAX, PHONE, true);
    rig_speak(r, UINT64_MAX, 2);
    assert_int_equal(rig_counter(r, SJ_VOICE_DROP_UNMIXED), 2 * (RIG_PLAYERS - 8));
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_ENCODES), 2 * 9);
    assert_int_equal(rig_count(r, ANY, SJ_TAG_BUS, PHONE), 2 * RIG_PLAYERS);
}

static void crowd_that_hears_every_subset_nearby_costs_a_bounded_number_of_encodes(void **state)
{
    rig *r = *state;
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, UINT64_MAX);
    rig_key(r, 0x3f, PHONE, true);
    for (uint32_t id = 0; id < RIG_PLAYERS; id++) {
        rig_place(r, id, 0, 0);
        for (uint32_t speaker = 0; speaker < 6; speaker++)
            r->walls[speaker][id] = (float)(id >> speaker & 1);
    }
    rig_speak(r, 0x3f, 1);
    assert_in_range(rig_counter(r, SJ_VOICE_COUNTER_ENCODES), 8, 24);
    for (uint32_t id = 0; id < RIG_PLAYERS - 1; id++)
        assert_int_equal(rig_count(r, id, SJ_TAG_BUS, PHONE), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_allocation_may_fail_and_voice_then_recovers),
        RIG_TEST(steady_traffic_allocates_nothing_and_idle_codecs_are_freed),
        RIG_TEST(random_use_sends_sound_only_where_it_belongs_and_pairs_its_events),
        RIG_TEST(channel_mixes_eight_voices_and_counts_the_rest),
        RIG_TEST(crowd_that_hears_every_subset_nearby_costs_a_bounded_number_of_encodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
