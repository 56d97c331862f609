/* A game client that asks the backend for a token whenever it is not connected. */
#include "simulation.h"

#include "base/bytes.h"

static bool mint(player *p)
{
    if (sim.grant_count + 1 == MOST_TOKENS) return false;
    char names[MOST_MACHINES][SJ_ADDRESS_TEXT_SIZE];
    const char *servers[MOST_MACHINES];
    /* Mostly the same server first, so that a player meets their own last connection. */
    uint32_t index = (uint32_t)(p - sim.players), first = index + chance(200);
    for (uint32_t i = 0; i < sim.machine_count; i++)
        servers[i] = sj_address_format(&sim.machines[(first + i) % sim.machine_count].node->address,
                                       names[i]);
    p->grant = ++sim.grant_count;
    /* The backend's clock is one that never steps. */
    sim.grants[p->grant] = (grant){.issued_at = wall_clock(&sim.nodes[STRANGER]), .player = index};
    uint8_t user_data[4];
    sj_store32(user_data, p->grant);
    sj_token_config config = {.size = sizeof config,
                              .server_count = 1 + below(sim.machine_count),
                              .protocol_id = PROTOCOL_ID,
                              .client_id = index + 1,
                              .issued_at = sim.grants[p->grant].issued_at,
                              .lifetime_seconds = TOKEN_LIFETIME,
                              .timeout_seconds = sim.timeout,
                              .user_data_size = sizeof user_data,
                              .private_key = sim.key,
                              .servers = servers,
                              .user_data = user_data};
    return succeeded(sj_token_create(&config, p->token, NULL));
}

static void dial(player *p, bool is_new_process)
{
    if (is_new_process && p->grant && !sim.calm && chance(500)) {
        tallies[FAULT_OLD_TOKEN] += sim.grants[p->grant].connections > 0;
        sim.grants[p->grant].presented_again = true;
    } else if (!mint(p)) {
        return;
    }
    p->dial_at = sim.now + 200 * MS;
    succeeded(sj_client_connect(p->client, p->token, NULL));
}

static void start(player *p)
{
    sj_client_config config = {.size = sizeof config,
                               .protocol_id = PROTOCOL_ID,
                               .transport = &p->node->transport,
                               .allocator = &allocator,
                               .context = p->node,
                               .log = write_log,
                               .schema = sim.bare ? NULL : &schema};
    network_forget(p->node);
    if (succeeded(sj_client_create(&config, &p->client, NULL))) dial(p, true);
}

void player_stop(player *p)
{
    sj_client_destroy(p->client);
    p->client = NULL;
    p->end = (end){0};
}

static void handle(player *p, const sj_event *event)
{
    grant *g = &sim.grants[p->grant];
    /* Its keys also open the packets of its first use, so nothing is promised of a second. */
    if (g->presented_again) {
        if (event->kind == SJ_EVENT_CONNECTED) sj_client_disconnect(p->client);
    } else if (event->kind == SJ_EVENT_CONNECTED) {
        g->connections++;
        p->end = (end){.up = true, .client = p->client, .grant = p->grant};
    } else if (event->kind == SJ_EVENT_DISCONNECTED) {
        end_finish(&p->end, event->reason);
    } else if (event->kind == SJ_EVENT_MESSAGE && event->type == SOUND) {
        speech_hear(p, event->message);
    } else if (event->kind == SJ_EVENT_MESSAGE) {
        end_receive(&p->end, event);
    } else if (event->kind == SJ_EVENT_PAYLOAD) {
        end_receive_payload(&p->end, event);
    }
}

static void play(player *p)
{
    if (chance(30)) p->spot = (spot){(int32_t)below(40) - 20, (int32_t)below(20), chance(150)};
    if (chance(20)) p->talk_until = sim.now + below(400) * MS;
    if (sim.now < p->talk_until) speech_say(p);
}

void player_tick(player *p)
{
    if (!node_runs(p->node)) return;
    if (!p->client) start(p);
    if (!p->client) return;
    if (sim.now < p->node->loading_until) {
        tallies[FAULT_LOADING]++;
        succeeded(sj_client_keep_alive(p->client, sim.now));
        return;
    }
    succeeded(sj_client_receive(p->client, sim.now));
    for (const sj_event *event; (event = sj_client_poll(p->client));)
        handle(p, event);
    if (sj_client_is_disconnected(p->client) && sim.now >= p->dial_at) dial(p, false);
    end_send(&p->end);
    if (!sim.calm && !sim.bare) play(p);
    succeeded(sj_client_flush(p->client));
}

bool player_has_recovered(const player *p)
{
    if (!p->end.up || !sj_client_is_connected(p->client)) return false;
    const machine *m = &sim.machines[sj_client_server_address(p->client)->host[3] - FIRST_MACHINE];
    return ends_agree(&p->end, &m->seats[sj_client_slot(p->client)].end);
}
