/* Who hears whom nearby, how loudly and from where. */
#include "base/random.h"
#include "rig.h"

static sj_wire heard(const rig *r)
{
    return rig_last(r, B, SJ_TAG_NEARBY, A);
}

static void frame_is_passed_on_at_once_with_only_the_flags_a_speaker_may_set(void **state)
{
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 1, 0);
    sj_wire frame = rig_frame(r, A, 0xfffe);
    frame.audio.flags = 0xff;
    assert_ok(rig_receive(r, A, frame));
    assert_int_equal(r->sent_count, 1);
    assert_int_equal(heard(r).audio.flags, 3);
    assert_int_equal(heard(r).audio.sequence, 0xfffe);
    assert_int_equal(heard(r).audio.size, frame.audio.size);
    assert_memory_equal(heard(r).audio.opus, frame.audio.opus, frame.audio.size);
    assert_int_equal(rig_counter(r, SJ_VOICE_COUNTER_NEARBY_FRAMES_SENT), 1);
}

static void pan_follows_the_bearing_from_where_the_listener_faces(void **state)
{
    static const struct {
        float x, y, z, heading, pan;
    } rows[] = {{5, 0, 0, 0, 0.8F},   {5, 0, 0, 180, -0.8F}, {5, 0, 0, 270, 0},
                {5, 0, 0, -90, 0},    {0, 5, 0, 90, 0.8F},   {0, 5, 0, 630, -0.8F},
                {-1, 0, 0, 0, -0.8F}, {3, 4, 0, 0, 0.48F},   {0, 0, 5, 45, 0},
                {0, 0, 0, 123, 0}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rig_put(r, A,
                (sj_voice_position){.x = rows[i].x, .y = rows[i].y, .z = rows[i].z, .heading = 77});
        rig_put(r, B, (sj_voice_position){.heading = rows[i].heading});
        assert_true(rig_hears(r, B, A));
        assert_near(heard(r).audio.pan, rows[i].pan);
    }
}

static void only_the_speaker_s_range_counts_up_to_the_limit(void **state)
{
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 12, 0);
    assert_ok(sj_voice_scene_set_range(r->scene, A, SJ_VOICE_SHOUT, 0));
    assert_ok(sj_voice_scene_set_range(r->scene, B, SJ_VOICE_WHISPER, 0));
    assert_false(rig_hears(r, A, B));
    assert_true(rig_hears(r, B, A));
    assert_near(heard(r).audio.volume, 0.49);

    r->settings.range_limit = 1000;
    rig_apply(r);
    assert_ok(sj_voice_scene_set_range(r->scene, A, SJ_VOICE_WHISPER, 3e38F));
    rig_place(r, B, 0, -500);
    assert_true(rig_hears(r, B, A));
    assert_near(heard(r).audio.volume, 0.25);
}

static void range_and_flags_leave_each_other_alone(void **state)
{
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 30, 0);
    assert_ok(sj_voice_scene_set_flags(r->scene, A, SJ_VOICE_MUTED));
    assert_ok(sj_voice_scene_set_range(r->scene, A, SJ_VOICE_SHOUT, 0));
    assert_false(rig_hears(r, B, A));
    assert_ok(sj_voice_scene_set_flags(r->scene, A, 0));
    assert_true(rig_hears(r, B, A));
}

static void the_dead_and_spectators_are_heard_as_the_settings_say(void **state)
{
    enum {
        GHOST = SJ_VOICE_DEAD | SJ_VOICE_SPECTATOR
    };
    static const struct {
        uint32_t options, speaker, listener;
        bool heard;
    } rows[] = {{0, SJ_VOICE_DEAD, 0, false},
                {0, SJ_VOICE_DEAD, SJ_VOICE_DEAD, false},
                {SJ_VOICE_DEAD_TALK, SJ_VOICE_DEAD, 0, true},
                {SJ_VOICE_DEAD_TALK, SJ_VOICE_DEAD | SJ_VOICE_MUTED, 0, false},
                {SJ_VOICE_DEAD_TALK, GHOST, 0, false},
                {SJ_VOICE_SPECTATORS_HEARD, GHOST, 0, true},
                {0, SJ_VOICE_SPECTATOR, 0, false},
                {0, SJ_VOICE_SPECTATOR, SJ_VOICE_DEAD, false},
                {0, SJ_VOICE_SPECTATOR, SJ_VOICE_SPECTATOR, true},
                {0, GHOST, GHOST, true},
                {0, 0, GHOST, true},
                {0, SJ_VOICE_DEAFENED, 0, true}};
    rig *r = *state;
    rig_place(r, A, 0, 0);
    rig_place(r, B, 3, 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        r->settings.options = rows[i].options;
        rig_apply(r);
        assert_ok(sj_voice_scene_set_flags(r->scene, A, rows[i].speaker));
        assert_ok(sj_voice_scene_set_flags(r->scene, B, rows[i].listener));
        if (rig_hears(r, B, A) != rows[i].heard) fail_msg("row %u", (unsigned)i);
    }
}

