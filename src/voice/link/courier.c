/* Each player's token, from minting to the session that it opens. */
#include "base/address.h"
#include "base/clock.h"
#include "voice/link/link.h"

#include <sodium.h>

/* A client that connects and leaves in a loop gets no more than this out of it. */
#define LEAST_BETWEEN_TOKENS SJ_SECOND
/* A token is posted at once, and then at doubling intervals up to 4 s. */
#define FIRST_REPEAT (250 * SJ_MILLISECOND)
#define DOUBLINGS 4
#define MOST_PER_UPDATE 96

static void discard_token(sj_link_player *player)
{
    sodium_memzero(&player->token, sizeof player->token);
    player->has_token = false;
    player->mint_at = player->minted_at ? player->minted_at + LEAST_BETWEEN_TOKENS : 0;
}

void sj_link_set_talking(sj_voice_link *link, uint32_t player, bool talking)
{
    if (link->players[player].talking == talking) return;
    link->players[player].talking = talking;
    sj_link_raise(link, talking ? SJ_VOICE_EVENT_STARTED_TALKING : SJ_VOICE_EVENT_STOPPED_TALKING,
                  player, SJ_VOICE_NONE);
}

void sj_link_set_connected(sj_voice_link *link, uint32_t player, bool connected)
{
    if (!connected) sj_link_set_talking(link, player, false);
    if (link->players[player].connected == connected) return;
    link->players[player].connected = connected;
    discard_token(&link->players[player]);
    sj_link_raise(link, connected ? SJ_VOICE_EVENT_CONNECTED : SJ_VOICE_EVENT_DISCONNECTED, player,
                  SJ_VOICE_NONE);
}

void sj_link_want_token(sj_voice_link *link, uint32_t player)
{
    const sj_link_player *record = &link->players[player];
    sj_link_set_connected(link, player, false);
    /* The request may have crossed with a token. */
    if (link->scene.now - record->minted_at >= LEAST_BETWEEN_TOKENS)
        discard_token(&link->players[player]);
}

void sj_link_start_afresh(sj_voice_link *link)
{
    for (uint32_t player = 0; player < SJ_VOICE_RELAY_PLAYERS; player++) {
        sj_link_set_connected(link, player, false);
        discard_token(&link->players[player]);
        link->players[player].mint_at = 0;
    }
    link->in_census = false;
    link->first_census = true;
    link->census_at = 0;
}

void sj_link_bind(sj_voice_link *link, uint32_t player)
{
    const sj_link_player *record = &link->players[player];
    sj_wire order = {.tag = SJ_TAG_BIND,
                     .extended = record->token.kind != SJ_VOICE_TOKEN_CLEAR,
                     .value = (uint8_t)record->token.kind,
                     .player = (uint16_t)player,
                     .token.expires = record->expires};
    memcpy(order.token.secret, record->token.secret, sizeof order.token.secret);
    memcpy(order.token.ip, record->host.host, sizeof order.token.ip);
    sj_link_order(link, &order);
    sodium_memzero(&order, sizeof order);
}

static void mint(sj_voice_link *link, uint32_t player)
{
    sj_link_player *record = &link->players[player];
    const sj_link_line *line = link->line;
    randombytes_buf(record->token.secret, sizeof record->token.secret);
    record->token.kind = line->token_kind;
    record->has_token = true;
    link->scene.busy++;
    record->expires = (uint32_t)line->wall_clock(link->scene.context) + line->token_lifetime;
    link->scene.busy--;
    record->minted_at = record->post_at = link->scene.now;
    record->mint_at = link->scene.now + line->token_lifetime * SJ_SECOND;
    record->posts = 0;
    sj_link_bind(link, player);
    sj_link_raise(link, SJ_VOICE_EVENT_NEW_TOKEN, player, SJ_VOICE_NONE);
}

static void post(sj_voice_link *link, uint32_t player)
{
    sj_link_player *record = &link->players[player];
    uint8_t data[SJ_WIRE_SMALL_SIZE];
    sj_wire packet = {.tag = SJ_TAG_TOKEN,
                      .extended = record->token.kind != SJ_VOICE_TOKEN_CLEAR,
                      .value = (uint8_t)record->token.kind,
                      .player = (uint16_t)player};
    memcpy(packet.token.secret, record->token.secret, sizeof packet.token.secret);
    sj_datagram datagram = {data, sj_wire_write(&packet, data), .remote = record->host};
    datagram.remote.port = link->line->token_port;
    sj_port_send(&link->line->tokens, &datagram, link->scene.now);
    sodium_memzero(data, sizeof data);
    sodium_memzero(&packet, sizeof packet);
    record->post_at = link->scene.now + (FIRST_REPEAT << sj_min(record->posts++, DOUBLINGS));
    link->sent++;
}

void sj_link_run_tokens(sj_voice_link *link)
{
    uint64_t now = link->scene.now;
    /* Nobody is let in before the relay knows who is muted, and who is in which channel. */
    if (link->line->state == SJ_LINK_SEEKING || link->first_census) return;
    for (uint32_t player = 0; player < SJ_VOICE_RELAY_PLAYERS && link->sent < MOST_PER_UPDATE;
         player++) {
        const sj_link_player *record = &link->players[player];
        if (!record->admitted || record->connected) continue;
        if (now >= record->mint_at) mint(link, player);
        if (record->has_token && link->line->token_port && record->host.family &&
            now >= record->post_at)
            post(link, player);
    }
}

sj_result sj_voice_link_admit(sj_voice_link *link, uint32_t player, const sj_address *host)
{
    sj_result result = sj_scene_check_player((sj_voice_scene *)link, player);
    if (result != SJ_OK) return result;
    sj_address from = {0};
    if (host && (host->family == SJ_FAMILY_IPV4 ||
                 (host->family == SJ_FAMILY_IPV6 && sj_is_mapped(host->host))))
        memcpy(from.host, host->host + (host->family == SJ_FAMILY_IPV6 ? SJ_MAPPED_PREFIX_SIZE : 0),
               4);
    if (!sodium_is_zero(from.host, sizeof from.host)) from.family = SJ_FAMILY_IPV4;

    sj_link_player *record = &link->players[player];
    if (record->admitted && sj_address_equal(&record->host, &from)) return SJ_OK;
    record->admitted = true;
    record->host = from;
    discard_token(record);
    record->mint_at = 0;
    /* This adds the player here and at the relay. */
    return sj_voice_scene_set_flags(&link->scene, player, link->scene.players[player].flags);
}

sj_result sj_voice_link_token(const sj_voice_link *link, uint32_t player, sj_voice_token *token)
{
    if (!link || !token || player >= SJ_VOICE_RELAY_PLAYERS) return SJ_ERR_ARGUMENT;
    *token = link->players[player].token;
    return link->players[player].has_token ? SJ_OK : SJ_ERR_EMPTY;
}

bool sj_voice_link_is_connected(const sj_voice_link *link, uint32_t player)
{
    return link && player < SJ_VOICE_RELAY_PLAYERS && link->players[player].connected;
}
