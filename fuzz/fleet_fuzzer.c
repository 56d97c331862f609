/*
 * Replies from a matcher and from Agones' sidecar, to a fetcher, a reporter and an Agones client.
 * Each gives a token or an address only if the reply held one, and otherwise a printable cause.
 */
#include "courier.h"
#include "port.h"

#include <sanjuro/fleet.h>

/* The first step's `op`. After that, a step's `op` passes time, and the rest is a reply. */
enum {
    FETCHER,
    REPORTER,
    AGONES,
    CALLERS
};

/* Never dialled. */
static const char *const urls[] = {"https://a.invalid", "https://b.invalid"};
static const sj_fleet_matchers matchers = {.size = sizeof matchers, .url_count = 2, .urls = urls};

static void check_cause(const sj_error *error)
{
    fuzz_check_error(error);
    for (const char *c = error->message; *c; c++)
        CHECK(*c >= ' ' && *c <= '~');
}

static bool next_reply(fuzz_step *step)
{
    if (!fuzz_next(step)) return false;
    fuzz_pass_time(step->op);
    courier_expect(step);
    return true;
}

static void run_fetcher(void)
{
    sj_fleet_fetcher *fetcher;
    sj_fleet_request request = {.size = sizeof request};
    sj_fleet_outcome outcome = SJ_FLEET_IDLE;
    CHECK(sj_fleet_fetcher_create(&matchers, &fetcher, NULL) == SJ_OK);
    for (fuzz_step step; next_reply(&step);) {
        uint8_t token[SJ_TOKEN_SIZE];
        sj_error error = {""};
        if (outcome != SJ_FLEET_PENDING)
            CHECK(sj_fleet_fetcher_start(fetcher, &request, fuzz_now, NULL) == SJ_OK);
        outcome = sj_fleet_fetcher_poll(fetcher, fuzz_now, token, &error);
        CHECK(outcome != SJ_FLEET_IDLE);
        if (outcome == SJ_FLEET_TOKEN)
            CHECK(courier_status(&step) == 200 && step.size > SJ_TOKEN_SIZE);
        else if (outcome != SJ_FLEET_PENDING)
            check_cause(&error);
    }
    sj_fleet_fetcher_destroy(fetcher);
}

static void run_reporter(const sj_server *server)
{
    sj_fleet_reporter *reporter;
    sj_fleet_reporter_config config = {
        .size = sizeof config, .matchers = &matchers, .server = server, .log = fuzz_log};
    bool was_answered = false;
    CHECK(sj_fleet_reporter_create(&config, &reporter, NULL) == SJ_OK);
    for (fuzz_step step; next_reply(&step);) {
        sj_error error = {""};
        was_answered |= courier_status(&step) == 200;
        CHECK(sj_fleet_reporter_update(reporter, fuzz_now) == SJ_OK);
        if (sj_fleet_reporter_check(reporter, &error) == SJ_OK)
            CHECK(was_answered);
        else
            check_cause(&error);
    }
    sj_fleet_reporter_destroy(reporter);
}

static void run_agones(const sj_server *server, const char *port_name)
{
    sj_fleet_agones *agones;
    sj_fleet_agones_config config = {
        .size = sizeof config, .sidecar_port = 1, .port_name = port_name, .log = fuzz_log};
    CHECK(sj_fleet_agones_create(&config, &agones, NULL) == SJ_OK);
    for (fuzz_step step; next_reply(&step);) {
        sj_address address;
        sj_error error = {""};
        CHECK(sj_fleet_agones_update(agones, server, fuzz_now) == SJ_OK);
        if (sj_fleet_agones_address(agones, &address, &error) == SJ_OK)
            CHECK(address.family != SJ_FAMILY_NONE && address.port != 0);
        else
            check_cause(&error);
    }
    sj_fleet_agones_destroy(agones);
}

static void send_nothing(fuzz_port *port, const sj_datagram *datagram)
{
    CHECK(!port && !datagram);
}

void fuzz_run(void)
{
    static const uint8_t key[SJ_KEY_SIZE] = {1};
    static fuzz_port port;
    fuzz_step setup;
    fuzz_next(&setup);
    if (setup.op % CALLERS == FETCHER) {
        run_fetcher();
        return;
    }
    sj_server *server;
    sj_server_config config = {.size = sizeof config,
                               .max_clients = 1,
                               .token_history_size = 1,
                               .private_key = key,
                               .bind_address = "192.0.2.1:1",
                               .transport = &port.transport,
                               .wall_clock = fuzz_wall_clock};
    port_open(&port, send_nothing);
    CHECK(sj_server_create(&config, &server, NULL) == SJ_OK);
    if (setup.op % CALLERS == REPORTER)
        run_reporter(server);
    else
        run_agones(setup.arg & 1 ? server : NULL, setup.arg & 2 ? "game" : NULL);
    sj_server_destroy(server);
}

#define GAMESERVER(address, more)                                                                  \
    "{\"status\":{\"address\":\"" address "\",\"ports\":[{\"name\":\"game\",\"port\":7}]" more "}" \
    "}"

void fuzz_write_seeds(void)
{
    static const uint8_t token[SJ_TOKEN_SIZE];
    char text[SJ_TOKEN_TEXT_SIZE];
    seed_begin("token");
    SEED(FETCHER, 0, "");
    SEED(0, 0, "{\"token\":\"");
    seed_more(sj_token_encode(token, text), SJ_TOKEN_TEXT_SIZE - 1);
    seed_more("\"}", 2);
    seed_begin("refusals");
    SEED(FETCHER, 0, "");
    SEED(0, 1, "{\"error\":\"no_room\",\"message\":\"all full\"}");
    SEED(0, 2, "{\"message\":\"a\\nb\\u00e9\"}");
    seed_begin("heartbeats");
    SEED(REPORTER, 0, "");
    SEED(0, 0, "");
    SEED(0, 0, "{\"heartbeat_ms\":100}");
    SEED(15, 0, "");
    SEED(0, 1, "{\"message\":\"away\"}");
    seed_begin("node-with-an-ip");
    SEED(AGONES, 0, "");
    SEED(0, 0, "");
    SEED(0, 0, GAMESERVER("192.0.2.1", ""));
    seed_begin("node-with-a-name");
    SEED(AGONES, 3, "");
    SEED(0, 0, "");
    SEED(0, 0, "{}");
    SEED(0, 0,
         GAMESERVER("node", ",\"addresses\":[{\"type\":\"ExternalIP\",\"address\":\"::2\"}]"));
}
