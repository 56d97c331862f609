/*
 * VoiceChat v2's plugin never says that it has restarted. But it then comes from a new port, and
 * sends a BindToken or a ChanCreate before any ChanJoin. That is only a guess, so no mute is lifted
 * until the newcomer names that player, and the guess is taken back if the old port speaks again.
 */
#include "base/address.h"
#include "voice/relay/relay.h"

/* For the newcomer to mention each player who is still there. */
#define GRACE (3 * SJ_SECOND)

static void begin_succession(sj_voice_relay *relay)
{
    sj_master *master = &relay->master;
    sj_voice_scene *scene = relay->scene;
    sj_log(&scene->report, SJ_LOG_INFO,
           "the game server has restarted at %s: emptying its channels",
           SJ_ADDRESS_TEXT(&master->address));
    sj_master_next_stamp(master);
    master->predecessor = master->established;
    master->established = (sj_address){0};
    master->restarted_at = scene->now;
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++) {
        for (sj_member *m = scene->players[id].memberships, *next; m; m = next) {
            next = m->next_of_player;
            if (m->stamp > SJ_STAMP_LOCAL) sj_scene_drop_member(scene, m);
        }
        relay->callers[id].inherited = relay->callers[id].stamp > SJ_STAMP_LOCAL;
        relay->callers[id].has_old_traits = scene->players[id].stamp > SJ_STAMP_LOCAL;
    }
}

static void cancel_succession(sj_voice_relay *relay)
{
    relay->master.established = relay->master.predecessor;
    relay->master.predecessor = (sj_address){0};
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++)
        relay->callers[id].inherited = relay->callers[id].has_old_traits = false;
}

static void forget_traits(sj_voice_relay *relay, uint32_t id)
{
    sj_scene_player *players = relay->scene->players, *player = &players[id];
    relay->callers[id].has_old_traits = false;
    player->transmitting = player->speakerphone = player->has_policy = false;
    player->flags = 0;
    player->range = SJ_VOICE_NORMAL;
    player->distance = 0;
    for (uint32_t other = 0; other < SJ_VOICE_RELAY_PLAYERS; other++) {
        if (player->mutes) player->mutes[other] = 0;
        if (players[other].mutes && sj_master_is_stale(&relay->master, players[other].mutes[id]))
            players[other].mutes[id] = 0;
    }
}

static bool names_player(const sj_wire *order)
{
    return order->tag != SJ_TAG_CONFIG && order->tag != SJ_TAG_CHANNEL_CREATE &&
           order->player != SJ_VOICE_NONE;
}

void sj_relay_follow_stock(sj_voice_relay *relay, const sj_datagram *datagram, const sj_wire *order)
{
    sj_master *master = &relay->master;
    if (!sj_address_equal(&master->address, &datagram->remote)) {
        master->packets = 0;
        master->address = datagram->remote;
        master->local = datagram->local;
        if (sj_address_equal(&master->predecessor, &master->address)) cancel_succession(relay);
    }
    if (master->established.family && !sj_address_equal(&master->established, &master->address) &&
        (order->tag == SJ_TAG_BIND || order->tag == SJ_TAG_CHANNEL_CREATE))
        begin_succession(relay);
    /* A tool that opens a socket for each packet is no game server. */
    if (++master->packets > 1 && !master->established.family) master->established = master->address;
    if (names_player(order) && relay->callers[order->player].has_old_traits)
        forget_traits(relay, order->player);
}

/* Such a session would go on hearing the game, and keep its client from using a new token. */
void sj_relay_sweep_inherited(sj_voice_relay *relay, sj_caller *caller)
{
    if (!caller->inherited || relay->scene->now - relay->master.restarted_at < GRACE) return;
    caller->inherited = false;
    uint32_t id = sj_caller_id(relay, caller);
    uint8_t stamp = relay->scene->players[id].stamp;
    if (sj_master_is_stale(&relay->master, stamp ? stamp : caller->stamp))
        sj_voice_scene_remove_player(relay->scene, id);
}
