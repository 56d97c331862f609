/* Either side may come late, go away, or come back as someone else. */
#include "realm.h"
#include "voice/wire/wire.h"

#define NEARLY_15_SECONDS 14000 /* is_heard() takes the rest */

/* Guests 0 and 1 are far apart, and only the radio carries 0's voice. */
static game *open_with_a_radio(const char *secret)
{
    game *g = realm_open_with_two(secret);
    game_place(g, 1, 500, 0);
    assert_ok(sj_voice_scene_set_channel(g->scene, 1, SJ_VOICE_RADIO, 100));
    assert_ok(sj_voice_scene_join(g->scene, 0, 1));
    assert_ok(sj_voice_scene_join(g->scene, 1, 1));
    assert_ok(sj_voice_scene_transmit(g->scene, 0, 1, true));
    assert_true(is_heard(0, 1));
    game_story(g);
    return g;
}

static void a_radio_works_again_within_15_seconds_of_a_relay_restart(void **state)
{
    static const unsigned outages[] = {0, 2000, 20000};
    game *g = open_with_a_radio(*state);
    for (size_t i = 0; i < COUNT_OF(outages); i++) {
        relay_stop();
        realm_run(outages[i]);
        relay_start();
        realm_run(NEARLY_15_SECONDS);
        assert_true(is_heard(0, 1));
        assert_string_equal(game_story(g), "out:0 out:1 in:0 in:1 start:0 stop:0 ");
    }
    assert_int_equal(journal_lines(&g->journal, SJ_LOG_WARNING, "has stopped answering"), 1);
}

static void a_game_that_restarts_from_a_new_port_has_voice_and_no_old_members(void **state)
{
    game_crash(open_with_a_radio(*state));
    game *g = game_start(DEFAULTS);
    guest_join(g, 0, 0);
    guest_join(g, 1, 500);
    assert_ok(sj_voice_scene_set_channel(g->scene, 1, SJ_VOICE_RADIO, 100));
    assert_ok(sj_voice_scene_join(g->scene, 0, 1));
    assert_ok(sj_voice_scene_transmit(g->scene, 0, 1, true));
    realm_run(NEARLY_15_SECONDS - 1800);
    assert_false(is_heard(0, 1));
    game_place(g, 1, 2, 0);
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(g), "down:0:1 in:0 in:1 start:0 stop:0 start:0 stop:0 ");
    assert_int_equal(journal_lines(&g->journal, SJ_LOG_WARNING, ""), 0);
}

static void a_second_game_is_refused_while_the_first_lives(void **state)
{
    game *first = open_with_a_radio(*state), *second = game_start(DEFAULTS);
    assert_ok(sj_voice_link_admit(second->link, 0, NULL));
    for (int seconds = 0; seconds < 12; seconds++) {
        assert_ok(sj_voice_scene_set_flags(second->scene, 0, SJ_VOICE_MUTED));
        realm_run(1000);
        assert_false(sj_voice_link_is_up(second->link));
    }
    assert_int_equal(second->sent[SJ_TAG_META] + second->events[SJ_VOICE_EVENT_NEW_TOKEN], 0);
    assert_int_equal(journal_lines(&second->journal, SJ_LOG_WARNING, "another game server"), 1);
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(first), "start:0 stop:0 ");

    sj_voice_link_destroy(first->link);
    first->link = NULL;
    realm_run(STEP_MS);
    assert_int_equal(sj_voice_relay_session_count(realm.relay), 0);
    realm_run(300);
    assert_true(sj_voice_link_is_up(second->link));
}

static void a_relay_that_starts_late_gets_the_scene_and_the_settings(void **state)
{
    realm_open(*state);
    game *g = game_start(DEFAULTS);
    sj_voice_settings settings;
    sj_voice_settings_init(&settings, sizeof settings);
    settings.range_normal = 900;
    assert_ok(sj_voice_link_configure(g->link, &settings, NULL));
    guest_join(g, 0, 0);
    guest_join(g, 1, 100);
    realm_run(8000);
    assert_int_equal(journal_lines(&g->journal, SJ_LOG_WARNING, "does not answer"), 1);
    relay_start();
    realm_run(2000);
    assert_true(is_heard(0, 1));
    assert_ok(sj_voice_link_configure(g->link, NULL, NULL));
    assert_false(is_heard(0, 1));
}

static void restarting_the_link_keeps_its_scene_and_players(void **state)
{
    game *g = open_with_a_radio(*state);
    g->config.token_kind = SJ_VOICE_TOKEN_PRIVATE;
    assert_ok(sj_voice_link_restart(g->link, &g->config, NULL));
    realm_run(1000);
    assert_string_equal(game_story(g), "out:0 out:1 in:0 in:1 ");
    assert_int_equal(headset_status(&realm.guests[0].headset).token_kind, SJ_VOICE_TOKEN_PRIVATE);
    assert_true(is_heard(0, 1));
}

static void a_game_that_stalls_for_a_minute_keeps_its_sessions(void **state)
{
    game *g = open_with_a_radio(*state);
    sj_voice_link *link = g->link;
    g->link = NULL;
    realm_run(60000);
    g->link = link;
    assert_true(is_heard(0, 1));
    assert_string_equal(game_story(g), "start:0 stop:0 ");
}

static void a_link_with_another_secret_changes_nothing_and_says_so(void **state)
{
    static const struct {
        const char *relay, *link;
    } rows[] = {{"one", "two"}, {"one", ""}, {NULL, "two"}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        realm_open(rows[i].relay);
        relay_start();
        game *g = game_start((sj_voice_link_config){.control_secret = rows[i].link});
        assert_ok(sj_voice_scene_set_channel(g->scene, 1, SJ_VOICE_RADIO, 100));
        guest_join(g, 0, 0);
        realm_run(7000);
        assert_false(sj_voice_link_is_up(g->link));
        assert_false(sj_voice_scene_has_channel(sj_voice_relay_scene(realm.relay), 1));
        assert_int_equal(sj_voice_relay_session_count(realm.relay), 0);
        assert_int_equal(journal_lines(&g->journal, SJ_LOG_WARNING, "secret"), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AND_WITHOUT_SECRET(a_radio_works_again_within_15_seconds_of_a_relay_restart),
        WITH_AND_WITHOUT_SECRET(a_game_that_restarts_from_a_new_port_has_voice_and_no_old_members),
        WITH_AND_WITHOUT_SECRET(a_second_game_is_refused_while_the_first_lives),
        WITH_AND_WITHOUT_SECRET(a_relay_that_starts_late_gets_the_scene_and_the_settings),
        WITH_AND_WITHOUT_SECRET(restarting_the_link_keeps_its_scene_and_players),
        REALM_TEST(a_game_that_stalls_for_a_minute_keeps_its_sessions),
        REALM_TEST(a_link_with_another_secret_changes_nothing_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
