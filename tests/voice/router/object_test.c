/* The router as an object: its config, its settings, its scene's records, and misuse. */
#include "rig.h"

#include <string.h>

static void assert_names(const char *text, const char *cause)
{
    if (!strstr(text, cause)) fail_msg("\"%s\" does not say \"%s\"", text, cause);
}

static void bad_config_is_refused_by_name(void **state)
{
    const sj_allocator empty = {.size = sizeof empty};
    const sj_voice_settings zeros = {.size = sizeof zeros};
    const uint32_t size = sizeof(sj_voice_router_config);
    const struct {
        sj_voice_router_config config;
        const char *cause;
    } rows[] = {{{.size = 0}, "size"},
                {{.size = size, .max_players = 32768}, "max_players"},
                {{.size = size, .allocator = &empty}, "allocator"},
                {{.size = size, .settings = &zeros}, "range_whisper"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        sj_voice_router *router = ((rig *)*state)->router;
        sj_error error;
        assert_result(sj_voice_router_create(&rows[i].config, &router, &error), SJ_ERR_CONFIG);
        assert_null(router);
        assert_names(error.message, rows[i].cause);
    }
}

static void ids_run_to_a_thousand_by_default_and_to_32767_at_most(void **state)
{
    sj_voice_router_config most = {.size = sizeof most, .max_players = 32767};
    (void)state;
    for (int large = 0; large <= 1; large++) {
        sj_voice_router *router;
        uint32_t limit = large ? 32767 : 1000;
        assert_ok(sj_voice_router_create(large ? &most : NULL, &router, NULL));
        assert_ok(sj_voice_router_connect(router, limit - 1));
        assert_result(sj_voice_router_connect(router, limit), SJ_ERR_ARGUMENT);
        sj_voice_router_destroy(router);
    }
}

static void each_setting_is_taken_to_its_bounds_and_named_beyond_them(void **state)
{
    /* clang-format off */
#define REAL(name, low, high) {#name, offsetof(sj_voice_settings, name), false, low, high}
#define WHOLE(name, low, high) {#name, offsetof(sj_voice_settings, name), true, low, high}
    static const struct { const char *name; size_t offset; bool whole; float low, high; } rows[] = {
        WHOLE(options, 0, 1023), REAL(range_whisper, 0.5F, 1e5F), REAL(range_normal, 0.5F, 1e5F),
        REAL(range_shout, 0.5F, 1e5F), REAL(range_limit, 0, 1e5F), REAL(falloff, 0.2F, 8),
        REAL(pan_strength, 0, 1), REAL(vehicle_gain, 0, 1), REAL(same_vehicle_distance, 0, 1e5F),
        WHOLE(nearest, 0, 64), WHOLE(max_streams, 1, 32), WHOLE(bitrate, 6000, 64000),
        WHOLE(max_frame_size, 40, 1276), WHOLE(talk_timeout_ms, 100, 10000),
        REAL(radio_low_hz, 20, 8000), REAL(radio_high_hz, 100, 20000), REAL(radio_static, 0, 1),
        REAL(limiter_ceiling, 0.1F, 1), WHOLE(policy, 0, 2), REAL(duck_level, 0, 1)};
    /* clang-format on */
    rig *r = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        float step = rows[i].whole ? 1 : 0.01F;
        const float values[] = {rows[i].low, rows[i].high, rows[i].low - step, rows[i].high + step,
                                rows[i].whole ? -1 : NAN};
        for (size_t n = 0; n < COUNT_OF(values); n++) {
            sj_voice_settings settings = r->settings;
            sj_error error;
            char *member = (char *)&settings + rows[i].offset;
            memcpy(member, &values[n], 4);
            if (rows[i].whole) memcpy(member, &(int32_t){(int32_t)values[n]}, 4);
            assert_result(sj_voice_router_configure(r->router, &settings, &error),
                          n < 2 ? SJ_OK : SJ_ERR_CONFIG);
            if (n >= 2) assert_names(error.message, rows[i].name);
        }
    }
}

