/* Why a server refuses a request: each cause is counted, and explained in the log. */
#include "support/puppet.h"

#define STRANGER "192.0.2.1:1"

static size_t warnings(const test_node *server, const char *text)
{
    return journal_lines(&server->journal, SJ_LOG_WARNING, text);
}

/* The request is dropped for this reason, unanswered, and one line names its source. */
static void assert_refused(test_node *server, wire_packet request, sj_drop want)
{
    journal_clear(&server->journal);
    server->tap.sent_count = 0;
    assert_drop(node_deliver(server, address_of(STRANGER), request), want);
    assert_int_equal(tap_count(&server->tap, WIRE_CHALLENGE), 0);
    assert_int_equal(tap_count(&server->tap, WIRE_DENIED), 0);
    assert_int_equal(warnings(server, STRANGER), 1);
}

static wire_packet request_for(test_world *world, sj_token_config config)
{
    wire_token token = world_token(world, &config);
    return wire_request(&token);
}

static void request_with_any_byte_changed_is_refused_for_the_field_that_it_is_in(void **state)
{
    test_node *server =
        world_server(*state, &(sj_server_config){.bad_requests_per_second = 1000000});
    wire_packet request = request_for(*state, (sj_token_config){.lifetime_seconds = -1});
    for (size_t at = 1; at < WIRE_REQUEST_SIZE; at++) {
        sj_drop want = SJ_DROP_TOKEN_WRONG_KEY;
        if (at < 22) want = at < 14 ? SJ_DROP_WRONG_VERSION : SJ_DROP_WRONG_PROTOCOL;
        request.data[at] ^= 1;
        world_skip(*state, 2 * SJ_SECOND);
        assert_refused(server, request, want);
        request.data[at] ^= 1;
    }
    assert_drop(node_deliver(server, address_of(STRANGER), request), SJ_DROP_NONE);
}

static void log_says_how_long_ago_a_token_expired(void **state)
{
    test_node *server = world_server(*state, NULL);
    wire_packet request = request_for(*state, (sj_token_config){0});
    world_skip(*state, 71 * SJ_SECOND);
    assert_refused(server, request, SJ_DROP_TOKEN_EXPIRED);
    assert_int_equal(warnings(server, "expired 41 s ago"), 1);
}

static void log_says_that_a_token_is_older_than_the_server(void **state)
{
    test_node *server = world_server(*state, NULL);
    sj_token_config config = {.issued_at = world_wall(*state) - 5};
    assert_refused(server, request_for(*state, config), SJ_DROP_TOKEN_PREDATES_START);
    assert_int_equal(warnings(server, "issued before this server started"), 1);
}

static void log_says_that_a_token_is_for_another_server(void **state)
{
    static const char *const others[] = {"10.9.9.9:6", "10.9.9.8:5", "[::10.9.9.9]:5"};
    test_node *server = world_server(*state, &(sj_server_config){.bind_address = "10.9.9.9:5"});
    sj_token_config config = {.servers = others, .server_count = COUNT_OF(others)};
    assert_refused(server, request_for(*state, config), SJ_DROP_TOKEN_WRONG_SERVER);
    assert_int_equal(warnings(server, "lists no address of this server"), 1);
}

static void token_with_a_bad_private_address_list_is_malformed(void **state)
{
    static const struct {
        size_t at;
        uint32_t value;
    } edits[] = {{PRIVATE_ADDRESS_COUNT_AT, 0},
                 {PRIVATE_ADDRESS_COUNT_AT, 33},
                 {PRIVATE_ADDRESS_COUNT_AT, UINT32_MAX},
                 {PRIVATE_ADDRESSES_AT, 0},
                 {PRIVATE_ADDRESSES_AT, 3}};
    test_world *world = *state;
    test_node *server = world_server(world, NULL);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        world_skip(world, 2 * SJ_SECOND);
        wire_token token = world_token(world, NULL);
        wire_edit_private(&token, world->key, edits[i].at, edits[i].value);
        assert_refused(server, wire_request(&token), SJ_DROP_TOKEN_MALFORMED);
    }
}

