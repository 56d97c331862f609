#include "world.h"

#include <stdlib.h>

static void world_init(test_world *world)
{
    *world = (test_world){.now = 1000 * SJ_SECOND,
                          .wall_ns = 1700000000 * SJ_SECOND,
                          .tick = 10 * SJ_MILLISECOND,
                          .protocol_id = WORLD_PROTOCOL_ID};
    assert_ok(sj_key_generate(world->key));
    assert_ok(sj_simulator_create(NULL, &world->simulator, NULL));
}

/* Returns how many bytes the nodes leaked. */
static size_t world_free(test_world *world)
{
    size_t leaked = 0;
    for (size_t i = 0; i < world->node_count; i++) {
        test_node *node = world->nodes[i];
        node_destroy(node);
        leaked += node->heap.live_bytes;
        tap_free(&node->tap);
        journal_clear(&node->journal);
        free(node);
    }
    free(world->nodes);
    sj_simulator_destroy(world->simulator);
    return leaked;
}

int world_setup(void **state)
{
    *state = must_allocate(sizeof(test_world));
    world_init(*state);
    return 0;
}

int world_teardown(void **state)
{
    size_t leaked = world_free(*state);
    free(*state);
    assert_int_equal(leaked, 0);
    return 0;
}

void world_reset(test_world *world)
{
    size_t leaked = world_free(world);
    world_init(world);
    assert_int_equal(leaked, 0);
}

uint64_t world_wall(const test_world *world)
{
    return world->wall_ns / SJ_SECOND;
}

test_node *world_node(test_world *world, const char *address)
{
    test_node *node = must_allocate(sizeof *node);
    world->nodes = must_grow(world->nodes, world->node_count, sizeof(test_node *));
    world->nodes[world->node_count++] = node;
    node->world = world;
    heap_init(&node->heap);

    sj_address fresh = {.host = {10, 0}, .port = 40000, .family = SJ_FAMILY_IPV4};
    fresh.host[2] = (uint8_t)(world->node_count >> 8);
    fresh.host[3] = (uint8_t)world->node_count;
    node->address = address ? address_of(address) : fresh;
    sj_address_format(&node->address, node->name);
    if (!world->real_sockets) {
        const sj_transport *link = NULL;
        assert_ok(sj_simulator_attach(world->simulator, node->name, &link));
        tap_init(&node->tap, link);
    }
    return node;
}

test_node *world_server(test_world *world, const sj_server_config *config)
{
    test_node *node = world_node(world, config ? config->bind_address : NULL);
    sj_server_config full = node_server_config(node, config);
    sj_error error;
    if (sj_server_create(&full, &node->server, &error) != SJ_OK) fail_msg("%s", error.message);
    node->address = *sj_server_address(node->server);
    assert_true(world->server_count < SJ_TOKEN_MAX_SERVERS);
    world->server_names[world->server_count++] = sj_address_format(&node->address, node->name);
    return node;
}

test_node *world_client(test_world *world, const char *address)
{
    test_node *node = world_node(world, address);
    sj_client_config config = node_client_config(node);
    assert_ok(sj_client_create(&config, &node->client, NULL));
    return node;
}

wire_token world_token(test_world *world, const sj_token_config *config)
{
    sj_token_config full = config ? *config : (sj_token_config){0};
    full.size = sizeof full;
    if (!full.protocol_id) full.protocol_id = world->protocol_id;
    if (!full.client_id) full.client_id = ++world->last_client_id;
    if (!full.issued_at) full.issued_at = world_wall(world);
    if (!full.private_key) full.private_key = world->key;
    if (!full.server_count) full.server_count = full.servers ? 1 : world->server_count;
    if (!full.servers) full.servers = world->server_names;

    wire_token token;
    sj_error error;
    if (sj_token_create(&full, token.bytes, &error) != SJ_OK) fail_msg("%s", error.message);
    return token;
}

test_node *world_dial(test_world *world, const sj_token_config *config)
{
    test_node *client = world_client(world, NULL);
    node_connect(client, world_token(world, config));
    return client;
}

test_node *world_join(test_world *world, const sj_token_config *config)
{
    test_node *client = world_dial(world, config);
    assert_int_equal(world_settle(world, client), SJ_SESSION_CONNECTED);
    world_run(world, 200 * SJ_MILLISECOND);
    return client;
}

void world_set_conditions(test_world *world, sj_conditions conditions)
{
    conditions.size = sizeof conditions;
    assert_ok(sj_simulator_set(world->simulator, NULL, &conditions, NULL));
}

void world_skip(test_world *world, uint64_t duration)
{
    world->now += duration;
    world->wall_ns += duration;
}

void world_step(test_world *world)
{
    world_skip(world, world->tick);
    for (size_t i = 0; i < world->node_count; i++)
        if (!world->nodes[i]->paused) node_tick(world->nodes[i]);
}

void world_run(test_world *world, uint64_t duration)
{
    for (uint64_t end = world->now + duration; world->now < end;)
        world_step(world);
}

sj_session_state world_settle(test_world *world, const test_node *client)
{
    for (int steps = 0; steps < 20000; steps++) {
        if (sj_client_state(client->client) != SJ_STATE_CONNECTING) break;
        world_step(world);
    }
    return sj_client_session_state(client->client);
}