static void refused_settings_change_nothing_and_newer_ones_must_be_zero(void **state)
{
    rig *r = *state;
    struct {
        sj_voice_settings known;
        uint32_t newer;
    } s = {.newer = 7};
    assert_result(sj_voice_settings_init(&s.known, 8), SJ_ERR_ARGUMENT);
    assert_ok(sj_voice_settings_init(&s.known, sizeof s));
    assert_ok(sj_voice_router_configure(r->router, &s.known, NULL));
    s.known.range_normal = 1;
    s.newer = 1;
    assert_result(sj_voice_router_configure(r->router, &s.known, NULL), SJ_ERR_UNSUPPORTED);
    s.newer = 0;
    s.known.duck_level = 2;
    assert_result(sj_voice_router_configure(r->router, &s.known, NULL), SJ_ERR_CONFIG);
    rig_place(r, A, 0, 0);
    rig_place(r, B, 9, 0);
    assert_true(rig_hears(r, B, A));
}

static void assert_refused(rig *r, sj_result result, const char *cause)
{
    assert_result(result, SJ_ERR_ARGUMENT);
    assert_names(r->line, cause);
    r->line[0] = '\0';
    rig_wait(r, 2000); /* The log is rate-limited. */
}

static void bad_value_is_refused_logged_and_changes_nothing(void **state)
{
    const uint32_t size = sizeof(sj_voice_position);
    const struct {
        sj_voice_position position;
        const char *cause;
    } rows[] = {{{.size = 4}, "size"},
                {{.size = size, .x = NAN}, "coordinate"},
                {{.size = size, .y = -INFINITY}, "coordinate"},
                {{.size = size, .z = 1.01e9F}, "coordinate"},
                {{.size = size, .heading = NAN}, "heading"},
                {{.size = size, .flags = 4}, "flags"},
                {{.size = size, .vehicle = 3}, "vehicle"}};
    rig *r = *state;
    sj_voice_scene *s = r->scene;
    rig_place(r, A, 9, 0);
    rig_place(r, B, 0, 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_refused(r, sj_voice_scene_set_position(s, A, &rows[i].position), rows[i].cause);
        /* The one exception: a position that makes no sense is no position. */
        assert_int_equal(rig_hears(r, A, B), i == 0);
        rig_place(r, A, 9, 0);
    }
    assert_refused(r, sj_voice_scene_set_flags(s, A, 17), "flags");
    assert_refused(r, sj_voice_scene_set_range(s, A, (sj_voice_range)3, 1), "range");
    assert_refused(r, sj_voice_scene_set_range(s, A, SJ_VOICE_WHISPER, NAN), "distance");
    assert_refused(r, sj_voice_scene_set_policy(s, A, (sj_voice_policy)3, 0), "policy");
    assert_refused(r, sj_voice_scene_set_policy(s, A, SJ_VOICE_DUCK, 1.01F), "duck");
    assert_refused(r, sj_voice_scene_set_policy(s, A, SJ_VOICE_DUCK, NAN), "duck");
    assert_refused(r, sj_voice_scene_mute_pair(s, B, RIG_PLAYERS, true), "player id");
    assert_refused(r, sj_voice_scene_set_channel(s, SJ_VOICE_NONE, SJ_VOICE_RADIO, 0),
                   "channel id");
    assert_refused(r, sj_voice_scene_set_channel(s, RADIO, (sj_voice_filter)3, 0), "filter");
    assert_refused(r, sj_voice_scene_set_channel(s, RADIO, SJ_VOICE_RADIO, 256), "priority");
    assert_false(sj_voice_scene_has_channel(s, RADIO));
    assert_true(rig_hears(r, B, A));
    assert_near(rig_last(r, B, SJ_TAG_NEARBY, A).audio.volume, 0.25);
}

