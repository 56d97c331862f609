/* A game server with a voice router, written as a game would write it. */
#include "simulation.h"

#include "base/bytes.h"

#include <string.h>

static void start(machine *m)
{
    char name[SJ_ADDRESS_TEXT_SIZE];
    sj_server_config config = {.size = sizeof config,
                               .max_clients = m->slots,
                               .protocol_id = PROTOCOL_ID,
                               .token_lifetime_seconds = TOKEN_LIFETIME,
                               .token_history_size = m->history,
                               .flags = m->flags,
                               .rejoin = m->rejoin,
                               .private_key = sim.key,
                               .bind_address = sj_address_format(&m->node->address, name),
                               .transport = &m->node->transport,
                               .allocator = &allocator,
                               .context = m->node,
                               .log = write_log,
                               .wall_clock = wall_clock,
                               .schema = sim.bare ? NULL : &schema};
    sj_voice_settings settings;
    sj_voice_settings_init(&settings, sizeof settings);
    settings.nearest = 0;
    settings.bitrate = 6000;
    sj_voice_router_config voice = {.size = sizeof voice,
                                    .max_players = m->slots,
                                    .settings = &settings,
                                    .allocator = &allocator,
                                    .context = m->node,
                                    .log = write_log};
    network_forget(m->node);
    m->life++;
    m->started_at = m->earliest_start = wall_clock(m->node);
    if (!succeeded(sj_server_create(&config, &m->server, NULL)) || sim.bare) return;
    if (!succeeded(sj_voice_router_create(&voice, &m->router, NULL)) ||
        !succeeded(sj_voice_router_attach(m->router, m->server, VOICE, SOUND, NULL)))
        machine_stop(m);
}

void machine_stop(machine *m)
{
    if (m->server) {
        tallies[SEEN_REBIND] += sj_server_counter(m->server, SJ_COUNTER_REBINDS);
        tallies[SEEN_TOKEN_USED] += sj_server_drops(m->server, SJ_DROP_TOKEN_USED);
        tallies[SEEN_TOKEN_PREDATES] += sj_server_drops(m->server, SJ_DROP_TOKEN_PREDATES_START);
    }
    sj_voice_router_destroy(m->router);
    sj_server_destroy(m->server);
    m->router = NULL;
    m->server = NULL;
    memset(m->seats, 0, sizeof m->seats);
}

void machine_restart(machine *m)
{
    m->started_at = wall_clock(m->node);
    if (m->started_at < m->earliest_start) m->earliest_start = m->started_at;
    for (uint32_t slot = 0; slot < m->slots; slot++)
        m->seats[slot].end.closing = false;
    succeeded(sj_server_start(m->server));
}

static void welcome(machine *m, const sj_event *event)
{
    uint32_t number = sj_load32(event->identity->user_data);
    if (!require(CHECK_INTACT,
                 number <= sim.grant_count && sim.grants[number].player + 1 == event->client_id,
                 "token and client id", number, event->client_id))
        return;
    grant *g = &sim.grants[number];
    uint32_t *opened_in = &g->opened_in[m - sim.machines];
    /* After a crash only the clock can tell, and it counts whole seconds and may have stepped. */
    bool undatable = *opened_in && *opened_in != m->life && g->issued_at >= m->earliest_start;
    tallies[SEEN_TOKEN_UNDATABLE] += undatable;
    require(CHECK_TOKEN, !*opened_in || undatable, "token, and the server's life", number, m->life);
    *opened_in = m->life;
    g->seatings++;
    m->seats[event->peer.slot] =
        (seat){.end = {.up = true, .server = m->server, .peer = event->peer, .grant = number},
               .player = g->player};
}

static void handle(machine *m, const sj_event *event)
{
    end *at = &m->seats[event->peer.slot].end;
    if (event->kind == SJ_EVENT_MESSAGE && event->type == SOUND) speech_route(m, event);
    if (m->router && sj_voice_router_handle(m->router, event, sim.now)) return;
    if (event->kind == SJ_EVENT_CONNECTED) welcome(m, event);
    if (event->kind == SJ_EVENT_DISCONNECTED) end_finish(at, event->reason);
    if (event->kind == SJ_EVENT_PAYLOAD) end_receive_payload(at, event);
    if (event->kind != SJ_EVENT_MESSAGE) return;
    bool deferred = !sim.calm && chance(20) && sj_server_defer(m->server) == SJ_OK;
    if (!deferred) end_receive(at, event);
}

void machine_tick(machine *m)
{
    if (!node_runs(m->node)) return;
    if (!m->server) start(m);
    if (!m->server) return;
    if (sim.now < m->node->loading_until) {
        tallies[FAULT_LOADING]++;
        succeeded(sj_server_keep_alive(m->server, sim.now));
        return;
    }
    succeeded(sj_server_receive(m->server, sim.now));
    for (const sj_event *event; (event = sj_server_poll(m->server));)
        handle(m, event);
    for (uint32_t slot = 0; slot < m->slots; slot++)
        end_send(&m->seats[slot].end);
    if (m->router) {
        speech_stage(m);
        succeeded(sj_voice_router_update(m->router, sim.now));
    }
    succeeded(sj_server_flush(m->server));
}
