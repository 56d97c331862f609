/* Clients and servers on real sockets. Every datagram goes to a loopback port that a test holds. */
#include "bare_socket.h"
#include "base/clock.h"
#include "support/world.h"

#include <string.h>

static test_node *listen_on(test_world *world, const char *address, uint32_t dscp)
{
    world->real_sockets = true;
    test_node *server =
        world_server(world, &(sj_server_config){.bind_address = address, .dscp = dscp});
    server->echoes = true;
    return server;
}

static test_node *client_with(test_world *world, const char *bind_address, uint32_t dscp)
{
    world->real_sockets = true;
    test_node *node = world_node(world, NULL);
    sj_client_config config = node_client_config(node);
    config.bind_address = bind_address;
    config.dscp = dscp;
    assert_ok(sj_client_create(&config, &node->client, NULL));
    return node;
}

/* `host` with the server's port. The text lasts until the next call. */
static const char *via(const test_node *server, const char *host)
{
    static char text[SJ_ADDRESS_TEXT_SIZE];
    sj_address address = address_of(host);
    address.port = server->address.port;
    return sj_address_format(&address, text);
}

static wire_token token_for(test_world *world, const char *server)
{
    return world_token(world, &(sj_token_config){.servers = &server});
}

/* Runs, never faster than the real clock, until the node has had this many events. */
static void await_events(test_node *node, size_t count)
{
    node->world->tick = SJ_MILLISECOND;
    for (int ms = 0; ms < PATIENCE_MS && node->journal.event_count < count; ms++) {
        sj_sleep(SJ_MILLISECOND);
        world_step(node->world);
    }
    assert_int_equal(node->journal.event_count, count);
}

static void assert_echoed(test_node *client, wire_token token)
{
    static const uint8_t largest[SJ_MAX_PAYLOAD_SIZE] = "echo";
    journal_clear(&client->journal);
    node_connect(client, token);
    await_events(client, 1);
    assert_ok(sj_client_send_payload(client->client, largest, sizeof largest));
    await_events(client, 2);
    assert_story(client, "connected echo");
}

static void check_free_port(test_world *world, const char *host)
{
    require_address(host);
    test_node *server = listen_on(world, host, 0), *client = world_node(world, NULL);
    assert_ok(sj_client_create(NULL, &client->client, NULL));
    assert_int_not_equal(server->address.port, 0);
    assert_echoed(client, world_token(world, NULL));
    const sj_identity *who = sj_server_identity(server->server, node_last_peer(server));
    assert_int_equal(who->address.port, sj_client_address(client->client)->port);
    node_destroy(client);
    await_events(server, 3);
    assert_reason(node_last_reason(server), SJ_REASON_CLOSED_BY_PEER);
}

static void ipv4_server_on_port_0_is_reached_at_the_port_that_it_reports(void **state)
{
    check_free_port(*state, "127.0.0.1:0");
}

static void ipv6_server_on_port_0_is_reached_at_the_port_that_it_reports(void **state)
{
    check_free_port(*state, "[::1]:0");
}

static void dual_stack_server_sees_each_client_in_its_own_family(void **state)
{
    static const char *const hosts[] = {"127.0.0.1", "::1", "127.0.0.1"};
    require_address("::1");
    test_node *server = listen_on(*state, "[::]:0", 0), *client = client_with(*state, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        assert_echoed(client, token_for(*state, via(server, hosts[i])));
        sj_address seen = sj_server_identity(server->server, node_last_peer(server))->address;
        seen.port = 0;
        assert_address(&seen, hosts[i]);
    }
}

static void client_changes_family_between_servers_or_skips_one_that_it_cannot_use(void **state)
{
    bare_socket silent = bare_open("::1");
    test_node *server = listen_on(*state, "127.0.0.1:0", 0);
    const char *const servers[] = {silent.name, server->name};
    sj_token_config config = {.servers = servers, .server_count = 2, .timeout_seconds = -1};
    assert_echoed(client_with(*state, "127.0.0.1", 0), world_token(*state, &config));
    assert_false(becomes_readable(silent.fd, 0));

    config.timeout_seconds = 10;
    test_node *client = client_with(*state, NULL, 0);
    node_connect(client, world_token(*state, &config));
    node_tick(client);
    assert_true(becomes_readable(silent.fd, PATIENCE_MS));
    world_run(*state, 9990 * SJ_MILLISECOND);
    await_events(client, 1);
    assert_story(client, "connected");
    bare_close(silent);
}

