/* Junk costs a server a bounded amount of work, and keeps no player out. */
#include "support/puppet.h"

enum {
    BUDGET = 2000, /* Bad requests a second. */
    JUNK_PER_STEP = 200
};

typedef struct junk_flood {
    test_node *server;
    wire_packet request;
    uint32_t hosts, ports; /* The sources that it rotates through, from 198.18.0.0:1 up. */
    uint32_t sent;
} junk_flood;

static junk_flood flood_begin(test_world *world, uint32_t hosts, uint32_t ports)
{
    static const uint8_t wrong_key[SJ_KEY_SIZE] = {1};
    world_reset(world);
    test_node *server = world_server(world, &(sj_server_config){.bad_requests_per_second = BUDGET});
    wire_token token = world_token(world, &(sj_token_config){.private_key = wrong_key});
    return (junk_flood){server, wire_request(&token), hosts, ports, 0};
}

/* The junk is read first in each step, so real requests find the budget spent. */
static void flood_run(junk_flood *flood, int steps)
{
    for (int i = 0; i < steps * JUNK_PER_STEP; i++, flood->sent++) {
        uint32_t host = flood->sent % flood->hosts;
        sj_address from = {{198, 18, (uint8_t)(host >> 8), (uint8_t)host},
                           (uint16_t)(1 + flood->sent % flood->ports),
                           SJ_FAMILY_IPV4};
        wire_store(flood->request.data + WIRE_REQUEST_SIZE - 4, 4, flood->sent);
        tap_inject(&flood->server->tap, from, &flood->request);
        if ((i + 1) % JUNK_PER_STEP == 0) world_step(flood->server->world);
    }
}

static void junk_is_decrypted_at_a_bounded_rate_whatever_its_sources(void **state)
{
    static const uint32_t rows[][2] = {{1, 1}, {1, 60000}, {60000, 1}, {60000, 59999}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        junk_flood flood = flood_begin(*state, rows[i][0], rows[i][1]);
        world_skip(*state, 10 * SJ_SECOND); /* Quiet time saves nothing up. */
        flood_run(&flood, 1);
        const sj_server *server = flood.server->server;
        assert_in_range(sj_server_drops(server, SJ_DROP_TOKEN_WRONG_KEY), 1, BUDGET / 50 * 3);
        flood_run(&flood, 99);
        uint64_t decrypted = sj_server_drops(server, SJ_DROP_TOKEN_WRONG_KEY);
        assert_in_range(decrypted, BUDGET / 10, BUDGET * 11 / 10);
        assert_int_equal(sj_server_drops(server, SJ_DROP_THROTTLED), flood.sent - decrypted);
        assert_int_equal(flood.server->tap.sent_count, 0);
        assert_in_range(flood.server->journal.line_count, 2, 6);
    }
}

static void limits_on_junk_and_on_the_log_are_the_same_across_millisecond_wraps(void **state)
{
    static const uint64_t starts_ms[] = {2000000, (UINT64_C(1) << 31) - 200,
                                         (UINT64_C(1) << 32) - 200};
    uint64_t decrypted[COUNT_OF(starts_ms)], lines[COUNT_OF(starts_ms)];
    for (size_t i = 0; i < COUNT_OF(starts_ms); i++) {
        junk_flood flood = flood_begin(*state, 1, 1);
        flood.server->world->now = starts_ms[i] * SJ_MILLISECOND;
        flood_run(&flood, 130);
        decrypted[i] = sj_server_drops(flood.server->server, SJ_DROP_TOKEN_WRONG_KEY);
        lines[i] = flood.server->journal.line_count;
        assert_in_range(decrypted[i], BUDGET / 10, 2 * BUDGET);
        assert_int_equal(decrypted[i], decrypted[0]);
        assert_int_equal(lines[i], lines[0]);
    }
}

