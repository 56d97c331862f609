/* Unreliable channels: never twice, notices, and newest only. */
#include "game.h"

enum {
    MOST = 8192
};

/* Which numbers arrived. Fails the test if one did so twice. */
static void mark_arrivals(const test_end *end, bool arrived[MOST])
{
    for (size_t i = 0; i < end->receipt_count; i++) {
        uint32_t number = end->receipts[i].cargo.number;
        assert_true(number < MOST && !arrived[number]);
        arrived[number] = true;
    }
}

static test_end *stream_on_a_bad_link(test_game *game, uint32_t flags, sj_conditions link)
{
    test_end *from = game_start_on(game, SCHEMA({.kind = SJ_UNRELIABLE, .flags = flags}), link);
    for (int tick = 0; tick < 300; tick++) {
        for (uint32_t n = 1 + game_random(game, 3); n > 0; n--) {
            uint32_t size = game_random(game, 30) ? 40 : 2500;
            end_send(from, 0, game_random(game, 4) ? NOTE : BLOCK, size, 1);
        }
        game_step(game);
    }
    game_run(game, 8 * SJ_SECOND);
    return from;
}

static void try_plain(test_game *game)
{
    sj_conditions link = game_bad_link(game);
    const test_end *from = stream_on_a_bad_link(game, 0, link), *to = from->far;
    bool arrived[MOST] = {0};
    mark_arrivals(to, arrived);
    assert_in_range(to->receipt_count, from->sent[0] * (0.85 - link.loss), from->sent[0]);
    if (link.loss > 0) assert_true(to->receipt_count < from->sent[0]);
    assert_int_equal(from->receipt_count, 0);
}

static void message_is_sent_once_and_never_arrives_twice(void **state)
{
    game_try_seeds(*state, 12, try_plain);
}

static void sequence_puts_overtaken_messages_back_in_order(void **state)
{
    const test_end *to = stream_on_a_bad_link(*state, 0, (sj_conditions){.reordering = 0.3})->far;
    size_t overtaken = 0;
    for (size_t i = 1; i < to->receipt_count; i++) {
        const receipt *a = &to->receipts[i - 1], *b = &to->receipts[i];
        assert_int_equal(a->cargo.number > b->cargo.number, a->sequence > b->sequence);
        overtaken += a->sequence > b->sequence;
    }
    assert_true(overtaken > 10);
}

static void assert_notices_are_complete_ordered_and_true(const test_end *from)
{
    bool arrived[MOST] = {0};
    mark_arrivals(from->far, arrived);
    assert_int_equal(from->receipt_count, from->sent[0]);
    for (uint32_t i = 0; i < from->receipt_count; i++) {
        assert_int_equal(from->receipts[i].cargo.number, i);
        if (from->receipts[i].kind != SJ_EVENT_LOST) assert_true(arrived[i]);
    }
}

static void try_notices(test_game *game)
{
    uint32_t flags = SJ_CHANNEL_NOTICES | (game->seed % 2 ? SJ_CHANNEL_NEWEST_ONLY : 0);
    const test_end *from = stream_on_a_bad_link(game, flags, game_bad_link(game));
    assert_notices_are_complete_ordered_and_true(from);
    assert_true(end_count(from, SJ_EVENT_DELIVERED) > from->far->receipt_count / 2);
}

static void each_message_ends_in_one_notice_in_order_and_delivered_is_true(void **state)
{
    game_try_seeds(*state, 12, try_notices);
}

static void clean_link_reports_nothing_lost(void **state)
{
    const test_end *from =
        stream_on_a_bad_link(*state, SJ_CHANNEL_NOTICES, (sj_conditions){.latency_ns = 80 * MS});
    assert_int_equal(end_count(from, SJ_EVENT_DELIVERED), from->sent[0]);
}

static void last_message_is_reported_lost_though_nothing_follows_it(void **state)
{
    test_end *from =
        game_start(*state, SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES}));
    from->node->tap.lose[WIRE_PAYLOAD] = 1;
    end_send(from, 0, MARK, 0, 1);
    game_run(*state, 3 * SJ_SECOND);
    assert_int_equal(end_count(from, SJ_EVENT_LOST), 1);
    assert_int_equal(from->far->receipt_count, 0);
}

static void message_that_a_full_reader_dropped_is_not_reported_delivered(void **state)
{
    test_end *from = game_start(
        *state,
        SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES, .receive_queue_size = 10}));
    from->far->node->unpolled = true;
    for (int tick = 0; tick < 30; tick++) {
        end_send(from, 0, MARK, 0, 3);
        game_step(*state);
    }
    game_run(*state, 5 * SJ_SECOND);
    from->far->node->unpolled = false;
    game_run(*state, SJ_SECOND);
    assert_in_range(from->far->receipt_count, 9, 10);
    assert_notices_are_complete_ordered_and_true(from);
}

static void each_packet_that_a_full_reader_cannot_keep_whole_is_counted_once(void **state)
{
    for (uint32_t flags = 0; flags <= SJ_CHANNEL_NOTICES; flags += SJ_CHANNEL_NOTICES) {
        test_end *from = game_start(
            *state, SCHEMA({.kind = SJ_UNRELIABLE, .flags = flags, .receive_queue_size = 10}));
        from->far->node->unpolled = true;
        for (uint32_t packets = 1; packets <= 8; packets++) {
            end_send(from, 0, MARK, 0, 3);
            game_run(*state, 3 * TICK);
            assert_int_equal(end_drops(from->far, SJ_DROP_QUEUE_FULL),
                             packets > 3 ? packets - 3 : 0);
        }
    }
}