static void check_second_address(test_world *world, const char *wildcard)
{
    require_address("127.0.0.2");
    require_choice_of_source();
    test_node *server = listen_on(world, wildcard, 0), *client = client_with(world, "127.0.0.1", 0);
    /* A client drops whatever comes from an address other than the one that it dialled. */
    assert_echoed(client, token_for(world, via(server, "127.0.0.2")));
    assert_ok(sj_server_stop(server->server));
    await_events(client, 3);
    assert_reason(node_last_reason(client), SJ_REASON_CLOSED_BY_PEER);
}

static void wildcard_server_replies_from_the_address_that_was_contacted(void **state)
{
    check_second_address(*state, "0.0.0.0:0");
}

static void dual_stack_server_replies_from_the_ipv4_address_that_was_contacted(void **state)
{
    require_address("::1");
    check_second_address(*state, "[::]:0");
}

static void asking_for_a_dscp_never_stops_traffic(void **state)
{
    require_address("::1");
    test_node *server = listen_on(*state, "[::]:0", 46), *client = client_with(*state, NULL, 46);
    assert_echoed(client, token_for(*state, via(server, "127.0.0.1")));
    assert_echoed(client, token_for(*state, via(server, "::1")));
}

#ifndef _WIN32 /* It marks datagrams by its own policy. */
static void check_dscp(test_world *world, const char *bind_address, const char *host, uint32_t dscp)
{
    bare_socket bare = bare_open(host);
    test_node *server = listen_on(world, bind_address, dscp);
    wire_token token = token_for(world, via(server, host));
    bare_send(bare, via(server, host), wire_request(&token));
    assert_true(becomes_readable(sj_server_socket(server->server), PATIENCE_MS));
    node_tick(server);
    assert_int_equal(bare_receive_dscp(bare), dscp);

    test_node *client = client_with(world, NULL, dscp);
    node_connect(client, token_for(world, bare.name));
    node_tick(client);
    assert_int_equal(bare_receive_dscp(bare), dscp);
    node_destroy(client);
    bare_close(bare);
}

static void ipv4_datagrams_carry_the_configured_dscp(void **state)
{
    check_dscp(*state, "127.0.0.1:0", "127.0.0.1", 0);
    check_dscp(*state, "127.0.0.1:0", "127.0.0.1", 46);
}

static void dual_stack_datagrams_carry_the_configured_dscp_in_both_families(void **state)
{
    check_dscp(*state, "[::]:0", "::1", 63);
#ifdef __linux__ /* Other systems may not mark IPv4 datagrams from an IPv6 socket. */
    check_dscp(*state, "[::]:0", "127.0.0.1", 46);
#endif
}
#endif

static void busy_port_is_an_error_that_names_it_until_its_owner_is_gone(void **state)
{
    test_node *owner = listen_on(*state, "127.0.0.1:0", 0),
              *rival = world_node(*state, owner->name);
    sj_server_config server_config = node_server_config(rival, NULL);
    sj_client_config client_config = node_client_config(rival);
    client_config.bind_address = owner->name;
    sj_error errors[2];
    assert_ok(sj_server_stop(owner->server));
    assert_result(sj_server_create(&server_config, &rival->server, &errors[0]), SJ_ERR_SYSTEM);
    assert_result(sj_client_create(&client_config, &rival->client, &errors[1]), SJ_ERR_SYSTEM);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (!strstr(errors[i].message, owner->name) || !strstr(errors[i].message, "in use"))
            fail_msg("%s", errors[i].message);
    node_destroy(owner);
    assert_ok(sj_server_create(&server_config, &rival->server, NULL));
}

static void empty_or_oversized_datagram_is_counted_and_hides_no_other(void **state)
{
    bare_socket bare = bare_open("127.0.0.1");
    test_node *server = listen_on(*state, "127.0.0.1:0", 0);
    bare_send(bare, server->name, (wire_packet){.size = 0});
    bare_send(bare, server->name, (wire_packet){.size = WIRE_ROOM});
    assert_echoed(client_with(*state, NULL, 0), world_token(*state, NULL));
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_BAD_SIZE) +
                         sj_server_drops(server->server, SJ_DROP_UNKNOWN_SOURCE),
                     2);
    bare_close(bare);
}

static void client_that_vanishes_does_not_disturb_the_server(void **state)
{
    static const sj_conditions mute = {.size = sizeof mute, .loss = 1};
    test_node *server = listen_on(*state, "127.0.0.1:0", 0);
    test_node *ghost = client_with(*state, NULL, 0), *next = client_with(*state, "127.0.0.1", 0);
    assert_echoed(ghost, world_token(*state, NULL));
    assert_ok(sj_client_simulate(ghost->client, &mute, NULL));
    node_destroy(ghost);
    node_say(server, "unreachable"); /* The system answers this with an ICMP error. */
    node_tick(server);
    assert_echoed(next, world_token(*state, NULL));
    assert_int_equal(sj_server_client_count(server->server), 2);
}

