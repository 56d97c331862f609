/* Decides what goes wrong, and when. */
#include "simulation.h"

/* Each fault is left out of some seeds, as one that always strikes can hide the others. */
static uint32_t strength(uint32_t most)
{
    return chance(300) ? 0 : below(most);
}

void weather_choose(void)
{
    weather *w = &sim.weather;
    w->loss = strength(300);
    w->duplication = strength(200);
    w->delay = strength(300);
    w->corruption = strength(100);
    w->replay = strength(800);
    w->memory = strength(30);
    w->mishaps = 30 + below(250);
    w->latency = below(60) * MS;
    if (sim.fair) *w = (weather){.mishaps = w->mishaps, .latency = w->latency};
}

/* Shorter than the timeout or, less often, longer. */
static uint64_t spell_end(void)
{
    return sim.now + below((uint32_t)sim.timeout * 1400) * MS;
}

static void strike_node(node *at)
{
    static const uint32_t steps[] = {2, 2 * TOKEN_LIFETIME, 86400};
    uint32_t kind = below(6);
    if (kind == 0 || kind == 2) at->mute_until = spell_end();
    if (kind == 1 || kind == 2) at->deaf_until = spell_end();
    if (kind == 3) at->stalled_until = spell_end();
    if (kind == 4) at->loading_until = spell_end();
    bool reads_clock =
        at < &sim.nodes[FIRST_PLAYER] || at == &sim.nodes[RELAY_AUDIO] || at == &sim.nodes[LINK];
    if (kind != 5 || !reads_clock) return;
    tallies[FAULT_CLOCK]++;
    int64_t step = 1 + (int64_t)below(steps[below(3)]);
    at->clock_error += chance(500) ? step : -step;
}

/* For longer than the timeout, which nothing but keep_alive can bridge. */
static void load_a_level(void)
{
    uint32_t index = chance(300) ? FIRST_MACHINE + below(sim.machine_count)
                                 : FIRST_PLAYER + below(sim.player_count);
    node *at = &sim.nodes[index];
    if (sim.now < at->loading_until) return;
    at->loading_until = spell_end() + (uint64_t)sim.timeout * SJ_SECOND;
}

static void strike_machine(machine *m)
{
    uint32_t kind = below(8);
    end *victim = &m->seats[below(m->slots)].end;
    if (kind > 3 || !m->server) {
        strike_node(m->node);
    } else if (kind == 0) {
        tallies[FAULT_SERVER_CRASH]++;
        m->node->mute_until = sim.now + 1;
        machine_stop(m);
    } else if (kind == 1) {
        tallies[FAULT_SERVER_RESTART]++;
        machine_restart(m);
    } else if (victim->up) {
        sj_result result = kind == 2 ? sj_server_disconnect(m->server, victim->peer)
                                     : sj_server_close(m->server, victim->peer, 500 * MS);
        tallies[FAULT_LEAVE] += result == SJ_OK;
        if (result == SJ_OK) victim->closing = kind != 2;
    }
}

static void strike_player(player *p)
{
    uint32_t kind = below(8);
    if (kind > 4 || !p->client) {
        strike_node(p->node);
    } else if (kind < 2) {
        tallies[FAULT_CLIENT_CRASH]++;
        /* Half of them get their goodbye out, and half come back on the same port. */
        if (kind == 0) p->node->mute_until = sim.now + 1;
        player_stop(p);
        if (chance(500)) network_readdress(p->node);
    } else if (kind < 4) {
        tallies[FAULT_NAT]++;
        network_readdress(p->node);
    } else if (p->end.up) {
        tallies[FAULT_LEAVE]++;
        p->end.closing = succeeded(sj_client_close(p->client, below(500) * MS));
    }
}

void faults_strike(void)
{
    while (chance(sim.weather.replay))
        network_replay();
    if (!chance(sim.weather.mishaps)) return;
    if (sim.fair) {
        load_a_level();
        return;
    }
    if (chance(300))
        strike_machine(&sim.machines[below(sim.machine_count)]);
    else
        strike_player(&sim.players[below(sim.player_count)]);
    if (!sim.has_town) return;
    if (chance(300))
        town_strike();
    else
        strike_node(&sim.nodes[RELAY_AUDIO + below(STRANGER - RELAY_AUDIO)]);
}

void faults_stop(void)
{
    sim.calm = true;
    sim.weather = (weather){.latency = sim.weather.latency};
    for (node *at = sim.nodes; at < sim.nodes + NODES; at++) {
        at->mute_until = at->deaf_until = at->stalled_until = at->loading_until = 0;
        at->clock_error = 0;
    }
    /* One that started on a fast clock refuses tokens until then, and its log asks for this. */
    for (machine *m = sim.machines; m < sim.machines + sim.machine_count; m++) {
        if (!m->server || m->started_at <= wall_clock(m->node) + TOKEN_LIFETIME) continue;
        tallies[SEEN_FUTURE_START]++;
        machine_restart(m);
    }
}
