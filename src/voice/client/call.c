/* A client's session with a relay: opening it, keeping it alive, and the sound in both directions.
 */
#include "base/address.h"
#include "base/clock.h"
#include "voice/audio/audio.h"
#include "voice/client/voice_client.h"

#include <sodium.h>

#define DATAGRAMS_PER_UPDATE 1024
#define FIRST_RETRY (250 * SJ_MILLISECOND)
#define LAST_RETRY (2 * SJ_SECOND)
/* While a session is up, a token that has failed this often is of no use. */
#define SPARE_ATTEMPTS 20
#define PING_SPAN (3 * SJ_SECOND)
#define ANXIOUS_PING_SPAN (500 * SJ_MILLISECOND)
#define TIMEOUT (8 * SJ_SECOND)
/* A refusal says more than the silence of the next request, which may leave from another port. */
#define REFUSAL_STANDS (5 * SJ_SECOND)
#define OFFER_WAIT (1500 * SJ_MILLISECOND)
#define GOODBYES 3

static sj_result transmit(sj_voice_client *client, uint8_t *data, size_t size)
{
    sj_datagram datagram = {.size = size, .remote = client->relay};
    datagram.data = data;
    client->sent_at = client->now;
    return sj_port_send(&client->port, &datagram, client->now);
}

static void seal_and_send(sj_voice_client *client, sj_cipher *cipher, const uint8_t *plain,
                          size_t size)
{
    uint8_t envelope[SJ_ENVELOPE_ROOM], subkey[SJ_ENVELOPE_KEY_SIZE];
    memcpy(envelope + SJ_ENVELOPE_HEAD, plain, size);
    sj_aead_job job =
        sj_envelope_begin(cipher, sj_prefix_draw(&client->prefixes), envelope, size, subkey);
    sj_aead_seal(&job, 1);
    sodium_memzero(subkey, sizeof subkey);
    transmit(client, envelope, size + SJ_ENVELOPE_OVERHEAD);
}

static uint32_t stamp(const sj_voice_client *client)
{
    return client->stamp_base + (uint32_t)(client->now / SJ_MILLISECOND);
}

static void signal_relay(sj_voice_client *client, sj_cipher *cipher, uint8_t tag, uint32_t player)
{
    uint8_t plain[SJ_WIRE_SMALL_SIZE];
    sj_wire packet = {
        .tag = tag, .extended = true, .player = (uint16_t)player, .stamp = stamp(client)};
    seal_and_send(client, cipher, plain, sj_wire_write(&packet, plain));
}

void sj_voice_client_say_goodbye(sj_voice_client *client)
{
    for (int i = 0; client->connected && i < GOODBYES; i++)
        signal_relay(client, &client->cipher, SJ_TAG_BYE, client->status.player);
}

static void set_trouble(sj_voice_client *client, uint32_t trouble)
{
    static const char *const texts[] = {
        [SJ_VOICE_TROUBLE_NO_ANSWER] = "does not answer",
        [SJ_VOICE_TROUBLE_TOKEN_REFUSED] = "refused the token: its log says why",
        [SJ_VOICE_TROUBLE_WRONG_VERSION] = "speaks another version of the protocol",
        [SJ_VOICE_TROUBLE_RELAY_FULL] = "is full",
        [SJ_VOICE_TROUBLE_UNCONFIRMED] = "accepted the token, but sends nothing that decrypts",
        [SJ_VOICE_TROUBLE_TIMED_OUT] = "has fallen silent",
        [SJ_VOICE_TROUBLE_NO_ROUTE] = "cannot be reached from this machine"};
    if (client->connected || trouble == client->status.trouble) return;
    client->status.trouble = trouble;
    sj_log(&client->report, SJ_LOG_WARNING, "the relay at %s %s", SJ_ADDRESS_TEXT(&client->relay),
           texts[trouble]);
}

sj_result sj_voice_client_take_token(sj_voice_client *client, const sj_voice_token *token,
                                     bool trusted)
{
    sj_result result = sj_dialer_add(&client->dialer, token, trusted);
    if (result == SJ_OK) {
        client->status.tokens_received++;
        client->attempts = client->unanswered = 0;
        client->dial_at = 0;
    }
    return result == SJ_ERR_STATE ? SJ_OK : result;
}

static void dial(sj_voice_client *client)
{
    sj_dialer *dialer = &client->dialer;
    if (client->connected && client->attempts >= SPARE_ATTEMPTS) {
        sj_dialer_hang_up(dialer);
        return;
    }
    /* One lost packet, or a slow link, is no trouble yet. */
    bool outweighed =
        client->verdict == SJ_VOICE_TROUBLE_NO_ANSWER && client->now < client->refused_until;
    if (client->attempts >= 3 && !outweighed) set_trouble(client, client->verdict);
    sj_voice_client_choose_port(client);
    uint32_t answers = sj_dialer_answer_count(dialer);
    for (uint32_t i = 0; i < answers; i++)
        signal_relay(client, &dialer->answers[i].cipher, SJ_TAG_PING,
                     dialer->answers[i].ack.player);
    uint8_t request[SJ_REQUEST_BYTES + SJ_PROOF_SIZE];
    sj_result result = transmit(client, request, sj_dialer_request(dialer, request));
    sodium_memzero(request, sizeof request);
    client->verdict = answers ? SJ_VOICE_TROUBLE_UNCONFIRMED : SJ_VOICE_TROUBLE_NO_ANSWER;
    if (result == SJ_ERR_NO_ROUTE) client->verdict = SJ_VOICE_TROUBLE_NO_ROUTE;
    client->dial_at =
        client->now + sj_min(FIRST_RETRY << sj_min(client->attempts++ / 2, 8), LAST_RETRY);
}

