/* A real client against the table in docs/protocol/client-states.md, which is read from the page.
 */
#include "support/puppet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOWEST = SJ_SESSION_TOKEN_EXPIRED,
    HIGHEST = SJ_SESSION_CONNECTED,
    TIMEOUT = 3,
    SHORT_LIFE = 1
};

static const sj_channel channels[] = {{.kind = SJ_RELIABLE}, {.kind = SJ_UNRELIABLE}};
static const sj_type types[] = {SJ_BYTES_TYPE};
static const sj_schema schema = {SJ_SCHEMA_OF(channels, types)};
/* Of two families, so that there can be a route to the second alone. */
static const char *const servers[] = {"192.0.2.1:40000", "[2001:db8::1]:40000"};

static struct trial {
    test_world *world;
    test_node *node;
    sj_token_config token;
    wire_token spent;
    uint64_t sequence;
} trial;

static int state_now(void)
{
    return sj_client_session_state(trial.node->client);
}

static void connect_anew(int unused)
{
    (void)unused;
    node_connect(trial.node, world_token(trial.world, &trial.token));
}

static void connect_badly(int at)
{
    wire_token token = world_token(trial.world, &trial.token);
    token.bytes[at] ^= 1;
    assert_int_not_equal(sj_client_connect(trial.node->client, token.bytes, NULL), SJ_OK);
}

static void connect_spent(int unused)
{
    (void)unused;
    assert_result(sj_client_connect(trial.node->client, trial.spent.bytes, NULL),
                  SJ_ERR_TOKEN_USED);
}

static void connect_without_memory(int unused)
{
    (void)unused;
    wire_token token = world_token(trial.world, &trial.token);
    trial.node->heap.exhausted = true;
    assert_result(sj_client_connect(trial.node->client, token.bytes, NULL), SJ_ERR_MEMORY);
}

static void connect_locally(int stopped)
{
    sj_server *server = world_server(trial.world, &(sj_server_config){.max_clients = 1})->server;
    if (stopped) assert_ok(sj_server_stop(server));
    assert_result(sj_client_connect_local(trial.node->client, server, 1, NULL, 0, NULL),
                  stopped ? SJ_ERR_STATE : SJ_OK);
}

static void leave(int unused)
{
    (void)unused;
    assert_ok(sj_client_disconnect(trial.node->client));
}

static void close_only(int unused)
{
    (void)unused;
    assert_ok(sj_client_close(trial.node->client, SJ_SECOND));
}

/* Nothing here acknowledges the message. */
static void close_with_a_message(int ticks)
{
    if (state_now() == SJ_SESSION_CONNECTED)
        assert_ok(sj_client_send(trial.node->client, 0, 0, &(sj_bytes){.data = "bye", .size = 3}));
    close_only(0);
    while (ticks--)
        world_step(trial.world);
}

static void finish_closing(int by_deadline)
{
    if (state_now() != SJ_SESSION_CONNECTED) return;
    (by_deadline ? close_with_a_message : close_only)(3);
    node_tick(trial.node);
    assert_reason(sj_client_reason(trial.node->client),
                  by_deadline ? SJ_REASON_CLOSE_TIMED_OUT : SJ_REASON_CLOSED);
}

static void deliver(wire_packet packet)
{
    node_deliver(trial.node, address_of(servers[0]), packet);
}

static void receive(int type)
{
    const wire_token *token = &trial.node->token;
    deliver(type == WIRE_REQUEST ? wire_request(token)
                                 : wire_forge(token, TO_CLIENT, (wire_type)type, trial.sequence++));
    if (state_now() == SJ_SESSION_CONNECTED) trial.spent = *token;
}

static void receive_entries(int count)
{
    const uint8_t frame[] = {0x3e, 0, 0, 1, 0, 0, 0, 0, (uint8_t)count};
    deliver(wire_seal(&trial.node->token, TO_CLIENT, WIRE_PAYLOAD, trial.sequence++, frame,
                      sizeof frame));
}