static void connected_address_or_id_cannot_be_taken_by_another_token(void **state)
{
    test_node *server = world_server(*state, NULL);
    const sj_token_config seven = {.client_id = 7};
    test_puppet first = puppet_client(server, "192.0.2.2:1", &seven);
    puppet_connect(&first);
    assert_refused(server, request_for(*state, seven), SJ_DROP_CLIENT_ID_IN_USE);

    test_puppet second = puppet_client(server, STRANGER, NULL);
    puppet_connect(&second);
    assert_refused(server, request_for(*state, (sj_token_config){0}), SJ_DROP_ADDRESS_IN_USE);
    assert_drop(puppet_send(&first, WIRE_PAYLOAD), SJ_DROP_NONE);
    assert_drop(puppet_send(&second, WIRE_PAYLOAD), SJ_DROP_NONE);
}

static void refusals_by_the_history_are_logged(void **state)
{
    test_node *server = world_server(*state, &(sj_server_config){.token_history_size = 1});
    test_puppet owner = puppet_client(server, "192.0.2.2:1", NULL);
    assert_drop(puppet_send(&owner, WIRE_REQUEST), SJ_DROP_NONE);
    assert_refused(server, wire_request(&owner.token), SJ_DROP_TOKEN_CLAIMED);
    assert_refused(server, request_for(*state, (sj_token_config){0}), SJ_DROP_HISTORY_FULL);
    puppet_connect(&owner);
    puppet_send(&owner, WIRE_DISCONNECT);
    assert_refused(server, wire_request(&owner.token), SJ_DROP_TOKEN_USED);
}

static void unfinished_handshakes_are_capped_until_they_lapse(void **state)
{
    enum {
        HISTORY = 10000
    };
    test_node *server =
        world_server(*state, &(sj_server_config){.max_clients = 1, .token_history_size = HISTORY});
    sj_address from = address_of("192.0.2.2:1");
    sj_drop drop = SJ_DROP_NONE;
    for (; drop == SJ_DROP_NONE && from.port < HISTORY; from.port++)
        drop = node_deliver(server, from, request_for(*state, (sj_token_config){0}));
    assert_drop(drop, SJ_DROP_HANDSHAKES_FULL);
    assert_int_equal(tap_count(&server->tap, WIRE_CHALLENGE), 1024);
    assert_int_equal(warnings(server, "192.0.2.2:"), 1);
    world_run(*state, 11 * SJ_SECOND);
    assert_story(world_join(*state, NULL), "connected");
}

static void a_handshake_lapses_within_30_seconds_even_if_its_token_has_no_timeout(void **state)
{
    for (uint64_t seconds = 30; seconds <= 31; seconds++) {
        world_reset(*state);
        test_puppet puppet =
            puppet_client(world_server(*state, NULL), STRANGER,
                          &(sj_token_config){.timeout_seconds = -1, .lifetime_seconds = 60});
        assert_drop(puppet_send(&puppet, WIRE_REQUEST), SJ_DROP_NONE);
        world_skip(*state, seconds * SJ_SECOND);
        assert_drop(puppet_send(&puppet, WIRE_RESPONSE),
                    seconds == 30 ? SJ_DROP_NONE : SJ_DROP_UNKNOWN_SOURCE);
    }
}

static void each_reason_logs_about_a_line_a_second_and_hides_no_other(void **state)
{
    test_node *server = world_server(*state, NULL);
    wire_packet expired = request_for(*state, (sj_token_config){.issued_at = 1});
    wire_packet early = request_for(*state, (sj_token_config){.issued_at = world_wall(*state) - 1});
    sj_address from = address_of(STRANGER);
    for (int step = 0; step < 1000; step++) {
        for (int i = 0; i < 5; i++, from.port++)
            tap_inject(&server->tap, from, &expired);
        if (step == 555) tap_inject(&server->tap, from, &early);
        world_step(*state);
    }
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_TOKEN_EXPIRED), 5000);
    assert_in_range(warnings(server, "expired"), 5, 12);
    assert_int_equal(warnings(server, "issued before"), 1);
    assert_in_range(server->journal.line_count, 6, 13);
}