static void connect_with(sj_voice_client *client, const sj_answer *answer)
{
    uint8_t limits[SJ_WIRE_SMALL_SIZE];
    sj_wire packet = {.tag = SJ_TAG_LIMITS, .ack.limits = answer->ack.ack.limits};
    sj_voice_audio_reset(client->audio);
    sj_voice_audio_receive(client->audio, limits, sj_wire_write(&packet, limits), client->now);
    client->cipher = answer->cipher;
    client->connected = true;
    client->pinged_at = client->now;
    client->status.player = answer->ack.player;
    client->status.token_kind = answer->kind;
    client->status.trouble = SJ_VOICE_TROUBLE_NONE;
    client->status.sessions++;
    sj_log(&client->report, SJ_LOG_INFO, "connected to %s as player %u with protocol 2.%lu",
           SJ_ADDRESS_TEXT(&client->relay), answer->ack.player, (unsigned long)answer->kind);
    sj_dialer_hang_up(&client->dialer);
    sj_voice_client_close_spares(client);
}

static bool open_envelope(sj_voice_client *client, const sj_datagram *datagram, uint8_t *plain)
{
    if (client->connected &&
        sj_envelope_open(&client->cipher, datagram->data, datagram->size, plain) == SJ_OPENED)
        return true;
    for (uint32_t i = 0; i < sj_dialer_answer_count(&client->dialer); i++) {
        sj_answer *answer = &client->dialer.answers[i];
        if (sj_envelope_open(&answer->cipher, datagram->data, datagram->size, plain) != SJ_OPENED)
            continue;
        connect_with(client, answer);
        return true;
    }
    return false;
}

static bool hear_handshake(sj_voice_client *client, const uint8_t *data, size_t size)
{
    if (!client->dialer.has_keys) return false;
    if (size == 2 && data[0] == SJ_TAG_NAK) {
        client->verdict = data[1] == SJ_NAK_VERSION ? SJ_VOICE_TROUBLE_WRONG_VERSION
                          : data[1] == SJ_NAK_FULL  ? SJ_VOICE_TROUBLE_RELAY_FULL
                                                    : SJ_VOICE_TROUBLE_TOKEN_REFUSED;
        /* A token may overtake its binding, so the first refusal means little. */
        if (client->attempts < 2) return true;
        set_trouble(client, client->verdict);
        client->refused_until = client->now + REFUSAL_STANDS;
        return true;
    }
    sj_answer *answer = sj_dialer_take_ack(&client->dialer, data, size);
    if (!answer) return false;
    client->unanswered = 0;
    client->verdict = SJ_VOICE_TROUBLE_UNCONFIRMED;
    if (answer->cipher.sent == 0)
        signal_relay(client, &answer->cipher, SJ_TAG_PING, answer->ack.player);
    return true;
}

static bool hear_relay(sj_voice_client *client, const sj_datagram *datagram)
{
    uint8_t plain[SJ_ENVELOPE_ROOM];
    if (!sj_address_equal(&datagram->remote, &client->relay)) return false;
    if (!open_envelope(client, datagram, plain))
        return hear_handshake(client, datagram->data, datagram->size);
    client->heard_at = client->now;
    size_t size = datagram->size - SJ_ENVELOPE_OVERHEAD;
    if (plain[0] != SJ_TAG_PONG)
        return sj_voice_audio_hear(client->audio, plain, size, client->now,
                                   sj_stall_is_draining(&client->stall)) == SJ_OK;
    sj_wire pong;
    if (!sj_wire_read(plain, size, &pong)) return false;
    uint64_t rtt = (uint32_t)(stamp(client) - pong.stamp) * SJ_MILLISECOND;
    if (rtt < TIMEOUT) client->status.rtt_ns = rtt;
    return true;
}

void sj_voice_client_hold_offer(sj_voice_client *client, const sj_voice_token *token, bool given)
{
    client->offer_was_given = given;
    client->offer = *token;
    if (client->has_offer) return;
    client->has_offer = true;
    client->offered_at = client->pinged_at = client->now;
    signal_relay(client, &client->cipher, SJ_TAG_PING, client->status.player);
}