/* A disconnect, this far below the sequence of a payload that has just arrived. */
static void receive_replay(int age)
{
    uint64_t sequence = trial.sequence;
    trial.sequence += (uint64_t)age;
    receive_entries(0);
    deliver(wire_forge(&trial.node->token, TO_CLIENT, WIRE_DISCONNECT, sequence));
}

static void receive_forged(int type)
{
    deliver(wire_forge(&trial.node->token, TO_SERVER, (wire_type)type, trial.sequence++));
}

static void receive_from_stranger(int type)
{
    node_deliver(trial.node, address_of("192.0.2.9:40000"),
                 wire_forge(&trial.node->token, TO_CLIENT, (wire_type)type, trial.sequence++));
}

/* The state may change once on the way, so that no transition hides behind another. */
static void wait_past(int seconds)
{
    int changes = 0;
    for (int i = 0; i <= 2 * seconds + 1; i++) {
        int before = state_now();
        world_step(trial.world);
        changes += state_now() != before;
    }
    assert_in_range(changes, 0, 1);
}

static void stall_past(int seconds)
{
    node_tick(trial.node);
    wire_packet waiting = wire_forge(&trial.node->token, TO_CLIENT, WIRE_PAYLOAD, trial.sequence++);
    tap_inject(&trial.node->tap, address_of(servers[0]), &waiting);
    world_skip(trial.world, (uint64_t)seconds * SJ_SECOND);
    world_step(trial.world);
}

static void lose_route(int unused)
{
    (void)unused;
    trial.node->tap.unroutable_family = SJ_FAMILY_IPV4;
    wait_past(0);
}

static void break_transport(int unused)
{
    (void)unused;
    trial.node->tap.receive_result = SJ_ERR_SYSTEM;
    node_tick(trial.node);
}

static const struct event {
    const char *name;
    void (*happen)(int argument);
    int argument;
} events[] = {
    {"connect", connect_anew, 0},
    {"bad token", connect_badly, 0},
    {"bad token", connect_badly, 13},
    {"spent token", connect_spent, 0},
    {"no resources", connect_without_memory, 0},
    {"local", connect_locally, false},
    {"local refused", connect_locally, true},
    {"leave", leave, 0},
    {"close", close_only, 0},
    {"close", close_with_a_message, 1},
    {"closed", finish_closing, false},
    {"closed", finish_closing, true},
    {"request", receive, WIRE_REQUEST},
    {"denied", receive, WIRE_DENIED},
    {"challenge", receive, WIRE_CHALLENGE},
    {"response", receive, WIRE_RESPONSE},
    {"keep-alive", receive, WIRE_KEEP_ALIVE},
    {"disconnect", receive, WIRE_DISCONNECT},
    {"payload", receive_entries, 0},
    {"malformed", receive_entries, COUNT_OF(channels) + 1},
    {"replay", receive_replay, 0},
    {"replay", receive_replay, 256},
    {"disconnect", receive_replay, 255},
    {"forged denied", receive_forged, WIRE_DENIED},
    {"forged disconnect", receive_forged, WIRE_DISCONNECT},
    {"stranger's challenge", receive_from_stranger, WIRE_CHALLENGE},
    {"stranger's keep-alive", receive_from_stranger, WIRE_KEEP_ALIVE},
    {"pause", wait_past, TIMEOUT - 1},
    {"silence", wait_past, TIMEOUT},
    {"silence", stall_past, TIMEOUT},
    {"expiry", wait_past, SHORT_LIFE},
    {"no route", lose_route, 0},
    {"transport failure", break_transport, 0},
};

typedef struct row {
    int first, last, to;
    char event[32];
    bool fails_over;
    unsigned uses;
} row;

static row rows[64];
static size_t row_count;

static void read_row(char *line)
{
    row *r = &rows[row_count++];
    char *at, fails_over[4];
    r->first = r->last = (int)strtol(line + 1, &at, 10);
    if (strncmp(at, " to ", 4) == 0) r->last = (int)strtol(at + 4, &at, 10);
    assert_int_equal(sscanf(at, " | `%31[^`]", r->event), 1);
    r->to = (int)strtol(at + strlen(" | `` |") + strlen(r->event), &at, 10);
    assert_int_equal(sscanf(at, " | %3s", fails_over), 1);
    r->fails_over = strcmp(fails_over, "yes") == 0;
}