static void only_advertised_addresses_name_a_server(void **state)
{
    static const char *const advertised[] = {"203.0.113.5:7001", "192.168.0.5", "[2001:db8::5]:9"};
    static const struct {
        const char *listed;
        sj_drop want;
    } rows[] = {
        {"203.0.113.5:7001", SJ_DROP_NONE},
        {"192.168.0.5:7000", SJ_DROP_NONE},
        {"[2001:db8::5]:9", SJ_DROP_NONE},
        {"203.0.113.5:7000", SJ_DROP_TOKEN_WRONG_SERVER},
        {"192.168.0.5:7001", SJ_DROP_TOKEN_WRONG_SERVER},
        {"192.168.0.6:7000", SJ_DROP_TOKEN_WRONG_SERVER},
    };
    test_node *server = world_server(*state, &(sj_server_config){.bind_address = "0.0.0.0:7000",
                                                                 .public_addresses = advertised,
                                                                 .public_address_count = 3});
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        wire_packet request = request_for(*state, (sj_token_config){.servers = &rows[i].listed});
        request.local = address_of("192.168.0.6:7000");
        sj_drop got = node_deliver(server, address_of(STRANGER), request);
        if (got != rows[i].want) fail_msg("%s: got %s", rows[i].listed, sj_drop_name(got));
    }
}

static void wildcard_server_is_named_by_the_address_reached_and_answers_from_it(void **state)
{
    static const char *const listed[] = {"192.168.0.5:7000"};
    test_node *server = world_server(*state, &(sj_server_config){.bind_address = "0.0.0.0:7000"});
    wire_packet request = request_for(*state, (sj_token_config){.servers = listed});
    assert_refused(server, request, SJ_DROP_TOKEN_WRONG_SERVER);
    request.local = address_of("192.168.0.6:7000");
    assert_drop(node_deliver(server, address_of(STRANGER), request), SJ_DROP_TOKEN_WRONG_SERVER);
    request.local = address_of(listed[0]);
    assert_drop(node_deliver(server, address_of(STRANGER), request), SJ_DROP_NONE);
    wire_packet challenge = tap_last(&server->tap, WIRE_CHALLENGE);
    assert_address(&challenge.local, listed[0]);
}

static void client_dials_the_public_list_and_the_server_checks_the_internal_one(void **state)
{
    static const char *const internal[] = {"10.9.9.9:5"};
    world_server(*state,
                 &(sj_server_config){.public_addresses = internal, .public_address_count = 1});
    test_node *listed = world_dial(*state, &(sj_token_config){.internal_servers = internal});
    test_node *unlisted = world_dial(*state, NULL);
    world_run(*state, SJ_SECOND);
    assert_story(listed, "connected");
    assert_story(unlisted, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(request_with_any_byte_changed_is_refused_for_the_field_that_it_is_in),
        WORLD_TEST(log_says_how_long_ago_a_token_expired),
        WORLD_TEST(log_says_that_a_token_is_older_than_the_server),
        WORLD_TEST(log_says_that_a_token_is_for_another_server),
        WORLD_TEST(token_with_a_bad_private_address_list_is_malformed),
        WORLD_TEST(connected_address_or_id_cannot_be_taken_by_another_token),
        WORLD_TEST(refusals_by_the_history_are_logged),
        WORLD_TEST(unfinished_handshakes_are_capped_until_they_lapse),
        WORLD_TEST(a_handshake_lapses_within_30_seconds_even_if_its_token_has_no_timeout),
        WORLD_TEST(each_reason_logs_about_a_line_a_second_and_hides_no_other),
        WORLD_TEST(only_advertised_addresses_name_a_server),
        WORLD_TEST(wildcard_server_is_named_by_the_address_reached_and_answers_from_it),
        WORLD_TEST(client_dials_the_public_list_and_the_server_checks_the_internal_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
