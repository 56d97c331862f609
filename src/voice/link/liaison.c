/* Greets the relay, and hears what it reports. docs/voice-protocol.md describes the exchange. */
#include "base/address.h"
#include "voice/link/link.h"

#include <sodium.h>

#define HELLO_SPAN (500 * SJ_MILLISECOND)
#define SEEKING_SPAN (100 * SJ_MILLISECOND)
#define BLIND_AFTER SJ_SECOND
/* Counted in Hellos and not in time, so that a stall of the game is not taken for the relay's. */
#define MOST_UNANSWERED 6
#define COMPLAIN_AFTER (5 * SJ_SECOND)
#define DATAGRAMS_PER_UPDATE 1024

static void transmit(sj_voice_link *link, const sj_wire *packet)
{
    uint8_t data[SJ_CONTROL_ROOM];
    sj_link_line *line = link->line;
    sj_datagram datagram = {data, sj_signer_write(&line->signer, packet, data),
                            .remote = line->relay};
    sj_port_send(&line->control, &datagram, link->scene.now);
    if (packet->tag == SJ_TAG_BIND) sodium_memzero(data, datagram.size);
    link->sent++;
}

void sj_link_order(sj_voice_link *link, const sj_wire *order)
{
    if (!link->line || link->line->state == SJ_LINK_SEEKING) return;
    if (order->tag == SJ_TAG_CENSUS && link->line->state != SJ_LINK_UP) return;
    transmit(link, order);
    link->census_count = order->tag == SJ_TAG_CENSUS ? 0 : link->census_count + 1;
}

void sj_link_say_hello(sj_voice_link *link, uint8_t value)
{
    sj_link_line *line = link->line;
    transmit(link, &(sj_wire){.tag = SJ_TAG_HELLO,
                              .value = value,
                              .hello = {line->id, line->nonce, ++line->hello_stamp}});
    line->hello_at = link->scene.now + (line->state == SJ_LINK_SEEKING ? SEEKING_SPAN : HELLO_SPAN);
}

static void complain(sj_voice_link *link, const char *how)
{
    if (!link->line->complained)
        sj_log(&link->scene.report, SJ_LOG_WARNING, "the relay at %s %s",
               SJ_ADDRESS_TEXT(&link->line->relay), how);
    link->line->complained = true;
}

static void lose(sj_voice_link *link)
{
    if (link->line->state != SJ_LINK_SEEKING) sj_link_start_afresh(link);
    link->line->state = SJ_LINK_SEEKING;
}

static void hear_welcome(sj_voice_link *link, const sj_wire *welcome)
{
    sj_link_line *line = link->line;
    /* It must answer a Hello that is later than the last one answered. */
    if (welcome->hello.link != line->id ||
        welcome->hello.stamp - line->welcomed_stamp - 1 >= line->hello_stamp - line->welcomed_stamp)
        return;
    line->welcomed_stamp = welcome->hello.stamp;
    line->ever_answered = true;
    if (welcome->value == SJ_WELCOME_TAKEN) {
        /* That may be this game's last run, which the relay soon gives up on. */
        lose(link);
        if (link->scene.now - line->started_at >= COMPLAIN_AFTER)
            complain(link, "serves another game server: give each its own ports");
    } else if (welcome->value == SJ_WELCOME_OFFER) {
        bool is_new = welcome->hello.nonce != line->nonce;
        lose(link);
        line->nonce = welcome->hello.nonce;
        if (is_new) sj_link_say_hello(link, SJ_HELLO_STAYING);
    } else if (line->nonce && welcome->hello.nonce == line->nonce && line->state != SJ_LINK_UP) {
        sj_signer_restart(&line->signer, line->nonce);
        sj_link_start_afresh(link);
        line->state = SJ_LINK_UP;
        line->complained = false;
        sj_log(&link->scene.report, SJ_LOG_INFO, "linked to the relay at %s",
               SJ_ADDRESS_TEXT(&line->relay));
    }
}

/* Key events are not taken from here: the link knows them sooner, and cannot lose one. */
static void hear_status(sj_voice_link *link, const sj_wire *status)
{
    uint32_t player = status->player;
    if (player >= SJ_VOICE_RELAY_PLAYERS || !link->players[player].admitted) return;
    switch (status->status.event) {
    case SJ_STATUS_STARTED:
        sj_link_set_connected(link, player, true);
        sj_link_set_talking(link, player, true);
        break;
    case SJ_STATUS_STOPPED: sj_link_set_talking(link, player, false); break;
    case SJ_STATUS_NEEDS_TOKEN: sj_link_want_token(link, player); break;
    case SJ_STATUS_SESSION: sj_link_set_connected(link, player, status->value); break;
    default: break;
    }
}

static void read_port(sj_voice_link *link)
{
    sj_link_line *line = link->line;
    uint8_t data[SJ_CONTROL_ROOM];
    for (int i = 0; i < DATAGRAMS_PER_UPDATE; i++) {
        sj_wire packet;
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (!sj_port_receive(&line->control, &datagram, link->scene.now)) break;
        if (!sj_address_equal(&datagram.remote, &line->relay) ||
            sj_signer_read(&line->signer, data, datagram.size, &packet) != SJ_SIGNED_WELL)
            continue;
        if (packet.tag == SJ_TAG_WELCOME)
            hear_welcome(link, &packet);
        else if (line->state != SJ_LINK_SEEKING)
            hear_status(link, &packet);
    }
}

void sj_link_liaise(sj_voice_link *link)
{
    sj_link_line *line = link->line;
    uint64_t now = link->scene.now;
    if (!line->started) line->started_at = now;
    line->started = true;
    read_port(link);

    if (line->state == SJ_LINK_UP && line->hello_stamp - line->welcomed_stamp > MOST_UNANSWERED) {
        complain(link, "has stopped answering");
        lose(link);
        /* If it is there after all, it must forget what it missed. */
        line->nonce = 0;
    }
    if (!line->ever_answered && !line->signer.has_secret && line->state == SJ_LINK_SEEKING &&
        now - line->started_at >= BLIND_AFTER) {
        sj_link_start_afresh(link);
        line->state = SJ_LINK_BLIND;
    }
    if (!line->ever_answered && now - line->started_at >= COMPLAIN_AFTER)
        complain(link, line->signer.has_secret
                           ? "does not answer: is it running, with the same secret?"
                           : "does not answer: it is not running, needs a secret, or is VoiceChat "
                             "v2's own, which works all the same");
    if (now >= line->hello_at) sj_link_say_hello(link, SJ_HELLO_STAYING);
}
