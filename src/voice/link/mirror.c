/* Turns a scene into orders: each change as it is made, and from time to time the whole of it. */
#include "voice/link/link.h"
#include "voice/scene/settings.h"

#include <sodium.h>
#include <string.h>

#define CENSUS_SPAN (5 * SJ_SECOND)
/* Datagrams in one update, which must fit the smallest socket buffer that a relay is likely to get.
 */
#define MOST_FOR_POSITIONS 192
#define MOST_FOR_FIRST_CENSUS 128
#define MOST_FOR_CENSUS 16
/* Interiors and worlds from here up are renumbered. There is a number for each player. */
#define FIRST_ALIAS 0xfc00

static uint16_t alias_of(const sj_voice_link *link, uint32_t player, int which, uint32_t number)
{
    if (number < FIRST_ALIAS) return (uint16_t)number;
    bool taken[0x10000 - FIRST_ALIAS] = {false};
    for (uint32_t other = 0; other < SJ_VOICE_RELAY_PLAYERS; other++) {
        const sj_link_player *record = &link->players[other];
        if (record->realm[which] == number) return record->wire_realm[which];
        if (other != player && record->realm[which] >= FIRST_ALIAS)
            taken[record->wire_realm[which] - FIRST_ALIAS] = true;
    }
    uint16_t alias = 0;
    while (taken[alias])
        alias++;
    return (uint16_t)(FIRST_ALIAS + alias);
}

static void send_position(sj_voice_link *link, uint32_t player)
{
    const sj_voice_position *p = &link->scene.players[player].position;
    sj_link_player *record = &link->players[player];
    /* The wire cannot say "nowhere", but nobody else is ever this high up. */
    const sj_voice_position exile = {.size = sizeof exile, .z = 9e8F + 1e4F * (float)player};
    if (!p->size) p = &exile;
    record->moved = false;
    record->sent = *p;
    sj_link_order(link, &(sj_wire){.tag = SJ_TAG_POSITION,
                                   .extended = !(p->flags & SJ_VOICE_NO_HEADING),
                                   .player = (uint16_t)player,
                                   .position = {p->x, p->y, p->z, p->heading, record->wire_realm[0],
                                                record->wire_realm[1], (uint8_t)p->vehicle}});
}

static void follow_position(sj_voice_link *link, uint32_t player)
{
    const sj_voice_position *p = &link->scene.players[player].position;
    sj_link_player *record = &link->players[player];
    const sj_voice_position *sent = &record->sent;
    const uint32_t realm[] = {p->interior, p->world};
    /* A change of world cannot wait: its old number may be given to another world next. */
    bool urgent = !sent->size || !p->size;
    for (int i = 0; i < 2; i++) {
        if (record->realm[i] == realm[i]) continue;
        record->wire_realm[i] = alias_of(link, player, i, realm[i]);
        record->realm[i] = realm[i];
        urgent = true;
    }
    record->moved = p->x != sent->x || p->y != sent->y || p->z != sent->z ||
                    p->heading != sent->heading || p->flags != sent->flags ||
                    p->vehicle != sent->vehicle;
    if (urgent) send_position(link, player);
}

/* Any of the orders that hold one player's own state. */
static void send_trait(sj_voice_link *link, uint32_t player, sj_tag tag)
{
    const sj_scene_player *p = &link->scene.players[player];
    sj_wire order = {.tag = (uint8_t)tag, .player = (uint16_t)player};
    if (tag == SJ_TAG_META) {
        order.meta.flags = p->flags ^ SJ_META_ALIVE;
        order.meta.preset = p->range;
        order.meta.distance = p->distance;
    } else if (tag == SJ_TAG_POLICY) {
        order.value = p->policy;
        order.policy.duck = p->duck_level;
    } else if (tag == SJ_TAG_SPEAKERPHONE) {
        order.value = p->speakerphone;
    } else if (tag == SJ_TAG_SET_NAME) {
        memcpy(order.name, p->name, sizeof order.name);
    } else {
        order.channel = SJ_VOICE_NONE;
    }
    sj_link_order(link, &order);
}

static void send_pair(sj_voice_link *link, uint32_t listener, uint32_t speaker)
{
    sj_link_order(link, &(sj_wire){.tag = SJ_TAG_PAIR_MUTE,
                                   .value = sj_scene_mutes(&link->scene, listener, speaker),
                                   .player = (uint16_t)listener,
                                   .target = (uint16_t)speaker});
}

static void send_channel(sj_voice_link *link, const sj_scene_channel *channel)
{
    sj_link_order(link, &(sj_wire){.tag = SJ_TAG_CHANNEL_CREATE,
                                   .value = channel->filter,
                                   .channel = channel->id,
                                   .create.priority = channel->priority});
}