static void pair_mute_works_one_way_until_it_is_lifted(void **state)
{
    rig *r = *state;
    for (uint32_t player = A; player <= C; player++)
        rig_place(r, player, 0, 0);
    assert_ok(sj_voice_scene_mute_pair(r->scene, B, A, true));
    assert_false(rig_hears(r, B, A));
    assert_true(rig_hears(r, C, A) && rig_hears(r, A, B) && rig_hears(r, B, C));
    assert_ok(sj_voice_scene_mute_pair(r->scene, B, A, false));
    assert_true(rig_hears(r, B, A));
}

static void player_with_no_position_is_not_at_the_origin(void **state)
{
    rig *r = *state;
    rig_place(r, B, 0, 0);
    rig_talk(r, BIT(A) | BIT(B), 1);
    assert_int_equal(rig_count(r, ANY, SJ_TAG_NEARBY, ANY), 0);
    assert_string_equal(rig_events(r), "start 0, start 1");
}

static void those_in_one_vehicle_are_not_muffled_to_each_other(void **state)
{
    static const struct {
        uint32_t kinds[2], ids[2];
        float apart;
        bool muffled;
    } rows[] = {{{2, 2}, {0, 0}, 2.4F, false}, {{2, 2}, {0, 0}, 2.6F, true},
                {{2, 0}, {0, 0}, 1, true},     {{2, 2}, {7, 7}, 9, false},
                {{2, 2}, {7, 8}, 1, true},     {{0, 2}, {0, 7}, 1, true},
                {{1, 1}, {7, 8}, 1, false}};
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (uint32_t who = A; who <= B; who++)
            rig_put(r, who,
                    (sj_voice_position){.x = (float)who * rows[i].apart,
                                        .vehicle = rows[i].kinds[who],
                                        .vehicle_id = rows[i].ids[who]});
        assert_true(rig_hears(r, B, A));
        assert_int_equal(heard(r).audio.flags, rows[i].muffled ? 6 : 2);
        assert_near(heard(r).audio.volume,
                    powf(1 - rows[i].apart / 18, 2) * (rows[i].muffled ? 0.45F : 1));
    }
}

static void game_s_walls_scale_and_muffle_each_pair_in_range(void **state)
{
    static const struct {
        float wall, volume;
        uint8_t flags;
    } rows[] = {{1, 0.25F, 2}, {0.5F, 0.125F, 6}, {7, 0.25F, 2}, {INFINITY, 0.25F, 2},
                {0, 0, 0},     {0.003F, 0, 0},    {-1, 0, 0},    {NAN, 0, 0}};
    rig *r = *state;
    rig_place(r, C, -9, 0);
    rig_place(r, A, 0, 0);
    rig_place(r, B, 9, 0);
    rig_place(r, D, 19, 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        r->walls[A][B] = rows[i].wall;
        assert_int_equal(rig_hears(r, B, A), rows[i].flags != 0);
        assert_int_equal(r->walls_asked, 2 * (i + 1));
        assert_int_equal(rig_last(r, C, SJ_TAG_NEARBY, A).audio.flags, 2);
        if (!rows[i].flags) continue;
        assert_int_equal(heard(r).audio.flags, rows[i].flags);
        assert_near(heard(r).audio.volume, rows[i].volume);
    }
    assert_true(rig_hears(r, A, B));
}

static float scatter(uint64_t *seed, float centre, float spread)
{
    float offset = spread * ((float)sj_random_up_to(seed, 2000) / 1000 - 1);
    return fminf(fmaxf(centre + offset, -1e9F), 1e9F);
}

/* Returns how many heard. */
static size_t compare_with_every_pair(rig *r, const sj_voice_position *places, uint32_t speaker,
                                      float range)
{
    const sj_voice_position *from = &places[speaker];
    assert_ok(sj_voice_scene_set_range(r->scene, speaker, SJ_VOICE_NORMAL, range));
    assert_false(rig_hears(r, speaker, speaker));
    for (uint32_t id = 0; id < RIG_PLAYERS; id++) {
        const sj_voice_position *to = &places[id];
        float distance = hypotf(hypotf(from->x - to->x, from->y - to->y), from->z - to->z);
        float volume = 1 - distance / range;
        if (fabsf(volume - 0.001F) < 1e-5F) continue;
        assert_int_equal(rig_count(r, id, SJ_TAG_NEARBY, speaker),
                         id != speaker && from->size && to->size && volume > 0.001F &&
                             from->world == to->world && from->interior == to->interior);
    }
    return rig_count(r, ANY, SJ_TAG_NEARBY, speaker);
}