static void players_get_in_during_a_flood_even_from_behind_its_address(void **state)
{
    static const struct {
        uint32_t hosts, ports;
        const char *players;
    } rows[] = {
        {1, 1, "192.0.2.1:50000"},  {1, 60000, "192.0.2.1:50000"}, {50, 1, "192.0.2.1:50000"},
        {1, 1, "198.18.0.0:50000"}, {1, 300, "198.18.0.0:50000"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        junk_flood flood = flood_begin(*state, rows[i].hosts, rows[i].ports);
        flood_run(&flood, 30);
        sj_address address = address_of(rows[i].players);
        for (int n = 0; n < 30; n++, address.port++) {
            char text[SJ_ADDRESS_TEXT_SIZE];
            node_connect(world_client(*state, sj_address_format(&address, text)),
                         world_token(*state, NULL));
        }
        flood_run(&flood, 50);
        uint32_t seated = sj_server_client_count(flood.server->server);
        if (seated != 30) fail_msg("row %zu: %u of 30 got in", i, (unsigned)seated);
    }
}

static void handshake_under_way_is_served_when_the_whole_budget_is_spent(void **state)
{
    junk_flood flood = flood_begin(*state, 60000, 1);
    test_puppet pending = puppet_client(flood.server, "192.0.2.1:1", NULL);
    test_puppet fresh = puppet_client(flood.server, "192.0.2.2:1", NULL);
    assert_drop(puppet_send(&pending, WIRE_REQUEST), SJ_DROP_NONE);
    flood_run(&flood, 1);
    assert_drop(puppet_send(&fresh, WIRE_REQUEST), SJ_DROP_THROTTLED);
    puppet_connect(&pending);
}

static void good_requests_are_not_charged_to_the_budget(void **state)
{
    test_node *server = world_server(*state, &(sj_server_config){.bad_requests_per_second = 50});
    for (int i = 0; i < 200; i++)
        world_dial(*state, NULL);
    world_run(*state, 30 * SJ_MILLISECOND);
    assert_int_equal(sj_server_client_count(server->server), 200);
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_THROTTLED), 0);
}

static void one_valid_request_repeated_is_bounded_like_junk(void **state)
{
    for (uint32_t ports = 1; ports <= 1000; ports *= 1000) {
        junk_flood flood = flood_begin(*state, 1, 1);
        test_puppet owner = puppet_client(flood.server, "192.0.2.1:1", NULL);
        wire_packet request = wire_request(&owner.token);
        for (uint32_t i = 0; i < 2000; i++) {
            owner.address.port = (uint16_t)(1 + i % ports);
            tap_inject(&flood.server->tap, owner.address, &request);
        }
        world_step(*state);
        assert_in_range(flood.server->tap.sent_count, 1, BUDGET / 50 * 3);
    }
}

static void receive_returns_from_a_transport_that_never_runs_dry(void **state)
{
    static const struct {
        uint32_t max_clients, configured, want;
    } rows[] = {{1, 0, 4096}, {1000, 0, 8000}, {1, 37, 37}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        world_reset(*state);
        test_node *server =
            world_server(*state, &(sj_server_config){.max_clients = rows[i].max_clients,
                                                     .datagrams_per_receive = rows[i].configured});
        server->tap.endless = true;
        node_tick(server);
        assert_int_equal(server->tap.receive_calls, rows[i].want);
        /* It stands in for many ticks, so it reads on, but it too returns. */
        assert_ok(sj_server_keep_alive(server->server, server->world->now));
        assert_int_equal(server->tap.receive_calls, (1 + 16) * rows[i].want);

        test_node *client = world_dial(*state, NULL);
        client->tap.endless = true;
        node_tick(client);
        assert_int_equal(client->tap.receive_calls, 1024);
        assert_int_equal(world_settle(*state, client), SJ_SESSION_CONNECTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(junk_is_decrypted_at_a_bounded_rate_whatever_its_sources),
        WORLD_TEST(limits_on_junk_and_on_the_log_are_the_same_across_millisecond_wraps),
        WORLD_TEST(players_get_in_during_a_flood_even_from_behind_its_address),
        WORLD_TEST(handshake_under_way_is_served_when_the_whole_budget_is_spent),
        WORLD_TEST(good_requests_are_not_charged_to_the_budget),
        WORLD_TEST(one_valid_request_repeated_is_bounded_like_junk),
        WORLD_TEST(receive_returns_from_a_transport_that_never_runs_dry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