static void send_membership(sj_voice_link *link, const sj_member *member, sj_tag tag)
{
    sj_wire order = {.tag = (uint8_t)tag, .player = member->player, .channel = member->channel->id};
    if (tag == SJ_TAG_CHANNEL_JOIN && sj_voice_link_is_up(link))
        order.value = sj_member_transmits(&link->scene, member) ? SJ_KEY_DOWN : SJ_KEY_UP;
    sj_link_order(link, &order);
}

/* VoiceChat v2's relay goes by this alone, and so cannot tell channels 32 apart. */
static void send_mask(sj_voice_link *link, uint32_t player)
{
    const sj_scene_player *p = &link->scene.players[player];
    sj_wire order = {.tag = SJ_TAG_TRANSMIT, .player = (uint16_t)player};
    bool by_mask = true;
    for (const sj_member *m = p->memberships; m; m = m->next_of_player) {
        by_mask &= m->key == SJ_KEY_BY_MASK;
        if (sj_member_transmits(&link->scene, m)) order.mask |= UINT32_C(1) << m->channel->id % 32;
    }
    order.value = by_mask ? p->transmitting : order.mask != 0;
    if (by_mask) order.mask = p->mask;
    sj_link_order(link, &order);
}

static void set_key(sj_voice_link *link, sj_member *member, bool is_member)
{
    bool keyed = is_member && sj_member_is_open(&link->scene, member) &&
                 member->channel->filter == SJ_VOICE_RADIO;
    if (((sj_link_member *)member)->keyed == keyed) return;
    ((sj_link_member *)member)->keyed = keyed;
    sj_link_raise(link, keyed ? SJ_VOICE_EVENT_KEY_DOWN : SJ_VOICE_EVENT_KEY_UP, member->player,
                  member->channel->id);
}

static void follow_keys(sj_voice_link *link, const sj_change *change)
{
    for (sj_member *m = link->scene.players[change->player].memberships; m; m = m->next_of_player) {
        if (change->member && m != change->member) continue;
        set_key(link, m, true);
        if (change->kind == SJ_CHANGE_JOINED ||
            (change->kind == SJ_CHANGE_KEYS && sj_voice_link_is_up(link)))
            send_membership(link, m, SJ_TAG_CHANNEL_JOIN);
    }
    if (change->kind != SJ_CHANGE_META &&
        (change->kind == SJ_CHANGE_KEYS || !sj_voice_link_is_up(link)))
        send_mask(link, change->player);
}

/*
 * A census makes up for a lost removal only while the id is unused. After that, its last holder's
 * session, position and policy would pass to the next, so the removal is sent again first.
 */
static void reuse(sj_voice_link *link, uint32_t player)
{
    if (link->players[player].vacated && sj_voice_link_is_up(link))
        send_trait(link, player, SJ_TAG_REMOVE_PLAYER);
    link->players[player].vacated = false;
}

void sj_link_follow(sj_voice_scene *scene, const sj_change *change)
{
    sj_voice_link *link = (sj_voice_link *)scene;
    uint32_t player = change->player;
    if (change->kind != SJ_CHANGE_CHANNEL && change->kind != SJ_CHANGE_CHANNEL_GOING)
        reuse(link, player);
    if (change->kind == SJ_CHANGE_PAIR) reuse(link, change->speaker);
    switch (change->kind) {
    case SJ_CHANGE_POSITION: follow_position(link, player); break;
    case SJ_CHANGE_NAME: send_trait(link, player, SJ_TAG_SET_NAME); break;
    case SJ_CHANGE_PAIR: send_pair(link, player, change->speaker); break;
    case SJ_CHANGE_POLICY: send_trait(link, player, SJ_TAG_POLICY); break;
    case SJ_CHANGE_SPEAKERPHONE: send_trait(link, player, SJ_TAG_SPEAKERPHONE); break;
    case SJ_CHANGE_META:
        send_trait(link, player, SJ_TAG_META);
        follow_keys(link, change);
        break;
    case SJ_CHANGE_KEYS:
    case SJ_CHANGE_JOINED: follow_keys(link, change); break;
    case SJ_CHANGE_CHANNEL:
        send_channel(link, change->channel);
        for (sj_member *m = change->channel->members; m; m = m->next_in_channel)
            set_key(link, m, true);
        break;
    case SJ_CHANGE_LEAVING:
        set_key(link, change->member, false);
        send_membership(link, change->member, SJ_TAG_CHANNEL_LEAVE);
        if (change->member->key != SJ_KEY_BY_MASK && !sj_voice_link_is_up(link))
            send_mask(link, player);
        break;
    case SJ_CHANGE_PLAYER_GOING:
        send_trait(link, player, SJ_TAG_REMOVE_PLAYER);
        sj_link_set_connected(link, player, false);
        sodium_memzero(&link->players[player], sizeof link->players[player]);
        link->players[player].vacated = true;
        break;
    case SJ_CHANGE_CHANNEL_GOING:
        sj_link_order(link, &(sj_wire){.tag = SJ_TAG_CHANNEL_DESTROY,
                                       .player = SJ_VOICE_NONE,
                                       .channel = change->channel->id});
        break;
    }
}

