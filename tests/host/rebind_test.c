/* A connection that follows its client to a new address. */
#include "support/puppet.h"

#include <stdio.h>

#define HOME "198.51.100.1:1000"
#define AWAY "203.0.113.9:2000"

static test_node *following_server(test_world *world, uint32_t max_clients)
{
    return world_server(
        world, &(sj_server_config){.flags = SJ_SERVER_ALLOW_REBIND, .max_clients = max_clients});
}

static test_puppet seated(test_node *server, const char *address, uint64_t sequence)
{
    test_puppet puppet = puppet_client(server, address, NULL);
    puppet.sequence = sequence;
    puppet_connect(&puppet);
    assert_drop(puppet_send(&puppet, WIRE_KEEP_ALIVE), SJ_DROP_NONE);
    return puppet;
}

static const sj_address *whereabouts(const test_node *server)
{
    return &sj_server_identity(server->server, node_last_peer(server))->address;
}

static void by_default_a_new_address_is_a_stranger(void **state)
{
    test_node *server = world_server(*state, NULL);
    test_puppet puppet = seated(server, HOME, 0);
    puppet.address = address_of(AWAY);
    assert_drop(puppet_send(&puppet, WIRE_PAYLOAD), SJ_DROP_UNKNOWN_SOURCE);
    assert_address(whereabouts(server), HOME);
}

static void only_an_authentic_packet_that_is_the_newest_yet_moves_it(void **state)
{
    test_node *server = following_server(*state, 0);
    test_puppet puppet = seated(server, HOME, 0);
    wire_packet overtaken = puppet_packet(&puppet, WIRE_PAYLOAD);
    wire_packet seen = puppet_packet(&puppet, WIRE_PAYLOAD);
    assert_drop(node_deliver(server, puppet.address, seen), SJ_DROP_NONE);
    wire_packet forged = puppet_packet(&puppet, WIRE_PAYLOAD);
    forged.data[forged.size - 1] ^= 1;
    const wire_packet useless[] = {overtaken, seen, forged, puppet_packet(&puppet, WIRE_RESPONSE),
                                   wire_forge(&puppet.token, TO_CLIENT, WIRE_PAYLOAD, 100)};
    for (size_t i = 0; i < COUNT_OF(useless); i++) {
        assert_drop(node_deliver(server, address_of(AWAY), useless[i]), SJ_DROP_UNKNOWN_SOURCE);
        assert_address(whereabouts(server), HOME);
    }
    puppet.address = address_of(AWAY);
    assert_drop(puppet_send(&puppet, WIRE_PAYLOAD), SJ_DROP_NONE);
    assert_address(whereabouts(server), AWAY);
    assert_story(server, "connected x x");
    /* Nor does a straggler from the old address take it back. */
    assert_drop(node_deliver(server, address_of(HOME), overtaken), SJ_DROP_UNKNOWN_SOURCE);
    assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_REBINDS), 1);
}

static void all_that_is_sent_afterwards_goes_to_the_new_address(void **state)
{
    test_node *server = following_server(*state, 0);
    test_puppet puppet = seated(server, HOME, 0);
    size_t before = server->tap.sent_count;
    puppet.address = address_of(AWAY);
    assert_drop(puppet_send(&puppet, WIRE_KEEP_ALIVE), SJ_DROP_NONE);
    node_say(server, "hello");
    world_run(*state, 2 * SJ_SECOND);
    assert_ok(sj_server_stop(server->server));
    assert_true(server->tap.sent_count > before + 2);
    for (size_t i = before; i < server->tap.sent_count; i++)
        assert_address(&server->tap.sent[i].remote, AWAY);
    /* The address that it left is free for another. */
    assert_ok(sj_server_start(server->server));
    seated(server, HOME, 0);
}

static void a_client_is_found_wherever_its_sequence_stands(void **state)
{
    static const struct {
        uint64_t start, lost;
        sj_drop want;
    } rows[] = {{0, 0, SJ_DROP_NONE},
                {8100, 200, SJ_DROP_NONE},
                {1ULL << 46, 8191, SJ_DROP_NONE},
                {1ULL << 46, 8192, SJ_DROP_UNKNOWN_SOURCE},
                {UINT64_MAX - 10, 5, SJ_DROP_NONE}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        world_reset(*state);
        test_puppet puppet = seated(following_server(*state, 1), HOME, rows[i].start);
        puppet.sequence += rows[i].lost;
        puppet.address = address_of(AWAY);
        assert_drop(puppet_send(&puppet, WIRE_PAYLOAD), rows[i].want);
    }
}

