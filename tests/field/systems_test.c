/* Real loopback sockets, made to behave as those of phones, Windows and the BSDs do. */
#include "base/clock.h"
#include "net/bare_socket.h"
#include "net/udp_burst.h"
#include "net/udp_system.h"
#include "support/world.h"

#include <sys/syscall.h>
#include <unistd.h>

#define SYSTEM_TEST(test) cmocka_unit_test_setup_teardown(test, system_setup, world_teardown)

static struct quirks {
    intptr_t dead;      /* Every call on this socket fails, until it is closed. */
    bool lacks_ipv4;    /* There is no route to any such address. */
    bool resets;        /* Two receives in three report an ICMP error. */
    bool refuses_binds; /* As when another program has taken the port. */
    int largest_buffer; /* More is refused, not clamped. */
    int buffer_cap;     /* More is clamped, as by Linux for a process with no privilege. */
    int granted[2];     /* The latest sizes set, for receiving and for sending. */
    uint16_t favourite; /* The port that is picked whenever it is free. */
    unsigned receives, binds;
} quirks;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
__typeof__(sj_socket_send) __real_sj_socket_send, __wrap_sj_socket_send;
__typeof__(sj_socket_receive) __real_sj_socket_receive, __wrap_sj_socket_receive;
__typeof__(sj_udp_send_burst) __real_sj_udp_send_burst, __wrap_sj_udp_send_burst;
__typeof__(sj_socket_close) __real_sj_socket_close, __wrap_sj_socket_close;
int __real_bind(int fd, const struct sockaddr *address, socklen_t size);
int __wrap_bind(int fd, const struct sockaddr *address, socklen_t size);

int __wrap_sj_socket_send(const sj_udp *udp, const sj_datagram *datagram, sj_native_address *to,
                          socklen_t to_size, sj_control *control)
{
    if (udp->socket == quirks.dead) return EPIPE;
    if (quirks.lacks_ipv4 && datagram->remote.family == SJ_FAMILY_IPV4) return ENETUNREACH;
    return __real_sj_socket_send(udp, datagram, to, to_size, control);
}

size_t __wrap_sj_udp_send_burst(sj_udp *udp, const sj_datagram *datagrams, size_t count)
{
    if (udp->socket == quirks.dead || quirks.lacks_ipv4) return 0;
    return __real_sj_udp_send_burst(udp, datagrams, count);
}

int __wrap_sj_socket_receive(const sj_udp *udp, sj_datagram *datagram, sj_native_address *from,
                             sj_control *control)
{
    unsigned turn = quirks.receives++ % 3;
    if (udp->socket == quirks.dead) return ENOTCONN;
    if (quirks.resets && turn > 0) return turn == 1 ? ECONNRESET : ENETRESET;
    return __real_sj_socket_receive(udp, datagram, from, control);
}

void __wrap_sj_socket_close(const sj_udp *udp)
{
    if (udp->socket == quirks.dead) quirks.dead = SJ_NO_SOCKET;
    __real_sj_socket_close(udp);
}