static void unread_notices_fill_the_send_queue(void **state)
{
    test_end *from = game_start(
        *state, SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NOTICES, .send_queue_size = 8}));
    from->node->unpolled = true;
    assert_int_equal(end_fill(from, 0, MARK, 0), 8);
    game_run(*state, SJ_SECOND);
    assert_int_equal(end_fill(from, 0, MARK, 0), 0);
    from->node->unpolled = false;
    game_step(*state);
    assert_int_equal(end_count(from, SJ_EVENT_DELIVERED), 8);
    assert_int_equal(end_fill(from, 0, MARK, 0), 8);
}

static void newest_only_message_replaces_those_still_queued(void **state)
{
    test_end *from = game_start(
        *state,
        SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY, .send_queue_size = 4}));
    end_send(from, 0, MARK, 0, 2000);
    assert_int_equal(end_status(from, 0).pending, 1);
    game_run(*state, 200 * MS);
    assert_int_equal(from->far->receipt_count, 1);
    assert_int_equal(from->far->receipts[0].cargo.number, 1999);
}

static void refused_newest_only_message_replaces_nothing(void **state)
{
    test_end *from =
        game_start(*state, SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY}));
    end_send(from, 0, MARK, 0, 1);
    assert_result(end_try(from, 0, NOTE, 9000), SJ_ERR_TOO_LARGE);
    game_run(*state, 200 * MS);
    assert_int_equal(from->far->receipt_count, 1);
}

static void try_newest_only(test_game *game)
{
    const test_end *to =
        stream_on_a_bad_link(game, SJ_CHANNEL_NEWEST_ONLY, game_bad_link(game))->far;
    assert_true(to->receipt_count > 50);
    for (size_t i = 1; i < to->receipt_count; i++)
        assert_true(to->receipts[i].cargo.number > to->receipts[i - 1].cargo.number);
}

static void newest_only_reader_never_goes_backwards(void **state)
{
    game_try_seeds(*state, 6, try_newest_only);
}

static void ten_large_messages_in_one_tick_all_arrive(void **state)
{
    test_end *from = game_start(*state, SCHEMA(UNRELIABLE));
    end_send(from, 0, NOTE, 4000, 10);
    game_run(*state, 500 * MS);
    assert_int_equal(from->far->received[0], 10);
}

static void message_of_up_to_256_datagrams_arrives_if_the_schema_allows_it(void **state)
{
    static const uint32_t sizes[] = {20000, 70000, 300000};
    sj_schema schema = SCHEMA(UNRELIABLE);
    schema.packet_fragment_size = 1186;
    schema.max_packet_size = 256 * 1186;
    test_end *from = game_start(*state, schema);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        end_send(from, 0, NOTE, sizes[i], 1);
        game_run(*state, SJ_SECOND);
        assert_int_equal(from->far->received[0], i + 1);
    }
}

static void sequence_and_newest_only_hold_across_long_gaps_and_the_wrap(void **state)
{
    test_end *from =
        game_start(*state, SCHEMA({.kind = SJ_UNRELIABLE, .flags = SJ_CHANNEL_NEWEST_ONLY},
                                  {.kind = SJ_UNRELIABLE, .max_messages_per_packet = 1}));
    const test_end *to = from->far;
    for (uint32_t round = 0; round < 3; round++) {
        for (int tick = 0; tick < 5000 && end_link(from).packets_sent < round * 40000; tick++) {
            end_fill(from, 1, PING, 0);
            game_step(*state);
        }
        game_run(*state, SJ_SECOND);
        end_send(from, 0, MARK, 0, 1);
        game_run(*state, 100 * MS);
        assert_int_equal(to->received[0], round + 1);
    }
    assert_true(to->receipts[to->receipt_count - 1].sequence - to->receipts[0].sequence >= 80000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(message_is_sent_once_and_never_arrives_twice),
        BOTH_ROLES(sequence_puts_overtaken_messages_back_in_order),
        BOTH_ROLES(each_message_ends_in_one_notice_in_order_and_delivered_is_true),
        BOTH_ROLES(clean_link_reports_nothing_lost),
        BOTH_ROLES(last_message_is_reported_lost_though_nothing_follows_it),
        BOTH_ROLES(message_that_a_full_reader_dropped_is_not_reported_delivered),
        BOTH_ROLES(each_packet_that_a_full_reader_cannot_keep_whole_is_counted_once),
        BOTH_ROLES(unread_notices_fill_the_send_queue),
        BOTH_ROLES(newest_only_message_replaces_those_still_queued),
        BOTH_ROLES(refused_newest_only_message_replaces_nothing),
        GAME_TEST(newest_only_reader_never_goes_backwards),
        BOTH_ROLES(ten_large_messages_in_one_tick_all_arrive),
        BOTH_ROLES(message_of_up_to_256_datagrams_arrives_if_the_schema_allows_it),
        GAME_TEST(sequence_and_newest_only_hold_across_long_gaps_and_the_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