static test_puppet seat_crowd(test_node *server, int count, int chosen)
{
    test_puppet kept = {0};
    for (int i = 0; i < count; i++) {
        char address[SJ_ADDRESS_TEXT_SIZE];
        snprintf(address, sizeof address, "198.51.100.2:%d", 1 + i);
        test_puppet puppet = seated(server, address, 0);
        if (i == chosen) kept = puppet;
    }
    return kept;
}

static void among_many_that_count_from_zero_a_client_is_found_in_a_few_packets(void **state)
{
    test_node *server = following_server(*state, 200);
    test_puppet puppet = seat_crowd(server, 200, 190);
    puppet.address = address_of(AWAY);
    int packets = 1;
    for (; puppet_send(&puppet, WIRE_PAYLOAD) != SJ_DROP_NONE && packets < 100; packets++)
        world_step(*state);
    /* Sixteen are tried for each. */
    assert_int_equal(packets, 190 / 16 + 1);
}

/* Within reach of `puppet`, each from a port of its own, on one of `hosts` IPs. */
static void inject_junk(test_node *server, test_puppet *puppet, int count, int hosts)
{
    wire_packet junk = puppet_packet(puppet, WIRE_PAYLOAD);
    junk.data[junk.size - 1] ^= 1;
    for (int i = 0; i < count; i++) {
        char address[SJ_ADDRESS_TEXT_SIZE];
        snprintf(address, sizeof address, "192.0.2.%d:%d", i % hosts, 1 + i);
        tap_inject(&server->tap, address_of(address), &junk);
    }
}

static void junk_costs_a_bounded_number_of_decryptions_and_one_ip_cannot_use_them_all(void **state)
{
    /*
     * Among nine, junk has a free trial and eight that draw on the tick's 256. One IP may use 192,
     * and its free trials after that go round the nine thirty times.
     */
    static const struct {
        int junk, hosts;
        bool moves;
    } rows[] = {{31, 31, true}, {32, 32, false}, {24 + 9 * 30, 1, true}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        world_reset(*state);
        test_node *server = following_server(*state, 0);
        test_puppet puppet = seat_crowd(server, 9, 8);
        inject_junk(server, &puppet, rows[i].junk, rows[i].hosts);
        wire_packet good = puppet_packet(&puppet, WIRE_PAYLOAD);
        tap_inject(&server->tap, address_of(AWAY), &good);
        world_step(*state);
        assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_REBINDS), rows[i].moves);
    }
}

static void no_amount_of_junk_stops_a_client_whose_sequence_sets_it_apart(void **state)
{
    test_node *server = following_server(*state, 0);
    test_puppet crowd = seat_crowd(server, 9, 0), puppet = seated(server, HOME, 1ULL << 40);
    inject_junk(server, &crowd, 256, 256);
    inject_junk(server, &puppet, 256, 256);
    wire_packet good = puppet_packet(&puppet, WIRE_PAYLOAD);
    /* Even from a port that has sent junk. */
    tap_inject(&server->tap, address_of("192.0.2.0:1"), &good);
    world_step(*state);
    assert_address(whereabouts(server), "192.0.2.0:1");
}

static void failed_trials_do_not_keep_new_players_out(void **state)
{
    test_node *server = world_server(
        *state, &(sj_server_config){.flags = SJ_SERVER_ALLOW_REBIND, .bad_requests_per_second = 1});
    test_puppet puppet = seat_crowd(server, 8, 0);
    inject_junk(server, &puppet, 200, 200);
    world_step(*state);
    seated(server, HOME, 0);
    assert_int_equal(sj_server_drops(server->server, SJ_DROP_THROTTLED), 0);
}

