/* When messages allocate, and what happens when they cannot. */
#include "stand_in.h"

static void steady_traffic_allocates_nothing(void **state)
{
    test_game *game = *state;
    game_start(game, SCHEMA({.flags = SJ_CHANNEL_REPEAT}, UNRELIABLE,
                            {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES}));
    game_join(game);
    game_join_local(game);
    world_set_conditions(game->world, (sj_conditions){.latency_ns = 50 * MS});
    for (uint32_t tick = 0; tick < 3000; tick++) {
        for (size_t i = 0; i < game->end_count; i++) {
            test_end *end = &game->ends[i];
            if (tick == 600) end->node->heap.requests = 0;
            end_send(end, 0, NOTE, 16, 1 + tick % 3);
            end_send(end, 2, NOTE, 200, 1);
            if (tick % 10 == 0) end_send(end, 1, NOTE, 2500, 1);
        }
        assert_ok(sj_server_broadcast(game->server->server, 1, PING, NULL));
        game_step(game);
    }
    for (size_t i = 0; i < game->end_count; i++) {
        assert_int_equal(game->ends[i].node->heap.requests, 0);
        assert_in_range(game->ends[i].received[0], 5980, 6000);
    }
}

static void idle_client_costs_a_server_little_and_a_burst_is_given_back(void **state)
{
    test_game *game = *state;
    game_start(game, SCHEMA(RELIABLE, UNRELIABLE));
    size_t with_one = game->server->heap.live_bytes;
    for (int i = 0; i < 7; i++)
        game_join(game);
    size_t idle = game->server->heap.live_bytes;
    assert_in_range(idle - with_one, 0, 7 * 24 * 1024);

    end_fill(&game->ends[0], 0, NOTE, 900);
    end_fill(&game->ends[1], 0, NOTE, 900);
    game_deliver(game, &game->ends[0], 5 * SJ_SECOND);
    game_run(game, 120 * SJ_SECOND);
    assert_in_range(game->server->heap.live_bytes, 0, idle + 128 * 1024);
}

static void parts_of_packets_that_never_complete_do_not_pile_up(void **state)
{
    stand_in *peer = stand_in_start(*state, SCHEMA(RELIABLE));
    const test_heap *heap = &peer->puppet.target->heap;
    size_t settled = 0;
    for (int round = 0; round < 600; round++) {
        uint8_t fragment[5 + 1024] = {1, 0, 0, 1, 7};
        wire_store(fragment + 1, 2, peer->sent_count++);
        stand_in_send_raw(peer, fragment, sizeof fragment);
        stand_in_send(peer, &(packer){.bits = 8});
        game_step(*state);
        if (round == 100) settled = heap->live_bytes;
    }
    assert_true(end_is_connected(peer->end->far));
    assert_in_range(heap->live_bytes, 0, settled + 16384);
}

/* Only one is ever open, so no cap pushes it out; and it is too large to be kept as a spare. */
static void part_of_a_packet_is_released_once_64_later_ones_have_come(void **state)
{
    static const uint16_t starts[] = {0, 65536 - 30};
    const size_t size = 20 * 1024;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        sj_schema schema = SCHEMA(RELIABLE);
        schema.max_packet_size = 32 * 1024;
        stand_in *peer = stand_in_start(*state, schema);
        const test_heap *heap = &peer->puppet.target->heap;
        /* In strides, since half the range ahead would count as behind. */
        while (peer->sent_count < starts[i]) {
            peer->sent_count += 16384;
            if (peer->sent_count >= starts[i]) peer->sent_count = starts[i] - 1U;
            stand_in_send(peer, &(packer){.bits = 8});
            game_step(*state);
        }
        size_t before = heap->live_bytes;
        uint8_t fragment[5 + 1024] = {1, 0, 0, 1, (uint8_t)(size / 1024 - 1)};
        wire_store(fragment + 1, 2, peer->sent_count++);
        stand_in_send_raw(peer, fragment, sizeof fragment);
        for (int later = 1; later <= 64; later++) {
            stand_in_send(peer, &(packer){.bits = 8});
            game_step(*state);
            assert_int_equal(heap->live_bytes >= before + size, later < 64);
        }
        assert_true(end_is_connected(peer->end->far));
    }
}

static void send_at_second_try(test_end *end, uint32_t channel, uint32_t type, uint32_t size)
{
    sj_result first = end_try(end, channel, type, size);
    assert_ok(first == SJ_ERR_MEMORY ? end_try(end, channel, type, size) : first);
}