static void settle_offer(sj_voice_client *client)
{
    bool lives = client->heard_at > client->offered_at;
    if (!client->has_offer || (!lives && client->now < client->offered_at + OFFER_WAIT)) return;
    if (!lives && (client->offer_was_given || !client->given_private))
        sj_voice_client_take_token(client, &client->offer, client->offer_was_given);
    sodium_memzero(&client->offer, sizeof client->offer);
    client->has_offer = false;
}

static void hear_token(sj_voice_client *client, const sj_datagram *datagram)
{
    sj_wire packet;
    if (!sj_wire_read(datagram->data, datagram->size, &packet) || packet.tag != SJ_TAG_TOKEN ||
        packet.value > SJ_VOICE_TOKEN_PRIVATE || client->given_private) {
        client->status.datagrams_dropped++;
    } else if (!sj_same_host(&datagram->remote, &client->token_sender)) {
        client->status.tokens_from_strangers++;
        sj_log_gated(&client->report, &client->stranger_gate, client->now, SJ_LOG_WARNING,
                     "ignored a token from %s: tokens must come from %s",
                     SJ_ADDRESS_TEXT(&datagram->remote), SJ_ADDRESS_TEXT(&client->token_sender));
    } else {
        sj_voice_token token = {.kind = packet.value};
        memcpy(token.secret, packet.token.secret, sizeof token.secret);
        /* They may have joined again under a new id, or it is for someone behind the same NAT. */
        if (client->connected && packet.player != client->status.player)
            sj_voice_client_hold_offer(client, &token, false);
        else
            sj_voice_client_take_token(client, &token, false);
        sodium_memzero(&token, sizeof token);
    }
    sodium_memzero(&packet, sizeof packet);
    sodium_memzero(datagram->data, datagram->size);
}

static void read_relay(sj_voice_client *client)
{
    uint8_t data[SJ_ENVELOPE_ROOM];
    for (uint32_t i = 0; i < DATAGRAMS_PER_UPDATE; i++) {
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (!sj_port_receive(&client->port, &datagram, client->now)) break;
        if (!hear_relay(client, &datagram)) client->status.datagrams_dropped++;
    }
}

/* If the relay has accepted this socket, it stays the one in use. */
static void read_resting(sj_voice_client *client, sj_udp *resting)
{
    if (client->port.broken || client->unanswered == 0 ||
        !sj_voice_client_swap_port(client, resting))
        return;
    read_relay(client);
    if (client->connected || client->unanswered == 0) return;
    sj_voice_client_swap_port(client, resting);
    if (client->port.broken) sj_udp_close(resting);
    client->port.broken = false;
}

static void read_ports(sj_voice_client *client)
{
    uint8_t data[SJ_ENVELOPE_ROOM];
    read_relay(client);
    read_resting(client, &client->spare);
    read_resting(client, &client->retired);
    for (uint32_t i = 0; i < DATAGRAMS_PER_UPDATE; i++) {
        sj_datagram datagram = {.data = data, .size = sizeof data};
        if (!sj_port_receive(&client->token_port, &datagram, client->now)) break;
        hear_token(client, &datagram);
    }
}

/* Until something is heard after a ping, more follow quickly, so that loss is not taken for death.
 */
static uint64_t ping_at(const sj_voice_client *client)
{
    return client->pinged_at +
           (client->heard_at < client->pinged_at ? ANXIOUS_PING_SPAN : PING_SPAN);
}

static void time_out(sj_voice_client *client)
{
    client->connected = false;
    sodium_memzero(&client->cipher, sizeof client->cipher);
    sj_voice_audio_reset(client->audio);
    set_trouble(client, SJ_VOICE_TROUBLE_TIMED_OUT);
}

void sj_voice_client_run(sj_voice_client *client)
{
    sj_stall_note(&client->stall, client->now);
    /* After a stall that long the relay has dropped us, however much is waiting to be read. */
    if (client->now - client->sent_at > SJ_VOICE_RELAY_TIMEOUT) {
        if (client->connected) time_out(client);
        if (client->dialer.has_keys) sj_dialer_forget_keys(&client->dialer);
    }
    read_ports(client);
    settle_offer(client);
    if (client->connected && client->now - client->heard_at >= TIMEOUT) time_out(client);
    if (client->dialer.token_count && client->now >= client->dial_at) dial(client);
    if (client->connected && client->now >= ping_at(client)) {
        client->pinged_at = client->now;
        signal_relay(client, &client->cipher, SJ_TAG_PING, client->status.player);
    }
    for (sj_voice_packet packet; sj_voice_audio_take(client->audio, &packet);)
        if (client->connected) seal_and_send(client, &client->cipher, packet.data, packet.size);
}

uint64_t sj_voice_client_due(const sj_voice_client *client)
{
    uint64_t due = client->dialer.token_count ? client->dial_at : SJ_NEVER;
    if (client->has_offer) due = sj_min(due, client->offered_at + OFFER_WAIT);
    if (!client->connected) return due;
    /* A long sleep in silence would look like a stall, and cost the start of the next sentence. */
    due = sj_min(due, client->now + SJ_STALL_GAP / 2);
    return sj_min(due, sj_min(ping_at(client), client->heard_at + TIMEOUT));
}
