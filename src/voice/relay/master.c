/*
 * Who holds a relay's control port. VoiceChat v2's plugin simply sends orders. A link says Hello
 * first, which tells the relay of restarts, and from time to time repeats all that it has said as a
 * census, after which whatever it left out is swept away.
 */
#include "base/address.h"
#include "voice/relay/relay.h"

#include <sodium.h>

/* A link says Hello twice a second. */
#define LINK_TIMEOUT (2 * SJ_SECOND)

static void send_to(sj_voice_relay *relay, const sj_address *remote, const sj_address *local,
                    const sj_wire *packet)
{
    uint8_t data[SJ_CONTROL_ROOM];
    sj_datagram datagram = {data, sj_signer_write(&relay->master.signer, packet, data), *remote,
                            *local};
    sj_port_send(&relay->control, &datagram, relay->scene->now);
}

void sj_relay_tell_master(sj_voice_relay *relay, const sj_voice_event *event)
{
    const sj_master *master = &relay->master;
    static const uint8_t statuses[] = {[SJ_VOICE_EVENT_STARTED_TALKING] = SJ_STATUS_STARTED,
                                       [SJ_VOICE_EVENT_STOPPED_TALKING] = SJ_STATUS_STOPPED,
                                       [SJ_VOICE_EVENT_KEY_DOWN] = SJ_STATUS_RADIO_KEY,
                                       [SJ_VOICE_EVENT_KEY_UP] = SJ_STATUS_RADIO_KEY,
                                       [SJ_VOICE_EVENT_CONNECTED] = SJ_STATUS_SESSION,
                                       [SJ_VOICE_EVENT_DISCONNECTED] = SJ_STATUS_SESSION,
                                       [SJ_VOICE_EVENT_NEEDS_TOKEN] = SJ_STATUS_NEEDS_TOKEN};
    sj_wire packet = {.tag = SJ_TAG_STATUS,
                      .value = event->kind == SJ_VOICE_EVENT_KEY_DOWN ||
                               event->kind == SJ_VOICE_EVENT_CONNECTED,
                      .player = (uint16_t)event->player,
                      .channel = (uint16_t)event->channel,
                      .status.event = statuses[event->kind]};
    /* The game server knows nothing of players whom the relay's own program admitted. */
    if (!master->address.family || relay->callers[event->player].stamp == SJ_STAMP_LOCAL) return;
    if (master->link || packet.status.event != SJ_STATUS_SESSION)
        send_to(relay, &master->address, &master->local, &packet);
}

static void sweep_relations(sj_voice_relay *relay, uint32_t player)
{
    for (sj_member *m = relay->scene->players[player].memberships, *next; m; m = next) {
        next = m->next_of_player;
        if (sj_master_is_stale(&relay->master, m->stamp)) sj_scene_drop_member(relay->scene, m);
    }
    uint8_t *mutes = relay->scene->players[player].mutes;
    for (uint32_t speaker = 0; mutes && speaker < SJ_VOICE_RELAY_PLAYERS; speaker++)
        if (sj_master_is_stale(&relay->master, mutes[speaker])) mutes[speaker] = 0;
}

static void sweep(sj_voice_relay *relay)
{
    const sj_master *master = &relay->master;
    sj_voice_scene *scene = relay->scene;
    for (uint32_t id = 0; id < scene->channel_room; id++)
        if (scene->channels[id] && sj_master_is_stale(master, scene->channels[id]->stamp))
            sj_voice_scene_remove_channel(scene, id);
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++) {
        sj_scene_player *player = &scene->players[id];
        if (sj_master_is_stale(master, player->stamp ? player->stamp : relay->callers[id].stamp))
            sj_voice_scene_remove_player(scene, id);
        sweep_relations(relay, id);
    }
}

/* Forgets the game server and all that it said. Sessions end first, so that nobody need be told. */
static void depose(sj_voice_relay *relay)
{
    sj_master *master = &relay->master;
    master->address = (sj_address){0};
    master->link = master->packets = 0;
    master->established = master->predecessor = (sj_address){0};
    master->in_census = false;
    sj_signer_restart(&master->signer, 0);
    sj_master_next_stamp(master);
    for (uint32_t id = 0; id < SJ_VOICE_RELAY_PLAYERS; id++)
        if (relay->callers[id].stamp > SJ_STAMP_LOCAL)
            sj_relay_end_live(relay, &relay->callers[id], "its game server has gone");
    sweep(relay);
}