static void wait_ends_at_its_limit_a_datagram_or_a_deadline(void **state)
{
    test_world *world = *state;
    const uint64_t minute = 60 * SJ_SECOND;
    uint64_t start = world->now = sj_now();
    test_node *server = listen_on(world, "127.0.0.1:0", 0), *client = client_with(world, NULL, 0);
    node_tick(server);
    sj_server_wait(server->server, 20 * SJ_MILLISECOND);
    assert_true(sj_now() - start >= 15 * SJ_MILLISECOND);

    node_connect(client, world_token(world, NULL));
    node_tick(client);
    sj_client_wait(client->client, minute); /* Nothing answers: only the retry timer ends this. */
    assert_false(becomes_readable(sj_client_socket(client->client), 0));
    sj_server_wait(server->server, minute); /* It has no deadline: only the request ends this. */
    node_tick(server);
    assert_true(becomes_readable(sj_client_socket(client->client), PATIENCE_MS));
    assert_true(sj_now() - start < minute / 2);
}

static void each_token_gets_a_new_source_port_unless_one_is_pinned(void **state)
{
    listen_on(*state, "127.0.0.1:0", 0);
    bare_socket spare = bare_open("127.0.0.1");
    bare_close(spare);
    test_node *pinned = client_with(*state, spare.name, 0), *roaming = client_with(*state, NULL, 0);
    uint16_t previous = 0;
    int changes = 0;
    for (int i = 0; i < 5; i++) {
        assert_echoed(pinned, world_token(*state, NULL));
        assert_address(sj_client_address(pinned->client), spare.name);
        assert_echoed(roaming, world_token(*state, NULL));
        changes += sj_client_address(roaming->client)->port != previous;
        previous = sj_client_address(roaming->client)->port;
    }
    assert_in_range(changes, 4, 5); /* The system may pick the same port again by chance. */
}

static void retrying_a_token_that_never_connected_keeps_the_port_that_claimed_it(void **state)
{
    test_node *server = listen_on(*state, "127.0.0.1:0", 0), *client = client_with(*state, NULL, 0);
    node_connect(client, world_token(*state, NULL));
    node_tick(client);
    assert_true(becomes_readable(sj_server_socket(server->server), PATIENCE_MS));
    node_tick(server);
    assert_ok(sj_client_disconnect(client->client));
    assert_echoed(client, client->token);
}

static void token_of_mixed_families_keeps_one_port_through_failover_and_a_retry(void **state)
{
    bare_socket silent = bare_open("::1");
    test_node *server = listen_on(*state, "127.0.0.1:0", 0), *client = client_with(*state, NULL, 0);
    const char *const servers[] = {server->name, silent.name};
    const sj_token_config config = {.servers = servers, .server_count = 2, .timeout_seconds = 1};
    node_connect(client, world_token(*state, &config));
    uint16_t port = sj_client_address(client->client)->port;
    assert_int_not_equal(port, 0);
    server->paused = true;
    assert_int_equal(world_settle(*state, client), SJ_SESSION_REQUEST_TIMED_OUT);
    assert_true(becomes_readable(silent.fd, PATIENCE_MS));

    server->paused = false; /* The requests that are waiting claim the token for that port. */
    node_tick(server);
    assert_echoed(client, client->token);
    assert_int_equal(sj_client_address(client->client)->port, port);
    bare_close(silent);
}

/* Runs of one size, which the system may be given as one buffer, and what interrupts them. */
static size_t size_in_burst(size_t index)
{
    if (index == 9 || index == 10) return 300;
    if (index == 20) return SJ_MAX_PAYLOAD_SIZE;
    return index < 30 ? 1000 : 40;
}

static void assert_burst_arrives(test_node *from, test_node *to)
{
    enum {
        BURST = 100
    };
    uint8_t data[SJ_MAX_PAYLOAD_SIZE];
    journal_clear(&to->journal);
    for (size_t i = 0; i < BURST; i++) {
        memset(data, (int)i, sizeof data);
        assert_ok(from->server ? sj_server_broadcast_payload(from->server, data, size_in_burst(i))
                               : sj_client_send_payload(from->client, data, size_in_burst(i)));
    }
    await_events(to, BURST);
    bool seen[BURST] = {0};
    for (size_t i = 0; i < BURST; i++) {
        const sj_event *event = &to->journal.events[i].event;
        uint8_t index = *(const uint8_t *)event->data;
        assert_true(index < BURST && !seen[index]);
        seen[index] = true;
        memset(data, index, sizeof data);
        assert_int_equal(event->size, size_in_burst(index));
        assert_memory_equal(event->data, data, event->size);
    }
}

