/* The decoder against a real server and its clients, on a network that loses and reorders. */
#include "capture.h"

#include <string.h>

enum {
    ORDERED,
    LOOSE,
    BULK
};

enum {
    SAMPLE,
    NUMBER,
    PARCEL
};

/* A message that uses each operation. Every field follows from `number`. */
typedef struct sample {
    uint32_t number, later;
    bool odd;
    int32_t ranged, constant, fixed;
    uint64_t wide;
    float stepped, raw;
    char text[12];
    wchar_t wide_text[4];
} sample;

static sample sample_of(uint32_t number)
{
    /* The edges of each row of relative numbers. */
    static const uint32_t steps[] = {1, 2, 6, 7, 23, 24, 280, 281, 4377, 4378, 69914, 69915};
    sample s = {.number = number,
                .later = number + steps[number % COUNT_OF(steps)],
                .odd = number & 1,
                .ranged = (int32_t)(number % 201) - 100,
                .constant = 7,
                .fixed = (int32_t)(number * 37 % 2048) - 1024,
                .wide = number * UINT64_C(0x9e3779b97f4a7c15),
                .stepped = (float)(number % 65) / 4 - 8,
                .raw = 1.5F,
                .wide_text = {0x4e09, (wchar_t)('a' + number % 26)}};
    memset(s.text, 'x', number % sizeof s.text);
    return s;
}

static bool serialize_sample(sj_stream *stream, void *value)
{
    sample *s = value;
    sj_stream_bits(stream, &s->number, 16);
    sj_stream_relative(stream, &s->later, s->number);
    sj_stream_bool(stream, &s->odd);
    sj_stream_int(stream, &s->ranged, -100, 100);
    sj_stream_int(stream, &s->constant, 7, 7);
    sj_stream_fixed(stream, &s->fixed, sizeof s->fixed, 8, -4, 4);
    sj_stream_align(stream);
    sj_stream_bits64(stream, &s->wide, 64);
    sj_stream_float(stream, &s->stepped, -8, 8, 0.25F);
    sj_stream_raw_float(stream, &s->raw);
    sj_stream_string(stream, s->text, sizeof s->text);
    return sj_stream_wstring(stream, s->wide_text, COUNT_OF(s->wide_text));
}

static bool serialize_number(sj_stream *stream, void *value)
{
    return sj_stream_bits(stream, value, 16);
}

static const sj_channel channels[] = {
    [ORDERED] = {.kind = SJ_RELIABLE, .max_messages_per_packet = 40},
    [LOOSE] = {.kind = SJ_UNRELIABLE, .max_block_size = 5000},
    [BULK] = {.kind = SJ_RELIABLE, .max_block_size = 8100, .block_fragment_size = 500},
};
static const sj_type types[] = {
    [SAMPLE] = SJ_TYPE(sample, serialize_sample),
    [NUMBER] = SJ_TYPE(uint32_t, serialize_number),
    [PARCEL] = SJ_BLOCK_TYPE(uint32_t, serialize_number),
};
static const sj_schema schema = {SJ_SCHEMA_OF(channels, types), .packet_fragment_size = 900};

static struct {
    unsigned seen[SIGHT_COUNT];
    uint32_t queued[2][COUNT_OF(channels)];
    uint32_t heard;
    uint8_t block[8100];
} run;

/* On a reliable channel a message's number is its id. */
static void read_body(reader *in, side from, uint32_t type, int32_t id)
{
    (void)from;
    sample want = sample_of((uint32_t)read_bits(in, 16));
    require(in, id == NO_ID || (uint32_t)id == want.number, "a message has another's id");
    if (type != SAMPLE) return;
    char text[sizeof want.text];
    uint16_t units[COUNT_OF(want.wide_text)];
    require(in, read_relative(in, want.number) == want.later, "relative");
    require(in, read_bits(in, 1) == want.odd, "bool");
    require(in, read_int(in, -100, 100) == want.ranged, "int");
    require(in, read_int(in, 7, 7) == want.constant, "int of no bits");
    require(in, read_int(in, -4 * 256, 4 * 256) == want.fixed, "fixed");
    read_bytes(in, 0);
    require(in, read_bits(in, 64) == want.wide, "bits");
    require(in, read_float(in, -8, 8, 0.25F) == want.stepped, "float");
    require(in, read_bits(in, 32) == 0x3fc00000, "raw float");
    read_string(in, text, sizeof text);
    require(in, strcmp(text, want.text) == 0, "string");
    read_wstring(in, units, COUNT_OF(units));
    for (size_t i = 0; i < COUNT_OF(units); i++)
        require(in, units[i] == (uint16_t)want.wide_text[i], "wstring");
}