static void assert_player_calls_fail(sj_voice_router *router, uint32_t player, sj_result want)
{
    sj_voice_scene *s = sj_voice_router_scene(router);
    sj_voice_position position = {.size = sizeof position};
    assert_result(sj_voice_scene_set_position(s, player, &position), want);
    assert_result(sj_voice_scene_set_flags(s, player, 0), want);
    assert_result(sj_voice_scene_set_range(s, player, SJ_VOICE_SHOUT, 0), want);
    assert_result(sj_voice_scene_set_name(s, player, "x"), want);
    assert_result(sj_voice_scene_mute_pair(s, player, A, true), want);
    assert_result(sj_voice_scene_set_policy(s, player, SJ_VOICE_MIX, 0), want);
    assert_result(sj_voice_scene_set_speakerphone(s, player, true), want);
    assert_result(sj_voice_scene_join(s, player, RADIO), want);
    assert_result(sj_voice_scene_leave(s, player, RADIO), want);
    assert_result(sj_voice_scene_transmit(s, player, RADIO, true), want);
    assert_result(sj_voice_scene_transmit(s, player, SJ_VOICE_ALL_CHANNELS, true), want);
    assert_result(sj_voice_scene_remove_player(s, player), want);
    assert_result(sj_voice_router_connect(router, player), want);
    assert_result(sj_voice_router_receive(router, player, "x", 1, 0), want);
}

static void assert_all_calls_fail(sj_voice_router *router, sj_result want)
{
    assert_player_calls_fail(router, B, want);
    assert_result(sj_voice_scene_set_channel(sj_voice_router_scene(router), 5, SJ_VOICE_RADIO, 0),
                  want);
    assert_result(sj_voice_scene_remove_channel(sj_voice_router_scene(router), RADIO), want);
    assert_result(sj_voice_router_configure(router, NULL, NULL), want);
    assert_result(sj_voice_router_update(router, 0), want);
    assert_null(sj_voice_router_poll(router));
    sj_voice_router_destroy(router);
}