static void read_table(void)
{
    FILE *page = fopen(STATES_PAGE, "r");
    assert_non_null(page);
    for (char line[512]; row_count < COUNT_OF(rows) && fgets(line, sizeof line, page);)
        if (line[0] == '|' && strchr(line, '`')) read_row(line);
    fclose(page);
    assert_in_range(row_count, 1, COUNT_OF(rows) - 1);
}

/* A new client that has one connection behind it, so that there is a spent token. */
static void begin(void)
{
    world_reset(trial.world);
    trial.world->schema = &schema;
    trial.world->tick = SJ_SECOND / 2;
    trial.node = world_node(trial.world, NULL);
    sj_client_config config = node_client_config(trial.node);
    config.protocol_id = WORLD_PROTOCOL_ID;
    assert_ok(sj_client_create(&config, &trial.node->client, NULL));
    assert_int_equal(state_now(), SJ_SESSION_DISCONNECTED);
    for (size_t type = 0; type < WIRE_TYPE_COUNT; type++)
        trial.node->tap.lose[type] = TAP_ALL;
    trial.token =
        (sj_token_config){.servers = servers, .server_count = 1, .timeout_seconds = TIMEOUT};
    connect_anew(0);
    receive(WIRE_CHALLENGE);
    receive(WIRE_KEEP_ALIVE);
}

static void reach(int state, uint32_t server_count, bool short_lived)
{
    begin();
    if (state > 0) trial.token.server_count = server_count;
    if (state > 0 ? short_lived : state == SJ_SESSION_TOKEN_EXPIRED)
        trial.token.lifetime_seconds = SHORT_LIFE;
    connect_anew(0);
    bool connects = state == SJ_SESSION_CONNECTED || state == SJ_SESSION_TIMED_OUT;
    if (connects || state == SJ_SESSION_RESPONDING || state == SJ_SESSION_RESPONSE_TIMED_OUT)
        receive(WIRE_CHALLENGE);
    if (connects) receive(WIRE_KEEP_ALIVE);
    if (state == SJ_SESSION_DISCONNECTED) leave(0);
    if (state == SJ_SESSION_DENIED) receive(WIRE_DENIED);
    if (state == SJ_SESSION_TOKEN_INVALID)
        connect_badly(0);
    else if (state < SJ_SESSION_DENIED)
        wait_past(TIMEOUT);
    assert_int_equal(state_now(), state);
}

static void try_event(int from, const struct event *event, uint32_t server_count)
{
    int want = from;
    bool moves_on = false;
    for (row *r = rows; r < rows + row_count; r++) {
        if (from < r->first || from > r->last || strcmp(r->event, event->name) != 0) continue;
        moves_on = r->fails_over && server_count > 1;
        want = moves_on ? SJ_SESSION_REQUESTING : r->to;
        r->uses++;
        break;
    }
    reach(from, server_count, strcmp(event->name, "expiry") == 0);
    event->happen(event->argument);
    bool moved = sj_client_server_address(trial.node->client)->family == SJ_FAMILY_IPV6;
    if (state_now() != want || moved != moves_on)
        fail_msg("`%s` in state %d, with %u servers, led to %d%s; the page says %d%s", event->name,
                 from, (unsigned)server_count, state_now(), moved ? " on the next" : "", want,
                 moves_on ? " on the next" : "");
}

static void a_client_makes_every_listed_transition_and_no_other(void **state)
{
    trial.world = *state;
    read_table();
    for (int from = LOWEST; from <= HIGHEST; from++)
        for (const struct event *event = events; event < events + COUNT_OF(events); event++)
            for (uint32_t count = 1; count <= (from > 0 ? 2U : 1U); count++)
                try_event(from, event, count);
    for (const row *r = rows; r < rows + row_count; r++)
        if (r->uses <= (unsigned)(r->last - r->first))
            fail_msg("the row for `%s` from %d was not driven in each state", r->event, r->first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_client_makes_every_listed_transition_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
