/* One seed, from the first tick to the last check. */
#include "simulation.h"

#include <string.h>

#define RECOVERY_LIMIT (30 * SJ_SECOND)
#define RELAY_RECOVERY_LIMIT (60 * SJ_SECOND)
#define VOICE_LIMIT (3 * SJ_SECOND)

struct simulation sim;

static void populate(void)
{
    sim.tick = (20 + below(60)) * MS;
    sim.timeout = 1 + (int32_t)below(2);
    sim.machine_count = 2 + below(MOST_MACHINES - 1);
    sim.player_count = 4 + below(chance(30) ? MOST_PLAYERS - 3 : 6);
    /* These two cost many times the rest. */
    sim.radio = chance(30);
    sim.has_town = chance(60);
    sim.bare = chance(100);
    sim.fair = chance(50);
    sj_key_generate(sim.key);
    for (uint32_t i = 0; i < sim.machine_count; i++) {
        machine *m = &sim.machines[i];
        m->node = &sim.nodes[FIRST_MACHINE + i];
        m->flags = chance(600) ? SJ_SERVER_ALLOW_REBIND : 0;
        m->rejoin = below(SJ_REJOIN_REPLACE + 1);
        /* Together they always have room, but each may be full. */
        m->slots = chance(300) ? sim.player_count / sim.machine_count + 1 : sim.player_count;
        m->history = sim.player_count * (chance(200) ? 2 : 16);
    }
    for (uint32_t i = 0; i < sim.player_count; i++)
        sim.players[i].node = &sim.nodes[FIRST_PLAYER + i];
    if (sim.has_town) town_open();
}

static void tick_game(void)
{
    for (uint32_t i = 0; i < sim.machine_count; i++)
        machine_tick(&sim.machines[i]);
    for (uint32_t i = 0; i < sim.player_count; i++)
        player_tick(&sim.players[i]);
}

static void tick_all(void)
{
    tick_game();
    if (sim.has_town) town_tick();
}

static bool all_players(bool (*holds)(const player *))
{
    for (uint32_t i = 0; i < sim.player_count; i++)
        if (!holds(&sim.players[i])) return false;
    return true;
}

static bool game_has_recovered(void)
{
    uint32_t seated = 0;
    for (uint32_t i = 0; i < sim.machine_count; i++)
        seated += sj_server_client_count(sim.machines[i].server);
    return seated == sim.player_count && all_players(player_has_recovered);
}

static bool all_were_heard(void)
{
    return all_players(speech_was_heard);
}

static bool comes_true(bool (*goal)(void), void (*tick)(void), uint64_t limit)
{
    for (uint64_t until = sim.now + limit; sim.now < until && !sim.failed;) {
        sim.now += sim.tick;
        tick();
        if (goal()) return true;
    }
    return false;
}

static bool game_recovers(void)
{
    return require(CHECK_RECOVERY, comes_true(game_has_recovered, tick_all, RECOVERY_LIMIT),
                   "servers and players", sim.machine_count, sim.player_count);
}

static bool town_recovers(void)
{
    return require(CHECK_RELAY_RECOVERY,
                   comes_true(town_has_recovered, town_tick, RELAY_RECOVERY_LIMIT),
                   "guests, and seconds allowed", GUESTS, RELAY_RECOVERY_LIMIT / SJ_SECOND);
}

/* Even now a connection may be about to end: by a timeout, a close, or a packet that was held. */
static bool voice_recovers(void)
{
    for (int attempt = 0; attempt < 3 && !sim.failed; attempt++) {
        if (!game_recovers()) break;
        uint32_t tokens = sim.grant_count;
        for (uint32_t i = 0; i < sim.player_count; i++)
            speech_say(&sim.players[i]);
        if (comes_true(all_were_heard, tick_all, VOICE_LIMIT)) return true;
        if (sim.grant_count == tokens) break;
    }
    return false;
}

void run_seed(uint64_t seed, bool verbose)
{
    memset(&sim, 0, sizeof sim);
    sim.seed = seed;
    sim.verbose = verbose;
    chance_seed(seed);
    network_open();
    populate();
    weather_choose();

    uint32_t ticks = 30 + below(chance(30) ? 400 : 60);
    for (sim.now = below(1000) * MS; ticks > 0 && !sim.failed; ticks--) {
        sim.now += sim.tick;
        faults_strike();
        tick_all();
    }
    faults_stop();
    write_log(&sim.nodes[0], SJ_LOG_INFO, "the faults stop");
    if (sim.bare)
        game_recovers();
    else
        require(CHECK_VOICE_RECOVERY, voice_recovers(), "servers and players", sim.machine_count,
                sim.player_count);
    if (sim.fair) require(CHECK_LOADING, sim.endings == 0, "ended and allowed", sim.endings, 0);
    if (sim.has_town && town_recovers() && chance(300)) {
        town_strike_again();
        town_recovers();
    }

    for (uint32_t i = 0; i < sim.player_count; i++)
        player_stop(&sim.players[i]);
    for (uint32_t i = 0; i < sim.machine_count; i++)
        machine_stop(&sim.machines[i]);
    town_close();
    network_close();
    require(CHECK_LEAK, sim.live_bytes == 0, "bytes left and allowed", sim.live_bytes, 0);
}
