/* Misuse, and a machine that fails. */
#include "realm.h"

static void a_bad_config_is_refused_by_field_and_a_restart_then_changes_nothing(void **state)
{
    static const char *const fields[] = {
        "size",          "token_kind",    "token_port",   "token_lifetime", "relay_address",
        "relay_address", "relay_address", "token_source", "transport",      "token_transport"};
    static const sj_transport hollow = {.size = sizeof hollow};
    game *g = realm_open_with_two(*state);
    sj_voice_link_config rows[COUNT_OF(fields)];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = g->config;
    rows[0].size = 8;
    rows[1].token_kind = 2;
    rows[2].token_port = 65536;
    rows[3].token_lifetime_seconds = 86401;
    rows[4].relay_address = "relay";
    rows[5].relay_address = "127.0.0.1:0";
    rows[6].relay_address = "0.0.0.0:7778";
    rows[7].token_source = "here";
    rows[8].transport = &hollow;
    rows[9].token_transport = &hollow;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        sj_error error;
        sj_voice_link *link = g->link;
        assert_int_equal(sj_voice_link_create(&rows[i], &link, &error), SJ_ERR_CONFIG);
        assert_null(link);
        if (!strstr(error.message, fields[i])) fail_msg("%s: %s", fields[i], error.message);
        assert_int_equal(sj_voice_link_restart(g->link, &rows[i], NULL), SJ_ERR_CONFIG);
    }
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(g), "start:0 stop:0 ");
}

static void a_null_link_and_values_out_of_range_are_results(void **state)
{
    sj_voice_token token;
    sj_voice_settings settings;
    sj_error error;
    realm_open(*state);
    game *g = game_start(DEFAULTS);
    sj_voice_link_destroy(NULL);
    assert_int_equal(sj_voice_link_create(&g->config, NULL, NULL), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_restart(NULL, &g->config, NULL), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_configure(NULL, NULL, NULL), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_admit(NULL, 0, NULL), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_token(NULL, 0, &token), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_update(NULL, 0), SJ_ERR_ARGUMENT);
    assert_null(sj_voice_link_scene(NULL));
    assert_null(sj_voice_link_poll(NULL));
    assert_false(sj_voice_link_is_up(NULL) || sj_voice_link_is_connected(NULL, 0));

    assert_ok(sj_voice_link_admit(g->link, 999, NULL));
    assert_int_equal(sj_voice_link_admit(g->link, 1000, NULL), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_token(g->link, 999, &token), SJ_ERR_EMPTY);
    assert_int_equal(sj_voice_link_token(g->link, 1000, &token), SJ_ERR_ARGUMENT);
    assert_int_equal(sj_voice_link_token(g->link, 0, NULL), SJ_ERR_ARGUMENT);
    assert_false(sj_voice_link_is_connected(g->link, 1000));
    sj_voice_settings_init(&settings, sizeof settings);
    settings.range_shout = 1000;
    assert_ok(sj_voice_link_configure(g->link, &settings, NULL));
    settings.range_shout = 1001;
    assert_int_equal(sj_voice_link_configure(g->link, &settings, &error), SJ_ERR_CONFIG);
    assert_non_null(strstr(error.message, "range_shout"));
}

static unsigned meddlings;

static uint64_t meddle(void *context)
{
    game *g = context;
    assert_int_equal(sj_voice_link_update(g->link, realm.now), SJ_ERR_STATE);
    assert_int_equal(sj_voice_link_restart(g->link, &g->config, NULL), SJ_ERR_STATE);
    assert_int_equal(sj_voice_link_configure(g->link, NULL, NULL), SJ_ERR_STATE);
    assert_int_equal(sj_voice_link_admit(g->link, 5, NULL), SJ_ERR_STATE);
    assert_int_equal(sj_voice_scene_remove_player(g->scene, 0), SJ_ERR_STATE);
    assert_null(sj_voice_link_poll(g->link));
    sj_voice_link_destroy(g->link);
    meddlings++;
    return realm_unix_time();
}

static void meddle_from_the_log(void *context, sj_log_level level, const char *line)
{
    (void)level, (void)line;
    meddle(context);
}

static void a_callback_can_change_nothing(void **state)
{
    game *g = realm_open_with_two(*state);
    g->config.wall_clock = meddle;
    g->config.log = meddle_from_the_log;
    assert_ok(sj_voice_link_restart(g->link, &g->config, NULL));
    assert_true(is_heard(0, 1));
    assert_int_equal(meddlings, 3);
}

