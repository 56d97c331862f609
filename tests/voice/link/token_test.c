/* A player without a session always has a token on its way, and an old one never works. */
#include "realm.h"
#include "voice/wire/wire.h"

static guest *const first = &realm.guests[0];

/* Guest 0 is admitted, and is sent tokens, but uses none. */
static game *open_with_one_waiting(const char *secret, uint32_t lifetime)
{
    realm_open(secret);
    relay_start();
    game *g = game_start((sj_voice_link_config){.token_lifetime_seconds = lifetime});
    first->ignores_tokens = true;
    guest_join(g, 0, 0);
    realm_run(100);
    assert_int_equal(first->deliveries, 1);
    return g;
}

/* From a new client at guest 0's address, for longer than a census takes to come round. */
static bool opens_a_session(sj_voice_token token)
{
    first->ignores_tokens = true;
    headset_close(&first->headset);
    guest_start(0);
    assert_ok(sj_voice_client_add_token(first->headset.client, &token));
    realm_run(8000);
    return headset_status(&first->headset).sessions > 0;
}

static void a_token_is_repeated_until_the_player_connects_and_no_longer(void **state)
{
    game *g = open_with_one_waiting(*state, 0);
    sj_voice_token token;
    assert_ok(sj_voice_link_token(g->link, 0, &token));
    realm_run(20000);
    /* After 0.25, 0.75, 1.75 and 3.75 s, and then every 4. */
    assert_int_equal(first->deliveries, 9);
    assert_memory_equal(&first->token, &token, sizeof token);
    first->ignores_tokens = false;
    realm_run(70000);
    assert_true(sj_voice_link_is_connected(g->link, 0));
    assert_int_equal(first->deliveries, 10);
    assert_int_equal(g->events[SJ_VOICE_EVENT_NEW_TOKEN], 1);
    assert_int_equal(sj_voice_link_token(g->link, 0, &token), SJ_ERR_EMPTY);
    assert_false(heap_holds(&realm.heap, first->token.secret));
}

static void a_token_whose_binding_was_lost_still_connects(void **state)
{
    game *g = realm_open_with_two(*state);
    g->lose[SJ_TAG_BIND] = 1;
    guest_join(g, 2, 0);
    realm_run(600);
    assert_false(sj_voice_link_is_connected(g->link, 2));
    realm_run(7000);
    assert_true(sj_voice_link_is_connected(g->link, 2));
}

static void an_expired_token_is_replaced_and_stays_dead(void **state)
{
    game *g = open_with_one_waiting(*state, 10);
    sj_voice_token old = first->token;
    realm_run(9800);
    assert_int_equal(g->events[SJ_VOICE_EVENT_NEW_TOKEN], 1);
    realm_run(200);
    assert_int_equal(g->events[SJ_VOICE_EVENT_NEW_TOKEN], 2);
    assert_false(opens_a_session(old));
    assert_true(opens_a_session(first->token));
}

static void a_used_token_stays_dead_though_the_link_missed_its_use(void **state)
{
    game *g = open_with_one_waiting(*state, 0);
    sj_voice_token used = first->token;
    sj_conditions silence = {.size = sizeof silence, .loss = 1};
    assert_ok(sj_simulator_set(realm.network, CONTROL_ADDRESS, &silence, NULL));
    assert_ok(sj_voice_client_add_token(first->headset.client, &used));
    realm_run(200);
    realm_lose(g, 0, 0);
    assert_int_equal(sj_voice_relay_session_count(realm.relay), 1);
    assert_false(sj_voice_link_is_connected(g->link, 0));
    assert_false(opens_a_session(used));
}

static void a_token_does_not_outlive_its_player_its_host_or_its_relay(void **state)
{
    for (int cause = 0; cause < 3; cause++) {
        game *g = open_with_one_waiting(*state, 0);
        sj_voice_token old = first->token;
        if (cause == 0) {
            assert_ok(sj_voice_scene_remove_player(g->scene, 0));
            guest_join(g, 0, 0);
        } else if (cause == 1) {
            assert_ok(sj_voice_link_admit(g->link, 0, NULL));
        } else {
            relay_stop();
            relay_start();
        }
        assert_false(opens_a_session(old));
        sj_voice_token next;
        assert_ok(sj_voice_link_token(g->link, 0, &next));
        assert_true(opens_a_session(next));
    }
}

