/* Schemas: their limits, how they grow, and what their serialize functions are given. */
#include "game.h"

#include <stdlib.h>
#include <string.h>

/* The server, the client and the fingerprint all give `want`, and name `field` unless it is OK. */
static void assert_verdict(test_world *world, const sj_schema *schema, sj_result want,
                           const char *field)
{
    world_reset(world);
    world->schema = schema;
    test_node *node = world_node(world, NULL);
    sj_server_config server = node_server_config(node, &(sj_server_config){.max_clients = 1});
    sj_client_config client = node_client_config(node);
    sj_error errors[3] = {{""}, {""}, {""}};
    uint64_t id;
    const sj_result results[] = {sj_server_create(&server, &node->server, &errors[0]),
                                 sj_client_create(&client, &node->client, &errors[1]),
                                 sj_schema_protocol_id(schema, 1, NULL, &id, &errors[2])};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] != want || (want == SJ_ERR_CONFIG && !strstr(errors[i].message, field)))
            fail_msg("%s: %s: %s", field, sj_result_text(results[i]), errors[i].message);
}

/* Sets one field of the schema, of its second channel or of its second type. */
#define assert_edit(part, field, value, want)                                                      \
    do {                                                                                           \
        sj_channel channels[] = {RELIABLE, {.kind = kind}};                                        \
        sj_type types[] = {CARGO_TYPES[BLOCK], CARGO_TYPES[MARK]};                                 \
        sj_schema schema = {SJ_SCHEMA_OF(channels, types)};                                        \
        (part).field = (value);                                                                    \
        assert_verdict(((test_game *)*state)->world, &schema, want, #field);                       \
    } while (0)
#define assert_refused(part, field, value) assert_edit(part, field, value, SJ_ERR_CONFIG)
#define assert_at_most(part, field, most)                                                          \
    assert_edit(part, field, most, SJ_OK);                                                         \
    assert_refused(part, field, (most) + 1)

static void bad_schema_is_refused_by_the_name_of_its_field(void **state)
{
    const uint32_t kind = SJ_RELIABLE;
    assert_refused(schema, size, 0);
    assert_refused(schema, channel_size, 0);
    assert_refused(schema, type_size, 0);
    assert_refused(schema, channel_count, 0);
    assert_refused(schema, channel_count, SJ_MAX_CHANNELS + 1);
    assert_refused(schema, type_count, 0);
    assert_refused(schema, type_count, SJ_MAX_TYPES + 1);
    assert_refused(schema, channels, NULL);
    assert_refused(schema, types, NULL);
    assert_refused(schema, max_packet_size, 1);
    assert_at_most(schema, max_packet_size, 256 * 1024);
    assert_at_most(schema, packet_fragment_size, 1186);
    assert_at_most(types[1], size, 16 << 20);
}

static void bad_reliable_channel_is_refused_by_the_name_of_its_field(void **state)
{
    const uint32_t kind = SJ_RELIABLE;
    assert_refused(channels[1], kind, 2);
    assert_refused(channels[1], flags, SJ_CHANNEL_NEWEST_ONLY);
    assert_refused(channels[1], flags, SJ_CHANNEL_NOTICES);
    assert_refused(channels[1], block_fragment_size, 8192);
    assert_at_most(channels[1], weight, 1000);
    assert_at_most(channels[1], send_queue_size, 1048576);
    assert_at_most(channels[1], receive_queue_size, 8192);
    assert_at_most(channels[1], max_messages_per_packet, 65535);
    assert_at_most(channels[1], max_block_size, 1u << 30);
}

static void bad_unreliable_channel_is_refused_by_the_name_of_its_field(void **state)
{
    const uint32_t kind = SJ_UNRELIABLE;
    assert_refused(channels[1], flags, SJ_CHANNEL_REPEAT);
    assert_at_most(channels[1], max_block_size, 1u << 30);
}

static void lists_from_a_newer_caller_work_unless_they_set_an_unknown_field(void **state)
{
    test_world *world = ((test_game *)*state)->world;
    for (int unknown = 0; unknown < 3; unknown++) {
        struct {
            sj_channel known;
            uint32_t added;
        } channels[] = {{RELIABLE, 0}, {UNRELIABLE, unknown == 1}};
        struct {
            sj_type known;
            uint64_t added;
        } types[] = {{CARGO_TYPES[PING], 0}, {CARGO_TYPES[MARK], unknown == 2}};
        const sj_schema schema = {.size = sizeof schema,
                                  .channel_size = sizeof channels[0],
                                  .type_size = sizeof types[0],
                                  .channel_count = 2,
                                  .type_count = 2,
                                  .channels = &channels[0].known,
                                  .types = &types[0].known};
        assert_verdict(world, &schema, unknown ? SJ_ERR_UNSUPPORTED : SJ_OK, "a newer caller");
    }
}

static void schema_is_copied_and_may_have_the_most_types(void **state)
{
    test_game *game = *state;
    sj_type *types = must_allocate(SJ_MAX_TYPES * sizeof *types);
    types[SJ_MAX_TYPES - 1] = CARGO_TYPES[MARK];
    sj_schema schema = SCHEMA(RELIABLE);
    schema.types = types;
    schema.type_count = SJ_MAX_TYPES;
    test_end *from = game_start(game, schema);
    memset(types, 0xff, SJ_MAX_TYPES * sizeof *types);
    free(types);
    game->channels[0].budget = 1;
    game->schema.types = NULL;
    end_send(from, 0, SJ_MAX_TYPES - 1, 0, 2);
    game_deliver(game, from, SJ_SECOND);
    assert_int_equal(from->far->receipts[1].type, SJ_MAX_TYPES - 1);
}

static void one_channel_and_one_type_with_no_body_take_no_bits_and_still_count(void **state)
{
    static const sj_channel channels[] = {{.max_messages_per_packet = 1}};
    static const sj_type types[] = {{0}};
    test_end *from = game_start(*state, (sj_schema){SJ_SCHEMA_OF(channels, types)});
    from->far->node->on_event = NULL;
    for (int i = 0; i < 5; i++)
        assert_ok(end_send_raw(from, 0, 0, NULL));
    game_run(*state, 200 * MS);
    assert_int_equal(journal_count(&from->far->node->journal, SJ_EVENT_MESSAGE), 5);
}

static void name_of_a_type_is_logged_even_after_the_caller_has_freed_it(void **state)
{
    static const sj_channel channels[] = {RELIABLE};
    static const char *const lines[] = {"type 0 (first)", "type 1 (unnamed)", "type 2 (last)"};
    char *names = memcpy(must_allocate(16), "first\0last", sizeof "first\0last");
    sj_type types[] = {CARGO_TYPES[MARK], CARGO_TYPES[MARK], CARGO_TYPES[MARK]};
    types[0].name = names;
    types[1].name = NULL;
    types[2].name = names + sizeof "first";
    test_end *from = game_start(*state, (sj_schema){SJ_SCHEMA_OF(channels, types)});
    sj_wipe(names, 16);
    free(names);
    for (uint32_t type = 0; type < COUNT_OF(lines); type++) {
        assert_result(end_send_raw(from, 0, type, &(cargo){MARK_LIMIT + 1, 0}), SJ_ERR_BAD_MESSAGE);
        assert_int_equal(journal_lines(&from->node->journal, SJ_LOG_WARNING, lines[type]), 1);
        game_run(*state, 2 * SJ_SECOND);
    }
}

static size_t probed_reads;

/* Its context is the node, except while the fingerprint is taken. */
static bool probe(sj_stream *stream, void *value)
{
    const test_node *node = sj_stream_context(stream);
    cargo *message = value;
    if (node && sj_stream_is_reading(stream)) {
        assert_true(message->number == 0 && message->size == 0);
        probed_reads++;
    }
    if (node && node->server) {
        assert_result(sj_server_broadcast(node->server, 0, 0, value), SJ_ERR_STATE);
        assert_result(sj_server_stop(node->server), SJ_ERR_STATE);
    } else if (node && node->client) {
        assert_result(sj_client_send(node->client, 0, 0, value), SJ_ERR_STATE);
        assert_result(sj_client_disconnect(node->client), SJ_ERR_STATE);
    }
    return CARGO_TYPES[NOTE].serialize(stream, value);
}

static void serialize_function_gets_the_context_and_zeros_and_cannot_meddle(void **state)
{
    static const sj_channel channels[] = {RELIABLE};
    static const sj_type types[] = {SJ_TYPE(cargo, probe)};
    test_end *from = game_start(*state, (sj_schema){SJ_SCHEMA_OF(channels, types)});
    probed_reads = 0;
    end_send(from, 0, NOTE, 10, 3);
    game_deliver(*state, from, SJ_SECOND);
    assert_int_equal(probed_reads, 2 * 3);
}

static bool refuse_when_polled(sj_stream *stream, void *value)
{
    const test_node *node = sj_stream_context(stream);
    if (node && sj_stream_is_reading(stream) && ++probed_reads > 2) return false;
    return CARGO_TYPES[NOTE].serialize(stream, value);
}

static void serialize_function_that_changes_its_mind_ends_the_connection(void **state)
{
    static const sj_channel channels[] = {RELIABLE};
    static const sj_type types[] = {SJ_TYPE(cargo, refuse_when_polled)};
    test_end *from = game_start(*state, (sj_schema){SJ_SCHEMA_OF(channels, types)});
    probed_reads = 0;
    end_send(from, 0, NOTE, 10, 2);
    game_run(*state, 200 * MS);
    assert_reason(node_last_reason(from->far->node), SJ_REASON_BAD_MESSAGE);
    assert_int_equal(from->far->receipt_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(bad_schema_is_refused_by_the_name_of_its_field),
        GAME_TEST(bad_reliable_channel_is_refused_by_the_name_of_its_field),
        GAME_TEST(bad_unreliable_channel_is_refused_by_the_name_of_its_field),
        GAME_TEST(lists_from_a_newer_caller_work_unless_they_set_an_unknown_field),
        GAME_TEST(schema_is_copied_and_may_have_the_most_types),
        BOTH_ROLES(name_of_a_type_is_logged_even_after_the_caller_has_freed_it),
        GAME_TEST(one_channel_and_one_type_with_no_body_take_no_bits_and_still_count),
        BOTH_ROLES(serialize_function_gets_the_context_and_zeros_and_cannot_meddle),
        BOTH_ROLES(serialize_function_that_changes_its_mind_ends_the_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