static void check_block(reader *in, size_t offset, const uint8_t *data, size_t size)
{
    require(in, offset + size <= sizeof run.block && memcmp(data, run.block + offset, size) == 0,
            "a block's bytes");
}

static const channel_rules rules_of_channels[] = {
    [ORDERED] = {true, 40, 256 * 1024, 1024},
    [LOOSE] = {false, 256, 5000, 1024},
    [BULK] = {true, 256, 8100, 500},
};
static const game_rules rules = {.channels = rules_of_channels,
                                 .channel_count = COUNT_OF(channels),
                                 .type_count = COUNT_OF(types),
                                 .block_types = 1 << PARCEL,
                                 .fragment_size = 900,
                                 .read_body = read_body,
                                 .check_block = check_block};

static void say(test_node *node, uint32_t channel, uint32_t type, size_t block_size)
{
    sample s = sample_of(run.queued[node->server != NULL][channel]++ & 0xffff);
    if (type == PARCEL)
        assert_ok(
            node->server
                ? sj_server_broadcast_block(node->server, channel, type, &s, run.block, block_size)
                : sj_client_send_block(node->client, channel, type, &s, run.block, block_size));
    else
        assert_ok(node->server ? sj_server_broadcast(node->server, channel, type, &s)
                               : sj_client_send(node->client, channel, type, &s));
}

static void chatter(test_node *node, uint32_t tick)
{
    say(node, ORDERED, SAMPLE, 0);
    say(node, tick % 3 ? LOOSE : ORDERED, tick % 2 ? SAMPLE : NUMBER, 0);
    if (tick % 20 == 0) say(node, LOOSE, PARCEL, 1 + tick * 41 % 5000);
    if (tick % 50 == 0) say(node, BULK, PARCEL, sizeof run.block - tick * 80);
}

static void run_ticks(test_world *world, int ticks)
{
    while (ticks--)
        capture_step(world);
}

static void check_token(const test_world *world, const connection *c)
{
    assert_int_equal(c->protocol_id, WORLD_PROTOCOL_ID);
    assert_int_equal(c->client_id, 77);
    assert_int_equal(c->issued, world_wall(world));
    assert_int_equal(c->expires, c->issued + SJ_DEFAULT_TOKEN_LIFETIME);
    assert_int_equal(c->route.timeout, 9);
    assert_string_equal(c->route.first_address, "10.0.0.1 40000");
    assert_string_equal(c->private_route.first_address, "2001:db8:0:0:0:0:0:1 7");
    assert_memory_equal(c->user_data, run.block, sizeof c->user_data);
}

static void play(test_world *world, uint32_t seed)
{
    capture_begin(seed);
    world_reset(world);
    memset(&run, 0, sizeof run);
    for (size_t i = 0; i < sizeof run.block; i++)
        run.block[i] = (uint8_t)((i + seed) % 251);
    world->schema = &schema;
    test_node *server = world_server(world, &(sj_server_config){.max_clients = 1});
    const char *internal[] = {"[2001:db8::1]:7", server->name};
    test_node *client = world_dial(world, &(sj_token_config){.client_id = 77,
                                                             .timeout_seconds = 9,
                                                             .internal_servers = internal,
                                                             .internal_server_count = 2,
                                                             .user_data = run.block,
                                                             .user_data_size = SJ_USER_DATA_SIZE});
    const connection *c = capture_follow(client, &rules, run.seen);
    check_token(world, c);
    run_ticks(world, 10);
    capture_follow(world_dial(world, NULL), &rules, run.seen);
    run_ticks(world, 10);
    assert_true(c->slot == 0 && c->slots == 1);

    world_set_conditions(world, (sj_conditions){.seed = seed,
                                                .latency_ns = 20 * SJ_MILLISECOND,
                                                .jitter_ns = 10 * SJ_MILLISECOND,
                                                .loss = 0.15,
                                                .duplication = 0.05});
    for (uint32_t tick = 0; tick < 120; tick++) {
        chatter(server, tick);
        chatter(client, tick);
        capture_step(world);
    }
    /* The busier end's sequence passes the other's, whose acks then need the long form. */
    world_set_conditions(world, (sj_conditions){0});
    for (uint32_t tick = 0; tick < 100; tick++) {
        server->paused = tick % 4 != 3;
        say(client, LOOSE, NUMBER, 0);
        capture_step(world);
    }
    assert_ok(seed % 2 ? sj_client_disconnect(client->client)
                       : sj_server_disconnect_all(server->server));
    run_ticks(world, 5);
}