static void a_token_works_only_from_the_host_that_was_admitted(void **state)
{
    static const struct {
        const char *host;
        bool works;
    } rows[] = {{"198.51.100.1", true},
                {"198.51.100.9", false},
                {"[::ffff:198.51.100.9]:1", false},
                {"[2001:db8::1]:1", true}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        game *g = open_with_one_waiting(*state, 0);
        sj_address host;
        sj_voice_token token;
        assert_ok(sj_address_parse(rows[i].host, &host, NULL));
        assert_ok(sj_voice_link_admit(g->link, 0, &host));
        realm_run(STEP_MS);
        assert_ok(sj_voice_link_token(g->link, 0, &token));
        if (opens_a_session(token) != rows[i].works) fail_msg("%s", rows[i].host);
    }
}

static void a_client_that_comes_back_gets_a_new_token_however_it_left(void **state)
{
    /* It says goodbye; the relay's word of that is lost; its goodbye is lost. */
    static const struct {
        const char *silenced;
        unsigned milliseconds;
    } rows[] = {{NULL, 1500}, {CONTROL_ADDRESS, 8000}, {"198.51.100.1:40000", 17000}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        game *g = realm_open_with_two(*state);
        sj_conditions silence = {.size = sizeof silence, .loss = rows[i].silenced != NULL};
        assert_ok(sj_simulator_set(realm.network, rows[i].silenced, &silence, NULL));
        headset_close(&first->headset);
        realm_run(100);
        assert_ok(sj_simulator_set(realm.network, NULL, NULL, NULL));
        guest_start(0);
        realm_run(rows[i].milliseconds);
        assert_string_equal(game_story(g), "out:0 in:0 ");
        assert_true(is_heard(0, 1));
    }
}

static void a_client_that_comes_and_goes_gets_one_token_a_second(void **state)
{
    game *g = realm_open_with_two(*state);
    for (int i = 0; i < 50; i++) {
        headset_close(&first->headset);
        guest_start(0);
        realm_run(200);
    }
    assert_in_range(g->events[SJ_VOICE_EVENT_NEW_TOKEN] - 2, 8, 10);
}

static void a_muted_player_is_not_let_in_before_the_relay_knows_it(void **state)
{
    realm_open(*state);
    game *g = game_start(DEFAULTS);
    for (uint32_t channel = 0; channel < 5000; channel++)
        assert_ok(sj_voice_scene_set_channel(g->scene, channel, SJ_VOICE_PHONE, 1));
    guest_join(g, 0, 0);
    assert_ok(sj_voice_scene_set_flags(g->scene, 0, SJ_VOICE_MUTED));
    relay_start();
    for (int step = 0; step < 200 && g->sent[SJ_TAG_META] == 0; step++) {
        assert_int_equal(g->sent[SJ_TAG_BIND], 0);
        realm_run(STEP_MS);
    }
    realm_run(200);
    assert_true(sj_voice_link_is_connected(g->link, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AND_WITHOUT_SECRET(a_token_is_repeated_until_the_player_connects_and_no_longer),
        WITH_AND_WITHOUT_SECRET(a_token_whose_binding_was_lost_still_connects),
        REALM_TEST(an_expired_token_is_replaced_and_stays_dead),
        REALM_TEST(a_used_token_stays_dead_though_the_link_missed_its_use),
        REALM_TEST(a_token_does_not_outlive_its_player_its_host_or_its_relay),
        REALM_TEST(a_token_works_only_from_the_host_that_was_admitted),
        REALM_TEST(a_client_that_comes_back_gets_a_new_token_however_it_left),
        REALM_TEST(a_client_that_comes_and_goes_gets_one_token_a_second),
        REALM_TEST(a_muted_player_is_not_let_in_before_the_relay_knows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