/* Returns whether the failure was reached. */
static bool play_with_one_failure(test_game *game, size_t fail_at, bool local)
{
    game_reset(game, SCHEMA(RELIABLE, {.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES}));
    test_end *near = local ? game_join_local(game) : game_join(game);
    test_heap *heap = &near->node->heap;
    world_set_conditions(game->world, (sj_conditions){.latency_ns = 20 * MS, .reordering = 0.3});
    heap->fail_at = heap->requests + fail_at;
    for (uint32_t i = 0; i < 60; i++) {
        test_end *from = i % 2 ? near : near->far;
        send_at_second_try(from, 0, i % 25 == 12 ? BLOCK : NOTE, i % 25 == 12 ? 40000 : i * i);
        if (i % 5 == 0) send_at_second_try(from, 1, BLOCK, 1 + i * i);
        if (i % 10 == 0) game_step(game);
    }
    game_deliver(game, near, 10 * SJ_SECOND);
    game_run(game, 2 * SJ_SECOND);
    for (size_t i = 0; i < 2; i++) {
        const test_end *end = &game->ends[i];
        size_t delivered = end_count(end, SJ_EVENT_DELIVERED);
        assert_int_equal(delivered + end_count(end, SJ_EVENT_LOST), end->sent[1]);
        assert_in_range(delivered, 0, end->far->received[1]);
    }
    return heap->failures > 0;
}

static void any_one_allocation_may_fail_without_losing_reliable_data(void **state)
{
    for (int local = 0; local < 2; local++) {
        size_t fail_at = 1;
        while (play_with_one_failure(*state, fail_at, local))
            fail_at++;
        assert_true(fail_at > 10);
    }
}

static void any_one_allocation_may_fail_on_the_way_to_a_connection(void **state)
{
    test_game *game = *state;
    size_t fail_at = 0;
    for (bool failed = true; failed;) {
        game_reset(game, SCHEMA(RELIABLE));
        test_world *world = game->world;
        test_node *server = world_node(world, NULL), *client = world_node(world, NULL);
        test_heap *heap = game->as_client ? &client->heap : &server->heap;
        heap->fail_at = ++fail_at;
        sj_server_config server_config = node_server_config(server, NULL);
        sj_client_config client_config = node_client_config(client);
        wire_token token =
            world_token(world, &(sj_token_config){.servers = &(const char *){server->name}});
        if (sj_server_create(&server_config, &server->server, NULL) == SJ_ERR_MEMORY)
            assert_ok(sj_server_create(&server_config, &server->server, NULL));
        if (sj_client_create(&client_config, &client->client, NULL) == SJ_ERR_MEMORY)
            assert_ok(sj_client_create(&client_config, &client->client, NULL));
        if (sj_client_connect(client->client, token.bytes, NULL) == SJ_ERR_MEMORY)
            node_connect(client, token);
        assert_int_equal(world_settle(world, client), SJ_SESSION_CONNECTED);

        test_end *down = game_pair(game, server, client);
        if (game->as_client) down = down->far;
        /* With one client, a partial broadcast has reached nobody. */
        if (sj_server_broadcast(server->server, 0, PING, NULL) != SJ_OK)
            assert_ok(sj_server_broadcast(server->server, 0, PING, NULL));
        down->sent[0]++;
        game_deliver(game, down, 3 * SJ_SECOND);
        failed = heap->failures > 0;
    }
    assert_true(fail_at > 3);
}

static void end_with_no_memory_at_all_stays_connected_and_catches_up(void **state)
{
    test_end *near = game_start(*state, SCHEMA(RELIABLE));
    end_send(near, 0, NOTE, 3000, 20);
    end_send(near->far, 0, NOTE, 3000, 20);
    end_send(near->far, 0, BLOCK, 100000, 1);
    near->node->heap.exhausted = true;
    assert_result(end_try(near, 0, BLOCK, 100000), SJ_ERR_MEMORY);
    game_run(*state, 15 * SJ_SECOND);
    assert_true(end_drops(near, SJ_DROP_NO_MEMORY) > 0);
    near->node->heap.exhausted = false;
    game_deliver(*state, near, 10 * SJ_SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(steady_traffic_allocates_nothing),
        GAME_TEST(idle_client_costs_a_server_little_and_a_burst_is_given_back),
        BOTH_ROLES(parts_of_packets_that_never_complete_do_not_pile_up),
        BOTH_ROLES(part_of_a_packet_is_released_once_64_later_ones_have_come),
        BOTH_ROLES(any_one_allocation_may_fail_without_losing_reliable_data),
        BOTH_ROLES(any_one_allocation_may_fail_on_the_way_to_a_connection),
        BOTH_ROLES(end_with_no_memory_at_all_stays_connected_and_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
