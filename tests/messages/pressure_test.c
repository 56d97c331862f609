/* Full queues and slow readers push back, and disconnect nobody. */
#include "game.h"

static void full_queue_is_a_result_and_a_retry_leaves_no_gap(void **state)
{
    static const uint32_t sizes[] = {0, 1, 100, 3000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint32_t room = sizes[i] ? sizes[i] : 1024;
        test_end *from =
            game_start(*state, SCHEMA({.send_queue_size = sizes[i]},
                                      {.kind = SJ_UNRELIABLE, .send_queue_size = sizes[i]}));
        for (uint32_t round = 0; round < 6; round++) {
            uint32_t channel = round % 2;
            assert_int_equal(end_status(from, channel).room, room);
            assert_int_equal(end_fill(from, channel, MARK, 0), room);
            assert_int_equal(end_status(from, channel).room, 0);
            game_run(*state, 500 * MS);
        }
        assert_int_equal(from->far->received[0], 3 * room);
    }
}

static void queue_is_also_full_by_its_bytes_but_always_takes_one(void **state)
{
    test_end *from = game_start(*state, SCHEMA({.send_queue_bytes = 10000}));
    assert_in_range(end_fill(from, 0, NOTE, 1000), 9, 10);
    assert_int_equal(end_status(from, 0).room, 0);
    game_run(*state, 500 * MS);
    assert_int_equal(end_fill(from, 0, BLOCK, 50000), 1);
    game_deliver(*state, from, SJ_SECOND);
}

static void batch_of_large_messages_fits_just_while_it_is_below_room_bytes(void **state)
{
    /* Of a block, beside its own bytes: the type, the number and, if unreliable, the length. */
    static const struct {
        uint32_t kind, overhead;
    } rows[] = {{SJ_RELIABLE, 5}, {SJ_UNRELIABLE, 7}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        uint32_t overhead = rows[i / 2].overhead, spare = i % 2;
        test_end *from =
            game_start(*state, SCHEMA({.kind = rows[i / 2].kind, .send_queue_bytes = 10000}));
        assert_int_equal(end_status(from, 0).room_bytes, 10000);
        end_send(from, 0, BLOCK, 1000 - overhead, 1);
        assert_int_equal(end_status(from, 0).room_bytes, 9000);

        end_send(from, 0, BLOCK, 3000 - overhead, 2);
        end_send(from, 0, BLOCK, 3000 - overhead - spare, 1);
        assert_int_equal(end_status(from, 0).room_bytes, spare);
        assert_result(end_try(from, 0, BLOCK, 3000), spare ? SJ_OK : SJ_ERR_FULL);
        assert_result(end_try(from, 0, PING, 0), SJ_ERR_FULL);

        game_run(*state, SJ_SECOND);
        assert_int_equal(from->far->received[0], 4 + spare);
        assert_int_equal(end_status(from, 0).room_bytes, 10000);
    }
}

static void no_bytes_are_offered_when_the_count_is_used_up(void **state)
{
    test_end *from = game_start(*state, SCHEMA({.send_queue_size = 4}));
    end_send(from, 0, NOTE, 1000, 3);
    assert_true(end_status(from, 0).room == 1 && end_status(from, 0).room_bytes > 100000);
    end_send(from, 0, NOTE, 1000, 1);
    assert_int_equal(end_status(from, 0).room_bytes, 0);
    assert_result(end_try(from, 0, NOTE, 1000), SJ_ERR_FULL);
}

static void reader_that_stops_polling_slows_its_sender_and_loses_nothing(void **state)
{
    test_end *from = game_start(*state, SCHEMA(RELIABLE)), *to = from->far;
    to->node->unpolled = true;
    for (int tick = 0; tick < 30 * 60; tick++) {
        end_fill(from, 0, NOTE, 16);
        game_step(*state);
    }
    assert_in_range(from->sent[0], 1024, 2048);
    assert_int_equal(end_status(to, 0).unread, 1024);
    to->node->unpolled = false;
    game_deliver(*state, from, 3 * SJ_SECOND);
    assert_story(to->node, "connected");
}

static void stalled_reader_is_not_flooded_with_what_it_refuses(void **state)
{
    test_end *from = game_start(*state, SCHEMA({.receive_queue_size = 64}));
    from->far->deferring = 1;
    end_send(from, 0, NOTE, 500, 500);
    game_run(*state, 2 * SJ_SECOND);
    uint64_t before = end_counter(from, SJ_COUNTER_BYTES_SENT);
    game_run(*state, 10 * SJ_SECOND);
    assert_in_range(end_counter(from, SJ_COUNTER_BYTES_SENT) - before, 1, 1500000);
}