static void a_thief_who_takes_the_address_that_a_client_was_lured_from_cannot_bar_it(void **state)
{
    /* Against the thief's window, the victim's packets look old, or look forged. */
    static const uint64_t thief_starts[] = {1ULL << 40, 0};
    for (size_t i = 0; i < COUNT_OF(thief_starts); i++) {
        world_reset(*state);
        test_node *server = following_server(*state, 0);
        test_puppet thief = seated(server, "192.0.2.1:1", thief_starts[i]);
        test_puppet victim = seated(server, HOME, 100);
        assert_drop(node_deliver(server, address_of(AWAY), puppet_packet(&victim, WIRE_KEEP_ALIVE)),
                    SJ_DROP_NONE);
        thief.address = address_of(HOME);
        for (int round = 0; round < 3; round++) {
            assert_drop(puppet_send(&thief, WIRE_KEEP_ALIVE), SJ_DROP_NONE);
            /* So long that libsodium opens it, which wipes what it refuses. */
            static const uint8_t body[1000] = "long";
            wire_packet packet = wire_seal(&victim.token, TO_SERVER, WIRE_PAYLOAD,
                                           victim.sequence++, body, sizeof body);
            assert_drop(node_deliver(server, victim.address, packet), SJ_DROP_NONE);
            assert_int_not_equal(node_deliver(server, victim.address, packet), SJ_DROP_NONE);
        }
        assert_address(whereabouts(server), HOME);
        assert_story(server, "connected connected long long long");
        assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_REBINDS), 3);
        /* Either may leave without harm to the other. */
        test_puppet *leaver = i ? &victim : &thief, *stayer = i ? &thief : &victim;
        assert_drop(puppet_send(leaver, WIRE_DISCONNECT), SJ_DROP_NONE);
        assert_drop(puppet_send(stayer, WIRE_PAYLOAD), SJ_DROP_NONE);
    }
}

static void players_whose_ports_a_nat_swaps_both_go_on_and_own_their_new_ones(void **state)
{
    test_node *server = following_server(*state, 0);
    test_puppet pair[] = {seated(server, HOME, 0), seated(server, AWAY, 0)};
    wire_packet overtaken[2];
    for (size_t i = 0; i < 2; i++) {
        pair[i].address = address_of(i ? HOME : AWAY);
        pair[i].sequence += 10;
        overtaken[i] = puppet_packet(&pair[i], WIRE_PAYLOAD);
    }
    for (size_t i = 0; i < 4; i++)
        assert_drop(puppet_send(&pair[i % 2], WIRE_PAYLOAD), SJ_DROP_NONE);
    /* Only an address's owner has a packet taken out of order. */
    for (size_t i = 0; i < 2; i++)
        assert_drop(node_deliver(server, pair[i].address, overtaken[i]), SJ_DROP_NONE);
    assert_int_equal(sj_server_counter(server->server, SJ_COUNTER_REBINDS), 2);
}

static void packets_that_arrive_together_from_the_new_address_all_count(void **state)
{
    test_node *server = following_server(*state, 0);
    test_puppet puppet = seated(server, HOME, 0);
    for (int i = 0; i < 4; i++) {
        wire_packet packet = puppet_packet(&puppet, i < 3 ? WIRE_PAYLOAD : WIRE_DISCONNECT);
        tap_inject(&server->tap, address_of(AWAY), &packet);
    }
    world_step(*state);
    assert_story(server, "connected x x x disconnected");
    /* One that has left is no longer looked for. */
    puppet.address = address_of(HOME);
    assert_drop(puppet_send(&puppet, WIRE_PAYLOAD), SJ_DROP_UNKNOWN_SOURCE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(by_default_a_new_address_is_a_stranger),
        WORLD_TEST(only_an_authentic_packet_that_is_the_newest_yet_moves_it),
        WORLD_TEST(all_that_is_sent_afterwards_goes_to_the_new_address),
        WORLD_TEST(a_client_is_found_wherever_its_sequence_stands),
        WORLD_TEST(among_many_that_count_from_zero_a_client_is_found_in_a_few_packets),
        WORLD_TEST(junk_costs_a_bounded_number_of_decryptions_and_one_ip_cannot_use_them_all),
        WORLD_TEST(failed_trials_do_not_keep_new_players_out),
        WORLD_TEST(no_amount_of_junk_stops_a_client_whose_sequence_sets_it_apart),
        WORLD_TEST(a_thief_who_takes_the_address_that_a_client_was_lured_from_cannot_bar_it),
        WORLD_TEST(players_whose_ports_a_nat_swaps_both_go_on_and_own_their_new_ones),
        WORLD_TEST(packets_that_arrive_together_from_the_new_address_all_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
