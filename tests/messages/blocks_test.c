/* Blocks: their sizes, their progress, and the memory that they take. */
#include "stand_in.h"

#define MIB (1024 * 1024)

static void block_of_any_size_around_a_whole_number_of_pieces_is_intact(void **state)
{
    static const uint32_t sizes[] = {1, 499, 500, 501, 999, 1000, 1001, 1099, 1100};
    test_end *from =
        game_start(*state, SCHEMA({.max_block_size = 1100, .block_fragment_size = 500}));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        end_send(from, 0, BLOCK, sizes[i], 1);
        game_deliver(*state, from, SJ_SECOND);
        assert_int_equal(from->far->receipts[i].cargo.size, sizes[i]);
    }
}

static void default_limit_is_256_kib(void **state)
{
    test_end *from = game_start(*state, SCHEMA(RELIABLE));
    assert_result(end_try(from, 0, BLOCK, 262145), SJ_ERR_TOO_LARGE);
    end_send(from, 0, BLOCK, 262144, 1);
    game_deliver(*state, from, SJ_SECOND);
}

static void block_holds_up_its_own_channel_and_no_other(void **state)
{
    test_end *from = game_start_on(*state, SCHEMA(RELIABLE, RELIABLE),
                                   (sj_conditions){.bits_per_second = 1000000});
    end_send(from, 0, BLOCK, 250000, 1);
    end_send(from, 0, MARK, 0, 1);
    end_send(from, 1, MARK, 0, 1);
    game_run(*state, 200 * MS);
    assert_int_equal(from->far->received[0], 0);
    assert_int_equal(from->far->received[1], 1);
    game_deliver(*state, from, 5 * SJ_SECOND);
}

static void progress_rises_at_both_ends_and_returns_to_zero(void **state)
{
    enum {
        SIZE = 250001,
        ROUNDED = 245 * 1024
    };
    test_end *from = game_start_on(
        *state, SCHEMA(RELIABLE),
        (sj_conditions){.latency_ns = 30 * MS, .loss = 0.05, .bits_per_second = 2000000});
    test_end *to = from->far;
    end_send(from, 0, BLOCK, SIZE, 1);
    uint32_t acked = 0, arrived = 0, rises = 0;
    game_step(*state);
    for (int tick = 0; tick < 600 && to->received[0] == 0; tick++) {
        sj_channel_status sender = end_status(from, 0), receiver = end_status(to, 0);
        assert_int_equal(sender.block_send_size, SIZE);
        assert_in_range(receiver.block_received, arrived, SIZE - 1);
        assert_in_range(sender.block_sent, acked, receiver.block_received + 1023);
        if (receiver.block_received && receiver.block_receive_size != SIZE)
            assert_int_equal(receiver.block_receive_size, ROUNDED);
        rises += sender.block_sent > acked;
        acked = sender.block_sent;
        arrived = receiver.block_received;
        game_step(*state);
    }
    assert_true(to->received[0] == 1 && rises > 20 && acked > SIZE / 2);
    game_run(*state, 2 * SJ_SECOND);
    sj_channel_status sender = end_status(from, 0), receiver = end_status(to, 0);
    assert_int_equal(sender.block_sent | sender.block_send_size, 0);
    assert_int_equal(receiver.block_received | receiver.block_receive_size, 0);
}

static void claim_of_a_huge_block_takes_only_the_memory_of_what_arrived(void **state)
{
    static const uint32_t indexes[] = {0, 59999, 30000, 59998, 1, 45000};
    stand_in *peer = stand_in_start(*state, SCHEMA({.max_block_size = 60000 * 1024}));
    const test_end *reader = peer->end->far;
    size_t before = reader->node->heap.live_bytes;
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        packer packet = pack_entry_count(&peer->schema, 1);
        pack_piece(&packet, &peer->schema, 0,
                   (block_piece){.count = 60000, .index = indexes[i], .size = 1024, .type = BLOCK});
        stand_in_send(peer, &packet);
        game_step(*state);
        assert_in_range(reader->node->heap.live_bytes, 0, before + MIB);
    }
    assert_int_equal(end_status(reader, 0).block_receive_size, 60000 * 1024);
    assert_true(end_status(reader, 0).block_received > 0);
}

static void check_huge_block(test_game *game, uint32_t size, uint32_t piece_size)
{
    test_end *from =
        game_start_on(game, SCHEMA({.max_block_size = size, .block_fragment_size = piece_size}),
                      (sj_conditions){.latency_ns = 5 * MS, .loss = 0.01});
    end_send(from, 0, BLOCK, size, 1);
    game_deliver(game, from, 120 * SJ_SECOND);
    assert_int_equal(from->far->receipts[0].cargo.size, size);
    game_run(game, SJ_SECOND);
    assert_in_range(from->node->heap.live_bytes + from->far->node->heap.live_bytes, 0, 8 * MIB);
}

static void block_of_64_mib_arrives_and_its_memory_is_returned(void **state)
{
    check_huge_block(*state, 64 * MIB, 0);
}

static void block_of_more_pieces_than_16_bits_can_count_arrives(void **state)
{
    check_huge_block(*state, 70000 * 100, 100);
}

static void one_byte_blocks_go_one_a_round_trip_and_push_back(void **state)
{
    test_end *from = game_start_on(*state, SCHEMA({.send_queue_size = 32}),
                                   (sj_conditions){.latency_ns = 50 * MS});
    uint32_t refused = 0;
    for (int tick = 0; tick < 300; tick++) {
        bool is_full = end_status(from, 0).pending == 32;
        assert_result(end_try(from, 0, BLOCK, 1), is_full ? SJ_ERR_FULL : SJ_OK);
        refused += is_full;
        game_step(*state);
    }
    /* The wire has one block in flight on a channel, and a round trip here is up to 8 ticks. */
    assert_in_range(from->far->received[0], 300 / 8, 300 / 6);
    assert_true(refused > 200);
    game_deliver(*state, from, 6 * SJ_SECOND);
}

static void leaving_in_the_middle_of_a_block_delivers_none_of_it(void **state)
{
    test_end *from =
        game_start_on(*state, SCHEMA(RELIABLE), (sj_conditions){.bits_per_second = 1000000});
    end_send(from, 0, BLOCK, 250000, 2);
    game_run(*state, 500 * MS);
    assert_true(end_status(from->far, 0).block_received > 0);
    assert_ok(end_disconnect(from));
    game_run(*state, 11 * SJ_SECOND);
    assert_story(from->far->node, "connected disconnected");
    assert_int_equal(from->far->receipt_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_ROLES(block_of_any_size_around_a_whole_number_of_pieces_is_intact),
        BOTH_ROLES(default_limit_is_256_kib),
        BOTH_ROLES(block_holds_up_its_own_channel_and_no_other),
        BOTH_ROLES(progress_rises_at_both_ends_and_returns_to_zero),
        BOTH_ROLES(claim_of_a_huge_block_takes_only_the_memory_of_what_arrived),
        GAME_TEST(block_of_64_mib_arrives_and_its_memory_is_returned),
        GAME_TEST(block_of_more_pieces_than_16_bits_can_count_arrives),
        BOTH_ROLES(one_byte_blocks_go_one_a_round_trip_and_push_back),
        BOTH_ROLES(leaving_in_the_middle_of_a_block_delivers_none_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