void sj_link_send_config(sj_voice_link *link)
{
    const sj_voice_settings *s = &link->settings;
    if (!link->configured) return;
    sj_link_order(link,
                  &(sj_wire){.tag = SJ_TAG_CONFIG,
                             .config = {sj_settings_limits(s), s->range_whisper, s->range_normal,
                                        s->falloff, (s->options & SJ_VOICE_VEHICLES_MUFFLE) != 0}});
}

/* False if it has stopped at `limit`: one player may mute a thousand, or be in as many channels. */
static bool send_ties(sj_voice_link *link, uint32_t player, uint32_t limit)
{
    const sj_scene_player *p = &link->scene.players[player];
    for (; p->mutes && link->census_speaker < SJ_VOICE_RELAY_PLAYERS; link->census_speaker++) {
        if (link->sent >= limit) return false;
        if (p->mutes[link->census_speaker]) send_pair(link, player, link->census_speaker);
    }
    for (sj_member *m = p->memberships; m; m = m->next_of_player) {
        if (((sj_link_member *)m)->census == link->census) continue;
        if (link->sent >= limit) return false;
        ((sj_link_member *)m)->census = link->census;
        send_membership(link, m, SJ_TAG_CHANNEL_JOIN);
    }
    return true;
}

static void send_player(sj_voice_link *link, uint32_t player)
{
    const sj_scene_player *p = &link->scene.players[player];
    bool up = sj_voice_link_is_up(link);
    send_trait(link, player, SJ_TAG_META);
    send_trait(link, player, SJ_TAG_SPEAKERPHONE);
    if (p->has_policy) send_trait(link, player, SJ_TAG_POLICY);
    if (link->players[player].sent.size) send_position(link, player);
    if (!up) send_mask(link, player);
    /* VoiceChat v2's relay would tell everyone the name again, and revive a used token. */
    if (up || (link->first_census && p->name[0])) send_trait(link, player, SJ_TAG_SET_NAME);
    if (up && link->players[player].has_token) sj_link_bind(link, player);
}

static void take_census(sj_voice_link *link)
{
    const sj_voice_scene *scene = &link->scene;
    if (!link->in_census) {
        if (scene->now < link->census_at) return;
        link->in_census = true;
        link->census++;
        link->census_channel = link->census_player = link->census_speaker = 0;
        sj_link_order(link, &(sj_wire){.tag = SJ_TAG_CENSUS, .value = SJ_CENSUS_BEGIN});
        sj_link_send_config(link);
    }
    uint32_t limit = link->sent + (link->first_census ? MOST_FOR_FIRST_CENSUS : MOST_FOR_CENSUS);
    for (; link->census_channel < scene->channel_room; link->census_channel++) {
        if (link->sent >= limit) return;
        if (scene->channels[link->census_channel])
            send_channel(link, scene->channels[link->census_channel]);
    }
    for (; link->census_player < SJ_VOICE_RELAY_PLAYERS; link->census_player++) {
        if (link->sent >= limit || !send_ties(link, link->census_player, limit)) return;
        if (scene->players[link->census_player].stamp) send_player(link, link->census_player);
        link->census_speaker = 0;
    }
    sj_link_order(
        link,
        &(sj_wire){.tag = SJ_TAG_CENSUS, .value = SJ_CENSUS_END, .count = link->census_count});
    link->in_census = link->first_census = false;
    link->census_at = scene->now + CENSUS_SPAN;
}

void sj_link_catch_up(sj_voice_link *link)
{
    if (link->line->state == SJ_LINK_SEEKING) return;
    /* Until the first census is over nobody is connected, so nobody needs positions. */
    for (uint32_t i = 0;
         i < SJ_VOICE_RELAY_PLAYERS && link->sent < MOST_FOR_POSITIONS && !link->first_census;
         i++) {
        if (link->players[link->next_mover].moved) send_position(link, link->next_mover);
        link->next_mover = (link->next_mover + 1) % SJ_VOICE_RELAY_PLAYERS;
    }
    take_census(link);
}