static void check_held_channel(test_game *game, uint32_t kind, uint32_t flags)
{
    test_end *from =
        game_start(game, SCHEMA({.kind = kind, .flags = flags, .receive_queue_size = 32}, RELIABLE,
                                UNRELIABLE));
    test_end *to = from->far;
    to->deferring = 1;
    for (uint32_t tick = 0; tick < 1500; tick++) {
        end_send(from, 0, NOTE, 50, end_status(from, 0).room > 0);
        end_send(from, 1, NOTE, 50, 1);
        end_send(from, 2, NOTE, 50, 1);
        game_step(game);
        assert_in_range(from->sent[1] - to->received[1], 0, 15);
        assert_in_range(from->sent[2] - to->received[2], 0, 15);
    }
    assert_int_equal(to->received[0], 0);
    assert_true(end_deadline(to) > game->world->now); /* A reader that waits does not spin. */
    to->deferring = 0;
    game_deliver(game, from, 10 * SJ_SECOND);
}

static void held_channel_leaves_other_channels_unaffected(void **state)
{
    check_held_channel(*state, SJ_RELIABLE, 0);
}

static void held_unreliable_channel_leaves_other_channels_unaffected(void **state)
{
    check_held_channel(*state, SJ_UNRELIABLE, 0);
}

static void held_channel_with_notices_leaves_other_channels_unaffected(void **state)
{
    check_held_channel(*state, SJ_UNRELIABLE, SJ_CHANNEL_NOTICES);
}

static void held_client_leaves_other_clients_unaffected(void **state)
{
    test_end *held = game_start(*state, SCHEMA(RELIABLE)), *other = game_join(*state);
    held->deferring = 1;
    for (int tick = 0; tick < 60; tick++) {
        end_fill(held->far, 0, MARK, 0);
        end_send(other->far, 0, MARK, 0, 1);
        game_deliver(*state, other, 2 * TICK);
    }
    assert_int_equal(held->received[0], 0);
}

static void assert_polls_number(test_end *end, uint32_t channel, uint32_t number)
{
    const sj_event *event = node_poll(end->node);
    assert_true(event && event->kind == SJ_EVENT_MESSAGE && event->channel == channel &&
                ((const cargo *)event->message)->number == number);
}

static void deferred_message_comes_again_after_the_next_receive(void **state)
{
    test_end *reader = game_start(*state, SCHEMA(RELIABLE, UNRELIABLE));
    reader->node->unpolled = true;
    for (uint32_t channel = 0; channel < 2; channel++) {
        end_send(reader->far, channel, BLOCK, 100, 1);
        end_send(reader->far, channel, MARK, 0, 1);
        game_run(*state, 200 * MS);
        assert_polls_number(reader, channel, 0);
        assert_ok(end_defer(reader));
        assert_result(end_defer(reader), SJ_ERR_STATE);
        assert_int_equal(end_status(reader, channel).unread, 2);
        assert_null(node_poll(reader->node));

        node_tick(reader->node);
        assert_polls_number(reader, channel, 0);
        assert_polls_number(reader, channel, 1);
        assert_null(node_poll(reader->node));
        assert_result(end_defer(reader), SJ_ERR_STATE);
    }
}

static void message_cannot_be_deferred_once_its_sender_has_left(void **state)
{
    test_end *reader = game_start(*state, SCHEMA(RELIABLE));
    reader->node->unpolled = true;
    end_send(reader->far, 0, MARK, 0, 1);
    game_run(*state, 100 * MS);
    assert_polls_number(reader, 0, 0);
    assert_ok(end_defer(reader));
    assert_ok(end_disconnect(reader->far));
    game_run(*state, 100 * MS);
    assert_polls_number(reader, 0, 0);
    assert_result(end_defer(reader), SJ_ERR_GONE);
    const sj_event *last = node_poll(reader->node);
    assert_true(last && last->kind == SJ_EVENT_DISCONNECTED);
    assert_result(end_defer(reader), SJ_ERR_STATE);
}

static void sender_faster_than_its_link_is_paced_and_stays_connected(void **state)
{
    test_end *from =
        game_start_on(*state, SCHEMA(RELIABLE),
                      (sj_conditions){.latency_ns = 50 * MS, .bits_per_second = 500000});
    for (int tick = 0; tick < 600; tick++) {
        end_fill(from, 0, NOTE, 100);
        game_step(*state);
    }
    assert_true(from->sent[0] > 3000);
    game_deliver(*state, from, 10 * SJ_SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_ROLES(full_queue_is_a_result_and_a_retry_leaves_no_gap),
        BOTH_ROLES(queue_is_also_full_by_its_bytes_but_always_takes_one),
        BOTH_ROLES(batch_of_large_messages_fits_just_while_it_is_below_room_bytes),
        BOTH_ROLES(no_bytes_are_offered_when_the_count_is_used_up),
        BOTH_ROLES(reader_that_stops_polling_slows_its_sender_and_loses_nothing),
        BOTH_ROLES(stalled_reader_is_not_flooded_with_what_it_refuses),
        BOTH_ROLES(held_channel_leaves_other_channels_unaffected),
        BOTH_ROLES(held_unreliable_channel_leaves_other_channels_unaffected),
        BOTH_ROLES(held_channel_with_notices_leaves_other_channels_unaffected),
        GAME_TEST(held_client_leaves_other_clients_unaffected),
        BOTH_ROLES(deferred_message_comes_again_after_the_next_receive),
        BOTH_ROLES(message_cannot_be_deferred_once_its_sender_has_left),
        BOTH_ROLES(sender_faster_than_its_link_is_paced_and_stays_connected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