static void every_kind_of_packet_is_read_to_its_last_bit(void **state)
{
    for (uint32_t seed = 1; seed <= 4; seed++) {
        play(*state, seed);
        for (int kind = 0; kind < SIGHT_COUNT; kind++)
            if (!run.seen[kind]) fail_msg("seed %u gave no sight %d", (unsigned)seed, kind);
    }
}

static bool count_message(test_node *node, const sj_event *event)
{
    (void)node;
    run.heard += event->kind == SJ_EVENT_MESSAGE;
    return true;
}

static void sequences_and_message_ids_are_read_across_their_wrap(void **state)
{
    test_world *world = *state;
    capture_begin(5);
    memset(&run, 0, sizeof run);
    world->schema = &schema;
    test_node *server = world_server(world, &(sj_server_config){.max_clients = 1});
    test_node *client = world_dial(world, NULL);
    const connection *c = capture_follow(client, &rules, run.seen);
    run_ticks(world, 10);
    server->on_event = count_message;
    /* Three to a list, so that one list holds both 65535 and 0. */
    const uint32_t ticks = 65536 + 100;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (int i = 0; i < 3; i++)
            say(client, ORDERED, NUMBER, 0);
        capture_step(world);
    }
    run_ticks(world, 10);
    assert_int_equal(run.heard, 3 * ticks);
    assert_true(c->flows[CLIENT].wrapped_lists > 0);
    assert_true(c->flows[CLIENT].sent > 65536 + 32 && c->flows[SERVER].sent > 65536 + 32);
}

/* The same payload, sealed again after a change, to a decoder that has seen only the token. */
static const char *verdict(const test_node *client, const wire_packet *body, size_t size)
{
    capture_begin(0);
    connection *c = capture_follow(client, &rules, run.seen);
    wire_packet packet = wire_seal(&client->token, TO_SERVER, WIRE_PAYLOAD, 0, body->data, size);
    const char *fault = decode_datagram(c, CLIENT, packet.data, packet.size);
    return fault ? fault : "accepted";
}

static void the_decoder_refuses_a_spare_byte_a_missing_one_and_a_stray_bit(void **state)
{
    test_world *world = *state;
    memset(&run, 0, sizeof run);
    world->schema = &schema;
    world_server(world, NULL);
    test_node *client = world_join(world, NULL);
    say(client, ORDERED, NUMBER, 0);
    world_step(world);
    wire_packet sent = tap_last(&client->tap, WIRE_PAYLOAD);
    wire_packet body = wire_open(&client->token, TO_SERVER, &sent);
    assert_string_equal(verdict(client, &body, body.size), "accepted");
    assert_string_equal(verdict(client, &body, body.size + 1), "bytes are left over");
    assert_string_equal(verdict(client, &body, body.size - 1), "bits are missing");
    body.data[body.size - 1] |= 0x80;
    assert_string_equal(verdict(client, &body, body.size), "a bit of padding is set");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_kind_of_packet_is_read_to_its_last_bit),
        WORLD_TEST(the_decoder_refuses_a_spare_byte_a_missing_one_and_a_stray_bit),
    };
    const struct CMUnitTest wrapping[] = {
        WORLD_TEST(sequences_and_message_ids_are_read_across_their_wrap),
    };
    if (!capture_install()) return 1;
    if (argc > 1 && strcmp(argv[1], "wrap") == 0)
        return cmocka_run_group_tests(wrapping, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