static void check_bursts(test_world *world, const char *bind_address, const char *host)
{
    require_address(host);
    test_node *server = listen_on(world, bind_address, 0), *client = client_with(world, NULL, 0);
    assert_echoed(client, token_for(world, via(server, host)));
    server->echoes = false;
    assert_burst_arrives(server, client);
    assert_burst_arrives(client, server);
}

static void a_backlog_from_several_clients_keeps_each_datagram_with_its_addresses(void **state)
{
    enum {
        CLIENTS = 3,
        EACH = 30
    };
    require_choice_of_source();
    bare_socket bare = bare_open("127.0.0.1");
    test_node *server = listen_on(*state, "0.0.0.0:0", 0), *clients[CLIENTS];
    static const char *const hosts[CLIENTS] = {"127.0.0.1", "127.0.0.2", "127.0.0.3"};
    wire_token tokens[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        require_address(hosts[i]);
        tokens[i] = token_for(*state, via(server, hosts[i]));
        clients[i] = client_with(*state, NULL, 0);
    }
    /* Requests that come late in a backlog must still be known by the address that they reached. */
    for (size_t i = 0; i < 20; i++)
        bare_send(bare, via(server, hosts[0]), (wire_packet){.size = i % 2 ? WIRE_ROOM : 0});
    for (size_t i = 0; i < CLIENTS; i++) {
        node_connect(clients[i], tokens[i]);
        node_tick(clients[i]);
    }
    await_events(server, CLIENTS);
    for (size_t i = 0; i < CLIENTS; i++)
        await_events(clients[i], 1);
    for (size_t i = 0; i < (size_t)CLIENTS * EACH; i++) {
        node_say(clients[i % CLIENTS], hosts[i % CLIENTS]);
        node_tick(clients[i % CLIENTS]);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        await_events(clients[i], 1 + EACH);
        assert_memory_equal(clients[i]->journal.events[EACH].event.data, hosts[i],
                            strlen(hosts[i]));
    }
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_TOKEN_WRONG_SERVER), 0);
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_UNKNOWN_SOURCE), 10);
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_BAD_SIZE), 10);
    bare_close(bare);
}

static void burst_of_equal_datagrams_arrives_whole_and_separate(void **state)
{
    check_bursts(*state, "127.0.0.1:0", "127.0.0.1");
}

static void burst_from_a_wildcard_server_leaves_from_the_address_contacted(void **state)
{
    require_choice_of_source();
    check_bursts(*state, "0.0.0.0:0", "127.0.0.2");
}

static void burst_from_a_dual_stack_server_arrives_in_either_family(void **state)
{
    check_bursts(*state, "[::]:0", "::1");
    world_reset(*state);
    require_choice_of_source();
    check_bursts(*state, "[::]:0", "127.0.0.2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(ipv4_server_on_port_0_is_reached_at_the_port_that_it_reports),
        WORLD_TEST(ipv6_server_on_port_0_is_reached_at_the_port_that_it_reports),
        WORLD_TEST(dual_stack_server_sees_each_client_in_its_own_family),
        WORLD_TEST(client_changes_family_between_servers_or_skips_one_that_it_cannot_use),
        WORLD_TEST(wildcard_server_replies_from_the_address_that_was_contacted),
        WORLD_TEST(dual_stack_server_replies_from_the_ipv4_address_that_was_contacted),
        WORLD_TEST(asking_for_a_dscp_never_stops_traffic),
#ifndef _WIN32
        WORLD_TEST(ipv4_datagrams_carry_the_configured_dscp),
        WORLD_TEST(dual_stack_datagrams_carry_the_configured_dscp_in_both_families),
#endif
        WORLD_TEST(busy_port_is_an_error_that_names_it_until_its_owner_is_gone),
        WORLD_TEST(empty_or_oversized_datagram_is_counted_and_hides_no_other),
        WORLD_TEST(client_that_vanishes_does_not_disturb_the_server),
        WORLD_TEST(wait_ends_at_its_limit_a_datagram_or_a_deadline),
        WORLD_TEST(each_token_gets_a_new_source_port_unless_one_is_pinned),
        WORLD_TEST(retrying_a_token_that_never_connected_keeps_the_port_that_claimed_it),
        WORLD_TEST(token_of_mixed_families_keeps_one_port_through_failover_and_a_retry),
        WORLD_TEST(a_backlog_from_several_clients_keeps_each_datagram_with_its_addresses),
        WORLD_TEST(burst_of_equal_datagrams_arrives_whole_and_separate),
        WORLD_TEST(burst_from_a_wildcard_server_leaves_from_the_address_contacted),
        WORLD_TEST(burst_from_a_dual_stack_server_arrives_in_either_family),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
