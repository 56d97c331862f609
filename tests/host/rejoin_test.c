/* A player who crashed, and comes back while the server still holds their old connection. */
#include "support/puppet.h"

#define HOME "198.51.100.1:1000"
#define AWAY "198.51.100.1:2000"

static const sj_token_config PLAYER = {.client_id = 7};

/* Connects player 7 to a server with room for nobody else, and lets them crash. */
static test_node *crash(test_world *world, sj_server_config config)
{
    config.max_clients = 1;
    test_node *server = world_server(world, &config);
    world_join(world, &PLAYER)->paused = true;
    world_run(world, 2 * SJ_SECOND);
    return server;
}

static void each_policy_settles_a_rejoin_in_its_own_time(void **state)
{
    static const struct {
        uint32_t rejoin;
        sj_session_state want;
        uint64_t least, most;
        const char *story;
    } rows[] = {
        {SJ_REJOIN_WAIT, SJ_SESSION_CONNECTED, 7000, 8500, "connected disconnected connected"},
        {SJ_REJOIN_REFUSE, SJ_SESSION_DENIED, 0, 50, "connected"},
        {SJ_REJOIN_REPLACE, SJ_SESSION_CONNECTED, 0, 80, "connected disconnected connected"},
    };
    test_world *world = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        world_reset(world);
        test_node *server = crash(world, (sj_server_config){.rejoin = rows[i].rejoin});
        uint64_t start = world->now;
        assert_int_equal(world_settle(world, world_dial(world, &PLAYER)), rows[i].want);
        assert_in_range((world->now - start) / SJ_MILLISECOND, rows[i].least, rows[i].most);
        assert_story(server, rows[i].story);
        if (rows[i].rejoin == SJ_REJOIN_REPLACE)
            assert_reason(node_last_reason(server), SJ_REASON_REPLACED);
    }
}

static void a_token_that_is_no_newer_never_evicts(void **state)
{
    test_world *world = *state;
    test_node *server = world_server(world, &(sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    test_puppet older = puppet_client(server, "198.51.100.2:1", &PLAYER);
    /* This one has its challenge before the newer one connects. */
    test_puppet challenged = puppet_client(server, "198.51.100.3:1", &PLAYER);
    assert_drop(puppet_send(&challenged, WIRE_REQUEST), SJ_DROP_NONE);
    world_skip(world, SJ_SECOND);
    test_puppet twin = puppet_client(server, AWAY, &PLAYER),
                newer = puppet_client(server, HOME, &PLAYER);
    puppet_connect(&newer);

    assert_drop(puppet_send(&older, WIRE_REQUEST), SJ_DROP_CLIENT_ID_IN_USE);
    assert_drop(puppet_send(&twin, WIRE_REQUEST), SJ_DROP_CLIENT_ID_IN_USE);
    assert_drop(puppet_send(&challenged, WIRE_RESPONSE), SJ_DROP_CLIENT_ID_IN_USE);
    assert_int_equal(tap_count(&server->tap, WIRE_DENIED), 3);
    assert_story(server, "connected");
}

static void it_is_the_later_expiry_that_wins_and_not_the_later_issue(void **state)
{
    test_world *world = *state;
    test_node *server = world_server(world, &(sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    sj_token_config lasting = PLAYER;
    lasting.lifetime_seconds = 90;
    test_puppet first = puppet_client(server, HOME, &lasting);
    puppet_connect(&first);
    world_skip(world, SJ_SECOND);
    test_puppet brief = puppet_client(server, AWAY, &PLAYER);
    assert_drop(puppet_send(&brief, WIRE_REQUEST), SJ_DROP_CLIENT_ID_IN_USE);
}

static void nobody_is_evicted_before_the_challenge_is_answered(void **state)
{
    test_node *server = crash(*state, (sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    test_puppet puppet = puppet_client(server, AWAY, &PLAYER);
    assert_drop(puppet_send(&puppet, WIRE_REQUEST), SJ_DROP_NONE);
    puppet.challenge[20] ^= 1;
    assert_drop(puppet_send(&puppet, WIRE_RESPONSE), SJ_DROP_BAD_CHALLENGE);
    assert_story(server, "connected");
    puppet.challenge[20] ^= 1;
    assert_drop(puppet_send(&puppet, WIRE_RESPONSE), SJ_DROP_NONE);
    assert_story(server, "connected disconnected connected");
}

static bool accept_the_first(void *node, const sj_identity *who)
{
    (void)who;
    return sj_server_client_count(((test_node *)node)->server) == 0;
}

static void nor_for_one_whom_the_accept_hook_turns_away(void **state)
{
    test_node *server =
        crash(*state, (sj_server_config){.rejoin = SJ_REJOIN_REPLACE, .accept = accept_the_first});
    assert_int_equal(world_settle(*state, world_dial(*state, &PLAYER)), SJ_SESSION_DENIED);
    assert_story(server, "connected");
}

static void the_old_address_serves_again_but_only_for_the_same_player(void **state)
{
    test_node *server = world_server(*state, &(sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    test_puppet first = puppet_client(server, HOME, &PLAYER);
    puppet_connect(&first);
    world_skip(*state, SJ_SECOND);
    test_puppet other = puppet_client(server, HOME, NULL),
                second = puppet_client(server, HOME, &PLAYER);
    assert_drop(puppet_send(&other, WIRE_REQUEST), SJ_DROP_ADDRESS_IN_USE);
    assert_drop(puppet_send(&second, WIRE_REQUEST), SJ_DROP_NONE);
    assert_drop(puppet_send(&first, WIRE_PAYLOAD), SJ_DROP_NONE);
    assert_drop(puppet_send(&second, WIRE_RESPONSE), SJ_DROP_NONE);
    assert_drop(puppet_send(&second, WIRE_PAYLOAD), SJ_DROP_NONE);
    first.sequence += 10;
    assert_drop(puppet_send(&first, WIRE_PAYLOAD), SJ_DROP_FORGED);
    assert_story(server, "connected x disconnected connected x");
}

static void one_who_is_replaced_while_alive_is_told(void **state)
{
    world_server(*state, &(sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    test_node *first = world_join(*state, &PLAYER);
    world_run(*state, SJ_SECOND);
    world_join(*state, &PLAYER);
    assert_reason(node_last_reason(first), SJ_REASON_CLOSED_BY_PEER);
}

static void a_local_player_is_never_replaced(void **state)
{
    test_node *server = world_server(*state, &(sj_server_config){.rejoin = SJ_REJOIN_REPLACE});
    assert_ok(sj_client_connect_local(world_client(*state, NULL)->client, server->server, 7, NULL,
                                      0, NULL));
    assert_int_equal(world_settle(*state, world_dial(*state, &PLAYER)), SJ_SESSION_DENIED);
    assert_story(server, "connected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(each_policy_settles_a_rejoin_in_its_own_time),
        WORLD_TEST(a_token_that_is_no_newer_never_evicts),
        WORLD_TEST(it_is_the_later_expiry_that_wins_and_not_the_later_issue),
        WORLD_TEST(nobody_is_evicted_before_the_challenge_is_answered),
        WORLD_TEST(nor_for_one_whom_the_accept_hook_turns_away),
        WORLD_TEST(the_old_address_serves_again_but_only_for_the_same_player),
        WORLD_TEST(one_who_is_replaced_while_alive_is_told),
        WORLD_TEST(a_local_player_is_never_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