int __wrap_bind(int fd, const struct sockaddr *address, socklen_t size)
{
    sj_native_address picked = {0};
    memcpy(&picked, address, size);
    quirks.binds++;
    if (quirks.refuses_binds) {
        errno = EADDRINUSE;
        return -1;
    }
    if (address->sa_family == AF_INET && picked.v4.sin_port == 0) {
        picked.v4.sin_port = htons(quirks.favourite);
        if (__real_bind(fd, &picked.any, size) == 0) return 0;
    }
    return __real_bind(fd, address, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Replaced, not wrapped: the C library has another name for it on 32-bit systems. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int setsockopt(int fd, int level, int name, const void *value, socklen_t size)
{
    if (quirks.largest_buffer && level == SOL_SOCKET && (name == SO_RCVBUF || name == SO_SNDBUF)) {
        int bytes = *(const int *)value;
        if (bytes > quirks.largest_buffer) {
            errno = ENOBUFS;
            return -1;
        }
        quirks.granted[name == SO_SNDBUF] = bytes;
    }
    if (quirks.buffer_cap && level == SOL_SOCKET && name == SO_RCVBUFFORCE) {
        errno = EPERM;
        return -1;
    }
    if (quirks.buffer_cap && level == SOL_SOCKET && name == SO_RCVBUF) value = &quirks.buffer_cap;
    return (int)syscall(SYS_setsockopt, fd, level, name, value, size);
}

static int system_setup(void **state)
{
    quirks = (struct quirks){.dead = SJ_NO_SOCKET};
    world_setup(state);
    test_world *world = *state;
    world->real_sockets = true;
    return 0;
}

static test_node *echo_at(test_world *world, const char *address)
{
    test_node *server = world_server(world, &(sj_server_config){.bind_address = address});
    server->echoes = true;
    return server;
}

/* Lets a node's ticks go on though its receives fail. */
static void kill_socket(test_node *node)
{
    quirks.dead = node->server ? sj_server_socket(node->server) : sj_client_socket(node->client);
    node->tap.receive_result = SJ_ERR_SYSTEM;
}

static void await_event(test_node *node)
{
    size_t before = node->journal.event_count;
    for (int ms = 0; node->journal.event_count == before; ms += 10) {
        if (ms > PATIENCE_MS) fail_msg("nothing followed '%s'", journal_story(&node->journal));
        world_step(node->world);
        if (ms >= 50) sj_sleep(node->world->tick); /* Loopback is seldom this slow. */
    }
}

static void assert_echoes(test_node *client)
{
    journal_clear(&client->journal);
    node_say(client, "echo");
    await_event(client);
    assert_story(client, "echo");
}

static test_node *assert_joins(test_node *client)
{
    node_connect(client, world_token(client->world, NULL));
    await_event(client);
    assert_echoes(client);
    return client;
}

static void network_without_ipv4_says_no_route_at_once_or_uses_the_ipv6_address(void **state)
{
    test_world *world = *state;
    quirks.lacks_ipv4 = true;
    echo_at(world, "127.0.0.1:0");
    test_node *client = world_dial(world, NULL);
    node_tick(client);
    assert_reason(sj_client_reason(client->client), SJ_REASON_NO_ROUTE);
    node_tick(client);

    require_address("::1");
    test_node *second = echo_at(world, "[::1]:0");
    assert_address(sj_client_server_address(assert_joins(client)->client), second->name);
}

static void resets_between_datagrams_do_not_end_a_receive(void **state)
{
    test_node *server = echo_at(*state, "127.0.0.1:0");
    quirks.resets = true;
    test_node *client = assert_joins(world_client(*state, NULL));
    journal_clear(&server->journal);
    for (int i = 0; i < 5; i++)
        node_say(client, "x");
    node_tick(client);
    assert_true(becomes_readable(sj_server_socket(server->server), PATIENCE_MS));
    node_tick(server);
    assert_story(server, "x x x x x");
    assert_int_equal(server->journal.line_count, 0);
}

static void refused_socket_buffer_is_halved_until_it_is_accepted(void **state)
{
    static const int rows[][2] = {{3 << 20, 2 << 20}, {300000, 256 << 10}, {1, 0}};
    echo_at(*state, "127.0.0.1:0");
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        quirks = (struct quirks){.dead = SJ_NO_SOCKET, .largest_buffer = rows[i / 2][0]};
        if (i % 2)
            echo_at(*state, "127.0.0.1:0");
        else
            assert_joins(world_client(*state, NULL));
        assert_int_equal(quirks.granted[0], rows[i / 2][1]);
        assert_int_equal(quirks.granted[1], rows[i / 2][1]);
    }
}

static void clamped_socket_buffer_is_named_if_it_is_small_for_the_clients(void **state)
{
    /* Linux doubles it, to 100 times 1536 bytes. */
    quirks.buffer_cap = 76800;
    for (uint32_t clients = 100; clients <= 101; clients++) {
        test_node *server = world_server(
            *state, &(sj_server_config){.bind_address = "127.0.0.1:0", .max_clients = clients});
        assert_int_equal(journal_lines(&server->journal, SJ_LOG_WARNING, "buffer is 150 KiB"),
                         clients == 101);
    }
}

static void new_token_gets_a_new_port_from_a_system_that_would_reuse_the_last(void **state)
{
    echo_at(*state, "127.0.0.1:0");
    test_node *client = assert_joins(world_client(*state, NULL));
    for (int i = 0; i < 3; i++) {
        quirks.favourite = sj_client_address(client->client)->port;
        assert_int_not_equal(sj_client_address(assert_joins(client)->client)->port,
                             quirks.favourite);
    }
}

static void client_whose_socket_died_reports_once_and_connects_on_a_new_one(void **state)
{
    test_world *world = *state;
    echo_at(world, "127.0.0.1:0");
    for (int pinned = 0; pinned < 2; pinned++) {
        bare_socket spare = bare_open("127.0.0.1");
        bare_close(spare);
        test_node *client = world_node(world, NULL);
        sj_client_config config = node_client_config(client);
        config.bind_address = pinned ? spare.name : NULL;
        assert_ok(sj_client_create(&config, &client->client, NULL));
        kill_socket(assert_joins(client));
        world_run(world, 5 * SJ_SECOND);
        assert_story(client, "echo disconnected");
        assert_reason(node_last_reason(client), SJ_REASON_TRANSPORT_FAILED);
        assert_int_equal(journal_lines(&client->journal, SJ_LOG_ERROR, ""), 1);
        assert_in_range(client->journal.line_count, 1, 3);
        assert_int_equal(sj_client_socket(client->client), SJ_NO_SOCKET);
        assert_int_equal(sj_client_deadline(client->client), SJ_NEVER);
        world_run(world, 6 * SJ_SECOND); /* The server forgets the old address. */
        assert_joins(client);
    }
}

static void server_whose_socket_died_opens_another_and_keeps_its_players(void **state)
{
    test_node *server = echo_at(*state, "127.0.0.1:0");
    test_node *client = assert_joins(world_client(*state, NULL));
    kill_socket(server);
    assert_result(sj_server_receive(server->server, server->world->now), SJ_ERR_SYSTEM);
    server->tap.receive_result = SJ_OK;
    assert_echoes(client);
    assert_address(sj_server_address(server->server), server->name);
    assert_int_equal(journal_lines(&server->journal, SJ_LOG_ERROR, ""), 1);
}

static void server_that_cannot_have_its_port_back_tries_once_a_second(void **state)
{
    test_world *world = *state;
    test_node *server = echo_at(world, "127.0.0.1:0");
    quirks.refuses_binds = true;
    quirks.binds = 0;
    kill_socket(server);
    world_run(world, 5 * SJ_SECOND);
    assert_int_equal(quirks.binds, 5);
    assert_in_range(journal_lines(&server->journal, SJ_LOG_ERROR, "already in use"), 1, 5);
    assert_result(sj_server_receive(server->server, world->now), SJ_ERR_SYSTEM);
    assert_in_range(sj_server_deadline(server->server), world->now + 1, world->now + SJ_SECOND);
    assert_address(sj_server_address(server->server), server->name);

    quirks.refuses_binds = false;
    world_run(world, SJ_SECOND);
    server->tap.receive_result = SJ_OK;
    assert_joins(world_client(world, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYSTEM_TEST(network_without_ipv4_says_no_route_at_once_or_uses_the_ipv6_address),
        SYSTEM_TEST(resets_between_datagrams_do_not_end_a_receive),
        SYSTEM_TEST(refused_socket_buffer_is_halved_until_it_is_accepted),
        SYSTEM_TEST(clamped_socket_buffer_is_named_if_it_is_small_for_the_clients),
        SYSTEM_TEST(new_token_gets_a_new_port_from_a_system_that_would_reuse_the_last),
        SYSTEM_TEST(client_whose_socket_died_reports_once_and_connects_on_a_new_one),
        SYSTEM_TEST(server_whose_socket_died_opens_another_and_keeps_its_players),
        SYSTEM_TEST(server_that_cannot_have_its_port_back_tries_once_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
