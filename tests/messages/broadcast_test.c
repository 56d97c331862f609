/* One message for every client. */
#include "game.h"

#include <stdlib.h>

static size_t writes;

static bool count_writes(sj_stream *stream, void *value)
{
    writes += !sj_stream_is_reading(stream) && !sj_stream_is_measuring(stream);
    return CARGO_TYPES[NOTE].serialize(stream, value);
}

static void join_all(test_game *game, test_end **ends, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ends[i] = i == 1 ? game_join_local(game) : game_join(game);
}

static void message_is_written_once_and_arrives_at_any_bit_offset_despite_loss(void **state)
{
    static const sj_channel channels[] = {RELIABLE};
    const sj_type types[] = {[NOTE] = SJ_TYPE(cargo, count_writes), [MARK] = CARGO_TYPES[MARK]};
    test_game *game = *state;
    test_end *ends[8];
    game_reset(game, (sj_schema){SJ_SCHEMA_OF(channels, types)});
    join_all(game, ends, COUNT_OF(ends));
    world_set_conditions(game->world, (sj_conditions){.loss = 0.2});
    writes = 0;
    for (uint32_t number = 0; number < 50; number++) {
        for (uint32_t i = 0; number % 2 == 0 && i < COUNT_OF(ends); i++)
            end_send(ends[i], 0, MARK, 0, 1);
        assert_ok(
            sj_server_broadcast(game->server->server, 0, NOTE, &(cargo){ends[0]->sent[0], number}));
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            ends[i]->sent[0]++;
        if (number % 7 == 0) game_step(game);
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        game_deliver(game, ends[i], 10 * SJ_SECOND);
    assert_int_equal(writes, 50);
}

static void block_is_held_once_and_outlives_a_client_that_leaves(void **state)
{
    const cargo level = {0, 250000};
    test_game *game = *state;
    test_end *ends[6];
    game_reset(game, SCHEMA(RELIABLE));
    join_all(game, ends, COUNT_OF(ends));
    size_t before = game->server->heap.live_bytes;
    uint8_t *data = cargo_bytes(level);
    sj_result result =
        sj_server_broadcast_block(game->server->server, 0, BLOCK, &level, data, level.size);
    free(data);
    assert_ok(result);
    assert_in_range(game->server->heap.live_bytes - before, level.size, 2 * level.size - 1);

    game_step(game);
    assert_ok(end_disconnect(ends[0]));
    for (size_t i = 1; i < COUNT_OF(ends); i++) {
        ends[i]->sent[0]++;
        game_deliver(game, ends[i], 2 * SJ_SECOND);
    }
}

static void full_client_is_skipped_and_named_once_and_the_rest_are_served(void **state)
{
    test_game *game = *state;
    test_end *ends[4];
    game_reset(game, SCHEMA(RELIABLE, {.send_queue_size = 5}));
    join_all(game, ends, COUNT_OF(ends));
    test_end *full = ends[2];
    end_fill(full, 1, MARK, 0);
    for (uint32_t number = 0; number < 3; number++)
        assert_result(sj_server_broadcast(game->server->server, 1, MARK, &(cargo){number, 0}),
                      SJ_ERR_PARTIAL);
    game_run(game, 200 * MS);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        assert_int_equal(ends[i]->far->received[1], ends[i] == full ? 5 : 3);

    const test_journal *journal = &game->server->journal;
    sj_event missed = journal_last(journal, SJ_EVENT_MISSED_BROADCAST).event;
    assert_int_equal(journal_count(journal, SJ_EVENT_MISSED_BROADCAST), 1);
    assert_int_equal(missed.channel, 1);
    assert_memory_equal(&missed.peer, &full->peer, sizeof missed.peer);
    assert_ok(sj_server_broadcast(game->server->server, 1, PING, NULL));
}

static void broadcast_is_checked_even_with_nobody_to_hear_it(void **state)
{
    test_game *game = *state;
    game_reset(game, SCHEMA(RELIABLE));
    sj_server *server = world_server(game->world, NULL)->server;
    assert_ok(sj_server_broadcast(server, 0, PING, NULL));
    assert_result(sj_server_broadcast(server, 1, PING, NULL), SJ_ERR_ARGUMENT);
    assert_result(sj_server_broadcast(server, 0, NOTE, &(cargo){0, 9000}), SJ_ERR_TOO_LARGE);
    assert_result(sj_server_broadcast(server, 0, MARK, &(cargo){MARK_LIMIT + 1, 0}),
                  SJ_ERR_BAD_MESSAGE);
}

static void client_that_is_being_closed_is_left_out_without_complaint(void **state)
{
    test_game *game = *state;
    test_end *leaving = game_start(game, SCHEMA(RELIABLE)), *staying = game_join(game);
    end_send(leaving, 0, MARK, 0, 1);
    assert_ok(end_close(leaving, SJ_SECOND));
    assert_ok(sj_server_broadcast(game->server->server, 0, PING, NULL));
    game_run(game, 200 * MS);
    assert_int_equal(leaving->far->received[0], 1);
    assert_int_equal(staying->far->received[0], 1);
}

static bool relay(test_node *server, const sj_event *event)
{
    if (event->kind != SJ_EVENT_MESSAGE) return false;
    assert_ok(event->data ? sj_server_broadcast_block(server->server, event->channel, event->type,
                                                      event->message, event->data, event->size)
                          : sj_server_broadcast(server->server, event->channel, event->type,
                                                event->message));
    return true;
}

static void event_can_be_broadcast_straight_from_the_poll_loop(void **state)
{
    test_game *game = *state;
    test_end *ends[3];
    game_reset(game, SCHEMA(RELIABLE));
    join_all(game, ends, COUNT_OF(ends));
    game->server->on_event = relay;
    for (uint32_t i = 0; i < 4 * TYPE_COUNT; i++)
        end_send(ends[0]->far, 0, i % TYPE_COUNT, 3000, 1);
    game_run(game, 3 * SJ_SECOND);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        assert_int_equal(ends[i]->far->received[0], 4 * TYPE_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(message_is_written_once_and_arrives_at_any_bit_offset_despite_loss),
        GAME_TEST(block_is_held_once_and_outlives_a_client_that_leaves),
        GAME_TEST(full_client_is_skipped_and_named_once_and_the_rest_are_served),
        GAME_TEST(broadcast_is_checked_even_with_nobody_to_hear_it),
        GAME_TEST(client_that_is_being_closed_is_left_out_without_complaint),
        GAME_TEST(event_can_be_broadcast_straight_from_the_poll_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