static void grid_finds_the_same_listeners_as_trying_every_pair(void **state)
{
    static const float centres[] = {0, -3000, 65536, -1.7e7F, 1e9F, -1e9F};
    static const float ranges[] = {0.5F, 40, 100000, 3, 700};
    static const uint32_t realms[] = {0, 0, 0, 0, 0, 0, 65536, UINT32_MAX};
    rig *r = *state;
    sj_voice_position places[RIG_PLAYERS] = {0};
    uint64_t seed = 1;
    r->settings.nearest = 0;
    r->settings.falloff = 1;
    for (size_t round = 0; round < COUNT_OF(centres) * COUNT_OF(ranges); round++) {
        float centre = centres[round / COUNT_OF(ranges)], most = ranges[round % COUNT_OF(ranges)];
        size_t listeners = 0;
        r->settings.range_whisper = r->settings.range_normal = r->settings.range_shout = most;
        rig_apply(r);
        for (int step = 0; step < 300; step++) {
            uint32_t id = (uint32_t)sj_random_up_to(&seed, RIG_PLAYERS - 1);
            sj_voice_position *p = &places[id];
            p->size = step % 10 ? sizeof *p : 0;
            p->x = scatter(&seed, centre, 2 * most);
            p->y = scatter(&seed, -centre, 2 * most);
            p->z = scatter(&seed, centre, most / 2);
            p->world = realms[sj_random_up_to(&seed, 7)];
            p->interior = realms[sj_random_up_to(&seed, 7)];
            if (p->size) {
                rig_put(r, id, *p);
            } else {
                assert_ok(sj_voice_scene_remove_player(r->scene, id));
                assert_ok(sj_voice_router_connect(r->router, id));
            }
            id = (uint32_t)sj_random_up_to(&seed, RIG_PLAYERS - 1);
            listeners += compare_with_every_pair(r, places, id, step % 2 ? most : most / 2);
        }
        assert_true(listeners > 30);
    }
}

static void listener_is_sent_the_loudest_so_many(void **state)
{
    static const uint32_t limits[] = {8, 1, 3, 0, 64, 2};
    rig *r = *state;
    r->settings.falloff = 8; /* so that each is clearly louder than the next */
    for (uint32_t id = 0; id <= 10; id++)
        rig_place(r, id, id ? (float)(11 - id) : 0, 0);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        r->settings.nearest = limits[i];
        rig_apply(r);
        rig_talk(r, 0x7fe, 2);
        rig_forget(r);
        rig_talk(r, 0x7fe, 5);
        for (uint32_t id = 1; id <= 10; id++)
            assert_int_equal(rig_count(r, A, SJ_TAG_NEARBY, id),
                             !limits[i] || 11 - id <= limits[i] ? 5 : 0);
    }
}

static void place_is_lost_only_to_a_clearly_louder_voice_or_by_silence(void **state)
{
    rig *r = *state;
    r->settings.nearest = 1;
    rig_apply(r);
    rig_place(r, A, 0, 0);
    rig_place(r, B, 9, 0);
    for (int i = 0; i < 40; i++) {
        rig_place(r, C, i % 2 ? 8.7F : 9.3F, 0);
        rig_talk(r, BIT(B) | BIT(C), 1);
    }
    assert_int_equal(rig_count(r, A, SJ_TAG_NEARBY, B), 40);
    assert_int_equal(rig_count(r, A, SJ_TAG_NEARBY, C), 0);
    rig_place(r, C, 6, 0);
    assert_true(rig_hears(r, A, C));
    rig_wait(r, 360);
    assert_false(rig_hears(r, A, B));
    rig_wait(r, 220);
    assert_true(rig_hears(r, A, B));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(frame_is_passed_on_at_once_with_only_the_flags_a_speaker_may_set),
        RIG_TEST(pan_follows_the_bearing_from_where_the_listener_faces),
        RIG_TEST(only_the_speaker_s_range_counts_up_to_the_limit),
        RIG_TEST(range_and_flags_leave_each_other_alone),
        RIG_TEST(the_dead_and_spectators_are_heard_as_the_settings_say),
        RIG_TEST(pair_mute_works_one_way_until_it_is_lifted),
        RIG_TEST(player_with_no_position_is_not_at_the_origin),
        RIG_TEST(those_in_one_vehicle_are_not_muffled_to_each_other),
        RIG_TEST(game_s_walls_scale_and_muffle_each_pair_in_range),
        RIG_TEST(grid_finds_the_same_listeners_as_trying_every_pair),
        RIG_TEST(listener_is_sent_the_loudest_so_many),
        RIG_TEST(place_is_lost_only_to_a_clearly_louder_voice_or_by_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