static void null_pointers_and_ids_out_of_range_are_results(void **state)
{
    rig *r = *state;
    assert_all_calls_fail(NULL, SJ_ERR_ARGUMENT);
    assert_player_calls_fail(r->router, RIG_PLAYERS, SJ_ERR_ARGUMENT);
    assert_result(sj_voice_router_create(NULL, NULL, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_voice_scene_set_position(r->scene, A, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_voice_scene_set_name(r->scene, A, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_voice_router_receive(r->router, A, NULL, 1, 0), SJ_ERR_ARGUMENT);
    assert_false(sj_voice_router_handle(r->router, &(sj_event){.kind = SJ_EVENT_MESSAGE}, 0));
    assert_false(sj_voice_scene_has_channel(NULL, 0) ||
                 sj_voice_scene_has_channel(r->scene, UINT32_MAX));
    assert_false(sj_voice_scene_is_member(NULL, 0, 0) ||
                 sj_voice_scene_is_member(r->scene, RIG_PLAYERS, 0));
    assert_int_equal(sj_voice_router_counter(NULL, SJ_VOICE_COUNTER_ENCODES), 0);
    assert_int_equal(rig_counter(r, (sj_voice_counter)(SJ_VOICE_REFUSED_TOO_FAST + 1)), 0);
    assert_null(sj_voice_counter_name((sj_voice_counter)(SJ_VOICE_REFUSED_TOO_FAST + 1)));
    assert_string_equal(sj_voice_counter_name(SJ_VOICE_COUNTER_FRAMES_ACCEPTED), "frames_accepted");
}

static void meddle(rig *r)
{
    assert_all_calls_fail(r->router, SJ_ERR_STATE);
    assert_true(sj_voice_scene_is_member(r->scene, A, RADIO));
}

static void callbacks_may_ask_but_change_nothing(void **state)
{
    rig *r = *state;
    rig_channel(r, RADIO, SJ_VOICE_RADIO, 0, BIT(A) | BIT(C));
    rig_place(r, A, 0, 0);
    rig_place(r, B, 0, 0);
    r->in_callback = meddle;
    rig_key(r, BIT(A), RADIO, true);
    rig_speak(r, BIT(A), 2);
    assert_refused(r, sj_voice_scene_set_flags(r->scene, A, 99), "flags");
    assert_int_equal(r->walls_asked, 2);
    assert_int_equal(rig_count(r, B, SJ_TAG_NEARBY, A), 2);
    assert_int_equal(rig_count(r, C, SJ_TAG_BUS, RADIO), 3);
    assert_string_equal(rig_events(r), "down 0@1, start 0, stop 0");
}

static void channel_keeps_its_members_until_it_is_removed(void **state)
{
    rig *r = *state;
    uint32_t ids[3] = {ANY, ANY, ANY};
    rig_channel(r, 0, SJ_VOICE_SILENT, 0, BIT(B) | BIT(C) | BIT(D));
    rig_channel(r, 65534, SJ_VOICE_RADIO, 0, BIT(A));
    rig_channel(r, 0, SJ_VOICE_RADIO, 255, BIT(B));
    assert_ok(sj_voice_scene_leave(r->scene, A, 0));
    assert_result(sj_voice_scene_transmit(r->scene, A, 0, true), SJ_ERR_GONE);
    assert_int_equal(sj_voice_scene_members(r->scene, 0, NULL, 0), 3);
    assert_int_equal(sj_voice_scene_members(r->scene, 0, ids, 2), 3);
    assert_int_equal(ids[2], ANY);
    assert_ok(sj_voice_scene_leave(r->scene, C, 0));
    assert_int_equal(sj_voice_scene_members(r->scene, 0, ids, 3), 2);
    assert_int_equal(BIT(ids[0]) | BIT(ids[1]), BIT(B) | BIT(D));

    assert_ok(sj_voice_scene_remove_channel(r->scene, 0));
    assert_result(sj_voice_scene_remove_channel(r->scene, 0), SJ_ERR_GONE);
    assert_result(sj_voice_scene_join(r->scene, B, 0), SJ_ERR_GONE);
    assert_result(sj_voice_scene_leave(r->scene, B, 0), SJ_ERR_GONE);
    rig_channel(r, 0, SJ_VOICE_RADIO, 0, 0);
    assert_int_equal(sj_voice_scene_members(r->scene, 0, ids, 3), 0);
    assert_true(sj_voice_scene_is_member(r->scene, A, 65534));
}

static void time_may_start_at_zero_run_back_or_reach_its_end(void **state)
{
    static const uint64_t times[] = {0, SJ_SECOND, SJ_SECOND / 2, SJ_NEVER, 0};
    rig *r = *state;
    rig_close(r);
    sj_voice_router_config config = rig_config(r);
    assert_ok(sj_voice_router_create(&config, &r->router, NULL));
    r->scene = sj_voice_router_scene(r->router);
    for (uint32_t id = A; id <= C; id++)
        assert_ok(sj_voice_router_connect(r->router, id));
    rig_place(r, A, 0, 0);
    rig_place(r, C, 0, 0);
    rig_channel(r, PHONE, SJ_VOICE_PHONE, 0, BIT(A) | BIT(B));
    rig_key(r, BIT(A), PHONE, true);
    r->now = 0;
    rig_speak(r, BIT(A), 3);
    assert_int_equal(rig_count(r, B, SJ_TAG_BUS, PHONE), 3);
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        r->now = times[i];
        assert_true(rig_hears(r, C, A));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(bad_config_is_refused_by_name),
        RIG_TEST(ids_run_to_a_thousand_by_default_and_to_32767_at_most),
        RIG_TEST(each_setting_is_taken_to_its_bounds_and_named_beyond_them),
        RIG_TEST(refused_settings_change_nothing_and_newer_ones_must_be_zero),
        RIG_TEST(bad_value_is_refused_logged_and_changes_nothing),
        RIG_TEST(null_pointers_and_ids_out_of_range_are_results),
        RIG_TEST(callbacks_may_ask_but_change_nothing),
        RIG_TEST(channel_keeps_its_members_until_it_is_removed),
        RIG_TEST(time_may_start_at_zero_run_back_or_reach_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