static void each_allocation_of_create_can_fail_without_a_leak(void **state)
{
    realm_open(*state);
    game *g = game_start(DEFAULTS);
    size_t needed = realm.heap.requests, live = realm.heap.live_bytes;
    assert_true(needed > 0);
    for (size_t i = 1; i <= needed; i++) {
        sj_voice_link *link = g->link;
        realm.heap.fail_at = realm.heap.requests + i;
        assert_int_equal(sj_voice_link_create(&g->config, &link, NULL), SJ_ERR_MEMORY);
        assert_null(link);
        assert_int_equal(realm.heap.live_bytes, live);
    }
}

static void without_memory_what_is_there_keeps_working_and_nothing_is_half_added(void **state)
{
    game *g = realm_open_with_two(*state);
    assert_ok(sj_voice_scene_set_channel(g->scene, 1, SJ_VOICE_RADIO, 1));
    realm.heap.exhausted = true;
    g->datagrams = 0;
    assert_int_equal(sj_voice_link_restart(g->link, &g->config, NULL), SJ_ERR_MEMORY);
    assert_int_equal(sj_voice_scene_set_channel(g->scene, 2, SJ_VOICE_RADIO, 1), SJ_ERR_MEMORY);
    assert_int_equal(sj_voice_scene_join(g->scene, 0, 1), SJ_ERR_MEMORY);
    assert_int_equal(sj_voice_scene_mute_pair(g->scene, 1, 0, true), SJ_ERR_MEMORY);
    assert_int_equal(g->datagrams, 0);
    guest_join(g, 2, 1);
    realm_run(6000);
    assert_true(is_heard(0, 1) && is_heard(0, 2));
    assert_int_equal(realm.heap.failures, 4);
}

static void a_broken_transport_is_reported_and_outlived(void **state)
{
    game *g = realm_open_with_two(*state);
    g->broken = true;
    realm_run(5000);
    assert_false(sj_voice_link_is_up(g->link));
    assert_true(journal_lines(&g->journal, SJ_LOG_ERROR, "cannot receive") > 0);
    g->broken = false;
    realm_run(2000);
    assert_true(is_heard(0, 1));
}

static void an_update_returns_from_a_transport_that_never_runs_dry(void **state)
{
    game *g = realm_open_with_two(*state);
    g->junk = 50000;
    realm_run(STEP_MS);
    assert_int_equal(g->junk, 50000 - 1024);
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(g), "start:0 stop:0 ");
}

static void two_seconds_of_send_errors_are_only_loss(void **state)
{
    game *g = realm_open_with_two(*state);
    g->send_error = SJ_ERR_NO_ROUTE;
    assert_ok(sj_voice_scene_mute_pair(g->scene, 1, 0, true));
    realm_run(2000);
    g->send_error = SJ_OK;
    realm_run(5000);
    assert_string_equal(game_story(g), "");
    assert_in_range(journal_lines(&g->journal, SJ_LOG_WARNING, "cannot send"), 1, 3);
    assert_true(is_heard(1, 0) && !is_heard(0, 1));
}

static void an_unused_token_is_wiped_with_the_link(void **state)
{
    game *g = realm_open_with_two(*state);
    sj_voice_token token;
    assert_ok(sj_voice_link_admit(g->link, 7, NULL));
    realm_run(STEP_MS);
    assert_ok(sj_voice_link_token(g->link, 7, &token));
    assert_true(heap_holds(&realm.heap, token.secret));
    heap_watch(&realm.heap, token.secret);
    game_crash(g);
    assert_int_equal(realm.heap.secrets_released, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REALM_TEST(a_bad_config_is_refused_by_field_and_a_restart_then_changes_nothing),
        REALM_TEST(a_null_link_and_values_out_of_range_are_results),
        REALM_TEST(a_callback_can_change_nothing),
        REALM_TEST(each_allocation_of_create_can_fail_without_a_leak),
        REALM_TEST(without_memory_what_is_there_keeps_working_and_nothing_is_half_added),
        REALM_TEST(a_broken_transport_is_reported_and_outlived),
        REALM_TEST(an_update_returns_from_a_transport_that_never_runs_dry),
        REALM_TEST(two_seconds_of_send_errors_are_only_loss),
        REALM_TEST(an_unused_token_is_wiped_with_the_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