static bool link_is_alive(const sj_voice_relay *relay)
{
    return relay->master.link && relay->scene->now - relay->master.heard_at <= LINK_TIMEOUT;
}

static void hear_hello(sj_voice_relay *relay, const sj_datagram *datagram, sj_wire *hello)
{
    sj_master *master = &relay->master;
    bool is_master = master->link && hello->hello.link == master->link;
    while (!master->offer)
        randombytes_buf(&master->offer, sizeof master->offer);
    if (is_master && hello->hello.nonce == master->signer.nonce) {
        if (hello->hello.stamp - master->hello_stamp - 1 > INT32_MAX) return; /* a replay */
        if (hello->value == SJ_HELLO_LEAVING) {
            depose(relay);
            return;
        }
        hello->value = SJ_WELCOME_ACCEPTED;
    } else if (!is_master && link_is_alive(relay)) {
        hello->value = SJ_WELCOME_TAKEN;
    } else if (hello->hello.link && hello->hello.nonce == master->offer) {
        depose(relay);
        master->link = hello->hello.link;
        sj_signer_restart(&master->signer, master->offer);
        master->offer = 0;
        sj_log(&relay->scene->report, SJ_LOG_INFO, "the game server at %s is in control",
               SJ_ADDRESS_TEXT(&datagram->remote));
        hello->value = SJ_WELCOME_ACCEPTED;
    } else {
        hello->hello.nonce = master->offer;
        hello->value = SJ_WELCOME_OFFER;
    }
    if (hello->value == SJ_WELCOME_ACCEPTED) {
        master->address = datagram->remote;
        master->local = datagram->local;
        master->heard_at = relay->scene->now;
        master->hello_stamp = hello->hello.stamp;
    }
    hello->tag = SJ_TAG_WELCOME;
    send_to(relay, &datagram->remote, &datagram->local, hello);
}

static void hear_census(sj_voice_relay *relay, const sj_wire *census)
{
    sj_master *master = &relay->master;
    /* If a packet was lost, what it held must not be taken for gone. */
    if (census->value == SJ_CENSUS_END && master->in_census &&
        census->count == master->census_count)
        sweep(relay);
    master->in_census = census->value == SJ_CENSUS_BEGIN;
    master->census_count = 0;
    if (master->in_census) sj_master_next_stamp(master);
}

static void reject(sj_voice_relay *relay, const sj_datagram *datagram, const char *why)
{
    sj_relay_count(relay, SJ_VOICE_DROP_BAD_CONTROL);
    sj_log_gated(&relay->scene->report, &relay->master.gate, relay->scene->now, SJ_LOG_WARNING,
                 "ignored control packet 0x%02x from %s: %s",
                 datagram->size ? datagram->data[0] : 0, SJ_ADDRESS_TEXT(&datagram->remote), why);
}

void sj_relay_hear_master(sj_voice_relay *relay, const sj_datagram *datagram)
{
    sj_master *master = &relay->master;
    sj_wire packet;
    sj_signed verdict = sj_signer_read(&master->signer, datagram->data, datagram->size, &packet);
    if (verdict != SJ_SIGNED_WELL) {
        reject(relay, datagram,
               verdict == SJ_SIGNED_NONSENSE
                   ? "it is too short, or of no known kind"
                   : "it lacks the shared secret, is a replay, or is from before a restart");
        return;
    }
    if (packet.tag == SJ_TAG_HELLO) {
        hear_hello(relay, datagram, &packet);
        return;
    }
    bool from_link = master->link && (master->signer.has_secret ||
                                      sj_address_equal(&master->address, &datagram->remote));
    if (packet.tag == SJ_TAG_CENSUS) {
        if (from_link) hear_census(relay, &packet);
        return;
    }
    if (from_link) {
        master->census_count++;
    } else if (!link_is_alive(relay) && sj_relay_is_in_range(&packet)) {
        if (master->link) depose(relay);
        sj_relay_follow_stock(relay, datagram, &packet);
    }
    relay->scene->stamp = master->stamp;
    if (!sj_relay_obey(relay, &packet, from_link))
        reject(relay, datagram, "a value is out of range");
    relay->scene->stamp = SJ_STAMP_LOCAL;
    sodium_memzero(&packet, sizeof packet);
}
